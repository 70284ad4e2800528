#include "physics/numerics/table_plan.hpp"

#include <algorithm>
#include <cmath>

#include "physics/backend/ring_mixing.hpp"

namespace scatterborn {
namespace {

// Seconds on one core: for a tap at a point, for the weights of a ring, and for the first touch of
// a value of the table.
constexpr double mixed_tap_time = 0.05e-9;
constexpr double mixed_ring_time = 250e-9;
constexpr double table_value_time = 3e-9;

constexpr double most_table_bytes = 1e9;

/// The extent of the maps' circles.
struct Bounds {
  double count = 0;
  double along = 0;  ///< the least; the greatest is zero
  double radius = 0;
};

/// How far the nodes reach from the centre, along an axis and across it.
std::pair<double, double> half_widths(const Lattice& lattice, Vec3 axis) {
  double along = 0;
  double across = 0;
  for (unsigned corner = 0; corner < 8; ++corner) {
    const auto index = [&](unsigned a) { return (corner >> a & 1U) * (lattice.shape[a] - 1.0); };
    const Vec3 r = lattice.position(index(0), index(1), index(2)) - lattice.centre();
    along = std::max(along, std::abs(dot(r, axis)));
    across = std::max(across, length(transverse(r, axis)));
  }
  return {std::max(along, lattice.coarsest_spacing()),
          std::max(across, lattice.coarsest_spacing())};
}

constexpr double filter_share = 0.04;

/// What the table's two filters and two windows leave of the tolerance.
double left_for_spectrum(const WindowDesign& design, double tolerance) {
  const double squares = tolerance * tolerance - 2 * std::pow(design.error(), 2);
  return std::min(std::sqrt(std::max(squares, 0.0)), tolerance - 2 * design.central_error()) -
         2 * filter_share * tolerance;
}

/// Marks `count` rings, `stride` apart, from each of `firsts` plus `offset` strides.
RingLattice::Marks runs_from(const std::vector<int>& firsts, std::size_t size, int stride,
                             int offset, int count) {
  RingLattice::Marks marks(size);
  for (const int first : firsts) {
    for (int i = 0; i < count; ++i) {
      marks[first + (offset + i) * stride] = 1;
    }
  }
  return marks;
}

std::vector<int> marked(const RingLattice::Marks& marks) {
  std::vector<int> rings;
  for (int ring = 0; ring < std::ssize(marks); ++ring) {
    if (marks[ring] != 0) {
      rings.push_back(ring);
    }
  }
  return rings;
}

/// Empty if the table would be too large, or could not meet the tolerance.
std::optional<TablePlan> lay_out(const Lattice& grid, Vec3 axis, const MapRings& maps,
                                 Bounds bounds, double upsampling, double tolerance) {
  const auto [along, across] = half_widths(grid, axis);
  const double inner_rings =
      (1 - bounds.along * upsampling * along / pi) * (1 + bounds.radius * upsampling * across / pi);
  if (inner_rings > bounds.count) {
    return std::nullopt;
  }
  TablePlan plan{.design = WindowDesign::narrowest(upsampling, 0.55 * tolerance),
                 .limit = maps.limit};
  if (left_for_spectrum(plan.design, tolerance) < 0.35 * tolerance &&
      plan.design.width() < Window::max_width) {
    plan.design = WindowDesign(plan.design.width() + 1, upsampling);
  }
  plan.filter = plan.design.filter(filter_share * tolerance);
  const int width = plan.design.width();
  const auto half = static_cast<int>(plan.filter.size() / 2);
  const auto steps = [&](double half_width, double low, double high) {
    const double per_q = upsampling * half_width / pi;
    const int first = taps_at(low * per_q, 0, width).first - half;
    return RingLattice::Steps{
        per_q, first, taps_at(high * per_q, first, width).first + width + half + MixedRings::size};
  };
  RingLattice& lattice = plan.lattice;
  lattice = {steps(along, bounds.along, 0), steps(across, 0, bounds.radius)};
  const std::size_t size = lattice.size();
  if (!(left_for_spectrum(plan.design, tolerance) >= 0.35 * tolerance) || plan.filter.empty() ||
      static_cast<double>(2 * sizeof(Complex) * size * maps.azimuths) > most_table_bytes) {
    return std::nullopt;
  }

  RingLattice::Marks corners(size);
  maps.for_each([&](Circle circle) {
    if (circle.is_within(maps.limit)) {
      corners[lattice.corner(circle, width)] = 1;
    }
  });
  const int layer = lattice.radius.count;
  const int taps = 2 * half + MixedRings::size;
  plan.filtered =
      runs_from(marked(runs_from(marked(corners), size, 1, 0, width)), size, layer, 0, width);
  plan.half_filtered = runs_from(filter_groups(plan.filtered, 1), size, 1, -half, taps);
  plan.sampled = runs_from(filter_groups(plan.half_filtered, layer), size, layer, -half, taps);
  return plan;
}

}  // namespace

std::vector<int> filter_groups(RingLattice::Marks wanted, int stride) {
  std::vector<int> firsts;
  for (int ring = 0; ring < std::ssize(wanted); ++ring) {
    if (wanted[ring] != 0) {
      firsts.push_back(ring);
      for (int g = 0; g < MixedRings::size; ++g) {
        wanted[ring + g * stride] = 0;
      }
    }
  }
  return firsts;
}

MapPlan plan_maps(const Lattice& lattice, bool real, const Reach& reach, const MapRings& maps,
                  const Workload& other, Accuracy accuracy) {
  const auto azimuths = static_cast<double>(maps.azimuths);
  Workload direct = other;
  Bounds bounds;
  maps.for_each([&](Circle circle) {
    if (circle.is_within(maps.limit)) {
      direct.add_rings(1, circle.radius, azimuths);
      bounds = {bounds.count + 1, std::min(bounds.along, circle.along),
                std::max(bounds.radius, circle.radius)};
    }
  });
  MapPlan best{plan_spectrum(lattice, real, reach, direct, accuracy)};

  const double tolerance = accuracy.tolerance;
  for (const double upsampling : {2.0, 2.5, 3.0, 4.0}) {
    auto table = bounds.count < 1000
                     ? std::nullopt
                     : lay_out(lattice, reach.axis, maps, bounds, upsampling, tolerance);
    if (!table) {
      continue;
    }
    Workload work = other;
    Reach wider = reach;
    wider.overhangs = true;
    for (const int ring : marked(table->sampled)) {
      const Circle circle = table->lattice.circle(ring);
      work.add_rings(1, std::abs(circle.radius), azimuths);
      wider.include(circle.along, std::abs(circle.radius));
    }
    const auto count = [](const RingLattice::Marks& marks) {
      return static_cast<double>(std::ranges::count(marks, 1));
    };
    const double taps = bounds.count * std::pow(table->design.width(), 2) +
                        (count(table->half_filtered) + count(table->filtered)) *
                            static_cast<double>(table->filter.size() + MixedRings::size);
    const double values = 2 * static_cast<double>(table->lattice.size()) * azimuths;
    accuracy.tolerance = left_for_spectrum(table->design, tolerance);
    SpectrumPlan spectrum = plan_spectrum(lattice, real, wider, work, accuracy);
    spectrum.seconds += mixed_tap_time * taps * azimuths + mixed_ring_time * bounds.count +
                        table_value_time * values;
    if (spectrum.seconds < best.spectrum.seconds) {
      best = {spectrum, std::move(table), sizeof(Complex) * values};
    }
  }
  return best;
}

}  // namespace scatterborn
