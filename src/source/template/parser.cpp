#include "source/template/parser.hpp"

#include <algorithm>

#include "source/template/builtins.hpp"
#include "source/template/characters.hpp"
#include "source/template/expression_parser.hpp"
#include "source/template/limits.hpp"
#include "source/template/problem.hpp"

namespace kernsmith::source::templates {
namespace {

using SiteKind = Site::Kind;

std::string_view word_of(const Site& site) { return site.tag.tokens.front().text; }

// A parser placed after the first word of a statement.
ExpressionParser arguments_of(const Site& site) {
  ExpressionParser tokens(site.tag);
  tokens.expect_name();
  return tokens;
}

bool read_context(ExpressionParser& tokens, bool fallback) {
  const bool with = tokens.accept("with");
  if (!with && !tokens.accept("without")) return fallback;
  tokens.expect("context");
  return with;
}

class Parser {
 public:
  Parser(const SourceFile& file, std::span<const Site> sites) : file_(file), text_(file.text), sites_(sites) {}

  Template run() {
    try {
      result_.body = block(nullptr, "");
    } catch (const Problem& problem) {
      fail_at(file_.name, site_->line,
              fmt::format("{}{}", problem.what(), site_->might_be_c ? initializer_advice : ""));
    }
    return std::move(result_);
  }

 private:
  // Reads up to a statement whose word is one of `enders`, and leaves that in `site_`.
  Block block(const Site* opener, std::string_view enders) {
    if (opener != nullptr && ++depth_ > max_nesting) fail<Problem>("blocks are nested more than {} deep", max_nesting);
    Block body;
    while (read_text(body)) {
      if (site_->kind == SiteKind::Statement && is_listed(word_of(*site_), enders)) {
        --depth_;
        if (word_of(*site_) != "elif") arguments_of(*site_).expect_end();
        return body;
      }
      read_site(*site_, body);
    }
    if (opener != nullptr) fail_at(file_.name, opener->line, fmt::format("'{0}' has no 'end{0}'", word_of(*opener)));
    return body;
  }

  // Adds the text before the next site, and moves to that site. False at the end of the file.
  bool read_text(Block& body) {
    const Site* next = next_ < sites_.size() ? &sites_[next_++] : nullptr;
    std::string_view text = text_.substr(at_, (next != nullptr ? next->begin : text_.size()) - at_);
    if (site_ != nullptr && site_->tag.trims_after) text = strip_left(text);
    if (next != nullptr && next->tag.trims_before) text = strip_right(text);
    add_text(text, body);
    if (next == nullptr) return false;
    site_ = next;
    at_ = next->end();
    return true;
  }

  void add_text(std::string_view text, Block& body) const {
    if (text.empty()) return;
    const std::string_view before = text_.substr(0, text.data() - text_.data());
    const int line = site_ != nullptr ? site_->line + count_newlines(before.substr(site_->begin)) : 1;
    body.push_back({line, TextStatement{text}});
  }

  void read_site(const Site& site, Block& body) {
    const std::string_view spelling = text_.substr(site.begin, site.end() - site.begin);
    switch (site.kind) {
      case SiteKind::Comment: break;
      case SiteKind::Raw: add_text(site.text, body); break;
      case SiteKind::DoublePercent:
      case SiteKind::DoubleDollar: add_text(spelling.substr(1), body); break;
      case SiteKind::Statement: body.push_back(statement(site)); break;
      case SiteKind::Print: body.push_back({site.line, print(site)}); break;
      case SiteKind::Percent:
      case SiteKind::Dollar:
        note_read(site.text);
        body.push_back({site.line, PlaceholderStatement{site.text, spelling, site.format, take_suffix(site)}});
    }
  }

  // Takes the `f` of `{{x}}f` out of the text that follows.
  char take_suffix(const Site& site) {
    const char suffix = char_at(text_, at_);
    const bool is_pasted = is_name_part(char_at(text_, at_ + 1)) ||
                           (next_ < sites_.size() && sites_[next_].begin == at_ + 1 &&
                            (sites_[next_].kind == SiteKind::Print || sites_[next_].format.type != 0));
    if (site.surroundings.context != Context::Code || to_lower(suffix) != 'f' || is_pasted) return 0;
    ++at_;
    return suffix;
  }

  PrintStatement print(const Site& site) {
    ExpressionParser tokens(site.tag);
    Expression value = checked(tokens.expression());
    tokens.expect_end();
    return {std::move(value), site.tag.trims_after ? '\0' : take_suffix(site), site.might_be_c};
  }

  Statement statement(const Site& site) {
    const std::string_view word = word_of(site);
    if (word == "if") return {site.line, conditional(site)};
    if (word == "for") return {site.line, loop(site)};
    if (word == "set") return {site.line, assignment(site)};
    if (word == "macro") return {site.line, macro(site)};
    if (word == "include") return {site.line, include(site)};
    if (word == "import" || word == "from") return {site.line, import_file(site)};
    if (word.starts_with("end") || word == "else" || word == "elif") {
      fail<Problem>("'{}' does not belong to the innermost open block", word);
    }
    fail_unsupported(fmt::format("the statement '{}'", word));
  }

  IfStatement conditional(const Site& site) {
    IfStatement result;
    do {
      ExpressionParser tokens = arguments_of(*site_);
      result.conditions.push_back(checked(tokens.tuple(false)));
      tokens.expect_end();
      result.branches.push_back(block(&site, "elif else endif"));
    } while (word_of(*site_) == "elif");
    if (word_of(*site_) == "else") result.branches.push_back(block(&site, "endif"));
    return result;
  }

