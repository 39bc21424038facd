#pragma once

#include <set>

#include "tune/worker/job.hpp"

namespace kernsmith::detail {

/// A candidate's results by name: arrays, surfaces and variables.
using Results = std::map<std::string, Array>;

/// Compares results with the right ones, on the device. Those are kept in the job's folder, for later workers.
class Judge {
 public:
  Judge(std::string folder, const Json& job, const Device& device);

  /// How the first result that is wrong differs; empty if none is.
  std::string fault_of(const Results& results) const;
  /// The same for the margins of the arrays.
  std::string stray_write(const JobData& data) const;
  /// Whether any byte differs.
  bool differ(const Array& a, const Array& b) const;

  /// Takes results as right, apart from those that the user gave.
  void adopt(const Results& results);
  /// Reads the right results anew. With `only_given`, it forgets those that it adopted.
  void reload(bool only_given = false);

 private:
  struct Right {
    Array values;
    double scale;  ///< The median magnitude.
  };

  std::optional<std::int64_t> first_difference(const Array& got, const Array& right, double scale) const;

  std::string folder_;
  Json given_;
  std::set<std::string> ignored_;
  double tolerance_;  ///< These two are negative if they are not given.
  double absolute_tolerance_;
  Device device_;
  Program program_;
  Array first_;
  std::map<std::string, Right> right_;
};

}  // namespace kernsmith::detail
