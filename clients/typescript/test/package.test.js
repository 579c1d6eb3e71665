import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFile, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { it } from "node:test";
import { promisify } from "node:util";
import { render } from "../scripts/render.js";
import { ROOT, scratchFolder, startServer, suite } from "./support/index.js";

const CONSUMER = `
import { Reknock, type api } from "reknock";
const client = new Reknock();
const published: api.Published = await client.queue.publish({ queue: "packed", payload: 1 });
console.log(published.duplicate, (await client.queue.dlq.list("packed")).items.length);
// @ts-expect-error A mistyped field must not compile.
export const mistake = () => client.queue.publish({ queue: "packed", payload: 1, delay_second: 1 });
`;

suite("the package", () => startServer("sqlite"), (server) => {
  it("has the types that the server describes", async () => {
    const document = await (await fetch(`${server.url}/openapi.json`)).json();
    const committed = await readFile(new URL("../src/generated.ts", import.meta.url), "utf8");
    assert.ok(committed === render(document), "src/generated.ts is stale: run `npm run generate`");
  });

  it("installs from its tarball with one dependency, compiles and runs", async () => {
    const folder = scratchFolder();
    const env = { ...process.env, ...server.env };
    const run = async (command, ...args) => (await promisify(execFile)(command, args, { cwd: folder, env })).stdout;
    await writeFile(join(folder, "package.json"), '{"type":"module"}');
    await writeFile(join(folder, "main.ts"), CONSUMER);
    // The dependency is packed too, so that no registry is needed.
    const sources = ["clients/typescript", "node_modules/standardwebhooks"].map((path) => join(ROOT, path));
    const packed = JSON.parse(await run("npm", "pack", "--json", "--ignore-scripts", ...sources));
    await run("npm", "install", "--offline", "--no-audit", ...packed.map(({ filename }) => `./${filename}`));
    const installed = await readdir(join(folder, "node_modules"));
    assert.deepEqual(installed.filter((name) => !name.startsWith(".")), ["reknock", "standardwebhooks"]);

    const types = ["--typeRoots", join(ROOT, "node_modules/@types"), "--types", "node", "--skipLibCheck"];
    await run(join(ROOT, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "--lib", "es2022", ...types, "main.ts");
    assert.equal(await run(process.execPath, "main.js"), "false 0\n");
  });
});
