// The host's definition of each PTX instruction, against MPFR and against the semantics in the PTX ISA.
#include "corpus/mutations.h"
#include "oracles/reference/measure.h"
#include "tests/drivers/ptx_runner.h"

#include <gmock/gmock.h>

namespace ulpscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Bits single(float value) { return std::bit_cast<uint32_t>(value); }
Bits twice(double value) { return std::bit_cast<Bits>(value); }

/// By MPFR, times 2^`scale`: rounded to odd at a higher precision, and then once, in this mode.
Bits byMpfr(const Op &op, const Format &from, const Format &to, mpfr_rnd_t mode, const Input &input, long scale) {
  std::vector<BigFloat> operands(op.arity);
  for (size_t i = 0; i < op.arity; ++i)
    operands[i].assign(from, input[i]);
  BigFloat exact(128);
  exact.roundToOdd(op.exact(exact.get(), operands.data()));
  mpfr_mul_2si(exact.get(), exact.get(), scale, MPFR_RNDN);
  if (to.width == 16)
    return exact.nearest(to);
  return to.width == 32 ? single(mpfr_get_flt(exact.get(), mode)) : twice(mpfr_get_d(exact.get(), mode));
}

struct Promise {
  std::string op;
  std::string type;
  std::string resultType = type;
  mpfr_rnd_t mode = MPFR_RNDN;
  uint64_t mostSteps = 0;
};

void expectAsMpfr(const std::string &mnemonic, const Promise &promise) {
  const Op &op = findOp(promise.op);
  const Format &from = findFormat(promise.type);
  const Format &to = findFormat(promise.resultType);
  const bool flushes = mnemonic.find("ftz") != std::string::npos;
  const PtxRunner run = ptx(mnemonic, op.arity);
  EXPECT_EQ(run.modelled().empty(), mnemonic.find("approx") == std::string::npos) << mnemonic;
  const std::vector<Bits> hard = structuralValues(from);
  Random random(7);
  for (int i = 0; i < 2000; ++i) {
    Input input{};
    Input read{};
    for (size_t operand = 0; operand < op.arity; ++operand) {
      const Bits usual = random.oneIn(4) ? random.next() & from.mask() : from.nearest((random.fraction() - 0.5) * 8);
      input[operand] = random.oneIn(3) ? random.pick(hard) : usual;
      read[operand] = flushes && from.isSubnormal(input[operand]) ? input[operand] & from.signBit() : input[operand];
    }
    Bits want = canonical(to, byMpfr(op, from, to, promise.mode, read, 0));
    // Doubled, a value next to the smallest normal one is rounded with all its bits.
    const bool isTiny = to.magnitude(byMpfr(op, from, to, promise.mode, read, 1)) < 2 * to.smallestNormal();
    if (flushes && isTiny)
      want &= to.signBit();
    const Bits got = canonical(to, run(input[0], input[1], input[2]));
    // MPFR was asked to round towards zero, so its exact zero lacks the sign that rounding down gives.
    if (promise.mode != MPFR_RNDD || !to.isZero(want)) {
      ASSERT_FALSE(specialMismatch(to, got, want)) << mnemonic << std::hex << " of " << input[0];
    }
    ASSERT_LE(stepsBetween(to, got, want), promise.mostSteps) << mnemonic << std::hex << " of " << input[0];
  }
}

struct Example {
  std::string mnemonic;
  std::vector<Bits> sources;
  Bits result;
};

void expectAll(const std::vector<Example> &examples) {
  for (const auto &[mnemonic, sources, result] : examples) {
    Input input{};
    std::ranges::copy(sources, input.begin());
    EXPECT_EQ(ptx(mnemonic, sources.size())(input[0], input[1], input[2]), result) << mnemonic;
  }
}

std::string failureOf(const std::string &lines) {
  try {
    const PtxRunner run(lines);
    return "none";
  } catch (const CellStop &stop) {
    return stop.what();
  }
}

constexpr Bits ones = 0xffffffff;

