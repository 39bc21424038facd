#include "source/dialect/thread_loop.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "source/builtins.hpp"
#include "source/statement.hpp"

namespace kernsmith::source {
namespace {

bool is_pure_value(const Tokens& tokens, Range range) {
  Tokens value(tokens.begin() + range.begin, tokens.begin() + range.end);
  for (Token& token : value) {
    if (is_assignment(token)) return false;
    if (token == "KS_THREADS") token.text = "get_global_size";
  }
  return is_pure(value, {0, value.size()});
}

bool declares_plain_numbers(const Tokens& tokens, const Statement& statement) {
  const Variables variables = parse_variables(tokens, {statement.range.begin, statement.range.end - 1});
  for (std::size_t i = variables.specifiers.begin; i < variables.specifiers.end; ++i) {
    const Token& word = tokens[i];
    if (!is_type_keyword(word) && word != "const" && word != "constexpr" && standard_typedef(word.text).empty())
      return false;
  }
  return !variables.specifiers.empty() &&
         std::all_of(variables.declarators.begin(), variables.declarators.end(), [&](const Declarator& declarator) {
           const std::size_t after_name =
               declarator.initializer.empty() ? declarator.range.end : declarator.initializer.begin - 1;
           return declarator.name + 1 == after_name && is_pure_value(tokens, declarator.initializer);
         });
}

bool only_returns(const Tokens& tokens, const Statement& statement) {
  return matches(tokens, statement.range.begin, "return ;") || matches(tokens, statement.range.begin, "{ return ; }");
}

// The text of an expression without spaces, and without casts to the integers that can hold any index.
std::string without_casts(const Tokens& tokens, Range range) {
  std::string text = replace_all(spell(tokens, range), " ", "");
  for (const char* cast : {"(size_t)", "(long)", "(longlong)", "(unsignedlong)", "(unsignedlonglong)", "(int64_t)",
                           "(uint64_t)", "(ptrdiff_t)"}) {
    text = replace_all(text, cast, "");
  }
  return text;
}

// Whether it is the thread's index along x in the whole grid, as CUDA spells it.
bool is_column(const Tokens& tokens, Range range) {
  static const Words forms(
      "blockIdx.x*blockDim.x+threadIdx.x blockDim.x*blockIdx.x+threadIdx.x threadIdx.x+blockIdx.x*blockDim.x "
      "threadIdx.x+blockDim.x*blockIdx.x (blockIdx.x*blockDim.x)+threadIdx.x");
  return forms(without_casts(tokens, range));
}

// Follows which variables change along a row of threads, to tell whether a guard holds on one interval of it.
class RowDependence {
 public:
  explicit RowDependence(const Tokens& tokens) : tokens_(tokens) {}

  void declare(const Statement& statement) {
    const Variables variables = parse_variables(tokens_, {statement.range.begin, statement.range.end - 1});
    static const Words wide("const int unsigned long auto size_t uint ulong int32_t uint32_t int64_t uint64_t");
    const bool holds_index =
        std::all_of(&tokens_[variables.specifiers.begin], &tokens_[variables.specifiers.end], wide);
    for (const Declarator& declarator : variables.declarators) {
      if (varies(declarator.initializer)) varying_.insert(tokens_[declarator.name].text);
      if (holds_index && is_index(declarator.initializer)) indices_.insert(tokens_[declarator.name].text);
    }
  }

