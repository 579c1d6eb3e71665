//! Steady traffic through every way in and out, by callers who repeat a request until it succeeds.

mod consumers;
mod outbox;
mod publishers;
mod ways;
mod world;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use reknock_testkit::{Api, Launch, eventually, lasting_port};
use serde_json::{Value, json};
use tokio::task::JoinSet;

pub use self::outbox::Outbox;
pub use self::ways::{STEPS, WayIn};
use self::world::World;
use crate::audit::{self, Counts, Stream};

/// Publishers for each way in, and consumers for each queue.
const GROUPS: usize = 2;

/// A node that keeps its address when it restarts, and reads the outbox.
pub fn node(launch: &Launch, outbox: &Outbox) -> Launch {
    let address = format!("127.0.0.1:{}", lasting_port());
    let flags = ["--listen", &address, "--outbox", &outbox.url()];
    launch.clone().args(&flags)
}

pub struct Load {
    world: Arc<World>,
    cron_job: String,
    publishers: JoinSet<Stream>,
    consumers: JoinSet<()>,
}

impl Load {
    pub async fn start(nodes: Vec<Api>, outbox: Outbox, ways: &[WayIn]) -> Load {
        let world = Arc::new(World::new(nodes, outbox).await);
        let cron_job = world.set_up(ways).await;
        let receivers = ways.iter().flat_map(|way| way.receivers());
        let queues = BTreeSet::from_iter(receivers.filter(|it| !it.starts_with('/')));
        let mut publishers = JoinSet::new();
        let mut consumers = JoinSet::new();
        for group in 0..GROUPS {
            for way in ways {
                publishers.spawn(publishers::keep_publishing(world.clone(), *way, group));
            }
            for queue in &queues {
                consumers.spawn(consumers::keep_consuming(world.clone(), queue));
            }
        }
        Load {
            world,
            cron_job,
            publishers,
            consumers,
        }
    }

    /// Returns at a random moment after some more work has been done.
    pub async fn progress(&self) {
        let wanted = self.world.application.effect_count() + 30;
        eventually("more effects", async || {
            (self.world.application.effect_count() >= wanted).then_some(())
        })
        .await;
        tokio::time::sleep(Duration::from_millis(fastrand::u64(..200))).await;
    }

    /// Stops publishing, waits for the backlog, and checks what came of it all.
    pub async fn finish(mut self) -> Counts {
        let world = &self.world;
        let node = &world.nodes[0];
        let runs = format!("cron/runs/list/{}?limit=1000", self.cron_job);
        node.get_when(&runs, |page| page["items"] != json!([]))
            .await;
        world
            .post(&format!("cron/pause/{}", self.cron_job), json!({}))
            .await;
        world.enough.cancel();
        let mut streams = self.publishers.join_all().await;

        let ticks: Vec<_> = node
            .list_all(&runs)
            .await
            .iter()
            .map(|run| run["scheduled_at"].clone())
            .collect();
        assert_eq!(
            ticks.len(),
            std::collections::HashSet::<&Value>::from_iter(&ticks).len(),
            "a tick fired twice"
        );
        let numbers = vec![0; ticks.len()];
        streams.push(Stream {
            name: "Cron".into(),
            numbers,
            receivers: &["/cron"],
            is_ordered: false,
        });

        audit::drain(node, &world.application, &streams).await;
        assert!(
            self.consumers.try_join_next().is_none(),
            "a consumer failed"
        );
        self.consumers.shutdown().await;
        let unanswered = world.unanswered.load(Ordering::Relaxed);
        Counts {
            unanswered,
            ..audit::count(node, &world.application, &streams).await
        }
    }
}
