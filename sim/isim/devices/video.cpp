// ISIM's model of kumiko_hru and kumiko_htu. It steps cycle by cycle, but only while it can make progress.
#include <array>
#include <optional>
#include <string>
#include <utility>

#include "machine/memory_map.hpp"
#include "sim/isim/devices/registry.hpp"

namespace kumiko::isim {
namespace {

class VideoModel final : public ClockedDevice, public FifoClient, public BlockSource {
 public:
  explicit VideoModel(DeviceContext& context);

  Response serve_request(const DeviceRequest& request, Cycle now) override;
  [[nodiscard]] std::string format_wait_reason(const DeviceRequest& /*request*/) const override {
    return "for the HTU";
  }
  [[nodiscard]] bool is_buffer_blocked(std::uint32_t address, bool is_write) const override;
  std::span<std::uint8_t> get_buffer(std::uint32_t address) override {
    std::string& buffer = address >= memory_map::kHtuBuffer ? htu_buffer_ : banks_[0];
    return {reinterpret_cast<std::uint8_t*>(buffer.data()), buffer.size()};
  }

  void wake(Cycle now) override;
  [[nodiscard]] bool has_valid_output() const override { return pixel_valid_; }
  [[nodiscard]] bool have_blocks_ended(Cycle now) const override;
  [[nodiscard]] bool is_awaiting_resume() const override { return !video_.automatic && in_use_; }

 private:
  struct Position {
    std::uint32_t block_offset = 0;
    std::uint32_t frame_offset = 0;

    // Returns true if the pixel was the last of its block.
    bool advance(const Video& video);
  };

  void simulate_cycle(Cycle now) override;
  bool receive_pixel(Cycle now, bool is_running);
  void present_block();
  bool send_pixel(Cycle now);
  [[nodiscard]] bool is_htu_busy() const { return sending_ || fetched_; }

  DeviceContext* context_;
  Video video_;
  Fifo* input_;
  Fifo* output_;  // Null if the HTU drives a top-level port.
  Cycle woken_at_ = 0;
  std::uint32_t requests_ = 0;  // The value that a core has written to the control register in this cycle.

  // The front bank, which the cores access, and the back bank, which is being filled.
  std::array<std::string, 2> banks_;
  Position receive_position_;
  std::optional<std::uint32_t> input_pixel_;
  bool back_full_ = false;
  bool back_is_last_ = false;
  bool front_is_last_ = true;
  bool in_use_ = false;
  bool interrupted_ = false;
  bool is_end_reported_ = false;
  std::uint32_t row_ = 0;
  unsigned repeat_count_ = 0;
  unsigned lag_blocks_ = 0;

