// Functions of rows: sums, softmax and the norms.
import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { faulty, right } from "./row-kernels.mjs";
import { compile, exec, exits, json, ok, one, program, read, root, specials, write } from "./support.mjs";

const short = "--length 1,3,8,33";
const replay = (command) =>
  JSON.parse(exec("sh", ["-c", `${command.replace("ulpscope", `'${program}'`)} --json -`]).stdout).results[0];
const failingGate = (...parts) => JSON.parse(exits(1, "gate", ...parts, "--json -")).gate;

function saveArray(name, expression) {
  const done = exec("/usr/bin/python3", ["-c", `import numpy as np; np.save('${name}', ${expression})`]);
  assert.equal(done.status, 0, done.stderr);
  return name;
}

for (const [op, kernel] of Object.entries(right))
  test(`a plain ${op} passes a modest limit`, () => ok("gate --kernel", kernel(), "--op", op, "--max-scaled 64"));

for (const [name, [op, kernel]] of Object.entries(faulty)) {
  test(`the fault ${name} is found, shrunk and replayed`, () => {
    const [failure] = failingGate("--kernel", kernel(), "--op", op, "--max-scaled 64").cells[0].failures;
    assert.ok(failure.operands[0].split(",").length <= 8, failure.operands[0]);
    const again = replay(failure.command);
    assert.ok(again.special || again.scaled > 64, JSON.stringify(again));
    const { findings } = JSON.parse(exits(1, "fuzz --kernel", kernel(), "--op", op, short, "--json -"));
    assert.ok(findings.some(({ command }) => replay(command).wrong || replay(command).special));
  });
}

test("a sum that cancels is far off in ULP, and near in its scale", () => {
  const answer = one("eval 16777216,1,-16777216 --op sum --lowering llvm --kernel", right.sum());
  // The scale is 2^25 + 1, whose ulp is 4.
  assert.deepEqual([answer.got, answer.want, answer.ulp, answer.scaled], ["0x0p+0", "0x1p+0", 2 ** 23, 0.25]);
});

test("its own meaning, a named function, a formula and another kernel give a kernel the same figures", () => {
  const figures = (...meaning) => {
    const result = one("run --family normal,outlier,masked", short, "--kernel", right.softmax(), ...meaning);
    return [result.max_ulp, result.max_scaled, result.wrong, specials(result)];
  };
  const own = figures();
  assert.ok(own[1] > 0.5);
  for (const meaning of ["--op softmax", ["--spec", "exp(x) / sum(exp(x))"], "--spec softmax.mlir"])
    assert.deepEqual(figures(meaning), own);
});

test("a spec in one float type serves code in another", () => {
  const inType = (type) => write(`${type}.mlir`, read(right.sum()).replaceAll("f32", type));
  for (const [code, spec] of [
    ["f32", "f64"],
    ["bf16", "f16"],
    ["f64", "f16"],
  ])
    assert.equal(one("eval 1,2,4 --lowering llvm --kernel", inType(code), "--spec", inType(spec)).want, "0x1.cp+2");
});

/** A sum of `%x`'s rows from 0 up to `%rows`, and of their values up to `%values`, which `bounds` defines. */
const sumUpTo = (bounds) =>
  write(
    "loops.mlir",
    `func.func @f(%x: memref<?x?xf32>, %y: memref<?xf32>) {
      ${[0, 1, 2, 4, 64].map((n) => `%c${n} = arith.constant ${n} : index`).join("\n")}
      %zero = arith.constant 0.0 : f32
      %count = memref.dim %x, %c0 : memref<?x?xf32>
      %length = memref.dim %x, %c1 : memref<?x?xf32>
      ${bounds}
      scf.for %i = %c0 to %rows step %c1 {
        %total = scf.for %j = %c0 to %values step %c1 iter_args(%sum = %zero) -> f32 {
          %v = memref.load %x[%i, %j] : memref<?x?xf32>
          %next = arith.addf %sum, %v : f32
          scf.yield %next : f32
        }
        memref.store %total, %y[%i] : memref<?xf32>
      }
      return\n}`,
  );

