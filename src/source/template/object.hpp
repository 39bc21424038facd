#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "source/template/render.hpp"

namespace kernsmith::source::templates {

struct Dict;
struct Loop;
struct MacroStatement;
struct Scope;
struct Sequence;

struct None {};

/// What a missing name, key or index gives. Any use but a test or `default` throws `message`. An inline `if` with no
/// `else` gives one without a message, which prints as nothing and is false.
struct Undefined {
  std::shared_ptr<const std::string> message;
};

struct Text {
  std::string chars;
  std::vector<LineOrigin> lines;  ///< One for each line if the template wrote this text; otherwise empty.
};

// The interpreter owns the scopes that these point to, so a namespace that holds itself does not leak.
struct Namespace {
  Scope* scope;
};
struct Module {
  const Scope* scope;
};
struct Macro {
  const MacroStatement* definition;
  const Scope* scope;
  int file;
  int line;
};

/// A Python value. Strings and containers never change, so copies share them.
class Object {
 public:
  using Data = std::variant<None, Undefined, bool, std::int64_t, double, std::shared_ptr<const Text>,
                            std::shared_ptr<const Sequence>, std::shared_ptr<const Dict>, std::shared_ptr<Loop>,
                            Namespace, Module, Macro>;

  Object() = default;
  explicit Object(Data data) : data_(std::move(data)) {}

  template <class T>
  const T* get_if() const {
    return std::get_if<T>(&data_);
  }

  // Each is null for an object of another type.
  const Text* text() const { return pointee<const Text>(); }
  const Sequence* sequence() const { return pointee<const Sequence>(); }
  const Dict* dict() const { return pointee<const Dict>(); }
  Loop* loop() const { return pointee<Loop>(); }

  /// Booleans count as integers, as in Python.
  std::optional<std::int64_t> integer() const;
  std::optional<double> number() const;

 private:
  template <class T>
  T* pointee() const {
    const auto* pointer = get_if<std::shared_ptr<T>>();
    return pointer != nullptr ? pointer->get() : nullptr;
  }

  Data data_;
};

using Objects = std::vector<Object>;

/// How much a container holds, nested content included.
struct Extent {
  std::size_t weight = 1;
  int depth = 1;
};

struct Sequence {
  /// Python's lazy kinds are stored as lists, and keep their kind so that they allow no more than Python does.
  enum class Kind { List, Tuple, Range, View, Iterator };

  Kind kind;
  Objects items;
  Extent extent;
  mutable bool consumed = false;

  bool is_lazy() const { return kind != Kind::List && kind != Kind::Tuple; }
};

struct Dict {
  Objects keys;
  Objects values;
  std::map<std::string, std::size_t> positions;
  Extent extent;

  /// Null if there is no such key.
  const Object* find(const Object& key) const;
};

struct Scope {
  std::map<std::string, Object, std::less<>> variables;
  const Scope* parent = nullptr;
  bool sees_values = true;  ///< False in a file that was imported without context.
};

/// The `loop` variable. Items are fetched on demand, since the loop's `if` may read what its body has set.
struct Loop {
  Objects items;
  std::size_t index = 0;
  std::function<bool()> fetch;  ///< Appends to `items`; false at the end.

  bool has(std::size_t position);
  std::size_t length();
};

// The makers throw Problem beyond the limits.
inline Object make_bool(bool value) { return Object(value); }
inline Object make_integer(std::int64_t value) { return Object(value); }
inline Object make_float(double value) { return Object(value); }
Object make_text(std::string chars, std::vector<LineOrigin> lines = {});
Object make_sequence(Sequence::Kind kind, Objects items);
Object make_dict(const Objects& keys, const Objects& values);
Object from_value(const Value& value);

void check_text_size(std::size_t bytes);
void check_item_count(std::size_t count);

/// About how many steps it takes to visit all of `object`.
std::size_t weight_of(const Object& object);

/// With its article, for messages: "an integer".
std::string_view type_name(const Object& object);

/// Throws the message of an Undefined that has one.
void require_defined(const Object& object);

/// Throws "`operation` needs `expected`, not ...", or the message of an Undefined.
[[noreturn]] void fail_type(std::string_view operation, std::string_view expected, const Object& got);

bool is_true(const Object& object);

/// What a `for` visits. Uses up an iterator.
Objects items_of(const Object& object);

/// Equal for objects that are the same key of a Python dict.
std::string key_of(const Object& object);

/// Returns `text`. Python counts and cases characters where this engine has bytes, so the two agree only on ASCII.
std::string_view require_ascii(std::string_view text, std::string_view operation);

}  // namespace kernsmith::source::templates
