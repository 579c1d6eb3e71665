// One effect for work outside a database.

import { ClaimBusyError, ReknockError } from "./errors.js";
import type { Operations } from "./generated.js";
import { Lease } from "./lease.js";

export interface LeaseOptions {
  /** How long after this process dies the work is offered again. It is extended while the work runs. */
  leaseSeconds?: number;
}

export type Work<T> = (context: {
  /** An earlier holder vanished, and may have done the work. */
  lapsed: boolean;
  /** Aborted if the claim passes to someone else. */
  signal: AbortSignal;
}) => T | Promise<T>;

class HeldClaim {
  readonly lease: Lease;

  constructor(
    private readonly client: Operations,
    private readonly holder: { key: string; token: string },
    readonly lapsed: boolean,
    lease_seconds: number,
  ) {
    this.lease = new Lease(lease_seconds, (signal) => client.claim.extend({ ...holder, lease_seconds }, { signal }));
  }

  async complete(result: unknown): Promise<unknown> {
    try {
      return (await this.client.claim.complete({ ...this.holder, result })).result;
    } catch (error) {
      if (error instanceof ReknockError && error.code !== "too_large") throw error;
      // The work is done, and a result that cannot be saved is no reason to do it again.
      await this.client.claim.complete(this.holder);
      throw new Error(`the claim ${JSON.stringify(this.holder.key)} is completed, but its result could not be saved`, { cause: error });
    } finally {
      this.lease.end();
    }
  }

  async release(): Promise<void> {
    this.lease.end();
    await this.client.claim.release(this.holder);
  }
}

async function acquire(client: Operations, key: string, options: LeaseOptions): Promise<HeldClaim | { result: unknown }> {
  const lease_seconds = options.leaseSeconds ?? 60;
  const { state, token, lapsed, result } = await client.claim.acquire({ key, lease_seconds });
  if (state === "completed") return { result };
  if (state !== "acquired" || !token) throw new ClaimBusyError(key);
  return new HeldClaim(client, { key, token }, lapsed, lease_seconds);
}

export async function once<T>(client: Operations, key: string, work: Work<T>, options: LeaseOptions): Promise<T> {
  const claim = await acquire(client, key, options);
  if (!(claim instanceof HeldClaim)) return claim.result as T;
  let result: T;
  try {
    result = await work({ lapsed: claim.lapsed, signal: claim.lease.lost.signal });
  } catch (error) {
    // The work's error is the one that matters; a claim that is not released lapses.
    await claim.release().catch(() => {});
    throw error;
  }
  // The saved form, so that the first caller sees what every later one will.
  return (await claim.complete(result)) as T;
}

export class ClaimStore {
  readonly #held = new Map<string, HeldClaim>();

  constructor(
    private readonly client: Operations,
    private readonly options: LeaseOptions,
  ) {}

  /** True: do the work, then `complete` or `release`. False: it is completed. Throws `ClaimBusyError` while it is held. */
  async claim(key: string): Promise<boolean> {
    if (this.#held.has(key)) throw new ClaimBusyError(key);
    const claim = await acquire(this.client, key, this.options);
    if (claim instanceof HeldClaim) this.#held.set(key, claim);
    return claim instanceof HeldClaim;
  }

  async complete(key: string, result?: unknown): Promise<void> {
    const claim = this.#take(key);
    if (!claim) throw new Error(`this store does not hold the claim ${JSON.stringify(key)}`);
    await claim.complete(result);
  }

  /** Does nothing if this store does not hold the key, so it is safe in any `catch`. */
  async release(key: string): Promise<void> {
    await this.#take(key)?.release();
  }

  #take(key: string): HeldClaim | undefined {
    const claim = this.#held.get(key);
    this.#held.delete(key);
    return claim;
  }
}
