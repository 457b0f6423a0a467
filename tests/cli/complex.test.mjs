// Complex ops, kernels and outside code, in every command.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { compile, exits, json, kernel, lit, needs, ok, one, read, results, root, specials, write } from "./support.mjs";

const byPart = (list) => Object.fromEntries(list.map((each) => [each.result, each]));
const few = "--type f32 --samples 2000";

// What stock MLIR 22 gives with glibc 2.36, and MPC's values. Each has the part that is lost, and why.
const knownAnswers = [
  ["sqrt", "-4+0j", "-8.742278e-08+2j", "0+2j", "re", /cos magnifies/],
  ["sin", "1+0x1p-30j", "0.84147096+0j", "0.84147096+5.031957e-10j", "im", /bits cancel in subf/],
  ["sin", "1+89j", "inf+infj", "1.8889395e+38+1.2128741e+38j", "re", /exp overflows f32/],
  ["log", "1+0x1p-20j", "0+9.536743e-07j", "4.5474735e-13+9.536743e-07j", "re", /log needs low bits/],
  [
    "expm1",
    "0x1p-30+0x1p-30j",
    "-4.3368087e-19+9.313226e-10j",
    "9.313226e-10+9.313226e-10j",
    "re",
    /bits cancel in subf/,
  ],
];

for (const [op, operand, got, want, part, cause] of knownAnswers)
  test(`the known answer for ${op}(${operand}) is explained and reproduced`, () => {
    const { norm } = byPart(results(`eval complex.${op} ${operand} --lowering standard`));
    assert.deepEqual([norm.got_decimal, norm.want_decimal], [got, want]);
    const explained = json(`explain complex.${op} ${operand}`);
    assert.equal(explained.result, part);
    assert.match(explained.cause.text, cause);
    ok(`repro complex.${op} ${operand} --max-ulp 100 -o known.mlir`);
    assert.equal(lit("known.mlir").passes, false);
  });

test("a reproducer passes where the result is right", () => {
  for (const cell of [
    "complex.sqrt -4+0j --part im",
    "complex.mul 1+2j 3-1j",
    "complex.add 1+2j 0+0j --lowering fold",
  ]) {
    ok(`repro ${cell} -o right.mlir`);
    assert.ok(lit("right.mlir").passes, cell);
  }
});

test("fuzz finds the fault of each known answer, unasked", () => {
  const { findings } = JSON.parse(
    exits(
      1,
      "fuzz --op complex.sqrt,complex.sin,complex.log,complex.expm1 --type f32 --lowering standard --device cpu --json -",
    ),
  );
  for (const [op, part, what] of [
    ["sqrt", "re", /a number for zero/],
    ["sin", "im", /zero for a number/],
    ["sin", "re", /got -?inf, want -?0x/],
    ["log", "re", /zero for a number/],
    ["expm1", "re", /wrong sign/],
  ]) {
    const found = findings.find(
      (each) => each.op === `complex.${op}` && each.result === part && what.test(each.description),
    );
    assert.ok(found, `${op} ${what}`);
    assert.equal(lit(found.reproducer).passes, false, found.reproducer);
  }
  assert.ok(specials(one("run --op complex.sin --type f32 --lowering standard --inputs-file findings/inputs.txt")) > 0);
});

test("the complex group and its types are selected only when they are asked for", () => {
  const cells = results("run --type complex<f16> --lowering standard --inputs edge --part re");
  assert.equal(new Set(cells.map((cell) => cell.op)).size, 22);
  assert.ok(cells.every((cell) => cell.status === "measured" && cell.operand_types[0] === "complex<f16>"));
  assert.ok(results("eval exp 1 --lowering all").every((cell) => cell.lowering !== "standard"));
  for (const [flags, complaint] of [
    ["--op sqrt --type complex<f32>", /did you mean complex.sqrt/],
    ["--op complex.sqrt --type f8E5M2", /takes parts of/],
    ["--op sqrt --part re", /--part is for a complex result/],
    ["--op complex.div --lowering libm --complex-range basic", /--complex-range is for/],
    ["--op complex.div --complex-range full", /unknown complex range/],
    ["--op exp --expand-complex", /--expand-complex is for/],
    ["--op complex.acos", /has no lowering/],
    ["--op complex.exp --derivative 0", /is for real functions/],
    ["--op complex.exp --range 0:1j", /one range for the real part/],
  ])
    assert.match(exits(2, "run", flags), complaint);
  assert.match(exits(2, "eval complex.sqrt -4 0"), /one word/);
});

test("each range is another division", () => {
  const quotient = (range, operands) =>
    one(`eval complex.div ${operands} --lowering standard --part norm --complex-range ${range}`).got_decimal;
  assert.deepEqual(
    ["improved", "basic", "none"].map((range) => quotient(range, "1e30+1e30j 1e30+1e30j")),
    ["1+0j", "nan+nanj", "nan+nanj"],
  );
});

