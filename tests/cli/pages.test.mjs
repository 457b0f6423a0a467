// The pages, by what a person would see.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cellHash, fileUrl, serve, visit } from "./browsing.mjs";
import { exits, json, kernel, ok, one, results, root, sql } from "./support.mjs";

const selection =
  "--op exp,ceil,ipowi,isnan,atan2 --type f32,i32 --lowering polynomial,expand,llvm,funcs --samples 20000";
ok("run", selection, "--ftz");
ok("run", selection, "--html report.html");
const { address } = await serve();

const swatchOf = (page, op, lowering) => page.locator(`.matrix a[href*="op=${op}&lowering=${lowering}&"]`);

const hasFocus = (target) => target.evaluate((element) => element === document.activeElement);

/** Presses Tab until this has the focus. */
async function tabTo(page, target) {
  for (let presses = 0; !(await hasFocus(target)); ++presses) {
    assert.ok(presses < 120, `Tab never reaches ${target}`);
    await page.keyboard.press("Tab");
  }
}

async function activate(page, target) {
  await tabTo(page, target);
  await page.keyboard.press("Enter");
}

test("the heat map leads with the normal figure, and a cell with a failing input", () =>
  visit(fileUrl("report.html"), async (page) => {
    assert.match(await swatchOf(page, "exp", "polynomial").innerText(), /^≥\s[1-5]\.\d+\s+subnormal ≥\s\d/);
    assert.match(await swatchOf(page, "ceil", "expand").innerText(), /^!\szero sign$/);
    assert.match(await page.innerText("main"), /Measured with .*--samples 20000/);
    await swatchOf(page, "ceil", "expand").click();
    assert.match(
      await page.locator("tr", { hasText: "zero_sign" }).innerText(),
      /-0x0p\+0 \(-0\)\s+0x0p\+0\s+-0x0p\+0/,
    );
    assert.match(await page.innerText("pre"), /eval ceil -0x0p\+0/);
  }));

test("each decimal that a page shows reads back as the same bits", () =>
  visit(fileUrl("report.html"), async (page) => {
    const values = [
      "-0x0p+0",
      "0x1p-149",
      "0x1.fffffep+127",
      "0x1.000002p+0",
      "0x1.fffffep-2",
      "0x1.4f8b5ap+23",
      "0x1p-126",
    ];
    for (const value of values) {
      const shown = await page.evaluate(`withDecimal("${value}", "f32")`);
      assert.equal(one("eval absf --lowering llvm", /\((.*)\)/.exec(shown)[1]).operands[0], value, shown);
    }
  }));

test("the page's trusted range is the Markdown's, where a figure rounds to the bound", async () => {
  ok("run --op expm1 --type f16 --lowering llvm --db trusted.db --html trusted.html");
  const row = ok("report --db trusted.db --markdown - --max-ulp 2048")
    .split("\n")
    .findLast((line) => line.startsWith("| expm1"));
  await visit(fileUrl("trusted.html") + cellHash("expm1", "llvm", "f16"), async (page) => {
    await page.fill("input[name=bound]", "2048");
    const shown = (await page.innerText("#trusted")).replace(/\s+/g, " ");
    assert.equal(shown, row.split("|").at(-2).replaceAll("\\", "").trim());
  });
});

test("a history shows a change that leaves the maximum alone, and all its rows", async () => {
  // Each kernel has the same two errors, and only the place of the smaller moves.
  for (let moved = 17; moved <= 24; ++moved) {
    const body = `%one = arith.constant 1.0 : f16
      %moved = arith.constant ${moved}.0 : f16
      %isOne = arith.cmpf oeq, %x, %one : f16
      %isMoved = arith.cmpf oeq, %x, %moved : f16
      %right = math.absf %x : f16
      %near = arith.addf %x, %one : f16
      %isWrong = arith.ori %isOne, %isMoved : i1
      %y = arith.select %isWrong, %near, %right : f16`;
    const cell = one("run --op absf --lowering llvm --db history.db --kernel", kernel("moved.mlir", body, "f16"));
    assert.deepEqual([cell.max_ulp, cell.wrong], [1024, 2]);
  }
  ok("report --db history.db --html history.html");
  await visit(fileUrl("history.html") + cellHash("absf", "llvm", "f16"), async (page) => {
    const rows = page.locator("section", { hasText: "History" }).locator("tr:visible", { hasText: "run " });
    assert.equal(await rows.count(), 6);
    await activate(page, page.getByText("2 earlier"));
    assert.equal(await rows.count(), 8);
  });
});

