// Included once for each instruction set, as Highway's -inl headers are.
#if defined(SCATTERBORN_INTERPOLATOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCATTERBORN_INTERPOLATOR_INL
#undef SCATTERBORN_INTERPOLATOR_INL
#else
#define SCATTERBORN_INTERPOLATOR_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <climits>
#include <vector>

#include "physics/backend/spectrum_view.hpp"
#include "physics/cpu/windows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scatterborn::cpu::HWY_NAMESPACE {

/// Points handled together: their weights and their patch stay in the first-level cache.
constexpr int group_size = 64;

/// Interpolates a spectrum at groups of points. One belongs to each thread.
class Interpolator {
 public:
  explicit Interpolator(const SpectrumView& spectrum)
      : spectrum_(spectrum),
        across_(spectrum.across),
        within_(spectrum.within),
        shifted_(spectrum.within),
        contract_(with_width(std::max(spectrum.across.width, Window::min_width),
                             [](auto depth) { return &Interpolator::contract<depth()>; })) {}

  /// At any points.
  template <int W>
  void at_points(const Vec3* q, int count, Complex* values) {
    // Narrow windows come with narrow ones across, and gain most from a loop that unrolls.
    if (spectrum_.across.width == W) {
      scattered<W>(q, count, values, std::integral_constant<int, W>{});
    } else {
      scattered<W>(q, count, values, spectrum_.across.width);
    }
  }

  /// At points that all lie at one place between the planes. The planes are contracted once, over
  /// the strip of modes that a run of neighbours covers; the rest is interpolation in 2D.
  template <int W>
  void in_plane(const Vec3* q, int count, Complex* values) {
    locate<W>(q, count, values);
    if (held_ == 0) {
      return;
    }
    for (int i = 0; i < held_; ++i) {
      within_.evaluate(W, points_[i].column_offset, points_[i].column_weights);
    }

    VectorWindow::Weights weights;
    across_.evaluate(spectrum_.across.width, points_[0].plane_offset, weights);

    for (int first = 0; first < held_;) {
      const Strip strip = strip_from(first, W);
      (this->*contract_)(strip, W, points_[0].plane, weights);
      for (int i = first; i < strip.end; ++i) {
        const Point& point = points_[i];
        const Complex* corner =
            &patch_[(point.row - strip.row) * patch_pitch + point.column - strip.column];
        values[point.index] = sum_columns<W>(sum_rows<W>(corner, patch_pitch, point), point);
      }
      first = strip.end;
    }
  }

 private:
  /// First taps of a strip's points differ by less than this along rows and columns.
  static constexpr int strip_extent = 48;
  static constexpr int patch_rows = strip_extent + Window::max_width;
  static constexpr int patch_pitch = patch_rows + 14;  // room for vectors that run past a row

  struct alignas(64) Point {
    VectorWindow::Weights plane_weights, row_weights, column_weights;
    int index, plane, row, column;
    double plane_offset, column_offset;
  };

  /// A run of neighbouring points, and the box that holds their first taps.
  struct Strip {
    int first, end, row, last_row, column, last_column;
  };

  template <int W>
  using Columns = std::array<Vector, (W + complex_lanes - 1) / complex_lanes>;

  template <int W>
  static HWY_INLINE Columns<W> zero_columns() {
    Columns<W> columns;
#pragma GCC unroll 16
    for (Vector& v : columns) {
      v = hn::Zero(Tag{});
    }
    return columns;
  }

