//! One box for whatever a customer quotes: an id, a key, their tenant, or part of their URL.

use url::Url;

use super::prelude::*;
use super::{deliveries, events, subscribers};

const SHOWN: usize = 20;
/// Parts of names and URLs are looked for among this many of the newest subscribers, and of an
/// origin's newest deliveries.
const SEARCHED: u32 = 1000;

/// Those whose URL begins with the text. Only the origin has an index.
async fn find_one_offs(visit: &Visit, text: &str) -> Result<Vec<Delivery>> {
    let url = match text {
        _ if text.contains("://") => Url::parse(text),
        _ if text.contains('.') => Url::parse(&format!("https://{text}")),
        _ => return Ok(Vec::new()),
    };
    let Ok(url) = url else {
        return Ok(Vec::new());
    };
    let is_an_origin = url.path() == "/" && url.query().is_none();
    let query = DeliveryQuery {
        origin: Some(url.to_string()),
        limit: Some(if is_an_origin { SHOWN as u32 } else { SEARCHED }),
        ..Default::default()
    };
    let page = found(visit.call::<DeliveryList>("", query).await)?;
    let mut deliveries = page.map(|page| page.items).unwrap_or_default();
    deliveries.retain(|delivery| {
        let own = delivery.url.as_deref().and_then(|it| Url::parse(it).ok());
        is_an_origin || own.is_some_and(|own| own.as_str().starts_with(url.as_str()))
    });
    Ok(deliveries)
}

async fn find_deliveries(visit: &Visit, text: &str) -> Result<Vec<Delivery>> {
    let wanted = || Some(text.to_owned());
    let few = || DeliveryQuery {
        limit: Some(SHOWN as u32),
        ..Default::default()
    };
    // A delivery's id is also its key, unless it has a better one.
    let mut queries = vec![
        DeliveryQuery {
            event_id: wanted(),
            ..few()
        },
        DeliveryQuery {
            idempotency_key: wanted(),
            ..few()
        },
    ];
    if visit.is_operator() {
        queries.push(DeliveryQuery {
            tenant: wanted(),
            ..few()
        });
    }
    let mut deliveries = find_one_offs(visit, text).await?;
    for query in queries {
        let page = found(visit.call::<DeliveryList>("", query).await)?;
        deliveries.extend(page.into_iter().flat_map(|page| page.items));
    }
    deliveries.extend(found(visit.call::<DeliveryGet>(text, Nothing {}).await)?);
    deliveries.sort_by(|one, other| other.id.cmp(&one.id));
    deliveries.dedup_by(|one, other| one.id == other.id);
    deliveries.truncate(SHOWN);
    Ok(deliveries)
}

/// Several tenants and sources may each have an event with the id.
async fn find_events(visit: &Visit, id: &str) -> Result<Vec<Event>> {
    let mut events = Vec::new();
    for scope in visit
        .engine
        .events_with_id(&visit.call_on(id))
        .await?
        .into_iter()
        .take(SHOWN)
    {
        let event = found(visit.call::<EventGet>(id, scope).await)?;
        // Only its row is shown.
        events.extend(event.map(|event| event.with_payload(None, None)));
    }
    Ok(events)
}

async fn find_subscribers(visit: &Visit, text: &str) -> Result<Vec<Subscriber>> {
    let mut subscribers =
        Vec::from_iter(found(visit.call::<SubscriberGet>(text, Nothing {}).await)?);
    if visit.is_operator() {
        let query = SubscriberQuery {
            tenant: Some(text.to_owned()),
            limit: Some(SHOWN as u32),
            ..Default::default()
        };
        subscribers.extend(
            found(visit.call::<SubscriberList>("", query).await)?
                .map(|page| page.items)
                .unwrap_or_default(),
        );
    }
    let query = SubscriberQuery {
        limit: Some(SEARCHED),
        ..Default::default()
    };
    let (newest, part) = (
        visit.call::<SubscriberList>("", query).await?.items,
        text.to_lowercase(),
    );
    subscribers.extend(newest.into_iter().filter(|subscriber| {
        let url = subscriber
            .endpoint
            .as_ref()
            .map_or("", |endpoint| &endpoint.url);
        [&subscriber.id, &subscriber.description, url]
            .iter()
            .any(|field| field.to_lowercase().contains(&part))
    }));
    let mut seen = std::collections::HashSet::new();
    subscribers.retain(|subscriber| seen.insert(subscriber.id.clone()));
    subscribers.truncate(SHOWN);
    Ok(subscribers)
}

pub async fn show(visit: &Visit) -> Result<Screen> {
    let text = visit.query.text("q").trim();
    let (deliveries, subscribers) = (
        find_deliveries(visit, text).await?,
        find_subscribers(visit, text).await?,
    );
    let events = find_events(visit, text).await?;
    let is_tenant = visit.is_operator() && deliveries.iter().any(|it| it.tenant == text);
    if let ([only], [], 0 | 1) = (deliveries.as_slice(), subscribers.as_slice(), events.len())
        && !is_tenant
    {
        return Ok(Screen::go_to(url_of("delivery", &only.id)));
    }
    let queue = if visit.may::<QueueGet>() {
        found(visit.call::<QueueGet>(text, Nothing {}).await)?
    } else {
        None
    };
    let subscriber_table = subscribers::rows(visit, &subscribers).await?;
    let is_empty =
        deliveries.is_empty() && subscribers.is_empty() && events.is_empty() && queue.is_none();
    let advice = "Ids and keys must match exactly, and records are removed after the \
        retention period. If the event was never published, it is not here: \
        search for the subscriber to see what it did get. A URL is looked for among the newest \
        1,000 deliveries to its host.";
    let body = html! {
        (heading("Search", html! {}, html! { "Results for " (code(text)) }, html! {}))
        @if is_tenant { (card("Tenant", html! {}, html! { p.padded { (link("tenant", text)) } })) }
        @if !events.is_empty() { (card("Events", html! {}, events::rows(visit, &events))) }
        @if !deliveries.is_empty() {
            (card(
                "Deliveries",
                html! {
                    @if deliveries.len() >= SHOWN {
                        span.muted { "The newest " (deliveries.len()) }
                    }
                },
                deliveries::rows(visit, &deliveries),
            ))
        }
        @if !subscribers.is_empty() {
            (card(&visit.wording("Subscribers"), html! {}, subscriber_table))
        }
        @if let Some(queue) = queue {
            (card("Queue", html! {}, html! { p.padded { (link("queue", &queue.name)) } }))
        }
        @if is_empty {
            .card { (ui::empty("Nothing was found", &visit.wording(advice), html! {})) }
        }
    };
    Ok(Screen::page("Search", body))
}
