#include "source/template/judge.hpp"

#include <algorithm>

#include "source/template/builtins.hpp"
#include "source/template/characters.hpp"
#include "source/template/expression_parser.hpp"
#include "source/template/problem.hpp"

namespace kernsmith::source::templates {
namespace {

using SiteKind = Site::Kind;

bool is_scalar_type(std::string_view word) {
  return is_listed(word,
                   "bool char short int long signed unsigned float double half uchar ushort uint ulong size_t "
                   "ptrdiff_t intptr_t uintptr_t int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t");
}

// Names that C code may use without the file declaring them.
bool is_standard_name(std::string_view word) {
  return is_scalar_type(word) || is_listed(word, "NULL nullptr INFINITY NAN") ||
         std::ranges::any_of(std::array{"FLT_", "DBL_", "INT_M", "UINT_M", "M_PI", "CUDART_"},
                             [&](const char* prefix) { return word.starts_with(prefix); });
}

// Whether token `i` is one of Jinja's words between two operands. Elsewhere, `in` is a popular name for a pointer.
bool is_infix_word(const std::vector<Token>& tokens, std::size_t i) {
  return i > 0 && is_listed(tokens[i].text, "if in is") &&
         (tokens[i - 1].kind != Token::Kind::Symbol || is_listed(tokens[i - 1].text, ") ] }"));
}

struct Mention {
  std::string_view name;
  bool is_called;
};

// The variables among the words of a tag.
std::vector<Mention> mentions_of(const Tag& tag) {
  std::vector<Mention> mentions;
  for (std::size_t i = 0; i + 1 < tag.tokens.size(); ++i) {
    const Token& token = tag.tokens[i];
    if (token.kind != Token::Kind::Name || (i > 0 && is_listed(tag.tokens[i - 1].text, ". | is"))) continue;
    if (is_infix_word(tag.tokens, i) || is_listed(token.text, "and or not if else true false")) continue;
    mentions.push_back({token.text, tag.tokens[i + 1].is("(")});
  }
  return mentions;
}

bool parses(const Tag& tag) {
  // The commonest C, without the cost of an exception: `{{}}`, `{{.x = 1}}`, `{{1.0f}}`, `{{1.f}}`.
  if (tag.tokens.size() == 1 || tag.tokens.front().is(".")) return false;
  for (std::size_t i = 0; i + 1 < tag.tokens.size(); ++i) {
    const Token& token = tag.tokens[i];
    if (token.kind != Token::Kind::Number || (i > 0 && tag.tokens[i - 1].is("."))) continue;
    if (tag.tokens[i + 1].is(".") || (token.text.ends_with('f') && !is_one_of('x', token.text))) return false;
  }
  try {
    ExpressionParser parser(tag);
    parser.expression();
    parser.expect_end();
    return true;
  } catch (const Problem&) {
    return false;
  }
}

// For a tag that parses: whether it holds something that no C expression does.
bool is_only_jinja(const Tag& tag) {
  const std::vector<Token>& tokens = tag.tokens;
  if (tag.trims_after || tokens.front().is("[")) return true;
  const bool is_one_line = tokens.front().line == tokens.back().line;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const Token& next = tokens[i + 1];
    if (is_infix_word(tokens, i) || is_listed(token.text, "~ : **") || (token.is("//") && is_one_line)) return true;
    if (token.is("|") && next.is("default")) return true;
    if (is_listed(token.text, "range dict namespace") && next.is("(")) return true;
    if (token.text.starts_with('"') && is_listed(next.text, "% . |")) return true;
    if (token.text.starts_with('\'') && token.text.size() != 3 && token.text[1] != '\\') return true;
  }
  return false;
}

// `x|first` is C only if the code has something called `first`; `x|max(a, b)` may always be.
bool has_filter(const Tag& tag, const CCursor& code) {
  for (std::size_t i = 1; i + 1 < tag.tokens.size(); ++i) {
    const std::string_view name = tag.tokens[i].text;
    if (!tag.tokens[i - 1].is("|") || !is_filter(name)) continue;
    const bool is_c_call = tag.tokens[i + 1].is("(") && is_listed(name, "abs min max int");
    if (!is_c_call && (is_scalar_type(name) || !code.is_identifier(name))) return true;
  }
  return false;
}

bool is_lone_literal(const Tag& tag) {
  const std::size_t sign = tag.tokens.front().is("-") ? 1 : 0;
  return tag.tokens.size() == sign + 2 && mentions_of(tag).empty();
}

bool has_braces(const Tag& tag) {
  return std::ranges::any_of(tag.tokens, [](const Token& token) { return token.is("{"); });
}

// `{{ x }}` rather than `{{x}}`.
bool is_padded(std::string_view text, const Site& site) {
  return is_space(text[site.begin + (site.tag.trims_before ? 3 : 2)]);
}

// What follows the `)` of `%(name)`.
std::size_t conversion_of(const Site& site) { return site.begin + site.text.size() + 3; }

}  // namespace

