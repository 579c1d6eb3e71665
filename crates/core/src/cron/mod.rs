//! When a cron job fires.

mod fields;

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use jiff::tz::TimeZone;

use crate::{Invalid, Span, Time, check, invalid, zones};

const LONGEST_INTERVAL: Span = Span::days(3660);

#[derive(Clone, Debug)]
pub struct Schedule(Rule);

#[derive(Clone, Debug)]
enum Rule {
    Calendar(Box<Cron>, TimeZone),
    Every { interval: Span, start: Time },
}

pub fn time_zone(name: &str) -> Result<TimeZone, Invalid> {
    check::key("timezone", name)?;
    zones::find(name.trim()).ok_or_else(|| {
        invalid!("`timezone` must be an IANA name such as Europe/Berlin, not {name:?}")
    })
}

fn interval(text: &str) -> Result<Span, Invalid> {
    let interval = text.parse().ok();
    interval
        .filter(|it| (Span::seconds(1)..=LONGEST_INTERVAL).contains(it))
        .ok_or_else(|| {
            invalid!(
                "`schedule`: @every needs an interval from a second to ten years, such as 90s or \
                 1h30m"
            )
        })
}

fn read_pattern(text: &str) -> Option<Cron> {
    // In crontab, either day field matches, unless one starts with a star, as `*/2` does.
    let mut day_fields = text.split_whitespace().rev().take(3).step_by(2);
    CronParser::builder()
        .dom_and_dow(day_fields.any(|field| field.starts_with('*')))
        .seconds(Seconds::Optional)
        .year(Year::Disallowed)
        .sloppy_ranges(true)
        .fixed_time_rule(FixedTimeRule::NoWildcard)
        .build()
        .parse(&fields::unwrapped(text))
        .ok()
}

fn pattern(text: &str) -> Result<Cron, Invalid> {
    read_pattern(text).ok_or_else(|| {
        match fields::first_fault(text, |alone| read_pattern(alone).is_some()) {
            Some(fault) => invalid!("`schedule`: {fault}"),
            None => invalid!(
                "`schedule` must be 5 cron fields, 6 with seconds first, or @every and an interval"
            ),
        }
    })
}

impl Schedule {
    /// Reads five fields, six with seconds first, or `@every` and an interval, which counts from
    /// `start`. Refuses one that never fires after `now`.
    pub fn parse(text: &str, zone: &str, start: Time, now: Time) -> Result<Schedule, Invalid> {
        check::length("schedule", text, 256)?;
        let schedule = match text.trim().to_lowercase().strip_prefix("@every") {
            Some(rest) => {
                time_zone(zone)?;
                let interval = interval(rest)?;
                Schedule(Rule::Every { interval, start })
            }
            None => Schedule(Rule::Calendar(Box::new(pattern(text)?), time_zone(zone)?)),
        };
        match schedule.next_after(now) {
            Some(_) => Ok(schedule),
            None => Err(invalid!("`schedule` {text:?} can never fire")),
        }
    }

    /// The first tick later than `time`.
    pub fn next_after(&self, time: Time) -> Option<Time> {
        match &self.0 {
            Rule::Every { interval, start } => {
                let passed = (time - *start).0.div_euclid(interval.0);
                Some(*start + Span((passed + 1) * interval.0))
            }
            Rule::Calendar(pattern, zone) => {
                let start = Time(time.unix_seconds() * 1000)
                    .timestamp()
                    .to_zoned_datetime(zone.clone());
                let ticks = pattern
                    .iter_after(start)
                    .map(|tick| Time::from(tick.timestamp()));
                // Inside a repeated hour, the next local time can lie in the first pass, already
                // gone.
                ticks.take(3601).find(|tick| *tick > time)
            }
        }
    }

