//! Consuming from a queue, and settling what was consumed.

use reknock_api::operations::{Policy, QueuePublish};
use reknock_api::types::*;
use reknock_core::attempt::KEPT_BODY_BYTES;
use reknock_core::lease::{Receipt, Verb};
use reknock_core::{Id, TenantId, check};
use tokio::time::Instant;

use super::Context;
use super::call::Call;
use crate::budget::ROW_BYTES;
use crate::catalog::objects::Queue;
use crate::leased::Leased;
use crate::request::{check_batch, check_size};
use crate::writer::{Action, Planned, Poll};
use crate::{Error, Result, trace};

pub(super) const MAX_LEASE: Span = Span::hours(12);
pub(super) const MAX_RESULT_BYTES: usize = 256 << 10;

fn check_lease(lease: Option<Span>) -> Result<Option<Span>> {
    if let Some(lease) = lease {
        check::seconds("visibility_timeout", lease, Span::ZERO, MAX_LEASE)?;
    }
    Ok(lease)
}

pub async fn consume(
    context: &Context,
    _: &Call,
    request: ConsumeRequest,
) -> Result<Items<LeasedMessage>> {
    check::name("queue", &request.queue)?;
    let max_messages =
        check::range("max_messages", request.max_messages.unwrap_or(1), 1, 1000)? as usize;
    let max_per_group =
        check::range("max_per_group", request.max_per_group.unwrap_or(1), 1, 1000)? as usize;
    let wait = request.wait_seconds.unwrap_or_default();
    check::seconds("wait_seconds", wait, Span::ZERO, Span::seconds(60))?;
    let lease = check_lease(request.visibility_timeout)?;
    let wait = wait.as_duration();
    let poll = |reply| Poll {
        queue: request.queue.into(),
        wait_until: Instant::now() + wait,
        max_messages,
        max_per_group: max_per_group.min(max_messages),
        lease,
        reply,
    };
    let (leased, _memory) = context.inbox.poll(wait, poll).await?;
    Ok(Items {
        items: leased.iter().map(|leased| view(context, leased)).collect(),
    })
}

fn view(context: &Context, leased: &Leased) -> LeasedMessage {
    let Leased {
        delivery, message, ..
    } = leased;
    let receipt = Receipt {
        delivery: delivery.id,
        attempt: delivery.attempt_count,
    };
    let trace = trace::Attempt::start(context, leased).headers();
    LeasedMessage {
        message_id: delivery.id.delivery(),
        receipt: receipt.text(),
        attempt: delivery.attempt_count,
        spent_attempts: delivery.spent,
        dead_letter_of: delivery.dead_letter_of().map(|origin| DeadLetterOf {
            message_id: origin.first.delivery(),
            queue: origin.queue.clone(),
            attempts: origin.attempts,
        }),
        scheduled_at: delivery.scheduled_at,
        lease_expires_at: delivery.wake_at.unwrap_or_default(),
        idempotency_key: leased.idempotency_key(),
        event_id: message.event_id.clone(),
        event_type: message.event_type.clone(),
        source: message.source.clone(),
        tenant: delivery.tenant.clone(),
        subject: delivery.subject.clone(),
        version: delivery.version,
        label: delivery.label.clone(),
        traceparent: trace.as_ref().map(|trace| trace.traceparent.clone()),
        tracestate: trace.and_then(|trace| trace.tracestate),
        attributes: message.attributes.clone(),
        payload: None,
        payload_base64: None,
        content_type: None,
    }
    .with_payload(message.body.as_deref(), message.content_type.clone())
}

fn action(
    queue: &str,
    message_id: &str,
    receipt: Option<&str>,
    verb: Verb,
    then: Option<Box<Planned>>,
) -> Result<(Id, Action)> {
    check::name("queue", queue)?;
    let id =
        Id::parse_delivery(message_id).ok_or_else(|| Error::not_found("message", message_id))?;
    let parse = |text| {
        Receipt::parse(text)
            .ok_or_else(|| Error::invalid("`receipt` must be one that queue/consume returned"))
    };
    let action = Action::Lease {
        queue: queue.into(),
        receipt: receipt.map(parse).transpose()?,
        verb,
        then,
    };
    Ok((id, action))
}

