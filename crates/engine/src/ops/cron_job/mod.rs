//! A cron job's settings. Each tick is an ordinary publish, keyed by the job and the tick.

use reknock_api::types::{self, *};
use reknock_core::cron::{Schedule, time_zone};
use reknock_core::retry::MAX_ATTEMPTS;
use reknock_core::{DEFAULT_TENANT, Id, check};
use reknock_store::CronJob;
use serde::{Deserialize, Serialize};

use super::Context;
use crate::address::Route;
use crate::catalog::Catalog;
use crate::catalog::endpoint::check_timeout;
use crate::json::{LaterFields, from_json, to_json};
use crate::request::{check_size, first_given, unset_with_options, updated};
use crate::vault::Vault;
use crate::writer::{Draft, Drafter};
use crate::{Config, Error, Result, options};

/// A job's stored settings.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Settings {
    schedule: Option<String>,
    run_at: Option<Time>,
    timezone: Option<String>,
    url: Option<String>,
    queue: Option<String>,
    event_type: Option<String>,
    /// The payload's JSON text.
    payload: Option<String>,
    tenant: Option<String>,
    timeout: Option<Span>,
    retries: Option<u32>,
    max_runs: Option<u32>,
    /// For a `url`: its headers and options, which are sealed and stored apart.
    #[serde(skip)]
    route: Route,
    #[serde(flatten)]
    later: LaterFields,
}

impl Settings {
    pub fn of(job: &CronJob, vault: &Vault) -> Result<Settings> {
        let read = || -> Result<Settings> {
            let route = job.sealed.as_deref().map(|it| vault.open(it)).transpose()?;
            Ok(Settings {
                route: route.unwrap_or_default(),
                ..from_json(job.settings.as_bytes())?
            })
        };
        read().map_err(|_| Error::unreadable("cron job", &job.name))
    }

    pub(super) fn store_in(&self, job: &mut CronJob, vault: &Vault) {
        let is_plain = self.route.headers.is_empty() && self.route.options.is_none();
        job.queue.clone_from(&self.queue);
        job.settings = to_json(self);
        job.sealed = (!is_plain).then(|| vault.seal(&self.route));
    }

    pub(super) fn has_timing_of(&self, other: &Settings) -> bool {
        (&self.schedule, self.zone(), self.run_at) == (&other.schedule, other.zone(), other.run_at)
    }

    /// The defaults, with what only a later release knows of these.
    pub(super) fn cleared(&self) -> Settings {
        Settings {
            later: self.later.clone(),
            ..Settings::default()
        }
    }

    /// The request that gives these settings, but for the name.
    pub(super) fn as_request(&self) -> CreateCronRequest {
        let options = self.route.options.as_deref().cloned().unwrap_or_default();
        CreateCronRequest {
            schedule: self.schedule.clone(),
            run_at: self.run_at,
            timezone: self.timezone.clone().filter(|zone| zone != "UTC"),
            url: self.url.clone(),
            queue: self.queue.clone(),
            event_type: self.event_type.clone(),
            payload: Some(self.payload()).filter(|payload| payload.text() != "{}"),
            tenant: self.tenant.clone().filter(|it| it != DEFAULT_TENANT),
            timeout_seconds: self.timeout,
            retries: self.retries,
            max_runs: self.max_runs,
            headers: Some(self.route.headers.clone()).filter(|it| !it.is_empty()),
            method: options.method,
            signature: options.signature,
            oauth2: options.oauth2,
            client_certificate: options.client_certificate,
            forward_headers: options.forward_headers,
            transform: options.transform,
            ..CreateCronRequest::default()
        }
    }

    fn zone(&self) -> &str {
        self.timezone.as_deref().unwrap_or("UTC")
    }

    fn payload(&self) -> Json {
        Json::from_text(self.payload.as_deref().unwrap_or("{}")).unwrap_or_default()
    }

    pub fn parsed_schedule(&self, job: &CronJob, now: Time) -> Result<Option<Schedule>> {
        let Some(text) = &self.schedule else {
            return Ok(None);
        };
        Ok(Some(Schedule::parse(
            text,
            self.zone(),
            job.id.created_at(),
            now,
        )?))
    }

    /// The next tick, if there is one. It is after the last, however the clock has stepped.
    pub fn next_run(&self, job: &CronJob, now: Time) -> Result<Option<Time>> {
        let next = match self.parsed_schedule(job, now)? {
            Some(schedule) => schedule.next_after(now.max(job.last_tick.unwrap_or(now))),
            None => self.run_at.filter(|time| job.last_tick != Some(*time)),
        };
        let has_runs_left = self.max_runs.is_none_or(|most| job.runs < most);
        if job.paused || !has_runs_left {
            return Ok(None);
        }
        Ok(next)
    }

