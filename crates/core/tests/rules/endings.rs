//! What answers, people and the clock do to one delivery.

use reknock_core::answer::{Answer, Wish};
use reknock_core::attempt::{Category, Outcome};
use reknock_core::delivery::{DeadLetterOf, Delivery, Next, Overrides, Phase, Reason};
use reknock_core::health::Signal;
use reknock_core::recovery::{Refusal, Remedy};
use reknock_core::retry::{OnUnknown, RetryPolicy};
use reknock_core::{Digest, Id, LaneId, NodeId, Span, Word};

use crate::START;

const HOUR: Span = Span::hours(1);

fn in_phase(phase: Phase) -> Delivery {
    Delivery {
        phase,
        due_at: START + HOUR,
        expires_at: START + Span::days(1),
        attempt_count: 1,
        ..Delivery::default()
    }
}

fn phases_where(holds: impl Fn(Delivery) -> bool) -> String {
    let phases = Phase::ALL.iter().filter(|it| holds(in_phase(**it)));
    Vec::from_iter(phases.map(|it| it.as_str())).join(" ")
}

#[test]
fn an_answer_says_what_becomes_of_the_delivery_and_of_the_receiver() {
    let held = Signal::Transient {
        hold: Some(Span::seconds(9)),
    };
    for (status, wish, is_rejected, signal) in [
        (204, "", false, Signal::Accepted),
        (400, "", true, Signal::Rejected),
        (410, "", true, Signal::Gone),
        (429, "", false, held),
        (503, "", false, Signal::Transient { hold: None }),
        (503, " abort-message", true, Signal::Rejected),
        (410, "abort-message", true, Signal::Rejected),
        (503, "disable", true, Signal::Gone),
        (204, "disable", false, Signal::Gone),
    ] {
        let answer = Answer::Status {
            status,
            retry_after: Some("9".into()),
            wish: Wish::parse(wish),
            body: b"why".into(),
        };
        assert!(!answer.met_stale_connection());
        let (verdict, found) = answer.judge(&RetryPolicy::default(), OnUnknown::Retry, START);
        assert_eq!(found, Some(signal), "{status} {wish}");
        assert_eq!(verdict.next == Next::Die(Reason::Rejected), is_rejected);
        assert_eq!(verdict.outcome == Outcome::Accepted, status == 204);
        assert_eq!(
            (verdict.status, verdict.body),
            (Some(status), Some(b"why".into()))
        );
    }
    let stale = Answer::Unanswered {
        category: Category::ConnectionLost,
        error: "closed".into(),
        stale_connection: true,
    };
    assert!(stale.met_stale_connection());
    let (verdict, signal) = stale.judge(&RetryPolicy::default(), OnUnknown::Retry, START);
    assert_eq!((verdict.next, signal), (Next::AGAIN_FOR_FREE, None));
    assert_eq!(verdict.error.as_deref(), Some("closed"));
}

#[test]
fn each_remedy_applies_only_in_its_own_states() {
    for (remedy, phases) in [
        (Remedy::Replay, "succeeded dead superseded cancelled"),
        (Remedy::Cancel, "delayed ready blocked"),
        (Remedy::Discard, "delayed ready blocked running uncertain"),
        (Remedy::Resolve, "uncertain"),
        (Remedy::RetryNow, "delayed"),
        (Remedy::Dismiss, "dead"),
    ] {
        assert_eq!(phases_where(|it| remedy.check(&it).is_ok()), phases);
    }
    let mut on_the_wire = in_phase(Phase::Ready);
    on_the_wire.push(NodeId(1), START);
    assert!(Remedy::Discard.check(&on_the_wire).is_err());
    assert!(Remedy::RetryNow.check(&Delivery::default()).is_err());
    for (phase, is_for_erasure) in [(Phase::Dead, true), (Phase::Running, false)] {
        let mut erased = in_phase(phase);
        erased.erase(START);
        let refusal = Remedy::Replay.check(&erased).unwrap_err();
        assert_eq!(refusal == Refusal::Erased, is_for_erasure);
    }
}

#[test]
fn erasure_cancels_what_waits_and_only_the_attempt_that_is_out_is_running() {
    let is_cancelled = |mut it: Delivery| {
        it.erase(START);
        it.phase == Phase::Cancelled
    };
    assert_eq!(
        phases_where(is_cancelled),
        "delayed ready blocked uncertain cancelled"
    );
    assert_eq!(phases_where(|it| it.is_running(1)), "running");
    assert_eq!(phases_where(|it| it.is_running(2)), "");
}

