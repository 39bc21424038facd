#include "runtime/deferred.hpp"

#include "runtime/plan/recording.hpp"

namespace kernsmith::detail {
namespace {

void drop_finished(std::vector<std::weak_ptr<Deferred>>& list) {
  std::erase_if(list, [](const std::weak_ptr<Deferred>& entry) {
    const std::shared_ptr<Deferred> work = entry.lock();
    return work == nullptr || work->is_settled();
  });
}

// A list is swept only when it is full, and then left half empty, so that adding takes constant time.
void append(std::vector<std::weak_ptr<Deferred>>& list, const std::shared_ptr<Deferred>& work) {
  // In a loop, the last but one is gone by the time that the next comes.
  for (std::size_t back = 1; back <= std::min<std::size_t>(list.size(), 2); ++back) {
    if (std::weak_ptr<Deferred>& entry = list[list.size() - back]; entry.expired()) return void(entry = work);
  }
  if (list.size() == list.capacity()) {
    drop_finished(list);
    list.reserve(2 * list.size() + 4);
  }
  list.emplace_back(work);
}

}  // namespace

void DeferredReads::add(const std::shared_ptr<Deferred>& work, std::span<Usage* const> reads) {
  ++open_;
  if (Recording* recording = Recording::current()) return recording->defer(work, reads);
  const std::lock_guard lock(mutex_);
  append(all_, work);
  for (Usage* usage : reads) append(usage->deferred, work);
}

void DeferredReads::settle_for(const Command& command) {
  if (command.touches_everything) return settle(all_);
  for (const Access& access : command.accesses) {
    if (access.writes) settle(access.usage->deferred);
  }
}

// The entries stay until they are settled, so that none is lost if one runs out of memory.
void DeferredReads::settle(List& list) {
  std::unique_lock lock(mutex_);
  drop_finished(list);
  const List waiting = list;
  lock.unlock();
  for (const std::weak_ptr<Deferred>& entry : waiting) {
    if (const std::shared_ptr<Deferred> work = entry.lock()) work->settle();
  }
}

}  // namespace kernsmith::detail
