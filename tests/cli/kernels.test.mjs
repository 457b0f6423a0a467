import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { exits, json, kernel, lit, needs, ok, one, read, results, root, write } from "./support.mjs";

const gelu = [`${root}/examples/gelu-linalg.mlir`];
const each = "affine_map<(i) -> (i)>";
const generic = (maps, ins, outs, body, iterators = '["parallel"]') =>
  `linalg.generic {indexing_maps = [${maps}], iterator_types = ${iterators}} ins(${ins}) outs(${outs}) {\n${body}\n}`;
const tanhBody = "^bb0(%in: f16, %out: f16):\n%t = math.tanh %in : f16\nlinalg.yield %t : f16";
const onTensor = (body, type = "tensor<5xf16>") =>
  `func.func @f(%x: ${type}) -> ${type} {\n${body}\nreturn %y : ${type}\n}`;
const onBuffers = (body, type = "memref<5xf16>") => `func.func @f(%x: ${type}, %y: ${type}) {\n${body}\nreturn\n}`;
const empty = "%e = tensor.empty() : tensor<5xf16>";
const loop = (end, index = "%i") => `affine.for %i = 0 to ${end} {
  %v = affine.load %x[${index}] : memref<5xf16>\n%t = math.tanh %v : f16\naffine.store %t, %y[%i] : memref<5xf16>\n}`;

const spellingsOfTanh = {
  "a static tensor": onTensor("%y = math.tanh %x : tensor<5xf16>"),
  "a dynamic tensor": onTensor("%y = math.tanh %x : tensor<?x2x?xf16>", "tensor<?x2x?xf16>"),
  "a tensor of rank 0": onTensor("%y = math.tanh %x : tensor<f16>", "tensor<f16>"),
  "a vector of rank 3": onTensor("%y = math.tanh %x : vector<2x3x2xf16>", "vector<2x3x2xf16>"),
  "linalg.generic": onTensor(
    `${empty}\n%y = ${generic([each, each], "%x : tensor<5xf16>", "%e : tensor<5xf16>", tanhBody)} -> tensor<5xf16>`,
  ),
  "linalg.map": onTensor(`${empty}\n%y = linalg.map {math.tanh} ins(%x : tensor<5xf16>) outs(%e : tensor<5xf16>)`),
  "a named op of Linalg": onTensor(
    `${empty}\n%y = linalg.tanh ins(%x : tensor<5xf16>) outs(%e : tensor<5xf16>) -> tensor<5xf16>`,
  ),
  TOSA: onTensor("%y = tosa.tanh %x : (tensor<?x3xf16>) -> tensor<?x3xf16>", "tensor<?x3xf16>"),
  "Linalg on memrefs": onBuffers(
    generic([each, each], "%x : memref<?xf16>", "%y : memref<?xf16>", tanhBody),
    "memref<?xf16>",
  ),
  "a loop over memrefs": onBuffers(loop(5)),
  "a helper": `func.func private @kernel(%x: f16) -> f16 {\n%y = math.tanh %x : f16\nreturn %y : f16\n}\n${onTensor("%y = call @kernel(%x) : (f16) -> f16", "f16")}`,
  "a function that prints": "func.func @f(%x: f16) {\n%y = math.tanh %x : f16\nvector.print %y : f16\nreturn\n}",
};

/** It marks the function, and leaves its code as it was written. */
const harmless = "--pipeline func.func(llvm-request-c-wrappers)";
const scalarTanh = one("run --op tanh --type f16 --lowering llvm");
for (const [name, text] of Object.entries(spellingsOfTanh)) {
  test(`tanh as ${name} has the figures of the op, under a lowering and under a pipeline`, () => {
    const file = write("spelling.mlir", text);
    for (const flags of ["--lowering llvm", harmless]) {
      const cell = one("run --kernel", file, flags);
      assert.deepEqual(cell.profile, scalarTanh.profile, `${flags}: ${cell.reason}`);
    }
    ok("repro 0 -o spelling-test.mlir", harmless, "--kernel", file);
    const { passes, errors } = lit("spelling-test.mlir");
    assert.ok(passes, errors);
  });
}

