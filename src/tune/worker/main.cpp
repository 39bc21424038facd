// kernsmith-worker LIBRARY FOLDER: the process in which the tuner compiles and runs candidates.
// It opens the library itself, so that it can be built before it, and is there wherever the library is.
#include <dlfcn.h>

#include <cstdio>

int main(int argc, char** argv) {
  void* library = argc == 3 ? dlopen(argv[1], RTLD_NOW) : nullptr;
  void* entry = library != nullptr ? dlsym(library, "kernsmith_serve_tuner") : nullptr;
  if (entry != nullptr) return reinterpret_cast<int (*)(const char*)>(entry)(argv[2]);
  std::fprintf(stderr, "%s\n", argc == 3 ? dlerror() : "kernsmith's tuner starts this program itself");
  return 2;
}
