#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace kernsmith {

/// A value to fill into a kernel's source: a truth value, a number, a piece of code, or a list or mapping of those.
class Value {
 public:
  using List = std::vector<Value>;
  /// Keeps the order of its entries, as a Python dict does.
  using Mapping = std::vector<std::pair<std::string, Value>>;
  using Data = std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Mapping>;

  /// Jinja's `none`.
  Value() = default;
  Value(bool value) : data_(value) {}
  /// Throws ArgumentError above 2^63 - 1; give such a number as text.
  template <std::integral T>
  Value(T value) : data_(std::is_signed_v<T> ? static_cast<std::int64_t>(value) : checked(value)) {}
  template <std::floating_point T>
  Value(T value) : data_(static_cast<double>(value)) {}
  Value(const char* text) : data_(std::string(text)) {}
  Value(std::string_view text) : data_(std::string(text)) {}
  Value(std::string text) : data_(std::move(text)) {}
  Value(List items) : data_(std::move(items)) {}
  Value(Mapping entries) : data_(std::move(entries)) {}
  template <class T>
  Value(const std::vector<T>& items) : data_(List(items.begin(), items.end())) {}

  const Data& data() const { return data_; }

  /// The content if it is a T, else null.
  template <class T>
  const T* get_if() const {
    return std::get_if<T>(&data_);
  }

 private:
  static std::int64_t checked(std::uint64_t value);

  Data data_;
};

/// Values by name.
using Values = std::map<std::string, Value, std::less<>>;

}  // namespace kernsmith
