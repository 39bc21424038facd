#include "ranks.hpp"

#include <dlfcn.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "flags.hpp"

namespace kernsmith::cli {
namespace {

// As Open MPI, MPICH and Slurm tell it.
std::int64_t launched_size() {
  const bool has_pmix = !environment("PMIX_RANK").empty();
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", has_pmix ? "SLURM_STEP_NUM_TASKS" : "PMI_SIZE"}) {
    if (const auto size = parse_integer(environment(name))) return *size;
  }
  return 1;
}

}  // namespace

Ranks::Ranks(bool stays_alone) {
  const std::int64_t size = stays_alone ? 1 : launched_size();
  if (size <= 1) return;
  // MPI's plug-ins look for its symbols among the global ones.
  void* const library = dlopen("libkernsmith_mpi.so", RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) {
    fail<UnsupportedError>(
        "{} ranks were started, but MPI cannot be used ({}); build kernsmith where MPI is installed, "
        "or give --alone",
        size, dlerror());
  }
  mpi_ = reinterpret_cast<decltype(&kernsmith_start_mpi)>(dlsym(library, "kernsmith_start_mpi"))();
  if (mpi_->size != size) {
    fail<UnsupportedError>(
        "{} ranks were started, but MPI sees {}; use the launcher of the MPI that kernsmith was built with", size,
        mpi_->size);
  }
}

ode::Team Ranks::team() const {
  return mpi_ == nullptr ? ode::Team{} : ode::Team{mpi_->rank, mpi_->size, mpi_->send, mpi_->receive};
}

Device Ranks::device(const std::string& id, bool needs_float64) const {
  const std::string wanted = id.empty() ? environment("KERNSMITH_DEVICE") : id;
  if (mpi_ == nullptr || wanted == "cpu" || wanted.find(':') != std::string::npos)
    return open_device(id, needs_float64);
  // Opening the best device would leave every rank with a context on the first GPU.
  for (const std::string kind : {"cuda", "opencl"}) {
    std::vector<std::string> ids;
    for (const DeviceInfo& info : kernsmith::devices()) {
      if (info.id.starts_with(kind) && (wanted == kind || (wanted.empty() && info.is_gpu)) &&
          (info.has_float64 || !needs_float64))
        ids.push_back(info.id);
    }
    if (!ids.empty()) return Device(ids[mpi_->rank_on_node % ids.size()]);
  }
  return open_device(id, needs_float64);
}

void Ranks::finish() const {
  if (mpi_ != nullptr) mpi_->finish();
}

}  // namespace kernsmith::cli
