// The shape of a meaning's curve, one binade of f32 inputs at a time. It says where blocks can serve, and how well.
#pragma once

#include "oracles/ops/curve.h"
#include "oracles/reference/reference.h"

namespace ulpscope {

class Sketch {
public:
  /// A binade is outlined in sections of this many inputs.
  static constexpr uint32_t sectionSize = (1U << 23) / sliceSize;

  struct Shape {
    /// All of a `Flat` section has one `want`, and no other figure than 0 for that.
    enum class Kind : uint8_t { Unknown, Flat, Rising, Falling };

    Kind kind = Kind::Unknown;
    // Of a flat one.
    Bits want = 0;
    bool isSkipped = false;
    /// Of `want`, on which the exact values lie. NaN if that is not known.
    double side = 0;

    bool isTentative() const { return std::isnan(side); }
    bool goesOnAs(const Shape &next) const;
  };

  /// Inputs of one shape, from some first one up to `end`.
  struct Reach {
    Shape shape;
    uint64_t end = 0;
  };

  /// The exact values at the four nodes of a block, each within `error`. That is NaN if they are not known.
  struct Samples {
    std::array<double, 4> values{};
    double error = NAN;
  };

  explicit Sketch(Reference &reference) : reference(reference), curve(*reference.op().curve) {}

  /// The functions below are for inputs of the latest one.
  Reach reachFrom(uint32_t first);

  /// For a block that lies within one section.
  Samples samplesOf(uint32_t first, size_t count);
  /// A bound on the distance of its exact values from the cubic through the nodes.
  double remainderOf(uint32_t first, size_t count) const;
  /// Whether the exact values move steadily towards a line of this slope, or away from it.
  bool leavesLineSteadily(uint32_t first, double slope) const;

private:
  void open(uint32_t binade);
  void outlineFinite(uint32_t start);
  void findFlats(uint32_t start);
  /// `count` blocks of this size, one after the other.
  void sample(uint32_t first, size_t size, std::span<Samples> samples);

  Reference &reference;
  Curve &curve;
  std::optional<uint32_t> openBinade;
  std::array<Outline, sliceSize> outlines;
  std::array<Shape, sliceSize> shapes;
  /// Of the whole blocks from `firstSampled` on.
  std::array<Samples, sliceSize / 4> sampled;
  std::optional<uint32_t> firstSampled;
  OperandSlices operands{};
};

} // namespace ulpscope
