import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../../../../clients/typescript/test/support/processes.js";
import { FENCED } from "./blocks.js";

const proseOf = (page) => readFileSync(join(ROOT, page), "utf8").replace(FENCED, "");
const anchorOf = (heading) => heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-");
const anchorsOf = (page) => [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) => anchorOf(heading));

test("every link leads to a file and a heading, and every page of the manual is linked to", () => {
  const pages = execFileSync("git", ["ls-files", "*.md"], { cwd: ROOT, encoding: "utf8" }).trim().split("\n");
  const unlinked = new Set(pages.filter((page) => page.startsWith("docs/")));
  const broken = [];
  for (const page of pages) {
    for (const [, link] of proseOf(page).matchAll(/\]\((?!https?:)([^)]+)\)/g)) {
      const [path, anchor] = link.split("#");
      const target = path ? join(dirname(page), path) : page;
      if (path) unlinked.delete(target);
      if (!existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor))) broken.push(`${page}: ${link}`);
    }
  }
  assert.deepEqual([...broken, ...unlinked], []);
});
