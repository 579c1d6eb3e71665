//! Fair turns between push lanes, within each lane's limits and the node's own.
//!
//! Memory holds one small entry for each lane with work, never the backlog. A lane that cannot
//! send leaves the rota until something could change that, so idle backlogs cost nothing.

use std::collections::{BTreeSet, HashMap, VecDeque};

use crate::{LaneId, Span, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    Open,
    /// The breaker is open and a probe is due: one attempt, alone.
    Probe,
    Until(Time),
    /// Paused or disabled.
    Closed,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub max_concurrency: u32,
    pub rate_per_second: Option<f64>,
    pub gate: Gate,
}

/// Requests and payload bytes: what is out, or what may be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Load {
    pub requests: u64,
    pub bytes: u64,
}

/// A token bucket that holds a second's worth.
#[derive(Clone, Copy, Debug)]
pub struct Bucket {
    tokens: f64,
    filled_at: Time,
}

impl Bucket {
    pub fn full(now: Time) -> Bucket {
        Bucket { tokens: f64::MAX, filled_at: now }
    }

    /// Whole tokens at hand, or how long until there is one.
    pub fn available(&mut self, rate: f64, now: Time) -> Result<u32, Span> {
        let elapsed = (now - self.filled_at).max(Span::ZERO);
        self.tokens = (self.tokens + elapsed.as_seconds() * rate).min(rate.max(1.0));
        self.filled_at = now;
        if self.tokens >= 1.0 {
            return Ok(self.tokens as u32);
        }
        Err(Span::from_seconds((1.0 - self.tokens) / rate).max(Span(1)))
    }

    pub fn take(&mut self) {
        self.tokens -= 1.0;
    }
}

#[derive(Debug, Default)]
struct Lane {
    out: Load,
    has_backlog: bool,
    on_rota: bool,
    alarm: Option<Time>,
    bucket: Option<Bucket>,
}

#[derive(Debug)]
pub struct Scheduler {
    capacity: Load,
    out: Load,
    lanes: HashMap<LaneId, Lane>,
    rota: VecDeque<LaneId>,
    alarms: BTreeSet<(Time, LaneId)>,
    /// Lanes with nothing out that found the node full, in the order in which they did.
    crowded_out: VecDeque<LaneId>,
    /// Requests that a lane's former owner still has out.
    elsewhere: HashMap<LaneId, u32>,
    last_seen: Time,
}

impl Scheduler {
    pub fn new(capacity: Load) -> Scheduler {
        Scheduler {
            capacity,
            out: Load::default(),
            lanes: HashMap::new(),
            rota: VecDeque::new(),
            alarms: BTreeSet::new(),
            crowded_out: VecDeque::new(),
            elsewhere: HashMap::new(),
            last_seen: Time::default(),
        }
    }

    pub fn out(&self) -> Load {
        self.out
    }

    pub fn has_backlog(&self, lane: LaneId) -> bool {
        self.lanes.get(&lane).is_some_and(|lane| lane.has_backlog)
    }

    /// The lane has ready work: give it a turn.
    pub fn offer(&mut self, lane: LaneId) {
        self.lanes.entry(lane).or_default().has_backlog = true;
        self.enrol(lane);
    }

    fn enrol(&mut self, id: LaneId) {
        if let Some(lane) = self.lanes.get_mut(&id).filter(|lane| lane.has_backlog && !lane.on_rota) {
            lane.on_rota = true;
            self.rota.push_back(id);
        }
    }

    /// Limits or ownership may have changed, so every lane with work gets a turn.
    pub fn reconsider(&mut self) {
        let mut lanes: Vec<LaneId> = self.lanes.keys().copied().collect();
        lanes.sort_unstable();
        lanes.into_iter().for_each(|lane| self.enrol(lane));
    }

    pub fn set_elsewhere(&mut self, counts: HashMap<LaneId, u32>) {
        let before = std::mem::replace(&mut self.elsewhere, counts);
        before.into_keys().for_each(|lane| self.enrol(lane));
    }

    pub fn waits_on_other_nodes(&self) -> bool {
        !self.elsewhere.is_empty()
    }

    /// When [`Scheduler::take_turns`] will next have something, if nothing else happens.
    pub fn next_deadline(&self, now: Time) -> Option<Time> {
        let clock_stepped_back = now < self.last_seen && !self.alarms.is_empty();
        if !self.rota.is_empty() || clock_stepped_back {
            Some(now)
        } else {
            self.alarms.first().map(|alarm| alarm.0)
        }
    }