    /// The last tick that is not later than `now`, given that `due` is one such tick.
    /// After downtime only this one fires. A search by halves makes a long gap cheap.
    pub fn latest(&self, due: Time, now: Time) -> Time {
        let mut latest = due;
        let mut none_after = now;
        while self.next_after(latest).is_some_and(|tick| tick <= now) {
            let middle = latest + (none_after - latest).times(0.5);
            match self.next_after(middle).filter(|tick| *tick <= now) {
                Some(tick) => latest = tick,
                None => none_after = middle,
            }
        }
        latest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(text: &str, zone: &str, after: &str, count: usize) -> Vec<String> {
        let after = after.parse().unwrap();
        let schedule = Schedule::parse(text, zone, after, after).unwrap();
        let ticks = std::iter::successors(schedule.next_after(after), |tick| {
            schedule.next_after(*tick)
        });
        ticks
            .take(count)
            .map(|tick| tick.to_string()[5..16].to_owned())
            .collect()
    }

    const NEW_YORK: &str = "America/New_York";

    #[test]
    fn a_skipped_time_fires_right_after_the_gap() {
        let fired = ticks("30 2 * * *", NEW_YORK, "2027-03-13T00:00:00Z", 3);
        assert_eq!(fired, ["03-13T07:30", "03-14T07:00", "03-15T06:30"]);
    }

    #[test]
    fn a_repeated_time_fires_once_wherever_the_search_starts() {
        assert_eq!(
            ticks("30 1 * * *", NEW_YORK, "2027-11-07T00:00:00Z", 2),
            ["11-07T05:30", "11-08T06:30"]
        );
        assert_eq!(
            ticks("30 1 * * *", NEW_YORK, "2027-11-07T06:10:00Z", 1),
            ["11-08T06:30"]
        );
        assert_eq!(
            ticks("0,30 1 * * *", NEW_YORK, "2027-11-07T00:00:00Z", 3)[2],
            "11-08T06:00"
        );
    }

    #[test]
    fn an_interval_keeps_its_pace_through_both_changes() {
        let fall = ticks("*/30 * * * *", NEW_YORK, "2027-11-07T04:45:00Z", 5);
        assert_eq!(
            fall,
            [
                "11-07T05:00",
                "11-07T05:30",
                "11-07T06:00",
                "11-07T06:30",
                "11-07T07:00"
            ]
        );
        let spring = ticks("*/30 * * * *", NEW_YORK, "2027-03-14T06:15:00Z", 3);
        assert_eq!(spring, ["03-14T06:30", "03-14T07:00", "03-14T07:30"]);
    }

    #[test]
    fn days_are_read_as_crontab_does() {
        let start = "2027-01-01T12:00:00Z";
        assert_eq!(
            ticks("0 0 5 * mon", "UTC", start, 2),
            ["01-04T00:00", "01-05T00:00"]
        );
        assert_eq!(ticks("0 0 */2 * 1", "UTC", start, 1), ["01-11T00:00"]);
        assert_eq!(
            ticks("0 0 * * 7", "UTC", start, 1),
            ticks(" 0  0 * *\t0 ", "utc", start, 1)
        );
        assert_eq!(ticks("@daily", "UTC", start, 1), ["01-02T00:00"]);
    }

    #[test]
    fn a_range_may_run_past_the_end_of_its_field() {
        for (wrapped, listed) in [
            ("0 0 * * FRI-MON", "0 0 * * 0,1,5,6"),
            ("0 0 * * 6-2,wed", "0 0 * * 0-3,6"),
            ("0 0 * * 7-1", "0 0 * * 0,1"),
            ("0 0 1 nov-feb *", "0 0 1 1,2,11,12 *"),
            ("0 0 30-2 * *", "0 0 1,2,30,31 * *"),
            ("0 0 21-4/3 * * *", "0 0,3,21 * * *"),
        ] {
            let [wrapped, listed] =
                [wrapped, listed].map(|it| ticks(it, "UTC", "2027-01-01T12:00:00Z", 12));
            assert_eq!(wrapped, listed);
        }
    }

    #[test]
    fn an_interval_counts_from_its_start_whatever_the_zone_does() {
        assert_eq!(
            ticks(" @EVERY 1h30m ", NEW_YORK, "2027-11-07T04:10:00Z", 3),
            ["11-07T05:40", "11-07T07:10", "11-07T08:40"]
        );
    }

    #[test]
    fn impossible_schedules_are_refused() {
        for text in [
            "0 0 30 2 *",
            "0 0 31 4,6 *",
            "",
            "* * * *",
            "61 * * * *",
            "*/0 * * * *",
            "0 0 0 1 1 * 2030",
            "0 0 * * 9-1",
            "@every",
            "@every 0.5s",
            "@every -5s",
            "@every tuesday",
        ] {
            assert!(
                Schedule::parse(text, "UTC", Time(0), Time(1_900_000_000_000)).is_err(),
                "{text}"
            );
        }
    }

    #[test]
    fn after_downtime_the_latest_tick_is_found() {
        let due = "2027-01-01T00:00:00Z".parse().unwrap();
        for (text, expected) in [
            ("* * * * * *", "2028-06-01T10:20:30Z"),
            ("0 9 * * *", "2028-06-01T09:00:00Z"),
            ("@every 90s", "2028-06-01T10:19:30Z"),
        ] {
            let schedule = Schedule::parse(text, "UTC", due, due).unwrap();
            assert_eq!(
                Ok(schedule.latest(due, "2028-06-01T10:20:30.5Z".parse().unwrap())),
                expected.parse()
            );
        }
    }
}
