#include <algorithm>
#include <kernsmith/program.hpp>
#include <utility>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/internals.hpp"
#include "base/text.hpp"
#include "runtime/argument_checks.hpp"
#include "runtime/plan/recording.hpp"
#include "runtime/program_state.hpp"
#include "runtime/texture_state.hpp"

namespace kernsmith {
namespace {

// The compiler of a device, or one for an architecture alone.
class CompilerFor {
 public:
  explicit CompilerFor(std::string_view target) {
    for (const backend::Backend& backend : backend::backends()) {
      if (backend.cross_compiler != nullptr && cross_ == nullptr) cross_ = backend.cross_compiler(std::string(target));
    }
    if (cross_ == nullptr) device_ = &state_of(Device(target));
  }

  const backend::Compiler& operator*() const { return cross_ != nullptr ? *cross_ : *device_->driver->compiler; }
  detail::DeviceState* device() const { return device_; }

 private:
  std::unique_ptr<backend::Compiler> cross_;
  detail::DeviceState* device_ = nullptr;
};

std::size_t find_variable(const detail::Build& build, std::string_view name, const std::string& program) {
  std::vector<std::string> names;
  for (const source::VariableInfo& variable : build.translation.variables) {
    if (variable.name == name) return names.size();
    names.push_back(variable.name);
  }
  fail<ArgumentError>("{} has no __constant__ or __device__ variable '{}' that is not const; it has {}", program, name,
                      names.empty() ? "none" : join(names, ", "));
}

View view_of_variable(const std::shared_ptr<detail::LoadedModule>& module, std::size_t index) {
  auto storage = std::make_shared<detail::Storage>();
  storage->device = &module->device;
  storage->size = module->build.variable_bytes(index);
  storage->memory = module->handles->variables[index].get();
  storage->usage = &module->usage;
  storage->owner = module;
  const Parameter type = module->build.variable_type(index);
  const DType dtype = type.dtype.value_or(DType::UInt8);
  Shape shape{static_cast<std::int64_t>(storage->size / type.size)};
  if (type.lanes != 1) shape.push_back(static_cast<std::int64_t>(type.size / size_of(dtype)));
  return {handle_to<Buffer>(std::move(storage)), dtype, shape};
}

// The bytes of as many elements as `value` holds.
std::vector<std::byte> convert_elements(const Parameter& type, const Argument& value, detail::Misfit& misfit) {
  const auto* from = static_cast<const std::byte*>(value.data());
  const bool raw = value.kind() == Argument::Kind::Bytes;
  const bool pairs = type.lanes == 2 && is_complex(value.dtype());
  const std::size_t each = raw || !type.dtype ? type.size / size_of(value.dtype()) : pairs ? 1 : type.lanes;
  const bool has_numbers = value.kind() == Argument::Kind::Number || value.kind() == Argument::Kind::Numbers;
  if ((!raw && !has_numbers) || each == 0 || value.count() % each != 0) {
    misfit = detail::describe(value);
    return {};
  }
  std::vector<std::byte> bytes(value.count() / each * type.size);
  for (std::size_t at = 0; at < bytes.size() && !misfit; at += type.size, from += each * size_of(value.dtype())) {
    misfit = detail::convert_value(
        type, raw ? Argument::bytes(from, each) : Argument::numbers(value.dtype(), from, each), &bytes[at]);
  }
  return bytes;
}

}  // namespace

Program::Program(std::string source, ProgramOptions options)
    : state_(std::make_shared<detail::ProgramState>(std::move(source), std::move(options),
                                                    std::make_unique<source::SourceFiles>())) {}

Program Program::from_file(const std::string& path, ProgramOptions options) {
  options.name = path;
  return Program(read_text_file(path), std::move(options));
}

Program Program::replace(ProgramOptions options) const {
  if (options.name.empty()) options.name = state_->options.name;
  return Program(std::make_shared<detail::ProgramState>(source(), std::move(options), state_->files->copy()));
}

Kernel Program::kernel(std::string_view name, const Device& device) const {
  std::shared_ptr<detail::KernelState> kernel = state_->kernel(state_of(device), name);
  if (kernel->program != nullptr) kernel = {state_, kernel.get()};
  return handle_to<Kernel>(std::move(kernel));
}

View Program::variable(std::string_view name, const Device& device) const {
  const std::shared_ptr<detail::LoadedModule> module = state_->module(state_of(device), "");
  if (module->build.reference(name) != nullptr)
    fail<ArgumentError>("'{}' is a texture or surface reference; see Program::bind", name);
  return view_of_variable(module, find_variable(module->build, name, state_->file.name));
}

void Program::bind(std::string_view name, const Texture& texture) const {
  const Device device = texture.device();
  const std::shared_ptr<detail::LoadedModule> module = state_->module(state_of(device), "");
  const Parameter* reference = module->build.reference(name);
  if (reference == nullptr) {
    std::vector<std::string> names;
    for (const Parameter& each : module->build.translation.references) names.push_back(each.name);
    fail<ArgumentError>("{} has no texture or surface reference '{}'; it has {}", state_->file.name, name,
                        names.empty() ? "none" : join(names, ", "));
  }
  if (const detail::Misfit misfit = detail::check_texture(*reference, *state_of(texture)))
    fail<ArgumentError>("cannot bind '{}': it is a {}, and got {}", name, reference->type_name(), *misfit);
  if (state_->hold_references(state_of(device)).use_count() > 2)
    fail<ArgumentError>("cannot bind '{}' while a plan samples through this program's references; use Texture::update",
                        name);
  const detail::Unrecorded at_once;
  if (device.info().has_addresses)
    device.queue().fill(view_of_variable(module, find_variable(module->build, name, state_->file.name)),
                        state_of(texture)->handle(reference->kind));
  state_->bind(state_of(device), reference->name, texture);
}

void Program::set(std::string_view name, const Argument& value, const Device& device) const {
  detail::refuse_recorded_scalar(value, "set a variable to");
  const View whole = variable(name, device);
  const detail::Build& build = state_->module(state_of(device), "")->build;
  Parameter type = build.variable_type(find_variable(build, name, state_->file.name));
  detail::Misfit misfit;
  std::vector<std::byte> bytes;
  const View* array = value.kind() == Argument::Kind::View ? &value.as_view() : nullptr;
  if (array != nullptr) {
    type.is_const = true;
    const View packed(Buffer(array->nbytes(), array->device()), array->dtype(), array->shape());
    misfit = detail::check_array(type, packed, state_of(array->device()));
  } else {
    bytes = convert_elements(type, value, misfit);
  }
  const std::int64_t size = array != nullptr ? array->nbytes() : std::ssize(bytes);
  if (!misfit && size > whole.nbytes()) misfit = fmt::format("{} elements", size / type.size);
  if (misfit)
    fail<ArgumentError>("cannot set '{}': it holds {} of {}, and got {}", name, whole.shape()[0], type.type_name(),
                        *misfit);
  if (array != nullptr) return device.queue().copy(View(whole.buffer(), array->dtype(), array->shape()), *array);
  device.queue().upload(View(whole.buffer(), DType::UInt8, {size}), bytes.data(), bytes.size());
}

CompileReport Program::compile(std::string_view target, std::string_view instance) const {
  const CompilerFor compiler(target);
  if (compiler.device() != nullptr) return state_->module(*compiler.device(), instance)->build.report();
  return detail::build(state_->translate(*compiler, instance), *compiler, state_->input.options).report();
}

std::string Program::generated_source(std::string_view target, std::string_view instance) const {
  const CompilerFor compiler(target);
  return (*compiler).prepare(state_->translate(*compiler, instance), state_->input.options).text;
}

Language Program::language() const { return state_->input.language; }
const std::string& Program::source() const { return state_->file.text; }
const ProgramOptions& Program::options() const { return state_->options; }

}  // namespace kernsmith
