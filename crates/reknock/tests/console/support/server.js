// A real server process on a database of its own, and calls to its API.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import pg from "pg";

export const ADMIN_KEY = "the-admin-key-of-the-console-tests";
const BUILT = fileURLToPath(new URL("../../../../../target/debug/reknock", import.meta.url));

export async function eventually(what, look) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(50)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${what}`);
}

export function apiAt(url) {
  const call = async (method, path, body) => {
    const headers = { authorization: `Bearer ${ADMIN_KEY}` };
    const reply = await (await fetch(`${url}/v1/${path}`, { method, headers, body })).json();
    if (!reply.ok) throw new Error(`${path}: ${reply.error.code}: ${reply.error.message}`);
    return reply.data;
  };
  const get = (path) => call("GET", path);
  const reaches = (id, state) =>
    eventually(`${id} to be ${state}`, async () => (await get(`delivery/get/${id}`)).state === state);
  return { url, get, reaches, post: (path, body = {}) => call("POST", path, JSON.stringify(body)) };
}

async function scratchPostgres() {
  const server = process.env.REKNOCK_TEST_POSTGRES;
  if (!server) throw new Error("set REKNOCK_TEST_POSTGRES to the URL of a PostgreSQL server");
  const admin = new pg.Client({ connectionString: server });
  const [name, url] = [`console_${randomUUID().replaceAll("-", "")}`, new URL(server)];
  await admin.connect();
  await admin.query(`create database ${name}`);
  url.pathname = name;
  return { location: url.href, drop: () => admin.query(`drop database ${name} with (force)`).finally(() => admin.end()) };
}

export async function startServer(store, args = []) {
  const database = store === "postgres" ? await scratchPostgres() : { location: "reknock.db", drop() {} };
  const home = await mkdtemp(join(tmpdir(), "reknock-console-"));
  const env = {
    HOME: home,
    REKNOCK_API_KEY: ADMIN_KEY,
    REKNOCK_DATABASE: database.location,
    REKNOCK_LISTEN: "127.0.0.1:0",
    REKNOCK_ALLOW_DESTINATION: "127.0.0.0/8",
  };
  const child = spawn(resolve(process.env.REKNOCK_BIN ?? BUILT), ["serve", ...args], { cwd: home, env });
  const exited = once(child, "exit");
  let log = "";
  for (const output of [child.stdout, child.stderr]) output.on("data", (text) => (log += text));
  const [, url] = await eventually("the server to listen", () => {
    if (child.exitCode !== null) throw new Error(`the server exited:\n${log}`);
    return log.match(/listening on (http:[^\s"]+)[\s"]/);
  });
  const stop = async () => {
    child.kill("SIGKILL");
    await exited;
    await database.drop();
    await rm(home, { recursive: true });
  };
  return { ...apiAt(url), stop };
}
