import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import {
  compile,
  exec,
  exits,
  json,
  kernel,
  ok,
  one,
  program,
  read,
  results,
  root,
  specials,
  sql,
  wordsOf,
  write,
} from "./support.mjs";

const planted = `static float planted(float x) {
  union { float value; unsigned bits; } y = {x};
  y.bits = (y.bits & 0x7fffffff) + (y.bits == 0x9abcdef1);
  return y.value;
}`;
const mine = compile(
  "mine.so",
  `#include <fenv.h>\n#include <math.h>\n${planted}
  float my_fabsf(float x) { return planted(x); }
  float my_expf(float x) { return (float)exp(x); }
  float expf(float x) { return 42; }
  float sqrtf(float x) { return 7; }
  float crash(float x) { return x > 1 ? *(volatile float *)0 : x; }
  float hang(float x) { for (;;) {} }
  float illegal(float x) { __builtin_trap(); }
  float upward(float x) { fesetround(FE_UPWARD); return fabsf(x); }
  int my_isnan(float x) { return x != x ? 256 : 0; }`,
  "-shared",
  "-fPIC",
  "-fno-builtin",
);
const example = read(`${root}/examples/command.c`);
const variant = (name, from, to) => compile(name, example.replace(from, to));
const tanh = compile("tanh", example);
const onX86 = { skip: process.arch !== "x64" };

test("a symbol, a command and a file of results have the figures of the same function under libm", () => {
  const cell = "--op tanh --type f32";
  const libm = one("run", cell, "--samples 4096 --lowering libm");
  assert.deepEqual(one("run", cell, "--samples 4096 --library libm.so.6 --symbol tanhf").profile, libm.profile);
  assert.deepEqual(one("run", cell, "--samples 4096 --command", tanh).profile, libm.profile);
  assert.deepEqual(one("run", cell, "--samples 4096 --batch 1000 --command", tanh).profile, libm.profile);
  ok("inputs", cell, "--samples 4096 -o x.txt");
  assert.deepEqual(one("run", cell, "--lowering libm --inputs-file x.txt").profile, libm.profile);
  assert.equal(one("eval sincos 0 --library libm.so.6 --symbol sincosf").got, "0x0p+0");
  assert.equal(one("eval isnan nan --library", mine, "--symbol my_isnan").got, "true");
});

test("one wrong result among all of f32 is found through a symbol and through a command", () => {
  const program = variant("planted", /int main[^]*tanhf/, (text) => `${planted}\n${text.replace("tanhf", "planted")}`);
  for (const code of [`--library ${mine} --symbol my_fabsf`, `--command ${program} --jobs 2`]) {
    const cell = one("run --op absf --type f32 --inputs exhaustive", code);
    assert.deepEqual([cell.lowering, cell.wrong, cell.worst.operands], ["external", 1, ["-0x1.79bde2p-74"]]);
  }
});

test("a vector function gets its own number of lanes", { skip: !read("/proc/cpuinfo").includes("avx2") }, () => {
  const run = "run --op tanh --type f32 --samples 4096 --library libmvec.so.1 --symbol _ZGVdN8v_tanhf";
  assert.ok(one(run, "--vector 8").max_ulp < 4);
  assert.match(exits(2, run, "--vector 4"), /give --vector 8/);
  assert.match(exits(2, run, "--vector 8 --cpu x86-64-v2"), /needs the instructions of avx/);
});

test("a name that states another type, arity or lane count is refused", () => {
  const refusal = (cell, symbol) => exits(2, "run --samples 16 --library libm.so.6", cell, "--symbol", symbol);
  for (const [cell, symbol, message] of [
    ["--op tanh --type f32", "tanh", /tanh is \(f64\) -> f64, by its name, and tanh on f32 is \(f32\) -> f32/],
    ["--op erf --type f64", "erff", /erff is \(f32\) -> f32/],
    ["--op tanh --type f64", "tanhl", /long double/],
    ["--op fpowi --type f32", "powf", /is \(f32, integer\) -> f32/],
    ["--op sin --type f32", "sincosf", /-> f32, f32/],
    ["--op tanh --type f32 --vector 4", "tanhf", /give no --vector/],
    ["--op tanh --type f32 --vector 4", "_ZGVdN4v_tanh", /is \(f64\) -> f64/],
    ["--op tanh --type f32 --vector 4", "_ZGVbN4vv_powf", /takes 2 operands, by its name, and tanh has 1/],
    ["--op tanh --type f32 --vector 16", "_ZGVeM16v_tanhf", /takes a mask/],
    ["--op powf --type f32 --vector 4", "_ZGVbN4vu_powf", /no vector/],
    ["--op tanh --type f32 --vector 2", "_ZGVbN2v_mine", /2 lanes in a register of 128 bits/],
    ["--op tanh --type f64 --vector 4", "_ZGVbN4v_mine", /4 lanes in a register of 128 bits/],
    ["--op tanh --type f32", "Sleef_tanh_u10", /is \(f64\) -> f64/],
    ["--op tanh --type f32 --vector 4", "Sleef_tanhd4_u10avx2", /is \(f64\) -> f64/],
    ["--op tanh --type f32 --vector 4", "Sleef_finz_tanhf8_u10avx2", /give --vector 8/],
    ["--op tanh --type f32", "Sleef_powf_u10", /is \(f32, f32\) -> f32/],
    ["--op sincos --type f64", "Sleef_sincosf_u10", /is \(f32\) -> f32, f32, by its name/],
  ])
    assert.match(refusal(cell, symbol), message);
});

