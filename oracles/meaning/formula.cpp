#include "oracles/meaning/formula.h"

#include "core/limits.h"
#include "core/text.h"
#include "oracles/meaning/formula_text.h"
#include "oracles/meaning/program_builder.h"
#include "oracles/ops/step_ops.h"

namespace ulpscope {
namespace {

constexpr std::string_view operandNames = "xyzw";

/// Python's own names, and the op that differs from another only in its types.
const std::map<std::string_view, std::string_view> &aliases() {
  static const std::map<std::string_view, std::string_view> names{
      {"abs", "absf"}, {"absi", "absf"}, {"min", "minimumf"}, {"max", "maximumf"}, {"pow", "powf"}, {"fpowi", "powf"}};
  return names;
}

bool isOverReals(const Op &op) {
  const bool takesReals = op.shape == Op::Shape::Float || op.shape == Op::Shape::Classification || op.isOfRow();
  return takesReals && !op.readsEncoding;
}

std::vector<std::string> functionNames() {
  std::vector<std::string> names = opNames();
  std::erase_if(names, [](const std::string &name) { return findOp(name).isComplex(); });
  names.emplace_back("where");
  for (const auto &[alias, name] : aliases())
    names.emplace_back(alias);
  return names;
}

/// Each function adds the steps of what it reads, and returns the place of the last.
class Parser {
public:
  Parser(std::string_view formula, Author author) : text(formula), author(author) {}

  Program whole() {
    const size_t result = expression();
    if (text.next().kind != Token::Kind::End)
      throw mistake(text.next().text == ")" ? "this ')' closes nothing" : "an operator is missing before this");
    return steps.finish(result);
  }

private:
  UserError mistake(std::string_view what) const { return text.mistakeAt(text.next(), what); }

  /// All recursion goes through this.
  size_t deeper(size_t (Parser::*read)()) {
    if (++depth > limits::formulaDepth)
      throw mistake(fmt::format("a formula is nested at most {} deep", limits::formulaDepth));
    const size_t place = (this->*read)();
    --depth;
    return place;
  }

  // As in Python, a truth value counts as 0 or 1, and any number but 0 is true.
  size_t asNumber(size_t place) {
    return steps[place].type->isBoolean() ? steps.select(place, steps.number(1), steps.number(0)) : place;
  }
  size_t asTruth(size_t place) {
    return steps[place].type->isBoolean() ? place
                                          : steps.compare(Predicate::UnorderedOrUnequal, place, steps.number(0));
  }

  size_t apply(std::string_view op, std::vector<size_t> operands) {
    for (size_t &operand : operands)
      operand = asNumber(operand);
    return steps.apply(op, operands);
  }

  size_t choose(size_t condition, size_t ifTrue, size_t ifFalse) {
    if (steps[ifTrue].type != steps[ifFalse].type) {
      ifTrue = asNumber(ifTrue);
      ifFalse = asNumber(ifFalse);
    }
    return steps.select(asTruth(condition), ifTrue, ifFalse);
  }

  size_t expression() {
    const size_t first = disjunction();
    if (!text.takes("if"))
      return first;
    const size_t condition = disjunction();
    if (!text.takes("else"))
      throw mistake("an `else` is missing");
    return choose(condition, first, deeper(&Parser::expression));
  }

  size_t disjunction() {
    size_t left = conjunction();
    while (text.takes("or"))
      left = choose(left, left, conjunction());
    return left;
  }

  size_t conjunction() {
    size_t left = inversion();
    while (text.takes("and"))
      left = choose(left, inversion(), left);
    return left;
  }

  size_t inversion() { return text.takes("not") ? steps.negation(asTruth(deeper(&Parser::inversion))) : comparison(); }

  /// -3 < x < 3 asks both.
  size_t comparison() {
    static const std::map<std::string_view, Predicate> predicates{
        {"<", Predicate::Below},    {"<=", Predicate::AtMost}, {">", Predicate::Above},
        {">=", Predicate::AtLeast}, {"==", Predicate::Equal},  {"!=", Predicate::UnorderedOrUnequal}};
    size_t left = sum();
    std::optional<size_t> all;
    while (predicates.contains(text.next().text)) {
      const Predicate predicate = predicates.at(text.take().text);
      const size_t first = asNumber(left);
      left = asNumber(sum());
      const size_t holds = steps.compare(predicate, first, left);
      all = all ? steps.both(*all, holds) : holds;
    }
    return all.value_or(left);
  }

  size_t sum() {
    size_t left = product();
    while (text.next().text == "+" || text.next().text == "-") {
      const char *op = text.take().text == "+" ? "addf" : "subf";
      left = apply(op, {left, product()});
    }
    return left;
  }

  size_t product() {
    size_t left = factor();
    while (text.next().text == "*" || text.next().text == "/") {
      const char *op = text.take().text == "*" ? "mulf" : "divf";
      left = apply(op, {left, factor()});
    }
    return left;
  }

  size_t factor() {
    if (text.takes("+"))
      return asNumber(deeper(&Parser::factor));
    return text.takes("-") ? apply("negf", {deeper(&Parser::factor)}) : power();
  }

