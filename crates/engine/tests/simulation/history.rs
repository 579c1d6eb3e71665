//! All that callers and receivers saw in one run, and what the engine had on record at its end.

use std::collections::BTreeMap;
use std::fmt;

use reknock_api::types::{CronJob, CronRun, Delivery, Join, Status};
use reknock_core::answer::Answer;
use reknock_core::{Span, Time};

use crate::plan::{Change, Plan, Verb};

/// A line's number in the trace.
pub type Moment = usize;

pub struct Line {
    /// By a clock that never jumps.
    pub uptime: Span,
    pub wall: Time,
    pub text: String,
}

/// One delivery of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub lane: usize,
    pub message: usize,
    /// How many others of that message were seen in that lane before it.
    pub copy: usize,
}

/// A call, a row of the outbox, or a request that carries the message as a follow-up.
pub struct Publish {
    pub message: usize,
    pub sent: Moment,
    pub success: Option<Published>,
    /// The delivery that the answer named in its place, under `job_key_mode: keep`.
    pub yielded_to: Option<String>,
}

pub struct Published {
    pub at: Moment,
    /// Its node had been told to stop.
    pub while_stopping: bool,
    pub duplicate: bool,
    pub deliveries: Vec<(Item, String)>,
}

/// An attempt, as its receiver or consumer saw it.
pub struct Handout {
    pub item: Item,
    pub attempt: u32,
    pub node: usize,
    /// The transaction that began it was not earlier than this.
    pub claimed_after: Moment,
    pub at: Moment,
    /// The `webhook-id`, or a queue's `message_id`.
    pub identity: String,
    pub body: Vec<u8>,
    /// A consumer's receipt, and the lease that it asked for.
    pub lease: Option<(String, Span)>,
    /// What the sender was told, and when.
    pub answer: Option<(Moment, Answer)>,
}

/// What a consumer or an operator asked for one delivery.
pub struct Request {
    pub item: Item,
    pub verb: Verb,
    /// The one that a consumer's receipt names.
    pub attempt: Option<u32>,
    pub sent: Moment,
    pub granted: Option<Moment>,
    pub refused: bool,
}

/// From its first try to its answer.
pub struct Changed {
    pub change: Change,
    pub sent: Moment,
    pub answered: Option<Moment>,
    /// A renewal is half done.
    pub has_deleted: bool,
}

pub struct Withdrawal {
    pub lane: usize,
    /// Which delivery it cancelled, if it was answered.
    pub answer: Option<Option<String>>,
}

/// What the engine says of itself at one time.
#[derive(Default)]
pub struct Snapshot {
    pub time: Time,
    pub ledger: Vec<(Item, Delivery)>,
    /// The deliveries of the cron job.
    pub ticks: Vec<Delivery>,
    pub cron_job: Option<CronJob>,
}

/// The rest of it, once all has ended.
pub struct Summary {
    pub status: Status,
    pub join: Option<Join>,
    pub cron_runs: Vec<CronRun>,
    pub shown_to_customer: Vec<(Item, Delivery)>,
}

pub struct History {
    pub plan: Plan,
    /// All ran on one thread and a paused clock, so the lines are in the order of the commits.
    pub is_exact: bool,
    pub lines: Vec<Line>,
    pub publishes: Vec<Publish>,
    pub handouts: Vec<Handout>,
    pub requests: Vec<Request>,
    pub changes: Vec<Changed>,
    pub withdrawals: Vec<Withdrawal>,
    pub join_first_closed: Option<Moment>,
    /// When a node died, or was told to stop.
    pub departures: Vec<(usize, Moment)>,
    /// Restarts and refused writes: the only times when an answer that came may be forgotten.
    pub lapses: Vec<Moment>,
    pub clock_went_back: bool,
    /// What was wrong at first sight.
    pub complaints: Vec<String>,
    /// Once the faults had ended and the engine had had time to catch up.
    pub at_rest: Snapshot,
    pub at_the_end: Snapshot,
    pub summary: Option<Summary>,
    items: BTreeMap<String, Item>,
}

