import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { it } from "node:test";
import { RawJson, WebhookVerificationError, verifyWebhook } from "reknock";
import { Webhook } from "standardwebhooks";
import { post, receiver, startServer, suite } from "./support/index.js";

const random = (prefix) => prefix + randomBytes(32).toString("base64");

suite("verifying our webhooks", () => startServer("sqlite"), (server) => {
  async function delivered(type, secret) {
    const { url, received } = await receiver();
    const subscriber = await server.client.subscriber.create({ url, secret, event_types: [type] });
    await server.client.event.publish({ type, id: type, subject: "é 1+1", version: 7, payload: new RawJson('{"n": 1.0}') });
    return { ...(await received(1))[0], subscriber };
  }

  function check(t, key, otherKey, { body, headers }) {
    for (const form of [headers, new Headers(headers)]) assert.equal(verifyWebhook([otherKey, key], body, form).id, headers["webhook-id"]);
    assert.deepEqual(verifyWebhook(key, body.toString(), headers).payload, { n: 1 });
    const forgeries = [
      [otherKey, body, headers],
      [key, '{"n":1}', headers],
      [key, body, { ...headers, "webhook-id": "another" }],
      [key, body, { ...headers, "webhook-signature": "v1, v1a,AAAA" }],
      [key, body, { ...headers, "webhook-timestamp": "soon" }],
      [key, body, {}],
    ];
    for (const forgery of forgeries) assert.throws(() => verifyWebhook(...forgery), WebhookVerificationError);
    t.mock.method(Date, "now", () => (Number(headers["webhook-timestamp"]) + 301) * 1000);
    assert.throws(() => verifyWebhook(key, body, headers), /timestamp/);
  }

  it("takes a whsec_ secret, as the standard library does", async (t) => {
    const { subscriber, body, headers } = await delivered("shared");
    assert.deepEqual(new Webhook(subscriber.secret).verify(body, headers), { n: 1 });
    const unsigned = { eventId: "shared", eventType: "shared", source: undefined, subject: "é 1+1", version: 7, attempt: 1 };
    assert.deepEqual(verifyWebhook(subscriber.secret, body, headers).unsigned, unsigned);
    check(t, subscriber.secret, random("whsec_"), { body, headers });
  });

  it("takes a whpk_ public key, as a source does", async (t) => {
    const { subscriber, body, headers } = await delivered("public", random("whsk_"));
    const key = (await server.client.subscriber.secret(subscriber.id)).public_key;
    await server.client.source.create({ name: "ed25519", provider: "standard_webhooks", secrets: [key] });
    const signed = Object.entries(headers).filter(([name]) => name.startsWith("webhook-"));
    assert.equal((await post(server, "ed25519", body, signed)).status, 200);
    assert.equal((await post(server, "ed25519", "{}", signed)).status, 401);
    check(t, key, random("whpk_"), { body, headers });
  });

  it("takes the plain text of a push subscription", async (t) => {
    const [{ url, received }, secret] = [await receiver(), "plain text, née a password"];
    await server.client.queue.publish({ queue: "pushed", payload: new RawJson('{"n": 1.0}') });
    await server.client.queue.push_subscribe("pushed", { url, secret });
    check(t, secret, "some other plain text", (await received(1))[0]);
  });

  it("tells the caller's mistakes from forgeries", () => {
    for (const secret of [undefined, "", []]) assert.throws(() => verifyWebhook(secret, "{}", {}), /needs a secret/);
    assert.throws(() => verifyWebhook(random("whsec_"), { parsed: true }, {}), /raw body/);
  });
});
