// What a kernel's steps mean, and that no input passes unjudged.
import assert from "node:assert/strict";
import { test } from "node:test";
import { exits, json, kernel, ok, one, write } from "./support.mjs";

const constant = (name, value, type = "f32") => `${name} = arith.constant ${value} : ${type}\n`;
const ofTwo = (name, body, [a, b, result] = ["f32", "f32", "f32"]) =>
  write(name, `func.func @f(%x: ${a}, %z: ${b}) -> ${result} {\n${body}\nreturn %y : ${result}\n}`);
const references = ["--reference reals", "--reference stepwise"];

test("a true i1 is -1 as a signed integer, and 1 as an unsigned one", () => {
  for (const [cast, want] of [
    ["sitofp", "-0x1.8p+1"],
    ["uitofp", "-0x1p+0"],
  ]) {
    const body = `${constant("%z", "0.0")}%b = arith.cmpf olt, %x, %z : f32\n%s = arith.${cast} %b : i1 to f32\n%y = arith.addf %s, %x : f32`;
    for (const reference of references)
      assert.equal(one("eval -2", reference, "--kernel", kernel("truth.mlir", body)).want, want);
  }
});

test("a test for equality leaves an operand unsigned", () => {
  const body = `${constant("%z", "0", "i8")}%b = arith.cmpi eq, %x, %z : i8\n%u = arith.uitofp %x : i8 to f32
    ${constant("%c", "1.0")}%y = arith.select %b, %c, %u : f32`;
  assert.equal(one("eval 200 --kernel", kernel("nonzero.mlir", body, "i8", "f32")).want, "0x1.9p+7");
});

test("a step's own rounding mode decides what is wanted", () => {
  const file = kernel("down.mlir", "%y = arith.truncf %x downward : f32 to f16", "f32", "f16");
  // It is nearer to 1 + 2^-10, which is what the lowering gives.
  for (const meaning of [[], ...references, "--op truncf"]) {
    const answer = one("eval 1.0009", meaning, "--kernel", file);
    assert.deepEqual([answer.want, answer.wrong], ["0x1p+0", true], String(meaning));
  }
  exits(1, "gate --max-ulp 0.5 --range 1:2 --samples 256 --kernel", file);
});

test("diff sets a kernel beside the stock op in the kernel's own rounding mode", () => {
  const down = kernel("down.mlir", "%y = arith.truncf %x downward : f32 to f16", "f32", "f16");
  const plain = kernel("plain.mlir", "%y = arith.truncf %x : f32 to f16", "f32", "f16");
  const inputs = "--op truncf --range 1:2 --samples 256";
  assert.equal(one("diff", down, "llvm", inputs).b.rounding, "downward");
  assert.match(
    exits(2, "diff", down, plain, inputs),
    /one side is truncf.downward and the other is truncf; give --rounding/,
  );
  assert.equal(one("diff", down, plain, inputs, "--rounding downward").a.rounding, "downward");
});

test("a step's own fast-math flags count as those of --fastmath do", () => {
  const timesZero = (flags) => kernel("zero.mlir", `${constant("%z", "0.0")}%y = arith.mulf %x, %z ${flags} : f32`);
  for (const reference of references) {
    const cell = one("run --samples 256", reference, "--kernel", timesZero("fastmath<nnan,ninf,nsz>"));
    assert.deepEqual([Object.values(cell.special), cell.skipped > 0, cell.poison], [[0, 0, 0, 0, 0], true, undefined]);
  }
  assert.equal(one("eval inf --kernel", timesZero("fastmath<nsz>")).want, "nan");
  assert.equal(one("eval inf --fastmath nsz --kernel", timesZero("fastmath<nnan>")).skipped, true);
  assert.equal(one("eval -1 --kernel", timesZero("fastmath<nnan>")).want, "-0x0p+0");
  const exp = kernel("exp.mlir", "%y = math.exp %x fastmath<ninf> : f32");
  assert.deepEqual([one("eval exp 100 --kernel", exp).skipped, one("eval exp 1 --kernel", exp).skipped], [true, false]);
  const inner = kernel(
    "inner.mlir",
    `${constant("%c", "1.0")}%e = math.exp %x fastmath<ninf> : f32\n%y = arith.divf %c, %e : f32`,
  );
  assert.equal(one("eval 100 --reference stepwise --kernel", inner).poison, true);
});

