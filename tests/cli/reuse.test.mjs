// Tries to fool --reuse, by changing one thing at a time.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import {
  compile,
  exec,
  exits,
  folder,
  kernel,
  needs,
  ok,
  one,
  program,
  read,
  results,
  root,
  sql,
  tools,
  withVariables,
  write,
} from "./support.mjs";

const exp = "--op exp --type f32 --samples 4096";
const isReused = (...parts) => one("run --reuse", ...parts).reused === true;
const library = (name, source, ...flags) => compile(name, source, "-shared", "-fPIC", "-fno-builtin", ...flags);

/** What follows may then be sure that a miss is of its own making. */
function prime(...parts) {
  ok("run", ...parts);
  assert.ok(isReused(...parts), parts.join(" "));
}

test("an unchanged cell is reused with all its figures, and the output says so", () => {
  const run = `run ${exp} --lowering libm,polynomial,expand --db same.db`;
  const first = results(run);
  assert.match(ok(run, "--reuse"), /Reused 2 of 2 measured cells, from run 1\./);
  const marked = first.map((cell) => (cell.status === "measured" ? { ...cell, reused: true, reused_from: 1 } : cell));
  assert.deepEqual(results("report --db same.db"), marked);
  assert.deepEqual(results(run), first);
});

test("after a change of the toolchain, only the kernels whose code changed are swept", () => {
  const toolchain = (filter) =>
    write("my-opt", `#!/bin/bash\nset -o pipefail\n${tools}/mlir-opt "$@" | ${filter}\n`, 0o755);
  const run = "run --op exp,log --type f32 --lowering polynomial --samples 4096 --mlir-opt ./my-opt --reuse";
  toolchain("cat");
  const [before] = results(run);
  toolchain("sed s/1.44269502/1.54269502/");
  assert.match(ok(run), /Reused 1 of 2 .* Swept again: exp f32 polynomial on cpu\./);
  assert.notEqual(results("report")[0].digest, before.digest);
});

test("other inputs, another mode or another oracle are measured afresh", () => {
  const cell = `${exp} --lowering libm`;
  prime(cell);
  for (const change of [
    "--seed 2",
    "--range 0:9",
    "--inputs sampled",
    "--ftz",
    "--fastmath nnan",
    "--oracle mpfr",
    "--shard 0/2",
  ])
    assert.ok(!isReused(cell, change), change);
  prime(cell, "--inputs-file", write("inputs.txt", "1\n2\n"));
  assert.ok(!isReused(cell, "--inputs-file", write("inputs.txt", "1\n3\n")));
});

test("the same code is measured afresh against another meaning", () => {
  const file = kernel("k.mlir", "%s = arith.mulf %x, %x : f32\n%y = arith.subf %s, %x : f32");
  prime(`--kernel ${file} --samples 4096`);
  assert.ok(!isReused(`--kernel ${file} --samples 4096 --reference stepwise`));
  assert.ok(!isReused(`--kernel ${file} --samples 4096 --op exp`));
});

test("a change in a library, or in one that it needs, is seen", () => {
  const inner = (value) => library("libinner.so", `float inner(void) { return ${value}; }`);
  const outer = (term) =>
    library(
      "outer.so",
      `float inner(void); float f(float x) { return inner() + ${term}; }`,
      "-L.",
      "-linner",
      "-Wl,-rpath,$ORIGIN",
    );
  const cell = `${exp} --library ./outer.so --symbol f`;
  inner(1);
  outer(1);
  prime(cell);
  outer(2);
  assert.ok(!isReused(cell));
  inner(2);
  assert.ok(!isReused(cell));
});

test("another variant of glibc's function is seen", { skip: process.arch !== "x64" }, () => {
  prime(`${exp} --lowering libm`);
  withVariables({ GLIBC_TUNABLES: "glibc.cpu.hwcaps=-AVX2,-FMA" }, () =>
    assert.ok(!isReused(`${exp} --lowering libm`)),
  );
});

test("what cannot be identified is measured afresh each time", () => {
  library("reads.so", '#include <stdlib.h>\nfloat f(float x) { return getenv("BROKEN") ? 0 : x; }');
  compile("tanh", read(`${root}/examples/command.c`));
  for (const code of ["--library ./reads.so --symbol f", "--command ./tanh", "--lowering fold --inputs edge"]) {
    ok("run --op tanh --type f32 --samples 64", code);
    assert.ok(!isReused("--op tanh --type f32 --samples 64", code), code);
  }
});