test("what is not elementwise is refused by the name of its op", () => {
  const square = "tensor<2x2xf32>";
  const cases = [
    [
      onTensor(`%y = linalg.matmul ins(%x, %x : ${square}, ${square}) outs(%x : ${square}) -> ${square}`, square),
      /:2:6: linalg.matmul reduces/,
    ],
    [
      onTensor(
        `%t = linalg.transpose ins(%x : ${square}) outs(%x : ${square}) permutation = [1, 0]\n%y = arith.addf %x, %t : ${square}`,
        square,
      ),
      /arith.addf combines different elements/,
    ],
    [
      onTensor(
        `%c = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : ${square}\n%y = arith.mulf %x, %c : ${square}`,
        square,
      ),
      /arith.constant has elements that differ/,
    ],
    [onTensor(`%y = mhlo.tanh %x : ${square}`, square), /:2:6: the dialect mhlo is not linked.*hlo-legalize-to-linalg/],
    [onTensor(`%y = "mhlo.tanh"(%x) : (${square}) -> ${square}`, square), /the dialect mhlo is not linked/],
    [onTensor("%y = torch.aten.tanh %x", "!torch.vtensor<[4],f32>"), /the dialect torch is not linked/],
    [onTensor("%y = complex.conj %x : complex<f80>", "complex<f80>"), /cannot be complex<f80>/],
    [onBuffers(loop(4)), /store does not write each element/],
    [onBuffers(loop(5, "0")), /affine.load does not read each element/],
  ];
  for (const [text, message] of cases) assert.match(exits(2, "run --kernel", write("refused.mlir", text)), message);
});

test("broadcasts, branches, remf and other types have their meaning", () => {
  const broadcast = write(
    "broadcast.mlir",
    `func.func @f(%x: tensor<?x3xf32>, %s: tensor<1x1xf32>) -> tensor<?x3xf32> {
    %y = tosa.sub %x, %s : (tensor<?x3xf32>, tensor<1x1xf32>) -> tensor<?x3xf32>\nreturn %y : tensor<?x3xf32>\n}`,
  );
  for (const flags of ["--lowering llvm", harmless]) {
    const cell = one("run --inputs edge --kernel", broadcast, flags);
    assert.deepEqual([cell.status, cell.wrong, cell.inputs > 1000], ["measured", 0, true], cell.reason);
  }
  const branch = kernel(
    "branch.mlir",
    `%c = arith.constant 3.0 : f32\n%low = arith.cmpf olt, %x, %c : f32
    %y = scf.if %low -> f32 {\n%n = arith.negf %x : f32\nscf.yield %n : f32\n} else {\n%r = arith.remf %x, %c : f32\nscf.yield %r : f32\n}`,
  );
  assert.deepEqual(
    ["2", "7"].map((x) => one("eval", x, "--kernel", branch).want),
    ["-0x1p+1", "0x1p+0"],
  );
  assert.equal(one("run --samples 4096 --kernel", branch).wrong, 0);
  const integer = kernel(
    "integer.mlir",
    "%r = math.roundeven %x : f32\n%y = arith.fptosi %r : f32 to i64",
    "f32",
    "i64",
  );
  assert.equal(one("eval -2.5 --kernel", integer).want, "-2");
  assert.equal(one("eval 1e30 --kernel", integer).skipped, true);
  assert.ok(one("run --samples 4096 --lowering expand --kernel", integer).wrong > 0);
  const narrow = kernel("narrow.mlir", "%y = arith.truncf %x : f32 to bf16", "f32", "bf16");
  assert.deepEqual(
    [one("eval 0x1.01p0 --kernel", narrow).ulp, one("eval 0x1.03p0 --kernel", narrow).want],
    [0.5, "0x1.04p+0"],
  );
});

test("a file of several functions or parts needs --func, and lists them", () => {
  const unary = (name, op) => `func.func @${name}(%x: f32) -> f32 {\n%y = math.${op} %x : f32\nreturn %y : f32\n}\n`;
  const two = write("two.mlir", unary("a", "exp") + unary("b", "log"));
  assert.match(exits(2, "run --kernel", two), /--func: a, b/);
  assert.equal(one("eval 1 --func b --kernel", two).want, "0x0p+0");
  assert.match(exits(2, "eval 1 --func c --kernel", two), /no function c; it has a, b/);
  const parts = write(
    "parts.mlir",
    [unary("a", "exp"), unary("a", "log"), unary("bad", "nothing")].join("// -----\r\n"),
  );
  assert.match(exits(2, "run --kernel", parts), /a:1, a:6\n1 part of it cannot be read: parts.mlir:12/);
  assert.equal(one("eval 1 --func a:6 --kernel", parts).want, "0x0p+0");
  assert.match(exits(2, "run --op exp --func a"), /--func needs --kernel/);
});

test("a runner test is measured at its own constants too", () => {
  const main = (body) =>
    write(
      "main.mlir",
      `memref.global "private" @in : memref<1xf32> = dense<[-0.3]>\nfunc.func @main() {\n${body}\nreturn\n}`,
    );
  const load =
    "%i = arith.constant 0 : index\n%m = memref.get_global @in : memref<1xf32>\n%x = memref.load %m[%i] : memref<1xf32>";
  const ceil = "%y = math.ceil %x : f32\nvector.print %y : f32";
  const answer = one("eval --lowering expand --kernel", main(`${load}\n${ceil}`));
  assert.deepEqual([answer.operands, answer.special], [["-0x1.333334p-2"], "zero_sign"]);
  assert.equal(one("run --inputs edge --range -0.31:-0.29 --kernel main.mlir").inputs, 5);
  assert.match(
    exits(2, "run --kernel", main(`${load}\n${ceil}\nvector.print %x : f32`)),
    /2 vector.prints.*Move one computation/,
  );
});

