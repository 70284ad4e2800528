#pragma once

#include <cstddef>
#include <variant>

#include "physics/core/complex.hpp"

namespace scatterborn {

/// Distances between elements of an array of lines, indexed [outer][inner][step along the line].
struct Strides {
  std::ptrdiff_t outer = 0;
  std::ptrdiff_t inner = 0;
  std::ptrdiff_t step = 0;

  [[nodiscard]] HOST_DEVICE std::ptrdiff_t at(int o, int i, int s) const {
    return o * outer + i * inner + s * step;
  }
};

/// Where transformed lines go. Lines whose indices fall outside the counts are dropped.
struct LinePlaces {
  Strides strides;
  int outer = 0;
  int inner = 0;
  int first_outer = 0;  ///< the indices of line (0, 0)
  int first_inner = 0;
  int direction = 1;  ///< in which the indices of further lines run

  /// The start of a line; negative if it is dropped.
  [[nodiscard]] HOST_DEVICE std::ptrdiff_t of(int o, int i) const {
    o = first_outer + direction * o;
    i = first_inner + direction * i;
    return o >= 0 && o < outer && i >= 0 && i < inner ? strides.at(o, i, 0) : -1;
  }
};

/// One axis of a pruned 3D transform. Each line x of `length` values becomes
///   X[m] = Σ_j scale[j] x[j] exp(-2πi m (j - length/2) / padded)
/// for `modes` consecutive m from `first_mode`. A backend loads lines into rows of `padded` values,
/// takes their forward FFTs and stores them. Two real lines share one row.
template <class Real, class Source = Real>
struct AxisTransform {
  using Value = ComplexOf<Real>;

  const Source* real = nullptr;
  const Source* imag = nullptr;  ///< null for real lines
  Strides from;                  ///< in real numbers
  Value* out = nullptr;
  LinePlaces to;
  LinePlaces mirrored;  ///< for X*[-m], which a real grid has in the opposite line
  int outer = 0;
  int inner = 0;
  int length = 0;
  int padded = 0;
  int first_mode = 0;
  int modes = 0;
  const Real* scale = nullptr;

  /// Rows for each outer index.
  [[nodiscard]] HOST_DEVICE int inner_rows() const {
    return imag == nullptr ? (inner + 1) / 2 : inner;
  }

  /// Where element j of a line goes in its row. All other places hold zero.
  [[nodiscard]] HOST_DEVICE int place_of_element(int j) const {
    const int place = j - length / 2;
    return place < 0 ? place + padded : place;
  }

  /// Where output m is found in a transformed row.
  [[nodiscard]] HOST_DEVICE int place_of_mode(int m) const {
    const int place = (first_mode + m) % padded;
    return place < 0 ? place + padded : place;
  }

  [[nodiscard]] HOST_DEVICE Value load(int o, int row, int j) const {
    if (imag != nullptr) {
      const std::ptrdiff_t at = from.at(o, row, j);
      return scale[j] * ComplexOf<Source>{real[at], imag[at]}.template to<Real>();
    }
    const Source* pair = real + from.at(o, 2 * row, j);
    const ComplexOf<Source> value{pair[0], 2 * row + 1 < inner ? pair[from.inner] : 0};
    return scale[j] * value.template to<Real>();
  }

  /// The starts of the two lines that a row gives; negative for one that is dropped.
  struct Starts {
    std::ptrdiff_t first, second;
  };

  [[nodiscard]] HOST_DEVICE Starts starts(int o, int row) const {
    return imag != nullptr ? Starts{to.of(o, row), mirrored.of(o, row)}
                           : Starts{to.of(o, 2 * row), to.of(o, 2 * row + 1)};
  }

  HOST_DEVICE void store(Starts line, int m, int place, const Value* transformed) const {
    Value first = transformed[place];
    Value second;
    if (imag == nullptr || line.second >= 0) {
      second = conj(transformed[place == 0 ? 0 : padded - place]);
    }
    if (imag == nullptr) {
      // For z = x + iy with x and y real, X = (Z[m] + Z*[-m]) / 2 and Y = (Z[m] - Z*[-m]) / 2i.
      const Value difference = first - second;
      first = Real{0.5} * (first + second);
      second = Real{0.5} * Value{difference.im, -difference.re};
    }
    if (line.first >= 0) {
      out[line.first + m * to.strides.step] = first;
    }
    if (line.second >= 0) {
      out[line.second + m * to.strides.step] = second;
    }
  }
};

/// Single precision is only for backends that gain from it.
using AnyAxisTransform =
    std::variant<AxisTransform<double>, AxisTransform<float, double>, AxisTransform<float>>;

}  // namespace scatterborn
