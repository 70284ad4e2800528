#include "physics/cpu/simd_kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

// The kernels need vectors of a fixed size that hold at least one complex number.
#define HWY_BROKEN_EMU128 0
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/cpu/simd_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <omp.h>

#include "physics/cpu/interpolator-inl.hpp"
#include "physics/cpu/mixing-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scatterborn::cpu::HWY_NAMESPACE {
namespace {

using Method = void (Interpolator::*)(const Vec3*, int, Complex*);

Method method_for(int width, bool in_plane) {
  return with_width(width, [in_plane](auto w) -> Method {
    return in_plane ? &Interpolator::in_plane<w()> : &Interpolator::at_points<w()>;
  });
}

/// Neighbouring rings read the same modes, so a thread takes several in a row.
constexpr int rings_per_task = 16;

/// Orders the rings by their distance along the axis, in steps of about two modes, and then by
/// radius. Rings of different energies then find their modes in the second-level cache.
std::vector<std::uint64_t> in_cache_order(const SpectrumView& spectrum, const RingView& rings) {
  const double modes_per_q = length(spectrum.axes.plane.to_mode);
  const auto field = [](double value) {
    return static_cast<std::uint64_t>(std::min(value, 65535.0));
  };
  std::vector<std::uint64_t> keys(rings.count);
  for (std::size_t r = 0; r < keys.size(); ++r) {
    const auto [along, radius] = rings.rings[r].circle;
    keys[r] = field(std::abs(along) * modes_per_q / 2) << 48U |
              field(std::abs(radius) * modes_per_q * 2) << 32U | r;
  }
  std::sort(keys.begin(), keys.end());
  for (std::uint64_t& key : keys) {
    key &= 0xffffffffU;
  }
  return keys;
}

constexpr int pair_tile = 256;

/// Distances are found a vector at a time, and only then added to their bins.
void bin_tile(const PairBinning job, int first_i, int first_j, std::int64_t* histogram) {
  constexpr int moments = PairBinning::moments;
  const int end_j = std::min(first_j + pair_tile, job.second.count);
  std::array<int, pair_tile> bins;
  std::array<std::int64_t, std::size_t{moments} * pair_tile> terms;
  for (int i = first_i; i < std::min(first_i + pair_tile, job.first.count); ++i) {
    const int start = job.within_one_set() ? std::max(first_j, i + 1) : first_j;
    for (int n = 0; n < end_j - start; ++n) {
      const PairBinning::Entry entry = job(i, start + n);
      bins[n] = moments * entry.bin;
      for (int p = 0; p < moments; ++p) {
        terms[moments * n + p] = entry.terms[p];
      }
    }
    for (int n = 0; n < end_j - start; ++n) {
      for (int p = 0; p < moments; ++p) {
        histogram[bins[n] + p] += terms[moments * n + p];
      }
    }
  }
}

/// The first bin that each value of a point's leading bits can fall in, which saves the search.
constexpr unsigned guide_bits = 12;
using Guide = std::array<std::uint8_t, 1U << guide_bits>;

Guide guide_for(const SampledSphere& sphere) {
  Guide guide{};
  for (std::uint32_t i = 0, bin = 0; i < guide.size(); ++i) {
    while (bin < SampledSphere::bins - 1 &&
           i * (1.0 / guide.size()) >= sphere.cumulative[bin + 1]) {
      ++bin;
    }
    guide[i] = static_cast<std::uint8_t>(bin);
  }
  return guide;
}

/// Adds the scores of one run to sums[replicate].
void sample_run(const SamplingJob& job, const SampledSphere& sphere, const Guide& guide,
                const SobolRun& run, Interpolator& interpolator, Method method, Score* sums) {
  const SobolNet& net = job.nets[run.net];
  const auto direction = [&net](int bit) {
    return SobolPoint{{net.directions[0][bit], net.directions[1][bit], net.directions[2][bit]}};
  };
  SobolPoint walked;
  for (std::uint32_t gray = run.first ^ (run.first >> 1U); gray != 0; gray &= gray - 1) {
    walked ^= direction(std::countr_zero(gray));
  }

  std::array<std::array<std::uint32_t, replicates>, 3> starts;
  for (int r = 0; r < replicates; ++r) {
    for (int d = 0; d < 3; ++d) {
      starts[d][r] = net.start[r].bits[d];
    }
  }

  std::array<std::array<double, replicates>, 5> drawn;
  std::array<Vec3, replicates> q;
  std::array<Sample, replicates> samples;
  std::array<Complex, replicates> values;
  for (std::uint32_t step = run.first; step < run.first + run.count; ++step) {
    const auto point = [&starts, walked](int r) {
      return SobolPoint{{starts[0][r] ^ walked.bits[0], starts[1][r] ^ walked.bits[1],
                         starts[2][r] ^ walked.bits[2]}};
    };
    for (int r = 0; r < replicates; ++r) {
      int bin = guide[point(r).bits[0] >> (32U - guide_bits)];
      while (bin < SampledSphere::bins - 1 && point(r)[0] >= sphere.cumulative[bin + 1]) {
        ++bin;
      }
      const SampledBin own = sphere.bin(bin);
      drawn[0][r] = own.cumulative;
      drawn[1][r] = own.density;
      drawn[2][r] = own.rise;
      drawn[3][r] = own.q_squared;
      drawn[4][r] = own.width;
    }
    // With one array for each number and no branch inside, the loop runs a vector at a time.
    const auto draw_all = [&, frame = job.frame, k = sphere.wavenumber](Directions directions)
                              HWY_ATTR
        __attribute__((always_inline)) {
          for (int r = 0; r < replicates; ++r) {
            const SampledBin own{drawn[0][r], drawn[1][r], drawn[2][r], drawn[3][r], drawn[4][r]};
            const Sample sample = draw_sample(own, k, directions, frame, point(r));
            drawn[0][r] = sample.q.x;
            drawn[1][r] = sample.q.y;
            drawn[2][r] = sample.q.z;
            drawn[3][r] = sample.q_squared;
            drawn[4][r] = sample.weight;
          }
        };
    if (job.directions == Directions::ewald_sphere) {
      draw_all(Directions::ewald_sphere);
    } else {
      job.directions == Directions::sphere ? draw_all(Directions::sphere)
                                           : draw_all(Directions::hemisphere);
    }
    for (int r = 0; r < replicates; ++r) {
      q[r] = {drawn[0][r], drawn[1][r], drawn[2][r]};
      samples[r] = {q[r], drawn[3][r], drawn[4][r]};
      values[r] = {};
    }
    if (method != nullptr) {
      (interpolator.*method)(q.data(), replicates, values.data());
    }
    job.complete<replicates>(samples.data(), values.data());
    for (int r = 0; r < replicates; ++r) {
      sums[net.replicate[r]] += job.score(sphere, samples[r], values[r]);
    }
    walked ^= direction(std::countr_one(step));
  }
}

}  // namespace