test("a library is reused only if all that it imports is known to be pure", () => {
  const cell = (name) => `${exp} --library ./${name} --symbol f`;
  library("pure.so", "#include <math.h>\nfloat f(float x) { return ldexp(exp(x), 0); }");
  prime(cell("pure.so"));
  const stream = '#include <fstream>\nextern "C" float f(float x) { std::ifstream("scale.txt") >> x; return x; }';
  assert.equal(exec("c++", ["-shared", "-fPIC", write("stream.cpp", stream), "-o", "stream.so"]).status, 0);
  library("libasks.so", '#include <unistd.h>\nint asks(void) { return access("broken", F_OK); }');
  library("through.so", "int asks(void); float f(float x) { return asks(); }", "-L.", "-lasks", "-Wl,-rpath,$ORIGIN");
  for (const name of ["stream.so", "through.so"]) {
    ok("run --inputs edge", cell(name));
    assert.ok(!isReused("--inputs edge", cell(name)), name);
  }
});

test("another device, or another build or setting of its driver, is seen", needs("swiftshader", "host"), () => {
  prime(`${exp} --lowering spirv`);
  assert.ok(!isReused(`${exp} --lowering spirv --device lavapipe`));
  assert.ok(isReused(`${exp} --lowering spirv --device lavapipe`));
  withVariables({ GALLIVM_PERF: "nopt" }, () => assert.ok(!isReused(`${exp} --lowering spirv --device lavapipe`)));
  const mock = fs.readFileSync(path.join(path.dirname(program), "../mock/libcuda.so.1"), "latin1");
  const driver = (ending) => fs.writeFileSync("libcuda.so.1", mock + ending, "latin1");
  withVariables({ LD_LIBRARY_PATH: folder }, () => {
    const cell = `${exp} --lowering libdevice --device cuda`;
    driver("");
    prime(cell);
    driver("another build");
    assert.ok(!isReused(cell));
  });
});

test("another version of the measure is seen", () => {
  const cell = `${exp} --lowering polynomial`;
  const isReusedBy = (bytes) => {
    fs.writeFileSync("other/libexec/ulpscope/ulpscope.so", bytes, "latin1");
    return (
      JSON.parse(exec(path.resolve("other/bin/ulpscope"), `run --reuse ${cell} --json -`.split(" ")).stdout).results[0]
        .reused === true
    );
  };
  ok("run", cell);
  for (const part of ["bin/ulpscope", "libexec"])
    fs.cpSync(path.join(program, "../..", part), `other/${part}`, { recursive: true });
  const bytes = fs.readFileSync("other/libexec/ulpscope/ulpscope.so", "latin1");
  assert.ok(isReusedBy(bytes));
  assert.ok(!isReusedBy(bytes.replace(/measure-version:./, "measure-version:x")));
});

test("a gate reuses its judgement only under the same rules, and a failure stays one", () => {
  const gate =
    "gate --op atan --type f32 --lowering polynomial --inputs exhaustive --range 0.65:0.67 --reuse --db gate.db";
  const under = (status, rule) => exits(status, gate, "--budgets", write("b.toml", `[[budget]]\n${rule}`));
  assert.doesNotMatch(under(0, "max_ulp = 41"), /Reused/);
  assert.match(under(0, "# A comment.\nmax_ulp = 41"), /Reused 1 of 1/);
  assert.doesNotMatch(under(1, "max_ulp = 40"), /Reused/);
  assert.match(under(1, "max_ulp = 40"), /40\.696 ULP.*Reused 1 of 1/s);
  assert.doesNotMatch(under(0, "max_ulp = 40\nrange = '0:0.651'"), /Reused/);
  assert.doesNotMatch(exits(1, gate, "--contract opencl"), /Reused/);
});

test("a damaged tally is measured again", () => {
  const cell = `${exp} --lowering polynomial --db damaged.db`;
  prime(cell);
  sql("damaged.db", "UPDATE tallies SET bytes = x'00'");
  assert.ok(!isReused(cell));
  assert.ok(isReused(cell));
});
