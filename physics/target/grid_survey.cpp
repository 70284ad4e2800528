#include "physics/target/grid_survey.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "physics/core/host_memory.hpp"
#include "physics/core/parallel.hpp"
#include "physics/numerics/pruned_transform.hpp"

namespace scatterborn {
namespace {

/// Σ|V| dV over each plane of each axis.
using Marginals = std::array<std::vector<double>, 3>;

Marginals marginals_of(const Lattice& lattice, const std::vector<double>& values, double& squares) {
  const auto [planes, rows, columns] = lattice.shape;
  std::vector<std::vector<double>> per_plane(planes, std::vector<double>(rows + columns + 1));
  parallel_for(planes, [&, rows = rows, columns = columns](std::size_t i) {
    double* by_column = &per_plane[i][rows];
    for (int j = 0; j < rows; ++j) {
      const double* line = &values[lattice.index(static_cast<int>(i), j, 0)];
      double sum = 0;
      double square = 0;
#pragma omp simd reduction(+ : sum, square)
      for (int k = 0; k < columns; ++k) {
        sum += std::abs(line[k]);
        square += line[k] * line[k];
        by_column[k] += std::abs(line[k]);
      }
      per_plane[i][j] = sum;
      per_plane[i].back() += square;
    }
  });
  Marginals marginals{std::vector<double>(planes), std::vector<double>(rows),
                      std::vector<double>(columns)};
  const double volume = lattice.voxel_volume();
  for (int i = 0; i < planes; ++i) {
    for (int j = 0; j < rows; ++j) {
      marginals[0][i] += volume * per_plane[i][j];
      marginals[1][j] += volume * per_plane[i][j];
    }
    for (int k = 0; k < columns; ++k) {
      marginals[2][k] += volume * per_plane[i][rows + k];
    }
    squares += per_plane[i].back();
  }
  return marginals;
}

/// Continues the marginals geometrically past each face. Returns the mass of the outermost layers.
double extrapolate_faces(const Lattice& lattice, const Marginals& marginals, PartSurvey& part) {
  double faces = 0;
  double worst = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& m = marginals[axis];
    const int last = lattice.shape[axis] - 1;
    const int depth = std::min(last, std::max(1, last / 24));
    for (const auto& [face, inner] :
         {std::pair(m[0], m[depth]), std::pair(m[last], m[last - depth])}) {
      if (face == 0) {
        continue;
      }
      const double decay = depth > 0 && inner > face ? std::log(inner / face) / depth : 0;
      // A tail that falls as a power of r holds more than a geometric one with the same slope.
      const double layers = std::min(1 / std::expm1(decay), last + 1.0);
      const double mass = face * layers * (1 + std::min(1.5, 6 * layers / (last + 1)));
      faces += face;
      part.outside_mass += mass;
      if (mass > worst) {
        worst = mass;
        part.decay_length = 1 / (decay * length(lattice.dual(axis)));
      }
    }
  }
  return faces;
}

/// Rises smoothly from 0 at the faces to 1 an eighth of the way in.
std::vector<double> interior_window(int count) {
  std::vector<double> window(count);
  for (int i = 0; i < count; ++i) {
    const double t = std::min(1.0, std::min(i, count - 1 - i) / std::max(1.0, count / 8.0));
    window[i] = t * t * t * (10 + t * (6 * t - 15));
  }
  return window;
}

/// Statistics of |V(q)|² over the FFT of a real grid.
struct Modes {
  static constexpr int bins = 96;
  std::array<double, bins> largest{};  ///< by |q|
  std::array<double, bins> sum{};
  std::array<double, bins> count{};
  std::array<double, 8>
      by_eighth{};  ///< the largest, by the greatest share of the band on any axis

  void merge(const Modes& other) {
    for (int b = 0; b < bins; ++b) {
      largest[b] = std::max(largest[b], other.largest[b]);
      sum[b] += other.sum[b];
      count[b] += other.count[b];
    }
    for (std::size_t e = 0; e < by_eighth.size(); ++e) {
      by_eighth[e] = std::max(by_eighth[e], other.by_eighth[e]);
    }
  }

  /// The largest |V(q)| from this eighth of the band outwards.
  [[nodiscard]] double beyond(int eighth) const {
    return std::sqrt(*std::max_element(by_eighth.begin() + eighth, by_eighth.end()));
  }
};

class ModeScanner {
 public:
  ModeScanner(Backend& host, const Lattice& lattice) : host_(host), lattice_(lattice) {
    for (int a = 0; a < 3; ++a) {
      const int axis = 2 - a;
      const int padded = good_fft_size(lattice.shape[axis]);
      box_[a] = {axis, lattice.shape[axis], padded, -padded / 2, a == 0 ? padded / 2 + 1 : padded};
      for (int m = 0; m < box_[a].count; ++m) {
        const int mode = box_[a].first + m;
        q_[a].push_back((2 * pi * mode / padded) * lattice.dual(axis));
        eighth_[a].push_back(std::min(7, 16 * std::abs(mode) / padded));
      }
    }
  }

