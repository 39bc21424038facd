#include "source/kernel_traits.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "source/blocks/block_use.hpp"
#include "source/builtins.hpp"
#include "source/preprocess/constant.hpp"
#include "source/statement.hpp"

namespace kernsmith::source {
namespace {

// The axis, if the tokens from `i` on are the product of gridDim and blockDim along it; else -1.
int axis_of_total(const Tokens& tokens, std::size_t i) {
  const Token& before = at(tokens, i - 1);
  if (before == "*" || before == "/" || before == "%" || before == "~" || before == "!") return -1;
  if (!matches(tokens, i + 3, tokens[i] == "gridDim" ? "* blockDim ." : "* gridDim .")) return -1;
  const Token& axis = at(tokens, i + 2);
  return axis.text.size() == 1 && at(tokens, i + 6) == axis.text ? axis.text[0] - 'x' : -1;
}

// Whether `i` is at the end of "s[t] += s[t + 2];", and "s[t] += s[t + 1];" follows with nothing in between.
bool is_unrolled_warp_sum(const Tokens& tokens, std::size_t i) {
  if (!matches(tokens, i, "+ 2 ] ;") || at(tokens, i + 5) != "[") return false;
  const std::size_t end = std::find(tokens.begin() + i + 4, tokens.end(), ";") - tokens.begin();
  return matches(tokens, end - 3, "+ 1 ] ;") && contains(tokens, {i + 5, end}, tokens[i + 4].text);
}

bool is_declared_shared(const Tokens& tokens, const std::string& name) {
  bool is_shared = false;
  for (const Token& token : tokens) {
    is_shared = token == "__shared__" || token == "__local" || (is_shared && token != ";" && token != "{");
    if (is_shared && token == name) return true;
  }
  return false;
}

// Whether the loop at `i` halves or doubles some k, and each pass updates a shared array from its element at "+ k" or
// "- k" with no barrier, or only one under a condition.
bool is_looped_warp_sum(const Tokens& tokens, std::size_t i) {
  if (!matches(tokens, i, "for (")) return false;
  const std::size_t close = closing(tokens, i + 1);
  const Token& step = at(tokens, close - 2);
  if (step != ">>=" && step != "<<=" && step != "/=" && step != "*=") return false;
  const Statement body = parse_statement(tokens, close + 1);
  const auto calls = [&](const Statement& each) {
    return each.kind == Statement::Simple && at(tokens, each.range.begin + 1) != "[" &&
           matches(tokens, each.range.end - 2, ") ;") && !contains(tokens, each.range, "=");
  };
  if (std::any_of(body.children.begin(), body.children.end(), calls) || contains(tokens, body.range, "__syncwarp"))
    return false;
  std::set<std::string> written;
  std::set<std::string> shifted;
  for (std::size_t name = body.range.begin; name + 1 < body.range.end; ++name) {
    if (tokens[name + 1] != "[") continue;
    const std::size_t end = closing(tokens, name + 1);
    if (is_assignment(at(tokens, end + 1))) written.insert(tokens[name].text);
    if (tokens[end - 1] == at(tokens, close - 3).text && (tokens[end - 2] == "+" || tokens[end - 2] == "-"))
      shifted.insert(tokens[name].text);
  }
  return std::any_of(shifted.begin(), shifted.end(), [&](const std::string& name) {
    return written.contains(name) && is_declared_shared(tokens, name);
  });
}

struct Uses {
  std::string needs_block;
  bool shared = false;
  bool barrier = false;
  bool warp = false;
  bool is_volatile = false;
  bool explains_volatile = false;