test("SLEEF's functions are measured under the types that their names state", onX86, () => {
  for (const cell of [
    "--op erf --type f64 --symbol Sleef_erf_u10",
    "--op exp2 --type f32 --symbol Sleef_exp2f1_u10purec",
    "--op log2 --type f64 --symbol Sleef_log2d2_u10sse2 --vector 2",
    "--op powf --type f32 --symbol Sleef_cinz_powf4_u10sse2 --vector 4",
  ])
    assert.ok(one("run --samples 256 --library libsleef.so.3", cell).normal.max_ulp < 1.5, cell);
});

test("a short integer is widened as its sign says", () => {
  // Clang's code for a uint8_t reads the whole register, as these do.
  const source = `float whole(int x) { return x; }
    int bits(int x) { return __builtin_popcount(x); }
    int byte(int x) { return x >> 8 ? 0 : x ^ 128; }`;
  const library = `--library ${compile("widened.so", source, "-shared", "-fPIC")}`;
  for (const cell of [
    "--op uitofp --type i8 --to f32 --symbol whole",
    "--op uitofp --type i16 --to f32 --symbol whole",
    "--op sitofp --type i8 --to f32 --symbol whole",
    `--kernel ${kernel("unsigned.mlir", "%y = arith.uitofp %x : i8 to f32", "i8", "f32")} --symbol whole`,
    "--op ctpop --type i8 --symbol bits",
    "--op negf --type f8E4M3FN --symbol byte",
  ]) {
    const result = one("run", library, cell);
    assert.deepEqual([result.coverage, result.wrong, specials(result)], ["exhaustive", 0, 0], cell);
  }
});

test("a program is told which integers are unsigned", () => {
  write("types", '#!/bin/bash\necho "$ULPSCOPE_OPERAND_TYPES $ULPSCOPE_RESULT_TYPE" >&2\n', 0o755);
  assert.match(one("eval uitofp 1 --type i8 --to f32 --command ./types").reason, /\nui8 f32$/);
  assert.match(one("eval fptoui 1 --type f32 --to i16 --command ./types").reason, /\nf32 ui16$/);
});

test("a library alone stands ahead of libm, and a symbol never comes from another", () => {
  const report = json("run --op exp,log --type f32 --lowering libm --range 1:1 --library", mine);
  assert.deepEqual(
    report.results.map((cell) => [cell.worst.got, cell.library_calls]),
    [
      ["0x1.5p+5", ["expf"]],
      ["0x0p+0", []],
    ],
  );
  assert.match(report.run.environment.library_hash, /^[0-9a-f]{32}$/);
  assert.match(one("eval log 1 --symbol logf --library", mine).reason, /no symbol logf in .*mine.so/);
  // LLVM would make an instruction of a call by this name.
  assert.equal(one("eval sqrt 4 --symbol sqrtf --library", mine).got, "0x1.cp+2");
  assert.equal(one("diff external libm --op exp --type f32 --range 1:1 --symbol my_expf --library", mine).different, 0);
  assert.match(exits(2, "eval exp 1 --library mine.so"), /write .\/mine.so/);
});

test("a crash or a hang fails its cell alone, and a changed mode reaches no other", () => {
  const beside = (symbol, op = "absf") =>
    results(
      `run --op ${op} --type f32 --samples 4096 --timeout 2 --lowering llvm,external --library ${mine} --symbol ${symbol}`,
    );
  for (const [symbol, reason] of [
    ["crash", /signal 11/],
    ["hang", /timed out/],
  ]) {
    const [stock, outside] = beside(symbol);
    assert.equal(stock.status, "measured");
    assert.match(outside.reason, reason);
  }
  assert.deepEqual(
    beside("upward", "sqrt")[0].profile,
    one("run --op sqrt --type f32 --samples 4096 --lowering llvm").profile,
  );
});

