//! An installation that the released program left behind, as a crash would, opens and finishes its
//! work.

use std::process::Command;

use reknock_client::operations::*;
use reknock_core::signature::Verifier;
use reknock_core::{Span, Time};
use reknock_engine::{Config, check_store};
use reknock_store::outbox::SQLITE_SCRIPT;
use reknock_store::{Purpose, Store};
use reknock_testkit::{Database, Receiver, StoreKind, connect, on_both_stores};
use serde_json::{Value, json};

use crate::installation::{self, BINARY, GENUINE, TOKEN, event};
use crate::node::{ENCRYPTION_KEY, Node};
use crate::{RELEASES, Release, format_2, output_of, store_name};

/// 2030-01-01T00:10:00Z.
const MADE_AT: Time = Time(1_893_456_600_000);
const SQLITE_FILE: &str = "installation.sqlite";
const POSTGRES_DUMP: &str = "installation.postgres.sql";

fn notes_file(store: StoreKind) -> String {
    format!("installation.{}.json", store_name(store))
}

pub async fn record(release: Release, store: StoreKind) {
    let (database, receiver) = (
        Database::new(store).await,
        Receiver::start(installation::answer).await,
    );
    let application = database.dir.path().join("application.db");
    let refused = "INSERT INTO reknock_outbox (operation, request) VALUES ('event.publish', '{}')";
    rusqlite::Connection::open(&application)
        .unwrap()
        .execute_batch(&[SQLITE_SCRIPT, refused].concat())
        .unwrap();
    let outboxes = vec![format!("sqlite:{}", application.display())];

    // A start files the listings' log, so the installation has both filed and unfiled ids.
    let node = Node::start(&database, MADE_AT - Span::minutes(1), &receiver, Vec::new()).await;
    let of_format_2 = format_2::fill(&node).await;
    node.stop().await;
    let node = Node::start(&database, MADE_AT, &receiver, outboxes).await;
    let mut notes = installation::fill(&node).await;
    notes["shown"] = installation::shown(&node).await;
    notes["format_2"] = of_format_2;
    notes["format_2"]["shown"] = format_2::shown(&node).await;
    format_2::begin_a_walk(&node).await;
    if store == StoreKind::Sqlite {
        reknock_store::backup(&database.location, &release.path(SQLITE_FILE)).unwrap();
    } else {
        let plain = [
            "--schema=reknock_store",
            "--inserts",
            "--no-owner",
            "--no-privileges",
        ];
        let dump = output_of(Command::new("pg_dump").args(plain).arg(&database.location));
        // What is left is plain SQL, which any version of PostgreSQL takes.
        let is_kept = |line: &&str| {
            !line.is_empty() && !["--", "\\", "SET "].iter().any(|it| line.starts_with(it))
        };
        release.write(
            POSTGRES_DUMP,
            &Vec::from_iter(dump.lines().filter(is_kept)).join("\n"),
        );
    }
    notes["left_at"] = json!(node.engine.now());
    release.write(&notes_file(store), &notes.to_string());
    node.stop().await;
}

async fn restore(release: Release, store: StoreKind) -> Database {
    let database = Database::new(store).await;
    match store {
        StoreKind::Sqlite => {
            std::fs::copy(release.path(SQLITE_FILE), &database.location).unwrap();
        }
        StoreKind::Postgres => connect(&database.location)
            .await
            .batch_execute(&release.read(POSTGRES_DUMP))
            .await
            .unwrap(),
    }
    database
}

/// Replies may gain fields, but what they said must stand.
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match then {
        Value::Object(fields) => {
            for (name, then) in fields {
                assert_holds(&now[name], then, &format!("{place}.{name}"));
            }
        }
        Value::Array(items) if now.as_array().is_some_and(|now| now.len() == items.len()) => {
            for (at, then) in items.iter().enumerate() {
                assert_holds(&now[at], then, &format!("{place}[{at}]"));
            }
        }
        _ => assert_eq!(now, then, "at {place}"),
    }
}

async fn a_released_installation_opens_and_finishes_its_work(store: StoreKind) {
    for release in RELEASES {
        println!("{release:?}");
        opens_and_finishes(release, store).await;
    }
}

async fn opens_and_finishes(release: Release, store: StoreKind) {
    let notes: Value = serde_json::from_str(&release.read(&notes_file(store))).unwrap();
    let database = restore(release, store).await;
    let receiver = Receiver::start(format_2::answer).await;
    let left_at: Time = notes["left_at"].as_str().unwrap().parse().unwrap();
    let node = Node::start(&database, left_at + Span::seconds(1), &receiver, Vec::new()).await;
    assert_holds(&installation::shown(&node).await, &notes["shown"], "shown");
    if release.format >= 2 {
        let shown = format_2::shown(&node).await;
        assert_holds(&shown, &notes["format_2"]["shown"], "format_2");
    }

    knows_keys_and_repeats(&node, &notes).await;
    node.ack("ordered", &notes["leased"]).await;
    node.call::<ClaimComplete>(json!({"key": "held", "token": TOKEN}))
        .await;
    node.clock.step(Span::hours(2));
    assert_eq!(
        node.call::<ClaimAcquire>(json!({"key": "abandoned"})).await["lapsed"],
        true
    );
    finishes_pulls(&node).await;
    finishes_pushes(&node, &receiver, &notes["shown"]["secrets"]).await;
    if release.format >= 2 {
        format_2::finish(&node, &receiver, &notes["format_2"]).await;
    }
    for state in ["pending", "running", "uncertain"] {
        assert_eq!(
            node.deliveries(json!({"state": state})).await,
            Vec::<Value>::new()
        );
    }
    node.stop().await;

    let store = Store::open_as_it_is(&database.location, Purpose::Check).await;
    let config = Config {
        encryption_key: Some(ENCRYPTION_KEY.into()),
        ..Config::default()
    };
    let problems = check_store(store.unwrap(), config).await.unwrap().problems;
    assert!(problems.is_empty(), "{problems:#?}");
}

