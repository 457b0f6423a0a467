// The complex plane on a cell's page.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cellHash, fileUrl, serve, visit } from "./browsing.mjs";
import { ok } from "./support.mjs";

ok(
  "run --op complex.sqrt,complex.tan,complex.abs,complex.div --type f16,f32 --lowering standard --samples 20000 --html plane.html",
);
const { address } = await serve();

/** The ends are shares of the plane's width and height, from its top left corner. */
async function drag(page, from, to) {
  await page.locator("#plane .plane").scrollIntoViewIfNeeded();
  const { x, y, width, height } = await page.locator("#plane .plane").boundingBox();
  await page.mouse.move(x + from[0] * width, y + from[1] * height);
  await page.mouse.down();
  await page.mouse.move(x + to[0] * width, y + to[1] * height);
  await page.mouse.up();
}

test("the cut lies along the negative real axis, and the errors where they were found", async () => {
  await visit(fileUrl("plane.html") + cellHash("complex.sqrt.re", "standard"), async (page) => {
    const plane = await page.locator("#plane .plane").boundingBox();
    const cut = await page.locator("#plane .cut").boundingBox();
    assert.ok(Math.abs(cut.y - (plane.y + plane.height / 2)) < 2);
    assert.ok(cut.x < plane.x + plane.width / 16 && Math.abs(cut.x + cut.width - (plane.x + plane.width / 2)) < 2);
    const lost = await page
      .locator("#plane .tile.level5")
      .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().right));
    assert.ok(lost.length > 50 && lost.every((right) => right < plane.x + plane.width / 2 + 2));
    assert.deepEqual((await page.locator("#plane .tick.left").allTextContents()).slice(2, 5), ["-1", "0", "1"]);
    const links = [
      ["complex.tan.im", "f16"],
      ["complex.abs", "f32"],
      ["complex.div.norm", "f32"],
    ];
    for (const [op, type] of links) {
      await page.goto(fileUrl("plane.html") + cellHash(op, "standard", type));
      await page.locator("h1", { hasText: op }).waitFor();
      assert.ok((await page.locator("#plane .tile").count()) > 200, op);
      assert.equal(await page.locator("#plane .pole").count(), op.includes("tan") ? 2 : 0);
    }
  });
});

test("under serve, a drag measures that part of the plane afresh", async () => {
  await visit(address + cellHash("complex.sqrt.norm", "standard"), async (page) => {
    await drag(page, [0.7, 0.2], [0.8, 0.3]);
    await page.locator("#zoom-status", { hasText: /Measured .* samples/ }).waitFor();
    const titles = await page.locator("#plane .tile").evaluateAll((all) => all.map((each) => each.title));
    assert.equal(titles.length, 64 * 64);
    assert.ok(
      titles.every((title) => /ULP at 0x\S+p[+-]\d\+0x\S+p[+-]\dj: got \S+j, want/.test(title)),
      titles[0],
    );
    await page.getByText("Why").first().click();
    await page.locator("dialog", { hasText: "Cause" }).waitFor();
  });
});
