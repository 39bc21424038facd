#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/host_array.hpp"

namespace kernsmith::io {

/// What a Python pickle of protocol 2 to 5 describes. Nothing is run: a call stays a note of what would be called.
class Pickle {
 public:
  /// Objects refer to each other by their positions here, and may do so in circles.
  struct Object {
    enum Kind { Other, Integer, Text, Sequence, Dictionary, Name, Call };

    Kind kind = Other;
    std::int64_t integer = 0;
    /// Of a Text, which is also bytes, and of a Name without its module.
    std::string_view text = {};
    /// A Dictionary's keys and values in turn. A Call's function, its arguments, and the state that it is then given.
    std::vector<std::uint32_t> items = {};
  };

  /// Throws Refusal.
  explicit Pickle(std::vector<char> bytes);
  Pickle(Pickle&&) = default;

  /// Of a NumPy array with one object in it, as numpy.save writes a dict, that object.
  const Object& root() const;
  /// Item `index` of an object, or an Other.
  const Object& item(const Object& object, std::size_t index) const;
  /// The value of a key, or an Other.
  const Object& entry(const Object& dictionary, std::string_view key) const;
  /// Unset unless it is a 1-D NumPy array of real numbers.
  std::optional<HostArray> as_row(const Object& object) const;

 private:
  std::vector<char> bytes_;
  std::vector<Object> objects_;
  std::uint32_t top_ = 0;
};

}  // namespace kernsmith::io
