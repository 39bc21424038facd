#include "solvers/neurons/code/source.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "formula/emit.hpp"
#include "solvers/common/programs.hpp"
#include "solvers/neurons/code/dynamics.hpp"

namespace kernsmith::neurons {
namespace {

// The synapses and the reset of a step need every spike of that step, so they wait for the next launch unless this
// one `finishes`. Spikes are kept from the step `base` on.
constexpr std::string_view kernel_form = R"(
__global__ void KS_BOUNDS ks_group(int size, int first, int count, int is_unfinished, int finishes, int base,
    unsigned long long seed, const real* __restrict__ u, real* state, unsigned* spikes, int* is_broken{parameters}) {{
  const long long thread = (long long)blockIdx.x * blockDim.x + threadIdx.x;
  if (thread * KS_LANES >= size) return;
  const int first_cell = (int)thread * KS_LANES;
  const int lanes = KS_LANES == 1 || size - first_cell > KS_LANES ? KS_LANES : size - first_cell;
  real x[{columns} + 1][KS_LANES];
  unsigned fired[KS_LANES];
  KS_EACH_CELL {{
{loads}  }}
  if (is_unfinished) {{
    const int step = first - 1;
{finish}  }}
  KS_UNROLL for (int step = first; step < first + count; ++step) {{
{advance}    if (finishes || step + 1 < first + count) {{
{finish}    }}
  }}
  KS_EACH_CELL {{
{stores}  }}
}}
)";

constexpr std::string_view spike_form = R"(    const int bit = (step - base) % 32;
    KS_GLOBAL unsigned* row = spikes + (long long)((step - base) / 32) * size;
    if (step == first || bit == 0) KS_EACH_CELL fired[lane] = bit == 0 ? 0 : row[cell];
    KS_EACH_CELL fired[lane] |= (KS_X({}) != 0 ? 1u : 0u) << bit;
    if (bit == 31 || step + 1 == first + count) KS_EACH_CELL row[cell] = fired[lane];
)";

class KernelWriter {
 public:
  KernelWriter(GroupCode& code, GroupState& group, bool is_single)
      : code_(code),
        group_(group),
        scope_(code.leaves, group),
        dynamics_(scope_, group.options),
        is_single_(is_single) {}

  void add_synapses(SynapsesState& synapses, std::size_t n) {
    parameters_ += fmt::format(
        ",\n    unsigned* ring{0}, int layers{0}, int depth{0}, int width{0}, const int* __restrict__ words{0}, "
        "const int* __restrict__ starts{0}, const int* __restrict__ order{0}, const int* __restrict__ sources{0}, "
        "real* own{0}, long long count{0}, const real* other{0}, long long others{0}",
        n);
    Scope scope(code_.leaves, synapses);
    finish_ += fmt::format(
        "      const int slot{0} = step % depth{0};\n      KS_EACH_CELL KS_EACH_ARRIVAL({0}) {{\n"
        "  const int synapse = KS_SYNAPSE({0});\n{1}      }}\n",
        n, statements(scope.execute(synapses.options.on_pre), n));
  }

  void add_monitor(const StateRecord& monitor, std::size_t n) {
    parameters_ +=
        fmt::format(",\n    const int* __restrict__ slots{0}, real* samples{0}, int every{0}, long long cells{0}", n);
    std::vector<formula::Store> stores;
    stores.reserve(monitor.variables.size());
    for (const std::string& variable : monitor.variables)
      stores.push_back({fmt::format("out[{} * cells{}]", stores.size(), n), scope_.name(variable)->term});
    records_ += fmt::format(
        "    if (step % every{0} == 0) KS_EACH_CELL if (slots{0}[cell] >= 0) {{\n"
        "  KS_GLOBAL real* out = samples{0} + (step - base) / every{0} * {1} * cells{0} + slots{0}[cell];\n{2}    }}\n",
        n, stores.size(), emitted(stores, 0));
  }

  std::string kernel() {
    const Declaration* spiked = group_.find(spiked_name);
    std::string advance =
        for_cells(dynamics_.prepare) + records_ + for_cells(dynamics_.update) + for_cells(dynamics_.threshold);
    if (spiked != nullptr) advance += fmt::format(spike_form, group_.column_of(*spiked));
    if (!dynamics_.reset.empty())
      finish_ += fmt::format("      KS_EACH_CELL if (KS_X({}) != 0) {{\n{}      }}\n", group_.column_of(*spiked),
                             statements(dynamics_.reset));
    std::string loads, stores;
    for (std::size_t column = 0; column < group_.columns.count(); ++column) {
      loads += fmt::format("    KS_X({0}) = KS_STORED({0});\n", column);
      if (std::ranges::count(code_.written, Leaf{Leaf::Column, Role::Cell, &group_, column}) > 0)
        stores += fmt::format("    KS_STORED({0}) = KS_X({0});\n", column);
      if (group_.declarations[column].kind == Declaration::Differential)
        stores += fmt::format("    if (!(fabs(KS_X({0})) < (real)INFINITY)) is_broken[{0}] = 1;\n", column);
    }
    return fmt::format(kernel_form, fmt::arg("parameters", parameters_), fmt::arg("columns", group_.columns.count()),
                       fmt::arg("loads", loads), fmt::arg("finish", finish_), fmt::arg("advance", advance),
                       fmt::arg("stores", stores));
  }

