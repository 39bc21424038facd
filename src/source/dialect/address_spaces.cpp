#include "source/dialect/address_spaces.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "source/refusals.hpp"
#include "source/statement.hpp"

namespace kernsmith::source {
namespace {

std::string keyword(Space space) {
  constexpr const char* keywords[] = {"__private ", "__global ", "__local ", "__constant ", ""};
  return keywords[static_cast<int>(space)];
}

std::optional<Space> stated_space(const Tokens& tokens, Range specifiers) {
  if (contains(tokens, specifiers, "__global")) return Space::Global;
  if (contains(tokens, specifiers, "__local")) return Space::Local;
  return std::nullopt;
}

}  // namespace

// One pass over one function. It reads `source_`, and edits a copy in which every token keeps its position.
class AddressSpaces::Walk {
 public:
  // `mixed` holds the declarations, by position, of the pointers known to point into several spaces.
  Walk(AddressSpaces& owner, const Declaration& function, std::set<std::size_t>& mixed)
      : owner_(owner), function_(function), source_(function.tokens), output_(function), mixed_(mixed) {}

  Declaration run(const std::vector<Space>& spaces, Space& result) {
    scopes_.emplace_back();
    std::size_t next = 0;
    for (const Variables& parameter : parse_parameters(function_)) {
      const Declarator& declarator = parameter.declarators[0];
      Local& local = declare(parameter.specifiers, declarator, true);
      if (local.symbol.is_pointer)
        point(local, next < spaces.size() ? spaces[next++] : Space::Global, source_[local.type_at]);
    }
    const Statement body = parse_statement(source_, function_.body.begin);
    for (const Statement& statement : body.children) visit(statement, true);
    leave_scope();
    if (contains(source_, {0, function_.name_at}, "*") && !stated_space(source_, {0, function_.name_at})) {
      edit(0).insert(0, keyword(result_.value_or(Space::Global)));
    }
    result = stated_space(source_, {0, function_.name_at}).value_or(result_.value_or(Space::Global));
    return std::move(output_);
  }

 private:
  struct Local {
    Symbol symbol;
    std::size_t name_at = nowhere;
    std::size_t type_at = nowhere;  // The token before which a pointer's space is written.
    bool settled = false;
    bool stated = false;
  };

  std::string& edit(std::size_t i) { return output_.tokens[i].text; }

