#include "harness/gate/budget_draft.h"

#include "core/text.h"
#include "harness/gate/boxes.h"

#include "reports/views/summary.h"

#include <set>

namespace ulpscope {
namespace {

/// Up to this many ULP, all inputs share one limit. Beyond it the error has a cause that samples find only by luck.
constexpr double ordinaryUlp = 8;
constexpr double ordinaryMargin = 1.5;
constexpr double wideMargin = 8;
/// The bins of one entry are within this many bits of each other.
constexpr int bitsInLevel = 4;
/// What samples hit less often than this, they may have missed elsewhere.
constexpr uint64_t fewSamples = 256;

int levelOf(double figure) { return static_cast<int>(std::ceil(std::log2(std::max(figure, DBL_MIN)) / bitsInLevel)); }

/// Fewer than 8 bits of such a result are right, so a limit in ULP says little, and one on the absolute error is added.
bool isLost(const Format &format, const Extent &errors) {
  return errors.ulp > std::max(ordinaryUlp, std::ldexp(1, format.precision - 8));
}

/// With several operands the results of a bin span too many binades for an absolute limit.
bool isUnbounded(const SurveyedCell &surveyed, const Extent &errors) {
  return !surveyed.isComplete && surveyed.cell.signature.arity() > 1 && isLost(*surveyed.cell.signature.result, errors);
}

/// Bins that share an entry.
struct Level {
  Region region = Region::Normal;
  bool isLost = false;
  int exponent = 0;

