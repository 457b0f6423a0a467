import assert from "node:assert/strict";
import { test } from "node:test";
import { exits, kernel, needs, ok, read, write } from "./support.mjs";

const atan = "gate --op atan --type f32 --lowering polynomial --inputs exhaustive --range 0.65:0.67";
const budgets = (text) => `--budgets ${write("budgets.toml", text)}`;

test("OpenCL's contract fails polynomial atan, with a command that shows it, and passes libm exp", () => {
  const text = exits(1, atan, "--contract opencl --junit gate.xml --markdown gate.md");
  assert.match(ok(/ulpscope (eval .*)/.exec(text)[1]), /40\.696 ULP/);
  assert.match(read("gate.xml"), /failures="1".*<failure message="\d+ inputs break opencl atan ulp&lt;=5/s);
  assert.match(read("gate.md"), /Gate FAILED/);
  ok("gate --contract opencl --op exp --type f32 --lowering libm");
});

test("what a contract does not cover is never shown as passed", needs("host"), () => {
  assert.match(exits(1, "gate --contract vulkan --op erf --type f32 --lowering libm"), /not covered.*judged no input/s);
  const text = ok("gate --contract cuda --op exp,log --type f32 --lowering libdevice");
  assert.match(text, /not covered +exp .*model/);
  assert.match(text, /passed +log /);
});

test("budgets and known failures", () => {
  ok(atan, budgets("[[budget]]\nmax_ulp = 41"));
  exits(1, atan, budgets("[[budget]]\nmax_ulp = 40.69"));
  ok(atan, budgets("[[budget]]\nmax_ulp = 39\n[[known_failure]]\nop = 'atan'\nreason = 'too few terms'"));
  assert.match(
    ok(atan, budgets("[[budget]]\nmax_ulp = 41\n[[known_failure]]\nreason = 'too few terms'")),
    /now passes/,
  );
  assert.match(exits(2, atan, budgets("[[known_failure]]\nop = 'atan'")), /needs a reason/);
  assert.match(exits(2, atan, budgets("[[budget]]\nmax_upl = 1")), /budgets.toml:2: .*'max_ulp'/);
  assert.match(
    exits(2, atan, budgets("[[budget]]\nop = ['atan', 'epx']\nmax_ulp = 1")),
    /'epx' matches no selected cell/,
  );
});

test("a gate cannot pass by measuring nothing", () => {
  const all = "[[budget]]\nmax_ulp = 100\n";
  assert.match(exits(1, "gate --op exp,rsqrt --type f16 --lowering libm", budgets(all)), /FAILED rsqrt/);
  assert.match(
    exits(1, "gate --op exp --type f16 --lowering libm,spirv --device vulkan:none", budgets(all)),
    /unavailable/,
  );
  ok("gate --op exp --type f16 --lowering libm,expand", budgets(all));
  for (const lowering of ["'expand'", "['libm', 'expand']"])
    assert.match(
      exits(
        1,
        "gate --op exp --type f16 --lowering libm,expand",
        budgets(`${all}[[budget]]\nop = 'exp'\ntype = 'f16'\nlowering = ${lowering}\nmax_ulp = 1`),
      ),
      /unsupported, though/,
    );
  assert.match(exits(1, atan, budgets(`${all}[[exempt]]\nreason = 'all of it'`)), /judged no input/);
  exits(2, atan);
});

test("a draft passes, and never loosens a limit unasked", () => {
  const selection = "gate --op exp,sinh,rsqrt --type f32 --lowering polynomial,expand,libm --samples 4096";
  const tight = "# Ours.\n[[budget]]\nop = 'exp'\ntype = 'f32'\nlowering = 'polynomial'\ndevice = 'cpu'\nmax_ulp = 1\n";
  exits(1, selection, "--write-budgets", write("draft.toml", tight));
  assert.ok(read("draft.toml").startsWith(tight));
  assert.match(exits(1, selection, "--budgets draft.toml"), /, 1 failed/);
  ok(selection, "--write-budgets draft.toml --loosen");
  assert.match(read("draft.toml"), /^# Ours/);
  ok(selection, "--budgets draft.toml");
});

// Square root, three steps high from 4 to 8, and twenty at 100.
const sqrtWith = (steps) =>
  kernel(
    "sqrt.mlir",
    `%r = math.sqrt %x : f16
  %b = arith.bitcast %r : f16 to i16
  %in = arith.bitcast %x : f16 to i16
  %ten = arith.constant 10 : i16
  %field = arith.shrui %in, %ten : i16
  %four = arith.constant 17 : i16
  %hundred = arith.constant 0x5640 : i16
  %atFour = arith.cmpi eq, %field, %four : i16
  %atHundred = arith.cmpi eq, %in, %hundred : i16
  %zero = arith.constant 0 : i16
  %few = arith.constant ${steps} : i16
  %many = arith.constant 20 : i16
  %some = arith.select %atFour, %few, %zero : i16
  %off = arith.select %atHundred, %many, %some : i16
  %sum = arith.addi %b, %off : i16
  %y = arith.bitcast %sum : i16 to f16`,
    "f16",
  );

test("a binade that gets worse under an unchanged maximum is a regression, unless it is budgeted or exempt", () => {
  ok("run --op sqrt --json base.json --kernel", sqrtWith(0));
  const gate = "gate --op sqrt --baseline base.json --kernel sqrt.mlir";
  ok(gate, "--label good");
  sqrtWith(3);
  assert.match(exits(1, gate), /regressed: .* x between 4 and 7.9960938.*ulpscope eval sqrt/s);
  assert.match(
    exits(1, "compare last-passed latest"),
    /regressed +sqrt f16 llvm on cpu +the largest error grew.* +20 +20/,
  );
  assert.match(ok("compare latest good"), /improved/);
  assert.match(ok("compare good latest --tolerance 4"), /changed/);
  ok(gate, budgets("[[budget]]\nrange = '4:8'\nmax_ulp = 4"));
  ok(gate, budgets("[[exempt]]\nrange = '4:8'\nreason = 'poison'"));
  exits(1, gate, budgets("[[exempt]]\nrange = '4:6'\nreason = 'half of it'"));
  assert.match(exits(1, gate, "--range 0:1"), /incomparable against the baseline/);
  assert.match(exits(2, "compare good latest"), /nothing is comparable/);
});

test("a cell that is no longer measured is a regression", () => {
  ok("run --op exp --type f16 --pipeline convert-math-to-libm --label measured");
  assert.match(exits(1, "gate --op exp --type f16 --pipeline cse --baseline measured"), /measured → unsupported/);
  exits(1, "compare measured latest");
});

test("under --bisect an unusable build exits with 125, and a bad one with 1", () => {
  exits(125, atan, "--contract opencl --bisect --mlir-opt ./not-built");
  exits(125, atan, "--contract opencl --bisect --mlir-opt", `./${write("crashes", "#!/bin/sh\nkill -SEGV $$", 0o755)}`);
  exits(2, atan, "--contract opencl --mlir-opt ./not-built");
  exits(1, atan, "--contract opencl --bisect --mlir-opt mlir-opt-22");
});
