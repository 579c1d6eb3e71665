# Generated from /openapi.json by `npm run generate`. Do not edit.
"""The requests and replies of the API."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, TypeAlias

from typing_extensions import NotRequired, TypedDict

__all__ = [
    "AckResult",
    "AckResultList",
    "Acquisition",
    "Alarm",
    "ApiError",
    "Attempt",
    "AuditEntry",
    "AuditEntryPage",
    "AuditListRequest",
    "AwsCredentials",
    "Cancelled",
    "Category",
    "Claim",
    "ClaimAcquireRequest",
    "ClaimCompleteRequest",
    "ClaimExtendRequest",
    "ClaimReleaseRequest",
    "ClaimState",
    "ClaimStats",
    "ClaimStatus",
    "ClientCertificate",
    "ClockWaits",
    "CronCreateClientCertificate",
    "CronCreateOauth2",
    "CronCreateRequest",
    "CronCreateSignature",
    "CronCreateTransform",
    "CronJob",
    "CronJobPage",
    "CronListRequest",
    "CronPreviewRequest",
    "CronRun",
    "CronRunPage",
    "CronRunsListRequest",
    "CronState",
    "Damage",
    "Dangling",
    "DeadLetter",
    "DeadLetterOf",
    "DeadLetterPage",
    "Delivery",
    "DeliveryCancelMatchingRequest",
    "DeliveryDismissMatchingRequest",
    "DeliveryDismissRequest",
    "DeliveryEraseAnswerRequest",
    "DeliveryListRequest",
    "DeliveryPage",
    "DeliveryReplayMatchingRequest",
    "DeliveryResolveRequest",
    "DeliveryWithdrawRequest",
    "Dismissed",
    "Done",
    "Encoding",
    "Erased",
    "ErrorCode",
    "Event",
    "EventDelivery",
    "EventEraseRequest",
    "EventGetRequest",
    "EventListRequest",
    "EventPage",
    "EventPublishBatchEventsItem",
    "EventPublishBatchRequest",
    "EventPublishRequest",
    "EventPublishStep",
    "EventPublished",
    "EventPublishedList",
    "EventReplayRequest",
    "EventType",
    "EventTypeCreateRequest",
    "EventTypeListRequest",
    "EventTypePage",
    "EveryStatus",
    "FieldChange",
    "FollowUpFailuresRequest",
    "FollowUpRecord",
    "FollowUpRecordPage",
    "FollowUpRetryRequest",
    "FollowUpsRetried",
    "HashKind",
    "HttpMethod",
    "IdLocator",
    "InboundReply",
    "Join",
    "JoinCloseOnFailureItem",
    "JoinCloseOnSuccessItem",
    "JoinCloseRequest",
    "JoinListRequest",
    "JoinPage",
    "Key",
    "KeyChange",
    "KeyCreateRequest",
    "KeyListRequest",
    "KeyPage",
    "LaneState",
    "LeasedMessage",
    "LeasedMessageList",
    "Move",
    "MoveList",
    "OAuth2",
    "OnStatus",
    "OnUnknown",
    "Ordering",
    "OutboxRejectionsRequest",
    "Outcome",
    "PayloadStored",
    "Percentiles",
    "PortalLink",
    "PortalLinkRequest",
    "PortalRevokeRequest",
    "Preset",
    "PresetList",
    "Preview",
    "Provider",
    "Published",
    "PublishedList",
    "PushSubscription",
    "Queue",
    "QueueAckBatchMessagesItem",
    "QueueAckBatchMessagesItemThenItem",
    "QueueAckBatchRequest",
    "QueueAckRequest",
    "QueueAckThenItem",
    "QueueConsumeRequest",
    "QueueCreateRequest",
    "QueueDlqListRequest",
    "QueueDlqRedriveRequest",
    "QueueExtendRequest",
    "QueueListRequest",
    "QueueMoveCancelRequest",
    "QueueMoveStartRequest",
    "QueueNackRequest",
    "QueuePage",
    "QueuePublishBatchMessagesItem",
    "QueuePublishBatchMessagesItemOnFailureItem",
    "QueuePublishBatchMessagesItemOnSuccessItem",
    "QueuePublishBatchRequest",
    "QueuePublishOnFailureItem",
    "QueuePublishOnSuccessItem",
    "QueuePublishRequest",
    "QueuePublishStep",
    "QueuePushSubscribeClientCertificate",
    "QueuePushSubscribeOauth2",
    "QueuePushSubscribeRequest",
    "QueuePushSubscribeRetry",
    "QueuePushSubscribeSignature",
    "QueuePushSubscribeTransform",
    "QueueStatsRequest",
    "QueueType",
    "Reason",
    "Redriven",
    "Rejection",
    "RejectionPage",
    "RejectionReason",
    "Replayed",
    "Retried",
    "RetryPolicy",
    "Routed",
    "Scope",
    "Secret",
    "SettingsApplied",
    "SettingsApplyRequest",
    "SettingsChange",
    "SettingsEntry",
    "SettingsEntryPage",
    "SettingsExportRequest",
    "Settled",
    "Signature",
    "Source",
    "SourceCreateRequest",
    "SourceCreateVerify",
    "SourceListRequest",
    "SourcePage",
    "SourceRejectionsRequest",
    "SourceTestRequest",
    "SourceTested",
    "SourceUpdateRequest",
    "SourceUpdateVerify",
    "State",
    "Stats",
    "Status",
    "Subscriber",
    "SubscriberCreateClientCertificate",
    "SubscriberCreateOauth2",
    "SubscriberCreateRequest",
    "SubscriberCreateRetry",
    "SubscriberCreateSignature",
    "SubscriberCreateTransform",
    "SubscriberListRequest",
    "SubscriberPage",
    "SubscriberRotateSecretRequest",
    "SubscriberTestRequest",
    "SubscriberUpdateClientCertificate",
    "SubscriberUpdateOauth2",
    "SubscriberUpdateRequest",
    "SubscriberUpdateRetry",
    "SubscriberUpdateSignature",
    "SubscriberUpdateTransform",
    "Tenant",
    "TenantListRequest",
    "TenantPage",
    "TenantUpdateRequest",
    "TestSent",
    "Transform",
    "TransformPreviewEvent",
    "TransformPreviewRequest",
    "TransformPreviewTransform",
    "TransformResult",
    "Trouble",
    "Verify",
    "Walk",
    "WebhookRotateSecretRequest",
    "WebhookSecretRequest",
    "WebhookSendClientCertificate",
    "WebhookSendOauth2",
    "WebhookSendOnFailureItem",
    "WebhookSendOnSuccessItem",
    "WebhookSendRequest",
    "WebhookSendRetry",
    "WebhookSendSignature",
    "WebhookSendStep",
    "WebhookSendTransform",
    "WebhookSent",
    "Withdrawn",
]


class Routed(TypedDict):
    id: str
    subscriber_id: str


class InboundReply(TypedDict):
    event_id: str
    duplicate: bool
    deliveries: list[Routed]
    """One for each matching subscriber. Of over 20,000, the first 1000."""
    delivery_count: NotRequired[int | None]
    """How many deliveries there are, if `deliveries` leaves some out."""
    deliveries_truncated: NotRequired[bool | None]
    """Present, and true, if `deliveries` leaves some out."""


State: TypeAlias = Literal[
    "pending", "running", "uncertain", "succeeded", "dead", "superseded", "cancelled"
]


class Published(TypedDict):
    message_id: str
    duplicate: bool
    state: NotRequired[State | None]
    """For a duplicate: the state that the first is in, if it is still on record."""


class PublishedList(TypedDict):
    items: list[Published]


class DeadLetterOf(TypedDict):
    message_id: str
    """The id that it was published with."""
    queue: str
    """Where it died."""
    attempts: int
    """Its attempts until then."""


class LeasedMessage(TypedDict):
    message_id: str
    receipt: str
    """Send it back with `ack`, `nack` and `extend`."""
    attempt: int
    """From 1."""
    spent_attempts: int
    """Earlier attempts that count against its present budget."""
    dead_letter_of: NotRequired[DeadLetterOf | None]
    """Set for the copy of a dead message in a dead-letter queue."""
    scheduled_at: str
    lease_expires_at: str
    idempotency_key: str
    """The publisher's key, or else one that is the same on every retry and replay."""
    event_id: str | None
    event_type: str | None
    source: str | None
    tenant: str
    subject: str | None
    """An event's subject, or a message's group."""
    version: int | None
    label: str | None
    traceparent: str | None
    tracestate: str | None
    attributes: dict[str, str]
    payload: NotRequired[Any]
    """The payload exactly as it came, if it is JSON."""
    payload_base64: NotRequired[str | None]
    """The bytes, if they are not JSON or have white space around it."""
    content_type: NotRequired[str | None]
    """Set where the payload came with a type of its own."""
    payload_text: NotRequired[str]
    """The payload's JSON text, before any parsing. The client adds it."""


class LeasedMessageList(TypedDict):
    items: list[LeasedMessage]


class Settled(TypedDict):
    message_id: str
    state: State


ErrorCode: TypeAlias = Literal[
    "invalid_request",
    "unauthorized",
    "forbidden",
    "not_found",
    "method_not_allowed",
    "conflict",
    "too_large",
    "rate_limited",
    "unavailable",
]


class ApiError(TypedDict):
    code: ErrorCode
    message: str
    """Names the field or limit, and what would be right."""


class AckResult(TypedDict):
    message_id: str
    ok: bool
    error: NotRequired[ApiError | None]


class AckResultList(TypedDict):
    items: list[AckResult]


QueueType: TypeAlias = Literal["standard", "fifo"]

LaneState: TypeAlias = Literal["active", "paused", "disabled"]
"""While paused or disabled, deliveries wait until it is resumed or they expire."""

HttpMethod: TypeAlias = Literal["POST", "PUT", "PATCH", "DELETE", "GET"]

HashKind: TypeAlias = Literal["sha1", "sha256", "sha512"]

Encoding: TypeAlias = Literal["hex", "base64"]


class Signature(TypedDict):
    """How to sign a request for a receiver that has a check of its own."""

    preset: NotRequired[str | None]
    """The provider whose scheme to start from, as `preset/list` names it."""
    header: NotRequired[str | None]
    """The header that holds the signature."""
    hash: NotRequired[HashKind | None]
    """Of the HMAC. Default `sha256`."""
    encoding: NotRequired[Encoding | None]
    """Default `hex`."""
    signed: NotRequired[str | None]
    """What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default
    `{body}`.
    """
    format: NotRequired[str | None]
    """What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default
    `{signature}`.
    """
    timestamp_header: NotRequired[str | None]
    """A header of its own for the time."""
    id_header: NotRequired[str | None]
    """A header of its own for the id."""
    secret: str
    """Any text. Replies mask it."""


class OAuth2(TypedDict):
    """OAuth2 client credentials."""

    token_url: str
    """Public HTTPS, or a range that the server allows."""
    client_id: str
    client_secret: str
    """Replies mask it."""
    scope: NotRequired[str | None]
    """Scopes, with spaces between them."""
    audience: NotRequired[str | None]


class ClientCertificate(TypedDict):
    certificate: str
    """In PEM, followed by any intermediates."""
    key: str
    """In PEM, not encrypted. Replies mask it."""


class Transform(TypedDict):
    """MiniJinja templates over `payload`, `attributes` and `event`."""

    body: NotRequired[str | None]
    """Sent in place of the payload."""
    headers: NotRequired[dict[str, str] | None]
    """Names of headers, each to a template. One that comes out empty is not sent."""


EveryStatus: TypeAlias = Literal["all"]

OnStatus: TypeAlias = list[int] | EveryStatus


class RetryPolicy(TypedDict):
    """Either a `schedule`, or exponential growth."""

    schedule: NotRequired[list[float] | None]
    """Seconds before each retry. `[]` is no retry."""
    max_attempts: NotRequired[int | None]
    """Attempts in all, the first included. Default 10."""
    initial_seconds: NotRequired[float | None]
    """Seconds before the first retry. Default 5."""
    factor: NotRequired[float | None]
    """How much each delay grows. Default 2."""
    max_seconds: NotRequired[float | None]
    """Where growth stops. Default one day."""
    jitter: NotRequired[float | None]
    """Up to this fraction is added to each delay. Default 0.1."""
    on_status: NotRequired[OnStatus | None]
    """More statuses to retry, or `\"all\"`."""


OnUnknown: TypeAlias = Literal["retry", "hold"]
"""What to do when a request may have arrived but no answer came."""


class PushSubscription(TypedDict):
    """A receiver that Reknock pushes to."""

    subscription_id: str
    secret: NotRequired[str | None]
    """Only `push_subscribe` shows it."""
    url: str
    headers: dict[str, str]
    """Values are masked."""
    method: HttpMethod | None
    signature: Signature | None
    oauth2: OAuth2 | None
    client_certificate: ClientCertificate | None
    forward_headers: list[str] | None
    transform: Transform | None
    public_key: str | None
    """For an Ed25519 secret: the `whpk_` key that verifies it."""
    timeout_seconds: float
    retry: RetryPolicy
    max_concurrency: int
    rate_per_second: float | None
    breaker: bool
    on_unknown: OnUnknown
    consecutive_failures: int
    """Transient failures in a row."""
    failing_since: str | None
    """The first failure since the last success."""
    next_probe_at: str | None
    """Set while its breaker is open."""
    held_until: str | None
    """Set while a 429 holds its deliveries."""


class Dangling(TypedDict):
    """A setting that names a source or queue which does not exist."""

    kind: str
    """Whose setting it is, such as `subscriber`, `queue` or `cron`."""
    id: str
    """The subscriber's id, or the name of the queue or cron job."""
    field: str
    """The setting, such as `source`, `queue` or `dead_letter_queue`."""
    missing: str
    """The name that it holds."""


