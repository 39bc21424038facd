#include "source/preprocess/constant.hpp"

#include <cstdlib>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "source/limits.hpp"

namespace kernsmith::source {
namespace {

struct Integer {
  std::uint64_t bits = 0;
  bool is_unsigned = false;

  std::int64_t value() const { return static_cast<std::int64_t>(bits); }
};

class Evaluator {
 public:
  Evaluator(const Tokens& tokens, Range range, const Token& where) : tokens_(tokens), rest_(range), where_(where) {}

  std::int64_t run() {
    const Integer result = conditional(true);
    if (!rest_.empty()) unexpected();
    return result.value();
  }

 private:
  const Token& peek() const { return at(tokens_, rest_.empty() ? nowhere : rest_.begin); }

  bool accept(std::string_view text) {
    const bool found = peek() == text;
    rest_.begin += found;
    return found;
  }

  [[noreturn]] void unexpected() const {
    reject(where_, rest_.empty() ? "the integer expression ends too early"
                                 : fmt::format("'{}' cannot stand here in an integer expression", peek().text));
  }

  void descend() {
    if (++depth_ > max_condition_depth)
      reject(where_, fmt::format("the integer expression is nested more than {} deep", max_condition_depth));
  }

  // `live` is false on the side that && || ?: skip, where dividing by zero is no error.
  Integer conditional(bool live) {
    Integer result = binary(1, live);
    if (accept("?")) {
      descend();
      const Integer yes = conditional(live && result.bits != 0);
      if (!accept(":")) unexpected();
      const Integer no = conditional(live && result.bits == 0);
      result = {result.bits != 0 ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
      --depth_;
    }
    return result;
  }

  Integer binary(int least, bool live) {
    Integer left = unary(live);
    for (int level = precedence(peek()); level >= least; level = precedence(peek())) {
      const Token& op = tokens_[rest_.begin++];
      const bool decided = op == (left.bits != 0 ? "||" : "&&");
      left = apply(op, left, binary(level + 1, live && !decided), live);
    }
    return left;
  }

  Integer apply(const Token& op, Integer a, Integer b, bool live) const {
    const bool is_unsigned = a.is_unsigned || b.is_unsigned;
    const auto order = is_unsigned ? a.bits <=> b.bits : a.value() <=> b.value();
    if (op == "||") return {a.bits != 0 || b.bits != 0};
    if (op == "&&") return {a.bits != 0 && b.bits != 0};
    if (op == "==" || op == "!=") return {std::is_eq(order) == (op == "==")};
    if (op == "<" || op == ">=") return {std::is_lt(order) == (op == "<")};
    if (op == ">" || op == "<=") return {std::is_gt(order) == (op == ">")};
    if (op == "<<") return {a.bits << (b.bits & 63), a.is_unsigned};
    if (op == ">>") return {a.is_unsigned ? a.bits >> (b.bits & 63) : a.value() >> (b.bits & 63), a.is_unsigned};
    switch (op.text[0]) {
      case '|': return {a.bits | b.bits, is_unsigned};
      case '^': return {a.bits ^ b.bits, is_unsigned};
      case '&': return {a.bits & b.bits, is_unsigned};
      case '+': return {a.bits + b.bits, is_unsigned};
      case '-': return {a.bits - b.bits, is_unsigned};
      case '*': return {a.bits * b.bits, is_unsigned};
      default: break;
    }
    if (b.bits == 0 && live) reject(where_, "division by zero in an integer expression");
    if (b.bits == 0) return {0, is_unsigned};
    const std::uint64_t quotient = is_unsigned ? a.bits / b.bits : b.value() == -1 ? -a.bits : a.value() / b.value();
    return {op == "/" ? quotient : a.bits - quotient * b.bits, is_unsigned};
  }

  Integer unary(bool live) {
    descend();
    Integer result;
    if (accept("(")) {
      result = conditional(live);
      if (!accept(")")) unexpected();
    } else if (accept("!")) {
      result = {unary(live).bits == 0};
    } else if (const Token& op = peek(); accept("+") || accept("-") || accept("~")) {
      result = unary(live);
      if (op != "+") result.bits = ~result.bits + (op == "-");
    } else {
      result = operand(peek());
      ++rest_.begin;
    }
    --depth_;
    return result;
  }

  Integer operand(const Token& token) const {
    if (token.is_identifier()) return {token == "true"};
    if (token.text.size() == 3 && token.text[0] == '\'') return {static_cast<unsigned char>(token.text[1])};
    if (token.kind != Token::Number) unexpected();
    const std::string digits = replace_all(token.text, "'", "");
    const bool is_binary = digits.starts_with("0b") || digits.starts_with("0B");
    char* end = nullptr;
    const std::uint64_t bits = std::strtoull(digits.c_str() + (is_binary ? 2 : 0), &end, is_binary ? 2 : 0);
    const std::string_view suffix = end;
    if (suffix.find_first_not_of("uUlL") != std::string_view::npos) unexpected();
    return {bits, suffix.find_first_of("uU") != std::string_view::npos || bits > INT64_MAX};
  }

  const Tokens& tokens_;
  Range rest_;
  const Token& where_;
  int depth_ = 0;
};

}  // namespace

std::int64_t evaluate_constant(const Tokens& tokens, Range range, const Token& where) {
  return Evaluator(tokens, range, where).run();
}

}  // namespace kernsmith::source
