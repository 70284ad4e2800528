#include "app/run/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "app/io/files.hpp"
#include "config/quantity.hpp"
#include "physics/core/error.hpp"
#include "physics/core/host_memory.hpp"
#include "physics/methods/automatic.hpp"

namespace scatterborn {
namespace {

Axis axis_in_stored_units(std::string name, const std::vector<double>& values,
                          Dimension dimension) {
  Axis axis{std::move(name), stored(0, dimension).unit};
  for (const double value : values) {
    axis.values.push_back(stored(value, dimension).value);
  }
  return axis;
}

std::string size_text(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.3g} MB", bytes / 1e6)
                     : fmt::format("{:.3g} GB", bytes / 1e9);
}

/// A parameter that is swept or overridden but never used is a slip of the pen.
void check_parameters(const Sweep& sweep) {
  if (sweep.varies("target.formula") || sweep.varies("target.formula_imag")) {
    return;
  }
  std::vector<Setting> changed;
  std::ranges::copy_if(sweep.settings().all(), std::back_inserter(changed),
                       [&](const Setting& setting) {
                         return setting.key.starts_with("parameters.") &&
                                (sweep.varies(setting.key) ||
                                 (setting.overrides && !sweep.settings().file().empty()));
                       });
  check_formulas(sweep.at(0).target, changed);
}

/// If every point fails, it throws the InputError of the first.
void until_one_succeeds(const Sweep& sweep, const std::function<void(std::size_t point)>& attempt) {
  std::exception_ptr first_error;
  for (std::size_t point = 0; point < sweep.size(); ++point) {
    try {
      attempt(point);
      return;
    } catch (const InputError&) {
      first_error = first_error ? first_error : std::current_exception();
    }
  }
  std::rethrow_exception(first_error);
}

}  // namespace

Request::Request(Settings settings, const Grid* grid)
    : sweep(std::move(settings), grid != nullptr), array(grid) {
  check_parameters(sweep);
  const auto& files = sweep.input_files();
  std::vector<std::string> checksums(files.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    checksums[i] = checksum_of_file(files[i]);
    inputs += fmt::format("{}  {}\n", checksums[i], files[i].string());
  }
  if (array != nullptr) {
    const auto [nx, ny, nz] = array->lattice.shape;
    inputs = fmt::format("{} {}  array of {} × {} × {}\n",
                         checksum(std::as_bytes(std::span(array->real))),
                         checksum(std::as_bytes(std::span(array->imag))), nx, ny, nz);
    checksums.push_back(inputs);
  }
  const std::string identity = sweep.identity();
  const std::string contents = fmt::format("{}", fmt::join(checksums, " "));
  fingerprint = fmt::format("config {}, inputs {}", checksum(std::as_bytes(std::span(identity))),
                            checksum(std::as_bytes(std::span(contents))));
}

Job::Job(const Request& request, const std::filesystem::path& module_folder)
    : request_(request), threads_(request.sweep.at(0).device.threads), loader_(request.array) {
  const Sweep& sweep = request.sweep;
  const Config first = sweep.at(0);
  if (first.device.kind == DeviceChoice::Kind::gpu) {
    backend_ =
        choose_backend(first.device, module_folder, nullptr, 0);  // fails before any long read
  }
  until_one_succeeds(sweep, [this](std::size_t point) { plan(point); });
  if (!backend_) {
    backend_ = choose_backend(first.device, module_folder, solver_.get(), sweep.size());
  }
  spectra_.emplace(*backend_);
  require_memory(static_cast<double>(map_.points()) * bytes_per_point(map_.extra),
                 available_host_memory(), "angles.theta: the map of one energy",
                 "list fewer angles");
  if (sweep.axes().empty()) {
    solver_->born().require_room(*backend_);
  }

  describe_axes(first);
  header_.version = SCATTERBORN_VERSION;
  header_.device = backend_->name();
  header_.particle =
      sweep.varies("beam.particle") ? "swept" : sweep.settings().get("beam.particle").choice();
  header_.config = sweep.resolved();
  header_.inputs = request.inputs;
  header_.fingerprint = request.fingerprint;
}

void check_first_target(const Request& request) {
  TargetLoader loader(request.array);
  until_one_succeeds(request.sweep,
                     [&](std::size_t point) { loader.load(request.sweep.at(point)); });
}

void Job::fix_angles(const Config& config, const Target& target) {
  const Sweep& sweep = request_.sweep;
  map_ = config.problem.map;
  if (map_.polar.empty()) {
    double wavenumber = 0;
    for (std::size_t point = 0; point < (sweep.particle_varies() ? sweep.size() : 1); ++point) {
      const Beam beam = sweep.at(point).problem.beam;
      wavenumber = std::max(wavenumber, beam.particle.wavenumber(std::ranges::max(beam.energies)));
    }
    map_.polar = fitting_thetas(wavenumber, target.size());
  }
  if (config.problem.beam.averaged && target.free_atoms) {
    map_.extra = Extra::atomic;
  }
  if (map_.phi.empty() && !config.problem.beam.averaged) {
    const bool all_spherical = target.is_spherical() && !sweep.varies("target.formula") &&
                               !sweep.varies("target.formula_imag");
    for (int degrees = 0; degrees < (all_spherical ? 1 : 360); degrees += 5) {
      map_.phi.push_back(degrees * units::degree);
    }
  }
}

