#include "source/template/expression_parser.hpp"

#include <algorithm>

#include "source/template/characters.hpp"
#include "source/template/limits.hpp"
#include "source/template/problem.hpp"

namespace kernsmith::source::templates {
namespace {

using Kind = Expression::Kind;

// From the loosest to the tightest. All group to the left in Jinja, even `**`.
constexpr std::string_view binary_levels[] = {"+ -", "~", "* / // %", "**"};

void add(Expression& parent, Expression operand) {
  parent.height = std::max(parent.height, operand.height + 1);
  if (parent.height > max_expression_height) {
    fail<Problem>("an expression chains more than {} operations", max_expression_height);
  }
  parent.operands.push_back(std::move(operand));
}

Expression wrap(Kind kind, std::string_view name, Expression operand) {
  Expression result{.kind = kind, .line = operand.line, .name = name};
  add(result, std::move(operand));
  return result;
}

}  // namespace

/// Counts one level of the parser's recursion.
class ExpressionParser::Descent {
 public:
  explicit Descent(ExpressionParser& parser) : depth_(parser.depth_) {
    if (++depth_ > max_nesting) fail<Problem>("an expression is nested more than {} deep", max_nesting);
  }
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;
  ~Descent() { --depth_; }

 private:
  int& depth_;
};

const Token& ExpressionParser::peek(std::size_t ahead) const {
  return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
}

bool ExpressionParser::accept(std::string_view spelling) {
  if (!peek().is(spelling)) return false;
  ++at_;
  return true;
}

void ExpressionParser::expect(std::string_view spelling) {
  if (!accept(spelling)) fail_expecting(fmt::format("'{}'", spelling));
}

std::string_view ExpressionParser::expect_name() {
  if (peek().kind != Token::Kind::Name) fail_expecting("a name");
  return take().text;
}

void ExpressionParser::expect_end() const {
  if (peek().kind != Token::Kind::End) fail_expecting("the end of the tag");
}

void ExpressionParser::fail_expecting(std::string_view what) const {
  if (peek().kind == Token::Kind::End) fail<Problem>("expected {}, but the tag ends", what);
  fail<Problem>("expected {}, but found '{}'", what, peek().text);
}

// After an item: consumes its comma, and the closer if that is next.
bool ExpressionParser::at_list_end(std::string_view closer) {
  if (accept(",")) return accept(closer);
  expect(closer);
  return true;
}

Expression ExpressionParser::expression() {
  const Descent descent(*this);
  Expression result = logical("or");
  while (accept("if")) {
    Expression choice = wrap(Kind::Conditional, {}, logical("or"));
    add(choice, std::move(result));
    if (accept("else")) add(choice, expression());
    result = std::move(choice);
  }
  return result;
}

Expression ExpressionParser::tuple(bool with_conditional) {
  const auto item = [&] { return with_conditional ? expression() : logical("or"); };
  Expression first = item();
  if (!peek().is(",")) return first;
  Expression result = wrap(Kind::Tuple, {}, std::move(first));
  while (accept(",") && peek().kind != Token::Kind::End && !peek().is(")")) add(result, item());
  return result;
}

Expression ExpressionParser::target() {
  const Descent descent(*this);
  Expression result{.kind = Kind::Tuple, .line = peek().line};
  do {
    if (accept("(")) {
      add(result, target());
      expect(")");
      continue;
    }
    if (is_listed(peek().text, "true false none True False None")) fail_expecting("a name to assign to");
    Expression name{.kind = Kind::Name, .line = peek().line, .name = expect_name()};
    add(result, accept(".") ? wrap(Kind::Attribute, expect_name(), std::move(name)) : std::move(name));
  } while (accept(","));
  if (result.operands.size() == 1) return std::move(result.operands.front());
  return result;
}

Expression ExpressionParser::logical(std::string_view word) {
  const auto operand = [&] { return word == "or" ? logical("and") : negation(); };
  Expression result = operand();
  while (accept(word)) {
    result = wrap(Kind::Binary, word, std::move(result));
    add(result, operand());
  }
  return result;
}

Expression ExpressionParser::negation() {
  if (!accept("not")) return comparison();
  const Descent descent(*this);
  return wrap(Kind::Unary, "not", negation());
}

Expression ExpressionParser::comparison() {
  Expression result = binary(0);
  for (bool chained = false;; chained = true) {
    const bool is_not_in = peek().is("not") && peek(1).is("in");
    if (!is_not_in && !is_listed(peek().text, "== != < <= > >= in")) return result;
    if (!chained) result = wrap(Kind::Comparison, {}, std::move(result));
    result.words.push_back(is_not_in ? "not in" : peek().text);
    at_ += is_not_in ? 2 : 1;
    add(result, binary(0));
  }
}

Expression ExpressionParser::binary(std::size_t level) {
  if (level == std::size(binary_levels)) return unary(true);
  Expression result = binary(level + 1);
  while (is_listed(peek().text, binary_levels[level])) {
    result = wrap(Kind::Binary, take().text, std::move(result));
    add(result, binary(level + 1));
  }
  return result;
}

Expression ExpressionParser::unary(bool with_filters) {
  Expression result;
  if (peek().is("-") || peek().is("+")) {
    const Descent descent(*this);
    const std::string_view sign = take().text;
    result = wrap(Kind::Unary, sign, unary(false));
  } else {
    result = postfix(primary());
  }
  return with_filters ? filters(std::move(result)) : result;
}

Expression ExpressionParser::primary() {
  Expression result{.line = peek().line};
  if (peek().kind == Token::Kind::Number) {
    result.value = literal_value(take());
  } else if (peek().kind == Token::Kind::String) {
    std::string text;
    while (peek().kind == Token::Kind::String) text += literal_value(take()).text()->chars;
    result.value = make_text(std::move(text));
  } else if (accept("true") || accept("True")) {
    result.value = make_bool(true);
  } else if (accept("false") || accept("False")) {
    result.value = make_bool(false);
  } else if (accept("none") || accept("None")) {
    result.value = Object();
  } else if (peek().kind == Token::Kind::Name) {
    result.kind = Kind::Name;
    result.name = take().text;
  } else if (accept("[")) {
    result = container(Kind::List, "]");
  } else if (accept("{")) {
    result = container(Kind::Dict, "}");
  } else if (accept("(")) {
    result.kind = Kind::Tuple;
    if (!peek().is(")")) result = tuple();
    expect(")");
  } else {
    fail_expecting("an expression");
  }
  return result;
}

Expression ExpressionParser::container(Kind kind, std::string_view closer) {
  Expression result{.kind = kind, .line = peek().line};
  for (bool done = accept(closer); !done; done = at_list_end(closer)) {
    add(result, expression());
    if (kind == Kind::Dict) {
      expect(":");
      add(result, expression());
    }
  }
  return result;
}

Expression ExpressionParser::postfix(Expression object) {
  while (true) {
    if (accept("[")) {
      object = subscript(std::move(object));
    } else if (accept("(")) {
      object = wrap(Kind::Call, {}, std::move(object));
      read_arguments(object);
    } else if (!accept(".")) {
      return object;
    } else if (peek().kind == Token::Kind::Number) {
      object = wrap(Kind::Subscript, {}, std::move(object));
      add(object, primary());
    } else {
      object = wrap(Kind::Attribute, expect_name(), std::move(object));
    }
  }
}

Expression ExpressionParser::subscript(Expression object) {
  Expression result = wrap(Kind::Subscript, {}, std::move(object));
  add(result, peek().is(":") ? Expression{} : tuple());
  if (peek().is(":")) {
    result.kind = Kind::Slice;
    while (result.operands.size() < 4) {
      const bool is_given = accept(":") && !peek().is(":") && !peek().is("]");
      add(result, is_given ? expression() : Expression{});
    }
  }
  expect("]");
  return result;
}

Expression ExpressionParser::filters(Expression input) {
  while (true) {
    if (accept("|")) {
      input = wrap(Kind::Filter, expect_name(), std::move(input));
      if (accept("(")) read_arguments(input);
    } else if (accept("is")) {
      input = test(std::move(input));
    } else {
      return input;
    }
  }
}

Expression ExpressionParser::test(Expression input) {
  const bool negated = accept("not");
  Expression result = wrap(Kind::Test, expect_name(), std::move(input));
  const bool starts_value =
      peek().kind == Token::Kind::Symbol ? peek().is("[") || peek().is("{") : peek().kind != Token::Kind::End;
  if (accept("(")) {
    read_arguments(result);
  } else if (starts_value && !is_listed(peek().text, "else or and")) {
    add(result, postfix(primary()));
  }
  return negated ? wrap(Kind::Unary, "not", std::move(result)) : result;
}

void ExpressionParser::read_arguments(Expression& call) {
  for (bool done = accept(")"); !done; done = at_list_end(")")) {
    if (peek().is("*") || peek().is("**")) fail_unsupported(fmt::format("'{}' before an argument", peek().text));
    if (peek(1).is("=")) {
      call.words.push_back(expect_name());
      expect("=");
    } else if (!call.words.empty()) {
      fail_expecting("another named argument");
    }
    add(call, expression());
  }
}

}  // namespace kernsmith::source::templates
