#include "physics/numerics/window_design.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <array>
#include <cmath>

#include "physics/core/complex.hpp"

namespace scatterborn {
namespace {

/// The system's condition number is about one over the window's error, so doubles would not do.
using Matrix = Eigen::Matrix<long double, Eigen::Dynamic, Eigen::Dynamic>;

/// The positive half of a Chebyshev grid on [-1, 1], which makes least squares nearly minimax.
double chebyshev_node(int i, int count) { return std::cos(pi * (i + 0.5) / (2 * count)); }

}  // namespace

WindowDesign::WindowDesign(int width, double upsampling) : upsampling_(upsampling) {
  window_.width = width;
  // Beatty's shape parameter, with the offset that gave the least error for these weights.
  const double ideal = width * (1 - 0.5 / upsampling);
  beta_ = pi * std::sqrt(ideal * ideal - std::max(1.45, upsampling - 0.3));
  fit_weights();
  measure_error();
}

WindowDesign WindowDesign::narrowest(double upsampling, double error) {
  // The error is never below exp(-π width √(1 - 1/upsampling)) / 2.
  const double least = -std::log(2 * error) / (pi * std::sqrt(1 - 1 / upsampling));
  int width = std::clamp(static_cast<int>(std::ceil(least)), Window::min_width, Window::max_width);
  WindowDesign design(width, upsampling);
  while (design.error() > error && width < Window::max_width) {
    design = WindowDesign(++width, upsampling);
  }
  return design;
}

double WindowDesign::deconvolution(double x) const {
  const double z = std::sqrt(beta_ * beta_ - std::pow(width() * x / 2, 2));
  return z / beta_ * std::sinh(beta_) / std::sinh(z);
}

/// Its response is a cosine series that meets the factor at the Chebyshev nodes of sin²(x/2). The
/// next few nodes between them show the error.
std::vector<double> WindowDesign::filter(double error) const {
  const auto system = [this](int nodes, int terms) {
    Matrix rows(nodes, terms);
    for (int i = 0; i < nodes; ++i) {
      const double x = 2 * std::asin(chebyshev_node(i, nodes) * std::sin(pi / 2 / upsampling_));
      for (int j = 0; j < terms; ++j) {
        rows(i, j) =
            (j == 0 ? 1 : 2) * std::cos(static_cast<long double>(j) * x) / deconvolution(x);
      }
    }
    return rows;
  };
  for (int half = width() / 2; half <= 20; ++half) {
    const Matrix taps = system(half + 1, half + 1).householderQr().solve(Matrix::Ones(half + 1, 1));
    if (((system(half + 4, half + 1) * taps).array() - 1).abs().maxCoeff() <= error) {
      std::vector<double> filter;
      for (int j = -half; j <= half; ++j) {
        filter.push_back(static_cast<double>(taps(std::abs(j))));
      }
      return filter;
    }
  }
  return {};
}

double WindowDesign::magnification() const { return deconvolution(pi / upsampling_); }

/// Mirrored taps at ∓d add up to 2·even·cos(dx) + 2i·t·odd·sin(dx), so the real and imaginary parts
/// are separate problems. Each power of t in cos(tx) and -sin(tx) gives one right-hand side; the
/// series are economised by interpolating them at Chebyshev nodes in t.
void WindowDesign::fit_weights() {
  constexpr int phases = 24;
  const int terms = Window::terms(width());
  Matrix powers(terms, terms);
  for (int i = 0; i < terms; ++i) {
    const long double t = chebyshev_node(i, terms) / 2;
    powers(i, 0) = 1;
    for (int n = 1; n < terms; ++n) {
      powers(i, n) = powers(i, n - 1) * t * t;
    }
  }
  const auto to_polynomial = powers.householderQr();

  for (const bool odd : {false, true}) {
    const int taps = odd ? width() / 2 : (width() + 1) / 2;
    Matrix basis(phases, taps);
    Matrix wanted(phases, terms);
    for (int i = 0; i < phases; ++i) {
      const long double x = chebyshev_node(i, phases) * pi / upsampling_;
      const long double factor = deconvolution(static_cast<double>(x));
      for (int j = 0; j < taps; ++j) {
        const long double d = (width() - 1) / 2.0L - j;
        basis(i, j) = (d == 0 ? 1 : 2) * factor * (odd ? std::sin(d * x) : std::cos(d * x));
      }
      for (int n = 0; n < terms; ++n) {
        const long double t = chebyshev_node(n, terms) / 2;
        wanted(i, n) = odd ? -std::sin(t * x) / t : std::cos(t * x);
      }
    }
    const Matrix at_nodes = basis.householderQr().solve(wanted).transpose();
    const Matrix polynomials = to_polynomial.solve(at_nodes);
    for (int j = 0; j < taps; ++j) {
      for (int n = 0; n < terms; ++n) {
        (odd ? window_.odd : window_.even)[j][n] = static_cast<double>(polynomials(n, j));
      }
    }
  }
}

void WindowDesign::measure_error() {
  constexpr int phases = 32;
  constexpr int offsets = 6;
  std::array<double, phases + 1> squares{};
  for (int n = 0; n < offsets; ++n) {
    const double t = (n + 0.5) / (2 * offsets);
    std::array<double, Window::max_width> weights{};
    for (int j = 0; j < width(); ++j) {
      weights[j] = window_.weight(j, t);
    }
    for (int i = 0; i <= phases; ++i) {
      const double x = std::sin(pi * i / (2 * phases)) * pi / upsampling_;
      Complex sum;
      for (int j = 0; j < width(); ++j) {
        sum += weights[j] * cis((t + (width() - 1) / 2.0 - j) * x);
      }
      squares[i] += norm(deconvolution(x) * sum - Complex{1, 0});
    }
  }
  error_ = std::sqrt(std::ranges::max(squares) / offsets);
  for (int n = 0; n <= offsets; ++n) {
    double sum = -1;
    for (int j = 0; j < width(); ++j) {
      sum += window_.weight(j, 0.5 * n / offsets);
    }
    central_error_ = std::max(central_error_, std::abs(sum));
  }
}

}  // namespace scatterborn
