// Generated from /openapi.json by `npm run generate`. Do not edit.

import type { CallOptions, RawBody, Route } from "./transport.js";

export type InboundReply = {
  event_id: string;
  duplicate: boolean;
  /** One for each matching subscriber. Of over 20,000, the first 1000. */
  deliveries: Array<Routed>;
  /** How many deliveries there are, if `deliveries` leaves some out. */
  delivery_count?: number | null;
  /** Present, and true, if `deliveries` leaves some out. */
  deliveries_truncated?: boolean | null;
};

export type Routed = {
  id: string;
  subscriber_id: string;
};

export type Published = {
  message_id: string;
  duplicate: boolean;
  /** For a duplicate: the state that the first is in, if it is still on record. */
  state?: State | null;
};

export type State = "pending" | "running" | "uncertain" | "succeeded" | "dead" | "superseded" | "cancelled";

export type PublishedList = {
  items: Array<Published>;
};

export type LeasedMessageList = {
  items: Array<LeasedMessage>;
};

export type LeasedMessage = {
  message_id: string;
  /** Send it back with `ack`, `nack` and `extend`. */
  receipt: string;
  /** From 1. */
  attempt: number;
  /** Earlier attempts that count against its present budget. */
  spent_attempts?: number;
  /** Set for the copy of a dead message in a dead-letter queue. */
  dead_letter_of?: DeadLetterOf | null;
  scheduled_at: string;
  lease_expires_at: string;
  /** The publisher's key, or else one that is the same on every retry and replay. */
  idempotency_key: string;
  event_id: string | null;
  event_type: string | null;
  source: string | null;
  tenant: string;
  /** An event's subject, or a message's group. */
  subject: string | null;
  version: number | null;
  label: string | null;
  traceparent: string | null;
  tracestate: string | null;
  attributes?: Record<string, string>;
  /** The payload exactly as it came, if it is JSON. */
  payload?: unknown;
  /** The bytes, if they are not JSON or have white space around it. */
  payload_base64?: string | null;
  /** Set where the payload came with a type of its own. */
  content_type?: string | null;
  /** The payload's JSON text, before any parsing. The client adds it. */
  payload_text?: string;
};

export type DeadLetterOf = {
  /** The id that it was published with. */
  message_id: string;
  /** Where it died. */
  queue: string;
  /** Its attempts until then. */
  attempts: number;
};

export type Settled = {
  message_id: string;
  state: State;
};

export type AckResultList = {
  items: Array<AckResult>;
};

export type AckResult = {
  message_id: string;
  ok: boolean;
  error?: ApiError | null;
};

export type ApiError = {
  code: ErrorCode;
  /** Names the field or limit, and what would be right. */
  message: string;
};

export type ErrorCode = "invalid_request" | "unauthorized" | "forbidden" | "not_found" | "method_not_allowed" | "conflict" | "too_large" | "rate_limited" | "unavailable";

export type Queue = {
  name: string;
  type: QueueType;
  state: LaneState;
  /** Its push subscription has failed 10 times in a row. */
  failing?: boolean;
  max_retries: number;
  unlimited_retries?: boolean;
  retry_schedule: Array<number>;
  visibility_timeout_default: number;
  delay_seconds_default?: number;
  max_message_bytes: number | null;
  message_retention_days: number;
  dedup_window_seconds: number;
  dead_letter_queue: string | null;
  dead_letter_expired?: boolean;
  max_running: number | null;
  group_max_running: number | null;
  rate_per_second: number | null;
  fair?: boolean;
  push_subscription: PushSubscription | null;
  metadata?: Record<string, string>;
  created_at: string;
  updated_at?: string;
  /** What its settings name that does not exist. */
  dangling?: Array<Dangling>;
};

export type QueueType = "standard" | "fifo";

/** While paused or disabled, deliveries wait until it is resumed or they expire. */
export type LaneState = "active" | "paused" | "disabled";

/** A receiver that Reknock pushes to. */
export type PushSubscription = {
  subscription_id: string;
  /** Only `push_subscribe` shows it. */
  secret?: string | null;
  url: string;
  /** Values are masked. */
  headers: Record<string, string>;
  method: HttpMethod | null;
  signature: Signature | null;
  oauth2: OAuth2 | null;
  client_certificate: ClientCertificate | null;
  forward_headers: Array<string> | null;
  transform: Transform | null;
  /** For an Ed25519 secret: the `whpk_` key that verifies it. */
  public_key: string | null;
  timeout_seconds: number;
  retry: RetryPolicy;
  max_concurrency: number;
  rate_per_second: number | null;
  breaker: boolean;
  on_unknown: OnUnknown;
  /** Transient failures in a row. */
  consecutive_failures: number;
  /** The first failure since the last success. */
  failing_since: string | null;
  /** Set while its breaker is open. */
  next_probe_at: string | null;
  /** Set while a 429 holds its deliveries. */
  held_until: string | null;
};

export type HttpMethod = "POST" | "PUT" | "PATCH" | "DELETE" | "GET";

/** How to sign a request for a receiver that has a check of its own. */
export type Signature = {
  /** The provider whose scheme to start from, as `preset/list` names it. */
  preset?: string | null;
  /** The header that holds the signature. */
  header?: string | null;
  /** Of the HMAC. Default `sha256`. */
  hash?: HashKind | null;
  /** Default `hex`. */
  encoding?: Encoding | null;
  /** What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default `{body}`. */
  signed?: string | null;
  /** What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default `{signature}`. */
  format?: string | null;
  /** A header of its own for the time. */
  timestamp_header?: string | null;
  /** A header of its own for the id. */
  id_header?: string | null;
  /** Any text. Replies mask it. */
  secret: string;
};

export type HashKind = "sha1" | "sha256" | "sha512";

export type Encoding = "hex" | "base64";

/** OAuth2 client credentials. */
export type OAuth2 = {
  /** Public HTTPS, or a range that the server allows. */
  token_url: string;
  client_id: string;
  /** Replies mask it. */
  client_secret: string;
  /** Scopes, with spaces between them. */
  scope?: string | null;
  audience?: string | null;
};

export type ClientCertificate = {
  /** In PEM, followed by any intermediates. */
  certificate: string;
  /** In PEM, not encrypted. Replies mask it. */
  key: string;
};

/** MiniJinja templates over `payload`, `attributes` and `event`. */
export type Transform = {
  /** Sent in place of the payload. */
  body?: string | null;
  /** Names of headers, each to a template. One that comes out empty is not sent. */
  headers?: Record<string, string> | null;
};

/** Either a `schedule`, or exponential growth. */
export type RetryPolicy = {
  /** Seconds before each retry. `[]` is no retry. */
  schedule?: Array<number> | null;
  /** Attempts in all, the first included. Default 10. */
  max_attempts?: number | null;
  /** Seconds before the first retry. Default 5. */
  initial_seconds?: number | null;
  /** How much each delay grows. Default 2. */
  factor?: number | null;
  /** Where growth stops. Default one day. */
  max_seconds?: number | null;
  /** Up to this fraction is added to each delay. Default 0.1. */
  jitter?: number | null;
  /** More statuses to retry, or `"all"`. */
  on_status?: OnStatus | null;
};

export type OnStatus = Array<number> | EveryStatus;

export type EveryStatus = "all";

/** What to do when a request may have arrived but no answer came. */
export type OnUnknown = "retry" | "hold";

/** A setting that names a source or queue which does not exist. */
export type Dangling = {
  /** Whose setting it is, such as `subscriber`, `queue` or `cron`. */
  kind: string;
  /** The subscriber's id, or the name of the queue or cron job. */
  id: string;
  /** The setting, such as `source`, `queue` or `dead_letter_queue`. */
  field: string;
  /** The name that it holds. */
  missing: string;
};

/** One page of a list, newest first. */
export type QueuePage = {
  items: Array<Queue>;
  /** `null` on the last page. */
  next_cursor: string | null;
};

/** Counts by state are of deliveries that exist now. The rest are totals since the start. */
export type Stats = {
  /** Waiting for a consumer, a free place, or the head of their group. */
  ready: number;
  /** Those of `ready` that wait for the head of their group, or for room in it. */
  blocked: number;
  /** Waiting for their scheduled time or a retry. */
  delayed: number;
  running: number;
  uncertain: number;
  succeeded: number;
  dead: number;
  /** Those of `dead` that no longer call for a person. */
  dismissed?: number;
  superseded: number;
  cancelled: number;
  /** 0 when nothing is ready. */
  oldest_ready_age_seconds: number;
  /** Publishes that were recognised as repeats. */
  duplicates: number;
  /** Deliveries made. */
  created: number;
  /** Endings, by state, by the reason for `dead`, or as `damaged`. */
  endings: Record<string, number>;
  /** Attempts, by outcome. */
  attempts: Record<string, number>;
  /** Ended deliveries, by the number of attempts that they took. */
  attempts_per_delivery: Record<string, number>;
  scheduled_to_accepted_seconds: Percentiles;
  /** A request's time, or a worker's from consume to ack or nack. */
  attempt_duration_seconds: Percentiles;
  /** Attempts for each event. `null` before the first event. */
  calls_per_event: number | null;
  /** For a queue: the same for each label. */
  labels?: Record<string, Stats>;
  /** The queue counts 1000 labels apart, and has that many. Any other is only in its total. */
  labels_truncated?: boolean;
  /** The label that was asked for is not one of those, so these zeros say nothing. */
  not_counted?: boolean;
};

/** In seconds, at most an eighth above the true value. `null` before the first measurement. */
export type Percentiles = {
  p50: number | null;
  p95: number | null;
  p99: number | null;
};

export type Cancelled = {
  /** Deliveries cancelled, or with `dry_run` those that would be. */
  cancelled: number;
  /** After a delete: the first 100 settings that still name what was deleted. */
  dangling?: Array<Dangling>;
  /** How many there are, if any. */
  dangling_count?: number | null;
};

/** One page of a list, newest first. */
export type DeadLetterPage = {
  items: Array<DeadLetter>;
  /** `null` on the last page. */
  next_cursor: string | null;
};

export type DeadLetter = {
  message_id: string;
  reason: Reason | null;
  /** What the last attempt said, such as a nack's `reason`. */
  error: string | null;
  attempt_count: number;
  finished_at: string | null;
  attributes?: Record<string, string>;
  /** The payload exactly as it came, if it is JSON. */
  payload?: unknown;
  /** The bytes, if they are not JSON or have white space around it. */
  payload_base64?: string | null;
  /** Set where the payload came with a type of its own. */
  content_type?: string | null;
  /** The payload's JSON text, before any parsing. The client adds it. */
  payload_text?: string;
};

/** Why a delivery is dead. */
export type Reason = "attempts_exhausted" | "expired" | "rejected" | "blocked_destination";

export type Redriven = {
  redriven: number;
};

/** The moving of a queue's waiting messages to other queues. */
export type Move = {
  id: string;
  /** Such as `running`, `completed`, `cancelled` or `failed`. */
  state: string;
  to: string | null;
  rate_per_second: number | null;
  moved: number;
  /** How many waited when it began. */
  total: number;
  /** Why it failed. */
  error: string | null;
  created_at: string;
};

export type MoveList = {
  items: Array<Move>;
};

export type WebhookSent = {
  delivery_id: string;
  duplicate: boolean;
  /** For a duplicate: the state that the first is in, if it is still on record. */
  state?: State | null;
};

export type Secret = {
  secret: string;
  /** For an Ed25519 secret: the `whpk_` key that verifies it. */
  public_key: string | null;
};

export type EventPublished = {
  event_id: string;
  duplicate: boolean;
  /** One for each matching subscriber. A request that makes over 20,000 lists its first 1000. */
  deliveries: Array<Routed>;
  /** How many deliveries there are, listed or not. */
  delivery_count?: number;
  /** Whether `deliveries` leaves some out. */
  deliveries_truncated?: boolean;
};

export type EventPublishedList = {
  items: Array<EventPublished>;
};

export type Event = {
  id: string;
  /** The same as `id`. */
  event_id: string;
  type: string | null;
  tenant: string;
  source: string | null;
  subject: string | null;
  version: number | null;
  created_at: string;
  /** How many times it came again. */
  duplicate_count: number;
  erased: boolean;
  /** At most 50,000 on a page. */
  deliveries: Array<EventDelivery>;
  /** How many deliveries there are, listed or not. */
  delivery_count?: number;
  /** Whether `deliveries` leaves some out. */
  deliveries_truncated?: boolean;
  payload_ref: string | null;
  attributes?: Record<string, string>;
  /** The payload exactly as it came, if it is JSON. */
  payload?: unknown;
  /** The bytes, if they are not JSON or have white space around it. */
  payload_base64?: string | null;
  /** Set where the payload came with a type of its own. */
  content_type?: string | null;
  /** The payload's JSON text, before any parsing. The client adds it. */
  payload_text?: string;
};

export type EventDelivery = {
  id: string;
  subscriber_id: string | null;
  queue: string | null;
  state: State;
  reason: Reason | null;
  attempt_count: number;
};

/** One page of a list, newest first. */
export type EventPage = {
  items: Array<Event>;
  /** `null` on the last page. */
  next_cursor: string | null;
};

export type Replayed = {
  /** Deliveries replayed, or with `dry_run` those that would be. */
  replayed: number;
};

export type Erased = {
  /** Messages whose payload was removed. */
  erased: number;
};

export type EventType = {
  name: string;
  description: string;
  schema: unknown;
  example: unknown;
  enforce: boolean;
  deprecated: boolean;
  archived: boolean;
  feature_flags: Array<string>;
  metadata: Record<string, string>;
  created_at: string;
  updated_at: string;
};

/** One page of a list, newest first. */
export type EventTypePage = {
  items: Array<EventType>;
  /** `null` on the last page. */
  next_cursor: string | null;
};

/** For an operation that has nothing to count. */
export type Done = {
  /** After a delete: the first 100 settings that still name what was deleted. */
  dangling?: Array<Dangling>;
  /** How many there are, if any. */
  dangling_count?: number | null;
} & Record<string, unknown>;

/** A tenant's settings, and its deliveries that exist now. A key with a tenant is counted only those that it can see. */
export type Tenant = {
  id: string;
  description: string;
  max_subscribers: number | null;
  max_concurrency: number | null;
  rate_per_second: number | null;
  subscriber_rate_per_second: number | null;
  aliases: Array<string>;
  metadata: Record<string, string>;
  /** Apart from internal ones. */
  subscribers: number;
  /** Waiting for a consumer, a free place, or the head of their group. */
  ready: number;
  /** Those of `ready` that wait for the head of their group. */
  blocked: number;
  /** Waiting for their scheduled time or a retry. */
  delayed: number;
  running: number;
  uncertain: number;
  succeeded: number;
  dead: number;
  /** Those of `dead` that no longer call for a person. */
  dismissed: number;
  superseded: number;
  cancelled: number;
};

