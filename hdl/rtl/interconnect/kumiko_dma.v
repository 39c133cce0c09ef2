// The DMA engine's sequencer. It executes a ring of commands in the core's memory, and passes each element to
// kumiko_mover. It fetches the next element while the mover copies the current one.
//
// A command is four words at a multiple of 16: the local address, the first element's address, the address after the
// last element plus 1 for a put, and the next command's address. An element is a shared address and a size.
//
// A strided command has bit 1 set in its third word, and the number of rows minus one from bit 2. It has one element,
// the first row, and then a word with the stride. Firmware has validated all commands.
module kumiko_dma #(
    parameter BITS = 12,  // The width of a local address.
    parameter [0:0] PAIRS = 1,  // The memory is wide enough to return an element at a multiple of 8 in one cycle.
    parameter [0:0] STRIDES = 1
) (
    input wire clock_i,
    input wire reset_i,

    // Registers: 0 is the head and 1 the tail. A write to 2 blocks while the head equals value_i.
    input  wire        request_i,
    input  wire        write_i,
    input  wire [ 1:0] register_i,
    input  wire [31:0] value_i,
    output wire        accept_o,
    output wire [31:0] head_o,      // Valid in the cycle after a read.
    output wire        active_o,

    // One cycle after a fetch, word_i is the addressed word, and odd_word_i the upper one of its pair.
    input  wire            memory_free_i,
    output wire            fetches_o,
    output wire [BITS-1:0] address_o,
    input  wire [    31:0] word_i,
    input  wire [    31:0] odd_word_i,

    // See kumiko_mover.
    output wire            start_o,
    output reg             is_put_o,
    output reg  [BITS-1:0] local_o,
    output reg  [    27:0] remote_o,
    output reg  [BITS-1:0] last_index_o,
    input  wire            busy_i,
    input  wire            finishes_i
);
  // The states up to NEXT each fetch the word of that name.
  localparam LAST = 0, LIST = 1, LOCAL = 2, ADDRESS = 3, SIZE = 4, STRIDE = 5, NEXT = 6, FINISH = 7, IDLE = 8;

  reg [IDLE:0] state_q;
  reg [NEXT:0] arrives_q;  // The words that are on word_i and odd_word_i.
  reg [BITS-1:4] head_q, tail_q, response_q;
  reg [BITS-1:2] list_q;
  reg [BITS+1:2] last_q;  // In a strided command, the rows after the current one.
  reg [25:0] stride_q;
  reg is_strided_q, is_empty_q;
  reg is_pending_q;  // An element has been fetched, and the mover has not taken it.
  reg is_loaded_q;  // That element has arrived.

  wire is_strided = STRIDES && is_strided_q;
  wire takes_row = is_loaded_q && (is_empty_q || !busy_i || finishes_i);
  wire takes_element = takes_row && !(is_strided && last_q != 0);
  wire fetches_pair = PAIRS && state_q[ADDRESS] && !list_q[2];
  wire fetches_size = state_q[SIZE] || fetches_pair;
  wire [BITS-1:2] next_list = list_q + {{BITS - 4{1'b0}}, fetches_pair, !fetches_pair};
  wire [BITS:0] last_index = (PAIRS && arrives_q[ADDRESS] ? odd_word_i[BITS:0] : word_i[BITS:0]) - 1'b1;
  wire unused = &{value_i, word_i, odd_word_i};

  assign fetches_o = memory_free_i && (state_q[LOCAL:LAST] != 0 || state_q[STRIDE:SIZE] != 0 ||
      state_q[ADDRESS] && (!is_pending_q || takes_element) || state_q[NEXT] && !is_pending_q && !busy_i);
  assign address_o = state_q[STRIDE:ADDRESS] != 0 ? {list_q, 2'b00} :
      {head_q, state_q[LAST] || state_q[NEXT], state_q[LIST] || state_q[NEXT], 2'b00};
  assign start_o = takes_row && !is_empty_q;
  assign accept_o = request_i && !(write_i && register_i[1] && head_q == value_i[BITS-1:4]);
  assign head_o = {4'h1, {28 - BITS{1'b0}}, response_q, 4'd0};
  assign active_o = head_q != tail_q;

  always @(posedge clock_i) begin
    if (fetches_o || state_q[FINISH]) state_q <= state_q << 1;
    if (fetches_o && fetches_size)
      state_q <= is_strided ? 1 << STRIDE : next_list == last_q[BITS-1:2] ? 1 << NEXT : 1 << ADDRESS;
    if (state_q[IDLE] && active_o) state_q <= 1 << LAST;
    arrives_q <= fetches_o ? {state_q[NEXT:STRIDE], fetches_size, state_q[ADDRESS:LAST]} : 0;
    if (fetches_o && state_q[SIZE:ADDRESS] != 0) list_q <= next_list;

    if (takes_row) local_o <= local_o + last_index_o + 1'b1;
    if (takes_row && is_strided) {remote_o[25:0], last_q} <= {remote_o[25:0] + stride_q, last_q - 1'b1};
    if (takes_element) {is_pending_q, is_loaded_q} <= 2'b00;
    if (fetches_o && state_q[ADDRESS]) is_pending_q <= 1'b1;

    if (arrives_q[LAST]) {last_q, is_strided_q, is_put_o} <= word_i[BITS+1:0];
    if (arrives_q[LIST]) list_q <= word_i[BITS-1:2];
    if (arrives_q[LOCAL]) local_o <= word_i[BITS-1:0];
    if (arrives_q[ADDRESS]) remote_o <= word_i[27:0];
    if (arrives_q[SIZE]) {is_empty_q, last_index_o} <= last_index;
    if (arrives_q[STRIDE]) stride_q <= word_i[25:0];
    if (is_strided ? arrives_q[STRIDE] : arrives_q[SIZE]) is_loaded_q <= 1'b1;
    if (arrives_q[NEXT]) head_q <= word_i[BITS-1:4];

    response_q <= head_q;
    if (request_i && write_i && !register_i[1]) tail_q <= value_i[BITS-1:4];
    if (request_i && write_i && register_i == 2'd0) head_q <= value_i[BITS-1:4];
    if (reset_i) begin
      state_q <= 1 << IDLE;
      {arrives_q, head_q, tail_q, is_pending_q, is_loaded_q} <= 0;
    end
  end
endmodule
