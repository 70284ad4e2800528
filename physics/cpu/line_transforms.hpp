#pragma once

#include <fftw3.h>
#include <hwy/aligned_allocator.h>

#include <map>
#include <memory>

#include "physics/backend/axis_transform.hpp"

namespace scatterborn::cpu {

/// Runs AxisTransforms with FFTW, a few rows at a time so that padded rows never leave the cache.
class LineTransforms {
 public:
  void run(const AxisTransform<double>& transform);

 private:
  struct Destroy {
    void operator()(fftw_plan plan) const;
  };

  fftw_plan plan_for(int padded);

  std::map<int, std::unique_ptr<fftw_plan_s, Destroy>> plans_;
  hwy::AlignedFreeUniquePtr<Complex[]> scratch_;
  std::size_t scratch_size_ = 0;
};

}  // namespace scatterborn::cpu
