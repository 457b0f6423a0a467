import assert from "node:assert/strict";
import { test } from "node:test";
import { exits, json, kernel, lit, needs, ok, one, results, sql, write } from "./support.mjs";

// From stock tools, with ml_dtypes as the reference.
const knownAnswers = [
  ["f4E2M1FN", "expand", "0x1p-4:6", 54525953, 3],
  ["f4E2M1FN", "expand", "-6:-0x1p-4", 54525953, 8388610],
  ["f8E8M0FNU", "expand", "0.25:4", 33554433, 16777216],
  ["bf16", "expand", "0x1p-128:0x1p-125", 14680065, 0],
  ["f8E4M3FNUZ", "apfloat", "224:256", 2097153, 0],
  ["f6E3M2FN", "apfloat", "28:32", 2097153, 0],
];
for (const [to, lowering, range, inputs, wrong] of knownAnswers) {
  test(`known answer: truncf to ${to} under ${lowering}, in ${range}`, () => {
    const cell = one(
      `run --op truncf --type f32 --to ${to} --lowering ${lowering} --inputs exhaustive --range ${range}`,
    );
    assert.deepEqual([cell.result_type, cell.inputs, cell.wrong], [to, inputs, wrong]);
  });
}

const want = (question) => one("eval", question).want;

test("want is rounded once, in the op's mode", () => {
  // Through f32 this would become the tie, and then 1.
  assert.equal(want("truncf 0x1.0100000001p0 --type f64 --to bf16 --lowering llvm"), "0x1.02p+0");
  const modes = (x) => results(`eval truncf ${x} --to f16 --rounding all --lowering llvm`).map((cell) => cell.want);
  assert.deepEqual(modes("-0x1.002p0"), ["-0x1p+0", "-0x1p+0", "-0x1.004p+0", "-0x1p+0", "-0x1p+0", "-0x1.004p+0"]);
  assert.deepEqual(modes("1e9"), ["inf", "inf", "0x1.ffcp+15", "inf", "0x1.ffcp+15", "inf"]);
  assert.deepEqual(modes("1e-30"), ["0x0p+0", "0x0p+0", "0x0p+0", "0x1p-24", "0x0p+0", "0x0p+0"]);
  assert.equal(want("uitofp 4294967295 --to f64 --lowering llvm"), "0x1.fffffffep+31");
  assert.equal(want("sitofp 9007199791611905 --type i64 --to f32 --lowering llvm"), "0x1.000002p+53");
  assert.equal(want("fptosi -128.9 --to i8 --lowering llvm"), "-128");
  assert.equal(one("eval fptosi 128 --to i8 --lowering llvm").skipped, true);
  assert.equal(want("scaling_extf 1.5 8 --type f4E2M1FN --to f32 --lowering expand"), "0x1.8p+3");
  assert.equal(want("scaling_truncf 20 8 --to f4E2M1FN --lowering expand"), "0x1p+1");
});

test("what a format cannot express is skipped, and an overflow that saturates has no error", () => {
  assert.equal(one("eval truncf nan --to f4E2M1FN --lowering expand").skipped, true);
  assert.equal(one("eval truncf -1 --to f8E8M0FNU --lowering expand").skipped, true);
  const large = one("eval truncf 1e30 --to f6E2M3FN --lowering apfloat");
  assert.deepEqual([large.want, large.ulp], ["0x1.ep+2", 0]);
  assert.match(exits(2, "eval absf -1 --type f8E8M0FNU"), /f8E8M0FNU has no value for '-1'/);
  assert.ok(results("eval absf -1 --type all --lowering apfloat").every((cell) => cell.type !== "f8E8M0FNU"));
  assert.equal(one("run --op absf --type f8E4M3FNUZ --lowering apfloat --range -0x1p-10:0x1p-10").inputs, 3);
});

test("float arithmetic is right under llvm, and either zero is right for maxnumf", () => {
  const ops = "addf,subf,mulf,divf,remf,negf,minimumf,maximumf";
  ok(`gate --strict --contract correctly-rounded --op ${ops} --type f32,f64 --lowering llvm --samples 4096`);
  for (const argument of ["%a", "%b"]) {
    const file = write("pick.mlir", `func.func @f(%a: f32, %b: f32) -> f32 {\nreturn ${argument} : f32\n}`);
    assert.deepEqual(
      ["maxnumf", "maximumf"].map((op) => one(`eval ${op} 0 -0 --kernel`, file).special),
      [null, argument === "%b" ? "zero_sign" : null],
    );
  }
});

test("a lowering that leaves the op alone is unsupported", () => {
  const cells = results("eval truncf 1 --to f8E5M2 --lowering llvm,expand,extend,apfloat,libm");
  assert.deepEqual(
    cells.filter((cell) => cell.status !== "unsupported").map((cell) => cell.lowering),
    ["apfloat"],
  );
  assert.equal(one("eval truncf 1 --to f8E5M2 --pipeline arith-expand").status, "unsupported");
  assert.deepEqual(one("eval addf 1 2 --type f8E5M2 --lowering extend").added_passes, ["convert-arith-to-apfloat"]);
  assert.equal(one("eval truncf 1.5 --to f16 --lowering fold").got, "0x1.8p+0");
});

