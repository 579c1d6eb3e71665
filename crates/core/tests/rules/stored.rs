//! Values that databases, receivers and nodes of other releases hold, and that must never change.
//! The expected ones were worked out apart from this crate.

use reknock_core::attempt::Outcome;
use reknock_core::cluster::owner;
use reknock_core::delivery::{Phase, Reason};
use reknock_core::tally::{Counter, Histogram, Tally};
use reknock_core::{Digest, Id, LaneId, NodeId, Span, TenantId, Time, Word};
use serde_json::{from_value, json};

use crate::START;

#[test]
fn an_event_keeps_its_identity_and_its_webhook_id() {
    let event = Digest::of_event("acme", Some("stripe"), "evt_1");
    assert_eq!(event.to_string(), "b6cb5699032c89bd75bd24fb7ee7b0c1");
    assert_eq!(
        event.webhook_id("billing"),
        "msg_b6cb5699032c89bd75bd24fb7ee7b0c163dc449b59a92ac7"
    );
    let (low, high) = Digest::event_range("evt_1");
    assert_eq!(low.to_string(), "b6cb5699032c89bd0000000000000000");
    assert_eq!(high.to_string(), "b6cb5699032c89bdffffffffffffffff");
}

#[test]
fn lanes_and_tenants_keep_their_numbers() {
    let origin = |tenant| LaneId::origin("https://example.com", tenant).0;
    assert_eq!(LaneId::of_format_1_queue("jobs").0, 3104570547032108671);
    assert_eq!(
        LaneId::of_format_1_subscriber("jobs").0,
        6651307634582717023
    );
    assert_eq!(origin("default"), 7937471834361344341);
    assert_eq!(origin("acme"), 954928550965246571);
    assert_eq!(
        LaneId(0x7400_0000_0000_0007).of_tasks().0,
        0x0061_736b_0000_0007
    );
    assert_eq!(
        [LaneId::ONE_OFF.0, LaneId::ALL.0, LaneId::TENANTS.0],
        [-1, -2, -3]
    );

    let of_all = |names: &[&str]| TenantId::of_all(names.iter().copied()).0;
    assert_eq!(of_all(&["acme", "acme"]), 7162701295926627134);
    assert_eq!([of_all(&["acme", "globex"]), of_all(&[])], [-1, -1]);
}

#[test]
fn an_id_keeps_its_layout() {
    let id = Id::first_at(START);
    assert_eq!(id.delivery(), "dlv_05830e7800000000");
    assert_eq!(Id(id.0 + (1 << 21)).created_at(), START + Span(1));
    assert_eq!(id.later(3).0, id.0 + 3072);
    assert_eq!(id.earlier().0, id.0 - 1024);
    assert_eq!(NodeId(1029).slot(), 5);
}

#[test]
fn nodes_of_any_release_agree_on_a_lane_s_owner() {
    let lanes = (1..=60_i64).map(|it| LaneId(it.wrapping_mul(0x0123_4567_89ab_cdef) & i64::MAX));
    let owners = lanes.map(|lane| owner(lane, (1..=5).map(NodeId)).unwrap().0.to_string());
    assert_eq!(
        String::from_iter(owners),
        "152334142324543133415441411522211451345535531445421532454431"
    );
}

#[test]
fn counters_histograms_and_words_keep_their_numbers() {
    for (counter, slot) in [
        (Counter::of_tenant(Phase::Running, true), "3"),
        (Counter::dismissed_of_tenant(true), "9"),
        (Counter::of_tenant(Phase::Running, false), "13"),
        (Counter::dismissed_of_tenant(false), "19"),
        (Counter::Ended(Phase::Cancelled), "28"),
        (Counter::Died(Reason::BlockedDestination), "43"),
        (Counter::Attempts(Outcome::Unknown), "62"),
        (Counter::Created, "80"),
        (Counter::ClaimsCompleted, "86"),
    ] {
        let mut tally = Tally::default();
        tally.add(counter, 7);
        assert_eq!(json!(tally), json!({slot: 7}));
    }
    let mut tally = Tally::default();
    for value in [-1, 16, 17, 1000] {
        tally.observe(Histogram::Latency, value);
    }
    let slots = json!({"2000": 1, "2016": 1, "2017": 1, "2064": 1, "2999": 1033});
    assert_eq!(json!(tally), slots);
    let mut on_the_edge = Tally::default();
    on_the_edge.observe(Histogram::Latency, 32);
    assert_eq!(json!(on_the_edge), json!({"2024": 1, "2999": 32}));

    assert_eq!(Phase::from_code(6), Some(Phase::Dead));
    assert_eq!(Phase::from_word("blocked"), Some(Phase::Blocked));
    assert_eq!((Phase::from_code(9), Phase::from_word("x")), (None, None));
}

#[test]
fn times_and_spans_are_written_and_read_in_one_form() {
    let written = json!(START);
    assert!(written.as_str().unwrap().starts_with("2030-01-01T00:00:00"));
    assert_eq!(from_value::<Time>(written).unwrap(), START);
    for (span, seconds, text) in [
        (Span::days(7), json!(604_800), "7d"),
        (Span::minutes(90), json!(5400), "90m"),
        (Span(500), json!(0.5), "0.5s"),
        (Span::ZERO, json!(0), "0s"),
    ] {
        assert_eq!((&json!(span), span.to_string().as_str()), (&seconds, text));
        assert_eq!(from_value::<Span>(seconds).unwrap(), span);
    }
    assert!(from_value::<Span>(json!(-1)).is_err());
}