test("a fault in a later row of a dynamic batch, or in one case of a tail, is found", () => {
  const gate = "gate --op sum --max-scaled 64 --kernel";
  exits(1, gate, sumUpTo("%rows = arith.minsi %count, %c64 : index\n%values = arith.addi %length, %c0 : index"));
  const unlessRestIsTwo = `%rows = arith.addi %count, %c0 : index
    %rest = arith.remsi %length, %c4 : index
    %two = arith.cmpi eq, %rest, %c2 : index
    %short = arith.subi %length, %c1 : index
    %values = arith.select %two, %short, %length : index`;
  exits(1, gate, sumUpTo(unlessRestIsTwo));
  ok(gate, sumUpTo(unlessRestIsTwo), "--length 3,4,5");
});

test("the fast reference gives the tally of MPFR", () => {
  const kernels = [...Object.entries(right), ...Object.values(faulty)];
  for (const [op, kernel] of kernels) {
    const [fast, slow] = ["auto", "mpfr"].map((oracle) =>
      one("run --samples 600 --seed 7 --kernel", kernel(), "--op", op, short, "--oracle", oracle),
    );
    assert.deepEqual(fast, slow);
  }
});

test("the figures do not depend on the workers, nor on shards", () => {
  const flags = ["run --op softmax --kernel", right.softmax(), short];
  const whole = one(...flags, "--jobs 1");
  for (const shard of [0, 1]) ok(...flags, `--shard ${shard}/2 --db part${shard}.db`);
  assert.deepEqual(one("merge part0.db part1.db --db merged.db"), whole);
});

test("linalg.softmax works along the axis that it names", () => {
  const along = (axis) =>
    write(
      "named.mlir",
      `func.func @f(%x: tensor<5x7xf16>) -> tensor<5x7xf16> {
        %y = linalg.softmax dimension(${axis}) ins(%x : tensor<5x7xf16>) outs(%x : tensor<5x7xf16>) -> tensor<5x7xf16>
        return %y : tensor<5x7xf16>\n}`,
    );
  assert.match(one("run --op softmax --kernel", along(1)).worst.operands[0], /:7:/);
  const first = one("run --op softmax --kernel", along(0));
  assert.match(first.worst.operands[0], /:5:/);
  assert.match(first.input_note, /axis 0/);
  assert.match(exits(2, "run --length 8 --kernel", along(1)), /rows of 7, not of 8/);
});

test("TOSA's minimum starts from the largest finite value", () => {
  const least = write(
    "tosa.mlir",
    `func.func @least(%x: tensor<4xf32>) -> tensor<1xf32> {
      %m = tosa.reduce_min %x {axis = 0 : i32} : (tensor<4xf32>) -> tensor<1xf32>
      return %m : tensor<1xf32>\n}`,
  );
  const [failure] = failingGate("--op min --max-scaled 1 --kernel", least).cells[0].failures;
  assert.deepEqual([failure.operands, failure.want], [["inf*4"], "inf"]);
});

const norm = path.join(root, "examples/rms-norm.mlir");

test("a norm takes weights and an epsilon", () => {
  const flags = ["--op rms_norm --kernel", [norm]];
  ok("gate --max-scaled 1 --epsilon 1e-6", ...flags);
  exits(1, "gate --max-scaled 1 --epsilon 1e-5", ...flags);
  const forgetful = write("forgetful.mlir", read(norm).replace("truncf %q", "truncf %p"));
  exits(1, "gate --max-scaled 1 --epsilon 1e-6 --op rms_norm --kernel", forgetful);
  const weights = saveArray("weights.npy", "np.full(64, 3, np.float32)");
  assert.deepEqual(one("eval 2*64 --epsilon 1e-6 --weights", weights, ...flags).want_row, Array(64).fill("0x1.8p+1"));
  assert.match(exits(2, "run --weights", saveArray("few.npy", "np.ones(8)"), ...flags), /few.npy has rows of 8/);
  assert.match(exits(2, "run --op sum --epsilon 1 --kernel", right.sum()), /--epsilon is for/);
});

test("the user's own rows are measured, and a failure among them is replayed with no file", () => {
  const rows = saveArray("rows.npy", "np.float32([[[1, 2, 3], [100, 0, 1]], [[0, 0, 0], [3, 2, 1]]])");
  const flags = ["--op softmax --kernel", faulty.unshifted[1](), "--inputs-file", rows];
  const result = one("run", ...flags);
  assert.deepEqual([result.inputs, result.special_examples.spurious_nan.operands], [4, ["file:3:1"]]);
  const [{ command }] = failingGate(...flags, "--max-scaled 64").cells[0].failures;
  assert.doesNotMatch(command, /rows.npy/);
  assert.equal(replay(command).special, "spurious_nan");
});

