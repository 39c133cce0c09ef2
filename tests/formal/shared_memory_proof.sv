// Proves that kumiko_shared_memory and its kumiko_memory_ports serve a held request of a process or of a mover within
// 2 * PERIOD cycles, whatever the other masters do. PERIOD is BANKS, or PORTS if there is a single bank.
//
// It also proves that a request reaches the bank of its word unchanged, and that a read returns the last byte written
// by any master, or the video unit's response. For a video buffer, the cycles count from the end of the wait states.
module shared_memory_proof #(
    parameter PORTS = 3,
    parameter BANKS = 4,  // At most 8, since a probe's name has one digit for the bank.
    parameter WORD_BYTES = 8,
    parameter MOVER_BYTES = 8,
    localparam BYTES = 2 * BANKS * WORD_BYTES, BITS = $clog2(BYTES), WORD_BITS = 8 * WORD_BYTES,
    localparam PORT_BITS = PORTS > 1 ? $clog2(PORTS) : 1
) (
    input wire clock_i,
    input wire reset_i,

    input wire [   PORTS-1:0] request_i,
    input wire [   PORTS-1:0] may_request_i,
    input wire [28*PORTS-1:0] address_i,
    input wire [ 4*PORTS-1:0] write_i,
    input wire [32*PORTS-1:0] data_i,

    input wire [              PORTS-1:0] mover_needed_i,
    input wire [              PORTS-1:0] mover_request_i,
    input wire [              PORTS-1:0] mover_is_write_i,
    input wire [           28*PORTS-1:0] mover_address_i,
    input wire [  MOVER_BYTES*PORTS-1:0] mover_mask_i,
    input wire [8*MOVER_BYTES*PORTS-1:0] mover_data_i,

    input wire [          BANKS-1:0] video_wait_i,
    input wire [WORD_BITS*BANKS-1:0] video_data_i,

    input wire [PORT_BITS-1:0] watched_port_i,
    input wire                 watches_mover_i,
    input wire [     BITS-1:0] watched_address_i
);
  localparam REQUEST_BITS = 9 * WORD_BYTES + 29, OFFSET_BITS = $clog2(WORD_BYTES);
  localparam BANK_BITS = BANKS > 1 ? $clog2(BANKS) : 1;
  localparam [4:0] PERIOD = 5'(BANKS > 1 ? BANKS : PORTS);

  reg started_q = 1'b0;
  wire reset = reset_i || !started_q;
  wire [7*PORTS-1:0] slots;
  wire [REQUEST_BITS*PORTS-1:0] requests;
  wire [REQUEST_BITS*BANKS-1:0] bank_requests;
  wire [WORD_BITS*PORTS-1:0] responses;
  wire [PORTS-1:0] ready, accept, mover_done;
  wire [32*PORTS-1:0] process_data;
  wire [8*MOVER_BYTES*PORTS-1:0] mover_data;
  wire [BANKS-1:0] video_wait;

  kumiko_shared_memory #(
      .PORTS(PORTS),
      .BANKS(BANKS),
      .WORD_BYTES(WORD_BYTES),
      .BYTES(BYTES),
      .HAS_IMAGE(0)
  ) dut (
      .clock_i,
      .reset_i(reset),
      .slots_o(slots),
      .requests_i(requests),
      .ready_o(ready),
      .data_o(responses),
      .load_i(31'd0),
      .bank_requests_o(bank_requests),
      .video_wait_i(video_wait),
      .video_data_i
  );

  function automatic [BANK_BITS-1:0] get_bank(input [27:0] byte_address);
    get_bank = BANK_BITS'(32'(byte_address) / WORD_BYTES % BANKS);
  endfunction

  // Returns the byte enables of a memory word, for `mask` on a master that is `width` bytes wide.
  function automatic [WORD_BYTES-1:0] widen_mask(input [27:0] byte_address, input [WORD_BYTES-1:0] mask,
                                                 input int width);
    widen_mask = mask << (32'(byte_address) % WORD_BYTES & ~(width - 1));
  endfunction

  // ---------------------------------------------------------------- The masters
  // Master 2 * n is the process of port n, and master 2 * n + 1 is its mover. Their signals are widened to a word.
  wire [2*PORTS-1:0] master_requests, master_served;
  wire [28*2*PORTS-1:0] master_addresses;
  wire [WORD_BYTES*2*PORTS-1:0] master_writes;
  wire [WORD_BITS*2*PORTS-1:0] master_data, master_responses;
  wire [PORTS-1:0] mover_denied;

  for (genvar index = 0; index < PORTS; index++) begin : ports
    wire [27:0] process_address = address_i[28*index+:28], mover_address = mover_address_i[28*index+:28];
    wire [MOVER_BYTES-1:0] mover_mask = mover_mask_i[MOVER_BYTES*index+:MOVER_BYTES];

    kumiko_memory_port #(
        .BANKS(BANKS),
        .WORD_BYTES(WORD_BYTES),
        .MOVER_BYTES(MOVER_BYTES)
    ) port (
        .clock_i,
        .reset_i(reset),
        .request_i(request_i[index]),
        .may_request_i(may_request_i[index]),
        .address_i(process_address),
        .write_i(write_i[4*index+:4]),
        .data_i(data_i[32*index+:32]),
        .accept_o(accept[index]),
        .data_o(process_data[32*index+:32]),
        .mover_needed_i(mover_needed_i[index]),
        .mover_request_i(mover_request_i[index]),
        .mover_is_write_i(mover_is_write_i[index]),
        .mover_address_i(mover_address),
        .mover_mask_i(mover_mask),
        .mover_data_i(mover_data_i[8*MOVER_BYTES*index+:8*MOVER_BYTES]),
        .mover_done_o(mover_done[index]),
        .mover_data_o(mover_data[8*MOVER_BYTES*index+:8*MOVER_BYTES]),
        .memory_slot_i(slots[7*index+:7]),
        .memory_request_o(requests[REQUEST_BITS*index+:REQUEST_BITS]),
        .memory_ready_i(ready[index]),
        .memory_data_i(responses[WORD_BITS*index+:WORD_BITS])
    );

    assign master_requests[2*index+:2] = {mover_request_i[index], request_i[index]};
    assign master_served[2*index+:2] = {mover_done[index], accept[index]};
    assign master_addresses[56*index+:56] = {mover_address, process_address};
    assign master_writes[2*WORD_BYTES*index+:2*WORD_BYTES] = {
      widen_mask(mover_address, mover_is_write_i[index] ? WORD_BYTES'(mover_mask) : 0, MOVER_BYTES),
      widen_mask(process_address, WORD_BYTES'(write_i[4*index+:4]), 4)
    };
    assign master_data[2*WORD_BITS*index+:2*WORD_BITS] = {
      {WORD_BYTES / MOVER_BYTES{mover_data_i[8*MOVER_BYTES*index+:8*MOVER_BYTES]}},
      {WORD_BYTES / 4{data_i[32*index+:32]}}
    };
    assign master_responses[2*WORD_BITS*index+:2*WORD_BITS] = {
      {WORD_BYTES / MOVER_BYTES{mover_data[8*MOVER_BYTES*index+:8*MOVER_BYTES]}},
      {WORD_BYTES / 4{process_data[32*index+:32]}}
    };

`ifdef YOSYS
    (* hierconn *) wire \port.mover_denied_q ;
`endif
    assign mover_denied[index] = port.mover_denied_q;
  end

  // ---------------------------------------------------------------- The model
  // The solver chooses one master and one byte of the memory, so what holds for those holds for all.
  reg [PORT_BITS-1:0] watched_port_q;
  reg watches_mover_q;
  reg [BITS-1:0] watched_address_q;
  reg [7:0] watched_byte_q, expected_byte_q;
  reg was_written_q, was_served_q, reads_memory_q, reads_video_q;
  reg [27:0] address_q;
  reg [4:0] phase_q, waited_q;

  wire [OFFSET_BITS-1:0] watched_lane = watched_address_q[OFFSET_BITS-1:0];
  wire [BANK_BITS-1:0] watched_bank = get_bank(28'(watched_address_q));

  // The watched master's signals and its bank's, and the bank that the master addressed in the previous cycle.
  reg is_requesting, is_served;
  reg [27:0] address;
  reg [WORD_BYTES-1:0] write;
  reg [WORD_BITS-1:0] write_data, response, video_response;
  reg [REQUEST_BITS-1:0] bank_request;
  reg [BANKS-1:0] banks_served;
  reg writes_watched;
  reg [7:0] written_byte;

  always @* begin
    {is_requesting, is_served, address, write, write_data, response, banks_served, writes_watched, written_byte} = 0;
    for (int master = 0; master < 2 * PORTS; master++) begin
      if ({watched_port_q, watches_mover_q} == (PORT_BITS + 1)'(master)) begin
        {is_requesting, is_served} = {master_requests[master], master_served[master]};
        {address, write} = {master_addresses[28*master+:28], master_writes[WORD_BYTES*master+:WORD_BYTES]};
        write_data = master_data[WORD_BITS*master+:WORD_BITS];
        response = master_responses[WORD_BITS*master+:WORD_BITS];
      end
      banks_served |= BANKS'(master_served[master]) << get_bank(master_addresses[28*master+:28]);
      for (int lane = 0; lane < WORD_BYTES; lane++)
        if (master_served[master] && master_writes[WORD_BYTES*master+lane] && master_addresses[28*master+26+:2] == 0 &&
            {master_addresses[28*master+OFFSET_BITS+:BITS-OFFSET_BITS], OFFSET_BITS'(lane)} == watched_address_q)
          {writes_watched, written_byte} = {1'b1, master_data[WORD_BITS*master+8*lane+:8]};
    end

    {bank_request, video_response} = 0;
    for (int index = 0; index < BANKS; index++) begin
      if (get_bank(address) == BANK_BITS'(index)) bank_request = bank_requests[REQUEST_BITS*index+:REQUEST_BITS];
      if (get_bank(address_q) == BANK_BITS'(index)) video_response = video_data_i[WORD_BITS*index+:WORD_BITS];
    end
  end

  wire [BANKS-1:0] banks_requested;
  wire [WORD_BITS*BANKS-1:0] stored_words;

  for (genvar index = 0; index < BANKS; index++) begin : banks
    // A video unit stalls only the requests to its buffer.
    assign banks_requested[index] = bank_requests[REQUEST_BITS*(index+1)-1];
    assign video_wait[index] = video_wait_i[index] && bank_requests[REQUEST_BITS*(index+1)-2-:2] != 0;

    // PROBE_MEMORY cannot expand `index` in the memory's name.
`ifdef YOSYS
    \$__memory_probe #(
        .MEMID({"\\dut.banks[", 8'("0" + index), "].memory.ram.words"}), .ABITS(1), .WIDTH(WORD_BITS),
        .CLK_ENABLE(0), .CLK_POLARITY(0), .TRANSPARENT(0)
    ) probe (.CLK(1'b0), .EN(1'b1), .ADDR(watched_address_q[BITS-1]), .DATA(stored_words[WORD_BITS*index+:WORD_BITS]));
`else
    assign stored_words[WORD_BITS*index+:WORD_BITS] = dut.banks[index].memory.ram.words[watched_address_q[BITS-1]];
`endif
  end

  wire to_video = address[27:26] != 0;
  wire video_stalls = to_video && video_wait_i[get_bank(address)];
  wire [4:0] waited = is_requesting && address == address_q ? waited_q : 0;
  // The lanes of the word that the master is connected to.
  wire [WORD_BYTES-1:0] lanes = watches_mover_q ? widen_mask(address, WORD_BYTES'({MOVER_BYTES{1'b1}}), MOVER_BYTES) :
      widen_mask(address, WORD_BYTES'(4'hF), 4);
  wire reads = is_served && write == 0 && lanes[watched_lane];

  always @(posedge clock_i) begin
    started_q <= 1'b1;
    phase_q <= phase_q == PERIOD - 1'b1 ? 0 : phase_q + 1'b1;
    waited_q <= is_requesting && !is_served && !video_stalls ? waited + 1'b1 : 0;
    {address_q, was_served_q, expected_byte_q} <= {address, is_served, watched_byte_q};
    if (writes_watched) {was_written_q, watched_byte_q} <= {1'b1, written_byte};
    reads_memory_q <= reads && !to_video && was_written_q &&
        address[BITS-1:OFFSET_BITS] == watched_address_q[BITS-1:OFFSET_BITS];
    reads_video_q <= reads && to_video;
    if (reset) begin
      {phase_q, waited_q, was_written_q, was_served_q, reads_memory_q, reads_video_q} <= 0;
      watched_port_q <= 32'(watched_port_i) < PORTS ? watched_port_i : 0;
      {watches_mover_q, watched_address_q} <= {watches_mover_i, watched_address_i};
    end
  end

  // ---------------------------------------------------------------- The properties
`ifdef YOSYS
  (* hierconn *) wire [(BANKS > 1 ? BANK_BITS : PORT_BITS)-1:0] \dut.phase_q ;
`endif
  // A mover that is narrower than a word addresses each bank several times in succession, so it does wait.
  wire is_sequential = was_served_q && address == address_q + 28'(WORD_BYTES);
  wire streams = BANKS > 1 && watches_mover_q && is_requesting && is_sequential && !may_request_i[watched_port_q];
  // A process keeps its address until it has taken the response.
  wire takes_response = watches_mover_q || address == address_q;

  wire [4:0] slot = BANKS > 1 ? (5'(get_bank(address_q)) - 5'(watched_port_q)) % PERIOD : 5'(watched_port_q);
  wire [4:0] cycles_to_slot = slot >= phase_q ? slot - phase_q : slot + PERIOD - phase_q;
  wire has_priority = mover_denied[watched_port_q] == watches_mover_q;

  always @*
    if (started_q) begin
      assume ((mover_request_i & ~mover_needed_i) == 0);
      // A core without DMA ties may_request_i low, since it makes no request during a burst.
      assume ((request_i & mover_needed_i & ~may_request_i) == 0);

      no_master_starves : assert (waited_q < 2 * PERIOD);
      if (streams && !video_stalls) sequential_transfer_never_waits : assert (is_served);
      if (is_served)
        request_is_delivered : assert (is_requesting && bank_request == {1'b1, address, write, write_data});
      only_served_requests_execute : assert (banks_served == (banks_requested & ~video_wait));
      if (reads_memory_q && takes_response)
        read_returns_last_write : assert (response[8*watched_lane+:8] == expected_byte_q);
      if (reads_video_q && takes_response)
        video_response_returns : assert (response[8*watched_lane+:8] == video_response[8*watched_lane+:8]);

      // The internal invariants that the induction needs.
      phase_agrees : assert (phase_q < PERIOD && phase_q == 5'(dut.phase_q) && 32'(watched_port_q) < PORTS);
      if (waited_q != 0)
        slot_arrives_in_time : assert (waited_q + cycles_to_slot < (has_priority ? 2 * PERIOD : PERIOD));
      if (was_served_q) slot_has_passed : assert (cycles_to_slot == PERIOD - 1'b1);
      if (was_written_q) byte_is_stored : assert (stored_words[8*{watched_bank, watched_lane}+:8] == watched_byte_q);

      longest_process_wait : cover (!watches_mover_q && is_served && waited == 2 * PERIOD - 1'b1);
      longest_mover_wait : cover (watches_mover_q && is_served && waited == 2 * PERIOD - 1'b1);
      byte_returns : cover (reads_memory_q && takes_response && expected_byte_q != 0 && (BANKS == 1 || streams));
      video_returns : cover (reads_video_q && takes_response);
    end
endmodule
