//! Servers and their database fail under load.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use reknock_testkit::{Cluster, Database, Launch, Relay, Server, StoreKind, eventually};
use tokio::task::block_in_place;
use tokio::time::sleep;

use crate::load::{Load, Outbox, WayIn, node};
use crate::{PROGRAM, assert_sound, by_form, launch};

async fn kill_while_it_starts(launch: &Launch) {
    let mut server = launch.spawn();
    sleep(Duration::from_millis(fastrand::u64(..150))).await;
    server.kill();
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn kills_on_sqlite_lose_nothing() {
    let kills = by_form(8, 1000);
    let outbox = Outbox::new(StoreKind::Sqlite).await;
    let mut server = node(&launch(StoreKind::Sqlite).await, &outbox)
        .start()
        .await;
    let load = Load::start(vec![server.api.clone()], outbox, WayIn::ALL).await;
    for kill in 0..kills {
        load.progress().await;
        server.kill();
        if kill % 4 == 0 {
            kill_while_it_starts(&server.launch).await;
        }
        server.restart().await;
    }
    let counts = load.finish().await;
    counts.judge(&format!(
        "SQLite, {kills} kills under load and {} while starting",
        kills / 4
    ));
    assert!(counts.repeated > 0, "no kill met a delivery");
    server.kill();
    assert_sound(&server.launch);
}

async fn three_nodes_under_load(launch: &Launch) -> (Vec<Server>, Load) {
    let outbox = Outbox::new(StoreKind::Postgres).await;
    let nodes = join_all((0..3).map(async |_| node(launch, &outbox).start().await)).await;
    let apis = nodes.iter().map(|node| node.api.clone()).collect();
    (nodes, Load::start(apis, outbox, WayIn::ALL).await)
}

async fn members_become(node: &Server, count: i64) {
    eventually(&format!("{count} nodes"), async || {
        node.metric("nodes").await.filter(|it| *it == count)
    })
    .await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn kills_freezes_database_crashes_and_cuts_on_three_nodes_lose_nothing() {
    const CUTS: usize = 5;
    let rounds = by_form(1, 6);
    let cluster = Cluster::start(&[]);
    let database = Database::on(&cluster.url()).await;
    let relay = Relay::to(&database.location).await;
    let launch = Launch::on(PROGRAM, Arc::new(database)).env("REKNOCK_DATABASE", &relay.url);
    let (mut nodes, load) = three_nodes_under_load(&launch).await;
    for _ in 0..rounds {
        nodes.rotate_left(1);
        let [killed, frozen, steady] = &mut nodes[..] else {
            unreachable!()
        };
        for _ in 0..CUTS {
            load.progress().await;
            relay.cut();
        }
        load.progress().await;
        block_in_place(|| {
            cluster.crash();
            cluster.resume();
        });

        // Once too briefly to be taken for dead, and once for long enough.
        load.progress().await;
        frozen.signal("STOP");
        sleep(Duration::from_millis(fastrand::u64(200..1500))).await;
        frozen.signal("CONT");
        load.progress().await;
        frozen.signal("STOP");
        killed.kill();
        members_become(steady, 1).await;
        load.progress().await;
        frozen.signal("CONT");
        killed.restart().await;
        members_become(steady, 3).await;
    }
    load.progress().await;
    let (freezes, cuts) = (rounds * 2, rounds * CUTS);
    let title = format!(
        "Three nodes, {rounds} kills, {freezes} freezes, {rounds} database crashes, {cuts} cuts"
    );
    load.finish().await.judge(&title);
    tokio::task::spawn_blocking(move || assert_sound(&launch))
        .await
        .unwrap();
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn three_nodes_lose_nothing_through_the_promotion_of_a_standby() {
    let primary = Cluster::start(&[]);
    let database = Arc::new(Database::on(&primary.url()).await);
    let standby = primary.start_synchronous_standby().await;
    let launch = Launch::on(PROGRAM, database).at_ports(&[primary.port, standby.port]);
    let (mut nodes, load) = three_nodes_under_load(&launch).await;
    for _ in 0..by_form(2, 50) {
        load.progress().await;
    }
    // One node goes down with the primary, and comes back only after the promotion.
    nodes[2].kill();
    block_in_place(|| {
        primary.crash();
        standby.promote();
    });
    nodes[2].restart().await;
    for _ in 0..by_form(2, 50) {
        load.progress().await;
    }
    let title = "Three nodes, a crash of the primary and of one node, and a promotion";
    load.finish().await.judge(title);
    block_in_place(|| assert_sound(&launch));
}
