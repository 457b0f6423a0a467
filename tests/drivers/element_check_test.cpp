// The check of an element function, given the functions that a careless reader would make.
#include "drivers/kernels/element_check.h"
#include "tests/kernel_text.h"

#include <gmock/gmock.h>

namespace ulpscope {
namespace {

using testing::HasSubstr;

/// What the check says against the element function with this body. Empty if it has nothing to say.
std::string complaintOf(const std::string &whole, const std::string &body, bool isAligned = true) {
  const std::string text = whole + "\nfunc.func @element(%x: f32) -> f32 {\n" + body + "\nreturn %y : f32\n}";
  Compiler compiler;
  compiler.toolchain("");
  Context context;
  const Lifting lifting{.output = mentions(whole, "memref") ? std::optional(1U) : std::nullopt, .operands = {0}};
  try {
    checkElement(compiler, findFunction(context, text, "kernel.mlir", "f"),
                 findFunction(context, text, "kernel.mlir", "element"), lifting, isAligned);
    return "";
  } catch (const NotElementwise &obstacle) {
    return obstacle.what();
  }
}

std::string onBuffers(const std::string &body) {
  return "func.func @f(%x: memref<8xf32>, %y: memref<8xf32>) {\n" + body + "\nreturn\n}";
}

constexpr const char *exponential = "%y = math.exp %x : f32";
constexpr const char *wholeExponential = "linalg.exp ins(%x : memref<8xf32>) outs(%y : memref<8xf32>)\n";

TEST(ElementCheck, PassesTheRightFunctionAndNoOther) {
  EXPECT_EQ(complaintOf(onBuffers(wholeExponential), exponential), "");
  EXPECT_THAT(complaintOf(onBuffers(wholeExponential), "%y = math.expm1 %x : f32"), HasSubstr("at element 0"));
}

TEST(ElementCheck, SeesAStepOnOneElementThatWouldChangeNoValue) {
  const std::string byStore = R"(%i = arith.constant 7 : index
      %v = memref.load %y[%i] : memref<8xf32>
      %a = math.absf %v : f32
      memref.store %a, %y[%i] : memref<8xf32>)";
  EXPECT_THAT(complaintOf(onBuffers(wholeExponential + byStore), exponential), HasSubstr("at element 7"));
}

TEST(ElementCheck, SeesElementsThatAreCombined) {
  const std::string outerDifference = R"(func.func @f(%x: vector<4xf32>) -> vector<4x4xf32> {
      %column = vector.shape_cast %x : vector<4xf32> to vector<4x1xf32>
      %a = vector.broadcast %x : vector<4xf32> to vector<4x4xf32>
      %b = vector.broadcast %column : vector<4x1xf32> to vector<4x4xf32>
      %r = arith.subf %a, %b : vector<4x4xf32>
      return %r : vector<4x4xf32>
    })";
  EXPECT_THAT(complaintOf(outerDifference, "%y = arith.subf %x, %x : f32", false), HasSubstr("differs"));
}

TEST(ElementCheck, HoldsAnAlignedKernelToItsPlaces) {
  const std::string reversed = R"(func.func @f(%x: vector<2xf32>) -> vector<2xf32> {
      %s = vector.shuffle %x, %x [1, 0] : vector<2xf32>, vector<2xf32>
      %r = math.exp %s : vector<2xf32>
      return %r : vector<2xf32>
    })";
  EXPECT_EQ(complaintOf(reversed, exponential, false), "");
  EXPECT_THAT(complaintOf(reversed, exponential, true), HasSubstr("differs"));
}

} // namespace
} // namespace ulpscope
