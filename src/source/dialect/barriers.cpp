#include "source/dialect/barriers.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "source/builtins.hpp"
#include "source/refusals.hpp"
#include "source/statement.hpp"

namespace kernsmith::source {
namespace {

bool is_thread_specific(const Token& token) {
  return token == "threadIdx" || token == "get_local_id" || token == "get_global_id" || token.text.starts_with("atom");
}

class BarrierRewrite {
 public:
  // `waiting` and `varying` name the functions that hold a barrier, and whose result differs between threads.
  BarrierRewrite(Declaration& function, Names waiting, Names varying)
      : function_(function), tokens_(function.tokens), waiting_(std::move(waiting)), varying_(std::move(varying)) {}

  // The return that cannot be handled, or null.
  const Token* run() {
    if (!mentions(function_.body, waiting_) || !contains(tokens_, function_.body, "return")) return nullptr;
    const Statement body = parse_statement(tokens_, function_.body.begin);
    for (const Variables& parameter : parse_parameters(function_)) {
      const std::string& name = at(tokens_, parameter.declarators[0].name).text;
      if (!function_.is_kernel()) varying_.insert(name);
      if (function_.is_kernel() && parameter.declarators[0].pointers > 0) memory_.insert(name);
    }
    for (std::size_t known = nowhere; known != varying_.size();) {
      known = varying_.size();
      trace(body, false, false);
    }
    if (early_ == nowhere) return nullptr;
    if (!function_.is_kernel() || contains(tokens_, function_.body, "goto")) return &tokens_[early_];

    std::vector<const Statement*> affected;
    for (const Statement& statement : body.children) {
      if (statement.range.end > early_) affected.push_back(&statement);
    }
    for (std::size_t known = nowhere; known != needed_.size();) {
      known = needed_.size();
      for (const Statement* statement : affected) {
        if (!plan(*statement, false)) return &tokens_[early_];
      }
    }
    // Decided first, because the edits change the tokens that the decisions read.
    for (const Statement* statement : affected) collect(*statement, true);
    tokens_[function_.body.begin].text += " bool ks_left = false;";
    for (std::size_t label = 0; label < skipped_.size(); ++label) guard(skipped_[label], label);
    function_.refresh();
    return nullptr;
  }

 private:
  struct Skipped {
    Range range;
    bool in_block;
  };

  bool mentions(Range range, const Names& names) const {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      if (names.contains(tokens_[i].text) && at(tokens_, i - 1) != "." && at(tokens_, i - 1) != "->") return true;
    }
    return false;
  }

  bool varies(Range range) const {
    return mentions(range, varying_) ||
           std::any_of(tokens_.begin() + range.begin, tokens_.begin() + range.end, is_thread_specific);
  }

  // The variable at the root of the operand that ends before `i`.
  const Token& operand_before(std::size_t i) const {
    for (int depth = 0; i-- > 0;) {
      depth += (tokens_[i] == "]" || tokens_[i] == ")") - (tokens_[i] == "[" || tokens_[i] == "(");
      const bool member = at(tokens_, i - 1) == "." || at(tokens_, i - 1) == "->";
      if (depth == 0 && tokens_[i] == "(" && !at(tokens_, i - 1).is_identifier()) return tokens_[i + 1];
      if (depth == 0 && tokens_[i].is_identifier() && !member) return tokens_[i];
    }
    return tokens_[0];
  }

  Names written(Range range) const {
    Names names;
    for (std::size_t i = range.begin; i < range.end; ++i) {
      const Token& token = tokens_[i];
      const bool steps = token == "++" || token == "--";
      if ((steps || token == "&") && is_unary(tokens_, i)) {
        names.insert(at(tokens_, i + 1).text);
      } else if (steps || is_assignment(token)) {
        names.insert(operand_before(i).text);
      }
    }
    return names;
  }

  void trace_expression(Range range, bool divergent) {
    for (const Range piece : split_at_commas(tokens_, range)) {
      if (!divergent && !varies(piece)) continue;
      for (const std::string& name : written(piece)) {
        if (!memory_.contains(name)) varying_.insert(name);
      }
    }
  }

  // Finds the variables that differ between threads, and the first return that only some take before a barrier.
  void trace(const Statement& statement, bool divergent, bool in_waiting_loop) {
    const Range range = statement.range;
    if (statement.kind == Statement::Simple) {
      const Variables variables = parse_variables(tokens_, {range.begin, range.end - 1});
      if (contains(tokens_, variables.specifiers, "__shared__") || contains(tokens_, variables.specifiers, "__local")) {
        for (const Declarator& declarator : variables.declarators) {
          if (declarator.pointers == 0) memory_.insert(at(tokens_, declarator.name).text);
        }
      }
      trace_expression(range, divergent);
      const bool barrier_follows = in_waiting_loop || mentions({range.end, function_.body.end}, waiting_);
      if (divergent && barrier_follows && tokens_[range.begin] == "return") early_ = std::min(early_, range.begin);
      return;
    }
    const bool loops = statement.kind == Statement::Loop;
    const bool waits = mentions(range, waiting_);
    divergent |= varies(statement.header) || (loops && !waits && contains(tokens_, range, "break"));
    trace_expression(statement.header, divergent);
    for (const Statement& child : statement.children) {
      trace(child, divergent, in_waiting_loop || (loops && waits));
      divergent |= statement.kind == Statement::If && varies(child.header);
    }
  }

