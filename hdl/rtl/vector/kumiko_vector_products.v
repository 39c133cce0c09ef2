// Stages 3 and 4 of the vector unit: the signed multipliers that 16-bit lanes, 32-bit lanes and dot products share.
module kumiko_vector_products #(
    parameter BYTES = 8,
    parameter [0:0] LOW_HALVES = 1,  // The products of the low halves of 32-bit lanes are used.
    parameter [0:0] HALVES = 1,  // The products of all 16-bit lanes are used.
    parameter [0:0] DOT_16 = 1,
    parameter [0:0] DOT_8 = 1
) (
    input  wire                clock_i,
    input  wire [ 8*BYTES-1:0] s2_a_i,
    input  wire [ 8*BYTES-1:0] s2_b_i,
    input  wire                s4_halves_i,         // s4_dot_o is that of 16-bit lanes, and not of bytes.
    output wire [16*BYTES-1:0] s4_half_products_o,  // 32 bits for each 16-bit lane.
    output wire [        31:0] s4_dot_o
);
  localparam BYTE_DOT_BITS = 16 + $clog2(BYTES);

  wire [16*BYTES-1:0] s4_byte_products;
  wire unused_without_multipliers = &{clock_i, s2_a_i, s2_b_i};

  genvar lane;
  generate
    for (lane = 0; lane < BYTES / 2; lane = lane + 1) begin : lanes
      if (HALVES || DOT_16 || LOW_HALVES && lane % 2 == 0) begin : half_product
        kumiko_product #(
            .SIGNED(1)
        ) product (
            .clock_i(clock_i),
            .enable_i(2'b11),
            .a_i(s2_a_i[16*lane+:16]),
            .b_i(s2_b_i[16*lane+:16]),
            .product_o(s4_half_products_o[32*lane+:32])
        );
      end else begin : no_half_product
        assign s4_half_products_o[32*lane+:32] = 32'd0;
      end

      if (DOT_8) begin : byte_products
        kumiko_byte_products products (
            .clock_i(clock_i),
            .a_i(s2_a_i[16*lane+:16]),
            .b_i(s2_b_i[16*lane+:16]),
            .products_o(s4_byte_products[32*lane+:32])
        );
      end else begin : no_byte_products
        assign s4_byte_products[32*lane+:32] = 32'd0;
      end
    end
  endgenerate

  reg [31:0] half_dot;
  reg [BYTE_DOT_BITS-1:0] byte_dot;
  integer index;
  always @* begin
    {half_dot, byte_dot} = 0;
    for (index = 0; index < BYTES / 2; index = index + 1)
      if (DOT_16) half_dot = half_dot + s4_half_products_o[32*index+:32];
    for (index = 0; index < BYTES; index = index + 1)
      if (DOT_8)
        byte_dot = byte_dot + {{BYTE_DOT_BITS - 16{s4_byte_products[16*index+15]}}, s4_byte_products[16*index+:16]};
  end

  assign s4_dot_o = !DOT_8 || DOT_16 && s4_halves_i ? half_dot :
      {{32 - BYTE_DOT_BITS{byte_dot[BYTE_DOT_BITS-1]}}, byte_dot};
endmodule