  std::string htu_buffer_;
  Position send_position_;
  bool sending_ = false;
  bool fetched_ = false;
  std::uint32_t fetched_pixel_ = 0;
  bool pixel_valid_ = false;
  std::uint32_t pixel_ = 0;
};

VideoModel::VideoModel(DeviceContext& context)
    : context_(&context),
      video_(context.hardware.devices.video),
      input_(video_.hru ? &context.fifo_network.get_fifo(*video_.hru) : nullptr),
      output_(video_.htu && !context.hardware.is_video_port(*video_.htu) ? &context.fifo_network.get_fifo(*video_.htu)
                                                                         : nullptr),
      htu_buffer_(context.hardware.get_htu_bytes(), 0) {
  banks_.fill(std::string(context.hardware.get_hru_bytes(), 0));
  if (video_.hru) context.fifo_network.attach_client(*video_.hru, *this);
  if (video_.htu) context.fifo_network.attach_client(*video_.htu, *this);
  context.event_units.set_block_source(*this);
  schedule_cycle(0);
}

bool VideoModel::Position::advance(const Video& video) {
  frame_offset += video.channels;
  block_offset += video.channels;
  if (frame_offset == video.get_frame_bytes()) frame_offset = 0;
  if (block_offset == video.get_block_bytes() || frame_offset == 0) block_offset = 0;
  return block_offset == 0;
}

Response VideoModel::serve_request(const DeviceRequest& request, Cycle now) {
  const BusAccess& access = request.access;
  if (!access.is_write) return {.word = row_};
  if ((access.data & memory_map::kUpdate) != 0 && is_htu_busy())
    return context_->wait_list.block_process(request.process);
  requests_ = access.data;
  wake(now);
  return {};
}

bool VideoModel::is_buffer_blocked(std::uint32_t address, bool is_write) const {
  if (address < memory_map::kHtuBuffer) return false;
  const std::uint32_t word_end = (address - memory_map::kHtuBuffer) | (context_->hardware.shared_word_bytes - 1);
  return is_write ? sending_ && word_end >= send_position_.block_offset : is_htu_busy();
}

bool VideoModel::have_blocks_ended(Cycle now) const {
  return input_ != nullptr && input_->is_closed(now) && input_->is_empty(now) && !input_pixel_ && !back_full_ &&
         repeat_count_ == 0 && !(video_.automatic && in_use_);
}

void VideoModel::wake(Cycle now) {
  schedule_cycle(now);
  woken_at_ = now;
}

void VideoModel::simulate_cycle(Cycle now) {
  using memory_map::kResume, memory_map::kUpdate;
  EventUnits& event_units = context_->event_units;
  const bool is_running = event_units.is_running(now);
  const std::uint32_t requests = std::exchange(requests_, 0);
  const bool finishes =
      video_.automatic && is_running && in_use_ && !is_htu_busy() && event_units.is_block_finished(now);
  const bool presents =
      is_running && !in_use_ && (repeat_count_ > 0 || back_full_) && !event_units.is_block_pending(now);
  const bool interrupts = presents || (is_running && interrupted_);
  const bool starts = video_.htu && (finishes || (requests & kUpdate) != 0) && lag_blocks_ == 0;

  bool has_progress = input_ != nullptr && receive_pixel(now, is_running);
  has_progress = send_pixel(now) || has_progress;
  if (starts) sending_ = true;
  interrupted_ = !is_running && in_use_;
  if (finishes || (requests & kResume) != 0) in_use_ = false;
  if (presents) present_block();
  if (interrupts) event_units.present_block(now);

  if (has_progress || finishes || interrupts || woken_at_ == now) schedule_cycle(now + 1);
  if (interrupts || (!std::exchange(is_end_reported_, have_blocks_ended(now + 1)) && is_end_reported_))
    context_->event_queue.notify_all(now);
  context_->wait_list.wake_processes(now);
}

bool VideoModel::receive_pixel(Cycle now, bool is_running) {
  const bool stores = is_running && !back_full_ && input_pixel_;
  if (stores) {
    for (unsigned channel = 0; channel < video_.channels; ++channel)
      banks_[1][receive_position_.block_offset + channel] = static_cast<char>(*input_pixel_ >> (8 * channel));
    back_full_ = receive_position_.advance(video_);
    back_is_last_ = receive_position_.frame_offset == 0;
    input_pixel_.reset();
  }
  if (input_pixel_ || input_->is_empty(now)) return stores;
  input_pixel_ = input_->pop(now);
  return true;
}

void VideoModel::present_block() {
  in_use_ = true;
  if (lag_blocks_ > 0) --lag_blocks_;
  if (repeat_count_ > 0) {
    --repeat_count_;
    return;
  }
  std::swap(banks_[0], banks_[1]);
  back_full_ = false;
  row_ = front_is_last_ ? 0 : row_ + video_.rows;
  if (front_is_last_) lag_blocks_ = video_.delay;
  front_is_last_ = back_is_last_;
  if (front_is_last_) repeat_count_ = video_.delay;
}

bool VideoModel::send_pixel(Cycle now) {
  const auto is_stalled = [&] {
    return output_ == nullptr ? context_->host.get_output_credits(*video_.htu).get_free_slots() == 0
                              : output_->is_full(now);
  };
  if (pixel_valid_ ? is_stalled() : !is_htu_busy()) return false;
  if (pixel_valid_ && output_ != nullptr) output_->push(now, pixel_);
  if (pixel_valid_ && output_ == nullptr) context_->host.deliver_word(*video_.htu, pixel_);
  pixel_valid_ = fetched_;
  pixel_ = std::exchange(fetched_pixel_, 0);
  fetched_ = sending_;
  if (sending_) {
    for (unsigned channel = 0; channel < video_.channels; ++channel)
      fetched_pixel_ |= std::uint32_t{static_cast<std::uint8_t>(htu_buffer_[send_position_.block_offset + channel])}
                        << (8 * channel);
    sending_ = !send_position_.advance(video_);
  }
  return true;
}

}  // namespace

std::unique_ptr<Device> make_video_model(DeviceContext& context) {
  if (!context.hardware.devices.video.is_used()) return nullptr;
  return std::make_unique<VideoModel>(context);
}

}  // namespace kumiko::isim
