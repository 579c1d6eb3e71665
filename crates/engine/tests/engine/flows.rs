//! What time does to flows, and what `check` knows of them.

use reknock_api::operations::*;
use reknock_api::types::{ErrorCode, State};
use reknock_core::Span;
use reknock_engine::Config;
use reknock_testkit::{StoreKind, eventually, on_both_stores};
use serde_json::{Value, json};

use crate::rig::Rig;

on_both_stores!(
    a_new_limit_for_groups_counts_a_lease_that_its_walk_meets_last,
    a_join_that_is_never_closed_expires_and_retention_frees_its_name,
    a_queue_s_rate_holds_across_nodes,
    a_lease_that_runs_out_frees_its_place,
    an_interval_fires_from_when_its_job_was_made,
    check_finds_a_join_that_waits_for_nothing_and_a_group_that_is_stuck,
);

fn to_queue(queue: &str) -> Value {
    json!([{"operation": "queue.publish", "request": {"queue": queue}}])
}

async fn ack_all(rig: &Rig, queue: &str) {
    for message in rig.consume(queue).await {
        let ack = json!({"queue": queue, "message_id": message.message_id});
        rig.post::<QueueAck>(ack).await;
    }
}

async fn a_join_that_is_never_closed_expires_and_retention_frees_its_name(store: StoreKind) {
    let rig = Rig::start(store).await;
    let reports = json!({"source": "reknock", "event_types": ["join.*"], "queue": "alerts"});
    rig.post::<SubscriberCreate>(reports).await;
    let member = json!({"queue": "q", "payload": 1, "join": "j", "on_failure": to_queue("undo")});
    rig.post::<QueuePublish>(member.clone()).await;
    rig.step(Span::days(6)).await;
    ack_all(&rig, "q").await;
    rig.step(Span::days(6)).await;
    assert_eq!(rig.on_id::<JoinGet>("j").await.state, "open");
    rig.step(Span::days(1)).await;
    assert_eq!(rig.on_id::<JoinGet>("j").await.state, "expired");
    assert_eq!(
        rig.consume("alerts").await[0].event_type.as_deref(),
        Some("join.expired")
    );
    let late = rig.call::<JoinClose>("", json!({"name": "j"})).await;
    assert_eq!(late.unwrap_err().code, ErrorCode::Conflict);
    rig.post::<JoinClose>(json!({"name": "empty", "on_failure": to_queue("undo")}))
        .await;
    rig.assert_sound().await;

    rig.step(Span::days(31)).await;
    rig.wait_for_rows("joins", 0).await;
    rig.wait_for_rows("follow_ups", 0).await;
    rig.post::<QueuePublish>(member).await;
    assert_eq!(rig.on_id::<JoinGet>("j").await.members, 1);
}

async fn a_queue_s_rate_holds_across_nodes(store: StoreKind) {
    let rig = Rig::start(store).await;
    // So slow that the time which the test itself takes earns nothing.
    rig.post::<QueueCreate>(json!({"name": "q", "rate_per_second": 0.005}))
        .await;
    let messages = vec![json!({"payload": 1}); 5];
    rig.post::<QueuePublishBatch>(json!({"queue": "q", "messages": messages}))
        .await;
    assert_eq!(rig.consume("q").await.len(), 1);
    let peer = match store {
        StoreKind::Postgres => Some(rig.peer().await),
        StoreKind::Sqlite => None,
    };
    let other = peer.as_ref().unwrap_or(&rig);
    assert_eq!(other.consume("q").await.len(), 0);
    rig.step(Span::seconds(200)).await;
    assert_eq!(other.consume("q").await.len(), 1);
    assert_eq!(rig.consume("q").await.len(), 0);

    // A poll that waits is woken when its time has come.
    rig.post::<QueueCreate>(json!({"name": "q", "rate_per_second": 1}))
        .await;
    for _ in 0..2 {
        let poll = json!({"queue": "q", "wait_seconds": 30, "max_messages": 5});
        assert_eq!(other.post::<QueueConsume>(poll).await.items.len(), 1);
    }
}

async fn a_lease_that_runs_out_frees_its_place(store: StoreKind) {
    let rig = Rig::start(store).await;
    let limits = json!({"name": "q", "max_running": 1, "group_max_running": 1, "max_retries": 1});
    rig.post::<QueueCreate>(limits).await;
    let messages = vec![json!({"payload": 1, "group": "g"}); 2];
    let batch = json!({"queue": "q", "messages": messages});
    let published = rig.post::<QueuePublishBatch>(batch).await.items;
    for place in [0, 0, 1] {
        let held = rig.consume("q").await;
        assert_eq!(held.len(), 1);
        assert_eq!(held[0].message_id, published[place].message_id);
        rig.step(Span::seconds(601)).await;
    }
    rig.reaches(&published[0].message_id, State::Dead, 2).await;
    rig.assert_sound().await;
}

async fn an_interval_fires_from_when_its_job_was_made(store: StoreKind) {
    let rig = Rig::start(store).await;
    let job = json!({"name": "j", "schedule": "@every 90m", "queue": "q"});
    let made = rig.post::<CronCreate>(job.clone()).await;
    let tick = |number: i64| Some(made.created_at + Span::minutes(90 * number));
    assert_eq!(made.next_run_at, tick(1));
    rig.step(Span::minutes(200)).await;
    eventually("a run", async || rig.consume("q").await.pop()).await;
    // Declaring it again, as every deployment does, does not move it.
    assert_eq!(rig.post::<CronCreate>(job).await.next_run_at, tick(3));
}

async fn check_finds_a_join_that_waits_for_nothing_and_a_group_that_is_stuck(store: StoreKind) {
    let rig = Rig::start(store).await;
    rig.post::<QueueCreate>(json!({"name": "q", "group_max_running": 1}))
        .await;
    let messages = vec![json!({"payload": 1, "group": "g", "join": "j"}); 2];
    rig.post::<QueuePublishBatch>(json!({"queue": "q", "messages": messages}))
        .await;
    rig.assert_sound().await;
    rig.execute(&["DELETE FROM live WHERE phase = 1"]).await;
    let problems = format!("{:?}", rig.check().await.problems);
    for words in ["1 members are waiting, not 2", "waits for room"] {
        assert!(problems.contains(words), "{problems}");
    }
}

async fn a_new_limit_for_groups_counts_a_lease_that_its_walk_meets_last(store: StoreKind) {
    let mut config = Config::default();
    config.walk_sizes.backlog_step = 1;
    let rig = Rig::start_with(store, config).await;
    for priority in [0, 1] {
        let message = json!({"queue": "q", "group": "g", "payload": 1, "priority": priority});
        rig.post::<QueuePublish>(message).await;
    }
    let held = rig.post::<QueueConsume>(json!({"queue": "q"})).await.items;
    rig.post::<QueueCreate>(json!({"name": "q", "group_max_running": 1}))
        .await;
    assert!(rig.consume("q").await.is_empty());
    rig.assert_sound().await;

    rig.post::<QueueAck>(json!({"queue": "q", "message_id": held[0].message_id}))
        .await;
    assert_eq!(rig.consume("q").await.len(), 1);
}
