#include "physics/solver/rest_field.hpp"
#include "physics/core/host_memory.hpp"

#include <algorithm>

namespace scatterborn {
namespace {

Problem reaching(Problem problem, double q) {
  Beam& beam = problem.beam;
  beam.particle.target_mass = INFINITY;  // only raises the wavenumbers
  beam.energies = {std::max(std::ranges::max(beam.energies), beam.particle.energy(q / 2))};
  return problem;
}

}  // namespace

RestField::RestField(Backend& backend, const Target& rest, Problem problem, double least_reach)
    : backend_(backend),
      problem_(reaching(std::move(problem), least_reach)),
      target_(rest, problem_) {}

Evaluator& RestField::evaluator() {
  if (!evaluator_) {
    const Grid& grid = target_.target().remainder->grid;
    Reach reach = Reach::ball(unit(grid.lattice.step[2]),
                              std::min(target_.grid_limit(), target_.q_max()), false);
    reach.repeats = target_.view().grid_is_blocks;
    const SpectrumPlan plan = plan_spectrum(grid.lattice, grid.imag.empty(), reach, {0, 0, 1e6},
                                            {target_.grid_tolerance()});
    require_memory(plan.bytes, backend_.available_memory(),
                   "solver.method: the transform of the target in all directions",
                   "use a coarser grid, or solver.method = born");
    evaluator_.emplace(backend_, target_, &spectrum_.emplace(backend_, grid, plan));
  }
  return *evaluator_;
}

std::vector<HostComplex> RestField::on_rings(const RingSet& rings) {
  std::vector<RingScale> scales;
  const RingSet nudged = rings.moved(rings.frame(), [&](Circle circle) {
    circle.radius = std::max(circle.radius, target_.least_q());
    scales.push_back({std::hypot(circle.along, circle.radius), 1});
    return circle;
  });
  Rows rows;
  rows.resize(1, rings.points(), Extra::amplitudes);
  evaluator().map(nudged, scales, rows);
  std::vector<HostComplex> values(rings.points());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isnan(rows.cross_section[i])) {
      values[i] = {rows.amplitude_real[i], rows.amplitude_imag[i]};
    }
  }
  return values;
}

double RestField::mean_square(double q) {
  if (!table_) {
    Evaluator& ready = evaluator();
    table_.emplace(target_, problem_).fill(ready, [](double) {});
  }
  return std::max(0.0, (*table_)(std::clamp(q, target_.least_q(), target_.q_max())).value);
}

std::vector<Complex> interpolated(Backend& backend, const Spectrum& spectrum,
                                  const RingSet& rings) {
  DeviceRings on_device(backend, rings);
  const Buffer<Complex> values(backend, rings.points());
  const Buffer<double> power(backend, rings.rings().size());
  backend.interpolate(spectrum.view(), on_device.view(0, rings.rings().size()), values.data(),
                      power.data());
  return values.to_host();
}

}  // namespace scatterborn
