//! Steady traffic through every way in and out, by callers who repeat a request until it succeeds.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant, SystemTime};

use reknock_core::signature::Signer;
use reknock_store::outbox::{POSTGRES_SCRIPT, SQLITE_SCRIPT};
use reknock_testkit::{
    Answer, Api, Database, PATIENCE, Receiver, Reply, StoreKind, connect, eventually,
};
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::application::Application;
use crate::audit::{self, Counts, Stream};

const SOURCE_SECRET: &str = "whsec_dGhlLXNlY3JldC1vZi10aGUtZmF1bHQtdGVzdHM=";
const GROUPS: usize = 3;
const PUBLISH_EVERY: Duration = Duration::from_millis(50);
/// How far a publisher may get ahead of its receivers, so that a slow machine builds no endless
/// backlog.
const MOST_AHEAD: u32 = 10;

#[derive(Clone, Copy, Debug)]
enum WayIn {
    PulledQueue,
    PushedQueue,
    Webhook,
    Event,
    Inbound,
    Outbox,
}

impl WayIn {
    const ALL: [WayIn; 6] = [
        WayIn::PulledQueue,
        WayIn::PushedQueue,
        WayIn::Webhook,
        WayIn::Event,
        WayIn::Inbound,
        WayIn::Outbox,
    ];

    /// Where each of its events must arrive: a queue's name, or a path of the push receiver.
    fn receivers(self) -> &'static [&'static str] {
        match self {
            WayIn::PulledQueue => &["pulled"],
            WayIn::PushedQueue => &["/pushed"],
            WayIn::Webhook => &["/webhook"],
            WayIn::Event | WayIn::Outbox => &["/billing", "/shipping", "routed"],
            WayIn::Inbound => &["/inbound"],
        }
    }
}

/// The publishing application's own database.
pub struct Outbox {
    database: Database,
    postgres: Option<tokio_postgres::Client>,
}

impl Outbox {
    pub async fn new(store: StoreKind) -> Outbox {
        let database = Database::new(store).await;
        if store == StoreKind::Sqlite {
            let script = format!("PRAGMA journal_mode = WAL; {SQLITE_SCRIPT}");
            rusqlite::Connection::open(&database.location)
                .unwrap()
                .execute_batch(&script)
                .unwrap();
            return Outbox {
                database,
                postgres: None,
            };
        }
        let client = connect(&database.location).await;
        client.batch_execute(POSTGRES_SCRIPT).await.unwrap();
        Outbox {
            database,
            postgres: Some(client),
        }
    }

    pub fn url(&self) -> String {
        format!(
            "{}{}",
            if self.postgres.is_some() {
                ""
            } else {
                "sqlite:"
            },
            self.database.location
        )
    }

    async fn publish(&self, event: String) {
        if let Some(client) = &self.postgres {
            client
                .execute(
                    "SELECT reknock.outbox('event.publish', $1::text)",
                    &[&event],
                )
                .await
                .unwrap();
            return;
        }
        let sql = "INSERT INTO reknock_outbox (operation, request) VALUES ('event.publish', ?1)";
        tokio::task::block_in_place(|| {
            let connection = rusqlite::Connection::open(&self.database.location).unwrap();
            connection.busy_timeout(PATIENCE).unwrap();
            connection.execute(sql, [event]).unwrap();
        });
    }
}

struct World {
    nodes: Vec<Api>,
    outbox: Outbox,
    application: Arc<Application>,
    receiver: Receiver,
    /// Requests that got no answer, or 503.
    unanswered: AtomicUsize,
    enough: CancellationToken,
}

