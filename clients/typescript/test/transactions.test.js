import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { applyInPostgres, applyInSqlite } from "reknock";
import { KINDS, application, effect, eventually, launch, scratchFolder, script, suite, times } from "./support/index.js";

const followUp = ({ outbox }) => outbox.event.publish({ type: "done", payload: 1 });

function commonTests(app, dialect) {
  const outcome = async (claim, ...steps) => (await app.apply({ consumer: "c", ...claim }, effect(claim.eventId), ...steps)).outcome;

  /** The second process claims while the first holds its transaction open. Returns both outcomes. */
  async function race(...claims) {
    const release = join(scratchFolder(), "release");
    const start = (claim) => launch(process.execPath, [join(import.meta.dirname, "support/claimant.js"), app.url, JSON.stringify({ consumer: "c", ...claim }), release]);
    const first = start(claims[0]);
    await first.says(/holding/);
    const second = start(claims[1]);
    await second.says(/claiming/);
    if (dialect === "postgres") await eventually(() => app.count("pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"));
    writeFileSync(release, "");
    return Promise.all([first, second].map(async (claimant) => (await claimant.says(/claimed|duplicate|stale/))[0]));
  }

  it("a repeat after the commit runs nothing, even after the script is run again", async () => {
    assert.equal(await outcome({ eventId: "repeat" }), "claimed");
    await app.exec(script(dialect));
    assert.equal(await outcome({ eventId: "repeat" }, assert.fail), "duplicate");
    assert.equal(await app.effects("repeat"), 1);
    assert.equal(await outcome({ eventId: "repeat", consumer: "another" }), "claimed");
  });

  it("two handlers at once for one event give one transition", async () => {
    assert.deepEqual(await race({ eventId: "both" }, { eventId: "both" }), ["claimed", "duplicate"]);
    assert.equal(await app.effects("both"), 1);
  });

  it("version 10 after version 11 is stale, for that subject and consumer alone", async () => {
    const steps = [
      [{ version: 11 }, "claimed"],
      [{ version: 10 }, "stale"],
      [{ version: 9 }, "stale"],
      [{ version: 11 }, "claimed"],
      [{ version: null }, "claimed"],
      [{ version: 10, subject: "other" }, "claimed"],
      [{ version: 10, consumer: "another" }, "claimed"],
      [{ version: 2n ** 60n + 1n }, "claimed"],
      [{ version: 2n ** 60n }, "stale"],
    ];
    for (const [index, [claim, expected]] of steps.entries()) {
      assert.equal(await outcome({ eventId: `v${index}`, subject: "it's", ...claim }), expected, `step ${index}`);
      assert.equal(await app.effects(`v${index}`), Number(expected === "claimed"));
    }
  });

  it("version 10 is stale too when it races version 11", async () => {
    const claims = [11, 10].map((version) => ({ eventId: `race${version}`, subject: "raced", version }));
    assert.deepEqual(await race(...claims), ["claimed", "stale"]);
    assert.equal(await app.effects("race10"), 0);
  });

  it("a rollback leaves no claim, version, effect or outbox row", async () => {
    const claim = { eventId: "undone", subject: "undone", version: 5 };
    await assert.rejects(outcome(claim, followUp, () => assert.fail("broken")), /broken/);
    assert.deepEqual([await app.effects("undone"), await app.waiting()], [0, 0]);
    assert.equal(await outcome({ ...claim, version: 4 }), "claimed");
  });

  it("refuses a claim that names no event", async () => {
    for (const eventId of [undefined, null, ""]) await assert.rejects(outcome({ eventId }), /eventId/);
    await assert.rejects(outcome({ eventId: "e", subject: "s", version: 1.5 }), /version/);
  });

  it("joins the caller's transaction, and leaves the commit to the caller", async () => {
    const db = dialect === "postgres" ? await app.db.connect() : app.db;
    const [run, apply] = dialect === "postgres" ? [(sql) => db.query(sql), applyInPostgres] : [(sql) => db.exec(sql), applyInSqlite];
    const claim = async (handler) => apply(db, { consumer: "c", eventId: "joined" }, handler);
    try {
      await run("BEGIN");
      await assert.rejects(claim(() => run("SELECT * FROM missing")), /missing/);
      assert.deepEqual(await claim(() => 7), { outcome: "claimed", value: 7 });
      await run("ROLLBACK");
      assert.equal((await claim(() => {})).outcome, "claimed");
      assert.equal(await outcome({ eventId: "joined" }), "duplicate");
    } finally {
      db.release?.();
    }
  });
}

const ownTests = {
  sqlite(app) {
    it("refuses a handler that is not synchronous", () => {
      const apply = (handler) => applyInSqlite(app.db, { consumer: "c", eventId: "async" }, handler);
      for (const handler of [async () => {}, () => Promise.resolve()]) assert.throws(() => apply(handler), /synchronous/);
      assert.equal(apply(() => {}).outcome, "claimed");
    });
  },

  postgres(app) {
    const apply = (eventId, handler, db = app.db) => applyInPostgres(db, { consumer: "c", eventId }, handler);

    it("ends at the highest version however many race", async () => {
      await app.exec("CREATE TABLE latest AS SELECT -1 AS version");
      await times(30, (index) => {
        const version = (index * 7) % 30;
        return app.apply({ consumer: "c", eventId: `many${version}`, subject: "many", version }, ({ run }) => run(`UPDATE latest SET version = ${version}`));
      });
      assert.deepEqual(await app.rows("SELECT * FROM latest"), [{ version: 29 }]);
    });

    it("fails when the handler hid a failed statement, or lost its connection", async () => {
      await assert.rejects(apply("hidden", ({ db }) => db.query("SELECT 1/0").catch(() => {})), /rolled the transaction back/);
      await assert.rejects(apply("hidden", ({ db }) => db.query("SELECT pg_terminate_backend(pg_backend_pid())")), /terminat/);
      assert.equal((await apply("hidden", () => {})).outcome, "claimed");
    });

    it("refuses to mix two events on one connection", async () => {
      const db = await app.db.connect();
      const results = await Promise.allSettled(["one", "two"].map((id) => apply(id, () => {}, db)));
      db.release();
      assert.equal(results[0].value.outcome, "claimed");
      assert.match(results[1].reason.message, /pass a pool/);
    });

    it("serves an ordinary role in plain SQL, and prunes claims but not versions", async () => {
      const value = async (sql) => (await app.rows(`SELECT ${sql} AS value`))[0].value;
      assert.equal(await value("current_setting('is_superuser')"), "off");
      const claim = (version) => value(`reknock.claim_event('billing', 'evt_482', 'account_7', ${version})`);
      assert.equal(await claim(12), "claimed");
      assert.equal(await value("reknock.prune('1 day')"), "0");
      await app.exec("UPDATE reknock.claimed_events SET claimed_at = now() - interval '2 days' WHERE consumer = 'billing'");
      assert.equal(await value("reknock.prune('1 day')"), "1");
      assert.equal(await claim(11), "stale");
      for (const cast of ["", "::json", "::jsonb"]) await value(`reknock.outbox('event.publish', '{"type":"t","payload":1}'${cast})`);
      assert.equal(await app.waiting(), 3);
      await assert.rejects(value("reknock.outbox('key.create', '{}')"), /takes event.publish/);
    });
  },
};

for (const dialect of KINDS) {
  suite(`an application's ${dialect}`, () => application(dialect), (app) => {
    commonTests(app, dialect);
    ownTests[dialect](app);
  });
}
