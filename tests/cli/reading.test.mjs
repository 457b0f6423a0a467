// A kernel is measured as the code that it is, or refused.
import assert from "node:assert/strict";
import { test } from "node:test";
import { exits, kernel, ok, one, write } from "./support.mjs";

const buffer = "memref<8xf32>";
const onBuffers = (body, type = buffer, before = "") =>
  write("buffers.mlir", `${before}func.func @f(%x: ${type}, %y: ${type}) {\n${body}\nreturn\n}`);
const apply = (op, from, to, type = buffer) => `linalg.${op} ins(${from} : ${type}) outs(${to} : ${type})`;
const indices = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n%c8 = arith.constant 8 : index";
const loop = (body, end = "%c8") => `scf.for %i = %c0 to ${end} step %c1 {\n${body}\n}`;
const refusal = (file) => exits(2, "eval 2 --kernel", file);

test("tiles that cover the buffer once are one element's code", () => {
  const tile = "memref<4xf32, strided<[1], offset: ?>>";
  const tiled = (end) => `${indices}\n%c4 = arith.constant 4 : index
    scf.for %i = %c0 to ${end} step %c4 {
      %from = memref.subview %x[%i] [4] [1] : ${buffer} to ${tile}
      %to = memref.subview %y[%i] [4] [1] : ${buffer} to ${tile}
      ${apply("square", "%from", "%to", tile)}\n}`;
  assert.equal(one("eval 3 --kernel", onBuffers(tiled("%c8"))).want, "0x1.2p+3");
  ok("gate --op square --max-ulp 0.5 --samples 256 --kernel", onBuffers(tiled("%c8")));
  exits(2, "gate --op square --max-ulp 0.5 --samples 256 --kernel", onBuffers(tiled("%c4")));
});

test("a view is followed to the elements that it changes", () => {
  const tile = "memref<4xf32, strided<[1], offset: 4>>";
  const tail = `%t = memref.subview %y[4] [4] [1] : ${buffer} to ${tile}\n${apply("negf", "%t", "%t", tile)}`;
  assert.match(refusal(onBuffers(`${apply("exp", "%x", "%y")}\n${tail}`)), /:3:6: memref.subview gives a view/);
  const twice = `scf.forall (%t) in (2) {\n${apply("square", "%y", "%y")}\n}`;
  assert.equal(one("eval 2 --kernel", onBuffers(`${apply("copy", "%x", "%y")}\n${twice}`)).want, "0x1p+4");
  const either = `%c = arith.constant true\n%e = arith.select %c, %y, %x : ${buffer}\n${apply("negf", "%e", "%e")}`;
  assert.equal(one("eval 0 --kernel", onBuffers(`${apply("exp", "%x", "%y")}\n${either}`)).want, "-0x1p+0");
});

test("a write through a buffer that a call returns is followed", () => {
  const fill = `func.func private @fill(%x: ${buffer}, %y: ${buffer}) -> ${buffer} {
    ${apply("exp", "%x", "%y")}\nreturn %y : ${buffer}\n}\n`;
  const body = `%r = call @fill(%x, %y) : (${buffer}, ${buffer}) -> ${buffer}\n${apply("negf", "%r", "%r")}`;
  const file = onBuffers(body, buffer, fill);
  const answer = one("eval 0 --kernel", file);
  assert.deepEqual([answer.got, answer.want], ["-0x1p+0", "-0x1p+0"]);
  exits(1, "gate --op exp --max-ulp 1 --samples 256 --kernel", file);
});