async fn knows_keys_and_repeats(node: &Node, notes: &Value) {
    let principal = node
        .engine
        .authenticate(notes["key"].as_str().unwrap())
        .await
        .unwrap();
    assert_eq!(principal.tenant.as_deref(), Some("acme"));
    assert!(
        node.engine
            .authenticate(notes["revoked_key"].as_str().unwrap())
            .await
            .is_err()
    );
    assert_eq!(
        node.call::<QueuePublish>(installation::keyed_message())
            .await["duplicate"],
        true
    );
    assert_eq!(
        node.call::<WebhookSend>(installation::keyed_webhook())
            .await["duplicate"],
        true
    );
    assert_eq!(
        node.call::<EventPublish>(event("healthy", 1)).await["duplicate"],
        true
    );
    assert!(node.receive(GENUINE).await.unwrap());
    node.call::<EventPublish>(event("paused", 2)).await;
    node.wait_for(2, json!({"subscriber_id": "paused"}), |it| {
        it["state"] == "superseded"
    })
    .await;
}

async fn finishes_pulls(node: &Node) {
    let rejections = node.on::<SourceRejections>("partner").await;
    node.on::<SourceAdmit>(rejections["items"][0]["id"].as_str().unwrap())
        .await;
    for (queue, expected) in [
        ("jobs", json!(["urgent", "ready", "delayed", "abandoned"])),
        ("ordered", json!(["second", "third"])),
        ("buried", json!(["dead"])),
        ("inbound", json!([{"id": "in_1"}, {"kind": "odd"}])),
        // The run that was triggered, and the latest of the ticks that were missed.
        ("ticks", json!([{}, {}])),
    ] {
        let mut payloads = Vec::new();
        for _ in expected.as_array().unwrap() {
            let mut message = node.take(queue).await;
            node.ack(queue, &message).await;
            payloads.push(message["payload"].take());
        }
        assert_eq!(json!(payloads), expected, "in {queue}");
    }
}

async fn finishes_pushes(node: &Node, receiver: &Receiver, secrets: &Value) {
    node.on::<QueueResume>("pushed").await;
    node.on::<SubscriberResume>("paused").await;
    node.on::<SubscriberResume>("disabled").await;
    let replayed = node
        .call::<DeliveryReplayMatching>(json!({"subscriber_id": "rejecting"}))
        .await;
    assert_eq!(replayed["replayed"], 1);
    let uncertain = node
        .deliveries(json!({"subscriber_id": "uncertain"}))
        .await
        .remove(0);
    node.try_call::<DeliveryResolve>(
        uncertain["id"].as_str().unwrap(),
        json!({"received": false}),
    )
    .await
    .unwrap();

    let once = [
        "/cron",
        "/disabled",
        "/interrupted",
        "/one-off",
        "/paused",
        "/paused",
        "/pushed",
        "/rejecting",
        "/uncertain",
    ];
    let mut expected = [&once[..], &["/failing"; 10]].concat();
    receiver.wait_for(expected.len()).await;
    node.wait_until_none_runs().await;
    let requests = receiver.requests();
    let mut paths = Vec::from_iter(requests.iter().map(|request| request.path.as_str()));
    paths.sort_unstable();
    expected.sort_unstable();
    assert_eq!(paths, expected);

    let to = |path: &str| {
        requests
            .iter()
            .find(|request| request.path[1..] == *path)
            .unwrap()
    };
    for (path, secret) in secrets.as_object().unwrap() {
        let key = secret["public_key"]
            .as_str()
            .or(secret["secret"].as_str())
            .unwrap();
        let header = |name: &str| Some(to(path).header(name));
        Verifier::parse(key)
            .unwrap()
            .verify(&header, &to(path).body, node.engine.now())
            .unwrap();
    }
    assert_eq!(to("rejecting").header("authorization"), "Bearer theirs");
    assert_eq!(
        to("rejecting")
            .header("webhook-signature")
            .split(' ')
            .count(),
        2
    );
    assert_eq!(
        to("uncertain").header("webhook-id"),
        uncertain["idempotency_key"]
    );
    assert_eq!(
        (to("one-off").header("x-own"), to("one-off").json()),
        ("kept", json!("a\0b"))
    );
    assert!(
        requests
            .iter()
            .any(|it| it.body == BINARY && it.header("content-type") == "application/x-odd")
    );
    let interrupted = node
        .deliveries(json!({"subscriber_id": "interrupted"}))
        .await
        .remove(0);
    assert_holds(
        &interrupted["attempts"],
        &json!([{"outcome": "unknown"}, {"outcome": "accepted"}]),
        "attempts",
    );
}

on_both_stores!(a_released_installation_opens_and_finishes_its_work);
