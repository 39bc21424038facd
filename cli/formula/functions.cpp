#include "functions.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::cli {
namespace {

// Arguments by the position of their parameter. One that was left out is None.
struct Call {
  std::vector<Term> terms;
  Device device;
  Random& random;

  Array array(std::size_t i) const { return terms[i].array(device); }
  std::int64_t integer(std::size_t i, std::int64_t fallback) const {
    return terms[i].is_none() ? fallback : terms[i].integer();
  }
  int axis(std::size_t i, int fallback) const {
    return static_cast<int>(std::clamp<std::int64_t>(integer(i, fallback), -99, 99));
  }
  std::optional<int> axis(std::size_t i) const { return terms[i].is_none() ? std::nullopt : std::optional(axis(i, 0)); }
  DType dtype(std::size_t i, DType fallback) const {
    return terms[i].is_none() ? fallback : parse_dtype(terms[i].word());
  }

  std::vector<int> axis_list(std::size_t i) const {
    std::vector<int> axes;
    for (const std::int64_t axis : terms[i].is_none() ? Shape() : terms[i].integers())
      axes.push_back(static_cast<int>(std::clamp<std::int64_t>(axis, -99, 99)));
    return axes;
  }
  Axes axes(std::size_t i) const { return terms[i].is_none() ? Axes() : Axes(axis_list(i)); }

  std::vector<Array> arrays(std::size_t i) const {
    const auto* items = std::get_if<Term::List>(&terms[i].value);
    if (items == nullptr) fail<ArgumentError>("expected a list of arrays, as in [a, b]");
    std::vector<Array> all;
    for (const Term& item : *items) all.push_back(item.array(device));
    return all;
  }

