// ISIM's model of the DMA engines' registers. The interconnect steps the engines, which are bus masters.
#include "sim/isim/devices/registry.hpp"

namespace kumiko::isim {
namespace {

class DmaModel final : public Device {
 public:
  explicit DmaModel(DeviceContext& context) : context_(&context) {}

  Response serve_request(const DeviceRequest& request, Cycle now) override {
    context_->next_dma_cycle = now;
    return context_->dma_engines[request.process].access_register(request.access, now);
  }

  void reset() override {
    context_->dma_engines = make_dma_engines(context_->hardware);
    context_->next_dma_cycle = kNever;
  }

  [[nodiscard]] std::string format_wait_reason(const DeviceRequest& /*request*/) const override {
    return "for DMA, but a list is paused and nothing calls dma_resume";
  }

 private:
  DeviceContext* context_;
};

}  // namespace

std::unique_ptr<Device> make_dma_model(DeviceContext& context) { return std::make_unique<DmaModel>(context); }

}  // namespace kumiko::isim
