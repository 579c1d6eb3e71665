// Checks the signature on a webhook that Reknock sent.

import { createPublicKey, verify } from "node:crypto";
import { unescape } from "node:querystring";
import { Webhook, WebhookVerificationError } from "standardwebhooks";

const TOLERANCE_SECONDS = 300;
/** Bounds the work that one forged request can cause. */
const MAX_SIGNATURES = 8;

type Signed = Record<"webhook-id" | "webhook-timestamp" | "webhook-signature", string>;
type RequestHeaders = Headers | Record<string, string | string[] | undefined>;

export interface VerifiedWebhook {
  /** The same on every retry and replay, so it serves as the key of a claim. */
  id: string;
  timestamp: Date;
  /** Undefined if the body is not JSON. */
  payload: unknown;
  /** From the `reknock-…` headers, which the signature does not cover. */
  unsigned: { eventId?: string; eventType?: string; source?: string; subject?: string; version?: number; attempt?: number };
}

function header(headers: RequestHeaders, name: string): string | undefined {
  const entries = Symbol.iterator in headers ? [...headers] : Object.entries(headers);
  const value = entries.find(([key]) => key.toLowerCase() === name)?.[1];
  return value ? [value].flat().join(" ") : undefined;
}

function unsignedHeaders(headers: RequestHeaders): VerifiedWebhook["unsigned"] {
  const read = (name: string): string | undefined => header(headers, `reknock-${name}`);
  const number = (text?: string): number | undefined => (text === undefined ? undefined : Number(text));
  const subject = read("subject");
  return {
    eventId: read("event-id"),
    eventType: read("event-type"),
    source: read("source"),
    subject: subject && unescape(subject),
    version: number(read("version")),
    attempt: number(read("attempt")),
  };
}

function signedHeaders(headers: RequestHeaders): Signed {
  const read = (name: string): string => {
    const value = header(headers, name);
    if (!value) throw new WebhookVerificationError(`the header ${name} is missing`);
    return value;
  };
  return {
    "webhook-id": read("webhook-id"),
    "webhook-timestamp": read("webhook-timestamp"),
    "webhook-signature": read("webhook-signature"),
  };
}

/** The library's Ed25519 scheme, `v2a`, signs other content than the `v1a` that Reknock uses. */
function matchesPublicKey(publicKey: string, body: Buffer, headers: Signed): boolean {
  const raw = Buffer.from(publicKey.slice("whpk_".length), "base64");
  if (raw.length !== 32) throw new TypeError("a whpk_ key must hold 32 bytes");
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x: raw.toString("base64url") } });
  const content = Buffer.concat([Buffer.from(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.`), body]);
  const offered = headers["webhook-signature"].split(" ").filter((entry) => entry.startsWith("v1a,"));
  return offered.slice(0, MAX_SIGNATURES).some((entry) => verify(null, content, key, Buffer.from(entry.slice(4), "base64")));
}

function matches(secret: string, body: Buffer, headers: Signed): boolean {
  if (secret.startsWith("whpk_")) return matchesPublicKey(secret, body, headers);
  if (secret.startsWith("whsk_")) throw new TypeError("verify with the whpk_ public key, not the whsk_ secret");
  const webhook = secret.startsWith("whsec_") ? new Webhook(secret) : new Webhook(Buffer.from(secret), { format: "raw" });
  try {
    webhook.verify(body, headers, { jsonParse: false });
    return true;
  } catch (error) {
    if (error instanceof WebhookVerificationError) return false;
    throw error;
  }
}

function parsed(body: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(body));
  } catch {
    return undefined;
  }
}

/**
 * Throws `WebhookVerificationError` unless one of the secrets signed this body in the last five minutes.
 * A secret is `whsec_…`, a `whpk_…` public key, or plain text.
 */
export function verifyWebhook(secrets: string | string[], body: string | Uint8Array, headers: RequestHeaders): VerifiedWebhook {
  const keys = [secrets].flat();
  if (keys.length === 0 || !keys.every((key) => typeof key === "string" && key !== "")) {
    throw new TypeError("verifyWebhook needs a secret that is not empty");
  }
  if (typeof body !== "string" && !(body instanceof Uint8Array)) {
    throw new TypeError("verifyWebhook needs the raw body, before any JSON parsing");
  }
  const [bytes, signed] = [Buffer.from(body), signedHeaders(headers)];
  const seconds = Number(signed["webhook-timestamp"]);
  if (!(Math.abs(Date.now() / 1000 - seconds) <= TOLERANCE_SECONDS)) {
    throw new WebhookVerificationError(`the signed timestamp is not within ${TOLERANCE_SECONDS} seconds of now`);
  }
  if (!keys.some((key) => matches(key, bytes, signed))) {
    throw new WebhookVerificationError("no signature matches the body and secret");
  }
  return { id: signed["webhook-id"], timestamp: new Date(seconds * 1000), payload: parsed(bytes), unsigned: unsignedHeaders(headers) };
}
