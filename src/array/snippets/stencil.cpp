#include <algorithm>
#include <bit>
#include <kernsmith/stencil.hpp>
#include <mutex>

#include "array/launcher.hpp"
#include "array/snippets/fields.hpp"
#include "array/types.hpp"
#include "base/errors.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "runtime/layout.hpp"

namespace kernsmith {
namespace detail {

enum Piece : std::size_t { Statements, Before, After, BorderValue, PieceCount };

/// The grid's axis for each of M, P and Q of kernels/stencil.cu; -1 if there is none.
using Roles = std::array<int, 3>;

struct StencilState {
  StencilState(const std::string& parameters, const std::string& statements, const StencilRules& rules,
               const SnippetOptions& options)
      : snippet("stencil", parameters,
                {{"statements", statements}, {"before", rules.before}, {"after", rules.after}, {"cval", rules.cval}},
                options),
        fields(find_fields(snippet, PieceCount)),
        rank(static_cast<int>(fields.axes.size())),
        boundary(rules.mode),
        in_order(!snippet.tokens(Before).empty() || !snippet.tokens(After).empty()) {
    if (boundary.empty() && fields.has_neighbors())
      fail<ArgumentError>(
          "{}: it reads neighbors, so say what lies beyond the edges, as in {{.mode = {{Boundary::Wrap}}}}",
          snippet.name());
    std::ranges::replace(boundary, Boundary::GridConstant, Boundary::Constant);
    if (boundary.size() <= 1) boundary.resize(rank, boundary.empty() ? Boundary::Nearest : boundary[0]);
    if (std::ssize(boundary) != rank)
      fail<ArgumentError>("{}: got {} modes for {} axes", snippet.name(), boundary.size(), rank);
    for (int axis = 0; axis < rank; ++axis) {
      if (boundary[axis] == Boundary::Skip && fields.axes[axis].varies)
        fail<ArgumentError>("{}: to skip the edges of axis {}, its offsets must be constants", snippet.name(), axis);
    }
  }

  // A CPU vectorizes along the contiguous axis, and a GPU spreads its threads along that.
  Roles roles(bool on_gpu) const {
    if (!on_gpu && !in_order) return {rank - 1, rank - 3 < 0 ? -1 : 0, rank - 2};
    if (rank == 1) return in_order ? Roles{0, -1, -1} : Roles{-1, -1, 0};
    return {0, rank == 3 ? 1 : -1, rank - 1};
  }

  std::int64_t margin(int axis, bool head) const {
    return axis < 0 || boundary[axis] != Boundary::Skip ? 0 : head ? fields.axes[axis].below : fields.axes[axis].above;
  }

