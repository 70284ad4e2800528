#pragma once

#include <cmath>
#include <cstdint>

#include "physics/backend/rings.hpp"
#include "physics/backend/spectrum_view.hpp"
#include "physics/backend/target_view.hpp"

namespace scatterborn {

/// Independent randomisations of the Sobol sequence: one for each lane of a warp.
inline constexpr int replicates = 32;

/// A point of the unit cube, as 32-bit fractions.
struct SobolPoint {
  std::uint32_t bits[3] = {};

  HOST_DEVICE SobolPoint& operator^=(const SobolPoint& other) {
    for (int d = 0; d < 3; ++d) {
      bits[d] ^= other.bits[d];
    }
    return *this;
  }

  HOST_DEVICE double operator[](int d) const { return (bits[d] + 0.5) * 0x1p-32; }
};

/// 2^m consecutive points of each replicate. Step n of a replicate is its start, XOR the
/// directions that the Gray code of n selects. Nearby steps of all replicates lie close together,
/// so they read the same modes and need no sort.
struct SobolNet {
  std::uint32_t directions[3][32] = {};
  /// In Morton's order, so that neighbouring lanes lie closest.
  SobolPoint start[replicates];
  std::uint8_t replicate[replicates] = {};  ///< of each start
};

/// A run of steps through one net: the unit of parallel work.
struct SobolRun {
  int net = 0;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// The density of q² between two knots.
struct SampledBin {
  double cumulative;
  double density;
  double rise;
  double q_squared;
  double width;
};

/// How one energy is sampled: a density of q², linear between knots.
struct SampledSphere {
  static constexpr int bins = 256;

  double wavenumber = 0;
  double elastic_low = 0;  ///< the range of q² that counts towards σ_elastic
  double elastic_high = 0;
  double q_squared[bins + 1] = {};
  double density[bins + 1] = {};
  double cumulative[bins + 1] = {};

  [[nodiscard]] HOST_DEVICE SampledBin bin(int i) const {
    return {cumulative[i], density[i], density[i + 1] - density[i], q_squared[i],
            q_squared[i + 1] - q_squared[i]};
  }
};

/// Estimates of ∫ |V|² dq² over the elastic range and of ∫ |V|² q² dq².
struct Score {
  double elastic = 0;
  double transfer = 0;

  HOST_DEVICE Score& operator+=(Score other) {
    elastic += other.elastic;
    transfer += other.transfer;
    return *this;
  }
};

struct Sample {
  Vec3 q;
  double q_squared = 0;
  double weight = 0;  ///< one over the density
};

enum class Directions : std::uint8_t {
  ewald_sphere,  ///< a fixed orientation
  hemisphere,    ///< the average of a real target, for which |V(-q)| = |V(q)|
  sphere         ///< the average of a complex one
};

/// Maps a point of the unit cube to a momentum transfer. Its first coordinate lies in the bin.
HOST_DEVICE Sample draw_sample(const SampledBin& bin, double wavenumber, Directions directions,
                               const Frame& frame, const SobolPoint& u) {
  const double share = u[0] - bin.cumulative;
  const double density = std::sqrt(bin.density * bin.density + 2 * bin.rise / bin.width * share);
  const double q_squared = bin.q_squared + 2 * share / (bin.density + density);

  Circle circle;
  if (directions == Directions::ewald_sphere) {
    circle = Circle::on_ewald_sphere(q_squared, wavenumber);
  } else {
    const double cosine = (directions == Directions::hemisphere ? 0 : 1 - u[2]) - u[2];
    circle = {std::sqrt(q_squared) * cosine, std::sqrt(q_squared * (1 - cosine * cosine))};
  }
  return {circle.at(frame, cis(2 * pi * u[1])), q_squared, 1 / density};
}

struct SamplingJob {
  SpectrumView spectrum;  ///< has no values without a grid
  TargetView target;
  Frame frame;
  Directions directions = Directions::ewald_sphere;
  const SobolNet* nets = nullptr;
  const SobolRun* runs = nullptr;
  const SampledSphere* spheres = nullptr;
  int run_count = 0;
  int sphere_count = 0;
  bool is_light = false;

  [[nodiscard]] HOST_DEVICE Sample draw(const SampledSphere& s, const SobolPoint& u) const {
    return draw_sample(s.bin(interval_of(s.cumulative, SampledSphere::bins, u[0])), s.wavenumber,
                       directions, frame, u);
  }

  struct Evaluated {
    const TargetView* target;
    const double* q;
    HOST_DEVICE double operator()(int part, int i) const { return target->factor(part, q[i]); }
  };

  /// Turns the spectrum's value at the samples into V(q).
  template <int N>
  HOST_DEVICE void complete(const Sample* samples, Complex* values) const {
    if (target.is_plain_grid()) {
      return;
    }
    Points<N> points;
    for (int i = 0; i < N; ++i) {
      points.place(i, samples[i].q, std::sqrt(samples[i].q_squared));
      points.set(i, values[i]);
    }
    target.complete(points, Evaluated{&target, points.size});
    for (int i = 0; i < N; ++i) {
      values[i] = points.value(i);
    }
  }

  [[nodiscard]] HOST_DEVICE Score score(const SampledSphere& s, const Sample& sample,
                                        Complex potential) const {
    const double weighted = sample.weight * norm(potential) *
                            (is_light ? thomson_factor(sample.q_squared, s.wavenumber) : 1);
    const bool counts = sample.q_squared >= s.elastic_low && sample.q_squared <= s.elastic_high;
    return {counts ? weighted : 0, weighted * sample.q_squared};
  }
};

}  // namespace scatterborn
