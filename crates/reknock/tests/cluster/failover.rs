//! A primary and a streaming standby, several hosts in the URL, and a server that is only slow.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use reknock_store::{Access, Changes, Store};
use reknock_testkit::{Cluster, Database, Launch, Receiver, Relay, Server, StoreKind, eventually};
use serde_json::json;
use tokio::task::block_in_place;

use crate::{launch, launch_on, metric_becomes, settled, start, subscribe};

/// Enough that every node owns some.
const LANES: usize = 8;
const MOST_EVENTS: usize = 100_000;

/// Publishes through both nodes while `fault` strikes. Every event that was answered has to
/// arrive, and every lane has to be served again within 30 seconds.
async fn delivery_outlasts(nodes: &[Server; 2], fault: impl Future<Output = ()>) {
    let receiver = Receiver::accepting().await;
    for lane in 0..LANES {
        subscribe(&nodes[0], &format!("lane{lane}"), &receiver.url, json!({})).await;
    }
    let answered = Mutex::new(HashSet::new());
    let publish_through = async |node: &Server, first| {
        for number in (first..MOST_EVENTS).step_by(2) {
            let event = json!({"type": format!("lane{}", number / 2 % LANES), "payload": number});
            if node.try_post("event/publish", event).await.status == 200 {
                answered.lock().unwrap().insert(json!(number));
            } else {
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        }
    };
    let strike = async {
        receiver.wait_for(200).await;
        fault.await;
        let struck_at = Instant::now();
        for (index, node) in nodes.iter().enumerate() {
            for lane in 0..LANES {
                let name = format!("after-{index}-{lane}");
                let event = json!({"id": name, "type": format!("lane{lane}"), "payload": name});
                eventually("a publish to be answered", async || {
                    (node.try_post("event/publish", &event).await.status == 200).then_some(())
                })
                .await;
                let has_come = |requests: &[reknock_testkit::Request]| {
                    requests.iter().any(|request| request.json() == name)
                };
                receiver.wait_until(&name, has_come).await;
            }
        }
        println!("delivery had resumed after {:?}", struck_at.elapsed());
        assert!(struck_at.elapsed() < Duration::from_secs(30));
    };
    tokio::select! {
        () = publish_through(&nodes[0], 0) => panic!("the load ran out"),
        () = publish_through(&nodes[1], 1) => panic!("the load ran out"),
        () = strike => {}
    }

    for delivery in settled(&nodes[0]).await {
        assert_eq!(delivery["state"], "succeeded", "{delivery}");
    }
    let arrived = HashSet::from_iter(receiver.requests().iter().map(|request| request.json()));
    assert!(answered.lock().unwrap().is_subset(&arrived));
    metric_becomes(&nodes[1], "nodes", 2).await;
}

async fn primary_and_standby() -> (Cluster, Cluster, Launch) {
    let primary = Cluster::start(&[]);
    let launch = launch_on(Database::on(&primary.url()).await);
    let standby = primary.start_synchronous_standby().await;
    (primary, standby, launch)
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_standby_is_passed_over_until_it_is_promoted() {
    let (primary, standby, launch) = primary_and_standby().await;
    let refusal = launch.clone().at_ports(&[standby.port]).refusal().await;
    assert!(refusal.contains("read-only standby"), "{refusal}");

    let nodes = start(&launch.at_ports(&[standby.port, primary.port])).await;
    let fail_over = async {
        block_in_place(|| {
            primary.crash();
            standby.promote();
        });
    };
    delivery_outlasts(&nodes, fail_over).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_primary_that_falls_silent_is_left_for_the_promoted_standby() {
    let (primary, standby, launch) = primary_and_standby().await;
    let relay = Relay::to(&primary.url()).await;
    let nodes = start(&launch.at_ports(&[relay.port, standby.port])).await;
    let mut silence = None;
    let fail_over = async {
        silence = Some(relay.hang().await);
        block_in_place(|| standby.promote());
    };
    delivery_outlasts(&nodes, fail_over).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_silent_route_is_left_for_another_to_the_same_server() {
    let launch = launch(StoreKind::Postgres).await;
    let first = Relay::to(&launch.database.location).await;
    let second = Relay::to(&launch.database.location).await;
    let launch = launch.at_ports(&[first.port, second.port]);
    let nodes = start(&launch).await;
    let mut silence = None;
    delivery_outlasts(&nodes, async { silence = Some(first.hang().await) }).await;

    let late = launch.start().await;
    metric_becomes(&late, "nodes", 3).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_commit_is_waited_for_while_the_server_works_on_it() {
    let primary = Cluster::start(&[]);
    let store = Store::open(&primary.url(), 1).await.unwrap();
    primary.require_standby("absent").await;
    let commit_again_and_again = async {
        // The setting takes a moment to reach every process.
        for _ in 0..10_000 {
            let began = Instant::now();
            let mut tx = store.begin(Access::Write).await.unwrap();
            tx.next_node().await.unwrap();
            tx.commit(Changes::default()).await.unwrap();
            if began.elapsed() > Duration::from_secs(26) {
                return;
            }
        }
        panic!("no commit had to wait");
    };
    let release = async {
        let has_outlasted_silence = "SELECT FROM pg_stat_activity
            WHERE wait_event = 'SyncRep' AND query_start < now() - interval '29s'";
        primary.await_row(has_outlasted_silence).await;
        primary.require_standby("").await;
    };
    tokio::join!(commit_again_and_again, release);
}
