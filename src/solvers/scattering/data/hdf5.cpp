#include "solvers/scattering/data/hdf5.hpp"

#include <array>
#include <cstring>

#include "base/library.hpp"
#include "base/text.hpp"
#include "io/refusal.hpp"

namespace kernsmith::scattering {
namespace {

using Id = std::int64_t;
using Count = unsigned long long;
constexpr Id default_list = 0, whole = 0;
constexpr int string_class = 3, group_type = 2;
constexpr std::int64_t max_values = 1 << 26, max_text = 1 << 20, max_names = 100000;

// Their forms have been the same since HDF5 1.10.
#define KERNSMITH_HDF5(X)                                                                           \
  X(H5open, int, ())                                                                                \
  X(H5Eset_auto2, int, (Id, void*, void*))                                                          \
  X(H5free_memory, int, (void*))                                                                    \
  X(H5Idec_ref, int, (Id))                                                                          \
  X(H5Iget_type, int, (Id))                                                                         \
  X(H5Fopen, Id, (const char*, unsigned, Id))                                                       \
  X(H5Oopen, Id, (Id, const char*, Id))                                                             \
  X(H5Lexists, int, (Id, const char*, Id))                                                          \
  X(H5Lget_name_by_idx, std::ptrdiff_t, (Id, const char*, int, int, Count, char*, std::size_t, Id)) \
  X(H5Aopen, Id, (Id, const char*, Id))                                                             \
  X(H5Aget_type, Id, (Id))                                                                          \
  X(H5Aget_space, Id, (Id))                                                                         \
  X(H5Aread, int, (Id, Id, void*))                                                                  \
  X(H5Dget_type, Id, (Id))                                                                          \
  X(H5Dget_space, Id, (Id))                                                                         \
  X(H5Dread, int, (Id, Id, Id, Id, Id, void*))                                                      \
  X(H5Sget_simple_extent_npoints, long long, (Id))                                                  \
  X(H5Sget_simple_extent_dims, int, (Id, Count*, Count*))                                           \
  X(H5Tget_class, int, (Id))                                                                        \
  X(H5Tget_size, std::size_t, (Id))                                                                 \
  X(H5Tis_variable_str, int, (Id))

struct Api {
#define X(name, Result, parameters) Result(*name) parameters;  // NOLINT(bugprone-macro-parentheses)
  KERNSMITH_HDF5(X)
#undef X
  Id* native_double;
};

const Api& api() {
  static const Api* const found = [] {
    std::vector<std::string> names;
    for (const char* version : {".103", ".310", ".320", ".200", ""}) {
      for (const char* stem : {"libhdf5_serial.so", "libhdf5.so"}) names.push_back(std::string(stem) + version);
    }
    return open_optional<Api>(names, [](const Library& library, Api& each) {
#define X(name, Result, parameters) library.bind(each.name, #name);
      KERNSMITH_HDF5(X)
#undef X
      library.bind(each.native_double, "H5T_NATIVE_DOUBLE_g");
    });
  }();
  if (found == nullptr) fail<io::Refusal>("NXcanSAS needs the HDF5 library, 1.10 or later, which is not installed");
  return *found;
}

}  // namespace

class Hdf5Node::Handle {
 public:
  explicit Handle(Id id) : id_(id) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    if (id_ >= 0) api().H5Idec_ref(id_);
  }
  operator Id() const { return id_; }

  /// With this as the type of the elements in `space`; `read` fills a buffer with them.
  template <class Read>
  std::vector<std::string> strings(Id space, Read read) const {
    const std::int64_t count = api().H5Sget_simple_extent_npoints(space);
    const std::size_t size = api().H5Tget_size(id_);
    std::vector<std::string> all;
    if (api().H5Tget_class(id_) != string_class || count <= 0 || count > 64 || size > max_text) return all;
    if (api().H5Tis_variable_str(id_) > 0) {
      std::vector<char*> pointers(count);
      if (read(static_cast<void*>(pointers.data())) < 0) return all;
      for (char* pointer : pointers) all.emplace_back(pointer != nullptr ? pointer : ""), api().H5free_memory(pointer);
    } else if (std::vector<char> bytes(count * size); read(bytes.data()) >= 0) {
      for (std::size_t start = 0; start < bytes.size(); start += size)
        all.emplace_back(trim({&bytes[start], strnlen(&bytes[start], size)}));
    }
    return all;
  }

 private:
  Id id_;
};

void Hdf5Node::load_library() { api(); }

Hdf5Node::Hdf5Node(const std::string& path) {
  api().H5open();
  api().H5Eset_auto2(0, nullptr, nullptr);
  const Handle file(api().H5Fopen(path.c_str(), 0, default_list));
  handle_ = std::make_shared<Handle>(api().H5Oopen(file, "/", default_list));
  if (*handle_ < 0) fail<io::Refusal>("the HDF5 library cannot open it: it is cut short, damaged, or open for writing");
}

std::vector<std::string> Hdf5Node::names() const {
  std::vector<std::string> all;
  if (api().H5Iget_type(*handle_) != group_type) return all;
  std::array<char, 1024> name{};
  while (std::ssize(all) < max_names &&
         api().H5Lget_name_by_idx(*handle_, ".", 0, 0, all.size(), name.data(), name.size(), default_list) > 0)
    all.emplace_back(name.data());
  return all;
}

bool Hdf5Node::has(const std::string& name) const {
  return api().H5Lexists(*handle_, name.c_str(), default_list) > 0 &&
         Handle(api().H5Oopen(*handle_, name.c_str(), default_list)) >= 0;
}

Hdf5Node Hdf5Node::operator[](const std::string& name) const {
  Hdf5Node node(std::make_shared<Handle>(api().H5Oopen(*handle_, name.c_str(), default_list)),
                path_ + "/" + printable(name));
  if (*node.handle_ < 0) fail<io::Refusal>("{} is missing or damaged", node.path_);
  return node;
}

std::vector<std::string> Hdf5Node::attribute(const char* name) const {
  const Handle own(api().H5Aopen(*handle_, name, default_list));
  const Handle type(api().H5Aget_type(own));
  return type.strings(Handle(api().H5Aget_space(own)), [&](void* to) { return api().H5Aread(own, type, to); });
}

std::vector<std::string> Hdf5Node::strings() const {
  const Handle type(api().H5Dget_type(*handle_));
  return type.strings(Handle(api().H5Dget_space(*handle_)),
                      [&](void* to) { return api().H5Dread(*handle_, type, whole, whole, default_list, to); });
}

Hdf5Node::Numbers Hdf5Node::numbers() const {
  const Handle space(api().H5Dget_space(*handle_));
  std::array<Count, 32> shape{};
  const int rank = api().H5Sget_simple_extent_dims(space, shape.data(), nullptr);
  const std::int64_t count = api().H5Sget_simple_extent_npoints(space);
  if (rank < 0 || count < 0 || count > max_values)
    fail<io::Refusal>("{} is not an array of at most 2^26 numbers", path_);
  Numbers result{{shape.begin(), shape.begin() + rank}, std::vector<double>(count)};
  if (api().H5Dread(*handle_, *api().native_double, whole, whole, default_list, result.values.data()) < 0)
    fail<io::Refusal>("{} cannot be read as numbers: it holds something else, is damaged, or needs a filter", path_);
  return result;
}

}  // namespace kernsmith::scattering
