// A worker that is killed with its first message: `before` its transaction commits, or `after`.

import { Reknock } from "reknock";
import { effect, openApplication } from "./databases.js";

const [url, queue, moment] = process.argv.slice(2);
const app = openApplication(url);
const dieIf = (now) => now === moment && process.kill(process.pid, "SIGKILL");
const followUp = ({ outbox }) => outbox.queue.publish({ queue: `${queue}.follow-ups`, payload: {} });

const handle = async ({ event_id: eventId }) => {
  await app.apply({ consumer: queue, eventId }, effect(eventId), followUp, () => dieIf("before"));
  dieIf("after");
};
new Reknock().work(queue, handle, { leaseSeconds: 1 });
