// The page of a cell of rows.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cellHash, fileUrl, serve, visit } from "./browsing.mjs";
import { faulty } from "./row-kernels.mjs";
import { ok } from "./support.mjs";

const kernel = `--kernel ${faulty.unshifted[1]()}`;
ok("run --op softmax --length 3,64 --html rows.html", kernel);
const { address } = await serve(...kernel.split(" "));

test("the profile is by family and length, and marks where the NaNs are", async () => {
  await visit(fileUrl("rows.html") + cellHash("softmax", "llvm"), async (page) => {
    assert.deepEqual(await page.locator(".rows thead th").allTextContents(), ["length", "3", "64"]);
    const textOf = (family) => page.locator(".rows tbody tr", { hasText: family }).textContent();
    assert.match(await textOf("outlier"), /!/);
    assert.doesNotMatch(await textOf("uniform"), /!/);
    assert.match(await page.locator("pre").first().textContent(), /^ulpscope eval softmax \S+:\d+:\d+ .*--kernel/);
  });
});

test("under serve, a row can be tried", async () => {
  await visit(address + cellHash("softmax", "llvm"), async (page) => {
    await page.locator("input[name=values]").fill("100,0");
    await page.getByText("Every lowering").click();
    await page.locator("#answer", { hasText: "spurious_nan" }).waitFor();
  });
});