/** One page of a list, newest first. */
export type TenantPage = {
  items: Array<Tenant>;
  /** `null` on the last page. */
  next_cursor: string | null;
};

/** A receiver that Reknock pushes to. */
export type Subscriber = {
  id: string;
  description: string;
  tenant: string;
  state: LaneState;
  /** It has failed 10 times in a row, which opens its breaker. */
  failing: boolean;
  queue: string | null;
  source: string | null;
  event_types: Array<string>;
  filter: Record<string, unknown>;
  attribute_filter?: Record<string, string | Array<string>>;
  channels?: Array<string>;
  muted?: boolean;
  svix_headers?: boolean;
  alias: string | null;
  metadata?: Record<string, string>;
  ordering: Ordering;
  /** Its tenant's keys and portal see neither it nor its deliveries. */
  internal?: boolean;
  /** The settings that a key without a tenant gave, which its tenant cannot loosen. */
  operator_limits?: Array<string>;
  /** Only `create` shows it. */
  secret?: string | null;
  url?: string;
  /** Values are masked. */
  headers?: Record<string, string>;
  method?: HttpMethod | null;
  signature?: Signature | null;
  oauth2?: OAuth2 | null;
  client_certificate?: ClientCertificate | null;
  forward_headers?: Array<string> | null;
  transform?: Transform | null;
  /** For an Ed25519 secret: the `whpk_` key that verifies it. */
  public_key?: string | null;
  timeout_seconds?: number;
  retry?: RetryPolicy;
  max_concurrency?: number;
  rate_per_second?: number | null;
  breaker?: boolean;
  on_unknown?: OnUnknown;
  /** Transient failures in a row. */
  consecutive_failures?: number;
  /** The first failure since the last success. */
  failing_since?: string | null;
  /** Set while its breaker is open. */
  next_probe_at?: string | null;
  /** Set while a 429 holds its deliveries. */
  held_until?: string | null;
  created_at: string;
  updated_at?: string;
  /** What its settings name that does not exist. */
  dangling?: Array<Dangling>;
};

/** How a subscriber's events with one subject are ordered. */
export type Ordering = "none" | "fifo" | "latest";

/** One page of a list, newest first. */
export type SubscriberPage = {
  items: Array<Subscriber>;
  /** `null` on the last page. */
  next_cursor: string | null;
};

export type TestSent = {
  event_id: string;
  delivery_id: string;
};

export type Retried = {
  /** Waiting retries that were made due. */
  retried: number;
};

/** One message on its way to one receiver. Only `delivery/get` includes the payload. */
export type Delivery = {
  id: string;
  state: State;
  /** Why it is dead. */
  reason: Reason | null;
  event_id: string | null;
  event_type: string | null;
  source: string | null;
  subscriber_id: string | null;
  queue: string | null;
  /** Where a one-off webhook goes. */
  url: string | null;
  tenant: string;
  idempotency_key: string;
  label: string | null;
  /** An event's subject, or a message's group. */
  subject: string | null;
  version: number | null;
  priority: number;
  /** It waits behind an earlier delivery of its group, or for room in a full group. */
  blocked: boolean;
  erased: boolean;
  /** Its record or its payload cannot be read. It is then dead without a `reason`, unless it had ended before. */
  damaged?: boolean;
  created_at: string;
  scheduled_at: string;
  next_attempt_at: string | null;
  expires_at: string;
  finished_at: string | null;
  /** When someone said that it no longer calls for a person. A replay clears it. */
  dismissed_at: string | null;
  /** From `delivery/dismiss`. */
  note: string | null;
  attempt_count: number;
  /** Oldest first: the last 1000, or in a list the last 20. */
  attempts: Array<Attempt>;
  /** Shown where the payload is. */
  attributes?: Record<string, string> | null;
  /** The key that it was published with. */
  job_key?: string | null;
  /** The join that it is a member of. */
  join?: string | null;
  /** The follow-up that made it. Only `delivery/get` shows it. */
  made_by?: FollowUpRecord | null;
  /** What its ending made, or is to make. Only `delivery/get` shows them. */
  follow_ups?: Array<FollowUpRecord>;
  /** The payload exactly as it came, if it is JSON. */
  payload?: unknown;
  /** The bytes, if they are not JSON or have white space around it. */
  payload_base64?: string | null;
  /** Set where the payload came with a type of its own. */
  content_type?: string | null;
  /** The payload's JSON text, before any parsing. The client adds it. */
  payload_text?: string;
};

/** An attempt that is still out has no end, outcome or category yet. */
export type Attempt = {
  number: number;
  started_at: string;
  finished_at: string | null;
  outcome: Outcome | null;
  category: Category | null;
  /** Where it went. `null` for a consumer's lease, and where that is not known. */
  url: string | null;
  status: number | null;
  /** The first 4 KiB of the answer, or an ack's `result`, which only `delivery/get` shows beyond that. */
  response_body: string | null;
  /** There was more than `response_body` shows. */
  response_truncated?: boolean;
  /** A transport error, or a nack's `reason`. */
  error: string | null;
  /** From `delivery/resolve`. */
  note: string | null;
  /** Someone asked for it, by a replay or by bringing a retry forward. */
  manual?: boolean;
};

export type Outcome = "accepted" | "failed" | "unknown";

export type Category = "ok" | "http_status" | "dns" | "connect" | "tls" | "timeout" | "connection_lost" | "blocked" | "nacked" | "lease_expired";

/** One link of a flow: from the delivery or join that ends, to what that makes. */
export type FollowUpRecord = {
  id: string;
  /** Such as `on_success`, `on_failure`, `then`, `dead_letter` or `report`. */
  trigger: string;
  /** Such as `queue.publish`. */
  operation: string;
  /** Its queue, its event type, or the origin of its URL. `null` once it is erased. */
  target: string | null;
  /** Such as `waiting`, `fired`, `duplicate` or `failed`. */
  state: string;
  /** The delivery whose ending it follows. */
  after_delivery_id: string | null;
  /** The join whose ending it follows. */
  after_join: string | null;
  /** The delivery that it made, or that it was a repeat of. */
  delivery_id: string | null;
  /** The same, for an event. */
  event_id: string | null;
  tenant: string;
  /** Why it could not be accepted. */
  error: string | null;
  /** When it fired or failed. */
  fired_at: string | null;
};

/** One page of a list, newest first. */
export type DeliveryPage = {
  items: Array<Delivery>;
  /** `null` on the last page. */
  next_cursor: string | null;
};

export type Dismissed = {
  /** Deliveries dismissed, or with `dry_run` those that would be. */
  dismissed: number;
};

export type Withdrawn = {
  /** False if no pending delivery had the key. */
  withdrawn: boolean;
  delivery_id: string | null;
};

export type Join = {
  name: string;
  /** Such as `open`, `closed`, `succeeded`, `failed` or `expired`. */
  state: string;
  closed: boolean;
  members: number;
  /** Members that have not ended. */
  waiting: number;
  succeeded: number;
  /** Members that are dead or cancelled. */
  failed: number;
  /** Members that something newer replaced. They are no failure. */
  superseded: number;
  created_at: string;
  /** While it is open: when it expires, if nothing more happens to it. */
  expires_at: string | null;
  finished_at: string | null;
  /** Not in a list. */
  follow_ups?: Array<FollowUpRecord>;
};

/** One page of a list, newest first. */
export type JoinPage = {
  items: Array<Join>;
  /** `null` on the last page. */
  next_cursor: string | null;
};

/** One page of a list, newest first. */
export type FollowUpRecordPage = {
  items: Array<FollowUpRecord>;
  /** `null` on the last page. */
  next_cursor: string | null;
};

export type FollowUpsRetried = {
  accepted: number;
  /** Those that failed again. */
  failed: number;
};

export type Source = {
  name: string;
  /** Where the provider should send. */
  path: string;
  /** The nearest of the older words. `preset` and `verify` say more. */
  provider: Provider;
  preset: string | null;
  verify: Verify | null;
  /** Masked. */
  verify_token: string | null;
  tenant: string;
  secret_count: number;
  header: string | null;
  hash: HashKind | null;
  encoding: Encoding | null;
  prefix: string | null;
  schema: unknown;
  event_id: IdLocator | null;
  event_type: string | null;
  subject: string | null;
  version: string | null;
  version_is_time: boolean | null;
  /** The subscriber that `create` made from `queue` or `url`. */
  subscriber?: Subscriber | null;
  created_at: string;
};

export type Provider = "standard_webhooks" | "stripe" | "github" | "shopify" | "slack" | "hmac";

/** How a source checks a request: by a scheme, by `token_header`, or by `basic`. */
export type Verify = {
  /** The provider whose scheme to start from, as `preset/list` names it. */
  preset?: string | null;
  /** The header that holds the signature. */
  header?: string | null;
  /** Of the HMAC. Default `sha256`. */
  hash?: HashKind | null;
  /** Default `hex`. */
  encoding?: Encoding | null;
  /** What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default `{body}`. */
  signed?: string | null;
  /** What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default `{signature}`. */
  format?: string | null;
  /** A header of its own for the time. */
  timestamp_header?: string | null;
  /** A header of its own for the id. */
  id_header?: string | null;
  /** How far a signed time may be from now. Default 300, or the preset's. */
  tolerance_seconds?: number | null;
  /** A header that holds the secret itself. */
  token_header?: string | null;
  /** HTTP Basic authentication, with secrets of the form `user:password`. */
  basic?: boolean | null;
};

/** One place, or several whose values together make the id. */
export type IdLocator = string | Array<string>;

/** One page of a list, newest first. */
export type SourcePage = {
  items: Array<Source>;
  /** `null` on the last page. */
  next_cursor: string | null;
};

/** What a source made of a sample. */
export type SourceTested = {
  event_id: string;
  event_type: string | null;
  subject: string | null;
  version: number | null;
  duplicate: boolean;
  /** False if the source holds only a public key, with which nothing can be signed. */
  signature_checked: boolean;
  /** One for each matching subscriber. Of over 20,000, the first 1000. */
  deliveries: Array<Routed>;
};

/** One page of a list, newest first. */
export type RejectionPage = {
  items: Array<Rejection>;
  /** `null` on the last page. */
  next_cursor: string | null;
};

/** A refused request or outbox row. A badly signed body is not kept. */
export type Rejection = {
  id: string;
  reason: RejectionReason;
  message: string;
  /** For a bad signature: what most likely lies behind it. */
  likely_cause?: string | null;
  /** The source, or the outbox. */
  source: string;
  /** For an outbox row. */
  operation: string | null;
  /** Refusals that this entry stands for: a flood is recorded in summary. */
  count: number;
  /** Whether `source/admit` can let it in. */
  admissible: boolean;
  admitted_at: string | null;
  created_at: string;
  /** The payload exactly as it came, if it is JSON. */
  payload?: unknown;
  /** The bytes, if they are not JSON or have white space around it. */
  payload_base64?: string | null;
  /** Set where the payload came with a type of its own. */
  content_type?: string | null;
  /** The payload's JSON text, before any parsing. The client adds it. */
  payload_text?: string;
};

export type RejectionReason = "bad_signature" | "invalid_shape" | "too_large" | "invalid_request";

export type PresetList = {
  items: Array<Preset>;
};

/** What is known of a provider. */
export type Preset = {
  name: string;
  /** Such as `hmac-sha256`, `ed25519` or `token`. */
  algorithm: string;
  /** Where the signature is: `header:Name` or a JSON Pointer. */
  signature: string;
  encoding: Encoding;
  /** What is signed. With `{url}`, the server's `--public-url` must be right. */
  signed: string;
  format: string;
  /** How far the signed time may be from now, if there is one. */
  tolerance_seconds: number | null;
  /** What `secrets` must hold. */
  secret: string;
  /** Where an event's id is looked for, in order. Without one, it is a hash of the body. */
  event_id: Array<string>;
  /** Where an event's type is looked for, in order. */
  event_type: Array<string>;
  /** Whether the provider tests the URL, and Reknock answers that. */
  handshake: boolean;
  /** Whether a receiver's `signature` can use it. */
  outbound: boolean;
};

export type TransformResult = {
  /** `null` if the transform leaves the body alone. */
  body: string | null;
  headers: Record<string, string>;
  /** Set if the body would be sent as JSON, and is not JSON. */
  warning: string | null;
};

export type Acquisition = {
  /** `busy` means that someone holds it: retry later, and do not ack. */
  state: ClaimState;
  /** For `acquired`. */
  token?: string | null;
  /** For `acquired`: an earlier holder vanished, and may have done the work. */
  lapsed: boolean;
  lease_expires_at: string | null;
  /** For `completed`. */
  result: unknown;
};

/** The answer to `claim/acquire`. */
export type ClaimState = "acquired" | "busy" | "completed";

export type Claim = {
  key: string;
  state: ClaimStatus;
  lease_expires_at: string | null;
  completed_at: string | null;
  result: unknown;
  acquisitions: number;
  /** Acquires that were answered `busy` or `completed`. */
  duplicates: number;
};

/** Where a claim stands. `lapsed`: its holder neither completed nor released it in time. */
export type ClaimStatus = "busy" | "completed" | "released" | "lapsed";

/** What a receiver needs beyond a signed POST of the payload. Secrets are masked. */
export type CronJob = {
  id: string;
  /** The same as `id`. */
  job_id: string;
  name: string;
  state: CronState;
  schedule: string | null;
  run_at: string | null;
  timezone: string;
  url: string | null;
  queue: string | null;
  event_type: string | null;
  payload: unknown;
  tenant: string;
  timeout_seconds: number | null;
  retries: number | null;
  max_runs: number | null;
  /** Values are masked. */
  headers?: Record<string, string>;
  method: HttpMethod | null;
  signature: Signature | null;
  oauth2: OAuth2 | null;
  client_certificate: ClientCertificate | null;
  forward_headers: Array<string> | null;
  transform: Transform | null;
  /** Scheduled runs so far. */
  run_count: number;
  next_run_at: string | null;
  last_run_at: string | null;
  created_at: string;
  /** What its settings name that does not exist. */
  dangling?: Array<Dangling>;
  /** The payload's JSON text, before any parsing. The client adds it. */
  payload_text?: string;
};

export type CronState = "active" | "paused" | "finished";

/** One page of a list, newest first. */
export type CronJobPage = {
  items: Array<CronJob>;
  /** `null` on the last page. */
  next_cursor: string | null;
};

