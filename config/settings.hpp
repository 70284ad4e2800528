#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "config/setting.hpp"

namespace boost::program_options {
class options_description;
}

namespace scatterborn {

/// What the user asked for, key by key, in the order written.
class Settings {
 public:
  /// Reads an INI file. Throws InputError, with the line, for an unknown or repeated key.
  static Settings from_file(const std::filesystem::path& file);
  /// The same for the text of that file.
  static Settings from_text(const std::string& text, const std::filesystem::path& file);

  /// A value from outside the file, which wins over it: it replaces the key, a sweep of the key and
  /// the key's rivals. An empty text restores the default. Paths start from the working directory.
  void override_with(std::string_view key, const std::string& text, const std::string& location);

  /// Adds or replaces the key and nothing else.
  void set(Setting setting);
  void erase(std::string_view key);

  /// Null unless the user gave the key.
  [[nodiscard]] const Setting* given(std::string_view key) const;

  /// The user's value, or the schema's default. Throws InputError if there is neither, with
  /// `remedy`.
  [[nodiscard]] Setting get(std::string_view key, std::string_view remedy = "") const;

  [[nodiscard]] const std::vector<Setting>& all() const { return settings_; }

  /// Empty if the settings came from no file.
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  /// Refuses any of these keys that is given with other than its default.
  void refuse_unused(std::initializer_list<std::string_view> keys, std::string_view why) const;

  /// The one of this key and its rivals that is given; null if none is.
  [[nodiscard]] const Setting* one_of_rivals(std::string_view key) const;

 private:
  std::filesystem::path file_;
  std::vector<Setting> settings_;
};

/// The schema as Boost knows it. Values are text, because Boost would take -1 as an unsigned and
/// refuse 1e6 as an integer.
boost::program_options::options_description schema_options();

/// The key in its standard letter case. Throws InputError, with the likely meaning, if it is
/// unknown.
std::string known_key(std::string_view key, std::string_view location);

}  // namespace scatterborn
