#pragma once

#include <memory>
#include <optional>

#include "physics/methods/average_table.hpp"
#include "physics/methods/integrator.hpp"
#include "physics/methods/spectrum_cache.hpp"

namespace scatterborn {

/// First Born cross-sections, f(q) = -(γm / 2π) V(q). Constructing it only plans the work.
class Born {
 public:
  Born(Target target, Problem problem);

  [[nodiscard]] bool samples() const { return sampling_; }

  /// Modelled time on one core for the work that a backend does.
  [[nodiscard]] double seconds() const { return seconds_; }

  /// The peak memory on a backend.
  [[nodiscard]] double device_bytes(const Backend& backend) const;

  /// Throws InputError if the backend has less than that.
  void require_room(const Backend& backend) const;

  [[nodiscard]] const FourierTarget& target() const { return target_; }

  /// Transforms the grid. The cache must outlive this, and serve nothing else meanwhile.
  void attach(SpectrumCache& cache);

  /// How many energies `solve` should be given at once.
  [[nodiscard]] std::size_t batch_size() const;

  /// Computes `count` energies from `first`, and passes no verdict on them. The result at an energy
  /// does not depend on the batch that it is in.
  void solve(std::size_t first, std::size_t count, Rows& rows, const Heartbeat& heartbeat);

 private:
  void choose_integrator(Reach reach);
  [[nodiscard]] Workload map_workload() const;
  [[nodiscard]] MapPlan plan_grid(const Reach& reach, const Workload& integrals,
                                  const Workload& maps) const;
  [[nodiscard]] Circle circle_at(double wavenumber, std::size_t angle) const;
  [[nodiscard]] double transfer_at(double wavenumber, std::size_t angle) const;
  [[nodiscard]] double to_amplitude(std::size_t energy, double q = 0) const;
  [[nodiscard]] Budget absorbed(std::size_t energy) const;
  void fixed_map(std::size_t first, Rows& rows);
  void averaged_map(std::size_t first, Rows& rows, const Heartbeat& heartbeat);
  void atomic_map(std::size_t first, Rows& rows) const;
  void mark_forward_divergence(Rows& rows) const;

  Problem problem_;
  FourierTarget target_;
  std::optional<FourierTarget> free_atoms_;
  std::vector<Span> spans_;
  std::vector<Complex> half_angles_;     ///< exp(iθ/2) for each polar angle
  std::shared_ptr<AverageTable> table_;  ///< null where nothing reads it
  std::shared_ptr<Integrator> integrator_;
  bool sampling_ = false;
  std::optional<MapPlan> plan_;
  double seconds_ = 0;
  std::optional<Evaluator> evaluator_;
  std::optional<RingTable> ring_table_;
};

}  // namespace scatterborn
