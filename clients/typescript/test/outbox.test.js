// The relay and the acknowledgement gap, for each application database on each store.

import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "node:test";
import { RawJson, TerminalError, payloadBytes } from "reknock";
import { KINDS, all, application, effect, eventually, launch, reaches, receiver, scratchFolder, startServer, suite, take } from "./support/index.js";

/** A trigger that fails every delete holds the relay between its publish and its delete. */
const BLOCK_DELETES = {
  sqlite: {
    on: "CREATE TRIGGER block BEFORE DELETE ON reknock_outbox BEGIN SELECT RAISE(ABORT, 'blocked'); END",
    off: "DROP TRIGGER block",
  },
  postgres: {
    on: `CREATE FUNCTION block() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'blocked'; END $$;
      CREATE TRIGGER block BEFORE DELETE ON reknock.outbox_rows FOR EACH ROW EXECUTE FUNCTION block()`,
    off: "DROP FUNCTION block CASCADE",
  },
};

async function setUp(store, dialect) {
  const app = await application(dialect);
  const flags = ["--outbox", app.url];
  return { app, flags, server: await startServer(store, { flags }) };
}

function tests(world, store, dialect) {
  let transactions = 0;
  const commit = (...steps) => world.app.apply({ consumer: "test", eventId: `t${transactions++}` }, ...steps);
  const drained = () => eventually(async () => (await world.app.waiting()) === 0);
  const toQueue = (queue, payload) => ({ outbox }) => outbox.queue.publish({ queue, payload });
  const subscribe = (type) => world.server.client.subscriber.create({ id: type, queue: type, event_types: [type] });

  /** A worker that makes an effect and a follow-up, and records each execution's outcome. */
  async function workUntil(queue, id, state, check = () => {}) {
    const executions = [];
    const handle = async (message) => {
      const eventId = message.event_id;
      const { outcome } = await world.app.apply({ consumer: queue, eventId }, effect(eventId), toQueue(`${queue}.follow-ups`, {}), () => check(message));
      executions.push({ outcome, eventId, key: message.idempotency_key });
    };
    const worker = world.server.client.work(queue, handle, { onError: () => {} });
    await reaches(world.server.client, id, state).finally(() => worker.stop());
    await drained();
    return executions;
  }

  async function publish(type) {
    await subscribe(type);
    return (await world.server.client.event.publish({ type, id: type, payload: {} })).deliveries[0].id;
  }

  const totals = async (type) => ({
    effects: await world.app.effects(type),
    followUps: (await world.server.client.delivery.list({ queue: `${type}.follow-ups` })).items.length,
  });

  it("relays each operation with its bytes, and nothing that was rolled back", async () => {
    const [{ url, received }, payload] = [await receiver(), new RawJson('{"z":1, "a":9007199254740993,"s":"é\\u0000"}')];
    await subscribe("relayed");
    const steps = [toQueue("relayed", payload), ({ outbox }) => outbox.event.publish({ type: "relayed", payload }), ({ outbox }) => outbox.webhook.send({ url, payload })];
    await assert.rejects(commit(...steps, () => assert.fail("undone")), /undone/);
    await commit(...steps);
    await drained();
    const bodies = [...(await take(world.server.client, "relayed")).map(payloadBytes), ...(await received(1)).map(({ body }) => body)];
    assert.deepEqual(bodies.map(String), Array(3).fill(payload.text));
    assert.equal((await world.server.client.delivery.list()).items.length, 3);
  });

  it("keeps and reports a refused row, which blocks nothing", async () => {
    const { client } = world.server;
    await client.subscriber.create({ source: "reknock", event_types: ["outbox.refused"], queue: "reports" });
    const event = (payload) => ({ outbox }) => outbox.event.publish({ type: "clash", id: "clash", payload });
    const notJson = ({ run }) => run(`INSERT INTO ${world.app.table("outbox")} (operation, request) VALUES ('queue.publish', '{oops')`);
    const mistyped = ({ outbox }) => outbox.queue.publish({ queue: "around", payload: 0, delay_second: 5 });
    await commit(toQueue("around", 1), notJson, mistyped, event(1), event(2), toQueue("around", 2));
    await drained();
    assert.deepEqual((await take(client, "around")).map(({ payload }) => payload), [1, 2]);
    const [clash, typo, broken, ...rest] = (await client.outbox.rejections()).items;
    assert.deepEqual([clash.operation, clash.payload.payload, payloadBytes(broken).toString(), rest], ["event.publish", 2, "{oops", []]);
    assert.match(typo.message, /delay_second/);
    assert.deepEqual((await take(client, "reports")).map(({ payload }) => payload.id), [broken.id, typo.id, clash.id]);
    assert.doesNotMatch(JSON.stringify(clash) + world.server.output, /:test_\w+@/);
  });

  for (const [moment, outcome] of [["after", "duplicate"], ["before", "claimed"]]) {
    it(`a worker killed ${moment} its commit leaves one effect and one follow-up`, async () => {
      const id = await publish(moment);
      const doomed = launch(process.execPath, [join(import.meta.dirname, "support/doomed-worker.js"), world.app.url, moment, moment], world.server.env);
      assert.equal(await doomed.ended, "SIGKILL", doomed.output);
      assert.equal(await world.app.effects(moment), Number(moment === "after"));
      assert.deepEqual((await workUntil(moment, id, "succeeded")).map((execution) => execution.outcome), [outcome]);
      assert.ok((await world.server.client.delivery.get(id)).attempt_count >= 2);
      assert.deepEqual(await totals(moment), { effects: 1, followUps: 1 });
    });
  }

  it("a replay keeps its identity, so it runs again and changes nothing", async () => {
    const { client } = world.server;
    const id = await publish("replayed");
    const [first] = await workUntil("replayed", id, "succeeded");
    await client.delivery.replay(id);
    assert.deepEqual(await workUntil("replayed", id, "succeeded"), [{ ...first, outcome: "duplicate" }]);
    await client.event.replay({ subscriber_id: "replayed" });
    const [again] = (await client.delivery.list({ queue: "replayed", state: "pending" })).items;
    assert.deepEqual(await workUntil("replayed", again.id, "succeeded"), [{ ...first, outcome: "duplicate" }]);
    assert.deepEqual(await totals("replayed"), { effects: 1, followUps: 1 });
  });

  it("an invalid event ends dead with its reason, and can be applied after a fix", async () => {
    const id = await publish("invalid");
    await workUntil("invalid", id, "dead", () => {
      throw new TerminalError("no such account");
    });
    const [{ reason, error, attempt_count }] = (await world.server.client.queue.dlq.list("invalid")).items;
    assert.deepEqual([reason, error, attempt_count], ["rejected", "no such account", 1]);
    assert.deepEqual(await totals("invalid"), { effects: 0, followUps: 0 });
    await world.server.client.queue.dlq.redrive("invalid");
    await workUntil("invalid", id, "succeeded");
    assert.deepEqual(await totals("invalid"), { effects: 1, followUps: 1 });
  });

  if (dialect === "postgres") {
    it("relays a row that commits after a later one", async () => {
      const slow = await world.app.db.connect();
      await slow.query(`BEGIN; SELECT reknock.outbox('queue.publish', '{"queue":"late","payload":"slow"}')`);
      await commit(toQueue("late", "quick"));
      await drained();
      await slow.query("COMMIT").finally(() => slow.release());
      await drained();
      assert.deepEqual((await take(world.server.client, "late")).map(({ payload }) => payload), ["quick", "slow"]);
    });
  }

  it("a relay killed between publish and delete leaves one message", async () => {
    const { url } = await receiver();
    const counts = () =>
      Promise.all([{ queue: "killed" }, { tenant: "killed" }].map(async (query) => (await world.server.client.delivery.list(query)).items.length));
    await subscribe("killed");
    await world.app.exec(BLOCK_DELETES[dialect].on);
    const event = ({ outbox }) => outbox.event.publish({ type: "killed", payload: 1 });
    await commit(toQueue("killed", 1), event, ({ outbox }) => outbox.webhook.send({ url, tenant: "killed", payload: 1 }));
    await world.server.says(/blocked/);
    assert.deepEqual(await counts(), [2, 1]);
    await world.server.kill();
    await world.app.exec(BLOCK_DELETES[dialect].off);
    assert.equal(await world.app.waiting(), 3);
    world.server = await startServer(store, { flags: world.flags, database: world.server.database });
    await drained();
    assert.deepEqual(await counts(), [2, 1]);
  });

  it("two servers take turns: each row once, in order, and one carries on alone", async () => {
    // Two servers on SQLite have a store each, where no key would hide a row that both relayed.
    const other = await startServer(store, { flags: world.flags, database: store === "postgres" ? world.server.database : undefined });
    const numbers = [...Array(450).keys()];
    await commit(...numbers.map((number) => toQueue("turns", number)));
    await drained();
    const stores = store === "postgres" ? [other] : [world.server, other];
    const lists = await Promise.all(stores.map(async ({ client }) => (await take(client, "turns")).map(({ payload }) => payload)));
    const sorted = (list) => list.toSorted((a, b) => a - b);
    assert.deepEqual(sorted(lists.flat()), numbers);
    if (store === "sqlite") for (const list of lists) assert.deepEqual(list, sorted(list));
    else assert.deepEqual(lists[0], numbers);
    await world.server.kill();
    await commit(toQueue("alone", 1));
    await drained();
    assert.equal((await all(other.client.delivery.list, { queue: "alone" })).length, 1);
  });
}

for (const store of KINDS) {
  for (const dialect of KINDS) suite(`an outbox in ${dialect}, on ${store}`, () => setUp(store, dialect), (world) => tests(world, store, dialect));
}

suite("an outbox that does not exist yet", () => ({}), () => {
  it("is named in a warning, and relayed once it does", async () => {
    const url = `sqlite:${join(scratchFolder(), "later.db")}`;
    const server = await startServer("sqlite", { flags: ["--outbox", url] });
    await server.says(/cannot use the outbox in .*later\.db/);
    const app = await application("sqlite", url);
    await app.apply({ consumer: "c", eventId: "e" }, ({ outbox }) => outbox.queue.publish({ queue: "later", payload: 1 }));
    assert.equal((await server.client.queue.consume({ queue: "later", wait_seconds: 60 })).items.length, 1);
  });
});
