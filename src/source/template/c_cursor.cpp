#include "source/template/c_cursor.hpp"

#include "source/template/characters.hpp"

namespace kernsmith::source::templates {
namespace {

constexpr std::size_t max_raw_delimiter = 16;

// An apostrophe in prose, as in `#error can't`, opens nothing.
bool opens_character(std::string_view text, std::size_t at) {
  return char_at(text, text.find_first_of("'\n", at + 1)) == '\'';
}

std::size_t c_number_end(std::string_view text, std::size_t at) {
  const auto is_part = [](char c) { return is_name_part(c) || c == '.'; };
  at = skip(text, at, is_part);
  while (char_at(text, at) == '\'' && is_name_part(char_at(text, at + 1))) at = skip(text, at + 1, is_part);
  return at;
}

}  // namespace

void CCursor::advance() {
  if (here_.context == Context::Code) {
    advance_in_code();
  } else {
    advance_in_quoted();
  }
}

void CCursor::jump(std::size_t end, std::string_view token) {
  at_ = end;
  if (here_.context == Context::Code && !token.empty()) push(token);
}

void CCursor::ignore_identifiers_until(std::size_t end) { ignored_until_ = std::max(ignored_until_, end); }

bool CCursor::is_identifier(std::string_view name) const {
  if (identifier_set_.empty()) identifier_set_.insert(identifiers_.begin(), identifiers_.end());
  return identifier_set_.contains(name);
}

void CCursor::advance_in_code() {
  const char c = text_[at_];
  const char next = char_at(text_, at_ + 1);
  if (is_space(c)) {
    if (c == '\n' && here_.in_directive) here_ = before_directive_;
    at_ = skip(text_, at_ + 1, [](char other) { return other == ' '; });
  } else if (is_name_start(c)) {
    read_identifier();
  } else if (is_digit(c)) {
    jump(c_number_end(text_, at_), "0");
  } else if (c == '\\' && next == '\n') {
    at_ += 2;
  } else if (c == '/' && (next == '/' || next == '*')) {
    open(Context::Comment, 2, next == '/' ? "\n" : "*/");
  } else if (c == '"' || (c == '\'' && opens_character(text_, at_))) {
    push("0");
    open(Context::String, 1, std::string(1, c));
  } else {
    if (c == '#' && !here_.in_directive && starts_line(text_, at_)) {
      before_directive_ = here_;
      here_.in_directive = true;
    }
    if (c == '[') ++square_depth_;
    if (c == ']' || c == ';') square_depth_ = c == ';' ? 0 : std::max(square_depth_ - 1, 0);
    const bool is_pair = next == '=' ? is_one_of(c, "=!<>+-*/%&|^") : next == c && (c == '+' || c == '-');
    const std::string_view token = text_.substr(at_, is_pair ? 2 : 1);
    jump(at_ + token.size(), token);
  }
}

void CCursor::advance_in_quoted() {
  const char c = text_[at_];
  const bool ends_with_line = closer_.size() == 1;
  if (ends_with_line && c == '\\') {
    at_ = std::min(text_.size(), at_ + (is_one_of(char_at(text_, at_ + 1), "\\\"'\n") ? 2 : 1));
  } else if (ends_with_line && c == '\n') {
    here_.context = Context::Code;
  } else if (c == closer_[0] && text_.substr(at_).starts_with(closer_)) {
    at_ += closer_.size();
    here_.context = Context::Code;
  } else {
    at_ = skip(text_, at_ + 1, [](char other) { return is_name_part(other) || other == ' '; });
  }
}

void CCursor::read_identifier() {
  const std::string_view name = name_at(text_, at_);
  if (at_ >= ignored_until_) identifiers_.push_back(name);
  if (square_depth_ == 0) here_.subject = name;
  jump(at_ + name.size(), name);
  if (char_at(text_, at_) != '"' || !is_listed(name, "R LR uR UR u8R")) return;
  const std::string_view head = text_.substr(at_ + 1, max_raw_delimiter + 1);
  if (const std::size_t length = head.find('('); length != head.npos) {
    open(Context::String, length + 2, ")" + std::string(head.substr(0, length)) + "\"");
  }
}

void CCursor::open(Context context, std::size_t length, std::string closer) {
  here_.context = context;
  closer_ = std::move(closer);
  at_ += length;
}

void CCursor::push(std::string_view token) { here_.previous = {token, here_.previous[0], here_.previous[1]}; }

bool starts_line(std::string_view text, std::size_t at) {
  const std::string_view before = strip_right(text.substr(0, at), " \t");
  return before.empty() || before.ends_with('\n');
}

std::string_view from_next_token(std::string_view text, std::size_t at, bool in_directive) {
  std::string_view rest = text.substr(at);
  while (true) {
    rest = strip_left(rest, in_directive ? " \t" : whitespace);
    if (rest.starts_with("\\\n")) {
      rest.remove_prefix(2);
    } else if (rest.starts_with("//")) {
      rest.remove_prefix(std::min(rest.find('\n'), rest.size()));
    } else if (rest.starts_with("/*")) {
      rest.remove_prefix(std::min(rest.find("*/", 2), rest.size() - 2) + 2);
    } else {
      return rest;
    }
  }
}

}  // namespace kernsmith::source::templates
