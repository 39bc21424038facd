#include <unistd.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "flags.hpp"
#include "launch_data.hpp"
#include "saves.hpp"

namespace kernsmith::cli {
namespace {

// Sends what a kernel prints to standard error while it lives, so that standard output stays JSON.
class KernelOutputAside {
 public:
  KernelOutputAside() { dup2(STDERR_FILENO, STDOUT_FILENO); }
  KernelOutputAside(const KernelOutputAside&) = delete;
  KernelOutputAside& operator=(const KernelOutputAside&) = delete;
  ~KernelOutputAside() {
    std::fflush(stdout);
    dup2(original_.get(), STDOUT_FILENO);
  }

 private:
  Descriptor original_{dup(STDOUT_FILENO)};
};

Device device_for(const RunFlags& flags) {
  const bool needs_the_host = (flags.check || flags.debug) && flags.program.device.empty();
  return open_device(needs_the_host ? "cpu" : flags.program.device);
}

Program program_for(const RunFlags& flags) {
  const Program program = open_program(flags.program);
  ProgramOptions options = program.options();
  options.check |= flags.check;
  options.debug |= flags.debug;
  return flags.check || flags.debug ? program.replace(options) : program;
}

Json findings_json(const std::vector<Finding>& findings) {
  Json all = Json::array();
  for (const Finding& finding : findings) {
    all.push_back({{"kind", name_of(finding.kind)},
                   {"file", finding.file},
                   {"line", finding.line},
                   {"thread", finding.thread},
                   {"block", finding.block},
                   {"count", finding.count},
                   {"message", finding.message}});
  }
  return all;
}

// `report` has what the JSON is to hold besides.
void launch_and_save(const RunFlags& flags, const LaunchData& data, const std::function<void()>& launch,
                     const Json& report, bool json) {
  std::vector<Save> saves;
  for (const std::string& word : flags.saves) {
    const auto [name, path] = split_assignment(word, "PARAMETER=FILE");
    saves.push_back({name, path, data.array(name)});
  }
  check_saves(saves);
  const Device device = data.kernel.device();
  Json whole{{"kernel", data.kernel.name()}, {"device", device.id()}, {"from_cache", data.report.from_cache}};
  whole.update(report);

  std::optional<KernelOutputAside> aside;
  if (json) aside.emplace();
  const Queue queue = device.queue();
  const Event start = queue.record();
  try {
    launch();
  } catch (const CheckError& error) {
    aside.reset();
    whole["findings"] = findings_json(error.findings());
    if (json) print_json(whole);
    throw;
  }
  const Event end = queue.record();
  queue.synchronize();
  aside.reset();

  const double seconds = end.seconds_since(start);
  for (Save& save : saves) save.array = data.array(save.name);
  whole.update({{"seconds", seconds}, {"arrays", write_saves(saves, json)}});
  if (flags.check) whole["findings"] = Json::array();
  if (json) return print_json(whole);
  std::fflush(stdout);
  if (flags.check) {
    fmt::print(stderr, "the check of '{}' has no findings\n", data.kernel.name());
  } else if (isatty(STDERR_FILENO) != 0) {
    fmt::print(stderr, "{} ran on {} in {:.3g} ms\n", data.kernel.name(), device.id(), 1e3 * seconds);
  }
}

void run_tuned(const RunFlags& flags, bool json) {
  const DataWords words(flags, true);
  Tunable tunable = open_tunable(flags);
  tunable.options.check = flags.check;
  tunable.options.debug = flags.debug;
  const std::string file = flags.tuned->empty() ? tunings_of(flags.program.file) : *flags.tuned;
  const Device device = device_for(flags);
  LaunchData data(flags, words, TunedKernel(tunable, file, device).sample_program(), device);
  data.share_globals(tunable);
  const TunedKernel tuned(tunable, file, device);
  const TunedKernel::Choice choice = tuned.choose(data.arguments);
  data.program = choice.program;
  if (!json && choice.mismatch.empty() && isatty(STDERR_FILENO) != 0)
    fmt::print(stderr, "tuned: {}\n", describe(choice.values));
  const Json about{
      {"values", values_as_json(choice.values)}, {"is_exact", choice.mismatch.empty()}, {"mismatch", choice.mismatch}};
  launch_and_save(flags, data, [&] { tuned.launch(data.arguments); }, {{"tuned", about}}, json);
}

}  // namespace

void run(const RunFlags& flags, bool json) {
  if (flags.tuned) return run_tuned(flags, json);
  const Geometry geometry = parse_geometry(flags);
  const DataWords words(flags, false);
  const Program program = program_for(flags);
  const LaunchData data(flags, words, program, device_for(flags));
  launch_and_save(flags, data, [&] { data.kernel.launch(geometry, data.arguments); }, Json::object(), json);
}

}  // namespace kernsmith::cli
