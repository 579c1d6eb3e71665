import assert from "node:assert/strict";
import { it } from "node:test";
import { RawJson, Reknock, payloadBytes } from "reknock";
import { API_KEY, all, receiver, startServer, suite, take, times } from "./support/index.js";

const succeed = (response) => response.end('{"ok":true,"data":{}}');
const clientOf = ({ url }, options) => new Reknock({ url, apiKey: API_KEY, ...options });

suite("the client", () => startServer("sqlite"), (server) => {
  /** Passes each request on, and loses the reply to the first. */
  const lossyProxy = () =>
    receiver(async ({ method, path, headers, body }, response, count) => {
      const names = ["authorization", "idempotency-key"].filter((name) => headers[name]);
      const reply = await fetch(server.url + path, { method, body, headers: names.map((name) => [name, headers[name]]) });
      const text = await reply.text();
      if (count === 1) response.destroy();
      else response.writeHead(reply.status).end(text);
    });

  it("calls every operation in discovery by its method and path", async () => {
    const { capabilities } = await (await fetch(`${server.url}/v1/discovery`)).json();
    const recorder = await receiver((_, response) => succeed(response));
    const client = clientOf(recorder);
    assert.ok(capabilities.length > 70);
    for (const { id, method, path } of capabilities) {
      const call = id.split(".").reduce((group, word) => group[word], client);
      const args = path.includes("{") ? ["a/b ?#%"] : id === "payload.put" ? [{ contentType: "a/b", bytes: Buffer.of(1) }] : [];
      await call(...args);
      const request = recorder.requests.at(-1);
      assert.deepEqual([request.method, request.path], [method, path.replace(/\{.*\}/, "a%2Fb%20%3F%23%25")], id);
    }
    assert.equal(recorder.requests.length, capabilities.length);
  });

  it("sends and reads a payload byte for byte", async () => {
    const texts = ['{"z":1, "a":9007199254740993,"x":0.0,"payload":"$& \\u0000\\\\"}', '"\\"],:{"', "null", "[ ]", '"é😀"'];
    await server.client.queue.publish_batch({ queue: "exact", messages: texts.map((text) => ({ payload: new RawJson(text) })) });
    const messages = await take(server.client, "exact");
    assert.deepEqual(messages.map((message) => payloadBytes(message).toString()), texts);
    assert.deepEqual(messages.map((message) => message.payload), texts.map((text) => JSON.parse(text)));
    assert.equal((await server.client.delivery.get(messages[0].message_id)).payload_text, texts[0]);
    assert.throws(() => new RawJson('1,"queue":"other"'), SyntaxError);

    const body = { contentType: "image/png", bytes: Buffer.of(0xff, 0xfe, 0) };
    assert.deepEqual(await server.client.payload.get((await server.client.payload.put(body)).payload_ref), body);
  });

  it("walks a list through its pages, with a filter that needs escaping", async () => {
    const label = "a&b=c +é";
    await times(5, (payload) => server.client.queue.publish({ queue: "pages", payload, label: payload > 0 ? label : null }));
    assert.equal((await all(server.client.delivery.list, { label, limit: 3 })).length, 4);
  });

  it("gives a refusal's code and message, without retrying", async () => {
    const refusal = { name: "ReknockError", code: "invalid_request", status: 400, message: /delay_second/ };
    await assert.rejects(server.client.queue.publish({ queue: "q", payload: 1, delay_second: 5 }), refusal);
    for (const status of [302, 500]) {
      const stranger = await receiver((_, response) => response.writeHead(status, { location: "/" }).end("<html>"));
      await assert.rejects(clientOf(stranger).queue.list(), { code: "unexpected", status });
      assert.equal(stranger.requests.length, 1);
    }
    await assert.rejects(clientOf(await receiver()).queue.list(), { code: "unexpected" });
  });

  it("refuses settings and ids that cannot work", async () => {
    assert.throws(() => new Reknock({ url: server.url, apiKey: "" }), /REKNOCK_API_KEY/);
    assert.throws(() => clientOf({ url: "localhost:7337" }), /`url`/);
    for (const id of [undefined, "", "..", {}]) await assert.rejects(server.client.queue.delete(id), /takes an id first/);
    assert.ok((await clientOf({ url: `${server.url}/v1/` }).queue.list()).items);
  });

  for (const status of [429, 502, 503, 504]) {
    it(`retries a ${status} under one key`, async () => {
      const busy = await receiver((_, response, count) => (count === 1 ? response.writeHead(status).end() : succeed(response)));
      await clientOf(busy).queue.publish({ queue: "q", payload: 1 });
      await clientOf(busy).queue.publish({ queue: "q", payload: 1 });
      const [first, retry, another] = busy.requests.map((request) => request.headers["idempotency-key"]);
      assert.equal(retry, first);
      assert.notEqual(another, first);
    });
  }

  it("gives up when Retry-After or the next wait would pass its budget", async () => {
    const busy = await receiver((_, response) => response.writeHead(503, { "retry-after": "3600" }).end());
    await assert.rejects(clientOf(busy).queue.list(), { status: 503 });
    assert.equal(busy.requests.length, 1);
    const broken = await receiver((_, response) => response.destroy());
    await assert.rejects(clientOf(broken, { retrySeconds: 0.5 }).queue.list(), { code: "unreachable" });
    assert.ok(broken.requests.length <= 3);
  });

  it("ends a call that hangs at its timeout, or when its signal says so", async () => {
    const controller = new AbortController();
    const silent = await receiver(() => {});
    const aborted = clientOf(silent).queue.list({}, { signal: controller.signal });
    await silent.received(1);
    controller.abort(new Error("enough"));
    await assert.rejects(aborted, /enough/);
    await assert.rejects(clientOf(silent).queue.list({}, { timeoutSeconds: 0.05, retrySeconds: 0 }), { code: "unreachable" });
  });

  it("stores a publish once though its reply was lost", async () => {
    assert.equal((await clientOf(await lossyProxy()).queue.publish({ queue: "lost", payload: 1 })).duplicate, true);
    assert.equal((await take(server.client, "lost")).length, 1);
    assert.equal((await clientOf(await lossyProxy()).event.publish({ type: "lost", payload: 1 })).duplicate, true);
    assert.equal((await server.client.event.list({ type: "lost" })).items.length, 1);
  });

  it("does not meet its own lease when the reply to an acquire was lost", async () => {
    assert.equal((await clientOf(await lossyProxy()).claim.acquire({ key: "lost" })).state, "acquired");
  });

  it("leaves an event the identity that its subject and version give it", async () => {
    const event = { type: "versioned", subject: "s", version: 0, payload: 1 };
    const first = await server.client.event.publish(event);
    assert.deepEqual(await server.client.event.publish(event), { ...first, duplicate: true });
  });
});
