#include "backend/cuda/compiler.hpp"

#include <algorithm>

#include "backend/cuda/nvrtc.hpp"
#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "source/builtins.hpp"
#include "source/dialect/dialects.hpp"
#include "source/prelude.hpp"
#include "source/preprocess/headers.hpp"

namespace kernsmith::backend::cuda {
namespace {

using source::NameSet;

bool has_prefix(const NameSet& names, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(), [&](std::string_view prefix) {
    const auto next = names.lower_bound(prefix);
    return next != names.end() && next->starts_with(prefix);
  });
}

// Whether the code uses more of the C++ library than prelude/std.h has.
bool needs_full_library(const source::Translation& translation) {
  if (!translation.names.contains("std")) return false;
  static const source::Words small("algorithm initializer_list limits type_traits utility");
  for (const std::string& header : translation.library_headers) {
    if (source::classify_header(header) == source::HeaderKind::Standard && !small(header)) return true;
  }
  NameSet offered{"move", "forward", "initializer_list"};
  source::add_names(embedded_file("backend/cuda/prelude/std.h"), offered);
  const source::Tokens tokens = source::tokenize(translation.code);
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (matches(tokens, i, "std ::") && at(tokens, i - 2) != "cuda" && !offered.contains(tokens[i + 2].text))
      return true;
  }
  return false;
}

// The toolkit's headers that the device code uses; those that only the host code did are left out.
std::vector<std::string> toolkit_headers(const source::Translation& translation, bool full_library) {
  const NameSet& names = translation.names;
  std::vector<std::string> headers;
  if (translation.language != Language::Cuda) return headers;
  if (names.contains("half") || names.contains("half2") ||
      has_prefix(names, {"__half", "__float2half", "__floats2half", "__double2half"})) {
    headers.emplace_back("cuda_fp16.h");
  }
  if (has_prefix(names, {"cuComplex", "cuFloatComplex", "cuDoubleComplex", "make_cu", "cuCa", "cuCm", "cuCr", "cuCi",
                         "cuCs", "cuCd", "cuConj"})) {
    headers.emplace_back("cuComplex.h");
  }
  if (has_prefix(names, {"curand"})) headers.emplace_back("curand_kernel.h");
  if (names.contains("thrust")) headers.emplace_back("cuda/std/complex");
  if (full_library) headers.insert(headers.end(), {"cuda/std/limits", "cuda/std/type_traits", "cuda/std/utility"});
  for (const std::string& header : translation.library_headers) {
    const std::string library = header == "mma.h" ? "nvcuda" : header.substr(0, header.find_first_of("/."));
    if (source::classify_header(header) == source::HeaderKind::Standard) {
      // The toolkit has the algorithms under a private name.
      if (names.contains("thrust")) headers.emplace_back("cuda/std/complex");
      if (full_library) headers.push_back("cuda/std/" + (header == "algorithm" ? "__algorithm_" : header));
    } else if (library.starts_with("cuda_") || (names.contains(library) && library != "thrust")) {
      headers.push_back(header);
    }
  }
  return headers;
}

// One for the address of each kernel and variable, and one whose mangled name spells out its types.
std::vector<std::string> name_expressions(const source::Translation& translation) {
  std::vector<std::string> expressions;
  const auto add = [&](std::string_view probe, const std::string& symbol) {
    expressions.push_back("&" + symbol);
    expressions.push_back(fmt::format("&ks_probe<decltype({}(&{}))>", probe, symbol));
  };
  for (const source::KernelInfo& kernel : translation.kernels) {
    if (kernel.refusal.empty()) add("ks_describe_kernel", kernel.symbol);
  }
  for (const source::VariableInfo& variable : translation.variables) add("ks_describe_variable", variable.symbol);
  return expressions;
}

// Each unsigned long long in a mangled name is "Ly", its digits and "E".
std::vector<source::TypeCode> read_codes(const std::string& mangled) {
  std::vector<source::TypeCode> codes;
  for (std::size_t at = mangled.find("Ly"); at != std::string::npos; at = mangled.find("Ly", at + 2)) {
    codes.push_back(std::strtoull(mangled.c_str() + at + 2, nullptr, 10));
  }
  return codes;
}

// "FILE(12): error" becomes "FILE:12: error", as the other compilers write it.
std::string normalize_log(std::string log) {
  for (std::size_t close = log.find("): "); close != std::string::npos; close = log.find("): ", close + 1)) {
    const std::size_t open = log.find_last_not_of("0123456789", close - 1);
    if (open == std::string::npos || open + 1 == close || log[open] != '(') continue;
    log[open] = ':';
    log.erase(close, 1);
  }
  return replace_all(std::move(log), "ks_opencl::", "");
}

