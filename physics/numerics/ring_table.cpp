#include "physics/numerics/ring_table.hpp"

#include <algorithm>

#include "physics/core/parallel.hpp"

namespace scatterborn {

Mixer::Mixer(Backend& backend, RingMixing shape, std::span<const MixedRings> groups,
             std::span<const double> weights)
    : backend_(backend), groups_(backend, groups), weights_(backend, weights), job_(shape) {
  job_.groups = groups_.data();
  job_.weights = weights_.data();
  job_.group_count = static_cast<int>(groups.size());
}

void Mixer::run(const Complex* source, Complex* out, double* power) const {
  RingMixing job = job_;
  job.source = source;
  job.out = out;
  job.power = power;
  backend_.mix_rings(job);
}

RingTable::RingTable(Backend& backend, TablePlan plan, const RingSet& like)
    : backend_(backend),
      plan_(std::move(plan)),
      frame_(like.frame()),
      azimuths_(backend, like.azimuths()),
      rings_(backend),
      values_(backend, plan_.lattice.size() * azimuths_.size()),
      along_beam_(filter(plan_.half_filtered, plan_.lattice.radius.count)),
      along_radii_(filter(plan_.filtered, 1)) {
  std::vector<Ring> rings;
  for (std::size_t node = 0; node < plan_.sampled.size(); ++node) {
    if (plan_.sampled[node] != 0) {
      rings.push_back({plan_.lattice.circle(node), 0, static_cast<int>(azimuths_.size()),
                       node * azimuths_.size()});
    }
  }
  rings_.assign(rings);
}

Mixer RingTable::filter(const RingLattice::Marks& wanted, int stride) const {
  constexpr int size = MixedRings::size;
  const auto length = static_cast<int>(plan_.filter.size());
  const RingMixing shape{.azimuths = static_cast<int>(azimuths_.size()),
                         .outer_taps = 1,
                         .inner_taps = length + size - 1,
                         .inner_stride = stride};
  std::vector<double> own(shape.weights_per_group());
  for (int g = 0; g < size; ++g) {
    own[g] = 1;
    for (int j = 0; j < length; ++j) {
      own[(1 + g + j) * size + g] = plan_.filter[j];
    }
  }
  std::vector<MixedRings> groups;
  std::vector<double> weights;
  for (const int first : filter_groups(wanted, stride)) {
    MixedRings& group = groups.emplace_back(MixedRings{first - length / 2 * stride});
    for (int g = 0; g < size; ++g) {
      group.ring[g] = wanted[first + g * stride] != 0 ? first + g * stride : -1;
    }
    weights.insert(weights.end(), own.begin(), own.end());
  }
  return {backend_, shape, groups, weights};
}

void RingTable::fill(const Spectrum& spectrum) {
  const Buffer<double> power(backend_, rings_.size());
  const Buffer<Complex> between(backend_, values_.size());
  backend_.interpolate(spectrum.repeating_view(),
                       {rings_.data(), azimuths_.data(), static_cast<int>(rings_.size()), frame_},
                       values_.data(), power.data());
  along_beam_.run(values_.data(), between.data(), nullptr);
  along_radii_.run(between.data(), values_.data(), nullptr);
}

Mixer RingTable::mixer(std::span<const Ring> rings) const {
  constexpr int size = MixedRings::size;
  const Window& window = plan_.design.window();
  const RingLattice& lattice = plan_.lattice;
  const RingMixing shape{.azimuths = static_cast<int>(azimuths_.size()),
                         .outer_taps = window.width,
                         .inner_taps = window.width,
                         .outer_stride = lattice.radius.count,
                         .inner_stride = 1};

  std::vector<std::pair<int, int>> by_corner;
  for (const Ring& ring : rings) {
    by_corner.emplace_back(
        ring.circle.is_within(plan_.limit) ? lattice.corner(ring.circle, window.width) : -1,
        by_corner.size());
  }
  std::ranges::sort(by_corner);
  std::vector<MixedRings> groups;
  int members = size;
  for (const auto& [corner, ring] : by_corner) {
    if (members == size || corner != groups.back().corner) {
      groups.push_back({corner});
      members = 0;
    }
    groups.back().ring[members++] = ring;
  }

  std::vector<double> weights(groups.size() * shape.weights_per_group());
  constexpr std::size_t task_size = 128;
  parallel_for((groups.size() + task_size - 1) / task_size, [&](std::size_t task) {
    for (std::size_t n = task * task_size; n < std::min((task + 1) * task_size, groups.size());
         ++n) {
      double* own = &weights[n * shape.weights_per_group()];
      for (int g = 0; g < size && groups[n].corner >= 0 && groups[n].ring[g] >= 0; ++g) {
        const Circle circle = rings[groups[n].ring[g]].circle;
        const double along = lattice.along.taps(circle.along, window.width).offset;
        const double radius = lattice.radius.taps(circle.radius, window.width).offset;
        for (int j = 0; j < window.width; ++j) {
          own[j * size + g] = window.weight(j, along);
          own[(window.width + j) * size + g] = window.weight(j, radius);
        }
      }
    }
  });
  return {backend_, shape, groups, weights};
}

}  // namespace scatterborn
