// Creating, editing, pausing and removing each kind of object.
import assert from "node:assert/strict";
import { sendFromGithub } from "../support/seed.js";
import { eventually } from "../support/server.js";

async function pausesAndResumes(tab, read) {
  await tab.press("Pause");
  assert.equal((await read()).state, "paused");
  await tab.press("Resume");
  assert.equal((await read()).state, "active");
}

async function deletes(tab, read) {
  await tab.press("Delete…");
  await read();
  await tab.press("Delete");
  await assert.rejects(read, /not_found/);
}

export default function objects(test) {
  test("a subscriber", async ({ api, receiver, signIn }) => {
    const [tab, read] = [await signIn("/subscriber-new"), () => api.get("subscriber/get/crm")];
    const typed = { id: "crm", event_types: "user.*, plan.*", headers: "X-Token: hidden-1", rate_per_second: "5", timeout_seconds: "1m" };
    await tab.submit({ ...typed, url: "not a url" });
    await tab.shows(/URL/, "[role=alert]");
    assert.equal(await tab.page.locator("[aria-invalid]").getAttribute("name"), "url");
    for (const [name, value] of Object.entries(typed)) assert.equal(await tab.page.inputValue(`[name=${name}]`), value);
    await tab.submit({ url: receiver.url("/crm") });
    const created = await read();
    assert.deepEqual([created.event_types, created.rate_per_second, created.timeout_seconds], [["user.*", "plan.*"], 5, 60]);

    const { secret } = await api.get("subscriber/secret/crm");
    assert.ok(!(await tab.page.content()).includes(secret));
    await tab.press("Show secret");
    assert.equal(await tab.secret(), secret);
    await tab.press("Done");

    await tab.press("Edit");
    assert.doesNotMatch(await tab.page.content(), /hidden-1/);
    await tab.submit({ description: "CRM", event_types: "", rate_per_second: "", headers: "X-Token: ********\nX-More: 2" });
    const edited = await read();
    const changed = { description: "CRM", event_types: [], rate_per_second: null, operator_limits: ["timeout_seconds"] };
    assert.deepEqual(edited, { ...created, ...changed, headers: edited.headers, updated_at: edited.updated_at });
    await pausesAndResumes(tab, read);
    await tab.press("Send a test");
    const { headers } = await eventually(() => receiver.requestsTo("/crm")[0]);
    assert.deepEqual([headers["x-token"], headers["x-more"]], ["hidden-1", "2"]);

    await tab.goto("/subscriber-rotate?id=crm");
    await tab.submit({ overlap_seconds: "1h" });
    assert.equal(await tab.secret(), (await api.get("subscriber/secret/crm")).secret);
    assert.notEqual(await tab.secret(), secret);
    await tab.press("Done");
    await deletes(tab, read);
  });

  test("a queue", async ({ api, receiver, signIn }) => {
    const [tab, read] = [await signIn("/queue-new"), () => api.get("queue/get/exports")];
    await tab.submit({ name: "exports", type: "fifo", retry_schedule: "1s, 2m", dead_letter_queue: "exports-dead" });
    const created = await read();
    assert.deepEqual([created.type, created.retry_schedule, created.dead_letter_queue], ["fifo", [1, 120], "exports-dead"]);
    await tab.press("Edit");
    await tab.submit({ max_retries: "many" });
    await tab.shows(/“Retries”: expected a number/, "[role=alert]");
    await tab.submit({ max_retries: "2", dead_letter_queue: "" });
    const edited = await read();
    assert.deepEqual(edited, { ...created, max_retries: 2, dead_letter_queue: null, updated_at: edited.updated_at });
    await pausesAndResumes(tab, read);

    const payload = '{"z":1.0,\n "a":9007199254740993}';
    await tab.press("Publish…");
    await tab.submit({ payload });
    await tab.shows(/"z": 1\.0,\s+"a": 9007199254740993/, ".payload");
    await tab.goto("/queue-push?id=exports");
    await tab.submit({ url: receiver.url("/exports") });
    assert.equal((await eventually(() => receiver.requestsTo("/exports")[0])).body, payload);
    await tab.press("Done");
    await tab.press("Edit push");
    await tab.submit({ max_concurrency: "3" });
    assert.equal((await read()).push_subscription.max_concurrency, 3);
    await deletes(tab, read);
  });

  test("a source, with a rejection to admit", async ({ api, signIn }) => {
    const [tab, read] = [await signIn("/source-new"), () => api.get("source/get/forge")];
    await tab.submit({ name: "forge", preset: "github", secrets: "first", queue: "forge-events", schema: '{"required": ["ref"]}' });
    assert.equal(await sendFromGithub(api, "forge", "first", '{"zen":1}'), 400);
    await tab.page.reload();
    await tab.shows(/Goes to.*source_forge\s+Queue forge-events/s);
    await tab.press("Admit");
    await tab.shows(/Admitted, making 1 delivery/, "[role=status]");
    await api.post("source/update/forge", { event_id: "/zen" });
    assert.equal(await sendFromGithub(api, "forge", "first", '{"zen":3}'), 400);
    assert.equal(await sendFromGithub(api, "forge", "first", '{"zen":3,"ref":"main"}'), 200);
    await tab.goto("/source?id=forge");
    await tab.press("Admit");
    await tab.shows(/had come before, so nothing new is sent/, "[role=status]");
    await tab.press("Edit");
    await tab.submit({ schema: "", subject: "/zen" });
    assert.equal((await read()).subject, "/zen");
    assert.equal(await sendFromGithub(api, "forge", "first", '{"zen":2}'), 200);
    await deletes(tab, read);
  });

  test("a cron job", async ({ api, signIn }) => {
    const [tab, read] = [await signIn("/job-new"), () => api.get("cron/get/digest")];
    await tab.submit({ name: "digest", schedule: "0 9 1 1 *", timezone: "Asia/Tokyo", queue: "digests", payload: '{"n":1}', retries: "2" });
    assert.equal((await tab.text()).match(/1 Jan \d{4}, 09:00:00 JST/g).length, 5);
    await tab.press("Edit");
    await tab.submit({ schedule: "0 9 2 1 *", retries: "" });
    const { schedule, retries, payload, queue } = await read();
    assert.deepEqual([schedule, retries, payload, queue], ["0 9 2 1 *", null, { n: 1 }, "digests"]);
    await pausesAndResumes(tab, read);
    await tab.press("Run now");
    await tab.shows(/Run by hand/);
    await deletes(tab, read);
  });

  test("a key is shown once, and revoked", async ({ api, signIn }) => {
    const tab = await signIn("/key-new");
    await tab.submit({ name: "dashboards" });
    await tab.shows(/at least one/, "[role=alert]");
    await tab.submit({ scopes: "read", expires_in_seconds: "90d" });
    const key = await tab.secret();
    const status = async () => (await fetch(`${api.url}/v1/queue/list`, { headers: { authorization: `Bearer ${key}` } })).status;
    assert.equal(await status(), 200);
    await tab.press("Done");
    assert.ok(!(await tab.page.content()).includes(key));
    await tab.press("Revoke…");
    await tab.press("Revoke");
    assert.equal(await status(), 401);
  });
}
