// A point-to-point port: it routes a process's accesses to the devices that only it uses, past the device bus.
module kumiko_direct_port (
    input wire clock_i,
    input wire reset_i,

    input  wire        request_i,
    output wire        accept_o,
    output wire [31:0] data_o,     // Valid in the cycle after accept_o.

    // The process's own devices. One may assert wait_i for any number of cycles.
    input wire        select_i,
    input wire        wait_i,
    input wire [31:0] data_i,

    output wire        bus_request_o,
    input  wire        bus_accept_i,
    input  wire [31:0] bus_data_i
);
  reg selected_q;
  wire unused = reset_i;

  always @(posedge clock_i) selected_q <= select_i;

  assign bus_request_o = request_i && !select_i;
  assign accept_o = bus_accept_i || request_i && select_i && !wait_i;
  assign data_o = selected_q ? data_i : bus_data_i;
endmodule
