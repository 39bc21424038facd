// What the parts of an SBML model mean.
#include <mutex>
#include <set>

#include "base/text.hpp"
#include "formula/lines.hpp"
#include "formula/rewrite.hpp"
#include "solvers/ode/sbml/document.hpp"
#include "solvers/ode/sbml/math.hpp"

namespace kernsmith::ode {
namespace {

using formula::in_place;

template <class Owner, class Count, class Get>
auto items(Owner* owner, Count count, Get get) {
  std::vector<decltype(get(owner, 0))> all;
  all.reserve(count(owner));
  for (unsigned i = 0; i < count(owner); ++i) all.push_back(get(owner, i));
  return all;
}
#define KS_ITEMS(owner, Owner, One, Many) items(owner, KS_SBML(Owner##_getNum##Many), KS_SBML(Owner##_get##One))

class SbmlReader {
 public:
  SbmlReader(Model_t* model, System& system)
      : model_(model), system_(system), math_(system, names_, [this](Term x) { return rate_of(x); }) {}

  void read() {
    for (const auto* rule : KS_ITEMS(model_, Model, Rule, Rules)) {
      if (KS_SBML(Rule_isAlgebraic)(rule) != 0) fail<UnsupportedError>("algebraic rules are not supported");
      if (KS_SBML(Rule_getMath)(rule) != nullptr) ruled_.insert(or_empty(KS_SBML(Rule_getVariable)(rule)));
    }
    for (const auto* each : KS_ITEMS(model_, Model, FunctionDefinition, FunctionDefinitions)) math_.define(each);
    for (const auto* each : KS_ITEMS(model_, Model, Compartment, Compartments)) declare_compartment(each);
    for (const auto* each : KS_ITEMS(model_, Model, Parameter, Parameters)) {
      const Target& target = declare(or_empty(KS_SBML(Parameter_getId)(each)), "parameter");
      if (KS_SBML(Parameter_isSetValue)(each) != 0) variable(target).start = number(KS_SBML(Parameter_getValue)(each));
    }
    for (const auto* each : KS_ITEMS(model_, Model, Species, Species)) declare_species(each);
    for (auto* each : KS_ITEMS(model_, Model, Reaction, Reactions)) declare_reaction(each);

    for (const auto* each : KS_ITEMS(model_, Model, InitialAssignment, InitialAssignments)) read_initial(each);
    for (const auto* each : KS_ITEMS(model_, Model, Rule, Rules)) read_rule(each);
    for (auto* each : KS_ITEMS(model_, Model, Reaction, Reactions))
      in_place("reaction " + or_empty(KS_SBML(Reaction_getId)(each)), [&] { read_reaction(each); });
    for (auto* each : KS_ITEMS(model_, Model, Event, Events))
      in_place(std::string(trim("event " + or_empty(KS_SBML(Event_getId)(each)))), [&] { read_event(each); });
    for (const auto* each : KS_ITEMS(model_, Model, Constraint, Constraints)) {
      if (const Term holds = math("a constraint", KS_SBML(Constraint_getMath)(each)))
        system_.events.push_back(
            {.trigger = apply(Op::Not, holds), .is_true_before_start = false, .is_constraint = true});
    }
    system_.sum_reactions();
    settle_rates_of();
    system_.select_what_changes();
  }

 private:
  /// What a name assigns to.
  struct Target {
    std::size_t position;
    Term factor;  ///< The variable is the name's value times this.
    const Species_t* species = nullptr;
    Term volume = {};  ///< Of a species whose variable is its concentration.
  };

  Term number(double value) { return system_.graph.constant(value); }
  Variable& variable(const Target& target) { return system_.variables[target.position]; }

  Term math(const std::string& place, const ASTNode_t* node) {
    Term term;
    in_place(place, [&] { term = math_.read(node); });
    return term;
  }

  Target& declare(const std::string& id, const std::string& kind) {
    const std::size_t position = system_.add_named_variable(id, kind);
    if (!names_.emplace(id, system_.variables[position].self).second)
      fail<ArgumentError>("the id '{:.60}' is used twice", printable(id));
    return targets_[id] = {position, number(1)};
  }

  const Target& target(const std::string& id, std::string_view role) {
    const auto found = targets_.find(id);
    if (found == targets_.end()) fail<ArgumentError>("{} '{:.60}' is not defined", role, printable(id));
    return found->second;
  }

  void declare_compartment(const Compartment_t* compartment) {
    const std::string id = or_empty(KS_SBML(Compartment_getId)(compartment));
    const Target& own = declare(id, "compartment");
    if (KS_SBML(Compartment_isSetSize)(compartment) != 0)
      variable(own).start = number(KS_SBML(Compartment_getSize)(compartment));
    if (KS_SBML(Compartment_getSpatialDimensionsAsDouble)(compartment) == 0) points_.insert(id);
  }

