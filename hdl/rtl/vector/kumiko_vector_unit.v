// The vector unit: streams one instruction at a time through a fixed pipeline, a word (a beat) each cycle.
//
//   0 read A    1 align A, read B    2 widen    3 operate    4 negate, shift    5 narrow and write, or sum
//   6 accumulate    7 collect
//
// Nothing stalls once an instruction has started. machine/isa/vector_isa.hpp has the encodings, and
// machine/isa/timing.hpp the rules for when an instruction may start.
module kumiko_vector_unit #(
    parameter BYTES = 8,  // The width of the datapath: 4, 8, 16 or 32.
    parameter BANKS = 4,  // A bank has 16 registers of 32 bytes.
    parameter DATA_BYTES = 2048,
    // Feature masks; the submodules document the bits. Each feature costs logic in proportion to BYTES.
    parameter [31:0] OPERATIONS_8 = 32'hFE00FFFF,
    parameter [31:0] OPERATIONS_16 = 32'hFE10FFFF,
    parameter [31:0] OPERATIONS_32 = 32'hFE207FFF,
    parameter [8:0] WIDENS = 9'h1FF,
    parameter [8:0] NARROWS = 9'h1FF,
    parameter [8:0] SATURATES = 9'h1FF,
    parameter [2:0] DOUBLES = 3'b111,
    parameter [2:0] NEGATES = 3'b111,
    parameter [2:0] SUMS = 3'b111,
    parameter [31:0] SHIFTS_8 = 32'h2,
    parameter [31:0] SHIFTS_16 = 32'h102,
    parameter [31:0] SHIFTS_32 = 32'h8100,
    parameter [31:0] PRODUCT_SHIFTS = 32'h18000,
    parameter [16:0] EXTENSIONS = 17'h1FFFF,  // The bits are those of VectorExtension.
    // The readable bytes of each neighbour's registers: 0, or a power of two of at least 64.
    parameter LOWER_BYTES = 64,
    parameter UPPER_BYTES = 0,
    parameter WORD_BITS = $clog2(DATA_BYTES / BYTES)
) (
    input wire clock_i,
    input wire reset_i,

    // The instruction in the core's M stage.
    input  wire [31:0] word_i,
    input  wire [31:0] address_i,
    input  wire [31:0] scalar_i,
    input  wire        setup_i,
    input  wire        start_i,
    input  wire        read_i,
    output wire        ready_o,
    output wire        idle_o,
    output wire        active_o,
    output wire        fault_o,
    output wire [31:0] sum_o,

    // The local memory's single port, which the core does not use while memory_busy_o is high.
    output wire                 memory_busy_o,
    // The operation that is starting reads a neighbour, and so stalls loads and stores as a memory operation does.
    output wire                 neighbour_read_o,
    output wire [WORD_BITS-1:0] memory_address_o,
    output wire [    BYTES-1:0] memory_write_o,
    output wire [  8*BYTES-1:0] memory_data_o,
    input  wire [  8*BYTES-1:0] memory_data_i,

    // The register writes of this unit and of its neighbours: {byte offset, byte mask, data}.
    output wire [9*BYTES+12:0] written_o,
    input  wire [9*BYTES+12:0] lower_written_i,
    input  wire [9*BYTES+12:0] upper_written_i,

    // Trace of the bytes of result_o that are written, to registers or to memory.
    output wire [8*BYTES-1:0] result_o,
    output wire [BYTES-1:0] trace_mask_o,
    output wire [     31:0] trace_address_o
);
  localparam BITS = 8 * BYTES, OFFSET_BITS = $clog2(BYTES);
  localparam FILE_BITS = $clog2(BANKS * 512), DATA_BITS = WORD_BITS + OFFSET_BITS;
  localparam MIRROR_BITS = $clog2(LOWER_BYTES > UPPER_BYTES ? LOWER_BYTES : UPPER_BYTES);
  localparam LOCAL_BITS = FILE_BITS > DATA_BITS ? FILE_BITS : DATA_BITS;
  localparam POINTER_BITS = LOCAL_BITS > MIRROR_BITS ? LOCAL_BITS : MIRROR_BITS;
  localparam [4:0] MOVE = 0, SPLAT = 1, SUBTRACT = 3, MINIMUM = 8, MAXIMUM = 9, ABSOLUTE_DIFFERENCE = 10;
  localparam [4:0] SUBTRACT_SATURATING = 12, DOT = 15, LOAD = 16, STORE = 17, LOAD_LOWER = 18, LOAD_UPPER = 19;
  localparam [4:0] MULTIPLY = 7, MULTIPLY_HIGH = 20, MULTIPLY_WIDE = 21, GATHER = 22, SCATTER = 23, LOOKUP = 24;
  // Loads, stores and splats use the smallest lane size that other operations need.
  localparam [1:0] COPY_SIZE = OPERATIONS_8 != 0 ? 2'd0 : OPERATIONS_16 != 0 ? 2'd1 : 2'd2;
  localparam [0:0] DOTS = OPERATIONS_8[DOT] || OPERATIONS_16[DOT], REDUCES = SUMS != 0 || DOTS;
  localparam [0:0] DYNAMIC = EXTENSIONS[0], SCALAR_OVERLAP = EXTENSIONS[1], COLLECTS = EXTENSIONS[2];
  localparam [0:0] ROUNDS = EXTENSIONS[3], SCALAR_MAC = EXTENSIONS[4], VECTOR_MAC = EXTENSIONS[5];
  localparam [0:0] GATHERS = EXTENSIONS[6], SCATTERS = EXTENSIONS[7], LOOKS_UP = EXTENSIONS[8];
  localparam [3:0] LOAD_STRIDES = EXTENSIONS[12:9], STORE_STRIDES = EXTENSIONS[16:13];
  localparam [0:0] MULTIPLIES = OPERATIONS_16[MULTIPLY] || OPERATIONS_32[MULTIPLY_WIDE];
  localparam [0:0] FUSES = SCALAR_MAC || VECTOR_MAC || OPERATIONS_16[MULTIPLY_HIGH] || ROUNDS && MULTIPLIES;

  // ---------------------------------------------------------------- vset, bs and vlen
  reg [23:0] shape_q;
  reg [3:0] bank_d_q, bank_a_q, bank_b_q;
  reg [4:0] shift_q;
  reg [1:0] stride_q;  // Minus one.
  reg [8:0] last_lane_q;
  reg round_q, accumulate_q, collect_q;

  wire sets_shape = setup_i && !word_i[6], dynamic = DYNAMIC && word_i[31];
  wire [8:0] dynamic_last_byte = ~(~last_lane_q << word_i[18:17]);
  wire overlaps = word_i[16] && (!dynamic || word_i[30] || dynamic_last_byte >> OFFSET_BITS + 3 != 0);

  always @(posedge clock_i) begin
    if (sets_shape) shape_q <= {word_i[30:17], overlaps, dynamic ? dynamic_last_byte : word_i[15:7]};
    if (setup_i && word_i[6] && !word_i[13])
      {bank_b_q, bank_a_q, bank_d_q, collect_q, accumulate_q, stride_q, round_q, shift_q} <= {word_i[31:15], word_i[11:7]};
    if (setup_i && word_i[6] && word_i[13]) last_lane_q <= address_i[8:0];
    if (reset_i) begin
      {shape_q, bank_d_q, bank_a_q, bank_b_q, last_lane_q} <= 45'd0;
      {collect_q, accumulate_q, stride_q, round_q, shift_q} <= 10'd0;
    end
  end

  // ---------------------------------------------------------------- Start
  wire [4:0] operation = {word_i[26:25], word_i[14:12]};
  wire gather = GATHERS && operation == GATHER, scatter = SCATTERS && operation == SCATTER;
  wire lookup = LOOKS_UP && operation == LOOKUP, serial = gather || scatter || lookup;
  wire store = operation == STORE || scatter, splat = operation == SPLAT;
  wire [1:0] sides = {UPPER_BYTES > 0 && operation == LOAD_UPPER, LOWER_BYTES > 0 && operation == LOAD_LOWER};
  wire copy = store || splat || operation == LOAD || sides != 0 || serial;
  wire product = operation == MULTIPLY || operation == MULTIPLY_HIGH || operation == MULTIPLY_WIDE;
  wire from_memory = word_i[6] && !store, scalar_b = word_i[11] && !serial;
  wire accumulate = accumulate_q && product && (scalar_b ? SCALAR_MAC : VECTOR_MAC);
  wire [8:0] last_byte = shape_q[8:0];
  wire [1:0] lane_size = shape_q[11:10];

  // In the order of the bits of LOAD_STRIDES.
  wire halves = store ? lane_size[0] : lane_size[1];
  wire [3:0] stride = {stride_q == 2'd1 && halves, stride_q == 2'd3, stride_q == 2'd2, stride_q == 2'd1 && !halves};
  wire [3:0] load_stride = from_memory && !copy && shape_q[14:13] != 0 ? stride & LOAD_STRIDES : 4'd0;
  wire [3:0] store_stride = operation == STORE ? stride & STORE_STRIDES : 4'd0;
  wire contiguous = load_stride == 0 && store_stride == 0 && !serial;
  wire [1:0] widen = copy || !contiguous ? 2'd0 : shape_q[14:13] & {WIDENS[8], WIDENS[7] || WIDENS[4]};

  wire [31:0] register_a = {19'd0, bank_a_q, store ? word_i[10:7] : word_i[18:15], word_i[31:27]};
  wire [31:0] register_b = {19'd0, bank_b_q, word_i[23:20], 5'd0};
  wire [31:0] register_d = {19'd0, bank_d_q, word_i[10:7], 5'd0};

  // Only the first address is checked, unless the access is contiguous.
  wire [8:0] last_checked = contiguous ? last_byte >> widen : 9'd0;
  wire [31:0] last_address = {{32 - DATA_BITS{1'b0}}, address_i[DATA_BITS-1:0]} + {23'd0, last_checked};
  assign fault_o = start_i && word_i[6] &&
      (address_i[31:28] != 4'h1 || address_i[27:DATA_BITS] != 0 || last_address >= DATA_BYTES);

  // The control word of each stage: the modifiers, the kinds of operands, the operation, and the shape's fields.
  localparam CONTROL_BITS = 39;
  reg [CONTROL_BITS-1:0] s0_control_q, s1_control_q, s2_control_q, s3_control_q, s4_control_q, s5_control_q;
  localparam SIZE = 0, SIGNED = 2, WIDEN = 3, SOURCE_SIGNED = 5, NARROW = 6, SATURATE = 8, RESULT_SIGNED = 9;
  localparam DOUBLE = 10, ABSOLUTE = 11, NEGATE = 12, REDUCE = 13, OPERATION = 14, SCALAR_B = 19;
  localparam FROM_MEMORY = 20, TO_MEMORY = 21, SHIFT = 22, ROUND = 27, ACCUMULATE = 28, COLLECT = 29, SERIAL = 30;
  localparam LOAD_STRIDE = 31, STORE_STRIDE = 35;

  reg [5:0] busy_q;  // Bit n: stage n holds a beat, or a priming read.
  reg [4:0] first_beat_q;  // Bit n: stage n holds the instruction's first beat.
  reg [7:1] collects_q;  // Bit n: stage n holds the last beat of a sum that is collected.
  reg ready_q, idle_q, memory_busy_q;
  reg [POINTER_BITS-1:0] destination_q, s5_destination_q;
  reg [FILE_BITS-1:OFFSET_BITS] s0_addend_q, s1_b_q;
  reg [31:0] scalar_q, s2_scalar_q;
  reg [1:0] s0_sides_q, s1_sides_q;

  assign ready_o = ready_q;
  assign idle_o = idle_q;
  assign active_o = busy_q[0];
  assign memory_busy_o = memory_busy_q;
  assign neighbour_read_o = start_i && sides != 0;

  wire accept = start_i && ready_o;
  wire s0_priming, s0_last, s0_ends_next, s1_repeats;
  wire [POINTER_BITS-1:0] s0_source, serial_step;
  wire [FILE_BITS-1:0] s0_b;
  wire [BYTES-1:0] s0_mask, s0_from_previous;
  wire [OFFSET_BITS-1:0] s0_rotation;
  reg [BITS-1:0] s1_file_a_q, s2_file_b_q;

  kumiko_vector_sequencer #(
      .BYTES(BYTES),
      .POINTER_BITS(POINTER_BITS),
      .FILE_BITS(FILE_BITS),
      .HAS_LONG_RUNS(GATHERS || SCATTERS || LOOKS_UP || STORE_STRIDES != 0)
  ) sequencer (
      .clock_i(clock_i),
      .accept_i(accept),
      .busy_i(busy_q[0]),
      .source_i(from_memory ? address_i[POINTER_BITS-1:0] : register_a[POINTER_BITS-1:0]),
      .b_i(accumulate && scalar_b ? register_d[FILE_BITS-1:0] : register_b[FILE_BITS-1:0]),
      .store_offset_i(store ? address_i[OFFSET_BITS-1:0] : {OFFSET_BITS{1'b0}}),
      .last_byte_i(last_byte),
      .size_i(lane_size),
      .widen_i(widen),
      .narrow_i(shape_q[17:16]),
      .load_stride_i(load_stride),
      .store_stride_i(store_stride),
      .gather_i(gather),
      .scatter_i(scatter),
      .lookup_i(lookup),
      .stride_i(scalar_i[POINTER_BITS-1:0]),
      .s2_indices_i(s2_file_b_q),
      .s0_source_o(s0_source),
      .s0_b_o(s0_b),
      .s0_priming_o(s0_priming),
      .s0_last_o(s0_last),
      .s0_ends_next_o(s0_ends_next),
      .s0_mask_o(s0_mask),
      .s0_from_previous_o(s0_from_previous),
      .s0_rotation_o(s0_rotation),
      .s1_repeats_o(s1_repeats),
      .serial_step_o(serial_step)
  );

  wire s0_continues = busy_q[0] && !s0_last;
  wire next_overlaps = sets_shape ? overlaps : shape_q[9];
  wire may_overlap = first_beat_q[2:0] == 0 && !s0_control_q[TO_MEMORY] && (!s0_continues || s0_ends_next);

  always @(posedge clock_i) begin
    if (accept) begin
      s0_control_q <= {
        store_stride, load_stride, serial, copy ? 8'd0 : {COLLECTS && collect_q && shape_q[23], accumulate, round_q, shift_q},
        store, from_memory, scalar_b,
        copy ? {splat ? SPLAT : MOVE, 12'd0, COPY_SIZE} : {operation, shape_q[23:15], widen, shape_q[12:10]}
      };
      s0_sides_q <= sides;
      s0_addend_q <= register_d[FILE_BITS-1:OFFSET_BITS];
      destination_q <= store ? address_i[POINTER_BITS-1:0] & {{POINTER_BITS - OFFSET_BITS{1'b1}}, {OFFSET_BITS{scatter}}} :
          register_d[POINTER_BITS-1:0];
      if (scalar_b) scalar_q <= lane_size[1] ? scalar_i : lane_size[0] ? {2{scalar_i[15:0]}} : {4{scalar_i[7:0]}};
    end else if (!s0_priming) begin
      s0_addend_q <= s0_addend_q + 1'b1;
    end
    if (first_beat_q[1]) s2_scalar_q <= scalar_q;

    if (reset_i) begin
      {busy_q, first_beat_q} <= 11'd0;
      {ready_q, idle_q, memory_busy_q} <= 3'b110;
    end else begin
      busy_q <= {busy_q[4:0], accept || s0_continues};
      first_beat_q <= {first_beat_q[3:0], accept};
      ready_q <= !accept && (busy_q[3:0] == 0 || next_overlaps && may_overlap);
      idle_q <= !accept && busy_q[5:0] == 0 && !(COLLECTS && collects_q[6]);
      // A neighbour read also stalls loads and stores, so that the core cannot signal the neighbour too early.
      memory_busy_q <= accept ? word_i[6] || sides != 0 : s0_control_q[TO_MEMORY] ? busy_q[4:0] != 0 :
          (s0_control_q[FROM_MEMORY] || MIRROR_BITS > 0 && s0_sides_q != 0) && s0_continues;
    end
  end

  // ---------------------------------------------------------------- Stages 0 to 2: operands
  reg [BYTES-1:0] s1_mask_q, s2_mask_q, s3_mask_q, s4_mask_q, s5_mask_q, s1_from_previous_q;
  reg [OFFSET_BITS-1:0] s1_rotation_q;

  always @(posedge clock_i) begin
    {s1_control_q, s2_control_q, s3_control_q} <= {s0_control_q, s1_control_q, s2_control_q};
    {s4_control_q, s5_control_q} <= {s3_control_q, s4_control_q};
    s1_mask_q <= busy_q[0] && !s0_priming ? s0_mask : {BYTES{1'b0}};
    {s2_mask_q, s3_mask_q, s4_mask_q, s5_mask_q} <= {s1_mask_q, s2_mask_q, s3_mask_q, s4_mask_q};
    s1_from_previous_q <= s0_from_previous;
    s1_rotation_q <= s0_rotation;
    s1_b_q <= s0_b[FILE_BITS-1:OFFSET_BITS];
    s1_sides_q <= s0_sides_q;
  end

  // The compiler never schedules a read that collides with a write to the same bytes.
  localparam FILE_WORDS = (1 << FILE_BITS) / BYTES;
  (* no_rw_check *) reg [BITS-1:0] registers[0:FILE_WORDS-1];
  wire [BYTES-1:0] write_mask;
  wire [FILE_BITS-1:OFFSET_BITS] write_word;
  wire writes_memory;
  integer index;

  initial for (index = 0; index < FILE_WORDS; index = index + 1) registers[index] = {BITS{1'b0}};

  always @(posedge clock_i) begin
    for (index = 0; index < BYTES; index = index + 1)
      if (write_mask[index] && !writes_memory) registers[write_word][8*index+:8] <= result_o[8*index+:8];
    // The addend of a product comes through the port that A in memory, or a scalar B, leaves free.
    s1_file_a_q <= registers[VECTOR_MAC && s0_control_q[FROM_MEMORY] ? s0_addend_q : s0_source[FILE_BITS-1:OFFSET_BITS]];
    s2_file_b_q <= registers[s1_b_q];
  end

  wire [BITS-1:0] s1_mirrored[0:1];
  genvar side;
  generate
    for (side = 0; side < 2; side = side + 1) begin : neighbours
      localparam MIRROR_BYTES = side == 0 ? LOWER_BYTES : UPPER_BYTES;
      wire [9*BYTES+12:0] written = side == 0 ? lower_written_i : upper_written_i;
      if (MIRROR_BYTES > 0) begin : present
        kumiko_vector_mirror #(
            .BYTES(BYTES),
            .WORDS(MIRROR_BYTES / BYTES)
        ) mirror (
            .clock_i(clock_i),
            .written_i(written),
            .address_i(s0_source[$clog2(MIRROR_BYTES)-1:OFFSET_BITS]),
            .data_o(s1_mirrored[side])
        );
      end else begin : absent
        assign s1_mirrored[side] = {BITS{1'b0}};
        wire unused_side = &written;
      end
    end
  endgenerate
  wire [BITS-1:0] s1_register = LOWER_BYTES > 0 && s1_sides_q[0] ? s1_mirrored[0] :
      UPPER_BYTES > 0 && s1_sides_q[1] ? s1_mirrored[1] : s1_file_a_q;

  wire [BITS-1:0] s2_window;
  kumiko_vector_window #(
      .BYTES  (BYTES),
      .WIDENS (WIDENS),
      .DOUBLES(DOUBLES),
      .LOAD_STRIDES(LOAD_STRIDES),
      .STORE_STRIDES(STORE_STRIDES)
  ) window (
      .clock_i(clock_i),
      .s1_word_i(s1_control_q[FROM_MEMORY] ? memory_data_i : s1_register),
      .s1_from_previous_i(s1_from_previous_q),
      .s1_rotation_i(s1_rotation_q),
      .s1_repeats_i(s1_repeats),
      .s2_load_stride_i(s2_control_q[LOAD_STRIDE+:4]),
      .s2_store_stride_i(s2_control_q[STORE_STRIDE+:4]),
      .s2_size_i(s2_control_q[SIZE+:2]),
      .s2_widen_i(s2_control_q[WIDEN+:2]),
      .s2_source_signed_i(s2_control_q[SOURCE_SIGNED]),
      .s2_double_i(s2_control_q[DOUBLE]),
      .s2_operand_o(s2_window)
  );

  // A move adds zero to A, and a splat adds B to zero.
  wire [4:0] s1_operation = s1_control_q[OPERATION+:5];
  reg s2_subtract_q, s2_move_q, s2_splat_q, s2_fused_q;
  reg [BITS-1:0] s2_a, s2_addend_q, s3_a_q, s3_b_q;
  wire [BITS-1:0] s2_b = s2_move_q ? {BITS{1'b0}} :
      (s2_control_q[SCALAR_B] ? {BYTES / 4{SCALAR_OVERLAP ? s2_scalar_q : scalar_q}} : s2_file_b_q) ^ {BITS{s2_subtract_q}};
  integer byte_index;

  always @*
    for (byte_index = 0; byte_index < BYTES; byte_index = byte_index + 1)
      s2_a[8*byte_index+:8] =
          s2_splat_q || DOTS && !s2_mask_q[byte_index] ? 8'd0 : s2_window[8*byte_index+:8];

  always @(posedge clock_i) begin
    s2_subtract_q <= s1_operation == SUBTRACT || s1_operation == MINIMUM || s1_operation == MAXIMUM ||
        s1_operation == ABSOLUTE_DIFFERENCE || s1_operation == SUBTRACT_SATURATING || s1_operation[4:3] == 2'b11;
    s2_move_q <= s1_operation == MOVE;
    s2_splat_q <= s1_operation == SPLAT;
    s2_fused_q <= FUSES && s1_control_q[SIZE+:2] != 0 &&
        (s1_operation == MULTIPLY || s1_operation == MULTIPLY_HIGH || s1_operation == MULTIPLY_WIDE);
    s2_addend_q <= s1_file_a_q;
    s3_a_q <= s2_fused_q ? {BITS{1'b0}} : s2_a;
    if (s2_fused_q && !s2_control_q[ACCUMULATE]) s3_b_q <= {BITS{1'b0}};
    else if (s2_fused_q && (SCALAR_MAC || VECTOR_MAC))
      s3_b_q <= !VECTOR_MAC || SCALAR_MAC && s2_control_q[SCALAR_B] ? s2_file_b_q : s2_addend_q;
    else s3_b_q <= s2_b;
  end

  // ---------------------------------------------------------------- Stages 3 and 4: lanes
  wire [BITS-1:0] s4_results[0:2];
  wire [16*BYTES-1:0] s4_half_products;
  wire [31:0] s4_dot;
  wire [2:0] size_present;

  kumiko_vector_products #(
      .BYTES(BYTES),
      .LOW_HALVES(OPERATIONS_32[MULTIPLY_WIDE]),
      .HALVES(OPERATIONS_16[MULTIPLY] || OPERATIONS_16[MULTIPLY_HIGH]),
      .DOT_16(OPERATIONS_16[DOT]),
      .DOT_8(OPERATIONS_8[DOT])
  ) products (
      .clock_i(clock_i),
      .s2_a_i(s2_a),
      .s2_b_i(s2_b),
      .s4_halves_i(s4_control_q[SIZE]),
      .s4_half_products_o(s4_half_products),
      .s4_dot_o(s4_dot)
  );

  genvar size;
  generate
    for (size = 0; size < 3; size = size + 1) begin : sizes
      localparam [31:0] SIZE_OPERATIONS = size == 0 ? OPERATIONS_8 : size == 1 ? OPERATIONS_16 : OPERATIONS_32;
      if (SIZE_OPERATIONS != 0 || size == COPY_SIZE) begin : present
        assign size_present[size] = 1'b1;
        kumiko_vector_lanes #(
            .BYTES(BYTES),
            .BITS(8 << size),
            .OPERATIONS(SIZE_OPERATIONS),
            .NEGATES(NEGATES[size]),
            .SHIFTS(size == 0 ? SHIFTS_8 : size == 1 ? SHIFTS_16 : SHIFTS_32),
            .PRODUCT_SHIFTS(size == 1 ? PRODUCT_SHIFTS : 32'd0),
            .ROUNDS(ROUNDS),
            .FUSES(FUSES)
        ) lanes (
            .clock_i(clock_i),
            .s2_operation_i(s2_control_q[OPERATION+:5]),
            .s2_subtract_i(s2_subtract_q),
            .s2_signed_i(s2_control_q[SIGNED]),
            .s2_absolute_i(s2_control_q[ABSOLUTE]),
            .s2_negate_i(s2_control_q[NEGATE]),
            .s2_shift_i(s2_control_q[SHIFT+:5]),
            .s2_round_i(s2_control_q[ROUND]),
            .s2_a_i(s2_a),
            .s2_b_i(s2_b),
            .s3_a_i(s3_a_q),
            .s3_b_i(s3_b_q),
            .s4_half_products_i(s4_half_products),
            .s4_result_o(s4_results[size])
        );
      end else begin : absent
        assign size_present[size] = 1'b0;
        assign s4_results[size] = {BITS{1'b0}};
      end
    end
  endgenerate

  wire [BITS-1:0] s4_result = size_present[2] && s4_control_q[SIZE+1] ? s4_results[2] :
      size_present[1] && s4_control_q[SIZE] ? s4_results[1] : s4_results[COPY_SIZE];

  // ---------------------------------------------------------------- Stages 5 to 7: results
  reg [BITS-1:0] s5_lanes_q;
  reg s5_valid_q;
  wire s5_reduce = REDUCES && s5_control_q[REDUCE];
  wire [31:0] s5_step = BYTES >> s5_control_q[NARROW+:2];
  wire [BYTES-1:0] s5_narrow_mask;
  wire [BITS-1:0] s5_narrowed;

  always @(posedge clock_i) begin
    for (index = 0; index < BYTES; index = index + 1)
      s5_lanes_q[8*index+:8] <= SUMS != 0 && !s4_mask_q[index] ? 8'd0 : s4_result[8*index+:8];
    s5_valid_q <= s4_mask_q != 0;
    if (first_beat_q[4]) s5_destination_q <= destination_q;
    else if (s5_valid_q) s5_destination_q <= 
      s5_destination_q + (s5_control_q[SERIAL] ? serial_step : s5_step[POINTER_BITS-1:0]);
  end

  kumiko_vector_narrow #(
      .BYTES(BYTES),
      .NARROWS(NARROWS),
      .SATURATES(SATURATES)
  ) narrow (
      .lanes_i(s5_lanes_q),
      .mask_i(s5_mask_q),
      .offset_i(s5_control_q[SERIAL] ? {OFFSET_BITS{1'b0}} : s5_destination_q[OFFSET_BITS-1:0]),
      .size_i(s5_control_q[SIZE+:2]),
      .ratio_i(s5_control_q[NARROW+:2]),
      .signed_i(s5_control_q[SIGNED]),
      .saturate_i(s5_control_q[SATURATE]),
      .result_signed_i(s5_control_q[RESULT_SIGNED]),
      .data_o(s5_narrowed),
      .mask_o(s5_narrow_mask)
  );

  reg [FILE_BITS-1:2] collect_pointer_q;
  reg is_collecting_q;
  wire s7_collects = COLLECTS && collects_q[7];
  wire [31:0] collect_offset = {{32 - FILE_BITS{1'b0}}, collect_pointer_q, 2'b00};

  always @(posedge clock_i) begin
    collects_q <= reset_i ? 7'd0 : {collects_q[6:1], busy_q[0] && s0_last && s0_control_q[COLLECT]};
    if (!is_collecting_q) collect_pointer_q <= destination_q[FILE_BITS-1:2];
    else if (s7_collects) collect_pointer_q <= collect_pointer_q + 1'b1;
    if (reset_i || read_i && idle_o) is_collecting_q <= 1'b0;
    else if (busy_q[0] && s0_control_q[COLLECT]) is_collecting_q <= 1'b1;
  end

  kumiko_vector_reduce #(
      .BYTES(BYTES),
      .SUMS (SUMS),
      .DOT  (DOTS)
  ) reduce (
      .clock_i(clock_i),
      .clear_i(reset_i || read_i && idle_o),
      .restart_i(s7_collects),
      .s4_dot_i(s4_dot),
      .s5_valid_i(busy_q[5] && s5_valid_q && s5_reduce),
      .s5_dot_i(s5_control_q[OPERATION+:5] == DOT),
      .s5_size_i(s5_control_q[SIZE+:2]),
      .s5_signed_i(s5_control_q[SIGNED]),
      .s5_lanes_i(s5_lanes_q),
      .sum_o(sum_o)
  );

  // The compiler never schedules another write for the cycle in which a sum is collected.
  wire [BYTES-1:0] collect_mask = {BYTES{1'b1}} >> BYTES - 4 << collect_offset[OFFSET_BITS-1:0];
  wire [BYTES-1:0] s5_write = busy_q[5] && !s5_reduce ? s5_narrow_mask : {BYTES{1'b0}};
  assign writes_memory = s5_control_q[TO_MEMORY];
  assign write_mask = s7_collects ? collect_mask : s5_write;
  assign write_word = s7_collects ? collect_offset[FILE_BITS-1:OFFSET_BITS] : s5_destination_q[FILE_BITS-1:OFFSET_BITS];
  assign result_o = s7_collects ? {BYTES / 4{sum_o}} : s5_narrowed;
  // A store neither narrows nor reduces, which keeps that logic off the paths to the memory.
  assign memory_write_o = writes_memory && busy_q[5] ? s5_mask_q : {BYTES{1'b0}};
  assign memory_data_o = s5_lanes_q;
  assign memory_address_o = s0_control_q[TO_MEMORY] ? s5_destination_q[DATA_BITS-1:OFFSET_BITS] :
      s0_source[DATA_BITS-1:OFFSET_BITS];

  assign trace_mask_o = write_mask;
  assign trace_address_o = writes_memory ?
      {4'h1, {28 - DATA_BITS{1'b0}}, s5_destination_q[DATA_BITS-1:OFFSET_BITS], {OFFSET_BITS{1'b0}}} :
      {{32 - FILE_BITS{1'b0}}, write_word, {OFFSET_BITS{1'b0}}};

  assign written_o = {trace_address_o[12:0], writes_memory ? {BYTES{1'b0}} : write_mask, result_o};

  // Which of these bits are used depends on the parameters.
  wire unused = &{
    word_i, register_a, register_b, register_d, s0_source, s0_b, s5_step, s5_control_q, size_present, collect_offset
  };

`ifdef KUMIKO_POKES
  task poke(input [31:0] offset, input [31:0] value);
    registers[offset/(BITS/8)][offset%(BITS/8)*8+:8] <= value[7:0];
  endtask
`endif
endmodule
