import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { exits, json, needs, ok, read, results, root } from "./support.mjs";

/** `instruction` matches the step that is blamed. */
function checkCause(question, [kind, instruction]) {
  const { cause, trace } = json("explain", question);
  assert.equal(cause.kind, kind, `${question}: ${cause.text}`);
  if (instruction) assert.match(trace[cause.step].instruction, instruction, String(question));
}

test("explain names the step at fault in every wrong result of the findings", () => {
  const causes = {
    "acosh-negative": ["cancellation", /fadd/],
    "acosh-overflow": ["overflow", /fmul/],
    "apfloat-e8m0-nan": ["invalid", /apfloat_convert/],
    "apfloat-fptosi": ["approximation", /apfloat_convert_to_int/],
    "apfloat-remf": ["approximation", /apfloat_remainder/],
    "asinh-negative": ["cancellation", /fadd/],
    "atan-coefficients": ["approximation"],
    "atan2-fold": ["invalid", /atan2/],
    "atan2-negative-zero": ["sign", /select/],
    "atan2-zeros": ["invalid", /select/],
    "cbrt-infinity": ["invalid", /fdiv/],
    "ceil-fold-small": ["approximation", /ceil/],
    "ceil-huge": ["poison", /fptosi/],
    "ceil-zero-sign": ["sign", /fadd/],
    "clampf-swapped": ["approximation", /maximum/],
    "complex-abs-infinite": ["invalid"],
    "complex-abs-llvm": ["overflow", /fmul/],
    "complex-atan2-overflow": ["invalid", /fmul/],
    "complex-div-llvm": ["overflow", /fmul/],
    "complex-div-overflow": ["overflow", /fadd/],
    "complex-expm1-cancels": ["cancellation", /fsub/],
    "complex-fold-zero": ["sign", /complex.add/],
    "complex-libm-abi": ["approximation", /csqrtf/],
    "complex-log-circle": ["cancellation", /llvm.log/],
    "complex-log-overflow": ["overflow", /fmul/],
    "complex-log1p-cancels": ["cancellation", /llvm.log/],
    "complex-log1p-pole": ["invalid", /select/],
    "complex-mul-infinite": ["invalid", /fmul/],
    "complex-pow-zero": ["invalid", /llvm.cos/],
    "complex-powi-angle": ["magnification", /llvm.sin/],
    "complex-sin-cancels": ["cancellation", /fsub/],
    "complex-sin-overflow": ["overflow", /llvm.exp/],
    "complex-sqrt-axis": ["magnification", /llvm.cos/],
    "complex-tanh-cancels": ["cancellation", /fsub/],
    "erf-zero-sign": ["sign", /select/],
    "expm1-near-zero": ["cancellation", /fsub/],
    "extf-e8m0-least": ["approximation", /shl/],
    "log1p-near-zero": ["cancellation", /llvm.log/],
    "maximumf-zeros": ["sign", /select/],
    "powf-negative-base": ["invalid", /llvm.log/],
    "powf-zero-zero": ["invalid", /fmul/],
    "round-below-half": ["rounding", /fadd/],
    "roundeven-below-half": ["rounding", /fadd/],
    "simplify-sqrt": ["invalid", /sqrt/],
    "sin-huge": ["poison", /fptosi/],
    "sinh-overflow": ["overflow", /llvm.exp/],
    "sitofp-twice": ["rounding", /sitofp/],
    "truncf-f4-sign": ["sign", /select|add/],
    "truncf-f4-tie": ["rounding", /icmp uge/],
    "truncf-mode-apfloat": ["mode"],
    "truncf-mode-llvm": ["mode"],
  };
  for (const file of fs.readdirSync(`${root}/docs/findings`)) {
    const text = read(`${root}/docs/findings/${file}`);
    if (text.includes("// observed:")) continue;
    checkCause(/ulpscope eval (.*)/.exec(text)[1], causes[file.replace(".mlir", "")]);
  }
});

test("explain tells the kinds of cause apart", () => {
  checkCause("exp2 100.3 --lowering expand", ["magnification", /llvm.exp/]);
  checkCause("sinh 11.5 --type f16 --lowering expand", ["overflow", /llvm.exp/]);
  checkCause("sin 1e20 --lowering polynomial", ["poison", /fptosi/]);
  checkCause("exp -100 --lowering libm --ftz", ["flush", /expf/]);
  checkCause("sqrt 4", ["none"]);
  checkCause(["-6", "--kernel", `${root}/examples/gelu.mlir`], ["cancellation"]);
  assert.match(exits(2, "explain exp 1 --lowering spirv"), /CPU lowerings/);
});

test("explain shows both results of sincos, and the values of a small format", () => {
  assert.match(ok("explain sincos 1"), /sincos.sin.*0.84147096 .*llvm.sincos.*sincos.cos.*0.5403023 .*llvm.sincos/s);
  const { trace, cause } = json("explain exp 7 --type f8E4M3FN --lowering extend");
  assert.match(trace[0].value, /^(7|0x1.cp\+2)/);
  assert.match(cause.text, /overflows f8E4M3FN, which has no infinity/);
});

test("explain speaks of a kernel in its own names and lines", () => {
  const file = `${root}/examples/gelu-linalg.mlir`;
  const { cause } = json("explain -5 --kernel", [file]);
  const [, name, line] = /\((%\w+) at gelu-linalg.mlir:(\d+)\)/.exec(cause.text);
  assert.ok(read(file).split("\n")[line - 1].includes(`${name} = arith.addf`));
});

test("explain follows libdevice and rocdl", needs("host"), () => {
  for (const lowering of ["libdevice", "rocdl"])
    for (const question of ["exp 1.5", "log 3.3", "tanh 0.7", "sin 1e5", "cbrt 5 --type f64", "erf 1.1 --type f16"]) {
      const answer = json("explain", question, `--lowering ${lowering}`);
      assert.equal(answer.traced, answer.got, `${question} ${lowering}`);
      assert.ok(answer.trace.length > 3);
    }
  checkCause("expm1 -0 --lowering rocdl", ["sign", /v_fma/]);
});

test("the steps of explain end in the compiled kernel's result", () => {
  let followed = 0;
  for (const question of [
    "tanh 0.7 --type f16,f32",
    "log 3.3 --type bf16,f32",
    "acos -0.9 --vector 4",
    "cbrt 5",
    "erf 1.1 --vector 2x2",
    "fpowi 1.1 7 --type f64",
    "ipowi 3 5",
    "sincos 1",
    "isnan 1",
  ]) {
    for (const cell of results("eval --device cpu", question).filter((each) => each.status === "measured")) {
      const first = json(
        `explain ${question.replace(/ --type \S+/, "")} --type ${cell.type} --lowering ${cell.lowering}`,
      );
      for (const answer of [first, ...(first.other_results ?? [])])
        assert.equal(answer.traced, answer.got, `${question} ${cell.type} ${cell.lowering}: ${answer.reason}`);
      ++followed;
    }
  }
  assert.ok(followed > 40);
});
