#include "drivers/kernels/vector_lanes.h"

#include "core/text.h"
#include "drivers/kernels/op_kinds.h"
#include "drivers/toolchain/ir_facts.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <set>

namespace ulpscope {
namespace {

namespace vector = mlir::vector;
using mlir::Value;
using mlir::VectorType;

llvm::ArrayRef<int64_t> shapeOf(Value value) {
  const auto type = mlir::dyn_cast<VectorType>(value.getType());
  return type ? type.getShape() : llvm::ArrayRef<int64_t>();
}

int64_t lanesOf(Value value) { return llvm::product_of(shapeOf(value)); }

std::string opThatCombines(vector::CombiningKind kind, const Format &type) {
  const std::string name = stringifyCombiningKind(kind).str();
  const bool takesSuffix = contains(std::array{"add", "mul", "and", "or", "xor"}, name);
  return takesSuffix ? name + (type.isFloat() ? "f" : "i") : name;
}

/// A load or a store of a vector.
struct Access {
  Value memory;
  mlir::ValueRange indices;
  /// The vector that is stored, or the result.
  Value vector;
  /// For each of its dimensions: the memory's that it runs along, or none where it is broadcast.
  std::vector<std::optional<unsigned>> dimensions;
  Value mask;
  /// What a lane gets that is masked or outside.
  Value otherwise;
  /// The vector's dimensions along which lanes beyond the memory's size are left out.
  std::set<size_t> padded;
};

Access accessOf(Value memory, mlir::ValueRange indices, Value vector, Value mask = {}, Value otherwise = {}) {
  Access access{memory, indices, vector, {}, mask, otherwise};
  for (size_t i = 0; i < shapeOf(vector).size(); ++i)
    access.dimensions.emplace_back(indices.size() - shapeOf(vector).size() + i);
  return access;
}

Access accessOf(mlir::VectorTransferOpInterface op, Value padding) {
  Access access{op.getBase(), op.getIndices(), op.getVector(), {}, op.getMask(), padding};
  for (const mlir::AffineExpr result : op.getPermutationMap().getResults()) {
    const auto dimension = mlir::dyn_cast<mlir::AffineDimExpr>(result);
    if (!op.isDimInBounds(access.dimensions.size()))
      access.padded.insert(access.dimensions.size());
    access.dimensions.push_back(dimension ? std::optional(dimension.getPosition()) : std::nullopt);
  }
  return access;
}

class LaneReader {
public:
  LaneReader(mlir::Operation *op, LoopWriter &writer) : op(op), writer(writer) {}

  bool read() {
    if (isMapped(op) || mlir::isa<vector::FMAOp>(op))
      return readMapped();
    return llvm::TypeSwitch<mlir::Operation *, bool>(op)
        .Case<vector::ShapeCastOp, vector::FromElementsOp>(
            [&](auto) { return give(writer.placesOf(op->getOperands())); })
        .Case<vector::ToElementsOp, vector::BroadcastOp, vector::ExtractOp, vector::InsertOp, vector::ShuffleOp,
              vector::StepOp, vector::ReductionOp, vector::CreateMaskOp, vector::ConstantMaskOp>(
            [&](auto own) { return read(own); })
        .Case([&](vector::LoadOp own) { return access(accessOf(own.getBase(), own.getIndices(), own.getResult())); })
        .Case([&](vector::StoreOp own) {
          return access(accessOf(own.getBase(), own.getIndices(), own.getValueToStore()));
        })
        .Case([&](vector::MaskedLoadOp own) {
          return access(accessOf(own.getBase(), own.getIndices(), own.getResult(), own.getMask(), own.getPassThru()));
        })
        .Case([&](vector::MaskedStoreOp own) {
          return access(accessOf(own.getBase(), own.getIndices(), own.getValueToStore(), own.getMask()));
        })
        .Case([&](vector::TransferReadOp own) { return access(accessOf(own, own.getPadding())); })
        .Case([&](vector::TransferWriteOp own) { return access(accessOf(own, {})); })
        .Default(false);
  }

private:
  /// A scalar stands for every lane.
  size_t laneOf(Value value, size_t lane) const {
    const Places &lanes = writer.places.at(value);
    return lanes[lanes.size() == 1 ? 0 : lane];
  }

  bool give(Places lanes) {
    writer.places[op->getResult(0)] = std::move(lanes);
    return true;
  }