export type CronRun = {
  job_id: string;
  /** The tick, or when it was triggered. */
  scheduled_at: string;
  /** It came from `cron/trigger`. */
  manual: boolean;
  /** For a job with a `url` or a `queue`. */
  delivery_id: string | null;
  state: State | null;
  /** For a job with an `event_type`. */
  event_id: string | null;
  deliveries: Array<EventDelivery>;
  /** How many deliveries there are, listed or not. */
  delivery_count?: number;
  /** Whether `deliveries` leaves some out. */
  deliveries_truncated?: boolean;
  /** Why nothing could be published for this tick. */
  error?: string | null;
};

/** One page of a list, newest first. */
export type CronRunPage = {
  items: Array<CronRun>;
  /** `null` on the last page. */
  next_cursor: string | null;
};

export type Preview = {
  times: Array<string>;
};

export type Key = {
  id: string;
  /** Only `create` shows it: just its hash is stored. */
  key?: string | null;
  name: string;
  scopes: Array<Scope>;
  tenant: string | null;
  expires_at: string | null;
  revoked_at: string | null;
  created_at: string;
};

export type Scope = "admin" | "publish" | "consume" | "read";

/** One page of a list, newest first. */
export type KeyPage = {
  items: Array<Key>;
  /** `null` on the last page. */
  next_cursor: string | null;
};

/** They sign requests to the SQS API with the rights of their key, and end with it. */
export type AwsCredentials = {
  access_key_id: string;
  secret_access_key: string;
};

export type PortalLink = {
  /** Opens the console for one tenant. Whoever has it can manage that tenant's endpoints. */
  url: string;
  expires_at: string;
};

/** One page of a list, newest first. */
export type AuditEntryPage = {
  items: Array<AuditEntry>;
  /** `null` on the last page. */
  next_cursor: string | null;
};

/** It never holds a secret, a payload or the value of a setting. */
export type AuditEntry = {
  id: string;
  at: string;
  operation: string;
  /** The id or name that it acted on, or a bulk action's filters. */
  target: string | null;
  /** For a portal link, of the key that made it. */
  key_name: string;
  /** The caller's tenant, or else the one that it concerned. */
  tenant: string | null;
  /** Such as `api`, `cli`, `console`, `portal`, `sqs` or `svix`. */
  via: string;
  /** The names of the fields that the request set or removed. */
  fields: Array<string>;
  /** `null` for the key in `REKNOCK_API_KEY`. */
  key_id: string | null;
};

export type SettingsApplied = {
  changes: Array<SettingsChange>;
  unchanged: number;
  /** How many `prune` would have removed, if it was not given. */
  prunable: number;
};

export type SettingsChange = {
  /** Such as `queue`. */
  kind: string;
  name: string;
  /** Such as `create`, `update` or `delete`. */
  action: string;
  fields: Array<FieldChange>;
};

/** `null` is the default. Secrets are masked. */
export type FieldChange = {
  name: string;
  before: unknown;
  after: unknown;
};

/** One page of a list, newest first. */
export type SettingsEntryPage = {
  items: Array<SettingsEntry>;
  /** `null` on the last page. */
  next_cursor: string | null;
};

export type SettingsEntry = {
  name: string;
  /** Those that are not at their defaults. Secrets are masked, and a signing secret is left out. */
  fields: unknown;
};

export type Status = {
  version: string;
  /** `sqlite` or `postgres`. */
  store: string;
  nodes: number;
  subscribers: number;
  queues: number;
  /** All deliveries together. */
  deliveries: Stats;
  claims: ClaimStats;
  /** The worst first, at most 100. */
  needs_attention: Array<Trouble>;
  /** The oldest first, at most 100. */
  walks?: Array<Walk>;
  /** The first 100 settings that name something which does not exist. */
  dangling?: Array<Dangling>;
  dangling_count?: number;
  /** The first 100. */
  damage?: Array<Damage>;
  damage_count?: number;
  /** The latest first, at most 100. */
  alarms?: Array<Alarm>;
  /** Set if the clock has gone back and work waits for it. `server/mend_clock` ends that. */
  waiting_for_clock: ClockWaits | null;
  /** Set while the key is being changed, and for as long as this node has an old one. */
  key_change: KeyChange | null;
};

export type ClaimStats = {
  acquired: number;
  /** Acquires that were answered `busy` or `completed`. */
  duplicates: number;
  completed: number;
};

/** A subscriber or queue that needs a person. */
export type Trouble = {
  subscriber_id: string | null;
  queue: string | null;
  state: LaneState;
  failing: boolean;
  /** Apart from those that are dismissed. */
  dead: number;
  uncertain: number;
  ready: number;
  oldest_ready_age_seconds: number;
};

/** Work on many deliveries that goes on in the background, through any restart. */
export type Walk = {
  id: string;
  /** Such as `regroup` after a change of settings, `discard` for a purge or delete, `fan_out`, `move`, or `visibility` after a change of `internal`. */
  kind: string;
  subscriber_id: string | null;
  queue: string | null;
  /** For a fan-out: its event, or the first of them. */
  event_id: string | null;
  /** Deliveries moved, cancelled or made so far. */
  done: number;
  /** `null` where it is not known beforehand. */
  total: number | null;
  created_at: string;
};

/** Something stored that cannot be read, and that everything else goes on without. */
export type Damage = {
  /** Such as `delivery`, `subscriber`, or `messages row` for a row of that table. */
  kind: string;
  name: string;
  problem: string;
  /** When it was last met. It is listed for a day from then. `null` for a setting, which is listed until it is replaced. */
  found_at: string | null;
};

/** A source that refuses every request, an outbox that cannot be read, or follow-ups that could not be accepted. */
export type Alarm = {
  /** Such as `source`, `outbox` or `follow_up`. */
  kind: string;
  name: string;
  likely_cause: string;
  /** Refusals or failed reads since it last worked. */
  failures: number;
  since: string;
  last_failure_at: string;
};

/** What was scheduled while the clock was ahead. Status counts up to 10,000 of each. */
export type ClockWaits = {
  deliveries: number;
  cron_jobs: number;
  claims: number;
};

/** A change of `REKNOCK_ENCRYPTION_KEY`. */
export type KeyChange = {
  /** Such as `waiting_for_nodes`, `resealing` or `done`. */
  state: string;
  /** Nodes that do not have the new key yet. */
  nodes_behind: number;
  /** Secrets sealed with the new key so far. */
  resealed: number;
  old_key_can_go: boolean;
};

export type PayloadStored = {
  payload_ref: string;
  size: number;
};

export type QueuePublishRequest = {
  /** The queue, made if it does not exist. A batch names it once for all its messages. */
  queue: string;
  /** Any JSON value, delivered exactly as it is written. */
  payload: unknown;
  /** Makes `payload`, which must then be a string, a text of this type rather than JSON. */
  content_type?: string | null;
  /** In a `fifo` queue, each group has one message out at a time. `group_max_running` and `fair` go by it too. */
  group?: string | null;
  /** Attempts in all, in place of the queue's `max_retries` + 1. */
  max_attempts?: number | null;
  /** Statistics can be split by it. */
  label?: string | null;
  /** The same key with the same content is one message. */
  idempotency_key?: string | null;
  /** The same id is one message, whatever its content. */
  dedup_id?: string | null;
  /** Up to 64 names to text, 16 KiB in all, that travel with the payload. */
  attributes?: Record<string, string> | null;
  /** At most one pending delivery has this key, in a queue or among a tenant's one-offs. */
  job_key?: string | null;
  /** What happens if one has it already. Default `replace`. */
  job_key_mode?: "replace" | "keep_time" | "keep" | null;
  /** Published when it first succeeds. */
  on_success?: Array<{
    operation: "queue.publish" | "event.publish" | "webhook.send";
    /** That operation's request. Without a `payload`, it gets one that says what ended. */
    request: unknown;
  }> | null;
  /** Published when it first becomes dead. */
  on_failure?: Array<{
    operation: "queue.publish" | "event.publish" | "webhook.send";
    /** That operation's request. Without a `payload`, it gets one that says what ended. */
    request: unknown;
  }> | null;
  /** Seconds to wait before the first attempt. */
  delay_seconds?: number | null;
  /** When to make the first attempt, in place of `delay_seconds`. */
  deliver_at?: string | null;
  /** Higher goes first among what is due. Default 0. */
  priority?: number | null;
  /** Seconds after the scheduled time at which to give up. */
  expires_in_seconds?: number | null;
  /** Each delivery becomes a member of the join with this name, which is made if it does not exist. */
  join?: string | null;
};

export type QueuePublishBatchRequest = {
  queue: string;
  /** At most 1000, stored all or nothing. */
  messages: Array<{
    /** The queue, made if it does not exist. A batch names it once for all its messages. */
    queue?: string | null;
    /** Any JSON value, delivered exactly as it is written. */
    payload: unknown;
    /** Makes `payload`, which must then be a string, a text of this type rather than JSON. */
    content_type?: string | null;
    /** In a `fifo` queue, each group has one message out at a time. `group_max_running` and `fair` go by it too. */
    group?: string | null;
    /** Attempts in all, in place of the queue's `max_retries` + 1. */
    max_attempts?: number | null;
    /** Statistics can be split by it. */
    label?: string | null;
    /** The same key with the same content is one message. */
    idempotency_key?: string | null;
    /** The same id is one message, whatever its content. */
    dedup_id?: string | null;
    /** Up to 64 names to text, 16 KiB in all, that travel with the payload. */
    attributes?: Record<string, string> | null;
    /** At most one pending delivery has this key, in a queue or among a tenant's one-offs. */
    job_key?: string | null;
    /** What happens if one has it already. Default `replace`. */
    job_key_mode?: "replace" | "keep_time" | "keep" | null;
    /** Published when it first succeeds. */
    on_success?: Array<{
      operation: "queue.publish" | "event.publish" | "webhook.send";
      /** That operation's request. Without a `payload`, it gets one that says what ended. */
      request: unknown;
    }> | null;
    /** Published when it first becomes dead. */
    on_failure?: Array<{
      operation: "queue.publish" | "event.publish" | "webhook.send";
      /** That operation's request. Without a `payload`, it gets one that says what ended. */
      request: unknown;
    }> | null;
    /** Seconds to wait before the first attempt. */
    delay_seconds?: number | null;
    /** When to make the first attempt, in place of `delay_seconds`. */
    deliver_at?: string | null;
    /** Higher goes first among what is due. Default 0. */
    priority?: number | null;
    /** Seconds after the scheduled time at which to give up. */
    expires_in_seconds?: number | null;
    /** Each delivery becomes a member of the join with this name, which is made if it does not exist. */
    join?: string | null;
  }>;
  /** The same key with the same messages is one batch. */
  idempotency_key?: string | null;
};

export type QueueConsumeRequest = {
  queue: string;
  /** Default 1, at most 1000. */
  max_messages?: number | null;
  /** In a `fifo` queue: how many of them may be of one group, in order. Default 1. */
  max_per_group?: number | null;
  /** Seconds until the messages are offered again: at most 43200. */
  visibility_timeout?: number | null;
  /** Seconds to wait for a message: default 0, at most 60. */
  wait_seconds?: number | null;
};

export type QueueAckRequest = {
  queue: string;
  message_id: string;
  /** From `consume`. Without it, a late call can settle another consumer's lease. */
  receipt?: string | null;
  /** Kept in the ledger: at most 256 KiB. */
  result?: unknown;
  /** Published together with this ack, unless it is a repeat. It needs the scope `publish`. */
  then?: Array<{
    operation: "queue.publish" | "event.publish" | "webhook.send";
    /** That operation's request. Without a `payload`, it gets one that says what ended. */
    request: unknown;
  }> | null;
};

export type QueueAckBatchRequest = {
  queue: string;
  /** At most 1000, each settled by itself. */
  messages: Array<{
    message_id: string;
    receipt?: string | null;
    result?: unknown;
    then?: Array<{
      operation: "queue.publish" | "event.publish" | "webhook.send";
      /** That operation's request. Without a `payload`, it gets one that says what ended. */
      request: unknown;
    }> | null;
  }>;
};

export type QueueNackRequest = {
  queue: string;
  message_id: string;
  receipt?: string | null;
  /** False makes the message dead. Default true. */
  requeue?: boolean | null;
  /** Seconds until the next attempt, in place of the queue's `retry_schedule`. */
  delay_seconds?: number | null;
  /** Kept with the attempt: its first 4 KiB. */
  reason?: string | null;
  /** False does not count this attempt. Default true. */
  spend_attempt?: boolean | null;
};

export type QueueExtendRequest = {
  queue: string;
  message_id: string;
  receipt?: string | null;
  /** Seconds from now until the lease ends. */
  visibility_timeout?: number | null;
};

export type QueueCreateRequest = {
  name: string;
  type?: "standard" | "fifo" | null;
  /** Default 5. */
  max_retries?: number | null;
  /** Retry until a message expires, in place of `max_retries`. Default false. */
  unlimited_retries?: boolean | null;
  /** Seconds before each retry; the last repeats. Default 5, 300, 1800, 7200, 18000. */
  retry_schedule?: Array<number> | null;
  /** Default 30. */
  visibility_timeout_default?: number | null;
  /** For what is published to it with no time of its own. Default 0. */
  delay_seconds_default?: number | null;
  /** The largest payload, in place of the server's limit. Attributes may take twice that. */
  max_message_bytes?: number | null;
  /** Default 14, at most 30. */
  message_retention_days?: number | null;
  /** How long an idempotency key is remembered. Default 86400. */
  dedup_window_seconds?: number | null;
  /** Gets a copy of each dead message. */
  dead_letter_queue?: string | null;
  /** Whether it gets those that expired too. Default true. */
  dead_letter_expired?: boolean | null;
  /** Messages and tasks out at once, across all nodes. */
  max_running?: number | null;
  /** The same, for each `group`. */
  group_max_running?: number | null;
  /** Messages and tasks given out a second, across all nodes. */
  rate_per_second?: number | null;
  /** Groups take turns. Default false. */
  fair?: boolean | null;
  /** Your own names, each to a text, or to `null` to remove it. */
  metadata?: Record<string, string | null> | null;
  /** Settings to remove: `dead_letter_queue`, `max_running`, `group_max_running`, `rate_per_second`, `max_message_bytes`. */
  unset?: Array<string> | null;
};

export type QueueListRequest = {
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer. */
  limit?: number | null;
  /** The `next_cursor` of the page before. */
  cursor?: string | null;
};

export type QueueStatsRequest = {
  /** Count only the messages with this label. */
  label?: string | null;
};

export type QueueDlqListRequest = {
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer. */
  limit?: number | null;
  /** The `next_cursor` of the page before. */
  cursor?: string | null;
};

export type QueueDlqRedriveRequest = {
  /** Leave it out to redrive every dead message. */
  message_id?: string | null;
};

