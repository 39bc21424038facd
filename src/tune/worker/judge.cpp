#include "tune/worker/judge.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/embedded.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "runtime/numbers.hpp"

namespace kernsmith::detail {
namespace {

bool is_inexact(DType dtype) { return is_floating(dtype) || is_complex(dtype); }

// The elements in a row; a complex number as its parts, and a whole one as its bytes.
Array flat(const Array& array, DType as) {
  const View& view = array.view();
  const auto size = static_cast<std::int64_t>(size_of(as));
  return View(view.buffer(), as, {view.nbytes() / size}, {size}, view.offset());
}

// Of up to about 65,536 elements from all over. A mean would let one huge element excuse any error in the others.
template <class T>
double median_magnitude(std::string_view bytes) {
  std::vector<double> magnitudes;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(T) * (bytes.size() / sizeof(T) >> 16 | 1)) {
    T element;
    std::memcpy(&element, &bytes[at], sizeof element);
    const double magnitude = std::abs(static_cast<std::conditional_t<sizeof(T) == 8, double, float>>(element));
    if (std::isfinite(magnitude) && magnitude > 0) magnitudes.push_back(magnitude);
  }
  if (magnitudes.empty()) return 0;
  const auto middle = magnitudes.begin() + (std::ssize(magnitudes) - 1) / 2;
  std::nth_element(magnitudes.begin(), middle, magnitudes.end());
  return *middle;
}

std::string spell_element(const Array& array, std::int64_t index) {
  const Array element = array.reshape({-1})[index];
  const auto value = element.item<std::complex<double>>();
  if (is_complex(array.dtype())) return fmt::format("{:.9g}{:+.9g}j", value.real(), value.imag());
  return fmt::format("{:.{}g}", value.real(), size_of(array.dtype()) == 8 || !is_floating(array.dtype()) ? 17 : 8);
}

}  // namespace

Judge::Judge(std::string folder, const Json& job, const Device& device)
    : folder_(std::move(folder)),
      given_(job["expected"]),
      tolerance_(job["tolerance"]),
      absolute_tolerance_(job["absolute_tolerance"]),
      device_(device),
      program_(std::string(embedded_file("tune/worker/compare.cu")),
               {.values = {{"KS_HAS_DOUBLE", int{device.info().has_float64}}}, .name = "<kernsmith>"}),
      first_(empty({1}, DType::UInt32, device)) {
  for (const Json& name : job["ignore"]) ignored_.insert(load_text(name));
  program_.kernel("ks_compare_bytes", device);
  reload();
}

void Judge::reload(bool only_given) {
  right_.clear();
  Json all = given_;
  if (const std::optional<std::string> adopted = read_file_if_present(folder_ + "/right"); adopted && !only_given) {
    for (const Json& pair : Json::parse(*adopted)) all.push_back(pair);
  }
  for (const Json& pair : all) {
    const std::string bytes = read_file(folder_ + "/" + pair[1]["file"].get<std::string>());
    const auto dtype = pair[1]["dtype"].get<DType>();
    const DType part = real_type(dtype);
    const double scale = part == DType::Float64   ? median_magnitude<double>(bytes)
                         : part == DType::Float32 ? median_magnitude<float>(bytes)
                         : part == DType::Float16 ? median_magnitude<Half>(bytes)
                                                  : 0;
    right_.emplace(load_text(pair[0]),
                   Right{asarray(bytes.data(), dtype, pair[1]["shape"].get<Shape>(), device_), scale});
  }
}

void Judge::adopt(const Results& results) {
  Json adopted = Json::array();
  for (const auto& [name, array] : results) {
    if (right_.contains(name) || ignored_.contains(name)) continue;
    std::string bytes(array.view().nbytes(), '\0');
    device_.queue().download(bytes.data(), bytes.size(), array);
    const std::string file = fmt::format("right{}", adopted.size());
    write_file(folder_ + "/" + file, bytes);
    adopted.push_back({save_text(name), {{"file", file}, {"dtype", array.dtype()}, {"shape", array.shape()}}});
  }
  write_file(folder_ + "/right", adopted.dump());
  reload();
}

std::optional<std::int64_t> Judge::first_difference(const Array& got, const Array& right, double scale) const {
  const DType part = is_inexact(got.dtype()) ? real_type(got.dtype()) : DType::UInt8;
  const auto prepared = [&](const Array& array) {
    return part == DType::Float16 ? array.astype(DType::Float32) : flat(array, part);
  };
  const Array a = prepared(got);
  const Array b = prepared(right);
  const double tolerance = tolerance_ >= 0          ? tolerance_
                           : part == DType::Float16 ? 1e-2
                           : part == DType::Float32 ? 1e-4
                                                    : 1e-10;
  const int shift = std::bit_width(static_cast<std::uint64_t>(a.size()) >> 31);
  device_.queue().fill(first_, UINT32_MAX);
  program_.kernel(part == DType::UInt8     ? "ks_compare_bytes"
                  : part == DType::Float64 ? "ks_compare_doubles"
                                           : "ks_compare_floats",
                  device_)({.threads = a.size()}, a, b, a.size(), tolerance,
                           absolute_tolerance_ >= 0 ? absolute_tolerance_ : tolerance * scale, shift, first_);
  const auto first = first_.item<std::int64_t>();
  return first == UINT32_MAX ? std::nullopt : std::optional((first << shift) / (a.size() / got.size()));
}

bool Judge::differ(const Array& a, const Array& b) const {
  return first_difference(flat(a, DType::UInt8), flat(b, DType::UInt8), 0).has_value();
}

std::string Judge::fault_of(const Results& results) const {
  for (const auto& [name, right] : right_) {
    const auto got = results.find(name);
    if (got == results.end() || got->second.dtype() != right.values.dtype() ||
        got->second.size() != right.values.size())
      return fmt::format("its '{}' is missing, or has another type or size", name);
    if (const std::optional<std::int64_t> at = first_difference(got->second, right.values, right.scale))
      return fmt::format("element {} of '{}' is {}, not {}", *at, name, spell_element(got->second, *at),
                         spell_element(right.values, *at));
  }
  return "";
}

std::string Judge::stray_write(const JobData& data) const {
  for (const JobData::Memory& memory : data.memories) {
    const auto is_changed = [&](const Slice& part) { return differ(memory.live[part], memory.original[part]); };
    const bool is_before = is_changed({0, margin_bytes});
    const bool is_after = is_changed({-margin_bytes});
    for (const auto& [name, array] : data.arrays) {
      if (array.second != &memory) continue;
      if (is_before || is_after)
        return fmt::format("it writes {} of '{}'", is_before ? "before the start" : "past the end", name);
      if (!memory.is_written && differ(memory.live, memory.original))
        return fmt::format("it changes '{}', which is const", name);
    }
  }
  return "";
}

}  // namespace kernsmith::detail
