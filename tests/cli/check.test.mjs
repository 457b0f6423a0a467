// Whole programs, as bug reports have them.
import assert from "node:assert/strict";
import test from "node:test";
import { exec, exits, json, ok, program, tools, write } from "./support.mjs";

const main = (body, before = "") => write("test.mlir", `${before}\nfunc.func @main() {\n${body}\n  return\n}\n`);
const failing = (...parts) => JSON.parse(exits(1, "check", ...parts, "--json -"));

/** Lines that give `%name` this value, where no pass can see it. */
const opaque = (name, value, type) => ({
  global: `memref.global "private" @${name} : memref<${type}> = dense<${value}>\n`,
  load: `%${name}_at = memref.get_global @${name} : memref<${type}>\n%${name} = memref.load %${name}_at[] : memref<${type}>\n`,
});
const mainOn = (values, body) =>
  main(values.map(({ load }) => load).join("") + body, values.map(({ global }) => global).join(""));

/** An `mlir-opt` whose output goes through this script of sed's. */
const editingMlirOpt = (script) =>
  `./${write("editing-opt", `#!/bin/bash\nset -o pipefail\n${tools}/mlir-opt "$@" | sed '${script}'\n`, 0o755)}`;

test("the sine of a TOSA matmul is named, with a command that shows the op alone", () => {
  const file = main(
    `%a = "tosa.const"() <{values = dense<-1976> : tensor<1x2x3xi32>}> : () -> tensor<1x2x3xi32>
     %b = "tosa.const"() <{values = dense<4068> : tensor<1x3x2xi32>}> : () -> tensor<1x3x2xi32>
     %z = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
     %m = tosa.matmul %a, %b, %z, %z : (tensor<1x2x3xi32>, tensor<1x3x2xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<1x2x2xi32>
     %f = tosa.cast %m : (tensor<1x2x2xi32>) -> tensor<1x2x2xf32>
     %s = tosa.sin %f : (tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
     %shown = tensor.cast %s : tensor<1x2x2xf32> to tensor<*xf32>
     call @printMemrefF32(%shown) : (tensor<*xf32>) -> ()`,
    "func.func private @printMemrefF32(tensor<*xf32>)",
  );
  const [finding, ...others] = failing(file, "--lowering polynomial").findings;
  assert.deepEqual(others, []);
  assert.deepEqual([finding.op, finding.line, finding.got_decimal, finding.wrong], ["sin", 8, "1", 4]);
  assert.equal(Math.fround(finding.want_decimal), Math.fround(Math.sin(-24115104)));
  const alone = exec("sh", ["-c", finding.command.replace("ulpscope", `'${program}'`) + " --json -"]);
  assert.equal(JSON.parse(alone.stdout).results[0].got, finding.got);
  ok("check", file, "--lowering llvm");
  assert.match(exits(2, "run --kernel", file), /ulpscope check/);
});

test("expanded ceil loses the sign of a zero", () => {
  const file = mainOn(
    [opaque("a", "-0.25", "f32"), opaque("b", "-0.0", "f32"), opaque("c", "-0.25", "f64")],
    ["a f32", "b f32", "c f64"]
      .map((each) => each.split(" "))
      .map(([name, type]) => `%${name}1 = math.ceil %${name} : ${type}\nvector.print %${name}1 : ${type}`)
      .join("\n"),
  );
  const { findings } = failing(file, "--lowering expand,llvm");
  assert.deepEqual(
    findings.map(({ op, special, lowering }) => `${lowering} ${op} ${special}`),
    Array(3).fill("expand ceil zero_sign"),
  );
});

const loop = (count, type, step) => `%lo = arith.constant 0 : index
  %one = arith.constant 1 : index
  %hi = arith.constant ${count} : index
  %zero = arith.constant 0.0 : ${type}
  %total = scf.for %i = %lo to %hi step %one iter_args(%sum = %zero) -> ${type} {
    ${step}
    scf.yield %next : ${type}
  }
  vector.print %total : ${type}`;

test("a loop of tanh is right", () => {
  const step = "%t = math.tanh %x : f32\n%next = arith.addf %sum, %t : f32";
  const checked = json("check", mainOn([opaque("x", "52.45", "f32")], loop(2, "f32", step)), "--lowering llvm");
  assert.deepEqual([checked.prints[0].want, checked.results[0].printed], [["0x1p+1"], [["0x1p+1"]]]);
});

test("a sum that stalls is not blamed on its additions", () => {
  const file = mainOn([opaque("x", "1.0", "f16")], loop(5120, "f16", "%next = arith.addf %sum, %x : f16"));
  const text = ok("check", file, "--lowering llvm");
  assert.match(text, /meaning +5120\n +llvm +2048/);
  assert.match(text, /each op is correctly rounded, yet what it prints is far from its meaning/);
});

test("--max-ulp sets the error at which an op is wrong", () => {
  const file = mainOn([opaque("x", "0.6599644", "f32")], "%y = math.atan %x : f32\nvector.print %y : f32");
  ok("check", file, "--lowering polynomial --max-ulp 41");
  assert.equal(failing(file, "--lowering polynomial --max-ulp 40").findings[0].op, "atan");
});