void bin_pairs(const PairBinning& job, std::int64_t* histogram) {
  const std::size_t size = std::size_t{PairBinning::moments} * job.bins;
  std::fill_n(histogram, size, 0);
  // Each thread has its own histogram, and together they may take a gigabyte.
  const int threads = std::clamp(static_cast<int>((1U << 27U) / size), 1, omp_get_max_threads());
#pragma omp parallel num_threads(threads)
  {
    std::vector<std::int64_t> own(size);
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < job.first.count; i += pair_tile) {
      for (int j = job.within_one_set() ? i : 0; j < job.second.count; j += pair_tile) {
        bin_tile(job, i, j, own.data());
      }
    }
#pragma omp critical(scatterborn_histogram)
    std::transform(own.begin(), own.end(), histogram, histogram, std::plus{});
  }
}

const char* simd_name() { return hwy::TargetName(HWY_TARGET); }

void interpolate(const SpectrumView& spectrum, const RingView& rings, Complex* values,
                 double* power) {
  const Method method = method_for(spectrum.within.width, spectrum.axes.planes_face(rings.frame.z));
  const std::vector<std::uint64_t> order = in_cache_order(spectrum, rings);
#pragma omp parallel
  {
    const RingView view = rings;  // a private copy, which stores cannot alias
    Interpolator interpolator(spectrum);
    std::array<Vec3, group_size> q;
    std::array<Complex, group_size> unwanted;
#pragma omp for schedule(dynamic, rings_per_task)
    for (int n = 0; n < rings.count; ++n) {
      const std::uint64_t r = order[n];
      const Ring ring = view.rings[r];
      double sum = 0;
      for (int first = 0; first < ring.count; first += group_size) {
        const int count = std::min(group_size, ring.count - first);
        for (int i = 0; i < count; ++i) {
          q[i] = view.point(ring, first + i);
        }
        Complex* out = values != nullptr ? values + ring.first_point + first : unwanted.data();
        (interpolator.*method)(q.data(), count, out);
        for (int i = 0; i < count; ++i) {
          sum += norm(out[i]);
        }
      }
      power[r] = sum;
    }
  }
}

