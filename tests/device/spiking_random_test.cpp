// Random networks, against plain loops that run each operator as it was made.
#include <kernsmith/solvers/spiking.hpp>

#include "fixture.hpp"

namespace {

namespace sp = ks::spiking;

class RandomNetwork {
 public:
  explicit RandomNetwork(unsigned seed) : random_(seed) {
    std::vector<sp::Signal> delayed;
    for (int i = 0; i < 3; ++i) {
      known_.push_back(store(1, length(), true));
      delayed.push_back(store(1, length(), false));
    }
    known_.insert(known_.end(), delayed.begin(), delayed.end());
    for (int i = 0; i < 14; ++i) known_.push_back(below(4) == 0 ? add_neurons() : add_sum(length()));
    add_filters(delayed);
    for (int i = 0; i < 3; ++i)
      model.probe({.name = std::to_string(i), .signal = any(length()), .every = double(1 + below(3))});
    std::ranges::shuffle(operators_, random_);
    for (const sp::Operator& operation : operators_) model.add(operation);
  }

  void step() {
    for (const auto* actions : {&actions_, &updates_}) {
      for (const auto& action : *actions) action();
    }
  }

  std::vector<double> read(const sp::Signal& signal) {
    std::vector<double> values(signal.size());
    for (int i = 0; i < signal.size(); ++i) values[i] = at(signal, i);
    return values;
  }

  sp::Model model{0.01};
  std::vector<sp::Signal> variables;

 private:
  int below(std::int64_t end) { return static_cast<int>(random_() % end); }
  int length() { return std::array{1, 1, 2, 3, 7, 20, 33, 70, 130, 300}[below(10)]; }
  double number() { return std::uniform_real_distribution(-1.0, 1.0)(random_); }
  double& at(const sp::Signal& s, std::int64_t i) { return memory_[s.storage][s.position(i)]; }

  sp::Signal store(std::int64_t rows, std::int64_t columns, bool is_constant, double scale = 1) {
    std::vector<double> values(rows * columns);
    for (double& value : values) value = scale * number();
    memory_.push_back(values);
    if (is_constant) return model.constant("constant", rows, columns, values);
    return variables.emplace_back(model.variable(std::to_string(memory_.size()), rows, columns, values));
  }

  sp::Signal part(const sp::Signal& signal, std::int64_t count) {
    const int stride = signal.size() >= 2 * count ? 1 + below(2) : 1, span = (static_cast<int>(count) - 1) * stride + 1;
    const int start = below(signal.size() - span + 1);
    sp::Signal slice = signal.slice(start, start + span, stride);
    if (below(5) == 0) slice.offset += span - 1, slice.column_stride = -stride;
    return slice;
  }

  sp::Signal any(std::int64_t count) {
    for (int attempt = 0; attempt < 8; ++attempt) {
      const sp::Signal signal = known_[known_.size() - 1 - below(1 + below(std::ssize(known_)))];
      if (signal.size() >= count) return signal.size() == count && below(2) ? signal : part(signal, count);
    }
    return store(1, count, true);
  }

  void add(sp::Operator operation, std::function<void()> action) {
    operators_.push_back(std::move(operation));
    actions_.push_back(std::move(action));
  }

  void add_dot(const sp::Signal& y, const sp::Signal& matrix, const sp::Signal& x) {
    add(sp::Dot{y, matrix, x}, [=, this] {
      for (int i = 0; i < matrix.size(); ++i) at(y, i / x.size()) += at(matrix, i) * at(x, i % x.size());
    });
  }

  // The change of the step before is added to the weights before they are read.
  void add_learned_dot(const sp::Signal& y, const sp::Signal& x) {
    const sp::Signal weights = store(y.size(), x.size(), false, 0.1), change = store(y.size(), x.size(), false, 0.01);
    const sp::Signal error = any(y.size());
    add(sp::Copy{weights, change, true}, [=, this] {
      for (int i = 0; i < weights.size(); ++i) at(weights, i) += at(change, i);
    });
    add_dot(y, weights, x);
    add(sp::Pes{change, x, error, 3}, [=, this] {
      for (int i = 0; i < change.size(); ++i)
        at(change, i) = -0.03 / double(x.size()) * at(error, i / x.size()) * at(x, i % x.size());
    });
  }

  void add_increment(const sp::Signal& y) {
    const int kind = below(7);
    const sp::Signal x = any(kind < 2 ? y.size() : length());
    std::vector<std::int64_t> to(1 + below(2 * y.size())), from(to.size());
    std::vector<double> weights(to.size(), 1);
    for (std::size_t i = 0; i < to.size(); ++i) {
      to[i] = below(y.size()), from[i] = below(x.size());
      if (kind == 3) weights[i] = number();
    }
    const auto scattered = [=, this] {
      for (std::size_t i = 0; i < to.size(); ++i) at(y, to[i]) += weights[i] * at(x, from[i]);
    };
    if (kind == 0) {
      add(sp::Copy{y, x, true}, [=, this] {
        for (int i = 0; i < y.size(); ++i) at(y, i) += at(x, i);
      });
    } else if (kind == 1) {
      const sp::Signal a = below(2) ? store(1, below(2) ? 1 : y.size(), true) : any(y.size());
      add(sp::Multiply{y, a, x}, [=, this] {
        for (int i = 0; i < y.size(); ++i) at(y, i) += at(a, i % a.size()) * at(x, i);
      });
    } else if (kind == 2) {
      add(sp::Copy{y, x, true, to, from}, scattered);
    } else if (kind == 3) {
      add(sp::SparseDot{y, x, to, from, weights}, scattered);
    } else if (kind == 4 && y.size() * x.size() < 3000) {
      add_learned_dot(y, x);
    } else {
      const double scale = 1 / std::sqrt(double(x.size()));
      add_dot(y, below(2) ? store(y.size(), x.size(), true, scale) : store(x.size(), y.size(), true, scale).transpose(),
              x);
    }
  }

