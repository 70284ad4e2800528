#pragma once

#include <algorithm>
#include <stdexcept>
#include <type_traits>

#include "physics/core/host_device.hpp"

namespace scatterborn {

/// Interpolation weights for `width` neighbouring modes, as polynomials in the offset t of a point
/// from their middle, |t| ≤ 1/2. Tap j weighs even[j](t²) + t·odd[j](t²), and its mirror image
/// width - 1 - j weighs even[j](t²) - t·odd[j](t²).
template <class Real>
struct WindowOf {
  static constexpr int min_width = 4;
  static constexpr int max_width = 14;
  static constexpr int max_terms = 7;
  /// Single precision has no use for more taps.
  static constexpr int widest = sizeof(Real) < sizeof(double) ? 9 : max_width;

  /// Terms in t² that keep the polynomials' error below that of the window.
  HOST_DEVICE static constexpr int terms(int width) {
    return width / 2 + 1 < max_terms ? width / 2 + 1 : max_terms;
  }

  int width = 0;
  Real even[max_width / 2][max_terms] = {};
  Real odd[max_width / 2][max_terms] = {};

  [[nodiscard]] HOST_DEVICE Real weight(int tap, Real t) const {
    const bool mirrored = 2 * tap >= width;
    const int j = mirrored ? width - 1 - tap : tap;
    Real e = 0;
    Real o = 0;
    for (int n = terms(width) - 1; n >= 0; --n) {
      e = e * (t * t) + even[j][n];
      o = o * (t * t) + odd[j][n];
    }
    return mirrored ? e - t * o : e + t * o;
  }

  template <class Other>
  [[nodiscard]] WindowOf<Other> to() const {
    WindowOf<Other> other{width};
    for (int j = 0; j < max_width / 2; ++j) {
      std::copy_n(even[j], max_terms, other.even[j]);
      std::copy_n(odd[j], max_terms, other.odd[j]);
    }
    return other;
  }
};

using Window = WindowOf<double>;

/// Calls body(std::integral_constant<int, width>), so that loops over taps can unroll.
template <int Widest = Window::max_width, int Width = Window::min_width, class Body>
auto with_width(int width, const Body& body) {
  if (width == Width) {
    return body(std::integral_constant<int, Width>{});
  }
  if constexpr (Width < Widest) {
    return with_width<Widest, Width + 1>(width, body);
  } else {
    throw std::logic_error("no interpolation kernel has this width");
  }
}

}  // namespace scatterborn
