//! The one way that the console changes anything: a form that fills in an operation's request.
//!
//! A GET shows the form and a POST runs it. A form without fields is a confirmation, which a
//! button elsewhere may also post to directly.

mod field;
mod request;
mod wording;

use std::collections::BTreeMap;

pub use field::{Emptied, Field, Kind, field, words};
use maud::{Markup, Render, html};
use reknock_api::types::{Json, Time};
use reknock_engine::{Call, Error, Expected, Handler, Result, parse_request};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::request::{Posted, name_of_beginning};
use super::screen::Screen;
use super::ui;
use super::visit::Visit;
use crate::web::reply::status_of;

const CONFIRMED: &str = "confirmed";
const CREATED_AT: &str = "was.created_at";

#[derive(Default)]
pub struct Form {
    title: String,
    submit: String,
    back: String,
    intro: Markup,
    fields: Vec<Field>,
    /// The settings that it edits, by field.
    stored: BTreeMap<String, Json>,
    /// Values that it starts with, and that are sent like any that were typed.
    suggested: BTreeMap<String, Json>,
    /// Parts of the request that the page's address gives, and nobody types.
    given: BTreeMap<String, Json>,
    /// A request that goes through the browser, so that what is done is what was shown.
    confirmed: Option<Json>,
    expected: Expected,
    /// Tells its object from a later one with the same name.
    created_at: Option<Time>,
    is_dangerous: bool,
}

fn as_json(object: &impl Serialize) -> Json {
    Json::new(object).expect("the API's types are JSON")
}

fn fields_of(object: &impl Serialize) -> BTreeMap<String, Json> {
    as_json(object)
        .parse()
        .expect("the API's types are JSON objects")
}

fn text_in(values: &BTreeMap<String, Json>, field: &Field) -> Option<String> {
    Some(field.tidy(&field.write(values.get(field.name)?)))
}

impl Form {
    /// `back` is where Cancel leads.
    pub fn new(
        title: impl Into<String>,
        submit: impl Into<String>,
        back: impl Into<String>,
    ) -> Form {
        Form {
            title: title.into(),
            submit: submit.into(),
            back: back.into(),
            ..Form::default()
        }
    }

    pub fn intro(self, intro: impl Render) -> Form {
        Form {
            intro: intro.render(),
            ..self
        }
    }

    pub fn fields(mut self, fields: impl IntoIterator<Item = Field>) -> Form {
        self.fields.extend(fields);
        self
    }

    /// Starts from an object's settings. Then only changes are sent.
    pub fn editing(self, object: &impl Serialize) -> Form {
        Form {
            stored: fields_of(object),
            ..self
        }
    }

    /// Keeps it from acting on an object that has taken this one's name since it was shown.
    pub fn about(self, created_at: Time) -> Form {
        Form {
            created_at: Some(created_at),
            ..self
        }
    }

    pub fn suggesting(self, values: &impl Serialize) -> Form {
        Form {
            suggested: fields_of(values),
            ..self
        }
    }

    pub fn confirming(self, request: &impl Serialize) -> Form {
        Form {
            confirmed: Some(as_json(request)),
            ..self
        }
    }

    pub fn given(mut self, name: &str, value: impl Into<serde_json::Value>) -> Form {
        self.given.insert(name.to_owned(), value.into().into());
        self
    }

    /// For an operation that both makes and changes: which of the two is meant.
    pub fn expecting(self, expected: Expected) -> Form {
        Form { expected, ..self }
    }

    pub fn dangerous(self) -> Form {
        Form {
            is_dangerous: true,
            ..self
        }
    }

    /// Shows the form, or carries it out on the page's object. A refusal keeps what was typed.
    pub async fn run<O: Handler>(
        self,
        visit: &Visit,
        done: impl FnOnce(O::Reply) -> Screen,
    ) -> Result<Screen>
    where
        O::Request: DeserializeOwned,
    {
        Ok(match self.carry_out::<O>(visit).await? {
            Ok(reply) => done(reply).remarking(self.remark_on_others(visit)),
            Err(form) => form,
        })
    }

    /// For an operation that changes nothing. Its result is shown above the form.
    pub async fn preview<O: Handler>(
        self,
        visit: &Visit,
        result: impl FnOnce(O::Reply) -> Markup,
    ) -> Result<Screen>
    where
        O::Request: DeserializeOwned,
    {
        Ok(match self.carry_out::<O>(visit).await? {
            Ok(reply) => Screen::page(
                &self.title,
                html! { (result(reply)) (self.render(visit, None)) },
            ),
            Err(form) => form,
        })
    }

