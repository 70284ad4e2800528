add_executable(scatterborn_engine bench/engine.cpp)
target_link_libraries(scatterborn_engine PRIVATE scatterborn_run)

add_executable(scatterborn_solve bench/solve.cpp)
target_link_libraries(scatterborn_solve PRIVATE scatterborn_run)

add_executable(scatterborn_config_table config/table.cpp)
target_link_libraries(scatterborn_config_table PRIVATE scatterborn_config)

find_package(GTest CONFIG REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp)
add_executable(scatterborn_tests ${sources})
target_link_libraries(scatterborn_tests PRIVATE scatterborn_run GTest::gmock GTest::gtest_main)
add_test(NAME unit COMMAND scatterborn_tests --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_test(NAME end-to-end COMMAND ${Python_EXECUTABLE} -m pytest -q -rs -p no:cacheprovider
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(end-to-end PROPERTIES ENVIRONMENT SCATTERBORN_BUILD=${PROJECT_BINARY_DIR})

if(SCATTERBORN_SANITIZE)
  add_executable(scatterborn_fuzz fuzz/parsers.cpp)
  target_link_libraries(scatterborn_fuzz PRIVATE scatterborn_config scatterborn_io)
  target_link_options(scatterborn_fuzz PRIVATE -fsanitize=fuzzer)
  target_compile_options(scatterborn_config PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_options(scatterborn_io PRIVATE -fsanitize=fuzzer-no-link)
endif()
