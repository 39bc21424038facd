#include <kernsmith/kernsmith.hpp>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/kernel_forms.hpp"
#include "base/text.hpp"
#include "solvers/common/launches.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/snp/tables.hpp"

namespace kernsmith::snp {
namespace {

std::int64_t count_endings(const Array& endings, Ending ending) {
  return sum(endings == static_cast<int>(ending)).item<std::int64_t>();
}

// The pieces of a record along the steps, cut to `length`.
std::optional<Array> joined(const std::vector<Array>& pieces, std::int64_t length) {
  return pieces.empty() ? std::nullopt : std::optional(ascontiguousarray(concatenate(pieces, 1).slice(1, 0, length)));
}

}  // namespace

Runs run(const System& system, const RunOptions& options) {
  const Device device = solvers::device_for(options.device);
  detail::check_range("snp: runs", options.runs, 1, INT32_MAX);
  detail::check_range("snp: max_steps", options.max_steps, 0, INT32_MAX);
  const detail::Tables& tables = state_of(system);
  const detail::DeviceTables placed(tables, options.max_spikes, device);
  const std::int64_t runs = options.runs, size = tables.size(), outputs = tables.outputs;
  const bool is_gpu = takes_gpu_form(device);
  // OpenCL for CPUs takes no barrier in a loop that the data ends.
  const bool takes_teams = device.info().is_gpu || device.info().has_warps;
  const int team = takes_teams && size >= 64 && runs < 16 * size ? solvers::team_size(device) : 1;
  const Kernel kernel = placed.kernel("ks_run", "runs.cu", team);

  // Threads that each have a run of their own read neighbors.
  const bool is_interleaved = is_gpu && team == 1;
  const std::int64_t cells = tables.width() + 2 * size;
  const Array memory = zeros(is_interleaved ? Shape{cells, runs} : Shape{runs, cells}, DType::UInt32, device);
  const Array states = is_interleaved ? memory.transpose() : memory;
  states.slice(1, 0, tables.width()).assign(placed.start());
  const auto spikes = [&] { return states.slice(1, 0, size).astype(DType::Int32).evaluate(); };
  Runs result{full({runs}, static_cast<int>(Ending::MaxSteps), DType::Int32, device),
              zeros({runs}, DType::Int32, device), spikes(), zeros({runs, outputs}, DType::Int64, device),
              full({runs, outputs}, -1, DType::Int32, device)};
  const Array firsts = zeros_like(result.intervals);
  std::vector<Array> history, trains;
  if (options.keep_history) history.push_back(expand_dims(result.spikes, 1));

  const double step_cost = 20.0 * double(tables.rules.size() + tables.synapses.size() + tables.neurons.size());
  const auto longest = static_cast<std::int64_t>(std::clamp(2e7 * team / step_cost, 1.0, 65536.0));
  std::int64_t done = 0;
  for (;;) {
    const std::int64_t count = std::min({std::max<std::int64_t>(done, 32), longest, options.max_steps - done});
    const Array seen = empty({options.keep_history ? runs : 0, count, size}, DType::Int32, device);
    const Array sent = zeros({options.keep_trains ? runs : 0, count, outputs}, DType::Int32, device);
    solvers::in_runs(runs, step_cost * double(count), 1, device, [&](std::int64_t first, std::int64_t some) {
      placed.launch(kernel, team > 1 ? solvers::teams(some, device) : Geometry{.threads = some}, memory,
                    is_interleaved ? 1 : cells, is_interleaved ? runs : 1, result.endings, result.steps, result.totals,
                    firsts, result.intervals, outputs, seen, int{options.keep_history}, sent, int{options.keep_trains},
                    first, done, count, static_cast<std::uint32_t>(options.seed),
                    static_cast<std::uint32_t>(options.seed >> 32));
    });
    if (options.keep_history) history.push_back(seen);
    if (options.keep_trains) trains.push_back(sent);
    done += count;
    if (done == options.max_steps || count_endings(result.endings, Ending::MaxSteps) == 0) break;
    if (options.progress) options.progress(done, options.max_steps);
  }

  const auto most_steps = max(result.steps).item<std::int64_t>();
  if (options.progress) options.progress(most_steps, options.max_steps);
  result.spikes = spikes(), result.history = joined(history, most_steps + 1),
  result.trains = joined(trains, most_steps);
  if (const std::int64_t cut = count_endings(result.endings, Ending::MaxSpikes); cut > 0)
    warn(fmt::format("snp: {} of {} ended at the limit of {} spikes in a neuron", cut, format_count(runs, "run"),
                     options.max_spikes));
  return result;
}

}  // namespace kernsmith::snp
