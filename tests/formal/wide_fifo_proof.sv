// Proves that a kumiko_wide_fifo between two kumiko_width_converters delivers each item once and in order, that it
// holds exactly DEPTH items, and that the converters never both stall. endpoint_model has each endpoint's properties.
`include "probe.svh"

module wide_fifo_proof #(
    parameter LANES = 4,
    parameter DEPTH = 10,
    parameter ITEM_BYTES = 1,
    parameter WIDTH = 8,
    parameter [0:0] SIGNED = 0,
    parameter SEND_BYTES = 2 * LANES * ITEM_BYTES,  // The widths of the two movers.
    parameter RECEIVE_BYTES = LANES * ITEM_BYTES,
    localparam LANE_BITS = $clog2(LANES), WORDS = (DEPTH + LANES - 1) / LANES,
    localparam WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1, BITS = WORD_BITS + LANE_BITS,
    // The range of sequence numbers exceeds both the capacity and the items of any mover's word.
    localparam SEQUENCE_BITS = BITS > 5 ? BITS + 1 : 6
) (
    input wire                                        clock_i,
    input wire                                        reset_i,
    input wire                                        close_i,
    input wire                                        send_select_i,
    input wire                                        send_request_i,
    input wire [   $clog2(SEND_BYTES/ITEM_BYTES)-1:0] send_last_index_i,
    input wire [                    8*SEND_BYTES-1:0] data_i,
    input wire [                           WIDTH-1:0] item_i,
    input wire                                        receive_select_i,
    input wire                                        receive_request_i,
    input wire [$clog2(RECEIVE_BYTES/ITEM_BYTES)-1:0] receive_last_index_i,
    input wire [                   SEQUENCE_BITS-1:0] watched_sequence_i,
    input wire [                           WIDTH-1:0] watched_item_i
);
  localparam LEVEL_BITS = $clog2(DEPTH + 1), COUNT_BITS = $clog2(DEPTH + LANES);
  localparam [BITS:0] SLOTS = (BITS + 1)'(WORDS * LANES);
  localparam [SEQUENCE_BITS-1:0] CAPACITY = DEPTH[SEQUENCE_BITS-1:0];

  reg started_q = 1'b0;
  wire reset = reset_i || !started_q;
  wire push, pop, full, empty, closed, send_stalls, receive_stalls;
  wire [LANES-1:0] push_mask, pop_mask, free_lanes, filled_lanes;
  wire [LANE_BITS-1:0] push_lane, pop_lane;
  wire [WIDTH*LANES-1:0] pushed_word, popped_word, unused_word;
  wire [WIDTH-1:0] popped_item;
  wire [LEVEL_BITS-1:0] reported_level;

  kumiko_wide_fifo #(
      .WIDTH(WIDTH),
      .LANES(LANES),
      .DEPTH(DEPTH)
  ) dut (
      .clock_i,
      .reset_i(reset),
      .push_i(push),
      .push_mask_i(push_mask),
      .data_i(pushed_word),
      .close_i,
      .push_lane_o(push_lane),
      .free_lanes_o(free_lanes),
      .full_o(full),
      .closed_o(closed),
      .pop_i(pop),
      .pop_mask_i(pop_mask),
      .word_o(popped_word),
      .data_o(popped_item),
      .pop_lane_o(pop_lane),
      .filled_lanes_o(filled_lanes),
      .empty_o(empty),
      .level_o(reported_level)
  );

  // The solver chooses one item of the stream and its value, so what holds for that item holds for all.
  reg [SEQUENCE_BITS-1:0] watched_sequence_q;
  reg [WIDTH-1:0] watched_item_q;
  reg closed_q;

  wire [SEQUENCE_BITS-1:0] send_sequence, receive_sequence;
  wire [SEQUENCE_BITS-1:0] level = send_sequence - receive_sequence;

  always @(posedge clock_i) begin
    started_q <= 1'b1;
    closed_q  <= !reset && (closed_q || close_i);
    if (reset) {watched_sequence_q, watched_item_q} <= {watched_sequence_i, watched_item_i};
  end

  endpoint_model #(
      .BYTES(SEND_BYTES),
      .ITEM_BYTES(ITEM_BYTES),
      .WIDTH(WIDTH),
      .SIGNED(SIGNED),
      .LANES(LANES),
      .SENDS(1),
      .BITS(SEQUENCE_BITS)
  ) sender (
      .clock_i,
      .reset_i(reset),
      .started_i(started_q),
      .select_i(send_select_i),
      .request_i(send_request_i),
      .last_index_i(send_last_index_i),
      .data_i,
      .item_i,
      .watched_sequence_i(watched_sequence_q),
      .watched_item_i(watched_item_q),
      .move_o(push),
      .mask_o(push_mask),
      .word_o(pushed_word),
      .word_i(popped_word),
      .popped_item_i(popped_item),
      .available_i(free_lanes),
      .lane_i(push_lane),
      .blocked_i(full),
      .closed_i(closed),
      .available_count_i(CAPACITY - level),
      .sequence_o(send_sequence),
      .stalls_o(send_stalls)
  );

  endpoint_model #(
      .BYTES(RECEIVE_BYTES),
      .ITEM_BYTES(ITEM_BYTES),
      .WIDTH(WIDTH),
      .SIGNED(SIGNED),
      .LANES(LANES),
      .SENDS(0),
      .BITS(SEQUENCE_BITS)
  ) receiver (
      .clock_i,
      .reset_i(reset),
      .started_i(started_q),
      .select_i(receive_select_i),
      .request_i(receive_request_i),
      .last_index_i(receive_last_index_i),
      .data_i({8 * RECEIVE_BYTES{1'b0}}),
      .item_i({WIDTH{1'b0}}),
      .watched_sequence_i(watched_sequence_q),
      .watched_item_i(watched_item_q),
      .move_o(pop),
      .mask_o(pop_mask),
      .word_o(unused_word),
      .word_i(popped_word),
      .popped_item_i(popped_item),
      .available_i(filled_lanes),
      .lane_i(pop_lane),
      .blocked_i(empty),
      .closed_i(closed),
      .available_count_i(level),
      .sequence_o(receive_sequence),
      .stalls_o(receive_stalls)
  );

`ifdef YOSYS
  (* hierconn *) wire [WORD_BITS-1:0] \dut.head_q , \dut.tail_q ;
  (* hierconn *) wire [COUNT_BITS-1:0] \dut.free_end_q , \dut.filled_end_q ;
