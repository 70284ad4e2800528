// Reads the values of a grid, as text or as binary numbers.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "app/io/formats/readers.hpp"
#include "physics/core/error.hpp"
#include "physics/core/host_memory.hpp"

namespace scatterborn::formats {
namespace {

std::string shape_of(const Lattice& lattice) {
  return fmt::format("{}", fmt::join(lattice.shape, " × "));
}

std::string truncation(const Lattice& lattice, std::size_t done) {
  return fmt::format(
      "the file ends after {} of its {} = {} points; it is truncated, so copy or write it again",
      done, shape_of(lattice), lattice.size());
}

template <class T>
double decode(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return static_cast<double>(value);
}

/// IEEE 754 half precision.
double decode_half(const char* bytes) {
  const auto bits = static_cast<int>(decode<std::uint16_t>(bytes));
  const int exponent = bits / 1024 % 32;
  const int fraction = bits % 1024 + (exponent > 0 ? 1024 : 0);
  const double size = exponent == 31 ? NAN : std::ldexp(fraction, std::max(exponent, 1) - 25);
  return bits >= 32768 ? -size : size;
}

struct Decoder {
  char kind;
  int bytes;
  double (*decode)(const char*);
};

constexpr auto decoders = std::to_array<Decoder>({{'f', 8, decode<double>},
                                                  {'f', 4, decode<float>},
                                                  {'f', 2, decode_half},
                                                  {'c', 16, decode<double>},
                                                  {'c', 8, decode<float>},
                                                  {'b', 1, decode<std::uint8_t>},
                                                  {'i', 1, decode<std::int8_t>},
                                                  {'i', 2, decode<std::int16_t>},
                                                  {'i', 4, decode<std::int32_t>},
                                                  {'i', 8, decode<std::int64_t>},
                                                  {'u', 1, decode<std::uint8_t>},
                                                  {'u', 2, decode<std::uint16_t>},
                                                  {'u', 4, decode<std::uint32_t>},
                                                  {'u', 8, decode<std::uint64_t>}});

}  // namespace

void require_room(const ByteStream& source, const Lattice& lattice, double least_bytes) {
  const auto refuse = [&](std::string_view complaint) {
    throw InputError(fmt::format("{}: {}", source.name(), complaint));
  };
  const auto [a, b, c] = lattice.step;
  if (std::ranges::min(lattice.shape) < 1) {
    refuse(fmt::format("a grid of {} has no points; write the file again", shape_of(lattice)));
  }
  if (!(lattice.voxel_volume() > 1e-3 * length(a) * length(b) * length(c)) ||
      !std::isfinite(length(lattice.origin))) {
    refuse("the three steps lie in one plane, so the grid has no volume; write a 3D grid");
  }
  const double nodes = 1.0 * lattice.shape[0] * lattice.shape[1] * lattice.shape[2];
  if (nodes > Lattice::most_nodes) {
    refuse(
        fmt::format("the header promises {} points, but a grid may have at most {:.0e}; check "
                    "the header, or write a coarser grid",
                    shape_of(lattice), Lattice::most_nodes));
  }
  // Looking ahead in a gzipped file takes time, which a small grid is not worth.
  if (const double least = least_bytes * nodes; least > 8e6 && !source.holds(least)) {
    refuse(
        fmt::format("the header promises {} points, far more than the file can hold; it is "
                    "truncated, so copy or write it again",
                    shape_of(lattice)));
  }
  require_memory(sizeof(double) * nodes, available_host_memory(),
                 fmt::format("{}: a grid of {}", source.name(), shape_of(lattice)),
                 "write it on a coarser grid, or use a machine with more memory");
}

void read_values(TextScanner& text, GridFile& file, AxisOrder order, int columns, int wanted) {
  const Lattice& lattice = file.grid.lattice;
  require_room(text.source(), lattice, 2.0 * columns);
  std::vector<double>& values = file.grid.real;
  values.resize(lattice.size());
  std::size_t done = 0;
  // Whole lines, and enough of them to keep the scanner's threads busy.
  const std::size_t per_line = static_cast<std::size_t>(columns) * lattice.shape[order[2]];
  const std::size_t per_read = per_line * (1 + 250'000 / per_line);
  std::vector<double> read;
  std::size_t at = 0;
  for_each_line(lattice, order, [&](std::size_t node, std::size_t stride, int count) {
    if (at == read.size()) {
      read.resize(std::min(per_read, (values.size() - done) * columns));
      if (const std::size_t found = text.numbers(read); found < read.size()) {
        text.refuse(truncation(lattice, done + found / columns));
      }
      at = 0;
    }
    for (int i = 0; i < count; ++i, at += columns, node += stride) {
      values[node] = read[at + wanted];
    }
    done += count;
  });
  file.first_line_not_finite = columns == 1 ? text.first_line_not_finite() : 0;
}

void read_values(ByteStream& source, Grid& grid, AxisOrder order, BinaryType type) {
  const auto* decoder = std::ranges::find_if(
      decoders, [&](const Decoder& d) { return d.kind == type.kind && d.bytes == type.bytes; });
  if (decoder == decoders.end()) {
    throw InputError(fmt::format("{}: values of type {}{} cannot be read; save them as float64",
                                 source.name(), type.kind, type.bytes));
  }
  require_room(source, grid.lattice, type.bytes);
  const bool is_complex = type.kind == 'c';
  const int part = is_complex ? type.bytes / 2 : type.bytes;
  grid.real.resize(grid.lattice.size());
  grid.imag.resize(is_complex ? grid.real.size() : 0);

  std::vector<char> line(static_cast<std::size_t>(type.bytes) * grid.lattice.shape[order[2]]);
  std::size_t done = 0;
  for_each_line(grid.lattice, order, [&](std::size_t node, std::size_t stride, int count) {
    if (source.read(line) < line.size()) {
      throw InputError(source.name() + ": " + truncation(grid.lattice, done));
    }
    done += count;
    if (type.big_endian != (std::endian::native == std::endian::big)) {
      for (auto first = line.begin(); first != line.end(); first += part) {
        std::reverse(first, first + part);
      }
    }
    for (std::size_t at = 0; at < line.size(); at += type.bytes, node += stride) {
      grid.real[node] = decoder->decode(&line[at]);
      if (is_complex) {
        grid.imag[node] = decoder->decode(&line[at + part]);
      }
    }
  });
}

}  // namespace scatterborn::formats
