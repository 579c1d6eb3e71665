// Receivers that keep the check that they have, in each provider's own library.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { it } from "node:test";
import { Signature } from "@hubspot/api-client";
import { Webhooks } from "@octokit/webhooks";
import { Paddle } from "@paddle/paddle-node-sdk";
import bolt from "@slack/bolt";
import { WebhooksHelper } from "square";
import { Webhook as StandardWebhook } from "standardwebhooks";
import Stripe from "stripe";
import { Webhook as SvixWebhook } from "svix";
import twilio from "twilio";
import { ended, onBothStores, receiver } from "./support.js";

const secret = `whsec_${Buffer.alloc(24, "the old secret").toString("base64")}`;
const payload = { id: "evt_1", object: "event", name: "Zoë" };

/** Each throws, or gives something falsy, unless the request is genuine. */
const checks = {
  stripe: ({ body, headers }) => Stripe.webhooks.constructEvent(body, headers["stripe-signature"], secret),
  github: async ({ body, headers }) =>
    headers["x-github-delivery"] && headers["x-github-event"] && new Webhooks({ secret }).verify(body, headers["x-hub-signature-256"]),
  slack: ({ body, headers }) => {
    const timestamp = Number(headers["x-slack-request-timestamp"]);
    bolt.verifySlackRequest({ signingSecret: secret, body, headers: { ...headers, "x-slack-request-timestamp": timestamp } });
    return true;
  },
  svix: ({ body, headers }) => new SvixWebhook(secret).verify(body, headers),
  standard_webhooks: ({ body, headers }) => new StandardWebhook(secret).verify(body, headers),
  paddle: ({ body, headers }) => new Paddle("unused").webhooks.isSignatureValid(body, secret, headers["paddle-signature"]),
  twilio: ({ body, headers, url }) => twilio.validateRequestWithBody(secret, headers["x-twilio-signature"], url, body),
  square: ({ body, headers, url }) =>
    WebhooksHelper.verifySignature({ requestBody: body, signatureHeader: headers["x-square-hmacsha256-signature"], signatureKey: secret, notificationUrl: url }),
  hubspot: ({ body, headers, url }) =>
    Signature.isValid({
      signatureVersion: "v3",
      signature: headers["x-hubspot-signature-v3"],
      timestamp: Number(headers["x-hubspot-request-timestamp"]),
      clientSecret: secret,
      requestBody: body,
      method: "POST",
      // HubSpot's steps have the receiver undo some escapes first.
      url: url.replace("%40", "@"),
    }),
};

onBothStores("a receiver's own signature", (server) => {
  /** Returns a first attempt and its retry, and the subscriber's Standard Webhooks secret. */
  async function deliver(type, settings, delay = 0) {
    const { url, requests } = await receiver((_, response, count) => response.writeHead(count === 1 ? 503 : 200).end());
    const retry = { schedule: [delay] };
    const created = await server.client.subscriber.create({ url: `${url}/hook?a=1%402`, event_types: [type], retry, ...settings });
    const { deliveries } = await server.client.event.publish({ type, payload });
    assert.equal((await ended(server.client, deliveries[0].id)).state, "succeeded");
    assert.equal(requests.length, 2);
    return [requests.map((it) => ({ ...it, body: it.body.toString(), url: url + it.path })), created.secret];
  }

  for (const [preset, check] of Object.entries(checks)) {
    it(`passes the library of ${preset}, on a retry too`, async () => {
      const [requests, own] = await deliver(preset, { signature: { preset, secret } });
      for (const request of requests) {
        assert.ok(await check(request));
        assert.deepEqual(new StandardWebhook(own).verify(request.body, request.headers), payload);
        const altered = Promise.resolve().then(() => check({ ...request, body: request.body.replace("Zoë", "Zoe") }));
        assert.ok(!(await altered.catch(() => false)));
      }
    });
  }

  it("is made afresh for each attempt, over the transformed body", async () => {
    const transform = { body: '{"object": "event", "who": "{{ payload.name }}"}' };
    const [requests] = await deliver("afresh", { signature: { preset: "stripe", secret }, transform }, 1.5);
    assert.deepEqual(requests.map((it) => checks.stripe(it).who), ["Zoë", "Zoë"]);
    assert.notEqual(requests[0].headers["stripe-signature"], requests[1].headers["stripe-signature"]);
  });

  it("can be described field by field", async () => {
    const scheme = { header: "X-Acme", hash: "sha512", encoding: "base64", format: "v2 {signature}", timestamp_header: "X-When" };
    const signature = { ...scheme, signed: "{method} {url} {id} {timestamp} {body}", secret: "short" };
    const [[{ headers, url, body }]] = await deliver("acme", { signature, method: "PUT" });
    const signed = `PUT ${url} ${headers["webhook-id"]} ${headers["x-when"]} ${body}`;
    assert.equal(headers["x-acme"], `v2 ${createHmac("sha512", "short").update(signed).digest("base64")}`);
  });
});
