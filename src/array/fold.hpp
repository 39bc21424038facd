#pragma once

#include "array/device_code.hpp"

namespace kernsmith::detail {

/// How values are combined, in a reduction or a scan. Its code gives the kernels these:
///
///   ks_total, ks_neutral()   what is accumulated, and where that starts
///   ks_lift(value, index)    the total of one value
///   ks_combine(a, b)         that of two totals, `a` the earlier
///   ks_finish(total, count)  the result
struct Fold {
  enum Kind : char { Sum, Mean, Product, Least, Greatest, PlaceOfLeast, PlaceOfGreatest };

  Kind kind;
  DType value;
  DType total;  ///< Apart from a position.
  DType result;

  bool finds_place() const { return kind >= PlaceOfLeast; }
  /// The bytes of a `ks_total`.
  std::size_t size() const {
    const std::size_t number = total == DType::Float16 ? sizeof(float) : size_of(total);
    return finds_place() ? 2 * std::max<std::size_t>(number, 8) : number;
  }
  std::string_view name(bool is_scan) const {
    constexpr std::string_view names[] = {"sum", "mean", "prod", "min", "max", "argmin", "argmax"};
    return !is_scan ? names[kind] : kind == Sum ? "cumsum" : kind == Product ? "cumprod" : "scan";
  }
  std::string key() const { return {kind, static_cast<char>(total)}; }
  std::string code(DeviceCode& functions) const;
};

}  // namespace kernsmith::detail
