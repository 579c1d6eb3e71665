// Child processes and scratch folders, all undone by cleanUp.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../../..", import.meta.url));
export const PROGRAM = resolve(ROOT, process.env.REKNOCK_BIN ?? "target/debug/reknock");
export const API_KEY = "an-admin-key-for-these-tests";
const PATIENCE_MS = 60_000;

const undoings = [];

export const defer = (undo) => void undoings.push(undo);

export async function cleanUp() {
  const errors = [];
  while (undoings.length > 0) await Promise.resolve().then(undoings.pop()).catch((error) => errors.push(error));
  if (errors.length > 0) throw errors[0];
}

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "reknock-"));
  defer(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Waits for `probe` to return something truthy, and returns that. */
export async function eventually(probe) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(25)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`this never came true: ${probe}`);
}

export function launch(command, args, env = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(REKNOCK_|NODE_TEST_)/.test(name));
  const child = spawn(command, args, { env: { ...Object.fromEntries(inherited), ...env }, stdio: ["ignore", "pipe", "pipe"] });
  let hasEnded = false;
  const running = {
    output: "",
    ended: once(child, "close").then(([code, signal]) => code ?? signal).finally(() => (hasEnded = true)),
    kill: (signal = "SIGKILL") => (child.kill(signal), running.ended),
    says: (pattern) =>
      eventually(() => {
        const match = running.output.match(pattern);
        if (!match && hasEnded) throw new Error(`${command} ended without saying ${pattern}:\n${running.output}`);
        return match;
      }),
  };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (running.output += text));
  defer(() => running.kill());
  return running;
}

export async function startProgram(database = join(scratchFolder(), "reknock.db"), flags = [], listen = "127.0.0.1:0") {
  const args = ["serve", "--listen", listen, "--database", database, "--allow-destination", "127.0.0.1/32", ...flags];
  const running = launch(PROGRAM, args, { REKNOCK_API_KEY: API_KEY });
  const [, url] = await running.says(/listening on (http:\S+)\s/);
  return Object.assign(running, { url, database });
}
