// Scratch databases: for the server's store, and for an application.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import Database from "libsql";
import pg from "pg";
import { applyInPostgres, applyInSqlite } from "reknock";
import { PROGRAM, defer, scratchFolder } from "./processes.js";

export const KINDS = ["sqlite", "postgres"];

export const script = (dialect) => execFileSync(PROGRAM, ["sql", "--dialect", dialect], { encoding: "utf8" });

function superuserUrl() {
  const url = process.env.REKNOCK_TEST_POSTGRES;
  if (!url) throw new Error("REKNOCK_TEST_POSTGRES must be a superuser's postgres:// URL; scripts/test starts a cluster and sets it");
  return url;
}

async function asSuperuser(...statements) {
  const client = new pg.Client(superuserUrl());
  await client.connect();
  try {
    for (const sql of statements) await client.query(sql);
  } finally {
    await client.end();
  }
}

/** The URL of a new database, for an ordinary role that owns it. */
export async function postgresDatabase() {
  const name = `test_${randomBytes(8).toString("hex")}`;
  await asSuperuser(`CREATE ROLE ${name} LOGIN PASSWORD '${name}'`, `CREATE DATABASE ${name} OWNER ${name}`);
  defer(() => asSuperuser(`DROP DATABASE ${name} WITH (FORCE)`, `DROP ROLE ${name}`));
  return Object.assign(new URL(superuserUrl()), { username: name, password: name, pathname: name }).href;
}

/** An application's database behind one interface. `apply` runs the steps as an event's handler. */
export function openApplication(url) {
  if (url.startsWith("sqlite:")) {
    const db = new Database(url.slice("sqlite:".length));
    db.exec("PRAGMA busy_timeout = 60000; PRAGMA journal_mode = WAL");
    return {
      url,
      db,
      table: (name) => `reknock_${name}`,
      exec: async (sql) => void db.exec(sql),
      rows: async (sql) => db.prepare(sql).all(),
      apply: async (claim, ...steps) => applyInSqlite(db, claim, ({ outbox }) => steps.forEach((step) => step({ run: (sql) => db.exec(sql), outbox }))),
      close: () => db.close(),
    };
  }
  const db = new pg.Pool({ connectionString: url, max: 6 }).on("error", () => {});
  return {
    url,
    db,
    table: (name) => `reknock.${name === "outbox" ? "outbox_rows" : name}`,
    exec: (sql) => db.query(sql),
    rows: async (sql) => (await db.query(sql)).rows,
    apply: (claim, ...steps) =>
      applyInPostgres(db, claim, async ({ db, outbox }) => {
        for (const step of steps) await step({ run: (sql) => db.query(sql), outbox });
      }),
    close: () => db.end(),
  };
}

/** A new application database with Reknock's script and a table of effects. */
export async function application(dialect, url) {
  const app = openApplication(url ?? (dialect === "postgres" ? await postgresDatabase() : `sqlite:${join(scratchFolder(), "app.db")}`));
  defer(app.close);
  await app.exec(script(dialect));
  await app.exec("CREATE TABLE effects (event text NOT NULL)");
  const count = async (from) => Number((await app.rows(`SELECT count(*) AS n FROM ${from}`))[0].n);
  return { ...app, count, effects: (event) => count(`effects WHERE event = '${event}'`), waiting: () => count(app.table("outbox")) };
}

/** A step for `apply`: the business change. */
export const effect = (event) => (transaction) => transaction.run(`INSERT INTO effects VALUES ('${event}')`);
