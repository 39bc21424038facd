#include "backend/cuda/graph.hpp"

#include <cstring>

#include "backend/cuda/kernel_call.hpp"
#include "backend/cuda/texture.hpp"
#include "base/library.hpp"

// Nodes are added one by one, and not captured from a stream, since any thread of the process can spoil a capture.
// Only the libraries leave no other way.
namespace kernsmith::backend::cuda {
namespace {

// The driver's descriptors, with its layout.
struct LaunchNode {
  FunctionHandle function;
  std::array<unsigned, 3> grid, block;
  unsigned shared;
  void** values;
  void** extra = nullptr;
};

struct FillNode {
  Address to;
  std::size_t pitch;
  unsigned value, element_bytes;
  std::size_t width, height;
};

struct WhileNode {
  int type = 13;
  int reserved[3] = {};
  std::uint64_t condition = 0;
  int condition_type = 1;
  unsigned body_count = 1;
  GraphHandle* bodies = nullptr;
  ContextHandle context = nullptr;
  long long rest[26] = {};
};

struct Loops {
  Result (*create_condition)(std::uint64_t*, GraphHandle, ContextHandle, unsigned, unsigned);
  Result (*add_node)(NodeHandle*, GraphHandle, const NodeHandle*, std::size_t, WhileNode*);
};

const Loops* loops() {
  static const Loops* const opened = open_optional<Loops>({"libcuda.so.1"}, [](const Library& library, Loops& api) {
    library.bind(api.create_condition, "cuGraphConditionalHandleCreate");
    library.bind(api.add_node, "cuGraphAddNode");
  });
  int version = 0;
  return driver().version(&version) == 0 && version >= 12040 ? opened : nullptr;
}

// In PTX, so that a plan from a warm cache loads no compiler.
constexpr const char* loop_test_code = R"(
.version 8.3
.target sm_60
.address_size 64
.extern .func cudaGraphSetConditional(.param .b64 condition, .param .b32 value);
.visible .entry ks_loop_test(.param .u64 condition, .param .u64 flag, .param .u64 bytes, .param .u64 status) {
  .reg .b64 handle, at, end, out;
  .reg .b32 byte, any, left, again;
  .reg .pred more;
  ld.param.u64 handle, [condition];
  ld.param.u64 at, [flag];
  ld.param.u64 end, [bytes];
  ld.param.u64 out, [status];
  ld.global.u32 left, [out];
  add.u64 end, end, at;
  mov.u32 any, 0;
next_byte:
  ld.global.u8 byte, [at];
  or.b32 any, any, byte;
  add.u64 at, at, 1;
  setp.lt.u64 more, at, end;
  @more bra next_byte;
  sub.u32 left, left, 1;
  st.global.v2.u32 [out], {left, any};
  setp.eq.u32 more, any, 0;
  setp.ne.and.u32 more, left, 0, more;
  selp.u32 again, 1, 0, more;
  {
    .param .b64 first;
    .param .b32 second;
    st.param.b64 [first], handle;
    st.param.b32 [second], again;
    call.uni cudaGraphSetConditional, (first, second);
  }
  ret;
}
)";

template <class Work>
GraphHandle captured(StreamHandle stream, Work work) {
  constexpr int relaxed = 2;
  for (int attempt = 1;; ++attempt) {
    GraphHandle graph = nullptr;
    check(driver().begin_capture(stream, relaxed), "record a library call");
    try {
      work();
    } catch (const DeviceError&) {
      // If the capture is intact, the library itself has failed.
      if (driver().end_capture(stream, &graph) == 0) driver().destroy_graph(graph);
      if (graph != nullptr || attempt == 3) throw;
      continue;
    } catch (...) {
      if (driver().end_capture(stream, &graph) == 0) driver().destroy_graph(graph);
      throw;
    }
    const Result result = driver().end_capture(stream, &graph);
    if (result == 0) return graph;
    if (attempt == 3) check(result, "record a library call");
  }
}

class CudaGraph final : public Graph {
 public:
  explicit CudaGraph(GraphMaker& maker) : maker_(maker), context_(maker.context) {
    check(InContext(context_)->create_graph(&whole_, 0), "make a graph");
    body_ = whole_;
  }
  ~CudaGraph() override {
    const InContext api(context_);
    if (executable_ != nullptr) api->destroy_executable(executable_);
    api->destroy_graph(whole_);
    kept_.clear();
  }

  void repeat(const Loop& loop) {
    const InContext api(context_);
    constexpr unsigned set_at_each_launch = 1;
    check(loops()->create_condition(&condition_, whole_, context_.handle, 1, set_at_each_launch), "make a loop");
    WhileNode parameters{.condition = condition_, .context = context_.handle};
    NodeHandle node = nullptr;
    check(loops()->add_node(&node, whole_, nullptr, 0, &parameters), "make a loop");
    body_ = parameters.bodies[0];
    loop_ = loop;
  }

  void follow(std::span<const std::size_t> nodes) override {
    for (const std::size_t node : nodes) {
      earlier_.push_back(nodes_[node]);
      is_followed_[node] = true;
    }
  }

  void launch(const Function& function, const LaunchShape& shape, std::span<const Argument> arguments) override {
    const KernelCall call(function, shape, arguments);
    const LaunchNode node{call.function, shape.grid, shape.block, call.shared, call.values()};
    add(driver().add_launch, &node);
  }