  template <int W, class Depth>
  HWY_INLINE void scattered(const Vec3* q, int count, Complex* values, Depth depth) {
    constexpr int padded = ShiftedWindow::vectors(W) * complex_lanes;
    const SpectrumAxes axes = spectrum_.axes;
    const std::ptrdiff_t plane_size = axes.plane_size();
    locate<W>(q, count, values);
    for (int i = 0; i < held_; ++i) {
      across_.evaluate(depth, points_[i].plane_offset, points_[i].plane_weights);
    }
    for (int i = 0; i < held_; ++i) {
      const Point& point = points_[i];
      const int shift = point.column & (complex_lanes - 1);
      const Complex* corner =
          spectrum_.values + axes.index(point.plane, point.row, point.column - shift);
      Columns<padded> columns = zero_columns<padded>();
      for (int p = 0; p < depth; ++p, corner += plane_size) {
        asm(""
            : "+r"(corner));  // or the compiler keeps every row's offset, and runs out of registers
        const Columns<padded> plane = sum_rows<W, padded>(corner, axes.column.modes, point);
        const Vector weight = hn::Set(Tag{}, point.plane_weights[VectorWindow::slot(p)]);
#pragma GCC unroll 16
        for (std::size_t v = 0; v < columns.size(); ++v) {
          columns[v] = hn::MulAdd(weight, plane[v], columns[v]);
        }
      }
      Vector sum = hn::Zero(Tag{});
#pragma GCC unroll 16
      for (std::size_t v = 0; v < columns.size(); ++v) {
        sum = hn::MulAdd(shifted_.evaluate<W>(shift, v, point.column_offset), columns[v], sum);
      }
      hn::StoreU(sum, Tag{}, points_[i].column_weights.data());
    }
    // Apart, because this chain of steps would hold up the loads of the next point.
    for (int i = 0; i < held_; ++i) {
      values[points_[i].index] =
          sum_complex_lanes(Tag{}, hn::LoadU(Tag{}, points_[i].column_weights.data()));
    }
  }

  /// Lists the points that the spectrum holds, with their weights; the others get the value zero.
  /// The first loop has no branches, so that it runs a vector of points at a time.
  template <int W>
  void locate(const Vec3* q, int count, Complex* values) {
    const SpectrumAxes axes = spectrum_.axes;
    const int depth = spectrum_.across.width;
    alignas(64) std::array<double, group_size> held, plane_offset, row_offset, column_offset;
    alignas(64) std::array<int, group_size> first_plane, first_row, first_column;
#pragma omp simd
    for (int i = 0; i < count; ++i) {
      const double plane = axes.plane.mode_of(q[i]);
      const double row = axes.row.mode_of(q[i]);
      const double column = axes.column.mode_of(q[i]);
      held[i] = std::min(std::min(axes.row.margin(row), axes.column.margin(column)),
                         axes.plane.margin(plane));
      first_plane[i] = axes.plane.taps(plane, depth).first;
      plane_offset[i] = axes.plane.taps(plane, depth).offset;
      first_row[i] = axes.row.taps(row, W).first;
      row_offset[i] = axes.row.taps(row, W).offset;
      first_column[i] = axes.column.taps(column, W).first;
      column_offset[i] = axes.column.taps(column, W).offset;
    }
    int listed = 0;
    for (int i = 0; i < count; ++i) {
      if (held[i] < 0) {
        values[i] = {};
        continue;
      }
      Point& point = points_[listed++];
      point.index = i;
      point.plane = first_plane[i];
      point.plane_offset = plane_offset[i];
      point.row = first_row[i];
      point.column = first_column[i];
      within_.evaluate(W, row_offset[i], point.row_weights);
      point.column_offset = column_offset[i];
    }
    held_ = listed;
  }

  template <int W, int Length = W>
  static HWY_INLINE Columns<Length> sum_rows(const Complex* corner, std::ptrdiff_t pitch,
                                             const Point& point) {
    Columns<Length> columns = zero_columns<Length>();
#pragma GCC unroll 16
    for (int r = 0; r < W; ++r) {
      const Vector weight = hn::Set(Tag{}, point.row_weights[VectorWindow::slot(r)]);
      const double* row = &corner[r * pitch].re;
#pragma GCC unroll 16
      for (std::size_t v = 0; v < columns.size(); ++v) {
        columns[v] = hn::MulAdd(weight, hn::LoadU(Tag{}, row + v * lanes), columns[v]);
      }
    }
    return columns;
  }

