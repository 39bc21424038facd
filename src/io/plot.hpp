#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace kernsmith::io {

struct PlotAxis {
  std::string label = {};
  bool is_logarithmic = false;
  /// If there are any, the axis shows these at 0, 1, 2 and so on.
  std::vector<std::string> categories = {};
  /// Values that it shows even if no point has them.
  std::vector<double> includes = {};
  /// Values grow downward, as an image's rows do. Only for y.
  bool is_reversed = false;
};

/// The values at the ends of a scale of colors. Those beyond take the color of the end.
struct PlotShades {
  double low = 0;
  double high = 1;
  bool is_logarithmic = false;
};

/// Red, green and blue for a `part` of that scale: from dark blue through green to yellow, ever brighter.
std::array<std::uint8_t, 3> shade_of(double part);

/// A point that is not finite, or not positive on a logarithmic axis, is left out, and breaks a line.
struct PlotSeries {
  /// Cells are the pixels of an image, colored by `z`. A Band reaches from `y` to `z`, pale, in the color of the series
  /// before it. Marks are points by the million, of which one is drawn for each pixel.
  enum Style { Line, Points, Cells, Band, Marks };

  std::string name = {};  ///< For the legend, which leaves out those with none.
  Style style = Line;
  std::vector<double> x = {};
  std::vector<double> y = {};
  /// What a viewer shows when the pointer rests on each point.
  std::vector<std::string> notes = {};
  std::vector<double> errors = {};  ///< How far each point's bar reaches up and down.
  std::vector<double> z = {};
  PlotShades shades = {};
  /// The side of a cell. With 0, they make a square that fills the panel.
  double cell = 0;
};

struct PlotPanel {
  PlotAxis x = {};
  PlotAxis y = {};
  std::vector<PlotSeries> series = {};
};

/// A whole SVG file, with the panels in rows of `columns`. Each panel's series take the same colors in turn, and
/// a panel with none stays blank.
std::string draw_svg(const std::string& title, const std::vector<PlotPanel>& panels, std::size_t columns);

}  // namespace kernsmith::io
