#include <curand_kernel.h>

#include <algorithm>

#include "gpu/check.cuh"
#include "gpu/interpolation.cuh"
#include "gpu/kernels.cuh"

namespace scatterborn::gpu {
namespace {

static_assert(replicates == warp_size);
constexpr int runs_per_block = 4;

/// A warp walks one run on one sphere, with a replicate in each lane. Drawing, interpolating and
/// summing are fused, so no sample is ever stored.
template <int W, class Real>
__global__ void __launch_bounds__(runs_per_block* warp_size, W <= 4   ? 6
                                                             : W <= 8 ? 4
                                                                      : 2)
    score_runs(const __grid_constant__ SamplingJob job,
               const __grid_constant__ Modes<Real> spectrum, Score* partial) {
  const auto task = static_cast<int>(blockIdx.x * runs_per_block + threadIdx.y);
  if (task >= job.sphere_count * job.run_count) {
    return;
  }
  const SampledSphere& sphere = job.spheres[task / job.run_count];
  const SobolRun run = job.runs[task % job.run_count];
  const SobolNet& net = job.nets[run.net];

  // A warp's lanes differ only in their start, so they share one generator for each dimension.
  __shared__ curandStateSobol32_t generators[runs_per_block][3];
  const bool draws = threadIdx.x < 3;
  curandStateSobol32_t* generator = &generators[threadIdx.y][draws ? threadIdx.x : 0];
  if (draws) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): cuRAND only reads the directions
    curand_init(const_cast<unsigned*>(net.directions[threadIdx.x]), run.first, generator);
  }

  const SobolPoint start = net.start[threadIdx.x];
  Score sum;
  for (std::uint32_t step = 0; step < run.count; ++step) {
    const unsigned drawn = draws ? curand(generator) : 0;
    SobolPoint point{{__shfl_sync(whole_warp, drawn, 0), __shfl_sync(whole_warp, drawn, 1),
                      __shfl_sync(whole_warp, drawn, 2)}};
    const Sample sample = job.draw(sphere, point ^= start);
    Complex value = spectrum.values != nullptr ? value_at<W>(spectrum, sample.q) : Complex{};
    job.complete<1>(&sample, &value);
    sum += job.score(sphere, sample, value);
  }
  partial[static_cast<std::size_t>(task) * replicates + net.replicate[threadIdx.x]] = sum;
}

/// A block adds up the runs of one sphere.
__global__ void add_runs(const Score* partial, int run_count, Score* sums) {
  __shared__ double shares[2][warp_size][replicates];
  const Score* own = partial + static_cast<std::size_t>(blockIdx.x) * run_count * replicates;
  Score sum;
  for (auto run = static_cast<int>(threadIdx.y); run < run_count; run += warp_size) {
    sum += own[run * replicates + threadIdx.x];
  }
  shares[0][threadIdx.y][threadIdx.x] = sum.elastic;
  shares[1][threadIdx.y][threadIdx.x] = sum.transfer;
  __syncthreads();
  if (threadIdx.y == 0) {
    for (int w = 1; w < warp_size; ++w) {
      sum += Score{shares[0][w][threadIdx.x], shares[1][w][threadIdx.x]};
    }
    sums[blockIdx.x * replicates + threadIdx.x] = sum;
  }
}

}  // namespace

void sample(const SamplingJob& job, Buffer<Score>& scratch, Score* sums) {
  const std::size_t tasks = static_cast<std::size_t>(job.sphere_count) * job.run_count;
  Score* partial = scratch.resize(tasks * replicates);
  with_modes(job.spectrum, [&](const auto& modes, auto width) {
    score_runs<decltype(width)::value>
        <<<blocks_for(tasks, runs_per_block), dim3(warp_size, runs_per_block)>>>(job, modes,
                                                                                 partial);
  });
  add_runs<<<job.sphere_count, dim3(replicates, warp_size)>>>(partial, job.run_count, sums);
  check(cudaGetLastError());
}

}  // namespace scatterborn::gpu
