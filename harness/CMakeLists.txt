find_package(benchmark REQUIRED)
pkg_check_modules(editline REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/harness/(cli|launcher)/[^/]*$")
add_library(harness STATIC ${sources})
target_link_libraries(harness PUBLIC corpus drivers reports PRIVATE benchmark::benchmark PkgConfig::httplib)
set_source_files_properties(measure/batch.cpp measure/climb.cpp measure/leads.cpp measure/search.cpp measure/sweep.cpp PROPERTIES COMPILE_OPTIONS "${ULPSCOPE_HOT}")

# The version of the measure, for --reuse, is a hash of all the code that a figure can depend on.
set(folders core/* oracles/* corpus/* drivers/* harness/measure/* harness/plan/*)
list(TRANSFORM folders PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB_RECURSE measuring CONFIGURE_DEPENDS ${folders})
set(version ${CMAKE_BINARY_DIR}/generated/embedded/measureVersion.h)
add_custom_command(OUTPUT ${version} DEPENDS ${measuring} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${version} "-DSOURCES=${measuring}" -P ${PROJECT_SOURCE_DIR}/cmake/MeasureVersion.cmake)
target_sources(harness PRIVATE ${version})
target_include_directories(harness SYSTEM PRIVATE ${CMAKE_BINARY_DIR}/generated)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
add_library(program MODULE ${commands})
set_target_properties(program PROPERTIES PREFIX "" OUTPUT_NAME ulpscope DEFINE_SYMBOL ""
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/libexec/ulpscope)
target_link_options(program PRIVATE LINKER:-Bsymbolic-functions)
set_source_files_properties(cli/help.cpp cli/main.cpp PROPERTIES COMPILE_DEFINITIONS ULPSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(program PRIVATE harness Boost::program_options PkgConfig::editline)

add_executable(ulpscope launcher/main.cpp)
# A user's library may count on the program to have brought libm.
target_link_options(ulpscope PRIVATE LINKER:--no-as-needed)
add_dependencies(ulpscope program)
