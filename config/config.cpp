#include "config/config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <limits>
#include <map>

#include "config/quantity.hpp"
#include "config/schema.hpp"
#include "physics/core/error.hpp"

namespace scatterborn {
namespace {

constexpr std::uint64_t most_samples = std::uint64_t{1} << 36U;
constexpr std::size_t most_directions = 100'000'000;

Particle read_particle(const Settings& settings, bool particle_varies) {
  const std::string name = settings.get("beam.particle").choice();
  const std::map<std::string, Particle> known{{"electron", {1, -1}},
                                              {"positron", {1, 1}},
                                              {"proton", {units::proton_mass, 1}},
                                              {"neutron", {units::neutron_mass, 0}},
                                              {"x-ray", {0, 0}}};
  Particle particle{0, std::nullopt};
  if (name == "custom") {
    const Setting mass =
        settings.get("beam.mass", "a custom particle needs one, such as '1 amu' or '206.77 me'");
    particle.mass = mass.positive(read_quantity(mass, Dimension::mass));
    if (const Setting* charge = settings.given("beam.charge")) {
      particle.charge = read_quantity(*charge, Dimension::none);
    }
  } else {
    particle = known.at(name);
    if (!particle_varies) {
      settings.refuse_unused({"beam.mass", "beam.charge"},
                             "it applies only to beam.particle = custom");
    }
  }
  particle.relativistic =
      settings.get("beam.kinematics").choice() == "relativistic" || particle.is_light();
  if (const Setting* mass = settings.given("target.mass");
      mass != nullptr && !boost::iequals(mass->value(), "infinite")) {
    particle.target_mass = mass->positive(read_quantity(*mass, Dimension::mass));
  }
  return particle;
}

Beam read_beam(const Settings& settings, bool particle_varies) {
  Beam beam;
  beam.particle = read_particle(settings, particle_varies);
  const Setting* given = settings.one_of_rivals("beam.energy");
  const Setting list =
      given != nullptr
          ? *given
          : settings.get("beam.energy",
                         "give it, such as '10 keV', or beam.wavenumber or beam.wavelength");
  const bool is_energy = list.key == "beam.energy";
  const bool is_wavelength = list.key == "beam.wavelength";
  if (particle_varies && !is_energy) {
    list.refuse(
        "a sweep over the particle needs beam.energy instead, because all points share one energy "
        "axis");
  }
  const Dimension dimension = is_wavelength ? Dimension::length : Dimension::wavenumber;
  for (double value : read_list(list, is_energy ? Dimension::energy : dimension)) {
    list.positive(value);
    value = is_energy ? value : beam.particle.energy(is_wavelength ? 2 * pi / value : value);
    if (const double k = beam.particle.wavenumber(value); !(k >= 1e-12 && k <= 1e9)) {
      list.refuse("the wavenumber must lie between 1e-12/bohr and 1e9/bohr");
    }
    beam.energies.push_back(value);
  }

  const Setting direction = settings.get("beam.direction");
  const std::vector<double> parts = read_vector(direction, Dimension::none);
  if (parts.size() != 3 || !std::isnormal(length({parts[0], parts[1], parts[2]}))) {
    direction.refuse("give three numbers, not all zero, such as '0 0 1'");
  }
  beam.direction = unit({parts[0], parts[1], parts[2]});
  beam.averaged = settings.get("beam.orientation").choice() == "average";
  return beam;
}

double polar_angle(const Setting& setting, double angle) {
  if (angle < 0 || angle > pi * (1 + 1e-5)) {
    setting.refuse("a scattering angle lies between 0 deg and 180 deg");
  }
  return std::min(angle, pi);
}

MapAxes read_map(const Settings& settings, bool averaged) {
  const auto is_auto = [](const Setting& setting) {
    return boost::iequals(setting.value(), "auto");
  };
  MapAxes map;
  const Setting* polar = settings.one_of_rivals("angles.theta");
  if (const Setting* phi = settings.given("angles.phi");
      phi != nullptr && polar != nullptr && !averaged &&
      list_length(phi->with_text(phi->value())) * list_length(polar->with_text(polar->value())) >
          most_directions) {
    phi->refuse(
        fmt::format("a map may have at most {} directions; list fewer angles", most_directions));
  }
  map.polar_is_q = polar != nullptr && polar->key == "angles.q";
  if (map.polar_is_q) {
    map.polar = read_list(*polar, Dimension::wavenumber);
    if (std::ranges::min(map.polar) < 0) {
      polar->refuse("a momentum transfer cannot be negative");
    }
  } else if (polar != nullptr && !is_auto(*polar)) {
    for (const double angle : read_list(*polar, Dimension::angle)) {
      map.polar.push_back(polar_angle(*polar, angle));
    }
  }
  map.extra =
      settings.get("output.amplitudes").choice() == "true" ? Extra::amplitudes : Extra::none;
  if (averaged) {
    settings.refuse_unused({"output.amplitudes"}, "an orientation average has no amplitude");
  } else if (const Setting phi = settings.get("angles.phi"); !is_auto(phi)) {
    map.phi = read_list(phi, Dimension::angle);
  }
  return map;
}

IntegralSettings read_integrals(const Settings& settings) {
  IntegralSettings integrals;
  const Setting minimum = settings.get("angles.minimum");
  const Setting maximum = settings.get("angles.maximum");
  integrals.minimum = polar_angle(minimum, read_quantity(minimum, Dimension::angle));
  integrals.maximum = polar_angle(maximum, read_quantity(maximum, Dimension::angle));
  if (integrals.minimum >= integrals.maximum) {
    minimum.refuse(fmt::format("it must be below angles.maximum, which is '{}'", maximum.text));
  }
  if (const Setting* samples = settings.given("angles.samples")) {
    integrals.samples = read_whole_number(*samples, 1, most_samples);
  }
  const std::string method = settings.get("angles.integration").choice();
  if (method == "quadrature") {
    integrals.integration = Integration::quadrature;
  } else if (method == "monte-carlo" || integrals.samples > 0) {
    integrals.integration = Integration::monte_carlo;
  }
  integrals.seed =
      read_whole_number(settings.get("angles.seed"), 0, std::numeric_limits<std::uint64_t>::max());
  return integrals;
}

Precision read_precision(const Settings& settings) {
  const auto fraction = [&](std::string_view key, double least, double most) {
    const Setting setting = settings.get(key);
    const double value = read_quantity(setting, Dimension::fraction);
    if (value < least * (1 - 1e-12) || value > most * (1 + 1e-12)) {
      setting.refuse(
          fmt::format("give a value from {:g} to {:g}, or the same as a percentage", least, most));
    }
    return value;
  };

  return {fraction("solver.accuracy", 1e-12, 0.5), fraction("solver.tolerance", 1e-12, 1e-2),
          fraction("solver.withhold_above", 1e-12, 1e300)};
}

Model read_model(const Settings& settings) {
  Model model;
  model.method =
      static_cast<Method>(std::ranges::find(method_names, settings.get("solver.method").choice()) -
                          method_names.begin());
  if (const std::string word = settings.get("interaction.exchange").choice(); word != "auto") {
    model.exchange = word == "on";
  }
  const auto optional_term = [&](std::string_view key, Dimension dimension) {
    const Setting* given = settings.given(key);
    return given == nullptr || boost::iequals(given->value(), "none")
               ? 0
               : given->positive(read_quantity(*given, dimension));
  };
  model.polarisability = optional_term("interaction.polarisability", Dimension::volume);
  model.absorption_gap = optional_term("interaction.absorption_gap", Dimension::energy);
  return model;
}

DeviceChoice read_device(const Settings& settings) {
  DeviceChoice choice;
  const Setting device = settings.get("solver.device");
  if (boost::istarts_with(device.value(), "gpu:")) {
    choice = {DeviceChoice::Kind::gpu, static_cast<int>(read_whole_number(
                                           device.with_text(device.value().substr(4)), 0, 1023))};
  } else if (const std::string word = device.choice(); word != "auto") {
    choice.kind = word == "cpu" ? DeviceChoice::Kind::cpu : DeviceChoice::Kind::gpu;
  }
  if (const Setting* threads = settings.given("solver.threads")) {
    choice.threads = static_cast<int>(read_whole_number(*threads, 1, 1024));
  }
  return choice;
}

}  // namespace

Config read_config(const Settings& settings, ConfigContext context) {
  const TargetConfig target = read_target(settings, context.has_array);

  const Beam beam = read_beam(settings, context.particle_varies);
  return {target,
          {beam, read_map(settings, beam.averaged), read_integrals(settings),
           read_precision(settings), read_model(settings)},
          read_device(settings)};
}

}  // namespace scatterborn
