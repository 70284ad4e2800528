#include "physics/solver/eikonal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unsupported/Eigen/FFT>

#include "physics/core/error.hpp"
#include "physics/radial/phase_shifts.hpp"

namespace scatterborn {
namespace {

constexpr double atom_reach = 6.5;  // bohr; beyond it a phase stays in first order
constexpr double atom_spacing = 0.2;
constexpr int longest_side = 6000;
constexpr HostComplex imaginary{0, 1};

double half_width(const SplitTarget& split, double tolerance) {
  if (split.has_atoms()) {
    return split.radius + atom_reach;
  }
  const Remainder& grid = *split.rest.value().remainder;
  return std::max(grid.survey.extent.radius(tolerance) + 2 * grid.given.coarsest_spacing(),
                  split.parts.empty() ? 0 : split.radius + 4 * split.parts[0].size());
}

/// Transforms a square in place, with exp(+2πi mn / side).
void transform_back(std::vector<HostComplex>& square, std::size_t side) {
  for (const std::size_t step : {std::size_t{1}, side}) {
    constexpr std::size_t tasks = 16;
    parallel_for(tasks, [&](std::size_t task) {
      Eigen::FFT<double> fft({}, Eigen::FFT<double>::Unscaled);
      std::vector<HostComplex> line(side);
      std::vector<HostComplex> result;
      for (std::size_t n = task; n < side; n += tasks) {
        HostComplex* first = &square[n * side / step];
        for (std::size_t i = 0; i < side; ++i) {
          line[i] = first[i * step];
        }
        fft.inv(result, line);
        for (std::size_t i = 0; i < side; ++i) {
          first[i * step] = result[i];
        }
      }
    });
  }
}

}  // namespace

double Eikonal::slice_limit(const SplitTarget& split, double tolerance) {
  if (!split.rest) {
    return 0;
  }
  const Remainder& grid = *split.rest->remainder;
  if (split.has_atoms()) {
    return std::min(grid.given.nyquist(), 8.0);
  }
  double limit =
      grid.kind == Remainder::Kind::blocks ? grid.given.band_radius() : grid.survey.content_limit();
  const auto is_empty = [&](double q) {
    return std::ranges::all_of(grid.survey.parts, [&](const PartSurvey& part) {
      return part.spectrum(q) <= tolerance * part.spectrum(0);
    });
  };
  for (int step = 0; step < 30 && is_empty(limit / 1.1); ++step) {
    limit /= 1.1;
  }
  return limit;
}

double Eikonal::seconds(const SplitTarget& split, double tolerance) {
  const double spacing = split.has_atoms() ? atom_spacing : pi / 2 / slice_limit(split, tolerance);
  return 0.01 + 3e-7 * std::pow(2 * half_width(split, tolerance) / spacing, 2) +
         1e-3 * static_cast<double>(split.centres);
}

Eikonal::Eikonal(const Scene& scene)
    : scene_(scene),
      split_(scene.field.split),
      width_(2 * half_width(split_, scene.precision.tolerance)),
      limit_(slice_limit(split_, scene.precision.tolerance)) {
  for (const SphericalPart& part : split_.parts) {
    phases_.emplace_back(scene.interaction.potential_of(part), scene.interaction.wave, 1e-5,
                         split_.has_atoms() ? atom_reach : 2 * width_);
  }
}

std::vector<HostComplex> Eikonal::slice(const Frame& frame) {
  // Each ring is the two points ±v at one u, for the mode u·x + v·y of the beam's frame.
  const double step = 2 * pi / width_;
  const int most = static_cast<int>(limit_ / step);
  RingSet rings({frame.y, frame.z, frame.x}, std::array{0.0, pi});
  for (int u = -most; u <= most; ++u) {
    for (int v = 0; u * u + v * v <= most * most; ++v) {
      rings.add({u * step, v * step});
    }
  }
  const std::vector<HostComplex> values = scene_.field.rest.value().on_rings(rings);
  const std::ptrdiff_t count = 2 * most + 1;
  std::vector<HostComplex> modes(count * count);
  for_each_point(rings, [&](std::size_t, std::size_t point, Vec3 q) {
    const long u = std::lround(dot(q, frame.x) / step);
    const long v = std::lround(dot(q, frame.y) / step);
    // The mean phase of a charge or a dipole is not defined, and does not matter.
    if (u != 0 || v != 0 || scene_.field.rest->target().forward_power() == 0) {
      modes[(u + most) * count + v + most] = values[point] * on_host(cis(dot(q, split_.middle)));
    }
  });
  return modes;
}

std::vector<HostComplex> Eikonal::projection(const Frame& frame, int side) {
  const std::size_t size = static_cast<std::size_t>(side) * side;
  if (!split_.rest) {
    return std::vector<HostComplex>(size);
  }
  auto& kept = scene_.field.projections;
  const std::tuple key{frame.z.x, frame.z.y, frame.z.z, side};
  if (const auto found = kept.find(key); found != kept.end()) {
    return found->second;
  }
  const std::vector<HostComplex> modes = slice(frame);
  const auto count = static_cast<int>(std::lround(std::sqrt(modes.size())));
  std::vector<HostComplex> square(size);
  for (int n = 0; n < count * count; ++n) {
    const int u = n / count - count / 2;
    const int v = n % count - count / 2;
    square[static_cast<std::size_t>((u + side) % side) * side + (v + side) % side] =
        ((u + v) % 2 == 0 ? 1 : -1) / (width_ * width_) * modes[n];
  }
  transform_back(square, side);
  if (kept.size() * size > 10'000'000) {
    kept.clear();
  }
  return kept[key] = std::move(square);
}

void Eikonal::choose_nodes(const Frame& frame) {
  const auto nodes_for = [&](double band) {
    if (!(band * width_ / pi < longest_side)) {
      throw InputError(fmt::format(
          "solver.method: the eikonal phase needs over {0} × {0} nodes across this target; use a "
          "smaller or weaker target, or solver.method = born",
          longest_side));
    }
    return good_fft_size(std::max(16.0, band * width_ / pi));
  };
  int side = nodes_for(split_.has_atoms() ? pi / atom_spacing : 2 * limit_);
  if (!split_.has_atoms()) {
    // exp(iχ) holds wavenumbers up to the steepest slope of χ.
    const std::vector<HostComplex> square = projection(frame, side);
    double steepest = 0;
    for (std::size_t n = side; n < square.size(); ++n) {
      steepest = std::max({steepest, std::norm(square[n] - square[n - 1]),
                           std::norm(square[n] - square[n - side])});
    }
    const double slope = std::sqrt(steepest) * side / width_ * 2 * pi *
                         std::abs(scene_.interaction.to_amplitude) / scene_.interaction.wave.k;
    const double of_part = split_.parts.empty() ? 0 : 20 / split_.parts[0].size();
    side = nodes_for(std::max({2 * limit_, 1.5 * limit_ + 2.5 * slope, of_part}));
  }
  if (side == nodes_.shape[0]) {
    return;
  }
  const double h = width_ / side;
  nodes_ = {{side, side, 1}, {-width_ / 2, -width_ / 2, 0}, {{{h, 0, 0}, {0, h, 0}, {0, 0, 1}}}};
  const double reach = std::min(nodes_.band_radius(), 2 * scene_.interaction.wave.k);
  const SpectrumPlan plan = plan_spectrum(nodes_, false, {{0, 0, 1}, 0, 0, reach, 0, reach},
                                          {2e4, 2e3, 0}, {scene_.precision.tolerance});
  spectrum_.emplace(scene_.field.backend, nodes_, plan);
}

template <class Visit>
void Eikonal::for_each_node_of(std::size_t part, Vec3 place, const Visit& visit) const {
  const double reach = phases_[part].edges().back();
  const double h = nodes_.step[0].x;
  const auto range = [&](double at) {
    return std::pair(
        std::max(0, static_cast<int>((at - reach + width_ / 2) / h)),
        std::min(nodes_.shape[0], static_cast<int>((at + reach + width_ / 2) / h) + 1));
  };
  const std::pair rows = range(place.x);
  const std::pair columns = range(place.y);
#pragma omp parallel for schedule(static)
  for (int i = rows.first; i < rows.second; ++i) {
    for (int j = columns.first; j < columns.second; ++j) {
      if (const double b = length(nodes_.position(i, j, 0) - place); b < reach) {
        visit(nodes_.index(i, j, 0), phases_[part](b));
      }
    }
  }
}

HostComplex Eikonal::phase_of_others(std::span<const HostComplex> phase, std::size_t part,
                                     Vec3 place, double weight) const {
  // A mean over a few nodes varies smoothly with the beam, even when two nuclei line up.
  constexpr int reach = 4;
  const double h = nodes_.step[0].x;
  const auto nearest = [&](double x) {
    return std::clamp(static_cast<int>(std::lround((x + width_ / 2) / h)), reach,
                      nodes_.shape[0] - 1 - reach);
  };
  HostComplex sum;
  double total = 0;
  for (int i = nearest(place.x) - reach; i <= nearest(place.x) + reach; ++i) {
    for (int j = nearest(place.y) - reach; j <= nearest(place.y) + reach; ++j) {
      const double b = length(nodes_.position(i, j, 0) - place);
      const double share = std::exp(-0.3 * b * b / (h * h));
      sum += share * (phase[nodes_.index(i, j, 0)] - weight * phases_[part](b));
      total += share;
    }
  }
  return sum / total;
}

Rescattered Eikonal::solve(const RingSet& rings) {
  const Frame& frame = rings.frame();
  choose_nodes(frame);
  const double k = scene_.interaction.wave.k;
  const int side = nodes_.shape[0];
  const double h = width_ / side;
  const auto across = [&](Vec3 r) {
    return Vec3{dot(r - split_.middle, frame.x), dot(r - split_.middle, frame.y), 0};
  };
  const auto for_each_atom = [&](const auto& visit) {
    for (std::size_t p = 0; p < split_.parts.size(); ++p) {
      for (const WeightedPoint& place : split_.parts[p].places) {
        visit(p, across(place.position), place.weight);
      }
    }
  };

  std::vector<HostComplex> phase = projection(frame, side);
  std::vector<HostComplex> profile(phase.size());  // what is transformed
  std::vector<double> loss(phase.size());
  for (std::size_t n = 0; n < phase.size(); ++n) {
    phase[n] *= 2 * pi * scene_.interaction.to_amplitude / k;
    profile[n] = -imaginary * phase[n];
    loss[n] = -2 * phase[n].imag();
  }
  for_each_atom([&](std::size_t p, Vec3 place, double weight) {
    for_each_node_of(p, place, [&](std::size_t n, HostComplex own) { phase[n] += weight * own; });
  });
  std::vector<HostComplex> factors;  // on each atom's amplitude, less one
  for_each_atom([&](std::size_t p, Vec3 place, double weight) {
    const HostComplex others = phase_of_others(phase, p, place, weight);
    const HostComplex factor = 1.0 + factors.emplace_back(exp_minus_one(imaginary * others));
    for_each_node_of(p, place, [&](std::size_t n, HostComplex own) {
      profile[n] -= weight * factor * exp_minus_one(imaginary * own);
      loss[n] += own.imag() != 0 ? weight * std::expm1(-2 * own.imag()) : 0;
    });
  });
  Grid grid{nodes_, std::vector<double>(phase.size()), std::vector<double>(phase.size())};
  parallel_for(side, [&](std::size_t i) {
    for_each_node_in_plane(nodes_, static_cast<int>(i), [&](std::size_t n, Vec3 b) {
      // The tail of a polar molecule is cut softly.
      const double outwards = split_.has_atoms() ? (length(b) - width_ / 2) / 2 + 1 : 0;
      const double kept = std::pow(cis(pi / 2 * std::clamp(outwards, 0.0, 1.0)).re, 2);
      const HostComplex value = kept * (profile[n] + exp_minus_one(imaginary * phase[n]));
      grid.real[n] = value.real();
      grid.imag[n] = value.imag();
      loss[n] -= phase[n].imag() != 0 ? std::expm1(-2 * phase[n].imag()) : 0;
    });
  });
  Rescattered result;
  for (std::size_t n = 0; n < phase.size(); ++n) {
    result.absorption += h * h * loss[n];
    result.extinction -= 2 * h * h * grid.real[n];
  }

  Backend& backend = scene_.field.backend;
  spectrum_->transform(Readable<double>(backend, grid.real).data(),
                       Readable<double>(backend, grid.imag).data());
  const std::vector<Complex> values = interpolated(
      backend, *spectrum_,
      rings.moved({}, [](Circle c) { return Circle{0, std::hypot(c.along, c.radius)}; }));
  result.amplitudes.resize(values.size());
  for_each_point(rings, [&](std::size_t ring, std::size_t point, Vec3 q) {
    HostComplex sum =
        k / (2 * pi) * -imaginary * on_host(values[point] * cis(-dot(q, split_.middle)));
    for (std::size_t p = 0, first = 0; p < split_.parts.size();
         first += split_.parts[p++].places.size()) {
      sum += scene_.single.direct(ring, p) *
             split_.parts[p].structure_factor(q, std::span(factors).subspan(first));
    }
    result.amplitudes[point] = sum;
  });
  if (!split_.has_atoms() && !factors.empty()) {
    result.extinction += 4 * pi / k * (factors[0] * scene_.single.parts()[0]->at(0).direct).imag();
  }
  return result;
}

std::vector<Rescattered> Eikonal::operator()(std::span<const RingSet> beams) {
  std::vector<Rescattered> results;
  for (const RingSet& rings : beams) {
    results.push_back(solve(rings));
    scene_.pulse();
  }
  return results;
}

}  // namespace scatterborn
