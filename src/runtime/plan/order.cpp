#include "runtime/plan/order.hpp"

#include <algorithm>
#include <numeric>

namespace kernsmith::detail {

std::vector<std::size_t> Order::add(const Recorded& command) {
  if (command.touches_everything) return add_barrier();
  std::vector<Access> accesses = command.accesses;
  // The libraries' calls share a workspace.
  if (command.is_library_call()) accesses.push_back({nullptr, true});
  std::vector<std::size_t> conflicts;
  if (barrier_) conflicts.push_back(*barrier_);
  for (const Access& access : accesses) {
    const Users& users = users_[access.usage];
    if (users.writer) conflicts.push_back(*users.writer);
    if (access.writes) conflicts.insert(conflicts.end(), users.readers.begin(), users.readers.end());
  }
  for (const Access& access : accesses) {
    Users& users = users_[access.usage];
    access.writes ? void(users = {count_, {}}) : users.readers.push_back(count_);
  }
  return append(std::move(conflicts));
}

std::vector<std::size_t> Order::add_barrier() {
  std::vector<std::size_t> conflicts(count_ - barrier_.value_or(0));
  std::iota(conflicts.begin(), conflicts.end(), barrier_.value_or(0));
  barrier_ = count_;
  users_.clear();
  return append(std::move(conflicts));
}

std::vector<std::size_t> Order::append(std::vector<std::size_t> conflicts) {
  std::sort(conflicts.begin(), conflicts.end(), std::greater());
  conflicts.erase(std::unique(conflicts.begin(), conflicts.end()), conflicts.end());
  std::bitset<window> reached;
  std::vector<std::size_t> direct;
  for (const std::size_t earlier : conflicts) {
    const std::size_t back = count_ - 1 - earlier;
    if (back < window) {
      if (reached[back]) continue;
      reached.set(back) |= ancestors_[back] << (back + 1);
    }
    direct.push_back(earlier);
  }
  ancestors_.push_front(reached);
  if (ancestors_.size() > window) ancestors_.pop_back();
  ++count_;
  return direct;
}

}  // namespace kernsmith::detail