test("a comparison of an incomplete run is no clean result, and a clean fuzz says what it tried", async () => {
  for (const times of [1, 2]) assert.equal(json("run --op exp --type f16 --lowering libm --db part.db").run.id, times);
  sql("part.db", "UPDATE runs SET complete = 0 WHERE id = 2");
  ok("compare 1 2 --db part.db --html part.html");
  await visit(fileUrl("part.html"), async (page) => assert.match(await page.innerText("h1"), /INCOMPLETE/));
  ok("run --op log --type f16 --lowering libm --db part.db");
  exits(2, "compare 1 3 --db part.db --html none.html");
  await visit(fileUrl("none.html"), async (page) => assert.match(await page.innerText("h1"), /NOTHING WAS COMPARABLE/));
  ok("fuzz --op isnan --type f32 --lowering llvm --trials 2 --db clean.db --html clean.html");
  await visit(fileUrl("clean.html"), async (page) =>
    assert.match(await page.innerText("main"), /0 findings\s+Tried: .*--op isnan.*--device cpu/),
  );
});

test("conversions are a map of source against destination", async () => {
  assert.ok(
    results("run --op truncf --type f32 --lowering expand --samples 999 --db casts.db --html casts.html").length > 3,
  );
  await visit(fileUrl("casts.html"), async (page) => {
    await page.locator('.matrix a[href*="to=f4E2M1FN"]').click();
    await page.locator("h1", { hasText: "truncf f32→f4E2M1FN expand" }).waitFor();
  });
});

test("a map of two operands has a square for each band that its type has, and no other", async () => {
  results("run --op ipowi --type i8 --lowering funcs --db map.db --html map.html");
  await visit(fileUrl("map.html") + cellHash("ipowi", "funcs", "i8"), async (page) => {
    // Lengths of 0 to 7 bits, on either side of zero.
    const squares = page.locator(".map [title]");
    assert.equal(await squares.count(), 16 * 16);
    assert.equal(await squares.first().getAttribute("title"), "-128:-65 × 64:127: all right");
    const [first, nextRow] = await Promise.all([0, 16].map((place) => squares.nth(place).boundingBox()));
    assert.equal(nextRow.x, first.x);
  });
});

test("the keyboard alone filters, opens a cell, zooms and asks why", () =>
  visit(address, async (page) => {
    const type = page.locator("select[name=type]");
    await tabTo(page, type);
    await page.keyboard.press("ArrowDown");
    await page.locator(".matrix").getByText("ipowi").waitFor();
    await page.keyboard.press("ArrowUp");
    await page.locator(".matrix").getByText("ceil").waitFor();
    await tabTo(page, page.locator("input[name=ops]"));
    await page.keyboard.type("ceil");
    assert.deepEqual(await page.locator(".matrix tbody th").allTextContents(), ["ceil"]);
    await tabTo(page, page.locator(".matrix td a").first());
    while (!(await hasFocus(swatchOf(page, "ceil", "expand")))) await page.keyboard.press("ArrowRight");
    await page.keyboard.press("Enter");
    await activate(page, page.locator("tr", { hasText: "zero_sign" }).getByRole("button", { name: "Why" }));
    await page.getByRole("dialog").getByText("Cause (sign)").waitFor();
    await page.keyboard.press("Escape");
    await activate(page, page.locator("tr", { hasText: "zero_sign" }).getByRole("button", { name: "IR" }));
    await page.getByRole("dialog").getByText("func.func @kernel").waitFor();
    await page.keyboard.press("Escape");
    await activate(page, page.getByRole("button", { name: "Left half" }));
    await page.locator("#zoom-status").getByText("Measured").waitFor();
  }));

test("a zoom shows that it is working", () =>
  visit(address + cellHash("exp", "polynomial"), async (page) => {
    const held = [];
    await page.route("**/api/zoom", (route) => held.push(route));
    await page.getByRole("button", { name: "Middle half" }).click();
    await page.getByText("Measuring…").waitFor();
  }));

/** Of the body's text against what is behind it, as WCAG defines it. */
const contrastOf = (page, selector) =>
  page.locator(selector).evaluateAll((elements) => {
    const lightness = (colour) => {
      const [red, green, blue] = colour.match(/[\d.]+/g).map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    const behind = (element) => {
      const colour = getComputedStyle(element).backgroundColor;
      return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
    };
    const ratios = elements.map((element) => lightness(getComputedStyle(element).color) / lightness(behind(element)));
    return {
      least: Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio))),
      paper: lightness(behind(document.body)),
    };
  });