  ForStatement loop(const Site& site) {
    ExpressionParser tokens = arguments_of(site);
    ForStatement result{.target = tokens.target()};
    tokens.expect("in");
    result.items = checked(tokens.tuple(false));
    const std::size_t outer = locals_.size();
    declare(result.target);
    if (tokens.accept("if")) result.condition = checked(tokens.expression());
    if (tokens.accept("recursive")) fail_unsupported("a recursive loop");
    tokens.expect_end();
    locals_.emplace_back("loop");
    result.body = scoped_block(site, "else endfor");
    locals_.resize(outer);
    if (word_of(*site_) == "else") result.otherwise = scoped_block(site, "endfor");
    return result;
  }

  SetStatement assignment(const Site& site) {
    ExpressionParser tokens = arguments_of(site);
    SetStatement result{.target = tokens.target()};
    if (tokens.accept("=")) result.value = checked(tokens.tuple());
    if (tokens.accept("|")) fail_unsupported("a filter on a block 'set'");
    tokens.expect_end();
    if (!result.value) result.body = scoped_block(site, "endset");
    return result;
  }

  MacroStatement macro(const Site& site) {
    if (scope_depth_ > 0) fail_unsupported("a macro inside a loop, a macro or a block 'set'");
    ExpressionParser tokens = arguments_of(site);
    MacroStatement result{.name = tokens.expect_name()};
    tokens.expect("(");
    while (!tokens.accept(")")) {
      if (!result.parameters.empty()) tokens.expect(",");
      result.parameters.push_back(tokens.expect_name());
      if (tokens.accept("=")) {
        result.defaults.push_back(checked(tokens.expression()));
      } else if (!result.defaults.empty()) {
        fail<Problem>("the parameter '{}' needs a default, as the one before it has one", result.parameters.back());
      }
      locals_.push_back(result.parameters.back());
    }
    tokens.expect_end();
    in_macro_ = true;
    result.body = scoped_block(site, "endmacro");
    in_macro_ = false;
    locals_.clear();
    return result;
  }

  IncludeStatement include(const Site& site) {
    ExpressionParser tokens = arguments_of(site);
    IncludeStatement result{.file = file_name(tokens)};
    result.ignore_missing = tokens.accept("ignore");
    if (result.ignore_missing) tokens.expect("missing");
    result.with_context = read_context(tokens, true);
    tokens.expect_end();
    return result;
  }

  ImportStatement import_file(const Site& site) {
    ExpressionParser tokens = arguments_of(site);
    ImportStatement result{.file = file_name(tokens)};
    if (word_of(site) == "import") {
      tokens.expect("as");
      result.bindings.push_back({{}, tokens.expect_name()});
    } else {
      tokens.expect("import");
      do {
        const std::string_view member = tokens.expect_name();
        if (member.starts_with('_')) fail<Problem>("'{}' cannot be imported, as it starts with '_'", member);
        result.bindings.push_back({member, tokens.accept("as") ? tokens.expect_name() : member});
      } while (tokens.accept(","));
    }
    result.with_context = read_context(tokens, false);
    tokens.expect_end();
    return result;
  }

  Expression file_name(ExpressionParser& tokens) {
    Expression name = checked(tokens.expression());
    if (const Text* literal = name.value.text()) result_.includes.push_back(literal->chars);
    return name;
  }

  Block scoped_block(const Site& opener, std::string_view enders) {
    ++scope_depth_;
    Block body = block(&opener, enders);
    --scope_depth_;
    return body;
  }

  void declare(const Expression& target) {
    if (target.kind == Expression::Kind::Attribute || target.name == "loop") {
      fail<Problem>("a loop cannot assign to '{}'", target.name);
    }
    if (target.kind == Expression::Kind::Name) locals_.push_back(target.name);
    for (const Expression& part : target.operands) declare(part);
  }

  // A value that only a comment shows is not in use: the code may still be waiting for it as a macro.
  void note_read(std::string_view name) {
    if (site_->kind == SiteKind::Statement || site_->surroundings.context != Context::Comment)
      result_.reads.insert(name);
  }

  // Refuses what is outside the subset now, so that it does not hide on a branch that is seldom taken.
  void check(const Expression& expression) {
    const std::string_view name = expression.name;
    if (expression.kind == Expression::Kind::Filter && !is_filter(name)) {
      fail_unsupported(fmt::format("the filter '{}'", name));
    }
    if (expression.kind == Expression::Kind::Test && !is_test(name))
      fail_unsupported(fmt::format("the test '{}'", name));
    if (expression.kind == Expression::Kind::Name && std::ranges::find(locals_, name) == locals_.end()) {
      if (in_macro_ && is_listed(name, "varargs kwargs caller")) fail_unsupported(fmt::format("'{}'", name));
      note_read(name);
    }
    for (const Expression& operand : expression.operands) check(operand);
  }

  Expression checked(Expression expression) {
    check(expression);
    return expression;
  }

  const SourceFile& file_;
  std::string_view text_;
  std::span<const Site> sites_;
  std::size_t next_ = 0;
  std::size_t at_ = 0;
  const Site* site_ = nullptr;
  int depth_ = 0;
  int scope_depth_ = 0;
  bool in_macro_ = false;
  std::vector<std::string_view> locals_;
  Template result_;
};

}  // namespace

Template parse(const SourceFile& file, std::span<const Site> sites) { return Parser(file, sites).run(); }

}  // namespace kernsmith::source::templates
