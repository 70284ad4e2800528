#include "app/run/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <future>

#include "app/io/checkpoint.hpp"
#include "app/io/result_reader.hpp"
#include "app/io/result_writer.hpp"
#include "physics/core/error.hpp"

namespace scatterborn {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Rows still to compute, and where the file keeps them.
struct Task {
  RowRun run;
  std::size_t first_row = 0;
};

/// Points that share a target come together, whatever the order of the axes.
std::vector<Task> missing_tasks(const ResultHeader& header, const Sweep& sweep,
                                const std::vector<bool>& done) {
  std::vector<Task> tasks;
  std::size_t row = 0;
  for (const RowRun& run : header.runs()) {
    for (std::size_t i = 0; i < run.count; ++i, ++row) {
      if (done[row]) {
        continue;
      }
      if (i > 0 && !done[row - 1]) {
        ++tasks.back().run.count;
      } else {
        tasks.push_back({{run.point, run.first_energy + i, 1}, row});
      }
    }
  }
  std::ranges::stable_sort(
      tasks, {}, [&sweep](const Task& task) { return sweep.target_number(task.run.point); });
  return tasks;
}

/// A single calculation whose maps come this fast is quicker to repeat than to log.
bool is_worth_logging(const Rows& rows, double seconds) {
  return seconds >
         0.05 +
             static_cast<double>(rows.cross_section.size() + 2 * rows.amplitude_real.size()) / 2e6;
}

/// Saves large batches on another thread, while the next is computed and copied from the device.
class RowSaver {
 public:
  RowSaver(ResultWriter& writer, Checkpoint& checkpoint)
      : writer_(writer), checkpoint_(checkpoint) {}

  /// Takes the rows, and leaves the memory of earlier ones in their place.
  void save(std::size_t first_row, Rows& rows, bool logged) {
    wait();
    std::swap(rows, rows_);
    const auto work = [this, first_row, logged] {
      if (logged) {
        checkpoint_.append(first_row, rows_);
      }
      writer_.write(first_row, rows_);
    };
    if (rows_.cross_section.size() > 200'000) {
      saving_ = std::async(std::launch::async, work);
    } else {
      work();
    }
  }

  /// Throws what saving met.
  void wait() {
    if (saving_.valid()) {
      saving_.get();
    }
  }

 private:
  ResultWriter& writer_;
  Checkpoint& checkpoint_;
  Rows rows_;
  std::future<void> saving_;
};

void refuse_to_replace_inputs(const Request& request, const std::filesystem::path& file) {
  std::vector<std::filesystem::path> kept = request.sweep.input_files();
  kept.push_back(request.sweep.settings().file());
  std::error_code absent;
  if (std::filesystem::is_directory(file) ||
      (std::filesystem::exists(file) && !std::filesystem::is_regular_file(file)) ||
      std::ranges::any_of(kept, [&](const auto& input) {
        return std::filesystem::equivalent(input, file, absent);
      })) {
    throw InputError(fmt::format(
        "output.file: {} is an input, a folder or a device; choose another name", file.string()));
  }
}

}  // namespace

bool holds_result(const std::filesystem::path& file, const std::string& fingerprint, bool is_part) {
  if (!std::filesystem::exists(file)) {
    return false;
  }
  std::string what = "the result of another config or of other input files";
  try {
    const ResultReader existing(file);
    if (existing.header().fingerprint == fingerprint &&
        existing.header().shard.has_value() == is_part) {
      return true;
    }
  } catch (const InputError&) {
    what = "something that is not a result, or a damaged one";
  }
  throw InputError(
      fmt::format("{} holds {}; choose another output file, or replace it with --overwrite",
                  file.string(), what));
}

Outcome run(const Request& request, const RunOptions& options) {
  const Clock::time_point start = Clock::now();
  const bool is_scratch = !options.scratch_file.empty();
  std::filesystem::path file = is_scratch ? options.scratch_file : request.sweep.output_file();
  file = options.shard ? options.shard->file_beside(file) : file;
  refuse_to_replace_inputs(request, file);
  const auto is_complete = [&] {
    return !options.overwrite && holds_result(file, request.fingerprint, options.shard.has_value());
  };
  if (is_complete()) {
    return {file, true};
  }
  Checkpoint checkpoint(file);
  if (is_complete()) {  // by a run that held the lock until a moment ago
    return {file, true};
  }
  Job job(request, options.module_folder);
  checkpoint.claim(fmt::format("version {}, {}", SCATTERBORN_VERSION, request.fingerprint),
                   options.overwrite);
  ResultHeader header = job.header();
  header.shard = options.shard;
  ResultWriter writer(file, header, !is_scratch);

  std::vector<bool> done(header.rows());
  checkpoint.replay([&](std::size_t first_row, const Rows& rows) {
    if (first_row + rows.totals.size() <= done.size() &&
        rows.cross_section.size() == rows.totals.size() * points_of(header.angles)) {
      writer.write(first_row, rows);
      std::fill_n(done.begin() + static_cast<std::ptrdiff_t>(first_row), rows.totals.size(), true);
    }
  });
  const auto missing = static_cast<std::size_t>(std::count(done.begin(), done.end(), false));
  if (missing < done.size()) {
    options.note(
        fmt::format("Resuming: {} of {} rows are done.", done.size() - missing, done.size()));
  }

  const std::vector<Task> tasks = missing_tasks(header, request.sweep, done);
  double computed = 0;
  const auto heartbeat = [&](double more) {
    options.progress((computed + more) / static_cast<double>(missing));
  };
  Rows rows;
  RowSaver saver(writer, checkpoint);
  for (std::size_t t = 0; t < tasks.size(); ++t) {
    if (t + 1 < tasks.size() && !request.sweep.input_files().empty()) {
      job.expect(tasks[t + 1].run.point);
    }
    for (auto [left, first_row] = tasks[t]; left.count > 0;) {
      const Clock::time_point batch_start = Clock::now();
      job.compute(left, rows, heartbeat);
      // A failed point is not logged, so a later run tries it again.
      const bool logged =
          !is_scratch && rows.totals[0].status != Status::failed &&
          (!header.sweep.empty() || is_worth_logging(rows, seconds_since(batch_start)));
      const std::size_t count = rows.totals.size();
      saver.save(first_row, rows, logged);
      left = {left.point, left.first_energy + count, left.count - count};
      first_row += count;
      computed += static_cast<double>(count);
      heartbeat(0);
    }
  }
  saver.wait();
  header.seconds = seconds_since(start);
  writer.finish(header);
  checkpoint.finish();
  return {file, false};
}

}  // namespace scatterborn
