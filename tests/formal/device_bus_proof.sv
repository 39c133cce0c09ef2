// Proves that kumiko_device_bus accepts a request within PORTS cycles, whatever the other ports do.
//
// That is unconditional for the LEDs. The other targets can stall a request: a device with wait states, and the
// console while it is full or in the middle of another port's line. The cycles count from the end of the stall.
module device_bus_proof #(
    parameter PORTS = 3,
    localparam BITS = PORTS > 1 ? $clog2(PORTS) : 1
) (
    input wire clock_i,
    input wire reset_i,
    input wire warm_reset_i,

    input wire [   PORTS-1:0] request_i,
    input wire [32*PORTS-1:0] address_i,
    input wire [ 4*PORTS-1:0] write_i,
    input wire [32*PORTS-1:0] data_i,
    input wire                console_full_i,
    input wire                device_wait_i,
    input wire [        31:0] device_data_i,
    input wire [    BITS-1:0] watched_i
);
  localparam [BITS:0] PERIOD = PORTS[BITS:0];
  localparam [31:0] CONSOLE = 32'h5000_0008, LEDS = 32'h5000_000C, RESTART = 32'h3C00_0000;

  reg started_q = 1'b0;
  wire reset = reset_i || !started_q, warm_reset = reset || warm_reset_i;
  wire [PORTS-1:0] grant, accept;
  wire console_push, led_write, device_request, restart;
  wire [27:0] device_address;
  wire [3:0] device_write;
  wire [31:0] device_data, unused_data;
  wire [7:0] unused_byte, unused_leds;

  kumiko_device_bus #(
      .PORTS(PORTS)
  ) dut (
      .clock_i,
      .reset_i(reset),
      .warm_reset_i(warm_reset),
      .request_i,
      .address_i,
      .write_i,
      .data_i,
      .grant_o(grant),
      .accept_o(accept),
      .data_o(unused_data),
      .console_push_o(console_push),
      .console_byte_o(unused_byte),
      .console_full_i,
      .led_o(unused_leds),
      .led_write_o(led_write),
      .device_request_o(device_request),
      .device_address_o(device_address),
      .device_write_o(device_write),
      .device_data_o(device_data),
      .device_wait_i,
      .device_data_i,
      .restart_o(restart)
  );

  reg [BITS-1:0] watched_q;
  reg [BITS:0] phase_q, waited_q;
  reg [PORTS-1:0] owner_q;  // One-hot: the port that holds the console, if any.

  wire [PORTS-1:0] watched = PORTS'(1) << watched_q;
  wire [31:0] address = address_i[32*watched_q+:32];
  wire requests = (request_i & watched) != 0, accepted = (accept & watched) != 0;
  wire to_device = address[31:26] == RESTART[31:26];
  wire to_restart = to_device && address[13:2] == 0 && write_i[4*watched_q+:4] != 0;
  wire console_locked = (owner_q & ~watched) != 0;
  wire can_be_served = address == LEDS || address == CONSOLE && !console_full_i && !console_locked ||
      to_device && !device_wait_i && !(to_restart && console_locked);

  always @(posedge clock_i) begin
    started_q <= 1'b1;
    phase_q <= reset || phase_q == PERIOD - 1'b1 ? 0 : phase_q + 1'b1;
    waited_q <= !reset && requests && can_be_served && !accepted ? waited_q + 1'b1 : 0;
    if (console_push) owner_q <= device_data[8] ? 0 : grant;
    if (restart) owner_q <= grant;
    if (warm_reset) owner_q <= 0;
    if (reset) watched_q <= {1'b0, watched_i} < PERIOD ? watched_i : 0;
  end

`ifdef YOSYS
  (* hierconn *) wire [BITS-1:0] \dut.console_owner_q ;
  (* hierconn *) wire \dut.console_owned_q ;
`endif
  wire [BITS:0] port = {1'b0, watched_q};
  wire [BITS:0] cycles_to_slot = port >= phase_q ? port - phase_q : port + PERIOD - phase_q;

  always @*
    if (started_q) begin
      no_port_starves : assert (waited_q < PERIOD);
      grant_follows_cycle : assert (grant == PORTS'(1) << phase_q);
      only_granted_port_is_accepted : assert ((accept & ~(request_i & grant)) == 0);
      if (accepted) begin
        request_is_delivered :
        assert ({device_address, device_write, device_data} ==
                {address[27:0], write_i[4*watched_q+:4], data_i[32*watched_q+:32]});
        target_is_selected :
        assert ((!to_device || device_request) && (address != LEDS || led_write) &&
                (address != CONSOLE || console_push));
        if (address == CONSOLE) lines_never_interleave : assert (!console_locked);
      end

      // The internal invariants that the induction needs.
      slot_arrives_in_time : assert (phase_q < PERIOD && port < PERIOD && waited_q + cycles_to_slot < PERIOD);
      owner_matches : assert (owner_q == PORTS'(dut.console_owned_q) << dut.console_owner_q);
      if (dut.console_owned_q) owner_exists : assert ({1'b0, dut.console_owner_q} < PERIOD);

      longest_wait : cover (accepted && to_device && &request_i && waited_q == PERIOD - 1'b1);
    end
endmodule