class NvrtcCompiler final : public Compiler {
 public:
  NvrtcCompiler(std::string architecture, std::string name)
      : architecture_(std::move(architecture)), name_(std::move(name)) {}

  source::Target target() const override {
    return {.dialect = source::Dialect::CudaCxx,
            .name = name_,
            .cuda_architecture = std::stoi(architecture_.substr(3)),
            .cuda_major_version = toolkit().major_version};
  }

  Job prepare(const source::Translation& translation, const source::CompilerOptions& options) const override {
    const bool cuda = translation.language == Language::Cuda;
    const bool full_library = cuda && needs_full_library(translation);
    const std::vector<std::string> headers = toolkit_headers(translation, full_library);
    Job job{.text = "#line 1 \"<kernsmith>\"\n",
            .flags = flags_for(translation.standard, options),
            .identity = toolkit().identity};
    NameSet names = translation.names;
    if (!headers.empty()) {
      add_headers(job, headers);
    } else if (!has_prefix(names, {"tex", "surf", "cuda"})) {
      job.flags.emplace_back("--minimal");
    }
    const std::string library =
        cuda && !full_library ? source::select_prelude("backend/cuda/prelude/std.h", names) : "";
    job.text += source::select_prelude("backend/cuda/prelude/threads.h", names) + library;
    if (full_library) job.text += "namespace std { using namespace cuda::std; }\n";
    // Thrust's own headers need the host's library.
    if (cuda && names.contains("thrust")) job.text += "namespace thrust { using namespace cuda::std; }\n";
    if (cuda) {
      job.text += source::define_builtin_types(names, translation.declared, Language::Cuda, source::Dialect::CudaCxx);
      std::erase_if(names, [&](const std::string& name) {
        return translation.declared.contains(name) || !source::is_math_function(name);
      });
      const std::string mixed_calls = source::select_prelude("backend/cuda/prelude/math.h", names);
      job.text += source::select_prelude("source/prelude/promotion.h", names) + mixed_calls;
    }
    job.text += translation.prelude + translation.code;
    // The expressions are a part of the job, and in the text they are a part of its key.
    for (const std::string& expression : name_expressions(translation)) job.text += "// " + expression + "\n";
    return job;
  }

  Image compile(const Job& job, const source::Translation& translation) const override {
    try {
      Compiled compiled = run_nvrtc(job.text, job.flags, name_expressions(translation));
      Image image{.code = std::move(compiled.cubin), .log = normalize_log(compiled.log)};
      for (std::size_t i = 0; i < compiled.lowered_names.size(); i += 2) {
        image.symbols.push_back(compiled.lowered_names[i]);
        image.types.push_back(read_codes(compiled.lowered_names[i + 1]));
      }
      return image;
    } catch (const CompileError& error) {
      throw CompileError(normalize_log(error.what()));
    }
  }

 private:
  std::vector<std::string> flags_for(int standard, const source::CompilerOptions& options) const {
    // 177 and 550 are about unused names, which the preludes are full of.
    std::vector<std::string> flags{fmt::format("--std=c++{}", standard), "--device-as-default-execution-space",
                                   "--diag-suppress=177,550"};
    const auto names_architecture = [](const std::string& flag) { return flag.starts_with("--gpu-architecture"); };
    if (std::none_of(options.cuda_only.begin(), options.cuda_only.end(), names_architecture)) {
      flags.push_back("--gpu-architecture=" + architecture_);
    }
    if (options.fast_math) flags.emplace_back("--use_fast_math");
    if (options.debug) flags.emplace_back("--device-debug");
    if (!options.contract) flags.emplace_back("--fmad=false");
    flags.insert(flags.end(), options.cuda_only.begin(), options.cuda_only.end());
    return flags;
  }

  static void add_headers(Job& job, const std::vector<std::string>& headers) {
    const std::string& folder = toolkit().include_dir;
    if (folder.empty()) {
      fail<UnsupportedError>(
          "this kernel needs {} of the CUDA toolkit, whose headers were not found beside {}; "
          "install them, or name their folder with KERNSMITH_CUDA_INCLUDE",
          headers[0], toolkit().library);
    }
    job.flags.insert(job.flags.end(), {"-I" + folder, "-I" + folder + "/cccl"});
    job.identity += file_identity(folder + "/cuda_fp16.h");
    for (const std::string& header : headers) job.text += "#include <" + header + ">\n";
  }

  std::string architecture_;
  std::string name_;
};

}  // namespace

std::unique_ptr<Compiler> make_compiler(std::string architecture, std::string name) {
  return std::make_unique<NvrtcCompiler>(std::move(architecture), std::move(name));
}

}  // namespace kernsmith::backend::cuda
