//! Reading the document that `settings/apply` is given.

use std::collections::{BTreeMap, HashSet};

use reknock_api::types::{CreateSourceRequest, Json};
use reknock_core::{Word, check};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Description, Kind, describe, kind_named};
use crate::json::{Fields, as_json, to_json};
use crate::ops::call::Call;
use crate::ops::source;
use crate::request::{check_size, parse_request};
use crate::{Error, Result};

const MAX_ENTRIES: usize = 200_000;
const MAX_ENTRY_BYTES: usize = 4 << 20;
/// After a field's name, it says that the value is that field's JSON, as text.
pub const AS_TEXT: &str = "_json";
/// Fields whose very bytes are sent on, and which are therefore described as text.
const VERBATIM: [&str; 2] = ["payload", "example"];

#[derive(Clone)]
pub struct Entry {
    pub kind: Kind,
    pub name: String,
    pub fields: Description,
    /// The list that it came from, and its index there.
    place: (Kind, usize),
}

impl Entry {
    /// Says that an error is this entry's.
    pub fn blame(&self, error: Error) -> Error {
        error.at(self.place.0.as_str(), self.place.1)
    }
}

pub struct Document {
    /// By kind.
    pub entries: Vec<Entry>,
    names: HashSet<(&'static str, String)>,
}

impl Document {
    pub fn has(&self, kind: Kind, name: &str) -> bool {
        self.names.contains(&(kind.as_str(), name.to_owned()))
    }

    fn add(&mut self, entry: Entry) -> Result<()> {
        if !self.names.insert((entry.kind.as_str(), entry.name.clone())) {
            let twice = format!("the {} {:?} is there twice", entry.kind, entry.name);
            return Err(entry.blame(Error::invalid(twice)));
        }
        self.entries.push(entry);
        Ok(())
    }
}

/// The field that names an object of this kind.
fn key_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Tenant | Kind::Subscriber => "id",
        Kind::EventType | Kind::Queue | Kind::Source | Kind::Cron => "name",
    }
}

/// Reads an operation's request from an entry's fields.
pub fn request<T: DeserializeOwned>(fields: &Description, name: Option<&str>) -> Result<T> {
    let mut request = Fields::new();
    for (field, value) in fields {
        match field.strip_suffix(AS_TEXT).zip(value.as_str()) {
            Some((field, text)) => request.insert(field.to_owned(), json_in(field, text)?),
            None => request.insert(field.clone(), as_json(value)),
        };
    }
    request.extend(name.map(|name| ("name".to_owned(), as_json(&name))));
    if request.contains_key("unset") {
        return Err(Error::invalid(
            "`unset` has no use here: a setting that is left out is at its default",
        ));
    }
    parse_request(to_json(&request).as_bytes()).map_err(without_position)
}

/// The position is in JSON that the caller never saw.
fn without_position(mut error: Error) -> Error {
    if let Some(end) = error.message.rfind(" at line ") {
        error.message.truncate(end);
    }
    error
}

fn json_in(field: &str, text: &str) -> Result<Json> {
    Json::from_text(text.trim())
        .map_err(|error| Error::invalid(format!("`{field}{AS_TEXT}` is not JSON: {error}")))
}

fn fields_in(entry: &Json) -> Result<Description> {
    check_size("the entry", entry.text().len(), MAX_ENTRY_BYTES, "")?;
    let given: Fields = parse_request(entry.text().as_bytes()).map_err(without_position)?;
    let mut fields = Description::new();
    for (written, mut value) in given {
        let mut field = written.as_str();
        if let Some(plain) = written.strip_suffix(AS_TEXT) {
            let not_text = |_| Error::invalid(format!("`{written}` must be a text"));
            value = json_in(plain, &value.parse::<String>().map_err(not_text)?)?;
            field = plain;
        }
        let earlier = if VERBATIM.contains(&field) {
            fields.insert(format!("{field}{AS_TEXT}"), value.into_text().into())
        } else {
            let unreadable = |error| Error::invalid(format!("`{written}`: {error}"));
            fields.insert(field.to_owned(), value.parse().map_err(unreadable)?)
        };
        if earlier.is_some() {
            return Err(Error::invalid(format!(
                "give `{field}` or `{field}{AS_TEXT}`, not both"
            )));
        }
    }
    Ok(fields)
}

fn entry(place: (Kind, usize), mut fields: Description) -> Result<Entry> {
    let kind = place.0;
    let key = key_of(kind);
    let Some(Value::String(name)) = fields.remove(key) else {
        return Err(Error::invalid(format!("`{key}` is required, as a text")));
    };
    match kind {
        Kind::Queue | Kind::Source => check::name(key, &name)?,
        Kind::Tenant | Kind::EventType | Kind::Subscriber => check::key(key, &name)?,
        Kind::Cron => check::line(key, &name)?,
    }
    Ok(Entry {
        kind,
        name,
        fields,
        place,
    })
}

/// Takes a source's `queue` or `url` out of it, as an entry for the subscriber that they stand for.
fn take_destination(call: &Call, entry: &mut Entry) -> Result<Option<Entry>> {
    const OF_SUBSCRIBER: [&str; 3] = ["queue", "url", "forward_headers"];
    if !OF_SUBSCRIBER
        .iter()
        .any(|it| entry.fields.contains_key(*it))
    {
        return Ok(None);
    }
    let request: CreateSourceRequest = request(&entry.fields, Some(&entry.name))?;
    let destination = source::destination_of(call, &request)?;
    entry
        .fields
        .retain(|field, _| !OF_SUBSCRIBER.contains(&field.as_str()));
    Ok(destination.map(|mut subscriber| Entry {
        kind: Kind::Subscriber,
        name: subscriber.id.take().unwrap_or_default(),
        fields: describe::given_in(&subscriber),
        place: entry.place,
    }))
}

pub fn read(call: &Call, settings: &Json) -> Result<Document> {
    let lists: BTreeMap<String, Vec<Json>> = settings.parse().map_err(|_| {
        Error::invalid("`settings` must be an object with a list of entries for each kind")
    })?;
    let count = lists.values().map(Vec::len).sum();
    check::range("the number of entries", count, 0, MAX_ENTRIES)?;
    let mut document = Document {
        entries: Vec::new(),
        names: HashSet::new(),
    };
    for (name, list) in &lists {
        let kind = kind_named(name)?;
        for (index, given) in list.iter().enumerate() {
            let read = fields_in(given).and_then(|fields| entry((kind, index), fields));
            let mut entry = read.map_err(|error| error.at(name, index))?;
            if kind == Kind::Source {
                let taken = take_destination(call, &mut entry);
                if let Some(subscriber) = taken.map_err(|error| entry.blame(error))? {
                    document.add(subscriber)?;
                }
            }
            document.add(entry)?;
        }
    }
    document.entries.sort_by_key(|entry| entry.kind.code());
    Ok(document)
}
