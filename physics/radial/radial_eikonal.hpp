#pragma once

#include <vector>

#include "physics/numerics/piecewise.hpp"
#include "physics/radial/radial_born.hpp"

namespace scatterborn {

/// χ(b) = -(γm / k) ∫ V dz for the short range of a potential.
class EikonalPhase {
 public:
  /// The table reaches as far as `share` of ∫ |V| d³r remains, and at most to `limit`.
  EikonalPhase(const RadialPotential& potential, Wave wave, double share, double limit = INFINITY);

  HostComplex operator()(double b) const { return b < edges().back() ? table_(b) : 0; }
  [[nodiscard]] const std::vector<double>& edges() const { return table_.edges(); }

 private:
  ComplexPiecewise table_{0, 12};
};

/// f = -ik ∫ b J₀(qb) (exp(iχ) - 1) db, with q = 2k sin(θ/2). Its first order is the Born amplitude
/// and is taken from there, so the integral ends where χ² has vanished.
class RadialEikonal final : public RadialScattering {
 public:
  /// Throws InputError for a potential with a charge, whose phase is infinite.
  RadialEikonal(const RadialPotential& potential, Wave wave);

  [[nodiscard]] Amplitudes at(double theta) const override;

 private:
  double k_;
  RadialBorn born_;
  EikonalPhase phase_;
  std::vector<double> edges_;
  std::vector<double> rates_;  ///< bounds |dχ/db| on each panel
  bool smooth_ = false;
  double opaque_within_ = 0;  ///< where χ may turn so fast that exp(iχ) averages to zero
};

}  // namespace scatterborn
