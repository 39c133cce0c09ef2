// The wrapper of a hardware process's generated logic: its bus interface, and its start and stop control.
// An access completes in the cycle after the bus accepts it, so no stage's stall depends on another process's logic.
module kumiko_logic_tile #(
    // See kumiko_bus_interface and kumiko_memory_port.
    parameter SHARED_BYTES = 0,
    parameter HRU_BYTES = 0,
    parameter HTU_BYTES = 0,
    parameter DEVICE_BYTES = 0,
    parameter [0:0] DEVICE_PORT = 0,
    parameter SHARED_BANKS = 1,
    parameter SHARED_WORD_BYTES = 4,
    parameter [0:0] COUNTER = 0,
    parameter [0:0] COUNTER_HIGH = 0,
    parameter [0:0] RESTARTS = 0,
    parameter [0:0] EVENTS = 0,
    parameter TRIGGER = 0,
    parameter [63:0] PERIOD = 1,
    parameter [0:0] TIMEOUTS = 0
) (
    input wire        clock_i,
    input wire        reset_i,
    input wire        cold_reset_i,
    input wire        halting_i,
    input wire        running_i,
    input wire        skip_initialize_i,
    input wire [31:0] cycle_i,

    output wire        releases_o,
    output wire        stopped_o,
    output wire        succeeded_o,
    output wire        failed_o,
    output wire [13:0] activity_o,   // The bits of Count, in machine/counters.hpp.

    input  wire block_i,
    input  wire blocks_ended_i,
    input  wire followers_idle_i,
    output wire asleep_o,
    output wire pending_o,

    output wire        device_request_o,
    output wire [31:0] device_address_o,
    output wire [ 3:0] device_write_o,
    input  wire        device_accept_i,
    input  wire [31:0] device_data_i,

    // See kumiko_memory_port.
    input  wire [                     6:0] memory_slot_i,
    output wire [9*SHARED_WORD_BYTES+28:0] memory_request_o,
    input  wire                            memory_ready_i,
    input  wire [ 8*SHARED_WORD_BYTES-1:0] memory_data_i,

    // To and from the generated module.
    output wire        clear_o,          // Flushes all tokens.
    output reg         start_o,
    input  wire        moves_i,
    input  wire [ 2:0] waits_i,          // Waits for {FIFO capacity, a FIFO item, the divider}.
    input  wire        fault_i,
    input  wire        access_i,         // Held until the cycle of done_o.
    input  wire        write_i,
    input  wire [ 1:0] last_byte_i,      // The size in bytes, minus one.
    input  wire [31:0] address_i,
    input  wire [31:0] data_i,
    output reg         done_o,
    output wire [31:0] data_o,           // Valid from one done_o until the next.
    input  wire        watched_ready_i,
    output wire        unwatch_o
);
  wire interface_hit, to_memory, to_device, interface_accept, memory_accept, exit_failed;
  wire [2:0] interface_waits_for;
  wire [31:0] interface_data, memory_data;
  reg [31:0] data_q;
  reg core_fault, frozen_q;

  wire aligned = (address_i[1:0] & last_byte_i) == 2'd0;
  wire access_pending = access_i && !done_o, request = access_pending && aligned;
  wire accept = interface_accept || device_accept_i || memory_accept;
  wire bus_error = access_pending && !(aligned && interface_hit);
  wire active = !reset_i && !frozen_q && !stopped_o && !core_fault;
  // Test benches read trace_valid, trace_lost_tick and core_fault by their hierarchical names.
  wire trace_valid = active && moves_i;
  wire trace_lost_tick;
  wire unused = &{trace_valid, trace_lost_tick};

  kumiko_bus_interface #(
      .SHARED_BYTES(SHARED_BYTES),
      .HRU_BYTES(HRU_BYTES),
      .HTU_BYTES(HTU_BYTES),
      .DEVICE_BYTES(DEVICE_BYTES),
      .DEVICE_PORT(DEVICE_PORT),
      .COUNTER(COUNTER),
      .COUNTER_HIGH(COUNTER_HIGH),
      .RESTARTS(RESTARTS),
      .EVENTS(EVENTS),
      .TRIGGER(TRIGGER),
      .PERIOD(PERIOD),
      .TIMEOUTS(TIMEOUTS)
  ) bus_interface (
      .clock_i(clock_i),
      .reset_i(reset_i),
      .cold_reset_i(cold_reset_i),
      .running_i(running_i),
      .skip_initialize_i(skip_initialize_i),
      .cycle_i(cycle_i),
      .request_i(request),
      .write_i(write_i),
      .address_i(address_i),
      .data_i(data_i),
      .address_hit_o(interface_hit),
      .is_memory_o(to_memory),
      .is_device_o(to_device),
      .waits_for_o(interface_waits_for),
      .accept_o(interface_accept),
      .memory_data_i(memory_data),
      .device_data_i(device_data_i),
      .data_o(interface_data),
      .exits_i(2'b00),
      .releases_o(releases_o),
      .stopped_o(stopped_o),
      .succeeded_o(succeeded_o),
      .exit_failed_o(exit_failed),
      .block_i(block_i),
      .blocks_ended_i(blocks_ended_i),
      .followers_idle_i(followers_idle_i),
      .watched_ready_i(watched_ready_i),
      .watched_ended_i(1'b0),
      .unwatch_o(unwatch_o),
      .asleep_o(asleep_o),
      .pending_o(pending_o),
      .lost_tick_o(trace_lost_tick)
  );

  wire unused_mover_done;
  wire [31:0] unused_mover_data;
  kumiko_memory_port #(
      .BANKS(SHARED_BANKS),
      .WORD_BYTES(SHARED_WORD_BYTES),
      .MOVER(0),
      .MOVER_BYTES(4)
  ) memory_port (
      .clock_i(clock_i),
      .reset_i(reset_i),
      .request_i(request && to_memory),
      .may_request_i(1'b1),
      .address_i(address_i[27:0]),
      .write_i(device_write_o),
      .data_i(data_i),
      .accept_o(memory_accept),
      .data_o(memory_data),
      .mover_needed_i(1'b0),
      .mover_request_i(1'b0),
      .mover_is_write_i(1'b0),
      .mover_address_i(28'd0),
      .mover_mask_i(4'd0),
      .mover_data_i(32'd0),
      .mover_done_o(unused_mover_done),
      .mover_data_o(unused_mover_data),
      .memory_slot_i(memory_slot_i),
      .memory_request_o(memory_request_o),
      .memory_ready_i(memory_ready_i),
      .memory_data_i(memory_data_i)
  );

  always @(posedge clock_i) begin
    start_o <= reset_i;
    done_o <= !reset_i && accept;
    data_q <= data_o;
    core_fault <= !reset_i && (core_fault || fault_i || bus_error);
    frozen_q <= !reset_i && halting_i;
  end

  assign clear_o = reset_i || halting_i;
  assign data_o = done_o ? interface_data : data_q;
  assign failed_o = exit_failed || core_fault;
  assign {device_request_o, device_address_o} = {request && to_device, address_i};
  assign device_write_o = write_i ? {{2{last_byte_i[1]}}, last_byte_i[0], 1'b1} << address_i[1:0] : 4'd0;

  wire blocked = access_pending && !accept && !bus_error;
  wire [5:0] wait_reason =
      {interface_waits_for[2] && blocked, 1'b0, interface_waits_for[1:0] & {2{blocked}}, waits_i[2:1]};
  wire [2:0] stall_flags = {blocked && interface_waits_for == 0, 1'b0, waits_i[0]};
  wire [9:0] stall_reason = {wait_reason, stall_flags, wait_reason == 0 && stall_flags == 0} & {10{!moves_i}};
  assign activity_o = {stall_reason, moves_i, 2'b00, stall_reason[9:4] == 0} & {14{active}};
endmodule
