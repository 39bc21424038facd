#pragma once

#include <kernsmith/argument.hpp>
#include <kernsmith/geometry.hpp>
#include <kernsmith/internals.hpp>
#include <kernsmith/parameter.hpp>
#include <kernsmith/queue.hpp>

namespace kernsmith {

namespace detail {
struct KernelState;
}

/// A handle to a kernel that is compiled for one device. It keeps its program's code alive. Safe from several threads.
class Kernel {
 public:
  const std::string& name() const;
  Device device() const;
  const std::vector<Parameter>& parameters() const;
  /// The `texture<...>` and `surface<...>` references that it uses, each as it uses it.
  std::vector<Parameter> references() const;
  const KernelAttributes& attributes() const;
  /// The compiler's warnings about its program, the same whether or not it came from the cache.
  const std::string& compile_log() const;

  /// Enqueues the kernel and returns at once; the queue keeps the arguments alive.
  /// Throws ArgumentError if they do not fit the signature, or the geometry does not fit the kernel or the device.
  void launch(const Geometry& geometry, std::span<const Argument> arguments) const;
  void launch(const Queue& queue, const Geometry& geometry, std::span<const Argument> arguments) const;

  /// Converts and checks nothing but the count: each number must have the parameter's own type, and a view is only the
  /// address of its first element.
  void launch_unchecked(const Queue& queue, const Geometry& geometry, std::span<const Argument> arguments) const;

  template <class... Args>
  void operator()(const Geometry& geometry, const Args&... args) const {
    launch(geometry, std::array<Argument, sizeof...(Args)>{Argument(args)...});
  }
  template <class... Args>
  void operator()(const Queue& queue, const Geometry& geometry, const Args&... args) const {
    launch(queue, geometry, std::array<Argument, sizeof...(Args)>{Argument(args)...});
  }

 private:
  friend struct detail::Internals;
  explicit Kernel(std::shared_ptr<detail::KernelState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::KernelState> state_;
};

}  // namespace kernsmith
