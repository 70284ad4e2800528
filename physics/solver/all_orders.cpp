#include "physics/solver/all_orders.hpp"

#include <algorithm>
#include <utility>

#include "physics/solver/eikonal.hpp"
#include "physics/solver/grid_waves.hpp"

namespace scatterborn {
namespace {

using Point = SingleScattering::Point;

constexpr int most_levels = 7;
constexpr int most_rules = 5;

template <class Value>
double ring_mean(const RingSet& rings, std::size_t index, const Value& value) {
  const Ring& ring = rings.rings()[index];
  double sum = 0;
  for (std::size_t point = ring.first_point; point < ring.first_point + ring.count; ++point) {
    sum += value(point);
  }
  return sum / ring.count;
}

double largest_ratio(std::array<double, 2> a, std::array<double, 2> b) {
  return std::max(b[0] > 0 ? std::abs(a[0]) / b[0] : 0, b[1] > 0 ? std::abs(a[1]) / b[1] : 0);
}

}  // namespace

AllOrders::AllOrders(const FourierTarget& whole, const Problem& problem, SplitField& field,
                     const Interaction& interaction, Recipe recipe, double patience,
                     const std::function<void()>& pulse)
    : whole_(whole),
      problem_(problem),
      recipe_(recipe),
      patience_(patience),
      single_(field, interaction, recipe.method),
      angles_(whole, problem, single_, interaction.wave.k),
      scene_{field, interaction, single_, problem.precision, pulse} {
  single_.set_angles(angles_.thetas());
  added_.intensities = doubts_ = std::vector<double>(angles_.thetas().size());
  for (const auto& part : single_.parts()) {
    error_ = std::max(error_, part->error);
  }
  problem.beam.averaged ? average() : at_fixed_orientation();
}

AllOrders::Addition AllOrders::addition(const RingSet& rings, std::span<const Point> points,
                                        const Rescattered& more) {
  Addition added{std::vector<double>(rings.rings().size()), more.absorption, more.extinction};
  for (std::size_t r = 0; r < added.intensities.size(); ++r) {
    added.intensities[r] = ring_mean(rings, r, [&](std::size_t n) {
      return (std::conj(more.amplitudes[n]) * (2.0 * points[n].amplitude + more.amplitudes[n]))
          .real();
    });
  }
  return added;
}

std::array<double, 2> AllOrders::integrals(const Addition& added) const {
  return angles_.integrals([&](std::size_t n) { return means_[n].value + added.intensities[n]; });
}

double AllOrders::change(const Addition& a, const Addition& b) const {
  return largest_ratio(
      angles_.integrals([&](std::size_t n) { return a.intensities[n] - b.intensities[n]; }),
      integrals(a));
}

double AllOrders::rest_share() const {
  return largest_ratio(angles_.integrals([&](std::size_t n) { return means_[n].rest; }),
                       integrals(added_));
}

double AllOrders::rescattered_share() const {
  return change(added_, {std::vector<double>(means_.size())});
}

void AllOrders::note_residual(const Rescattered& more) {
  error_ = more.residual <= std::max(10 * scene_.precision.tolerance, 1e-11) ? error_ : INFINITY;
}

AllOrders::Settled AllOrders::settle_lattice(const RingSet& rings, std::span<const Point> points) {
  const double accuracy = problem_.precision.accuracy;
  const double beams = problem_.beam.averaged ? 32 : 1;
  Settled settled;
  std::unique_ptr<Rescattering>& method = settled.method;
  Rescattered& more = settled.more;
  double error = INFINITY;
  for (int level = 0; level < most_levels && error > 0.7 * accuracy; ++level) {
    const WaveBox box(scene_.field.split, scene_.interaction, accuracy, level);
    if (level > 1 && (beams * solve_seconds(box.lattice) > patience_ ||
                      LippmannSchwinger::least_bytes(box.lattice) >
                          static_cast<double>(scene_.field.backend.available_memory()))) {
      break;
    }
    settled.seconds = solve_seconds(box.lattice);
    method.reset();
    method = std::make_unique<GridWaves>(scene_, box);
    const Rescattered last = std::exchange(more, std::move((*method)({&rings, 1})[0]));
    if (level == 0) {
      continue;
    }
    const auto integral_of = [&](const auto& value) {
      return angles_.integrals([&](std::size_t r) { return ring_mean(rings, r, value); });
    };
    const auto intensity = [&](const Rescattered& with, std::size_t n) {
      return std::norm(points[n].amplitude + with.amplitudes[n]);
    };
    const auto sigma = integral_of([&](std::size_t n) { return intensity(more, n); });
    const auto moved =
        integral_of([&](std::size_t n) { return intensity(more, n) - intensity(last, n); });
    const auto apart = integral_of(
        [&](std::size_t n) { return std::norm(more.amplitudes[n] - last.amplitudes[n]); });
    // A level leaves under half the error of the one before.
    error = std::max(largest_ratio(moved, sigma), std::sqrt(largest_ratio(apart, sigma)) / 2);
    noise_ = std::sqrt(apart[1] / (4 * pi));
  }
  error_ += error;
  note_residual(more);
  return settled;
}

void AllOrders::at_fixed_orientation() {
  const RingSet rings = angles_.rings(problem_.beam.direction, false);
  points_ = single_.on_rings(rings);
  for (std::size_t r = 0; r < rings.rings().size(); ++r) {
    const auto mean = [&](double Intensity::* member) {
      return ring_mean(rings, r, [&](std::size_t n) { return points_[n].others.*member; });
    };
    means_.push_back(
        {mean(&Intensity::value) +
             ring_mean(rings, r, [&](std::size_t n) { return std::norm(points_[n].amplitude); }),
         mean(&Intensity::born), mean(&Intensity::rest)});
  }
  Rescattered more;
  if (recipe_.method == Method::lippmann_schwinger) {
    more = settle_lattice(rings, points_).more;
  } else if (recipe_.rescatters) {
    more = std::move(Eikonal(scene_)({&rings, 1})[0]);
  } else {
    return;
  }
  added_ = addition(rings, points_, more);
  for (std::size_t n = 0; n < points_.size(); ++n) {
    points_[n].amplitude += more.amplitudes[n];
  }
}

void AllOrders::average() {
  means_ = single_.averaged();
  if (recipe_.method == Method::lippmann_schwinger) {
    const RingSet rings = angles_.rings(beam_rule(0, false)[0].direction, false);
    const std::vector<Point> points = single_.on_rings(rings);
    const Settled settled = settle_lattice(rings, points);
    added_ = addition(rings, points, settled.more);
    if (!whole_.target().is_spherical() && std::isfinite(error_)) {
      average_over(*settled.method, false, settled.seconds, {added_});
    }
  } else if (recipe_.rescatters) {
    Eikonal method(scene_);
    average_over(method, true, Eikonal::seconds(scene_.field.split, scene_.precision.tolerance),
                 {});
  }
}

/// Single scattering is averaged in closed form, so only the addition needs a rule over beams.
void AllOrders::average_over(Rescattering& method, bool across, double seconds_each,
                             std::vector<Addition> each) {
  double moved = INFINITY;
  for (int level = 0; level < most_rules && moved > problem_.precision.accuracy; ++level) {
    const std::vector<WeightedBeam> beams = beam_rule(level, across);
    if (level > 1 && static_cast<double>(beams.size()) * seconds_each > 2 * patience_) {
      break;
    }
    each.resize(level <= 1 ? each.size() : 0);
    while (each.size() < beams.size()) {
      std::vector<RingSet> batch;
      for (std::size_t b = each.size(); b < beams.size() && batch.size() < method.batch_size();
           ++b) {
        batch.push_back(angles_.rings(beams[b].direction, across));
      }
      const std::vector<Rescattered> more = method(batch);
      for (std::size_t b = 0; b < batch.size(); ++b) {
        note_residual(more[b]);
        each.push_back(addition(batch[b], single_.on_rings(batch[b]), more[b]));
      }
    }
    Addition mean{std::vector<double>(means_.size())};
    for (std::size_t b = 0; b < beams.size(); ++b) {
      mean.absorption += beams[b].weight * each[b].absorption;
      mean.extinction += beams[b].weight * each[b].extinction;
      for (std::size_t n = 0; n < means_.size(); ++n) {
        mean.intensities[n] += beams[b].weight * each[b].intensities[n];
      }
    }
    std::ranges::transform(mean.intensities, added_.intensities, doubts_.begin(),
                           [](double a, double b) { return std::abs(a - b) / 2; });
    const Addition last = std::exchange(added_, std::move(mean));
    moved = level > 0 ? change(added_, last) : moved;
    if (across && level == 1 && scene_.field.split.has_atoms()) {
      // Fast particles scatter twice only where atoms line up, and two small rules may both miss
      // that.
      moved = std::max(moved, rescattered_share() / 2);
    }
  }
  error_ += moved / 3;
}

void AllOrders::write(Rows& rows, std::size_t row) const {
  const double k = scene_.interaction.wave.k;
  const auto polarisation = [&](std::size_t n) {
    return whole_.polarisation(momentum_transfer(k, angles_.thetas()[n]), k);
  };
  const auto born =
      angles_.integrals([&](std::size_t n) { return polarisation(n) * means_[n].born; });
  const auto exact = angles_.integrals(
      [&](std::size_t n) { return polarisation(n) * (means_[n].value + added_.intensities[n]); });
  Totals& totals = rows.totals[row];
  for (std::size_t i = 0; i < born.size(); ++i) {
    Budget& sigma = totals.sigma[i];
    // Scaling makes up for fringes that the angles do not follow, unless first Born is only noise.
    const bool scales = born[i] > 0 && sigma.tolerance < 1e-2 * sigma.value;
    const double value = scales ? exact[i] / born[i] * sigma.value : exact[i];
    const double ratio = value / std::max({sigma.value, sigma.error(), 1e-300});
    sigma = std::max(scales ? ratio : 0, std::sqrt(ratio)) * sigma;
    sigma.value = value;
  }
  const double born_absorption = totals.sigma[absorption].value;
  if (scene_.interaction.absorbs() || !whole_.target().is_real()) {
    const double value = born_absorption + single_.more_absorption() + added_.absorption;
    const double ratio = born_absorption != 0 ? std::abs(value / born_absorption) : 1;
    totals.sigma[absorption] = std::min(std::sqrt(ratio), 1e3) * totals.sigma[absorption];
    totals.sigma[absorption].value = value;
  }
  // The eikonal conserves flux only with the momentum transfers beyond 2k, so over all angles its
  // σ is the integral over impact parameters. `auto` wants the truth, and keeps the quadrature.
  if (problem_.model.method == Method::eikonal && !scene_.field.split.has_atoms() &&
      !whole_.is_light() && !whole_.forward_diverges() && problem_.integrals.minimum == 0 &&
      problem_.integrals.maximum == pi) {
    double extinction = born_absorption + added_.extinction;
    for (const auto& part : single_.parts()) {
      extinction +=
          4 * pi / k * part->at(0).direct.imag() + single_.more_absorption() - part->absorption;
    }
    const double over_angles =
        std::exchange(totals.sigma[elastic].value, extinction - totals.sigma[absorption].value);
    totals.method_error +=
        over_angles > 0 ? std::abs(totals.sigma[elastic].value / over_angles - 1) : 0;
  }

  const std::size_t count = problem_.map.points();
  const std::size_t per_angle = count / problem_.map.polar.size();
  const double growth = std::sqrt(std::max(1.0, born[1] > 0 ? exact[1] / born[1] : 1));
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t at = row * count + i;
    const std::size_t n = angles_.first_of_map() + i / per_angle;
    if (!std::isfinite(rows.cross_section[at])) {
      continue;
    }
    double value = std::max(0.0, means_[n].value + added_.intensities[n]);
    if (!points_.empty()) {
      const Point& point = points_[points_.size() - count + i];
      value = std::norm(point.amplitude) + point.others.value;
      if (problem_.map.extra == Extra::amplitudes) {
        rows.amplitude_real[at] = std::sqrt(polarisation(n)) * point.amplitude.real();
        rows.amplitude_imag[at] = std::sqrt(polarisation(n)) * point.amplitude.imag();
      }
    }
    const double q = std::max(momentum_transfer(k, angles_.thetas()[n]), whole_.least_q());
    const double of_input =
        growth * std::abs(scene_.interaction.to_amplitude) * whole_.error(q).error();
    rows.cross_section[at] = polarisation(n) * value;
    rows.error[at] = static_cast<float>(
        intensity_error(value, of_input + noise_, 10 * scene_.precision.tolerance) + doubts_[n]);
    if (problem_.map.extra == Extra::atomic) {
      rows.atomic[at] = single_.apart(n);
    }
  }
}

}  // namespace scatterborn
