#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "gpu/check.cuh"
#include "gpu/interpolation.cuh"
#include "gpu/kernels.cuh"

namespace scatterborn::gpu {
namespace {

constexpr int groups_per_block = 4;
constexpr int members = MixedRings::size;
constexpr int points_per_thread = 2;
constexpr int stretch = points_per_thread * warp_size;
constexpr int most_taps = 48;

using Tile = Complex[members][points_per_thread];

/// tile[g][p] += weights[g] · value(g, p)
template <class Value>
__device__ __forceinline__ void add_weighted(Tile& tile, const double* weights,
                                             const Value& value) {
#pragma unroll
  for (int n = 0; n < members * points_per_thread; ++n) {
    tile[n % members][n / members] += weights[n % members] * value(n % members, n / members);
  }
}

/// A warp makes one group, a stretch of azimuths at a time. The groups of a block are neighbours in
/// the source, and find each other's reads in the cache. `Taps` is the inner count, or zero for
/// any.
template <int Taps>
__global__ void __launch_bounds__(groups_per_block* warp_size, 4)
    mix_groups(const __grid_constant__ RingMixing job) {
  __shared__ __align__(16) double shared[groups_per_block][most_taps * members];
  const auto index = static_cast<int>(blockIdx.x * groups_per_block + threadIdx.y);
  const auto lane = static_cast<int>(threadIdx.x);
  if (index >= job.group_count) {
    return;
  }
  const MixedRings group = job.groups[index];
  double* weights = shared[threadIdx.y];
  for (int i = lane; i < job.weights_per_group(); i += warp_size) {
    weights[i] = job.weights[static_cast<std::size_t>(index) * job.weights_per_group() + i];
  }
  __syncwarp();

  double power[members] = {};
  const int inner_taps = Taps > 0 ? Taps : job.inner_taps;
  const int inner_step = job.inner_stride * job.azimuths;
  const double* inner_weights = weights + std::ptrdiff_t{members} * job.outer_taps;
  for (auto first = static_cast<int>(blockIdx.y * stretch) + lane; first - lane < job.azimuths;
       first += static_cast<int>(gridDim.y * stretch)) {
    const Complex* from[points_per_thread];
#pragma unroll
    for (int p = 0; p < points_per_thread; ++p) {
      from[p] = job.source + job.start_of(max(group.corner, 0)) +
                min(first + p * warp_size, job.azimuths - 1);
    }
    Tile sums = {};
#pragma unroll 1
    for (int i = 0; i < job.outer_taps && group.corner >= 0; ++i) {
      Tile line = {};
#pragma unroll(Taps > 0 ? Taps : 4)
      for (int j = 0, at = i * job.outer_stride * job.azimuths; j < inner_taps;
           ++j, at += inner_step) {
        Complex values[points_per_thread];
#pragma unroll
        for (int p = 0; p < points_per_thread; ++p) {
          values[p] = load_mode(from[p] + at);
        }
        add_weighted(line, &inner_weights[std::ptrdiff_t{members} * j],
                     [&](int, int p) { return values[p]; });
      }
      add_weighted(sums, &weights[std::ptrdiff_t{members} * i],
                   [&](int g, int p) { return line[g][p]; });
    }
#pragma unroll
    for (int n = 0; n < members * points_per_thread; ++n) {
      const int g = n % members;
      const int point = first + n / members * warp_size;
      if (group.ring[g] >= 0 && point < job.azimuths) {
        const Complex value = sums[g][n / members];
        job.out[job.start_of(group.ring[g]) + point] = value;
        power[g] += norm(value);
      }
    }
  }
  namespace cg = cooperative_groups;
  const auto warp = cg::tiled_partition<warp_size>(cg::this_thread_block());
#pragma unroll
  for (int g = 0; g < members; ++g) {
    const double sum = cg::reduce(warp, power[g], cg::plus<double>());
    if (job.power != nullptr && group.ring[g] >= 0 && lane == 0) {
      job.power[group.ring[g]] = sum;
    }
  }
}

}  // namespace

void mix_rings(const RingMixing& job) {
  if (job.outer_taps + job.inner_taps > most_taps) {
    throw std::logic_error("the mixing kernel has no room for so many taps");
  }
  // A ring's power needs one warp to see all of it.
  const dim3 blocks(blocks_for(job.group_count, groups_per_block),
                    job.power != nullptr ? 1 : blocks_for(job.azimuths, stretch));
  const dim3 threads(warp_size, groups_per_block);
  if (job.inner_taps == job.outer_taps) {
    with_width(job.inner_taps,
               [&](auto width) { mix_groups<decltype(width)::value><<<blocks, threads>>>(job); });
  } else {
    mix_groups<0><<<blocks, threads>>>(job);
  }
  check(cudaGetLastError());
}

}  // namespace scatterborn::gpu
