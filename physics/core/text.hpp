#pragma once

#include <string_view>

namespace scatterborn {

/// The character that ends the lines of a text: a line feed, unless it has none, as on old Macs.
inline char line_end_of(std::string_view text) {
  return text.find('\n') == std::string_view::npos ? '\r' : '\n';
}

}  // namespace scatterborn