  // Its variable is its amount, which outlasts a change of volume, unless a rule speaks of its concentration.
  void declare_species(const Species_t* species) {
    const std::string id = or_empty(KS_SBML(Species_getId)(species));
    const std::string place = or_empty(KS_SBML(Species_getCompartment)(species));
    const Term volume = variable(target(place, "the compartment")).self, one = number(1);
    const bool means_amount = KS_SBML(Species_getHasOnlySubstanceUnits)(species) != 0 || points_.contains(place);
    const bool holds_amount = means_amount || !ruled_.contains(id);
    Target& own = declare(id, "species");
    const Term self = variable(own).self;
    Entry amount{id, "species", holds_amount ? self : self * volume, own.position, holds_amount ? one : 1 / volume};
    Entry density{"[" + id + "]", "species", holds_amount ? self / volume : self, own.position,
                  holds_amount ? volume : one};
    if (KS_SBML(Species_isSetInitialAmount)(species) != 0)
      variable(own).start = KS_SBML(Species_getInitialAmount)(species) * amount.factor;
    if (KS_SBML(Species_isSetInitialConcentration)(species) != 0)
      variable(own).start = KS_SBML(Species_getInitialConcentration)(species) * density.factor;
    if (holds_amount && !means_amount) variable(own).volume = volume;
    const Entry& meant = means_amount ? amount : density;
    names_[id] = meant.reading;
    own = {own.position, meant.factor, species, holds_amount ? Term() : volume};
    system_.default_selection.push_back(meant.name);
    system_.entries.back() = std::move(amount);
    if (!points_.contains(place) || system_.variables[targets_[place].position].start)
      system_.entries.push_back(std::move(density));
  }

  static std::vector<std::pair<SpeciesReference_t*, double>> participants(Reaction_t* reaction) {
    std::vector<std::pair<SpeciesReference_t*, double>> all;
    for (auto* each : KS_ITEMS(reaction, Reaction, Reactant, Reactants)) all.emplace_back(each, -1);
    for (auto* each : KS_ITEMS(reaction, Reaction, Product, Products)) all.emplace_back(each, 1);
    return all;
  }

  Term given_stoichiometry(const SpeciesReference_t* reference) {
    const double value = KS_SBML(SpeciesReference_getStoichiometry)(reference);
    return std::isnan(value) ? Term() : number(value / KS_SBML(SpeciesReference_getDenominator)(reference));
  }

  void declare_reaction(Reaction_t* reaction) {
    const std::string id = or_empty(KS_SBML(Reaction_getId)(reaction));
    if (KS_SBML(Reaction_getFast)(reaction) != 0)
      fail<UnsupportedError>("reaction {}: fast reactions are not supported", id);
    declare(id, "reaction");
    system_.entries.back().variable.reset();
    for (const auto& [reference, sign] : participants(reaction)) {
      const std::string name = or_empty(KS_SBML(SpeciesReference_getId)(reference));
      if (!name.empty()) variable(declare(name, "parameter")).start = given_stoichiometry(reference);
    }
  }

  void read_initial(const InitialAssignment_t* assignment) {
    const std::string id = or_empty(KS_SBML(InitialAssignment_getSymbol)(assignment));
    const Target& own = target(id, "the initial assignment's symbol");
    const Term value = math("the initial assignment to " + id, KS_SBML(InitialAssignment_getMath)(assignment));
    if (value && !started_.insert(id).second) fail<ArgumentError>("{} has two initial assignments", id);
    if (value) variable(own).start = value * own.factor;
  }

  void read_rule(const Rule_t* rule) {
    const std::string id = or_empty(KS_SBML(Rule_getVariable)(rule));
    const Target& own = target(id, "the rule's variable");
    const Term value = math("the rule for " + id, KS_SBML(Rule_getMath)(rule));
    if (!value) return;
    const bool is_rate = KS_SBML(Rule_isRate)(rule) != 0;
    if (variable(own).rule || variable(own).rate) fail<ArgumentError>("{} has two rules", id);
    if (!is_rate && started_.contains(id)) fail<ArgumentError>("{} has a rule and an initial assignment", id);
    (is_rate ? variable(own).rate : variable(own).rule) = value;
  }

  Term stoichiometry(SpeciesReference_t* reference) {
    const std::string name = or_empty(KS_SBML(SpeciesReference_getId)(reference));
    const StoichiometryMath_t* formula = KS_SBML(SpeciesReference_getStoichiometryMath)(reference);
    const Term given = formula != nullptr ? math_.read(KS_SBML(StoichiometryMath_getMath)(formula))
                       : name.empty()     ? given_stoichiometry(reference)
                                          : names_.at(name);
    if (!given) fail<ArgumentError>("a stoichiometry is not given");
    return given;
  }

