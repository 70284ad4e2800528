#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <climits>

#include "gpu/check.cuh"
#include "gpu/interpolation.cuh"
#include "gpu/kernels.cuh"

namespace scatterborn::gpu {
namespace {

namespace cg = cooperative_groups;
using Warp = cg::thread_block_tile<warp_size>;

constexpr int block_warps = 8;
constexpr int block_size = block_warps * warp_size;

/// A block takes neighbouring rings, which read the same modes, with two warps on each. The shape
/// is fixed, so that a ring's sum does not depend on the batch that it is in.
constexpr dim3 block{warp_size, 2, block_warps / 2};

/// The modes that a warp's patch can hold.
constexpr int patch_capacity = 512;

__device__ int own_ring() { return static_cast<int>(blockIdx.x * blockDim.z + threadIdx.z); }
__device__ unsigned own_warp() { return threadIdx.z * blockDim.y + threadIdx.y; }

/// Calls term(ring, i) for the points of this warp's ring and writes the ring's sum of the results.
/// Whole warps make each call, so i may be past the end of the ring.
template <class Term>
__device__ __forceinline__ void sum_over_ring(const RingView& rings, double* sums,
                                              const Term& term) {
  __shared__ double warp_sums[block_warps];
  const Warp warp = cg::tiled_partition<warp_size>(cg::this_thread_block());
  double sum = 0;
  if (own_ring() < rings.count) {
    const Ring ring = rings.rings[own_ring()];
    for (auto first = static_cast<int>(threadIdx.y * warp_size); first < ring.count;
         first += static_cast<int>(blockDim.y * warp_size)) {
      sum += term(ring, first + static_cast<int>(threadIdx.x));
    }
  }
  sum = cg::reduce(warp, sum, cg::plus<double>());
  if (threadIdx.x == 0) {
    warp_sums[own_warp()] = sum;
  }
  __syncthreads();
  if (threadIdx.x == 0 && threadIdx.y == 0 && own_ring() < rings.count) {
    for (unsigned w = 1; w < blockDim.y; ++w) {
      sum += warp_sums[own_warp() + w];
    }
    sums[own_ring()] = sum;
  }
}

__device__ double keep(Complex value, const Ring& ring, int i, Complex* values) {
  if (values != nullptr && i < ring.count) {
    values[ring.first_point + i] = value;
  }
  return norm(value);
}

template <int W, class Real>
__global__ void __launch_bounds__(block_size)
    interpolate_points(const __grid_constant__ Modes<Real> spectrum,
                       const __grid_constant__ RingView rings, Complex* values, double* power) {
  sum_over_ring(rings, power, [&](const Ring& ring, int i) {
    return i < ring.count ? keep(value_at<W>(spectrum, rings.point(ring, i)), ring, i, values)
                          : 0.0;
  });
}

/// The box of modes that the windows of some lanes cover within a plane.
struct Patch {
  int row, column, rows, columns;
  int pitch;  ///< of its rows in shared memory
};

template <int W>
__device__ Patch patch_of(bool member, Taps row, Taps column) {
  const Warp warp = cg::tiled_partition<warp_size>(cg::this_thread_block());
  const auto least = [&](int x) { return cg::reduce(warp, member ? x : INT_MAX, cg::less<int>()); };
  Patch patch{least(row.first), least(column.first)};
  patch.rows = W - least(-row.first) - patch.row;
  patch.columns = W - least(-column.first) - patch.column;

  // Half a warp reads 16 doubles at once if they lie in different banks. With a pitch of ±1 modulo
  // 16, signed as the slope of the arc, each step along the arc leads to the next bank.
  const bool rises =
      __any_sync(whole_warp, member && row.first == patch.row && column.first == patch.column) != 0;
  patch.pitch = patch.columns + ((rises ? 1 : -1) - patch.columns + 1024) % 16;
  if (patch.rows * patch.pitch > patch_capacity) {
    patch.pitch = patch.columns;
  }
  return patch;
}

/// A warp's patch in shared memory, in words of 8 bytes. Real and imaginary parts of that size go
/// to separate arrays, which halves the bank conflicts of reading them.
template <class Real>
struct PatchValues {
  static constexpr int words = patch_capacity * sizeof(ComplexOf<Real>) / sizeof(double);

  double* memory;

  __device__ void set(int at, ComplexOf<Real> value) const {
    if constexpr (words == patch_capacity) {
      reinterpret_cast<ComplexOf<Real>*>(memory)[at] = value;
    } else {
      memory[at] = value.re;
      memory[at + patch_capacity] = value.im;
    }
  }

