// The gate as a team sets it up: drafted budgets, a baseline, retries and shards.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { exec, exits, json, kernel, needs, ok, one, program, read, root, wordsOf, write } from "./support.mjs";

const stderrOf = (...parts) => exec(program, wordsOf(parts)).stderr;
const failed = (...parts) => JSON.parse(exits(1, ...parts, "--json -"));

/** exp, too large by `factor` between -87 and -64, where every result is normal. */
const scaledExp = (factor) =>
  kernel(
    "exp.mlir",
    `%low = arith.constant -87.0 : f32
  %high = arith.constant -64.0 : f32
  %factor = arith.constant ${factor} : f32
  %e = math.exp %x : f32
  %scaled = arith.mulf %e, %factor : f32
  %above = arith.cmpf ogt, %x, %low : f32
  %below = arith.cmpf olt, %x, %high : f32
  %inside = arith.andi %above, %below : i1
  %y = arith.select %inside, %scaled, %e : f32`,
  );
const exp = "--op exp --type f32 --lowering polynomial --samples 20000";

test("a kernel of NaNs passes neither a draft nor a baseline, though the cell has NaNs of its own", () => {
  const powf = "--op powf --type f32 --lowering expand --samples 20000";
  const nan = write(
    "nan.mlir",
    "func.func @k(%x: f32, %z: f32) -> f32 {\n%y = arith.constant 0x7FC00000 : f32\nreturn %y : f32\n}",
  );
  ok("gate --write-budgets powf.toml --write-baseline powf.baseline", powf);
  assert.match(exits(1, "gate --budgets powf.toml --kernel", nan, powf), /spurious_nan/);
  write(
    "allow.toml",
    "[[budget]]\nmax_ulp = 1000\nallow = ['spurious_nan', 'spurious_inf', 'missing_inf', 'zero_sign']",
  );
  ok("gate --budgets allow.toml --kernel", nan, powf);
  assert.match(exits(1, "gate --budgets allow.toml --baseline powf.baseline --kernel", nan, powf), /regressed/);
});

test("a regression keeps failing until a person accepts it", () => {
  const gate = (name) => `gate ${exp} --kernel exp.mlir --db nights.db --label nightly --baseline ${name}`;
  ok("gate --contract vulkan --db nights.db --label nightly --kernel", scaledExp("1.0"), exp);
  scaledExp("1.1");
  for (const name of ["nightly", "nightly", "latest", "previous", "last-passed"]) exits(1, gate(name));
  exits(1, "compare --db nights.db nightly latest");
  exits(1, "compare --db nights.db previous latest");
  // A gate of other cells that passes is no baseline for these.
  ok("gate --contract opencl --op sqrt --type f16 --lowering llvm --db nights.db --label nightly");
  for (const name of ["nightly", "latest", "last-passed"]) assert.match(exits(1, gate(name)), /baseline, run 1 /);
  ok(/intended: ulpscope (.*)/.exec(exits(1, gate("nightly")))[1]);
  assert.match(ok("list runs --db nights.db"), /^11 .*accepted/m);
  for (const name of ["last-passed", "nightly"]) ok(gate(name));

  exits(1, "gate --contract opencl --db red.db --kernel exp.mlir", exp);
  assert.match(exits(2, "gate --baseline latest --db red.db", exp), /ulpscope accept 1/);
});

test("a failed gate replaces no baseline file until it is accepted", () => {
  ok("run --write-baseline exp.baseline", exp);
  const before = read("exp.baseline");
  const gate = `gate ${exp} --baseline exp.baseline --write-baseline exp.baseline`;
  ok(gate);
  assert.equal(read("exp.baseline"), before);
  const text = exits(1, gate, "--kernel", scaledExp("1.1"));
  assert.match(exits(2, "report --write-baseline exp.baseline"), /failed gate/);
  assert.equal(read("exp.baseline"), before);
  ok(/intended: ulpscope (.*)/.exec(text)[1]);
  ok(gate, "--kernel exp.mlir");
  assert.match(read("exp.baseline"), /^\[384\] -2\^1: .* 16\d{5}/m);
  assert.match(
    exits(2, "report", write("cut.baseline", before.slice(0, before.indexOf("[cell.")))),
    /0 of its 1 cells/,
  );
  assert.match(exits(2, "report", write("edited.baseline", before.replace("0*83", "9e9*83"))), /edited.baseline:\d+/);
});

