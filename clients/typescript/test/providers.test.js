// Each provider's own package either signs the request, or agrees that ours is genuine.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { it } from "node:test";
import { sign as signAsGithub } from "@octokit/webhooks-methods";
import "@shopify/shopify-api/adapters/web-api";
import { ApiVersion, LogSeverity, shopifyApi } from "@shopify/shopify-api";
import bolt from "@slack/bolt";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";
import { onBothStores, post } from "./support/index.js";

const [OLD, NEW] = ["whsec_b2xkIHNlY3JldCwgbG9uZyBlbm91Z2g=", "whsec_bmV3IHNlY3JldCwgbG9uZyBlbm91Z2g="];
const now = () => Math.floor(Date.now() / 1000);
const hmac = (hash, secret, text, encoding) => createHmac(hash, secret).update(text).digest(encoding);

const providers = {
  standard_webhooks: {
    body: '{"type": "invoice.paid", "name": "é"}',
    type: "invoice.paid",
    isTimed: true,
    sign: (secret, body, time) => ({
      "webhook-id": "evt_1",
      "webhook-timestamp": time,
      "webhook-signature": `v1,AAAA ${new Webhook(secret).sign("evt_1", new Date(time * 1000), body)}`,
    }),
  },
  stripe: {
    body: '{\n  "id": "evt_1",\n  "type": "charge.succeeded",\n  "name": "é"\n}',
    type: "charge.succeeded",
    isTimed: true,
    sign: (secret, payload, timestamp) => ({ "stripe-signature": Stripe.webhooks.generateTestHeaderString({ secret, payload, timestamp }) }),
  },
  github: {
    body: '{"action": "opened", "name": "é"}',
    type: "issues",
    sign: async (secret, body) => ({ "x-github-delivery": "evt_1", "x-github-event": "issues", "x-hub-signature-256": await signAsGithub(secret, body) }),
  },
  shopify: {
    body: '{"id": 820982911946154508, "name": "é"}',
    type: "orders/create",
    async sign(apiSecretKey, rawBody) {
      const headers = {
        "X-Shopify-Hmac-Sha256": hmac("sha256", apiSecretKey, rawBody, "base64"),
        "X-Shopify-Webhook-Id": "evt_1",
        "X-Shopify-Topic": "orders/create",
        "X-Shopify-API-Version": ApiVersion.October25,
        "X-Shopify-Shop-Domain": "shop.example",
      };
      const settings = { apiKey: "key", hostName: "app.example", isEmbeddedApp: false, logger: { level: LogSeverity.Error } };
      const { webhooks } = shopifyApi({ ...settings, apiSecretKey, apiVersion: ApiVersion.October25 });
      const verdict = await webhooks.validate({ rawBody, rawRequest: new Request("https://app.example", { method: "POST", headers }) });
      assert.deepEqual([verdict.valid, verdict.webhookId], [true, "evt_1"]);
      return headers;
    },
  },
  slack: {
    body: '{"type": "event_callback", "event_id": "evt_1", "event": {"type": "app_mention", "text": "é"}}',
    type: "app_mention",
    isTimed: true,
    sign(signingSecret, body, time) {
      const signature = `v0=${hmac("sha256", signingSecret, `v0:${time}:${body}`, "hex")}`;
      const headers = { "x-slack-request-timestamp": time, "x-slack-signature": signature };
      bolt.verifySlackRequest({ signingSecret, body, headers, nowMilliseconds: time * 1000 });
      return headers;
    },
  },
};

onBothStores("providers", (server) => {
  const create = (name, provider, settings) => server.client.source.create({ name, provider, secrets: [NEW], ...settings });

  for (const [name, { body, type, isTimed, sign }] of Object.entries(providers)) {
    it(`${name}: takes what is genuine, through a rotation, and nothing else`, async () => {
      const send = async (secret, { sent = body, time = now() } = {}) => post(server, name, sent, await sign(secret, body, time));
      await create(name, name, { secrets: [OLD] });
      assert.equal((await send(NEW)).status, 401);
      assert.equal((await send(OLD, { sent: `${body} ` })).status, 401);
      assert.match((await post(server, name, body)).error.message, /header .* is missing/);
      for (const time of isTimed ? [now() - 310, now() + 400] : []) assert.match((await send(OLD, { time })).error.message, /timestamp/);

      assert.deepEqual((await send(OLD, { time: now() - 200 })).data, { event_id: "evt_1", duplicate: false, deliveries: [] });
      await server.client.source.update(name, { secrets: [NEW, OLD] });
      for (const secret of [OLD, NEW]) assert.equal((await send(secret)).data.duplicate, true);
      await server.client.source.update(name, { secrets: [NEW] });
      assert.equal((await send(OLD)).status, 401);
      const event = await server.client.event.get("evt_1", { source: name });
      assert.deepEqual([event.type, event.payload_text, event.version, event.duplicate_count], [type, body, null, 2]);
    });
  }

  it("stripe: any v1 signature counts, and no other scheme does", async () => {
    await create("rolled", "stripe");
    const [time, signature] = providers.stripe.sign(NEW, "{}", now())["stripe-signature"].split(",v1=");
    const send = async (header) => (await post(server, "rolled", "{}", { "stripe-signature": header })).status;
    assert.equal(await send(`${time},v1=${"0".repeat(64)},v1=${signature},v0=00`), 200);
    for (const header of [`${time},v0=${signature}`, `${time},v1=`, `v1=${signature}`]) assert.equal(await send(header), 401);
  });

  it("slack: a genuine challenge is answered bare, and is no event", async () => {
    await create("challenged", "slack", { schema: { required: ["event"] } });
    const body = '{"type":"url_verification","challenge":"<b>3eZbrw1a"}';
    assert.deepEqual(await post(server, "challenged", body, providers.slack.sign(NEW, body, now())), { status: 200, text: "<b>3eZbrw1a" });
    assert.equal((await post(server, "challenged", body, providers.slack.sign(OLD, body, now()))).status, 401);
    assert.deepEqual((await server.client.event.list({ source: "challenged" })).items, []);
  });

  it("hmac: each hash and encoding, with a prefix or without", async () => {
    for (const hash of ["sha1", "sha256", "sha512"]) {
      for (const [encoding, prefix] of [["hex"], ["base64", "v1 "]]) {
        const { name } = await create(`${hash}.${encoding}`, "hmac", { header: "X-Signature", hash, encoding, prefix });
        const send = async (signature) => (await post(server, name, "body", { "x-signature": (prefix ?? "") + signature })).status;
        const good = hmac(hash, NEW, "body", encoding);
        const signatures = [good, `${hash}=${good}`, good.slice(0, 8), "", hmac(hash, OLD, "body", encoding)];
        assert.deepEqual(await Promise.all(signatures.map(send)), [200, 200, 401, 401, 401]);
      }
    }
  });
});
