#include "solvers/spiking/lower/draft.hpp"

#include <algorithm>

namespace kernsmith::spiking {

void simplify(Form& form) {
  if (!std::ranges::is_sorted(form, {}, &Term::source)) std::ranges::stable_sort(form, {}, &Term::source);
  std::size_t kept = 0;
  for (const Term term : form) {
    if (kept > 0 && form[kept - 1].source == term.source) {
      form[kept - 1].weight += term.weight;
    } else {
      form[kept++] = term;
    }
  }
  form.resize(kept);
  std::erase_if(form, [](const Term& term) { return term.weight == 0; });
}

Forms forms_of(Strided memory, std::int64_t count) {
  Forms forms(count);
  for (std::int64_t i = 0; i < count; ++i) forms[i] = {{memory[i], 1}};
  return forms;
}

std::optional<Strided> alias_of(std::span<const Form> forms) {
  Strided memory;
  for (std::int64_t i = 0; i < std::ssize(forms); ++i) {
    if (forms[i].size() != 1 || forms[i][0].weight != 1) return {};
    const Address source = forms[i][0].source;
    if (i == 0) memory.at = source;
    if (i == 1) memory.stride = source - memory.at;
    if (source != memory.at + i * memory.stride) return {};
  }
  return memory;
}

void Draft::add(Stage stage, Job job) {
  merge_ranges(job.reads);
  merge_ranges(job.writes);
  stages[static_cast<int>(stage)].push_back(std::move(job));
}

ks_operand Draft::operand(Job& job, const Input& input, std::int64_t first, int count) {
  job.accesses += count;
  if (count == 0) return {ks_zero, 0, 0};
  const auto forms = input.forms.empty() ? std::span<const Form>() : std::span(input.forms).subspan(first, count);
  if (const auto memory = forms.empty() ? input.memory.from(first) : alias_of(forms)) {
    job.reads.push_back(memory->range(count));
    return {memory->at, memory->stride, 0};
  }

  int width = 0;
  bool is_constant = true;
  for (const Form& form : forms) {
    width = std::max(width, static_cast<int>(form.size()));
    for (const Term& term : form) is_constant = is_constant && term.source == ks_one;
  }
  if (is_constant) {
    std::vector<double> values(count);
    for (int i = 0; i < count; ++i) {
      for (const Term& term : forms[i]) values[i] += term.weight;
    }
    return {tables.put(values), 1, 0};
  }

  const int at = tables.reserve_terms(std::int64_t{width} * count);
  for (int i = 0; i < count; ++i) {
    int next = at + i;
    for (const Term& term : forms[i]) {
      tables.set_term(next, term.source, term.weight);
      job.reads.push_back({term.source, term.source + 1});
      next += count;
    }
  }
  job.accesses += (3.0 * width - 1) * count;
  job.flops += 2.0 * width * count;
  return {at, count, width};
}

Address Draft::low_of(std::int64_t storage) {
  const auto [low, is_new] = step.homes.lows.try_emplace(storage);
  if (is_new) low->second = tables.reserve(model.storages()[storage].size);
  return low->second;
}

// A running total, such as a learned weight, would lose every change that is below its own rounding.
static int mode_of(Draft& draft, const Sum& sum) {
  if (!sum.increments) return ks_sets;
  const Usage& usage = draft.step.usages[sum.storage];
  if (draft.target.dtype != DType::Float32 || usage.is_any_set || usage.is_updated) return ks_adds;
  return draft.low_of(sum.storage) - draft.step.homes.addresses[sum.storage];
}

void Draft::add_sums(Job& job, const Sum& sum, const Input& input) {
  if (input.count == 0) return;
  const int mode = mode_of(*this, sum);
  // Terms are two loads apart, so a GPU's thread takes only one element's.
  const int most = target.has_teams && !input.forms.empty() ? 32 : target.piece();
  const auto is_wide = [&](std::int64_t i) { return !input.forms.empty() && input.forms[i].size() > narrow_width; };
  for (std::int64_t first = 0; first < input.count;) {
    int count = 1;
    while (!is_wide(first) && count < most && first + count < input.count && !is_wide(first + count)) ++count;
    const ks_sum record{.blame = blame_of(sum.storage),
                        .count = count,
                        .target = sum.target[first],
                        .target_stride = sum.target.stride,
                        .target_slot = sum.target_slot,
                        .mode = mode,
                        .x = operand(job, input, first, count),
                        .x_slot = sum.input_slot,
                        .factor = sum.factor[first],
                        .factor_stride = sum.factor.stride};
    if (is_wide(first)) {
      job.teams.add(record);
    } else {
      add_record(job, record);
    }
    first += count;
  }
  const int operations = int{sum.increments} + int{sum.factor.at != ks_one};
  job.accesses += (1.0 + operations + (mode > 0 ? 2 : 0)) * double(input.count);
  job.flops += operations * double(input.count);
  job.reads.push_back(sum.factor.range(input.count));
  if (sum.increments) job.reads.push_back(sum.target.range(input.count));
  // What a slot leads to is no concern of other jobs.
  if (sum.target_slot == 0) job.writes.push_back(sum.target.range(input.count));
  if (sum.input_slot != 0) job.reads.clear();
}

void Draft::add_sums(Stage stage, const Sum& sum, const Input& input) {
  Job job{{Kind::Sums}};
  add_sums(job, sum, input);
  if (input.count > 0) add(stage, std::move(job));
}

void Draft::scatter(Stage stage, std::int64_t storage, std::span<const Address> targets, Forms forms, bool increments) {
  if (targets.empty()) return;
  Job job{{Kind::Sums}};
  for (std::size_t first = 0, end = 0; first < targets.size(); first = end) {
    const int stride = first + 1 < targets.size() ? targets[first + 1] - targets[first] : 1;
    for (end = first + 1; end < targets.size() && targets[end] - targets[end - 1] == stride;) ++end;
    const auto run = std::make_move_iterator(forms.begin());
    add_sums(job, {storage, {targets[first], stride}, increments}, Input::of(Forms(run + first, run + end)));
  }
  add(stage, std::move(job));
}

Strided Draft::evaluate(std::int64_t storage, const Input& input) {
  const Strided memory{tables.reserve(input.count)};
  add_sums(Stage::Main, {storage, memory}, input);
  return memory;
}

}  // namespace kernsmith::spiking
