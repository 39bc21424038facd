#include "solvers/common/programs.hpp"

#include <algorithm>
#include <list>
#include <mutex>

#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::solvers {

std::string source_files(const std::vector<std::string>& paths) {
  std::string source;
  for (const std::string& path : paths)
    source += fmt::format("#line 1 \"<kernsmith>/{}\"\n{}", path, embedded_file("solvers/" + path, solver_files()));
  return source;
}

Program kept_program(const std::string& source, const std::string& name) {
  constexpr std::size_t most = 256;
  static std::mutex mutex;
  static auto& programs = *new std::list<Program>;
  const std::scoped_lock lock(mutex);
  const auto found = std::ranges::find(programs, source, &Program::source);
  if (found != programs.end()) {
    programs.splice(programs.begin(), programs, found);
  } else {
    programs.emplace_front(source, ProgramOptions{.language = Language::Cuda, .name = name, .is_template = false});
    if (programs.size() > most) programs.pop_back();
  }
  return programs.front();
}

bool takes_gpu_form(const Device& device) {
  return device.info().is_gpu || environment("KERNSMITH_TEST_GPU_FORMS") == "1";
}

void check_precision(DType dtype, const Device& device) {
  if (dtype != DType::Float32 && dtype != DType::Float64)
    fail<ArgumentError>("a simulation runs in float32 or float64, not in {}", name_of(dtype));
  if (dtype == DType::Float64 && !device.info().has_double)
    fail<UnsupportedError>("the device {} has no float64", device.id());
}

Array upload_reals(const std::vector<double>& numbers, DType dtype, const Device& device) {
  return dtype == DType::Float64 ? asarray(numbers, device)
                                 : asarray(std::vector<float>(numbers.begin(), numbers.end()), device);
}

std::vector<double> download_reals(const Array& array) {
  if (array.dtype() == DType::Float64) return array.to_vector<double>();
  const std::vector<float> numbers = array.to_vector<float>();
  return {numbers.begin(), numbers.end()};
}

}  // namespace kernsmith::solvers
