// Proves that kumiko_mover writes each byte of the destination range once, with its source byte, and no other byte.
//
// It holds for gets and puts of any size and alignment, when either side stalls at any time, and when the remote target
// transfers a word in parts. A range wraps at the end of the core's memory or of its 64 MiB window.
module mover_proof #(
    parameter BYTES = 4,
    parameter BITS = 6,
    localparam OFFSET_BITS = $clog2(BYTES)
) (
    input wire               clock_i,
    input wire               reset_i,
    input wire               start_i,
    input wire               is_put_i,
    input wire [   BITS-1:0] local_i,
    input wire [       27:0] remote_i,
    input wire [   BITS-1:0] last_index_i,
    input wire               local_free_i,
    input wire [8*BYTES-1:0] local_data_i,
    input wire [  BYTES-1:0] remote_lanes_i,
    input wire               remote_done_i,
    input wire [8*BYTES-1:0] remote_data_i,
    input wire [   BITS-1:0] watched_index_i,
    input wire [        7:0] watched_byte_i
);
  localparam COUNT_BITS = BITS + 2 - OFFSET_BITS;

  reg started_q = 1'b0;
  wire reset = reset_i || !started_q;
  wire busy, finishes, local_needed, local_enable, remote_needed, remote_request, remote_is_write;
  wire [BITS-1:0] local_address;
  wire [27:0] remote_address;
  wire [BYTES-1:0] local_write, remote_mask;
  wire [8*BYTES-1:0] data;

  kumiko_mover #(
      .BYTES(BYTES),
      .BITS (BITS)
  ) dut (
      .clock_i,
      .reset_i(reset),
      .start_i,
      .is_put_i,
      .local_i,
      .remote_i,
      .last_index_i,
      .busy_o(busy),
      .finishes_o(finishes),
      .data_o(data),
      .local_needed_o(local_needed),
      .local_free_i,
      .local_enable_o(local_enable),
      .local_address_o(local_address),
      .local_write_o(local_write),
      .local_data_i,
      .remote_needed_o(remote_needed),
      .remote_request_o(remote_request),
      .remote_is_write_o(remote_is_write),
      .remote_address_o(remote_address),
      .remote_mask_o(remote_mask),
      .remote_lanes_i,
      .remote_done_i,
      .remote_data_i
  );

  // ---------------------------------------------------------------- The model
  // A position counts bytes from the start of a side's first word, so it is {word index, lane}.
  reg busy_q, is_put_q;
  reg [BITS-1:OFFSET_BITS] local_q;  // The next word of each side.
  reg [27:OFFSET_BITS] remote_q;
  reg [OFFSET_BITS-1:0] source_offset_q, destination_offset_q;
  reg [BITS-1:0] last_index_q;
  reg [COUNT_BITS-1:0] read_count_q, write_count_q;
  reg [BYTES-1:0] delivered_q;  // The lanes of the next source word that the remote target has already returned.
  reg [1:0] drain_cycles_q;  // The cycles without a stall since the last read.
  reg remote_write_pending_q;

  // The solver chooses one byte of the range and its value, so what holds for that byte holds for all.
  reg [BITS-1:0] watched_index_q;
  reg [7:0] watched_byte_q;
  reg watched_arrives_q;

  function automatic [BITS+1:0] get_position(input [OFFSET_BITS-1:0] offset, input [BITS-1:0] index);
    get_position = (BITS + 2)'(offset) + (BITS + 2)'(index);
  endfunction

  // Returns the lanes of word `word_index` whose positions are from `first` to `last`.
  function automatic [BYTES-1:0] get_lanes_in_range(input [COUNT_BITS-1:0] word_index, input [OFFSET_BITS-1:0] first,
                                                    input [BITS+1:0] last);
    for (int lane = 0; lane < BYTES; lane++)
      get_lanes_in_range[lane] =
          {word_index, OFFSET_BITS'(lane)} >= (BITS + 2)'(first) && {word_index, OFFSET_BITS'(lane)} <= last;
  endfunction

  wire [COUNT_BITS-1:0] last_read, last_write, watched_read, watched_write;
  wire [OFFSET_BITS-1:0] read_tail, write_tail, watched_read_lane, watched_write_lane;
  assign {last_read, read_tail} = get_position(source_offset_q, last_index_q);
  assign {last_write, write_tail} = get_position(destination_offset_q, last_index_q);
  assign {watched_read, watched_read_lane} = get_position(source_offset_q, watched_index_q);
  assign {watched_write, watched_write_lane} = get_position(destination_offset_q, watched_index_q);

  wire [BYTES-1:0] expected_read_mask = get_lanes_in_range(read_count_q, source_offset_q, {last_read, read_tail});
  wire [BYTES-1:0] expected_write_mask =
      get_lanes_in_range(write_count_q, destination_offset_q, {last_write, write_tail});

  wire reads = is_put_q ? local_enable : remote_done_i, writes = is_put_q ? remote_done_i : local_enable;
  wire requests_read = is_put_q ? local_enable : remote_request;
  wire requests_write = is_put_q ? remote_request : local_enable;
  wire [BYTES-1:0] read_lanes = is_put_q ? {BYTES{local_enable}} : remote_lanes_i & remote_mask;
  wire [8*BYTES-1:0] read_data = is_put_q ? local_data_i : remote_data_i;
  wire has_unread_words = busy_q && read_count_q <= last_read;
  wire stalls = !local_free_i || remote_request && !remote_done_i;
  wire writes_watched = requests_write && write_count_q == watched_write;

  always @(posedge clock_i) begin
    started_q <= 1'b1;
    if (local_enable) local_q <= local_q + 1'b1;
    if (remote_done_i) remote_q[25:OFFSET_BITS] <= remote_q[25:OFFSET_BITS] + 1'b1;
    if (reads) read_count_q <= read_count_q + 1'b1;
    if (writes) write_count_q <= write_count_q + 1'b1;
    if (!has_unread_words && !stalls) drain_cycles_q <= drain_cycles_q + 1'b1;
    if (finishes) busy_q <= 1'b0;
    delivered_q <= reads ? 0 : delivered_q | read_lanes;
    watched_arrives_q <= read_count_q == watched_read && read_lanes[watched_read_lane];
    remote_write_pending_q <= remote_request && is_put_q && !remote_done_i;

    if (start_i) begin
      {busy_q, is_put_q, last_index_q} <= {1'b1, is_put_i, last_index_i};
      {local_q, remote_q} <= {local_i[BITS-1:OFFSET_BITS], remote_i[27:OFFSET_BITS]};
      source_offset_q <= is_put_i ? local_i[OFFSET_BITS-1:0] : remote_i[OFFSET_BITS-1:0];
      destination_offset_q <= is_put_i ? remote_i[OFFSET_BITS-1:0] : local_i[OFFSET_BITS-1:0];
      {watched_index_q, watched_byte_q} <= {watched_index_i, watched_byte_i};
      {read_count_q, write_count_q, delivered_q, drain_cycles_q, watched_arrives_q} <= 0;
    end
    if (reset) {busy_q, watched_arrives_q, remote_write_pending_q} <= 0;
  end

  // ---------------------------------------------------------------- The properties
  always @*
    if (started_q) begin
      if (start_i) assume ((!busy || finishes) && watched_index_i <= last_index_i);
      if (!remote_request) assume (!remote_done_i && remote_lanes_i == 0);
      if (remote_done_i && !remote_is_write) assume ((remote_mask & ~(delivered_q | remote_lanes_i)) == 0);
      if (watched_arrives_q) assume (read_data[8*watched_read_lane+:8] == watched_byte_q);

      busy_is_exact : assert (busy == busy_q && finishes == (writes && write_count_q == last_write));
      if (!busy_q) is_idle : assert (!local_needed && !remote_needed);
      if (local_enable)
        local_access_is_next : assert (local_needed && local_free_i && local_address == {local_q, OFFSET_BITS'(0)});
      if (remote_request)
        remote_access_is_next :
        assert (remote_needed && remote_is_write == is_put_q && remote_address == {remote_q, OFFSET_BITS'(0)});
      if (requests_read) read_is_in_range : assert (expected_read_mask != 0);
      if (requests_write) write_is_in_range : assert (expected_write_mask != 0);
      local_mask_is_exact : assert (local_write == (local_enable && !is_put_q ? expected_write_mask : 0));
      if (remote_request)
        remote_mask_is_exact : assert (remote_mask == (is_put_q ? expected_write_mask : expected_read_mask));
      // A narrow target takes its parts in any cycles of the request.
      if (writes_watched) byte_is_copied : assert (data[8*watched_write_lane+:8] == watched_byte_q);
      if (remote_write_pending_q) remote_write_is_held : assert (remote_request);
      if (has_unread_words && !stalls) reads_in_every_cycle : assert (reads);
      if (busy_q) finishes_after_last_read : assert (drain_cycles_q < 2);

      unaligned_put_runs :
      cover (is_put_q && finishes && start_i && write_count_q == 2 && source_offset_q < destination_offset_q);
      unaligned_get_runs :
      cover (!is_put_q && writes_watched && watched_byte_q != 0 && watched_read == 1 && watched_write == 0);
      word_arrives_in_parts : cover (busy_q && reads && write_count_q != 0 && (remote_mask & ~read_lanes) != 0);
    end

  // ---------------------------------------------------------------- The internal invariants that the induction needs
`ifdef YOSYS
  (* hierconn *) wire [BITS-1:OFFSET_BITS] \dut.local_q ;
  (* hierconn *) wire [27:OFFSET_BITS] \dut.remote_q ;
  (* hierconn *) wire [BITS:OFFSET_BITS] \dut.remaining_q ;
  (* hierconn *) wire [OFFSET_BITS-1:0] \dut.read_head_q , \dut.read_tail_q , \dut.write_head_q , \dut.write_tail_q ;
  (* hierconn *) wire [OFFSET_BITS-1:0] \dut.rotation_q ;
  (* hierconn *) wire \dut.is_put_q , \dut.reading_q , \dut.is_last_read_q , \dut.needs_priming_q , \dut.needs_flush_q ;
  (* hierconn *) wire \dut.valid_q , \dut.is_priming_q ;
  (* hierconn *) wire [BYTES-1:0] \dut.arriving_q ;
  (* hierconn *) wire [8*BYTES-1:0] \dut.buffer_q , \dut.previous_q ;
`endif
  wire primes = source_offset_q > destination_offset_q;
  wire flushes = last_write + COUNT_BITS'(primes) != last_read;
  wire has_flushed = flushes && !dut.needs_flush_q;
  // The steps that have left the write stage.
  wire [COUNT_BITS-1:0] step_count = read_count_q + COUNT_BITS'(has_flushed) - COUNT_BITS'(dut.valid_q);
  wire watched_was_read = read_count_q > watched_read || read_count_q == watched_read && delivered_q[watched_read_lane];

  always @*
    if (started_q) begin
      reading_agrees : assert (dut.reading_q == has_unread_words);
      if (!busy_q) no_step_is_pending : assert (!dut.needs_flush_q && !watched_arrives_q);
      if (busy_q) begin
        watched_is_in_range : assert (watched_index_q <= last_index_q);
        registers_agree :
        assert ({dut.is_put_q, dut.local_q, dut.remote_q, dut.read_tail_q, dut.write_tail_q} ==
                {is_put_q, local_q, remote_q, read_tail, write_tail});
        rotation_agrees : assert (dut.rotation_q == destination_offset_q - source_offset_q);
        heads_agree :
        assert (dut.read_head_q == (read_count_q == 0 ? source_offset_q : 0) &&
                dut.write_head_q == (write_count_q == 0 ? destination_offset_q : 0));
        if (dut.reading_q)
          reads_are_counted :
          assert ({1'b0, dut.remaining_q} == last_read - read_count_q && drain_cycles_q == 0 &&
                  dut.is_last_read_q == (read_count_q == last_read) && dut.needs_flush_q == flushes);
        if (!dut.reading_q)
          last_step_is_pending :
          assert (read_count_q == last_read + 1'b1 && (!dut.needs_flush_q || flushes && drain_cycles_q == 0));
        first_step_primes : assert (dut.needs_priming_q == (primes && read_count_q == 0));
        if (dut.valid_q)
          step_was_read :
          assert (read_count_q != 0 && delivered_q == 0 && dut.is_priming_q == (primes && step_count == 0));
        if (is_put_q) local_word_is_complete : assert (delivered_q == 0);
        writes_are_counted : assert (write_count_q == step_count - COUNT_BITS'(primes && step_count != 0));
        if (watched_was_read && step_count == watched_read)
          byte_is_buffered :
          assert (dut.arriving_q[watched_read_lane] ? watched_arrives_q :
                  dut.buffer_q[8*watched_read_lane+:8] == watched_byte_q);
        if (step_count == watched_read + 1'b1)
          byte_is_in_previous_word : assert (dut.previous_q[8*watched_read_lane+:8] == watched_byte_q);
      end
    end
endmodule
