#pragma once

#include <filesystem>

#include <memory>
#include <span>
#include <string>

struct gzFile_s;

namespace scatterborn {

/// The bytes of a file, plain or gzipped. Every failure is an InputError.
class ByteStream {
 public:
  explicit ByteStream(std::filesystem::path file);

  [[nodiscard]] std::string name() const { return file_.string(); }
  [[nodiscard]] bool is_gzipped() const;

  /// Whether the whole file, unpacked, has at least that many bytes. It keeps none of them.
  [[nodiscard]] bool holds(double bytes) const;

  /// Returns how many bytes were read, which is fewer only at the end.
  std::size_t read(std::span<char> bytes);

  /// Up to `most` more bytes.
  std::string take(std::size_t most);
  /// For formats that are parsed in memory. Refuses a file past the limit for those.
  std::string take_all();

 private:
  std::filesystem::path file_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_;
};

}  // namespace scatterborn
