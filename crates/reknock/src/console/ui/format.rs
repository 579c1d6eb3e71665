//! Numbers, durations and times as people read them.

use std::fmt::Display;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use maud::{Markup, html};
use reknock_core::{Invalid, Span, Time, invalid};

/// `1,234,567`.
pub fn count(number: impl Display) -> String {
    let mut text = number.to_string();
    let digits_start = usize::from(text.starts_with('-'));
    for place in (digits_start + 1..text.len()).rev().skip(2).step_by(3) {
        text.insert(place, ',');
    }
    text
}

/// `1 delivery`, `2 deliveries`.
pub fn counted(number: impl Display, one: &str, many: &str) -> String {
    let number = count(number);
    format!("{number} {}", if number == "1" { one } else { many })
}

pub fn deliveries(number: impl Display) -> String {
    counted(number, "delivery", "deliveries")
}

pub fn list(items: &[impl ToString]) -> String {
    items
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

/// A measured length of time, to about two figures.
pub fn duration(span: Span) -> String {
    let (unit, name) = match span.0 {
        ..=0 => return "0 s".to_owned(),
        1..1000 => return format!("{} ms", span.0),
        1000..60_000 => (Span::seconds(1), "s"),
        60_000..3_600_000 => (Span::minutes(1), "min"),
        3_600_000..172_800_000 => (Span::hours(1), "h"),
        _ => (Span::days(1), "d"),
    };
    let amount = span.0 as f64 / unit.0 as f64;
    format!(
        "{} {name}",
        if amount < 10.0 {
            (amount * 10.0).round() / 10.0
        } else {
            amount.round()
        }
    )
}

/// `pattern` is strftime's.
pub fn in_zone(time: Time, zone: TimeZone, pattern: &str) -> String {
    let zoned =
        Timestamp::from_millisecond(time.0).map(|timestamp| timestamp.to_zoned_datetime(zone));
    zoned.map_or_else(
        |_| time.to_string(),
        |zoned| zoned.strftime(pattern).to_string(),
    )
}

pub fn exact(time: Time) -> String {
    in_zone(time, TimeZone::UTC, "%Y-%m-%d %H:%M:%S UTC")
}

/// RFC 3339, or a date and time in UTC as [`exact`] and a browser's picker write them.
pub fn parse_time(text: &str) -> Result<Time, Invalid> {
    text.parse()
        .or_else(|_| format!("{}Z", text.trim_end_matches(" UTC")).parse())
        .map_err(|_| invalid!("expected a time such as 2030-01-31 09:00"))
}

fn relative(time: Time, now: Time) -> String {
    let distance = Span((time - now).0.saturating_abs());
    let amount = match distance.0 {
        ..1000 => return "just now".to_owned(),
        1000..60_000 => format!("{} s", distance.0 / 1000),
        60_000..3_600_000 => format!("{} min", distance.0 / 60_000),
        _ => duration(distance),
    };
    if time > now {
        format!("in {amount}")
    } else {
        format!("{amount} ago")
    }
}

/// Relative, with the exact time on hover.
pub fn when(time: Time, now: Time) -> Markup {
    html! { time datetime=(time.to_string()) title=(exact(time)) { (relative(time, now)) } }
}

/// Relative, with the exact time beside it.
pub fn when_exactly(time: Time, now: Time) -> Markup {
    html! { (when(time, now)) " " span.muted.exact { (exact(time)) } }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_durations_read_well_at_their_edges() {
        assert_eq!(
            [0, 999, 1000, -100, -1234, 1_234_567].map(count),
            ["0", "999", "1,000", "-100", "-1,234", "1,234,567"]
        );
        let spans =
            [0, 999, 1000, 1540, 59_400, 90_000, 172_800_000].map(|millis| duration(Span(millis)));
        assert_eq!(
            spans,
            ["0 s", "999 ms", "1 s", "1.5 s", "59 s", "1.5 min", "2 d"]
        );
    }

    #[test]
    fn a_time_that_the_console_shows_can_be_typed_back() {
        let time = Time(1_900_000_020_000);
        for text in [
            exact(time).as_str(),
            "2030-03-17T17:47",
            "2030-03-17T19:47:00+02:00",
        ] {
            assert_eq!(parse_time(text), Ok(time), "{text}");
        }
        assert!(parse_time("yesterday").is_err());
    }
}
