// GPIO inputs, with a two-flip-flop synchroniser and an optional debouncer. Both are bypassed during reset.
module kumiko_input #(
    parameter WIDTH = 4,
    parameter DEBOUNCE_BITS = 0  // Samples are 2^DEBOUNCE_BITS cycles apart, and valid once two agree. 0 for none.
) (
    input wire clock_i,
    input wire reset_i,

    input wire [WIDTH-1:0] pins_i,

    // A device on kumiko_device_bus that ignores writes.
    input  wire        select_i,
    input  wire        request_i,
    input  wire [ 7:0] register_i,
    input  wire [ 3:0] write_i,
    input  wire [31:0] data_i,
    output reg  [31:0] data_o,
    output wire        wait_o
);
  localparam BITS = DEBOUNCE_BITS > 0 ? DEBOUNCE_BITS : 1;

  reg [WIDTH-1:0] sync1_q, sync2_q, sample_q, debounced_q;
  reg [BITS-1:0] prescaler_q;
  wire unused = &{request_i, register_i, write_i, data_i};

  assign wait_o = 1'b0;

  always @(posedge clock_i) begin
    {sync1_q, sync2_q} <= {pins_i, sync1_q};
    prescaler_q <= prescaler_q + 1'b1;
    if (&prescaler_q) {sample_q, debounced_q} <= {sync2_q, sync2_q & sample_q | debounced_q & (sync2_q | sample_q)};
    if (reset_i) {prescaler_q, sync2_q, sample_q, debounced_q} <= {{BITS{1'b0}}, {3{pins_i}}};
    data_o <= select_i ? {{32 - WIDTH{1'b0}}, DEBOUNCE_BITS > 0 ? debounced_q : sync2_q} : 32'd0;
  end
endmodule
