//! The nodes as callers see them, and the settings that the load needs.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use reknock_testkit::{Answer, Api, AwsSigner, PATIENCE, Receiver, Reply};
use serde_json::{Value, json};
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

use super::Outbox;
use super::ways::{FIRST_STEP, SQS_QUEUE, WayIn};
use crate::application::Application;

pub const SOURCE_SECRET: &str = "whsec_dGhlLXNlY3JldC1vZi10aGUtZmF1bHQtdGVzdHM=";

pub struct World {
    pub nodes: Vec<Api>,
    pub outbox: Outbox,
    pub application: Arc<Application>,
    /// Requests that got no answer, or 503.
    pub unanswered: AtomicUsize,
    pub enough: CancellationToken,
    receiver: Receiver,
    aws_credentials: OnceCell<Value>,
}

pub fn retry() -> Value {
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

impl World {
    pub async fn new(nodes: Vec<Api>, outbox: Outbox) -> World {
        let application = Arc::new(Application::new());
        World {
            receiver: push_receiver(application.clone()).await,
            unanswered: AtomicUsize::new(0),
            enough: CancellationToken::new(),
            aws_credentials: OnceCell::new(),
            nodes,
            outbox,
            application,
        }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.receiver.url)
    }

    /// Repeats a request, on any node, until one gives a firm answer.
    pub async fn insist(&self, request: impl Fn(&Api) -> reqwest::RequestBuilder) -> Reply {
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

    pub async fn post(&self, path: &str, body: Value) -> Value {
        self.insist(|node| node.request("POST", path).body(body.to_string()))
            .await
            .data()
    }

    pub async fn call_sqs(&self, action: &str, request: Value) -> Reply {
        let fetch = || self.nodes[0].get("key/aws_credentials");
        let credentials = self.aws_credentials.get_or_init(fetch).await;
        let body = request.to_string();
        let signed = |node: &Api| {
            let host = node.url.trim_start_matches("http://");
            let mut request = node.http.post(&node.url).body(body.clone());
            for (name, value) in AwsSigner::of(credentials).headers(host, action, &body) {
                request = request.header(name, value);
            }
            request
        };
        self.insist(signed).await
    }

    /// Returns the cron job's id.
    pub async fn set_up(&self, ways: &[WayIn]) -> String {
        for name in ["pulled", "pushed", "routed"] {
            let queue = json!({"name": name, "type": "fifo", "max_retries": 1000});
            self.post("queue/create", queue).await;
        }
        for name in [FIRST_STEP, "then", "left", "right"] {
            self.post("queue/create", json!({"name": name, "max_retries": 1000}))
                .await;
        }
        let push = json!({"url": self.url("pushed"), "retry": retry()});
        self.post("queue/push_subscribe/pushed", push).await;
        self.set_up_subscribers().await;
        if ways.contains(&WayIn::Sqs) {
            let queue = json!({"QueueName": SQS_QUEUE, "Attributes": {"FifoQueue": "true"}});
            assert_eq!(self.call_sqs("CreateQueue", queue).await.status, 200);
        }
        if ways.contains(&WayIn::Svix) {
            self.set_up_svix().await;
        }
        let job = json!({
            "name": "tick",
            "schedule": "* * * * * *",
            "event_type": "tick",
            "payload": {"stream": "Cron", "number": 0},
        });
        let job = self.post("cron/create", job).await;
        job["id"].as_str().unwrap().to_owned()
    }

    async fn set_up_subscribers(&self) {
        let source = json!({
            "name": "shop",
            "provider": "standard_webhooks",
            "secrets": [SOURCE_SECRET],
            "subject": "/stream",
        });
        self.post("source/create", source).await;
        let routed = json!({"queue": "routed", "event_types": ["order"]});
        self.post("subscriber/create", routed).await;
        for (name, mut settings) in [
            ("billing", json!({"event_types": ["order"]})),
            ("shipping", json!({"event_types": ["order"]})),
            ("inbound", json!({"source": "shop"})),
            ("cron", json!({"event_types": ["tick"]})),
        ] {
            settings["id"] = json!(name);
            settings["url"] = json!(self.url(name));
            settings["ordering"] = json!("fifo");
            settings["retry"] = retry();
            self.post("subscriber/create", settings).await;
        }
    }

    async fn set_up_svix(&self) {
        let node = &self.nodes[0];
        let application = json!({"name": "Shop", "uid": "shop"});
        assert_eq!(node.try_post("/api/v1/app", application).await.status, 201);
        let endpoint = json!({"url": self.url("svix")});
        let endpoint = node.try_post("/api/v1/app/shop/endpoint", endpoint).await;
        // Svix's schedule would wait for minutes.
        let path = format!(
            "subscriber/update/{}",
            endpoint.json()["id"].as_str().unwrap()
        );
        self.post(&path, json!({"retry": retry()})).await;
    }
}