    /// The next lanes in line. Each turn ends with [`Scheduler::end_turn`].
    pub fn take_turns(&mut self, most: usize, now: Time) -> Vec<LaneId> {
        let clock_stepped_back = now < std::mem::replace(&mut self.last_seen, now);
        while let Some(&(_, id)) = self.alarms.first().filter(|alarm| alarm.0 <= now || clock_stepped_back) {
            self.set_alarm(id, None);
            self.enrol(id);
        }
        let turns: Vec<LaneId> = self.rota.drain(..most.min(self.rota.len())).collect();
        for id in &turns {
            self.lanes.entry(*id).or_default().on_rota = false;
        }
        turns
    }

    fn set_alarm(&mut self, id: LaneId, time: Option<Time>) {
        if let Some(earlier) = std::mem::replace(&mut self.lanes.entry(id).or_default().alarm, time) {
            self.alarms.remove(&(earlier, id));
        }
        self.alarms.extend(time.map(|time| (time, id)));
    }

    /// How many attempts the lane's own limits let it start now.
    pub fn room(&mut self, id: LaneId, limits: &Limits, now: Time) -> u32 {
        let lane = self.lanes.entry(id).or_default();
        let out = lane.out.requests as u32 + self.elsewhere.get(&id).copied().unwrap_or(0);
        lane.bucket = limits.rate_per_second.map(|_| lane.bucket.unwrap_or(Bucket::full(now)));
        let tokens = match (&mut lane.bucket, limits.rate_per_second) {
            (Some(bucket), Some(rate)) => bucket.available(rate, now),
            _ => Ok(u32::MAX),
        };
        let (room, alarm) = match (limits.gate, tokens) {
            (Gate::Closed, _) => (0, None),
            (Gate::Until(time), _) => (0, Some(time)),
            (_, Err(wait)) => (0, Some(now + wait)),
            (Gate::Probe, Ok(_)) => (1u32.saturating_sub(out), None),
            (Gate::Open, Ok(tokens)) => (limits.max_concurrency.saturating_sub(out).min(tokens), None),
        };
        self.set_alarm(id, alarm);
        room
    }

    /// Takes a place for one request, if the node has one to spare for this lane.
    ///
    /// Slow lanes hold their places longer and would come to hold them all. So the more a lane
    /// has out, the more it must leave free, and the last places are for lanes with nothing out.
    pub fn try_start(&mut self, id: LaneId, size: u64) -> bool {
        let lane = self.lanes.entry(id).or_default();
        let eighths = match lane.out.requests {
            0 => 8,
            1..4 => 6,
            4..8 => 5,
            _ => 4,
        };
        // Large payloads leave the last eighth of the bytes to small ones.
        let byte_eighths = if size > self.capacity.bytes / 1024 { eighths.min(7) } else { eighths };
        let fits = self.out.requests < self.capacity.requests * eighths / 8
            && self.out.bytes + size <= self.capacity.bytes * byte_eighths / 8
            && (lane.out.requests == 0 || lane.out.bytes + size <= self.capacity.bytes / 4);
        if !fits && self.out.requests > 0 {
            if lane.out.requests == 0 && !self.crowded_out.contains(&id) {
                self.crowded_out.push_back(id);
            }
            return false;
        }
        for load in [&mut lane.out, &mut self.out] {
            load.requests += 1;
            load.bytes += size;
        }
        if let Some(bucket) = &mut lane.bucket {
            bucket.take();
        }
        true
    }

    /// Ends a turn. A lane that still has a backlog and made progress goes to the back of the
    /// line; one that could not is woken by its alarm or by a request that finishes.
    pub fn end_turn(&mut self, id: LaneId, has_backlog: bool, progressed: bool) {
        self.lanes.entry(id).or_default().has_backlog = has_backlog;
        if progressed {
            self.enrol(id);
        }
        self.forget_if_idle(id);
    }

    /// Gives back the place of a request that has ended.
    pub fn finish(&mut self, id: LaneId, size: u64) {
        for load in [&mut self.lanes.entry(id).or_default().out, &mut self.out] {
            load.requests -= 1;
            load.bytes -= size;
        }
        // The last request to end wakes them all, since no later one would.
        let woken =
            if self.out.requests == 0 { self.crowded_out.len() } else { self.crowded_out.len().min(1) };
        for lane in self.crowded_out.drain(..woken).collect::<Vec<_>>() {
            self.enrol(lane);
        }
        if !self.crowded_out.is_empty() && self.lanes[&id].out.requests == 0 && self.has_backlog(id) {
            self.crowded_out.push_back(id);
        } else {
            self.enrol(id);
        }
        self.forget_if_idle(id);
    }

    /// A lane with a rate keeps its entry, or it would come back with a full bucket.
    fn forget_if_idle(&mut self, id: LaneId) {
        let lane = &self.lanes[&id];
        if !lane.has_backlog && !lane.on_rota && lane.out.requests == 0 && lane.bucket.is_none() {
            self.set_alarm(id, None);
            self.lanes.remove(&id);
        }
    }
}
