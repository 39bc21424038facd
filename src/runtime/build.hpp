#pragma once

#include <kernsmith/program.hpp>

#include "backend/backend.hpp"

namespace kernsmith::detail {

/// A program compiled for one target.
struct Build {
  source::Translation translation;
  backend::Image image;
  bool from_cache = false;

  /// The kernel's position in the image.
  std::size_t position_of(const source::KernelInfo& kernel) const;
  std::vector<Parameter> parameters_of(const source::KernelInfo& kernel) const;
  /// The same with textures as such, and without those that stand for references.
  std::vector<Parameter> signature_of(const source::KernelInfo& kernel) const;
  /// Null unless `name` is a texture or surface reference.
  const Parameter* reference(std::string_view name) const;
  /// A variable's elements, under its name.
  Parameter variable_type(std::size_t index) const;
  std::size_t variable_bytes(std::size_t index) const;
  CompileReport report() const;
};

/// Takes the image from the cache, or compiles it. Throws CompileError.
Build build(source::Translation translation, const backend::Compiler& compiler, const source::CompilerOptions& options);

}  // namespace kernsmith::detail
