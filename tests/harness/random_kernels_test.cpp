// Random kernels over every op, cast and format have the same tally under both oracles.
#include "core/rounding.h"
#include "drivers/compile/kernel_source.h"
#include "oracles/meaning/kernel_meaning.h"
#include "tests/fake_kernel.h"
#include "tests/instruction_sets.h"
#include "tests/kernel_text.h"

#include <set>

namespace ulpscope {
namespace {

class KernelWriter {
public:
  explicit KernelWriter(uint64_t seed) : random(seed) {
    std::vector<std::string> arguments;
    for (uint64_t left = random.oneIn(2) ? 1 : 1 + random.below(5); left != 0; --left) {
      values.push_back({fmt::format("%v{}", values.size()), random.oneIn(8) ? &anyInteger() : &anyFloat()});
      arguments.push_back(fmt::format("{}: {}", values.back().name, values.back().type->name));
    }
    Value last = values[0];
    for (uint64_t left = 1 + random.below(6); left != 0; --left)
      last = last.type->isFloat() ? stepFromFloat(last) : stepFromInteger(last);
    text = fmt::format("func.func @f({0}) -> {1} {{\n{2}return {3} : {1}\n}}\n", joined(arguments, ", "),
                       last.type->name, body, last.name);
  }

  std::string text;
  /// The names of its ops and types.
  std::set<std::string> used;

private:
  struct Value {
    std::string name;
    const Format *type = nullptr;
  };

  const Format &anyFormat(bool isFloat) {
    for (;;)
      if (const Format &format = random.pick(allFormats()); format.isFloat() == isFloat && format.name != "index")
        return format;
  }
  /// The fast references matter most in f32.
  const Format &anyFloat() { return random.oneIn(2) ? findFormat("f32") : anyFormat(true); }
  const Format &anyInteger() { return anyFormat(false); }

  Value add(const std::string &op, const std::vector<Value> &operands, const Format &type,
            const std::vector<std::string> &properties = {}, size_t results = 1) {
    std::vector<std::string> names;
    std::vector<std::string> types;
    for (const Value &operand : operands) {
      names.push_back(operand.name);
      types.emplace_back(operand.type->name);
    }
    const std::string name = fmt::format("%v{}", values.size());
    const std::string dictionary = properties.empty() ? "" : "<{" + joined(properties, ", ") + "}>";
    body += fmt::format("{}:{} = \"{}\"({}) {} : ({}) -> ({})\n", name, results, op, joined(names, ", "), dictionary,
                        joined(types, ", "), joined(std::vector(results, std::string(type.name)), ", "));
    used.insert({op, std::string(type.name)});
    return values.emplace_back(Value{fmt::format("{}#{}", name, random.below(results)), &type});
  }

  Value constant(const Format &type) {
    const double simple = random.pick(std::array{0.0, -0.0, 1.0, -1.0, 2.0, 3.0, 0.5, 0.1, 127.0, -1e4, HUGE_VAL});
    Bits bits = type.isFloat() ? type.nearest(simple) : random.between(-2, 9);
    if (random.oneIn(6))
      bits = random.next();
    bits &= type.mask();
    const std::string name = fmt::format("%v{}", values.size());
    const std::string truth = bits != 0 ? "arith.constant true" : "arith.constant false";
    body += fmt::format("{} = {}\n", name, type.isBoolean() ? truth : constantOp({}, type, bits));
    return values.emplace_back(Value{name, &type});
  }

  Value valueOf(const Format &type) {
    std::vector<Value> alike;
    std::ranges::copy_if(values, std::back_inserter(alike), [&](const Value &value) { return value.type == &type; });
    return alike.empty() || random.oneIn(3) ? constant(type) : random.pick(alike);
  }

  Value compared(const Value &x) {
    const uint64_t predicate = random.below(x.type->isFloat() ? 16 : 10);
    return add(x.type->isFloat() ? "arith.cmpf" : "arith.cmpi", {x, valueOf(*x.type)}, booleanFormat(),
               {fmt::format("predicate = {} : i64", predicate)});
  }

  /// An integer of any width, i1 among them.
  Value integerFrom(const Value &x) {
    if (random.oneIn(3))
      return compared(x);
    return valueOf(anyInteger());
  }

  std::vector<std::string> propertiesFor(const Op &op) {
    std::vector<std::string> properties;
    if (op.takesRoundingMode && random.oneIn(2))
      properties.push_back(fmt::format("roundingmode = {} : i32", random.below(roundingNames.size())));
    if (!op.takesIntegers() && op.shape != Op::Shape::ToInteger && random.oneIn(6))
      properties.push_back(
          fmt::format("fastmath = #arith.fastmath<{}>", random.pick(std::array{"nnan", "ninf", "nsz", "fast"})));
    return properties;
  }