  bool readMapped() {
    for (const mlir::OpResult result : op->getResults()) {
      const bool isFused = mlir::isa<vector::FMAOp>(op);
      const std::optional<Step> step =
          isFused ? Step{.op = &findOp("fma"), .type = formatOf(result.getType())} : stepFor(result);
      if (!step)
        return false;
      for (int64_t lane = 0; lane < lanesOf(result); ++lane) {
        Places operands;
        for (const Value operand : op->getOperands())
          operands.push_back(laneOf(operand, lane));
        writer.add(result, *step, operands);
      }
    }
    return true;
  }

  bool read(vector::ToElementsOp own) {
    for (const mlir::OpResult result : own.getResults())
      writer.places[result] = {laneOf(own.getSource(), result.getResultNumber())};
    return true;
  }

  bool read(vector::BroadcastOp own) {
    const llvm::ArrayRef<int64_t> from = shapeOf(own.getSource());
    const llvm::ArrayRef<int64_t> to = shapeOf(own);
    Places lanes;
    for (int64_t lane = 0; lane < lanesOf(own); ++lane) {
      const std::vector<int64_t> position = positionOf(lane, to);
      int64_t source = 0;
      for (size_t i = 0; i < from.size(); ++i)
        source = (source * from[i]) + (position[to.size() - from.size() + i] % from[i]);
      lanes.push_back(laneOf(own.getSource(), source));
    }
    return give(lanes);
  }

  /// Which of the vector's equal parts a position names.
  size_t partAt(llvm::ArrayRef<mlir::OpFoldResult> position, llvm::ArrayRef<int64_t> shape) {
    size_t part = writer.index(0);
    for (const auto [index, size] : llvm::zip(position, shape)) {
      const std::optional<int64_t> fixed = mlir::getConstantIntValue(index);
      const size_t own = fixed ? writer.index(*fixed) : laneOf(mlir::cast<Value>(index), 0);
      part = writer.apply("addi", {writer.apply("muli", {part, writer.index(size)}), own});
    }
    return part;
  }

  /// Gives `visit` the number of each part that a position may name, and if that is open, the condition that it does.
  template <typename Visit> void forEachPart(llvm::ArrayRef<mlir::OpFoldResult> position, Value whole, Visit visit) {
    const llvm::ArrayRef<int64_t> shape = shapeOf(whole).take_front(position.size());
    const std::optional<llvm::SmallVector<int64_t>> fixed = mlir::getConstantIntValues(position);
    const auto isInside = [](int64_t index, int64_t size) { return index >= 0 && index < size; };
    if (fixed && std::ranges::equal(*fixed, shape, isInside)) {
      int64_t part = 0;
      for (const auto [index, size] : llvm::zip(*fixed, shape))
        part = (part * size) + index;
      visit(part, std::optional<size_t>());
      return;
    }
    const size_t named = partAt(position, shape);
    for (int64_t part = 0; part < llvm::product_of(shape); ++part)
      visit(part, std::optional(writer.compare(Predicate::Equal, named, writer.index(part))));
  }

  size_t chosen(std::optional<size_t> condition, size_t ifTrue, size_t ifFalse) {
    return condition ? writer.select(*condition, ifTrue, ifFalse) : ifTrue;
  }

  bool read(vector::ExtractOp own) {
    Places lanes(lanesOf(own), writer.fresh(*formatOf(own.getType())));
    forEachPart(own.getMixedPosition(), own.getSource(), [&](int64_t part, std::optional<size_t> condition) {
      for (size_t i = 0; i < lanes.size(); ++i)
        lanes[i] = chosen(condition, laneOf(own.getSource(), (part * lanes.size()) + i), lanes[i]);
    });
    return give(lanes);
  }

  bool read(vector::InsertOp own) {
    Places lanes = writer.placesOf(own.getDest());
    const Places inserted = writer.placesOf(own.getValueToStore());
    forEachPart(own.getMixedPosition(), own.getDest(), [&](int64_t part, std::optional<size_t> condition) {
      for (size_t i = 0; i < inserted.size(); ++i) {
        size_t &lane = lanes[(part * inserted.size()) + i];
        lane = chosen(condition, inserted[i], lane);
      }
    });
    return give(lanes);
  }

  bool read(vector::ShuffleOp own) {
    const Places both = writer.placesOf(own->getOperands());
    const int64_t inPart = lanesOf(own) / std::ssize(own.getMask());
    Places lanes;
    for (const int64_t part : own.getMask())
      for (int64_t i = 0; i < inPart; ++i)
        lanes.push_back(part < 0 ? writer.fresh(*formatOf(own.getType())) : both[(part * inPart) + i]);
    return give(lanes);
  }

