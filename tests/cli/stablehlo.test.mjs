// StableHLO and CHLO, as JAX prints them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { exec, exits, kernel, ok, one, root, withVariables, write } from "./support.mjs";

const PATH = `${root}/.deps/python/bin:${process.env.PATH}`;
const hasJaxlib = exec("python3", ["-c", "import jaxlib"], { env: { PATH } }).status === 0;
const withJaxlib = (name, body) =>
  test(name, { skip: !hasJaxlib && !process.env.ULPSCOPE_REQUIRE_DEVICES && "jaxlib is not installed" }, () =>
    withVariables({ PATH }, body),
  );

const type = "tensor<8xf32>";
const ofJax = (name, body) =>
  write(
    name,
    `module @jit_f {\nfunc.func public @main(%x: ${type}) -> (${type} {jax.result_info = "result"}) {\n${body}\nreturn %y : ${type}\n}\n}\n`,
  );
const chlo = (op, from = "%x", to = "%y") => `${to} = chlo.${op} ${from} : ${type} -> ${type}\n`;

withJaxlib("a kernel in StableHLO is compiled by MLIR, which the output says", () => {
  const file = ofJax(
    "soft plus.mlir",
    `%e = stablehlo.exponential %x : ${type}\n%y = stablehlo.log_plus_one %e : ${type}`,
  );
  assert.match(
    ok("gate --op softplus --max-ulp 4 --range 0:8 --samples 256 --kernel", [file]),
    /compiled here by MLIR and not by XLA/,
  );
  assert.match(ok("explain 100 --op softplus --kernel", [file]), /exp overflows f32 \(%e at soft plus.mlir:3\)/);
  assert.equal(one("eval 100 --kernel", kernel("same.mlir", "%y = math.absf %x : f32"), "--spec", [file]).ulp, 0);
});

withJaxlib("a CHLO op means its function, and never its decomposition", () => {
  for (const [op, meaning] of Object.entries({
    acos: "acos",
    erfc: "erfc",
    erf_inv: "erfinv",
    lgamma: "lgamma",
    digamma: "digamma",
    bessel_i1e: "i1e",
  })) {
    const run = `run --range 0.1:0.9 --samples 256 --kernel ${ofJax("op.mlir", chlo(op))}`;
    const inputs = `--inputs-file ${write("x.txt", "0.125 0.3 0.77 0.875".replaceAll(" ", "\n"))}`;
    assert.equal(one(run, inputs).max_ulp, one(run, inputs, "--op", meaning).max_ulp, op);
  }
  // Γ(5) = 24, where a pass might fold the op.
  const constant = `%c = stablehlo.constant dense<5.0> : ${type}\n${chlo("lgamma", "%c", "%g")}%y = stablehlo.add %x, %g : ${type}`;
  assert.equal(Number(one("eval 0 --kernel", ofJax("folded.mlir", constant)).want_decimal), 3.1780539);
  const zeta = `%y = chlo.zeta %x, %x : ${type}, ${type} -> ${type}`;
  assert.match(exits(2, "eval 2 --kernel", ofJax("zeta.mlir", zeta)), /zeta.mlir:3:\d+: chlo.zeta has no meaning/);
});

withJaxlib("a mistake in StableHLO is shown at its place", () =>
  assert.match(exits(2, "eval 1 --kernel", ofJax("typo.mlir", `%y = stablehlo.tahn %x : ${type}`)), /typo.mlir:3:\d+/),
);

test("with no tool for StableHLO, it says what to install", () => {
  const file = ofJax("plain.mlir", chlo("acos"));
  withVariables({ PATH: "/nowhere" }, () =>
    assert.match(exits(2, "eval 1 --kernel", file), /stablehlo-opt.*pip install jaxlib/),
  );
});
