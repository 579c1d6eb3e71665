// Rewrites src/generated.ts from the server that REKNOCK_BIN names.

import { writeFile } from "node:fs/promises";
import { cleanUp, startProgram } from "../test/support/processes.js";
import { render } from "./render.js";

try {
  const { url } = await startProgram();
  const document = await (await fetch(`${url}/openapi.json`)).json();
  await writeFile(new URL("../src/generated.ts", import.meta.url), render(document));
} finally {
  await cleanUp();
}
