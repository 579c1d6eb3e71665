//! The catalogue of event types, which customers read in the portal.

use super::prelude::*;
use crate::console::ui::payload;

fn standing(event_type: &EventType) -> Markup {
    html! {
        @if event_type.archived { (badge::badge(CALM, "archived")) }
        @else if event_type.deprecated { (badge::badge(WARN, "deprecated")) }
    }
}

pub async fn list(visit: &Visit) -> Result<Screen> {
    let query = EventTypeQuery {
        include_archived: Some(visit.is_operator()),
        limit: ui::PAGE_SIZE,
        cursor: visit.query.given("cursor"),
    };
    let page = visit.call::<EventTypeList>("", query).await?;
    let row = |it: &EventType| {
        let summary = it.description.lines().next().unwrap_or_default();
        [
            two_lines(link("event-type", &it.name), summary),
            standing(it),
        ]
    };
    let advice = if visit.is_operator() {
        "Declare the types that you publish, and customers can pick from them in the portal."
    } else {
        "None has been described. You can still receive every event."
    };
    let create = visit.offer::<EventTypeCreate>("event-type-new", "New event type", "primary");
    let body = html! {
        (heading("Event types", html! {}, "The kinds of event that are sent.", create))
        .card {
            @if page.items.is_empty() {
                (ui::empty("No event types yet", advice, html! {}))
            } @else {
                (table(["Type", "Standing#"], page.items.iter().map(row)))
                (ui::pager_by_name(visit, &page.next_cursor))
            }
        }
    };
    Ok(Screen::page("Event types", body))
}

fn json_card(title: &str, json: &Option<Json>) -> Markup {
    html! {
        @if let Some(json) = json {
            (card(
                title,
                html! {},
                html! { .padded { (payload::view(json.text().as_bytes(), true)) } },
            ))
        }
    }
}

pub async fn show(visit: &Visit) -> Result<Screen> {
    let event_type = visit.call::<EventTypeGet>(visit.id(), Nothing {}).await?;
    let actions = html! {
        (visit.offer::<EventList>(
            &url("events", &[("type", &event_type.name)]),
            "See its events",
            "",
        ))
        (visit.offer::<EventTypeCreate>(&visit.to("event-type-edit"), "Edit", ""))
        (visit.offer::<EventTypeDelete>(&visit.to("event-type-delete"), "Delete…", "danger"))
    };
    let flags = Some(&event_type.feature_flags).filter(|flags| !flags.is_empty());
    let rule = if event_type.enforce {
        "Refused unless they meet the schema"
    } else {
        "Not checked"
    };
    let settings = html! {
        dl.facts.spread {
            (fact("Payloads", Some(rule)))
            (fact("Only for links with the flags", flags.map(|flags| format::list(flags))))
            (fact("Changed", Some(when(event_type.updated_at, visit.now))))
        }
    };
    let body = html! {
        (heading(&event_type.name, standing(&event_type), &event_type.description, actions))
        (json_card("Example", &event_type.example))
        (json_card("Schema", &event_type.schema))
        @if visit.is_operator() { (card("Settings", html! {}, settings)) }
    };
    Ok(Screen::page(&event_type.name, body))
}

fn fields() -> [Field; 7] {
    [
        field("description", "Description", Kind::Prose)
            .hint("Customers read it in the portal.")
            .emptied(Emptied::Becomes("\"\"")),
        field("example", "Example", Kind::Json)
            .hint("What a test sends.")
            .emptied(Emptied::Unset),
        field("schema", "JSON Schema", Kind::Json).emptied(Emptied::Unset),
        field(
            "enforce",
            "A payload that fails the schema",
            Kind::Either("Is refused", "Is published (default)"),
        ),
        field(
            "deprecated",
            "Customers are told",
            Kind::Either("That it is going away", "Nothing (default)"),
        )
        .advanced(),
        field(
            "archived",
            "Customers can choose it",
            Kind::Either("No longer", "Yes (default)"),
        )
        .advanced(),
        field(
            "feature_flags",
            "Only for links with one of these flags",
            Kind::List,
        )
        .emptied(Emptied::Becomes("[]"))
        .advanced(),
    ]
}

pub async fn create(visit: &Visit) -> Result<Screen> {
    Form::new("New event type", "Create event type", "event-types")
        .fields([field("name", "Name", Kind::Text)
            .example("order.paid")
            .required()])
        .fields(fields())
        .expecting(Expected::Absent)
        .run::<EventTypeCreate>(visit, |it| {
            Screen::done(url_of("event-type", &it.name), "Created.")
        })
        .await
}

pub async fn edit(visit: &Visit) -> Result<Screen> {
    let event_type = visit.call::<EventTypeGet>(visit.id(), Nothing {}).await?;
    Form::new(
        format!("Edit {}", event_type.name),
        "Save",
        visit.to("event-type"),
    )
    .given("name", visit.id())
    .fields(fields())
    .about(event_type.created_at)
    .editing(&event_type)
    .expecting(Expected::Present)
    .run::<EventTypeCreate>(visit, |_| Screen::done(visit.to("event-type"), "Saved."))
    .await
}

pub async fn delete(visit: &Visit) -> Result<Screen> {
    Form::new(
        format!("Delete {}?", visit.id()),
        "Delete",
        visit.to("event-type"),
    )
    .intro("Its events and subscribers stay, and it can still be published.")
    .dangerous()
    .run::<EventTypeDelete>(visit, |_| Screen::done("event-types", "Deleted."))
    .await
}
