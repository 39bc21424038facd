#pragma once

#include <kernsmith/boundary.hpp>
#include <kernsmith/snippets.hpp>

namespace kernsmith {

namespace detail {
struct StencilState;
}

struct StencilRules {
  /// One for all axes, or one for each. Needed if any neighbor is read.
  std::vector<Boundary> mode = {};
  /// The value of a Constant, as an expression that may use the parameters. By default zero.
  std::string cval = {};
  /// With either of these, one thread walks each line along the first axis, in order, and runs them before and after.
  /// What `before` declares lasts until `after`.
  std::string before = {};
  std::string after = {};
};

/// Runs statements at each point of a grid of 1 to 3 axes. A pointer that they use as `u(1, 0, -1)` is a field: an
/// array of the grid's shape, read at that offset from the point. Other pointers and numbers are as in any kernel. The
/// coordinates are `i`, `j` and `k`, and the extents `ni`, `nj` and `nk`, unless a parameter has that name.
class Stencil {
 public:
  /// Throws ArgumentError if a field is both written and read at a neighbor, or the mode is missing; also
  /// TemplateError and CompileError.
  Stencil(const std::string& parameters, const std::string& statements, const StencilRules& rules = {},
          const SnippetOptions& options = {});

  /// Also throws ArgumentError if the fields differ in shape, or one whose neighbors are read shares memory with an
  /// array that may be written.
  void launch(std::span<const Argument> arguments) const;

  template <class... Args>
  void operator()(const Args&... args) const {
    launch(std::array<Argument, sizeof...(Args)>{Argument(args)...});
  }

 private:
  std::shared_ptr<detail::StencilState> state_;
};

}  // namespace kernsmith
