//! What holds between the deliveries of one group.

use reknock_api::types::{Delivery, State};
use reknock_core::order::Ordering;

use super::Verdict;
use super::facts::{Stretch, first_accepted, first_sent, is_out_at, stored_by, was_replayed};
use crate::history::{Handout, History, Item, Moment};
use crate::plan::{ChangeKind, QUEUES};

pub fn share_a_group(history: &History, one: Item, other: Item) -> bool {
    let [its, others] = [one, other].map(|item| &history.plan.messages[item.message]);
    // A queue's messages without a group make one. Events without a subject make none.
    let is_grouped = one.lane < QUEUES || its.group.is_some();
    // Each tenant has subjects of its own.
    let is_the_same = (one.lane, its.to, its.group) == (other.lane, others.to, others.group);
    one != other && is_grouped && is_the_same
}

pub fn groups_keep_their_order(history: &History) -> Verdict {
    for handout in &history.handouts {
        let Handout { item, at, .. } = *handout;
        let name = history.name(item);
        let claim = Stretch::of_claim(history, handout);
        let ledger = history.ledger().iter();
        for (other, delivery) in ledger.filter(|(other, _)| share_a_group(history, item, *other)) {
            let rival = other.message;
            let both_exist = Stretch::new(
                history,
                item.lane,
                first_sent(history, rival).min(first_sent(history, item.message)),
                at,
            );
            if both_exist.may_have(ChangeKind::Renew) {
                continue;
            }
            require!(
                !claim.surely(|it| it.ordering != Ordering::None)
                    || !history
                        .handouts_of(*other)
                        .any(|it| is_out_at(history, it, at)),
                "{name} left while m{rival} of its group was out"
            );
            require!(
                !both_exist.surely(|it| it.ordering == Ordering::Latest)
                    || !follows_a_newer(history, handout, *other),
                "{name} left after the newer m{rival} came"
            );
            require!(
                !claim.surely(|it| it.ordering == Ordering::Fifo)
                    || !is_ahead(history, *other, handout)
                    || !was_open(history, *other, delivery, handout),
                "{name} passed m{rival}, which was ahead and had not ended"
            );
        }
    }
    Ok(())
}

fn follows_a_newer(history: &History, handout: &Handout, other: Item) -> bool {
    let version = |item: Item| history.plan.messages[item.message].version;
    let is_known = history
        .handouts_of(other)
        .any(|it| history.is_surely_before(it, handout))
        || has_reached_its_group(history, other, handout.claimed_after);
    is_known && version(other) > version(handout.item)
}

/// A publish waits for its fan-out to make the delivery, unless a node's stop cuts that short.
fn has_reached_its_group(history: &History, item: Item, by: Moment) -> bool {
    let publishes = history.publishes_of(item.message);
    let mut successes = publishes.flat_map(|it| &it.success);
    successes.any(|success| {
        let was_cut_short = history.plan.fans_out_by_walks && success.while_stopping;
        success.at < by && !was_cut_short && success.deliveries.iter().any(|it| it.0 == item)
    })
}

/// The answer to the change that last made the lane `fifo`. `None` if it always was.
fn fifo_since(history: &History, handout: &Handout) -> Option<Moment> {
    let mut ordering = history.plan.lanes[handout.item.lane]
        .first_settings
        .ordering;
    let mut since = None;
    for changed in Stretch::of_claim(history, handout).changes_so_far() {
        if ordering != Ordering::Fifo {
            since = changed.answered;
        }
        ordering = changed.change.settings.ordering;
    }
    since
}

/// Whether `other` surely stood before the handout's delivery in a `fifo` lane.
fn is_ahead(history: &History, other: Item, handout: &Handout) -> bool {
    let item = handout.item;
    let since = fifo_since(history, handout);
    let is_under_fifo = |moment: Moment| since.is_none_or(|since| since < moment);
    let sent = first_sent(history, item.message);
    // One that was out at the switch goes before all that waited.
    let first = history.handouts_of(item).find(|it| it.attempt == 1);
    let has_waited = is_under_fifo(sent) || first.is_some_and(|it| is_under_fifo(it.claimed_after));
    if !has_waited || was_replayed(history, other) {
        return false;
    }
    let mut attempts = history.handouts_of(other);
    let has_begun =
        attempts.any(|it| is_under_fifo(it.claimed_after) && history.is_surely_before(it, handout));
    let came_first = stored_by(history, other).is_some_and(|stored| {
        if is_under_fifo(first_sent(history, other.message)) {
            return stored < sent;
        }
        // What had no order lines up by its id, which follows the clock.
        !history.clock_went_back
            && stored
                < if history.is_exact {
                    sent
                } else {
                    history.start_of_instant(sent)
                }
    });
    has_begun || came_first
}

fn was_open(history: &History, other: Item, delivery: &Delivery, handout: &Handout) -> bool {
    history
        .handouts_of(other)
        .any(|it| history.is_surely_before(handout, it))
        || (delivery.state == State::Succeeded && first_accepted(history, other) > Some(handout.at))
}
