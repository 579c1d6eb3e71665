use proptest::prelude::*;
use reknock_core::health::{Change, Evidence, Health, Signal};
use reknock_core::scheduler::Gate;
use reknock_core::{Id, Span, Time};

use crate::node::{Lane, Node, USUAL_CAPACITY};
use crate::{START, seeded};

const FAILED: Signal = Signal::Transient { hold: None };

fn record(health: &mut Health, signal: Signal, delivery: i64, now: Time) -> Option<Change> {
    health.record(
        Evidence {
            signal,
            delivery: Id(delivery),
            started_at: now,
        },
        true,
        now,
    )
}

fn too_many_requests(seconds: i64) -> Signal {
    Signal::Transient {
        hold: Some(Span::seconds(seconds)),
    }
}

fn failing_node() -> Node {
    let mut node = Node::new(
        USUAL_CAPACITY,
        vec![Lane {
            answer: FAILED,
            ..Lane::taking(Span(1))
        }],
    );
    node.publish(0, 10_000, 100);
    node
}

fn gaps_in_seconds(starts: &[Time]) -> Vec<i64> {
    starts
        .windows(2)
        .map(|pair| (pair[1] - pair[0]).0 / 1000)
        .collect()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_breaker_opens_at_ten_failures_in_a_row_on_more_than_one_delivery(
        answers in prop::collection::vec(
            (
                prop_oneof![
                    12 => Just(FAILED),
                    1 => Just(Signal::Accepted),
                    1 => Just(Signal::Rejected),
                ],
                prop_oneof![9 => Just(1i64), 1 => Just(2i64)],
            ),
            0..80,
        ),
        has_breaker: bool,
    ) {
        let (mut health, mut run, mut is_open) = (Health::default(), Vec::new(), false);
        for (signal, delivery) in answers {
            if signal == FAILED { run.push(delivery) } else { run.clear() }
            let is_outage = run.len() >= 10 && run.iter().any(|other| *other != run[0]);
            let was_open = is_open;
            is_open = has_breaker && signal != Signal::Accepted && (is_open || is_outage);
            let expected = (is_open != was_open).then_some(if is_open {
                Change::Failing
            } else {
                Change::Recovered
            });
            let evidence = Evidence { signal, delivery: Id(delivery), started_at: START };
            prop_assert_eq!(health.record(evidence, has_breaker, START), expected);
            prop_assert_eq!(health.gate(has_breaker, START) != Gate::Open, is_open);
        }
    }

    #[test]
    fn a_429_holds_the_lane_as_long_as_it_asks_up_to_five_minutes(seconds in 1..1000i64) {
        let (mut health, until) = (Health::default(), START + Span::seconds(seconds.min(300)));
        record(&mut health, too_many_requests(seconds), 1, START);
        record(&mut health, too_many_requests(0), 2, START);
        record(&mut health, Signal::Accepted, 3, START);
        prop_assert_eq!(health.gate(false, until - Span(1)), Gate::Until(until));
        prop_assert_eq!(health.gate(false, until), Gate::Open);
    }
}

#[test]
fn probes_go_alone_5_to_60_seconds_apart_until_five_days_disable_the_lane() {
    let mut node = failing_node();
    node.run_for(Span::days(7));
    let lane = &node.lanes[0];
    let gaps = gaps_in_seconds(&lane.starts[31..]);
    assert_eq!(gaps[..5], [5, 10, 20, 40, 60]);
    assert!(gaps[5..].iter().all(|gap| *gap == 60));
    let last = *lane.starts.last().unwrap() - START;
    assert!(
        lane.health.disabled && last >= Span::days(5) && last < Span::minutes(5 * 24 * 60 + 2),
        "{last}"
    );
    assert_eq!(lane.backlog.len() + lane.starts.len(), 10_000);
}

#[test]
fn one_good_probe_lets_the_backlog_go() {
    let mut node = failing_node();
    node.run_for(Span::hours(6));
    node.lanes[0].answer = Signal::Accepted;
    node.run_for(Span::seconds(61));
    assert!(node.lanes[0].backlog.is_empty());
    assert_eq!(node.lanes[0].health, Health::default());
}

#[test]
fn probes_keep_their_distance_after_a_clock_step() {
    for step in [Span::hours(1), Span::hours(-1)] {
        let mut node = failing_node();
        node.run_for(Span::minutes(10));
        let before = node.lanes[0].starts.len();
        node.now = node.now + step;
        node.run_for(Span(630_000));
        assert_eq!(
            gaps_in_seconds(&node.lanes[0].starts[before..]),
            [60; 10],
            "a step of {step}"
        );
    }
}

#[test]
fn a_hold_from_before_the_clock_stepped_back_does_not_hide_a_new_one() {
    let (mut health, now) = (Health::default(), START - Span::hours(1));
    record(&mut health, too_many_requests(60), 1, START);
    assert_eq!(health.gate(true, now), Gate::Open);
    record(&mut health, too_many_requests(30), 2, now);
    assert_eq!(health.gate(true, now), Gate::Until(now + Span::seconds(30)));
}

#[test]
fn only_unbroken_failures_disable() {
    let disabled_on = |answers: &[(i64, Signal)]| {
        let mut health = Health::default();
        let mut disables =
            |day, signal| record(&mut health, signal, 1, START + Span::days(day)).is_some();
        answers
            .iter()
            .find(|(day, signal)| disables(*day, *signal))
            .map(|(day, _)| *day)
    };
    let mut daily: Vec<_> = (0..10)
        .map(|day| (day, [FAILED, Signal::Rejected][day as usize % 2]))
        .collect();
    assert_eq!(disabled_on(&daily), Some(5));
    daily[3].1 = Signal::Accepted;
    assert_eq!(disabled_on(&daily), Some(9));
    assert_eq!(
        disabled_on(&[(0, Signal::Rejected), (30, FAILED)]),
        None,
        "nothing was tried in between"
    );
    assert_eq!(disabled_on(&[(0, Signal::Gone)]), Some(0));
}

fn after_ten_failures() -> Health {
    let mut health = Health::default();
    for delivery in 0..10 {
        assert!(!health.is_failing());
        record(&mut health, too_many_requests(60), delivery, START);
    }
    assert!(health.is_failing());
    health
}

#[test]
fn closing_the_breaker_keeps_the_five_days_and_a_new_url_starts_them_again() {
    let mut health = after_ten_failures();
    health.close_breaker();
    assert_eq!(
        (health.gate(true, START), health.is_failing()),
        (Gate::Open, false)
    );
    assert_eq!(health.failing_since, Some(START));
    // It also still knows how long nothing was tried.
    let later = START + Span::days(3);
    record(&mut health, FAILED, 1, later);
    assert_eq!(health.failing_since, Some(later));
    health.forget();
    assert_eq!(health, Health::default());

    record(&mut health, Signal::Gone, 1, later);
    health.close_breaker();
    health.forget();
    assert_eq!(health.gate(true, later), Gate::Closed);
}

#[test]
fn an_origin_s_failures_are_counted_and_stop_nothing() {
    let mut health = Health::default();
    let evidence = |signal| Evidence {
        signal,
        delivery: Id(1),
        started_at: START,
    };
    for _ in 0..10 {
        health.count(evidence(too_many_requests(60)), START);
    }
    assert_eq!(
        (health.is_failing(), health.gate(true, START)),
        (true, Gate::Open)
    );
    health.count(evidence(Signal::Gone), START);
    assert_eq!(health, Health::default());
}