export type QueueMoveStartRequest = {
  /** A queue that exists. Without it, each dead letter goes back to where it died. */
  to?: string | null;
  /** Messages a second: 1 to 1000. No limit by default. */
  rate_per_second?: number | null;
};

export type QueueMoveCancelRequest = {
  /** Cancel only this move. Default: the one that is running. */
  move_id?: string | null;
};

export type QueuePushSubscribeRequest = {
  /** Settings to remove: `rate_per_second`, `retry`, `method`, `signature`, `oauth2`, `client_certificate`, `forward_headers`, `transform`. */
  unset?: Array<string> | null;
  /** Where to send: public HTTPS, or a range that the server allows. */
  url?: string | null;
  /** `whsec_…` (HMAC) or `whsk_…` (Ed25519). One is made if none is given. */
  secret?: string | null;
  /** Sent with every request. Replies mask their values. */
  headers?: Record<string, string> | null;
  /** For the whole exchange: default 30, at most 900. */
  timeout_seconds?: number | null;
  /** Either a `schedule`, or exponential growth. */
  retry?: {
    /** Seconds before each retry. `[]` is no retry. */
    schedule?: Array<number> | null;
    /** Attempts in all, the first included. Default 10. */
    max_attempts?: number | null;
    /** Seconds before the first retry. Default 5. */
    initial_seconds?: number | null;
    /** How much each delay grows. Default 2. */
    factor?: number | null;
    /** Where growth stops. Default one day. */
    max_seconds?: number | null;
    /** Up to this fraction is added to each delay. Default 0.1. */
    jitter?: number | null;
    /** More statuses to retry, or `"all"`. */
    on_status?: Array<number> | "all" | null;
  } | null;
  /** Requests out at once, across all nodes: default 32, at most 1024. */
  max_concurrency?: number | null;
  /** Requests a second, across all nodes. No limit by default. */
  rate_per_second?: number | null;
  /** After 10 failures in a row, send only single probes. Default true. */
  breaker?: boolean | null;
  /** `hold` never repeats a request that may have arrived. */
  on_unknown?: "retry" | "hold" | null;
  /** Default `POST`. `GET` sends no body. */
  method?: "POST" | "PUT" | "PATCH" | "DELETE" | "GET" | null;
  /** A signature in the receiver's own scheme, beside the Standard Webhooks one. */
  signature?: {
    /** The provider whose scheme to start from, as `preset/list` names it. */
    preset?: string | null;
    /** The header that holds the signature. */
    header?: string | null;
    /** Of the HMAC. Default `sha256`. */
    hash?: "sha1" | "sha256" | "sha512" | null;
    /** Default `hex`. */
    encoding?: "hex" | "base64" | null;
    /** What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default `{body}`. */
    signed?: string | null;
    /** What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default `{signature}`. */
    format?: string | null;
    /** A header of its own for the time. */
    timestamp_header?: string | null;
    /** A header of its own for the id. */
    id_header?: string | null;
    /** Any text. Replies mask it. */
    secret: string;
  } | null;
  /** Gets a bearer token with client credentials. */
  oauth2?: {
    /** Public HTTPS, or a range that the server allows. */
    token_url: string;
    client_id: string;
    /** Replies mask it. */
    client_secret: string;
    /** Scopes, with spaces between them. */
    scope?: string | null;
    audience?: string | null;
  } | null;
  /** For mutual TLS. */
  client_certificate?: {
    /** In PEM, followed by any intermediates. */
    certificate: string;
    /** In PEM, not encrypted. Replies mask it. */
    key: string;
  } | null;
  /** Patterns of attributes to send as headers, such as `x-github-*`. */
  forward_headers?: Array<string> | null;
  /** Templates for the body and headers. It needs a key without a tenant. */
  transform?: {
    /** Sent in place of the payload. */
    body?: string | null;
    /** Names of headers, each to a template. One that comes out empty is not sent. */
    headers?: Record<string, string> | null;
  } | null;
};

export type WebhookSendRequest = {
  /** Where to send: public HTTPS, or a range that the server allows. */
  url: string;
  /** Any JSON value, delivered exactly as it is written. */
  payload?: unknown;
  /** From `payload/put`, in place of `payload`. */
  payload_ref?: string | null;
  /** The same key with the same content is one webhook, for 24 hours. */
  idempotency_key?: string | null;
  /** Whose secret signs it. Default `default`. */
  tenant?: string | null;
  headers?: Record<string, string> | null;
  /** Either a `schedule`, or exponential growth. */
  retry?: {
    /** Seconds before each retry. `[]` is no retry. */
    schedule?: Array<number> | null;
    /** Attempts in all, the first included. Default 10. */
    max_attempts?: number | null;
    /** Seconds before the first retry. Default 5. */
    initial_seconds?: number | null;
    /** How much each delay grows. Default 2. */
    factor?: number | null;
    /** Where growth stops. Default one day. */
    max_seconds?: number | null;
    /** Up to this fraction is added to each delay. Default 0.1. */
    jitter?: number | null;
    /** More statuses to retry, or `"all"`. */
    on_status?: Array<number> | "all" | null;
  } | null;
  /** For the whole exchange: default 30, at most 900. */
  timeout_seconds?: number | null;
  /** What to do when a request may have arrived but no answer came. */
  on_unknown?: "retry" | "hold" | null;
  /** Send it as a task of this queue: under its limits, pause, order and dead letters. */
  queue?: string | null;
  /** A task's group in its queue. */
  group?: string | null;
  /** Up to 64 names to text, 16 KiB in all, that travel with the payload. */
  attributes?: Record<string, string> | null;
  /** Default `POST`. `GET` sends no body. */
  method?: "POST" | "PUT" | "PATCH" | "DELETE" | "GET" | null;
  /** A signature in the receiver's own scheme, beside the Standard Webhooks one. */
  signature?: {
    /** The provider whose scheme to start from, as `preset/list` names it. */
    preset?: string | null;
    /** The header that holds the signature. */
    header?: string | null;
    /** Of the HMAC. Default `sha256`. */
    hash?: "sha1" | "sha256" | "sha512" | null;
    /** Default `hex`. */
    encoding?: "hex" | "base64" | null;
    /** What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default `{body}`. */
    signed?: string | null;
    /** What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default `{signature}`. */
    format?: string | null;
    /** A header of its own for the time. */
    timestamp_header?: string | null;
    /** A header of its own for the id. */
    id_header?: string | null;
    /** Any text. Replies mask it. */
    secret: string;
  } | null;
  /** Gets a bearer token with client credentials. */
  oauth2?: {
    /** Public HTTPS, or a range that the server allows. */
    token_url: string;
    client_id: string;
    /** Replies mask it. */
    client_secret: string;
    /** Scopes, with spaces between them. */
    scope?: string | null;
    audience?: string | null;
  } | null;
  /** For mutual TLS. */
  client_certificate?: {
    /** In PEM, followed by any intermediates. */
    certificate: string;
    /** In PEM, not encrypted. Replies mask it. */
    key: string;
  } | null;
  /** Patterns of attributes to send as headers, such as `x-github-*`. */
  forward_headers?: Array<string> | null;
  /** Templates for the body and headers. It needs a key without a tenant. */
  transform?: {
    /** Sent in place of the payload. */
    body?: string | null;
    /** Names of headers, each to a template. One that comes out empty is not sent. */
    headers?: Record<string, string> | null;
  } | null;
  /** At most one pending delivery has this key, in a queue or among a tenant's one-offs. */
  job_key?: string | null;
  /** What happens if one has it already. Default `replace`. */
  job_key_mode?: "replace" | "keep_time" | "keep" | null;
  /** Published when it first succeeds. */
  on_success?: Array<{
    operation: "queue.publish" | "event.publish" | "webhook.send";
    /** That operation's request. Without a `payload`, it gets one that says what ended. */
    request: unknown;
  }> | null;
  /** Published when it first becomes dead. */
  on_failure?: Array<{
    operation: "queue.publish" | "event.publish" | "webhook.send";
    /** That operation's request. Without a `payload`, it gets one that says what ended. */
    request: unknown;
  }> | null;
  /** Seconds to wait before the first attempt. */
  delay_seconds?: number | null;
  /** When to make the first attempt, in place of `delay_seconds`. */
  deliver_at?: string | null;
  /** Higher goes first among what is due. Default 0. */
  priority?: number | null;
  /** Seconds after the scheduled time at which to give up. */
  expires_in_seconds?: number | null;
  /** Each delivery becomes a member of the join with this name, which is made if it does not exist. */
  join?: string | null;
};

export type WebhookSecretRequest = {
  /** Default `default`. */
  tenant?: string | null;
};

export type WebhookRotateSecretRequest = {
  /** Default `default`. */
  tenant?: string | null;
  /** How long the old secret signs too. Default 86400. */
  overlap_seconds?: number | null;
  /** One is made if none is given. */
  secret?: string | null;
};

export type EventPublishRequest = {
  /** Such as `shipment.updated`. */
  type: string;
  /** Any JSON value, delivered exactly as it is written. */
  payload?: unknown;
  /** From `payload/put`, in place of `payload`. */
  payload_ref?: string | null;
  /** Makes `payload`, which must then be a string, a text of this type rather than JSON. */
  content_type?: string | null;
  /** The same id is one event. Without it, `type`, `subject` and `version` together serve. */
  id?: string | null;
  /** Default `default`. */
  tenant?: string | null;
  /** What the event is about, such as `order_7`. Ordering goes by it. */
  subject?: string | null;
  /** Of the subject. */
  version?: number | null;
  /** Up to 64 names to text, 16 KiB in all, that travel with the payload. */
  attributes?: Record<string, string> | null;
  /** Seconds to wait before the first attempt. */
  delay_seconds?: number | null;
  /** When to make the first attempt, in place of `delay_seconds`. */
  deliver_at?: string | null;
  /** Higher goes first among what is due. Default 0. */
  priority?: number | null;
  /** Seconds after the scheduled time at which to give up. */
  expires_in_seconds?: number | null;
  /** Each delivery becomes a member of the join with this name, which is made if it does not exist. */
  join?: string | null;
};

export type EventPublishBatchRequest = {
  /** At most 1000, stored all or nothing. */
  events: Array<{
    /** Such as `shipment.updated`. */
    type: string;
    /** Any JSON value, delivered exactly as it is written. */
    payload?: unknown;
    /** From `payload/put`, in place of `payload`. */
    payload_ref?: string | null;
    /** Makes `payload`, which must then be a string, a text of this type rather than JSON. */
    content_type?: string | null;
    /** The same id is one event. Without it, `type`, `subject` and `version` together serve. */
    id?: string | null;
    /** Default `default`. */
    tenant?: string | null;
    /** What the event is about, such as `order_7`. Ordering goes by it. */
    subject?: string | null;
    /** Of the subject. */
    version?: number | null;
    /** Up to 64 names to text, 16 KiB in all, that travel with the payload. */
    attributes?: Record<string, string> | null;
    /** Seconds to wait before the first attempt. */
    delay_seconds?: number | null;
    /** When to make the first attempt, in place of `delay_seconds`. */
    deliver_at?: string | null;
    /** Higher goes first among what is due. Default 0. */
    priority?: number | null;
    /** Seconds after the scheduled time at which to give up. */
    expires_in_seconds?: number | null;
    /** Each delivery becomes a member of the join with this name, which is made if it does not exist. */
    join?: string | null;
  }>;
};

export type EventGetRequest = {
  tenant?: string | null;
  source?: string | null;
};

export type EventListRequest = {
  tenant?: string | null;
  source?: string | null;
  type?: string | null;
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer. */
  limit?: number | null;
  /** The `next_cursor` of the page before. */
  cursor?: string | null;
};

export type EventReplayRequest = {
  subscriber_id: string;
  /** Events created at or after this time. */
  since?: string | null;
  /** Events created before this time. */
  until?: string | null;
  /** Leave out events that it has already accepted. */
  skip_succeeded?: boolean | null;
  /** Leave out every event that it has a delivery of. */
  only_missing?: boolean | null;
  /** Only count. */
  dry_run?: boolean | null;
};

/** Tells apart events with the same id. */
export type EventEraseRequest = {
  tenant?: string | null;
  source?: string | null;
};

export type EventTypeCreateRequest = {
  /** Such as `shipment.updated`. */
  name: string;
  /** At most 16 KiB. Tenants can read it. */
  description?: string | null;
  /** A JSON Schema of the payload. */
  schema?: unknown;
  /** A payload, which `subscriber/test` sends. */
  example?: unknown;
  /** Refuse to publish a payload that fails the `schema`. Default false. */
  enforce?: boolean | null;
  /** Tell tenants that it is going away. Default false. */
  deprecated?: boolean | null;
  /** Offer it to tenants no longer. Default false. */
  archived?: boolean | null;
  /** Offer it only through portal links with one of these flags. `[]` is to everyone. */
  feature_flags?: Array<string> | null;
  /** Your own names, each to a text, or to `null` to remove it. */
  metadata?: Record<string, string | null> | null;
  /** Settings to remove: `schema`, `example`. */
  unset?: Array<string> | null;
};

export type EventTypeListRequest = {
  /** Default false. */
  include_archived?: boolean | null;
  /** Items on a page: 1 to 1000, default 50. A page of large schemas may hold fewer. */
  limit?: number | null;
  /** The `next_cursor` of the page before. */
  cursor?: string | null;
};

export type TenantUpdateRequest = {
  /** At most 1024 bytes. The tenant's keys can read it. */
  description?: string | null;
  /** How many subscribers it may have, apart from internal ones. One more gets 409. */
  max_subscribers?: number | null;
  /** Requests out at once for all of its receivers together, across all nodes. */
  max_concurrency?: number | null;
  /** Events and messages that it may publish each second. More get 429. */
  rate_per_second?: number | null;
  /** The `rate_per_second` of each of its subscribers that has none of its own. */
  subscriber_rate_per_second?: number | null;
  /** Up to 8 names that no other tenant has. They are its id and `uid` in the Svix API. */
  aliases?: Array<string> | null;
  /** Your own names, each to a text, or to `null` to remove it. Its keys can read them. */
  metadata?: Record<string, string | null> | null;
  /** Settings to remove: `description`, or any of the four limits. */
  unset?: Array<string> | null;
};

export type TenantListRequest = {
  /** Items on a page: 1 to 1000, default 50. */
  limit?: number | null;
  /** The `next_cursor` of the page before. */
  cursor?: string | null;
};

