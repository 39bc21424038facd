#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "runtime/profile/profile_data.hpp"

namespace kernsmith::detail {
namespace {

using Json = nlohmann::ordered_json;

double giga_per_second(double amount, const ProfileRow& row) {
  return row.seconds > 0 ? amount / row.seconds / 1e9 : 0;
}

std::string format_rate(double rate) { return fmt::format(fmt::runtime(rate < 99.95 ? "{:.3g}" : "{:.0f}"), rate); }

struct Column {
  std::string_view name;
  std::string_view heading;
  double (*value)(const ProfileRow&);
  std::string (*format)(double);
};

constexpr Column columns[] = {
    {"calls", "calls", [](const ProfileRow& row) { return static_cast<double>(row.calls); },
     [](double calls) { return fmt::format("{:.0f}", calls); }},
    {"time", "time", [](const ProfileRow& row) { return row.seconds; }, format_seconds},
    {"mean", "mean", [](const ProfileRow& row) { return row.seconds / static_cast<double>(row.calls); },
     format_seconds},
    {"waiting", "waiting", [](const ProfileRow& row) { return row.waiting; }, format_seconds},
    {"bandwidth", "GB/s", [](const ProfileRow& row) { return giga_per_second(row.bytes, row); }, format_rate},
    {"flops", "GFLOP/s", [](const ProfileRow& row) { return giga_per_second(row.flops, row); }, format_rate},
    {"share", "of copy", [](const ProfileRow& row) { return row.bandwidth_share; },
     [](double share) { return fmt::format("{:.0f}%", 100 * share); }},
};

constexpr std::size_t text_columns = 3;
constexpr std::string_view guess_note = "~ from the sizes of a launch's arrays, since it declares no bytes";

std::vector<std::string> headings() {
  std::vector<std::string> cells{"label", "kind", "device"};
  for (const Column& column : columns) cells.emplace_back(column.heading);
  return cells;
}

std::vector<std::string> cells_of(const ProfileRow& row) {
  std::vector<std::string> cells{printable(row.label), row.kind, row.device};
  for (const Column& column : columns) {
    const double value = column.value(row);
    const bool is_guess = row.bytes_are_guessed && (column.name == "bandwidth" || column.name == "share");
    cells.push_back(value > 0 ? (is_guess ? "~" : "") + column.format(value) : "-");
  }
  return cells;
}

bool has_guesses(const std::vector<ProfileRow>& rows) {
  return std::any_of(rows.begin(), rows.end(),
                     [](const ProfileRow& row) { return row.bytes_are_guessed && row.bytes > 0; });
}

std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

void sort_rows(std::vector<ProfileRow>& rows, std::string_view name) {
  if (name == "label" || name == "kind" || name == "device") {
    const auto text = name == "label" ? &ProfileRow::label : name == "kind" ? &ProfileRow::kind : &ProfileRow::device;
    return std::stable_sort(rows.begin(), rows.end(), [&](const auto& a, const auto& b) { return a.*text < b.*text; });
  }
  std::string known = "label, kind, device";
  for (const Column& column : columns) {
    known += fmt::format(", {}", column.name);
    if (column.name != name && column.heading != name) continue;
    return std::stable_sort(rows.begin(), rows.end(),
                            [&](const auto& a, const auto& b) { return column.value(a) > column.value(b); });
  }
  fail<ArgumentError>("a profile has no column '{}'; it has {}", name, known);
}

std::string rows_as_table(const std::vector<ProfileRow>& rows) {
  std::vector<std::vector<std::string>> lines{headings()};
  for (const ProfileRow& row : rows) lines.push_back(cells_of(row));
  return format_table(lines, text_columns) + (has_guesses(rows) ? fmt::format("{}\n", guess_note) : "");
}

std::string rows_as_html(const std::vector<ProfileRow>& rows) {
  std::string head;
  for (const std::string& heading : headings()) head += fmt::format("<th><button>{}</button></th>", heading);
  std::string body;
  for (const ProfileRow& row : rows) {
    const std::vector<std::string> cells = cells_of(row);
    body += "<tr>";
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string value =
          i < text_columns ? "" : fmt::format(" data-value=\"{}\"", columns[i - text_columns].value(row));
      body += fmt::format("<td{}>{}</td>", value, escape_markup(cells[i]));
    }
    body += "</tr>\n";
  }
  return R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>kernsmith profile</title>
<style>
body { font: 14px system-ui, sans-serif; margin: 2em } table { border-collapse: collapse }
td, th { padding: .25em .8em; border-bottom: 1px solid #8884; text-align: left }
td[data-value], th:nth-child(n+4) { text-align: right; font-variant-numeric: tabular-nums }
button { all: unset; cursor: pointer } button:focus-visible, button:hover { text-decoration: underline }
</style>
<table><thead><tr>)" +
         head + "</tr></thead><tbody>\n" + body + "</tbody></table>\n" +
         (has_guesses(rows) ? "<p>" + escape_markup(guess_note) + "</p>\n" : "") + R"(<script>
const body = document.querySelector("tbody");
document.querySelectorAll("th").forEach((heading, column) => {
  let sign = -1;
  heading.onclick = () => {
    sign = -sign;
    const order = (a, b) => "value" in a.dataset ? b.dataset.value - a.dataset.value : a.textContent.localeCompare(b.textContent);
    [...body.rows].sort((a, b) => sign * order(a.cells[column], b.cells[column])).forEach(row => body.append(row));
  };
});
</script></html>
)";
}

