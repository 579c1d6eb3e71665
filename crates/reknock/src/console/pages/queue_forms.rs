//! Changing queues.

use super::prelude::*;
use super::{bulk, dangling, endpoint};

fn fields() -> [Field; 15] {
    let limit = |name, label| {
        field(name, label, Kind::Number)
            .example("No limit")
            .emptied(Emptied::Unset)
            .advanced()
    };
    [
        field("type", "Type", Kind::OneOf(words::<QueueType>()))
            .example("standard")
            .hint("In a `fifo` queue, each group has one message out at a time."),
        field("max_retries", "Retries", Kind::Number).example("5"),
        field(
            "unlimited_retries",
            "Retries end",
            Kind::Either("Only when the message expires", "At that number (default)"),
        )
        .advanced(),
        field(
            "delay_seconds_default",
            "Delay of new messages",
            Kind::Duration,
        )
        .example("0s")
        .advanced(),
        field(
            "max_message_bytes",
            "Largest payload in bytes",
            Kind::Number,
        )
        .example("The server's limit")
        .emptied(Emptied::Unset)
        .advanced(),
        field(
            "visibility_timeout_default",
            "Visibility timeout",
            Kind::Duration,
        )
        .example("30s")
        .hint("How long a worker has before the message is offered again."),
        field("retry_schedule", "Delays between retries", Kind::Durations)
            .example("5s, 5m, 30m, 2h, 5h")
            .advanced(),
        field("message_retention_days", "Retention in days", Kind::Number)
            .example("14")
            .advanced(),
        field(
            "dedup_window_seconds",
            "Duplicates known for",
            Kind::Duration,
        )
        .example("1d")
        .advanced(),
        field("dead_letter_queue", "Dead-letter queue", Kind::Text)
            .hint("Gets a copy of each dead message.")
            .emptied(Emptied::Unset)
            .advanced(),
        field(
            "dead_letter_expired",
            "That queue gets expired messages",
            Kind::Either("Yes (default)", "No"),
        )
        .advanced(),
        limit("max_running", "Out at once"),
        limit("group_max_running", "Out at once for each group"),
        limit("rate_per_second", "Given out a second"),
        field(
            "fair",
            "Groups",
            Kind::Either("Take turns", "Leave in order of time (default)"),
        )
        .advanced(),
    ]
}

pub async fn create(visit: &Visit) -> Result<Screen> {
    Form::new("New queue", "Create queue", "queues")
        .fields([field("name", "Name", Kind::Text)
            .example("emails")
            .required()])
        .fields(fields())
        .expecting(Expected::Absent)
        .run::<QueueCreate>(visit, |queue| {
            Screen::done(url_of("queue", &queue.name), "Created.")
        })
        .await
}

pub async fn edit(visit: &Visit) -> Result<Screen> {
    let queue = visit.call::<QueueGet>(visit.id(), Nothing {}).await?;
    Form::new(format!("Edit {}", queue.name), "Save", visit.to("queue"))
        .given("name", visit.id())
        .expecting(Expected::Present)
        .fields(fields())
        .about(queue.created_at)
        .editing(&queue)
        .run::<QueueCreate>(visit, |_| Screen::done(visit.to("queue"), "Saved."))
        .await
}

fn confirmation(visit: &Visit, verb: &str) -> Form {
    Form::new(format!("{verb} {}?", visit.id()), verb, visit.to("queue"))
}

pub async fn pause(visit: &Visit) -> Result<Screen> {
    let notice = "Paused. It still takes messages, but hands none out.";
    confirmation(visit, "Pause")
        .run::<QueuePause>(visit, |_| Screen::done(visit.to("queue"), notice))
        .await
}

pub async fn resume(visit: &Visit) -> Result<Screen> {
    confirmation(visit, "Resume")
        .run::<QueueResume>(visit, |_| Screen::done(visit.to("queue"), "Resumed."))
        .await
}

pub async fn publish(visit: &Visit) -> Result<Screen> {
    Form::new(
        format!("Publish to {}", visit.id()),
        "Publish",
        visit.to("queue"),
    )
    .fields([
        field("payload", "Payload", Kind::Json)
            .example(r#"{"n": 1}"#)
            .required(),
        field("delay_seconds", "Delay", Kind::Duration).example("None"),
        field("group", "Group", Kind::Text).advanced(),
        field("label", "Label", Kind::Text).advanced(),
        field("attributes", "Attributes", Kind::Headers)
            .example("region: eu")
            .advanced(),
        field("idempotency_key", "Idempotency key", Kind::Text).advanced(),
    ])
    .given("queue", visit.id())
    .run::<QueuePublish>(visit, |published| {
        let notice = if published.duplicate {
            "That was a duplicate of this message."
        } else {
            "Published."
        };
        Screen::done(url_of("delivery", &published.message_id), notice)
    })
    .await
}

pub async fn edit_push(visit: &Visit) -> Result<Screen> {
    let queue = visit.call::<QueueGet>(visit.id(), Nothing {}).await?;
    let not_pushed = || Error::conflict("this queue is not pushed to a URL");
    let push = queue.push_subscription.ok_or_else(not_pushed)?;
    Form::new(
        format!("Edit how {} is pushed", queue.name),
        "Save",
        visit.to("queue"),
    )
    .fields([endpoint::url_field().required()])
    .fields(endpoint::fields(visit))
    .about(queue.created_at)
    .editing(&push)
    .run::<QueuePushSubscribe>(visit, |_| Screen::done(visit.to("queue"), "Saved."))
    .await
}

pub async fn push(visit: &Visit) -> Result<Screen> {
    Form::new(
        format!("Push {} to a URL", visit.id()),
        "Start pushing",
        visit.to("queue"),
    )
    .fields([endpoint::url_field().required(), endpoint::secret_field()])
    .fields(endpoint::fields(visit))
    .expecting(Expected::Absent)
    .run::<QueuePushSubscribe>(visit, |push| {
        let advice =
            "The receiver verifies each request with it. Copy it now: it is not shown again.";
        Screen::secret(
            "Signing secret",
            advice,
            &push.secret.unwrap_or_default(),
            &visit.to("queue"),
        )
    })
    .await
}

pub async fn stop_pushing(visit: &Visit) -> Result<Screen> {
    confirmation(visit, "Stop pushing")
        .intro("Its messages will wait for workers to pull them.")
        .run::<QueuePushUnsubscribe>(visit, |_| {
            Screen::done(visit.to("queue"), "It is no longer pushed.")
        })
        .await
}

async fn discarding(visit: &Visit, verb: &str) -> Result<Form> {
    let queue = visit.call::<QueueGet>(visit.id(), Nothing {}).await?;
    let stats = visit
        .call::<QueueStats>(visit.id(), Default::default())
        .await?;
    Ok(confirmation(visit, verb)
        .about(queue.created_at)
        .intro(bulk::discard_warning(&stats))
        .dangerous())
}

pub async fn purge(visit: &Visit) -> Result<Screen> {
    let form = discarding(visit, "Purge").await?;
    form.run::<QueuePurge>(visit, |reply| {
        Screen::done(visit.to("queue"), bulk::discarded("Purged", &reply))
    })
    .await
}

pub async fn delete(visit: &Visit) -> Result<Screen> {
    let form = discarding(visit, "Delete").await?;
    form.run::<QueueDelete>(visit, |reply| {
        let deleted = bulk::discarded("Deleted", &reply);
        let notice = dangling::after_delete(&deleted, &reply.dangling, reply.dangling_count);
        Screen::done("queues", notice)
    })
    .await
}
