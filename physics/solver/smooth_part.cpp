#include "physics/solver/smooth_part.hpp"

#include <Eigen/Core>
#include <algorithm>

#include "physics/numerics/piecewise.hpp"
#include "physics/radial/radial_equation.hpp"
#include "physics/solver/shell_means.hpp"
#include "physics/target/promolecule.hpp"

namespace scatterborn {
namespace {

constexpr int steps = 160;

/// At the matching radius, for y = u / r^(l + 1) in the smooth potential: the regular solution, and
/// the one that the projector drives. Each has its value, its slope and its overlap with that.
struct Driven {
  Eigen::Vector3cd regular;
  Eigen::Vector3cd driven;

  /// `shifted` is U - k² at each half step.
  Driven(std::span<const HostComplex> shifted, int l, double width, double radius) {
    const double h = radius / steps;
    const auto solve = [&](double start, double drive) {
      const auto slope = [&](int half_steps, const Eigen::Vector3cd& y) {
        const double r = half_steps * h / 2;
        const double shape = std::exp(-r * r / (width * width));
        return Eigen::Vector3cd(y[1],
                                shifted[half_steps] * y[0] + drive * shape - 2 * (l + 1) / r * y[1],
                                std::pow(r, 2 * l + 2) * shape * y[0]);
      };
      const HostComplex bend = (shifted[0] * start + drive) / (2.0 * l + 3);
      const double r = 2 * h;
      Eigen::Vector3cd y(start + bend * r * r / 2.0, bend * r,
                         start * std::pow(r, 2 * l + 3) / (2 * l + 3));
      for (int n = 4; n < 2 * steps; n += 2) {
        const Eigen::Vector3cd a = slope(n, y);
        const Eigen::Vector3cd b = slope(n + 1, y + h / 2 * a);
        const Eigen::Vector3cd c = slope(n + 1, y + h / 2 * b);
        y += h / 6 * (a + 2 * (b + c) + slope(n + 2, y + h * c));
      }
      return y;
    };
    regular = solve(1, 0);
    driven = solve(0, 1);
  }

  /// The strength that makes y' / y equal `ratio`.
  [[nodiscard]] HostComplex strength_for(HostComplex ratio) const {
    const HostComplex share = -(regular[1] - ratio * regular[0]) / (driven[1] - ratio * driven[0]);
    return share / (regular[2] + share * driven[2]);
  }

