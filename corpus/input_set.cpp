#include "corpus/input_set.h"

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "corpus/distinct_samples.h"
#include "corpus/edge_cases.h"
#include "corpus/rows/row_set.h"
#include "corpus/sampler.h"
#include "oracles/meaning/kernel_meaning.h"

namespace ulpscope {

using enum InputKind;

InputSet::InputSet(Op meaning, const Signature &signature, const InputRequest &request,
                   const std::map<size_t, std::string> &constants, std::string_view opName,
                   const std::vector<Input> &ownInputs)
    : op(std::move(meaning)), kind(request.kind), file(request.file), sampleSeed(request.seed) {
  // Up to this many, trying them all costs less than the usual samples.
  constexpr double fewInputs = 0x1p16;
  const std::string_view name = opName.empty() ? op.name : opName;
  if (!chooseDomains(signature, request, constants))
    return;
  if (file) {
    takeFile(name, signature);
    canRepeat = !request.hasLanes;
    return;
  }
  if (kind == Exhaustive || (kind == Auto && spaceSize() <= fewInputs)) {
    takeAll(name);
    return;
  }
  if (kind != Sampled) {
    listed = edgeCases(op, signature, operandDomains);
    for (const Input &input : ownInputs)
      if (isInDomains(input) && !contains(listed, input))
        listed.push_back(input);
  }
  if (kind == Auto)
    kind = Sampled;
  if (kind != Search)
    count += listed.size();
  // Saved baselines count on the samples of a smaller set.
  constexpr uint64_t mostDrawnFreely = uint64_t{1} << 24;
  if (kind == Sampled && request.samples > mostDrawnFreely)
    distinct = std::make_shared<DistinctSamples>(op, operandDomains, sampleSeed, request.samples);
  if (kind != Edge)
    count += distinct ? distinct->size() : request.samples;
  canRepeat = kind == Sampled;
}

InputSet::InputSet(const Op &meaning, const Format &type, const InputRequest &request)
    : InputSet(meaning, meaning.signature(type), request) {}

InputSet::InputSet(const Cell &cell, const InputRequest &request)
    : InputSet(cell.signature.isOfRows() ? InputSet(std::make_shared<RowSet>(cell, request))
                                         : InputSet(meaningOf(cell), cell.signature, request,
                                                    constantsByPlace(cell.signature, cell.code.constants),
                                                    cell.meaning.op, cell.kernelFile().content.ownInputs)) {}

InputSet::InputSet(const std::shared_ptr<const RowSet> &rows)
    : kind(rows->source.rowsInFile() != 0 ? File : Sampled), sampleSeed(0), count(rows->size()), rowSet(rows) {}

std::string InputSet::note() const {
  if (rowSet)
    return rowSet->source.note();
  return fromFile ? fromFile->note : "";
}

bool InputSet::isInDomains(const Input &input) const {
  return std::ranges::equal(operandDomains, std::span(input).first(op.arity), &Domain::contains);
}

void InputSet::takeFile(std::string_view opName, const Signature &signature) {
  kind = File;
  fromFile = file->inputsFor(opName, signature);
  const auto isWhole = [](const Domain &domain) { return domain.range() == wholeRange(domain.format()); };
  if (!std::ranges::all_of(operandDomains, isWhole)) {
    const auto kept = std::make_shared<PackedInputs>(signature.operands);
    for (uint64_t index = 0; index < fromFile->size(); ++index)
      if (const Input input = fromFile->at(index); isInDomains(input))
        kept->add(input);
    kept->note = fromFile->note;
    fromFile = kept;
  }
  count = fromFile->size();
}

void InputSet::takeAll(std::string_view opName) {
  if (spaceSize() > limits::exhaustiveInputs)
    throw UserError("{} on {} has {:.0f} (2^{:.4g}) inputs, and exhaustive stops at 2^32: narrow it with --range, "
                    "or use --inputs search or --inputs sampled",
                    opName, operandDomains[0].format().name, spaceSize(), std::log2(spaceSize()));
  kind = Exhaustive;
  count = static_cast<uint64_t>(spaceSize());
}

bool InputSet::chooseDomains(const Signature &signature, const InputRequest &request,
                             const std::map<size_t, std::string> &constants) {
  bool hasValues = true;
  for (size_t i = 0; i < signature.arity(); ++i) {
    const Format &format = *signature.operands[i];
    std::optional<Range> range = wholeRange(format);
    if (i < request.ranges.size())
      range = parseRange(format, request.ranges[i]);
    if (const auto constant = constants.find(i); constant != constants.end()) {
      const Bits value = parseValue(format, constant->second);
      // Its range may only hold the place, for that of a later operand.
      const bool isRestricted = i < request.ranges.size();
      if (i + 1 == request.ranges.size() || (isRestricted && (!range || !range->contains(format, value))))
        throw UserError("--range {} is for operand {}, which --constant makes {}; to restrict a later operand, first "
                        "give this one a range that holds its value",
                        request.ranges[i], i, constant->second);
      range = Range{value, value};
    }
    hasValues &= range.has_value();
    operandDomains.emplace_back(format, range.value_or(Range()));
    if (i < request.ranges.size())
      rangeTexts.push_back(rangeText(format, operandDomains.back().range()));
  }
  return hasValues;
}

double InputSet::spaceSize() const {
  double size = 1;
  for (const Domain &domain : operandDomains)
    size *= domain.size();
  return size;
}

std::string InputSet::identity() const {
  if (rowSet)
    return rowSet->identity();
  std::string facts = fmt::format("{} {}", inputKindName(kind), count);
  for (const Domain &domain : operandDomains)
    facts += fmt::format(" {} {:x} {:x}", domain.format().name, domain.ends().low, domain.ends().high);
  // The inputs themselves, so that a change to the edge cases or the sampler shows. These span every kind of round.
  constexpr uint64_t sampledWitnesses = uint64_t{1} << 16;
  uint64_t witnesses = kind == Exhaustive ? 0 : std::min(count, listed.size() + sampledWitnesses);
  if (kind == File)
    witnesses = count;
  std::optional<uint64_t> done;
  // Saved baselines count on this: an input of fewer operands is filled up to three with zeros.
  const size_t wordsInInput = std::max<size_t>(op.arity, 3);
  std::vector<Input> chunk;
  std::vector<Bits> words;
  const auto next = [&]() -> std::string_view {
    if (!done) {
      done = 0;
      return facts;
    }
    chunk.resize(std::min<uint64_t>(witnesses - *done, 4096));
    fill(*done, chunk);
    *done += chunk.size();
    words.clear();
    for (const Input &input : chunk)
      words.insert(words.end(), input.data(), input.data() + wordsInInput);
    return {reinterpret_cast<const char *>(words.data()), words.size() * sizeof(Bits)};
  };
  return streamHash(next).substr(0, 16);
}

void InputSet::fill(uint64_t start, std::span<Input> inputs) const {
  if (fromFile) {
    for (Input &input : inputs)
      input = fromFile->at(start++);
    return;
  }
  if (kind != Exhaustive) {
    size_t done = 0;
    for (; done < inputs.size() && start + done < listed.size(); ++done)
      inputs[done] = listed[start + done];
    if (distinct)
      distinct->draw(start + done - listed.size(), inputs.subspan(done));
    else
      drawSamples(op, operandDomains, sampleSeed, start + done - listed.size(), inputs.subspan(done));
    return;
  }
  std::array<uint64_t, maxOperands> sizes{};
  std::ranges::transform(operandDomains, sizes.begin(),
                         [](const Domain &domain) { return static_cast<uint64_t>(domain.size()); });
  // The last operand counts fastest, so only where its values have a gap is there more to do than to add 1.
  const size_t last = op.arity - 1;
  for (size_t done = 0; done < inputs.size();) {
    Input input{};
    uint64_t rest = start + done;
    const Domain::Piece run = operandDomains[last].from(rest % sizes[last]);
    for (size_t i = op.arity; i-- > 0; rest /= sizes[i])
      input[i] = operandDomains[i].from(rest % sizes[i]).first;
    const size_t length = std::min<uint64_t>(run.last - run.first + 1, inputs.size() - done);
    for (size_t i = 0; i < length; ++i) {
      inputs[done + i] = input;
      inputs[done + i][last] = input[last] + i;
    }
    done += length;
  }
}

} // namespace ulpscope
