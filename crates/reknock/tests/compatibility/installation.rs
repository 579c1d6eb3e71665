//! What all stored installations hold: every object of format 1, and a delivery in every state.

use bytes::Bytes;
use reknock_client::operations::*;
use reknock_client::types::RawBody;
use reknock_core::Span;
use reknock_testkit::{Answer, Request, eventually};
use serde_json::{Value, json};

use crate::node::Node;

pub const BINARY: &[u8] = b"\xff\xfe\0 any bytes";
pub const TOKEN: &str = "a-token-of-sixteen-characters";
pub const GENUINE: (&str, &str) = (
    r#"{"id":"in_1"}"#,
    "c536d34bd14631c17bd52df8ec8d7f4657729b7bdbfdb777092f6c31b3acfb8c",
);
const MISSHAPEN: (&str, &str) = (
    r#"{"kind":"odd"}"#,
    "4728cd6c7bafadc16d4bbe7b2278eb619ab903692993db1163a438ef721452f9",
);
const ED25519_SECRET: &str = "whsk_AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=";

/// Never dialled: the node's proxy leads it to the receiver.
pub fn url(path: &str) -> String {
    format!("http://127.0.0.1:7338/{path}")
}

/// How the receiver answers while the installation is made.
pub fn answer(request: &Request) -> Answer {
    match request.path.as_str() {
        "/failing" | "/exhausted" => Answer::Status(500),
        "/rejecting" | "/2/dismissed" => Answer::Status(422),
        "/disabled" => Answer::Status(410),
        "/uncertain" => Answer::Close,
        "/interrupted" => Answer::Hang,
        _ => Answer::Full {
            status: 200,
            headers: Vec::new(),
            body: b"thanks \0\xff".into(),
        },
    }
}

pub fn keyed_message() -> Value {
    json!({"queue": "jobs", "payload": "acked", "idempotency_key": "job-1", "label": "first"})
}

pub fn keyed_webhook() -> Value {
    json!({
        "url": url("one-off"),
        "payload": "a\0b",
        "idempotency_key": "hook-1",
        "tenant": "acme",
        "delay_seconds": 3600,
        "headers": {"x-own": "kept"},
        "retry": {"max_attempts": 3},
        "timeout_seconds": 60,
        "on_unknown": "hold",
    })
}

pub fn event(kind: &str, version: i64) -> Value {
    json!({"type": kind, "subject": "order_7", "version": version, "payload": {"version": version}})
}

/// Returns what only the replies of that time could tell: keys and receipts.
pub async fn fill(node: &Node) -> Value {
    let leased = fill_queues(node).await;
    fill_subscribers(node).await;
    fill_receiving(node).await;
    fill_cron(node).await;
    node.call::<WebhookSend>(keyed_webhook()).await;
    node.call::<WebhookRotateSecret>(json!({"tenant": "acme"}))
        .await;
    let key = node
        .call::<KeyCreate>(json!({"name": "kept", "scopes": ["read"], "tenant": "acme"}))
        .await;
    let revoked = node
        .call::<KeyCreate>(json!({"name": "revoked", "scopes": ["admin"]}))
        .await;
    node.on::<KeyRevoke>(revoked["id"].as_str().unwrap()).await;
    json!({"key": key["key"], "revoked_key": revoked["key"], "leased": leased})
}

async fn fill_queues(node: &Node) -> Value {
    let publish = async |queue: &str, payload: &str, mut request: Value| {
        (request["queue"], request["payload"]) = (queue.into(), payload.into());
        node.call::<QueuePublish>(request).await["message_id"].take()
    };
    node.call::<QueueCreate>(
        json!({"name": "jobs", "dead_letter_queue": "buried", "retry_schedule": [60]}),
    )
    .await;
    node.call::<QueuePublish>(keyed_message()).await;
    node.ack("jobs", &node.take("jobs").await).await;
    let dead = publish("jobs", "dead", json!({})).await;
    node.take("jobs").await;
    node.call::<QueueNack>(
        json!({"queue": "jobs", "message_id": dead, "requeue": false, "reason": "why"}),
    )
    .await;
    publish("jobs", "abandoned", json!({})).await;
    node.take("jobs").await;
    publish("jobs", "ready", json!({})).await;
    publish("jobs", "urgent", json!({"priority": 5})).await;
    publish("jobs", "delayed", json!({"delay_seconds": 7000})).await;
    let cancelled = publish("jobs", "cancelled", json!({})).await;
    node.on::<DeliveryCancel>(cancelled.as_str().unwrap()).await;
    publish("brief", "expired", json!({"expires_in_seconds": 1})).await;
    node.clock.step(Span::seconds(2));
    node.wait_for(1, json!({"queue": "brief"}), |it| it["reason"] == "expired")
        .await;

    node.call::<QueueCreate>(json!({"name": "ordered", "type": "fifo"}))
        .await;
    for payload in ["head", "second", "third"] {
        publish("ordered", payload, json!({"group": "g"})).await;
    }
    node.try_call::<QueuePushSubscribe>("pushed", json!({"url": url("pushed")}))
        .await
        .unwrap();
    node.on::<QueuePause>("pushed").await;
    publish("pushed", "pushed", json!({})).await;
    node.take("ordered").await
}

