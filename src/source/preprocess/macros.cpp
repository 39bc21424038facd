#include "source/preprocess/macros.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "source/limits.hpp"

namespace kernsmith::source {
namespace {

Token stringize(const Tokens& argument) {
  std::string text;
  for (const Token& token : argument) text += (token.after_space && !text.empty() ? " " : "") + token.text;
  return {.text = quote(text), .kind = Token::Literal};
}

void paste(Token& left, const Token& right, const Token& call) {
  const Tokens pasted = left.text + right.text == "/*" ? Tokens() : tokenize(left.text + right.text);
  if (pasted.size() != 1) {
    reject(call,
           fmt::format("pasting '{}' and '{}' in the macro '{}' gives no token", left.text, right.text, call.text));
  }
  left.text = pasted[0].text;
  left.kind = pasted[0].kind;
  left.painted = false;
}

}  // namespace

// The tokens still to scan: the original ones, below the replacements of the macros that are being expanded.
class Macros::Input {
 public:
  Input(Tokens tokens, std::vector<const Macro*>& active) : active_(active) { frames_.push_back({std::move(tokens)}); }

  void push(Tokens replacement, const Macro* macro) {
    frames_.push_back({std::move(replacement)});
    active_.push_back(macro);
  }

  Token* peek() {
    for (; frames_.back().next == frames_.back().tokens.size(); frames_.pop_back(), active_.pop_back()) {
      if (frames_.size() == 1) return nullptr;
    }
    return &frames_.back().tokens[frames_.back().next];
  }

  bool next_is(std::string_view text) { return peek() != nullptr && *peek() == text; }

  Token take() {
    Token token = std::move(*peek());
    ++frames_.back().next;
    return token;
  }

