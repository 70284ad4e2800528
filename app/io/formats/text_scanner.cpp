#include "app/io/formats/text_scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>

#include "physics/core/error.hpp"
#include "physics/core/parallel.hpp"
#include "physics/core/text.hpp"

namespace scatterborn {
namespace {

constexpr std::ptrdiff_t block_size = std::ptrdiff_t{1} << 19U;
/// What one thread parses at a time.
constexpr std::ptrdiff_t piece_size = 16000;

/// This much text is always buffered ahead of a number, unless the file ends first.
constexpr std::ptrdiff_t longest_number = 128;

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_sign(char c) { return c == '-' || c == '+'; }

}  // namespace

TextScanner::TextScanner(std::filesystem::path file)
    : source_(std::move(file)), buffer_(block_size + 8), next_(buffer_.data()), end_(next_) {
  if (!refill()) {
    refuse("the file is empty; copy or write it again");
  }
  line_end_ = line_end_of({next_, end_});
  if (constexpr std::string_view mark = "\uFEFF"; std::string_view(next_, end_).starts_with(mark)) {
    next_ += mark.size();
  }
}

void TextScanner::refuse(std::string_view complaint) const {
  throw InputError(fmt::format("{}:{}: {}", source_.name(), line_, complaint));
}

void TextScanner::refuse_last_line(std::string_view complaint) const {
  throw InputError(fmt::format("{}:{}: {}", source_.name(), last_line_, complaint));
}

bool TextScanner::refill() {
  if (!exhausted_) {
    const std::ptrdiff_t kept = end_ - next_;
    next_ = static_cast<char*>(std::memmove(buffer_.data(), next_, kept));
    end_ = next_ + kept + source_.read({next_ + kept, next_ + block_size});
    exhausted_ = end_ < next_ + block_size;
    std::fill_n(end_, 8, '\0');  // so that looking a few characters ahead needs no check
  }
  return next_ < end_;
}

bool TextScanner::number_follows() {
  return !at_end() && (is_digit(*next_) || is_sign(*next_) || *next_ == '.');
}

int TextScanner::whole(double number, std::string_view what) const {
  if (number != std::round(number) || std::abs(number) > 1e6) {
    refuse_last_line(fmt::format(
        "{:.9g} cannot be {}, which is a whole number up to a million; check the format of the "
        "file, and that its atom count is right",
        number, what));
  }
  return static_cast<int>(number);
}

std::string TextScanner::line(std::string_view what) {
  if (end_ - next_ < block_size / 2 && !refill()) {
    refuse(
        fmt::format("the file ends before {}; it is truncated, so copy or write it again", what));
  }
  char* stop = std::find(next_, end_, line_end_);
  if (std::find(next_, stop, '\0') != stop || (stop == end_ && !exhausted_)) {
    refuse(fmt::format(
        "expected {}, but this is not a line of text; check that it is the right file", what));
  }
  std::string text(next_, stop);
  next_ = std::min(stop + 1, end_);
  last_line_ = line_++;
  boost::replace_all(text, "\u00A0", " ");  // a no-break space, as from a web page
  text.erase(text.find_last_not_of(" \t\r") + 1);
  return text;
}

bool TextScanner::at_end() {
  for (int refills = 0;; ++refills) {
    for (; is_blank(*next_); ++next_) {
      line_ += static_cast<long>(*next_ == line_end_);
    }
    if (end_ - next_ >= longest_number || exhausted_) {
      return next_ == end_;
    }
    if (refills > 32) {
      refuse("over 16 MB of blanks follow each other; check that it is the right file");
    }
    refill();
  }
}

std::vector<double> TextScanner::line_of_numbers(std::size_t least, std::string_view what) {
  if (at_end()) {
    line(what);
  }
  std::vector<double> numbers;
  const long start = last_line_ = line_;
  while (!at_end() && line_ == start &&
         (numbers.size() < least || is_digit(*next_) || is_sign(*next_))) {
    numbers.push_back(parse_number());
    if (numbers.size() > 1000) {
      refuse(fmt::format("expected {}, but the line goes on and on; check the header", what));
    }
  }
  if (!std::ranges::all_of(numbers, [](double x) { return std::abs(x) < 1e15; })) {
    refuse_last_line(fmt::format("a number for {} is not finite; write the file again", what));
  }
  if (numbers.size() < least) {
    refuse_last_line(fmt::format(
        "expected {} numbers for {}, but found {}; the file is truncated or its header is wrong",
        least, what, numbers.size()));
  }
  if (line_ == start && next_ != end_) {
    line(what);  // a remark after the numbers
  }
  return numbers;
}

std::size_t TextScanner::take_plain_numbers(std::span<double> values) {
  // The last numbers of a file are left to parse_number, which notices if one is cut short.
  std::vector<char*> cuts{next_};
  while (end_ - cuts.back() > piece_size + 2 * longest_number) {
    char* start = cuts.back() + piece_size;
    cuts.push_back(std::find_if(start, start + longest_number, is_blank));
  }
  pieces_.resize(cuts.size() - 1);
  parallel_for(pieces_.size(),
               [&](std::size_t i) { pieces_[i].parse(cuts[i], cuts[i + 1], line_end_); });
  std::size_t count = 0;
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    const Piece& piece = pieces_[i];
    if (!piece.is_plain || count + piece.values.size() > values.size()) {
      break;
    }
    std::ranges::copy(piece.values, &values[count]);
    count += piece.values.size();
    line_ += piece.lines;
    next_ = cuts[i + 1];
  }
  return count;
}

