// PDB and mmCIF files, through gemmi.
#include <fmt/format.h>

#include <boost/algorithm/string/erase.hpp>
#include <gemmi/cif.hpp>
#include <gemmi/mmcif.hpp>
#include <gemmi/pdb.hpp>

#include "app/io/formats/readers.hpp"
#include "physics/core/error.hpp"
#include "physics/core/text.hpp"
#include "physics/core/units.hpp"

namespace scatterborn::formats {
namespace {

template <class Parse>
GridFile read_structure(const Path& file, const ReadOptions& options, const char* format,
                        const Parse& parse) {
  const auto refuse = [&](std::string_view complaint) {
    throw InputError(fmt::format("{}: {}", file.string(), complaint));
  };
  std::string text = ByteStream(file).take_all();
  std::ranges::replace(text, line_end_of(text), '\n');
  boost::erase_first(text, "\uFEFF");
  gemmi::Structure structure;
  try {
    structure = parse(text);
  } catch (const std::exception& error) {
    refuse(fmt::format("this is not a sound {} file ({}); write it again", format, error.what()));
  }
  GridFile list{.format = format};
  if (const auto count = static_cast<int>(structure.models.size()); count > 0) {
    const double unit = options.length_unit.value_or(units::angstrom);
    for (const auto site : structure.models[chosen_dataset(file, options, count, "models")].all()) {
      const gemmi::Atom& atom = *site.atom;
      if (atom.element == gemmi::El::X) {
        refuse(fmt::format("atom {} ({}) has no known element; fill in the element column",
                           atom.serial, atom.name));
      }
      list.atoms.push_back({atom.element.atomic_number(),
                            unit * Vec3{atom.pos.x, atom.pos.y, atom.pos.z}, atom.occ, 0,
                            atom.element == gemmi::El::D});
    }
  }
  if (list.atoms.empty() || list.atoms.size() > most_atoms) {
    refuse(fmt::format("the file has {} atoms with Cartesian coordinates; give one with 1 to {}",
                       list.atoms.size(), most_atoms));
  }
  return list;
}

}  // namespace

GridFile read_pdb(const Path& file, const ReadOptions& options) {
  return read_structure(file, options, "pdb", [&](const std::string& text) {
    return gemmi::read_pdb_string(text, file.string());
  });
}

GridFile read_mmcif(const Path& file, const ReadOptions& options) {
  return read_structure(file, options, "mmcif", [&](const std::string& text) {
    tao::pegtl::memory_input<> input(text, file.string());
    const gemmi::cif::Document document = gemmi::cif::read_input(input);
    return document.blocks.empty() ? gemmi::Structure()
                                   : gemmi::make_structure_from_block(document.blocks[0]);
  });
}

}  // namespace scatterborn::formats
