// With -fsanitize=thread, the compiler calls these at every access. They go to kernsmith's checker, and no sanitizer's
// library is linked. A checked launch runs on one thread, so its atomics are plain.
#ifdef __clang__
#define KS_HOOK_UNWATCHED disable_sanitizer_instrumentation, no_sanitize("undefined")
#else
#define KS_HOOK_UNWATCHED no_sanitize("thread", "undefined")
// g++ does not report a struct that is a call's argument or result, so there must be no calls.
#define KS_THREAD_ATTRIBUTES __attribute__((flatten))
#endif
// They have other names in C++, since each compiler has built-in declarations of its own for them.
#define KS_HOOK(Result, name, ...)                  \
  Result ks_hook##name(__VA_ARGS__) __asm__(#name); \
  __attribute__((KS_HOOK_UNWATCHED, used, noinline)) Result ks_hook##name(__VA_ARGS__)
#define KS_HOOK_TELL(address, size, how) \
  if (ks_host != 0) ks_host->access((const void*)(address), size, how, __builtin_return_address(0))
#define KS_HOOK_ACCESS(name, size, how) \
  KS_HOOK(void, __tsan_##name##size, void* address) { KS_HOOK_TELL(address, size, how); }
#define KS_HOOK_ACCESSES(prefix, size)                          \
  KS_HOOK_ACCESS(prefix##read, size, ks_read)                   \
  KS_HOOK_ACCESS(prefix##write, size, ks_write)                 \
  KS_HOOK_ACCESS(prefix##volatile_read, size, ks_volatile_read) \
  KS_HOOK_ACCESS(prefix##volatile_write, size, ks_volatile_write)
#define KS_HOOK_OF_SIZE(size) KS_HOOK_ACCESSES(, size) KS_HOOK_ACCESSES(unaligned_, size)
#define KS_HOOK_UPDATE(bits, T, name, ...)                                     \
  KS_HOOK(T, __tsan_atomic##bits##_##name, volatile void* address, T v, int) { \
    KS_HOOK_TELL(address, bits / 8, ks_atomic_write);                          \
    const T old = *(T*)address;                                                \
    *(T*)address = __VA_ARGS__;                                                \
    return old;                                                                \
  }
#define KS_HOOK_COMPARE(bits, T, name)                                                                           \
  KS_HOOK(bool, __tsan_atomic##bits##_compare_exchange_##name, volatile void* address, void* expected, T v, int, \
          int) {                                                                                                 \
    KS_HOOK_TELL(address, bits / 8, ks_atomic_write);                                                            \
    const T old = *(T*)address;                                                                                  \
    if (old == *(T*)expected) return *(T*)address = v, true;                                                     \
    return *(T*)expected = old, false;                                                                           \
  }
#define KS_HOOK_ATOMICS(bits, T)                                                                              \
  KS_HOOK(T, __tsan_atomic##bits##_load, const volatile void* address, int) {                                 \
    KS_HOOK_TELL(address, bits / 8, ks_atomic_read);                                                          \
    return *(const T*)address;                                                                                \
  }                                                                                                           \
  KS_HOOK(void, __tsan_atomic##bits##_store, volatile void* address, T v, int) {                              \
    KS_HOOK_TELL(address, bits / 8, ks_atomic_write);                                                         \
    *(T*)address = v;                                                                                         \
  }                                                                                                           \
  KS_HOOK(T, __tsan_atomic##bits##_compare_exchange_val, volatile void* address, T expected, T v, int, int) { \
    KS_HOOK_TELL(address, bits / 8, ks_atomic_write);                                                         \
    const T old = *(T*)address;                                                                               \
    if (old == expected) *(T*)address = v;                                                                    \
    return old;                                                                                               \
  }                                                                                                           \
  KS_HOOK_UPDATE(bits, T, exchange, v)                                                                        \
  KS_HOOK_UPDATE(bits, T, fetch_add, old + v)                                                                 \
  KS_HOOK_UPDATE(bits, T, fetch_sub, old - v)                                                                 \
  KS_HOOK_UPDATE(bits, T, fetch_and, old& v)                                                                  \
  KS_HOOK_UPDATE(bits, T, fetch_or, old | v)                                                                  \
  KS_HOOK_UPDATE(bits, T, fetch_xor, old ^ v) KS_HOOK_COMPARE(bits, T, weak) KS_HOOK_COMPARE(bits, T, strong)
KS_HOOK_OF_SIZE(1);
KS_HOOK_OF_SIZE(2);
KS_HOOK_OF_SIZE(4);
KS_HOOK_OF_SIZE(8);
KS_HOOK_OF_SIZE(16);
KS_HOOK_ATOMICS(8, unsigned char);
KS_HOOK_ATOMICS(16, unsigned short);
KS_HOOK_ATOMICS(32, unsigned);
KS_HOOK_ATOMICS(64, unsigned long);

KS_HOOK(void, __tsan_init, void) {}
KS_HOOK(void, __tsan_vptr_read, void*) {}
KS_HOOK(void, __tsan_vptr_update, void*, void*) {}
KS_HOOK(void, __tsan_ignore_thread_begin, void) {}
KS_HOOK(void, __tsan_ignore_thread_end, void) {}
KS_HOOK(void, __tsan_read_range, void* address, long size) { KS_HOOK_TELL(address, size, ks_read); }
KS_HOOK(void, __tsan_write_range, void* address, long size) { KS_HOOK_TELL(address, size, ks_write); }
KS_HOOK(void, __tsan_func_entry, void* code) {
  if (ks_host != 0) ks_host->enter(code);
}
KS_HOOK(void, __tsan_func_exit, void) {
  if (ks_host != 0) ks_host->leave();
}
KS_HOOK(void, __tsan_atomic_thread_fence, int) { ks_host->fence(); }
KS_HOOK(void, __tsan_atomic_signal_fence, int) { ks_host->fence(); }

// The linker sends the calls of memcpy and memset here.
extern "C" void* __real_memmove(void*, const void*, unsigned long);
extern "C" void* __real_memset(void*, int, unsigned long);
#define KS_BLOCK_HOOKS(prefix)                                              \
  KS_HOOK(void*, prefix##memset, void* to, int value, unsigned long size) { \
    KS_HOOK_TELL(to, size, ks_write);                                       \
    return __real_memset(to, value, size);                                  \
  }                                                                         \
  KS_HOOK_MOVE(prefix##memcpy) KS_HOOK_MOVE(prefix##memmove)
#define KS_HOOK_MOVE(name)                                               \
  KS_HOOK(void*, name, void* to, const void* from, unsigned long size) { \
    KS_HOOK_TELL(from, size, ks_read);                                   \
    KS_HOOK_TELL(to, size, ks_write);                                    \
    return __real_memmove(to, from, size);                               \
  }
KS_BLOCK_HOOKS(__wrap_);
KS_BLOCK_HOOKS(__tsan_);

// What -fsanitize=bounds says of an index outside a declared array.
struct ks_checked_type {
  unsigned short kind, details;
  char name[1];
};
struct ks_checked_index {
  const char* file;
  unsigned line, column;
  const ks_checked_type *array, *index;
};
KS_HOOK(void, __ubsan_handle_out_of_bounds, void* data, void* value) {
  const ks_checked_index& about = *(const ks_checked_index*)data;
  const int unused = about.index->details & 1 ? 64 - (1 << (about.index->details >> 1)) : 0;
  ks_host->bad_index((long)((unsigned long)value << unused) >> unused, about.array->name, __builtin_return_address(0));
}
// And what -fsanitize=alignment says.
struct ks_checked_pointer {
  const char* file;
  unsigned line, column;
  const ks_checked_type* type;
  unsigned char log_alignment;
};
KS_HOOK(void, __ubsan_handle_type_mismatch_v1, void* data, void* address) {
  const ks_checked_pointer& about = *(const ks_checked_pointer*)data;
  ks_host->misaligned(address, 1ul << about.log_alignment, about.type->name, __builtin_return_address(0));
}
KS_HOOK(void, __ubsan_handle_missing_return, void*) {
  ks_host->fault("a function ended without returning its value");
  __builtin_trap();
}

template <class T>
constexpr unsigned long ks_element_size = sizeof(T);
template <class T, unsigned long Count>
constexpr unsigned long ks_element_size<T[Count]> = ks_element_size<T>;

template <class T>
T& ks_fenced(T& model, const char* name) {
  return *(T*)ks_host->fenced((const void*)&model, sizeof(T), ks_element_size<T>, name);
}