  template <int W>
  static HWY_INLINE Complex sum_columns(const Columns<W>& columns, const Point& point) {
    Vector sum = hn::Zero(Tag{});
#pragma GCC unroll 16
    for (std::size_t v = 0; v < columns.size(); ++v) {
      const Vector pair = hn::LoadU(Tag{}, &point.column_weights[v / 2 * lanes]);
      sum = hn::MulAdd(v % 2 == 0 ? hn::DupEven(pair) : hn::DupOdd(pair), columns[v], sum);
    }
    return sum_complex_lanes(Tag{}, sum);
  }

  template <class D>
  static HWY_INLINE Complex sum_complex_lanes(D tag, hn::Vec<D> v) {
    if constexpr (hn::MaxLanes(D{}) > 2) {
      const hn::Half<D> half;
      return sum_complex_lanes(half, hn::Add(hn::LowerHalf(half, v), hn::UpperHalf(half, v)));
    } else {
      std::array<double, 2> parts{};
      hn::StoreU(v, tag, parts.data());
      return {parts[0], parts[1]};
    }
  }

  /// The longest run from `first` whose windows overlap in turn and fit the patch.
  [[nodiscard]] Strip strip_from(int first, int width) const {
    const Point& start = points_[first];
    Strip strip{first, first + 1, start.row, start.row, start.column, start.column};
    while (strip.end < held_) {
      const Point& point = points_[strip.end];
      const Point& previous = points_[strip.end - 1];
      const Strip grown{first,
                        strip.end + 1,
                        std::min(strip.row, point.row),
                        std::max(strip.last_row, point.row),
                        std::min(strip.column, point.column),
                        std::max(strip.last_column, point.column)};
      if (std::max(std::abs(point.row - previous.row), std::abs(point.column - previous.column)) >=
              width ||
          std::max(grown.last_row - grown.row, grown.last_column - grown.column) >= strip_extent) {
        break;
      }
      strip = grown;
    }
    strip.column -= strip.column % complex_lanes;  // so that the planes are read in aligned vectors
    return strip;
  }

  /// Fills the part of each patch row that the strip's points will read.
  template <int Depth>
  void contract(const Strip& strip, int width, int plane, const VectorWindow::Weights& weights) {
    // The first and last column at which a window starts, for each row at which one starts.
    std::array<int, strip_extent> low{};
    std::array<int, strip_extent> high{};
    const int starts = strip.last_row - strip.row + 1;
    std::fill_n(low.begin(), starts, INT_MAX);
    for (int i = strip.first; i < strip.end; ++i) {
      const int r = points_[i].row - strip.row;
      low[r] = std::min(low[r], points_[i].column);
      high[r] = std::max(high[r], points_[i].column);
    }

    const SpectrumAxes& axes = spectrum_.axes;
    const std::ptrdiff_t plane_size = axes.plane_size();
    std::array<Vector, Depth> factors;
    for (int p = 0; p < Depth; ++p) {
      factors[p] = hn::Set(Tag{}, weights[VectorWindow::slot(p)]);
    }
    for (int r = 0; r < starts + width - 1; ++r) {
      int begin = INT_MAX;
      int end = 0;
      for (int s = std::max(r - width + 1, 0); s <= std::min(r, starts - 1); ++s) {
        begin = std::min(begin, low[s]);
        end = std::max(end, high[s] + width);
      }
      const Complex* from = spectrum_.values + axes.index(plane, strip.row + r, 0);
      for (int c = begin - begin % complex_lanes; c < end; c += complex_lanes) {
        Vector sum = hn::Zero(Tag{});
#pragma GCC unroll 16
        for (int p = 0; p < Depth; ++p) {
          sum = hn::MulAdd(factors[p], hn::LoadU(Tag{}, &from[p * plane_size + c].re), sum);
        }
        hn::StoreU(sum, Tag{}, &patch_[r * patch_pitch + c - strip.column].re);
      }
    }
  }

  const SpectrumView& spectrum_;
  VectorWindow across_;
  VectorWindow within_;
  ShiftedWindow shifted_;
  void (Interpolator::*contract_)(const Strip&, int, int, const VectorWindow::Weights&);
  alignas(64) std::array<Point, group_size> points_{};
  int held_ = 0;
  alignas(64) std::array<Complex, std::size_t{patch_rows + 1} * patch_pitch> patch_{};
};

}  // namespace scatterborn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
