#pragma once

#include <array>
#include <vector>

#include "physics/backend/buffer.hpp"

namespace scatterborn {

/// The least size from `at_least` up that FFT libraries do well: an even product of 2, 3, 5 and 7.
int good_fft_size(double at_least);

/// The modes wanted along one axis of a grid.
struct ModeRange {
  int grid_axis = 0;
  int length = 0;  ///< of the grid
  int padded = 0;
  int first = 0;
  int count = 0;

  bool operator==(const ModeRange&) const = default;
};

/// A box of modes, slowest axis first.
using ModeBox = std::array<ModeRange, 3>;

/// The peak memory of a PrunedTransform in double precision, and the number of values that pass
/// through its FFTs.
double transform_bytes(const ModeBox& box, bool real);
double transform_work(const ModeBox& box, bool real);

/// A box of the zero-padded 3D FFT of a grid, with phases that refer to its middle node. It works
/// axis by axis, so it never transforms a line of padding or a line outside the box.
template <class Real>
class PrunedTransform {
 public:
  using Value = ComplexOf<Real>;

  /// The grid is first multiplied by the outer product of `scales`, given in the box's order.
  PrunedTransform(Backend& backend, const ModeBox& box,
                  const std::array<std::vector<double>, 3>& scales);

  /// Takes arrays on the backend; `imag` is null for a real grid.
  void run(const double* real, const double* imag);

  /// Followed by SpectrumView::slack finite values.
  [[nodiscard]] const Value* modes() const { return modes_.data(); }

  /// Frees what only another `run` would use.
  void release_scratch();

 private:
  Backend& backend_;
  ModeBox box_;
  std::vector<Buffer<Real>> scales_;
  Buffer<Value> modes_;
  Buffer<Value> after_first_;
  Buffer<Value> after_second_;
};

}  // namespace scatterborn
