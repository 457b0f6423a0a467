#include "corpus/rows/row_families.h"

#include "core/error.h"
#include "core/random.h"

#include <numbers>

namespace ulpscope {
namespace {

using Row = std::vector<double>;

class Drawer {
public:
  Drawer(const Format &format, const RowName &name, uint64_t stream)
      : format(format), name(name), random(name.input()[0], stream) {}

  /// Near enough, and with no call of a library that may be under test.
  double normal() {
    double sum = -2;
    for (int i = 0; i < 4; ++i)
      sum += random.fraction();
    return sum * std::numbers::sqrt3;
  }

  template <typename Draw> Row rowOf(Draw draw) {
    Row row(name.length);
    std::ranges::generate(row, draw);
    return row;
  }

  Row normalRow(double spread = 1) {
    return rowOf([&] { return spread * normal(); });
  }
  Row uniformRow(double low, double high) {
    return rowOf([&] { return low + ((high - low) * random.fraction()); });
  }
  double power(int least, int most) { return powerOfTwo(static_cast<int>(random.between(least, most))); }
  /// Each family goes through its variants in turn, so that a few rows have them all.
  size_t variant() const { return name.number % 4; }
  double sign() const { return variant() % 2 == 0 ? 1 : -1; }

  /// The squares of a long row of this size have a finite sum.
  int hugeExponent() const { return (format.maxExponent() / 2) - std::min(12, format.maxExponent() / 8); }

  /// The last place twice, since that is the one that loops miss.
  double &oddOneOf(Row &row) {
    return row[std::array{row.size() - 1, row.size() - 1, size_t{0}, random.below(row.size())}[variant()]];
  }

  /// Powers of two, whose mean is exact in any order.
  Row constant() { return Row(name.length, variant() == 3 ? 0 : sign() * power(-3, 3)); }

  /// The others' softmax is then a normal number or zero, which a flush does not change.
  Row outlier() {
    Row row = normalRow();
    oddOneOf(row) = sign() * power(5, std::max(5, std::min((format.precision / 2) + 2, hugeExponent())));
    return row;
  }

  /// In a very short row, rounding the mean costs more than the scale of a normalised value shows.
  Row largeMean() {
    const double mean = name.length < 7 ? 4 : powerOfTwo((format.precision / 2) + 1) * (1 + (random.fraction() / 2));
    Row row = rowOf([&] { return (sign() * mean) + normal(); });
    row[0] += 4;
    return row;
  }

  /// Each term has its negative in the other half, and one is far smaller.
  Row cancelling() {
    Row row = normalRow();
    for (size_t i = 0; i < row.size() / 2; ++i)
      row[row.size() - 1 - i] = -row[variant() < 2 ? i : (row.size() / 2) - 1 - i];
    row[row.size() / 2] = row.size() % 2 == 1 ? normal() / 1024 : row[row.size() / 2] * (1 + 0x1p-5);
    return row;
  }

  Row sorted() {
    Row row = normalRow(power(-1, 2));
    std::ranges::sort(row, {}, [&](double value) { return sign() * value; });
    return row;
  }

  Row infinite() {
    Row row = normalRow();
    if (variant() < 2)
      std::ranges::fill(row, sign() * INFINITY);
    row[random.below(row.size())] = sign() * INFINITY;
    return row;
  }

  Row withNaN() {
    Row row = normalRow();
    oddOneOf(row) = NAN;
    return row;
  }

  /// As attention masks are: the end, the start, or places at random. One entry stays.
  Row masked() {
    Row row = normalRow(2);
    const size_t kept = random.below(row.size());
    for (size_t i = 0; i < row.size(); ++i)
      if (i != kept && std::array{i > kept, i < kept, random.oneIn(2), true}[variant()])
        row[i] = -INFINITY;
    return row;
  }

  Row ofFamily() {
    using enum RowFamily;
    const double largest = format.toDouble(format.largest());
    switch (name.family) {
    case Normal:
      return normalRow(power(-3, 3));
    case Uniform:
      return uniformRow(variant() < 2 ? 0 : -1, variant() == 3 ? 0 : 1);
    case Constant:
      return constant();
    case Outlier:
      return outlier();
    case LargeMean:
      return largeMean();
    case Cancelling:
      return cancelling();
    case Sorted:
      return sorted();
    case Huge:
      return normalRow(powerOfTwo(hugeExponent()));
    case Tiny:
      return normalRow(powerOfTwo(-hugeExponent()));
    case Infinite:
      return infinite();
    case NaN:
      return withNaN();
    case Masked:
      return masked();
    case Largest:
      return rowOf([&] { return largest * (variant() < 2 ? sign() * random.fraction() : normal() / 4); });
    case Subnormal:
      return normalRow(format.toDouble(format.smallestNormal()) / 4);
    case File:
      break;
    }
    throw InternalError("a file's row is never drawn");
  }

  std::vector<Bits> rounded(const Row &row) const {
    std::vector<Bits> values(row.size());
    std::ranges::transform(row, values.begin(), [&](double value) { return format.nearest(value); });
    return values;
  }

private:
  const Format &format;
  RowName name;
  Random random;
};

} // namespace

std::vector<RowFamily> usualFamilies() {
  std::vector<RowFamily> families;
  for (auto family = RowFamily::Normal; family <= RowFamily::Masked; family = RowFamily(static_cast<int>(family) + 1))
    families.push_back(family);
  return families;
}

std::vector<Bits> drawRow(const Format &format, const RowName &name) {
  Drawer drawer(format, name, 0);
  return drawer.rounded(drawer.ofFamily());
}

std::vector<Bits> drawPartner(const Format &format, const RowName &name, size_t operand) {
  Drawer drawer(format, name, operand + 1);
  // Ones leave a sum that cancels as it is.
  return drawer.rounded(drawer.variant() == 0 ? Row(name.length, 1) : drawer.normalRow());
}

std::vector<Bits> drawWeights(const Format &format, size_t length, size_t operand) {
  Drawer drawer(format, {.length = length}, maxOperands + operand + 1);
  return drawer.rounded(drawer.uniformRow(0.5, 1.5));
}

} // namespace ulpscope
