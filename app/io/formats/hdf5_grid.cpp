// A three-dimensional dataset of any HDF5 file. Only pymatgen's layout gives geometry and atoms.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/io/formats/readers.hpp"
#include "app/io/hdf5.hpp"
#include "physics/core/error.hpp"
#include "physics/core/units.hpp"

namespace scatterborn::formats {
namespace {

hdf5::Node chosen_grid(const hdf5::Node& root, const Path& file, std::string name) {
  std::vector<std::string> grids = root.datasets();
  std::erase_if(grids,
                [&](const std::string& path) { return root.open(path).shape().size() != 3; });
  name.erase(0, name.find_first_not_of('/'));
  if (grids.empty()) {
    throw InputError(file.string() +
                     ": no dataset has three axes; write the grid as one, indexed [x, y, z]");
  }
  if (name.empty() ? grids.size() > 1 : std::ranges::count(grids, name) == 0) {
    grids.resize(std::min<std::size_t>(grids.size(), 20));
    throw InputError(fmt::format("{}: choose a grid with target.dataset, from: {}", file.string(),
                                 fmt::join(grids, ", ")));
  }
  return root.open(name.empty() ? grids[0] : name);
}

void read_pymatgen_cell(const hdf5::Node& root, double unit, GridFile& file) {
  const hdf5::Shape count = root.open("Z").shape();
  if (root.open("lattice").shape() != hdf5::Shape{3, 3} || count.size() != 1 ||
      count[0] > most_atoms || root.open("fcoords").shape() != hdf5::Shape{count[0], 3}) {
    throw hdf5::Error("lattice, Z and fcoords do not have pymatgen's shapes");
  }
  const auto cell = root.open("lattice").read_all<double>();
  const auto numbers = root.open("Z").read_all<double>();
  const auto fractions = root.open("fcoords").read_all<double>();
  Lattice& lattice = file.grid.lattice;
  for (std::size_t a = 0; a < 3; ++a) {
    lattice.step[a] = vector_of(std::span(cell).subspan(3 * a), unit / lattice.shape[a]);
  }
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const auto steps = [&](int a) { return fractions[3 * i + a] * lattice.shape[a]; };
    file.atoms.push_back({atom_named(fmt::to_string(numbers[i])).number,
                          lattice.position(steps(0), steps(1), steps(2))});
  }
  file.has_geometry = true;
  file.periodic = Periodic::yes;
}

}  // namespace

GridFile read_hdf5(const Path& file, const ReadOptions& options) try {
  ByteStream source(file);
  const hdf5::Node root =
      source.is_gzipped() ? hdf5::Node::open_image(source.take_all()) : hdf5::Node::open_file(file);
  const hdf5::Node dataset = chosen_grid(root, file, options.dataset);
  GridFile read{.format = "hdf5", .has_geometry = false};
  std::array<int, 3> shape{};
  std::ranges::transform(dataset.shape(), shape.begin(), [](hsize_t count) {
    return static_cast<int>(std::min<hsize_t>(count, INT_MAX));
  });
  read.grid.lattice = unit_lattice(shape);
  if (root.has("lattice") && root.has("Z") && root.has("fcoords")) {
    read_pymatgen_cell(root, options.length_unit.value_or(units::angstrom), read);
  }
  require_room(source, read.grid.lattice, 0);
  if (dataset.holds_compounds()) {  // complex numbers, as h5py writes them
    read.grid.real = dataset.read_member("r");
    read.grid.imag = dataset.read_member("i");
  } else {
    read.grid.real = dataset.read_all<double>();
  }
  return read;
} catch (const hdf5::Error& error) {
  throw InputError(fmt::format("{}: cannot read a grid of numbers ({}); write the file again",
                               file.string(), error.what()));
}

}  // namespace scatterborn::formats
