#include "physics/methods/spectrum_cache.hpp"

namespace scatterborn {

const Spectrum& SpectrumCache::get(const std::shared_ptr<const Remainder>& remainder,
                                   const SpectrumPlan& plan,
                                   const std::function<void()>& before_allocating) {
  if (!spectrum_ || remainder_.lock() != remainder || !spectrum_->plan().same_as(plan)) {
    spectrum_.reset();
    before_allocating();
    spectrum_.emplace(backend_, remainder->grid, plan);
    remainder_ = remainder;
    ++transforms_;
  }
  return *spectrum_;
}

}  // namespace scatterborn
