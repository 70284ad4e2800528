#pragma once

#include <cufft.h>

#include <map>
#include <tuple>
#include <utility>

#include "physics/backend/buffer.hpp"

namespace scatterborn::gpu {

/// Runs AxisTransforms with cuFFT, on large batches of padded rows. Batches that fit the cache
/// were slower, for their many launches.
class LineTransforms {
 public:
  LineTransforms(Backend& backend, std::size_t batch_bytes)
      : batch_bytes_(batch_bytes), rows_(backend) {}
  LineTransforms(const LineTransforms&) = delete;
  LineTransforms& operator=(const LineTransforms&) = delete;
  ~LineTransforms();

  void run(const AnyAxisTransform& transform);

 private:
  template <class Transform>
  void run_one(const Transform& transform);
  cufftHandle plan_for(cufftType type, int padded, int rows);
  void drop_plans();

  std::size_t batch_bytes_;
  std::map<std::tuple<cufftType, int, int>, cufftHandle> plans_;
  Buffer<std::byte> rows_;
};

}  // namespace scatterborn::gpu
