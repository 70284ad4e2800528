// Included once for each instruction set, as Highway's -inl headers are.
#if defined(SCATTERBORN_WINDOWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCATTERBORN_WINDOWS_INL
#undef SCATTERBORN_WINDOWS_INL
#else
#define SCATTERBORN_WINDOWS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <vector>

#include "physics/backend/window.hpp"

HWY_BEFORE_NAMESPACE();
namespace scatterborn::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using Vector = hn::Vec<Tag>;
constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag{}));
constexpr int complex_lanes = lanes / 2;
static_assert(complex_lanes >= 1);

/// Of tⁿ in the weight of a tap.
inline double coefficient(const Window& window, int tap, int n) {
  const int j = std::min(tap, window.width - 1 - tap);
  if (n % 2 == 0) {
    return window.even[j][n / 2];
  }
  return j == tap ? window.odd[j][n / 2] : -window.odd[j][n / 2];
}

/// A vector of polynomials from powers[n][lane]. Even and odd powers are summed apart, which halves
/// the chain of dependent steps.
template <class Powers>
HWY_INLINE Vector polynomial(const Powers& powers, int width, int lane, double offset) {
  const Vector t = hn::Set(Tag{}, offset);
  const Vector square = hn::Mul(t, t);
  const int last = 2 * Window::terms(width) - 2;
  Vector even = hn::Load(Tag{}, &powers[last][lane]);
  Vector odd = hn::Load(Tag{}, &powers[last + 1][lane]);
#pragma GCC unroll 8
  for (int n = last - 2; n >= 0; n -= 2) {
    even = hn::MulAdd(even, square, hn::Load(Tag{}, &powers[n][lane]));
    odd = hn::MulAdd(odd, square, hn::Load(Tag{}, &powers[n + 1][lane]));
  }
  return hn::MulAdd(odd, t, even);
}

/// A Window's polynomials, laid out to evaluate all taps at once.
class VectorWindow {
 public:
  using Weights = std::array<double, 16>;

  /// Taps are interleaved within a vector, so that its even lanes weigh one vector of complex
  /// values and its odd lanes the next.
  static constexpr int slot(int tap) {
    const int lane = tap & (lanes - 1);
    return tap - lane + 2 * (lane & (complex_lanes - 1)) + (lane >= complex_lanes ? 1 : 0);
  }

  explicit VectorWindow(const Window& window) {
    for (int tap = 0; tap < window.width; ++tap) {
      for (int n = 0; n < 2 * Window::max_terms; ++n) {
        powers_[n][slot(tap)] = coefficient(window, tap, n);
      }
    }
  }

  HWY_INLINE void evaluate(int width, double offset, Weights& weights) const {
#pragma GCC unroll 8
    for (int lane = 0; lane < width; lane += lanes) {
      hn::StoreU(polynomial(powers_, width, lane, offset), Tag{}, &weights[lane]);
    }
  }

 private:
  alignas(64) std::array<Weights, std::size_t{2} * Window::max_terms> powers_{};
};

/// The same polynomials with each weight twice, for a complex value, and moved along by each number
/// of taps that a window can start after an aligned vector. Rows can then be read in aligned
/// vectors, which touch half as many cache lines.
class ShiftedWindow {
 public:
  static constexpr int vectors(int width) {
    return (width + 2 * (complex_lanes - 1)) / complex_lanes;
  }

  explicit ShiftedWindow(const Window& window) {
    for (int shift = 0; shift < complex_lanes; ++shift) {
      for (int lane = 0; lane < 2 * window.width; ++lane) {
        for (int n = 0; n < 2 * Window::max_terms; ++n) {
          powers_[shift][n][2 * shift + lane] = coefficient(window, lane / 2, n);
        }
      }
    }
  }

  template <int W>
  HWY_INLINE Vector evaluate(int shift, std::size_t vector, double offset) const {
    return polynomial(powers_[shift], W, static_cast<int>(vector) * lanes, offset);
  }

 private:
  using Row =
      std::array<double, std::size_t{2} * (Window::max_width + 2 * complex_lanes) / lanes * lanes>;
  alignas(
      64) std::array<std::array<Row, std::size_t{2} * Window::max_terms>, complex_lanes> powers_{};
};

}  // namespace scatterborn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
