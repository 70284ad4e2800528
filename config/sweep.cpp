#include "config/sweep.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <glob.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cstring>

#include "config/quantity.hpp"
#include "config/schema.hpp"
#include "physics/core/error.hpp"

namespace scatterborn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "sweep.";
constexpr std::size_t most_rows = 100'000'000;

/// The files that a list of names and patterns stands for. Matches come in natural order: r2 before
/// r10.
std::vector<fs::path> expand_files(const Setting& list) {
  std::vector<fs::path> files;
  for (const Setting& item : list.items()) {
    if (std::error_code unreadable; fs::exists(item.path(), unreadable) ||
                                    item.value().find_first_of("*?[") == std::string::npos) {
      files.push_back(item.path());
      continue;
    }
    // The folder of the config is a name, not a pattern.
    std::string folder = fs::absolute(item.folder / ".").string();
    for (const char* special : {"\\", "*", "?", "["}) {
      boost::replace_all(folder, special, std::string("\\") + special);
    }
    const fs::path pattern =
        item.value().starts_with('~') ? fs::path(item.value()) : fs::path(folder) / item.value();
    glob_t matches{};
    glob(pattern.c_str(), GLOB_NOSORT | GLOB_TILDE, nullptr, &matches);
    std::vector<std::string> names(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
    globfree(&matches);
    if (names.empty()) {
      item.refuse("no file matches it; check the pattern, which starts from the config's folder");
    }
    std::ranges::sort(
        names, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
    for (const std::string& name : names) {
      files.push_back(item.with_text(in_quotes(name)).path());
    }
  }
  return files;
}

/// Each path from the deepest folder that holds them all.
std::vector<std::string> short_names(const std::vector<fs::path>& files) {
  fs::path common = files.front().parent_path();
  for (const fs::path& file : files) {
    while (*file.lexically_relative(common).begin() == "..") {
      common = common.parent_path();
    }
  }
  std::vector<std::string> names;
  for (const fs::path& file : files) {
    names.push_back(file.lexically_relative(common).string());
  }
  return names;
}

Axis axis_of(const std::string& key, const std::vector<Setting>& values) {
  Axis axis{key};
  for (const Setting& value : values) {
    const auto quantity =
        key.starts_with("target.formula") ? std::nullopt : as_stored_quantity(value);
    if (quantity && (axis.values.empty() || quantity->unit == axis.units)) {
      axis.values.push_back(quantity->value);
      axis.units = quantity->unit;
    }
    axis.labels.push_back(value.value());
  }
  if (axis.values.size() == values.size()) {
    axis.labels.clear();
  } else {
    axis = {key, "", {}, axis.labels};
  }
  return axis;
}

/// Quotes around a whole list say nothing, unless they keep a path or a vector together.
Setting unquoted(const Setting& list) {
  const Option& option =
      *find_option(list.key.substr(list.key.starts_with(prefix) ? prefix.size() : 0));
  const bool is_vector = option.form.find(' ') != std::string::npos;
  return option.is_path() || (is_vector && list.text.find('(') == std::string::npos)
             ? list
             : list.with_text(list.value());
}

void require_few_points(const Setting& sweep, std::size_t points) {
  if (points > longest_list) {
    sweep.refuse(fmt::format("a sweep may have at most {} points, and this one has {}; split it",
                             longest_list, points));
  }
}

std::string as_ini(const std::vector<Setting>& settings) {
  std::string text;
  std::string section;
  for (const Setting& setting : settings) {
    const std::size_t dot = setting.key.find('.');
    if (section != setting.key.substr(0, dot)) {
      section = setting.key.substr(0, dot);
      text += fmt::format("{}[{}]\n", text.empty() ? "" : "\n", section);
    }
    text += fmt::format("{} = {}\n", setting.key.substr(dot + 1), setting.text);
  }
  return text;
}

}  // namespace

Sweep::Sweep(Settings settings, bool has_array) : first_(std::move(settings)) {
  std::size_t points = 1;  // counted before any range is written out
  for (const Setting& setting : first_.all()) {
    if (setting.key.starts_with(prefix) && !setting.key.starts_with("sweep.target.formula")) {
      require_few_points(setting, points *= list_length(unquoted(setting)));
    }
  }
  if (const Setting* energies = first_.one_of_rivals("beam.energy");
      energies != nullptr && points * list_length(unquoted(*energies)) > most_rows) {
    energies->refuse(
        fmt::format("sweep points times energies may be at most {}; split the sweep", most_rows));
  }
  for (const Setting& setting : std::vector(first_.all())) {
    if (setting.key.starts_with(prefix)) {
      add_axis(setting);
    }
  }
  context_ = {has_array, varies("beam.particle") || varies("beam.mass") ||
                             varies("beam.kinematics") || varies("target.mass")};
  const Config first = at(0);
  std::size_t stride = size();
  for (const Axis& axis : axes_) {
    stride /= axis.size();
    for (std::size_t i = 1; i < axis.size(); ++i) {
      std::ignore = at(i * stride);
    }
  }
  for (const auto& [key, file] : {std::pair("target.file", first.target.file),
                                  std::pair("target.atoms", first.target.atoms_file)}) {
    if (!varies(key) && !file.empty()) {
      inputs_.push_back(file);
    }
  }
  if (const Setting* output = first_.given("output.file")) {
    output_ = output->path();
  } else if (!first_.file().empty()) {
    output_ =
        Setting{"", in_quotes(fs::path(first_.file()).replace_extension(".h5").string())}.path();
  }
}

void Sweep::add_axis(const Setting& sweep) {
  Setting list = sweep;
  list.key = sweep.key.substr(prefix.size());
  if (find_option(list.key)->role > Role::problem) {
    sweep.refuse(rivals_of(list.key).size() == 3
                     ? "energies are an axis already; list them under [beam]"
                     : "this key sets the shape of the result or where it runs, so it cannot be "
                       "swept; use separate runs");
  }
  std::vector<Setting> values;
  if (std::ranges::any_of(list.items(), &Setting::names_file)) {
    const std::vector<fs::path> files = expand_files(list);
    axes_.push_back({list.key, "", {}, short_names(files)});
    for (const fs::path& file : files) {
      inputs_.push_back(file);
      values.push_back(list.with_text(in_quotes(file.string())));
    }
  } else {
    values = list.key.starts_with("target.formula") ? list.items() : expand_list(unquoted(list));
    axes_.push_back(axis_of(list.key, values));
  }
  require_few_points(sweep, size());
  std::vector<std::string>& texts = texts_.emplace_back();
  for (const Setting& value : values) {
    texts.push_back(value.text);
  }
  sweeps_.push_back(list);
  first_.erase(sweep.key);
  first_.set(values.front());
}

Config Sweep::at(std::size_t point) const {
  Settings settings = first_;
  const std::vector<std::size_t> indices = indices_of(axes_, point);
  for (std::size_t a = 0; a < axes_.size(); ++a) {
    settings.set(sweeps_[a].with_text(texts_[a][indices[a]]));
  }
  Config config = read_config(settings, context_);
  config.problem.beam.direction_varies = varies("beam.direction");
  return config;
}

std::size_t Sweep::target_number(std::size_t point) const {
  const std::vector<std::size_t> indices = indices_of(axes_, point);
  std::size_t number = 0;
  for (std::size_t a = 0; a < axes_.size(); ++a) {
    if (find_option(axes_[a].name)->role == Role::target) {
      number = number * axes_[a].size() + indices[a];
    }
  }
  return number;
}

bool Sweep::varies(std::string_view key) const {
  return std::ranges::count(axes_, key, &Axis::name) > 0;
}

std::vector<Setting> Sweep::resolved_settings() const {
  std::vector<Setting> settings;
  for (const Option& option : schema()) {
    const auto is_given = [this](std::string_view key) { return first_.given(key) != nullptr; };
    std::vector<Setting> own;
    std::ranges::copy_if(first_.all(), std::back_inserter(own),
                         [&](const Setting& s) { return find_option(s.key) == &option; });
    if (own.empty() && !option.fallback.empty() &&
        std::ranges::none_of(rivals_of(option.key), is_given)) {
      own.push_back(first_.get(option.key));
    }
    std::ranges::sort(own, {}, &Setting::key);
    for (const Setting& setting : own) {
      if (!varies(setting.key) && setting.key != "output.file") {
        settings.push_back(setting.with_text(
            setting.names_file() ? in_quotes(setting.path().string()) : setting.value()));
      }
    }
  }
  if (!output_.empty()) {
    settings.push_back({"output.file", in_quotes(output_.string())});
  }
  for (std::size_t a = 0; a < axes_.size(); ++a) {
    const Setting& sweep = sweeps_[a];
    settings.push_back(
        {std::string(prefix) + sweep.key, find_option(sweep.key)->is_path()
                                              ? fmt::format("{}", fmt::join(texts_[a], ", "))
                                              : sweep.text});
  }
  return settings;
}

std::string Sweep::resolved() const { return as_ini(resolved_settings()); }

std::string Sweep::identity() const {
  std::vector<Setting> settings = resolved_settings();
  std::erase_if(settings,
                [](const Setting& s) { return find_option(s.key)->role == Role::machine; });
  for (Setting& setting : settings) {
    const auto axis =
        std::ranges::find_if(axes_, [&](const Axis& a) { return setting.key.ends_with(a.name); });
    if (axis != axes_.end() && find_option(axis->name)->is_path()) {
      setting.text = fmt::format("{}", fmt::join(axis->labels, ", "));
    } else if (setting.names_file()) {
      setting.text = "";
    }
  }
  return as_ini(settings);
}

}  // namespace scatterborn
