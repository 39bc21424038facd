#include "source/blocks/place_flow.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <utility>

#include "source/blocks/place_words.hpp"
#include "source/statement.hpp"

namespace kernsmith::source {
namespace {

// What is too deep to follow, or would take too much memory, counts as depending on the block.
constexpr int deepest_flow = 400;
constexpr int most_pieces = 100'000;

int binding_of(const Token& token) {
  if (token.kind != Token::Punctuator) return 0;
  return token == "?" || token == ":" || is_assignment(token) ? 1 : precedence(token) > 0 ? 1 + precedence(token) : 0;
}

bool may_end_type(const Token& token) {
  static const Words others("else do return case goto sizeof throw new delete");
  return token.is_identifier() && !others(token);
}

bool is_conversion(const Token& token) {
  static const Words words("size_t ptrdiff_t int32_t uint32_t int64_t uint64_t uint ulong convert_int convert_uint");
  return is_type_keyword(token) || words(token);
}

struct Holder {
  SampledValue value;
  /// The branches and loops around its declaration.
  int level = 0;
  /// If so, its value may have left by a way that is not followed, as through a reference.
  bool is_unread = false;
};
using Holders = std::map<std::string, Holder, std::less<>>;

class PlaceFlow {
 public:
  PlaceFlow(const Declaration& declaration, Language language, Sampler& sampler, Holders& functions)
      : declaration_(declaration),
        tokens_(declaration.tokens),
        language_(language),
        sampler_(sampler),
        functions_(functions) {}

  void run() {
    in_scope([&] {
      while (!is_done()) sequence(), ++next_;
    });
  }

 private:
  bool is_done() const { return next_ >= tokens_.size(); }
  const Token& peek(std::size_t ahead = 0) const { return at(tokens_, next_ + ahead); }
  bool is_closed() const { return is_done() || peek() == ")" || peek() == "]" || peek() == "}"; }

  bool accept(std::string_view text) {
    const bool found = peek() == text;
    next_ += found;
    return found;
  }

  template <class Read>
  SampledValue deeper(const Read& read) {
    if (depth_ == deepest_flow || pieces_ == most_pieces) sampler_.lose(sampler_.place(PlaceWord::BlockSize, 0));
    if (sampler_.stray() != nullptr) {
      next_ = tokens_.size();
      return {};
    }
    ++depth_;
    SampledValue value = read();
    --depth_;
    pieces_ += value.depends_on_block() && pieces_ < most_pieces;
    return value;
  }

  template <class Read>
  void in_scope(const Read& read) {
    scopes_.emplace_back();
    deeper([&] { return read(), SampledValue{}; });
    for (const auto& [name, holder] : scopes_.back()) {
      if (holder.is_unread) sampler_.lose(holder.value);
    }
    scopes_.pop_back();
  }

  void sequence() {
    while (!is_closed()) statement();
  }

  void statement() {
    static const Words controls("if for while switch else do");
    // So that a chain of them is no deeper than one.
    next_ += matches(tokens_, next_, "else if");
    if (controls(peek())) {
      const bool has_header = peek() != "else" && peek() != "do";
      ++next_, ++level_;
      in_scope([&] {
        if (has_header && (accept("constexpr"), accept("("))) sequence(), ++next_;
        if (!is_closed()) statement();
      });
      --level_;
    } else if (accept("return")) {
      give_back(expression());
    } else if (peek() == "{") {
      primary();
    } else {
      simple_statement();
    }
  }

  void simple_statement() {
    const bool outer = std::exchange(is_declaring_, false);
    while (!is_closed() && peek() != "{" && !accept(";")) {
      if (accept(",")) continue;
      if (const SampledValue value = expression(); !value.is_stored) sampler_.lose(value);
      // After a label, a directive or a lambda's head.
      if (peek() == "if" || peek() == "for" || peek() == "while" || peek() == "switch" || peek() == "return") break;
    }
    is_declaring_ = outer;
  }

  void give_back(const SampledValue& value) {
    const bool is_own = declaration_.kind == Declaration::Function && level_ == 0 && scopes_.size() == 2;
    if (!value.depends_on_block()) return;
    if (!is_own || !functions_.try_emplace(at(tokens_, declaration_.name_at).text, Holder{value, 0, true}).second)
      sampler_.lose(value);
  }