TEST(Ptx, ArithmeticRoundsInEachDirection) {
  for (const auto &[rounding, mode] :
       {std::pair{"rn", MPFR_RNDN}, {"rz", MPFR_RNDZ}, {"rm", MPFR_RNDD}, {"rp", MPFR_RNDU}}) {
    for (const auto &[stem, op] : {std::pair{"add", "addf"},
                                   {"sub", "subf"},
                                   {"mul", "mulf"},
                                   {"div", "divf"},
                                   {"fma", "fma"},
                                   {"sqrt", "sqrt"}}) {
      expectAsMpfr(fmt::format("{}.{}.f32", stem, rounding), {.op = op, .type = "f32", .mode = mode});
      expectAsMpfr(fmt::format("{}.{}.f64", stem, rounding), {.op = op, .type = "f64", .mode = mode});
    }
    for (const auto &[stem, op] : {std::pair{"mul", "mulf"}, {"div", "divf"}, {"fma", "fma"}})
      expectAsMpfr(fmt::format("{}.{}.ftz.f32", stem, rounding), {.op = op, .type = "f32", .mode = mode});
    expectAsMpfr(fmt::format("cvt.{}.f32.f64", rounding), {"truncf", "f64", "f32", mode});
  }
  expectAll({{"add.rm.f32", {single(1), single(-1)}, single(-0.0F)},
             {"rcp.rz.f32", {single(3)}, 0x3eaaaaaa},
             {"rcp.rn.f64", {twice(3)}, twice(1.0 / 3)}});
}

// The limits are those that an H100 shows.
TEST(Ptx, AResultIsFlushedIfItIsTinyWithAllItsBits) {
  const Bits least = single(0x1p-126F);
  const Bits belowOne = single(0x1.fffffep-1F);
  expectAll({{"mul.rn.ftz.f32", {least, belowOne}, 0},
             {"mul.rp.ftz.f32", {least, belowOne}, 0},
             {"div.rn.ftz.f32", {single(0x1.fffffep-126F), single(2)}, 0},
             {"fma.rn.ftz.f32", {single(-0x1p-80F), single(0x1p-71F), least}, least},
             {"fma.rn.ftz.f32", {single(-0x1.08p-80F), single(0x1p-71F), least}, 0},
             {"fma.rp.ftz.f32", {single(-0x1.f8p-80F), single(0x1p-71F), least}, least},
             {"cvt.rn.ftz.f32.f64", {twice(0x1.ffffffp-127)}, least},
             {"cvt.rn.ftz.f32.f64", {twice(-0x1.fffffef8p-127)}, single(-0.0F)},
             {"mul.rn.ftz.f16", {0x400, 0x3bff}, 0}});
}

TEST(Ptx, HalvesRoundOnce) {
  for (const auto &[mnemonic, op] :
       {std::pair{"add.rn.f16", "addf"}, {"sub.f16", "subf"}, {"mul.rn.ftz.f16", "mulf"}, {"fma.rn.f16", "fma"}})
    expectAsMpfr(mnemonic, {op, "f16"});
  expectAsMpfr("fma.rn.bf16", {"fma", "bf16"});
  // 1.5 · (1 + 2^-7) is a tie, and an addend far below the precision of a double settles it.
  expectAll({{"fma.rn.bf16", {0x3fc0, 0x3f81, 0x8001}, 0x3fc1}, {"fma.rn.bf16", {0x3fc0, 0x3f81, 0}, 0x3fc2}});
}

TEST(Ptx, PackedHalvesAreComputedApart) {
  // In f16, 1 is 0x3c00, 2 is 0x4000, 3 is 0x4200 and 4 is 0x4400.
  expectAll({{"add.rn.f16x2", {0x3c004000, 0x40004000}, 0x42004400},
             {"neg.bf16x2", {0x3f80c000}, 0xbf804000},
             {"cvt.rn.f16x2.f32", {single(1), single(2)}, 0x3c004000}});
  const PtxRunner bothLess("setp.lt.f16x2 %p|%q, %a, %b; selp.b64 %d, 1, 0, %p; @%q add.s64 %d, %d, 2");
  EXPECT_EQ(bothLess(0x3c004400, 0x40004000), 2U);
  EXPECT_EQ(bothLess(0x44003c00, 0x40004000), 1U);
}

