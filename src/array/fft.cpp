#include <algorithm>
#include <cmath>
#include <kernsmith/fft.hpp>
#include <kernsmith/math.hpp>
#include <kernsmith/shapes.hpp>

#include "array/portable_fft.hpp"
#include "array/types.hpp"
#include "base/errors.hpp"
#include "runtime/layout.hpp"
#include "runtime/libraries.hpp"

namespace kernsmith::fft {
namespace {

enum class Kind { Forward, Inverse, FromReal, ToReal };

// Cut or padded with zeros.
Array resized(Array x, int axis, std::int64_t size) {
  if (size <= x.shape()[axis]) return size == x.shape()[axis] ? x : x.slice(axis, 0, size);
  Shape shape = x.shape();
  shape[axis] = size;
  Array padded = zeros(shape, x.dtype(), x.device());
  padded.slice(axis, 0, x.shape()[axis]).assign(std::move(x));
  return padded;
}

class Transform {
 public:
  // A `rank` of 0 takes any number of axes.
  Transform(std::string_view name, Kind kind, int rank, const Array& x, const Options& options)
      : kind_(kind), sizes_(options.sizes) {
    std::vector<int> axes = options.axes;
    const int count = !axes.empty()     ? 0
                      : !sizes_.empty() ? static_cast<int>(sizes_.size())
                      : rank != 0       ? rank
                                        : std::max(x.ndim(), 1);
    for (int axis = -count; axis < 0; ++axis) axes.push_back(axis);
    axes_ = detail::resolve_axes(name, axes, x.ndim());
    if ((!sizes_.empty() && sizes_.size() != axes_.size()) || (rank == 1 && axes_.size() != 1))
      fail<ArgumentError>("{}: got {} sizes and {} axes; expected {}", name, sizes_.size(), options.axes.size(),
                          rank == 1 ? "one" : "as many of each");
    if (kind == Kind::FromReal && is_complex(x.dtype()))
      fail<ArgumentError>("{} takes a real array, not {}", name, name_of(x.dtype()));
    for (std::size_t i = sizes_.size(); i < axes_.size(); ++i) {
      const std::int64_t extent = x.shape()[axes_[i]];
      sizes_.push_back(kind == Kind::ToReal && i + 1 == axes_.size() ? 2 * (extent - 1) : extent);
    }
    for (const std::int64_t size : sizes_) {
      if (size < 1) fail<ArgumentError>("{}: a transform needs at least 1 point, and got {}", name, size);
      points_ *= static_cast<double>(size);
    }
    complex_ = detail::kind_of(x.dtype()) >= 2 ? result_type(x.dtype(), DType::Complex64) : DType::Complex128;
    detail::check_support(complex_, x.device());
  }

  Array run(Array x, Norm norm) const {
    const DType type = kind_ == Kind::FromReal ? detail::real_type(complex_) : complex_;
    if (x.dtype() != type) x = x.astype(type);
    for (std::size_t i = 0; i < axes_.size(); ++i)
      x = resized(x, axes_[i], kind_ == Kind::ToReal && i + 1 == axes_.size() ? half_size() : sizes_[i]);
    const bool suits_library = axes_.size() <= 3 && std::count(sizes_.begin(), sizes_.end(), 1) == 0;
    x = x.size() == 0                                  ? room_for_result(x.shape(), axes_.back(), x.device())
        : suits_library && detail::has_fft(x.device()) ? by_library(x)
                                                       : by_kernels(x);
    if (norm == (is_inverse() ? Norm::Forward : Norm::Backward)) return ascontiguousarray(x);
    return x * (norm == Norm::Ortho ? 1 / std::sqrt(points_) : 1 / points_);
  }

 private:
  bool is_inverse() const { return kind_ == Kind::Inverse || kind_ == Kind::ToReal; }
  std::int64_t half_size() const { return sizes_.back() / 2 + 1; }

  Array room_for_result(Shape shape, int last, const Device& device) const {
    shape[last] = kind_ == Kind::FromReal ? half_size() : sizes_.back();
    return empty(shape, kind_ == Kind::ToReal ? detail::real_type(complex_) : complex_, device);
  }

