#pragma once

#include <cuda_runtime.h>
#include <cufft.h>

#include <stdexcept>
#include <string>

namespace scatterborn::gpu {

[[noreturn]] inline void run_out_of_memory() {
  throw std::runtime_error(
      "the GPU ran out of memory; free it or set solver.device = cpu, then run the same command "
      "again");
}

inline void check(cudaError_t status) {
  if (status == cudaSuccess) {
    return;
  }
  cudaGetLastError();  // or the next launch would report it again
  if (status == cudaErrorMemoryAllocation) {
    run_out_of_memory();
  }
  throw std::runtime_error(std::string("CUDA failed: ") + cudaGetErrorString(status));
}

inline void check(cufftResult status) {
  if (status == CUFFT_ALLOC_FAILED) {
    run_out_of_memory();
  }
  if (status != CUFFT_SUCCESS) {
    throw std::runtime_error("cuFFT failed with status " + std::to_string(status));
  }
}

inline constexpr int warp_size = 32;
inline constexpr unsigned whole_warp = 0xffffffff;

/// Blocks of `size` that cover `count`.
inline unsigned blocks_for(std::size_t count, std::size_t size) {
  return static_cast<unsigned>((count + size - 1) / size);
}

}  // namespace scatterborn::gpu
