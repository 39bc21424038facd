#pragma once

#include <cstddef>
#include <kernsmith/dtype.hpp>
#include <optional>
#include <string>

namespace kernsmith {

/// One parameter of a kernel, as the compiler sees it. For a pointer, the fields describe what it points to.
struct Parameter {
  enum class Kind {
    Value,
    Pointer,
    Local,    ///< An OpenCL `__local` pointer.
    Texture,  ///< For these two, the fields describe what the kernel reads, as far as its source says.
    Surface,
  };

  /// "#1", "#2" and so on where the source gives no name.
  std::string name = {};
  Kind kind = Kind::Value;
  /// The type of a number, or of a vector's lanes. Unset for a struct and for void.
  std::optional<DType> dtype = {};
  /// 1 for a number, 4 for a float4, 16 for a pointer to float[16], 0 without a dtype.
  std::size_t lanes = 0;
  /// In bytes; 0 for void. OpenCL's float3 has 3 lanes and 16 bytes.
  std::size_t size = 0;
  std::size_t alignment = 1;
  /// The kernel does not write through the pointer.
  bool is_const = false;
  /// A plain `char`, which takes signed and unsigned bytes alike.
  bool is_char = false;
  /// Of a texture or surface: its coordinates apart from a layer, or 0 if that is not known.
  int dimensions = 0;
  bool is_layered = false;
  bool is_scaled = false;  ///< A reference declared with cudaReadModeNormalizedFloat.

  /// Such as "const float32*", "float32x4" or "struct of 24 bytes".
  std::string type_name() const;
};

}  // namespace kernsmith