  void note(const Tokens& tokens, std::size_t i, Language language) {
    const Token& token = tokens[i];
    const bool cuda = language == Language::Cuda;
    const bool called = at(tokens, i + 1) == "(" || at(tokens, i + 1) == "<";
    // Each language leaves the other's names free.
    const bool is_cuda_name = token.text.starts_with("__") || token == "this_thread_block";
    const bool waits = called && is_barrier(token) && is_cuda_name == cuda;
    const bool in_warp = cuda && called && is_warp_operation(token);
    const bool shares = token == (cuda ? "__shared__" : "__local");
    const bool opaque = token == "asm" || token == "cub" || token == "wmma";
    if (needs_block.empty() && (waits || in_warp || shares || opaque)) needs_block = token.text;
    barrier |= waits;
    warp |= in_warp;
    shared |= shares;
    const Range declarator{i, std::min(i + 6, tokens.size())};
    is_volatile |= token == "volatile" && (contains(tokens, declarator, "*") || contains(tokens, declarator, "[")) &&
                   at(tokens, i - 1) != "__global" && at(tokens, i + 1) != "__global" && at(tokens, i - 1) != "asm";
    // OpenCL's atomics want volatile pointers.
    explains_volatile |= token == "__syncwarp" || (!cuda && token.text.starts_with("atom"));
  }
};

// Calls `visit(range, axis)` for each place in the body that asks for the number of threads; the axis of
// get_global_size is its argument, and is given as -1.
template <class Visit>
void for_each_total(const Declaration& kernel, Language language, Visit visit) {
  const Tokens& tokens = kernel.tokens;
  for (std::size_t i = kernel.body.begin; i < kernel.body.end; ++i) {
    if (language == Language::OpenCL) {
      if (tokens[i] == "get_global_size") visit(Range{i, i + 1}, -1);
    } else if (tokens[i] == "gridDim" || tokens[i] == "blockDim") {
      if (const int axis = axis_of_total(tokens, i); axis >= 0) visit(Range{i, i + 7}, axis);
    }
  }
}

void stop_extra_threads(Declaration& kernel, Language language, bool one_dimensional) {
  Tokens& tokens = kernel.tokens;
  for_each_total(kernel, language, [&](Range range, int axis) {
    erase(tokens, range);
    // After a cast the product is as wide as the cast makes it.
    const char* form = at(tokens, range.begin - 1) == ")" ? "KS_THREADS({}) * 1u" : "(unsigned)KS_THREADS({})";
    tokens[range.begin].text = axis < 0 ? "KS_THREADS" : fmt::format(fmt::runtime(form), axis);
  });
  tokens[kernel.body.begin].text += one_dimensional ? " KS_BEGIN_ROW;" : " KS_BEGIN;";
  kernel.refresh();
}

void read_signature(const Declaration& definition, KernelInfo& kernel) {
  const Tokens& tokens = definition.tokens;
  for (const Variables& parameter : parse_parameters(definition)) {
    kernel.parameter_names.push_back(at(tokens, parameter.declarators[0].name).text);
    kernel.is_local.push_back(contains(tokens, parameter.specifiers, "__local"));
  }
  for (std::size_t i = 0; i < definition.body.begin; ++i) {
    if (!matches(tokens, i, "reqd_work_group_size (")) continue;
    const std::vector<Range> sizes = split_at_commas(tokens, {i + 2, closing(tokens, i + 1)});
    if (sizes.size() != 3) reject(tokens[i], "reqd_work_group_size takes three numbers");
    for (int axis = 0; axis < 3; ++axis)
      kernel.required_block.at(axis) = evaluate_constant(tokens, sizes[axis], tokens[i]);
  }
}

}  // namespace

std::vector<Declarator> module_variables(const Declaration& declaration) {
  const bool marked = declaration.has_specifier("__constant__") || declaration.has_specifier("__device__") ||
                      declaration.has_specifier("__managed__");
  if (declaration.kind != Declaration::Variable || !marked || declaration.is_template ||
      declaration.has_specifier("__shared__") || declaration.has_specifier("constexpr")) {
    return {};
  }
  const Tokens& tokens = declaration.tokens;
  Variables variables = parse_variables(tokens, {0, tokens.size() - 1});
  std::erase_if(variables.declarators, [&](const Declarator& declarator) {
    if (declarator.name == nowhere) return true;
    return contains(tokens,
                    declarator.pointers > 0 ? Range{declarator.range.begin, declarator.name} : variables.specifiers,
                    "const");
  });
  return variables.declarators;
}

void read_kernel_traits(Declarations& declarations, const References& references,
                        const std::vector<std::size_t>& definitions, Language language, KernelInfo& kernel) {
  read_signature(declarations[definitions[0]], kernel);
  Uses uses;
  BlockUse block_use(language);
  for (const std::size_t index : references.reach(definitions)) {
    const Declaration& declaration = declarations[index];
    const Tokens& tokens = declaration.tokens;
    std::vector<bool> in_total(tokens.size());
    if (std::count(definitions.begin(), definitions.end(), index) > 0) {
      for_each_total(declaration, language, [&](Range range, int) {
        std::fill(in_total.begin() + range.begin, in_total.begin() + range.end, true);
      });
    }
    block_use.read(declaration, in_total);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      kernel.lock_step |= is_unrolled_warp_sum(tokens, i) || is_looped_warp_sum(tokens, i);
      if (!tokens[i].is_identifier()) continue;
      uses.note(tokens, i, language);
      kernel.dynamic_shared |=
          tokens[i] == "__shared__" && contains(tokens, {i - std::min<std::size_t>(i, 6), i + 2}, "extern");
    }
    kernel.writes_variables |= !module_variables(declaration).empty() && !declaration.has_specifier("__constant__");
  }
  kernel.cooperative = uses.barrier || uses.warp;
  kernel.lock_step = uses.shared && (kernel.lock_step || (uses.is_volatile && !uses.explains_volatile));
  block_use.choose_rule(uses.needs_block, kernel);
  if (kernel.block_rule != BlockRule::Any) return;
  for (const std::size_t index : definitions) stop_extra_threads(declarations[index], language, kernel.one_dimensional);
}

}  // namespace kernsmith::source
