#include "physics/numerics/piecewise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "physics/core/units.hpp"

namespace scatterborn {

Piecewise::Piecewise(double start, int order) : order_(order), edges_{start} {
  for (int n = 0; n < order; ++n) {
    for (int i = 0; i < order; ++i) {
      cosines_.push_back(std::cos(pi * (n * (2 * (order - i) - 1) % (4 * order)) / (2 * order)));
    }
  }
}

std::vector<double> Piecewise::nodes(double low, double high) const {
  std::vector<double> x(order_);
  for (int i = 0; i < order_; ++i) {
    x[i] = low + (high - low) / 2 * (1 + cosines_[order_ + i]);
  }
  return x;
}

void Piecewise::append(double high, std::span<const double> values_at_nodes) {
  edges_.push_back(high);
  for (std::ptrdiff_t n = 0; n < order_; ++n) {
    const double sum = std::inner_product(values_at_nodes.begin(), values_at_nodes.end(),
                                          cosines_.begin() + n * order_, 0.0);
    coefficients_.push_back((n == 0 ? 1 : 2) * sum / order_);
  }
}

void Piecewise::remove_last() {
  edges_.pop_back();
  coefficients_.resize(coefficients_.size() - order_);
}

double Piecewise::tail(int panel) const {
  const auto end = coefficients_.begin() + static_cast<std::ptrdiff_t>(panel + 1) * order_;
  return std::abs(end[-1]) + std::abs(end[-2]);
}

std::vector<ComplexPiecewise::Value> ComplexPiecewise::sample(
    double low, double high, const std::function<Value(double)>& f) const {
  std::vector<Value> values;
  for (const double x : real_.nodes(low, high)) {
    values.push_back(f(x));
  }
  return values;
}

void ComplexPiecewise::append(double high, std::span<const Value> values_at_nodes) {
  std::vector<double> real;
  std::vector<double> imag;
  for (const Value value : values_at_nodes) {
    real.push_back(value.real());
    imag.push_back(value.imag());
    is_real_ = is_real_ && value.imag() == 0;
  }
  real_.append(high, real);
  imag_.append(high, imag);
}

namespace {

class Fitter {
 public:
  Fitter(const std::function<double(double)>& f, const FitRule& rule, double start)
      : f_(f), rule_(rule), fit_(start, 16) {}

  Piecewise run(std::span<const double> edges, int most_panels) {
    std::vector<double> pending(edges.rbegin(), edges.rend() - 1);
    while (!pending.empty()) {
      const double low = fit_.edges().back();
      const double high = pending.back();
      if (append(high) || high - low <= std::max(rule_.narrowest, 4e-15 * high)) {
        pending.pop_back();
        if (!rule_.probes.empty() && fit_.panels() > 1) {
          join_last_two();
        }
      } else {
        fit_.remove_last();
        pending.push_back((low + high) / 2);
      }
      if (fit_.panels() > most_panels) {
        throw TooManyPanels{high};
      }
    }
    return std::move(fit_);
  }

 private:
  /// Appends a panel, and says whether it is good enough.
  bool append(double high) {
    const double low = fit_.edges().back();
    std::vector<double> values = fit_.nodes(low, high);
    double largest = 0;
    for (double& value : values) {
      value = f_(value);
      largest = std::max(largest, std::abs(value));
    }
    fit_.append(high, values);
    const double allowed = rule_.relative * largest + rule_.absolute(low, high);
    return fit_.tail(fit_.panels() - 1) <= allowed && matches_probes(low, high, 4 * allowed);
  }

  [[nodiscard]] bool matches_probes(double low, double high, double allowed) const {
    if (rule_.probes.empty()) {
      return true;
    }
    const auto matches = [&](Probe p) { return std::abs(fit_(p.x) - p.value) <= allowed; };
    const auto probe_at = [&](double x) { return Probe{x, f_(x)}; };
    const double first = low * (1 + 1e-15);
    const double last = high * (1 - 1e-15);
    return (low == 0 || matches(probe_at(first))) && matches(probe_at(last)) &&
           std::all_of(std::ranges::lower_bound(rule_.probes, first, {}, &Probe::x),
                       std::ranges::lower_bound(rule_.probes, std::max(first, last), {}, &Probe::x),
                       matches);
  }

  /// Closing in on a jump leaves dozens of slivers on either side of it.
  void join_last_two() {
    const double high = fit_.edges().end()[-1];
    const double middle = fit_.edges().end()[-2];
    const double low = fit_.edges().end()[-3];
    if (high - low > high / 2) {
      return;  // across more than an octave the allowed error itself changes too much
    }
    fit_.remove_last();
    fit_.remove_last();
    if (!append(high)) {
      fit_.remove_last();
      append(middle);
      append(high);
    }
  }

  const std::function<double(double)>& f_;
  const FitRule& rule_;
  Piecewise fit_;
};

}  // namespace

Piecewise fit_piecewise(const std::function<double(double)>& f, std::span<const double> edges,
                        const FitRule& rule, int most_panels) {
  return Fitter(f, rule, edges.front()).run(edges, most_panels);
}

}  // namespace scatterborn
