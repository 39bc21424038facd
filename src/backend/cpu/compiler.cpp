#include "backend/cpu/compiler.hpp"

#include <gnu/libc-version.h>

#include <algorithm>
#include <cstring>

#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "source/dialect/dialects.hpp"
#include "source/prelude.hpp"
#include "source/preprocess/headers.hpp"

namespace kernsmith::backend::cpu {
namespace {

using source::select_prelude;

// The tables of types stand in the library's data, each after this number and its own.
constexpr std::uint64_t table_marker = 0x8c5e'17a9'6b73'7479;

std::string find_compiler() {
  const std::string chosen = environment("KERNSMITH_CXX");
  for (const std::string& name :
       chosen.empty() ? std::vector<std::string>{"g++", "clang++", "c++"} : std::vector{chosen}) {
    if (std::string path = find_program(name); !path.empty()) return path;
  }
  if (!chosen.empty()) fail<DeviceError>("KERNSMITH_CXX names '{}', which is not a program", chosen);
  fail<DeviceError>("the cpu device needs a C++ compiler: install g++, or name one with KERNSMITH_CXX");
}

// See prelude/check.h.
void add_check_flags(std::vector<std::string>& flags, bool clang) {
  flags.insert(flags.end(), {"-fsanitize=thread,alignment", "-fno-builtin-memcpy", "-fno-builtin-memset",
                             "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset", "-nodefaultlibs", "-lstdc++", "-lm",
                             "-lc", "-lgcc_s"});
  if (clang) {
    flags.insert(flags.end(), {"-fsanitize=array-bounds", "-fno-sanitize-link-runtime", "-mllvm",
                               "-tsan-distinguish-volatile", "-mllvm", "-tsan-instrument-read-before-write"});
  } else {
    flags.insert(flags.end(), {"-fsanitize=bounds-strict", "--param=tsan-distinguish-volatile=1", "-Wno-tsan",
                               "-Wno-builtin-declaration-mismatch"});
  }
}

std::vector<std::string> flags_for(bool clang, int standard, const source::CompilerOptions& options) {
  // Kernels read memory through other types freely, and nothing looks at errno or at floating-point traps. A function
  // that ends without its value traps, where the compiler would otherwise run on into other code.
  std::vector<std::string> flags{fmt::format("-std=gnu++{}", standard),
                                 options.check && !clang          ? "-Og"
                                 : options.check || options.debug ? "-O0"
                                                                  : "-O3",
                                 "-march=native",
                                 "-shared",
                                 "-fPIC",
                                 "-pipe",
                                 "-fsigned-char",
                                 "-fno-strict-aliasing",
                                 "-fno-math-errno",
                                 "-fno-trapping-math",
                                 "-fno-exceptions",
                                 "-fvisibility=hidden",
                                 "-fstack-clash-protection",
                                 "-fno-stack-protector",
                                 "-fno-delete-null-pointer-checks",
                                 "-U_FORTIFY_SOURCE",
                                 "-fsanitize=return",
                                 "-Wno-narrowing",
                                 "-Wno-psabi",
                                 "-Wno-attributes",
                                 "-Wno-unknown-pragmas",
                                 "-Wl,--no-undefined",
                                 options.contract ? "-ffp-contract=fast" : "-ffp-contract=off"};
  if (!clang) {
    // Without -fno-gnu-unique, two libraries would share one __shared__ array.
    flags.insert(flags.end(), {"-fno-gnu-unique", "-fmax-errors=10", "--param=vect-max-version-for-alias-checks=64"});
    // When g++ 12 pairs up neighboring statements, it drops the rounding from double to float and back.
    flags.emplace_back("-fno-tree-slp-vectorize");
  }
  if (options.check || options.debug) flags.emplace_back("-gdwarf-4");
  if (options.check) {
    add_check_flags(flags, clang);
  } else {
    flags.emplace_back("-fsanitize-undefined-trap-on-error");
  }
#ifdef __x86_64__
  flags.emplace_back("-mprefer-vector-width=512");
  flags.push_back(fmt::format("-DKS_VECTOR_MATH={}", clang                                             ? 0
                                                     : strverscmp(gnu_get_libc_version(), "2.35") >= 0 ? 2
                                                                                                       : 1));
#endif
  // Not -ffast-math itself, which would switch the whole process to flushing subnormals.
  if (options.fast_math) flags.insert(flags.end(), {"-fassociative-math", "-freciprocal-math", "-fno-signed-zeros"});
  flags.insert(flags.end(), options.host_only.begin(), options.host_only.end());
  return flags;
}

std::string standard_includes(const source::Translation& translation) {
  const source::NameSet& names = translation.names;
  std::set<std::string> headers;
  if (names.contains("std")) headers = {"initializer_list", "limits", "type_traits", "utility"};
  for (std::string header : translation.library_headers) {
    if (!names.contains("std") && !names.contains("thrust")) break;
    header = header == "thrust/complex.h" ? "complex" : replace_all(header, "cuda/std/", "");
    if (source::classify_header(header) == source::HeaderKind::Standard) headers.insert(header);
  }
  if (names.contains("std") && (names.contains("min") || names.contains("max"))) headers.insert("algorithm");
  std::string text;
  for (const std::string& header : headers) text += "#include <" + header + ">\n";
  return text;
}

const char* runner_of(const source::KernelInfo& kernel, const source::Translation& translation) {
  // A checker or a debugger must see each thread run once, as it is written.
  if (kernel.cooperative || translation.is_checked || translation.is_for_debugger) return "ks_run_fibers";
  if (kernel.block_rule == source::BlockRule::Single) return "ks_run_alike";
  switch (kernel.joining) {
    case source::Joining::All: return "ks_run_joined";
    case source::Joining::Rows: return "ks_run_joined_rows";
    default: return "ks_run_loops";
  }
}

std::string entry_points(const source::Translation& translation) {
  std::string text = "#line 1 \"<kernsmith>\"\n";
  std::uint64_t index = 0;
  const auto describe = [&](std::string_view probe, const std::string& symbol) {
    text += fmt::format("KS_EXPORT const auto ks_types_{0} = ks_table({1}ull, {0}, decltype({2}(&{3})){{}});\n",
                        index++, table_marker, probe, symbol);
  };
  for (const source::KernelInfo& kernel : translation.kernels) {
    if (!kernel.refusal.empty()) continue;
    text += fmt::format("KS_ENTRY(ks_symbol_{}, {}, {})\n", index, runner_of(kernel, translation), kernel.symbol);
    describe("ks_describe_kernel", kernel.symbol);
  }
  for (const source::VariableInfo& variable : translation.variables) {
    text += fmt::format("KS_EXPORT void* const ks_symbol_{} = (void*)&{};\n", index, variable.symbol);
    describe("ks_describe_variable", variable.symbol);
  }
  return text;
}

void read_tables(Image& image, std::size_t count) {
  for (std::uint64_t index = 0; index < count; ++index) {
    const std::uint64_t head[] = {table_marker, index};
    const std::size_t at = image.code.find(std::string_view(reinterpret_cast<const char*>(head), sizeof head));
    if (at == std::string::npos) fail<CompileError>("the C++ compiler's output lacks the kernels' signatures");
    std::uint64_t size = 0;
    std::memcpy(&size, &image.code[at + sizeof head], sizeof size);
    std::vector<source::TypeCode>& types = image.types.emplace_back(size);
    std::copy_n(&image.code[at + sizeof head + sizeof size], size * sizeof size, reinterpret_cast<char*>(types.data()));
    image.symbols.push_back(fmt::format("ks_symbol_{}", index));
  }
}

class HostCompiler final : public Compiler {
 public:
  explicit HostCompiler(std::string processor) : processor_(std::move(processor)) {}

