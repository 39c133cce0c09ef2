// Two signed 8 x 8 multipliers with registers on both sides: two cycles from factors to products.
//
// One iCE40 DSP block holds both. Yosys does not infer that mode, and `synth_ice40 -dsp` reconfigures an instantiated
// block, so the synthesis script maps this module afterwards, with KUMIKO_SB_MAC16 defined.
module kumiko_byte_products (
    input  wire        clock_i,
    input  wire [15:0] a_i,
    input  wire [15:0] b_i,
    output wire [31:0] products_o
);
`ifdef KUMIKO_SB_MAC16
  SB_MAC16 #(
      .A_REG(1'b1),
      .B_REG(1'b1),
      .TOP_8x8_MULT_REG(1'b1),
      .BOT_8x8_MULT_REG(1'b1),
      .TOPOUTPUT_SELECT(2'b10),
      .BOTOUTPUT_SELECT(2'b10),
      .MODE_8x8(1'b1),
      .A_SIGNED(1'b1),
      .B_SIGNED(1'b1)
  ) block (
      .CLK(clock_i), .CE(1'b1), .A(a_i), .B(b_i), .C(16'd0), .D(16'd0), .O(products_o),
      .AHOLD(1'b0), .BHOLD(1'b0), .CHOLD(1'b0), .DHOLD(1'b0), .OHOLDTOP(1'b0), .OHOLDBOT(1'b0),
      .IRSTTOP(1'b0), .IRSTBOT(1'b0), .ORSTTOP(1'b0), .ORSTBOT(1'b0), .OLOADTOP(1'b0), .OLOADBOT(1'b0),
      .ADDSUBTOP(1'b0), .ADDSUBBOT(1'b0), .CI(1'b0), .ACCUMCI(1'b0), .SIGNEXTIN(1'b0)
  );
`else
  reg [15:0] a_q, b_q, low_q, high_q;

  always @(posedge clock_i) begin
    {a_q, b_q} <= {a_i, b_i};
    low_q <= $signed(a_q[7:0]) * $signed(b_q[7:0]);
    high_q <= $signed(a_q[15:8]) * $signed(b_q[15:8]);
  end
  assign products_o = {high_q, low_q};
`endif
endmodule
