// One endpoint of a wide FIFO: a kumiko_width_converter, driven by a core that mixes bursts and single items.
//
// As kumiko_mover does, a burst requests adjacent items from the offset that the converter reports, and keeps that mask
// until the word is done or the FIFO has ended. The items of the stream have sequence numbers. The sender supplies
// watched_item_i as item watched_sequence_i, and the receiver must get it as that item.
module endpoint_model #(
    parameter BYTES = 8,
    parameter ITEM_BYTES = 1,
    parameter WIDTH = 8,
    parameter [0:0] SIGNED = 0,
    parameter LANES = 4,
    parameter [0:0] SENDS = 1,
    parameter BITS = 5,  // The width of a sequence number.
    localparam ITEMS = BYTES / ITEM_BYTES, INDEX_BITS = $clog2(ITEMS), LANE_BITS = $clog2(LANES)
) (
    input wire clock_i,
    input wire reset_i,
    input wire started_i,

    // The solver's choices.
    input wire                  select_i,
    input wire                  request_i,
    input wire [INDEX_BITS-1:0] last_index_i,  // The last item of a new word.
    input wire [   8*BYTES-1:0] data_i,
    input wire [     WIDTH-1:0] item_i,
    input wire [      BITS-1:0] watched_sequence_i,
    input wire [     WIDTH-1:0] watched_item_i,

    output wire                   move_o,
    output wire [      LANES-1:0] mask_o,
    output wire [WIDTH*LANES-1:0] word_o,
    input  wire [WIDTH*LANES-1:0] word_i,
    input  wire [      WIDTH-1:0] popped_item_i,
    input  wire [      LANES-1:0] available_i,
    input  wire [  LANE_BITS-1:0] lane_i,
    input  wire                   blocked_i,
    input  wire                   closed_i,

    input  wire [BITS-1:0] available_count_i,  // The free slots or the items of an ideal queue.
    output reg  [BITS-1:0] sequence_o,         // The sequence number of the next item.
    output wire            stalls_o
);
  localparam ITEM_BITS = 8 * ITEM_BYTES;

  reg in_word_q;  // A part of the word has been transferred, and another remains.
  reg ended_q, moved_q, watched_in_word_q, watched_in_item_q;
  reg [INDEX_BITS-1:0] first_index_q, next_index_q, last_index_q, watched_index_q;

  wire done, ended;
  wire [4:0] offset;
  reg [BYTES-1:0] mask;
  wire [BYTES-1:0] moved_bytes;
  wire [8*BYTES-1:0] data;

  // A burst selects the endpoint until its data has arrived. Otherwise request_i transfers a single item.
  wire select = !ended_q && (select_i || in_word_q || !SENDS && moved_q);
  wire is_open = !(SENDS && closed_i);
  wire moves_item = !select && request_i && !blocked_i && is_open;

  kumiko_width_converter #(
      .BYTES(BYTES),
      .ITEM_BYTES(ITEM_BYTES),
      .WIDTH(WIDTH),
      .SIGNED(SIGNED),
      .LANES(LANES),
      .SENDS(SENDS)
  ) dut (
      .clock_i,
      .reset_i,
      .select_i(select),
      .addressed_i(select),
      .request_i,
      .mask_i(mask),
      .data_i,
      .status_o({moved_bytes, offset, ended, stalls_o, done}),
      .data_o(data),
      .item_move_i(moves_item),
      .item_i,
      .move_o,
      .mask_o,
      .word_o,
      .word_i,
      .available_i,
      .lane_i(5'(lane_i)),
      .closed_i
  );

  // ---------------------------------------------------------------- The model
  // An index counts the items of the mover's word.
  wire [INDEX_BITS-1:0] first_index = in_word_q ? first_index_q : INDEX_BITS'(lane_i);
  wire [INDEX_BITS-1:0] next_index = in_word_q ? next_index_q : first_index;
  wire [INDEX_BITS-1:0] last_index = in_word_q ? last_index_q : last_index_i;
  wire is_last_part = last_index >> LANE_BITS == next_index >> LANE_BITS;
  wire [INDEX_BITS-1:0] part_last_index = is_last_part ? last_index : next_index | INDEX_BITS'(LANES - 1);
  wire [BITS-1:0] item_count = select ? BITS'(part_last_index) - BITS'(next_index) + 1'b1 : 1;
  wire moves_part = select && move_o;
  reg [BYTES-1:0] part_bytes;

  always @*
    for (int lane = 0; lane < BYTES; lane++) begin
      mask[lane] = lane / ITEM_BYTES >= 32'(first_index) && lane / ITEM_BYTES <= 32'(last_index);
      part_bytes[lane] = lane / ITEM_BYTES / LANES == 32'(next_index) / LANES;
    end

  wire [BITS-1:0] items_before = watched_sequence_i - sequence_o;
  wire [INDEX_BITS-1:0] watched_index = next_index + INDEX_BITS'(items_before);
  wire moves_watched = move_o && items_before < item_count;
  wire [ITEM_BITS-1:0] extended_item = ITEM_BITS'({{ITEM_BITS{SIGNED && watched_item_i[WIDTH-1]}}, watched_item_i});

  always @(posedge clock_i) begin
    if (move_o) sequence_o <= sequence_o + item_count;
    if (moves_part) begin
      in_word_q <= !is_last_part;
      {first_index_q, last_index_q} <= {first_index, last_index};
      next_index_q <= part_last_index + 1'b1;
    end
    if (ended) in_word_q <= 1'b0;
    {ended_q, moved_q, watched_index_q} <= {ended, moves_part, watched_index};
    {watched_in_word_q, watched_in_item_q} <= {moves_watched && select, moves_watched && !select};
    if (reset_i) {sequence_o, in_word_q, ended_q, moved_q, watched_in_word_q, watched_in_item_q} <= 0;
  end

  // ---------------------------------------------------------------- The properties
`ifdef YOSYS
  (* hierconn *) wire [(ITEMS > LANES ? INDEX_BITS - LANE_BITS : 1)-1:0] \dut.part_q ;
`endif
  wire fits = item_count <= available_count_i && is_open;

  always @*
    if (started_i) begin
      assume (first_index <= last_index);
      if (SENDS && moves_watched)
        assume ((select ? data_i[ITEM_BITS*watched_index+:WIDTH] : item_i) == watched_item_i);

      capacity_is_exact : assert (move_o == (request_i && fits) && stalls_o == (select && request_i && !fits));
      status_is_exact : assert (done == (moves_part && is_last_part) && ended == (stalls_o && closed_i));
      moved_bytes_are_exact : assert (moved_bytes == (moves_part && !SENDS ? part_bytes : 0));
      offset_is_exact : assert (offset == (select ? 5'(lane_i * ITEM_BYTES) : 0));
      // After a full word the offset is therefore 0, which is where the mover's next word starts.
      if (moved_q) offset_follows_part : assert (lane_i == next_index_q[LANE_BITS-1:0]);
      if (!select || SENDS) data_is_zero : assert (data == 0);
      if (!SENDS && watched_in_word_q)
        burst_is_in_order : assert (data[ITEM_BITS*watched_index_q+:ITEM_BITS] == extended_item);
      if (!SENDS && watched_in_item_q) item_is_in_order : assert (popped_item_i == watched_item_i);

      // The internal invariants that the induction needs.
      if (in_word_q)
        part_is_aligned :
        assert (lane_i == 0 && next_index_q[LANE_BITS-1:0] == 0 && !ended_q &&
                first_index_q < next_index_q && next_index_q <= last_index_q);
      if (!ended_q) part_agrees : assert (32'(dut.part_q) == (in_word_q ? 32'(next_index_q) / LANES : 0));
      if (watched_in_word_q) data_follows_part : assert (moved_q && !ended_q);

      last_part_passes : cover (watched_in_word_q && watched_item_i != 0 && &watched_index_q && first_index_q != 0);
      item_passes : cover (watched_in_item_q && watched_item_i != 0);
    end
endmodule
