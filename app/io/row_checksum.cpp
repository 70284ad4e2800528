#include "app/io/row_checksum.hpp"

#include <zlib.h>

#include "app/io/result_layout.hpp"

#include <algorithm>

namespace scatterborn {

void RowChecksum::add(std::size_t first_row, const Rows& rows) {
  for (std::size_t row = 0; row < rows.totals.size(); ++row) {
    uLong crc = static_cast<std::uint32_t>(first_row + row);
    const auto take = [&crc]<class T>(const T* values, std::size_t count) {
      crc =
          count > 0 ? crc32_z(crc, reinterpret_cast<const Bytef*>(values), sizeof(T) * count) : crc;
    };
    const Totals& totals = rows.totals[row];
    for (Budget sigma : totals.sigma) {
      sigma.sampling = totals.samples > 0 ? sigma.sampling : 0;  // or it is not stored
      take(&sigma, 1);
    }
    take(&totals.samples, 1);
    take(&totals.status, 1);
    take(&totals.method_error, 1);
    for (const auto& [name, member] : text_columns) {
      const std::string& text = totals.*member;
      take(text.data(), std::min(text.size(), text.find('\0')));  // where HDF5 ends it
    }
    Rows::for_each_array([&](auto array) {
      const std::size_t width = (rows.*array).size() / rows.totals.size();
      take((rows.*array).data() + row * width, width);
    });
    sum_ += crc;
  }
}

}  // namespace scatterborn
