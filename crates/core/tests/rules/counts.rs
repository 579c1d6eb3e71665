//! Statistics, and what they are worked out with.

use proptest::prelude::*;
use reknock_core::Span;
use reknock_core::delivery::Phase;
use reknock_core::tally::{Counter, Histogram, Tally};

use crate::seeded;

const DEAD: Counter = Counter::Now(Phase::Dead);

fn tally_of(amounts: &[(Counter, i64)]) -> Tally {
    let mut tally = Tally::default();
    for (counter, amount) in amounts {
        tally.add(*counter, *amount);
    }
    tally
}

#[test]
fn a_correction_mends_the_counts_by_state_and_leaves_totals_alone() {
    let mut stored = tally_of(&[(DEAD, 5), (Counter::Dismissed, 2), (Counter::Created, 9)]);
    assert_eq!(stored.undismissed(), 3);
    assert!(stored.counts_deliveries() && !stored.is_empty());
    stored.merge(&stored.correction_to(&tally_of(&[(DEAD, 1), (Counter::Created, 1)])));
    assert_eq!(stored, tally_of(&[(DEAD, 1), (Counter::Created, 9)]));
    stored.add(DEAD, -1);
    assert!(!stored.counts_deliveries());
    stored.add(Counter::Created, -9);
    assert!(stored.is_empty());
}

#[test]
fn every_ending_and_outcome_has_a_name() {
    let endings = Vec::from_iter(Counter::endings().map(|(name, _)| name)).join(" ");
    assert_eq!(
        endings,
        "succeeded superseded cancelled attempts_exhausted expired rejected blocked_destination \
         damaged"
    );
    let outcomes = Vec::from_iter(Counter::outcomes().map(|(name, _)| name));
    assert_eq!(outcomes, ["accepted", "failed", "unknown"]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_percentile_is_at_most_an_eighth_above_the_true_one(
        mut values in prop::collection::vec(prop_oneof![0..40i64, 0..1_000_000i64], 1..40),
        percent in 1..=100usize,
    ) {
        let mut tally = Tally::default();
        tally.observe(Histogram::AttemptsPerDelivery, 3);
        tally.observe(Histogram::AttemptDuration, 3);
        for value in &values {
            tally.observe(Histogram::Latency, *value);
        }
        values.sort_unstable();
        let exact = values[(values.len() * percent).div_ceil(100) - 1];
        let Span(found) = tally.percentile(Histogram::Latency, percent as i64).unwrap();
        prop_assert!((exact..=exact + exact / 8).contains(&found), "{found} for {exact}");
        prop_assert_eq!(tally.sum(Histogram::Latency), values.iter().sum::<i64>());
    }
}
