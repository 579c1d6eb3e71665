import { ClaimStore, type LeaseOptions, type Work, once } from "./claims.js";
import { Operations, routes } from "./generated.js";
import { type ClientOptions, Transport } from "./transport.js";
import { type Handler, Worker, type WorkerOptions } from "./worker.js";

/** Every operation under its own name: `queue.dlq.list` is `client.queue.dlq.list()`. */
export class Reknock extends Operations {
  constructor(options: ClientOptions = {}) {
    super();
    const transport = new Transport(options);
    for (const [operation, route] of Object.entries(routes)) {
      const words = operation.split(".");
      const verb = words.pop()!;
      type Group = Record<string, unknown>;
      const group = words.reduce((parent, noun) => (parent[noun] ??= {}) as Group, this as Group);
      group[verb] = (...args: unknown[]) => transport.call(operation, route, args);
    }
  }

  /** Starts handling a queue's messages: an ack when the handler returns, a nack when it throws. */
  work(queue: string, handler: Handler, options: WorkerOptions = {}): Worker {
    return new Worker(this, queue, handler, options);
  }

  /**
   * Does the work unless the key is completed, and returns its saved result either way.
   * Throws `ClaimBusyError` while someone else is doing it.
   */
  once<T>(key: string, work: Work<T>, options: LeaseOptions = {}): Promise<T> {
    return once(this, key, work, options);
  }

  /** Claims as three plain calls, for code that has its own loop. */
  claimStore(options: LeaseOptions = {}): ClaimStore {
    return new ClaimStore(this, options);
  }
}

/** Every item of a list: `paginate((cursor) => client.delivery.list({ state: "dead", cursor }))`. */
export async function* paginate<T>(
  list: (cursor?: string) => Promise<{ items: T[]; next_cursor: string | null }>,
): AsyncGenerator<T> {
  let cursor: string | undefined;
  do {
    const page = await list(cursor);
    yield* page.items;
    cursor = page.next_cursor ?? undefined;
  } while (cursor !== undefined);
}
