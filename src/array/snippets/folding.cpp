#include <mutex>

#include "array/snippets/snippet.hpp"
#include "array/sweep.hpp"
#include "array/types.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "source/dialect/dialects.hpp"

namespace kernsmith {
namespace detail {

namespace {

// In bytes. A tile of larger values would not fit in shared memory.
constexpr std::size_t largest_scanned = 32;

std::string sum_of(DType dtype) {
  return dtype == DType::Complex64 ? "cuCaddf(a, b)" : dtype == DType::Complex128 ? "cuCadd(a, b)" : "a + b";
}

}  // namespace

/// What is behind a Reduction or a Scan.
struct FoldingSnippet {
  FoldingSnippet(bool scans, const std::string& parameters, const Folding& folding, const SnippetOptions& options)
      : is_scan(scans),
        has_own_type(!folding.type.empty()),
        dtype(has_own_type ? DType::UInt8 : folding.dtype),
        snippet(scans ? "scan" : "reduction", parameters,
                {{"map", folding.map},
                 {"combine", folding.combine.empty() ? sum_of(dtype) : folding.combine},
                 {"neutral", folding.neutral.empty() ? "0" : folding.neutral},
                 {"type", folding.type}},
                options) {
    if (dtype == DType::Float16)
      fail<ArgumentError>("{}: float16 is too coarse to fold in; use float32", snippet.name());
    if (snippet.tokens(0).empty())
      fail<ArgumentError>("{}: 'map' is missing; it gives the value of element i, as in x[i]", snippet.name());
    if (!folding.combine.empty() && folding.neutral.empty())
      fail<ArgumentError>(
          "{}: 'neutral' is missing; it is the value that 'combine' changes no other by, as -INFINITY for a maximum",
          snippet.name());
    if (const source::Token* change = find_change(snippet.tokens(0), {0, scans ? snippet.tokens(0).size() : 0}))
      fail<ArgumentError>("{}: a scan may work out its map twice, so that cannot change anything", place(*change));
    if (snippet.has_parameter("i"))
      fail<ArgumentError>("{}: a parameter cannot be named 'i', which is the index", snippet.name());
  }

  std::string write(const Sweep& sweep, const Device& device) const {
    std::string names;
    for (const Snippet::Parameter& parameter : snippet.parameters())
      names += fmt::format(", {}{}", source::renaming_prefix, parameter.name);
    const auto value = [&](std::size_t piece) {
      const bool is_plain_zero =
          is_complex(dtype) && snippet.tokens(piece).size() == 1 && snippet.tokens(piece)[0] == "0";
      if (is_plain_zero) return fmt::format("return make_{}(0, 0);", value_type(dtype));
      return fmt::format("return ({}){};", snippet.text(piece), dtype == DType::Bool ? " != 0" : "");
    };
    const std::string_view stored = has_own_type ? "ks_value" : dtype == DType::Bool ? "bool" : value_type(dtype);
    return fmt::format(
        "{}typedef {} ks_value;\n"
        "__device__ inline ks_value ks_map(long long i, long long ks_count{}) {{ {} {} }}\n"
        "__device__ inline ks_value ks_combine(ks_value a, ks_value b) {{ {} }}\n"
        "__device__ inline ks_value ks_neutral() {{ {} }}\n"
        "#define KS_PARAMETERS long long ks_count, {}* ks_target{}\n#define KS_ARGUMENTS ks_count{}\n{}{}",
        snippet.head(), has_own_type ? snippet.text(3) : std::string(value_type(dtype)), snippet.declarations(false),
        snippet.offer("n", "ks_count"), value(0), value(1), value(2), stored, snippet.declarations(true), names,
        kernel_file("folding_snippet.h"), sweep_code(sweep, is_scan ? "scan.cu" : "reduce.cu", device));
  }

  Array run(std::span<const Argument> arguments, std::optional<std::int64_t> count, bool exclusive) {
    const Device device = snippet.check_arguments(arguments);
    Sweep sweep{
        .items = 8, .total_size = size_of(dtype), .value_size = has_own_type ? largest_scanned : size_of(dtype)};
    std::unique_lock lock(mutex);
    std::optional<Program>& known = programs[2 * uses_gpu_forms(device) + device.info().has_warps];
    if (!known) known = snippet.program(write(sweep, device));
    const Program program = *known;
    lock.unlock();

    const Kernel kernel = program.kernel(is_scan ? "ks_scan_parts" : "ks_reduce", device);
    sweep.length = snippet.count_elements(std::span(kernel.parameters()).last(arguments.size()), arguments, count);
    if (!is_scan) sweep.width = std::max<std::int64_t>(sweep.length, 1);
    const Parameter& target = kernel.parameters().at(kernel.parameters().size() - arguments.size() - 1);
    if (has_own_type) sweep.total_size = target.size;
    if (is_scan && sweep.total_size > largest_scanned)
      fail<ArgumentError>("{}: its type has {} bytes, and at most {} are scanned", snippet.name(), target.size,
                          largest_scanned);
    const DType stored = has_own_type ? target.dtype.value_or(DType::UInt8) : dtype;
    Shape shape = is_scan ? Shape{sweep.length} : Shape();
    if (has_own_type && target.lanes != 1) shape.push_back(static_cast<std::int64_t>(target.size / size_of(stored)));
    Array result = empty(shape, stored, device);
    std::vector<Argument> tail{sweep.length, result};
    tail.insert(tail.end(), arguments.begin(), arguments.end());
    Launcher launcher(program, device, tail, true);
    launcher.describe(snippet.name(), "", 0);
    try {
      is_scan ? run_scan(launcher, sweep, exclusive) : run_reduce(launcher, sweep, 0);
    } catch (const ArgumentError& error) {
      const std::string_view message = error.what();
      fail<ArgumentError>("cannot launch '{}':{}", snippet.name(), message.substr(message.find(':') + 1));
    }
    return result;
  }

  const bool is_scan;
  const bool has_own_type;
  const DType dtype;
  const Snippet snippet;
  std::mutex mutex;
  std::array<std::optional<Program>, 4> programs;  ///< For each kind of device.
};

}  // namespace detail

Reduction::Reduction(const std::string& parameters, const Folding& folding, const SnippetOptions& options)
    : state_(std::make_shared<detail::FoldingSnippet>(false, parameters, folding, options)) {}

Array Reduction::launch(std::span<const Argument> arguments, std::optional<std::int64_t> count) const {
  return state_->run(arguments, count, false);
}

Scan::Scan(const std::string& parameters, const Folding& folding, const SnippetOptions& options)
    : state_(std::make_shared<detail::FoldingSnippet>(true, parameters, folding, options)) {}

Array Scan::launch(std::span<const Argument> arguments, bool exclusive, std::optional<std::int64_t> count) const {
  return state_->run(arguments, count, exclusive);
}

}  // namespace kernsmith
