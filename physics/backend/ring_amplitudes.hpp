#pragma once

#include <cmath>
#include <cstddef>

#include "physics/backend/rings.hpp"
#include "physics/backend/spectrum_view.hpp"
#include "physics/backend/target_view.hpp"

namespace scatterborn {

/// The error of |f|² when that of f is at most `error`, plus a relative tolerance.
HOST_DEVICE double intensity_error(double intensity, double error, double tolerance) {
  return (2 * std::sqrt(intensity) + error) * error + tolerance * intensity;
}

/// What all points of a ring share.
struct RingScale {
  double q = 0;
  double to_amplitude = 0;  ///< f / V(q)
  double error = 0;         ///< of f
  double tolerance = 0;
};

/// Completes V(q) at points of a ring, and stores what a map needs.
struct RingAmplitudes {
  TargetView target;
  const Complex* grid = nullptr;    ///< [point]; null without a grid
  const double* factors = nullptr;  ///< TargetView::factor, as [ring][part]
  const RingScale* scales = nullptr;

  double* cross_section = nullptr;  ///< [point]; null when only the sums are wanted
  float* error = nullptr;
  double* amplitude_real = nullptr;  ///< null unless asked for
  double* amplitude_imag = nullptr;
  Vec3 centre;  ///< of the grid: stored phases refer to the origin instead
  SpectrumAxes band;
  bool unknown_outside_band = false;

  struct Tabulated {
    const double* row;
    HOST_DEVICE double operator()(int part, int /*point*/) const { return row[part]; }
  };

  /// Takes up to N points from `first` on ring `index`, and returns their Σ|V(q)|².
  template <int N>
  HOST_DEVICE double run(const RingView& rings, int index, const Ring& ring, int first) const {
    const RingScale scale = scales[index];
    const std::size_t start = ring.first_point + first;
    const int count = N == 1 || ring.count - first > N ? N : ring.count - first;
    Points<N> points;
    points.count = count;
    for (int i = 0; i < count; ++i) {
      points.place(i, rings.point(ring, first + i), scale.q);
      points.set(i, {});
    }
    for (int i = 0; i < count && grid != nullptr; ++i) {
      points.re[i] = grid[start + i].re;
      points.im[i] = grid[start + i].im;
    }
    target.complete(points, Tabulated{factors + static_cast<std::ptrdiff_t>(index) *
                                                    (target.profile_count + 1)});
    double sum = 0;
    for (int i = 0; i < count; ++i) {
      sum += norm(points.value(i));
    }
    if (cross_section != nullptr) {
      store(points, count, scale, start);
    }
    return sum;
  }

  template <int N>
  HOST_DEVICE void store(Points<N>& points, int count, RingScale scale, std::size_t start) const {
    const SpectrumAxes known = band;
    const double outside = unknown_outside_band ? NAN : scale.to_amplitude;
    for (int i = 0; i < count; ++i) {
      points.set(i, (known.holds(points.q(i)) ? scale.to_amplitude : outside) * points.value(i));
    }
    for (int i = 0; i < count; ++i) {
      const double intensity = norm(points.value(i));
      cross_section[start + i] = intensity;
      error[start + i] =
          static_cast<float>(intensity_error(intensity, scale.error, scale.tolerance));
    }
    for (int i = 0; i < count && amplitude_real != nullptr; ++i) {
      const Complex phased = points.value(i) * cis(-dot(points.q(i), centre));
      amplitude_real[start + i] = phased.re;
      amplitude_imag[start + i] = phased.im;
    }
  }
};

}  // namespace scatterborn