test("a baseline file is under a tenth of the report, and is a RUN", () => {
  ok("run --type f32 --lowering polynomial,expand --samples 20000 --json whole.json --write-baseline brief.txt");
  assert.ok(fs.statSync("brief.txt").size * 10 < fs.statSync("whole.json").size);
  assert.deepEqual(json("compare brief.txt whole.json").changes, []);
  const figures = (name) =>
    json("report", name)
      .results.filter((cell) => cell.status === "measured")
      .map((cell) => [cell.op, cell.max_ulp, cell.special, cell.worst]);
  assert.deepEqual(figures("brief.txt"), figures("whole.json"));
});

test("every selected cell is accounted for", () => {
  write("sections.txt", "@ exp f32\n1\n2\n@ atan f64\n0.66\n");
  const gate = "gate --contract opencl --inputs-file sections.txt";
  assert.match(exits(1, gate, "--op exp,atan --type f32 --lowering polynomial"), /FAILED atan f32.*no input/s);
  const both = `${gate} --op exp,atan --type f32,f64 --lowering libm,expand`;
  assert.match(
    ok(both),
    /unsupported +exp f32 expand.*not covered +atan f32 libm.*2 passed, 4 not covered, 2 unsupported of 8 cells/s,
  );
  assert.match(exits(1, both, "--strict"), /4 failed/);
  assert.match(
    stderrOf("run --op exp,atan --type f32 --lowering libm --inputs-file sections.txt"),
    /not measured.*atan f32/,
  );
});

test("an input is decided wherever its enclosure allows, and otherwise fails the gate", () => {
  const two = write("two.toml", "[[budget]]\nmax_ulp = 2\n");
  const logExp = kernel("log-exp.mlir", "%e = math.exp %x : f32\n%y = math.log %e : f32");
  for (const x of ["1e30", "1024", "-1e30"]) assert.equal(one("eval --kernel", logExp, x).special, "spurious_inf");
  assert.match(exits(1, "gate --range 1e30:1e30 --budgets", two, "--kernel", logExp), /got inf, want 0x1.93e594p\+99/);
  assert.equal(failed("fuzz --range 1e30:1e30 --lowering llvm --kernel", logExp).findings[0].kind, "spurious_inf");
  const one32 = "%one = arith.constant 1.0 : f32\n%e = math.exp %x : f32\n%s = arith.addf %e, %one : f32\n";
  assert.equal(
    one("eval 1e30 --kernel", kernel("softplus.mlir", `${one32}%y = math.log %s : f32`)).want,
    "0x1.93e594p+99",
  );
  assert.equal(
    one("eval 1e30 --kernel", kernel("sigmoid.mlir", `${one32}%y = arith.divf %e, %s : f32`)).want,
    "0x1p+0",
  );
  // The square of a root hugs 2 from both sides, which leaves the ulp open and not `want`.
  const square = (last) => kernel("square.mlir", `%r = math.sqrt %x : f32\n%s = arith.mulf %r, %r : f32\n${last}`);
  const huge = "%h = arith.constant 0x7F000000 : f32";
  assert.equal(
    one(
      "eval 2 --kernel",
      square(
        `${huge}\n%m = arith.mulf %s, %h : f32\n%n = arith.mulf %m, %h : f32\n%d = arith.divf %n, %h : f32\n%y = arith.divf %d, %h : f32`,
      ),
    ).special,
    "spurious_inf",
  );

  const wave = kernel("wave.mlir", "%e = math.exp %x : f32\n%y = math.sin %e : f32");
  const gate = `gate --kernel ${wave} --inputs-file ${write("wave.txt", "0\n0x1p100\n")} --budgets`;
  assert.match(exits(1, gate, two), /1 input stayed undecided.*ulpscope eval 0x1p\+100/s);
  ok(gate, write("exempt.toml", `${read(two)}[[exempt]]\nrange = '1e30:inf'\nreason = 'no precision is enough'`));
  assert.match(ok("fuzz --range 1e30:1e30 --lowering llvm --kernel", wave), /undecided inputs/);
});

