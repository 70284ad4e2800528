#pragma once

#include <optional>
#include <span>
#include <vector>

#include "physics/core/results.hpp"
#include "physics/methods/fourier_target.hpp"
#include "physics/methods/site_pairs.hpp"
#include "physics/numerics/ring_set.hpp"
#include "physics/numerics/ring_table.hpp"
#include "physics/numerics/spectrum.hpp"

namespace scatterborn {

/// Evaluates a target's V(q) on a backend, a batch of rings at a time.
class Evaluator {
 public:
  /// `spectrum` is null for a target without a grid. All three must outlive this.
  Evaluator(Backend& backend, const FourierTarget& target, const Spectrum* spectrum);

  [[nodiscard]] Backend& backend() const { return backend_; }
  [[nodiscard]] const FourierTarget& target() const { return target_; }

  /// On the backend.
  [[nodiscard]] const TargetView& view() const { return view_; }
  [[nodiscard]] SpectrumView spectrum_view() const {
    return spectrum_ != nullptr ? spectrum_->view() : SpectrumView{};
  }
  /// Only for a target with a grid.
  [[nodiscard]] const Spectrum& spectrum() const { return *spectrum_; }

  /// Binned when first asked for.
  const SitePairs& site_pairs();

  /// The mean of |V|² on each ring; `q` gives its |q|.
  std::vector<double> mean_intensities(const RingSet& rings, std::span<const double> q);

  /// Writes the maps of `rows`, which must have one value for each point of the rings. The grid's
  /// part comes from `table`, if that is given.
  void map(const RingSet& rings, std::span<const RingScale> scales, Rows& rows,
           const RingTable* table = nullptr);

 private:
  /// Returns Σ|V|² for each ring, and fills the maps of `rows` unless it is null.
  std::vector<double> run(const RingSet& rings, std::span<const RingScale> scales, Rows* rows,
                          const RingTable* table);
  RingAmplitudes kernel_for(std::span<const RingScale> scales);

  Backend& backend_;
  const FourierTarget& target_;
  const Spectrum* spectrum_;
  std::vector<Readable<double>> tables_;
  Buffer<ProfileView> profiles_;
  Buffer<Site> sites_;
  TargetView view_;

  Buffer<Complex> grid_values_;
  Buffer<double> factors_;
  Buffer<RingScale> scales_;
  Buffer<double> sums_;
  std::optional<SitePairs> site_pairs_;
};

}  // namespace scatterborn
