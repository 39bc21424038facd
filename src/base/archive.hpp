#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Saved models and checkpoints: a line that names the format, a version, the fields, and the SHA-256 of all that in
/// hexadecimal. A number or bool is 8 bytes, little-endian, and a text or list starts with its length.
namespace kernsmith {

static_assert(std::endian::native == std::endian::little);

struct ArchiveFormat {
  std::string_view name;
  std::int64_t version;
};

/// Calls `fields(archive, x)` for a struct, so that one list of its members serves both directions.
template <class Self>
class Archive {
 public:
  template <class... T>
  void operator()(T&... values) {
    (field(values), ...);
  }

 private:
  Archive() = default;
  friend Self;

  template <class T>
  void field(T& value) {
    if constexpr (requires { static_cast<Self&>(*this).item(value); }) {
      static_cast<Self&>(*this).item(value);
    } else {
      // A writer changes nothing.
      fields(static_cast<Self&>(*this), const_cast<std::remove_const_t<T>&>(value));
    }
  }
};

template <class T>
concept ArchiveWord = std::is_same_v<T, double> || std::is_same_v<T, std::int64_t>;

class ArchiveWriter : public Archive<ArchiveWriter> {
 public:
  explicit ArchiveWriter(const ArchiveFormat& format);

  template <class T>
    requires std::is_arithmetic_v<T>
  void item(T number) {
    const std::conditional_t<std::is_floating_point_v<T>, double, std::int64_t> word = number;
    bytes_.append(reinterpret_cast<const char*>(&word), 8);
  }
  void item(const std::string& text) { item(text.size()), bytes_ += text; }
  template <class T>
  void item(const std::vector<T>& list) {
    item(list.size());
    if constexpr (ArchiveWord<T>) {
      if (!list.empty()) bytes_.append(reinterpret_cast<const char*>(list.data()), 8 * list.size());
    } else {
      for (const T& each : list) (*this)(each);
    }
  }
  template <class T, std::size_t N>
  void item(const std::array<T, N>& list) {
    for (const T& each : list) item(each);
  }
  template <class T>
  void item(const std::optional<T>& maybe) {
    item(maybe.has_value());
    if (maybe) item(*maybe);
  }

  std::string finish() &&;

 private:
  std::string bytes_;
};

/// Throws FileError, with `origin` in the message, for what is not whole or not in the format.
class ArchiveReader : public Archive<ArchiveReader> {
 public:
  ArchiveReader(std::string_view bytes, const ArchiveFormat& format, std::string origin);

  template <class T>
    requires std::is_arithmetic_v<T>
  void item(T& number) {
    std::conditional_t<std::is_floating_point_v<T>, double, std::int64_t> word;
    take(8).copy(reinterpret_cast<char*>(&word), 8);
    number = static_cast<T>(word);
  }
  void item(std::string& text) { text = take(count(1)); }
  template <class T>
  void item(std::vector<T>& list) {
    const std::size_t size = count(8);
    if constexpr (ArchiveWord<T>) {
      list.resize(size);
      take(8 * size).copy(reinterpret_cast<char*>(list.data()), 8 * size);
    } else {
      for (list.clear(); list.size() < size;) (*this)(list.emplace_back());
    }
  }
  template <class T, std::size_t N>
  void item(std::array<T, N>& list) {
    for (T& each : list) item(each);
  }
  template <class T>
  void item(std::optional<T>& maybe) {
    bool is_there = false;
    item(is_there);
    if (is_there) item(maybe.emplace());
  }

  /// Of items that follow, with at least `bytes` each.
  std::size_t count(std::size_t bytes);
  void finish() const;
  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  std::string_view take(std::size_t size);

  std::string_view left_;
  std::string origin_;
};

}  // namespace kernsmith
