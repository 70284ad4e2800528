#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>

#include "app/cli/console.hpp"
#include "app/cli/outputs.hpp"
#include "app/io/elements.hpp"
#include "app/io/summary.hpp"
#include "app/run/file_meaning.hpp"
#include "config/quantity.hpp"

namespace scatterborn::cli {
namespace {

std::string json(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    out += c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' '
               ? fmt::format("\\u{:04x}", int{c})
               : std::string(1, c);
  }
  return out + '"';
}

std::string json(double number) {
  return std::isfinite(number) ? fmt::format("{}", number) : "null";
}
std::string json(Vec3 v) { return fmt::format("[{}, {}, {}]", v.x, v.y, v.z); }

void print_object(const std::vector<std::pair<std::string, std::string>>& members) {
  std::vector<std::string> lines;
  for (const auto& [name, value] : members) {
    lines.push_back(fmt::format("  {}: {}", json(name), value));
  }
  std::cout << fmt::format("{{\n{}\n}}\n", fmt::join(lines, ",\n"));
}

void inspect_result(const std::filesystem::path& file, bool as_json) {
  const ResultReader result(file);
  const Summary summary = summarise(result);
  if (!as_json) {
    std::cout << summary.text;
    return;
  }
  const ResultHeader& header = result.header();
  std::vector<std::string> axes;
  for (const auto& some : {header.sweep, {header.energy}, header.angles}) {
    for (const Axis& axis : some) {
      axes.push_back(fmt::format(R"({{"name": {}, "size": {}, "units": {}}})", json(axis.name),
                                 axis.size(), json(axis.units)));
    }
  }
  std::vector<std::string> counts;
  for (std::size_t s = 0; s < status_names.size(); ++s) {
    counts.push_back(fmt::format("{}: {}", json(status_names[s]), summary.rows[s]));
  }
  std::vector<std::pair<std::string, std::string>> members{
      {"format", json(header.shard ? "result-part" : "result")},
      {"axes", fmt::format("[{}]", fmt::join(axes, ", "))},
      {"rows", fmt::format("{{{}}}", fmt::join(counts, ", "))},
      {"seconds", json(header.seconds)},
      {"config", json(header.config)}};
  for (const auto& [name, member] : header_attributes) {
    members.emplace_back(name, json(header.*member));
  }
  print_object(members);
}

/// Of the real parts; NaN for a list of atoms.
struct Statistics {
  double least = NAN;
  double most = NAN;
  double sum = NAN;

  explicit Statistics(const std::vector<double>& values) {
    if (!values.empty()) {
      const auto [low, high] = std::ranges::minmax(values);
      least = low;
      most = high;
      sum = static_cast<double>(std::accumulate(values.begin(), values.end(), 0.0L));
    }
  }
};

std::string steps_of(const Lattice& lattice) {
  return fmt::format("[{}, {}, {}]", json(lattice.step[0]), json(lattice.step[1]),
                     json(lattice.step[2]));
}

void print_grid_json(const GridFile& file) {
  const Lattice& lattice = file.grid.lattice;
  const Statistics values(file.grid.real);
  const bool placed = file.has_geometry && !file.is_atom_list();
  print_object(
      {{"format", json(file.format)},
       {"shape",
        file.is_atom_list() ? "null" : fmt::format("[{}]", fmt::join(lattice.shape, ", "))},
       {"origin", placed ? json(lattice.origin) : "null"},
       {"voxel_vectors", placed ? steps_of(lattice) : "null"},
       {"atom_count", std::to_string(file.atoms.size())},
       {"formula", json(chemical_formula(file.atoms))},
       {"minimum", json(values.least)},
       {"maximum", json(values.most)},
       {"sum", json(values.sum)}});
}

void print_grid(const GridFile& file) {
  std::cout << "Format    " << file.format << '\n';
  if (const Lattice& lattice = file.grid.lattice; !file.is_atom_list()) {
    const Statistics values(file.grid.real);
    std::cout << fmt::format("Shape     {}{}\n", fmt::join(lattice.shape, " × "),
                             file.periodic > Periodic::unmarked ? ", a periodic cell" : "");
    if (file.has_geometry) {
      const auto text = [](Vec3 v) { return fmt::format("{:.7g} {:.7g} {:.7g}", v.x, v.y, v.z); };
      std::cout << fmt::format("Origin    {} bohr\nSteps     {}, {}, {} bohr\n",
                               text(lattice.origin), text(lattice.step[0]), text(lattice.step[1]),
                               text(lattice.step[2]));
    }
    std::cout << fmt::format("Values    {}from {:.6g} to {:.6g}, with a sum of {:.6g}\n",
                             file.grid.imag.empty() ? "" : "complex; real parts ", values.least,
                             values.most, values.sum);
  }
  std::cout << fmt::format("Atoms     {} {}\n", file.atoms.size(), chemical_formula(file.atoms));
}

}  // namespace

Status inspect_command(const Words& words) {
  const auto arguments = Arguments::parse(
      words, {"inspect FILE [--json] [--save GRID.npy]",
              "Says what a result, a grid or a list of atoms holds, and suggests a config for it.",
              {{"json", nullptr, "Print JSON."},
               {"save", "GRID.npy", "Write the values as stored, indexed [i, j, k]."},
               overwrite_flag,
               {"target.length_unit", "UNIT", "As in a config, for a file that needs it."},
               {"target.dataset", "NUMBER|NAME", "Likewise."}}});
  if (!arguments) {
    return Status::done;
  }
  const std::filesystem::path path = arguments->files().front();
  const auto save = arguments->value("save");
  if (is_result(path) && !save) {
    inspect_result(path, arguments->has("json"));
    return Status::done;
  }
  ReadOptions options{{}, arguments->value("target.dataset").value_or(Setting{}).text};
  if (const auto unit = arguments->value("target.length_unit")) {
    options.length_unit = read_unit(*unit, Dimension::length);
  }
  const GridFile file = read_grid_file(path, options);
  if (save) {
    if (file.is_atom_list()) {
      save->refuse("a list of atoms has no grid to save, so remove it");
    }
    write_all({{save->text, [&](std::ostream& out) { write_npy(file.grid, out); }}}, path,
              arguments->has("overwrite"));
  }
  if (arguments->has("json")) {
    print_grid_json(file);
  } else {
    print_grid(file);
    std::cout << advice_on(file, path, options);
  }
  return Status::done;
}

}  // namespace scatterborn::cli