test("a constant is a whole operand, and a range is that of one part", () => {
  const { re } = byPart(
    results("run --op complex.mul --lowering llvm --constant 1=0+1j --range 1:2 --range -2:-1", few),
  );
  assert.deepEqual([re.max_ulp, specials(re), re.worst.operands[1]], [0, 0, "0x0p+0+0x1p+0j"]);
  assert.match(re.worst.operands[0], /^0x1.*p\+0-0x1.*j$/);
  assert.equal(
    results("run --op complex.conj --type f16 --lowering standard --range 1:2 --range 1:2 --inputs exhaustive")[2]
      .inputs,
    1025 ** 2,
  );
});

const devices = ["aarch64", "riscv64", "host", "swiftshader", "lavapipe", "pocl"];
test("every device gives both parts of an expanded op", needs(...devices), () => {
  const cells = results(
    "run --op complex.exp --expand-complex --lowering all --device all --range 0.5:1 --range 0.5:1",
    few,
  );
  const measured = cells.filter((cell) => cell.status === "measured");
  assert.deepEqual(
    cells.filter((cell) => cell.status === "failed"),
    [],
  );
  for (const device of [...devices, "cpu", "compiler"])
    assert.ok(
      measured.some((cell) => cell.device === device),
      device,
    );
  // Vulkan allows a sine an error of 2^-11.
  for (const cell of measured)
    assert.ok(
      cell.max_ulp < (cell.lowering === "spirv" ? 2 ** 15 : 8) && specials(cell) === 0,
      `${cell.lowering} ${cell.device}`,
    );
  assert.ok(one("eval complex.sqrt -4+1j --lowering rocdl --part norm").ulp < 1);
  assert.ok(one("eval complex.mul 1+2j 3+4j --lowering libdevice --part norm").got_decimal === "-5+10j");
});

test("C's complex functions are called as C calls them", () => {
  const cells = results(
    "run --op complex.sqrt,complex.abs,complex.acos,complex.tanh --type f32,f64 --samples 2000 --library libm.so.6 --symbol {op}{f}",
  );
  assert.equal(cells.length, 20);
  for (const cell of cells) assert.ok(cell.max_ulp < 6 && specials(cell) === 0, `${cell.op} ${cell.type}`);
  // glibc gives NaN for these, and infinity for a quiet NaN.
  assert.ok(one("eval complex.abs inf+bits:7f800001j --library libm.so.6 --symbol cabsf").skipped);
  assert.equal(specials(one("run --op hypot --type f32 --inputs edge --library libm.so.6 --symbol hypotf")), 0);
  assert.ok(one("eval complex.pow 1+2j 3-1j --part norm --library libm.so.6 --symbol cpowf").ulp < 8);
  assert.match(exits(2, "run --op complex.sqrt --type f64 --library libm.so.6 --symbol csqrtf"), /complex<f32>/);
  assert.match(exits(2, "run --op sqrt --type f32 --library libm.so.6 --symbol csqrtf"), /complex<f32>/);
  const half = compile("half.so", "_Complex _Float16 turn(_Complex _Float16 z) { return ~z; }", "-shared", "-fPIC");
  assert.equal(
    one("run --op complex.conj --type f16 --part norm --inputs edge --symbol turn --library", [half]).wrong,
    0,
  );
});

test("a command and a file of results get whole complex values", () => {
  const program = compile(
    "root",
    `#include <complex.h>
     #include <stdint.h>
     #include <stdio.h>
     static float complex z[1 << 20];
     int main(void) {
       for (uint64_t n; fread(&n, 8, 1, stdin) == 1 && fread(z, 8, n, stdin) == n; fflush(stdout)) {
         for (uint64_t i = 0; i < n; ++i) z[i] = csqrtf(z[i]);
         fwrite(&n, 8, 1, stdout), fwrite(z, 8, n, stdout), fputs("done", stdout);
       }
     }`,
  );
  const digests = (...flags) => results("run --op complex.sqrt", few, ...flags).map((cell) => cell.digest);
  assert.deepEqual(digests("--command", [program]), digests("--library libm.so.6 --symbol csqrtf"));
  write("z.txt", "-4+0j\n-4-0j\n");
  write("roots.txt", "0+2j\n0+2j\n");
  const { re, im, norm } = byPart(results("run --op complex.sqrt --type f32 --inputs-file z.txt --results roots.txt"));
  assert.deepEqual([re.wrong, im.wrong, norm.max_ulp], [0, 1, 2 ** 24]);
});

