#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "physics/backend/rings.hpp"
#include "physics/numerics/spectrum_plan.hpp"

namespace scatterborn {

/// Rings at even steps along the beam and in radius, numbered [along][radius]. A negative radius
/// stands for the opposite azimuths.
struct RingLattice {
  struct Steps {
    double per_q = 0;
    int first = 0;
    int count = 0;

    [[nodiscard]] Taps taps(double q, int width) const { return taps_at(q * per_q, first, width); }
  };

  /// Not zero for each ring of some set.
  using Marks = std::vector<std::uint8_t>;

  Steps along;
  Steps radius;

  [[nodiscard]] std::size_t size() const { return std::size_t{1} * along.count * radius.count; }

  [[nodiscard]] Circle circle(std::size_t ring) const {
    const auto [layer, step] = std::div(static_cast<int>(ring), radius.count);
    return {(along.first + layer) / along.per_q, (radius.first + step) / radius.per_q};
  }

  /// The first ring under the window of a circle.
  [[nodiscard]] int corner(Circle at, int width) const {
    return along.taps(at.along, width).first * radius.count + radius.taps(at.radius, width).first;
  }
};

/// The rings that a RingTable computes in each of its three stages.
struct TablePlan {
  RingLattice lattice;
  WindowDesign design;
  std::vector<double> filter;
  double limit = 0;  ///< from this |q| on, rings are zero
  RingLattice::Marks sampled, half_filtered, filtered;
};

/// A filter makes MixedRings::size rings at once, `stride` apart. These are the first of each group
/// that is needed to cover the wanted rings.
std::vector<int> filter_groups(RingLattice::Marks wanted, int stride);

/// Maps: circles about one axis that share their azimuths.
struct MapRings {
  std::function<void(const std::function<void(Circle)>&)> for_each;
  std::size_t azimuths = 0;
  double limit = 0;  ///< the |q| from which the grid is not needed
};

struct MapPlan {
  SpectrumPlan spectrum;
  std::optional<TablePlan> table;  ///< empty where the rings are better interpolated one by one
  double table_bytes = 0;
};

/// The fastest way to the maps and to the `other` work on the same spectrum. The spectrum's seconds
/// count all of it.
MapPlan plan_maps(const Lattice& lattice, bool real, const Reach& reach, const MapRings& maps,
                  const Workload& other, Accuracy accuracy);

}  // namespace scatterborn
