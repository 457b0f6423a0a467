#include "harness/measure/sweep.h"

#include "core/activity.h"
#include "corpus/repeats.h"

namespace ulpscope {
namespace {

size_t chunkFor(const Reference &reference, const std::vector<CompiledCell> &cells) {
  size_t chunk = Stretches::serve(reference) ? Stretches::chunk : blockSize;
  for (const CompiledCell &cell : cells)
    chunk = std::max(chunk, cell.kernel->preferredBatch);
  return chunk;
}

double observedError(const Format &format, const Expected &expected, Bits got) {
  if (expected.skipped || specialMismatch(format, got, expected.want))
    return NAN;
  if (!format.isFloat())
    return got != expected.want ? 1 : 0;
  return format.isFinite(got) ? signedError(format, expected, got) : NAN;
}

} // namespace

Sweep::Sweep(Reference &reference, const std::vector<CompiledCell> &cells, Activity activity, Purpose purpose)
    : reference(reference), activity(activity), purpose(purpose), chunkSize(chunkFor(reference, cells)),
      batch(reference, chunkSize, activity) {
  rulings.reserve(cells.size());
  judged.reserve(cells.size());
  for (const CompiledCell &cell : cells) {
    granule = std::max(granule, cell.kernel->granule);
    const std::string &fingerprint = cell.kernel->outcome.fingerprint;
    Reference &own = referenceOf(cell.part);
    const auto hasSameCode = [&](const Judged &other) {
      return other.kernel == cell.kernel || (!fingerprint.empty() && other.kernel->outcome.fingerprint == fingerprint);
    };
    const auto isTwin = [&](const Judged &other) { return hasSameCode(other) && other.reference == &own; };
    const size_t runner = std::ranges::find_if(judged, hasSameCode) - judged.begin();
    sourceOf.push_back(std::ranges::find_if(judged, isTwin) - judged.begin());
    if (sourceOf.back() == judged.size())
      judged.push_back({cell.kernel, cell.place, Scorer(own), batch.makeResults(), &own, runner});
    rulings.push_back({!cell.rules.empty(), RuleJudge(own, cell.rules), Surveyor(own, cell.rules)});
    judged[sourceOf.back()].rulings.push_back(&rulings.back());
  }
}

Reference &Sweep::referenceOf(Part part) {
  if (part == Part::Whole || part == reference.part())
    return reference;
  return otherEntries.try_emplace(part, reference.complex(), part).first->second;
}

void Sweep::run(const InputSet &inputs, uint64_t begin, uint64_t end) {
  const bool mayDecline = std::ranges::any_of(judged, [](const Judged &each) { return each.kernel->mayDecline; });
  if (inputs.coverage() == InputKind::Exhaustive && BlockReference::serves(reference) && !mayDecline) {
    runBlocks(inputs, begin, end);
    return;
  }
  if (inputs.coverage() == InputKind::Exhaustive && Stretches::serve(reference) && !mayDecline) {
    runStretches(inputs, begin, end);
    return;
  }
  activity.enter("drawing inputs");
  RepeatFinder repeats(inputs, begin, end, activity);
  std::vector<Input> chunk;
  for (uint64_t first = begin; first < end; first += chunk.size()) {
    chunk.resize(std::min<uint64_t>(chunkSize, end - first));
    inputs.fill(first, chunk);
    for (Judged &each : judged)
      each.kernel->seek(first);
    runChunk(chunk, repeats.mark(chunk));
  }
}

void Sweep::runChunk(std::span<const Input> inputs, std::span<const uint8_t> repeats) {
  batch.load(inputs, granule);
  runKernels();
  for (size_t offset = 0; offset < inputs.size(); offset += sliceSize) {
    const size_t count = std::min(sliceSize, inputs.size() - offset);
    scoreSlice(judged, inputs.subspan(offset, count), offset,
               repeats.empty() ? repeats : repeats.subspan(offset, count));
  }
}

void Sweep::runKernels() {
  for (Judged &each : judged) {
    if (&each != &judged[each.runner])
      continue;
    activity.blame(each.place);
    batch.run(*each.kernel, each.results);
  }
  activity.blame(Activity::noCell);
  activity.enter("judging results");
}

size_t Sweep::runConsecutive(const Domain::Piece &piece, uint64_t most, size_t step) {
  const uint64_t left = std::min(most, piece.last - piece.first + 1);
  const size_t count = std::min(left, chunkSize - (piece.first % step));
  batch.loadConsecutive(static_cast<uint32_t>(piece.first), count, piece.first + left);
  runKernels();
  return count;
}

void Sweep::scoreInSlices(std::span<Judged> some, Bits first, size_t count, size_t offset) {
  std::vector<Input> inputs;
  for (size_t done = 0; done < count; done += inputs.size()) {
    inputs.resize(std::min(sliceSize, count - done));
    for (size_t i = 0; i < inputs.size(); ++i)
      inputs[i][0] = first + done + i;
    scoreSlice(some, inputs, offset + done);
  }
}

void Sweep::scoreSlice(std::span<Judged> some, std::span<const Input> inputs, size_t offset,
                       std::span<const uint8_t> repeats) {
  activity.beat();
  slice->inputs.load(inputs, reference.signature().arity());
  if (reference.complex()) {
    const bool hasNorm = reference.part() == Part::Norm || otherEntries.contains(Part::Norm);
    reference.complex()->expect(slice->inputs, slice->ofComplex, hasNorm);
    for (Judged &each : some)
      scoreEntry(each, offset, repeats);
    return;
  }
  reference.expect(slice->inputs, slice->expected, Reference::Answers::Tentative);
  for (Judged &each : some) {
    const SliceResults results{slice->inputs, slice->expected, each.results, offset};
    const std::vector<size_t> left = each.kernel->mayDecline
                                         ? slice->inputs.places()
                                         : each.scorer.scoreUneventful(results, repeats, slice->readings);
    for (const size_t i : left)
      scoreSingly(each, i, offset, !repeats.empty() && repeats[i] != 0);
    applyRulesToOthers(each, left, results);
    if (observer)
      observer(slice->inputs, slice->expected, slice->readings.errors);
  }
}

void Sweep::scoreEntry(Judged &each, size_t offset, std::span<const uint8_t> repeats) {
  const Judged &runner = judged[each.runner];
  const Signature &signature = reference.signature();
  const Part part = each.reference->part();
  const auto numberAt = [&](size_t i) { return runner.results.numberAt(signature, offset + i); };
  Column own(*signature.result, sliceSize);
  own.fill(slice->inputs.size(), [&](size_t i) { return numberAt(i).part(part == Part::Imaginary ? 1 : 0); });
  const SliceResults results{slice->inputs, slice->ofComplex.of(part), own, 0};
  const std::vector<size_t> left =
      each.kernel->mayDecline ? slice->inputs.places() : each.scorer.scoreUneventful(results, repeats, slice->readings);
  for (const size_t i : left) {
    const Input &input = slice->inputs.inputs[i];
    const bool isRepeat = !repeats.empty() && repeats[i] != 0;
    auto [got, known] = reference.complex()->attempt(part, input, slice->ofComplex.at(i), numberAt(i));
    if (!isDeclined(each, i, offset, known, isRepeat))
      scoreAndObserve(each, i, known, got, isRepeat);
  }
  applyRulesToOthers(each, left, results);
  if (observer)
    observer(slice->inputs, results.expected, slice->readings.errors);
}

void Sweep::applyRulesToOthers(Judged &each, std::span<const size_t> done, const SliceResults &results) {
  if (purpose == Purpose::Judge && std::ranges::none_of(each.rulings, &Ruling::hasRules))
    return;
  for (size_t i = 0; i < slice->inputs.size(); ++i) {
    if (!done.empty() && done.front() == i) {
      done = done.subspan(1);
      continue;
    }
    Expected known = results.expected.at(i);
    for (Ruling *ruling : each.rulings)
      applyRules(*ruling, slice->inputs.inputs[i], known, results.column.get(results.offset + i), false);
  }
}

void Sweep::scoreSingly(Judged &each, size_t place, size_t offset, bool isRepeat) {
  const Input &input = slice->inputs.inputs[place];
  const Bits got = each.results.get(offset + place);
  Expected known = slice->expected.at(place);
  if (isDeclined(each, place, offset, known, isRepeat))
    return;
  const bool dependsOnResult = reference.dependsOn(known, got);
  if (dependsOnResult) {
    activity.beat();
    known = reference.decideFor(input, known, got);
  }
  scoreAndObserve(each, place, known, got, isRepeat);
  // It may have been sharpened, which the next kernel can use.
  if (!dependsOnResult)
    slice->expected.set(place, known);
}

bool Sweep::isDeclined(Judged &each, size_t place, size_t offset, const Expected &known, bool isRepeat) {
  const Kernel &kernel = *judged[each.runner].kernel;
  if (!kernel.mayDecline || !kernel.declined[offset + place] || (known.skipped && !known.undecided))
    return false;
  each.scorer.decline(slice->inputs.inputs[place], isRepeat);
  slice->readings.errors[place] = NAN;
  return true;
}

void Sweep::scoreAndObserve(Judged &each, size_t place, Expected &known, Bits got, bool isRepeat) {
  score(each, slice->inputs.inputs[place], known, got, isRepeat);
  if (observer)
    slice->readings.errors[place] = observedError(*reference.signature().result, known, got);
}

void Sweep::score(Judged &each, const Input &input, Expected &known, Bits got, bool isRepeat) {
  if (isRepeat)
    each.scorer.scoreRepeat(input, known, got);
  else
    each.scorer.score(input, known, got);
  for (Ruling *ruling : each.rulings)
    applyRules(*ruling, input, known, got, isRepeat);
}

void Sweep::applyRules(Ruling &ruling, const Input &input, Expected &known, Bits got, bool isRepeat) {
  if (purpose == Purpose::Survey)
    ruling.surveyor.note(input, known, got, isRepeat);
  else if (ruling.hasRules || known.failsGate())
    ruling.judge.judge(input, known, got, isRepeat);
}

template <typename Visit>
void Sweep::forEachResult(Judged &each, Bits first, size_t count, size_t offset, Visit visit) {
  std::array<Input, sliceSize> inputs{};
  std::array<Expected, sliceSize> expected;
  for (size_t done = 0; done < count; done += sliceSize) {
    const size_t size = std::min(sliceSize, count - done);
    for (size_t i = 0; i < size; ++i)
      inputs[i] = {first + done + i};
    reference.expect(std::span(inputs).first(size), expected);
    for (size_t i = 0; i < size; ++i) {
      const Bits got = each.results.get(offset + done + i);
      if (reference.dependsOn(expected[i], got))
        expected[i] = reference.decideFor(inputs[i], expected[i], got);
      visit(inputs[i], expected[i], got, false);
    }
  }
}

void Sweep::applyRulesSingly(Judged &each, Ruling &ruling, Bits first, size_t count, size_t offset) {
  forEachResult(each, first, count, offset, std::bind_front(&Sweep::applyRules, this, std::ref(ruling)));
}

void Sweep::runStretches(const InputSet &inputs, uint64_t begin, uint64_t end) {
  Stretches stretches(reference);
  for (size_t count = 0; begin < end; begin += count) {
    const auto first = static_cast<uint32_t>(inputs.consecutive(begin).first);
    count = runConsecutive(inputs.consecutive(begin), end - begin, Stretches::chunk);
    for (size_t offset = 0; offset < count;) {
      const Stretch &stretch = stretches.next(first + offset, std::min(count - offset, Stretches::chunk));
      for (Judged &each : judged)
        scoreStretch(each, stretch, offset);
      offset += stretch.count;
    }
  }
}

void Sweep::scoreStretch(Judged &each, const Stretch &stretch, size_t offset) {
  for (size_t done = 0; done < stretch.count;) {
    ResultRun run = RunScorer::score(each.scorer, stretch, done, each.results, offset + done);
    if (run.count == 0) {
      forEachResult(each, stretch.first + done, stretch.count - done, offset + done,
                    std::bind_front(&Sweep::score, this, std::ref(each)));
      return;
    }
    for (Ruling *ruling : each.rulings) {
      const bool isSettled =
          purpose == Purpose::Survey ? ruling->surveyor.note(run) : !ruling->hasRules || ruling->judge.clear(run);
      if (!isSettled)
        applyRulesSingly(each, *ruling, stretch.first + done, run.count, offset + done);
    }
    done += run.count;
  }
}

void Sweep::runBlocks(const InputSet &inputs, uint64_t begin, uint64_t end) {
  const auto blocks = std::make_unique<BlockReference>(reference);
  const auto scorer = std::make_unique<BlockScorer>();
  for (size_t count = 0; begin < end; begin += count) {
    const auto first = static_cast<uint32_t>(inputs.consecutive(begin).first);
    count = runConsecutive(inputs.consecutive(begin), end - begin, blockSize);
    for (size_t offset = 0; offset < count;) {
      const Block &block = blocks->next(first + offset, count - offset);
      if (block.count == 0) {
        scoreInSlices(judged, block.first, block.singles, offset);
        offset += block.singles;
        continue;
      }
      for (Judged &each : judged)
        scoreBlock(each, *scorer, block, offset);
      offset += block.count;
    }
  }
}

void Sweep::scoreBlock(Judged &each, BlockScorer &scorer, const Block &given, size_t offset) {
  const std::optional<Block> fitted = BlockScorer::fitted(reference.op(), given, each.results.at(offset));
  if (!fitted) {
    scoreInSlices({&each, 1}, given.first, given.count, offset);
    return;
  }
  const Block &block = *fitted;
  const BlockBounds bounds = scorer.score(each.scorer, block, each.results.at(offset));
  for (Ruling *ruling : each.rulings) {
    const bool isSettled = purpose == Purpose::Survey ? ruling->surveyor.note(block, bounds, each.results.at(offset))
                                                      : !ruling->hasRules || ruling->judge.clear(block, bounds);
    if (!isSettled)
      applyRulesSingly(each, *ruling, block.first, block.count, offset);
  }
}

} // namespace ulpscope
