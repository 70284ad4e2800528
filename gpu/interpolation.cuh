#pragma once

#include "physics/backend/spectrum_view.hpp"

namespace scatterborn::gpu {

/// A SpectrumView in the precision of its modes. Places among the modes are found in double
/// precision either way.
template <class Real>
struct Modes {
  const ComplexOf<Real>* values;
  SpectrumAxes axes;
  WindowOf<Real> across;
  WindowOf<Real> within;
};

/// Calls body(Modes<Real>, std::integral_constant<int, width within a plane>).
template <class Body>
void with_modes(const SpectrumView& view, const Body& body) {
  const int width = std::max(view.within.width, Window::min_width);
  if (view.single_values != nullptr) {
    const Modes<float> modes{view.single_values, view.axes, view.across.to<float>(),
                             view.within.to<float>()};
    with_width<WindowOf<float>::widest>(width, [&](auto w) { body(modes, w); });
  } else {
    const Modes<double> modes{view.values, view.axes, view.across, view.within};
    with_width(width, [&](auto w) { body(modes, w); });
  }
}

/// All weights of a window at one offset, in registers. Mirrored taps share their polynomials.
template <int W, class Real>
struct Weights {
  Real of[W];

  __device__ __forceinline__ Weights(const WindowOf<Real>& window, double offset) {
    constexpr int last = Window::terms(W) - 1;
    const auto t = static_cast<Real>(offset);
    const Real square = t * t;
#pragma unroll
    for (int j = 0; j < (W + 1) / 2; ++j) {
      Real even = window.even[j][last];
      Real odd = window.odd[j][last];
#pragma unroll
      for (int n = last - 1; n >= 0; --n) {
        even = even * square + window.even[j][n];
        odd = odd * square + window.odd[j][n];
      }
      of[j] = even + t * odd;
      of[W - 1 - j] = 2 * j + 1 == W ? even : even - t * odd;
    }
  }
};

/// Σ rows[r] · columns[c] · value(r, c)
template <int W, class Real, class Value>
__device__ __forceinline__ ComplexOf<Real> weigh(const Weights<W, Real>& rows,
                                                 const Weights<W, Real>& columns,
                                                 const Value& value) {
  ComplexOf<Real> sum;
#pragma unroll
  for (int r = 0; r < W; ++r) {
    ComplexOf<Real> row = columns.of[0] * value(r, 0);
#pragma unroll
    for (int c = 1; c < W; ++c) {
      row += columns.of[c] * value(r, c);
    }
    sum += rows.of[r] * row;
  }
  return sum;
}

template <class Real>
__device__ __forceinline__ ComplexOf<Real> load_mode(const ComplexOf<Real>* mode) {
  using Pair = std::conditional_t<std::is_same_v<Real, float>, float2, double2>;
  const Pair value = __ldg(reinterpret_cast<const Pair*>(mode));
  return {value.x, value.y};
}

/// The spectrum at any q, by one thread.
template <int W, class Real>
__device__ __forceinline__ Complex value_at(const Modes<Real>& spectrum, Vec3 q) {
  const SpectrumAxes& axes = spectrum.axes;
  const double modes[3] = {axes.plane.mode_of(q), axes.row.mode_of(q), axes.column.mode_of(q)};
  if (!axes.plane.holds(modes[0]) || !axes.row.holds(modes[1]) || !axes.column.holds(modes[2])) {
    return {};
  }
  const Taps plane = axes.plane.taps(modes[0], spectrum.across.width);
  const Taps row = axes.row.taps(modes[1], W);
  const Taps column = axes.column.taps(modes[2], W);
  const Weights<W, Real> rows(spectrum.within, row.offset);
  const Weights<W, Real> columns(spectrum.within, column.offset);
  const auto* corner = spectrum.values + axes.index(plane.first, row.first, column.first);
  const int pitch = axes.column.modes;
  const auto in_plane = [&](int p) {
    const auto* first = corner + p * axes.plane_size();
    return weigh(rows, columns, [&](int r, int c) { return load_mode(&first[r * pitch + c]); });
  };
  ComplexOf<Real> sum;
  if constexpr (W <= 6) {
    if (spectrum.across.width == W) {  // the usual case, with all loads in flight together
      const Weights<W, Real> planes(spectrum.across, plane.offset);
#pragma unroll
      for (int p = 0; p < W; ++p) {
        sum += planes.of[p] * in_plane(p);
      }
      return sum.template to<double>();
    }
  }
#pragma unroll 1
  for (int p = 0; p < spectrum.across.width; ++p) {
    sum += spectrum.across.weight(p, static_cast<Real>(plane.offset)) * in_plane(p);
  }
  return sum.template to<double>();
}

}  // namespace scatterborn::gpu
