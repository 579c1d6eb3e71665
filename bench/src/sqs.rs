//! The same pull in batches of ten, through the native API and through SQS's.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use bytes::Bytes;
use reknock_testkit::AwsSigner;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::load;
use crate::pull::{Shape, rate_in};
use crate::report::Recorder;
use crate::system::{Contender, System};
use crate::wire::Connection;

const MESSAGES: usize = 40_000;
/// SQS allows no larger batch.
const SHAPE: Shape = Shape {
    batch: 10,
    callers: 16,
};

#[derive(Clone)]
struct Signer {
    host: String,
    aws: AwsSigner,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Received {
    messages: Vec<Message>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Message {
    receipt_handle: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Results {
    successful: Vec<serde::de::IgnoredAny>,
}

impl Signer {
    async fn of(system: &System) -> Signer {
        Signer {
            host: system.hosts[0].clone(),
            aws: AwsSigner::of(&system.nodes[0].get("key/aws_credentials").await),
        }
    }

    async fn call(&self, connection: &mut Connection, action: &str, body: String) -> Bytes {
        let headers = self.aws.headers(&self.host, action, &body);
        let headers = headers.each_ref().map(|(name, value)| (*name, &**value));
        connection.post("/", &headers, body.into()).await
    }
}

async fn send(signer: Signer, sent: Arc<AtomicUsize>) {
    let mut connection = Connection::open(&signer.host).await;
    while let first @ ..MESSAGES = sent.fetch_add(SHAPE.batch, Ordering::Relaxed) {
        let entry = |number| {
            let body = Value::from(load::payload(number));
            format!(r#"{{"Id":"{number}","MessageBody":{body}}}"#)
        };
        let entries = Vec::from_iter((first..first + SHAPE.batch).map(entry)).join(",");
        let request = format!(r#"{{"QueueUrl":"jobs","Entries":[{entries}]}}"#);
        signer
            .call(&mut connection, "SendMessageBatch", request)
            .await;
    }
}

/// Returns when the last message has been deleted.
async fn receive(signer: Signer, done: Arc<AtomicUsize>) -> Instant {
    let mut connection = Connection::open(&signer.host).await;
    let poll =
        json!({"QueueUrl": "jobs", "MaxNumberOfMessages": SHAPE.batch, "WaitTimeSeconds": 20});
    loop {
        let reply = signer
            .call(&mut connection, "ReceiveMessage", poll.to_string())
            .await;
        let received: Received = serde_json::from_slice(&reply).unwrap();
        let entry = |(place, message): (usize, Message)| json!({"Id": place.to_string(), "ReceiptHandle": message.receipt_handle});
        let entries = Value::from_iter(received.messages.into_iter().enumerate().map(entry));
        let request = json!({"QueueUrl": "jobs", "Entries": entries}).to_string();
        let reply = signer
            .call(&mut connection, "DeleteMessageBatch", request)
            .await;
        let count = serde_json::from_slice::<Results>(&reply)
            .unwrap()
            .successful
            .len();
        if done.fetch_add(count, Ordering::Relaxed) + count >= MESSAGES {
            return Instant::now();
        }
    }
}

async fn rate_through_sqs(system: &System) -> f64 {
    let signer = Signer::of(system).await;
    let create = json!({"QueueName": "jobs"}).to_string();
    let mut connection = Connection::open(&signer.host).await;
    signer.call(&mut connection, "CreateQueue", create).await;

    let (sent, done) = (Arc::default(), Arc::default());
    let (mut senders, mut receivers) = (JoinSet::new(), JoinSet::new());
    let began = Instant::now();
    for _ in 0..SHAPE.callers {
        senders.spawn(send(signer.clone(), Arc::clone(&sent)));
        receivers.spawn(receive(signer.clone(), Arc::clone(&done)));
    }
    senders.join_all().await;
    let ended = receivers.join_next().await.unwrap().unwrap();
    MESSAGES as f64 / (ended - began).as_secs_f64()
}

pub async fn run(contender: &Contender, out: &mut Recorder<'_>) {
    let system = System::start(contender, &[]).await;
    let native = rate_in(SHAPE, &system, "jobs", MESSAGES, |_| String::new()).await;
    drop(system);
    let sqs = rate_through_sqs(&System::start(contender, &[]).await).await;
    out.note("Pull in tens, native", "/s", native);
    out.note("Pull in tens, through SQS's API", "/s", sqs);
    out.note("… of the native rate", "%", 100.0 * sqs / native);
}
