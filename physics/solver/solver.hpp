#pragma once

#include "physics/methods/born.hpp"
#include "physics/solver/all_orders.hpp"
#include "physics/solver/strength.hpp"

namespace scatterborn {

/// Cross-sections by the problem's method, or by the cheapest that meets its accuracy at each
/// energy. First Born always runs: it carries the errors of the input, and the others scale it.
/// Constructing this only plans the work.
class Solver {
 public:
  /// Throws InputError if the method does not suit the target.
  Solver(Target target, Problem problem);

  [[nodiscard]] const Born& born() const { return born_; }

  /// The methods that will be tried first, each once, in the order of the energies.
  [[nodiscard]] std::vector<std::string_view> methods() const;

  /// Modelled time on one core for the work that a backend does.
  [[nodiscard]] double seconds() const;

  /// The least memory that a backend must have.
  [[nodiscard]] double device_bytes(const Backend& backend) const {
    return born_.device_bytes(backend) + solve_bytes_;
  }

  /// The cache must outlive this, and serve nothing else meanwhile.
  void attach(SpectrumCache& cache);

  /// How many energies `solve` should be given at once.
  [[nodiscard]] std::size_t batch_size() const;

  /// Computes `count` energies from `first`, with their verdicts. The result at an energy does not
  /// depend on the batch that it is in.
  void solve(std::size_t first, std::size_t count, Rows& rows, const Heartbeat& heartbeat);

 private:
  [[nodiscard]] Interaction interaction_at(std::size_t energy) const;
  /// The recipes worth trying at an energy, cheapest first.
  [[nodiscard]] std::vector<Recipe> plan(std::size_t energy) const;
  [[nodiscard]] Recipe partial_waves(const Interaction& interaction,
                                     const MethodErrors& errors) const;
  [[nodiscard]] Recipe lippmann_schwinger(const Interaction& interaction) const;
  SplitField& field_for(const Recipe& recipe);
  [[nodiscard]] double spin_error(const MethodErrors& errors) const;
  [[nodiscard]] double error_of(const AllOrders& result, const Recipe& recipe,
                                const MethodErrors& errors, double screening) const;
  /// Returns the part of the method error that comes from lattices, rules and radial steps.
  double improve(std::size_t energy, Rows& rows, std::size_t row,
                 const std::function<void()>& pulse);

  Problem problem_;
  Born born_;
  Problem working_;                   ///< with the tolerance that the higher orders need
  std::optional<SplitTarget> split_;  ///< empty for a probe that only first Born can serve
  std::optional<Strength> strength_;
  std::vector<std::vector<Recipe>> plans_;
  double solve_bytes_ = 0;
  bool has_slow_energies_ = false;
  Backend* backend_ = nullptr;
  std::optional<SplitField> field_;
  std::optional<SplitField> fitted_field_;  ///< for the grid of a single atom
};

}  // namespace scatterborn
