//! Many deliveries that end as one. A join holds only counts, so a member's ending costs the same
//! at any size.

use crate::delivery::Phase;
use crate::{Digest, Id, Span, Time, words};

words! {
    /// `closed` still waits for members. `failed` becomes `succeeded` if its failed members do.
    #[derive(Default)]
    pub enum JoinState {
        #[default]
        Open = 0 "open",
        Closed = 1 "closed",
        Succeeded = 2 "succeeded",
        Failed = 3 "failed",
        Expired = 4 "expired",
    }
}

/// How a member counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Waiting,
    Succeeded,
    /// Dead or cancelled: its work was not done.
    Failed,
    /// Something newer took its place, so it is neither.
    Superseded,
}

impl Standing {
    pub fn of(phase: Phase) -> Standing {
        match phase {
            Phase::Succeeded => Standing::Succeeded,
            Phase::Dead | Phase::Cancelled => Standing::Failed,
            Phase::Superseded => Standing::Superseded,
            _ => Standing::Waiting,
        }
    }
}

/// Why a join changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("has {0} already; new work needs a join with a new name")]
    IsOver(JoinState),
    #[error("was closed already, with other follow-ups")]
    ClosedOtherwise,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Join {
    pub id: Id,
    pub name: String,
    pub state: JoinState,
    pub waiting: u64,
    pub succeeded: u64,
    pub failed: u64,
    pub superseded: u64,
    /// Of the follow-ups that it was closed with.
    pub closing: Option<Digest>,
    /// When it last succeeded, failed or expired.
    pub finished_at: Option<Time>,
    /// When an open one expires, or a time in the past if it has yet to fire.
    pub wake_at: Option<Time>,
    /// Since when it is over and has had no member waiting.
    pub idle_since: Option<Time>,
}

impl Join {
    pub fn members(&self) -> u64 {
        self.waiting + self.succeeded + self.failed + self.superseded
    }

    /// One that has failed takes members only from an ending, which is how a replayed member adds
    /// its next steps.
    pub fn admit(&self, is_from_ending: bool) -> Result<(), Refusal> {
        match self.state {
            JoinState::Open | JoinState::Closed => Ok(()),
            JoinState::Failed if is_from_ending => Ok(()),
            state => Err(Refusal::IsOver(state)),
        }
    }

    /// Returns whether that is news. A call whose reply was lost is repeated, and must succeed.
    pub fn close(&mut self, follow_ups: Digest) -> Result<bool, Refusal> {
        match self.closing {
            Some(first) if first == follow_ups => Ok(false),
            Some(_) if self.state == JoinState::Closed => Err(Refusal::ClosedOtherwise),
            None if self.state == JoinState::Open => {
                self.state = JoinState::Closed;
                self.closing = Some(follow_ups);
                Ok(true)
            }
            _ => Err(Refusal::IsOver(self.state)),
        }
    }

    pub fn move_member(&mut self, from: Standing, to: Standing) {
        let left = self.count_of(from);
        *left = left.saturating_sub(1);
        *self.count_of(to) += 1;
    }

    fn count_of(&mut self, standing: Standing) -> &mut u64 {
        match standing {
            Standing::Waiting => &mut self.waiting,
            Standing::Succeeded => &mut self.succeeded,
            Standing::Failed => &mut self.failed,
            Standing::Superseded => &mut self.superseded,
        }
    }

    /// The state that it is due to go to.
    pub fn due(&self, now: Time) -> Option<JoinState> {
        match self.state {
            JoinState::Open if self.wake_at.is_some_and(|it| it <= now) => Some(JoinState::Expired),
            _ if self.waiting > 0 => None,
            JoinState::Closed | JoinState::Failed if self.failed == 0 => Some(JoinState::Succeeded),
            JoinState::Closed => Some(JoinState::Failed),
            _ => None,
        }
    }

    /// Sets its timers after a change. An open one expires when nothing has happened to it for
    /// `patience`.
    pub fn note_change(&mut self, patience: Span, now: Time) {
        if self.state == JoinState::Open {
            self.wake_at = Some(now + patience);
            return;
        }
        self.wake_at = self.due(now).map(|_| now);
        let is_idle = self.wake_at.is_none() && self.waiting == 0;
        self.idle_since = is_idle.then_some(now);
    }
}
