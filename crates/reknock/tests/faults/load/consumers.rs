//! Workers with leases so short that faults let some run out.

use std::sync::Arc;

use reknock_testkit::Api;
use serde_json::{Value, json};

use super::ways::{FIRST_STEP, SQS_QUEUE};
use super::world::World;

pub async fn keep_consuming(world: Arc<World>, queue: &str) {
    loop {
        if queue == SQS_QUEUE {
            consume_through_sqs(&world).await;
        } else {
            consume(&world, queue).await;
        }
    }
}

async fn consume(world: &World, queue: &str) {
    let request =
        json!({"queue": queue, "max_messages": 2, "wait_seconds": 1, "visibility_timeout": 1});
    let leased = world.post("queue/consume", request).await;
    for item in leased["items"].as_array().unwrap() {
        let key = item["idempotency_key"].as_str().unwrap();
        let attempt = item["attempt"].as_u64().unwrap() as u32;
        let payload = &item["payload"];
        world.application.take(queue, key, attempt, payload);
        let mut ack =
            json!({"queue": queue, "message_id": item["message_id"], "receipt": item["receipt"]});
        if queue == FIRST_STEP {
            let next = json!({"queue": "then", "payload": payload});
            ack["then"] = json!([{"operation": "queue.publish", "request": next}]);
        }
        let request = |node: &Api| node.request("POST", "queue/ack").body(ack.to_string());
        let reply = world.insist(request).await;
        assert!(matches!(reply.status, 200 | 409), "{reply:?}");
    }
}

async fn consume_through_sqs(world: &World) {
    let request = json!({
        "QueueUrl": SQS_QUEUE,
        "MaxNumberOfMessages": 2,
        "WaitTimeSeconds": 1,
        "VisibilityTimeout": 1,
        "MessageSystemAttributeNames": ["ApproximateReceiveCount"],
    });
    let reply = world.call_sqs("ReceiveMessage", request).await;
    assert_eq!(reply.status, 200, "{reply:?}");
    for message in reply.json()["Messages"].as_array().into_iter().flatten() {
        let text = |pointer| message.pointer(pointer).and_then(Value::as_str).unwrap();
        let attempt = text("/Attributes/ApproximateReceiveCount").parse().unwrap();
        let payload = serde_json::from_str(text("/Body")).unwrap();
        let application = &world.application;
        application.take(SQS_QUEUE, text("/MessageId"), attempt, &payload);
        let delete = json!({"QueueUrl": SQS_QUEUE, "ReceiptHandle": text("/ReceiptHandle")});
        let reply = world.call_sqs("DeleteMessage", delete).await;
        let was_late = reply.status == 400 && reply.text().contains("has expired");
        assert!(reply.status == 200 || was_late, "{reply:?}");
    }
}