async fn settle(
    context: &Context,
    queue: &str,
    message_id: String,
    receipt: Option<String>,
    verb: Verb,
) -> Result<Settled> {
    let (id, action) = action(queue, &message_id, receipt.as_deref(), verb, None)?;
    Ok(Settled {
        message_id,
        state: context.act_on(TenantId::OPERATOR, id, action).await?,
    })
}

async fn ack_of(
    context: &Context,
    call: &Call,
    queue: &str,
    item: AckItem,
) -> Result<(Id, Action)> {
    let result = item.result.map(|result| result.into_text().into_bytes());
    let size = result.as_ref().map_or(0, Vec::len);
    check_size("`result`", size, MAX_RESULT_BYTES, "")?;
    let mut then = None;
    if let Some(follow_ups) = item.then.filter(|list| !list.is_empty()) {
        call.principal.permit("`then`", QueuePublish::ACCESS)?;
        let planned = call.drafter(context).on_ack(follow_ups)?;
        context.check_payloads_of(&planned).await?;
        then = Some(Box::new(planned));
    }
    let receipt = item.receipt.as_deref();
    action(queue, &item.message_id, receipt, Verb::Ack { result }, then)
}

pub async fn ack(context: &Context, call: &Call, request: AckRequest) -> Result<Settled> {
    let item = AckItem {
        message_id: request.message_id.clone(),
        receipt: request.receipt,
        result: request.result,
        then: request.then,
    };
    let (id, action) = ack_of(context, call, &request.queue, item).await?;
    Ok(Settled {
        message_id: request.message_id,
        state: context.act_on(TenantId::OPERATOR, id, action).await?,
    })
}

pub async fn ack_batch(
    context: &Context,
    call: &Call,
    request: AckBatchRequest,
) -> Result<Items<AckResult>> {
    check::name("queue", &request.queue)?;
    check_batch("messages", request.messages.len())?;
    let mut actions = Vec::new();
    // Each message's id, and why it was refused before it reached the writer.
    let mut checked = Vec::new();
    for item in request.messages {
        let message_id = item.message_id.clone();
        match ack_of(context, call, &request.queue, item).await {
            Ok(ack) => {
                actions.push(ack);
                checked.push((message_id, None));
            }
            Err(error) if error.may_pass() => return Err(error),
            Err(refusal) => checked.push((message_id, Some(refusal))),
        }
    }
    let _memory = context.reserve().with(actions.len() * ROW_BYTES)?;
    let mut outcomes = context.act(TenantId::OPERATOR, actions).await?.into_iter();
    let mut items = Vec::with_capacity(checked.len());
    for (message_id, refusal) in checked {
        let error = refusal.or_else(|| outcomes.next()?.err());
        items.push(AckResult {
            message_id,
            ok: error.is_none(),
            error: error.map(Into::into),
        });
    }
    Ok(Items { items })
}

/// Free text as the ledger keeps it: cut to size, and without the NUL that PostgreSQL refuses.
pub(super) fn kept_text(text: &str) -> String {
    let text = text.replace('\0', "\u{fffd}");
    text[..text.floor_char_boundary(KEPT_BODY_BYTES)].to_owned()
}

pub async fn nack(context: &Context, _: &Call, request: NackRequest) -> Result<Settled> {
    if let Some(delay) = request.delay_seconds {
        check::delay("delay_seconds", delay, context.config.max_delay)?;
    }
    let verb = Verb::Nack {
        requeue: request.requeue.unwrap_or(true),
        delay: request.delay_seconds,
        reason: request.reason.as_deref().map(kept_text),
        spend: request.spend_attempt.unwrap_or(true),
    };
    settle(
        context,
        &request.queue,
        request.message_id,
        request.receipt,
        verb,
    )
    .await
}

pub async fn extend(context: &Context, _: &Call, request: ExtendRequest) -> Result<Settled> {
    check::name("queue", &request.queue)?;
    let lease = match check_lease(request.visibility_timeout)? {
        Some(lease) => lease,
        None => {
            let catalog = context.catalog.fresh().await?;
            catalog.require::<Queue>(&request.queue)?.visibility_timeout
        }
    };
    settle(
        context,
        &request.queue,
        request.message_id,
        request.receipt,
        Verb::Extend(lease),
    )
    .await
}
