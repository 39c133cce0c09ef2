// The mean of the last 2^SHIFT samples, between two valid/ready streams.
module average #(
    parameter SHIFT = 2
) (
    input wire clk,
    input wire rst_n,

    input  wire       s_tvalid,
    output wire       s_tready,
    input  wire [7:0] s_tdata,

    output reg        m_tvalid,
    input  wire       m_tready,
    output wire [7:0] m_tdata
);
  localparam BITS = 8 << SHIFT;

  reg [BITS-1:0] window;
  reg [SHIFT+7:0] sum;

  assign s_tready = !m_tvalid || m_tready;
  assign m_tdata  = sum[SHIFT+:8];

  always @(posedge clk) begin
    if (s_tready) m_tvalid <= s_tvalid;
    if (s_tready && s_tvalid) begin
      window <= {window[BITS-9:0], s_tdata};
      sum <= sum + {{SHIFT{1'b0}}, s_tdata} - {{SHIFT{1'b0}}, window[BITS-1-:8]};
    end
    if (!rst_n) {m_tvalid, window, sum} <= 0;
  end
endmodule
