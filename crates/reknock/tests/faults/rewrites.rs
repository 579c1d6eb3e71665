//! A server is killed again and again, under load, while it rewrites all that is stored.

use std::time::Duration;

use reknock_testkit::{Launch, Server, StoreKind, eventually, on_both_stores};
use serde_json::{Value, json};
use tokio::task::block_in_place;
use tokio::time::sleep;

use crate::audit::BALLAST;
use crate::load::{Load, Outbox, WayIn, node};
use crate::{PROGRAM, assert_sound, by_form, launch};

const OLD_KEY: &str = "the key that has served so far";
const NEW_KEY: &str = "the key that takes its place";
/// Of those that wait, and of those that have ended. Either table is then copied in several steps.
const MESSAGES_TO_UPGRADE: usize = 50_000;

async fn store_messages(server: &Server) {
    let message = json!({"payload": 1, "label": BALLAST, "delay_seconds": 86_400});
    let batch = json!({"queue": BALLAST, "messages": vec![message; 1000]});
    for _ in 0..MESSAGES_TO_UPGRADE / 1000 {
        server.post("queue/publish_batch", &batch).await;
    }
}

/// Returns how many kills came before the upgrade's end. Each start is given a little longer.
async fn kill_until_upgraded(launch: &Launch) -> u64 {
    let mut kills = 0;
    loop {
        let mut server = launch.spawn();
        let says = |words: &[&str]| words.iter().any(|it| server.log().contains(it));
        let beginnings = [
            "upgrading the database",
            "going on with the upgrade",
            "listening",
        ];
        eventually("the upgrade", async || says(&beginnings).then_some(())).await;
        sleep(Duration::from_millis(fastrand::u64(..50 + 20 * kills))).await;
        server.kill();
        if ["is now in format", "listening"]
            .iter()
            .any(|it| server.log().contains(it))
        {
            return kills;
        }
        kills += 1;
    }
}

async fn kills_during_an_upgrade_lose_nothing(store: StoreKind) {
    let first_release = std::env::var("REKNOCK_FIRST_RELEASE").expect("run scripts/faults");
    let outbox = Outbox::new(store).await;
    let mut launch = node(&Launch::new(&first_release, store).await, &outbox);
    let mut server = launch.start().await;
    let purge = format!("queue/purge/{BALLAST}");
    store_messages(&server).await;
    server.post(&purge, "").await;
    store_messages(&server).await;
    let load = Load::start(vec![server.api.clone()], outbox, WayIn::OF_FIRST_RELEASE).await;
    for _ in 0..20 {
        load.progress().await;
    }
    server.kill();

    launch.program = PROGRAM.into();
    let kills = kill_until_upgraded(&launch).await;
    assert!(kills >= 5, "only {kills} kills met the upgrade");
    let mut server = launch.start().await;
    let stats = server.get(&format!("queue/stats/{BALLAST}")).await;
    assert_eq!(
        [&stats["delayed"], &stats["cancelled"]],
        [MESSAGES_TO_UPGRADE; 2]
    );
    assert_eq!(
        server.post(&purge, "").await["cancelled"],
        MESSAGES_TO_UPGRADE
    );
    for _ in 0..20 {
        load.progress().await;
    }
    let title = format!("{store:?}, {kills} kills during the upgrade from the first release");
    load.finish().await.judge(&title);
    server.kill();
    block_in_place(|| assert_sound(&launch));
}

mod kills_during_an_upgrade_lose_nothing {
    use super::StoreKind;

    #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
    #[ignore = "needs the first release, which scripts/faults builds"]
    async fn sqlite() {
        super::kills_during_an_upgrade_lose_nothing(StoreKind::Sqlite).await;
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
    #[ignore = "needs the first release, which scripts/faults builds"]
    async fn postgres() {
        super::kills_during_an_upgrade_lose_nothing(StoreKind::Postgres).await;
    }
}

/// Each has a sealed URL. They are cancelled, so that nothing waits for them.
async fn store_webhooks(server: &Server, count: usize) {
    let follow_up = |number| {
        let webhook = json!({
            "url": format!("http://127.0.0.1:9/{number}"),
            "tenant": BALLAST,
            "payload": 1,
            "delay_seconds": 86_400,
        });
        json!({"operation": "webhook.send", "request": webhook})
    };
    for first in (0..count).step_by(1000) {
        let webhooks = Value::from_iter((first..first + 1000).map(follow_up));
        let join = json!({"name": format!("empty-{first}"), "on_success": webhooks});
        server.post("join/close", join).await;
    }
    let cancelled = server
        .post("delivery/cancel", json!({"tenant": BALLAST}))
        .await;
    assert_eq!(cancelled["cancelled"], count);
}

/// Returns how many kills came after some progress, and before the end.
async fn kill_until_key_is_changed(server: &mut Server, most: usize) -> usize {
    let mut kills = 0;
    loop {
        let before = server.get("server/status").await["key_change"].take();
        let has_gone_on = |status: &Value| {
            let change = &status["key_change"];
            change["state"] == "done" || change["resealed"].as_u64() > before["resealed"].as_u64()
        };
        let status = server.get_when("server/status", has_gone_on).await;
        if status["key_change"]["state"] == "done" {
            return kills;
        }
        if kills < most {
            sleep(Duration::from_millis(fastrand::u64(..20))).await;
            server.restart().await;
            kills += 1;
        }
    }
}

async fn kills_during_a_change_of_key_lose_nothing(store: StoreKind) {
    let outbox = Outbox::new(store).await;
    let launch = node(&launch(store).await, &outbox);
    let with_key = |key| launch.clone().env("REKNOCK_ENCRYPTION_KEY", key);
    let mut server = with_key(OLD_KEY).start().await;
    store_webhooks(&server, by_form(3000, 30_000)).await;
    let list = format!("delivery/list?limit=1000&tenant={BALLAST}");
    let ballast = server.list_all(&list).await;
    let load = Load::start(vec![server.api.clone()], outbox, WayIn::ALL).await;
    load.progress().await;

    server.launch = with_key(NEW_KEY).env("REKNOCK_OLD_ENCRYPTION_KEY", OLD_KEY);
    server.restart().await;
    let kills = kill_until_key_is_changed(&mut server, by_form(2, 40)).await;
    assert!(kills > 0, "no kill met the change");
    server.launch = with_key(NEW_KEY);
    server.restart().await;
    load.progress().await;
    let title = format!("{store:?}, {kills} kills during a change of key");
    load.finish().await.judge(&title);
    assert!(server.list_all(&list).await == ballast, "a URL has changed");
    server.kill();
    block_in_place(|| assert_sound(&server.launch));
}

on_both_stores!(kills_during_a_change_of_key_lose_nothing);
