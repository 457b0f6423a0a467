// The manual: its walk-throughs give the output that they show, and its links lead somewhere.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { exec, folder, program, read, root, write } from "./support.mjs";

const pages = ["README.md", "CHANGELOG.md", ...fs.readdirSync(`${root}/docs`).map((name) => `docs/${name}`)].filter(
  (name) => name.endsWith(".md"),
);
const blocksOf = (text, language) =>
  [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map((match) => match[1]);

/** A line of `…` stands for any lines, and `…` within a line for any part of it. */
function patternOf(shown) {
  const literal = (text) => text.replace(/[^\w\s]/g, (sign) => (sign < "\x80" ? `\\${sign}` : sign));
  const lines = shown.map((line) => (line === "…" ? "(?:.*\n)*?" : `${line.split("…").map(literal).join(".*")} *\n`));
  return new RegExp(`^${lines.join("")}$`);
}

for (const page of pages.filter((name) => name.startsWith("docs/walk-"))) {
  test(`${page} gives the output that it shows`, () => {
    const cwd = fs.mkdtempSync(`${folder}/walk-`);
    fs.symlinkSync(`${root}/examples`, `${cwd}/examples`);
    const text = read(`${root}/${page}`);
    for (const script of blocksOf(text, "python")) write(`${cwd}/${/^# (\S+)/.exec(script)[1]}`, script);
    const PATH = `${path.dirname(program)}:/usr/bin:/bin`;
    const env = { ...process.env, PATH, PYTHONPATH: `${root}/python`, PYTHONDONTWRITEBYTECODE: "1" };
    const steps = blocksOf(text, "console").flatMap((block) => block.split(/^\$ /m).slice(1));
    assert.ok(steps.length >= 4);
    let status = 0;
    for (const step of steps) {
      const [command, ...shown] = step.trimEnd().split("\n");
      // With a socket for its input, bash would read ~/.bashrc, which may choose another Python.
      const done = exec("bash", ["--norc", "-c", `(exit ${status}); ${command}`], { cwd, env });
      status = done.status;
      assert.ok(status < 2, `${command}\n${done.stderr}`);
      assert.match(done.stdout, patternOf(shown), `${command}\n${done.stdout}${done.stderr}`);
    }
  });
}

const withoutCode = (text) => text.replace(/^```.*?^```/gms, "");
const anchorsOf = (file) =>
  [...withoutCode(read(file)).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("each link leads to a file and a heading that exist, and the README names each page", () => {
  const broken = [];
  for (const page of pages) {
    const prose = withoutCode(read(`${root}/${page}`)).replace(/`[^`\n]*`/g, "code");
    for (const [, target, anchor] of prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const file = target ? path.join(root, path.dirname(page), target) : path.join(root, page);
      if (!fs.existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)))
        broken.push(`${page}: ${target}#${anchor ?? ""}`);
    }
  }
  assert.deepEqual(broken, []);
  assert.deepEqual(
    pages.filter((page) => page.startsWith("docs/") && !read(`${root}/README.md`).includes(`(${page})`)),
    [],
  );
});
