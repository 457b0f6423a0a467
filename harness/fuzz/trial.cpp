#include "harness/fuzz/trial.h"

#include "core/activity.h"
#include "core/text.h"
#include "corpus/mutations.h"
#include "harness/measure/batch.h"
#include "oracles/meaning/kernel_meaning.h"

namespace ulpscope {
namespace {

using Results = std::vector<std::optional<Number>>;

/// Edge cases, structural values and mutated samples, shuffled over the lanes; or a file's inputs as they stand.
std::vector<Input> trialInputs(const Cell &cell, uint64_t round, InputRequest request) {

  request.seed = mixBits(request.seed) + round;
  const InputSet set(cell, request);
  std::vector<Input> inputs(set.size());
  set.fill(0, inputs);
  if (set.coverage() == InputKind::File || inputs.empty())
    return inputs;
  Random random(request.seed);
  // A conversion to a type of 16 bits has more ties than one trial can take.
  constexpr size_t mostPlain = 1 << 15;
  if (cell.meaning.to != nullptr && inputs.size() > mostPlain + request.samples)
    std::erase_if(inputs, [&, size = inputs.size()](const Input &) { return random.below(size) >= mostPlain; });
  const size_t plain = inputs.size();
  for (size_t operand = 0; operand < cell.signature.arity(); ++operand) {
    const Domain &domain = set.domains()[operand];
    const std::vector<Bits> structural = structuralValues(domain.format());
    for (size_t i = 0; i < structural.size() + request.samples; ++i) {
      Input input = inputs[random.below(plain)];
      if (i < structural.size() || random.oneIn(2))
        input[operand] = structural[i % structural.size()];
      for (uint64_t changes = i < structural.size() ? 0 : random.below(3); changes != 0; --changes)
        input[operand] = mutated(domain.format(), input[operand], random);
      if (domain.contains(input[operand]))
        inputs.push_back(input);
    }
  }
  for (size_t i = inputs.size(); i > 1; --i)
    std::swap(inputs[i - 1], inputs[random.below(i)]);
  return inputs;
}

/// Tells apart the ways in which an op that must be correctly rounded is not.
std::string misroundingOf(const Format &format, const Expected &expected, Bits got) {
  if (!format.isFloat())
    return "";
  if (format.isNegative(got) != format.isNegative(expected.want))
    return "wrong sign";
  const bool isTie = std::abs(expected.offset) == 0.5 && stepsBetween(format, got, expected.want) == 1;
  return isTie ? "misrounded tie" : "";
}

/// Tells apart the ways in which a part of a complex result is lost.
std::string lossOf(const Format &format, Bits got, Bits want) {
  if (format.isZero(got) || format.isZero(want))
    return format.isZero(got) ? "zero for a number" : "a number for zero";
  return format.isNegative(got) != format.isNegative(want) ? "wrong sign" : "lost bits";
}

class Trial {
public:
  Trial(const Cell &cell, const TrialSettings &settings, bool others, Workspace &workspace)
      : cell(cell), settings(settings), others(others), workspace(workspace),
        reference(referenceFor(cell, settings.oracle)), signature(reference.signature()), scalar(cell) {
    scalar.code.vector.clear();
    for (size_t i = 0; i < signature.arity(); ++i) {
      const auto &ranges = settings.inputs.ranges;
      bounds.push_back(i < ranges.size() ? parseRange(*signature.operands[i], ranges[i]).value_or(Range())
                                         : wholeRange(*signature.operands[i]));
    }
  }

  std::vector<Fault> run(std::vector<Input> inputs) {
    const size_t width = cell.code.lanes();
    inputs.resize((inputs.size() + width - 1) / width * width, inputs.empty() ? Input() : inputs.back());
    const Results results = resultsFor(cell, inputs);
    const Results scalars = comparesShapes() ? resultsFor(scalar, inputs) : Results(inputs.size());
    const std::vector<std::vector<std::string>> laws = brokenLaws(inputs, results);
    workspace.activity.enter("judging results");
    const std::vector<Attempt> attempts = attemptsAt(reference, inputs, results);
    std::map<std::string, Fault> simplest;
    std::map<std::string, std::vector<Input>> alike;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const auto &[got, expected] = attempts[i];
      Fault found = results[i] ? faultAt(inputs[i], attempts[i], scalars[i]) : Fault();
      if (found.kind == Fault::Kind::None && !laws[i].empty() && !expected.skipped)
        found = {.kind = Fault::Kind::Law, .cause = laws[i][0], .got = got, .want = expected.want};
      if (found.kind == Fault::Kind::Wrong && reference.op().isConversion())
        alike[found.cause].push_back(inputs[i]);
      const auto known = simplest.find(found.name() + found.cause);
      if (found.kind == Fault::Kind::None || (known != simplest.end() && !simpler(inputs[i], known->second.input())))
        continue;
      found.shape = cell.code.vector;
      found.batch = cell.code.as<Code::Command>().batch;
      found.lane = i % width;
      found.lanes.assign(&inputs[i - found.lane], &inputs[i - found.lane] + width);
      found.laws = laws[i];
      simplest[found.name() + found.cause] = found;
    }
    // A law cannot break unless some result is wrong. If one of this kernel's is, that is the cause.
    const bool ownFault =
        std::ranges::any_of(simplest, [](const auto &entry) { return entry.second.kind != Fault::Kind::Law; });
    std::vector<Fault> faults;
    for (const auto &[key, found] : simplest)
      if (found.kind != Fault::Kind::Law || !ownFault)
        faults.push_back(found.kind == Fault::Kind::Law ? found : shrunk(found));
    for (Fault &fault : faults)
      if (fault.kind == Fault::Kind::Wrong)
        fault.others = simplestBeside(fault.input(), alike[fault.cause]);
    return faults;
  }

private:
  /// There is no other op or shape of it.
  bool hasFixedCode() const { return !cell.code.is<Code::BareOp>(); }

