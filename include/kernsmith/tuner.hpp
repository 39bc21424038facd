#pragma once

#include <functional>
#include <kernsmith/program.hpp>
#include <kernsmith/texture.hpp>

namespace kernsmith {

namespace detail {
class TunedState;
}

/// A kernel with some of its values left open, and how to launch it for any choice of them.
struct Tunable {
  std::string source = {};
  /// With the values that are fixed.
  ProgramOptions options = {};
  /// Needed if the source has several. An instance may name open values, as in "total<float,B>".
  std::string kernel = {};
  /// As in Geometry, but formulas of the values and of the kernel's integer parameters, such as "ceil(n / B), 2".
  std::string threads = {};
  std::string grid = {};
  std::string block = {};
  std::string shared = {};
  /// Such formulas for the counts of `__local` parameters, by name. They take the place of the arguments' counts.
  std::map<std::string, std::string> locals = {};
  /// What every program gets through `Program::set` and `Program::bind`.
  std::map<std::string, View> variables = {};
  std::map<std::string, Texture> references = {};

  /// With the source of a file, and the rest as in `rest`. Throws FileError.
  static Tunable from_file(const std::string& path, Tunable rest);
};

/// One choice of the open values, and what came of it.
struct Trial {
  enum class Outcome {
    Ok,
    Wrong,    ///< Its results differ from the reference's, or it writes outside an array.
    Refused,  ///< It does not compile, or cannot be launched.
    Crashed,
    TimedOut,
  };

  Values values;
  Outcome outcome = Outcome::Ok;
  double seconds = 0;
  /// It was among the fastest, which were checked again and timed in turns.
  bool is_finalist = false;
  std::string message = {};
};

/// "ok", "wrong", "refused", "crashed" or "timed out".
std::string_view name_of(Trial::Outcome outcome);
/// Such as "B=64 T=2".
std::string describe(const Values& values);

struct TuneProgress {
  std::size_t done = 0;
  std::size_t failed = 0;
  std::size_t candidates = 0;
  double elapsed = 0;
  double best = 0;  ///< In seconds; 0 until one has worked.
};

struct TuneOptions {
  /// The open values, each with its choices. There can be up to a million combinations.
  std::vector<std::pair<std::string, std::vector<Value>>> space = {};
  /// Formulas that a candidate must satisfy, such as "B * T <= 256".
  std::vector<std::string> where = {};
  /// In seconds. With it, a model of the times so far chooses the next candidates; without it, all are tried.
  std::optional<double> budget = {};
  /// The file to which results are added as they come. Those in it for the same data are not measured again.
  std::string results = {};
  bool restart = false;  ///< Drops the file's results for this kernel, device and size.

  /// The values whose results count as right. By default those of the first candidate that runs.
  Values reference = {};
  /// Right results by the parameter's name. They take the place of the reference's.
  std::map<std::string, View> expected = {};
  /// Arrays and variables whose content may differ between candidates.
  std::vector<std::string> ignore = {};
  /// A floating element may be off by this times the sum of its own magnitude and the median of the array's
  /// magnitudes that are not 0.
  /// By default 1e-2 for float16, 1e-4 for float32 and 1e-10 for float64. Other types must be equal.
  std::optional<double> rtol = {};
  /// What it may be off by besides, in place of the part that goes by the median.
  std::optional<double> atol = {};

  /// The most seconds for one compile or one launch.
  double timeout = 60;
  int jobs = 0;  ///< How many compile at once; by default one for each core.
  /// By default that of the first array, else the best.
  std::optional<Device> device = {};
  /// Called several times a second. False stops the search, and what it has found is kept.
  std::function<bool(const TuneProgress&)> progress = {};
};

struct Tuning {
  std::string kernel;
  std::string device;
  std::vector<std::string> names;  ///< Of the open values.
  /// The finalists, then the others that worked, each from the fastest; then those that failed.
  std::vector<Trial> trials;
  std::size_t candidates = 0;
  std::size_t resumed = 0;  ///< How many of the trials came from the file.
  bool was_stopped = false;
  double seconds = 0;

  /// Throws ArgumentError if none worked.
  const Trial& best() const;
  /// An SVG picture of all times, and of the times by each value. The default title names the best.
  std::string plot(const std::string& title = {}) const;
};

/// Tries candidates on copies of the arguments, in processes of their own. Throws ArgumentError for a bad formula or
/// option, or if the named reference does not run, and FileError if the file is not one of tunings.
Tuning tune(const Tunable& tunable, const TuneOptions& options, std::span<const Argument> arguments);

template <class... Args>
  requires(std::is_constructible_v<Argument, const Args&> && ...)
Tuning tune(const Tunable& tunable, const TuneOptions& options, const Args&... args) {
  return tune(tunable, options, std::span<const Argument>(std::array<Argument, sizeof...(Args)>{Argument(args)...}));
}

/// An early candidate that compiles, for a look at its signature. Throws the first one's error if none is found.
Program sample_program(const Tunable& tunable, const TuneOptions& options, const Device& device);

/// A handle to a kernel that takes, for the size of each launch, the best values in a file of tunings. Where `block`,
/// `shared` or `locals` are left out, it takes the tuning's. Safe from several threads.
class TunedKernel {
 public:
  struct Choice {
    Values values;
    Program program;
    Kernel kernel;
    Geometry geometry;
    /// Empty if the tuning was for this source, device and size; else how it differs.
    std::string mismatch;
  };

  /// Throws FileError, also if the file has no result for a kernel of that name.
  TunedKernel(Tunable tunable, const std::string& results, const Device& device = Device::best());

  /// Compiles if need be. Throws ArgumentError if no stored candidate satisfies its conditions at this size.
  Choice choose(std::span<const Argument> arguments) const;
  /// The program with the values of a tuning's reference, for a look at its signature.
  Program sample_program() const;

  /// Changes one of the Tunable's variables, which were copied when this was made. Throws as `Program::set` does.
  void set(const std::string& name, const View& elements) const;

  /// Warns, once for each tuning, if the match is not exact.
  void launch(std::span<const Argument> arguments) const;
  template <class... Args>
  void operator()(const Args&... args) const {
    launch(std::array<Argument, sizeof...(Args)>{Argument(args)...});
  }

 private:
  std::shared_ptr<detail::TunedState> state_;
};

}  // namespace kernsmith
