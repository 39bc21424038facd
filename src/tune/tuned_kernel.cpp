#include <algorithm>
#include <mutex>
#include <set>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/text.hpp"
#include "runtime/plan/recording.hpp"
#include "tune/formulas.hpp"
#include "tune/tuning_file.hpp"

namespace kernsmith {
namespace detail {

class TunedState {
 public:
  struct Selection {
    TunedKernel::Choice choice;
    LaunchSizes sizes;
    std::size_t tuning;
  };

  TunedState(Tunable given, std::string path, const Device& on)
      : tunable_(std::move(given)), file_(std::move(path)), device_(on) {
    std::exception_ptr first_error;
    for (StoredTuning& tuning : read_tunings(file_)) {
      rank_trials(tuning.trials);
      std::erase_if(tuning.trials, [](const Trial& trial) { return trial.outcome != Trial::Outcome::Ok; });
      if (tuning.trials.empty()) continue;
      try {
        for (const auto& [name, value] : tuning.reference) {
          if (tunable_.options.values.contains(name))
            fail<ArgumentError>("'{}' was tuned in '{}', and so cannot also have a fixed value", name, file_);
        }
        const Outline outline = outline_of(tunable_, tuning.reference);
        if (outline.kernel != tuning.kernel) continue;
        outline_ = outline;
        known_.push_back(
            {outline.fingerprint != tuning.source, tuning.device != device_key(device_), std::move(tuning)});
      } catch (const Error&) {
        // It may be another source's, with other values.
        if (!first_error) first_error = std::current_exception();
      }
    }
    if (known_.empty() && first_error) std::rethrow_exception(first_error);
    if (known_.empty())
      fail<FileError>("'{}' has no result for {}", file_,
                      tunable_.kernel.empty() ? "this kernel" : "'" + tunable_.kernel + "'");
    for (auto& [name, elements] : tunable_.variables) elements = copy_of(elements);
    // The latest wins a tie.
    std::reverse(known_.begin(), known_.end());
  }

  std::shared_ptr<const Selection> select(std::span<const Argument> arguments) {
    const ProblemSize size = size_of_problem(outline_, arguments);
    const std::lock_guard lock(mutex_);
    // An integer such as a step's number makes every size new.
    if (selections_.size() > 1024) selections_.clear();
    std::shared_ptr<const Selection>& selection = selections_[size];
    if (selection == nullptr) selection = std::make_shared<Selection>(select_anew(size));
    return selection;
  }

  void warn_once(const Selection& selection) {
    std::unique_lock lock(mutex_);
    if (selection.choice.mismatch.empty() || !warned_.insert(selection.tuning).second) return;
    lock.unlock();
    warn(fmt::format("'{}' runs with {}, from a tuning {}", outline_.kernel, describe(selection.choice.values),
                     selection.choice.mismatch));
  }

  // A plan would keep the geometry of the scalar's first value.
  void refuse_scalars_in_geometry(std::span<const Argument> arguments) const {
    const std::string formulas = tunable_.threads + "," + tunable_.grid + "," + tunable_.block + "," + tunable_.shared;
    const std::vector<std::string_view> words = split(formulas, " \t+-*/%^(),<>=!&|");
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (std::count(words.begin(), words.end(), outline_.parameters[i]) > 0 && state_of(arguments[i]) != nullptr)
        fail<ArgumentError>("a plan cannot follow the Scalar for '{}', on which the launch's geometry depends",
                            outline_.parameters[i]);
    }
  }

  void set(const std::string& name, const View& elements) {
    if (Recording::current() != nullptr)
      fail<ArgumentError>("a plan cannot record setting a tuned kernel's variable; do that in a host step");
    const std::lock_guard lock(mutex_);
    for (const auto& [values, program] : programs_) program.set(name, elements, device_);
    tunable_.variables.insert_or_assign(name, copy_of(elements));
  }

  Program sample() const {
    const auto best = std::min_element(known_.begin(), known_.end(), [](const Known& a, const Known& b) {
      return a.has_other_source < b.has_other_source;
    });
    return Program(tunable_.source, options_with(tunable_, best->tuning.reference));
  }

 private:
  struct Known {
    bool has_other_source;
    bool has_other_device;
    StoredTuning tuning;
  };

