#include <fmt/core.h>

#include <kernsmith/parameter.hpp>

namespace kernsmith {

std::string Parameter::type_name() const {
  std::string type = size == 0 ? "void" : fmt::format("struct of {} bytes", size);
  if (dtype) type = lanes == 1 ? std::string(name_of(*dtype)) : fmt::format("{}x{}", name_of(*dtype), lanes);
  if (kind == Kind::Value) return type;
  if (kind == Kind::Texture || kind == Kind::Surface) {
    return (dimensions > 0 ? fmt::format("{}{}-D ", is_layered ? "layered " : "", dimensions) : "") +
           (kind == Kind::Texture ? "texture" : "surface") + (dtype ? " of " + type : "");
  }
  if (!dtype && size > 0) type = "(" + type + ")";
  return (kind == Kind::Local ? "local " : is_const ? "const " : "") + type + "*";
}

}  // namespace kernsmith
