#include "physics/solver/strength.hpp"

#include <algorithm>
#include <map>

#include "physics/core/parallel.hpp"
#include "physics/radial/phase_shifts.hpp"

namespace scatterborn {
namespace {

using Patches = std::vector<Strength::Patch>;

struct Lump {
  Vec3 position;
  HostComplex integral;
};

/// Spreads the lumps over square cells across the beam, blurs them by one cell if `soft`, and
/// gathers cells of like projection.
Patches projected(std::span<const Lump> lumps, Vec3 beam, double cell, bool soft) {
  const Frame frame = frame_along(beam);
  double radius = 0;
  for (const Lump& lump : lumps) {
    radius = std::max(radius, length(lump.position - lumps[0].position));
  }
  cell = std::max(cell, radius / 200);
  radius += 3 * cell;
  const auto side = static_cast<std::size_t>(2 * radius / cell) + 3;
  std::vector<HostComplex> cells(side * side);
  for (const auto& [position, integral] : lumps) {
    const double x = (dot(position - lumps[0].position, frame.x) + radius) / cell + 0.5;
    const double y = (dot(position - lumps[0].position, frame.y) + radius) / cell + 0.5;
    const auto i = static_cast<int>(x);
    const auto j = static_cast<int>(y);
    for (const int corner : {0, 1, 2, 3}) {
      const int row = i + corner / 2;
      const int column = j + corner % 2;
      cells[row * side + column] +=
          (1 - std::abs(x - row)) * (1 - std::abs(y - column)) / (cell * cell) * integral;
    }
  }
  for (const std::size_t step : {std::size_t{1}, side, std::size_t{1}, side}) {
    const std::vector<HostComplex> before = soft ? cells : std::vector<HostComplex>();
    for (std::size_t n = step; n + step < before.size(); ++n) {
      cells[n] = (before[n - step] + 2.0 * before[n] + before[n + step]) / 4.0;
    }
  }
  std::map<long, Strength::Patch> alike;
  for (const HostComplex projection : cells) {
    if (const double square = std::norm(projection); square > 1e-200) {
      auto& [area, first] =
          alike.try_emplace(std::lround(2 * std::log(square)), 0, projection).first->second;
      area += cell * cell * square / std::norm(first);
    }
  }
  Patches patches;
  for (const auto& [level, patch] : alike) {
    patches.push_back(patch);
  }
  return patches;
}

std::vector<Vec3> beams_of(const Beam& beam, const std::array<Vec3, 3>& axes) {
  return beam.averaged ? std::vector(axes.begin(), axes.end()) : std::vector{beam.direction};
}

/// Eikonal cross-sections, to first order and to all.
struct Sums {
  double first = 0;
  double all = 0;
  double absorbed_first = 0;
  double absorbed = 0;
  double fourth = 0;

  Sums(const Patches& patches, double to_phase) {
    for (const auto& [area, projection] : patches) {
      const HostComplex phase = to_phase * projection;
      first += area * std::norm(phase);
      fourth += area * std::norm(phase) * std::norm(phase);
      all += area * std::norm(exp_minus_one(HostComplex(0, 1) * phase));
      absorbed_first += area * 2 * std::abs(phase.imag());
      absorbed -= area * std::expm1(-2 * std::abs(phase.imag()));
    }
  }

