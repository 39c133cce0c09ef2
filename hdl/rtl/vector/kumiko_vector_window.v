// Stages 1 and 2 of the vector unit: extracts operand A from aligned words at any byte offset, and widens it.
module kumiko_vector_window #(
    parameter BYTES = 8,
    parameter [8:0] WIDENS = 9'h1FF,  // Bit 3 * size + ratio: lanes of that size are fed by narrower elements.
    parameter [2:0] DOUBLES = 3'b111,  // Bit size: lanes of that size can double A.
    // In LOAD_STRIDES and STORE_STRIDES, bits 0 to 2 are bytes at a stride of 2 to 4, and bit 3 is halves at 2.
    parameter [3:0] LOAD_STRIDES = 4'hF,
    parameter [3:0] STORE_STRIDES = 4'hF
) (
    input wire clock_i,

    input wire [      8*BYTES-1:0] s1_word_i,
    input wire [        BYTES-1:0] s1_from_previous_i,  // The bytes that come from the previous word.
    input wire [$clog2(BYTES)-1:0] s1_rotation_i,
    input wire                     s1_repeats_i,        // The next cycle delivers the same word again.

    input  wire [        1:0] s2_size_i,
    input  wire [        1:0] s2_widen_i,
    input  wire               s2_source_signed_i,
    input  wire               s2_double_i,
    input  wire [        3:0] s2_load_stride_i,   // At most one bit of s2_load_stride_i and s2_store_stride_i is set.
    input  wire [        3:0] s2_store_stride_i,
    output reg  [8*BYTES-1:0] s2_operand_o
);
  localparam BITS = 8 * BYTES;

  reg [BITS-1:0] s1_previous_q, s1_rotated, s2_window_q, s2_widened;
  integer index, stride_index;

  always @* begin
    for (index = 0; index < BYTES; index = index + 1)
      s1_rotated[8*index+:8] = s1_from_previous_i[index] ? s1_previous_q[8*index+:8] : s1_word_i[8*index+:8];
    for (index = 0; index < $clog2(BYTES); index = index + 1)
      if (s1_rotation_i[index]) s1_rotated = s1_rotated >> (8 << index) | s1_rotated << (BITS - (8 << index));
  end

  always @(posedge clock_i) begin
    if (!s1_repeats_i) s1_previous_q <= s1_word_i;
    s2_window_q <= s1_rotated;
  end

  wire [BITS-1:0] bytes_as_halves, bytes_as_words, halves_as_words, lane_starts;
  wire [BITS-1:0] picked[0:3], spread[0:3];
  genvar lane, pattern;
  generate
    for (lane = 0; lane < BYTES / 2; lane = lane + 1) begin : halves
      wire [7:0] element = s2_window_q[8*lane+:8];
      assign bytes_as_halves[16*lane+:16] = {{8{s2_source_signed_i && element[7]}}, element};
    end
    for (lane = 0; lane < BYTES / 4; lane = lane + 1) begin : words
      wire [7:0] byte_element = s2_window_q[8*lane+:8];
      wire [15:0] half_element = s2_window_q[16*lane+:16];
      assign bytes_as_words[32*lane+:32] = {{24{s2_source_signed_i && byte_element[7]}}, byte_element};
      assign halves_as_words[32*lane+:32] = {{16{s2_source_signed_i && half_element[15]}}, half_element};
      assign lane_starts[32*lane+:32] = {
        7'd0, DOUBLES[0] && s2_size_i == 2'd0, 7'd0, !s2_size_i[1], 7'd0, DOUBLES[0] && s2_size_i == 2'd0, 8'd1
      };
    end
    // A strided load picks every STRIDE-th element and widens it. A strided store repeats each element STRIDE times.
    for (pattern = 0; pattern < 4; pattern = pattern + 1) begin : strides
      localparam ELEMENT = pattern == 3 ? 16 : 8, STRIDE = pattern == 3 ? 2 : pattern + 2, LANE = pattern == 0 ? 16 : 32;
      for (lane = 0; lane < BITS / LANE; lane = lane + 1) begin : loads
        wire [ELEMENT-1:0] element = s2_window_q[ELEMENT*STRIDE*lane+:ELEMENT];
        assign picked[pattern][LANE*lane+:LANE] = {{LANE - ELEMENT{s2_source_signed_i && element[ELEMENT-1]}}, element};
      end
      for (lane = 0; lane < BITS / ELEMENT; lane = lane + 1) begin : stores
        assign spread[pattern][ELEMENT*lane+:ELEMENT] = s2_window_q[ELEMENT*(lane/STRIDE)+:ELEMENT];
      end
    end
  endgenerate

  always @* begin
    if (WIDENS[4] && s2_size_i[0] && s2_widen_i[0]) s2_widened = bytes_as_halves;
    else if (WIDENS[7] && s2_widen_i[0]) s2_widened = halves_as_words;
    else if (WIDENS[8] && s2_widen_i[1]) s2_widened = bytes_as_words;
    else s2_widened = s2_window_q;
    for (stride_index = 0; stride_index < 4; stride_index = stride_index + 1) begin
      if (LOAD_STRIDES[stride_index] && s2_load_stride_i[stride_index]) s2_widened = picked[stride_index];
      if (STORE_STRIDES[stride_index] && s2_store_stride_i[stride_index]) s2_widened = spread[stride_index];
    end
    s2_operand_o = DOUBLES != 0 && s2_double_i ? s2_widened << 1 & ~lane_starts : s2_widened;
  end
endmodule