  /// A row of the table of ops, with `x` as one of its operands.
  Value row(const Value &x) {
    for (;;) {
      const Op &op = random.pick(allOps());
      const Format *to = &random.pick(allFormats());
      if (op.shape == Op::Shape::ToInteger && random.oneIn(8))
        to = &booleanFormat();
      if (op.isConversion() ? !op.converts(*x.type, *to) : !op.takes(*x.type))
        continue;
      const Signature signature = op.signature(*x.type, op.isConversion() ? to : nullptr);
      std::vector<Value> operands{x};
      for (size_t i = 1; i < op.arity; ++i) {
        const Format &type = *signature.operands[i];
        if (op.shape == Op::Shape::FloatAndInteger)
          operands.push_back(integerFrom(x));
        else
          operands.push_back(valueOf(op.isConversion() && random.oneIn(2) ? anyFloat() : type));
      }
      if (op.arity > 1 && operands[0].type == operands[1].type && random.oneIn(2))
        std::swap(operands[0], operands[1]);
      const Format &result = op.isConversion()                       ? *to
                             : op.shape == Op::Shape::Classification ? booleanFormat()
                                                                     : *x.type;
      return add(op.fullName(), operands, result, propertiesFor(op), std::max<size_t>(op.results.size(), 1));
    }
  }

  Value reinterpreted(const Value &x) {
    const Format *other = formatNamed(fmt::format("{}{}", x.type->isFloat() ? 'i' : 'f', x.type->width));
    return other != nullptr ? add("arith.bitcast", {x}, *other) : row(x);
  }

  Value stepFromFloat(const Value &x) {
    if (random.oneIn(8))
      return compared(x);
    if (random.oneIn(24))
      return reinterpreted(x);
    if (random.oneIn(4))
      return add(random.pick(std::array{"arith.addf", "arith.subf", "arith.mulf", "arith.divf"}), {x, valueOf(*x.type)},
                 *x.type);
    return row(x);
  }

  Value resized(const Value &x) {
    const Format &type = random.oneIn(5) ? booleanFormat() : anyInteger();
    if (type.width == x.type->width)
      return add("arith.index_cast", {add("arith.index_cast", {x}, findFormat("index"))}, type);
    if (type.width < x.type->width)
      return add("arith.trunci", {x}, type, overflowFlags());
    return add(random.oneIn(2) ? "arith.extsi" : "arith.extui", {x}, type);
  }

  std::vector<std::string> overflowFlags() {
    return {fmt::format("overflowFlags = #arith.overflow<{}>", random.pick(std::array{"none", "none", "nsw", "nuw"}))};
  }

  Value stepFromInteger(const Value &x) {
    constexpr std::array wrapping{"arith.addi", "arith.subi", "arith.muli", "arith.shli"};
    constexpr std::array others{"arith.andi",  "arith.ori",   "arith.xori",  "arith.shrui", "arith.shrsi",
                                "arith.minui", "arith.maxui", "arith.minsi", "arith.maxsi"};
    if (x.type->name == "index")
      return add("arith.index_cast", {x}, anyInteger());
    if (x.type->isBoolean() && random.oneIn(3)) {
      const Format &type = *random.pick(values).type;
      return add("arith.select", {x, valueOf(type), valueOf(type)}, type);
    }
    switch (random.below(8)) {
    case 0:
      return add(random.pick(wrapping), {x, valueOf(*x.type)}, *x.type, overflowFlags());
    case 1:
      return add(random.pick(others), {x, valueOf(*x.type)}, *x.type);
    case 2:
      return resized(x);
    case 3:
      return random.oneIn(2) ? compared(x) : reinterpreted(x);
    default:
      return row(x);
    }
  }

