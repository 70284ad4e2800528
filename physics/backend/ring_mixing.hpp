#pragma once

#include <cstddef>

#include "physics/core/complex.hpp"

namespace scatterborn {

/// Rings that are made from the same rings of the source.
struct MixedRings {
  static constexpr int size = 4;

  int corner = -1;                    ///< the first ring that they read; negative if they are zero
  int ring[size] = {-1, -1, -1, -1};  ///< negative for an unused place
};

/// Makes rings as weighted sums of others that have the same azimuths. For member g of a group,
///   out[ring[g]] = Σ_i Σ_j outer[i][g] inner[j][g] source[corner + i outer_stride + j
///   inner_stride]
struct RingMixing {
  const Complex* source = nullptr;  ///< [ring][azimuth]
  Complex* out = nullptr;
  double* power = nullptr;  ///< Σ|value|² of each new ring; may be null
  int azimuths = 0;
  const MixedRings* groups = nullptr;
  const double* weights = nullptr;  ///< [group][outer taps, then inner taps][member]
  int group_count = 0;
  int outer_taps = 0;
  int inner_taps = 0;
  int outer_stride = 0;
  int inner_stride = 0;

  [[nodiscard]] HOST_DEVICE int weights_per_group() const {
    return (outer_taps + inner_taps) * MixedRings::size;
  }

  [[nodiscard]] HOST_DEVICE std::ptrdiff_t start_of(int ring) const {
    return static_cast<std::ptrdiff_t>(ring) * azimuths;
  }
};

}  // namespace scatterborn
