#include "physics/methods/monte_carlo.hpp"

#include <algorithm>
#include <bit>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>
#include <utility>

namespace scatterborn {
namespace {

constexpr int bins = SampledSphere::bins;

/// Knots past the sampled range, where only the errors are integrated.
constexpr int tail_knots = 32;

/// Under `solver.accuracy`, the points of each replicate double from the first number to the last.
constexpr std::uint32_t first_steps = 256;
constexpr std::uint32_t last_steps = std::uint32_t{1} << 25U;

/// Scales a function, linear between the knots, to integrate to one, unless it is zero.
void normalise(std::span<double> density, const double* knots) {
  double area = 0;
  for (int i = 0; i < bins; ++i) {
    area += (density[i] + density[i + 1]) / 2 * (knots[i + 1] - knots[i]);
  }
  for (double& value : density) {
    value = area > 0 ? value / area : 0;
  }
}

/// The density is a mixture: one part follows the integrand of each cross-section, and 5% is spread
/// equally over the bins, so that nothing the pilot missed goes unsampled. It is continuous in the
/// pilot, so rounding cannot change an estimate by more than rounding.
SampledSphere importance(const Span& span, std::span<const double> q,
                         std::span<const double> intensity) {
  SampledSphere sphere{span.wavenumber, std::pow(span.elastic_low, 2),
                       std::pow(span.elastic_high, 2)};
  for (int i = 0; i <= bins; ++i) {
    sphere.q_squared[i] = q[i] * q[i];
  }
  std::array<std::array<double, bins + 1>, 3> parts{};
  for (int i = 0; i <= bins; ++i) {
    const int before = std::max(i - 1, 0);
    const int after = std::min(i + 1, bins);
    // Smoothing keeps the density up where the pilot happens on a zero. At q = 0 it may be
    // infinite.
    const auto at = [&](int j) { return intensity[j == 0 && q[0] == 0 ? 1 : j]; };
    const double smooth = (at(before) + 2 * at(i) + at(after)) / 4;
    parts[0][i] = q[after] > span.elastic_low && q[before] < span.elastic_high ? smooth : 0;
    parts[1][i] = smooth * sphere.q_squared[i];
    parts[2][i] = 1 / (sphere.q_squared[after] - sphere.q_squared[before]);
  }
  constexpr std::array shares{0.55, 0.4, 0.05};
  for (std::size_t p = 0; p < parts.size(); ++p) {
    normalise(parts[p], sphere.q_squared);
    for (int i = 0; i <= bins; ++i) {
      sphere.density[i] += shares[p] * parts[p][i];
    }
  }
  normalise(sphere.density, sphere.q_squared);
  for (int i = 0; i < bins; ++i) {
    sphere.cumulative[i + 1] =
        sphere.cumulative[i] + (sphere.density[i] + sphere.density[i + 1]) / 2 *
                                   (sphere.q_squared[i + 1] - sphere.q_squared[i]);
  }
  return sphere;
}

/// Sets the value and the sampling error from each replicate's total over `steps` points.
void estimate(Budget& budget, std::span<const Score> totals, double Score::* which, double steps) {
  static const double t = quantile(boost::math::students_t(replicates - 1), 0.975);
  double mean = 0;
  for (const Score& total : totals) {
    mean += total.*which / replicates;
  }
  double variance = 0;
  for (const Score& total : totals) {
    variance += std::pow(total.*which - mean, 2) / (replicates - 1);
  }
  budget.value = mean / steps;
  budget.sampling = t * std::sqrt(variance / replicates) / steps;
}

}  // namespace

SphereSampler::SphereSampler(Backend& backend, SamplingJob job,
                             std::span<const SampledSphere> spheres, const SobolWork& work)
    : backend_(backend),
      spheres_(backend, spheres),
      nets_(backend, work.nets),
      runs_(backend, work.runs),
      sums_(backend, spheres.size() * replicates),
      job_(job) {
  job_.spheres = spheres_.data();
  job_.sphere_count = static_cast<int>(spheres.size());
  job_.nets = nets_.data();
  job_.runs = runs_.data();
  job_.run_count = static_cast<int>(work.runs.size());
}

std::vector<Score> SphereSampler::run() {
  backend_.sample(job_, sums_.data());
  return sums_.to_host();
}

MonteCarlo::MonteCarlo(const FourierTarget& target, const Problem& problem)
    : target_(target),
      rule_(target, problem, true),
      settings_(problem.integrals),
      accuracy_(problem.precision.accuracy),
      wanted_steps_(static_cast<std::uint32_t>((settings_.samples + replicates - 1) / replicates)),
      energies_(problem.beam.energies.size()) {}

/// Logarithmic over the sampled range, but for a first bin from zero; then the tail.
std::vector<double> MonteCarlo::knots(const Span& span) const {
  const double top =
      target_.view().site_count > 0 ? span.high : std::min(span.high, target_.grid_limit());
  double first = span.low;
  if (first == 0) {
    first =
        std::min(top / 64, (target_.forward_diverges() ? 1e-3 : 0.03) / target_.target().size());
    first = span.elastic_low > 0 ? std::min(first, span.elastic_low) : first;
  }
  std::vector<double> q{span.low};
  const int skipped = span.low == 0 ? 1 : 0;
  for (int i = 1; i <= bins; ++i) {
    q.push_back(first * std::pow(top / first, static_cast<double>(i - skipped) / (bins - skipped)));
  }
  for (int i = 1; top < span.high && i <= tail_knots; ++i) {
    q.push_back(top * std::pow(span.high / top, static_cast<double>(i) / tail_knots));
  }
  return q;
}

Workload MonteCarlo::workload(std::span<const Span> spans) const {
  Workload work;
  for (const Span& span : spans) {
    rule_.add_work(work, {std::min(span.high, target_.grid_limit()) / 8, span.wavenumber}, bins);
    work.scattered_points +=
        1.0 * replicates *
        (wanted_steps_ > 0 ? wanted_steps_ : first_steps * std::max(1.0, 0.02 / accuracy_));
  }
  return work;
}

std::vector<SampledSphere> MonteCarlo::pilot(Evaluator& evaluator, std::span<const Span> spans,
                                             std::span<Integrals> integrals) {
  std::vector<SampledSphere> spheres;
  for (std::size_t s = 0; s < spans.size(); ++s) {
    const Span& span = spans[s];
    const std::vector<double> q = knots(span);
    std::vector<Transfer> transfers;
    for (const double size : q) {
      transfers.push_back({size, span.wavenumber});
    }
    const std::vector<double> intensity = rule_.means(evaluator, transfers);
    spheres.push_back(importance(span, q, intensity));

    for (std::size_t i = 1; i < q.size(); ++i) {
      const auto over = [&](double low, double high) {
        low = std::max(low, q[i - 1]);
        high = std::min(high, q[i]);
        const double mean = q[i - 1] > 0 ? (intensity[i - 1] + intensity[i]) / 2 : intensity[i];
        return high > low ? target_.moments((low + high) / 2, high * high - low * low, mean)
                          : Moments{};
      };
      integrals[s].moments +=
          {over(span.elastic_low, span.elastic_high).elastic, over(span.low, span.high).transfer};
    }
  }
  return spheres;
}

SphereSampler MonteCarlo::sampler(const Evaluator& evaluator,
                                  std::span<const SampledSphere> spheres, std::uint32_t first,
                                  std::uint32_t end) const {
  SamplingJob job{evaluator.spectrum_view(), evaluator.view(), rule_.frame(), rule_.directions()};
  job.is_light = target_.is_light();
  const int dimensions = rule_.directions() == Directions::ewald_sphere ? 2 : 3;
  const auto runs = static_cast<int>(std::clamp<std::size_t>(65536 / energies_, 16, 16384));
  return {evaluator.backend(), job, spheres,
          plan_sobol_points(settings_.seed, dimensions, first, end, runs)};
}

bool MonteCarlo::is_enough(const Moments& moments, std::uint32_t steps) const {
  if (wanted_steps_ > 0) {
    return steps >= wanted_steps_;
  }
  const auto is_met = [this](const Budget& b) { return b.sampling <= accuracy_ / 4 * b.value; };
  return std::has_single_bit(steps) &&
         (steps >= last_steps || (is_met(moments.elastic) && is_met(moments.transfer)));
}

std::vector<Integrals> MonteCarlo::integrate(Evaluator& evaluator, std::span<const Span> spans,
                                             const Heartbeat& heartbeat) {
  std::vector<Integrals> integrals(spans.size());
  if (spans.front().high == 0) {
    return integrals;  // both integrals diverge
  }
  std::vector<SampledSphere> spheres = pilot(evaluator, spans, integrals);
  std::vector<std::size_t> open(spans.size());  // the span of each sphere that is still sampled
  std::iota(open.begin(), open.end(), 0);
  std::vector<std::array<Score, replicates>> totals(spans.size());

  // A round takes well under a second, so that progress shows and interrupts are heard.
  const auto round = static_cast<std::uint32_t>(std::bit_floor(std::max<std::size_t>(
      first_steps, evaluator.backend().batch_bytes() / replicates / energies_)));
  for (std::uint32_t done = 0; !open.empty();) {
    const std::uint32_t goal =
        wanted_steps_ > 0 ? wanted_steps_ : std::max(first_steps, 2 * std::bit_floor(done));
    const std::uint32_t end = done + std::min(round, goal - done);
    const std::vector<Score> scores = sampler(evaluator, spheres, done, end).run();
    done = end;

    std::size_t kept = 0;
    for (std::size_t n = 0; n < open.size(); ++n) {
      Integrals& result = integrals[open[n]];
      auto& total = totals[open[n]];
      for (std::size_t r = 0; r < replicates; ++r) {
        total[r] += scores[n * replicates + r];
      }
      estimate(result.moments.elastic, total, &Score::elastic, done);
      estimate(result.moments.transfer, total, &Score::transfer, done);
      result.samples = std::uint64_t{done} * replicates;
      if (!is_enough(result.moments, done)) {
        open[kept] = open[n];
        spheres[kept++] = spheres[n];
      }
    }
    open.resize(kept);
    spheres.resize(kept);
    if (wanted_steps_ == 0 && std::has_single_bit(done) && 2.0 * done * replicates > patience_) {
      for (const std::size_t s : std::exchange(open, {})) {
        integrals[s] =
            fallback_->integrate(evaluator, spans.subspan(s, 1), [&](double) { heartbeat(0); })[0];
      }
    }
    heartbeat(wanted_steps_ > 0
                  ? static_cast<double>(done) / wanted_steps_
                  : 1 - static_cast<double>(kept) / static_cast<double>(spans.size()));
  }
  return integrals;
}

}  // namespace scatterborn
