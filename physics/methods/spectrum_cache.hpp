#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "physics/numerics/spectrum.hpp"
#include "physics/target/target.hpp"

namespace scatterborn {

/// Keeps the last spectrum, so that problems which differ only in the beam can share it.
class SpectrumCache {
 public:
  explicit SpectrumCache(Backend& backend) : backend_(backend) {}

  [[nodiscard]] Backend& backend() const { return backend_; }

  /// Valid until the next call. Calls `before_allocating` unless the last spectrum serves.
  const Spectrum& get(const std::shared_ptr<const Remainder>& remainder, const SpectrumPlan& plan,
                      const std::function<void()>& before_allocating);

  /// How many spectra have been computed.
  [[nodiscard]] std::size_t transforms() const { return transforms_; }

 private:
  Backend& backend_;
  std::weak_ptr<const Remainder> remainder_;
  std::optional<Spectrum> spectrum_;
  std::size_t transforms_ = 0;
};

}  // namespace scatterborn
