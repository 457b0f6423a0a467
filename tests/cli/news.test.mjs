// A failure leads with what matters, and no figure or word misleads.
import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, exec, exits, json, kernel, ok, one, program, read, results, wordsOf, write } from "./support.mjs";

test("a new NaN for negative bases is told in one sentence, with an everyday input", () => {
  const powf = "--op powf --type f32 --lowering expand --samples 2^16";
  ok("run", powf, "--mlir-opt mlir-opt-19 --label old");
  const verdict = exits(1, "gate", powf, "--baseline old");
  const lead =
    /^FAILED powf.*\n {2}regressed: (\d+) more inputs give NaN where a number is right, all with x negative\n {4}x = (\S+), (\S+) .*got nan/;
  const [, count, x, y] = lead.exec(verdict) ?? assert.fail(verdict);
  for (const operand of [-x, Math.abs(y)]) assert.ok(operand >= 0.5 && operand <= 4, `${x}, ${y}`);

  const [, command] = /To see each binade that changed: ulpscope (.*)/.exec(verdict);
  const gains = [...exits(1, command).matchAll(/^ {2}worse in .* spurious_nan (\d+) → (\d+)$/gm)];
  assert.ok(gains.length > 20);
  assert.equal(
    gains.reduce((sum, [, before, after]) => sum + (after - before), 0),
    Number(count),
  );

  const changes = exits(1, "compare 1 2");
  assert.match(changes, /^regressed +powf f32 expand on cpu +\d+ more inputs give NaN/m);
  assert.match(changes, /worse: .*\n +in the new run, x = .*better: .*\n +in the old run, x = /s);
});

test("each kind of regression has its own count, place and input", () => {
  const absf = "--op absf --lowering llvm --db kinds.db --kernel";
  ok("run", absf, kernel("right.mlir", "%y = math.absf %x : f16", "f16"), "--label good");
  const body = `%a = math.absf %x : f16
    %nan = arith.constant 0x7e00 : f16
    %low = arith.constant 0.25 : f16
    %high = arith.constant 0.5 : f16
    %far = arith.constant -32768.0 : f16
    %isAbove = arith.cmpf oge, %a, %low : f16
    %isBelow = arith.cmpf olt, %a, %high : f16
    %isInside = arith.andi %isAbove, %isBelow : i1
    %twice = arith.addf %a, %a : f16
    %b = arith.select %isInside, %twice, %a : f16
    %isFar = arith.cmpf oeq, %x, %far : f16
    %y = arith.select %isFar, %nan, %b : f16`;
  const verdict = exits(1, "gate", absf, kernel("wrong.mlir", body, "f16"), "--baseline good");
  assert.match(
    verdict,
    /1 more input gives NaN where a number is right, with x between -65504 and -32768\n +x = -32768/,
  );
  assert.match(
    verdict,
    /the largest error grew in 2 binades of 2048 inputs, all with \|x\| between 0.25 and 0.49975586; for example in .*\n +x = -?0.4/,
  );
});

test("the last line of a gate says whether it sampled", () => {
  const lastLine = (flags) =>
    ok("gate --op sqrt --lowering llvm --max-ulp 1 --db last.db", flags).trim().split("\n").at(-1);
  assert.match(lastLine("--type f16,f32 --samples 999"), /1 cell was only sampled/);
  assert.match(lastLine("--type f32 --inputs edge"), /1 cell was tried on chosen inputs only/);
  assert.match(lastLine("--type f16"), /1 passed of 1 cell$/);
});

test("where only the lowerings differ, --against is suggested, and works", () => {
  const sqrt = "--op sqrt --type f16 --db against.db --lowering";
  ok("run", sqrt, "llvm");
  assert.match(exits(1, "gate", sqrt, "libm --baseline 1"), /--against llvm would pair them/);
  assert.match(exits(2, "compare 1 2 --db against.db"), /--against llvm would pair them/);
  ok("compare 1 2 --db against.db --against llvm");
  ok("run --op exp --type f16 --lowering libm --db against.db");
  assert.doesNotMatch(exits(2, "compare 1 3 --db against.db"), /--against/);
});

