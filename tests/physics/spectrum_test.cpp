#include "physics/numerics/spectrum.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>

#include "physics/numerics/ring_set.hpp"
#include "physics/numerics/ring_table.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/oracles.hpp"

#include <numeric>

namespace scatterborn {
namespace {

// Unequal and odd axes expose transposes and errors of one node.
constexpr Lattice orthogonal{
    {12, 15, 17}, {-1, 0.5, -2}, {{{0.3, 0, 0}, {0, 0.25, 0}, {0, 0, 0.2}}}};
constexpr Lattice skewed{
    {13, 10, 16}, {2, -1, 0}, {{{0.3, 0.1, 0.05}, {-0.12, 0.25, 0}, {0, 0, -0.22}}}};
constexpr Lattice tiny{{2, 3, 4}, {}, {{{0.5, 0, 0}, {0, 0.75, 0}, {0, 0, 1.25}}}};

struct Case {
  Grid grid;
  RingSet rings;
  Reach reach;
  std::vector<std::complex<double>> exact;

  /// Dense and sparse rings, and rings that leave the band.
  Case(Grid values, Vec3 beam, const std::vector<double>& wavenumbers)
      : grid(std::move(values)),
        rings(frame_along(beam), std::vector{0.3, 5.0, 2.1, 2.1}),
        reach(Reach::ewald_spheres(unit(beam), wavenumbers, grid.lattice.band_radius())) {
    for (const double k : wavenumbers) {
      for (const double theta : {0.0, 0.11, 0.7, 1.6, 2.5, pi}) {
        const Circle circle{k * (std::cos(theta) - 1), k * std::sin(theta)};
        rings.add(circle);
        rings.add_uniform(circle, theta == 0.7 ? 100 : 8);
      }
    }
    const RingView view{rings.rings().data(), rings.azimuths().data(), 0, rings.frame()};
    for (const Ring& ring : rings.rings()) {
      for (int i = 0; i < ring.count; ++i) {
        const Vec3 q = view.point(ring, i);
        exact.push_back(in_band(grid.lattice, q) ? direct_sum(grid, q, grid.lattice.centre()) : 0);
      }
    }
  }

  /// `points` only steers the plan: few favour a small FFT, and many a narrow window.
  void expect_within(Backend& backend, double tolerance, double points) const {
    const SpectrumPlan plan =
        plan_spectrum(grid.lattice, grid.imag.empty(), reach, {points, points / 10, 0},
                      Accuracy::fastest(tolerance, 1, 1));
    const Spectrum spectrum(backend, grid, plan);
    DeviceRings on_device(backend, rings);
    const Buffer<Complex> values(backend, std::vector<Complex>(rings.points(), {NAN, NAN}));
    const Buffer<double> power(backend, rings.rings().size());
    backend.interpolate(spectrum.view(), on_device.view(0, power.size()), values.data(),
                        power.data());

    const std::vector<Complex> found = values.to_host();
    const std::vector<double> powers = power.to_host();
    double error = 0;
    double size = 0;
    for (std::size_t r = 0; r < powers.size(); ++r) {
      const Ring& ring = rings.rings()[r];
      double sum = 0;
      for (std::size_t i = ring.first_point; i < ring.first_point + ring.count; ++i) {
        error += std::norm(std::complex(found[i].re, found[i].im) - exact[i]);
        size += std::norm(exact[i]);
        sum += norm(found[i]);
      }
      EXPECT_NEAR(powers[r], sum, 1e-13 * sum);
    }
    EXPECT_LT(std::sqrt(error / size), tolerance) << fmt::format(
        "widths {} and {}, for {} points", plan.across.width(), plan.within.width(), points);
  }

