// Proves that kumiko_dma follows the ring, and starts the mover once for each element or strided row, in order and with
// contiguous local addresses. It advances the head only after the mover has finished the command's last row.
//
// Memory returns arbitrary words and stalls at any time, and the mover takes any number of cycles. The model observes
// only the ports. mover_proof covers the transfer of each row.
module dma_proof #(
    parameter BITS = 8,
    parameter [0:0] PAIRS = 1,
    parameter [0:0] STRIDES = 1
) (
    input wire        clock_i,
    input wire        reset_i,
    input wire        request_i,
    input wire        write_i,
    input wire [ 1:0] register_i,
    input wire [31:0] value_i,
    input wire        memory_free_i,
    input wire [31:0] word_i,
    input wire [31:0] odd_word_i,
    input wire        busy_i,
    input wire        finishes_i
);
  // The words of a command and of an element in the order of their fetches, and then the sequencer's other states.
  localparam LAST = 0, LIST = 1, LOCAL = 2, ADDRESS = 3, SIZE = 4, STRIDE = 5, NEXT = 6, FINISH = 7, IDLE = 8;

  reg started_q = 1'b0;
  wire reset = reset_i || !started_q;
  wire accept, active, fetches, start, is_put;
  wire [BITS-1:0] address, local_address, last_index;
  wire [27:0] remote_address;
  wire [31:0] head;

  kumiko_dma #(
      .BITS(BITS),
      .PAIRS(PAIRS),
      .STRIDES(STRIDES)
  ) dut (
      .clock_i,
      .reset_i(reset),
      .request_i,
      .write_i,
      .register_i,
      .value_i,
      .accept_o(accept),
      .head_o(head),
      .active_o(active),
      .memory_free_i,
      .fetches_o(fetches),
      .address_o(address),
      .word_i,
      .odd_word_i,
      .start_o(start),
      .is_put_o(is_put),
      .local_o(local_address),
      .remote_o(remote_address),
      .last_index_o(last_index),
      .busy_i,
      .finishes_i
  );

  // ---------------------------------------------------------------- The model
  reg [NEXT:0] expected_q;  // One-hot: the word to be fetched next.
  reg [NEXT:0] read_valid_q;  // The words that are on word_i and odd_word_i.
  reg [BITS-1:4] head_q, tail_q, previous_head_q;
  reg [BITS-1:2] list_q;
  reg [BITS+1:2] last_q;  // The end of the list, or the number of rows minus one.
  reg is_put_q, is_strided_q, issued_q, moving_q, has_started_q;

  // The next row. An element without a stride has one row, and an empty element has none.
  reg [BITS-1:0] local_q;
  reg [27:0] remote_q;
  reg [25:0] stride_q;
  reg [BITS:0] size_q, row_count_q;

  wire fetches_pair = PAIRS && expected_q[ADDRESS] && !list_q[2];
  wire [NEXT:0] fetched = fetches ? expected_q | (NEXT + 1)'(fetches_pair) << SIZE : 0;
  wire [BITS-1:2] next_list = list_q + (fetches_pair ? 2 : 1);
  wire [BITS:0] size = read_valid_q[ADDRESS] ? odd_word_i[BITS:0] : word_i[BITS:0];
  wire [BITS-1:2] expected_address = expected_q[LOCAL] ? {head_q, 2'd0} : expected_q[LIST] ? {head_q, 2'd1} :
      expected_q[LAST] ? {head_q, 2'd2} : expected_q[NEXT] ? {head_q, 2'd3} : list_q;

  always @(posedge clock_i) begin
    started_q <= 1'b1;
    read_valid_q <= fetched;
    if (fetches) expected_q <= expected_q[NEXT] ? 1 << LAST : expected_q << 1;
    if (fetched[SIZE])
      expected_q <= is_strided_q ? 1 << STRIDE : next_list == last_q[BITS-1:2] ? 1 << NEXT : 1 << ADDRESS;
    if (fetched[ADDRESS] || fetched[SIZE]) list_q <= next_list;

    if (finishes_i) moving_q <= 1'b0;
    if (start) begin
      {moving_q, has_started_q} <= 2'b11;
      local_q <= local_q + size_q[BITS-1:0];
      remote_q[25:0] <= remote_q[25:0] + stride_q;
      row_count_q <= row_count_q - 1'b1;
    end

    if (read_valid_q[LAST]) {last_q, is_strided_q, is_put_q} <= {word_i[BITS+1:2], STRIDES && word_i[1], word_i[0]};
    if (read_valid_q[LIST]) list_q <= word_i[BITS-1:2];
    if (read_valid_q[LOCAL]) {local_q, has_started_q} <= {word_i[BITS-1:0], 1'b0};
    if (read_valid_q[ADDRESS]) remote_q <= word_i[27:0];
    if (read_valid_q[SIZE]) {size_q, row_count_q} <= {size, BITS'(0), !is_strided_q && size != 0};
    if (read_valid_q[STRIDE]) stride_q <= word_i[25:0];
    if (read_valid_q[STRIDE] && size_q != 0) row_count_q <= {1'b0, last_q} + 1'b1;
    if (read_valid_q[NEXT]) head_q <= word_i[BITS-1:4];

    if (request_i && write_i && register_i == 2'd0) {head_q, tail_q} <= {2{value_i[BITS-1:4]}};
    if (request_i && write_i && register_i == 2'd1) tail_q <= value_i[BITS-1:4];
    previous_head_q <= head_q;
    issued_q <= expected_q[LAST] && !fetches && !read_valid_q[NEXT] && (issued_q || head_q != tail_q);
    if (reset) begin
      expected_q <= 1 << LAST;
      {read_valid_q, head_q, tail_q, issued_q, moving_q, row_count_q} <= 0;
    end
  end

  // ---------------------------------------------------------------- The properties
  reg head_valid_q = 1'b0;
  always @(posedge clock_i) head_valid_q <= !reset;

  always @*
    if (started_q) begin
      // Firmware has checked that an element fits in the core's memory.
      if (read_valid_q[SIZE]) assume (size <= 1 << BITS);
      if (moving_q) assume (busy_i);

      if (fetches) follows_the_ring : assert (memory_free_i && address == {expected_address, 2'd0});
      if (expected_q[LAST]) fetches_each_issued_command : assert (fetches == (issued_q && memory_free_i));
      starts_each_row : assert (start == (row_count_q != 0 && (!busy_i || finishes_i)));
      if (start)
        row_is_exact :
        assert ({is_put, local_address, remote_address} == {is_put_q, local_q, remote_q} &&
                {1'b0, last_index} + 1'b1 == size_q);
      if (read_valid_q != 0) no_row_is_lost : assert (row_count_q == 0);
      if (read_valid_q[NEXT]) head_waits_for_mover : assert (!moving_q);
      if (head_valid_q) head_is_exact : assert (head == 32'h1000_0000 + 32'({previous_head_q, 4'd0}));
      active_is_exact : assert (active == (head_q != tail_q));
      wait_blocks_on_head :
      assert (accept == (request_i && !(write_i && register_i >= 2'd2 && value_i[BITS-1:4] == head_q)));

      list_runs : cover (start && has_started_q && !is_strided_q && finishes_i && moving_q);
      rows_run : cover (start && has_started_q && (!STRIDES || is_strided_q && stride_q != 0));
      head_advances : cover (read_valid_q[NEXT] && has_started_q && word_i[BITS-1:4] != head_q);
    end

  // ---------------------------------------------------------------- The internal invariants that the induction needs
`ifdef YOSYS
  (* hierconn *) wire [IDLE:0] \dut.state_q ;
  (* hierconn *) wire [NEXT:0] \dut.arrives_q ;
  (* hierconn *) wire [BITS-1:4] \dut.head_q , \dut.tail_q ;
  (* hierconn *) wire [BITS-1:2] \dut.list_q ;
  (* hierconn *) wire [BITS+1:2] \dut.last_q ;
  (* hierconn *) wire [25:0] \dut.stride_q ;
  (* hierconn *) wire \dut.is_strided , \dut.is_empty_q , \dut.is_pending_q , \dut.is_loaded_q ;
`endif
  wire [IDLE:0] state = dut.state_q;
  wire in_list = state[NEXT:ADDRESS] != 0;
  wire is_loading = state[STRIDE:SIZE] != 0 || read_valid_q[STRIDE:ADDRESS] != 0;
  wire has_last = in_list || state[LOCAL] || state[LIST] && !read_valid_q[LAST];
  wire has_size = dut.is_loaded_q || read_valid_q[STRIDE] || state[STRIDE] && !read_valid_q[SIZE];
  wire has_remote = is_loading && !read_valid_q[ADDRESS] || row_count_q != 0;
  wire follows_size = is_strided_q ? state[STRIDE] : state[ADDRESS] || state[NEXT];

  always @*
    if (started_q) begin
      has_one_state : assert (state != 0 && (state & state - 1'b1) == 0 && issued_q == state[LAST]);
      state_agrees : assert (expected_q == (state[IDLE] || state[FINISH] ? 1 << LAST : state[NEXT:0]));
      reads_agree : assert (dut.arrives_q == read_valid_q && read_valid_q[NEXT] == state[FINISH]);
      reads_match_state :
      assert (read_valid_q == 0 || read_valid_q == state[FINISH:LIST] && !read_valid_q[SIZE] ||
              follows_size && (read_valid_q == 1 << SIZE || PAIRS && read_valid_q == (1 << SIZE | 1 << ADDRESS)));
      ring_agrees : assert ({dut.head_q, dut.tail_q} == {head_q, tail_q});
      if (has_last) flags_agree : assert ({is_put, dut.is_strided} == {is_put_q, is_strided_q});
      if (has_last && !(is_strided_q && state[NEXT] && !is_loading)) last_agrees : assert (dut.last_q == last_q);
      if (in_list || state[LOCAL] && !read_valid_q[LIST]) list_agrees : assert (dut.list_q == list_q);
      if (in_list && !read_valid_q[LOCAL]) local_agrees : assert (local_address == local_q);
      if (has_remote) remote_agrees : assert (remote_address == remote_q);
      if (has_size) size_agrees : assert ({dut.is_empty_q, last_index} == size_q - 1'b1 && size_q <= 1 << BITS);
      if (state[STRIDE] || read_valid_q[STRIDE]) only_strided_has_stride : assert (is_strided_q);
      pending_agrees : assert (dut.is_pending_q == (is_loading || dut.is_loaded_q));
      if (dut.is_loaded_q) begin
        element_is_complete : assert (read_valid_q == 0 && (state[NEXT] || state[ADDRESS] && !is_strided_q));
        if (is_strided_q) stride_agrees : assert (dut.stride_q == stride_q);
      end
      rows_are_counted :
      assert (row_count_q == (!dut.is_loaded_q || dut.is_empty_q ? 0 : is_strided_q ? {1'b0, dut.last_q} + 1'b1 : 1));
    end
endmodule
