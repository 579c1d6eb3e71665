//! Deliveries and their attempts as the API shows them.

use std::collections::{BTreeSet, HashMap};

use reknock_api::types;
use reknock_core::attempt::{Attempt, KEPT_BODY_BYTES};
use reknock_core::delivery::{Delivery, Phase};
use reknock_core::{Digest, LaneId};
use reknock_store::{Message, Tx};

use crate::address::Route;
use crate::vault::Vault;

/// Attempts shown for each delivery in a list or a report.
pub const LISTED_ATTEMPTS: usize = 20;

/// The names of some deliveries' subscribers and queues, deleted ones included.
pub struct LaneNames(HashMap<LaneId, String>);

impl LaneNames {
    pub async fn read(tx: &mut Tx, deliveries: &[Delivery]) -> reknock_store::Result<LaneNames> {
        let lanes: BTreeSet<LaneId> = deliveries
            .iter()
            .flat_map(|it| [it.subscriber, it.queue])
            .flatten()
            .collect();
        let records = tx.lanes(&Vec::from_iter(lanes)).await?;
        let names = records.into_iter().map(|lane| (lane.id, lane.name));
        Ok(LaneNames(names.collect()))
    }

    pub fn of(&self, lane: Option<LaneId>) -> Option<&str> {
        self.0.get(&lane?).map(String::as_str)
    }
}

/// The same on every retry and replay, since it comes from the event's identity.
pub fn webhook_id(delivery: &Delivery, event: Option<Digest>, subscriber: Option<&str>) -> String {
    match (event, subscriber) {
        (Some(identity), Some(subscriber)) => identity.webhook_id(subscriber),
        _ => delivery.id.delivery(),
    }
}

pub fn idempotency_key(
    delivery: &Delivery,
    event: Option<Digest>,
    subscriber: Option<&str>,
) -> String {
    match &delivery.caller_key {
        Some(key) => key.clone(),
        None => webhook_id(delivery, event, subscriber),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// With the payload, many attempts, and acks' results whole.
    Full,
    AsListed,
}

/// The payload is included if `message` has its body. Its links to others are not.
pub fn delivery(
    delivery: &Delivery,
    message: &Message,
    mut attempts: Vec<Attempt>,
    names: &LaneNames,
    vault: &Vault,
    detail: Detail,
) -> types::Delivery {
    let mut running = None;
    if delivery.phase == Phase::Running {
        // A late consumer can revive an attempt that was recorded as lapsed.
        attempts.retain(|attempt| attempt.number != delivery.attempt_count);
        running = running_attempt(delivery);
    }
    attempts.sort_unstable_by_key(|attempt| attempt.number);
    let route = message.route.as_deref();
    let url = route.and_then(|sealed| Some(vault.open::<Route>(sealed).ok()?.url));
    let attempts = attempts.into_iter().map(|it| attempt(it, detail));
    let attempts = Vec::from_iter(attempts.chain(running).map(|attempt| types::Attempt {
        url: url.clone(),
        ..attempt
    }));
    let dismissal = delivery.dismissal.as_deref();
    types::Delivery {
        id: delivery.id.delivery(),
        state: delivery.phase.state(),
        reason: delivery.reason,
        event_id: message.event_id.clone(),
        event_type: message.event_type.clone(),
        source: message.source.clone(),
        subscriber_id: names.of(delivery.subscriber).map(str::to_owned),
        queue: names.of(delivery.queue).map(str::to_owned),
        url,
        tenant: delivery.tenant.clone(),
        idempotency_key: idempotency_key(delivery, message.identity, names.of(delivery.subscriber)),
        label: delivery.label.clone(),
        subject: delivery.subject.clone(),
        version: delivery.version,
        priority: delivery.priority,
        blocked: delivery.phase == Phase::Blocked,
        erased: message.erased,
        damaged: delivery.marks.damaged || message.is_lost(),
        created_at: delivery.id.created_at(),
        scheduled_at: delivery.scheduled_at,
        next_attempt_at: delivery.phase.is_waiting().then_some(delivery.due_at),
        expires_at: delivery.expires_at,
        finished_at: delivery.finished_at,
        attempt_count: delivery.attempt_count,
        dismissed_at: dismissal.map(|it| it.at),
        note: dismissal.and_then(|it| it.note.clone()),
        attempts,
        job_key: delivery.job_key().map(str::to_owned),
        join: None,
        made_by: None,
        follow_ups: Vec::new(),
        attributes: None,
        payload: None,
        payload_base64: None,
        content_type: None,
    }
    .with_payload(message.body.as_deref(), message.content_type.clone())
}

fn running_attempt(delivery: &Delivery) -> Option<types::Attempt> {
    Some(types::Attempt {
        number: delivery.attempt_count,
        started_at: delivery.started_at?,
        finished_at: None,
        outcome: None,
        category: None,
        url: None,
        status: None,
        response_body: None,
        response_truncated: false,
        error: None,
        note: None,
        manual: delivery.marks.manual,
    })
}

/// What was answered as text, and whether that is cut.
pub(super) fn response_of(attempt: &Attempt, detail: Detail) -> Option<(String, bool)> {
    let text = String::from_utf8_lossy(attempt.body.as_deref()?);
    let is_result_of_ack = attempt.status.is_none();
    if is_result_of_ack && detail == Detail::Full {
        return Some((text.into_owned(), false));
    }
    // Each byte that is not text grows to three, and the limit holds for what is shown.
    let shown = &text[..text.floor_char_boundary(KEPT_BODY_BYTES)];
    Some((shown.to_owned(), shown.len() < text.len()))
}

fn attempt(attempt: Attempt, detail: Detail) -> types::Attempt {
    let (response_body, is_cut) = response_of(&attempt, detail).unzip();
    types::Attempt {
        number: attempt.number,
        started_at: attempt.started_at,
        finished_at: Some(attempt.finished_at),
        outcome: Some(attempt.outcome),
        category: Some(attempt.category),
        url: None,
        status: attempt.status,
        response_body,
        response_truncated: is_cut.unwrap_or(false),
        error: attempt.error,
        note: attempt.note,
        manual: attempt.manual,
    }
}

pub fn event_delivery(delivery: &Delivery, names: &LaneNames) -> types::EventDelivery {
    types::EventDelivery {
        id: delivery.id.delivery(),
        subscriber_id: names.of(delivery.subscriber).map(str::to_owned),
        queue: names.of(delivery.queue).map(str::to_owned),
        state: delivery.phase.state(),
        reason: delivery.reason,
        attempt_count: delivery.attempt_count,
    }
}