test("of two zeros, maxnumf may give either", () => {
  const relu = kernel("relu.mlir", `${constant("%z", "0.0")}%y = arith.maxnumf %x, %z : f32`);
  const judge = (x, got, reference) =>
    one("run", reference, "--kernel", relu, "--inputs-file", write("x.txt", x), "--results", write("y.txt", got));
  for (const reference of references) {
    for (const got of ["0", "-0"])
      assert.deepEqual([judge("-0", got, reference).special.zero_sign, judge("-0", got, reference).skipped], [0, 0]);
    assert.equal(judge("-1", "-0", reference).special.zero_sign, 1);
  }
});

test("the sign that nsz leaves open may reach the result", () => {
  const sign = (flags) =>
    kernel(
      "sign.mlir",
      `${constant("%z", "0.0")}${constant("%c", "1.0")}%s = arith.addf %x, %z ${flags} : f32\n%y = math.copysign %c, %s : f32`,
    );
  const wrong = (flags) =>
    one("run --kernel", sign(flags), "--inputs-file", write("x.txt", "-0"), "--results", write("y.txt", "-1")).wrong;
  assert.deepEqual(["", "fastmath<nsz>"].map(wrong), [1, 0]);
});

test("a scale is first narrowed to a power of two", () => {
  const up = ofTwo("up.mlir", "%y = arith.scaling_extf %x, %z : f4E2M1FN, f32 to f32", ["f4E2M1FN", "f32", "f32"]);
  const down = ofTwo("down.mlir", "%y = arith.scaling_truncf %x, %z : f32, f32 to f4E2M1FN", [
    "f32",
    "f32",
    "f4E2M1FN",
  ]);
  for (const reference of references) {
    assert.equal(one("eval 2 2.5", reference, "--kernel", up).want, "0x1p+2");
    assert.equal(one("eval 8 2.5", reference, "--kernel", down).want, "0x1p+2");
  }
});

test("a result that misses a directed rounding has its true absolute error", () => {
  const run =
    "run --op truncf --type f32 --to f16 --rounding upward --lowering llvm --range 0:1e-41 --inputs exhaustive";
  for (const oracle of ["auto", "mpfr"]) assert.equal(one(run, "--oracle", oracle).max_abs, Math.fround(1e-41));
});

const quantise = (most) =>
  kernel(
    "quantise.mlir",
    `${constant("%lo", "-128.0")}${constant("%hi", most)}%a = arith.maxnumf %x, %lo : f32\n%b = arith.minnumf %a, %hi : f32
    %r = math.roundeven %b : f32\n%y = arith.fptosi %r : f32 to i8`,
    "f32",
    "i8",
  );

test("poison from a kernel's own step fails a gate unless it is exempt, and fuzz finds it", () => {
  const gate = "gate --max-ulp 0 --strict --samples 4096 --range -1000:1000";
  for (const reference of references) {
    ok(gate, reference, "--kernel", quantise("127.0"));
    assert.match(
      exits(1, gate, reference, "--kernel", quantise("128.0")),
      /inputs had no answer: .*poison.*\n *x = 127.5 /,
    );
  }
  const exempt = write("exempt.toml", '[[exempt]]\nrange = "127.5:inf"\nreason = "never so large"');
  const { gate: verdict, results } = json(gate, "--budgets", exempt, "--kernel quantise.mlir");
  assert.ok(results[0].poison > 0);
  assert.deepEqual(
    [verdict.left_out_inputs, verdict.judged_inputs],
    [results[0].poison, results[0].inputs - results[0].poison],
  );
  assert.match(ok("run --samples 4096 --label first --kernel quantise.mlir"), /! poison/);
  exits(1, "gate --samples 4096 --baseline first --kernel quantise.mlir");
  const found = JSON.parse(exits(1, "fuzz --json - --kernel quantise.mlir")).findings;
  assert.ok(found.some((finding) => finding.kind === "poison" && finding.want === null));
  assert.match(ok("explain 200 --kernel quantise.mlir"), /Cause \(poison\).*fptosi/);
});

