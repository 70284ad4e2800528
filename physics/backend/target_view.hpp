#pragma once

#include "physics/backend/piecewise_view.hpp"
#include "physics/core/complex.hpp"
#include "physics/core/vec3.hpp"

namespace scatterborn {

/// One spherical part of a target: `weight` times a profile, centred on `position`.
struct Site {
  Vec3 position;
  Complex weight{1, 0};
  int profile = 0;
};

/// The transform of a radial profile v(r) + charge / r.
struct ProfileView {
  PiecewiseView short_range;  ///< the transform of v, against |q|
  double charge = 0;
};

/// Taylor series of Σ charge · exp(-i q·r) over all of a target's charges. The terms of a neutral
/// target cancel as q → 0, and the series makes them cancel exactly.
struct MultipoleView {
  static constexpr int order = 13;

  /// Σ charge · xᵃyᵇzᶜ / (a! b! c!), as [a][b][c], with x, y and z counted in `steps`.
  const double* moments = nullptr;
  Vec3 steps[3];

  HOST_DEVICE Complex operator()(Vec3 transfer) const {
    const Vec3 q{dot(transfer, steps[0]), dot(transfer, steps[1]), dot(transfer, steps[2])};
    Complex in_x;
    for (int a = order - 1; a >= 0; --a) {
      Complex in_y;
      for (int b = order - 1 - a; b >= 0; --b) {
        Complex in_z;
        for (int c = order - 1 - a - b; c >= 0; --c) {
          in_z = {moments[(a * order + b) * order + c] + q.z * in_z.im, -q.z * in_z.re};
        }
        in_y = in_z + Complex{q.y * in_y.im, -q.y * in_y.re};
      }
      in_x = in_y + Complex{q.x * in_x.im, -q.x * in_x.re};
    }
    return in_x;
  }
};

/// Up to N momentum transfers with a value each, laid out so that loops over them run in vectors. A
/// thread of a GPU takes one.
template <int N>
struct Points {
  double x[N], y[N], z[N], size[N], re[N], im[N];
  int count = N;

  [[nodiscard]] HOST_DEVICE Vec3 q(int i) const { return {x[i], y[i], z[i]}; }
  [[nodiscard]] HOST_DEVICE Complex value(int i) const { return {re[i], im[i]}; }

  HOST_DEVICE void place(int i, Vec3 transfer, double length) {
    x[i] = transfer.x, y[i] = transfer.y, z[i] = transfer.z, size[i] = length;
  }

  HOST_DEVICE void set(int i, Complex number) { re[i] = number.re, im[i] = number.im; }
};

/// Puts together V(q) = ∫ V(r) exp(-i q·r) d³r from sites and the transform of a grid, with r
/// measured from the grid's centre.
struct TargetView {
  const Site* sites = nullptr;  ///< sorted by profile
  const ProfileView* profiles = nullptr;
  int site_count = 0;
  int profile_count = 0;
  MultipoleView multipoles;
  double multipole_limit = 0;   ///< below this |q| the series stands for every charge
  double taper_limit = 0;       ///< if not zero, the grid fades out from half this |q|
  double grid_scale = 1;        ///< the grid's transform counts this times |q| to the power below
  int grid_power = 0;           ///< -2, 0 or 2
  bool grid_is_blocks = false;  ///< of one value each, with these edges
  Vec3 block_edges[3];

  /// Whether V(q) is just the grid's sum.
  [[nodiscard]] HOST_DEVICE bool is_plain_grid() const {
    return site_count == 0 && !grid_is_blocks;
  }

  /// What depends on |q| alone: the form factor of profile `part`, or for part = profile_count the
  /// factor on the grid's transform.
  [[nodiscard]] HOST_DEVICE double factor(int part, double q) const {
    const double coulomb = q > multipole_limit ? 1 / (q * q) : 0;
    if (part < profile_count) {
      return profiles[part].short_range(q) + 4 * pi * profiles[part].charge * coulomb;
    }
    double taper = 1;
    if (taper_limit > 0 && 2 * q > taper_limit) {
      taper = q < taper_limit ? 0.5 - 0.5 * cis(2 * pi * q / taper_limit).re : 0;
    }
    taper *= grid_power < 0 ? coulomb : 1;
    return grid_scale * taper * (grid_power > 0 ? q * q : 1);
  }

  /// Turns the grid's sum at the points into V(q). `factor_of(part, i)` gives factor(part, size of
  /// point i), perhaps from a table.
  template <int N, class Factors>
  HOST_DEVICE void complete(Points<N>& points, const Factors& factor_of) const {
    const int count = N == 1 ? 1 : points.count;
    for (int i = 0; i < count; ++i) {
      points.set(i, factor_of(profile_count, i) * points.value(i));
    }
    for (int axis = 0; axis < 3 && grid_is_blocks; ++axis) {
      for (int i = 0; i < count; ++i) {
        points.set(i, sinc(dot(points.q(i), block_edges[axis]) / 2) * points.value(i));
      }
    }
    for (int s = 0; s < site_count;) {
      const int profile = sites[s].profile;
      double re[N] = {};
      double im[N] = {};
      for (; s < site_count && sites[s].profile == profile; ++s) {
        const Site site = sites[s];
        for (int i = 0; i < count; ++i) {
          const Complex term = site.weight * cis(-dot(points.q(i), site.position));
          re[i] += term.re;
          im[i] += term.im;
        }
      }
      for (int i = 0; i < count; ++i) {
        points.set(i, points.value(i) + factor_of(profile, i) * Complex{re[i], im[i]});
      }
    }
    for (int i = 0; i < count && multipoles.moments != nullptr; ++i) {
      if (const double size = points.size[i]; size <= multipole_limit) {
        points.set(i, points.value(i) + (4 * pi / (size * size)) * multipoles(points.q(i)));
      }
    }
  }
};

}  // namespace scatterborn