  void read_reaction(Reaction_t* reaction) {
    const std::string id = or_empty(KS_SBML(Reaction_getId)(reaction));
    KineticLaw_t* law = KS_SBML(Reaction_getKineticLaw)(reaction);
    MathReader::Scope locals;
    // In level 3 these are the local parameters.
    for (unsigned i = 0; law != nullptr && i < KS_SBML(KineticLaw_getNumParameters)(law); ++i) {
      const Parameter_t* parameter = KS_SBML(KineticLaw_getParameter)(law, i);
      const std::string name = or_empty(KS_SBML(Parameter_getId)(parameter));
      Variable& own = variable(declare(id + "." + name, "parameter"));
      if (KS_SBML(Parameter_isSetValue)(parameter) != 0) own.start = number(KS_SBML(Parameter_getValue)(parameter));
      locals[name] = own.self;
    }
    const Term rate = law == nullptr ? Term() : math_.read(KS_SBML(KineticLaw_getMath)(law), locals);
    Reaction own{rate ? rate : number(0), KS_SBML(Reaction_getReversible)(reaction) != 0};
    variable(targets_.at(id)).rule = own.rate;
    for (const auto& [reference, sign] : participants(reaction)) {
      const std::string name = or_empty(KS_SBML(SpeciesReference_getSpecies)(reference));
      const Target& species = target(name, "the species");
      if (species.species == nullptr) fail<ArgumentError>("{} is not a species", name);
      if (KS_SBML(Species_getBoundaryCondition)(species.species) != 0) continue;
      if (ruled_.contains(name) || KS_SBML(Species_getConstant)(species.species) != 0)
        fail<ArgumentError>("{} is constant or has a rule, so only as a boundary species can it take part", name);
      std::string factor = or_empty(KS_SBML(Species_getConversionFactor)(species.species));
      if (factor.empty()) factor = or_empty(KS_SBML(Model_getConversionFactor)(model_));
      const Term conversion = factor.empty() ? number(1) : variable(target(factor, "the conversion factor")).self;
      own.changes.push_back({species.position, sign * stoichiometry(reference) * conversion});
    }
    if (!rate && !own.changes.empty()) warn(fmt::format("reaction {} has no kinetic law, so it does nothing", id));
    system_.reactions.push_back(std::move(own));
  }

  void read_event(Event_t* event) {
    if (const Delay_t* delay = KS_SBML(Event_getDelay)(event); delay && KS_SBML(Delay_getMath)(delay) != nullptr)
      throw UnsupportedError("events with a delay are not supported");
    const Trigger_t* trigger = KS_SBML(Event_getTrigger)(event);
    const Priority_t* priority = KS_SBML(Event_getPriority)(event);
    Event own{trigger == nullptr ? Term() : math_.read(KS_SBML(Trigger_getMath)(trigger))};
    if (!own.trigger) return;
    if (priority != nullptr) own.priority = math_.read(KS_SBML(Priority_getMath)(priority));
    own.is_true_before_start = KS_SBML(Trigger_getInitialValue)(trigger) != 0;
    own.is_persistent = KS_SBML(Trigger_getPersistent)(trigger) != 0;
    own.takes_values_when_triggered = KS_SBML(Event_getUseValuesFromTriggerTime)(event) != 0;
    for (const auto* assignment : KS_ITEMS(event, Event, EventAssignment, EventAssignments)) {
      const std::string id = or_empty(KS_SBML(EventAssignment_getVariable)(assignment));
      const Target& assigned = target(id, "the variable");
      const Term value = math_.read(KS_SBML(EventAssignment_getMath)(assignment));
      if (value && variable(assigned).rule) fail<ArgumentError>("it sets {}, which has an assignment rule", id);
      if (value) own.assignments.push_back({assigned.position, value, assigned.factor});
    }
    for (const auto& [id, each] : targets_) {
      if (each.volume && variable(each).rate) own.diluted.push_back({each.position, each.volume});
    }
    system_.events.push_back(std::move(own));
  }

  // A variable stands in until all rates are known.
  Term rate_of(Term reading) {
    const auto [place, is_new] = rates_of_.try_emplace(reading);
    if (is_new) place->second = system_.add_variable("rateOf");
    return system_.variables[place->second].self;
  }

  void settle_rates_of() {
    for (const auto& [reading, position] : rates_of_) {
      Term rate = number(0);
      for (const Variable& each : system_.variables) {
        const Term slope = formula::derivative(reading, each.self);
        if (!slope.is(0) && each.rule)
          fail<ArgumentError>("rateOf cannot depend on {}, which has an assignment rule", each.self.name());
        if (each.rate) rate = rate + slope * each.rate;
      }
      system_.variables[position].rule = rate;
    }
  }

  Model_t* model_;
  System& system_;
  MathReader::Scope names_;
  MathReader math_;
  std::map<std::string, Target> targets_;
  std::set<std::string> ruled_, started_;
  std::set<std::string> points_;  ///< The compartments without dimensions.
  std::map<Term, std::size_t> rates_of_;
};

}  // namespace

void read_sbml(const std::string& text, System& system) {
  // libSBML sets up tables on first use, with no lock.
  static std::recursive_mutex mutex;
  const std::scoped_lock lock(mutex);
  const std::shared_ptr<Model_t> model = parse_sbml(text);
  SbmlReader(model.get(), system).read();
}

}  // namespace kernsmith::ode
