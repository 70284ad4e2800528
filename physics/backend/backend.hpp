#pragma once

#include <cstddef>
#include <string>

#include "physics/backend/axis_transform.hpp"
#include "physics/backend/convolution.hpp"
#include "physics/backend/pair_binning.hpp"
#include "physics/backend/ring_amplitudes.hpp"
#include "physics/backend/ring_mixing.hpp"
#include "physics/backend/rings.hpp"
#include "physics/backend/sampling.hpp"
#include "physics/backend/spectrum_view.hpp"
#include "physics/backend/wave_kernels.hpp"

namespace scatterborn {

/// What a device can do, a batch at a time. Pointers in the arguments refer to its own memory.
/// Calls may return before the work is done; `download` waits for it. Every sum is taken in a fixed
/// order, so a call repeats bit for bit.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// The device, in words.
  [[nodiscard]] virtual std::string name() const = 0;

  /// Bytes that can still be allocated.
  [[nodiscard]] virtual std::size_t available_memory() const = 0;

  /// The size of a temporary array that keeps the device busy without spilling far from its cache.
  [[nodiscard]] virtual std::size_t batch_bytes() const = 0;

  /// Whether kernels can use host arrays where they are.
  [[nodiscard]] virtual bool shares_host_memory() const = 0;

  /// Whether it takes transforms and spectra in single precision.
  [[nodiscard]] virtual bool has_single_precision() const = 0;

  /// Throws when the device is full.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory) noexcept = 0;
  virtual void upload(void* device, const void* host, std::size_t bytes) = 0;
  virtual void download(void* host, const void* device, std::size_t bytes) = 0;

  virtual void transform_axis(const AnyAxisTransform& transform) = 0;

  /// Writes the spectrum's value at each point of the rings (zero outside its band), and each
  /// ring's Σ|value|² to `power`. `values` may be null.
  virtual void interpolate(const SpectrumView& spectrum, const RingView& rings, Complex* values,
                           double* power) = 0;

  virtual void mix_rings(const RingMixing& job) = 0;

  /// Runs the kernel at each point of the rings, and writes each ring's sum of what it returns.
  virtual void sum_on_rings(const RingView& rings, const RingAmplitudes& kernel, double* sums) = 0;

  /// Writes the total score of the job's samples to sums[sphere][replicate].
  virtual void sample(const SamplingJob& job, Score* sums) = 0;

  /// Writes histogram[bin][moment].
  virtual void bin_pairs(const PairBinning& job, std::int64_t* histogram) = 0;

  virtual void convolve(const Convolution<float>& job) = 0;
  virtual void convolve(const Convolution<double>& job) = 0;

  /// Runs kernel(row, i) for each row and each i below `length`.
  virtual void for_each_node(const NodeKernel& kernel, int rows, int length) = 0;

  /// Writes each row's sum of kernel(row, i).
  virtual void sum_terms(const TermKernel& kernel, int rows, int length, Complex* sums) = 0;
};

}  // namespace scatterborn