class Queue(TypedDict):
    name: str
    type: QueueType
    state: LaneState
    failing: bool
    """Its push subscription has failed 10 times in a row."""
    max_retries: int
    unlimited_retries: bool
    retry_schedule: list[float]
    visibility_timeout_default: float
    delay_seconds_default: float
    max_message_bytes: int | None
    message_retention_days: float
    dedup_window_seconds: float
    dead_letter_queue: str | None
    dead_letter_expired: bool
    max_running: int | None
    group_max_running: int | None
    rate_per_second: float | None
    fair: bool
    push_subscription: PushSubscription | None
    metadata: dict[str, str]
    created_at: str
    updated_at: str
    dangling: NotRequired[list[Dangling]]
    """What its settings name that does not exist."""


class QueuePage(TypedDict):
    """One page of a list, newest first."""

    items: list[Queue]
    next_cursor: str | None
    """`null` on the last page."""


class Percentiles(TypedDict):
    """In seconds, at most an eighth above the true value. `null` before the first measurement."""

    p50: float | None
    p95: float | None
    p99: float | None


class Stats(TypedDict):
    """Counts by state are of deliveries that exist now. The rest are totals since the start."""

    ready: int
    """Waiting for a consumer, a free place, or the head of their group."""
    blocked: int
    """Those of `ready` that wait for the head of their group, or for room in it."""
    delayed: int
    """Waiting for their scheduled time or a retry."""
    running: int
    uncertain: int
    succeeded: int
    dead: int
    dismissed: int
    """Those of `dead` that no longer call for a person."""
    superseded: int
    cancelled: int
    oldest_ready_age_seconds: float
    """0 when nothing is ready."""
    duplicates: int
    """Publishes that were recognised as repeats."""
    created: int
    """Deliveries made."""
    endings: dict[str, int]
    """Endings, by state, by the reason for `dead`, or as `damaged`."""
    attempts: dict[str, int]
    """Attempts, by outcome."""
    attempts_per_delivery: dict[str, int]
    """Ended deliveries, by the number of attempts that they took."""
    scheduled_to_accepted_seconds: Percentiles
    attempt_duration_seconds: Percentiles
    """A request's time, or a worker's from consume to ack or nack."""
    calls_per_event: float | None
    """Attempts for each event. `null` before the first event."""
    labels: NotRequired[dict[str, Stats]]
    """For a queue: the same for each label."""
    labels_truncated: NotRequired[bool]
    """The queue counts 1000 labels apart, and has that many. Any other is only in its total."""
    not_counted: NotRequired[bool]
    """The label that was asked for is not one of those, so these zeros say nothing."""


class Cancelled(TypedDict):
    cancelled: int
    """Deliveries cancelled, or with `dry_run` those that would be."""
    dangling: NotRequired[list[Dangling]]
    """After a delete: the first 100 settings that still name what was deleted."""
    dangling_count: NotRequired[int | None]
    """How many there are, if any."""


Reason: TypeAlias = Literal["attempts_exhausted", "expired", "rejected", "blocked_destination"]
"""Why a delivery is dead."""


class DeadLetter(TypedDict):
    message_id: str
    reason: Reason | None
    error: str | None
    """What the last attempt said, such as a nack's `reason`."""
    attempt_count: int
    finished_at: str | None
    attributes: dict[str, str]
    payload: NotRequired[Any]
    """The payload exactly as it came, if it is JSON."""
    payload_base64: NotRequired[str | None]
    """The bytes, if they are not JSON or have white space around it."""
    content_type: NotRequired[str | None]
    """Set where the payload came with a type of its own."""
    payload_text: NotRequired[str]
    """The payload's JSON text, before any parsing. The client adds it."""


class DeadLetterPage(TypedDict):
    """One page of a list, newest first."""

    items: list[DeadLetter]
    next_cursor: str | None
    """`null` on the last page."""


class Redriven(TypedDict):
    redriven: int


class Move(TypedDict):
    """The moving of a queue's waiting messages to other queues."""

    id: str
    state: str
    """Such as `running`, `completed`, `cancelled` or `failed`."""
    to: str | None
    rate_per_second: int | None
    moved: int
    total: int
    """How many waited when it began."""
    error: str | None
    """Why it failed."""
    created_at: str


class MoveList(TypedDict):
    items: list[Move]


class WebhookSent(TypedDict):
    delivery_id: str
    duplicate: bool
    state: NotRequired[State | None]
    """For a duplicate: the state that the first is in, if it is still on record."""


class Secret(TypedDict):
    secret: str
    public_key: str | None
    """For an Ed25519 secret: the `whpk_` key that verifies it."""


class EventPublished(TypedDict):
    event_id: str
    duplicate: bool
    deliveries: list[Routed]
    """One for each matching subscriber. A request that makes over 20,000 lists its first 1000."""
    delivery_count: int
    """How many deliveries there are, listed or not."""
    deliveries_truncated: bool
    """Whether `deliveries` leaves some out."""


class EventPublishedList(TypedDict):
    items: list[EventPublished]


class EventDelivery(TypedDict):
    id: str
    subscriber_id: str | None
    queue: str | None
    state: State
    reason: Reason | None
    attempt_count: int


class Event(TypedDict):
    id: str
    event_id: str
    """The same as `id`."""
    type: str | None
    tenant: str
    source: str | None
    subject: str | None
    version: int | None
    created_at: str
    duplicate_count: int
    """How many times it came again."""
    erased: bool
    deliveries: list[EventDelivery]
    """At most 50,000 on a page."""
    delivery_count: int
    """How many deliveries there are, listed or not."""
    deliveries_truncated: bool
    """Whether `deliveries` leaves some out."""
    payload_ref: str | None
    attributes: dict[str, str]
    payload: NotRequired[Any]
    """The payload exactly as it came, if it is JSON."""
    payload_base64: NotRequired[str | None]
    """The bytes, if they are not JSON or have white space around it."""
    content_type: NotRequired[str | None]
    """Set where the payload came with a type of its own."""
    payload_text: NotRequired[str]
    """The payload's JSON text, before any parsing. The client adds it."""


class EventPage(TypedDict):
    """One page of a list, newest first."""

    items: list[Event]
    next_cursor: str | None
    """`null` on the last page."""


class Replayed(TypedDict):
    replayed: int
    """Deliveries replayed, or with `dry_run` those that would be."""


class Erased(TypedDict):
    erased: int
    """Messages whose payload was removed."""


class EventType(TypedDict):
    name: str
    description: str
    schema: Any
    example: Any
    enforce: bool
    deprecated: bool
    archived: bool
    feature_flags: list[str]
    metadata: dict[str, str]
    created_at: str
    updated_at: str


class EventTypePage(TypedDict):
    """One page of a list, newest first."""

    items: list[EventType]
    next_cursor: str | None
    """`null` on the last page."""


class Done(TypedDict):
    """For an operation that has nothing to count."""

    dangling: NotRequired[list[Dangling]]
    """After a delete: the first 100 settings that still name what was deleted."""
    dangling_count: NotRequired[int | None]
    """How many there are, if any."""


class Tenant(TypedDict):
    """A tenant's settings, and its deliveries that exist now. A key with a tenant is counted
    only those that it can see.
    """

    id: str
    description: str
    max_subscribers: int | None
    max_concurrency: int | None
    rate_per_second: float | None
    subscriber_rate_per_second: float | None
    aliases: list[str]
    metadata: dict[str, str]
    subscribers: int
    """Apart from internal ones."""
    ready: int
    """Waiting for a consumer, a free place, or the head of their group."""
    blocked: int
    """Those of `ready` that wait for the head of their group."""
    delayed: int
    """Waiting for their scheduled time or a retry."""
    running: int
    uncertain: int
    succeeded: int
    dead: int
    dismissed: int
    """Those of `dead` that no longer call for a person."""
    superseded: int
    cancelled: int


class TenantPage(TypedDict):
    """One page of a list, newest first."""

    items: list[Tenant]
    next_cursor: str | None
    """`null` on the last page."""


Ordering: TypeAlias = Literal["none", "fifo", "latest"]
"""How a subscriber's events with one subject are ordered."""


class Subscriber(TypedDict):
    """A receiver that Reknock pushes to."""

    id: str
    description: str
    tenant: str
    state: LaneState
    failing: bool
    """It has failed 10 times in a row, which opens its breaker."""
    queue: str | None
    source: str | None
    event_types: list[str]
    filter: dict[str, Any]
    attribute_filter: dict[str, str | list[str]]
    channels: list[str]
    muted: bool
    svix_headers: bool
    alias: str | None
    metadata: dict[str, str]
    ordering: Ordering
    internal: bool
    """Its tenant's keys and portal see neither it nor its deliveries."""
    operator_limits: NotRequired[list[str]]
    """The settings that a key without a tenant gave, which its tenant cannot loosen."""
    secret: NotRequired[str | None]
    """Only `create` shows it."""
    url: NotRequired[str]
    headers: NotRequired[dict[str, str]]
    """Values are masked."""
    method: NotRequired[HttpMethod | None]
    signature: NotRequired[Signature | None]
    oauth2: NotRequired[OAuth2 | None]
    client_certificate: NotRequired[ClientCertificate | None]
    forward_headers: NotRequired[list[str] | None]
    transform: NotRequired[Transform | None]
    public_key: NotRequired[str | None]
    """For an Ed25519 secret: the `whpk_` key that verifies it."""
    timeout_seconds: NotRequired[float]
    retry: NotRequired[RetryPolicy]
    max_concurrency: NotRequired[int]
    rate_per_second: NotRequired[float | None]
    breaker: NotRequired[bool]
    on_unknown: NotRequired[OnUnknown]
    consecutive_failures: NotRequired[int]
    """Transient failures in a row."""
    failing_since: NotRequired[str | None]
    """The first failure since the last success."""
    next_probe_at: NotRequired[str | None]
    """Set while its breaker is open."""
    held_until: NotRequired[str | None]
    """Set while a 429 holds its deliveries."""
    created_at: str
    updated_at: str
    dangling: NotRequired[list[Dangling]]
    """What its settings name that does not exist."""


class SubscriberPage(TypedDict):
    """One page of a list, newest first."""

    items: list[Subscriber]
    next_cursor: str | None
    """`null` on the last page."""


class TestSent(TypedDict):
    event_id: str
    delivery_id: str


class Retried(TypedDict):
    retried: int
    """Waiting retries that were made due."""


Outcome: TypeAlias = Literal["accepted", "failed", "unknown"]

Category: TypeAlias = Literal[
    "ok",
    "http_status",
    "dns",
    "connect",
    "tls",
    "timeout",
    "connection_lost",
    "blocked",
    "nacked",
    "lease_expired",
]


class Attempt(TypedDict):
    """An attempt that is still out has no end, outcome or category yet."""

    number: int
    started_at: str
    finished_at: str | None
    outcome: Outcome | None
    category: Category | None
    url: str | None
    """Where it went. `null` for a consumer's lease, and where that is not known."""
    status: int | None
    response_body: str | None
    """The first 4 KiB of the answer, or an ack's `result`, which only `delivery/get` shows
    beyond that.
    """
    response_truncated: NotRequired[bool]
    """There was more than `response_body` shows."""
    error: str | None
    """A transport error, or a nack's `reason`."""
    note: str | None
    """From `delivery/resolve`."""
    manual: NotRequired[bool]
    """Someone asked for it, by a replay or by bringing a retry forward."""


class FollowUpRecord(TypedDict):
    """One link of a flow: from the delivery or join that ends, to what that makes."""

    id: str
    trigger: str
    """Such as `on_success`, `on_failure`, `then`, `dead_letter` or `report`."""
    operation: str
    """Such as `queue.publish`."""
    target: str | None
    """Its queue, its event type, or the origin of its URL. `null` once it is erased."""
    state: str
    """Such as `waiting`, `fired`, `duplicate` or `failed`."""
    after_delivery_id: str | None
    """The delivery whose ending it follows."""
    after_join: str | None
    """The join whose ending it follows."""
    delivery_id: str | None
    """The delivery that it made, or that it was a repeat of."""
    event_id: str | None
    """The same, for an event."""
    tenant: str
    error: str | None
    """Why it could not be accepted."""
    fired_at: str | None
    """When it fired or failed."""


class Delivery(TypedDict):
    """One message on its way to one receiver. Only `delivery/get` includes the payload."""

    id: str
    state: State
    reason: Reason | None
    """Why it is dead."""
    event_id: str | None
    event_type: str | None
    source: str | None
    subscriber_id: str | None
    queue: str | None
    url: str | None
    """Where a one-off webhook goes."""
    tenant: str
    idempotency_key: str
    label: str | None
    subject: str | None
    """An event's subject, or a message's group."""
    version: int | None
    priority: int
    blocked: bool
    """It waits behind an earlier delivery of its group, or for room in a full group."""
    erased: bool
    damaged: NotRequired[bool]
    """Its record or its payload cannot be read. It is then dead without a `reason`, unless it
    had ended before.
    """
    created_at: str
    scheduled_at: str
    next_attempt_at: str | None
    expires_at: str
    finished_at: str | None
    dismissed_at: str | None
    """When someone said that it no longer calls for a person. A replay clears it."""
    note: str | None
    """From `delivery/dismiss`."""
    attempt_count: int
    attempts: list[Attempt]
    """Oldest first: the last 1000, or in a list the last 20."""
    attributes: NotRequired[dict[str, str] | None]
    """Shown where the payload is."""
    job_key: NotRequired[str | None]
    """The key that it was published with."""
    join: NotRequired[str | None]
    """The join that it is a member of."""
    made_by: NotRequired[FollowUpRecord | None]
    """The follow-up that made it. Only `delivery/get` shows it."""
    follow_ups: NotRequired[list[FollowUpRecord]]
    """What its ending made, or is to make. Only `delivery/get` shows them."""
    payload: NotRequired[Any]
    """The payload exactly as it came, if it is JSON."""
    payload_base64: NotRequired[str | None]
    """The bytes, if they are not JSON or have white space around it."""
    content_type: NotRequired[str | None]
    """Set where the payload came with a type of its own."""
    payload_text: NotRequired[str]
    """The payload's JSON text, before any parsing. The client adds it."""


