use super::*;

words! {
    #[derive(Default)]
    pub enum QueueType {
        #[default]
        Standard = 0 "standard",
        Fifo = 1 "fifo",
    }
}

words! {
    /// While paused or disabled, deliveries wait until it is resumed or they expire.
    pub enum LaneState {
        Active = 0 "active",
        Paused = 1 "paused",
        Disabled = 2 "disabled",
    }
}

job! {
    pub struct PublishRequest {
        /// The queue, made if it does not exist. A batch names it once for all its messages.
        pub queue: Option<String>,
        /// Any JSON value, delivered exactly as it is written.
        pub payload: Json,
        /// Makes `payload`, which must then be a string, a text of this type rather than JSON.
        pub content_type: Option<String>,
        /// In a `fifo` queue, each group has one message out at a time. `group_max_running` and
        /// `fair` go by it too.
        pub group: Option<String>,
        /// Attempts in all, in place of the queue's `max_retries` + 1.
        pub max_attempts: Option<u32>,
        /// Statistics can be split by it.
        pub label: Option<String>,
        /// The same key with the same content is one message.
        pub idempotency_key: Option<String>,
        /// The same id is one message, whatever its content.
        pub dedup_id: Option<String>,
        /// Up to 64 names to text, 16 KiB in all, that travel with the payload.
        pub attributes: Option<Attributes>,
    }
}

requests! {
    pub struct PublishBatchRequest {
        pub queue: String,
        /// At most 1000, stored all or nothing.
        pub messages: Vec<PublishRequest>,
        /// The same key with the same messages is one batch.
        pub idempotency_key: Option<String>,
    }

    pub struct ConsumeRequest {
        pub queue: String,
        /// Default 1, at most 1000.
        pub max_messages: Option<u32>,
        /// In a `fifo` queue: how many of them may be of one group, in order. Default 1.
        pub max_per_group: Option<u32>,
        /// Seconds until the messages are offered again: at most 43200.
        pub visibility_timeout: Option<Span>,
        /// Seconds to wait for a message: default 0, at most 60.
        pub wait_seconds: Option<Span>,
    }

    pub struct AckRequest {
        pub queue: String,
        pub message_id: String,
        /// From `consume`. Without it, a late call can settle another consumer's lease.
        pub receipt: Option<String>,
        /// Kept in the ledger: at most 256 KiB.
        pub result: Option<Json>,
        /// Published together with this ack, unless it is a repeat. It needs the scope `publish`.
        pub then: Option<Vec<FollowUp>>,
    }

    pub struct AckItem {
        pub message_id: String,
        pub receipt: Option<String>,
        pub result: Option<Json>,
        pub then: Option<Vec<FollowUp>>,
    }

    pub struct AckBatchRequest {
        pub queue: String,
        /// At most 1000, each settled by itself.
        pub messages: Vec<AckItem>,
    }

    pub struct NackRequest {
        pub queue: String,
        pub message_id: String,
        pub receipt: Option<String>,
        /// False makes the message dead. Default true.
        pub requeue: Option<bool>,
        /// Seconds until the next attempt, in place of the queue's `retry_schedule`.
        pub delay_seconds: Option<Span>,
        /// Kept with the attempt: its first 4 KiB.
        pub reason: Option<String>,
        /// False does not count this attempt. Default true.
        pub spend_attempt: Option<bool>,
    }

    pub struct ExtendRequest {
        pub queue: String,
        pub message_id: String,
        pub receipt: Option<String>,
        /// Seconds from now until the lease ends.
        pub visibility_timeout: Option<Span>,
    }

    pub struct CreateQueueRequest {
        pub name: String,
        pub r#type: Option<QueueType>,
        /// Default 5.
        pub max_retries: Option<u32>,
        /// Retry until a message expires, in place of `max_retries`. Default false.
        pub unlimited_retries: Option<bool>,
        /// Seconds before each retry; the last repeats. Default 5, 300, 1800, 7200, 18000.
        pub retry_schedule: Option<Vec<Span>>,
        /// Default 30.
        pub visibility_timeout_default: Option<Span>,
        /// For what is published to it with no time of its own. Default 0.
        pub delay_seconds_default: Option<Span>,
        /// The largest payload, in place of the server's limit. Attributes may take twice that.
        pub max_message_bytes: Option<u32>,
        /// Default 14, at most 30.
        pub message_retention_days: Option<f64>,
        /// How long an idempotency key is remembered. Default 86400.
        pub dedup_window_seconds: Option<Span>,
        /// Gets a copy of each dead message.
        pub dead_letter_queue: Option<String>,
        /// Whether it gets those that expired too. Default true.
        pub dead_letter_expired: Option<bool>,
        /// Messages and tasks out at once, across all nodes.
        pub max_running: Option<u32>,
        /// The same, for each `group`.
        pub group_max_running: Option<u32>,
        /// Messages and tasks given out a second, across all nodes.
        pub rate_per_second: Option<f64>,
        /// Groups take turns. Default false.
        pub fair: Option<bool>,
        /// Your own names, each to a text, or to `null` to remove it.
        pub metadata: Option<MetadataChange>,
        /// Settings to remove: `dead_letter_queue`, `max_running`, `group_max_running`,
        /// `rate_per_second`, `max_message_bytes`.
        pub unset: Option<Vec<String>>,
    }

    pub struct StartMoveRequest {
        /// A queue that exists. Without it, each dead letter goes back to where it died.
        pub to: Option<String>,
        /// Messages a second: 1 to 1000. No limit by default.
        pub rate_per_second: Option<u32>,
    }

    pub struct CancelMoveRequest {
        /// Cancel only this move. Default: the one that is running.
        pub move_id: Option<String>,
    }

    pub struct QueueStatsQuery {
        /// Count only the messages with this label.
        pub label: Option<String>,
    }

    pub struct RedriveRequest {
        /// Leave it out to redrive every dead message.
        pub message_id: Option<String>,
    }
}

