// The live page: what it measures, and whose state a run is.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { test } from "node:test";
import { serve, visit } from "./browsing.mjs";
import { exits, json, kernel, needs, ok, program, root, sql, until, write } from "./support.mjs";

const refusable = { mayBeRefused: true };
const formOf = (page, title = "Start a run") => page.locator("section", { hasText: title });
const button = (scope, name) => scope.getByRole("button", { name, exact: true });

async function fill(form, fields) {
  for (const [name, value] of Object.entries(fields)) await form.locator(`input[name=${name}]`).fill(value);
}

test("with a kernel, the form names it, and stores it under its own name", async () => {
  const { address } = await serve("--kernel", `${root}/examples/gelu.mlir`, "--db", "gelu.db");
  await visit(`${address}#view=explore`, async (page) => {
    await formOf(page)
      .getByText(/the kernel .*gelu.mlir/)
      .waitFor();
    await button(formOf(page), "Run").click();
    await page.getByText("Open run 1").waitFor();
  });
  assert.match(json("report --db gelu.db").results[0].op, /^@gelu/);
});

test("a kernel is known by its content, and a missing flag is named", async () => {
  const file = kernel("mine.mlir", "%y = math.exp %x : f16", "f16");
  ok("run --db mine.db --op expm1 --kernel", file);
  fs.copyFileSync(file, "copy.mlir");
  const onCell = async (flags, look) =>
    visit(
      (await serve("--db", "mine.db", ...flags)).address,
      async (page) => {
        await page.locator(".matrix td a").first().click();
        await look(page);
      },
      refusable,
    );
  await onCell(["--kernel", "copy.mlir"], async (page) => {
    await button(page, "Why").first().click();
    await page.getByRole("dialog").getByText("Cause (").waitFor();
    await page.keyboard.press("Escape");
    kernel("copy.mlir", "%y = math.expm1 %x : f16", "f16");
    await button(page, "Why").first().click();
    await page.getByRole("dialog").getByText("is not the one that this run measured").waitFor();
  });
  await onCell([], (page) => page.getByText("start `ulpscope serve` with --kernel mine.mlir").waitFor());
});

test("an answer leads on to Why and IR, an unsupported one says so, and two ranges can be typed", async () => {
  const { address } = await serve("--db", "explore.db");
  await visit(`${address}#view=explore`, async (page) => {
    const question = formOf(page, "Try an input");
    await fill(question, { op: "ceil", lowering: "expand", values: "-0.5" });
    await button(question, "Every lowering").click();
    for (const [name, text] of [
      ["Why", "Cause (sign)"],
      ["IR", "func.func @kernel"],
    ]) {
      await button(question, name).click();
      await page.getByRole("dialog").getByText(text).waitFor();
      await page.keyboard.press("Escape");
    }
    await fill(question, { lowering: "polynomial" });
    await button(question, "Every lowering").click();
    await question.locator("tr", { hasText: /ceil f32 polynomial on cpu\s*unsupported: \w/ }).waitFor();

    await fill(formOf(page), { op: "atan2", lowering: "libm", range: "1:2 -4:-3" });
    await button(formOf(page), "Run").click();
    await page
      .locator("select[name=new] option", { hasText: /^run 1, \d{4}-\d\d-\d\d \d\d:\d\d UTC, run atan2 f32 libm/ })
      .waitFor({ state: "attached" });
  });
  assert.deepEqual(json("report --db explore.db").results[0].range, ["0x1p+0:0x1p+1", "-0x1p+2:-0x1.8p+1"]);
});

test("every lowering includes the cell's own device", needs("lavapipe"), async () => {
  ok("run --op exp --type f32 --device lavapipe --inputs edge --db device.db");
  await visit((await serve("--db", "device.db")).address, async (page) => {
    await page.locator(".matrix td a").first().click();
    await button(page, "Every lowering").click();
    for (const cell of ["spirv on lavapipe", "libm on cpu"]) await page.locator("#answer").getByText(cell).waitFor();
  });
});

/** It answers nothing until the file `go` exists, so that a run lasts as long as the test needs. */
const held = `sh ${write("held.sh", "until [ -e go ]; do sleep 0.1; done")}`;

test("a run outlasts a double click, a second tab, a mistake, another run and a restart", async () => {
  const flags = ["--db", "state.db", "--command", held, "--timeout", "600"];
  const first = await serve(...flags);
  await visit(
    `${first.address}#view=explore`,
    (early) =>
      visit(
        `${first.address}#view=explore`,
        async (page) => {
          const form = formOf(page);
          await fill(form, { op: "exp", type: "f16" });
          await button(form, "Run").dblclick();
          for (const tab of [page, early]) await formOf(tab).getByText("Run 1: 0 of 1 cells").waitFor();

          ok("run --op log --type f16,bf16 --lowering libm --db state.db");
          await page.locator("select[name=new] option", { hasText: "run 2" }).waitFor({ state: "attached" });
          assert.match(await form.innerText(), /Run 1: 0 of 1 cells/);
          assert.match(exits(2, "run --resume --op exp --type f16 --inputs auto", flags), /still working on it/);

          await button(formOf(early), "Stop").click();
          await button(form, "Resume").waitFor();
          await fill(form, { range: "2;3" });
          await button(form, "Run").click();
          await form.getByText(/2;3/).waitFor();
          assert.ok(await button(form, "Resume").isVisible());

          first.server.kill();
          await form.getByText("The server does not answer").waitFor();
          await button(page, "Compare").click();
          await formOf(page, "Stored runs").getByText("The server does not answer").waitFor();
        },
        refusable,
      ),
    refusable,
  );

  await visit(`${(await serve(...flags)).address}#view=explore`, async (page) => {
    await button(formOf(page), "Resume").click();
    await formOf(page).getByText("Run 1: 0 of 1 cells").waitFor();
    write("go", "");
    await page.getByText("Open run 1").waitFor();
  });
  assert.equal(sql("state.db", "SELECT id, complete FROM runs"), "1|1\n2|1");
  fs.rmSync("go");
});

test("a run from the terminal cannot be resumed while it lasts", async () => {
  const flags = ["--db", "terminal.db", "--command", held, "--timeout", "600"];
  const { address } = await serve(...flags);
  const run = spawn(program, ["run", "--op", "exp", "--type", "f16", ...flags]);
  try {
    await until(() => fs.existsSync("terminal.db"));
    await visit(`${address}#view=explore`, async (page) => {
      await page.getByText("Run 1 is being measured by another process").waitFor();
      assert.equal(await button(page, "Resume").count(), 0);
      run.kill();
      await once(run, "exit");
      await button(page, "Resume").waitFor();
    });
  } finally {
    run.kill();
  }
});

test("an unknown run, or an old token, gets a page that says so", async () => {
  ok("run --op exp --type f16 --lowering libm --db known.db");
  const { address } = await serve("--db", "known.db");
  await visit(
    `${address}&run=%3Cb%3E9`,
    async (page) => {
      assert.match(await page.innerText("body"), /cannot show this.*<b>9/s);
      await page.getByText("Open the latest run").click();
      await page.locator(".matrix").waitFor();
    },
    refusable,
  );
  await visit(
    `${address}0`,
    async (page) => {
      assert.match(await page.innerText("body"), /cannot show this.*with its token/s);
      assert.ok(!(await page.content()).includes(new URL(address).searchParams.get("token")));
    },
    refusable,
  );
});
