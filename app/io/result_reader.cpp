#include "app/io/result_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "app/io/row_checksum.hpp"
#include "physics/core/error.hpp"

namespace scatterborn {
namespace {

constexpr std::size_t values_per_read = std::size_t{1} << 19U;
constexpr std::size_t rows_per_read = 2048;

Axis read_axis(const hdf5::Node& group, const std::string& name) {
  const hdf5::Node scale = group.open(name);
  Axis axis{name, scale.texts("units").at(0)};
  if (scale.holds_text()) {
    axis.labels = scale.read_all<std::string>();
  } else {
    axis.values = scale.read_all<double>();
  }
  return axis;
}

template <class T>
void copy_rows(const std::vector<T>& from, std::size_t rows, std::size_t first, std::size_t count,
               std::vector<T>& to) {
  const auto width = static_cast<std::ptrdiff_t>(from.size() / rows);
  const auto start = from.begin() + width * static_cast<std::ptrdiff_t>(first);
  to.assign(start, start + width * static_cast<std::ptrdiff_t>(count));
}

}  // namespace

bool is_result(const std::filesystem::path& file) {
  std::string signature(4, '\0');
  std::ifstream(file, std::ios::binary).read(signature.data(), 4);
  try {
    const hdf5::Node root = hdf5::Node::open_file(file);
    return root.has("entry") && root.open("entry").has("differential");
  } catch (const hdf5::Error&) {
    return signature == "\x89HDF";  // the reader then says that it is damaged
  }
}

template <class Work>
void ResultReader::guarded(const Work& work) const {
  try {
    work();
  } catch (const hdf5::Error& error) {
    throw InputError(
        fmt::format("{} is damaged or is not a scatterborn result ({}); check the name, or remove "
                    "it and compute it again",
                    path_.string(), error.what()));
  }
}

ResultReader::ResultReader(std::filesystem::path file) : path_(std::move(file)) {
  if (!std::filesystem::exists(path_)) {
    throw InputError(fmt::format("there is no file {}; check the path", path_.string()));
  }
  guarded([this] { read_header(); });
}

void ResultReader::read_header() {
  file_ = hdf5::Node::open_file(path_);
  if (const long version = file_.number("format_version"); version > format_version) {
    throw InputError(fmt::format(
        "{} has format version {}, and this program reads up to {}; upgrade scatterborn",
        path_.string(), version, format_version));
  }
  const hdf5::Node entry = file_.open("entry");
  for (const auto& [name, member] : header_attributes) {
    header_.*member = entry.texts(name).at(0);
  }
  if (entry.has_attribute("shard_index")) {
    header_.shard = {static_cast<std::size_t>(entry.number("shard_index")),
                     static_cast<std::size_t>(entry.number("shard_count"))};
    if (header_.shard->index >= header_.shard->count) {
      throw hdf5::Error("its part number is out of range");
    }
  }
  header_.seconds = entry.open("duration").read_all<double>().at(0);
  header_.inputs = entry.open("input_checksums").read_all<std::string>().at(0);
  header_.config = entry.open("config/data").read_all<std::string>().at(0);

  const hdf5::Node differential = entry.open("differential");
  header_.extra = differential.has("amplitude_real") ? Extra::amplitudes : Extra::none;
  header_.extra = differential.has("dsigma_domega_atomic") ? Extra::atomic : header_.extra;
  for (const std::string& name : differential.texts("axes")) {
    if (name == "energy") {
      header_.energy = read_axis(differential, name);
    } else {
      (header_.energy.name.empty() ? header_.sweep : header_.angles)
          .push_back(read_axis(differential, name));
    }
  }
  if (const hdf5::Node total = entry.open("total"); total.has_attribute("wavenumber_indices")) {
    header_.wavenumbers = total.open("wavenumber").read_all<double>();
  }
}

void ResultReader::read(std::size_t first_row, std::size_t count, bool with_maps,
                        Rows& rows) const {
  const std::size_t leading = header_.shard ? 1 : header_.sweep.size() + 1;
  rows.resize(count, with_maps ? points_of(header_.angles) : 0, header_.extra);
  const hdf5::Node differential = file_.open("entry/differential");
  for_each_map(rows, header_.extra, [&](const char* name, const char*, auto& values) {
    differential.open(name).read(std::span(values), leading, first_row);
  });

  const hdf5::Node total = file_.open("entry/total");
  const auto get = [&]<class T>(const std::string& name, const T& /*type*/, const auto& put) {
    std::vector<T> column(count);
    total.open(name).read(std::span(column), leading, first_row);
    for (std::size_t row = 0; row < count; ++row) {
      put(rows.totals[row], column[row]);
    }
  };
  const bool sampled = total.has("samples");
  for (std::size_t i = 0; i < integral_names.size(); ++i) {
    for (const auto& column : budget_columns) {
      if (sampled || column.second != &Budget::sampling) {
        get(std::string(integral_names[i]) + column.first, 0.0,
            [&](Totals& t, double x) { t.sigma[i].*column.second = x; });
      }
    }
  }
  if (sampled) {
    get("samples", 0.0, [](Totals& t, double x) { t.samples = static_cast<std::uint64_t>(x); });
  }
  if (header_.wavenumbers.empty()) {
    get("wavenumber", 0.0, [](Totals& t, double x) { t.wavenumber = x; });
  }
  get("method_error", 0.0, [](Totals& t, double x) { t.method_error = x; });
  get("status", std::string(), [](Totals& t, const std::string& word) {
    t.status = static_cast<Status>(std::find(status_names.begin(), status_names.end() - 1, word) -
                                   status_names.begin());
  });
  for (const auto& column : text_columns) {
    get(column.first, std::string(),
        [&](Totals& t, const std::string& text) { t.*column.second = text; });
  }
}

void ResultReader::for_each_run(bool with_maps, const Visit& visit) const {
  const std::size_t all_rows = header_.rows();
  const std::size_t per_read = std::clamp<std::size_t>(
      values_per_read / (with_maps ? points_of(header_.angles) : 1), 1, rows_per_read);
  RowChecksum checksum;
  Rows block;
  Rows rows;
  std::size_t block_first = 0;
  std::size_t row = 0;
  for (RowRun run : header_.runs()) {
    while (run.count > 0) {
      if (row == block_first + block.totals.size()) {
        block_first = row;
        guarded([&] { read(row, std::min(per_read, all_rows - row), with_maps, block); });
        if (with_maps && header_.shard) {
          checksum.add(row, block);
        }
      }
      const std::size_t size = block.totals.size();
      const std::size_t first = row - block_first;
      const std::size_t count = std::min(run.count, size - first);
      copy_rows(block.totals, size, first, count, rows.totals);
      Rows::for_each_array(
          [&](auto array) { copy_rows(block.*array, size, first, count, rows.*array); });
      for (std::size_t i = 0; i < count && !header_.wavenumbers.empty(); ++i) {
        rows.totals[i].wavenumber = header_.wavenumbers.at(run.first_energy + i);
      }
      visit({run.point, run.first_energy, count}, rows);
      row += count;
      run = {run.point, run.first_energy + count, run.count - count};
    }
  }
  guarded([&] {
    if (with_maps && header_.shard &&
        checksum.value() != file_.open("entry").number("shard_checksum")) {
      throw hdf5::Error("its numbers have changed since they were written");
    }
  });
}

}  // namespace scatterborn