export type SubscriberCreateRequest = {
  /** Made if none is given. The same id with the same settings again succeeds. */
  id?: string | null;
  description?: string | null;
  /** Put each event in this queue, in place of a `url`. */
  queue?: string | null;
  /** Receives only this tenant's events. `*` is every tenant. */
  tenant?: string | null;
  /** An inbound source, or `reknock` for its own reports. Without one: published events. */
  source?: string | null;
  /** Such as `shipment.*`. Default all. */
  event_types?: Array<string> | null;
  /** JSON Pointers, each to a value or a list of values that the payload must have there. */
  filter?: Record<string, unknown> | null;
  /** Names of attributes, each to a value or a list of values that it must have. */
  attribute_filter?: Record<string, string | Array<string>> | null;
  /** Gets only events whose attribute `channels`, a list with commas, has one of these. */
  channels?: Array<string> | null;
  /** Pauses it, and gives it no new events meanwhile. */
  muted?: boolean | null;
  /** Sign with the `svix-*` headers too, and obey an answer's `webhook-delivery`. */
  svix_headers?: boolean | null;
  /** Another name, unique in its tenant. It is the endpoint's `uid` in the Svix API. */
  alias?: string | null;
  /** Your own names, each to a text, or to `null` to remove it. */
  metadata?: Record<string, string | null> | null;
  /** By `subject`. */
  ordering?: "none" | "fifo" | "latest" | null;
  /** It is the operator's: the tenant's keys and portal see neither it nor its deliveries. */
  internal?: boolean | null;
  /** Where to send: public HTTPS, or a range that the server allows. */
  url?: string | null;
  /** `whsec_…` (HMAC) or `whsk_…` (Ed25519). One is made if none is given. */
  secret?: string | null;
  /** Sent with every request. Replies mask their values. */
  headers?: Record<string, string> | null;
  /** For the whole exchange: default 30, at most 900. */
  timeout_seconds?: number | null;
  /** Either a `schedule`, or exponential growth. */
  retry?: {
    /** Seconds before each retry. `[]` is no retry. */
    schedule?: Array<number> | null;
    /** Attempts in all, the first included. Default 10. */
    max_attempts?: number | null;
    /** Seconds before the first retry. Default 5. */
    initial_seconds?: number | null;
    /** How much each delay grows. Default 2. */
    factor?: number | null;
    /** Where growth stops. Default one day. */
    max_seconds?: number | null;
    /** Up to this fraction is added to each delay. Default 0.1. */
    jitter?: number | null;
    /** More statuses to retry, or `"all"`. */
    on_status?: Array<number> | "all" | null;
  } | null;
  /** Requests out at once, across all nodes: default 32, at most 1024. */
  max_concurrency?: number | null;
  /** Requests a second, across all nodes. No limit by default. */
  rate_per_second?: number | null;
  /** After 10 failures in a row, send only single probes. Default true. */
  breaker?: boolean | null;
  /** `hold` never repeats a request that may have arrived. */
  on_unknown?: "retry" | "hold" | null;
  /** Default `POST`. `GET` sends no body. */
  method?: "POST" | "PUT" | "PATCH" | "DELETE" | "GET" | null;
  /** A signature in the receiver's own scheme, beside the Standard Webhooks one. */
  signature?: {
    /** The provider whose scheme to start from, as `preset/list` names it. */
    preset?: string | null;
    /** The header that holds the signature. */
    header?: string | null;
    /** Of the HMAC. Default `sha256`. */
    hash?: "sha1" | "sha256" | "sha512" | null;
    /** Default `hex`. */
    encoding?: "hex" | "base64" | null;
    /** What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default `{body}`. */
    signed?: string | null;
    /** What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default `{signature}`. */
    format?: string | null;
    /** A header of its own for the time. */
    timestamp_header?: string | null;
    /** A header of its own for the id. */
    id_header?: string | null;
    /** Any text. Replies mask it. */
    secret: string;
  } | null;
  /** Gets a bearer token with client credentials. */
  oauth2?: {
    /** Public HTTPS, or a range that the server allows. */
    token_url: string;
    client_id: string;
    /** Replies mask it. */
    client_secret: string;
    /** Scopes, with spaces between them. */
    scope?: string | null;
    audience?: string | null;
  } | null;
  /** For mutual TLS. */
  client_certificate?: {
    /** In PEM, followed by any intermediates. */
    certificate: string;
    /** In PEM, not encrypted. Replies mask it. */
    key: string;
  } | null;
  /** Patterns of attributes to send as headers, such as `x-github-*`. */
  forward_headers?: Array<string> | null;
  /** Templates for the body and headers. It needs a key without a tenant. */
  transform?: {
    /** Sent in place of the payload. */
    body?: string | null;
    /** Names of headers, each to a template. One that comes out empty is not sent. */
    headers?: Record<string, string> | null;
  } | null;
};

export type SubscriberListRequest = {
  tenant?: string | null;
  /** While paused or disabled, deliveries wait until it is resumed or they expire. */
  state?: "active" | "paused" | "disabled" | null;
  /** Whether it has failed 10 times in a row, which opens its breaker. */
  failing?: boolean | null;
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer. */
  limit?: number | null;
  /** The `next_cursor` of the page before. */
  cursor?: string | null;
};

export type SubscriberUpdateRequest = {
  description?: string | null;
  /** Put each event in this queue from now on. */
  queue?: string | null;
  source?: string | null;
  /** `[]` is all. */
  event_types?: Array<string> | null;
  /** `{}` is none. */
  filter?: Record<string, unknown> | null;
  /** `{}` is none. */
  attribute_filter?: Record<string, string | Array<string>> | null;
  /** Gets only events whose attribute `channels`, a list with commas, has one of these. */
  channels?: Array<string> | null;
  /** Pauses it, and gives it no new events meanwhile. */
  muted?: boolean | null;
  /** Sign with the `svix-*` headers too, and obey an answer's `webhook-delivery`. */
  svix_headers?: boolean | null;
  /** Another name, unique in its tenant. It is the endpoint's `uid` in the Svix API. */
  alias?: string | null;
  /** Your own names, each to a text, or to `null` to remove it. */
  metadata?: Record<string, string | null> | null;
  /** How a subscriber's events with one subject are ordered. */
  ordering?: "none" | "fifo" | "latest" | null;
  /** Hides it from its tenant, or shows it, with all of its deliveries. */
  internal?: boolean | null;
  /** Settings to put back to their defaults: `rate_per_second`, `source`, `max_concurrency`, `timeout_seconds`, `retry`, `method`, `signature`, `oauth2`, `client_certificate`, `forward_headers`, `transform`, `alias`. */
  unset?: Array<string> | null;
  /** Where to send: public HTTPS, or a range that the server allows. */
  url?: string | null;
  /** `whsec_…` (HMAC) or `whsk_…` (Ed25519). One is made if none is given. */
  secret?: string | null;
  /** Sent with every request. Replies mask their values. */
  headers?: Record<string, string> | null;
  /** For the whole exchange: default 30, at most 900. */
  timeout_seconds?: number | null;
  /** Either a `schedule`, or exponential growth. */
  retry?: {
    /** Seconds before each retry. `[]` is no retry. */
    schedule?: Array<number> | null;
    /** Attempts in all, the first included. Default 10. */
    max_attempts?: number | null;
    /** Seconds before the first retry. Default 5. */
    initial_seconds?: number | null;
    /** How much each delay grows. Default 2. */
    factor?: number | null;
    /** Where growth stops. Default one day. */
    max_seconds?: number | null;
    /** Up to this fraction is added to each delay. Default 0.1. */
    jitter?: number | null;
    /** More statuses to retry, or `"all"`. */
    on_status?: Array<number> | "all" | null;
  } | null;
  /** Requests out at once, across all nodes: default 32, at most 1024. */
  max_concurrency?: number | null;
  /** Requests a second, across all nodes. No limit by default. */
  rate_per_second?: number | null;
  /** After 10 failures in a row, send only single probes. Default true. */
  breaker?: boolean | null;
  /** `hold` never repeats a request that may have arrived. */
  on_unknown?: "retry" | "hold" | null;
  /** Default `POST`. `GET` sends no body. */
  method?: "POST" | "PUT" | "PATCH" | "DELETE" | "GET" | null;
  /** A signature in the receiver's own scheme, beside the Standard Webhooks one. */
  signature?: {
    /** The provider whose scheme to start from, as `preset/list` names it. */
    preset?: string | null;
    /** The header that holds the signature. */
    header?: string | null;
    /** Of the HMAC. Default `sha256`. */
    hash?: "sha1" | "sha256" | "sha512" | null;
    /** Default `hex`. */
    encoding?: "hex" | "base64" | null;
    /** What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default `{body}`. */
    signed?: string | null;
    /** What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default `{signature}`. */
    format?: string | null;
    /** A header of its own for the time. */
    timestamp_header?: string | null;
    /** A header of its own for the id. */
    id_header?: string | null;
    /** Any text. Replies mask it. */
    secret: string;
  } | null;
  /** Gets a bearer token with client credentials. */
  oauth2?: {
    /** Public HTTPS, or a range that the server allows. */
    token_url: string;
    client_id: string;
    /** Replies mask it. */
    client_secret: string;
    /** Scopes, with spaces between them. */
    scope?: string | null;
    audience?: string | null;
  } | null;
  /** For mutual TLS. */
  client_certificate?: {
    /** In PEM, followed by any intermediates. */
    certificate: string;
    /** In PEM, not encrypted. Replies mask it. */
    key: string;
  } | null;
  /** Patterns of attributes to send as headers, such as `x-github-*`. */
  forward_headers?: Array<string> | null;
  /** Templates for the body and headers. It needs a key without a tenant. */
  transform?: {
    /** Sent in place of the payload. */
    body?: string | null;
    /** Names of headers, each to a template. One that comes out empty is not sent. */
    headers?: Record<string, string> | null;
  } | null;
};

export type SubscriberTestRequest = {
  /** Default `reknock.test`. */
  type?: string | null;
  /** Default: the event type's `example`, if it has one. */
  payload?: unknown;
};

export type SubscriberRotateSecretRequest = {
  /** How long the old secret signs too. Default 86400. */
  overlap_seconds?: number | null;
  /** One is made if none is given. */
  secret?: string | null;
};

export type DeliveryListRequest = {
  /** In a bulk action, the default is `pending` for a cancel and otherwise `dead`. */
  state?: "pending" | "running" | "uncertain" | "succeeded" | "dead" | "superseded" | "cancelled" | null;
  subscriber_id?: string | null;
  queue?: string | null;
  tenant?: string | null;
  event_id?: string | null;
  /** The caller's own key, or the `webhook-id` that the receiver saw. */
  idempotency_key?: string | null;
  label?: string | null;
  /** The members of this join. */
  join?: string | null;
  /** Ended at or after this time. */
  ended_since?: string | null;
  /** Ended before this time. */
  ended_until?: string | null;
  /** Why it is dead. */
  reason?: "attempts_exhausted" | "expired" | "rejected" | "blocked_destination" | null;
  /** The HTTP status of its last attempt. */
  status?: number | null;
  /** One-off webhooks and tasks that go here, such as `https://example.com`. */
  origin?: string | null;
  /** Whether it has neither a subscriber nor a queue. */
  one_off?: boolean | null;
  dismissed?: boolean | null;
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer. */
  limit?: number | null;
  /** The `next_cursor` of the page before. */
  cursor?: string | null;
};

/** The filters of `delivery/list`. Give at least one. */
export type DeliveryReplayMatchingRequest = {
  /** In a bulk action, the default is `pending` for a cancel and otherwise `dead`. */
  state?: "pending" | "running" | "uncertain" | "succeeded" | "dead" | "superseded" | "cancelled" | null;
  subscriber_id?: string | null;
  queue?: string | null;
  tenant?: string | null;
  event_id?: string | null;
  /** The caller's own key, or the `webhook-id` that the receiver saw. */
  idempotency_key?: string | null;
  label?: string | null;
  /** The members of this join. */
  join?: string | null;
  /** Ended at or after this time. */
  ended_since?: string | null;
  /** Ended before this time. */
  ended_until?: string | null;
  /** Why it is dead. */
  reason?: "attempts_exhausted" | "expired" | "rejected" | "blocked_destination" | null;
  /** The HTTP status of its last attempt. */
  status?: number | null;
  /** One-off webhooks and tasks that go here, such as `https://example.com`. */
  origin?: string | null;
  /** Whether it has neither a subscriber nor a queue. */
  one_off?: boolean | null;
  dismissed?: boolean | null;
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Take at most this many, oldest first. */
  limit?: number | null;
  /** Only count. */
  dry_run?: boolean | null;
};

/** The filters of `delivery/list`. Give at least one. */
export type DeliveryCancelMatchingRequest = {
  /** In a bulk action, the default is `pending` for a cancel and otherwise `dead`. */
  state?: "pending" | "running" | "uncertain" | "succeeded" | "dead" | "superseded" | "cancelled" | null;
  subscriber_id?: string | null;
  queue?: string | null;
  tenant?: string | null;
  event_id?: string | null;
  /** The caller's own key, or the `webhook-id` that the receiver saw. */
  idempotency_key?: string | null;
  label?: string | null;
  /** The members of this join. */
  join?: string | null;
  /** Ended at or after this time. */
  ended_since?: string | null;
  /** Ended before this time. */
  ended_until?: string | null;
  /** Why it is dead. */
  reason?: "attempts_exhausted" | "expired" | "rejected" | "blocked_destination" | null;
  /** The HTTP status of its last attempt. */
  status?: number | null;
  /** One-off webhooks and tasks that go here, such as `https://example.com`. */
  origin?: string | null;
  /** Whether it has neither a subscriber nor a queue. */
  one_off?: boolean | null;
  dismissed?: boolean | null;
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Take at most this many, oldest first. */
  limit?: number | null;
  /** Only count. */
  dry_run?: boolean | null;
};

export type DeliveryDismissRequest = {
  /** Kept with the delivery: at most 4 KiB. */
  note?: string | null;
};

/** The filters of `delivery/list`. Give at least one. */
export type DeliveryDismissMatchingRequest = {
  /** In a bulk action, the default is `pending` for a cancel and otherwise `dead`. */
  state?: "pending" | "running" | "uncertain" | "succeeded" | "dead" | "superseded" | "cancelled" | null;
  subscriber_id?: string | null;
  queue?: string | null;
  tenant?: string | null;
  event_id?: string | null;
  /** The caller's own key, or the `webhook-id` that the receiver saw. */
  idempotency_key?: string | null;
  label?: string | null;
  /** The members of this join. */
  join?: string | null;
  /** Ended at or after this time. */
  ended_since?: string | null;
  /** Ended before this time. */
  ended_until?: string | null;
  /** Why it is dead. */
  reason?: "attempts_exhausted" | "expired" | "rejected" | "blocked_destination" | null;
  /** The HTTP status of its last attempt. */
  status?: number | null;
  /** One-off webhooks and tasks that go here, such as `https://example.com`. */
  origin?: string | null;
  /** Whether it has neither a subscriber nor a queue. */
  one_off?: boolean | null;
  dismissed?: boolean | null;
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Take at most this many, oldest first. */
  limit?: number | null;
  /** Only count. */
  dry_run?: boolean | null;
  /** Kept with each: at most 4 KiB. */
  note?: string | null;
};

