#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "physics/core/atom.hpp"
#include "physics/core/grid.hpp"

namespace scatterborn {

/// Whether a grid is one cell of a periodic field.
enum class Periodic : std::uint8_t {
  no,
  unmarked,       ///< the format cannot say
  yes,            ///< the cell spans N steps
  with_end_plane  ///< it spans N - 1, and the last plane of each axis repeats the first
};

/// What a file holds: values as stored, lengths in bohr. A list of atoms has an empty grid.
struct GridFile {
  std::string format;
  Grid grid;
  std::vector<Atom> atoms;  ///< as written, so an atomic number may be no element's
  std::string comment;
  bool has_geometry = true;  ///< if not, only the shape of the lattice is set
  Periodic periodic = Periodic::no;
  bool holds_orbitals = false;
  long first_line_not_finite = 0;  ///< zero if it is unknown, or every value is finite

  [[nodiscard]] bool is_atom_list() const { return grid.real.empty(); }
};

/// What the user may have to settle.
struct ReadOptions {
  std::optional<double> length_unit;  ///< in bohr; replaces the format's own
  std::string dataset;                ///< a number from 1, or an HDF5 path; may be empty
};

/// Reads a grid or a list of atoms in any format of docs/inputs.md, plain or gzipped. Throws
/// InputError.
GridFile read_grid_file(const std::filesystem::path& file, const ReadOptions& options);

/// Writes the values as a NumPy array indexed [i, j, k].
void write_npy(const Grid& grid, std::ostream& out);

}  // namespace scatterborn