test("a decimal is the value, and ends in no zeros that the value lacks", () => {
  const shown = (value, type) => results("eval negf", value, "--type", type).find((cell) => cell.want).want_decimal;
  assert.equal(shown("-448", "f8E4M3FN"), "448");
  assert.equal(shown("-1.125", "f8E4M3FN"), "1.125");
  assert.equal(shown("-0.1", "f16"), "0.099975586");
  assert.equal(shown("-0.1", "f32"), "0.1");
  assert.equal(shown("-0x1p30", "f32"), "1.0737418e+09");
  assert.equal(shown("-1e10", "f32"), "10000000000");
});

test("a cast that ignores its rounding mode is marked wrong, and explained", () => {
  const cast = "--to f16 --rounding upward --lowering llvm";
  assert.match(ok("eval truncf 1e-30", cast), /0 ULP, wrong/);
  assert.match(ok("eval truncf 0x1.002p0", cast), /0.5 ULP, wrong/);
  assert.match(ok("eval truncf 0x1.003p0", cast), /0.25 ULP, right/);
  write("tiny.txt", "1e-30\n");
  const verdict = exits(
    1,
    "gate --contract correctly-rounded --op truncf --type f32 --inputs-file tiny.txt --db cast.db",
    cast,
  );
  assert.match(verdict, /worst: a wrong result/);
  const { cause, trace } = json("explain truncf 1e-30", cast);
  assert.deepEqual([cause.kind, /fptrunc/.test(trace[cause.step].instruction)], ["mode", true]);
  const file = kernel("upward.mlir", "%y = arith.truncf %x upward : f32 to f16", "f32", "f16");
  assert.equal(json("explain 1e-30 --kernel", file).cause.kind, "mode");
});

test("a contraction is not blamed on rounding", () => {
  const file = write(
    "shifted.mlir",
    `func.func @shifted(%x: f32, %s: f32, %m: f32) -> f32 {
       %p = arith.mulf %x, %s : f32
       %q = arith.mulf %m, %s : f32
       %d = arith.subf %p, %q : f32
       %e = math.exp %d : f32
       return %e : f32
     }`,
  );
  const question = `1134139801600 0.180336877703666687 1134139801600 --kernel ${file} --lowering llvm --cpu x86-64-v3`;
  assert.equal(one("eval", question, "--fastmath contract").got, "inf");
  const { cause } = json("explain", question, "--fastmath contract");
  assert.equal(cause.kind, "contraction");
  assert.match(cause.text, /%d at shifted.mlir:4/);
  assert.equal(json("explain", question).cause.kind, "none");
});

test("the command that lists the binades still gives them after other runs", () => {
  const powf = "--op powf --type f16 --lowering expand --samples 999 --db later.db";
  ok("run", powf, "--mlir-opt mlir-opt-19");
  const [, command] = /To see each binade that changed: ulpscope (.*)/.exec(
    exits(1, "gate", powf, "--baseline latest"),
  );
  const listed = exits(1, command);
  ok("accept 2 --db later.db");
  ok("run", powf);
  assert.equal(exits(1, command).split("\n").length, listed.split("\n").length);
  assert.match(exits(1, command), /^run 1 → run 2/m);
  assert.match(exits(2, "compare 1 3 --as-gated --db later.db"), /needs a gate/);
});

test("a limit that is broken in several ways tells each, and their counts add up", () => {
  const { gate } = JSON.parse(
    exits(1, "gate --op powf --type f32 --lowering expand --samples 999 --max-ulp 4 --db limit.db --json -"),
  );
  const [whole, ...kinds] = gate.cells[0].failures;
  const countOf = ({ what }) => Number(/\d+/.exec(what));
  assert.equal(
    kinds.map(countOf).reduce((sum, count) => sum + count),
    countOf(whole),
  );
  assert.match(kinds[0].what, /give NaN where a number is right/);
  assert.deepEqual(kinds[0].operands, ["-0x1p+1", "0x1p+1"]);
  assert.match(kinds.at(-1).what, /are too far off \(worst: [\d.e+]+ ULP\)/);
});