  SampledValue expression(int least = 1) {
    SampledValue left = deeper([&] { return unary(); });
    for (int binding = binding_of(peek()); binding >= least; binding = binding_of(peek())) {
      const Token& binary = tokens_[next_++];
      left = sampler_.apply(binary.text, left, expression(binding + 1));
    }
    return left;
  }

  // Between brackets whose first has been passed.
  std::vector<SampledValue> list() {
    const bool outer = std::exchange(is_declaring_, false);
    std::vector<SampledValue> values;
    while (!is_closed()) {
      if (!accept(",")) values.push_back(expression());
    }
    ++next_, is_declaring_ = outer;
    return values;
  }

  SampledValue only(const std::vector<SampledValue>& values, std::uint64_t of = 0) {
    if (values.size() == 1 && of == 0) return values[0];
    for (const SampledValue& each : values) of = unknown_value(",", of, sampler_.lose(each)).number;
    return {of};
  }

  SampledValue unary() {
    const auto operand = [&] { return deeper([&] { return unary(); }); };
    if (accept("+")) return operand();
    if (accept("-")) return sampler_.apply("-", {}, operand());
    if (accept("!")) return sampler_.apply("==", operand(), {});
    if (matches(tokens_, next_ + 2, "[") && peek() == "&" && peek(1).is_identifier()) {
      const SampledValue base = read(peek(1).text);
      next_ += 3;
      return suffixes(sampler_.apply("+", base, only(list())));
    }
    if (peek() == "*" || peek() == "&" || peek() == "~" || peek() == "++" || peek() == "--") {
      const Token& sign = tokens_[next_++];
      if (sign.text.size() == 2 && peek().is_identifier()) forget(peek().text);
      return unknown_value(sign.text, sampler_.lose(operand()));
    }
    if (const std::size_t end = end_of_cast(); end != nowhere) {
      const bool changes_steps = contains(tokens_, {next_, end}, "*");
      next_ = end;
      return changes_steps ? SampledValue{sampler_.lose(operand())} : operand();
    }
    return suffixes(primary());
  }

  std::size_t end_of_cast() const {
    const bool is_named = (peek() == "static_cast" || peek() == "reinterpret_cast") && peek(1) == "<";
    if (!is_named && peek() != "(") return nowhere;
    std::size_t i = next_ + (is_named ? 2 : 1);
    bool has_pointer = false;
    for (; at(tokens_, i).is_identifier() || at(tokens_, i) == "::" || at(tokens_, i) == "*"; ++i) {
      if (has_pointer && at(tokens_, i) != "*" && !is_qualifier(tokens_[i])) return nowhere;
      has_pointer |= tokens_[i] == "*";
    }
    const Token& after = at(tokens_, i + 1);
    const bool has_operand = after.is_identifier() || after.kind == Token::Number || after == "(";
    return at(tokens_, i) == (is_named ? ">" : ")") && has_operand && !is_variable(peek(1).text) ? i + 1 : nowhere;
  }

  SampledValue suffixes(SampledValue value) {
    for (;;) {
      if (accept("[")) {
        value = unknown_value("[", sampler_.lose(sampler_.apply("+", value, only(list()))));
      } else if (accept("(")) {
        value = only(list(), sampler_.lose(value) | 1);
      } else if (accept(".") || accept("->") || accept("::")) {
        value = unknown_value(peek().text, sampler_.lose(value));
        next_ += peek().is_identifier();
      } else if (accept("++") || accept("--")) {
        sampler_.lose(value);
        forget(at(tokens_, next_ - 2).text);
      } else {
        return value;
      }
    }
  }

  SampledValue primary() {
    if (is_closed() || peek() == ",") return {};
    if (const std::optional<PlaceUse> use = read_place(tokens_, next_, language_)) {
      next_ = use->end;
      // Each axis has the same sums.
      const bool has_axis = use->axis || (language_ == Language::OpenCL && accept("(") && (only(list(), 1), true));
      const SampledValue value = sampler_.place(use->word, use->axis.value_or(0));
      return has_axis ? value : SampledValue{sampler_.lose(value)};
    }
    const Token& token = tokens_[next_++];
    if (token == "(") return only(list());
    if (token == "[") return only(list(), 1);
    if (token == "{") in_scope([&] { sequence(), ++next_; });
    if (token.kind == Token::Number && token.text.find_first_not_of("0123456789uUlL") == std::string::npos)
      return {std::strtoull(token.text.c_str(), nullptr, 0)};
    if (!token.is_identifier() || next_ - 1 == declaration_.name_at) return unknown_value(token.text);
    return peek() == "(" ? call(token) : variable(token);
  }

