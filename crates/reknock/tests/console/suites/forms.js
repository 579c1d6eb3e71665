// What holds for every form: stale ones, repeated ones, and wrong ones.
import assert from "node:assert/strict";
import { startBehindProxy } from "../support/server.js";

const formOf = (tab) => tab.page.locator("main form.form").evaluate((form) => Object.fromEntries(new FormData(form)));

export default function forms(test) {
  test("a stale form saves only what was changed in it, and shows a conflict", async ({ api, receiver, signIn }) => {
    await api.post("subscriber/create", { id: "stale", tenant: "stale", url: receiver.url("/old") });
    const [tab, read] = [await signIn("/subscriber-edit?id=stale"), () => api.get("subscriber/get/stale")];
    await api.post("subscriber/update/stale", { url: receiver.url("/new") });
    await tab.submit({ headers: "X-Token: 1" });
    await tab.shows(/Someone else changed “URL”/, "[role=status]");
    assert.equal((await read()).url, receiver.url("/new"));

    await tab.press("Edit");
    await api.post("subscriber/update/stale", { description: "theirs" });
    await tab.submit({ description: "mine" });
    await tab.shows(/Nothing was saved.*“Description”.*It is now theirs/s);
    assert.equal((await read()).description, "theirs");
    await tab.submit({});
    assert.equal((await read()).description, "mine");

    await tab.press("History");
    await tab.shows(/subscriber.update\s+stale\s+description.*console/s, "table");
  });

  test("a form does not act on a later object with the same name", async ({ api, receiver, signIn }) => {
    const subscriber = { id: "twice", url: receiver.url("/twice") };
    await api.post("subscriber/create", { ...subscriber, tenant: "first" });
    await api.post("queue/create", { name: "twice" });
    const [editing, deleting] = [await signIn("/subscriber-edit?id=twice"), await signIn("/queue-delete?id=twice")];
    await api.post("subscriber/delete/twice");
    await api.post("subscriber/create", { ...subscriber, tenant: "second" });
    await api.post("queue/delete/twice");
    await api.post("queue/publish", { queue: "twice", payload: 1 });
    for (const [tab, typed] of [[editing, { headers: "Authorization: of-the-first" }], [editing, {}], [deleting, {}]]) {
      await tab.submit(typed);
      await tab.shows(/another has taken its name/, "[role=alert]");
    }
    assert.deepEqual((await api.get("subscriber/get/twice")).headers, {});
    assert.equal((await api.get("queue/stats/twice")).ready, 1);
  });

  test("a form that is sent again acts once, on any node", async ({ t, store, signIn }) => {
    const api = await startBehindProxy(t, store, "", { strips: false });
    const tab = await signIn("/queue-publish?id=once", undefined, api);
    const form = { ...(await formOf(tab)), payload: "1" };
    const answers = await Promise.all([1, 2, 3].map(() => tab.post("/queue-publish?id=once", form)));
    assert.deepEqual(answers.map((answer) => answer.status()), [303, 303, 303]);
    assert.equal((await api.get("delivery/list")).items.length, 1);

    await api.post("cron/create", { name: "once", schedule: "0 9 1 1 *", queue: "runs" });
    await api.post("subscriber/create", { id: "once", url: "http://127.0.0.1:9/" });
    const { message_id } = await api.post("queue/publish", { queue: "replayed", payload: 1 });
    await api.post(`delivery/cancel/${message_id}`);
    for (const [path, typed, operation] of [
      ["/job-trigger?id=once", {}, "cron.trigger"],
      ["/subscriber-rotate?id=once", {}, "subscriber.rotate_secret"],
      [`/delivery-replay?id=${message_id}`, {}, "delivery.replay"],
      ["/subscriber-new", { url: "http://127.0.0.1:9/" }, "subscriber.create"],
    ]) {
      await tab.goto(path);
      const form = { ...(await formOf(tab)), ...typed };
      for (const answer of [await tab.post(path, form), await tab.post(path, form)]) assert.ok(answer.status() < 400, path);
      assert.equal((await api.get(`audit/list?via=console&operation=${operation}`)).items.length, 1, path);
    }

    await tab.goto("/key-new");
    await tab.submit({ name: "once", scopes: "read" });
    const key = await tab.secret();
    await tab.page.reload();
    assert.equal(await tab.secret(), key);
    assert.equal((await api.get("key/list")).items.length, 1);

    await tab.page.locator("main").focus();
    await tab.page.keyboard.press("Tab");
    await tab.page.keyboard.press("Control+c");
    assert.equal(await tab.page.evaluate(() => navigator.clipboard.readText()), key);
  });

  test("new never overwrites, and a job's target and cleared fields are saved", async ({ api, receiver, signIn }) => {
    await api.post("queue/create", { name: "taken", max_retries: 1 });
    await api.post("cron/create", { name: "taken", schedule: "0 9 1 1 *", timezone: "Asia/Tokyo", url: receiver.url("/taken") });
    const tab = await signIn("/queue-new");
    await tab.submit({ name: "taken", max_retries: "1.5" });
    assert.equal(await tab.text("[role=alert]"), "“Retries”: expected a whole number, 0 or more");
    await tab.submit({ max_retries: "9" });
    await tab.shows(/exists already/, "[role=alert]");
    await tab.goto("/job-new");
    await tab.submit({ name: "taken", schedule: "0 8 1 1 *", queue: "taken" });
    await tab.shows(/exists already/, "[role=alert]");

    await tab.goto("/job-edit?id=taken");
    await tab.submit({ url: "" });
    await tab.shows(/“Call a URL”: this can be empty only if/, "[role=alert]");
    await tab.submit({ url: receiver.url("/taken"), queue: "taken" });
    await tab.shows(/exactly one/, "[role=alert]");
    await tab.submit({ url: "", timezone: "" });
    await tab.shows(/went with the URL: headers/, "[role=status]");
    const { url, queue, timezone, schedule } = await api.get("cron/get/taken");
    assert.deepEqual([url, queue, timezone, schedule], [null, "taken", "UTC", "0 9 1 1 *"]);
    assert.equal((await api.get("queue/get/taken")).max_retries, 1);
  });

  test("a transform is tried on a payload", async ({ signIn }) => {
    const tab = await signIn("/transform");
    await tab.submit({ transform: '{"body": "Order {{ payload.id }}"}', payload: '{"id": 7}' });
    await tab.shows(/^Order 7$/, ".payload");
  });
}
