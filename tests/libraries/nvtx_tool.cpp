// What NVTX_INJECTION64_PATH can name: it prints the ranges.
#include <cstddef>
#include <cstdint>
#include <cstdio>

namespace {

using Slot = void (*)();

struct Callbacks {
  std::size_t size;
  int (*table_of)(int module, Slot*** table, unsigned* size);
};

int push(const char* name) { return std::printf("push %s\n", name); }
int pop() { return std::printf("pop\n"); }

}  // namespace

extern "C" int InitializeInjectionNvtx2(const void* (*exported)(std::uint32_t)) {
  Slot** table = nullptr;
  unsigned size = 0;
  if (static_cast<const Callbacks*>(exported(1))->table_of(1, &table, &size) == 0 || size <= 11) return 0;
  *table[9] = reinterpret_cast<Slot>(push);
  *table[11] = reinterpret_cast<Slot>(pop);
  return 1;
}