class DeliveryPage(TypedDict):
    """One page of a list, newest first."""

    items: list[Delivery]
    next_cursor: str | None
    """`null` on the last page."""


class Dismissed(TypedDict):
    dismissed: int
    """Deliveries dismissed, or with `dry_run` those that would be."""


class Withdrawn(TypedDict):
    withdrawn: bool
    """False if no pending delivery had the key."""
    delivery_id: str | None


class Join(TypedDict):
    name: str
    state: str
    """Such as `open`, `closed`, `succeeded`, `failed` or `expired`."""
    closed: bool
    members: int
    waiting: int
    """Members that have not ended."""
    succeeded: int
    failed: int
    """Members that are dead or cancelled."""
    superseded: int
    """Members that something newer replaced. They are no failure."""
    created_at: str
    expires_at: str | None
    """While it is open: when it expires, if nothing more happens to it."""
    finished_at: str | None
    follow_ups: NotRequired[list[FollowUpRecord]]
    """Not in a list."""


class JoinPage(TypedDict):
    """One page of a list, newest first."""

    items: list[Join]
    next_cursor: str | None
    """`null` on the last page."""


class FollowUpRecordPage(TypedDict):
    """One page of a list, newest first."""

    items: list[FollowUpRecord]
    next_cursor: str | None
    """`null` on the last page."""


class FollowUpsRetried(TypedDict):
    accepted: int
    failed: int
    """Those that failed again."""


Provider: TypeAlias = Literal["standard_webhooks", "stripe", "github", "shopify", "slack", "hmac"]


class Verify(TypedDict):
    """How a source checks a request: by a scheme, by `token_header`, or by `basic`."""

    preset: NotRequired[str | None]
    """The provider whose scheme to start from, as `preset/list` names it."""
    header: NotRequired[str | None]
    """The header that holds the signature."""
    hash: NotRequired[HashKind | None]
    """Of the HMAC. Default `sha256`."""
    encoding: NotRequired[Encoding | None]
    """Default `hex`."""
    signed: NotRequired[str | None]
    """What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default
    `{body}`.
    """
    format: NotRequired[str | None]
    """What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default
    `{signature}`.
    """
    timestamp_header: NotRequired[str | None]
    """A header of its own for the time."""
    id_header: NotRequired[str | None]
    """A header of its own for the id."""
    tolerance_seconds: NotRequired[float | None]
    """How far a signed time may be from now. Default 300, or the preset's."""
    token_header: NotRequired[str | None]
    """A header that holds the secret itself."""
    basic: NotRequired[bool | None]
    """HTTP Basic authentication, with secrets of the form `user:password`."""


IdLocator: TypeAlias = str | list[str]
"""One place, or several whose values together make the id."""


class Source(TypedDict):
    name: str
    path: str
    """Where the provider should send."""
    provider: Provider
    """The nearest of the older words. `preset` and `verify` say more."""
    preset: str | None
    verify: Verify | None
    verify_token: str | None
    """Masked."""
    tenant: str
    secret_count: int
    header: str | None
    hash: HashKind | None
    encoding: Encoding | None
    prefix: str | None
    schema: Any
    event_id: IdLocator | None
    event_type: str | None
    subject: str | None
    version: str | None
    version_is_time: bool | None
    subscriber: NotRequired[Subscriber | None]
    """The subscriber that `create` made from `queue` or `url`."""
    created_at: str


class SourcePage(TypedDict):
    """One page of a list, newest first."""

    items: list[Source]
    next_cursor: str | None
    """`null` on the last page."""


class SourceTested(TypedDict):
    """What a source made of a sample."""

    event_id: str
    event_type: str | None
    subject: str | None
    version: int | None
    duplicate: bool
    signature_checked: bool
    """False if the source holds only a public key, with which nothing can be signed."""
    deliveries: list[Routed]
    """One for each matching subscriber. Of over 20,000, the first 1000."""


RejectionReason: TypeAlias = Literal[
    "bad_signature", "invalid_shape", "too_large", "invalid_request"
]


class Rejection(TypedDict):
    """A refused request or outbox row. A badly signed body is not kept."""

    id: str
    reason: RejectionReason
    message: str
    likely_cause: NotRequired[str | None]
    """For a bad signature: what most likely lies behind it."""
    source: str
    """The source, or the outbox."""
    operation: str | None
    """For an outbox row."""
    count: int
    """Refusals that this entry stands for: a flood is recorded in summary."""
    admissible: bool
    """Whether `source/admit` can let it in."""
    admitted_at: str | None
    created_at: str
    payload: NotRequired[Any]
    """The payload exactly as it came, if it is JSON."""
    payload_base64: NotRequired[str | None]
    """The bytes, if they are not JSON or have white space around it."""
    content_type: NotRequired[str | None]
    """Set where the payload came with a type of its own."""
    payload_text: NotRequired[str]
    """The payload's JSON text, before any parsing. The client adds it."""


class RejectionPage(TypedDict):
    """One page of a list, newest first."""

    items: list[Rejection]
    next_cursor: str | None
    """`null` on the last page."""


class Preset(TypedDict):
    """What is known of a provider."""

    name: str
    algorithm: str
    """Such as `hmac-sha256`, `ed25519` or `token`."""
    signature: str
    """Where the signature is: `header:Name` or a JSON Pointer."""
    encoding: Encoding
    signed: str
    """What is signed. With `{url}`, the server's `--public-url` must be right."""
    format: str
    tolerance_seconds: float | None
    """How far the signed time may be from now, if there is one."""
    secret: str
    """What `secrets` must hold."""
    event_id: list[str]
    """Where an event's id is looked for, in order. Without one, it is a hash of the body."""
    event_type: list[str]
    """Where an event's type is looked for, in order."""
    handshake: bool
    """Whether the provider tests the URL, and Reknock answers that."""
    outbound: bool
    """Whether a receiver's `signature` can use it."""


class PresetList(TypedDict):
    items: list[Preset]


class TransformResult(TypedDict):
    body: str | None
    """`null` if the transform leaves the body alone."""
    headers: dict[str, str]
    warning: str | None
    """Set if the body would be sent as JSON, and is not JSON."""


ClaimState: TypeAlias = Literal["acquired", "busy", "completed"]
"""The answer to `claim/acquire`."""


class Acquisition(TypedDict):
    state: ClaimState
    """`busy` means that someone holds it: retry later, and do not ack."""
    token: NotRequired[str | None]
    """For `acquired`."""
    lapsed: bool
    """For `acquired`: an earlier holder vanished, and may have done the work."""
    lease_expires_at: str | None
    result: Any
    """For `completed`."""


ClaimStatus: TypeAlias = Literal["busy", "completed", "released", "lapsed"]
"""Where a claim stands. `lapsed`: its holder neither completed nor released it in time."""


class Claim(TypedDict):
    key: str
    state: ClaimStatus
    lease_expires_at: str | None
    completed_at: str | None
    result: Any
    acquisitions: int
    duplicates: int
    """Acquires that were answered `busy` or `completed`."""


CronState: TypeAlias = Literal["active", "paused", "finished"]


class CronJob(TypedDict):
    """What a receiver needs beyond a signed POST of the payload. Secrets are masked."""

    id: str
    job_id: str
    """The same as `id`."""
    name: str
    state: CronState
    schedule: str | None
    run_at: str | None
    timezone: str
    url: str | None
    queue: str | None
    event_type: str | None
    payload: Any
    tenant: str
    timeout_seconds: float | None
    retries: int | None
    max_runs: int | None
    headers: dict[str, str]
    """Values are masked."""
    method: HttpMethod | None
    signature: Signature | None
    oauth2: OAuth2 | None
    client_certificate: ClientCertificate | None
    forward_headers: list[str] | None
    transform: Transform | None
    run_count: int
    """Scheduled runs so far."""
    next_run_at: str | None
    last_run_at: str | None
    created_at: str
    dangling: NotRequired[list[Dangling]]
    """What its settings name that does not exist."""
    payload_text: NotRequired[str]
    """The payload's JSON text, before any parsing. The client adds it."""


class CronJobPage(TypedDict):
    """One page of a list, newest first."""

    items: list[CronJob]
    next_cursor: str | None
    """`null` on the last page."""


class CronRun(TypedDict):
    job_id: str
    scheduled_at: str
    """The tick, or when it was triggered."""
    manual: bool
    """It came from `cron/trigger`."""
    delivery_id: str | None
    """For a job with a `url` or a `queue`."""
    state: State | None
    event_id: str | None
    """For a job with an `event_type`."""
    deliveries: list[EventDelivery]
    delivery_count: int
    """How many deliveries there are, listed or not."""
    deliveries_truncated: bool
    """Whether `deliveries` leaves some out."""
    error: str | None
    """Why nothing could be published for this tick."""


class CronRunPage(TypedDict):
    """One page of a list, newest first."""

    items: list[CronRun]
    next_cursor: str | None
    """`null` on the last page."""


class Preview(TypedDict):
    times: list[str]


Scope: TypeAlias = Literal["admin", "publish", "consume", "read"]


class Key(TypedDict):
    id: str
    key: NotRequired[str | None]
    """Only `create` shows it: just its hash is stored."""
    name: str
    scopes: list[Scope]
    tenant: str | None
    expires_at: str | None
    revoked_at: str | None
    created_at: str


class KeyPage(TypedDict):
    """One page of a list, newest first."""

    items: list[Key]
    next_cursor: str | None
    """`null` on the last page."""


class AwsCredentials(TypedDict):
    """They sign requests to the SQS API with the rights of their key, and end with it."""

    access_key_id: str
    secret_access_key: str


class PortalLink(TypedDict):
    url: str
    """Opens the console for one tenant. Whoever has it can manage that tenant's endpoints."""
    expires_at: str


class AuditEntry(TypedDict):
    """It never holds a secret, a payload or the value of a setting."""

    id: str
    at: str
    operation: str
    target: str | None
    """The id or name that it acted on, or a bulk action's filters."""
    key_name: str
    """For a portal link, of the key that made it."""
    tenant: str | None
    """The caller's tenant, or else the one that it concerned."""
    via: str
    """Such as `api`, `cli`, `console`, `portal`, `sqs` or `svix`."""
    fields: list[str]
    """The names of the fields that the request set or removed."""
    key_id: str | None
    """`null` for the key in `REKNOCK_API_KEY`."""


class AuditEntryPage(TypedDict):
    """One page of a list, newest first."""

    items: list[AuditEntry]
    next_cursor: str | None
    """`null` on the last page."""


class FieldChange(TypedDict):
    """`null` is the default. Secrets are masked."""

    name: str
    before: Any
    after: Any


class SettingsChange(TypedDict):
    kind: str
    """Such as `queue`."""
    name: str
    action: str
    """Such as `create`, `update` or `delete`."""
    fields: list[FieldChange]


class SettingsApplied(TypedDict):
    changes: list[SettingsChange]
    unchanged: int
    prunable: int
    """How many `prune` would have removed, if it was not given."""


class SettingsEntry(TypedDict):
    name: str
    fields: Any
    """Those that are not at their defaults. Secrets are masked, and a signing secret is left
    out.
    """


class SettingsEntryPage(TypedDict):
    """One page of a list, newest first."""

    items: list[SettingsEntry]
    next_cursor: str | None
    """`null` on the last page."""


class ClaimStats(TypedDict):
    acquired: int
    duplicates: int
    """Acquires that were answered `busy` or `completed`."""
    completed: int


class Trouble(TypedDict):
    """A subscriber or queue that needs a person."""

    subscriber_id: str | None
    queue: str | None
    state: LaneState
    failing: bool
    dead: int
    """Apart from those that are dismissed."""
    uncertain: int
    ready: int
    oldest_ready_age_seconds: float


class Walk(TypedDict):
    """Work on many deliveries that goes on in the background, through any restart."""

    id: str
    kind: str
    """Such as `regroup` after a change of settings, `discard` for a purge or delete, `fan_out`,
    `move`, or `visibility` after a change of `internal`.
    """
    subscriber_id: str | None
    queue: str | None
    event_id: str | None
    """For a fan-out: its event, or the first of them."""
    done: int
    """Deliveries moved, cancelled or made so far."""
    total: int | None
    """`null` where it is not known beforehand."""
    created_at: str


class Damage(TypedDict):
    """Something stored that cannot be read, and that everything else goes on without."""

    kind: str
    """Such as `delivery`, `subscriber`, or `messages row` for a row of that table."""
    name: str
    problem: str
    found_at: str | None
    """When it was last met. It is listed for a day from then. `null` for a setting, which is
    listed until it is replaced.
    """


class Alarm(TypedDict):
    """A source that refuses every request, an outbox that cannot be read, or follow-ups that
    could not be accepted.
    """

    kind: str
    """Such as `source`, `outbox` or `follow_up`."""
    name: str
    likely_cause: str
    failures: int
    """Refusals or failed reads since it last worked."""
    since: str
    last_failure_at: str


class ClockWaits(TypedDict):
    """What was scheduled while the clock was ahead. Status counts up to 10,000 of each."""

    deliveries: int
    cron_jobs: int
    claims: int


class KeyChange(TypedDict):
    """A change of `REKNOCK_ENCRYPTION_KEY`."""

    state: str
    """Such as `waiting_for_nodes`, `resealing` or `done`."""
    nodes_behind: int
    """Nodes that do not have the new key yet."""
    resealed: int
    """Secrets sealed with the new key so far."""
    old_key_can_go: bool


class Status(TypedDict):
    version: str
    store: str
    """`sqlite` or `postgres`."""
    nodes: int
    subscribers: int
    queues: int
    deliveries: Stats
    """All deliveries together."""
    claims: ClaimStats
    needs_attention: list[Trouble]
    """The worst first, at most 100."""
    walks: list[Walk]
    """The oldest first, at most 100."""
    dangling: list[Dangling]
    """The first 100 settings that name something which does not exist."""
    dangling_count: int
    damage: list[Damage]
    """The first 100."""
    damage_count: int
    alarms: list[Alarm]
    """The latest first, at most 100."""
    waiting_for_clock: ClockWaits | None
    """Set if the clock has gone back and work waits for it. `server/mend_clock` ends that."""
    key_change: KeyChange | None
    """Set while the key is being changed, and for as long as this node has an old one."""


