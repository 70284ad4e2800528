#pragma once

#include "physics/backend/backend.hpp"

/// The hot loops of the CPU backend, compiled for several instruction sets and chosen at run time.
/// Each does what the Backend method of its name describes.
namespace scatterborn::cpu {

const char* simd_name();
void interpolate(const SpectrumView& spectrum, const RingView& rings, Complex* values,
                 double* power);
void mix_rings(const RingMixing& job);
void sum_on_rings(const RingView& rings, const RingAmplitudes& kernel, double* sums);
void bin_pairs(const PairBinning& job, std::int64_t* histogram);
void sample(const SamplingJob& job, Score* sums);

}  // namespace scatterborn::cpu
