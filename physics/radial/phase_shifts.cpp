#include "physics/radial/phase_shifts.hpp"

#include <algorithm>

#include "physics/core/error.hpp"
#include "physics/core/parallel.hpp"
#include "physics/numerics/piecewise.hpp"
#include "physics/radial/radial_equation.hpp"

namespace scatterborn {
namespace {

constexpr double most_solved_waves = 30'000;
constexpr double most_waves = 3e6;
constexpr double most_waves_of_a_tail = 5e4;

/// The largest radius at which the expansion fails.
double strong_or_rough_within(const RadialPotential& potential, Wave wave, double reach,
                              bool precise) {
  const double strong = (precise ? 0.002 : 0.02) * wave.k * wave.k / (2 * wave.mass);
  const std::vector<double> edges =
      edges_between(potential.edges, potential.edges[1] / 1e6, reach * (1 + 1e-6), 1.3);
  double radius = 0;
  double peak =
      1e-3 * std::abs(potential.charge);  // of r·V, to which the rounding of a fit is tied
  for (std::size_t i = 1; i + 1 < edges.size(); ++i) {
    const double r = edges[i];
    const HostComplex inside = potential.short_range(r * (1 - 1e-9));
    radius = std::abs(inside) > strong ? edges[i + 1] : radius;
    peak = std::max(peak, r > 1e-3 * potential.edges[1] ? r * std::abs(inside) : 0);
    const double beside =
        std::max(std::abs(inside), std::abs(potential.short_range(r * (1 + 1e-9))));
    if (potential.may_be_rough &&
        r * beside > 1e-7 * std::min(peak, std::abs(potential.charge) + 1e-3 * peak)) {
      // A jump or a kink shows in the second difference, and a sharp bend in the panel's width.
      const auto at = [&](double steps) { return potential.short_range(r * (1 + 1e-6 * steps)); };
      const double size = std::abs(at(-1)) + std::abs(at(1));
      if (std::abs(at(-2) - at(-1) - at(1) + at(2)) > 1e-7 * size ||
          (wave.k * (r - edges[i - 1]) < 12 && r - edges[i - 1] < 0.12 * r)) {
        radius = std::max(radius, r);
      }
    }
  }
  return radius;
}

/// Roughly, for a tail.
double phase_beyond(const RadialPotential& potential, Wave wave, double r) {
  return 2 * wave.mass * std::abs(potential.short_range(r)) * r / wave.k;
}

/// Where a tail's phase has become so small that first Born can take the rest.
double weak_beyond(const RadialPotential& potential, Wave wave, double reach, bool precise) {
  double r = reach;
  while (r * wave.k > 1 && phase_beyond(potential, wave, r) < (precise ? 1e-6 : 1e-4)) {
    r /= 1.2;
  }
  return r;
}

/// Fills in S - 1 for the potential inside the window. The reference is integrated on the same
/// mesh, so that the errors of the steps cancel where the potential is weak.
void solve_inside(const RadialPotential& potential, Wave wave, double end, double window,
                  bool precise, PhaseShifts& shifts) {
  const std::vector<double> mesh = RadialEquation::mesh(potential, wave, end, precise ? 0.25 : 0.6);
  const RadialEquation whole([&](double r) { return potential(r) * fade(r, window); }, wave, mesh);
  const RadialEquation reference([&](double r) { return potential.charge / r * fade(r, window); },
                                 {wave.k, wave.mass}, mesh);
  const double x = wave.k * end;
  const auto count = static_cast<std::size_t>(x + 4 * std::cbrt(x) + 6);
  std::vector<HostComplex> hankel_ratios{{1 / x, -1}};  // h(l + 1) / h(l), outgoing
  while (hankel_ratios.size() < count) {
    hankel_ratios.push_back((2.0 * static_cast<double>(hankel_ratios.size()) + 1) / x -
                            1.0 / hankel_ratios.back());
  }
  const auto shift = [&](int kappa, HostComplex outgoing) {
    const HostComplex y = whole.ratio_at_end(kappa);
    const HostComplex free = reference.ratio_at_end(kappa);
    // Deep under the barrier a bound state would make the denominator vanish; the shift does too.
    return outgoing.imag() == 0 ? HostComplex{}
                                : (y - free) * HostComplex(0, -2 * outgoing.imag()) /
                                      ((y - outgoing) * (free - std::conj(outgoing)));
  };
  shifts.parallel.resize(count);
  shifts.opposed.resize(wave.has_spin ? count : 0);
  parallel_for(count, [&](std::size_t n) {
    const auto l = static_cast<int>(n);
    shifts.parallel[l] = shift(-l - 1, -wave.k * hankel_ratios[l]);
    if (wave.has_spin && l > 0) {
      shifts.opposed[l] = shift(l, wave.k / hankel_ratios[l - 1]);
    }
  });
}

/// The first and second powers of what lies outside the window, integrated along straight paths.
class OuterProjections {
 public:
  OuterProjections(const RadialPotential& potential, double window, double end, double cut) {
    std::vector<double> edges;
    for (int i = 0; i < 10; ++i) {
      edges.push_back(window * i / 10);
    }
    for (const double edge :
         edges_between({}, window, std::max(end, 1.1 * window), std::isinf(cut) ? 1.25 : 1.15)) {
      edges.push_back(edge);
    }
    const std::span outside(edges.begin() + 3, edges.end());
    std::vector<std::array<std::vector<HostComplex>, 2>> values(edges.size() - 1);
    parallel_for(values.size(), [&](std::size_t panel) {
      for (const double b : tables_[0].real().nodes(edges[panel], edges[panel + 1])) {
        std::array<HostComplex, 2> sums;
        for (const auto [r, weight] : straight_path(b, outside)) {
          const HostComplex v = potential.short_range(r);
          const double coulomb = potential.charge / r;
          const double inner = fade(r, window);
          const double outer = weight * fade(r, cut);
          sums[0] += outer * (1 - inner) * v;
          sums[1] += outer * (1 - inner * inner) * v * (v + 2 * coulomb);
        }
        values[panel][0].push_back(sums[0]);
        values[panel][1].push_back(sums[1]);
      }
    });
    for (std::size_t panel = 0; panel < values.size(); ++panel) {
      for (int part = 0; part < 2; ++part) {
        tables_[part].append(edges[panel + 1], values[panel][part]);
      }
    }
  }

