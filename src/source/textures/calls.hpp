#pragma once

#include <optional>

#include "source/token.hpp"

namespace kernsmith::source {

/// A call of one of CUDA's texture or surface functions.
struct TextureCall {
  enum Action { Sample, Read, Write };
  /// As prelude/textures.h numbers them. Other is a function that only the hardware has.
  enum Form { Line, Plane, Volume, Lines, Planes, Indexed, Other };

  Action action;
  Form form;
  Range type;  ///< Between its angle brackets; empty if it has none.
  std::size_t open;
  std::vector<Range> arguments;
  std::size_t handle;  ///< Which argument. The one before it, if any, is the value or where that goes.

  int coordinates() const { return form == Line || form == Indexed ? 1 : form == Plane || form == Lines ? 2 : 3; }
  bool has_mode() const { return action != Sample && arguments.size() > handle + 1 + coordinates(); }
};

/// The call whose name is at `index`, if that is one. Throws CompileError for a wrong number of arguments.
std::optional<TextureCall> read_texture_call(const Tokens& tokens, std::size_t index);

/// Turns the call into one of prelude/textures.h. `type` is the texel's, if neither the call nor a pointer gives it.
void rewrite_texture_call(Tokens& tokens, std::size_t index, const TextureCall& call, const std::string& type,
                          bool in_c);

}  // namespace kernsmith::source
