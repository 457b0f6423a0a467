// The device cuda, against a mock driver that runs its PTX.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import {
  exec,
  exits,
  json,
  needs,
  needsPtxas,
  ok,
  one,
  program,
  ptxas,
  read,
  results,
  withMock,
  write,
} from "./support.mjs";

const onHost = needs("host");
const absolute = "--op absf --type f32 --lowering libdevice --device cuda";

test("cuda builds for the card that is there, in PTX that its driver reads", onHost, () => {
  for (const [capability, driver, version] of [
    [61, 11020, "7.2"],
    [75, 12040, "7.8"],
    [90, 12040, "7.8"],
  ]) {
    withMock({ MOCK_CAPABILITY: capability, MOCK_DRIVER: driver }, () => {
      const cell = one("eval 2", absolute, "--show-ir");
      assert.equal(cell.got, "0x1p+1", cell.reason);
      assert.match(cell.ir, new RegExp(`version ${version}\n.target sm_${capability}\n`));
    });
  }
});

test("cuda gives the driver's own error", onHost, () => {
  withMock({ MOCK_INIT_ERROR: 803 }, () =>
    assert.match(exits(2, "run", absolute), /cuInit: system has unsupported display driver.*CUDA error 803/),
  );
});

test("workers take turns on a card in exclusive mode", onHost, () => {
  withMock({ MOCK_MODE: 3 }, () => {
    const report = json("run", absolute, "--inputs exhaustive --range 1:0x1p20 --jobs 4");
    const [cell] = report.results;
    assert.deepEqual([cell.status, cell.inputs, cell.wrong], ["measured", 20 * 2 ** 23 + 1, 0], cell.reason);
    assert.match(report.run.environment["driver.cuda"], /Mock GPU, sm_80/);
  });
});

test("each card is listed, and one that is not there is refused", onHost, () => {
  withMock({ MOCK_CARDS: 2 }, () => {
    assert.match(ok("list devices"), /^cuda:0 +available +Mock GPU, sm_80.*\ncuda:1 +available +Mock GPU/m);
    for (const name of ["cuda:2", "cuda:one", "cuda:", "cuda:-1"])
      assert.match(exits(2, "run --op absf --type f32 --device", name), /there is no card .* 2 cards/);
  });
  withMock({ MOCK_DRIVER: 10020 }, () => assert.match(ok("list devices"), /^cuda:0 +unavailable .*CUDA 11.0/m));
});

test("two cards of one model are each measured", onHost, () => {
  for (const inputs of ["--inputs edge", "--inputs exhaustive --range 1:2"]) {
    const cells = withMock({ MOCK_CARDS: 2, MOCK_FAULTY: 1 }, () =>
      results("run --op absf --type f32 --lowering libdevice --device cuda,cuda:0,cuda:1", inputs),
    );
    assert.deepEqual(
      cells.map((cell) => `${cell.device} ${cell.wrong > 0}`),
      ["cuda false", "cuda:0 false", "cuda:1 true"],
    );
  }
});

const start = (settings, command) =>
  withMock({ MOCK_MODE: 3, MOCK_CARDS: 2, ...settings }, () =>
    promisify(execFile)(program, `${command} --json -`.split(" "), { env: process.env, timeout: 300_000 }),
  );
const statusesOf = async (jobs) =>
  (await Promise.all(jobs)).flatMap(({ stdout }) =>
    JSON.parse(stdout).results.map((cell) => cell.reason || cell.wrong),
  );

test("jobs on different exclusive cards do not wait for each other", onHost, async () => {
  const jobs = [0, 1].map((card) =>
    start({ MOCK_MEET: "apart" }, `run ${absolute}:${card} --inputs edge --db ${card}.db`),
  );
  assert.deepEqual(await statusesOf(jobs), [0, 0]);
});

test("jobs that take two exclusive cards in opposite orders both end", onHost, async () => {
  const sweep = "run --op absf --type f32 --lowering libdevice --inputs exhaustive --range 1:2 --jobs 1";
  const jobs = ["cuda:0,cuda:1", "cuda:1,cuda:0"].map((cards, job) =>
    start({ MOCK_MEET: "crossed" }, `${sweep} --device ${cards} --db ${job}.db`),
  );
  assert.deepEqual(await statusesOf(jobs), [0, 0, 0, 0]);
});