  Random random;
  std::vector<Value> values;
  std::string body;
};

/// Some of its edge cases, and some samples.
std::vector<Input> someInputs(const Cell &cell, uint64_t seed) {
  constexpr size_t ofEachKind = 128;
  Random random(seed);
  std::vector<Input> inputs;
  for (const InputKind kind : {InputKind::Edge, InputKind::Sampled}) {
    const InputSet set(cell, {.kind = kind, .seed = seed});
    for (size_t i = 0; i < ofEachKind; ++i)
      set.fill(random.below(set.size()), {&inputs.emplace_back(), 1});
  }
  return inputs;
}

/// Consecutive inputs go in blocks, or are settled with their whole binade.
void expectSameInWindow(const Cell &cell, std::vector<FakeKernel> &kernels, uint64_t seed) {
  constexpr uint64_t length = 48;
  const Format &type = *cell.signature.operands[0];
  if (cell.signature.arity() != 1 || !type.isFloat() || type.width < 16 || type.width > 32)
    return;
  Reference quick = referenceFor(cell);
  Reference exact = referenceFor(cell, OracleMode::Mpfr);
  const InputSet all(cell, {.kind = InputKind::Exhaustive});
  const uint64_t start = Random(seed).below(all.size() - length);
  std::array sweeps{Sweep(quick, cellsOf(kernels)), Sweep(exact, cellsOf(kernels))};
  for (Sweep &sweep : sweeps)
    sweep.run(all, start, start + length);
  for (size_t i = 0; i < kernels.size(); ++i)
    EXPECT_TRUE(sweeps[0].tally(i) == sweeps[1].tally(i)) << "code " << i << " from " << start;
}

/// Returns how many inputs a fast reference has settled.
int64_t expectSameTallies(const Cell &cell, const Cell &stepwise, uint64_t seed) {
  const std::vector<Input> inputs = someInputs(cell, seed);
  const Reference steps = referenceFor(stepwise, OracleMode::Mpfr);
  // The code as a compiler should make it; the same with signs lost; and a few steps off.
  const Bits signBit = cell.signature.result->signBit();
  std::vector<FakeKernel> kernels{
      {steps, [](const Input &, Bits want) { return want; }},
      {steps, [signBit](const Input &, Bits want) { return want ^ signBit; }},
      {steps, [](const Input &input, Bits want) { return want + (mixBits(input[0]) % 7) - 3; }}};
  Reference quick = referenceFor(cell);
  Reference exact = referenceFor(cell, OracleMode::Mpfr);
  for (const Input &input : inputs) {
    const Expected fast = quick.expect(input);
    const Expected plain = exact.expect(input);
    const Format &format = *cell.signature.result;
    EXPECT_EQ(std::tuple(canonical(format, fast.want), fast.skipped, fast.isPoison),
              std::tuple(canonical(format, plain.want), plain.skipped, plain.isPoison))
        << joined(operandTexts(cell.signature, input), " ");
  }
  const int64_t spared = static_cast<int64_t>(exact.mpfrCalls()) - static_cast<int64_t>(quick.mpfrCalls());
  std::array sweeps{Sweep(quick, cellsOf(kernels)), Sweep(exact, cellsOf(kernels))};
  for (Sweep &sweep : sweeps)
    sweep.run(inputs);
  for (size_t i = 0; i < kernels.size(); ++i)
    EXPECT_TRUE(sweeps[0].tally(i) == sweeps[1].tally(i)) << "code " << i;
  expectSameInWindow(cell, kernels, seed);
  return spared;
}

bool hasMeaning(const Cell &cell) {
  try {
    requireMeaning(cell.meaning.kernel.content, Reading::Reals, "");
    return true;
  } catch (const UserError &) {
    return false;
  }
}

void checkSeeds(uint64_t first, uint64_t end) {
  Compiler compiler;
  std::set<std::string> used;
  std::map<Reading, int64_t> spared;
  for (uint64_t seed = first; seed < end; ++seed) {
    const KernelWriter writer(seed);
    used.insert(writer.used.begin(), writer.used.end());
    const Cell stepwise = KernelText(writer.text).cell(compiler, Reading::Stepwise);
    for (const Reading reading : {Reading::Reals, Reading::Stepwise}) {
      SCOPED_TRACE(fmt::format("seed {}, {}\n{}", seed, readingName(reading), writer.text));
      Cell cell = stepwise;
      cell.meaning.reading = reading;
      if (reading == Reading::Stepwise || hasMeaning(cell))
        spared[reading] += expectSameTallies(cell, stepwise, seed);
    }
  }
  for (const Op &op : allOps())
    EXPECT_TRUE(used.contains(op.fullName())) << op.name;
  for (const Format &format : allFormats())
    EXPECT_TRUE(used.contains(std::string(format.name))) << format.name;
  EXPECT_TRUE(used.contains("i1"));
  for (const auto &[reading, count] : spared)
    EXPECT_GT(count, 10 * (end - first)) << "the fast references were hardly used";
}

TEST(RandomKernels, HaveOneTallyUnderBothOracles) { checkSeeds(0, 600); }
TEST(RandomKernels, HaveOneTallyUnderBothOraclesAtLength) { checkSeeds(600, 12000); }
TEST(RandomKernels, HaveOneTallyOnEachInstructionSetAtLength) {
  forEachInstructionSet([](uint64_t) { checkSeeds(0, 600); });
}

} // namespace
} // namespace ulpscope
