#include "physics/cpu/cpu_backend.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <new>

#include "physics/core/host_memory.hpp"
#include "physics/cpu/convolver.hpp"
#include "physics/cpu/line_transforms.hpp"
#include "physics/cpu/node_loops.hpp"
#include "physics/cpu/simd_kernels.hpp"

namespace scatterborn {
namespace {

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] std::string name() const override {
    const int threads = omp_get_max_threads();
    return fmt::format("CPU, {} thread{}, {}", threads, threads == 1 ? "" : "s", cpu::simd_name());
  }

  [[nodiscard]] std::size_t available_memory() const override { return available_host_memory(); }

  [[nodiscard]] std::size_t batch_bytes() const override {
    return (std::size_t{2} << 20U) * (2 + omp_get_max_threads());
  }

  [[nodiscard]] bool shares_host_memory() const override { return true; }
  [[nodiscard]] bool has_single_precision() const override { return false; }

  void* allocate(std::size_t bytes) override {
    // Huge pages make the first touch of a spectrum, and jumps between its planes, much cheaper.
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    const std::size_t alignment = bytes >= huge_page ? huge_page : 64;
    void* memory = nullptr;
    if (posix_memalign(&memory, alignment, bytes) != 0) {
      throw std::bad_alloc();
    }
    if (alignment == huge_page) {
      madvise(memory, bytes, MADV_HUGEPAGE);
    }
    return memory;
  }

  void release(void* memory) noexcept override { std::free(memory); }

  void upload(void* device, const void* host, std::size_t bytes) override {
    std::memcpy(device, host, bytes);
  }

  void download(void* host, const void* device, std::size_t bytes) override {
    std::memcpy(host, device, bytes);
  }

  void transform_axis(const AnyAxisTransform& transform) override {
    lines_.run(std::get<AxisTransform<double>>(transform));
  }

  void mix_rings(const RingMixing& job) override { cpu::mix_rings(job); }

  void interpolate(const SpectrumView& spectrum, const RingView& rings, Complex* values,
                   double* power) override {
    cpu::interpolate(spectrum, rings, values, power);
  }

  void sum_on_rings(const RingView& rings, const RingAmplitudes& kernel, double* sums) override {
    cpu::sum_on_rings(rings, kernel, sums);
  }

  void sample(const SamplingJob& job, Score* sums) override { cpu::sample(job, sums); }

  void bin_pairs(const PairBinning& job, std::int64_t* histogram) override {
    cpu::bin_pairs(job, histogram);
  }

  void convolve(const Convolution<float>& job) override { rough_.run(job); }
  void convolve(const Convolution<double>& job) override { precise_.run(job); }

  void for_each_node(const NodeKernel& kernel, int rows, int length) override {
    cpu::for_each_node(kernel, rows, length);
  }

  void sum_terms(const TermKernel& kernel, int rows, int length, Complex* sums) override {
    cpu::sum_terms(kernel, rows, length, sums);
  }

 private:
  cpu::LineTransforms lines_;
  cpu::Convolver<float> rough_{*this};
  cpu::Convolver<double> precise_{*this};
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace scatterborn