TEST(Ptx, SignsAndExtrema) {
  for (const std::string type : {"f16", "bf16", "f32", "f64"})
    for (const auto &[stem, op] :
         {std::pair{"abs.", "absf"}, {"neg.", "negf"}, {"min.", "minnumf"}, {"max.", "maxnumf"}})
      expectAsMpfr(stem + type, {op, type});
  expectAsMpfr("min.NaN.f32", {"minimumf", "f32"});
  expectAsMpfr("max.ftz.NaN.f32", {"maximumf", "f32"});
  expectAll({{"min.f32", {single(0), single(-0.0F)}, single(-0.0F)},
             {"max.f32", {single(-0.0F), single(0)}, single(0)},
             {"copysign.f32", {single(-1), single(3)}, single(-3)},
             {"fma.rn.relu.f16", {0x3c00, 0xc000, 0x3c00}, 0}});
}

TEST(Ptx, ModelsAreMarkedAndWithinAStep) {
  for (const auto &[stem, op] : {std::pair{"ex2", "exp2"},
                                 {"lg2", "log2"},
                                 {"sin", "sin"},
                                 {"cos", "cos"},
                                 {"rsqrt", "rsqrt"},
                                 {"sqrt", "sqrt"}})
    expectAsMpfr(fmt::format("{}.approx.f32", stem), {.op = op, .type = "f32", .mostSteps = 1});
  expectAsMpfr("rsqrt.approx.f64", {.op = "rsqrt", .type = "f64", .mostSteps = 1});
  expectAll({{"rcp.approx.ftz.f64", {twice(3)}, 0x3fd5555500000000},
             {"rsqrt.approx.ftz.f64", {twice(4) + 5}, twice(0.5)},
             {"rcp.approx.ftz.f32", {1}, single(INFINITY)},
             {"ex2.approx.ftz.f32", {single(-130)}, 0},
             {"div.approx.f32", {single(3), single(4)}, single(0.75)},
             {"div.approx.f32", {single(3), single(0x1p127F)}, 0}});
}

TEST(Ptx, AProductAndASumThatPtxasMayFuseAreMarked) {
  EXPECT_THAT(PtxRunner("mul.f32 %a, %a, %b; add.f32 %d, %a, %c").modelled(), ElementsAre("add.f32", "mul.f32"));
  EXPECT_THAT(PtxRunner("mul.rn.f32 %a, %a, %b; add.f32 %d, %a, %c").modelled(), IsEmpty());
  EXPECT_THAT(PtxRunner("add.f32 %d, %a, %b; mul.f32 %d, %d, %c").modelled(), IsEmpty());
}

TEST(Ptx, ConversionsBetweenFloats) {
  for (const auto &[rounding, op] :
       {std::pair{"rni", "roundeven"}, {"rzi", "trunc"}, {"rmi", "floor"}, {"rpi", "ceil"}})
    for (const char *type : {"f16", "f32", "f64"})
      expectAsMpfr(fmt::format("cvt.{0}.{1}.{1}", rounding, type), {op, type});
  for (const auto &[narrow, wide] : {std::pair{"f16", "f32"}, {"bf16", "f32"}, {"f16", "f64"}}) {
    expectAsMpfr(fmt::format("cvt.rn.{}.{}", narrow, wide), {"truncf", wide, narrow});
    expectAsMpfr(fmt::format("cvt.{}.{}", wide, narrow), {"extf", narrow, wide});
  }
  expectAll({{"cvt.rn.f16.f64", {twice(1 + 0x1p-11 + 0x1p-50)}, 0x3c01},
             {"cvt.rpi.ftz.f32.f32", {1}, 0},
             {"cvt.ftz.f64.f32", {1}, 0},
             {"cvt.rn.ftz.f32.f64", {twice(-0x1p-130)}, single(-0.0F)},
             {"cvt.ftz.f32.f16", {1}, single(0x1p-24F)},
             {"cvt.sat.f32.f32", {single(NAN)}, 0},
             {"cvt.sat.f32.f32", {single(7)}, single(1)}});
}

