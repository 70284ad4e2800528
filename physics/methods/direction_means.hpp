#pragma once

#include <span>
#include <vector>

#include "physics/methods/evaluator.hpp"
#include "physics/numerics/gauss_legendre.hpp"

namespace scatterborn {

/// A momentum transfer at some wavenumber.
struct Transfer {
  double q = 0;
  double wavenumber = 0;
};

/// Which directions of q a mean covers, and how many points it needs.
class DirectionRule {
 public:
  /// A fixed orientation has the circle that the beam can reach; an averaged one the whole sphere.
  /// A rough rule has 32 points whatever the target.
  DirectionRule(const FourierTarget& target, const Problem& problem, bool rough = false);

  /// For an average the frame is ours to choose, and follows a grid axis, which is fastest.
  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] Directions directions() const { return directions_; }

  /// Whether the means of the sites alone come from their binned distances.
  [[nodiscard]] bool bins_pairs() const { return binned_; }

  /// The rings on which the means at some transfers are taken.
  struct Nodes {
    RingSet rings;
    std::vector<double> q;
    std::vector<std::pair<std::size_t, double>> shares;  ///< of each ring: its transfer and weight
    std::vector<std::size_t> beyond_grid;                ///< the transfers that need no rings
  };

  Nodes nodes(std::span<const Transfer> transfers);

  /// The mean of |V|² over the directions at each transfer.
  std::vector<double> means(Evaluator& evaluator, std::span<const Transfer> transfers);

  /// Counts the interpolation that `count` means at this transfer need.
  void add_work(Workload& work, Transfer transfer, double count) const;

 private:
  [[nodiscard]] double azimuths(double q, double radius) const;
  [[nodiscard]] bool needs_rings(Transfer transfer) const;
  [[nodiscard]] double latitudes(double q) const;

  const FourierTarget& target_;
  Frame frame_;
  Directions directions_ = Directions::ewald_sphere;
  double tolerance_;
  bool rough_;
  bool binned_ = false;
  GaussRules rules_;
};

}  // namespace scatterborn
