#pragma once

#include <cmath>
#include <cstddef>

#include "physics/core/complex.hpp"
#include "physics/core/vec3.hpp"

namespace scatterborn {

/// A circle of momentum transfers about the beam, in 1/bohr.
struct Circle {
  double along = 0;
  double radius = 0;

  /// The transfers k_out - k_in of size √q_squared, for elastic scattering at wavenumber k.
  HOST_DEVICE static Circle on_ewald_sphere(double q_squared, double k) {
    const double along = -q_squared / (2 * k);
    const double radius_squared = q_squared - along * along;
    return {along, std::sqrt((radius_squared + std::fabs(radius_squared)) / 2)};
  }

  [[nodiscard]] HOST_DEVICE bool is_within(double q) const {
    return along * along + radius * radius < q * q;
  }

  /// `azimuth` is exp(iφ).
  [[nodiscard]] HOST_DEVICE Vec3 at(const Frame& frame, Complex azimuth) const {
    return along * frame.z + (radius * azimuth.re) * frame.x + (radius * azimuth.im) * frame.y;
  }
};

/// What the polarisation of an unpolarised X-ray beam leaves of the intensity: (1 + cos²θ) / 2.
HOST_DEVICE double thomson_factor(double q_squared, double k) {
  const double cosine = 1 - q_squared / (2 * k * k);
  return (1 + cosine * cosine) / 2;
}

/// Points on a circle. Their momentum transfers are never stored: kernels make them.
struct Ring {
  Circle circle;
  int first_azimuth = 0;
  int count = 0;
  std::size_t first_point = 0;  ///< where the ring starts in an array over all points
};

struct RingView {
  const Ring* rings = nullptr;
  const Complex* azimuths = nullptr;
  int count = 0;
  Frame frame;

  [[nodiscard]] HOST_DEVICE Vec3 point(const Ring& ring, int i) const {
    return ring.circle.at(frame, azimuths[ring.first_azimuth + i]);
  }
};

}  // namespace scatterborn
