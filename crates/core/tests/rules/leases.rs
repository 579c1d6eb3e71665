//! What a consumer's answer records, and which answers may be repeated.

use reknock_core::attempt::Attempt;
use reknock_core::delivery::{Delivery, Phase, Retrying};
use reknock_core::lease::{self, Refusal, Verb};
use reknock_core::retry::RetryPolicy;
use reknock_core::{Span, Word};

use crate::START;

fn answer(mut delivery: Delivery, verb: Verb) -> Result<Option<Attempt>, Refusal> {
    let retrying = Retrying {
        backoff: &RetryPolicy::default().backoff(),
        max_delay: Span::hours(1),
        chance: 0.5,
    };
    lease::apply(&mut delivery, None, verb, &retrying, START)
}

fn nack(reason: Option<&str>) -> Verb {
    Verb::Nack {
        requeue: true,
        delay: None,
        reason: reason.map(String::from),
        spend: true,
    }
}

#[test]
fn the_attempt_keeps_a_result_or_a_reason() {
    let leased = || Delivery {
        phase: Phase::Running,
        attempt_count: 1,
        started_at: Some(START),
        expires_at: START + Span::days(1),
        ..Delivery::default()
    };
    let result = Some(b"42".to_vec());
    let ack = Verb::Ack {
        result: result.clone(),
    };
    assert_eq!(answer(leased(), ack).unwrap().unwrap().body, result);
    let nacked = answer(leased(), nack(Some("busy"))).unwrap().unwrap();
    assert_eq!(nacked.error.as_deref(), Some("busy"));
}

#[test]
fn an_answer_is_repeated_only_where_it_could_have_led() {
    for &phase in Phase::ALL {
        let is_repeat = |attempt_count, verb| {
            let unleased = Delivery {
                phase,
                attempt_count,
                ..Delivery::default()
            };
            answer(unleased, verb).is_ok()
        };
        assert_eq!(
            is_repeat(1, Verb::Ack { result: None }),
            phase == Phase::Succeeded
        );
        assert_eq!(
            is_repeat(1, nack(None)),
            phase.is_waiting() || phase == Phase::Dead
        );
        assert!(!is_repeat(0, nack(None)), "it was never consumed");
        assert!(!is_repeat(1, Verb::Extend(Span::hours(1))));
    }
}
