//! Puts every changed delivery in its lane and its group, and moves groups on when a head leaves.

mod heads;
mod latest;

use std::collections::{BTreeMap, BTreeSet};

use reknock_core::delivery::{Phase, Reason};
use reknock_core::order::{Group, Ordering};
use reknock_core::{Digest, Id};
use reknock_store::Changes;

use super::arrival;
use crate::catalog::Transaction;
use crate::writer::failure::Outcome;
use crate::writer::rows::deliveries::Deliveries;
use crate::writer::rows::intake::Intake;
use crate::writer::rows::locked::Locked;

#[derive(Default)]
pub struct Groups(Locked<Digest, Group>);

impl Groups {
    fn get(&self, id: Digest) -> Option<&Group> {
        self.0.get(&id)
    }

    fn head_of(&self, id: Digest) -> Option<Id> {
        self.get(id)?.head
    }

    fn change(&mut self, id: Digest) -> &mut Group {
        self.0.change_or_make(id, || Group::new(id))
    }

    pub fn write<'a>(&'a self, changes: &mut Changes<'a>) {
        changes.put_groups(self.0.made(), self.0.changed());
    }
}

/// Those who have left one group in this transaction. The store still has them as its members.
#[derive(Default)]
struct Departures {
    /// Those that were not blocked, and so may have been its head.
    possible_heads: Vec<Id>,
    /// How many of them a search for its next head may meet.
    stale_successors: usize,
}

struct Order<'a, 't> {
    transaction: &'a mut Transaction<'t>,
    deliveries: &'a mut Deliveries,
    groups: Groups,
    /// In the order in which they join.
    joining: Vec<(Id, Digest)>,
    departures: BTreeMap<Digest, Departures>,
    /// `latest` groups in which something may now be out of date.
    latest: BTreeSet<Digest>,
}

pub async fn keep(
    transaction: &mut Transaction<'_>,
    deliveries: &mut Deliveries,
    intake: &Intake,
) -> Outcome<Groups> {
    let mut concerned = Vec::new();
    let mut expired_on_arrival = Vec::new();
    for row in deliveries.changed() {
        let delivery = &row.delivery;
        if !delivery.phase.has_ended() || delivery.order_group.is_some() {
            concerned.push(delivery.id);
        } else if row.stored.is_none() && delivery.reason == Some(Reason::Expired) {
            expired_on_arrival.push(delivery.id);
        }
    }
    let mut order = Order {
        transaction,
        deliveries,
        groups: Groups::default(),
        joining: Vec::new(),
        departures: BTreeMap::new(),
        latest: BTreeSet::new(),
    };
    for id in concerned {
        order.fit(id)?;
    }
    for id in expired_on_arrival {
        order.count_as_seen(id);
    }
    order.lock_groups().await?;
    order.supersede(intake).await?;
    order.replace_heads().await?;
    order.join().await?;
    Ok(order.groups)
}

impl Order<'_, '_> {
    /// Compares where a delivery is with where the catalog says that it belongs.
    fn fit(&mut self, id: Id) -> Outcome {
        let delivery = self.deliveries.change(id);
        let mut placement = None;
        if delivery.phase.is_waiting() {
            placement = arrival::place(self.transaction, delivery)?;
            match placement {
                Some(placement) => placement.take_in(delivery),
                None => delivery.end(Phase::Cancelled, self.transaction.now),
            }
        } else if !delivery.phase.has_ended() {
            // One that is out stays in its lane until it is back, but takes its place in a group
            // now.
            let Ok(found) = self.transaction.catalog.placement(delivery) else {
                return Ok(());
            };
            delivery.marks.leaving = found.lane != delivery.lane;
            if !delivery.marks.leaving {
                delivery.share = found.share;
            }
            // Those that stay behind in its group still have to wait for it.
            if delivery.marks.leaving && delivery.order_group.is_some() {
                return Ok(());
            }
            placement = Some(found);
        }
        let wanted = placement.and_then(|placement| placement.group);
        if placement.is_some_and(|placement| placement.ordering == Ordering::Latest) {
            self.latest.extend(wanted);
        }
        let has_lost_head_start = delivery.phase.is_waiting() && delivery.rank().has_head_start();
        if delivery.order_group != wanted || has_lost_head_start {
            self.leave_group(id);
            if let Some(group) = wanted {
                self.joining.push((id, group));
            }
        }
        Ok(())
    }

    fn leave_group(&mut self, id: Id) {
        let stored = self.deliveries.row(id).stored;
        let delivery = self.deliveries.change(id);
        let Some(group) = delivery.order_group.take() else {
            return;
        };
        delivery.set_rank(delivery.rank().without_head_start());
        if delivery.phase == Phase::Blocked {
            delivery.unblock(self.transaction.now);
        }
        let departures = self.departures.entry(group).or_default();
        let was_blocked = stored.is_some_and(|stored| stored.phase == Phase::Blocked);
        if was_blocked || stored.is_some_and(|stored| stored.rank.has_head_start()) {
            departures.stale_successors += 1;
        }
        if !was_blocked {
            departures.possible_heads.push(id);
        }
    }

    /// A blocked member leaves without its group's lock, since it cannot be the head.
    async fn lock_groups(&mut self) -> Outcome {
        let mut touched = self.latest.clone();
        touched.extend(self.joining.iter().map(|(_, group)| *group));
        for (group, departures) in &self.departures {
            if !departures.possible_heads.is_empty() {
                touched.insert(*group);
            }
        }
        for group in self
            .transaction
            .tx
            .lock_groups(&Vec::from_iter(touched))
            .await?
        {
            self.groups.0.take_in(group.id, group);
        }
        Ok(())
    }
}
