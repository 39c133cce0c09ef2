// The datapath of bursts and of DMA. It copies one range between a core's memory and a remote target, one word per
// cycle, whatever the alignment of either side.
//
// A step reads a source word, and one cycle later writes a destination word that it merges from that word and the
// previous one. The first step writes nothing (it primes) if the source's offset exceeds the destination's, and the
// last step reads nothing (it flushes) if the last source word reaches into one more destination word.
module kumiko_mover #(
    parameter BYTES = 8,  // The width of a word: 4, 8, 16 or 32.
    parameter BITS = 12,  // The width of a local address.
    parameter OFFSET_BITS = $clog2(BYTES)
) (
    input wire clock_i,
    input wire reset_i,

    input  wire            start_i,       // Only when !busy_o or finishes_o.
    input  wire            is_put_i,      // The source is local.
    input  wire [BITS-1:0] local_i,
    input  wire [    27:0] remote_i,
    input  wire [BITS-1:0] last_index_i,  // The size in bytes, minus one.
    output wire            busy_o,
    output wire            finishes_o,    // The last word is written in this cycle.

    output wire [8*BYTES-1:0] data_o,  // The write data for both sides. Read data arrives one cycle after the request.

    output wire               local_needed_o,  // Depends on registers only, as remote_needed_o does.
    input  wire               local_free_i,
    output wire               local_enable_o,
    output wire [   BITS-1:0] local_address_o,
    output wire [  BYTES-1:0] local_write_o,
    input  wire [8*BYTES-1:0] local_data_i,

    // A narrow target takes several cycles for a word, and marks the bytes that it reads in each with remote_lanes_i.
    output wire               remote_needed_o,
    output wire               remote_request_o,
    output wire               remote_is_write_o,
    output wire [       27:0] remote_address_o,
    output wire [  BYTES-1:0] remote_mask_o,
    input  wire [  BYTES-1:0] remote_lanes_i,
    input  wire               remote_done_i,
    input  wire [8*BYTES-1:0] remote_data_i
);
  localparam [BYTES-1:0] ALL_BYTES = {BYTES{1'b1}};

  reg is_put_q;
  reg [BITS-1:OFFSET_BITS] local_q;
  reg [27:OFFSET_BITS] remote_q;
  reg [BITS:OFFSET_BITS] remaining_q;  // The source words after the next one.
  // A head is the offset of a side's next byte, and a tail that of its last byte.
  reg [OFFSET_BITS-1:0] read_head_q, read_tail_q, write_head_q, write_tail_q, rotation_q;
  reg reading_q, is_last_read_q, needs_priming_q, needs_flush_q;
  reg valid_q, is_priming_q;  // The step in the write stage.
  reg [BYTES-1:0] arriving_q;
  reg [8*BYTES-1:0] buffer_q, previous_q;

  // ---------------------------------------------------------------- Start
  wire [OFFSET_BITS-1:0] source_offset = is_put_i ? local_i[OFFSET_BITS-1:0] : remote_i[OFFSET_BITS-1:0];
  wire [OFFSET_BITS-1:0] destination_offset = is_put_i ? remote_i[OFFSET_BITS-1:0] : local_i[OFFSET_BITS-1:0];
  wire [OFFSET_BITS:0] source_tail = {1'b0, last_index_i[OFFSET_BITS-1:0]} + {1'b0, source_offset};
  wire [OFFSET_BITS:0] destination_tail = {1'b0, last_index_i[OFFSET_BITS-1:0]} + {1'b0, destination_offset};

  // ---------------------------------------------------------------- Handshakes
  wire has_word = valid_q && !is_priming_q;
  wire writes = has_word && (is_put_q ? remote_done_i : local_free_i);
  wire has_room = !has_word || writes;
  wire reads = is_put_q ? reading_q && has_room && local_free_i : remote_done_i;
  wire flushes = !reading_q && needs_flush_q && has_room;
  wire is_last_write = !reading_q && !needs_flush_q;

  wire [BYTES-1:0] read_mask = ALL_BYTES << read_head_q & (is_last_read_q ? ALL_BYTES >> ~read_tail_q : ALL_BYTES);
  wire [BYTES-1:0] write_mask = ALL_BYTES << write_head_q & (is_last_write ? ALL_BYTES >> ~write_tail_q : ALL_BYTES);

  assign busy_o = reading_q || valid_q;
  assign finishes_o = writes && is_last_write;
  assign local_needed_o = is_put_q ? reading_q : has_word;
  assign local_enable_o = is_put_q ? reads : writes;
  assign local_address_o = {local_q, {OFFSET_BITS{1'b0}}};
  assign local_write_o = !is_put_q && has_word && local_free_i ? write_mask : {BYTES{1'b0}};
  assign remote_needed_o = is_put_q ? has_word : reading_q;
  assign remote_request_o = is_put_q ? has_word : reading_q && (!has_word || local_free_i);
  assign remote_is_write_o = is_put_q;
  assign remote_address_o = {remote_q, {OFFSET_BITS{1'b0}}};
  assign remote_mask_o = is_put_q ? write_mask : read_mask;

  // ---------------------------------------------------------------- The aligner
  wire [8*BYTES-1:0] arriving_word = is_put_q ? local_data_i : remote_data_i;
  wire [BYTES-1:0] from_current = ALL_BYTES >> rotation_q;
  reg [8*BYTES-1:0] current, merged;
  integer lane;

  always @*
    for (lane = 0; lane < BYTES; lane = lane + 1) begin
      current[8*lane+:8] = arriving_q[lane] ? arriving_word[8*lane+:8] : buffer_q[8*lane+:8];
      merged[8*lane+:8]  = from_current[lane] ? current[8*lane+:8] : previous_q[8*lane+:8];
    end

  kumiko_rotator #(
      .LANES(BYTES)
  ) rotator (
      .amount_i(rotation_q),
      .data_i(merged),
      .data_o(data_o)
  );

  always @(posedge clock_i) begin
    arriving_q <= is_put_q ? {BYTES{reads}} : remote_lanes_i;
    buffer_q <= current;
    if (valid_q && has_room) previous_q <= current;
    if (has_room) {valid_q, is_priming_q} <= {reads || flushes, needs_priming_q};
    if (local_enable_o) local_q <= local_q + 1'b1;
    if (remote_done_i) remote_q[25:OFFSET_BITS] <= remote_q[25:OFFSET_BITS] + 1'b1;
    if (writes) write_head_q <= {OFFSET_BITS{1'b0}};
    if (flushes) needs_flush_q <= 1'b0;
    if (reads) begin
      {read_head_q, needs_priming_q} <= {OFFSET_BITS + 1{1'b0}};
      {reading_q, is_last_read_q} <= {!is_last_read_q, remaining_q == 1};
      remaining_q <= remaining_q - 1'b1;
    end

    if (start_i) begin
      {is_put_q, local_q, remote_q} <= {is_put_i, local_i[BITS-1:OFFSET_BITS], remote_i[27:OFFSET_BITS]};
      remaining_q <= {1'b0, last_index_i[BITS-1:OFFSET_BITS]} + {{BITS - OFFSET_BITS{1'b0}}, source_tail[OFFSET_BITS]};
      {read_head_q, read_tail_q} <= {source_offset, source_tail[OFFSET_BITS-1:0]};
      {write_head_q, write_tail_q} <= {destination_offset, destination_tail[OFFSET_BITS-1:0]};
      rotation_q <= destination_offset - source_offset;
      reading_q <= 1'b1;
      is_last_read_q <= last_index_i[BITS-1:OFFSET_BITS] == 0 && !source_tail[OFFSET_BITS];
      needs_priming_q <= source_offset > destination_offset;
      needs_flush_q <= source_offset > destination_offset ? destination_tail[OFFSET_BITS] == source_tail[OFFSET_BITS] :
          destination_tail[OFFSET_BITS] && !source_tail[OFFSET_BITS];
    end
    if (reset_i) {reading_q, needs_flush_q, valid_q} <= 3'd0;
  end
endmodule
