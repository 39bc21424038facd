// Every configuration of a P system, beside a plain search on one thread.
#include <kernsmith/solvers/snp.hpp>
#include <unordered_set>

#include "measure.hpp"

namespace bench {
namespace {

// Spikes wander over a ring with chords. A neuron that has any passes one on; some have a choice of where.
struct Wanderers {
  std::vector<int> start;
  std::vector<std::vector<int>> targets;
};

Wanderers random_wanderers(int neurons, int spikes, int choosers, std::mt19937& random) {
  Wanderers system{std::vector<int>(neurons), std::vector<std::vector<int>>(neurons)};
  for (int i = 0; i < neurons; ++i) system.targets[i] = {(i + 1) % neurons};
  for (int k = 0; k < choosers; ++k) {
    const int i = k * neurons / choosers;
    system.targets[i].push_back(static_cast<int>((i + 2 + random() % (neurons - 2)) % neurons));
  }
  for (int k = 0; k < spikes; ++k) ++system.start[random() % neurons];
  return system;
}

ks::snp::System as_system(const Wanderers& system) {
  std::vector<std::vector<std::int64_t>> matrix;
  std::vector<ks::snp::MatrixRule> rules;
  for (int i = 0; i < std::ssize(system.start); ++i) {
    for (const int target : system.targets[i]) {
      matrix.emplace_back(system.start.size());
      matrix.back()[i] = -1, matrix.back()[target] = 1;
      rules.push_back({i + 1, "a+"});
    }
  }
  return ks::snp::System::from_matrix({system.start.begin(), system.start.end()}, matrix, rules);
}

// It knows that all guards are alike, keeps a byte for each neuron, and allocates only for new configurations.
std::vector<int> plain_search(const Wanderers& system) {
  std::unordered_set<std::string> seen(1 << 22);
  std::vector<const std::string*> queue{&*seen.emplace(system.start.begin(), system.start.end()).first};
  std::string next;
  for (std::size_t done = 0; done < queue.size(); ++done) {
    const std::string& state = *queue[done];
    for (unsigned choice = 0;; ++choice) {
      unsigned rest = choice;
      next = state;
      for (std::size_t i = 0; i < state.size(); ++i) {
        if (state[i] == 0) continue;
        const unsigned has_choice = system.targets[i].size() - 1;
        --next[i], ++next[system.targets[i][rest & has_choice]];
        rest >>= has_choice;
      }
      if (rest > 0) break;
      if (const auto [place, is_new] = seen.insert(next); is_new) queue.push_back(&*place);
    }
  }
  std::vector<int> spikes;
  for (const std::string* state : queue) spikes.insert(spikes.end(), state->begin(), state->end());
  return spikes;
}

}  // namespace

void snp(const ks::Device& device) {
  // Seeded, since the time of the plain search differs severalfold from system to system.
  std::mt19937 random(1);
  const ks::WarningHandler handler = ks::set_warning_handler([](const std::string&) {});
  for (const auto& [neurons, spikes, choosers] : {std::tuple(20, 10, 10), std::tuple(30, 7, 5)}) {
    Wanderers wanderers;
    std::optional<ks::snp::Exploration> found;
    do {
      wanderers = random_wanderers(neurons, spikes, choosers, random);
      found = ks::snp::explore(as_system(wanderers), {.max_states = 4'000'000}, device);
    } while (found->halts.size() < 1'000'000 || !found->limits.empty());
    std::vector<int> expected;
    const double plain = seconds([&] { expected = plain_search(wanderers); });
    const double ours = medians(3, {[&] {
                                  found = ks::snp::explore(as_system(wanderers), {}, device);
                                  device.synchronize();
                                }})[0];
    require(found->spikes.to_vector<int>() == expected, "the configurations and their order");
    const std::string target = target_on("cuda", "at least 30x");
    report({.work = fmt::format("All configurations of {} neurons", neurons),
            .figure = 1e3 * ours,
            .unit = "ms",
            .peer = "a plain search",
            .peer_figure = 1e3 * plain,
            .target = target,
            .headline = !target.empty() && neurons == 30,
            .note = fmt::format("{} configurations, {} transitions, depth {}", found->halts.size(),
                                found->transition_count, found->depth)});
  }
  ks::set_warning_handler(handler);
}

}  // namespace bench
