// Stands in for the billing provider: signs one event and sends it.

import { Webhook } from "standardwebhooks";
import { setting } from "./settings.js";

const [id, account, version, status] = process.argv.slice(2);
if (!id || !account || !Number.isInteger(Number(version)) || !status) {
  console.error("usage: send.js EVENT_ID ACCOUNT VERSION STATUS");
  process.exit(2);
}

const body = JSON.stringify({ type: "account.updated", data: { account, version: Number(version), status } });
const now = new Date();
const response = await fetch(new URL("/in/billing", process.env.REKNOCK_URL ?? "http://127.0.0.1:7337"), {
  method: "POST",
  headers: {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": new Webhook(setting("BILLING_SECRET")).sign(id, now, body),
  },
  body,
});
console.log(await response.text());
process.exitCode = response.ok ? 0 : 1;
