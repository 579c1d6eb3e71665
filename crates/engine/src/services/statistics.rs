//! Folds the log of counter changes into totals and history, and samples what has no counter.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use reknock_core::tally::Tally;
use reknock_core::{Id, LaneId, Span, Time};
use reknock_store::{Access, Changes, HistoryPoint, TallyEntry, TallyKey, Total, Tx};
use tokio::time::Instant;

use super::Service;
use crate::Result;
use crate::ops::Context;
use crate::ops::history::period_of;
use crate::ops::stats::{self, MAX_LABELS};

const FOLD_EVERY: Duration = Duration::from_secs(1);
const SAMPLE_EVERY: Duration = Duration::from_secs(20);
/// After a long fold the next comes later, so that folds take about this part of the time.
const REST_PER_WORK: u32 = 50;
/// Every read of a counter goes through the log.
const LONGEST_REST: Duration = Duration::from_secs(3);
/// On SQLite the writer waits for a fold, so one takes no further entry once it has so many totals
/// to change.
const TOTALS_PER_FOLD: usize = 2500;
const ENTRIES_PER_FOLD: usize = 10_000;
/// Further lanes with ready work have their turn in later samples.
const LANES_PER_SAMPLE: usize = 200;

pub struct Statistics {
    /// The writer's count of log entries when all of them had been folded.
    folded_entries: Option<u64>,
    sampled_at: Option<Instant>,
    sampled_up_to: LaneId,
    /// The lane that has waited longest is in every sample, for the installation's own age.
    oldest_lane: Option<LaneId>,
}

impl Default for Statistics {
    fn default() -> Statistics {
        Statistics {
            folded_entries: None,
            sampled_at: None,
            sampled_up_to: LaneId::BEFORE_ALL,
            oldest_lane: None,
        }
    }
}

impl Service for Statistics {
    const NAME: &'static str = "statistics";

    async fn run_once(&mut self, context: &Context) -> Result<Duration> {
        let began = Instant::now();
        let entries = context.inbox.counted_commits();
        let mut ages = HashMap::new();
        if self
            .sampled_at
            .is_none_or(|last| last.elapsed() >= SAMPLE_EVERY)
        {
            self.sampled_at = Some(began);
            if let Some(warning) = context.store.cleanup_lag().await?.warning {
                tracing::warn!("{warning}");
            }
            ages = self.sample_ages(context).await?;
        }
        if self.folded_entries != Some(entries) || !ages.is_empty() {
            match fold(context, ages).await? {
                Folded::All(took) => {
                    self.folded_entries = Some(entries);
                    return Ok((took * REST_PER_WORK).clamp(FOLD_EVERY, LONGEST_REST));
                }
                // With a backlog it takes at most half of the writer's time.
                Folded::Part(took) => {
                    self.folded_entries = None;
                    return Ok(took);
                }
                Folded::Nothing => {}
            }
        }
        Ok(FOLD_EVERY)
    }
}

impl Statistics {
    async fn sample_ages(&mut self, context: &Context) -> Result<HashMap<LaneId, Span>> {
        let (mut tx, catalog) = context.catalog.read().await?;
        let mut lanes = tx.ready_lanes(self.sampled_up_to, LANES_PER_SAMPLE).await?;
        self.sampled_up_to = lanes
            .get(LANES_PER_SAMPLE - 1)
            .copied()
            .unwrap_or(LaneId::BEFORE_ALL);
        lanes.extend(self.oldest_lane);
        let ages = stats::ages(&mut tx, &lanes, context.now()).await?;
        let unpaused = ages
            .iter()
            .filter(|(lane, _)| !catalog.lane(**lane).is_paused());
        self.oldest_lane = unpaused
            .max_by_key(|(lane, age)| (**age, **lane))
            .map(|(lane, _)| *lane);
        Ok(stats::summed_up(ages, &catalog))
    }
}

enum Folded {
    /// In this much time.
    All(Duration),
    Part(Duration),
    /// Another node is folding, and may have begun before this node's latest changes.
    Nothing,
}

/// The oldest entries of the log, added up.
#[derive(Default)]
struct Sums {
    entries: Vec<Id>,
    totals: HashMap<TallyKey, Tally>,
    /// By lane, and by the start of a period of its history.
    periods: HashMap<(LaneId, Time), Tally>,
    has_more: bool,
}

