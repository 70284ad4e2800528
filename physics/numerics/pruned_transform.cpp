#include "physics/numerics/pruned_transform.hpp"

#include <algorithm>
#include <cmath>

namespace scatterborn {
namespace {

std::size_t mode_count(const ModeBox& box) {
  return std::size_t{1} * box[0].count * box[1].count * box[2].count;
}

/// The values that the first pass leaves.
std::size_t first_pass_count(const ModeBox& box) {
  return std::size_t{1} * box[0].length * box[1].count * box[2].length;
}

double values_through_ffts(const ModeBox& box, bool real) {
  const auto [plane, row, column] = box;
  return (real ? 0.5 : 1.0) * plane.length * row.padded * column.length +
         1.0 * plane.length * row.count * column.padded +
         1.0 * plane.padded * row.count * column.count;
}

/// The lines of modes to compute. A real grid has F(-q) = F*(q), so where that is less work, only
/// rows from zero up are computed, and each gives the opposite row too.
ModeBox computed_part(const ModeBox& box, bool real) {
  const auto furthest = [](const ModeRange& r) {
    return std::max(-r.first, r.first + r.count - 1);
  };
  ModeBox half = box;
  half[1].first = 0;
  half[1].count = furthest(box[1]) + 1;
  half[2].first = -furthest(box[2]);
  half[2].count = 2 * furthest(box[2]) + 1;
  return real && values_through_ffts(half, true) < values_through_ffts(box, true) ? half : box;
}

/// Makes a transform read interleaved complex values, with strides counted in those.
template <class Real>
void read_complex(AxisTransform<Real>& transform, const ComplexOf<Real>* values, Strides strides) {
  transform.real = &values->re;
  transform.imag = &values->im;
  transform.from = {2 * strides.outer, 2 * strides.inner, 2 * strides.step};
}

template <class Transform, class Real>
Transform along(const ModeRange& axis, const Buffer<Real>& scale, int outer, int inner,
                ComplexOf<Real>* out, Strides to) {
  return {.out = out,
          .to = {to, outer, inner},
          .outer = outer,
          .inner = inner,
          .length = axis.length,
          .padded = axis.padded,
          .first_mode = axis.first,
          .modes = axis.count,
          .scale = scale.data()};
}

}  // namespace

int good_fft_size(double at_least) {
  for (int size = 2 * std::max(1, static_cast<int>(std::ceil(at_least / 2)));; size += 2) {
    int rest = size;
    for (const int prime : {2, 3, 5}) {
      while (rest % prime == 0) {
        rest /= prime;
      }
    }
    if (rest == 1 || rest == 7) {
      return size;
    }
  }
}

double transform_bytes(const ModeBox& box, bool real) {
  return static_cast<double>(sizeof(Complex) *
                             (mode_count(box) + first_pass_count(computed_part(box, real))));
}

double transform_work(const ModeBox& box, bool real) {
  return values_through_ffts(computed_part(box, real), real);
}

template <class Real>
PrunedTransform<Real>::PrunedTransform(Backend& backend, const ModeBox& box,
                                       const std::array<std::vector<double>, 3>& scales)
    : backend_(backend),
      box_(box),
      modes_(backend, mode_count(box) + SpectrumView::slack),
      after_first_(backend),
      after_second_(backend) {
  for (const std::vector<double>& scale : scales) {
    scales_.emplace_back(backend, std::vector<Real>(scale.begin(), scale.end()));
  }
  const std::array<Value, SpectrumView::slack> zeros{};
  backend.upload(modes_.data() + mode_count(box), zeros.data(), sizeof(zeros));
}

template <class Real>
void PrunedTransform<Real>::release_scratch() {
  after_first_ = Buffer<Value>(backend_);
  after_second_ = Buffer<Value>(backend_);
}

template <class Real>
void PrunedTransform<Real>::run(const double* real, const double* imag) {
  const ModeBox part = computed_part(box_, imag == nullptr);
  const auto [plane, row, column] = part;
  const auto stride_of = [this](const ModeRange& axis) {
    std::ptrdiff_t stride = 1;
    for (const ModeRange& other : box_) {
      stride *= other.grid_axis > axis.grid_axis ? other.length : 1;
    }
    return stride;
  };

  // The first pass leaves [slow][row][fast], where the other two axes keep the order of the grid.
  const bool planes_fast = plane.grid_axis > column.grid_axis;
  const ModeRange& fast = planes_fast ? plane : column;
  const ModeRange& slow = planes_fast ? column : plane;
  const std::ptrdiff_t slow_stride = std::ptrdiff_t{row.count} * fast.length;
  auto first = along<AxisTransform<Real, double>>(row, scales_[1], slow.length, fast.length,
                                                  after_first_.resize(first_pass_count(part)),
                                                  {slow_stride, 1, fast.length});
  first.real = real;
  first.imag = imag;
  first.from = {stride_of(slow), stride_of(fast), stride_of(row)};
  backend_.transform_axis(first);

  // The other two take a batch of rows at a time, through [row][plane][column].
  const std::ptrdiff_t per_row = std::ptrdiff_t{plane.length} * column.count;
  const std::size_t batches = 1 + sizeof(Value) * row.count * per_row / backend_.batch_bytes();
  const auto batch = static_cast<int>((row.count + batches - 1) / batches);
  Value* between = after_second_.resize(batch * per_row);
  for (int done = 0; done < row.count; done += batch) {
    const int rows = std::min(batch, row.count - done);
    auto second = along<AxisTransform<Real>>(column, scales_[2], rows, plane.length, between,
                                             {per_row, column.count, 1});
    read_complex(second, first.out + std::ptrdiff_t{done} * fast.length,
                 {fast.length, planes_fast ? 1 : slow_stride, planes_fast ? slow_stride : 1});
    backend_.transform_axis(second);

    const Strides in_box{box_[2].count, 1, std::ptrdiff_t{box_[1].count} * box_[2].count};
    const auto places = [&](int sign) {
      return LinePlaces{in_box,
                        box_[1].count,
                        box_[2].count,
                        sign * (part[1].first + done) - box_[1].first,
                        sign * part[2].first - box_[2].first,
                        sign};
    };
    auto third =
        along<AxisTransform<Real>>(plane, scales_[0], rows, column.count, modes_.data(), in_box);
    read_complex(third, between, {per_row, 1, column.count});
    third.to = places(1);
    if (part != box_) {
      third.mirrored = places(-1);
      third.mirrored.outer = -box_[1].first;  // row zero is its own opposite
    }
    backend_.transform_axis(third);
  }
}

template class PrunedTransform<float>;
template class PrunedTransform<double>;

}  // namespace scatterborn
