#include <algorithm>
#include <chrono>
#include <kernsmith/solvers/neurons.hpp>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "flags.hpp"
#include "progress_bar.hpp"
#include "saves.hpp"

namespace kernsmith::cli {
namespace {

neurons::Quantity quantity_in(const std::string& text, std::string_view what) {
  try {
    return {text};
  } catch (const ArgumentError& error) {
    fail<UsageError>("{} takes a formula such as 100*ms: {}", what, error.what());
  }
}

double seconds_in(const std::string& text, std::string_view flag) {
  const neurons::Quantity time = quantity_in(text, flag);
  if (time.value < 0 ||
      (time.dimension != neurons::Dimension{} && time.dimension != neurons::units().at("second").dimension))
    fail<UsageError>("{} is a time, such as 0.1 or 100*ms", flag);
  return time.value;
}

// Rows of a time and a cell for spikes, and of a time and each recorded cell for a variable.
std::map<std::string, std::function<Array()>> tables_of(const neurons::ModelFile& model) {
  const auto as_table = [](const std::vector<double>& columns, std::size_t count) {
    const auto width = static_cast<std::int64_t>(count);
    return asarray(columns, Device("cpu")).reshape({width, std::ssize(columns) / width}).transpose();
  };
  std::map<std::string, std::function<Array()>> tables;
  for (const neurons::SpikeMonitor& monitor : model.spikes) {
    tables[monitor.group().name()] = [=] {
      std::vector<double> columns = monitor.times();
      for (const std::int64_t cell : monitor.cells()) columns.push_back(double(cell));
      return as_table(columns, 2);
    };
  }
  for (const neurons::StateMonitor& monitor : model.states) {
    for (const std::string& variable : monitor.variables()) {
      tables[monitor.group().name() + "." + variable] = [=] {
        std::vector<double> columns = monitor.times();
        for (const double value : monitor.values(variable)) columns.push_back(value);
        return as_table(columns, 1 + monitor.cells().size());
      };
    }
  }
  return tables;
}

std::vector<Save> saves_among(const std::vector<std::string>& words,
                              const std::map<std::string, std::function<Array()>>& tables) {
  const Array sample = zeros({1, 2}, DType::Float64, Device("cpu"));
  std::vector<Save> saves;
  std::vector<std::string> names;
  names.reserve(tables.size());
  for (const auto& [name, table] : tables) names.push_back(name);
  for (const std::string& word : words) {
    if (word.ends_with(".npz") && word.find('=') == std::string::npos) {
      for (const std::string& name : names) saves.push_back({name, word, sample});
      continue;
    }
    const auto [name, path] = split_assignment(word, "WHAT=FILE");
    if (!tables.contains(name))
      fail<UsageError>("--save: '{}' is not recorded; there are: {}", printable(name), join(names, ", "));
    saves.push_back({name, path, sample});
  }
  check_saves(saves);
  return saves;
}

// Prints nothing if `is_silent`.
Json describe_network(const neurons::ModelFile& model, double time, bool is_silent) {
  Json groups = Json::array(), synapses = Json::array();
  std::vector<std::vector<std::string>> lines{{"name", "kind", "method", "size", "spikes", "rate (Hz)"}};
  for (const neurons::Group& group : model.groups) {
    groups.push_back({{"name", group.name()}, {"size", group.size()}, {"method", group.method()}});
    lines.push_back({group.name(), "group", group.method(), std::to_string(group.size()), "", ""});
    for (const neurons::SpikeMonitor& monitor : model.spikes) {
      if (monitor.group().name() != group.name() || time == 0) continue;
      const double rate = double(monitor.size()) / double(group.size()) / time;
      groups.back()["spikes"] = monitor.size(), groups.back()["rate"] = rate;
      lines.back()[4] = std::to_string(monitor.size()), lines.back()[5] = fmt::format("{:.4g}", rate);
    }
  }
  for (const neurons::Synapses& each : model.synapses) {
    synapses.push_back({{"name", each.name()}, {"size", each.size()}});
    lines.push_back({each.name(), "synapses", "", std::to_string(each.size()), "", ""});
  }
  for (std::vector<std::string>& line : lines) line.resize(time == 0 ? 4 : 6);
  if (!is_silent) fmt::print("{}", format_table(lines, 3));
  return {{"groups", groups}, {"synapses", synapses}};
}

}  // namespace

void run_neurons(const NeuronsFlags& flags, bool json) {
  if (flags.time.empty() && (!flags.saves.empty() || !flags.plot.empty()))
    fail<UsageError>("--save and --plot need --time");
  if (!flags.plot.empty() && !flags.plot.ends_with(".svg")) fail<UsageError>("--plot takes a file that ends in .svg");
  const double duration = flags.time.empty() ? 0 : seconds_in(flags.time, "--time");
  const DType dtype = parse_precision(flags.dtype).value_or(DType::Float64);
  neurons::Constants constants;
  for (const std::string& word : flags.values) {
    const auto [name, text] = split_assignment(word, "NAME=VALUE");
    constants[name] = quantity_in(text, name);
  }
  neurons::seed(flags.seed);
  const neurons::ModelFile model = neurons::load(flags.file, constants);
  if (flags.time.empty()) {
    const Json description = describe_network(model, 0, json);
    return json ? print_json(description) : fmt::print("Give --time to simulate it.\n");
  }
  const auto tables = tables_of(model);
  std::vector<Save> saves = saves_among(flags.saves, tables);
  if (!flags.plot.empty() && tables.empty()) fail<UsageError>("--plot: no group has a threshold, or records anything");
  if (!flags.plot.empty()) OutputFile{flags.plot};

  const neurons::Network network(model.parts(), {flags.dt.empty() ? model.dt : seconds_in(flags.dt, "--dt"), dtype,
                                                 open_device(flags.device, dtype == DType::Float64)});
  bool is_interrupted = false;
  ProgressBar bar;
  try {
    const StopRequest request;
    network.run(duration, {bar.counter("steps")});
  } catch (const InterruptedError&) {
    is_interrupted = true;
  }
  bar.erase();
  const double seconds = bar.elapsed();

  for (Save& save : saves) save.array = tables.at(save.name)();
  // A table needs a row, so a group that never spiked leaves an empty file.
  std::erase_if(saves, [](const Save& save) {
    const bool is_blank = save.array.size() == 0 && save.path != "-" && save.path.find(".np") == std::string::npos;
    if (is_blank) write_file(save.path, "");
    return is_blank;
  });
  const Json printed = write_saves(saves, json);
  if (!flags.plot.empty()) write_file(flags.plot, network.plot(flags.file.substr(flags.file.rfind('/') + 1)));
  const bool is_silent = json || std::ranges::count(saves, "-", &Save::path) > 0;
  Json report = describe_network(model, network.time(), is_silent);
  report.update({{"device", network.device().id()},
                 {"dt", network.dt()},
                 {"time", network.time()},
                 {"seconds", seconds},
                 {"printed", printed}});
  if (json) print_json(report);
  if (!is_silent)
    fmt::print("{:g} s simulated in {} on {}\n", network.time(), format_seconds(seconds), network.device().id());
  if (is_interrupted) fail<InterruptedError>("interrupted at {:g} s", network.time());
}

}  // namespace kernsmith::cli