test("inputs that are written are read back bit for bit", () => {
  for (const cell of [
    "complex.sqrt --type f64",
    "complex.div --type f32",
    "complex.powi --type f32",
    "complex.mul --type bf16",
  ]) {
    const digests = (flags) => results(`run --op ${cell} --lowering standard ${flags}`).map((each) => each.digest);
    for (const file of ["z.npy", "z.txt"]) {
      ok(`inputs --op ${cell} --inputs edge -o ${file}`);
      assert.deepEqual(digests(`--inputs-file ${file}`), digests("--inputs edge"), `${cell} ${file}`);
    }
  }
});

const tensors = `#same = affine_map<(i) -> (i)>
func.func @root(%z: tensor<?xcomplex<f32>>, %out: tensor<?xcomplex<f32>>) -> tensor<?xcomplex<f32>> {
  %r = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%z : tensor<?xcomplex<f32>>) outs(%out : tensor<?xcomplex<f32>>) {
  ^bb0(%x: complex<f32>, %unused: complex<f32>):
    %y = complex.sqrt %x : complex<f32>
    linalg.yield %y : complex<f32>
  } -> tensor<?xcomplex<f32>>
  return %r : tensor<?xcomplex<f32>>
}`;

test("a kernel on complex tensors gives the bits of its op, under a lowering and a pipeline", () => {
  write("root.mlir", tensors);
  const digests = (flags) => results("run --op complex.sqrt", few, flags).map((cell) => cell.digest);
  const bare = digests("--lowering standard");
  assert.deepEqual(digests("--kernel root.mlir"), bare);
  assert.deepEqual(digests("--kernel root.mlir --pipeline convert-complex-to-standard"), bare);
  assert.match(json("explain --kernel root.mlir -4+0j").cause.text, /cos magnifies.*%y at root.mlir:6/);
  for (const flags of ["", " --pipeline convert-complex-to-standard"]) {
    ok(`repro --kernel root.mlir -4+0j -o lost.mlir${flags}`);
    ok(`repro --kernel root.mlir -4+0j --part im -o kept.mlir${flags}`);
    assert.deepEqual([lit("lost.mlir").passes, lit("kept.mlir").passes], [false, true]);
  }
  assert.match(exits(2, "run --kernel root.mlir --spec x"), /a formula is over the reals/);
  assert.match(exits(2, "run --kernel root.mlir --op sqrt"), /not those of sqrt/);
  const { im } = byPart(results("run --spec root.mlir --samples 2000 --library libm.so.6 --symbol csqrtf"));
  assert.ok(im.max_ulp < 3 && specials(im) === 0);
});

test("a kernel may only use complex values, or only give one", () => {
  const file = write(
    "uses.mlir",
    `func.func @length(%x: f32, %y: f32) -> f32 {
       %z = complex.create %x, %y : complex<f32>
       %r = complex.abs %z : complex<f32>
       return %r : f32
     }
     func.func @choose(%x: f32) -> complex<f32> {
       %z = complex.create %x, %x : complex<f32>
       %one = complex.constant [1.0 : f32, 1.0 : f32] : complex<f32>
       %same = complex.eq %z, %one : complex<f32>
       %square = complex.mul %z, %z : complex<f32>
       %r = arith.select %same, %one, %square : complex<f32>
       return %r : complex<f32>
     }`,
  );
  assert.equal(one("eval 3e30 4e30 --func length --kernel", [file]).want_decimal, "5e+30");
  assert.equal(one("eval 3e30 4e30 --func length --lowering llvm --kernel", [file]).special, "spurious_inf");
  const wants = ["1", "3"].map((x) => one(`eval ${x} --func choose --part norm --kernel`, [file]).want_decimal);
  assert.deepEqual(wants, ["1+1j", "0+18j"]);
  assert.match(json("explain 1e30 --func choose --kernel", [file]).cause.text, /mulf overflows/);
});

test("budgets and baselines know the three results", () => {
  const cell = `--op complex.sqrt ${few}`;
  write("norm.toml", '[[budget]]\nop = "complex.sqrt.norm"\ntype = "complex<f32>"\nmax_ulp = 4\n');
  assert.match(ok("gate", cell, "--lowering standard --budgets norm.toml"), /Gate passed.* 1 passed, 2 not covered/);
  write("all.toml", '[[budget]]\nop = "complex.sqrt"\nmax_ulp = 4\n');
  const states = JSON.parse(exits(1, "gate", cell, "--lowering standard --budgets all.toml --json -")).gate.cells;
  assert.deepEqual(
    states.map((each) => each.state),
    ["failed", "failed", "passed"],
  );
  ok("gate", cell, "--lowering standard --write-budgets drafted.toml");
  ok("gate", cell, "--lowering standard --budgets drafted.toml");

  const division = `--op complex.div --lowering standard ${few}`;
  ok("run", division, "--write-baseline base.toml --json old.json");
  assert.match(read("base.toml"), /cell."complex.div.norm"/);
  for (const old of ["base.toml", "old.json"]) {
    ok("gate", division, "--baseline", old);
    assert.match(exits(1, "gate", division, "--complex-range basic --baseline", old), /FAILED complex.div.norm/);
  }
  assert.deepEqual(json("report old.json").results, JSON.parse(read("old.json")).results);
});

