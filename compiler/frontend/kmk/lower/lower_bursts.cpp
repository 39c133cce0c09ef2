// Lowers copies and FIFO transfers to bursts.
#include <algorithm>

#include "compiler/frontend/kmk/lower/lowerer.hpp"
#include "machine/memory_map.hpp"

namespace kumiko::compiler {
namespace {

// The size of the local buffer through which data passes between shared memory and a FIFO or shared memory.
constexpr std::uint32_t kStagingBytes = 512;

// Hardware does not check a burst's addresses, so firmware must if the range checks that cover `lvalue` are omitted.
bool may_be_out_of_range(const LValue& lvalue, const Options& options) {
  const bool is_reference = lvalue.root != nullptr && lvalue.root->storage == tree::Variable::Storage::ByName;
  return !options.range_checks && (!lvalue.offset || is_reference);
}

LValue offset_lvalue(LValue lvalue, Value offset, Ir& ir) {
  lvalue.address = ir.emit_pointer_add(lvalue.address, offset);
  return lvalue;
}

}  // namespace

bool Lowerer::has_shared_memory() const {
  return context_.program.shared.size > 0 || context_.program.devices.video.is_used();
}

// A shorter copy does not repay the hardware.
bool Lowerer::uses_memory_bursts(std::uint32_t bytes) const {
  constexpr std::uint32_t kMinBurstBytes = 16;
  return !core_.is_hardware && !firmware_.target.has_scalar_memory && bytes >= kMinBurstBytes && has_shared_memory();
}

void Lowerer::emit_burst(Value local, Value start_register, std::uint32_t bytes) {
  ir_.emit_store(Type::make_u32(), ir_.emit_pointer_to_int(local), get_pointer(memory_map::kBurstLocal), true);
  ir_.emit_fence();
  ir_.emit_store(Type::make_u32(), ir_.get_constant(bytes - 1), start_register, true);
  ir_.emit_fence();
}

void Lowerer::emit_staged_chunks(std::uint32_t bytes,
                                 const std::function<void(Value, std::uint32_t, const LValue&)>& action) {
  const std::size_t mark = ir_.get_temporary_mark();
  const LValue staging{.address = ir_.allocate_temporary(std::min(bytes, kStagingBytes))};
  if (bytes >= kStagingBytes)
    ir_.emit_counted_loop(bytes / kStagingBytes, kStagingBytes,
                          [&](Value offset) { action(offset, kStagingBytes, staging); });
  if (const std::uint32_t remainder = bytes % kStagingBytes; remainder > 0)
    action(ir_.get_constant(bytes - remainder), remainder, staging);
  ir_.release_temporaries(mark);
}

void Lowerer::copy_bytes(const LValue& to, const LValue& from, std::uint32_t bytes, bool has_hazard) {
  const bool is_put = to.space == LValue::Space::Shared;
  const bool is_get = from.space == LValue::Space::Shared;
  std::vector<Value> arguments = {ir_.emit_pointer_to_int(to.address), ir_.emit_pointer_to_int(from.address),
                                  ir_.get_constant(bytes)};
  if (!uses_memory_bursts(bytes) || (!is_put && !is_get)) {
    // Every pixel of a video stream is copied here, which justifies the larger routine.
    const bool uses_fast_copy = bytes >= 32 && context_.program.devices.video.is_used();
    call_runtime(uses_fast_copy ? "copy_unrolled" : "copy", arguments);
    return;
  }
  firmware_.needs.memory_bursts = firmware_.needs.shared_memory = true;
  const auto is_valid = [&](const LValue& side) {
    return side.has_known_space() && !may_be_out_of_range(side, context_.options);
  };
  const bool are_sides_valid = is_valid(to) && is_valid(from);
  if (is_put != is_get && are_sides_valid) {
    ir_.emit_store(Type::make_u32(), arguments[is_put ? 0 : 1], get_pointer(memory_map::kBurstRemote), true);
    emit_burst((is_put ? from : to).address, get_pointer(is_put ? memory_map::kBurstPut : memory_map::kBurstGet),
               bytes);
    return;
  }
  if (is_put != is_get) {
    call_runtime("copy_in_burst", arguments);
    return;
  }
  if (are_sides_valid && (!has_hazard || bytes <= kStagingBytes)) {
    emit_staged_chunks(bytes, [&](Value offset, std::uint32_t chunk_bytes, const LValue& staging) {
      copy_bytes(staging, offset_lvalue(from, offset, ir_), chunk_bytes);
      copy_bytes(offset_lvalue(to, offset, ir_), staging, chunk_bytes);
    });
    return;
  }
  const std::size_t mark = ir_.get_temporary_mark();
  const std::uint32_t staging_bytes = std::min(bytes, kStagingBytes);
  arguments.push_back(ir_.emit_pointer_to_int(ir_.allocate_temporary(staging_bytes)));
  arguments.push_back(ir_.get_constant(staging_bytes));
  call_runtime("copy_staged", arguments);
  ir_.release_temporaries(mark);
}

bool Lowerer::try_fifo_burst(const Expression& transfer, Value endpoint_index, const LValue& data) {
  const auto format = tree::find_burst_format(*transfer.fifo, data.type, transfer.sends);
  if (core_.is_hardware || !format) return false;
  const unsigned first = get_first_endpoint(transfer);
  const auto end =
      first + static_cast<unsigned>(transfer.operands[0].is_constant() ? 1 : transfer.fifo->members.size());
  // An endpoint has one format: that of the built hardware, or else that of its first burst.
  for (unsigned index = first; index < end; ++index) {
    const auto fixed = firmware_.target.fixed_endpoints.find(index);
    if (fixed != firmware_.target.fixed_endpoints.end() && fixed->second != format) return false;
    if (firmware_.endpoints[index].bursts.value_or(*format) != format) return false;
  }
  const std::uint32_t bytes = data.type.size();
  for (unsigned index = first; index < end; ++index) {
    FifoEndpoint& endpoint = firmware_.endpoints[index];
    endpoint.bursts = format;
    std::uint32_t& words = firmware_.needs.burst_words[endpoint.fifo];
    words = std::max(words, bytes / format->element_bytes);
  }

  Value start_register = emit_endpoint_address(transfer, endpoint_index, memory_map::FifoRegister::Wait);
  if (data.space == LValue::Space::Local) {
    // A load faults on an invalid address.
    for (const std::uint32_t offset : {0U, bytes - 1})
      if (may_be_out_of_range(data, context_.options))
        ir_.emit_load(Type::make_u8(), ir_.emit_pointer_add(data.address, ir_.get_constant(offset)), true);
    emit_burst(data.address, start_register, bytes);
    return true;
  }
  emit_staged_chunks(bytes, [&](Value offset, std::uint32_t chunk_bytes, const LValue& staging) {
    if (transfer.sends) copy_bytes(staging, offset_lvalue(data, offset, ir_), chunk_bytes);
    emit_burst(staging.address, start_register, chunk_bytes);
    if (!transfer.sends) copy_bytes(offset_lvalue(data, offset, ir_), staging, chunk_bytes);
  });
  return true;
}

}  // namespace kumiko::compiler
