cmake_minimum_required(VERSION 3.25)
# LLVM's package checks for C headers, so C must be among the languages.
project(ulpscope VERSION 1.2.0 LANGUAGES C CXX DESCRIPTION "Measures how accurately MLIR lowers its math ops")

option(ULPSCOPE_WERROR "Treat compiler warnings as errors" OFF)
option(BUILD_TESTING "Build the tests and benchmarks" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

# Most of the code is not hot, and builds much sooner at -O1; the folders that are hot raise it.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O1)
  set(ULPSCOPE_HOT -O3)
endif()
# The error bounds of the fast references count each rounding, and samples must not depend on the CPU.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${ULPSCOPE_WERROR}>:-Werror>)
# Otherwise the program gets copies of `environ` and `std::cerr`, and a user's library finds the originals never set up.
add_compile_options(-fPIC -fno-semantic-interposition)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

include(GNUInstallDirs)
include(cmake/Embed.cmake)
find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

add_subdirectory(core)
add_subdirectory(oracles)
add_subdirectory(corpus)
add_subdirectory(drivers)
add_subdirectory(reports)
add_subdirectory(harness)
add_subdirectory(packaging)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
