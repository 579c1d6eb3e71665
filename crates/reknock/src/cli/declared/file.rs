//! Reading a settings file, and saying on which line a mistake is.

use std::collections::BTreeMap;

use anyhow::Context;
use reknock_api::types::Json;
use reknock_core::json::without_bom;
use serde_json::{Map, Number, Value};
use toml::Spanned;

use super::KINDS;
use super::variables::filled_in;
use crate::cli::Exit;
use crate::cli::fields::read_input;

type Entry = Spanned<BTreeMap<Spanned<String>, toml::Value>>;

pub struct SettingsFile {
    path: String,
    text: String,
    lists: BTreeMap<Spanned<String>, Vec<Entry>>,
}

fn as_json(value: &toml::Value) -> anyhow::Result<Value> {
    Ok(match value {
        toml::Value::String(text) => filled_in(text)?.into(),
        toml::Value::Integer(number) => (*number).into(),
        toml::Value::Float(number) => Number::from_f64(*number)
            .context("a number must be finite")?
            .into(),
        toml::Value::Boolean(flag) => (*flag).into(),
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => items.iter().map(as_json).collect::<anyhow::Result<_>>()?,
        toml::Value::Table(fields) => {
            let mut object = Map::new();
            for (name, value) in fields {
                object.insert(name.clone(), as_json(value)?);
            }
            object.into()
        }
    })
}

impl SettingsFile {
    pub fn read(path: &str) -> anyhow::Result<SettingsFile> {
        SettingsFile::parse(path, &read_input(path)?)
    }

    fn parse(path: &str, bytes: &[u8]) -> anyhow::Result<SettingsFile> {
        let text = str::from_utf8(without_bom(bytes))
            .map_err(|_| Exit::usage(format!("{path} is not UTF-8; save it in that encoding")))?;
        let mut file = SettingsFile {
            path: path.to_owned(),
            // A text of several lines must not depend on where the file was saved.
            text: text.replace("\r\n", "\n"),
            lists: BTreeMap::new(),
        };
        file.lists = toml::from_str(&file.text).map_err(|error| {
            let problem = if error.message().ends_with("expected a sequence") {
                "settings go under a heading with two brackets, such as [[queue]]"
            } else {
                error.message()
            };
            file.mistake(error.span().unwrap_or_default().start, problem)
        })?;
        Ok(file)
    }

    pub fn is_empty(&self) -> bool {
        self.lists.values().all(Vec::is_empty)
    }

    fn at(&self, offset: usize, problem: &str) -> String {
        let before = self.text.bytes().take(offset);
        let line = before.filter(|byte| *byte == b'\n').count() + 1;
        format!("{}, line {line}: {problem}", self.path)
    }

    fn mistake(&self, offset: usize, problem: &str) -> anyhow::Error {
        Exit::usage(self.at(offset, problem))
    }

    /// The file as `settings/apply` takes it, with its variables filled in.
    pub fn settings(&self) -> anyhow::Result<Json> {
        let mut settings = Map::new();
        for (kind, entries) in &self.lists {
            if !KINDS.iter().any(|(known, _)| known == kind.get_ref()) {
                let known = KINDS.map(|(known, _)| known).join(", ");
                let problem = format!("there is no [[{}]]; there are {known}", kind.get_ref());
                return Err(self.mistake(kind.span().start, &problem));
            }
            let mut list = Vec::new();
            for entry in entries {
                let mut fields = Map::new();
                for (field, value) in entry.get_ref() {
                    let name = field.get_ref();
                    let value = as_json(value).map_err(|problem| {
                        self.mistake(field.span().start, &format!("`{name}`: {problem}"))
                    })?;
                    fields.insert(name.clone(), value);
                }
                list.push(Value::from(fields));
            }
            settings.insert(kind.get_ref().clone(), list.into());
        }
        Ok(Json::new(&settings)?)
    }

    /// Puts a line in place of the `queue[2]: ` that the server's message begins with.
    pub fn locate(&self, message: &str) -> String {
        let located = || {
            let (place, problem) = message.split_once("]: ")?;
            let (kind, index) = place.split_once('[')?;
            let (_, entries) = self.lists.iter().find(|(it, _)| it.get_ref() == kind)?;
            let entry = entries.get(index.parse::<usize>().ok()?)?;
            let named = problem.split('`').nth(1).unwrap_or_default();
            let named = named.split(['.', '[']).next().unwrap_or_default();
            let mut fields = entry.get_ref().keys();
            let field = fields.find(|it| {
                it.get_ref().trim_end_matches("_json") == named.trim_end_matches("_json")
            });
            Some(self.at(field.map_or(entry.span(), Spanned::span).start, problem))
        };
        located().unwrap_or_else(|| message.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use reknock_testkit::fuzz::{cases, damaged, odd_text};
    use serde_json::json;

    use super::*;
    use crate::cli::declared::writing::table;

    fn read(text: &str) -> anyhow::Result<Value> {
        let settings = SettingsFile::parse("a.toml", text.as_bytes())?.settings()?;
        Ok(settings.parse()?)
    }

    #[test]
    fn an_export_is_read_back_however_it_is_saved_and_a_mistake_has_its_line() {
        for mut rng in cases() {
            let name = odd_text(&mut rng);
            let mut fields = json!({
                "description": format!("${{{}", odd_text(&mut rng)),
                "metadata": { odd_text(&mut rng): [odd_text(&mut rng), rng.i64(..), 0.5, true] },
            });
            let text = table("queue", "name", &name, fields.as_object().unwrap());
            fields["name"] = name.into();
            let expected = json!({"queue": [fields]});
            assert_eq!(read(&text).unwrap(), expected, "{text}");
            let on_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            assert_eq!(read(&on_windows).unwrap(), expected, "{text}");
            if let Err(mistake) = read(&damaged(&mut rng, &text)) {
                assert!(
                    mistake.to_string().starts_with("a.toml, line "),
                    "{mistake}"
                );
            }
        }
    }
}
