import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { after, before, describe } from "node:test";
import { Reknock, paginate } from "reknock";
import { KINDS, postgresDatabase } from "./databases.js";
import { API_KEY, cleanUp, defer, eventually, startProgram } from "./processes.js";

export * from "./databases.js";
export * from "./processes.js";

export async function startServer(store, { flags, database, listen } = {}) {
  const server = await startProgram(database ?? (store === "postgres" ? await postgresDatabase() : undefined), flags, listen);
  const env = { REKNOCK_URL: server.url, REKNOCK_API_KEY: API_KEY };
  return Object.assign(server, { env, client: new Reknock({ url: server.url, apiKey: API_KEY }) });
}

/** A group of tests that share what `setUp` returns, and are cleaned up together. */
export function suite(name, setUp, tests) {
  describe(name, { timeout: 240_000 }, () => {
    const shared = {};
    before(async () => Object.assign(shared, await setUp()));
    after(cleanUp);
    tests(shared);
  });
}

export function onBothStores(name, tests, flags) {
  for (const store of KINDS) suite(`${name}, on ${store}`, () => startServer(store, { flags }), (server) => tests(server, store));
}

/** An HTTP server on loopback that records its requests. */
export async function receiver(answer = (_, response) => response.end()) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const request = { method: incoming.method, path: incoming.url, headers: incoming.headers, body: await buffer(incoming) };
    requests.push(request);
    await answer(request, response, requests.length);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  defer(() => server.close().closeAllConnections());
  const received = (count) => eventually(() => requests.length >= count && requests);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, received };
}

export async function all(list, query = {}) {
  const items = [];
  for await (const item of paginate((cursor) => list({ ...query, cursor }))) items.push(item);
  return items;
}

export const reaches = (client, id, state) =>
  eventually(async () => {
    const delivery = await client.delivery.get(id);
    return delivery.state === state && delivery;
  });

export const take = async (client, queue) => (await client.queue.consume({ queue, max_messages: 1000, visibility_timeout: 600 })).items;

export async function post(server, source, body, headers = {}) {
  const response = await fetch(`${server.url}/in/${source}`, { method: "POST", body: Buffer.from(body), headers });
  const text = await response.text();
  return { status: response.status, text, ...(response.headers.get("content-type").includes("json") && JSON.parse(text)) };
}

export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
