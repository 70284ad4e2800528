#include "physics/radial/radial_born.hpp"

#include "physics/core/problem.hpp"

namespace scatterborn {

RadialBorn::RadialBorn(const RadialPotential& potential, Wave wave)
    : wave_(wave),
      charge_(potential.charge),
      end_(potential.edges.back()),
      at_end_(end_ * potential.short_range(end_ * (1 - 1e-12))) {
  const std::vector<double>& edges = potential.edges;
  ComplexPiecewise fit(edges[0], 16);
  for (std::size_t i = 1; i < edges.size(); ++i) {
    if (edges[i] > edges[i - 1]) {
      fit.append(edges[i], fit.sample(edges[i - 1], edges[i],
                                      [&](double r) { return r * potential.short_range(r); }));
    }
  }
  parts_.emplace_back(fit.real());
  parts_.emplace_back(fit.imag());
  absorption = -2 * wave.mass / wave.k * 4 * pi * parts_[1](0);
}

HostComplex RadialBorn::transform(double q) const {
  const HostComplex inside(parts_[0](q), parts_[1](q));
  // By parts, a slow tail beyond the last edge adds r·V cos(q r) / q² there.
  const HostComplex outside = q * end_ > 10 ? at_end_ * std::cos(q * end_) / (q * q) : 0;
  return 4 * pi * (inside + outside + (charge_ != 0 ? charge_ / (q * q) : 0));
}

RadialScattering::Amplitudes RadialBorn::at(double theta) const {
  return {-wave_.mass / (2 * pi) * transform(momentum_transfer(wave_.k, theta)), {}};
}

}  // namespace scatterborn