bool Judge::is_certain(const Site& site) const {
  const Context context = site.surroundings.context;
  switch (site.kind) {
    case SiteKind::Statement:
    case SiteKind::Raw: return true;
    case SiteKind::Comment: return is_comment(site);
    case SiteKind::Print: return is_certain_print(site);
    case SiteKind::Percent: return is_certain_percent(site);
    case SiteKind::Dollar:
      if (context == Context::Comment || is_between_dollars(site)) return false;
      // Compilers allow `$` inside an identifier.
      return values_.contains(site.text) || (context == Context::Code && !is_name_part(char_at(text_, site.begin - 1)));
    default: return false;
  }
}

void Judge::accept(const Site& site) {
  if (site.kind == SiteKind::Percent) {
    has_percent_ = true;
  } else if (site.kind == SiteKind::Dollar) {
    has_dollar_ = true;
  } else if (site.kind != SiteKind::DoublePercent && site.kind != SiteKind::DoubleDollar) {
    has_jinja_ = true;
    for (const Mention& mention : mentions_of(site.tag)) variables_.insert(mention.name);
    if (site.kind == SiteKind::Statement && site.tag.tokens.front().is("for")) variables_.insert("loop");
  }
}

bool Judge::is_template(const Site& site, const CCursor& code) const {
  switch (site.kind) {
    case SiteKind::Print: return is_print(site, code);
    case SiteKind::Percent: return is_percent(site, code);
    case SiteKind::Dollar:
      if (!has_dollar_ || is_between_dollars(site)) return false;
      return site.surroundings.context != Context::Comment || values_.contains(site.text);
    case SiteKind::DoublePercent: return has_percent_;
    case SiteKind::DoubleDollar: return has_dollar_;
    default: return false;
  }
}

bool Judge::fits_initializer(const Site& site) const {
  const Surroundings& around = site.surroundings;
  const auto& [first, second, third] = around.previous;
  if (around.context != Context::Code || first.empty()) return false;
  if (!is_name_start(first[0]) && !is_listed(first, "= { , ( ) ] > :")) return false;
  // A scalar takes one pair of braces at most.
  if (is_scalar_type(first) || is_scalar_type(second) || (first == "=" && is_scalar_type(third))) return false;
  const std::string_view rest = from_next_token(text_, site.end(), around.in_directive);
  return rest.empty() ? around.in_directive : is_one_of(rest[0], ";,}){.#\n") && !rest.starts_with("{{");
}

bool Judge::names_variable(const Tag& tag) const {
  return std::ranges::any_of(mentions_of(tag), [&](const Mention& mention) {
    return values_.contains(mention.name) || variables_.contains(mention.name);
  });
}

bool Judge::is_certain_print(const Site& site) const {
  const Tag& tag = site.tag;
  const bool in_code = site.surroundings.context == Context::Code;
  // What does not parse is accepted only to report it, and only where it cannot be C.
  if (names_variable(tag)) return parses(tag) || (in_code && !has_braces(tag) && !fits_initializer(site));
  if (!in_code) return false;
  if (tag.tokens.size() == 2 && tag.tokens.front().kind == Token::Kind::Number && !is_padded(text_, site)) return false;
  if (is_only_jinja(tag)) return parses(tag);
  return !has_braces(tag) && !fits_initializer(site) && parses(tag);
}

