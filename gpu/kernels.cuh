#pragma once

#include "physics/backend/buffer.hpp"

/// Each launches what the Backend method of its name describes.
namespace scatterborn::gpu {

void interpolate(const SpectrumView& spectrum, const RingView& rings, Complex* values,
                 double* power);
void mix_rings(const RingMixing& job);
void sum_on_rings(const RingView& rings, const RingAmplitudes& kernel, double* sums);
void bin_pairs(const PairBinning& job, std::int64_t* histogram);
void sample(const SamplingJob& job, Buffer<Score>& scratch, Score* sums);
void for_each_node(const NodeKernel& kernel, int rows, int length);
void sum_terms(const TermKernel& kernel, int rows, int length, Buffer<Complex>& scratch,
               Complex* sums);

}  // namespace scatterborn::gpu
