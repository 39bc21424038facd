#include "source/template/output.hpp"

#include "source/template/characters.hpp"
#include "source/template/spelling.hpp"

namespace kernsmith::source::templates {

template <class OriginOfLine>
void Output::write(std::string_view text, OriginOfLine origin_of_line) {
  check_text_size(text_.chars.size() + text.size());
  text_.chars += text;
  for (int line = 0; !text.empty(); ++line) {
    const std::size_t end = text.find('\n');
    if (line_is_blank_) {
      text_.lines.back() = origin_of_line(line);
      line_is_blank_ = skip(text, 0, [](char c) { return c == ' ' || c == '\t'; }) == std::min(end, text.size());
    }
    if (end == std::string_view::npos) break;
    text_.lines.push_back(origin_of_line(line + 1));
    line_is_blank_ = true;
    text.remove_prefix(end + 1);
  }
}

void Output::write_source(std::string_view text, LineOrigin start) {
  write(text, [&](int line) { return LineOrigin{start.file, start.line + line}; });
}

void Output::write_value(std::string_view text, LineOrigin origin) {
  write(text, [&](int) { return origin; });
}

void Output::write_object(const Object& object, LineOrigin origin) {
  const Text* text = object.text();
  if (text == nullptr) {
    write_value(spell(object), origin);
  } else {
    write(text->chars, [&](int line) { return text->lines.empty() ? origin : text->lines[line]; });
  }
}

}  // namespace kernsmith::source::templates
