#include "solvers/neighbors/pairs/words.hpp"

#include <algorithm>
#include <cctype>

#include "base/errors.hpp"

namespace kernsmith::neighbors::detail {
namespace {

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::size_t word_length(std::string_view rest) {
  std::size_t length = 1;
  if (is_name_character(rest[0])) {
    const bool is_number = std::isdigit(static_cast<unsigned char>(rest[0])) != 0;
    while (length < rest.size() && (is_name_character(rest[length]) || (is_number && rest[length] == '.'))) ++length;
  } else if (rest[0] == '"' || rest[0] == '\'') {
    while (length < rest.size() && rest[length] != rest[0] && rest[length] != '\n')
      length += rest[length] == '\\' ? 2 : 1;
    ++length;
  } else {
    for (const std::string_view symbol : {"<<=", ">>=", "->", "::", "++", "--", "&&",
                                          "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="}) {
      if (rest.starts_with(symbol)) return symbol.size();
    }
  }
  return std::min(length, rest.size());
}

}  // namespace

bool is_c_name(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         std::ranges::all_of(text, is_name_character);
}

Words::Words(std::string code, std::string title) : code_(std::move(code)), title_(std::move(title)) {
  int line = 1;
  bool in_directive = false;
  std::vector<std::size_t> open;
  for (std::size_t at = 0, length = 0; at < code_.size(); at += length) {
    const std::string_view rest = std::string_view(code_).substr(at);
    length = 1;
    if (rest.starts_with("//")) {
      length = std::min(rest.find('\n'), rest.size());
    } else if (rest.starts_with("/*")) {
      if (rest.find("*/", 2) == std::string_view::npos)
        fail<CompileError>("{}:{}: error: this comment does not end", title_, line);
      length = rest.find("*/", 2) + 2;
    } else if (rest.starts_with("\\\n")) {
      length = 2;
    } else if (std::isspace(static_cast<unsigned char>(rest[0])) != 0) {
      in_directive &= rest[0] != '\n';
    } else {
      length = word_length(rest);
      in_directive |= rest[0] == '#';
      const std::string_view text = rest.substr(0, length);
      const bool closes = !in_directive && (text == ")" || text == "]" || text == "}");
      if (closes && open.empty()) fail<CompileError>("{}:{}: error: this {} closes nothing", title_, line, text);
      if (closes) open.pop_back();
      words_.push_back({std::string(text), at, line, static_cast<int>(open.size()), is_c_name(text), in_directive});
      if (!in_directive && (text == "(" || text == "[" || text == "{")) open.push_back(words_.size() - 1);
    }
    line += static_cast<int>(std::ranges::count(rest.substr(0, length), '\n'));
  }
  if (!open.empty()) refuse(open.back(), fmt::format("this {} is not closed", words_[open.back()].text));
}

const Word& Words::operator[](std::size_t index) const {
  static const Word none;
  return index < words_.size() ? words_[index] : none;
}

bool Words::is_variable(std::size_t index) const {
  const Word& before = (*this)[index - 1];
  return (*this)[index].is_name && before != "." && before != "->" && before != "::";
}

std::size_t Words::closing(std::size_t index) const {
  std::size_t end = index + 1;
  while (end < words_.size() && words_[end].depth > words_[index].depth) ++end;
  return end;
}

void Words::refuse(std::size_t index, const std::string& message) const {
  fail<CompileError>("{}:{}: error: {}", title_, (*this)[index].line, message);
}

}  // namespace kernsmith::neighbors::detail
