#pragma once

#include <kernsmith/device_info.hpp>
#include <kernsmith/texture.hpp>
#include <memory>
#include <span>

#include "source/translation.hpp"

/// The seam between the runtime and the drivers. Nothing here checks its arguments, caches or pools.
/// Every object is safe from several threads, and no destructor throws.
namespace kernsmith::backend {

/// All that decides a compiler's output, and so all that a cache key must cover.
struct Job {
  std::string text;
  std::vector<std::string> flags;
  std::string identity;  ///< Of the compiler and the target.
};

/// A compiled program. `symbols` and `types` list the kernels that were not refused, and then the variables.
struct Image {
  std::string code;
  std::string log;
  std::vector<std::string> symbols;
  /// A kernel's parameters; for a variable, its elements and its size in bytes.
  std::vector<std::vector<source::TypeCode>> types;
  /// Each variable's first content, where `code` does not hold it.
  std::vector<std::string> initial_values;
};

class Compiler {
 public:
  virtual ~Compiler() = default;
  virtual source::Target target() const = 0;
  /// Loads no compiler.
  virtual Job prepare(const source::Translation& translation, const source::CompilerOptions& options) const = 0;
  /// Throws CompileError with the compiler's log.
  virtual Image compile(const Job& job, const source::Translation& translation) const = 0;
};

class Memory {
 public:
  virtual ~Memory() = default;
  /// Says that kernels may reach that many of its bytes through stored addresses; 0 takes that back.
  virtual void expose(std::size_t /*bytes*/) const {}
  /// 0 on a device without addresses.
  std::uint64_t address = 0;
};

/// Host memory that the device can reach without the host's help.
class PinnedMemory {
 public:
  virtual ~PinnedMemory() = default;
  std::byte* data = nullptr;
};

struct Region {
  const Memory* memory = nullptr;
  std::size_t offset = 0;

  std::uint64_t address() const { return memory != nullptr ? memory->address + offset : 0; }
};

struct Argument {
  enum Kind : std::uint8_t { Bytes, Pointer, Local };

  Kind kind;
  const void* bytes;
  std::size_t size;  ///< In bytes; for a Pointer, those of its array, or SIZE_MAX if that has gaps.
  Region region;     ///< Of a Pointer. For Local, the offset is its place in the dynamic shared memory.
};

struct LaunchShape {
  std::array<std::uint32_t, 3> grid;
  std::array<std::uint32_t, 3> block;
  /// Less than grid times block only under BlockRule::Any, and then each side of the block is a power of two.
  std::array<std::uint64_t, 3> threads;
  std::size_t shared;
};

/// `batch` products of an m x k and a k x n matrix, into contiguous matrices at `c`. Rows are contiguous, or for a
/// transposed operand its columns. Strides count elements, and all sizes are at least 1.
struct Gemm {
  struct Matrix {
    Region region;
    bool transposed;
    std::int64_t line_stride;
    std::int64_t batch_stride;
  };

  DType dtype;  ///< Float32, Float64, Complex64 or Complex128.
  std::int64_t batch, m, n, k;
  Matrix a, b;
  Region c;
};

/// `batch` contiguous transforms of 1 to 3 axes, without scaling. ToReal may overwrite its input.
struct Fft {
  enum Kind : std::uint8_t { Forward, Inverse, FromReal, ToReal };

  Kind kind;
  bool is_double;
  std::int64_t batch;
  Shape sizes;  ///< Of the real side, if there is one.
  Region from, to;
};

/// Texels of 1, 2 or 4 channels of at most 32 bits.
struct TextureFormat {
  DType channel;
  int channels;
  int dimensions;
  std::array<std::int64_t, 3> extent;  ///< Layers count as the axis after the last.
  TextureOptions options;              ///< With an address mode for each of x, y and z.
  bool is_writable;
};

/// A texture in the hardware's own layout, and the handles that kernels take.
class HardwareTexture {
 public:
  virtual ~HardwareTexture() = default;
  std::uint64_t sampler = 0;
  std::uint64_t surface = 0;
};

class Function {
 public:
  virtual ~Function() = default;
  virtual KernelAttributes attributes() const = 0;
};

/// Outlives its functions and variables.
class Module {
 public:
  virtual ~Module() = default;
  /// By position in the image.
  virtual std::unique_ptr<Function> function(std::size_t index, const source::KernelInfo& kernel) = 0;
  /// By position among the variables.
  virtual std::unique_ptr<Memory> variable(std::size_t index) = 0;
};

class Event {
 public:
  virtual ~Event() = default;
  virtual void wait() const = 0;
  virtual bool is_done() const = 0;
  /// Both must be timed, and done.
  virtual double seconds_since(const Event& start) const = 0;
};

/// What a stream runs, and a graph holds.
class Operations {
 public:
  virtual ~Operations() = default;
  virtual void launch(const Function& function, const LaunchShape& shape, std::span<const Argument> arguments) = 0;
  virtual void copy(Region to, Region from, std::size_t bytes) = 0;
  /// `pattern` has 1, 2, 4, 8 or 16 bytes, and `bytes` and the offset are multiples of that.
  virtual void fill(Region to, std::size_t bytes, std::span<const std::byte> pattern) = 0;
  /// With `pinned` host memory these return at once; otherwise when they are done with it.
  virtual void upload(Region to, const void* from, std::size_t bytes, bool pinned) = 0;
  virtual void download(void* to, Region from, std::size_t bytes, bool pinned) = 0;
  /// Only if the device offers them.
  virtual void gemm(const Gemm&) {}
  virtual void fft(const Fft&) {}
  /// Between a texture and all its texels in C order.
  virtual void copy_texels(const HardwareTexture&, Region, bool /*into_texture*/) {}
};

/// Work that is put together once, and then started as a whole, always on the same stream. Each operation adds a node.
/// Its transfers are pinned, and its fills have patterns of at most 4 bytes. Not safe from several threads.
class Graph : public Operations {
 public:
  /// Makes it repeat. After each pass, the first of two int32 at `status` falls by 1, and the second says whether any
  /// byte of the flag is set. It goes on while the first is not 0 and the second is.
  struct Loop {
    Region flag;
    std::size_t flag_bytes;
    Region status;
  };

