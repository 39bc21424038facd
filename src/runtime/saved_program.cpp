#include <kernsmith/program.hpp>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/json_text.hpp"
#include "runtime/json_forms.hpp"
#include "runtime/program_state.hpp"
#include "source/preprocess/preprocessor.hpp"
#include "source/program_tokens.hpp"

namespace kernsmith {
namespace {

using detail::Json;

constexpr std::string_view format_name = "kernsmith program";
constexpr int format_version = 1;

// Which headers are read depends on the target, and the program may be loaded for any.
void read_all_headers(detail::ProgramState& program) {
  const source::Input& input = program.input;
  source::gather_headers(*program.files, {program.file.name, input.rendered.text}, input.options.include_dirs);
  for (const auto dialect : {source::Dialect::HostCxx, source::Dialect::CudaCxx, source::Dialect::OpenclC}) {
    try {
      source::read_program(input, *program.files, {.dialect = dialect}, "");
    } catch (const CompileError&) {  // NOLINT(bugprone-empty-catch): it comes again when that target compiles.
    }
  }
}

}  // namespace

std::string Program::serialize() const {
  read_all_headers(*state_);
  ProgramOptions given = state_->options;
  given.language = language();
  Json json{{"format", format_name}, {"version", format_version}};
  json.update(detail::save_options(given));
  json["source"] = detail::save_text(source());
  json["files"] = detail::save_pairs(state_->files->snapshot(), detail::save_text);
  return json.dump(1) + "\n";
}

Program Program::deserialize(std::string_view text) {
  return detail::read_format(text, format_name, format_version, "saved kernsmith program", [](const Json& json) {
    auto files = std::make_unique<source::SourceFiles>(
        detail::load_pairs<std::map<std::string, std::string>>(json.at("files"), detail::load_text));
    return Program(std::make_shared<detail::ProgramState>(detail::load_text(json.at("source")),
                                                          detail::load_options(json), std::move(files)));
  });
}

void Program::save(const std::string& path) const { write_file(path, serialize()); }

Program Program::load(const std::string& path) {
  const std::string text = read_text_file(path, max_json_bytes);
  try {
    return deserialize(text);
  } catch (const FileError& error) {
    fail<FileError>("cannot load '{}': {}", path, error.what());
  }
}

}  // namespace kernsmith
