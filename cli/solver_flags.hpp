#pragma once

#include "common_flags.hpp"

/// The flags of the solvers' subcommands. They are in a header since each file that uses the parser is slow to compile.
namespace kernsmith::cli {

inline void add_data_flags(CLI::App& command, ScatterFlags& flags) {
  command.add_option("--q-unit", flags.q_unit, "Of a file that names none, such as 1/nm")->type_name("UNIT");
  command.add_option("--columns", flags.columns, "Of a text file, such as q,I,dI,-,dq")->type_name("NAMES");
  add_decimal_flag(command, flags.tables);
}

inline void add_model_flags(CLI::App& command, ScatterFlags& flags, const char* arguments) {
  command.add_option("MODEL", flags.model, "A name or a model file, or several joined by @, * and +")
      ->required()
      ->type_name("");
  command.add_option("ARGUMENTS", flags.arguments, arguments)->type_name("");
  add_device_flag(command, flags.device);
  command.add_option("--dtype", flags.dtype, "float32 or float64; by default float64 where the device has it")
      ->type_name("T");
  command.add_option("--cutoff", flags.cutoff, "Leave out sizes and angles of at most this weight")->type_name("W");
  command.add_option("--dq", flags.dq, "A pinhole's standard deviation, as 0.002 or 5%; 0 for none")->type_name("DQ");
  command.add_option("--slit", flags.slit, "A slit's half length and half width")->type_name("L[,W]");
  command.add_option("--dqxy", flags.dqxy, "The radial and tangential deviations in 2-D")->type_name("R,T");
  command.add_option("--accuracy", flags.accuracy, "Of smearing: low, med, high, xhigh or converged")->type_name("A");
  command.add_option("--plot", flags.plot, "Draw the result")->type_name("FILE.svg");
  add_data_flags(command, flags);
}

inline void add_scatter_eval_flags(CLI::App& command, ScatterFlags& flags) {
  add_model_flags(command, flags, "NAME=VALUE for parameters, and perhaps a data file whose q and resolution to take");
  command
      .add_option("--q", flags.q, "MIN:MAX:COUNT in even ratios, with :linear in even steps, or numbers with commas")
      ->type_name("Q");
  command.add_option("--detector", flags.detector, "A square of COUNT x COUNT pixels, from -MAX to MAX")
      ->type_name("MAX:COUNT");
  command.add_option("--save", flags.save, "Where the columns go; by default they are printed")->type_name("FILE");
}

inline void add_scatter_fit_flags(CLI::App& command, ScatterFlags& flags) {
  add_model_flags(command, flags, "Data files, and NAME=VALUE for fixed values and starts; NAME[0] is of one data set");
  add_list(command, "--free", flags.free, "NAME[=LOW:HIGH]",
           "A parameter to fit; several may have commas between them");
  add_list(command, "--tie", flags.ties, "NAME=FORMULA", "A parameter that follows others");
  add_list(command, "--separate", flags.separate, "NAME", "A free parameter with a value for each data set");
  command.add_option("--q-range", flags.q_range, "The points that count")->type_name("LOW:HIGH");
  add_value(command, "--method", flags.method, "M", "With global, all of the bounds are searched first")
      ->check(CLI::IsMember({"lm", "global"}));
  add_seed_flag(command, flags.seed, "Of that search");
  command.add_option("--population", flags.population, "Its size")->type_name("N");
  command.add_option("--max-generations", flags.max_generations, "Its greatest length")->type_name("N");
  command.add_option("--max-iterations", flags.max_iterations, "Of Levenberg-Marquardt; by default 200")
      ->type_name("N");
  command.add_flag("--series", flags.series, "Fit each data set by itself");
  command.add_flag("--chained", flags.chained, "The same, each from where the one before it ended");
  command.add_option("--results", flags.results, "Write all figures")->type_name("FILE.json");
  command.add_option("--save", flags.save, "Write data, model and residuals")->type_name("FILE");
}

inline void add_spiking_flags(CLI::App& command, SpikingFlags& flags) {
  command.add_option("FILE", flags.file, "A model that C++ or kernsmith.nengo saved")->required()->type_name("");
  command.add_option("--time", flags.time, "How long to run; without this or --steps it only describes the model")
      ->type_name("SECONDS");
  command.add_option("--steps", flags.steps, "How many steps to run")->type_name("N")->excludes("--time");
  add_list(command, "--save", flags.saves, "PROBE=FILE", "Write samples; - prints them, and FILE.npz alone takes all");
  add_device_flag(command, flags.device);
  command.add_option("--dtype", flags.dtype, "float32 or float64; by default float32")->type_name("T");
  add_seed_flag(command, flags.seed, "Of noise and random spikes; by default 0");
}

inline void add_ode_flags(CLI::App& command, OdeFlags& flags) {
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type);
  };
  add("MODEL", flags.model, "", "SBML, equations or a CUDA right-hand side; alone, it is described")->required();
  add("VALUES", flags.values, "", "NAME=VALUE for a parameter or an initial value");
  add("--until", flags.until, "T", "The last time");
  add("--steps", flags.steps, "N", "How many even intervals lead there; by default 100");
  add("--times", flags.times, "T,T,...", "Any times; or LOW:HIGH:COUNT, with :log for even ratios")
      ->excludes("--until");
  add("--start", flags.start, "T", "The time of the initial values; by default 0");
  add("--select", flags.select, "S1,[S2],k", "What to write: an amount, a concentration, or any other name");
  add("--method", flags.method, "M", "auto, explicit, stiff, gillespie or euler_maruyama");
  add("--rtol", flags.rtol, "R", "The relative tolerance; by default 1e-6");
  add("--atol", flags.atol, "A", "The absolute tolerance; by default 1e-12, less if all initial values are below 1");
  add("--dt", flags.dt, "H", "The step of euler_maruyama, and the longest of the others");
  add("--max-steps", flags.max_steps, "N", "A run that needs more fails");
  add("--table", flags.table, "FILE", "A run for each row; its header names what is set");
  add("--columns", flags.columns, "NAMES", "Which of its columns count, or the names of a table without them");
  add_list(command, "--grid", flags.grid, "NAME=VALUES", "A run for each value, given as for --times");
  add_list(command, "--random", flags.random, "NAME=KIND:A:B",
           "Drawn for each run: uniform, loguniform, normal or lognormal");
  add("--samples", flags.samples, "N", "How many draws");
  add("--repeats", flags.repeats, "N", "Runs that differ only in their noise");
  add_seed_flag(command, flags.seed, "Of draws and noise; by default 0");
  add("--data", flags.data, "FILE", "A table of time and measurements, to which each run gets its distance");
  add("--sigma", flags.sigma, "S[,S...]", "What the differences are divided by");
  command.add_flag("--summaries", flags.summaries, "Each run gets its min, max, mean, std, final value and peak time");
  add("--save", flags.save, "FILE", "The values, as a table or .npy; a single run is printed by default");
  add("--save-runs", flags.save_runs, "FILE", "A row for each run: what it set, status, steps, distance, summaries");
  add("--statistics", flags.statistics, "FILE", "A table of the mean, spread and quantiles over the runs");
  add("--plot", flags.plot, "FILE.svg", "Draw the median and the spread");
  add("--checkpoint", flags.checkpoint, "FILE", "Record how far the sweep is, and go on from there");
  add("--batch", flags.batch, "N", "The most runs at a time");
  command.add_flag("--alone", flags.alone, "Do not share the sweep with the other ranks of mpirun");
  add_device_flag(command, flags.device);
  add("--dtype", flags.dtype, "T", "float32 or float64; by default float64");
  add_table_flags(command, flags.tables);
}