  source::Target target() const override { return {.dialect = source::Dialect::HostCxx, .name = "cpu"}; }

  Job prepare(const source::Translation& translation, const source::CompilerOptions& options) const override {
    const bool cuda = translation.language == Language::Cuda;
    const std::string entries = entry_points(translation);
    source::NameSet names = translation.names;
    source::add_names(entries, names);
    if (names.contains("ks_half") && names.contains("atomicAdd")) names.insert("ks_half_atomics");
    // Each prelude may use those before it, so they are chosen from the last to the first.
    std::string after_types;
    for (const char* path : {"curand", "groups", "libraries"}) {
      if (cuda) after_types.insert(0, select_prelude(fmt::format("backend/cpu/prelude/{}.h", path), names));
    }
    const std::string launch = select_prelude("backend/cpu/prelude/launch.h", names);
    std::string before_types = cuda ? select_prelude("source/prelude/cuda_portable.h", names) : "";
    for (const char* path : {"warp", "atomics", "math", "threads"}) {
      before_types.insert(0, select_prelude(fmt::format("backend/cpu/prelude/{}.h", path), names));
    }
    before_types.insert(0, select_prelude("source/prelude/promotion.h", names));
    const std::string library = select_prelude("backend/cpu/prelude/libc.h", names);
    const std::string types = source::define_builtin_types(names, cuda ? translation.declared : source::Names(),
                                                           Language::Cuda, source::Dialect::HostCxx);
    const std::string compiler = find_compiler();
    const std::string identity = file_identity(compiler);
    Job job{.flags = flags_for(identity.find("clang") != std::string::npos, translation.standard, options),
            .identity = fmt::format("{}\n{}\nglibc {}", identity, processor_, gnu_get_libc_version())};
    job.flags.insert(job.flags.begin(), compiler);
    job.text = join(
        std::initializer_list<std::string_view>{
            "#line 1 \"<kernsmith>\"\n", standard_includes(translation), embedded_file("backend/cpu/prelude/abi.h"),
            library, translation.is_checked ? embedded_file("backend/cpu/prelude/check.h") : "",
            "namespace ks_device {\n", types, before_types, launch, translation.prelude, after_types, translation.code,
            entries, "}\n"},
        "");
    return job;
  }

  Image compile(const Job& job, const source::Translation& translation) const override {
    const TemporaryFolder folder;
    const std::string input = folder.path() + "/kernel.cpp";
    const std::string output = folder.path() + "/kernel.so";
    write_scratch_file(input, job.text);
    std::vector<std::string> command = job.flags;
    command.insert(command.end(), {input, "-o", output});
    std::stable_partition(command.begin(), command.end(),
                          [](const std::string& word) { return !word.starts_with("-l"); });
    const ProcessResult result = run_process(command, folder.path());
    const std::string log = replace_all(replace_all(result.output, "ks_device::", ""), "ks_opencl::", "");
    std::optional<std::string> code = read_file_if_present(output);
    if (!result.succeeded || !code) throw CompileError(replace_all(log, folder.path() + "/", ""));
    Image image{.code = std::move(*code), .log = log};
    read_tables(
        image, translation.variables.size() + std::count_if(translation.kernels.begin(), translation.kernels.end(),
                                                            [](const auto& kernel) { return kernel.refusal.empty(); }));
    return image;
  }

 private:
  std::string processor_;
};

}  // namespace

std::unique_ptr<Compiler> make_compiler(std::string processor) {
  return std::make_unique<HostCompiler>(std::move(processor));
}

}  // namespace kernsmith::backend::cpu
