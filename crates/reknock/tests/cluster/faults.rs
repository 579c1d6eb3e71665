use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use reknock_testkit::{Answer, Api, Cluster, Database, Receiver, StoreKind, connect, eventually};
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::task::block_in_place;

use crate::relay::Relay;
use crate::{items, launch, launch_on, metric_becomes, nodes, publish, settled, start, subscribe, wake_ups};

/// Enough that every node owns some.
const LANES: usize = 8;

/// A receiver that answers nothing until the gate is opened.
async fn gated_receiver() -> (Receiver, impl Fn()) {
    let gate = Arc::new(Semaphore::new(0));
    let answer = Answer::Gated(gate.clone(), Box::new(Answer::Status(200)));
    (Receiver::start(move |_| answer.clone()).await, move || gate.add_permits(1 << 20))
}

fn outcomes(delivery: &Value) -> Vec<&str> {
    let attempts = delivery["attempts"].as_array().unwrap();
    attempts.iter().map(|attempt| attempt["outcome"].as_str().unwrap()).collect()
}

async fn readyz_becomes(node: &Api, status: u16) {
    eventually("/readyz to change", async || (node.try_get("/readyz").await.status == status).then_some(()))
        .await;
}

async fn keep_publishing(node: usize, api: Api, accepted: &Mutex<Vec<String>>, done: &AtomicBool) {
    for number in (0..2000).take_while(|_| !done.load(Ordering::SeqCst)) {
        let id = format!("{node}-{number}");
        let event = json!({"id": id, "type": format!("lane{}", number % LANES), "payload": number});
        let request = api.request("POST", "event/publish").timeout(Duration::from_secs(2));
        match api.send(request.body(event.to_string())).await {
            Ok(reply) if reply.status == 200 => accepted.lock().unwrap().push(id),
            Ok(reply) => reply.refused(503, ""),
            Err(_) => {}
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_kill_a_freeze_and_a_database_crash_lose_nothing_and_hide_no_repeat() {
    let cluster = Cluster::start(&[]);
    let [mut killed, frozen, steady] = start(&launch_on(Database::on(&cluster.url()).await)).await;
    let (receiver, open_gate) = gated_receiver().await;
    for lane in 0..LANES {
        let settings = json!({"retry": {"schedule": vec![0.1; 20]}, "timeout_seconds": 120});
        subscribe(&steady, &format!("lane{lane}"), &receiver.url, settings).await;
    }
    let (accepted, done) = (Mutex::new(Vec::new()), AtomicBool::new(false));
    let apis = [&killed, &frozen, &steady].map(|node| node.api.clone());
    let publishing =
        apis.into_iter().enumerate().map(|(node, api)| keep_publishing(node, api, &accepted, &done));
    let publishing = join_all(publishing);
    let more_accepted = async || {
        let before = accepted.lock().unwrap().len();
        eventually("more publishes", async || (accepted.lock().unwrap().len() >= before + 30).then_some(()))
            .await
    };
    let faults = async {
        more_accepted().await;
        receiver.wait_for(30).await;
        killed.kill();
        frozen.signal("STOP");
        open_gate();
        metric_becomes(&steady, "nodes", 1).await;
        frozen.signal("CONT");
        metric_becomes(&steady, "nodes", 2).await;
        more_accepted().await;

        block_in_place(|| cluster.crash());
        for node in [&frozen, &steady] {
            readyz_becomes(node, 503).await;
            // Not the 503 of a caller whose patience ran out.
            let refused = node.try_post("queue/publish", json!({"queue": "q", "payload": 1})).await;
            refused.refused(503, "the database is unavailable");
            assert!(refused.headers.contains_key("retry-after"));
            node.try_post("queue/consume", json!({"queue": "q", "wait_seconds": 60}))
                .await
                .refused(503, "database");
            node.try_get("delivery/list").await.refused(503, "the database is unavailable");
            assert_eq!(node.try_get("/healthz").await.status, 200);
        }
        block_in_place(|| cluster.resume());
        for node in [&frozen, &steady] {
            readyz_becomes(node, 200).await;
        }
        more_accepted().await;
        done.store(true, Ordering::SeqCst);
    };
    tokio::join!(publishing, faults);

    let deliveries = settled(&steady).await;
    let mut arrivals: HashMap<String, Vec<u32>> = HashMap::new();
    for request in receiver.requests() {
        arrivals.entry(request.header("reknock-event-id").into()).or_default().push(request.attempt());
    }
    assert!(accepted.into_inner().unwrap().iter().all(|id| arrivals.contains_key(id)));
    assert_eq!(deliveries.len(), arrivals.len());
    let mut repeats = 0;
    for listed in deliveries {
        let mut numbers = arrivals[listed["event_id"].as_str().unwrap()].clone();
        assert_eq!(listed["state"], "succeeded");
        assert_eq!(HashSet::<&u32>::from_iter(&numbers).len(), numbers.len(), "{listed}");
        numbers.sort_unstable();
        assert_eq!(listed["attempt_count"], numbers.pop().unwrap());
        for number in numbers {
            let delivery = steady.delivery_in(&listed["id"], "succeeded").await;
            let attempt = delivery["attempts"].as_array().unwrap().iter().find(|it| it["number"] == number);
            assert_eq!(attempt.unwrap()["outcome"], "unknown", "{delivery}");
            repeats += 1;
        }
    }
    assert!(repeats > 0);
    wake_ups::outrun_the_poll([&frozen, &steady]).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn work_resumes_within_15_seconds_of_a_kill_and_hold_never_repeats() {
    let [mut killed, survivor] = nodes().await;
    let ((retried, open_retried), (held, open_held)) = (gated_receiver().await, gated_receiver().await);
    for lane in 0..LANES {
        for (on_unknown, receiver) in [("retry", &retried), ("hold", &held)] {
            let (name, settings) =
                (format!("{on_unknown}{lane}"), json!({"on_unknown": on_unknown, "timeout_seconds": 120}));
            subscribe(&killed, &name, &receiver.url, settings).await;
        }
    }
    for lane in 0..LANES {
        publish(&killed, &format!("retry{lane}"), json!(lane)).await;
        publish(&killed, &format!("hold{lane}"), json!(lane)).await;
    }
    tokio::join!(retried.wait_for(LANES), held.wait_for(LANES));
    // As when a machine vanishes in the middle of a statement: its session stays, with the writers' lock.
    let stalled = connect(&killed.launch.database.location).await;
    let lock = i64::from_be_bytes(*b"\0reknock");
    stalled.batch_execute(&format!("BEGIN; SELECT pg_advisory_xact_lock_shared({lock})")).await.unwrap();

    let killed_at = Instant::now();
    killed.kill();
    retried.wait_for(LANES + 1).await;
    println!("work resumed {:?} after the kill", killed_at.elapsed());
    assert!(killed_at.elapsed() < Duration::from_secs(15));
    assert!(stalled.batch_execute("SELECT 1").await.is_err());
    open_retried();
    open_held();

    let mut endings = HashSet::new();
    for listed in settled(&survivor).await {
        let (state, kind) =
            (listed["state"].as_str().unwrap(), &listed["subscriber_id"].as_str().unwrap()[..4]);
        let delivery = survivor.delivery_in(&listed["id"], state).await;
        endings.insert(format!("{kind} {state} {}", outcomes(&delivery).join(",")));
    }
    let expected = [
        "hold succeeded accepted",
        "hold uncertain unknown",
        "retr succeeded accepted",
        "retr succeeded unknown,accepted",
    ];
    assert_eq!(endings, expected.map(str::to_owned).into());
    assert_eq!(held.requests().len(), LANES);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_commit_whose_reply_is_lost_is_reconciled() {
    let launch = launch(StoreKind::Postgres).await;
    let relay = Relay::to(&launch.database.location).await;
    let node = launch.env("REKNOCK_DATABASE", &relay.url).start().await;
    let answer = Answer::Full { status: 200, headers: Vec::new(), body: b"marked answer".into() };
    let receiver = Receiver::start(move |_| answer.clone()).await;
    // Under `hold`, a claim that was wrongly taken for sent would stay uncertain.
    subscribe(&node, "careful", &receiver.url, json!({"on_unknown": "hold"})).await;

    let event = json!({"id": "first", "type": "careful", "payload": "marked payload"});
    relay.lose_commit_of("marked payload");
    node.try_post("event/publish", &event).await.refused(503, "database");
    let again = node.post("event/publish", &event).await;
    assert_eq!(again["duplicate"], true);
    assert_eq!(
        outcomes(&node.delivery_in(&again["deliveries"][0]["id"], "succeeded").await),
        ["failed", "accepted"]
    );

    relay.lose_commit_of("marked answer");
    let second = publish(&node, "careful", json!(2)).await;
    assert_eq!(outcomes(&node.delivery_in(&second, "succeeded").await), ["accepted"]);
    assert!(relay.has_struck());
    metric_becomes(&node, "node_pushes", 0).await;
    assert_eq!(node.get("subscriber/stats/careful").await["succeeded"], 2);
    assert_eq!(receiver.requests().len(), 2);

    relay.lose_commit_of("marked-name");
    node.try_post("queue/create", json!({"name": "marked-name"})).await.refused(503, "database");
    assert_eq!(items(&node.get("queue/list").await)[0]["name"], "marked-name");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_database_that_hangs_is_noticed_and_callers_are_not_kept_waiting() {
    let launch = launch(StoreKind::Postgres).await;
    let relay = Relay::to(&launch.database.location).await;
    let node = launch.env("REKNOCK_DATABASE", &relay.url).start().await;
    let message = json!({"queue": "q", "payload": 1});
    node.post("queue/publish", &message).await;
    let hang = relay.hang().await;
    readyz_becomes(&node, 503).await;
    node.try_post("queue/publish", &message).await.refused(503, "not answering");
    eventually("a read to be refused without a try", async || {
        node.try_get("delivery/list").await.text().contains("not answering").then_some(())
    })
    .await;
    drop(hang);
    readyz_becomes(&node, 200).await;
    node.post("queue/publish", &message).await;
    assert_eq!(node.get("queue/stats/q").await["ready"], 2);
}

/// After a failover, a name can lead for a while to the server that is now the standby.
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn connections_to_a_read_only_server_are_not_kept() {
    let [node] = nodes().await;
    let location = &node.launch.database.location;
    let (admin, name) = (connect(location).await, url::Url::parse(location).unwrap().path()[1..].to_owned());
    let read_only = |value| format!("ALTER DATABASE {name} SET default_transaction_read_only = {value}");
    admin.batch_execute(&read_only("on")).await.unwrap();
    let disconnect = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE datname = current_database() AND application_name = 'reknock'";
    admin.batch_execute(disconnect).await.unwrap();
    eventually("a write to meet the standby", async || {
        node.try_post("claim/acquire", json!({"key": "k"})).await.text().contains("read-only").then_some(())
    })
    .await;
    readyz_becomes(&node, 503).await;
    admin.batch_execute(&read_only("off")).await.unwrap();
    readyz_becomes(&node, 200).await;
}
