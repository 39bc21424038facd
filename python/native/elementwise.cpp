#include <algorithm>

#include "base/text.hpp"
#include "calls.hpp"
#include "operands.hpp"

namespace kernsmith::python {
namespace {

// The library's names, each with NumPy's other names for it.
constexpr std::string_view functions =
    "negative abs=absolute sign square reciprocal sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan "
    "asin=arcsin "
    "acos=arccos atan=arctan sinh cosh tanh asinh=arcsinh acosh=arccosh atanh=arctanh erf erfc floor ceil trunc rint "
    "isnan isinf isfinite signbit logical_not invert=bitwise_not conj=conjugate angle add subtract multiply "
    "divide=true_divide floor_divide remainder=mod fmod pow=power atan2=arctan2 hypot copysign minimum maximum fmin "
    "fmax "
    "equal not_equal less less_equal greater greater_equal logical_and logical_or logical_xor bitwise_and bitwise_or "
    "bitwise_xor left_shift right_shift make_complex";

template <class... Objects>
Array compute(std::string_view function, const Objects&... objects) {
  if ((array_of(objects) && ...)) {
    Operand arrays[] = {*array_of(objects)...};
    return without_lock([&] { return apply_function(function, arrays); }, Call::Brief);
  }
  const std::array<nb::handle, sizeof...(Objects)> given{objects...};
  std::array<Operand, sizeof...(Objects)> operands{(void(objects), Operand(0))...};
  const auto is_array = [](nb::handle each) { return array_of(each) != nullptr; };
  auto leader = std::find_if(given.begin(), given.end(), is_array);
  if (leader == given.end())
    leader = std::find_if(given.begin(), given.end(), [](nb::handle each) { return !number_of(each); });
  if (leader == given.end()) leader = given.begin();
  const Array* beside = (operands[leader - given.begin()] = operand_of(*leader, nullptr)).array();
  for (auto each = given.begin(); each != given.end(); ++each) {
    // The condition of `where` lends no type to the other two.
    const bool is_unrelated = function == "where" && (each == given.begin() || leader == given.begin());
    bool is_typed = false;
    const bool stays_number = !is_unrelated || (each != given.begin() && number_of(*each, &is_typed) && !is_typed);
    if (each != leader)
      operands[each - given.begin()] = stays_number ? operand_of(*each, beside) : to_array(*each, beside->device());
  }
  return without_lock([&] { return apply_function(function, operands); }, Call::Brief);
}

// Anything else gets its turn at the operator.
bool is_operand(nb::handle object) {
  return array_of(object) != nullptr || number_of(object) ||
         nb::cast<bool>(from_package("_interop", "is_data")(object));
}

nb::object not_implemented() { return nb::borrow(Py_NotImplemented); }

void bind_operator(nb::class_<Array>& array, std::string_view name, std::string_view function, bool is_arithmetic) {
  array.def(
      fmt::format("__{}__", name).c_str(),
      [function](nb::handle self, const ArrayLike& other) -> Result {
        return is_operand(other) ? wrap(compute(function, self, other)) : not_implemented();
      },
      nb::is_operator());
  if (!is_arithmetic) return;
  array.def(
      fmt::format("__r{}__", name).c_str(),
      [function](nb::handle self, const ArrayLike& other) -> Result {
        return is_operand(other) ? wrap(compute(function, other, self)) : not_implemented();
      },
      nb::is_operator());
  array.def(
      fmt::format("__i{}__", name).c_str(),
      [function](nb::handle_t<Array> self, const ArrayLike& other) -> Result {
        if (!is_operand(other)) return not_implemented();
        const auto target = read<Array>(self);
        // An element that was picked out is a value, as NumPy's scalars are.
        if (target.ndim() == 0 && !target.is_pending() && target.view().is_read_only()) {
          const Array result = compute(function, self, other);
          return wrap(result.ndim() == 0 ? without_lock([&] { return result.read_only(); }) : result);
        }
        Operand value = operand_of(other, &target);
        without_lock([&] { detail::update(function, target, value); }, Call::Brief);
        return nb::borrow(self);
      },
      nb::is_operator());
}

void bind_operators(nb::class_<Array>& array) {
  using Pair = std::pair<std::string_view, std::string_view>;
  for (const auto& [name, function] :
       {Pair("add", "add"), Pair("sub", "subtract"), Pair("mul", "multiply"), Pair("truediv", "divide"),
        Pair("floordiv", "floor_divide"), Pair("mod", "remainder"), Pair("pow", "pow"), Pair("and", "bitwise_and"),
        Pair("or", "bitwise_or"), Pair("xor", "bitwise_xor"), Pair("lshift", "left_shift"),
        Pair("rshift", "right_shift")}) {
    bind_operator(array, name, function, true);
  }
  for (const auto& [name, function] : {Pair("eq", "equal"), Pair("ne", "not_equal"), Pair("lt", "less"),
                                       Pair("le", "less_equal"), Pair("gt", "greater"), Pair("ge", "greater_equal")}) {
    bind_operator(array, name, function, false);
  }
  for (const auto& [name, function] :
       {Pair("__neg__", "negative"), Pair("__abs__", "abs"), Pair("__invert__", "invert"), Pair("conj", "conj")})
    array.def(
        std::string(name).c_str(), [function = function](nb::handle self) { return compute(function, self); },
        "Of each element.");
  array.def("__pos__", released([](const Array& x) { return x.astype(x.dtype()); }));
  array.attr("__hash__") = nb::none();
}

Result clip_between(const ArrayLike& x, const ArrayLike& low, const ArrayLike& high, const Out& out) {
  if (low.is_none() && high.is_none())
    return deliver(without_lock([array = to_array(x)] { return array.copy(); }), out);
  if (low.is_none()) return deliver(compute("minimum", x, high), out);
  return deliver(high.is_none() ? compute("maximum", x, low) : compute("clip", x, low, high), out);
}

int kind_of(DType type) { return is_complex(type) ? 3 : is_floating(type) ? 2 : is_integer(type) ? 1 : 0; }

}  // namespace

Operand operand_of(nb::handle object, const Array* beside) {
  if (const Array* array = array_of(object)) return *array;
  if (beside == nullptr) return to_array(object);
  bool is_typed = false;
  const std::optional<Argument> number = number_of(object, &is_typed);
  if (!number) return to_array(object, beside->device());
  if (!is_typed || result_type(number->dtype(), beside->dtype()) == beside->dtype()) return Operand::of(*number);
  return without_lock([&] { return full({}, *number, number->dtype(), beside->device()); });
}

nb::object deliver(Array result, nb::handle out) {
  if (out.is_none()) return wrap(std::move(result));
  const auto target = read<Array>(out);
  if (kind_of(result.dtype()) > kind_of(target.dtype()))
    fail<ArgumentError>("the result is {}, and `out` is {}", name_of(result.dtype()), name_of(target.dtype()));
  without_lock([&] { target.assign(std::move(result)); });
  return nb::borrow(out);
}

void bind_elementwise(nb::module_& module, nb::class_<Array>& array) {
  bind_operators(array);
  for (const std::string_view names : split(functions, " ")) {
    const std::string_view function = names.substr(0, names.find('='));
    for (const std::string_view name : split(names, "=")) {
      const std::string doc = function.starts_with("erf")  ? fmt::format("C's `{}` of each element.", name)
                              : function == "make_complex" ? "Complex numbers from their real and imaginary parts."
                                                           : fmt::format("As `numpy.{}`. The result is pending.", name);
      if (operand_count(function) == 1) {
        module.def(
            std::string(name).c_str(),
            [function](const ArrayLike& x, const Out& out) -> Result { return deliver(compute(function, x), out); },
            "x"_a, "out"_a = nb::none(), doc.c_str());
      } else {
        module.def(
            std::string(name).c_str(),
            [function](const ArrayLike& a, const ArrayLike& b, const Out& out) -> Result {
              return deliver(compute(function, a, b), out);
            },
            "x1"_a, "x2"_a, "out"_a = nb::none(), doc.c_str());
      }
    }
  }
  module.def(
      "where",
      [](const ArrayLike& condition, const ArrayLike& x, const ArrayLike& y) {
        return compute("where", condition, x, y);
      },
      "condition"_a, "x"_a, "y"_a, "`x` where the condition holds, and `y` elsewhere.");
  module.def("clip", clip_between, "a"_a, "min"_a = nb::none(), "max"_a = nb::none(), "out"_a = nb::none(),
             "As `numpy.clip`.");
  array.def("clip", clip_between, "min"_a = nb::none(), "max"_a = nb::none(), "out"_a = nb::none(), "As `numpy.clip`.");
}

}  // namespace kernsmith::python
