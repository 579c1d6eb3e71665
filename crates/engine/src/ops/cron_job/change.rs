//! From a request to a job's new settings, and their checks.

use reknock_api::types::{CreateCronRequest, Json};
use reknock_core::cron::time_zone;
use reknock_core::retry::MAX_ATTEMPTS;
use reknock_core::{DEFAULT_TENANT, check};

use super::Settings;
use crate::address::Route;
use crate::catalog::endpoint::check_timeout;
use crate::ops::Context;
use crate::request::{check_size, first_given, unset_with_options, updated};
use crate::{Config, Error, Result, options};

impl Settings {
    pub(in crate::ops) fn with(
        self,
        request: CreateCronRequest,
        config: &Config,
    ) -> Result<Settings> {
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

    pub(in crate::ops) fn check(&self, context: &Context) -> Result<()> {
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
pub(in crate::ops) fn one_of<const N: usize>(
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