`endif
  wire [BITS:0] head = {1'b0, dut.head_q, pop_lane};
  wire [SEQUENCE_BITS-1:0] items_before = watched_sequence_q - receive_sequence;

  `include "wrapped.svh"

  wire [WORD_BITS-1:0] watched_word;
  wire [LANE_BITS-1:0] watched_lane;
  wire [WIDTH*LANES-1:0] stored;
  assign {watched_word, watched_lane} = wrap_index(head + items_before[BITS:0]);
  `PROBE_MEMORY(words_port, dut.words, watched_word, stored)

  always @*
    if (started_q) begin
      flags_are_exact : assert (full == (level == CAPACITY) && empty == (level == 0) && closed == closed_q);
      level_is_exact : assert (reported_level == level[LEVEL_BITS-1:0] && level <= CAPACITY);
      if (!closed) never_both_stall : assert (!(send_stalls && receive_stalls));

      // The internal invariants that the induction needs.
      positions_span_level : assert (head < SLOTS && {dut.tail_q, push_lane} == wrap_index(head + level[BITS:0]));
      ends_agree :
      assert (dut.filled_end_q == COUNT_BITS'(level) + COUNT_BITS'(pop_lane) &&
              dut.free_end_q == COUNT_BITS'(CAPACITY - level) + COUNT_BITS'(push_lane));
      if (items_before < level) item_is_stored : assert (stored[WIDTH*watched_lane+:WIDTH] == watched_item_q);

      // Filling a deep FIFO takes too many steps.
      sender_waits : cover (WORDS > 4 ? level > 2 * LANES : send_stalls && !closed && !full);
      receiver_waits : cover (receive_stalls && !empty);
      both_move : cover (push && pop && push_mask != 0 && pop_mask == 0);
    end
endmodule
