import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { it } from "node:test";
import { payloadBytes, verifyWebhook } from "reknock";
import { all, eventually, onBothStores, post, receiver, startServer, take, times } from "./support/index.js";

const SECRET = "a secret";
const MAX_BYTES = 100_000;
const signed = (body, secret = SECRET) => ({ "x-signature": createHmac("sha256", secret).update(body).digest("hex") });

function tests(server, store) {
  const create = (name, settings) => server.client.source.create({ name, provider: "hmac", header: "x-signature", secrets: [SECRET], ...settings });
  const send = (name, body, headers) => post(server, name, body, { ...signed(body), ...headers });
  const rejections = (name) => all((query) => server.client.source.rejections(name, query), { limit: 100 });

  it("makes one event of a repeat, whatever its body, also in a race", async () => {
    const { subscriber } = await create("repeats", { event_id: "/id", queue: "repeats" });
    const answers = await times(20, (index) => send("repeats", `{"id":"e1","try":${index}}`));
    assert.equal(answers.filter(({ data }) => !data.duplicate).length, 1);
    assert.equal(new Set(answers.map(({ data }) => data.deliveries[0].id)).size, 1);
    assert.equal(answers[0].data.deliveries[0].subscriber_id, subscriber.id);
    assert.equal((await take(server.client, "repeats")).length, 1);
  });

  it("finds the id, type, subject and version where it is told", async () => {
    await create("found", { event_id: ["/a~1b/0", "header:X-Part"], event_type: "header:X-Kind", subject: "/n", version: "/at", queue: "found" });
    const body = '{"a/b":["x"],"n":7,"at":"1970-01-01T01:00:02+01:00"}';
    const duplicate = async (text, part) => (await send("found", text, { "x-part": part, "x-kind": "made" })).data.duplicate;
    assert.deepEqual([await duplicate(body, "1"), await duplicate(`${body} `, "1"), await duplicate(body, "2")], [false, true, false]);
    const [{ event_type, subject, version, source }] = await take(server.client, "found");
    assert.deepEqual([event_type, subject, version, source], ["made", "7", 2000, "found"]);
    assert.match((await send("found", '{"at":"yesterday"}')).error.message, /`version`/);
  });

  it("tells apart ids that a float would not, and finds them beside odd values", async () => {
    await create("odd", { event_id: "/id" });
    for (const id of ["123456789012345678901234567890", "123456789012345678901234567891"]) {
      assert.deepEqual((await send("odd", `{"id":${id}}`)).data, { event_id: id, duplicate: false, deliveries: [] });
    }
    assert.equal((await send("odd", '{"text":"cut \\ud83d","n":1e999,"id":"beside"}')).data.event_id, "beside");
    assert.equal((await send("odd", '\ufeff{"id":"marked"}')).data.event_id, "marked");
    for (const body of ['{"type":"überweisung"}', '{"id":"a\\u0000b"}']) assert.equal((await send("odd", body)).status, 200);
  });

  it("keeps, shows and forwards any bytes with their type, under an id from their hash", async () => {
    const { url, received } = await receiver();
    const { subscriber } = await create("bytes", { url });
    await server.client.subscriber.create({ source: "bytes", queue: "bytes" });
    await server.client.subscriber.create({ source: "bytes", queue: "filtered", filter: { "/a": 1 } });
    const bodies = [
      [Buffer.of(0xff, 0xfe), "application/octet-stream"],
      [Buffer.from("a=1&b=%20"), "application/x-www-form-urlencoded"],
      [Buffer.of(), "text/plain; charset=utf-8"],
      [Buffer.from('{"z":1,"a":9007199254740993,"x":0.0,"s":"a\\u0000b"}'), "application/vnd.api+json"],
    ];
    for (const [index, [bytes, type]] of bodies.entries()) {
      const { data } = await send("bytes", bytes, { "content-type": type });
      assert.deepEqual([data.duplicate, data.deliveries.length], [false, 2]);
      assert.equal((await send("bytes", bytes)).data.duplicate, true);
      const { body, headers } = (await received(index + 1))[index];
      assert.deepEqual([body, headers["content-type"]], [bytes, type]);
      assert.equal(verifyWebhook(subscriber.secret, body, headers).unsigned.source, "bytes");
      for (const shown of [await server.client.event.get(data.event_id, { source: "bytes" }), (await take(server.client, "bytes"))[0]]) {
        assert.deepEqual([payloadBytes(shown), shown.content_type], [bytes, type]);
      }
    }
  });

  it("reaches only subscribers that name the source, on replay too", async () => {
    const { client } = server;
    await create("private", { event_id: "/id" });
    const others = [{}, { tenant: "*" }, { source: "another" }, { source: "reknock" }, { source: "private", tenant: "acme" }];
    const ids = await times(others.length, async (index) => (await client.subscriber.create({ queue: "others", ...others[index] })).id);
    const named = await client.subscriber.create({ queue: "named", source: "private" });
    const { data } = await send("private", '{"id":"same","type":"t"}');
    assert.deepEqual(data.deliveries.map(({ subscriber_id }) => subscriber_id), [named.id]);
    for (const subscriber_id of ids) await client.event.replay({ subscriber_id });
    assert.deepEqual(await take(client, "others"), []);
    const own = await client.event.publish({ id: "same", type: "t", payload: 1 });
    assert.deepEqual([own.duplicate, own.deliveries.map(({ subscriber_id }) => subscriber_id).sort()], [false, ids.slice(0, 2).sort()]);
  });

  it("keeps a genuine body of the wrong shape, and admits it once", async () => {
    await create("shaped", { schema: { required: ["amount"] }, event_id: "header:x-id", queue: "shaped" });
    assert.equal((await send("shaped", "{}", signed("{}", "wrong"))).status, 401);
    assert.match((await send("shaped", "text")).error.message, /not JSON/);
    const refusal = await send("shaped", '{"sum": 1.0}', { "x-id": "e1" });
    assert.deepEqual([refusal.status, await take(server.client, "shaped")], [400, []]);
    const [kept, , forged] = await rejections("shaped");
    assert.deepEqual([kept.reason, kept.admissible, kept.payload_text], ["invalid_shape", true, '{"sum": 1.0}']);
    assert.match(kept.message, /amount/);
    assert.deepEqual([forged.reason, payloadBytes(forged)], ["bad_signature", undefined]);
    await assert.rejects(server.client.source.admit(forged.id), { status: 409 });

    assert.equal((await server.client.source.admit(kept.id)).duplicate, false);
    assert.equal((await server.client.source.admit(kept.id)).duplicate, true);
    assert.equal((await send("shaped", '{"amount":1}', { "x-id": "e1" })).data.duplicate, true);
    assert.deepEqual((await take(server.client, "shaped")).map((it) => [it.event_id, it.payload_text]), [["e1", '{"sum": 1.0}']]);
    assert.equal((await rejections("shaped"))[0].admissible, false);
    await server.client.source.update("shaped", { unset: ["schema"] });
    assert.equal((await send("shaped", "text")).status, 200);
  });

  it("makes no empty event of a body that it has admitted already", async () => {
    const settings = { schema: { required: ["amount"] }, event_id: "/id" };
    await create("moved", { ...settings, queue: "moved" });
    await send("moved", '{"id":"e1"}');
    const [kept] = await rejections("moved");
    const first = await server.client.source.admit(kept.id);
    assert.deepEqual(await server.client.source.admit(kept.id), { ...first, duplicate: true });

    await server.client.source.delete("moved");
    await create("moved", { ...settings, tenant: "other" });
    await assert.rejects(server.client.source.admit(kept.id), { status: 409, message: /admitted already/ });
    await assert.rejects(server.client.event.get("e1", { tenant: "other" }), { status: 404 });
  });

  it("admits a body that came empty", async () => {
    await create("empty", { schema: { type: "object" }, queue: "empty" });
    assert.equal((await send("empty", "")).status, 400);
    assert.equal((await server.client.source.admit((await rejections("empty"))[0].id)).duplicate, false);
    assert.deepEqual((await take(server.client, "empty")).map((it) => payloadBytes(it).length), [0]);
  });

  it("counts a flood in a short log that keeps genuine bodies, and serves good requests meanwhile", async () => {
    await create("flooded", { schema: { type: "object" } });
    await send("flooded", "[1]");
    const began = Date.now();
    await times(8, async (lane) => {
      for (let index = 0; index < 50; index++) assert.equal((await post(server, "flooded", "x".repeat(2000), signed("other"))).status, 401);
      assert.equal((await send("flooded", `{"lane":${lane}}`)).status, 200);
      assert.equal((await send("flooded", "x".repeat(MAX_BYTES + 1))).status, 413);
    });
    const count = (entries, reason) => entries.reduce((sum, entry) => sum + (entry.reason === reason ? entry.count : 0), 0);
    const isWhole = (entries) => entries.length > 200 || count(entries, "bad_signature") + count(entries, "too_large") === 408;
    const entries = await eventually(() => rejections("flooded").then((entries) => isWhole(entries) && entries));
    const seconds = Math.ceil((Date.now() - began) / 1000);
    assert.ok(entries.length <= Math.min(201, 13 + 12 * seconds), `${entries.length} entries in ${seconds} s`);
    if (entries.length <= 200) assert.equal(count(entries, "too_large"), 8);
    assert.deepEqual(entries.flatMap((entry) => entry.payload_text ?? []), ["[1]"]);
  });

  it("refuses settings that cannot work, by name", async () => {
    const schemas = await receiver();
    const cases = [
      [{ name: "reknock" }, /name/],
      ...[[], [""], ["whsec_"], [" \n"]].map((secrets) => [{ secrets }, /secrets/]),
      [{ provider: "standard_webhooks", header: null, secrets: ["whsec_"] }, /secrets/],
      [{ header: null }, /header/],
      [{ provider: "stripe" }, /header/],
      [{ event_id: "id" }, /event_id/],
      [{ schema: { type: "nothing" } }, /schema/],
      [{ schema: { $ref: schemas.url } }, /schema/],
      [{ queue: "not a name" }, /queue/],
    ];
    for (const [settings, message] of cases) await assert.rejects(create("bad", settings), { status: 400, message });
    await assert.rejects(server.client.source.get("bad"), { status: 404 });
    assert.deepEqual(schemas.requests, []);
  });

  it("creates the same source twice, shows no secret, and is gone once deleted", async () => {
    const { source } = server.client;
    assert.deepEqual(await create("brief", { queue: "brief" }), await create("brief", { queue: "brief" }));
    await assert.rejects(create("brief", { secrets: ["another"] }), { status: 409 });
    const shown = JSON.stringify([await source.get("brief"), await source.list()]);
    assert.ok(shown.includes("/in/brief") && !shown.includes(SECRET));
    await source.delete("brief");
    assert.equal((await send("brief", "{}")).status, 404);
  });

  it("has on disk what it answered, and every node knows a new secret at once", async () => {
    const first = await startServer(store);
    await first.client.source.create({ name: "kept", provider: "hmac", header: "x-signature", secrets: [SECRET], queue: "kept" });
    assert.equal((await post(first, "kept", "{}", signed("{}"))).status, 200);
    await first.kill();
    const second = await startServer(store, first);
    const other = store === "postgres" ? await startServer(store, first) : second;
    await other.client.source.update("kept", { secrets: ["newer"] });
    assert.equal((await post(second, "kept", "{}", signed("{}", "newer"))).data.duplicate, true);
    assert.equal((await take(second.client, "kept")).length, 1);
  });
}

onBothStores("inbound webhooks", tests, ["--max-payload-bytes", String(MAX_BYTES)]);
