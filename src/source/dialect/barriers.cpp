#include "source/dialect/barriers.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "source/refusals.hpp"
#include "source/statement.hpp"

namespace kernsmith::source {
namespace {

// Lets the threads that have left skip every statement that they do not need in order to find the barriers.
class BarrierRewrite {
 public:
  BarrierRewrite(Declaration& function, const Divergence& divergence)
      : function_(function), tokens_(function.tokens), divergence_(divergence) {}

  bool run() {
    if (!function_.is_kernel() || contains(tokens_, function_.body, "goto")) return false;
    const Statement body = parse_statement(tokens_, function_.body.begin);
    std::vector<const Statement*> affected;
    for (const Statement& statement : body.children) {
      if (statement.range.end > divergence_.early_return()) affected.push_back(&statement);
    }
    for (std::size_t known = nowhere; known != needed_.size();) {
      known = needed_.size();
      for (const Statement* statement : affected) {
        if (!plan(*statement, false)) return false;
      }
    }
    // Decided first, because the edits change the tokens that the decisions read.
    for (const Statement* statement : affected) collect(*statement, true);
    tokens_[function_.body.begin].text += " bool ks_left = false;";
    for (std::size_t label = 0; label < skipped_.size(); ++label) guard(skipped_[label], label);
    function_.refresh();
    return true;
  }

 private:
  struct Skipped {
    Range range;
    bool in_block;
  };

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
    const Names names = written_names(tokens_, statement.range);
    return divergence_.waits(statement.range) || jumps_out(statement) ||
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
    if (statement.kind == Statement::Switch || divergence_.varies(evaluated) || divergence_.reads_memory(evaluated) ||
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
  const Divergence& divergence_;
  Names needed_;
  std::vector<Skipped> skipped_;
};

// "if (busy) { ... }" at the end of a kernel is "if (!busy) return; { ... }".
void turn_last_if_into_return(Declaration& kernel) {
  const Statement body = parse_statement(kernel.tokens, kernel.body.begin);
  const Statement& last = body.children.back();
  if (last.kind != Statement::If || last.children.size() != 1) return;
  kernel.tokens[last.header.begin - 1].text = "(!(";
  kernel.tokens[last.header.end].text = ")) return;";
  kernel.refresh();
}

}  // namespace

std::string keep_threads_at_barriers(Declaration& function, const Callees& callees, const Target& target) {
  if (!mentions(function.tokens, function.body, callees.waiting)) return {};
  const auto skipped_barrier = [&] {
    return target.needs_whole_barriers ? Divergence(function, callees, Divergence::Evident).skipped_barrier() : nowhere;
  };
  if (skipped_barrier() != nowhere && function.is_kernel()) turn_last_if_into_return(function);
  const char* advice = "; guard the work with an if, so that every thread reaches the barrier";
  if (const std::size_t barrier = skipped_barrier(); barrier != nowhere) {
    return refusal(function.tokens[barrier], "a barrier that only some threads reach", target) + advice;
  }
  const Divergence divergence(function, callees, Divergence::Possible);
  if (divergence.early_return() == nowhere || BarrierRewrite(function, divergence).run()) return {};
  return refusal(function.tokens[divergence.early_return()], "a return that only some threads take before a barrier",
                 target) +
         advice;
}

}  // namespace kernsmith::source
