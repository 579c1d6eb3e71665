//! One message in one lane: the only state machine in the program.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::attempt::{Attempt, Category};
use crate::order::Rank;
pub use crate::phase::{Phase, Reason, State};
use crate::retry::{Backoff, OnUnknown, RetryPolicy};
pub use crate::verdict::{Next, Verdict, Wait};
use crate::{Digest, Id, LaneId, NodeId, Span, Time};

/// Policy that one delivery brings along, in place of its lane's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overrides {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry: Option<RetryPolicy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_attempts: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_unknown: Option<OnUnknown>,
    /// As it was given. Who was given it last is stored with the idempotency keys.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job_key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dead_letter_of: Option<DeadLetterOf>,
}

/// Where the copy in a dead-letter queue came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeadLetterOf {
    /// The delivery that was published, through any number of dead-letter queues.
    pub first: Id,
    pub queue: String,
    pub attempts: u32,
}

/// Someone has said that a dead delivery no longer calls for a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dismissal {
    pub at: Time,
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// The payload is gone: never send again, and keep no answer.
    pub erased: bool,
    /// One of Reknock's reports on itself, which must not cause another.
    pub report: bool,
    /// The last attempt met a closed keep-alive connection, so the next opens its own.
    pub fresh_connection: bool,
    /// It goes to one of the operator's own receivers, so the tenant's keys do not see it.
    pub operator_only: bool,
    /// Its subscriber has turned to another target while it is out, so it outlasts its queue.
    pub leaving: bool,
    /// Its row or its payload cannot be read. Rather than wait again, it dies without a reason.
    pub damaged: bool,
    /// Its present wait or lease is right even if it seems to have begun in the future.
    pub keeps_time: bool,
    /// It was due when it was blocked, and so stays due if the clock goes back.
    pub was_due: bool,
    /// It owns follow-ups, waiting or fired.
    pub has_follow_ups: bool,
    /// Someone has asked for its next attempt, or for the one that is out.
    pub manual: bool,
    /// It has been moved to another queue, where it counts as new.
    pub moved: bool,
    /// A lease has run out, so an attempt that is on record may yet be taken up again.
    pub has_lapsed: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Delivery {
    pub id: Id,
    pub message: Id,
    pub lane: LaneId,
    pub tenant: String,
    /// The subscriber that it is for, whose own lane it may or may not be in.
    pub subscriber: Option<LaneId>,
    /// Set if `lane` is a queue's: its own, or that of its tasks.
    pub queue: Option<LaneId>,
    /// The caller's own idempotency key.
    pub caller_key: Option<String>,
    pub label: Option<String>,
    /// An event's subject or a queue message's group: what it is ordered by.
    pub subject: Option<String>,
    pub version: Option<i64>,
    /// The bytes of its payload and follow-ups, known here so that the writer can keep to a budget
    /// before it reads them.
    pub size: u64,
    pub priority: i64,
    pub overrides: Option<Box<Overrides>>,
    pub scheduled_at: Time,
    /// The join that it is a member of.
    pub join_id: Option<Id>,
    /// For one with a URL of its own: the lane of that origin for the default tenant.
    pub origin: Option<LaneId>,
    pub phase: Phase,
    pub reason: Option<Reason>,
    pub due_at: Time,
    pub expires_at: Time,
    /// When time alone next changes the phase: it comes due, its lease ends, or it expires.
    pub wake_at: Option<Time>,
    /// Attempts ever started. It never goes back, so it fences late holders.
    pub attempt_count: u32,
    /// Attempts charged to the present budget.
    pub spent: u32,
    /// The start of the last attempt, for as long as its holder may still settle it.
    pub started_at: Option<Time>,
    /// The node that is sending it. A consumer's lease has none.
    pub holder: Option<NodeId>,
    /// The ordered group that it has joined.
    pub order_group: Option<Digest>,
    /// With `position`, its [`Rank`]. It has one in or out of a group.
    pub era: i64,
    pub position: i64,
    /// In a queue that is shared out among its groups: whose part it uses.
    pub share: Option<Digest>,
    /// While it is ready in a fair queue: the round in which its group gives it out, from 1.
    pub round: i64,
    pub finished_at: Option<Time>,
    pub marks: Marks,
    pub dismissal: Option<Box<Dismissal>>,
}

/// What a retry's timing depends on.
pub struct Retrying<'a> {
    pub backoff: &'a Backoff,
    pub max_delay: Span,
    /// A random number from 0 to 1, for jitter.
    pub chance: f64,
}