export type DeliveryEraseAnswerRequest = {
  /** The attempt's `number`. */
  attempt: number;
};

export type DeliveryResolveRequest = {
  /** True succeeds the delivery. False sends it again. */
  received: boolean;
  /** Kept with the attempt: at most 4 KiB. */
  note?: string | null;
};

export type DeliveryWithdrawRequest = {
  job_key: string;
  /** For a queue's message or task. */
  queue?: string | null;
  /** For a one-off webhook. Default `default`. */
  tenant?: string | null;
};

export type JoinCloseRequest = {
  name: string;
  /** Published once every member has ended, if none has failed. */
  on_success?: Array<{
    operation: "queue.publish" | "event.publish" | "webhook.send";
    /** That operation's request. Without a `payload`, it gets one that says what ended. */
    request: unknown;
  }> | null;
  /** Published once every member has ended, if any is dead or cancelled. */
  on_failure?: Array<{
    operation: "queue.publish" | "event.publish" | "webhook.send";
    /** That operation's request. Without a `payload`, it gets one that says what ended. */
    request: unknown;
  }> | null;
};

export type JoinListRequest = {
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer. */
  limit?: number | null;
  /** The `next_cursor` of the page before. */
  cursor?: string | null;
};

export type FollowUpFailuresRequest = {
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer. */
  limit?: number | null;
  /** The `next_cursor` of the page before. */
  cursor?: string | null;
};

export type FollowUpRetryRequest = {
  /** Leave it out to try every one that has failed. */
  id?: string | null;
};

export type SourceCreateRequest = {
  /** Requests come to `/in/{name}`. */
  name: string;
  /** The older form of `preset` and `verify`, which outrank `standard_webhooks` and `hmac`. */
  provider?: "standard_webhooks" | "stripe" | "github" | "shopify" | "slack" | "hmac";
  /** Any one of them verifies a request, which allows rotation. For a provider that signs with a key pair, its public key. */
  secrets: Array<string>;
  /** Whose events these are. Default `default`. */
  tenant?: string | null;
  /** Also make a subscriber that puts its events in this queue. */
  queue?: string | null;
  /** Also make a subscriber that forwards its events to this URL. */
  url?: string | null;
  /** For that subscriber: patterns of the provider's headers to pass on. */
  forward_headers?: Array<string> | null;
  /** The provider, as `preset/list` names it. */
  preset?: string | null;
  /** How to check a request, for a provider without a preset or in place of its scheme. */
  verify?: {
    /** The provider whose scheme to start from, as `preset/list` names it. */
    preset?: string | null;
    /** The header that holds the signature. */
    header?: string | null;
    /** Of the HMAC. Default `sha256`. */
    hash?: "sha1" | "sha256" | "sha512" | null;
    /** Default `hex`. */
    encoding?: "hex" | "base64" | null;
    /** What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default `{body}`. */
    signed?: string | null;
    /** What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default `{signature}`. */
    format?: string | null;
    /** A header of its own for the time. */
    timestamp_header?: string | null;
    /** A header of its own for the id. */
    id_header?: string | null;
    /** How far a signed time may be from now. Default 300, or the preset's. */
    tolerance_seconds?: number | null;
    /** A header that holds the secret itself. */
    token_header?: string | null;
    /** HTTP Basic authentication, with secrets of the form `user:password`. */
    basic?: boolean | null;
  } | null;
  /** What Meta's `GET` handshake must present. */
  verify_token?: string | null;
  /** For `hmac`: the header that holds the signature. */
  header?: string | null;
  /** For `hmac`. Default `sha256`. */
  hash?: "sha1" | "sha256" | "sha512" | null;
  /** For `hmac`. Default `hex`. */
  encoding?: "hex" | "base64" | null;
  /** For `hmac`: text before the signature. `sha256=` needs no mention. */
  prefix?: string | null;
  /** A JSON Schema that bodies must meet. */
  schema?: unknown;
  /** Where the id is: a JSON Pointer, `header:Name`, or a list of them. */
  event_id?: string | Array<string> | null;
  /** Where the type is: a JSON Pointer or `header:Name`. */
  event_type?: string | null;
  /** Where the subject is. */
  subject?: string | null;
  /** Where the version is: an integer or an RFC 3339 time. */
  version?: string | null;
  /** An integer version is Unix seconds, so it compares with an RFC 3339 one. */
  version_is_time?: boolean | null;
};

export type SourceListRequest = {
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer. */
  limit?: number | null;
  /** The `next_cursor` of the page before. */
  cursor?: string | null;
};

export type SourceUpdateRequest = {
  provider?: "standard_webhooks" | "stripe" | "github" | "shopify" | "slack" | "hmac" | null;
  secrets?: Array<string> | null;
  /** Settings to remove: `schema`, `event_id`, `event_type`, `subject`, `version`, `prefix`, `preset`, `verify`, `verify_token`, `version_is_time`. */
  unset?: Array<string> | null;
  /** The provider, as `preset/list` names it. */
  preset?: string | null;
  /** How to check a request, for a provider without a preset or in place of its scheme. */
  verify?: {
    /** The provider whose scheme to start from, as `preset/list` names it. */
    preset?: string | null;
    /** The header that holds the signature. */
    header?: string | null;
    /** Of the HMAC. Default `sha256`. */
    hash?: "sha1" | "sha256" | "sha512" | null;
    /** Default `hex`. */
    encoding?: "hex" | "base64" | null;
    /** What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default `{body}`. */
    signed?: string | null;
    /** What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default `{signature}`. */
    format?: string | null;
    /** A header of its own for the time. */
    timestamp_header?: string | null;
    /** A header of its own for the id. */
    id_header?: string | null;
    /** How far a signed time may be from now. Default 300, or the preset's. */
    tolerance_seconds?: number | null;
    /** A header that holds the secret itself. */
    token_header?: string | null;
    /** HTTP Basic authentication, with secrets of the form `user:password`. */
    basic?: boolean | null;
  } | null;
  /** What Meta's `GET` handshake must present. */
  verify_token?: string | null;
  /** For `hmac`: the header that holds the signature. */
  header?: string | null;
  /** For `hmac`. Default `sha256`. */
  hash?: "sha1" | "sha256" | "sha512" | null;
  /** For `hmac`. Default `hex`. */
  encoding?: "hex" | "base64" | null;
  /** For `hmac`: text before the signature. `sha256=` needs no mention. */
  prefix?: string | null;
  /** A JSON Schema that bodies must meet. */
  schema?: unknown;
  /** Where the id is: a JSON Pointer, `header:Name`, or a list of them. */
  event_id?: string | Array<string> | null;
  /** Where the type is: a JSON Pointer or `header:Name`. */
  event_type?: string | null;
  /** Where the subject is. */
  subject?: string | null;
  /** Where the version is: an integer or an RFC 3339 time. */
  version?: string | null;
  /** An integer version is Unix seconds, so it compares with an RFC 3339 one. */
  version_is_time?: boolean | null;
};

export type SourceTestRequest = {
  /** Put where the source looks for a type. Default `reknock.test`. */
  type?: string | null;
  /** The body, in place of a small sample. */
  payload?: unknown;
  /** Further headers of the request. */
  headers?: Record<string, string> | null;
};

export type SourceRejectionsRequest = {
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer. */
  limit?: number | null;
  /** The `next_cursor` of the page before. */
  cursor?: string | null;
};

export type TransformPreviewRequest = {
  /** MiniJinja templates over `payload`, `attributes` and `event`. */
  transform: {
    /** Sent in place of the payload. */
    body?: string | null;
    /** Names of headers, each to a template. One that comes out empty is not sent. */
    headers?: Record<string, string> | null;
  };
  /** Try it on this delivery's message, in place of `payload`, `attributes` and `event`. */
  delivery_id?: string | null;
  /** Default `{}`. */
  payload?: unknown;
  attributes?: Record<string, string> | null;
  /** What a template sees as `event`. */
  event?: {
    id?: string | null;
    type?: string | null;
    tenant?: string | null;
    subject?: string | null;
  } | null;
};

export type ClaimAcquireRequest = {
  /** Names the work, such as `welcome-email:evt_482`. */
  key: string;
  /** Default 60, at most 43200. */
  lease_seconds?: number | null;
  /** A random token of your own, 16 characters or more. With it, a call whose reply was lost can be repeated without meeting its own lease. */
  token?: string | null;
};

export type ClaimCompleteRequest = {
  key: string;
  token: string;
  /** Returned to whoever acquires the key later: at most 256 KiB. */
  result?: unknown;
};

export type ClaimReleaseRequest = {
  key: string;
  token: string;
};

export type ClaimExtendRequest = {
  key: string;
  token: string;
  /** Seconds from now. Default 60. */
  lease_seconds?: number | null;
};

export type OutboxRejectionsRequest = {
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer. */
  limit?: number | null;
  /** The `next_cursor` of the page before. */
  cursor?: string | null;
};

export type CronCreateRequest = {
  /** The same name again changes the given settings. */
  name?: string | null;
  /** 5 cron fields, 6 with seconds first, or an interval such as `@every 90s`. */
  schedule?: string | null;
  /** Another name for `schedule`. */
  cron_expr?: string | null;
  /** Run once at this time, in place of a `schedule`. */
  run_at?: string | null;
  /** An IANA name. Default UTC. */
  timezone?: string | null;
  /** Send the payload here. */
  url?: string | null;
  /** Another name for `url`. */
  task?: string | null;
  /** Another name for `url`. */
  task_url?: string | null;
  /** Publish the payload to this queue. */
  queue?: string | null;
  /** Publish the payload as an event of this type. */
  event_type?: string | null;
  /** Default `{}`. */
  payload?: unknown;
  /** Whose secret signs it, or whose event it is. Default `default`. */
  tenant?: string | null;
  /** For a `url`: default 30, at most 900. */
  timeout_seconds?: number | null;
  /** Retries of each run, in place of the usual budget. */
  retries?: number | null;
  /** Finish after this many scheduled runs. */
  max_runs?: number | null;
  /** For a `url`: sent with every request. Replies mask their values. */
  headers?: Record<string, string> | null;
  /** Settings to remove: `timeout_seconds`, `retries`, `max_runs`, `method`, `signature`, `oauth2`, `client_certificate`, `forward_headers`, `transform`. */
  unset?: Array<string> | null;
  /** Default `POST`. `GET` sends no body. */
  method?: "POST" | "PUT" | "PATCH" | "DELETE" | "GET" | null;
  /** A signature in the receiver's own scheme, beside the Standard Webhooks one. */
  signature?: {
    /** The provider whose scheme to start from, as `preset/list` names it. */
    preset?: string | null;
    /** The header that holds the signature. */
    header?: string | null;
    /** Of the HMAC. Default `sha256`. */
    hash?: "sha1" | "sha256" | "sha512" | null;
    /** Default `hex`. */
    encoding?: "hex" | "base64" | null;
    /** What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default `{body}`. */
    signed?: string | null;
    /** What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default `{signature}`. */
    format?: string | null;
    /** A header of its own for the time. */
    timestamp_header?: string | null;
    /** A header of its own for the id. */
    id_header?: string | null;
    /** Any text. Replies mask it. */
    secret: string;
  } | null;
  /** Gets a bearer token with client credentials. */
  oauth2?: {
    /** Public HTTPS, or a range that the server allows. */
    token_url: string;
    client_id: string;
    /** Replies mask it. */
    client_secret: string;
    /** Scopes, with spaces between them. */
    scope?: string | null;
    audience?: string | null;
  } | null;
  /** For mutual TLS. */
  client_certificate?: {
    /** In PEM, followed by any intermediates. */
    certificate: string;
    /** In PEM, not encrypted. Replies mask it. */
    key: string;
  } | null;
  /** Patterns of attributes to send as headers, such as `x-github-*`. */
  forward_headers?: Array<string> | null;
  /** Templates for the body and headers. It needs a key without a tenant. */
  transform?: {
    /** Sent in place of the payload. */
    body?: string | null;
    /** Names of headers, each to a template. One that comes out empty is not sent. */
    headers?: Record<string, string> | null;
  } | null;
};

export type CronListRequest = {
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer. */
  limit?: number | null;
  /** The `next_cursor` of the page before. */
  cursor?: string | null;
};

export type CronRunsListRequest = {
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer. */
  limit?: number | null;
  /** The `next_cursor` of the page before. */
  cursor?: string | null;
};

export type CronPreviewRequest = {
  /** 5 cron fields, 6 with seconds first, or an interval such as `@every 90s`. */
  schedule?: string | null;
  /** Another name for `schedule`. */
  cron_expr?: string | null;
  /** An IANA name. Default UTC. */
  timezone?: string | null;
  /** Default now. */
  after?: string | null;
  /** Default 5, at most 1000. */
  count?: number | null;
};

export type KeyCreateRequest = {
  name: string;
  /** At least one. */
  scopes: Array<"admin" | "publish" | "consume" | "read">;
  /** Confines the key to this tenant's URL subscribers, events and deliveries. */
  tenant?: string | null;
  expires_in_seconds?: number | null;
};

export type KeyListRequest = {
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer. */
  limit?: number | null;
  /** The `next_cursor` of the page before. */
  cursor?: string | null;
};

export type PortalLinkRequest = {
  /** Needed unless the key has a tenant. */
  tenant?: string | null;
  /** Default 3600, at most 604800. */
  expires_in_seconds?: number | null;
  /** Beyond reading, allow only these operations, such as `delivery.replay`. */
  operations?: Array<string> | null;
  /** Offer the event types that have one of these flags too. */
  feature_flags?: Array<string> | null;
  /** Your name for the visitor's session, by which `portal/revoke` can end it. */
  session?: string | null;
};

export type PortalRevokeRequest = {
  /** Needed unless the key has a tenant. */
  tenant?: string | null;
  /** End only the links that were made with one of these as `session`. */
  sessions?: Array<string> | null;
  /** How long they go on working. Default 0. */
  grace_seconds?: number | null;
};

export type AuditListRequest = {
  /** Such as `subscriber.update`. */
  operation?: string | null;
  target?: string | null;
  tenant?: string | null;
  key_name?: string | null;
  via?: string | null;
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer. */
  limit?: number | null;
  /** The `next_cursor` of the page before. */
  cursor?: string | null;
};

