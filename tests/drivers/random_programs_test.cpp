// Random programs on tensors, memrefs and vectors are refused, or else mean what they compute as they were written.
#include "drivers/compile/finishing.h"
#include "drivers/cpu/port_runner.h"
#include "oracles/meaning/kernel_meaning.h"
#include "oracles/reference/reference.h"
#include "tests/drivers/program_writer.h"
#include "tests/kernel_text.h"

#include <gmock/gmock.h>
#include <set>

namespace ulpscope {
namespace {

/// With its own arithmetic, and none of the reader's work.
PortRunner compileAsWritten(Compiler &compiler, Cell cell) {
  cell.code.lowering = "custom";
  cell.code.optLevel = 0;
  Build build(compiler, cell);
  Ir ir = build.parse(cell.code.kernel().written.text);
  finishLowering(build, ir);
  return PortRunner(build, build.toolchain.translate(ir.text));
}

/// For each operand, its elements.
using Operands = std::vector<std::vector<Bits>>;

/// Each element of each argument gets a value of its own.
Operands fillAtRandom(PortRunner &runner, size_t arity, uint64_t seed) {
  Random random(seed);
  Operands operands(arity);
  for (size_t i = 0; i < runner.ports().size(); ++i) {
    const Port &port = runner.ports()[i];
    std::vector<Bits> elements(port.elements());
    std::ranges::generate(elements, [&] { return port.format->nearest(1 + random.fraction()); });
    runner.buffer(i).fill(elements.size(), [&](size_t place) { return elements[place]; });
    if (port.operand)
      operands[*port.operand] = elements;
  }
  return operands;
}

/// What the kernel means for every choice of one element from each operand.
std::set<Bits> allResults(Reference &reference, const Operands &operands, Input input = {}, size_t chosen = 0) {
  if (chosen == operands.size())
    return {reference.expect(input).want};
  std::set<Bits> results;
  for (const Bits element : operands[chosen]) {
    input[chosen] = element;
    results.merge(allResults(reference, operands, input, chosen + 1));
  }
  return results;
}

void expectAgreement(Compiler &compiler, const Cell &cell, uint64_t seed) {
  PortRunner runner = compileAsWritten(compiler, cell);
  const Operands operands = fillAtRandom(runner, cell.signature.arity(), seed);
  const PortResult result = runner.call();
  Reference reference = referenceFor(cell);
  const bool isAligned = cell.code.kernel().written.isAligned;
  const std::set<Bits> possible = isAligned ? std::set<Bits>() : allResults(reference, operands);
  for (uint64_t place = 0; place < result.count; ++place) {
    Input input{};
    for (size_t i = 0; isAligned && i < operands.size(); ++i)
      input[i] = operands[i].at(place);
    const Bits got = result.at(place).real;
    ASSERT_TRUE(isAligned ? got == reference.expect(input).want : possible.contains(got)) << "element " << place;
  }
}

/// False if it is refused.
bool checkProgram(Compiler &compiler, const std::string &text, uint64_t seed) {
  std::string refusal;
  try {
    const Cell cell = KernelText(text).cell(compiler, Reading::Stepwise);
    refusal = cell.code.kernel().obstacle;
    // A function on vectors of one shape is measured as it stands, so it has no ports.
    if (refusal.empty() && !cell.code.kernel().written.ports.empty())
      expectAgreement(compiler, cell, seed);
  } catch (const UserError &error) {
    refusal = error.what();
  }
  // The reader must know by itself: the check that follows it is a second line of defence.
  EXPECT_THAT(refusal, testing::Not(testing::ContainsRegex("differs from the code|cannot be run|expected|' op ")));
  return refusal.empty();
}

void checkSeeds(uint64_t first, uint64_t end) {
  Compiler compiler;
  uint64_t taken = 0;
  for (uint64_t seed = first; seed < end; ++seed) {
    const ProgramWriter writer(seed);
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, writer.text));
    taken += checkProgram(compiler, writer.text, seed) ? 1 : 0;
  }
  EXPECT_GT(taken, (end - first) / 4);
  EXPECT_LT(taken, (end - first) * 3 / 4);
}

TEST(RandomPrograms, AreRefusedOrAgreeWithTheProgramAsWritten) { checkSeeds(0, 150); }
TEST(RandomPrograms, AreRefusedOrAgreeWithTheProgramAsWrittenAtLength) { checkSeeds(150, 3000); }

} // namespace
} // namespace ulpscope
