#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "physics/core/units.hpp"
#include "physics/core/vec3.hpp"

namespace scatterborn {

/// Nodes at origin + i·step[0] + j·step[1] + k·step[2], in bohr. Steps may be skewed or
/// left-handed.
struct Lattice {
  static constexpr double most_nodes = 2e9;

  std::array<int, 3> shape{};
  Vec3 origin;
  std::array<Vec3, 3> step{};

  [[nodiscard]] std::size_t size() const {
    return static_cast<std::size_t>(shape[0]) * shape[1] * shape[2];
  }

  /// The last index runs fastest.
  [[nodiscard]] std::size_t index(int i, int j, int k) const {
    return (static_cast<std::size_t>(i) * shape[1] + j) * shape[2] + k;
  }

  [[nodiscard]] Vec3 position(double i, double j, double k) const {
    return origin + i * step[0] + j * step[1] + k * step[2];
  }

  [[nodiscard]] Vec3 position(std::size_t node) const {
    const std::size_t line = node / shape[2];
    const std::size_t plane = line / shape[1];
    return position(static_cast<double>(plane), static_cast<double>(line % shape[1]),
                    static_cast<double>(node % shape[2]));
  }

  /// The middle node, to which the phases of a spectrum refer.
  [[nodiscard]] Vec3 centre() const {
    return position(shape[0] >> 1, shape[1] >> 1, shape[2] >> 1);
  }

  [[nodiscard]] double voxel_volume() const {
    return std::abs(dot(step[0], cross(step[1], step[2])));
  }

  /// The vector whose product with step[b] is 1 for b = axis and 0 otherwise.
  [[nodiscard]] Vec3 dual(int axis) const {
    const Vec3 normal = cross(step[(axis + 1) % 3], step[(axis + 2) % 3]);
    return (1 / dot(normal, step[axis])) * normal;
  }

  [[nodiscard]] double coarsest_spacing() const {
    return std::max({length(step[0]), length(step[1]), length(step[2])});
  }

  /// The band is the set of q with |q·step| ≤ π on each axis. This is the largest sphere in it.
  [[nodiscard]] double nyquist() const { return pi / coarsest_spacing(); }

  /// The largest |q| in the band.
  [[nodiscard]] double band_radius() const { return pi * longest_sum(dual(0), dual(1), dual(2)); }

  /// Bounds the distance from the centre to any node.
  [[nodiscard]] double radius() const {
    return longest_sum(shape[0] * step[0], shape[1] * step[1], shape[2] * step[2]) / 2;
  }

  /// How far a point lies inside the nearest face of the box; negative outside.
  [[nodiscard]] double depth_inside(Vec3 point) const {
    double depth = INFINITY;
    for (int axis = 0; axis < 3; ++axis) {
      const double at = dot(point - origin, dual(axis));
      depth = std::min(depth, std::min(at, shape[axis] - 1 - at) / length(dual(axis)));
    }
    return depth;
  }

 private:
  static double longest_sum(Vec3 a, Vec3 b, Vec3 c) {
    return std::max({length(a + b + c), length(a + b - c), length(a - b + c), length(a - b - c)});
  }
};

/// Nodes one bohr apart along x, y and z, from the origin.
inline Lattice unit_lattice(std::array<int, 3> shape) {
  return {shape, {}, {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
}

/// Point samples of a field. `imag` is empty for a real one.
struct Grid {
  Lattice lattice;
  std::vector<double> real;
  std::vector<double> imag;
};

/// Calls visit(index, position) for every node of the plane with first index `i`.
template <class Visit>
void for_each_node_in_plane(const Lattice& lattice, int i, Visit&& visit) {
  for (int j = 0; j < lattice.shape[1]; ++j) {
    for (int k = 0; k < lattice.shape[2]; ++k) {
      visit(lattice.index(i, j, k), lattice.position(i, j, k));
    }
  }
}

}  // namespace scatterborn