  __device__ ComplexOf<Real> operator[](int at) const {
    if constexpr (words == patch_capacity) {
      return reinterpret_cast<const ComplexOf<Real>*>(memory)[at];
    } else {
      return {memory[at], memory[at + patch_capacity]};
    }
  }
};

/// Weighs D planes together over a patch.
template <int D, class Real>
__device__ __forceinline__ void contract(const Modes<Real>& spectrum, int plane,
                                         const Real* shared_weights, const Patch& patch,
                                         PatchValues<Real> out) {
  Real weights[D];
#pragma unroll
  for (int p = 0; p < D; ++p) {
    weights[p] = shared_weights[p];
  }
  const SpectrumAxes& axes = spectrum.axes;
  const auto* corner = spectrum.values + axes.index(plane, patch.row, patch.column);
  const float per_column = 1.0F / static_cast<float>(patch.columns);
#pragma unroll 1
  for (auto i = static_cast<int>(threadIdx.x); i < patch.rows * patch.columns; i += warp_size) {
    const auto r = static_cast<int>((static_cast<float>(i) + 0.5F) * per_column);
    const int c = i - r * patch.columns;
    const auto* mode = corner + (r * axes.column.modes + c);
    ComplexOf<Real> sum;
#pragma unroll
    for (int p = 0; p < D; ++p) {
      sum += weights[p] * load_mode(mode + p * axes.plane_size());
    }
    out.set(r * patch.pitch + c, sum);
  }
}

/// Picks the instance of `contract` for the spectrum. The branch is the same for all threads.
template <int D = Window::min_width, class Real, class... Arguments>
__device__ __forceinline__ void contract_any(const Modes<Real>& spectrum,
                                             const Arguments&... arguments) {
  if (spectrum.across.width == D) {
    contract<D>(spectrum, arguments...);
  } else if constexpr (D < WindowOf<Real>::widest) {
    contract_any<D + 1>(spectrum, arguments...);
  }
}

/// For rings that lie at one place between the planes. A warp contracts the planes once over the
/// patch that its points cover, then interpolates in 2D from shared memory. Points too far apart
/// for one patch are taken in several groups.
template <int W, class Real>
__global__ void __launch_bounds__(block_size, sizeof(Real) < sizeof(double) ? 4
                                              : W <= 7                      ? 3
                                                                            : 2)
    interpolate_patches(const __grid_constant__ Modes<Real> spectrum,
                        const __grid_constant__ RingView rings, Complex* values, double* power) {
  // NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): it is shared memory
  extern __shared__ double patches[];
  __shared__ Real plane_weights[block_warps][Window::max_width];
  const PatchValues<Real> contracted{&patches[std::size_t{own_warp()} * PatchValues<Real>::words]};

  const SpectrumAxes& axes = spectrum.axes;
  const auto lane = static_cast<int>(threadIdx.x);

  const double along = own_ring() < rings.count ? rings.rings[own_ring()].circle.along : 0;
  const double plane_mode = axes.plane.mode_of(along * rings.frame.z);
  const Taps plane = axes.plane.taps(plane_mode, spectrum.across.width);
  if (lane < spectrum.across.width) {
    plane_weights[own_warp()][lane] = spectrum.across.weight(lane, static_cast<Real>(plane.offset));
  }
  __syncwarp();

  sum_over_ring(rings, power, [&](const Ring& ring, int i) {
    const Vec3 q = rings.point(ring, min(i, ring.count - 1));
    const double row_mode = axes.row.mode_of(q);
    const double column_mode = axes.column.mode_of(q);
    const Taps row = axes.row.taps(row_mode, W);
    const Taps column = axes.column.taps(column_mode, W);
    bool pending = i < ring.count && axes.plane.holds(plane_mode) && axes.row.holds(row_mode) &&
                   axes.column.holds(column_mode);
    ComplexOf<Real> value;
    int span = warp_size;
    while (const unsigned waiting = __ballot_sync(whole_warp, pending)) {
      const bool member = pending && lane < __ffs(static_cast<int>(waiting)) - 1 + span;
      const Patch patch = patch_of<W>(member, row, column);
      if (patch.rows * patch.columns > patch_capacity) {
        span /= 2;
        continue;
      }
      contract_any(spectrum, plane.first, plane_weights[own_warp()], patch, contracted);
      __syncwarp();
      if (member) {
        const int corner = (row.first - patch.row) * patch.pitch + column.first - patch.column;
        value = weigh(Weights<W, Real>(spectrum.within, row.offset),
                      Weights<W, Real>(spectrum.within, column.offset),
                      [&](int r, int c) { return contracted[corner + r * patch.pitch + c]; });
        pending = false;
      }
      __syncwarp();
    }
    return keep(value.template to<double>(), ring, i, values);
  });
}

__global__ void __launch_bounds__(block_size)
    run_on_rings(const __grid_constant__ RingView rings,
                 const __grid_constant__ RingAmplitudes kernel, double* sums) {
  sum_over_ring(rings, sums, [&](const Ring& ring, int i) {
    return i < ring.count ? kernel.run<1>(rings, own_ring(), ring, i) : 0.0;
  });
}

}  // namespace

void interpolate(const SpectrumView& spectrum, const RingView& rings, Complex* values,
                 double* power) {
  const unsigned blocks = blocks_for(rings.count, block.z);
  with_modes(spectrum, [&]<class Real>(const Modes<Real>& modes, auto width) {
    constexpr int w = decltype(width)::value;
    if (spectrum.axes.planes_face(rings.frame.z)) {
      constexpr int bytes =
          block_warps * patch_capacity * static_cast<int>(sizeof(ComplexOf<Real>));
      check(cudaFuncSetAttribute(interpolate_patches<w, Real>,
                                 cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
      interpolate_patches<w><<<blocks, block, bytes>>>(modes, rings, values, power);
    } else {
      interpolate_points<w><<<blocks, block>>>(modes, rings, values, power);
    }
  });
  check(cudaGetLastError());
}

void sum_on_rings(const RingView& rings, const RingAmplitudes& kernel, double* sums) {
  run_on_rings<<<blocks_for(rings.count, block.z), block>>>(rings, kernel, sums);
  check(cudaGetLastError());
}

}  // namespace scatterborn::gpu
