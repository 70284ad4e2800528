#include "config/setting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cstdlib>
#include <numeric>

#include "config/schema.hpp"
#include "physics/core/error.hpp"

namespace scatterborn {
namespace {

bool is_quote(char c) { return c == '"' || c == '\''; }

/// Where the quoted text that opens at `start` closes; a doubled quote stands for itself.
std::size_t closing_quote(std::string_view text, std::size_t start) {
  std::size_t end = text.find(text[start], start + 1);
  while (end != std::string::npos && end + 1 < text.size() && text[end + 1] == text[start]) {
    end = text.find(text[start], end + 2);
  }
  return end;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced =
          diagonal + (std::tolower(letter) == std::tolower(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

void Setting::refuse(std::string_view complaint) const {
  throw InputError(
      fmt::format("{} is '{:.200}{}'; {}", place(), text, text.size() > 200 ? "…" : "", complaint));
}

double Setting::positive(double number) const {
  if (number <= 0) {
    refuse("it must be above zero");
  }
  return number;
}

bool Setting::names_file() const {
  const Option& option = *find_option(key);
  return option.is_path() && !(option.form != "PATH" && (boost::iequals(value(), "file") ||
                                                         boost::iequals(value(), "none")));
}

std::string Setting::value() const {
  if (text.size() < 2 || !is_quote(text[0]) || closing_quote(text, 0) != text.size() - 1) {
    return text;
  }
  return boost::replace_all_copy(text.substr(1, text.size() - 2), std::string(2, text[0]),
                                 text.substr(0, 1));
}

std::filesystem::path Setting::path() const {
  const std::string name = value();
  const char* home = std::getenv("HOME");
  if (name.starts_with("~/") && home != nullptr) {
    return std::filesystem::path(home) / name.substr(2);
  }
  // Only the folder is resolved, so that a link keeps its own name.
  const std::filesystem::path full = std::filesystem::absolute(folder / name);
  std::error_code unreadable;
  const std::filesystem::path parent =
      std::filesystem::weakly_canonical(full.parent_path(), unreadable);
  return unreadable ? full : parent / full.filename();
}

std::string Setting::choice() const {
  std::vector<std::string> words;
  boost::split(words, find_option(key)->form, boost::is_any_of("|"));
  std::string word = boost::to_lower_copy(value());
  std::ranges::replace_if(word, boost::is_any_of("_ "), '-');
  if (std::ranges::count(words, word) == 0) {
    refuse(fmt::format("use one of: {}", fmt::join(words, ", ")));
  }
  return word;
}

std::vector<Setting> Setting::items() const {
  std::vector<Setting> parts;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = find_unquoted(text, "(),");; i = find_unquoted(text, "(),", i + 1)) {
    if (i != std::string::npos && (text[i] != ',' || depth > 0)) {
      depth += static_cast<int>(text[i] == '(') - static_cast<int>(text[i] == ')');
      continue;
    }
    std::string part = boost::trim_copy(text.substr(start, i - start));
    if (!part.empty()) {
      parts.push_back(with_text(std::move(part)));
    } else if (i != std::string::npos || parts.empty()) {
      refuse("an item of the list is empty; remove the extra comma");
    }
    if (i == std::string::npos) {
      return parts;
    }
    start = i + 1;
  }
}

std::string plain_text(std::string text) {
  for (const auto& [typeset, plain] : {std::pair{"\u2212", "-"},
                                       {"\u2013", "-"},
                                       {"\u00A0", " "},
                                       {"\u202F", " "},
                                       {"\u2009", " "},
                                       {"\u201C", "\""},
                                       {"\u201D", "\""},
                                       {"\u2018", "'"},
                                       {"\u2019", "'"}}) {
    boost::replace_all(text, typeset, plain);
  }
  return text;
}

std::string in_quotes(std::string_view text) {
  return '"' + boost::replace_all_copy(std::string(text), "\"", "\"\"") + '"';
}

std::size_t find_unquoted(std::string_view text, std::string_view wanted, std::size_t start) {
  for (std::size_t i = start; i < text.size(); ++i) {
    // A quote inside a word, as in o'brien.cube, opens nothing.
    const bool opens = is_quote(text[i]) &&
                       (i == 0 || std::string_view(" \t=,").find(text[i - 1]) != std::string::npos);
    if (const std::size_t end = opens ? closing_quote(text, i) : std::string::npos;
        end != std::string::npos) {
      i = end;
    } else if (wanted.find(text[i]) != std::string::npos) {
      return i;
    }
  }
  return std::string::npos;
}

std::string_view closest(std::string_view word, std::span<const std::string_view> candidates) {
  std::string_view best;
  std::size_t least = 2 + std::min<std::size_t>(word.size(), 100) / 4;
  for (const std::string_view candidate : candidates) {
    if (const std::size_t distance = edit_distance(word.substr(0, 100), candidate);
        distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

}  // namespace scatterborn