  /// The next node waits for these, which are numbered from 0.
  virtual void follow(std::span<const std::size_t> nodes) = 0;
  /// After the last node.
  virtual void finish() = 0;
  /// Gives a launch other arguments in later replays. False if the graph must be made anew for that.
  virtual bool update(std::size_t node, const Function& function, const LaunchShape& shape,
                      std::span<const Argument> arguments) = 0;
};

/// Runs work in order. A back end may finish the work before it returns.
class Stream : public Operations {
 public:
  virtual void replay(const Graph&) {}
  virtual std::unique_ptr<Event> record(bool timed) = 0;
  virtual void wait(const Event& event) = 0;
  virtual void synchronize() = 0;
  /// Unset if it cannot tell without an event.
  virtual std::optional<bool> is_done() { return std::nullopt; }
  /// For other libraries. `order` makes this one wait for their stream if it `follows`, and else theirs for this.
  virtual std::uint64_t handle() const { return 0; }
  virtual void order(std::uint64_t /*stream*/, bool /*follows*/) {}
};

/// Outlives all that it makes.
class Device {
 public:
  virtual ~Device() = default;
  virtual std::unique_ptr<Module> load(const Image& image, const source::Translation& translation) = 0;
  /// Null if there is no room. `bytes` is not 0.
  virtual std::unique_ptr<Memory> allocate(std::size_t bytes) = 0;
  virtual std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) = 0;
  virtual std::unique_ptr<Stream> create_stream() = 0;
  /// Null if the hardware cannot hold it. Throws OutOfMemoryError.
  virtual std::unique_ptr<HardwareTexture> create_texture(const TextureFormat&) { return nullptr; }
  /// Null if it has no graphs, or none that loop.
  virtual std::unique_ptr<Graph> create_graph(const Graph::Loop* /*loop*/) { return nullptr; }
  /// Whether its kernels can use this memory, which another library may have allocated.
  virtual bool reaches(std::uint64_t /*address*/, std::size_t /*bytes*/) const { return false; }
  virtual void wait_for_others() const {}
  virtual std::optional<std::uint64_t> free_memory() const { return std::nullopt; }
  virtual std::optional<int> attribute(int /*number*/) const { return std::nullopt; }
  /// Whether a library for it is installed. The first call opens that.
  virtual bool offers_gemm() const { return false; }
  virtual bool offers_fft() const { return false; }
  /// The most elements that the buffer of a product's operand may have.
  std::uint64_t gemm_reach = UINT64_MAX;

  std::unique_ptr<Compiler> compiler;
  /// Its streams finish each piece of work before they return.
  bool is_synchronous = false;
  bool has_graphs = false;
};

struct Backend {
  std::string_view name;
  /// Best first, with no `id` yet. Throws DeviceError with the reason if the driver is missing.
  std::vector<DeviceInfo> (*list)();
  std::unique_ptr<Device> (*open)(const DeviceInfo& info, int index);
  /// A compiler that needs no device; null if `architecture` is not one of this back end's.
  std::unique_ptr<Compiler> (*cross_compiler)(const std::string& architecture);
  /// Whether a child may open it anew when the parent had it open at the fork.
  bool survives_fork;
};

/// In the order of preference. The last is the host, which is always there, and has one device.
std::span<const Backend> backends();

/// Open and close a range on this thread, for a vendor's profiler that the process runs under; else they do nothing.
void push_range(const char* name);
void pop_range();

}  // namespace kernsmith::backend
