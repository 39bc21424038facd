#include "source/template/scanner.hpp"

#include "source/template/characters.hpp"
#include "source/template/judge.hpp"
#include "source/template/problem.hpp"

namespace kernsmith::source::templates {
namespace {

using SiteKind = Site::Kind;

constexpr std::size_t nowhere = std::string_view::npos;

// All of Jinja's, so that one outside the subset is refused inside a comment too.
constexpr std::string_view statement_words =
    "if elif else endif for endfor set endset macro endmacro include import from raw endraw extends block endblock "
    "call endcall filter endfilter with endwith autoescape endautoescape do break continue";

// The first word of the tag that opens at `at`.
std::string_view statement_word(std::string_view text, std::size_t at) {
  at += is_one_of(char_at(text, at + 2), "+-") ? 3 : 2;
  return name_at(text, skip(text, at, is_space));
}

// How Jinja writes the Mako construct at `at`; empty if there is none.
std::string jinja_for_mako(std::string_view text, std::size_t at) {
  const char before = char_at(text, at - 1);
  const char next = char_at(text, at + 1);
  if (text[at] == '$') {
    if (next != '{' || is_one_of(char_at(text, at + 2), "{%#")) return {};
    const std::string_view inside = text.substr(at + 2);
    return fmt::format("{{{{ {} }}}}", inside.substr(0, inside.find_first_of("}\n")));
  }
  if (before == '<') {
    const std::string_view word = name_at(text, at + 1);
    if (word == "def") return "{% macro name(arguments) %} ... {% endmacro %}";
    if (is_listed(word, "include namespace inherit")) return R"({% include "file" %} or {% import "file" as name %})";
    if (next == '!' || (is_space(next) && starts_line(text, at - 1))) return "{% set name = value %}";
  }
  const std::string_view word = name_at(text, skip(text, at + 1, [](char c) { return c == ' ' || c == '\t'; }));
  if (!is_listed(word, "for endfor if elif else endif") || !starts_line(text, at)) return {};
  const std::string_view line = text.substr(at + 1, text.find('\n', at) - at - 1);
  return fmt::format("{{% {} %}}", strip_right(strip_left(line), " \t:"));
}

// A quick test that most plain C fails.
bool may_be_template(std::string_view text) {
  if (text.find('$') != nowhere || text.find("{{") != nowhere || text.find("{#") != nowhere) return true;
  for (std::size_t at = text.find('%'); at != nowhere; at = text.find('%', at + 1)) {
    std::size_t end = at + 3 + name_at(text, at + 2).size();
    if (char_at(text, at + 1) == '(' && char_at(text, end - 1) == ')' && parse_percent_spec(text, end)) return true;
    if (is_one_of(char_at(text, at - 1), "{<") || starts_line(text, at)) return true;
  }
  return false;
}

class Scanner {
 public:
  Scanner(const SourceFile& file, const Values& values, Names& variables)
      : name_(file.name), text_(file.text), cursor_(text_), judge_(text_, values, variables) {}

  std::vector<Site> run() {
    while (cursor_.position() < text_.size()) {
      const char c = text_[cursor_.position()];
      std::optional<Site> site = c == '{' || c == '%' || c == '$' ? read_site(cursor_.position()) : std::nullopt;
      if (site) {
        keep(std::move(*site));
      } else {
        cursor_.advance();
      }
    }
    return settle();
  }

 private:
  struct Candidate {
    Site site;
    bool is_template;
  };

  bool in_code() const { return cursor_.surroundings().context == Context::Code; }

  int line_at(std::size_t at) {
    line_ += count_newlines(text_.substr(counted_, at - counted_));
    counted_ = at;
    return line_;
  }

  Site make_site(SiteKind kind, std::size_t at, Tag tag, std::string_view text = {}) {
    return {kind, at, line_at(at), cursor_.surroundings(), std::move(tag), text};
  }

  // A site in doubt is walked through as C, since it may hold others: `{{"%(name)s"}}`.
  void keep(Site site) {
    const bool is_certain = judge_.is_certain(site);
    if (is_certain) {
      judge_.accept(site);
      const bool is_value = site.kind == SiteKind::Print || site.kind == SiteKind::Dollar;
      cursor_.jump(site.end(), is_value ? "0" : site.kind == SiteKind::Percent ? "%" : "");
    } else if (site.kind == SiteKind::DoublePercent || site.kind == SiteKind::DoubleDollar) {
      cursor_.jump(site.end(), "%");
    } else {
      if (site.kind != SiteKind::Comment) cursor_.ignore_identifiers_until(site.end());
      cursor_.advance();
    }
    candidates_.push_back({std::move(site), is_certain});
  }

