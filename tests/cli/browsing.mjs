// Opens pages in Chromium, and starts the server.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { exec, program } from "./support.mjs";

const browser = await chromium.launch({
  executablePath: exec("sh", ["-c", "command -v chromium"]).stdout.trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
const servers = [];
after(async () => {
  for (const server of servers) server.kill();
  await browser.close();
});

export async function serve(...flags) {
  const server = spawn(program, ["serve", "--port", "0", ...flags]);
  servers.push(server);
  const [greeting] = await once(server.stdout, "data");
  return { server, address: /http\S+/.exec(greeting.toString())[0] };
}

/** Fails on a console error, or on a request for anything but the page's own origin. */
export async function visit(url, look, { mayBeRefused = false, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, ...options });
  const troubles = [];
  const isExcused = (message) => mayBeRefused && message.text().startsWith("Failed to load resource");
  page.on("console", (message) => message.type() === "error" && !isExcused(message) && troubles.push(message.text()));
  page.on("pageerror", (error) => troubles.push(error.stack));
  page.on(
    "request",
    (request) => request.url().startsWith(url.split("#")[0].split("?")[0]) || troubles.push(request.url()),
  );
  await page.goto(url);
  try {
    await look(page);
  } finally {
    await page.close();
    assert.deepEqual(troubles, []);
  }
}

export const fileUrl = (name) => pathToFileURL(name).href;
export const cellHash = (op, lowering, type = "f32") =>
  `#view=cell&op=${op}&type=${type}&lowering=${lowering}&device=cpu`;
