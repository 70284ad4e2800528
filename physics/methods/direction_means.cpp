#include "physics/methods/direction_means.hpp"

#include "physics/core/parallel.hpp"

namespace scatterborn {

DirectionRule::DirectionRule(const FourierTarget& target, const Problem& problem, bool rough)
    : target_(target),
      frame_(frame_along(problem.beam.direction)),
      tolerance_(problem.precision.tolerance),
      rough_(rough) {
  if (problem.beam.averaged) {
    const auto& remainder = target.target().remainder;
    frame_ = remainder ? frame_along(remainder->grid.lattice.step[2]) : Frame{};
    directions_ = target.target().is_real() ? Directions::hemisphere : Directions::sphere;
    binned_ = SitePairs::pays(target);
  }
}

double DirectionRule::azimuths(double q, double radius) const {
  if (rough_) {
    return directions_ == Directions::ewald_sphere ? 32 : 8;
  }
  return band_limited_degree(radius * target_.diameter(q), tolerance_) + 1;
}

/// Without the grid the mean is a sum over pairs of sites, each as costly as sixty of a ring's
/// terms.
bool DirectionRule::needs_rings(Transfer transfer) const {
  const auto [q, k] = transfer;
  return q < target_.grid_limit() || (directions_ == Directions::ewald_sphere &&
                                      azimuths(q, Circle::on_ewald_sphere(q * q, k).radius) <
                                          30 * (target_.view().site_count - 8));
}

double DirectionRule::latitudes(double q) const {
  return rough_ ? 8 : band_limited_degree(q * target_.diameter(0), tolerance_) / 2 + 1;
}

DirectionRule::Nodes DirectionRule::nodes(std::span<const Transfer> transfers) {
  Nodes nodes{RingSet(frame_)};
  for (std::size_t i = 0; i < transfers.size(); ++i) {
    const double q = std::max(transfers[i].q, target_.least_q());
    const auto add = [&](Circle circle, double weight) {
      nodes.rings.add_uniform(circle, azimuths(q, circle.radius));
      nodes.q.push_back(q);
      nodes.shares.emplace_back(i, weight);
    };
    if (!needs_rings({q, transfers[i].wavenumber})) {
      nodes.beyond_grid.push_back(i);
    } else if (directions_ == Directions::ewald_sphere) {
      add(Circle::on_ewald_sphere(q * q, transfers[i].wavenumber), 1);
    } else {
      const bool half = directions_ == Directions::hemisphere;
      for (const auto [cosine, weight] : rules_.at_least(latitudes(q))) {
        if (!half || cosine < 0) {
          add({q * cosine, q * std::sqrt(1 - cosine * cosine)}, half ? weight : weight / 2);
        }
      }
    }
  }

  return nodes;
}

std::vector<double> DirectionRule::means(Evaluator& evaluator,
                                         std::span<const Transfer> transfers) {
  const Nodes own = nodes(transfers);
  const auto& shares = own.shares;
  const auto& beyond_grid = own.beyond_grid;
  std::vector<double> means(transfers.size());
  const std::vector<double> ring_means = evaluator.mean_intensities(own.rings, own.q);
  for (std::size_t r = 0; r < shares.size(); ++r) {
    means[shares[r].first] += shares[r].second * ring_means[r];
  }
  const SitePairs* pairs = binned_ && !beyond_grid.empty() ? &evaluator.site_pairs() : nullptr;
  constexpr std::size_t task_size = 64;
  parallel_for((beyond_grid.size() + task_size - 1) / task_size, [&](std::size_t task) {
    for (std::size_t n = task * task_size; n < std::min((task + 1) * task_size, beyond_grid.size());
         ++n) {
      const auto [q, k] = transfers[beyond_grid[n]];
      double& mean = means[beyond_grid[n]];
      if (directions_ == Directions::ewald_sphere) {
        mean = target_.sites_on_circle(q, Circle::on_ewald_sphere(q * q, k), frame_);
      } else {
        mean = pairs != nullptr ? pairs->on_shell(q) : target_.sites_on_shell(q);
      }
    }
  });
  return means;
}

void DirectionRule::add_work(Workload& work, Transfer transfer, double count) const {
  const auto [q, k] = transfer;
  double radius = Circle::on_ewald_sphere(q * q, k).radius;
  if (q >= target_.grid_limit()) {
    const double sites = binned_ ? target_.view().profile_count : target_.view().site_count;
    work.site_terms += count * sites * (needs_rings(transfer) ? azimuths(q, radius) : 16 * sites);
    return;
  }
  if (directions_ != Directions::ewald_sphere) {
    count *= latitudes(q) * (directions_ == Directions::hemisphere ? 0.5 : 1);
    radius = 2 / pi * q;
  }
  work.add_rings(count, radius, azimuths(q, radius));
}

}  // namespace scatterborn