  std::vector<Site> settle() {
    // `%%` and `$$` follow from the placeholders, so those are decided first.
    for (const bool doubled : {false, true}) {
      for (auto& [site, is_template] : candidates_) {
        if (is_template || doubled != (site.kind == SiteKind::DoublePercent || site.kind == SiteKind::DoubleDollar))
          continue;
        is_template = judge_.is_template(site, cursor_);
        if (is_template) judge_.accept(site);
      }
    }
    std::vector<Site> sites;
    for (auto& [site, is_template] : candidates_) {
      if (!is_template || (!sites.empty() && site.begin < sites.back().end())) continue;
      site.might_be_c = site.kind == SiteKind::Print && judge_.fits_initializer(site);
      sites.push_back(std::move(site));
    }
    return sites;
  }

  std::optional<Site> read_site(std::size_t at) {
    const char next = char_at(text_, at + 1);
    if (text_[at] == '{') {
      if (next == '%') return read_statement(at);
      if (next == '#') return read_comment(at);
      auto tag = next == '{' ? read_tag(text_, at, line_at(at)) : std::nullopt;
      return tag ? std::optional(make_site(SiteKind::Print, at, std::move(*tag))) : std::nullopt;
    }
    if (next == text_[at])
      return make_site(next == '%' ? SiteKind::DoublePercent : SiteKind::DoubleDollar, at, {.end = at + 2});
    std::optional<Site> site = text_[at] == '%' ? read_percent(at) : read_dollar(at);
    if (const std::string jinja = !site && in_code() ? jinja_for_mako(text_, at) : ""; !jinja.empty()) {
      fail_at(name_, line_at(at), "this is Mako, and templates are Jinja; write " + jinja);
    }
    return site;
  }

  std::optional<Site> read_statement(std::size_t at) {
    const std::string_view word = statement_word(text_, at);
    if (word.empty() || (!in_code() && !is_listed(word, statement_words))) return std::nullopt;
    auto tag = read_tag(text_, at, line_at(at));
    if (!tag && !in_code()) return std::nullopt;
    if (!tag) {
      fail_at(name_, line_at(at), fmt::format("'{{% {}' does not end in '%}}' with its brackets balanced", word));
    }
    if (word == "raw" && tag->tokens.size() == 2) return read_raw(at, *tag);
    return make_site(SiteKind::Statement, at, std::move(*tag));
  }

  Site read_raw(std::size_t at, const Tag& opening) {
    for (std::size_t close = text_.find("{%", opening.end); close != nowhere; close = text_.find("{%", close + 1)) {
      const auto closing = statement_word(text_, close) == "endraw" ? read_tag(text_, close, 0) : std::nullopt;
      if (!closing || closing->tokens.size() != 2) continue;
      std::string_view content = text_.substr(opening.end, close - opening.end);
      if (opening.trims_after) content = strip_left(content);
      if (closing->trims_before) content = strip_right(content);
      return make_site(SiteKind::Raw, at, {{}, closing->end, opening.trims_before, closing->trims_after}, content);
    }
    fail_at(name_, line_at(at), "'raw' has no 'endraw'");
  }

  std::optional<Site> read_comment(std::size_t at) {
    if (comment_close_ < at + 2) comment_close_ = text_.find("#}", at + 2);
    if (comment_close_ == nowhere) return std::nullopt;
    const bool trims_after = comment_close_ > at + 3 && text_[comment_close_ - 1] == '-';
    return make_site(SiteKind::Comment, at, {{}, comment_close_ + 2, text_[at + 2] == '-', trims_after});
  }

  std::optional<Site> read_percent(std::size_t at) {
    const std::string_view name = char_at(text_, at + 1) == '(' ? name_at(text_, at + 2) : "";
    std::size_t end = at + name.size() + 3;
    if (name.empty() || char_at(text_, end - 1) != ')') return std::nullopt;
    const auto format = parse_percent_spec(text_, end);
    if (!format) return std::nullopt;
    Site site = make_site(SiteKind::Percent, at, {.end = end}, name);
    site.format = *format;
    return site;
  }

  std::optional<Site> read_dollar(std::size_t at) {
    const bool is_braced = char_at(text_, at + 1) == '{';
    const std::string_view name = name_at(text_, at + (is_braced ? 2 : 1));
    const std::size_t end = at + name.size() + (is_braced ? 3 : 1);
    if (name.empty() || (is_braced && char_at(text_, end - 1) != '}')) return std::nullopt;
    Site site = make_site(SiteKind::Dollar, at, {.end = end}, name);
    site.format.type = 's';
    return site;
  }

  std::string_view name_;
  std::string_view text_;
  CCursor cursor_;
  Judge judge_;
  std::vector<Candidate> candidates_;
  std::size_t comment_close_ = 0;
  std::size_t counted_ = 0;
  int line_ = 1;
};

}  // namespace

std::vector<Site> find_sites(const SourceFile& file, const Values& values, Names& variables) {
  if (!may_be_template(file.text)) return {};
  return Scanner(file, values, variables).run();
}

}  // namespace kernsmith::source::templates