  View copy_of(const View& elements) const {
    const Unrecorded at_once;
    const View copy(Buffer(elements.nbytes(), device_), elements.dtype(), elements.shape());
    device_.queue().copy(copy, elements);
    return copy;
  }

  Selection select_anew(const ProblemSize& size) {
    std::vector<std::tuple<bool, bool, double, std::size_t>> nearest;
    nearest.reserve(known_.size());
    for (const Known& each : known_)
      nearest.emplace_back(each.has_other_source, each.has_other_device, distance(size, each.tuning.size),
                           nearest.size());
    std::sort(nearest.begin(), nearest.end());
    for (const auto& entry : nearest) {
      const std::size_t index = std::get<3>(entry);
      std::vector<Formula> conditions;
      for (const std::string& text : known_[index].tuning.where) conditions.emplace_back("where", text);
      const Values integers = integers_of(size);
      for (const Trial& trial : known_[index].tuning.trials) {
        const auto holds = [&](const Formula& each) {
          return each.holds({&trial.values, &tunable_.options.values, &integers});
        };
        if (std::all_of(conditions.begin(), conditions.end(), holds)) return selection_of(index, trial.values, size);
      }
    }
    fail<ArgumentError>("no candidate of '{}' in '{}' satisfies its conditions with {}; tune it for this size",
                        outline_.kernel, file_, describe_difference(size, {}));
  }

  Selection selection_of(std::size_t index, const Values& values, const ProblemSize& size) {
    const auto& [has_other_source, has_other_device, tuning] = known_[index];
    Tunable launch{.threads = tunable_.threads,
                   .grid = tunable_.grid,
                   .block = tunable_.block,
                   .shared = tunable_.shared,
                   .locals = tunable_.locals};
    if (launch.block.empty()) launch.block = tuning.launch.block;
    if (launch.shared.empty()) launch.shared = tuning.launch.shared;
    launch.locals.insert(tuning.launch.locals.begin(), tuning.launch.locals.end());
    const LaunchFormulas formulas(launch);
    const Values integers = integers_of(size);
    formulas.check_names({&values, &tunable_.options.values, &integers});
    const LaunchSizes sizes = formulas.evaluate({&values, &tunable_.options.values, &integers});

    auto program = programs_.find(describe(values));
    if (program == programs_.end()) {
      const Program fresh(tunable_.source, options_with(tunable_, values));
      const Unrecorded at_once;
      set_globals(fresh, tunable_, device_);
      program = programs_.emplace(describe(values), fresh).first;
    }
    std::vector<std::string> differences;
    if (has_other_source) differences.emplace_back("of another source, or with other options");
    if (has_other_device) differences.push_back("on " + tuning.device);
    if (size != tuning.size) differences.push_back("for another size: " + describe_difference(tuning.size, size));
    const auto compact = [](const std::string& text) { return replace_all(text, " ", ""); };
    if (compact(launch.block) != compact(tuning.launch.block))
      differences.push_back(fmt::format("with the block '{}'", tuning.launch.block));
    return {{values, program->second, program->second.kernel(outline_.kernel, device_), sizes.geometry,
             join(differences, ", and ")},
            sizes,
            index};
  }

  Tunable tunable_;
  const std::string file_;
  const Device device_;
  Outline outline_;
  std::vector<Known> known_;
  std::mutex mutex_;
  std::map<ProblemSize, std::shared_ptr<const Selection>> selections_;
  std::map<std::string, Program> programs_;
  std::set<std::size_t> warned_;
};

}  // namespace detail

TunedKernel::TunedKernel(Tunable tunable, const std::string& file, const Device& device)
    : state_(std::make_shared<detail::TunedState>(std::move(tunable), file, device)) {}

TunedKernel::Choice TunedKernel::choose(std::span<const Argument> arguments) const {
  return state_->select(arguments)->choice;
}

void TunedKernel::set(const std::string& name, const View& elements) const { state_->set(name, elements); }

Program TunedKernel::sample_program() const { return state_->sample(); }

void TunedKernel::launch(std::span<const Argument> arguments) const {
  const auto selection = state_->select(arguments);
  state_->warn_once(*selection);
  if (detail::Recording::current() != nullptr) state_->refuse_scalars_in_geometry(arguments);
  const Kernel& kernel = selection->choice.kernel;
  kernel.launch(selection->choice.geometry, detail::with_locals(arguments, kernel, selection->sizes));
}

}  // namespace kernsmith