 private:
  // `n` numbers the synapses at hand.
  std::string place_of(const Leaf& leaf, std::size_t n) const {
    const std::string who = leaf.role == Role::Cell      ? "cell"
                            : leaf.role == Role::Synapse ? "synapse"
                                                         : fmt::format("sources{}[synapse]", n);
    if (leaf.kind == Leaf::Step) return "(real)step";
    if (leaf.kind == Leaf::Index) {
      if (is_single_ && leaf.role == Role::Cell && group_.columns.length() > 1 << 24)
        fail<ArgumentError>("float32 cannot number more than 2^24 cells in a formula");
      return "(real)" + who;
    }
    if (leaf.kind != Leaf::Column) {
      return fmt::format("ks_rand{}(ks_chance(seed, {}, step, {}, {}))", leaf.kind == Leaf::Normal ? "n" : "", who,
                         leaf.number, leaf.role == Role::Synapse ? "layer" : "0");
    }
    if (leaf.role == Role::Cell) return fmt::format("KS_X({})", leaf.number);
    return fmt::format(
        fmt::runtime(leaf.role == Role::Synapse ? "own{0}[{1} * count{0} + {2}]" : "other{0}[{1} * others{0} + {2}]"),
        n, leaf.number, who);
  }

  std::string emitted(std::vector<formula::Store> stores, std::size_t n) {
    Terms values, varying;
    for (const formula::Store& store : stores) values.push_back(store.value);
    formula::Places places;
    for (const Term variable : Leaves::in(values)) {
      const Leaf& leaf = code_.leaves[variable];
      if (leaf.kind == Leaf::Constant || leaf.kind == Leaf::Dt) continue;
      varying.push_back(variable), places[variable] = place_of(leaf, n);
      if (leaf.kind == Leaf::Column && leaf.role == Role::Source) code_.borrowed.push_back(leaf);
    }
    values = formula::gather_factors(is_single_ ? formula::quicken_exponentials(values, varying) : values, varying);
    if (is_single_) values = formula::fuse_complements(values);
    for (const Term term : formula::invariants(values, varying)) {
      const std::size_t position = std::ranges::find(code_.uniforms, term) - code_.uniforms.begin();
      if (position == code_.uniforms.size()) code_.uniforms.push_back(term);
      places[term] = fmt::format("u[{}]", position);
    }
    code_.operations += formula::dependents(values, varying).size();
    for (std::size_t i = 0; i < stores.size(); ++i) stores[i].value = values[i];
    return formula::emit(stores, places);
  }

  std::string statements(const formula::Bindings& changes, std::size_t n = 0) {
    std::vector<formula::Store> stores;
    for (const auto& [column, value] : changes) {
      stores.push_back({place_of(code_.leaves[column], n), value});
      code_.written.push_back(code_.leaves[column]);
    }
    return emitted(stores, n);
  }

  std::string for_cells(const formula::Bindings& changes) {
    return changes.empty() ? "" : fmt::format("    KS_EACH_CELL {{\n{}    }}\n", statements(changes));
  }

  GroupCode& code_;
  GroupState& group_;
  Scope scope_;
  Dynamics dynamics_;
  bool is_single_;
  std::string parameters_, finish_, records_;
};

}  // namespace

GroupCode::GroupCode(GroupState& group, const std::vector<SynapsesState*>& incoming,
                     const std::vector<StateRecord*>& monitors, DType dtype, bool is_gpu) {
  KernelWriter writer(*this, group, dtype == DType::Float32);
  for (std::size_t n = 0; n < incoming.size(); ++n) writer.add_synapses(*incoming[n], n);
  for (std::size_t n = 0; n < monitors.size(); ++n) writer.add_monitor(*monitors[n], n);
  const std::string kernel = writer.kernel();
  const bool is_short = operations < 120 && dtype == DType::Float32 && incoming.empty() && monitors.empty();
  const std::int64_t cells = group.columns.length();
  lanes = !is_gpu ? 128 : !is_short || cells <= 1 << 18 ? 1 : cells <= 1 << 19 || group.columns.count() > 8 ? 2 : 4;
  source = formula::emit_prelude(dtype == DType::Float64, true) +
           fmt::format("#define KS_LANES {}\n#define KS_IS_SHORT {:d}\n", lanes, is_short) +
           solvers::source_files({"base/philox.h", "common/random.h", "neurons/kernels/group.h"}) +
           "#line 1 \"<generated>\"\n" + kernel;
}

}  // namespace kernsmith::neurons
