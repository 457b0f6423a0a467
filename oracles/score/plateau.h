// Consecutive f32 inputs whose results are all alike or step with them, and whose error is largest at an end.
#pragma once

#include "oracles/reference/reference.h"
#include "oracles/score/tally.h"

namespace ulpscope {

struct Plateau {
  Witness first;
  Witness last;

  Bits step() const { return first.got != last.got ? 1 : 0; }
  bool leadsTo(const Plateau &next) const {
    return step() == next.step() && last.input[0] + 1 == next.first.input[0] && last.got + step() == next.first.got;
  }

  /// The lowest input that has the largest error, if that is above the first one's. `errorOf` is given a witness and
  /// what is expected of it.
  template <typename ErrorOf> std::optional<Witness> worstAfterFirst(Reference &reference, ErrorOf errorOf) const {
    const auto attemptAt = [&](Bits input) {
      const Bits got = last.got - (step() * (last.input[0] - input));
      const Expected expected = reference.decideFor({input}, reference.expect(Input{input}), got);
      return std::pair(Witness::of(*reference.signature().result, {input}, expected, got), expected);
    };
    const double top = std::apply(errorOf, attemptAt(last.input[0]));
    if (top <= std::apply(errorOf, attemptAt(first.input[0])))
      return std::nullopt;
    Bits lowest = last.input[0];
    // Most often it is the last itself.
    for (Bits below = first.input[0], middle = lowest - 1; below + 1 < lowest; middle = (below + lowest) / 2)
      (std::apply(errorOf, attemptAt(middle)) < top ? below : lowest) = middle;
    return attemptAt(lowest).first;
  }
};

} // namespace ulpscope
