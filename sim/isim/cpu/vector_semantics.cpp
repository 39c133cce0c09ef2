// The semantics of the vector instructions, as simple loops that the host's compiler auto-vectorises.
#include "sim/isim/cpu/vector_semantics.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <span>
#include <type_traits>

namespace kumiko::isim {
namespace {

constexpr std::size_t kLanesPerBatch = kOverreadBytes / sizeof(std::uint32_t);

template <typename Visit>
void with_element_type(unsigned size, bool is_signed, const Visit& visit) {
  switch ((2 * size) + (is_signed ? 1 : 0)) {
    case 0: visit(std::uint8_t{}); break;
    case 1: visit(std::int8_t{}); break;
    case 2: visit(std::uint16_t{}); break;
    case 3: visit(std::int16_t{}); break;
    case 4: visit(std::uint32_t{}); break;
    default: visit(std::int32_t{}); break;
  }
}

// Holds any sum or difference of two lanes exactly.
template <typename Lane>
using WideType = std::conditional_t<sizeof(Lane) == 4, std::int64_t, std::int32_t>;

template <typename To, typename From>
To clamp_to(From value) {
  using Limits = std::numeric_limits<To>;
  return static_cast<To>(std::clamp<From>(value, Limits::min(), Limits::max()));
}

template <typename Element>
Element load_element(const std::uint8_t* bytes, std::size_t index) {
  Element element;
  std::memcpy(&element, bytes + (index * sizeof element), sizeof element);
  return element;
}

template <typename Lane, std::size_t kExtent>
void apply_operation(const VectorCommand& command, const std::uint8_t* __restrict a, const std::uint8_t* __restrict b,
                     std::span<Lane, kExtent> lanes) {
  using Wide = WideType<Lane>;
  constexpr Wide kShiftMask = (8 * sizeof(Lane)) - 1;
  const auto for_each_lane = [&](const auto& semantics) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane)
      lanes[lane] = static_cast<Lane>(semantics(load_element<Lane>(a, lane), load_element<Lane>(b, lane)));
  };
  const auto to_word = [](Wide value) { return static_cast<std::uint32_t>(value); };

  const auto multiply_halves = [](Wide x, Wide y) {
    return static_cast<std::int16_t>(x) * static_cast<std::int16_t>(y);
  };

  using enum VectorOperation;
  switch (command.operation) {
    case Splat: for_each_lane([](Wide, Wide y) { return y; }); break;
    case Add: for_each_lane([](Wide x, Wide y) { return x + y; }); break;
    case Subtract: for_each_lane([](Wide x, Wide y) { return x - y; }); break;
    case And: for_each_lane([](Wide x, Wide y) { return x & y; }); break;
    case Or: for_each_lane([](Wide x, Wide y) { return x | y; }); break;
    case Xor: for_each_lane([](Wide x, Wide y) { return x ^ y; }); break;
    case Multiply: for_each_lane([&](Wide x, Wide y) { return to_word(x) * to_word(y); }); break;
    case MultiplyWide: for_each_lane(multiply_halves); break;
    case MultiplyHigh:
      for_each_lane([&, modifiers = command.modifiers](Wide x, Wide y) {
        const std::int32_t product = multiply_halves(x, y);
        return (product >> modifiers.shift) + (modifiers.round ? product >> (modifiers.shift - 1) & 1 : 0);
      });
      break;
    case Minimum: for_each_lane([](Lane x, Lane y) { return std::min(x, y); }); break;
    case Maximum: for_each_lane([](Lane x, Lane y) { return std::max(x, y); }); break;
    case AbsoluteDifference: for_each_lane([](Lane x, Lane y) { return Wide{std::max(x, y)} - std::min(x, y); }); break;
    case AddSaturating: for_each_lane([](Wide x, Wide y) { return clamp_to<Lane>(x + y); }); break;
    case SubtractSaturating: for_each_lane([](Wide x, Wide y) { return clamp_to<Lane>(x - y); }); break;
    case ShiftLeft: for_each_lane([&](Wide x, Wide y) { return to_word(x) << (y & kShiftMask); }); break;
    case ShiftRight: for_each_lane([](Wide x, Wide y) { return x >> (y & kShiftMask); }); break;
    case Greater: for_each_lane([](Wide x, Wide y) { return x > y ? -1 : 0; }); break;
    case Equal: for_each_lane([](Wide x, Wide y) { return x == y ? -1 : 0; }); break;
    case GreaterEqual: for_each_lane([](Wide x, Wide y) { return x >= y ? -1 : 0; }); break;
    case Less: for_each_lane([](Wide x, Wide y) { return x < y ? -1 : 0; }); break;
    case NotEqual: for_each_lane([](Wide x, Wide y) { return x != y ? -1 : 0; }); break;
    case LessEqual: for_each_lane([](Wide x, Wide y) { return x <= y ? -1 : 0; }); break;
    case Move:
    case Dot:
    case Load:
    case Gather:
    case Scatter:
    case Lookup:
    case LoadLower:
    case LoadUpper:
    case Store: for_each_lane([](Lane x, Lane) { return x; }); break;
  }
}

