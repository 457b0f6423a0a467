#include "reports/files/finding_json.h"

#include "reports/files/cell_json.h"

namespace ulpscope {

Json findingsJson(const std::vector<Finding> &findings) {
  Json list = Json::array();
  for (const Finding &finding : findings) {
    Json &json = list.emplace_back(cellNamesJson(finding.cell.name()));
    json.update(
        {{"operands", finding.operands}, {"got", nullIfEmpty(finding.got)}, {"want", nullIfEmpty(finding.want)}});
    if (finding.got.empty())
      json["reason"] = finding.reason;
    json.update({{"kind", finding.kind},
                 {"description", finding.description},
                 {"options", optionsJson(finding.cell)},
                 {"types", finding.types},
                 {"laws", finding.laws},
                 {"lane", finding.lane}});
    json["lanes"] = finding.lanes;
    json["command"] = finding.command;
    json["reproducer"] = nullIfEmpty(finding.reproducer);
    if (!finding.reproducerText.empty())
      json["reproducer_text"] = finding.reproducerText;
  }
  return list;
}

std::vector<Finding> findingsFromJson(const Json &list) {
  std::vector<Finding> findings;
  for (const Json &json : list)
    findings.push_back({.cell = cellWith(cellNamesFromJson(json), json.at("options")),
                        .operands = json.at("operands"),
                        .got = textAt(json, "got"),
                        .want = textAt(json, "want"),
                        .reason = json.value("reason", ""),
                        .kind = json.at("kind"),
                        .description = json.at("description"),
                        .types = json.at("types"),
                        .laws = json.at("laws"),
                        .lane = json.at("lane"),
                        .lanes = json.at("lanes"),
                        .command = json.at("command"),
                        .reproducer = textAt(json, "reproducer"),
                        .reproducerText = json.value("reproducer_text", "")});
  return findings;
}

} // namespace ulpscope
