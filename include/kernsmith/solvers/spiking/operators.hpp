#pragma once

#include <array>
#include <functional>
#include <kernsmith/solvers/spiking/neurons.hpp>
#include <kernsmith/solvers/spiking/signal.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

/// What a model does in each step. Steps are numbered from 1, and step n is at the time n dt.
namespace kernsmith::spiking {

/// Sets two single numbers, either of which may be left out.
struct Clock {
  Signal step = {};
  Signal time = {};
};

/// Sets every element.
struct Fill {
  Signal target;
  double value = 0;
};

/// Sets the target to the source, or adds the source to it. A single number goes to every element.
struct Copy {
  Signal target;
  Signal source;
  bool increments = false;
  /// The elements that take part, if not all. Where a target's repeats, increments add up, and the last set stays.
  std::vector<std::int64_t> target_indices = {};
  std::vector<std::int64_t> source_indices = {};
};

/// Adds a * x, element by element. A factor with one row or one column is repeated along that axis.
struct Multiply {
  Signal target;
  Signal a;
  Signal x;
};

/// Adds the product of a matrix and a vector.
struct Dot {
  Signal target;
  Signal matrix;
  Signal x;
};

/// The same for a fixed matrix that is given by its entries. Those at one place add up.
struct SparseDot {
  Signal target;
  Signal x;
  std::vector<std::int64_t> rows;
  std::vector<std::int64_t> columns;
  std::vector<double> values;
};

/// Adds a correlation over two axes: output pixel p gets input pixel `p * strides + k - padding` times the kernel at k.
/// If it is transposed, the two pixels trade places in that rule. The kernel's axes are its height, its width, the
/// input channels of one group, and the output channels.
struct Convolve {
  Signal target;
  Signal kernel;
  Signal x;
  std::array<std::int64_t, 2> input_size;
  std::array<std::int64_t, 2> output_size;
  std::array<std::int64_t, 2> kernel_size;
  std::array<std::int64_t, 2> strides = {1, 1};
  std::array<std::int64_t, 2> padding = {0, 0};
  std::int64_t groups = 1;
  bool has_channels_last = true;
  bool is_transposed = false;
};

/// Sets the output and the state of neurons from their input current. Those that it sets must be contiguous.
struct Neurons {
  NeuronType type;
  Signal input;
  Signal output;
  std::vector<Signal> state = {};
};

/// Filters each element u of the input: the output is c x + d u, and then the state x becomes a x + b u. `a` is
/// square, row after row, and the state has a row for each of `b`. Output and state must be contiguous.
struct LinearFilter {
  static constexpr std::size_t max_order = 64;

  Signal input;
  Signal output;
  Signal state;
  std::vector<double> a;
  std::vector<double> b;
  std::vector<double> c;
  double d = 0;
  /// It updates the output, as a synapse does. Otherwise it sets it.
  bool lags = true;
};

/// The output, which must be contiguous, is the sum of `taps[k]` times the input of k steps before.
struct FirFilter {
  Signal input;
  Signal output;
  std::vector<double> taps;
  bool lags = true;
};

/// Sets each element to `offset + scale * r`, with a new r that is standard normal, or uniform from 0 to 1.
struct Noise {
  Signal target;
  double offset = 0;
  double scale = 1;
  bool is_uniform = false;
  /// With one, the host draws the numbers of NumPy's `RandomState(seed)`. Without, the device draws, far faster, from
  /// the simulation's seed.
  std::optional<std::uint32_t> seed = {};
};

/// Sets the target to the rows of a table in turn, over and over.
struct Playback {
  Signal target;
  Signal table;
  double steps_per_row = 1;
};

/// Sets the target to 0 before the first of `starts`, which are rising steps, and then to a polynomial in the steps
/// since the last of them. The axes of the coefficients are the piece, the power from 0 on, and the element.
struct Piecewise {
  Signal target;
  std::vector<std::int64_t> starts;
  std::vector<double> coefficients;
};

/// Learning rules update `delta`, a contiguous matrix with a column for each element of `pre`. A Copy that increments
/// then adds it to the weights. For n columns, this one gives `-rate dt / n * error[i] * pre[j]`.
struct Pes {
  Signal delta;
  Signal pre;
  Signal error;
  double rate = 1e-4;
};

/// `rate dt * post[i] (post[i] - theta[i]) * pre[j]`
struct Bcm {
  Signal delta;
  Signal pre;
  Signal post;
  Signal theta;
  double rate = 1e-9;
};

/// `rate dt * post[i] (pre[j] - beta * post[i] * weights[i, j])`
struct Oja {
  Signal delta;
  Signal pre;
  Signal post;
  Signal weights;
  double rate = 1e-6;
  double beta = 1;
};

/// `rate dt * gate * post[i] (scale[i] * pre[j] - encoders[i, j])`, where the gate is one number.
struct Voja {
  Signal delta;
  Signal pre;
  Signal post;
  Signal encoders;
  Signal scale;
  Signal gate;
  double rate = 1e-2;
};

/// Recursive least squares. With g = inverse @ pre and s = 1 + pre . g, it gives `-error[i] * g[j] / s`, and updates
/// the inverse, which must be contiguous, by `-g[i] * g[j] / s`.
struct Rls {
  Signal delta;
  Signal pre;
  Signal error;
  Signal inverse;
};

/// Calls a function on the thread that runs the simulation, with the inputs one after the other. It writes the outputs
/// likewise, and may throw. Unless all host steps of a model read only the clock, each step waits for the device.
struct HostStep {
  struct Output {
    Signal signal;
    Access access = Access::Set;
  };

  std::string name;
  std::vector<Signal> inputs;
  std::vector<Output> outputs;
  std::function<void(std::span<const double> inputs, std::span<double> outputs)> function;
};

/// Operators are only ever appended.
using Operator = std::variant<Clock, Fill, Copy, Multiply, Dot, SparseDot, Convolve, Neurons, LinearFilter, FirFilter,
                              Noise, Playback, Piecewise, Pes, Bcm, Oja, Voja, Rls, HostStep>;

}  // namespace kernsmith::spiking
