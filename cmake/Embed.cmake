# ulpscope_embed(TARGET name=FILE...) gives TARGET the header "embedded/NAME.h", which holds FILE as
# `std::string_view ulpscope::embedded::NAME`. Several files, apart by commas, are joined.
function(ulpscope_embed target)
  set(folder ${CMAKE_BINARY_DIR}/generated/embedded)
  foreach(entry IN LISTS ARGN)
    string(REGEX MATCH "^([^=]+)=(.+)$" _ "${entry}")
    set(name ${CMAKE_MATCH_1})
    string(REPLACE "," ";" files "${CMAKE_MATCH_2}")
    set(content "")
    foreach(file IN LISTS files)
      get_filename_component(file "${file}" ABSOLUTE)
      file(READ "${file}" part)
      string(APPEND content "${part}")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    endforeach()
    file(CONFIGURE OUTPUT ${folder}/${name}.h @ONLY CONTENT [=[
#pragma once
#include <string_view>
namespace ulpscope::embedded {
using namespace std::string_view_literals;
inline constexpr std::string_view @name@ = R"embedded(@content@)embedded"sv;
}
]=])
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_BINARY_DIR}/generated)
endfunction()
