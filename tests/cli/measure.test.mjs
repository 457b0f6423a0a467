import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import {
  checkKnownAnswer,
  crashingMlirOpt,
  exec,
  exits,
  flagsOfRow,
  kernel,
  needs,
  ok,
  one,
  program,
  read,
  results,
  root,
  rowsOf,
  write,
} from "./support.mjs";

for (const row of rowsOf("tests/fixtures/known-answers.tsv")) {
  test(`known answer: ${flagsOfRow(row)}`, row.lowering === "libdevice" ? needs("host") : {}, () => {
    // The slow test sweeps the other f32 rows; here they get the input that attains the figure.
    const isSwept = row.type !== "f32" || row.lowering === "polynomial";
    const inputs = isSwept ? "--inputs exhaustive" : `--range ${row.normal_at}:${row.normal_at}`;
    checkKnownAnswer(row, one("run", flagsOfRow(row), inputs));
  });
}

test("figures depend neither on --jobs nor on the oracle", () => {
  const cells = "run --op tanh,log --type f32 --lowering polynomial,expand --inputs exhaustive";
  assert.deepEqual(results(cells, "--range 0.25:4 --jobs 1"), results(cells, "--range 0.25:4 --jobs 3"));
  assert.deepEqual(results(cells, "--range 0.99:1.01 --oracle mpfr"), results(cells, "--range 0.99:1.01"));
});

test("a lower bound is rounded down, and an exhaustive maximum to the nearest", () => {
  const run = "run --op atan --type f32 --lowering polynomial";
  assert.match(ok(run, "--inputs-file", write("worst.txt", "0x1.51e6dap-1")), /≥ 40.696 /);
  assert.match(
    ok("run --op asin --type f32 --lowering polynomial --inputs-file", write("asin.txt", "0x1.ffe956p-1")),
    /≥ 7.53705 /,
  );
  assert.match(
    ok("run --op tanh --type f32 --lowering polynomial --inputs-file", write("tanh.txt", "0x1.481106p+2")),
    /≥ 4.89623 /,
  );
  assert.match(ok("run --op tanh --type f32 --lowering polynomial --range 0x1.481106p+2:0x1.481106p+2"), / 4.89624 /);
});

test("a cell that cannot be measured says why, and the run goes on", () => {
  const cells = results(
    "run --op isinf,rsqrt,tanh --type f32 --lowering libm,expand --inputs edge --mlir-opt",
    crashingMlirOpt(),
  );
  const of = (op, lowering) => cells.find((cell) => cell.op === op && cell.lowering === lowering);
  assert.match(of("tanh", "expand").reason, /signal 11.*math-expand-ops/);
  assert.match(of("rsqrt", "libm").reason, /calls rsqrtf/);
  assert.deepEqual(
    [of("isinf", "libm").status, of("isinf", "libm").max_ulp, of("tanh", "libm").status],
    ["unsupported", null, "measured"],
  );
});

test("cell options reach the kernel", () => {
  assert.equal(one("eval rsqrt 2 --lowering polynomial").status, "unsupported");
  assert.equal(one("eval sqrt 0x1p-140 --lowering llvm --ftz").got, "0x0p+0");
  assert.equal(one("eval sqrt 0x1p-140 --lowering llvm --vector 2x3 --opt-level 0").got, "0x1p-70");
  assert.equal(one("eval sqrt nan --lowering llvm --fastmath nnan").skipped, true);
  assert.equal(one("eval powf -0 --constant 1=0.5 --lowering simplify").special, "zero_sign");
  assert.equal(one("eval exp 1 --pipeline convert-math-to-libm").calls[0], "expf");
  assert.deepEqual(
    results("eval sincos 0 --lowering llvm").map((cell) => [cell.result, cell.got]),
    [
      ["sin", "0x0p+0"],
      ["cos", "0x1p+0"],
    ],
  );
});

test("code for an older CPU calls helpers", { skip: process.arch !== "x64" }, () => {
  assert.deepEqual(one("eval fma 2 3 4 --lowering llvm --cpu x86-64").calls, ["fmaf"]);
  assert.equal(one("eval tanh 0x1p-130 --type bf16 --lowering f32-widened --cpu x86-64").got, "0x1p-130");
});

test("the folder, the integer ops and the 8-bit floats", () => {
  assert.equal(one("run --op sqrt --type f32 --lowering fold --inputs edge").wrong, 0);
  assert.equal(one("run --op ipowi --type i8 --lowering funcs").wrong, 0);
  for (const cell of results("run --op isnan,absf --type f8E5M2,f8E4M3FN --lowering apfloat"))
    assert.deepEqual([cell.inputs, cell.wrong], [256, 0]);
});

test("bad input names its cause", () => {
  write("bad.txt", "1\n# two\n2,5\n");
  const cases = {
    "run --op tahn": /did you mean 'tanh'/,
    "run --lowring llvm": /did you mean '--lowering'/,
    "run --op exp --type f64 --inputs exhaustive": /18446744073709551616.*search/,
    "run --op exp --inputs-file bad.txt": /bad.txt:3: .*decimal comma/,
    "run --op exp --range 2:1": /empty/,
    "run --vector 4096": /1024/,
    "run --jobs 100000": /1024/,
    "run --op exp --pipeline no-such-pass": /no-such-pass/,
    "run --op exp --json ulpscope.db": /already reads or writes/,
    "eval powf 2": /takes 2 values/,
    "eval exp 1 --cpu znver99": /unknown CPU/,
    "report nightly": /unknown run/,
  };
  for (const [command, message] of Object.entries(cases)) assert.match(exits(2, command), message);
});

