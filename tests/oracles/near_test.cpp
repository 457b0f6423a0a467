// Pairs of doubles with a radius, against exact arithmetic.
#include "core/big_float.h"
#include "core/random.h"
#include "oracles/rows/near.h"

#include <gtest/gtest.h>

namespace ulpscope {
namespace {

struct Pair {
  Near near;
  BigFloat exact{1 << 14};
};

bool holds(const Pair &pair) {
  BigFloat rest = pair.exact;
  mpfr_sub_d(rest.get(), rest.get(), pair.near.head, MPFR_RNDN);
  mpfr_sub_d(rest.get(), rest.get(), pair.near.tail, MPFR_RNDN);
  return std::abs(mpfr_get_d(rest.get(), MPFR_RNDZ)) <= pair.near.radius * Near::radiusSlack;
}

Pair anyNumber(Random &random) {
  const double significand = random.oneIn(4) ? 1 : 1 + random.fraction();
  const int64_t reach = random.oneIn(3) ? 150 : 2;
  const double value =
      std::ldexp(random.oneIn(2) ? significand : -significand, static_cast<int>(random.between(-reach, reach)));
  Pair pair{{value}};
  mpfr_set_d(pair.exact.get(), value, MPFR_RNDN);
  return pair;
}

Pair combined(const Pair &a, const Pair &b, size_t operation) {
  const std::array results{a.near + b.near, a.near - b.near, a.near * b.near, a.near / b.near,
                           largerOf(a.near, b.near, /*passesNaN=*/true)};
  Pair pair{results.at(operation)};
  const std::array exactly{mpfr_add, mpfr_sub, mpfr_mul, mpfr_div, mpfr_max};
  exactly.at(operation)(pair.exact.get(), a.exact.get(), b.exact.get(), MPFR_RNDN);
  return pair;
}

TEST(Near, HoldsTheExactValueThroughCancellationAndUnderflow) {
  Random random(1);
  size_t checked = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::vector<Pair> values{anyNumber(random), anyNumber(random), anyNumber(random)};
    for (int step = 0; step < 8; ++step) {
      const Pair &first = random.pick(values);
      const Pair &second = random.pick(values);
      const Pair next = combined(first, second, random.below(5));
      if (!next.near.isKnown() || !next.near.isFinite())
        continue;
      ASSERT_TRUE(holds(next)) << "trial " << trial << ", step " << step;
      values.push_back(next);
      ++checked;
    }
  }
  EXPECT_GT(checked, 20000);
}

TEST(Near, ALongSumLosesNextToNothing) {
  Near sum;
  for (int i = 0; i < 65536; ++i)
    sum = sum + Near{0.1};
  EXPECT_EQ(sum.head, 0.1 * 65536);
  EXPECT_LT(sum.radius, sum.head * 0x1p-80);
}

} // namespace
} // namespace ulpscope
