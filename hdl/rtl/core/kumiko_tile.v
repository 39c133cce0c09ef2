// One core with its private components: memories, vector unit, transfer unit, FIFO endpoints, events and control register.
module kumiko_tile #(
    parameter CODE_WORDS = 512,
    parameter CODE_IMAGE = "code.hex",
    parameter DATA_BYTES = 2048,
    parameter DATA_STYLE = "block",
    parameter DATA_IMAGE = "data.hex",
    parameter [0:0] DATA_AWAITS_LOAD = 0,
    parameter [0:0] LOADER = 0,
    parameter BOOT_BYTES = 0,  // The size of a ROM with the initial contents of memories that cannot be preloaded.
    parameter BOOT_IMAGE = "",
    // See kumiko_bus_interface and kumiko_memory_port.
    parameter SHARED_BYTES = 0,
    parameter HRU_BYTES = 0,
    parameter HTU_BYTES = 0,
    parameter DEVICE_BYTES = 0,
    parameter [0:0] DEVICE_PORT = 0,
    parameter SHARED_BANKS = 1,
    parameter SHARED_WORD_BYTES = 4,
    parameter [0:0] COUNTER = 0,
    parameter [0:0] COUNTER_HIGH = 0,
    parameter [0:0] RESTARTS = 0,

    // See kumiko_transfer_unit.
    parameter TRANSFER_BYTES = 4,
    parameter [0:0] MEMORY_BURSTS = 0,
    parameter DMA = 0,  // 0 none; 1 shares the memory port, at lower priority than the core; 2 has a dedicated port.
    parameter [0:0] DMA_STRIDES = 0,

    // See kumiko_core.
    parameter MULTIPLIER = 2,
    parameter [0:0] MULTIPLY_HIGH = 1,
    parameter [0:0] DIVIDER = 1,
    parameter [0:0] STACK_LIMIT = 0,
    parameter [0:0] MACHINE_MODE = 0,
    parameter [31:0] ENTRY = 0,

    // See kumiko_flat_map. WINDOWS = 0 selects separate code and data memories.
    parameter WINDOWS = 0,
    parameter WINDOW_BITS = WINDOWS > 0 ? 32 * WINDOWS : 1,
    parameter [WINDOW_BITS-1:0] WINDOW_STARTS = 0,
    parameter [WINDOW_BITS-1:0] WINDOW_SIZES = 0,
    parameter [0:0] HAS_TOHOST = 0,
    parameter [31:0] TOHOST = 0,
    parameter [31:0] MONITOR = 0,

    // See kumiko_events.
    parameter [0:0] EVENTS = 0,
    parameter TRIGGER = 0,
    parameter [63:0] PERIOD = 1,
    parameter [0:0] TIMEOUTS = 0,

    // See kumiko_vector_unit. VECTOR_BYTES = 0 omits the unit.
    parameter VECTOR_BYTES = 0,
    parameter VECTOR_BANKS = 1,
    parameter [31:0] VECTOR_OPERATIONS_8 = 0,
    parameter [31:0] VECTOR_OPERATIONS_16 = 0,
    parameter [31:0] VECTOR_OPERATIONS_32 = 0,
    parameter [8:0] VECTOR_WIDENS = 0,
    parameter [8:0] VECTOR_NARROWS = 0,
    parameter [8:0] VECTOR_SATURATES = 0,
    parameter [2:0] VECTOR_DOUBLES = 0,
    parameter [2:0] VECTOR_NEGATES = 0,
    parameter [2:0] VECTOR_SUMS = 0,
    parameter [31:0] VECTOR_SHIFTS_8 = 0,
    parameter [31:0] VECTOR_SHIFTS_16 = 0,
    parameter [31:0] VECTOR_SHIFTS_32 = 0,
    parameter [31:0] VECTOR_PRODUCT_SHIFTS = 0,
    parameter [16:0] VECTOR_EXTENSIONS = 0,
    parameter VECTOR_LOWER_BYTES = 0,
    parameter VECTOR_UPPER_BYTES = 0,
    parameter WRITTEN_BITS = VECTOR_BYTES > 0 ? 9 * VECTOR_BYTES + 13 : 1,

    // See kumiko_fifo_endpoints.
    parameter ENDPOINTS = 0,
    parameter ENDPOINT_SLOTS = ENDPOINTS > 0 ? ENDPOINTS : 1,
    parameter [ENDPOINT_SLOTS-1:0] SENDS = 0,
    parameter [ENDPOINT_SLOTS-1:0] BURSTS = 0,
    parameter [0:0] WATCHES = 0
) (
    input wire        clock_i,
    input wire        reset_i,
    input wire        cold_reset_i,       // Not asserted by a restart.
    input wire        halting_i,
    input wire        running_i,
    input wire        skip_initialize_i,
    input wire [31:0] cycle_i,

    output wire releases_o,
    output wire stopped_o,
    output wire succeeded_o,
    output wire failed_o,

    input  wire [ 2:0] load_writes_i,  // Loader write strobes: {boot ROM, data, code}.
    input  wire [29:0] load_i,         // {byte address, byte}
    output wire [13:0] activity_o,     // The bits of Count, in machine/counters.hpp.

    input  wire block_i,
    input  wire blocks_ended_i,
    input  wire followers_idle_i,
    output wire asleep_o,
    output wire pending_o,

    output wire [WRITTEN_BITS-1:0] written_o,
    input  wire [WRITTEN_BITS-1:0] lower_written_i,
    input  wire [WRITTEN_BITS-1:0] upper_written_i,

    output wire [31:0] data_o,  // The write data for the FIFOs and the devices.

    output wire        device_request_o,
    output wire [31:0] device_address_o,
    output wire [ 3:0] device_write_o,
    input  wire        device_accept_i,
    input  wire [31:0] device_data_i,

    // See kumiko_memory_port.
    input  wire [                     6:0] memory_slot_i,
    output wire [9*SHARED_WORD_BYTES+28:0] memory_request_o,
    input  wire                            memory_ready_i,
    input  wire [ 8*SHARED_WORD_BYTES-1:0] memory_data_i,

    // See kumiko_width_converter.
    output wire [  ENDPOINT_SLOTS-1:0] burst_select_o,
    output wire [  ENDPOINT_SLOTS-1:0] burst_addressed_o,
    output wire                        burst_request_o,
    output wire [  TRANSFER_BYTES-1:0] burst_mask_o,
    output wire [8*TRANSFER_BYTES-1:0] burst_data_o,
    input  wire [  TRANSFER_BYTES+7:0] burst_status_i,
    input  wire [8*TRANSFER_BYTES-1:0] burst_data_i,

    output wire [   ENDPOINT_SLOTS-1:0] fifo_move_o,
    output wire [   ENDPOINT_SLOTS-1:0] fifo_close_o,
    input  wire [   ENDPOINT_SLOTS-1:0] fifo_blocked_i,
    input  wire [   ENDPOINT_SLOTS-1:0] fifo_closed_i,
    input  wire [32*ENDPOINT_SLOTS-1:0] fifo_items_i
);
  localparam BYTES = VECTOR_BYTES > 0 ? VECTOR_BYTES : TRANSFER_BYTES;  // The width of the local memory.
  localparam OFFSET_BITS = $clog2(BYTES), WORD_BITS = $clog2(DATA_BYTES / BYTES);
  localparam [0:0] FLAT = WINDOWS > 0, HAS_BURSTS = MEMORY_BURSTS || BURSTS != 0;
  localparam PC_BITS = MACHINE_MODE ? 30 : $clog2(CODE_WORDS), DATA_BITS = $clog2(DATA_BYTES);

  wire code_enable, bus_request, bus_write, bus_accept, core_fault, bus_fault, vector_fault;
  wire m_pc_mapped, local_is_store, local_used, is_local, calls_monitor;
  wire [PC_BITS-1:0] code_address;
  wire [31:0] m_address, m_data, address;
  reg [31:0] stack_limit_q;
  wire [31:0] code_word, local_address, local_data, read_data, m_word, vector_sum;
  wire [3:0] local_write, bus_mask;
  wire vector_setup, vector_start, vector_read, vector_ready, vector_idle, vector_memory_busy, vector_neighbour_read;
  wire active, arithmetic_stall, vector_stall, vector_active;

  // Test benches read the trace_ wires by their hierarchical names; synthesis drops them.
  wire trace_valid, trace_lost_tick;
  wire [4:0] trace_rd;
  wire [31:0] trace_pc, trace_value, trace_vector_address;
  wire [BYTES-1:0] trace_vector_mask;
  wire [8*BYTES-1:0] trace_vector_data;
  wire unused_trace = &{trace_lost_tick, trace_rd, trace_pc, trace_value, trace_vector_address, trace_vector_mask,
                       trace_vector_data};

  kumiko_core #(
      .CODE_WORDS(CODE_WORDS),
      .DATA_BYTES(DATA_BYTES),
      .MULTIPLIER(MULTIPLIER),
      .MULTIPLY_HIGH(MULTIPLY_HIGH),
      .DIVIDER(DIVIDER),
      .VECTOR(VECTOR_BYTES > 0),
      .EXACT_STORES(RESTARTS || MACHINE_MODE || DMA != 0 || HAS_BURSTS),
      .STACK_LIMIT(STACK_LIMIT),
      .MACHINE_MODE(MACHINE_MODE),
      .FLAT(FLAT),
      .ENTRY(ENTRY),
      .MONITOR(MONITOR)
  ) core (
      .clock_i(clock_i),
      .reset_i(reset_i),
      .freeze_i(halting_i || stopped_o),
      .bus_error_i(bus_fault),
      .calls_monitor_i(calls_monitor),
      .fault_i(vector_fault),
      .fault_o(core_fault),
      .code_enable_o(code_enable),
      .code_address_o(code_address),
      .code_word_i(code_word),
      .m_pc_mapped_i(m_pc_mapped),
      .stack_limit_i(stack_limit_q),
      .local_address_o(local_address),
      .local_write_o(local_write),
      .local_data_o(local_data),
      .local_is_store_o(local_is_store),
      .local_used_o(local_used),
      .is_local_i(is_local),
      .bus_request_o(bus_request),
      .bus_write_o(bus_write),
      .bus_mask_o(bus_mask),
      .bus_accept_i(bus_accept),
      .read_data_i(read_data),
      .m_word_o(m_word),
      .m_address_o(m_address),
      .m_data_o(m_data),
      .vector_setup_o(vector_setup),
      .vector_start_o(vector_start),
      .vector_read_o(vector_read),
      .vector_ready_i(vector_ready),
      .vector_idle_i(vector_idle),
      .vector_memory_busy_i(vector_memory_busy || vector_neighbour_read),
      .vector_sum_i(vector_sum),
      .active_o(active),
      .arithmetic_stall_o(arithmetic_stall),
      .vector_stall_o(vector_stall),
      .trace_valid_o(trace_valid),
      .trace_pc_o(trace_pc),
      .trace_rd_o(trace_rd),
      .trace_value_o(trace_value)
  );

  // ---------------------------------------------------------------- Memories and vector unit
  wire [WORD_BITS-1:0] vector_address;
  wire [BYTES-1:0] vector_write;
  wire [8*BYTES-1:0] vector_data;
  wire [8*BYTES-1:0] memory_word, second_word;
  wire [31:0] word_in_line = {27'd0, address[4:0]} % BYTES / 4;
  wire [31:0] local_offset, fetch_offset, unaligned_data;
  wire [3:0] unaligned_write;
  wire [7:0] unaligned_byte;
  wire [1:0] exits;
  wire to_unaligned, unaligned_accept, fetch_mapped;
  reg fetch_mapped_q;
  wire unused_address = &{local_offset, fetch_offset, word_in_line, second_word};

  function automatic [BYTES-1:0] align_write_mask(input [3:0] mask, input [31:0] offset);
    integer lane;
    for (lane = 0; lane < BYTES / 4; lane = lane + 1)
      align_write_mask[4*lane+:4] = offset % BYTES / 4 == lane ? mask : 4'd0;
  endfunction

  always @(posedge clock_i) if (code_enable) fetch_mapped_q <= fetch_mapped;

  generate
    if (FLAT) begin : flat
      kumiko_flat_map #(
          .WINDOWS(WINDOWS),
          .STARTS(WINDOW_STARTS),
          .SIZES(WINDOW_SIZES),
          .HAS_TOHOST(HAS_TOHOST),
          .TOHOST(TOHOST),
          .MONITOR(MONITOR)
      ) map (
          .clock_i(clock_i),
          .reset_i(reset_i),
          .fetch_address_i({code_address, 2'b00}),
          .fetch_offset_o(fetch_offset),
          .fetch_mapped_o(fetch_mapped),
          .m_pc_i(trace_pc),
          .m_pc_mapped_o(m_pc_mapped),
          .local_address_i(local_address),
          .local_is_store_i(local_is_store),
          .is_local_o(is_local),
          .offset_o(local_offset),
          .write_o(unaligned_write),
          .byte_o(unaligned_byte),
          .word_i(memory_word),
          .request_i(bus_request),
          .write_i(bus_write),
          .size_i(m_word[13:12]),
          .address_i(m_address),
          .data_i(m_data),
          .accepted_i(bus_accept),
          .address_o(address),
          .data_o(data_o),
          .calls_monitor_o(calls_monitor),
          .misaligned_request_o(to_unaligned),
          .accept_o(unaligned_accept),
          .loaded_o(unaligned_data),
          .exits_o(exits)
      );
      assign code_word = fetch_mapped_q ? second_word : 32'd0;
      wire unused_code = load_writes_i[0];
    end else begin : separate
      wire [31:0] word, unused_second;
      kumiko_ram #(
          .WORDS(CODE_WORDS),
          .IMAGE(CODE_IMAGE),
          .LOAD(LOADER ? 1 : 0)
      ) code (
          .clock_i(clock_i),
          .enable_i(code_enable),
          .address_i(code_address[$clog2(CODE_WORDS)-1:0]),
          .write_i(4'd0),
          .data_i(32'd0),
          .data_o(word),
          .second_i(1'b0),
          .second_o(unused_second),
          .load_i({load_writes_i[0], load_i})
      );
      assign code_word = MACHINE_MODE && !fetch_mapped_q ? 32'd0 : word;
      assign fetch_mapped = {{32 - PC_BITS{1'b0}}, code_address} < CODE_WORDS;
      assign m_pc_mapped = trace_pc < 4 * CODE_WORDS;
      assign {address, data_o, local_offset} = {m_address, m_data, local_address};
      assign {is_local, fetch_offset, to_unaligned, unaligned_accept, unaligned_data} = 0;
      assign {unaligned_write, unaligned_byte, exits, calls_monitor} = 0;
      wire unused_flat = local_is_store;
    end

    if (VECTOR_BYTES > 0) begin : vector
      kumiko_vector_unit #(
          .BYTES(BYTES),
          .BANKS(VECTOR_BANKS),
          .DATA_BYTES(DATA_BYTES),
          .OPERATIONS_8(VECTOR_OPERATIONS_8),
          .OPERATIONS_16(VECTOR_OPERATIONS_16),
          .OPERATIONS_32(VECTOR_OPERATIONS_32),
          .WIDENS(VECTOR_WIDENS),
          .NARROWS(VECTOR_NARROWS),
          .SATURATES(VECTOR_SATURATES),
          .DOUBLES(VECTOR_DOUBLES),
          .NEGATES(VECTOR_NEGATES),
          .SUMS(VECTOR_SUMS),
          .SHIFTS_8(VECTOR_SHIFTS_8),
          .SHIFTS_16(VECTOR_SHIFTS_16),
          .SHIFTS_32(VECTOR_SHIFTS_32),
          .PRODUCT_SHIFTS(VECTOR_PRODUCT_SHIFTS),
          .EXTENSIONS(VECTOR_EXTENSIONS),
          .LOWER_BYTES(VECTOR_LOWER_BYTES),
          .UPPER_BYTES(VECTOR_UPPER_BYTES)
      ) unit (
          .clock_i(clock_i),
          .reset_i(reset_i),
          .word_i(m_word),
          .address_i(address),
          .scalar_i(data_o),
          .setup_i(vector_setup),
          .start_i(vector_start),
          .read_i(vector_read),
          .ready_o(vector_ready),
          .idle_o(vector_idle),
          .active_o(vector_active),
          .fault_o(vector_fault),
          .sum_o(vector_sum),
          .memory_busy_o(vector_memory_busy),
          .neighbour_read_o(vector_neighbour_read),
          .memory_address_o(vector_address),
          .memory_write_o(vector_write),
          .memory_data_o(vector_data),
          .result_o(trace_vector_data),
          .memory_data_i(memory_word),
          .written_o(written_o),
          .lower_written_i(lower_written_i),
          .upper_written_i(upper_written_i),
          .trace_mask_o(trace_vector_mask),
          .trace_address_o(trace_vector_address)
      );
    end else begin : no_vector
      assign {vector_ready, vector_idle} = 2'b11;
      assign {vector_active, vector_fault, vector_sum, vector_memory_busy} = 0;
      assign {vector_neighbour_read, vector_address, vector_write, vector_data} = 0;
      assign {trace_vector_data, trace_vector_mask, trace_vector_address, written_o} = 0;
      wire unused_vector = &{m_word, vector_setup, vector_start, vector_read, lower_written_i, upper_written_i};
    end
  endgenerate

  wire transfer_enable, bursting;
  wire [DATA_BITS-1:0] transfer_offset;
  wire [BYTES-1:0] transfer_write;
  wire [8*BYTES-1:0] transfer_data;
  wire transfer_has_port = DMA == 1 ? !local_used && !vector_memory_busy : DMA == 0 && bursting;
  wire [31:0] scalar_data = to_unaligned ? {4{unaligned_byte}} : local_data;
  wire unused_transfer = &transfer_offset;

  localparam [0:0] SECOND_PORT = FLAT || DMA == 2;
  localparam SECOND_BITS = SECOND_PORT ? 1 + WORD_BITS + 9 * BYTES : 1;
  wire [WORD_BITS+9*BYTES:0] second_port = FLAT ?
      {code_enable, fetch_offset[OFFSET_BITS+:WORD_BITS], {9 * BYTES{1'b0}}} :
      {transfer_enable, transfer_offset[OFFSET_BITS+:WORD_BITS], transfer_write, transfer_data};
  wire unused_second_port = &second_port;

  kumiko_ram #(
      .BYTES(BYTES),
      .WORDS(DATA_BYTES / BYTES),
      .STYLE(DATA_STYLE),
      .IMAGE(DATA_IMAGE),
      .AWAITS_LOAD(DATA_AWAITS_LOAD),
      .LOAD(LOADER && DATA_IMAGE != "" ? 2 : 0),
      .SECOND_PORT(SECOND_PORT)
  ) data (
      .clock_i(clock_i),
      .enable_i(!reset_i),
      .address_i(vector_memory_busy ? vector_address :
                 transfer_has_port ? transfer_offset[OFFSET_BITS+:WORD_BITS] : local_offset[OFFSET_BITS+:WORD_BITS]),
      .write_i(vector_write | align_write_mask(local_write | unaligned_write, local_offset) |
               (DMA == 2 ? {BYTES{1'b0}} : transfer_write)),
      .data_i(vector_memory_busy ? vector_data : transfer_has_port ? transfer_data : {BYTES / 4{scalar_data}}),
      .data_o(memory_word),
      .second_i(second_port[SECOND_BITS-1:0]),
      .second_o(second_word),
      .load_i({load_writes_i[1], load_i})
  );

  // ---------------------------------------------------------------- The bus (machine/memory_map.hpp)
  localparam BOOT_BITS = $clog2(BOOT_BYTES);
  wire in_boot;
  wire [3:0] region = address[31:28];
  wire to_boot = region == 4'h4 && address[27:0] >> BOOT_BITS == 0 && in_boot && !bus_write;
  wire to_page = region == 4'h5 && address[27:6] == 0;
  wire to_limit = to_page && address[5:2] == 4'd5 && bus_write && STACK_LIMIT;
  wire to_dma = to_page && address[5:4] == 2'd2 && DMA != 0;
  wire to_burst = to_page && address[5:4] == 2'd3 && bus_write && (MEMORY_BURSTS || HAS_BURSTS && address[3:2] == 0);
  wire to_fifo = region == 4'h6 && address[27:16] == 0 && ENDPOINTS > 0;

  wire interface_hit, to_memory, to_device, interface_accept, exit_failed, fifo_accept, fifo_fault, fifo_sends;
  wire fifo_burst, watched_ready, watched_ended, unwatch;
  wire [2:0] interface_waits_for;
  wire [31:0] interface_data, shared_data;
  wire [31:0] fifo_data;
  wire [7:0] boot_byte;

  kumiko_bus_interface #(
      .SHARED_BYTES(SHARED_BYTES),
      .HRU_BYTES(HRU_BYTES),
      .HTU_BYTES(HTU_BYTES),
      .DEVICE_BYTES(DEVICE_BYTES),
      .DEVICE_PORT(DEVICE_PORT),
      .COUNTER(COUNTER),
      .COUNTER_HIGH(COUNTER_HIGH),
      .RESTARTS(RESTARTS),
      .EVENTS(EVENTS),
      .TRIGGER(TRIGGER),
      .PERIOD(PERIOD),
      .TIMEOUTS(TIMEOUTS)
  ) bus_interface (
      .clock_i(clock_i),
      .reset_i(reset_i),
      .cold_reset_i(cold_reset_i),
      .running_i(running_i),
      .skip_initialize_i(skip_initialize_i),
      .cycle_i(cycle_i),
      .request_i(bus_request),
      .write_i(bus_write),
      .address_i(address),
      .data_i(data_o),
      .address_hit_o(interface_hit),
      .is_memory_o(to_memory),
      .is_device_o(to_device),
      .waits_for_o(interface_waits_for),
      .accept_o(interface_accept),
      .memory_data_i(shared_data),
      .device_data_i(device_data_i),
      .data_o(interface_data),
      .exits_i(exits),
      .releases_o(releases_o),
      .stopped_o(stopped_o),
      .succeeded_o(succeeded_o),
      .exit_failed_o(exit_failed),
      .block_i(block_i),
      .blocks_ended_i(blocks_ended_i),
      .followers_idle_i(followers_idle_i),
      .watched_ready_i(watched_ready),
      .watched_ended_i(watched_ended),
      .unwatch_o(unwatch),
      .asleep_o(asleep_o),
      .pending_o(pending_o),
      .lost_tick_o(trace_lost_tick)
  );

  wire memory_accept, transfer_accept, transfer_fault, dma_active, waits_for_dma, burst_waits_for_fifo;
  wire mover_needed, mover_request, mover_is_write, mover_done;
  wire [27:0] mover_address;
  wire [31:0] dma_head;
  localparam MOVER_BYTES = MEMORY_BURSTS || DMA != 0 ? TRANSFER_BYTES : 4;
  wire [8*TRANSFER_BYTES-1:0] mover_data;

  kumiko_memory_port #(
      .BANKS(SHARED_BANKS),
      .WORD_BYTES(SHARED_WORD_BYTES),
      .MOVER(MEMORY_BURSTS || DMA != 0),
      .MOVER_BYTES(MOVER_BYTES)
  ) memory_port (
      .clock_i(clock_i),
      .reset_i(reset_i),
      .request_i(bus_request && to_memory),
      // Without machine mode an invalid address ends the run, so a partial decode is equivalent.
      .may_request_i(DMA != 0 && bus_request && (MACHINE_MODE ? to_memory : address[29:28] == 2'b11 &&
                     !address[30] && address[27:26] != 2'b11)),
      .address_i(address[27:0]),
      .write_i(device_write_o),
      .data_i(data_o),
      .accept_o(memory_accept),
      .data_o(shared_data),
      .mover_needed_i(mover_needed),
      .mover_request_i(mover_request),
      .mover_is_write_i(mover_is_write),
      .mover_address_i(mover_address),
      .mover_mask_i(burst_mask_o[MOVER_BYTES-1:0]),
      .mover_data_i(burst_data_o[8*MOVER_BYTES-1:0]),
      .mover_done_o(mover_done),
      .mover_data_o(mover_data[8*MOVER_BYTES-1:0]),
      .memory_slot_i(memory_slot_i),
      .memory_request_o(memory_request_o),
      .memory_ready_i(memory_ready_i),
      .memory_data_i(memory_data_i)
  );

  generate
    if (MOVER_BYTES < TRANSFER_BYTES) begin : no_memory_transfers
      assign mover_data[8*TRANSFER_BYTES-1:8*MOVER_BYTES] = 0;
    end

    if (HAS_BURSTS || DMA != 0) begin : transfers
      kumiko_transfer_unit #(
          .BYTES(TRANSFER_BYTES),
          .MEMORY_WORD_BYTES(BYTES),
          .BITS(DATA_BITS),
          .FIFO_BURSTS(BURSTS != 0),
          .MEMORY_BURSTS(MEMORY_BURSTS),
          .DMA(DMA != 0),
          .DMA_STRIDES(DMA_STRIDES)
      ) unit (
          .clock_i(clock_i),
          .reset_i(reset_i),
          .halting_i(halting_i),
          .dma_request_i(bus_request && to_dma),
          .register_request_i(bus_request && to_burst),
          .fifo_request_i(fifo_burst),
          .is_fifo_i(address[29]),
          .fifo_sends_i(fifo_sends),
          .write_i(bus_write),
          .register_i(address[3:2]),
          .value_i(data_o),
          .accept_o(transfer_accept),
          .fault_o(transfer_fault),
          .dma_head_o(dma_head),
          .dma_active_o(dma_active),
          .waits_for_dma_o(waits_for_dma),
          .waits_for_fifo_o(burst_waits_for_fifo),
          .bursting_o(bursting),
          .local_free_i(!reset_i && (DMA != 1 || transfer_has_port)),
          .local_enable_o(transfer_enable),
          .local_address_o(transfer_offset),
          .local_write_o(transfer_write),
          .local_data_o(transfer_data),
          .local_data_i(DMA == 2 ? second_word : memory_word),
          .mask_o(burst_mask_o),
          .data_o(burst_data_o),
          .memory_needed_o(mover_needed),
          .memory_request_o(mover_request),
          .memory_is_write_o(mover_is_write),
          .memory_address_o(mover_address),
          .memory_done_i(mover_done),
          .memory_data_i(mover_data),
          .fifo_request_o(burst_request_o),
          .fifo_status_i(burst_status_i),
          .fifo_data_i(burst_data_i)
      );
    end else begin : no_transfers
      assign {transfer_accept, transfer_fault, dma_head, dma_active, waits_for_dma, burst_waits_for_fifo, bursting} = 0;
      assign {transfer_enable, transfer_offset, transfer_write, transfer_data} = 0;
      assign {mover_needed, mover_request, mover_is_write, mover_address} = 0;
      assign {burst_request_o, burst_mask_o, burst_data_o} = 0;
      wire unused_transfers = &{mover_done, mover_data, burst_status_i, burst_data_i, DMA_STRIDES};
    end

    if (ENDPOINTS > 0) begin : fifos
      kumiko_fifo_endpoints #(
          .ENDPOINTS(ENDPOINTS),
          .SENDS(SENDS),
          .BURSTS(BURSTS),
          .WATCHES(WATCHES)
      ) endpoints (
          .clock_i(clock_i),
          .reset_i(reset_i),
          .request_i(bus_request && to_fifo),
          .write_i(bus_write),
          .endpoint_i(address[15:4]),
          .register_i(address[3:2]),
          .accept_o(fifo_accept),
          .fault_o(fifo_fault),
          .sends_o(fifo_sends),
          .burst_o(fifo_burst),
          .data_o(fifo_data),
          .watched_ready_o(watched_ready),
          .watched_ended_o(watched_ended),
          .unwatch_i(unwatch),
          .move_o(fifo_move_o),
          .close_o(fifo_close_o),
          .addressed_o(burst_addressed_o),
          .bursting_o(burst_select_o),
          .blocked_i(fifo_blocked_i),
          .closed_i(fifo_closed_i),
          .items_i(fifo_items_i)
      );
    end else begin : no_fifos
      assign {fifo_accept, fifo_fault, fifo_sends, fifo_data, watched_ready, watched_ended} = 0;
      assign {fifo_move_o, fifo_close_o, fifo_burst, burst_select_o, burst_addressed_o} = 0;
      wire unused_fifos = &{fifo_blocked_i, fifo_closed_i, fifo_items_i, unwatch};
    end
    if (BOOT_BYTES > 0) begin : boot
      wire [7:0] unused_second;
      assign in_boot = (address & (1 << BOOT_BITS) - 1) < BOOT_BYTES;
      kumiko_ram #(
          .BYTES(1),
          .WORDS(BOOT_BYTES),
          .IMAGE(BOOT_IMAGE),
          .LOAD(LOADER ? 1 : 0)
      ) rom (
          .clock_i(clock_i),
          .enable_i(1'b1),
          .address_i(address[$clog2(BOOT_BYTES)-1:0]),
          .write_i(1'b0),
          .data_i(8'd0),
          .data_o(boot_byte),
          .second_i(1'b0),
          .second_o(unused_second),
          .load_i({load_writes_i[2], load_i})
      );
    end else begin : no_boot
      assign {in_boot, boot_byte} = 0;
      wire unused_load = load_writes_i[2];
    end
  endgenerate

  wire accepts_immediately = to_boot || to_limit;
  assign {device_request_o, device_address_o} = {bus_request && to_device, address};
  assign device_write_o = bus_write ? bus_mask : 4'd0;
  assign bus_accept = bus_request && accepts_immediately || memory_accept || device_accept_i || fifo_accept ||
      interface_accept || transfer_accept || unaligned_accept;
  assign bus_fault = fifo_fault || transfer_fault ||
      bus_request && !(accepts_immediately || interface_hit || to_fifo || to_dma || to_burst || to_unaligned);

  wire blocked = bus_request && !bus_accept && !bus_fault;
  wire waits_for_fifo = to_fifo && (!fifo_burst || burst_waits_for_fifo);
  wire [5:0] wait_reason = {6{blocked}} & {
    interface_waits_for[2], waits_for_dma, interface_waits_for[1:0], {fifo_sends, !fifo_sends} & {2{waits_for_fifo}}
  };
  wire [2:0] stall_flags = {blocked && wait_reason == 0, vector_stall, arithmetic_stall};
  wire bubble = !trace_valid && !blocked && stall_flags == 0;
  assign activity_o = {
    {wait_reason, stall_flags, bubble, trace_valid} & {11{active}},
    dma_active, vector_active, active && wait_reason == 0
  };

  // The bus responds in the cycle after it accepts, so the source is known one cycle before the data.
  reg from_bus_q, from_boot_q, from_fifo_q, from_dma_q, from_unaligned_q;

  always @(posedge clock_i) begin
    {from_bus_q, from_boot_q, from_fifo_q} <= {bus_request, to_boot, to_fifo};
    {from_dma_q, from_unaligned_q} <= {to_dma, to_unaligned};
    if (reset_i || bus_request && to_limit) stack_limit_q <= reset_i ? 32'd0 : data_o;
  end

  assign failed_o = exit_failed || core_fault;
  assign read_data = !from_bus_q ? memory_word[32*word_in_line+:32] :
      interface_data | {4{boot_byte & {8{from_boot_q}}}} | fifo_data & {32{from_fifo_q}} |
      dma_head & {32{from_dma_q}} | unaligned_data & {32{from_unaligned_q}};
endmodule