impl Sums {
    async fn read(tx: &mut Tx) -> Result<Sums> {
        let mut sums = Sums::default();
        loop {
            let after = sums.entries.last().copied().unwrap_or(Id(i64::MIN));
            let page = tx.tally_log_after(after).await?;
            if page.is_empty() {
                return Ok(sums);
            }
            for entry in page {
                if sums.totals.len() >= TOTALS_PER_FOLD || sums.entries.len() >= ENTRIES_PER_FOLD {
                    sums.has_more = true;
                    return Ok(sums);
                }
                sums.add(entry);
            }
            tokio::task::yield_now().await;
        }
    }

    fn add(&mut self, entry: TallyEntry) {
        self.entries.push(entry.id);
        for ((lane, label), change) in entry.changes {
            if label.is_empty() {
                let period = (lane, period_start(lane, entry.id.created_at()));
                self.periods.entry(period).or_default().merge(&change);
            }
            self.totals.entry((lane, label)).or_default().merge(&change);
        }
    }
}

async fn fold(context: &Context, ages: HashMap<LaneId, Span>) -> Result<Folded> {
    // Before the transaction that writes, which then holds up nobody for this.
    let sums = Sums::read(&mut context.store.read().await?).await?;
    let mut tx = context.store.begin(Access::Write).await?;
    let began = Instant::now();
    let now = context.now();
    if !tx.try_lock_tallies().await? || !tx.take_from_tally_log(&sums.entries).await? {
        return Ok(Folded::Nothing);
    }
    let mut lanes = BTreeSet::new();
    let mut tenants = BTreeSet::new();
    for (lane, label) in sums.totals.keys() {
        if *lane == LaneId::TENANTS {
            tenants.insert(label.clone());
        } else {
            lanes.insert(*lane);
        }
    }
    let mut stored_totals = tx
        .folded_tallies(Some(&Vec::from_iter(lanes.iter().copied())))
        .await?;
    stored_totals.extend(tx.folded_tenant_tallies(&Vec::from_iter(tenants)).await?);
    let totals = add_up(stored_totals, sums.totals);

    lanes.extend(ages.keys());
    let earliest = sums.periods.keys().map(|(_, at)| *at).fold(now, Time::min);
    let since = period_start(LaneId::ONE_OFF, earliest);
    let mut history = History::new(tx.history(&Vec::from_iter(lanes), since).await?);
    for ((lane, at), change) in &sums.periods {
        history.point(*lane, *at).tally.merge(change);
    }
    for (lane, age) in ages {
        let point = history.point(lane, now);
        point.oldest_ready = point.oldest_ready.max(age.0);
    }

    let mut changes = Changes::default();
    changes.put_totals(&totals);
    changes.put_history(history.changed.values());
    tx.commit(changes).await?;
    Ok(if sums.has_more {
        Folded::Part(began.elapsed())
    } else {
        Folded::All(began.elapsed())
    })
}

/// The totals that the log changes, as they are then.
fn add_up(mut totals: BTreeMap<TallyKey, Tally>, changes: HashMap<TallyKey, Tally>) -> Vec<Total> {
    let mut labels: HashMap<LaneId, usize> = HashMap::new();
    for (lane, _) in totals.keys().filter(|(_, label)| !label.is_empty()) {
        *labels.entry(*lane).or_default() += 1;
    }
    let mut changed = Vec::new();
    for (key, mut tally) in BTreeMap::from_iter(changes) {
        let stored = totals.remove(&key);
        let (lane, label) = key;
        if let Some(stored) = stored {
            tally.merge(&stored);
        } else if !label.is_empty() && lane != LaneId::TENANTS {
            let count = labels.entry(lane).or_default();
            if *count >= MAX_LABELS {
                continue;
            }
            *count += 1;
        }
        changed.push(Total { lane, label, tally });
    }
    changed
}

fn period_start(lane: LaneId, time: Time) -> Time {
    Time(time.0 - time.0 % period_of(lane).0)
}

struct History {
    stored: HashMap<(LaneId, Time), HistoryPoint>,
    changed: BTreeMap<(LaneId, Time), HistoryPoint>,
}

impl History {
    fn new(stored: Vec<HistoryPoint>) -> History {
        let stored = stored
            .into_iter()
            .map(|point| ((point.lane, point.at), point));
        History {
            stored: stored.collect(),
            changed: BTreeMap::new(),
        }
    }

    /// The point whose period has `time` in it, to change.
    fn point(&mut self, lane: LaneId, time: Time) -> &mut HistoryPoint {
        let at = period_start(lane, time);
        let blank = HistoryPoint {
            lane,
            at,
            ..HistoryPoint::default()
        };
        self.changed
            .entry((lane, at))
            .or_insert_with(|| self.stored.remove(&(lane, at)).unwrap_or(blank))
    }
}