  Local* find_local(const std::string& name) {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto found = scope->find(name); found != scope->end()) return &found->second;
    }
    return nullptr;
  }

  const Symbol* find(std::size_t i) {
    if (!source_[i].is_identifier() || at(source_, i - 1) == "." || at(source_, i - 1) == "->") return nullptr;
    if (const Local* local = find_local(source_[i].text)) return &local->symbol;
    const auto global = owner_.globals_.find(source_[i].text);
    return global == owner_.globals_.end() ? nullptr : &global->second;
  }

  bool starts_type(std::size_t i) {
    const Token& token = at(source_, i);
    return is_type_keyword(token) || is_qualifier(token) || token == "struct" || token == "union" || token == "enum" ||
           token == "__attribute__" ||
           (token.is_identifier() && find(i) == nullptr && owner_.types_.is_type_name(token.text));
  }

  void leave_scope() {
    for (const auto& [name, local] : scopes_.back()) {
      if (!local.symbol.is_pointer || local.stated) continue;
      // The space follows the ';' that may have been put here to split a declaration.
      std::string& text = edit(local.type_at);
      text.insert(text.starts_with(';') ? 1 : 0, keyword(local.settled ? local.symbol.space : Space::Global));
    }
    scopes_.pop_back();
  }

  Space either(std::optional<Space> a, Space b, const Token& where, const std::string& what) {
    if (!a || *a == b) return b;
    const Target& target = owner_.unit_.target;
    if (!target.has_generic_pointers || a == Space::Constant || b == Space::Constant) {
      throw CompileError(
          refusal(where, what + " that points into two kinds of memory", target) +
          "; use one pointer for each, and mark them KS_GLOBAL or KS_SHARED where it is not plain which");
    }
    owner_.unit_.translation.uses_generic_pointers = true;
    return Space::Generic;
  }

  void point(Local& local, Space space, const Token& where) {
    if (local.stated) return;
    const std::string name(at(source_, local.name_at).text);
    if (local.settled && either(local.symbol.space, space, where, "the pointer '" + name + "'") == Space::Generic) {
      mixed_.insert(local.name_at);
    }
    local.symbol.space = mixed_.contains(local.name_at) ? Space::Generic : space;
    local.settled = true;
  }

  Local& declare(Range specifiers, const Declarator& declarator, bool is_parameter) {
    const TypeTable::Type type = owner_.types_.resolve(source_, specifiers, declarator);
    if (declarator.is_reference)
      throw CompileError(refusal(source_[specifiers.begin], "a C++ reference", owner_.unit_.target));
    Local local{.name_at = declarator.name, .type_at = specifiers.begin};
    local.symbol.is_pointer = type.pointers > 0 || (is_parameter && declarator.is_array);
    local.symbol.is_aggregate = declarator.is_array || type.is_struct;
    const auto stated = type.pointers > declarator.pointers ? Space::Global : stated_space(source_, specifiers);
    local.stated = stated.has_value();
    if (stated) local.symbol.space = *stated;
    return scopes_.back()[at(source_, declarator.name).text] = local;
  }

  // The space that the pointer expression in `range` points into: that of the first thing in it that has an address.
  std::optional<Space> space_of(Range range) {
    if (const std::size_t question = find_outside_brackets(source_, range, "?"); question != nowhere) {
      const std::size_t colon = std::min(find_outside_brackets(source_, {question, range.end}, ":"), range.end);
      const auto yes = space_of({question + 1, colon});
      const auto no = space_of({colon + 1, range.end});
      return no ? either(yes, *no, source_[question], "a choice") : yes;
    }
    for (std::size_t i = range.begin; i < range.end; ++i) {
      const Token& token = source_[i];
      if (token == "[" || (token == "(" && (at(source_, i - 1).is_identifier() && at(source_, i - 1) != "return"))) {
        i = closing(source_, i);
      } else if (token == "(") {
        const Range inside{i + 1, closing(source_, i)};
        if (const auto space = starts_type(i + 1) ? stated_space(source_, inside) : space_of(inside)) return space;
        i = inside.end;
      } else if (token.text.starts_with('"')) {
        return Space::Constant;
      } else if (const Symbol* symbol = find(i)) {
        std::size_t end = i + 1;
        bool through_field = false;
        for (; at(source_, end) == "[" || at(source_, end) == "." || at(source_, end) == "->";) {
          through_field |= source_[end] != "[" && owner_.pointer_fields_.contains(at(source_, end + 1).text);
          end = source_[end] == "[" ? closing(source_, end) + 1 : end + 2;
        }
        if (through_field) return Space::Global;
        if (symbol->is_pointer || symbol->is_aggregate || at(source_, i - 1) == "&") return symbol->space;
      } else if (const Declaration* callee = callee_at(i);
                 callee && contains(callee->tokens, {0, callee->name_at}, "*")) {
        return call(*callee, i).result;
      }
    }
    return std::nullopt;
  }

  const Declaration* callee_at(std::size_t i) {
    const auto found = owner_.definitions_.find(source_[i].text);
    return found != owner_.definitions_.end() && at(source_, i + 1) == "(" ? found->second : nullptr;
  }

  const Instance& call(const Declaration& callee, std::size_t i) {
    const std::vector<Range> arguments = split_at_commas(source_, {i + 2, closing(source_, i + 1)});
    const std::vector<Variables> parameters = parse_parameters(callee);
    std::vector<Space> spaces;
    for (std::size_t j = 0; j < parameters.size() && j < arguments.size(); ++j) {
      const Declarator& declarator = parameters[j].declarators[0];
      if (owner_.types_.resolve(callee.tokens, parameters[j].specifiers, declarator).pointers > 0 ||
          declarator.is_array) {
        spaces.push_back(space_of(arguments[j]).value_or(Space::Global));
      }
    }
    return owner_.instantiate(callee, spaces, source_[i]);
  }

  // Where the operand that starts at `i` ends: at a separator, or at the bracket that encloses it.
  std::size_t end_of_operand(std::size_t i, std::size_t limit, bool whole_choice) {
    for (; i < limit; i = is_opening(source_[i]) ? closing(source_, i) + 1 : i + 1) {
      const Token& token = source_[i];
      if (token == "," || token == ";" || token == ")" || token == "]" || token == "}") break;
      if (!whole_choice && (token == "?" || token == ":" || is_assignment(token))) break;
    }
    return std::min(i, limit);
  }

  void visit_expression(Range range) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      if (source_[i] == "(" && starts_type(i + 1) && at(source_, i - 1) != "sizeof") {
        const Range type{i + 1, closing(source_, i)};
        if (contains(source_, type, "*") && !stated_space(source_, type)) {
          const Range operand{type.end + 1, end_of_operand(type.end + 1, range.end, false)};
          edit(i) += keyword(space_of(operand).value_or(Space::Global));
        }
      } else if (const Symbol* symbol = find(i)) {
        if (!symbol->replacement.empty()) edit(i) = symbol->replacement;
        Local* local = find_local(source_[i].text);
        std::size_t next = i + 1;
        if (symbol->is_aggregate && at(source_, next) == "[") next = closing(source_, next) + 1;
        if (local == nullptr || !symbol->is_pointer || at(source_, next) != "=" || at(source_, i - 1) == "*") continue;
        if (next > i + 1 && local->settled) continue;
        if (const auto space = space_of({next + 1, end_of_operand(next + 1, range.end, true)}))
          point(*local, *space, source_[i]);
      } else if (const Declaration* callee = callee_at(i)) {
        edit(i) = call(*callee, i).name;
        const std::vector<std::string>& hidden = owner_.hidden_[callee->names[0]].arguments;
        const std::size_t close = closing(source_, i + 1);
        if (!hidden.empty()) edit(close) = (close > i + 2 ? ", " : "") + join(hidden, ", ") + ")";
      }
    }
  }

  void visit_declaration(Range range, bool splittable) {
    const Variables variables = parse_variables(source_, range);
    const bool shared = contains(source_, variables.specifiers, "__shared__");
    const bool has_pointers = std::any_of(variables.declarators.begin(), variables.declarators.end(),
                                          [](const Declarator& declarator) { return declarator.pointers > 0; });
    for (std::size_t i = variables.specifiers.begin; i < variables.specifiers.end; ++i) {
      if (source_[i] == "__shared__") edit(i) = "__local";
      if (source_[i] != "static") continue;
      if (!shared && !contains(source_, variables.specifiers, "const")) {
        throw CompileError(refusal(source_[i], "a static variable inside a function", owner_.unit_.target));
      }
      edit(i).clear();
    }
    for (const Declarator& declarator : variables.declarators) {
      visit_expression({declarator.name + 1, declarator.range.end});
      const auto start = space_of(declarator.pointers > 0 ? declarator.initializer : Range());
      Local& local = declare(variables.specifiers, declarator, false);
      if (shared && !local.symbol.is_pointer) local.symbol.space = Space::Local;
      if (has_pointers && declarator.range.begin > variables.specifiers.end) {
        // Each pointer may need a space of its own, and that is a part of the type.
        local.stated |= !splittable;
        local.type_at = declarator.range.begin - 1;
        if (splittable) edit(local.type_at) = ";" + spell(source_, variables.specifiers) + " ";
        if (!splittable && start) local.symbol.space = *start;
      }
      if (start) point(local, *start, source_[declarator.name]);
    }
  }

  void visit_simple(Range range, bool splittable) {
    if (range.empty()) return;
    if (starts_type(range.begin)) return visit_declaration(range, splittable);
    visit_expression(range);
    if (source_[range.begin] != "return" || !contains(source_, {0, function_.name_at}, "*")) return;
    if (const auto space = space_of(range)) result_ = either(result_, *space, source_[range.begin], "a result");
  }

  void visit(const Statement& statement, bool in_block) {
    if (statement.kind == Statement::Simple) {
      return visit_simple({statement.range.begin, statement.range.end - 1}, in_block);
    }
    if (statement.kind == Statement::Label) return;
    scopes_.emplace_back();
    const Range header = statement.header;
    const std::size_t semicolon = find_outside_brackets(source_, header, ";");
    if (semicolon != nowhere) visit_simple({header.begin, semicolon}, false);
    visit_expression({semicolon == nowhere ? header.begin : semicolon, header.end});
    for (const Statement& child : statement.children) visit(child, statement.kind == Statement::Block);
    leave_scope();
  }

  AddressSpaces& owner_;
  const Declaration& function_;
  const Tokens& source_;
  Declaration output_;
  std::set<std::size_t>& mixed_;
  std::vector<std::unordered_map<std::string, Local>> scopes_;
  std::optional<Space> result_;
};