class PayloadStored(TypedDict):
    payload_ref: str
    size: int


class QueuePublishOnSuccessItem(TypedDict):
    """A publish that is made, once, in the transaction of an ending."""

    operation: Literal["queue.publish", "event.publish", "webhook.send"]
    request: Any
    """That operation's request. Without a `payload`, it gets one that says what ended."""


class QueuePublishOnFailureItem(TypedDict):
    """A publish that is made, once, in the transaction of an ending."""

    operation: Literal["queue.publish", "event.publish", "webhook.send"]
    request: Any
    """That operation's request. Without a `payload`, it gets one that says what ended."""


class QueuePublishRequest(TypedDict):
    queue: str
    """The queue, made if it does not exist. A batch names it once for all its messages."""
    payload: Any
    """Any JSON value, delivered exactly as it is written."""
    content_type: NotRequired[str | None]
    """Makes `payload`, which must then be a string, a text of this type rather than JSON."""
    group: NotRequired[str | None]
    """In a `fifo` queue, each group has one message out at a time. `group_max_running` and
    `fair` go by it too.
    """
    max_attempts: NotRequired[int | None]
    """Attempts in all, in place of the queue's `max_retries` + 1."""
    label: NotRequired[str | None]
    """Statistics can be split by it."""
    idempotency_key: NotRequired[str | None]
    """The same key with the same content is one message."""
    dedup_id: NotRequired[str | None]
    """The same id is one message, whatever its content."""
    attributes: NotRequired[Mapping[str, str] | None]
    """Up to 64 names to text, 16 KiB in all, that travel with the payload."""
    job_key: NotRequired[str | None]
    """At most one pending delivery has this key, in a queue or among a tenant's one-offs."""
    job_key_mode: NotRequired[Literal["replace", "keep_time", "keep"] | None]
    """What happens if one has it already. Default `replace`."""
    on_success: NotRequired[Sequence[QueuePublishOnSuccessItem] | None]
    """Published when it first succeeds."""
    on_failure: NotRequired[Sequence[QueuePublishOnFailureItem] | None]
    """Published when it first becomes dead."""
    delay_seconds: NotRequired[float | None]
    """Seconds to wait before the first attempt."""
    deliver_at: NotRequired[str | datetime | None]
    """When to make the first attempt, in place of `delay_seconds`."""
    priority: NotRequired[int | None]
    """Higher goes first among what is due. Default 0."""
    expires_in_seconds: NotRequired[float | None]
    """Seconds after the scheduled time at which to give up."""
    join: NotRequired[str | None]
    """Each delivery becomes a member of the join with this name, which is made if it does not
    exist.
    """


class QueuePublishStep(TypedDict):
    queue: str
    """The queue, made if it does not exist. A batch names it once for all its messages."""
    payload: NotRequired[Any]
    """Any JSON value, delivered exactly as it is written."""
    content_type: NotRequired[str | None]
    """Makes `payload`, which must then be a string, a text of this type rather than JSON."""
    group: NotRequired[str | None]
    """In a `fifo` queue, each group has one message out at a time. `group_max_running` and
    `fair` go by it too.
    """
    max_attempts: NotRequired[int | None]
    """Attempts in all, in place of the queue's `max_retries` + 1."""
    label: NotRequired[str | None]
    """Statistics can be split by it."""
    idempotency_key: NotRequired[str | None]
    """The same key with the same content is one message."""
    dedup_id: NotRequired[str | None]
    """The same id is one message, whatever its content."""
    attributes: NotRequired[Mapping[str, str] | None]
    """Up to 64 names to text, 16 KiB in all, that travel with the payload."""
    job_key: NotRequired[str | None]
    """At most one pending delivery has this key, in a queue or among a tenant's one-offs."""
    job_key_mode: NotRequired[Literal["replace", "keep_time", "keep"] | None]
    """What happens if one has it already. Default `replace`."""
    on_success: NotRequired[Sequence[QueuePublishOnSuccessItem] | None]
    """Published when it first succeeds."""
    on_failure: NotRequired[Sequence[QueuePublishOnFailureItem] | None]
    """Published when it first becomes dead."""
    delay_seconds: NotRequired[float | None]
    """Seconds to wait before the first attempt."""
    deliver_at: NotRequired[str | datetime | None]
    """When to make the first attempt, in place of `delay_seconds`."""
    priority: NotRequired[int | None]
    """Higher goes first among what is due. Default 0."""
    expires_in_seconds: NotRequired[float | None]
    """Seconds after the scheduled time at which to give up."""
    join: NotRequired[str | None]
    """Each delivery becomes a member of the join with this name, which is made if it does not
    exist.
    """


class QueuePublishBatchMessagesItemOnSuccessItem(TypedDict):
    """A publish that is made, once, in the transaction of an ending."""

    operation: Literal["queue.publish", "event.publish", "webhook.send"]
    request: Any
    """That operation's request. Without a `payload`, it gets one that says what ended."""


class QueuePublishBatchMessagesItemOnFailureItem(TypedDict):
    """A publish that is made, once, in the transaction of an ending."""

    operation: Literal["queue.publish", "event.publish", "webhook.send"]
    request: Any
    """That operation's request. Without a `payload`, it gets one that says what ended."""


class QueuePublishBatchMessagesItem(TypedDict):
    queue: NotRequired[str | None]
    """The queue, made if it does not exist. A batch names it once for all its messages."""
    payload: Any
    """Any JSON value, delivered exactly as it is written."""
    content_type: NotRequired[str | None]
    """Makes `payload`, which must then be a string, a text of this type rather than JSON."""
    group: NotRequired[str | None]
    """In a `fifo` queue, each group has one message out at a time. `group_max_running` and
    `fair` go by it too.
    """
    max_attempts: NotRequired[int | None]
    """Attempts in all, in place of the queue's `max_retries` + 1."""
    label: NotRequired[str | None]
    """Statistics can be split by it."""
    idempotency_key: NotRequired[str | None]
    """The same key with the same content is one message."""
    dedup_id: NotRequired[str | None]
    """The same id is one message, whatever its content."""
    attributes: NotRequired[Mapping[str, str] | None]
    """Up to 64 names to text, 16 KiB in all, that travel with the payload."""
    job_key: NotRequired[str | None]
    """At most one pending delivery has this key, in a queue or among a tenant's one-offs."""
    job_key_mode: NotRequired[Literal["replace", "keep_time", "keep"] | None]
    """What happens if one has it already. Default `replace`."""
    on_success: NotRequired[Sequence[QueuePublishBatchMessagesItemOnSuccessItem] | None]
    """Published when it first succeeds."""
    on_failure: NotRequired[Sequence[QueuePublishBatchMessagesItemOnFailureItem] | None]
    """Published when it first becomes dead."""
    delay_seconds: NotRequired[float | None]
    """Seconds to wait before the first attempt."""
    deliver_at: NotRequired[str | datetime | None]
    """When to make the first attempt, in place of `delay_seconds`."""
    priority: NotRequired[int | None]
    """Higher goes first among what is due. Default 0."""
    expires_in_seconds: NotRequired[float | None]
    """Seconds after the scheduled time at which to give up."""
    join: NotRequired[str | None]
    """Each delivery becomes a member of the join with this name, which is made if it does not
    exist.
    """


class QueuePublishBatchRequest(TypedDict):
    queue: str
    messages: Sequence[QueuePublishBatchMessagesItem]
    """At most 1000, stored all or nothing."""
    idempotency_key: NotRequired[str | None]
    """The same key with the same messages is one batch."""


class QueueConsumeRequest(TypedDict):
    queue: str
    max_messages: NotRequired[int | None]
    """Default 1, at most 1000."""
    max_per_group: NotRequired[int | None]
    """In a `fifo` queue: how many of them may be of one group, in order. Default 1."""
    visibility_timeout: NotRequired[float | None]
    """Seconds until the messages are offered again: at most 43200."""
    wait_seconds: NotRequired[float | None]
    """Seconds to wait for a message: default 0, at most 60."""


class QueueAckThenItem(TypedDict):
    """A publish that is made, once, in the transaction of an ending."""

    operation: Literal["queue.publish", "event.publish", "webhook.send"]
    request: Any
    """That operation's request. Without a `payload`, it gets one that says what ended."""


class QueueAckRequest(TypedDict):
    queue: str
    message_id: str
    receipt: NotRequired[str | None]
    """From `consume`. Without it, a late call can settle another consumer's lease."""
    result: NotRequired[Any]
    """Kept in the ledger: at most 256 KiB."""
    then: NotRequired[Sequence[QueueAckThenItem] | None]
    """Published together with this ack, unless it is a repeat. It needs the scope `publish`."""


class QueueAckBatchMessagesItemThenItem(TypedDict):
    """A publish that is made, once, in the transaction of an ending."""

    operation: Literal["queue.publish", "event.publish", "webhook.send"]
    request: Any
    """That operation's request. Without a `payload`, it gets one that says what ended."""


class QueueAckBatchMessagesItem(TypedDict):
    message_id: str
    receipt: NotRequired[str | None]
    result: NotRequired[Any]
    then: NotRequired[Sequence[QueueAckBatchMessagesItemThenItem] | None]


class QueueAckBatchRequest(TypedDict):
    queue: str
    messages: Sequence[QueueAckBatchMessagesItem]
    """At most 1000, each settled by itself."""


class QueueNackRequest(TypedDict):
    queue: str
    message_id: str
    receipt: NotRequired[str | None]
    requeue: NotRequired[bool | None]
    """False makes the message dead. Default true."""
    delay_seconds: NotRequired[float | None]
    """Seconds until the next attempt, in place of the queue's `retry_schedule`."""
    reason: NotRequired[str | None]
    """Kept with the attempt: its first 4 KiB."""
    spend_attempt: NotRequired[bool | None]
    """False does not count this attempt. Default true."""


class QueueExtendRequest(TypedDict):
    queue: str
    message_id: str
    receipt: NotRequired[str | None]
    visibility_timeout: NotRequired[float | None]
    """Seconds from now until the lease ends."""


class QueueCreateRequest(TypedDict):
    name: str
    type: NotRequired[Literal["standard", "fifo"] | None]
    max_retries: NotRequired[int | None]
    """Default 5."""
    unlimited_retries: NotRequired[bool | None]
    """Retry until a message expires, in place of `max_retries`. Default false."""
    retry_schedule: NotRequired[Sequence[float] | None]
    """Seconds before each retry; the last repeats. Default 5, 300, 1800, 7200, 18000."""
    visibility_timeout_default: NotRequired[float | None]
    """Default 30."""
    delay_seconds_default: NotRequired[float | None]
    """For what is published to it with no time of its own. Default 0."""
    max_message_bytes: NotRequired[int | None]
    """The largest payload, in place of the server's limit. Attributes may take twice that."""
    message_retention_days: NotRequired[float | None]
    """Default 14, at most 30."""
    dedup_window_seconds: NotRequired[float | None]
    """How long an idempotency key is remembered. Default 86400."""
    dead_letter_queue: NotRequired[str | None]
    """Gets a copy of each dead message."""
    dead_letter_expired: NotRequired[bool | None]
    """Whether it gets those that expired too. Default true."""
    max_running: NotRequired[int | None]
    """Messages and tasks out at once, across all nodes."""
    group_max_running: NotRequired[int | None]
    """The same, for each `group`."""
    rate_per_second: NotRequired[float | None]
    """Messages and tasks given out a second, across all nodes."""
    fair: NotRequired[bool | None]
    """Groups take turns. Default false."""
    metadata: NotRequired[Mapping[str, str | None] | None]
    """Your own names, each to a text, or to `null` to remove it."""
    unset: NotRequired[Sequence[str] | None]
    """Settings to remove: `dead_letter_queue`, `max_running`, `group_max_running`,
    `rate_per_second`, `max_message_bytes`.
    """


class QueueListRequest(TypedDict):
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer."""
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class QueueStatsRequest(TypedDict):
    label: NotRequired[str | None]
    """Count only the messages with this label."""


class QueueDlqListRequest(TypedDict):
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer."""
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class QueueDlqRedriveRequest(TypedDict):
    message_id: NotRequired[str | None]
    """Leave it out to redrive every dead message."""


class QueueMoveStartRequest(TypedDict):
    to: NotRequired[str | None]
    """A queue that exists. Without it, each dead letter goes back to where it died."""
    rate_per_second: NotRequired[int | None]
    """Messages a second: 1 to 1000. No limit by default."""


class QueueMoveCancelRequest(TypedDict):
    move_id: NotRequired[str | None]
    """Cancel only this move. Default: the one that is running."""


class QueuePushSubscribeRetry(TypedDict):
    """Either a `schedule`, or exponential growth."""

    schedule: NotRequired[Sequence[float] | None]
    """Seconds before each retry. `[]` is no retry."""
    max_attempts: NotRequired[int | None]
    """Attempts in all, the first included. Default 10."""
    initial_seconds: NotRequired[float | None]
    """Seconds before the first retry. Default 5."""
    factor: NotRequired[float | None]
    """How much each delay grows. Default 2."""
    max_seconds: NotRequired[float | None]
    """Where growth stops. Default one day."""
    jitter: NotRequired[float | None]
    """Up to this fraction is added to each delay. Default 0.1."""
    on_status: NotRequired[Sequence[int] | Literal["all"] | None]
    """More statuses to retry, or `\"all\"`."""


