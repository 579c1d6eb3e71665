//! Who is at the head of a group: after the head has left, and when others join.

use std::collections::{BTreeMap, BTreeSet};

use reknock_core::delivery::Delivery;
use reknock_core::order::must_give_way;
use reknock_core::{Digest, Id};

use super::Order;
use crate::writer::failure::Outcome;

impl Order<'_, '_> {
    pub(super) async fn replace_heads(&mut self) -> Outcome {
        let mut headless: Vec<(Digest, usize)> = Vec::new();
        for (group, departures) in &self.departures {
            if self
                .groups
                .head_of(*group)
                .is_some_and(|head| departures.possible_heads.contains(&head))
            {
                headless.push((*group, departures.stale_successors + 1));
            }
        }
        let found = self.transaction.tx.lock_successors(&headless).await?;
        let mut successors = BTreeMap::new();
        for id in self.deliveries.take_in(found) {
            if let Some(group) = self.deliveries.get(id).order_group {
                successors.entry(group).or_insert(id);
            }
        }
        for (group, _) in headless {
            let successor = successors.get(&group).copied();
            let delivery = successor.map(|id| self.deliveries.change(id));
            self.groups
                .change(group)
                .advance(delivery, self.transaction.now);
            if let Some(id) = successor {
                self.recheck_if_outdated(id, group);
            }
        }
        Ok(())
    }

    pub(super) async fn join(&mut self) -> Outcome {
        self.lock_heads_in_the_way().await?;
        for (id, group_id) in std::mem::take(&mut self.joining) {
            let group = self.groups.change(group_id);
            let row = self.deliveries.row(id);
            if row.delivery.phase.has_ended() {
                // It was superseded, or had expired, on arrival.
                if group.head.is_none() {
                    group.idle_since = Some(self.transaction.now);
                }
            } else if row.is_arrival {
                group.append(self.deliveries.change(id));
            } else {
                if let Some(head) = group.head.and_then(|head| self.deliveries.find(head))
                    && must_give_way(&head.delivery, &row.delivery)
                {
                    group.unseat(self.deliveries.change(head.delivery.id));
                }
                group.insert(self.deliveries.change(id));
            }
        }
        Ok(())
    }

    /// Locks the heads that must give way to an earlier delivery. Most need not, and a look
    /// without a lock spares a wait for the node that is settling one.
    async fn lock_heads_in_the_way(&mut self) -> Outcome {
        let mut challengers: Vec<(Id, &Delivery)> = Vec::new();
        for (id, group) in &self.joining {
            let row = self.deliveries.row(*id);
            if !row.is_arrival
                && let Some(head) = self.groups.head_of(*group)
                && self.deliveries.find(head).is_none()
            {
                challengers.push((head, &row.delivery));
            }
        }
        let ids: BTreeSet<Id> = challengers.iter().map(|(head, _)| *head).collect();
        let heads = self.transaction.tx.deliveries(&Vec::from_iter(ids)).await?;
        let heads: BTreeMap<Id, Delivery> = heads.into_iter().map(|head| (head.id, head)).collect();
        let mut in_the_way = Vec::new();
        for (id, challenger) in challengers {
            if heads
                .get(&id)
                .is_some_and(|head| must_give_way(head, challenger))
            {
                in_the_way.push(id);
            }
        }
        Ok(self
            .deliveries
            .lock(&mut self.transaction.tx, in_the_way)
            .await?)
    }
}