  // The position of the option among `words`; by default the first.
  template <class Choice>
  Choice choice(std::size_t i, std::string_view words) const {
    const std::vector<std::string_view> known = split(words, " ");
    const auto found = terms[i].is_none() ? known.begin() : std::find(known.begin(), known.end(), terms[i].word());
    if (found == known.end())
      fail<ArgumentError>("expected one of {}, and got '{}'", join(known, ", "), terms[i].word());
    return static_cast<Choice>(found - known.begin());
  }
};

struct Function {
  std::string_view parameters;  // Those after the bar may be left out.
  std::function<Array(const Call&)> run;
};

using Functions = std::map<std::string, Function, std::less<>>;

Histogram histogram_of(const Call& c) {
  if (!c.terms[1].is_none() && c.terms[1].number() == nullptr) return histogram(c.array(0), c.array(1));
  if (c.terms[2].is_none()) return histogram(c.array(0), c.integer(1, 10));
  const auto* ends = std::get_if<Term::List>(&c.terms[2].value);
  if (ends == nullptr || ends->size() != 2) fail<ArgumentError>("the range is two numbers, as in (0, 1)");
  return histogram(c.array(0), c.integer(1, 10), std::pair((*ends)[0].real(), (*ends)[1].real()));
}

Array range_of(const Call& c) {
  const bool has_start = !c.terms[1].is_none();
  const Term& stop = c.terms[has_start ? 1 : 0];
  const auto is_real = [](const Term& term) { return term.number() != nullptr && is_floating(term.number()->dtype()); };
  if (std::none_of(c.terms.begin(), c.terms.end(), is_real))
    return arange(has_start ? c.terms[0].integer() : 0, stop.integer(), c.integer(2, 1), c.dtype(3, DType::Int64),
                  c.device);
  return arange(has_start ? c.terms[0].real() : 0, stop.real(), c.terms[2].is_none() ? 1 : c.terms[2].real(),
                c.dtype(3, DType::Float64), c.device);
}

void add_families(Functions& all) {
  for (const auto& [name, reduce] : {std::pair("sum", &sum),
                                     {"prod", &prod},
                                     {"mean", &mean},
                                     {"any", &any},
                                     {"all", &kernsmith::all},
                                     {"min", &min},
                                     {"max", &max},
                                     {"argmin", &argmin},
                                     {"argmax", &argmax}}) {
    all[name] = {"x | axis keepdims",
                 [f = reduce](const Call& c) { return f(c.array(0), c.axes(1), c.integer(2, 0) != 0); }};
  }
  for (const auto& [name, spread] : {std::pair("var", &var), {"std", &stddev}}) {
    all[name] = {"x | axis keepdims ddof", [f = spread](const Call& c) {
                   return f(c.array(0), c.axes(1), c.integer(2, 0) != 0, c.integer(3, 0));
                 }};
  }
  for (const auto& [name, transform] : {std::pair("fft", &fft::fft),
                                        {"fft2", &fft::fft2},
                                        {"fftn", &fft::fftn},
                                        {"ifft", &fft::ifft},
                                        {"ifft2", &fft::ifft2},
                                        {"ifftn", &fft::ifftn},
                                        {"rfft", &fft::rfft},
                                        {"rfft2", &fft::rfft2},
                                        {"rfftn", &fft::rfftn},
                                        {"irfft", &fft::irfft},
                                        {"irfft2", &fft::irfft2},
                                        {"irfftn", &fft::irfftn}}) {
    all[name] = {std::string_view(name).ends_with('t') ? "x | n axis norm" : "x | s axes norm",
                 [f = transform](const Call& c) {
                   return f(c.array(0), {c.terms[1].is_none() ? Shape() : c.terms[1].integers(), c.axis_list(2),
                                         c.choice<fft::Norm>(3, "backward ortho forward")});
                 }};
  }
  for (int i = 0; i <= static_cast<int>(DType::Complex128); ++i)
    all[std::string(name_of(static_cast<DType>(i)))] = {
        "x", [i](const Call& c) { return c.array(0).astype(static_cast<DType>(i)); }};
}

Functions make_functions() {
  constexpr DType real = DType::Float64;
  constexpr std::string_view modes = "raise wrap clip";
  using C = const Call&;
  Functions all{
      {"cumsum", {"x | axis", [](C c) { return cumsum(c.array(0), c.axis(1)); }}},
      {"cumprod", {"x | axis", [](C c) { return cumprod(c.array(0), c.axis(1)); }}},
      {"sort", {"x | axis", [](C c) { return sort(c.array(0), c.axis(1, -1)); }}},
      {"argsort", {"x | axis", [](C c) { return argsort(c.array(0), c.axis(1, -1)); }}},
      {"searchsorted",
       {"sorted values | side",
        [](C c) { return searchsorted(c.array(0), c.array(1), c.choice<bool>(2, "left right")); }}},
      {"bincount",
       {"x | weights minlength",
        [](C c) {
          return c.terms[1].is_none() ? bincount(c.array(0), c.integer(2, 0))
                                      : bincount(c.array(0), c.array(1), c.integer(2, 0));
        }}},
      {"histogram", {"x | bins range", [](C c) { return histogram_of(c).counts; }}},
      {"histogram_bin_edges", {"x | bins range", [](C c) { return histogram_of(c).edges; }}},
      {"matmul", {"a b", [](C c) { return matmul(c.array(0), c.array(1)); }}},
      {"dot", {"a b", [](C c) { return dot(c.array(0), c.array(1)); }}},
      {"copy", {"x", [](C c) { return c.array(0).copy(); }}},
      {"reshape", {"x shape", [](C c) { return c.array(0).reshape(c.terms[1].integers()); }}},
      {"transpose", {"x | axes", [](C c) { return c.array(0).transpose(c.axes(1)); }}},
      {"moveaxis", {"x source destination", [](C c) { return moveaxis(c.array(0), c.axis(1, 0), c.axis(2, 0)); }}},
      {"swapaxes", {"x axis1 axis2", [](C c) { return swapaxes(c.array(0), c.axis(1, 0), c.axis(2, 0)); }}},
      {"expand_dims", {"x axis", [](C c) { return expand_dims(c.array(0), c.axis(1, 0)); }}},
      {"squeeze", {"x | axis", [](C c) { return squeeze(c.array(0), c.axes(1)); }}},
      {"flip", {"x | axis", [](C c) { return flip(c.array(0), c.axes(1)); }}},
      {"broadcast_to", {"x shape", [](C c) { return broadcast_to(c.array(0), c.terms[1].integers()); }}},
      {"roll", {"x shift axis", [](C c) { return roll(c.array(0), c.terms[1].integer(), c.axis(2, 0)); }}},
      {"concatenate", {"arrays | axis", [](C c) { return concatenate(c.arrays(0), c.axis(1, 0)); }}},
      {"stack", {"arrays | axis", [](C c) { return stack(c.arrays(0), c.axis(1, 0)); }}},
      {"take",
       {"x indices | axis mode",
        [=](C c) {
          return take(c.axis(2) ? c.array(0) : c.array(0).reshape({-1}), c.array(1), c.axis(2, 0),
                      c.choice<IndexMode>(3, modes));
        }}},
      {"take_along_axis",
       {"x indices | axis", [](C c) { return take_along_axis(c.array(0), c.array(1), c.axis(2, -1)); }}},
      {"argwhere", {"x", [](C c) { return stack(nonzero(c.array(0)), 1); }}},
      {"zeros", {"shape | dtype", [](C c) { return zeros(c.terms[0].integers(), c.dtype(1, real), c.device); }}},
      {"ones", {"shape | dtype", [](C c) { return ones(c.terms[0].integers(), c.dtype(1, real), c.device); }}},
      {"eye", {"n | dtype", [](C c) { return eye(c.terms[0].integer(), c.dtype(1, real), c.device); }}},
      {"arange", {"start | stop step dtype", range_of}},
      {"linspace",
       {"start stop num | dtype",
        [](C c) {
          return linspace(c.terms[0].real(), c.terms[1].real(), c.terms[2].integer(), c.dtype(3, real), c.device);
        }}},
      {"uniform", {"shape | dtype", [](C c) { return c.random.uniform(c.terms[0].integers(), c.dtype(1, real)); }}},
      {"normal", {"shape | dtype", [](C c) { return c.random.normal(c.terms[0].integers(), c.dtype(1, real)); }}},
      {"integers",
       {"low high shape | dtype",
        [](C c) {
          return c.random.integers(c.terms[0].integer(), c.terms[1].integer(), c.terms[2].integers(),
                                   c.dtype(3, DType::Int64));
        }}},
  };
  add_families(all);
  return all;
}

std::vector<Term> by_position(const std::string& name, std::string_view parameters, Given arguments) {
  const std::vector<std::string_view> names = split(parameters, " |");
  const std::string usage = fmt::format("{}({})", name, join(names, ", "));
  std::vector<std::optional<Term>> found(names.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    auto& [keyword, term] = arguments[i];
    const std::size_t at = keyword.empty() ? i : std::find(names.begin(), names.end(), keyword) - names.begin();
    if (at >= names.size())
      fail<ArgumentError>("{} takes {}", usage, keyword.empty() ? "no more arguments" : "no '" + keyword + "'");
    if (found[at]) fail<ArgumentError>("{} got '{}' twice", usage, keyword);
    found[at] = std::move(term);
  }
  const std::size_t required = split(parameters.substr(0, parameters.find('|')), " ").size();
  std::vector<Term> terms;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i < required && !found[i]) fail<ArgumentError>("{} needs '{}'", usage, names[i]);
    terms.push_back(found[i].value_or(Term()));
  }
  return terms;
}

// NumPy has two names for some functions.
std::string own_name(const std::string& name) {
  if (name.starts_with("arc")) return "a" + name.substr(3);
  return name == "power"      ? "pow"
         : name == "mod"      ? "remainder"
         : name == "absolute" ? "abs"
         : name == "complex"  ? "make_complex"
                              : name;
}

}  // namespace

Term call_function(const std::string& name, Given arguments, const Device& device, Random& random) {
  static const Functions functions = make_functions();
  if (const auto found = functions.find(name); found != functions.end())
    return {found->second.run({by_position(name, found->second.parameters, std::move(arguments)), device, random})};
  if (operand_count(own_name(name)) == 0)
    fail<ArgumentError>("there is no function '{}'{}", name, name == "round" ? "; rint rounds to whole numbers" : "");
  std::vector<Operand> operands;
  for (const auto& [keyword, term] : arguments) {
    if (!keyword.empty()) fail<ArgumentError>("{} takes no '{}'", name, keyword);
    operands.push_back(std::holds_alternative<Term::List>(term.value) ? term.array(device) : term.operand());
  }
  return {apply_elementwise(own_name(name), std::move(operands), device)};
}

}  // namespace kernsmith::cli
