#pragma once

#include <functional>
#include <string>
#include <vector>

namespace kernsmith::formula {

struct Line {
  std::size_t number;  ///< From 1, as an editor counts.
  std::string text;
};

/// With a blank for each no-break space, and - for each minus sign: text copied from a paper or a web page has those.
std::string plain_signs(std::string_view text);

/// The lines that are not empty, without comments and padding. One goes on in the next while a bracket is open, or if
/// it ends in an operator or a backslash.
std::vector<Line> logical_lines(std::string_view text);

/// Calls `work`, and puts `place` in front of the message of an ArgumentError or UnsupportedError.
void in_place(const std::string& place, const std::function<void()>& work);
inline void on_line(const Line& line, const std::function<void()>& work) {
  in_place("line " + std::to_string(line.number), work);
}

}  // namespace kernsmith::formula
