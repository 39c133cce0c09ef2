// Binds the names of kumiko.h to one core's addresses, and records the hardware that their uses require.
#include "compiler/frontend/c/c_bindings.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "machine/devices/register_header.hpp"
#include "machine/devices/registry.hpp"
#include "machine/memory_map.hpp"
#include "support/error.hpp"

namespace kumiko::compiler {
namespace {

using namespace memory_map;

// Calls visit(name, address, register_spec) for each device register that has a C name, without kBoundPrefix. The
// registers of a device that the program declares have its name as a prefix.
void visit_c_registers(const Devices& devices, const auto& visit) {
  for (const DeviceSpec& spec : get_device_specs()) {
    for (const RegisterSpec& register_spec : spec.registers) {
      if (register_spec.c_name.empty()) continue;
      if (spec.max_instances == 1) {
        visit(std::string(register_spec.c_name), register_spec.address, register_spec);
        continue;
      }
      const std::vector<DeviceInstance> instances = list_instances(spec, devices);
      for (unsigned index = 0; index < instances.size(); ++index)
        visit(fmt::format("{}_{}", instances[index].name, register_spec.c_name),
              get_instance_range(spec, devices, index).base + (register_spec.address - spec.range.base), register_spec);
    }
  }
}

void add_address_needs(std::uint32_t address, const Devices& devices, CoreNeeds& needs) {
  // C can derive any address from one in shared memory, but a device's register is only itself.
  if (address >= kShared && address < kBoot)
    needs.add_shared_access(address < kDevices ? std::nullopt : std::optional(address));
  visit_c_registers(devices,
                    [&](const std::string&, std::uint32_t register_address, const RegisterSpec& register_spec) {
                      if (register_address == address && register_spec.add_needs != nullptr)
                        register_spec.add_needs(needs);
                    });
}

[[noreturn]] void throw_unbound_name(std::string_view name, const CUse& use, const Firmware& firmware) {
  const std::string_view rest = name.substr(kBoundPrefix.size());
  const std::string_view user_name = rest.substr(rest.find('_') + 1);
  if (rest.starts_with("global_"))
    throw InputError("{}: the program has no global `{}` in shared memory", use.location, user_name);
  throw InputError("{}: {} must have exactly one {} end of a FIFO `{}`, which a .kmk file declares", use.location,
                   firmware.name, rest.starts_with("send_") ? "sending" : "receiving", user_name);
}

// An operation may execute under any `vset` and `bs` in the core's C, unless one precedes it in the same asm block.
void record_vector_needs(const std::vector<const InlineAsmBlock*>& blocks, Firmware& firmware) {
  CoreNeeds& needs = firmware.needs;
  for_each_command(blocks, [&](const VectorCommand& command) {
    needs.vector.add_command(command);
    const std::uint32_t last =
        std::max({command.a_in_memory ? 0 : command.a + (command.shape.bytes >> command.shape.widen),
                  command.b ? *command.b + command.shape.bytes : 0,
                  command.is_store() ? 0 : command.d + get_max_written_bytes(command)});
    require_vector_registers(needs, count_vector_registers(last));
  });
  if (blocks.empty()) return;
  require_vector_registers(needs, 1);
  if (firmware.target.vector_bytes == 0)
    throw InputError("{}'s C uses the vector unit, but it has no lanes", firmware.name);
}

}  // namespace

CBindings make_c_bindings(const CompilationContext& context, unsigned core, const Firmware& firmware) {
  CBindings bindings{context.program.addresses,
                     divide_up(context.program.cores[core].allocated_registers, kBankRegisters)};
  const auto bind_name = [&](std::string_view name, std::uint32_t value) {
    bindings.values[fmt::format("{}{}", kBoundPrefix, name)] = value;
  };
  visit_c_registers(context.program.devices, [&](const std::string& name, std::uint32_t address, const RegisterSpec&) {
    bind_name(name, address);
  });
  const auto endpoint_count = static_cast<std::uint32_t>(firmware.endpoints.size());
  bind_name("requests", get_fifo_register(endpoint_count, FifoRegister::Item));
  bind_name("responses", get_fifo_register(endpoint_count + 1, FifoRegister::Item));

  for (const auto& [group, first] : context.first_fifo_index) {
    if (group->members.empty()) continue;
    const FifoDeclaration& member = group->members.front();
    bind_name("padding_" + group->name, member.item_signed && member.item_bits < 32 ? 32 - member.item_bits : 0);
    for (const bool sends : {true, false}) {
      std::vector<std::uint32_t> matching_endpoints;
      for (std::uint32_t endpoint_index = 0; endpoint_index < endpoint_count; ++endpoint_index)
        if (firmware.endpoints[endpoint_index].sends == sends &&
            firmware.endpoints[endpoint_index].fifo - first < group->members.size())
          matching_endpoints.push_back(endpoint_index);
      if (matching_endpoints.size() == 1)
        bind_name((sends ? "send_" : "receive_") + group->name,
                  get_fifo_register(matching_endpoints[0], FifoRegister::Item));
    }
  }
  return bindings;
}

FileSet add_register_header(FileSet files) {
  files[kRegisterHeaderName] = generate_register_header();
  return files;
}

void add_file_fifos(unsigned core, Program& program) {
  for (const bool sends : {true, false}) {
    program.cores[core].endpoints.push_back({static_cast<unsigned>(program.fifos.size()), sends});
    FifoDeclaration& fifo = program.fifos.emplace_back(FifoDeclaration{
        .name = fmt::format("__{}{}", sends ? "requests" : "answers", core), .item_bits = 32, .depth = 2});
    fifo.kind = FifoDeclaration::Kind::Files;
    (sends ? fifo.sender : fifo.receiver) = core;
  }
}

void record_c_needs(const CUses& uses, const CBindings& bindings, unsigned core, Program& program) {
  Firmware& firmware = program.cores[core];
  std::set<std::string> live_functions = {""};
  for (const auto& [address, name] : firmware.functions) live_functions.insert(name);
  std::vector<const InlineAsmBlock*> blocks;
  bool uses_files = false;
  for (const auto& [function, use] : uses) {
    if (!live_functions.contains(function)) continue;
    for (const InlineAsmBlock& block : use.asm_blocks) blocks.push_back(&block);
    for (const std::string& name : use.names) {
      const auto bound = bindings.values.find(name);
      if (bound == bindings.values.end()) throw_unbound_name(name, use, firmware);
      add_address_needs(bound->second, program.devices, firmware.needs);
      uses_files = uses_files || name == "__kumiko_requests";
    }
  }
  record_vector_needs(blocks, firmware);
  if (uses_files) add_file_fifos(core, program);
}

}  // namespace kumiko::compiler