  // Whether `test` joins, with `junction`, only bounds on the index and conditions that are the same for the whole row.
  bool is_interval(Range test, std::string_view junction) const {
    while (tokens_[test.begin] == "(" && closing(tokens_, test.begin) == test.end - 1)
      test = {test.begin + 1, test.end - 1};
    if (!varies(test)) return true;
    const auto outside = [&](std::string_view text) { return find_outside_brackets(tokens_, test, text); };
    if (outside("?") != nowhere || outside(junction == "&&" ? "||" : "&&") != nowhere) return false;
    if (const std::size_t split = outside(junction); split != nowhere) {
      return is_interval({test.begin, split}, junction) && is_interval({split + 1, test.end}, junction);
    }
    static const Words order("< <= > >=");
    static const Words looser("< <= > >= == != & ^ |");
    if (test.size() < 3) return false;
    const bool index_first = indices_.contains(tokens_[test.begin].text) && order(tokens_[test.begin + 1]);
    const bool index_last = indices_.contains(tokens_[test.end - 1].text) && order(tokens_[test.end - 2]);
    const Range bound = index_first ? Range{test.begin + 2, test.end} : Range{test.begin, test.end - 2};
    return (index_first || index_last) && !varies(bound) &&
           std::none_of(&tokens_[bound.begin], &tokens_[bound.end], looser);
  }

  bool multiplies_index(Range range) const {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      if (tokens_[i] != "*") continue;
      const Token &left = at(tokens_, i - 1), &right = at(tokens_, i + 1);
      if (left.kind != Token::Number && right.kind != Token::Number &&
          ((indices_.contains(left.text) && at(tokens_, i - 2) != ".") || indices_.contains(right.text)))
        return true;
    }
    return false;
  }

 private:
  bool varies(Range range) const {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      const Token& token = tokens_[i];
      const bool is_query = token == "get_global_id" || token == "get_local_id";
      if (is_query && !matches(tokens_, i + 1, "( 1 )") && !matches(tokens_, i + 1, "( 2 )")) return true;
      if (token == "threadIdx" && !matches(tokens_, i + 1, ". y") && !matches(tokens_, i + 1, ". z")) return true;
      if (varying_.contains(token.text) && at(tokens_, i - 1) != ".") return true;
    }
    return false;
  }

  // These rise along the row, and stay below 2^31 wherever the rows are vectorized.
  bool is_index(Range range) const {
    const std::string text = without_casts(tokens_, range);
    return is_column(tokens_, range) || text == "threadIdx.x" || text == "get_global_id(0)";
  }

  const Tokens& tokens_;
  Names varying_;
  Names indices_;
};

void mark_columns(Tokens& tokens, const Statement& statement) {
  const Variables variables = parse_variables(tokens, {statement.range.begin, statement.range.end - 1});
  for (const Declarator& declarator : variables.declarators) {
    if (!is_column(tokens, declarator.initializer)) continue;
    tokens[declarator.initializer.begin].text.insert(0, "KS_COLUMN(");
    tokens[declarator.initializer.end - 1].text += ")";
  }
}

}  // namespace

bool mark_guards(Declaration& kernel) {
  Tokens& tokens = kernel.tokens;
  const Statement body = parse_statement(tokens, kernel.body.begin);
  std::size_t last = kernel.body.begin;
  RowDependence row(tokens);
  bool on_interval = true;
  for (const Statement& statement : body.children) {
    if (tokens[statement.range.begin].text.starts_with("KS_BEGIN")) continue;
    if (statement.kind == Statement::Simple && declares_plain_numbers(tokens, statement)) {
      row.declare(statement);
      if (!contains(tokens, kernel.parameters, "blockDim")) mark_columns(tokens, statement);
      continue;
    }
    const Range test = statement.header;
    if (statement.kind != Statement::If || statement.children.size() != 1 || test.begin != statement.range.begin + 2 ||
        test.empty() || !is_pure_value(tokens, test) || contains(tokens, test, ",")) {
      break;
    }
    if (only_returns(tokens, statement.children[0])) {
      on_interval &= row.is_interval(test, "||");
      tokens[test.begin - 1].text = "(KS_LEAVES(";
      tokens[test.end].text = "))";
      last = statement.range.end - 1;
      continue;
    }
    if (&statement == &body.children.back()) {
      on_interval &= row.is_interval(test, "&&");
      tokens[test.begin - 1].text = "(KS_LEAVES(!(";
      tokens[test.end].text = "))) return;";
      last = test.end;
    }
    break;
  }
  tokens[last].text += on_interval ? " KS_STAYS(true);" : " KS_STAYS(false);";
  const bool strides = row.multiplies_index(kernel.body);
  kernel.refresh();
  return strides;
}

