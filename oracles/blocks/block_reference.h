// What is right for a block of consecutive f32 inputs, from a few evaluations and a bounded remainder.
#pragma once

#include "oracles/blocks/block_loops.h"
#include "oracles/blocks/glance.h"
#include "oracles/reference/reference.h"

namespace ulpscope {

/// Small enough that a block's arrays stay in the first two caches.
constexpr size_t blockSize = 2048;

/// Where a cubic meets the exact values of these consecutive inputs. Each is exact in a double.
std::array<double, 4> nodesOf(uint32_t first, size_t count);
/// Its remainder, from a bound on |f''''| and half of the inputs' width.
double remainderOfCubic(double fourthDerivative, double radius);

class BlockReference;
class Sketch;

struct Block {
  /// want[i] = first + i · step
  struct Ramp {
    uint32_t first;
    uint32_t step;
  };

  uint32_t first = 0;
  size_t count = 0;
  /// If `count` is 0: so many inputs must be judged singly.
  size_t singles = 0;
  /// The first input of its stretch.
  uint64_t stretch = 0;
  /// What is expected of the first input. The kind of `want`, the region and being skipped hold for the whole block.
  Expected shared;

  // What a few numbers can say of a float result.
  std::optional<Ramp> ramp;
  /// With a ramp of finite values: a bound on the error of `want` itself, `doubt` aside.
  std::optional<double> steadyError;
  /// With that: the error of `want` is known to be monotonic.
  bool hasMonotonicError = false;
  std::optional<loops::Cubic> cubic;
  std::optional<loops::Rotation> rotation;

  // The arrays are seldom needed, and hold nothing until `fill` is called.
  /// For a finite float `want`: each value is within `doubt` ulp of the exact one.
  loops::Values reference{};
  double doubt = 0;
  /// For a float result.
  const uint32_t *wants = nullptr;
  /// Null once they are filled.
  BlockReference *filler = nullptr;
  BlockReference *source = nullptr;

  void fill() const;
  /// With a steady ramp: what is known of the error of `want`, as far as it matters beside one of `floor`.
  Gap errorOfWant(double floor) const;
  /// With a steady ramp: whether the largest figure of `want` is that of an end.
  bool peaksAtAnEnd = false;
  uint32_t wantAt(size_t index) const {
    if (ramp)
      return ramp->first + (static_cast<uint32_t>(index) * ramp->step);
    fill();
    return wants[index];
  }
};

class BlockReference {
public:
  /// Whether blocks can stand in for this reference.
  static bool serves(const Reference &reference);

  explicit BlockReference(Reference &reference);
  BlockReference(const BlockReference &) = delete;
  BlockReference &operator=(const BlockReference &) = delete;
  ~BlockReference();

  /// A block that starts at `first` and has at most `limit` inputs. It may be empty, as where the result changes
  /// binade within a few inputs. It is valid until the next call.
  const Block &next(uint32_t first, uint64_t limit);

private:
  friend Block;

  void findStretch(uint32_t first);
  /// Ends the stretch where the result changes its kind or binade.
  void bisectStretch();
  /// For a meaning with a sketch. False if its inputs must be judged singly.
  bool findStretchOfCurve(uint32_t first);
  /// Holds a few inputs of the stretch to what the op's row declares.
  void checkMonotony();
  void describeMonotonic();
  /// False if the inputs must be judged singly.
  bool describeCurve();
  Gap errorOfWant(double floor);
  /// A bound on the remainder of the block's cubic, in ulps.
  double remainderOfOp() const;
  /// Through these values at the nodes. With them, it is within `doubt` ulp of the exact values.
  void interpolate(const std::array<double, 4> &y, double doubt);
  void findSteadyRamp(double first, double last, double bend);
  void describePeriodic();
  loops::Rotation sineRotation() const;
  loops::Rotation cosineRotation() const;
  void fill();
  void fillMonotonic();
  void fillPeriodic();
  void settle(size_t doubtfulCount);

  Reference &reference;
  /// Null for an op, whose row says what its curve is like.
  std::unique_ptr<Sketch> sketch;
  Block block;
  /// A stretch: inputs of one binade whose results share sign, binade and kind, or that are `periodic`.
  uint64_t stretchBegin = 1;
  uint64_t stretchEnd = 0;
  bool periodic = false;
  // Of a stretch of a sketch.
  bool isFlat = false;
  bool isJudgedSingly = false;
  /// Of the inputs from some block up to `endOfKnownError`.
  Gap knownError;
  uint64_t endOfKnownError = 0;
  /// How many inputs the next such range may try to take.
  uint64_t reachOfError = 0;
  /// An input of the block has no plain answer.
  bool hasOpenInput = false;
  /// Over the whole stretch.
  double fourthDerivative = INFINITY;
  /// `sines` and `cosines` are of multiples of this.
  double tableStep = 0;
  /// Of the first inputs of whole blocks, from `firstSeeded` on. SLEEF works out a vector of them for the price of one.
  std::array<double, 8> seedSines{};
  std::array<double, 8> seedCosines{};
  uint32_t firstSeeded = 0;
  size_t seed = 0;

  template <typename T> using Column = std::array<T, blockSize>;
  alignas(64) Column<double> values{};
  alignas(64) Column<uint32_t> wants{};
  alignas(64) Column<double> scales{};
  alignas(64) Column<double> sines{};
  alignas(64) Column<double> cosines{};
  Column<uint16_t> doubtful{};
  std::vector<Input> doubtfulInputs;
  std::vector<Expected> settled;
};

} // namespace ulpscope