test("a contract, and a budget for some of the inputs, tell each kind of fault with an input that has it", () => {
  const asinh = "gate --op asinh --type f16 --lowering expand --db kinds.db --json -";
  const negative = write("negative.toml", '[[budget]]\nrange = "-300:-1"\nmax_ulp = 4\n');
  for (const terms of ["--contract opencl", `--budgets ${negative}`]) {
    const [whole, ...later] = JSON.parse(exits(1, asinh, terms)).gate.cells[0].failures;
    const kinds = later.filter(({ what }) => what.startsWith("of those"));
    const counts = [whole, ...kinds].map(({ what }) => Number(/\d+/.exec(what)));
    assert.equal(
      counts.reduce((sum, count) => sum + count),
      2 * counts[0],
    );
    assert.match(kinds.find(({ what }) => what.includes("give an infinity where")).got, /inf/);
    assert.match(kinds.find(({ what }) => what.includes("too far off")).got, /^-?0x/);
  }
});

test("a pass by a limit in ULP says that the rounding mode was not kept", () => {
  const cast = "--op truncf --type f32 --to f16 --rounding upward --lowering llvm --range 1e-30:1e-20 --samples 99";
  assert.match(ok("gate --max-ulp 0.5 --db mode.db", cast), /\d+ inputs not rounded as --rounding asks/);
});

test("a draft voids a written limit only after --loosen, and the gate then says so", () => {
  const tanh = "gate --op tanh --type f16 --lowering expand --db draft.db";
  const written = '[[budget]]\nop = "tanh"\nrange = "1:2"\nmax_ulp = 0.6\n';
  ok(tanh, "--write-budgets draft.toml");
  const drafted = read("draft.toml").replace("format = 1", "");
  for (const text of [written + drafted, drafted + written, written]) {
    assert.match(exits(1, tanh, "--budgets", write("both.toml", text)), /max_ulp = 0.6/);
    ok(tanh, "--loosen --write-budgets both.toml");
    assert.match(ok(tanh, "--budgets both.toml"), /both.toml:\d+ gives way to the drafted entry at both.toml:\d+/);
  }
});

test("a drafted known mismatch excuses no written limit or flag", () => {
  const asinh = "gate --op asinh --type f16 --lowering expand --db known.db";
  ok(asinh, "--write-budgets known.toml");
  assert.match(exits(1, asinh, "--budgets known.toml --max-ulp 1e30"), /give an infinity/);
  write("known.toml", `${read("known.toml")}\n[[budget]]\nrange = "300:60000"\nmax_ulp = 2\n`);
  assert.match(exits(1, asinh, "--budgets known.toml"), /7844 inputs break max_ulp = 2/);
  assert.match(ok(asinh, "--write-budgets known.toml --loosen"), /gives way/);
});

test("a draft from few samples catches a NaN for a negative base, and leads with an ordinary input", () => {
  const powf = "gate --op powf --type f32 --lowering expand --samples 2^12 --db powf.db";
  ok(powf, "--write-budgets powf.toml --mlir-opt mlir-opt-19");
  exits(1, powf, "--budgets powf.toml --range=-2:-2 --range 2:2");
  const { failures } = JSON.parse(exits(1, powf, "--budgets powf.toml --json -")).gate.cells[0];
  // The other two are the NaNs within the ranges of known ones, in each region.
  assert.deepEqual(
    failures.map(({ what }) => what.includes("spurious_nan has spread")),
    [false, true, true],
  );
  assert.match(failures[0].what, /break \d+ drafted budgets.*spurious_nan/);
  assert.match(failures[0].description, /^x = -2, -?2 /);
});

test("a crash that only drafting reaches is told, and the cell still gets a limit", () => {
  const library = (name, factor) =>
    compile(
      name,
      `#include <stdlib.h>\nfloat mine(float x) { if (x > 1.33f && x < 1.334f) abort(); return ${factor} * x; }`,
      "-shared",
      "-fPIC",
    );
  const gate = "gate --op negf --type f32 --samples 2^12 --symbol mine --db far.db --library";
  const drafted = exec(program, wordsOf([gate, [library("right.so", -1)], "--write-budgets far.toml"]));
  assert.match(drafted.stderr, /fails at an input that the gate does not try/);
  assert.equal(drafted.status, 0);
  exits(1, gate, [library("wrong.so", -2)], "--budgets far.toml");
});