test("each of our own reproducers loads", () => {
  for (const name of fs.readdirSync(`${root}/docs/findings`)) {
    const path = `${root}/docs/findings/${name}`;
    const operands = read(path).split("\n")[0].split(", at ")[1].split(", ");
    // A @kernel takes the parts of a complex operand apart.
    const partsOf = (text) => text.match(/^(.*[^p])([+-].*)j$/)?.slice(1) ?? text;
    const values = read(path).includes("@kernel") ? operands.flatMap(partsOf) : operands;
    assert.ok(results("eval", values, "--kernel", [path]).length > 0, name);
  }
  ok("repro sincos 1 -o both.mlir");
  assert.deepEqual(
    results("eval sincos 0 --kernel both.mlir").map((cell) => cell.want),
    ["0x0p+0", "0x1p+0"],
  );
});

test("a pipeline gets the tensors, in any spelling of mlir-opt", () => {
  const passes = [
    "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}",
    "convert-linalg-to-loops",
  ];
  const flags = `--one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map" -convert-linalg-to-loops`;
  const plain = one("run --kernel", gelu);
  for (const pipeline of [
    passes.join(),
    `builtin.module(${passes})`,
    flags,
    `--pass-pipeline='builtin.module(${passes})'`,
  ]) {
    const cell = one("run --kernel", gelu, "--pipeline", [pipeline]);
    assert.equal(cell.digest, plain.digest, cell.reason);
    assert.ok(
      cell.added_passes.includes("convert-math-to-libm") && !cell.added_passes.includes("convert-linalg-to-loops"),
    );
  }
  assert.match(
    ok("eval 1 --show-ir", harmless, "--kernel", gelu),
    /frontend.module_name[^]*linalg.generic[^]*Passes added.*one-shot-bufferize/,
  );
  const tensor = write("tensor.mlir", spellingsOfTanh["a static tensor"]);
  const whole = `convert-elementwise-to-linalg,${passes[0]},buffer-results-to-out-params{modify-public-functions},${passes[1]},convert-scf-to-cf,convert-math-to-llvm,finalize-memref-to-llvm,convert-func-to-llvm{use-bare-ptr-memref-call-conv},convert-arith-to-llvm,convert-cf-to-llvm,reconcile-unrealized-casts`;
  const bare = one("run --kernel", tensor, "--pipeline", [whole]);
  assert.deepEqual([bare.digest, bare.added_passes], [scalarTanh.digest, undefined], bare.reason);
  assert.equal(
    one("run --kernel", write("tosa.mlir", spellingsOfTanh.TOSA), "--pipeline", ["--tosa-to-linalg"]).digest,
    scalarTanh.digest,
  );
  assert.match(exits(2, "run --kernel", tensor, "--pipeline", ["--cse --no-such-pass"]), /no-such-pass/);
});

const through = (type, small) =>
  kernel("through.mlir", `%n = arith.truncf %x : ${type} to ${small}\n%y = arith.extf %n : ${small} to ${type}`, type);

test("no other pass stands in for a pipeline that cannot lower the kernel", () => {
  const file = through("f32", "f8E4M3FN");
  const cell = one("run --pipeline arith-expand,convert-func-to-llvm --kernel", file);
  assert.equal(cell.status, "unsupported");
  assert.match(cell.reason, /arith.truncf f32 is left/);
  exits(1, "gate --max-ulp 1 --pipeline arith-expand,convert-func-to-llvm --kernel", file);
  assert.equal(one("eval 1 --kernel", file).lowering, "apfloat");
});