void Job::plan(std::size_t point) {
  planned_point_.reset();
  solver_.reset();
  attached_ = false;
  const Config config = request_.sweep.at(point);
  const LoadedTarget& loaded = loader_.load(config);
  if (!spectra_) {
    fix_angles(config, loaded.target);
    header_.target = loaded.description;
  }
  species_ = loaded.species;
  Problem problem = config.problem;
  problem.map = map_;
  solver_ = std::make_unique<Solver>(loaded.target, problem);
  planned_point_ = point;
}

void Job::describe_axes(const Config& config) {
  const Beam& beam = config.problem.beam;
  header_.sweep = request_.sweep.axes();
  header_.energy = axis_in_stored_units("energy", beam.energies, Dimension::energy);
  if (!request_.sweep.particle_varies()) {
    for (const double energy : beam.energies) {
      header_.wavenumbers.push_back(
          stored(beam.particle.wavenumber(energy), Dimension::wavenumber).value);
    }
  }
  header_.angles = {map_.polar_is_q ? axis_in_stored_units("q", map_.polar, Dimension::wavenumber)
                                    : axis_in_stored_units("theta", map_.polar, Dimension::angle)};
  if (!beam.averaged) {
    header_.angles.push_back(axis_in_stored_units("phi", map_.phi, Dimension::angle));
  }
  header_.extra = map_.extra;
}

std::string Job::plan_text() const {
  const Target& target = solver_->born().target().target();
  const double grid =
      target.remainder ? static_cast<double>(sizeof(double) * (target.remainder->grid.real.size() +
                                                               target.remainder->grid.imag.size()))
                       : 0;
  const double per_row = static_cast<double>(map_.points()) * bytes_per_point(map_.extra);
  const double batch =
      std::max(per_row, std::min(static_cast<double>(backend_->batch_bytes()),
                                 per_row * static_cast<double>(header_.energy.size())));
  const double device = solver_->device_bytes(*backend_);
  // Surveying a grid takes three more arrays of its size, which are gone before the transform.
  const double host =
      20e6 + grid + std::max(3.1 * grid, batch + (backend_->shares_host_memory() ? device : 0));
  const std::size_t points = request_.sweep.size();
  return fmt::format(
      "Target   {}{}\nMethod   {}, {}, integrals by {}\nDevice   {}\nMemory   about "
      "{} at the peak{}\n"
      "Sweep    {} point{} × {} energ{} × {} direction{}; the result takes about {}\n",
      header_.target, points > 1 ? " (first point)" : "", fmt::join(solver_->methods(), ", then "),
      header_.orientation(), solver_->born().samples() ? "monte-carlo" : "quadrature",
      header_.device, size_text(host),
      backend_->shares_host_memory() ? "" : fmt::format(", and {} on the GPU", size_text(device)),
      points, points == 1 ? "" : "s", header_.energy.size(),
      header_.energy.size() == 1 ? "y" : "ies", map_.points(), map_.points() == 1 ? "" : "s",
      size_text(5e4 + (per_row + 300) * static_cast<double>(points * header_.energy.size())));
}

void Job::fail(const RowRun& run, const std::string& cause, Rows& rows) const {
  rows.resize(std::min(run.count, 1 + (std::size_t{1} << 20U) / map_.points()), map_.points(),
              map_.extra);
  for_each_map(rows, map_.extra,
               [](const char*, const char*, auto& values) { std::ranges::fill(values, NAN); });
  for (Totals& totals : rows.totals) {
    totals.sigma.fill({NAN, NAN, NAN, NAN});
    totals.status = Status::failed;
    totals.message = cause;
  }
}

void Job::compute(const RowRun& run, Rows& rows, const std::function<void(double)>& heartbeat) {
  try {
    if (planned_point_ != run.point) {
      plan(run.point);
    }
    if (const auto next = std::exchange(expected_, std::nullopt)) {
      loader_.read_ahead(request_.sweep.at(*next).target);
    }
    if (!std::exchange(attached_, true)) {
      solver_->attach(*spectra_);
    }
    const std::size_t count = std::min(run.count, solver_->batch_size());
    solver_->solve(run.first_energy, count, rows,
                   [&](double share) { heartbeat(share * static_cast<double>(count)); });
    for (Totals& totals : rows.totals) {
      totals.species = species_;
    }
  } catch (const InputError& error) {
    planned_point_.reset();
    if (request_.sweep.axes().empty()) {
      throw;
    }
    fail(run, error.what(), rows);
  }
}

}  // namespace scatterborn
