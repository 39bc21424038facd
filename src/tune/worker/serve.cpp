// The worker's side. Requests come on standard input, which is a socket, and each gets one answer; a request to
// measure also gets a sign of life before each launch.
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/files.hpp"
#include "base/text.hpp"
#include "tune/channel.hpp"
#include "tune/subject.hpp"
#include "tune/worker/judge.hpp"

namespace kernsmith::detail {
namespace {

using Outcome = Trial::Outcome;

Json answer(Outcome outcome, const std::string& message) { return {{"outcome", outcome}, {"message", message}}; }

// A compiler's first error, without the lines around it.
std::string gist_of(const Error& error) {
  const std::vector<std::string_view> lines = split(error.what(), "\n");
  const auto line = std::find_if(lines.begin(), lines.end(),
                                 [](std::string_view each) { return each.find("error") != std::string_view::npos; });
  return std::string((line != lines.end() ? *line : lines.empty() ? "" : lines[0]).substr(0, 400));
}

class Workbench {
 public:
  Workbench(const std::string& folder, const Json& job, const Channel& channel)
      : channel_(channel),
        tunable_(tunable_of(job)),
        device_(job["device"].get<std::string>()),
        data_(folder, job, device_),
        judge_(folder, job, device_) {}

  Json measure(const Json& request) {
    load(load_pairs<Values>(request["values"], load_value), load_sizes(request["sizes"]));
    const bool is_reference = request["is_reference"];
    if (is_reference) judge_.reload(true);
    std::vector<double> times{run(true)};
    std::string fault = request["is_checked"] ? judge() : "";
    // An earlier candidate may have damaged the originals or the right results.
    if (!fault.empty() && !is_reference) {
      data_.reload();
      judge_.reload();
      run(true);
      fault = judge();
    }
    if (!fault.empty()) return answer(Outcome::Wrong, fault);
    Json result = answer(Outcome::Ok, "");
    if (is_reference) {
      result["changes_nothing"] = changes_nothing();
      judge_.adopt(results());
      times.push_back(run(true));
      if (fault = judge(); !fault.empty())
        return answer(Outcome::Wrong,
                      "two of its runs differ: " + fault + "; raise the tolerance, or ignore that array");
    }
    result["seconds"] = std::max(time(times, request["best"]), 1e-9);
    return result;
  }

 private:
  void load(const Values& values, LaunchSizes sizes) {
    // The finalists come round again and again.
    if (programs_.size() > 16) programs_.clear();
    auto known = programs_.find(describe(values));
    if (known == programs_.end()) {
      Loaded loaded{Program(tunable_.source, options_with(tunable_, values))};
      set_globals(loaded.program, data_.globals, device_);
      const bool is_instance = tunable_.kernel.find('<') != std::string::npos;
      for (const Parameter& variable :
           loaded.program.compile(device_.id(), is_instance ? tunable_.kernel : "").variables) {
        const Array live = loaded.program.variable(variable.name, device_);
        loaded.variables.emplace(variable.name, std::pair(live, live.copy()));
      }
      known = programs_.emplace(describe(values), std::move(loaded)).first;
    }
    loaded_ = &known->second;
    kernel_ = loaded_->program.kernel(tunable_.kernel, device_);
    sizes_ = std::move(sizes);
    for (JobData::Memory& memory : data_.memories) memory.is_written = false;
    for (const Parameter& parameter : kernel_->parameters()) {
      if (writes(parameter)) data_.arrays.at(parameter.name).second->is_written = true;
    }
  }

  bool writes(const Parameter& parameter) const { return !parameter.is_const && data_.arrays.contains(parameter.name); }

  double run(bool is_first) const {
    const Queue queue = device_.queue();
    const std::vector<Argument> arguments = with_locals(data_.arguments, *kernel_, sizes_);
    channel_.send({{"launches", true}});
    data_.restore(is_first);
    for (const auto& [name, variable] : loaded_->variables) queue.copy(variable.first, variable.second);
    const Event start = queue.record();
    kernel_->launch(sizes_.geometry, arguments);
    return queue.record().seconds_since(start);
  }

