// A 7-segment display. Digit 0 is the rightmost, and the outputs are active high.
module kumiko_display #(
    parameter DIGITS = 4,
    parameter SEGMENTS = 8,  // Per digit: a to g, and optionally the decimal point.
    parameter [0:0] MULTIPLEXED = 1,
    parameter SCAN_BITS = 11,  // Each digit is driven for 2^SCAN_BITS cycles in rotation.
    parameter [0:0] NUMBERS = 1,  // fpga_display
    parameter [0:0] PATTERNS = 1,  // fpga_segments
    parameter DRIVEN_DIGITS = MULTIPLEXED ? 1 : DIGITS
) (
    input wire clock_i,
    input wire reset_i,

    // A write-only device on kumiko_device_bus. It also displays the LED port's byte.
    input  wire        select_i,
    input  wire        request_i,
    input  wire [ 7:0] register_i,
    input  wire [ 3:0] write_i,
    input  wire [31:0] data_i,
    output wire [31:0] data_o,
    output wire        wait_o,
    input  wire        led_write_i,

    output reg [SEGMENTS*DRIVEN_DIGITS-1:0] segments_o,
    output reg [         DIGITS-1:0] digits_o
);
  localparam [127:0] HEX = 128'h71_79_5E_39_7C_77_6F_7F_07_7D_6D_66_4F_5B_06_3F;

  wire writes = select_i && request_i && write_i != 0;
  wire writes_number = NUMBERS && writes && !register_i[0], writes_pattern = PATTERNS && writes && register_i[0];
  wire unused = &{register_i, data_i};

  assign {data_o, wait_o} = 33'd0;

  reg [SEGMENTS*DIGITS-1:0] patterns_q;
  reg [SEGMENTS-1:0] selected;
  reg [SCAN_BITS-1:0] scan_q;
  integer digit;

  always @(posedge clock_i) begin
    for (digit = 0; digit < DIGITS; digit = digit + 1) begin
      if (writes_number || led_write_i) patterns_q[SEGMENTS*digit+:SEGMENTS] <= HEX[8*data_i[4*digit+:4]+:SEGMENTS];
      if (writes_pattern && data_i[15:8] == digit[7:0]) patterns_q[SEGMENTS*digit+:SEGMENTS] <= data_i[SEGMENTS-1:0];
      if (reset_i || led_write_i && digit >= 2) patterns_q[SEGMENTS*digit+:SEGMENTS] <= {SEGMENTS{1'b0}};
    end
    scan_q <= reset_i ? {SCAN_BITS{1'b0}} : scan_q + 1'b1;
    if (&scan_q) digits_o <= digits_o << 1 | digits_o >> DIGITS - 1;
    if (reset_i) digits_o <= 1;
  end

  always @* begin
    selected = {SEGMENTS{1'b0}};
    for (digit = 0; digit < DIGITS; digit = digit + 1)
      if (digits_o[digit]) selected = selected | patterns_q[SEGMENTS*digit+:SEGMENTS];
  end

  generate
    if (MULTIPLEXED) begin : multiplexed
      // Blanks the first and last sixteenth of each digit's period, to prevent ghosting on the adjacent digit.
      wire blanking = scan_q[SCAN_BITS-1-:4] == 4'd0 || &scan_q[SCAN_BITS-1-:4];
      always @(posedge clock_i) segments_o <= blanking || reset_i ? {SEGMENTS{1'b0}} : selected;
    end else begin : direct
      always @(posedge clock_i) segments_o <= reset_i ? {SEGMENTS * DIGITS{1'b0}} : patterns_q;
      wire unused_selection = &selected;
    end
  endgenerate
endmodule
