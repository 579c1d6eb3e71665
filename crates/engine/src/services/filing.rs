//! Files the listings' log, seldom enough that each page it changes takes many entries.

use std::time::Duration;

use reknock_store::{Access, Changes, Filing};
use tokio::time::Instant;

use super::Service;
use crate::Result;
use crate::ops::Context;

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// Every search reads the whole log, so it is filed at this size, or after this long.
const LOG_BYTES: u64 = 2 << 20;
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// On SQLite the writer waits for each step, so they are sized to take about this long.
const STEP: Duration = Duration::from_millis(5);
/// While the log grows faster than it is filed.
const HURRIED_STEP: Duration = Duration::from_millis(50);
const LEAST_WORK: usize = 100;
const MOST_WORK: usize = 4000;

pub struct Filer {
    /// The writer's count of transactions that changed anything, when the last filing began.
    filed_after: Option<u64>,
    /// When the log is filed however short it is. What an earlier run has left is due at once.
    due_at: Option<Instant>,
    under_way: Option<Filing>,
    is_behind: bool,
    work_per_step: usize,
}

impl Default for Filer {
    fn default() -> Filer {
        Filer {
            filed_after: None,
            due_at: Some(Instant::now()),
            under_way: None,
            is_behind: false,
            work_per_step: LEAST_WORK,
        }
    }
}

impl Service for Filer {
    const NAME: &'static str = "filing";

    async fn run_once(&mut self, context: &Context) -> Result<Duration> {
        let Some(filing) = self.under_way.take() else {
            self.begin_if_due(context).await?;
            return Ok(match self.under_way {
                Some(_) => Duration::ZERO,
                None => LOOK_EVERY,
            });
        };
        // Unless this step works, the log is looked at again.
        let filed_after = self.filed_after.take();
        let took = self.step(context, filing).await?;
        self.filed_after = filed_after;
        Ok(if self.is_behind { Duration::ZERO } else { took })
    }
}

impl Filer {
    async fn begin_if_due(&mut self, context: &Context) -> Result<()> {
        let transactions = context.inbox.counted_commits();
        // Retention adds to the log too, and is not in that count.
        let due_at = *self.due_at.get_or_insert(Instant::now() + LONGEST_WAIT);
        if self.filed_after == Some(transactions) && Instant::now() < due_at {
            return Ok(());
        }
        let mut tx = context.store.read().await?;
        let bytes = tx.unfiled_bytes().await?;
        if bytes > 0 && bytes < LOG_BYTES && Instant::now() < due_at {
            return Ok(());
        }
        self.under_way = Some(tx.read_unfiled().await?).filter(|filing| !filing.is_done());
        self.is_behind = bytes >= 2 * LOG_BYTES;
        // A log that long may not have been read to its end.
        self.filed_after = Some(transactions).filter(|_| !self.is_behind);
        self.due_at = None;
        Ok(())
    }

    /// Returns how long it took.
    async fn step(&mut self, context: &Context, mut filing: Filing) -> Result<Duration> {
        let mut tx = context.store.begin(Access::Write).await?;
        let began = Instant::now();
        tx.file(&mut filing, self.work_per_step, context.now())
            .await?;
        tx.commit(Changes::default()).await?;
        let took = began.elapsed();
        if !filing.is_done() {
            self.under_way = Some(filing);
            let may_take_long = self.is_behind || context.store.is_shared();
            let aim = if may_take_long { HURRIED_STEP } else { STEP };
            let work = if took < aim {
                self.work_per_step * 3 / 2
            } else {
                self.work_per_step * 2 / 3
            };
            self.work_per_step = work.clamp(LEAST_WORK, MOST_WORK);
        }
        Ok(took)
    }
}