  SampledValue call(const Token& name) {
    static const Words products("__mul24 __umul24 mul24 mad24");
    ++next_;
    const std::vector<SampledValue> arguments = list();
    if (is_conversion(name) && arguments.size() == 1) return arguments[0];
    if (products(name) && arguments.size() == (name == "mad24" ? 3 : 2)) {
      const SampledValue product = sampler_.apply("*", arguments[0], arguments[1]);
      return arguments.size() == 3 ? sampler_.apply("+", product, arguments[2]) : product;
    }
    SampledValue unknown = only(arguments, unknown_value(name.text, sampler_.lose(read(name.text))).number);
    const auto found = functions_.find(name.text);
    if (found == functions_.end()) return unknown;
    found->second.is_unread = false;
    return found->second.value;
  }

  SampledValue variable(const Token& name) {
    const Token& before = at(tokens_, next_ - 2);
    const bool is_pointer = before == "*" && peek() == "=" && may_end_type(at(tokens_, next_ - 3));
    const bool follows_type = may_end_type(before) || is_pointer || (before == "," && is_declaring_);
    if (follows_type && (peek() == "=" || peek() == ";" || peek() == ",")) {
      SampledValue value = accept("=") ? expression() : unknown_value(name.text, next_);
      is_declaring_ = true;
      scopes_.back()[name.text] = {std::move(value), level_};
      return unknown_value(name.text);
    }
    if (!is_assignment(peek()) || before == "*") return read(name.text);
    const std::string_view sign = tokens_[next_++].text;
    SampledValue value = expression();
    if (sign != "=") value = sampler_.apply(sign.substr(0, sign.size() - 1), read(name.text), value);
    Holder& holder = holder_of(name.text);
    // In a branch or a loop, the variable may have either value afterwards.
    if (level_ > holder.level) value = unknown_value("or", sampler_.lose(holder.value), sampler_.lose(value));
    holder = {value, holder.level, true};
    value.is_stored = true;
    return value;
  }

  Holder* find(const std::string& name) {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto found = scope->find(name); found != scope->end()) return &found->second;
    }
    return nullptr;
  }

  bool is_variable(const std::string& name) const {
    return std::ranges::any_of(scopes_, [&](const Holders& scope) { return scope.contains(name); });
  }

  Holder& holder_of(const std::string& name) {
    Holder* const found = find(name);
    return found != nullptr ? *found : scopes_[0][name] = {unknown_value(name)};
  }

  SampledValue read(const std::string& name) {
    Holder* const holder = find(name);
    if (holder == nullptr) return unknown_value(name);
    holder->is_unread = false;
    SampledValue value = holder->value;
    value.is_stored = false;
    return value;
  }

  void forget(const std::string& name) {
    Holder& holder = holder_of(name);
    holder.value = unknown_value("step", sampler_.lose(holder.value));
  }

  const Declaration& declaration_;
  const Tokens& tokens_;
  Language language_;
  Sampler& sampler_;
  Holders& functions_;
  std::vector<Holders> scopes_;
  std::size_t next_ = 0;
  int depth_ = 0, level_ = 0, pieces_ = 0;
  bool is_declaring_ = false;
};

}  // namespace

void follow_places(const std::vector<const Declaration*>& declarations, Language language, Sampler& sampler) {
  Holders functions;
  const auto names_place = [&](const Tokens& tokens) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i].is_identifier() && (read_place(tokens, i, language) || functions.contains(tokens[i].text)))
        return true;
    }
    return false;
  };
  for (const Declaration* declaration : declarations) {
    if (names_place(declaration->tokens)) PlaceFlow(*declaration, language, sampler, functions).run();
  }
  for (const auto& [name, holder] : functions) {
    if (holder.is_unread) sampler.lose(holder.value);
  }
}

}  // namespace kernsmith::source
