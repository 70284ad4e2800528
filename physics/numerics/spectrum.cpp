#include "physics/numerics/spectrum.hpp"

namespace scatterborn {
namespace {

std::vector<double> deconvolution(const ModeRange& axis, const WindowDesign& design,
                                  double factor) {
  std::vector<double> scale(axis.length);
  const int middle = axis.length / 2;
  for (int j = 0; j < axis.length; ++j) {
    scale[j] = factor * design.deconvolution(2 * pi * (j - middle) / axis.padded);
  }
  return scale;
}

}  // namespace

Spectrum::Modes Spectrum::modes_for(Backend& backend, const Lattice& lattice,
                                    const SpectrumPlan& plan) {
  const std::array scales{deconvolution(plan.box[0], plan.across, 1),
                          deconvolution(plan.box[1], plan.within, lattice.voxel_volume()),
                          deconvolution(plan.box[2], plan.within, 1)};
  if (plan.single && backend.has_single_precision()) {
    return PrunedTransform<float>(backend, plan.box, scales);
  }
  return PrunedTransform<double>(backend, plan.box, scales);
}

Spectrum::Spectrum(Backend& backend, const Lattice& lattice, const SpectrumPlan& plan)
    : plan_(plan), modes_(modes_for(backend, lattice, plan)) {}

Spectrum::Spectrum(Backend& backend, const Grid& grid, const SpectrumPlan& plan)
    : Spectrum(backend, grid.lattice, plan) {
  transform(Readable<double>(backend, grid.real).data(),
            Readable<double>(backend, grid.imag).data());
  std::visit([](auto& modes) { modes.release_scratch(); }, modes_);
}

void Spectrum::transform(const double* real, const double* imag) {
  std::visit([&](auto& modes) { modes.run(real, imag); }, modes_);
}

SpectrumView Spectrum::view_with(const SpectrumAxes& axes) const {
  const auto modes = [](const auto* own) { return own != nullptr ? own->modes() : nullptr; };
  return {modes(std::get_if<0>(&modes_)), modes(std::get_if<1>(&modes_)), axes,
          plan_.across.window(), plan_.within.window()};
}

}  // namespace scatterborn
