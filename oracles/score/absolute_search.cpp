#include "oracles/score/absolute_search.h"

#include <algorithm>

namespace ulpscope {

void AbsoluteSearch::note(const Witness &witness, const Expected &expected, double figure) {
  constexpr size_t mostWaiting = 1 << 15;
  const Interval bounds = absoluteBounds(*reference->signature().result, expected, witness.got);
  if (figure == DBL_MAX) {
    take(to24Bits(bounds.high), witness, expected);
  } else if (figure >= smallFigure) {
    take(std::min(scaled(figure, expected.unitExponent), DBL_MAX), witness, expected);
  } else if (bounds.high == 0 || (expected.isNearlyExact && witness.got == witness.want)) {
    take(0, witness, expected);
  } else if (bounds.high >= least) {
    least = std::max(least, bounds.low);
    waiting.push_back({witness, expected, bounds.high});
  }
  if (waiting.size() == mostWaiting)
    settle();
}

void AbsoluteSearch::note(const Witness &witness) {
  Expected expected = reference->expect(witness.input);
  const double figure = reference->figure(witness.input, expected, witness.got);
  note(witness, expected, figure);
}

void AbsoluteSearch::noteEnds(const Witness &first, const Witness &last) {
  const bool beginsBinade = (first.input[0] & reference->signature().operands[0]->fractionMask()) == 0;
  if (open && open->leadsTo({first, last}) && !beginsBinade) {
    open->last = last;
    return;
  }
  closeStretch();
  note(first);
  settle();
  open = {first, last};
}

void AbsoluteSearch::closeStretch() {
  if (!open)
    return;
  const Plateau stretch = *open;
  open.reset();
  const auto errorOf = [&](const Witness &witness, const Expected &expected) {
    return reference->absoluteError(witness.input, expected, witness.got, least);
  };
  if (errorOf(stretch.last, reference->expect(stretch.last.input)) < least)
    return;
  if (const std::optional<Witness> worst = stretch.worstAfterFirst(*reference, errorOf))
    note(*worst);
}

void AbsoluteSearch::take(double rank, const Witness &witness, const Expected &expected) {
  if (rank < best.rank || (rank == best.rank && best.at <= witness))
    return;
  best = {.rank = rank, .at = witness};
  ofBest = expected;
  least = std::max(least, rank);
}

void AbsoluteSearch::settle() {
  std::erase_if(waiting, [&](const Candidate &candidate) { return candidate.most < least; });
  std::ranges::sort(waiting, std::greater(), &Candidate::most);
  for (const auto &[witness, expected, most] : waiting)
    if (most >= least)
      take(reference->absoluteError(witness.input, expected, witness.got, least), witness, expected);
  waiting.clear();
}

WorstAbsolute AbsoluteSearch::largest() {
  closeStretch();
  settle();
  if (best.hasWitness())
    best.error = reference->absoluteError(best.at.input, ofBest, best.at.got);
  return best;
}

} // namespace ulpscope
