// A FIFO whose words hold LANES items. Either endpoint transfers one item, or several adjacent items of one word. Its
// capacity is exactly DEPTH items, and its outputs reflect a push, pop or close in the next cycle.
//
// A mask selects the lanes from the endpoint's current lane up to any later one. A mask of zero selects one item.
module kumiko_wide_fifo #(
    parameter WIDTH = 8,  // Of an item.
    parameter LANES = 4,  // A power of two from 2 to DEPTH.
    parameter DEPTH = 16,
    parameter STYLE = "logic"  // Or "block".
) (
    input wire clock_i,
    input wire reset_i,

    input  wire                     push_i,        // Only if the selected lanes are free.
    input  wire [        LANES-1:0] push_mask_i,
    input  wire [  WIDTH*LANES-1:0] data_i,
    input  wire                     close_i,
    output reg  [$clog2(LANES)-1:0] push_lane_o,
    output wire [        LANES-1:0] free_lanes_o,  // The bits below push_lane_o have no meaning.
    output wire                     full_o,
    output reg                      closed_o,

    input  wire                     pop_i,           // Only if the selected lanes are filled.
    input  wire [        LANES-1:0] pop_mask_i,
    output reg  [  WIDTH*LANES-1:0] word_o,          // Valid from the cycle after a pop until the next pop.
    output wire [        WIDTH-1:0] data_o,          // The first item popped.
    output reg  [$clog2(LANES)-1:0] pop_lane_o,
    output wire [        LANES-1:0] filled_lanes_o,  // The bits below pop_lane_o have no meaning.
    output wire                     empty_o,

    output wire [$clog2(DEPTH+1)-1:0] level_o  // Only performance counters use it.
);
  localparam WORDS = (DEPTH + LANES - 1) / LANES, WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1;
  localparam LANE_BITS = $clog2(LANES), COUNT_BITS = $clog2(DEPTH + LANES);
  localparam [31:0] LAST_WORD = WORDS - 1, CAPACITY = DEPTH, LANE_COUNT = LANES;

  function automatic [WORD_BITS-1:0] increment_pointer(input [WORD_BITS-1:0] pointer);
    increment_pointer =
        WORDS != 1 << WORD_BITS && pointer == LAST_WORD[WORD_BITS-1:0] ? {WORD_BITS{1'b0}} : pointer + 1'b1;
  endfunction

  // Returns the lane after the last selected one, which is LANES at the end of a word.
  function automatic [COUNT_BITS-1:0] find_end(input [LANES-1:0] mask, input [LANE_BITS-1:0] first_lane);
    integer index;
    begin
      find_end = {{COUNT_BITS - LANE_BITS{1'b0}}, first_lane} + 1'b1;
      for (index = 1; index <= LANES; index = index + 1) if (mask[index-1]) find_end = index[COUNT_BITS-1:0];
    end
  endfunction

  function automatic [LANES-1:0] get_lanes_below(input [COUNT_BITS-1:0] limit);
    get_lanes_below = limit >> LANE_BITS != 0 ? {LANES{1'b1}} : ~({LANES{1'b1}} << limit[LANE_BITS-1:0]);
  endfunction

  // A pop and a push may use different lanes of one word in the same cycle, so this memory has no `no_rw_check`.
  (* ram_style = STYLE *) reg [WIDTH*LANES-1:0] words[0:WORDS-1];
  reg [WORD_BITS-1:0] head_q, tail_q;
  reg [LANE_BITS-1:0] popped_lane_q;
  // The ends of the free slots and of the items, counted from lane 0 of the tail and of the head.
  reg [COUNT_BITS-1:0] free_end_q, filled_end_q;

  wire [COUNT_BITS-1:0] push_start = {{COUNT_BITS - LANE_BITS{1'b0}}, push_lane_o};
  wire [COUNT_BITS-1:0] pop_start = {{COUNT_BITS - LANE_BITS{1'b0}}, pop_lane_o};
  wire [COUNT_BITS-1:0] push_end = find_end(push_mask_i, push_lane_o), pop_end = find_end(pop_mask_i, pop_lane_o);
  wire [COUNT_BITS-1:0] level = filled_end_q - pop_start;
  wire [LANES-1:0] write = push_mask_i | {{LANES - 1{1'b0}}, 1'b1} << push_lane_o;
  wire advances_tail = push_i && push_end[LANE_BITS], advances_head = pop_i && pop_end[LANE_BITS];
  wire unused = &{STYLE == "", level};
  integer lane;

  always @(posedge clock_i) begin
    for (lane = 0; lane < LANES; lane = lane + 1)
      if (push_i && write[lane]) words[tail_q][WIDTH*lane+:WIDTH] <= data_i[WIDTH*lane+:WIDTH];
    if (pop_i) {word_o, popped_lane_q} <= {words[head_q], pop_lane_o};
  end

  // push_i and pop_i arrive late in the cycle, so they only select among precomputed sums.
  wire [COUNT_BITS-1:0] free_after_pop = free_end_q + (pop_end - pop_start);
  wire [COUNT_BITS-1:0] filled_after_push = filled_end_q + (push_end - push_start);
  wire [COUNT_BITS-1:0] free_end = pop_i ? free_after_pop : free_end_q;
  wire [COUNT_BITS-1:0] filled_end = push_i ? filled_after_push : filled_end_q;

  always @(posedge clock_i) begin
    if (push_i) push_lane_o <= push_end[LANE_BITS-1:0];
    if (pop_i) pop_lane_o <= pop_end[LANE_BITS-1:0];
    if (advances_tail) tail_q <= increment_pointer(tail_q);
    if (advances_head) head_q <= increment_pointer(head_q);
    free_end_q   <= advances_tail ? free_end - LANE_COUNT[COUNT_BITS-1:0] : free_end;
    filled_end_q <= advances_head ? filled_end - LANE_COUNT[COUNT_BITS-1:0] : filled_end;
    if (close_i) closed_o <= 1'b1;
    if (reset_i) begin
      {head_q, tail_q, push_lane_o, pop_lane_o, filled_end_q, closed_o} <= 0;
      free_end_q <= CAPACITY[COUNT_BITS-1:0];
    end
  end

  assign free_lanes_o = get_lanes_below(free_end_q);
  assign filled_lanes_o = get_lanes_below(filled_end_q);
  assign full_o = free_end_q == push_start;
  assign empty_o = filled_end_q == pop_start;
  assign data_o = word_o[WIDTH*popped_lane_q+:WIDTH];
  assign level_o = level[$clog2(DEPTH+1)-1:0];

`ifdef KUMIKO_POKES
  task poke(input [31:0] index, input [31:0] value);
    words[index/LANES][index%LANES*WIDTH+:WIDTH] <= value[WIDTH-1:0];
  endtask

  // Sets the contents to the `count` items that start at `head_index`, which is a multiple of LANES.
  task refill(input [31:0] head_index, input [31:0] count);
    begin
      head_q <= head_index / LANES;
      tail_q <= (head_index + count) / LANES % WORDS;
      pop_lane_o <= 0;
      push_lane_o <= count % LANES;
      filled_end_q <= count;
      free_end_q <= DEPTH - count + count % LANES;
    end
  endtask
`endif
endmodule