bool is_blind_to_blocks(const Declaration& declaration) {
  // What is printed would come in another order.
  static const Words telling("get_local_id get_group_id cooperative_groups printf");
  const Tokens& tokens = declaration.tokens;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (matches(tokens, i, "KS_COLUMN (")) i = closing(tokens, i + 1);
    if (telling(token)) return false;
    if ((token == "threadIdx" || token == "blockIdx") && !matches(tokens, i + 1, ". y") &&
        !matches(tokens, i + 1, ". z"))
      return false;
  }
  return true;
}

bool calls_are_blind(const Declarations& declarations, const References& references,
                     const std::vector<std::size_t>& definitions) {
  return std::ranges::all_of(references.reach(definitions), [&](std::size_t index) {
    return std::ranges::count(definitions, index) > 0 || is_blind_to_blocks(declarations[index]);
  });
}

bool unnamed_calls_are_blind(const Declarations& declarations, const References& references) {
  static const Words called_by_the_language("operator begin end get");
  std::vector<std::size_t> unnamed;
  for (std::size_t i = 0; i < declarations.size(); ++i) {
    const Declaration& each = declarations[i];
    if (each.is_kernel()) continue;
    if (each.kind != Declaration::Function || called_by_the_language(each.names[0]) ||
        contains(each.tokens, {0, each.name_at}, "::")) {
      unnamed.push_back(i);
    }
  }
  return std::ranges::all_of(references.reach(unnamed),
                             [&](std::size_t index) { return is_blind_to_blocks(declarations[index]); });
}

void localize_shared_memory(Declaration& declaration, bool fenced) {
  Tokens& tokens = declaration.tokens;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] != "__shared__") continue;
    std::size_t begin = i;
    while (begin > 0 && tokens[begin - 1] != ";" && tokens[begin - 1] != "{" && tokens[begin - 1] != "}" &&
           tokens[begin - 1] != ":" && tokens[begin - 1].kind != Token::Directive) {
      --begin;
    }
    const std::size_t end = std::min(find_outside_brackets(tokens, {begin, tokens.size()}, ";"), tokens.size());
    const Variables variables = parse_variables(tokens, {begin, end});
    const bool dynamic = contains(tokens, variables.specifiers, "extern");
    for (std::size_t j = begin; j < variables.specifiers.end; ++j) {
      if (tokens[j] == "static" || tokens[j] == "extern") tokens[j].text.clear();
    }
    tokens[i].text = dynamic && declaration.kind != Declaration::Variable ? "" : "static thread_local";
    for (const Declarator& declarator : dynamic ? variables.declarators : std::vector<Declarator>()) {
      if (declarator.name == nowhere || at(tokens, declarator.name + 1) != "[") {
        reject(tokens[i], "an extern __shared__ variable must be an array");
      }
      erase(tokens, {declarator.name + 1, closing(tokens, declarator.name + 1) + 1});
      tokens[declarator.name].text = "(*const " + tokens[declarator.name].text + ")";
      tokens[declarator.range.end - 1].text += " = ks_dynamic_shared()";
    }
    for (const Declarator& declarator : fenced && !dynamic ? variables.declarators : std::vector<Declarator>()) {
      if (declarator.name == nowhere || end == tokens.size()) continue;
      std::string& name = tokens[declarator.name].text;
      tokens[end].text += fmt::format(" static thread_local auto& {0} = ks_fenced(ks_model_{0}, \"{0}\");", name);
      name.insert(0, "ks_model_");
    }
    i = end;
  }
}

}  // namespace kernsmith::source
