// Named functions, specs and derivatives, in each command.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { compile, exec, exits, json, kernel, lit, ok, one, program, read, results, root, write } from "./support.mjs";

const silu = `${root}/examples/silu.mlir`;
const few = "--samples 256";
const spec = (text) => ["--spec", text];
const ofIntegers = (name, body) => write(name, `func.func @f(%x: i32, %z: i32) -> i32 {\n${body}\nreturn %y : i32\n}`);

test("a wrong formula passes against itself, which the last line says, and fails against what was meant", () => {
  const gate = ["gate --max-ulp 8 --range -8:8", few, "--kernel", [silu]];
  assert.match(ok(...gate), /own formula.*--op or --spec[^\n]*\n$/);
  assert.doesNotMatch(ok(...gate, "--op silu"), /own formula/);
  ok(...gate, spec("x * sigmoid(x)"));
  exits(1, ...gate, "--op gelu");
  exits(1, ...gate, spec("x * sigmoid(1.702 * x)"));
});

test("a meaning with no lowering needs code, and list has its definition", () => {
  for (const meaning of ["--op gelu", "--op exp --derivative 0", "--spec x+1"])
    assert.match(exits(2, "run", meaning), /has no lowering: give the code/);
  assert.match(exits(2, "run --op gleu"), /did you mean 'gelu'/);
  assert.match(exits(2, "run --op quickly"), /--spec takes a formula/);
  assert.match(exits(2, "run --op exp --spec x --kernel", [silu]), /give one/);
  assert.match(exits(2, "run --derivative 0 --kernel", [silu]), /give --op or --spec/);
  assert.match(exits(2, "run --op exp --derivative 1 --kernel", [silu]), /there is 1 operand/);
  assert.match(exits(2, "run --spec x+y --kernel", [silu]), /the formula uses y/);
  for (const list of ["ops", "functions"]) assert.match(ok("list", list), /\nsilu.* x \* sigmoid\(x\)/);
});

test("a power inside a program may give NaN for a signalling NaN where a quiet one gives 1", () => {
  const body = "%p = math.powf %x, %y : f32\n%r = arith.addf %p, %p : f32\nreturn %r : f32";
  const twice = write("twice.mlir", `func.func @f(%x: f32, %y: f32) -> f32 {\n${body}\n}`);
  const inputs = write("x.txt", "1 bits:7f800001\nbits:7f800001 0\n1 nan\nbits:7f800001 2\n");
  for (const meaning of [["--kernel", twice], spec("2 * x ** y")]) {
    const answers = write("y.txt", "nan\nnan\nnan\n2\n");
    const cell = one("run --type f32", meaning, "--inputs-file", inputs, "--results", answers);
    assert.deepEqual([cell.skipped, cell.special.spurious_nan, cell.special.missing_nan], [2, 1, 1]);
  }
});

test("either zero is right, unless a standard says which", () => {
  const signs = (meaning, x, got) =>
    one("run --type f32", meaning, "--inputs-file", write("x.txt", x), "--results", write("y.txt", got)).special
      .zero_sign;
  assert.deepEqual(
    [signs("--op silu", "-inf", "0"), signs("--op silu", "-1000", "0"), signs("--spec exp(x)-1", "-0", "-0")],
    [0, 0, 0],
  );
  assert.deepEqual(
    [signs("--op sinpi", "-3", "0"), signs("--spec sin(x)", "-0", "0"), signs("--op reciprocal", "-inf", "0")],
    [1, 1, 1],
  );
});

const scaled =
  "%k = arith.constant 64.0 : f32\n%m = arith.mulf %x, %k : f32\n%p = arith.constant -128.0 : f32\n%t = arith.constant 127.0 : f32\n";
const narrowed = (from, to) =>
  `%a = arith.maxnumf ${from}, %p : f32\n%b = arith.minnumf %a, %t : f32\n${to} = math.roundeven %b : f32\n`;
const right = kernel(
  "right.mlir",
  `${scaled}%s = arith.addf %m, %p : f32\n${narrowed("%s", "%r")}%y = arith.fptosi %r : f32 to i8`,
  "f32",
  "i8",
);
const early = kernel(
  "early.mlir",
  `${scaled}${narrowed("%m", "%r")}%s = arith.addf %r, %p : f32\n%y = arith.fptosi %s : f32 to i8`,
  "f32",
  "i8",
);