  /// Fast-math flags let two shapes of an inexact op differ.
  bool comparesShapes() const {
    return others && scalar != cell && !hasFixedCode() && (cell.code.fastmath.empty() || reference.op().isExact);
  }

  /// Nothing from another kernel that cannot be measured.
  Results resultsFor(const Cell &which, std::span<const Input> inputs) {
    workspace.activity.blame(which == cell ? ownKernel : otherKernel);
    const Compiled code = workspace.compiled(which);
    if (!code.kernel && which != cell)
      return Results(inputs.size());
    return resultsOf(code.require(), reference, inputs, workspace.activity);
  }

  std::vector<std::vector<std::string>> brokenLaws(const std::vector<Input> &inputs, const Results &own) {
    std::vector<std::vector<std::string>> broken(inputs.size());
    if (reference.op().shape != Op::Shape::Classification)
      return broken;
    const auto sibling = [&](const std::string &op) {
      if (op == cell.meaning.op)
        return own;
      if (!others || hasFixedCode())
        return Results(inputs.size());
      Cell other = cell;
      other.meaning.op = op;
      return resultsFor(other, inputs);
    };
    std::vector<Input> negated = inputs;
    const Format &type = *signature.operands[0];
    // In an FNUZ type, the other sign of zero is the NaN.
    for (Input &input : negated)
      if (type.magnitude(input[0]) != 0 || type.hasNegativeZero())
        input[0] ^= type.signBit();
    const Results flipped = resultsFor(cell, negated);
    const std::array kinds{sibling("isnan"), sibling("isinf"), sibling("isfinite"), sibling("isnormal")};
    for (size_t i = 0; i < inputs.size(); ++i) {
      const auto answering = [&](Bits answer) {
        return std::count_if(kinds.begin(), kinds.end() - 1,
                             [&](const Results &kind) { return kind[i] == Number{answer}; });
      };
      if (own[i] && flipped[i] && own[i] != flipped[i])
        broken[i].emplace_back("the sign does not matter");
      if (cell.meaning.op != "isnormal" && (answering(1) > 1 || answering(0) == 3))
        broken[i].emplace_back("exactly one of NaN, infinite and finite holds");
      if (cell.meaning.op == "isnormal" && kinds[3][i] == Number{1} && kinds[2][i] == Number{0})
        broken[i].emplace_back("normal implies finite");
    }
    return broken;
  }

  Fault faultAt(const Input &input, Attempt attempt, std::optional<Number> scalarResult) {
    auto &[result, expected] = attempt;
    const Format &format = *signature.result;
    bool anyZero = false;
    bool ordinary = true;
    for (size_t i = 0; i < signature.arity(); ++i) {
      const Format &type = *signature.operands[i];
      anyZero |= type.isFloat() && type.isZero(input[i]);
      ordinary &= !type.isFloat() || (type.isFinite(input[i]) && !type.isZero(input[i]));
    }
    const char *operands = ordinary ? "ordinary operands" : "special operands";
    const bool zerosAlike = cell.code.hasFastmath("nsz");
    expected = reference.decideFor(input, expected, result);
    if (expected.undecided)
      return {.kind = Fault::Kind::Undecided, .got = canonical(format, result), .other = expected.other};
    if (expected.isPoison)
      return {
          .kind = Fault::Kind::Poison, .cause = operands, .got = canonical(format, result), .other = expected.other};
    if (expected.skipped || (zerosAlike && anyZero && format.isFloat()))
      return {};
    workspace.activity.beat();
    Fault found{.got = canonical(format, result), .want = canonical(format, expected.want), .other = expected.other};
    if (const auto special = specialMismatch(format, result, expected.want)) {
      if (zerosAlike && special == Special::ZeroSign)
        return {};
      found.kind = Fault::Kind::Special;
      found.special = *special;
      found.cause = operands;
    } else if (found.got != found.want &&
               (reference.op().isExact || reference.op().isCorrectlyRounded || !format.isFloat())) {
      found.kind = Fault::Kind::Wrong;
      found.cause = reference.op().isCorrectlyRounded ? misroundingOf(format, expected, found.got) : "";
    } else if (found.got != found.want && isOverLimit(input, expected, result)) {
      found.kind = Fault::Kind::Ulp;
      found.cause =
          cell.part() == Part::Real || cell.part() == Part::Imaginary ? lossOf(format, found.got, found.want) : "";
    } else if (scalarResult && canonical(format, scalarResult->real) != found.got &&
               faultAt(input, {scalarResult->real, expected}, {}).kind == Fault::Kind::None) {
      // Where the scalar kernel is at fault, its own trial says so.
      found.kind = Fault::Kind::Shape;
    }
    return found;
  }

