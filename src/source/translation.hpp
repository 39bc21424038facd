#pragma once

#include <array>

#include "source/options.hpp"
#include "source/source_files.hpp"
#include "source/token.hpp"
#include "source/type_code.hpp"

namespace kernsmith::source {

/// What a back end's compiler reads.
enum class Dialect { CudaCxx, HostCxx, OpenclC };

/// What a translation needs to know of the device.
struct Target {
  Dialect dialect = Dialect::HostCxx;
  std::string name;  ///< For messages.
  bool has_float64 = true;
  bool has_half_arithmetic = true;
  bool has_generic_pointers = false;
  /// The driver turns a block into loops between its barriers, and goes wrong unless all threads reach each.
  bool needs_whole_barriers = false;
  /// Of CudaCxx: some textures are sampled in software, so each fetch must tell which it has.
  bool mixes_samplers = false;
  int cuda_architecture = 70;
  int cuda_major_version = 12;
  /// Macros that OpenCL source can test.
  std::string extensions =
      "cl_khr_fp64 cl_khr_fp16 cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
      "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics "
      "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics";
};

/// A program with its template rendered.
struct Input {
  Rendered rendered;
  Language language = Language::Cuda;
  std::optional<Precision> precision;
  CompilerOptions options;
  /// The values that become macros, with their text.
  std::vector<std::pair<std::string, std::string>> macros;
};

/// Which blocks run a kernel exactly once for each thread asked for.
enum class BlockRule {
  Any,      ///< The kernel starts with KS_BEGIN, which stops the threads past the end.
  Divisor,  ///< It reads the size of the grid, so blocks must fit without a remainder.
  Single,   ///< It numbers its work by block alone.
  Given,    ///< Its result depends on the block, which the caller must choose.
};

/// Which neighboring blocks along x a CPU may run as one, with long rows.
enum class Joining {
  None,  ///< The kernel can tell the blocks apart.
  Rows,  ///< Those of one row each. The kernel strides through memory, where tiles keep to the cache.
  All,
};

/// A texture or surface that a kernel reaches, through a parameter or a reference.
struct Sampled {
  std::size_t parameter = nowhere;  ///< Among the compiled kernel's; `nowhere` for a reference that is a variable.
  bool is_reference = false;
  /// What the functions that get it expect of it, each as a Texture or Surface parameter of its name. Never empty.
  std::vector<Parameter> uses;
  bool is_indexed = false;       ///< By tex1Dfetch, which needs software.
  bool may_be_filtered = false;  ///< By a function that hardware can serve.
  bool needs_hardware = false;   ///< By a function that software does not have.
};

struct KernelInfo {
  std::string name;     ///< As the user asks for it.
  std::string symbol;   ///< What names it in the translated code.
  std::string refusal;  ///< If not empty, why this target cannot run it; nothing below is then set.
  std::vector<std::string> parameter_names;
  std::vector<bool> is_local;
  BlockRule block_rule = BlockRule::Any;
  std::string block_reason;       ///< What in the source makes the rule Given.
  bool one_dimensional = false;   ///< It reads no index but x, and starts with KS_BEGIN_ROW, so its blocks are rows.
  std::array<bool, 3> is_flat{};  ///< Along that axis it numbers its work by block alone, so a block is one thread.
  bool cooperative = false;       ///< Its threads wait for each other.
  bool lock_step = false;         ///< It seems to rely on warps running in lock step.
  bool dynamic_shared = false;    ///< It has an `extern __shared__` array.
  bool writes_variables = false;
  Joining joining = Joining::None;                ///< For HostCxx only, and only until it is compiled.
  std::array<std::uint32_t, 3> required_block{};  ///< Zeros if there is none.
  std::vector<Sampled> sampled;

  /// For OpenclC only. After the kernel's own parameters come: a byte offset for each global pointer, a buffer for
  /// each of `variables`, the dynamic shared memory if it has any, and three thread counts under BlockRule::Any.
  std::vector<std::size_t> variables;
  /// For OpenclC only: the parameters' types. Where the size of a struct is missing, the probe kernel gives it.
  std::vector<TypeCode> types;
};

/// A `__constant__` or `__device__` variable that the host can reach.
struct VariableInfo {
  std::string name;
  std::string symbol;
};

/// A program in the dialect of one target.
struct Translation {
  Language language = Language::Cuda;
  int standard = 17;  ///< Of C++.
  bool is_checked = false;
  bool is_for_debugger = false;
  /// Definitions that the code needs, apart from the back end's own.
  std::string prelude;
  std::string code;
  /// Every identifier in `prelude` and `code`, which selects the parts of the back end's prelude.
  std::set<std::string, std::less<>> names;
  /// The names that the source declares itself, and that a prelude must leave free.
  Names declared;
  std::vector<std::string> library_headers;
  std::vector<KernelInfo> kernels;
  /// Kernel templates, which are translated when an instance is asked for.
  std::vector<std::string> templates;
  std::vector<VariableInfo> variables;
  /// Texture and surface references. In C++ each is also a variable that holds its handle; in OpenCL C it is a last
  /// parameter of the kernels that use it.
  std::vector<Parameter> references;
  std::vector<std::string> warnings;
  /// For OpenclC only: `code` ends in the kernel ks_probe(ulong* out). It writes the type of each kernel's parameters,
  /// and then the type and size of each variable; ks_initialize_N(char* out) writes the start value of variable N.
  bool has_probe = false;
  bool uses_generic_pointers = false;
};

/// Whether `name` is one identifier of C.
bool is_name(const std::string& name);

/// Renders the template and sorts the options. Throws TemplateError and ArgumentError.
Input prepare(const SourceFile& file, const ProgramOptions& options, SourceFiles& files);

/// Translates the kernels that are not templates, or else the one `instance`, such as "total<float,128>".
/// Throws CompileError, and UnsupportedError for a precision that the target lacks.
Translation translate(const Input& input, SourceFiles& files, const Target& target, const std::string& instance);

}  // namespace kernsmith::source