test("the default selection and --op all stay the math dialect", () => {
  assert.ok(results("run --op all --type f32 --lowering funcs --inputs edge").every((cell) => cell.op !== "addf"));
  assert.equal(
    results("eval arith.extf 1 --type f8E5M2 --lowering apfloat")
      .map((cell) => cell.result_type)
      .join(),
    "f16,bf16,f32,f64",
  );
  assert.match(exits(2, "run --op exp --to f16"), /--to/);
  assert.match(exits(2, "run --op extf --rounding upward"), /--rounding/);
  assert.match(exits(2, "run --op truncf --type f16 --to f32"), /no conversion from f16 to f32/);
});

test("fuzz finds the sign fault and the ties of f4, and its reproducers fail", () => {
  const { findings } = JSON.parse(exits(1, "fuzz --op truncf --type f32 --lowering expand --json -"));
  const of = (cause) => findings.find((finding) => finding.to === "f4E2M1FN" && finding.description.includes(cause));
  assert.match(of("wrong sign").operands[0], /^-/);
  for (const tie of ["1.25", "2.5", "5"])
    assert.match(of("misrounded tie").description, new RegExp(`[= ] ?${tie}[ ,;]`));
  for (const cause of ["wrong sign", "misrounded tie"])
    assert.match(lit(of(cause).reproducer).errors, /CHECK: expected string not found/);
  ok("repro truncf 1.5 --to f4E2M1FN --lowering expand -o right.mlir");
  assert.ok(lit("right.mlir").passes);
});

test("a tie that goes the wrong way is a regression, though no error grows", () => {
  const cast = (name, bias) =>
    kernel(
      name,
      `%b = arith.bitcast %x : f32 to i32\n%bias = arith.constant ${bias} : i32\n%shift = arith.constant 16 : i32
    %sum = arith.addi %b, %bias : i32\n%high = arith.shrui %sum, %shift : i32\n%short = arith.trunci %high : i32 to i16\n%y = arith.bitcast %short : i16 to bf16`,
      "f32",
      "bf16",
    );
  const cells = "--op truncf --type f32 --to bf16 --lowering llvm --range 1:2 --inputs exhaustive";
  ok("run", cells, "--write-baseline cast.baseline");
  const output = exits(1, "gate --baseline cast.baseline", cells, "--kernel", cast("away.mlir", 0x8000));
  assert.match(output, /64 more inputs give a wrong result.*\n.*got 0x1.02p\+0, want 0x1p\+0/);
});

test("budgets, baselines and the store know the result type and the mode", () => {
  const cells =
    "--op truncf --type f32 --to f16,bf16 --rounding default,upward --lowering llvm --range 1:2 --samples 256 --db casts.db";
  ok("gate", cells, "--write-budgets casts.toml --write-baseline casts.baseline");
  ok("gate", cells, "--budgets casts.toml --baseline casts.baseline --strict");
  assert.equal(json("compare casts.baseline latest --db casts.db").compared, 4);
  assert.equal(
    sql("casts.db", "SELECT result_type, rounding FROM figures WHERE run = 1 AND wrong > 0"),
    "f16|upward\nbf16|upward",
  );
  const budget = (keys) => write("one.toml", `[[budget]]\nmax_steps = 0\n${keys}`);
  ok("gate", cells, "--budgets", budget('op = "arith.truncf"\nrounding = "default"'));
  assert.match(exits(1, "gate", cells, "--budgets", budget('to = "bf16"')), /FAILED truncf.upward f32→bf16 llvm/);
  assert.match(
    ok("run --op truncf --lowering apfloat --type f16,f32,f64 --range 1:1"),
    /truncf apfloat, to: +f16 +bf16 +f32 +f8E5M2/,
  );
});

test("the contracts judge arithmetic and conversions", needs("swiftshader", "pocl"), () => {
  ok("gate --strict --contract vulkan --op addf,mulf,fptosi,sitofp --type f32,i32 --lowering spirv --samples 4096");
  ok("gate --strict --contract opencl --op divf,sitofp --type f32,i32 --lowering spirv-opencl --samples 4096");
  // One step up is a neighbour of the exact value only where that lies above `want`.
  const above = write(
    "above.mlir",
    `func.func @f(%a: f32, %b: f32) -> f32 {\n%s = arith.addf %a, %b : f32\n%i = arith.bitcast %s : f32 to i32
    %one = arith.constant 1 : i32\n%n = arith.addi %i, %one : i32\n%y = arith.bitcast %n : i32 to f32\nreturn %y : f32\n}`,
  );
  const at = (operands) => [
    "gate --op addf --contract vulkan --kernel",
    above,
    "--inputs-file",
    write("sum.txt", operands),
  ];
  ok(...at("1 1e-9"));
  exits(1, ...at("1 1"));
  exits(1, ...at("1.5 -1e-9"));
});
