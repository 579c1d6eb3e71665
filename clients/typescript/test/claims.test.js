import assert from "node:assert/strict";
import { it } from "node:test";
import { ClaimBusyError, RawJson } from "reknock";
import { eventually, gate, onBothStores, reaches, startServer, times } from "./support/index.js";

onBothStores("claims", (server, store) => {
  const lapse = async (key) => {
    const { token } = await server.client.claim.acquire({ key, lease_seconds: 0.01 });
    await eventually(async () => (await server.client.claim.get(key)).state === "lapsed");
    return { key, token };
  };

  it("gives a contested key to one caller, and its result to all later ones", async () => {
    const { claim } = server.client;
    const key = "mail/evt 1?%";
    const nodes = store === "postgres" ? [server, await startServer(store, server)] : [server];
    const answers = await times(30, (index) => nodes[index % nodes.length].client.claim.acquire({ key }));
    const winners = answers.filter(({ state }) => state !== "busy");
    assert.deepEqual(winners.map(({ state, lapsed }) => [state, lapsed]), [["acquired", false]]);
    assert.equal(answers.filter(({ token }) => token).length, 1);
    await claim.complete({ key, token: winners[0].token, result: { text: "a\0b" } });
    await claim.complete({ key, token: winners[0].token, result: "a repeat changes nothing" });
    const { state, result } = await claim.acquire({ key });
    assert.deepEqual([state, result], ["completed", { text: "a\0b" }]);
    const { acquisitions, duplicates } = await claim.get(key);
    assert.deepEqual([acquisitions, duplicates], [1, 30]);
  });

  it("fences a holder whose lease has passed on", async () => {
    const { claim } = server.client;
    const late = await lapse("fenced");
    const { token, lapsed } = await claim.acquire({ key: "fenced" });
    assert.equal(lapsed, true);
    for (const verb of ["complete", "release", "extend"]) await assert.rejects(claim[verb](late), { status: 409 });
    assert.equal((await claim.complete({ key: "fenced", token, result: 2 })).result, 2);
    await assert.rejects(claim.release({ key: "fenced", token }), { status: 409 });
  });

  it("lets a late holder finish if nobody took over", async () => {
    assert.equal((await server.client.claim.extend(await lapse("revived"))).state, "busy");
    assert.equal((await server.client.claim.complete(await lapse("late"))).state, "completed");
  });

  it("names what is wrong with a request, and keeps the claim", async () => {
    const { claim } = server.client;
    const held = { key: "big", token: (await claim.acquire({ key: "big" })).token };
    const sized = (bytes) => new RawJson(`"${"x".repeat(bytes - 2)}"`);
    await assert.rejects(claim.complete({ ...held, result: sized(262_145) }), { status: 413, message: /result/ });
    assert.equal((await claim.complete({ ...held, result: sized(262_144) })).state, "completed");
    for (const key of ["", "é", "x".repeat(257)]) await assert.rejects(claim.acquire({ key }), { status: 400, message: /key/ });
    await assert.rejects(claim.acquire({ key: "k", lease_seconds: 0 }), { status: 400, message: /lease_seconds/ });
    await assert.rejects(claim.complete({ ...held, key: "unknown" }), { status: 404 });
    await assert.rejects(claim.get("unknown"), { status: 404 });
    await assert.rejects(claim.get("a\0b"), ({ status }) => status === 404 || status === 400);
  });

  it("once: busy is never done, and a repeat gets the saved result", async () => {
    const [started, finish] = [gate(), gate()];
    const first = server.client.once("work", () => (started.open(), finish.opened));
    await started.opened;
    await assert.rejects(server.client.once("work", assert.fail), ClaimBusyError);
    finish.open({ at: new Date(0) });
    assert.deepEqual(await first, { at: "1970-01-01T00:00:00.000Z" });
    assert.deepEqual(await server.client.once("work", assert.fail), await first);
  });

  it("once: failed work is offered again, and lapsed work says so", async () => {
    await assert.rejects(server.client.once("failed", () => Promise.reject(new Error("down"))), /down/);
    assert.equal(await server.client.once("failed", ({ lapsed }) => lapsed), false);
    await lapse("vanished");
    assert.equal(await server.client.once("vanished", ({ lapsed }) => lapsed), true);
  });

  it("once: keeps extending, and a result that cannot be saved does not repeat the work", async () => {
    const leaseEnd = async () => (await server.client.claim.get("long")).lease_expires_at;
    const work = async () => {
      const first = await leaseEnd();
      await eventually(async () => (await leaseEnd()) > first);
      return "x".repeat(300_000);
    };
    await assert.rejects(server.client.once("long", work, { leaseSeconds: 0.3 }), /result could not be saved/);
    assert.equal(await server.client.once("long", assert.fail), null);
  });

  it("the store's claim is false only when completed, and throws when busy", async () => {
    const [mine, theirs] = [server.client.claimStore(), server.client.claimStore()];
    assert.equal(await mine.claim("plain"), true);
    for (const store of [mine, theirs]) await assert.rejects(store.claim("plain"), ClaimBusyError);
    await assert.rejects(theirs.complete("plain"), /does not hold/);
    await mine.release("plain");
    assert.equal(await theirs.claim("plain"), true);
    await mine.release("plain");
    await theirs.complete("plain");
    assert.equal(await mine.claim("plain"), false);
  });

  it("a worker that meets a busy claim neither acks nor spends an attempt", async () => {
    const { client } = server;
    const { token } = await client.claim.acquire({ key: "held" });
    const { message_id } = await client.queue.publish({ queue: "busy", payload: 1, max_attempts: 1 });
    const refused = gate();
    const worker = client.work("busy", () => client.once("held", () => "mine"), { onError: refused.open });
    await refused.opened;
    await client.claim.release({ key: "held", token });
    await reaches(client, message_id, "succeeded").finally(() => worker.stop());
    assert.equal((await client.claim.get("held")).result, "mine");
  });
});
