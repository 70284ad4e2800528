// Times the engine behind `scatterborn run` on one workload, for compare.py.
//
// Standard input gives: the device; the workload (maps, monte-carlo or average); a file of doubles
// that holds the real and then any imaginary part of the grid; its shape and three steps; the beam;
// the counts of energies, polar angles, azimuths and samples for each energy; and some tolerances.
// For each of those it prints a line of JSON, with median times and some values of F(q).

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <random>

#include "app/run/devices.hpp"
#include "physics/cpu/cpu_backend.hpp"
#include "physics/methods/average_table.hpp"
#include "physics/methods/monte_carlo.hpp"
#include "tests/bench/timing.hpp"

namespace scatterborn {
namespace {

std::istream& operator>>(std::istream& in, Vec3& v) { return in >> v.x >> v.y >> v.z; }

class Benchmark {
 public:
  explicit Benchmark(std::istream& in) {
    std::string device;
    std::string file;
    int energies = 0;
    int phis = 0;
    auto& [shape, origin, step] = grid_.lattice;
    in >> device >> workload_ >> file >> shape[0] >> shape[1] >> shape[2] >> step[0] >> step[1] >>
        step[2] >> problem_.beam.direction >> energies >> thetas_ >> phis >>
        problem_.integrals.samples;
    backend_ = device == "gpu" ? open_gpu(folder_of_modules(), 0) : make_cpu_backend();

    std::ifstream values(file, std::ios::binary);
    for (std::vector<double>* part : {&grid_.real, &grid_.imag}) {
      part->resize(values.peek() == EOF ? 0 : grid_.lattice.size());
      values.read(reinterpret_cast<char*>(part->data()),
                  std::ssize(*part) * std::streamsize{sizeof(double)});
    }
    for (int e = 1; e <= energies; ++e) {
      wavenumbers_.push_back(grid_.lattice.nyquist() / 2 * e / energies);
      problem_.beam.energies.push_back(problem_.beam.particle.energy(wavenumbers_.back()));
    }
    for (int i = 0; i < phis; ++i) {
      problem_.map.phi.push_back(2 * pi * i / phis);
    }
    problem_.beam.averaged = workload_ == "average";
    if (workload_ != "maps") {
      target_.remainder = bare_remainder(*make_cpu_backend(), grid_);
    }
  }

  void run(double tolerance) {
    problem_.precision.tolerance = tolerance;
    workload_ == "maps" ? time_maps() : time_integrals();
  }

 private:
  [[nodiscard]] Accuracy accuracy() const {
    return Accuracy::fastest(problem_.precision.tolerance, 1, 1);
  }

  [[nodiscard]] Reach spheres() const {
    return Reach::ewald_spheres(problem_.beam.direction, wavenumbers_, grid_.lattice.band_radius());
  }

  void time_maps() {
    RingSet rings(frame_along(problem_.beam.direction), problem_.map.phi);
    for (const double k : wavenumbers_) {
      for (int i = 0; i < thetas_; ++i) {
        const double theta = pi * i / (thetas_ - 1);
        rings.add({k * (std::cos(theta) - 1), k * std::sin(theta)});
      }
    }
    const auto for_each = [&](const auto& visit) {
      std::ranges::for_each(rings.rings(), visit, &Ring::circle);
    };
    const MapPlan plan =
        plan_maps(grid_.lattice, grid_.imag.empty(), spheres(),
                  {for_each, problem_.map.phi.size(), grid_.lattice.band_radius()}, {}, accuracy());
    Spectrum spectrum(*backend_, grid_.lattice, plan.spectrum);
    DeviceRings on_device(*backend_, rings);
    const RingView view = on_device.view(0, rings.rings().size());
    std::optional<RingTable> table;
    std::optional<Mixer> mixer;
    if (plan.table) {
      mixer.emplace(table.emplace(*backend_, *plan.table, rings).mixer(rings.rings()));
    }
    const Buffer<Complex> values(*backend_, rings.points());
    const Buffer<double> power(*backend_, rings.rings().size());
    std::vector<double> sums(power.size());
    time(spectrum, [&] {
      if (table && mixer) {
        table->fill(spectrum);
        mixer->run(table->values(), values.data(), power.data());
      } else {
        backend_->interpolate(spectrum.view(), view, values.data(), power.data());
      }
      backend_->download(sums.data(), power.data(), sizeof(double) * sums.size());
    });
    std::cout << fmt::format(R"("table": "{}", )", plan.table ? describe(plan.table->design) : "");
    print_values(rings, values.to_host());
  }