async fn fill_subscribers(node: &Node) {
    for (id, mut settings) in [
        (
            "healthy",
            json!({
                "filter": {"/version": [1, 2]},
                "rate_per_second": 100,
                "description": "All is well",
            }),
        ),
        ("failing", json!({"retry": {"schedule": [3600]}})),
        ("exhausted", json!({"retry": {"schedule": []}})),
        (
            "rejecting",
            json!({"headers": {"authorization": "Bearer theirs"}}),
        ),
        ("disabled", json!({})),
        ("uncertain", json!({"on_unknown": "hold"})),
        ("interrupted", json!({"timeout_seconds": 900})),
        (
            "paused",
            json!({"ordering": "latest", "secret": ED25519_SECRET}),
        ),
    ] {
        (settings["id"], settings["url"], settings["event_types"]) =
            (id.into(), url(id).into(), json!([id]));
        node.call::<SubscriberCreate>(settings).await;
        if id == "paused" {
            node.on::<SubscriberPause>(id).await;
        }
        node.call::<EventPublish>(event(id, 1)).await;
    }
    node.on::<SubscriberRotateSecret>("rejecting").await;
    node.call::<EventPublish>(event("paused", 3)).await;
    let body = RawBody {
        content_type: "application/x-odd".into(),
        bytes: Bytes::from_static(BINARY),
    };
    let stored = node
        .engine
        .call::<PayloadPut>(&node.as_admin("").await, body)
        .await
        .unwrap();
    node.call::<EventPublish>(
        json!({"type": "paused", "id": "binary", "payload_ref": stored.payload_ref}),
    )
    .await;
    node.call::<EventPublish>(json!({"type": "unheard", "id": "erased", "payload": "private"}))
        .await;
    node.on::<EventErase>("erased").await;

    let of = |id: &str| json!({"subscriber_id": id});
    for (id, state) in [
        ("healthy", "succeeded"),
        ("exhausted", "dead"),
        ("rejecting", "dead"),
        ("disabled", "dead"),
        ("uncertain", "uncertain"),
        ("interrupted", "running"),
        ("paused", "superseded"),
    ] {
        node.wait_for(1, of(id), |it| it["state"] == state).await;
    }
    node.call::<EventPublish>(event("disabled", 2)).await;
    // Ten failures in a row open the breaker.
    let events = Vec::from_iter((2..=10).map(|version| event("failing", version)));
    node.call::<EventPublishBatch>(json!({"events": events}))
        .await;
    node.wait_for(10, of("failing"), |it| it["attempts"][0]["status"] == 500)
        .await;
    let is_failing =
        async || (node.on::<SubscriberGet>("failing").await["failing"] == true).then_some(());
    eventually("the breaker to open", is_failing).await;
}

async fn fill_receiving(node: &Node) {
    node.call::<SourceCreate>(json!({
        "name": "partner",
        "provider": "hmac",
        "header": "X-Signature",
        "secrets": ["a-long-shared-secret"],
        "schema": {"required": ["id"]},
        "event_id": "/id",
        "queue": "inbound",
    }))
    .await;
    node.receive(GENUINE).await.unwrap();
    node.receive((GENUINE.0, "forged")).await.unwrap_err();
    node.receive(MISSHAPEN).await.unwrap_err();
    let is_refused = async || {
        node.on::<OutboxRejections>("").await["items"]
            .get(0)
            .map(drop)
    };
    eventually("the outbox row to be refused", is_refused).await;

    for key in ["completed", "held", "abandoned"] {
        node.call::<ClaimAcquire>(json!({"key": key, "token": TOKEN, "lease_seconds": 3600}))
            .await;
    }
    node.call::<ClaimComplete>(
        json!({"key": "completed", "token": TOKEN, "result": {"sent": true}}),
    )
    .await;
}

async fn fill_cron(node: &Node) {
    let hourly = json!({
        "name": "hourly",
        "schedule": "0 * * * *",
        "timezone": "Europe/Berlin",
        "queue": "ticks",
    });
    node.on::<CronTrigger>(
        node.call::<CronCreate>(hourly).await["id"]
            .as_str()
            .unwrap(),
    )
    .await;
    let paused = json!({
        "name": "paused",
        "schedule": "0 * * * *",
        "event_type": "healthy",
        "payload": {"version": 1},
    });
    node.on::<CronPause>(
        node.call::<CronCreate>(paused).await["id"]
            .as_str()
            .unwrap(),
    )
    .await;
    let run_at = node.engine.now() + Span::hours(1);
    node.call::<CronCreate>(
        json!({"name": "once", "run_at": run_at, "url": url("cron"), "retries": 2}),
    )
    .await;
}

/// What the API shows of everything that a restart alone does not change.
pub async fn shown(node: &Node) -> Value {
    let mut ended = Vec::new();
    for state in ["succeeded", "dead", "uncertain", "superseded", "cancelled"] {
        let deliveries = node.deliveries(json!({"state": state})).await;
        assert!(!deliveries.is_empty(), "no delivery is {state}");
        for delivery in deliveries
            .iter()
            .filter(|it| it["subscriber_id"] != "interrupted")
        {
            ended.push(
                node.on::<DeliveryGet>(delivery["id"].as_str().unwrap())
                    .await,
            );
        }
    }
    let mut secrets =
        json!({"one-off": node.call::<WebhookSecret>(json!({"tenant": "acme"})).await});
    for id in ["failing", "rejecting", "paused"] {
        secrets[id] = node.on::<SubscriberSecret>(id).await;
    }
    let jobs = node.on::<QueueStats>("jobs").await;
    json!({
        "ended": ended,
        "secrets": secrets,
        "counts": (["ready", "delayed", "running", "succeeded", "dead"].map(|count| &jobs[count])),
        "queues": node.on::<QueueList>("").await,
        "subscribers": node.on::<SubscriberList>("").await,
        "erased": node.on::<EventGet>("erased").await,
        "sources": node.on::<SourceList>("").await,
        "rejections": node.on::<SourceRejections>("partner").await,
        "outbox": node.on::<OutboxRejections>("").await,
        "claim": node.on::<ClaimGet>("completed").await,
        "cron": node.on::<CronList>("").await,
        "keys": node.on::<KeyList>("").await,
    })
}
