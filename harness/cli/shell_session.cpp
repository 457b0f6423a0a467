#include "harness/cli/shell_session.h"

#include "core/error.h"
#include "core/text.h"
#include "drivers/devices.h"
#include "drivers/lowerings.h"
#include "harness/plan/environment.h"
#include "reports/views/answer_report.h"
#include "reports/views/summary.h"

#include <boost/program_options/parsers.hpp>

namespace ulpscope {
namespace {

constexpr const char *help = R"(OP VALUE...         every lowering's answer, as in `tanh 0.5`
eval VALUE...       the same, for the current op or kernel
spec FORMULA        judge the kernel against a formula, as in `spec x * sigmoid(x)`
op, type, lowering  choose, as in `type f16`; so does any other flag of eval. With no value, back to the default
sweep [LO:HI...]    measure the current op; exhaustively up to 2^24 inputs
worst               evaluate the worst input of the last sweep
ir [LOWERING]       the lowered kernel
explain [LOWERING] [VALUE...]   the cause of the error at the last input
repro [LOWERING] [VALUE...]     a lit test for it
quit
)";

Flags settable() { return without(questionFlags(), {"jobs", "timeout"}); }

} // namespace

// One worker, so that a kernel is always asked of the worker that has it.
ShellSession::ShellSession(const Settings &settings)
    : settings(settings), workbench(readRequest(settings).pool.withOneJob()) {}

std::vector<std::string> ShellSession::verbs() {
  std::vector<std::string> names = namesOf(settable());
  names.insert(names.end(), {"eval", "sweep", "worst", "ir", "explain", "repro", "help", "quit"});
  return names;
}

std::string ShellSession::prompt() const {
  return trimmed(joined(settings.all("op"), ",") + " " + joined(settings.all("type"), ",")) + "> ";
}

std::string ShellSession::respond(const std::string &line) {
  Words rest = boost::program_options::split_unix(line.substr(0, line.find('#')), " \t\r");
  if (rest.empty())
    return "";
  const std::string verb = rest[0];
  rest.erase(rest.begin());
  if (opNamed(verb) != nullptr) {
    Settings chosen = settings;
    chosen.values["op"] = {verb};
    chosen.values.erase("spec");
    return rest.empty() ? set(findNamed(settable(), "flag", "op"), {verb}) : evaluate(chosen, rest);
  }
  Words known = verbs();
  std::ranges::copy(opNames(), std::back_inserter(known));
  if (!contains(known, verb))
    throw unknownName("verb or op", verb, known,
                      "`help` has the verbs, `kernel FILE` takes code of your own, and `spec FORMULA` a meaning");
  if (verb == "eval")
    return evaluate(settings, rest);
  if (verb == "sweep")
    return sweep(rest);
  if (verb == "ir" || verb == "explain" || verb == "repro")
    return inspect(verb, rest);
  if (verb == "worst")
    return worst();
  // A formula needs no quotes.
  if (verb == "spec" && !rest.empty())
    rest = {joined(rest, " ")};
  return verb == "help" || verb == "quit" ? help : set(findNamed(settable(), "flag", verb), rest);
}

std::string ShellSession::set(const Flag &flag, const Words &words) {
  Settings changed = settings;
  const bool switchesOn = flag.value.empty() && (words.empty() || words[0] == "on");
  changed.values[flag.name] = switchesOn ? Words{"true"} : words;
  if (changed.values[flag.name].empty())
    changed.values.erase(flag.name);
  // Each of these says what is meant, so one takes the other's place.
  if (!words.empty() && (flag.name == "op" || flag.name == "spec"))
    changed.values.erase(flag.name == "op" ? "spec" : "op");
  // The op and the type may not fit while one has been changed and the other not yet.
  Settings checked = changed;
  readRequest(checked);
  for (const char *other : {flag.name == "op" ? "type" : "op", "to", "rounding", "reference"})
    checked.values.erase(other);
  if (!checked.has("kernel"))
    checked.values.erase("func");
  // The meaning may come before its code, and a derivative before its function.
  checked.values.erase("derivative");
  requireUsableOptions(selectCells(readRequest(checked).selection, {.runsCode = false})[0]);
  settings = changed;
  focus.reset();
  return "";
}

std::string ShellSession::evaluate(Settings chosen, const Words &words) {
  const Question question(readRequest(chosen).selection, words);
  const std::vector<Evaluation> answers = workbench.evaluate(question.cells, question.values);
  if (question.cells[0].meaning.hasRow())
    chosen.values["op"] = {question.cells[0].meaning.op};
  else if (chosen.has("spec"))
    chosen.values.erase("op");
  settings = chosen;
  values = question.values;
  focus.reset();
  double furthest = -1;
  for (const Evaluation &answer : answers) {
    const bool canBeExplained = answer.outcome.measured() && deviceOf(answer.cell).trace != nullptr;
    if (canBeExplained && answer.badness() > furthest) {
      furthest = answer.badness();
      focus = answer.cell;
    }
  }
  return evaluationText(answers);
}

std::string ShellSession::sweep(const Words &ranges) {
  const Question question(readRequest(settings).selection, {});
  if (ranges.size() > question.cells[0].signature.arity())
    throw UserError("there are more ranges than operands");
  swept = workbench.sweep(question.cells, ranges);
  return detailsText(swept);
}

std::string ShellSession::worst() {
  // A special mismatch is worse than any error.
  const auto badness = [](const Result &result) {
    return std::pair(result.tally.specialCount() != 0, result.tally.overall().worst.ulp);
  };
  const auto result = std::ranges::max_element(swept.results, {}, badness);
  if (result == swept.results.end() || badness(*result) < std::pair(false, 0.0))
    throw UserError("there is no worst input yet: `sweep` first");
  Settings chosen = settings;
  chosen.values["type"] = {result->cell.type()};
  chosen.values["op"] = {result->cell.meaning.op};
  if (result->cell.meaning.to != nullptr)
    chosen.values["to"] = {result->cell.name().to};
  if (result->cell.meaning.rounding)
    chosen.values["rounding"] = {result->cell.name().rounding};
  const Witness witness = firstSpecial(result->tally).value_or(result->tally.overall().worst.at);
  return evaluate(chosen, operandTexts(result->cell.signature, witness.input));
}

std::string ShellSession::inspect(const std::string &verb, Words words) {
  Settings chosen = settings;
  const bool named = !words.empty() && contains(namesOf(allLowerings()), words[0]);
  if (named) {
    chosen.values["lowering"] = {words[0]};
    words.erase(words.begin());
  }
  if (!words.empty() && opNamed(words[0]) != nullptr)
    chosen.values.erase("op");
  const Question question(readRequest(chosen).selection, words.empty() ? values : words,
                          {focus ? focus->code.lowering : plainestLowering().name});
  const Cell &cell = focus && contains(question.cells, *focus) ? *focus : question.cells[0];
  if (verb != "ir" && question.values.empty())
    throw UserError("there is no input yet: try `{} 0.5`", verb);
  if (verb == "repro")
    return workbench.reproduce(cell, {inputFor(cell, question.values)}, 0, std::nullopt).text;
  return verb == "ir" ? listingText(workbench.lowered(cell))
                      : explanationText(workbench.explain(cell, question.values));
}

} // namespace ulpscope
