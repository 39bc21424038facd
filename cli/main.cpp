#include <cstdio>

#include "imaging_flags.hpp"
#include "numerics_flags.hpp"
#include "solver_flags.hpp"

namespace {

namespace cli = kernsmith::cli;
using cli::add_device_flag;
using cli::add_list;
using cli::add_seed_flag;
using cli::add_table_flags;

void add_program_flags(CLI::App& command, cli::ProgramFlags& flags) {
  command.add_option("FILE", flags.file, "CUDA or OpenCL source, or a saved program (.json)")
      ->required()
      ->type_name("");
  command.add_option("--kernel", flags.kernel, "Which kernel; a template as in total<float,128>")->type_name("NAME");
  add_device_flag(command, flags.device);
  add_list(command, "--set", flags.values, "NAME=VALUE", "A value for a placeholder, or a macro");
  add_list(command, "-I", flags.include_dirs, "DIR", "Where #include looks");
  add_list(command, "--option", flags.options, "FLAG", "A compiler option");
  command.add_option("--precision", flags.precision, "Make every float and double half, single or double")
      ->type_name("P");
  command.add_option("--language", flags.language, "cuda or opencl; by default from the file")->type_name("L");
  command.add_flag("--fast-math", flags.fast_math, "Trade accuracy for speed");
}

void add_launch_flags(CLI::App& command, cli::RunFlags& flags) {
  add_program_flags(command, flags.program);
  command
      .add_option("ARGUMENTS", flags.arguments,
                  "PARAMETER=VALUE: a number, numbers with commas, a file, zeros:512x512 or local:256")
      ->type_name("");
  command.add_option("--threads", flags.threads, "How many threads run")->type_name("X[,Y[,Z]]");
  command.add_option("--grid", flags.grid, "How many blocks run")->type_name("X[,Y[,Z]]");
  command.add_option("--block", flags.block, "The threads of a block")->type_name("X[,Y[,Z]]");
  command.add_option("--shared", flags.shared, "Dynamic shared memory of a block")->type_name("BYTES");
  add_list(command, "--sampler", flags.samplers, "TEXTURE=WORDS",
           "How a texture is sampled, as in wrap,linear,normalized");
  add_table_flags(command, flags.tables);
}

// A flag that may have a value after '=', and never takes the next word.
void add_optional_value(CLI::App& command, const std::string& name, std::optional<std::string>& value,
                        const std::string& help) {
  command.add_flag(name, help)->each([&value](const std::string& word) { value = word == "true" ? "" : word; });
}

void add_run_flags(CLI::App& command, cli::RunFlags& flags) {
  add_launch_flags(command, flags);
  add_list(command, "--save", flags.saves, "PARAMETER=FILE", "Write an array afterwards; - prints it");
  add_optional_value(command, "--tuned", flags.tuned,
                     "Use the best values that tune found; --tuned=FILE names their file");
  command.add_flag("--check", flags.check, "Look for stray accesses, divergent barriers and races, on cpu");
  command.add_flag("--debug", flags.debug, "Build for gdb on cpu, or for cuda-gdb with --device cuda");
}

void add_tune_flags(CLI::App& command, cli::TuneFlags& flags) {
  add_launch_flags(command, flags.run);
  add_list(command, "--space", flags.space, "NAME=A,B,C",
           "A value to tune, and its choices; 2..8 and 32..256:32 are ranges");
  add_list(command, "--where", flags.where, "FORMULA", "A condition that candidates must satisfy");
  command.add_option("--budget", flags.budget, "Search for this long, where otherwise all are tried")
      ->type_name("SECONDS");
  command.add_option("--results", flags.results, "The file of results; by default FILE.tuned.json")->type_name("FILE");
  command.add_flag("--restart", flags.restart, "Drop that file's results for this kernel, device and size");
  command.add_option("--plot", flags.plot, "Draw the results")->type_name("FILE.svg");
  add_list(command, "--reference", flags.reference, "NAME=VALUE",
           "The candidate whose results are right; by default the first");
  add_list(command, "--expected", flags.expected, "PARAMETER=FILE", "The right result of an array");
  add_list(command, "--ignore", flags.ignore, "PARAMETER", "An array that may differ between candidates");
  command.add_option("--rtol", flags.rtol, "The relative error that floating results may have")->type_name("T");
  command.add_option("--atol", flags.atol, "The error that they may have besides")->type_name("A");
  command.add_option("--timeout", flags.timeout, "The limit for one compile or launch; by default 60")
      ->type_name("SECONDS");
  command.add_option("--jobs", flags.jobs, "How many compile at once; by default one for each core")->type_name("N");
}

void profiled(const std::optional<std::string>& words, const std::function<void()>& work) {
  if (!words) return work();
  std::optional<kernsmith::Profiler> profiler;
  try {
    profiler.emplace(kernsmith::ProfilerOptions{.report = *words});
  } catch (const kernsmith::ArgumentError& error) {
    throw cli::UsageError(std::string("--profile: ") + error.what());
  }
  const auto finish = [&] { profiler->stop(), profiler->report(); };
  try {
    work();
  } catch (const kernsmith::CheckError&) {
    finish();
    throw;
  }
  finish();
}

void add_eval_flags(CLI::App& command, cli::EvalFlags& flags) {
  command.add_option("FORMULA", flags.formula, "As in NumPy, such as \"2*x + y*sin(z)\"")->required()->type_name("");
  command.add_option("ARGUMENTS", flags.arguments, "NAME=VALUE: a file or a number")->type_name("");
  add_device_flag(command, flags.device);
  command.add_option("--save", flags.save, "Where the result goes; by default it is printed")->type_name("FILE");
  add_seed_flag(command, flags.seed, "For uniform, normal and integers; by default 0");
  add_table_flags(command, flags.tables);
}

int report(const char* message, int status) {
  std::fprintf(stderr, "kernsmith: %s\n", message);
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Runs CUDA and OpenCL kernels on CUDA, OpenCL or the CPU.", "kernsmith");
  app.set_version_flag("--version", "kernsmith " + std::string(kernsmith::version()));
  app.require_subcommand(0, 1);
  bool json = false;
  CLI::App* parent = &app;
  const auto add_command = [&](const char* name, const char* help) -> CLI::App& {
    CLI::App* command = parent->add_subcommand(name, help);
    command->add_flag("--json", json, "Report as JSON");
    return *command;
  };

  add_command("devices", "List the devices of this machine").callback([&] { cli::devices(json); });

  std::optional<std::string> profile;
  const auto add_work = [&](const char* name, const char* help, const std::function<void()>& work) -> CLI::App& {
    CLI::App& command = *add_command(name, help).callback([&profile, work] { profiled(profile, work); });
    add_optional_value(command, "--profile", profile,
                       "Show where the time goes; --profile=FILE saves .txt, .html, .json or .trace.json");
    return command;
  };

  cli::RunFlags run;
  add_run_flags(add_work("run", "Run a kernel on data from files", [&] { cli::run(run, json); }), run);

  cli::TuneFlags tune;
  add_tune_flags(*add_command("tune", "Find the fastest values for a kernel").callback([&] { cli::tune(tune, json); }),
                 tune);

  cli::EvalFlags eval;
  add_eval_flags(add_work("eval", "Work out a formula on arrays from files", [&] { cli::eval(eval, json); }), eval);

  cli::CompileFlags compile;
  CLI::App& compile_command =
      add_work("compile", "Check a file, list its kernels and warm the cache", [&] { cli::compile(compile, json); });
  add_program_flags(compile_command, compile.program);
  compile_command.add_option("--arch", compile.architecture, "Compile for a GPU such as sm_90, which need not be here")
      ->type_name("ARCH")
      ->excludes("--device");
  compile_command.add_flag("--show-source", compile.show_source,
                           "Print what the compiler would be given, and compile nothing");
  compile_command.add_option("--save", compile.bundle, "Also save the program with its values and headers")
      ->type_name("FILE.json");

  std::string action = "info";
  CLI::App& cache_command = add_command("cache", "Show or clear the cache of compiled programs");
  cache_command.add_option("ACTION", action, "info or clear")->check(CLI::IsMember({"info", "clear"}))->type_name("");
  cache_command.callback([&] { cli::cache(action == "clear", json); });

  cli::SpikingFlags spiking;
  add_spiking_flags(add_work("spiking", "Run a saved network of neurons", [&] { cli::run_spiking(spiking, json); }),
                    spiking);

  cli::OdeFlags ode;
  add_ode_flags(
      add_work("ode", "Simulate equations or an SBML model, once or as a sweep", [&] { cli::run_ode(ode, json); }),
      ode);

  cli::NeuronsFlags neurons;
  add_neurons_flags(
      add_work("neurons", "Simulate groups of neurons from their equations", [&] { cli::run_neurons(neurons, json); }),
      neurons);

  cli::NeighborsFlags neighbors;
  add_neighbors_flags(
      add_work("neighbors", "Find the neighbors of particles", [&] { cli::run_neighbors(neighbors, json); }),
      neighbors);

  cli::add_imaging_commands(add_work, json);
  cli::add_numerics_commands(add_work, json);

  parent = app.add_subcommand("scatter", "Small-angle scattering: models and fits")->require_subcommand(1);
  cli::ScatterFlags scatter;
  CLI::App& models = *add_command("models", "List the models, or one model's parameters").callback([&] {
    cli::scatter_models(scatter, json);
  });
  models.add_option("MODEL", scatter.model, "The model to describe")->type_name("");
  models.add_flag("--show-source", scatter.show_source, "Print its model file");
  CLI::App& data =
      *add_command("data", "Tell what data files hold").callback([&] { cli::scatter_data(scatter, json); });
  data.add_option("FILES", scatter.arguments, "Text, canSAS XML or NXcanSAS")->required()->type_name("");
  add_data_flags(data, scatter);
  add_scatter_eval_flags(add_work("eval", "Work out a model's intensity", [&] { cli::scatter_eval(scatter, json); }),
                         scatter);
  add_scatter_fit_flags(add_work("fit", "Fit a model to data", [&] { cli::scatter_fit(scatter, json); }), scatter);

  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) {
      std::fputs(app.help().c_str(), stderr);
      return 2;
    }
  } catch (const CLI::ParseError& error) {
    return error.get_exit_code() == 0 ? app.exit(error)
                                      : report((std::string(error.what()) + "; see --help").c_str(), 2);
  } catch (const cli::UsageError& error) {
    return report(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return report("out of memory on the host", 1);
  } catch (const std::exception& error) {
    return report(error.what(), 1);
  }
  return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 ? 0 : report("cannot write to standard output", 1);
}