class QueuePushSubscribeSignature(TypedDict):
    """A signature in the receiver's own scheme, beside the Standard Webhooks one."""

    preset: NotRequired[str | None]
    """The provider whose scheme to start from, as `preset/list` names it."""
    header: NotRequired[str | None]
    """The header that holds the signature."""
    hash: NotRequired[Literal["sha1", "sha256", "sha512"] | None]
    """Of the HMAC. Default `sha256`."""
    encoding: NotRequired[Literal["hex", "base64"] | None]
    """Default `hex`."""
    signed: NotRequired[str | None]
    """What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default
    `{body}`.
    """
    format: NotRequired[str | None]
    """What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default
    `{signature}`.
    """
    timestamp_header: NotRequired[str | None]
    """A header of its own for the time."""
    id_header: NotRequired[str | None]
    """A header of its own for the id."""
    secret: str
    """Any text. Replies mask it."""


class QueuePushSubscribeOauth2(TypedDict):
    """Gets a bearer token with client credentials."""

    token_url: str
    """Public HTTPS, or a range that the server allows."""
    client_id: str
    client_secret: str
    """Replies mask it."""
    scope: NotRequired[str | None]
    """Scopes, with spaces between them."""
    audience: NotRequired[str | None]


class QueuePushSubscribeClientCertificate(TypedDict):
    """For mutual TLS."""

    certificate: str
    """In PEM, followed by any intermediates."""
    key: str
    """In PEM, not encrypted. Replies mask it."""


class QueuePushSubscribeTransform(TypedDict):
    """Templates for the body and headers. It needs a key without a tenant."""

    body: NotRequired[str | None]
    """Sent in place of the payload."""
    headers: NotRequired[Mapping[str, str] | None]
    """Names of headers, each to a template. One that comes out empty is not sent."""


class QueuePushSubscribeRequest(TypedDict):
    unset: NotRequired[Sequence[str] | None]
    """Settings to remove: `rate_per_second`, `retry`, `method`, `signature`, `oauth2`,
    `client_certificate`, `forward_headers`, `transform`.
    """
    url: NotRequired[str | None]
    """Where to send: public HTTPS, or a range that the server allows."""
    secret: NotRequired[str | None]
    """`whsec_…` (HMAC) or `whsk_…` (Ed25519). One is made if none is given."""
    headers: NotRequired[Mapping[str, str] | None]
    """Sent with every request. Replies mask their values."""
    timeout_seconds: NotRequired[float | None]
    """For the whole exchange: default 30, at most 900."""
    retry: NotRequired[QueuePushSubscribeRetry | None]
    """Either a `schedule`, or exponential growth."""
    max_concurrency: NotRequired[int | None]
    """Requests out at once, across all nodes: default 32, at most 1024."""
    rate_per_second: NotRequired[float | None]
    """Requests a second, across all nodes. No limit by default."""
    breaker: NotRequired[bool | None]
    """After 10 failures in a row, send only single probes. Default true."""
    on_unknown: NotRequired[Literal["retry", "hold"] | None]
    """`hold` never repeats a request that may have arrived."""
    method: NotRequired[Literal["POST", "PUT", "PATCH", "DELETE", "GET"] | None]
    """Default `POST`. `GET` sends no body."""
    signature: NotRequired[QueuePushSubscribeSignature | None]
    """A signature in the receiver's own scheme, beside the Standard Webhooks one."""
    oauth2: NotRequired[QueuePushSubscribeOauth2 | None]
    """Gets a bearer token with client credentials."""
    client_certificate: NotRequired[QueuePushSubscribeClientCertificate | None]
    """For mutual TLS."""
    forward_headers: NotRequired[Sequence[str] | None]
    """Patterns of attributes to send as headers, such as `x-github-*`."""
    transform: NotRequired[QueuePushSubscribeTransform | None]
    """Templates for the body and headers. It needs a key without a tenant."""


class WebhookSendRetry(TypedDict):
    """Either a `schedule`, or exponential growth."""

    schedule: NotRequired[Sequence[float] | None]
    """Seconds before each retry. `[]` is no retry."""
    max_attempts: NotRequired[int | None]
    """Attempts in all, the first included. Default 10."""
    initial_seconds: NotRequired[float | None]
    """Seconds before the first retry. Default 5."""
    factor: NotRequired[float | None]
    """How much each delay grows. Default 2."""
    max_seconds: NotRequired[float | None]
    """Where growth stops. Default one day."""
    jitter: NotRequired[float | None]
    """Up to this fraction is added to each delay. Default 0.1."""
    on_status: NotRequired[Sequence[int] | Literal["all"] | None]
    """More statuses to retry, or `\"all\"`."""


class WebhookSendSignature(TypedDict):
    """A signature in the receiver's own scheme, beside the Standard Webhooks one."""

    preset: NotRequired[str | None]
    """The provider whose scheme to start from, as `preset/list` names it."""
    header: NotRequired[str | None]
    """The header that holds the signature."""
    hash: NotRequired[Literal["sha1", "sha256", "sha512"] | None]
    """Of the HMAC. Default `sha256`."""
    encoding: NotRequired[Literal["hex", "base64"] | None]
    """Default `hex`."""
    signed: NotRequired[str | None]
    """What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default
    `{body}`.
    """
    format: NotRequired[str | None]
    """What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default
    `{signature}`.
    """
    timestamp_header: NotRequired[str | None]
    """A header of its own for the time."""
    id_header: NotRequired[str | None]
    """A header of its own for the id."""
    secret: str
    """Any text. Replies mask it."""


class WebhookSendOauth2(TypedDict):
    """Gets a bearer token with client credentials."""

    token_url: str
    """Public HTTPS, or a range that the server allows."""
    client_id: str
    client_secret: str
    """Replies mask it."""
    scope: NotRequired[str | None]
    """Scopes, with spaces between them."""
    audience: NotRequired[str | None]


class WebhookSendClientCertificate(TypedDict):
    """For mutual TLS."""

    certificate: str
    """In PEM, followed by any intermediates."""
    key: str
    """In PEM, not encrypted. Replies mask it."""


class WebhookSendTransform(TypedDict):
    """Templates for the body and headers. It needs a key without a tenant."""

    body: NotRequired[str | None]
    """Sent in place of the payload."""
    headers: NotRequired[Mapping[str, str] | None]
    """Names of headers, each to a template. One that comes out empty is not sent."""


class WebhookSendOnSuccessItem(TypedDict):
    """A publish that is made, once, in the transaction of an ending."""

    operation: Literal["queue.publish", "event.publish", "webhook.send"]
    request: Any
    """That operation's request. Without a `payload`, it gets one that says what ended."""


class WebhookSendOnFailureItem(TypedDict):
    """A publish that is made, once, in the transaction of an ending."""

    operation: Literal["queue.publish", "event.publish", "webhook.send"]
    request: Any
    """That operation's request. Without a `payload`, it gets one that says what ended."""


class WebhookSendRequest(TypedDict):
    url: str
    """Where to send: public HTTPS, or a range that the server allows."""
    payload: NotRequired[Any]
    """Any JSON value, delivered exactly as it is written."""
    payload_ref: NotRequired[str | None]
    """From `payload/put`, in place of `payload`."""
    idempotency_key: NotRequired[str | None]
    """The same key with the same content is one webhook, for 24 hours."""
    tenant: NotRequired[str | None]
    """Whose secret signs it. Default `default`."""
    headers: NotRequired[Mapping[str, str] | None]
    retry: NotRequired[WebhookSendRetry | None]
    """Either a `schedule`, or exponential growth."""
    timeout_seconds: NotRequired[float | None]
    """For the whole exchange: default 30, at most 900."""
    on_unknown: NotRequired[Literal["retry", "hold"] | None]
    """What to do when a request may have arrived but no answer came."""
    queue: NotRequired[str | None]
    """Send it as a task of this queue: under its limits, pause, order and dead letters."""
    group: NotRequired[str | None]
    """A task's group in its queue."""
    attributes: NotRequired[Mapping[str, str] | None]
    """Up to 64 names to text, 16 KiB in all, that travel with the payload."""
    method: NotRequired[Literal["POST", "PUT", "PATCH", "DELETE", "GET"] | None]
    """Default `POST`. `GET` sends no body."""
    signature: NotRequired[WebhookSendSignature | None]
    """A signature in the receiver's own scheme, beside the Standard Webhooks one."""
    oauth2: NotRequired[WebhookSendOauth2 | None]
    """Gets a bearer token with client credentials."""
    client_certificate: NotRequired[WebhookSendClientCertificate | None]
    """For mutual TLS."""
    forward_headers: NotRequired[Sequence[str] | None]
    """Patterns of attributes to send as headers, such as `x-github-*`."""
    transform: NotRequired[WebhookSendTransform | None]
    """Templates for the body and headers. It needs a key without a tenant."""
    job_key: NotRequired[str | None]
    """At most one pending delivery has this key, in a queue or among a tenant's one-offs."""
    job_key_mode: NotRequired[Literal["replace", "keep_time", "keep"] | None]
    """What happens if one has it already. Default `replace`."""
    on_success: NotRequired[Sequence[WebhookSendOnSuccessItem] | None]
    """Published when it first succeeds."""
    on_failure: NotRequired[Sequence[WebhookSendOnFailureItem] | None]
    """Published when it first becomes dead."""
    delay_seconds: NotRequired[float | None]
    """Seconds to wait before the first attempt."""
    deliver_at: NotRequired[str | datetime | None]
    """When to make the first attempt, in place of `delay_seconds`."""
    priority: NotRequired[int | None]
    """Higher goes first among what is due. Default 0."""
    expires_in_seconds: NotRequired[float | None]
    """Seconds after the scheduled time at which to give up."""
    join: NotRequired[str | None]
    """Each delivery becomes a member of the join with this name, which is made if it does not
    exist.
    """


class WebhookSendStep(TypedDict):
    url: str
    """Where to send: public HTTPS, or a range that the server allows."""
    payload: NotRequired[Any]
    """Any JSON value, delivered exactly as it is written."""
    payload_ref: NotRequired[str | None]
    """From `payload/put`, in place of `payload`."""
    idempotency_key: NotRequired[str | None]
    """The same key with the same content is one webhook, for 24 hours."""
    tenant: NotRequired[str | None]
    """Whose secret signs it. Default `default`."""
    headers: NotRequired[Mapping[str, str] | None]
    retry: NotRequired[WebhookSendRetry | None]
    """Either a `schedule`, or exponential growth."""
    timeout_seconds: NotRequired[float | None]
    """For the whole exchange: default 30, at most 900."""
    on_unknown: NotRequired[Literal["retry", "hold"] | None]
    """What to do when a request may have arrived but no answer came."""
    queue: NotRequired[str | None]
    """Send it as a task of this queue: under its limits, pause, order and dead letters."""
    group: NotRequired[str | None]
    """A task's group in its queue."""
    attributes: NotRequired[Mapping[str, str] | None]
    """Up to 64 names to text, 16 KiB in all, that travel with the payload."""
    method: NotRequired[Literal["POST", "PUT", "PATCH", "DELETE", "GET"] | None]
    """Default `POST`. `GET` sends no body."""
    signature: NotRequired[WebhookSendSignature | None]
    """A signature in the receiver's own scheme, beside the Standard Webhooks one."""
    oauth2: NotRequired[WebhookSendOauth2 | None]
    """Gets a bearer token with client credentials."""
    client_certificate: NotRequired[WebhookSendClientCertificate | None]
    """For mutual TLS."""
    forward_headers: NotRequired[Sequence[str] | None]
    """Patterns of attributes to send as headers, such as `x-github-*`."""
    transform: NotRequired[WebhookSendTransform | None]
    """Templates for the body and headers. It needs a key without a tenant."""
    job_key: NotRequired[str | None]
    """At most one pending delivery has this key, in a queue or among a tenant's one-offs."""
    job_key_mode: NotRequired[Literal["replace", "keep_time", "keep"] | None]
    """What happens if one has it already. Default `replace`."""
    on_success: NotRequired[Sequence[WebhookSendOnSuccessItem] | None]
    """Published when it first succeeds."""
    on_failure: NotRequired[Sequence[WebhookSendOnFailureItem] | None]
    """Published when it first becomes dead."""
    delay_seconds: NotRequired[float | None]
    """Seconds to wait before the first attempt."""
    deliver_at: NotRequired[str | datetime | None]
    """When to make the first attempt, in place of `delay_seconds`."""
    priority: NotRequired[int | None]
    """Higher goes first among what is due. Default 0."""
    expires_in_seconds: NotRequired[float | None]
    """Seconds after the scheduled time at which to give up."""
    join: NotRequired[str | None]
    """Each delivery becomes a member of the join with this name, which is made if it does not
    exist.
    """


class WebhookSecretRequest(TypedDict):
    tenant: NotRequired[str | None]
    """Default `default`."""


class WebhookRotateSecretRequest(TypedDict):
    tenant: NotRequired[str | None]
    """Default `default`."""
    overlap_seconds: NotRequired[float | None]
    """How long the old secret signs too. Default 86400."""
    secret: NotRequired[str | None]
    """One is made if none is given."""


class EventPublishRequest(TypedDict):
    type: str
    """Such as `shipment.updated`."""
    payload: NotRequired[Any]
    """Any JSON value, delivered exactly as it is written."""
    payload_ref: NotRequired[str | None]
    """From `payload/put`, in place of `payload`."""
    content_type: NotRequired[str | None]
    """Makes `payload`, which must then be a string, a text of this type rather than JSON."""
    id: NotRequired[str | None]
    """The same id is one event. Without it, `type`, `subject` and `version` together serve."""
    tenant: NotRequired[str | None]
    """Default `default`."""
    subject: NotRequired[str | None]
    """What the event is about, such as `order_7`. Ordering goes by it."""
    version: NotRequired[int | None]
    """Of the subject."""
    attributes: NotRequired[Mapping[str, str] | None]
    """Up to 64 names to text, 16 KiB in all, that travel with the payload."""
    delay_seconds: NotRequired[float | None]
    """Seconds to wait before the first attempt."""
    deliver_at: NotRequired[str | datetime | None]
    """When to make the first attempt, in place of `delay_seconds`."""
    priority: NotRequired[int | None]
    """Higher goes first among what is due. Default 0."""
    expires_in_seconds: NotRequired[float | None]
    """Seconds after the scheduled time at which to give up."""
    join: NotRequired[str | None]
    """Each delivery becomes a member of the join with this name, which is made if it does not
    exist.
    """


