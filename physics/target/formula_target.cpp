#include "physics/target/formula_target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "physics/core/error.hpp"
#include "physics/core/host_memory.hpp"

namespace scatterborn {
namespace {

/// Moves a formula in r alone into the target, and leaves any other where it is.
void take_if_radial(std::optional<FormulaSource>& source, Complex weight, Target& target) {
  if (!source) {
    return;
  }
  Formula formula(*source);
  if (!formula.is_radial()) {
    return;
  }
  const RadialProfile profile = profile_of_function(
      [&formula](double r) { return formula({r, 0, 0}); }, source->length_unit, source->place);
  if (weight.im != 0 && profile.tail_power <= 3) {
    throw InputError(source->place +
                     ": the imaginary part falls off no faster than 1/r^3, so it "
                     "would absorb without limit; make it fall off faster");
  }
  target.net_charge += profile.charge;
  target.sites.push_back({{}, weight, static_cast<int>(target.profiles.size())});
  target.profiles.push_back(profile);
  source.reset();
}

struct Weighted {
  Vec3 position;
  double weight;
};

/// Estimates where |V| d³r lies, on spirals over spheres from 1e-6 to 1e6 of the user's unit.
void scatter_probes(const FormulaSource& source, std::vector<Weighted>& probes) {
  constexpr int per_octave = 4096;
  Formula formula(source);
  for (int n = -20 * per_octave; n < 20 * per_octave; ++n) {
    const double r = source.length_unit * std::exp2(static_cast<double>(n) / per_octave);
    // Steps of the plastic number spread points evenly in two dimensions.
    const auto fraction = [n](double step) { return n * step - std::floor(n * step); };
    const double z = 2 * fraction(0.7548776662466927) - 1;
    const Complex around = std::sqrt(1 - z * z) * cis(2 * pi * fraction(0.5698402909980532));
    const Vec3 position = r * Vec3{around.re, around.im, z};
    const double weight = std::abs(formula(position)) * r * r * r;
    if (std::isfinite(weight) && weight > 0) {
      probes.push_back({position, weight});
    }
  }
}

}  // namespace

FormulaTarget::FormulaTarget(std::optional<FormulaSource> real, std::optional<FormulaSource> imag,
                             Field field)
    : real_(std::move(real)), imag_(std::move(imag)) {
  spherical_.field = field;
  take_if_radial(real_, {1, 0}, spherical_);
  take_if_radial(imag_, {0, 1}, spherical_);
}

Vec3 FormulaTarget::half_box(double share) const {
  const FormulaSource& first = real_ ? *real_ : imag_.value();
  std::vector<Weighted> probes;
  for (const auto& source : {real_, imag_}) {
    if (source) {
      scatter_probes(*source, probes);
    }
  }
  double total = 0;
  for (const Weighted& probe : probes) {
    total += probe.weight;
  }
  std::erase_if(probes, [&](const Weighted& probe) { return probe.weight < 1e-6 * share * total; });

  Vec3 half = first.length_unit * Vec3{1, 1, 1};  // serves a formula that is zero everywhere
  for (double Vec3::* axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    const auto distance = [axis](const Weighted& probe) { return std::abs(probe.position.*axis); };
    std::ranges::sort(probes, std::greater{}, distance);
    double outside = 0;
    const auto edge = std::ranges::find_if(probes, [&](const Weighted& probe) {
      return (outside += probe.weight) > share * total / 3;
    });
    half.*axis = edge != probes.end() ? 1.1 * distance(*edge) : half.*axis;
  }
  if (length(half) > 1e5 * first.length_unit) {
    throw InputError(first.place +
                     ": the potential falls off too slowly in some direction for a box to hold it; "
                     "give it a factor that decays in every direction, or write it in r alone");
  }
  return half;
}

Target FormulaTarget::build(Backend& host, const Lattice& lattice) const {
  Target target = spherical_;
  if (needs_grid()) {
    const auto [nx, ny, nz] = lattice.shape;
    require_memory((imag_ ? 5.2 : 4.2) * sizeof(double) * nx * ny * nz, available_host_memory(),
                   fmt::format("grid.points: a grid of {} × {} × {}", nx, ny, nz),
                   "use fewer points");
    Grid grid{lattice,
              real_ ? sample_formula(*real_, lattice) : std::vector<double>(lattice.size()),
              imag_ ? sample_formula(*imag_, lattice) : std::vector<double>()};
    target.remainder = bare_remainder(host, std::move(grid));
  }
  return target;
}

Lattice centred_lattice(std::array<int, 3> points, std::array<double, 3> spacing) {
  Lattice lattice{points, {}, {{{spacing[0], 0, 0}, {0, spacing[1], 0}, {0, 0, spacing[2]}}}};
  lattice.origin =
      lattice.position((1 - points[0]) / 2.0, (1 - points[1]) / 2.0, (1 - points[2]) / 2.0);
  return lattice;
}

}  // namespace scatterborn
