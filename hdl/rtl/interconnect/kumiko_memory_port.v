// A process's port on kumiko_shared_memory. It holds each request until the port meets the request's bank, and
// arbitrates between the process and its transfer unit, which alternate if both need the same bank.
module kumiko_memory_port #(
    parameter BANKS = 4,
    parameter WORD_BYTES = 8,
    parameter [0:0] MOVER = 1,
    parameter MOVER_BYTES = 8  // At most WORD_BYTES.
) (
    input wire clock_i,
    input wire reset_i,

    // The process keeps address_i until it has taken data_o, in the cycle after accept_o.
    input  wire        request_i,
    input  wire        may_request_i,  // High whenever request_i is, from a faster, partial decode.
    input  wire [27:0] address_i,
    input  wire [ 3:0] write_i,
    input  wire [31:0] data_i,
    output wire        accept_o,
    output wire [31:0] data_o,

    input  wire                     mover_needed_i,   // High whenever mover_request_i is.
    input  wire                     mover_request_i,
    input  wire                     mover_is_write_i,
    input  wire [             27:0] mover_address_i,
    input  wire [  MOVER_BYTES-1:0] mover_mask_i,
    input  wire [8*MOVER_BYTES-1:0] mover_data_i,
    output wire                     mover_done_o,
    output wire [8*MOVER_BYTES-1:0] mover_data_o,

    input  wire [              6:0] memory_slot_i,     // {the port meets a bank, the index of that bank}
    output wire [9*WORD_BYTES+28:0] memory_request_o,  // {valid, address, byte enables, data}
    input  wire                     memory_ready_i,
    input  wire [ 8*WORD_BYTES-1:0] memory_data_i
);
  function automatic meets_bank(input [27:0] address, input [6:0] slot);
    meets_bank = slot[6] && {4'd0, address} / WORD_BYTES % BANKS == {26'd0, slot[5:0]} % BANKS;
  endfunction

  wire [WORD_BYTES-1:0] process_write, mover_write;
  wire [8*WORD_BYTES-1:0] process_data, mover_data;
  reg [4:0] mover_offset_q;
  reg mover_denied_q;

  wire process_meets = meets_bank(address_i, memory_slot_i);
  wire mover_meets = MOVER && mover_needed_i && meets_bank(mover_address_i, memory_slot_i);
  wire mover_has_port = mover_meets && (mover_denied_q || !(may_request_i && process_meets));
  wire process_requests = request_i && process_meets && !mover_has_port;
  wire mover_requests = mover_request_i && mover_has_port;

  assign accept_o = process_requests && memory_ready_i;
  assign mover_done_o = mover_requests && memory_ready_i;
  assign memory_request_o = {
    process_requests || mover_requests,
    mover_has_port ? {mover_address_i, mover_write, mover_data} : {address_i, process_write, process_data}
  };

  always @(posedge clock_i) begin
    if (reset_i || mover_meets) mover_denied_q <= !reset_i && !mover_has_port;
    mover_offset_q <= mover_address_i[4:0];
  end

  kumiko_word_adapter #(
      .NARROW(4),
      .WIDE  (WORD_BYTES)
  ) process_adapter (
      .write_offset_i(address_i[4:0]),
      .write_i(write_i),
      .write_data_i(data_i),
      .write_o(process_write),
      .write_data_o(process_data),
      .read_offset_i(address_i[4:0]),
      .read_data_i(memory_data_i),
      .read_data_o(data_o)
  );

  kumiko_word_adapter #(
      .NARROW(MOVER_BYTES),
      .WIDE  (WORD_BYTES)
  ) mover_adapter (
      .write_offset_i(mover_address_i[4:0]),
      .write_i(mover_mask_i & {MOVER_BYTES{mover_is_write_i}}),
      .write_data_i(mover_data_i),
      .write_o(mover_write),
      .write_data_o(mover_data),
      .read_offset_i(mover_offset_q),
      .read_data_i(memory_data_i),
      .read_data_o(mover_data_o)
  );
endmodule
