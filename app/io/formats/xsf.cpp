// XCrySDen's XSF: keywords, each followed by its numbers.
#include <boost/algorithm/string.hpp>

#include "app/io/formats/readers.hpp"
#include "physics/core/units.hpp"

#include <fmt/format.h>

namespace scatterborn::formats {
namespace {

class XsfReader {
 public:
  XsfReader(const Path& file, const ReadOptions& options)
      : file_(file),
        options_(options),
        text_(file),
        unit_(options.length_unit.value_or(units::angstrom)) {}

  GridFile read() {
    bool in_atoms = false;
    while (!text_.at_end()) {
      const std::string line = text_.line("a keyword");
      const std::vector<std::string> words = words_of(line);
      if (words.empty() || words[0].starts_with('#')) {
        continue;
      }
      in_atoms = in_atoms && words.size() >= 4;
      if (xsf_.atoms.size() > most_atoms) {
        text_.refuse(fmt::format("a file may have at most {} atoms; split it", most_atoms));
      }
      if (in_atoms) {
        xsf_.atoms.push_back(atom_on_line(text_, line, unit_));
      } else if (boost::iequals(words[0], "ATOMS")) {
        in_atoms = true;
        xsf_.atoms.clear();
      } else {
        // Writers differ in their underscores.
        act_on(boost::erase_all_copy(boost::to_upper_copy(words[0]), "_"));
      }
    }
    if (grids_ > 0) {
      chosen_dataset(file_, options_, grids_, "grids");
    } else if (xsf_.atoms.empty() || is_crystal_) {
      text_.refuse("the file has neither a 3D data grid nor a molecule; write it with its grid");
    }
    return std::move(xsf_);
  }

 private:
  void act_on(const std::string& keyword) {
    if (keyword == "CRYSTAL" || keyword == "SLAB" || keyword == "POLYMER") {
      is_crystal_ = true;
    } else if (keyword == "PRIMVEC") {
      cell_ = read_edges();
    } else if (keyword == "PRIMCOORD") {
      xsf_.atoms.clear();
      const double count = text_.line_of_numbers(1, "the atom count")[0];
      for (int left = text_.whole(count, "an atom count"); left > 0; --left) {
        xsf_.atoms.push_back(atom_on_line(text_, text_.line("an atom"), unit_));
      }
    } else if (keyword.starts_with("BEGINBLOCKDATAGRID3D")) {
      in_block_ = true;
    } else if (in_block_ &&
               (keyword.starts_with("BEGINDATAGRID3D") || keyword.starts_with("DATAGRID3D")) &&
               text_.number_follows() && grids_++ == wanted_dataset(file_, options_)) {
      read_grid();
    }
  }

  std::array<Vec3, 3> read_edges() {
    std::array<Vec3, 3> edges;
    for (Vec3& edge : edges) {
      edge = vector_of(text_.line_of_numbers(3, "an edge"), unit_);
    }
    return edges;
  }

  void read_grid() {
    Lattice& lattice = xsf_.grid.lattice;
    const std::vector<double> counts = text_.line_of_numbers(3, "the point counts");
    lattice.origin = vector_of(text_.line_of_numbers(3, "the origin"), unit_);
    const std::array<Vec3, 3> spans = read_edges();
    for (int a = 0; a < 3; ++a) {
      lattice.shape[a] = text_.whole(counts[a], "a point count");
      lattice.step[a] = (1 / (counts[a] - 1)) * spans[a];
    }
    const auto cell_spans = [&](int fewer) {
      return std::ranges::all_of(std::array{0, 1, 2}, [&](int a) {
        return length((counts[a] - fewer) * lattice.step[a] - cell_[a]) < 1e-4 * length(cell_[a]);
      });
    };
    if (is_crystal_ && (cell_spans(0) || cell_spans(1))) {
      xsf_.periodic = cell_spans(1) ? Periodic::with_end_plane : Periodic::yes;
    }
    read_values(text_, xsf_, first_index_fastest);
    if (text_.number_follows()) {
      text_.refuse("there is more after the points that the header promises; check its counts");
    }
  }

  const Path& file_;
  const ReadOptions& options_;
  TextScanner text_;
  double unit_;
  GridFile xsf_{.format = "xsf"};
  std::array<Vec3, 3> cell_;
  bool is_crystal_ = false;
  bool in_block_ = false;
  int grids_ = 0;
};

}  // namespace

GridFile read_xsf(const Path& file, const ReadOptions& options) {
  return XsfReader(file, options).read();
}

}  // namespace scatterborn::formats
