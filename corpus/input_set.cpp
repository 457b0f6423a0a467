#include "corpus/input_set.h"

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "corpus/edge_cases.h"
#include "corpus/inputs_file.h"
#include "corpus/sampler.h"

namespace ulpscope {

InputSet::InputSet(const Op &op, const Format &type, const InputRequest &request,
                   const std::map<size_t, std::string> &constants, std::string_view opName)
    : op(&op), kind(request.kind), sampleSeed(request.seed) {
  const Signature signature = op.signature(type);
  const std::string_view name = opName.empty() ? op.name : opName;
  chooseDomains(signature, request, constants);
  if (!request.fileName.empty()) {
    kind = "file";
    listed = parseInputs(request.fileName, request.fileText, name, signature);
    for (size_t i = 0; i < op.arity; ++i)
      std::erase_if(listed, [&](const Input &input) { return !operandDomains[i].contains(input[i]); });
    count = listed.size();
    return;
  }
  if (kind == "exhaustive" || (kind == "auto" && spaceSize() <= 0x1p16)) {
    if (spaceSize() > limits::exhaustiveInputs)
      throw UserError("{} on {} has {:.0f} (2^{:.4g}) inputs, and exhaustive stops at 2^32: narrow it with --range, "
                      "or use --inputs search or --inputs sampled",
                      name, type.name, spaceSize(), std::log2(spaceSize()));
    kind = "exhaustive";
    count = static_cast<uint64_t>(spaceSize());
    return;
  }
  if (kind != "sampled")
    listed = edgeCases(op, operandDomains);
  count = (kind == "search" ? 0 : listed.size()) + (kind == "edge" ? 0 : request.samples);
  if (kind == "auto")
    kind = "sampled";
}

void InputSet::chooseDomains(const Signature &signature, const InputRequest &request,
                             const std::map<size_t, std::string> &constants) {
  for (size_t i = 0; i < signature.arity(); ++i) {
    const Format &format = *signature.operands[i];
    Range range = wholeRange(format);
    if (const auto constant = constants.find(i); constant != constants.end())
      range.low = range.high = parseValue(format, constant->second);
    else if (i < request.ranges.size())
      range = parseRange(format, request.ranges[i]);
    operandDomains.emplace_back(format, range);
    if (i < request.ranges.size())
      rangeTexts.push_back(rangeText(format, range));
  }
}

double InputSet::spaceSize() const {
  double size = 1;
  for (const Domain &domain : operandDomains)
    size *= domain.size();
  return size;
}

std::string InputSet::identity() const {
  std::string facts = fmt::format("{} {}", kind, count);
  for (const Domain &domain : operandDomains)
    facts += fmt::format(" {} {:x} {:x}", domain.format().name, domain.range().low, domain.range().high);
  // The inputs themselves, so that a change to the edge cases or the sampler shows. These span every kind of round.
  constexpr uint64_t sampledWitnesses = uint64_t{1} << 16;
  std::vector<Input> inputs(kind == "exhaustive" ? 0 : std::min(count, listed.size() + sampledWitnesses));
  fill(0, inputs);
  facts.append(reinterpret_cast<const char *>(inputs.data()), inputs.size() * sizeof(Input));
  return contentHash(facts).substr(0, 16);
}

void InputSet::fill(uint64_t start, std::span<Input> inputs) const {
  if (kind != "exhaustive") {
    for (Input &input : inputs) {
      input = start < listed.size() ? listed[start] : sample(*op, operandDomains, sampleSeed, start - listed.size());
      ++start;
    }
    return;
  }
  std::array<uint64_t, maxOperands> sizes{};
  std::ranges::transform(operandDomains, sizes.begin(),
                         [](const Domain &domain) { return static_cast<uint64_t>(domain.size()); });
  for (Input &input : inputs) {
    input = {};
    uint64_t rest = start++;
    for (size_t i = op->arity - 1; i > 0; rest /= sizes[i--])
      input[i] = operandDomains[i].from(rest % sizes[i]).first;
    input[0] = operandDomains[0].from(rest).first;
  }
}

} // namespace ulpscope
