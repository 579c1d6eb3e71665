// The README's first screen, the tutorial and every recipe do what they say.
import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, test } from "node:test";
import { ROOT, cleanUp, postgresDatabase } from "../../../../clients/typescript/test/support/index.js";
import { blocksOf } from "./blocks.js";
import { Reader, projectFolder } from "./reader.js";

const RECIPES = readdirSync(join(ROOT, "docs/recipes")).filter((name) => name !== "README.md");
const blocksOfRecipe = (name) => blocksOf(`docs/recipes/${name}`);

afterEach(cleanUp);

for (const page of ["README.md", "docs/tutorial.md"]) {
  test(page, async () => (await Reader.start()).follow(blocksOf(page)));
}

for (const recipe of RECIPES) {
  const blocks = [...blocksOfRecipe("README.md"), ...blocksOfRecipe(recipe)];
  const hasCode = blocks.some((block) => block.language === "ts");
  for (const inPython of hasCode ? [false, true] : [false]) {
    test(inPython ? `${recipe}, in Python` : recipe, async () => {
      // The reader is told to set these in every terminal.
      const env = { REKNOCK_API_KEY: blocks[0].text.match(/REKNOCK_API_KEY=(\S+)/)[1], DATABASE_URL: await postgresDatabase() };
      await (await Reader.start({ inPython, env })).follow(blocks);
    });
  }
}

test("the recipes' programs pass the type checkers and ruff", () => {
  const folder = projectFolder();
  const files = RECIPES.flatMap((recipe) =>
    blocksOfRecipe(recipe)
      .filter((block) => block.file)
      .map((block) => ({ ...block, file: recipe.replace(/-|\.md/g, "_") + block.file })),
  );
  for (const { file, text } of files) writeFileSync(join(folder, file), text);
  const named = (ending) => files.map((it) => it.file).filter((file) => file.endsWith(ending));
  const env = { ...process.env, MYPYPATH: join(ROOT, "clients/python/src") };
  const run = (program, ...args) => execFileSync(program, args, { cwd: folder, env, stdio: "inherit" });
  run("node_modules/.bin/tsc", "--strict", "--noEmit", "--skipLibCheck", "--module", "nodenext", "--target", "es2022", ...named(".ts"));
  run("mypy", "--strict", ...named(".py"));
  run("ruff", "check", "--config", join(ROOT, "ruff.toml"), ...named(".py"));
});
