#include "drivers/toolchain/own_passes.h"

#include "drivers/toolchain/toolchain.h"

#include <mlir/Dialect/Linalg/Transforms/Transforms.h>
#include <mlir/Dialect/Math/Transforms/Passes.h>
#include <mlir/Dialect/Vector/Transforms/LoweringPatterns.h>
#include <mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassRegistry.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

namespace ulpscope {
namespace {

using Populate = void (*)(mlir::RewritePatternSet &);

bool everyOp(llvm::StringRef /*name*/) { return true; }

void polynomial(mlir::RewritePatternSet &patterns) {
  mlir::populateMathPolynomialApproximationPatterns(patterns, everyOp);
}
void widen(mlir::RewritePatternSet &patterns) { mlir::populateMathF32ExpansionPatterns(patterns, everyOp); }
void legacy(mlir::RewritePatternSet &patterns) { mlir::populateMathPolynomialApproximationPatterns(patterns); }
void simplify(mlir::RewritePatternSet &patterns) { mlir::populateMathAlgebraicSimplificationPatterns(patterns); }

mlir::LogicalResult decomposeSoftmax(mlir::linalg::SoftmaxOp op, mlir::PatternRewriter &rewriter) {
  // It makes tensors for the steps between.
  if (op->getNumResults() == 0)
    return mlir::failure();
  const auto results = op.decomposeOperation(rewriter);
  if (mlir::succeeded(results))
    rewriter.replaceOp(op, results.value_or(llvm::SmallVector<mlir::Value>()));
  return results;
}

mlir::LogicalResult decomposePack(mlir::linalg::PackOp op, mlir::PatternRewriter &rewriter) {
  return mlir::linalg::lowerPack(rewriter, op);
}

mlir::LogicalResult decomposeUnpack(mlir::linalg::UnPackOp op, mlir::PatternRewriter &rewriter) {
  return mlir::linalg::lowerUnPack(rewriter, op);
}

void decompose(mlir::RewritePatternSet &patterns) {
  patterns.add(decomposeSoftmax).add(decomposePack).add(decomposeUnpack);
}

void unrollVectors(mlir::RewritePatternSet &patterns) {
  namespace vector = mlir::vector;
  vector::populateVectorContractLoweringPatterns(patterns, vector::VectorContractLowering::Dot);
  vector::populateVectorTransposeLoweringPatterns(patterns, vector::VectorTransposeLowering::EltWise);
  vector::populateVectorInsertExtractStridedSliceTransforms(patterns);
  vector::populateVectorInterleaveLoweringPatterns(patterns);
  vector::populateVectorInterleaveToShufflePatterns(patterns);
  vector::populateVectorScanLoweringPatterns(patterns);
  vector::populateVectorGatherLoweringPatterns(patterns);
  vector::populateVectorGatherToConditionalLoadPatterns(patterns);
}

struct RewriteLog : mlir::RewriterBase::Listener {
  explicit RewriteLog(std::set<std::string> *rewritten) : rewritten(rewritten) {}

  void notifyPatternEnd(const mlir::Pattern &pattern, mlir::LogicalResult status) override {
    const auto root = pattern.getRootKind();
    if (rewritten != nullptr && root && mlir::succeeded(status))
      rewritten->insert(root->getStringRef().str());
  }

  std::set<std::string> *rewritten;
};

/// A template, since MLIR tells passes apart by their type.
template <Populate Patterns>
class PatternPass : public mlir::PassWrapper<PatternPass<Patterns>, mlir::OperationPass<>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PatternPass)

  PatternPass(const char *name, std::set<std::string> *rewritten) : name(name), rewritten(rewritten) {}

  llvm::StringRef getArgument() const override { return name; }

protected:
  mlir::LogicalResult initialize(mlir::MLIRContext *context) override {
    for (const char *dialect : {"affine", "arith", "complex", "math", "scf", "tensor", "ub", "vector", "x86vector"})
      context->getOrLoadDialect(dialect);
    return mlir::success();
  }

  void runOnOperation() override {
    mlir::RewritePatternSet patterns(&this->getContext());
    Patterns(patterns);
    RewriteLog log(rewritten);
    if (mlir::failed(mlir::applyPatternsGreedily(this->getOperation(), std::move(patterns),
                                                 mlir::GreedyRewriteConfig().setListener(&log))))
      this->signalPassFailure();
  }

private:
  const char *name;
  std::set<std::string> *rewritten;
};

template <Populate Patterns> std::unique_ptr<mlir::Pass> make(const char *name, std::set<std::string> *rewritten) {
  return std::make_unique<PatternPass<Patterns>>(name, rewritten);
}

struct OwnPass {
  const char *name;
  std::unique_ptr<mlir::Pass> (*make)(const char *name, std::set<std::string> *rewritten);
};

constexpr auto ownPasses = std::to_array<OwnPass>({
    {own::polynomial, make<polynomial>},
    {own::widen, make<widen>},
    {own::legacy, make<legacy>},
    {own::simplify, make<simplify>},
    {own::decompose, make<decompose>},
    {own::unrollVectors, make<unrollVectors>},
});

} // namespace

void registerOwnPasses() {
  // MLIR aborts on a second pass of one name, and the tests' mock driver has a copy of this code.
  for (const OwnPass &pass : ownPasses)
    if (mlir::PassInfo::lookup(pass.name) == nullptr)
      mlir::registerPass([pass] { return pass.make(pass.name, nullptr); });
}

std::unique_ptr<mlir::Pass> makeOwnPass(std::string_view name, std::set<std::string> *rewritten) {
  for (const OwnPass &pass : ownPasses)
    if (pass.name == name)
      return pass.make(pass.name, rewritten);
  return nullptr;
}

} // namespace ulpscope
