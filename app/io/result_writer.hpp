#pragma once

#include <map>

#include "app/io/files.hpp"
#include "app/io/hdf5.hpp"
#include "app/io/result_layout.hpp"
#include "app/io/row_checksum.hpp"

namespace scatterborn {

/// Streams rows to a result file, in any order. The file takes its name only in `finish`.
class ResultWriter {
 public:
  /// Throws InputError if the disk has no room for the result. A durable one is on the disk when
  /// `finish` returns.
  ResultWriter(const std::filesystem::path& file, const ResultHeader& header, bool durable = true);

  void write(std::size_t first_row, const Rows& rows);

  /// Every row must have been written. The header gives the texts and the time.
  void finish(const ResultHeader& header);

 private:
  /// An NXdata group, whose datasets have dimension scales.
  struct Table {
    hdf5::Node group;
    hdf5::Shape shape;
    std::vector<hdf5::Node> scales;  ///< none in a part, whose rows are not a box
    std::map<std::string, hdf5::Node> datasets;
  };

  template <class Work>
  void guarded(const Work& work);
  void start(const ResultHeader& header);
  [[nodiscard]] Table create_table(const std::string& name, const std::string& signal,
                                   const ResultHeader& header, bool with_angles) const;
  template <class T>
  void write_column(Table& table, const std::string& name, const std::string& units,
                    std::size_t first_row, const std::vector<T>& values);
  void write_totals(std::size_t first_row, const std::vector<Totals>& totals);
  void write_maps(std::size_t first_row, const Rows& rows);
  void flush();

  std::filesystem::path path_;
  AtomicFile atomic_;
  hdf5::Node file_;
  hdf5::Node entry_;
  Table differential_;
  Table total_;
  std::size_t leading_;
  Extra extra_;
  bool wavenumber_varies_;
  bool durable_;
  std::optional<RowChecksum> checksum_;  ///< of a part
  Rows pending_;  ///< small writes are gathered, since each costs as much as a large one
  std::size_t pending_first_ = 0;
};

}  // namespace scatterborn
