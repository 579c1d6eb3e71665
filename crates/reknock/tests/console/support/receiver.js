// A receiver on loopback whose answer a test sets for each path. Other paths answer 200.
import { once } from "node:events";
import { createServer } from "node:http";

export async function startReceiver() {
  const [answers, requests] = [new Map(), []];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    requests.push({ path: request.url, headers: request.headers, body });
    const answer = answers.get(request.url) ?? [200, '{"received":true}'];
    if (answer === "hang up") response.destroy();
    else response.writeHead(answer[0]).end(answer[1]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: (path) => `http://127.0.0.1:${server.address().port}${path}`,
    answer: (path, answer) => answers.set(path, answer),
    requestsTo: (path) => requests.filter((request) => request.path === path),
    stop: () => server.close().closeAllConnections(),
  };
}
