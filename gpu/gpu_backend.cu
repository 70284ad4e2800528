#include <cstdint>
#include <limits>
#include <string>

#include "gpu/check.cuh"
#include "gpu/convolver.cuh"
#include "gpu/kernels.cuh"
#include "gpu/line_transforms.cuh"
#include "physics/backend/module.hpp"
#include "physics/core/error.hpp"

namespace scatterborn::gpu {
namespace {

constexpr std::size_t batch_size = std::size_t{192} << 20U;

/// Loads only if the module has code for the device.
__global__ void does_nothing() {}

/// Queues all work on the default stream, and must be used by the thread that made it.
class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(int index) : lines_(*this, batch_size), scores_(*this) {
    int count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
      throw InputError(std::string("CUDA finds no GPU (") + cudaGetErrorString(status) + ")");
    }
    if (index >= count) {
      throw InputError("there is no GPU " + std::to_string(index) + ": CUDA sees " +
                       std::to_string(count) + ", numbered from 0");
    }
    check(cudaSetDevice(index));
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index));
    name_ = "GPU " + std::to_string(index) + ", " + properties.name;
    if (cudaFuncAttributes unused{}; cudaFuncGetAttributes(&unused, does_nothing) != cudaSuccess) {
      throw InputError("this build has no code for " + name_ + "; rebuild with " +
                       "-DCMAKE_CUDA_ARCHITECTURES=" + std::to_string(properties.major) +
                       std::to_string(properties.minor));
    }

    // Freed memory stays in the pool, which makes the buffers of each batch cheap.
    check(cudaDeviceGetDefaultMemPool(&pool_, index));
    std::uint64_t keep_all = std::numeric_limits<std::uint64_t>::max();
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep_all));
  }

  [[nodiscard]] std::string name() const override { return name_; }

  [[nodiscard]] std::size_t available_memory() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    std::uint64_t reserved = 0;
    std::uint64_t used = 0;
    check(cudaMemGetInfo(&free, &total));
    check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &reserved));
    check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrUsedMemCurrent, &used));
    return free + reserved - used;
  }

  [[nodiscard]] std::size_t batch_bytes() const override { return batch_size; }
  [[nodiscard]] bool shares_host_memory() const override { return false; }
  [[nodiscard]] bool has_single_precision() const override { return true; }

  void* allocate(std::size_t bytes) override {
    void* memory = nullptr;
    check(cudaMallocAsync(&memory, bytes, nullptr));
    return memory;
  }

  void release(void* memory) noexcept override { cudaFreeAsync(memory, nullptr); }

  void upload(void* device, const void* host, std::size_t bytes) override {
    check(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
  }

  void download(void* host, const void* device, std::size_t bytes) override {
    check(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
  }

  void transform_axis(const AnyAxisTransform& transform) override { lines_.run(transform); }

  void mix_rings(const RingMixing& job) override { gpu::mix_rings(job); }

  void interpolate(const SpectrumView& spectrum, const RingView& rings, Complex* values,
                   double* power) override {
    gpu::interpolate(spectrum, rings, values, power);
  }

  void sum_on_rings(const RingView& rings, const RingAmplitudes& kernel, double* sums) override {
    gpu::sum_on_rings(rings, kernel, sums);
  }

  void sample(const SamplingJob& job, Score* sums) override { gpu::sample(job, scores_, sums); }

  void bin_pairs(const PairBinning& job, std::int64_t* histogram) override {
    gpu::bin_pairs(job, histogram);
  }

  void convolve(const Convolution<float>& job) override { convolver_.run(job); }
  void convolve(const Convolution<double>& job) override { convolver_.run(job); }

  void for_each_node(const NodeKernel& kernel, int rows, int length) override {
    gpu::for_each_node(kernel, rows, length);
  }

  void sum_terms(const TermKernel& kernel, int rows, int length, Complex* sums) override {
    gpu::sum_terms(kernel, rows, length, partial_sums_, sums);
  }

 private:
  std::string name_;
  cudaMemPool_t pool_ = nullptr;
  LineTransforms lines_;
  Buffer<Score> scores_;
  Buffer<Complex> partial_sums_{*this};
  Convolver convolver_{*this};
};

}  // namespace
}  // namespace scatterborn::gpu

const char* scatterborn_module_interface() { return SCATTERBORN_MODULE_INTERFACE; }

scatterborn::Backend* scatterborn_make_gpu_backend(int index) {
  return new scatterborn::gpu::GpuBackend(index);
}
