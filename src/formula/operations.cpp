#include "formula/operations.hpp"

#include <cmath>
#include <iterator>

namespace kernsmith::formula {
namespace {

#define KS_VALUE(...) \
  [](double a, [[maybe_unused]] double b, [[maybe_unused]] double c) -> double { return __VA_ARGS__; }
#define KS_FUNCTION(name) {#name, 1, #name "({0})", KS_VALUE(std::name(a))}

// In the order of Op.
constexpr Operation operations[] = {
    {"", 0, "", nullptr},
    {"", 0, "", nullptr},
    {"add", 2, "{0} + {1}", KS_VALUE(a + b)},
    {"subtract", 2, "{0} - {1}", KS_VALUE(a - b)},
    {"multiply", 2, "{0} * {1}", KS_VALUE(b* a)},
    {"divide", 2, "ks_divide({0}, {1})", KS_VALUE(a / b)},
    {"negative", 1, "-{0}", KS_VALUE(-a)},
    {"pow", 2, "pow({0}, {1})", KS_VALUE(std::pow(a, b))},
    KS_FUNCTION(sqrt),
    {"abs", 1, "fabs({0})", KS_VALUE(std::fabs(a))},
    {"min", 2, "{0} < {1} || {0} != {0} ? {0} : {1}", KS_VALUE(a < b || std::isnan(a) ? a : b)},
    {"max", 2, "{0} > {1} || {0} != {0} ? {0} : {1}", KS_VALUE(a > b || std::isnan(a) ? a : b)},
    {"where", 3, "{0} != 0 ? {1} : {2}", KS_VALUE(a != 0 ? b : c)},
    KS_FUNCTION(exp),
    {"exp2", 1, "ks_exp2({0})", KS_VALUE(std::exp2(a))},
    KS_FUNCTION(expm1),
    {"exprel", 1, "ks_exprel({0})",
     KS_VALUE(a == 0    ? 1
              : a > 720 ? INFINITY
                        : std::expm1(a) / a)},
    {"", 1, "ks_over_exprel({0})", KS_VALUE(a == 0 ? 1 : a / std::expm1(a))},
    KS_FUNCTION(log),
    KS_FUNCTION(log1p),
    {"", 1, "tgamma({0})", KS_VALUE(std::tgamma(a))},
    KS_FUNCTION(sin),
    KS_FUNCTION(cos),
    KS_FUNCTION(tan),
    KS_FUNCTION(asin),
    KS_FUNCTION(acos),
    KS_FUNCTION(atan),
    {"atan2", 2, "atan2({0}, {1})", KS_VALUE(std::atan2(a, b))},
    KS_FUNCTION(sinh),
    KS_FUNCTION(cosh),
    KS_FUNCTION(tanh),
    KS_FUNCTION(asinh),
    KS_FUNCTION(acosh),
    KS_FUNCTION(atanh),
    KS_FUNCTION(floor),
    KS_FUNCTION(ceil),
    KS_FUNCTION(trunc),
    {"less", 2, "ks_truth({0} < {1})", KS_VALUE(a < b)},
    {"less_equal", 2, "ks_truth({0} <= {1})", KS_VALUE(a <= b)},
    {"equal", 2, "ks_truth({0} == {1})", KS_VALUE(a == b)},
    {"logical_and", 2, "ks_truth(({0} != 0) & ({1} != 0))", KS_VALUE(a != 0 && b != 0)},
    {"logical_or", 2, "ks_truth(({0} != 0) | ({1} != 0))", KS_VALUE(a != 0 || b != 0)},
    {"logical_not", 1, "ks_truth({0} == 0)", KS_VALUE(a == 0)},
};
static_assert(std::size(operations) == static_cast<std::size_t>(Op::Not) + 1);

#undef KS_FUNCTION
#undef KS_VALUE

}  // namespace

const Operation& operation_of(Op op) { return operations[static_cast<std::size_t>(op)]; }

std::optional<Op> operation_named(std::string_view name) {
  for (std::size_t i = 0; i < std::size(operations) && !name.empty(); ++i) {
    if (operations[i].name == name) return static_cast<Op>(i);
  }
  return {};
}

}  // namespace kernsmith::formula
