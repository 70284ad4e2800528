#pragma once

#include "physics/solver/angle_grid.hpp"
#include "physics/solver/rescattering.hpp"

namespace scatterborn {

/// How one energy is computed.
struct Recipe {
  Method method = Method::born;
  bool rescatters = false;  ///< under partial waves: whether the eikonal adds multiple scattering
  double error = 0;         ///< as far as it is known beforehand
  double seconds = 0;       ///< modelled, on one core, for the work that a backend does
  double bytes = 0;         ///< the least that a backend must have for it
};

/// Modelled time on one core for a Lippmann–Schwinger solve.
inline double solve_seconds(const Lattice& lattice) {
  return 2e-6 * static_cast<double>(lattice.size());
}

/// One energy beyond first Born: single scattering, and what a method adds to it.
class AllOrders {
 public:
  /// Computes. `patience` bounds the modelled seconds that refining may take. The arguments must
  /// outlive this.
  AllOrders(const FourierTarget& whole, const Problem& problem, SplitField& field,
            const Interaction& interaction, Recipe recipe, double patience,
            const std::function<void()>& pulse);

  /// What the calculation shows of its own error in the integrals, relative; infinite if a solve
  /// did not converge.
  [[nodiscard]] double error() const { return error_; }
  [[nodiscard]] bool has_spin() const { return single_.has_spin(); }
  /// The shares of σ that come from the rest alone, and from multiple scattering.
  [[nodiscard]] double rest_share() const;
  [[nodiscard]] double rescattered_share() const;

  /// Turns a row of first Born results into this one's.
  void write(Rows& rows, std::size_t row) const;

 private:
  /// What multiple scattering adds for one beam, or in the mean.
  struct Addition {
    std::vector<double> intensities;  ///< at each angle
    double absorption = 0;
    double extinction = 0;
  };

  [[nodiscard]] static Addition addition(const RingSet& rings,
                                         std::span<const SingleScattering::Point> points,
                                         const Rescattered& more);
  /// The relative change in the integrals between two additions.
  [[nodiscard]] double change(const Addition& a, const Addition& b) const;
  [[nodiscard]] std::array<double, 2> integrals(const Addition& added) const;
  void note_residual(const Rescattered& more);

  struct Settled {
    std::unique_ptr<Rescattering> method;
    Rescattered more;
    double seconds = 0;  ///< modelled, for each beam
  };

  /// Refines the lattice until the amplitudes of one beam settle.
  Settled settle_lattice(const RingSet& rings, std::span<const SingleScattering::Point> points);
  void at_fixed_orientation();
  void average();
  /// `each` holds the first beams of the rule, as far as they are known.
  void average_over(Rescattering& method, bool across, double seconds_each,
                    std::vector<Addition> each);

  const FourierTarget& whole_;
  const Problem& problem_;
  Recipe recipe_;
  double patience_;
  SingleScattering single_;
  AngleGrid angles_;
  Scene scene_;
  std::vector<Intensity> means_;  ///< of single scattering, at each angle
  Addition added_;
  std::vector<double> doubts_;                   ///< of that, at each angle
  std::vector<SingleScattering::Point> points_;  ///< at a fixed orientation, with all added
  double noise_ = 0;                             ///< of an amplitude
  double error_ = 0;
};

}  // namespace scatterborn
