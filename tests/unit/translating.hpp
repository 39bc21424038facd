#pragma once

#include "source/preprocess/preprocessor.hpp"
#include "source/translation.hpp"

namespace kernsmith::source {

inline Translation translated(const std::string& text, const Target& target = {}, const ProgramOptions& options = {}) {
  SourceFiles files;
  return translate(prepare({"a.cu", text}, options, files), files, target, "");
}

}  // namespace kernsmith::source
