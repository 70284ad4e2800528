#pragma once

#include <optional>
#include <span>

#include "physics/backend/spectrum_view.hpp"
#include "physics/core/grid.hpp"
#include "physics/numerics/pruned_transform.hpp"
#include "physics/numerics/window_design.hpp"

namespace scatterborn {

/// The momentum transfers that a spectrum must serve: those inside both a cylinder about `axis` and
/// a ball on it.
struct Reach {
  Vec3 axis{0, 0, 1};
  double along_low = 0;
  double along_high = 0;
  double radius = 0;
  double ball_along = 0;
  double ball_radius = 0;
  bool repeats = false;    ///< whether the grid's sum is wanted outside its band too
  bool overhangs = false;  ///< whether it is wanted there by Spectrum::repeating_view alone

  /// Elastic scattering of a beam at these wavenumbers, up to |q| = limit.
  static Reach ewald_spheres(Vec3 beam, std::span<const double> wavenumbers, double limit);

  /// All q up to `limit`, or if `half` those with q·axis ≤ 0.
  static Reach ball(Vec3 axis, double limit, bool half);

  /// Grows to hold a circle about the axis.
  void include(double along, double distance);
};

/// How much will be interpolated, which decides how far to oversample.
struct Workload {
  double ring_points = 0;
  double ring_length = 0;  ///< summed circumferences, in 1/bohr
  double scattered_points = 0;
  double site_terms = 0;  ///< of sums over sites or their pairs, where the grid adds nothing

  void add_rings(double rings, double radius, double points_each) {
    ring_points += rings * points_each;
    ring_length += rings * 2 * pi * radius;
  }

  friend Workload operator+(const Workload& a, const Workload& b) {
    return {a.ring_points + b.ring_points, a.ring_length + b.ring_length,
            a.scattered_points + b.scattered_points, a.site_terms + b.site_terms};
  }
};

struct Accuracy {
  double tolerance = 0;  ///< of the relative l2 error
  bool single = false;   ///< whether to plan for single precision

  /// Single precision serves from 1e-5 up, if the range of the values allows it. `mass` is Σ|V| dV.
  static Accuracy fastest(double tolerance, double mass, double voxel_volume);
};

struct SpectrumPlan {
  ModeBox box;
  SpectrumAxes axes;
  WindowDesign across;
  WindowDesign within;
  SpectrumAxes repeating_axes;
  bool single = false;  ///< on a backend that has single precision
  double bytes = 0;     ///< at the peak
  double seconds = 0;   ///< modelled time on one core, for the transform and the workload

  /// Whether the two plans lead to the same spectrum.
  [[nodiscard]] bool same_as(const SpectrumPlan& other) const;
};

/// The fastest plan, by a fixed cost model, whose relative l2 error is within the tolerance.
/// The same on every device, so that their results agree to the rounding of its precision.
SpectrumPlan plan_spectrum(const Lattice& lattice, bool real, const Reach& reach,
                           const Workload& workload, Accuracy accuracy);

}  // namespace scatterborn
