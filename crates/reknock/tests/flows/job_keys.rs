use reknock_testkit::{Receiver, StoreKind, on_both_stores};
use serde_json::{Value, json};

use crate::steps::*;
use crate::support::*;

on_both_stores!(
    a_job_is_replaced_moved_kept_or_withdrawn,
    a_one_off_s_key_is_its_tenant_s,
    a_moved_job_leaves_its_key_behind,
    a_duplicate_shows_the_state_of_the_first,
);

async fn a_job_is_replaced_moved_kept_or_withdrawn(store: StoreKind) {
    let server = server(store).await;
    let job = |payload: u32, delay: u32, mode: Value| json!({"queue": "q", "job_key": "k", "job_key_mode": mode, "payload": payload, "delay_seconds": delay});
    let first = enqueue(&server, "q", job(1, 600, Value::Null)).await;
    let second = enqueue(&server, "q", job(2, 900, Value::Null)).await;
    let third = enqueue(&server, "q", job(3, 0, json!("keep_time"))).await;
    let kept = server.post("queue/publish", job(4, 0, json!("keep"))).await;
    assert_eq!(
        kept,
        json!({"message_id": third, "duplicate": true, "state": "pending"})
    );
    let elsewhere = enqueue(&server, "other", json!({"job_key": "k", "payload": 5})).await;

    let replaced = delivery(&server, &second).await;
    assert_eq!(replaced["state"], "superseded");
    assert!(
        time(&replaced["scheduled_at"]) > time(&delivery(&server, &first).await["scheduled_at"])
    );
    assert_has(
        &delivery(&server, &third).await,
        json!({"state": "pending", "payload": 3, "job_key": "k", "scheduled_at": replaced["scheduled_at"]}),
    );

    let publisher = keyed(&server, json!({"scopes": ["publish"]})).await;
    let withdraw = async || {
        publisher
            .post("delivery/withdraw", json!({"queue": "q", "job_key": "k"}))
            .await
    };
    assert_eq!(
        withdraw().await,
        json!({"withdrawn": true, "delivery_id": third})
    );
    assert_eq!(withdraw().await["withdrawn"], false);
    assert_eq!(delivery(&server, &third).await["state"], "cancelled");
    assert_eq!(delivery(&server, &elsewhere).await["state"], "pending");

    // The key is free once its delivery has ended, and while it runs.
    for payload in [6, 7] {
        enqueue(&server, "q", job(payload, 0, json!("keep"))).await;
        assert_eq!(taken(&server, "q").await, json!([payload]));
    }
    assert_eq!(withdraw().await["withdrawn"], false);
    let messages = [8, 9].map(|payload| job(payload, 0, Value::Null));
    server
        .post(
            "queue/publish_batch",
            json!({"queue": "q", "messages": messages}),
        )
        .await;
    assert_eq!(taken(&server, "q").await, json!([9]));

    let keyless = json!({"queue": "q", "payload": 1, "job_key_mode": "keep"});
    server
        .try_post("queue/publish", keyless)
        .await
        .refused(400, "`job_key`");
}

async fn a_one_off_s_key_is_its_tenant_s(store: StoreKind) {
    let server = server(store).await;
    let receiver = Receiver::accepting().await;
    let mut ids = Vec::new();
    for (tenant, host) in [
        ("acme", "127.0.0.2"),
        ("acme", "127.0.0.1"),
        ("globex", "127.0.0.1"),
    ] {
        let url = receiver.url.replace("127.0.0.1", host);
        let webhook = json!({"url": url, "tenant": tenant, "payload": 1, "job_key": "k", "delay_seconds": 600});
        ids.push(server.post("webhook/send", webhook).await["delivery_id"].take());
    }
    let acme = keyed(&server, json!({"scopes": ["publish"], "tenant": "acme"})).await;
    let theirs = json!({"job_key": "k", "tenant": "globex"});
    assert_eq!(acme.try_post("delivery/withdraw", theirs).await.status, 403);
    acme.post("delivery/withdraw", json!({"job_key": "k"}))
        .await;
    for (id, state) in ids.iter().zip(["superseded", "cancelled", "pending"]) {
        assert_eq!(delivery(&server, id).await["state"], state);
    }
}

async fn a_duplicate_shows_the_state_of_the_first(store: StoreKind) {
    let server = server(store).await;
    let reminder =
        json!({"queue": "q", "payload": 1, "idempotency_key": "k", "delay_seconds": 600});
    let id = enqueue(&server, "q", reminder.clone()).await;
    server
        .post(&format!("delivery/cancel/{}", text(&id)), "")
        .await;
    assert_eq!(
        server.post("queue/publish", reminder).await,
        json!({"message_id": id, "duplicate": true, "state": "cancelled"})
    );
}

async fn a_moved_job_leaves_its_key_behind(store: StoreKind) {
    let server = server(store).await;
    let job = json!({"job_key": "k", "payload": 1, "delay_seconds": 600});
    let moved = enqueue(&server, "from", job.clone()).await;
    server.post("queue/create", json!({"name": "to"})).await;
    server
        .post("queue/move/start/from", json!({"to": "to"}))
        .await;
    let path = format!("delivery/get/{}", text(&moved));
    server.get_when(&path, |it| it["queue"] == "to").await;

    let key = json!({"queue": "from", "job_key": "k"});
    assert_eq!(
        server.post("delivery/withdraw", key).await["withdrawn"],
        false
    );
    enqueue(&server, "from", job).await;
    let moved = server.get(&path).await;
    assert_eq!(
        (&moved["state"], &moved["job_key"]),
        (&json!("pending"), &Value::Null)
    );
}
