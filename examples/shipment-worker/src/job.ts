import { TerminalError } from "reknock";

export const QUEUE = "shipments";

/** The body is stored apart, so that a job stays small however large the shipment is. */
export interface Job {
  payload_ref: string;
  target_url: string;
  /** Tries made before the job was queued. */
  attempt: number;
  idempotency_key: string;
}

export function parseJob(payload: unknown): Job {
  const { payload_ref, target_url, attempt, idempotency_key } = Object(payload) as Partial<Job>;
  if (typeof payload_ref !== "string" || typeof idempotency_key !== "string" || typeof attempt !== "number") {
    throw new TerminalError("a job needs payload_ref, attempt and idempotency_key");
  }
  if (typeof target_url !== "string" || !URL.canParse(target_url)) throw new TerminalError("a job needs a target_url");
  return { payload_ref, target_url, attempt, idempotency_key };
}