class EventPublishStep(TypedDict):
    type: str
    """Such as `shipment.updated`."""
    payload: NotRequired[Any]
    """Any JSON value, delivered exactly as it is written."""
    payload_ref: NotRequired[str | None]
    """From `payload/put`, in place of `payload`."""
    content_type: NotRequired[str | None]
    """Makes `payload`, which must then be a string, a text of this type rather than JSON."""
    id: NotRequired[str | None]
    """The same id is one event. Without it, `type`, `subject` and `version` together serve."""
    tenant: NotRequired[str | None]
    """Default `default`."""
    subject: NotRequired[str | None]
    """What the event is about, such as `order_7`. Ordering goes by it."""
    version: NotRequired[int | None]
    """Of the subject."""
    attributes: NotRequired[Mapping[str, str] | None]
    """Up to 64 names to text, 16 KiB in all, that travel with the payload."""
    delay_seconds: NotRequired[float | None]
    """Seconds to wait before the first attempt."""
    deliver_at: NotRequired[str | datetime | None]
    """When to make the first attempt, in place of `delay_seconds`."""
    priority: NotRequired[int | None]
    """Higher goes first among what is due. Default 0."""
    expires_in_seconds: NotRequired[float | None]
    """Seconds after the scheduled time at which to give up."""
    join: NotRequired[str | None]
    """Each delivery becomes a member of the join with this name, which is made if it does not
    exist.
    """


class EventPublishBatchEventsItem(TypedDict):
    type: str
    """Such as `shipment.updated`."""
    payload: NotRequired[Any]
    """Any JSON value, delivered exactly as it is written."""
    payload_ref: NotRequired[str | None]
    """From `payload/put`, in place of `payload`."""
    content_type: NotRequired[str | None]
    """Makes `payload`, which must then be a string, a text of this type rather than JSON."""
    id: NotRequired[str | None]
    """The same id is one event. Without it, `type`, `subject` and `version` together serve."""
    tenant: NotRequired[str | None]
    """Default `default`."""
    subject: NotRequired[str | None]
    """What the event is about, such as `order_7`. Ordering goes by it."""
    version: NotRequired[int | None]
    """Of the subject."""
    attributes: NotRequired[Mapping[str, str] | None]
    """Up to 64 names to text, 16 KiB in all, that travel with the payload."""
    delay_seconds: NotRequired[float | None]
    """Seconds to wait before the first attempt."""
    deliver_at: NotRequired[str | datetime | None]
    """When to make the first attempt, in place of `delay_seconds`."""
    priority: NotRequired[int | None]
    """Higher goes first among what is due. Default 0."""
    expires_in_seconds: NotRequired[float | None]
    """Seconds after the scheduled time at which to give up."""
    join: NotRequired[str | None]
    """Each delivery becomes a member of the join with this name, which is made if it does not
    exist.
    """


class EventPublishBatchRequest(TypedDict):
    events: Sequence[EventPublishBatchEventsItem]
    """At most 1000, stored all or nothing."""


class EventGetRequest(TypedDict):
    tenant: NotRequired[str | None]
    source: NotRequired[str | None]


class EventListRequest(TypedDict):
    tenant: NotRequired[str | None]
    source: NotRequired[str | None]
    type: NotRequired[str | None]
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer."""
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class EventReplayRequest(TypedDict):
    subscriber_id: str
    since: NotRequired[str | datetime | None]
    """Events created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Events created before this time."""
    skip_succeeded: NotRequired[bool | None]
    """Leave out events that it has already accepted."""
    only_missing: NotRequired[bool | None]
    """Leave out every event that it has a delivery of."""
    dry_run: NotRequired[bool | None]
    """Only count."""


class EventEraseRequest(TypedDict):
    """Tells apart events with the same id."""

    tenant: NotRequired[str | None]
    source: NotRequired[str | None]


class EventTypeCreateRequest(TypedDict):
    name: str
    """Such as `shipment.updated`."""
    description: NotRequired[str | None]
    """At most 16 KiB. Tenants can read it."""
    schema: NotRequired[Any]
    """A JSON Schema of the payload."""
    example: NotRequired[Any]
    """A payload, which `subscriber/test` sends."""
    enforce: NotRequired[bool | None]
    """Refuse to publish a payload that fails the `schema`. Default false."""
    deprecated: NotRequired[bool | None]
    """Tell tenants that it is going away. Default false."""
    archived: NotRequired[bool | None]
    """Offer it to tenants no longer. Default false."""
    feature_flags: NotRequired[Sequence[str] | None]
    """Offer it only through portal links with one of these flags. `[]` is to everyone."""
    metadata: NotRequired[Mapping[str, str | None] | None]
    """Your own names, each to a text, or to `null` to remove it."""
    unset: NotRequired[Sequence[str] | None]
    """Settings to remove: `schema`, `example`."""


class EventTypeListRequest(TypedDict):
    include_archived: NotRequired[bool | None]
    """Default false."""
    limit: NotRequired[int | None]
    """Items on a page: 1 to 1000, default 50. A page of large schemas may hold fewer."""
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class TenantUpdateRequest(TypedDict):
    description: NotRequired[str | None]
    """At most 1024 bytes. The tenant's keys can read it."""
    max_subscribers: NotRequired[int | None]
    """How many subscribers it may have, apart from internal ones. One more gets 409."""
    max_concurrency: NotRequired[int | None]
    """Requests out at once for all of its receivers together, across all nodes."""
    rate_per_second: NotRequired[float | None]
    """Events and messages that it may publish each second. More get 429."""
    subscriber_rate_per_second: NotRequired[float | None]
    """The `rate_per_second` of each of its subscribers that has none of its own."""
    aliases: NotRequired[Sequence[str] | None]
    """Up to 8 names that no other tenant has. They are its id and `uid` in the Svix API."""
    metadata: NotRequired[Mapping[str, str | None] | None]
    """Your own names, each to a text, or to `null` to remove it. Its keys can read them."""
    unset: NotRequired[Sequence[str] | None]
    """Settings to remove: `description`, or any of the four limits."""


class TenantListRequest(TypedDict):
    limit: NotRequired[int | None]
    """Items on a page: 1 to 1000, default 50."""
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class SubscriberCreateRetry(TypedDict):
    """Either a `schedule`, or exponential growth."""

    schedule: NotRequired[Sequence[float] | None]
    """Seconds before each retry. `[]` is no retry."""
    max_attempts: NotRequired[int | None]
    """Attempts in all, the first included. Default 10."""
    initial_seconds: NotRequired[float | None]
    """Seconds before the first retry. Default 5."""
    factor: NotRequired[float | None]
    """How much each delay grows. Default 2."""
    max_seconds: NotRequired[float | None]
    """Where growth stops. Default one day."""
    jitter: NotRequired[float | None]
    """Up to this fraction is added to each delay. Default 0.1."""
    on_status: NotRequired[Sequence[int] | Literal["all"] | None]
    """More statuses to retry, or `\"all\"`."""


class SubscriberCreateSignature(TypedDict):
    """A signature in the receiver's own scheme, beside the Standard Webhooks one."""

    preset: NotRequired[str | None]
    """The provider whose scheme to start from, as `preset/list` names it."""
    header: NotRequired[str | None]
    """The header that holds the signature."""
    hash: NotRequired[Literal["sha1", "sha256", "sha512"] | None]
    """Of the HMAC. Default `sha256`."""
    encoding: NotRequired[Literal["hex", "base64"] | None]
    """Default `hex`."""
    signed: NotRequired[str | None]
    """What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default
    `{body}`.
    """
    format: NotRequired[str | None]
    """What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default
    `{signature}`.
    """
    timestamp_header: NotRequired[str | None]
    """A header of its own for the time."""
    id_header: NotRequired[str | None]
    """A header of its own for the id."""
    secret: str
    """Any text. Replies mask it."""


class SubscriberCreateOauth2(TypedDict):
    """Gets a bearer token with client credentials."""

    token_url: str
    """Public HTTPS, or a range that the server allows."""
    client_id: str
    client_secret: str
    """Replies mask it."""
    scope: NotRequired[str | None]
    """Scopes, with spaces between them."""
    audience: NotRequired[str | None]


class SubscriberCreateClientCertificate(TypedDict):
    """For mutual TLS."""

    certificate: str
    """In PEM, followed by any intermediates."""
    key: str
    """In PEM, not encrypted. Replies mask it."""


class SubscriberCreateTransform(TypedDict):
    """Templates for the body and headers. It needs a key without a tenant."""

    body: NotRequired[str | None]
    """Sent in place of the payload."""
    headers: NotRequired[Mapping[str, str] | None]
    """Names of headers, each to a template. One that comes out empty is not sent."""


class SubscriberCreateRequest(TypedDict):
    id: NotRequired[str | None]
    """Made if none is given. The same id with the same settings again succeeds."""
    description: NotRequired[str | None]
    queue: NotRequired[str | None]
    """Put each event in this queue, in place of a `url`."""
    tenant: NotRequired[str | None]
    """Receives only this tenant's events. `*` is every tenant."""
    source: NotRequired[str | None]
    """An inbound source, or `reknock` for its own reports. Without one: published events."""
    event_types: NotRequired[Sequence[str] | None]
    """Such as `shipment.*`. Default all."""
    filter: NotRequired[Mapping[str, Any] | None]
    """JSON Pointers, each to a value or a list of values that the payload must have there."""
    attribute_filter: NotRequired[Mapping[str, str | Sequence[str]] | None]
    """Names of attributes, each to a value or a list of values that it must have."""
    channels: NotRequired[Sequence[str] | None]
    """Gets only events whose attribute `channels`, a list with commas, has one of these."""
    muted: NotRequired[bool | None]
    """Pauses it, and gives it no new events meanwhile."""
    svix_headers: NotRequired[bool | None]
    """Sign with the `svix-*` headers too, and obey an answer's `webhook-delivery`."""
    alias: NotRequired[str | None]
    """Another name, unique in its tenant. It is the endpoint's `uid` in the Svix API."""
    metadata: NotRequired[Mapping[str, str | None] | None]
    """Your own names, each to a text, or to `null` to remove it."""
    ordering: NotRequired[Literal["none", "fifo", "latest"] | None]
    """By `subject`."""
    internal: NotRequired[bool | None]
    """It is the operator's: the tenant's keys and portal see neither it nor its deliveries."""
    url: NotRequired[str | None]
    """Where to send: public HTTPS, or a range that the server allows."""
    secret: NotRequired[str | None]
    """`whsec_…` (HMAC) or `whsk_…` (Ed25519). One is made if none is given."""
    headers: NotRequired[Mapping[str, str] | None]
    """Sent with every request. Replies mask their values."""
    timeout_seconds: NotRequired[float | None]
    """For the whole exchange: default 30, at most 900."""
    retry: NotRequired[SubscriberCreateRetry | None]
    """Either a `schedule`, or exponential growth."""
    max_concurrency: NotRequired[int | None]
    """Requests out at once, across all nodes: default 32, at most 1024."""
    rate_per_second: NotRequired[float | None]
    """Requests a second, across all nodes. No limit by default."""
    breaker: NotRequired[bool | None]
    """After 10 failures in a row, send only single probes. Default true."""
    on_unknown: NotRequired[Literal["retry", "hold"] | None]
    """`hold` never repeats a request that may have arrived."""
    method: NotRequired[Literal["POST", "PUT", "PATCH", "DELETE", "GET"] | None]
    """Default `POST`. `GET` sends no body."""
    signature: NotRequired[SubscriberCreateSignature | None]
    """A signature in the receiver's own scheme, beside the Standard Webhooks one."""
    oauth2: NotRequired[SubscriberCreateOauth2 | None]
    """Gets a bearer token with client credentials."""
    client_certificate: NotRequired[SubscriberCreateClientCertificate | None]
    """For mutual TLS."""
    forward_headers: NotRequired[Sequence[str] | None]
    """Patterns of attributes to send as headers, such as `x-github-*`."""
    transform: NotRequired[SubscriberCreateTransform | None]
    """Templates for the body and headers. It needs a key without a tenant."""


class SubscriberListRequest(TypedDict):
    tenant: NotRequired[str | None]
    state: NotRequired[Literal["active", "paused", "disabled"] | None]
    """While paused or disabled, deliveries wait until it is resumed or they expire."""
    failing: NotRequired[bool | None]
    """Whether it has failed 10 times in a row, which opens its breaker."""
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer."""
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class SubscriberUpdateRetry(TypedDict):
    """Either a `schedule`, or exponential growth."""

    schedule: NotRequired[Sequence[float] | None]
    """Seconds before each retry. `[]` is no retry."""
    max_attempts: NotRequired[int | None]
    """Attempts in all, the first included. Default 10."""
    initial_seconds: NotRequired[float | None]
    """Seconds before the first retry. Default 5."""
    factor: NotRequired[float | None]
    """How much each delay grows. Default 2."""
    max_seconds: NotRequired[float | None]
    """Where growth stops. Default one day."""
    jitter: NotRequired[float | None]
    """Up to this fraction is added to each delay. Default 0.1."""
    on_status: NotRequired[Sequence[int] | Literal["all"] | None]
    """More statuses to retry, or `\"all\"`."""


class SubscriberUpdateSignature(TypedDict):
    """A signature in the receiver's own scheme, beside the Standard Webhooks one."""

    preset: NotRequired[str | None]
    """The provider whose scheme to start from, as `preset/list` names it."""
    header: NotRequired[str | None]
    """The header that holds the signature."""
    hash: NotRequired[Literal["sha1", "sha256", "sha512"] | None]
    """Of the HMAC. Default `sha256`."""
    encoding: NotRequired[Literal["hex", "base64"] | None]
    """Default `hex`."""
    signed: NotRequired[str | None]
    """What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default
    `{body}`.
    """
    format: NotRequired[str | None]
    """What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default
    `{signature}`.
    """
    timestamp_header: NotRequired[str | None]
    """A header of its own for the time."""
    id_header: NotRequired[str | None]
    """A header of its own for the id."""
    secret: str
    """Any text. Replies mask it."""


