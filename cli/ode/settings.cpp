#include "settings.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "flags.hpp"

namespace kernsmith::cli {
namespace {

double number_in(std::string_view text, std::string_view flag) {
  const std::optional<double> number = parse_real(trim(text));
  if (!number) fail<UsageError>("{}: '{:.60}' is not a number", flag, printable(text));
  return *number;
}

std::int64_t count_in(std::string_view text, std::string_view flag) {
  const std::optional<std::int64_t> count = parse_integer(trim(text));
  if (!count || *count < 1) fail<UsageError>("{}: '{:.60}' is not a whole number above 0", flag, printable(text));
  return *count;
}

// Numbers with commas, or LOW:HIGH:COUNT with :log for even ratios.
std::vector<double> numbers_in(std::string_view text, std::string_view flag) {
  std::vector<double> numbers;
  if (text.find(':') == std::string_view::npos) {
    for (const std::string_view word : split_list(text)) numbers.push_back(number_in(word, flag));
    return numbers;
  }
  const std::vector<std::string_view> words = split(text, ":");
  const bool is_log = words.size() == 4 && words[3] == "log";
  if (words.size() != 3 && !is_log)
    fail<UsageError>("{} takes numbers with commas, LOW:HIGH:COUNT or LOW:HIGH:COUNT:log, not '{:.60}'", flag,
                     printable(text));
  const double low = number_in(words[0], flag), high = number_in(words[1], flag);
  const std::int64_t count = count_in(words[2], flag);
  if (count < 2 || count > 10'000'000) fail<UsageError>("{}: a range has 2 to 10 million numbers, not {}", flag, count);
  if (is_log && !(low > 0 && high > 0)) fail<UsageError>("{}: the ends of a logarithmic range must be above 0", flag);
  for (std::int64_t i = 0; i < count; ++i) {
    const double done = double(i), all = double(count - 1);
    numbers.push_back(is_log ? std::pow(10, std::lerp(std::log10(low), std::log10(high), done / all))
                             : low + (high - low) * done / all);
  }
  numbers.front() = low, numbers.back() = high;
  return numbers;
}

ode::Draw draw_in(const std::string& word) {
  constexpr std::array<std::string_view, 4> kinds{"uniform", "loguniform", "normal", "lognormal"};
  const auto [name, text] = split_assignment(word, "NAME=KIND:A:B");
  const std::vector<std::string_view> words = split(text, ":");
  const auto* kind = words.size() == 3 ? std::ranges::find(kinds, words[0]) : kinds.end();
  if (kind == kinds.end()) {
    fail<UsageError>(
        "--random takes NAME=uniform:LOW:HIGH, loguniform:LOW:HIGH, normal:MEAN:SD or lognormal:MEDIAN:SD, "
        "not '{:.60}'",
        printable(word));
  }
  return {name, static_cast<ode::Draw::Kind>(kind - kinds.begin()), number_in(words[1], "--random"),
          number_in(words[2], "--random")};
}

// One column is the times, and the others are the selection.
void take_data(const OdeFlags& flags, ode::Options& options) {
  if (flags.until || !flags.times.empty() || !flags.select.empty())
    fail<UsageError>("--data gives the times and the selection, so leave out --until, --times and --select");
  const ode::Table table = ode::Table::load(flags.data, {}, parse_load_options(flags.tables));
  options.select = table.columns;
  const std::vector<std::string_view> words = split("time Time TIME t", " ");
  const auto time = std::ranges::find_first_of(options.select, words);
  if (table.columns.size() < 2 || time == options.select.end())
    fail<FileError>("'{}' must have a column named time, and one for each thing that was measured", flags.data);
  const std::size_t place = time - options.select.begin();
  options.select.erase(time);
  const auto numbers = table.values.astype(DType::Float64).to_vector<double>();
  const std::size_t width = table.columns.size();
  std::multimap<double, std::size_t> rows;
  for (std::size_t row = 0; row < numbers.size(); row += width) {
    if (!std::isfinite(numbers[row + place])) fail<FileError>("'{}' has the time {}", flags.data, numbers[row + place]);
    rows.emplace(numbers[row + place], row);
  }
  for (const auto& [when, row] : rows) {
    for (std::size_t i = 0; i < width; ++i) (i == place ? options.times : options.data).push_back(numbers[row + i]);
  }
}

}  // namespace

ode::Sweep parse_sweep(const OdeFlags& flags) {
  ode::Sweep sweep;
  for (const std::string& word : flags.values) {
    const auto [name, text] = split_assignment(word, "NAME=VALUE");
    if (!sweep.values.emplace(name, number_in(text, name)).second) fail<UsageError>("{} is set twice", printable(name));
  }
  for (const std::string& word : flags.grid) {
    const auto [name, text] = split_assignment(word, "NAME=VALUES");
    sweep.grid.push_back({name, numbers_in(text, "--grid")});
  }
  for (const std::string& word : flags.random) sweep.random.push_back(draw_in(word));
  if (flags.random.empty() != flags.samples.empty()) fail<UsageError>("--random and --samples need each other");
  if (!flags.samples.empty()) sweep.samples = count_in(flags.samples, "--samples");
  if (!flags.repeats.empty()) sweep.repeats = count_in(flags.repeats, "--repeats");
  if (!flags.columns.empty() && flags.table.empty()) fail<UsageError>("--columns needs --table");
  if (!flags.table.empty())
    sweep.table = ode::Table::load(flags.table, parse_names(flags.columns), parse_load_options(flags.tables));
  return sweep;
}

ode::Options parse_ode_options(const OdeFlags& flags) {
  ode::Options options{.select = parse_names(flags.select),
                       .start = flags.start,
                       .dtype = parse_precision(flags.dtype).value_or(DType::Float64),
                       .rtol = flags.rtol,
                       .atol = flags.atol,
                       .dt = flags.dt,
                       .seed = flags.seed,
                       .summaries = flags.summaries,
                       .statistics = !flags.plot.empty() || !flags.statistics.empty(),
                       .keep_values = false,
                       .keep_runs = false,
                       .save = flags.save,
                       .save_runs = flags.save_runs,
                       .checkpoint = flags.checkpoint};
  // The time is always there.
  if (options.select.size() > 1 && options.select[0] == "time") options.select.erase(options.select.begin());
  if (!flags.steps.empty() && !flags.until) fail<UsageError>("--steps needs --until");
  try {
    options.method = ode::parse_method(flags.method);
    if (flags.until)
      options.times =
          ode::even_times(*flags.until, flags.steps.empty() ? 100 : count_in(flags.steps, "--steps"), flags.start);
  } catch (const ArgumentError& error) {
    throw UsageError(error.what());
  }
  if (!flags.times.empty()) options.times = numbers_in(flags.times, "--times");
  if (!flags.data.empty()) take_data(flags, options);
  if (!flags.sigma.empty()) options.sigma = numbers_in(flags.sigma, "--sigma");
  if (!flags.max_steps.empty()) options.max_steps = count_in(flags.max_steps, "--max-steps");
  if (!flags.batch.empty()) options.batch = count_in(flags.batch, "--batch");
  if ((flags.summaries || !flags.data.empty()) && flags.save_runs.empty()) {
    if (flags.save == "-") fail<UsageError>("distances and summaries need --save-runs");
    options.save_runs = "-";
  }
  return options;
}

}  // namespace kernsmith::cli