    /// One run, checked as any other publish is.
    pub fn draft(&self, context: &Context, key: String) -> Result<Draft> {
        let drafter = Drafter::of_operator(&context.catalog);
        let payload = self.payload();
        let tenant = self.tenant.clone();
        let max_attempts = self.retries.map(|retries| retries + 1);
        if let Some(url) = self.url.clone() {
            let options = self.route.options.as_deref().cloned().unwrap_or_default();
            let request = SendWebhookRequest {
                url,
                headers: Some(self.route.headers.clone()).filter(|it| !it.is_empty()),
                method: options.method,
                signature: options.signature,
                oauth2: options.oauth2,
                client_certificate: options.client_certificate,
                forward_headers: options.forward_headers,
                transform: options.transform,
                payload: Some(payload),
                tenant,
                idempotency_key: Some(key),
                timeout_seconds: self.timeout,
                ..Default::default()
            };
            let mut draft = drafter.webhook(request, None)?;
            if max_attempts.is_some() {
                let overrides = draft.template.overrides.get_or_insert_default();
                overrides.max_attempts = max_attempts;
            }
            Ok(draft)
        } else if let Some(r#type) = self.event_type.clone() {
            let request = PublishEventRequest {
                r#type,
                payload: Some(payload),
                id: Some(key),
                tenant,
                ..Default::default()
            };
            drafter.event(request, None)
        } else {
            let request = PublishRequest {
                queue: self.queue.clone(),
                payload,
                max_attempts,
                ..Default::default()
            };
            drafter.queue_message(request, Some(&key))
        }
    }

    pub(super) fn with(self, request: CreateCronRequest, config: &Config) -> Result<Settings> {
        let given_options = request.options();
        let unset = request.unset.unwrap_or_default();
        let [no_timeout, no_retries, no_max_runs] = unset_with_options(
            &unset,
            [
                ("timeout_seconds", request.timeout_seconds.is_some()),
                ("retries", request.retries.is_some()),
                ("max_runs", request.max_runs.is_some()),
            ],
            &given_options,
        )?;
        let schedule = one_of(
            "`schedule` and `cron_expr`",
            [request.schedule, request.cron_expr],
        )?;
        let url = one_of(
            "`url`, `task` and `task_url`",
            [request.url, request.task, request.task_url],
        )?;
        let new_timing = schedule.is_some() || request.run_at.is_some();
        let new_target = url.is_some() || request.queue.is_some() || request.event_type.is_some();
        let loses_url = new_target && url.is_none();
        let gains_event = request.event_type.is_some();
        let tenant = request.tenant.or(self.tenant);
        let mut route = if loses_url {
            Route::default()
        } else {
            self.route
        };
        if let Some(headers) = request.headers {
            route.headers = options::headers::updated(&route.headers, headers)?;
        }
        let guarded_as = tenant.as_deref().unwrap_or(DEFAULT_TENANT);
        let before = route.options.as_deref();
        route.options = options::updated(before, given_options, &unset, guarded_as, config)?;
        Ok(Settings {
            route,
            schedule: updated(schedule, new_timing, self.schedule),
            run_at: updated(request.run_at, new_timing, self.run_at),
            timezone: request.timezone.or(self.timezone),
            url: updated(url, new_target, self.url),
            queue: updated(request.queue, new_target, self.queue),
            event_type: updated(request.event_type, new_target, self.event_type),
            payload: request.payload.map(Json::into_text).or(self.payload),
            tenant,
            timeout: updated(
                request.timeout_seconds,
                no_timeout || loses_url,
                self.timeout,
            ),
            retries: updated(request.retries, no_retries || gains_event, self.retries),
            max_runs: updated(request.max_runs, no_max_runs, self.max_runs),
            later: self.later,
        })
    }

    pub(super) fn check(&self, context: &Context) -> Result<()> {
        if self.schedule.is_some() == self.run_at.is_some() {
            return Err(Error::invalid("give either `schedule` or `run_at`"));
        }
        let targets = [&self.url, &self.queue, &self.event_type];
        if targets.into_iter().flatten().count() != 1 {
            return Err(Error::invalid(
                "give exactly one of `url`, `queue` and `event_type`",
            ));
        }
        if self.event_type.is_some() && self.retries.is_some() {
            return Err(Error::invalid(
                "`retries` is for a `url` or a `queue`; an event follows its subscribers' settings",
            ));
        }
        let of_options = self.route.options.as_deref().map(options::given);
        let of_url = first_given(&[("headers", !self.route.headers.is_empty())])
            .or(of_options.and_then(|given| first_given(&given)));
        if let Some(setting) = of_url.filter(|_| self.url.is_none()) {
            return Err(Error::invalid(format!(
                "`{setting}` is for a job with a `url`"
            )));
        }
        time_zone(self.zone())?;
        check_timeout(self.timeout)?;
        check::optional(check::key, "event_type", &self.event_type)?;
        check::optional(check::key, "tenant", &self.tenant)?;
        check::range("retries", self.retries.unwrap_or(0), 0, MAX_ATTEMPTS - 1)?;
        check::range("max_runs", self.max_runs.unwrap_or(1), 1, u32::MAX)?;
        let size = self.payload.as_ref().map_or(0, String::len);
        check_size(
            "`payload`",
            size,
            context.config.max_message_bytes,
            " (--max-message-bytes)",
        )?;
        self.draft(context, "check".into())?;
        Ok(())
    }
}

/// The value of a field that has several names.
pub(super) fn one_of<const N: usize>(
    names: &str,
    values: [Option<String>; N],
) -> Result<Option<String>> {
    let mut given = values.into_iter().flatten();
    let first = given.next();
    if given.any(|other| Some(&other) != first.as_ref()) {
        return Err(Error::invalid(format!(
            "{names} are names for one setting; give one"
        )));
    }
    Ok(first)
}

pub fn public_id(job: Id) -> String {
    job.text("cron")
}

/// A job whose settings cannot be read is shown without them.
pub(super) fn view(context: &Context, catalog: &Catalog, job: &CronJob) -> types::CronJob {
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
