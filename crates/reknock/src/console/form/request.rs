//! From what was posted to an operation's request.
//!
//! A form that edits carries a digest of each value that it began with. So only what the visitor
//! changed is sent, and a field that someone else has changed too is a conflict.

use std::collections::BTreeMap;

use reknock_api::types::Json;
use reknock_engine::{Error, Result};

use super::{CONFIRMED, CREATED_AT, Emptied, Field, Form, Kind};
use crate::console::visit::Values;

pub fn name_of_beginning(field: &Field) -> String {
    format!("was.{}", field.name)
}

/// A form, as it came back.
pub struct Posted<'a> {
    pub form: &'a Form,
    pub values: &'a Values,
}

impl Posted<'_> {
    pub fn text(&self, field: &Field) -> String {
        field.tidy(&self.values.all(field.name).join("\n"))
    }

    /// The digest of the value that the visitor was shown.
    pub fn beginning(&self, field: &Field) -> String {
        let shown = self.values.given(&name_of_beginning(field));
        shown.unwrap_or_else(|| field.digest(&self.form.stored_text(field)))
    }

    fn has_changed(&self, field: &Field) -> bool {
        field.digest(&self.text(field)) != self.beginning(field)
    }

    pub fn was_changed_by_others(&self, field: &Field) -> bool {
        let stored = field.digest(&self.form.stored_text(field));
        stored != self.beginning(field) && stored != field.digest(&self.text(field))
    }

    pub fn is_in_conflict(&self, field: &Field) -> bool {
        self.has_changed(field) && self.was_changed_by_others(field)
    }

    fn filled_among<'n>(&'n self, names: &'n [&str]) -> impl Iterator<Item = &'n Field> {
        let fields = self.form.fields.iter();
        fields.filter(|it| names.contains(&it.name) && !self.text(it).is_empty())
    }

    fn is_sent(&self, field: &Field) -> bool {
        let has_new_rival = matches!(field.emptied, Emptied::ReplacedBy(others)
            if self.filled_among(others).any(|other| self.has_changed(other)));
        // Sent beside its rival, it is refused. Left out, it would be dropped in silence.
        self.has_changed(field)
            || matches!(field.kind, Kind::SomeOf(_))
            || (has_new_rival && !self.text(field).is_empty())
    }

    fn check_object_is_the_same(&self) -> Result<()> {
        let shown = self.values.given(CREATED_AT);
        match shown.zip(self.form.created_at) {
            Some((shown, present)) if shown != present.to_string() => Err(Error::conflict(
                "nothing was done: since this form was opened, what it is about has been deleted, \
                 and another has taken its name. Go back to see that one",
            )),
            _ => Ok(()),
        }
    }

    /// The request's JSON. Its values stay text, so that a payload keeps its bytes.
    pub fn request(&self) -> Result<Vec<u8>> {
        self.check_object_is_the_same()?;
        let fields = &self.form.fields;
        let in_conflict = fields.iter().filter(|it| self.is_in_conflict(it));
        let names = Vec::from_iter(in_conflict.map(|it| format!("`{}`", it.name)));
        if !names.is_empty() {
            return Err(Error::conflict(format!(
                "nothing was saved: someone else has changed {} since this form was opened. To \
                 replace their value with yours, save again",
                names.join(" and ")
            )));
        }
        let mut request: BTreeMap<String, Json> = BTreeMap::new();
        if self.form.confirmed.is_some() {
            request = serde_json::from_str(self.values.text(CONFIRMED))
                .map_err(|_| Error::invalid("this form is incomplete; open it again"))?;
        }
        request.extend(self.form.given.clone());
        let mut unset = Vec::new();
        for field in fields.iter().filter(|field| self.is_sent(field)) {
            let text = self.text(field);
            let value = match field.emptied {
                _ if !text.is_empty() || matches!(field.kind, Kind::SomeOf(_)) => field.read(&text),
                Emptied::Becomes(json) => Ok(Json::from_text(json).expect("it is a JSON literal")),
                Emptied::Unset => {
                    unset.push(field.name);
                    continue;
                }
                Emptied::ReplacedBy(others) if self.filled_among(others).next().is_some() => {
                    continue;
                }
                Emptied::ReplacedBy(others) => {
                    let others = others.iter().filter(|it| **it != field.name);
                    let others = Vec::from_iter(others.map(|it| format!("`{it}`"))).join(" or ");
                    Err(format!("this can be empty only if {others} is filled in"))
                }
                Emptied::Refused => Err("this setting cannot be empty".to_owned()),
            };
            let refused = |problem| Error::invalid(format!("`{}`: {problem}", field.name));
            request.insert(field.name.to_owned(), value.map_err(refused)?);
        }
        if !unset.is_empty() {
            request.insert("unset".to_owned(), serde_json::Value::from(unset).into());
        }
        Ok(serde_json::to_vec(&request).expect("its values are JSON"))
    }
}
