//! Ranges that run past the end of their field, such as `FRI-MON` or `22-2`.

struct Field {
    first: usize,
    last: usize,
    /// Of its values, from the first on.
    names: &'static [&'static str],
}

const fn numbers(first: usize, last: usize) -> Field {
    Field {
        first,
        last,
        names: &[],
    }
}

const WEEKDAYS: Field = Field {
    names: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"],
    ..numbers(0, 6)
};
const MONTHS: Field = Field {
    names: &[
        "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
    ],
    ..numbers(1, 12)
};
/// From the last, since a schedule may or may not begin with seconds.
const FIELDS: [Field; 6] = [
    WEEKDAYS,
    MONTHS,
    numbers(1, 31),
    numbers(0, 23),
    numbers(0, 59),
    numbers(0, 59),
];

impl Field {
    fn value(&self, text: &str) -> Option<usize> {
        let is_named = |name: &&str| name.eq_ignore_ascii_case(text);
        let named = self.names.iter().position(is_named);
        let value = named.map(|it| self.first + it).or(text.parse().ok())?;
        let is_sunday = value == 7 && self.names == WEEKDAYS.names;
        ((self.first..=self.last).contains(&value) || is_sunday).then_some(value)
    }

    /// The values of a range that wraps around, as a list.
    fn listed(&self, part: &str) -> Option<String> {
        let (range, step) = part.split_once('/').unwrap_or((part, "1"));
        let step = step.parse().ok().filter(|step| *step > 0)?;
        let (from, to) = range.split_once('-')?;
        let (from, to) = (self.value(from)?, self.value(to)?);
        let values = (from..=self.last).chain(self.first..=to).step_by(step);
        (from > to).then(|| Vec::from_iter(values.map(|it| it.to_string())).join(","))
    }
}

/// The same schedule without such ranges. What is wrong with it is left for the parser to say.
pub(super) fn unwrapped(schedule: &str) -> String {
    let mut texts: Vec<String> = schedule.split_whitespace().map(str::to_owned).collect();
    for (text, field) in texts.iter_mut().rev().zip(&FIELDS) {
        let parts = text.split(',');
        let parts = parts.map(|part| field.listed(part).unwrap_or_else(|| part.to_owned()));
        *text = Vec::from_iter(parts).join(",");
    }
    texts.join(" ")
}
