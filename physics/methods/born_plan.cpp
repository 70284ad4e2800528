// How first Born plans its work, by a model of the costs.

#include <algorithm>
#include <cmath>

#include "physics/core/host_memory.hpp"
#include "physics/methods/born.hpp"
#include "physics/methods/ewald_quadrature.hpp"
#include "physics/methods/monte_carlo.hpp"

namespace scatterborn {
namespace {

// Seconds on one core for each point, and for each site at each point.
constexpr double point_time = 6e-9;
constexpr double site_time = 0.8e-9;
/// For a sample: its direction, and the grid there.
constexpr double sample_time = 30e-9;

/// Quadrature is exact, so sampling takes over only when it saves more than this on one core.
constexpr double noticeable_time = 4;

}  // namespace

Born::Born(Target target, Problem problem)
    : problem_(std::move(problem)), target_(std::move(target), problem_) {
  const Beam& beam = problem_.beam;
  std::vector<double> wavenumbers;
  for (const double energy : beam.energies) {
    wavenumbers.push_back(beam.particle.wavenumber(energy));
    spans_.push_back(span_of(target_, problem_.integrals, wavenumbers.back()));
  }
  for (const double polar : problem_.map.polar) {
    half_angles_.push_back({std::cos(polar / 2), std::sin(polar / 2)});
  }
  std::ignore = to_amplitude(0);  // refuses a particle that does not feel the target
  if (problem_.map.extra == Extra::atomic && target_.target().free_atoms) {
    free_atoms_.emplace(*target_.target().free_atoms, problem_);
  }
  const double limit = std::min(target_.grid_limit(), target_.q_max());
  if (beam.averaged) {
    const DirectionRule rule(target_, problem_);
    choose_integrator(
        Reach::ball(rule.frame().z, limit, rule.directions() == Directions::hemisphere));
  } else if (beam.direction_varies) {
    choose_integrator(Reach::ball({0, 0, 1}, limit, false));
  } else {
    choose_integrator(Reach::ewald_spheres(beam.direction, wavenumbers, limit));
  }
}

void Born::choose_integrator(Reach reach) {
  reach.repeats = target_.view().grid_is_blocks;
  const Target& target = target_.target();
  const bool averaged = problem_.beam.averaged;
  const auto table = averaged || target.is_spherical()
                         ? std::make_shared<AverageTable>(target_, problem_)
                         : nullptr;

  const auto consider = [&](bool sampling) {
    std::shared_ptr<Integrator> integrator = table;
    if (sampling) {
      const auto sampler = std::make_shared<MonteCarlo>(target_, problem_);
      if (integrator_) {  // Bragg peaks can take far more samples than any model foresees
        const double each = sample_time + site_time * target_.view().site_count;
        sampler->give_up_after(seconds_ / each / static_cast<double>(spans_.size()), integrator_);
      }
      integrator = sampler;
    } else if (!table) {
      integrator = std::make_shared<EwaldQuadrature>(target_, problem_);
    }
    const Workload work = integrator->workload(spans_);
    // Under sampling, a short list of angles is cheaper to average one by one than from a table.
    const bool reads_table =
        table && (!sampling ||
                  (averaged && spans_.size() * problem_.map.points() > table->shells_on_grid()));
    const Workload maps = !averaged || !reads_table ? map_workload()
                          : sampling                ? table->workload(spans_)
                                                    : Workload{};
    const Workload all = work + maps;
    const double points = all.ring_points + all.scattered_points;
    const double site_terms = all.site_terms + points * target_.view().site_count;
    const auto plan = target.remainder ? std::optional(plan_grid(reach, work, maps)) : std::nullopt;
    const double seconds = (plan ? plan->spectrum.seconds : 0) + points * point_time +
                           site_terms * site_time +
                           (averaged && SitePairs::pays(target_) ? SitePairs::seconds(target_) : 0);
    if (!integrator_ || seconds + noticeable_time < seconds_) {
      integrator_ = integrator;
      table_ = reads_table ? table : nullptr;
      sampling_ = sampling;
      plan_ = plan;
      seconds_ = seconds;
    }
  };

  const Integration wanted = problem_.integrals.integration;
  consider(wanted == Integration::monte_carlo);
  if (wanted == Integration::automatic && seconds_ > noticeable_time) {
    consider(true);
  }
}

MapPlan Born::plan_grid(const Reach& reach, const Workload& integrals, const Workload& maps) const {
  const Remainder& remainder = *target_.target().remainder;
  const Lattice& lattice = remainder.grid.lattice;
  const bool real = remainder.grid.imag.empty();
  double mass = 0;
  for (const PartSurvey& part : remainder.survey.parts) {
    mass += part.mass;
  }
  const auto accuracy = Accuracy::fastest(target_.grid_tolerance(), mass, lattice.voxel_volume());
  if (problem_.beam.averaged || problem_.beam.direction_varies) {
    // One plan must serve every direction of a sweep.
    const Workload all = integrals + maps;
    const Workload scattered{0, 0, all.ring_points + all.scattered_points};
    return {plan_spectrum(lattice, real, reach, problem_.beam.direction_varies ? scattered : all,
                          accuracy)};
  }
  const auto for_each = [this](const std::function<void(Circle)>& visit) {
    for (const Span& span : spans_) {
      for (std::size_t angle = 0; angle < half_angles_.size(); ++angle) {
        visit(circle_at(span.wavenumber, angle));
      }
    }
  };
  return plan_maps(lattice, real, reach, {for_each, problem_.map.phi.size(), target_.grid_limit()},
                   integrals, accuracy);
}

Workload Born::map_workload() const {
  const DirectionRule rule(target_, problem_);
  Workload work;
  for (const Span& span : spans_) {
    for (std::size_t angle = 0; angle < half_angles_.size(); ++angle) {
      const double q = transfer_at(span.wavenumber, angle);
      if (problem_.beam.averaged) {
        rule.add_work(work, {q, span.wavenumber}, 1);
      } else if (q < target_.grid_limit()) {
        work.add_rings(1, Circle::on_ewald_sphere(q * q, span.wavenumber).radius,
                       static_cast<double>(problem_.map.phi.size()));
      } else {
        work.site_terms += static_cast<double>(problem_.map.phi.size()) * target_.view().site_count;
      }
    }
  }
  return work;
}

double Born::device_bytes(const Backend& backend) const {
  const auto batches = static_cast<double>(3 * backend.batch_bytes());
  if (!plan_) {
    return batches;
  }
  const Grid& grid = target_.target().remainder->grid;
  const std::size_t copied = backend.shares_host_memory() ? 0 : grid.real.size() + grid.imag.size();
  return batches + plan_->spectrum.bytes + plan_->table_bytes +
         static_cast<double>(sizeof(double) * copied);
}

void Born::require_room(const Backend& backend) const {
  require_memory(device_bytes(backend), backend.available_memory(),
                 "solver.device: on " + backend.name() + ", the transform of the target",
                 "use a coarser grid, lower energies, or a device with more memory");
}

}  // namespace scatterborn
