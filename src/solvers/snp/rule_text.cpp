#include "solvers/snp/rule_text.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::snp::detail {
namespace {

constexpr int most_nesting = 100;
constexpr std::size_t most_characters = 4096;

class RuleParser : Reduction {
 public:
  explicit RuleParser(std::string_view text) : rest_(text) {
    if (text.size() > most_characters) fail<ArgumentError>("it has more than {} characters", most_characters);
  }

  Rule rule() {
    Rule rule{alternatives(0)};
    rule.consumed = exact(take({"/"}) ? alternatives(0) : rule.guard,
                          "what a rule consumes must be one count, as the a^2 in a(aa)+/a^2 -> a");
    if (rule.consumed == 0) throw ArgumentError("a rule must consume a spike");
    if (!take({"\\to", "\\rightarrow", "\\longrightarrow", "->", "\u2192"})) refuse("an arrow");
    rule.produced = exact(alternatives(0), "what a rule produces must be one count");
    if (take({";"})) rule.delay = number();
    finish();
    return rule;
  }

  Counts guard() {
    Counts counts = alternatives(0, true);
    finish();
    return counts;
  }

 private:
  void skip_blanks() {
    for (std::size_t before = 0; before != rest_.size();) {
      before = rest_.size();
      if (rest_.starts_with("\\rightarrow")) break;
      for (const std::string_view blank :
           {" ", "\t", "\n", "\u00a0", "$", "~", "\\,", "\\;", "\\ ", "\\left", "\\right"}) {
        if (!rest_.starts_with(blank)) continue;
        rest_.remove_prefix(blank.size());
        break;
      }
    }
  }

  bool take(std::initializer_list<std::string_view> words) {
    skip_blanks();
    for (const std::string_view word : words) {
      if (rest_.starts_with(word)) return rest_.remove_prefix(word.size()), true;
    }
    return false;
  }

  bool sees(std::string_view characters) {
    skip_blanks();
    return !rest_.empty() && characters.find(rest_[0]) != characters.npos;
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    fail<ArgumentError>("expected {} {}", expected,
                        rest_.empty() ? "at its end" : "before '" + printable(rest_.substr(0, 20)) + "'");
  }

  void finish() {
    skip_blanks();
    if (!rest_.empty()) refuse("its end");
  }

  static std::int64_t exact(const Counts& counts, const char* message) {
    if (counts.size() != 1 || counts[0].period != 0) throw ArgumentError(message);
    return counts[0].first;
  }

  std::int64_t number() {
    if (!sees(digits)) refuse("a whole number");
    std::int64_t value = 0;
    for (; !rest_.empty() && digits.find(rest_[0]) != digits.npos; rest_.remove_prefix(1)) {
      value = value * 10 + (rest_[0] - '0');
      if (value > most_spikes) fail<ArgumentError>("a number is above {}", most_spikes);
    }
    return value;
  }

  Counts alternatives(int depth, bool takes_numbers = false) {
    if (depth > most_nesting) fail<ArgumentError>("brackets nest more than {} deep", most_nesting);
    Counts counts;
    do {
      Counts word = powers(atom(depth, takes_numbers));
      while (sees("a({")) word = followed(word, powers(atom(depth, false)));
      counts = either(std::move(counts), word);
    } while (take({"|", "\\cup", "\\mid", "\u222a"}));
    return counts;
  }

  Counts atom(int depth, bool takes_numbers) {
    if (take({"a"})) return {{1, 0}};
    if (take({"\\lambda", "\u03bb", "lambda", "#"})) return {{0, 0}};
    if (sees(digits)) {
      const std::int64_t count = number();
      if (!take({"a"}) && count != 0 && !takes_numbers) refuse("the a of a count such as 2a");
      return {{count, 0}};
    }
    const bool is_round = take({"("});
    if (!is_round && !take({"{"})) refuse("a, a bracket or \\lambda");
    Counts counts = alternatives(depth + 1);
    if (!take({is_round ? ")" : "}"})) refuse("a closing bracket");
    return counts;
  }

  Counts powers(Counts base) {
    for (;;) {
      const bool is_raised = take({"^"}), is_braced = is_raised && take({"{"});
      if (take({"*", "\\ast", "\\star"})) {
        base = starred(base);
      } else if (take({"+"})) {
        if (!is_raised && sees("a({"))
          throw ArgumentError("a + between two words could be a union or a repetition; write | or ^+");
        base = followed(base, starred(base));
      } else if (is_raised) {
        base = repeated(base, number());
      } else {
        return base;
      }
      if (is_braced && !take({"}"})) refuse("a closing brace");
    }
  }

  static constexpr std::string_view digits = "0123456789";
  std::string_view rest_;
};

}  // namespace

Rule parse_rule(std::string_view text) { return RuleParser(text).rule(); }

Counts parse_guard(std::string_view text) { return RuleParser(text).guard(); }

}  // namespace kernsmith::snp::detail