  [[nodiscard]] HostComplex operator()(std::size_t power, double b) const {
    b = std::min(std::abs(b), tables_[0].edges().back());
    return tables_[power - 1](b);
  }

 private:
  std::vector<ComplexPiecewise> tables_{2, ComplexPiecewise(0, 16)};
};

/// What the window leaves of ∫ V² dz, -∫ V' / r dz and ∫ ∇²V dz for V = 1 / r. The Dirac equation
/// has terms in these, and the reference wave has none.
std::array<double, 3> coulomb_outside(double b, double window) {
  std::array<double, 11> edges{};
  for (std::size_t i = 0; i < edges.size(); ++i) {
    edges[i] = window * (0.3 + 0.07 * static_cast<double>(i));
  }
  const double z = std::sqrt(std::max(0.0, edges[0] * edges[0] - b * b));
  double square = std::atan2(b, z) / b;
  double gradient = (1 - z / edges[0]) / (b * b);
  double laplacian = 0;
  for (const auto [r, weight] : straight_path(b, edges)) {
    const double h = 1e-4 * window;
    const std::array inner{fade(r - h, window), fade(r, window), fade(r + h, window)};
    square -= weight * inner[1] * inner[1] / (r * r);
    gradient -= weight * (inner[1] / r - (inner[2] - inner[0]) / (2 * h)) / (r * r);
    laplacian -= weight * (inner[0] - 2 * inner[1] + inner[2]) / (h * h * r);
  }
  return {square, gradient, laplacian};
}

/// Adds the phases from outside the window. Derivatives are taken in λ = l + ½ = k b.
void add_outside(const RadialPotential& potential, Wave wave, double window, double end,
                 PhaseShifts& shifts) {
  const OuterProjections projections(potential, window, end, shifts.cut);
  const double k = wave.k;
  const double m = wave.mass;
  const auto count = std::max(shifts.parallel.size(), static_cast<std::size_t>(k * end));
  std::vector<HostComplex> first(count + 4);
  std::vector<HostComplex> second(count + 4);
  for (std::size_t n = 0; n < first.size(); ++n) {
    first[n] = -m / k * projections(1, (static_cast<double>(n) - 1.5) / k);
    second[n] = projections(2, (static_cast<double>(n) - 1.5) / k);
  }
  const double spin = wave.has_spin ? k * k / (2 * m * wave.gap()) : 0;
  const double per_square = wave.has_spin ? 0.5 / k / std::pow(units::speed_of_light, 2) : 0;
  shifts.parallel.resize(count);
  shifts.opposed.resize(wave.has_spin ? count : 0);
  for (std::size_t l = 0; l < count; ++l) {
    const double lambda = static_cast<double>(l) + 0.5;
    const HostComplex* d = &first[l + 2];
    const HostComplex* s = &second[l + 2];
    HostComplex slope = (8.0 * (d[1] - d[-1]) - (d[2] - d[-2])) / 12.0;
    const HostComplex bend = d[1] - 2.0 * d[0] + d[-1];
    const HostComplex twist = (d[2] - d[-2]) / 2.0 - (d[1] - d[-1]);
    HostComplex phase = d[0] - (3.0 * bend + lambda * twist) / 24.0 -
                        m * m / (2 * k * k * k) * (s[0] + lambda * (s[1] - s[-1]) / 2.0) +
                        per_square * s[0] + spin / 2 * (bend + slope / lambda);
    if (wave.has_spin && potential.charge != 0) {
      const double b = lambda / k;
      const auto [square, gradient, laplacian] = coulomb_outside(b, window);
      phase += fade(b, end) * per_square * potential.charge * potential.charge * square;
      phase -= potential.charge * laplacian / (4 * k * wave.gap());
      slope += fade(b, end) * m * potential.charge / (k * k) * b * gradient;
    }
    const auto advance = [&](HostComplex& shift, double kappa) {
      const HostComplex more =
          exp_minus_one(HostComplex(0, 2) * (phase - (kappa + 1) * spin * slope / lambda));
      shift += more + shift * more;
    };
    advance(shifts.parallel[l], -lambda - 0.5);
    if (wave.has_spin) {
      advance(shifts.opposed[l], lambda - 0.5);
    }
  }
}

}  // namespace

HostComplex exp_minus_one(HostComplex z) {
  const double grown = std::expm1(z.real());
  const double sine = std::sin(z.imag() / 2);
  const double cosine = std::cos(z.imag() / 2);
  return {grown - 2 * sine * sine * (1 + grown), 2 * sine * cosine * (1 + grown)};
}

PhaseShifts phase_shifts(const RadialPotential& potential, Wave wave, bool precise) {
  const double k = wave.k;
  const double reach = potential.reach(precise ? 1e-12 : 1e-8);
  const double rough = strong_or_rough_within(potential, wave, reach, precise);
  const double eta = wave.sommerfeld(potential.charge);
  const double window = std::max((precise ? 200 : 100) + 15 * eta, (k * rough + 10) / 0.3) / k;
  const bool all_inside = potential.charge == 0 && reach <= window;
  if (k * (all_inside ? reach : window) > most_solved_waves) {
    throw InputError(
        "solver.method: the potential is strong or rough over too many wavelengths for partial "
        "waves; lower the energy, smooth its edges, or use eikonal or born");
  }
  PhaseShifts shifts;
  if (all_inside) {
    solve_inside(potential, wave, reach, INFINITY, precise, shifts);
    shifts.smooth_from = INFINITY;
    return shifts;
  }
  solve_inside(potential, wave, window, window, precise, shifts);
  shifts.smooth_from = k * rough + 10;

  const double weak = weak_beyond(potential, wave, reach, precise);
  double end = std::max(reach, potential.charge != 0 && wave.has_spin ? 20 * window : 0);
  if (reach > 30 * std::max(weak, window) || k * reach > most_waves) {
    end = shifts.cut = std::max(4 * window, std::min(3 * weak, most_waves_of_a_tail / k));
    if (phase_beyond(potential, wave, end / 2) > 0.01) {
      throw InputError(
          "solver.method: the potential spans too many wavelengths for partial waves; lower the "
          "energy, or use eikonal or born");
    }
  }
  add_outside(potential, wave, window, end, shifts);
  return shifts;
}

}  // namespace scatterborn
