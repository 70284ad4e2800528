// Included once for each instruction set, as Highway's -inl headers are.
#if defined(SCATTERBORN_MIXING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCATTERBORN_MIXING_INL
#undef SCATTERBORN_MIXING_INL
#else
#define SCATTERBORN_MIXING_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "physics/backend/ring_mixing.hpp"

HWY_BEFORE_NAMESPACE();
namespace scatterborn::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Makes the groups of a RingMixing, as products of matrices. One belongs to each thread.
class GroupMixer {
 public:
  explicit GroupMixer(const RingMixing& job)
      : job_(job), taps_(static_cast<std::size_t>(job.outer_taps) * job.inner_taps) {}

  void run(int index) {
    group_ = job_.groups[index];
    const double* outer =
        job_.weights + static_cast<std::ptrdiff_t>(index) * job_.weights_per_group();
    const double* inner = outer + static_cast<std::ptrdiff_t>(job_.outer_taps) * size;
    used_ = 0;
    for (int i = 0; i < job_.outer_taps && group_.corner >= 0; ++i) {
      for (int j = 0; j < job_.inner_taps; ++j) {
        Tap& tap = taps_[used_++];
        const int ring = group_.corner + i * job_.outer_stride + j * job_.inner_stride;
        tap.values = &job_.source[job_.start_of(ring)].re;
        for (int g = 0; g < size; ++g) {
          tap.weights[g] = outer[i * size + g] * inner[j * size + g];
        }
      }
    }
    group_.ring[2] < 0 && group_.ring[3] < 0 ? make<2>() : make<size>();
  }

 private:
  static constexpr int size = MixedRings::size;

  struct Tap {
    const double* values;
    std::array<double, size> weights;
  };

  template <int Members>
  void make() {
    using Whole = hn::ScalableTag<double>;
    constexpr int vectors = HWY_TARGET <= HWY_AVX3 ? 6 : 3;  // what the registers hold
    power_ = {};
    int done = tiles<Whole, Members, vectors>(0);
    done = tiles<Whole, Members, 2>(done);
    tiles<hn::CappedTag<double, 2>, Members, 1>(done);
    for (int g = 0; g < Members && job_.power != nullptr; ++g) {
      if (group_.ring[g] >= 0) {
        job_.power[group_.ring[g]] = power_[g];
      }
    }
  }

  /// Makes as many whole tiles as fit from the real number `at`, and returns where they end.
  template <class D, int Members, int Vectors>
  int tiles(int at) {
    const D tag;
    constexpr std::ptrdiff_t width = hn::MaxLanes(D{});
    hn::Vec<D> squares[Members];
    std::fill_n(squares, Members, hn::Zero(tag));
    for (; at + Vectors * width <= std::ptrdiff_t{2} * job_.azimuths; at += Vectors * width) {
      hn::Vec<D> sums[Members][Vectors];
#pragma GCC unroll 24
      for (int n = 0; n < Members * Vectors; ++n) {
        sums[n / Vectors][n % Vectors] = hn::Zero(tag);
      }
      for (const Tap* tap = taps_.data(); tap != taps_.data() + used_; ++tap) {
#pragma GCC unroll 24
        for (int n = 0; n < Members * Vectors; ++n) {
          const int g = n % Members;
          const int v = n / Members;
          sums[g][v] = hn::MulAdd(hn::Set(tag, tap->weights[g]),
                                  hn::LoadU(tag, tap->values + at + v * width), sums[g][v]);
        }
      }
#pragma GCC unroll 4
      for (int g = 0; g < Members; ++g) {
        if (group_.ring[g] < 0) {
          continue;
        }
        double* out = &job_.out[job_.start_of(group_.ring[g])].re + at;

#pragma GCC unroll 6
        for (int v = 0; v < Vectors; ++v) {
          hn::StoreU(sums[g][v], tag, out + v * width);
          squares[g] = hn::MulAdd(sums[g][v], sums[g][v], squares[g]);
        }
      }
    }
    for (int g = 0; g < Members; ++g) {
      std::array<double, hn::MaxLanes(hn::ScalableTag<double>{})> parts{};
      hn::StoreU(squares[g], tag, parts.data());
      power_[g] = std::accumulate(parts.begin(), parts.end(), power_[g]);
    }
    return at;
  }

  RingMixing job_;
  MixedRings group_;
  std::vector<Tap> taps_;
  int used_ = 0;
  std::array<double, size> power_{};
};

}  // namespace scatterborn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
