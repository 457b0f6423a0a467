// A drafted known mismatch must not let its fault spread.
import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, exec, exits, ok, program, read, root, write } from "./support.mjs";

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

const sampling = "gate --type f64 --range 512:1023 --samples";
const rare = negation("rare", "double", "x > 1000");
const common = negation("common", "double", "x > 900");

test("a count of samples holds under other seeds and more samples, and fails a fault that spreads", () => {
  ok(sampling, "2^12", rare, "--write-budgets sampled.toml");
  for (const flags of ["2^12 --seed 2", "2^12 --seed 3", "2^15"]) {
    assert.doesNotMatch(ok(sampling, flags, rare, "--budgets sampled.toml"), /unnoticed/);
    assert.match(exits(1, sampling, flags, common, "--budgets sampled.toml"), /spurious_nan (has|may have) spread/);
  }
  assert.match(ok(sampling, "2^8", rare, "--budgets sampled.toml"), /could spread unnoticed/);

  for (const shard of [0, 1]) ok(sampling, "2^15", rare, `--budgets sampled.toml --shard ${shard}/2 --db ${shard}.db`);
  ok("merge 0.db 1.db --db merged.db");

  ok(sampling, "2^12", common, "--write-budgets sampled.toml --loosen");
  ok(sampling, "2^12", rare, "--write-budgets sampled.toml --tighten");
  exits(1, sampling, "2^12", common, "--budgets sampled.toml");
});

test("other inputs neither turn a count off nor weaken it", () => {
  ok(sampling, "2^12", rare, "--write-budgets other.toml");
  const drafted = read("other.toml");
  ok(sampling, "2^6", rare, "--write-budgets other.toml --tighten");
  const narrow = "gate --type f64 --range 1001:1023 --samples 2^12";
  assert.match(exits(1, narrow, rare, "--write-budgets other.toml --loosen"), /may have spread.*draft a file/);
  assert.equal(read("other.toml"), drafted);

  const sweep = "gate --type f64 --range 1000:0x1.f40000001p9 --inputs exhaustive";
  assert.match(exits(1, sweep, rare, "--budgets other.toml"), /may have spread.*--loosen/);
  ok(sweep, rare, "--write-budgets other.toml --loosen");
  exits(1, sampling, "2^12", common, "--budgets other.toml");
  assert.match(
    exits(2, sweep, rare, "--budgets", write("typo.toml", drafted.replace("samples in", "sample in"))),
    /sampled_with is/,
  );
});

test("--tighten gives a count to an entry whose bin is no longer wrong throughout", () => {
  const everywhere = negation("everywhere", "double", "x > 1");
  ok(sampling, "2^12", everywhere, "--write-budgets solid.toml");
  assert.doesNotMatch(read("solid.toml"), /max_sampled/);
  ok(sampling, "2^12", rare, "--write-budgets solid.toml --tighten");
  exits(1, sampling, "2^12", everywhere, "--budgets solid.toml");
});

test("an inputs file may be a pipe", () => {
  const command = `'${program}' gate --op exp --type f16 --lowering llvm --write-budgets pipe.toml --inputs-file <(echo 1)`;
  assert.match(exec("bash", ["-c", command]).stdout, /Gate passed.* 1 input judged/);
});

test("a repeated input counts once", () => {
  const lines = Array.from({ length: 400 }, (_, i) => (i < 300 ? 1001 + (i % 20) : i));
  ok("gate --type f64 --inputs-file", [write("repeats.txt", lines.join("\n"))], rare, "--write-budgets file.toml");
  assert.deepEqual(read("file.toml").match(/max_count = \d+/g), ["max_count = 20"]);
});

test("a draft that swept every input holds an exhaustive gate to its count, and a sampled one to another", () => {
  const gate = "gate --type f32 --range 1:2";
  const upTo = (name, end) => negation(name, "float", `x < ${end}f || x == 1.5f`);
  const known = upTo("few", "0x1.004p0");
  ok(gate, known, "--write-budgets both.toml");
  ok(gate, known, "--write-budgets nightly.toml --inputs exhaustive");
  assert.equal(read("nightly.toml"), read("both.toml"));
  const oneMore = upTo("next", "0x1.004002p0");
  assert.match(exits(1, gate, oneMore, "--budgets both.toml --inputs exhaustive"), /8194 inputs.* allows 8193/);
  const [, seen] = /spread to (\d+) inputs/.exec(exits(1, gate, upTo("many", "0x1.04p0"), "--budgets both.toml"));
  assert.ok(seen < 8193, seen);
});

test("a saved draft with counts and overrides opens, and each count holds", () => {
  const saved = read(`${root}/tests/fixtures/format-3-budgets.toml`);
  const gate = "gate --op acosh --type f32,bf16 --lowering expand --range=-1e4:-1 --samples 2^12 --budgets";
  ok(gate, write("saved.toml", saved));
  for (const key of ["max_count", "max_sampled"])
    exits(1, gate, write("lowered.toml", saved.replace(new RegExp(`${key} = \\d+`), `${key} = 1`)));
});
