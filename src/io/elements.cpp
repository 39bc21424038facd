#include "io/elements.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <charconv>
#include <new>

namespace kernsmith::io {
namespace {

template <class T>
void append(std::string& text, T value) {
  text += fmt::format("{}", value);
}

void append(std::string& text, bool value) { text += value ? '1' : '0'; }

void append(std::string& text, Half value) {
  const auto exact = static_cast<float>(value);
  double shortest = exact;
  for (int decimals = 0; decimals < 5 && std::isfinite(exact); ++decimals) {
    const std::string digits = fmt::format("{:.{}e}", exact, decimals);
    std::from_chars(digits.data(), digits.data() + digits.size(), shortest);
    if (Half(shortest).bits == value.bits) break;
  }
  append(text, shortest);
}

template <class T>
void append(std::string& text, std::complex<T> value) {
  text += fmt::format("({}{:+}j)", value.real(), value.imag());
}

// Faulting in small pages takes longer than reading a cached file into them.
void prefer_huge_pages([[maybe_unused]] std::byte* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 2 << 20;
  if (bytes < 2 * page) return;
  const std::size_t skipped = page - reinterpret_cast<std::uintptr_t>(memory) % page;
  madvise(memory + skipped, (bytes - skipped) / page * page, MADV_HUGEPAGE);
#endif
}

}  // namespace

std::optional<std::size_t> byte_count(const Shape& shape, std::size_t item_size) {
  auto bytes = static_cast<std::int64_t>(item_size);
  bool empty = false;
  // The other extents of an empty array must not overflow either, since its strides are their products.
  for (const std::int64_t extent : shape) {
    empty |= extent == 0;
    if (extent < 0 || (extent > 0 && __builtin_mul_overflow(bytes, extent, &bytes))) return std::nullopt;
  }
  return empty ? 0 : bytes;
}

std::size_t reserve(HostArray& array) {
  static const auto memory = std::size_t(sysconf(_SC_PHYS_PAGES)) * std::size_t(sysconf(_SC_PAGESIZE));
  const auto bytes = byte_count(array.shape, size_of(array.dtype));
  if (!bytes || *bytes > memory) throw std::bad_alloc();
  array.data.reserve(*bytes);
  prefer_huge_pages(array.data.data(), *bytes);
  return *bytes;
}

HostArray allocate(DType dtype, Shape shape) {
  HostArray array{.dtype = dtype, .shape = std::move(shape)};
  array.data.resize(reserve(array));
  return array;
}

void append_element(std::string& text, const HostArray& array, std::size_t index) {
  with_element_type(array.dtype, [&]<class T>(T) { append(text, get_element<T>(array, index)); });
}

std::string describe_element(const HostArray& array, std::size_t index) {
  Shape position(array.shape.size());
  std::size_t rest = index;
  for (std::size_t axis = position.size(); axis-- > 0; rest /= array.shape[axis]) {
    position[axis] = rest % array.shape[axis];
  }
  std::string text = position.empty() ? "the value is " : fmt::format("element [{}] is ", fmt::join(position, ", "));
  append_element(text, array, index);
  return text;
}

}  // namespace kernsmith::io