test("a loop means what its steps do, in their order", () => {
  const step = (from) => `%v = memref.load ${from} : ${buffer}\n%w = memref.load %x[%i] : ${buffer}
    %s = arith.addf %v, %w : f32\nmemref.store %s, %y[%i] : ${buffer}`;
  const zeroed = `${indices}\n%z = arith.constant 0.0 : f32\nlinalg.fill ins(%z : f32) outs(%y : ${buffer})`;
  assert.equal(one("eval 2 --kernel", onBuffers(`${zeroed}\n${loop(step("%y[%i]"))}`)).want, "0x1p+1");
  const ofFirst = one("eval 1,2*7 --kernel", onBuffers(`${zeroed}\n${loop(step("%y[%c0]"))}`));
  assert.deepEqual(ofFirst.want_row, ["0x1p+0", ...Array(7).fill("0x1.8p+1")]);
  const repeated = `${indices}\nmemref.copy %x, %y : ${buffer} to ${buffer}\n${loop(apply("sqrt", "%y", "%y"))}`;
  assert.equal(
    one("eval 0x1p512 --kernel", onBuffers(repeated.replaceAll("f32", "f64"), "memref<8xf64>")).want,
    "0x1p+2",
  );
  const toOtherSize = `%small = memref.alloc() : memref<4xf32>\n%n = memref.dim %small, %c0 : memref<4xf32>`;
  assert.match(
    refusal(onBuffers(`${zeroed}\n${toOtherSize}\n${loop(step("%y[%i]"), "%n")}`)),
    /does not write each element/,
  );
  const dynamic = `${zeroed}\n%n = memref.dim %x, %c0 : ${buffer}\n${loop(step("%y[%i]"), "%n")}`;
  assert.equal(one("eval 2 --kernel", onBuffers(dynamic.replaceAll("<8x", "<?x"), "memref<?xf32>")).want, "0x1p+1");
});

test("two broadcasts of one operand are different elements", () => {
  const outer = write(
    "outer.mlir",
    `func.func @f(%x: vector<4xf32>) -> vector<4x4xf32> {
    %column = vector.shape_cast %x : vector<4xf32> to vector<4x1xf32>
    %a = vector.broadcast %x : vector<4xf32> to vector<4x4xf32>
    %b = vector.broadcast %column : vector<4x1xf32> to vector<4x4xf32>
    %r = arith.subf %a, %b : vector<4x4xf32>\nreturn %r : vector<4x4xf32>\n}`,
  );
  assert.match(refusal(outer), /outer.mlir:5:10: arith.subf combines different elements/);
});

test("a global that may change is no constant", () => {
  const global = (kind) => `memref.global "private" ${kind} @scale : ${buffer} = dense<2.0>\n`;
  const body = `%g = memref.get_global @scale : ${buffer}\nlinalg.mul ins(%x, %g : ${buffer}, ${buffer}) outs(%y : ${buffer})`;
  assert.equal(one("eval 3 --kernel", onBuffers(body, buffer, global("constant"))).want, "0x1.8p+2");
  assert.match(refusal(onBuffers(body, buffer, global(""))), /reads a global that is not constant/);
});

test("any layout and a large tensor can be checked, and what cannot be run is refused", () => {
  for (const type of ["memref<?xf32, strided<[?], offset: ?>>", "memref<4x8xf32, strided<[128, 1], offset: 3>, 1>"])
    assert.equal(one("eval 0 --kernel", onBuffers(apply("exp", "%x", "%y", type), type)).got, "0x1p+0");
  const exp = (type) =>
    write("exp.mlir", `func.func @f(%x: ${type}) -> ${type} {\n%y = math.exp %x : ${type}\nreturn %y : ${type}\n}`);
  for (const type of ["tensor<2048x11008xbf16>", "vector<[4]xf32>"]) ok("eval 0 --kernel", exp(type));
  for (const type of ["tensor<65536x65536xf32>", "tensor<*xf32>"])
    assert.match(refusal(exp(type)), /cannot be run as written, to check how it was read: that needs a rank/);
});

test("a result whose elements share their place is refused", () => {
  for (const type of ["memref<8xf32, strided<[0]>>", "memref<4x8xf32, strided<[4, 1]>>"])
    assert.match(refusal(onBuffers(apply("exp", "%x", "%y", type), type)), /elements may share their place/);
});

test("a vector kernel that cannot be read is tried in every lane", () => {
  const type = "vector<4xf32>";
  const gate = (lanes) => [
    "gate --op exp --max-ulp 1 --range 1:1 --kernel",
    kernel("lanes.mlir", `%e = math.exp %x : ${type}\n%y = vector.shuffle %e, %x [${lanes}] : ${type}, ${type}`, type),
  ];
  ok(...gate("0, 1, 2, 3"));
  assert.match(exits(1, ...gate("0, 1, 2, 7")), /not elementwise: for (\S+) it gives \1 in lane 3/);
});