bool Judge::is_print(const Site& site, const CCursor& code) const {
  const Tag& tag = site.tag;
  const Surroundings& around = site.surroundings;
  const bool in_code = around.context == Context::Code;
  if (names_variable(tag)) return is_certain_print(site);
  const std::vector<Mention> mentions = mentions_of(tag);
  if (!in_code) {
    const bool needs_value = around.context == Context::String && !mentions.empty();
    return has_jinja_ && (needs_value || is_only_jinja(tag) || has_filter(tag, code)) && parses(tag);
  }
  if (has_braces(tag)) return false;
  if (is_padded(text_, site) && !is_lone_literal(tag) && (has_jinja_ || !fits_initializer(site))) {
    return has_jinja_ && (parses(tag) || !fits_initializer(site));
  }
  // `float alpha = {{alpha}};` lacks a value, whereas a constructor's `: alpha{{alpha}}` does not.
  const bool defines_subject = around.previous[0] == "=" || around.previous[1] == "define";
  const auto is_c_name = [&](const Mention& mention) {
    if (defines_subject && mention.name == around.subject) return false;
    return mention.is_called || is_standard_name(mention.name) || code.is_identifier(mention.name);
  };
  return (has_filter(tag, code) || !std::ranges::all_of(mentions, is_c_name)) && parses(tag);
}

// C has `{#` where a macro makes a string of its parameter, before a directive, and in format strings.
bool Judge::is_comment(const Site& site) const {
  const std::string_view body = text_.substr(site.begin + 2, site.end() - site.begin - 3);
  const Surroundings& around = site.surroundings;
  const bool is_spaced = is_space(body[0]) || is_one_of(body[0], "+-");
  if (is_spaced && !around.in_directive && around.context == Context::Code) return true;
  if (body.find("{#") != body.npos) return false;
  if (!is_one_of('\n', body)) return is_spaced || around.context == Context::Code;
  if (around.context != Context::Code) return is_spaced && around.context == Context::Comment;
  const std::string_view word = name_at(body, skip(body, 0, is_space));
  if (around.in_directive) {
    return is_spaced && !is_one_of(char_at(from_next_token(strip_left(body), word.size(), true), 0), ",}");
  }
  return !is_listed(word, "if ifdef ifndef elif else endif define undef include pragma line error");
}

// Whether the `%` of `site` could be C's operator.
bool Judge::follows_operand(const Site& site) const {
  if (site.surroundings.context != Context::Code) {
    const char before = char_at(text_, site.begin - 1);
    return is_name_part(before) || is_one_of(before, ")]");
  }
  const std::string_view token = site.surroundings.previous[0];
  if (!is_name_part(char_at(token, 0))) return is_listed(token, ") ] ++ --");
  return site.surroundings.previous[1] != "define" && !is_scalar_type(token) &&
         !is_listed(token, "return case else if elif const void struct typedef define");
}

// `i%(n)+d` and `i%(n) d` are not a placeholder with a flag.
bool Judge::is_sum_with_remainder(const Site& site) const {
  const char flag = text_[conversion_of(site)];
  return is_one_of(flag, "+- ") && follows_operand(site);
}

bool Judge::is_certain_percent(const Site& site) const {
  if (is_sum_with_remainder(site)) return false;
  const bool has_sign_flag = is_one_of(text_[conversion_of(site)], "+- ");
  const Context context = site.surroundings.context;
  const auto given = values_.find(site.text);
  if (given == values_.end()) {
    return !follows_operand(site) && (context == Context::Code || (context == Context::String && !has_sign_flag));
  }
  if (!is_name_part(char_at(text_, site.end()))) return true;
  if (context != Context::Code) return text_[conversion_of(site)] != ' ';
  // The text might be a type, and `i%(T)size` a cast.
  return given->second.get_if<std::string>() == nullptr || !follows_operand(site);
}

// What is left in doubt is a cast: `i%(int)size`.
bool Judge::is_percent(const Site& site, const CCursor& code) const {
  if (is_sum_with_remainder(site) || site.surroundings.context == Context::Comment) return false;
  if (is_one_of(text_[conversion_of(site)], "+- ") || is_scalar_type(site.text)) return false;
  const std::string_view operand = name_at(text_, conversion_of(site));
  const bool is_known_operand = code.is_identifier(operand);
  if (values_.contains(site.text)) return !is_known_operand;
  const bool may_be_type = site.text.ends_with("_t") || code.is_identifier(site.text);
  return operand.size() > 1 ? !may_be_type && !is_known_operand : !may_be_type || !is_known_operand;
}

// LaTeX's `$x$` and a revision control system's `$Id$`, but not `$a$b`.
bool Judge::is_between_dollars(const Site& site) const {
  const char after = char_at(text_, site.end() + 1);
  return site.surroundings.context != Context::Code && char_at(text_, site.end()) == '$' && !is_name_start(after) &&
         !is_one_of(after, "{$");
}

}  // namespace kernsmith::source::templates
