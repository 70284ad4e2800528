#include "app/run/devices.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <omp.h>

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string_view>

#include "physics/backend/module.hpp"
#include "physics/core/error.hpp"
#include "physics/cpu/cpu_backend.hpp"

namespace scatterborn {
namespace {

/// What a CUDA context and the first cuFFT plans cost, in seconds, once the driver's cache is warm.
constexpr double gpu_start_time = 0.35;

/// Whole jobs run about seven times as fast on 16 threads as on one.
double gain_from_threads() { return std::pow(omp_get_max_threads(), 0.7); }

/// Zero outside Slurm.
int cores_from_slurm() {
  for (const char* name : {"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"}) {
    if (const char* value = std::getenv(name)) {
      int cores = 0;
      std::from_chars(value, value + std::string_view(value).size(), cores);
      return cores;
    }
  }
  return 0;
}

/// Slurm names the GPUs that it grants in CUDA_VISIBLE_DEVICES, but may not hide the others.
bool slurm_granted_no_gpu() {
  return std::getenv("SLURM_JOB_ID") != nullptr && std::getenv("CUDA_VISIBLE_DEVICES") == nullptr;
}

}  // namespace

std::unique_ptr<Backend> open_gpu(const std::filesystem::path& folder, int index) {
  const std::filesystem::path file = folder / "libscatterborn_gpu.so";
  if (slurm_granted_no_gpu()) {
    throw InputError("this Slurm job was granted no GPU, as --gres=gpu:1 would");
  }
  if (!std::filesystem::exists(file)) {
    throw InputError("this build has no GPU module, which needs nvcc from the CUDA Toolkit");
  }
  // Never unloaded: CUDA does not survive that.
  void* module = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (module == nullptr) {
    throw InputError(fmt::format("the GPU module does not load ({})", dlerror()));
  }
  const auto interface = reinterpret_cast<decltype(&scatterborn_module_interface)>(
      dlsym(module, "scatterborn_module_interface"));
  if (interface == nullptr || std::string_view(interface()) != SCATTERBORN_MODULE_INTERFACE) {
    throw InputError(
        fmt::format("{} is from another build, and must be installed again", file.string()));
  }
  const auto make = reinterpret_cast<decltype(&scatterborn_make_gpu_backend)>(
      dlsym(module, "scatterborn_make_gpu_backend"));
  return std::unique_ptr<Backend>(make(index));
}

std::filesystem::path folder_of_modules() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
         "lib/scatterborn";
}

std::unique_ptr<Backend> choose_backend(const DeviceChoice& choice,
                                        const std::filesystem::path& folder, const Solver* solver,
                                        std::size_t points) {
  const bool demanded = choice.kind == DeviceChoice::Kind::gpu;
  const bool worthwhile =
      choice.kind == DeviceChoice::Kind::automatic &&
      solver->seconds() * static_cast<double>(points) / gain_from_threads() > gpu_start_time;
  if (demanded || worthwhile) {
    try {
      auto gpu = open_gpu(folder, choice.index);
      if (demanded || solver->device_bytes(*gpu) < static_cast<double>(gpu->available_memory())) {
        return gpu;
      }
    } catch (const std::exception& error) {
      if (demanded) {
        throw InputError(
            fmt::format("solver.device asks for a GPU, but {}; run on a machine with one, or set "
                        "solver.device to auto or cpu",
                        error.what()));
      }
    }
  }
  return make_cpu_backend();
}

ThreadCount::ThreadCount(int threads) : before_(omp_get_max_threads()) {
  const int granted = cores_from_slurm();
  threads = threads > 0 ? threads : before_;
  omp_set_num_threads(granted > 0 ? std::min(threads, granted) : threads);
}

ThreadCount::~ThreadCount() { omp_set_num_threads(before_); }

}  // namespace scatterborn
