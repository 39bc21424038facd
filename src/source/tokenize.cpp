#include <algorithm>

#include "base/errors.hpp"
#include "source/limits.hpp"
#include "source/token.hpp"

namespace kernsmith::source {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || (c & 0x80) != 0;
}
bool is_word(char c) { return is_letter(c) || is_digit(c); }

class Scanner {
 public:
  Scanner(std::string_view text, const std::string* file) : file_(file) { splice(text); }

  Tokens run() {
    Tokens tokens;
    tokens.reserve(std::min(text_.size() / 4, max_tokens));
    for (Token token = skip_blanks(true); at_ < text_.size(); token = skip_blanks(false)) {
      if (tokens.size() == max_tokens) reject(token, fmt::format("the source has more than {} tokens", max_tokens));
      const std::size_t begin = at_;
      token.kind = scan();
      token.text.assign(text_, begin, at_ - begin);
      tokens.push_back(std::move(token));
    }
    return tokens;
  }

 private:
  void splice(std::string_view text) {
    text_.reserve(text.size());
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (text[i] == '\\') {
        const std::size_t next = text.find_first_not_of(" \t", i + 1);
        if (next != std::string_view::npos && text[next] == '\n') {
          line_starts_.push_back(text_.size());
          i = next;
          continue;
        }
      }
      text_ += text[i];
      if (text[i] == '\n') line_starts_.push_back(text_.size());
    }
  }

  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

  void locate(Token& token) {
    while (line_ < line_starts_.size() && line_starts_[line_] <= at_) ++line_;
    token.file = file_;
    token.line = static_cast<int>(line_);
    token.column = static_cast<int>(at_ - line_starts_[line_ - 1]) + 1;
  }

  // Returns the next token with all but its text and kind.
  Token skip_blanks(bool first) {
    Token token;
    token.starts_line = first;
    for (; at_ < text_.size(); token.after_space = true) {
      const char c = peek();
      if (c == ' ' || (c >= '\t' && c <= '\r')) {
        token.starts_line |= c == '\n';
        ++at_;
      } else if (c == '\xc2' && peek(1) == '\xa0') {  // The no-break space of text pasted from a web page.
        at_ += 2;
      } else if (c == '/' && peek(1) == '/') {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (c == '/' && peek(1) == '*') {
        const std::size_t end = text_.find("*/", at_ + 2);
        locate(token);
        if (end == std::string::npos) reject(token, "this comment is never closed");
        at_ = end + 2;
      } else {
        break;
      }
    }
    locate(token);
    return token;
  }

  Token::Kind scan() {
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return scan_number();
    if (is_letter(peek())) return scan_word();
    if ((peek() == '"' || peek() == '\'') && scan_quoted()) return Token::Literal;
    const std::string_view rest = std::string_view(text_).substr(at_);
    for (const std::string_view spelling :
         {"<<=", ">>=", "<=>", "->*", "...", "::", "->", "++", "--", "<<", ">>", "<=", ">=",
          "==",  "!=",  "&&",  "||",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##"}) {
      if (rest[0] == spelling[0] && rest.starts_with(spelling)) {
        at_ += spelling.size();
        return Token::Punctuator;
      }
    }
    ++at_;
    return Token::Punctuator;
  }

  Token::Kind scan_number() {
    for (++at_;; ++at_) {
      const char before = text_[at_ - 1] | 0x20;
      const bool sign = (peek() == '+' || peek() == '-') && (before == 'e' || before == 'p');
      if (!sign && !is_word(peek()) && peek() != '.' && !(peek() == '\'' && is_word(peek(1)))) return Token::Number;
    }
  }

  Token::Kind scan_word() {
    const std::size_t begin = at_;
    while (is_word(peek())) ++at_;
    if (peek() != '"' && peek() != '\'') return Token::Identifier;
    static const Words raw("R LR uR UR u8R");
    static const Words encoding("L u U u8");
    const std::string_view word = std::string_view(text_).substr(begin, at_ - begin);
    return (raw(word) && scan_raw()) || (encoding(word) && scan_quoted()) ? Token::Literal : Token::Identifier;
  }

  // A lone quote is left to the compiler: it may stand in text that #if skips.
  bool scan_quoted() {
    std::size_t& unclosed_until = unclosed_until_[peek() == '"'];
    if (at_ < unclosed_until) return false;
    std::size_t i = at_ + 1;
    for (; i < text_.size() && text_[i] != '\n'; i += text_[i] == '\\' ? 2 : 1) {
      if (text_[i] == peek()) {
        at_ = i + 1;
        return true;
      }
    }
    unclosed_until = i;
    return false;
  }

  bool scan_raw() {
    constexpr std::size_t longest_delimiter = 16;
    const std::size_t length = std::string_view(text_).substr(at_ + 1, longest_delimiter + 1).find('(');
    if (peek() != '"' || length == std::string::npos) return false;
    const std::string close = ")" + text_.substr(at_ + 1, length) + "\"";
    const std::size_t end = text_.find(close, at_ + 1 + length);
    if (end == std::string::npos) {
      Token token;
      locate(token);
      reject(token, "this raw string is never closed");
    }
    at_ = end + close.size();
    return true;
  }

  const std::string* file_;
  std::string text_;
  std::vector<std::size_t> line_starts_{0};
  std::size_t at_ = 0;
  std::size_t line_ = 0;
  /// For each kind of quote: those after a lone one on its line are all escaped, and need no search of their own.
  std::size_t unclosed_until_[2] = {};
};

}  // namespace

Tokens tokenize(std::string_view text, const std::string* file) { return Scanner(text, file).run(); }

Tokens retokenize(const Tokens& tokens) {
  Tokens result;
  result.reserve(tokens.size());
  for (const Token& token : tokens) {
    if (token.text.empty()) continue;
    const bool word = token.is_identifier() && std::all_of(token.text.begin(), token.text.end(), is_word);
    const bool sign = token.kind == Token::Punctuator && token.text.size() == 1;
    if (word || sign || token.kind == Token::Directive) {
      result.push_back(token);
      continue;
    }
    Tokens pieces = tokenize(token.text, token.file);
    for (Token& piece : pieces) {
      piece.line = token.line;
      piece.column = pieces.size() == 1 ? token.column : 0;
      piece.after_space |= token.after_space && &piece == pieces.data();
      result.push_back(std::move(piece));
    }
  }
  return result;
}

}  // namespace kernsmith::source