  /// Products and `exp` keep exact cases, and the side of a value, where `powf` would lose them.
  size_t power() {
    const bool isOfE = text.next().text == "e";
    const size_t base = primary();
    if (!text.takes("**"))
      return base;
    const size_t exponent = asNumber(deeper(&Parser::factor));
    if (isOfE)
      return apply("exp", {exponent});
    if (steps.isNumber(exponent, 2))
      return apply("mulf", {base, base});
    if (steps.isNumber(exponent, 3))
      return apply("mulf", {apply("mulf", {base, base}), base});
    return apply("powf", {base, exponent});
  }

  size_t primary() {
    if (text.takes("(")) {
      const size_t inner = deeper(&Parser::expression);
      close();
      return inner;
    }
    if (text.next().kind == Token::Kind::Number)
      return number(text.take());
    if (text.next().kind != Token::Kind::Name)
      throw mistake("a number, a name or a '(' is missing here");
    const Token name = text.take();
    return text.takes("(") ? call(name) : valueNamed(name);
  }

  void close() {
    if (!text.takes(")"))
      throw mistake(text.next().kind == Token::Kind::End ? "a ')' is missing"
                                                         : "an operator or a ')' is missing before this");
  }

  size_t number(const Token &token) {
    constexpr mpfr_exp_t mostExponent = 1 << 15;
    std::string digits(token.text);
    std::erase(digits, '_');
    BigFloat value(53);
    char *end = nullptr;
    const int ternary = mpfr_strtofr(value.get(), digits.c_str(), &end, 0, MPFR_RNDN);
    if (*end != '\0')
      throw text.mistakeAt(token, fmt::format("'{}' is no number; a product needs its *", token.text));
    const bool isRegular = mpfr_regular_p(value.get());
    if (isRegular ? std::abs(mpfr_get_exp(value.get())) > mostExponent : ternary != 0)
      throw text.mistakeAt(token, fmt::format("a number lies between 2**-{0} and 2**{0}, or is 0", mostExponent));
    const double nearest = mpfr_get_d(value.get(), MPFR_RNDN);
    Step constant = steps[steps.number(nearest)];
    if (ternary != 0 || mpfr_cmp_d(value.get(), nearest) != 0)
      constant.literal = digits;
    return steps.add(constant);
  }

  size_t valueNamed(const Token &name) {
    if (name.text.size() == 1 && contains(operandNames, name.text[0]))
      return steps.argument(operandNames.find(name.text[0]));
    if (name.text == "pi")
      return steps.apply("acos", {steps.number(-1)});
    if (name.text == "e")
      return steps.apply("exp", {steps.number(1)});
    if (name.text == "inf" || name.text == "nan")
      return steps.number(name.text == "inf" ? INFINITY : NAN);
    if (contains(functionNames(), name.text))
      throw text.mistakeAt(name, fmt::format("{0} is a function: write {0}(x)", name.text));
    throw text.mistakeAt(
        name, fmt::format("unknown name '{}'; the operands are x, y, z and w, and the constants pi and e", name.text));
  }

  /// Null for `where`.
  const Op *rowNamed(const Token &name) const {
    if (name.text == "where")
      return nullptr;
    const std::string_view own = aliases().contains(name.text) ? aliases().at(name.text) : name.text;
    const Op *op = stepOpNamed(own);
    if (op != nullptr && op->isComplex())
      throw text.mistakeAt(name,
                           fmt::format("a formula is over the reals: give --op {}, or a kernel as the spec", op->name));
    if (op != nullptr && !op->results.empty())
      throw text.mistakeAt(name, fmt::format("{} has two results: write {}", op->name, joined(op->results, " or ")));
    if (op != nullptr && !isOverReals(*op))
      throw text.mistakeAt(
          name,
          fmt::format("{} depends on a type, and a formula is over the reals: give a kernel as the spec", op->name));
    if (op == nullptr || (op->isOnlyAStep && author == Author::User))
      throw text.mistakeAt(
          name, unknownName("function", name.text, functionNames(), "`ulpscope list ops` has them all").what());
    return op;
  }

  size_t call(const Token &name) {
    const Op *op = rowNamed(name);
    std::vector<size_t> operands{deeper(&Parser::expression)};
    while (text.takes(","))
      operands.push_back(deeper(&Parser::expression));
    close();
    // As in Python, `max` of one operand is that of its values.
    if (const Op *ofRow = opNamed(name.text); operands.size() == 1 && ofRow != nullptr && ofRow->isOfRow())
      op = ofRow;
    const size_t arity = op != nullptr ? op->arity : 3;
    if (operands.size() != arity)
      throw text.mistakeAt(name,
                           fmt::format("{} takes {}, not {}", name.text, counted(arity, "operand"), operands.size()));
    return op != nullptr ? apply(op->name, operands) : choose(operands[0], operands[1], operands[2]);
  }

  FormulaText text;
  Author author;
  ProgramBuilder steps;
  size_t depth = 0;
};

} // namespace

Program parseFormula(std::string_view text, Author author) { return Parser(text, author).whole(); }

} // namespace ulpscope
