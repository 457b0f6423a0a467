find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "ulpscope links MLIR 22, not ${LLVM_VERSION}; measure other builds with --mlir-opt")
endif()
find_package(Vulkan REQUIRED)
find_package(OpenCL REQUIRED)
pkg_check_modules(spirvTools REQUIRED IMPORTED_TARGET SPIRV-Tools)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX opencl_helper/)
add_library(drivers STATIC ${sources})
target_include_directories(drivers SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
set_target_properties(drivers PROPERTIES ULPSCOPE_MLIR_INCLUDES "${LLVM_INCLUDE_DIRS};${MLIR_INCLUDE_DIRS}")
target_link_libraries(drivers
  PUBLIC oracles
  PRIVATE MLIR LLVM Boost::program_options
          Vulkan::Vulkan PkgConfig::spirvTools ${CMAKE_DL_LIBS})
ulpscope_embed(drivers stableHloOpt=kernels/stablehlo_opt.py)
set_source_files_properties(toolchain/installation.cpp PROPERTIES COMPILE_DEFINITIONS
  "ULPSCOPE_LLVM_TOOLS=\"${LLVM_TOOLS_BINARY_DIR}\";ULPSCOPE_LLVM_LIBRARIES=\"${LLVM_LIBRARY_DIR}\";ULPSCOPE_MLIR_VERSION=\"${LLVM_PACKAGE_VERSION}\"")
set_source_files_properties(devices.cpp PROPERTIES COMPILE_DEFINITIONS ULPSCOPE_VERSION="${PROJECT_VERSION}")
set_source_files_properties(libdevice/ptx_functions.cpp PROPERTIES COMPILE_OPTIONS "${ULPSCOPE_HOT}")

add_executable(ulpscope-opencl opencl_helper/main.cpp)
target_link_libraries(ulpscope-opencl PRIVATE OpenCL::OpenCL core)
add_dependencies(drivers ulpscope-opencl)
