import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { exits, json, kernel, lit, needs, ok, one, read, results, root, rowsOf, write } from "./support.mjs";

const findings = (...parts) => JSON.parse(exits(1, "fuzz --json -", ...parts)).findings;

const constant = (name, value, type) => `%${name} = arith.constant ${value} : ${type}\n`;
const magnitude = (bits) => `%a = math.absf %x : f${bits}\n%b = arith.bitcast %a : f${bits} to i${bits}\n`;
const compareBits = (predicate, value, bits = 32) =>
  `${magnitude(bits)}${constant("c", value, `i${bits}`)}%y = arith.cmpi ${predicate}, %b, %c : i${bits}`;
const upperWord = (predicate) =>
  `${magnitude(64)}${constant("n", 32, "i64")}%h = arith.shrui %b, %n : i64\n${constant("c", "0x7ff00000", "i64")}%y = arith.cmpi ${predicate}, %h, %c : i64`;
const finiteIn = (type) =>
  `${constant("z", "0.0", type)}%d = arith.subf %n, %n : ${type}\n%y = arith.cmpf oeq, %d, %z : ${type}`;
const planted = {
  "misses signalling NaNs": ["isnan", "f32", compareBits("uge", "0x7fc00000")],
  "takes infinity for a NaN": ["isnan", "f32", compareBits("uge", "0x7f800000")],
  "knows only one NaN": ["isnan", "f32", compareBits("eq", "0x7fc00000")],
  "misses negative NaNs": [
    "isnan",
    "f32",
    `%b = arith.bitcast %x : f32 to i32\n${constant("c", "0x7f800000", "i32")}%y = arith.cmpi sgt, %b, %c : i32`,
  ],
  "misses a payload in the low word": ["isnan", "f64", upperWord("ugt")],
  "takes such a NaN for infinity": ["isinf", "f64", upperWord("eq")],
  "misses negative infinity": [
    "isinf",
    "f32",
    `${constant("c", "0x7f800000", "f32")}%y = arith.cmpf oeq, %x, %c : f32`,
  ],
  "leaves out the largest value": ["isfinite", "f32", compareBits("ult", "0x7f7fffff")],
  "tests in a narrower type": ["isfinite", "f64", `%n = arith.truncf %x : f64 to f32\n${finiteIn("f32")}`],
  "tests in a wider type": [
    "isnormal",
    "f16",
    `%w = arith.extf %x : f16 to f32\n%a = math.absf %w : f32\n${constant("l", "0x00800000", "f32")}${constant("h", "0x7f800000", "f32")}%p = arith.cmpf oge, %a, %l : f32\n%q = arith.cmpf olt, %a, %h : f32\n%y = arith.andi %p, %q : i1`,
  ],
  "takes infinity for normal": ["isnormal", "f32", compareBits("uge", "0x00800000")],
};
for (const [fault, [op, type, body]] of Object.entries(planted)) {
  test(`a kernel for ${op} that ${fault} gives one finding`, () => {
    const [finding, ...more] = findings(`--op ${op} --kernel`, kernel("planted.mlir", body, type, "i1"));
    assert.deepEqual([finding.kind, more], ["wrong", []]);
    assert.match(lit(finding.reproducer).errors, /CHECK: expected string not found/);
    assert.equal(one(`run --op ${op} --kernel planted.mlir --inputs-file findings/inputs.txt`).wrong, 1);
  });
}

test("a fault in one lane, which depends on its neighbour, keeps its lanes", () => {
  const body =
    "%s = vector.shuffle %x, %x [0, 1, 2, 2] : vector<4xf32>, vector<4xf32>\n%y = arith.cmpf uno, %x, %s : vector<4xf32>";
  const [finding] = findings("--op isnan --kernel", kernel("lane.mlir", body, "vector<4xf32>", "vector<4xi1>"));
  assert.deepEqual([finding.lane, finding.lanes.flat()], [3, ["0x0p+0", "0x0p+0", "nan", "0x0p+0"]]);
  assert.match(lit(finding.reproducer).errors, /CHECK: expected string not found/);
});

