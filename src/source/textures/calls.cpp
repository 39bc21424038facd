#include "source/textures/calls.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace kernsmith::source {
namespace {

std::optional<std::pair<TextureCall::Action, TextureCall::Form>> classify(std::string_view name) {
  static const Words only_in_hardware(
      "tex1DLod tex2DLod tex3DLod tex1DLayeredLod tex2DLayeredLod tex1DGrad tex2DGrad tex3DGrad tex1DLayeredGrad "
      "tex2DLayeredGrad tex2Dgather");
  if (only_in_hardware(name)) return std::pair(TextureCall::Sample, TextureCall::Other);
  const auto action = name.starts_with("tex")  ? TextureCall::Sample
                      : name.ends_with("read") ? TextureCall::Read
                                               : TextureCall::Write;
  if (action != TextureCall::Sample &&
      (!name.starts_with("surf") || !name.ends_with(action == TextureCall::Read ? "read" : "write")))
    return std::nullopt;
  name = action == TextureCall::Sample ? name.substr(3)
                                       : name.substr(4, name.size() - (action == TextureCall::Read ? 8 : 9));
  constexpr std::string_view forms[] = {"1D", "2D", "3D", "1DLayered", "2DLayered", "1Dfetch"};
  const auto* found = std::find(std::begin(forms), std::end(forms), name);
  if (found == std::end(forms)) return std::nullopt;
  return std::pair(action, static_cast<TextureCall::Form>(found - forms));
}

// surf2Dread(&v, s, x, y) has as many arguments as surf2Dread<T>(s, x, y, mode) has.
bool has_destination(const TextureCall& call, const Tokens& tokens) {
  const std::size_t plain = 1 + call.coordinates();
  if (call.form == TextureCall::Other) return at(tokens, call.open + 1) == "&";
  if (call.action != TextureCall::Read || call.arguments.size() != plain + 1) return call.arguments.size() > plain;
  return call.type.empty() || at(tokens, call.open + 1) == "&";
}

}  // namespace

std::optional<TextureCall> read_texture_call(const Tokens& tokens, std::size_t index) {
  const Token& name = tokens[index];
  if (!name.is_identifier() || at(tokens, index - 1) == "." || at(tokens, index - 1) == "->") return std::nullopt;
  const auto known = classify(name.text);
  if (!known) return std::nullopt;
  TextureCall call{.action = known->first, .form = known->second, .open = index + 1};
  if (const std::size_t close = at(tokens, index + 1) == "<" ? closing_angle(tokens, index + 1) : nowhere;
      close != nowhere) {
    call.type = {index + 2, close};
    call.open = close + 1;
  }
  if (at(tokens, call.open) != "(") return std::nullopt;
  call.arguments = split_at_commas(tokens, {call.open + 1, closing(tokens, call.open)});
  call.handle = call.action == TextureCall::Write || has_destination(call, tokens) ? 1 : 0;
  const std::size_t wanted =
      call.handle + 1 + (call.form == TextureCall::Other ? 0 : call.coordinates() + call.has_mode());
  if (call.form == TextureCall::Other ? call.arguments.size() < wanted : call.arguments.size() != wanted) {
    reject(name, fmt::format("{} takes a {} and {} coordinates", name.text,
                             call.action == TextureCall::Sample ? "texture" : "surface", call.coordinates()));
  }
  return call;
}

// Every call gets three coordinates, and for a surface a mode. C has no templates, so there the form and the type are
// the last arguments of a macro.
void rewrite_texture_call(Tokens& tokens, std::size_t index, const TextureCall& call, const std::string& type,
                          bool in_c) {
  const std::string texel = call.type.empty() ? type : spell(tokens, call.type);
  const bool gives_texel = call.handle == 0;
  if (gives_texel && texel.empty())
    reject(tokens[index], fmt::format("say what a texel is, as in {}<float>(...)", tokens[index].text));
  if (call.form == TextureCall::Other) {
    if (gives_texel && call.type.empty()) tokens[index].text += "<" + texel + ">";
    return;
  }
  std::string padding;
  for (int i = call.coordinates(); i < 3; ++i) padding += ", 0";
  if (call.action != TextureCall::Sample && !call.has_mode()) padding += ", cudaBoundaryModeTrap";
  tokens[call.arguments[call.handle + call.coordinates()].end].text.insert(0, padding);
  const std::string function = fmt::format("ks_{}{}",
                                           call.action == TextureCall::Sample ? "sample"
                                           : call.action == TextureCall::Read ? "surface_read"
                                                                              : "surface_write",
                                           gives_texel || call.action == TextureCall::Write ? "" : "_into");
  const std::string form = std::to_string(call.form);
  erase(tokens, {index, call.open});
  const std::string rest =
      form + (!texel.empty() && (gives_texel || (!in_c && !call.type.empty())) ? ", " + texel : "");
  tokens[index].text = in_c ? function : fmt::format("{}<{}>", function, rest);
  if (std::string& close = tokens[call.arguments.back().end].text; in_c) close.insert(close.size() - 1, ", " + rest);
}

}  // namespace kernsmith::source
