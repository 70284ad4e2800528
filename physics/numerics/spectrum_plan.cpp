#include "physics/numerics/spectrum_plan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <vector>

namespace scatterborn {
namespace {

// Seconds on one core, for a value passing through an FFT and for a complex multiply-add. An H100
// shows about the same ratios.
constexpr double fft_value_time = 11e-9;
constexpr double tap_time = 0.25e-9;
/// For the first touch of memory.
constexpr double fresh_byte_time = 0.3e-9;

/// Oversampling beyond the least may use this much memory, or 9 times the grid if that is more.
constexpr double free_bytes = 400e6;

/// The planes are stacked along the grid axis nearest to the beam. The first pass runs along the
/// rows, so they take the faster of the other two axes.
std::array<int, 3> axis_order(const Lattice& lattice, Vec3 beam) {
  const auto alignment = [&](int axis) { return std::abs(dot(unit(lattice.step[axis]), beam)); };
  const int plane = std::ranges::max({2, 1, 0}, {}, alignment);
  return {plane, plane == 2 ? 1 : 2, plane == 0 ? 1 : 0};
}

void place_axis(const Lattice& lattice, int grid_axis, const Reach& reach,
                const WindowDesign& design, ModeRange& range, SpectrumAxis& axis) {
  const int nodes = lattice.shape[grid_axis];
  const int padded = good_fft_size(design.upsampling() * nodes);
  const Vec3 to_mode = (padded / (2 * pi)) * lattice.step[grid_axis];

  const double along = dot(to_mode, reach.axis);
  const double sideways = reach.radius * length(transverse(to_mode, reach.axis));
  const double ball = reach.ball_radius * length(to_mode);
  const auto [bottom, top] = std::minmax({reach.along_low * along, reach.along_high * along});
  const double rounding = 1e-12 * padded;
  axis.to_mode = to_mode;
  axis.low =
      std::max({bottom - sideways, reach.ball_along * along - ball, -padded / 2.0}) - rounding;
  axis.high = std::min({top + sideways, reach.ball_along * along + ball, padded / 2.0}) + rounding;
  if ((reach.repeats || reach.overhangs) && std::max(-axis.low, axis.high) >= padded / 2.0) {
    axis.period = padded;
    axis.per_period = 1.0 / padded;
    axis.high = padded / 2.0 + rounding;
    axis.low = -axis.high;
  }
  axis.first_mode = 0;
  axis.first_mode = axis.taps(axis.low - rounding, design.width()).first;
  axis.modes = axis.taps(axis.high + rounding, design.width()).first + design.width();
  range = {grid_axis, nodes, padded, axis.first_mode, axis.modes};
}

double interpolation_time(const SpectrumPlan& plan, Vec3 beam, const Workload& work) {
  const double width = plan.within.width();
  const double depth = plan.across.width();
  const double in_plane = width * width + 6 * width;
  const double in_space =
      (depth == width ? 0.7 : 0.8) * depth * width * width + 6 * (width + depth);
  if (!plan.axes.planes_face(beam)) {
    return tap_time * (work.ring_points + work.scattered_points) * in_space;
  }
  const double modes_per_q = (length(plan.axes.row.to_mode) + length(plan.axes.column.to_mode)) / 2;
  const double strips =
      1.8 * width * modes_per_q * work.ring_length + work.ring_points * width * width / 32;
  const double contracted = std::min(strips, work.ring_points * width * width);
  return tap_time * (work.ring_points * in_plane + 1.5 * depth * contracted +
                     work.scattered_points * in_space);
}

}  // namespace

Reach Reach::ewald_spheres(Vec3 beam, std::span<const double> wavenumbers, double limit) {
  double depth = 0;
  for (const double k : wavenumbers) {
    depth = std::max(depth, std::min(2 * k, limit * limit / (2 * k)));
  }
  const double k = std::ranges::max(wavenumbers);
  return {beam, -depth, 0, std::min(k, limit), -k, k};
}

Reach Reach::ball(Vec3 axis, double limit, bool half) {
  return {axis, -limit, half ? 0 : limit, limit, 0, limit};
}

void Reach::include(double along, double distance) {
  along_low = std::min(along_low, along);
  along_high = std::max(along_high, along);
  radius = std::max(radius, distance);
  ball_radius = std::max(ball_radius, std::hypot(along - ball_along, distance));
}

Accuracy Accuracy::fastest(double tolerance, double mass, double voxel_volume) {
  const auto is_moderate = [](double x) { return x > 1e-18 && x < 1e18; };
  return {tolerance,
          tolerance >= 1e-5 * (1 - 1e-12) && is_moderate(mass) && is_moderate(mass / voxel_volume)};
}

bool SpectrumPlan::same_as(const SpectrumPlan& other) const {
  const auto traits = [](const SpectrumPlan& p) {
    return std::tuple(p.box, p.single, p.repeating_axes.plane, p.repeating_axes.row,
                      p.repeating_axes.column, p.across.width(), p.across.upsampling(),
                      p.within.width(), p.within.upsampling(), p.axes.plane, p.axes.row,
                      p.axes.column);
  };
  return traits(*this) == traits(other);
}

SpectrumPlan plan_spectrum(const Lattice& lattice, bool real, const Reach& reach,
                           const Workload& workload, Accuracy accuracy) {
  const double tolerance = accuracy.tolerance;
  const int widest = accuracy.single ? WindowOf<float>::widest : Window::widest;
  std::vector<WindowDesign> designs;
  for (const double upsampling : {1.25, 1.5, 1.75, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 7.0}) {
    designs.push_back(WindowDesign::narrowest(upsampling, 0.65 * tolerance));
    // When the two axes within a plane use up most of the tolerance, the third needs a wider one.
    if (designs.back().error() > 0.35 * tolerance && designs.back().width() < Window::max_width) {
      designs.emplace_back(designs.back().width() + 1, upsampling);
    }
  }

  std::erase_if(designs, [widest](const WindowDesign& d) { return d.width() > widest; });
  const auto order = axis_order(lattice, reach.axis);
  const double allowed_bytes =
      std::max(free_bytes, 9.0 * sizeof(double) * static_cast<double>(lattice.size()));
  const auto rank = [allowed_bytes](const SpectrumPlan& plan) {
    return std::pair(std::max(plan.bytes, allowed_bytes), plan.seconds);
  };
  std::optional<SpectrumPlan> best;
  for (const WindowDesign& across : designs) {
    for (const WindowDesign& within : designs) {
      const double rounding = (accuracy.single ? 6e-8 : 1e-15) * across.magnification() *
                              std::pow(within.magnification(), 2);
      if (std::hypot(across.error(), std::sqrt(2.0) * within.error(), rounding) > tolerance ||
          across.central_error() + 2 * within.central_error() > tolerance) {
        continue;
      }
      SpectrumPlan plan{{}, {}, across, within};
      place_axis(lattice, order[0], reach, across, plan.box[0], plan.axes.plane);
      place_axis(lattice, order[1], reach, within, plan.box[1], plan.axes.row);
      place_axis(lattice, order[2], reach, within, plan.box[2], plan.axes.column);
      // Rows start on cache lines. Rows and planes an odd number of lines apart fall into different
      // banks of a GPU's cache, which makes scattered points a quarter faster.
      plan.box[2].count = plan.axes.column.modes = (plan.axes.column.modes + 3) / 8 * 8 + 4;
      plan.box[1].count = plan.axes.row.modes += 1 - plan.axes.row.modes % 2;
      plan.repeating_axes = plan.axes;
      for (SpectrumAxis* axis : {&plan.axes.plane, &plan.axes.row, &plan.axes.column}) {
        axis->period = reach.repeats ? axis->period : 0;
      }
      plan.single = accuracy.single;
      plan.bytes = transform_bytes(plan.box, real);
      plan.seconds = fft_value_time * transform_work(plan.box, real) +
                     fresh_byte_time * plan.bytes + interpolation_time(plan, reach.axis, workload);
      if (!best || rank(plan) < rank(*best)) {
        best = plan;
      }
    }
  }
  if (!best) {
    throw std::logic_error("no interpolation window meets the tolerance");
  }
  return *best;
}

}  // namespace scatterborn
