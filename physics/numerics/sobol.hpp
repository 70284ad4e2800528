#pragma once

#include <cstdint>
#include <vector>

#include "physics/backend/sampling.hpp"

namespace scatterborn {

struct SobolWork {
  std::vector<SobolNet> nets;
  std::vector<SobolRun> runs;
};

/// Covers points `first` up to `end` of every replicate, in about `runs` pieces of work.
///
/// Point i of replicate r is the i-th Sobol point XOR a digital shift drawn from the seed, so it
/// depends on nothing else. Only the order of the visits is changed, to follow a Morton curve
/// through the first `dimensions` coordinates.
SobolWork plan_sobol_points(std::uint64_t seed, int dimensions, std::uint32_t first,
                            std::uint32_t end, int runs);

}  // namespace scatterborn