  auto operator<=>(const Level &) const = default;
};

Level levelOf(const SurveyedCell &surveyed, Region region, const Extent &errors) {
  const Format &format = *surveyed.cell.signature.result;
  if (isUnbounded(surveyed, errors))
    return {region, true, 0};
  if (!isLost(format, errors))
    return {region, false, levelOf(errors.ulp / ordinaryUlp)};
  // From the rounding error of a result near 1, to errors that are plainly large.
  const int least = -(format.precision / bitsInLevel) - 1;
  return {region, true, std::clamp(levelOf(errors.absolute), least, 2)};
}

/// The places to which what samples found in one place may extend unseen. That is the next bins if it is `rare`. On the
/// grid of several operands it is also every bin that can be reached through those with few samples or none.
std::set<uint64_t> reachOf(const SurveyedCell &surveyed, const Grid &grid, uint64_t start, bool isRare) {
  const std::map<uint64_t, BinSurvey> &bins = surveyed.survey.bins;
  const auto isSparse = [&](uint64_t place) {
    return surveyed.cell.signature.arity() > 1 && (!bins.contains(place) || bins.at(place).inputs < fewSamples);
  };
  std::set<uint64_t> reached{start};
  std::vector<uint64_t> open{start};
  while (!surveyed.isComplete && !open.empty()) {
    const uint64_t place = open.back();
    open.pop_back();
    for (const uint64_t index : grid.binsAround(indexOfPlace(place))) {
      // Never from the subnormal region to the normal one, where a flush would hide any error.
      for (const Region region : {regionOfPlace(place), Region::Subnormal}) {
        const uint64_t next = placeOfBin(index, region);
        if (isSparse(next) && reached.insert(next).second)
          open.push_back(next);
        else if (isRare && place == start && bins.contains(next))
          reached.insert(next);
      }
    }
  }
  return reached;
}

/// What each bin's limits must allow.
std::map<uint64_t, Extent> errorsOfBins(const SurveyedCell &surveyed, const Grid &grid) {
  std::map<uint64_t, Extent> errors;
  for (const auto &[place, bin] : surveyed.survey.bins) {
    errors[place].merge(bin.errors);
    if (bin.errors.ulp > ordinaryUlp)
      for (const uint64_t next : reachOf(surveyed, grid, place, true))
        errors[next].merge(bin.errors);
  }
  return errors;
}

Box boxBetween(const Signature &signature, const Sightings::Ranks &lowest, const Sightings::Ranks &highest) {
  Box box;
  for (size_t i = 0; i < signature.arity(); ++i) {
    const Format &format = *signature.operands[i];
    box.push_back({format.fromRank(lowest[i]), format.fromRank(highest[i])});
  }
  return box;
}

std::vector<Box> boxesOf(const Signature &signature, const Sightings &sightings) {
  if (sightings.listed.empty())
    return {boxBetween(signature, sightings.lowest, sightings.highest)};
  std::vector<Box> boxes;
  for (const Sightings::Ranks &ranks : std::set(sightings.listed.begin(), sightings.listed.end()))
    boxes.push_back(boxBetween(signature, ranks, ranks));
  return boxes;
}

/// Whether every input in the boxes of this bin has the mismatch, as far as the survey shows.
bool isSolid(const SurveyedCell &surveyed, size_t kind, uint64_t place) {
  const auto bin = surveyed.survey.bins.find(place);
  if (bin == surveyed.survey.bins.end())
    return false;
  const Sightings &sightings = bin->second.sightings[kind];
  if (sightings.count > Sightings::mostListed && sightings.count == bin->second.inputs)
    return true;
  if (!surveyed.isComplete)
    return false;
  double between = 1;
  for (size_t i = 0; i < maxOperands; ++i)
    between *= static_cast<double>(__int128_t{sightings.highest[i]} - sightings.lowest[i] + 1);
  return !sightings.listed.empty() || between == static_cast<double>(sightings.count - sightings.repeats);
}

/// What one drafted known mismatch covers.
struct KnownPart {
  std::vector<Box> boxes;
  /// How many inputs have the mismatch there: in the survey, and of the samples.
  uint64_t surveyed = 0;
  uint64_t sampled = 0;
};

uint64_t distinctSightings(const Survey &survey, size_t kind, uint64_t place) {
  const auto bin = survey.bins.find(place);
  if (bin == survey.bins.end())
    return 0;
  const Sightings &sightings = bin->second.sightings[kind];
  return sightings.count - sightings.repeats;
}

NewEntry entryFor(const char *section, const Cell &cell) {
  NewEntry entry{section, draftedNames(cell)};
  entry.fields.emplace_back("drafted", "true");
  return entry;
}

void addLimits(const SurveyedCell &surveyed, const Extent &errors, NewEntry &entry) {
  const Format &format = *surveyed.cell.signature.result;
  const bool isExact = surveyed.isComplete || errors.ulp == 0 || countsWrong(surveyed.cell);
  if (!format.isFloat() || (errors.steps == 0 && isExact)) {
    entry.fields.emplace_back("max_steps", "0");
    return;
  }
  if (isUnbounded(surveyed, errors)) {
    entry.fields.emplace_back("max_ulp", limitText(DBL_MAX));
    entry.fields.emplace_back("reason", "\"samples show no limit here, so only mismatches are judged\"");
    return;
  }
  const Extent limits = withMargin(errors, surveyed.isComplete);
  // Near a zero of the function, the error in ULP has no bound that samples could show.
  if (surveyed.isComplete || !isLost(format, errors))
    entry.fields.emplace_back("max_ulp", limitText(limits.ulp));
  if (isLost(format, errors))
    entry.fields.emplace_back("max_abs", limitText(limits.absolute));
  if (surveyed.isComplete)
    return;
  const double margin = errors.ulp <= ordinaryUlp ? ordinaryMargin : wideMargin;
  entry.fields.emplace_back("reason",
                            fmt::format("\"{} times the largest error that samples and a search found\"", margin));
}

void addScope(const SurveyedCell &surveyed, Region region, const std::vector<Box> &boxes, NewEntry &entry) {
  entry.fields.emplace_back("region", tomlString(regionName(region)));
  entry.fields.emplace_back("where", whereText(surveyed.cell.signature, coalesced(surveyed.cell.signature, boxes)));
}

} // namespace

NewEntry::Fields draftedNames(const Cell &cell) {
  const std::string name = tomlString(cell.opLabel());
  // Only in a list is it sure to be read as one name.
  const bool hasSeparator = name.find_first_of(", ") != std::string::npos;
  NewEntry::Fields names{{"op", hasSeparator ? "[" + name + "]" : name}, {"type", tomlString(cell.type())}};
  if (cell.meaning.to != nullptr)
    names.emplace_back("to", tomlString(cell.name().to));
  if (const Op *op = opNamed(cell.meaning.op); op != nullptr && op->takesRoundingMode && !cell.meaning.rounding)
    names.emplace_back("rounding", tomlString(defaultRoundingName));
  // So that it is more specific than the entry for the same code in its own mode.
  else if (cell.meaning.rounding && (op == nullptr || !op->takesRoundingMode))
    names.emplace_back("rounding", tomlString(cell.name().rounding));
  names.emplace_back("lowering", tomlString(cell.code.lowering));
  names.emplace_back("device", tomlString(cell.device.name));
  return names;
}

Extent withMargin(const Extent &errors, bool isComplete) {
  Extent limits = errors;
  limits.ulp = std::max(errors.ulp, 0.5);
  if (isComplete)
    return limits;
  const double margin = errors.ulp <= ordinaryUlp ? ordinaryMargin : wideMargin;
  limits.ulp *= margin;
  limits.absolute *= margin;
  // TOML's integers are signed.
  constexpr double mostSteps = 0x1p62;
  limits.steps = static_cast<uint64_t>(std::min(std::ceil(static_cast<double>(errors.steps) * margin), mostSteps));
  return limits;
}

std::string limitText(double limit) {
  // `figureAbove` serves between these.
  constexpr double most = 1e300;
  constexpr double least = 1e-300;
  return limit > most ? fmt::to_string(DBL_MAX) : figureAbove(std::max(limit, least));
}

NewEntry::Fields sampledCountFields(const GateInputs &inputs, uint64_t seen) {
  return {{"max_sampled", fmt::to_string(inputs.withMargin(seen))},
          {"sampled_with", tomlString(inputs.sampling().text())}};
}

std::map<uint64_t, std::vector<Box>> whereMismatchLies(const SurveyedCell &surveyed, size_t kind, bool onlyRefused) {
  const Signature &signature = surveyed.cell.signature;
  const Grid grid(signature);
  std::map<uint64_t, std::vector<Box>> boxes;
  std::set<uint64_t> places;
  for (const auto &[place, bin] : surveyed.survey.bins) {
    const Sightings &sightings = bin.sightings[kind];
    if (sightings.count == 0 || (onlyRefused && !sightings.anyRefused))
      continue;
    if (surveyed.isComplete)
      boxes[place] = boxesOf(signature, sightings);
    else
      places.merge(reachOf(surveyed, grid, place, sightings.count < fewSamples));
  }
  for (const uint64_t place : places)
    boxes[place] = {boxOfBin(signature, grid, indexOfPlace(place))};
  return boxes;
}

std::vector<NewEntry> draftBudgets(const SurveyedCell &surveyed) {
  const Grid grid(surveyed.cell.signature);
  Extent ordinary;
  std::map<Level, std::pair<Extent, std::vector<Box>>> levels;
  for (const auto &[place, errors] : errorsOfBins(surveyed, grid)) {
    if (errors.ulp <= ordinaryUlp) {
      ordinary.merge(errors);
      continue;
    }
    auto &[levelErrors, boxes] = levels[levelOf(surveyed, regionOfPlace(place), errors)];
    levelErrors.merge(errors);
    boxes.push_back(boxOfBin(surveyed.cell.signature, grid, indexOfPlace(place)));
  }
  std::vector<NewEntry> entries{entryFor("budget", surveyed.cell)};
  addLimits(surveyed, ordinary, entries[0]);
  for (const auto &[level, part] : levels) {
    NewEntry &entry = entries.emplace_back(entryFor("budget", surveyed.cell));
    addLimits(surveyed, part.first, entry);
    addScope(surveyed, level.region, part.second, entry);
  }
  return entries;
}

std::vector<NewEntry> draftKnownMismatches(const SurveyedCell &surveyed, bool onlyRefused) {

  std::vector<NewEntry> entries;
  for (size_t kind = 0; kind < mismatchKinds; ++kind) {
    // A solid bin cannot get worse, and its many samples would hide a rise in the count of the others.
    std::map<std::pair<Region, bool>, KnownPart> parts;
    for (const auto &[place, boxes] : whereMismatchLies(surveyed, kind, onlyRefused)) {
      KnownPart &part = parts[{regionOfPlace(place), surveyed.samples && !isSolid(surveyed, kind, place)}];
      std::ranges::copy(boxes, std::back_inserter(part.boxes));
      part.surveyed += distinctSightings(surveyed.survey, kind, place);
      part.sampled += distinctSightings(surveyed.ofSamples, kind, place);
    }
    for (const auto &[key, part] : parts) {
      const auto &[region, countsSamples] = key;

      NewEntry &entry = entries.emplace_back(entryFor("known_mismatch", surveyed.cell));
      entry.fields.emplace_back("kind", tomlString(mismatchName(kind)));
      if (surveyed.isComplete)
        entry.fields.emplace_back("max_count", fmt::to_string(part.surveyed));
      if (countsSamples && surveyed.samples)
        std::ranges::copy(sampledCountFields(*surveyed.samples, part.sampled), std::back_inserter(entry.fields));
      addScope(surveyed, region, part.boxes, entry);
    }
  }
  return entries;
}

NewEntry draftKnownFailure(const SurveyedCell &surveyed) {
  NewEntry entry = entryFor("known_failure", surveyed.cell);
  entry.fields.emplace_back("reason", tomlString(oneLine("failed: " + firstLine(surveyed.outcome.reason))));
  return entry;
}

} // namespace ulpscope
