#include "drivers/kernels/element_check.h"

#include "core/limits.h"
#include "core/random.h"
#include "core/text.h"
#include "drivers/compile/finishing.h"
#include "drivers/cpu/port_runner.h"
#include "drivers/kernels/op_kinds.h"
#include "drivers/kernels/ports.h"
#include "drivers/kernels/scramble.h"

#include <fmt/format.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Pass/PassRegistry.h>

namespace ulpscope {
namespace {

/// Above this many elements, optimising the code takes less time than it saves.
constexpr int64_t manyElements = 1 << 18;

/// The reader takes no op whose result depends on a layout, a memory space, an encoding or the machine's vector length.
void makeTypesPlain(mlir::ModuleOp module) {
  const auto plain = [](mlir::ShapedType type) -> mlir::ShapedType {
    if (mlir::isa<mlir::MemRefType>(type))
      return mlir::MemRefType::get(type.getShape(), type.getElementType());
    if (mlir::isa<mlir::RankedTensorType>(type))
      return mlir::RankedTensorType::get(type.getShape(), type.getElementType());
    if (mlir::isa<mlir::VectorType>(type))
      return mlir::VectorType::get(type.getShape(), type.getElementType());
    return type;
  };
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([&](mlir::ShapedType type) -> mlir::Type { return plain(type); });
  replacer.addReplacement(
      [&](mlir::SplatElementsAttr splat) -> mlir::Attribute { return splat.resizeSplat(plain(splat.getType())); });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true, /*replaceLocs=*/false, /*replaceTypes=*/true);
}

/// Whether its layout is known to put two elements in one place.
bool overlaps(mlir::Type type) {
  const auto memref = mlir::dyn_cast<mlir::MemRefType>(type);
  llvm::SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (!memref || mlir::failed(memref.getStridesAndOffset(strides, offset)))
    return static_cast<bool>(memref);
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (const auto [stride, size] : llvm::zip(strides, memref.getShape()))
    if (size != 1 && !mlir::ShapedType::isDynamic(stride))
      axes.emplace_back(std::abs(stride), mlir::ShapedType::isDynamic(size) ? 2 : size);
  std::ranges::sort(axes);
  int64_t reach = 0;
  for (const auto &[stride, size] : axes) {
    if (stride <= reach)
      return true;
    reach += stride * (size - 1);
  }
  return false;
}

/// TOSA's inference of shapes leaves the function's own type as it was.
void returnInferredType(mlir::func::FuncOp function) {
  mlir::Operation *exit = function.getBody().front().getTerminator();
  mlir::Operation *cast = exit->getNumOperands() == 1 ? exit->getOperand(0).getDefiningOp() : nullptr;
  if (cast == nullptr || nameOf(cast) != "tensor.cast" || mlir::isa<mlir::RankedTensorType>(cast->getResultTypes()[0]))
    return;
  exit->setOperands(cast->getOperands());
  function.setFunctionType(function.getFunctionType().clone(function.getArgumentTypes(), exit->getOperandTypes()));
}

/// Throws `CellStop`.
PortRunner compileScrambled(Compiler &compiler, OwnedFunction &owned, std::optional<unsigned> output) {
  owned.rename(WrittenKernel::name);
  owned.prune();
  makeTypesPlain(*owned.module);
  returnInferredType(owned.function);
  WrittenKernel written = describePorts(owned.function, output, limits::checkedElements);
  if (!written.obstacle.empty())
    throw CellStop(Status::Unsupported, "that " + written.obstacle);
  const bool isLarge = std::ranges::max(written.ports, {}, &Port::elements).elements() > manyElements;
  scramble(*owned.module);
  // A named op is printed without its body. Fusing spares the memory of the tensors between.
  const char *passes =
      isLarge ? "linalg-generalize-named-ops,linalg-fuse-elementwise-ops" : "linalg-generalize-named-ops";
  mlir::PassManager manager(owned.module->getContext());
  if (mlir::failed(mlir::parsePassPipeline(passes, manager)) || mlir::failed(manager.run(*owned.module)))
    throw CellStop(Status::Failed, fmt::format("MLIR's {} fails on it", passes));
  written.text = printed(*owned.module);
  Build build(compiler, {.code = {.source = KernelFile{.content = {.written = written}},
                                  .lowering = "custom",
                                  .optLevel = isLarge ? 2 : 0}});
  Ir ir = build.parse(written.text);
  finishLowering(build, ir);
  return PortRunner(build, build.toolchain.translate(ir.text));
}

/// One call of the whole kernel. Each argument has a few random values, spread at random over its places.
class Round {
public:
  Round(PortRunner &whole, PortRunner &element, const std::vector<unsigned> &operands, uint64_t seed)
      : whole(whole), operands(operands), seed(seed), choices(seed % 2 == 0 ? 1 : 3) {
    for (size_t port = 0; port < whole.ports().size(); ++port) {
      const size_t parts = whole.ports()[port].partsInElement();
      const auto valueAt = [&](size_t place) { return valueOf(port, choiceAt(port, place / parts), place % parts); };
      whole.buffer(port).fill(whole.ports()[port].elements() * parts, valueAt);
    }
    size_t combinations = 1;
    for (size_t i = 0; i < operands.size(); ++i)
      combinations *= choices;
    for (size_t combination = 0; combination < combinations; ++combination)
      wanted.push_back(resultOf(element, combination));
  }

