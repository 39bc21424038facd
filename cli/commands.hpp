#pragma once

#include <kernsmith/kernsmith.hpp>
#include <stdexcept>
#include <string>
#include <vector>

/// The subcommands, each over the words of its command line. Only main.cpp knows the parser.
namespace kernsmith::cli {

/// The command line is malformed, whatever the files hold. Exit status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What `run` and `compile` share.
struct ProgramFlags {
  std::string file;
  std::string kernel;
  std::string device;
  std::vector<std::string> values;
  std::vector<std::string> include_dirs;
  std::vector<std::string> options;
  std::string precision;
  std::string language;
  bool fast_math = false;
};

/// How text tables are read.
struct TableFlags {
  std::string separator;
  std::string decimal;
};

struct RunFlags {
  ProgramFlags program;
  std::string threads;
  std::string grid;
  std::string block;
  std::string shared;
  TableFlags tables;
  std::vector<std::string> arguments;
  std::vector<std::string> saves;
  std::vector<std::string> samplers;
  /// Only for `run`.
  std::optional<std::string> tuned;
  bool check = false;
  bool debug = false;
};

struct TuneFlags {
  RunFlags run;
  std::vector<std::string> space;
  std::vector<std::string> where;
  std::vector<std::string> reference;
  std::vector<std::string> expected;
  std::vector<std::string> ignore;
  std::optional<double> budget;
  std::optional<double> rtol;
  std::optional<double> atol;
  double timeout = TuneOptions().timeout;
  int jobs = 0;
  bool restart = false;
  std::string results;
  std::string plot;
};

struct EvalFlags {
  std::string formula;
  std::vector<std::string> arguments;
  std::string device;
  std::string save = "-";
  std::uint64_t seed = 0;
  TableFlags tables;
};

struct CompileFlags {
  ProgramFlags program;
  std::string architecture;
  std::string bundle;
  bool show_source = false;
};

/// What the subcommands of `scatter` take; each has its own part of these.
struct ScatterFlags {
  std::string model;
  std::vector<std::string> arguments;  ///< NAME=VALUE, and files.
  std::string device;
  std::string dtype;
  std::string accuracy = "low";
  std::optional<double> cutoff;
  std::string q_unit;
  std::string columns;
  TableFlags tables;
  std::string dq;
  std::string slit;
  std::string dqxy;
  std::string plot;
  /// For `models`.
  bool show_source = false;
  /// For `eval`.
  std::string q;
  std::string detector;
  std::string save;
  /// For `fit`.
  std::vector<std::string> free;
  std::vector<std::string> ties;
  std::vector<std::string> separate;
  std::string q_range;
  std::string method = "lm";
  bool series = false;
  bool chained = false;
  std::uint64_t seed = 0;
  std::optional<int> population;
  std::optional<int> max_generations;
  int max_iterations = 200;
  std::string results;
};

struct SpikingFlags {
  std::string file;
  std::optional<double> time;
  std::optional<std::int64_t> steps;
  std::string device;
  std::string dtype;
  std::uint64_t seed = 0;
  std::vector<std::string> saves;
};

struct OdeFlags {
  std::string model;
  std::vector<std::string> values;
  std::optional<double> until, rtol, atol, dt;
  double start = 0;
  std::string steps, times, select, max_steps;
  std::string method = "auto";
  std::string device, dtype;
  std::uint64_t seed = 0;
  std::string table, columns, samples, repeats;
  std::vector<std::string> grid, random;
  TableFlags tables;
  std::string data, sigma;
  bool summaries = false;
  std::string save, save_runs, statistics, plot, checkpoint, batch;
  bool alone = false;
};

struct NeuronsFlags {
  std::string file;
  std::vector<std::string> values;
  std::string time, dt;
  std::string device, dtype;
  std::uint64_t seed = 0;
  std::vector<std::string> saves;
  std::string plot;
};

struct NeighborsFlags {
  std::string file, queries, columns;
  std::optional<double> radius;
  std::string h;
  double radius_scale = 2;
  std::string box;
  bool sorted = false;
  std::optional<std::int64_t> nearest;
  std::vector<std::string> saves;
  std::string device, dtype;
  TableFlags tables;
};

void run_neighbors(const NeighborsFlags& flags, bool json);
void run_ode(const OdeFlags& flags, bool json);
void run_neurons(const NeuronsFlags& flags, bool json);
void run_spiking(const SpikingFlags& flags, bool json);
void scatter_models(const ScatterFlags& flags, bool json);
void scatter_data(const ScatterFlags& flags, bool json);
void scatter_eval(const ScatterFlags& flags, bool json);
void scatter_fit(const ScatterFlags& flags, bool json);
void devices(bool json);
void run(const RunFlags& flags, bool json);
void tune(const TuneFlags& flags, bool json);
void eval(const EvalFlags& flags, bool json);
void compile(const CompileFlags& flags, bool json);
void cache(bool clear, bool json);

}  // namespace kernsmith::cli
