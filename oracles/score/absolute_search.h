// Finds the largest absolute error among results, and goes to MPFR only for the few that could have it.
#pragma once

#include "oracles/score/plateau.h"

namespace ulpscope {

/// An input's rank is its kept figure times its ulp, which a fast reference can settle. Where that figure is too small
/// to say much, the rank is the error itself.
class AbsoluteSearch {
public:
  /// Below this many ULP, a kept figure has too few bits.
  static constexpr double smallFigure = 0x1p-10;

  explicit AbsoluteSearch(Reference &reference) : reference(&reference) {}

  /// The largest rank is at least this; negative if there is no input yet.
  double floor() const { return least; }
  /// Whether a result whose kept figure is at most `figure` could change anything.
  bool couldMatter(double figure, int unitExponent) const {
    return scaled(std::max(figure, smallFigure), unitExponent) >= least;
  }

  /// While the largest error is 0: the lowest input that has it.
  std::optional<Input> firstExact() const { return best.rank == 0 ? std::optional(best.at.input) : std::nullopt; }

  /// For finite `got` and `want`. `figure` is the kept one.
  void note(const Witness &witness, const Expected &expected, double figure);
  /// The same, from the result alone.
  void note(const Witness &witness);
  /// The ends of consecutive f32 inputs with small figures, whose error is largest at an end. That must also hold for
  /// such stretches together, where they meet inside a binade.
  void noteEnds(const Witness &first, const Witness &last);
  WorstAbsolute largest();

private:
  struct Candidate {
    Witness witness;
    Expected expected;
    /// A bound on its rank.
    double most = 0;
  };

  void take(double rank, const Witness &witness, const Expected &expected);
  void closeStretch();
  void settle();

  Reference *reference;
  double least = -1;
  WorstAbsolute best;
  Expected ofBest;
  /// Those with small figures, whose ranks are not known yet.
  std::vector<Candidate> waiting;
  /// The latest stretch, whose last input has not been noted yet.
  std::optional<Plateau> open;
};

} // namespace ulpscope