    /// The operation's reply, or else the form to show.
    async fn carry_out<O: Handler>(
        &self,
        visit: &Visit,
    ) -> Result<std::result::Result<O::Reply, Screen>>
    where
        O::Request: DeserializeOwned,
    {
        visit.permit::<O>()?;
        let Some(posted) = self.posted(visit) else {
            return Ok(Err(Screen::page(&self.title, self.render(visit, None))));
        };
        let call = Call {
            expected: self.expected,
            ..visit.call_on(visit.id())
        };
        let unparsed =
            |error: Error| Error::new(error.code, wording::without_parser(&error.message));
        let outcome = match posted
            .request()
            .and_then(|json| parse_request(&json).map_err(unparsed))
        {
            Ok(request) => visit.engine.call::<O>(&call, request).await,
            Err(error) => Err(error),
        };
        Ok(outcome.map_err(|error| Screen::Page {
            status: status_of(error.code),
            body: self.render(visit, Some(&error)),
            title: self.title.clone(),
        }))
    }

    fn posted<'a>(&'a self, visit: &'a Visit) -> Option<Posted<'a>> {
        let values = visit.posted.as_ref()?;
        Some(Posted { form: self, values })
    }

    fn stored_text(&self, field: &Field) -> String {
        text_in(&self.stored, field).unwrap_or_default()
    }

    fn remark_on_others(&self, visit: &Visit) -> Option<String> {
        let posted = self.posted(visit)?;
        let changed = self
            .fields
            .iter()
            .filter(|it| posted.was_changed_by_others(it));
        let labels = Vec::from_iter(changed.map(|it| format!("“{}”", it.label))).join(" and ");
        (!labels.is_empty())
            .then(|| format!("Someone else changed {labels} meanwhile, and that was kept."))
    }

    fn control(&self, field: &Field, posted: Option<&Posted<'_>>, error: Option<&Error>) -> Markup {
        let stored = self.stored_text(field);
        let is_in_conflict = posted.is_some_and(|it| it.is_in_conflict(field));
        let text = match posted {
            Some(posted) => posted.text(field),
            None => text_in(&self.suggested, field).unwrap_or_else(|| stored.clone()),
        };
        // Once the other value has been shown, saving again replaces it.
        let beginning = match posted.filter(|_| !is_in_conflict) {
            Some(posted) => posted.beginning(field),
            None => field.digest(&stored),
        };
        let is_at_fault = error.is_some_and(|error| wording::blames(&error.message, field));
        html! {
            (field.render(&text, is_at_fault))
            @if is_in_conflict {
                p.callout.warn {
                    @if stored.is_empty() {
                        "It is now empty."
                    } @else {
                        "It is now " code { (stored) }
                    }
                }
            }
            @if !self.stored.is_empty() {
                input type="hidden" name=(name_of_beginning(field)) value=(beginning);
            }
        }
    }

    fn render(&self, visit: &Visit, error: Option<&Error>) -> Markup {
        let posted = self.posted(visit);
        let control = |field: &Field| self.control(field, posted.as_ref(), error);
        let problem = error.map(|error| wording::with_labels(&error.message, &self.fields));
        let confirmed = match &posted {
            Some(posted) => posted.values.given(CONFIRMED),
            None => self.confirmed.clone().map(Json::into_text),
        };
        let created_at = match &posted {
            Some(posted) => posted.values.given(CREATED_AT),
            None => self.created_at.map(|time| time.to_string()),
        };
        let (advanced, usual): (Vec<&Field>, Vec<&Field>) =
            self.fields.iter().partition(|field| field.is_advanced);
        html! {
            form.card.form method="post" autocomplete="off" {
                h1 { (self.title) }
                .intro { (self.intro) }
                @if let Some(problem) = problem { (ui::problem(&visit.wording(&problem))) }
                (visit.form_tokens())
                @if let Some(request) = confirmed {
                    input type="hidden" name=(CONFIRMED) value=(request);
                }
                @if let Some(time) = created_at {
                    input type="hidden" name=(CREATED_AT) value=(time);
                }
                @for field in &usual { (control(field)) }
                @if !advanced.is_empty() {
                    details.more open[error.is_some()] {
                        summary { "More settings" }
                        @for field in &advanced { (control(field)) }
                    }
                }
                .actions {
                    button.button.primary.danger[self.is_dangerous] { (self.submit) }
                    a.button.quiet href={ "./" (self.back) } { "Go back" }
                }
            }
        }
    }
}