pushing! {
    pub struct PushSubscribeRequest {
        /// Settings to remove: `rate_per_second`, `retry`, `method`, `signature`, `oauth2`,
        /// `client_certificate`, `forward_headers`, `transform`.
        pub unset: Option<Vec<String>>,
    }
}

with_payload! {
    pub struct LeasedMessage {
        pub message_id: String,
        /// Send it back with `ack`, `nack` and `extend`.
        pub receipt: String,
        /// From 1.
        pub attempt: u32,
        /// Earlier attempts that count against its present budget.
        #[serde(default)]
        pub spent_attempts: u32,
        /// Set for the copy of a dead message in a dead-letter queue.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub dead_letter_of: Option<DeadLetterOf>,
        pub scheduled_at: Time,
        pub lease_expires_at: Time,
        /// The publisher's key, or else one that is the same on every retry and replay.
        pub idempotency_key: String,
        pub event_id: Option<String>,
        pub event_type: Option<String>,
        pub source: Option<String>,
        pub tenant: String,
        /// An event's subject, or a message's group.
        pub subject: Option<String>,
        pub version: Option<i64>,
        pub label: Option<String>,
        pub traceparent: Option<String>,
        pub tracestate: Option<String>,
        #[serde(default)]
        pub attributes: Attributes,
    }
}

with_payload! {
    pub struct DeadLetter {
        pub message_id: String,
        pub reason: Option<Reason>,
        /// What the last attempt said, such as a nack's `reason`.
        pub error: Option<String>,
        pub attempt_count: u32,
        pub finished_at: Option<Time>,
        #[serde(default)]
        pub attributes: Attributes,
    }
}

replies! {
    pub struct DeadLetterOf {
        /// The id that it was published with.
        pub message_id: String,
        /// Where it died.
        pub queue: String,
        /// Its attempts until then.
        pub attempts: u32,
    }

    /// The moving of a queue's waiting messages to other queues.
    pub struct Move {
        pub id: String,
        /// Such as `running`, `completed`, `cancelled` or `failed`.
        pub state: String,
        pub to: Option<String>,
        pub rate_per_second: Option<u32>,
        pub moved: u64,
        /// How many waited when it began.
        pub total: u64,
        /// Why it failed.
        pub error: Option<String>,
        pub created_at: Time,
    }

    pub struct Published {
        pub message_id: String,
        pub duplicate: bool,
        /// For a duplicate: the state that the first is in, if it is still on record.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub state: Option<State>,
    }

    pub struct Settled {
        pub message_id: String,
        pub state: State,
    }

    pub struct AckResult {
        pub message_id: String,
        pub ok: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub error: Option<ApiError>,
    }

    pub struct Queue {
        pub name: String,
        pub r#type: QueueType,
        pub state: LaneState,
        /// Its push subscription has failed 10 times in a row.
        #[serde(default)]
        pub failing: bool,
        pub max_retries: u32,
        #[serde(default)]
        pub unlimited_retries: bool,
        pub retry_schedule: Vec<Span>,
        pub visibility_timeout_default: Span,
        #[serde(default)]
        pub delay_seconds_default: Span,
        pub max_message_bytes: Option<u32>,
        pub message_retention_days: serde_json::Number,
        pub dedup_window_seconds: Span,
        pub dead_letter_queue: Option<String>,
        #[serde(default)]
        pub dead_letter_expired: bool,
        pub max_running: Option<u32>,
        pub group_max_running: Option<u32>,
        pub rate_per_second: Option<f64>,
        #[serde(default)]
        pub fair: bool,
        pub push_subscription: Option<PushSubscription>,
        #[serde(default)]
        pub metadata: Metadata,
        pub created_at: Time,
        #[serde(default)]
        pub updated_at: Time,
        /// What its settings name that does not exist.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub dangling: Vec<Dangling>,
    }

    pub struct PushSubscription {
        pub subscription_id: String,
        /// Only `push_subscribe` shows it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub secret: Option<String>,
        #[serde(flatten)]
        pub endpoint: Endpoint,
    }

    pub struct Redriven {
        pub redriven: u64,
    }
}

/// What makes two deliveries the same event, and which of two events is the newer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventKey<'a> {
    pub id: &'a str,
    pub subject: Option<&'a str>,
    pub version: Option<i64>,
}

impl LeasedMessage {
    /// The same on every retry and replay.
    pub fn key(&self) -> EventKey<'_> {
        EventKey {
            id: &self.idempotency_key,
            subject: self.subject.as_deref(),
            version: self.version,
        }
    }
}