  Array by_kernels(Array x) const {
    const int last = axes_.back();
    if (kind_ == Kind::FromReal) x = detail::portable_fft(x.astype(complex_), last, false).slice(last, 0, half_size());
    for (const int axis : axes_) {
      if (axis != last || kind_ == Kind::Forward || kind_ == Kind::Inverse)
        x = detail::portable_fft(x, axis, is_inverse());
    }
    if (kind_ != Kind::ToReal) return x;
    const Array negative = conj(x.slice(last, sizes_.back() - half_size(), 0, -1));
    return real(detail::portable_fft(concatenate({x, negative}, last), last, true));
  }

  // The frequencies 0 and n / 2 of the last axis are their own mirror images. NumPy ignores what breaks their symmetry,
  // and a library need not.
  void make_symmetric(const Array& x) const {
    std::vector<std::int64_t> frequencies{0};
    if (sizes_.back() % 2 == 0) frequencies.push_back(half_size() - 1);
    for (const std::int64_t frequency : frequencies) {
      const Array plane = x[{ellipsis, frequency}];
      Array mirrored = plane;
      for (int axis = 1 - static_cast<int>(axes_.size()); axis < 0; ++axis)
        mirrored = take(mirrored, -arange(plane.shape()[plane.ndim() + axis], DType::Int64, x.device()), axis,
                        IndexMode::Wrap);
      plane.assign((plane + conj(std::move(mirrored))) * 0.5);
    }
  }

  Array by_library(const Array& x) const {
    std::vector<int> order = detail::resolve_axes("", {}, x.ndim());
    std::erase_if(order, [&](int axis) { return std::count(axes_.begin(), axes_.end(), axis) > 0; });
    order.insert(order.end(), axes_.begin(), axes_.end());
    Array from = x.transpose(order);
    const bool is_aligned = from.view().is_aligned(size_of(complex_));
    if (kind_ == Kind::ToReal || !is_aligned || !from.view().is_contiguous()) from = from.copy();
    if (kind_ == Kind::ToReal) make_symmetric(from);
    const Array to = room_for_result(from.shape(), x.ndim() - 1, x.device());
    detail::library_fft(to, from, static_cast<int>(axes_.size()), is_inverse());
    std::vector<int> back(order.size());
    for (int axis = 0; axis < x.ndim(); ++axis) back[order[axis]] = axis;
    return to.transpose(back);
  }

  Kind kind_;
  Shape sizes_;
  std::vector<int> axes_;
  double points_ = 1;
  DType complex_;
};

Array transform(std::string_view name, Kind kind, int rank, const Array& x, const Options& options) {
  return Transform(name, kind, rank, x, options).run(x, options.norm);
}

}  // namespace

Array fft(const Array& x, const Options& options) { return transform("fft", Kind::Forward, 1, x, options); }
Array fft2(const Array& x, const Options& options) { return transform("fft2", Kind::Forward, 2, x, options); }
Array fftn(const Array& x, const Options& options) { return transform("fftn", Kind::Forward, 0, x, options); }
Array ifft(const Array& x, const Options& options) { return transform("ifft", Kind::Inverse, 1, x, options); }
Array ifft2(const Array& x, const Options& options) { return transform("ifft2", Kind::Inverse, 2, x, options); }
Array ifftn(const Array& x, const Options& options) { return transform("ifftn", Kind::Inverse, 0, x, options); }
Array rfft(const Array& x, const Options& options) { return transform("rfft", Kind::FromReal, 1, x, options); }
Array rfft2(const Array& x, const Options& options) { return transform("rfft2", Kind::FromReal, 2, x, options); }
Array rfftn(const Array& x, const Options& options) { return transform("rfftn", Kind::FromReal, 0, x, options); }
Array irfft(const Array& x, const Options& options) { return transform("irfft", Kind::ToReal, 1, x, options); }
Array irfft2(const Array& x, const Options& options) { return transform("irfft2", Kind::ToReal, 2, x, options); }
Array irfftn(const Array& x, const Options& options) { return transform("irfftn", Kind::ToReal, 0, x, options); }

}  // namespace kernsmith::fft
