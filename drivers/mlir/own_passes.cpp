#include "drivers/mlir/own_passes.h"

#include "drivers/toolchain.h"

#include <mlir/Dialect/Math/Transforms/Passes.h>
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

struct RewriteLog : mlir::RewriterBase::Listener {
  explicit RewriteLog(const char *pass) : pass(pass) {}

  void notifyPatternEnd(const mlir::Pattern &pattern, mlir::LogicalResult status) override {
    if (const auto root = pattern.getRootKind(); root && mlir::succeeded(status))
      rewrittenOps()[pass].insert(root->getStringRef().str());
  }

  const char *pass;
};

/// A template, since MLIR tells passes apart by their type.
template <Populate Patterns>
class PatternPass : public mlir::PassWrapper<PatternPass<Patterns>, mlir::OperationPass<>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PatternPass)

  explicit PatternPass(const char *name) : name(name) {}

  llvm::StringRef getArgument() const override { return name; }

protected:
  mlir::LogicalResult initialize(mlir::MLIRContext *context) override {
    for (const char *dialect : {"arith", "complex", "math", "vector", "x86vector"})
      context->getOrLoadDialect(dialect);
    return mlir::success();
  }

  void runOnOperation() override {
    mlir::RewritePatternSet patterns(&this->getContext());
    Patterns(patterns);
    RewriteLog log(name);
    if (mlir::failed(mlir::applyPatternsGreedily(this->getOperation(), std::move(patterns),
                                                 mlir::GreedyRewriteConfig().setListener(&log))))
      this->signalPassFailure();
  }

private:
  const char *name;
};

template <Populate Patterns> void add(const char *name) {
  mlir::registerPass([name] { return std::make_unique<PatternPass<Patterns>>(name); });
}

} // namespace

std::map<std::string, std::set<std::string>> &rewrittenOps() {
  static std::map<std::string, std::set<std::string>> ops;
  return ops;
}

void registerOwnPasses() {
  add<polynomial>(own::polynomial);
  add<widen>(own::widen);
  add<legacy>(own::legacy);
  add<simplify>(own::simplify);
}

} // namespace ulpscope