test("merged shards give the verdict, the reports and the exit code of the whole gate", () => {
  write("shards.toml", "[[budget]]\nmax_ulp = 50\n[[known_failure]]\nop = 'log'\nreason = 'subnormals'\n");
  const gate =
    "gate --op atan,log,sinh --type f32 --lowering polynomial --samples 9000 --contract opencl --budgets shards.toml";
  const reports = (name) => `--json ${name}.json --junit ${name}.xml --markdown ${name}.md --db ${name}.db`;
  const whole = exits(1, gate, reports("whole"));
  for (const i of [0, 1]) exits(1, gate, `--shard ${i}/2 --db part-${i}.db`);
  fs.rmSync("shards.toml");
  assert.equal(exits(1, "merge part-0.db part-1.db", reports("merged")), whole);
  for (const form of ["xml", "md"]) assert.equal(read(`merged.${form}`), read(`whole.${form}`));
  for (const key of ["gate", "results"])
    assert.deepEqual(JSON.parse(read("merged.json"))[key], JSON.parse(read("whole.json"))[key]);

  ok("run --write-baseline good.baseline", exp);
  for (const i of [0, 1]) ok(`run --shard ${i}/2 --db run-${i}.db --kernel`, scaledExp("1.1"), exp);
  assert.match(exits(1, "merge run-0.db run-1.db --baseline good.baseline"), /regressed/);
});

/** Runs a task of the Slurm array, as if it had been submitted alone. */
function slurmTask(task, config, folder) {
  const env = { ...process.env, PATH: `${path.dirname(program)}:${process.env.PATH}` };
  Object.assign(env, { SLURM_ARRAY_JOB_ID: 70 + task, SLURM_ARRAY_TASK_ID: task, SLURM_ARRAY_TASK_COUNT: 1 });
  return exec("bash", [`${root}/examples/nightly.sbatch`, config, folder], { env });
}

test("the Slurm array gates by any key of a gate, however it is written", () => {
  const cell = "op = 'atan'\ntype = 'f32'\nlowering = 'polynomial'\nsamples = 4096\n";
  const keys = {
    "max-ulp = 0.5": 1,
    "atol = 0": 1,
    '"contract" = "correctly-rounded"': 1,
    "label = 'plain'": 0,
    "max-ulps = 4": 2,
  };
  for (const [key, status] of Object.entries(keys))
    assert.equal(slurmTask(0, write("keys.toml", cell + key), "keys").status, status, key);
});

test("a resubmitted task of the Slurm array keeps the count of shards", () => {
  const config = write("slurm.toml", "op = 'exp'\ntype = 'f16'\nlowering = 'libm'\ncontract = 'opencl'\n");
  for (const task of [0, 1, 2, 3]) {
    const { status, stderr } = slurmTask(task, config, "tonight");
    assert.equal(status, 0, stderr);
  }
  assert.match(
    ok(
      "merge --db slurm.db",
      fs.readdirSync("tonight").map((name) => `tonight/${name}`),
    ),
    /Gate passed.*64514 inputs judged and 1022 left out/,
  );
});

test("shards that glibc gave other code do not merge", { skip: process.arch !== "x64" }, () => {
  const run = "run --op exp --type f16 --lowering libm --shard";
  ok(run, "0/2 --db fused.db");
  const env = { ...process.env, GLIBC_TUNABLES: "glibc.cpu.hwcaps=-FMA,-AVX2" };
  exec(program, wordsOf([run, "1/2 --db plain.db"]), { env });
  assert.match(exits(2, "merge fused.db plain.db"), /libm_variant/);
});

test("a command that measured nothing does not succeed", { skip: process.arch !== "x64" }, () => {
  // No CPU has both this one's XOP and the AVX-512 of the other.
  const cpu = read("/proc/cpuinfo").includes(" xop ") ? "skylake-avx512" : "bdver2";
  for (const command of ["advise --max-ulp 4", "run --device cpu", "gate --write-budgets none.toml --device cpu"])
    assert.match(exits(2, command, "--op exp --type f32 --cpu", cpu), /unavailable/);
  assert.match(exits(2, "gate --write-budgets none.toml --op exp --type f32 --lowering funcs"), /nothing to draft/);
  assert.ok(!fs.existsSync("none.toml"));
});

