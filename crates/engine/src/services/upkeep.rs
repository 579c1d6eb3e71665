//! Has a busy database clean up after the writer, which would otherwise wait or wade through it,
//! and tells the writer when it cannot.

use std::time::Duration;

use tokio::time::Instant;

use super::Service;
use crate::Result;
use crate::ops::Context;

const LEAST_REST: Duration = Duration::from_millis(250);
/// Fewer transactions than this leave too little behind.
const WORTH_TIDYING: u64 = 100;

#[derive(Default)]
pub struct Upkeep {
    /// The writer's count of transactions that changed anything, when it last tidied.
    tidied_after: u64,
}

impl Service for Upkeep {
    const NAME: &'static str = "upkeep";

    async fn run_once(&mut self, context: &Context) -> Result<Duration> {
        let transactions = context.inbox.counted_commits();
        if transactions < self.tidied_after + WORTH_TIDYING {
            return Ok(LEAST_REST);
        }
        self.tidied_after = transactions;
        let lag = context.store.cleanup_lag().await?;
        context.inbox.note_clutter(lag.leaves_clutter);
        if lag.leaves_clutter {
            return Ok(LEAST_REST);
        }
        let began = Instant::now();
        context.store.tidy().await?;
        // A checkpoint mostly waits for the disk, and must be done anyway. A vacuum takes a core.
        let rest_per_work = if context.store.is_shared() { 50 } else { 5 };
        Ok(LEAST_REST.max(began.elapsed() * rest_per_work))
    }
}
