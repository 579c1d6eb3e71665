use std::net::Ipv4Addr;

use proptest::prelude::*;
use reknock_core::answer::Answer;
use reknock_core::cron::Schedule;
use reknock_core::delivery::{Next, Wait};
use reknock_core::destination::{Allowance, Guard};
use reknock_core::lease::Receipt;
use reknock_core::matching::type_matches;
use reknock_core::retry::{OnUnknown, RetryPolicy};
use reknock_core::{Digest, Id, Span, Time};

use crate::{START, seeded};

fn matches_by_search(pattern: &[u8], text: &[u8]) -> bool {
    match pattern.split_first() {
        None => text.is_empty(),
        Some((b'*', rest)) => {
            (0..=text.len()).any(|skipped| matches_by_search(rest, &text[skipped..]))
        }
        Some((first, rest)) => text.first() == Some(first) && matches_by_search(rest, &text[1..]),
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn durations_and_times_survive_text_and_json(
        millis in prop_oneof![0..100_000i64, 0..400 * 86_400_000i64],
    ) {
        let (span, time) = (Span(millis), START + Span(millis));
        prop_assert_eq!(span.to_string().parse(), Ok(span));
        prop_assert_eq!(
            serde_json::from_str::<Span>(&serde_json::to_string(&span).unwrap()).unwrap(),
            span
        );
        prop_assert_eq!(time.to_string().parse(), Ok(time));
    }

    #[test]
    fn units_add_up(
        days in 0..400i64,
        hours in 0..100i64,
        minutes in 0..100i64,
        seconds in 0..100i64,
    ) {
        let total = Span::seconds(((days * 24 + hours) * 60 + minutes) * 60 + seconds);
        prop_assert_eq!(format!("{days}d{hours}h {minutes}m{seconds}s").parse(), Ok(total));
    }

    #[test]
    fn ids_and_receipts_have_one_spelling(
        id in 0..i64::MAX,
        attempt in 0..2000u32,
        at in 0..24usize,
        stray in "[+0A_é -]",
    ) {
        let receipt = Receipt { delivery: Id(id), attempt };
        prop_assert_eq!(Id::parse_delivery(&Id(id).delivery()), Some(Id(id)));
        prop_assert_eq!(Receipt::parse(&receipt.text()), Some(receipt));
        let damaged = |mut text: String| {
            text.insert_str(at.min(text.len()), &stray);
            text
        };
        prop_assert_eq!(Id::parse_delivery(&damaged(Id(id).delivery())), None);
        prop_assert_ne!(Receipt::parse(&damaged(receipt.text())), Some(receipt));
    }

    #[test]
    fn type_patterns_match_as_a_plain_search_does(
        pattern in "[aé.]{0,2}(\\*[aé.]{0,2}){0,4}",
        event_type in "[aé.]{0,6}",
    ) {
        prop_assert_eq!(
            type_matches(&pattern, &event_type),
            matches_by_search(pattern.as_bytes(), event_type.as_bytes())
        );
    }

    #[test]
    fn an_allowance_permits_its_range_to_its_tenant_and_nothing_else(
        base: u32,
        prefix in 0..=32u32,
        flipped_bit in 0..32u32,
        owner in prop::option::of("[ab]@?[ab]"),
        tenant in "[ab]@?[ab]",
    ) {
        let suffix = owner.as_ref().map_or(String::new(), |owner| format!("@{owner}"));
        let guard = Guard {
            allowances: vec![
                format!("{}/{prefix}{suffix}", Ipv4Addr::from(base))
                    .parse()
                    .unwrap(),
            ],
        };
        let address = Ipv4Addr::from(base ^ (1 << flipped_bit));
        let expected = flipped_bit < 32 - prefix && owner.is_none_or(|owner| owner == tenant);
        prop_assert_eq!(guard.check_address(address.into(), false, &tenant).is_ok(), expected);
        prop_assert_eq!(
            guard
                .check_address(address.to_ipv6_mapped().into(), false, &tenant)
                .is_ok(),
            expected
        );
    }

    #[test]
    fn a_private_address_is_refused_however_its_url_spells_it(
        low in 0..1u32 << 24,
        top in prop::sample::select(&[10u32, 127][..]),
        form in 0..5,
    ) {
        let number = top << 24 | low;
        let host = match form {
            0 => Ipv4Addr::from(number).to_string(),
            1 => number.to_string(),
            2 => format!("{number:#x}"),
            3 => format!("0{top:o}.{low}"),
            _ => format!("[{}]", Ipv4Addr::from(number).to_ipv6_mapped()),
        };
        let is_permitted = |host: &str| {
            Guard::default()
                .check_url(&format!("https://{host}/hook"), "default")
                .is_ok()
        };
        prop_assert!(is_permitted("hooks.example.com") && !is_permitted(&host));
    }

    #[test]
    fn retry_after_is_read_in_both_forms_and_never_exceeds_a_day(
        seconds in 0..200_000i64,
        odd in "\\PC{0,12}|[-+]?(inf|nan|[0-9]{1,3}e[0-9]{1,3})",
    ) {
        let wait = |header: String| {
            let answer = Answer::Status {
                status: 503,
                retry_after: Some(header),
                wish: None,
                body: Vec::new(),
            };
            match answer.judge(&RetryPolicy::default(), OnUnknown::Retry, START).0.next {
                Next::Retry { wait: Wait::AtLeast(wait), .. } => wait,
                other => panic!("{other:?}"),
            }
        };
        let date = std::time::UNIX_EPOCH + Span(START.0 + seconds * 1000).as_duration();
        for header in [format!(" {seconds}"), httpdate::fmt_http_date(date)] {
            prop_assert_eq!(wait(header), Span::seconds(seconds).min(Span::days(1)));
        }
        prop_assert!((Span::ZERO..=Span::days(1)).contains(&wait(odd)));
    }

    #[test]
    fn a_webhook_id_leads_back_to_its_event(
        identity: [u8; 16],
        subscriber in "\\PC{0,8}",
        cut in 1..52usize,
    ) {
        let text = Digest(identity).webhook_id(&subscriber);
        prop_assert_eq!(Digest::from_webhook_id(&text), Some(Digest(identity)));
        prop_assert_eq!(Digest::from_webhook_id(&text[..cut]), None);
    }

    #[test]
    fn odd_text_is_refused_or_read_within_bounds(
        text in prop_oneof!["\\PC{0,20}", "[0-9dhmse.+:/@ -]{0,24}"],
    ) {
        prop_assert!(!text.parse::<Span>().is_ok_and(|span| span < Span::ZERO));
        prop_assert!(text.parse::<Time>().is_err());
        prop_assert!(text.parse::<Allowance>().is_err() || text.contains(['.', ':']));
        prop_assert_eq!(
            (
                Receipt::parse(&text),
                Digest::from_webhook_id(&format!("msg_{text}"))
            ),
            (None, None)
        );
    }

    #[test]
    fn a_range_that_wraps_fires_as_the_list_of_its_values_does(
        from in 1..24usize,
        back in 1..24usize,
        step in 1..5usize,
    ) {
        let to = from.saturating_sub(back);
        let hours = (from..24).chain(0..=to).step_by(step).map(|hour| hour.to_string());
        let ticks = |hours: &str| {
            let schedule = Schedule::parse(&format!("0 {hours} * * *"), "UTC", START, START).unwrap();
            let ticks = std::iter::successors(Some(START), |time| schedule.next_after(*time));
            Vec::from_iter(ticks.take(30))
        };
        let listed = Vec::from_iter(hours).join(",");
        prop_assert_eq!(ticks(&format!("{from}-{to}/{step}")), ticks(&listed));
    }

    #[test]
    fn an_odd_schedule_is_refused_or_fires_in_the_future(
        fields in prop::collection::vec(
            prop_oneof![4 => Just("*".to_owned()), 1 => "[0-9*/,LW#?+é-]{1,4}"],
            5..7,
        ),
    ) {
        if let Ok(schedule) = Schedule::parse(&fields.join(" "), "Europe/Berlin", START, START) {
            prop_assert!(schedule.next_after(START) > Some(START));
        }
    }
}

#[test]
fn a_bad_schedule_is_refused_by_the_name_of_its_field() {
    for (schedule, words) in [
        (
            "61 * * * *",
            "the minute cannot be \"61\"; it takes 0 to 59",
        ),
        ("0 9 * * funday", "it takes 0 to 6, or sun to sat"),
        ("60 0 9 * * *", "the second cannot be"),
        ("0 9 * *", "must be 5 cron fields"),
    ] {
        let refusal = Schedule::parse(schedule, "UTC", START, START).err();
        let refusal = refusal.unwrap().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}