test("shards, a search, diff and advise take complex cells", () => {
  const cell = `--op complex.log --lowering standard ${few}`;
  for (const shard of [0, 1]) ok("run", cell, `--shard ${shard}/2 --db shard${shard}.db`);
  ok("merge shard0.db shard1.db --db merged.db");
  const figures = (list) => list.map(({ digest, max_ulp, worst }) => [digest, max_ulp, worst]);
  assert.deepEqual(figures(results("report --db merged.db")), figures(results("run", cell)));
  assert.ok(
    one("run --op complex.exp --type f64 --lowering standard --inputs search --samples 9000 --part norm").max_ulp > 1,
  );
  const pairs = results("diff standard libm --op complex.log --type f64 --inputs edge");
  assert.deepEqual(
    pairs.map((pair) => pair.op),
    ["re", "im", "norm"].map((part) => `complex.log.${part}`),
  );
  assert.ok(pairs[0].favours.b > pairs[0].favours.a);
  assert.match(pairs[2].widest[0].want, /j$/);
  assert.match(ok("advise --op complex.abs --max-ulp 3 --allow spurious_nan", few), /standard/);
});

test("a store and a baseline with complex cells, in format 3, still open", () => {
  const cell = "--op complex.mul --type f32 --lowering llvm --inputs edge --range 0.5:3";
  fs.copyFileSync(`${root}/tests/fixtures/format-3-complex.db`, "saved.db");
  const figures = (list) =>
    list.map(({ result, digest, max_ulp, worst, special_examples }) => [
      result,
      digest,
      max_ulp,
      worst,
      special_examples,
    ]);
  assert.deepEqual(figures(results("report --db saved.db")), figures(results("run", cell)));
  assert.match(ok("gate", cell, "--baseline", [`${root}/tests/fixtures/format-3-complex.baseline`]), /3 passed/);
});

test("a norm judges the finite part beside one that overflows", () => {
  const source = `#include <complex.h>
    #include <math.h>
    float complex good(float complex z) { return cexp(z); }
    float complex bad(float complex z) { return isinf(crealf(good(z))) ? CMPLXF(crealf(good(z)), -3e38f) : good(z); }`;
  const flags = `--part norm --library ${compile("overflow.so", source, "-shared", "-fPIC")} --symbol`;
  // The imaginary part is 4.482134e37, and the largest ulp is 2^104.
  const { ulp } = one(`eval complex.exp 89+0.1j ${flags} bad`);
  assert.ok(Math.abs(ulp / (3.4482134e38 / 2 ** 104) - 1) < 1e-6, ulp);
  for (const limit of ["--max-ulp 1", "--rtol 1e-6"]) {
    const gate = `gate --op complex.exp ${few} --range 88:90 --range -0.1:0.1 ${limit} ${flags}`;
    exits(1, gate, "bad");
    ok(gate, "good");
  }
});

test("a norm shows the right sign of a zero, and has no test while it is within its limit", () => {
  assert.equal(one("eval complex.sqrt 4-0j --lowering standard --part norm").want_decimal, "2-0j");
  assert.match(exits(2, "repro complex.sqrt -4+0j --part norm --max-ulp 1"), /norm is within 1 ULP/);
});

test("either zero is right for a part that is the sine of a computed angle", () => {
  const body = "%l = complex.log %x : complex<f32>\n%y = complex.exp %l : complex<f32>";
  assert.equal(one("eval -0+0j --part im --kernel", kernel("round-trip.mlir", body, "complex<f32>")).special, null);
});

test("the sections of an inputs file select ops that are not of math", () => {
  write("sections.txt", "@ complex.sqrt f32\n-4+0j\n@ ceil f32\n0.5\n");
  const cells = results("run --lowering standard,expand --inputs-file sections.txt");
  const measured = cells.filter((cell) => cell.status === "measured").map((cell) => cell.op);
  assert.deepEqual([...new Set(measured)], ["ceil", "complex.sqrt"]);
});

test("results whose imaginary parts alone have too few digits are refused", () => {
  const angles = Array.from({ length: 40 }, (_, i) => 0.3 + i / 50);
  write("angles.txt", angles.map((angle) => `0+${angle}j\n`).join(""));
  write("cut.txt", angles.map((y) => `${Math.cos(y).toPrecision(9)}+${Math.sin(y).toPrecision(4)}j\n`).join(""));
  assert.match(
    exits(2, "run --op complex.exp --type f32 --inputs-file angles.txt --results cut.txt"),
    /too few digits/,
  );
});