  bool update(std::size_t index, const Function& function, const LaunchShape& shape,
              std::span<const Argument> arguments) override {
    const KernelCall call(function, shape, arguments);
    const LaunchNode node{call.function, shape.grid, shape.block, call.shared, call.values()};
    return InContext(context_)->update_launch(executable_, nodes_[index], &node) == 0;
  }

  void copy(Region to, Region from, std::size_t bytes) override { add_copy(side_of(to), side_of(from), bytes); }
  void upload(Region to, const void* from, std::size_t bytes, bool) override {
    add_copy(side_of(to), {.memory_type = BoxCopy::InHost, .host = from}, bytes);
  }
  void download(void* to, Region from, std::size_t bytes, bool) override {
    add_copy({.memory_type = BoxCopy::InHost, .host = to}, side_of(from), bytes);
  }
  void copy_texels(const HardwareTexture& texture, Region texels, bool into_texture) override {
    const BoxCopy box = texel_copy(texture, texels.address(), into_texture);
    add(driver().add_copy, &box, context_.handle);
  }

  void fill(Region to, std::size_t bytes, std::span<const std::byte> pattern) override {
    FillNode node{to.address(), 0, 0, static_cast<unsigned>(pattern.size()), bytes / pattern.size(), 1};
    std::memcpy(&node.value, pattern.data(), pattern.size());
    add(driver().add_fill, &node, context_.handle);
  }

  void gemm(const Gemm& gemm) override { add_library_call(maker_.capture(gemm)); }
  void fft(const Fft& fft) override { add_library_call(maker_.capture(fft, kept_)); }

  void finish() override {
    if (loop_) {
      for (std::size_t node = 0; node < nodes_.size(); ++node) {
        if (!is_followed_[node]) earlier_.push_back(nodes_[node]);
      }
      std::uint64_t words[] = {condition_, loop_->flag.address(), loop_->flag_bytes, loop_->status.address()};
      void* values[] = {&words[0], &words[1], &words[2], &words[3]};
      const LaunchNode node{maker_.loop_test(), {1, 1, 1}, {1, 1, 1}, 0, values};
      add(driver().add_launch, &node);
    }
    check(InContext(context_)->instantiate(&executable_, whole_, 0), "finish a graph");
  }

  ExecutableHandle executable() const { return executable_; }

 private:
  static BoxCopy::Side side_of(Region region) { return {.memory_type = BoxCopy::InDevice, .device = region.address()}; }

  template <class Add, class... Details>
  void add(Add add_node, Details... details) {
    const InContext api(context_);
    NodeHandle node = nullptr;
    check(add_node(&node, body_, earlier_.data(), earlier_.size(), details...), "add to a graph");
    nodes_.push_back(node);
    is_followed_.push_back(false);
    earlier_.clear();
  }

  void add_copy(const BoxCopy::Side& to, const BoxCopy::Side& from, std::size_t bytes) {
    const BoxCopy box{from, to, bytes, 1, 1};
    add(driver().add_copy, &box, context_.handle);
  }

  void add_library_call(GraphHandle part) {
    const std::unique_ptr<CUgraph_st, decltype(Driver::destroy_graph)> owner(part, driver().destroy_graph);
    add(driver().add_graph, part);
  }

  GraphMaker& maker_;
  const Context& context_;
  GraphHandle whole_ = nullptr;
  GraphHandle body_ = nullptr;
  ExecutableHandle executable_ = nullptr;
  std::optional<Loop> loop_;
  std::uint64_t condition_ = 0;
  std::vector<NodeHandle> nodes_;
  std::vector<bool> is_followed_;
  std::vector<NodeHandle> earlier_;
  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace

std::unique_ptr<Graph> GraphMaker::make(const Graph::Loop* loop) {
  if (loop != nullptr && loops() == nullptr) return nullptr;
  auto graph = std::make_unique<CudaGraph>(*this);
  if (loop != nullptr) graph->repeat(*loop);
  return graph;
}

StreamHandle GraphMaker::stream() {
  constexpr unsigned non_blocking = 1;
  if (stream_ == nullptr) check(driver().create_stream(&stream_, non_blocking), "make a queue");
  return stream_;
}

GraphHandle GraphMaker::capture(const Gemm& gemm) {
  const InContext api(context);
  const std::lock_guard lock(mutex_);
  libraries_.prepare_gemm(stream());
  return captured(stream(), [&] { libraries_.gemm(stream(), gemm); });
}

GraphHandle GraphMaker::capture(const Fft& fft, std::vector<std::shared_ptr<void>>& kept) {
  const InContext api(context);
  const std::lock_guard lock(mutex_);
  kept.push_back(libraries_.prepare_fft(stream(), fft));
  return captured(stream(), [&] { libraries_.fft(stream(), fft); });
}

FunctionHandle GraphMaker::loop_test() {
  const InContext api(context);
  const std::lock_guard lock(mutex_);
  if (loop_test_ == nullptr) {
    ModuleHandle module = nullptr;
    check(api->load_module(&module, loop_test_code), "make a loop");
    check(api->get_function(&loop_test_, module, "ks_loop_test"), "make a loop");
  }
  return loop_test_;
}

ExecutableHandle executable_of(const Graph& graph) { return static_cast<const CudaGraph&>(graph).executable(); }

}  // namespace kernsmith::backend::cuda
