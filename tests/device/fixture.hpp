#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <kernsmith/kernsmith.hpp>
#include <numeric>
#include <random>

namespace ks = kernsmith;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::ElementsAreArray;
using ::testing::HasSubstr;
using ::testing::Not;

/// A test that runs once for each device. A back end with no device shows as skipped.
class OnDevice : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  ks::Device device() const { return ks::Device(GetParam()); }
  bool on(std::string_view backend) const { return GetParam().starts_with(backend); }

  /// Where there is NVRTC and no GPU, the run on `cpu` also checks that the source compiles for one.
  ks::Kernel kernel(const ks::Program& program, const std::string& name = "k") const;
  ks::Kernel kernel(const std::string& source, const ks::ProgramOptions& options = {}) const {
    return kernel(ks::Program(source, options));
  }

  template <class T>
  ks::Array array(const std::vector<T>& values) const {
    return ks::asarray(values, device());
  }
  template <class T>
  ks::Array zeros(std::int64_t count) const {
    return ks::zeros({count}, ks::dtype_of<T>(), device());
  }

  /// What a kernel `k` with one pointer parameter leaves in `count` zeros.
  template <class T>
  std::vector<T> output(const std::string& source, std::int64_t count,
                        const ks::Geometry& geometry = {.grid = 1, .block = 1},
                        const ks::ProgramOptions& options = {}) const {
    const ks::Array out = zeros<T>(count);
    kernel(source, options)(geometry, out);
    return out.to_vector<T>();
  }
};

std::vector<std::string> device_ids(bool with_opencl);
std::string test_name(const ::testing::TestParamInfo<std::string>& info);

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a type.
#define ON_EVERY_DEVICE(Suite) \
  using Suite = OnDevice;      \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(device_ids(true)), test_name)
#define ON_CUDA_AND_CPU(Suite) \
  using Suite = OnDevice;      \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(device_ids(false)), test_name)
// NOLINTEND(bugprone-macro-parentheses)

/// The message of the E that `action` throws.
template <class E = ks::ArgumentError, class F>
std::string message_of(F action) {
  try {
    action();
  } catch (const E& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

template <class T>
std::vector<T> counting(std::size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

template <class T>
std::vector<T> random_values(std::size_t count, double low, double high, unsigned seed = 1) {
  std::mt19937 generator(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(std::uniform_real_distribution(low, high)(generator));
  return values;
}

/// Collects warnings while it lives.
class Warnings {
 public:
  Warnings() : previous_(ks::set_warning_handler([this](const std::string& message) { text += message + "\n"; })) {}
  ~Warnings() { ks::set_warning_handler(previous_); }

  std::string text;

 private:
  ks::WarningHandler previous_;
};
