// How the shared values travel to and from a worker.
#pragma once

#include "core/loop_program.h"
#include "core/message.h"
#include "oracles/ops/step_ops.h"
#include "oracles/rules/rule_judge.h"
#include "oracles/rules/survey.h"
#include "oracles/score/tally_codec.h"

namespace ulpscope {

template <typename Archive> void serialize(Archive &archive, const Format *&format) {
  std::string label = Archive::is_saving::value && format != nullptr ? format->label() : "";
  archive(label);
  format = label.empty() ? nullptr : &findLabelled(label);
}

template <typename Archive> void serialize(Archive &archive, const Op *&op) {
  std::string name = Archive::is_saving::value && op != nullptr ? op->name : "";
  archive(name);
  op = stepOpNamed(name);
}

template <typename Archive> void save(Archive &archive, const Tally &tally) { archive(encodeTally(tally)); }

template <typename Archive> void load(Archive &archive, Tally &tally) {
  std::string bytes;
  archive(bytes);
  tally = decodeTally(bytes);
}

ULPSCOPE_MESSAGE(Range, low, high)
ULPSCOPE_MESSAGE(Signature, operands, result, complexPlaces, givesComplex, roles, givesRow)
ULPSCOPE_MESSAGE(Promises, noNaN, noInfinity, noSignedZeros, noSignedWrap, noUnsignedWrap, isExact)
ULPSCOPE_MESSAGE(Step, kind, op, operands, type, argument, constant, literal, predicate, signedness, rounding, promises)
ULPSCOPE_MESSAGE(Instruction, kind, from, to, number, place)
ULPSCOPE_MESSAGE(LoopProgram::Function, start, parameters, firstRegister, endRegister)
ULPSCOPE_MESSAGE(LoopProgram::Global, shape, scalarsInElement, values)
ULPSCOPE_MESSAGE(LoopProgram, steps, code, functions, globals, places)
ULPSCOPE_MESSAGE(Port, kind, type, format, shape, operand, holdsResult, isComplex, dynamicDimensions, role)
ULPSCOPE_MESSAGE(RowFunction, ports, lead, axis, loops)
ULPSCOPE_MESSAGE(WrittenKernel, text, ports, returnsResult, isAligned, obstacle)
ULPSCOPE_MESSAGE(Lifting, text, passes, output, operands)
ULPSCOPE_MESSAGE(UserKernel, name, place, source, placedSource, addedPasses, written, signature, vector, program,
                 obstacle, ownInputs, lifting, sharedFastmath, converter, usesComplex, runsWhole, rows)
ULPSCOPE_MESSAGE(KernelFile, path, function, content)
ULPSCOPE_MESSAGE(Code::Symbol, name)
ULPSCOPE_MESSAGE(Code::Command, line, batch)
ULPSCOPE_MESSAGE(Code::Results, path)
ULPSCOPE_MESSAGE(Code, source, lowering, pipeline, mlirOpt, vector, constants, fastmath, ftz, optLevel, libraries,
                 vectorLibrary, libdevice, complexRange, expandsComplex)
ULPSCOPE_MESSAGE(Spec, text, program, rows)
ULPSCOPE_MESSAGE(RowOptions, epsilon, weights, files)
ULPSCOPE_MESSAGE(Meaning, op, result, to, rounding, kernel, reading, spec, derivative, rows)
ULPSCOPE_MESSAGE(DeviceChoice, name, cpu)
ULPSCOPE_MESSAGE(Cell, meaning, signature, code, device)
ULPSCOPE_MESSAGE(Outcome, status, reason, modelled, calls, lacksSubnormals, addedPasses, libraryCalls, fingerprint,
                 usedLibraries)

ULPSCOPE_MESSAGE(Number, real, imaginary)
ULPSCOPE_MESSAGE(OtherPart, part, got, want)
ULPSCOPE_MESSAGE(Verdict, want, skipped, special, wrong, ulp, steps, other)
ULPSCOPE_MESSAGE(Witness, input, got, want, other)
ULPSCOPE_MESSAGE(Worst, ulp, at)
ULPSCOPE_MESSAGE(Occurrences, count, example)

ULPSCOPE_MESSAGE(Breach, count, worst, special, ofOthers, oddness)
ULPSCOPE_MESSAGE(Leeway, forErrors, forMismatches)
ULPSCOPE_MESSAGE(Judgement, judged, uncovered, exempt, undecided, poison, breaches, charges, leeway)

ULPSCOPE_MESSAGE(Extent, ulp, absolute, steps, mismatches)
ULPSCOPE_MESSAGE(Sightings, count, repeats, lowest, highest, listed, anyRefused)
ULPSCOPE_MESSAGE(BinSurvey, inputs, errors, sightings)
ULPSCOPE_MESSAGE(KnownUse, inputs, faults, charges)
ULPSCOPE_MESSAGE(Survey, bins, budgets, known)

} // namespace ulpscope
