#include "app/io/formats/byte_stream.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>

#include "physics/core/error.hpp"

namespace scatterborn {

ByteStream::ByteStream(std::filesystem::path file)
    : file_(std::move(file)), stream_(gzopen(file_.c_str(), "rbe"), gzclose) {
  if (!stream_ || !std::filesystem::is_regular_file(file_)) {
    throw InputError(fmt::format(
        "cannot read {}: {}; check the path, which in a config starts from the config's folder",
        name(), stream_ ? "it is not a plain file" : std::strerror(errno)));
  }
  gzbuffer(stream_.get(), 1U << 16U);
}

bool ByteStream::is_gzipped() const { return gzdirect(stream_.get()) == 0; }

bool ByteStream::holds(double bytes) const {
  constexpr double best_compression = 1032;
  const auto size = static_cast<double>(std::filesystem::file_size(file_));
  if (bytes <= size || !is_gzipped() || bytes > best_compression * size) {
    return bytes <= size;
  }
  ByteStream again(file_);
  gzseek(again.stream_.get(), static_cast<z_off_t>(bytes) - 1, SEEK_SET);
  return !again.take(1).empty();
}

std::size_t ByteStream::read(std::span<char> bytes) {
  const std::size_t count = gzfread(bytes.data(), 1, bytes.size(), stream_.get());
  int status = Z_OK;
  const std::string_view reason = gzerror(stream_.get(), &status);
  if (status != Z_OK) {
    throw InputError(fmt::format(
        "cannot read {}; if it is truncated or damaged, copy or write it again", reason));
  }
  return count;
}

std::string ByteStream::take(std::size_t most) {
  std::string bytes;
  for (std::size_t filled = 0; filled == bytes.size() && filled < most;) {
    const std::size_t size = std::min(most, 2 * filled + (1U << 20U));
    bytes.resize(size);
    filled += read(std::span(bytes).subspan(filled));
    if (filled < size) {
      bytes.resize(filled);
      break;
    }
  }
  return bytes;
}

std::string ByteStream::take_all() {
  constexpr std::size_t most = 256'000'000;
  if (holds(most + 1)) {
    throw InputError(fmt::format(
        "{}: a PDB, mmCIF or gzipped HDF5 file may hold at most {} MB, unpacked; save only the "
        "model that you need, or unpack the HDF5 file",
        name(), most / 1'000'000));
  }
  return take(most);
}

}  // namespace scatterborn
