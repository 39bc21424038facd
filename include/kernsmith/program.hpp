#pragma once

#include <kernsmith/kernel.hpp>
#include <kernsmith/program_options.hpp>

namespace kernsmith {

namespace detail {
class ProgramState;
}

/// What compiling a program for one target found.
struct CompileReport {
  struct Entry {
    std::string name;
    std::vector<Parameter> parameters;
    std::string error;  ///< If not empty, why the target cannot run this kernel.
  };

  std::vector<Entry> kernels;
  std::vector<std::string> templates;  ///< Kernel templates, which are compiled when an instance is asked for.
  /// The `__constant__` and `__device__` variables, each with the type of its elements.
  std::vector<Parameter> variables;
  std::string log;  ///< The compiler's warnings.
  bool from_cache = false;
  std::vector<Parameter> references;  ///< The `texture<...>` and `surface<...>` references.
};

/// A handle to kernel source with its values and options. It compiles when a kernel is first asked for, once for each
/// device, and reads each header once. Safe from several threads.
class Program {
 public:
  /// Throws TemplateError if the source cannot be rendered, and ArgumentError for a bad option.
  explicit Program(std::string source, ProgramOptions options = {});
  /// Also throws FileError.
  static Program from_file(const std::string& path, ProgramOptions options = {});

  /// The same source and headers with other options. Throws as the constructor does.
  Program replace(ProgramOptions options) const;

  /// A kernel by its name, or an instance of a kernel template, such as "total<float,128>".
  /// Throws CompileError, and ArgumentError if the program has no such kernel.
  Kernel kernel(std::string_view name, const Device& device = Device::best()) const;

  /// The memory of a `__constant__` or `__device__` variable: its elements in a row, with a second axis for the lanes
  /// of a vector or the bytes of a struct. Each device has its own.
  View variable(std::string_view name, const Device& device = Device::best()) const;

  /// Writes the first elements of such a variable, in the order of the device's default queue. Numbers are converted as
  /// a kernel's arguments are; an array must have the variable's type.
  void set(std::string_view name, const Argument& value, const Device& device = Device::best()) const;
  template <Element T>
  void set(std::string_view name, const std::vector<T>& values, const Device& device = Device::best()) const {
    set(name, Argument::numbers(dtype_of<T>(), values.data(), values.size()), device);
  }

  /// Gives a `texture<...>` or `surface<...>` reference its texture, for later launches on the texture's device. The
  /// program keeps it alive. Throws ArgumentError if there is no such reference, or the texture does not fit it.
  void bind(std::string_view name, const Texture& texture) const;

  /// Compiles into the cache. `target` is a device's id, or a GPU architecture such as "sm_90", which needs no GPU.
  /// With an `instance` of a kernel template, compiles that in place of the other kernels.
  CompileReport compile(std::string_view target, std::string_view instance = {}) const;
  /// The text that the compiler would be given.
  std::string generated_source(std::string_view target, std::string_view instance = {}) const;

  Language language() const;
  const std::string& source() const;
  const ProgramOptions& options() const;

  /// The source, values, options and headers as text, which loads on any machine and in every later release.
  std::string serialize() const;
  /// Throws FileError if `text` is not a saved program.
  static Program deserialize(std::string_view text);
  /// The same through a file, which appears whole or not at all.
  void save(const std::string& path) const;
  static Program load(const std::string& path);

 private:
  explicit Program(std::shared_ptr<detail::ProgramState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::ProgramState> state_;
};

}  // namespace kernsmith
