//! A schedule's fields, and ranges that run past the end of one, such as `FRI-MON` or `22-2`.

struct Field {
    name: &'static str,
    first: usize,
    last: usize,
    /// Of its values, from the first on.
    names: &'static [&'static str],
}

const fn numbers(name: &'static str, first: usize, last: usize) -> Field {
    Field {
        name,
        first,
        last,
        names: &[],
    }
}

const WEEKDAYS: Field = Field {
    names: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"],
    ..numbers("weekday", 0, 6)
};
const MONTHS: Field = Field {
    names: &[
        "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
    ],
    ..numbers("month", 1, 12)
};
/// From the last, since a schedule may or may not begin with seconds.
const FIELDS: [Field; 6] = [
    WEEKDAYS,
    MONTHS,
    numbers("day", 1, 31),
    numbers("hour", 0, 23),
    numbers("minute", 0, 59),
    numbers("second", 0, 59),
];

impl Field {
    fn value(&self, text: &str) -> Option<usize> {
        let is_named = |name: &&str| name.eq_ignore_ascii_case(text);
        let named = self.names.iter().position(is_named);
        let value = named.map(|it| self.first + it).or(text.parse().ok())?;
        let is_sunday = value == 7 && self.names == WEEKDAYS.names;
        ((self.first..=self.last).contains(&value) || is_sunday).then_some(value)
    }

    fn choices(&self) -> String {
        let numbers = format!("{} to {}", self.first, self.last);
        match self.names {
            [first, .., last] => format!("{numbers}, or {first} to {last}"),
            _ => numbers,
        }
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

/// Names the first field that makes a schedule unreadable when all the others are stars.
pub(super) fn first_fault(schedule: &str, is_readable: impl Fn(&str) -> bool) -> Option<String> {
    let texts = Vec::from_iter(schedule.split_whitespace());
    let fields = FIELDS.get(..texts.len()).filter(|it| it.len() >= 5)?;
    for (index, field) in fields.iter().rev().enumerate() {
        let mut alone = vec!["*"; texts.len()];
        alone[index] = texts[index];
        if !is_readable(&alone.join(" ")) {
            let (name, text, choices) = (field.name, texts[index], field.choices());
            return Some(format!("the {name} cannot be {text:?}; it takes {choices}"));
        }
    }
    None
}
