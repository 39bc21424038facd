#include "backend/opencl/compiler.hpp"

#include <algorithm>
#include <cstring>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::backend::opencl {
namespace {

// The option under which the device takes pointers without an address space; empty if there is none.
std::string generic_pointer_option(cl_device_id device) {
  constexpr cl_uint generic_address_space_support = 0x1069;
  if (device_info<cl_bool>(device, generic_address_space_support) == CL_TRUE) return "-cl-std=CL3.0";
  // NVIDIA's compiler takes them, though its driver does not say so.
  const bool nvidia = device_info<std::string>(device, CL_DEVICE_VENDOR).starts_with("NVIDIA");
  return nvidia || device_info<std::string>(device, CL_DEVICE_OPENCL_C_VERSION).starts_with("OpenCL C 2")
             ? "-cl-std=CL2.0"
             : "";
}

// NVIDIA's compiler ignores #line, and reports "<kernel>:LINE:" of the text that it was given.
std::string locate(std::string_view message, const std::string& text) {
  constexpr std::string_view unnamed = "<kernel>:";
  if (!message.starts_with(unnamed)) return std::string(message);
  char* rest = nullptr;
  const long wanted = std::strtol(message.data() + unnamed.size(), &rest, 10);
  std::string file;
  long number = 0;
  std::size_t at = 0;
  for (long line = 1; line < wanted && at < text.size(); ++line, ++number) {
    const std::size_t end = std::min(text.find('\n', at), text.size());
    if (text.compare(at, 6, "#line ") == 0) {
      number = std::strtol(&text[at + 6], nullptr, 10) - 1;
      const std::size_t quote = text.find('"', at);
      file = replace_all(replace_all(text.substr(quote + 1, end - quote - 2), "\\\"", "\""), "\\\\", "\\");
    }
    at = end + 1;
  }
  return fmt::format("{}:{}{}", file, number, message.substr(rest - message.data()));
}

// PoCL writes "error: FILE:1:2: ..." where the others write "FILE:1:2: error: ...".
std::string normalize_log(const std::string& log, const std::string& text) {
  std::string result;
  for (const std::string_view line : split(log, "\n")) {
    const std::size_t level = line.starts_with("error: ") ? 7 : line.starts_with("warning: ") ? 9 : 0;
    const std::size_t spelling = line.find(" <Spelling=");
    const std::size_t message = line.find(": ", spelling != std::string_view::npos ? spelling : level);
    if (trim(line).empty() || line.find("Kernel Reference") != std::string_view::npos ||
        line.starts_with("(): Warning: Function"))
      continue;
    if (level == 0 || message == std::string_view::npos) {
      result += locate(line, text) + "\n";
    } else {
      result += fmt::format("{}: {}{}\n", line.substr(level, std::min(message, spelling) - level),
                            line.substr(0, level), line.substr(message + 2));
    }
  }
  return result;
}

class OpenclCompiler final : public Compiler {
 public:
  OpenclCompiler(const Context& context, const DeviceInfo& info)
      : context_(context),
        generic_option_(generic_pointer_option(context.device)),
        exact_division_((device_info<cl_device_fp_config>(context.device, CL_DEVICE_SINGLE_FP_CONFIG) &
                         CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0),
        target_{.dialect = source::Dialect::OpenclC,
                .name = info.id,
                .has_float64 = info.has_float64,
                .has_half_arithmetic = info.has_float16,
                .has_generic_pointers = !generic_option_.empty(),
                .needs_whole_barriers = !info.is_gpu,
                .extensions = device_info<std::string>(context.device, CL_DEVICE_EXTENSIONS)} {
    auto* const platform = device_info<cl_platform_id>(context.device, CL_DEVICE_PLATFORM);
    identity_ = join(std::vector{info.name, info.driver, device_info<std::string>(context.device, CL_DEVICE_VERSION),
                                 query<std::string>(driver().clGetPlatformInfo, CL_PLATFORM_VERSION, platform)},
                     "\n");
  }

  source::Target target() const override { return target_; }

  Job prepare(const source::Translation& translation, const source::CompilerOptions& options) const override {
    Job job{.text = "#line 1 \"<kernsmith>\"\n", .flags = options.opencl_only, .identity = identity_};
    if (options.fast_math) job.flags.emplace_back("-cl-fast-relaxed-math");
    if (!options.fast_math && exact_division_) job.flags.emplace_back("-cl-fp32-correctly-rounded-divide-sqrt");
    if (!options.contract) job.text += "#pragma OPENCL FP_CONTRACT OFF\n";
    if (translation.uses_generic_pointers) {
      job.flags.push_back(generic_option_);
      job.text += "#define KS_GENERIC_POINTERS\n";
    }
    job.text += translation.prelude + translation.code;
    return job;
  }

  Image compile(const Job& job, const source::Translation& translation) const override {
    const Driver& api = driver();
    const char* text = job.text.c_str();
    cl_int status = CL_SUCCESS;
    const OwnedProgram program(api.clCreateProgramWithSource(context_.handle, 1, &text, nullptr, &status));
    check(status, "compile");
    status = api.clBuildProgram(program.get(), 1, &context_.device, join(job.flags, " ").c_str(), nullptr, nullptr);
    Image image{.log = normalize_log(
                    query<std::string>(api.clGetProgramBuildInfo, CL_PROGRAM_BUILD_LOG, program.get(), context_.device),
                    job.text)};
    if (status != CL_SUCCESS && !image.log.empty()) throw CompileError(image.log);
    check(status, "compile");

    image.code.resize(query<std::size_t>(api.clGetProgramInfo, CL_PROGRAM_BINARY_SIZES, program.get()));
    char* binary = image.code.data();
    check(api.clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof binary, &binary, nullptr), "compile");
    for (const source::KernelInfo& kernel : translation.kernels) {
      if (!kernel.refusal.empty()) continue;
      image.symbols.push_back(kernel.symbol);
      image.types.push_back(kernel.types);
    }
    for (const source::VariableInfo& variable : translation.variables) {
      image.symbols.push_back(variable.symbol);
      image.types.emplace_back(2);
    }
    if (translation.has_probe) probe(program.get(), translation, image);
    return image;
  }

