//! Sending messages again, and Svix's other background tasks.
//!
//! A task is finished before its request is answered. Its id holds its result, so nothing is stored.

use std::sync::Arc;

use futures_util::future::join_all;
use http::StatusCode;
use reknock_api::operations::{
    DeliveryReplay, DeliveryReplayMatching, DeliveryRetryNow, EventReplay, Operation, Policy,
    TenantErase,
};
use reknock_api::types::{BulkRequest, Nothing, ReplayEventsRequest, State};
use reknock_core::{Id, Time};
use reknock_engine::{Call, DeliveryRecord, DeliveryScope, Direction, IdRange, Principal, Scan};
use serde::Deserialize;
use serde_json::{Value, json};

use super::applications::Application;
use super::endpoints::{self, Endpoint};
use super::exchange::{Exchange, reply};
use super::fault::{Fault, Result};
use super::input::Moment;
use super::messages::{self, MessageFilter};
use super::{attempts, paging};
use crate::web::reply::Response;

const REPLAYED_AT_ONCE: usize = 50;

#[derive(Clone, Copy)]
pub enum Task {
    Recover,
    ReplayMissing,
    BulkReplay,
    Purge,
}

/// In the order of [`Task`]: each one's name, and that of its count.
const TASKS: [(&str, &str); 4] = [
    ("endpoint.recover", "messagesSent"),
    ("endpoint.replay", "messagesSent"),
    ("endpoint.bulk-replay", "messagesSent"),
    ("application.purge_content", "messagesPurged"),
];

fn task_id(exchange: &Exchange, kind: usize, count: u64, finished_at: Time) -> String {
    let facts = format!("x{kind}x{count}x{}", finished_at.0);
    exchange.id_from("qtask", &facts) + &facts
}

fn show_task(exchange: &Exchange, id: &str) -> Option<Value> {
    let mut facts = id.rsplit('x');
    let finished_at = Time(facts.next()?.parse().ok()?);
    let count: u64 = facts.next()?.parse().ok()?;
    let kind: usize = facts.next()?.parse().ok()?;
    let (name, counted) = TASKS
        .get(kind)
        .filter(|_| task_id(exchange, kind, count, finished_at) == id)?;
    Some(json!({
        "id": id,
        "task": name,
        "status": "finished",
        "updatedAt": finished_at,
        "data": { *counted: count },
    }))
}

pub fn task(exchange: &Exchange, id: &str) -> Result<Response> {
    let shown = show_task(exchange, id).ok_or_else(|| Fault::not_found("task"))?;
    Ok(reply(StatusCode::OK, &shown))
}

async fn run(
    exchange: &Exchange,
    task: Task,
    work: impl Future<Output = Result<u64>>,
) -> Result<Response> {
    let finished = async {
        let count = work.await?;
        Ok(task_id(
            exchange,
            task as usize,
            count,
            exchange.engine.now(),
        ))
    };
    let id = exchange.once(finished).await?;
    Ok(reply(StatusCode::ACCEPTED, &show_task(exchange, &id)))
}

pub async fn expunge_all(exchange: &Exchange, app: &Application) -> Result<Response> {
    // An operator's erasure would take the application's name and metadata too.
    let as_tenant = Principal {
        tenant: Some(app.tenant().to_owned()),
        ..Principal::clone(&exchange.principal)
    };
    let call = Call {
        principal: Arc::new(as_tenant),
        ..exchange.call_on(app.tenant())
    };
    let erase = async {
        Ok(exchange
            .engine
            .call::<TenantErase>(&call, Nothing {})
            .await?
            .erased)
    };
    run(exchange, Task::Purge, erase).await
}

/// Whether that had any effect. One that is about to be sent, or is being sent, needs nothing.
async fn send_again(exchange: &Exchange, delivery: &DeliveryRecord) -> Result<bool> {
    let id = delivery.id.delivery();
    let outcome = match delivery.state {
        State::Pending => exchange.call::<DeliveryRetryNow>(&id, Nothing {}).await,
        _ => exchange.call::<DeliveryReplay>(&id, Nothing {}).await,
    };
    match outcome {
        Ok(_) => Ok(true),
        Err(fault) if fault.status == StatusCode::CONFLICT => Ok(false),
        Err(fault) => Err(fault),
    }
}

