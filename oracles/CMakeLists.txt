find_package(hwy 1.0 REQUIRED)
find_library(ARB NAMES flint-arb arb REQUIRED)
find_library(FLINT flint REQUIRED)
find_library(MPC mpc REQUIRED)
pkg_check_modules(sleef REQUIRED IMPORTED_TARGET sleef)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(oracles STATIC ${sources})
target_link_libraries(oracles PUBLIC core hwy::hwy PkgConfig::zstd PRIVATE PkgConfig::sleef ${ARB} ${FLINT} ${MPC})
ulpscope_embed(oracles
  cudaContract=rules/contracts/cuda.tsv
  openclContract=rules/contracts/opencl.tsv
  vulkanContract=rules/contracts/vulkan.tsv)
set_source_files_properties(
  ops/batch_math.cpp reference/reference.cpp score/scorer.cpp score/grid.cpp
  meaning/bracketed_meaning.cpp reference/complex_reference.cpp ops/special_brackets.cpp rules/box_index.cpp
  blocks/block_loops.cpp blocks/block_reference.cpp blocks/block_scorer.cpp blocks/glance.cpp
  blocks/sketch.cpp reference/range_reference.cpp
  blocks/block_results.cpp blocks/run_scorer.cpp blocks/stretches.cpp score/absolute_search.cpp
  rules/acceptance.cpp rules/rule_judge.cpp rules/rule_selector.cpp rules/survey.cpp
  rows/row_errors.cpp rows/row_reference.cpp rows/row_scorer.cpp
  PROPERTIES COMPILE_OPTIONS "${ULPSCOPE_HOT}")
set_source_files_properties(ops/precise_math.cpp
  PROPERTIES COMPILE_OPTIONS "${ULPSCOPE_HOT};$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns>")
# Else GCC makes branches of the choices in these loops, and cannot vectorise them.
set(branchless -fno-trapping-math $<$<CXX_COMPILER_ID:GNU>:-fno-thread-jumps$<SEMICOLON>-fno-tree-pre$<SEMICOLON>-fno-tree-dominator-opts>)
set_source_files_properties(
  ops/closed_forms.cpp ops/bracket_functions.cpp ops/bracket_loops.cpp reference/expectation_loops.cpp
  reference/fast_reference.cpp score/readings.cpp rows/near_loops.cpp rows/near_values.cpp rows/sensitivity.cpp
  rows/row_scale.cpp
  PROPERTIES COMPILE_OPTIONS "${ULPSCOPE_HOT};${branchless}")