class SubscriberUpdateOauth2(TypedDict):
    """Gets a bearer token with client credentials."""

    token_url: str
    """Public HTTPS, or a range that the server allows."""
    client_id: str
    client_secret: str
    """Replies mask it."""
    scope: NotRequired[str | None]
    """Scopes, with spaces between them."""
    audience: NotRequired[str | None]


class SubscriberUpdateClientCertificate(TypedDict):
    """For mutual TLS."""

    certificate: str
    """In PEM, followed by any intermediates."""
    key: str
    """In PEM, not encrypted. Replies mask it."""


class SubscriberUpdateTransform(TypedDict):
    """Templates for the body and headers. It needs a key without a tenant."""

    body: NotRequired[str | None]
    """Sent in place of the payload."""
    headers: NotRequired[Mapping[str, str] | None]
    """Names of headers, each to a template. One that comes out empty is not sent."""


class SubscriberUpdateRequest(TypedDict):
    description: NotRequired[str | None]
    queue: NotRequired[str | None]
    """Put each event in this queue from now on."""
    source: NotRequired[str | None]
    event_types: NotRequired[Sequence[str] | None]
    """`[]` is all."""
    filter: NotRequired[Mapping[str, Any] | None]
    """`{}` is none."""
    attribute_filter: NotRequired[Mapping[str, str | Sequence[str]] | None]
    """`{}` is none."""
    channels: NotRequired[Sequence[str] | None]
    """Gets only events whose attribute `channels`, a list with commas, has one of these."""
    muted: NotRequired[bool | None]
    """Pauses it, and gives it no new events meanwhile."""
    svix_headers: NotRequired[bool | None]
    """Sign with the `svix-*` headers too, and obey an answer's `webhook-delivery`."""
    alias: NotRequired[str | None]
    """Another name, unique in its tenant. It is the endpoint's `uid` in the Svix API."""
    metadata: NotRequired[Mapping[str, str | None] | None]
    """Your own names, each to a text, or to `null` to remove it."""
    ordering: NotRequired[Literal["none", "fifo", "latest"] | None]
    """How a subscriber's events with one subject are ordered."""
    internal: NotRequired[bool | None]
    """Hides it from its tenant, or shows it, with all of its deliveries."""
    unset: NotRequired[Sequence[str] | None]
    """Settings to put back to their defaults: `rate_per_second`, `source`, `max_concurrency`,
    `timeout_seconds`, `retry`, `method`, `signature`, `oauth2`, `client_certificate`,
    `forward_headers`, `transform`, `alias`.
    """
    url: NotRequired[str | None]
    """Where to send: public HTTPS, or a range that the server allows."""
    secret: NotRequired[str | None]
    """`whsec_…` (HMAC) or `whsk_…` (Ed25519). One is made if none is given."""
    headers: NotRequired[Mapping[str, str] | None]
    """Sent with every request. Replies mask their values."""
    timeout_seconds: NotRequired[float | None]
    """For the whole exchange: default 30, at most 900."""
    retry: NotRequired[SubscriberUpdateRetry | None]
    """Either a `schedule`, or exponential growth."""
    max_concurrency: NotRequired[int | None]
    """Requests out at once, across all nodes: default 32, at most 1024."""
    rate_per_second: NotRequired[float | None]
    """Requests a second, across all nodes. No limit by default."""
    breaker: NotRequired[bool | None]
    """After 10 failures in a row, send only single probes. Default true."""
    on_unknown: NotRequired[Literal["retry", "hold"] | None]
    """`hold` never repeats a request that may have arrived."""
    method: NotRequired[Literal["POST", "PUT", "PATCH", "DELETE", "GET"] | None]
    """Default `POST`. `GET` sends no body."""
    signature: NotRequired[SubscriberUpdateSignature | None]
    """A signature in the receiver's own scheme, beside the Standard Webhooks one."""
    oauth2: NotRequired[SubscriberUpdateOauth2 | None]
    """Gets a bearer token with client credentials."""
    client_certificate: NotRequired[SubscriberUpdateClientCertificate | None]
    """For mutual TLS."""
    forward_headers: NotRequired[Sequence[str] | None]
    """Patterns of attributes to send as headers, such as `x-github-*`."""
    transform: NotRequired[SubscriberUpdateTransform | None]
    """Templates for the body and headers. It needs a key without a tenant."""


class SubscriberTestRequest(TypedDict):
    type: NotRequired[str | None]
    """Default `reknock.test`."""
    payload: NotRequired[Any]
    """Default: the event type's `example`, if it has one."""


class SubscriberRotateSecretRequest(TypedDict):
    overlap_seconds: NotRequired[float | None]
    """How long the old secret signs too. Default 86400."""
    secret: NotRequired[str | None]
    """One is made if none is given."""


class DeliveryListRequest(TypedDict):
    state: NotRequired[
        Literal["pending", "running", "uncertain", "succeeded", "dead", "superseded", "cancelled"]
        | None
    ]
    """In a bulk action, the default is `pending` for a cancel and otherwise `dead`."""
    subscriber_id: NotRequired[str | None]
    queue: NotRequired[str | None]
    tenant: NotRequired[str | None]
    event_id: NotRequired[str | None]
    idempotency_key: NotRequired[str | None]
    """The caller's own key, or the `webhook-id` that the receiver saw."""
    label: NotRequired[str | None]
    join: NotRequired[str | None]
    """The members of this join."""
    ended_since: NotRequired[str | datetime | None]
    """Ended at or after this time."""
    ended_until: NotRequired[str | datetime | None]
    """Ended before this time."""
    reason: NotRequired[
        Literal["attempts_exhausted", "expired", "rejected", "blocked_destination"] | None
    ]
    """Why it is dead."""
    status: NotRequired[int | None]
    """The HTTP status of its last attempt."""
    origin: NotRequired[str | None]
    """One-off webhooks and tasks that go here, such as `https://example.com`."""
    one_off: NotRequired[bool | None]
    """Whether it has neither a subscriber nor a queue."""
    dismissed: NotRequired[bool | None]
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer."""
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class DeliveryReplayMatchingRequest(TypedDict):
    """The filters of `delivery/list`. Give at least one."""

    state: NotRequired[
        Literal["pending", "running", "uncertain", "succeeded", "dead", "superseded", "cancelled"]
        | None
    ]
    """In a bulk action, the default is `pending` for a cancel and otherwise `dead`."""
    subscriber_id: NotRequired[str | None]
    queue: NotRequired[str | None]
    tenant: NotRequired[str | None]
    event_id: NotRequired[str | None]
    idempotency_key: NotRequired[str | None]
    """The caller's own key, or the `webhook-id` that the receiver saw."""
    label: NotRequired[str | None]
    join: NotRequired[str | None]
    """The members of this join."""
    ended_since: NotRequired[str | datetime | None]
    """Ended at or after this time."""
    ended_until: NotRequired[str | datetime | None]
    """Ended before this time."""
    reason: NotRequired[
        Literal["attempts_exhausted", "expired", "rejected", "blocked_destination"] | None
    ]
    """Why it is dead."""
    status: NotRequired[int | None]
    """The HTTP status of its last attempt."""
    origin: NotRequired[str | None]
    """One-off webhooks and tasks that go here, such as `https://example.com`."""
    one_off: NotRequired[bool | None]
    """Whether it has neither a subscriber nor a queue."""
    dismissed: NotRequired[bool | None]
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Take at most this many, oldest first."""
    dry_run: NotRequired[bool | None]
    """Only count."""


class DeliveryCancelMatchingRequest(TypedDict):
    """The filters of `delivery/list`. Give at least one."""

    state: NotRequired[
        Literal["pending", "running", "uncertain", "succeeded", "dead", "superseded", "cancelled"]
        | None
    ]
    """In a bulk action, the default is `pending` for a cancel and otherwise `dead`."""
    subscriber_id: NotRequired[str | None]
    queue: NotRequired[str | None]
    tenant: NotRequired[str | None]
    event_id: NotRequired[str | None]
    idempotency_key: NotRequired[str | None]
    """The caller's own key, or the `webhook-id` that the receiver saw."""
    label: NotRequired[str | None]
    join: NotRequired[str | None]
    """The members of this join."""
    ended_since: NotRequired[str | datetime | None]
    """Ended at or after this time."""
    ended_until: NotRequired[str | datetime | None]
    """Ended before this time."""
    reason: NotRequired[
        Literal["attempts_exhausted", "expired", "rejected", "blocked_destination"] | None
    ]
    """Why it is dead."""
    status: NotRequired[int | None]
    """The HTTP status of its last attempt."""
    origin: NotRequired[str | None]
    """One-off webhooks and tasks that go here, such as `https://example.com`."""
    one_off: NotRequired[bool | None]
    """Whether it has neither a subscriber nor a queue."""
    dismissed: NotRequired[bool | None]
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Take at most this many, oldest first."""
    dry_run: NotRequired[bool | None]
    """Only count."""


class DeliveryDismissRequest(TypedDict):
    note: NotRequired[str | None]
    """Kept with the delivery: at most 4 KiB."""


class DeliveryDismissMatchingRequest(TypedDict):
    """The filters of `delivery/list`. Give at least one."""

    state: NotRequired[
        Literal["pending", "running", "uncertain", "succeeded", "dead", "superseded", "cancelled"]
        | None
    ]
    """In a bulk action, the default is `pending` for a cancel and otherwise `dead`."""
    subscriber_id: NotRequired[str | None]
    queue: NotRequired[str | None]
    tenant: NotRequired[str | None]
    event_id: NotRequired[str | None]
    idempotency_key: NotRequired[str | None]
    """The caller's own key, or the `webhook-id` that the receiver saw."""
    label: NotRequired[str | None]
    join: NotRequired[str | None]
    """The members of this join."""
    ended_since: NotRequired[str | datetime | None]
    """Ended at or after this time."""
    ended_until: NotRequired[str | datetime | None]
    """Ended before this time."""
    reason: NotRequired[
        Literal["attempts_exhausted", "expired", "rejected", "blocked_destination"] | None
    ]
    """Why it is dead."""
    status: NotRequired[int | None]
    """The HTTP status of its last attempt."""
    origin: NotRequired[str | None]
    """One-off webhooks and tasks that go here, such as `https://example.com`."""
    one_off: NotRequired[bool | None]
    """Whether it has neither a subscriber nor a queue."""
    dismissed: NotRequired[bool | None]
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Take at most this many, oldest first."""
    dry_run: NotRequired[bool | None]
    """Only count."""
    note: NotRequired[str | None]
    """Kept with each: at most 4 KiB."""


class DeliveryEraseAnswerRequest(TypedDict):
    attempt: int
    """The attempt's `number`."""


class DeliveryResolveRequest(TypedDict):
    received: bool
    """True succeeds the delivery. False sends it again."""
    note: NotRequired[str | None]
    """Kept with the attempt: at most 4 KiB."""


class DeliveryWithdrawRequest(TypedDict):
    job_key: str
    queue: NotRequired[str | None]
    """For a queue's message or task."""
    tenant: NotRequired[str | None]
    """For a one-off webhook. Default `default`."""


class JoinCloseOnSuccessItem(TypedDict):
    """A publish that is made, once, in the transaction of an ending."""

    operation: Literal["queue.publish", "event.publish", "webhook.send"]
    request: Any
    """That operation's request. Without a `payload`, it gets one that says what ended."""


class JoinCloseOnFailureItem(TypedDict):
    """A publish that is made, once, in the transaction of an ending."""

    operation: Literal["queue.publish", "event.publish", "webhook.send"]
    request: Any
    """That operation's request. Without a `payload`, it gets one that says what ended."""


class JoinCloseRequest(TypedDict):
    name: str
    on_success: NotRequired[Sequence[JoinCloseOnSuccessItem] | None]
    """Published once every member has ended, if none has failed."""
    on_failure: NotRequired[Sequence[JoinCloseOnFailureItem] | None]
    """Published once every member has ended, if any is dead or cancelled."""


class JoinListRequest(TypedDict):
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer."""
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class FollowUpFailuresRequest(TypedDict):
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer."""
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class FollowUpRetryRequest(TypedDict):
    id: NotRequired[str | None]
    """Leave it out to try every one that has failed."""


class SourceCreateVerify(TypedDict):
    """How to check a request, for a provider without a preset or in place of its scheme."""

    preset: NotRequired[str | None]
    """The provider whose scheme to start from, as `preset/list` names it."""
    header: NotRequired[str | None]
    """The header that holds the signature."""
    hash: NotRequired[Literal["sha1", "sha256", "sha512"] | None]
    """Of the HMAC. Default `sha256`."""
    encoding: NotRequired[Literal["hex", "base64"] | None]
    """Default `hex`."""
    signed: NotRequired[str | None]
    """What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default
    `{body}`.
    """
    format: NotRequired[str | None]
    """What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default
    `{signature}`.
    """
    timestamp_header: NotRequired[str | None]
    """A header of its own for the time."""
    id_header: NotRequired[str | None]
    """A header of its own for the id."""
    tolerance_seconds: NotRequired[float | None]
    """How far a signed time may be from now. Default 300, or the preset's."""
    token_header: NotRequired[str | None]
    """A header that holds the secret itself."""
    basic: NotRequired[bool | None]
    """HTTP Basic authentication, with secrets of the form `user:password`."""