  const Snippet snippet;
  const Fields fields;
  const int rank;
  std::vector<Boundary> boundary;
  const bool in_order;
  std::mutex mutex;
  std::array<std::optional<Program>, 2> programs;  ///< For a CPU and for a GPU.
};

}  // namespace detail

namespace {

using detail::Roles;
using detail::StencilState;

constexpr std::string_view letters = "MPQ";

// Offsets beyond this are worked out where they are used, and not kept in a table.
constexpr std::int64_t farthest_near = 16;

std::string describe_axes(const StencilState& stencil, const Roles& roles) {
  std::string text;
  for (int role = 0; role < 3; ++role) {
    const int axis = roles[role];
    const detail::Fields::Reach reach = axis < 0 ? detail::Fields::Reach() : stencil.fields.axes[axis];
    std::string stride = axis < 0 ? "0ll" : "1ll";
    for (int inner = 0; inner < 3; ++inner) {
      if (axis >= 0 && roles[inner] > axis) stride += fmt::format(" * ks_extent_{}", letters[inner]);
    }
    text += fmt::format(
        "#define KS_BOUNDARY_{0} {1}\n#define KS_STRIDE_{0} ({2})\n#define KS_BELOW_{0} {3}\n#define KS_ABOVE_{0} {4}\n"
        "#define KS_HEAD_{0} {5}\n#define KS_TAIL_{0} {6}\n",
        letters[role], static_cast<int>(axis < 0 ? Boundary::Nearest : stencil.boundary[axis]), stride,
        std::min(reach.below, farthest_near), std::min(reach.above, farthest_near), stencil.margin(axis, true),
        stencil.margin(axis, false));
  }
  return text;
}

// The macros through which fields are reached, and the parameters. Fields with neighbors are known to be apart from
// all that is written, which lets their loads go ahead of the stores.
std::string describe_fields(const StencilState& stencil, const Roles& roles, std::string& borders) {
  const std::vector<detail::Snippet::Parameter>& parameters = stencil.snippet.parameters();
  const std::string offsets = std::string("ks_0, ks_1, ks_2").substr(0, 6 * stencil.rank - 2);
  // Only an integer can take ^, and as an int the negative of an unsigned number is what was meant.
  std::vector<std::string> by_role;
  for (const int axis : roles) by_role.push_back(axis < 0 ? "0" : fmt::format("((int)((ks_{}) ^ 0))", axis));
  const bool has_border = std::count(stencil.boundary.begin(), stencil.boundary.end(), Boundary::Constant) > 0;
  std::vector<bool> apart(parameters.size());
  std::string text;
  for (const auto& [index, has_neighbors] : stencil.fields.fields) {
    const auto& [name, before, after, element, is_pointer] = parameters[index];
    apart[index] = has_neighbors && before.find("restrict") == std::string::npos && before.ends_with('*');
    if (!has_neighbors) {
      text += fmt::format("#define {0}({1}) {0}[KS_CENTER]\n", name, offsets);
      continue;
    }
    text += fmt::format(
        "__device__ inline {0} ks_pick_{1}(int inside, {0} value, {0} border) {{ return inside ? value : border; }}\n"
        "#define {1}({2}) ks_pick_{1}(KS_IS_INSIDE({3}), {1}[KS_PLACE({3})], ks_border_{1})\n",
        element, name, offsets, join(by_role, ", "));
    const bool is_given = has_border && !stencil.snippet.tokens(detail::BorderValue).empty();
    borders += fmt::format("const {} ks_border_{} = {};", element, name,
                           is_given ? stencil.snippet.text(detail::BorderValue) : "{0}");
  }
  text += "#define KS_PARAMETERS";
  for (std::size_t i = 0; i < parameters.size(); ++i)
    text += fmt::format(", {} {}{}{}", parameters[i].before, apart[i] ? "__restrict__ " : "", parameters[i].name,
                        parameters[i].after);
  return text + "\n";
}

// A piece in which `return;` goes to `label`, and so ends no other point's work.
std::string returning_to(const detail::Snippet& snippet, std::size_t piece, std::string_view label) {
  const source::Tokens& tokens = snippet.tokens(piece);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == "return" && (i + 1 == tokens.size() || tokens[i + 1] == ";"))
      return fmt::format("\n#define return goto {}{}#undef return\n", label, snippet.text(piece));
  }
  return snippet.text(piece);
}

Program write_stencil(const StencilState& stencil, bool on_gpu) {
  const detail::Snippet& snippet = stencil.snippet;
  const Roles roles = stencil.roles(on_gpu);
  std::string line_names;
  std::string point_names;
  for (int role = 0; role < 3; ++role) {
    if (roles[role] < 0) continue;
    const std::string coordinate(1, "ijk"[roles[role]]);
    line_names += snippet.offer("n" + coordinate, fmt::format("ks_extent_{}", letters[role]));
    (role == 0 ? point_names : line_names) += snippet.offer(coordinate, fmt::format("ks_at_{}", letters[role]));
  }
  const std::string macros = describe_axes(stencil, roles) + describe_fields(stencil, roles, line_names) +
                             detail::define({{"KS_ON_GPU", on_gpu}});
  std::string kernel = replace_all(detail::kernel_file("stencil.cu"), "KS_NAME", snippet.name());
  kernel = replace_all(kernel, "KS_LINE_NAMES", line_names);
  kernel = replace_all(kernel, "KS_BEFORE", returning_to(snippet, detail::Before, "ks_line_done"));
  kernel = replace_all(kernel, "KS_AFTER", returning_to(snippet, detail::After, "ks_line_done"));
  for (const auto& [place, label] : {std::pair("KS_CLEAR_POINT", "ks_clear_done"), {"KS_EDGE_POINT", "ks_edge_done"}}) {
    kernel = replace_all(kernel, place,
                         fmt::format("{} do {{{}; }} while (0); {}:", point_names,
                                     returning_to(snippet, detail::Statements, label), label));
  }
  return snippet.program(snippet.head() + macros + kernel);
}

