//! Changing subscribers.

use super::endpoint;
use super::prelude::*;

fn queue_field() -> Field {
    field("queue", "Queue", Kind::Text)
        .hint("Put each event in this queue for workers to pull, in place of a URL.")
}

async fn declared_types(visit: &Visit) -> Result<Vec<EventType>> {
    let query = EventTypeQuery {
        limit: Some(1000),
        ..Default::default()
    };
    Ok(visit.call::<EventTypeList>("", query).await?.items)
}

/// The settings that choose and order events.
async fn routing_fields(visit: &Visit) -> Result<Vec<Field>> {
    let summary = |it: EventType| {
        let first_line = it.description.lines().next().unwrap_or_default();
        let warning = if it.deprecated { " (deprecated)" } else { "" };
        (it.name, format!("{first_line}{warning}"))
    };
    let offered = Vec::from_iter(declared_types(visit).await?.into_iter().map(summary));
    let types = if offered.is_empty() {
        Kind::List
    } else {
        Kind::Ticks(offered)
    };
    let source = field("source", "Source", Kind::Text)
        .hint("An inbound source, or `reknock` for its own reports. Empty is published events.")
        .emptied(Emptied::Unset);
    let mut fields = vec![
        field("description", "Description", Kind::Text).emptied(Emptied::Becomes("\"\"")),
        field("event_types", "Event types", types)
            .example("order.*, user.created")
            .hint("With none, it gets every type.")
            .emptied(Emptied::Becomes("[]")),
        field("filter", "Filter", Kind::Json)
            .example(r#"{"/data/region": ["eu", "uk"]}"#)
            .hint("Only payloads that have these values at these JSON Pointers.")
            .emptied(Emptied::Becomes("{}"))
            .advanced(),
        field("attribute_filter", "Attribute filter", Kind::Json)
            .example(r#"{"region": ["eu", "uk"]}"#)
            .hint("Only events whose attributes have these values.")
            .emptied(Emptied::Becomes("{}"))
            .advanced(),
        field("channels", "Channels", Kind::List)
            .hint("Only events that are in one of these. With none, it gets all.")
            .emptied(Emptied::Becomes("[]"))
            .advanced(),
        field("ordering", "Ordering", Kind::OneOf(words::<Ordering>()))
            .example("none")
            .hint(
                "By subject: `fifo` sends one at a time in order, and `latest` also drops older \
                 versions.",
            )
            .advanced(),
    ];
    if visit.is_operator() {
        let choices = Kind::Either("Hidden from its tenant", "Shown to its tenant (default)");
        let internal = field("internal", "Internal", choices)
            .hint("The tenant's keys and portal see neither an internal one nor its deliveries.");
        fields.extend([source.advanced(), internal.advanced()]);
    }
    Ok(fields)
}

pub async fn create(visit: &Visit) -> Result<Screen> {
    // Ids are shared by all tenants, so only an operator chooses one.
    let of_operator = [
        field("id", "Id", Kind::Text).example("Made if empty"),
        field("tenant", "Tenant", Kind::Text)
            .example("default")
            .hint("It gets only this tenant's events. `*` is every tenant."),
        queue_field().advanced(),
    ];
    Form::new(
        visit.wording("New subscriber"),
        visit.wording("Create subscriber"),
        "subscribers",
    )
    .fields([if visit.is_operator() {
        endpoint::url_field()
    } else {
        endpoint::url_field().required()
    }])
    .fields(Vec::from_iter(
        of_operator.into_iter().filter(|_| visit.is_operator()),
    ))
    .fields(routing_fields(visit).await?)
    .fields([endpoint::secret_field()])
    .fields(endpoint::fields(visit))
    .suggesting(&serde_json::json!({
        "source": visit.query.given("source"),
        "tenant": visit.query.given("tenant"),
    }))
    .expecting(Expected::Absent)
    .run::<SubscriberCreate>(visit, |created| {
        Screen::done(
            url_of("subscriber", &created.id),
            "Created. Send a test to see it work.",
        )
    })
    .await
}

pub async fn edit(visit: &Visit) -> Result<Screen> {
    let subscriber = visit.call::<SubscriberGet>(visit.id(), Nothing {}).await?;
    let pushes = subscriber.endpoint.is_some();
    Form::new(
        format!("Edit {}", subscriber.id),
        "Save",
        visit.to("subscriber"),
    )
    .intro("Changes also reach the deliveries that are waiting.")
    .fields([if pushes {
        endpoint::url_field()
    } else {
        queue_field()
    }
    .required()])
    .fields(routing_fields(visit).await?)
    .fields(if pushes {
        endpoint::fields(visit)
    } else {
        Vec::new()
    })
    .about(subscriber.created_at)
    .editing(&subscriber)
    .run::<SubscriberUpdate>(visit, |_| Screen::done(visit.to("subscriber"), "Saved."))
    .await
}

fn confirmation(visit: &Visit, verb: &str) -> Form {
    Form::new(
        format!("{verb} {}?", visit.id()),
        verb,
        visit.to("subscriber"),
    )
}

pub async fn pause(visit: &Visit) -> Result<Screen> {
    confirmation(visit, "Pause")
        .run::<SubscriberPause>(visit, |_| Screen::done(visit.to("subscriber"), "Paused."))
        .await
}

pub async fn resume(visit: &Visit) -> Result<Screen> {
    confirmation(visit, "Resume")
        .run::<SubscriberResume>(visit, |_| Screen::done(visit.to("subscriber"), "Resumed."))
        .await
}

pub async fn retry_now(visit: &Visit) -> Result<Screen> {
    confirmation(visit, "Retry")
        .run::<SubscriberRetryNow>(visit, |reply| {
            let retries = format::counted(reply.retried, "retry was", "retries were");
            Screen::done(
                visit.to("subscriber"),
                format!("{retries} brought forward."),
            )
        })
        .await
}

pub async fn test(visit: &Visit) -> Result<Screen> {
    let form = confirmation(visit, "Test");
    form.run::<SubscriberTest>(visit, show_test).await
}

fn show_test(sent: TestSent) -> Screen {
    let notice = "A test event was made. It waits its turn like any other.";
    Screen::done(url_of("delivery", &sent.delivery_id), notice)
}

pub async fn sample(visit: &Visit) -> Result<Screen> {
    let names = Vec::from_iter(declared_types(visit).await?.into_iter().map(|it| it.name));
    let types = if names.is_empty() {
        Kind::Text
    } else {
        Kind::OneOf(names)
    };
    Form::new(
        format!("Send a sample to {}", visit.id()),
        "Send sample",
        visit.to("subscriber"),
    )
    .fields([
        field("type", "Event type", types).required(),
        field("payload", "Payload", Kind::Json).hint("Leave it empty to send the type's example."),
    ])
    .run::<SubscriberTest>(visit, show_test)
    .await
}

fn show_secret(visit: &Visit, secret: &Secret) -> Screen {
    let advice = "The receiver verifies each request with it, using any Standard Webhooks library.";
    Screen::secret(
        "Signing secret",
        advice,
        &secret.secret,
        &visit.to("subscriber"),
    )
}

pub async fn reveal_secret(visit: &Visit) -> Result<Screen> {
    Form::new(
        "Show the signing secret?",
        "Show secret",
        visit.to("subscriber"),
    )
    .run::<SubscriberSecret>(visit, |secret| show_secret(visit, &secret))
    .await
}

pub async fn rotate_secret(visit: &Visit) -> Result<Screen> {
    let subscriber = visit.call::<SubscriberGet>(visit.id(), Nothing {}).await?;
    Form::new(
        "Rotate the signing secret",
        "Rotate",
        visit.to("subscriber"),
    )
    .about(subscriber.created_at)
    .intro(
        "Requests carry both signatures during the overlap, so the receiver can switch at any \
         time within it.",
    )
    .fields([
        field("overlap_seconds", "Overlap", Kind::Duration).example("1d"),
        endpoint::secret_field(),
    ])
    .run::<SubscriberRotateSecret>(visit, |secret| show_secret(visit, &secret))
    .await
}

pub async fn delete(visit: &Visit) -> Result<Screen> {
    let subscriber = visit.call::<SubscriberGet>(visit.id(), Nothing {}).await?;
    let stats = visit
        .call::<SubscriberStats>(visit.id(), Nothing {})
        .await?;
    confirmation(visit, "Delete")
        .about(subscriber.created_at)
        .intro(super::bulk::discard_warning(&stats))
        .dangerous()
        .run::<SubscriberDelete>(visit, |reply| {
            Screen::done("subscribers", super::bulk::discarded("Deleted", &reply))
        })
        .await
}
