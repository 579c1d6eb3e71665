//! Tenants: what each has waiting, and its quotas.

use super::prelude::*;
use super::{audit, bulk, subscribers};
use crate::console::ui::measures;

/// What it may use, in words.
fn quotas(tenant: &Tenant) -> Vec<String> {
    let quotas = [
        tenant
            .max_subscribers
            .map(|most| format::counted(most, "subscriber", "subscribers")),
        tenant
            .max_concurrency
            .map(|most| format!("{most} requests at once")),
        tenant
            .rate_per_second
            .map(|rate| format!("{rate} publishes a second")),
    ];
    quotas.into_iter().flatten().collect()
}

fn row(tenant: &Tenant) -> [Markup; 6] {
    [
        two_lines(link("tenant", &tenant.id), &tenant.description),
        html! { (format::list(&quotas(tenant))) },
        ui::tally(tenant.subscribers.into(), CALM),
        ui::tally(tenant.ready + tenant.delayed, CALM),
        ui::tally(tenant.dead - tenant.dismissed, BAD),
        ui::tally(tenant.succeeded, CALM),
    ]
}

pub async fn list(visit: &Visit) -> Result<Screen> {
    let query = TenantListQuery {
        limit: ui::PAGE_SIZE,
        cursor: visit.query.given("cursor"),
    };
    let page = visit.call::<TenantList>("", query).await?;
    let advice = "A tenant appears here once a subscriber, a key, a source or a delivery names it.";
    let body = html! {
        (heading(
            "Tenants",
            html! {},
            "Your customers. They take turns, with or without quotas.",
            html! {},
        ))
        .card {
            @if page.items.is_empty() {
                (ui::empty("No tenants yet", advice, html! {}))
            } @else {
                (table(
                    ["Tenant", "~Quotas", "~Subscribers#", "Waiting#", "Dead#", "~Succeeded#"],
                    page.items.iter().map(row),
                ))
                (ui::pager_by_name(visit, &page.next_cursor))
            }
        }
    };
    Ok(Screen::page("Tenants", body))
}

fn tiles(visit: &Visit, tenant: &Tenant) -> Markup {
    let list = |state| ui::deliveries_with(("tenant", &tenant.id), state);
    let tile = |label, count: i64, note, state, alarm: Option<_>| {
        let alarm = alarm.filter(|_| count > 0);
        measures::tile(label, &format::count(count), note, &list(state), alarm)
    };
    html! {
        .tiles {
            (measures::dead_tile(visit, tenant.dead, tenant.dismissed, &list("dead")))
            (tile("Uncertain", tenant.uncertain, "May have arrived", "uncertain", Some(WARN)))
            (tile("Ready", tenant.ready, "Due, and not yet sent", "pending", None))
            (tile("Running", tenant.running, "On their way", "running", None))
            (tile("Delayed", tenant.delayed, "Not yet due", "pending", None))
            (tile("Succeeded", tenant.succeeded, "On record", "succeeded", None))
        }
    }
}

fn limit(value: Option<impl ToString>) -> Option<String> {
    Some(value.map_or("No limit".to_owned(), |it| it.to_string()))
}

pub async fn show(visit: &Visit) -> Result<Screen> {
    visit.permit::<TenantList>()?;
    let tenant = visit.call::<TenantGet>(visit.id(), Nothing {}).await?;
    let query = SubscriberQuery {
        tenant: Some(tenant.id.clone()),
        limit: Some(10),
        ..Default::default()
    };
    let newest = visit.call::<SubscriberList>("", query).await?;
    let rows = subscribers::rows(visit, &newest.items).await?;
    let all = html! { a href=(url("subscribers", &[("tenant", &tenant.id)])) { "See all" } };
    let facts = html! {
        dl.facts.spread {
            (fact("Subscribers now", Some(format::count(tenant.subscribers))))
            (fact("Most subscribers", limit(tenant.max_subscribers)))
            (fact("Requests at once", limit(tenant.max_concurrency)))
            (fact("Publishes a second", limit(tenant.rate_per_second)))
            (fact("Requests a second to each subscriber", limit(tenant.subscriber_rate_per_second)))
            (fact("Aliases", (!tenant.aliases.is_empty()).then(|| format::list(&tenant.aliases))))
        }
    };
    let edit = html! {
        a.button href=(url("events", &[("tenant", &tenant.id)])) { "See its events" }
        (visit.offer::<PortalCreateLink>(
            &url("portal-link", &[("tenant", &tenant.id)]),
            "Portal link…",
            "",
        ))
        (visit.offer::<TenantUpdate>(&visit.to("tenant-edit"), "Edit", ""))
    };
    let more = html! {
        (audit::link_to(visit, "tenant", &tenant.id))
        (visit.offer::<TenantDelete>(&visit.to("tenant-delete"), "Delete…", "small danger"))
    };
    let body = html! {
        (heading(&tenant.id, html! {}, &tenant.description, edit))
        (tiles(visit, &tenant))
        (card("Quotas", more, facts))
        (card("Subscribers", all, rows))
    };
    Ok(Screen::page(&tenant.id, body))
}

pub async fn edit(visit: &Visit) -> Result<Screen> {
    visit.permit::<TenantUpdate>()?;
    let tenant = visit.call::<TenantGet>(visit.id(), Nothing {}).await?;
    let quota = |name, label, hint| {
        field(name, label, Kind::Number)
            .example("No limit")
            .hint(hint)
            .emptied(Emptied::Unset)
    };
    Form::new(format!("Edit {}", tenant.id), "Save", visit.to("tenant"))
        .fields([
            field("description", "Description", Kind::Text)
                .hint("The tenant's keys can read it.")
                .emptied(Emptied::Unset),
            quota(
                "max_subscribers",
                "Most subscribers",
                "Internal ones do not count. Those that it has already stay.",
            ),
            quota(
                "max_concurrency",
                "Requests at once",
                "For all of its receivers together.",
            ),
            quota(
                "rate_per_second",
                "Publishes a second",
                "Further ones are answered 429.",
            ),
            quota(
                "subscriber_rate_per_second",
                "Requests a second to each subscriber",
                "Only an operator can give one of them a higher rate.",
            ),
            field("aliases", "Aliases", Kind::List)
                .hint("Other names by which Svix's clients find it.")
                .emptied(Emptied::Becomes("[]"))
                .advanced(),
        ])
        .editing(&tenant)
        .run::<TenantUpdate>(visit, |_| Screen::done(visit.to("tenant"), "Saved."))
        .await
}

pub async fn delete(visit: &Visit) -> Result<Screen> {
    Form::new(
        format!("Delete {}?", visit.id()),
        "Delete",
        visit.to("tenant"),
    )
    .intro(
        "This removes its settings and all of its subscribers, cancels what waits for those, and \
             ends its keys and portal links. Its records stay.",
    )
    .dangerous()
    .run::<TenantDelete>(visit, |reply| {
        Screen::done("tenants", bulk::discarded("Deleted", &reply))
    })
    .await
}
