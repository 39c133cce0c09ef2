// Writes and reads hardware.json. A key that was added after release 0.1.0 must be optional.
#include "machine/json/hardware_json.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include <fmt/format.h>

#include "machine/core_features.hpp"
#include "machine/counters.hpp"
#include "machine/devices/device_json.hpp"
#include "machine/json_archive.hpp"
#include "machine/memory_map.hpp"

namespace kumiko {
namespace {

using Json = JsonArchive::Json;
constexpr std::uint32_t kMaxRoundedMemoryBytes = 2 * kMaxMemoryBytes;
constexpr std::uint32_t kMaxFifoDimension = 1 << 24;

// The keys of a process in release 0.1.0, in the order on which the design id depends. Newer keys follow them.
// clang-format off
constexpr auto kReleasedCoreKeys = std::to_array<std::string_view>({
    "logic", "digest", "stages", "multipliers", "most_multipliers", "ram_blocks", "code_bytes", "data_bytes",
    "data_storage", "data_filled_by", "stack_bytes", "heap_bytes", "boot_bytes", "windows", "entry", "tohost",
    "monitor", "machine_mode", "stack_limit", "dma", "multiplier", "multiplier_high", "lanes", "banks",
    "vector_features", "lower_neighbour_bytes", "upper_neighbour_bytes", "divider", "trigger", "timer_cycles",
    "interrupts", "timeouts", "counter", "counter_high", "counters", "shared_memory", "shared_port", "fifo_ends",
    "fifo_watches"});
// clang-format on

void sort_core_keys(Json& core) {
  Json sorted = Json::object();
  for (const std::string_view key : kReleasedCoreKeys)
    if (const std::string name(key); core.contains(name)) sorted[name] = nullptr;
  for (const auto& entry : core.items()) sorted[entry.key()] = std::move(entry.value());
  core = std::move(sorted);
}

// Calls visit(mask, bit_index, name) for each feature that a vector unit can have.
void visit_vector_features(VectorFeatures& features, const auto& visit) {
  for (unsigned size = 0; size < 3; ++size) {
    const unsigned bits = 8U << size;
    for (unsigned operation = 0; operation < 32; ++operation)
      visit(features.operations.at(size), operation,
            fmt::format("{}.{}", get_mnemonic(static_cast<VectorOperation>(operation)), bits));
    for (unsigned ratio = 0; ratio <= size; ++ratio) {
      visit(features.widens, (3 * size) + ratio, fmt::format("widen.{}.{}", bits >> ratio, bits));
      visit(features.narrows, (3 * size) + ratio, fmt::format("narrow.{}.{}", bits, bits >> ratio));
      visit(features.saturates, (3 * size) + ratio, fmt::format("saturate.{}.{}", bits, bits >> ratio));
    }
    visit(features.doubles, size, fmt::format("double.{}", bits));
    visit(features.negates, size, fmt::format("negate.{}", bits));
    visit(features.sums, size, fmt::format("sum.{}", bits));
    for (unsigned amount = 1; amount < bits; ++amount)
      visit(features.shifts.at(size), amount, fmt::format("shift.{}.by{}", bits, amount));
  }
  for (unsigned amount = 1; amount < 32; ++amount)
    visit(features.product_shifts, amount, fmt::format("shift.product.by{}", amount));
  for (unsigned index = 0; index < kVectorExtensionNames.size(); ++index)
    visit(features.extensions, index, std::string(kVectorExtensionNames.at(index)));
}

void serialize_vector_features(JsonArchive& archive, VectorFeatures& features) {
  std::vector<std::string> names = list_feature_names(features);
  archive("vector_features", names);
  visit_vector_features(features, [&](std::uint32_t& mask, unsigned bit_index, const std::string& name) {
    if (std::ranges::find(names, name) != names.end()) mask |= 1U << bit_index;
  });
}

// The key is optional, and `min_value` is its default.
void serialize_power_of_two(JsonArchive& archive, const std::string& key, unsigned& value, unsigned min_value,
                            unsigned max_value) {
  if (!archive.has_optional_key(key, value != min_value)) return;
  archive(key, value, min_value, max_value);
  if (!std::has_single_bit(value)) archive.report_error(key, fmt::format("must be a power of two, and is {}", value));
}

void serialize_memory(JsonArchive& archive, Memory& memory, const std::string& prefix) {
  archive(prefix + "bytes", memory.bytes, 0, kMaxRoundedMemoryBytes);
  archive(prefix + "storage", memory.storage, kStorageNames);
  archive(prefix + "filled_by", memory.init_source, kInitSourceNames);
}

void serialize_processor(JsonArchive& archive, CoreHardware& core) {
  archive("code_bytes", core.code_bytes, 0, kMaxRoundedMemoryBytes);
  serialize_memory(archive, core.data, "data_");
  archive("stack_bytes", core.stack_bytes, 0, kMaxRoundedMemoryBytes);
  archive("heap_bytes", core.heap_bytes, 0, kMaxRoundedMemoryBytes);
  archive("boot_bytes", core.boot_bytes, 0, kMaxRoundedMemoryBytes);
  FlatMap flat = core.flat.value_or(FlatMap{});
  archive.serialize_items("windows", flat.windows, [](JsonArchive entry, FlatMap::Window& window) {
    entry("start", window.start);
    entry("bytes", window.bytes);
  });
  archive("entry", flat.entry);
  archive("tohost", flat.tohost);
  if (archive.has_optional_key("monitor", flat.monitor.has_value())) archive("monitor", flat.monitor);
  if (!flat.windows.empty()) core.flat = flat;
  archive("dma", core.dma, kDmaNames);
  serialize_power_of_two(archive, "transfer_bytes", core.transfer_bytes, 4, kVectorRegisterBytes);
  archive("multiplier", core.multiplier, kMultiplierNames);
  archive("lanes", core.lanes, 0, kMaxLanes);
  archive("banks", core.banks, 0, kMaxBanks);
  serialize_vector_features(archive, core.vector);
  archive("lower_neighbour_bytes", core.neighbour_bytes[Lower]);
  archive("upper_neighbour_bytes", core.neighbour_bytes[Upper]);
}

void serialize_logic(JsonArchive& archive, CoreHardware& core) {
  logic::Summary& summary = core.logic ? *core.logic : core.logic.emplace();
  archive("digest", summary.digest);
  archive("stages", summary.stages);
  archive("multipliers", summary.multipliers);
  archive("most_multipliers", summary.max_multipliers);
  archive("ram_blocks", summary.ram_blocks);
  archive("divider", core.divider);
}

void serialize_core(JsonArchive& archive, CoreHardware& core, const std::vector<std::string>& fifo_names) {
  static constexpr std::array<std::string_view, 3> kTriggerNames = {"none", "timer", "hru"};
  bool is_logic = core.logic.has_value();
  archive("logic", is_logic);
  if (is_logic) {
    serialize_logic(archive, core);
  } else {
    serialize_processor(archive, core);
  }
  for (const CoreFeature& feature : kCoreFeatures) {
    const std::string key(feature.key);
    const bool is_mandatory = std::ranges::count(kReleasedCoreKeys, feature.key) > 0;
    if (feature.applies_to(core) && (is_mandatory || archive.has_optional_key(key, core.*feature.is_built)))
      archive(key, core.*feature.is_built);
  }
  archive("trigger", core.events.trigger, kTriggerNames);
  archive("timer_cycles", core.events.timer_cycles);
  archive("interrupts", core.events.interrupts);
  archive("timeouts", core.events.timeouts);
  archive("counters", core.counters);
  archive("shared_port", core.device_port);
  if (archive.is_reading()) core.devices = core.shared_memory;
  if (archive.has_optional_key("devices", core.devices != core.shared_memory)) archive("devices", core.devices);
  if (archive.has_optional_key("direct_devices", !core.direct_devices.empty()))
    archive("direct_devices", core.direct_devices);
  archive.serialize_items("fifo_ends", core.endpoints, [&](JsonArchive entry, FifoEndpoint& endpoint) {
    std::string name = entry.is_reading() ? "" : fifo_names.at(endpoint.fifo);
    entry("fifo", name);
    if (entry.is_reading()) endpoint.fifo = entry.find_name_index("fifo", fifo_names, name);
    entry("sends", endpoint.sends);
    if (!entry.has_optional_key("bursts", endpoint.bursts.has_value())) return;
    BurstFormat& format = endpoint.bursts ? *endpoint.bursts : endpoint.bursts.emplace();
    JsonArchive bursts = entry.open_section("bursts");
    bursts("extends_sign", format.extends_sign);
    serialize_power_of_two(bursts, "element_bytes", format.element_bytes, 1, 4);
  });
}

void serialize_host_item(JsonArchive& archive, FifoDeclaration& declaration) {
  const bool has_items = declaration.kind != FifoDeclaration::Kind::Files;
  archive("item_bytes", declaration.item_bytes, has_items ? 1 : 0,
          2 * divide_up(std::max(declaration.item_bits, 1U), 8));
  const std::uint32_t item_bytes = std::min(declaration.item_bytes, 4 * declaration.get_words_per_item());
  archive.serialize_items("item", declaration.scalars, [&](JsonArchive entry, ItemScalar& scalar) {
    if (entry.has_optional_key("name", !scalar.name.empty())) entry("name", scalar.name);
    entry("type", scalar.type);
    entry("offset", scalar.offset);
    entry("bits", scalar.bits, 1, 64);
    if (entry.is_reading() && std::uint64_t{scalar.offset} + scalar.get_byte_count() > item_bytes)
      entry.report_error("offset", "lies outside the item");
    entry("signed", scalar.is_signed);
    entry("step", scalar.step);
    entry("zero_point", scalar.zero_point);
  });
  if (archive.is_reading() && has_items && declaration.scalars.empty()) archive.report_error("item", "is missing");
}

void serialize_fifo(JsonArchive& archive, FifoHardware& fifo, const std::vector<std::string>& core_names) {
  static constexpr std::array<std::string_view, 4> kKindNames = {"fifo", "signal", "video", "files"};
  FifoDeclaration& declaration = fifo.declaration;
  archive("kind", declaration.kind, kKindNames);
  const bool is_video = declaration.kind == FifoDeclaration::Kind::Video;
  for (const auto& [key, core_index] : {std::pair("from", &declaration.sender), {"to", &declaration.receiver}}) {
    std::string name = !*core_index ? "host" : is_video ? declaration.name : core_names.at(**core_index);
    archive(key, name);
    if (archive.is_reading() && name != "host")
      *core_index = is_video ? 0 : archive.find_name_index(key, core_names, name);
  }
  archive("item_bits", declaration.item_bits, 0, kMaxFifoDimension);
  archive("item_signed", declaration.item_signed);
  unsigned depth = fifo.words / declaration.get_words_per_item();  // Redundant, so reading only validates it.
  archive("depth", depth);
  fifo.width = std::clamp(declaration.item_bits, 1U, 32U);
  archive("words", fifo.words, 1, kMaxFifoDimension);
  serialize_power_of_two(archive, "lanes", fifo.lanes, 1, kVectorRegisterBytes);
  archive("initial", declaration.initial);
  archive("marks", declaration.has_marks);
  archive("storage", fifo.storage, kStorageNames);
  archive("counters", fifo.counters);
  if (!declaration.has_host_endpoint()) return;
  archive("own_clock", fifo.has_separate_clock);
  serialize_host_item(archive, declaration);
}

void serialize_design(JsonArchive archive, Hardware& hardware, const std::vector<std::string>& core_names,
                      const std::vector<std::string>& fifo_names) {
  archive("board", hardware.board.name);
  archive("clock_hz", hardware.clock.hz, 1, std::numeric_limits<std::uint32_t>::max());
  archive("design_id", hardware.id);
  archive.serialize_items(
      "cores", hardware.cores, [&](JsonArchive entry, CoreHardware& core) { serialize_core(entry, core, fifo_names); },
      +[](CoreHardware& core) -> std::string& { return core.name; });
  archive.serialize_items(
      "fifos", hardware.fifos, [&](JsonArchive entry, FifoHardware& fifo) { serialize_fifo(entry, fifo, core_names); },
      +[](FifoHardware& fifo) -> std::string& { return fifo.declaration.name; });
  JsonArchive shared = archive.open_section("shared");
  serialize_memory(shared, hardware.shared, "");
  serialize_power_of_two(shared, "word_bytes", hardware.shared_word_bytes, 4, kVectorRegisterBytes);
  serialize_power_of_two(shared, "banks", hardware.shared_banks, 1, kMaxCores);
  serialize_devices(archive, hardware);
  archive.open_section("uart")("baud", hardware.uart_baud, 0, hardware.clock.hz);
  archive.open_section("loader")("present", hardware.loader);
  archive.open_section("counters")("bits", hardware.counter_bits, 0, 8 * kCounterBytes);
  JsonArchive standalone = archive.open_section("standalone");
  bool is_standalone = hardware.standalone.has_value();
  standalone("present", is_standalone);
  if (!is_standalone) return;
  if (archive.is_reading()) hardware.standalone.emplace();
  standalone("reset", hardware.standalone->reset_is_low, kResetNames);
  standalone("reset_style", hardware.standalone->reset_is_asynchronous, kResetStyles);
}

// Limits the nesting depth and the keys of an object, which is searched linearly.
Json parse_bounded_json(const std::string& text) {
  constexpr int kMaxNestingDepth = 16;
  constexpr int kMaxKeys = 4 * memory_map::kMaxFifoEndpoints;
  std::array<int, kMaxNestingDepth + 2> key_counts{};
  return Json::parse(text, [&](int depth, Json::parse_event_t event, Json&) {
    if (depth > kMaxNestingDepth)
      throw std::runtime_error(fmt::format("it is nested more than {} deep", kMaxNestingDepth));
    if (event == Json::parse_event_t::object_start) key_counts.at(depth + 1) = 0;
    if (event == Json::parse_event_t::key && ++key_counts.at(depth) > kMaxKeys)
      throw std::runtime_error(fmt::format("an object has more than {} keys", kMaxKeys));
    return true;
  });
}

std::vector<std::string> list_section_keys(Json& json, const char* section) {
  if (!json[section].is_object()) throw std::runtime_error(fmt::format("`{}` must be an object", section));
  std::vector<std::string> keys;
  for (const auto& entry : json[section].items()) keys.push_back(entry.key());
  return keys;
}

}  // namespace

std::vector<std::string> list_feature_names(VectorFeatures features) {
  std::vector<std::string> names;
  visit_vector_features(features, [&](std::uint32_t mask, unsigned bit_index, const std::string& name) {
    if ((mask >> bit_index & 1) != 0) names.push_back(name);
  });
  return names;
}

std::string serialize_hardware(const Hardware& hardware) {
  std::vector<std::string> core_names(hardware.cores.size());
  std::vector<std::string> fifo_names(hardware.fifos.size());
  std::ranges::transform(hardware.cores, core_names.begin(), &CoreHardware::name);
  std::ranges::transform(hardware.fifos, fifo_names.begin(),
                         [](const FifoHardware& fifo) { return fifo.declaration.name; });
  Json json = {{"format_version", kHardwareFormatVersion}};
  Hardware copy = hardware;
  serialize_design({json, JsonArchive::Mode::Write}, copy, core_names, fifo_names);
  for (Json& core : json["cores"]) sort_core_keys(core);
  return json.dump(2) + "\n";
}

std::uint32_t compute_design_id(Hardware hardware) {
  hardware.id = 0;
  // The stack and heap sizes affect only the firmware.
  for (CoreHardware& core : hardware.cores) core.stack_bytes = core.heap_bytes = 0;
  std::uint32_t hash = 2'166'136'261;  // FNV-1a.
  for (const char character : serialize_hardware(hardware) + hardware.board.file)
    hash = (hash ^ static_cast<std::uint8_t>(character)) * 16'777'619;
  return hash;
}

Hardware parse_hardware(const std::string& text, const Board& board) {
  Json json = parse_bounded_json(text);
  if (!json.contains("format_version")) throw std::runtime_error("`format_version` is missing");
  if (json["format_version"] != kHardwareFormatVersion)
    throw std::runtime_error(fmt::format("format version {} is not known", json["format_version"].dump()));
  const std::vector<std::string> core_names = list_section_keys(json, "cores");
  const std::vector<std::string> fifo_names = list_section_keys(json, "fifos");
  if (core_names.empty() || core_names.size() > kMaxCores)
    throw std::runtime_error(fmt::format("`cores` must have 1 to {} entries", kMaxCores));
  Hardware hardware{board};
  serialize_design({json, JsonArchive::Mode::Read}, hardware, core_names, fifo_names);
  hardware.count_ports();
  return hardware;
}

}  // namespace kumiko
