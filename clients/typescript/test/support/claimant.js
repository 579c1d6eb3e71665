// Claims one event in a process of its own, and holds the transaction open until a file appears.

import { existsSync, writeSync } from "node:fs";
import { effect, openApplication } from "./databases.js";

const [url, claimText, releaseFile] = process.argv.slice(2);
const [app, claim] = [openApplication(url), JSON.parse(claimText)];
const say = (line) => writeSync(1, `${line}\n`);

function hold() {
  say("holding");
  while (!existsSync(releaseFile)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
}

say("claiming");
say((await app.apply(claim, effect(claim.eventId), hold)).outcome);
await app.close();
