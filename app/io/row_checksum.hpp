#pragma once

#include <cstdint>

#include "physics/core/results.hpp"

namespace scatterborn {

/// The sum, modulo 2³², of a CRC-32 for each row. It does not depend on the order or the batches in
/// which the rows of a file are added.
class RowChecksum {
 public:
  void add(std::size_t first_row, const Rows& rows);
  [[nodiscard]] long value() const { return sum_; }

 private:
  std::uint32_t sum_ = 0;
};

}  // namespace scatterborn
