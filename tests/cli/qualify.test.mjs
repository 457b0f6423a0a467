// `qualify`, against the mock driver and a Vulkan driver that runs on the CPU.
import assert from "node:assert/strict";
import { test } from "node:test";
import { exits, json, needs, ok, withMock } from "./support.mjs";

const onHost = needs("host");
const quickly = "--inputs sampled --samples 1024";
const noVulkan = { VK_DRIVER_FILES: "none.json" };

test("with no GPU it says that it ran nothing, and a driver on the CPU is none", needs("lavapipe"), () => {
  withMock({ MOCK_CARDS: 0, VK_DRIVER_FILES: "/usr/share/vulkan/icd.d/lvp_icd.x86_64.json" }, () => {
    assert.match(ok("list devices"), /^vulkan:llvmpipe/m);
    assert.match(exits(2, "qualify"), /ran nothing/);
  });
  assert.match(exits(2, "qualify --device host"), /CUDA or Vulkan/);
});

test("a sound card passes in every op and type", onHost, () => {
  const text = withMock(noVulkan, () => ok("qualify", quickly));
  const [, compared] = text.match(
    /^cuda:0 is qualified: .* bits of host in (\d+) cells; nothing could judge \d+ cells\nNothing ran on vulkan/m,
  );
  assert.ok(compared > 250, compared);
  const { gate } = json("report previous");
  const known = gate.cells.filter((cell) => cell.state === "known_failure");
  assert.deepEqual([gate.passed, [...new Set(known.map((cell) => cell.op))]], [true, ["sitofp"]]);
});

test("one wrong bit fails that card alone, though the contract allows it", onHost, () => {
  withMock({ MOCK_CARDS: 2, MOCK_FAULTY: 0, ...noVulkan }, () => {
    ok("gate --contract cuda --op log10 --type f32 --device cuda:0 --range 2:3 --inputs sampled --samples 10");
    const text = exits(1, "qualify --op log10,fptosi,complex.neg --type f32", quickly);
    assert.match(text, /cuda:0 is NOT qualified.*\ncuda:1 is qualified/);
    for (const cell of ["log10 f32", "fptosi f32→i32", "complex.neg.re f32"])
      assert.match(text, new RegExp(`FAILED ${cell} libdevice on cuda:0`));
    const [, command] = text.match(/To see where: ulpscope (diff .* --op log10 .*)/);
    assert.ok(json(command).results[0].different > 0);
  });
});

test("a newer card may be right where the host's code rounds twice, but not wrong in another way", onHost, () => {
  const selection = "qualify --op sitofp,uitofp --type i32,i64 --samples 1024";
  const newer = { MOCK_CAPABILITY: 90, ...noVulkan };
  const text = withMock(newer, () => ok(selection));
  assert.equal(text.match(/^passed .*→bf16 libdevice on cuda:0 .*correctly rounded, which host is not/gm).length, 4);
  assert.match(
    withMock({ MOCK_FAULTY: 0, ...newer }, () => exits(1, selection)),
    /FAILED sitofp i32→bf16 libdevice on cuda:0\n +its bits differ/,
  );
});

test("where the host has a model, the contract judges the card", onHost, () => {
  const selection = `qualify --op exp --type f32 ${quickly}`;
  assert.match(
    withMock({ MOCK_FAULTY: 0, MOCK_BIT: 29, ...noVulkan }, () => exits(1, selection)),
    /FAILED exp f32 libdevice on cuda:0\n.*steps/,
  );
});

test("a card that cannot run the code, or has no libdevice, is not qualified", onHost, () => {
  const selection = `qualify --op sqrt --type f64 ${quickly}`;
  assert.match(
    withMock({ MOCK_LOAD_ERROR: 218, ...noVulkan }, () => exits(1, selection)),
    /cuModuleLoadData/,
  );
  assert.match(
    withMock({ MOCK_LOAD_ERROR: 218, MOCK_LOAD_LOG: "Illegal modifier", ...noVulkan }, () => exits(1, selection)),
    /the driver refuses the PTX: Illegal modifier/,
  );
  assert.match(
    withMock({ MOCK_DRIVER: 10020, ...noVulkan }, () => exits(1, selection)),
    /CUDA 11.0/,
  );
  assert.match(
    withMock(noVulkan, () => exits(2, selection, "--libdevice none.bc")),
    /none.bc/,
  );
});

test("a driver that does not start fails the machine, unless it says that there is no card", onHost, () => {
  const selection = `qualify --op sqrt --type f64 ${quickly}`;
  assert.match(
    withMock({ MOCK_INIT_ERROR: 803, ...noVulkan }, () => exits(1, selection)),
    /CUDA error 803.*cuda:0 is NOT/s,
  );
  assert.match(
    withMock({ MOCK_INIT_ERROR: 100, ...noVulkan }, () => exits(2, selection)),
    /ran nothing/,
  );
});

test("a card that is wrong only in a sweep of consecutive inputs is not qualified", onHost, () => {
  const text = withMock({ MOCK_LOSES_COPIES: 1, ...noVulkan }, () => exits(1, "qualify --op sin --type f32", quickly));
  assert.match(text, /Gate passed.*FAILED log f32 libdevice on cuda:0/s);
});

test("the host's bits alone can qualify a cell", onHost, () => {
  assert.match(
    withMock(noVulkan, () => ok("qualify --op log --type f16")),
    /passed +log f16 libdevice on cuda:0/,
  );
});

test("a Vulkan device is held to its contract, and not to code that MLIR cannot give", needs("lavapipe"), () => {
  const text = ok("qualify --device lavapipe --op sin,isfinite,addf --type f32,f64", quickly);
  assert.match(text, /lavapipe is qualified: run \d+, by the contract vulkan\nNothing ran on cuda/);
  const known = json("report").gate.cells.filter((cell) => cell.state === "known_failure");
  assert.deepEqual(
    known.map((cell) => `${cell.op} ${cell.type}`),
    ["isfinite f32", "isfinite f64", "sin f64"],
  );
});
