#pragma once

#include "physics/backend/window.hpp"

#include <vector>

namespace scatterborn {

/// An interpolation window with the factor that the samples need before their FFT.
///
/// With x the phase of a sample per mode, |x| ≤ π / upsampling, the weights w_j(t) solve
///   deconvolution(x) Σ_j w_j(t) exp(-i j x) ≈ exp(-i t x)
/// by least squares. The factor is one over the transform of a Kaiser–Bessel function.
class WindowDesign {
 public:
  WindowDesign() = default;
  WindowDesign(int width, double upsampling);

  /// The narrowest design whose error is at most `error`; the widest one if there is none.
  static WindowDesign narrowest(double upsampling, double error);

  [[nodiscard]] double deconvolution(double x) const;
  /// A symmetric filter that gives evenly spaced values of a band-limited function that factor, to
  /// within a relative error. Empty if that takes more than 41 taps.
  [[nodiscard]] std::vector<double> filter(double error) const;

  [[nodiscard]] const Window& window() const { return window_; }
  [[nodiscard]] int width() const { return window_.width; }
  [[nodiscard]] double upsampling() const { return upsampling_; }

  /// The relative error, rms over offsets, for the worst-placed sample.
  [[nodiscard]] double error() const { return error_; }

  /// The largest error for a sample at the centre. For a compact target at small q, every axis has
  /// this error with the same sign.
  [[nodiscard]] double central_error() const { return central_error_; }

  /// How much the factor magnifies the rounding errors of the FFT.
  [[nodiscard]] double magnification() const;

 private:
  void fit_weights();
  void measure_error();

  Window window_;
  double upsampling_ = 0;
  double beta_ = 0;
  double error_ = 0;
  double central_error_ = 0;
};

}  // namespace scatterborn
