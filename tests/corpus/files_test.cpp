#include "core/random.h"
#include "core/text.h"
#include "core/value.h"
#include "corpus/files/inputs_file.h"
#include "corpus/files/npy.h"
#include "oracles/ops/ops.h"

#include <gmock/gmock.h>

namespace ulpscope {
namespace {

using Rows = std::vector<std::vector<double>>;

Rows read(const std::string &bytes, const char *op = "exp", const char *type = "f32") {
  const Signature signature = findOp(op).signature(findFormat(type));
  InputsFile file({{"in", bytes}});
  const std::shared_ptr<const InputList> list = file.inputsFor(op, signature);
  Rows rows(list->size());
  for (size_t row = 0; row < rows.size(); ++row)
    for (size_t i = 0; i < signature.arity(); ++i)
      rows[row].push_back(signature.operands[i]->toDouble(list->at(row)[i]));
  return rows;
}

std::string complaint(const std::string &bytes, const char *op = "exp") {
  try {
    read(bytes, op);
  } catch (const UserError &error) {
    return error.what();
  }
  return "it was read";
}

std::string npy(const std::string &type, const std::string &shape, const std::string &data,
                const char *isFortran = "False") {
  const std::string descr = type.starts_with('[') ? type : "'" + type + "'";
  const std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", descr, isFortran, shape);
  return fmt::format("\x93NUMPY\1{}{}{}{}{}", '\0', static_cast<char>(header.size()), '\0', header, data);
}

TEST(InputsFile, ReadsComplexValuesAsProgramsPrintThem) {
  for (const char *text :
       {"1+2j\n-3.5-1j\n", "(1+2j) (-3.5-1j)", "[(1+2j), (-3.5-1j)]", "[ 1. +2.j -3.5-1.j]", "z\n1+2j\n-3.5-1j",
        "array([ 1. +2.j, -3.5-1.j], dtype=complex64)", "tensor([ 1.0000+2.j, -3.5000-1.j])",
        "[np.complex64(1+2j), np.complex64(-3.5-1j)]", " (1.0e+00+2.0e+00j)\n (-3.5e+00-1.0e+00j)\n",
        "1 + 2i\r\n-3.5 - 1i\r\n", "0x1p+0+0x1p+1j,-0x1.cp+1-0x1p+0j", ",z\n0,(1+2j)\n1,(-3.5-1j)\n"})
    EXPECT_EQ(read(text, "complex.sqrt"), (Rows{{1, 2}, {-3.5, -1}})) << text;
  EXPECT_EQ(read("1+2j -3j\n", "complex.mul"), (Rows{{1, 2, 0, -3}}));
  EXPECT_EQ(read("(1+2j) -3\n", "complex.powi"), (Rows{{1, 2, -3}}));
  // These are values, and no header.
  EXPECT_EQ(read("inf+0j\ninfj\n1+0j", "complex.sqrt"), (Rows{{INFINITY, 0}, {0, INFINITY}, {1, 0}}));
  EXPECT_THAT(complaint("1 2\n", "complex.sqrt"), testing::HasSubstr("not complex"));
  EXPECT_THAT(complaint("1+2j\n"), testing::HasSubstr("is complex"));
}

TEST(InputsFile, ReadsComplexArraysOnlyForComplexOperands) {
  const std::array<float, 4> values{1, 2, -3.5, -1};
  const std::string data(reinterpret_cast<const char *>(values.data()), sizeof values);
  const Rows both{{1, 2}, {-3.5, -1}};
  EXPECT_EQ(read(npy("<c8", "(2,)", data), "complex.sqrt"), both);
  EXPECT_EQ(read(npy("<c8", "(2,)", data), "complex.sqrt", "f64"), both);
  EXPECT_EQ(read(npy("[('re', '<f4'), ('im', '<f4')]", "(2,)", data), "complex.sqrt"), both);
  EXPECT_EQ(read(npy("<c8", "(1, 2)", data), "complex.mul"), (Rows{{1, 2, -3.5, -1}}));
  EXPECT_THAT(complaint(npy("<c8", "(2,)", data)), testing::HasSubstr("holds complex values"));
  EXPECT_THAT(complaint(npy("<f4", "(2, 2)", data), "complex.sqrt"), testing::HasSubstr("complex values should be"));
  EXPECT_NE(complaint(npy("[('im', '<f4'), ('re', '<f4')]", "(2,)", data), "complex.sqrt"), "it was read");
}

TEST(InputsFile, NamesTheErrorsOfASpreadsheet) {
  for (const char *text : {"#N/A", "1\n#DIV/0!\r\n", "1,#VALUE!", "#NAME?;", "1.#INF", "-1.#IND00"})
    EXPECT_THAT(complaint(text), testing::HasSubstr("spreadsheet")) << text;
  EXPECT_EQ(read("#####\n1 # not #N/A\n#NVIDIA\n2#two").size(), 2U);
}

TEST(InputsFile, NeverMisreadsADecimalComma) {
  for (const char *text : {"1.5,2\r\n", "\n1.5f\t2.0 # why\n", "0X1.8P0, 2", "1.5;2", "[(1.5,2)]"})
    EXPECT_EQ(read(text, "powf"), (Rows{{1.5, 2}})) << text;
  for (const char *text :
       {"1,5", "1,5 2,5", "1.000,5", "1,000.5", "1,5e-3", "0,5;1,5", "[1,5 2,5]", "[1,5; 2,5]", "[1,5, 2,5]"})
    EXPECT_THAT(complaint(text), testing::HasSubstr("decimal comma")) << text;
  for (const auto &[op, text] : {std::pair{"powf", "1,5 2"}, {"powf", "1,5;2"}, {"fma", "1,5 2"}, {"powf", "1,5,2,5"}})
    EXPECT_THROW(read(text, op), UserError) << text;
}

TEST(InputsFile, NeverMisreadsThousands) {
  for (const char *text : {"1 000.5", "2\n-12 345.5", "1 234 567", "1 234.5;2", "0.5 1 000", "[1 000.5]", "[1 234, 2]"})
    EXPECT_THAT(complaint(text), testing::HasSubstr("may be one number")) << text;
  EXPECT_THAT(complaint("2 3\n1 000.5", "powf"), testing::HasSubstr("in:2: '1 000.5' may be one number: write 1000.5"));
  EXPECT_EQ(read("2 100", "powf"), (Rows{{2, 100}}));
  for (const char *text : {"4 9 100", "4, 9, 100", "[  4   9 100]"})
    EXPECT_EQ(read(text), (Rows{{4}, {9}, {100}})) << text;
  EXPECT_THAT(complaint("1.5\n(2.5)"), testing::HasSubstr("in:2: '(2.5)'"));
  EXPECT_THAT(complaint("(2.5)\n(3.5)"), testing::HasSubstr("shows -2.5"));
}

TEST(InputsFile, ReadsAHeaderAndQuotedCells) {
  for (const char *text :
       {"x\n0.5\n-2\n", "\"x\"\r\n\"0.5\"\r\n\"-2\"\r\n", "tanh(x)\n0.5\n-2", "größe [m]\n0.5\n-2",
        ",x\n0,0.5\n1,-2.0\n", ",0\n7,0.5\n3,-2\n", "\"\",\"x\"\n\"1\",0.5\n\"2\",-2", "\tx\n0\t0.5\n1\t-2",
        "index,x\n0,0.5\n1,-2", "x,why\n0.5,\n−2,\"a, b\"", "Title\n\"\"\nx\n0.5\n-2",
        "Run 7 of 2026,\n,\nx,\n0.5,\n,\n-2,", "sep=;\n\"a, \"\"b\"\"\"\n0.5\n-2"})
    EXPECT_EQ(read(text), (Rows{{0.5}, {-2}})) << text;
  for (const char *text : {"x,y\n1,5", "x y\n1 5", ",0,1\n0,1,5", "\"x\";\"y\"\n\"1\";\"5\"", R"("1","5")"})
    EXPECT_EQ(read(text, "powf"), (Rows{{1, 5}})) << text;
  EXPECT_THAT(complaint("y,x\n1,5", "powf"), testing::HasSubstr("in:1: the columns are named y, x"));
  EXPECT_EQ(read("inf\nnan\n1").size(), 3U);
}

TEST(InputsFile, RefusesATableThatCouldBeMisread) {
  for (const auto &[text, message] : std::to_array<std::pair<const char *, const char *>>({
           {"0,0.5", "in:1: the first column, as in '0,0.5', may be row numbers"},
           {"# x\n1 4 9\n2 16 25", "in:2: the first column"},
           {"7\t0.5\n3\t0.25", "may be row numbers"},
           {"     x\n0  0.5", "in:2: '0  0.5' has 2 values under a header for 1"},
           {"x,y\n0.5,0.46", "in:1: the header names 2 columns (x, y), where 1 should be"},
           {",x\n0,0.5\n1,\n", "in:3: a cell is empty"},
           {"x\n0.5\n\"\"\n", "in:3: a cell is empty"},
           {"x\n\"\"\n0.5", "in:2: a cell is empty"},
           {"x,y\n,0.5\n2,3", "in:3: '2' is in a column that began with no value"},
           {"0.5,,2.5", "a cell is empty"},
           {",x\n0,1,5", "'5' is in a column that the header does not name"},
           {"x\n\"1,5\"", "'1,5' is not a value: write a decimal point"},
           {"x 0.5\n2", "in:1: 'x 0.5' is not a value"},
           {"a,0.5\nb,2", "in:1: 'a,0.5' is not a value"},
           {"NA\n2", "in:1: 'NA' is not a value"},
           {"1\nx\n2", "in:2: 'x' is not a value"},
           {"\"0.5\n", "is not closed"},
       }))
    EXPECT_THAT(complaint(text), testing::HasSubstr(message)) << text;
}

std::shared_ptr<const InputList> listOf(const std::string &text, const char *type) {
  // A list points into its file, so the result owns the file.
  const auto file = std::make_shared<InputsFile>(std::vector<InputsFile::Part>{{"in", text}});
  return {file, file->inputsFor("exp", {.operands = {&findLabelled(type)}}).get()};
}

TEST(InputsFile, KnowsDecimalsThatAreTooShortToNameTheirBits) {
  for (const char *text :
       {"tensor([0.7616, 0.9640])", "tensor([1.0000, 1.0000])", "tensor([1.0000e-06, 7.6159e-01])",
        "0.761594\n0.964028", "[0.76159418 0.00123457]", "0.761594176\n1.23457E-05\n2.71828E-07",
        "[0.7615942  0.06241875]", "0.76159418\n0.06241875", "1.2026e+06\n3.26902e+06", "0.000000000\n0.761594176"})
    EXPECT_NE(listOf(text, "f32")->coarseValue, "") << text;
  for (const char *text :
       {"tensor([1., 2.])", "0.5\n2.0\n0\n-inf\n1e+10", "0.7615942\n0.1\n1e-07\n0.9640276", "[0.7615942, 0.06241875]",
        "0x1.8p-3\nbits:3f000001", "0.000000000000000000e+00\n5.000000000000000000e-01"})
    EXPECT_EQ(listOf(text, "f32")->coarseValue, "") << text;
  EXPECT_EQ(listOf("tensor([0.7617, 0.9648], dtype=torch.bfloat16)", "bf16")->coarseValue, "");
  EXPECT_THAT(listOf("tensor([0.7616])", "f32")->note, testing::HasSubstr("too few digits"));
  EXPECT_EQ(listOf("0.1\n0.25\n1e-3", "f32")->note, "");
}

TEST(InputsFile, TakesRandomPrintoutsForCoarseIfTheyLoseBits) {
  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const char *type = trial % 2 == 0 ? "f32" : "f64";
    const Format &format = findFormat(type);
    std::vector<Bits> values(40);
    const int spread = 1 + static_cast<int>(random.below(12));
    for (Bits &value : values)
      value = format.nearest(std::ldexp(1 + random.fraction(), static_cast<int>(random.between(-spread, spread))));
    const auto printed = [&](const auto &textOf) {
      std::vector<std::string> lines(values.size());
      std::ranges::transform(values, lines.begin(), textOf);
      return listOf(joined(lines, "\n"), type);
    };
    EXPECT_EQ(printed([&](Bits bits) { return decimalText(format, bits); })->coarseValue, "") << trial;
    for (const char *style : {"{:g}", "{:f}", "{:.4e}", "{:.7g}", "{:.9g}", "{:.15g}", "{:.17g}", "{:.18e}"}) {
      const auto list = printed([&](Bits bits) { return fmt::format(fmt::runtime(style), format.toDouble(bits)); });
      bool losesBits = false;
      for (size_t i = 0; i < values.size(); ++i)
        losesBits |= list->at(i)[0] != values[i];
      EXPECT_EQ(!list->coarseValue.empty(), losesBits) << trial << style;
    }
  }
}

TEST(InputsFile, ReadsWhatPythonPrintsAndSaves) {
  for (const char *text :
       {"1 -2.5 4 8", "# x\n1.000e+00,-2.500e+00\n4.000e+00,8.000e+00\n", "[1,-2.5,4,8]", "[[ 1.  -2.5]\n [ 4.   8. ]]",
        "array([ 1. , -2.5,\n   4. , 8. ], dtype=float32)", "x = np.array([1, -2.5, 4, 8], dtype='float64')",
        "tensor([[ 1.0000, -2.5000],\n [4., 8.]], device='cuda:0', dtype=torch.bfloat16, grad_fn=<TanhBackward0>)",
        "Array([1., -2.5, 4., 8.], shape=(4,), dtype=float32, weak_type=True)",
        "[np.float32(1.0), float('-2.5'), 4, 8,]"})
    EXPECT_EQ(read(text), (Rows{{1}, {-2.5}, {4}, {8}})) << text;
  for (const char *text :
       {"[[1, 2], [3, 4]]", "[1, 2]\n[3, 4]", "array([1, 3])\narray([2, 4])", "(tensor([1., 3.]), tensor([2., 4.]))"})
    EXPECT_EQ(read(text, "powf"), (Rows{{1, 2}, {3, 4}})) << text;
  EXPECT_EQ(read("array([0.1], dtype=float32)", "exp", "f64"), (Rows{{0.1F}}));
}

TEST(InputsFile, RefusesAPrintoutThatIsCutShort) {
  for (const char *text : {"array([1., 2., ..., 8., 9.])", "[1 2 ... 8 9]", "1 2 ... 9", "[[1, 2],\n ...,\n [8, 9]]"})
    EXPECT_THAT(complaint(text), testing::HasSubstr("'...'")) << text;
  EXPECT_THAT(complaint("[1, 2,\n 3"), testing::HasSubstr("in:2: a bracket is not closed"));
  EXPECT_THAT(complaint("[1, exp(2)]"), testing::HasSubstr("'exp(...)' is no value"));
}

TEST(InputsFile, ReadsNpyInEitherOrder) {
  const std::string bytes = "\1\2\3\4\5\6";
  EXPECT_EQ(read(npy("|i1", "(3, 2)", bytes), "powf"), (Rows{{1, 2}, {3, 4}, {5, 6}}));
  EXPECT_EQ(read(npy("|i1", "(3, 2)", bytes, "True"), "powf"), (Rows{{1, 4}, {2, 5}, {3, 6}}));
  EXPECT_EQ(read(npy("|i1", "(2, 3)", bytes), "powf"), (Rows{{1, 4}, {2, 5}, {3, 6}}));
  EXPECT_EQ(read(npy(">u2", "()", "\x80\1")), (Rows{{32769}}));
  EXPECT_THAT(complaint(npy("|O", "(1,)", "pickle")), testing::HasSubstr("Python objects"));
  EXPECT_THAT(complaint(npy("<f4", "(2,)", bytes)), testing::HasSubstr("8 more bytes should follow, and 6 do"));
  EXPECT_THAT(complaint(npy("|i1", "(6,)", bytes), "powf"), testing::HasSubstr("shape (6,) has no column"));
}

TEST(InputsFile, PassesOverThePaddingOfARecord) {
  const std::string padded = "[('x', '|i1'), ('', '|V1'), ('y', '|i1'), ('', '|V3')]";
  EXPECT_EQ(read(npy(padded, "(2,)", "\1-\2---\3-\4---"), "powf"), (Rows{{1, 2}, {3, 4}}));
  EXPECT_THAT(complaint(npy("[('x', '|i1'), ('', '|V2')]", "(1,)", "\1--"), "powf"), testing::HasSubstr("no column"));
}

TEST(InputsFile, ReadsUnsignedIntegers) {
  EXPECT_EQ(listOf(npy("<u2", "(1,)", {"\xc8\0", 2}), "ui8")->at(0)[0], 200U);
  EXPECT_THROW(listOf(npy("<u2", "(1,)", {"\xc8\0", 2}), "i8"), UserError);
  EXPECT_THROW(listOf(npy("<u2", "(1,)", {"\0\1", 2}), "ui8"), UserError);
  EXPECT_EQ(listOf(npy("|u1", "(1,)", "\xc8"), "ui8")->note, "");
  EXPECT_THAT(listOf(npy("|u1", "(1,)", "\xc8"), "i8")->note, testing::HasSubstr("1 integer with another sign"));
  EXPECT_EQ(listOf("18446744073709551615", "ui64")->at(0)[0], UINT64_MAX);
}

TEST(InputsFile, RoundsAnotherTypeOnceAndSaysSo) {
  // Through f32 this would become a tie, and then 1.
  const double value = 0x1.0100000001p0;
  InputsFile file({{"x.npy", npy("<f8", "(1,)", {reinterpret_cast<const char *>(&value), sizeof value})}});
  const std::shared_ptr<const InputList> list = file.inputsFor("exp", {.operands = {&findFormat("bf16")}});
  EXPECT_EQ(list->at(0)[0], 0x3f81U);
  EXPECT_EQ(list->note, "x.npy holds f64, rounded once to bf16, which changed 1 of 1 value");
  EXPECT_EQ(list, file.inputsFor("log", {.operands = {&findFormat("bf16")}}));
}

/// With a byte changed, dropped or doubled, a piece of another seed put in, or its end cut off.
std::string mutated(const std::string &bytes, const std::vector<std::string> &seeds, Random &random) {
  const size_t place = random.below(bytes.size() + 1);
  const std::string &other = random.pick(seeds);
  const std::array changes{
      bytes.substr(0, place), std::string(bytes).erase(place, 1),
      std::string(bytes).replace(place, 1, 1, static_cast<char>(random.next())),
      std::string(bytes).replace(place, 1, 1, random.pick(other)),
      std::string(bytes).insert(place, other.substr(random.below(other.size()), random.below(12)))};
  return random.pick(changes);
}

// --gtest_repeat with --gtest_shuffle goes on to other seeds.
TEST(InputsFile, ReadsOrRefusesAnyMutation) {
  const std::vector<std::string> seeds{npy("<f4", "(2, 2)", "0123456789abcdef"),
                                       npy(">i8", "(1, 2)", "0123456789abcdef", "True"),
                                       npyHeader(findOp("fpowi").signature(findFormat("f16")).wholeOperands(), 1) +
                                           "012345",
                                       npy("|V1", "(99999999999, 0)", ""),
                                       "array([[1.5, -2e3],\n [nan, inf]], dtype=float16)",
                                       "(tensor([1.]), np.float32(2), [3,4])",
                                       ",x,\"y\"\n0,1.5,\"2\"\n1,1e3,0.7616\n",
                                       "@ powf f32\n1.5, 0x1p3 # c\r\nbits:7f 2;\n"};
  Random random(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1);
  size_t accepted = 0;
  size_t refused = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    std::string bytes = random.pick(seeds);
    for (uint64_t changes = 1 + random.below(3); changes != 0; --changes)
      bytes = mutated(bytes, seeds, random);
    try {
      const Rows rows = read(bytes, random.pick(std::array{"exp", "powf", "fpowi"}),
                             random.pick(std::array{"f32", "f4E2M1FN", "f8E8M0FNU"}));
      ASSERT_LE(rows.size(), bytes.size());
      ++accepted;
    } catch (const UserError &error) {
      ASSERT_THAT(error.what(), testing::StartsWith("in"));
      ++refused;
    }
  }
  EXPECT_GT(accepted, 100U);
  EXPECT_GT(refused, 100U);
}

} // namespace

} // namespace ulpscope
