// The bus interface of a process, either a core or logic: its address decoder, its control register, the cycle counter
// and its event unit. machine/memory_map.hpp lists the addresses.
module kumiko_bus_interface #(
    parameter SHARED_BYTES = 0,  // 0 when the process uses no shared memory.
    parameter HRU_BYTES = 0,  // HRU_BYTES, HTU_BYTES and DEVICE_BYTES are the sizes of the other shared windows.
    parameter HTU_BYTES = 0,
    parameter DEVICE_BYTES = 0,
    parameter [0:0] DEVICE_PORT = 0,  // The process has a slot on the device bus.
    parameter [0:0] COUNTER = 0,
    parameter [0:0] COUNTER_HIGH = 0,
    parameter [0:0] RESTARTS = 0,
    // See kumiko_events.
    parameter [0:0] EVENTS = 0,
    parameter TRIGGER = 0,
    parameter [63:0] PERIOD = 1,
    parameter [0:0] TIMEOUTS = 0
) (
    input wire        clock_i,
    input wire        reset_i,
    input wire        cold_reset_i,       // Not asserted by a restart.
    input wire        running_i,
    input wire        skip_initialize_i,
    input wire [31:0] cycle_i,

    input  wire        request_i,
    input  wire        write_i,
    input  wire [31:0] address_i,
    input  wire [31:0] data_i,
    output wire        address_hit_o,  // The address is in this module, in a shared window, or on the device bus.
    output wire        is_memory_o,    // It is in shared memory or a video buffer.
    output wire        is_device_o,
    output wire [ 2:0] waits_for_o,    // The address is of {an event, a semaphore, the console}.
    output wire        accept_o,       // Only for an access to this module.
    input  wire [31:0] memory_data_i,
    input  wire [31:0] device_data_i,
    output wire [31:0] data_o,         // In the cycle after the access; zero if the address did not hit.

    input  wire [1:0] exits_i,      // {fail, succeed}, from a source other than the control register.
    output reg        releases_o,
    output reg        stopped_o,
    output reg        succeeded_o,
    output reg        exit_failed_o,

    input  wire block_i,
    input  wire blocks_ended_i,
    input  wire followers_idle_i,
    input  wire watched_ready_i,
    input  wire watched_ended_i,
    output wire unwatch_o,
    output wire asleep_o,
    output wire pending_o,
    output wire lost_tick_o
);
  function automatic is_in_window(input [27:0] offset, input [31:0] size);
    is_in_window = size != 0 && offset >> $clog2(size) == 0 && ({4'd0, offset} & (1 << $clog2(size)) - 1) < size;
  endfunction

  wire [3:0] region = address_i[31:28];
  wire [27:0] window_offset = {2'b00, address_i[25:0]};
  wire to_memory = region == 4'h3 && (is_in_window(address_i[27:0], SHARED_BYTES) ||
      address_i[27:26] == 2'd1 && is_in_window(window_offset, HRU_BYTES) ||
      address_i[27:26] == 2'd2 && is_in_window(window_offset, HTU_BYTES));
  wire to_device = region == 4'h3 && address_i[27:26] == 2'd3 && is_in_window(window_offset, DEVICE_BYTES);
  wire to_page = region == 4'h5 && address_i[27:6] == 0, to_registers = to_page && address_i[5:4] == 2'd0;
  wire to_counter_high = to_page && address_i[5:2] == 4'd4 && !write_i && COUNTER_HIGH;
  wire to_control = to_registers && address_i[3:2] == 2'd0 && (write_i || RESTARTS);
  wire to_counter = to_registers && address_i[3:2] == 2'd1 && !write_i && COUNTER;
  wire to_console_or_led = to_registers && address_i[3] && write_i && DEVICE_PORT;
  wire to_events = region == 4'h7 && address_i[27:4] == 0 && EVENTS;
  wire has_no_wait_states = to_control || to_counter || to_counter_high;
  wire event_accept, event_response;

  generate
    if (EVENTS) begin : event_unit
      kumiko_events #(
          .TRIGGER(TRIGGER),
          .PERIOD(PERIOD),
          .TIMEOUTS(TIMEOUTS)
      ) events (
          .clock_i(clock_i),
          .reset_i(reset_i),
          .request_i(request_i && to_events),
          .write_i(write_i),
          .register_i(address_i[3:2]),
          .data_i(data_i),
          .accept_o(event_accept),
          .response_o(event_response),
          .running_i(running_i && !stopped_o),
          .block_i(block_i),
          .blocks_ended_i(blocks_ended_i),
          .followers_idle_i(followers_idle_i),
          .watched_ready_i(watched_ready_i),
          .watched_ended_i(watched_ended_i),
          .unwatch_o(unwatch_o),
          .asleep_o(asleep_o),
          .pending_o(pending_o),
          .lost_tick_o(lost_tick_o)
      );
    end else begin : no_event_unit
      assign {event_accept, event_response, unwatch_o, asleep_o, pending_o, lost_tick_o} = 0;
      wire unused_events = &{running_i, block_i, blocks_ended_i, followers_idle_i, data_i};
      wire unused_watches = watched_ready_i || watched_ended_i;
    end
  endgenerate

  assign is_memory_o = to_memory;
  assign is_device_o = to_device || to_console_or_led;
  assign address_hit_o = has_no_wait_states || is_memory_o || is_device_o || to_events;
  assign waits_for_o = {to_events, to_device && address_i[13:5] != 0, to_console_or_led && !address_i[2]};
  assign accept_o = request_i && has_no_wait_states || event_accept;

  // The bus responds in the cycle after it accepts, so the source is known a cycle before the data.
  reg from_memory_q, from_device_q, from_counter_q, from_high_q, from_events_q, from_control_q, prepared_q;
  reg [31:0] high_q;
  wire control_write = request_i && to_control && write_i;

  always @(posedge clock_i) begin
    {from_memory_q, from_device_q, from_counter_q, from_high_q} <= {to_memory, to_device, to_counter, to_counter_high};
    {from_events_q, from_control_q} <= {to_events, RESTARTS && to_control};
    high_q <= cold_reset_i ? 32'd0 : high_q + {31'd0, &cycle_i};
    prepared_q <= !cold_reset_i && (prepared_q || control_write && data_i[4]);
    if (reset_i) {exit_failed_o, succeeded_o, stopped_o, releases_o} <= 4'd0;
    else if (exits_i != 0) {exit_failed_o, succeeded_o} <= exits_i;
    else if (control_write) {exit_failed_o, succeeded_o, stopped_o, releases_o} <= {data_i[3:1], releases_o || data_i[0]};
  end

  assign data_o = memory_data_i & {32{from_memory_q}} | device_data_i & {32{from_device_q}} |
      cycle_i & {32{from_counter_q}} | high_q & {32{from_high_q}} |
      {26'd0, {skip_initialize_i, prepared_q} & {2{from_control_q}}, 3'd0, event_response && from_events_q};
endmodule
