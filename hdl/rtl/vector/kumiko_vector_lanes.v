// Stages 3 and 4 of the vector unit for one element size: the operation, then negation or absolute value, and a shift.
module kumiko_vector_lanes #(
    parameter BYTES = 8,
    parameter BITS = 16,  // The width of an element.
    parameter [31:0] OPERATIONS = 32'hFFFFFFFF,  // Bit n: operation n is implemented.
    parameter [0:0] NEGATES = 1,
    // In SHIFTS and PRODUCT_SHIFTS, bit n: a result, or the product of `vmulhi`, can be shifted right by n bits.
    parameter [31:0] SHIFTS = 32'h102,
    parameter [31:0] PRODUCT_SHIFTS = 32'h8000,
    parameter [0:0] ROUNDS = 1,
    parameter [0:0] FUSES = 1  // A product of 16-bit factors is added to s3_b_i, and s3_a_i is then zero.
) (
    input wire clock_i,

    // The operation is decoded one stage before its operands arrive.
    input wire [4:0] s2_operation_i,
    input wire       s2_subtract_i,
    input wire       s2_signed_i,
    input wire       s2_absolute_i,
    input wire       s2_negate_i,
    input wire [4:0] s2_shift_i,
    input wire       s2_round_i,

    input  wire [ 8*BYTES-1:0] s2_a_i,              // For the 32-bit multipliers, which have separate input registers.
    input  wire [ 8*BYTES-1:0] s2_b_i,
    input  wire [ 8*BYTES-1:0] s3_a_i,
    input  wire [ 8*BYTES-1:0] s3_b_i,              // Inverted for operations that subtract.
    input  wire [16*BYTES-1:0] s4_half_products_i,  // See kumiko_vector_products.
    output wire [ 8*BYTES-1:0] s4_result_o
);
  localparam LANES = 8 * BYTES / BITS;
  localparam [4:0] AND = 4, OR = 5, XOR = 6, MULTIPLY = 7, MINIMUM = 8, MAXIMUM = 9, ABSOLUTE_DIFFERENCE = 10;
  localparam [4:0] ADD_SATURATING = 11, SUBTRACT_SATURATING = 12, SHIFT_LEFT = 13, SHIFT_RIGHT = 14;
  localparam [4:0] MULTIPLY_HIGH = 20, MULTIPLY_WIDE = 21;

  function automatic is_operation(input [4:0] actual, input [4:0] expected);
    is_operation = OPERATIONS[expected] && actual == expected;
  endfunction

  reg s3_subtract_q, s3_signed_q, s3_absolute_q, s3_negate_q, s3_difference_q, s3_saturate_q, s3_multiply_q;
  reg s3_and_q, s3_or_q, s3_xor_q, s3_minimum_q, s3_maximum_q, s3_left_q, s3_right_q, s3_compare_q;
  reg [2:0] s3_relations_q;  // Less, equal, greater.
  reg s3_high_q, s3_shared_q, s3_round_q;  // s3_shared_q: the result is one of s4_half_products_i.
  reg s4_absolute_q, s4_multiply_q, s4_high_q, s4_shared_q, s4_round_q, s4_signed_q;
  reg [31:0] s3_shift_q, s4_shift_q, s4_product_shift_q;  // One-hot, or zero.
  wire [31:0] s3_result_shift = s3_high_q ? 32'd0 : s3_shift_q & SHIFTS;
  wire [31:0] s3_bias = s3_round_q && s3_shared_q && FUSES ? s3_result_shift >> 1 : 32'd0;
  wire [31:0] s4_bias = s4_round_q ? s4_shift_q >> 1 : 32'd0;

  always @(posedge clock_i) begin
    s3_subtract_q <= s2_subtract_i;
    s3_signed_q <= s2_signed_i;
    s3_absolute_q <= NEGATES && s2_absolute_i;
    s3_negate_q <= NEGATES && s2_negate_i;
    s3_difference_q <= is_operation(s2_operation_i, ABSOLUTE_DIFFERENCE);
    s3_saturate_q <= is_operation(s2_operation_i, ADD_SATURATING) ||
        is_operation(s2_operation_i, SUBTRACT_SATURATING);
    s3_multiply_q <= BITS != 16 && is_operation(s2_operation_i, MULTIPLY);
    s3_high_q <= is_operation(s2_operation_i, MULTIPLY_HIGH);
    s3_shared_q <= BITS == 16 && is_operation(s2_operation_i, MULTIPLY) || is_operation(s2_operation_i, MULTIPLY_WIDE) ||
        is_operation(s2_operation_i, MULTIPLY_HIGH);
    s3_round_q <= ROUNDS && s2_round_i;
    s3_shift_q <= 32'd1 << s2_shift_i;
    s3_and_q <= is_operation(s2_operation_i, AND);
    s3_or_q <= is_operation(s2_operation_i, OR);
    s3_xor_q <= is_operation(s2_operation_i, XOR);
    s3_minimum_q <= is_operation(s2_operation_i, MINIMUM);
    s3_maximum_q <= is_operation(s2_operation_i, MAXIMUM);
    s3_left_q <= is_operation(s2_operation_i, SHIFT_LEFT);
    s3_right_q <= is_operation(s2_operation_i, SHIFT_RIGHT);
    s3_compare_q <= OPERATIONS[31:24] != 0 && s2_operation_i[4:3] == 2'b11;
    s3_relations_q <= s2_operation_i[2:0];
    s4_absolute_q <= s3_absolute_q;
    {s4_multiply_q, s4_high_q, s4_shared_q} <= {s3_multiply_q, s3_high_q, s3_shared_q};
    {s4_round_q, s4_signed_q} <= {s3_round_q, s3_signed_q};
    s4_shift_q <= s3_result_shift;
    s4_product_shift_q <= s3_high_q ? s3_shift_q & PRODUCT_SHIFTS : 32'd0;
  end

  wire unused_in_some_sizes = &{s2_a_i, s2_b_i, s4_half_products_i, s3_bias, s4_bias};

  genvar lane, product_index;
  generate
    for (lane = 0; lane < LANES; lane = lane + 1) begin : lanes
      wire [BITS-1:0] a = s3_a_i[BITS*lane+:BITS] | s3_bias[BITS-1:0], b = s3_b_i[BITS*lane+:BITS];

      // One bit wider than the elements, so the sum is exact.
      wire b_extension = s3_signed_q ? b[BITS-1] : s3_subtract_q;
      wire [BITS:0] sum = {s3_signed_q && a[BITS-1], a} + {b_extension, b} + {{BITS{1'b0}}, s3_subtract_q};
      wire less = sum[BITS], equal = a == ~b;
      wire overflow = s3_signed_q ? sum[BITS] != sum[BITS-1] : sum[BITS];
      wire [BITS-1:0] limit = s3_signed_q ? {sum[BITS], {BITS - 1{!sum[BITS]}}} : {BITS{!s3_subtract_q}};
      wire [$clog2(BITS)-1:0] amount = b[$clog2(BITS)-1:0];
      wire [BITS-1:0] sign_fill = {BITS{s3_signed_q && a[BITS-1]}} & ~({BITS{1'b1}} >> amount);

      reg [BITS-1:0] s4_value_q;
      reg s4_negate_q;

      always @(posedge clock_i) begin
        if (s3_compare_q) s4_value_q <= {BITS{equal ? s3_relations_q[1] : s3_relations_q[less?2 : 0]}};
        else if (s3_minimum_q || s3_maximum_q) s4_value_q <= less == s3_minimum_q ? a : ~b;
        else if (s3_saturate_q && overflow) s4_value_q <= limit;
        else if (s3_left_q) s4_value_q <= a << amount;
        else if (s3_right_q) s4_value_q <= a >> amount | sign_fill;
        else if (s3_and_q) s4_value_q <= a & b;
        else if (s3_or_q) s4_value_q <= a | b;
        else if (s3_xor_q) s4_value_q <= a ^ b;
        else s4_value_q <= sum[BITS-1:0];
        s4_negate_q <= s3_negate_q || s3_difference_q && less;
      end

      wire [BITS-1:0] s4_product;
      if (!OPERATIONS[MULTIPLY] || BITS == 16) begin : no_product
        assign s4_product = {BITS{1'b0}};
      end else if (BITS == 32) begin : word_product
        wire [31:0] products[0:2];
        for (product_index = 0; product_index < 3; product_index = product_index + 1) begin : partial_products
          kumiko_product product (
              .clock_i(clock_i),
              .enable_i(2'b11),
              .a_i(s2_a_i[32*lane+16*(product_index%2)+:16]),
              .b_i(s2_b_i[32*lane+16*(product_index/2)+:16]),
              .product_o(products[product_index])
          );
        end
        assign s4_product = products[0] + (products[1] + products[2] << 16);
      end else begin : byte_product
        reg [7:0] product_q;
        always @(posedge clock_i) product_q <= a * b;
        assign s4_product = product_q;
      end

      // A 32-bit lane takes the product of its low half.
      wire [31:0] half_product = s4_half_products_i[32*(BITS*lane/16)+:32];
      wire [63:0] extended_product = {{32{half_product[31]}}, half_product};
      wire negate = !s4_shared_q && (s4_negate_q || s4_absolute_q && s4_value_q[BITS-1]);
      reg [BITS-1:0] addend, total, shifted;
      reg [BITS+31:0] extended_total;
      reg carry;
      integer shift;

      always @* begin
        addend = s4_shared_q ? (s4_high_q ? {BITS{1'b0}} : half_product[BITS-1:0]) : s4_bias[BITS-1:0];
        carry = negate;
        for (shift = 1; shift < 32; shift = shift + 1)
          if (PRODUCT_SHIFTS[shift]) begin
            addend = addend | extended_product[shift+:BITS] & {BITS{s4_product_shift_q[shift]}};
            carry = carry || s4_round_q && s4_product_shift_q[shift] && half_product[shift-1];
          end
        total = (s4_value_q ^ {BITS{negate}}) + (FUSES ? addend : s4_bias[BITS-1:0]) + {{BITS - 1{1'b0}}, carry};
        if (s4_shared_q && !FUSES) total = half_product[BITS-1:0];
        if (s4_multiply_q) total = s4_product;

        extended_total = {{32{s4_signed_q && total[BITS-1]}}, total};
        shifted = s4_shift_q == 0 ? total : {BITS{1'b0}};
        for (shift = 1; shift < BITS; shift = shift + 1)
          if (SHIFTS[shift]) shifted = shifted | extended_total[shift+:BITS] & {BITS{s4_shift_q[shift]}};
      end
      assign s4_result_o[BITS*lane+:BITS] = shifted;
    end
  endgenerate
endmodule
