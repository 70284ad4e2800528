#pragma once

#include <cmath>
#include <cstddef>

#include "physics/backend/window.hpp"
#include "physics/core/complex.hpp"
#include "physics/core/vec3.hpp"

namespace scatterborn {

/// A point's place along one axis of a spectrum: its first tap, and its offset for Window.
struct Taps {
  int first = 0;
  double offset = 0;
};

/// For a point at `mode`, among nodes that are counted from `first_mode`.
HOST_DEVICE Taps taps_at(double mode, int first_mode, int width) {
  const double shifted = mode + (1 - 0.5 * width);
  const double first = std::floor(shifted);
  return {static_cast<int>(first) - first_mode, shifted - first - 0.5};
}

struct SpectrumAxis {
  Vec3 to_mode;    ///< q·to_mode is the mode number of q
  double low = 0;  ///< mode numbers from `low` to `high` can be interpolated
  double high = 0;
  int first_mode = 0;
  int modes = 0;
  double period = 0;  ///< if not zero, mode numbers outside the band are brought back into it
  double per_period = 0;

  bool operator==(const SpectrumAxis&) const = default;

  [[nodiscard]] HOST_DEVICE double mode_of(Vec3 q) const {
    const double mode = dot(to_mode, q);
#ifdef __CUDA_ARCH__  // where a branch that all threads share is free; a CPU needs none, to
                      // vectorise
    if (period == 0) {
      return mode;
    }
#endif
    return mode - period * std::floor(mode * per_period + 0.5);
  }

  /// How far inside that range a mode number lies.
  [[nodiscard]] HOST_DEVICE double margin(double mode) const {
    return mode - low < high - mode ? mode - low : high - mode;
  }

  [[nodiscard]] HOST_DEVICE bool holds(double mode) const { return margin(mode) >= 0; }

  [[nodiscard]] HOST_DEVICE Taps taps(double mode, int width) const {
    return taps_at(mode, first_mode, width);
  }
};

/// The three axes of the stored box of modes, slowest first.
struct SpectrumAxes {
  SpectrumAxis plane;
  SpectrumAxis row;
  SpectrumAxis column;

  [[nodiscard]] HOST_DEVICE bool holds(Vec3 q) const {
    // Without branches, so that it vectorises.
    const double p = plane.margin(plane.mode_of(q));
    const double r = row.margin(row.mode_of(q));
    const double c = column.margin(column.mode_of(q));
    const double in_plane = r < c ? r : c;
    return (p < in_plane ? p : in_plane) >= 0;
  }

  [[nodiscard]] HOST_DEVICE std::ptrdiff_t plane_size() const {
    return static_cast<std::ptrdiff_t>(row.modes) * column.modes;
  }

  [[nodiscard]] HOST_DEVICE std::ptrdiff_t index(int p, int r, int c) const {
    return (static_cast<std::ptrdiff_t>(p) * row.modes + r) * column.modes + c;
  }

  /// Whether all points of a ring about `axis` lie at one place between the planes.
  [[nodiscard]] bool planes_face(Vec3 axis) const {
    return length(transverse(plane.to_mode, axis)) <= 1e-15 * length(plane.to_mode);
  }
};

/// Oversampled, deconvolved modes of a grid. Weighing them with the windows gives
/// F(q) = Σ V(r) exp(-i q·(r - centre)) dV.
struct SpectrumView {
  /// Finite values that follow the last mode, so that vector loads may run past a row.
  static constexpr int slack = 32;

  const Complex* values = nullptr;
  const ComplexOf<float>* single_values = nullptr;  ///< in their place, in single precision
  SpectrumAxes axes;
  Window across;  ///< from plane to plane
  Window within;  ///< along rows and columns
};

}  // namespace scatterborn
