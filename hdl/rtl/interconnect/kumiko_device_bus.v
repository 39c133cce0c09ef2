// The time-division bus to the console, the LED port and the devices that several processes share. Port n is granted
// only when cycle % PORTS == n, so the latency of an access never depends on what other processes do.
module kumiko_device_bus #(
    parameter PORTS = 2,
    parameter [0:0] CONSOLE = 1,
    parameter LED_WIDTH = 8,
    parameter [0:0] DEVICES = 1,  // At least one device is mapped in the device window.
    parameter [0:0] RESTARTS = 1
) (
    input wire clock_i,
    input wire reset_i,
    input wire warm_reset_i,

    input  wire [   PORTS-1:0] request_i,
    input  wire [32*PORTS-1:0] address_i,
    input  wire [ 4*PORTS-1:0] write_i,
    input  wire [32*PORTS-1:0] data_i,
    output wire [   PORTS-1:0] grant_o,
    output wire [   PORTS-1:0] accept_o,
    output wire [        31:0] data_o,     // Valid in the cycle after accept_o.

    output wire       console_push_o,
    output wire [7:0] console_byte_o,
    input  wire       console_full_i,
    output reg  [7:0] led_o,
    output wire       led_write_o,     // The value is on device_data_o.

    // A device executes a request unless it asserts device_wait_i. Its data is zero except in the cycle after a read.
    output wire        device_request_o,
    output wire [27:0] device_address_o,
    output wire [ 3:0] device_write_o,
    output wire [31:0] device_data_o,
    input  wire        device_wait_i,
    input  wire [31:0] device_data_i,
    output wire        restart_o
);
  localparam BITS = PORTS > 1 ? $clog2(PORTS) : 1;
  localparam [31:0] LAST = PORTS - 1, LED_MASK = (1 << LED_WIDTH) - 1;

  reg [BITS-1:0] slot_q, console_owner_q;
  reg console_owned_q;

  wire [BITS-1:0] slot = PORTS > 1 ? slot_q : {BITS{1'b0}};
  wire request = request_i[slot];
  wire [31:0] address = address_i[32*slot+:32], data = data_i[32*slot+:32];
  wire [3:0] write = write_i[4*slot+:4];

  // The tiles have validated the address, so single bits are enough to decode it.
  wire to_device = DEVICES && address[29];
  wire to_console = CONSOLE && !to_device && !address[2];
  wire to_led = !to_device && address[2];
  wire to_restart = RESTARTS && to_device && address[13:2] == 0 && write != 0;
  wire console_granted = PORTS == 1 || !console_owned_q || console_owner_q == slot;
  wire console_ready = !console_full_i && console_granted;
  wire waits = to_console && !console_ready || to_restart && !console_granted || to_device && device_wait_i;
  wire unused = &{address, data, write};

  assign grant_o = {{PORTS - 1{1'b0}}, 1'b1} << slot;
  assign accept_o = {{PORTS - 1{1'b0}}, request && !waits} << slot;
  assign data_o = device_data_i;
  assign console_push_o = request && to_console && console_ready;
  assign console_byte_o = data[7:0];
  assign led_write_o = request && to_led;
  assign device_request_o = request && to_device;
  assign {device_address_o, device_write_o, device_data_o} = {address[27:0], write, data};
  assign restart_o = request && to_restart && console_granted;

  always @(posedge clock_i) begin
    slot_q <= reset_i || slot_q == LAST[BITS-1:0] ? {BITS{1'b0}} : slot_q + 1'b1;
    // A core holds the console until it marks a byte as its last, so lines never interleave.
    if (console_push_o) {console_owned_q, console_owner_q} <= {!data[8], slot};
    // A restart also acquires the console, so that it truncates no line and no second restart follows.
    if (restart_o) {console_owned_q, console_owner_q} <= {1'b1, slot};
    if (led_write_o) led_o <= data[7:0] & LED_MASK[7:0];
    if (warm_reset_i) console_owned_q <= 1'b0;
    if (reset_i) led_o <= 8'd0;
  end
endmodule