test("a budget may name families, and one that cannot apply is refused", () => {
  const flags = ["--op min --kernel", faulty.finiteStart[1](), short, "--budgets"];
  const budget = "[[budget]]\nmax_scaled = 0\n";
  exits(1, "gate", ...flags, write("b.toml", budget));
  ok("gate", ...flags, write("b.toml", `${budget}[[exempt]]\nfamily = "infinite"\nreason = "known"\n`));
  assert.match(exits(2, "gate", ...flags, write("b.toml", `${budget}range = "0:1"\n`)), /no range or region/);
  assert.match(exits(2, "gate --op exp --type f32 --lowering llvm --max-scaled 4"), /no scaled error/);
});

test("a baseline fails a kernel that has become worse", () => {
  const flags = ["--op sum --kernel k.mlir", short];
  write("k.mlir", read(right.sum()));
  ok("gate --max-scaled 64 --write-baseline sum.baseline", ...flags);
  ok("run --label nightly", ...flags);
  for (const baseline of ["sum.baseline", "nightly"]) ok("gate --baseline", baseline, ...flags);
  write("k.mlir", read(faulty.dropsLast[1]()));
  for (const baseline of ["sum.baseline", "nightly"])
    assert.match(
      exits(1, "gate --baseline", baseline, ...flags),
      /regressed: \d+ more rows give another value where an infinity is right, in infinite/,
    );
});

test("diff says which of two kernels is nearer", () => {
  const flags = ["--op variance --family large-mean --length 64"];
  const [pair] = json("diff", faulty.squaresFirst[1](), right.variance(), ...flags).results;
  assert.equal(pair.different, pair.inputs);
  assert.ok(pair.favours.b > 0.99 * pair.inputs, JSON.stringify(pair.favours));
});

test("a C function gets pointers and a length", () => {
  const source = `#include <stddef.h>
    float dot(const float *x, const float *y, size_t n) { double s = 0; while (n--) s += (double)x[n] * y[n]; return s; }
    void centre(const float *x, float *y, size_t n) {
      double s = 0;
      for (size_t i = 0; i < n; ++i) s += x[i];
      for (size_t i = 0; i < n; ++i) y[i] = x[i] - s / n;
    }
    void overrun(const float *x, float *y, size_t n) { centre(x, y, n); y[n] = 0; }`;
  const flags = ["gate --type f32 --max-scaled 0.51 --library", compile("rows.so", source, "-shared", "-fPIC")];
  ok(...flags, "--op dot --symbol dot");
  ok(...flags, "--symbol centre", short, ["--spec", "x - mean(x)"]);
  exits(1, ...flags, "--symbol centre", short, ["--spec", "x - max(x)"]);
  assert.match(exits(1, ...flags, "--symbol overrun", short, ["--spec", "x - mean(x)"]), /writes past the end/);
});

test("rows of 65,536 values work", () => {
  const result = one("run --op softmax --length 65536 --family normal --samples 2 --kernel", right.softmax());
  assert.deepEqual([result.inputs, result.skipped, specials(result)], [3, 0, 0]);
});

test("what takes one input at a time refuses rows", () => {
  for (const command of ["explain 1", "repro 1", "advise --max-ulp 1", "run --range 0:1", "run --inputs exhaustive"])
    assert.match(exits(2, command, "--op sum --kernel", right.sum()), /rows/);
});

test("saved rows open, and gate the kernel that made them", () => {
  const saved = (ending) => [path.join(root, `tests/fixtures/format-3-rows.${ending}`)];
  const flags = ["--op rms_norm --epsilon 1e-6 --lowering llvm --samples 96 --kernel", [norm]];
  const figures = ({ max_scaled, max_ulp, worst_scaled, input_set }) => [max_scaled, max_ulp, worst_scaled, input_set];
  assert.deepEqual(figures(one("report --db", saved("db"))), figures(one("run", ...flags)));
  ok("gate --baseline", saved("baseline"), ...flags);
});
