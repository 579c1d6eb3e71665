//! The parts that pages are made of.

pub mod badge;
pub mod chart;
pub mod format;
pub mod layout;
pub mod measures;
pub mod payload;

use maud::{Markup, Render, html};
use reknock_client::types::ListQuery;
use reknock_engine::{Error, Subject};

use super::visit::Visit;

/// Rows on one page of a list.
pub const PAGE_SIZE: Option<u32> = Some(30);

/// A relative link. Empty values are left out.
pub fn url(page: &str, query: &[(&str, &str)]) -> String {
    let given = query.iter().filter(|(_, value)| !value.is_empty());
    match form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish() {
        query if query.is_empty() => format!("./{page}"),
        query => format!("./{page}?{query}"),
    }
}

pub fn url_of(page: &str, id: &str) -> String {
    url(page, &[("id", id)])
}

/// An object's id, leading to its page.
pub fn link(page: &str, id: &str) -> Markup {
    html! { a href=(url_of(page, id)) { (id) } }
}

/// The list of a subject's deliveries in one state, or in all if it is empty.
pub fn deliveries_url(subject: &Subject, state: &str) -> String {
    let filter = match subject {
        Subject::Subscriber(id) => ("subscriber_id", id.as_str()),
        Subject::Queue(name) => ("queue", name.as_str()),
        Subject::Everything | Subject::OneOff => ("", ""),
    };
    url("deliveries", &[filter, ("state", state)])
}

/// One of the engine's messages, with its `names` set as code.
pub fn sentence(message: &str) -> Markup {
    let (first, rest) = message.split_at(message.ceil_char_boundary(1));
    html! {
        @for (index, part) in format!("{}{rest}", first.to_uppercase()).split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

pub fn problem(error: &Error) -> Markup {
    html! { p.callout.bad role="alert" { (sentence(&error.message)) } }
}

pub fn heading(title: &str, badge: Markup, about: impl Render, actions: Markup) -> Markup {
    html! {
        header.heading {
            div { .title { h1 { (title) } (badge) } p.muted { (about) } }
            .actions { (actions) }
        }
    }
}

pub fn card(title: &str, aside: Markup, body: Markup) -> Markup {
    html! { section.card { header { h2 { (title) } .actions { (aside) } } (body) } }
}

/// Stands in for a list with nothing in it, and teaches the first step.
pub fn empty(title: &str, advice: &str, next: Markup) -> Markup {
    html! { .empty { h2 { (title) } p { (sentence(advice)) } (next) } }
}

/// A command that does something through the API.
pub fn curl(visit: &Visit, path: &str, body: &str) -> Markup {
    html! {
        pre tabindex="0" {
            "curl " (visit.origin) "/v1/" (path) " \\\n  -H \"Authorization: Bearer $REKNOCK_API_KEY\" \\\n  -d '" (body) "'"
        }
    }
}

/// A column's name may start with `~` if phones can do without it, and end in `#` if it has numbers.
pub fn table<const N: usize>(columns: [&str; N], rows: impl IntoIterator<Item = [Markup; N]>) -> Markup {
    html! {
        table {
            thead { tr {
                @for name in columns {
                    th.wide[name.starts_with('~')].number[name.ends_with('#')] scope="col" { (name.trim_matches(['~', '#'])) }
                }
            } }
            tbody {
                @for row in rows {
                    tr { @for (name, cell) in columns.iter().zip(row) {
                        td.wide[name.starts_with('~')].number[name.ends_with('#')] { (cell) }
                    } }
                }
            }
        }
    }
}

/// A cell with a quieter second line.
pub fn two_lines(first: impl Render, second: impl Render) -> Markup {
    html! { .first { (first) } .second { (second) } }
}

/// A count that is only loud when it is not zero.
pub fn tally(number: i64, tone: badge::Tone) -> Markup {
    html! { span class=(if number == 0 { "muted" } else { tone.0 }) { (format::count(number)) } }
}

/// One row of a `dl.facts`, if there is a value.
pub fn fact(name: &str, value: Option<impl Render>) -> Markup {
    html! { @if let Some(value) = value { div { dt { (name) } dd { (value) } } } }
}

pub fn code(text: impl Render) -> Markup {
    html! { code { (text) } }
}

pub fn list_query(visit: &Visit) -> ListQuery {
    ListQuery { limit: PAGE_SIZE, cursor: visit.query.given("cursor"), ..ListQuery::default() }
}

pub fn pager(visit: &Visit, next_cursor: &Option<String>) -> Markup {
    let is_first = visit.query.given("cursor").is_none();
    html! {
        @if !is_first || next_cursor.is_some() {
            nav.pager aria-label="Pages" {
                @if !is_first { a.button href=(visit.requery(visit.page, "cursor", "")) { "Newest" } }
                @if let Some(cursor) = next_cursor { a.button rel="next" href=(visit.requery(visit.page, "cursor", cursor)) { "Older" } }
            }
        }
    }
}

/// Links that each set one field of the query. A choice is its value and its label.
pub fn tabs(visit: &Visit, name: &str, current: &str, choices: &[(&str, &str)]) -> Markup {
    html! {
        nav.tabs aria-label=(name) {
            @for (value, label) in choices {
                a href=(visit.requery(visit.page, name, value)) aria-current=[(*value == current).then_some("true")] { (label) }
            }
        }
    }
}

/// Narrows a list. A filter is its name and its label; the list's other fields are kept.
pub fn filters(visit: &Visit, filters: &[(&str, &str)]) -> Markup {
    let is_filter = |name: &str| filters.iter().any(|(filter, _)| *filter == name);
    let is_narrowed = filters.iter().any(|(name, _)| visit.query.given(name).is_some());
    html! {
        details.filters open[is_narrowed] {
            summary { "Filter" }
            form action=(visit.page) {
                @for (name, value) in &visit.query.0 {
                    @if !is_filter(name) && name != "cursor" { input type="hidden" name=(name) value=(value); }
                }
                @for (name, label) in filters {
                    label.field {
                        (visit.wording(label))
                        input type=(if matches!(*name, "since" | "until") { "datetime-local" } else { "text" })
                            name=(name) value=(visit.query.text(name)) autocapitalize="off" spellcheck="false";
                    }
                }
                .actions { button.button { "Apply" } @if is_narrowed { a.button.quiet href=(visit.page) { "Clear" } } }
            }
        }
    }
}

/// The page that shows a secret, in answer to a POST and at no address of its own.
pub fn secret(title: &str, advice: &str, secret: &str, onward: &str) -> super::screen::Screen {
    let body = html! {
        section.card.form {
            h1 { (title) }
            .intro { (advice) }
            pre.secret tabindex="0" { (secret) }
            .actions { a.button.primary href=(onward) { "Done" } }
        }
    };
    super::screen::Screen::page(title, body)
}
