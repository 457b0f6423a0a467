// Puts a program over the reals together. A step that is added twice is kept once.
#pragma once

#include "core/program.h"

#include <map>

namespace ulpscope {

/// Each function returns the place of the step that it adds. Numbers are typed f64, which over the reals says nothing.
class ProgramBuilder {
public:
  size_t add(const Step &step);
  /// With these operands in place of its own.
  size_t add(Step step, std::vector<size_t> operands);

  size_t argument(size_t index);
  size_t number(double value);
  size_t truth(bool value);
  size_t apply(std::string_view op, std::vector<size_t> operands);
  size_t compare(Predicate predicate, size_t a, size_t b);
  size_t select(size_t condition, size_t ifTrue, size_t ifFalse);
  size_t both(size_t a, size_t b) { return select(a, b, truth(false)); }
  size_t either(size_t a, size_t b) { return select(a, truth(true), b); }
  size_t negation(size_t a) { return select(a, truth(false), truth(true)); }

  const Step &operator[](size_t place) const { return program[place]; }
  const Program &all() const { return program; }
  /// Whether the step is this constant.
  bool isNumber(size_t place, double value) const;

  /// The steps that `result` needs, and then a copy of it.
  Program finish(size_t result) const;

private:
  Program program;
  std::map<Step, size_t> places;
};

} // namespace ulpscope
