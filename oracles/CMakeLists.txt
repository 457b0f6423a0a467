find_package(hwy 1.0 REQUIRED)
pkg_check_modules(sleef REQUIRED IMPORTED_TARGET sleef)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(oracles STATIC ${sources})
target_link_libraries(oracles PUBLIC core hwy::hwy PRIVATE PkgConfig::sleef)
ulpscope_embed(oracles
  cudaContract=contracts/cuda.tsv openclContract=contracts/opencl.tsv vulkanContract=contracts/vulkan.tsv)
set_source_files_properties(
  batch_math.cpp block_loops.cpp block_reference.cpp block_scorer.cpp closed_forms.cpp reference.cpp
  rule_judge.cpp scorer.cpp
  PROPERTIES COMPILE_OPTIONS "${ULPSCOPE_HOT}")
