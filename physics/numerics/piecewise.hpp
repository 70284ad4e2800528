#pragma once

#include <complex>
#include <functional>
#include <span>
#include <vector>

#include "physics/backend/piecewise_view.hpp"

namespace scatterborn {

/// A function held as a Chebyshev series of one order on each of several adjoining panels.
class Piecewise {
 public:
  Piecewise(double start, int order);

  /// Where `append` needs the function on a panel, in ascending order.
  [[nodiscard]] std::vector<double> nodes(double low, double high) const;

  /// Adds a panel from the present end to `high`.
  void append(double high, std::span<const double> values_at_nodes);
  void remove_last();

  double operator()(double x) const { return view()(x); }

  /// The size of a panel's last coefficients, which estimates its error.
  [[nodiscard]] double tail(int panel) const;

  [[nodiscard]] int panels() const { return static_cast<int>(edges_.size()) - 1; }
  [[nodiscard]] const std::vector<double>& edges() const { return edges_; }
  [[nodiscard]] const std::vector<double>& coefficients() const { return coefficients_; }
  [[nodiscard]] PiecewiseView view() const {
    return {edges_.data(), coefficients_.data(), panels(), order_};
  }

 private:
  int order_;
  std::vector<double> cosines_;  ///< T_n at the nodes, as [n][node]
  std::vector<double> edges_;
  std::vector<double> coefficients_;
};

/// The same for a complex function.
class ComplexPiecewise {
 public:
  using Value = std::complex<double>;

  ComplexPiecewise(double start, int order) : real_(start, order), imag_(start, order) {}

  /// The values that `append` needs for a panel.
  [[nodiscard]] std::vector<Value> sample(double low, double high,
                                          const std::function<Value(double)>& f) const;
  void append(double high, std::span<const Value> values_at_nodes);

  Value operator()(double x) const { return {real_(x), is_real_ ? 0 : imag_(x)}; }

  [[nodiscard]] const std::vector<double>& edges() const { return real_.edges(); }
  [[nodiscard]] const Piecewise& real() const { return real_; }
  [[nodiscard]] const Piecewise& imag() const { return imag_; }

 private:
  Piecewise real_;
  Piecewise imag_;
  bool is_real_ = true;
};

struct Probe {
  double x = 0;
  double value = 0;
};

/// When a panel is good enough.
struct FitRule {
  double relative = 0;  ///< allowed error, over the largest value on the panel
  std::function<double(double low, double high)> absolute;  ///< added to that
  double narrowest = 0;                                     ///< such a panel is never split
  /// For functions that may jump: known values, in ascending order. A panel must then match these
  /// and the function at its own ends, and neighbours are joined where they can be.
  std::span<const Probe> probes;
};

/// Thrown when a fit needs more panels than is reasonable.
struct TooManyPanels {
  double near = 0;
};

/// Fits f with panels of order 16, starting from the given edges and halving where needed.
Piecewise fit_piecewise(const std::function<double(double)>& f, std::span<const double> edges,
                        const FitRule& rule, int most_panels);

}  // namespace scatterborn
