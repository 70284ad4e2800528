#include <fmt/format.h>

#include <malloc.h>
#include <algorithm>
#include <array>
#include <csignal>
#include <iostream>

#include "app/cli/commands.hpp"
#include "config/setting.hpp"
#include "physics/core/error.hpp"

namespace scatterborn::cli {
namespace {

struct Command {
  std::string_view name;
  Status (*run)(const Words&);
  std::string_view purpose;
};

constexpr std::array commands{
    Command{"run", run_command, "compute cross-sections from a config and write HDF5"},
    Command{"check", check_command, "validate a config; print the method, device and memory"},
    Command{"inspect", inspect_command, "say what a result or a grid file holds"},
    Command{"plot", plot_command, "draw one or more results"},
    Command{"export", export_command, "write a result as CSV or for LXCat/BOLSIG+"},
    Command{"submit", submit_command, "run a config as a Slurm job array"},
    Command{"merge", merge_command, "join the parts of a sharded run"}};

void print_help() {
  std::cout << "Scattering cross-sections of a potential or an electron density.\n\n"
               "Usage: scatterborn COMMAND ...\n\n";
  for (const Command& command : commands) {
    std::cout << fmt::format("  {:<9}{}\n", command.name, command.purpose);
  }
  std::cout << "\n'scatterborn COMMAND --help' gives its options; for run, every config key too.\n"
               "'scatterborn --version' gives the version.\n\n"
               "Exit status: 0 done; 2 bad input, nothing computed; 3 written, but an integral is\n"
               "withheld; 4 written, but a sweep point failed; 1 any other failure.\n";
}

Status dispatch(const Words& words) {
  if (words.empty()) {
    throw InputError("no command is given; try 'scatterborn run CONFIG', or 'scatterborn --help'");
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    print_help();
    return Status::done;
  }
  if (words[0] == "--version") {
    std::cout << "scatterborn " SCATTERBORN_VERSION "\n";
    return Status::done;
  }
  const auto* command = std::ranges::find(commands, words[0], &Command::name);
  if (command == commands.end()) {
    std::array<std::string_view, commands.size()> names;
    std::ranges::transform(commands, names.begin(), &Command::name);
    const std::string_view likely = closest(words[0], names);
    throw InputError(fmt::format("there is no command '{}'; {}", words[0],
                                 likely.empty() ? "'scatterborn --help' lists them"
                                                : fmt::format("did you mean '{}'?", likely)));
  }
  return command->run({words.begin() + 1, words.end()});
}

int fail(std::string_view message, int status) {
  std::cerr << "scatterborn: error: " << message << '\n';
  return status;
}

}  // namespace
}  // namespace scatterborn::cli

int main(int argc, char** argv) {
  using namespace scatterborn;
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);  // a file-size limit then fails like a full disk
  // Freed arrays stay with the process: the first touch of fresh ones is a fifth of a small job.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  try {
    constexpr std::array exit_statuses{0, 0, 3, 4};
    const Status gravest = cli::dispatch({argv + 1, argv + argc});
    return std::cout.flush() ? exit_statuses[static_cast<int>(gravest)]
                             : cli::fail("cannot write to standard output", 1);
  } catch (const InputError& error) {
    return cli::fail(error.what(), 2);
  } catch (const std::filesystem::filesystem_error& error) {
    const bool is_mistake = error.code() == std::errc::filename_too_long ||
                            error.code() == std::errc::permission_denied ||
                            error.code() == std::errc::too_many_symbolic_link_levels;
    return cli::fail(fmt::format("cannot use {}: {}; check the path and its permissions",
                                 error.path1().string(), error.code().message()),
                     is_mistake ? 2 : 1);
  } catch (const std::bad_alloc&) {
    return cli::fail(
        "out of memory; use a coarser grid, fewer angles, or a machine with more memory", 2);
  } catch (const std::exception& error) {
    return cli::fail(error.what(), 1);
  }
}
