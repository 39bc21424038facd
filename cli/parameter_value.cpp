#include "parameter_value.hpp"

#include <charconv>
#include <filesystem>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "flags.hpp"
#include "io/formats.hpp"
#include "io/load.hpp"

namespace kernsmith::cli {
namespace {

template <class T>
void append(std::vector<std::byte>& bytes, T value) {
  const auto* first = reinterpret_cast<const std::byte*>(&value);
  bytes.insert(bytes.end(), first, first + sizeof value);
}

[[noreturn]] void refuse(const Parameter& parameter, const std::string& text, std::string_view expected) {
  fail<ArgumentError>("'{}' is {}, and got '{}'; expected {}", parameter.name, parameter.type_name(), text, expected);
}

// The lanes of a vector, or the bytes of a struct, are one more axis.
Array make_zeros(const Parameter& parameter, Shape shape, const Device& device) {
  const DType dtype = parameter.dtype.value_or(DType::UInt8);
  if (parameter.lanes != 1 && parameter.size > 0)
    shape.push_back(static_cast<std::int64_t>(parameter.size / size_of(dtype)));
  return zeros(shape, dtype, device);
}

io::HostArray read_file_for(const Parameter& parameter, const std::string& path, LoadOptions options) {
  // An array that has a type of its own keeps it, and the launch says whether that fits.
  if (!path.ends_with(".npy") && path.find(".npz") == std::string::npos) options.dtype = parameter.dtype;
  if (options.dtype && parameter.is_char && path.ends_with(".png")) options.dtype = DType::UInt8;
  try {
    io::HostArray array = io::read_array(path, options);
    if (!parameter.dtype && parameter.size > 0 && !path.ends_with(".png") && path.find(".np") == std::string::npos) {
      throw FileError("a table does not say how its columns lie in a struct; give a .npy with a structured type");
    }
    return array;
  } catch (const FileError& error) {
    fail<FileError>("'{}' is {}: {}", parameter.name, parameter.type_name(), error.what());
  }
}

}  // namespace

ParameterValue::ParameterValue(const Parameter& parameter, bool is_variable, const std::string& text,
                               const Device& device, const LoadOptions& options) {
  const bool by_value = parameter.kind == Parameter::Kind::Value && !is_variable;
  if (text.starts_with("local:") || parameter.kind == Parameter::Kind::Local) {
    const std::optional<std::int64_t> count = text.starts_with("local:") ? parse_integer(text.substr(6)) : std::nullopt;
    if (!count || *count < 0) refuse(parameter, text, "local:COUNT, the number of its elements");
    local_ = Local{static_cast<std::size_t>(*count)};
  } else if (text.starts_with("zeros:")) {
    const std::optional<Shape> shape = parse_extents(text.substr(6), "x,");
    if (!shape) refuse(parameter, text, "a shape, as in zeros:512x512");
    array_ = make_zeros(parameter, *shape, device);
  } else if (text == "null" && parameter.kind == Parameter::Kind::Pointer) {
    is_null_ = true;
  } else if (read_numbers(parameter, text)) {
    if (parameter.kind != Parameter::Kind::Pointer || !parameter.dtype || text.find(',') == std::string::npos) return;
    const io::HostArray list{dtype_, {static_cast<std::int64_t>(values_.size() / size_of(dtype_))}, values_};
    try {
      array_ = io::to_device(io::convert(list, *parameter.dtype), device);
    } catch (const ArgumentError& error) {
      fail<ArgumentError>("'{}' is {}: {}", parameter.name, parameter.type_name(), error.what());
    }
  } else if (by_value && parameter.dtype && !std::filesystem::exists(text)) {
    refuse(parameter, text, parameter.lanes > 1 ? "numbers with commas" : "a number");
  } else if (io::HostArray array = read_file_for(parameter, text, options); by_value) {
    dtype_ = array.dtype;
    values_ = std::move(array.data);
  } else {
    array_ = io::to_device(array, device);
  }
}

// As the widest type of their kind; the launch checks their range.
bool ParameterValue::read_numbers(const Parameter& parameter, const std::string& text) {
  std::vector<std::string> words;
  for (const std::string_view word : split(text, ",")) words.emplace_back(trim(word));
  if (words.empty() || text.find(",,") != std::string::npos) return false;
  const DType wanted = parameter.dtype.value_or(DType::Float64);
  const bool whole = is_integer(wanted) || wanted == DType::Bool;
  for (const DType dtype : {DType::Int64, DType::UInt64, DType::Float64}) {
    dtype_ = dtype;
    values_.clear();
    for (const std::string& word : whole || dtype == DType::Float64 ? words : std::vector<std::string>()) {
      const std::optional<std::int64_t> integer =
          word == "true" || word == "false" ? word == "true" : parse_integer(word);
      const bool hexadecimal = word.starts_with("0x");
      std::uint64_t large = 0;
      const auto [end, error] =
          std::from_chars(word.data() + 2 * hexadecimal, word.data() + word.size(), large, hexadecimal ? 16 : 10);
      if (dtype == DType::Int64 && integer) append(values_, *integer);
      if (dtype == DType::UInt64 && error == std::errc() && end == word.data() + word.size()) append(values_, large);
      if (const auto real = parse_real(word); dtype == DType::Float64 && real) append(values_, *real);
    }
    if (values_.size() != 8 * words.size()) continue;
    if (is_complex(wanted) && words.size() % 2 == 0) dtype_ = DType::Complex128;
    return true;
  }
  return false;
}

Argument ParameterValue::argument() const {
  if (array_) return *array_;
  if (local_) return *local_;
  if (is_null_) return nullptr;
  return Argument::numbers(dtype_, values_.data(), values_.size() / size_of(dtype_));
}

}  // namespace kernsmith::cli
