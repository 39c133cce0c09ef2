// Shared memory, and the path to the video buffers. No port's timing depends on the traffic of another.
//
// With several banks, word n is in bank n % BANKS, and port p meets bank (p + cycle) % BANKS. A sequential transfer
// therefore waits for its first bank, and then meets the next one in every cycle. A single bank is time-division
// multiplexed: port p meets it when cycle % PORTS == p.
module kumiko_shared_memory #(
    parameter PORTS = 3,
    parameter BANKS = 4,  // 1, or a power of two of at least PORTS.
    parameter WORD_BYTES = 8,
    parameter BYTES = 1024,  // 0 for none, or at least two words in each bank.
    parameter STYLE = "block",
    parameter [0:0] HAS_IMAGE = 1,  // It is shared.hex, or NN.shared.hex for bank NN of several.
    parameter [0:0] AWAITS_LOAD = 0,
    parameter [0:0] LOADER = 0,
    parameter [0:0] VIDEO = 1,
    parameter REQUEST_BITS = 9 * WORD_BYTES + 29
) (
    input wire clock_i,
    input wire reset_i,

    // See kumiko_memory_port. A port requests only the bank that it meets.
    output wire [           7*PORTS-1:0] slots_o,
    input  wire [REQUEST_BITS*PORTS-1:0] requests_i,
    output wire [             PORTS-1:0] ready_o,
    output wire [8*WORD_BYTES*PORTS-1:0] data_o,      // Valid in the cycle after a request.

    input wire [30:0] load_i,

    // By bank. A video unit executes a request unless it asserts video_wait_i. Its data is zero except after a read.
    output wire [REQUEST_BITS*BANKS-1:0] bank_requests_o,
    input  wire [             BANKS-1:0] video_wait_i,
    input  wire [8*WORD_BYTES*BANKS-1:0] video_data_i
);
  localparam WORD_BITS = 8 * WORD_BYTES, OFFSET_BITS = $clog2(WORD_BYTES), BANK_BITS = $clog2(BANKS);
  localparam PERIOD = BANKS > 1 ? BANKS : PORTS, PHASE_BITS = PERIOD > 1 ? $clog2(PERIOD) : 1;
  localparam [31:0] LAST_PHASE = PERIOD - 1;

  reg [PHASE_BITS-1:0] phase_q;
  wire [PHASE_BITS-1:0] phase = PERIOD > 1 ? phase_q : {PHASE_BITS{1'b0}};
  wire [WORD_BITS*BANKS-1:0] bank_data;
  wire unused = &{load_i, STYLE == "", HAS_IMAGE, AWAITS_LOAD, LOADER};

  always @(posedge clock_i)
    phase_q <= reset_i || phase_q == LAST_PHASE[PHASE_BITS-1:0] ? {PHASE_BITS{1'b0}} : phase_q + 1'b1;

`ifdef KUMIKO_POKES
  // In Verilator 5.006, a task cannot be called in an array of generate blocks, so each bank watches
  // these registers.
  reg poke_toggle_q = 1'b0;
  reg [31:0] poke_offset_q, poke_value_q;
  task poke(input [31:0] offset, input [31:0] value);
    {poke_toggle_q, poke_offset_q, poke_value_q} <= {!poke_toggle_q, offset, value};
  endtask
`endif

  genvar port, bank;
  generate
    for (port = 0; port < PORTS; port = port + 1) begin : ports
      localparam [PHASE_BITS-1:0] INDEX = port;
      wire [31:0] bank_index = {{32 - PHASE_BITS{1'b0}}, phase + INDEX} % BANKS;
      wire unused_index = &bank_index;
      assign slots_o[7*port+:7] = {BANKS > 1 || phase == INDEX, bank_index[5:0]};
      assign ready_o[port] = !video_wait_i[bank_index];
    end

    if (BANKS > 1) begin : crossbar
      wire [REQUEST_BITS*BANKS-1:0] requests;
      wire [WORD_BITS*BANKS-1:0] responses;
      wire unused_responses = &responses;
      for (port = 0; port < BANKS; port = port + 1) begin : inputs
        assign requests[REQUEST_BITS*port+:REQUEST_BITS] =
            port < PORTS ? requests_i[REQUEST_BITS*(port%PORTS)+:REQUEST_BITS] : {REQUEST_BITS{1'b0}};
      end
      assign data_o = responses[WORD_BITS*PORTS-1:0];

      kumiko_rotator #(
          .LANES(BANKS),
          .LANE_BITS(REQUEST_BITS)
      ) request_rotator (
          .amount_i(phase),
          .data_i(requests),
          .data_o(bank_requests_o)
      );

      // It undoes the previous cycle's rotation.
      reg [PHASE_BITS-1:0] reverse_phase_q;
      always @(posedge clock_i) reverse_phase_q <= -phase;
      kumiko_rotator #(
          .LANES(BANKS),
          .LANE_BITS(WORD_BITS)
      ) response_rotator (
          .amount_i(reverse_phase_q),
          .data_i(bank_data),
          .data_o(responses)
      );
    end else begin : multiplexer
      wire [REQUEST_BITS-1:0] requests[0:PORTS-1];
      for (port = 0; port < PORTS; port = port + 1) begin : inputs
        assign requests[port] = requests_i[REQUEST_BITS*port+:REQUEST_BITS];
      end
      assign bank_requests_o = requests[phase];
      assign data_o = {PORTS{bank_data}};
    end

    for (bank = 0; bank < BANKS; bank = bank + 1) begin : banks
      wire [WORD_BITS-1:0] video_data = video_data_i[WORD_BITS*bank+:WORD_BITS];
      if (BYTES > 0) begin : memory
        localparam [31:0] TENS = "0" + bank / 10, ONES = "0" + bank % 10;
        localparam [103:0] IMAGE = BANKS > 1 ? {TENS[7:0], ONES[7:0], ".shared.hex"} : {24'd0, "shared.hex"};
        localparam IMAGE_BITS = !HAS_IMAGE ? 8 : BANKS > 1 ? 104 : 80;
        wire valid;
        wire [27:0] address;
        wire [WORD_BYTES-1:0] write;
        wire [WORD_BITS-1:0] write_data, read_data, unused_second;
        assign {valid, address, write, write_data} = bank_requests_o[REQUEST_BITS*bank+:REQUEST_BITS];
        wire to_video = VIDEO && address[27:26] != 2'd0;
        wire [31:0] load_address = {10'd0, load_i[29:8]};
        wire [31:0] load_offset = load_address / (WORD_BYTES * BANKS) * WORD_BYTES | load_address % WORD_BYTES;
        wire unused_address = &{address, load_offset};
        reg from_video_q;

        always @(posedge clock_i) from_video_q <= to_video;
        assign bank_data[WORD_BITS*bank+:WORD_BITS] = VIDEO && from_video_q ? video_data : read_data;

        kumiko_ram #(
            .BYTES(WORD_BYTES),
            .WORDS(BYTES / WORD_BYTES / BANKS),
            .STYLE(STYLE),
            .IMAGE(IMAGE[IMAGE_BITS-1:0] & {IMAGE_BITS{HAS_IMAGE}}),
            .AWAITS_LOAD(AWAITS_LOAD),
            .LOAD(LOADER ? 2 : 0)
        ) ram (
            .clock_i(clock_i),
            .enable_i(valid && !to_video && !reset_i),
            .address_i(address[$clog2(BYTES)-1:OFFSET_BITS+BANK_BITS]),
            .write_i(write),
            .data_i(write_data),
            .data_o(read_data),
            .second_i(1'b0),
            .second_o(unused_second),
            .load_i({load_i[30] && load_address / WORD_BYTES % BANKS == bank, load_offset[21:0], load_i[7:0]})
        );

`ifdef KUMIKO_POKES
        always @(posedge poke_toggle_q or negedge poke_toggle_q)
          if (poke_offset_q / WORD_BYTES % BANKS == bank)
            ram.words[poke_offset_q/WORD_BYTES/BANKS][poke_offset_q%WORD_BYTES*8+:8] <= poke_value_q[7:0];
`endif
      end else begin : no_memory
        assign bank_data[WORD_BITS*bank+:WORD_BITS] = video_data;
      end
    end
  endgenerate
endmodule
