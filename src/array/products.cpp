#include <kernsmith/math.hpp>
#include <kernsmith/products.hpp>
#include <kernsmith/shapes.hpp>

#include "array/cell.hpp"
#include "array/sweep.hpp"
#include "array/types.hpp"
#include "base/errors.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "runtime/libraries.hpp"

namespace kernsmith {
namespace {

// The type in which the products are formed.
DType working_type(DType result) {
  return result == DType::Float16 ? DType::Float32 : result == DType::Bool ? DType::Int64 : result;
}

// The sum of a * b along `axis`, as one fused reduction. The axis stays, with extent 1.
Array sum_of_products(const Array& a, const Array& b, int axis, DType result) {
  const DType type = working_type(result);
  const detail::NodePtr products = detail::call(
      "multiply", type, type, {detail::cast(detail::node_of(a), type), detail::cast(detail::node_of(b), type)});
  const DType total = is_integer(type) ? type : detail::widest_type(type, a.device());
  return detail::reduce(products, {detail::resolve_axis("", axis, products->shape.size())},
                        {detail::Fold::Sum, type, total, result}, 0, a.device());
}

void run_portable(const View& c, const View& a, const View& b) {
  const DType type = c.dtype();
  const Device device = c.device();
  const auto write = [&] {
    detail::DeviceCode functions;
    const std::string macros = fmt::format(
        "typedef {} ks_value;\n#define KS_ZERO {}\n#define KS_ADD(a, b) {}\n#define KS_ADD_PRODUCT(sum, a, b) "
        "KS_ADD(sum, {})\n",
        detail::value_type(type), is_complex(type) ? functions.call("from_parts", type, "0, 0") : "((ks_value)0)",
        functions.call("add", type, "a, b"), functions.call("multiply", type, "a, b"));
    return functions.definitions() + macros + detail::kernel_file("product.cu", device);
  };
  const Program program =
      detail::builtin_program(fmt::format("product {} {}", name_of(type), detail::uses_gpu_forms(device)), write, true);
  const auto stride = [&](const View& view, int axis) {
    return view.strides()[axis] / static_cast<std::int64_t>(size_of(type));
  };
  const Shape& shape = c.shape();
  const std::int64_t depth = a.shape()[2];
  detail::Launcher(program, device)
      .describe("", "", (is_complex(type) ? 8.0 : 2.0) * static_cast<double>(c.size()) * static_cast<double>(depth))
      .run("ks_product", {shape[0] * divide_up(shape[1], 64) * divide_up(shape[2], 64), 512 * depth},
           {shape[1], shape[2], depth, a, stride(a, 0), stride(a, 1), stride(a, 2), b, stride(b, 0), stride(b, 1),
            stride(b, 2), c});
}

// `x`, broadcast over `batch`, as one stack of matrices.
Array stacked(Array x, Shape batch, DType type, bool for_library) {
  const std::int64_t rows = x.shape()[x.ndim() - 2];
  const std::int64_t columns = x.shape().back();
  if (x.dtype() != type) x = x.astype(type);
  batch.insert(batch.end(), {rows, columns});
  const auto stack = [&](const Array& matrices) { return broadcast_to(matrices, batch).reshape({-1, rows, columns}); };
  const Array as_is = stack(x);
  return !for_library || detail::suits_gemm(as_is) ? as_is : stack(x.copy());
}

// Both have at least two axes.
Array multiply_matrices(const Array& a, const Array& b, DType result) {
  const Shape batch =
      detail::broadcast_shapes({a.shape().begin(), a.shape().end() - 2}, {b.shape().begin(), b.shape().end() - 2});
  const std::int64_t m = a.shape()[a.ndim() - 2];
  const std::int64_t n = b.shape().back();
  Shape shape = batch;
  shape.insert(shape.end(), {m, n});
  if (a.size() == 0 || b.size() == 0) return zeros(shape, result, a.device());
  const DType type = working_type(result);
  detail::check_support(type, a.device());
  // With a vector, or so small a result, a tile would be nearly empty and memory is the limit.
  const bool library = m > 1 && n > 1 && !is_integer(type) && detail::has_gemm(a.device());
  if (m == 1 || n == 1 || (!library && m * n <= 256))
    return sum_of_products(expand_dims(a, -1), expand_dims(b, -3), -2, result).reshape(shape);
  const Array left = stacked(a, batch, type, library);
  const Array right = stacked(b, batch, type, library);
  const Array product = empty({left.shape()[0], m, n}, type, a.device());
  if (!library || !detail::library_gemm(product, left, right)) run_portable(product, left, right);
  return type == result ? product.reshape(shape) : product.reshape(shape).astype(result);
}

void check_inner(std::string_view name, const Array& a, const Array& b) {
  detail::check_same_device(name, a.device(), b.device());
  if (a.ndim() == 0 || b.ndim() == 0)
    fail<ArgumentError>("{}: an operand has no axes; multiply by a number with *", name);
  if (const std::int64_t inner = b.shape()[std::max(b.ndim() - 2, 0)]; a.shape().back() != inner) {
    fail<ArgumentError>("{}: the shapes {} and {} do not fit, since {} is not {}", name, format_shape(a.shape()),
                        format_shape(b.shape()), a.shape().back(), inner);
  }
}

}  // namespace

Array matmul(const Array& a, const Array& b) {
  check_inner("matmul", a, b);
  const DType result = result_type(a.dtype(), b.dtype());
  if (b.ndim() == 1) return squeeze(sum_of_products(a, b, -1, result), -1);
  if (a.ndim() == 1) return squeeze(sum_of_products(expand_dims(a, -1), b, -2, result), -2);
  return multiply_matrices(a, b, result);
}

Array dot(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) return a * b;
  check_inner("dot", a, b);
  if (a.ndim() == 1 || b.ndim() == 1) return matmul(a, b);
  const Array right = moveaxis(b, -2, 0);
  Shape shape(a.shape().begin(), a.shape().end() - 1);
  const Shape others(right.shape().begin() + 1, right.shape().end());
  const std::int64_t inner = a.shape().back();
  const Array product =
      matmul(a.reshape({detail::element_count(shape), inner}), right.reshape({inner, detail::element_count(others)}));
  shape.insert(shape.end(), others.begin(), others.end());
  return product.reshape(shape);
}

}  // namespace kernsmith