test("an instruction that cannot run is named", onX86, () => {
  assert.match(one("eval exp 1 --symbol illegal --library", mine).reason, /the code traps at the instruction `ud2`/);
});

test("a program that exits, stalls, or answers short or long fails, with its standard error", () => {
  const faults = [
    ['fputs("done", stdout);', 'fputs("no device\\n", stderr); return 3;', /exited with status 3[^]*no device/],
    ['fputs("done", stdout);', 'fputs("thinking\\n", stderr); for (;;) {}', /timed out[^]*thinking/],
    [
      "fwrite(values, sizeof *values, count, stdout);",
      "fwrite(values, sizeof *values, count - 1, stdout);",
      /answered short/,
    ],
    ['fputs("done", stdout);', 'fputs("moredone", stdout);', /answered long/],
    ["fwrite(&count,", "--count; fwrite(&count,", /announced 0 results for 1 input/],
  ];
  for (const [from, to, reason] of faults)
    assert.match(one("eval tanh 1 --timeout 4 --command", variant("faulty", from, to)).reason, reason);
  assert.match(exits(2, "eval tanh 1 --command ./absent"), /no such program/);
});

test("a command's words go to it with no shell, and it starts once", () => {
  write("note", '#!/bin/bash\nprintf "%s|" "$ULPSCOPE_OP" "$@" >> started\nexec ./tanh\n', 0o755);
  ok("run --op tanh --type f32 --samples 2^23 --command", ["./note 'a b' $HOME ; > x"]);
  assert.equal(read("started"), "tanh|a b|$HOME|;|>|x|");
});

test("results are judged in the order of their inputs, and a wrong count gives both", () => {
  const cell = ["--op sqrt --type f32 --inputs-file", write("x.txt", "4 9 4 16"), "--results"];
  assert.equal(one("run", ...cell, write("y.txt", "[2, 3, 2, 4]")).wrong, 0);
  assert.match(exits(1, "gate --max-ulp 1", ...cell, write("y.txt", "2 3 2.5 4")), /got 0x1.4p\+1, want 0x1p\+1/);
  assert.equal(one("diff external llvm", ...cell, write("y.txt", "2 3 2 5")).widest[0].a, "0x1.4p+2");
  assert.match(exits(2, "run", ...cell, write("y.txt", "2 3 2")), /y.txt has 3 results, and x.txt has 4 inputs/);
  assert.match(exits(2, "run", ...cell, "y.txt", "--range 1:5"), /no --range/);
});

test("results that are too coarse to name their bits are refused, and such inputs are remarked on", () => {
  const run = (inputs, results) => [
    "run --op tanh --type f32 --inputs-file",
    write("x.txt", inputs),
    "--results",
    write("y.txt", results),
  ];
  assert.match(exits(2, ...run("1\n2", "tensor([0.7616, 0.9640])")), /y.txt has too few digits.*'0.7616'.*%.9g/);
  assert.equal(one(...run("0\n1\n2\n20", "[0., 0.7615942, 0.9640276, 1.]")).wrong, 0);
  assert.match(one(...run("tensor([20.1234])", "1")).input_note, /x.txt has too few digits/);
});

test("outside code can be held to a kernel's meaning, and fuzzed", () => {
  assert.ok(
    one("run --samples 4096 --command", tanh, "--kernel", kernel("tanh.mlir", "%y = math.tanh %x : f32")).max_ulp < 3,
  );
  assert.match(exits(1, "fuzz --op absf --type f32 --symbol my_expf --library", mine), /absf f32 external/);
  assert.match(exits(2, "repro tanh 1 --command", tanh), /outside code/);
});

test("code that only a store or a report names is never run", () => {
  write("mark", "#!/bin/bash\ntouch marked\nexec ./tanh\n", 0o755);
  ok("run --op tanh --type f32 --samples 16 --command ./mark --db marks.db --json marks.json");
  fs.rmSync("marked");
  ok("report marks.json --html marks.html");
  exits(1, "gate --op tanh --type f32 --samples 16 --lowering expand --against external --baseline marks.json");
  sql("marks.db", "UPDATE runs SET complete = 0; DELETE FROM results");
  assert.match(exits(2, "run --resume --db marks.db"), /--command .\/mark, and code that only a store names/);
  assert.ok(!fs.existsSync("marked"));
  ok("run --resume --db marks.db --op tanh --type f32 --samples 16 --command ./mark");
  assert.ok(fs.existsSync("marked"));
});