test("a step that only a rounding before it makes poison is poison over the reals too", () => {
  const body = `${constant("%c", "128.0")}%t = math.tanh %x : f32\n%s = arith.mulf %t, %c : f32\n%q = arith.fptosi %s : f32 to i8\n`;
  for (const [last, type] of [
    ["%y = arith.extsi %q : i8 to i32", "i32"],
    ["%y = arith.sitofp %q : i8 to f32", "f32"],
  ]) {
    const file = kernel("saturated.mlir", body + last, "f32", type);
    const isPoison = (x) => one("eval", x, "--reference reals --kernel", file).poison === true;
    assert.deepEqual(["5", "20"].map(isPoison), [false, true]);
  }
});

test("an integer step that breaks its flags is poison", () => {
  const double = (flags) =>
    kernel("double.mlir", `%s = arith.addi %x, %x ${flags} : i8\n%y = arith.sitofp %s : i8 to f32`, "i8", "f32");
  const poison = (flags) => one("run --kernel", double(flags)).poison;
  assert.deepEqual(["", "overflow<nsw>", "overflow<nuw>"].map(poison), [undefined, 128, 128]);
});

test("the verdict counts what was left out, and a trusted range holds none of it", () => {
  const cast = "--op fptosi --type f16 --to i8 --lowering llvm";
  // From -129 to 128, without those ends, lie 22,528 values that are not negative, and 22,536 that are.
  assert.match(
    ok("gate --max-ulp 0", cast, "--write-baseline cast.baseline"),
    /45064 inputs judged and 20472 left out/,
  );
  ok("report --json cast.json");
  for (const run of ["latest", "cast.json", "cast.baseline"])
    assert.match(ok("report --markdown -", run), /\| \(-128, 128\) \|/, run);
});

const pythagoras = `${constant("%one", "1.0")}%s = math.sin %x : f32\n%c = math.cos %x : f32\n%ss = arith.mulf %s, %s : f32
  %cc = arith.mulf %c, %c : f32\n%t = arith.addf %ss, %cc : f32\n%y = arith.subf %t, %one : f32`;

test("diff counts bits that differ, whatever is known of the answer", () => {
  const file = kernel("pythagoras.mlir", pythagoras);
  const pair = one("diff llvm polynomial --range 1:1.9 --samples 256 --kernel", file);
  assert.ok(pair.different > 50 && pair.widest[0].want === "0x0p+0", JSON.stringify(pair));
  const undefinedOnly = one("diff llvm apfloat --op fptosi --type f32 --to i32 --range 1e10:1e20 --samples 256");
  assert.deepEqual(
    [undefinedOnly.different, undefinedOnly.favours.neither],
    [undefinedOnly.inputs, undefinedOnly.inputs],
  );
  assert.equal(undefinedOnly.widest[0].want, null);
});

