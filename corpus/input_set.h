// The inputs that a cell is measured on, as a sequence that can be entered at any place.
#pragma once

#include "core/cell.h"
#include "core/input_kind.h"
#include "core/rows.h"
#include "corpus/domain.h"
#include "corpus/files/inputs_file.h"
#include "oracles/ops/ops.h"

#include <map>

namespace ulpscope {

/// The inputs that a user asks for, before they are known for one op and type.
struct InputRequest {
  InputKind kind = InputKind::Auto;
  uint64_t samples = uint64_t{1} << 18;
  uint64_t seed = 1;
  /// LO:HI, for the first operands in turn.
  std::vector<std::string> ranges;
  /// Null unless they are given.
  std::shared_ptr<InputsFile> file;
  std::shared_ptr<InputsFile> results;
  /// The kernel takes vectors, so a file's input in another lane is another case, and no repeat.
  bool hasLanes = false;
  // For rows. Each is empty unless it was asked for.
  std::vector<uint64_t> lengths;
  std::vector<RowFamily> families;
  /// `samples` was asked for, and so counts rows too.
  bool hasSamples = false;
};

class DistinctSamples;
class RowSet;

class InputSet {
public:
  /// `constants` fixes places of an input to one value each. `opName` is the op as an inputs file names it. `ownInputs`
  /// join the edge cases.
  InputSet(Op meaning, const Signature &signature, const InputRequest &request,
           const std::map<size_t, std::string> &constants = {}, std::string_view opName = {},
           const std::vector<Input> &ownInputs = {});
  /// For the op's own signature in this type.
  InputSet(const Op &meaning, const Format &type, const InputRequest &request);
  InputSet(const Cell &cell, const InputRequest &request);

  InputKind coverage() const { return kind; }
  /// One for each operand; none if no range was asked for.
  const std::vector<std::string> &ranges() const { return rangeTexts; }
  const std::vector<Domain> &domains() const { return operandDomains; }
  uint64_t seed() const { return sampleSeed; }
  /// What was done to a file's values, for a person.
  std::string note() const;
  /// Null unless the cell is of rows. Then it has them, and this only counts them.
  const RowSet *rows() const { return rowSet.get(); }
  /// For a search, this is its budget, and the inputs are those that it starts from.
  uint64_t size() const { return count; }
  /// How many edge cases come before the samples.
  uint64_t listedCount() const { return listed.size(); }
  /// How many inputs the ranges hold; a double, since it may be 2^192.
  double spaceSize() const;
  /// Equal for equal inputs.
  std::string identity() const;

  void fill(uint64_t start, std::span<Input> inputs) const;
  bool mayRepeat() const { return canRepeat; }
  /// Then only an edge case can come again.
  bool hasDistinctSamples() const { return distinct != nullptr; }
  /// In an exhaustive set of one operand: input number `start`, and those that follow it without a gap.
  Domain::Piece consecutive(uint64_t start) const { return operandDomains[0].from(start); }

private:
  explicit InputSet(const std::shared_ptr<const RowSet> &rows);
  void takeAll(std::string_view opName);
  void takeFile(std::string_view opName, const Signature &signature);
  bool isInDomains(const Input &input) const;
  /// False if a range holds no value of its type.
  bool chooseDomains(const Signature &signature, const InputRequest &request,
                     const std::map<size_t, std::string> &constants);

  Op op;
  InputKind kind;
  std::vector<std::string> rangeTexts;
  std::vector<Domain> operandDomains;
  /// Edge cases; any samples follow them.
  std::vector<Input> listed;
  std::shared_ptr<const DistinctSamples> distinct;
  std::shared_ptr<InputsFile> file;
  std::shared_ptr<const InputList> fromFile;
  uint64_t sampleSeed;
  uint64_t count = 0;
  bool canRepeat = false;
  std::shared_ptr<const RowSet> rowSet;
};

} // namespace ulpscope
