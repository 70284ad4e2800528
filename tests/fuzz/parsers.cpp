// The entry point of libFuzzer. SCATTERBORN_FUZZ names the parser: a file ending, `config` or
// `checkpoint`. Any outcome but a result or an InputError is a finding.

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "app/io/checkpoint.hpp"
#include "app/io/files.hpp"
#include "app/io/grid_file.hpp"
#include "config/sweep.hpp"
#include "physics/core/error.hpp"

namespace scatterborn {
namespace {

void parse(const std::string& parser, const std::string& bytes) {
  const std::filesystem::path stem =
      std::filesystem::temp_directory_path() / ("scatterborn-fuzz-" + std::to_string(getpid()));
  if (parser == "config") {
    const Sweep sweep(Settings::from_text(bytes, stem), false);
    std::ignore = sweep.identity();
    return;
  }
  const std::filesystem::path file = with_suffix(stem, "." + parser);
  if (parser == "checkpoint") {
    std::ofstream(file) << "scatterborn checkpoint\nfuzz\n" << bytes;
    Checkpoint checkpoint(stem);
    checkpoint.claim("fuzz", false);
    checkpoint.replay([](std::size_t, const Rows&) {});
    return;
  }
  std::ofstream(file) << bytes;
  const std::array<ReadOptions, 3> options{{{}, {1.0, "1"}, {1.0, "2"}}};
  read_grid_file(file, options[bytes.size() % options.size()]);
}

}  // namespace
}  // namespace scatterborn

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const char* parser = std::getenv("SCATTERBORN_FUZZ");
  try {
    scatterborn::parse(parser != nullptr ? parser : "config", std::string(data, data + size));
  } catch (const scatterborn::InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is right
  }
  return 0;
}
