#pragma once

#include "physics/core/problem.hpp"
#include "physics/solver/electron_gas.hpp"
#include "physics/solver/split_target.hpp"

namespace scatterborn {

/// What a projectile at one energy feels of a target.
class Interaction {
 public:
  /// Throws InputError if the problem asks for something that this target or particle cannot have.
  Interaction(const Problem& problem, Field field, bool has_atoms, double energy);

  /// Makes the tables that `added` needs. Planning does without them.
  void prepare();

  /// With spin if the particle has it and follows the Dirac equation.
  Wave wave;
  double to_amplitude;  ///< f / field(q) in first Born
  double to_energy;     ///< V / field
  /// For free atoms that stand for a molecule: the share of absorption that their outer parts lose.
  double screening = 0;

  [[nodiscard]] bool has_exchange() const { return exchange_; }
  [[nodiscard]] bool absorbs() const { return gap_ > 0; }
  /// Whether polarisation or absorption is on, which first Born of the field knows nothing of.
  [[nodiscard]] bool is_optical() const { return polarisability_ > 0 || absorbs(); }

  /// Buckingham's potential of an atom's share of the polarisability.
  [[nodiscard]] double polarisation(const SphericalPart& atom, double r) const;

  /// What exchange, correlation and absorption add to a static potential energy.
  [[nodiscard]] HostComplex added(double static_energy, double density, double polarisation) const;

  /// All that a part gives when it is alone. This and the part must outlive it.
  [[nodiscard]] RadialPotential potential_of(const SphericalPart& part) const;

  /// η², which is the relative error of leaving a field's Coulomb tail in first Born.
  [[nodiscard]] double coulomb_error(double net_charge) const {
    return std::pow(wave.sommerfeld(to_energy * net_charge), 2);
  }

  /// The exchange potential for each unit of density, to first order.
  [[nodiscard]] double exchange_per_density() const { return exchange_ ? -pi / energy_ : 0; }

  /// What that makes of the amplitude of a weak electrostatic potential.
  [[nodiscard]] double exchange_factor(double q) const {
    return 1 + exchange_per_density() * q * q / (4 * pi);
  }

 private:
  double energy_;
  bool is_electron_;
  bool exchange_;
  double polarisability_;
  double gap_;
  std::optional<Absorption> absorption_;
};

}  // namespace scatterborn
