//! SQS's typed attributes, kept as Reknock's attributes, which are texts.
//!
//! A binary value is kept in base64. What has no place there is kept under names that begin with
//! `AWS.`, which SQS forbids to senders.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use md5::{Digest, Md5};
use reknock_api::types::Attributes;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::fault::{Fault, Result};
use super::wire::Members;
use super::xml;

/// A JSON object, with the type of each attribute that is not a plain `String`.
const TYPES: &str = "AWS.DataTypes";
pub const TRACE_HEADER: &str = "AWS.TraceHeader";
pub const DEDUPLICATION_ID: &str = "AWS.MessageDeduplicationId";
const STRING: &str = "String";
const BINARY: &str = "Binary";

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Given {
    data_type: Option<String>,
    string_value: Option<String>,
    binary_value: Option<String>,
}

enum Content {
    Text(String),
    Binary(Vec<u8>),
}

struct Typed {
    data_type: String,
    content: Content,
}

/// By name, which is the order of their digest.
#[derive(Default)]
pub struct TypedAttributes(BTreeMap<String, Typed>);

pub fn is_text(text: &str) -> bool {
    text.chars().all(xml::is_allowed)
}

fn base_type(data_type: &str) -> &str {
    data_type
        .split_once('.')
        .map_or(data_type, |(base, _)| base)
}

fn is_valid_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    let lower_case = name.to_ascii_lowercase();
    name.len() <= 256
        && name.bytes().all(is_allowed)
        && name.split('.').all(|part| !part.is_empty())
        && !lower_case.starts_with("aws.")
        && !lower_case.starts_with("amazon.")
}

/// Up to 38 significant digits, and from 10^-128 to 10^126.
fn is_number(text: &str) -> bool {
    let Ok(number) = text.parse::<f64>() else {
        return false;
    };
    let mantissa = text.split(['e', 'E']).next().unwrap_or_default();
    let digits = String::from_iter(mantissa.chars().filter(char::is_ascii_digit));
    let significant = digits.trim_matches('0').len();
    let is_zero = significant == 0 && !digits.is_empty();
    is_zero || (significant <= 38 && (1e-128..=1e126).contains(&number.abs()))
}

impl Typed {
    fn new(given: Given) -> std::result::Result<Typed, &'static str> {
        let data_type = given.data_type.unwrap_or_default();
        if data_type.chars().count() > 256 || !is_text(&data_type) {
            return Err("has a type that is too long, or has a character that is not allowed");
        }
        let content = match (
            base_type(&data_type),
            given.string_value,
            given.binary_value,
        ) {
            ("Number", Some(text), None) if !is_number(&text) => {
                return Err("is not a number that SQS can hold");
            }
            (STRING | "Number", Some(text), None) if is_text(&text) => Content::Text(text),
            (STRING, Some(_), None) => return Err("has a character that is not allowed"),
            (BINARY, None, Some(encoded)) => {
                Content::Binary(STANDARD.decode(encoded).map_err(|_| "is not in base64")?)
            }
            (STRING | "Number" | BINARY, ..) => return Err("must have one value, of its type"),
            _ => return Err("must have a type that begins with String, Number or Binary"),
        };
        let typed = Typed { data_type, content };
        if typed.bytes().is_empty() {
            return Err("must have a value that is not empty");
        }
        Ok(typed)
    }

    /// A text that SQS cannot carry, as one that was published natively may be, becomes binary.
    fn of_stored(value: String, data_type: &str) -> Typed {
        let decoded = match base_type(data_type) {
            BINARY => STANDARD.decode(&value).ok(),
            _ => None,
        };
        let (data_type, content) = match decoded {
            Some(bytes) => (data_type, Content::Binary(bytes)),
            None if !is_text(&value) => (BINARY, Content::Binary(value.into_bytes())),
            None if base_type(data_type) == BINARY => (STRING, Content::Text(value)),
            None => (data_type, Content::Text(value)),
        };
        Typed {
            data_type: data_type.to_owned(),
            content,
        }
    }

    fn bytes(&self) -> &[u8] {
        match &self.content {
            Content::Text(text) => text.as_bytes(),
            Content::Binary(bytes) => bytes,
        }
    }
}

impl TypedAttributes {
    pub fn of_message(given: Option<BTreeMap<String, Given>>) -> Result<TypedAttributes> {
        let rule = "has a name that is not allowed: it is up to 256 letters, digits, hyphens, \
            underscores and single dots inside, and does not begin with AWS. or Amazon.";
        TypedAttributes::new(
            "MessageAttributes",
            given,
            |name, _| is_valid_name(name),
            rule,
        )
    }

    pub fn of_system(given: Option<BTreeMap<String, Given>>) -> Result<TypedAttributes> {
        let is_allowed =
            |name: &str, data_type: &str| (name, data_type) == ("AWSTraceHeader", STRING);
        let rule = "is not AWSTraceHeader, as a String";
        TypedAttributes::new("MessageSystemAttributes", given, is_allowed, rule)
    }

