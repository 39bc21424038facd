#pragma once

#include <functional>
#include <kernsmith/program.hpp>

namespace kernsmith::detail {

/// As `takes_gpu_form`, but fixed at the first call, since programs are kept by an expression's structure alone.
bool uses_gpu_forms(const Device& device);

/// The threads of a block in the forms for a GPU.
constexpr int gpu_block = 256;

/// The text of a file in kernels/, in the form for this device if it has two.
std::string kernel_file(std::string_view name);
std::string kernel_file(std::string_view name, const Device& device);

/// "#define NAME value" lines.
std::string define(std::initializer_list<std::pair<std::string_view, std::int64_t>> macros);

/// The program whose source `write` gives; `key` covers all that decides it. A multiply and an add are rounded apart,
/// as they would be in separate kernels, unless it `contracts`.
Program builtin_program(const std::string& key, const std::function<std::string()>& write, bool contracts = false);

/// Runs the kernels of a built-in program on the default queue. The first parameter of each is the number of its first
/// block, since long work is cut into launches short enough for a display's watchdog.
class Launcher {
 public:
  /// `tail` ends the arguments of every launch. It is checked against the signature only if it is a user's.
  Launcher(Program program, const Device& device, std::span<const Argument> tail = {}, bool checked = false)
      : program_(std::move(program)), device_(device), tail_(tail), checked_(checked) {}

  struct Grid {
    std::int64_t blocks;
    std::int64_t work;  ///< About how many elements one block touches.
    int threads = 0;    ///< By default `gpu_block`, or 1 on a CPU.
    std::size_t shared = 0;
    /// By default, the bytes of all its arrays and the operations given to `describe`.
    Work declared = {};
  };

  /// For profiles and drawings. By default a kernel's label is its name without "ks_"; `detail` goes after that.
  Launcher& describe(std::string label, std::string detail, double flops);

  /// Numbers must have the types of their parameters.
  void run(std::string_view kernel, const Grid& grid, std::initializer_list<Argument> arguments) const;

  Kernel kernel(std::string_view name) const { return program_.kernel(name, device_); }
  const Device& device() const { return device_; }
  Launcher without_tail() const { return {program_, device_}; }

 private:
  Program program_;
  Device device_;
  std::span<const Argument> tail_;
  bool checked_;
  std::string label_;
  std::string detail_;
  double flops_ = 0;
};

/// Uninitialized bytes for a kernel's own use.
View scratch(std::int64_t bytes, const Device& device);

/// For `ks_divide` in kernels/divide.h.
struct Divisor {
  explicit Divisor(std::int64_t divisor);

  std::uint64_t magic;
  int shift;
};

}  // namespace kernsmith::detail