impl Delivery {
    /// Makes it pending, due at `due_at`.
    pub fn wait_until(&mut self, due_at: Time, now: Time) {
        self.due_at = due_at;
        self.holder = None;
        self.round = 0;
        self.marks.was_due = false;
        if self.marks.erased {
            self.end(Phase::Cancelled, now);
        } else if self.marks.damaged {
            self.end(Phase::Dead, now);
        } else if now >= self.expires_at {
            self.die(Reason::Expired, now);
        } else if due_at <= now {
            self.phase = Phase::Ready;
            self.wake_at = Some(self.expires_at);
        } else {
            self.phase = Phase::Delayed;
            self.wake_at = Some(due_at.min(self.expires_at));
        }
    }

    /// Has the timers decide at `time` what becomes of a pending delivery.
    pub fn look_again(&mut self, time: Time) {
        self.phase = Phase::Delayed;
        self.wake_at = Some(time);
    }

    /// Parks a pending delivery behind the head of its group, or until its group has room.
    pub fn block(&mut self) {
        self.round = 0;
        self.marks.was_due |= self.phase == Phase::Ready;
        self.phase = Phase::Blocked;
        self.wake_at = Some(self.expires_at);
        // A consumer whose lease ran out must not take it back while another is the head.
        self.started_at = None;
    }

    /// Lets a blocked delivery wait for its own time again. It never ends here: the timers end one
    /// that has expired, in a transaction that also makes what follows from that.
    pub fn unblock(&mut self, now: Time) {
        if self.marks.was_due {
            self.due_at = self.due_at.min(now);
        }
        if now >= self.expires_at || self.marks.damaged {
            self.look_again(now);
        } else {
            self.wait_until(self.due_at, now);
        }
    }

    pub fn rank(&self) -> Rank {
        Rank {
            era: self.era,
            position: self.position,
        }
    }

    pub fn set_rank(&mut self, rank: Rank) {
        self.era = rank.era;
        self.position = rank.position;
    }

    /// Begins the next attempt, as a consumer's lease.
    pub fn lease(&mut self, until: Time, now: Time) {
        self.holder = None;
        self.wake_at = Some(until);
        self.start(now);
    }

    /// Begins the next attempt, as a push. It has no timer: it ends with its answer or its node.
    pub fn push(&mut self, node: NodeId, now: Time) {
        self.holder = Some(node);
        self.wake_at = None;
        self.start(now);
    }

    fn start(&mut self, now: Time) {
        self.phase = Phase::Running;
        self.attempt_count += 1;
        self.marks.keeps_time = false;
        self.started_at = Some(now);
    }

    /// Whether attempt `number` is the one that is out.
    pub fn is_running(&self, number: u32) -> bool {
        self.phase == Phase::Running && self.attempt_count == number
    }

    /// Ends the attempt that is out, and returns its record.
    pub fn settle(&mut self, mut verdict: Verdict, retrying: &Retrying<'_>, now: Time) -> Attempt {
        let started_at = self.started_at.take().unwrap_or(now);
        self.marks.keeps_time = false;
        match verdict.next {
            Next::Succeed => self.end(Phase::Succeeded, now),
            Next::Die(reason) => self.die(reason, now),
            Next::Hold => {
                self.phase = Phase::Uncertain;
                self.wake_at = None;
                self.holder = None;
            }
            Next::Retry { wait, spend } => {
                if spend {
                    self.spent += 1;
                }
                if spend && self.spent >= self.max_attempts(retrying.backoff) {
                    self.die(Reason::AttemptsExhausted, now);
                } else {
                    self.retry(wait, retrying, now);
                }
            }
        }
        // A consumer that only ran late may still settle, until another takes the message.
        if verdict.category == Category::LeaseExpired && self.phase.is_waiting() {
            self.started_at = Some(started_at);
            self.marks.has_lapsed = true;
        }
        if self.marks.erased {
            verdict.body = None;
            verdict.error = None;
        }
        Attempt {
            delivery: self.id,
            number: self.attempt_count,
            started_at,
            finished_at: now.max(started_at),
            outcome: verdict.outcome,
            category: verdict.category,
            status: verdict.status,
            body: verdict.body,
            error: verdict.error,
            note: None,
            manual: std::mem::take(&mut self.marks.manual),
            url_id: None,
        }
    }

    fn max_attempts(&self, backoff: &Backoff) -> u32 {
        let own = self.overrides.as_ref().and_then(|own| own.max_attempts);
        own.unwrap_or(backoff.max_attempts)
    }

