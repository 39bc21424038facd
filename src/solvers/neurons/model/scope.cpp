#include "solvers/neurons/model/scope.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/text.hpp"
#include "formula/lines.hpp"
#include "formula/terms.hpp"

namespace kernsmith::neurons {

Term Leaves::term(const Leaf& leaf) {
  Term& known = terms_[leaf];
  if (!known) meanings_.emplace(known = graph.variable(leaf.name), leaf);
  return known;
}

Terms Leaves::in(const Terms& terms) {
  Terms parts = formula::parts_of(terms);
  std::erase_if(parts, [](Term part) { return part.op() != Op::Variable; });
  return parts;
}

Scope::Scope(Leaves& leaves, Members& members, Role role)
    : leaves_(leaves), members_(members), role_(members.are_synapses ? Role::Synapse : role) {
  if (!members.are_synapses) return;
  const auto& synapses = static_cast<const SynapsesState&>(members);
  source_ = std::make_unique<Scope>(leaves, *state_of(synapses.source), Role::Source);
  target_ = std::make_unique<Scope>(leaves, *state_of(synapses.target));
}

Words Scope::words(bool has_chance) {
  Words all{leaves_.graph, [this](const std::string& word) { return name(word); }};
  if (has_chance) all.random = [this](bool is_normal) { return leaves_.random(is_normal, role_); };
  return all;
}

Term Scope::column(std::string_view variable) const {
  return leaves_.term({Leaf::Column, role_, &members_, members_.column_of(*members_.find(variable))});
}

Term Scope::meaning(const Declaration& declaration) {
  constexpr int deepest = 50;
  const auto [place, is_new] = subexpressions_.try_emplace(declaration.name);
  if (!is_new && !place->second) fail<ArgumentError>("{} is defined by itself, in a circle", declaration.name);
  if (!is_new) return place->second;
  if (++depth_ > deepest) fail<ArgumentError>("subexpressions may nest {} deep at most", deepest);
  const std::string_view text = trim(declaration.formula);
  const formula::Expression expression = formula::parse_one(text);
  // A subexpression is read where it is named, so their heights add up on the stack.
  height_ += expression.height;
  if (height_ > formula::max_height)
    fail<ArgumentError>("more than {} operations follow from each other in subexpressions", formula::max_height);
  const Term term = typed_of(expression, text, words(declaration.is_held))
                        .as(declaration.dimension, "the formula of " + declaration.name);
  --depth_, height_ -= expression.height;
  return place->second = declaration.type == Declaration::Integer ? apply(Op::Trunc, term) : term;
}

std::optional<Typed> Scope::declared(const std::string& word) {
  const Declaration* own = word.starts_with('_') ? nullptr : members_.find(word);
  if (own != nullptr) {
    const Term term = own->has_column() ? column(word)
                      : own->kind == Declaration::Subexpression
                          ? meaning(*own)
                          : leaves_.term({Leaf::Constant, {}, &members_, 0, word});
    return Typed{term, own->dimension, own->type == Declaration::Boolean};
  }
  if (word == "not_refractory" && members_.find(resting_name) != nullptr)
    return Typed{apply(Op::Not, column(resting_name)), {}, true};

  if (word == "lastspike" && members_.find(since_name) != nullptr) {
    const Term since = column(since_name);
    return Typed{select(since, (step() - since + 1) * dt(), leaves_.graph.constant(long_ago)), time_dimension};
  }
  return {};
}

std::optional<Typed> Scope::about_ends(const std::string& word) {
  const auto& synapses = static_cast<const SynapsesState&>(members_);
  for (const bool is_source : {true, false}) {
    const Group& group = is_source ? synapses.source : synapses.target;
    Scope& end = is_source ? *source_ : *target_;
    const std::string suffix = is_source ? "_pre" : "_post";
    if (word == (is_source ? "i" : "j")) return Typed{leaves_.term({Leaf::Index, end.role_}) - double(group.first())};
    if (word == "N" + suffix) return Typed{leaves_.graph.constant(double(group.size()))};
    if (word.ends_with(suffix)) return end.declared(word.substr(0, word.size() - suffix.size()));
  }
  return target_->declared(word);
}

std::optional<Typed> Scope::name(const std::string& word) {
  if (word == "t" || word == "dt") return Typed{word == "t" ? step() * dt() : dt(), time_dimension};
  if (const auto own = declared(word)) return own;
  if (members_.are_synapses) {
    if (word == "N") fail<ArgumentError>("for the size of the source or the target, write N_pre or N_post");
    if (const auto other = about_ends(word)) return other;
  } else if (word == "i" || word == "N") {
    return Typed{word == "i" ? leaves_.term({Leaf::Index, role_})
                             : leaves_.graph.constant(double(members_.columns.length()))};
  }
  if (const auto found = members_.constants.find(word); found != members_.constants.end())
    return Typed{leaves_.term({Leaf::Constant, {}, &members_, 0, word}), found->second.dimension};
  return {};
}

void Scope::assign(const std::string& word, const Typed& value, formula::Bindings& state) {
  const Typed old = *name(word);
  const Leaf* leaf = old.term.op() == Op::Variable ? &leaves_[old.term] : nullptr;
  const Declaration* own =
      leaf != nullptr && leaf->kind == Leaf::Column ? &leaf->members->declarations[leaf->number] : nullptr;
  if (own == nullptr || own->is_constant || own->is_held || (own->name != word && !word.starts_with(own->name + "_p")))
    fail<ArgumentError>("{} cannot be assigned: it is constant, shared or a subexpression", word);
  if (leaf->role == Role::Source) fail<UnsupportedError>("a synapse cannot change {} of its source", word);
  Term term = formula::substitute(value.as(old.dimension, "the value for " + word), state);
  if (own->type == Declaration::Integer) term = apply(Op::Trunc, term);
  if (own->type == Declaration::Boolean) term = apply(Op::Not, apply(Op::Not, term));
  // A clamped variable ignores synapses, and only its reset changes it.
  if (members_.are_synapses && own->unless_refractory && leaf->members->find(resting_name) != nullptr)
    term = select(target_->column(resting_name), formula::substitute(old.term, state), term);
  state[old.term] = term;
}

formula::Bindings Scope::execute(std::string_view statements) {
  using formula::Expression;
  formula::Bindings state;
  std::map<std::string, Typed> locals;
  std::set<std::string> unused;
  Terms temporaries;
  Words all = words(true);
  all.name = [&](const std::string& word) {
    return unused.erase(word), locals.contains(word) ? locals.at(word) : name(word);
  };
  for (const formula::Line& line : formula::logical_lines(normalize_text(std::string(statements)))) {
    for (const Expression& statement : formula::parse(line.text)) {
      if (statement.kind != Expression::Kind::Assignment || statement.operands[0].kind != Expression::Kind::Name)
        throw ArgumentError(formula::point_at(line.text, statement.offset, "expected an assignment, such as v = 0"));
      const std::string& word = statement.operands[0].text;
      Expression whole = statement;
      whole.kind = Expression::Kind::Operator;
      const Typed value = typed_of(statement.text.empty() ? statement.operands[1] : whole, line.text, all);
      if (name(word)) {
        assign(word, value, state);
        continue;
      }
      const Term local = leaves_.graph.variable(word);
      state[local] = formula::substitute(value.term, state);
      locals.insert_or_assign(word, Typed{local, value.dimension, value.is_truth});
      unused.insert(word);
      temporaries.push_back(local);
    }
  }
  if (!unused.empty()) fail<ArgumentError>("{} is assigned, but is no variable of the model", *unused.begin());
  for (const Term local : temporaries) state.erase(local);
  return state;
}

}  // namespace kernsmith::neurons
