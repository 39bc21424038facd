#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace kernsmith::scattering {

/// A group or a data set of an HDF5 file, read through the library that is found at run time. The library is not safe
/// from several threads. Every member throws io::Refusal.
class Hdf5Node {
 public:
  struct Numbers {
    std::vector<std::uint64_t> shape;
    std::vector<double> values;
  };

  /// Finds the library now, as before a fork.
  static void load_library();

  /// The file's root.
  explicit Hdf5Node(const std::string& path);

  /// The names in a group; none for a data set.
  std::vector<std::string> names() const;
  bool has(const std::string& name) const;
  Hdf5Node operator[](const std::string& name) const;

  /// The strings of an attribute; none if it is missing or holds something else.
  std::vector<std::string> attribute(const char* name) const;
  /// The same of a data set.
  std::vector<std::string> strings() const;
  Numbers numbers() const;

 private:
  class Handle;
  Hdf5Node(std::shared_ptr<Handle> handle, std::string path) : handle_(std::move(handle)), path_(std::move(path)) {}

  std::shared_ptr<Handle> handle_;
  std::string path_;
};

}  // namespace kernsmith::scattering