  void time_integrals() {
    const FourierTarget fourier(target_, problem_);
    std::vector<Span> spans;
    for (const double k : wavenumbers_) {
      spans.push_back(span_of(fourier, problem_.integrals, k));
    }
    MonteCarlo monte_carlo(fourier, problem_);
    const AverageTable shells(fourier, problem_);
    const bool averaged = problem_.beam.averaged;
    const bool real = grid_.imag.empty();
    const Workload work = averaged ? shells.workload(spans) : monte_carlo.workload(spans);
    const Reach reach = averaged ? Reach::ball({0, 0, 1}, fourier.q_max(), real) : spheres();
    Spectrum spectrum(*backend_, grid_,
                      plan_spectrum(grid_.lattice, real, reach, work, accuracy()));
    Evaluator evaluator(*backend_, fourier, &spectrum);
    if (averaged) {
      time_shells(spectrum, DirectionRule(fourier, problem_).nodes(shells.shells()).rings);
    } else {
      std::vector<Integrals> unused(spans.size());
      const auto steps =
          static_cast<std::uint32_t>((problem_.integrals.samples + replicates - 1) / replicates);
      SphereSampler sampler =
          monte_carlo.sampler(evaluator, monte_carlo.pilot(evaluator, spans, unused), 0, steps);
      time(spectrum, [&] { sampler.run(); });
    }

    // The points are never stored, so the error is measured on rings through the same spectrum.
    RingSet rings(frame_along(problem_.beam.direction));
    for (const double k : wavenumbers_) {
      rings.add_uniform(Circle::on_ewald_sphere(4 * k * k * std::fmod(1e3 * k, 1), k), 16);
    }
    DeviceRings on_device(*backend_, rings);
    const Buffer<Complex> values(*backend_, rings.points());
    const Buffer<double> power(*backend_, wavenumbers_.size());
    backend_->interpolate(spectrum.view(), on_device.view(0, wavenumbers_.size()), values.data(),
                          power.data());
    print_values(rings, values.to_host());
  }

  void time_shells(Spectrum& spectrum, const RingSet& rings) const {
    DeviceRings on_device(*backend_, rings);
    const RingView view = on_device.view(0, rings.rings().size());
    const Buffer<double> power(*backend_, rings.rings().size());
    time(spectrum, [&] {
      backend_->interpolate(spectrum.view(), view, nullptr, power.data());
      std::ignore = power.to_host();
    });
    std::vector<std::string> rows;
    for (const Ring& ring : rings.rings()) {
      rows.push_back(
          fmt::format("[{}, {}, {}]", ring.circle.along, ring.circle.radius, ring.count));
    }
    std::cout << fmt::format(R"("rings": [{}], )", fmt::join(rows, ", "));
  }

  static std::string describe(const WindowDesign& design) {
    return fmt::format("{}x width {}", design.upsampling(), design.width());
  }

  void time(Spectrum& spectrum, const std::function<void()>& evaluate) const {
    const Readable<double> real(*backend_, grid_.real);
    const Readable<double> imag(*backend_, grid_.imag);
    const double seconds = median_seconds([&] {
      spectrum.transform(real.data(), imag.data());
      evaluate();
    });
    std::cout << fmt::format(
        R"({{"device": "{}", "seconds": {}, "interpolation": {}, "plan": "{} across, {} within", )",
        backend_->name(), seconds, median_seconds(evaluate), describe(spectrum.plan().across),
        describe(spectrum.plan().within));
  }

  static void print_values(const RingSet& rings, const std::vector<Complex>& values) {
    const RingView view{rings.rings().data(), rings.azimuths().data(), 0, rings.frame()};
    std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same points in every run
    std::vector<std::string> rows;
    for (int n = 0; n < 400; ++n) {
      const Ring& ring = view.rings[random() % rings.rings().size()];
      const auto i = static_cast<int>(random() % ring.count);
      const Vec3 q = view.point(ring, i);
      const Complex value = values[ring.first_point + i];
      rows.push_back(fmt::format("[{}, {}, {}, {}, {}]", q.x, q.y, q.z, value.re, value.im));
    }
    std::cout << fmt::format(R"("values": [{}]}})", fmt::join(rows, ", ")) << '\n';
  }

  std::unique_ptr<Backend> backend_;
  std::string workload_;
  int thetas_ = 0;
  Grid grid_;
  Target target_;
  Problem problem_;
  std::vector<double> wavenumbers_;
};

}  // namespace
}  // namespace scatterborn

int main() {
  try {
    scatterborn::Benchmark benchmark(std::cin);
    for (double tolerance = 0; std::cin >> tolerance;) {
      benchmark.run(tolerance);
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
