#pragma once

#include "physics/numerics/spectrum_plan.hpp"

namespace scatterborn {

/// A grid transformed once, ready to be interpolated at any q of its plan: the first half of a
/// type-2 non-uniform FFT. Backend::interpolate and Backend::sample are the second.
class Spectrum {
 public:
  /// Allocates, but computes nothing yet.
  Spectrum(Backend& backend, const Lattice& lattice, const SpectrumPlan& plan);

  /// Allocates and transforms.
  Spectrum(Backend& backend, const Grid& grid, const SpectrumPlan& plan);

  /// Takes values on the backend; `imag` is null for a real grid.
  void transform(const double* real, const double* imag);

  [[nodiscard]] const SpectrumPlan& plan() const { return plan_; }
  [[nodiscard]] SpectrumView view() const { return view_with(plan_.axes); }
  /// With the periodic sum over the grid where the reach overhangs the band.
  [[nodiscard]] SpectrumView repeating_view() const { return view_with(plan_.repeating_axes); }

 private:
  using Modes = std::variant<PrunedTransform<double>, PrunedTransform<float>>;

  static Modes modes_for(Backend& backend, const Lattice& lattice, const SpectrumPlan& plan);
  [[nodiscard]] SpectrumView view_with(const SpectrumAxes& axes) const;

  SpectrumPlan plan_;
  Modes modes_;
};

}  // namespace scatterborn
