//! Cron jobs. Each tick is an ordinary publish whose key comes from the job and the tick.

use reknock_client::types::{self, *};
use reknock_core::cron::{Schedule, time_zone};
use reknock_core::retry::MAX_ATTEMPTS;
use reknock_core::{DEFAULT_TENANT, Digest, Id, check};
use reknock_store::{Access, Changes, CronJob, CronRun, Tx};
use serde::{Deserialize, Serialize};

use super::paging::Window;
use super::{check_size, drafts, event, unset, updated};
use crate::writer::command::{Draft, Tick};
use crate::{Call, Engine, Error, Result, from_json, to_json, vault};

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
}

impl Settings {
    pub fn of(job: &CronJob) -> Result<Settings> {
        from_json(job.settings.as_bytes())
    }

    fn zone(&self) -> &str {
        self.timezone.as_deref().unwrap_or("UTC")
    }

    fn payload(&self) -> Json {
        Json::from_text(self.payload.as_deref().unwrap_or("{}")).unwrap_or_default()
    }

    pub fn parsed_schedule(&self, now: Time) -> Result<Option<Schedule>> {
        Ok(self.schedule.as_ref().map(|text| Schedule::parse(text, self.zone(), now)).transpose()?)
    }

    /// The next tick, if there is one. It is after the last, however the clock has stepped.
    pub fn next_run(&self, job: &CronJob, now: Time) -> Result<Option<Time>> {
        let next = match self.parsed_schedule(now)? {
            Some(schedule) => schedule.next_after(now.max(job.last_tick.unwrap_or(now))),
            None => self.run_at.filter(|time| job.last_tick != Some(*time)),
        };
        Ok(next.filter(|_| !job.paused && self.max_runs.is_none_or(|most| job.runs < most)))
    }

