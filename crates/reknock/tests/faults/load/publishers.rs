//! Callers who publish numbered events, each once the one before was accepted.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use reknock_core::signature::Signer;
use reknock_testkit::Api;
use serde_json::{Value, json};

use super::ways::{FIRST_STEP, SQS_QUEUE, WayIn};
use super::world::{SOURCE_SECRET, World, retry};
use crate::audit::Stream;

const PUBLISH_EVERY: Duration = Duration::from_millis(50);
/// How far a publisher may get ahead of its receivers, so that a slow machine builds no endless
/// backlog.
const MOST_AHEAD: u32 = 10;

pub async fn keep_publishing(world: Arc<World>, way: WayIn, group: usize) -> Stream {
    let name = format!("{way:?}{group}");
    let mut accepted = 0;
    while !world.enough.is_cancelled() {
        let applied = world.application.effect_count_of(&name) / way.receivers().len() as u32;
        if accepted < applied + MOST_AHEAD {
            let publish = Publish {
                world: &world,
                stream: &name,
                key: format!("{name}-{accepted}"),
                payload: json!({"stream": name, "number": accepted}),
            };
            publish.by(way).await;
            accepted += 1;
        }
        tokio::time::sleep(PUBLISH_EVERY.mul_f64(0.5 + fastrand::f64())).await;
    }
    Stream {
        name,
        numbers: (0..accepted).collect(),
        receivers: way.receivers(),
        is_ordered: way.is_ordered(),
    }
}

struct Publish<'a> {
    world: &'a World,
    stream: &'a str,
    key: String,
    payload: Value,
}

impl Publish<'_> {
    async fn by(&self, way: WayIn) {
        let world = self.world;
        match way {
            WayIn::PulledQueue => self.to_queue("pulled", json!({})).await,
            WayIn::PushedQueue => self.to_queue("pushed", json!({})).await,
            WayIn::Webhook => {
                let mut webhook = self.webhook("webhook");
                webhook["idempotency_key"] = json!(self.key);
                world.post("webhook/send", webhook).await;
            }
            WayIn::Event => {
                let mut event = self.event();
                event["id"] = json!(self.key);
                world.post("event/publish", event).await;
            }
            WayIn::Inbound => self.as_provider().await,
            // With no id of its own, so that only the row's UUID can stop a second relay.
            WayIn::Outbox => world.outbox.publish(self.event().to_string()).await,
            WayIn::Sqs => self.through_sqs().await,
            WayIn::Svix => self.through_svix().await,
            WayIn::Flow => {
                let flow = json!({"on_success": self.follow_up("on-success")});
                self.to_queue(FIRST_STEP, flow).await;
            }
            WayIn::Join => {
                for queue in ["left", "right"] {
                    self.to_queue(queue, json!({"join": self.key})).await;
                }
                let close = json!({"name": self.key, "on_success": self.follow_up("joined")});
                world.post("join/close", close).await;
            }
        }
    }

    fn event(&self) -> Value {
        json!({"type": "order", "subject": self.stream, "payload": self.payload})
    }

    fn webhook(&self, path: &str) -> Value {
        json!({"url": self.world.url(path), "payload": self.payload, "retry": retry()})
    }

    /// It has no key, so a second firing would show as a second effect.
    fn follow_up(&self, path: &str) -> Value {
        json!([{"operation": "webhook.send", "request": self.webhook(path)}])
    }

    async fn to_queue(&self, queue: &str, mut message: Value) {
        message["queue"] = json!(queue);
        message["group"] = json!(self.stream);
        message["payload"] = self.payload.clone();
        message["idempotency_key"] = json!(format!("{queue}-{}", self.key));
        self.world.post("queue/publish", message).await;
    }

    async fn as_provider(&self) {
        let body = self.payload.to_string();
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
        let signer = Signer::parse(SOURCE_SECRET).unwrap();
        let signature = signer.sign(&self.key, now as i64, body.as_bytes());
        let signed = |node: &Api| {
            node.request("POST", "/in/shop")
                .header("webhook-id", &self.key)
                .header("webhook-timestamp", now)
                .header("webhook-signature", &signature)
                .body(body.clone())
        };
        self.world.insist(signed).await.data();
    }

    async fn through_sqs(&self) {
        let message = json!({
            "QueueUrl": SQS_QUEUE,
            "MessageBody": self.payload.to_string(),
            "MessageGroupId": self.stream,
            "MessageDeduplicationId": self.key,
        });
        let reply = self.world.call_sqs("SendMessage", message).await;
        assert_eq!(reply.status, 200, "{reply:?}");
    }

    /// Svix's clients repeat a request under one `Idempotency-Key`.
    async fn through_svix(&self) {
        let body = json!({"eventType": "order", "payload": self.payload}).to_string();
        let keyed = |node: &Api| {
            node.request("POST", "/api/v1/app/shop/msg")
                .header("idempotency-key", &self.key)
                .body(body.clone())
        };
        let reply = self.world.insist(keyed).await;
        assert_eq!(reply.status, 202, "{reply:?}");
    }
}
