import assert from "node:assert/strict";
import { test } from "node:test";
import {
  exec,
  exits,
  kernel,
  needs,
  needsPtxas,
  ok,
  one,
  program,
  ptxas,
  results,
  root,
  specials,
  tools,
  write,
} from "./support.mjs";

test(
  "both SPIR-V lowerings lose expm1 and log1p near zero, and libdevice does not",
  needs("swiftshader", "pocl", "host"),
  () => {
    for (const op of ["expm1", "log1p"]) {
      const [libdevice, ...spirv] = results(`eval ${op} 0x1p-30 --lowering libdevice,spirv,spirv-opencl`);
      assert.deepEqual(
        spirv.map((cell) => cell.got),
        ["0x0p+0", "0x0p+0"],
      );
      assert.ok(libdevice.steps <= 1);
    }
  },
);

test("invalid SPIR-V fails, and a type that the device lacks is unsupported", needs("swiftshader", "lavapipe"), () => {
  assert.match(one("eval isfinite 1 --lowering spirv").reason, /invalid SPIR-V.*Kernel/);
  assert.equal(one("eval sqrt 4 --type f64 --lowering spirv").status, "unsupported");
  for (const cell of results("eval sqrt 4 --type f16,f64 --lowering spirv --device lavapipe"))
    assert.equal(cell.got, "0x1p+1");
  assert.equal(one("eval sqrt 4 --lowering spirv --device vulkan:llvmpipe").got, "0x1p+1");
});

test("a type that the device lacks is unsupported inside a kernel too", needs("swiftshader", "lavapipe"), () => {
  const file = kernel(
    "f64-inside.mlir",
    `%w = arith.extf %x : f32 to f64
     %c = arith.constant 0.25 : f64
     %m = arith.mulf %w, %c : f64
     %y = arith.truncf %m : f64 to f32`,
  );
  const [lacking, having] = results(`eval 2 --kernel ${file} --lowering spirv --device swiftshader,lavapipe`);
  assert.deepEqual([lacking.status, lacking.reason], ["unsupported", "swiftshader has no f64"]);
  assert.equal(having.got, "0x1p-1");
});

test("vectors give the bits of scalars on each device", needs("swiftshader", "lavapipe", "pocl", "host"), () => {
  const run =
    "run --op isnan,copysign --type f32 --lowering spirv,spirv-opencl,libdevice --device swiftshader,lavapipe,pocl,host";
  const scalars = results(run);
  assert.ok(scalars.every((cell) => cell.wrong === 0));
  for (const lanes of [1, 4])
    assert.deepEqual(
      results(run, `--vector ${lanes}`).map((cell) => cell.digest),
      scalars.map((cell) => cell.digest),
    );
});

test("a constant operand works in a vector of one lane", needs("swiftshader", "pocl", "host"), () => {
  assert.deepEqual(
    results("eval copysign 3 --constant 1=-1 --vector 1 --lowering spirv,spirv-opencl,libdevice").map(
      (cell) => cell.got,
    ),
    Array(3).fill("-0x1.8p+1"),
  );
});

test("libdevice gives the bits of scalars in 2-D vectors", needs("host"), () => {
  const run = "run --op isnan,exp,powf --type f16,f32 --lowering libdevice --inputs edge";
  const scalars = results(run).map((cell) => ["measured", cell.digest]);
  for (const shape of ["2x3", "1x1"])
    assert.deepEqual(
      results(run, `--vector ${shape}`).map((cell) => [cell.status, cell.digest]),
      scalars,
    );
});

test("a user's kernel runs on each device", needs("swiftshader", "pocl", "host"), () => {
  for (const cell of results("eval 0 --lowering spirv,spirv-opencl,libdevice,fold --kernel", [
    `${root}/examples/sigmoid.mlir`,
  ]))
    assert.equal(cell.got, "0x1p-1", cell.reason);
});

test(
  "every libdevice function runs on the host, with no special mismatch and no call of its namesake",
  needs("host"),
  () => {
    const cells = results("run --lowering libdevice --type f16,bf16,f32,f64 --samples 4096");
    for (const cell of cells) {
      assert.equal(
        cell.status,
        ["trunc", "isnormal", "clampf"].includes(cell.op) ? "unsupported" : "measured",
        `${cell.op} ${cell.type}: ${cell.reason}`,
      );
      if (cell.status !== "measured" || cell.op === "fpowi") continue;
      assert.ok(specials(cell) === 0 && (cell.max_steps ?? cell.wrong) <= 5, `${cell.op} ${cell.type}`);
      assert.ok(cell.op === "fma" || !cell.calls.some((name) => name.startsWith(cell.op)), cell.calls.join());
    }
    const modelled = (op) => cells.find((cell) => cell.op === op && cell.type === "f32").modelled;
    assert.deepEqual([modelled("log"), modelled("exp")], [[], ["ex2.approx.ftz.f32"]]);
  },
);

