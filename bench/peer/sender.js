// A webhook sender as a Node team would write it on BullMQ: node sender.js PORT REDIS_PORT
import { createHmac, randomBytes } from "node:crypto";
import { createServer } from "node:http";
import { Queue, Worker } from "bullmq";
import { Pool } from "undici";

const [port, redisPort] = process.argv.slice(2).map(Number);
const connection = { host: "127.0.0.1", port: redisPort, enableAutoPipelining: true };
const queue = new Queue("webhooks", { connection });
const subscribers = [];

async function send({ id, data: { subscriber, body } }) {
  const { pool, path, secret } = subscribers[subscriber];
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", secret).update(`${id}.${timestamp}.${body}`).digest("base64");
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${signature}`,
  };
  const response = await pool.request({ method: "POST", path, headers, body });
  await response.body.dump();
  if (response.statusCode >= 300) throw new Error(`status ${response.statusCode}`);
}

// Finished jobs are dropped, which spares the peer the cost of a ledger.
const options = { attempts: 10, backoff: { type: "exponential", delay: 5000 }, removeOnComplete: true };
new Worker("webhooks", send, { connection, concurrency: 128 });

async function handle(path, request) {
  if (path.endsWith("/subscriber/create")) {
    const url = new URL(request.url);
    subscribers.push({ pool: new Pool(url.origin, { connections: 128 }), path: url.pathname, secret: randomBytes(32) });
    return;
  }
  const body = JSON.stringify(request.payload);
  const job = (_, subscriber) => ({ name: request.type, data: { subscriber, body }, opts: { ...options, jobId: `${request.id}-${subscriber}` } });
  const jobs = subscribers.map(job);
  await (jobs.length === 1 ? queue.add(jobs[0].name, jobs[0].data, jobs[0].opts) : queue.addBulk(jobs));
}

createServer((request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", async () => {
    await handle(request.url, JSON.parse(Buffer.concat(chunks)));
    response.end('{"ok":true,"data":{}}');
  });
}).listen(port, "127.0.0.1");