AddressSpaces::AddressSpaces(const Unit& unit, const TypeTable& types, Symbols globals,
                             std::map<std::string, Hidden> hidden)
    : unit_(unit), types_(types), globals_(std::move(globals)), hidden_(std::move(hidden)) {
  for (const Declaration& declaration : unit.declarations) {
    const Tokens& tokens = declaration.tokens;
    if (declaration.kind != Declaration::Function) {
      for (std::size_t i = declaration.body.begin; i < declaration.body.end; ++i) {
        if (tokens[i] == "*" && at(tokens, i + 2) != "]") pointer_fields_.insert(at(tokens, i + 1).text);
      }
    } else if (!declaration.body.empty() && !definitions_.emplace(declaration.names[0], &declaration).second) {
      throw CompileError(
          refusal(tokens[declaration.name_at], "the overloaded function " + declaration.names[0], unit.target));
    }
  }
}

Declaration AddressSpaces::rewrite(const Declaration& function, const std::vector<Space>& spaces, Space& result) {
  // A pointer that turns out to be mixed changes what was derived from it, so the pass runs until none is new.
  for (std::set<std::size_t> mixed;;) {
    const std::size_t known = mixed.size();
    Declaration output = Walk(*this, function, mixed).run(spaces, result);
    if (mixed.size() == known) return output;
  }
}

