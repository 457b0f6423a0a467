#include "oracles/ops/bracket_loops.h"

#include <functional>

// Highway compiles this file once for each instruction set, and the compiler vectorises its plain loops.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracles/ops/bracket_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulpscope::slices::HWY_NAMESPACE {
namespace {

template <typename Operator>
HWY_FLATTEN void applyToEach(const Brackets &a, const Brackets &b, Brackets &__restrict out) {
  for (size_t i = 0, count = out.count; i < count; ++i)
    out.set(i, Operator()(a.at(i), b.at(i)));
}

inline void arithmetic(char sign, const Brackets &a, const Brackets &b, Brackets &out) {
  const std::array loops{applyToEach<std::plus<>>, applyToEach<std::minus<>>, applyToEach<std::multiplies<>>,
                         applyToEach<std::divides<>>};
  loops.at(std::string_view("+-*/").find(sign))(a, b, out);
}

HWY_FLATTEN inline void exactly(const Slice<double> &values, Brackets &__restrict out) {
  for (size_t i = 0, count = out.count; i < count; ++i)
    out.set(i, Bracket::exactly(values[i]));
}

HWY_FLATTEN inline void between(const Slice<double> &a, const Slice<double> &b, double error,
                                Brackets &__restrict out) {
  for (size_t i = 0, count = out.count; i < count; ++i)
    out.set(i, Bracket::between(a[i], b[i], error));
}

HWY_FLATTEN inline void endsOf(const Brackets &values, Slice<double> &__restrict least,
                               Slice<double> &__restrict most) {
  for (size_t i = 0, count = values.count; i < count; ++i) {
    least[i] = values.at(i).least();
    most[i] = values.at(i).most();
  }
}

HWY_FLATTEN inline void select(const Slice<double> &conditions, const Brackets &ifTrue, const Brackets &ifFalse,
                               Brackets &__restrict out) {
  for (size_t i = 0, count = out.count; i < count; ++i)
    out.set(i, ulpscope::choose(conditions[i] != 0, ifTrue.at(i), ifFalse.at(i)));
}

HWY_FLATTEN inline void compare(const Brackets &gaps, const std::array<double, 3> &truths, Brackets &__restrict out) {
  const auto [ifBelow, ifEqual, ifAbove] = truths;
  for (size_t i = 0, count = out.count; i < count; ++i) {
    const Bracket gap = gaps.at(i);
    const double ofNeither = gap.isZero() ? ifEqual : NAN;
    const double ofOther = gap.side() > 0 ? ifAbove : ofNeither;
    out.set(i, {gap.side() < 0 ? ifBelow : ofOther});
  }
}

HWY_FLATTEN inline void selectIfKnown(const Brackets &conditions, const Brackets &ifTrue, const Brackets &ifFalse,
                                      Brackets &__restrict out) {
  for (size_t i = 0, count = out.count; i < count; ++i) {
    const Bracket chosen = ulpscope::choose(conditions.head[i] != 0, ifTrue.at(i), ifFalse.at(i));
    out.set(i, ulpscope::choose(std::isnan(conditions.head[i]), {}, chosen));
  }
}

HWY_FLATTEN inline void magnitude(const Brackets &values, Brackets &__restrict out) {
  for (size_t i = 0, count = out.count; i < count; ++i) {
    const Bracket value = values.at(i);
    const Bracket ofSigned = ulpscope::choose(value.side() < 0, -value, value);
    out.set(i, ulpscope::choose(value.isZero(), {0}, ulpscope::choose(value.side() == 0, {}, ofSigned)));
  }
}

HWY_FLATTEN inline void estimatesOf(const Brackets &values, Estimates &__restrict estimates) {
  for (size_t i = 0, count = values.count; i < count; ++i)
    estimates.set(i, estimateOf(values.at(i)));
}

} // namespace
} // namespace ulpscope::slices::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulpscope::slices {
namespace {

template <typename Loop, typename... Operands> Brackets filledBy(Loop loop, size_t count, const Operands &...operands) {
  Brackets out(count);
  loop(operands..., out);
  return out;
}

} // namespace

HWY_EXPORT(arithmetic);
Brackets arithmetic(char sign, const Brackets &a, const Brackets &b) {
  return filledBy(HWY_DYNAMIC_DISPATCH(arithmetic), a.count, sign, a, b);
}

HWY_EXPORT(exactly);
Brackets exactly(const Slice<double> &values, size_t count) {
  return filledBy(HWY_DYNAMIC_DISPATCH(exactly), count, values);
}

HWY_EXPORT(between);
Brackets between(const Slice<double> &a, const Slice<double> &b, double error, size_t count) {
  return filledBy(HWY_DYNAMIC_DISPATCH(between), count, a, b, error);
}

HWY_EXPORT(endsOf);
void endsOf(const Brackets &values, Slice<double> &least, Slice<double> &most) {
  HWY_DYNAMIC_DISPATCH(endsOf)(values, least, most);
}

HWY_EXPORT(select);
Brackets choose(const Slice<double> &conditions, const Brackets &ifTrue, const Brackets &ifFalse) {
  return filledBy(HWY_DYNAMIC_DISPATCH(select), ifTrue.count, conditions, ifTrue, ifFalse);
}

HWY_EXPORT(compare);
Brackets compare(const Brackets &gaps, const std::array<double, 3> &truths) {
  return filledBy(HWY_DYNAMIC_DISPATCH(compare), gaps.count, gaps, truths);
}

HWY_EXPORT(selectIfKnown);
Brackets selectIfKnown(const Brackets &conditions, const Brackets &ifTrue, const Brackets &ifFalse) {
  return filledBy(HWY_DYNAMIC_DISPATCH(selectIfKnown), conditions.count, conditions, ifTrue, ifFalse);
}

HWY_EXPORT(magnitude);
Brackets magnitude(const Brackets &values) { return filledBy(HWY_DYNAMIC_DISPATCH(magnitude), values.count, values); }

HWY_EXPORT(estimatesOf);
void estimatesOf(const Brackets &values, Estimates &estimates) { HWY_DYNAMIC_DISPATCH(estimatesOf)(values, estimates); }

} // namespace ulpscope::slices
#endif
