// Stage 0 of the vector unit: the addresses, the alignment and the byte mask of each beat.
//
// A contiguous operand advances by a fixed step. A strided one is read through a window of two words, which advances by
// the bytes that a beat consumes. A serial operation moves one element per beat, rotated to its position in the result.
module kumiko_vector_sequencer #(
    parameter BYTES = 8,
    parameter POINTER_BITS = 12,
    parameter FILE_BITS = 11,
    parameter [0:0] HAS_LONG_RUNS = 1,  // An operation can have more beats than 512 contiguous bytes do.
    parameter OFFSET_BITS = $clog2(BYTES)
) (
    input wire clock_i,
    input wire accept_i,
    input wire busy_i,

    // The operation that starts with accept_i. The strides are one-hot or zero; see kumiko_vector_window.
    input wire [POINTER_BITS-1:0] source_i,
    input wire [   FILE_BITS-1:0] b_i,
    input wire [ OFFSET_BITS-1:0] store_offset_i,  // Of the first stored byte in its word; otherwise 0.
    input wire [             8:0] last_byte_i,
    input wire [             1:0] size_i,
    input wire [             1:0] widen_i,
    input wire [             1:0] narrow_i,
    input wire [             3:0] load_stride_i,
    input wire [             3:0] store_stride_i,
    input wire                    gather_i,
    input wire                    scatter_i,
    input wire                    lookup_i,
    input wire [POINTER_BITS-1:0] stride_i,

    input wire [8*BYTES-1:0] s2_indices_i,  // The word at s0_b_o, two cycles later.

    output reg  [POINTER_BITS-1:0] s0_source_o,
    output reg  [   FILE_BITS-1:0] s0_b_o,
    output reg                     s0_priming_o,   // This read delivers no beat.
    output reg                     s0_last_o,
    output wire                    s0_ends_next_o,
    output wire [       BYTES-1:0] s0_mask_o,
    output wire [       BYTES-1:0] s0_from_previous_o,
    output wire [ OFFSET_BITS-1:0] s0_rotation_o,
    output wire                    s1_repeats_o,
    output wire [POINTER_BITS-1:0] serial_step_o   // The advance of a serial operation's destination.
);
  localparam COUNT_BITS = HAS_LONG_RUNS ? 10 : 10 - OFFSET_BITS;
  localparam [BYTES-1:0] ALL_BYTES = {BYTES{1'b1}};
  localparam [31:0] WORD_BYTES = BYTES;

  // ---------------------------------------------------------------- Start
  wire serial = gather_i || scatter_i || lookup_i, strided = load_stride_i != 0 || store_stride_i != 0;
  wire [31:0] offset = {{32 - OFFSET_BITS{1'b0}}, store_offset_i} & ~{31'd0, store_stride_i[3]};
  wire [31:0] last_byte = {23'd0, last_byte_i};

  // A store starts `lead` bytes before its source, so that its beats are aligned with the memory's words. `phase` is the
  // offset of the first element in a word, and `extent` that of the last byte from the first.
  reg [31:0] lead, phase, extent;
  integer offset_value;
  always @* begin
    {lead, phase, extent} = {scatter_i ? 32'd0 : offset, 32'd0, last_byte};
    if (store_stride_i[0]) {lead, phase, extent} = {offset >> 1, offset & 32'd1, last_byte << 1};
    if (store_stride_i[2]) {lead, phase, extent} = {offset >> 2, offset & 32'd3, last_byte << 2};
    if (store_stride_i[3]) {lead, phase, extent} = {offset >> 2 << 1, offset & 32'd2, last_byte >> 1 << 2 | 32'd1};
    if (store_stride_i[1]) extent = last_byte + (last_byte << 1);
    for (offset_value = 0; offset_value < BYTES; offset_value = offset_value + 1)
      if (store_stride_i[1] && offset == offset_value) begin
        lead  = offset_value / 3;
        phase = offset_value % 3;
      end
  end

  wire [POINTER_BITS-1:0] source = source_i - lead[POINTER_BITS-1:0];
  wire [31:0] span = extent + offset;
  wire [31:0] last_beat = serial ? last_byte >> size_i : span >> OFFSET_BITS;
  wire [OFFSET_BITS-1:0] step_mask = strided || serial ? {OFFSET_BITS{1'b0}} : {OFFSET_BITS{1'b1}} >> widen_i;
  wire [OFFSET_BITS-1:0] skew = source[OFFSET_BITS-1:0] & step_mask;
  wire primes = skew != 0 || strided || lookup_i;

  // ---------------------------------------------------------------- Each beat
  reg first_q, skewed_q, strided_q, serial_q, gather_q, scatter_q, lookup_q, repeats_q;
  reg [COUNT_BITS-1:0] remaining_q;
  reg [OFFSET_BITS-1:0] rotation_q, skew_q, head_q, tail_q, position_q, s1_index_offset_q, s2_index_offset_q;
  reg [1:0] widen_q, phase_q, lane_size_q, element_size_q, lookup_delay_q;
  reg [3:0] store_stride_q;
  reg loads_thirds_q;
  reg [POINTER_BITS-1:0] operand_q;  // The stride of a gather or scatter, or the address of a table.
  reg [17:0] s3_distance_q;  // Of an element from the start of the table, in bytes.

  wire [31:0] element_bytes = 32'd1 << element_size_q;
  wire [OFFSET_BITS-1:0] element_mask = {OFFSET_BITS{1'b1}} << element_size_q;
  wire [OFFSET_BITS-1:0] source_offset = s0_source_o[OFFSET_BITS-1:0];
  wire [8*BYTES+7:0] s2_index_bits = {8'd0, s2_indices_i} >> {s2_index_offset_q, 3'b000};
  wire [17:0] s2_index = {2'b00, lane_size_q == 2'd0 ? 8'd0 : s2_index_bits[15:8], s2_index_bits[7:0]};
  wire [31:0] s3_distance = {14'd0, s3_distance_q};

  reg [31:0] step;
  reg [BYTES-1:0] stride_mask;
  integer byte_index;
  always @* begin
    step = WORD_BYTES >> widen_q;
    if (!s0_priming_o) begin
      if (loads_thirds_q) step = 3 * BYTES / 4;
      if (store_stride_q[0] || store_stride_q[3]) step = BYTES / 2;
      if (store_stride_q[1]) step = {30'd0, phase_q} < BYTES % 3 ? BYTES / 3 + 1 : BYTES / 3;
      if (store_stride_q[2]) step = BYTES / 4;
    end
    if (scatter_q) step = element_bytes;
    for (byte_index = 0; byte_index < BYTES; byte_index = byte_index + 1)
      stride_mask[byte_index] = store_stride_q[0] ? byte_index % 2 == {31'd0, phase_q[0]} :
          store_stride_q[1] ? byte_index % 3 == {30'd0, phase_q} : store_stride_q[2] ? byte_index % 4 == {30'd0, phase_q} :
          !store_stride_q[3] || byte_index / 2 % 2 == {31'd0, phase_q[1]};
  end

  wire [POINTER_BITS-1:0] next_source = (lookup_q ? s3_distance[POINTER_BITS-1:0] : s0_source_o) +
      (gather_q || lookup_q ? operand_q : step[POINTER_BITS-1:0]);
  wire keeps_priming = lookup_q && lookup_delay_q != 2'd3;
  wire [31:0] b_step = lookup_q ? 32'd1 << lane_size_q : WORD_BYTES;
  wire [BYTES-1:0] element_bits = ~(ALL_BYTES << element_bytes[2:0]);

  assign s0_ends_next_o = !keeps_priming && remaining_q == (s0_priming_o ? 0 : 1);
  assign s0_mask_o = serial_q ? element_bits << (position_q & element_mask) :
      (first_q ? ALL_BYTES << head_q : ALL_BYTES) & (s0_last_o ? ALL_BYTES >> ~tail_q : ALL_BYTES) & stride_mask;
  assign s0_from_previous_o = strided_q ? ALL_BYTES << source_offset :
      skewed_q && source_offset == 0 ? ALL_BYTES << skew_q : {BYTES{1'b0}};
  assign s0_rotation_o = serial_q ? (source_offset & element_mask) - (position_q & element_mask) : rotation_q;
  assign s1_repeats_o = strided_q && repeats_q;
  assign serial_step_o = scatter_q ? operand_q : element_bytes[POINTER_BITS-1:0];

  always @(posedge clock_i) begin
    {s1_index_offset_q, s2_index_offset_q} <= {s0_b_o[OFFSET_BITS-1:0], s1_index_offset_q};
    s3_distance_q <= s2_index << element_size_q;
    repeats_q <= !accept_i && next_source[OFFSET_BITS] == s0_source_o[OFFSET_BITS];

    if (accept_i) begin
      s0_source_o <= {source[POINTER_BITS-1:OFFSET_BITS], source[OFFSET_BITS-1:0] & ~step_mask};
      s0_b_o <= b_i;
      {s0_priming_o, s0_last_o} <= {primes, !primes && last_beat[COUNT_BITS-1:0] == 0};
      {first_q, skewed_q, strided_q} <= {1'b1, skew != 0, strided};
      {serial_q, gather_q, scatter_q, lookup_q} <= {serial, gather_i, scatter_i, lookup_i};
      remaining_q <= last_beat[COUNT_BITS-1:0];
      {rotation_q, skew_q} <= {source[OFFSET_BITS-1:0], skew};
      {head_q, tail_q, position_q} <= {offset[OFFSET_BITS-1:0], span[OFFSET_BITS-1:0], store_offset_i};
      {widen_q, phase_q, store_stride_q, loads_thirds_q} <= {widen_i, phase[1:0], store_stride_i, load_stride_i[1]};
      {lane_size_q, element_size_q, lookup_delay_q} <= {size_i, lookup_i ? size_i - narrow_i : size_i, 2'd0};
      operand_q <= lookup_i ? source_i : stride_i;
    end else if (busy_i) begin
      s0_source_o <= next_source;
      {s0_priming_o, s0_last_o} <= {keeps_priming, s0_ends_next_o};
      if (keeps_priming) lookup_delay_q <= lookup_delay_q + 1'b1;
      if (!s0_priming_o || lookup_q) s0_b_o <= s0_b_o + b_step[FILE_BITS-1:0];
      if (!s0_priming_o) begin
        first_q <= 1'b0;
        rotation_q <= rotation_q + step[OFFSET_BITS-1:0];
        position_q <= position_q + serial_step_o[OFFSET_BITS-1:0];
        remaining_q <= remaining_q - 1'b1;
        if (store_stride_q[1]) phase_q <= BYTES % 3 == 2 ? {phase_q[0], phase_q == 2'd0} : {phase_q == 2'd0, phase_q[1]};
      end
    end
  end

  // Which of these bits are used depends on the parameters.
  wire unused = &{lead, phase, last_beat, step, b_step, element_bytes, s2_index_bits, s3_distance};
endmodule
