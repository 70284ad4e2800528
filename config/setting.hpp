#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace scatterborn {

/// One key's value as the user wrote it.
struct Setting {
  std::string key;
  std::string text;
  std::string location;          ///< "FILE:LINE" or "command line"; empty for a default
  std::filesystem::path folder;  ///< what a relative path starts from
  bool overrides = false;        ///< whether it was given beside the config file

  /// The location and the key.
  [[nodiscard]] std::string place() const { return location.empty() ? key : location + ": " + key; }

  /// Throws InputError with the place, the text and then `complaint`.
  [[noreturn]] void refuse(std::string_view complaint) const;

  /// Refuses a value of this setting that is not above zero, and returns any other.
  double positive(double number) const;

  /// Whether the value is a path, rather than a word such as `none`.
  [[nodiscard]] bool names_file() const;

  /// The text without quotes around it.
  [[nodiscard]] std::string value() const;

  [[nodiscard]] std::filesystem::path path() const;

  /// One of the words that the schema lists for this key, in lower case.
  [[nodiscard]] std::string choice() const;

  /// The parts between commas that are outside brackets and quotes, each as a setting.
  [[nodiscard]] std::vector<Setting> items() const;

  [[nodiscard]] Setting with_text(std::string other) const {
    return {key, std::move(other), location, folder, overrides};
  }
};

/// With typeset minus signs, quotation marks and blanks replaced by those of a keyboard.
std::string plain_text(std::string text);

/// Text in quotes, as Setting::value undoes them.
std::string in_quotes(std::string_view text);

/// The first of `wanted` in `text` that is outside quotes, from `start`; npos if there is none.
std::size_t find_unquoted(std::string_view text, std::string_view wanted, std::size_t start = 0);

/// The candidate that is fewest edits from `word`, ignoring case; empty if none is close.
std::string_view closest(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace scatterborn
