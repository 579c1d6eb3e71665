//! What is done with a receipt handle: deleting its message, or changing its visibility.

use futures_util::future::join_all;
use reknock_api::operations::{QueueAckBatch, QueueExtend};
use reknock_api::types::{AckBatchRequest, AckItem, ErrorCode, ExtendRequest, Queue, QueueType};
use reknock_core::Span;
use reknock_core::lease::Receipt;
use reknock_engine::Error;
use serde::Deserialize;

use super::batch::{self, Batch};
use super::exchange::Exchange;
use super::fault::{Fault, Kind, Result, required, within};
use super::queue_attributes::MAX_VISIBILITY_SECONDS;
use super::wire::Members;

const NOT_LEASED: &str = "Message does not exist or is not available for visibility timeout change";

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Handle {
    /// For one that is sent alone.
    queue_url: Option<String>,
    /// For one in a batch.
    id: Option<String>,
    receipt_handle: Option<String>,
    visibility_timeout: Option<i64>,
}

impl Handle {
    /// It names its queue, so that another queue's is told from one whose message is gone.
    pub fn text(receipt: &str, queue: &str) -> String {
        format!("{receipt}.{queue}")
    }

    fn receipt(&mut self, queue: &Queue) -> Result<Receipt> {
        let text = required("ReceiptHandle", self.receipt_handle.take())?;
        let own = text.split_once('.').filter(|(_, name)| *name == queue.name);
        own.and_then(|(receipt, _)| Receipt::parse(receipt))
            .ok_or_else(|| {
                let message = format!("The receipt handle \"{text}\" is not valid for this queue.");
                Fault::new(Kind::ReceiptHandleIsInvalid, message)
            })
    }
}

/// A delete with a handle that has had its day is no error, except in a FIFO queue.
fn judge_delete(code: ErrorCode, message: String, queue: &Queue) -> Result<Members> {
    match code {
        ErrorCode::Conflict if queue.r#type == QueueType::Fifo => Err(Fault::invalid(
            "ReceiptHandle",
            "The receipt handle has expired.",
        )),
        ErrorCode::Conflict | ErrorCode::NotFound => Ok(Members::default()),
        _ => Err(Error::new(code, message).into()),
    }
}

async fn delete_all(
    exchange: &Exchange,
    queue: &Queue,
    handles: Vec<Handle>,
) -> Result<Vec<Result<Members>>> {
    let mut messages = Vec::new();
    let mut outcomes = Vec::new();
    for mut handle in handles {
        outcomes.push(handle.receipt(queue).map(|receipt| {
            messages.push(AckItem {
                message_id: receipt.delivery.delivery(),
                receipt: Some(receipt.text()),
                ..AckItem::default()
            });
            Members::default()
        }));
    }
    let request = AckBatchRequest {
        queue: queue.name.clone(),
        messages,
    };
    let results = exchange.call::<QueueAckBatch>("", request).await?.items;
    for (outcome, result) in outcomes.iter_mut().filter(|it| it.is_ok()).zip(results) {
        if let Some(error) = result.error {
            *outcome = judge_delete(error.code, error.message, queue);
        }
    }
    Ok(outcomes)
}

pub async fn delete(exchange: &Exchange, mut handle: Handle) -> Result<Option<Members>> {
    let queue = exchange
        .queue_for::<QueueAckBatch>(handle.queue_url.take())
        .await?;
    delete_all(exchange, &queue, vec![handle])
        .await?
        .remove(0)?;
    Ok(None)
}

pub async fn delete_batch(exchange: &Exchange, batch: Batch<Handle>) -> Result<Option<Members>> {
    let queue = exchange.queue_for::<QueueAckBatch>(batch.queue_url).await?;
    let mut handles = batch.entries.unwrap_or_default();
    let ids = batch::ids_of(&mut handles, |handle| handle.id.take())?;
    Ok(batch::results(
        ids,
        delete_all(exchange, &queue, handles).await?,
    ))
}

/// `stale` is the fault for a lease that is over.
async fn hide_one(
    exchange: &Exchange,
    queue: &Queue,
    mut handle: Handle,
    stale: &Fault,
) -> Result<Members> {
    let receipt = handle.receipt(queue)?;
    let seconds = within(
        "VisibilityTimeout",
        handle.visibility_timeout,
        0,
        MAX_VISIBILITY_SECONDS,
    )?;
    let seconds = seconds.ok_or_else(|| Fault::missing("VisibilityTimeout"))?;
    let request = ExtendRequest {
        queue: queue.name.clone(),
        message_id: receipt.delivery.delivery(),
        receipt: Some(receipt.text()),
        visibility_timeout: Some(Span::seconds(seconds)),
    };
    match exchange.call::<QueueExtend>("", request).await {
        Ok(_) => Ok(Members::default()),
        Err(error) if matches!(error.code, ErrorCode::Conflict | ErrorCode::NotFound) => {
            Err(stale.clone())
        }
        Err(error) => Err(error.into()),
    }
}

pub async fn hide(exchange: &Exchange, mut handle: Handle) -> Result<Option<Members>> {
    let queue = exchange
        .queue_for::<QueueExtend>(handle.queue_url.take())
        .await?;
    let stale = Fault::invalid("ReceiptHandle", format!("{NOT_LEASED}."));
    hide_one(exchange, &queue, handle, &stale).await?;
    Ok(None)
}

pub async fn hide_batch(exchange: &Exchange, batch: Batch<Handle>) -> Result<Option<Members>> {
    let queue = exchange.queue_for::<QueueExtend>(batch.queue_url).await?;
    let mut handles = batch.entries.unwrap_or_default();
    let ids = batch::ids_of(&mut handles, |handle| handle.id.take())?;
    // AWS's own message poller for .NET expects this code, and exactly these words.
    let stale = Fault::new(Kind::ReceiptHandleIsInvalid, NOT_LEASED);
    let changes = handles
        .into_iter()
        .map(|it| hide_one(exchange, &queue, it, &stale));
    Ok(batch::results(ids, join_all(changes).await))
}