test("the host shifts as PTX does, by which libdevice tells that a huge exponent is even", needs("host"), () => {
  assert.equal(one("eval powf -1 0x1p63 --type f64 --lowering libdevice").got, "0x1p+0");
});

test("the host keeps a bf16 subnormal as PTX does, on a CPU with AVX512-BF16 too", needs("host"), () => {
  for (const op of ["absf", "tanh", "asin"])
    assert.equal(one(`eval ${op} 0x1p-130 --type bf16 --lowering libdevice`).got, "0x1p-130");
});

test("--fastmath afn and --ftz choose libdevice's own variants", needs("host"), () => {
  assert.deepEqual(one("eval log 2 --lowering libdevice --fastmath afn").modelled, ["lg2.approx.f32"]);
  assert.equal(one("eval ceil 0x1p-140 --lowering libdevice --ftz").got, "0x0p+0");
  for (const cell of results("run --lowering libdevice --type f32 --inputs edge --ftz --fastmath afn"))
    assert.notEqual(cell.status, "failed", cell.reason);
});

test("an unknown instruction or a missing function fails by name", () => {
  const library =
    'define float @__nv_expf(float %x) {\n%y = call float asm "tanh.approx.f32 $0, $1;", "=f,f"(float %x)\nret float %y\n}';
  exec(`${tools}/llvm-as`, [write("fake.ll", library), "-o", "fake.bc"]);
  assert.match(one("eval exp 1 --lowering libdevice --libdevice fake.bc").reason, /tanh.approx.f32/);
  assert.match(one("eval log 1 --lowering libdevice --libdevice fake.bc").reason, /__nv_logf/);
});

test("ptxas accepts every kernel", needsPtxas, () => {
  assert.ok(ptxas, "ptxas is not installed");
  const accepted = { math: 0, arith: 0 };
  for (const [, op, operands, dialect] of ok("list ops").matchAll(/^(\w+) +(\d) +(?!integer).* (math|arith)$/gm)) {
    const answer = exec(program, [
      "eval",
      op,
      ...Array(Number(operands)).fill("1"),
      ..."--type f16,bf16,f32,f64 --lowering libdevice --device cuda --show-ir --json -".split(" "),
    ]);
    for (const cell of JSON.parse(answer.stdout || '{"results":[]}').results.filter((each) => each.ir)) {
      const verdict = exec(ptxas, ["-O0", "-arch=sm_80", write("kernel.ptx", cell.ir), "-o", "kernel.cubin"]);
      assert.equal(verdict.status, 0, `${op} ${cell.type}: ${verdict.stderr}`);
      ++accepted[dialect];
    }
  }
  assert.deepEqual(accepted, { math: 39 * 4, arith: 82 });
});

test("a device that is asked for by name and is not there exits with 2", () => {
  assert.match(exits(2, "run --op exp --type f32 --device vulkan:no-such-card"), /unavailable.*list devices/);
});

test("diff says which side MPFR favours", needs("host", "swiftshader"), () => {
  const selection = "--op log1p --type f32 --range 0x1p-40:0x1p-30 --samples 1000 --inputs sampled";
  const entry = one(`diff spirv:swiftshader libdevice ${selection}`);
  // A sample that was drawn twice counts once, as it does in a run.
  const { inputs } = one(`run --lowering libdevice ${selection}`);
  assert.ok(inputs > 900);
  assert.deepEqual(
    [entry.inputs, entry.different, entry.favours.b, entry.widest[0].a],
    [inputs, inputs, inputs, "0x0p+0"],
  );
  assert.equal(one("diff llvm libm --op exp --type f16").different, 0);
});

test("two OpenCL kernels that take turns keep their own code", needs("pocl"), () => {
  const twice = kernel("twice.mlir", "%y = arith.addf %x, %x : f32");
  const same = kernel("same.mlir", "%y = math.absf %x : f32");
  const { inputs, different } = one(
    `diff ${twice}:spirv-opencl ${same}:spirv-opencl --op absf --range 1:2 --inputs exhaustive`,
  );
  assert.deepEqual([inputs, different], [2 ** 23 + 1, 2 ** 23 + 1]);
});
