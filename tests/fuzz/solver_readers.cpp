#include <algorithm>
#include <kernsmith/solvers/neurons/model_file.hpp>
#include <kernsmith/solvers/ode/model.hpp>
#include <kernsmith/solvers/scattering/data.hpp>
#include <kernsmith/solvers/snp.hpp>
#include <kernsmith/solvers/spiking.hpp>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/internals.hpp"
#include "base/text.hpp"
#include "fuzz/readers.hpp"
#include "solvers/neurons/code/source.hpp"
#include "solvers/ode/code/code.hpp"
#include "solvers/ode/run/tally.hpp"
#include "solvers/scattering/definition.hpp"
#include "solvers/spiking/lower/step.hpp"
#include "solvers/spiking/model/accesses.hpp"

namespace kernsmith::fuzz {
namespace {

constexpr std::size_t checksum_bytes = 64;

std::string with_checksum(const std::string& input) { return input + digest({input}); }
std::string without_checksum(const std::string& bytes) { return bytes.substr(0, bytes.size() - checksum_bytes); }

void try_equations(const std::string& input) {
  // libSBML reads those.
  if (trim(normalize_text(input)).starts_with('<')) return;
  const ode::Model model(input, "a.ode");
  model.symbols();
  ode::System system;
  const bool is_cuda = model.text().find("__device__") != std::string::npos;
  is_cuda ? ode::read_cuda(model.text(), system) : ode::read_equations(model.text(), system);
  ode::Options options{.times = {1}};
  options.dt = 0.1;
  if (input.find("#g") != std::string::npos) options.method = ode::Method::Gillespie;
  const ode::Sweep sweep;
  ode::generate(system, ode::Job(system, options, sweep).request, "a.ode");
}

// A large group rightly takes its time and memory.
bool has_small_groups(std::string_view text) {
  for (std::size_t at = text.find("size"); at != std::string_view::npos; at = text.find("size", at + 1)) {
    const std::string_view rest = text.substr(at + 4, 5);
    if (rest.size() < 5 || !rest.starts_with(": ") || rest[3] != '\n' || rest[4] < 'a') return false;
  }
  return true;
}

void try_neurons(const std::string& input) {
  if (!has_small_groups(normalize_text(input))) return;
  const auto model = neurons::load(file_with(input));
  for (const neurons::Group& group : model.groups) {
    std::vector<neurons::SynapsesState*> incoming;
    for (const neurons::Synapses& synapses : model.synapses) {
      if (state_of(state_of(synapses)->target) == state_of(group)) incoming.push_back(state_of(synapses).get());
    }
    const neurons::GroupCode code(*state_of(group), incoming, {}, DType::Float32, false);
  }
}

void try_rule(const std::string& input) {
  const snp::System system({{.name = "1", .spikes = 1, .rules = {input}}}, {});
}

void try_websnapse(const std::string& input) { snp::System::from_json(input); }

// The three tables, with a form feed between each two.
void try_snp_tables(const std::string& input) {
  static const TemporaryFolder folder;
  std::vector<std::string_view> tables = split(input, "\f");
  tables.resize(3);
  const std::string paths[] = {folder.path() + "/start", folder.path() + "/matrix"};
  for (const int i : {0, 1}) std::remove(paths[i].c_str()), write_scratch_file(paths[i], tables[i]);
  snp::load(paths[0], paths[1], file_with(tables[2]));
}

void try_scattering_model(const std::string& input) { const scattering::Definition definition("a.cu", input); }

void try_scattering_data(const std::string& input) {
  if (!input.starts_with("\x89HDF")) scattering::load_entries(file_with(input));
}

void try_sweep_checkpoint(const std::string& input) {
  ode::System system;
  ode::read_equations("x' = -x", system);
  ode::Options options{.times = {1, 2}};
  options.statistics = true, options.checkpoint = file_with(with_checksum(input));
  const ode::Sweep sweep;
  const ode::Job job(system, options, sweep);
  const ode::Tally tally = *ode::Tally::load(job, "job");
  if (tally.done > 0) tally.statistics(job.cells);
}

std::string sweep_checkpoint_seed() {
  const TemporaryFolder folder;
  ode::Tally{"job", 1, {}, {1}, std::vector<double>(10, 1), {1, 1}}.save(folder.path() + "/a");
  return without_checksum(read_file(folder.path() + "/a"));
}

bool has_small_signals(const spiking::Model& model) {
  constexpr std::int64_t most = 1 << 12;
  const auto is_small = [](const auto& use) { return use.signal.size() <= most; };
  return std::ranges::all_of(model.storages(), [](const auto& storage) { return storage.size <= most; }) &&
         std::ranges::all_of(model.probes(), is_small) && std::ranges::all_of(model.operators(), [&](const auto& each) {
           return std::ranges::all_of(spiking::uses_of(each), is_small);
         });
}

void try_spiking_model(const std::string& input) {
  const auto model = spiking::load(file_with(with_checksum(input)));
  if (!has_small_signals(model)) return;
  for (const bool has_teams : {false, true}) {
    spiking::Tables tables(DType::Float32);
    spiking::lower_model(model, {.has_teams = has_teams}, tables);
  }
}

// Most changes to a large model miss its operators.
std::string small_spiking_seed() {
  const TemporaryFolder folder;
  spiking::Model model(0.001);
  const spiking::Signal x = model.variable("x", 2), y = model.variable("y", 2);
  model.add(spiking::Fill{x, 1});
  model.add(spiking::Fill{y, 0});
  model.add(spiking::Dot{y, model.constant("m", 2, 2, {1, 2, 3, 4}), x});
  model.probe({"p", model.lowpass(y, 0.01)});
  model.save(folder.path() + "/a");
  return without_checksum(read_file(folder.path() + "/a"));
}

// Its checkpoint has variables, a filter's history and a random stream.
const spiking::Simulation& small_simulation() {
  static const spiking::Simulation simulation = [] {
    spiking::Model model(0.001);
    const spiking::Signal x = model.variable("x", 2), y = model.variable("y", 2);
    model.add(spiking::Noise{.target = x, .seed = 1});
    model.add(spiking::FirFilter{x, y, {0.5, 0.25}});
    return spiking::Simulation(model, {.device = Device("cpu")});
  }();
  return simulation;
}

void try_spiking_checkpoint(const std::string& input) {
  small_simulation().restore(with_checksum(input));
  small_simulation().run(2);
}

std::string spiking_checkpoint_seed() {
  small_simulation().reset();
  small_simulation().run(1);
  return without_checksum(small_simulation().checkpoint());
}

constexpr std::string_view rule_words = "a a^ ^{ } ( ) * + ^+ | / -> ; \\cup \\to \\lambda 0 7 64 1023 2147483647";

}  // namespace

std::vector<Reader> solver_readers() {
  const auto model_file = [](std::string_view name) { return std::string(*scattering::built_in_model(name)); };
  return {
      {"equations",
       try_equations,
       {project_file("examples/robertson.ode"), "-> A; k #g\n2 A -> B; A\nA(0) = 3; B = 0; k = 1\nwhen t > 1: k += 1",
        "dx/dt = v + 0.1 * xi\nv' = -(f +\n x)\nf = where(x > 0, sin(t), floor(v))\nx = 1; v = 0",
        "// states: x = 2, v = 0\n// parameters: k = 1\n__device__ void rhs() {}"},
       "d /dt ' (0) = ; -> <-> when : += xi xi_1 t time and or not > == ^ exp( max( inf 0 1e308 \\"},
      {"neurons",
       try_neurons,
       {"dt: 0.1*ms\n[constants]\ntau: 5*ms\n[group P]\nsize: 4\nequations:\n"
        " dv/dt = (g - v) / tau : volt (unless refractory)\n g = w * mV : volt\n w : 1\n k : integer (shared)\n"
        "threshold: v > 1*mV\nreset: v = 0*mV; w += 1\nrefractory: 1*ms\nset: v = rand() * mV\nrecord: v\ncells: 0, 1\n"
        "[synapses S]\nsource: P[:2]\ntarget: P\nmodel: u : 1\non_pre: w += u\ndelay: j * ms\np: 0.5\nset: u = i\n",
        "[group Q]\nsize: 3\nequations: dx/dt = -x / ms + xi * ms**-0.5 : 1\nthreshold: x > 1\nmethod: euler\n"
        "[synapses S]\nsource: Q\ntarget: Q[1:]\non_pre: x_post = x_pre\ncondition: i > 0\nj: i - 1\n"},
       "method: rk4 rk2 exact exponential_euler every: condition: j: boolean integer (constant) (shared) "
       "(event-driven) "
       "second siemens/meter**2 Hz xi t dt N i j _pre _post lastspike not_refractory randn() exp( clip( int( ** 1e308"},
      {"rule",
       try_rule,
       {"a(aa)^+|a^{3}(a^5)*/a^2 -> 2a; 1", "\\left(a^{2}\\right)^{\\ast}/a\\to\\lambda"},
       rule_words},
      {"websnapse",
       try_websnapse,
       {project_file("examples/generator.json")},
       "\"input\" null [] {} [1,2] -1 1e300 \"7\""},
      {"snp_tables", try_snp_tables, {"2 1\f-1 1\n1 -1\fneuron,guard\n1,a+,1\n2,1\n"}, rule_words},
      {"scattering_model",
       try_scattering_model,
       {model_file("cylinder"), model_file("core_multi_shell"), model_file("hardsphere")},
       "parameter: table: derived: radii: diameter: prism: cost: [n] [200] inf -inf nan 1e308 angle size count /* \""},
      {"scattering_data",
       try_scattering_data,
       {"# q (1/nm), I (1/cm), dI, dq\n0.1,5,0.5,0.01\n0.2,4,0.4,0.01\n0.3,nan,0.3,0.01\n",
        "Data columns Qx - Qy - I(Qx,Qy) - err(I)\n-0.1 0.1 5 1\n0.1 0.1 4 1\n0.1 0.2 3 1\n",
        "Title\nQ;I\n0,1;5\n0,2;4\n0,3;3\nend\n"},
       "q Q Qx Qy I dI dq sigma error dQl dQw ( ) [ ] 1/A nm^-1 ; , | \t \" # nan - e308"},
      {"sweep_checkpoint", try_sweep_checkpoint, {sweep_checkpoint_seed()}},
      {"spiking_checkpoint", try_spiking_checkpoint, {spiking_checkpoint_seed()}},
      {"spiking_model",
       try_spiking_model,
       {without_checksum(project_file("tests/compat/0.1/files/model-1.spiking")), small_spiking_seed()}}};
}

}  // namespace kernsmith::fuzz
