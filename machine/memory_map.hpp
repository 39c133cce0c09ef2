// The addresses that a core sees. machine/devices/ declares the devices behind them.
#pragma once

#include <cstdint>

namespace kumiko::memory_map {

// The only region from which instructions are fetched. It cannot be read as data.
constexpr std::uint32_t kCode = 0x0000'0000;
// The stack is at the bottom, so that an overflow leaves the memory and faults.
constexpr std::uint32_t kData = 0x1000'0000;
// Not on any bus. Debuggers show a core's vector registers at these addresses.
constexpr std::uint32_t kVectorRegisters = 0x2000'0000;
// Not on any bus. The compiler puts the local variables of a hardware process at these addresses.
constexpr std::uint32_t kLogicData = 0x2000'0000;
constexpr std::uint32_t kShared = 0x3000'0000;
// kHruBuffer and kHtuBuffer are reached through a port on shared memory, like kShared.
constexpr std::uint32_t kHruBuffer = 0x3400'0000;
constexpr std::uint32_t kHtuBuffer = 0x3800'0000;
constexpr std::uint32_t kDevices = 0x3C00'0000;
// The boot ROM, read one byte at a time: the initial contents of memories that cannot be preloaded.
constexpr std::uint32_t kBoot = 0x4000'0000;
constexpr std::uint32_t kRegisters = 0x5000'0000;
constexpr std::uint32_t kFifoEndpoints = 0x6000'0000;
constexpr std::uint32_t kEvents = 0x7000'0000;

constexpr std::uint32_t kControl = kRegisters;      // Write kReleaseFollowers, kStop, kSucceed or kFail.
constexpr std::uint32_t kCounter = kRegisters + 4;  // Read the cycle count.
constexpr std::uint32_t kConsole = kRegisters + 8;  // Write a byte. The writer owns the console until kLastByte.
constexpr std::uint32_t kLed = kRegisters + 12;
constexpr std::uint32_t kCounterHigh = kRegisters + 16;
constexpr std::uint32_t kStackLimit = kRegisters + 20;  // Write the lowest address that sp may have, or 0.
// The DMA engine executes the commands from its head up to its tail; kumiko_dma.v documents them.
constexpr std::uint32_t kDmaHead = kRegisters + 32;  // A write sets the tail too.
constexpr std::uint32_t kDmaTail = kRegisters + 36;
constexpr std::uint32_t kDmaWait = kRegisters + 40;  // A write blocks while the head equals the value.
constexpr std::uint32_t kDmaBytes = 16;
// A burst copies bytes between kBurstLocal and either kBurstRemote, which is in a shared window, or a FIFO. The write
// that starts it has the size minus one as its value, and blocks until the burst has ended.
constexpr std::uint32_t kBurstLocal = kRegisters + 48;
constexpr std::uint32_t kBurstRemote = kRegisters + 52;
constexpr std::uint32_t kBurstGet = kRegisters + 56;
constexpr std::uint32_t kBurstPut = kRegisters + 60;
constexpr std::uint32_t kBurstBytes = 16;

// Returns true for the windows of shared memory and of the video buffers.
constexpr bool is_in_memory_windows(std::uint32_t address) { return address - kShared < kDevices - kShared; }

constexpr std::uint32_t kReleaseFollowers = 1;
constexpr std::uint32_t kStop = 2;
constexpr std::uint32_t kSucceed = 4;
constexpr std::uint32_t kFail = 8;
constexpr unsigned kExitStatusShift = 8;  // Written with kFail; only the simulators read it.
// In a design that restarts, reading kControl returns kPrepared and kSkipInitialize, which survive a restart.
constexpr std::uint32_t kPrepared = 16;
constexpr std::uint32_t kSkipInitialize = 32;
constexpr std::uint32_t kLastByte = 0x100;

// The four registers of each FIFO endpoint.
enum class FifoRegister : std::uint8_t {
  // Sends or receives a word, blocking as needed; faults once the stream has ended.
  Item,
  // Blocks, and then reads 1 if a word can be transferred, or 0 if this FIFO or a watched one has ended. At an
  // endpoint that has bursts, a write starts one.
  Wait,
  // Reads 1 if a word can be transferred now. A write watches this FIFO until its next transfer.
  Poll,
  // A write closes the FIFO. A read returns 1 if the stream has ended.
  Close,
};
constexpr std::uint32_t kFifoEndpointBytes = 16;
constexpr std::uint32_t kMaxFifoEndpoints = 4096;

constexpr std::uint32_t get_fifo_register(std::uint32_t endpoint_index, FifoRegister fifo_register) {
  return kFifoEndpoints + (endpoint_index * kFifoEndpointBytes) + (4 * static_cast<std::uint32_t>(fifo_register));
}

// A read waits for an interrupt, and returns 0 if no more will come. A write enables (1) or disables (0) interrupts.
constexpr std::uint32_t kInterrupt = kEvents;
// Writing n to kDelay waits for n cycles. kAwaitFifos and kJoin do the same, but return early once a watched FIFO
// is ready, or all followers are idle, respectively.
constexpr std::uint32_t kDelay = kEvents + 4;
constexpr std::uint32_t kAwaitFifos = kEvents + 8;  // A read waits until a watched FIFO is ready or has ended.
constexpr std::uint32_t kJoin = kEvents + 12;       // A read returns 1 if the last wait did not time out.
constexpr std::uint32_t kEventBytes = 16;

// The device window. The semaphores and pin registers end below kDevices + 0x3000, and the rest is free for the
// devices of machine/devices/.
constexpr std::uint32_t kMaxDeviceWindowBytes = 0x4000;
constexpr std::uint32_t kRestart = kDevices;    // Write 1 to skip `initialize`, or 0.
constexpr std::uint32_t kVideo = kDevices + 4;  // Read the block's first row; write kUpdate or kResume.
constexpr std::uint32_t kUpdate = 1;
constexpr std::uint32_t kResume = 2;

// The registers of a synchronisation primitive, which is a semaphore or a barrier. Each write is atomic.
enum class SyncRegister : std::uint8_t {
  Set,
  Add,
  Take,  // Waits until the count is at least the value written.
  SetBarrier,
  Pass,  // Waits until the count has reached the barrier's limit.
};
constexpr std::uint32_t kSyncPrimitiveBytes = 32;
constexpr std::uint32_t kSyncPrimitives = kDevices + kSyncPrimitiveBytes;
constexpr std::uint32_t kMaxPinRegisters = 64;  // They follow the primitives, with the same stride.
constexpr std::uint32_t kMaxSyncPrimitives = 256;
constexpr std::uint32_t kMaxBarrierLimit = 0xFFFF;

// The initial contents of simulated memories that cannot be preloaded.
constexpr std::uint8_t kUnknownByte = 0xA5;

}  // namespace kumiko::memory_map
