// MRC2014 and CCP4 maps. gemmi 0.5 reads neither half precision nor ORIGIN, so it gives only the
// geometry of the cell.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <gemmi/unitcell.hpp>
#include <map>

#include "app/io/formats/readers.hpp"
#include "physics/core/error.hpp"
#include "physics/core/units.hpp"

namespace scatterborn::formats {
namespace {

/// Words are numbered from 1, as in the specification.
class MrcHeader {
 public:
  static constexpr std::size_t size = 1024;

  /// Old maps have no machine stamp or a wrong one, so the byte order follows from MAPC.
  explicit MrcHeader(std::string bytes) : bytes_(std::move(bytes)), big_endian_(bytes_[64] == 0) {}

  [[nodiscard]] bool big_endian() const { return big_endian_; }
  [[nodiscard]] int whole(int word) const { return std::bit_cast<std::int32_t>(bits(word)); }
  [[nodiscard]] double real(int word) const { return std::bit_cast<float>(bits(word)); }

 private:
  [[nodiscard]] std::uint32_t bits(int word) const {
    std::uint32_t value = 0;
    for (int i = 0; i < 4; ++i) {
      value =
          value << 8U | static_cast<std::uint8_t>(bytes_[4 * word - 4 + (big_endian_ ? i : 3 - i)]);
    }
    return value;
  }

  std::string bytes_;
  bool big_endian_;
};

Lattice lattice_of(const MrcHeader& header, AxisOrder order, double unit) {
  const auto angle = [&](int word) { return header.real(word) > 0 ? header.real(word) : 90; };
  const gemmi::UnitCell cell(header.real(11), header.real(12), header.real(13), angle(14),
                             angle(15), angle(16));
  Lattice lattice;
  std::array<double, 3> start{};
  for (int a = 0; a < 3; ++a) {
    const auto& matrix = cell.orth.mat;
    lattice.step[a] = (unit / header.whole(8 + a)) * Vec3{matrix[0][a], matrix[1][a], matrix[2][a]};
    lattice.shape[order[2 - a]] = header.whole(1 + a);
    start[order[2 - a]] = header.whole(5 + a);
  }
  const Vec3 origin{header.real(50), header.real(51), header.real(52)};
  lattice.origin =
      origin == Vec3{} ? lattice.position(start[0], start[1], start[2]) : unit * origin;
  return lattice;
}

}  // namespace

GridFile read_mrc(const Path& file, const ReadOptions& options) {
  chosen_dataset(file, options, 1, "maps");
  ByteStream source(file);
  const auto refuse = [&](std::string_view complaint) {
    throw InputError(fmt::format("{}: {}", file.string(), complaint));
  };
  const std::string bytes = source.take(MrcHeader::size);
  if (bytes.size() < MrcHeader::size) {
    refuse("the file ends in its header; it is truncated, so copy or write it again");
  }
  const MrcHeader header(bytes);
  const AxisOrder order{header.whole(19) % 4 - 1, header.whole(18) % 4 - 1,
                        header.whole(17) % 4 - 1};
  if (!std::ranges::is_permutation(order, last_index_fastest) || header.whole(24) < 0 ||
      header.whole(24) > 1 << 26) {
    refuse("the header is not that of an MRC or CCP4 map; check that it is the right file");
  }
  const std::map<int, BinaryType> modes{
      {0, {'i', 1}}, {1, {'i', 2}}, {2, {'f', 4}}, {6, {'u', 2}}, {12, {'f', 2}}};
  if (!modes.contains(header.whole(4))) {
    refuse(fmt::format("mode {} is not a map of real values; write it in mode 2", header.whole(4)));
  }
  for (int a = 0; a < 3; ++a) {
    if (!(header.real(11 + a) > 0 && header.whole(8 + a) > 0 && header.real(14 + a) < 180)) {
      refuse("the header gives no cell, so the voxels have no size; write the map with one");
    }
  }

  GridFile map{.format = "mrc"};
  map.grid.lattice = lattice_of(header, order, options.length_unit.value_or(units::angstrom));
  source.take(header.whole(24));  // the extended header
  BinaryType type = modes.at(header.whole(4));
  type.big_endian = header.big_endian();
  // IMOD marks its files, and writes unsigned bytes unless its first flag is set.
  constexpr int imod_stamp = 1146047817;
  if (type.bytes == 1 && header.whole(39) == imod_stamp && header.whole(40) % 2 == 0) {
    type.kind = 'u';
  }
  read_values(source, map.grid, order, type);
  return map;
}

}  // namespace scatterborn::formats
