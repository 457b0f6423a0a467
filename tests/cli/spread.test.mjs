// A drafted known mismatch must not let its fault spread.
import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, exits, ok, read } from "./support.mjs";

/** The flags of a `negf` that gives NaN where the condition holds. */
function negation(name, type, isBad) {
  const source = `${type} mine(${type} x) { return ${isBad} ? __builtin_nan("") : -x; }`;
  return ["--op", "negf", "--symbol", "mine", "--library", compile(`${name}.so`, source, "-shared", "-fPIC")];
}

test("a sweep counts a mismatch exactly, and shards add up to that count", () => {
  const gate = "gate --type f32 --inputs exhaustive --range 1:2";
  const upTo = (name, end) => negation(name, "float", `(x >= 1 && x < ${end}f) || x == 1.5f`);
  ok(gate, upTo("known", "0x1.04p0"), "--write-budgets swept.toml");
  assert.match(read("swept.toml"), new RegExp(`max_count = ${2 ** 17 + 1}\n`));
  const oneMore = upTo("more", "0x1.040002p0");
  const spread = new RegExp(`spurious_nan has spread to ${2 ** 17 + 2} inputs`);
  assert.match(exits(1, gate, oneMore, "--budgets swept.toml"), spread);
  for (const shard of [0, 1]) ok(gate, oneMore, `--budgets swept.toml --shard ${shard}/2 --db half${shard}.db`);
  assert.match(exits(1, "merge half0.db half1.db --db halves.db"), spread);
});

test("a count of samples holds under other seeds, and fails a fault that spreads within its binade", () => {
  const gate = "gate --type f64 --range 512:1023 --samples 2^12";
  const known = negation("rare", "double", "x > 1000");
  const spread = negation("common", "double", "x > 900");
  ok(gate, known, "--write-budgets sampled.toml");
  for (const seed of [2, 3, 4, 5]) ok(gate, known, `--budgets sampled.toml --seed ${seed}`);
  assert.match(exits(1, gate, spread, "--budgets sampled.toml"), /spurious_nan has spread/);

  assert.match(
    ok("gate --type f64 --range 1001:1023 --samples 2^12", known, "--budgets sampled.toml"),
    /no check of its max_count/,
  );

  ok(gate, spread, "--write-budgets sampled.toml --loosen");
  ok(gate, known, "--write-budgets sampled.toml --tighten");
  exits(1, gate, spread, "--budgets sampled.toml");
});
