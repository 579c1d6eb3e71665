// From trouble on the overview until it is green again.
import assert from "node:assert/strict";
import { eventually } from "../support/server.js";

export default function recovery(test) {
  test("dead one-offs are found, reviewed and dismissed, and no more than were counted", async ({ store, receiver, signIn, startServer }) => {
    const api = await startServer(store);
    const url = receiver.url("/gone");
    receiver.answer("/gone", [400, "no"]);
    const { delivery_id: first } = await api.post("webhook/send", { url, tenant: "solo", payload: 1 });
    const { delivery_id: later } = await api.post("webhook/send", { url, payload: 2, delay_seconds: 3600 });
    await api.reaches(first, "dead");
    const tab = await signIn("/", undefined, api);
    await tab.press("Review");
    assert.match(tab.page.url(), /one_off=true/);
    await tab.press("Dismiss all of these…");
    await tab.shows(/Dismiss 1 delivery/, "h1");
    await api.post(`delivery/cancel/${later}`);
    await api.post(`delivery/replay/${later}`);
    await api.reaches(later, "dead");
    await tab.submit({ note: "they left" });
    await tab.shows(/Dismissed 1 delivery/, "[role=status]");

    await tab.goto(`/delivery?id=${later}`);
    await tab.press("Dismiss…");
    await tab.submit({ note: "this one too" });
    await tab.shows(/Dismissed.*this one too/s, ".timeline");
    await tab.goto("/");
    await tab.shows(/Nothing needs attention/, ".heading");
    await api.post("webhook/send", { url: receiver.url("/elsewhere"), payload: 3, delay_seconds: 3600 });
    await tab.goto("/deliveries");
    await tab.press("Ended in the last hour");
    assert.equal(await tab.page.locator("tbody tr").count(), 2);
    for (const [text, rows] of [[url, 2], [receiver.url("/"), 3], ["solo", 1]]) {
      await tab.search(text);
      assert.equal(await tab.page.locator("tbody tr").count(), rows, text);
    }
  });

  test("an event id that two tenants share shows both", async ({ api, signIn }) => {
    for (const tenant of ["default", "twin"]) await api.post("event/publish", { id: "evt_twin", tenant, type: "twin", payload: 1 });
    const tab = await signIn("/search?q=evt_twin");
    for (const tenant of [/default/, /\stwin\s+No deliveries/]) await tab.shows(tenant, "table");
  });

  test("what was cancelled before its time goes back to that time", async ({ api, signIn }) => {
    const { message_id } = await api.post("queue/publish", { queue: "next-week", payload: 1, delay_seconds: 500_000 });
    const tab = await signIn(`/delivery?id=${message_id}`);
    await tab.press("Cancel delivery");
    assert.equal(await tab.control("Send now").count(), 1);
    await tab.loading(() => tab.page.getByRole("button", { name: "Send at" }).click());
    const { next_attempt_at, scheduled_at } = await api.get(`delivery/get/${message_id}`);
    assert.equal(next_attempt_at, scheduled_at);
  });

  test("a dead-letter queue shows its origin, and moves its messages back", async ({ api, signIn }) => {
    await api.post("queue/create", { name: "invoices", dead_letter_queue: "invoices-dead" });
    const { message_id } = await api.post("queue/publish", { queue: "invoices", payload: 1 });
    await api.post("queue/consume", { queue: "invoices" });
    await api.post("queue/nack", { queue: "invoices", message_id, requeue: false });
    const tab = await signIn("/queue?id=invoices-dead");
    await tab.shows(/Dead letters of\s+invoices/);
    await tab.press("Move back…");
    await tab.submit({});
    await eventually(async () => (await api.get("queue/stats/invoices")).ready === 1);
  });

  test("a pushed queue that keeps failing says so on a phone", async ({ store, receiver, signIn, startServer }) => {
    const api = await startServer(store);
    receiver.answer("/down", [503, ""]);
    await api.post("queue/push_subscribe/pushed", { url: receiver.url("/down") });
    await api.post("queue/publish_batch", { queue: "pushed", messages: Array(12).fill({ payload: 1 }) });
    await eventually(async () => (await api.get("queue/get/pushed")).failing);
    const tab = await signIn("/", undefined, api);
    await tab.page.setViewportSize({ width: 360, height: 740 });
    for (const path of ["/", "/queues", "/queue?id=pushed"]) {
      await tab.goto(path);
      await tab.shows(/pushed.*failing/s);
    }
  });
}