  [[nodiscard]] double error() const {
    return std::max(all > 0 ? std::abs(first / all - 1) : 0,
                    absorbed > 0 ? absorbed_first / absorbed - 1 : 0);
  }
};

}  // namespace

Strength::Strength(const FourierTarget& fourier, const SplitTarget& split, const Beam& beam)
    : fourier_(fourier), size_(split.has_atoms() ? 1 : fourier.target().size()) {
  for (const SphericalPart& part : split.parts) {
    parts_.push_back(body_of(part));
  }
  if (split.centres > 1) {
    add_overlap(split, beam);
  }
  if (const auto& remainder = fourier.target().remainder;
      remainder && !remainder->corrects_atoms()) {
    add_grid(*remainder, beam);
  }
}

Strength::Body Strength::body_of(const SphericalPart& part) {
  const RadialPotential field = part.field(1);
  Body body{.size = part.size()};
  const std::vector<double> edges = edges_between(
      {}, 1e-3 * body.size, std::clamp(field.edges.back(), body.size, 100 * body.size), 1.45);
  std::vector<double> path = edges_between(field.edges, edges[0], edges.back(), 2.5);
  const double copies = part.copies();
  for (std::size_t i = 1; i < edges.size(); ++i) {
    const double b = std::sqrt(edges[i - 1] * edges[i]);
    HostComplex projection;
    for (const auto [r, weight] : straight_path(b, path, true)) {
      projection += 2 * weight * field.short_range(r);
    }
    const double area = copies * 2 * pi * b * (edges[i] - edges[i - 1]);
    body.patches.push_back({area, projection});
    const double value = std::abs(field.short_range(b));
    body.shells.push_back({b, 2 * b * area * value * value, 2 * b * area * std::pow(value, 3)});
  }
  return body;
}

void Strength::add_overlap(const SplitTarget& split, const Beam& beam) {
  std::vector<Lump> lumps;
  for (const SphericalPart& part : split.parts) {
    const HostComplex integral = part.transform(0);
    for (const auto& [position, weight] : part.places) {
      lumps.push_back({position, weight * integral});
    }
  }
  for (const Vec3 direction : beams_of(beam, unit_lattice({}).step)) {
    overlaps_.push_back(projected(lumps, direction, 0.65, true));
  }
}

void Strength::add_grid(const Remainder& remainder, const Beam& beam) {
  const Grid& grid = remainder.grid;
  const Lattice& lattice = grid.lattice;
  const double size = std::max(remainder.survey.extent.radius(0.5), lattice.coarsest_spacing() / 2);
  // Blocks of nodes, a few across the target's size and at most 40 along the grid.
  const int most = std::ranges::max(lattice.shape);
  const int stride = std::max((most + 39) / 40, 1);
  Lattice blocks = lattice;
  for (int a = 0; a < 3; ++a) {
    blocks.shape[a] = (lattice.shape[a] + stride - 1) / stride;
    blocks.step[a] = stride * lattice.step[a];
  }
  std::vector<Lump> lumps(blocks.size());
  std::vector<Shell> slabs(blocks.shape[0], {INFINITY});
  parallel_for(blocks.shape[0], [&](std::size_t slab) {
    const int first = static_cast<int>(slab) * stride;
    double squares = 0;
    double cubes = 0;
    for (int i = first; i < std::min(first + stride, lattice.shape[0]); ++i) {
      for (int j = 0; j < lattice.shape[1]; ++j) {
        Lump* lump = &lumps[blocks.index(i / stride, j / stride, 0)];
        for (int k = 0; k < lattice.shape[2]; k += stride, ++lump) {
          for (int own = k; own < std::min(k + stride, lattice.shape[2]); ++own) {
            const std::size_t node = lattice.index(i, j, own);
            const HostComplex value(grid.real[node], grid.imag.empty() ? 0 : grid.imag[node]);
            const double magnitude = std::abs(value.real()) + std::abs(value.imag());
            lump->integral += value;
            squares += magnitude * magnitude;
            cubes += magnitude * magnitude * magnitude;
          }
        }
      }
    }
    slabs[slab] = {INFINITY, squares * lattice.voxel_volume(), cubes * lattice.voxel_volume()};
    for_each_node_in_plane(blocks, static_cast<int>(slab), [&](std::size_t node, Vec3 position) {
      lumps[node] = {position, lattice.voxel_volume() * lumps[node].integral};
    });
  });
  for (const Vec3 direction : beams_of(beam, lattice.step)) {
    grid_.push_back({projected(lumps, direction, blocks.coarsest_spacing(), false), slabs, size});
  }
}

std::pair<double, double> Strength::mean_squares(double k) const {
  const auto& remainder = fourier_.target().remainder;
  std::array<double, 3> moments{};
  for (double q = 1.7 * k; q > 0.03 * std::min(k, 1 / size_); q /= 1.4) {
    double intensity = fourier_.sites_apart(q);
    if (!grid_.empty() && q < remainder->given.nyquist()) {
      intensity += std::pow(remainder->survey.parts[0].spectrum(q), 2);
    }
    for (double& moment : moments) {
      moment += intensity *= q * q;
    }
  }
  return {moments[1] / (moments[0] + 1e-300), moments[2] / (moments[1] + 1e-300)};
}

MethodErrors Strength::at(const Interaction& interaction) const {
  const double k = interaction.wave.k;
  const double per_field = 2 * interaction.wave.mass * interaction.to_energy;
  const double to_phase = -per_field / (2 * k);
  struct Estimate {
    double weight;
    double phase;       // the eikonal's own orders
    double refraction;  // the first order in V / E, which the eikonal lacks
    double diffraction;
  };
  const auto estimate = [&](const Body& body) {
    const Sums sums(body.patches, to_phase);
    double squares = 1e-300;
    double cubes = 0;
    for (const Shell& shell : body.shells) {  // a wave does not resolve a singularity
      squares += shell.squares;
      cubes +=
          shell.cubes / (1 + std::pow(k * shell.radius / 2 + 1.5 * shell.radius / body.size, -2));
    }
    const double long_waves = 1 / (1 + std::pow(k * body.size / 3, 2));
    return Estimate{sums.first + 1e-300, 1.3 * sums.error(),
                    std::abs(per_field) * cubes / squares * (1.4 + 1.9 * long_waves) /
                        (k * k + 1.5 / (body.size * body.size)),
                    long_waves};
  };
  const auto [elastic, transfer] = mean_squares(k);
  MethodErrors errors;
  double total = 1e-300;
  for (const Body& part : parts_) {
    const auto [weight, phase, refraction, diffraction] = estimate(part);
    total += weight;
    // In an attractive potential the two have opposite signs.
    const bool attracts = (to_phase * part.patches[0].projection).real() > 0;
    errors.born += weight * (attracts ? std::hypot(phase, refraction) : phase + refraction);
    errors.eikonal += weight * (refraction + std::min(phase, 1.0) * diffraction);
  }
  errors.born /= total;
  errors.eikonal /= total;
  for (const Patches& overlap : overlaps_) {
    const Sums sums(overlap, to_phase);
    errors.overlap +=
        std::min(1.0, sums.first / total) * sums.error() / static_cast<double>(overlaps_.size());
  }
  MethodErrors of_grid;
  for (const Body& view : grid_) {
    auto [weight, phase, refraction, diffraction] = estimate(view);
    // Fine detail diffracts on its way through a long target.
    const double spread = std::min(1.0, view.size * transfer / k);
    refraction = std::max(refraction,
                          0.8 * spread * std::sqrt(Sums(view.patches, to_phase).fourth / weight));
    diffraction = std::max(diffraction, spread * spread);
    of_grid.born = std::max(of_grid.born, phase + refraction);
    of_grid.eikonal = std::max(of_grid.eikonal, refraction + std::min(phase, 1.0) * diffraction);
    const double share = std::sqrt(weight / (weight + total));
    errors.overlap = std::max(errors.overlap, phase + refraction + 2 * share * errors.born);
  }
  const double coulomb = interaction.coulomb_error(fourier_.target().net_charge);
  // With one orientation, atoms also focus the wave on each other, which an average evens out.
  errors.born += (overlaps_.size() == 1 ? 2 : 1) * errors.overlap + coulomb;
  errors.eikonal += of_grid.eikonal + coulomb;

  errors.spin = transfer / std::pow(2 * interaction.wave.mass * units::speed_of_light, 2);
  errors.exchange = -interaction.exchange_per_density() * elastic / (2 * pi);
  return errors;
}

}  // namespace scatterborn
