// A video unit's position in the frame, one pixel at a time. A frame's last block may have fewer than ROWS rows.
module kumiko_video_position #(
    parameter WIDTH = 128,
    parameter HEIGHT = 96,
    parameter CHANNELS = 1,
    parameter ROWS = 1,
    parameter OFFSET_BITS = 7
) (
    input wire clock_i,
    input wire reset_i,
    input wire step_i,

    output reg  [OFFSET_BITS-1:0] offset_o,       // The offset of the pixel's first byte in the block.
    output wire                   first_pixel_o,
    output wire                   ends_row_o,
    output wire                   ends_block_o,
    output wire                   ends_frame_o
);
  localparam COLUMN_BITS = $clog2(WIDTH + 1), ROW_BITS = $clog2(HEIGHT + 1);
  localparam [31:0] PIXEL_BYTES = CHANNELS, LAST_COLUMN = WIDTH - 1, LAST_ROW = HEIGHT - 1;
  localparam [31:0] LAST_OFFSET = (WIDTH * ROWS - 1) * CHANNELS;

  reg [COLUMN_BITS-1:0] column_q;
  reg [ROW_BITS-1:0] row_q;

  assign first_pixel_o = column_q == 0 && row_q == 0;
  assign ends_row_o = column_q == LAST_COLUMN[COLUMN_BITS-1:0];
  assign ends_frame_o = ends_row_o && row_q == LAST_ROW[ROW_BITS-1:0];
  assign ends_block_o = ends_frame_o || offset_o == LAST_OFFSET[OFFSET_BITS-1:0];

  always @(posedge clock_i) begin
    if (step_i) begin
      offset_o <= ends_block_o ? {OFFSET_BITS{1'b0}} : offset_o + PIXEL_BYTES[OFFSET_BITS-1:0];
      column_q <= ends_row_o ? {COLUMN_BITS{1'b0}} : column_q + 1'b1;
      if (ends_row_o) row_q <= ends_frame_o ? {ROW_BITS{1'b0}} : row_q + 1'b1;
    end
    if (reset_i) {offset_o, column_q, row_q} <= 0;
  end
endmodule
