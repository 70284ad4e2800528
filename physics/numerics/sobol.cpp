#include "physics/numerics/sobol.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/random/sobol.hpp>
#include <numeric>
#include <random>
#include <span>

namespace scatterborn {
namespace {

using DirectionNumbers = std::array<SobolPoint, 31>;

/// Boost walks the sequence in Gray-code order and omits point 0, so direction b, whose Gray code
/// is 2^b, is its point 2^(b+1) - 2.
DirectionNumbers direction_numbers() {
  boost::random::sobol_engine<std::uint32_t, 32> engine(3);
  DirectionNumbers directions;
  for (std::size_t b = 0; b < directions.size(); ++b) {
    engine.seed((std::uint32_t{2} << b) - 2);
    for (std::uint32_t& bits : directions[b].bits) {
      bits = engine();
    }
  }
  return directions;
}

std::uint64_t morton_code(const SobolPoint& point, int dimensions) {
  std::uint64_t code = 0;
  for (int n = 0; n < 63; ++n) {
    code = (code << 1U) | ((point.bits[n % dimensions] >> (31U - n / dimensions)) & 1U);
  }
  return code;
}

/// The points of a net are its start plus a vector space over GF(2). In an echelon basis of their
/// Morton codes, the low basis vectors move a point only a little.
class MortonBasis {
 public:
  MortonBasis(std::span<const SobolPoint> directions, int dimensions) : dimensions_(dimensions) {
    for (const SobolPoint& direction : directions) {
      const SobolPoint reduced = nearest_to_origin(direction);
      const Vector vector{reduced, morton_code(reduced, dimensions)};
      vectors_.insert(std::ranges::upper_bound(vectors_, vector.code, {}, &Vector::code), vector);
    }
  }

  /// The point of point + span(basis) with the least Morton code.
  [[nodiscard]] SobolPoint nearest_to_origin(SobolPoint point) const {
    std::uint64_t code = morton_code(point, dimensions_);
    for (std::size_t i = vectors_.size(); i-- > 0;) {
      if ((code ^ vectors_[i].code) < code) {
        code ^= vectors_[i].code;
        point ^= vectors_[i].point;
      }
    }
    return point;
  }

  void write_directions(SobolNet& net) const {
    for (std::size_t b = 0; b < vectors_.size(); ++b) {
      for (int d = 0; d < 3; ++d) {
        net.directions[d][b] = vectors_[b].point.bits[d];
      }
    }
  }

 private:
  struct Vector {
    SobolPoint point;
    std::uint64_t code;
  };

  int dimensions_;
  std::vector<Vector> vectors_;  ///< by ascending code
};

}  // namespace

SobolWork plan_sobol_points(std::uint64_t seed, int dimensions, std::uint32_t first,
                            std::uint32_t end, int runs) {
  const DirectionNumbers directions = direction_numbers();
  std::mt19937_64 random(seed);
  std::array<SobolPoint, replicates> shifts;
  for (SobolPoint& shift : shifts) {
    for (std::uint32_t& bits : shift.bits) {
      bits = static_cast<std::uint32_t>(random() >> 32U);
    }
  }

  SobolWork work;
  const std::uint32_t run_length = std::max<std::uint32_t>(16, (end - first) / runs);
  while (first < end) {
    // The largest aligned block of indices that starts here and fits.
    const int order = std::min(std::countr_zero(first), 31 - std::countl_zero(end - first));
    const std::uint32_t size = std::uint32_t{1} << order;
    const MortonBasis basis({directions.data(), static_cast<std::size_t>(order)}, dimensions);
    SobolNet net;
    basis.write_directions(net);
    std::array<SobolPoint, replicates> starts;
    for (int r = 0; r < replicates; ++r) {
      SobolPoint point = shifts[r];
      for (std::uint32_t bits = first; bits != 0; bits &= bits - 1) {
        point ^= directions[std::countr_zero(bits)];
      }
      starts[r] = basis.nearest_to_origin(point);
    }
    std::iota(std::begin(net.replicate), std::end(net.replicate), 0);
    std::ranges::stable_sort(net.replicate, {},
                             [&](int r) { return morton_code(starts[r], dimensions); });
    std::ranges::transform(net.replicate, net.start, [&](int r) { return starts[r]; });
    for (std::uint32_t step = 0; step < size; step += run_length) {
      work.runs.push_back(
          {static_cast<int>(work.nets.size()), step, std::min(run_length, size - step)});
    }
    work.nets.push_back(net);
    first += size;
  }
  return work;
}

}  // namespace scatterborn
