#pragma once

#include <string_view>

#include "source/template/object.hpp"

namespace kernsmith::source::templates {

/// Text under construction. A line's origin is that of its first character other than a blank.
/// Writing throws Problem beyond the limit on text.
class Output {
 public:
  explicit Output(LineOrigin start) : text_{{}, {start}} {}

  /// Text that stands in a file from `start` on.
  void write_source(std::string_view text, LineOrigin start);

  /// Text that a tag at `origin` has computed.
  void write_value(std::string_view text, LineOrigin origin);

  /// Any object. Text that the template wrote, such as a macro's result, keeps its origins.
  void write_object(const Object& object, LineOrigin origin);

  std::string_view chars() const { return text_.chars; }
  Text take() { return std::move(text_); }

 private:
  template <class OriginOfLine>
  void write(std::string_view text, OriginOfLine origin_of_line);

  Text text_;
  bool line_is_blank_ = true;
};

}  // namespace kernsmith::source::templates
