#include "app/io/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <vector>

namespace scatterborn {
namespace {

std::string crc_text(uLong crc) { return fmt::format("crc32:{:08x}", crc); }

}  // namespace

std::string checksum(std::span<const std::byte> bytes) {
  return crc_text(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::string checksum_of_file(const std::filesystem::path& file) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) {
    return "unreadable";
  }
  std::ifstream in(file, std::ios::binary);
  std::vector<char> block(std::size_t{1} << 18U);
  uLong crc = 0;
  while (in.read(block.data(), std::ssize(block)).gcount() > 0) {
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(block.data()), in.gcount());
  }
  return in.eof() ? crc_text(crc) : "unreadable";
}

std::filesystem::path with_suffix(std::filesystem::path file, std::string_view suffix) {
  return file += suffix;
}

void fail_to_write(const std::filesystem::path& file, std::string_view reason) {
  throw std::runtime_error(fmt::format(
      "cannot write {}: {}; mend that, then run the same command again", file.string(), reason));
}

AtomicFile::AtomicFile(std::filesystem::path destination)
    : destination_(std::move(destination)), draft_(with_suffix(destination_, ".partial")) {}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  std::filesystem::remove(draft_, ignored);
}

void AtomicFile::start_flush() const {
  const int descriptor = open(draft_.c_str(), O_WRONLY | O_CLOEXEC);
  sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);  // `commit` reports any failure
  close(descriptor);
}

void AtomicFile::commit(bool durable) {
  if (durable) {
    const int descriptor = open(draft_.c_str(), O_WRONLY | O_CLOEXEC);
    const int error = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
    close(descriptor);
    if (error != 0) {
      fail_to_write(destination_, std::strerror(error));
    }
  }
  std::filesystem::rename(draft_, destination_);
  draft_.clear();
}

}  // namespace scatterborn
