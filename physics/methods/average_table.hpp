#pragma once

#include "physics/methods/direction_means.hpp"
#include "physics/methods/integrator.hpp"

namespace scatterborn {

/// The orientation average of |V|² against |q|. One table serves every energy, for the differential
/// cross-section and for the integrals. A spherical target uses it at a fixed orientation too.
class AverageTable final : public Integrator {
 public:
  AverageTable(const FourierTarget& target, const Problem& problem);

  [[nodiscard]] Workload workload(std::span<const Span> spans) const override;
  std::vector<Integrals> integrate(Evaluator& evaluator, std::span<const Span> spans,
                                   const Heartbeat& heartbeat) override;

  /// How many spheres of q the table needs from the grid.
  [[nodiscard]] std::size_t shells_on_grid() const;

  /// The |q| at which the table is computed, on the panels from `first` up to `end`.
  [[nodiscard]] std::vector<Transfer> shells(std::size_t first = 0,
                                             std::size_t end = SIZE_MAX) const;

  /// Computes the table, unless that is done already.
  void fill(Evaluator& evaluator, const Heartbeat& heartbeat);

  /// The mean of |V|², with the table's own error as its tolerance. Needs `fill`.
  [[nodiscard]] Budget operator()(double q) const;

 private:
  [[nodiscard]] Moments over_part_of_panel(double low, double high, double wavenumber) const;
  [[nodiscard]] Moments between(double low, double high, double wavenumber) const;

  const FourierTarget& target_;
  DirectionRule rule_;
  std::vector<double> edges_;
  std::vector<QuadratureNode> gauss_;
  Piecewise table_;  ///< times q^forward_power, which keeps it smooth at q = 0
  std::vector<Moments> panel_moments_;
};

}  // namespace scatterborn
