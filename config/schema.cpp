#include "config/schema.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>

namespace scatterborn {
namespace {

using enum Role;

constexpr auto options = std::to_array<Option>({
    {"target.file", target, "", "PATH",
     "A grid (cube, VASP, XSF, OpenDX, MRC, NumPy, HDF5) or atoms (XYZ, PDB, mmCIF), plain or "
     "gzipped."},
    {"target.dataset", target, "", "NUMBER|NAME",
     "Which column, block, frame or model to read, from 1, or which HDF5 dataset."},
    {"target.formula", target, "", "EXPRESSION",
     "Instead of a file: an expression in x, y, z, r and the parameters."},
    {"target.formula_imag", target, "", "EXPRESSION",
     "Its imaginary part. A negative one absorbs."},
    {"target.quantity", target, "",
     "potential-energy|electrostatic-potential|density|scattering-length-density",
     "What the values are. Required for a grid, but for VASP's; a formula is a potential energy "
     "unless stated."},
    {"target.unit", target, "", "UNIT",
     "Unit of the values, such as hartree, eV, V, e/bohr^3 or 1e-6/angstrom^2. Required unless the "
     "format has its own."},
    {"target.length_unit", target, "", "UNIT",
     "Unit of lengths. Required for a formula; a file has its format's own."},
    {"target.charge", target, "0", "NUMBER", "Net charge of a molecule, in units of e."},
    {"target.cores", target, "auto", "auto|present|absent",
     "Whether a density holds the core electrons. auto tells for each element from its shape."},
    {"target.atoms", target, "file", "file|none|PATH",
     "The nuclei that belong to the grid: those of target.file, none, or those of another file."},
    {"target.samples", target, "points", "points|voxels",
     "Whether the values sample a smooth field, or fill uniform blocks."},
    {"target.mass", problem, "infinite", "MASS",
     "A finite one gives the reduced mass, and angles in the centre-of-mass frame."},
    {"parameters.*", target, "", "NUMBER",
     "A named number for formulas. Letter case matters only between names that differ by it "
     "alone."},
    {"grid.points", target, "", "N [N N]",
     "Nodes along each axis for a formula in x, y or z. Chosen to meet solver.accuracy if absent."},
    {"grid.spacing", target, "", "LENGTH [LENGTH LENGTH]",
     "Their spacing, in a box centred on the origin. Chosen likewise if absent. Required for an "
     "array."},
    {"grid.origin", target, "", "LENGTH LENGTH LENGTH",
     "Where the first node of an array lies, if it is not centred."},
    {"beam.particle", problem, "electron", "electron|positron|proton|neutron|x-ray|custom",
     "The projectile."},
    {"beam.mass", problem, "", "MASS", "Rest mass of a custom particle."},
    {"beam.charge", problem, "", "NUMBER",
     "Charge of a custom particle, in units of e. Not needed for a potential energy."},
    {"beam.energy", shape, "", "ENERGIES",
     "Kinetic energies, in the laboratory. Give this, beam.wavenumber or beam.wavelength."},
    {"beam.wavenumber", shape, "", "WAVENUMBERS",
     "Values of k, which is 2 pi over the wavelength."},
    {"beam.wavelength", shape, "", "LENGTHS", "Wavelengths, in the laboratory."},
    {"beam.kinematics", problem, "relativistic", "relativistic|nonrelativistic",
     "How the wavenumber and the mass follow from the energy."},
    {"beam.direction", problem, "0 0 1", "X Y Z", "In the target's frame."},
    {"beam.orientation", shape, "fixed", "fixed|average",
     "Whether to average over all orientations, as for a gas."},
    {"angles.theta", shape, "auto", "ANGLES",
     "Where the differential cross-section is stored. auto resolves the forward peak. The "
     "integrals never depend on it."},
    {"angles.phi", shape, "auto", "ANGLES",
     "Likewise, at a fixed orientation. auto is every 5 deg, or 0 alone for a spherical target."},
    {"angles.q", shape, "", "WAVENUMBERS", "Momentum transfers, instead of angles.theta."},
    {"angles.minimum", problem, "0 deg", "ANGLE",
     "Where sigma_elastic starts, and for a charged target sigma_momentum_transfer too."},
    {"angles.maximum", problem, "180 deg", "ANGLE", "Where sigma_elastic ends."},
    {"angles.integration", problem, "auto", "auto|quadrature|monte-carlo",
     "auto samples only when that saves seconds, or when angles.samples is given."},
    {"angles.samples", problem, "", "NUMBER",
     "Monte Carlo samples for each energy, rounded up to a multiple of 32. Enough to meet "
     "solver.accuracy if absent."},
    {"angles.seed", problem, "0", "NUMBER", "Seed of the Monte Carlo samples."},
    {"interaction.exchange", problem, "auto", "auto|on|off",
     "Furness–McCarthy exchange. auto is on for electrons on a target with atoms, except under "
     "solver.method = born."},
    {"interaction.polarisability", problem, "", "VOLUME",
     "The target's dipole polarisability, such as '9.8 bohr^3'. It switches on the "
     "correlation-polarisation potential."},
    {"interaction.absorption_gap", problem, "", "ENERGY",
     "The target's lowest excitation energy (for positrons, its ionisation energy less 6.8 eV). It "
     "switches on the absorption potential."},
    {"solver.method", problem, "auto", "auto|born|eikonal|partial-waves|lippmann-schwinger",
     "auto takes the cheapest that meets solver.accuracy, energy by energy."},
    {"solver.accuracy", problem, "1%", "FRACTION",
     "Aim for the integrals. The method, automatic grids and sample counts follow from it."},
    {"solver.tolerance", problem, "1e-8", "FRACTION",
     "Relative l2 error of transforms, quadrature and linear solves, from 1e-12 to 1e-2. Orders "
     "beyond the first stop at a thousandth of solver.accuracy."},
    {"solver.withhold_above", problem, "10%", "FRACTION",
     "An integral with a larger estimated error is stored as NaN."},
    {"solver.device", machine, "auto", "auto|cpu|gpu|gpu:N",
     "auto takes the one expected to finish sooner. gpu fails rather than fall back."},
    {"solver.threads", machine, "", "NUMBER", "CPU threads. All allowed cores if absent."},
    {"sweep.*", shape, "", "LIST",
     "One more axis of the result, over values of the key that follows 'sweep.'. Files may be a "
     "glob."},
    {"output.file", machine, "", "PATH", "The result. The config's name with .h5 if absent."},
    {"output.amplitudes", shape, "false", "false|true",
     "Whether to store the complex amplitude too, at a fixed orientation."},
});

constexpr std::array<std::string_view, 3> energies{"beam.energy", "beam.wavenumber",
                                                   "beam.wavelength"};
constexpr std::array<std::string_view, 2> polar_axes{"angles.theta", "angles.q"};
constexpr std::array<std::string_view, 2> sources{"target.file", "target.formula"};

}  // namespace

std::span<const Option> schema() { return options; }

const Option* find_option(std::string_view key) {
  const auto* found = std::ranges::find_if(options, [key](const Option& option) {
    return option.key.ends_with('*')
               ? key.size() >= option.key.size() &&
                     key.starts_with(option.key.substr(0, option.key.size() - 1))
               : key == option.key;
  });
  return found != options.end() ? found : nullptr;
}

std::span<const std::string_view> rivals_of(std::string_view key) {
  using Keys = std::span<const std::string_view>;
  for (const Keys keys : {Keys(energies), Keys(polar_axes), Keys(sources)}) {
    if (std::ranges::count(keys, key) > 0) {
      return keys;
    }
  }
  return {};
}

std::string schema_as_markdown() {
  const auto code = [](std::string_view text) {
    return text.empty() ? "" : "`" + boost::replace_all_copy(std::string(text), "|", "`, `") + "`";
  };
  std::string table = "| Key | Value | Default | Sweep | Meaning |\n|---|---|---|---|---|\n";
  for (const Option& option : options) {
    table += fmt::format("| {} | {} | {} | {} | {} |\n", code(option.key), code(option.form),
                         code(option.fallback), option.role <= problem ? "yes" : "", option.help);
  }
  return table;
}

}  // namespace scatterborn
