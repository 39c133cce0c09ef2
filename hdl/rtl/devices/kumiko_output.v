// GPIO outputs: a register that drives pins, and that the cores can read back.
module kumiko_output #(
    parameter WIDTH = 4
) (
    input wire clock_i,
    input wire reset_i,

    output reg [WIDTH-1:0] pins_o,

    // A device on kumiko_device_bus.
    input  wire        select_i,
    input  wire        request_i,
    input  wire [ 7:0] register_i,
    input  wire [ 3:0] write_i,
    input  wire [31:0] data_i,
    output wire [31:0] data_o,
    output wire        wait_o
);
  wire selected = select_i && request_i;
  reg selected_q;
  wire unused = &{register_i, data_i};

  always @(posedge clock_i) begin
    selected_q <= selected;
    if (selected && write_i != 0) pins_o <= data_i[WIDTH-1:0];
    if (reset_i) pins_o <= {WIDTH{1'b0}};
  end

  assign data_o = {{32 - WIDTH{1'b0}}, pins_o & {WIDTH{selected_q}}};
  assign wait_o = 1'b0;
endmodule
