// One effect an event, in the application's own PostgreSQL. The types fit `pg` without importing it.

import { type Applied, type EventClaim, type Outbox, bracket, checkClaim, outboxOn } from "./transaction.js";

export interface PostgresConnection {
  query(sql: string, values?: unknown[]): Promise<{ command: string; rows: Record<string, unknown>[] }>;
}

interface PooledConnection extends PostgresConnection {
  release(destroy?: boolean): void;
  on(event: "error", listener: () => void): unknown;
  off(event: "error", listener: () => void): unknown;
}

interface Pool {
  readonly totalCount: number;
  connect(): Promise<PooledConnection>;
}

/** `db` has the driver's own typed `query`, on the transaction's connection. */
export type PostgresHandler<Db extends PostgresConnection, T> = (transaction: {
  db: Pick<Db, "query">;
  outbox: Outbox<Promise<void>>;
}) => T | Promise<T>;

const inUse = new WeakSet<PostgresConnection>();

/** The outbox, for a transaction of your own on this connection. */
export function postgresOutbox(db: PostgresConnection): Outbox<Promise<void>> {
  return outboxOn(async (operation, request) => {
    await db.query("SELECT reknock.outbox($1, $2::text)", [operation, request]);
  });
}

/**
 * Claims the event and runs the handler in one transaction, unless the event is a duplicate or stale.
 * Takes a pool, or a connection; a transaction that is open on the connection is joined, not committed.
 */
export async function applyInPostgres<Db extends PostgresConnection, T>(
  db: Db,
  claim: EventClaim,
  handler: PostgresHandler<Db, T>,
): Promise<Applied<T>> {
  checkClaim(claim);
  if (!("totalCount" in db)) {
    if (inUse.has(db)) throw new Error("this connection is busy with another event; pass a pool to handle several at once");
    inUse.add(db);
    try {
      // The two times are equal only in a transaction's first statement.
      const { rows } = await db.query("SELECT transaction_timestamp() <> statement_timestamp() AS nested");
      return await apply(db, rows[0]?.nested === true, claim, handler);
    } finally {
      inUse.delete(db);
    }
  }
  const connection = await (db as unknown as Pool).connect();
  let isBroken = false;
  // Without a listener, losing the connection between two queries would end the process.
  const onError = (): void => void (isBroken = true);
  connection.on("error", onError);
  try {
    return await apply(connection, false, claim, handler, onError);
  } finally {
    connection.release(isBroken);
    connection.off("error", onError);
  }
}

async function apply<Db extends PostgresConnection, T>(
  db: PostgresConnection,
  isNested: boolean,
  { consumer, eventId, subject, version }: EventClaim,
  handler: PostgresHandler<Db, T>,
  onBroken = (): void => {},
): Promise<Applied<T>> {
  const { begin, commit, rollback } = bracket(isNested, "BEGIN");
  try {
    await db.query(begin);
    const sql = "SELECT reknock.claim_event($1, $2, $3, $4) AS outcome";
    const { rows } = await db.query(sql, [consumer, eventId, subject ?? null, version ?? null]);
    const outcome = rows[0]?.outcome as Applied<T>["outcome"];
    const applied: Applied<T> =
      outcome === "claimed" ? { outcome, value: await handler({ db, outbox: postgresOutbox(db) }) } : { outcome };
    // After a failed statement, even one whose error was caught, COMMIT rolls back without an error.
    if ((await db.query(commit)).command === "ROLLBACK") {
      throw new Error("a statement in the handler failed, so PostgreSQL rolled the transaction back");
    }
    return applied;
  } catch (error) {
    await db.query(rollback).catch(onBroken);
    throw error;
  }
}