export type SettingsApplyRequest = {
  /** Lists under `tenant`, `event_type`, `queue`, `source`, `subscriber` and `cron`. Each entry has the fields of the request that creates it, and the rest are at their defaults. */
  settings: unknown;
  /** Only say what would change. */
  dry_run?: boolean | null;
  /** Remove what an earlier apply made, and `settings` lacks. */
  prune?: boolean | null;
  /** Prune even a queue or subscriber that holds work, and cancel that. */
  force?: boolean | null;
};

export type SettingsExportRequest = {
  /** Created at or after this time. */
  since?: string | null;
  /** Created before this time. */
  until?: string | null;
  /** Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer. */
  limit?: number | null;
  /** The `next_cursor` of the page before. */
  cursor?: string | null;
};

export abstract class Operations {
  declare readonly queue: {
    /** Put a message in a queue, for now or later */
    publish: (request: QueuePublishRequest, options?: CallOptions) => Promise<Published>;
    /** Put up to 1000 messages in a queue, all or nothing */
    publish_batch: (request: QueuePublishBatchRequest, options?: CallOptions) => Promise<PublishedList>;
    /** Lease messages that are due, waiting for some if asked */
    consume: (request: QueueConsumeRequest, options?: CallOptions) => Promise<LeasedMessageList>;
    /** Say that a leased message is done */
    ack: (request: QueueAckRequest, options?: CallOptions) => Promise<Settled>;
    /** Say that up to 1000 leased messages are done */
    ack_batch: (request: QueueAckBatchRequest, options?: CallOptions) => Promise<AckResultList>;
    /** Give a leased message back, to retry or to die */
    nack: (request: QueueNackRequest, options?: CallOptions) => Promise<Settled>;
    /** Change when a message's lease ends */
    extend: (request: QueueExtendRequest, options?: CallOptions) => Promise<Settled>;
    /** Create a queue, or change its settings */
    create: (request: QueueCreateRequest, options?: CallOptions) => Promise<Queue>;
    /** List queues */
    list: (request?: QueueListRequest, options?: CallOptions) => Promise<QueuePage>;
    /** Show a queue's settings */
    get: (queue: string, options?: CallOptions) => Promise<Queue>;
    /** Show a queue's counts and timings */
    stats: (queue: string, request?: QueueStatsRequest, options?: CallOptions) => Promise<Stats>;
    /** Stop handing out a queue's messages */
    pause: (queue: string, options?: CallOptions) => Promise<Queue>;
    /** Hand out a queue's messages again */
    resume: (queue: string, options?: CallOptions) => Promise<Queue>;
    /** Cancel every message in a queue */
    purge: (queue: string, options?: CallOptions) => Promise<Cancelled>;
    /** Cancel a queue's messages and remove it */
    delete: (queue: string, options?: CallOptions) => Promise<Cancelled>;
    readonly dlq: {
      /** List a queue's dead messages */
      list: (queue: string, request?: QueueDlqListRequest, options?: CallOptions) => Promise<DeadLetterPage>;
      /** Put dead messages back, with a new budget */
      redrive: (queue: string, request?: QueueDlqRedriveRequest, options?: CallOptions) => Promise<Redriven>;
    };
    readonly move: {
      /** Move a queue's waiting messages to another, or dead letters back */
      start: (queue: string, request?: QueueMoveStartRequest, options?: CallOptions) => Promise<Move>;
      /** List the last ten moves out of a queue */
      list: (queue: string, options?: CallOptions) => Promise<MoveList>;
      /** Stop a move where it is */
      cancel: (queue: string, request?: QueueMoveCancelRequest, options?: CallOptions) => Promise<Move>;
    };
    /** Have a queue's messages pushed to a URL */
    push_subscribe: (queue: string, request?: QueuePushSubscribeRequest, options?: CallOptions) => Promise<PushSubscription>;
    /** Stop pushing a queue's messages */
    push_unsubscribe: (queue: string, options?: CallOptions) => Promise<Queue>;
  };
  declare readonly webhook: {
    /** Send one signed webhook to a URL, now or later */
    send: (request: WebhookSendRequest, options?: CallOptions) => Promise<WebhookSent>;
    /** Show the secret that signs a tenant's one-off and cron requests */
    secret: (request?: WebhookSecretRequest, options?: CallOptions) => Promise<Secret>;
    /** Replace that secret, with an overlap */
    rotate_secret: (request?: WebhookRotateSecretRequest, options?: CallOptions) => Promise<Secret>;
  };
  declare readonly event: {
    /** Publish an event to every matching subscriber */
    publish: (request: EventPublishRequest, options?: CallOptions) => Promise<EventPublished>;
    /** Publish up to 1000 events, all or nothing */
    publish_batch: (request: EventPublishBatchRequest, options?: CallOptions) => Promise<EventPublishedList>;
    /** Show an event, its payload and its deliveries */
    get: (id: string, request?: EventGetRequest, options?: CallOptions) => Promise<Event>;
    /** List events */
    list: (request?: EventListRequest, options?: CallOptions) => Promise<EventPage>;
    /** Give a subscriber the stored events that match it */
    replay: (request: EventReplayRequest, options?: CallOptions) => Promise<Replayed>;
    /** Remove an event's payload and answers, and cancel what waits */
    erase: (id: string, request?: EventEraseRequest, options?: CallOptions) => Promise<Erased>;
  };
  declare readonly event_type: {
    /** Declare an event type, or change one */
    create: (request: EventTypeCreateRequest, options?: CallOptions) => Promise<EventType>;
    /** List event types by name */
    list: (request?: EventTypeListRequest, options?: CallOptions) => Promise<EventTypePage>;
    /** Show an event type */
    get: (name: string, options?: CallOptions) => Promise<EventType>;
    /** Remove an event type. Its events and subscribers stay */
    delete: (name: string, options?: CallOptions) => Promise<Done>;
  };
  declare readonly tenant: {
    /** Set a tenant's description and quotas */
    update: (tenant: string, request?: TenantUpdateRequest, options?: CallOptions) => Promise<Tenant>;
    /** Show a tenant's quotas and counts */
    get: (tenant: string, options?: CallOptions) => Promise<Tenant>;
    /** List tenants by name */
    list: (request?: TenantListRequest, options?: CallOptions) => Promise<TenantPage>;
    /** Remove a tenant's payloads and answers, and cancel what waits */
    erase: (tenant: string, options?: CallOptions) => Promise<Erased>;
    /** Remove a tenant's settings and subscribers, and revoke its keys */
    delete: (tenant: string, options?: CallOptions) => Promise<Cancelled>;
  };
  declare readonly subscriber: {
    /** Subscribe a URL or a queue to events */
    create: (request?: SubscriberCreateRequest, options?: CallOptions) => Promise<Subscriber>;
    /** List subscribers */
    list: (request?: SubscriberListRequest, options?: CallOptions) => Promise<SubscriberPage>;
    /** Show a subscriber */
    get: (id: string, options?: CallOptions) => Promise<Subscriber>;
    /** Show a subscriber's counts and timings */
    stats: (id: string, options?: CallOptions) => Promise<Stats>;
    /** Show a subscriber's secret */
    secret: (id: string, options?: CallOptions) => Promise<Secret>;
    /** Change a subscriber, for waiting deliveries too */
    update: (id: string, request?: SubscriberUpdateRequest, options?: CallOptions) => Promise<Subscriber>;
    /** Make a subscriber's deliveries wait */
    pause: (id: string, options?: CallOptions) => Promise<Subscriber>;
    /** Deliver again to a paused or disabled subscriber */
    resume: (id: string, options?: CallOptions) => Promise<Subscriber>;
    /** Remove a subscriber and cancel its deliveries */
    delete: (id: string, options?: CallOptions) => Promise<Cancelled>;
    /** Send a test event to one subscriber */
    test: (id: string, request?: SubscriberTestRequest, options?: CallOptions) => Promise<TestSent>;
    /** Make a subscriber's waiting retries due, and close its breaker */
    retry_now: (id: string, options?: CallOptions) => Promise<Retried>;
    /** Replace a subscriber's secret, with an overlap */
    rotate_secret: (id: string, request?: SubscriberRotateSecretRequest, options?: CallOptions) => Promise<Secret>;
  };
  declare readonly delivery: {
    /** Show a delivery and every attempt */
    get: (id: string, options?: CallOptions) => Promise<Delivery>;
    /** List deliveries */
    list: (request?: DeliveryListRequest, options?: CallOptions) => Promise<DeliveryPage>;
    /** Send an ended delivery again */
    replay: (id: string, options?: CallOptions) => Promise<Delivery>;
    /** Send again all ended deliveries that match */
    replay_matching: (request?: DeliveryReplayMatchingRequest, options?: CallOptions) => Promise<Replayed>;
    /** Cancel a pending delivery */
    cancel: (id: string, options?: CallOptions) => Promise<Delivery>;
    /** Cancel all pending deliveries that match */
    cancel_matching: (request?: DeliveryCancelMatchingRequest, options?: CallOptions) => Promise<Cancelled>;
    /** Make a cancelled delivery pending again, for its own time */
    restore: (id: string, options?: CallOptions) => Promise<Delivery>;
    /** Say that a dead delivery no longer calls for a person */
    dismiss: (id: string, request?: DeliveryDismissRequest, options?: CallOptions) => Promise<Delivery>;
    /** Dismiss all dead deliveries that match */
    dismiss_matching: (request?: DeliveryDismissMatchingRequest, options?: CallOptions) => Promise<Dismissed>;
    /** Make a delivery's waiting retry due */
    retry_now: (id: string, options?: CallOptions) => Promise<Delivery>;
    /** Remove the answer that is kept with one attempt */
    erase_answer: (id: string, request: DeliveryEraseAnswerRequest, options?: CallOptions) => Promise<Delivery>;
    /** Say whether an uncertain delivery was received */
    resolve: (id: string, request: DeliveryResolveRequest, options?: CallOptions) => Promise<Delivery>;
    /** Cancel the pending delivery that has a job key */
    withdraw: (request: DeliveryWithdrawRequest, options?: CallOptions) => Promise<Withdrawn>;
  };
  declare readonly join: {
    /** Say that a join has its members, and what follows when they have ended */
    close: (request: JoinCloseRequest, options?: CallOptions) => Promise<Join>;
    /** Show a join's progress */
    get: (name: string, options?: CallOptions) => Promise<Join>;
    /** List joins */
    list: (request?: JoinListRequest, options?: CallOptions) => Promise<JoinPage>;
  };
  declare readonly follow_up: {
    /** List the follow-ups that could not be accepted */
    failures: (request?: FollowUpFailuresRequest, options?: CallOptions) => Promise<FollowUpRecordPage>;
    /** Try failed follow-ups again */
    retry: (request?: FollowUpRetryRequest, options?: CallOptions) => Promise<FollowUpsRetried>;
  };
  declare readonly source: {
    /** Take signed webhooks from a provider */
    create: (request: SourceCreateRequest, options?: CallOptions) => Promise<Source>;
    /** List sources */
    list: (request?: SourceListRequest, options?: CallOptions) => Promise<SourcePage>;
    /** Show a source */
    get: (name: string, options?: CallOptions) => Promise<Source>;
    /** Change a source */
    update: (name: string, request?: SourceUpdateRequest, options?: CallOptions) => Promise<Source>;
    /** Remove a source. Its subscribers and events stay */
    delete: (name: string, options?: CallOptions) => Promise<Done>;
    /** Give a source a well-signed sample, as its provider would */
    test: (name: string, request?: SourceTestRequest, options?: CallOptions) => Promise<SourceTested>;
    /** List the requests that a source refused */
    rejections: (name: string, request?: SourceRejectionsRequest, options?: CallOptions) => Promise<RejectionPage>;
    /** Let in a well-signed request that was refused for its shape */
    admit: (rejectionId: string, options?: CallOptions) => Promise<EventPublished>;
  };
  declare readonly preset: {
    /** List the providers whose signatures are known */
    list: (options?: CallOptions) => Promise<PresetList>;
  };
  declare readonly transform: {
    /** Show what a transform makes of a payload */
    preview: (request: TransformPreviewRequest, options?: CallOptions) => Promise<TransformResult>;
  };
  declare readonly claim: {
    /** Take the lease on a piece of work, or get its saved result */
    acquire: (request: ClaimAcquireRequest, options?: CallOptions) => Promise<Acquisition>;
    /** Save the result of claimed work */
    complete: (request: ClaimCompleteRequest, options?: CallOptions) => Promise<Claim>;
    /** Give up a claim whose work was not done */
    release: (request: ClaimReleaseRequest, options?: CallOptions) => Promise<Claim>;
    /** Change when a claim's lease ends */
    extend: (request: ClaimExtendRequest, options?: CallOptions) => Promise<Claim>;
    /** Show a claim */
    get: (key: string, options?: CallOptions) => Promise<Claim>;
  };
  declare readonly outbox: {
    /** List the outbox rows that were refused */
    rejections: (request?: OutboxRejectionsRequest, options?: CallOptions) => Promise<RejectionPage>;
  };
  declare readonly cron: {
    /** Create a cron job, or change one by name */
    create: (request?: CronCreateRequest, options?: CallOptions) => Promise<CronJob>;
    /** List cron jobs */
    list: (request?: CronListRequest, options?: CallOptions) => Promise<CronJobPage>;
    /** Show a cron job */
    get: (id: string, options?: CallOptions) => Promise<CronJob>;
    /** Stop a cron job's ticks */
    pause: (id: string, options?: CallOptions) => Promise<CronJob>;
    /** Fire a cron job again from its next tick */
    resume: (id: string, options?: CallOptions) => Promise<CronJob>;
    /** Run a cron job once, now */
    trigger: (id: string, options?: CallOptions) => Promise<CronRun>;
    /** Remove a cron job */
    delete: (id: string, options?: CallOptions) => Promise<Done>;
    readonly runs: {
      /** List a cron job's runs */
      list: (id: string, request?: CronRunsListRequest, options?: CallOptions) => Promise<CronRunPage>;
    };
    /** Show when a schedule would fire */
    preview: (request?: CronPreviewRequest, options?: CallOptions) => Promise<Preview>;
  };
  declare readonly key: {
    /** Make an API key */
    create: (request: KeyCreateRequest, options?: CallOptions) => Promise<Key>;
    /** List API keys */
    list: (request?: KeyListRequest, options?: CallOptions) => Promise<KeyPage>;
    /** Revoke an API key */
    revoke: (id: string, options?: CallOptions) => Promise<Key>;
    /** Show the calling key's credentials for AWS's SQS clients */
    aws_credentials: (options?: CallOptions) => Promise<AwsCredentials>;
  };
  declare readonly portal: {
    /** Make a short-lived link to one tenant's endpoints and deliveries */
    link: (request?: PortalLinkRequest, options?: CallOptions) => Promise<PortalLink>;
    /** End a tenant's portal links before their time */
    revoke: (request?: PortalRevokeRequest, options?: CallOptions) => Promise<Done>;
  };
  declare readonly audit: {
    /** List changes of settings, recovery actions and readings of secrets */
    list: (request?: AuditListRequest, options?: CallOptions) => Promise<AuditEntryPage>;
  };
  declare readonly settings: {
    /** Make settings what a document says, all or nothing */
    apply: (request: SettingsApplyRequest, options?: CallOptions) => Promise<SettingsApplied>;
    /** List the settings of one kind, in the form that `apply` takes */
    export: (kind: string, request?: SettingsExportRequest, options?: CallOptions) => Promise<SettingsEntryPage>;
  };
  declare readonly server: {
    /** Show totals, and what needs a person */
    status: (options?: CallOptions) => Promise<Status>;
    /** Reschedule what was scheduled while the clock was ahead */
    mend_clock: (options?: CallOptions) => Promise<ClockWaits>;
  };
  declare readonly payload: {
    /** Store a body of any type, to send by reference */
    put: (body: RawBody, options?: CallOptions) => Promise<PayloadStored>;
    /** Read a stored payload */
    get: (ref: string, options?: CallOptions) => Promise<RawBody>;
  };
}

