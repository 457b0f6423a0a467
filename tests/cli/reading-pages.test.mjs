// The stored pages, by what a person sees of them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cellHash, fileUrl, visit } from "./browsing.mjs";
import { crashingMlirOpt, exits, json, ok, read } from "./support.mjs";

ok("run --op exp,tanh,ceil,powf,fpowi,sin,log1p,cbrt,fma --type f32 --lowering all --samples 2000 --html report.html");
const report = fileUrl("report.html");
const phone = { viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true };
const focused = (page) => page.evaluate("document.activeElement.id");

test("the heat map fits a laptop, and on a phone its op names stay in view", async () => {
  await visit(report, async (page) => {
    assert.ok((await page.locator(".matrix thead th").count()) > 10);
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 1366);
  });
  await visit(
    report,
    async (page) => {
      await page.locator(".matrix tbody tr").first().locator("td").last().scrollIntoViewIfNeeded();
      assert.ok((await page.evaluate('document.querySelector(".sideways").scrollLeft')) > 100);
      const name = await page.locator(".matrix tbody th").first().boundingBox();
      assert.ok(name.x >= 0 && name.x < 30, name.x);
    },
    phone,
  );
});

test("the heat map is one stop of Tab, and Back restores its filter and focus", () =>
  visit(report, async (page) => {
    await page.fill("input[name=lowerings]", "llvm expand");
    await page.keyboard.press("Tab");
    for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
    const cell = `cell-${await page.locator(".matrix tbody th").nth(3).innerText()} f32 expand on cpu`;
    assert.equal(await focused(page), cell);
    await page.keyboard.press("Enter");
    await page.locator("h1").waitFor();
    await page.goBack();
    await page.locator(".matrix").waitFor();
    assert.deepEqual([await focused(page), await page.inputValue("input[name=lowerings]")], [cell, "llvm expand"]);

    await page.fill("input[name=ops]", "exp");
    for (const tab of ["Environment", "Matrix"]) await page.getByRole("link", { name: tab }).click();
    assert.equal(await page.inputValue("input[name=ops]"), "exp");
  }));

test("on a phone the arrow keys keep the focus clear of the op names, and a cell's tab names it", () =>
  visit(
    report,
    async (page) => {
      await page.focus("input[name=lowerings]");
      await page.keyboard.press("Tab");
      for (const key of ["ArrowRight", "ArrowLeft"]) for (let i = 0; i < 8; ++i) await page.keyboard.press(key);
      const [link, name] = await Promise.all(
        [":focus", ".matrix tbody th"].map((it) => page.locator(it).first().boundingBox()),
      );
      assert.ok(link.x >= name.x + name.width - 1, link.x);
      await page.keyboard.press("Enter");
      await page.locator("h1").waitFor();
      assert.match(await page.title(), /f32 llvm on cpu: .* · ulpscope/);
    },
    phone,
  ));

test("a finger on a plot scrolls the page", () =>
  visit(
    report + cellHash("exp", "polynomial"),
    async (page) => {
      await page.locator(".zoomable").scrollIntoViewIfNeeded();
      const [box, before] = [await page.locator(".zoomable").boundingBox(), await page.evaluate("scrollY")];
      const device = await page.context().newCDPSession(page);
      const touch = (type, y) =>
        device.send("Input.dispatchTouchEvent", { type, touchPoints: y ? [{ x: 200, y }] : [] });
      const start = box.y + box.height - 60;
      await touch("touchStart", start);
      for (let moved = 20; moved <= 160; moved += 20) await touch("touchMove", start - moved);
      await touch("touchEnd");
      await page.waitForFunction((top) => scrollY > top + 50, before);
      assert.equal(await page.locator(".selection").count(), 0);
    },
    phone,
  ));

test("a cell gives a command for each kind of fault, and each shows its fault", () =>
  visit(report + cellHash("powf", "expand"), async (page) => {
    const cell = json("report --op powf --lowering expand").results[0];
    const text = await page.innerText("pre");
    assert.ok(Object.keys(cell.special_examples).length > 1);
    for (const kind of Object.keys(cell.special_examples)) {
      const [, command] = new RegExp(`^ulpscope (.*\\S) +# ${kind}$`, "m").exec(text);
      assert.equal(json(command).results[0].special, kind);
    }
    assert.match(text, /# the largest error$/m);
    assert.equal(await page.evaluate("figure(8388607)"), "8388607");
    assert.equal(await page.evaluate('withDecimal("0x1.cp+8", "f8E4M3FN")'), "0x1.cp+8 (448)");
    assert.equal(await page.evaluate('withDecimal("0x1.2p+0", "f8E4M3FN")'), "0x1.2p+0 (1.125)");
  }));

test("a history marks the figures of sampled runs as lower bounds", async () => {
  const tanh = "run --op tanh --type f16 --lowering expand --db bounds.db";
  ok(tanh, "--inputs sampled --samples 99");
  ok(tanh, "--html bounds.html");
  await visit(fileUrl("bounds.html") + cellHash("tanh", "expand", "f16"), async (page) => {
    const row = (hasText) => page.locator("section", { hasText: "History" }).locator("tr", { hasText }).innerText();
    assert.match(await row("run 1"), /≥/);
    assert.doesNotMatch(await row("run 2"), /≥/);
  });
});

test("a run that failed has no count in a cell's history", async () => {
  const tanh = "run --op tanh --type f16 --lowering expand --db history.db";
  ok(tanh, "--mlir-opt", crashingMlirOpt());
  ok(tanh, "--html history.html");
  await visit(fileUrl("history.html") + cellHash("tanh", "expand", "f16"), async (page) => {
    const row = page.locator("section", { hasText: "History" }).locator("tr", { hasText: "run 1" });
    assert.match(await row.innerText(), /\d{4}-\d\d-\d\d\s+failed$/);
  });
});

test("a comparison says what changed, and in which run each input was seen", async () => {
  const powf = "run --op powf --type f32 --lowering expand --samples 9000 --db changes.db";
  ok(powf, "--mlir-opt mlir-opt-19");
  ok(powf);
  exits(1, "compare 1 2 --db changes.db --html changes.html");
  await visit(fileUrl("changes.html"), async (page) =>
    assert.match(
      await page.innerText("main"),
      /worse: \d+ more inputs give NaN.*In the new run.*better: .*In the old run/s,
    ),
  );
});

test("the advice page has its range, and the candidates that failed", async () => {
  ok(
    "advise --op tanh --max-ulp 8 --range 1:2 --samples 999 --lowering expand,libm --html advice.html --mlir-opt",
    crashingMlirOpt(),
  );
  await visit(fileUrl("advice.html"), async (page) => {
    assert.match(await page.innerText("h1"), /for inputs in 1:2/);
    assert.match(await page.innerText("main"), /expand is no candidate; it failed/);
  });
});

test("the page of a fuzz carries its reproducers, also when it is made from the store", async () => {
  exits(1, "fuzz --op ceil --type f32 --lowering expand --trials 1 --db fuzz.db");
  ok("report --db fuzz.db --html findings.html");
  await visit(fileUrl("findings.html"), async (page) => {
    await page.locator("summary").first().click();
    const file = await page.locator("summary").first().innerText();
    assert.equal((await page.locator("details pre").first().innerText()).trim(), read(file).trim());
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Save it").first().click()]);
    assert.equal(read(await download.path()), read(file));
  });
});
