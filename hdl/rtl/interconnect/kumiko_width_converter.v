// Connects a core's mover to one FIFO endpoint, whose words may be narrower than the mover's.
//
// It splits the mover's word into parts of one FIFO word, and transfers a part once the FIFO has all of its items, or
// room for them. A part never crosses a FIFO word, so two converters on one FIFO cannot wait for each other.
module kumiko_width_converter #(
    parameter BYTES = 8,  // The width of the mover.
    parameter ITEM_BYTES = 1,  // The size of an item in memory: 1, 2 or 4. It is truncated or extended on the way.
    parameter WIDTH = 8,  // The bits of an item that the FIFO stores.
    parameter [0:0] SIGNED = 0,
    parameter LANES = 4,  // The items in a FIFO word, which is at most BYTES wide.
    parameter [0:0] SENDS = 1
) (
    input wire clock_i,
    input wire reset_i,

    // The outputs to the core are zero unless select_i is high, so that those of all its endpoints can be ORed.
    input  wire               select_i,
    input  wire               addressed_i,  // It replaces select_i for the offset, which a burst needs one cycle earlier.
    input  wire               request_i,
    input  wire [  BYTES-1:0] mask_i,
    input  wire [8*BYTES-1:0] data_i,
    output wire [  BYTES+7:0] status_o,   // {the bytes transferred, the FIFO's byte offset, ended, stalls, done}
    output wire [8*BYTES-1:0] data_o,

    // The core's access to a single item.
    input wire             item_move_i,
    input wire [WIDTH-1:0] item_i,

    // See kumiko_wide_fifo. For a FIFO of one lane, available_i is the inverse of its full or empty flag.
    output wire                   move_o,
    output wire [      LANES-1:0] mask_o,
    output wire [WIDTH*LANES-1:0] word_o,
    input  wire [WIDTH*LANES-1:0] word_i,
    input  wire [      LANES-1:0] available_i,
    input  wire [            4:0] lane_i,
    input  wire                   closed_i
);
  localparam PART_BYTES = LANES * ITEM_BYTES, PARTS = BYTES / PART_BYTES, PART_BITS = PARTS > 1 ? $clog2(PARTS) : 1;
  localparam ITEM_BITS = 8 * ITEM_BYTES;

  reg [PART_BITS-1:0] part_q;
  wire [31:0] part = PARTS > 1 ? {{32 - PART_BITS{1'b0}}, part_q} : 32'd0;
  wire [PART_BYTES-1:0] part_mask = mask_i[PART_BYTES*part+:PART_BYTES];
  wire [8*PART_BYTES-1:0] part_data = data_i[8*PART_BYTES*part+:8*PART_BYTES];
  wire [8*PART_BYTES-1:0] received;
  wire [LANES-1:0] lane_mask;
  wire [BYTES-1:0] part_bytes;
  wire [PARTS-1:0] continues;  // Bit n: part n + 1 has bytes to transfer.

  genvar index;
  generate
    for (index = 0; index < LANES; index = index + 1) begin : lanes
      wire [WIDTH-1:0] item = word_i[WIDTH*index+:WIDTH];
      wire [ITEM_BITS-1:0] element = part_data[ITEM_BITS*index+:ITEM_BITS];
      wire [WIDTH+ITEM_BITS-1:0] extended_item = {{ITEM_BITS{SIGNED && item[WIDTH-1]}}, item};
      wire [WIDTH+ITEM_BITS-1:0] extended_element = {{WIDTH{SIGNED && element[ITEM_BITS-1]}}, element};
      wire unused_extension = &{extended_item, extended_element};
      assign lane_mask[index] = part_mask[ITEM_BYTES*index];
      assign word_o[WIDTH*index+:WIDTH] = select_i ? extended_element[WIDTH-1:0] : item_i;
      assign received[ITEM_BITS*index+:ITEM_BITS] = extended_item[ITEM_BITS-1:0];
    end
    for (index = 0; index < PARTS; index = index + 1) begin : parts
      assign continues[index] = index + 1 < PARTS && mask_i[PART_BYTES*(index+1)%BYTES];
      assign part_bytes[PART_BYTES*index+:PART_BYTES] = {PART_BYTES{part == index}};
    end
  endgenerate

  wire requests = select_i && request_i;
  wire fits = (lane_mask & ~available_i) == 0 && !(SENDS && closed_i);
  wire moves = requests && fits, done = moves && !continues[part];
  wire stalls = requests && !fits;
  wire [4:0] offset = lane_i << $clog2(ITEM_BYTES);
  wire unused = &{part, part_mask};

  always @(posedge clock_i)
    if (reset_i || !select_i || done) part_q <= {PART_BITS{1'b0}};
    else if (moves) part_q <= part_q + 1'b1;

  assign move_o = moves || item_move_i;
  assign mask_o = lane_mask & {LANES{select_i}};
  assign status_o = {part_bytes & {BYTES{moves && !SENDS}}, offset & {5{addressed_i}}, stalls && closed_i, stalls, done};
  assign data_o = {PARTS{received}} & {8 * BYTES{select_i && !SENDS}};
endmodule
