// Semaphores and barriers. The shared bus issues one request per cycle, and each takes one cycle, so all are atomic.
//
// A barrier opens when `count_q` reaches `limit_q`, and its phase ends when `limit_q` waits have passed. A signal that
// arrives while it is open counts for the next phase, and its port cannot pass until the current phase has ended.
module kumiko_semaphores #(
    parameter PORTS = 2,  // The number of ports on the shared bus.
    parameter PRIMITIVES = 2,
    parameter [PRIMITIVES-1:0] BARRIERS = 2'b10  // Bit n: primitive n can be a barrier, which costs 32 + PORTS flip-flops.
) (
    input wire clock_i,
    input wire reset_i,

    input wire [PORTS-1:0] port_i,  // One-hot: the port that makes the request.

    // A device on kumiko_device_bus; machine/memory_map.hpp documents the registers.
    input  wire [PRIMITIVES-1:0] select_i,    // At most one bit is set.
    input  wire             request_i,
    input  wire [      7:0] register_i,
    input  wire [      3:0] write_i,
    input  wire [     31:0] data_i,
    output wire             wait_o
);
  localparam [2:0] SET = 0, ADD = 1, TAKE = 2, SET_BARRIER = 3, PASS = 4;

  wire [2:0] register = register_i[2:0];
  wire takes = register == TAKE;
  wire [PRIMITIVES-1:0] waits;
  wire unused = &register_i[7:3];

  genvar index;
  generate
    for (index = 0; index < PRIMITIVES; index = index + 1) begin : primitives
      reg [31:0] count_q;
      reg [15:0] limit_q, passed_q;
      reg [PORTS-1:0] signalled_next_phase_q;

      wire selected = select_i[index] && request_i && write_i != 0;
      wire passes = BARRIERS[index] && register == PASS, creates = BARRIERS[index] && register == SET_BARRIER;
      wire subtracts = takes || passes;
      wire [31:0] operand = passes ? {16'd0, limit_q} : data_i;
      wire [32:0] sum = {1'b0, count_q} + {subtracts, operand ^ {32{subtracts}}} + {32'd0, subtracts};
      wire is_open = count_q >= {16'd0, limit_q}, ends_phase = passes && passed_q + 16'd1 == limit_q;
      assign waits[index] = selected &&
          (takes && sum[32] || passes && (!is_open || |(signalled_next_phase_q & port_i)));

      always @(posedge clock_i) begin
        if (selected && !waits[index]) begin
          if (register == SET) count_q <= data_i;
          if (register == ADD || takes || ends_phase) count_q <= sum[31:0];
          if (passes) passed_q <= passed_q + 16'd1;
          if (register == ADD && is_open) signalled_next_phase_q <= signalled_next_phase_q | port_i;
          if (creates) {count_q, limit_q} <= {32'd0, data_i[15:0]};
          if (creates || ends_phase) {passed_q, signalled_next_phase_q} <= 0;
        end
        if (reset_i) {count_q, limit_q, passed_q, signalled_next_phase_q} <= 0;
      end
    end
  endgenerate

  assign wait_o = waits != 0;
endmodule
