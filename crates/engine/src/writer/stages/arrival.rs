//! How a delivery comes to wait in a lane: for the first time, or again.

use reknock_core::delivery::{Delivery, Marks, Phase};
use reknock_core::id::CLOCK_TOLERANCE;
use reknock_core::order::Rank;
use reknock_core::recovery::Refusal;
use reknock_core::{Id, Span};
use reknock_store::Message;

use crate::catalog::objects::{Queue, REPORTS, Subscriber};
use crate::catalog::{Item, Placement, Transaction, Unplaced};
use crate::visibility::is_shown_to_tenant;
use crate::writer::failure::{Failure, Outcome};
use crate::writer::rows::deliveries::Deliveries;

/// Sending to a queue makes it, which changes the catalog.
pub fn ensure_queue(transaction: &mut Transaction<'_>, name: &str) -> Outcome {
    if transaction.catalog.get::<Queue>(name).is_some() {
        return Ok(());
    }
    if !transaction.runs_alone() {
        return Err(Failure::MustRunAlone);
    }
    transaction.ensure_queue(name).map_err(Failure::Refused)?;
    Ok(())
}

/// Where a waiting delivery belongs, or `None` if its subscriber or queue has been deleted.
pub fn place(transaction: &mut Transaction<'_>, delivery: &Delivery) -> Outcome<Option<Placement>> {
    match transaction.catalog.placement(delivery) {
        Ok(placement) => Ok(Some(placement)),
        Err(Unplaced::Deleted) => Ok(None),
        Err(Unplaced::MissingQueue(name)) => {
            let name = name.to_owned();
            ensure_queue(transaction, &name)?;
            Ok(transaction.catalog.placement(delivery).ok())
        }
    }
}

/// A delivery of `message`, with what it takes from there.
pub fn delivery_of(message: &Message, template: &Delivery) -> Delivery {
    Delivery {
        message: message.id,
        tenant: message.tenant.clone(),
        subject: message.subject.clone(),
        version: message.version,
        size: message.weight(),
        ..template.clone()
    }
}

pub fn event_delivery(
    event: &Message,
    subscriber: &Item<Subscriber>,
    template: &Delivery,
) -> Delivery {
    Delivery {
        subscriber: Some(subscriber.lane),
        lane: subscriber.lane,
        marks: Marks {
            report: event.source.as_deref() == Some(REPORTS),
            operator_only: !is_shown_to_tenant(event, subscriber),
            erased: event.erased,
            ..Marks::default()
        },
        ..delivery_of(event, template)
    }
}

/// Makes a new delivery pending for its `scheduled_at`, in the lane where it belongs.
pub fn schedule(
    transaction: &mut Transaction<'_>,
    delivery: &mut Delivery,
    expires_in: Option<Span>,
) -> Outcome {
    // Its id may be ahead of a clock that has gone back, and then says nothing of its wait.
    delivery.marks.keeps_time |= delivery.id.created_at() > transaction.now + CLOCK_TOLERANCE;
    let placement = place(transaction, delivery)?;
    if let Some(placement) = placement {
        placement.take_in(delivery);
    }
    let lifetime = transaction.catalog.lane(delivery.lane).lifetime();
    delivery.expires_at = delivery.scheduled_at + expires_in.unwrap_or(lifetime);
    if placement.is_some() {
        delivery.wait_until(delivery.scheduled_at, transaction.now);
    } else {
        delivery.end(Phase::Cancelled, transaction.now);
    }
    Ok(())
}

/// Schedules a new delivery, behind all that came before it.
pub fn add(
    transaction: &mut Transaction<'_>,
    deliveries: &mut Deliveries,
    mut delivery: Delivery,
    expires_in: Option<Span>,
) -> Outcome {
    schedule(transaction, &mut delivery, expires_in)?;
    let id = delivery.id;
    deliveries.add(delivery);
    deliveries.arrive(id, rank_of_arrival(transaction, id));
    Ok(())
}

/// Starts a delivery over. One that had ended goes behind all that wait; an uncertain one keeps its
/// rank.
pub fn replay(
    transaction: &Transaction<'_>,
    deliveries: &mut Deliveries,
    id: Id,
) -> Result<(), Refusal> {
    let mut delivery = transaction.catalog.placed_for_replay(deliveries.get(id))?;
    let had_ended = delivery.phase.has_ended();
    delivery.replay(
        transaction.catalog.lane(delivery.lane).lifetime(),
        transaction.now,
    );
    delivery.marks.manual = true;
    *deliveries.change(id) = delivery;
    if had_ended {
        deliveries.arrive(id, rank_of_arrival(transaction, transaction.new_ids(1)));
    }
    Ok(())
}

/// Takes a waiting message to another queue, where it begins anew behind all that wait.
pub fn relocate(
    transaction: &Transaction<'_>,
    deliveries: &mut Deliveries,
    id: Id,
    queue: &Item<Queue>,
) {
    let delivery = deliveries.change(id);
    delivery.lane = queue.lane;
    delivery.queue = Some(queue.lane);
    delivery.marks.moved = true;
    delivery.started_at = None;
    delivery.replay(queue.retention, transaction.now);
    deliveries.arrive(id, rank_of_arrival(transaction, transaction.new_ids(1)));
}

fn rank_of_arrival(transaction: &Transaction<'_>, new_id: Id) -> Rank {
    Rank {
        era: transaction.catalog.version.number,
        position: new_id.0,
    }
}
