#include "sampler.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "commands.hpp"
#include "parameter_value.hpp"

namespace kernsmith::cli {

TextureOptions parse_sampler(const std::string& words) {
  constexpr std::string_view boundaries[] = {"wrap", "clamp", "mirror", "border"};
  TextureOptions options{.address = {}};
  for (const std::string_view word : split(words, ",")) {
    const auto* boundary = std::find(std::begin(boundaries), std::end(boundaries), word);
    bool* flag = word == "normalized" ? &options.normalized
                 : word == "scaled"   ? &options.scaled
                 : word == "software" ? &options.software
                                      : nullptr;
    if (boundary != std::end(boundaries)) {
      options.address.push_back(static_cast<AddressMode>(boundary - boundaries));
    } else if (word == "point" || word == "linear") {
      options.filter = word == "point" ? Filter::Point : Filter::Linear;
    } else if (flag != nullptr) {
      *flag = true;
    } else {
      fail<UsageError>(
          "--sampler has '{}'; expected wrap, clamp, mirror, border, point, linear, normalized, scaled or software",
          word);
    }
  }
  if (options.address.empty()) options.address = TextureOptions().address;
  return options;
}

Texture read_texture(const Parameter& parameter, const std::string& text, TextureOptions options, const Device& device,
                     const LoadOptions& load_options) {
  options.scaled |= parameter.is_scaled;
  options.layered = parameter.is_layered;
  // It is read as for a pointer to its texels. Those to be scaled keep the type of their file.
  Parameter pointer = options.scaled ? Parameter{.name = parameter.name} : parameter;
  const std::size_t type_at = text.starts_with("zeros:") ? text.find(':', 6) : std::string::npos;
  if (type_at != std::string::npos) {
    pointer = {.name = parameter.name, .dtype = parse_dtype(text.substr(type_at + 1)), .lanes = 1};
  } else if (!pointer.dtype && text.starts_with("zeros:")) {
    fail<ArgumentError>("the kernel does not say what the texels of '{0}' are; name their type, as in {0}={1}:float32",
                        parameter.name, text);
  }
  pointer.kind = Parameter::Kind::Pointer;
  std::optional<Array> texels = ParameterValue(pointer, false, text.substr(0, type_at), device, load_options).array();
  if (!texels)
    fail<ArgumentError>("'{}' is a {}, and got '{}'; expected a file or zeros:SHAPE", parameter.name,
                        parameter.type_name(), text);
  // Older code binds a matrix as linear memory.
  if (parameter.dimensions == 1 && !options.layered && parameter.lanes == 1) texels = texels->reshape({-1});
  const bool has_channels = parameter.dimensions > 0 ? texels->ndim() > parameter.dimensions + options.layered
                                                     : parameter.lanes > 1 && !is_complex(texels->dtype());
  if (has_channels) options.channels = static_cast<int>(std::min<std::int64_t>(texels->shape().back(), 99));
  try {
    return parameter.kind == Parameter::Kind::Surface ? static_cast<const Texture&>(Surface(*texels, options))
                                                      : Texture(*texels, options);
  } catch (const ArgumentError& error) {
    fail<ArgumentError>("'{}' is a {}: {}", parameter.name, parameter.type_name(), error.what());
  }
}

}  // namespace kernsmith::cli