impl History {
    pub fn new(plan: Plan, is_exact: bool) -> History {
        History {
            plan,
            is_exact,
            lines: Vec::new(),
            publishes: Vec::new(),
            handouts: Vec::new(),
            requests: Vec::new(),
            changes: Vec::new(),
            withdrawals: Vec::new(),
            join_first_closed: None,
            departures: Vec::new(),
            lapses: Vec::new(),
            clock_went_back: false,
            complaints: Vec::new(),
            at_rest: Snapshot::default(),
            at_the_end: Snapshot::default(),
            summary: None,
            items: BTreeMap::new(),
        }
    }

    /// The same for each mention of a delivery's id.
    pub fn item(&mut self, lane: &str, message: usize, id: &str) -> Item {
        let lane = self.plan.lane_named(lane);
        let items = self.items.values();
        let copy = items
            .filter(|it| (it.lane, it.message) == (lane, message))
            .count();
        let new = Item {
            lane,
            message,
            copy,
        };
        *self.items.entry(id.to_owned()).or_insert(new)
    }

    pub fn known_deliveries(&self) -> impl DoubleEndedIterator<Item = (&String, &Item)> + Clone {
        self.items.iter()
    }

    pub fn ledger(&self) -> &[(Item, Delivery)] {
        &self.at_the_end.ledger
    }

    pub fn end(&self) -> Moment {
        self.lines.len() - 1
    }

    pub fn name(&self, item: Item) -> String {
        let (copy, lane) = ("'".repeat(item.copy), self.plan.lanes[item.lane].name);
        format!("m{}{copy} in {lane}", item.message)
    }

    pub fn publishes_of(&self, message: usize) -> impl Iterator<Item = &Publish> {
        self.publishes
            .iter()
            .filter(move |it| it.message == message)
    }

    pub fn deliveries_of(&self, message: usize) -> impl Iterator<Item = &(Item, Delivery)> {
        let ledger = self.ledger().iter();
        ledger.filter(move |(item, _)| item.message == message)
    }

    pub fn handouts_of(&self, item: Item) -> impl Iterator<Item = &Handout> {
        self.handouts.iter().filter(move |it| it.item == item)
    }

    /// The requests that may have had an effect: all that were not refused.
    pub fn requests_for(&self, item: Item) -> impl Iterator<Item = &Request> {
        self.requests
            .iter()
            .filter(move |it| it.item == item && !it.refused)
    }

    /// Whether `earlier` had been seen before `later` was claimed.
    pub fn is_surely_before(&self, earlier: &Handout, later: &Handout) -> bool {
        earlier.at
            < if self.is_exact {
                later.at
            } else {
                later.claimed_after
            }
    }

    /// The first line of the same millisecond.
    pub fn start_of_instant(&self, moment: Moment) -> Moment {
        let uptime = self.lines[moment].uptime;
        self.lines.partition_point(|line| line.uptime < uptime)
    }

    /// The most that the wall clock, jumps and all, can have gone forward between two moments.
    pub fn most_elapsed(&self, from: Moment, to: Moment) -> Span {
        // The engine read the clock at the same instant as `from`, but perhaps some lines earlier.
        let from = self.start_of_instant(from);
        let (mut earliest, mut most) = (self.lines[from].wall, Span::ZERO);
        for line in self.lines.iter().take(to + 1).skip(from) {
            earliest = earliest.min(line.wall);
            most = most.max(line.wall - earliest);
        }
        most
    }
}

impl fmt::Display for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Plan {
            lanes,
            join,
            quota,
            fans_out_by_walks,
            ..
        } = &self.plan;
        lanes.iter().try_for_each(|lane| writeln!(f, "{lane:?}"))?;
        writeln!(
            f,
            "join {join:?}, quota {quota:?}, fan-out by walks {fans_out_by_walks}"
        )?;
        for (moment, Line { uptime, wall, text }) in self.lines.iter().enumerate() {
            writeln!(f, "{moment:4} {:6} ms  {wall}  {text}", uptime.0)?;
        }
        for (item, delivery) in self.ledger() {
            let Delivery {
                id, state, reason, ..
            } = delivery;
            writeln!(f, "{}: {id} {state} {reason:?}", self.name(*item))?;
            for it in &delivery.attempts {
                let (number, started_at) = (it.number, it.started_at);
                writeln!(
                    f,
                    "    {number} at {started_at}: {:?} {:?}",
                    it.outcome, it.category
                )?;
            }
        }
        Ok(())
    }
}