test("stepwise asks whether the compiler kept the program's answer", () => {
  const file = through("f16", "f8E5M2");
  const at9 = one("eval 9 --kernel", file);
  assert.deepEqual([at9.got, at9.ulp, at9.options.reference], ["0x1p+3", 0, "stepwise"]);
  assert.equal(one("run --kernel", file).wrong, 0);
  assert.equal(one("eval 9 --reference reals --kernel", file).ulp, 128);
  ok("run --reference reals --label reals --kernel", file);
  assert.match(exits(1, "gate --baseline reals --kernel", file), /incomparable.*--reference/);

  // Math.fround of a double's exp and log is each f32 step, but for about one input in 2^28.
  const logExp = kernel("log-exp.mlir", "%e = math.exp %x : f32\n%y = math.log %e : f32");
  for (const x of [1e-8, 0.001, 0.3, -50.25, 88].map(Math.fround)) {
    const want = Number(one("eval", String(x), "--reference stepwise --kernel", logExp).want_decimal);
    assert.equal(Math.fround(want), Math.fround(Math.log(Math.fround(Math.exp(x)))), String(x));
  }
  assert.equal(one("eval 100 --reference stepwise --kernel", logExp).special, null);
  assert.equal(
    one("eval 100 --reference stepwise --fastmath reassoc,afn,contract,arcp,nsz,nnan,ninf --kernel", logExp).skipped,
    true,
  );
  assert.equal(one("eval 1e-8 --reference stepwise --fastmath fast --kernel", logExp).wrong, true);
  assert.equal(one("eval 1e-8 --fastmath fast --kernel", logExp).wrong, false);
});

test("a tensor kernel works in every command", needs("swiftshader", "host"), () => {
  assert.match(ok("explain -6 --kernel", gelu), /reference reals[^]*Cause/);
  assert.match(ok("diff llvm polynomial --kernel", gelu), /@gelu +bf16 +65536/);
  exits(1, "fuzz --lowering polynomial --max-ulp 1 --kernel", gelu);
  assert.equal(
    json("advise --atol 0.02 --range -4:4 --lowering llvm,polynomial --kernel", gelu).advice[0].candidates.length,
    2,
  );
  const tosa = write("single.mlir", spellingsOfTanh.TOSA.replaceAll("f16", "f32"));
  for (const cell of results("eval 0.5 --lowering spirv,libdevice,fold --kernel", tosa))
    assert.ok(cell.ulp < 1e4, cell.reason);
});

test("a new polynomial is set beside the stock lowerings", () => {
  const series = kernel("series.mlir", "%one = arith.constant 1.0 : f32\n%y = arith.addf %x, %one : f32");
  const comment = ok("advise --op math.exp --range -2:2 --samples 4096 --markdown - --kernel", series);
  assert.match(comment, /\| x \| series.mlir:llvm \| llvm \| libm \| polynomial/);
  assert.match(comment, /\| 0 to 2\^-10 \| ≥ [0-4][.\d]* \| ≥ 0.\d+ /);
  assert.match(comment, /\| 1 to 4 \| ≥ [\d.]+e\+06 \| ≥ 0.\d+ /);
  const pair = one("diff series.mlir libm --op exp --range 1:2 --samples 4096");
  assert.deepEqual([pair.favours.a, pair.favours.b], [0, pair.inputs]);
  assert.equal(one("diff series.mlir series.mlir:apfloat --samples 4096").different, 0);
  assert.match(exits(2, "diff series.mlir libm"), /--op/);
});

test("a gate needs no file for --max-ulp, --atol and --rtol", () => {
  assert.match(exits(1, "gate --max-ulp 1 --range -8:8 --kernel", gelu), /break --max-ulp 1/);
  ok("gate --max-ulp 1 --atol 1e-6 --range -8:8 --kernel", gelu);
  exits(1, "gate --atol 1e-6 --range -8:8 --kernel", gelu);
  const loose = write("loose.toml", '[[budget]]\ntype = "bf16"\natol = 1e-6\nrtol = 0.004');
  ok("gate --range -8:8 --budgets", loose, "--kernel", gelu);
  exits(1, "gate --max-ulp 1 --range -8:8 --budgets", loose, "--kernel", gelu);
  // A CPU with AVX512-BF16 flushes the tiniest results, which the first shard has.
  for (const shard of [0, 1])
    exits(shard, `gate --max-ulp 1 --atol 1e-37 --range -8:8 --shard ${shard}/2 --db part${shard}.db --kernel`, gelu);
  assert.match(exits(1, "merge part0.db part1.db --db whole.db"), /break --max-ulp 1/);
});

test("the largest absolute error is the true one, however small in ULP", () => {
  const cell = one("run --op tanh --type f32 --lowering libm --inputs exhaustive --range 20:40");
  assert.deepEqual([cell.max_ulp, cell.worst_abs.operands], [0, ["0x1.4p+4"]]);
  assert.ok(Math.abs(cell.max_abs / (2 * Math.exp(-40)) - 1) < 1e-12, String(cell.max_abs));
  const nudge = kernel("nudge.mlir", "%c = arith.constant 0.25 : f32\n%y = arith.addf %x, %c : f32");
  assert.equal(one("run --range 1e20:1e30 --samples 256 --kernel", nudge).max_abs, 0.25);
  exits(
    1,
    "gate --range 1e20:1e30 --samples 256 --kernel",
    nudge,
    "--budgets",
    write("abs.toml", "[[budget]]\nmax_abs = 0.2"),
  );
});
