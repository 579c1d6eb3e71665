//! Changing cron jobs.

use super::endpoint;
use super::prelude::*;

const TIMINGS: &[&str] = &["schedule", "run_at"];
const TARGETS: &[&str] = &["url", "queue", "event_type"];

fn fields() -> [Field; 11] {
    let timing = |name, label, kind| field(name, label, kind).emptied(Emptied::ReplacedBy(TIMINGS));
    let target = |name, label| field(name, label, Kind::Text).emptied(Emptied::ReplacedBy(TARGETS));
    let limit = |name, label, kind| field(name, label, kind).emptied(Emptied::Unset).advanced();
    [
        timing("schedule", "Schedule", Kind::Text)
            .example("0 9 * * 1-5")
            .hint(
                "Minute, hour, day, month and weekday, with seconds first if you like. \
                 Or an interval, such as `@every 90s`.",
            ),
        field("timezone", "Time zone", Kind::Text)
            .example("UTC")
            .emptied(Emptied::Becomes("\"UTC\""))
            .hint("Such as `Europe/Berlin`."),
        target("url", "Call a URL").example("https://example.com/tasks/report"),
        target("queue", "Or publish to a queue"),
        target("event_type", "Or publish an event of this type"),
        field("payload", "Payload", Kind::Json)
            .example("{}")
            .emptied(Emptied::Becomes("{}")),
        timing("run_at", "Run once at", Kind::Time)
            .example("2030-01-31 09:00")
            .hint("In UTC, in place of a schedule.")
            .advanced(),
        field("tenant", "Tenant", Kind::Text)
            .example("default")
            .emptied(Emptied::Becomes("\"default\""))
            .advanced(),
        limit("timeout_seconds", "Timeout", Kind::Duration).example("30s"),
        limit("retries", "Retries of each run", Kind::Number),
        limit("max_runs", "Finish after this many runs", Kind::Number),
    ]
}

pub async fn create(visit: &Visit) -> Result<Screen> {
    Form::new("New cron job", "Create job", "cron")
        .fields([field("name", "Name", Kind::Text)
            .example("daily-report")
            .required()])
        .fields(fields())
        .fields(endpoint::request_fields(visit))
        .expecting(Expected::Absent)
        .run::<CronCreate>(visit, |job| {
            Screen::done(
                url_of("job", &job.id),
                "Created. Check that its next runs are what you meant.",
            )
        })
        .await
}

pub async fn edit(visit: &Visit) -> Result<Screen> {
    let job = visit.call::<CronGet>(visit.id(), Nothing {}).await?;
    Form::new(format!("Edit {}", job.name), "Save", visit.to("job"))
        .given("name", job.name.as_str())
        .expecting(Expected::Present)
        .fields(fields())
        .fields(endpoint::request_fields(visit))
        .about(job.created_at)
        .editing(&job)
        .run::<CronCreate>(visit, |saved| {
            Screen::done(visit.to("job"), notice_of_saving(&job, &saved))
        })
        .await
}

/// A new target takes away the settings that only the old one could use.
fn notice_of_saving(before: &CronJob, after: &CronJob) -> &'static str {
    if before.url.is_some() && after.url.is_none() && after.event_type.is_none() {
        "Saved. The settings of its request went with the URL: headers, credentials and timeout."
    } else if before.url.is_some() && after.url.is_none() {
        "Saved. The settings of its request went with the URL: headers, credentials, timeout and \
         retries."
    } else if before.retries.is_some() && after.event_type.is_some() {
        "Saved. Its retries were removed, since an event follows its subscribers' settings."
    } else {
        "Saved."
    }
}

fn confirmation(visit: &Visit, verb: &str) -> Form {
    Form::new(format!("{verb} this job?"), verb, visit.to("job"))
}

pub async fn pause(visit: &Visit) -> Result<Screen> {
    let notice = "Paused. Runs that it misses will not be made up.";
    confirmation(visit, "Pause")
        .run::<CronPause>(visit, |_| Screen::done(visit.to("job"), notice))
        .await
}

pub async fn resume(visit: &Visit) -> Result<Screen> {
    confirmation(visit, "Resume")
        .run::<CronResume>(visit, |_| Screen::done(visit.to("job"), "Resumed."))
        .await
}

pub async fn trigger(visit: &Visit) -> Result<Screen> {
    confirmation(visit, "Run")
        .run::<CronTrigger>(visit, |_| {
            Screen::done(
                visit.to("job"),
                "A run was made. Its result is under Past runs.",
            )
        })
        .await
}

pub async fn delete(visit: &Visit) -> Result<Screen> {
    let job = visit.call::<CronGet>(visit.id(), Nothing {}).await?;
    confirmation(visit, "Delete")
        .about(job.created_at)
        .intro(html! { strong { (job.name) } " will not run again." })
        .dangerous()
        .run::<CronDelete>(visit, |_| Screen::done("cron", "Deleted."))
        .await
}