test("a kernel is judged against another, or against a formula that is whole", () => {
  for (const meant of [right, `${right}:f`, "clampf(roundeven(64 * x) - 128, -128, 127)"]) {
    const answer = one("eval 3.5 --kernel", early, spec(meant));
    assert.deepEqual([answer.got, answer.want, answer.options.spec], ["-1", "96", meant]);
    exits(1, "gate --max-ulp 0 --range 1:4", few, "--kernel", early, spec(meant));
    ok("gate --max-ulp 0 --range 1:4", few, "--kernel", right, spec(meant));
  }
  assert.match(exits(2, "eval 1 --kernel", early, "--spec 64*x"), /may not be whole/);
  assert.match(
    exits(2, "eval 1 --kernel", [silu], "--spec", right),
    /is \(f32\) -> i8, and the code is \(f32\) -> f32/,
  );
  assert.match(exits(2, "run --kernel", early, `--spec ${right}:f --json`, right), /already reads/);
});

test("whether an integer has a sign is for the meaning to say, and never for the code", () => {
  const widen = (cast) => kernel(`${cast}.mlir`, `%y = arith.${cast} %x : i8 to f32`, "i8", "f32");
  for (const meant of [widen("sitofp"), "x * 1"])
    assert.equal(one("run --kernel", widen("uitofp"), spec(meant)).wrong, 128);
  assert.equal(one("run --kernel", widen("uitofp"), spec("where(x < 0, x + 256, x)")).wrong, 0);
  const clamped = "%z = arith.constant 0.0 : f32\n%m = arith.maximumf %x, %z : f32\n%y = arith.fptoui %m : f32 to i8";
  const narrow = (x) => one("eval", x, "--spec trunc(x) --kernel", kernel("narrow.mlir", clamped, "f32", "i8"));
  assert.deepEqual([narrow("-64").wrong, narrow("200").wrong, narrow("256").skipped], [true, false, true]);
});

test("a flag that every --cells overrides is refused, and one that some cell takes is not", () => {
  const library = "--library libm.so.6 --symbol {op}f --inputs edge";
  assert.match(exits(2, "gate --max-ulp 2 --type f32 --op tanh --cells=--op=exp", library), /--op tanh would not be/);
  write("cells.toml", 'cells = ["--op exp --type f32"]');
  assert.match(exits(2, "gate --max-ulp 2 --type f64 --config cells.toml", library), /--type f64 would not be/);
  assert.deepEqual(
    results("run --type f32 --op tanh --cells=--op=exp --cells=--type=f32", library).map((cell) => cell.op),
    ["exp", "tanh"],
  );
});

test("at a tie of infinities, a minimum or a maximum may follow either operand", () => {
  const inputs = write("x.txt", "inf inf\n-inf -inf\n");
  const wrong = (op, operand, slope) =>
    one(`run --type f32 --op ${op} --derivative ${operand} --inputs-file`, inputs, [
      "--results",
      write("y.txt", `${slope}\n${slope}\n`),
    ]).wrong;
  for (const op of ["minimumf", "maxnumf"])
    for (const operand of [0, 1])
      assert.deepEqual([wrong(op, operand, 0), wrong(op, operand, 1), wrong(op, operand, 2)], [0, 0, 2]);
});

test("a reproducer passes for any right answer", () => {
  const sign = kernel("sign.mlir", "%c = arith.constant 1.0 : f32\n%y = math.copysign %c, %x : f32");
  const passes = (...parts) => (ok("repro -o test.mlir", ...parts), lit("test.mlir").passes);
  for (const x of ["0", "-0"]) assert.ok(passes(x, "--spec abs(x) --derivative 0 --kernel", sign));
  assert.ok(!passes("-0 --spec max(x,0) --derivative 0 --kernel", sign));
  assert.match(exits(2, "repro 0 --spec sqrt(x*x) --derivative 0 --kernel", sign), /this input is undecided/);
  ok("repro -inf --op silu -o silu.mlir --kernel", [silu]);
  // The test of a fault must pass once that is mended, with either zero.
  for (const zero of ["0.0", "-0.0"]) {
    const mended = read("silu.mlir").replace(
      /(func\.)?return %\w+ : f32/,
      `%zero = arith.constant ${zero} : f32\nreturn %zero : f32`,
    );
    assert.ok(lit(write("mended.mlir", mended)).passes, zero);
  }
  assert.ok(!lit("silu.mlir").passes);
});

