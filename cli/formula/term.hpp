#pragma once

#include <kernsmith/kernsmith.hpp>
#include <map>

namespace kernsmith::cli {

/// What a part of a formula comes to. An unknown name is text, since it may be an option such as `float32`.
struct Term {
  using List = std::vector<Term>;

  std::variant<std::monostate, Operand, List, std::string> value;

  bool is_none() const { return value.index() == 0; }
  /// Null unless it is one number.
  const Argument* number() const;

  /// These throw ArgumentError if it is something else.
  Operand operand() const;
  /// A number or a list of numbers becomes an array of the widest type of its kind.
  Array array(const Device& device) const;
  std::int64_t integer() const;
  double real() const;
  const std::string& word() const;
  /// Of a list, or of one integer.
  Shape integers() const;
};

/// An elementwise function. Of numbers alone it gives a number, which like them takes the type of an array beside it.
Operand apply_elementwise(std::string_view function, std::vector<Operand> operands, const Device& device);

}  // namespace kernsmith::cli