  Results results() const {
    Results all;
    for (const Parameter& parameter : kernel_->parameters()) {
      if (writes(parameter)) all.emplace(parameter.name, data_.arrays.at(parameter.name).first);
    }
    for (const auto& [name, surface] : data_.surfaces) all.emplace(name, surface.first.read());
    for (const auto& [name, variable] : loaded_->variables) all.emplace(name, variable.first);
    return all;
  }

  std::string judge() const {
    const std::string stray = judge_.stray_write(data_);
    return stray.empty() ? judge_.fault_of(results()) : stray;
  }

  bool changes_nothing() const {
    bool changes = false;
    for (const JobData::Memory& memory : data_.memories)
      changes = changes || judge_.differ(memory.live, memory.original);
    for (const auto& [name, surface] : data_.surfaces)
      changes = changes || judge_.differ(surface.first.read(), surface.second);
    for (const auto& [name, variable] : loaded_->variables)
      changes = changes || judge_.differ(variable.first, variable.second);
    return !changes;
  }

  // Noise only ever adds time, so a candidate is given up if even its quickest run is far behind.
  double time(std::vector<double> times, double best) const {
    double total = 0;
    do {
      total += times.emplace_back(run(false));
      const double least = *std::min_element(times.begin(), times.end());
      if (best > 0 && least > (times.size() < 4 ? 1.5 : 1.2) * best) return least;
    } while (times.size() < 4 || (total < 0.003 && times.size() < 26));
    std::sort(times.begin() + 1, times.end());
    return times[times.size() / 2];
  }

  struct Loaded {
    Program program;
    std::map<std::string, std::pair<Array, Array>> variables = {};  ///< Each with its original content.
  };

  const Channel& channel_;
  const Tunable tunable_;
  const Device device_;
  JobData data_;
  Judge judge_;
  std::map<std::string, Loaded> programs_;
  const Loaded* loaded_ = nullptr;
  std::optional<Kernel> kernel_;
  LaunchSizes sizes_;
};

Json compile(const Json& job, const Json& request) {
  const Tunable tunable = tunable_of(job);
  const Program program(tunable.source, options_with(tunable, load_pairs<Values>(request["values"], load_value)));
  program.compile(job["target"].get<std::string>(),
                  tunable.kernel.find('<') != std::string::npos ? tunable.kernel : "");
  return answer(Outcome::Ok, "");
}

void serve(const std::string& folder, Channel& channel) {
  const Json job = Json::parse(read_file(folder + "/job"));
  std::optional<Workbench> workbench;
  while (channel.receive()) {
    while (const std::optional<Json> request = channel.take()) {
      if ((*request)["task"] == "prepare") {
        if (const std::string model = device_key(Device(job["device"].get<std::string>())); job["model"] != Json(model))
          fail<DeviceError>("its device of that id is another, {}", model);
        workbench.emplace(folder, job, channel);
        channel.send(answer(Outcome::Ok, ""));
        continue;
      }
      try {
        channel.send((*request)["task"] == "compile" ? compile(job, *request) : workbench.value().measure(*request));
      } catch (const KernelFaultError& error) {
        return channel.send(answer(Outcome::Crashed, gist_of(error)));
      } catch (const Error& error) {
        channel.send(answer(Outcome::Refused, gist_of(error)));
      }
    }
  }
}

}  // namespace
}  // namespace kernsmith::detail

extern "C" int kernsmith_serve_tuner(const char* folder) {
  using namespace kernsmith;
  // A candidate that hangs must not outlive a tuner that is killed, nor one that crashes leave a core file.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  set_warning_handler([](const std::string&) {});
  detail::Channel channel(STDIN_FILENO);
  try {
    detail::serve(folder, channel);
  } catch (const std::exception& error) {
    channel.send(detail::answer(Trial::Outcome::Crashed, error.what()));
  }
  return 0;
}
