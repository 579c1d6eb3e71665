//! What the stored installations hold from format 2 on. Nothing of it moves until `finish`.

use reknock_client::operations::*;
use reknock_client::types::ErrorCode;
use reknock_core::json::LazyJson;
use reknock_core::preset::Preset;
use reknock_core::signature::verify;
use reknock_testkit::{Answer, Receiver, Request};
use serde_json::{Value, json};

use crate::installation::url;
use crate::node::Node;

const TENANT: &str = "globex";
const STRIPE_SECRET: &str = "the receiver's own secret";
const MOVED: usize = 4;

/// How the receiver answers once the installation has been opened.
pub fn answer(request: &Request) -> Answer {
    if request.path != "/2/token" {
        return Answer::Status(200);
    }
    Answer::Full {
        status: 200,
        headers: Vec::new(),
        body: br#"{"access_token": "issued"}"#.into(),
    }
}

fn to_queue(queue: &str, mut request: Value) -> Value {
    request["queue"] = queue.into();
    json!([{"operation": "queue.publish", "request": request}])
}

async fn publish(node: &Node, queue: &str, payload: &str, mut request: Value) -> Value {
    request["queue"] = queue.into();
    request["payload"] = payload.into();
    node.call::<QueuePublish>(request).await["message_id"].take()
}

/// Returns what only the replies of that time could tell.
pub async fn fill(node: &Node) -> Value {
    fill_settings(node).await;
    fill_receivers(node).await;
    fill_flows(node).await;
    let key = json!({"name": "sqs", "scopes": ["consume"]});
    let key = node.call::<KeyCreate>(key).await["key"].take();
    json!({"aws_credentials": aws_credentials(node, &key).await, "key": key})
}

async fn aws_credentials(node: &Node, key: &Value) -> Value {
    let principal = node.engine.authenticate(key.as_str().unwrap()).await;
    let call = reknock_engine::Call::new(principal.unwrap(), "");
    let credentials = node
        .engine
        .call::<KeyAwsCredentials>(&call, Default::default());
    json!(credentials.await.unwrap())
}

fn declared() -> Value {
    json!({
        "tenant": [{
            "id": TENANT,
            "max_subscribers": 1,
            "max_concurrency": 5,
            "aliases": ["globex-inc"],
            "metadata": {"plan": "free"},
        }],
        "event_type": [{"name": "invoice.paid", "schema": {"required": ["id"]}, "enforce": true}],
        "queue": [{"name": "limited", "max_running": 2, "group_max_running": 1, "fair": true}],
        "source": [
            {"name": "calls", "preset": "twilio", "secrets": ["an auth token"]},
            {"name": "tokens", "verify": {"token_header": "X-Token"}, "secrets": ["a token"]},
        ],
    })
}

async fn fill_settings(node: &Node) {
    node.call::<SettingsApply>(json!({"settings": declared()}))
        .await;
    for (group, payload) in [("a", "a1"), ("a", "a2"), ("b", "b1")] {
        publish(node, "limited", payload, json!({"group": group})).await;
    }
    // A second life of a name.
    publish(node, "reused", "first", json!({"idempotency_key": "k"})).await;
    node.on::<QueueDelete>("reused").await;
    node.call::<QueueCreate>(json!({"name": "reused"})).await;
    for _ in 0..MOVED {
        publish(node, "leaving", "moved", json!({})).await;
    }
    node.call::<QueueCreate>(json!({"name": "arriving"})).await;
}