  [[nodiscard]] HostComplex ratio_with(HostComplex strength) const {
    const Eigen::Vector3cd y =
        (1.0 - strength * driven[2]) * regular + strength * regular[2] * driven;
    return y[1] / y[0];
  }
};

}  // namespace

SmoothPart::SmoothPart(const SphericalPart& part, const Interaction& interaction, double spacing,
                       double radius) {
  const RadialPotential whole = interaction.potential_of(part);
  const Wave wave{interaction.wave.k, interaction.wave.mass};
  if (part.nucleus() > 0) {
    soften_atom(whole, wave, spacing);
  } else {
    filter_formula(whole, wave, spacing, radius);
  }
  waves_.emplace(potential_, wave, projectors_.empty());
  born_.emplace(potential_, wave);
  if (!projectors_.empty()) {
    waves_->borrow_low_waves(PartialWaves(whole, wave, false), projectors_.size());
  }
}

void SmoothPart::soften_atom(const RadialPotential& whole, Wave wave, double spacing) {
  core_ = 2.2 * spacing;
  while (2 * wave.mass * std::abs(whole(softened(0, core_))) > std::pow(pi / spacing / 2, 2)) {
    core_ *= 1.05;
  }
  potential_.short_range = [whole, core = core_](double r) { return whole(softened(r, core)); };
  potential_.edges = edges_between(whole.edges, core_ / 2, whole.edges.back(), 1.5);
  potential_.edges.insert(potential_.edges.begin(), 0);

  // A projector must also serve where neighbours have lowered the potential, which picks its width.
  matching_radius_ = 3.9 * core_;
  const std::array waves{wave, Wave{std::sqrt(wave.k * wave.k + 0.3 * wave.mass), wave.mass}};
  std::array<std::vector<HostComplex>, 2> shifted;
  std::vector<RadialEquation> exact;
  for (int e = 0; e < 2; ++e) {
    for (int n = 0; n <= 2 * steps; ++n) {
      shifted[e].push_back(2 * wave.mass *
                               potential_.short_range(matching_radius_ * n / (2 * steps)) -
                           waves[e].k * waves[e].k);
    }
    exact.emplace_back(whole, waves[e],
                       RadialEquation::mesh(whole, waves[e], matching_radius_, 0.3));
  }
  for (int l = 0; l <= (wave.k * core_ > 1.2 ? 3 : 2); ++l) {
    const std::array ratios{exact[0].ratio_at_end(-l - 1), exact[1].ratio_at_end(-l - 1)};
    Projector& best = projectors_.emplace_back();
    double least = INFINITY;
    for (int trial = 0; trial < 12; ++trial) {
      const double width = core_ * (0.72 + 0.035 * trial);
      const HostComplex strength =
          Driven(shifted[0], l, width, matching_radius_).strength_for(ratios[0]);
      const HostComplex ratio = Driven(shifted[1], l, width, matching_radius_).ratio_with(strength);
      if (const double miss = std::abs(ratio - ratios[1]); miss < least) {
        least = miss;
        best = {width, strength};
      }
    }
  }
}

void SmoothPart::filter_formula(const RadialPotential& whole, Wave wave, double spacing,
                                double radius) {
  RadialPotential inner{[&](double r) { return r < radius * (1 - 1e-11) ? whole(r) : 0; }, 0,
                        edges_between(whole.edges, whole.edges[1] / 4, radius, 2)};
  inner.edges.insert(inner.edges.begin(), 0);
  const RadialBorn cut(inner, wave);
  const double end = radius + margin * spacing;
  const double nyquist = pi / spacing;
  std::vector<double> q_edges;
  for (int i = 0, count = static_cast<int>(nyquist * radius / 6) + 8; i <= count; ++i) {
    q_edges.push_back(1.2 * nyquist * i / count);
  }
  const RadialFunction filtered = inverse_transform(
      [&](double q) { return std::erfc((q / nyquist - 0.6) / 0.12) / 2 * cut.transform(q); },
      q_edges);

  ComplexPiecewise table(0, 16);
  const auto faded = [&](double r) {
    return filtered(r) / r * std::erfc((r - radius) / (1.7 * spacing) - 2) / 2.0;
  };
  for (int i = 1, count = static_cast<int>(end / (2 * spacing)); i <= count; ++i) {
    table.append(end * i / count, table.sample(table.edges().back(), end * i / count, faded));
  }
  potential_.edges = table.edges();
  potential_.short_range = [table, end](double r) { return r < end ? table(r) : 0; };
}

SeparableTerms SmoothPart::projectors_at(const Lattice& lattice, WeightedPoint place) const {
  SeparableTerms terms;
  std::vector<Vec3> offsets;
  for_each_node_near(lattice, place.position, matching_radius_, [&](std::size_t node, double) {
    terms.nodes.push_back(static_cast<int>(node));
    offsets.push_back(lattice.position(node) - place.position);
  });
  for (int l = 0; l < std::ssize(projectors_); ++l) {
    const auto [width, strength] = projectors_[l];
    const HostComplex scaled = place.weight * lattice.voxel_volume() * strength;
    for (int m = -l; m <= l; ++m) {
      terms.strengths.push_back({scaled.real(), scaled.imag()});
      for (const Vec3 r : offsets) {
        const double phi = std::atan2(r.y, r.x);
        const double around =
            m == 0 ? 1 : std::sqrt(2.0) * (m > 0 ? std::cos(m * phi) : std::sin(m * phi));
        terms.shapes.push_back(
            std::pow(length(r), l) * std::exp(-dot(r, r) / (width * width)) * around *
            std::sph_legendre(l, std::abs(m), std::atan2(std::hypot(r.x, r.y), r.z)));
      }
    }
  }
  return terms;
}

}  // namespace scatterborn