    fn new(
        parameter: &str,
        given: Option<BTreeMap<String, Given>>,
        is_allowed: impl Fn(&str, &str) -> bool,
        rule: &'static str,
    ) -> Result<TypedAttributes> {
        let mut all = BTreeMap::new();
        for (name, value) in given.unwrap_or_default() {
            let refuse = |problem| {
                let name: String = name.chars().take(256).collect();
                Fault::invalid(parameter, format!("The attribute '{name}' {problem}."))
            };
            let typed = Typed::new(value).map_err(refuse)?;
            if !is_allowed(&name, &typed.data_type) {
                return Err(refuse(rule));
            }
            all.insert(name, typed);
        }
        Ok(TypedAttributes(all))
    }

    /// Those that a receiver asked for: by name, with `All`, or by a prefix and `.*`.
    pub fn of_stored(mut stored: Attributes, wanted: &[String]) -> TypedAttributes {
        let types: Option<Attributes> = stored
            .remove(TYPES)
            .and_then(|json| serde_json::from_str(&json).ok());
        let types = types.unwrap_or_default();
        let is_wanted = |name: &str| {
            wanted.iter().any(|it| {
                let by_prefix = it.strip_suffix(".*").is_some_and(|it| name.starts_with(it));
                by_prefix || it == name || it == "*" || it.eq_ignore_ascii_case("all")
            })
        };
        let mut all = BTreeMap::new();
        for (name, value) in stored {
            if is_wanted(&name) && !name.starts_with("AWS.") && is_text(&name) {
                let data_type = types.get(&name).filter(|it| is_text(it));
                let typed = Typed::of_stored(value, data_type.map_or(STRING, String::as_str));
                all.insert(name, typed);
            }
        }
        TypedAttributes(all)
    }

    /// What they add to a message's size.
    pub fn size(&self) -> usize {
        let size =
            |(name, it): (&String, &Typed)| name.len() + it.data_type.len() + it.bytes().len();
        self.0.iter().map(size).sum()
    }

    pub fn md5(&self) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        let mut md5 = Md5::new();
        let add = |md5: &mut Md5, bytes: &[u8]| {
            md5.update((bytes.len() as u32).to_be_bytes());
            md5.update(bytes);
        };
        for (name, typed) in &self.0 {
            add(&mut md5, name.as_bytes());
            add(&mut md5, typed.data_type.as_bytes());
            md5.update(match typed.content {
                Content::Text(_) => [1],
                Content::Binary(_) => [2],
            });
            add(&mut md5, typed.bytes());
        }
        Some(hex::encode(md5.finalize()))
    }

    pub fn into_stored(self) -> Attributes {
        let mut stored = Attributes::new();
        let mut types = Map::new();
        for (name, Typed { data_type, content }) in self.0 {
            if data_type != STRING {
                types.insert(name.clone(), data_type.into());
            }
            let value = match content {
                Content::Text(text) => text,
                Content::Binary(bytes) => STANDARD.encode(bytes),
            };
            stored.insert(name, value);
        }
        if !types.is_empty() {
            stored.insert(TYPES.to_owned(), Value::from(types).to_string());
        }
        stored
    }

    pub fn into_members(self) -> Members {
        let mut members = Members::default();
        for (name, Typed { data_type, content }) in self.0 {
            let value = match content {
                Content::Text(text) => Members::default().with("StringValue", text),
                Content::Binary(it) => Members::default().with("BinaryValue", STANDARD.encode(it)),
            };
            members = members.with(&name, value.with("DataType", data_type));
        }
        members
    }
}

pub fn md5_of(body: &str) -> String {
    hex::encode(Md5::digest(body))
}

#[cfg(test)]
mod tests {
    use reknock_testkit::fuzz::{cases, damaged, odd_text, pick};
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_accepted_is_received_as_it_was_sent() {
        let mut accepted = 0;
        for mut rng in cases() {
            let text = odd_text(&mut rng);
            let value = match rng.u8(..4) {
                0 => json!({"DataType": "String", "StringValue": text}),
                1 => json!({"DataType": format!("String.{text}"), "StringValue": "a"}),
                2 => json!({"DataType": "Number", "StringValue": damaged(&mut rng, "-1.5e10")}),
                _ => json!({"DataType": "Binary.x", "BinaryValue": STANDARD.encode(text)}),
            };
            let odd_name = odd_text(&mut rng);
            let name = pick(&mut rng, &["a", "a.b", TYPES, &odd_name]);
            let given = serde_json::from_value(json!({ name: value })).unwrap();
            match TypedAttributes::of_message(Some(given)) {
                Ok(sent) => {
                    let md5 = sent.md5();
                    let received = TypedAttributes::of_stored(sent.into_stored(), &["All".into()]);
                    assert_eq!(received.md5(), md5, "{name}: {value}");
                    accepted += 1;
                }
                Err(fault) => assert!(fault.is_senders()),
            }
        }
        assert!((200..800).contains(&accepted), "{accepted}");
    }
}