inline void add_neurons_flags(CLI::App& command, NeuronsFlags& flags) {
  command.add_option("FILE", flags.file, "A model file")->required()->type_name("");
  command.add_option("VALUES", flags.values, "NAME=VALUE for one of its constants, such as tau=5*ms")->type_name("");
  command
      .add_option("--time", flags.time, "How long to run, in seconds or as 100*ms; without it the model is described")
      ->type_name("T");
  command.add_option("--dt", flags.dt, "The step; by default the file's, or 0.1*ms")->type_name("T");
  add_list(command, "--save", flags.saves, "WHAT=FILE",
           "GROUP=FILE writes spikes, and GROUP.VARIABLE=FILE what is recorded");
  command.add_option("--plot", flags.plot, "Draw the spikes and what is recorded")->type_name("FILE.svg");
  add_device_flag(command, flags.device);
  command.add_option("--dtype", flags.dtype, "float32 or float64; by default float64")->type_name("T");
  add_seed_flag(command, flags.seed, "Of connections, initial values and noise; by default 0");
}

inline void add_neighbors_flags(CLI::App& command, NeighborsFlags& flags) {
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type);
  };
  // Some versions of CLI11 take -h and --h for one name.
  command.set_help_flag("--help", "Print this help message and exit");
  add("FILE", flags.file, "", "A .npy, a table or PySPH's .npz, of which FILE.npz:fluid,wall picks sets")->required();
  add("--radius", flags.radius, "R", "Neighbors are strictly closer than this; by default the file's h decides");
  add("--h", flags.h, "H", "A number, or a file with one for each particle")->excludes("--radius");
  add("--radius-scale", flags.radius_scale, "S", "How many times its h a particle reaches; by default 2")
      ->excludes("--radius");
  add("--nearest", flags.nearest, "K", "Find the K nearest instead")->excludes("--radius", "--h", "--radius-scale");
  add("--queries", flags.queries, "FILE", "Whose neighbors are wanted; by default the particles' own");
  add("--box", flags.box, "L[,L,L]", "The period of each axis; 0 leaves it open");
  add("--columns", flags.columns, "NAMES", "What the columns are, such as -,x,y,h");
  command.add_flag("--sorted", flags.sorted, "Put each list in ascending order");
  add_list(command, "--save", flags.saves, "WHAT=FILE",
           "Write offsets, indices, counts or distances; - prints them, and FILE.npz alone takes all");
  add_device_flag(command, flags.device);
  add("--dtype", flags.dtype, "T", "float32 or float64; by default the file's");
  add_table_flags(command, flags.tables);
}

}  // namespace kernsmith::cli
