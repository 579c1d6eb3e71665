// Queues one shipment update for later.

import { Reknock } from "reknock";
import { type Job, QUEUE } from "./job.js";

const [key, target_url, delay, body] = process.argv.slice(2);
if (!key || !target_url || !(Number(delay) >= 0) || !body) {
  console.error("usage: schedule.js KEY TARGET_URL DELAY_SECONDS BODY");
  process.exit(2);
}

const reknock = new Reknock();
const { payload_ref } = await reknock.payload.put({ contentType: "application/json", bytes: Buffer.from(body) });
const job: Job = { payload_ref, target_url, attempt: 0, idempotency_key: key };
const published = await reknock.queue.publish({ queue: QUEUE, payload: job, delay_seconds: Number(delay), idempotency_key: key });
console.log(`${published.duplicate ? "already queued" : "queued"} ${published.message_id}`);