  [[nodiscard]] double bin_width() const { return lattice_.band_radius() / (Modes::bins - 1); }

  /// Of the values times the interior window, or of the values as they are.
  [[nodiscard]] Modes scan(const std::vector<double>& values, bool windowed) const {
    std::array<std::vector<double>, 3> scales;
    for (int a = 0; a < 3; ++a) {
      scales[a] =
          windowed ? interior_window(box_[a].length) : std::vector<double>(box_[a].length, 1);
    }
    for (double& scale : scales[0]) {
      scale *= lattice_.voxel_volume();
    }
    PrunedTransform<double> transform(host_, box_, scales);
    transform.run(values.data(), nullptr);

    std::vector<Modes> per_plane(box_[0].count);
    parallel_for(per_plane.size(),
                 [&](std::size_t p) { per_plane[p] = scan_plane(transform.modes(), p); });
    Modes modes;
    for (const Modes& plane : per_plane) {
      modes.merge(plane);
    }
    return modes;
  }

 private:
  [[nodiscard]] Modes scan_plane(const Complex* values, std::size_t p) const {
    Modes modes;
    const double per_bin = 1 / bin_width();
    values += p * box_[1].count * box_[2].count;
    for (int r = 0; r < box_[1].count; ++r) {
      const Vec3 start = q_[0][p] + q_[1][r];
      const int eighth = std::max(eighth_[0][p], eighth_[1][r]);
      for (int c = 0; c < box_[2].count; ++c) {
        const double square = norm(*values++);
        const auto bin = static_cast<int>(length(start + q_[2][c]) * per_bin);
        modes.largest[bin] = std::max(modes.largest[bin], square);
        modes.sum[bin] += square;
        modes.count[bin] += 1;
        double& edge = modes.by_eighth[std::max(eighth, eighth_[2][c])];
        edge = std::max(edge, square);
      }
    }
    return modes;
  }

  Backend& host_;
  const Lattice& lattice_;
  ModeBox box_;
  std::array<std::vector<Vec3>, 3> q_;
  std::array<std::vector<int>, 3> eighth_;
};

template <class Level>
Envelope envelope_of(double bin_width, const Level& level) {
  Envelope envelope{bin_width, std::vector<double>(Modes::bins + 1)};
  for (int b = Modes::bins - 1; b >= 0; --b) {
    envelope.levels[b] = std::max(envelope.levels[b + 1], level(b));
  }
  return envelope;
}

/// The values times one minus the interior window, and their mass.
std::vector<double> rim_of(const Lattice& lattice, const std::vector<double>& values,
                           double& mass) {
  const std::array windows{interior_window(lattice.shape[0]), interior_window(lattice.shape[1]),
                           interior_window(lattice.shape[2])};
  std::vector<double> rim(values.size());
  std::vector<double> masses(lattice.shape[0]);
  parallel_for(masses.size(), [&](std::size_t i) {
    double sum = 0;
    for (int j = 0; j < lattice.shape[1]; ++j) {
      const std::size_t line = lattice.index(static_cast<int>(i), j, 0);
#pragma omp simd reduction(+ : sum)
      for (int k = 0; k < lattice.shape[2]; ++k) {
        rim[line + k] = values[line + k] * (1 - windows[0][i] * windows[1][j] * windows[2][k]);
        sum += std::abs(rim[line + k]);
      }
    }
    masses[i] = sum;
  });
  mass = lattice.voxel_volume() * std::accumulate(masses.begin(), masses.end(), 0.0);
  return rim;
}

/// The grid is split smoothly into an interior and a rim. The interior's spectrum then shows the
/// resolution alone, free of ringing from the faces, and the rim's shows how the missing outside
/// would scatter.
PartSurvey survey_part(Backend& host, const Lattice& lattice, const std::vector<double>& values,
                       Vec3& first_moment) {
  PartSurvey part;
  double squares = 0;
  const Marginals marginals = marginals_of(lattice, values, squares);
  part.mass = std::accumulate(marginals[0].begin(), marginals[0].end(), 0.0);
  part.norm = std::sqrt(squares) * lattice.voxel_volume();
  part.nyquist = lattice.nyquist();
  for (int axis = 0; axis < 3; ++axis) {
    for (int i = 0; i < lattice.shape[axis]; ++i) {
      first_moment = first_moment + (i * marginals[axis][i]) * lattice.step[axis];
    }
  }
  const double faces = extrapolate_faces(lattice, marginals, part);

  const ModeScanner scanner(host, lattice);
  double rim_mass = 0;
  const Modes rim = scanner.scan(rim_of(lattice, values, rim_mass), false);
  const Modes interior = scanner.scan(values, true);
  part.spectrum = envelope_of(scanner.bin_width(), [&](int b) {
    return std::sqrt(interior.largest[b]) + std::sqrt(rim.largest[b]);
  });
  const double growth = rim_mass > 0 ? std::max(1.0, part.outside_mass / rim_mass) : 0;
  part.outside = envelope_of(scanner.bin_width(), [&](int b) {
    const double typical = std::sqrt(rim.sum[b] / std::max(1.0, rim.count[b]));
    return std::min(1.2 * part.outside_mass,
                    growth * std::sqrt(typical * std::sqrt(rim.largest[b])));
  });

  // Sharp features in the rim count too, as far as they exceed the ringing of the faces.
  const auto level = [&](int eighth) {
    return interior.beyond(eighth) + std::max(0.0, rim.beyond(eighth) - faces);
  };
  part.edge_level = level(6);
  if (level(7) > 0) {
    part.decay_power = std::min(std::log(level(4) / level(6)) / std::log(6.0 / 4),
                                std::log(level(6) / level(7)) / std::log(7.0 / 6));
  }
  return part;
}

Extent extent_of(const Grid& grid, Vec3 centre) {
  constexpr int bins = 128;
  const Lattice& lattice = grid.lattice;
  Extent extent{centre, (lattice.radius() + length(centre - lattice.centre())) / (bins - 1),
                std::vector<double>(bins)};
  std::vector<std::array<double, bins>> per_plane(lattice.shape[0]);
  parallel_for(per_plane.size(), [&](std::size_t i) {
    const double per_bin = 1 / extent.bin_width;
    for_each_node_in_plane(lattice, static_cast<int>(i), [&](std::size_t node, Vec3 r) {
      per_plane[i][static_cast<int>(length(r - centre) * per_bin)] +=
          std::abs(grid.real[node]) + (grid.imag.empty() ? 0 : std::abs(grid.imag[node]));
    });
  });
  for (const auto& plane : per_plane) {
    std::ranges::transform(extent.shares, plane, extent.shares.begin(), std::plus{});
  }
  const double total = std::accumulate(extent.shares.begin(), extent.shares.end(), 0.0);
  for (double& share : extent.shares) {
    share = total > 0 ? share / total : 0;
  }
  return extent;
}

/// How many bins are left when the last ones, holding at most `share`, are dropped.
double bins_without(const std::vector<double>& shares, double share) {
  std::size_t kept = shares.size();
  while (kept > 1 && (share -= shares[kept - 1]) >= 0) {
    --kept;
  }
  return static_cast<double>(kept);
}

}  // namespace

