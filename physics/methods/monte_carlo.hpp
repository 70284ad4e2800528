#pragma once

#include "physics/methods/direction_means.hpp"
#include "physics/methods/integrator.hpp"
#include "physics/numerics/sobol.hpp"

#include <memory>

namespace scatterborn {

/// Scores of a batch of spheres over a range of Sobol points, with everything on the backend.
class SphereSampler {
 public:
  SphereSampler(Backend& backend, SamplingJob job, std::span<const SampledSphere> spheres,
                const SobolWork& work);

  /// As [sphere][replicate].
  std::vector<Score> run();

 private:
  Backend& backend_;
  Buffer<SampledSphere> spheres_;
  Buffer<SobolNet> nets_;
  Buffer<SobolRun> runs_;
  Buffer<Score> sums_;
  SamplingJob job_;
};

/// Randomised quasi-Monte Carlo. A rough pilot of |V|² against |q| gives each energy a density that
/// follows the forward peak, and the spread of 32 replicates gives a Student-t interval.
class MonteCarlo final : public Integrator {
 public:
  MonteCarlo(const FourierTarget& target, const Problem& problem);

  /// Leaves an energy to another integrator once it has taken that many samples in vain.
  void give_up_after(double samples, std::shared_ptr<Integrator> other) {
    patience_ = samples;
    fallback_ = std::move(other);
  }

  [[nodiscard]] Workload workload(std::span<const Span> spans) const override;
  std::vector<Integrals> integrate(Evaluator& evaluator, std::span<const Span> spans,
                                   const Heartbeat& heartbeat) override;

  /// The sampling density for each span. The pilot also gives every error but that of sampling,
  /// which it adds to `integrals`.
  std::vector<SampledSphere> pilot(Evaluator& evaluator, std::span<const Span> spans,
                                   std::span<Integrals> integrals);

  /// Draws points `first` up to `end` of each replicate on these spheres.
  [[nodiscard]] SphereSampler sampler(const Evaluator& evaluator,
                                      std::span<const SampledSphere> spheres, std::uint32_t first,
                                      std::uint32_t end) const;

 private:
  [[nodiscard]] std::vector<double> knots(const Span& span) const;
  [[nodiscard]] bool is_enough(const Moments& moments, std::uint32_t steps) const;

  const FourierTarget& target_;
  DirectionRule rule_;
  IntegralSettings settings_;
  double accuracy_;
  std::uint32_t wanted_steps_;  ///< zero if the accuracy decides
  std::shared_ptr<Integrator> fallback_;
  double patience_ = INFINITY;
  std::size_t energies_;  ///< of the whole problem, so that batches and shards sum alike
};

}  // namespace scatterborn
