#include "solvers/ode/run/solver.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/kernel_forms.hpp"
#include "solvers/common/kernel_source.hpp"
#include "solvers/common/programs.hpp"
#include "solvers/common/reals.hpp"

namespace kernsmith::ode {

Solver::Solver(const Job& job, const Code& code, const Device& device)
    : job_(job),
      code_(code),
      device_(device),
      block_(takes_gpu_form(device) ? 64 : 1),
      stride_(std::min(block_, 32)),
      times_(upload(job.options.times)) {}

Array Solver::upload(const std::vector<double>& numbers) const {
  return solvers::upload_reals(numbers, job_.options.dtype, device_);
}

Kernel Solver::helper(std::string_view name) const {
  return solvers::KernelSource("ode", job_.options.dtype)
      .type("wide", solvers::widest_real(device_))
      .kernel(std::string(name), {"base/philox.h", "common/random.h", "status.h", "batches.cu"}, device_);
}

const Kernel& Solver::stepper(bool is_stiff) {
  std::optional<Kernel>& kernel = steppers_[is_stiff];
  if (!kernel) kernel = solvers::kept_program(code_.source(is_stiff, block_, stride_), "ode").kernel("ks_ode", device_);
  return *kernel;
}

std::int64_t Solver::full_batch() const {
  const DeviceInfo& info = device_.info();
  const Options& options = job_.options;
  const std::int64_t reals = job_.cells + code_.saved + code_.work + std::ssize(job_.inputs.names) + 4 +
                             (options.summaries ? 6 * std::ssize(job_.request.selection) : 0) +
                             (options.statistics ? 5 * job_.cells / job_.chunk : 0);
  const std::int64_t bytes = reals * static_cast<std::int64_t>(size_of(options.dtype));
  std::int64_t count = std::int64_t{info.compute_units} * (info.is_gpu ? 8192 : 2048);
  // Asking for the free memory takes longer than a small job.
  if (std::min(count, job_.runs()) * bytes > 1 << 28) {
    const std::uint64_t room = std::min({device_.free_memory() / 4, info.max_allocation, std::uint64_t{8} << 30});
    count = std::min(count, static_cast<std::int64_t>(room) / bytes);
  }
  // These pass through the host, perhaps as text.
  const std::int64_t sent = !options.save.empty() || (options.team.size > 1 && job_.keeps_values()) ? job_.cells : 0;
  return std::max<std::int64_t>(std::min(count, (1 << 24) / (sent + 1)), 1);
}

Array Solver::fill_inputs(std::int64_t first, std::int64_t count) const {
  const InputPlan& plan = job_.inputs;
  Array inputs = reals({count, std::ssize(plan.names)});
  if (plan.names.empty()) return inputs;
  const std::int64_t first_row = first / plan.runs_per_row;
  const Array numbers = upload(plan.numbers);
  Array rows = numbers;
  if (job_.sweep.table) {
    rows = job_.sweep.table->values.slice(0, first_row, (first + count - 1) / plan.runs_per_row + 1);
    if (rows.dtype() != inputs.dtype()) rows = rows.astype(inputs.dtype());
    if (rows.device() != device_ || !rows.view().is_contiguous()) rows = rows.copy(device_);
  }
  helper("ks_fill_inputs")({.threads = count, .block = 128}, first, count, plan.names.size(),
                           asarray(plan.columns, device_), numbers, rows, first_row, job_.options.seed, inputs);
  return inputs;
}

// The counters only rise, so what a launch added to the first two is what it left waiting for each kernel.
void Solver::integrate(Batch& batch, const Array& inputs, const std::function<void(std::int64_t)>& report) {
  const Options& options = job_.options;
  const std::int64_t count = batch.count;
  const Array saved = reals({code_.saved, count}),
              work = reals({code_.work, (count + stride_ - 1) / stride_ * stride_});
  const Array counters = zeros({2 + status_count}, DType::UInt32, device_);
  const Array table = code_.work > 0 ? asarray(code_.table, device_) : empty({0}, DType::Int32, device_);
  const double span = options.times.back() - options.start;
  const double longest = options.dt.value_or(code_.is_timed ? span / 100 : INFINITY);
  std::vector<std::uint32_t> seen(counters.size());
  std::array<std::int64_t, 2> waiting{};
  bool is_stiff = code_.method == Method::Stiff;
  for (bool is_fresh = true; is_fresh || waiting[0] + waiting[1] > 0; is_fresh = false) {
    if (!is_fresh && waiting[is_stiff] == 0) is_stiff = !is_stiff;
    stepper(is_stiff)({.threads = count, .block = block_, .label = is_stiff ? "ode stiff" : "ode"}, batch.first, count,
                      int{is_fresh}, options.start, job_.rtol, job_.atol, longest, job_.max_steps, options.seed, times_,
                      options.times.size(), inputs, table, *batch.arrays[Values], *batch.arrays[Statuses],
                      *batch.arrays[Steps], saved, work, counters);
    const std::vector<std::uint32_t> before = std::exchange(seen, counters.to_vector<std::uint32_t>());
    waiting[is_stiff] = 0;
    for (const int kernel : {0, 1}) waiting[kernel] += seen[kernel] - before[kernel];
    report(count - waiting[0] - waiting[1]);
  }
  batch.counts[0] = count;
  for (std::size_t status = 1; status < status_count; ++status)
    batch.counts[0] -= batch.counts[status] = seen[2 + status];
}

void Solver::reduce(Batch& batch) const {
  const Options& options = job_.options;
  const std::int64_t count = batch.count, selected = std::ssize(job_.request.selection), cells = job_.cells;
  const Array &values = *batch.arrays[Values], &statuses = *batch.arrays[Statuses];
  if (!options.data.empty()) {
    helper("ks_distances")({.threads = count, .block = 64}, count, cells, values, statuses, upload(options.data),
                           upload(job_.weights), batch.arrays[Distances].emplace(reals({count})));
  }
  if (options.summaries) {
    helper("ks_summarize")({.threads = count * selected, .block = 64}, count, options.times.size(), selected, times_,
                           values, statuses, batch.arrays[Summaries].emplace(reals({count, 6, selected})));
  }
  if (!options.statistics) return;
  const std::int64_t chunks = (count + job_.chunk - 1) / job_.chunk;
  const Array moments =
      empty({chunks * cells * 5}, device_.info().has_float64 ? DType::Float64 : DType::Float32, device_);
  helper("ks_chunk_moments")({.threads = chunks * cells, .block = 64}, count, job_.chunk, cells, values, statuses,
                             moments);
  batch.moments = solvers::download_reals(moments);
  sample(batch);
}

void Solver::sample(Batch& batch) const {
  std::vector<int> chosen;
  for (const std::int64_t run : job_.sampled) {
    if (run >= batch.first && run < batch.first + batch.count) chosen.push_back(static_cast<int>(run - batch.first));
  }
  if (chosen.empty()) return;
  const Array samples = reals({std::ssize(chosen) * (job_.cells + 1)});
  helper("ks_gather")({.threads = samples.size(), .block = 64}, chosen.size(), asarray(chosen, device_), job_.cells,
                      *batch.arrays[Values], *batch.arrays[Statuses], samples);
  const std::vector<double> numbers = solvers::download_reals(samples);
  for (auto run = numbers.begin(); run != numbers.end(); run += job_.cells + 1) {
    if (run[job_.cells] == 0) batch.samples.insert(batch.samples.end(), run, run + job_.cells);
  }
}

Batch Solver::solve(std::int64_t first, std::int64_t count, const std::function<void(std::int64_t)>& report) {
  Batch batch{first, count};
  batch.arrays[Values] = reals({count, std::ssize(job_.options.times), std::ssize(job_.request.selection)});
  batch.arrays[Statuses] = empty({count}, DType::Int32, device_);
  batch.arrays[Steps] = empty({count}, DType::Int64, device_);
  const Array inputs = fill_inputs(first, count);
  batch.arrays[Inputs] = inputs.slice(1, 0, job_.inputs.swept);
  integrate(batch, inputs, report);
  reduce(batch);
  return batch;
}

}  // namespace kernsmith::ode
