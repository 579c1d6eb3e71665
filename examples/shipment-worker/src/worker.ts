// Pulls shipment jobs as they come due, and posts each one's body to its target.

import { Reknock, RetryError, TerminalError } from "reknock";
import { type Job, QUEUE, parseJob } from "./job.js";

const TIMEOUT_MS = 20_000;
const reknock = new Reknock();

async function post(job: Job, attempt: number): Promise<{ status: number }> {
  const { contentType, bytes } = await reknock.payload.get(job.payload_ref);
  const response = await fetch(job.target_url, {
    method: "POST",
    // The key covers what a claim cannot: dying after the target accepted, before the claim is completed.
    headers: { "content-type": contentType, "idempotency-key": job.idempotency_key, "x-attempt": String(attempt) },
    body: bytes,
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  await response.body?.cancel();
  const { ok, status, headers } = response;
  if (ok) return { status };
  if (status < 500 && status !== 408 && status !== 429) throw new TerminalError(`the target answered ${status}`);
  const seconds = Number(headers.get("retry-after"));
  throw new RetryError(`the target answered ${status}`, { delaySeconds: seconds > 0 ? Math.min(seconds, 86_400) : undefined });
}

const worker = reknock.work(
  QUEUE,
  async (message) => {
    const job = parseJob(message.payload);
    await reknock.once(`shipment:${job.idempotency_key}`, () => post(job, job.attempt + message.attempt));
    console.log(`done ${job.idempotency_key}`);
  },
  { concurrency: 8 },
);

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void worker.stop());
await worker.done;
