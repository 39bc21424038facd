#include "source/dialect/thread_loop.hpp"

#include <algorithm>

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
    if (!is_type_keyword(word) && word != "const" && word != "constexpr" && standard_typedef(word.text).empty()) return false;
  }
  return !variables.specifiers.empty() &&
         std::all_of(variables.declarators.begin(), variables.declarators.end(), [&](const Declarator& declarator) {
           const std::size_t after_name = declarator.initializer.empty() ? declarator.range.end : declarator.initializer.begin - 1;
           return declarator.name + 1 == after_name && is_pure_value(tokens, declarator.initializer);
         });
}

bool only_returns(const Tokens& tokens, const Statement& statement) {
  return matches(tokens, statement.range.begin, "return ;") || matches(tokens, statement.range.begin, "{ return ; }");
}

}  // namespace

void mark_guards(Declaration& kernel) {
  Tokens& tokens = kernel.tokens;
  const Statement body = parse_statement(tokens, kernel.body.begin);
  std::size_t last = kernel.body.begin;
  for (const Statement& statement : body.children) {
    if (matches(tokens, statement.range.begin, "KS_BEGIN ;")) continue;
    if (statement.kind == Statement::Simple && declares_plain_numbers(tokens, statement)) continue;
    const Range test = statement.header;
    if (statement.kind != Statement::If || statement.children.size() != 1 || test.begin != statement.range.begin + 2 ||
        !is_pure_value(tokens, test) || contains(tokens, test, ",")) {
      break;
    }
    if (only_returns(tokens, statement.children[0])) {
      tokens[test.begin - 1].text = "(KS_LEAVES(";
      tokens[test.end].text = "))";
      last = statement.range.end - 1;
      continue;
    }
    if (&statement == &body.children.back()) {
      tokens[test.begin - 1].text = "(KS_LEAVES(!(";
      tokens[test.end].text = "))) return;";
      last = test.end;
    }
    break;
  }
  tokens[last].text += " KS_STAYS;";
  kernel.refresh();
}

void localize_shared_memory(Declaration& declaration) {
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
    i = end;
  }
}

}  // namespace kernsmith::source
