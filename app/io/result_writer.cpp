#include "app/io/result_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "physics/core/error.hpp"

namespace scatterborn {
namespace {

constexpr std::size_t gathered_values = std::size_t{1} << 17U;
constexpr std::size_t gathered_rows = 2048;

template <class T>
void append(std::vector<T>& to, const std::vector<T>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

template <class Get>
auto column_of(const std::vector<Totals>& totals, const Get& get) {
  std::vector<std::decay_t<decltype(std::invoke(get, totals[0]))>> column(totals.size());
  std::ranges::transform(totals, column.begin(), get);
  return column;
}

hdf5::Node write_axis(const hdf5::Node& group, const Axis& axis) {
  const bool is_text = axis.values.empty();
  hdf5::Node scale = group.create_dataset(
      axis.name, is_text ? hdf5::Type::text : hdf5::Type::float64, {axis.size()}, axis.units);
  if (is_text) {
    scale.write<std::string>(axis.labels);
  } else {
    scale.write<double>(axis.values);
  }
  scale.make_scale(axis.name);
  return scale;
}

void write_text(const hdf5::Node& group, const std::string& name, const std::string& text) {
  group.create_dataset(name, hdf5::Type::text, {}, "").write<std::string>({&text, 1});
}

}  // namespace

ResultWriter::ResultWriter(const std::filesystem::path& file, const ResultHeader& header,
                           bool durable)
    : path_(file),
      atomic_(file),
      leading_(header.shard ? 1 : header.sweep.size() + 1),
      extra_(header.extra),
      wavenumber_varies_(header.wavenumbers.empty()),
      durable_(durable),
      checksum_(header.shard ? std::optional(RowChecksum()) : std::nullopt) {
  std::filesystem::remove(atomic_.draft());
  const double bytes = static_cast<double>(header.rows()) *
                       static_cast<double>(points_of(header.angles)) * bytes_per_point(extra_);
  const auto room = static_cast<double>(
      std::filesystem::space(std::filesystem::absolute(file).parent_path()).available);
  if (bytes > room) {
    throw InputError(
        fmt::format("output.file: {} needs {:.3g} GB, but its disk has {:.3g} GB free; make room, "
                    "choose another folder, or list fewer angles",
                    file.string(), bytes / 1e9, room / 1e9));
  }
  guarded([&] { start(header); });
}

template <class Work>
void ResultWriter::guarded(const Work& work) {
  try {
    work();
  } catch (const hdf5::Error& error) {
    fail_to_write(path_, error.what());
  }
}

void ResultWriter::start(const ResultHeader& header) {
  file_ = hdf5::Node::create_file(atomic_.draft());
  file_.set("NX_class", "NXroot");
  file_.set("default", "entry");
  entry_ = file_.create_group("entry", "NXentry");
  entry_.set("default", "differential");
  differential_ = create_table("differential", "dsigma_domega", header, true);
  total_ = create_table("total", "sigma_elastic", header, false);
  total_.group.set("auxiliary_signals",
                   std::vector<std::string>{"sigma_momentum_transfer", "sigma_absorption"});
  if (!wavenumber_varies_) {
    const hdf5::Node wavenumber = total_.group.create_dataset("wavenumber", hdf5::Type::float64,
                                                              {header.energy.size()}, "1/bohr");
    wavenumber.write<double>(header.wavenumbers);
    wavenumber.attach_scale(total_.group.open("energy"), 0);
    total_.group.set("wavenumber_indices", std::ssize(header.sweep));
  }
  write_maps(0, {});  // a part may have no rows
  write_totals(0, {});
}

ResultWriter::Table ResultWriter::create_table(const std::string& name, const std::string& signal,
                                               const ResultHeader& header, bool with_angles) const {
  Table table{entry_.create_group(name, header.shard ? "NXcollection" : "NXdata")};
  std::vector<Axis> axes = header.sweep;
  axes.push_back(header.energy);
  if (with_angles) {
    append(axes, header.angles);
  }
  std::vector<std::string> names;
  for (const Axis& axis : axes) {
    table.group.set(axis.name + "_indices", static_cast<long>(names.size()));
    names.push_back(axis.name);
    table.shape.push_back(axis.size());
    table.scales.push_back(write_axis(table.group, axis));
  }
  table.group.set("signal", signal);
  table.group.set("axes", names);
  if (header.shard) {
    table.scales.clear();
    table.shape.erase(table.shape.begin(), table.shape.begin() + std::ssize(header.sweep));
    table.shape[0] = header.rows();
  }
  return table;
}

template <class T>
void ResultWriter::write_column(Table& table, const std::string& name, const std::string& units,
                                std::size_t first_row, const std::vector<T>& values) {
  hdf5::Node& dataset = table.datasets[name];
  if (!dataset) {
    constexpr hdf5::Type numeric =
        std::is_same_v<T, float> ? hdf5::Type::float32 : hdf5::Type::float64;
    dataset =
        table.group.create_dataset(name, std::is_floating_point_v<T> ? numeric : hdf5::Type::text,
                                   table.shape, units, &table == &total_);
    for (unsigned axis = 0; axis < table.scales.size(); ++axis) {
      dataset.attach_scale(table.scales[axis], axis);
    }
  }
  dataset.write<T>(values, leading_, first_row);
}

void ResultWriter::write_totals(std::size_t first_row, const std::vector<Totals>& totals) {
  const auto put = [&](const std::string& name, const std::string& units, const auto& get) {
    write_column(total_, name, units, first_row, column_of(totals, get));
  };
  // The datasets of sampling appear with the first sampled row.
  const bool sampled = std::ranges::any_of(totals, [](const Totals& t) { return t.samples > 0; });
  for (std::size_t i = 0; i < integral_names.size(); ++i) {
    const std::string name(integral_names[i]);
    put(name + "_errors", "bohr^2", [i](const Totals& t) { return t.sigma[i].error(); });
    for (const auto& column : budget_columns) {
      if (sampled || column.second != &Budget::sampling) {
        put(name + column.first, "bohr^2",
            [&](const Totals& t) { return t.sigma[i].*column.second; });
      }
    }
  }
  if (sampled) {
    put("samples", "1", [](const Totals& t) { return static_cast<double>(t.samples); });
  }
  if (wavenumber_varies_) {
    put("wavenumber", "1/bohr", &Totals::wavenumber);
  }
  put("method_error", "1", &Totals::method_error);
  put("status", "",
      [](const Totals& t) { return std::string(status_names[static_cast<int>(t.status)]); });
  for (const auto& [name, member] : text_columns) {
    put(name, "", member);
  }
}

void ResultWriter::write_maps(std::size_t first_row, const Rows& rows) {
  for_each_map(rows, extra_, [&](const char* name, const char* units, const auto& values) {
    write_column(differential_, name, units, first_row, values);
  });
}

void ResultWriter::flush() {
  write_maps(pending_first_, pending_);
  write_totals(pending_first_, pending_.totals);
  pending_.resize(0, 0, extra_);
}

void ResultWriter::write(std::size_t first_row, const Rows& rows) {
  if (checksum_) {
    checksum_->add(first_row, rows);
  }
  guarded([&] {
    if (first_row != pending_first_ + pending_.totals.size() ||
        pending_.totals.size() >= gathered_rows ||
        pending_.cross_section.size() + rows.cross_section.size() > gathered_values) {
      flush();
      pending_first_ = first_row;
    }
    if (rows.cross_section.size() > gathered_values) {
      write_maps(first_row, rows);
      write_totals(first_row, rows.totals);
      if (durable_) {
        atomic_.start_flush();
      }
      return;
    }
    append(pending_.totals, rows.totals);
    Rows::for_each_array([&](auto array) { append(pending_.*array, rows.*array); });
  });
}

void ResultWriter::finish(const ResultHeader& header) {
  guarded([&] {
    flush();
    entry_.set("program_name", "scatterborn");
    for (const auto& [name, member] : header_attributes) {
      entry_.set(name, header.*member);
    }
    if (header.shard && checksum_) {
      entry_.set("shard_checksum", checksum_->value());
      entry_.set("shard_index", static_cast<long>(header.shard->index));
      entry_.set("shard_count", static_cast<long>(header.shard->count));
    }
    entry_.create_dataset("duration", hdf5::Type::float64, {}, "s")
        .write<double>({&header.seconds, 1});
    write_text(entry_, "input_checksums", header.inputs);
    {
      const hdf5::Node note = entry_.create_group("config", "NXnote");
      write_text(note, "type", "text/plain");
      write_text(note, "data", header.config);
    }
    differential_ = {};
    total_ = {};
    entry_.close();
    file_.set("format_version", format_version);  // last, so that a draft is no result
    file_.close();
  });
  atomic_.commit(durable_);
}

}  // namespace scatterborn
