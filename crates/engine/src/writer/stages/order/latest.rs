//! `ordering: latest`: a waiting delivery ends when a newer one of its subject has been seen.

use reknock_core::delivery::Phase;
use reknock_core::order::{Joining, Ordering};
use reknock_core::{Digest, Id};

use super::Order;
use crate::writer::failure::Outcome;
use crate::writer::rows::intake::Intake;

/// Waiting members of one group that an arrival supersedes at once. More can wait only if they
/// share a version; those are checked when their turn comes.
const MEMBERS_CHECKED: usize = 100;

impl Order<'_, '_> {
    /// A fan-out may come to an event only after its expiry. It still outdates what is older.
    pub(super) fn count_as_seen(&mut self, id: Id) {
        let placement = self.transaction.catalog.placement(self.deliveries.get(id));
        if let Ok(placement) = placement
            && placement.ordering == Ordering::Latest
            && let Some(group) = placement.group
        {
            self.latest.insert(group);
            self.joining.push((id, group));
        }
    }

    pub(super) async fn supersede(&mut self, intake: &Intake) -> Outcome {
        if self.latest.is_empty() {
            return Ok(());
        }
        let mut candidates = Vec::new();
        for &(id, group) in &self.joining {
            if self.latest.contains(&group) {
                let row = self.deliveries.row(id);
                let joining = if intake.new_message(row.delivery.message).is_some() {
                    Joining::AsPublished
                } else if row.stored.is_none() && !row.is_arrival {
                    Joining::FromFanOut
                } else {
                    Joining::Later
                };
                self.groups.change(group).observe(&row.delivery, joining);
                candidates.push((id, group));
            }
        }
        let groups = Vec::from_iter(self.latest.iter().copied());
        let members = self
            .transaction
            .tx
            .lock_waiting_members(&groups, MEMBERS_CHECKED)
            .await?;
        self.deliveries.take_in(members);
        for row in self.deliveries.all() {
            if let Some(group) = row
                .delivery
                .order_group
                .filter(|it| self.latest.contains(it))
            {
                candidates.push((row.delivery.id, group));
            }
        }
        for (id, group) in candidates {
            if self.is_outdated(id, group) {
                self.deliveries
                    .change(id)
                    .end(Phase::Superseded, self.transaction.now);
                self.leave_group(id);
            }
        }
        Ok(())
    }

    /// Has the timers come back to a new head that something newer has overtaken, and supersede it.
    pub(super) fn recheck_if_outdated(&mut self, id: Id, group: Digest) {
        if !self.is_outdated(id, group) {
            return;
        }
        let placement = self.transaction.catalog.placement(self.deliveries.get(id));
        if placement.is_ok_and(|placement| placement.ordering == Ordering::Latest) {
            self.deliveries.change(id).look_again(self.transaction.now);
        }
    }

    fn is_outdated(&self, id: Id, group: Digest) -> bool {
        let delivery = self.deliveries.get(id);
        delivery.phase.is_waiting()
            && self
                .groups
                .get(group)
                .is_some_and(|it| it.has_outdated(delivery))
    }
}