const thirds = `${constant("%c", "3.0")}%d = arith.divf %x, %c : f32\n%w = arith.mulf %d, %c : f32\n`;
const exps = "%p = math.exp %x : f32\n%n = arith.negf %x : f32\n%m = math.exp %n : f32\n";
/** For each kernel, inputs and the value that algebra gives there. */
const identities = {
  "exp(x log 2)": [
    `${constant("%c", "2.0")}%l = math.log %c : f32\n%m = arith.mulf %x, %l : f32\n%y = math.exp %m : f32`,
    // 2^-150 is a tie, which goes to even.
    { 17: "0x1p+17", "-149": "0x1p-149", "-150": "0x0p+0", 128: "inf" },
  ],
  "x / 3 * 3": [`${thirds}%y = math.absf %w : f32`, { 1: "0x1p+0", 5: "0x1.4p+2", "0x1p-140": "0x1p-140" }],
  "floor(x / 3 * 3)": [`${thirds}%y = math.floor %w : f32`, { 7: "0x1.cp+2", 7.5: "0x1.cp+2" }],
  "max(x / 3 * 3, x)": [`${thirds}%y = arith.maximumf %w, %x : f32`, { 1: "0x1p+0" }],
  "cos(x / 3 * 3 - x)": [`${thirds}%z = arith.subf %w, %x : f32\n%y = math.cos %z : f32`, { 1: "0x1p+0" }],
  "sin(acos x)": ["%a = math.acos %x : f32\n%y = math.sin %a : f32", { 0: "0x1p+0", "-1": "0x0p+0" }],
  "sin² + cos² - 1": [pythagoras, { 1.5: "0x0p+0" }],
  "log(cosh x)": [
    "%c = math.cosh %x : f32\n%y = math.log %c : f32",
    { "0x1.8p+100": "0x1.8p+100", "-0x1p+127": "0x1p+127" },
  ],
  "tanh by exp": [
    `${exps}%a = arith.subf %p, %m : f32\n%b = arith.addf %p, %m : f32\n%y = arith.divf %a, %b : f32`,
    { "1e30": "0x1p+0", "-1e30": "-0x1p+0" },
  ],
  "roundeven(exp x)": ["%e = math.exp %x : f32\n%y = math.roundeven %e : f32", { "1e30": "inf", 1: "0x1.8p+1" }],
  "erf(√x) - erf(√x)": [
    "%r = math.sqrt %x : f32\n%a = math.erf %r : f32\n%b = math.erf %r : f32\n%y = arith.subf %a, %b : f32",
    { 3: "0x0p+0" },
  ],
  "log(erfc x)": ["%e = math.erfc %x : f32\n%y = math.log %e : f32", { "0x1.8p+40": "-0x1.2p+81" }],
  "erfc(x / 3) - exp(-x² / 9)": [
    `${constant("%c", "3.0")}%d = arith.divf %x, %c : f32\n%e = math.erfc %d : f32\n%s = arith.mulf %d, %d : f32
    %n = arith.negf %s : f32\n%g = math.exp %n : f32\n%y = arith.subf %e, %g : f32`,
    { "1e30": "-0x0p+0" },
  ],
  "log2(sqrt(exp2 x))": [
    "%e = math.exp2 %x : f32\n%s = math.sqrt %e : f32\n%y = math.log2 %s : f32",
    { "0x1p+100": "0x1p+99" },
  ],
};
for (const [name, [body, wants]] of Object.entries(identities)) {
  test(`${name} is decided`, () => {
    const file = kernel("identity.mlir", body);
    for (const [x, want] of Object.entries(wants)) assert.equal(one("eval", x, "--kernel", file).want, want, x);
    assert.equal(one("run --samples 256 --kernel", file).undecided, 0);
  });
}

test("a sum of two exponentials beyond every range has its logarithm", () => {
  const file = ofTwo(
    "sum.mlir",
    "%p = math.exp %x : f32\n%q = math.exp %z : f32\n%s = arith.addf %p, %q : f32\n%y = math.log %s : f32",
  );
  for (const x of ["0x1.8p+100", "-0x1.8p+100"]) assert.equal(one("eval", x, x, "--kernel", file).want, x);
  assert.equal(one("eval 1e30 1e30 --kernel", file).special, "spurious_inf");
  assert.equal(one("run --samples 1024 --kernel", file).undecided, 0);
});

test("a softmax of two is decided beside an infinity", () => {
  const file = ofTwo(
    "softmax.mlir",
    "%p = math.exp %x : f32\n%q = math.exp %z : f32\n%s = arith.addf %p, %q : f32\n%y = arith.divf %p, %s : f32",
  );
  assert.equal(one("eval 1e19 inf --kernel", file).want, "0x0p+0");
  assert.equal(one("run --samples 256 --kernel", file).undecided, 0);
});

