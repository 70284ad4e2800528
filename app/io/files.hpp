#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace scatterborn {

/// "crc32:" and eight hexadecimal digits.
std::string checksum(std::span<const std::byte> bytes);

/// Of the file as it is stored; "unreadable" if it cannot be read.
std::string checksum_of_file(const std::filesystem::path& file);

/// The name with more text at its end.
std::filesystem::path with_suffix(std::filesystem::path file, std::string_view suffix);

/// Throws std::runtime_error.
[[noreturn]] void fail_to_write(const std::filesystem::path& file, std::string_view reason);

/// A file that is written under another name and then renamed, so that no reader ever sees half
/// of it. Unless committed, it is removed.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path destination);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  /// Where to write.
  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }

  /// Starts to move what is written so far to the disk, so that `commit` waits for less.
  void start_flush() const;

  /// With `durable`, the data reach the disk before the name does.
  void commit(bool durable = true);

 private:
  std::filesystem::path destination_;
  std::filesystem::path draft_;
};

}  // namespace scatterborn
