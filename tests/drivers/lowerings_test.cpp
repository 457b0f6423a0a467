// The table of lowerings, against the passes that the linked MLIR has.
#include "core/process.h"
#include "core/text.h"
#include "drivers/lowerings.h"
#include "drivers/toolchain/installation.h"
#include "tests/fake_kernel.h"

#include <gtest/gtest.h>

namespace ulpscope {
namespace {

bool isUsedBy(const Lowering &lowering, const std::string &pass) {
  const auto runsIt = [&](const Lowering::Step &step) { return contains(words(step.pipeline, "{}(), "), pass); };
  Compiler compiler;
  Build build(compiler, cellOf("complex.exp", "f32", lowering.name));
  const bool isForComplex = lowering.complexPasses != nullptr && runsIt({lowering.complexPasses(build, {})});
  return isForComplex || lowering.mathConversion == pass || std::ranges::any_of(lowering.steps, runsIt);
}

TEST(Lowerings, EachConversionOfMathOrComplexIsOneOrHasAReasonWhyNot) {
  std::set<std::string> passes;
  // This mlir-opt is built on the linked library.
  for (const std::string &word : words(runProgram({stockTool("mlir-opt"), "--list-passes"}).output, " \n"))
    if (word.starts_with("--convert-math-to-") || word.starts_with("--convert-complex-to-"))
      passes.insert(word.substr(2));
  EXPECT_TRUE(passes.contains("convert-math-to-llvm"));
  EXPECT_TRUE(passes.contains("convert-complex-to-llvm"));
  for (const std::string &pass : passes) {
    const bool isUsed = std::ranges::any_of(allLowerings(), [&](const Lowering &row) { return isUsedBy(row, pass); });
    EXPECT_NE(isUsed, conversionsLeftOut().contains(pass)) << pass;
  }
  for (const auto &[pass, reason] : conversionsLeftOut())
    EXPECT_TRUE(passes.contains(pass)) << pass;
}

} // namespace
} // namespace ulpscope
