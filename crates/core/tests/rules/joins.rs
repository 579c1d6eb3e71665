//! When a join fires, and what it takes until then.

use reknock_core::delivery::Phase;
use reknock_core::join::{Join, JoinState, Refusal, Standing};
use reknock_core::{Digest, Span};

use crate::START;

const PATIENCE: Span = Span::days(7);

fn ending_in(phases: &[Phase]) -> Join {
    let mut join = Join {
        waiting: phases.len() as u64,
        ..Join::default()
    };
    assert_eq!(join.close(Digest::default()), Ok(true));
    for phase in phases {
        assert_eq!(join.due(START), None);
        join.move_member(Standing::Waiting, Standing::of(*phase));
    }
    assert_eq!(join.members(), phases.len() as u64);
    join
}

#[test]
fn a_closed_join_fires_by_how_its_last_member_leaves_it() {
    use Phase::*;
    for (phases, due) in [
        (&[][..], Some(JoinState::Succeeded)),
        (
            &[Succeeded, Superseded, Superseded],
            Some(JoinState::Succeeded),
        ),
        (&[Succeeded, Succeeded, Dead], Some(JoinState::Failed)),
        (&[Cancelled], Some(JoinState::Failed)),
        (&[Succeeded, Dead, Uncertain], None),
    ] {
        assert_eq!(ending_in(phases).due(START), due, "{phases:?}");
    }
}

#[test]
fn a_failed_join_takes_members_only_from_an_ending_and_succeeds_after_a_replay() {
    let mut join = ending_in(&[Phase::Dead]);
    assert_eq!(join.admit(false), Ok(()));
    assert_eq!(join.close(Digest::default()), Ok(false));
    assert_eq!(join.close(Digest::of(&[])), Err(Refusal::ClosedOtherwise));
    join.state = JoinState::Failed;
    let is_over = Refusal::IsOver(JoinState::Failed);
    assert_eq!(
        [join.admit(true), join.admit(false)],
        [Ok(()), Err(is_over)]
    );
    assert_eq!(join.close(Digest::of(&[])), Err(is_over));

    let mut timers_after = |from, to| {
        join.move_member(from, to);
        join.note_change(PATIENCE, START);
        (join.wake_at, join.idle_since)
    };
    assert_eq!(
        timers_after(Standing::Failed, Standing::Failed),
        (None, Some(START))
    );
    assert_eq!(
        timers_after(Standing::Failed, Standing::Waiting),
        (None, None)
    );
    assert_eq!(
        timers_after(Standing::Waiting, Standing::Succeeded),
        (Some(START), None)
    );
    assert_eq!(join.due(START), Some(JoinState::Succeeded));
}

#[test]
fn an_open_join_expires_when_nothing_has_happened_to_it_for_long() {
    let mut join = Join::default();
    join.note_change(PATIENCE, START);
    assert_eq!(join.due(START + PATIENCE - Span(1)), None);
    assert_eq!(join.due(START + PATIENCE), Some(JoinState::Expired));
    join.state = JoinState::Expired;
    assert!(join.close(Digest::default()).is_err() && join.admit(true).is_err());
}