std::string rows_as_json(const std::vector<ProfileRow>& rows, const std::map<std::string, double>& bandwidths) {
  Json all = Json::array();
  for (const ProfileRow& row : rows) {
    all.push_back({{"label", row.label},
                   {"kind", row.kind},
                   {"device", row.device},
                   {"calls", row.calls},
                   {"seconds", row.seconds},
                   {"shortest", row.shortest},
                   {"longest", row.longest},
                   {"waiting", row.waiting},
                   {"bytes", row.bytes},
                   {"flops", row.flops},
                   {"bytes_are_guessed", row.bytes_are_guessed},
                   {"gb_per_second", giga_per_second(row.bytes, row)},
                   {"gflop_per_second", giga_per_second(row.flops, row)},
                   {"bandwidth_share", row.bandwidth_share}});
  }
  return dump({{"format", "kernsmith profile"}, {"version", 1}, {"copy_bandwidth", bandwidths}, {"rows", all}}, 1) +
         "\n";
}

// The host and each device are a process, and a device's queues are its threads.
std::string spans_as_trace(const ProfileData& profile) {
  // A viewer drops a slice that overlaps another without lying inside it, as the clocks' rounding could make it.
  std::map<std::pair<std::size_t, std::uint32_t>, double> track_ends;
  std::map<std::string, std::size_t> processes;
  std::vector<std::string> events;
  for (const ProfileData::Span& span : profile.spans) {
    const std::string owner = span.is_on_device ? span.row->device : "host";
    const auto [known, is_new_process] = processes.try_emplace(owner, processes.size() + 1);
    const std::size_t process = known->second;
    const std::size_t thread = span.is_on_device ? 100 * process + span.track : span.track;
    if (is_new_process)
      events.push_back(dump({{"name", "process_name"}, {"ph", "M"}, {"pid", process}, {"args", {{"name", owner}}}}));
    const auto [end, is_new_track] = track_ends.try_emplace({process, span.track}, 0);
    if (is_new_track) {
      events.push_back(
          dump({{"name", "thread_name"},
                {"ph", "M"},
                {"pid", process},
                {"tid", thread},
                {"args", {{"name", span.is_on_device ? "queue " + std::to_string(span.track) : "thread"}}}}));
    }
    const double duration = std::round(1e9 * span.seconds);
    double start = std::round(1e9 * std::max(span.start - profile.began, 0.0));
    if (span.is_on_device) start = std::max(start, end->second);
    end->second = start + duration;
    events.push_back(fmt::format(R"({{"name":{},"cat":"{}","ph":"X","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f}}})",
                                 dump(span.row->label), span.row->kind, process, thread, start / 1e3, duration / 1e3));
  }
  return fmt::format(
      "{{\"displayTimeUnit\":\"ns\",\"otherData\":{{\"calls_left_out\":{}}},\"traceEvents\":[\n{}\n]}}\n",
      profile.spans_left_out, join(events, ",\n"));
}

}  // namespace kernsmith::detail