  std::vector<Tokens> take_arguments(const Macro& macro, const Token& call) {
    const std::size_t expected = macro.parameters.size();
    std::vector<Tokens> arguments(1);
    take();
    for (int depth = 0;;) {
      if (peek() == nullptr) reject(call, fmt::format("the arguments of the macro '{}' have no ')'", call.text));
      Token token = take();
      depth += (token == "(") - (token == ")");
      if (depth < 0) break;
      if (depth == 0 && token == "," && !(macro.variadic && arguments.size() == expected)) {
        arguments.emplace_back();
      } else {
        arguments.back().push_back(std::move(token));
      }
    }
    if (expected == 0 && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
    if (macro.variadic && arguments.size() + 1 == expected) arguments.emplace_back();
    if (arguments.size() != expected) {
      reject(call, fmt::format("the macro '{}' takes {} arguments, and got {}", call.text, expected, arguments.size()));
    }
    return arguments;
  }

 private:
  struct Frame {
    Tokens tokens;
    std::size_t next = 0;
  };

  std::vector<Frame> frames_;
  std::vector<const Macro*>& active_;
};

void define(MacroTable& table, const Tokens& tokens, Range range) {
  if (range.empty() || !tokens[range.begin].is_identifier()) {
    reject(at(tokens, range.begin - range.empty()), "#define needs a name");
  }
  const Token& name = tokens[range.begin];
  auto macro = std::make_shared<Macro>();
  std::size_t i = range.begin + 1;
  if (i < range.end && tokens[i] == "(" && !tokens[i].after_space) {
    macro->function_like = true;
    for (++i; i < range.end && tokens[i] != ")"; ++i) {
      macro->variadic |= tokens[i] == "...";
      if (tokens[i].is_identifier()) macro->parameters.push_back(tokens[i].text);
      if (tokens[i] == "..." && !tokens[i - 1].is_identifier()) macro->parameters.emplace_back("__VA_ARGS__");
    }
    if (i++ == range.end) reject(name, fmt::format("the parameters of the macro '{}' have no ')'", name.text));
  }
  macro->body.assign(tokens.begin() + i, tokens.begin() + range.end);
  table[name.text] = std::move(macro);
}

MacroTable macro_table(std::string_view lines) {
  MacroTable table;
  const Tokens tokens = tokenize(lines);
  for (std::size_t begin = 0, end = 1; begin < tokens.size(); ++end) {
    if (end < tokens.size() && !tokens[end].starts_line) continue;
    define(table, tokens, {begin, end});
    begin = end;
  }
  return table;
}

const Macro* Macros::find(const std::string& name) const {
  for (const MacroTable* table : {&table_, standard_}) {
    if (const auto entry = table->find(name); entry != table->end()) return entry->second.get();
  }
  return nullptr;
}

bool Macros::is_defined(const std::string& name) {
  consulted_.insert(name);
  return find(name) != nullptr || name == "__LINE__" || name == "__FILE__" || name == "__has_include";
}

void Macros::expand(Tokens tokens, Tokens& output) {
  Input input(std::move(tokens), active_);
  while (input.peek() != nullptr) {
    Token token = input.take();
    if (token.is_identifier() && expand_special(token, input, output)) continue;
    const Macro* macro = token.is_identifier() && !token.painted ? find(token.text) : nullptr;
    token.painted |= macro != nullptr && std::find(active_.begin(), active_.end(), macro) != active_.end();
    if (macro == nullptr || token.painted || (macro->function_like && !input.next_is("("))) {
      output.push_back(std::move(token));
      continue;
    }
    // Source written for a compiler without standard headers may declare "const double M_PI = ..." itself.
    if (!table_.contains(token.text) && input.next_is("=")) {
      table_[token.text] = nullptr;
      output.push_back(std::move(token));
      continue;
    }
    consulted_.insert(token.text);
    const auto arguments = macro->function_like ? input.take_arguments(*macro, token) : std::vector<Tokens>();
    // Each level of nested calls holds a copy of its arguments.
    if (depth_ > 0) std::ranges::for_each(arguments, [&](const Tokens& argument) { charge(token, argument); });
    input.push(substitute(*macro, token, arguments), macro);
  }
}

bool Macros::expand_special(Token& token, Input& input, Tokens& output) {
  if (token.text[0] != '_') return false;
  if (token == "__LINE__" || token == "__COUNTER__") {
    token.text = std::to_string(token == "__LINE__" ? token.line : counter_++);
    token.kind = Token::Number;
  } else if (token == "__FILE__") {
    token.text = quote(token.file != nullptr ? *token.file : "");
    token.kind = Token::Literal;
  } else if (token == "_Pragma" && input.next_is("(")) {
    Tokens operand;
    descend(token);
    Tokens argument = std::move(input.take_arguments({.parameters = {""}}, token)[0]);
    charge(token, argument);
    expand(std::move(argument), operand);
    --depth_;
    if (operand.size() != 1 || !operand[0].text.starts_with('"')) reject(token, "_Pragma takes one string");
    const std::string& literal = operand[0].text;
    token.text = "#pragma " + replace_all(literal.substr(1, literal.size() - 2), "\\\"", "\"");
    token.kind = Token::Directive;
  } else {
    return false;
  }
  token.column = 0;
  output.push_back(std::move(token));
  return true;
}

void Macros::descend(const Token& call) {
  if (++depth_ > max_argument_depth)
    reject(call, fmt::format("macro calls are nested more than {} deep", max_argument_depth));
}

void Macros::charge(const Token& call, std::span<const Token> tokens) {
  produced_ += tokens.size();
  for (const Token& token : tokens) produced_bytes_ += token.text.size();
  if (produced_ > max_tokens) reject(call, fmt::format("macros expand to more than {} tokens", max_tokens));
  if (produced_bytes_ > max_expanded_bytes)
    reject(call, fmt::format("macros expand to more than {}", format_bytes(max_expanded_bytes)));
}

Tokens Macros::substitute(const Macro& macro, const Token& call, const std::vector<Tokens>& arguments) {
  descend(call);
  if (active_.size() >= max_macro_chain)
    reject(call, fmt::format("macros expand to each other more than {} deep", max_macro_chain));
  const Tokens& body = macro.body;
  const auto argument = [&](std::size_t i) -> const Tokens* {
    const auto found = std::find(macro.parameters.begin(), macro.parameters.end(), at(body, i).text);
    return found == macro.parameters.end() ? nullptr : &arguments[found - macro.parameters.begin()];
  };
  Tokens result;
  std::size_t optional_end = nowhere;
  bool left_is_empty = true;
  for (std::size_t i = 0; i < body.size(); ++i) {
    if (body[i] == "##" || i == optional_end) continue;
    if (macro.variadic && matches(body, i, "__VA_OPT__ (")) {
      optional_end = closing(body, ++i);
      if (arguments.back().empty()) i = optional_end;
      continue;
    }
    bool pastes = at(body, i - 1) == "##";
    const bool after_space = body[i].after_space;
    Tokens piece;
    if (body[i] == "#" && argument(i + 1) != nullptr) {
      piece = {stringize(*argument(++i))};
    } else if (argument(i) == nullptr) {
      piece = {body[i]};
    } else if (pastes && macro.variadic && argument(i) == &arguments.back() && at(body, i - 2) == ",") {
      // ", ## __VA_ARGS__" drops the comma when nothing follows it.
      if (argument(i)->empty() && !result.empty()) result.pop_back();
      expand(*argument(i), piece);
      pastes = false;
    } else if (pastes || at(body, i + 1) == "##") {
      piece = *argument(i);
    } else {
      expand(*argument(i), piece);
    }
    charge(call, piece);
    const bool joins = pastes && !left_is_empty && !piece.empty();
    if (joins) charge(call, {&result.back(), 1}), paste(result.back(), piece[0], call);
    if (!piece.empty()) piece[0].after_space = after_space;
    left_is_empty = piece.empty() && (!pastes || left_is_empty);
    result.insert(result.end(), std::make_move_iterator(piece.begin() + joins), std::make_move_iterator(piece.end()));
  }
  for (Token& token : result) {
    token.file = call.file;
    token.line = call.line;
    token.column = 0;
  }
  if (!result.empty()) result[0].after_space = call.after_space;
  charge(call, {&call, 1});
  --depth_;
  return result;
}

}  // namespace kernsmith::source
