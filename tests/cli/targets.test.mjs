// Other architectures, AMD's library, vector libraries, and Vulkan's drivers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { exits, folder, json, kernel, needs, ok, one, read, results, specials, withVariables } from "./support.mjs";

const emulated = needs("aarch64", "riscv64");
const onAmd = needs("host (rocdl)");
const onX86 = { skip: process.arch !== "x64" };
const architectures = "--device cpu,aarch64,riscv64";
const gots = (...parts) => results(...parts).map((cell) => cell.got ?? cell.reason);

test("a kernel of IEEE operations has one digest on every architecture", emulated, () => {
  for (const selection of [
    "--op exp,log,tanh,erf --type f32 --lowering polynomial --samples 2^14",
    "--op tanh --type f32 --lowering polynomial --vector 3 --samples 2^12",
    "--op sqrt,fma,divf --type f32,f64 --lowering llvm --samples 2^12",
    "--op tanh --type f16 --lowering f32-widened",
    "--op addf --type f8E4M3FN --lowering apfloat --inputs edge",
  ]) {
    const cells = results("run", selection, architectures);
    for (const cell of cells) {
      const native = cells.find((other) => other.op === cell.op && other.type === cell.type);
      assert.deepEqual([cell.status, cell.digest], ["measured", native.digest], `${cell.op} on ${cell.device}`);
    }
    assert.equal(cells.filter((cell) => cell.device === "riscv64").length * 3, cells.length);
  }
});

test("poison shows the architecture", emulated, () => {
  const elsewhere = "--device aarch64,riscv64";
  assert.deepEqual(gots("eval ceil 1e30 --lowering expand", elsewhere), ["0x1.93e594p+99", "0x1p+63"]);
  assert.deepEqual(gots("eval sin 1e10 --lowering polynomial", elsewhere), ["-0x1p+0", "-0x1p+0"]);
});

test("an emulated cell calls its own glibc, and the environment names it", emulated, () => {
  const { run, results: cells } = json("run --op exp --type f32 --lowering libm --device aarch64 --inputs edge");
  assert.deepEqual([cells[0].calls, cells[0].max_steps <= 1], [["expf"], true]);
  assert.match(run.environment["emulator.aarch64"], /qemu-aarch64 version/);
  assert.match(run.environment["libc.aarch64"], /glibc 2\.\d+/);
});

test("--ftz and --cpu work where the target has them", emulated, () => {
  const [arm, riscv] = results("eval mulf 0x1p-140 1.5 --lowering llvm --device aarch64,riscv64 --ftz");
  assert.deepEqual([arm.got, riscv.status], ["0x0p+0", "unsupported"]);
  assert.deepEqual(gots("eval sqrt 4 --type f16 --lowering llvm --device aarch64 --cpu neoverse-v1"), ["0x1p+1"]);
  assert.match(exits(2, "eval sqrt 4 --lowering llvm --cpu neoverse-v1"), /needs --device aarch64/);
});

test("diff, gate, fuzz and repro take an emulated device, and advise does not time one", emulated, () => {
  const ceil = "--op ceil --type f32 --inputs edge";
  assert.ok(one("diff expand:aarch64 expand:riscv64", ceil).different > 0);
  const gate = "gate --contract correctly-rounded --device riscv64";
  ok(gate, ceil, "--lowering llvm");
  assert.match(exits(1, gate, ceil, "--lowering expand"), /ulpscope eval ceil .*--device riscv64/);
  assert.match(exits(1, "fuzz --op ceil --type f32 --lowering expand --device aarch64 --trials 1"), /zero_sign/);
  assert.match(ok("repro ceil 1e30 --lowering expand --device riscv64"), /observed 0x1p\+63/);
  assert.match(exits(2, "advise --op exp --max-ulp 8 --device aarch64"), /unknown flag of advise '--device'/);
});

test("the default selection has none of the devices that are on request", () => {
  const cells = results("eval floor 1.5");
  assert.ok(cells.length > 10);
  assert.ok(cells.every((cell) => cell.lowering !== "rocdl" && !/aarch64|riscv64/.test(cell.device)));
});