double Extent::radius(double share) const { return bin_width * bins_without(shares, share); }

double Extent::diameter(double share) const {
  std::vector<double> pairs(2 * shares.size());
  for (std::size_t a = 0; a < shares.size(); ++a) {
    for (std::size_t b = 0; b < shares.size(); ++b) {
      pairs[a + b + 1] += shares[a] * shares[b];
    }
  }
  return bin_width * bins_without(pairs, share);
}

double Envelope::operator()(double q) const {
  const auto last = static_cast<double>(levels.size() - 1);
  return levels[static_cast<std::size_t>(std::clamp(q / bin_width, 0.0, last))];
}

/// The sampled transform is the true one plus its images a reciprocal lattice vector away, so in
/// units of the Nyquist limit the nearest image of x is read at 2 - x.
double PartSurvey::aliasing(double q) const {
  const double x = q / nyquist;
  if (x > 1) {
    return edge_level * std::pow(0.75 / x, std::max(2.0, decay_power - 1)) * 1.2;
  }
  // Cusps and jumps fall as q to at most the 5th power. Anything steeper is smooth, and steepens
  // on.
  const double power = decay_power * std::clamp(1 + (decay_power - 5) / 4, 1.0, 1.8);
  return edge_level * std::min(1.2, 12 * std::pow(0.75 / (2 - x), power));
}

double PartSurvey::truncation(double q) const {
  return q <= nyquist ? outside(q) : outside(nyquist) * std::pow(nyquist / q, 2);
}

double GridSurvey::level(double q) const {
  double sum = 0;
  for (const PartSurvey& part : parts) {
    // The error of an interpolation window varies across the box, which smears a few modes.
    sum += part.spectrum(q - 0.15 * part.nyquist) + part.norm;
  }
  return sum;
}

double GridSurvey::content_limit() const {
  double limit = parts[0].nyquist;
  for (const PartSurvey& part : parts) {
    while (part.spectrum(limit) > 1.5 * (part.edge_level + part.outside_mass)) {
      limit += part.spectrum.bin_width;
    }
  }
  return limit;
}

GridSurvey survey_grid(Backend& host, const Grid& grid) {
  require_memory(3.1 * sizeof(double) * static_cast<double>(grid.real.size()),
                 available_host_memory(), "target.file: estimating the errors of the grid",
                 "write it on a coarser grid, or use a machine with more memory");
  GridSurvey survey;
  Vec3 first_moment;
  double mass = 0;
  for (const std::vector<double>* values : {&grid.real, &grid.imag}) {
    if (!values->empty()) {
      survey.parts.push_back(survey_part(host, grid.lattice, *values, first_moment));
      mass += survey.parts.back().mass;
    }
  }
  survey.extent = extent_of(
      grid, mass > 0 ? grid.lattice.origin + (1 / mass) * first_moment : grid.lattice.centre());
  return survey;
}

}  // namespace scatterborn
