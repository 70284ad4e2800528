#include "physics/methods/born.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "physics/methods/coupling.hpp"

namespace scatterborn {

void Born::attach(SpectrumCache& cache) {
  ring_table_.reset();
  evaluator_.emplace(cache.backend(), target_,
                     plan_ ? &cache.get(target_.target().remainder, plan_->spectrum,
                                        [&] { require_room(cache.backend()); })
                           : nullptr);
}

std::size_t Born::batch_size() const {
  const std::size_t bytes = sizeof(Complex) * std::max<std::size_t>(problem_.map.points(), 1);
  // Writing a batch takes far longer than computing it on a GPU, so it should start early.
  const std::size_t most =
      std::min<std::size_t>(evaluator_.value().backend().batch_bytes(), 32U << 20U);
  return std::clamp<std::size_t>(most / bytes, 1, 256);
}

/// NaN beyond backscattering.
double Born::transfer_at(double wavenumber, std::size_t angle) const {
  if (!problem_.map.polar_is_q) {
    return 2 * wavenumber * half_angles_[angle].im;
  }
  const double polar = problem_.map.polar[angle];
  return polar <= 2 * wavenumber * (1 + 1e-12) ? std::min(polar, 2 * wavenumber) : NAN;
}

/// A circle beyond backscattering is replaced by any other.
Circle Born::circle_at(double wavenumber, std::size_t angle) const {
  const double wanted = transfer_at(wavenumber, angle);
  const double q = std::isnan(wanted) ? wavenumber : std::max(wanted, target_.least_q());
  Circle circle = Circle::on_ewald_sphere(q * q, wavenumber);
  if (!problem_.map.polar_is_q && q == wanted) {
    circle.radius = 2 * wavenumber * half_angles_[angle].im *
                    half_angles_[angle].re;  // keeps its digits next to 180°
  }
  return circle;
}

/// f / V(q). For X-rays it holds the root of the polarisation factor, so that |f|² is dσ/dΩ.
double Born::to_amplitude(std::size_t energy, double q) const {
  return std::sqrt(target_.polarisation(q, spans_[energy].wavenumber)) *
         amplitude_per_transform(target_.target().field, problem_.beam.particle,
                                 problem_.beam.energies[energy]);
}

/// σ_abs = -(2γm / k) ∫ Im V d³r, which is (4π / k) Im f(0) for an undisturbed wave.
Budget Born::absorbed(std::size_t energy) const {
  const Target& target = target_.target();
  Budget integral;
  for (const Site& site : target.sites) {
    if (site.weight.im != 0) {
      integral.value += site.weight.im * target.profiles[site.profile].transform(0);
      integral.tolerance += 4 * target.profiles[site.profile].noise(0);
    }
  }
  if (const auto& remainder = target.remainder) {
    integral += remainder->imaginary_integral;
  }
  Budget sigma = 4 * pi / spans_[energy].wavenumber * to_amplitude(energy) * integral;
  sigma.value += 0.0;  // turns -0 into 0
  return sigma;
}

void Born::solve(std::size_t first, std::size_t count, Rows& rows, const Heartbeat& heartbeat) {
  rows.resize(count, problem_.map.points(), problem_.map.extra);
  const std::vector<Integrals> integrals = integrator_->integrate(
      evaluator_.value(), std::span(spans_).subspan(first, count), heartbeat);
  for (std::size_t row = 0; row < count; ++row) {
    // dΩ = dq² dφ / 2k², and 1 - cos θ = q² / 2k².
    const double k = spans_[first + row].wavenumber;
    const double scale = pi * std::pow(to_amplitude(first + row) / k, 2);
    const Moments& moments = integrals[row].moments;
    Totals& totals = rows.totals[row];
    totals.wavenumber = k;
    totals.sigma = {scale * moments.elastic, scale / (2 * k * k) * moments.transfer,
                    absorbed(first + row)};
    totals.samples = integrals[row].samples;
    totals.method = "born";
  }
  if (problem_.beam.averaged) {
    averaged_map(first, rows, heartbeat);
    atomic_map(first, rows);
  } else {
    fixed_map(first, rows);
  }
  if (target_.forward_diverges()) {
    mark_forward_divergence(rows);
  }
}

void Born::fixed_map(std::size_t first, Rows& rows) {
  RingSet rings(frame_along(problem_.beam.direction), problem_.map.phi);
  std::vector<RingScale> scales;
  for (std::size_t energy = first; energy < first + rows.totals.size(); ++energy) {
    const double k = spans_[energy].wavenumber;
    for (std::size_t angle = 0; angle < half_angles_.size(); ++angle) {
      const double wanted = transfer_at(k, angle);
      const double q = std::isnan(wanted) ? k : std::max(wanted, target_.least_q());
      rings.add(circle_at(k, angle));
      const double scale = std::isnan(wanted) ? NAN : to_amplitude(energy, q);
      scales.push_back(
          {q, scale, std::abs(scale) * target_.error(q).error(), problem_.precision.tolerance});
    }
  }
  Evaluator& evaluator = evaluator_.value();
  if (plan_ && plan_->table && !ring_table_) {
    ring_table_.emplace(evaluator.backend(), *plan_->table, rings).fill(evaluator.spectrum());
  }
  evaluator.map(rings, scales, rows, ring_table_ ? &*ring_table_ : nullptr);
}

void Born::averaged_map(std::size_t first, Rows& rows, const Heartbeat& heartbeat) {
  const auto& remainder = target_.target().remainder;
  const double known =
      remainder && remainder->kind == Remainder::Kind::bare ? target_.grid_limit() : INFINITY;
  std::vector<Transfer> transfers;
  std::vector<std::size_t> places;
  std::size_t place = 0;
  for (const Totals& totals : rows.totals) {
    for (std::size_t angle = 0; angle < half_angles_.size(); ++angle) {
      if (const double q = transfer_at(totals.wavenumber, angle); q < known) {
        transfers.push_back({std::max(q, target_.least_q()), totals.wavenumber});
        places.push_back(place);
      }
      ++place;
    }
  }

  DirectionRule rule(target_, problem_);
  const bool is_cheap = !remainder && (rule.bins_pairs() || target_.target().is_spherical());
  const bool from_table = table_ && !is_cheap;
  std::vector<double> direct;
  if (from_table) {
    table_->fill(evaluator_.value(), heartbeat);
  } else {
    direct = rule.means(evaluator_.value(), transfers);
  }
  std::ranges::fill(rows.cross_section, NAN);
  std::ranges::fill(rows.error, NAN);
  for (std::size_t n = 0; n < places.size(); ++n) {
    const double q = transfers[n].q;
    const Budget mean = from_table ? (*table_)(q) : Budget{direct[n]};
    const double scale = std::pow(to_amplitude(first + places[n] / problem_.map.points(), q), 2);
    rows.cross_section[places[n]] = scale * mean.value;
    rows.error[places[n]] =
        static_cast<float>(scale * (intensity_error(mean.value, target_.error(q).error(),
                                                    problem_.precision.tolerance) +
                                    mean.tolerance));
  }
}

void Born::atomic_map(std::size_t first, Rows& rows) const {
  const std::vector<double>& polar = problem_.map.polar;
  for (std::size_t n = 0; n < rows.atomic.size(); ++n) {
    const std::size_t energy = first + n / polar.size();
    const double q = transfer_at(spans_[energy].wavenumber, n % polar.size());
    rows.atomic[n] = free_atoms_ && !std::isnan(q)
                         ? std::pow(to_amplitude(energy, q), 2) * free_atoms_->sites_apart(q)
                         : NAN;
  }
}

void Born::mark_forward_divergence(Rows& rows) const {
  const std::vector<double>& polar = problem_.map.polar;
  const std::size_t per_ring = std::max<std::size_t>(problem_.map.phi.size(), 1);
  for (std::size_t ring = 0; ring < rows.totals.size() * polar.size(); ++ring) {
    for (std::size_t i = ring * per_ring;
         polar[ring % polar.size()] == 0 && i < (ring + 1) * per_ring; ++i) {
      rows.cross_section[i] = INFINITY;
      rows.error[i] = 0;
      if (problem_.map.extra == Extra::amplitudes) {
        rows.amplitude_real[i] = rows.amplitude_imag[i] = NAN;
      }
    }
  }
}

}  // namespace scatterborn
