#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/setting.hpp"

/// Numbers with units. All results are in atomic units and radians, and all mistakes throw
/// InputError with the setting's place.
namespace scatterborn {

enum class Dimension : std::uint8_t {
  none,
  fraction,
  energy,
  length,
  volume,
  wavenumber,
  angle,
  mass,
  potential,
  density,
  scattering_length_density
};

/// The longest list that a setting may expand to.
inline constexpr std::size_t longest_list = 1'000'000;

/// A setting that is the name of a unit, or a multiple of one.
double read_unit(const Setting& setting, Dimension dimension);

double read_quantity(const Setting& setting, Dimension dimension);

/// Accepts forms such as 1e6.
std::uint64_t read_whole_number(const Setting& setting, std::uint64_t least, std::uint64_t most);

/// Quantities separated by blanks, which may share a last unit: "0 0 1", "0.2 0.2 0.3 bohr".
std::vector<double> read_vector(const Setting& setting, Dimension dimension);

/// The items of a list, with linear(A, B, COUNT) and log(A, B, COUNT) written out.
std::vector<Setting> expand_list(const Setting& setting);
/// Their count, found without writing them out.
std::size_t list_length(const Setting& setting);

std::vector<double> read_list(const Setting& setting, Dimension dimension);

/// A quantity as results store it: in eV, degrees or bohr.
struct StoredQuantity {
  double value = 0;
  std::string unit;
};

/// Empty if the text is not one number with an optional unit.
std::optional<StoredQuantity> as_stored_quantity(const Setting& setting);

/// Converts from atomic units, rounding to 14 digits so that 100 eV comes back as exactly 100.
StoredQuantity stored(double value, Dimension dimension);

}  // namespace scatterborn