  void expect_every_tolerance(Backend& backend) const {
    for (int digits = 3; digits <= 12; ++digits) {
      expect_within(backend, std::pow(10, -digits), digits % 2 == 0 ? 10 : 1e8);
    }
  }
};

class Spectra : public OnEveryBackend {};
ON_EVERY_BACKEND(Spectra);

TEST_P(Spectra, MeetTheToleranceForABeamAlongEachAxis) {
  for (const Vec3 beam : {Vec3{0, 0, 1}, {0, -1, 0}, {1, 0, 0}}) {
    Case(random_grid(orthogonal, false), beam, {0.4, 6, 40}).expect_every_tolerance(backend());
  }
}

TEST_P(Spectra, MeetTheToleranceForObliqueBeamsAndSkewedAxes) {
  Case(random_grid(orthogonal, false), {1, -2, 3}, {0.4, 6, 40}).expect_every_tolerance(backend());
  for (const Vec3 beam : {Vec3{0, 0, 1}, skewed.step[0], {-1, 1, 0.3}}) {
    Case(random_grid(skewed, false), beam, {3, 25}).expect_every_tolerance(backend());
  }
}

TEST_P(Spectra, MeetTheToleranceForComplexValues) {
  Case(random_grid(skewed, true), {0, 0, -1}, {5}).expect_every_tolerance(backend());
  Case(random_grid(orthogonal, true), {1, 1, 1}, {5}).expect_every_tolerance(backend());
}

TEST_P(Spectra, MeetTheToleranceOnAGridSmallerThanTheWindow) {
  Case(random_grid(tiny, false), {0, 0, 1}, {0.1, 2}).expect_every_tolerance(backend());
}

TEST_P(Spectra, MeetTheToleranceForASampleInTheCorner) {
  Grid grid{orthogonal, std::vector<double>(orthogonal.size())};
  grid.real[0] = 1;
  Case(grid, {0, 0, 1}, {2, 4, 6}).expect_every_tolerance(backend());
}

TEST_P(Spectra, MeetTheToleranceWhenTransformedInBatches) {
  const Lattice large{{150, 160, 6}, {}, {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
  Case(random_grid(large, false), {1, 0.2, 0}, {3}).expect_within(backend(), 1e-7, 1e10);
}

/// A scan that is dense enough to be planned through a table, checked on every 37th point. Its
/// largest spheres leave the band, where the table continues the sum periodically.
void expect_tabulated(Backend& backend, const Grid& grid, Vec3 beam, double tolerance) {
  const double limit = 1.2 * grid.lattice.nyquist();
  std::vector<double> phi(43);
  std::ranges::generate(phi, [angle = 0.0]() mutable { return angle += 0.37; });
  RingSet rings(frame_along(beam), phi);
  const std::vector<double> wavenumbers{0.01 * limit, 0.3 * limit, 0.45 * limit, 0.7 * limit};
  for (const double k : wavenumbers) {
    for (int i = 0; i <= 90; ++i) {
      rings.add({k * (std::cos(pi * i / 90) - 1), k * std::sin(pi * i / 90)});
    }
  }
  const auto many_times = [&](const auto& visit) {
    for (int n = 0; n < 200; ++n) {
      std::ranges::for_each(rings.rings(), visit, &Ring::circle);
    }
  };
  const MapPlan plan = plan_maps(
      grid.lattice, grid.imag.empty(), Reach::ewald_spheres(unit(beam), wavenumbers, limit),
      {many_times, phi.size(), limit}, {}, Accuracy::fastest(tolerance, 1, 1));
  ASSERT_TRUE(plan.table) << tolerance;
  RingTable table(backend, plan.table.value(),
                  rings);  // NOLINT(bugprone-unchecked-optional-access)
  table.fill(Spectrum(backend, grid, plan.spectrum));
  const Buffer<Complex> values(backend, std::vector<Complex>(rings.points(), {NAN, NAN}));
  const Buffer<double> power(backend, rings.rings().size());
  table.mixer(rings.rings()).run(table.values(), values.data(), power.data());

  const std::vector<Complex> found = values.to_host();
  const RingView view{rings.rings().data(), rings.azimuths().data(), 0, rings.frame()};
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < found.size(); i += 37) {
    const Vec3 q = view.point(view.rings[i / phi.size()], static_cast<int>(i % phi.size()));
    const auto exact = length(q) < limit ? direct_sum(grid, q, grid.lattice.centre()) : 0;
    error += std::norm(std::complex(found[i].re, found[i].im) - exact);
    size += std::norm(exact);
  }
  EXPECT_LT(std::sqrt(error / size), tolerance);
  const std::vector<double> powers = power.to_host();
  for (std::size_t r = 0; r < powers.size(); ++r) {
    const auto own = std::span(found).subspan(r * phi.size(), phi.size());
    const double sum = std::transform_reduce(own.begin(), own.end(), 0.0, std::plus{},
                                             [](Complex z) { return norm(z); });
    EXPECT_NEAR(powers[r], sum, 1e-13 * sum);
  }
}

TEST_P(Spectra, MeetTheToleranceThroughATableOfRings) {
  Grid corner{orthogonal, std::vector<double>(orthogonal.size())};
  corner.real[0] = 1;
  for (const double tolerance : {1e-3, 1e-5, 1e-8, 1e-11}) {
    expect_tabulated(backend(), random_grid(orthogonal, false), {0, 0, 1}, tolerance);
    expect_tabulated(backend(), random_grid(skewed, true), {1, -2, 3}, tolerance);
    expect_tabulated(backend(), corner, {-1, 0, 0}, tolerance);
    expect_tabulated(backend(), corner, {1, 1, 1}, tolerance);
  }
}

TEST(CpuSpectra, MeetTheToleranceOnEveryInstructionSet) {
  const auto backend = make_cpu_backend();
  const Case aligned(random_grid(orthogonal, false), {0, 0, 1}, {6});
  const Case oblique(random_grid(skewed, false), {1, 2, 3}, {6});
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    aligned.expect_every_tolerance(*backend);
    oblique.expect_every_tolerance(*backend);
    expect_tabulated(*backend, aligned.grid, {0, 0, 1}, 1e-7);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace scatterborn
