#pragma once

#include <filesystem>

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "app/io/formats/byte_stream.hpp"

namespace scatterborn {

/// Reads lines and numbers from a text file, plain or gzipped, in constant memory. Numbers may be
/// written as Fortran does: with D exponents, with the E of a three-digit exponent left out, or
/// with no blank before a minus sign. Every failure is an InputError that names the line.
class TextScanner {
 public:
  explicit TextScanner(std::filesystem::path file);

  /// The rest of the current line. `what` names it if the file has ended.
  std::string line(std::string_view what);

  /// The numbers on the next line that is not blank, of which there must be at least `least`. All
  /// are finite.
  std::vector<double> line_of_numbers(std::size_t least, std::string_view what);

  /// The next number, on whatever line; empty at the end of the file.
  std::optional<double> number();

  /// Reads that many numbers, or as many as are left, and returns their count.
  std::size_t numbers(std::span<double> values);

  /// Whether only white space is left.
  bool at_end();

  /// Whether the next word starts as a number does.
  bool number_follows();

  /// A number of the last line that must be a count.
  [[nodiscard]] int whole(double number, std::string_view what) const;

  [[nodiscard]] const ByteStream& source() const { return source_; }

  /// Zero while every number has been finite.
  [[nodiscard]] long first_line_not_finite() const { return first_line_not_finite_; }

  [[noreturn]] void refuse(std::string_view complaint) const;
  /// Names the line that `line` or `line_of_numbers` read last.
  [[noreturn]] void refuse_last_line(std::string_view complaint) const;

 private:
  struct Piece {
    std::vector<double> values;
    long lines = 0;
    bool is_plain = false;  ///< only finite numbers as C writes them, between blanks

    void parse(const char* next, const char* end, char line_end);
  };

  /// Parses the buffer on all threads, as far as it is plain and fits. Returns the count.
  std::size_t take_plain_numbers(std::span<double> values);
  /// Returns false if no text is left.
  bool refill();
  double parse_number();
  /// Returns the end of a number that std::from_chars could not settle.
  char* finish_odd_number(char* start, std::from_chars_result parsed, double& value);

  ByteStream source_;
  std::vector<char> buffer_;
  std::vector<Piece> pieces_;
  char* next_ = nullptr;
  char* end_ = nullptr;
  bool exhausted_ = false;
  char line_end_ = '\n';
  long line_ = 1;
  long last_line_ = 1;
  long first_line_not_finite_ = 0;
  std::ptrdiff_t last_width_ = 0;  ///< of the last numbers, if they were alike and had exponents
  int run_of_widths_ = 0;
};

}  // namespace scatterborn