test("every page fits 390 pixels, and is legible in the dark", async () => {
  exits(
    1,
    "gate --contract opencl --op atan --type f32 --lowering polynomial --samples 9000 --db other.db --html gate.html",
  );
  exits(1, "fuzz --op ceil --lowering expand --trials 3 --db other.db --html findings.html");
  ok("advise --op tanh --max-ulp 8 --lowering polynomial,expand --samples 9000 --html advice.html");
  exits(1, "compare 2 1 --html changes.html");
  const views = [
    "",
    "#view=explore",
    "#view=environment",
    cellHash("exp", "polynomial"),
    cellHash("atan2", "polynomial"),
    cellHash("ipowi", "funcs", "i32"),
    cellHash("isnan", "llvm"),
  ];
  const urls = [
    ...views.map((hash) => address + hash),
    ...["gate", "findings", "advice", "changes"].map((name) => fileUrl(`${name}.html`)),
  ];
  const look = async (page) => {
    await page.locator("main > div > *").first().waitFor();
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 390, page.url());
    const { least, paper } = await contrastOf(page, "h1, h2, p, td, a, label, pre, code, .swatch");
    assert.ok(least >= 4 && paper < 0.1, `${page.url()}: contrast ${least}, on ${paper}`);
  };
  for (const url of urls) await visit(url, look, { viewport: { width: 390, height: 800 }, colorScheme: "dark" });
});

test("a tensor kernel has its live page, with its own names in the explanation", async () => {
  const flags = ["--kernel", `${root}/examples/gelu-linalg.mlir`, "--db", "tensor.db"];
  ok("run", flags);
  const live = await serve(...flags);
  await visit(live.address, async (page) => {
    await page.locator(".matrix td a").first().click();
    await page.getByRole("button", { name: "Why" }).first().click();
    await page
      .getByRole("dialog")
      .getByText(/Cause \(cancellation\).*at gelu-linalg.mlir:\d+/)
      .waitFor();
  });
});

test("a run from the page shows its progress, stops, resumes and joins the pickers", () =>
  visit(`${address}#view=explore`, async (page) => {
    const form = page.locator("section", { hasText: "Start a run" });
    for (const [name, value] of Object.entries({
      op: "exp,log,tanh",
      lowering: "polynomial",
      inputs: "exhaustive",
      range: "0:inf",
    }))
      await form.locator(`input[name=${name}]`).fill(value);
    const focused = () => page.locator(":focus").innerText();
    await form.getByRole("button", { name: "Run" }).press("Enter");
    await form.getByText(/ [12] of 3 cells/).waitFor({ timeout: 120000 });
    assert.equal(await focused(), "Stop");
    await page.keyboard.press("Enter");
    await form.getByText("Stopped after").waitFor();
    assert.equal(await focused(), "Run");
    assert.equal(sql("ulpscope.db", "SELECT complete FROM runs WHERE id = 3"), "0");
    await form.getByRole("button", { name: "Resume" }).click();
    await form.getByRole("button", { name: "Resume" }).waitFor({ state: "hidden" });
    assert.match(await focused(), /Stop|Run/);
    await form.getByRole("button", { name: "Stop" }).waitFor({ state: "hidden", timeout: 120000 });
    assert.equal(sql("ulpscope.db", "SELECT id, complete FROM runs WHERE id >= 3"), "3|1");
    await page.locator("select[name=new] option", { hasText: "run 3" }).waitFor({ state: "attached" });
  }));

test("runs that look alike are labelled, and Back shows the comparison that its address names", () =>
  visit(`${address}&run=1&old=2#view=explore`, async (page) => {
    assert.match(await page.locator("select[name=new] option[value='1']").textContent(), /ftz/);
    await page.selectOption("select[name=old]", "1");
    await page.selectOption("select[name=new]", "2");
    await page.getByRole("button", { name: "Compare" }).click();
    await page.locator("header", { hasText: "run 2" }).waitFor();
    await page.goBack();
    await page.locator("header", { hasText: "run 1" }).waitFor();
    assert.deepEqual(
      [await page.inputValue("select[name=old]"), await page.inputValue("select[name=new]")],
      ["2", "1"],
    );
  }));

test("a run of many Python functions is labelled by its title, and its flags leave room for the matrix", async () => {
  const cells = Array.from({ length: 20 }, (_, i) => `--cells=--spec=x+${i}`);
  const command = "true my.functions ulpscope-functions/0123.pickle";
  ok("run --type f32 --samples 16 --db many.db", cells, ["--command", command]);
  const many = await serve("--db", "many.db");
  await visit(many.address, async (page) => {
    assert.doesNotMatch(await page.innerText("main"), /--cells/);
    await page.getByText("Measured with many flags").click();
    assert.match(await page.innerText("main"), /--cells --spec=x\+19/);
  });
  await visit(`${many.address}#view=explore`, async (page) => {
    assert.match(await page.locator("select[name=new] option").textContent(), /my\.functions$/);
  });
});