test("of two kernels, diff calls one closer only if it is told what is meant", () => {
  const inputs = `--range 3:4 ${few}`;
  const unsaid = one("diff", early, right, inputs);
  assert.deepEqual([unsaid.favours.a, unsaid.favours.b, unsaid.widest[0].want], [0, 0, null]);
  const said = one("diff", early, right, inputs, "--spec", right);
  assert.deepEqual([said.favours.a, said.favours.b > 100], [0, true]);
});

test("a spec in one float type serves another", () => {
  const half = kernel("half.mlir", "%y = math.exp %x : f16", "f16");
  assert.equal(
    one("eval 1 --kernel", half, "--spec", kernel("wide.mlir", "%y = math.exp %x : f64", "f64")).want,
    "0x1.5cp+1",
  );
});

test("a spec may divide integers, and code is not run where that has no answer", () => {
  const floored = ofIntegers(
    "floored.mlir",
    "%q = arith.floordivsi %x, %z : i32\n%p = arith.muli %q, %z : i32\n%y = arith.subi %x, %p : i32",
  );
  const truncated = ofIntegers("truncated.mlir", "%y = arith.remsi %x, %z : i32");
  for (const meant of [floored, "x - y * floor(x / y)"])
    assert.equal(one("eval -7 2 --kernel", truncated, spec(meant)).want, "1");
  const cell = one("run", few, "--kernel", truncated, "--spec", floored);
  assert.deepEqual([cell.status, cell.wrong > 0, cell.skipped > 0, cell.poison], ["measured", true, true, undefined]);
});

test("each integer division and extended op means what LLVM's code for it gives", () => {
  const bodies = ["divsi", "divui", "ceildivsi", "ceildivui", "floordivsi", "remsi", "remui"].map(
    (op) => `%y = arith.${op} %x, %z : i32`,
  );
  bodies.push(...["mulsi", "mului"].map((op) => `%l, %y = arith.${op}_extended %x, %z : i32`));
  bodies.push("%l, %c = arith.addui_extended %x, %z : i32, i1\n%y = arith.extui %c : i1 to i32");
  for (const body of bodies) {
    const cell = one("run", few, "--kernel", ofIntegers("op.mlir", body));
    assert.deepEqual([cell.status, cell.wrong], ["measured", 0], body);
  }
});

test("a derivative is a cell of its own in baselines, budgets and contracts", () => {
  const cosine = ["--op sin --derivative 0 --range 0:1", few, "--kernel", kernel("cos.mlir", "%y = math.cos %x : f32")];
  ok("gate --max-ulp 1 --write-baseline d.baseline", ...cosine);
  assert.equal(json("gate --baseline d.baseline", ...cosine).gate.cells[0].derivative, 0);
  assert.match(ok("report d.baseline"), /sin\.d0/);
  ok("gate --budgets", write("d.toml", '[[budget]]\nop = "sin.d0"\nmax_ulp = 1'), ...cosine);
  exits(2, "gate --budgets", write("d.toml", '[[budget]]\nop = "sin"\nmax_ulp = 1'), ...cosine);
  assert.match(exits(1, "gate --contract opencl", ...cosine), /judged no input/);
});

test("the baseline of one formula is none for another", () => {
  const gate = (formula) => [few, "--range 1:2 --kernel", [silu], spec(formula)];
  const long = (last) => `where(x > 0, x * sigmoid(x), x * sigmoid(x)) + 0.000000000000000${last}`;
  ok("gate --max-ulp 4 --write-baseline f.baseline", ...gate(long(1)));
  ok("gate --baseline f.baseline", ...gate(long(1)));
  assert.match(exits(1, "gate --baseline f.baseline", ...gate(long(2))), /measured none of these cells/);
});

