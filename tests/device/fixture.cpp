#include "fixture.hpp"

#include <algorithm>

namespace {

bool can_only_cross_compile() {
  static const bool answer = [] {
    if (ks::devices()[0].id.starts_with("cuda")) return false;
    return message_of<ks::DeviceError>([] { ks::Program("").generated_source("sm_90"); }).starts_with("(nothing");
  }();
  return answer;
}

}  // namespace

void OnDevice::SetUp() {
  for (const ks::MissingBackend& backend : ks::Device::missing_backends()) {
    if (backend.name == GetParam()) GTEST_SKIP() << "no " << backend.name << ": " << backend.reason;
  }
}

ks::Kernel OnDevice::kernel(const ks::Program& program, const std::string& name) const {
  ks::Kernel compiled = program.kernel(name, device());
  if (on("cpu") && can_only_cross_compile()) {
    const ks::CompileReport report = program.compile("sm_90", name.find('<') != std::string::npos ? name : "");
    const auto entry = std::find_if(report.kernels.begin(), report.kernels.end(),
                                    [&](const auto& each) { return each.name == compiled.name(); });
    EXPECT_EQ(entry->parameters.size(), compiled.parameters().size()) << entry->error;
    for (std::size_t i = 0; i < entry->parameters.size(); ++i) {
      EXPECT_EQ(entry->parameters[i].type_name(), compiled.parameters().at(i).type_name());
    }
  }
  return compiled;
}

std::vector<std::string> device_ids(bool with_opencl) {
  std::vector<std::string> ids;
  for (const ks::DeviceInfo& device : ks::devices()) ids.push_back(device.id);
  for (const ks::MissingBackend& backend : ks::Device::missing_backends()) ids.push_back(backend.name);
  if (!with_opencl) std::erase_if(ids, [](const std::string& id) { return id.starts_with("opencl"); });
  return ids;
}

std::string test_name(const ::testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::erase(name, ':');
  return name;
}

TEST(Nvrtc, CompilesForAGpuThatIsNotHere) {
  const ks::Program program("__global__ void k(float* y, const int* x) { y[0] = x[0]; }");
  const std::string missing = message_of<ks::DeviceError>([&] { program.generated_source("sm_80"); });
  if (!missing.starts_with("(nothing")) GTEST_SKIP() << missing;
  EXPECT_EQ(program.compile("sm_80").kernels.at(0).parameters.at(1).type_name(), "const int32*");
  EXPECT_THROW(program.compile("sm_10"), ks::CompileError);
}