/** The host's loop places each thread's data for it; on the mock, the PTX and the launch do. */
function assertAsOnHost(selection) {
  const cells = withMock({}, () => results("run --lowering libdevice --device host,cuda", selection));
  const figures = (device) =>
    cells
      .filter((cell) => cell.device === device)
      .map((cell) => [cell.op, cell.result, cell.type, cell.to, cell.status, cell.inputs, cell.digest].join(" "));
  assert.deepEqual(figures("cuda"), figures("host"), selection);
  assert.ok(
    cells.some((cell) => cell.inputs > 0),
    selection,
  );
}

test("each layout of operands and results gives the host's bits", onHost, () => {
  const types = ["f64", "f16", "i8", "f32", "i64", "bf16", "i16", "i32"];
  const widened = (type, i) =>
    type === "f64" ? `arith.negf %x${i} : f64` : `arith.${type[0] === "i" ? "sitofp" : "extf"} %x${i} : ${type} to f64`;
  const eight = write(
    "eight.mlir",
    `func.func @f(${types.map((type, i) => `%x${i}: ${type}`)}) -> f64 {
       %s0 = arith.constant 1.0 : f64
       ${types.map((type, i) => `%w${i} = ${widened(type, i)}\n%s${i + 1} = arith.subf %w${i}, %s${i} : f64`).join("\n")}
       return %s8 : f64
     }`,
  );
  for (const selection of [
    "--op absf,powf,fma,fpowi,isnan,sincos --type f16,bf16,f32,f64",
    "--op absf,copysign,isinf --type f16,f32,f64 --vector 3",
    "--op negf,subf --type f16,f64 --vector 4",
    "--op truncf,extf,fptosi --type f16,f32,f64 --to f16,f64,i8,i64",
    "--op sitofp --type i8,i64 --to f16,f64",
    "--op complex.conj,complex.sub,complex.abs --type f16,f32,f64 --expand-complex",
    "--op powf --type f32 --constant 0=2",
    `--kernel ${eight}`,
  ])
    assertAsOnHost(`${selection} --inputs sampled --samples 1001`);
  assertAsOnHost("--op subf --type f32 --vector 3 --inputs sampled --samples 600000");
});

test("consecutive inputs that the card makes give the host's bits", onHost, () => {
  for (const selection of [
    "--op log,isnan,sincos --range 0x1.00123p-1:0x1.8p0",
    "--op absf --vector 3 --range=-0x1p-127:0x1.8p-127",
    "--op fptosi,truncf,extf --to i8,f16,f64 --range 1.1:1.9",
  ])
    assertAsOnHost(`${selection} --type f32 --inputs exhaustive`);
});

test("a sweep sends the card no inputs, and asks for each result once", onHost, () => {
  const cell = withMock({ MOCK_LOG: "log" }, () => one("run", absolute, "--inputs exhaustive --range 1:16 --jobs 1"));
  assert.doesNotMatch(read("log"), /upload/);
  const copies = read("log").match(/\d+/g).map(Number);
  assert.equal(
    copies.reduce((sum, bytes) => sum + bytes),
    4 * cell.inputs,
  );
  // Only a copy that was started ahead of its use is longer than a batch.
  const ahead = copies.filter((bytes) => bytes > 4 * 2 ** 18).reduce((sum, bytes) => sum + bytes);
  assert.ok(ahead > 0.9 * 4 * cell.inputs);
});

test("ptxas accepts all that the driver is given", needsPtxas, () => {
  for (const capability of [75, 90, 120]) {
    withMock({ MOCK_PTX: "given.ptx", MOCK_CAPABILITY: capability }, () => ok("eval 2", absolute));
    const verdict = exec(ptxas, [`-arch=sm_${capability}`, "given.ptx", "-o", "given.cubin"]);
    assert.equal(verdict.status, 0, verdict.stderr);
    assert.match(read("given.cubin"), /ulpscope_ramp/);
  }
});
