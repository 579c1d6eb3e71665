// Makes docs/console.png. It takes half an hour, since the charts show traffic that really ran.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ROOT } from "../../../../clients/typescript/test/support/index.js";
import { launch } from "./support/browser.js";
import { startReceiver } from "./support/receiver.js";
import { order, seed } from "./support/seed.js";
import { ADMIN_KEY, cleanUp, startServer } from "./support/server.js";

const MINUTES = 30;
const OUTAGE = [9, 10];
const WORKER_AWAY = [18, 19, 20, 21];

async function runTraffic(api, receiver) {
  const retry = { schedule: [20, 40, 80] };
  await api.post("subscriber/create", { id: "warehouse", url: receiver.url("/warehouse"), retry, breaker: false });
  await api.post("subscriber/create", { id: "receipts", queue: "receipts" });
  for (let minute = 0; minute < MINUTES; minute++) {
    receiver.answer("/warehouse", OUTAGE.includes(minute) ? [503, ""] : [200, ""]);
    const events = Math.round(70 + 25 * Math.sin(minute / 2.5) + 15 * Math.random());
    for (let number = 0; number < events; number++) {
      const pause = sleep(60_000 / events);
      await api.post("event/publish", { type: "order.paid", payload: order(number) });
      if (!WORKER_AWAY.includes(minute)) await work(api);
      await pause;
    }
  }
}

async function work(api) {
  const { items } = await api.post("queue/consume", { queue: "receipts", max_messages: 5 });
  for (const { message_id, receipt } of items) await api.post("queue/ack", { queue: "receipts", message_id, receipt });
}

const receiver = await startReceiver();
const api = await startServer("sqlite");
await runTraffic(api, receiver);
await seed(api, receiver);
await sleep(3000);

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1360, height: 758 } });
await page.goto(api.url);
await page.fill("[name=key]", ADMIN_KEY);
await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
await page.screenshot({ path: join(ROOT, "docs/console.png") });
await Promise.all([browser.close(), cleanUp(), receiver.stop()]);
