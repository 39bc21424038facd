#include "runtime/staging.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <future>
#include <thread>

namespace kernsmith::detail {
namespace {

constexpr std::size_t chunk_bytes = 2 << 20;
constexpr unsigned max_threads = 8;

struct Slot {
  std::byte* pinned = nullptr;
  std::size_t offset = 0;
  std::size_t size = 0;
  std::unique_ptr<backend::Event> crossed;
};

}  // namespace

// Each thread has two slots: it works on one while the other crosses the bus.
template <class Start, class Finish>
bool Staging::run(backend::Device& driver, backend::Stream& stream, std::size_t bytes, Start start, Finish finish) {
  const std::lock_guard lock(mutex_);
  const unsigned threads = std::clamp(std::thread::hardware_concurrency(), 1U, max_threads);
  if (pinned_ == nullptr) pinned_ = driver.allocate_pinned(2 * chunk_bytes * threads);
  if (pinned_ == nullptr) return false;
  std::atomic<std::size_t> next = 0;
  const auto work = [&](std::byte* pinned) {
    Slot slots[2] = {{pinned}, {pinned + chunk_bytes}};
    for (int turn = 0, idle = 0; idle < 2; turn ^= 1) {
      Slot& slot = slots[turn];
      if (const auto crossed = std::move(slot.crossed)) {
        crossed->wait();
        finish(slot);
      }
      slot.offset = next.fetch_add(chunk_bytes);
      if (slot.offset >= bytes) {
        ++idle;
        continue;
      }
      slot.size = std::min(chunk_bytes, bytes - slot.offset);
      start(slot);
      slot.crossed = stream.record(false);
    }
  };
  std::vector<std::future<void>> helpers;
  for (unsigned i = 1; i < threads; ++i) {
    helpers.push_back(
        std::async(std::launch::async | std::launch::deferred, work, pinned_->data + 2 * chunk_bytes * i));
  }
  work(pinned_->data);
  for (std::future<void>& helper : helpers) helper.get();
  return true;
}

bool Staging::upload(backend::Device& driver, backend::Stream& stream, const Command::Upload& upload) {
  const auto start = [&](const Slot& slot) {
    std::memcpy(slot.pinned, static_cast<const std::byte*>(upload.from) + slot.offset, slot.size);
    stream.upload({upload.to.memory, upload.to.offset + slot.offset}, slot.pinned, slot.size, true);
  };
  return run(driver, stream, upload.bytes, start, [](const Slot&) {});
}

bool Staging::download(backend::Device& driver, backend::Stream& stream, const Command::Download& download) {
  const auto start = [&](const Slot& slot) {
    stream.download(slot.pinned, {download.from.memory, download.from.offset + slot.offset}, slot.size, true);
  };
  const auto finish = [&](const Slot& slot) {
    std::memcpy(static_cast<std::byte*>(download.to) + slot.offset, slot.pinned, slot.size);
  };
  return run(driver, stream, download.bytes, start, finish);
}

}  // namespace kernsmith::detail
