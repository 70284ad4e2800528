#include "config/quantity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cmath>

#include "physics/core/units.hpp"

namespace scatterborn {
namespace {

struct Unit {
  std::string name;
  Dimension dimension;
  double size;
  bool suggested = true;
};

/// The first unit of each dimension is the one that results store.
std::vector<Unit> make_units() {
  using namespace units;
  using enum Dimension;
  const double rest_energy = speed_of_light * speed_of_light;
  std::vector<Unit> all{{"", none, 1},
                        {"", fraction, 1},
                        {"%", fraction, 0.01},
                        {"eV", energy, electron_volt},
                        {"meV", energy, 1e-3 * electron_volt},
                        {"keV", energy, 1e3 * electron_volt},
                        {"MeV", energy, 1e6 * electron_volt},
                        {"hartree", energy, 1},
                        {"rydberg", energy, 0.5},
                        {"Ha", energy, 1, false},
                        {"Eh", energy, 1, false},
                        {"Ry", energy, 0.5, false},
                        {"deg", angle, degree},
                        {"rad", angle, 1},
                        {"mrad", angle, 1e-3},
                        {"°", angle, degree, false},
                        {"degree", angle, degree, false},
                        {"degrees", angle, degree, false},
                        {"me", mass, 1},
                        {"amu", mass, dalton},
                        {"u", mass, dalton, false},
                        {"Da", mass, dalton, false},
                        {"MeV/c^2", mass, 1e6 * electron_volt / rest_energy},
                        {"hartree/e", potential, 1},
                        {"V", potential, electron_volt},
                        {"mV", potential, 1e-3 * electron_volt},
                        {"rydberg/e", potential, 0.5, false},
                        {"Eh/e", potential, 1, false},
                        {"1/cm^2", scattering_length_density, std::pow(1e8 * angstrom, -2)},
                        {"/cm^2", scattering_length_density, std::pow(1e8 * angstrom, -2), false},
                        {"cm^-2", scattering_length_density, std::pow(1e8 * angstrom, -2), false}};
  for (const Unit& unit : std::initializer_list<Unit>{{"bohr", length, 1},
                                                      {"angstrom", length, angstrom},
                                                      {"nm", length, 10 * angstrom},
                                                      {"pm", length, 0.01 * angstrom},
                                                      {"fm", length, 1e-5 * angstrom},
                                                      {"a0", length, 1, false},
                                                      {"\u00C5", length, angstrom, false},
                                                      {"\u212B", length, angstrom, false},
                                                      {"A\u030A", length, angstrom, false},
                                                      {"A", length, angstrom, false}}) {
    all.push_back(unit);
    all.push_back({"1/" + unit.name, wavenumber, 1 / unit.size, unit.suggested});
    all.push_back({"/" + unit.name, wavenumber, 1 / unit.size, false});
    all.push_back({unit.name + "^-1", wavenumber, 1 / unit.size, false});
    all.push_back({unit.name + "^3", volume, std::pow(unit.size, 3), unit.suggested});
    all.push_back({unit.name + "³", volume, std::pow(unit.size, 3), false});
    const double per_area = std::pow(unit.size, -2);
    all.push_back({"1/" + unit.name + "^2", scattering_length_density, per_area, unit.suggested});
    all.push_back({"/" + unit.name + "^2", scattering_length_density, per_area, false});
    all.push_back({unit.name + "^-2", scattering_length_density, per_area, false});
    all.push_back({"fm/" + unit.name + "^3", scattering_length_density,
                   1e-5 * angstrom * per_area / unit.size, false});
    all.push_back({"e/" + unit.name + "^3", density, std::pow(unit.size, -3), unit.suggested});
    all.push_back({"e/" + unit.name + "³", density, std::pow(unit.size, -3), false});
  }
  return all;
}

const std::vector<Unit>& all_units() {
  static const std::vector<Unit> all = make_units();
  return all;
}

/// Letter case is ignored unless it matters, as between meV and MeV.
const Unit* find_unit(std::string_view name, std::optional<Dimension> dimension) {
  std::vector<const Unit*> alike;
  for (const Unit& unit : all_units()) {
    if (unit.dimension == dimension.value_or(unit.dimension) && boost::iequals(unit.name, name)) {
      if (unit.name == name) {
        return &unit;
      }
      alike.push_back(&unit);
    }
  }
  return alike.size() == 1 ? alike[0] : nullptr;
}

double size_of_unit(const Setting& setting, std::string_view name, Dimension dimension) {
  if (const Unit* unit = find_unit(name, dimension)) {
    return unit->size;
  }
  if (name.starts_with(',')) {
    setting.refuse("write decimals with a point, and no separator between thousands");
  }
  if (dimension == Dimension::none || dimension == Dimension::fraction) {
    setting.refuse(dimension == Dimension::none ? "give a plain number"
                                                : "give a plain number or a percentage");
  }
  std::vector<std::string_view> names;
  for (const Unit& unit : all_units()) {
    if (unit.dimension == dimension && unit.suggested) {
      names.push_back(unit.name);
    }
  }
  setting.refuse(fmt::format(
      "{}; use one of: {}",
      name.empty() ? "the unit is missing" : fmt::format("'{}' is not a unit for it", name),
      fmt::join(names, ", ")));
}

struct Written {
  double number = 0;
  std::string unit;
};

std::optional<Written> split_quantity(std::string text) {
  boost::trim(text);
  const char* end = text.data() + text.size();
  Written written;
  const auto [rest, error] =
      std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, written.number);
  if (error != std::errc{} || !std::isfinite(written.number)) {
    return std::nullopt;
  }
  written.unit = boost::trim_copy(std::string(rest, end));
  return written;
}

Written require_quantity(const Setting& setting, const std::string& text) {
  const auto written = split_quantity(text);
  if (!written) {
    setting.refuse(text == setting.text ? "that is not a number"
                                        : fmt::format("'{}' is not a number", text));
  }
  return *written;
}

double rounded(double value) {
  const std::string text = fmt::format("{:.14g}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

/// linear(A, B, COUNT) or log(A, B, COUNT).
struct Range {
  std::vector<Setting> parts;
  bool logarithmic = false;
};

std::optional<Range> as_range(const Setting& item) {
  const std::size_t open = item.text.find('(');
  const std::string name = boost::to_lower_copy(boost::trim_copy(item.text.substr(0, open)));
  if (open == std::string::npos || !item.text.ends_with(')') ||
      (name != "linear" && name != "log")) {
    return std::nullopt;
  }
  Range range{item.with_text(item.text.substr(open + 1, item.text.size() - open - 2)).items(),
              name == "log"};
  if (range.parts.size() != 3) {
    item.refuse(
        "a range takes its first value, its last and a count, as in log(1 keV, 100 keV, 21)");
  }
  return range;
}

void expand_range(const Setting& whole, const Range& range, std::vector<Setting>& items) {
  const auto& [parts, logarithmic] = range;
  const Written first = require_quantity(whole, parts[0].text);
  Written last = require_quantity(whole, parts[1].text);
  if (last.unit != first.unit) {
    const Unit* unit = find_unit(first.unit, std::nullopt);
    if (unit == nullptr || first.unit.empty()) {
      whole.refuse("give both ends of the range a known unit");
    }
    last.number *= size_of_unit(whole, last.unit, unit->dimension) / unit->size;
  }
  const std::size_t count =
      read_whole_number(parts[2], first.number == last.number ? 1 : 2, longest_list);
  if (logarithmic && !(first.number * last.number > 0)) {
    whole.refuse("the ends of a logarithmic range must have one sign, and cannot be zero");
  }
  for (std::size_t i = 0; i < count; ++i) {
    const auto done = static_cast<double>(i);
    const auto steps = static_cast<double>(std::max<std::size_t>(count - 1, 1));
    const double value = logarithmic
                             ? first.number * std::pow(last.number / first.number, done / steps)
                             : (first.number * (steps - done) + last.number * done) / steps;
    items.push_back(
        whole.with_text(boost::trim_copy(fmt::format("{:.15g} {}", value, first.unit))));
  }
}

}  // namespace

double read_unit(const Setting& setting, Dimension dimension) {
  if (boost::icontains(setting.text, "kT")) {
    setting.refuse("that depends on the temperature; at 298.15 K, give '25.693 mV' for kT/e");
  }
  const Written written = split_quantity(setting.value()).value_or(Written{1, setting.value()});
  return setting.positive(written.number) * size_of_unit(setting, written.unit, dimension);
}

double read_quantity(const Setting& setting, Dimension dimension) {
  const Written written = require_quantity(setting, setting.value());
  return written.number * size_of_unit(setting, written.unit, dimension);
}

std::uint64_t read_whole_number(const Setting& setting, std::uint64_t least, std::uint64_t most) {
  const std::string text = setting.value();
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  bool whole = error == std::errc{} && end == text.data() + text.size();
  if (!whole) {
    const double real = read_quantity(setting, Dimension::none);
    whole = real >= 0 && real <= 0x1p53 && real == std::floor(real);
    number = whole ? static_cast<std::uint64_t>(real) : 0;
  }
  if (!whole || number < least || number > most) {
    setting.refuse(fmt::format("give a whole number from {} to {}", least, most));
  }
  return number;
}

std::vector<double> read_vector(const Setting& setting, Dimension dimension) {
  std::string text = setting.value();
  std::erase_if(text, boost::is_any_of("()[]"));
  boost::trim(text);
  boost::replace_all(text, ", ", " ");
  if (text.find(' ') == std::string::npos && std::ranges::count(text, ',') == 2) {
    std::ranges::replace(text, ',', ' ');
  }
  std::vector<std::string> words;
  boost::split(words, text, boost::is_space(), boost::token_compress_on);
  std::vector<Written> parts;
  for (const std::string& word : words) {
    if (!parts.empty() && parts.back().unit.empty() && !split_quantity(word)) {
      parts.back().unit = word;
    } else {
      parts.push_back(require_quantity(setting, word));
    }
  }
  std::vector<double> values;
  for (const auto& [number, unit] : parts) {
    values.push_back(number *
                     size_of_unit(setting, unit.empty() ? parts.back().unit : unit, dimension));
  }
  return values;
}

std::size_t list_length(const Setting& setting) {
  std::size_t length = 0;
  for (const Setting& item : setting.items()) {
    const auto range = as_range(item);
    length += range ? read_whole_number(range->parts[2], 1, longest_list) : 1;
  }
  if (length > longest_list) {
    setting.refuse(fmt::format("a list may have at most {} values; split it", longest_list));
  }
  return length;
}

std::vector<Setting> expand_list(const Setting& setting) {
  std::vector<Setting> items;
  items.reserve(list_length(setting));
  for (const Setting& item : setting.items()) {
    if (const auto range = as_range(item)) {
      expand_range(item, *range, items);
    } else {
      items.push_back(item);
    }
  }
  return items;
}

std::vector<double> read_list(const Setting& setting, Dimension dimension) {
  const std::vector<Setting> items = expand_list(setting.with_text(setting.value()));
  std::vector<double> values;
  for (const Setting& item : items) {
    const Written written = require_quantity(setting, item.value());
    if (written.unit.empty() && !require_quantity(setting, items.back().value()).unit.empty()) {
      setting.refuse(
          fmt::format("'{}' has no unit; give every value its own, and write decimals with a point",
                      item.text));
    }
    values.push_back(written.number * size_of_unit(setting, written.unit, dimension));
  }
  return values;
}

std::optional<StoredQuantity> as_stored_quantity(const Setting& setting) {
  const auto written = split_quantity(setting.value());
  const Unit* unit = written ? find_unit(written->unit, std::nullopt) : nullptr;
  if (unit == nullptr) {
    return std::nullopt;
  }
  return stored(written->number * unit->size, unit->dimension);
}

StoredQuantity stored(double value, Dimension dimension) {
  const Unit& unit = *std::ranges::find(all_units(), dimension, &Unit::dimension);
  return {rounded(value / unit.size), unit.name.empty() ? "1" : unit.name};
}

}  // namespace scatterborn
