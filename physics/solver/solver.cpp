#include "physics/solver/solver.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "physics/core/error.hpp"
#include "physics/methods/verdict.hpp"
#include "physics/solver/eikonal.hpp"
#include "physics/solver/grid_waves.hpp"
#include "physics/solver/sampled_target.hpp"

namespace scatterborn {
namespace {

/// The modelled seconds of one core that `auto` spends on one energy, at most. It is the same on
/// every device, so that they all choose the same methods.
constexpr double automatic_patience = 600;
constexpr double patience_for_multiple_scattering = 20;

/// Beyond first Born the accuracy limits what is worth solving for.
Problem with_working_tolerance(Problem problem, const Target& target) {
  Precision& precision = problem.precision;
  const bool is_cheap = problem.model.method != Method::lippmann_schwinger &&
                        problem.model.method != Method::automatic && !problem.beam.averaged &&
                        !target.free_atoms;
  if (!is_cheap) {
    precision.tolerance = std::max(precision.tolerance, precision.accuracy / 1000);
  }
  return problem;
}

/// The share of the multiple scattering between atoms that the eikonal gets wrong. Waves spread
/// between the atoms, which at a fixed orientation matters in first order, and averages away.
double missed_by_eikonal(const Interaction& interaction, const Beam& beam) {
  const double k = interaction.wave.k;
  return beam.averaged ? std::min(1.0, 3 / (k * k) + 0.1 / k) : 1.5;
}

}  // namespace

Solver::Solver(Target target, Problem problem)
    : problem_(std::move(problem)),
      born_(std::move(target), problem_),
      working_(with_working_tolerance(problem_, born_.target().target())) {
  const Target& whole = born_.target().target();
  const bool has_radial_form = std::ranges::all_of(
      whole.profiles, [](const RadialProfile& profile) { return bool(profile.r_times_v); });
  if (has_radial_form) {
    split_.emplace(whole, whole.free_atoms.get());
    strength_.emplace(born_.target(), *split_, problem_.beam);
  } else if (const Method method = problem_.model.method;
             method != Method::automatic && method != Method::born) {
    throw InputError(
        "solver.method: X-rays and neutrons scatter so weakly from atoms that only first Born is "
        "offered; set it to auto or born");
  }
  for (std::size_t energy = 0; energy < problem_.beam.energies.size(); ++energy) {
    const Recipe& first = plans_.emplace_back(plan(energy))[0];
    solve_bytes_ = std::max(solve_bytes_, first.bytes);
    has_slow_energies_ |= first.rescatters || first.method == Method::lippmann_schwinger;
  }
}

Interaction Solver::interaction_at(std::size_t energy) const {
  return {problem_, born_.target().target().field, split_ && split_->has_atoms(),
          problem_.beam.energies[energy]};
}

Recipe Solver::partial_waves(const Interaction& interaction, const MethodErrors& errors) const {
  if (split_->centres == 1 && (!split_->rest || split_->has_atoms())) {
    return {Method::partial_waves};
  }
  const double coulomb = interaction.coulomb_error(born_.target().target().net_charge);
  const double bonding =
      split_->rest && split_->has_atoms() ? 0.02 * std::min(errors.born, 3.0) : 0;
  const double omitted = errors.overlap + bonding;
  const double beams = problem_.beam.averaged ? 16 : 1;
  if (omitted < problem_.precision.accuracy / 2 ||
      beams * Eikonal::seconds(*split_, working_.precision.tolerance) >
          patience_for_multiple_scattering) {
    return {Method::partial_waves, false, (problem_.beam.averaged ? 1 : 2) * omitted + coulomb};
  }
  const double missed =
      split_->has_atoms()
          ? missed_by_eikonal(interaction, problem_.beam) * std::min(omitted, 1.0) + 0.7 * bonding
          : std::min(errors.eikonal, errors.overlap);
  return {Method::partial_waves, true, missed + coulomb};
}

Recipe Solver::lippmann_schwinger(const Interaction& interaction) const {
  const Lattice lattice = WaveBox(*split_, interaction, problem_.precision.accuracy, 1).lattice;
  const double beams = problem_.beam.averaged && !born_.target().target().is_spherical() ? 34 : 2;
  const double coulomb = interaction.coulomb_error(split_->rest ? split_->rest->net_charge : 0);
  return {Method::lippmann_schwinger, false, coulomb, beams * solve_seconds(lattice),
          LippmannSchwinger::least_bytes(lattice)};
}

/// What a method without spin misses. It counts only where the method is ours to choose.
double Solver::spin_error(const MethodErrors& errors) const {
  const Particle& particle = problem_.beam.particle;
  return problem_.model.method == Method::automatic && particle.relativistic && !particle.is_light()
             ? errors.spin
             : 0;
}

std::vector<Recipe> Solver::plan(std::size_t energy) const {
  const Interaction interaction = interaction_at(energy);
  if (!split_) {
    // A wave that one nucleus or electron scatters reaches the next with this much of its size.
    return {{Method::born, false, 1e-4}};
  }
  const MethodErrors errors = strength_->at(interaction);
  const Method wanted = problem_.model.method;
  const double spin = spin_error(errors);
  const Recipe born{Method::born, false,
                    errors.born + spin + (wanted == Method::automatic ? errors.exchange : 0)};
  const Recipe eikonal{Method::eikonal, split_->rest || split_->centres > 1, errors.eikonal + spin};
  switch (wanted) {
    case Method::born:
      return {born};
    case Method::eikonal:
      return {eikonal};
    case Method::lippmann_schwinger:
      return {lippmann_schwinger(interaction)};
    case Method::partial_waves:
      if (split_->parts.empty()) {
        throw InputError(
            "solver.method: partial waves need atoms or a formula in r alone, but this target is a "
            "bare grid; use auto, eikonal or lippmann-schwinger");
      }
      return {partial_waves(interaction, errors)};
    case Method::automatic:
      break;
  }

  const double accuracy = problem_.precision.accuracy;
  if (born.error <= accuracy && !interaction.is_optical()) {
    return {born};
  }
  std::vector<Recipe> recipes;
  if (!split_->parts.empty()) {
    recipes.push_back(partial_waves(interaction, errors));
  }
  if (!split_->has_atoms()) {
    recipes.push_back(eikonal);
  }
  try {
    if (split_->rest || split_->centres > 1) {
      if (const Recipe solve = lippmann_schwinger(interaction);
          solve.seconds < automatic_patience) {
        recipes.push_back(solve);
      }
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): too large, so it is not offered
  }
  std::erase_if(recipes,
                [&](const Recipe& r) { return r.error > problem_.precision.withhold_above; });
  recipes.push_back({Method::born, false, interaction.is_optical() ? INFINITY : born.error});
  std::ranges::stable_sort(recipes, {},
                           [&](const Recipe& r) { return std::max(r.error, accuracy); });
  return recipes;
}

std::vector<std::string_view> Solver::methods() const {
  std::vector<std::string_view> names;
  for (const std::vector<Recipe>& plan : plans_) {
    if (std::ranges::count(names, name_of(plan[0].method)) == 0) {
      names.push_back(name_of(plan[0].method));
    }
  }
  return names;
}

double Solver::seconds() const {
  double sum = born_.seconds();
  for (const std::vector<Recipe>& plan : plans_) {
    sum += 4 * plan[0].seconds;  // refining the lattice and the rule takes that many times as long
  }
  return sum;
}

void Solver::attach(SpectrumCache& cache) {
  backend_ = &cache.backend();
  born_.attach(cache);
}

std::size_t Solver::batch_size() const { return has_slow_energies_ ? 1 : born_.batch_size(); }

SplitField& Solver::field_for(const Recipe& recipe) {
  if (!field_) {
    const bool is_one_atom = split_->has_atoms() && split_->centres == 1 && split_->rest;
    const auto slices = [](const std::vector<Recipe>& plan) {
      return std::ranges::any_of(plan, &Recipe::rescatters);
    };
    double reach = is_one_atom ? split_->rest->remainder->given.nyquist() : 0;
    if (split_->has_atoms() || std::ranges::any_of(plans_, slices)) {
      reach = std::max(reach, Eikonal::slice_limit(*split_, working_.precision.tolerance));
    }
    field_.emplace(*backend_, *split_, working_, reach);
  }
  if (recipe.method != Method::partial_waves || !split_->has_atoms() || split_->centres > 1 ||
      !split_->rest) {
    return *field_;
  }
  if (!fitted_field_) {
    const Target& whole = born_.target().target();
    const Target atom = fitted_atom(*backend_, *whole.free_atoms, field_->rest->target());
    fitted_field_.emplace(*backend_, SplitTarget(whole, &atom), working_, 0);
  }
  return *fitted_field_;
}

/// Adds to the recipe's error what only the result shows. `screening` is that of absorbing atoms in
/// their molecule, or NaN if it could not be found.
double Solver::error_of(const AllOrders& result, const Recipe& recipe, const MethodErrors& errors,
                        double screening) const {
  const double strength = std::min(errors.born, 1.0);
  double error = recipe.error + result.error() +
                 (std::isnan(screening) ? 0.2 : 0.03 * std::abs(screening) * strength);
  if (recipe.method == Method::partial_waves && split_->centres == 1 && split_->has_atoms()) {
    error += 2 * result.rest_share() * strength;
  }
  if (recipe.rescatters && split_->has_atoms() && !problem_.beam.averaged) {
    error = std::max(error, 1.5 * result.rescattered_share());
  }
  return error + (recipe.method == Method::eikonal || result.has_spin() ? 0 : spin_error(errors));
}

double Solver::improve(std::size_t energy, Rows& rows, std::size_t row,
                       const std::function<void()>& pulse) {
  Interaction interaction = interaction_at(energy);
  interaction.prepare();
  const bool automatic = problem_.model.method == Method::automatic;
  Totals& totals = rows.totals[row];
  totals.method_error = INFINITY;
  Interaction of_atoms = interaction;  // for the methods that take the molecule atom by atom
  std::unique_ptr<AllOrders> best;
  const auto offer = [&](Method method, double error, std::unique_ptr<AllOrders> result) {
    if (error < totals.method_error || !automatic) {
      totals.method = name_of(method);
      totals.method_error = error;
      best = std::move(result);
    }
  };
  for (const Recipe& recipe : plans_[energy]) {
    if (totals.method_error <= std::max(problem_.precision.accuracy, recipe.error) &&
        std::isfinite(totals.method_error)) {
      break;
    }
    if (recipe.method == Method::born &&
        (automatic || !(interaction.has_exchange() || interaction.is_optical()))) {
      offer(Method::born, recipe.error, nullptr);
      continue;
    }
    try {
      const bool by_atoms = interaction.absorbs() && split_->centres > 1 &&
                            recipe.method != Method::lippmann_schwinger;
      const double screening =
          by_atoms ? screening_in_molecule(*backend_, *split_, interaction) : 0;
      of_atoms.screening = by_atoms && !std::isnan(screening) ? screening : of_atoms.screening;
      auto result = std::make_unique<AllOrders>(
          born_.target(), working_, field_for(recipe), by_atoms ? of_atoms : interaction, recipe,
          (automatic ? 1 : 20) * (recipe.method == Method::partial_waves
                                      ? patience_for_multiple_scattering
                                      : automatic_patience),
          pulse);
      const double error = error_of(*result, recipe, strength_->at(interaction), screening);
      if (std::isinf(result->error())) {
        totals.message = "the Lippmann–Schwinger solve did not converge; loosen solver.accuracy";
      }
      offer(recipe.method, error, std::move(result));
    } catch (const InputError& error) {
      if (!automatic) {
        throw;
      }
      totals.message = error.what();
    }
  }
  if (best) {
    best->write(rows, row);
  }
  return best ? best->error() : 0;
}

void Solver::solve(std::size_t first, std::size_t count, Rows& rows, const Heartbeat& heartbeat) {
  const bool only_born =
      std::ranges::all_of(std::span(plans_).subspan(first, count),
                          [](const auto& plan) { return plan[0].method == Method::born; });
  born_.solve(first, count, rows, [&](double share) { heartbeat(only_born ? share : 0); });
  for (std::size_t row = 0; row < count; ++row) {
    const double done = only_born ? 1 : static_cast<double>(row) / static_cast<double>(count);
    const double numerical = improve(first + row, rows, row, [&] { heartbeat(done); });
    if (!only_born) {
      heartbeat(done);
    }
    pass_verdict(rows, row, born_.target(), problem_);  // which counts it within the method error
    for (Budget& sigma : rows.totals[row].sigma) {
      sigma.tolerance +=
          std::isfinite(numerical * sigma.value) ? numerical * std::abs(sigma.value) : 0;
    }
  }
}

}  // namespace scatterborn
