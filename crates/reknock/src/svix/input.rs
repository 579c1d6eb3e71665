//! Reading bodies and queries. As at Svix, what is not known in either is passed over.

use std::str::FromStr;

use reknock_api::types::{Metadata, MetadataChange};
use reknock_core::Time;
use reknock_core::json::{count_values, without_bom};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer};

use super::fault::{Fault, Result};
use super::imported;

/// Outside a payload. A large OpenAPI document stays below it.
const MAX_VALUES: usize = 200_000;

pub fn parse_body<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let unreadable =
        |place: &[&str], message: &str| Fault::at(place, "value_error.jsondecode", message);
    let body = match without_bom(body).trim_ascii() {
        b"" => b"{}",
        // serde would also read a struct from a list of its values.
        body if !body.starts_with(b"{") => {
            return Err(unreadable(&["body"], "The body must be a JSON object."));
        }
        body => body,
    };
    if body.len() > 2 * MAX_VALUES && count_values(body, &["payload", "data"], MAX_VALUES).is_none()
    {
        return Err(unreadable(
            &["body"],
            &format!("The body has over {MAX_VALUES} values."),
        ));
    }
    serde_json::from_slice(body).map_err(|error| {
        let mut parser = serde_json::Deserializer::from_slice(body);
        let tracked = serde_path_to_error::deserialize::<_, T>(&mut parser).err();
        let path = tracked.iter().flat_map(|it| it.path().iter());
        let path = Vec::from_iter(path.map(ToString::to_string));
        let place = ["body"].into_iter().chain(path.iter().map(String::as_str));
        unreadable(&Vec::from_iter(place), &error.to_string())
    })
}

/// Whether a request gives all of something, as a POST or PUT does, or a part.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Replace,
    Merge,
}

/// A field for which `null` and absence differ.
#[derive(Default)]
pub enum Field<T> {
    #[default]
    Absent,
    Null,
    Given(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Field<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Ok(Option::deserialize(deserializer)?.map_or(Field::Null, Field::Given))
    }
}

impl<T> Field<T> {
    pub fn given(&self) -> Option<&T> {
        match self {
            Field::Given(value) => Some(value),
            Field::Absent | Field::Null => None,
        }
    }

    /// For a field that has had two names.
    pub fn or(self, former: Field<T>) -> Field<T> {
        match (&self, &former) {
            (Field::Given(_), _) | (_, Field::Absent) => self,
            _ => former,
        }
    }

    /// `None` keeps what is stored, and `Some(None)` clears it.
    pub fn change(self, mode: Mode) -> Option<Option<T>> {
        match self {
            Field::Absent if mode == Mode::Merge => None,
            Field::Absent | Field::Null => Some(None),
            Field::Given(value) => Some(Some(value)),
        }
    }

    /// For a setting that is cleared by its empty value.
    pub fn change_to_empty(self, mode: Mode) -> Option<T>
    where
        T: Default,
    {
        self.change(mode).map(Option::unwrap_or_default)
    }

    /// For a setting that is cleared by naming it in `unset`.
    pub fn change_or_unset(
        self,
        mode: Mode,
        name: &str,
        unset: &mut Option<Vec<String>>,
    ) -> Option<T> {
        let value = self.change(mode)?;
        if value.is_none() {
            unset.get_or_insert_default().push(name.to_owned());
        }
        value
    }
}

/// Svix replaces metadata whole.
pub fn replacing(before: &Metadata, after: Metadata) -> MetadataChange {
    let mut change = MetadataChange::from_iter(
        imported::unmarked(before)
            .into_keys()
            .map(|name| (name, None)),
    );
    change.extend(after.into_iter().map(|(name, value)| (name, Some(value))));
    change
}

/// A time. One without an offset, as Python's SDK may send, is in UTC.
#[derive(Clone, Copy)]
pub struct Moment(pub Time);

impl FromStr for Moment {
    type Err = reknock_core::Invalid;

    fn from_str(text: &str) -> std::result::Result<Moment, Self::Err> {
        let in_utc = |_| format!("{text}Z").parse();
        text.parse().or_else(in_utc).map(Moment)
    }
}

impl<'de> Deserialize<'de> for Moment {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(de::Error::custom)
    }
}

pub struct Query(Vec<(String, String)>);

impl Query {
    pub fn new(query: &str) -> Query {
        Query(
            form_urlencoded::parse(query.as_bytes())
                .into_owned()
                .collect(),
        )
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        let (_, value) = self.0.iter().find(|(found, _)| found == name)?;
        Some(value.as_str()).filter(|value| !value.is_empty())
    }

    pub fn unreadable(name: &str) -> Fault {
        let detail = format!("The query parameter `{name}` cannot be read.");
        Fault::bad_request("generic_error", &detail)
    }

    pub fn get<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let parsed = self.text(name).map(str::parse).transpose();
        parsed.map_err(|_| Query::unreadable(name))
    }

    pub fn is_true(&self, name: &str) -> Result<bool> {
        Ok(self.get(name)?.unwrap_or(false))
    }

    pub fn with_content(&self) -> Result<bool> {
        Ok(self.get("with_content")?.unwrap_or(true))
    }

    /// An offset's `+` is often typed unescaped.
    pub fn time(&self, name: &str) -> Result<Option<Time>> {
        let parsed = self
            .text(name)
            .map(|text| text.replace(' ', "+").parse::<Moment>());
        let moment = parsed.transpose().map_err(|_| Query::unreadable(name))?;
        Ok(moment.map(|moment| moment.0))
    }

    /// Its items may come with commas, or each by itself: `name=a`, `name[]=a`, `name[0]=a`.
    pub fn list(&self, name: &str) -> Vec<String> {
        let own = self
            .0
            .iter()
            .filter(|(found, _)| found.split('[').next() == Some(name));
        let items = own.flat_map(|(_, value)| value.split(','));
        items
            .filter(|it| !it.is_empty())
            .map(str::to_owned)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use reknock_testkit::fuzz::{cases, damaged, odd_text, text_of};
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_body_is_read_as_serde_json_reads_an_object() {
        for mut rng in cases() {
            let value = json!({ odd_text(&mut rng): [odd_text(&mut rng), 1] });
            let saved = format!("\u{feff} {value}\r\n");
            assert_eq!(
                parse_body::<Value>(saved.as_bytes()).ok(),
                Some(value.clone())
            );
            let odd = damaged(&mut rng, &value.to_string());
            if !odd.trim().is_empty() && !odd.starts_with('\u{feff}') {
                let expected = serde_json::from_str(&odd).ok().filter(Value::is_object);
                assert_eq!(parse_body(odd.as_bytes()).ok(), expected, "{odd}");
            }
        }
    }

    #[test]
    fn a_list_and_a_time_are_read_in_each_spelling() {
        for mut rng in cases() {
            let [one, two] = [(); 2].map(|()| text_of(&mut rng, "az.:_-", 1..8));
            for query in [
                format!("t={one},{two}"),
                format!("t={one}&other=x&t={two}"),
                format!("t[]={one}&t%5B1%5D={two}"),
            ] {
                assert_eq!(Query::new(&query).list("t"), [one.clone(), two.clone()]);
            }
            let time = Time(rng.i64(0..4_000_000_000_000));
            let bare = time.to_string().replace('Z', "");
            for zone in ["", "Z", "+00:00", "%2B00:00"] {
                let query = Query::new(&format!("at={bare}{zone}"));
                assert_eq!(query.time("at").ok(), Some(Some(time)));
            }
        }
    }
}