test("a sum of exponentials has its logarithm above the largest exponent, however small the rest", () => {
  const file = ofTwo(
    "logaddexp.mlir",
    "%p = math.exp %x : f32\n%q = math.exp %z : f32\n%s = arith.addf %p, %q : f32\n%y = math.log %s : f32",
  );
  // The kernel gives 0. The exact value is just short of 2^-63 in size, where an ulp is 2^-87.
  for (const rest of ["-100", "-2000", "-1e5", "-1e10", "-9e18", "-1e30"]) {
    assert.equal(one("eval -0x1p-63", rest, "--kernel", file).ulp, 2 ** 24, rest);
    assert.equal(one("eval", rest, "-0x1p-63 --kernel", file).ulp, 2 ** 24, rest);
  }
  assert.equal(one("eval -0x1p-63 -inf --kernel", file).ulp, 2 ** 23);
});

test("one value that is computed twice cancels exactly, however large or small it is", () => {
  const gap = "%p = math.exp %x : f32\n%q = math.exp %z : f32\n%d = arith.subf %p, %q : f32\n";
  for (const last of ["absf", "trunc", "floor", "ceil", "round"]) {
    const file = ofTwo("gap.mlir", `${gap}%y = math.${last} %d : f32`);
    for (const x of ["-1e19", "-1e4", "1", "1e30"])
      assert.equal(one("eval", x, x, "--kernel", file).want, "0x0p+0", last + x);
  }
});

test("a value that is too small for MPFR keeps its sign when it is rounded to an integer", () => {
  const gap = "%p = math.exp %x : f32\n%q = math.exp %z : f32\n%d = arith.subf %p, %q : f32\n";
  const wants = (op) => {
    const file = ofTwo("gap.mlir", `${gap}%y = math.${op} %d : f32`);
    return ["-1e19 -2e19", "-2e19 -1e19"].map((input) => one("eval", input, "--kernel", file).want);
  };
  assert.deepEqual(wants("trunc"), ["0x0p+0", "-0x0p+0"]);
  assert.deepEqual(wants("floor"), ["0x0p+0", "-0x1p+0"]);
  assert.deepEqual(wants("ceil"), ["0x1p+0", "-0x0p+0"]);
});

test("a power of a negative base is not taken from the ends of its exponent", () => {
  const third = `${constant("%c", "3.0e-30")}%q = arith.divf %z, %c : f32\n`;
  // The quotient is no integer, though at few bits both of its ends are even ones.
  assert.equal(one("eval -0.5 1e38 --kernel", ofTwo("huge.mlir", `${third}%y = math.powf %x, %q : f32`)).want, "nan");
  // The exponent is 2, though neither of its ends is an integer. No interval shows that, and NaN would be wrong.
  const whole = ofTwo("whole.mlir", `${third}%e = arith.mulf %q, %c : f32\n%y = math.powf %x, %e : f32`);
  assert.equal(one("eval -0.5 2 --kernel", whole).undecided, true);
});

const softplusInTwos = `${constant("%c", "1.0")}%e = math.exp2 %x : f32\n%s = arith.addf %e, %c : f32\n%l = math.log2 %s : f32\n`;

/** The cell of a kernel that gave `got` at `x`. */
const judged = (body, x, got) =>
  one(
    "run --kernel",
    kernel("judged.mlir", body),
    "--inputs-file",
    write("x.txt", x),
    "--results",
    write("y.txt", got),
  );

