find_package(fmt 9 REQUIRED)
find_package(cereal 1.3 REQUIRED GLOBAL)
find_package(tomlplusplus 3.3 REQUIRED)
pkg_check_modules(mpfr REQUIRED IMPORTED_TARGET mpfr>=4.2)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(core STATIC ${sources})
target_include_directories(core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(core
  PUBLIC fmt::fmt cereal::cereal tomlplusplus::tomlplusplus PkgConfig::mpfr
  PRIVATE Boost::program_options PkgConfig::xxhash)