 private:
  // What a kernel with one thread writes through its only parameter.
  std::string run(cl_program program, const std::string& name, std::size_t bytes) const {
    const Driver& api = driver();
    std::string result(bytes, '\0');
    cl_int status = CL_SUCCESS;
    const OwnedKernel kernel(api.clCreateKernel(program, name.c_str(), &status));
    check(status, "probe a program");
    const OwnedBuffer buffer(api.clCreateBuffer(context_.handle, CL_MEM_WRITE_ONLY, bytes, nullptr, &status));
    const std::size_t one = 1;
    for (const cl_int step :
         {status, api.clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), &buffer.get()),
          api.clEnqueueNDRangeKernel(context_.service, kernel.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr),
          api.clEnqueueReadBuffer(context_.service, buffer.get(), CL_TRUE, 0, bytes, result.data(), 0, nullptr,
                                  nullptr)}) {
      check(step, "probe a program");
    }
    return result;
  }

  void probe(cl_program program, const source::Translation& translation, Image& image) const {
    std::size_t count = 0;
    for (const auto& types : image.types) count += types.size();
    const std::string codes = run(program, "ks_probe", count * sizeof(source::TypeCode));
    const char* next = codes.data();
    for (auto& types : image.types) {
      for (source::TypeCode& code : types) {
        std::memcpy(&code, next, sizeof code);
        next += sizeof code;
      }
    }
    const std::size_t first = image.types.size() - translation.variables.size();
    for (std::size_t i = 0; i < translation.variables.size(); ++i) {
      const std::string initializer = fmt::format("ks_initialize_{}", i);
      const std::size_t bytes = image.types[first + i][1];
      image.initial_values.push_back(translation.names.contains(initializer) ? run(program, initializer, bytes)
                                                                             : std::string(bytes, '\0'));
    }
  }

  const Context& context_;
  std::string generic_option_;
  bool exact_division_;
  source::Target target_;
  std::string identity_;
};

}  // namespace

std::unique_ptr<Compiler> make_compiler(const Context& context, const DeviceInfo& info) {
  return std::make_unique<OpenclCompiler>(context, info);
}

}  // namespace kernsmith::backend::opencl
