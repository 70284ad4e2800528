cmake_minimum_required(VERSION 3.22)
project(scatterborn VERSION 0.1.0 LANGUAGES C CXX)

option(SCATTERBORN_GPU "Build the CUDA module if nvcc is found" ON)
option(SCATTERBORN_TESTS "Build the tests and benchmarks" ON)
option(SCATTERBORN_PORTABLE "Link statically or bundle what cluster nodes often lack" OFF)
option(SCATTERBORN_SANITIZE "Build with clang's sanitizers, and build the fuzzer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build folder is laid out as an installation is: bin/, and lib/scatterborn/ beside it.
set(private_libraries lib/scatterborn)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${private_libraries})
set(CMAKE_BUILD_RPATH "$ORIGIN/../${private_libraries}")
set(CMAKE_INSTALL_RPATH "$ORIGIN/../${private_libraries}")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(config/cmake/dependencies.cmake)
if(SCATTERBORN_SANITIZE)
  include(config/cmake/sanitizers.cmake)
endif()

add_library(scatterborn_options INTERFACE)
target_include_directories(scatterborn_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(scatterborn_options INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-restrict -fno-math-errno -ffp-contract=fast>)

# One library for each layer, so that the linker keeps the dependencies pointing one way.
function(scatterborn_library name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(scatterborn_${name} STATIC ${sources})
  target_link_libraries(scatterborn_${name} PUBLIC scatterborn_options ${ARGN})
endfunction()

# Changes with any header that the executable and the GPU module share.
file(GLOB shared_headers CONFIGURE_DEPENDS physics/backend/*.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shared_headers})
set(module_interface "")
foreach(header ${shared_headers})
  file(SHA1 ${header} hash)
  string(SHA1 module_interface "${module_interface}${hash}")
endforeach()
set(module_interface SCATTERBORN_MODULE_INTERFACE="${PROJECT_VERSION}-${module_interface}")

# Everything but the tests.
add_custom_target(product DEPENDS scatterborn)

add_subdirectory(physics)
add_subdirectory(gpu)
add_subdirectory(config)
add_subdirectory(app)
if(SCATTERBORN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(NOT SKBUILD)
  include(config/cmake/packaging.cmake)
endif()
