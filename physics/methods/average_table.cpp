#include "physics/methods/average_table.hpp"

#include <algorithm>
#include <cmath>

#include "physics/core/parallel.hpp"

namespace scatterborn {
namespace {

/// Holds the square of a profile's panel exactly.
constexpr int table_order = 32;

Problem averaged(Problem problem) {
  problem.beam.averaged = true;
  return problem;
}

}  // namespace

AverageTable::AverageTable(const FourierTarget& target, const Problem& problem)
    : target_(target),
      rule_(target, averaged(problem)),
      edges_{0},
      gauss_(gauss_legendre(20)),
      table_(0, table_order) {
  // The phase across half a panel at which its last Chebyshev coefficient reaches the tolerance.
  const double phase = 14 * std::pow(problem.precision.tolerance / 1e-8, 1.0 / table_order);

  const std::vector<double> smooth = target.edges(0, target.q_max());
  for (std::size_t e = 1; e < smooth.size(); ++e) {
    const double width = smooth[e] - smooth[e - 1];
    const auto pieces = static_cast<int>(1 + width * target.diameter(smooth[e - 1]) / (2 * phase));
    for (int piece = 1; piece <= pieces; ++piece) {
      edges_.push_back(std::lerp(smooth[e - 1], smooth[e], static_cast<double>(piece) / pieces));
    }
  }
}

std::size_t AverageTable::shells_on_grid() const {
  return table_order * (std::ranges::lower_bound(edges_, target_.grid_limit()) - edges_.begin());
}

Workload AverageTable::workload(std::span<const Span> /*spans*/) const {
  Workload work;
  for (std::size_t e = 1; e < edges_.size(); ++e) {
    rule_.add_work(work, {(edges_[e - 1] + edges_[e]) / 2, 1}, table_order);
  }
  return work;
}

std::vector<Transfer> AverageTable::shells(std::size_t first, std::size_t end) const {
  std::vector<Transfer> transfers;
  for (std::size_t p = first; p < std::min(end, edges_.size() - 1); ++p) {
    for (const double q : table_.nodes(edges_[p], edges_[p + 1])) {
      transfers.push_back({q, 0});
    }
  }
  return transfers;
}

void AverageTable::fill(Evaluator& evaluator, const Heartbeat& heartbeat) {
  const std::size_t panels = edges_.size() - 1;
  for (auto first = static_cast<std::size_t>(table_.panels()); first < panels;
       first = table_.panels()) {
    const bool on_grid = edges_[first] < target_.grid_limit();
    const std::size_t end = std::min(panels, first + (on_grid ? 1 : 64));
    const std::vector<Transfer> transfers = shells(first, end);
    std::vector<double> means = rule_.means(evaluator, transfers);
    for (std::size_t n = 0; n < means.size(); ++n) {
      means[n] *= std::pow(transfers[n].q, target_.forward_power());
    }
    for (std::size_t p = first; p < end; ++p) {
      table_.append(edges_[p + 1],
                    std::span(means).subspan((p - first) * table_order, table_order));
    }
    // The work on a grid grows as q³, and dwarfs the rest.
    heartbeat(on_grid ? std::pow(edges_[end] / std::min(target_.grid_limit(), edges_.back()), 3)
                      : 1);
  }
  if (panel_moments_.empty() && !target_.is_light()) {  // the polarisation depends on the energy
    panel_moments_.resize(panels);
    parallel_for(panels, [this](std::size_t p) {
      panel_moments_[p] = over_part_of_panel(edges_[p], edges_[p + 1], NAN);
    });
  }
}

Budget AverageTable::operator()(double q) const {
  const double scale = std::pow(q, -target_.forward_power());
  Budget mean{scale * std::max(table_(q), 0.0)};
  mean.tolerance = 2 * scale * table_.tail(interval_of(edges_.data(), table_.panels(), q));
  return mean;
}

Moments AverageTable::over_part_of_panel(double low, double high, double wavenumber) const {
  Moments sum;
  while (low < high) {
    // 1/q² and 1/q⁴ are smooth only across an octave.
    const double end = target_.forward_power() > 0 && low > 0 ? std::min(2 * low, high) : high;
    for (const QuadratureNode& standard : gauss_) {
      auto [q, weight] = standard.on(low, end);
      weight *= target_.polarisation(q, wavenumber);
      const Budget mean = (*this)(q);
      Moments term = target_.moments(q, 2 * q * weight, mean.value);
      term.elastic.tolerance += q * weight * mean.tolerance;
      term.transfer.tolerance += q * q * q * weight * mean.tolerance;
      sum += term;
    }
    low = end;
  }
  return sum;
}

Moments AverageTable::between(double low, double high, double wavenumber) const {
  Moments sum;
  for (int p = interval_of(edges_.data(), table_.panels(), low);
       p < table_.panels() && edges_[p] < high; ++p) {
    const bool whole = !panel_moments_.empty() && low <= edges_[p] && edges_[p + 1] <= high;
    sum += whole ? panel_moments_[p]
                 : over_part_of_panel(std::max(low, edges_[p]), std::min(high, edges_[p + 1]),
                                      wavenumber);
  }
  return sum;
}

std::vector<Integrals> AverageTable::integrate(Evaluator& evaluator, std::span<const Span> spans,
                                               const Heartbeat& heartbeat) {
  fill(evaluator, heartbeat);
  std::vector<Integrals> integrals;
  for (const Span& span : spans) {
    integrals.push_back({{between(span.elastic_low, span.elastic_high, span.wavenumber).elastic,
                          between(span.low, span.high, span.wavenumber).transfer}});
  }
  return integrals;
}

}  // namespace scatterborn
