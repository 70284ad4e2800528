#include "physics/methods/evaluator.hpp"

#include <algorithm>

namespace scatterborn {

Evaluator::Evaluator(Backend& backend, const FourierTarget& target, const Spectrum* spectrum)
    : backend_(backend),
      target_(target),
      spectrum_(spectrum),
      profiles_(backend),
      sites_(backend),
      view_(target.view()),
      grid_values_(backend),
      factors_(backend),
      scales_(backend),
      sums_(backend) {
  const auto move_over = [this](const double*& values, int count) {
    values = tables_.emplace_back(backend_, std::span(values, count)).data();
  };
  std::vector<ProfileView> profiles(view_.profiles, view_.profiles + view_.profile_count);
  for (auto& [table, charge] : profiles) {
    move_over(table.edges, table.panels + 1);
    move_over(table.coefficients, table.panels * table.order);
  }
  if (view_.multipoles.moments != nullptr) {
    constexpr int order = MultipoleView::order;
    move_over(view_.multipoles.moments, order * order * order);
  }
  view_.profiles = profiles_.assign(profiles);
  view_.sites = sites_.assign(std::span(view_.sites, view_.site_count));
}

const SitePairs& Evaluator::site_pairs() {
  return site_pairs_ ? *site_pairs_ : site_pairs_.emplace(backend_, target_);
}

std::vector<double> Evaluator::mean_intensities(const RingSet& rings, std::span<const double> q) {
  std::vector<RingScale> scales;
  for (const double size : q) {
    scales.push_back({size});
  }
  std::vector<double> means = run(rings, scales, nullptr, nullptr);
  for (std::size_t r = 0; r < means.size(); ++r) {
    means[r] /= rings.rings()[r].count;
  }
  return means;
}

void Evaluator::map(const RingSet& rings, std::span<const RingScale> scales, Rows& rows,
                    const RingTable* table) {
  run(rings, scales, &rows, table);
}

RingAmplitudes Evaluator::kernel_for(std::span<const RingScale> scales) {
  const std::size_t parts = view_.profile_count + 1;
  std::vector<double> factors(scales.size() * parts);
  for (std::size_t r = 0; r < scales.size(); ++r) {
    for (std::size_t part = 0; part < parts; ++part) {
      const bool as_before = r > 0 && scales[r].q == scales[r - 1].q;
      factors[r * parts + part] = as_before
                                      ? factors[(r - 1) * parts + part]
                                      : target_.view().factor(static_cast<int>(part), scales[r].q);
    }
  }
  RingAmplitudes kernel;
  kernel.target = view_;
  kernel.grid = grid_values_.data();
  kernel.factors = factors_.assign(factors);
  kernel.scales = scales_.assign(scales);
  kernel.centre = target_.centre();
  if (spectrum_ != nullptr) {
    kernel.band = spectrum_->plan().axes;
    kernel.unknown_outside_band = target_.target().remainder->kind == Remainder::Kind::bare;
  }
  return kernel;
}

std::vector<double> Evaluator::run(const RingSet& rings, std::span<const RingScale> scales,
                                   Rows* rows, const RingTable* table) {
  const std::vector<Ring>& all = rings.rings();
  const bool grid_suffices = rows == nullptr && view_.is_plain_grid();
  const std::size_t batch =
      grid_suffices ? rings.points() : backend_.batch_bytes() / sizeof(Complex);
  DeviceRings on_device(backend_, rings);
  double* sums = sums_.resize(all.size());

  for (std::size_t first = 0, end = 0; first < all.size(); first = end) {
    const std::size_t first_point = all[first].first_point;
    end = std::ranges::lower_bound(all, first_point + batch, {}, &Ring::first_point) - all.begin();
    const std::size_t points = all[end - 1].first_point + all[end - 1].count - first_point;
    const RingView view = on_device.view(first, end);
    if (table != nullptr) {
      table->mixer(std::span(all).subspan(first, end - first))
          .run(table->values(), grid_values_.resize(points), sums + first);
    } else if (spectrum_ != nullptr) {
      backend_.interpolate(spectrum_->view(), view, grid_values_.resize(grid_suffices ? 0 : points),
                           sums + first);
    }
    if (grid_suffices) {
      continue;
    }
    RingAmplitudes kernel = kernel_for(scales.subspan(first, end - first));
    Rows none;
    Rows& out = rows != nullptr ? *rows : none;
    const Writable cross_section(backend_, out.cross_section, first_point, points);
    const Writable error(backend_, out.error, first_point, points);
    const Writable real(backend_, out.amplitude_real, first_point, points);
    const Writable imag(backend_, out.amplitude_imag, first_point, points);
    kernel.cross_section = cross_section.data();
    kernel.error = error.data();
    kernel.amplitude_real = real.data();
    kernel.amplitude_imag = imag.data();
    backend_.sum_on_rings(view, kernel, sums + first);
    cross_section.collect();
    error.collect();
    real.collect();
    imag.collect();
  }
  return sums_.to_host();
}

}  // namespace scatterborn
