//! A job as the API shows it.

use reknock_api::types::{self, CronState, RequestOptions};
use reknock_core::DEFAULT_TENANT;
use reknock_store::CronJob;

use super::{Settings, public_id};
use crate::catalog::Catalog;
use crate::ops::Context;
use crate::options;

/// A job whose settings cannot be read is shown without them.
pub(in crate::ops) fn view(context: &Context, catalog: &Catalog, job: &CronJob) -> types::CronJob {
    let settings = Settings::of(job, &context.vault).unwrap_or_default();
    let state = match job.next_run_at {
        _ if job.paused => CronState::Paused,
        Some(_) => CronState::Active,
        None => CronState::Finished,
    };
    let mut dangling = Vec::new();
    if let Some(queue) = &job.queue
        && state != CronState::Finished
    {
        dangling.extend(catalog.dangling_from_cron_job(&job.name, queue));
    }
    types::CronJob {
        dangling,
        id: public_id(job.id),
        job_id: public_id(job.id),
        name: job.name.clone(),
        state,
        timezone: settings.zone().to_owned(),
        payload: settings.payload(),
        schedule: settings.schedule,
        run_at: settings.run_at,
        queue: settings.queue,
        event_type: settings.event_type,
        tenant: settings.tenant.unwrap_or_else(|| DEFAULT_TENANT.to_owned()),
        timeout_seconds: settings.timeout,
        retries: settings.retries,
        max_runs: settings.max_runs,
        headers: options::headers::masked(&settings.route.headers),
        options: match settings.url {
            Some(_) => options::masked(settings.route.options.as_deref()),
            None => RequestOptions::default(),
        },
        url: settings.url,
        run_count: job.runs,
        next_run_at: job.next_run_at,
        last_run_at: job.last_tick,
        created_at: job.id.created_at(),
    }
}