  bool jumps_out(const Statement& statement) const {
    if (statement.kind == Statement::Loop) return false;
    const Token& first = tokens_[statement.range.begin];
    if (statement.kind == Statement::Switch) return contains(tokens_, statement.range, "continue");
    return first == "break" || first == "continue" ||
           std::any_of(statement.children.begin(), statement.children.end(),
                       [&](const Statement& child) { return jumps_out(child); });
  }

  // Whether threads that have left must still run it, to find their way to the barriers.
  bool is_for_all(const Statement& statement) const {
    const Names names = written(statement.range);
    return mentions(statement.range, waiting_) || jumps_out(statement) ||
           std::any_of(names.begin(), names.end(), [&](const std::string& name) { return needed_.contains(name); });
  }

  // Notes the variables that such statements read. False if one of them is not safe for a thread that has left.
  bool plan(const Statement& statement, bool in_loop) {
    if (!is_for_all(statement)) return !in_loop || !contains(tokens_, statement.range, "return");
    const Token& first = tokens_[statement.range.begin];
    if (first == "__syncthreads" || first == "barrier" || first == "work_group_barrier") return true;
    const Range evaluated = statement.kind == Statement::Simple ? statement.range : statement.header;
    Tokens values(tokens_.begin() + evaluated.begin, tokens_.begin() + evaluated.end);
    std::erase_if(values, [](const Token& token) { return token == "++" || token == "--"; });
    if (statement.kind == Statement::Switch || varies(evaluated) || mentions(evaluated, memory_) ||
        !is_pure(values, {0, values.size()})) {
      return false;
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i].is_identifier() && at(values, i - 1) != ".") needed_.insert(values[i].text);
    }
    return std::all_of(statement.children.begin(), statement.children.end(), [&](const Statement& child) {
      return plan(child, in_loop || statement.kind == Statement::Loop);
    });
  }

  void collect(const Statement& statement, bool in_block) {
    if (statement.kind == Statement::Label) return;
    if (!is_for_all(statement)) return skipped_.push_back({statement.range, in_block});
    for (const Statement& child : statement.children) collect(child, statement.kind == Statement::Block);
  }

  // A jump, unlike an if, leaves a declaration in scope.
  void guard(const Skipped& skipped, std::size_t label) {
    const Range range = skipped.range;
    for (std::size_t i = range.begin; i < range.end; ++i) {
      if (!matches(tokens_, i, "return ;")) continue;
      tokens_[i].text = fmt::format("{{ ks_left = true; goto ks_skip_{}", label);
      tokens_[i + 1].text = "; }";
    }
    tokens_[range.begin - 1].text +=
        fmt::format("{} if (ks_left) goto ks_skip_{};", skipped.in_block ? "" : " {", label);
    tokens_[range.end - 1].text += fmt::format(" ks_skip_{}:;{}", label, skipped.in_block ? "" : " }");
  }

  Declaration& function_;
  Tokens& tokens_;
  Names waiting_;
  Names varying_;
  Names memory_;  // Shared and global memory, which gives every thread the same value at the same place.
  Names needed_;
  std::vector<Skipped> skipped_;
  std::size_t early_ = nowhere;
};

}  // namespace

std::string keep_threads_at_barriers(Declarations& declarations, const References& references, std::size_t index,
                                     Language language, const Target& target) {
  Declaration& function = declarations[index];
  if (function.kind != Declaration::Function || !contains(function.tokens, function.body, "return")) return {};
  const Names barriers =
      language == Language::Cuda ? Names{"__syncthreads"} : Names{"barrier", "work_group_barrier", "wait_group_events"};
  Names waiting = barriers;
  Names varying;
  for (const std::size_t callee : references.of(index)) {
    if (declarations[callee].kind != Declaration::Function) continue;
    for (const std::size_t used : references.reach({callee})) {
      for (const Token& token : declarations[used].tokens) {
        if (barriers.contains(token.text)) waiting.insert(declarations[callee].names[0]);
        if (is_thread_specific(token)) varying.insert(declarations[callee].names[0]);
      }
    }
  }
  waiting.erase(function.names[0]);
  const Token* early = BarrierRewrite(function, std::move(waiting), std::move(varying)).run();
  if (early == nullptr) return {};
  return refusal(*early, "a return that only some threads take before a barrier", target) +
         "; guard the work with an if, so that every thread reaches the barrier";
}

}  // namespace kernsmith::source
