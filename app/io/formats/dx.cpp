// OpenDX scalar fields on a regular grid, as APBS, VMD and GridDataFormats write them.
#include <algorithm>

#include "app/io/formats/readers.hpp"
#include "physics/core/units.hpp"

namespace scatterborn::formats {

GridFile read_dx(const Path& file, const ReadOptions& options) {
  TextScanner text(file);
  chosen_dataset(file, options, 1, "grids");
  const double unit = options.length_unit.value_or(units::angstrom);
  GridFile dx{.format = "dx"};
  Lattice& lattice = dx.grid.lattice;
  int steps = 0;
  for (bool data_follow = false; !data_follow;) {
    const std::string line = text.line("the values");
    const std::vector<std::string> words = words_of(line);
    const auto has = [&words](const char* word) { return std::ranges::count(words, word) > 0; };
    const auto last_three = [&] {
      std::array<double, 3> numbers{};
      for (std::size_t a = 0; a < 3; ++a) {
        numbers[a] = words.size() > 3 ? number_of(words[words.size() - 3 + a]).value_or(NAN) : NAN;
        if (std::isnan(numbers[a])) {
          text.refuse_last_line("expected three numbers at the end of the line; write a 3D grid");
        }
      }
      return numbers;
    };
    if (!words.empty() && words[0].starts_with('#')) {
      dx.comment += dx.comment.size() < 4096 ? line + '\n' : "";
    } else if (has("gridpositions")) {
      std::ranges::transform(last_three(), lattice.shape.begin(),
                             [&](double count) { return text.whole(count, "a point count"); });
    } else if (has("origin")) {
      lattice.origin = vector_of(last_three(), unit);
    } else if (has("delta") && steps < 3) {
      lattice.step[steps++] = vector_of(last_three(), unit);
    } else if (has("array")) {
      const auto rank = std::ranges::find(words, "rank");
      if (has("binary") || has("ieee") || (words.end() - rank > 1 && rank[1] != "0")) {
        text.refuse_last_line("the values are binary, or vectors; write a scalar field as text");
      }
      data_follow = true;
    }
  }
  read_values(text, dx, last_index_fastest);
  if (text.number_follows()) {
    text.refuse("there is more after the points that the header promises; check its counts");
  }
  return dx;
}

}  // namespace scatterborn::formats