export const routes: Record<string, Route> = {
  "queue.publish": {"method":"POST","path":"/v1/queue/publish","hasId":false,"input":"fields","output":"json"},
  "queue.publish_batch": {"method":"POST","path":"/v1/queue/publish_batch","hasId":false,"input":"fields","output":"json"},
  "queue.consume": {"method":"POST","path":"/v1/queue/consume","hasId":false,"input":"fields","output":"json"},
  "queue.ack": {"method":"POST","path":"/v1/queue/ack","hasId":false,"input":"fields","output":"json"},
  "queue.ack_batch": {"method":"POST","path":"/v1/queue/ack_batch","hasId":false,"input":"fields","output":"json"},
  "queue.nack": {"method":"POST","path":"/v1/queue/nack","hasId":false,"input":"fields","output":"json"},
  "queue.extend": {"method":"POST","path":"/v1/queue/extend","hasId":false,"input":"fields","output":"json"},
  "queue.create": {"method":"POST","path":"/v1/queue/create","hasId":false,"input":"fields","output":"json"},
  "queue.list": {"method":"GET","path":"/v1/queue/list","hasId":false,"input":"fields","output":"json"},
  "queue.get": {"method":"GET","path":"/v1/queue/get","hasId":true,"input":"none","output":"json"},
  "queue.stats": {"method":"GET","path":"/v1/queue/stats","hasId":true,"input":"fields","output":"json"},
  "queue.pause": {"method":"POST","path":"/v1/queue/pause","hasId":true,"input":"none","output":"json"},
  "queue.resume": {"method":"POST","path":"/v1/queue/resume","hasId":true,"input":"none","output":"json"},
  "queue.purge": {"method":"POST","path":"/v1/queue/purge","hasId":true,"input":"none","output":"json"},
  "queue.delete": {"method":"POST","path":"/v1/queue/delete","hasId":true,"input":"none","output":"json"},
  "queue.dlq.list": {"method":"GET","path":"/v1/queue/dlq/list","hasId":true,"input":"fields","output":"json"},
  "queue.dlq.redrive": {"method":"POST","path":"/v1/queue/dlq/redrive","hasId":true,"input":"fields","output":"json"},
  "queue.move.start": {"method":"POST","path":"/v1/queue/move/start","hasId":true,"input":"fields","output":"json"},
  "queue.move.list": {"method":"GET","path":"/v1/queue/move/list","hasId":true,"input":"none","output":"json"},
  "queue.move.cancel": {"method":"POST","path":"/v1/queue/move/cancel","hasId":true,"input":"fields","output":"json"},
  "queue.push_subscribe": {"method":"POST","path":"/v1/queue/push_subscribe","hasId":true,"input":"fields","output":"json"},
  "queue.push_unsubscribe": {"method":"POST","path":"/v1/queue/push_unsubscribe","hasId":true,"input":"none","output":"json"},
  "webhook.send": {"method":"POST","path":"/v1/webhook/send","hasId":false,"input":"fields","output":"json"},
  "webhook.secret": {"method":"GET","path":"/v1/webhook/secret","hasId":false,"input":"fields","output":"json"},
  "webhook.rotate_secret": {"method":"POST","path":"/v1/webhook/rotate_secret","hasId":false,"input":"fields","output":"json"},
  "event.publish": {"method":"POST","path":"/v1/event/publish","hasId":false,"input":"fields","output":"json"},
  "event.publish_batch": {"method":"POST","path":"/v1/event/publish_batch","hasId":false,"input":"fields","output":"json"},
  "event.get": {"method":"GET","path":"/v1/event/get","hasId":true,"input":"fields","output":"json"},
  "event.list": {"method":"GET","path":"/v1/event/list","hasId":false,"input":"fields","output":"json"},
  "event.replay": {"method":"POST","path":"/v1/event/replay","hasId":false,"input":"fields","output":"json"},
  "event.erase": {"method":"POST","path":"/v1/event/erase","hasId":true,"input":"fields","output":"json"},
  "event_type.create": {"method":"POST","path":"/v1/event_type/create","hasId":false,"input":"fields","output":"json"},
  "event_type.list": {"method":"GET","path":"/v1/event_type/list","hasId":false,"input":"fields","output":"json"},
  "event_type.get": {"method":"GET","path":"/v1/event_type/get","hasId":true,"input":"none","output":"json"},
  "event_type.delete": {"method":"POST","path":"/v1/event_type/delete","hasId":true,"input":"none","output":"json"},
  "tenant.update": {"method":"POST","path":"/v1/tenant/update","hasId":true,"input":"fields","output":"json"},
  "tenant.get": {"method":"GET","path":"/v1/tenant/get","hasId":true,"input":"none","output":"json"},
  "tenant.list": {"method":"GET","path":"/v1/tenant/list","hasId":false,"input":"fields","output":"json"},
  "tenant.erase": {"method":"POST","path":"/v1/tenant/erase","hasId":true,"input":"none","output":"json"},
  "tenant.delete": {"method":"POST","path":"/v1/tenant/delete","hasId":true,"input":"none","output":"json"},
  "subscriber.create": {"method":"POST","path":"/v1/subscriber/create","hasId":false,"input":"fields","output":"json"},
  "subscriber.list": {"method":"GET","path":"/v1/subscriber/list","hasId":false,"input":"fields","output":"json"},
  "subscriber.get": {"method":"GET","path":"/v1/subscriber/get","hasId":true,"input":"none","output":"json"},
  "subscriber.stats": {"method":"GET","path":"/v1/subscriber/stats","hasId":true,"input":"none","output":"json"},
  "subscriber.secret": {"method":"GET","path":"/v1/subscriber/secret","hasId":true,"input":"none","output":"json"},
  "subscriber.update": {"method":"POST","path":"/v1/subscriber/update","hasId":true,"input":"fields","output":"json"},
  "subscriber.pause": {"method":"POST","path":"/v1/subscriber/pause","hasId":true,"input":"none","output":"json"},
  "subscriber.resume": {"method":"POST","path":"/v1/subscriber/resume","hasId":true,"input":"none","output":"json"},
  "subscriber.delete": {"method":"POST","path":"/v1/subscriber/delete","hasId":true,"input":"none","output":"json"},
  "subscriber.test": {"method":"POST","path":"/v1/subscriber/test","hasId":true,"input":"fields","output":"json"},
  "subscriber.retry_now": {"method":"POST","path":"/v1/subscriber/retry_now","hasId":true,"input":"none","output":"json"},
  "subscriber.rotate_secret": {"method":"POST","path":"/v1/subscriber/rotate_secret","hasId":true,"input":"fields","output":"json"},
  "delivery.get": {"method":"GET","path":"/v1/delivery/get","hasId":true,"input":"none","output":"json"},
  "delivery.list": {"method":"GET","path":"/v1/delivery/list","hasId":false,"input":"fields","output":"json"},
  "delivery.replay": {"method":"POST","path":"/v1/delivery/replay","hasId":true,"input":"none","output":"json"},
  "delivery.replay_matching": {"method":"POST","path":"/v1/delivery/replay","hasId":false,"input":"fields","output":"json"},
  "delivery.cancel": {"method":"POST","path":"/v1/delivery/cancel","hasId":true,"input":"none","output":"json"},
  "delivery.cancel_matching": {"method":"POST","path":"/v1/delivery/cancel","hasId":false,"input":"fields","output":"json"},
  "delivery.restore": {"method":"POST","path":"/v1/delivery/restore","hasId":true,"input":"none","output":"json"},
  "delivery.dismiss": {"method":"POST","path":"/v1/delivery/dismiss","hasId":true,"input":"fields","output":"json"},
  "delivery.dismiss_matching": {"method":"POST","path":"/v1/delivery/dismiss","hasId":false,"input":"fields","output":"json"},
  "delivery.retry_now": {"method":"POST","path":"/v1/delivery/retry_now","hasId":true,"input":"none","output":"json"},
  "delivery.erase_answer": {"method":"POST","path":"/v1/delivery/erase_answer","hasId":true,"input":"fields","output":"json"},
  "delivery.resolve": {"method":"POST","path":"/v1/delivery/resolve","hasId":true,"input":"fields","output":"json"},
  "delivery.withdraw": {"method":"POST","path":"/v1/delivery/withdraw","hasId":false,"input":"fields","output":"json"},
  "join.close": {"method":"POST","path":"/v1/join/close","hasId":false,"input":"fields","output":"json"},
  "join.get": {"method":"GET","path":"/v1/join/get","hasId":true,"input":"none","output":"json"},
  "join.list": {"method":"GET","path":"/v1/join/list","hasId":false,"input":"fields","output":"json"},
  "follow_up.failures": {"method":"GET","path":"/v1/follow_up/failures","hasId":false,"input":"fields","output":"json"},
  "follow_up.retry": {"method":"POST","path":"/v1/follow_up/retry","hasId":false,"input":"fields","output":"json"},
  "source.create": {"method":"POST","path":"/v1/source/create","hasId":false,"input":"fields","output":"json"},
  "source.list": {"method":"GET","path":"/v1/source/list","hasId":false,"input":"fields","output":"json"},
  "source.get": {"method":"GET","path":"/v1/source/get","hasId":true,"input":"none","output":"json"},
  "source.update": {"method":"POST","path":"/v1/source/update","hasId":true,"input":"fields","output":"json"},
  "source.delete": {"method":"POST","path":"/v1/source/delete","hasId":true,"input":"none","output":"json"},
  "source.test": {"method":"POST","path":"/v1/source/test","hasId":true,"input":"fields","output":"json"},
  "source.rejections": {"method":"GET","path":"/v1/source/rejections","hasId":true,"input":"fields","output":"json"},
  "source.admit": {"method":"POST","path":"/v1/source/admit","hasId":true,"input":"none","output":"json"},
  "preset.list": {"method":"GET","path":"/v1/preset/list","hasId":false,"input":"none","output":"json"},
  "transform.preview": {"method":"POST","path":"/v1/transform/preview","hasId":false,"input":"fields","output":"json"},
  "claim.acquire": {"method":"POST","path":"/v1/claim/acquire","hasId":false,"input":"fields","output":"json"},
  "claim.complete": {"method":"POST","path":"/v1/claim/complete","hasId":false,"input":"fields","output":"json"},
  "claim.release": {"method":"POST","path":"/v1/claim/release","hasId":false,"input":"fields","output":"json"},
  "claim.extend": {"method":"POST","path":"/v1/claim/extend","hasId":false,"input":"fields","output":"json"},
  "claim.get": {"method":"GET","path":"/v1/claim/get","hasId":true,"input":"none","output":"json"},
  "outbox.rejections": {"method":"GET","path":"/v1/outbox/rejections","hasId":false,"input":"fields","output":"json"},
  "cron.create": {"method":"POST","path":"/v1/cron/create","hasId":false,"input":"fields","output":"json"},
  "cron.list": {"method":"GET","path":"/v1/cron/list","hasId":false,"input":"fields","output":"json"},
  "cron.get": {"method":"GET","path":"/v1/cron/get","hasId":true,"input":"none","output":"json"},
  "cron.pause": {"method":"POST","path":"/v1/cron/pause","hasId":true,"input":"none","output":"json"},
  "cron.resume": {"method":"POST","path":"/v1/cron/resume","hasId":true,"input":"none","output":"json"},
  "cron.trigger": {"method":"POST","path":"/v1/cron/trigger","hasId":true,"input":"none","output":"json"},
  "cron.delete": {"method":"POST","path":"/v1/cron/delete","hasId":true,"input":"none","output":"json"},
  "cron.runs.list": {"method":"GET","path":"/v1/cron/runs/list","hasId":true,"input":"fields","output":"json"},
  "cron.preview": {"method":"POST","path":"/v1/cron/preview","hasId":false,"input":"fields","output":"json"},
  "key.create": {"method":"POST","path":"/v1/key/create","hasId":false,"input":"fields","output":"json"},
  "key.list": {"method":"GET","path":"/v1/key/list","hasId":false,"input":"fields","output":"json"},
  "key.revoke": {"method":"POST","path":"/v1/key/revoke","hasId":true,"input":"none","output":"json"},
  "key.aws_credentials": {"method":"GET","path":"/v1/key/aws_credentials","hasId":false,"input":"none","output":"json"},
  "portal.link": {"method":"POST","path":"/v1/portal/link","hasId":false,"input":"fields","output":"json"},
  "portal.revoke": {"method":"POST","path":"/v1/portal/revoke","hasId":false,"input":"fields","output":"json"},
  "audit.list": {"method":"GET","path":"/v1/audit/list","hasId":false,"input":"fields","output":"json"},
  "settings.apply": {"method":"POST","path":"/v1/settings/apply","hasId":false,"input":"fields","output":"json"},
  "settings.export": {"method":"GET","path":"/v1/settings/export","hasId":true,"input":"fields","output":"json"},
  "server.status": {"method":"GET","path":"/v1/server/status","hasId":false,"input":"none","output":"json"},
  "server.mend_clock": {"method":"POST","path":"/v1/server/mend_clock","hasId":false,"input":"none","output":"json"},
  "payload.put": {"method":"POST","path":"/v1/payload/put","hasId":false,"input":"bytes","output":"json"},
  "payload.get": {"method":"GET","path":"/v1/payload/get","hasId":true,"input":"none","output":"bytes"},
};
