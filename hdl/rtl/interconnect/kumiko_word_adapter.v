// Connects a master whose words have NARROW bytes to a memory whose words have WIDE bytes. Purely combinational.
module kumiko_word_adapter #(
    parameter NARROW = 4,
    parameter WIDE = 8  // A multiple of NARROW, and at most 32.
) (
    input  wire [         4:0] write_offset_i,  // The low bits of the address that is being written.
    input  wire [  NARROW-1:0] write_i,
    input  wire [8*NARROW-1:0] write_data_i,
    output reg  [    WIDE-1:0] write_o,
    output wire [  8*WIDE-1:0] write_data_o,

    input  wire [         4:0] read_offset_i,  // The low bits of the address that read_data_i was read from.
    input  wire [  8*WIDE-1:0] read_data_i,
    output wire [8*NARROW-1:0] read_data_o
);
  wire [31:0] write_part = {27'd0, write_offset_i} % WIDE / NARROW, read_part = {27'd0, read_offset_i} % WIDE / NARROW;
  wire unused = &read_part;
  integer part;

  always @*
    for (part = 0; part < WIDE / NARROW; part = part + 1)
      write_o[NARROW*part+:NARROW] = write_part == part ? write_i : {NARROW{1'b0}};

  assign write_data_o = {WIDE / NARROW{write_data_i}};
  assign read_data_o = read_data_i[8*NARROW*read_part+:8*NARROW];
endmodule
