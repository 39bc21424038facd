#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <kernsmith/kernsmith.hpp>
#include <vector>

namespace ks = kernsmith;

#define CHECK(...)                                                          \
  do {                                                                      \
    if (!(__VA_ARGS__)) {                                                   \
      std::printf("%s:%d: not so: %s\n", __FILE__, __LINE__, #__VA_ARGS__); \
      std::exit(1);                                                         \
    }                                                                       \
  } while (false)

using Numbers = std::vector<double>;

inline bool near(double got, double expected, double tolerance = 1e-5) { return std::abs(got - expected) <= tolerance; }

template <class T>
bool near_all(const std::vector<T>& got, const Numbers& expected, double tolerance) {
  if (got.size() != expected.size()) return false;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (!near(static_cast<double>(got[i]), expected[i], tolerance)) return false;
  }
  return true;
}

inline bool holds(const ks::Array& array, const Numbers& expected, double tolerance = 1e-5) {
  switch (array.dtype()) {
    case ks::DType::Float32: return near_all(array.to_vector<float>(), expected, tolerance);
    case ks::DType::Int32: return near_all(array.to_vector<std::int32_t>(), expected, tolerance);
    case ks::DType::Int64: return near_all(array.to_vector<std::int64_t>(), expected, tolerance);
    default: return near_all(array.astype(ks::DType::Float64).to_vector<double>(), expected, tolerance);
  }
}

template <class Error, class Call>
bool throws(ks::ErrorCode code, const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.code() == code;
  }
  return false;
}
