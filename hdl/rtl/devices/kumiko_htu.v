// The video transmit unit. It sends its buffer as an AXI4-Stream, a pixel per cycle.
//
// The cores keep running: a write waits only until the word that it addresses has been fetched, so one buffer is
// enough, and bytes that the cores do not write keep their values.
module kumiko_htu #(
    parameter WIDTH = 128,
    parameter HEIGHT = 96,
    parameter CHANNELS = 1,
    parameter ROWS = 1,
    parameter BYTES = 128,  // The size of a buffer: at least two words in each bank.
    parameter BANKS = 2,  // See kumiko_shared_memory.
    parameter WORD_BYTES = 8,
    parameter REQUEST_BITS = 9 * WORD_BYTES + 29
) (
    input wire clock_i,
    input wire reset_i,

    output reg  [8*CHANNELS-1:0] tdata_o,
    output reg                   tvalid_o,
    input  wire                  tready_i,
    output reg                   tuser_o,   // A frame's first pixel.
    output reg                   tlast_o,   // A row's last pixel.

    // The buffer, on kumiko_shared_memory.
    input  wire [REQUEST_BITS*BANKS-1:0] bank_requests_i,
    output wire [             BANKS-1:0] bank_wait_o,
    output wire [8*WORD_BYTES*BANKS-1:0] bank_data_o,

    // The register, on kumiko_device_bus.
    input  wire        select_i,
    input  wire        request_i,
    input  wire [ 3:0] write_i,
    input  wire [31:0] data_i,
    output wire        wait_o,

    input  wire update_i,   // Only when not busy.
    input  wire delayed_i,  // Suppresses the transmission of an update.
    output wire busy_o
);
  localparam BITS = $clog2(BYTES), OFFSET_BITS = $clog2(WORD_BYTES), BANK_BITS = $clog2(BANKS);
  localparam WORD_BITS = 8 * WORD_BYTES, WORDS = BYTES / WORD_BYTES / BANKS;
  localparam [31:0] LAST_CHANNEL = CHANNELS - 1;

  reg sending_q, fetched_q;
  wire advances = !tvalid_o || tready_i;
  wire fetches = sending_q && advances;
  assign busy_o = sending_q || fetched_q;

  wire [BITS-1:0] offset;
  wire first_pixel, ends_row, ends_block, ends_frame;
  kumiko_video_position #(
      .WIDTH(WIDTH),
      .HEIGHT(HEIGHT),
      .CHANNELS(CHANNELS),
      .ROWS(ROWS),
      .OFFSET_BITS(BITS)
  ) position (
      .clock_i(clock_i),
      .reset_i(reset_i),
      .step_i(fetches),
      .offset_o(offset),
      .first_pixel_o(first_pixel),
      .ends_row_o(ends_row),
      .ends_block_o(ends_block),
      .ends_frame_o(ends_frame)
  );

  wire updates = request_i && select_i && write_i != 0 && data_i[0];
  assign wait_o = updates && busy_o;

  // A fetch reads the word with the pixel's last byte. The pixel's other bytes may be at the end of the previous word.
  wire [BITS-1:0] last_byte = offset + LAST_CHANNEL[BITS-1:0];
  wire [WORD_BITS*BANKS-1:0] bank_words;

  genvar bank;
  generate
    for (bank = 0; bank < BANKS; bank = bank + 1) begin : banks
      wire valid;
      wire [27:0] address;
      wire [WORD_BYTES-1:0] write;
      wire [WORD_BITS-1:0] write_data;
      assign {valid, address, write, write_data} = bank_requests_i[REQUEST_BITS*bank+:REQUEST_BITS];
      wire to_buffer = valid && address[27] && !reset_i;
      wire waits = write != 0 ? sending_q && address[BITS-1:OFFSET_BITS] >= offset[BITS-1:OFFSET_BITS] : busy_o;
      wire [BITS-1:OFFSET_BITS+BANK_BITS] word = address[BITS-1:OFFSET_BITS+BANK_BITS];
      wire unused_address = &address;

      (* no_rw_check *) reg [WORD_BITS-1:0] words[0:WORDS-1];
      reg [WORD_BITS-1:0] word_q;
      reg from_buffer_q;
      integer index;
      initial for (index = 0; index < WORDS; index = index + 1) words[index] = {WORD_BITS{1'b0}};

      always @(posedge clock_i) begin
        for (index = 0; index < WORD_BYTES; index = index + 1)
          if (to_buffer && !waits && write[index]) words[word][8*index+:8] <= write_data[8*index+:8];
        if (fetches || !busy_o) word_q <= words[busy_o ? last_byte[BITS-1:OFFSET_BITS+BANK_BITS] : word];
        from_buffer_q <= to_buffer;
      end
      assign bank_wait_o[bank] = to_buffer && waits;
      assign bank_words[WORD_BITS*bank+:WORD_BITS] = word_q;
      assign bank_data_o[WORD_BITS*bank+:WORD_BITS] = word_q & {WORD_BITS{from_buffer_q}};
    end
  endgenerate

  reg [OFFSET_BITS+BANK_BITS-1:0] last_byte_q;
  reg [15:0] previous_q;
  reg first_pixel_q, ends_row_q;
  wire [31:0] fetched_byte = {{32 - OFFSET_BITS - BANK_BITS{1'b0}}, last_byte_q};
  wire [WORD_BITS+15:0] window = {bank_words[WORD_BITS*(fetched_byte/WORD_BYTES)+:WORD_BITS], previous_q};
  wire [8*CHANNELS-1:0] pixel = window[8*(fetched_byte%WORD_BYTES+2-LAST_CHANNEL)+:8*CHANNELS];
  wire unused = &{data_i, ends_frame};

  always @(posedge clock_i) begin
    if (advances) begin
      {fetched_q, last_byte_q} <= {sending_q, last_byte[OFFSET_BITS+BANK_BITS-1:0]};
      {first_pixel_q, ends_row_q} <= {first_pixel, ends_row};
      tvalid_o <= fetched_q;
      if (fetched_q) {tdata_o, tuser_o, tlast_o, previous_q} <= {pixel, first_pixel_q, ends_row_q, window[WORD_BITS+:16]};
    end
    if (fetches && ends_block) sending_q <= 1'b0;
    if ((update_i || updates && !busy_o) && !delayed_i) sending_q <= 1'b1;
    if (reset_i) {sending_q, fetched_q, tvalid_o} <= 3'd0;
  end
endmodule
