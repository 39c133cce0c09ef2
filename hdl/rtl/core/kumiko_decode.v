// Classifies one instruction word for the core's D stage. Purely combinational.
module kumiko_decode #(
    parameter [0:0] MULTIPLY = 1,
    parameter [0:0] MULTIPLY_HIGH = 1,
    parameter [0:0] DIVIDE = 1,
    parameter [0:0] VECTOR = 1,
    parameter [0:0] SYSTEM = 1  // kumiko_csrs checks which SYSTEM instructions are legal.
) (
    input wire [31:0] word_i,

    output wire legal_o,
    output wire reads_rs1_o,
    output wire reads_rs2_o,
    output wire writes_rd_o,
    output wire late_o,       // The result is available only in M, so a dependent instruction in D must stall.

    output wire [31:0] immediate_o,
    output wire [31:0] jump_offset_o,
    output wire        use_immediate_o,
    output wire        subtract_o,
    output wire [ 1:0] logic_o,          // 0 none (the adder), 1 xor, 2 or, 3 and.

    output wire lui_o,
    output wire auipc_o,
    output wire jal_o,
    output wire jalr_o,
    output wire branch_o,
    output wire load_o,
    output wire store_o,
    output wire shift_o,
    output wire compare_o,
    output wire multiply_o,
    output wire divide_o,
    output wire vector_start_o,
    output wire vector_memory_o,
    output wire vector_setup_o,
    output wire vector_read_o
);
  wire [4:0] opcode = word_i[6:2];
  wire [2:0] funct3 = word_i[14:12];
  wire [6:0] funct7 = word_i[31:25];

  wire immediate_arithmetic = opcode == 5'b00100;
  wire register_arithmetic = opcode == 5'b01100;
  wire fence = opcode == 5'b00011;
  wire m_extension = (MULTIPLY || DIVIDE) && register_arithmetic && funct7[0];
  wire arithmetic = (immediate_arithmetic || register_arithmetic) && !m_extension;
  wire system = SYSTEM && opcode == 5'b11100;
  wire vector_control = VECTOR && opcode == 5'b11110;
  wire vector_length = vector_control && funct3 == 3'd3;

  assign lui_o = opcode == 5'b01101;
  assign auipc_o = opcode == 5'b00101;
  assign jal_o = opcode == 5'b11011;
  assign jalr_o = opcode == 5'b11001;
  assign branch_o = opcode == 5'b11000;
  assign load_o = opcode == 5'b00000;
  assign store_o = opcode == 5'b01000;
  assign shift_o = arithmetic && funct3[1:0] == 2'b01;
  assign compare_o = arithmetic && funct3[2:1] == 2'b01;
  assign multiply_o = MULTIPLY && m_extension && !funct3[2];
  assign divide_o = DIVIDE && m_extension && funct3[2];
  assign vector_memory_o = VECTOR && opcode == 5'b10110;
  assign vector_start_o = VECTOR && opcode == 5'b00010 || vector_memory_o;
  assign vector_setup_o = VECTOR && opcode == 5'b01010 || vector_control && funct3 == 3'd1 || vector_length;
  assign vector_read_o = vector_control && funct3 == 3'd2;

  wire base_funct7 = funct7 == 7'b0000000;
  wire alternate_funct7 = funct7 == 7'b0100000;
  wire legal_arithmetic = immediate_arithmetic && !shift_o || base_funct7 ||
      alternate_funct7 && (funct3 == 3'b101 || funct3 == 3'b000);
  wire legal_m_extension = funct7 == 7'b0000001 &&
      (divide_o || multiply_o && (MULTIPLY_HIGH || funct3 == 3'b000));

  // A target must be word-aligned. Machine mode has an exception for that; otherwise the instruction is illegal.
  assign legal_o = word_i[1:0] == 2'b11 && (
      lui_o || auipc_o || fence && funct3[2:1] == 2'b00 ||
      jal_o && (SYSTEM || !word_i[21]) || jalr_o && funct3 == 3'b000 ||
      branch_o && funct3[2:1] != 2'b01 && (SYSTEM || !word_i[8]) ||
      load_o && funct3[1:0] != 2'b11 && funct3 != 3'b110 ||
      store_o && funct3[1:0] != 2'b11 && !funct3[2] ||
      arithmetic && legal_arithmetic || legal_m_extension ||
      vector_start_o || vector_setup_o || vector_read_o || system);

  assign reads_rs2_o = register_arithmetic || branch_o || store_o || vector_start_o && word_i[11];
  assign reads_rs1_o = register_arithmetic || immediate_arithmetic || branch_o || load_o || store_o ||
      jalr_o || vector_memory_o || vector_length || system;
  assign writes_rd_o = word_i[11:7] != 5'd0 && (register_arithmetic || immediate_arithmetic || lui_o ||
      auipc_o || jal_o || jalr_o || load_o || vector_read_o || system);
  assign late_o = load_o || shift_o || compare_o || m_extension || jal_o || jalr_o || vector_read_o || system;

  assign immediate_o = lui_o || auipc_o ? {word_i[31:12], 12'd0} :
      vector_memory_o || system ? 32'd0 : {{21{word_i[31]}}, word_i[30:25], store_o ? word_i[11:7] : word_i[24:20]};

  // Only jal and branches use the offset, and opcode bit 3 distinguishes them.
  assign jump_offset_o = word_i[3] ? {{12{word_i[31]}}, word_i[19:12], word_i[20], word_i[30:21], 1'b0} :
      {{20{word_i[31]}}, word_i[7], word_i[30:25], word_i[11:8], 1'b0};

  assign use_immediate_o = !register_arithmetic && !branch_o;
  assign subtract_o = branch_o || compare_o || register_arithmetic && funct3 == 3'b000 && funct7[5];
  assign logic_o = !arithmetic || !funct3[2] || shift_o ? 2'd0 : funct3[1] ? funct3[1:0] : 2'd1;
endmodule
