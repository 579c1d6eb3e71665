// Adds jobs in bulk and processes them, then prints jobs a second: node pull.js REDIS_PORT JOBS
import { Queue, Worker } from "bullmq";

const [port, total] = process.argv.slice(2).map(Number);
const connection = { host: "127.0.0.1", port, enableAutoPipelining: true };
const queue = new Queue("jobs", { connection });
const worker = new Worker("jobs", async () => {}, { connection, concurrency: 400 });
await Promise.all([queue.waitUntilReady(), worker.waitUntilReady()]);

const batch = Array.from({ length: 100 }, () => ({ name: "job", data: { pad: "x".repeat(1014) }, opts: { removeOnComplete: true } }));
const began = performance.now();
let [added, done] = [0, 0];
worker.on("completed", () => {
  if (++done < total) return;
  console.log(total / ((performance.now() - began) / 1000));
  process.exit(0);
});
async function produce() {
  while (added < total) {
    added += batch.length;
    await queue.addBulk(batch);
  }
}
await Promise.all(Array.from({ length: 4 }, produce));
