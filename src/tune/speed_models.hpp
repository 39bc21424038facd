#pragma once

#include <array>
#include <random>
#include <span>
#include <vector>

namespace kernsmith::detail {

/// For each open value, a candidate's place among its choices: a logarithm, or a position if they are not sizes.
using Point = std::vector<float>;

struct Sample {
  Point point;
  double value;  ///< Such as a speed, which is 0 if the candidate failed.
};

struct Forecast {
  double mean, deviation;
};

/// Foretells speeds that change gradually: a Gaussian process with Matérn's kernel. It passes over failures.
class SmoothModel {
 public:
  /// For each open value, the distance from its first choice to its last. If 0, all its choices are equally far apart.
  SmoothModel(std::vector<Sample> samples, std::vector<float> ranges);

  Forecast forecast(const Point& point) const;

 private:
  /// The covariances with the samples that the factor has rows for, times the factor's inverse.
  std::vector<double> whitened_covariances(const Point& point) const;
  void whiten(std::span<double> numbers) const;

  std::vector<Sample> samples_;
  std::vector<float> ranges_;
  /// Cholesky's factor of the samples' covariance, row by row.
  std::vector<std::vector<double>> factor_;
  std::vector<double> whitened_speeds_;
  double mean_ = 0;
  double deviation_ = 0;
};

/// Foretells values that have cliffs, as where a block outgrows a limit: a forest of randomized trees.
class Forest {
 public:
  Forest(std::vector<Sample> samples, std::minstd_rand& generator);

  double forecast(const Point& point) const;

 private:
  struct Node {
    std::size_t feature = 0;
    float threshold = 0;
    std::size_t above = 0;  ///< 0 in a leaf. The branch below is the next node.
    double value = 0;
  };

  static void grow(std::vector<Node>& tree, std::span<Sample> samples, std::minstd_rand& generator);

  std::array<std::vector<Node>, 32> trees_;
};

}  // namespace kernsmith::detail
