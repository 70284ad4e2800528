#include "physics/radial/radial_eikonal.hpp"

#include <algorithm>

#include "physics/core/error.hpp"
#include "physics/core/parallel.hpp"
#include "physics/core/problem.hpp"
#include "physics/numerics/gauss_legendre.hpp"
#include "physics/radial/phase_shifts.hpp"

namespace scatterborn {
namespace {

/// Calls visit(b, weight) on a panel, over which the integrand's phase advances at this rate.
template <class Visit>
void for_each_node(double low, double high, double rate, const Visit& visit) {
  static const std::vector<QuadratureNode> rule = gauss_legendre(16);
  const auto parts = static_cast<int>(std::min(2e3, 1 + (high - low) * rate / 20));
  for (int part = 0; part < parts; ++part) {
    for (const QuadratureNode node : rule) {
      const auto [b, weight] = node.on(std::lerp(low, high, 1.0 * part / parts),
                                       std::lerp(low, high, (part + 1.0) / parts));
      visit(b, weight);
    }
  }
}

}  // namespace

EikonalPhase::EikonalPhase(const RadialPotential& potential, Wave wave, double share,
                           double limit) {
  const double reach = potential.reach(share);
  const double end = std::min(reach, limit);
  const double start = std::min(potential.edges[1], end) * std::clamp(100 * share, 1e-5, 1e-2);
  const std::vector<double> path_edges = edges_between(potential.edges, start / 100, reach, 2);
  std::vector<double> edges = edges_between(potential.edges, start, end, 2);
  if (potential.may_be_rough) {
    // Inside a jump, χ ends as a square root.
    for (const double edge : std::vector(edges)) {
      const HostComplex inside = potential.short_range(edge * (1 - 1e-9));
      const bool jumps =
          std::abs(potential.short_range(edge * (1 + 1e-9)) - inside) > 1e-4 * std::abs(inside);
      for (int n = 1; jumps && n < 14; ++n) {
        edges.push_back(edge * (1 - std::pow(3.0, -n)));
      }
    }
    std::ranges::sort(edges);
  }
  edges.insert(edges.begin(), 0);
  std::vector<std::vector<HostComplex>> values(edges.size() - 1);
  parallel_for(values.size(), [&](std::size_t panel) {
    values[panel] = table_.sample(edges[panel], edges[panel + 1], [&](double b) {
      HostComplex sum;
      for (const auto [r, weight] : straight_path(b, path_edges)) {
        sum -= 2 * wave.mass / wave.k * weight * potential.short_range(r);
      }
      return sum;
    });
  });
  for (std::size_t panel = 0; panel < values.size(); ++panel) {
    table_.append(edges[panel + 1], values[panel]);
  }
}

RadialEikonal::RadialEikonal(const RadialPotential& potential, Wave wave)
    : k_(wave.k), born_(potential, wave), phase_(potential, wave, 1e-12), edges_(phase_.edges()) {
  if (potential.charge != 0) {
    throw InputError(
        "solver.method: the eikonal phase of a Coulomb tail is infinite; use partial-waves, or "
        "screen the tail");
  }
  const auto second_order = [&](double b) { return b * b * std::min(1.0, std::norm(phase_(b))); };
  const double largest = second_order(std::ranges::max(edges_, {}, second_order));
  while (edges_.size() > 2 && second_order(edges_.end()[-2]) < 1e-10 * largest) {
    edges_.pop_back();
  }
  rates_.resize(edges_.size());
  absorption = born_.absorption;
  for (std::size_t i = edges_.size() - 1; i-- > 0;) {
    const double low = edges_[i];
    const double high = edges_[i + 1];
    rates_[i] = 3 * std::abs(phase_(high * (1 - 1e-12)) - phase_(low)) / (high - low);
    if (rates_[i] > 20 * k_ && rates_[i] * (high - low) > 300 && opaque_within_ == 0) {
      opaque_within_ = high;
    }
    for_each_node(low, high, 0, [&](double b, double weight) {
      const double loss = 2 * phase_(b).imag();
      absorption += 2 * pi * b * weight * (-std::expm1(-loss) - loss);
    });
    const bool counts =
        potential.may_be_rough ? second_order(low) > 1e-4 * largest : std::abs(phase_(low)) > 1;
    oscillation = std::max(oscillation, counts ? k_ * high : 0);
  }
  smooth_ = !potential.may_be_rough;
  if (!smooth_ && k_ * edges_.back() > 2e4) {
    throw InputError(
        "solver.method: the potential spans too many wavelengths for its eikonal integral; lower "
        "the energy, or use partial-waves or born");
  }
  error = 1e-7;
}

RadialScattering::Amplitudes RadialEikonal::at(double theta) const {
  const double q = momentum_transfer(k_, theta);
  // Where χ is smooth and bends paths by far less than θ, the oscillations of J₀ cancel.
  double cut = INFINITY;
  for (std::size_t i = edges_.size() - 1; smooth_ && i > 0 && rates_[i - 1] < q / 2; --i) {
    cut = std::max(edges_[i - 1] / 0.3, 200 / q);
  }
  HostComplex sum;
  for (std::size_t i = 0; i + 1 < edges_.size() && edges_[i] < cut; ++i) {
    const double high = std::min(edges_[i + 1], cut);
    const bool is_opaque = high <= opaque_within_ && rates_[i] * (high - edges_[i]) > 300;
    for_each_node(edges_[i], high, q + (is_opaque ? 0 : rates_[i]), [&](double b, double weight) {
      const HostComplex exponent = HostComplex(0, 1) * phase_(b);
      sum += b * weight * fade(b, cut) * ::j0(q * b) *
             ((is_opaque ? -1 : exp_minus_one(exponent)) - exponent);
    });
  }
  return {born_.at(theta).direct - HostComplex(0, k_) * sum, {}};
}

}  // namespace scatterborn