test("right kernels give no finding, nor does what fast-math leaves undefined", () => {
  ok("fuzz --op isnan --kernel", kernel("right.mlir", compareBits("ugt", "0x7f800000"), "f32", "i1"));
  ok("fuzz --op isinf --kernel", kernel("right.mlir", compareBits("eq", "0x7ff0000000000000", 64), "f64", "i1"));
  ok("fuzz --lowering llvm --type f16,f32,f64 --vector 3");
  ok("fuzz --op isnan --lowering llvm --type f32 --fastmath nnan --vector 3");
  // Beyond the range of i64 the expansion is poison, which some targets show.
  const ceil = "--op ceil --lowering expand --type f32 --range -0x1p62:0x1p62";
  assert.deepEqual(new Set(findings(ceil).map((finding) => finding.kind)), new Set(["zero_sign"]));
  ok(`fuzz ${ceil} --fastmath nsz`);
});

test("a fault of one shape is found: convert-math-to-llvm cannot classify a 2-D vector", () => {
  const [finding, ...more] = findings("--op isnan --lowering llvm --type f32,f64");
  assert.deepEqual([finding.kind, finding.options.vector, finding.types, more], ["crash", "2x3", ["f32", "f64"], []]);
  assert.match(read("findings/inputs.txt"), /replay with --vector 2x3/);
  assert.match(lit(finding.reproducer).errors, /llvm.intr.is.fpclass/);
});

test("a kernel that crashes is a finding, and its reproducer crashes too", () => {
  const trap = kernel("trap.mlir", '"llvm.intr.trap"() : () -> ()\n%y = math.exp %x : f32');
  const [finding, ...more] = findings("--op exp --kernel", trap);
  assert.deepEqual([finding.kind, more], ["crash", []]);
  assert.match(lit(finding.reproducer).errors, /Stack dump/);
});

test("a broken law is named", () => {
  const [op, type, body] = planted["misses negative infinity"];
  assert.deepEqual(findings(`--op ${op} --kernel`, kernel("sign.mlir", body, type, "i1"))[0].laws, [
    "the sign does not matter",
  ]);
});

test("a type whose NaN stands in place of -0 breaks no law", () => {
  ok("fuzz --op isnan,isfinite --type f8E4M3FNUZ --lowering fold --trials 2");
});

test("the real faults of expand are found, and each reproducer fails with stock tools", () => {
  const found = findings("--op ceil,round,powf,clampf --lowering expand --type f32,f64 --trials 16");
  const has = (op, kind, operands) =>
    assert.ok(
      found.some((each) => each.op === op && each.kind === kind && (!operands || each.operands.join() === operands)),
      `${op} ${kind}`,
    );
  has("ceil", "zero_sign", "-0x1p-1");
  has("round", "wrong", "0x1.fffffep-2");
  has("powf", "spurious_nan", "0x0p+0,0x0p+0");
  has("clampf", "wrong");

  for (const each of found)
    assert.match(lit(each.reproducer).errors, /CHECK: expected string not found/, each.reproducer);
  assert.match(ok("report"), /round f32 expand on cpu +wrong/);
});

test("each reproducer in the docs fails with stock tools, for the reason that it gives", () => {
  for (const name of fs.readdirSync(`${root}/docs/findings`)) {
    const text = read(`${root}/docs/findings/${name}`);
    const { passes, errors } = lit(write(name, text));
    assert.ok(!passes && read(`${root}/docs/findings.md`).includes(name), name);
    assert.match(
      errors,
      text.includes("// observed:")
        ? /Stack dump|op operand|op result|could not map|Symbols not found|requires one of these capabilities/
        : /CHECK: expected string not found/,
      name,
    );
  }
});

test("a run that is bounded by time replays from its count", () => {
  const flags = "--op round,tanh --lowering expand --type f32 --max-ulp 100 --seed 7";
  const timed = JSON.parse(exits(1, "fuzz --json - --seconds 2", flags));
  assert.deepEqual(findings(flags, `--trials ${timed.fuzz.trials} --jobs 1`), timed.findings);
});

