// test_leaks DEVICE LAUNCHES PROGRAMS SOURCES: prints as JSON how much the process grows through that many launches,
// and through that many programs, which have SOURCES different texts among them.
#include <malloc.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <kernsmith/kernsmith.hpp>
#include <nlohmann/json.hpp>
#include <thread>

namespace ks = kernsmith;

namespace {

constexpr const char* source = "__global__ void add(int* x, int n) { *x += n + {{ N }}; }";

std::map<std::string, std::int64_t> holdings(const ks::Device& device) {
  device.release_memory();
  // A driver's own threads free things a little later.
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  const struct mallinfo2 heap = mallinfo2();
  std::ifstream maps("/proc/self/maps");
  const ks::MemoryUse use = device.memory_use();
  return {{"heap", heap.uordblks + heap.hblkhd},
          {"mappings", std::count(std::istreambuf_iterator<char>(maps), {}, '\n')},
          {"files", std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {})},
          {"buffers", use.in_buffers + use.in_pool},
          {"device", device.info().is_gpu ? -static_cast<std::int64_t>(device.free_memory()) : 0}};
}

// A tenth of the work goes first, and fills whatever is kept for reuse.
nlohmann::json growth(const ks::Device& device, int count, const std::function<void(int)>& work) {
  work(count / 10);
  const auto before = holdings(device);
  work(count);
  nlohmann::json grown;
  for (const auto& [name, amount] : holdings(device)) grown[name] = amount - before.at(name);
  return grown;
}

void expect(const ks::Array& x, int value) {
  if (x.item<int>() != value) throw std::runtime_error("wrong sum");
}

// Among them are new arrays, events and a second queue.
void launch(const ks::Kernel& add, int count) {
  const ks::Array x = ks::asarray({0}, add.device());
  const ks::Queue other(add.device());
  for (int i = 0; i < count; ++i) {
    add({.threads = 1}, x, 1);
    if (i % 100 == 0) add(other, {.threads = 1}, x.copy(), 1), other.record();
  }
  expect(x, count);
}

void use_programs(const ks::Device& device, int count, int sources) {
  const ks::Array x = ks::asarray({0}, device);
  int total = 0;
  for (int i = 0; i < count; total += i++ % sources)
    ks::Program(source, {.values = {{"N", i % sources}}}).kernel("add", device)({.threads = 1}, x, 0);
  expect(x, total);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const ks::Device device(argv[1]);
  const ks::Kernel add = ks::Program(source, {.values = {{"N", 0}}}).kernel("add", device);
  const int sources = std::stoi(argv[4]);
  std::cout << nlohmann::json{
      {"launches", growth(device, std::stoi(argv[2]), [&](int count) { launch(add, count); })},
      {"programs", growth(device, std::stoi(argv[3]), [&](int count) { use_programs(device, count, sources); })}};
}
