#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "source/template/lexer.hpp"
#include "source/template/syntax.hpp"

namespace kernsmith::source::templates {

/// Reads the tokens of one tag from left to right, by Jinja's grammar. Its members throw Problem.
class ExpressionParser {
 public:
  explicit ExpressionParser(const Tag& tag) : tokens_(tag.tokens) {}

  Expression expression();

  /// An expression, or several with commas. `for` and `if` take no inline `if`.
  Expression tuple(bool with_conditional = true);

  /// What `for` and `set` assign to: a name, a namespace's attribute, or a tuple of targets.
  Expression target();

  /// The next token, which is not consumed.
  const Token& peek(std::size_t ahead = 0) const;

  bool accept(std::string_view spelling);
  void expect(std::string_view spelling);
  std::string_view expect_name();
  void expect_end() const;

 private:
  class Descent;

  [[noreturn]] void fail_expecting(std::string_view what) const;
  const Token& take() { return tokens_[at_++]; }
  bool at_list_end(std::string_view closer);

  Expression logical(std::string_view word);
  Expression negation();
  Expression comparison();
  Expression binary(std::size_t level);
  Expression unary(bool with_filters);
  Expression primary();
  Expression container(Expression::Kind kind, std::string_view closer);
  Expression postfix(Expression object);
  Expression subscript(Expression object);
  Expression filters(Expression input);
  Expression test(Expression input);
  void read_arguments(Expression& call);

  std::span<const Token> tokens_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace kernsmith::source::templates