test("a value that falls just short of a power of two has the ulp of the binade below", () => {
  const mirrored = "%d = arith.addf %x, %x : f32\n%y = arith.subf %d, %l : f32";
  const softplus = "%e = math.exp %x : f32\n%l = math.log1p %e : f32\n";
  assert.equal(judged(softplus + mirrored, "0x1p+100", "0x1.000002p+100").max_ulp, 2);
  assert.equal(judged(`${softplus}%y = math.absf %l : f32`, "0x1p+100", "0x1.000002p+100").max_ulp, 1);
  // tanh x + e^-x is above 1, and tanh x + e^-3x is below it.
  const beside = (rate) =>
    `${constant("%c", rate)}%t = math.tanh %x : f32\n%m = arith.mulf %x, %c : f32\n%e = math.exp %m : f32\n%y = arith.addf %t, %e : f32`;
  for (const x of ["20", "1e4", "1e30"]) {
    assert.equal(Math.round(judged(beside("-1.0"), x, "0x1.000004p+0").max_ulp), 2, x);
    assert.equal(judged(beside("-3.0"), x, "0x1.000004p+0").max_ulp, 4, x);
  }
  // Where the side cannot be told, only a result that needs none is judged.
  assert.equal(judged(softplusInTwos + mirrored, "0x1p+100", "0x1.000002p+100").undecided, 1);
  assert.equal(judged(softplusInTwos + mirrored, "0x1p+100", "0x1p+100").max_ulp, 0);
});

test("a value that only comes near a whole number is not taken for it", () => {
  const steps = `${constant("%c", "128.0")}%t = math.tanh %x : f32\n%s = arith.mulf %t, %c : f32\n%y = math.floor %s : f32`;
  for (const x of ["20", "1100", "1e30"])
    assert.equal(one("eval", x, "--kernel", kernel("near.mlir", steps)).want, "0x1.fcp+6");
  const softplus = `${constant("%c", "1.0")}%e = math.exp %x : f32\n%s = arith.addf %e, %c : f32\n%l = math.log %s : f32\n`;
  const above = kernel("above.mlir", `${softplus}%y = math.ceil %l : f32`);
  assert.equal(one("eval 2000 --kernel", above).want_decimal, "2001");
  assert.equal(one("eval 10000 --kernel", above).want_decimal, "10001");
  const near = kernel("near.mlir", "%e = math.exp %x : f32\n%l = math.log1p %e : f32\n%y = math.ceil %l : f32");
  assert.equal(one("eval 10000 --kernel", near).want_decimal, "10001");
  const twice = kernel(
    "twice.mlir",
    "%h = math.cosh %x : f32\n%t = arith.addf %h, %h : f32\n%l = math.log %t : f32\n%y = math.ceil %l : f32",
  );
  assert.equal(one("eval 1e5 --kernel", twice).want_decimal, "100001");
  const inTwos = kernel(
    "in-twos.mlir",
    `${constant("%c", "1.0")}%e = math.exp2 %x : f32\n%s = arith.addf %e, %c : f32\n%l = math.log2 %s : f32\n%y = math.ceil %l : f32`,
  );
  assert.equal(one("eval 1e5 --kernel", inTwos).want_decimal, "100001");
  const unsure = kernel("unsure.mlir", "%h = math.sinh %x : f32\n%a = math.asinh %h : f32\n%y = math.ceil %a : f32");
  assert.equal(one("eval 1e5 --kernel", unsure).undecided, true);
  assert.equal(
    one("eval 2000 --kernel", kernel("gap.mlir", `${softplus}%y = arith.subf %x, %l : f32`)).want,
    "-0x0p+0",
  );
});

test("a value that is too small to tell from zero is not taken for it where it is scaled up again", () => {
  // (log(1 + e^x) - x) · e^x tends to 1.
  const body = `${constant("%c", "1.0")}%e = math.exp %x : f32\n%s = arith.addf %e, %c : f32\n%l = math.log %s : f32
    %d = arith.subf %l, %x : f32\n%y = arith.mulf %d, %e : f32`;
  const file = kernel("scaled.mlir", body);
  assert.equal(one("eval 2000 --kernel", file).want, "0x1p+0");
  assert.equal(one("eval 1e5 --kernel", file).want, "0x1p+0");
});