class SourceCreateRequest(TypedDict):
    name: str
    """Requests come to `/in/{name}`."""
    provider: NotRequired[
        Literal["standard_webhooks", "stripe", "github", "shopify", "slack", "hmac"]
    ]
    """The older form of `preset` and `verify`, which outrank `standard_webhooks` and `hmac`."""
    secrets: Sequence[str]
    """Any one of them verifies a request, which allows rotation. For a provider that signs with
    a key pair, its public key.
    """
    tenant: NotRequired[str | None]
    """Whose events these are. Default `default`."""
    queue: NotRequired[str | None]
    """Also make a subscriber that puts its events in this queue."""
    url: NotRequired[str | None]
    """Also make a subscriber that forwards its events to this URL."""
    forward_headers: NotRequired[Sequence[str] | None]
    """For that subscriber: patterns of the provider's headers to pass on."""
    preset: NotRequired[str | None]
    """The provider, as `preset/list` names it."""
    verify: NotRequired[SourceCreateVerify | None]
    """How to check a request, for a provider without a preset or in place of its scheme."""
    verify_token: NotRequired[str | None]
    """What Meta's `GET` handshake must present."""
    header: NotRequired[str | None]
    """For `hmac`: the header that holds the signature."""
    hash: NotRequired[Literal["sha1", "sha256", "sha512"] | None]
    """For `hmac`. Default `sha256`."""
    encoding: NotRequired[Literal["hex", "base64"] | None]
    """For `hmac`. Default `hex`."""
    prefix: NotRequired[str | None]
    """For `hmac`: text before the signature. `sha256=` needs no mention."""
    schema: NotRequired[Any]
    """A JSON Schema that bodies must meet."""
    event_id: NotRequired[str | Sequence[str] | None]
    """Where the id is: a JSON Pointer, `header:Name`, or a list of them."""
    event_type: NotRequired[str | None]
    """Where the type is: a JSON Pointer or `header:Name`."""
    subject: NotRequired[str | None]
    """Where the subject is."""
    version: NotRequired[str | None]
    """Where the version is: an integer or an RFC 3339 time."""
    version_is_time: NotRequired[bool | None]
    """An integer version is Unix seconds, so it compares with an RFC 3339 one."""


class SourceListRequest(TypedDict):
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer."""
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class SourceUpdateVerify(TypedDict):
    """How to check a request, for a provider without a preset or in place of its scheme."""

    preset: NotRequired[str | None]
    """The provider whose scheme to start from, as `preset/list` names it."""
    header: NotRequired[str | None]
    """The header that holds the signature."""
    hash: NotRequired[Literal["sha1", "sha256", "sha512"] | None]
    """Of the HMAC. Default `sha256`."""
    encoding: NotRequired[Literal["hex", "base64"] | None]
    """Default `hex`."""
    signed: NotRequired[str | None]
    """What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default
    `{body}`.
    """
    format: NotRequired[str | None]
    """What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default
    `{signature}`.
    """
    timestamp_header: NotRequired[str | None]
    """A header of its own for the time."""
    id_header: NotRequired[str | None]
    """A header of its own for the id."""
    tolerance_seconds: NotRequired[float | None]
    """How far a signed time may be from now. Default 300, or the preset's."""
    token_header: NotRequired[str | None]
    """A header that holds the secret itself."""
    basic: NotRequired[bool | None]
    """HTTP Basic authentication, with secrets of the form `user:password`."""


class SourceUpdateRequest(TypedDict):
    provider: NotRequired[
        Literal["standard_webhooks", "stripe", "github", "shopify", "slack", "hmac"] | None
    ]
    secrets: NotRequired[Sequence[str] | None]
    unset: NotRequired[Sequence[str] | None]
    """Settings to remove: `schema`, `event_id`, `event_type`, `subject`, `version`, `prefix`,
    `preset`, `verify`, `verify_token`, `version_is_time`.
    """
    preset: NotRequired[str | None]
    """The provider, as `preset/list` names it."""
    verify: NotRequired[SourceUpdateVerify | None]
    """How to check a request, for a provider without a preset or in place of its scheme."""
    verify_token: NotRequired[str | None]
    """What Meta's `GET` handshake must present."""
    header: NotRequired[str | None]
    """For `hmac`: the header that holds the signature."""
    hash: NotRequired[Literal["sha1", "sha256", "sha512"] | None]
    """For `hmac`. Default `sha256`."""
    encoding: NotRequired[Literal["hex", "base64"] | None]
    """For `hmac`. Default `hex`."""
    prefix: NotRequired[str | None]
    """For `hmac`: text before the signature. `sha256=` needs no mention."""
    schema: NotRequired[Any]
    """A JSON Schema that bodies must meet."""
    event_id: NotRequired[str | Sequence[str] | None]
    """Where the id is: a JSON Pointer, `header:Name`, or a list of them."""
    event_type: NotRequired[str | None]
    """Where the type is: a JSON Pointer or `header:Name`."""
    subject: NotRequired[str | None]
    """Where the subject is."""
    version: NotRequired[str | None]
    """Where the version is: an integer or an RFC 3339 time."""
    version_is_time: NotRequired[bool | None]
    """An integer version is Unix seconds, so it compares with an RFC 3339 one."""


class SourceTestRequest(TypedDict):
    type: NotRequired[str | None]
    """Put where the source looks for a type. Default `reknock.test`."""
    payload: NotRequired[Any]
    """The body, in place of a small sample."""
    headers: NotRequired[Mapping[str, str] | None]
    """Further headers of the request."""


class SourceRejectionsRequest(TypedDict):
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer."""
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class TransformPreviewTransform(TypedDict):
    """MiniJinja templates over `payload`, `attributes` and `event`."""

    body: NotRequired[str | None]
    """Sent in place of the payload."""
    headers: NotRequired[Mapping[str, str] | None]
    """Names of headers, each to a template. One that comes out empty is not sent."""


class TransformPreviewEvent(TypedDict):
    """What a template sees as `event`."""

    id: NotRequired[str | None]
    type: NotRequired[str | None]
    tenant: NotRequired[str | None]
    subject: NotRequired[str | None]


class TransformPreviewRequest(TypedDict):
    transform: TransformPreviewTransform
    """MiniJinja templates over `payload`, `attributes` and `event`."""
    delivery_id: NotRequired[str | None]
    """Try it on this delivery's message, in place of `payload`, `attributes` and `event`."""
    payload: NotRequired[Any]
    """Default `{}`."""
    attributes: NotRequired[Mapping[str, str] | None]
    event: NotRequired[TransformPreviewEvent | None]
    """What a template sees as `event`."""


class ClaimAcquireRequest(TypedDict):
    key: str
    """Names the work, such as `welcome-email:evt_482`."""
    lease_seconds: NotRequired[float | None]
    """Default 60, at most 43200."""
    token: NotRequired[str | None]
    """A random token of your own, 16 characters or more. With it, a call whose reply was lost
    can be repeated without meeting its own lease.
    """


class ClaimCompleteRequest(TypedDict):
    key: str
    token: str
    result: NotRequired[Any]
    """Returned to whoever acquires the key later: at most 256 KiB."""


class ClaimReleaseRequest(TypedDict):
    key: str
    token: str


class ClaimExtendRequest(TypedDict):
    key: str
    token: str
    lease_seconds: NotRequired[float | None]
    """Seconds from now. Default 60."""


class OutboxRejectionsRequest(TypedDict):
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer."""
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class CronCreateSignature(TypedDict):
    """A signature in the receiver's own scheme, beside the Standard Webhooks one."""

    preset: NotRequired[str | None]
    """The provider whose scheme to start from, as `preset/list` names it."""
    header: NotRequired[str | None]
    """The header that holds the signature."""
    hash: NotRequired[Literal["sha1", "sha256", "sha512"] | None]
    """Of the HMAC. Default `sha256`."""
    encoding: NotRequired[Literal["hex", "base64"] | None]
    """Default `hex`."""
    signed: NotRequired[str | None]
    """What is signed: text with `{body}`, `{timestamp}`, `{id}`, `{method}` and `{url}`. Default
    `{body}`.
    """
    format: NotRequired[str | None]
    """What the header holds: text with `{signature}`, `{timestamp}` and `{id}`. Default
    `{signature}`.
    """
    timestamp_header: NotRequired[str | None]
    """A header of its own for the time."""
    id_header: NotRequired[str | None]
    """A header of its own for the id."""
    secret: str
    """Any text. Replies mask it."""


class CronCreateOauth2(TypedDict):
    """Gets a bearer token with client credentials."""

    token_url: str
    """Public HTTPS, or a range that the server allows."""
    client_id: str
    client_secret: str
    """Replies mask it."""
    scope: NotRequired[str | None]
    """Scopes, with spaces between them."""
    audience: NotRequired[str | None]


class CronCreateClientCertificate(TypedDict):
    """For mutual TLS."""

    certificate: str
    """In PEM, followed by any intermediates."""
    key: str
    """In PEM, not encrypted. Replies mask it."""


class CronCreateTransform(TypedDict):
    """Templates for the body and headers. It needs a key without a tenant."""

    body: NotRequired[str | None]
    """Sent in place of the payload."""
    headers: NotRequired[Mapping[str, str] | None]
    """Names of headers, each to a template. One that comes out empty is not sent."""


class CronCreateRequest(TypedDict):
    name: NotRequired[str | None]
    """The same name again changes the given settings."""
    schedule: NotRequired[str | None]
    """5 cron fields, 6 with seconds first, or an interval such as `@every 90s`."""
    cron_expr: NotRequired[str | None]
    """Another name for `schedule`."""
    run_at: NotRequired[str | datetime | None]
    """Run once at this time, in place of a `schedule`."""
    timezone: NotRequired[str | None]
    """An IANA name. Default UTC."""
    url: NotRequired[str | None]
    """Send the payload here."""
    task: NotRequired[str | None]
    """Another name for `url`."""
    task_url: NotRequired[str | None]
    """Another name for `url`."""
    queue: NotRequired[str | None]
    """Publish the payload to this queue."""
    event_type: NotRequired[str | None]
    """Publish the payload as an event of this type."""
    payload: NotRequired[Any]
    """Default `{}`."""
    tenant: NotRequired[str | None]
    """Whose secret signs it, or whose event it is. Default `default`."""
    timeout_seconds: NotRequired[float | None]
    """For a `url`: default 30, at most 900."""
    retries: NotRequired[int | None]
    """Retries of each run, in place of the usual budget."""
    max_runs: NotRequired[int | None]
    """Finish after this many scheduled runs."""
    headers: NotRequired[Mapping[str, str] | None]
    """For a `url`: sent with every request. Replies mask their values."""
    unset: NotRequired[Sequence[str] | None]
    """Settings to remove: `timeout_seconds`, `retries`, `max_runs`, `method`, `signature`,
    `oauth2`, `client_certificate`, `forward_headers`, `transform`.
    """
    method: NotRequired[Literal["POST", "PUT", "PATCH", "DELETE", "GET"] | None]
    """Default `POST`. `GET` sends no body."""
    signature: NotRequired[CronCreateSignature | None]
    """A signature in the receiver's own scheme, beside the Standard Webhooks one."""
    oauth2: NotRequired[CronCreateOauth2 | None]
    """Gets a bearer token with client credentials."""
    client_certificate: NotRequired[CronCreateClientCertificate | None]
    """For mutual TLS."""
    forward_headers: NotRequired[Sequence[str] | None]
    """Patterns of attributes to send as headers, such as `x-github-*`."""
    transform: NotRequired[CronCreateTransform | None]
    """Templates for the body and headers. It needs a key without a tenant."""


class CronListRequest(TypedDict):
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer."""
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class CronRunsListRequest(TypedDict):
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer."""
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class CronPreviewRequest(TypedDict):
    schedule: NotRequired[str | None]
    """5 cron fields, 6 with seconds first, or an interval such as `@every 90s`."""
    cron_expr: NotRequired[str | None]
    """Another name for `schedule`."""
    timezone: NotRequired[str | None]
    """An IANA name. Default UTC."""
    after: NotRequired[str | datetime | None]
    """Default now."""
    count: NotRequired[int | None]
    """Default 5, at most 1000."""


class KeyCreateRequest(TypedDict):
    name: str
    scopes: Sequence[Literal["admin", "publish", "consume", "read"]]
    """At least one."""
    tenant: NotRequired[str | None]
    """Confines the key to this tenant's URL subscribers, events and deliveries."""
    expires_in_seconds: NotRequired[float | None]


class KeyListRequest(TypedDict):
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer."""
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class PortalLinkRequest(TypedDict):
    tenant: NotRequired[str | None]
    """Needed unless the key has a tenant."""
    expires_in_seconds: NotRequired[float | None]
    """Default 3600, at most 604800."""
    operations: NotRequired[Sequence[str] | None]
    """Beyond reading, allow only these operations, such as `delivery.replay`."""
    feature_flags: NotRequired[Sequence[str] | None]
    """Offer the event types that have one of these flags too."""
    session: NotRequired[str | None]
    """Your name for the visitor's session, by which `portal/revoke` can end it."""


class PortalRevokeRequest(TypedDict):
    tenant: NotRequired[str | None]
    """Needed unless the key has a tenant."""
    sessions: NotRequired[Sequence[str] | None]
    """End only the links that were made with one of these as `session`."""
    grace_seconds: NotRequired[float | None]
    """How long they go on working. Default 0."""


class AuditListRequest(TypedDict):
    operation: NotRequired[str | None]
    """Such as `subscriber.update`."""
    target: NotRequired[str | None]
    tenant: NotRequired[str | None]
    key_name: NotRequired[str | None]
    via: NotRequired[str | None]
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer."""
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class SettingsApplyRequest(TypedDict):
    settings: Any
    """Lists under `tenant`, `event_type`, `queue`, `source`, `subscriber` and `cron`. Each entry
    has the fields of the request that creates it, and the rest are at their defaults.
    """
    dry_run: NotRequired[bool | None]
    """Only say what would change."""
    prune: NotRequired[bool | None]
    """Remove what an earlier apply made, and `settings` lacks."""
    force: NotRequired[bool | None]
    """Prune even a queue or subscriber that holds work, and cancel that."""


class SettingsExportRequest(TypedDict):
    since: NotRequired[str | datetime | None]
    """Created at or after this time."""
    until: NotRequired[str | datetime | None]
    """Created before this time."""
    limit: NotRequired[int | None]
    """Items on a page: 1 to 1000, default 50. A page of large payloads may hold fewer."""
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""
