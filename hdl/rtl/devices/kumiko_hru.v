// The video receive unit. It fills one buffer from an AXI4-Stream, a pixel per cycle, while the cores use the other.
module kumiko_hru #(
    parameter WIDTH = 128,
    parameter HEIGHT = 96,
    parameter CHANNELS = 1,
    parameter ROWS = 1,
    parameter DELAY = 1,
    parameter [0:0] AUTOMATIC = 1,  // Updates and resumes automatically once the cores have finished a block.
    parameter BYTES = 128,  // The size of a buffer: at least two words in each bank.
    parameter BANKS = 2,  // See kumiko_shared_memory.
    parameter WORD_BYTES = 8,
    parameter REQUEST_BITS = 9 * WORD_BYTES + 29
) (
    input wire clock_i,
    input wire reset_i,
    input wire running_i,

    // Between frames, pixels are dropped until one has tuser_i.
    input  wire [8*CHANNELS-1:0] tdata_i,
    input  wire                  tvalid_i,
    output wire                  tready_o,
    input  wire                  tuser_i,
    input  wire                  input_ended_i,

    // The front buffer, on kumiko_shared_memory.
    input  wire [REQUEST_BITS*BANKS-1:0] bank_requests_i,
    output wire [8*WORD_BYTES*BANKS-1:0] bank_data_o,

    // The register, on kumiko_device_bus.
    input  wire        select_i,
    input  wire        request_i,
    input  wire [ 3:0] write_i,
    input  wire [31:0] data_i,
    output wire [31:0] data_o,

    input  wire pending_i,   // A core has not yet taken its interrupt.
    input  wire finished_i,  // All cores have finished the block, and the HTU can accept it.
    output wire block_o,
    output wire ended_o,
    output wire update_o,
    output wire delayed_o    // This block has no result to send.
);
  localparam BITS = $clog2(BYTES), OFFSET_BITS = $clog2(WORD_BYTES), BANK_BITS = $clog2(BANKS);
  localparam WORD_BITS = 8 * WORD_BYTES, ROW_BITS = $clog2(HEIGHT + 1), DELAY_BITS = $clog2(DELAY + 2);
  localparam [31:0] ROW_STEP = ROWS, DELAY_BLOCKS = DELAY;

  reg front_q, back_full_q, back_is_last_q, front_is_last_q, in_use_q, interrupted_q;
  reg [ROW_BITS-1:0] row_q;
  reg [DELAY_BITS-1:0] repeat_count_q, delay_count_q;

  // ---------------------------------------------------------------- Receiving

  wire [BITS-1:0] offset;
  wire first_pixel, ends_row, ends_block, ends_frame;
  wire receiving = running_i && !back_full_q;
  wire drops = first_pixel && !tuser_i;
  wire stores = receiving && tvalid_i && !drops;
  assign tready_o = receiving;

  kumiko_video_position #(
      .WIDTH(WIDTH),
      .HEIGHT(HEIGHT),
      .CHANNELS(CHANNELS),
      .ROWS(ROWS),
      .OFFSET_BITS(BITS)
  ) position (
      .clock_i(clock_i),
      .reset_i(reset_i),
      .step_i(stores),
      .offset_o(offset),
      .first_pixel_o(first_pixel),
      .ends_row_o(ends_row),
      .ends_block_o(ends_block),
      .ends_frame_o(ends_frame)
  );

  // The bytes of a pixel that spill into the next word are written one cycle later, together with the next pixel's.
  wire [WORD_BITS-1:0] rotated;
  wire [WORD_BYTES+1:0] pixel_mask = {{WORD_BYTES + 2 - CHANNELS{1'b0}}, {CHANNELS{stores}}} << offset[OFFSET_BITS-1:0];
  reg [1:0] spill_mask_q;
  reg [15:0] spill_q;
  reg [BITS-1:OFFSET_BITS] spill_word_q;
  wire [1:0] spill_mask = CHANNELS > 1 ? spill_mask_q : 2'b00;
  wire [BITS-1:OFFSET_BITS] back_word = spill_mask[0] ? spill_word_q : offset[BITS-1:OFFSET_BITS];
  wire [WORD_BYTES-1:0] back_write = pixel_mask[WORD_BYTES-1:0] | {{WORD_BYTES - 2{1'b0}}, spill_mask};
  wire [WORD_BITS-1:0] back_data = CHANNELS == 1 ? {WORD_BYTES{tdata_i[7:0]}} : {
    rotated[WORD_BITS-1:16], spill_mask[1] ? spill_q[15:8] : rotated[15:8], spill_mask[0] ? spill_q[7:0] : rotated[7:0]
  };

  kumiko_rotator #(
      .LANES(WORD_BYTES)
  ) rotator (
      .amount_i(offset[OFFSET_BITS-1:0]),
      .data_i({{WORD_BITS - 8 * CHANNELS{1'b0}}, tdata_i}),
      .data_o(rotated)
  );

  always @(posedge clock_i)
    {spill_mask_q, spill_q, spill_word_q} <= {pixel_mask[WORD_BYTES+:2], rotated[15:0], offset[BITS-1:OFFSET_BITS] + 1'b1};

  // ---------------------------------------------------------------- The buffers

  wire to_register = request_i && select_i;
  reg from_register_q;
  wire unused = &{data_i, ends_row};

  genvar bank, buffer;
  generate
    for (bank = 0; bank < BANKS; bank = bank + 1) begin : banks
      wire valid;
      wire [27:0] address;
      wire [WORD_BYTES-1:0] write;
      wire [WORD_BITS-1:0] write_data;
      assign {valid, address, write, write_data} = bank_requests_i[REQUEST_BITS*bank+:REQUEST_BITS];
      wire to_front = valid && address[26];
      wire to_back = back_write != 0 && {{32 - BITS + OFFSET_BITS{1'b0}}, back_word} % BANKS == bank;
      wire [WORD_BITS-1:0] words[0:1];
      wire unused_address = &address;
      reg [1:0] from_buffers_q;

      for (buffer = 0; buffer < 2; buffer = buffer + 1) begin : buffers
        wire is_front = buffer == 1 ? front_q : !front_q;
        wire [WORD_BITS-1:0] unused_second;
        kumiko_ram #(
            .BYTES (WORD_BYTES),
            .WORDS (BYTES / WORD_BYTES / BANKS),
            .ZEROED(1)
        ) ram (
            .clock_i(clock_i),
            .enable_i(!reset_i && (is_front ? to_front : to_back)),
            .address_i(is_front ? address[BITS-1:OFFSET_BITS+BANK_BITS] : back_word[BITS-1:OFFSET_BITS+BANK_BITS]),
            .write_i(is_front ? write : back_write),
            .data_i(is_front ? write_data : back_data),
            .data_o(words[buffer]),
            .second_i(1'b0),
            .second_o(unused_second),
            .load_i(31'd0)
        );
        always @(posedge clock_i) from_buffers_q[buffer] <= is_front && to_front;
      end
      assign bank_data_o[WORD_BITS*bank+:WORD_BITS] =
          words[0] & {WORD_BITS{from_buffers_q[0]}} | words[1] & {WORD_BITS{from_buffers_q[1]}};
    end
  endgenerate

  assign data_o = {{32 - ROW_BITS{1'b0}}, row_q & {ROW_BITS{from_register_q}}};

  // ---------------------------------------------------------------- Presenting blocks

  wire repeats = DELAY > 0 && repeat_count_q != 0;
  wire presents = running_i && !in_use_q && !pending_i && (repeats || back_full_q);
  // A block that a restart interrupted is presented again.
  assign block_o = presents || running_i && interrupted_q;
  assign update_o = AUTOMATIC && running_i && in_use_q && finished_i;
  assign ended_o = input_ended_i && !back_full_q && !repeats && !(AUTOMATIC && in_use_q);
  assign delayed_o = DELAY > 0 && delay_count_q != 0;

  always @(posedge clock_i) begin
    from_register_q <= to_register;
    interrupted_q <= !running_i && in_use_q;
    if (stores && ends_block) {back_full_q, back_is_last_q} <= {1'b1, ends_frame};
    if (update_o || to_register && write_i != 0 && data_i[1]) in_use_q <= 1'b0;
    if (presents) begin
      in_use_q <= 1'b1;
      if (delayed_o) delay_count_q <= delay_count_q - 1'b1;
      if (repeats) begin
        repeat_count_q <= repeat_count_q - 1'b1;
      end else begin
        {front_q, back_full_q, front_is_last_q} <= {!front_q, 1'b0, back_is_last_q};
        row_q <= front_is_last_q ? {ROW_BITS{1'b0}} : row_q + ROW_STEP[ROW_BITS-1:0];
        if (front_is_last_q) delay_count_q <= DELAY_BLOCKS[DELAY_BITS-1:0];
        if (back_is_last_q) repeat_count_q <= DELAY_BLOCKS[DELAY_BITS-1:0];
      end
    end
    if (reset_i) begin
      {front_q, back_full_q, in_use_q, interrupted_q, row_q, repeat_count_q, delay_count_q} <= 0;
      front_is_last_q <= 1'b1;
    end
  end
endmodule
