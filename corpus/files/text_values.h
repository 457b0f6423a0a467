// What the readers of text share: telling a separator from a decimal comma, and gathering inputs.
#pragma once

#include "corpus/files/data_types.h"
#include "corpus/files/input_list.h"
#include "corpus/files/printed_digits.h"

#include <memory>
#include <span>

namespace ulpscope {

/// Whether a comma with nothing between it and these two could belong to one number, as in 1,5 or 1.000,5 or 1,000.5.
bool couldBeOneNumber(std::string_view before, std::string_view after);

[[noreturn]] void refuseDecimalComma(std::string_view before, std::string_view after);

/// Whether a space between these two could part the thousands of one number, as in 1 000.5.
bool couldBeThousands(std::string_view before, std::string_view after);

[[noreturn]] void refuseSpacedThousands(std::string_view before, std::string_view after);

class TextInputs {
public:
  explicit TextInputs(const Signature &signature)
      : operands(signature.wholeOperands()), inputs(std::make_shared<PackedInputs>(signature.operands)) {}

  size_t arity() const { return operands.size(); }
  /// One text for each operand. They stand for values of `dtypes`, where those are given and not null.
  void add(std::span<const std::string_view> texts, std::span<const Format *const> dtypes = {});
  /// They are of an array that NumPy may have printed, which cuts them at its own length.
  void suspectNumPy() {
    for (PrintedDigits &digits : printed)
      digits.mayBeOfNumPy = true;
  }
  /// `name` stands for the file in the list's note.
  std::shared_ptr<InputList> finish(const std::string &name);

private:
  /// Nothing if `format` has no such value.
  std::optional<Bits> read(std::string_view text, const Format &dtype, const Format &format, PrintedDigits &ofPart);

  std::vector<WholeOperand> operands;
  std::shared_ptr<PackedInputs> inputs;
  Changes changes;
  /// Imaginary parts have their own.
  std::array<PrintedDigits, 2> printed;
};

} // namespace ulpscope
