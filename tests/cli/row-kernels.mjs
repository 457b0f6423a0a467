// Kernels on rows of any length, right ones and ones with the usual faults.
import { write } from "./support.mjs";

const rows = "tensor<?x?xf32>";
const constant = (name, value, type = "f32") => `%${name} = arith.constant ${value} : ${type}`;
const maps = (scalars, result) =>
  ["(i, j)", ...scalars.map(() => "(i)"), result].map((to) => `affine_map<(i, j) -> ${to}>`);
const operands = (from, scalars) =>
  `ins(${[from, ...scalars].map((name) => `%${name}`)} : ${[rows, ...scalars.map(() => "tensor<?xf32>")]})`;
const block = (scalars, type) => `^bb0(%a: f32, ${scalars.map((name) => `%${name}_: f32, `).join("")}%acc: ${type}):`;

/** `%name` has one value for each row. `body` takes `%a`, `%acc` and `%NAME_` for each of `scalars` to `%r`. */
const reduction = (name, start, body, { scalars = [], from = "x", type = "f32" } = {}) => `
  ${constant(`${name}_start`, start, type)}
  %${name}_empty = tensor.empty(%count) : tensor<?x${type}>
  %${name}_filled = linalg.fill ins(%${name}_start : ${type}) outs(%${name}_empty : tensor<?x${type}>) -> tensor<?x${type}>
  %${name} = linalg.generic {indexing_maps = [${maps(scalars, "(i)")}], iterator_types = ["parallel", "reduction"]}
      ${operands(from, scalars)} outs(%${name}_filled : tensor<?x${type}>) {
  ${block(scalars, type)}
    ${body}
    linalg.yield %r : ${type}
  } -> tensor<?x${type}>`;

const mapping = (body, scalars) => `
  %y = linalg.generic {indexing_maps = [${maps(scalars, "(i, j)")}], iterator_types = ["parallel", "parallel"]}
      ${operands("x", scalars)} outs(%x : ${rows}) {
  ${block(scalars, "f32")}
    ${body}
    linalg.yield %r : f32
  } -> ${rows}`;

const file = (name, result, ...lines) =>
  write(
    `${name}.mlir`,
    `func.func @${name}(%x: ${rows}) -> ${result} {
  ${constant("c0", 0, "index")}
  ${constant("c1", 1, "index")}
  %count = tensor.dim %x, %c0 : ${rows}
  %length = tensor.dim %x, %c1 : ${rows}
  %whole = arith.index_cast %length : index to i64
  %n = arith.sitofp %whole : i64 to f32
  ${lines.join("\n")}
  return %y : ${result}\n}\n`,
  );
const toValue = (name, ...lines) => file(name, "tensor<?xf32>", ...lines);

const add = "%r = arith.addf %a, %acc : f32";
const addShare = (term) => `%share = arith.divf %${term}, %n : f32\n%r = arith.addf %share, %acc : f32`;
const shifted = "%d = arith.subf %a, %top_ : f32\n%e = math.exp %d : f32";
const softmaxBy = (name, top) =>
  file(
    name,
    rows,
    top,
    reduction("sum", "0.0", `${shifted}\n%r = arith.addf %e, %acc : f32`, { scalars: ["top"] }),
    mapping(`${shifted}\n%r = arith.divf %e, %sum_ : f32`, ["top", "sum"]),
  );
const least = (name, start) => toValue(name, reduction("y", start, "%r = arith.minimumf %a, %acc : f32"));
const overN = (from, to) => `%${to} = linalg.map ins(%${from} : tensor<?xf32>) outs(%${from} : tensor<?xf32>)
  (%v: f32, %u: f32) {\n%r = arith.divf %v, %n : f32\nlinalg.yield %r : f32\n}`;
const mean = reduction("total", "0.0", add) + overN("total", "mean");

export const right = {
  softmax: () => softmaxBy("softmax", reduction("top", "0xFF800000", "%r = arith.maximumf %a, %acc : f32")),
  sum: () => toValue("sum", reduction("y", "0.0", add)),
  min: () => least("least", "0x7F800000"),
  variance: () =>
    toValue(
      "variance",
      mean,
      reduction("y", "0.0", `%d = arith.subf %a, %mean_ : f32\n%q = arith.mulf %d, %d : f32\n${addShare("q")}`, {
        scalars: ["mean"],
      }),
    ),
};

/** Each with the function that it should compute. */
export const faulty = {
  unshifted: ["softmax", () => softmaxBy("unshifted", reduction("top", "0.0", "%r = arith.addf %acc, %acc : f32"))],
  squaresFirst: [
    "variance",
    () =>
      toValue(
        "squares_first",
        mean,
        reduction("squares", "0.0", `%q = arith.mulf %a, %a : f32\n${addShare("q")}`),
        "%square = arith.mulf %mean, %mean : tensor<?xf32>\n%y = arith.subf %squares, %square : tensor<?xf32>",
      ),
  ],
  inHalves: [
    "sum",
    () =>
      toValue(
        "in_halves",
        reduction("h", "0.0", "%b = arith.truncf %a : f32 to f16\n%r = arith.addf %b, %acc : f16", { type: "f16" }),
        "%y = arith.extf %h : tensor<?xf16> to tensor<?xf32>",
      ),
  ],
  dropsLast: [
    "sum",
    () =>
      toValue(
        "drops_last",
        "%short = arith.subi %length, %c1 : index",
        `%part = tensor.extract_slice %x[0, 0] [%count, %short] [1, 1] : ${rows} to ${rows}`,
        reduction("y", "0.0", add, { from: "part" }),
      ),
  ],
  finiteStart: ["min", () => least("finite_start", "0x7F7FFFFF")],
};