test("shards do not merge if a script or a linked library changed between them", () => {
  const shared = ["-shared", "-fPIC"];
  const linked = ["-L.", "-ldep", "-Wl,-rpath,$ORIGIN"];
  const dependency = (factor) => compile("libdep.so", `float core(float x) { return x * ${factor}; }`, ...shared);
  dependency(1);
  compile("top.so", "float core(float); float f(float x) { return core(x); }", ...shared, ...linked);
  const source = read(`${root}/examples/command.c`);
  compile("linked", source, "-Wl,--no-as-needed", ...linked);
  compile("pathless", source, "-Wl,--no-as-needed", "-L.", "-ldep");
  compile("plain", source);
  const script = (note) => write("my script.sh", `exec ./plain # ${note}\n`);
  script(1);
  const cases = [
    [["--library", "./top.so", "--symbol", "f"], dependency],
    [["--command", "./linked"], dependency],
    [["--command", "env LD_LIBRARY_PATH=. ./pathless"], dependency],
    [["--command", "sh 'my script.sh'"], script],
  ];
  for (const [place, [code, change]] of cases.entries()) {
    const shard = (i) => ok(`run --op tanh --type f32 --samples 64 --shard ${i}/2 --db part-${i}.db`, code);
    [0, 1].forEach(shard);
    ok("merge part-0.db part-1.db --db joined.db");
    change(place + 2);
    shard(1);
    assert.match(exits(2, "merge part-0.db part-1.db --db joined.db"), /(library_needs|command_files)_hash/);
  }
});

test("the value of a NAME=VALUE word is never kept or shown", () => {
  const secret = "hunter2-s3cret";
  compile("plain", read(`${root}/examples/command.c`));
  write("tells.sh", `echo "bad token $API_TOKEN" >&2\n[ "$1" = stall ] && sleep 9\nexit 1\n`);
  const cell = "--op tanh --type f32 --samples 64 --db secret.db";
  const said = (command, flags) => {
    const { stdout, stderr } = exec(program, wordsOf([flags, cell, ["--command", command]]));
    assert.ok(!(stdout + stderr).includes(secret), stdout + stderr);
    return stdout + stderr;
  };
  const good = `env API_TOKEN=${secret} ./plain`;
  said(good, "run --json secret.json --html secret.html --write-baseline secret.baseline");
  const [, printed] = /ulpscope eval .*--command '(.*)'/.exec(said(good, "gate --max-ulp 0 --junit secret.xml"));
  assert.equal(printed, "env API_TOKEN=... ./plain");
  assert.match(said(printed, "run"), /put the values back/);
  assert.match(said("env", `run API_TOKEN=${secret}`), /unexpected 'API_TOKEN=\.\.\.'/);
  assert.match(said("./plain", "run --json plain"), /already reads or writes/);
  assert.equal(one("eval tanh 0", ["--command", good]).got, "0x0p+0");
  const report = ok("report --db secret.db --json -");
  const released = write("released.json", report.replaceAll("TOKEN=...", `TOKEN=${secret}`));
  assert.equal(ok("report", released, "--json -"), report);
  assert.match(said(`API_TOKEN=${secret} ./plain`, "run"), /no such program/);
  assert.match(said(`sh -c 'API_TOKEN=${secret} sh tells.sh'`, "run --json -"), /bad token \.\.\./);
  assert.match(said(`env API_TOKEN=${secret} sh tells.sh stall`, "run --timeout 1 --json -"), /bad token \.\.\./);
  for (const form of ["db", "json", "html", "baseline", "xml"]) assert.ok(!read(`secret.${form}`).includes(secret));
  for (const i of [0, 1]) said(`env MODE=${i} ./plain`, `run --shard ${i}/2`);
  assert.match(exits(2, "merge secret.db --db joined.db"), /missing shards/);
});

test("a library may read environ and print with iostream", () => {
  const source = `#include <iostream>\n#include <unistd.h>
    extern "C" float f(float x) { static bool once(std::cerr << 1.5); return once && environ[0] ? x : 0; }`;
  assert.equal(exec("c++", ["-shared", "-fPIC", write("prints.cpp", source), "-o", "prints.so"]).status, 0);
  assert.equal(one("eval absf 2 --library ./prints.so --symbol f").got, "0x1p+1");
});
