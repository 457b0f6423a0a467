// A bound on each result, from a contract or a budget, and the inputs that it covers.
#pragma once

#include "core/rows.h"
#include "core/value.h"
#include "oracles/reference/measure.h"
#include "oracles/rules/inherited.h"

#include <algorithm>
#include <bitset>
#include <set>

namespace ulpscope {

/// The mismatches that no figure measures: the special kinds, and then a wrong boolean or integer.
constexpr size_t wrongKind = specialKinds;
constexpr size_t mismatchKinds = specialKinds + 1;
using Mismatches = std::bitset<mismatchKinds>;

inline const char *mismatchName(size_t kind) { return kind == wrongKind ? "wrong" : specialNames[kind]; }

inline std::optional<size_t> mismatchOf(const Format &format, Bits got, Bits want) {
  if (!format.isFloat())
    return got == want ? std::nullopt : std::optional(wrongKind);
  const std::optional<Special> special = specialMismatch(format, got, want);
  return special ? std::optional(static_cast<size_t>(*special)) : std::nullopt;
}

/// Where a rule departs from ulpscope's own measure.
struct Conventions {
  enum class Overflow : uint8_t {
    Mismatch,
    /// An infinite result counts as the first power of two beyond the type.
    IsNextPowerOfTwo,
    /// An infinity is right wherever the bound reaches beyond the largest finite value.
    WhereBoundReaches,
  };

  /// At an exact power of two, the ulp is the smaller gap.
  bool smallerGap = false;
  Overflow overflow = Overflow::Mismatch;
  /// Which operands may be flushed where they are subnormal, and whether the result may.
  std::array<bool, maxOperands> mayFlushOperand{};
  bool mayFlushResult = false;
  /// The exact value may also be rounded towards zero.
  bool mayRoundTowardZero = false;
  /// Nothing is promised for NaN or infinity.
  bool finiteOnly = false;
  /// A zero operand or result may be taken to have either sign.
  bool zerosAlike = false;
};

struct Rule {
  /// A known mismatch is no bound: it lets its `allowed` kinds pass every budget.
  enum class Kind : uint8_t { Contract, Budget, KnownMismatch, Exemption };

  Kind kind = Kind::Budget;
  /// The bound and where it comes from, for a person.
  std::string text;
  /// Of the budgets that cover an input, only those with the most apply.
  int specificity = 0;
  /// It was given by flags, and applies beside the budgets of a file.
  bool isOfFlags = false;
  /// It records what a kernel did, and not what a person allows, so it excuses no regression.
  bool isDrafted = false;
  /// The budgets of a person that it stands for, each named by its scope and limits. A written budget stands for
  /// itself, and a drafted entry for those in its `overrides`.
  std::set<std::string> standsFor;

  /// It covers the inputs that are in one of `where` and in none of `except`.
  std::vector<Box> where{Box()};
  std::vector<Box> except;
  /// Nor does it cover these, for which nothing at all is promised.
  std::vector<Box> unspecified;
  std::optional<Region> region;
  /// Of rows. None for all.
  std::vector<RowFamily> families;

  std::optional<double> maxUlp;
  std::optional<uint64_t> maxSteps;
  /// Added to either of those, times the magnitude of the first operand.
  double slope = 0;
  std::optional<double> maxAbsolute;
  std::optional<double> maxScaled;
  /// As in NumPy. An error within `atol` also passes the other limits.
  std::optional<double> atol;
  std::optional<double> rtol;
  /// The result must be one of the two values that the exact one lies between.
  bool isFaithful = false;
  /// The result may be as far from the exact value as any that this allows. It covers no input where that has no bound.
  std::optional<InheritedBound> inherited;
  Mismatches allowed;
  /// It is a known mismatch with a limit on how many inputs it excuses.
  bool isCounted = false;

  Conventions conventions;

  /// Whether it counts against that budget. A draft must not void a person's limit just by naming every key.
  bool mayOverride(const Rule &budget) const {
    const bool isOfFile = budget.kind == Kind::Budget && !budget.isOfFlags;
    return !isDrafted || (isOfFile && std::ranges::includes(standsFor, budget.standsFor));
  }
  bool isWrittenBudget() const { return kind == Kind::Budget && !isDrafted && !isOfFlags; }
  bool hasLimitBesideAtol() const {
    return maxUlp || maxSteps || maxAbsolute || maxScaled || rtol || isFaithful || inherited;
  }
  double ulpLimit(double operand) const { return maxUlp ? *maxUlp + slopeAt(operand) : INFINITY; }
  bool allowsSteps(uint64_t steps, double operand) const {
    return !maxSteps || steps <= *maxSteps || static_cast<double>(steps - *maxSteps) <= slopeAt(operand);
  }
  double slopeAt(double operand) const { return slope == 0 ? 0 : slope * std::abs(operand); }
};

} // namespace ulpscope
