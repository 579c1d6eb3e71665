import type { ErrorCode } from "./generated.js";

/** A call failed. */
export class ReknockError extends Error {
  override name = "ReknockError";

  constructor(
    /** `unreachable`: no answer came, and the call may have been carried out. `unexpected`: something else answered. */
    readonly code: ErrorCode | "unreachable" | "unexpected",
    message: string,
    readonly status?: number,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Thrown by a worker's handler: no retry can help, so the message is dead, with this as its reason. */
export class TerminalError extends Error {
  override name = "TerminalError";
}

export interface RetryOptions extends ErrorOptions {
  /** In place of the queue's `retry_schedule`. */
  delaySeconds?: number;
  /** False does not count this try. */
  spendAttempt?: boolean;
}

/** Thrown by a worker's handler to say how the message is retried. */
export class RetryError extends Error {
  override name = "RetryError";

  constructor(
    message: string,
    readonly retry: RetryOptions = {},
  ) {
    super(message, retry);
  }
}

/** Someone else holds the claim, and may yet fail. A worker retries shortly, spending no attempt. */
export class ClaimBusyError extends RetryError {
  override name = "ClaimBusyError";

  constructor(readonly key: string) {
    super(`the claim ${JSON.stringify(key)} is held by someone else`, { delaySeconds: 2, spendAttempt: false });
  }
}