    /// One run, checked as any other publish is.
    pub fn draft(&self, engine: &Engine, key: String) -> Result<Draft> {
        let (call, payload, tenant) =
            (Call::new(crate::auth::environment_admin().into(), ""), self.payload(), self.tenant.clone());
        let max_attempts = self.retries.map(|retries| retries + 1);
        if let Some(url) = self.url.clone() {
            let (payload, idempotency_key, timeout_seconds) = (Some(payload), Some(key), self.timeout);
            let request = SendWebhookRequest {
                url,
                payload,
                tenant,
                idempotency_key,
                timeout_seconds,
                ..Default::default()
            };
            let mut draft = drafts::webhook(engine, &call, request)?;
            if max_attempts.is_some() {
                draft.template.overrides.get_or_insert_default().max_attempts = max_attempts;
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
            drafts::event(engine, &call, request, None)
        } else {
            let request =
                PublishRequest { queue: self.queue.clone(), payload, max_attempts, ..Default::default() };
            drafts::queue_message(engine, request, Some(&key))
        }
    }

    fn with(self, request: CreateCronRequest) -> Result<Settings> {
        let [no_timeout, no_retries, no_max_runs] = unset(
            request.unset,
            [
                ("timeout_seconds", request.timeout_seconds.is_some()),
                ("retries", request.retries.is_some()),
                ("max_runs", request.max_runs.is_some()),
            ],
        )?;
        let schedule = one_of("`schedule` and `cron_expr`", [request.schedule, request.cron_expr])?;
        let url = one_of("`url`, `task` and `task_url`", [request.url, request.task, request.task_url])?;
        let new_timing = schedule.is_some() || request.run_at.is_some();
        let new_target = url.is_some() || request.queue.is_some() || request.event_type.is_some();
        let (loses_url, gains_event) = (new_target && url.is_none(), request.event_type.is_some());
        Ok(Settings {
            schedule: updated(schedule, new_timing, self.schedule),
            run_at: updated(request.run_at, new_timing, self.run_at),
            timezone: request.timezone.or(self.timezone),
            url: updated(url, new_target, self.url),
            queue: updated(request.queue, new_target, self.queue),
            event_type: updated(request.event_type, new_target, self.event_type),
            payload: request.payload.map(Json::into_text).or(self.payload),
            tenant: request.tenant.or(self.tenant),
            timeout: updated(request.timeout_seconds, no_timeout || loses_url, self.timeout),
            retries: updated(request.retries, no_retries || gains_event, self.retries),
            max_runs: updated(request.max_runs, no_max_runs, self.max_runs),
        })
    }

    fn check(&self, engine: &Engine) -> Result<()> {
        if self.schedule.is_some() == self.run_at.is_some() {
            return Err(Error::invalid("give either `schedule` or `run_at`"));
        }
        if [&self.url, &self.queue, &self.event_type].into_iter().flatten().count() != 1 {
            return Err(Error::invalid("give exactly one of `url`, `queue` and `event_type`"));
        }
        if self.event_type.is_some() && self.retries.is_some() {
            return Err(Error::invalid(
                "`retries` is for a `url` or a `queue`; an event follows its subscribers' settings",
            ));
        }
        time_zone(self.zone())?;
        crate::catalog::endpoint::check_timeout(self.timeout)?;
        check::optional(check::key, "event_type", &self.event_type)?;
        check::optional(check::key, "tenant", &self.tenant)?;
        check::range("retries", self.retries.unwrap_or(0), 0, MAX_ATTEMPTS - 1)?;
        check::range("max_runs", self.max_runs.unwrap_or(1), 1, u32::MAX)?;
        let size = self.payload.as_ref().map_or(0, String::len);
        check_size("`payload`", size, engine.config.max_message_bytes, " (--max-message-bytes)")?;
        self.draft(engine, "check".into()).map(drop)
    }
}

/// The value of a field that has several names.
fn one_of<const N: usize>(names: &str, values: [Option<String>; N]) -> Result<Option<String>> {
    let mut given = values.into_iter().flatten();
    let first = given.next();
    if given.any(|other| Some(&other) != first.as_ref()) {
        return Err(Error::invalid(format!("{names} are names for one setting; give one")));
    }
    Ok(first)
}

pub fn public_id(job: Id) -> String {
    job.text("cron")
}

fn view(job: &CronJob) -> Result<types::CronJob> {
    let settings = Settings::of(job)?;
    let state = match job.next_run_at {
        _ if job.paused => CronState::Paused,
        Some(_) => CronState::Active,
        None => CronState::Finished,
    };
    Ok(types::CronJob {
        id: public_id(job.id),
        job_id: public_id(job.id),
        name: job.name.clone(),
        state,
        timezone: settings.zone().to_owned(),
        payload: settings.payload(),
        schedule: settings.schedule,
        run_at: settings.run_at,
        url: settings.url,
        queue: settings.queue,
        event_type: settings.event_type,
        tenant: settings.tenant.unwrap_or_else(|| DEFAULT_TENANT.to_owned()),
        timeout_seconds: settings.timeout,
        retries: settings.retries,
        max_runs: settings.max_runs,
        run_count: job.runs,
        next_run_at: job.next_run_at,
        last_run_at: job.last_tick,
        created_at: job.id.created_at(),
    })
}

/// By its id, or else by its name.
async fn find(tx: &mut Tx, id: &str) -> Result<CronJob> {
    let job = match Id::parse(id, "cron") {
        Some(id) => tx.cron_job(id).await?,
        None => tx.cron_job_named(id).await?,
    };
    job.ok_or_else(|| Error::not_found("cron job", id))
}

async fn save(engine: &Engine, tx: Tx, mut job: CronJob) -> Result<types::CronJob> {
    job.revision += 1;
    let mut changes = Changes::default();
    changes.put_cron_jobs([&job]);
    tx.commit(changes).await?;
    engine.cron_changed.notify_one();
    view(&job)
}

pub async fn create(engine: &Engine, call: &Call, mut request: CreateCronRequest) -> Result<types::CronJob> {
    let name = request.name.take().unwrap_or_else(|| {
        let seed = call.idempotency_key.clone().unwrap_or_else(|| hex::encode(vault::random::<16>()));
        format!("job_{}", hex::encode(&Digest::of(&[seed.as_bytes()]).0[..8]))
    });
    check::line("name", &name)?;
    let (mut tx, now) = (engine.store.begin(Access::Exclusive).await?, engine.now());
    let existing = tx.cron_job_named(&name).await?;
    let before = existing.as_ref().map(Settings::of).transpose()?.unwrap_or_default();
    let settings = before.clone().with(request)?;
    settings.check(engine)?;
    let mut job =
        existing.unwrap_or_else(|| CronJob { id: engine.new_ids(1, now), name, ..CronJob::default() });
    let next = settings.next_run(&job, now)?;
    // An update that keeps the timing neither drops a tick that is due nor revives one that was missed.
    let same_timing = (&settings.schedule, settings.zone(), settings.run_at)
        == (&before.schedule, before.zone(), before.run_at);
    job.next_run_at = match next {
        Some(next) if same_timing => job.next_run_at.or((next > now).then_some(next)),
        _ => next,
    };
    save(engine, tx, CronJob { settings: to_json(&settings), ..job }).await
}

pub async fn list(engine: &Engine, _: &Call, query: ListQuery) -> Result<Page<types::CronJob>> {
    let window = Window::new(query.paging())?;
    let jobs = engine.store.read().await?.cron_jobs(window.range.to, window.to_read()).await?;
    let Page { items, next_cursor } = window.cut(jobs, |job| (job.id, job.settings.len() as u64));
    Ok(Page { items: items.iter().map(view).collect::<Result<_>>()?, next_cursor })
}

pub async fn get(engine: &Engine, call: &Call, _: Nothing) -> Result<types::CronJob> {
    view(&find(&mut engine.store.read().await?, &call.id).await?)
}

async fn set_paused(engine: &Engine, id: &str, paused: bool) -> Result<types::CronJob> {
    let (mut tx, now) = (engine.store.begin(Access::Exclusive).await?, engine.now());
    let mut job = find(&mut tx, id).await?;
    if std::mem::replace(&mut job.paused, paused) != paused {
        // Ticks missed while paused never fire.
        job.next_run_at = Settings::of(&job)?.next_run(&job, now)?.filter(|next| *next > now);
    }
    save(engine, tx, job).await
}

pub async fn pause(engine: &Engine, call: &Call, _: Nothing) -> Result<types::CronJob> {
    set_paused(engine, &call.id, true).await
}

pub async fn resume(engine: &Engine, call: &Call, _: Nothing) -> Result<types::CronJob> {
    set_paused(engine, &call.id, false).await
}

pub async fn delete(engine: &Engine, call: &Call, _: Nothing) -> Result<Done> {
    let mut tx = engine.store.begin(Access::Exclusive).await?;
    let mut changes = Changes::default();
    changes.remove_cron_job(find(&mut tx, &call.id).await?.id);
    Ok(tx.commit(changes).await.map(|()| Done {})?)
}

pub async fn trigger(engine: &Engine, call: &Call, _: Nothing) -> Result<types::CronRun> {
    let job = find(&mut engine.store.read().await?, &call.id).await?;
    let seed = call.idempotency_key.clone().unwrap_or_else(|| hex::encode(vault::random::<16>()));
    let key = format!("{}:manual:{}", public_id(job.id), Digest::of(&[seed.as_bytes()]));
    let (drafts, id, at) = (vec![Settings::of(&job)?.draft(engine, key)?], job.id, engine.now());
    let accepted = engine.submit(drafts, Some(Tick { job, at, manual: true })).await?;
    let run = CronRun { message: accepted[0].first_delivery.earlier(), job: id, tick: at, manual: true };
    Ok(show_runs(&mut engine.store.read().await?, call, &[run]).await?.remove(0))
}

async fn show_runs(tx: &mut Tx, call: &Call, runs: &[CronRun]) -> Result<Vec<types::CronRun>> {
    let messages: Vec<Id> = runs.iter().map(|run| run.message).collect();
    let mut deliveries = event::deliveries_of(tx, call, &messages).await?;
    let heads = tx.message_heads(&messages).await?;
    let view = |run: &CronRun| {
        let event_id =
            heads.iter().find(|head| head.id == run.message).and_then(|head| head.event_id.clone());
        let deliveries = deliveries.remove(&run.message).unwrap_or_default();
        let only = deliveries.first().filter(|_| event_id.is_none());
        types::CronRun {
            job_id: public_id(run.job),
            scheduled_at: run.tick,
            manual: run.manual,
            delivery_id: only.map(|delivery| delivery.id.clone()),
            state: only.map(|delivery| delivery.state),
            event_id,
            deliveries,
        }
    };
    Ok(runs.iter().map(view).collect())
}

pub async fn runs(engine: &Engine, call: &Call, query: ListQuery) -> Result<Page<types::CronRun>> {
    let (window, mut tx) = (Window::new(query.paging())?, engine.store.read().await?);
    let job = find(&mut tx, &call.id).await?;
    let found = tx.cron_runs(job.id, window.range.to, window.to_read()).await?;
    let Page { items, next_cursor } = window.cut(found, |run| (run.message, 0));
    Ok(Page { items: show_runs(&mut tx, call, &items).await?, next_cursor })
}

pub async fn preview(engine: &Engine, _: &Call, request: PreviewRequest) -> Result<Preview> {
    let text = one_of("`schedule` and `cron_expr`", [request.schedule, request.cron_expr])?;
    let text = text.ok_or_else(|| Error::invalid("`schedule` is required"))?;
    let (after, count) =
        (request.after.unwrap_or(engine.now()), check::range("count", request.count.unwrap_or(5), 1, 1000)?);
    let schedule = Schedule::parse(&text, request.timezone.as_deref().unwrap_or("UTC"), after)?;
    let ticks = std::iter::successors(schedule.next_after(after), |tick| schedule.next_after(*tick));
    Ok(Preview { times: ticks.take(count as usize).collect() })
}
