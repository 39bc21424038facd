#pragma once

#include <deque>
#include <kernsmith/array.hpp>

#include "runtime/json_forms.hpp"
#include "tune/formulas.hpp"

/// How a tuning reaches its workers: as files in a folder.
namespace kernsmith::detail {

/// The bytes before and after each array in a worker, which no candidate may change.
constexpr std::int64_t margin_bytes = 4096;

/// `names` are those of the parameters. Returns a hash of all by which a candidate is right or wrong.
std::string write_job(const std::string& folder, const Tunable& tunable, const TuneOptions& options,
                      const Device& device, const std::vector<std::string>& names, std::span<const Argument> arguments);

/// The source, options and kernel.
Tunable tunable_of(const Json& job);

/// The arguments of a job, on a worker's device.
class JobData {
 public:
  /// Arrays that were in one buffer are in one again, with margins around it.
  struct Memory {
    Array live;
    Array original;
    std::string name;
    bool is_written = true;
  };

  JobData(std::string folder, const Json& job, const Device& device);

  /// Reads the originals anew.
  void reload() const;
  /// Without `all`, only what the kernel can write.
  void restore(bool all) const;

  std::vector<Argument> arguments;
  std::deque<Memory> memories;
  /// By the name of the parameter or reference: each array, and the memory that it is in.
  std::map<std::string, std::pair<View, Memory*>> arrays;
  std::map<std::string, std::pair<Texture, Array>> surfaces;  ///< With their original texels.
  Tunable globals;

 private:
  Array load_array(const Json& json) const;
  Texture load_texture(const std::string& name, const Json& json);
  Argument load_argument(const Json& json);

  std::string folder_;
  Device device_;
  std::deque<std::string> bytes_;
  std::deque<Texture> textures_;
};

Json save_sizes(const LaunchSizes& sizes);
LaunchSizes load_sizes(const Json& json);

}  // namespace kernsmith::detail
