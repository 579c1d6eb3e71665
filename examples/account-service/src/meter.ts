// Stands in for a service that charges for every POST. A GET shows the bill.

import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

const calls = new Map<string, number>();

const server = createServer((request, response) => {
  response.setHeader("content-type", "application/json");
  if (request.method !== "POST") return void response.end(JSON.stringify(Object.fromEntries(calls)));
  const key = String(request.headers["idempotency-key"]);
  calls.set(key, (calls.get(key) ?? 0) + 1);
  response.end(JSON.stringify({ risk: Math.floor(Math.random() * 100) }));
});

server.listen(Number(process.argv[2] ?? 7338), "127.0.0.1", () => {
  console.log(`metering at http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
