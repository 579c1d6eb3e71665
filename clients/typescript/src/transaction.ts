// What the PostgreSQL and SQLite helpers share.

import type { EventPublishRequest, QueuePublishRequest, WebhookSendRequest } from "./generated.js";
import { stringify } from "./json.js";

export interface EventClaim {
  /** Names the handler. Each consumer has its own record of events and versions. */
  consumer: string;
  eventId: string;
  /** With `version`: the event is stale if this consumer has claimed a higher version of the subject. */
  subject?: string | null;
  version?: number | bigint | null;
}

export type Applied<T> = { outcome: "claimed"; value: T } | { outcome: "duplicate" | "stale"; value?: undefined };

/** Requests that are sent if, and only if, the transaction commits. */
export interface Outbox<Written> {
  event: { publish: (request: EventPublishRequest) => Written };
  queue: { publish: (request: QueuePublishRequest) => Written };
  webhook: { send: (request: WebhookSendRequest) => Written };
}

export function outboxOn<Written>(insert: (operation: string, request: string) => Written): Outbox<Written> {
  const writer = (operation: string) => (request: object) => insert(operation, stringify(request));
  return {
    event: { publish: writer("event.publish") },
    queue: { publish: writer("queue.publish") },
    webhook: { send: writer("webhook.send") },
  };
}

export function checkClaim({ consumer, eventId, version }: EventClaim): void {
  // A missing id that became "" would make every such event a duplicate of the first.
  for (const [name, value] of Object.entries({ consumer, eventId })) {
    if (typeof value !== "string" || value === "") throw new TypeError(`\`${name}\` must be a string that is not empty`);
  }
  if (version != null && typeof version !== "bigint" && !Number.isInteger(version)) {
    throw new TypeError("`version` must be an integer");
  }
}

/** Inside the caller's transaction a savepoint stands in, so that the commit stays theirs. */
export function bracket(isNested: boolean, begin: string): { begin: string; commit: string; rollback: string } {
  return isNested
    ? { begin: "SAVEPOINT reknock", commit: "RELEASE reknock", rollback: "ROLLBACK TO reknock; RELEASE reknock" }
    : { begin, commit: "COMMIT", rollback: "ROLLBACK" };
}