  bool isOverLimit(const Input &input, Expected &expected, Bits got) {
    return limit && figureBounds(*signature.result, expected, got).high > *limit &&
           reference.figure(input, expected, got) > *limit;
  }

  bool simpler(const Input &a, const Input &b) const {
    const auto total = [&](const Input &input) {
      uint64_t sum = 0;
      for (size_t i = 0; i < signature.arity(); ++i)
        sum += complexity(*signature.operands[i], input[i]);
      return std::pair(sum, input);
    };
    return total(a) < total(b);
  }

  std::vector<Input> simplestBeside(const Input &shown, std::vector<Input> inputs) const {
    constexpr size_t mostOthers = 5;
    std::erase(inputs, shown);
    std::ranges::sort(inputs, std::bind_front(&Trial::simpler, this));
    inputs.erase(std::ranges::unique(inputs).begin(), inputs.end());
    inputs.resize(std::min(inputs.size(), mostOthers));
    return inputs;
  }

  /// Takes `changed` for `found` if it shows the same fault.
  bool tryInstead(Fault &found, Fault changed) {
    const Input input = changed.lanes[changed.lane];
    const std::optional<Number> result = resultsFor(changed.shape.empty() ? scalar : cell, changed.lanes)[changed.lane];
    if (!result)
      return false;
    const Fault now = faultAt(input, reference.attempt(input, *result),
                              found.kind == Fault::Kind::Shape ? resultsFor(scalar, {&input, 1})[0] : std::nullopt);
    if (now.name() != found.name() || now.cause != found.cause)
      return false;
    changed.got = now.got;
    changed.want = now.want;
    changed.other = now.other;
    found = changed;
    return true;
  }

  bool simplifyOperand(Fault &found, size_t lane, size_t operand) {
    const Format &type = *signature.operands[operand];
    for (const Bits value : simplerValues(type, found.lanes[lane][operand])) {
      Fault changed = found;
      changed.lanes[lane][operand] = value;
      if (bounds[operand].contains(type, value) && !constants.contains(operand) && tryInstead(found, changed))
        return true;
    }
    return false;
  }

  Fault shrunk(Fault found) {
    Fault alone = found;
    alone.lanes = {found.lanes[found.lane]};
    alone.lane = 0;
    Fault asScalar = alone;
    asScalar.shape.clear();
    const bool mayBeScalar = !found.shape.empty() && others && !hasFixedCode();
    if (!mayBeScalar || !tryInstead(found, asScalar))
      tryInstead(found, alone);
    for (size_t lane = 0; lane < found.lanes.size(); ++lane) {
      for (bool changed = true; changed;) {
        changed = false;
        for (size_t operand = 0; operand < signature.arity(); ++operand)
          changed |= simplifyOperand(found, lane, operand);
      }
    }
    return found;
  }

  const Cell &cell;
  const TrialSettings &settings;
  bool others;
  Workspace &workspace;
  Reference reference;
  const Signature &signature;
  Cell scalar;
  std::vector<Range> bounds;
  std::map<size_t, std::string> constants = constantsByPlace(cell.signature, cell.code.constants);
  std::optional<double> limit = limitFor(cell, settings.maxUlp);
};

} // namespace

std::string Fault::name() const {
  constexpr std::array names{"", "crash", "", "wrong", "ulp", "shape", "law", "undecided", "unlowered", "poison"};
  return kind == Kind::Special ? specialName(special) : names.at(static_cast<size_t>(kind));
}

std::optional<double> limitFor(const Cell &cell, std::optional<double> maxUlp) {
  const Op *op = opNamed(cell.meaning.op);
  if (maxUlp || op == nullptr || !op->isComplex())
    return maxUlp;
  return halfOfBits(*cell.signature.result);
}

std::vector<Fault> runTrial(const Cell &cell, uint64_t round, const TrialSettings &settings, bool others,
                            Workspace &workspace) {
  workspace.activity.blame(ownKernel);
  workspace.compiled(cell).require();
  return Trial(cell, settings, others, workspace).run(trialInputs(cell, round, settings.inputs));
}

} // namespace ulpscope