test("a reproducer passes where there is no fault", () => {
  const right = [
    "sqrt 4",
    "sqrt -1 --type f64",
    "tanh 0.5 --type bf16 --lowering f32-widened",
    "exp 1 --type f16 --lowering libm --vector 2x3",
    "isnan nan --type f8E5M2 --lowering apfloat",
    "ctpop -1 --type index",
    "cttz 8 --type i64",
    "sincos 0",
    "exp 1 --lowering fold",
    "erf 0.5 --type f16 --lowering polynomial --max-ulp 4",
    "atan 0.66 --lowering polynomial --max-ulp 41",
  ];
  for (const question of right) {
    ok("repro -o test.mlir", question);
    const { passes, errors } = lit("test.mlir");
    assert.ok(passes, `${question}: ${errors}`);
  }
  ok("repro -o test.mlir atan 0x1.51e6dap-1 --lowering polynomial --max-ulp 40");
  assert.ok(!lit("test.mlir").passes);
});

test("a reproducer in bf16 loads its rounding, even where this CPU's code calls none", () => {
  const question = "repro extf 1 --type bf16 --to f32 --lowering llvm";
  assert.match(ok(question), /mlir-runner .* -shared-libs=%mlir_c_runner_utils/);
  assert.doesNotMatch(ok(question.replace("bf16", "f16")), /-shared-libs/);
});

test("a device's reproducer gives the kernel, the pipeline and what was observed", needs("swiftshader"), () => {
  assert.match(
    ok("repro expm1 0x1p-30 --lowering spirv"),
    /observed 0x0p\+0, want 0x1p-30.*convert-math-to-spirv.*math.expm1/s,
  );
  assert.ok(lit(write("device.mlir", ok("repro expm1 0x1p-30 --lowering spirv"))).passes);
});

test("a search reaches 90% of each exhaustive polynomial maximum", () => {
  const rows = rowsOf("tests/fixtures/known-answers.tsv").filter(
    (row) => row.lowering === "polynomial" && row.type === "f32" && row.mlir === "22",
  );
  for (const cell of results(
    `run --op ${rows.map((row) => row.op)} --type f32 --lowering polynomial --inputs search --samples 2^22 --db search.db`,
  )) {
    assert.equal(cell.inputs, 2 ** 22);
    assert.ok(
      cell.normal.max_ulp >= 0.9 * rows.find((row) => row.op === cell.op).normal_max_ulp,
      `${cell.op}: ${cell.normal.max_ulp}`,
    );
  }
  const seeded = json("run --op tanh --type f32 --lowering polynomial --inputs search --samples 16 --db search.db")
    .results[0];
  assert.ok(seeded.max_ulp > 4.4, "it starts from the stored worst input");
  assert.match(exits(2, "compare 1 1 --db search.db"), /nothing is comparable/);
});

test("the examples can be fuzzed", () => {
  assert.equal(
    findings("--max-ulp 1000 --kernel", [`${root}/examples/sigmoid.mlir`], "--lowering llvm")[0].kind,
    "ulp",
  );
});

test(
  "a device's reproducer fails where stock tools show the fault, or says that it checks nothing",
  needs("swiftshader"),
  () => {
    const invalid = lit(write("invalid.mlir", ok("repro isfinite 1 --lowering spirv")));
    assert.match(invalid.errors, /IsFinite requires one of these capabilities/);
    assert.match(ok("repro expm1 0x1p-30 --lowering spirv"), /CHECKS NOTHING/);
  },
);

test("a shape that is not lowered, where the scalar is, is a finding", needs("swiftshader"), () => {
  const [finding, ...more] = findings("--op round --type f32 --lowering spirv --device swiftshader");
  assert.deepEqual([finding.kind, more], ["unlowered", []]);
  assert.match(finding.description, /vector<1>/);
  assert.ok(!lit(finding.reproducer).passes);
});