  /// The first place of the result that does not come of the element function.
  std::optional<uint64_t> findDifference(bool isAligned) {
    const PortResult result = whole.call();
    for (const unsigned port : operands) {
      const int64_t elements = whole.ports()[port].elements();
      isAligned &= elements == 1 || std::cmp_equal(elements, result.count);
    }
    for (uint64_t place = 0; place < result.count; ++place) {
      const Number got = result.at(place);
      if (isAligned ? got != wanted[combinationAt(place)] : !contains(wanted, got))
        return place;
    }
    return std::nullopt;
  }

private:
  size_t choiceAt(size_t port, uint64_t place) const { return Random(mixBits(seed) + port, place).below(choices); }

  Bits valueOf(size_t port, size_t choice, size_t part) const {
    return Random(~(mixBits(seed) + port), choice + (part * choices)).next() & whole.ports()[port].format->mask();
  }

  /// The operands' choices, as the digits of a number.
  size_t combinationAt(uint64_t place) const {
    size_t combination = 0;
    for (const unsigned port : operands)
      combination = (combination * choices) + choiceAt(port, whole.ports()[port].elements() == 1 ? 0 : place);
    return combination;
  }

  Number resultOf(PortRunner &element, size_t combination) const {
    for (size_t i = operands.size(); i-- > 0; combination /= choices)
      element.buffer(i).fill(element.ports()[i].partsInElement(),
                             [&](size_t part) { return valueOf(operands[i], combination % choices, part); });
    return element.call().at(0);
  }

  PortRunner &whole;
  const std::vector<unsigned> &operands;
  uint64_t seed;
  /// With one, only one result is right, however the operands are broadcast. With more, places can be told apart.
  size_t choices;
  /// The element function's result for each combination of choices.
  std::vector<Number> wanted;
};

std::optional<uint64_t> findDifference(PortRunner &whole, PortRunner &element, const Lifting &lifting, bool isAligned) {
  // A result of few bits may be right by chance, so a small kernel is run many times.
  const int64_t elements = std::ranges::max(whole.ports(), {}, &Port::elements).elements();
  const int64_t rounds = std::clamp<int64_t>(manyElements / elements, 2, 64);
  for (int64_t seed = 0; seed < rounds; ++seed)
    if (const auto place = Round(whole, element, lifting.operands, seed).findDifference(isAligned))
      return place;
  return std::nullopt;
}

} // namespace

void checkElement(Compiler &compiler, OwnedFunction whole, OwnedFunction element, const Lifting &lifting,
                  bool isAligned) {
  if (lifting.output && overlaps(whole.function.getArgumentTypes()[*lifting.output]))
    throw NotElementwise(whole.function, "writes to a buffer whose elements may share their place");
  std::optional<uint64_t> place;
  try {
    PortRunner wholeCode = compileScrambled(compiler, whole, lifting.output);
    PortRunner elementCode = compileScrambled(compiler, element, std::nullopt);
    compiler.activity.enter("running the kernel as written, to check how it was read");
    place = findDifference(wholeCode, elementCode, lifting, isAligned);
  } catch (const CellStop &stop) {
    throw NotElementwise(whole.function,
                         "cannot be run as written, to check how it was read: " + firstLine(stop.what()));
  }
  if (place)
    throw NotElementwise(whole.function,
                         fmt::format("differs from the code for one element, at element {} of its result", *place));
}

} // namespace ulpscope
