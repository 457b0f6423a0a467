// One trial of the fuzzer: a cell in one shape on a batch of mutated inputs, with each fault shrunk.
#pragma once

#include "corpus/input_set.h"
#include "harness/workers/workspace.h"
#include "oracles/reference/reference.h"

namespace ulpscope {

struct Fault {
  /// `Shape` is a result that differs from the scalar kernel's, and `Unlowered` a shape that is not lowered where the
  /// scalar is.
  enum class Kind : uint8_t { None, Crash, Special, Wrong, Ulp, Shape, Law, Undecided, Unlowered, Poison };

  Kind kind = Kind::None;
  Special special = Special::SpuriousNaN;
  /// Tells causes of one kind apart.
  std::string cause;
  /// The kernel's shape, and what its lanes hold: one input if they may all hold it.
  std::vector<int> shape;
  size_t batch = 0;
  std::vector<Input> lanes;
  size_t lane = 0;
  Bits got = 0;
  Bits want = 0;
  OtherPart other;
  /// The laws that the result breaks as well.
  std::vector<std::string> laws;
  /// Of a crash.
  std::string reason;
  /// Of a conversion: the next simplest inputs with the same fault.
  std::vector<Input> others;

  /// Of its kind, or of its special mismatch.
  std::string name() const;
  bool hasResult() const { return kind != Kind::Crash && kind != Kind::Unlowered; }
  bool hasWant() const { return hasResult() && kind != Kind::Poison; }
  const Input &input() const { return lanes.at(lane); }
};

/// Who `Activity` blames.
constexpr int ownKernel = 0;
constexpr int otherKernel = 1;

struct TrialSettings {
  InputRequest inputs;
  OracleMode oracle = OracleMode::Auto;
  std::optional<double> maxUlp;
};

/// The error above which a result is a finding. Unless one is given, only a complex op has one: half of its bits.
std::optional<double> limitFor(const Cell &cell, std::optional<double> maxUlp);
/// In a worker. Without `others`, no second kernel is compiled: neither the scalar one nor those that the laws need.
std::vector<Fault> runTrial(const Cell &cell, uint64_t round, const TrialSettings &settings, bool others,
                            Workspace &workspace);

} // namespace ulpscope