void sum_on_rings(const RingView& rings, const RingAmplitudes& kernel, double* sums) {
#pragma omp parallel for schedule(dynamic, rings_per_task)
  for (int r = 0; r < rings.count; ++r) {
    const RingView view = rings;
    const RingAmplitudes own = kernel;
    const Ring ring = view.rings[r];
    double sum = 0;
    for (int first = 0; first < ring.count; first += group_size) {
      sum += own.run<group_size>(view, r, ring, first);
    }
    sums[r] = sum;
  }
}

void mix_rings(const RingMixing& job) {
#pragma omp parallel
  {
    GroupMixer mixer(job);
#pragma omp for schedule(dynamic, 16)
    for (int group = 0; group < job.group_count; ++group) {
      mixer.run(group);
    }
  }
}

void sample(const SamplingJob& job, Score* sums) {
  const Method method =
      job.spectrum.values != nullptr ? method_for(job.spectrum.within.width, false) : nullptr;
  const int tasks = job.sphere_count * job.run_count;
  std::vector<std::array<Score, replicates>> partial(tasks);
  std::vector<Guide> guides(job.sphere_count);
  std::transform(job.spheres, job.spheres + job.sphere_count, guides.begin(), guide_for);
#pragma omp parallel
  {
    Interpolator interpolator(job.spectrum);
// One run of neighbouring energies reads nearly the same modes.
#pragma omp for schedule(dynamic, std::min(job.sphere_count, 32))
    for (int task = 0; task < tasks; ++task) {
      std::array<Score, replicates> own{};
      sample_run(job, job.spheres[task % job.sphere_count], guides[task % job.sphere_count],
                 job.runs[task / job.sphere_count], interpolator, method, own.data());
      partial[task] = own;
    }
  }
  std::fill_n(sums, job.sphere_count * replicates, Score{});
  for (int task = 0; task < tasks; ++task) {
    for (int r = 0; r < replicates; ++r) {
      sums[task % job.sphere_count * replicates + r] += partial[task][r];
    }
  }
}

}  // namespace scatterborn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scatterborn::cpu {

HWY_EXPORT(simd_name);
HWY_EXPORT(interpolate);
HWY_EXPORT(sum_on_rings);
HWY_EXPORT(mix_rings);
HWY_EXPORT(sample);
HWY_EXPORT(bin_pairs);

const char* simd_name() { return HWY_DYNAMIC_DISPATCH(simd_name)(); }

void interpolate(const SpectrumView& spectrum, const RingView& rings, Complex* values,
                 double* power) {
  HWY_DYNAMIC_DISPATCH(interpolate)(spectrum, rings, values, power);
}

void sum_on_rings(const RingView& rings, const RingAmplitudes& kernel, double* sums) {
  HWY_DYNAMIC_DISPATCH(sum_on_rings)(rings, kernel, sums);
}

void mix_rings(const RingMixing& job) { HWY_DYNAMIC_DISPATCH(mix_rings)(job); }

void sample(const SamplingJob& job, Score* sums) { HWY_DYNAMIC_DISPATCH(sample)(job, sums); }

void bin_pairs(const PairBinning& job, std::int64_t* histogram) {
  HWY_DYNAMIC_DISPATCH(bin_pairs)(job, histogram);
}

}  // namespace scatterborn::cpu
#endif