test("fuzz, explain, advise, repro, the shell and a config take them", () => {
  for (const meaning of [["--op", "gelu"], spec("x * ndtr(x)"), ["--op", "softplus", "--derivative", "0"]]) {
    const cell = ["--kernel", [silu], meaning];
    assert.ok(JSON.parse(exits(1, "fuzz --max-ulp 100 --json -", few, ...cell)).findings.length > 0);
    assert.match(ok("explain 2", ...cell), /the formula itself/);
    assert.match(ok("repro 2", ...cell), /CHECK:/);
  }
  assert.match(ok("advise --op silu --max-ulp 8 --range 1:2 --lowering llvm", few, "--kernel", [silu]), /silu/);
  const lines = [
    "spec where(x > 0, x, 0)",
    `kernel "${silu}"`,
    "eval 1",
    "sweep 1:1.0001",
    "worst",
    "derivative 0",
    "eval 2",
    "derivative",
    "gelu 0",
    "quit",
  ];
  const session = exec(program, ["shell"], { input: lines.join("\n") });
  assert.equal(session.stderr, "");
  assert.match(session.stdout, /@where\(x>0,x,0\)\.d0\(0x1p\+1\) in f32: want 0x1p\+0[^]*gelu\(0x0p\+0\)/);
  fs.mkdirSync("team");
  fs.copyFileSync(right, "team/meant.mlir");
  ok("run --config", write("team/parts.toml", 'kernel = "meant.mlir"\ncells = ["--spec=meant.mlir"]'), few);
  ok("run --config", write("team/run.toml", 'kernel = "meant.mlir"\nspec = "meant.mlir:f"'), few);
});

test("a pattern names a symbol for each op and type, and one that is missing fails only its cell", () => {
  const sleef = `run ${few} --library libsleef.so.3 --op powf,sincos,erfc,ceil,hypot,rsqrt --type f32,f64`;
  const cells = results(
    sleef,
    "--symbol Sleef_{op}{f}_u10 --symbol Sleef_{op}{f} --symbol Sleef_{op}{f}_u05 --symbol erfc=Sleef_erfc{f}_u15",
  );
  const failed = cells.filter((cell) => cell.status !== "measured").map((cell) => /Sleef_\w+/.exec(cell.reason)[0]);
  assert.deepEqual(failed, ["Sleef_rsqrtf_u10", "Sleef_rsqrt_u10"]);
  for (const cell of cells)
    assert.ok(cell.op === "rsqrt" || cell.normal.max_ulp < 2, `${cell.options.symbol}: ${cell.max_ulp}`);
  for (const cell of results(
    "run --op sincos --type f32 --vector 4 --library libsleef.so.3 --symbol Sleef_{op}f4_u10",
    few,
  ))
    assert.ok(cell.max_ulp < 1);
  const pairs = `run ${few} --type f32 --library libm.so.6 --symbol exp=expf --symbol lgamma=lgammaf`;
  assert.deepEqual(
    results(pairs).map((cell) => cell.options.symbol),
    ["expf", "lgammaf"],
  );
  assert.match(exits(2, pairs, "--op exp,log"), /no --symbol is for log/);
  assert.match(exits(2, pairs, "--symbol exp=exp2f"), /two functions for exp/);
  assert.match(
    exits(2, "run --type f32 --library libm.so.6 --symbol expf --cells=--op=exp --cells=--op=log"),
    /one op in one type/,
  );
});

test("outside code runs in each of C's rounding modes, and is judged in it", () => {
  const roots = `${few} --op sqrt --type f32 --library libm.so.6 --symbol sqrtf --rounding all`;
  assert.deepEqual(
    results("run", roots).map((cell) => [cell.rounding, cell.wrong]),
    ["to_nearest_even", "downward", "upward", "toward_zero"].map((mode) => [mode, 0]),
  );
  ok("gate --contract correctly-rounded --write-baseline modes.baseline", roots);
  ok("gate --baseline modes.baseline --strict", roots);
  const source =
    "#include <fenv.h>\n#include <math.h>\nfloat nearest(float x) { fesetround(FE_TONEAREST); volatile float y = x; return sqrtf(y); }";
  const stubborn = `--op sqrt --type f32 --symbol nearest --library ${compile("nearest.so", source, "-shared", "-fPIC")}`;
  exits(1, "gate --contract correctly-rounded --rounding upward", few, stubborn);
  const command = compile("tanh", read(`${root}/examples/command.c`));
  const answers = (code) => results("run --op tanh --type f32 --rounding all", few, code).map((cell) => cell.digest);
  assert.deepEqual(answers(`--command ${command}`), answers("--library libm.so.6 --symbol tanhf"));
  assert.match(exits(2, "run --op sqrt --rounding upward"), /outside code/);
  assert.match(exits(2, "run --lowering external,llvm --rounding upward", stubborn), /always rounds/);
});
