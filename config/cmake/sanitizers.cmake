# The address and undefined-behaviour sanitizers, with the coverage that libFuzzer steers by.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "SCATTERBORN_SANITIZE needs clang; use the preset 'sanitize'.")
endif()
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options(${sanitizers} -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -w)
add_link_options(${sanitizers})
# Each instruction set takes a minute to compile, so this build has only that of its machine.
# Eigen's code for AVX-512, which other builds never use, has misaligned loads.
add_compile_options(-march=native -DHWY_COMPILE_ONLY_STATIC -DEIGEN_DONT_VECTORIZE)

# In C++20, clang rejects two constructors of gemmi 0.5, because they precede the type of a member.
# It reads a copy of the headers in which they come last.
file(READ ${GEMMI_INCLUDE_DIR}/gemmi/cifdoc.hpp header)
string(REGEX REPLACE "\n(  (explicit )?Block\\([^)\n]*\\))[^\n]*{}" "\n\\1;" mended "${header}")
if(NOT mended STREQUAL header)
  set(copy ${PROJECT_BINARY_DIR}/gemmi-for-clang)
  file(COPY ${GEMMI_INCLUDE_DIR}/gemmi DESTINATION ${copy} PATTERN cifdoc.hpp EXCLUDE)
  file(WRITE ${copy}/cifdoc.hpp "#pragma once\n${mended}
inline gemmi::cif::Block::Block() {}
inline gemmi::cif::Block::Block(const std::string& name_) : name(name_) {}\n")
  configure_file(${copy}/cifdoc.hpp ${copy}/gemmi/cifdoc.hpp COPYONLY)
  target_include_directories(scatterborn_gemmi SYSTEM BEFORE INTERFACE ${copy})
endif()