test("files as people save them give the same result", () => {
  const run = "run --op powf --type f32 --lowering libm --inputs-file";
  fs.mkdirSync("my files");
  write("my files/entrées.txt", "\ufeff\r\n1.5f,\t2\r\nNaN Infinity # odd\r\n0X1.8P1 , -1\r\n");
  const clean = one(run, write("clean.txt", "1.5 2\nnan inf\n3 -1\n"));
  write(
    "my files/c.toml",
    '\ufeffop = ["powf"]\r\ntype = "f32"\r\nlowering = "llvm"\r\ninputs_file = "entrées.txt"\r\n',
  );
  assert.deepEqual(one("run --lowering libm --config", ["my files/c.toml"]), clean);
  assert.match(exits(2, "run --config", write("c.toml", "\nsample = 3")), /c.toml:2: .*'samples'/);
  for (const line of ['op = "tahn"', 'type = "f33"', 'lowering = "lvm"', "samples = 0", 'vector = "x"', "jobs = -1"])
    assert.match(exits(2, "run --config", write("c.toml", `format = 1\n${line}`)), /c.toml:2: /);
});

test("a kernel is judged against an op, or its own meaning", () => {
  const identity = kernel("identity.mlir", "%y = arith.negf %x : f32");
  assert.equal(one("eval absf 2 --kernel", identity).got, "-0x1p+1");
  // 1 + 2^-100 - 1 is 2^-100 over the reals.
  const cancelling = kernel(
    "cancel.mlir",
    "%c = arith.constant 1.0 : f32\n%s = arith.addf %x, %c : f32\n%y = arith.subf %s, %c : f32",
  );
  assert.equal(one("eval 0x1p-100 --kernel", cancelling).want, "0x1p-100");
  const zero = kernel("zero.mlir", "%a = math.exp %x : f32\n%b = math.exp %x : f32\n%y = arith.subf %a, %b : f32");
  assert.equal(one("eval 1 --kernel", zero).want, "0x0p+0");
  const wave = kernel("wave.mlir", "%e = math.exp2 %x : f32\n%y = math.sin %e : f32");
  assert.equal(one("eval 0x1p40 --kernel", wave).undecided, true);
  const log1p = kernel(
    "log1p.mlir",
    "%c = arith.constant 1.0 : f16\n%s = arith.addf %x, %c : f16\n%y = math.log %s : f16",
    "f16",
  );
  const own = one("run --range 0:inf --kernel", log1p);
  // The kernel gives 0 up to 2^-11. In ulps, that is furthest off where the meaning is nearest the top of a normal binade.
  assert.deepEqual([own.worst.operands, own.worst.got, own.worst.want], [["0x1p-13"], "0x0p+0", "0x1p-13"]);
  assert.deepEqual(own.profile, one("run --range 0:inf --op log1p --kernel", log1p).profile);
  assert.notDeepEqual(own.profile, one("run --range 0:inf --op log --kernel", log1p).profile);
  for (const name of ["gelu", "sigmoid", "softplus"]) {
    for (const cell of results("run --samples 4096 --lowering llvm,polynomial --kernel", [
      `${root}/examples/${name}.mlir`,
    ]))
      assert.deepEqual([cell.status, cell.undecided], ["measured", 0], name);
  }
});

test("a kernel that is broken fails only its cell, or is refused with its place", () => {
  const endless = write("endless.mlir", "func.func @f(%x: f32) -> f32 {\n  cf.br ^again\n^again:\n  cf.br ^again\n}");
  assert.match(one("run --op exp --timeout 2 --kernel", endless).reason, /timed out/);
  assert.match(exits(2, "run --kernel", endless), /endless.mlir:2:3: cf.br/);
  assert.match(exits(2, "run --kernel", kernel("typo.mlir", "%y = math.epx %x : f32")), /typo.mlir:2/);
  assert.match(exits(2, "run --op powf --kernel", endless), /endless.mlir:1/);
});

test("every command has help with an example, a place in the manual and completion", () => {
  const commands = [...ok("--help").matchAll(/^ {2}([a-z]+) {2}/gm)].map((match) => match[1]);
  assert.equal(commands.length, 19);
  for (const command of commands) {
    assert.match(ok(command, "--help"), new RegExp(`Example:\n.*ulpscope ${command}`));
    assert.ok(ok("--man").includes(`.SS ${command}`));
  }
  const script = `${read(`${root}/packaging/ulpscope.bash`)}\nCOMP_CWORD=3; _ulpscope "$0" exp,tanh --op; echo "\${COMPREPLY[@]}"`;
  assert.equal(exec("bash", ["-c", script, program]).stdout, "exp,tanh\n");
});

test("the layering check refuses an include that points up", () => {
  const check = (folder, include) => {
    fs.rmSync("tree", { recursive: true, force: true });
    fs.mkdirSync(`tree/${folder}`, { recursive: true });
    write(`tree/${folder}/a.h`, `#include "${include}"\n`);
    return exec(`${root}/scripts/check-layers`, ["tree"]).status;
  };
  assert.equal(check("harness/gate", "harness/measure/sweep.h"), 0);
  assert.equal(check("harness/measure", "harness/gate/gate.h"), 1);
  assert.equal(check("oracles/ops", "oracles/score/tally.h"), 1);
  assert.equal(check("reports", "drivers/compile/kernel.h"), 1);
  assert.equal(check("oracles/score", "llvm/ADT/APFloat.h"), 1);
  assert.equal(check("harness/fuzz", "reports/files/json.h"), 1);
  assert.equal(check("harness/fuzz", "harness/plan/settings.h"), 1);
  assert.equal(check("reports/model", "reports/store/store.h"), 1);
  assert.equal(check("drivers/rocdl", "drivers/libdevice/libdevice.h"), 1);
  assert.equal(check("harness/attic", "core/cell.h"), 1);
});
