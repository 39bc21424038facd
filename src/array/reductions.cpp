#include <algorithm>
#include <kernsmith/math.hpp>
#include <kernsmith/reductions.hpp>

#include "array/cell.hpp"
#include "array/sweep.hpp"
#include "array/types.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith {
namespace {

using detail::Fold;
using detail::NodePtr;

// One reduction of one array.
class Reducer {
 public:
  Reducer(std::string_view name, const Array& x, const Axes& axes, bool keepdims)
      : name_(name), x_(x), axes_(detail::resolve_axes(name, axes, x.ndim())), keepdims_(keepdims) {
    for (const int axis : axes_) count_ *= x.shape()[axis];
  }

  // The axes stay, with extent 1.
  View fold(const NodePtr& value, Fold::Kind kind, DType total, DType result, std::int64_t lost = 0) const {
    return detail::reduce(value, axes_, {kind, value->dtype, total, result}, std::max<std::int64_t>(count_ - lost, 0),
                          x_.device());
  }

  Array finish(const View& result) const {
    if (keepdims_) return result;
    Shape shape = result.shape();
    for (const int axis : axes_) shape[axis] = -1;
    std::erase(shape, -1);
    return result.reshape(shape);
  }

  Array extreme(Fold::Kind kind) const {
    if (count_ == 0)
      fail<ArgumentError>("{}: there is none in an empty axis of the shape {}", name_, format_shape(x_.shape()));
    return finish(fold(detail::node_of(x_), kind, x_.dtype(), kind >= Fold::PlaceOfLeast ? DType::Int64 : x_.dtype()));
  }

  Array truth(Fold::Kind kind) const {
    return finish(fold(detail::cast(detail::node_of(x_), DType::Bool), kind, DType::Bool, DType::Bool));
  }

 private:
  std::string_view name_;
  const Array& x_;
  std::vector<int> axes_;
  bool keepdims_;
  std::int64_t count_ = 1;
};

DType sum_type(DType type) {
  return detail::kind_of(type) >= 2 ? type : is_unsigned_integer(type) ? DType::UInt64 : DType::Int64;
}

DType mean_type(DType type) { return detail::kind_of(type) >= 2 ? type : DType::Float64; }

DType total_type(DType result, const Device& device) {
  return is_integer(result) ? result : detail::widest_type(result, device);
}

Array accumulate(std::string_view name, Fold::Kind kind, DType result, const Array& x, const Axes& axes,
                 bool keepdims) {
  const Reducer reducer(name, x, axes, keepdims);
  return reducer.finish(reducer.fold(detail::node_of(x), kind, total_type(result, x.device()), result));
}

Array running(std::string_view name, Fold::Kind kind, const Array& x, std::optional<int> axis) {
  const DType type = sum_type(x.dtype());
  const View result = detail::scan(detail::cast(detail::node_of(x), type),
                                   detail::resolve_axes(name, axis ? Axes(*axis) : Axes(), x.ndim()),
                                   {kind, type, total_type(type, x.device()), type}, false, x.device());
  return axis ? result : result.reshape({x.size()});
}

// The mean and the differences stay in the widest type, since data may lie far from zero.
Array spread(std::string_view name, const Array& x, const Axes& axes, bool keepdims, std::int64_t ddof, DType result) {
  if (ddof < 0) fail<ArgumentError>("{}: ddof is {}, and cannot be negative", name, ddof);
  const Reducer reducer(name, x, axes, keepdims);
  const DType wide = detail::widest_type(x.dtype(), x.device());
  const DType real = detail::real_type(wide);
  const NodePtr value = detail::node_of(x);
  const NodePtr center = detail::load(reducer.fold(value, Fold::Mean, wide, wide));
  const NodePtr difference = detail::call("subtract", wide, wide, {detail::cast(value, wide), center});
  const NodePtr squares = detail::call(is_complex(wide) ? "squared_magnitude" : "square", wide, real, {difference});
  return reducer.finish(reducer.fold(squares, Fold::Mean, real, result, ddof));
}

}  // namespace

Array sum(const Array& x, const Axes& axes, bool keepdims) {
  return accumulate("sum", Fold::Sum, sum_type(x.dtype()), x, axes, keepdims);
}
Array prod(const Array& x, const Axes& axes, bool keepdims) {
  return accumulate("prod", Fold::Product, sum_type(x.dtype()), x, axes, keepdims);
}
Array mean(const Array& x, const Axes& axes, bool keepdims) {
  return accumulate("mean", Fold::Mean, mean_type(x.dtype()), x, axes, keepdims);
}

Array any(const Array& x, const Axes& axes, bool keepdims) {
  return Reducer("any", x, axes, keepdims).truth(Fold::Greatest);
}
Array all(const Array& x, const Axes& axes, bool keepdims) {
  return Reducer("all", x, axes, keepdims).truth(Fold::Least);
}

Array min(const Array& x, const Axes& axes, bool keepdims) {
  return Reducer("min", x, axes, keepdims).extreme(Fold::Least);
}
Array max(const Array& x, const Axes& axes, bool keepdims) {
  return Reducer("max", x, axes, keepdims).extreme(Fold::Greatest);
}
Array argmin(const Array& x, const Axes& axes, bool keepdims) {
  return Reducer("argmin", x, axes, keepdims).extreme(Fold::PlaceOfLeast);
}
Array argmax(const Array& x, const Axes& axes, bool keepdims) {
  return Reducer("argmax", x, axes, keepdims).extreme(Fold::PlaceOfGreatest);
}

Array var(const Array& x, const Axes& axes, bool keepdims, std::int64_t ddof) {
  return spread("var", x, axes, keepdims, ddof, detail::real_type(mean_type(x.dtype())));
}

Array stddev(const Array& x, const Axes& axes, bool keepdims, std::int64_t ddof) {
  const Array variance = spread("stddev", x, axes, keepdims, ddof, detail::widest_type(DType::Float32, x.device()));
  return sqrt(variance).astype(detail::real_type(mean_type(x.dtype())));
}

Array cumsum(const Array& x, std::optional<int> axis) { return running("cumsum", Fold::Sum, x, axis); }
Array cumprod(const Array& x, std::optional<int> axis) { return running("cumprod", Fold::Product, x, axis); }

}  // namespace kernsmith