test("what is not installed fails a gate that names it, and not one that says all", () => {
  withVariables({ PATH: folder, ULPSCOPE_PREFIX: folder }, () => {
    const gate = "gate --contract correctly-rounded --op floor --type f32 --inputs edge --lowering llvm --device";
    assert.match(exits(1, gate, "cpu,aarch64"), /aarch64 needs more: run `apt install qemu-user/);
    assert.match(ok(gate, "all"), /aarch64/);
    assert.match(exits(2, "run --op exp --type f32 --lowering rocdl"), /rocm-device-libs/);
  });
});

/** The kinds of special mismatch that a cell has, and whether it is over 5 steps off or has a wrong truth value. */
function faultsOf(cell) {
  const isFarOff = typeof cell.max_steps === "number" ? cell.max_steps > 5 : cell.wrong > 0;
  return [...Object.keys(cell.special).filter((kind) => cell.special[kind] > 0), ...(isFarOff ? ["far off"] : [])];
}

// These are in docs/findings.md.
const faultsOfOcml = {
  "clampf f16": ["missing_nan"],
  "clampf f32": ["missing_nan"],
  "expm1 f16": ["zero_sign"],
  "expm1 f32": ["zero_sign"],
  "expm1 f64": ["zero_sign"],
  "log1p f64": ["zero_sign"],
  "sinh f16": ["zero_sign"],
  "tanh f16": ["zero_sign"],
};

test("a kernel that gives only NaN has a fault, though it is no number of steps off", () => {
  const file = kernel("all-nan.mlir", "%y = arith.constant 0x7fc00000 : f32");
  assert.deepEqual(faultsOf(one(`run --op exp --kernel ${file} --lowering llvm --inputs edge`)), ["spurious_nan"]);
});

test("every function of ocml runs on the host, within 5 steps, and calls nothing of glibc's", onAmd, () => {
  const cells = results("run --lowering rocdl --type f16,f32,f64 --samples 4096");
  const measured = cells.filter((cell) => cell.status === "measured");
  assert.ok(measured.length > 100);
  for (const cell of cells.filter((each) => each.status === "failed"))
    assert.equal(`${cell.op} ${cell.type}`, "sincos f64", cell.reason);
  for (const cell of measured) {
    assert.deepEqual(
      cell.calls.filter((name) => !/^(__|fma)/.test(name)),
      [],
    );
    if (!["sincos", "fpowi"].includes(cell.op))
      assert.deepEqual(faultsOf(cell), faultsOfOcml[`${cell.op} ${cell.type}`] ?? [], `${cell.op} ${cell.type}`);
  }
  const modelled = (op) => cells.find((cell) => cell.op === op && cell.type === "f32").modelled;
  assert.deepEqual([modelled("exp"), modelled("floor")], [["v_exp_f32"], []]);
});

test("AMD's formulas for division and square roots round correctly, as they promise", onAmd, () => {
  for (const cell of results("run --op divf,sqrt,addf,mulf,fma --type f32,f64 --lowering rocdl --samples 2^16"))
    assert.deepEqual([cell.status, cell.wrong, specials(cell)], ["measured", 0, 0], `${cell.op} ${cell.type}`);
});

test("rocdl takes vectors, --ftz and afn, and shows its assembly", onAmd, () => {
  const run = "run --op exp,atan2 --type f16,f32 --lowering rocdl --inputs edge";
  const digests = (...flags) => results(run, ...flags).map((cell) => [cell.status, cell.digest]);
  assert.deepEqual(digests("--vector 3"), digests());
  assert.deepEqual(gots("eval exp -100 --lowering rocdl --ftz"), ["0x0p+0"]);
  assert.ok(one("run --op divf --type f32 --lowering rocdl --fastmath afn --samples 4096").wrong > 0);
  assert.match(ok("eval exp 1 --lowering rocdl --show-ir"), /v_exp_f32.*≈ models v_exp_f32/s);
});

test("--veclib gives the bits of the library's own vector function, at every input", onX86, () => {
  const cell = "run --op exp --type f32 --samples 1001 --inputs sampled";
  for (const [library, file] of Object.entries({ libmvec: "libmvec.so.1", sleef: "libsleefgnuabi.so.3" })) {
    const vectorised = one(cell, `--lowering llvm --cpu x86-64-v3 --veclib ${library}`);
    assert.deepEqual(vectorised.calls, ["_ZGVdN8v_expf"]);
    assert.equal(vectorised.digest, one(cell, `--library ${file} --symbol _ZGVdN8v_expf --vector 8`).digest);
    assert.notEqual(vectorised.digest, one(cell, "--lowering llvm").digest);
  }
});

test("--veclib says so where LLVM calls nothing of the library", onX86, () => {
  assert.match(
    ok("run --op erf --type f32 --lowering libm --inputs edge --veclib libmvec"),
    /calls nothing of libmvec/,
  );
});

test("Vulkan's contract covers every f32 cell that SwiftShader runs", needs("swiftshader"), () => {
  const gate = "gate --contract vulkan --type f32 --lowering spirv --samples 4096 --json -";
  const states = JSON.parse(exits(1, gate)).gate.cells.map((cell) => cell.state);
  assert.equal(states.filter((state) => state !== "unsupported").length, 31);
  assert.ok(!states.includes("not covered"));
});

test("a driver may reassociate, and the CPU does not", needs("swiftshader"), () => {
  const file = kernel(
    "add-then-subtract.mlir",
    `%c = arith.constant 8388608.0 : f32
     %a = math.absf %x : f32
     %m = arith.addf %a, %c : f32
     %y = arith.subf %m, %c : f32`,
  );
  assert.deepEqual(gots(`eval 0.25 --kernel ${file} --lowering llvm,spirv`), ["0x0p+0", "0x1p-2"]);
});

test("the page of a run has its emulated and modelled cells", needs("aarch64", "host (rocdl)"), () => {
  ok("run --op exp --type f32 --lowering libm,rocdl --device aarch64,host --inputs edge --html targets.html");
  assert.match(read("targets.html"), /aarch64.*v_exp_f32/s);
});
