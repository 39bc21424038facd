#include <algorithm>
#include <optional>

#include "base/errors.hpp"
#include "formula/expression.hpp"
#include "formula/lexer.hpp"

namespace kernsmith::formula {
namespace {

using Kind = Expression::Kind;

enum Level { Or = 1, And, Not, Comparison, BitOr, BitAnd, Shift, Sum, Product, Sign, Power };

struct Operator {
  std::string_view symbol;
  std::string_view name;
  int level;
};

constexpr Operator infix[] = {{"or", "logical_or", Or},
                              {"and", "logical_and", And},
                              {"==", "equal", Comparison},
                              {"!=", "not_equal", Comparison},
                              {"<", "less", Comparison},
                              {"<=", "less_equal", Comparison},
                              {">", "greater", Comparison},
                              {">=", "greater_equal", Comparison},
                              {"|", "bitwise_or", BitOr},
                              {"&", "bitwise_and", BitAnd},
                              {"<<", "left_shift", Shift},
                              {">>", "right_shift", Shift},
                              {"+", "add", Sum},
                              {"-", "subtract", Sum},
                              {"*", "multiply", Product},
                              {"/", "divide", Product},
                              {"//", "floor_divide", Product},
                              {"%", "remainder", Product},
                              {"@", "matmul", Product},
                              {"**", "pow", Power},
                              {"^", "pow", Power}};
constexpr Operator prefix[] = {
    {"not", "logical_not", Not}, {"-", "negative", Sign}, {"+", "", Sign}, {"~", "invert", Sign}};

template <std::size_t Count>
const Operator* find(const Operator (&operators)[Count], std::string_view symbol) {
  const auto found =
      std::find_if(operators, operators + Count, [&](const Operator& each) { return each.symbol == symbol; });
  return found == operators + Count ? nullptr : found;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), tokens_(tokenize(text)) {}

  std::vector<Expression> statements() {
    std::vector<Expression> all;
    while (peek().kind != Token::End) {
      if (accept(";")) continue;
      all.push_back(statement());
      if (peek().kind != Token::End && !accept(";")) refuse("expected an operator");
    }
    if (all.empty()) refuse("the formula is empty");
    return all;
  }

 private:
  const Token& peek(std::size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
  bool accept(std::string_view symbol) { return peek().text == symbol && (++next_, true); }
  [[noreturn]] void refuse(std::string_view message) const {
    throw ArgumentError(point_at(text_, peek().offset, message));
  }

  void add(Expression& parent, Expression operand) const {
    parent.height = std::max(parent.height, operand.height + 1);
    if (parent.height > max_height)
      refuse(fmt::format("more than {} operations follow from each other here; use several statements", max_height));
    parent.operands.push_back(std::move(operand));
  }

  Expression joined(Kind kind, std::string_view name, std::size_t offset, Expression first,
                    std::optional<Expression> second = {}) const {
    Expression result{kind, std::string(name), {}, offset};
    add(result, std::move(first));
    if (second) add(result, std::move(*second));
    return result;
  }

  Expression statement() {
    Expression target = expression();
    const Token sign = peek();
    if (sign.kind != Token::Symbol || !sign.text.ends_with('=')) return target;
    if (target.kind != Kind::Name && target.kind != Kind::Subscript)
      refuse("only a name or a subscript can be assigned to; compare with ==");
    ++next_;
    return joined(Kind::Assignment, sign.text == "=" ? "" : find(infix, sign.text.substr(0, 1))->name, sign.offset,
                  std::move(target), expression());
  }

  // Takes the operators that bind at least as tightly as `least`.
  Expression expression(int least = Or) {
    if (++depth_ > max_nesting) refuse(fmt::format("this is nested more than {} deep", max_nesting));
    Expression left = operand();
    for (const Operator* found = nullptr; (found = find(infix, peek().text)) != nullptr && found->level >= least;) {
      const std::size_t offset = tokens_[next_++].offset;
      left = joined(Kind::Operator, found->name, offset, std::move(left),
                    expression(found->level == Power ? Sign : found->level + 1));
      const Operator* following = find(infix, peek().text);
      if (found->level == Comparison && following != nullptr && following->level == Comparison)
        refuse("comparisons do not chain; write (a < b) & (b < c)");
    }
    --depth_;
    return left;
  }

  Expression operand() {
    if (const Operator* found = find(prefix, peek().text)) {
      const std::size_t offset = tokens_[next_++].offset;
      Expression inner = expression(found->level);
      return found->name.empty() ? std::move(inner) : joined(Kind::Operator, found->name, offset, std::move(inner));
    }
    Expression result = primary();
    while (peek().text == "[") {
      result = joined(Kind::Subscript, "", tokens_[next_++].offset, std::move(result));
      read_items(result, "]", &Parser::index);
    }
    return result;
  }

  Expression primary() {
    const Token token = peek();
    Expression result{
        token.kind == Token::Number ? Kind::Number : Kind::Name, std::string(token.text), {}, token.offset};
    if (accept("(") || accept("[")) {
      result.kind = Kind::List;
      read_items(result, token.text == "(" ? ")" : "]", &Parser::item);
      const bool is_grouping = token.text == "(" && result.operands.size() == 1 && tokens_[next_ - 2].text != ",";
      return is_grouping ? std::move(result.operands[0]) : std::move(result);
    }
    if (token.kind == Token::Symbol || token.kind == Token::End || find(infix, token.text) != nullptr)
      refuse("expected a number, a name or a bracket");
    ++next_;
    if (token.kind == Token::Name && accept("(")) {
      result.kind = Kind::Call;
      read_items(result, ")", &Parser::argument);
    }
    return result;
  }

  void read_items(Expression& parent, std::string_view closing, Expression (Parser::*read)()) {
    while (!accept(closing)) {
      const bool after_keyword = !parent.operands.empty() && parent.operands.back().kind == Kind::Keyword;
      if (after_keyword && peek(1).text != "=") refuse("an argument without a name cannot follow one with a name");
      add(parent, (this->*read)());
      if (peek().text != closing && !accept(",")) refuse(fmt::format("expected an operator, ',' or '{}'", closing));
    }
  }

  Expression item() { return expression(); }

  Expression argument() {
    const Token name = peek();
    if (name.kind != Token::Name || peek(1).text != "=") return expression();
    next_ += 2;
    return joined(Kind::Keyword, name.text, name.offset, expression());
  }

  Expression index() {
    Expression slice{Kind::Slice, "", {}, peek().offset};
    if (accept("...")) return {Kind::Ellipsis, "", {}, slice.offset};
    for (bool more = true; slice.operands.size() < 3; more = slice.operands.size() < 3 && accept(":")) {
      const bool is_left_out =
          !more || peek().text == ":" || (!slice.operands.empty() && (peek().text == "," || peek().text == "]"));
      add(slice, is_left_out ? Expression{Kind::Name, "None", {}, slice.offset} : expression());
      if (slice.operands.size() == 1 && peek().text != ":") return std::move(slice.operands[0]);
    }
    return slice;
  }

  std::string_view text_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace

std::vector<Expression> parse(std::string_view text) { return Parser(text).statements(); }

}  // namespace kernsmith::formula
