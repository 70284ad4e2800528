#include "app/run/target_loader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "physics/cpu/cpu_backend.hpp"
#include "physics/methods/automatic.hpp"

namespace scatterborn {
namespace {

std::optional<FormulaSource> source_of(const std::optional<Expression>& expression,
                                       const TargetConfig& config) {
  if (!expression) {
    return std::nullopt;
  }
  return FormulaSource{expression->text, expression->place, config.parameters,
                       config.length_unit.value_or(1), config.unit.value()};
}

GridFile read_target_file(const TargetConfig& config) {
  return read_grid_file(config.file, {config.length_unit, config.dataset});
}

}  // namespace

TargetLoader::TargetLoader(const Grid* array) : array_(array), host_(make_cpu_backend()) {}

const LoadedTarget& TargetLoader::load(const Config& config) {
  const TargetConfig& wanted = config.target;
  if (loaded_for_ == wanted) {
    return loaded_;
  }
  loaded_for_.reset();
  loaded_ = {};
  loaded_ = array_ == nullptr && wanted.file.empty()
                ? from_formulas(config)
                : target_of_file(*host_, free_atoms_, read(wanted), wanted);
  const bool grid_follows_problem = (wanted.formula || wanted.formula_imag) &&
                                    loaded_.target.remainder && !(wanted.points && wanted.spacing);
  if (!grid_follows_problem) {
    loaded_for_ = wanted;
  }
  return loaded_;
}

void TargetLoader::read_ahead(const TargetConfig& config) {
  if (!config.file.empty() && loaded_for_ != config && !(ahead_.valid() && ahead_for_ == config)) {
    ahead_for_ = config;
    ahead_ = std::async(std::launch::async, read_target_file, config);
  }
}

GridFile TargetLoader::read(const TargetConfig& config) {
  if (array_ != nullptr) {
    return {.format = "array", .grid = *array_, .has_geometry = false};
  }
  return ahead_.valid() && ahead_for_ == config ? ahead_.get() : read_target_file(config);
}

LoadedTarget TargetLoader::from_formulas(const Config& config) {
  const TargetConfig& wanted = config.target;
  const FormulaTarget formulas(source_of(wanted.formula, wanted),
                               source_of(wanted.formula_imag, wanted),
                               field_of(wanted.quantity.value()));
  LoadedTarget loaded;
  loaded.target =
      target_on_fitting_grid(*host_, formulas, config.problem, wanted.points, wanted.spacing);

  loaded.description =
      fmt::format("{}{}, {}", wanted.formula ? wanted.formula->text : "0",
                  wanted.formula_imag ? fmt::format(" + i ({})", wanted.formula_imag->text) : "",
                  loaded.target.remainder ? "on " + describe(loaded.target.remainder->given)
                                          : "spherical, so exact with no grid");
  return loaded;
}

void check_formulas(const TargetConfig& config, const std::vector<Setting>& must_be_used) {
  std::vector<Setting> unused = must_be_used;
  for (const auto& expression : {config.formula, config.formula_imag}) {
    if (const auto source = source_of(expression, config)) {
      const Formula formula(*source);
      std::erase_if(unused, [&](const Setting& s) {
        const std::string name = s.key.substr(s.key.find('.') + 1);
        return formula.uses(name) ||
               !config.parameters.contains(name);  // renamed to match a formula
      });
    }
  }
  if (!unused.empty()) {
    unused.front().refuse("no formula uses this parameter; check its spelling");
  }
}

}  // namespace scatterborn