#[test]
fn what_was_due_when_it_was_blocked_stays_due_and_only_the_timers_end_it() {
    let unblocked = |mut delivery: Delivery, now| {
        delivery.block();
        delivery.unblock(now);
        (delivery.phase, delivery.wake_at.unwrap())
    };
    let expiry = START + Span::days(1);
    assert_eq!(
        unblocked(in_phase(Phase::Ready), START),
        (Phase::Ready, expiry)
    );
    assert_eq!(
        unblocked(in_phase(Phase::Delayed), START),
        (Phase::Delayed, START + HOUR)
    );
    assert_eq!(
        unblocked(in_phase(Phase::Ready), expiry),
        (Phase::Delayed, expiry)
    );
    let mut damaged = in_phase(Phase::Ready);
    damaged.marks.damaged = true;
    assert_eq!(unblocked(damaged, START), (Phase::Delayed, START));
}

#[test]
fn a_restored_delivery_waits_for_its_own_time_and_keeps_its_whole_lifetime() {
    for (scheduled_at, due_at) in [(START + HOUR, START + HOUR), (START - HOUR, START)] {
        let mut delivery = in_phase(Phase::Cancelled);
        delivery.scheduled_at = scheduled_at;
        delivery.replay(Span::minutes(5), START);
        delivery.keep_own_time(START);
        assert_eq!(delivery.due_at, due_at);
        assert_eq!(delivery.expires_at, due_at + Span::minutes(5));
    }
}

#[test]
fn a_wait_that_began_by_a_clock_that_was_ahead_keeps_its_length() {
    let restarted = |phase| {
        let mut delivery = in_phase(phase);
        delivery.wake_at = Some(START + HOUR);
        delivery.restart_wait(START + Span::minutes(50), START);
        delivery
    };
    let end = START + Span::minutes(10);
    assert_eq!(restarted(Phase::Delayed).wake_at, Some(end));
    assert_eq!(restarted(Phase::Blocked).due_at, end);
    assert_eq!(restarted(Phase::Running).wake_at, Some(end));
}

#[test]
fn a_delivery_is_counted_and_shown_by_where_it_waits() {
    let [queue, subscriber, origin] = [10, 20, 30].map(LaneId);
    for (lane, in_queue, routed_by, counted_in, is_shown) in [
        (origin, None, None, vec![LaneId::ONE_OFF], true),
        (subscriber, None, Some(subscriber), vec![subscriber], true),
        (queue, Some(queue), None, vec![queue], false),
        (
            queue,
            Some(queue),
            Some(subscriber),
            vec![queue, subscriber],
            false,
        ),
        (queue.of_tasks(), Some(queue), None, vec![queue], false),
    ] {
        let mut delivery = Delivery {
            lane,
            queue: in_queue,
            subscriber: routed_by,
            ..Delivery::default()
        };
        let expected = [counted_in, vec![LaneId::ALL]].concat();
        assert_eq!(Vec::from_iter(delivery.counted_in(lane)), expected);
        assert_eq!(delivery.is_task(), lane == queue.of_tasks());
        assert_eq!(delivery.is_shown_to_tenant(), is_shown);
        delivery.marks.operator_only = true;
        assert!(!delivery.is_shown_to_tenant());
    }
}

#[test]
fn only_an_unordered_group_waits_for_room() {
    let share = Some(Digest::of(&[b"share"]));
    let in_a_group = |delivery| Delivery {
        share,
        subject: Some("g".into()),
        ..delivery
    };
    assert_eq!(
        phases_where(|it| in_a_group(it).waits_for_room()),
        "blocked"
    );
    assert_eq!(phases_where(|it| it.waits_for_room()), "");
    let mut delivery = in_a_group(in_phase(Phase::Blocked));
    assert_eq!(delivery.limited_share(), share);
    delivery.order_group = share;
    assert_eq!(
        (delivery.limited_share(), delivery.waits_for_room()),
        (None, false)
    );
}

#[test]
fn a_moved_message_is_no_dead_letter_and_has_no_job_key_but_knows_where_it_died() {
    let origin = DeadLetterOf {
        first: Id(1),
        queue: "jobs".into(),
        attempts: 3,
    };
    let mut delivery = in_phase(Phase::Ready);
    delivery.overrides = Some(Box::new(Overrides {
        dead_letter_of: Some(origin.clone()),
        job_key: Some("k".into()),
        ..Overrides::default()
    }));
    assert_eq!(delivery.dead_letter_of(), Some(&origin));
    assert_eq!(delivery.job_key(), Some("k"));
    delivery.marks.moved = true;
    assert_eq!(delivery.job_key(), None);
    assert_eq!(
        (delivery.dead_letter_of(), delivery.died_in()),
        (None, Some("jobs"))
    );
}
