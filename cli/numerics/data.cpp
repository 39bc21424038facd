#include "data.hpp"

#include <cstring>

#include "flags.hpp"
#include "io/formats.hpp"
#include "io/load.hpp"

namespace kernsmith::cli {

Array place_numbers(io::HostArray numbers, const std::string& device, std::optional<DType> dtype) {
  const bool is_single =
      dtype ? dtype == DType::Float32
            : numbers.dtype == DType::Float16 || numbers.dtype == DType::Float32 || numbers.dtype == DType::Complex64;
  const DType type = is_complex(numbers.dtype) ? (is_single ? DType::Complex64 : DType::Complex128)
                                               : (is_single ? DType::Float32 : DType::Float64);
  if (numbers.dtype != type) numbers = io::convert(numbers, type);
  return io::to_device(numbers, open_device(device, !is_single));
}

Array load_data(const DataFlags& flags) {
  const std::optional<DType> dtype = parse_precision(flags.dtype);
  return place_numbers(io::read_array(flags.file, parse_load_options(flags.tables)), flags.device, dtype);
}

std::vector<double> as_doubles(const Array& array) {
  const io::HostArray host = io::convert(io::to_host(array), DType::Float64);
  std::vector<double> numbers(array.size());
  if (!numbers.empty()) std::memcpy(numbers.data(), host.data.data(), host.data.size());
  return numbers;
}

std::vector<Save> parse_result_saves(const DataFlags& flags, const std::vector<std::string>& known) {
  std::vector<Save> saves = parse_named_saves(flags.saves, known, zeros({1, 1}, DType::Float64, Device("cpu")));
  for (const Save& save : saves) {
    if (save.path != "-") check_output("--save", save.path, {""}, {flags.file});
  }
  return saves;
}

Json describe_data(const Array& data) {
  return {{"device", data.device().id()}, {"dtype", name_of(data.dtype())}, {"shape", data.shape()}};
}

}  // namespace kernsmith::cli