test("prints of vectors, of line ends and of scalars may follow each other", () => {
  const file = main(`%v = arith.constant dense<[1.0, 4.0]> : vector<2xf32>
    vector.print %v : vector<2xf32>
    %r = math.sqrt %v : vector<2xf32>
    vector.print punctuation <newline>
    %s = vector.reduction <add>, %r : vector<2xf32> into f32
    vector.print %s : f32`);
  for (const flags of ["--lowering llvm", `--lowering llvm --mlir-opt ${tools}/mlir-opt`])
    assert.deepEqual(json("check", file, flags).results[0].printed, [["0x1p+0", "0x1p+2"], ["0x1.8p+1"]]);
});

test("an op that a pass may fuse with the one before is not blamed", () => {
  const body = (flags) => `%p = arith.mulf %x, %x ${flags} : f32
    %d = arith.addf %p, %y ${flags} : f32
    vector.print %d : f32`;
  // The square is 1 + 2^-11 + 2^-24, which rounds to the negative of y.
  const values = [opaque("x", "1.000244140625", "f32"), opaque("y", "-1.00048828125", "f32")];
  ok("check", mainOn(values, body("fastmath<fast>")), "--lowering llvm");
  ok("check", mainOn(values, body("fastmath<contract>")), "--pipeline math-uplift-to-fma");
  const narrow = [opaque("x", "1.0078125", "bf16"), opaque("y", "30.0", "bf16")];
  const chain = "%p = math.exp %x : bf16\n%q = math.powf %p, %y : bf16\nvector.print %q : bf16";
  ok("check", mainOn(narrow, chain), "--lowering extend --max-ulp 0.51");
});

test("a pass that changes a constant is found, though each op is right for what it gets", () => {
  const file = mainOn([opaque("x", "2.0", "f32")], "%y = math.exp %x : f32\nvector.print %y : f32");
  const opt = editingMlirOpt("s/2.000000e+00/3.000000e+00/");
  assert.equal(failing(file, "--lowering llvm --mlir-opt", opt).findings[0].op, null);
});

test("a cast is held to the mode that it names", () => {
  const body = "%y = arith.truncf %x downward : f32 to bf16\nvector.print %y : bf16";
  const checked = failing(mainOn([opaque("x", "1.007", "f32")], body), "--lowering llvm");
  assert.deepEqual([checked.prints[0].want, checked.findings[0].op], [["0x1p+0"], "truncf"]);
});

test("a program that narrows on purpose means what each step rounds to", () => {
  const body = "%h = arith.truncf %x : f32 to f16\n%y = arith.extf %h : f16 to f32\nvector.print %y : f32";
  const checked = json("check", mainOn([opaque("x", "1.0001", "f32")], body), "--lowering llvm");
  assert.deepEqual([checked.reference, checked.prints[0].want], ["stepwise", ["0x1p+0"]]);
});

test("an op is named even where its result then fails an assertion", () => {
  const body = `%y = math.sin %x : f32
    %half = arith.constant 0.5 : f32
    %small = arith.cmpf olt, %y, %half : f32
    cf.assert %small, "too large"
    vector.print %y : f32`;
  const checked = failing(mainOn([opaque("x", "-24115104.0", "f32")], body), "--lowering polynomial");
  assert.deepEqual([checked.results[0].status, checked.findings[0].op], ["failed", "sin"]);
});

test("a value with no meaning is not called right", () => {
  const file = mainOn([opaque("x", "1.0e30", "f32")], "%y = arith.fptosi %x : f32 to i32\nvector.print %y : i32");
  assert.match(ok("check", file, "--lowering llvm"), /llvm +\S+ +not judged/);
});

test("what cannot be followed is refused by its line, and is never run", () => {
  const call = main("%z = arith.constant 0 : i32\ncall @exit(%z) : (i32) -> ()", "func.func private @exit(i32)");
  assert.match(exits(2, "check", call), /test.mlir:4:.*exit/);
  assert.match(
    exits(2, "check", main("cf.br ^again\n^again:\ncf.br ^again\n^never:")),
    /test.mlir:\d+:.*still running/,
  );
  const outside = `%m = memref.alloca() : memref<2xf32>\n%i = arith.constant 2 : index
    %x = memref.load %m[%i] : memref<2xf32>\nvector.print %x : f32`;
  assert.match(exits(2, "check", main(outside)), /test.mlir:5:.*outside its buffer/);
  assert.match(exits(2, "check", main(""), "--pipeline transform-interpreter"), /no transform schedule/);
});

test("a transfer is padded only where it does not promise to stay in bounds", () => {
  const reading = (promise) =>
    main(
      `%m = memref.get_global @m : memref<2x2xf32>
      %i = arith.constant 0 : index
      %pad = arith.constant -1.0 : f32
      %v = vector.transfer_read %m[%i, %i], %pad {in_bounds = [${promise}]} : memref<2x2xf32>, vector<3xf32>
      %none = arith.constant dense<0.0> : vector<f32>
      %sums, %last = vector.scan <add>, %v, %none {inclusive = true, reduction_dim = 0} : vector<3xf32>, vector<f32>
      vector.print %sums : vector<3xf32>`,
      "memref.global @m : memref<2x2xf32> = dense<1.0>",
    );
  assert.deepEqual(json("check", reading(false), "--lowering llvm").results[0].printed, [
    ["0x1p+0", "0x1p+1", "0x1p+0"],
  ]);
  assert.deepEqual(json("check", reading(true), "--lowering llvm").prints[0].want, ["0x1p+0", "0x1p+1", "0x1.8p+1"]);
});
