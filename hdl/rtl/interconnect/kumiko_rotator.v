// A barrel rotator: lane n of data_i appears in lane (n + amount_i) % LANES of data_o.
module kumiko_rotator #(
    parameter LANES = 4,  // A power of two, at least 2.
    parameter LANE_BITS = 8
) (
    input  wire [  $clog2(LANES)-1:0] amount_i,
    input  wire [LANES*LANE_BITS-1:0] data_i,
    output reg  [LANES*LANE_BITS-1:0] data_o
);
  integer stage;

  always @* begin
    data_o = data_i;
    for (stage = 0; stage < $clog2(LANES); stage = stage + 1)
      if (amount_i[stage]) data_o = data_o << (LANE_BITS << stage) | data_o >> LANE_BITS * (LANES - (1 << stage));
  end
endmodule
