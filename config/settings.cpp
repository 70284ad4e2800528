#include "config/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <boost/program_options.hpp>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "config/quantity.hpp"
#include "config/schema.hpp"
#include "physics/core/error.hpp"
#include "physics/core/text.hpp"

namespace scatterborn {
namespace {

namespace po = boost::program_options;

constexpr std::string_view sweep_prefix = "sweep.";
constexpr std::size_t most_bytes = 4'000'000;
constexpr int most_lines = 10'000;

bool holds_path(const std::string& line) {
  const std::string key = boost::trim_copy(line.substr(0, line.find('=')));
  return boost::iends_with(key, "file") || boost::iends_with(key, "atoms");
}

/// Undoes what word processors and web pages do to a line. A path is left as it is.
std::string as_typed(std::string line) {
  const bool is_path = holds_path(boost::replace_all_copy(line, "\u00A0", " "));
  const std::size_t start = is_path ? std::min(line.find('='), line.size()) : line.size();
  std::string path = line.substr(start);
  line.erase(start);
  if (path.starts_with("=\u00A0")) {
    boost::replace_first(path, "\u00A0", " ");
  }
  return plain_text(std::move(line)) + path;
}

/// Cuts a comment off a line. In a path, # and ; start one only after a blank.
std::string without_comment(const std::string& line, const std::string& location) {
  const std::size_t equals = line.find('=');
  const bool is_path = holds_path(line);
  for (std::size_t i = find_unquoted(line, "#;"); i != std::string::npos;
       i = find_unquoted(line, "#;", i + 1)) {
    const bool in_value = equals != std::string::npos && i > equals;
    if (in_value && is_path && std::isspace(static_cast<unsigned char>(line[i - 1])) == 0) {
      continue;
    }
    const std::size_t next = line.find_first_of(",;#", i + 1);
    if (in_value && line[i] == ';' && as_stored_quantity({"", line.substr(i + 1, next - i - 1)})) {
      throw InputError(location +
                       ": a value follows ';', which starts a comment; separate the items of a "
                       "list with commas, or start the comment with #");
    }
    return line.substr(0, i);
  }
  return line;
}

/// Boost reads one line at a time, under its section's heading, so that mistakes have a line
/// number.
std::optional<Setting> parse_line(const std::string& heading, std::string line,
                                  const std::string& location) {
  std::ranges::replace(line, '#', '\1');  // Boost would cut a quoted value there
  std::istringstream stream(heading + "\n" + line);
  try {
    for (const auto& option :
         po::parse_config_file(stream, po::options_description(), true).options) {
      Setting setting{known_key(option.string_key, location), option.value.front(), location};
      std::ranges::replace(setting.text, '\1', '#');
      return setting;
    }
  } catch (const po::error&) {
    throw InputError(fmt::format(
        "{}: cannot read '{:.60}'; write '[section]' or 'key = value', with each value on one line",
        location, line));
  }
  return std::nullopt;
}

}  // namespace

Settings Settings::from_file(const std::filesystem::path& file) {
  std::ifstream in(file);
  if (!in || std::filesystem::is_directory(file)) {
    throw InputError(fmt::format("cannot read the config {}: {}; check the path", file.string(),
                                 std::strerror(in ? EISDIR : errno)));
  }
  std::string text;
  for (std::istreambuf_iterator<char> next(in), end; next != end; ++next) {
    if (text.size() == most_bytes) {
      throw InputError(
          fmt::format("{}: a config may have at most {} MB; check that it is the right file, and "
                      "write long lists as ranges or patterns",
                      file.string(), most_bytes / 1'000'000));
    }
    text += *next;
  }
  return from_text(text, file);
}

Settings Settings::from_text(const std::string& text, const std::filesystem::path& file) {
  Settings settings;
  settings.file_ = file;
  std::istringstream in(text);
  const char line_end = line_end_of(text);
  std::string heading;
  int number = 0;
  for (std::string line; std::getline(in, line, line_end);) {
    const std::string location = fmt::format("{}:{}", file.string(), ++number);
    if (number > most_lines) {
      throw InputError(
          fmt::format("{}: a config may have at most {} lines; check that it is the right file",
                      location, most_lines));
    }
    if (line.find('\0') != std::string::npos) {
      throw InputError(location + ": this is not UTF-8 text; give a config file, saved as UTF-8");
    }
    boost::erase_first(line, "\uFEFF");
    line = as_typed(line);
    line = boost::trim_copy(without_comment(line, location));
    if (line.starts_with('[') && line.ends_with(']')) {
      heading = boost::erase_all_copy(line, " ");
    } else if (auto setting = parse_line(heading, line, location)) {
      if (const Setting* earlier = settings.given(setting->key)) {
        throw InputError(fmt::format("{} is given again, after {}; keep one of them",
                                     setting->place(), earlier->location));
      }
      if (setting->text.empty()) {
        setting->refuse("give it a value, or remove the line");
      }
      setting->folder = file.parent_path();
      settings.set(*setting);
    }
  }
  return settings;
}

void Settings::override_with(std::string_view key, const std::string& text,
                             const std::string& location) {
  const std::string name = known_key(key, location);
  const std::string plain =
      name.starts_with(sweep_prefix) ? name.substr(sweep_prefix.size()) : name;
  const auto rivals = rivals_of(plain);
  if (text.find_first_of("\r\n") != std::string::npos) {
    throw InputError(fmt::format("{}: {} holds a line break; give it on one line", location, name));
  }
  if (const Setting* earlier = given(name); earlier != nullptr && earlier->overrides) {
    throw InputError(fmt::format("{}: {} is given twice; keep one of them", location, name));
  }
  std::erase_if(settings_, [&](const Setting& s) {
    const std::string other =
        s.key.starts_with(sweep_prefix) ? s.key.substr(sweep_prefix.size()) : s.key;
    if (text.empty()) {
      return s.key == name;
    }
    return !s.overrides && s.key != name &&
           (other == plain || std::ranges::count(rivals, other) > 0);
  });
  if (!text.empty()) {
    set({name,
         find_option(name)->is_path() ? in_quotes(text) : boost::trim_copy(plain_text(text)),
         location,
         {},
         true});
  }
}

void Settings::set(Setting setting) {
  const auto found = std::ranges::find(settings_, setting.key, &Setting::key);
  (found != settings_.end() ? *found : settings_.emplace_back()) = std::move(setting);
}

void Settings::erase(std::string_view key) {
  std::erase_if(settings_, [key](const Setting& setting) { return setting.key == key; });
}

const Setting* Settings::given(std::string_view key) const {
  const auto found = std::ranges::find(settings_, key, &Setting::key);
  return found != settings_.end() ? &*found : nullptr;
}

Setting Settings::get(std::string_view key, std::string_view remedy) const {
  if (const Setting* setting = given(key)) {
    return *setting;
  }
  const std::string_view fallback = find_option(key)->fallback;
  if (fallback.empty()) {
    throw InputError(fmt::format("{}{} is missing; {}", file_.empty() ? "" : file_.string() + ": ",
                                 key, remedy));
  }
  return {std::string(key), std::string(fallback)};
}

void Settings::refuse_unused(std::initializer_list<std::string_view> keys,
                             std::string_view why) const {
  for (const std::string_view key : keys) {
    const Setting* setting = given(key);
    if (setting != nullptr && !boost::iequals(setting->value(), find_option(key)->fallback)) {
      setting->refuse(fmt::format("{}, so remove it", why));
    }
  }
}

const Setting* Settings::one_of_rivals(std::string_view key) const {
  const Setting* found = nullptr;
  for (const std::string_view rival : rivals_of(key)) {
    if (const Setting* setting = given(rival)) {
      if (found != nullptr) {
        setting->refuse(fmt::format("{} is given too; keep one of them", found->key));
      }
      found = setting;
    }
  }
  return found;
}

po::options_description schema_options() {
  po::options_description options("Config keys, each also an option", 100, 56);
  for (const Option& option : schema()) {
    const std::string help = option.fallback.empty()
                                 ? std::string(option.help)
                                 : fmt::format("{} Default: {}.", option.help, option.fallback);
    options.add_options()(std::string(option.key).c_str(),
                          po::value<std::string>()->value_name(std::string(option.form)),
                          help.c_str());
  }
  return options;
}

std::string known_key(std::string_view key, std::string_view location) {
  std::string name = boost::to_lower_copy(std::string(key));
  if (name.starts_with(sweep_prefix) && !name.starts_with("sweep.sweep.")) {
    return std::string(sweep_prefix) + known_key(key.substr(sweep_prefix.size()), location);
  }
  if (constexpr std::string_view prefix = "parameters."; name.starts_with(prefix)) {
    name = std::string(prefix).append(key.substr(prefix.size()));
  } else {
    std::ranges::replace(name, '-', '_');
  }
  if (find_option(name) != nullptr) {
    return name;
  }

  // A key in the wrong section keeps its last part.
  const std::string tail = "." + name.substr(name.rfind('.') + 1);
  std::vector<std::string_view> keys;
  std::string_view likely;
  for (const Option& option : schema()) {
    keys.push_back(option.key);
    likely = likely.empty() && option.key.ends_with(tail) ? option.key : likely;
  }
  if (const std::string_view near = closest(name, keys); likely.empty() || near.ends_with(tail)) {
    likely = near;
  }
  throw InputError(fmt::format("{}: there is no key '{:.100}'; {}", location, key,
                               likely.empty() ? "'scatterborn run --help' lists them all"
                                              : fmt::format("did you mean '{}'?", likely)));
}

}  // namespace scatterborn
