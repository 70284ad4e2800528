#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "physics/backend/buffer.hpp"
#include "physics/numerics/ring_set.hpp"
#include "physics/numerics/spectrum.hpp"
#include "physics/numerics/table_plan.hpp"

namespace scatterborn {

/// A RingMixing with its arrays on a backend.
class Mixer {
 public:
  /// `shape` gives the taps and strides.
  Mixer(Backend& backend, RingMixing shape, std::span<const MixedRings> groups,
        std::span<const double> weights);

  void run(const Complex* source, Complex* out, double* power) const;

 private:
  Backend& backend_;
  Buffer<MixedRings> groups_;
  Buffer<double> weights_;
  RingMixing job_;
};

/// The spectrum on a lattice of rings about the beam, for maps at many energies. All points of a
/// ring share their weights in it, so a map becomes a product of dense matrices.
///
/// F is band-limited along the beam and along each radius. Two filters give the lattice the factor
/// that a window needs, which a grid gets before its FFT.
class RingTable {
 public:
  /// `like` gives the frame and the azimuths. Allocates, but computes nothing yet.
  RingTable(Backend& backend, TablePlan plan, const RingSet& like);

  void fill(const Spectrum& spectrum);

  /// What makes these rings from `values`. They must be among those that the plan was made for.
  [[nodiscard]] Mixer mixer(std::span<const Ring> rings) const;
  [[nodiscard]] const Complex* values() const { return values_.data(); }

 private:
  [[nodiscard]] Mixer filter(const RingLattice::Marks& wanted, int stride) const;

  Backend& backend_;
  TablePlan plan_;
  Frame frame_;
  Buffer<Complex> azimuths_;
  Buffer<Ring> rings_;
  Buffer<Complex> values_;
  Mixer along_beam_;
  Mixer along_radii_;
};

}  // namespace scatterborn
