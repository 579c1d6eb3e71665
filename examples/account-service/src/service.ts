// Applies a billing provider's account events: one meter call, one change and one follow-up for each.

import pg from "pg";
import { Reknock, TerminalError, type api, applyInPostgres } from "reknock";
import { setting } from "./settings.js";

const QUEUE = "account-events";
const STATUSES = ["active", "paused", "closed"];

const meterUrl = setting("METER_URL");
const reknock = new Reknock();
const pool = new pg.Pool({ connectionString: setting("DATABASE_URL") });
pool.on("error", (error) => console.error(`an idle database connection failed: ${error.message}`));

async function assessRisk(key: string, account: string): Promise<number> {
  const response = await fetch(meterUrl, {
    method: "POST",
    headers: { "content-type": "application/json", "idempotency-key": key },
    body: JSON.stringify({ account }),
    signal: AbortSignal.timeout(20_000),
  });
  if (!response.ok) throw new Error(`the meter answered ${response.status}`);
  return ((await response.json()) as { risk: number }).risk;
}

async function handle({ event_id: eventId, subject, version, payload }: api.LeasedMessage): Promise<void> {
  const status = (payload as { data?: { status?: string } } | null)?.data?.status;
  if (!eventId || subject === null || version === null) throw new TerminalError("the event names no account and version");
  if (!status || !STATUSES.includes(status)) throw new TerminalError(`the status must be one of ${STATUSES.join(", ")}`);

  // Outside the transaction: a rollback cannot take a paid call back, so its result is saved.
  const key = `risk:${eventId}`;
  const risk = await reknock.once(key, () => assessRisk(key, subject));

  const { outcome } = await applyInPostgres(pool, { consumer: "accounts", eventId, subject, version }, async ({ db, outbox }) => {
    await db.query(
      `INSERT INTO accounts (id, status, risk) VALUES ($1, $2, $3)
       ON CONFLICT (id) DO UPDATE SET status = excluded.status, risk = excluded.risk`,
      [subject, status, risk],
    );
    await outbox.event.publish({ type: `account.${status}`, id: eventId, subject, version, payload: { account: subject, risk } });
  });
  console.log(`${outcome} ${eventId}`);
}

await pool.query("CREATE TABLE IF NOT EXISTS accounts (id text PRIMARY KEY, status text NOT NULL, risk integer NOT NULL)");
await reknock.source.create({
  name: "billing",
  provider: "standard_webhooks",
  secrets: [setting("BILLING_SECRET")],
  subject: "/data/account",
  version: "/data/version",
  queue: QUEUE,
});

const worker = reknock.work(QUEUE, handle, { concurrency: 8 });
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void worker.stop());
console.log("waiting for events at /in/billing");
await worker.done.finally(() => pool.end());
