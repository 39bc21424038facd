#include "source/token.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "source/limits.hpp"

namespace kernsmith::source {
namespace {

bool is_closing(const Token& token) { return token == ")" || token == "]" || token == "}"; }

// Whether the two were written with nothing between them, and would not now run into one token.
bool adjoins(const Token& left, const Token& right) {
  const auto is_word = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
  return left.column > 0 && right.column == left.column + static_cast<int>(left.text.size()) && !right.after_space &&
         (left.kind == Token::Literal || !is_word(left.text.back()) || !is_word(right.text.front()));
}

}  // namespace

Words::Words(std::string_view list) {
  const std::vector<std::string_view> words = split(list, " \n");
  words_ = new std::unordered_set<std::string_view>(words.begin(), words.end(), 2 * words.size());
}

const Token& at(const Tokens& tokens, std::size_t index) {
  static const Token* const none = new Token;
  return index < tokens.size() ? tokens[index] : *none;
}

bool matches(const Tokens& tokens, std::size_t index, std::string_view pattern) {
  for (; !pattern.empty(); ++index) {
    const std::size_t end = std::min(pattern.find(' '), pattern.size());
    if (at(tokens, index) != pattern.substr(0, end)) return false;
    pattern.remove_prefix(std::min(end + 1, pattern.size()));
  }
  return true;
}

int precedence(const Token& token) {
  constexpr std::string_view levels[] = {" || ",    " && ",        " | ",     " ^ ",   " & ",
                                         " == != ", " < > <= >= ", " << >> ", " + - ", " * / % "};
  for (int level = 0; level < 10; ++level) {
    if (levels[level].find(" " + token.text + " ") != std::string_view::npos) return level + 1;
  }
  return 0;
}

bool is_opening(const Token& token) { return token == "(" || token == "[" || token == "{"; }

std::size_t closing(const Tokens& tokens, std::size_t open) {
  // Kinds of bracket are told apart so that a missing one is reported where it opens.
  const Token& bracket = at(tokens, open);
  const std::string_view partner = bracket == "(" ? ")" : bracket == "[" ? "]" : "}";
  int depth = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    if (tokens[i].kind != Token::Punctuator) continue;
    if (tokens[i] == bracket.text) ++depth;
    if (tokens[i] == partner && --depth == 0) return i;
  }
  reject(open < tokens.size() || tokens.empty() ? bracket : tokens.back(),
         is_opening(bracket) ? fmt::format("this '{}' has no matching '{}'", bracket.text, partner) : "expected '('");
}

std::size_t closing_angle(const Tokens& tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (token == ";" || is_closing(token)) break;
    if (is_opening(token)) i = closing(tokens, i);
    if (token == "<" && (i == open || tokens[i - 1].is_identifier())) ++depth;
    if (token == ">" || token == ">>") depth -= static_cast<int>(token.text.size());
    if (depth <= 0) return i;
    // These are comparisons, each of which would search through all that follow.
    if (depth > max_template_depth) break;
  }
  return nowhere;
}

std::size_t find_outside_brackets(const Tokens& tokens, Range range, std::string_view text) {
  for (std::size_t i = range.begin; i < range.end; ++i) {
    if (tokens[i] == text) return i;
    if (is_opening(tokens[i])) i = closing(tokens, i);
  }
  return nowhere;
}

bool contains(const Tokens& tokens, Range range, std::string_view text) {
  for (std::size_t i = range.begin; i < range.end; ++i) {
    if (tokens[i] == text) return true;
  }
  return false;
}

std::vector<Range> split_at_commas(const Tokens& tokens, Range range, bool templates) {
  std::vector<Range> pieces;
  if (range.empty()) return pieces;
  std::size_t begin = range.begin;
  for (std::size_t i = begin; i < range.end; ++i) {
    if (is_opening(tokens[i])) {
      i = closing(tokens, i);
    } else if (templates && tokens[i] == "<" && at(tokens, i - 1).is_identifier()) {
      if (const std::size_t close = closing_angle(tokens, i); close < range.end) i = close;
    } else if (tokens[i] == ",") {
      pieces.push_back({begin, i});
      begin = i + 1;
    }
  }
  pieces.push_back({begin, range.end});
  return pieces;
}

void erase(Tokens& tokens, Range range) {
  for (std::size_t i = range.begin; i < range.end; ++i) tokens[i].text.clear();
}

std::string spell(const Tokens& tokens, Range range) {
  std::string text;
  for (std::size_t i = range.begin; i < range.end; ++i) {
    if (!text.empty() && !tokens[i].text.empty()) text += ' ';
    text += tokens[i].text;
  }
  return text;
}

std::string place(const Token& token) {
  return fmt::format("{}:{}", token.file != nullptr ? replace_all(*token.file, {"\0", 1}, "?") : "<source>",
                     token.line);
}

void reject(const Token& token, std::string_view message) {
  fail<CompileError>("{}: error: {}", place(token), message);
}

std::string quote(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ') {
      literal += fmt::format("\\{:03o}", static_cast<int>(c));
      continue;
    }
    if (c == '"' || c == '\\') literal += '\\';
    literal += c;
  }
  return literal + '"';
}

void emit(const Tokens& tokens, std::string& text) {
  const Token* previous = nullptr;
  std::size_t line_start = 0;
  for (const Token& token : tokens) {
    if (token.text.empty()) continue;
    const int step = previous != nullptr && previous->file == token.file ? token.line - previous->line : -1;
    if (step < 0 || step > 4 || (step == 0 && token.kind == Token::Directive)) {
      text += fmt::format("\n#line {} {}\n", std::max(token.line, 1), quote(token.file ? *token.file : "<source>"));
      line_start = text.size();
    } else if (step > 0) {
      text.append(step, '\n');
      line_start = text.size();
    } else if (!adjoins(*previous, token)) {
      text += ' ';
    }
    // Compilers show the line from the user's file and point at a column of ours.
    const auto column = static_cast<int>(text.size() - line_start) + 1;
    if (token.column > column && (text.back() == ' ' || text.back() == '\n')) text.append(token.column - column, ' ');
    text += token.text;
    const bool ends_line = token.kind == Token::Directive || token.text.find('\n') != std::string::npos;
    previous = ends_line ? nullptr : &token;
  }
  text += '\n';
}

}  // namespace kernsmith::source