test("a draft of a swept f32 op covers its mismatches, and none between a few of them", () => {
  const library = (name, isBad) =>
    compile(
      name,
      `float mine(float x) { return ${isBad} || (x >= 2 && x < 2.001f) ? __builtin_nanf("") : -x; }`,
      "-shared",
      "-fPIC",
    );
  const gate = "gate --op negf --type f32 --inputs exhaustive --range 1:3 --symbol mine --db few.db --library";
  ok(gate, [library("two.so", "x == 1 || x == 1.0001f")], "--write-budgets few.toml");
  exits(1, gate, [library("all.so", "(x >= 1 && x <= 1.0001f)")], "--budgets few.toml");
});

test("--tighten keeps a known mismatch that lies outside --range", () => {
  const tanh = "gate --op tanh --type f16 --lowering expand --db narrow.db --write-budgets narrow.toml";
  const knownIn = (text) => text.slice(text.indexOf("[[known_mismatch]]"));
  ok(tanh);
  const known = knownIn(read("narrow.toml"));
  assert.match(known, /zero_sign/);
  ok(tanh, "--tighten --range 1:2");
  assert.equal(knownIn(read("narrow.toml")), known);
});

test("merged shards tell the kinds of a breach as one gate does", () => {
  const cbrt = "gate --op cbrt --type f32 --lowering polynomial --samples 2^12 --contract cuda";
  const failuresOf = (json) => JSON.parse(json).gate.cells[0].failures;
  for (const shard of [0, 1, 2]) exits(1, cbrt, `--shard ${shard}/3 --db part${shard}.db`);
  const merged = exits(1, "merge part0.db part1.db part2.db --db parts.db --json -");
  assert.deepEqual(failuresOf(merged), failuresOf(exits(1, cbrt, "--db whole.db --json -")));
});

test("a count of wrong results says when it leaves out the binades whose error grew", () => {
  for (const lowering of ["libm", "expand"]) ok("run --op tanh --type f16 --db rest.db --lowering", lowering);
  assert.match(exits(1, "compare 1 2 --against libm --db rest.db"), /outside those binades, 178 more inputs/);
});

test("--loosen passes the gate, whatever entries a team has written", () => {
  const tanh = "gate --op tanh --type f16 --lowering expand --db mixed.db";
  const names = ['op = "tanh"', 'type = "f16"', 'lowering = "expand"', 'device = "cpu"'];
  const scopes = ["", 'range = "0.3:0.7"', 'range = "-1:0.5"', 'region = "normal"'];
  let state = 1;
  const random = (count) => (state = (state * 48271) % 2147483647) % count;
  const entry = () =>
    ["[[budget]]", ...names.filter(() => random(3)), scopes[random(4)], `max_ulp = ${4 ** random(5)}\n`].join("\n");
  for (let file = 0; file < 20; ++file)
    ok(tanh, "--loosen --write-budgets", write("mixed.toml", entry() + entry() + entry()));
  const listed = `[[budget]]\nop = ["tanh", "exp"]\n${names.slice(1).join("\n")}\nmax_ulp = 1\n`;
  assert.match(
    exec(program, wordsOf([tanh, "--loosen --write-budgets", write("listed.toml", listed)])).stderr,
    /take the cell out of it/,
  );
});

test("a message says which file was left as it was", () => {
  const sqrt = "--op sqrt --type f16 --db file.db --label n --lowering";
  ok("run", sqrt, "llvm --write-baseline sqrt.baseline");
  const halved = kernel("halved.mlir", "%y = math.rsqrt %x : f16", "f16");
  exits(1, "gate", sqrt, "llvm --baseline sqrt.baseline --kernel", halved);
  assert.match(ok("accept latest --db file.db"), /sqrt.baseline is unchanged: .*--write-baseline sqrt.baseline/);
  assert.match(
    exits(2, "gate", sqrt, "llvm --baseline none.baseline"),
    /there are latest, previous, last-passed, n\b(?!, n)/,
  );
});