/** A filter that replaces the last list of the helper's answer, in which each size is a word of 8 bytes. */
function withFlushedTypes(types) {
  const size = (count) => String.fromCharCode(count).padEnd(8, "\0");
  const list = (items) => size(items.length) + items.map((item) => size(item.length) + item).join("");
  return `const fs = require("fs");
    const answer = fs.readFileSync(0, "latin1");
    const old = ${JSON.stringify([list(["f16"]), list([])])}.find((end) => answer.endsWith(end));
    fs.writeFileSync(1, answer.slice(0, -old.length) + ${JSON.stringify(list(types))}, "latin1");`;
}

test("a device with no subnormals may flush without --ftz", needs("pocl"), () => {
  // PoCL flushes when it is asked to. This stand-in for the helper asks it, and may say that it always does.
  fs.mkdirSync("copy/build/bin", { recursive: true });
  fs.copyFileSync(program, "copy/build/bin/ulpscope");
  fs.symlinkSync(`${root}/.deps`, "copy/.deps");
  fs.symlinkSync(program.replace(/bin\/ulpscope$/, "libexec"), "copy/build/libexec");
  const gateStatus = (listed) => {
    const helper = `'${program}-opencl'`;
    const script = `#!/bin/bash
      (($#)) && POCL_EXTRA_BUILD_FLAGS=-cl-denorms-are-zero exec ${helper} "$@"
      ${helper} | node ${write("list.cjs", withFlushedTypes(listed))}`;
    write("copy/build/bin/ulpscope-opencl", script, 0o755);
    return exec(
      "copy/build/bin/ulpscope",
      wordsOf(["gate --contract opencl --op fma --type f32 --lowering spirv-opencl --inputs edge"]),
    ).status;
  };
  assert.deepEqual([gateStatus([]), gateStatus(["f32"])], [1, 0]);
});

test("what the specifications allow passes", () => {
  ok("gate --contract opencl --op fma --type f32 --lowering llvm --ftz --inputs edge");
  ok("gate --contract opencl --op ceil --type f16 --lowering expand --fastmath nsz --range -100:100");
  const near = kernel(
    "near.mlir",
    "%c = arith.constant 1.00001 : f32\n%e = math.exp %x : f32\n%y = arith.mulf %e, %c : f32",
  );
  ok("gate --contract vulkan --op exp --lowering libm --range 88:89 --kernel", near);
});

test("counts are of distinct inputs", () => {
  const sin = one("run --op sin --type f32 --lowering polynomial --range -1:1");
  assert.equal(sin.special.zero_sign, 1);
  assert.ok(sin.repeats > 200);
  for (const kind of ["sampled", "search"])
    assert.equal(one("run --op exp --type f16 --lowering libm --range 1:2 --inputs", kind).inputs, 1025);
  assert.equal(one("diff llvm libm --op exp --type f16 --range 1:2 --inputs sampled").inputs, 1025);
});

test("each form of a verdict has the rule, the worst input, the command and what changed", () => {
  ok("run --label before", exp);
  const forms = "--junit night.xml --markdown night.md --html night.html";
  const text = exits(1, "gate --baseline before --ftz --kernel", scaledExp("1.1"), exp, forms);
  const [, rule, input, command] = /FAILED exp.*\n +(.*)\n +(.*)\n +(.*)\n/.exec(text);
  for (const form of [text, read("night.xml"), read("night.md"), read("night.html")])
    for (const part of ["Gate FAILED", rule, input, command, "--ftz: (none) → true"])
      assert.ok(form.includes(part), part);
  assert.match(read("night.md"), /^\| exp f32 polynomial on cpu \| regressed/m);
  assert.equal(ok("report --junit -"), read("night.xml"));
});

test("--against compares a lowering with the one that it would replace", () => {
  ok("run --op tanh --type f32 --lowering libm,polynomial --samples 9000 --label both");
  const gate = "gate --op tanh --type f32 --samples 9000 --baseline both --lowering";
  ok(gate, "polynomial");
  assert.match(exits(1, gate, "polynomial --against libm"), /regressed/);
  assert.match(exits(1, "compare both both --against libm"), /regressed +tanh f32 polynomial/);
  assert.match(exits(2, "gate --op tanh --contract opencl --against libm"), /needs --baseline/);
});

