#include <cufftXt.h>

#include <algorithm>

#include "gpu/check.cuh"
#include "gpu/line_transforms.cuh"

namespace scatterborn::gpu {
namespace {

constexpr int line_block = 256;
constexpr int steps_per_thread = 4;

/// The threads of a block lie along rows where the array does, and across them where it does not.
/// Either way a warp touches whole 32-byte sectors of both the array and the padded rows.
dim3 block_shape(const Strides& strides) {
  const unsigned along = strides.step < strides.inner ? 32 : 4;
  return {along, line_block / along};
}

dim3 grid_shape(dim3 block, int rows, int steps) {
  return {blocks_for(rows, block.y), blocks_for(steps, std::size_t{block.x} * steps_per_thread)};
}

__device__ int own_row() { return static_cast<int>(blockIdx.x * blockDim.y + threadIdx.y); }

__device__ int own_step(unsigned n) {
  return static_cast<int>((blockIdx.y * steps_per_thread + n) * blockDim.x + threadIdx.x);
}

template <class Transform>
__global__ void load_rows(const __grid_constant__ Transform t, int first_row, int rows,
                          typename Transform::Value* __restrict__ padded) {
  const int o = (first_row + own_row()) / t.inner_rows();
  const int inner_row = (first_row + own_row()) % t.inner_rows();
  typename Transform::Value values[steps_per_thread];
#pragma unroll
  for (unsigned n = 0; n < steps_per_thread; ++n) {
    if (own_step(n) < t.length && o < t.outer) {
      values[n] = t.load(o, inner_row, own_step(n));
    }
  }
#pragma unroll
  for (unsigned n = 0; n < steps_per_thread; ++n) {
    if (own_step(n) < t.padded && own_row() < rows) {
      padded[static_cast<std::size_t>(own_row()) * t.padded + t.place_of_element(own_step(n))] =
          values[n];
    }
  }
}

template <class Transform>
__global__ void store_rows(const __grid_constant__ Transform t, int first_row, int rows,
                           const typename Transform::Value* __restrict__ padded) {
  const int row = first_row + own_row();
  const auto starts = t.starts(row / t.inner_rows(), row % t.inner_rows());
#pragma unroll
  for (unsigned n = 0; n < steps_per_thread; ++n) {
    if (own_step(n) < t.modes && own_row() < rows) {
      t.store(starts, own_step(n), t.place_of_mode(own_step(n)),
              padded + static_cast<std::size_t>(own_row()) * t.padded);
    }
  }
}

}  // namespace

LineTransforms::~LineTransforms() { drop_plans(); }

void LineTransforms::drop_plans() {
  for (const auto& [shape, plan] : plans_) {
    cufftDestroy(plan);
  }
  plans_.clear();
}

cufftHandle LineTransforms::plan_for(cufftType type, int padded, int rows) {
  if (const auto found = plans_.find({type, padded, rows}); found != plans_.end()) {
    return found->second;
  }
  if (plans_.size() >= 64) {  // a sweep over grid sizes must not grow without bound
    drop_plans();
  }
  cufftHandle plan = 0;
  check(cufftPlan1d(&plan, padded, type, rows));
  return plans_[{type, padded, rows}] = plan;
}

template <class Transform>
void LineTransforms::run_one(const Transform& t) {
  using Value = typename Transform::Value;
  const int total = t.outer * t.inner_rows();
  const std::size_t bytes = sizeof(Value) * total * t.padded;
  const auto batch = static_cast<int>(blocks_for(total, blocks_for(bytes, batch_bytes_)));
  const cufftHandle plan =
      plan_for(std::is_same_v<Value, Complex> ? CUFFT_Z2Z : CUFFT_C2C, t.padded, batch);
  auto* padded = reinterpret_cast<Value*>(rows_.resize(sizeof(Value) * batch * t.padded));
  const dim3 load_block = block_shape(t.from);
  const dim3 store_block = block_shape(t.to.strides);
  for (int first = 0; first < total; first += batch) {
    const int rows = std::min(batch, total - first);
    load_rows<<<grid_shape(load_block, batch, t.padded), load_block>>>(t, first, batch, padded);
    check(cufftXtExec(plan, padded, padded, CUFFT_FORWARD));
    store_rows<<<grid_shape(store_block, rows, t.modes), store_block>>>(t, first, rows, padded);
    check(cudaGetLastError());
  }
}

void LineTransforms::run(const AnyAxisTransform& transform) {
  std::visit([this](const auto& own) { run_one(own); }, transform);
}

}  // namespace scatterborn::gpu
