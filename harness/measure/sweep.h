// Runs the kernels of one op and type over inputs, with one reference evaluation for them all.
#pragma once

#include "corpus/input_set.h"
#include "harness/measure/batch.h"
#include "oracles/reference/complex_reference.h"
#include "oracles/rules/rule_judge.h"
#include "oracles/rules/survey.h"

namespace ulpscope {

/// A kernel, and what goes with it into a sweep.
struct CompiledCell {
  Kernel *kernel = nullptr;
  /// Who `Activity` blames while it runs.
  int place = 0;
  std::vector<Rule> rules;
  /// Of a complex result. `Whole` stands for the one that the sweep's reference is for.
  Part part = Part::Whole;
};

class Sweep {
public:
  /// To `Survey` is to gather what the rules would have to allow, and not to judge by them.
  enum class Purpose : uint8_t { Judge, Survey };

  Sweep(Reference &reference, const std::vector<CompiledCell> &cells, Activity activity = {},
        Purpose purpose = Purpose::Judge);

  /// Whether it judges consecutive inputs many at a time.
  static bool isQuickFor(const Reference &reference) {
    return BlockReference::serves(reference) || Stretches::serve(reference);
  }

  /// Inputs number `begin` up to `end`.
  void run(const InputSet &inputs, uint64_t begin, uint64_t end);
  /// At most `chunk()` inputs, none of which has been run before.
  void run(std::span<const Input> inputs) { runChunk(inputs, {}); }
  size_t chunk() const { return chunkSize; }

  Tally tally(size_t cell) { return judged[sourceOf[cell]].scorer.tally(); }
  const Judgement &judgement(size_t cell) const { return rulings[cell].judge.judgement(); }
  const Survey &survey(size_t cell) const { return rulings[cell].surveyor.survey(); }

  /// Sees each slice that `run` on a list of inputs has judged. An error is got - exact in ULP, roughly, or 1 for a
  /// wrong integer; it is NaN where there is no figure.
  std::function<void(const InputSlice &, const ExpectedSlice &, const Slice<double> &errors)> observer;

private:
  /// What one cell's rules make of the results.
  struct Ruling {
    bool hasRules = false;
    RuleJudge judge;
    Surveyor surveyor;
  };

  /// Cells with the same fingerprint share one.
  struct Judged {
    Kernel *kernel = nullptr;
    int place = 0;
    Scorer scorer;
    Column results;
    Reference *reference = nullptr;
    /// The place in `judged` of the one whose `results` are its own too. Only that one runs the kernel.
    size_t runner = 0;
    std::vector<Ruling *> rulings;
  };

  Reference &referenceOf(Part part);

  /// `repeats` has a mark for each input, or is empty if there are none.
  void runChunk(std::span<const Input> inputs, std::span<const uint8_t> repeats);
  void runKernels();
  /// Runs the kernels on the first chunk of at most `most` inputs, up to a multiple of `step`. Returns its length.
  size_t runConsecutive(const Domain::Piece &piece, uint64_t most, size_t step);
  void runBlocks(const InputSet &inputs, uint64_t begin, uint64_t end);
  void scoreBlock(Judged &each, BlockScorer &scorer, const Block &given, size_t offset);
  void runStretches(const InputSet &inputs, uint64_t begin, uint64_t end);
  /// Its results begin at `offset`.
  void scoreStretch(Judged &each, const Stretch &stretch, size_t offset);
  /// Gives `visit` each of these consecutive inputs, with what is expected and with its result, from `offset` on.
  template <typename Visit> void forEachResult(Judged &each, Bits first, size_t count, size_t offset, Visit visit);
  /// At most `sliceSize` inputs, whose results begin at `offset`.
  void scoreSlice(std::span<Judged> some, std::span<const Input> inputs, size_t offset,
                  std::span<const uint8_t> repeats = {});
  /// The same for any count of consecutive inputs.
  void scoreInSlices(std::span<Judged> some, Bits first, size_t count, size_t offset);
  /// For one entry of a complex result.
  void scoreEntry(Judged &each, size_t offset, std::span<const uint8_t> repeats);
  /// The input at this place of the slice.
  void scoreSingly(Judged &each, size_t place, size_t offset, bool isRepeat);
  /// Counts it, if it is.
  bool isDeclined(Judged &each, size_t place, size_t offset, const Expected &known, bool isRepeat);
  void scoreAndObserve(Judged &each, size_t place, Expected &known, Bits got, bool isRepeat);
  void score(Judged &each, const Input &input, Expected &known, Bits got, bool isRepeat);
  void applyRules(Ruling &ruling, const Input &input, Expected &known, Bits got, bool isRepeat);
  /// To each input of the slice but those at the places `done`, which ascend.
  void applyRulesToOthers(Judged &each, std::span<const size_t> done, const SliceResults &results);
  /// To each of these consecutive inputs.
  void applyRulesSingly(Judged &each, Ruling &ruling, Bits first, size_t count, size_t offset);

  Reference &reference;
  /// Those of the other entries of its complex result.
  std::map<Part, Reference> otherEntries;
  Activity activity;
  Purpose purpose;
  size_t chunkSize;
  Batch batch;
  std::vector<Ruling> rulings;
  std::vector<Judged> judged;
  /// For each cell, its place in `judged`.
  std::vector<size_t> sourceOf;
  size_t granule = 1;

  /// The slice in hand.
  struct Slices {
    InputSlice inputs;
    ExpectedSlice expected;
    ComplexSlice ofComplex;
    Readings readings;
  };
  std::unique_ptr<Slices> slice = std::make_unique<Slices>();
};

} // namespace ulpscope