TEST(Ptx, ConversionsOfIntegersSaturateAndExtend) {
  // A wider register gets the sign of a signed result.
  expectAll({{"cvt.rni.s32.f32", {single(2.5)}, 2},
             {"cvt.rmi.s32.f32", {single(-0.5)}, ~Bits{0}},
             {"cvt.rzi.s32.f32", {single(1e20F)}, 0x7fffffff},
             {"cvt.rzi.u16.f32", {single(1e20F)}, 0xffff},
             {"cvt.rzi.u32.f32", {single(-3)}, 0},
             {"cvt.rni.s32.f32", {single(NAN)}, 0},
             {"cvt.rzi.u32.f64", {twice(NAN)}, 0x80000000},
             {"cvt.rzi.s64.f32", {single(NAN)}, Bits{1} << 63},
             {"cvt.rn.f32.s32", {ones}, single(-1)},
             {"cvt.rn.f32.u32", {ones}, single(0x1p32F)},
             {"cvt.rn.f16.s32", {2051}, 0x6802},
             {"cvt.rn.bf16.s32", {0x1010001}, 0x4b81},
             {"cvt.rn.bf16.s64", {~Bits{0}}, 0xbf80},
             {"cvt.rn.bf16.u64", {0x8080000000000001}, 0x5f01},
             {"cvt.u32.s8", {0x180}, 0xffffff80},
             {"cvt.u16.u32", {0x12345}, 0x2345}});
}

TEST(Ptx, ComparisonsOfFloats) {
  // Whether each holds where the first source is less, equal, greater and NaN.
  const std::map<std::string, std::string> truths{{"eq", "0100"},  {"ne", "1010"},  {"lt", "1000"},  {"le", "1100"},
                                                  {"gt", "0010"},  {"ge", "0110"},  {"equ", "0101"}, {"neu", "1011"},
                                                  {"ltu", "1001"}, {"leu", "1101"}, {"gtu", "0011"}, {"geu", "0111"},
                                                  {"num", "1110"}, {"nan", "0001"}};
  for (const auto &[predicate, truth] : truths) {
    const PtxRunner run = ptx("setp." + predicate + ".f32", 2);
    std::string got;
    for (const float first : {0.0F, 1.0F, 2.0F, NAN})
      got += std::to_string(run(single(first), single(1)));
    EXPECT_EQ(got, truth) << predicate;
  }
  expectAll({{"setp.gt.ftz.f32", {1, 0}, 0},
             {"testp.infinite.f32", {single(-INFINITY)}, 1},
             {"testp.normal.f64", {0}, 1},
             {"testp.normal.f64", {1}, 0}});
}

TEST(Ptx, IntegerArithmetic) {
  expectAll({{"add.s32", {ones, 2}, 1},
             {"sub.s16", {1, 2}, 0xffff},
             {"mul.lo.s32", {ones, 2}, ones - 1},
             {"mul.hi.s32", {ones, 2}, ones},
             {"mul.hi.u64", {~Bits{0}, 4}, 3},
             {"mul.wide.s32", {ones, 2}, ~Bits{1}},
             {"mad.wide.u32", {ones, 2, Bits{1} << 40}, (Bits{1} << 40) + (2 * ones)},
             {"div.s32", {ones - 6, 2}, ones - 2},
             {"div.u32", {ones - 6, 2}, 0x7ffffffc},
             {"div.s32", {0x80000000, ones}, 0x80000000},
             {"rem.s32", {ones - 6, 2}, ones},
             {"abs.s32", {ones}, 1},
             {"neg.s32", {1}, ones},
             {"min.s32", {ones, 1}, ones},
             {"min.u32", {ones, 1}, 1},
             {"max.s32", {ones, 1}, 1},
             {"setp.lt.s32", {ones, 1}, 1},
             {"setp.lt.u32", {ones, 1}, 0},
             {"setp.ne.b32", {2, 1}, 1},
             {"selp.b32", {5, 6, 0}, 6}});
}