template <typename Lane, std::size_t kExtent>
void read_lanes(const VectorShape& shape, std::size_t stride, const std::uint8_t* __restrict source,
                std::span<Lane, kExtent> lanes) {
  with_element_type(shape.size - shape.widen, shape.source_signed, [&]<typename Element>(Element) {
    const auto for_each_lane = [&](auto step) {
      for (std::size_t lane = 0; lane < lanes.size(); ++lane)
        lanes[lane] = static_cast<Lane>(std::int64_t{load_element<Element>(source, lane * step)});
    };
    if constexpr (sizeof(Element) <= sizeof(Lane)) {
      if (stride == 1) for_each_lane(std::integral_constant<std::size_t, 1>());
      if (stride > 1) for_each_lane(stride);
    }
  });
  if (shape.double_a)
    for (Lane& lane : lanes) lane = static_cast<Lane>(2 * WideType<Lane>{lane});
}

template <typename Lane, std::size_t kExtent>
void write_lanes(const VectorShape& shape, std::span<Lane, kExtent> lanes, std::uint8_t* __restrict destination) {
  with_element_type(shape.size - shape.narrow, shape.result_signed, [&]<typename Element>(Element) {
    const auto for_each_lane = [&](const auto& narrow_lane) {
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        const Element element = narrow_lane(lanes[lane]);
        std::memcpy(destination + (lane * sizeof element), &element, sizeof element);
      }
    };
    if constexpr (sizeof(Element) <= sizeof(Lane)) {
      if (shape.saturate) for_each_lane([](Lane lane) { return clamp_to<Element, WideType<Lane>>(lane); });
      if (!shape.saturate) for_each_lane([](Lane lane) { return static_cast<Element>(lane); });
    }
  });
}

template <typename Lane, std::size_t kExtent>
std::uint32_t compute_lanes(const VectorCommand& command, const VectorOperands& operands, std::uint8_t* result) {
  const VectorOperation operation = command.operation;
  const VectorShape& shape = command.shape;
  const VectorModifiers modifiers = command.modifiers;
  auto [a, b, scalar, addend] = operands;
  alignas(64) std::array<Lane, (kBankBytes / sizeof(Lane)) + kLanesPerBatch> a_lanes;
  alignas(64) std::array<Lane, kBankBytes / sizeof(Lane)> broadcast_lanes;
  const std::size_t count = shape.bytes / sizeof(Lane);
  const std::span<Lane, kExtent> lanes(a_lanes.data(), (count + kLanesPerBatch - 1) / kLanesPerBatch * kLanesPerBatch);
  alignas(64) std::array<Lane, kBankBytes / sizeof(Lane)> widened;
  if (shape.widen > 0 || shape.double_a) {
    read_lanes(shape, modifiers.stride, a, std::span<Lane, kExtent>(widened.data(), lanes.size()));
    a = reinterpret_cast<const std::uint8_t*>(widened.data());
  }
  if (b == nullptr) {
    std::fill_n(broadcast_lanes.begin(), lanes.size(), static_cast<Lane>(scalar));
    b = reinterpret_cast<const std::uint8_t*>(broadcast_lanes.data());
  }

  apply_operation(command, a, b, lanes);
  if (addend != nullptr)
    for (std::size_t lane = 0; lane < lanes.size(); ++lane)
      lanes[lane] = static_cast<Lane>(WideType<Lane>{lanes[lane]} + load_element<Lane>(addend, lane));
  if (shape.negate) {
    for (Lane& lane : lanes) lane = static_cast<Lane>(-WideType<Lane>{lane});
  } else if (shape.absolute) {
    for (Lane& lane : lanes)
      lane = static_cast<std::make_signed_t<Lane>>(lane) < 0 ? static_cast<Lane>(-WideType<Lane>{lane}) : lane;
  }
  if (modifiers.shift > 0 && operation != VectorOperation::MultiplyHigh) {
    const WideType<Lane> bias = modifiers.round ? WideType<Lane>{1} << (modifiers.shift - 1) : 0;
    for (Lane& lane : lanes) lane = static_cast<Lane>(static_cast<Lane>(lane + bias) >> modifiers.shift);
  }
  if (!shape.reduce && operation != VectorOperation::Dot) {
    write_lanes(shape, lanes, result);
    return 0;
  }

  if (count < lanes.size()) std::fill_n(&a_lanes[count], kLanesPerBatch, Lane{0});
  std::uint32_t sum = 0;
  if (operation == VectorOperation::Dot) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane)
      sum += static_cast<std::uint32_t>(static_cast<std::int16_t>(lanes[lane]) *
                                        static_cast<std::int16_t>(load_element<Lane>(b, lane)));
  } else {
    for (const Lane lane : lanes) sum += static_cast<std::uint32_t>(WideType<Lane>{lane});
  }
  return sum;
}

}  // namespace

// The dynamic loader selects the clone for the host's CPU.
#if defined __x86_64__ && !defined __clang__
[[gnu::flatten, gnu::target_clones("avx2", "default")]]
#endif
std::uint32_t compute_vector(const VectorCommand& command, const VectorOperands& operands,
                             std::array<std::uint8_t, kBankBytes>& result) {
  const VectorShape& shape = command.shape;
  std::uint32_t sum = 0;
  with_element_type(shape.size, shape.is_signed, [&]<typename Lane>(Lane) {
    // A fixed extent avoids the loop overhead that would dominate a short operation.
    sum = shape.bytes <= kLanesPerBatch * sizeof(Lane)
              ? compute_lanes<Lane, kLanesPerBatch>(command, operands, result.data())
              : compute_lanes<Lane, std::dynamic_extent>(command, operands, result.data());
  });
  return sum;
}

}  // namespace kumiko::isim
