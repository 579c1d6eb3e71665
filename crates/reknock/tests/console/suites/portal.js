// A tenant's key and a portal link reach that tenant alone.
import assert from "node:assert/strict";
import { eventually } from "../support/server.js";

async function seesOnlyAcme(tab, base, seeded) {
  for (const path of ["", "subscribers", "deliveries", "search?q=127.0.0.1", `delivery?id=${seeded.succeeded}`]) {
    await tab.goto(base + path);
    await tab.shows(/acme-/);
    assert.doesNotMatch(await tab.page.content(), /globex|initech|umbrella|reminders|Queues|Keys/, path);
  }
  const refusals = {
    404: [`delivery?id=${seeded.dead}`, `delivery-payload?id=${seeded.dead}`, "subscriber?id=globex-erp", "event?id=evt_4200"],
    403: ["queues", "sources", "cron", "keys", "key-new", "deliveries?tenant=initech"],
  };
  for (const [status, paths] of Object.entries(refusals)) {
    for (const path of paths) assert.equal((await tab.page.request.get(base + path)).status(), Number(status), path);
  }
  for (const path of [`delivery-replay?id=${seeded.dead}`, "subscriber-secret?id=globex-erp"]) {
    assert.equal((await tab.post(base + path, { csrf: await tab.csrf() })).status(), 404, path);
  }
}

export default function portal(test) {
  test("a tenant's key makes a link, where the customer manages only their own", async ({ api, receiver, seeded, signIn, stranger }) => {
    const { key } = await api.post("key/create", { name: "acme", scopes: ["admin"], tenant: "acme" });
    const owner = await signIn("/", key);
    await seesOnlyAcme(owner, "/", seeded);
    await owner.press("Customer portal");
    await owner.submit({});

    const customer = await stranger();
    await customer.goto(await owner.text(".secret"));
    assert.equal(customer.page.url(), `${api.url}/portal/`);
    await customer.press("New endpoint");
    await customer.submit({ url: receiver.url("/acme/own"), description: "From the portal" });
    assert.equal((await api.get("subscriber/list?tenant=acme")).items[0].description, "From the portal");
    await seesOnlyAcme(customer, "/portal/", seeded);
    assert.equal((await customer.goto("/portal/portal-link")).status(), 403);
    assert.equal((await customer.goto("/subscribers")).status(), 401);
  });

  test("a link and its cookie stop working when it expires or is altered", async ({ api, stranger }) => {
    const tab = await stranger();
    const [lasting, brief] = await Promise.all([3600, 1].map((life) => api.post("portal/link", { tenant: "acme", expires_in_seconds: life })));
    assert.equal((await tab.goto(`${lasting.url}x`)).status(), 401);
    await eventually(() => Date.now() > Date.parse(brief.expires_at));
    await tab.goto(brief.url);
    await tab.shows(/expired/, "h1");
    const statusWith = async ({ url }) => {
      const cookie = `reknock_portal_session=${url.split("/").at(-1)}`;
      return (await fetch(`${api.url}/portal/`, { headers: { cookie } })).status;
    };
    assert.deepEqual([await statusWith(lasting), await statusWith(brief)], [200, 401]);
  });
}
