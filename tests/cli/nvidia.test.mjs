// The host's libdevice against the PTX that a GPU would get.
import assert from "node:assert/strict";
import { test } from "node:test";
import { json, kernel, needs, ok, one, results, withMock, write } from "./support.mjs";

const onHost = needs("host");

test("a division that the back end approximates is modelled", onHost, () => {
  const file = kernel("divide.mlir", "%c = arith.constant 3.0 : f32\n%y = arith.divf %c, %x fastmath<afn> : f32");
  const cell = one(`eval 0x1p127 --lowering libdevice --kernel ${file}`);
  // The PTX ISA gives zero for a divisor beyond 2^126.
  assert.deepEqual([cell.modelled, cell.got], [["div.approx.f32"], "0x0p+0"]);
});

test("each approximate instruction in a cell's PTX is in its modelled", onHost, () => {
  const seen = new Set();
  const ops = [...ok("list ops").matchAll(/^(\w+) +(\d) +(?! |integer).* (math|arith)$/gm)];
  for (const flags of [["--type", "f16,bf16,f32,f64"], "--type f32 --fastmath afn --ftz"]) {
    for (const [, op, operands] of ops.filter(([, name]) => !/^(scaling_|[su]itofp|extf|truncf)/.test(name))) {
      const question = ["eval", op, ...Array(Number(operands)).fill("1"), "--lowering", "libdevice"];
      const cells = withMock({}, () => results(question, flags, "--device host,cuda --show-ir"));
      for (const gpu of cells.filter((cell) => cell.device === "cuda" && cell.ir)) {
        const isTwin = (cell) => ["type", "result", "to"].every((key) => cell[key] === gpu[key]);
        const host = cells.find((cell) => cell.device === "host" && isTwin(cell));
        assert.equal(host.status, "measured", `${op} ${gpu.type}: ${host.reason}`);
        for (const [instruction] of gpu.ir.matchAll(/\w+\.(approx|full)[.\w]*/g)) {
          assert.ok(host.modelled.includes(instruction), `${op} ${gpu.type} has ${instruction}`);
          seen.add(instruction.split(".")[0]);
        }
      }
    }
  }
  assert.deepEqual([...seen].sort(), ["cos", "div", "ex2", "lg2", "rcp", "rsqrt", "sin", "sqrt"]);
});

test("the host narrows f64 to bf16 in one rounding, as the PTX does", onHost, () => {
  const cell = one("run --op truncf --type f64 --to bf16 --lowering libdevice --inputs edge");
  assert.deepEqual([cell.wrong, cell.special_examples], [0, {}]);
});

test("the host gives the same bits whether or not its code is vectorised", onHost, () => {
  for (const flags of ["--seed 2", "--ftz --fastmath afn"]) {
    const digests = (level) =>
      results("run --op unary,powf,atan2 --type f32 --lowering libdevice --samples 2^14", flags, `--opt-level ${level}`)
        .filter((cell) => cell.modelled.length > 0)
        .map((cell) => `${cell.op} ${cell.digest}`);
    const plain = digests(1);
    assert.ok(plain.length > 10);
    assert.deepEqual(digests(2), plain);
  }
});

test("the host runs the PTX that a card gets, with the fma that the back end makes", onHost, () => {
  const file = write(
    "contracted.mlir",
    `func.func @shifted(%x: f32, %s: f32) -> f32 {
       %p = arith.mulf %x, %s : f32
       %d = arith.subf %p, %p : f32
       %e = math.exp %d : f32
       return %e : f32
     }`,
  );
  const question = `eval 1134139801600 0.180336877703666687 --lowering libdevice --kernel ${file}`;
  assert.equal(one(question).got, "0x1p+0");
  // The fma leaves the rounding error of the product, which is in the thousands.
  const [host, card] = withMock({}, () => results(question, "--fastmath contract --device host,cuda --show-ir"));
  assert.equal(host.got, "inf");
  assert.equal(host.ir, card.ir);
});

test("--ftz flushes the kernel's own f32 arithmetic, and not f64", onHost, () => {
  const got = (question) => one("eval --lowering libdevice", question).got;
  assert.equal(got("mulf 0x1p-100 0x1p-30"), "0x1p-130");
  assert.equal(got("mulf 0x1p-100 0x1p-30 --ftz"), "0x0p+0");
  assert.equal(got("truncf 0x1p-130 --type f64 --to f32 --ftz"), "0x0p+0");
  assert.equal(got("mulf 0x1p-1000 0x1p-30 --type f64 --ftz"), "0x1p-1030");
  ok("gate --contract cuda --op truncf --type f64 --to f32 --lowering libdevice --ftz --inputs edge");
});

test("the host shows that the PTX ignores a rounding mode", onHost, () => {
  const cell = one("eval truncf 0x1.001p0 --to f16 --rounding upward --lowering libdevice --show-ir");
  assert.deepEqual([cell.got, cell.want], ["0x1p+0", "0x1.004p+0"]);
  assert.match(cell.ir, /cvt\.rn\.f16\.f32/);
});

test("explain follows the PTX through vectors, packed halves and calls", onHost, () => {
  for (const [question, instruction] of [
    ["exp 1.5 --vector 4", /ex2\.approx/],
    ["addf 1.1 3 --type f16 --vector 2", /add\.rn\.f16x2/],
    ["sin 1e22 --type f64", /madc\.hi/],
  ]) {
    const answer = json("explain", question, "--lowering libdevice");
    assert.equal(answer.traced, answer.got, question);
    assert.match(JSON.stringify(answer.trace), instruction);
  }
});
