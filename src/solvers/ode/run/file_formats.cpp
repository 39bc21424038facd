#include <algorithm>
#include <charconv>
#include <cmath>
#include <future>
#include <kernsmith/solvers/ode/result.hpp>
#include <thread>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "io/npy_header.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/ode/run/files.hpp"

namespace kernsmith::ode {
namespace {

// 0 stands for .npy.
char separator_for(const std::string& path, bool may_be_array) {
  std::string suffix = path.substr(std::min(path.rfind('.'), path.size()));
  for (char& c : suffix) c = static_cast<char>(std::tolower(c));
  if (path == "-" || suffix == ".csv") return ',';
  if (suffix == ".tsv") return '\t';
  if (suffix == ".txt" || suffix == ".dat") return ' ';
  if (suffix != ".npy" || !may_be_array)
    fail<FileError>("cannot write '{}': expected {}.csv, .tsv, .txt or .dat", path, may_be_array ? ".npy, " : "");
  return 0;
}

// With the fewest digits that read back the same.
class RowText {
 public:
  RowText(char separator, DType dtype) : separator_(separator), is_double_(dtype == DType::Float64) {}

  template <class T>
  void add(T number) {
    std::array<char, 32> digits;
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
    text += separator_;
  }
  void add_reals(const std::vector<double>& all, std::int64_t row, std::int64_t width) {
    for (std::int64_t i = row * width; i < (row + 1) * width; ++i) {
      const double number = std::isnan(all[i]) ? std::fabs(all[i]) : all[i];
      is_double_ ? add(number) : add(static_cast<float>(number));
    }
  }
  void end_row() { text.back() = '\n'; }

  std::string text;

 private:
  char separator_;
  bool is_double_;
};

// Printing numbers takes far longer than a GPU needs to find them, so it is shared among the cores.
std::string rows_of(const RowText& blank, std::int64_t runs, std::int64_t numbers,
                    const std::function<void(RowText&, std::int64_t)>& add_run) {
  const std::int64_t shares =
      std::clamp<std::int64_t>(numbers >> 16, 1, std::max(std::thread::hardware_concurrency(), 1U));
  std::vector<std::future<std::string>> parts;
  parts.reserve(shares);
  for (std::int64_t share = 0; share < shares; ++share) {
    parts.push_back(std::async(share == 0 ? std::launch::deferred : std::launch::async, [&, share] {
      RowText rows = blank;
      for (std::int64_t run = runs * share / shares; run < runs * (share + 1) / shares; ++run) add_run(rows, run);
      return std::move(rows.text);
    }));
  }
  std::string text;
  for (std::future<std::string>& part : parts) text += part.get();
  return text;
}

std::string values_part(const Job& job, const Batch& batch) {
  const Array& array = *batch.arrays[Values];
  const char separator = separator_for(job.options.save, true);
  if (separator == 0) {
    std::string bytes(byte_size(array.dtype(), array.shape()), '\0');
    array.download(bytes.data());
    return bytes;
  }
  const std::vector<double> values = solvers::download_reals(array);
  const std::vector<double>& times = job.options.times;
  return rows_of({separator, array.dtype()}, batch.count, array.size(), [&](RowText& rows, std::int64_t run) {
    for (std::int64_t i = 0; i < std::ssize(times); ++i) {
      if (!job.inputs.is_single) rows.add(batch.first + run);
      rows.add(times[i]);
      rows.add_reals(values, run * std::ssize(times) + i, array.shape()[2]);
      rows.end_row();
    }
  });
}

std::string runs_part(const Job& job, const Batch& batch) {
  const auto statuses = batch.arrays[Statuses]->to_vector<std::int32_t>();
  const auto steps = batch.arrays[Steps]->to_vector<std::int64_t>();
  std::array<std::vector<double>, part_count> reals;
  for (const Part part : {Inputs, Distances, Summaries}) {
    if (batch.arrays[part]) reals[part] = solvers::download_reals(*batch.arrays[part]);
  }
  const RowText blank(separator_for(job.options.save_runs, false), job.options.dtype);
  return rows_of(
      blank, batch.count, 4 * batch.count + std::ssize(reals[Summaries]), [&](RowText& rows, std::int64_t run) {
        const auto add = [&](Part part) { rows.add_reals(reals[part], run, std::ssize(reals[part]) / batch.count); };
        rows.add(batch.first + run), add(Inputs);
        rows.add(statuses[run]), rows.add(steps[run]);
        add(Distances), add(Summaries);
        rows.end_row();
      });
}

std::string header_of(const std::vector<std::string>& names, char separator) {
  return join(names, std::string(1, separator)) + "\n";
}

}  // namespace

std::array<std::string, 2> file_heads(const Job& job) {
  const Options& options = job.options;
  const std::vector<std::string>& selection = job.request.selection;
  std::array<std::string, 2> heads;
  if (!options.save.empty()) {
    std::vector<std::string> names{"time"};
    if (!job.inputs.is_single) names.insert(names.begin(), "run");
    names.insert(names.end(), selection.begin(), selection.end());
    const char separator = separator_for(options.save, true);
    heads[0] = separator != 0 ? header_of(names, separator)
                              : io::format_npy_header(options.dtype,
                                                      {job.runs(), std::ssize(options.times), std::ssize(selection)});
  }
  if (!options.save_runs.empty()) {
    std::vector<std::string> names = job.inputs.names;
    names.resize(job.inputs.swept);
    names.insert(names.begin(), "run");
    names.insert(names.end(), {"status", "steps"});
    if (!options.data.empty()) names.emplace_back("distance");
    for (const std::string_view summary : summary_names) {
      for (std::size_t i = 0; options.summaries && i < selection.size(); ++i)
        names.push_back(fmt::format("{}({})", summary, selection[i]));
    }
    heads[1] = header_of(names, separator_for(options.save_runs, false));
  }
  return heads;
}

std::array<std::string, 2> file_parts(const Job& job, const Batch& batch) {
  return {job.options.save.empty() ? "" : values_part(job, batch),
          job.options.save_runs.empty() ? "" : runs_part(job, batch)};
}

}  // namespace kernsmith::ode
