#include "runtime/plan/rebinding.hpp"

#include <pthread.h>

namespace kernsmith::detail {
namespace {

std::uintptr_t top_of_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return 0;
  void* bottom = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  return reinterpret_cast<std::uintptr_t>(bottom) + size;
}

}  // namespace

Rebinding::Rebinding(const void* frame) : begin_(reinterpret_cast<std::uintptr_t>(frame)) {
  thread_local const std::uintptr_t top = top_of_stack();
  end_ = top;
}

void Rebinding::note_change(const void* handle, const void* before, const Usage* memory, const void* after) {
  const auto address = reinterpret_cast<std::uintptr_t>(handle);
  if (address <= begin_ || address >= end_) return;
  const auto [entry, is_new] = handles_.try_emplace(handle, Handle{before, memory});
  if (is_new && memory != nullptr) kept_.push_back(memory->owner.lock());
  entry->second.last = after;
}

std::set<const Usage*> Rebinding::abandoned() const {
  std::set<const Usage*> all = dropped_;
  for (const auto& [address, handle] : handles_) {
    if (handle.first != handle.last && handle.memory != nullptr) all.insert(handle.memory);
  }
  return all;
}

}  // namespace kernsmith::detail
