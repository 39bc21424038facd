#include "backend/cuda/stream.hpp"

#include <algorithm>
#include <cstring>

#include "backend/cuda/graph.hpp"
#include "backend/cuda/kernel_call.hpp"
#include "backend/cuda/libraries.hpp"
#include "backend/cuda/texture.hpp"

namespace kernsmith::backend::cuda {
namespace {

struct CudaEvent final : Event {
  CudaEvent(const Context& owner, bool timed) : context(owner) {
    constexpr unsigned without_timing = 2;
    check(InContext(context)->create_event(&handle, timed ? 0 : without_timing), "make an event");
  }
  ~CudaEvent() override { InContext(context)->destroy_event(handle); }

  void wait() const override { check(InContext(context)->synchronize_event(handle), "wait for an event"); }

  bool is_done() const override {
    const Result result = InContext(context)->query_event(handle);
    if (result != not_ready) check(result, "query an event");
    return result == 0;
  }

  double seconds_since(const Event& start) const override {
    float milliseconds = 0;
    check(InContext(context)->elapsed(&milliseconds, static_cast<const CudaEvent&>(start).handle, handle),
          "time events");
    return milliseconds / 1e3;
  }

  const Context& context;
  EventHandle handle = nullptr;
};

class CudaStream final : public Stream {
 public:
  explicit CudaStream(const Context& context) : context_(context) {
    // A blocking stream is in order with the legacy default stream, where other libraries work unless told otherwise.
    constexpr unsigned blocking = 0;
    check(InContext(context_)->create_stream(&handle_, blocking), "make a queue");
  }
  ~CudaStream() override { InContext(context_)->destroy_stream(handle_); }

  void launch(const Function& function, const LaunchShape& shape, std::span<const Argument> arguments) override {
    const KernelCall call(function, shape, arguments);
    const InContext api(context_);
    const LaunchConfig config{shape.grid, shape.block, call.shared, handle_};
    check(api->launch_configured != nullptr
              ? api->launch_configured(&config, call.function, call.values(), nullptr)
              : api->launch(call.function, shape.grid[0], shape.grid[1], shape.grid[2], shape.block[0], shape.block[1],
                            shape.block[2], call.shared, handle_, call.values(), nullptr),
          "launch a kernel");
  }

  void copy(Region to, Region from, std::size_t bytes) override {
    check(InContext(context_)->copy(to.address(), from.address(), bytes, handle_), "copy memory");
  }

  void fill(Region to, std::size_t bytes, std::span<const std::byte> pattern) override {
    const InContext api(context_);
    const Address at = to.address();
    std::array<unsigned, 4> words{};
    std::memcpy(words.data(), pattern.data(), pattern.size());
    if (pattern.size() == 1) return check(api->fill8(at, words[0], bytes, handle_), "fill memory");
    if (pattern.size() == 2) return check(api->fill16(at, words[0], bytes / 2, handle_), "fill memory");
    if (pattern.size() == 4) return check(api->fill32(at, words[0], bytes / 4, handle_), "fill memory");
    // The driver has no wider fill. One element goes word by word, which does not wait for the queue.
    if (bytes == pattern.size()) {
      for (std::size_t i = 0; i < bytes / 4; ++i) check(api->fill32(at + 4 * i, words[i], 1, handle_), "fill memory");
      return;
    }
    // Otherwise, write a first stretch, and keep doubling it.
    std::vector<std::byte> start(std::min<std::size_t>(bytes, 32 << 10));
    for (std::size_t i = 0; i < start.size(); ++i) start[i] = pattern[i % pattern.size()];
    upload(to, start.data(), start.size(), false);
    for (std::size_t done = start.size(); done < bytes; done *= 2) {
      check(api->copy(at + done, at, std::min(done, bytes - done), handle_), "fill memory");
    }
  }

  void upload(Region to, const void* from, std::size_t bytes, bool pinned) override {
    check(InContext(context_)->upload(to.address(), from, bytes, handle_), "upload data");
    // The driver returns early from memory that someone else has pinned, and there is no cheap way to tell.
    if (!pinned) synchronize();
  }

  void download(void* to, Region from, std::size_t bytes, bool pinned) override {
    check(InContext(context_)->download(to, from.address(), bytes, handle_), "download data");
    if (!pinned) synchronize();
  }

  void copy_texels(const HardwareTexture& texture, Region texels, bool into_texture) override {
    const BoxCopy box = texel_copy(texture, texels.address(), into_texture);
    check(InContext(context_)->copy_box(&box, handle_), "copy a texture");
  }

  void gemm(const Gemm& gemm) override {
    const InContext api(context_);
    libraries_.gemm(handle_, gemm);
  }

  void fft(const Fft& fft) override {
    const InContext api(context_);
    libraries_.fft(handle_, fft);
  }

  void replay(const Graph& graph) override {
    check(InContext(context_)->replay(executable_of(graph), handle_), "run a plan");
  }

  std::unique_ptr<Event> record(bool timed) override {
    auto event = std::make_unique<CudaEvent>(context_, timed);
    check(InContext(context_)->record_event(event->handle, handle_), "record an event");
    return event;
  }

  void wait(const Event& event) override {
    check(InContext(context_)->stream_wait(handle_, static_cast<const CudaEvent&>(event).handle, 0),
          "order two queues");
  }

  void synchronize() override { check(InContext(context_)->synchronize_stream(handle_), "wait for a queue"); }

  std::optional<bool> is_done() override {
    const Result result = InContext(context_)->query_stream(handle_);
    if (result != not_ready) check(result, "query a queue");
    return result == 0;
  }

  std::uint64_t handle() const override { return reinterpret_cast<std::uint64_t>(handle_); }

  void order(std::uint64_t stream, bool follows) override {
    constexpr std::uint64_t legacy = 1;
    if (stream <= legacy || stream == handle()) return;
    const InContext api(context_);
    const CudaEvent event(context_, false);
    auto* const other = reinterpret_cast<StreamHandle>(stream);
    check(api->record_event(event.handle, follows ? other : handle_), "order a queue with another library's stream");
    check(api->stream_wait(follows ? handle_ : other, event.handle, 0), "order a queue with another library's stream");
  }

 private:
  const Context& context_;
  StreamHandle handle_ = nullptr;
  StreamLibraries libraries_;
};

}  // namespace

std::unique_ptr<Stream> make_stream(const Context& context) { return std::make_unique<CudaStream>(context); }

}  // namespace kernsmith::backend::cuda
