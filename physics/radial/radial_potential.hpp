#pragma once

#include <cmath>
#include <complex>
#include <functional>
#include <span>
#include <vector>

#include "physics/core/units.hpp"

namespace scatterborn {

using HostComplex = std::complex<double>;

/// A projectile at one energy, in the centre-of-mass frame.
struct Wave {
  double k = 1;
  double mass = 1;        ///< γm
  bool has_spin = false;  ///< and so follows the Dirac equation

  /// Sommerfeld's parameter η for the potential energy charge / r, without its sign.
  [[nodiscard]] double sommerfeld(double charge) const { return std::abs(mass * charge / k); }

  /// E + 2mc², in the denominators of the Dirac equation.
  [[nodiscard]] double gap() const {
    constexpr double c = units::speed_of_light;
    return c * c * (mass + std::sqrt(std::fmax(0, mass * mass - k * k / (c * c))));
  }
};

using RadialFunction = std::function<HostComplex(double r)>;

/// The potential energy short_range(r) + charge / r.
struct RadialPotential {
  RadialFunction short_range;
  double charge = 0;
  /// From zero to where the short range has vanished. It is smooth between them.
  std::vector<double> edges;
  bool may_be_rough = false;  ///< whether it may jump, or bend sharply, at an edge

  HostComplex operator()(double r) const { return short_range(r) + charge / r; }

  /// The radius beyond which only this share of ∫ |short_range| d³r lies.
  [[nodiscard]] double reach(double share) const;
};

/// Scattering from a spherical potential, at one energy.
class RadialScattering {
 public:
  struct Amplitudes {
    HostComplex direct;
    HostComplex spin_flip;
  };

  RadialScattering() = default;
  RadialScattering(const RadialScattering&) = delete;
  RadialScattering& operator=(const RadialScattering&) = delete;
  virtual ~RadialScattering() = default;

  /// May be called from several threads.
  [[nodiscard]] virtual Amplitudes at(double theta) const = 0;

  double absorption = 0;
  /// The amplitudes oscillate no faster than exp(i θ) to this power.
  double oscillation = 0;
  double error = 0;  ///< of the cross-sections, relative
};

/// Falls smoothly from 1 at 0.3 of the radius to 0 at the radius, each within 2e-11.
inline double fade(double r, double radius) {
  return r < 0.2 * radius ? 1 : std::erfc((r / radius - 0.65) / 0.075) / 2;
}

/// The edges between `low` and `high`, with more so that none is over `ratio` times the last.
std::vector<double> edges_between(std::span<const double> edges, double low, double high,
                                  double ratio);

struct PathNode {
  double r = 0;
  double weight = 0;
};

/// A rule for ∫ f(√(b² + z²)) dz over z from zero, for an f that is zero outside the edges.
std::vector<PathNode> straight_path(double b, std::span<const double> edges, bool rough = false);

}  // namespace scatterborn
