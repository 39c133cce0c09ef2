// A core's transfer unit: the burst registers, the DMA engine, and the mover that they share.
//
// A burst is one store, which the unit accepts when it has copied the last word. It starts once the DMA engine is idle.
// machine/memory_map.hpp documents the registers.
module kumiko_transfer_unit #(
    parameter BYTES = 8,  // The width of the mover.
    parameter MEMORY_WORD_BYTES = 8,  // The width of the core's memory: BYTES or more.
    parameter BITS = 12,  // The width of a local address.
    parameter [0:0] FIFO_BURSTS = 1,
    parameter [0:0] MEMORY_BURSTS = 1,
    parameter [0:0] DMA = 1,
    parameter [0:0] DMA_STRIDES = 1
) (
    input wire clock_i,
    input wire reset_i,
    input wire halting_i,

    // The core's access.
    input  wire        dma_request_i,
    input  wire        register_request_i,  // A write to a burst register.
    input  wire        fifo_request_i,      // A write that starts a burst on a FIFO endpoint.
    input  wire        is_fifo_i,           // Distinguishes those two requests, and is valid earlier in the cycle.
    input  wire        fifo_sends_i,
    input  wire        write_i,
    input  wire [ 1:0] register_i,
    input  wire [31:0] value_i,
    output wire        accept_o,
    output wire        fault_o,             // The FIFO has ended.
    output wire [31:0] dma_head_o,
    output wire        dma_active_o,
    output wire        waits_for_dma_o,
    output wire        waits_for_fifo_o,
    output wire        bursting_o,

    input  wire                           local_free_i,
    output wire                           local_enable_o,
    output wire [               BITS-1:0] local_address_o,
    output wire [  MEMORY_WORD_BYTES-1:0] local_write_o,
    output wire [8*MEMORY_WORD_BYTES-1:0] local_data_o,
    input  wire [8*MEMORY_WORD_BYTES-1:0] local_data_i,

    // The remote side is shared memory (see kumiko_memory_port) or a FIFO (see kumiko_width_converter).
    output wire [  BYTES-1:0] mask_o,
    output wire [8*BYTES-1:0] data_o,

    output wire               memory_needed_o,
    output wire               memory_request_o,
    output wire               memory_is_write_o,
    output wire [       27:0] memory_address_o,
    input  wire               memory_done_i,
    input  wire [8*BYTES-1:0] memory_data_i,

    output wire               fifo_request_o,
    input  wire [  BYTES+7:0] fifo_status_i,
    input  wire [8*BYTES-1:0] fifo_data_i
);
  localparam [1:0] LOCAL = 0, REMOTE = 1;
  localparam [0:0] BURSTS = FIFO_BURSTS || MEMORY_BURSTS, USES_MEMORY = MEMORY_BURSTS || DMA;

  wire [BYTES-1:0] fifo_lanes, mover_write;
  wire [4:0] fifo_offset;
  wire fifo_done, fifo_stalls, fifo_ended;
  assign {fifo_lanes, fifo_offset, fifo_ended, fifo_stalls, fifo_done} = fifo_status_i;

  reg frozen_q, bursting_q, is_fifo_q;
  reg [BITS-1:0] local_q;
  reg [27:0] remote_q;
  reg [4:0] read_offset_q;

  wire busy, finishes, local_needed, mover_enable, remote_needed, remote_request;
  wire dma_start, dma_is_put, dma_accept, dma_pending, dma_fetches;
  wire [BITS-1:0] dma_local, dma_last_index, dma_address, mover_address;
  wire [27:0] dma_remote;
  wire [8*BYTES-1:0] local_word;

  wire local_free = local_free_i && !frozen_q;
  wire is_fifo = FIFO_BURSTS && (is_fifo_q || !USES_MEMORY);
  wire starts_fifo = FIFO_BURSTS && (!MEMORY_BURSTS || is_fifo_i);
  wire burst_request = FIFO_BURSTS && fifo_request_i || MEMORY_BURSTS && register_request_i && register_i[1];
  wire burst_start = burst_request && !bursting_q && !dma_pending;
  wire from_dma = DMA && (!BURSTS || dma_pending);
  wire [27:0] remote = from_dma || !MEMORY_BURSTS ? dma_remote : remote_q;
  wire burst_finishes = bursting_o && finishes;

  assign accept_o = dma_accept || burst_finishes || register_request_i && !register_i[1];
  assign fault_o = FIFO_BURSTS && fifo_ended;
  assign dma_active_o = dma_pending && !frozen_q;
  assign waits_for_dma_o = dma_request_i || burst_request && dma_pending;
  assign waits_for_fifo_o = fifo_stalls;
  assign bursting_o = BURSTS && bursting_q;
  assign local_enable_o = mover_enable || dma_fetches;
  assign local_address_o = DMA && !local_needed ? dma_address : mover_address;
  assign memory_needed_o = remote_needed && !is_fifo && !frozen_q;
  assign memory_request_o = remote_request && !is_fifo && !frozen_q;
  assign fifo_request_o = remote_request && is_fifo && !frozen_q;

  always @(posedge clock_i) begin
    if (register_request_i && register_i == LOCAL) local_q <= value_i[BITS-1:0];
    if (register_request_i && register_i == REMOTE) remote_q <= value_i[27:0];
    if (burst_start || dma_start) is_fifo_q <= !from_dma && starts_fifo;
    bursting_q <= !reset_i && (burst_start || bursting_q && !finishes && !fault_o);
    frozen_q <= !reset_i && (frozen_q || halting_i);
    read_offset_q <= local_address_o[4:0];
  end

  kumiko_mover #(
      .BYTES(BYTES),
      .BITS (BITS)
  ) mover (
      .clock_i(clock_i),
      .reset_i(reset_i || fault_o),
      .start_i(burst_start || dma_start),
      .is_put_i(from_dma ? dma_is_put : starts_fifo ? fifo_sends_i : register_i[0]),
      .local_i(from_dma ? dma_local : local_q),
      .remote_i({remote[27:5], !from_dma && starts_fifo ? fifo_offset : remote[4:0]}),
      .last_index_i(from_dma ? dma_last_index : value_i[BITS-1:0]),
      .busy_o(busy),
      .finishes_o(finishes),
      .data_o(data_o),
      .local_needed_o(local_needed),
      .local_free_i(local_free),
      .local_enable_o(mover_enable),
      .local_address_o(mover_address),
      .local_write_o(mover_write),
      .local_data_i(local_word),
      .remote_needed_o(remote_needed),
      .remote_request_o(remote_request),
      .remote_is_write_o(memory_is_write_o),
      .remote_address_o(memory_address_o),
      .remote_mask_o(mask_o),
      .remote_lanes_i(fifo_lanes | {BYTES{memory_done_i}}),
      .remote_done_i(fifo_done || memory_done_i),
      .remote_data_i(is_fifo ? fifo_data_i : memory_data_i)
  );

  kumiko_word_adapter #(
      .NARROW(BYTES),
      .WIDE  (MEMORY_WORD_BYTES)
  ) adapter (
      .write_offset_i(mover_address[4:0]),
      .write_i(mover_write),
      .write_data_i(data_o),
      .write_o(local_write_o),
      .write_data_o(local_data_o),
      .read_offset_i(read_offset_q),
      .read_data_i(local_data_i),
      .read_data_o(local_word)
  );

  generate
    if (DMA) begin : dma
      wire [31:0] word_index = {27'd0, read_offset_q} % BYTES / 4;
      wire [31:0] odd_word_index = BYTES > 4 ? word_index | 1 : 0;
      wire unused_index = &odd_word_index;
      kumiko_dma #(
          .BITS(BITS),
          .PAIRS(BYTES > 4),
          .STRIDES(DMA_STRIDES)
      ) sequencer (
          .clock_i(clock_i),
          .reset_i(reset_i),
          .request_i(dma_request_i),
          .write_i(write_i),
          .register_i(register_i),
          .value_i(value_i),
          .accept_o(dma_accept),
          .head_o(dma_head_o),
          .active_o(dma_pending),
          .memory_free_i(local_free && !local_needed),
          .fetches_o(dma_fetches),
          .address_o(dma_address),
          .word_i(local_word[32*word_index+:32]),
          .odd_word_i(local_word[32*odd_word_index+:32]),
          .start_o(dma_start),
          .is_put_o(dma_is_put),
          .local_o(dma_local),
          .remote_o(dma_remote),
          .last_index_o(dma_last_index),
          .busy_i(busy),
          .finishes_i(finishes)
      );
    end else begin : no_dma
      assign {dma_accept, dma_head_o, dma_pending, dma_fetches, dma_address} = 0;
      assign {dma_start, dma_is_put, dma_local, dma_remote, dma_last_index} = 0;
      wire unused_dma = &{write_i, value_i, busy};
    end
  endgenerate
endmodule
