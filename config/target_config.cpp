#include "config/target_config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <limits>
#include <set>

#include "config/quantity.hpp"
#include "config/schema.hpp"
#include "physics/core/grid.hpp"

namespace scatterborn {
namespace {

constexpr std::uint64_t most_points = 4096;
constexpr std::size_t longest_formula = 4000;

bool is_reserved(const std::string& name) {
  return name == "x" || name == "y" || name == "z" || name == "r" || name == "pi";
}

std::array<double, 3> per_axis(const Setting& setting, Dimension dimension) {
  const std::vector<double> values = read_vector(setting, dimension);
  if (values.size() != 1 && values.size() != 3) {
    setting.refuse("give one value, or three separated by blanks");
  }
  setting.positive(std::ranges::min(values));
  return {values.front(), values[values.size() / 2], values.back()};
}

void read_grid(const Settings& settings, TargetConfig& target) {
  if (const Setting* setting = settings.given("grid.points")) {
    const auto values = per_axis(*setting, Dimension::none);
    std::ranges::transform(values, target.points.emplace().begin(), [&](double count) {
      return static_cast<int>(
          read_whole_number(setting->with_text(fmt::format("{}", count)), 2, most_points));
    });
    if (values[0] * values[1] * values[2] > Lattice::most_nodes) {
      setting->refuse(
          fmt::format("a grid may have at most {:.0e} points; use fewer", Lattice::most_nodes));
    }
  }
  if (const Setting* setting = settings.given("grid.spacing")) {
    target.spacing = per_axis(*setting, Dimension::length);
  }
  if (const Setting* setting = settings.given("grid.origin")) {
    const std::vector<double> parts = read_vector(*setting, Dimension::length);
    if (parts.size() != 3) {
      setting->refuse("give three lengths, such as '-5 -5 -6 bohr'");
    }
    target.origin = Vec3{parts[0], parts[1], parts[2]};
  }
}

/// A parameter that no formula names takes the letter case of the one undefined name like it.
void match_letter_case(TargetConfig& target) {
  const std::string text = target.formula.value_or(Expression{}).text + ' ' +
                           target.formula_imag.value_or(Expression{}).text;
  std::set<std::string> names;
  boost::split(names, text, !(boost::is_alnum() || boost::is_any_of("_")));
  for (const auto& [given, value] : std::map(target.parameters)) {
    std::vector<std::string> alike;
    for (const std::string& name : names) {
      if (boost::iequals(name, given)) {
        alike.push_back(name);
      }
    }
    if (alike.size() == 1 && !is_reserved(alike[0]) &&
        target.parameters.try_emplace(alike[0], value).second) {
      target.parameters.erase(given);
    }
  }
}

void read_formulas(const Settings& settings, TargetConfig& target) {
  const auto expression = [&](std::string_view key) -> std::optional<Expression> {
    const Setting* setting = settings.given(key);
    if (setting == nullptr) {
      return std::nullopt;
    }
    if (setting->text.size() > longest_formula) {
      setting->refuse(
          fmt::format("a formula may have at most {} characters; shorten it with [parameters], or "
                      "give the values as a file",
                      longest_formula));
    }
    return Expression{boost::replace_all_copy(setting->value(), "**", "^"), setting->place()};
  };
  target.formula = expression("target.formula");
  target.formula_imag = expression("target.formula_imag");
  for (const Setting& setting : settings.all()) {
    if (constexpr std::string_view prefix = "parameters."; setting.key.starts_with(prefix)) {
      const std::string name = setting.key.substr(prefix.size());
      const bool is_name = boost::all(name, boost::is_alnum() || boost::is_any_of("_")) &&
                           !boost::is_digit()(name.front());
      if (!is_name || is_reserved(name)) {
        setting.refuse(
            "rename it: a parameter has letters, digits and _, and is not x, y, z, r or pi");
      }
      target.parameters[name] = read_quantity(setting, Dimension::none);
    }
  }
}

void read_quantity_and_unit(const Settings& settings, TargetConfig& target) {
  if (const Setting* setting = settings.given("target.quantity")) {
    target.quantity = static_cast<Quantity>(std::ranges::find(quantity_names, setting->choice()) -
                                            quantity_names.begin());
  } else if (target.file.empty()) {
    target.quantity = Quantity::potential_energy;
  }
  if (target.file.empty() || settings.given("target.unit") != nullptr) {
    const Setting unit = settings.get(
        "target.unit", "give the unit of the values, such as hartree or eV for a potential energy");
    constexpr std::array dimensions{Dimension::energy, Dimension::potential, Dimension::density,
                                    Dimension::scattering_length_density};
    // Without a quantity the file is refused, with a hint from its header.
    target.unit =
        target.quantity ? read_unit(unit, dimensions[static_cast<int>(*target.quantity)]) : NAN;
  }
}

void read_atoms(const Settings& settings, TargetConfig& target) {
  const Setting atoms = settings.get("target.atoms");
  target.use_atoms = !boost::iequals(atoms.value(), "none");
  target.atoms_file = atoms.names_file() ? atoms.path() : "";
  target.charge = read_quantity(settings.get("target.charge"), Dimension::none);
  if (const std::string cores = settings.get("target.cores").choice(); cores != "auto") {
    target.cores = cores == "present" ? Cores::present : Cores::absent;
  }
  const std::string particle = settings.get("beam.particle").choice();
  if (particle == "x-ray" || particle == "neutron") {
    target.seen = particle == "x-ray" ? Seen::electrons : Seen::nuclei;
  }
}

}  // namespace

TargetConfig read_target(const Settings& settings, bool has_array) {
  TargetConfig target;
  const Setting* source = settings.one_of_rivals("target.file");
  read_formulas(settings, target);
  match_letter_case(target);
  read_grid(settings, target);
  if (has_array) {
    settings.refuse_unused({"target.file", "target.dataset", "target.formula",
                            "target.formula_imag", "target.length_unit", "grid.points"},
                           "the array is the target");
  } else if (source != nullptr && source->key == "target.file") {
    target.file = source->path();
    settings.refuse_unused({"target.formula_imag", "grid.points"}, "target.file has its own grid");
  } else {
    if (!target.formula_imag) {
      std::ignore = settings.get("target.formula", "give it, or target.file");
    }
    std::ignore =
        settings.get("target.length_unit",
                     "give the unit of x, y, z and r in the formula, such as bohr or angstrom");
    settings.refuse_unused(
        {"target.dataset", "target.charge", "target.cores", "target.samples", "grid.origin"},
        "it does not apply to a formula");
  }
  read_quantity_and_unit(settings, target);
  read_atoms(settings, target);
  if (!target.atoms_file.empty() && target.file.empty() && !has_array) {
    settings.refuse_unused({"target.atoms"}, "it does not apply to a formula");
  }
  if (const Setting* setting = settings.given("target.length_unit")) {
    target.length_unit = read_unit(*setting, Dimension::length);
  }
  if (const Setting* setting = settings.given("target.dataset")) {
    target.dataset = setting->value();
  }
  target.voxels = settings.get("target.samples").choice() == "voxels";
  return target;
}

}  // namespace scatterborn