  sp::Signal add_sum(int size) {
    const sp::Signal y = store(1, size, false), x = any(size);
    const sp::Signal set = below(6) == 0 ? part(y, 1 + below(size)) : y;
    const double value = below(2) * number();
    if (const int kind = below(6); kind < 3) {
      add(sp::Fill{set, value}, [=, this] {
        for (int i = 0; i < set.size(); ++i) at(set, i) = value;
      });
    } else if (kind < 5) {
      add(sp::Copy{y, x}, [=, this] {
        for (int i = 0; i < size; ++i) at(y, i) = at(x, i);
      });
    }
    for (int left = below(5); left > 0; --left) add_increment(below(2) ? y : part(y, 1 + below(size)));
    return y;
  }

  sp::Signal add_neurons() {
    const int size = length();
    const sp::Signal current = add_sum(size), x = any(1 + below(5)), rates = store(1, size, false);
    add_dot(current, store(size, x.size(), true), x);
    add(sp::Neurons{sp::Tanh{1}, current, rates}, [=, this] {
      for (int i = 0; i < size; ++i) at(rates, i) = std::tanh(at(current, i));
    });
    if (below(4) == 0) known_.push_back(current);
    const sp::Signal decoded = add_sum(1 + below(6));
    add_dot(decoded, store(decoded.size(), size, true, 1.0 / size), rates);
    known_.push_back(rates);
    return decoded;
  }

  // A filter may read another's output, and sees it as it was before the step.
  void add_filters(const std::vector<sp::Signal>& outputs) {
    for (const sp::Signal& y : outputs) {
      sp::Signal u = any(y.size());
      if (u.storage <= y.storage) u = add_sum(static_cast<int>(y.size()));
      const sp::Signal state = store(1, y.size(), false);
      const double a = number(), b = number(), c = number(), d = number();
      const auto next = std::make_shared<std::vector<double>>(y.size());
      add(sp::LinearFilter{u, y, state, {a}, {b}, {c}, d}, [=, this] {
        for (int i = 0; i < y.size(); ++i) {
          (*next)[i] = c * at(state, i) + d * at(u, i);
          at(state, i) = a * at(state, i) + b * at(u, i);
        }
      });
      updates_.emplace_back([=, this] { memory_[y.storage] = *next; });
    }
  }

  std::mt19937 random_;
  std::vector<std::vector<double>> memory_;
  std::vector<sp::Signal> known_;
  std::vector<sp::Operator> operators_;
  std::vector<std::function<void()>> actions_, updates_;
};

double largest_difference(const std::vector<double>& got, const std::vector<double>& wanted) {
  double largest = got.size() == wanted.size() ? 0 : INFINITY, scale = 1;
  for (std::size_t i = 0; i < std::min(got.size(), wanted.size()); ++i) {
    largest = std::isfinite(got[i]) ? std::max(largest, std::abs(got[i] - wanted[i])) : INFINITY;
    scale = std::max(scale, std::abs(wanted[i]));
  }
  return largest / scale;
}

ON_EVERY_DEVICE(SpikingNetworks);

TEST_P(SpikingNetworks, MatchPlainLoopsInEverySignalAndSample) {
  const bool is_large = std::getenv("KERNSMITH_TEST_LARGE") != nullptr;
  for (unsigned seed = 0; seed < (is_large ? 3000 : 40); ++seed) {
    SCOPED_TRACE(seed);
    RandomNetwork network(seed);
    const bool is_double = seed % 4 != 0 && device().info().has_float64;
    const double tolerance = is_double ? 1e-9 : 2e-3;
    const sp::Simulation simulation(
        network.model,
        {.dtype = is_double ? ks::DType::Float64 : ks::DType::Float32, .optimize = seed % 5 != 0, .device = device()});
    std::vector<std::vector<double>> samples(3);
    for (const int steps : {1, 3}) {
      for (int step = 1; step <= steps; ++step) {
        network.step();
        for (int i = 0; i < 3; ++i) {
          const sp::Probe& probe = network.model.probes()[i];
          if ((simulation.steps() + step) % static_cast<int>(probe.every) == 0)
            std::ranges::copy(network.read(probe.signal), std::back_inserter(samples[i]));
        }
      }
      simulation.run(steps);
      for (const sp::Signal& signal : network.variables)
        ASSERT_LT(largest_difference(simulation.read(signal), network.read(signal)), tolerance) << signal.storage;
    }
    for (int i = 0; i < 3; ++i) {
      const std::vector<double> got = simulation.samples(i).astype(ks::DType::Float64).to_vector<double>();
      ASSERT_LT(largest_difference(got, samples[i]), tolerance) << "probe " << i;
    }
  }
}

}  // namespace
