// A core's registers for its FIFO endpoints, four words per endpoint. machine/memory_map.hpp documents them.
module kumiko_fifo_endpoints #(
    parameter ENDPOINTS = 2,
    parameter [ENDPOINTS-1:0] SENDS = 2'b01,  // Bit n: the core sends on endpoint n; otherwise it receives.
    parameter [ENDPOINTS-1:0] BURSTS = 2'b01,  // Bit n: endpoint n has a kumiko_width_converter.
    parameter [0:0] WATCHES = 1  // A wait also completes when another FIFO of the same `with` reaches end of stream.
) (
    input wire clock_i,
    input wire reset_i,

    input  wire        request_i,
    input  wire        write_i,
    input  wire [11:0] endpoint_i,
    input  wire [ 1:0] register_i,
    output wire        accept_o,
    output wire        fault_o,
    output wire        sends_o,
    output wire        burst_o,     // The access is a burst, which kumiko_transfer_unit accepts.
    output wire [31:0] data_o,      // Valid in the cycle after accept_o.

    output wire watched_ready_o,
    output wire watched_ended_o,
    input  wire unwatch_i,

    output wire [   ENDPOINTS-1:0] move_o,   // Push or pop.
    output wire [   ENDPOINTS-1:0] close_o,
    output wire [   ENDPOINTS-1:0] addressed_o,  // Undefined unless the access is valid.
    output reg  [   ENDPOINTS-1:0] bursting_o,   // From the second cycle of a burst to the cycle after its last.
    input  wire [   ENDPOINTS-1:0] blocked_i,  // Full or empty.
    input  wire [   ENDPOINTS-1:0] closed_i,
    input  wire [32*ENDPOINTS-1:0] items_i
);
  localparam [1:0] ITEM = 0, WAIT = 1, POLL = 2, CLOSE = 3;
  localparam BITS = ENDPOINTS > 1 ? $clog2(ENDPOINTS) : 1;

  wire [BITS-1:0] index = ENDPOINTS > 1 ? endpoint_i[BITS-1:0] : {BITS{1'b0}};
  wire exists = endpoint_i >> BITS == 0 && {{32 - BITS{1'b0}}, endpoint_i[BITS-1:0]} < ENDPOINTS;
  wire [ENDPOINTS-1:0] selected = {{ENDPOINTS - 1{1'b0}}, request_i && exists} << index;

  reg [ENDPOINTS-1:0] watched_q;
  reg response_q;

  wire [ENDPOINTS-1:0] ended = closed_i & (SENDS | blocked_i);
  wire [ENDPOINTS-1:0] ready = ~blocked_i & ~ended;
  wire watched_ended = WATCHES && (watched_q & ended & ~SENDS) != 0;
  // Not `write_i != SENDS[index]`, which Verilator 5.006 miscompiles when SENDS is all zeros.
  wire wrong_direction = write_i ? !SENDS[index] : SENDS[index];
  wire is_burst = BURSTS[index] && write_i && register_i == WAIT;

  assign fault_o = request_i && (!exists || register_i == ITEM && (wrong_direction || ended[index]));
  assign move_o = selected & ready & (write_i ? SENDS : ~SENDS) & {ENDPOINTS{register_i == ITEM}};
  assign close_o = selected & {ENDPOINTS{write_i && register_i == CLOSE}};
  assign burst_o = request_i && exists && is_burst;
  assign addressed_o = {{ENDPOINTS - 1{1'b0}}, 1'b1} << index;
  assign accept_o = request_i && !is_burst && (register_i == POLL || register_i == CLOSE || ready[index] ||
      register_i == WAIT && (ended[index] || watched_ended));
  assign sends_o = SENDS[index];
  assign watched_ready_o = WATCHES && (watched_q & ready) != 0;
  assign watched_ended_o = watched_ended;
  assign data_o = register_i == ITEM ? items_i[32*index+:32] : {31'd0, response_q};

  always @(posedge clock_i) begin
    bursting_o <= selected & BURSTS & {ENDPOINTS{is_burst}};
    response_q <= register_i == CLOSE ? ended[index] : ready[index];
    if (reset_i || unwatch_i) watched_q <= {ENDPOINTS{1'b0}};
    else watched_q <= watched_q & ~move_o | selected & {ENDPOINTS{write_i && register_i == POLL}};
  end
endmodule
