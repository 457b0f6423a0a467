#include "reports/files/profile_json.h"

#include "core/error.h"
#include "core/text.h"
#include "core/value.h"
#include "oracles/score/grid.h"

#include <set>

namespace ulpscope {
namespace {

enum Place : uint8_t { Index, Count, Wrong, Digest, Ulp, WorstWitness, Specials, SpecialWitness };

Json rowOf(const Bin &bin, const Result &result) {
  const size_t arity = result.cell.signature.arity();
  const auto witness = [&](const Witness &at) { return result.omits.isBrief ? Json() : Json(packWitness(at, arity)); };
  const bool exists = bin.worst.exists();
  Json row{bin.index,
           result.hasBinCounts() ? Json(bin.count) : Json(),
           result.omits.isBrief && bin.wrong == 0 ? Json() : Json(bin.wrong),
           result.omits.isBrief ? Json() : Json(fmt::format("{:x}", bin.digest)),
           exists ? Json(bin.worst.ulp) : Json(),
           exists ? witness(bin.worst.at) : Json()};
  if (bin.specialCount() != 0) {
    row.push_back(bin.special);
    row.push_back(witness(bin.firstSpecial));
  }
  return row;
}

Bin binOf(const Json &row, Region region, const Result &result) {
  const size_t arity = result.cell.signature.arity();
  const auto isKept = [&](Place place) { return !result.omits.isBrief || !row.at(place).is_null(); };
  Bin bin{.index = row.at(Index), .region = region};
  if (isKept(Count))
    bin.count = row.at(Count);
  if (isKept(Wrong))
    bin.wrong = row.at(Wrong);
  if (isKept(Digest))
    bin.digest = fromHex(row.at(Digest));
  if (!row.at(Ulp).is_null())
    bin.worst.ulp = row[Ulp];
  if (bin.worst.exists() && isKept(WorstWitness))
    bin.worst.at = unpackWitness(row.at(WorstWitness), arity);
  if (row.size() > Specials)
    bin.special = row[Specials];
  if (row.size() > Specials && isKept(SpecialWitness))
    bin.firstSpecial = unpackWitness(row.at(SpecialWitness), arity);
  return bin;
}

void addRegions(const Result &result, Json &json) {
  Json subnormal = Json::array();
  Json mixed = Json::array();
  const std::vector<Bin> bins = result.tally.profile.bins();
  const Bin *previous = nullptr;
  for (const Bin &bin : bins) {
    if (previous != nullptr && previous->index == bin.index)
      mixed.push_back(Json::array({rowOf(*previous, result), rowOf(bin, result)}));
    else if (bin.region == Region::Subnormal)
      subnormal.push_back(bin.index);
    previous = &bin;
  }
  json["subnormal_bins"] = subnormal;
  json["mixed_bins"] = mixed;
}

std::vector<Bin> readRegions(const Json &json, const Result &result) {
  const auto subnormal = json.at("subnormal_bins").get<std::set<uint64_t>>();
  std::map<uint64_t, const Json *> mixed;
  for (const Json &rows : json.at("mixed_bins"))
    mixed[rows.at(0).at(Index)] = &rows;
  std::vector<Bin> bins;
  for (const Json &row : json.at("profile")) {
    const uint64_t index = row.at(Index);
    if (!mixed.contains(index)) {
      bins.push_back(binOf(row, subnormal.contains(index) ? Region::Subnormal : Region::Normal, result));
      continue;
    }
    for (const Region region : allRegions)
      bins.push_back(binOf(mixed[index]->at(static_cast<size_t>(region)), region, result));
  }
  return bins;
}

Json repeatsJson(const Result &result) {
  const Repeats &repeats = result.tally.repeats;
  Json json{{"skipped", repeats.skipped}, {"undecided", repeats.undecided}, {"declined", repeats.declined}};
  for (const char *region : regionNames)
    json[region] = Json::array();
  for (const Bin &bin : repeats.profile.bins())
    json[regionName(bin.region)].push_back(rowOf(bin, result));
  return json;
}

void readRepeats(const Json &json, Result &result) {
  Repeats &repeats = result.tally.repeats;
  repeats.skipped = json.at("skipped");
  repeats.undecided = json.at("undecided");
  repeats.declined = json.at("declined");
  std::vector<Bin> bins;
  for (const Region region : allRegions)
    for (const Json &row : json.at(regionName(region)))
      bins.push_back(binOf(row, region, result));
  std::ranges::sort(bins, {}, &Bin::place);
  repeats.profile = bins;
}

/// Returns how many inputs the bins hold.
uint64_t checkedCount(const std::vector<Bin> &bins, const Signature &signature) {
  const bool isInOrder = std::ranges::adjacent_find(bins, std::greater_equal(), &Bin::place) == bins.end();
  const uint32_t size = Grid(signature).size();
  if (!isInOrder || std::ranges::any_of(bins, [&](const Bin &bin) { return bin.index >= size; }))
    throw UserError("a profile's bins are out of order");
  uint64_t count = 0;
  for (const Bin &bin : bins)
    count += bin.count;
  return count;
}

} // namespace

uint64_t fromHex(const std::string &text) { return parseValue(findFormat("i64"), "bits:" + text); }

std::string packWitness(const Witness &witness, size_t arity) {
  const OtherPart &other = witness.other;
  const std::string ofNorm =
      other.exists() ? fmt::format(" {} {:x} {:x}", partName(other.part), other.got, other.want) : "";
  return fmt::format("{:x} {:x} {:x}{}", fmt::join(std::span(witness.input).first(arity), " "), witness.got,
                     witness.want, ofNorm);
}

Witness unpackWitness(const std::string &text, size_t arity) {
  const std::vector<std::string> parts = words(text);
  const bool isOfNorm = parts.size() == arity + 5;
  if (parts.size() != arity + 2 && !isOfNorm)
    throw UserError("'{}' is not a profile's witness", text);
  Witness witness{.got = fromHex(parts[arity]), .want = fromHex(parts[arity + 1])};
  std::ranges::transform(std::span(parts).first(arity), witness.input.begin(), fromHex);
  if (isOfNorm)
    witness.other = {parsePart(parts[arity + 2]), fromHex(parts[arity + 3]), fromHex(parts[arity + 4])};
  return witness;
}

Json spansJson(const std::vector<uint32_t> &bins) {
  Json spans = Json::array();
  for (const uint32_t bin : bins) {
    if (spans.empty() || spans.back()[1] != bin - 1)
      spans.push_back(Json::array({bin, bin}));
    spans.back()[1] = bin;
  }
  return spans;
}

std::vector<uint32_t> binsFromSpans(const Json &spans, const Signature &signature) {
  std::vector<uint32_t> bins;
  const uint32_t size = Grid(signature).size();
  for (const Json &span : spans) {
    const uint32_t first = span.at(0);
    const uint32_t last = span.at(1);
    if (last >= size || (!bins.empty() && first <= bins.back()))
      throw UserError("a profile's bins are out of order");
    for (uint32_t bin = first; bin <= last; ++bin)
      bins.push_back(bin);
  }
  return bins;
}

Json profileJson(const Result &result) {
  const Tally &tally = result.tally;
  Json json{{"profile", Json::array()}};
  for (const Bin &bin : tally.binades())
    json["profile"].push_back(rowOf(bin, result));
  if (!tally.profile.empty())
    addRegions(result, json);
  if (tally.repeats.inputs != 0 && !result.omits.isBrief)
    json["repeats_profile"] = repeatsJson(result);
  if (!tally.binsWithSkipped.empty())
    json["skipped_bins"] = spansJson(tally.binsWithSkipped);
  return json;
}

void readProfileJson(const Json &json, Result &result) {
  const Signature &signature = result.cell.signature;
  Tally &tally = result.tally;
  const std::vector<Bin> bins = json.at("profile").empty() ? std::vector<Bin>() : readRegions(json, result);
  tally.profile = bins;
  if (result.omits.isBrief)
    result.setBriefDigest(fromHex(json.at("digest")));
  tally.binsWithSkipped = binsFromSpans(json.value("skipped_bins", Json::array()), signature);
  if (tally.repeats.inputs != 0 && !result.omits.isBrief)
    readRepeats(json.at("repeats_profile"), result);
  const uint64_t counted = checkedCount(bins, signature);
  checkedCount(tally.repeats.profile.bins(), signature);
  if (result.hasBinCounts() && counted + tally.skipped != tally.inputs)
    throw UserError("a profile does not hold all of its cell's inputs");
}

} // namespace ulpscope
