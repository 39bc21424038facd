#include "solvers/common/reals.hpp"

#include <kernsmith/reductions.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::solvers {

Device device_for(const std::optional<Device>& asked, DType dtype) {
  return asked ? *asked : Device::best({.float64 = dtype == DType::Float64});
}

void check_precision(DType dtype, const Device& device) {
  if (dtype != DType::Float32 && dtype != DType::Float64)
    fail<ArgumentError>("the type is {}; expected float32 or float64", name_of(dtype));
  if (dtype == DType::Float64 && !device.info().has_float64)
    fail<UnsupportedError>("the device {} has no float64", device.id());
}

Array upload_reals(const std::vector<double>& numbers, DType dtype, const Device& device) {
  return dtype == DType::Float64 ? asarray(numbers, device)
                                 : asarray(std::vector<float>(numbers.begin(), numbers.end()), device);
}

std::vector<double> download_reals(const Array& array) {
  if (array.dtype() == DType::Float64) return array.to_vector<double>();
  const std::vector<float> numbers = array.to_vector<float>();
  return {numbers.begin(), numbers.end()};
}

DType widest_real(const Device& device) { return device.info().has_float64 ? DType::Float64 : DType::Float32; }

Array as_reals(const Array& values, std::string_view operation) {
  const DType type = values.dtype();
  if (is_complex(type)) fail<ArgumentError>("{}: the numbers are {}; expected real ones", operation, name_of(type));
  if (type == DType::Float32 || type == DType::Float64) return values;
  return values.astype(type == DType::Float16 ? DType::Float32 : widest_real(values.device()));
}

std::pair<std::string, double> first_marked(const Array& mask, const Array& values) {
  auto rest = argmax(mask).item<std::int64_t>();
  std::vector<Index> place;
  std::vector<std::string> words;
  for (int axis = values.ndim() - 1; axis >= 0; rest /= values.shape()[axis--]) {
    place.insert(place.begin(), rest % values.shape()[axis]);
    words.insert(words.begin(), std::to_string(rest % values.shape()[axis]));
  }
  return {"[" + join(words, ", ") + "]", values[place].item<double>()};
}

}  // namespace kernsmith::solvers