test("a draft survives other seeds, and says something about each range", () => {
  const sampled = "gate --op atan2,powf,sinh,tanh --type f32,f64 --lowering libm,expand --samples 30000";
  ok(sampled, "--write-budgets sampled.toml --json drafted.json");
  assert.ok(JSON.parse(read("drafted.json")).gate.passed);
  for (const seed of [2, 3]) ok(sampled, `--budgets sampled.toml --seed ${seed}`);

  // The polynomial is millions of ULP off near each zero, in the very binade of this fault.
  const sin = "gate --op sin --type f32 --lowering polynomial --range 0:1000";
  ok(sin, "--write-budgets sin.toml");
  ok(sin, "--budgets sin.toml --seed 2");
  const body = "%c = arith.constant 1.001 : f32\n%s = math.sin %x : f32\n%y = arith.mulf %s, %c : f32";
  assert.match(
    exits(1, sin.replace("0:1000", "2:3"), "--budgets sin.toml --kernel", kernel("sin.mlir", body)),
    /max_abs/,
  );
});

test("a draft adds to a list in brackets", () => {
  const gate = "gate --op exp,log --type f16 --lowering libm";
  ok(gate, "--write-budgets", write("inline.toml", 'budget = [ {op="exp", max_ulp=1} ]'));
  assert.match(ok(gate, "--budgets inline.toml --strict"), /2 passed/);
});

test("nothing is lost, and no flag is ignored", () => {
  write("report.json", "the old report");
  const full = exec("bash", ["-c", `ulimit -f 2; exec "$0" report whole.json --json report.json`, program]);
  assert.deepEqual([full.status, read("report.json")], [2, "the old report"]);
  assert.deepEqual(
    fs.readdirSync(".").filter((name) => name.endsWith(".new")),
    [],
  );

  fs.mkdirSync("found");
  write("found/inputs.txt", "-0.25 # mine\n");
  assert.match(
    exits(1, "fuzz --op ceil --type f32 --lowering expand --out found --inputs-file found/inputs.txt"),
    /inputs-new.txt/,
  );
  assert.equal(read("found/inputs.txt"), "-0.25 # mine\n");

  const cases = {
    [`run --op powf --type f32 --inputs-file ${write("cells.csv", "1,2\n#N/A,3\n")}`]: /cells.csv:2: '#N\/A'/,
    "diff llvm libm --op exp --pipeline cse": /neither side is custom/,
    "run --op powf --constant 0=2 --range 0:10": /--range 0:10 is for operand 0/,
    "run --op exp --type f8E4M3FN --range 1000:2000": /holds no value/,
    "run --op exp --type f16 --range 1e6:1e7": /holds no value/,
    "run --op exp --type f16 --range 1e-30:1e-20": /holds no value/,
  };
  for (const [command, message] of Object.entries(cases)) assert.match(exits(2, command), message);
  assert.equal(one("run --op powf --type f16 --lowering libm --constant 0=2 --range 2:2 --range 1:2").inputs, 1025);
  assert.match(stderrOf("run --op exp --type f16 --lowering libm --seed 2"), /--seed has no effect/);
});

test("a draft matches a function whose name has a space or a comma", () => {
  for (const [place, name] of ["my gelu", "a,b", "my exp"].entries()) {
    const text = `func.func @"${name}"(%x: f16) -> f16 {\n%y = math.exp %x : f16\nreturn %y : f16\n}`;
    const gate = `gate --strict --kernel ${write("named.mlir", text)}`;
    ok(gate, `--write-budgets named-${place}.toml`);
    assert.match(ok(gate, `--budgets named-${place}.toml`), /1 passed/);
  }
});

test("each fault of a whole gate has its own name in JUnit", () => {
  const xml = exits(1, "gate --op exp --type f16 --lowering funcs --max-ulp 1 --library libm.so.6 --junit -");
  const names = [...xml.matchAll(/classname="gate" name="([^"]*)"/g)].map((match) => match[1]);
  assert.equal(new Set(names).size, 2, xml);
});
