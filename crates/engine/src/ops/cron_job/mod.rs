//! A cron job's settings. Each tick is an ordinary publish, keyed by the job and the tick.

mod change;
mod view;

use reknock_api::types::*;
use reknock_core::cron::Schedule;
use reknock_core::{DEFAULT_TENANT, Id};
use reknock_store::CronJob;
use serde::{Deserialize, Serialize};

pub(super) use self::change::one_of;
pub(super) use self::view::view;
use super::Context;
use crate::address::Route;
use crate::json::{LaterFields, from_json, to_json};
use crate::vault::Vault;
use crate::writer::{Draft, Drafter};
use crate::{Error, Result};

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
}

pub fn public_id(job: Id) -> String {
    job.text("cron")
}
