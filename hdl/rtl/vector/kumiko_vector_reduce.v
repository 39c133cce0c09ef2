// Stages 5 and 6 of the vector unit: adds a beat's lanes, or its dot product, to the 32-bit accumulator.
module kumiko_vector_reduce #(
    parameter BYTES = 8,
    parameter [2:0] SUMS = 3'b111,  // Bit size: lanes of that size can be summed.
    parameter [0:0] DOT = 1
) (
    input wire clock_i,
    input wire clear_i,
    input wire restart_i,  // sum_o is being collected, and the next sum may begin in this cycle.

    input wire [       31:0] s4_dot_i,
    input wire               s5_valid_i,
    input wire               s5_dot_i,
    input wire [        1:0] s5_size_i,
    input wire               s5_signed_i,
    input wire [8*BYTES-1:0] s5_lanes_i,   // Zero beyond the vector's end.

    output reg [31:0] sum_o
);
  localparam GROWTH = $clog2(BYTES);

  // Each sum has only the bits that its range needs.
  reg [8+GROWTH:0] byte_sum;
  reg [15+GROWTH:0] half_sum;
  reg [31:0] word_sum, s5_dot_q, s6_beat_q;
  reg s6_valid_q;
  integer lane;

  always @* begin
    {byte_sum, half_sum, word_sum} = 0;
    for (lane = 0; lane < BYTES; lane = lane + 1)
      byte_sum = byte_sum + {{GROWTH + 1{s5_signed_i && s5_lanes_i[8*lane+7]}}, s5_lanes_i[8*lane+:8]};
    for (lane = 0; lane < BYTES / 2; lane = lane + 1)
      half_sum = half_sum + {{GROWTH{s5_signed_i && s5_lanes_i[16*lane+15]}}, s5_lanes_i[16*lane+:16]};
    for (lane = 0; lane < BYTES / 4; lane = lane + 1) word_sum = word_sum + s5_lanes_i[32*lane+:32];
  end

  always @(posedge clock_i) begin
    s5_dot_q <= s4_dot_i;
    s6_valid_q <= s5_valid_i;
    if (DOT && (s5_dot_i || SUMS == 0)) s6_beat_q <= s5_dot_q;
    else if (SUMS[2] && (s5_size_i[1] || SUMS[1:0] == 0)) s6_beat_q <= word_sum;
    else if (SUMS[1] && (s5_size_i[0] || !SUMS[0])) s6_beat_q <= {{16 - GROWTH{half_sum[15+GROWTH]}}, half_sum};
    else s6_beat_q <= {{23 - GROWTH{byte_sum[8+GROWTH]}}, byte_sum};

    if (clear_i || restart_i && !s6_valid_q || SUMS == 0 && !DOT) sum_o <= 32'd0;
    else if (s6_valid_q) sum_o <= restart_i ? s6_beat_q : sum_o + s6_beat_q;
  end
endmodule
