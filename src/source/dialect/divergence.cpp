#include "source/dialect/divergence.hpp"

#include <algorithm>

namespace kernsmith::source {
namespace {

bool is_member(const Tokens& tokens, std::size_t i) { return at(tokens, i - 1) == "." || at(tokens, i - 1) == "->"; }

bool is_thread_specific(const Tokens& tokens, std::size_t i) {
  const Token& token = tokens[i];
  const bool is_atomic =
      (token.text.starts_with("atomic") || token.text.starts_with("atom_")) && at(tokens, i + 1) == "(";
  return token == "threadIdx" || token == "get_local_id" || token == "get_global_id" || is_atomic;
}

// The first name from `i` on that is not inside a cast.
const Token& first_variable(const Tokens& tokens, std::size_t i) {
  for (; i + 1 < tokens.size() && !tokens[i].is_identifier(); ++i) {
    if (tokens[i] == "(" && tokens[closing(tokens, i) - 1] == "*") i = closing(tokens, i);
  }
  return at(tokens, i);
}

// The variable at the root of the operand that ends before `i`.
const Token& operand_before(const Tokens& tokens, std::size_t i) {
  for (int depth = 0; i-- > 0;) {
    depth += (tokens[i] == "]" || tokens[i] == ")") - (tokens[i] == "[" || tokens[i] == "(");
    if (depth == 0 && tokens[i] == "(" && !at(tokens, i - 1).is_identifier()) return first_variable(tokens, i);
    if (depth == 0 && tokens[i].is_identifier() && !is_member(tokens, i)) return tokens[i];
  }
  return tokens[0];
}

}  // namespace

CallGraph::CallGraph(const Declarations& declarations, const References& references, Language language)
    : barriers_(language == Language::Cuda ? Names{"__syncthreads"}
                                           : Names{"barrier", "work_group_barrier", "wait_group_events"}),
      waits_(declarations.size()),
      varies_(declarations.size()) {
  for (std::size_t index = 0; index < declarations.size(); ++index) {
    const Tokens& tokens = declarations[index].tokens;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (barriers_.contains(tokens[i].text)) waits_[index] = true;
      if (is_thread_specific(tokens, i)) varies_[index] = true;
    }
  }
  references.flag_users(waits_);
  references.flag_users(varies_);
}

Callees CallGraph::callees(const Declarations& declarations, const References& references, std::size_t index) const {
  Callees callees{.waiting = barriers_};
  for (const std::size_t callee : references.of(index)) {
    const Declaration& function = declarations[callee];
    if (function.kind == Declaration::Variable) callees.memory.insert(function.names.begin(), function.names.end());
    if (function.kind != Declaration::Function || function.names == declarations[index].names) continue;
    if (waits_[callee]) callees.waiting.insert(function.names[0]);
    if (varies_[callee]) callees.varying.insert(function.names[0]);
  }
  return callees;
}

bool mentions(const Tokens& tokens, Range range, const Names& names) {
  for (std::size_t i = range.begin; i < range.end; ++i) {
    if (names.contains(tokens[i].text) && !is_member(tokens, i)) return true;
  }
  return false;
}

Names written_names(const Tokens& tokens, Range range) {
  Names names;
  for (std::size_t i = range.begin; i < range.end; ++i) {
    const bool steps = tokens[i] == "++" || tokens[i] == "--";
    if ((steps || tokens[i] == "&") && is_unary(tokens, i)) {
      names.insert(at(tokens, i + 1).text);
    } else if (steps || is_assignment(tokens[i])) {
      names.insert(operand_before(tokens, i).text);
    }
  }
  return names;
}

Divergence::Divergence(const Declaration& function, const Callees& callees, Standard standard)
    : tokens_(function.tokens),
      body_end_(function.body.end),
      standard_(standard),
      waiting_(callees.waiting),
      varying_(callees.varying),
      memory_(callees.memory) {
  for (const Variables& parameter : parse_parameters(function)) {
    const std::string& name = at(tokens_, parameter.declarators[0].name).text;
    if (!function.is_kernel() && standard == Possible) {
      varying_.insert(name);
    } else if (parameter.declarators[0].pointers > 0) {
      memory_.insert(name);
    }
  }
  const Statement body = parse_statement(tokens_, function.body.begin);
  for (std::size_t known = nowhere; known != varying_.size();) {
    known = varying_.size();
    trace(body, false, false);
  }
}

bool Divergence::varies(Range range) const {
  for (std::size_t i = range.begin; i < range.end; ++i) {
    if (standard_ == Evident && waiting_.contains(tokens_[i].text) && at(tokens_, i + 1) == "(")
      i = closing(tokens_, i + 1);
    if (is_thread_specific(tokens_, i) || mentions(tokens_, {i, i + 1}, varying_)) return true;
  }
  return false;
}

void Divergence::trace_expression(Range range, bool divergent) {
  for (const Range piece : split_at_commas(tokens_, range)) {
    if (!divergent && !varies(piece)) continue;
    for (const std::string& name : written_names(tokens_, piece)) {
      if (!memory_.contains(name)) varying_.insert(name);
    }
  }
}

void Divergence::trace_simple(Range range, bool divergent, bool in_waiting_loop) {
  const Variables variables = parse_variables(tokens_, {range.begin, range.end - 1});
  if (contains(tokens_, variables.specifiers, "__shared__") || contains(tokens_, variables.specifiers, "__local")) {
    for (const Declarator& declarator : variables.declarators) {
      if (declarator.pointers == 0) memory_.insert(at(tokens_, declarator.name).text);
    }
  }
  trace_expression(range, divergent);
  if (!divergent) return;
  const Token& first = tokens_[range.begin];
  if (first == "return" && (in_waiting_loop || waits({range.end, body_end_})))
    early_return_ = std::min(early_return_, range.begin);
  if (waits(range)) skipped_barrier_ = std::min(skipped_barrier_, range.begin);
}

void Divergence::trace(const Statement& statement, bool divergent, bool in_waiting_loop) {
  if (statement.kind == Statement::Simple) return trace_simple(statement.range, divergent, in_waiting_loop);
  const Range header = statement.header;
  const bool loops = statement.kind == Statement::Loop;
  const bool loop_waits = loops && waits(statement.range);
  // A counter starts afresh in its loop, whatever its name stood for elsewhere.
  std::vector<std::string> reused;
  if (const std::size_t semicolon = find_outside_brackets(tokens_, header, ";"); semicolon != nowhere) {
    const Names changed = written_names(tokens_, {header.end, statement.range.end});
    for (const std::string& name : written_names(tokens_, {header.begin, semicolon})) {
      const auto uses = std::count(&tokens_[header.begin], &tokens_[semicolon], name);
      if (uses == 1 && !changed.contains(name) && varying_.erase(name) > 0) reused.push_back(name);
    }
  }
  divergent |= varies(header) || (loops && !loop_waits && contains(tokens_, statement.range, "break"));
  trace_expression(header, divergent);
  for (const Statement& child : statement.children) {
    trace(child, divergent, in_waiting_loop || loop_waits);
    divergent |= statement.kind == Statement::If && child.kind == Statement::If && varies(child.header);
  }
  varying_.insert(reused.begin(), reused.end());
}

}  // namespace kernsmith::source