  bool read(vector::StepOp own) {
    Places lanes;
    for (int64_t lane = 0; lane < lanesOf(own); ++lane)
      lanes.push_back(writer.index(lane));
    return give(lanes);
  }

  bool read(vector::ReductionOp own) {
    const std::string name = opThatCombines(own.getKind(), *formatOf(own.getType()));
    Places terms = own.getAcc() ? writer.placesOf(own.getAcc()) : Places();
    llvm::append_range(terms, writer.placesOf(own.getVector()));
    size_t total = terms[0];
    for (const size_t term : llvm::drop_begin(terms))
      total = writer.apply(name, {total, term});
    return give({total});
  }

  size_t both(size_t a, size_t b) { return writer.apply("andi", {a, b}); }

  bool giveMask(const Places &ends) {
    const Value mask = op->getResult(0);
    Places lanes;
    for (int64_t lane = 0; lane < lanesOf(mask); ++lane) {
      std::vector<int64_t> position = positionOf(lane, shapeOf(mask));
      position.resize(ends.size());
      size_t isSet = writer.constant(booleanFormat(), 1);
      for (const auto [index, end] : llvm::zip(position, ends))
        isSet = both(isSet, writer.compare(Predicate::Below, writer.index(index), end));
      lanes.push_back(isSet);
    }
    return give(lanes);
  }

  bool read(vector::CreateMaskOp own) { return giveMask(writer.placesOf(own.getOperands())); }

  bool read(vector::ConstantMaskOp own) {
    Places ends;
    for (const int64_t end : own.getMaskDimSizes())
      ends.push_back(writer.index(end));
    return giveMask(ends);
  }

  static int64_t laneOfMask(const Access &access, const std::vector<int64_t> &position) {
    std::map<unsigned, size_t> inMemoryOrder;
    for (size_t i = 0; i < position.size(); ++i)
      if (const std::optional<unsigned> dimension = access.dimensions[i])
        inMemoryOrder[*dimension] = i;
    int64_t lane = 0;
    for (const auto &[dimension, i] : inMemoryOrder)
      lane = (lane * shapeOf(access.vector)[i]) + position[i];
    return lane;
  }

  /// Moves the indices of `address` to a lane's own, and gives the condition under which that is read or written.
  size_t locate(const Access &access, int64_t lane, Places &address) {
    const std::vector<int64_t> position = positionOf(lane, shapeOf(access.vector));
    size_t isTaken =
        access.mask ? laneOf(access.mask, laneOfMask(access, position)) : writer.constant(booleanFormat(), 1);
    for (const auto [place, dimension, offset] : llvm::enumerate(access.dimensions, position)) {
      if (!dimension)
        continue;
      size_t &index = address[*dimension + 1];
      index = writer.apply("addi", {index, writer.index(offset)});
      if (!access.padded.contains(place))
        continue;
      const size_t size = writer.fresh(LoopWriter::indexType());
      writer.emit(Instruction::Kind::Size, {address[0], writer.index(*dimension)}, {size});
      isTaken = both(isTaken, writer.compare(Predicate::Below, index, size));
    }
    return isTaken;
  }

  bool access(const Access &access) {
    using enum Instruction::Kind;
    const auto memory = mlir::dyn_cast<mlir::MemRefType>(access.memory.getType());
    if (!memory || isShaped(memory.getElementType()))
      return false;
    const bool isLoad = op->getNumResults() != 0;
    Places lanes;
    for (int64_t lane = 0; lane < lanesOf(access.vector); ++lane) {
      Places address = writer.placesOf(access.memory);
      llvm::append_range(address, writer.placesOf(access.indices));
      const size_t isTaken = locate(access, lane, address);
      lanes.push_back(isLoad ? writer.fresh(*formatOf(memory)) : laneOf(access.vector, lane));
      if (access.otherwise)
        writer.emit(Move, {laneOf(access.otherwise, lane)}, {lanes.back()});
      writer.onlyIf(isTaken, [&] { writer.emit(isLoad ? Load : Store, address, {lanes.back()}); });
    }
    return !isLoad || give(lanes);
  }

  mlir::Operation *op;
  LoopWriter &writer;
};

} // namespace

std::vector<int64_t> positionOf(int64_t lane, llvm::ArrayRef<int64_t> shape) {
  std::vector<int64_t> position(shape.size());
  for (size_t i = shape.size(); i-- > 0; lane /= shape[i])
    position[i] = lane % shape[i];
  return position;
}

bool readOnLanes(mlir::Operation *op, LoopWriter &writer) { return LaneReader(op, writer).read(); }

} // namespace ulpscope
