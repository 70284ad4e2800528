// NumPy's .npy: a magic string, a version, the length of a Python dict, that dict, and the values.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <ostream>
#include <regex>

#include "app/io/formats/readers.hpp"
#include "physics/core/error.hpp"

namespace scatterborn {

GridFile formats::read_npy(const Path& file, const ReadOptions& options) {
  chosen_dataset(file, options, 1, "arrays");
  ByteStream source(file);
  const std::string start = source.take(8);
  const std::string length = source.take(start.size() == 8 && start[6] == 1 ? 2 : 4);
  std::size_t size = 0;
  for (auto byte = length.rbegin(); byte != length.rend(); ++byte) {
    size = 256 * size + static_cast<unsigned char>(*byte);
  }
  const std::string header = source.take(std::min<std::size_t>(size, 1U << 16U));
  const std::string dict = header.substr(0, 512);  // the rest is padding

  std::smatch type;
  std::smatch shape;
  if (!start.starts_with("\x93NUMPY") ||
      !std::regex_search(dict, type, std::regex(R"('descr': *'([<>|])([a-z])(\d\d?)')")) ||
      !std::regex_search(
          dict, shape,
          std::regex(R"('shape': *\((\d{1,9})L?, *(\d{1,9})L?, *(\d{1,9})L?,? *\))"))) {
    throw InputError(file.string() +
                     ": this is not a NumPy array of numbers with three axes; save one, indexed "
                     "[x, y, z], with numpy.save");
  }
  GridFile array{.format = "npy", .has_geometry = false};
  array.grid.lattice =
      unit_lattice({std::stoi(shape[1]), std::stoi(shape[2]), std::stoi(shape[3])});
  const bool fortran = std::regex_search(dict, std::regex("'fortran_order': *True"));
  read_values(source, array.grid, fortran ? first_index_fastest : last_index_fastest,
              {type.str(2)[0], std::stoi(type[3]), type[1] == ">"});
  return array;
}

void write_npy(const Grid& grid, std::ostream& out) {
  constexpr char length = 118;  // makes 128 bytes in all
  const std::string dict =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                  std::endian::native == std::endian::big ? '>' : '<',
                  grid.imag.empty() ? "f8" : "c16", fmt::join(grid.lattice.shape, ", "));
  out << "\x93NUMPY\x01" << '\0' << length << '\0' << fmt::format("{:{}}\n", dict, length - 1);
  const auto write = [&out](const double& first, std::size_t count) {
    out.write(reinterpret_cast<const char*>(&first),
              static_cast<std::streamsize>(count * sizeof(double)));
  };
  if (grid.imag.empty()) {
    write(grid.real[0], grid.real.size());
  }
  for (std::size_t i = 0; i < grid.imag.size(); ++i) {
    write(grid.real[i], 1);
    write(grid.imag[i], 1);
  }
}

}  // namespace scatterborn