Shape grid_of(const StencilState& stencil, std::span<const Parameter> signature, std::span<const Argument> arguments) {
  const std::string& name = stencil.snippet.name();
  std::optional<Shape> grid;
  for (const auto& [index, has_neighbors] : stencil.fields.fields) {
    const std::string& field = signature[index].name;
    if (arguments[index].kind() != Argument::Kind::View)
      fail<ArgumentError>("cannot launch '{}': the field '{}' needs an array", name, field);
    const View& view = arguments[index].as_view();
    const Shape shape(view.shape().begin(), view.shape().begin() + std::min(view.ndim(), stencil.rank));
    const int extra = signature[index].lanes != 1 && !is_complex(view.dtype());
    if (view.ndim() != stencil.rank + extra ||
        detail::elements_in(view, signature[index]) != detail::element_count(shape)) {
      fail<ArgumentError>("cannot launch '{}': the field '{}' is {} on {} axes, and got {} with shape {}", name, field,
                          signature[index].type_name(), stencil.rank, name_of(view.dtype()),
                          format_shape(view.shape()));
    }
    if (grid && shape != *grid)
      fail<ArgumentError>("cannot launch '{}': the field '{}' has the shape {}, and those before it {}", name, field,
                          format_shape(shape), format_shape(*grid));
    grid = shape;
    for (std::size_t other = 0; other < arguments.size(); ++other) {
      if (other == index || signature[other].is_const || arguments[other].kind() != Argument::Kind::View) continue;
      const View& written = arguments[other].as_view();
      if (!detail::may_overlap(view, written) ||
          (!has_neighbors && view.offset() == written.offset() && view.nbytes() == written.nbytes()))
        continue;
      fail<ArgumentError>(
          "cannot launch '{}': the field '{}' shares memory with '{}', which may be written while other points read it",
          name, field, signature[other].name);
    }
  }
  return *grid;
}

}  // namespace

Stencil::Stencil(const std::string& parameters, const std::string& statements, const StencilRules& rules,
                 const SnippetOptions& options)
    : state_(std::make_shared<StencilState>(parameters, statements, rules, options)) {}

void Stencil::launch(std::span<const Argument> arguments) const {
  StencilState& stencil = *state_;
  const Device device = stencil.snippet.check_arguments(arguments);
  const bool on_gpu = detail::uses_gpu_forms(device);
  std::unique_lock lock(stencil.mutex);
  if (!stencil.programs[on_gpu]) stencil.programs[on_gpu] = write_stencil(stencil, on_gpu);
  const Program program = *stencil.programs[on_gpu];
  lock.unlock();
  const Kernel kernel = program.kernel(stencil.snippet.name(), device);
  const Shape grid = grid_of(stencil, std::span(kernel.parameters()).last(arguments.size()), arguments);

  const Roles roles = stencil.roles(on_gpu);
  std::array<std::int64_t, 3> extents{};
  std::array<std::int64_t, 3> ends{};
  for (int role = 0; role < 3; ++role) {
    extents[role] = roles[role] < 0 ? 1 : grid[roles[role]];
    ends[role] = extents[role] - stencil.margin(roles[role], false);
    if (ends[role] <= stencil.margin(roles[role], true) && (role > 0 || !stencil.in_order)) return;
  }
  const std::int64_t length = std::max<std::int64_t>(ends[0] - stencil.margin(roles[0], true), 1);
  // A patch is wide, for whole cache lines, and some rows high, so that its threads share their neighbors.
  const std::int64_t lines = on_gpu ? detail::gpu_block : std::bit_ceil<std::uint64_t>(divide_up(16384, length));
  const std::int64_t widest = on_gpu && extents[1] >= 4 ? 64 : lines;
  const auto width = static_cast<int>(std::bit_ceil<std::uint64_t>(std::min(ends[2], widest)));
  const auto rows = static_cast<int>(on_gpu ? lines / width : std::min(lines / width, ends[1]));
  const std::int64_t span = stencil.in_order ? length : on_gpu ? 32 : 16384;
  const std::int64_t blocks = divide_up(ends[2], width) * divide_up(ends[1], rows) * divide_up(length, span);
  detail::Launcher(program, device, arguments, true)
      .run(stencil.snippet.name(), {blocks, 4 * lines * std::min(span, length)},
           {extents[0], extents[1], extents[2], span, std::countr_zero<unsigned>(width), rows});
}

}  // namespace kernsmith