    fn retry(&mut self, wait: Wait, retrying: &Retrying<'_>, now: Time) {
        let delay = match wait {
            Wait::Exactly(delay) => delay,
            Wait::AtLeast(least) => retrying
                .backoff
                .delay(self.spent, retrying.chance)
                .max(least),
        };
        self.wait_until(now + delay.min(retrying.max_delay), now);
    }

    pub fn die(&mut self, reason: Reason, now: Time) {
        self.end(Phase::Dead, now);
        self.reason = Some(reason);
    }

    pub fn end(&mut self, phase: Phase, now: Time) {
        self.phase = phase;
        self.finished_at = Some(now);
        self.wake_at = None;
        self.holder = None;
        self.started_at = None;
    }

    /// Its payload is gone. An attempt that is out finishes, and nothing more is sent.
    pub fn erase(&mut self, now: Time) {
        self.marks.erased = true;
        if let Some(dismissal) = &mut self.dismissal {
            dismissal.note = None;
        }
        if self.phase.is_waiting() || self.phase == Phase::Uncertain {
            self.end(Phase::Cancelled, now);
        }
    }

    /// Starts over with a new budget and expiry. The id, keys and attempt numbers carry on.
    pub fn replay(&mut self, lifetime: Span, now: Time) {
        self.reason = None;
        self.finished_at = None;
        self.dismissal = None;
        self.spent = 0;
        self.marks.damaged = false;
        self.expires_at = now + lifetime;
        self.wait_until(now, now);
    }

    /// Has one that was just replayed wait for the time that it was scheduled for, if that is to
    /// come.
    pub fn keep_own_time(&mut self, now: Time) {
        if self.scheduled_at > now {
            self.expires_at = self.scheduled_at + (self.expires_at - now);
            self.wait_until(self.scheduled_at, now);
        }
    }

    /// Its wait or lease began at `since`, by a clock that was ahead. It begins again now.
    pub fn restart_wait(&mut self, since: Time, now: Time) {
        let ahead = since - now;
        self.marks.keeps_time = true;
        match self.phase {
            Phase::Delayed => self.wait_until(self.due_at - ahead, now),
            Phase::Blocked => self.due_at = self.due_at - ahead,
            Phase::Running => self.wake_at = self.wake_at.map(|end| end - ahead),
            _ => {}
        }
    }

    /// Ready work leaves in this order, lowest first.
    pub fn turn(&self) -> (Reverse<i64>, i64, Time, Id) {
        (Reverse(self.priority), self.round, self.due_at, self.id)
    }

    /// Its share, if a queue's `group_max_running` applies to that. An ordered group has only one
    /// out anyway.
    pub fn limited_share(&self) -> Option<Digest> {
        self.share
            .filter(|_| self.subject.is_some() && self.order_group.is_none())
    }

    /// Whether it is blocked because its group is full, and not for the sake of order.
    pub fn waits_for_room(&self) -> bool {
        self.phase == Phase::Blocked && self.order_group.is_none() && self.share.is_some()
    }

    /// The queue that it died in, if it is a dead letter or was one before it was moved.
    pub fn died_in(&self) -> Option<&str> {
        Some(&self.overrides.as_ref()?.dead_letter_of.as_ref()?.queue)
    }

    pub fn dead_letter_of(&self) -> Option<&DeadLetterOf> {
        let origin = self.overrides.as_ref()?.dead_letter_of.as_ref();
        origin.filter(|_| !self.marks.moved)
    }

    /// Whether it is a one-off request that waits in a named queue.
    pub fn is_task(&self) -> bool {
        self.queue.map(LaneId::of_tasks) == Some(self.lane)
    }

    /// Whether its tenant's keys may know of it.
    pub fn is_shown_to_tenant(&self) -> bool {
        self.queue.is_none() && !self.marks.operator_only
    }

    /// The lanes whose statistics count this delivery while it is in `lane`.
    pub fn counted_in(&self, lane: LaneId) -> impl Iterator<Item = LaneId> + use<> {
        let own = if self.queue.is_none() && self.subscriber.is_none() {
            LaneId::ONE_OFF
        } else if let Some(queue) = self.queue.filter(|_| self.is_task()) {
            queue
        } else {
            lane
        };
        let routed_by = self.subscriber.filter(|subscriber| *subscriber != own);
        [Some(own), routed_by, Some(LaneId::ALL)]
            .into_iter()
            .flatten()
    }

    /// A key belongs to a queue, so a move leaves it behind.
    pub fn job_key(&self) -> Option<&str> {
        let key = self.overrides.as_ref()?.job_key.as_deref();
        key.filter(|_| !self.marks.moved)
    }
}