void TextScanner::Piece::parse(const char* next, const char* end, char line_end) {
  std::vector<double> found = std::move(values);  // other threads write next to this piece
  found.clear();
  lines = std::count(next, end, line_end);
  bool plain = true;
  while (plain && (next = std::find_if_not(next, end, [](char c) { return is_blank(c); })) < end) {
    double value = 0;
    const auto [stop, error] = std::from_chars(next, end, value);
    plain = error == std::errc{} && is_blank(*stop) && std::isfinite(value);
    found.push_back(value);
    next = stop;
  }
  is_plain = plain;
  values = std::move(found);
}

std::size_t TextScanner::numbers(std::span<double> values) {
  std::size_t count = 0;
  for (const char* after_last = end_; count < values.size() && !at_end(); after_last = next_) {
    if (next_ < after_last) {  // the buffer is fresh
      count += take_plain_numbers(values.subspan(count));
    } else {
      values[count++] = parse_number();
    }
  }
  return count;
}

std::optional<double> TextScanner::number() {
  return at_end() ? std::nullopt : std::optional(parse_number());
}

char* TextScanner::finish_odd_number(char* start, std::from_chars_result parsed, double& value) {
  char* stop = start + (parsed.ptr - start);
  const bool has_exponent = std::any_of(start, stop, [](char c) { return c == 'E' || c == 'e'; });
  const bool with_d = *stop == 'D' || *stop == 'd';
  const bool bare_exponent = is_sign(*stop) && std::all_of(stop + 1, stop + 4, is_digit) &&
                             !is_digit(stop[4]) && stop[4] != '.' &&
                             std::find(start, stop, '.') != stop;
  std::string text(start, stop);
  if (stop != start && !has_exponent && (with_d || bare_exponent)) {
    char* digits = stop + (with_d ? 1 : 0);
    stop = std::find_if_not(digits + 1, end_, is_digit);
    text += "E" + std::string(digits, stop);
    parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  }
  if (parsed.ec == std::errc::result_out_of_range) {
    value = text.find('-', 1) != std::string::npos ? 0 : HUGE_VAL;
  }
  if (parsed.ec == std::errc::invalid_argument ||
      !(is_blank(*stop) || is_sign(*stop) || stop == end_)) {
    const std::string word(next_, std::find_if(next_, std::min(next_ + 30, end_), is_blank));
    refuse(
        fmt::format("'{}' is not a number; check that this is the right file, with a point as "
                    "the decimal mark",
                    word));
  }
  if (!std::isfinite(value) && first_line_not_finite_ == 0) {
    first_line_not_finite_ = line_;
  }
  return stop;
}

double TextScanner::parse_number() {
  char* const start = next_ + (*next_ == '+' ? 1 : 0);
  double value = 0;
  const std::from_chars_result parsed = std::from_chars(start, end_, value);
  char* stop = start + (parsed.ptr - start);
  if (parsed.ec != std::errc{} || !is_blank(*stop) || !std::isfinite(value)) {
    stop = finish_odd_number(start, parsed, value);
  }
  // A file cut inside its last number would still parse, to a wrong value.
  const std::ptrdiff_t width = stop - start - (*start == '-' ? 1 : 0);
  if (stop == end_ && run_of_widths_ >= 4 && width < last_width_) {
    refuse("the file ends in the middle of a number; it is truncated, so copy or write it again");
  }
  run_of_widths_ =
      width == last_width_ && width > 6 && is_sign(stop[-3]) ? std::min(run_of_widths_ + 1, 4) : 0;
  last_width_ = width;
  next_ = stop;
  return value;
}

}  // namespace scatterborn