TEST(Ptx, BitOperations) {
  expectAll({{"and.b32", {6, 3}, 2},
             {"or.b32", {6, 3}, 7},
             {"xor.b32", {6, 3}, 5},
             {"not.b16", {1}, 0xfffe},
             {"not.pred", {1}, 0},
             {"shl.b32", {3, 31}, 0x80000000},
             {"shl.b64", {1, 64}, 0},
             {"shl.b16", {1, 0x10000}, 0},
             {"shr.u32", {ones, 32}, 0},
             {"shr.s32", {0x80000000, 99}, ones},
             {"shf.l.wrap.b32", {0xa0000000, 1, 36}, 0x1a},
             {"shf.r.clamp.b32", {7, 9, 36}, 9},
             {"prmt.b32", {0x33221180, 0x77665544, 0x8073}, 0xff807733},
             {"bfe.u32", {0xabcd, 4, 8}, 0xbc},
             {"bfe.s32", {0xabcd, 4, 8}, 0xffffffbc},
             {"bfe.s32", {0x80000000, 40, 1}, ones},
             {"bfe.s32", {ones, 4, 0}, 0},
             {"clz.b64", {0}, 64},
             {"clz.b32", {1}, 31},
             {"popc.b64", {~Bits{1}}, 63},
             {"brev.b32", {3}, 0xc0000000}});
  EXPECT_EQ(PtxRunner("bfi.b32 %d, %a, %b, 4, 8")(0xf12, 0xabcd), 0xa12dU);
}

TEST(Ptx, CarryChainsAreWideArithmetic) {
  const auto chain = [](const std::string &lines) {
    return PtxRunner("{ .reg .u32 a<2>, b<2>, d<2>; mov.b64 {a0, a1}, %a; mov.b64 {b0, b1}, %b;" + lines +
                     "; mov.b64 %d, {d0, d1}; } mov.b64 %d, %d");
  };
  const PtxRunner add = chain("add.cc.u32 d0, a0, b0; addc.u32 d1, a1, b1");
  const PtxRunner subtract = chain("sub.cc.u32 d0, a0, b0; subc.u32 d1, a1, b1");
  const PtxRunner multiply = chain("mad.lo.cc.u32 d0, a0, a1, b0; madc.hi.u32 d1, a0, a1, b1");
  Random random(8);
  for (int i = 0; i < 2000; ++i) {
    const Bits a = random.oneIn(8) ? ~Bits{0} : random.next();
    const Bits b = random.next();
    ASSERT_EQ(add(a, b), a + b);
    ASSERT_EQ(subtract(a, b), a - b);
    ASSERT_EQ(multiply(a, b), ((a & ones) * (a >> 32)) + b);
  }
}

TEST(Ptx, LoopsMemoryAndCalls) {
  EXPECT_EQ(PtxRunner("again: add.s64 %d, %d, %a; sub.s64 %a, %a, 1; setp.eq.b64 %p, %a, 0; @!%p bra again")(4), 10U);
  const PtxRunner lookUp("mov.b64 %b, table; add.s64 %b, %b, %a; ld.global.nc.s8 %d, [%b+-1]",
                         ".global .align 4 .b8 table[3] = {7, 255};");
  EXPECT_THAT((std::array{lookUp(1), lookUp(2), lookUp(3)}), ElementsAre(7, ~Bits{0}, 0));
  const PtxRunner call(".param .b32 both[2]; .param .b32 back; st.param.v2.b32 [both], {%a, %b};"
                       "call.uni (back), second, (both); ld.param.b32 %d, [back]",
                       ".func (.param .b32 y) second(.param .b32 x[2]) {"
                       ".reg .b32 %a; ld.param.b32 %a, [x+4]; st.param.b32 [y], %a; ret; }");
  EXPECT_EQ(call(5, 6), 6U);
}

TEST(Ptx, WhatIsUnknownFailsByName) {
  for (const auto &[lines, name] : {std::pair{"tanh.approx.f32 %d, %a", "instruction tanh.approx.f32"},
                                    {"ex2.approx.f16 %d, %a", "instruction ex2.approx.f16"},
                                    {"div.full.f32 %d, %a, %b", "modifier .full in div.full.f32"},
                                    {"add.ftz.f64 %d, %a, %b", "modifier .ftz in add.ftz.f64"},
                                    {"cvt.rz.f16.f32 %d, %a", "modifier .rz in cvt.rz.f16.f32"},
                                    {"ld.shared.b32 %d, [%a]", "modifier .shared"},
                                    {"max.f32 %d, %a, %b, %c", "instruction max.f32"},
                                    {"mov.b32 %d, %clock", "operand %clock"},
                                    {"add.f32 %d, %a, 1.5", "operand 1.5"},
                                    {".branchtargets a, b", "directive .branchtargets"},
                                    {"call.uni __nv_logf, (%a)", "__nv_logf"}})
    EXPECT_THAT(failureOf(lines), HasSubstr(name));
}

} // namespace
} // namespace ulpscope
