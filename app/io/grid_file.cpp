// Tells which format a file has.
#include "app/io/grid_file.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <map>

#include "app/io/formats/readers.hpp"
#include "physics/core/text.hpp"

namespace scatterborn {
namespace {

using namespace formats;
using Reader = GridFile (*)(const Path&, const ReadOptions&);

Reader reader_for_ending(Path file) {
  if (boost::iequals(file.extension().string(), ".gz")) {
    file.replace_extension();
  }
  const std::map<std::string, Reader> readers{
      {".cube", read_cube}, {".cub", read_cube},  {".xsf", read_xsf},    {".dx", read_dx},
      {".mrc", read_mrc},   {".map", read_mrc},   {".ccp4", read_mrc},   {".npy", read_npy},
      {".h5", read_hdf5},   {".hdf5", read_hdf5}, {".xyz", read_xyz},    {".pdb", read_pdb},
      {".ent", read_pdb},   {".cif", read_mmcif}, {".mmcif", read_mmcif}};
  const auto found = readers.find(boost::to_lower_copy(file.extension().string()));
  return found != readers.end() ? found->second : nullptr;
}

/// Comment lines may say anything, so the layout of the numbers is tried before any keyword.
Reader reader_for_text(const std::string& start) {
  std::vector<std::string> lines;
  boost::split(lines, start, [end = line_end_of(start)](char c) { return c == end; });
  lines.resize(std::max<std::size_t>(lines.size(), 6));
  const auto numbers_on = [&lines](int line) {
    const std::vector<std::string> words = words_of(lines[line]);
    return std::ranges::find_if_not(words, [](const auto& w) { return number_of(w).has_value(); }) -
           words.begin();
  };
  if (numbers_on(1) >= 1 && numbers_on(2) == 3 && numbers_on(3) == 3 && numbers_on(4) == 3) {
    return read_vasp;
  }
  if (numbers_on(2) >= 4 && numbers_on(3) == 4 && numbers_on(4) == 4 && numbers_on(5) == 4) {
    return read_cube;
  }
  const std::vector<std::pair<const char*, Reader>> marks{
      {"gridpositions", read_dx}, {"\nPRIMVEC", read_xsf}, {"\nATOMS", read_xsf},
      {"DATAGRID", read_xsf},     {"\ndata_", read_mmcif}, {"\nHEADER ", read_pdb},
      {"\nATOM ", read_pdb},      {"\nHETATM", read_pdb}};
  for (const std::string& line : lines) {
    for (const auto& [mark, reader] : marks) {
      if (boost::contains("\n" + boost::trim_left_copy(line), mark)) {
        return reader;
      }
    }
  }
  return numbers_on(0) == 1 && words_of(lines[2]).size() >= 4 ? read_xyz : read_cube;
}

Reader reader_for(const Path& file) {
  const std::string start = ByteStream(file).take(8192);
  if (start.starts_with("\x93NUMPY")) {
    return read_npy;
  }
  if (start.starts_with("\x89HDF")) {
    return read_hdf5;
  }
  if (start.size() > 212 && start.substr(208, 4) == "MAP " && start.find('\0') < 208) {
    return read_mrc;
  }
  const Reader named = reader_for_ending(file);
  return named != nullptr ? named : reader_for_text(start);
}

}  // namespace

GridFile read_grid_file(const std::filesystem::path& file, const ReadOptions& options) {
  return reader_for(file)(file, options);
}

}  // namespace scatterborn