async fn fill_receivers(node: &Node) {
    node.call::<SubscriberCreate>(json!({
        "id": "fitted",
        "tenant": TENANT,
        "url": url("2/dismissed"),
        "attribute_filter": {"x-region": ["eu"]},
    }))
    .await;
    let event = |id: u32| {
        let attributes = json!({"x-region": "eu"});
        json!({"type": "invoice.paid", "tenant": TENANT, "payload": {"id": id}, "attributes": attributes})
    };
    node.call::<EventPublish>(event(1)).await;
    let filter = json!({"subscriber_id": "fitted"});
    node.wait_for(1, filter, |it| it["state"] == "dead").await;
    node.call::<DeliveryDismissMatching>(json!({"tenant": TENANT, "note": "they know"}))
        .await;
    node.on::<SubscriberPause>("fitted").await;
    let fitted = json!({
        "url": url("2/fitted"),
        "method": "PUT",
        "signature": {"preset": "stripe", "secret": STRIPE_SECRET},
        "oauth2": {"token_url": url("2/token"), "client_id": "id", "client_secret": "secret"},
        "forward_headers": ["x-*"],
        "transform": {"body": r#"{"invoice": {{ payload.id }}}"#},
    });
    node.try_call::<SubscriberUpdate>("fitted", fitted)
        .await
        .unwrap();
    node.call::<EventPublish>(event(2)).await;

    node.call::<QueueCreate>(json!({"name": "tasks"})).await;
    node.on::<QueuePause>("tasks").await;
    node.call::<WebhookSend>(json!({"queue": "tasks", "url": url("2/task"), "payload": 1}))
        .await;
    let job = json!({
        "name": "every",
        "schedule": "@every 3000h",
        "url": url("2/cron"),
        "headers": {"x-own": "sealed"},
    });
    node.call::<CronCreate>(job).await;
}

async fn fill_flows(node: &Node) {
    let webhook = json!({"url": url("2/follow-up"), "headers": {"x-own": "planned"}});
    let last = json!([{"operation": "webhook.send", "request": webhook}]);
    let second = json!({"payload": "second", "on_success": last});
    let flow = json!({
        "on_success": to_queue("steps", second),
        "on_failure": to_queue("undone", json!({})),
    });
    publish(node, "steps", "first", flow).await;
    node.ack("steps", &node.take("steps").await).await;

    for join in ["closed", "closed", "open"] {
        publish(node, "members", join, json!({"join": join})).await;
    }
    node.ack("members", &node.take("members").await).await;
    node.call::<JoinClose>(json!({"name": "closed", "on_success": to_queue("joined", json!({}))}))
        .await;
    let reminder = json!({"job_key": "trial-7", "delay_seconds": 500_000});
    publish(node, "reminders", "later", reminder).await;
}

/// It is so slow that it is still under way when the installation is copied.
pub async fn begin_a_walk(node: &Node) {
    let slowly = json!({"to": "arriving", "rate_per_second": 1});
    node.try_call::<QueueMoveStart>("leaving", slowly)
        .await
        .unwrap();
}

pub async fn shown(node: &Node) -> Value {
    json!({
        "tenant": node.on::<TenantGet>(TENANT).await,
        "event_types": node.on::<EventTypeList>("").await,
        "joins": node.on::<JoinList>("").await,
        "audit": node.call::<AuditList>(json!({"target": "fitted"})).await,
        "events": node.call::<EventList>(json!({"tenant": TENANT})).await,
        "listed": node.deliveries(json!({"queue": "steps", "state": "succeeded"})).await,
    })
}

pub async fn finish(node: &Node, receiver: &Receiver, notes: &Value) {
    keeps_settings(node, notes).await;
    finishes_pulls(node).await;
    finishes_pushes(node, receiver).await;
}

async fn keeps_settings(node: &Node, notes: &Value) {
    assert_eq!(
        aws_credentials(node, &notes["key"]).await,
        notes["aws_credentials"]
    );
    let off_schema = json!({"type": "invoice.paid", "payload": {}});
    let refusal = node.try_call::<EventPublish>("", off_schema).await;
    assert_eq!(refusal.unwrap_err().code, ErrorCode::InvalidRequest);
    let one_more = json!({"tenant": TENANT, "url": url("2/none")});
    let refusal = node.try_call::<SubscriberCreate>("", one_more).await;
    assert_eq!(refusal.unwrap_err().code, ErrorCode::Conflict);

    let mut fewer = declared();
    fewer["source"].as_array_mut().unwrap().pop();
    let request = json!({"settings": fewer, "prune": true, "dry_run": true});
    let changes = node.call::<SettingsApply>(request).await["changes"].take();
    assert_eq!(changes.as_array().unwrap().len(), 1, "{changes}");
    assert_eq!(changes[0]["name"], "tokens");
}

async fn take_and_ack(node: &Node, queue: &str) -> Value {
    let mut message = node.take(queue).await;
    node.ack(queue, &message).await;
    message["payload"].take()
}

async fn finishes_pulls(node: &Node) {
    let all = json!({"queue": "limited", "max_messages": 10});
    let leased = node.call::<QueueConsume>(all).await["items"].take();
    let leased = leased.as_array().unwrap();
    assert_eq!(
        Vec::from_iter(leased.iter().map(|it| &it["payload"])),
        ["a1", "b1"]
    );
    for message in leased {
        node.ack("limited", message).await;
    }
    assert_eq!(take_and_ack(node, "limited").await, "a2");

    publish(node, "reused", "first", json!({"idempotency_key": "k"})).await;
    assert_eq!(take_and_ack(node, "reused").await, "first");
    for _ in 0..MOVED {
        assert_eq!(take_and_ack(node, "arriving").await, "moved");
    }
    let reminder = json!({"queue": "reminders", "job_key": "trial-7"});
    assert_eq!(
        node.call::<DeliveryWithdraw>(reminder).await["withdrawn"],
        true
    );

    assert_eq!(take_and_ack(node, "steps").await, "second");
    for join in ["closed", "open"] {
        assert_eq!(take_and_ack(node, "members").await, join);
    }
    assert_eq!(take_and_ack(node, "joined").await["succeeded"], 2);
    node.call::<JoinClose>(json!({"name": "open", "on_success": to_queue("joined", json!({}))}))
        .await;
    assert_eq!(take_and_ack(node, "joined").await["succeeded"], 1);
}

async fn finishes_pushes(node: &Node, receiver: &Receiver) {
    node.on::<SubscriberResume>("fitted").await;
    node.on::<QueueResume>("tasks").await;
    node.on::<CronTrigger>("every").await;
    let to = async |path: &str| {
        let has_come = |all: &[Request]| all.iter().any(|it| it.path == path);
        let all = receiver.wait_until(path, has_come).await;
        all.into_iter().find(|it| it.path == path).unwrap()
    };
    assert_eq!(to("/2/task").await.json(), 1);
    assert_eq!(to("/2/cron").await.header("x-own"), "sealed");
    assert_eq!(to("/2/follow-up").await.header("x-own"), "planned");

    let fitted = to("/2/fitted").await;
    assert_eq!(fitted.method, "PUT");
    assert_eq!(fitted.json(), json!({"invoice": 2}));
    assert_eq!(fitted.header("x-region"), "eu");
    assert_eq!(fitted.header("authorization"), "Bearer issued");
    let signed = reknock_core::request::Request {
        method: "PUT",
        url: "",
        headers: &|name| Some(fitted.header(name)),
        body: &LazyJson::new(&fitted.body, None),
    };
    let stripe = Preset::find("stripe").unwrap().schemes;
    verify(stripe, &[STRIPE_SECRET.into()], &signed, node.engine.now()).unwrap();
    node.wait_until_none_runs().await;
}