impl World {
    /// Repeats a request, on any node, until one gives a firm answer.
    async fn insist(&self, request: impl Fn(&Api) -> reqwest::RequestBuilder) -> Reply {
        let began = Instant::now();
        loop {
            let node = &self.nodes[fastrand::usize(..self.nodes.len())];
            match node
                .send(request(node).timeout(Duration::from_secs(3)))
                .await
            {
                Ok(reply) if reply.status != 503 => return reply,
                failure => assert!(
                    began.elapsed() < PATIENCE * 2,
                    "no node answers: {failure:?}"
                ),
            }
            self.unanswered.fetch_add(1, Ordering::Relaxed);
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    async fn post(&self, path: &str, body: Value) -> Value {
        self.insist(|node| node.request("POST", path).body(body.to_string()))
            .await
            .data()
    }

    /// Returns the cron job's id.
    async fn set_up(&self) -> String {
        let (node, url) = (&self.nodes[0], |path| {
            format!("{}/{path}", self.receiver.url)
        });
        for name in ["pulled", "pushed", "routed"] {
            node.post(
                "queue/create",
                json!({"name": name, "type": "fifo", "max_retries": 1000}),
            )
            .await;
        }
        node.post(
            "queue/push_subscribe/pushed",
            json!({"url": url("pushed"), "retry": retry()}),
        )
        .await;
        let source = json!({
            "name": "shop",
            "provider": "standard_webhooks",
            "secrets": [SOURCE_SECRET],
            "subject": "/stream",
        });
        node.post("source/create", source).await;
        node.post(
            "subscriber/create",
            json!({"queue": "routed", "event_types": ["order"]}),
        )
        .await;
        for (name, mut settings) in [
            ("billing", json!({"event_types": ["order"]})),
            ("shipping", json!({"event_types": ["order"]})),
            ("inbound", json!({"source": "shop"})),
            ("cron", json!({"event_types": ["tick"]})),
        ] {
            (settings["id"], settings["url"]) = (json!(name), json!(url(name)));
            (settings["ordering"], settings["retry"]) = (json!("fifo"), retry());
            node.post("subscriber/create", settings).await;
        }
        let payload = json!({"stream": "Cron", "number": 0});
        let job = json!({
            "name": "tick",
            "schedule": "* * * * * *",
            "event_type": "tick",
            "payload": payload,
        });
        node.post("cron/create", job).await["id"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    async fn publish(&self, way: WayIn, stream: &str, number: u32) {
        let (key, payload) = (
            format!("{stream}-{number}"),
            json!({"stream": stream, "number": number}),
        );
        let message = |queue| {
            json!({
                "queue": queue,
                "group": stream,
                "payload": payload,
                "idempotency_key": key,
            })
        };
        let mut event = json!({"type": "order", "subject": stream, "payload": payload});
        match way {
            WayIn::PulledQueue => drop(self.post("queue/publish", message("pulled")).await),
            WayIn::PushedQueue => drop(self.post("queue/publish", message("pushed")).await),
            WayIn::Webhook => {
                let url = format!("{}/webhook", self.receiver.url);
                let request = json!({
                    "url": url,
                    "payload": payload,
                    "idempotency_key": key,
                    "retry": retry(),
                });
                self.post("webhook/send", request).await;
            }
            WayIn::Event => {
                event["id"] = json!(key);
                self.post("event/publish", event).await;
            }
            WayIn::Inbound => {
                let (body, now) = (
                    payload.to_string(),
                    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs(),
                );
                let signature =
                    Signer::parse(SOURCE_SECRET)
                        .unwrap()
                        .sign(&key, now as i64, body.as_bytes());
                let signed = |node: &Api| {
                    let request = node.request("POST", "/in/shop").header("webhook-id", &key);
                    request
                        .header("webhook-timestamp", now)
                        .header("webhook-signature", &signature)
                        .body(body.clone())
                };
                self.insist(signed).await.data();
            }
            // With no id of its own, so that only the row's UUID can stop a second relay.
            WayIn::Outbox => self.outbox.publish(event.to_string()).await,
        }
    }

    /// Publishes one ordered group, each event once the one before was accepted.
    async fn keep_publishing(self: Arc<World>, way: WayIn, group: usize) -> Stream {
        let (name, mut accepted) = (format!("{way:?}{group}"), 0);
        while !self.enough.is_cancelled() {
            if accepted
                < self.application.effect_count_of(&name) / way.receivers().len() as u32
                    + MOST_AHEAD
            {
                self.publish(way, &name, accepted).await;
                accepted += 1;
            }
            tokio::time::sleep(PUBLISH_EVERY.mul_f64(0.5 + fastrand::f64())).await;
        }
        let is_ordered = !matches!(way, WayIn::Webhook);
        Stream {
            name,
            numbers: (0..accepted).collect(),
            receivers: way.receivers(),
            is_ordered,
        }
    }

    async fn keep_consuming(self: Arc<World>, queue: &str) {
        loop {
            let request = json!({
                "queue": queue,
                "max_messages": 2,
                "wait_seconds": 1,
                "visibility_timeout": 1,
            });
            for item in self.post("queue/consume", request).await["items"]
                .as_array()
                .unwrap()
            {
                let (key, attempt) = (
                    item["idempotency_key"].as_str().unwrap(),
                    item["attempt"].as_u64().unwrap(),
                );
                self.application
                    .take(queue, key, attempt as u32, &item["payload"]);
                let ack = json!({
                    "queue": queue,
                    "message_id": item["message_id"],
                    "receipt": item["receipt"],
                });
                let reply = self
                    .insist(|node| node.request("POST", "queue/ack").body(ack.to_string()))
                    .await;
                assert!(matches!(reply.status, 200 | 409), "{reply:?}");
            }
        }
    }
}

fn retry() -> Value {
    json!({"max_attempts": 1000, "initial_seconds": 0.05, "factor": 1})
}

/// Takes a little while over each webhook, so that faults find some in flight, and now and then
/// fails one.
async fn push_receiver(application: Arc<Application>) -> Receiver {
    Receiver::start(move |request| {
        if request.index % 50 == 49 {
            return Answer::Status(500);
        }
        application.take(
            &request.path,
            request.header("idempotency-key"),
            request.attempt(),
            &request.json(),
        );
        Answer::After(
            Duration::from_millis(fastrand::u64(..40)),
            Box::new(Answer::Status(200)),
        )
    })
    .await
}

pub struct Load {
    world: Arc<World>,
    cron_job: String,
    publishers: JoinSet<Stream>,
    consumers: JoinSet<()>,
}

impl Load {
    /// The nodes must keep their addresses when they restart.
    pub async fn start(nodes: Vec<Api>, outbox: Outbox) -> Load {
        let application = Arc::new(Application::new());
        let receiver = push_receiver(application.clone()).await;
        let (unanswered, enough) = Default::default();
        let world = Arc::new(World {
            nodes,
            outbox,
            application,
            receiver,
            unanswered,
            enough,
        });
        let cron_job = world.set_up().await;
        let groups = WayIn::ALL
            .into_iter()
            .flat_map(|way| (0..GROUPS).map(move |group| (way, group)));
        let publishers = groups
            .map(|(way, group)| world.clone().keep_publishing(way, group))
            .collect();
        let queues = ["pulled", "routed"].repeat(GROUPS).into_iter();
        let consumers = queues
            .map(|queue| world.clone().keep_consuming(queue))
            .collect();
        Load {
            world,
            cron_job,
            publishers,
            consumers,
        }
    }

    /// Returns at a random moment after some more work has been done.
    pub async fn progress(&self) {
        let wanted = self.world.application.effect_count() + 30;
        eventually("more effects", async || {
            (self.world.application.effect_count() >= wanted).then_some(())
        })
        .await;
        tokio::time::sleep(Duration::from_millis(fastrand::u64(..200))).await;
    }

    /// Stops publishing, waits for the backlog, and checks what came of it all.
    pub async fn finish(mut self) -> Counts {
        let (world, node) = (&self.world, &self.world.nodes[0]);
        let runs = format!("cron/runs/list/{}?limit=1000", self.cron_job);
        node.get_when(&runs, |page| page["items"] != json!([]))
            .await;
        world
            .post(&format!("cron/pause/{}", self.cron_job), json!({}))
            .await;
        world.enough.cancel();
        let mut streams = self.publishers.join_all().await;

        let ticks: Vec<_> = node
            .list_all(&runs)
            .await
            .iter()
            .map(|run| run["scheduled_at"].clone())
            .collect();
        assert_eq!(
            ticks.len(),
            std::collections::HashSet::<&Value>::from_iter(&ticks).len(),
            "a tick fired twice"
        );
        let numbers = vec![0; ticks.len()];
        streams.push(Stream {
            name: "Cron".into(),
            numbers,
            receivers: &["/cron"],
            is_ordered: false,
        });

        audit::drain(node, &world.application, &streams).await;
        assert!(
            self.consumers.try_join_next().is_none(),
            "a consumer failed"
        );
        let unanswered = world.unanswered.load(Ordering::Relaxed);
        Counts {
            unanswered,
            ..audit::count(node, &world.application, &streams).await
        }
    }
}
