find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit-tests ${sources})
target_link_libraries(unit-tests PRIVATE harness GTest::gmock_main)
target_include_directories(unit-tests SYSTEM PRIVATE $<TARGET_PROPERTY:drivers,ULPSCOPE_MLIR_INCLUDES>)
gtest_discover_tests(unit-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER -*AtLength*)
gtest_discover_tests(unit-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER *AtLength*
  PROPERTIES LABELS slow TIMEOUT 7200)

file(GLOB timed CONFIGURE_DEPENDS benchmarks/*.cpp)
add_executable(benchmarks ${timed})
target_link_libraries(benchmarks PRIVATE harness benchmark::benchmark)
target_compile_definitions(benchmarks PRIVATE ULPSCOPE_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
set_source_files_properties(${timed} harness/sweep_test.cpp PROPERTIES COMPILE_OPTIONS "${ULPSCOPE_HOT}")

add_library(mock-cuda SHARED mock_cuda/driver.cpp mock_cuda/threads.cpp)
target_link_libraries(mock-cuda PRIVATE drivers)
set_target_properties(mock-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/mock)

# These drive the program and its page as a user does. They need Node.js, and `npm ci`.
file(GLOB scripts CONFIGURE_DEPENDS cli/*.test.mjs cli/*.slow.mjs)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WLE)
  add_test(NAME cli/${name} COMMAND node ${script})
  set_tests_properties(cli/${name} PROPERTIES COST 100 TIMEOUT 7200
    ENVIRONMENT "ULPSCOPE=$<TARGET_FILE:ulpscope>")
  if(name MATCHES slow)
    set_tests_properties(cli/${name} PROPERTIES LABELS slow RUN_SERIAL ON)
  endif()
endforeach()

add_test(NAME gpu/qualify COMMAND ulpscope qualify --db ${CMAKE_BINARY_DIR}/qualify.db)
set_tests_properties(gpu/qualify PROPERTIES LABELS gpu TIMEOUT 7200 RUN_SERIAL ON SKIP_REGULAR_EXPRESSION "ran nothing")

# The Python package, with Debian's Python and NumPy. The small formats and the frameworks need conda-forge's.
set(pytest -B -m pytest -q -p no:cacheprovider)
add_test(NAME python/package COMMAND /usr/bin/python3 ${pytest} tests/test_functions.py tests/test_many_functions.py
  tests/test_installing.py)
add_test(NAME python/mpmath COMMAND /usr/bin/python3 ${pytest} tests/test_against_mpmath.py tests/test_complex.py)
add_test(NAME python/mpmath.slow
  COMMAND env ULPSCOPE_MPMATH_INPUTS=4000 /usr/bin/python3 ${pytest} tests/test_against_mpmath.py tests/test_complex.py)
set_tests_properties(python/mpmath.slow PROPERTIES LABELS slow TIMEOUT 7200)
set(condaPython ${PROJECT_SOURCE_DIR}/.deps/python/bin/python)
if(NOT EXISTS ${condaPython})
  set(condaPython /usr/bin/python3)
endif()
add_test(NAME python/formats COMMAND ${condaPython} ${pytest} tests/test_formats.py)
add_test(NAME python/frameworks COMMAND ${condaPython} ${pytest} tests/test_frameworks.py tests/test_rows.py
  tests/test_cards.py)
set(packageTests /usr/bin/python3 ${pytest} ../tests/packages)
add_test(NAME packages COMMAND ${packageTests})
add_test(NAME packages.slow COMMAND env ULPSCOPE_FULL_COMPRESSION=1 ${packageTests})
set_tests_properties(packages.slow PROPERTIES LABELS slow TIMEOUT 7200)
# 5 is pytest's status when it has skipped a whole file.
set_tests_properties(python/formats PROPERTIES SKIP_RETURN_CODE 5)
set_tests_properties(python/package python/mpmath python/mpmath.slow python/formats python/frameworks packages packages.slow
  PROPERTIES COST 100 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/python
  ENVIRONMENT "ULPSCOPE=$<TARGET_FILE:ulpscope>")
