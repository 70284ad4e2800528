#include "physics/waves/green_function.hpp"

#include "physics/numerics/gauss_legendre.hpp"
#include "physics/numerics/piecewise.hpp"
#include "physics/numerics/pruned_transform.hpp"

namespace scatterborn {
namespace {

double integral(double low, double high, const std::function<double(double)>& f) {
  static const std::vector<QuadratureNode> rule = gauss_legendre(48);
  double sum = 0;
  for (const QuadratureNode node : rule) {
    const auto [x, weight] = node.on(low, high);
    sum += weight * f(x);
  }
  return sum;
}

/// 4πr times the near part, (2 / √π) ∫ exp(k²r² / 4t² - t²) dt from ηr on.
Piecewise near_part(double k, double eta) {
  Piecewise table(0, 16);
  for (int panel = 1; panel <= 7; ++panel) {
    std::vector<double> values = table.nodes((panel - 1) / eta, panel / eta);
    for (double& r : values) {
      const auto in_logarithm = [&](double x) {
        const double t = std::exp(x);
        return t * std::exp(std::pow(k * r / (2 * t), 2) - t * t);
      };
      const double low = std::log(eta * r);
      const double middle = std::max(low + 0.1, std::min(low + 3, 0.0));
      r = 2 / std::sqrt(pi) *
          (integral(low, middle, in_logarithm) + integral(middle, 2.2, in_logarithm));
    }
    table.append(panel / eta, values);
  }
  return table;
}

}  // namespace

GreenFunction::GreenFunction(Backend& backend, const Lattice& lattice, double k, double tolerance)
    : backend_(backend), shape_(lattice.shape), precise_(backend), rough_(backend) {
  // The far part falls to the tolerance at the edge of the band, unless that would make both parts
  // so large that they lose more digits in cancelling.
  const double off_shell = std::pow(lattice.nyquist(), 2) - k * k;
  const double time = std::min(-std::log(tolerance) / off_shell, 9 / (k * k));
  const double eta = 0.5 / std::sqrt(time);
  Lattice wide = lattice;
  for (int a = 0; a < 3; ++a) {
    const double images_apart = shape_[a] + 4.5 / eta * length(lattice.dual(a));
    wide.shape[a] = padded_[a] = good_fft_size(std::max(2.0 * shape_[a] - 1, images_apart));
    const Vec3 next = lattice.step[(a + 1) % 3];
    folded_ = folded_ && std::abs(dot(unit(lattice.step[a]), unit(next))) < 1e-12;
  }
  const Convolution<double> layout = job<double>(nullptr, nullptr, nullptr, 1);
  ModeBox box;
  std::array<std::vector<double>, 3> scales;
  GreenModes modes{.k = k, .time = time};
  for (int a = 0; a < 3; ++a) {
    box[a] = {a, padded_[a], padded_[a], 0, layout.stored(a)};
    scales[a].assign(padded_[a], a == 0 ? lattice.voxel_volume() : 1);
    modes.to_wavevector[a] = (2 * pi / padded_[a]) * lattice.dual(a);
    modes.padded[a] = padded_[a];
    modes.stored[a] = layout.stored(a);
  }
  PrunedTransform<double> transform(backend, box, scales);
  {
    const Piecewise near = near_part(k, eta);
    const Readable<double> edges(backend, near.edges());
    const Readable<double> coefficients(backend, near.coefficients());
    const Buffer<double> real(backend, wide.size());
    const Buffer<double> imag(backend, wide.size());
    const double excess =
        integral(0, 1, [&](double v) { return std::expm1(time * k * k * v * v) / (v * v); });
    backend.for_each_node(FarGreen{nodes_of(wide),
                                   k,
                                   near.edges().back(),
                                   {edges.data(), coefficients.data(), near.panels(), 16},
                                   eta * (1 - excess) / (2 * std::pow(pi, 1.5)),
                                   real.data(),
                                   imag.data()},
                          padded_[0], padded_[1] * padded_[2]);
    transform.run(real.data(), imag.data());
  }
  const int plane = layout.stored(1) * layout.stored(2);
  transform.release_scratch();
  modes.far = transform.modes();
  modes.precise = precise_.resize(static_cast<std::size_t>(layout.stored(0)) * plane);
  modes.rough = rough_.resize(precise_.size());
  backend.for_each_node(modes, layout.stored(0), plane);
}

template <class Real>
Convolution<Real> GreenFunction::job(const ComplexOf<Real>* in, ComplexOf<Real>* out,
                                     const ComplexOf<Real>* kernel, int batch) const {
  return {in,
          out,
          kernel,
          {shape_[0], shape_[1], shape_[2]},
          {padded_[0], padded_[1], padded_[2]},
          batch,
          folded_};
}

void GreenFunction::apply(const Complex* in, Complex* out, int batch) const {
  backend_.convolve(job(in, out, precise_.data(), batch));
}

void GreenFunction::apply(const ComplexOf<float>* in, ComplexOf<float>* out, int batch) const {
  backend_.convolve(job(in, out, rough_.data(), batch));
}

}  // namespace scatterborn
