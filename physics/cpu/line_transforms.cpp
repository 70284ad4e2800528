#include "physics/cpu/line_transforms.hpp"

#include <hwy/aligned_allocator.h>
#include <omp.h>

#include <algorithm>
#include <array>
#include <new>
#include <vector>

namespace scatterborn::cpu {
namespace {

/// Neighbouring rows taken together, so that strided loads and stores fill whole cache lines.
constexpr int block_rows = 8;

/// Rows are aligned alike, and never a power of two apart, which would collide in the cache.
std::ptrdiff_t row_pitch(int padded) { return (padded + 7) / 8 * 8 + 4; }

hwy::AlignedFreeUniquePtr<Complex[]> aligned(std::size_t count) {
  auto rows = hwy::AllocateAligned<Complex>(count);
  if (!rows) {
    throw std::bad_alloc();
  }

  return rows;
}

fftw_complex* as_fftw(Complex* values) { return reinterpret_cast<fftw_complex*>(values); }

/// Calls body(row, step) in the order that walks the array contiguously.
template <class Body>
void walk(int rows, int steps, bool along_rows, const Body& body) {
  if (along_rows) {
    for (int row = 0; row < rows; ++row) {
      for (int step = 0; step < steps; ++step) {
        body(row, step);
      }
    }
  } else {
    for (int step = 0; step < steps; ++step) {
      for (int row = 0; row < rows; ++row) {
        body(row, step);
      }
    }
  }
}

}  // namespace

// FFTW's planner is not thread-safe, and several runs may share a process.
void LineTransforms::Destroy::operator()(fftw_plan plan) const {
#pragma omp critical(scatterborn_fftw)
  fftw_destroy_plan(plan);
}

fftw_plan LineTransforms::plan_for(int padded) {
  auto& plan = plans_[padded];
  if (!plan) {
    const auto in = aligned(padded);
    const auto out = aligned(padded);
    // A measured plan would cost more than it saves, and would make the rounding vary by run.
#pragma omp critical(scatterborn_fftw)
    plan.reset(fftw_plan_dft_1d(padded, as_fftw(in.get()), as_fftw(out.get()), FFTW_FORWARD,
                                FFTW_ESTIMATE | FFTW_PRESERVE_INPUT));
  }
  return plan.get();
}

void LineTransforms::run(const AxisTransform<double>& transform) {
  fftw_plan plan = plan_for(transform.padded);
  const std::ptrdiff_t pitch = row_pitch(transform.padded);
  const int blocks = (transform.inner_rows() + block_rows - 1) / block_rows;
  if (const std::size_t size = 2 * pitch * block_rows * omp_get_max_threads();
      size > scratch_size_) {
    scratch_ = aligned(size);
    scratch_size_ = size;
  }
  std::vector<int> places(transform.modes);
  for (int m = 0; m < transform.modes; ++m) {
    places[m] = transform.place_of_mode(m);
  }

#pragma omp parallel
  {
    const AxisTransform<double> t = transform;  // a private copy, which stores cannot alias
    Complex* in = scratch_.get() + 2 * pitch * block_rows * omp_get_thread_num();
    Complex* out = in + pitch * block_rows;
    std::fill(in, out, Complex{});
#pragma omp for collapse(2) schedule(guided, 4)
    for (int o = 0; o < transform.outer; ++o) {
      for (int block = 0; block < blocks; ++block) {
        const int first = block * block_rows;
        const int rows = std::min(block_rows, t.inner_rows() - first);
        walk(rows, t.length, t.from.step < t.from.inner, [&](int row, int j) {
          in[row * pitch + t.place_of_element(j)] = t.load(o, first + row, j);
        });
        for (int row = 0; row < rows; ++row) {
          fftw_execute_dft(plan, as_fftw(in + row * pitch), as_fftw(out + row * pitch));
        }
        std::array<AxisTransform<double>::Starts, block_rows> starts;
        for (int row = 0; row < rows; ++row) {
          starts[row] = t.starts(o, first + row);
        }
        walk(rows, t.modes, t.to.strides.step < t.to.strides.inner,
             [&](int row, int m) { t.store(starts[row], m, places[m], out + row * pitch); });
      }
    }
  }
}

}  // namespace scatterborn::cpu
