#include "solvers/spiking/lower/order.hpp"

#include <algorithm>
#include <queue>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/spiking/model/accesses.hpp"

namespace kernsmith::spiking {
namespace {

// Storages are cut wherever a signal starts or ends. Each segment has three gates, between the four kinds of access,
// so that the edges grow with the operators and not with their pairs. The first nodes are the operators.
class OrderGraph {
 public:
  explicit OrderGraph(const Model& model) : model_(model), operators_(model.operators().size()) {
    std::vector<std::vector<Use>> uses;
    for (const Operator& operation : model.operators()) {
      uses.push_back(uses_of(operation));
      std::erase_if(uses.back(), [&](const Use& use) {
        return use.signal.size() == 0 || model.storages()[use.signal.storage].is_constant;
      });
      for (const Use& use : uses.back()) {
        const auto [first, end] = extent_of(use.signal);
        cuts_.insert(cuts_.end(), {{use.signal.storage, first}, {use.signal.storage, end}});
      }
    }
    std::ranges::sort(cuts_);
    cuts_.erase(std::unique(cuts_.begin(), cuts_.end()), cuts_.end());
    successors_.resize(operators_ + 3 * cuts_.size());
    waits_.resize(successors_.size());
    is_written_.resize(2 * cuts_.size());
    for (std::size_t segment = 0; segment < cuts_.size(); ++segment) {
      for (const int before : {0, 1}) connect(gate(segment, before), gate(segment, before + 1));
    }
    for (std::size_t index = 0; index < operators_; ++index) {
      for (const Use& use : uses[index]) add(index, use);
    }
  }

  // Gates open at once, and among the operators the one that was added first goes first.
  std::vector<std::size_t> sorted() {
    std::priority_queue<std::int64_t> ready;
    const auto offer = [&](std::size_t node) { ready.push(node < operators_ ? -std::int64_t(node) : node); };
    for (std::size_t node = 0; node < waits_.size(); ++node) {
      if (waits_[node] == 0) offer(node);
    }
    std::vector<std::size_t> order;
    while (!ready.empty()) {
      const std::size_t node = std::abs(ready.top());
      ready.pop();
      if (node < operators_) order.push_back(node);
      for (const std::size_t next : successors_[node]) {
        if (--waits_[next] == 0) offer(next);
      }
    }
    if (order.size() < operators_) refuse_loop();
    return order;
  }

 private:
  using Cut = std::pair<std::int64_t, std::int64_t>;

  std::size_t gate(std::size_t segment, int number) const { return operators_ + 3 * segment + number; }
  std::string name(std::int64_t storage) const { return printable(model_.storages()[storage].name); }
  void connect(std::size_t from, std::size_t to) { successors_[from].push_back(to), ++waits_[to]; }

  void add(std::size_t index, const Use& use) {
    const auto [first, end] = extent_of(use.signal);
    const auto* copy = std::get_if<Copy>(&model_.operators()[index]);
    const bool writes_all = (use.access == Access::Set || use.access == Access::Update) &&
                            use.signal.size() == end - first && (!copy || copy->target_indices.empty());
    const int rank = static_cast<int>(use.access);
    std::size_t segment = std::ranges::lower_bound(cuts_, Cut{use.signal.storage, first}) - cuts_.begin();
    for (; cuts_[segment].second < end; ++segment) {
      if (use.access != Access::Set) connect(gate(segment, rank - 1), index);
      if (use.access != Access::Update) connect(index, gate(segment, rank));
      if (!writes_all) continue;
      const bool updates = use.access == Access::Update;
      if (is_written_[2 * segment + updates]) {
        fail<ArgumentError>("element {} of the signal '{}' is {} twice in a step", cuts_[segment].second,
                            name(use.signal.storage), updates ? "updated" : "set");
      }
      is_written_[2 * segment + updates] = true;
    }
  }

  // Every node that is left waits for another, so going back from any leads into a loop.
  [[noreturn]] void refuse_loop() const {
    std::vector<std::size_t> before(waits_.size());
    std::size_t node = 0;
    for (std::size_t from = 0; from < waits_.size(); ++from) {
      if (waits_[from] == 0) continue;
      for (const std::size_t to : successors_[from]) before[to] = from;
      node = from;
    }
    for (std::size_t turn = 0; turn < waits_.size(); ++turn) node = before[node];
    std::vector<std::string> names;
    const std::size_t start = node;
    do {
      if (node >= operators_ && before[node] < operators_)
        names.push_back(fmt::format("'{}'", name(cuts_[(node - operators_) / 3].first)));
      node = before[node];
    } while (node != start && names.size() < 8);
    std::ranges::reverse(names);
    fail<ArgumentError>("the operators have no order: they form a loop through {}{}. A loop needs a filter that lags",
                        join(names, ", "), node == start ? "" : " and more");
  }

  const Model& model_;
  std::size_t operators_;
  std::vector<Cut> cuts_;
  std::vector<std::vector<std::size_t>> successors_;
  std::vector<std::size_t> waits_;
  std::vector<bool> is_written_;
};

}  // namespace

std::vector<std::size_t> order_operators(const Model& model) { return OrderGraph(model).sorted(); }

}  // namespace kernsmith::spiking
