//! `group_max_running`: only that many of a group are ready or running, and the rest are blocked.
//! So a search for work never meets what waits behind a full group.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use reknock_core::delivery::Phase;
use reknock_core::{Digest, Id, LaneId};

use crate::catalog::{Catalog, Transaction};
use crate::writer::failure::Outcome;
use crate::writer::rows::deliveries::Deliveries;

#[derive(Default)]
struct Group {
    /// Places for `candidates`, once what the store counts has been taken off.
    room: i64,
    candidates: Vec<Id>,
    /// Rows that the store still has as blocked, but that are in this transaction's hands.
    stale: usize,
    /// The same of those that it has as ready.
    stale_ready: usize,
    /// Those that were already out when a change of settings put them in the group.
    late_comers: i64,
}

/// The groups of the changed deliveries, with those deliveries taken out of their counts.
fn touched_groups(catalog: &Catalog, deliveries: &Deliveries) -> BTreeMap<Digest, Group> {
    let mut groups = BTreeMap::new();
    for row in deliveries.changed() {
        let delivery = &row.delivery;
        if let Some(stored) = row.stored
            && let Some(group) = find(&mut groups, catalog, stored.queue, stored.limited_share)
        {
            match stored.phase {
                Phase::Ready => {
                    group.room += 1;
                    group.stale_ready += 1;
                }
                Phase::Running => group.room += 1,
                Phase::Blocked => group.stale += 1,
                _ => {}
            }
        }
        if matches!(delivery.phase, Phase::Ready | Phase::Running)
            && let Some(group) = find(
                &mut groups,
                catalog,
                delivery.queue,
                delivery.limited_share(),
            )
        {
            if delivery.phase == Phase::Ready {
                group.candidates.push(delivery.id);
            } else {
                group.room -= 1;
                if row.stored.and_then(|it| it.limited_share) != delivery.limited_share() {
                    group.late_comers += 1;
                }
            }
        }
    }
    groups
}

fn find<'a>(
    groups: &'a mut BTreeMap<Digest, Group>,
    catalog: &Catalog,
    queue: Option<LaneId>,
    share: Option<Digest>,
) -> Option<&'a mut Group> {
    let share = share?;
    let limit = catalog.lane(queue?).queue()?.limits.group_max_running?;
    Some(groups.entry(share).or_insert_with(|| Group {
        room: limit.into(),
        ..Group::default()
    }))
}

/// A walk may come to a delivery that is out only after the group's places have been given away.
async fn take_back_places(
    transaction: &mut Transaction<'_>,
    deliveries: &mut Deliveries,
    share: Digest,
    count: usize,
    stale: usize,
) -> Outcome {
    let last = transaction.tx.lock_last_ready(share, count + stale).await?;
    let mut ids = deliveries.take_in(last);
    ids.retain(|id| !deliveries.row(*id).is_changed());
    for id in ids.into_iter().take(count) {
        deliveries.change(id).block();
    }
    Ok(())
}

pub(super) async fn admit(
    transaction: &mut Transaction<'_>,
    deliveries: &mut Deliveries,
) -> Outcome {
    let mut groups = touched_groups(&transaction.catalog, deliveries);
    let shares: Vec<Digest> = groups.keys().copied().collect();
    let admitted = transaction.tx.admitted_to(&shares).await?;
    let mut wanted = Vec::new();
    for ((share, group), admitted) in groups.iter_mut().zip(admitted) {
        let too_many = (admitted - group.room).min(group.late_comers);
        if too_many > 0 {
            let too_many = too_many as usize;
            take_back_places(transaction, deliveries, *share, too_many, group.stale_ready).await?;
        }
        group.room = (group.room - admitted).max(0);
        if group.room > 0 {
            wanted.push((*share, group.room as usize + group.stale));
        }
    }
    for id in deliveries.take_in(transaction.tx.lock_next_for_room(&wanted).await?) {
        let row = deliveries.row(id);
        if let Some(group) = row.delivery.share.and_then(|it| groups.get_mut(&it))
            && !row.is_changed()
        {
            group.candidates.push(id);
        }
    }

    for mut group in groups.into_values() {
        group.candidates.sort_unstable_by_key(|id| {
            let it = deliveries.get(*id);
            // One whose lease has just run out keeps its place, so that a late ack still counts.
            (
                it.started_at.is_none(),
                Reverse(it.priority),
                it.due_at,
                it.id,
            )
        });
        for (place, id) in group.candidates.into_iter().enumerate() {
            let has_room = (place as i64) < group.room;
            match (deliveries.get(id).phase, has_room) {
                (Phase::Blocked, true) => deliveries.change(id).unblock(transaction.now),
                (Phase::Ready, false) => deliveries.change(id).block(),
                _ => {}
            }
        }
    }
    Ok(())
}