pub async fn resend(
    exchange: &Exchange,
    app: &Application,
    message: &str,
    endpoint: &str,
) -> Result<Response> {
    let event = messages::require(exchange, app, message).await?;
    let endpoint = endpoints::require(exchange, app, endpoint).await?;
    if event.is_erased {
        return Err(Fault::bad_request(
            "missing_payload",
            "The message's payload has been expunged.",
        ));
    }
    let scope = DeliveryScope {
        subscriber_id: Some(&endpoint.shown.id),
        event: Some(event.id),
        states: Vec::new(),
    };
    let scan = Scan {
        range: IdRange::ALL,
        direction: Direction::NewestFirst,
        most: 1,
    };
    let resend = async {
        let found = attempts::read(exchange, app, &scope, scan).await?.pop();
        let delivery = found.ok_or_else(|| Fault::not_found("message among this endpoint's"))?;
        send_again(exchange, &delivery).await?;
        Ok(String::new())
    };
    exchange.once(resend).await?;
    Ok(reply(StatusCode::ACCEPTED, &json!({})))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Replay {
    since: Moment,
    until: Option<Moment>,
    status: Option<u8>,
    status_code_class: Option<u16>,
}

pub async fn replay(
    exchange: &Exchange,
    app: &Application,
    endpoint: &Endpoint,
    task: Task,
) -> Result<Response> {
    let given: Replay = exchange.parse().await?;
    let (since, until) = (Some(given.since.0), given.until.map(|it| it.0));
    let subscriber_id = endpoint.shown.id.clone();
    let work = async {
        let replayed = match task {
            Task::Recover => {
                let request = BulkRequest {
                    subscriber_id: Some(subscriber_id),
                    since,
                    until,
                    ..BulkRequest::default()
                };
                exchange.call::<DeliveryReplayMatching>("", request).await?
            }
            Task::ReplayMissing => {
                let request = ReplayEventsRequest {
                    only_missing: Some(true),
                    subscriber_id,
                    since,
                    until,
                    ..ReplayEventsRequest::default()
                };
                exchange.call::<EventReplay>("", request).await?
            }
            _ => return replay_in_bulk(exchange, app, &subscriber_id, &given).await,
        };
        Ok(replayed.replayed)
    };
    run(exchange, task, work).await
}

/// The engine's filters do not reach into a message, so each page is filtered here.
async fn replay_in_bulk(
    exchange: &Exchange,
    app: &Application,
    subscriber_id: &str,
    given: &Replay,
) -> Result<u64> {
    exchange
        .principal
        .permit(DeliveryReplay::ID, DeliveryReplay::ACCESS)?;
    let filter: MessageFilter = exchange.parse().await?;
    let scope = DeliveryScope {
        subscriber_id: Some(subscriber_id),
        states: attempts::states_with(given.status)?,
        event: None,
    };
    let now = Time(exchange.engine.now().0 + 1);
    let until = given.until.map_or(now, |it| it.0.min(now));
    let mut scan = Scan {
        range: paging::created_between(Some(given.since.0), Some(until)),
        direction: Direction::OldestFirst,
        most: REPLAYED_AT_ONCE,
    };
    let mut count = 0;
    loop {
        let mut page = attempts::read(exchange, app, &scope, scan).await?;
        let Some(last) = page.last() else {
            return Ok(count);
        };
        scan.range.from = Id(last.id.0 + 1);
        page.retain(|it| filter.matches(&it.event));
        if let Some(class) = given.status_code_class {
            let mut made = exchange.engine.attempts_of(&page).await?;
            made.retain(|attempt| attempts::status_class(attempt) == class);
            page.retain(|it| made.iter().any(|attempt| attempt.delivery == it.id));
        }
        for sent in join_all(page.iter().map(|it| send_again(exchange, it))).await {
            count += u64::from(sent?);
        }
    }
}
