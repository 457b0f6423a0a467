// Runs ulpscope in a folder of the test file's own.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const program = process.env.ULPSCOPE ?? path.join(root, "build/bin/ulpscope");
export const tools = "/usr/lib/llvm-22/bin";
export const folder = fs.mkdtempSync(path.join(os.tmpdir(), "ulpscope test é "));
process.chdir(folder);
process.on("exit", () => fs.rmSync(folder, { recursive: true, force: true }));

export const exec = (command, args, options = {}) =>
  spawnSync(command, args, { encoding: "utf8", maxBuffer: 2 ** 29, env: process.env, ...options });

/** A string is split at spaces; the words of an array stay whole. */
export const wordsOf = (parts) => parts.flatMap((part) => (Array.isArray(part) ? part : part.split(" ")));

/** Checks the exit status, and gives the output: standard error if the status is 2. */
export function exits(status, ...parts) {
  const result = exec(program, wordsOf(parts));
  assert.equal(result.status, status, `${wordsOf(parts).join(" ")}\n${result.stdout.slice(-1500)}${result.stderr}`);
  return status === 2 ? result.stderr : result.stdout;
}
export const ok = (...parts) => exits(0, ...parts);
export const json = (...parts) => JSON.parse(ok(...parts, "--json -"));
export const results = (...parts) => json(...parts).results;
export const one = (...parts) => results(...parts)[0];
export const read = (name) => fs.readFileSync(name, "utf8");
export const sql = (store, query) => exec("sqlite3", [store, query]).stdout.trim();
export const specials = (result) => Object.values(result.special).reduce((sum, count) => sum + count);

export function write(name, text, mode) {
  fs.writeFileSync(name, text, { mode });
  return name;
}

/** A kernel file from the lines that take `%x` to `%y`. */
export const kernel = (name, body, type = "f32", result = type) =>
  write(name, `func.func @f(%x: ${type}) -> ${result} {\n${body}\n  return %y : ${result}\n}\n`);

/** Gives what `action` gives, while ulpscope has these variables in its environment. */
export function withVariables(variables, action) {
  const before = process.env;
  process.env = { ...before, ...variables };
  try {
    return action();
  } finally {
    process.env = before;
  }
}

/** The same, with the mock in the place of NVIDIA's driver. */
export const withMock = (settings, action) =>
  withVariables({ LD_LIBRARY_PATH: path.join(path.dirname(program), "../mock"), ...settings }, action);

export const ptxas = [process.env.CUDA_HOME ?? "/usr/local/cuda", `${root}/.deps/conda`]
  .map((prefix) => `${prefix}/bin/ptxas`)
  .find((file) => fs.existsSync(file));
export const needsPtxas = { skip: !ptxas && !process.env.ULPSCOPE_REQUIRE_DEVICES && "ptxas is not installed" };

/** Builds a C program, or with the right flags a library. */
export function compile(name, source, ...flags) {
  const done = exec("cc", ["-O2", "-x", "c", write(`${name}.c`, source), "-o", name, ...flags, "-lm"]);
  assert.equal(done.status, 0, done.stderr);
  return `./${name}`;
}

/** An `mlir-opt` that kills the worker that asks it for the lowering `expand`. */
export function crashingMlirOpt() {
  const body = `[[ $* == *pass-pipeline*expand* ]] && kill -SEGV $PPID\nexec ${tools}/mlir-opt "$@"`;
  return `./${write("crashing-opt", `#!/bin/bash\n${body}\n`, 0o755)}`;
}

/** Runs a test with `lit` and stock tools alone. */
export function lit(file) {
  // lit does not quote %s, so its folder has a plain name.
  const suite = fs.mkdtempSync(path.join(os.tmpdir(), "ulpscope-lit-"));
  const config = [
    "import lit.formats",
    "config.name = 'reproducers'",
    "config.suffixes = ['.mlir']",
    "config.test_format = lit.formats.ShTest()",
    `config.environment['PATH'] = '${tools}:/usr/bin'`,
    ...["mlir_c_runner_utils", "mlir_apfloat_wrappers"].map(
      (name) => `config.substitutions.append(('%${name}', '${tools}/../lib/lib${name}.so.22.1'))`,
    ),
  ];
  write(`${suite}/lit.cfg`, config.join("\n"));
  fs.copyFileSync(file, `${suite}/test.mlir`);
  const { stdout, stderr } = exec(`${tools}/lit`, ["--verbose", `${suite}/test.mlir`]);
  fs.rmSync(suite, { recursive: true });
  assert.match(stdout, /^(PASS|FAIL): /m, stderr);
  return { passes: /^PASS: /m.test(stdout), errors: stdout };
}

let devices;
/** The options of a test that needs these devices. In CI it runs, and so fails, without them. */
export function needs(...names) {
  devices ??= ok("list devices");
  const missing = names.filter((name) => !devices.replace(/ +/g, " ").includes(`\n${name} available`));
  return { skip: missing.length > 0 && !process.env.ULPSCOPE_REQUIRE_DEVICES && `${missing} is not installed` };
}

export async function until(condition) {
  for (let tries = 0; !(await condition()); ++tries) {
    assert.ok(tries < 2400, `never true: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

export function rowsOf(name) {
  const [heading, ...rows] = read(path.join(root, name))
    .trim()
    .split("\n")
    .map((line) => line.split("\t"));
  return rows.map((row) => Object.fromEntries(heading.map((key, i) => [key, row[i]])));
}

/** Checks a row of known-answers.tsv, which a separate program made with stock tools. */
export function checkKnownAnswer(row, result) {
  const close = (key, got) =>
    row[key] === "-" ||
    assert.ok(Math.abs(got - row[key]) <= 1e-6 + 1e-6 * row[key], `${key}: ${got}, not ${row[key]}`);
  assert.equal(result.status, "measured", result.reason);
  close("normal_max_ulp", result.normal.max_ulp);
  if (result.range) return;
  close("max_ulp", result.max_ulp);
  for (const [key, count] of Object.entries({ wrong: result.wrong, ...result.special }))
    if (row[key] !== "-") assert.equal(count, Number(row[key]), key);
}

export const flagsOfRow = (row) =>
  `--op ${row.op} --type ${row.type} --lowering ${row.lowering}${row.mlir === "19" ? " --mlir-opt mlir-opt-19" : ""}`;
