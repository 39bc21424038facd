#pragma once

#include <kernsmith/snippets.hpp>

namespace kernsmith {

namespace detail {
struct FamilyState;
}

/// One kernel of a family: an elementwise one, or a whole one with a fixed block.
class FamilyKernel {
 public:
  bool is_whole() const { return !elementwise_; }
  const Program& program() const { return program_; }

  /// An elementwise kernel needs no geometry, and takes `threads` as its count. A whole one needs `threads`, which are
  /// rounded up to whole blocks, or a `grid`. Throws ArgumentError.
  void launch(const Geometry& geometry, std::span<const Argument> arguments) const;

  template <class... Args>
  void operator()(const Geometry& geometry, const Args&... args) const {
    launch(geometry, std::array<Argument, sizeof...(Args)>{Argument(args)...});
  }
  template <class... Args>
  void operator()(const Args&... args) const {
    launch({}, std::array<Argument, sizeof...(Args)>{Argument(args)...});
  }

 private:
  friend struct detail::Internals;
  explicit FamilyKernel(Elementwise elementwise)
      : program_(elementwise.program()), elementwise_(std::move(elementwise)) {}
  FamilyKernel(Program program, std::string name, std::int64_t block_size)
      : program_(std::move(program)), name_(std::move(name)), block_size_(block_size) {}

  Program program_;
  std::optional<Elementwise> elementwise_;
  std::string name_;
  std::int64_t block_size_ = 0;
};

/// A handle to a Jinja template with a macro `preamble`, if it needs one, and for each kernel the macros `NAME_args`,
/// its parameters, and `NAME_src`, its body. Safe from several threads.
class KernelFamily {
 public:
  /// The values of `options` are shared by all kernels. Throws TemplateError, also for a Mako file.
  explicit KernelFamily(std::string source, ProgramOptions options = {});
  /// Also throws FileError.
  static KernelFamily from_file(const std::string& path, ProgramOptions options = {});

  /// The macros see `values`, and as `data_t` the C name of `dtype`, as variables and as their parameters of those
  /// names. With a value `block_size` the body is that of a whole kernel; otherwise it is as for Elementwise.
  /// Asking again gives the same kernel. Throws ArgumentError if there is none of that name, and TemplateError.
  FamilyKernel kernel(const std::string& name, const Values& values = {}, DType dtype = DType::Float32) const;

 private:
  std::shared_ptr<detail::FamilyState> state_;
};

}  // namespace kernsmith
