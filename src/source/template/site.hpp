#pragma once

#include <optional>
#include <string_view>

#include "source/template/c_cursor.hpp"
#include "source/template/format.hpp"
#include "source/template/lexer.hpp"

namespace kernsmith::source::templates {

/// A stretch of text that is spelled like template syntax.
struct Site {
  enum class Kind {
    Statement,      ///< `{% ... %}`
    Print,          ///< `{{ ... }}`
    Comment,        ///< `{# ... #}`
    Raw,            ///< `{% raw %} ... {% endraw %}`
    Percent,        ///< `%(name)s`
    Dollar,         ///< `$name` or `${name}`
    DoublePercent,  ///< `%%`
    DoubleDollar,   ///< `$$`
  };

  Kind kind;
  std::size_t begin = 0;
  int line = 1;
  Surroundings surroundings;
  Tag tag;                ///< Its end and white space control serve every kind.
  std::string_view text;  ///< The name of a placeholder, or the content of a raw block.
  FormatSpec format;
  bool might_be_c = false;  ///< A `{{ }}` that stands where C could have an initializer.

  std::size_t end() const { return tag.end; }
};

}  // namespace kernsmith::source::templates
