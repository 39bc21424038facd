#include "io/load.hpp"

#include <kernsmith/io.hpp>

#include "io/formats.hpp"

namespace kernsmith {

io::HostArray io::to_host(const Array& array) {
  HostArray host{array.dtype(), array.shape(), std::vector<std::byte>(array.view().nbytes())};
  array.device().queue().download(host.data.data(), host.data.size(), array);
  return host;
}

Array io::to_device(const HostArray& array, const Device& device) {
  return asarray(array.data.data(), array.dtype, array.shape, device);
}

Array load(const std::string& path, const Device& device, const LoadOptions& options) {
  return io::to_device(io::read_array(path, options), device);
}

void save(const std::string& path, const Array& array) { io::write_array(path, io::to_host(array)); }

void save(const std::string& path, const std::vector<std::pair<std::string, Array>>& arrays) {
  std::vector<std::pair<std::string, io::HostArray>> members;
  members.reserve(arrays.size());
  for (const auto& [name, array] : arrays) members.emplace_back(name, io::to_host(array));
  io::write_archive(path, members);
}

}  // namespace kernsmith
