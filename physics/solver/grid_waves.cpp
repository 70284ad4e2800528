#include "physics/solver/grid_waves.hpp"

#include <fmt/format.h>

#include "physics/core/host_memory.hpp"
#include "physics/solver/sampled_target.hpp"

namespace scatterborn {

GridWaves::GridWaves(const Scene& scene, const WaveBox& box)
    : scene_(scene), split_(scene.field.split), lattice_(box.lattice), known_(scene.field.backend) {
  Backend& backend = scene.field.backend;
  const double k = scene.interaction.wave.k;
  require_memory(
      LippmannSchwinger::least_bytes(lattice_), backend.available_memory(),
      fmt::format("solver.method: on {}, a Lippmann–Schwinger solve on {} × {} × {} nodes",
                  backend.name(), lattice_.shape[0], lattice_.shape[1], lattice_.shape[2]),
      "lower the energy, loosen solver.accuracy, or use a device with more memory");
  std::vector<SeparableTerms> separable;
  std::vector<StandIn> stand_ins;
  for (std::size_t p = 0; p < split_.parts.size(); ++p) {
    const SmoothPart& part = *parts_.emplace_back(std::make_unique<SmoothPart>(
        split_.parts[p], scene.interaction, lattice_.coarsest_spacing(), box.radii[p]));
    stand_ins.push_back({part.core(), part.potential().short_range});
    for (const WeightedPoint& place : split_.parts[p].places) {
      absorbed_alone_ += place.weight * part.absorbed_beyond_born();
      if (part.core() > 0) {
        separable.push_back(part.projectors_at(lattice_, place));
      }
    }
  }
  const std::vector<double>& angles = scene.single.angles();
  alone_.resize(angles.size() * parts_.size());
  parallel_for(alone_.size(), [&](std::size_t n) {
    alone_[n] = parts_[n % parts_.size()]->beyond_born(angles[n / parts_.size()]);
  });
  const double tolerance = scene.precision.tolerance;
  const SampledTarget sampled(backend, split_, scene.interaction, lattice_, stand_ins);
  known_.assign(sampled.known);
  for (const Complex value : sampled.known) {
    absorbed_alone_ -= value.im * lattice_.voxel_volume() / k;
  }
  spectrum_.emplace(
      backend, lattice_,
      plan_spectrum(lattice_, false, Reach::ball({0, 0, 1}, k, false), {0, 0, 3e4}, {tolerance}));
  solver_.emplace(backend, lattice_, k, sampled.potential, separable, tolerance);
}

std::vector<Rescattered> GridWaves::operator()(std::span<const RingSet> beams) {
  Backend& backend = scene_.field.backend;
  const double k = scene_.interaction.wave.k;
  std::vector<Vec3> directions;
  for (const RingSet& rings : beams) {
    directions.push_back(rings.frame().z);
  }
  const auto outcomes = solver_->solve(directions, scene_.pulse);

  const Buffer<double> real(backend, lattice_.size());
  const Buffer<double> imag(backend, lattice_.size());
  std::vector<Rescattered> results(beams.size());
  for (std::size_t b = 0; b < beams.size(); ++b) {
    backend.for_each_node(
        SourceBeyondBorn{nodes_of(lattice_), k * directions[b], solver_->source(b), known_.data(),
                         real.data(), imag.data()},
        1, static_cast<int>(lattice_.size()));
    spectrum_->transform(real.data(), imag.data());
    const std::vector<Complex> values = interpolated(
        backend, *spectrum_,
        beams[b].moved(beams[b].frame(), [k](Circle c) { return Circle{c.along + k, c.radius}; }));
    Rescattered& result = results[b];
    result.absorption = outcomes[b].absorption - absorbed_alone_;
    result.residual = outcomes[b].residual;
    result.amplitudes.resize(values.size());
    for_each_point(beams[b], [&](std::size_t ring, std::size_t point, Vec3 q) {
      HostComplex sum = on_host(-1 / (4 * pi) * values[point] * cis(-dot(q, lattice_.centre())));
      for (std::size_t p = 0; p < parts_.size(); ++p) {
        sum -= alone_[ring * parts_.size() + p] * split_.parts[p].structure_factor(q);
      }
      result.amplitudes[point] = sum;
    });
  }
  return results;
}

}  // namespace scatterborn