Declaration AddressSpaces::rewrite_kernel(const Declaration& kernel) {
  Space result{};
  Declaration output = rewrite(kernel, {}, result);
  output.refresh();
  return output;
}

const AddressSpaces::Instance& AddressSpaces::instantiate(const Declaration& function, const std::vector<Space>& spaces,
                                                          const Token& call) {
  std::string name = function.names[0] + (spaces.empty() ? "" : "__");
  for (const Space space : spaces) name += "pglca"[static_cast<int>(space)];
  if (const auto found = instances_.find(name); found != instances_.end()) return found->second;
  if (std::count(open_calls_.begin(), open_calls_.end(), function.names[0]) > 0) {
    throw CompileError(refusal(call, "recursion", unit_.target));
  }
  if (open_calls_.size() >= 100) reject(call, "calls are nested more than 100 deep");
  open_calls_.push_back(function.names[0]);
  Instance instance{name};
  Declaration output = rewrite(function, spaces, instance.result);
  open_calls_.pop_back();
  Tokens& tokens = output.tokens;
  tokens[function.name_at].text = name;
  tokens[0].text.insert(0, "static ");
  if (const std::vector<std::string>& hidden = hidden_[function.names[0]].parameters; !hidden.empty()) {
    const bool has_own = !parse_parameters(function).empty();
    if (!has_own) erase(tokens, function.parameters);
    tokens[function.parameters.end].text = (has_own ? ", " : "") + join(hidden, ", ") + ")";
  }
  functions_.push_back(std::move(output));
  return instances_[name] = instance;
}

}  // namespace kernsmith::source
