//! Follow-ups, the join, and job keys.

use std::ops::RangeInclusive;

use reknock_api::types::{Delivery, State};
use reknock_core::Word;
use reknock_core::attempt::Outcome;
use reknock_core::join::JoinState;

use super::Verdict;
use super::facts::{first_accepted, first_sent, stored_by, was_replayed};
use crate::history::{History, Item, Summary};
use crate::plan::To;

fn times_accepted(delivery: &Delivery) -> usize {
    let attempts = delivery.attempts.iter();
    attempts
        .filter(|it| it.outcome == Some(Outcome::Accepted))
        .count()
}

fn is_made(history: &History, message: Option<usize>, owed: RangeInclusive<usize>) -> Verdict {
    if let Some(message) = message {
        let made = history.deliveries_of(message).count();
        require!(
            owed.contains(&made),
            "the follow-up m{message} fired {made} times, not {owed:?}"
        );
    }
    Ok(())
}

pub fn each_follow_up_fires_once(history: &History) -> Verdict {
    for (number, message) in history.plan.messages.iter().enumerate() {
        let (mut acks, mut succeeded, mut dead, mut perhaps_dead) = (0, 0, 0, 0);
        for (item, delivery) in history.deliveries_of(number) {
            acks += times_accepted(delivery);
            succeeded += times_accepted(delivery).min(1);
            let is_dead = delivery.state == State::Dead;
            dead += usize::from(is_dead);
            perhaps_dead += usize::from(is_dead || was_replayed(history, *item));
        }
        is_made(history, message.then, acks..=acks)?;
        is_made(history, message.sequels.on_success, succeeded..=succeeded)?;
        is_made(history, message.sequels.on_failure, dead..=perhaps_dead)?;

        let owners = history.deliveries_of(number);
        let accepted = owners
            .filter_map(|(item, _)| first_accepted(history, *item))
            .min();
        for follow_up in [message.then, message.sequels.on_success]
            .into_iter()
            .flatten()
        {
            let seen = history
                .handouts
                .iter()
                .find(|it| it.item.message == follow_up);
            require!(
                seen.is_none_or(|it| accepted.is_some_and(|at| at < it.at)),
                "the follow-up m{follow_up} came before the success of m{number}"
            );
        }
    }
    Ok(())
}

pub fn the_join_waits_and_fires_once(history: &History, summary: &Summary) -> Verdict {
    let (Some(sequels), Some(join)) = (history.plan.join, &summary.join) else {
        return Ok(());
    };
    let is_member = |item: Item| history.plan.messages[item.message].is_in_join;
    let members = Vec::from_iter(history.ledger().iter().filter(|(it, _)| is_member(*it)));
    let count = |states: &[State]| {
        members
            .iter()
            .filter(|(_, it)| states.contains(&it.state))
            .count() as u64
    };
    let failed = count(&[State::Dead, State::Cancelled]);
    let counted = [
        members.len() as u64,
        0,
        count(&[State::Succeeded]),
        failed,
        count(&[State::Superseded]),
    ];
    let told = [
        join.members,
        join.waiting,
        join.succeeded,
        join.failed,
        join.superseded,
    ];
    require!(
        told == counted,
        "the join counts {told:?}, and the ledger {counted:?}"
    );

    let had_a_replay = members.iter().any(|(it, _)| was_replayed(history, *it));
    let once_if = |is_owed| usize::from(is_owed)..=usize::from(is_owed || had_a_replay);
    // A member that is replayed after the join's success can fail, and that fires nothing.
    let has_succeeded =
        failed == 0 || (had_a_replay && join.state == JoinState::Succeeded.as_str());
    is_made(history, sequels.on_success, once_if(has_succeeded))?;
    is_made(history, sequels.on_failure, once_if(!has_succeeded))?;

    let is_sequel =
        |item: Item| [sequels.on_success, sequels.on_failure].contains(&Some(item.message));
    for sequel in history.handouts.iter().filter(|it| is_sequel(it.item)) {
        require!(
            history.join_first_closed.is_some_and(|at| at < sequel.at),
            "the join fired before it was closed"
        );
        let mut later = history
            .handouts
            .iter()
            .filter(|it| history.is_surely_before(sequel, it));
        require!(
            had_a_replay || !later.any(|it| is_member(it.item)),
            "the join fired before its members had ended"
        );
    }
    Ok(())
}

/// Whether it has the job key of this queue.
fn has_job_key(history: &History, lane: usize, message: usize) -> bool {
    let message = &history.plan.messages[message];
    message.job_key.is_some() && message.to == To::Queue(lane)
}

/// The other deliveries with its job key.
pub fn rivals(history: &History, item: Item) -> impl Iterator<Item = Item> {
    let items = history.ledger().iter().map(|(other, _)| *other);
    let has_key = move |it: Item| has_job_key(history, item.lane, it.message);
    items.filter(move |other| *other != item && has_key(item) && has_key(*other))
}

pub fn a_replaced_job_never_starts(history: &History, item: Item, _: &Delivery) -> Verdict {
    let first = history.handouts_of(item).find(|it| it.attempt == 1);
    let (Some(first), Some(stored)) = (first, stored_by(history, item)) else {
        return Ok(());
    };
    for rival in rivals(history, item).filter(|it| first_sent(history, it.message) > stored) {
        let came_first = stored_by(history, rival).is_some_and(|at| at < first.claimed_after);
        require!(
            !came_first || was_replayed(history, item),
            "it started after m{} had taken its job key",
            rival.message
        );
    }
    Ok(())
}

pub fn job_keys_name_their_jobs(history: &History) -> Verdict {
    let holder = |lane: usize, id: &String| {
        let found = history.ledger().iter().find(|(_, it)| it.id == *id);
        found.filter(|(item, _)| has_job_key(history, lane, item.message))
    };
    for publish in &history.publishes {
        if let (Some(id), To::Queue(lane)) = (
            &publish.yielded_to,
            history.plan.messages[publish.message].to,
        ) {
            require!(
                holder(lane, id).is_some(),
                "{id} was kept, and has no such job key"
            );
        }
    }
    for withdrawal in &history.withdrawals {
        if let Some(Some(id)) = &withdrawal.answer {
            let is_cancelled = holder(withdrawal.lane, id).is_some_and(|(item, it)| {
                it.state == State::Cancelled || was_replayed(history, *item)
            });
            require!(
                is_cancelled,
                "{id} was withdrawn, and is no cancelled job with that key"
            );
        }
    }
    Ok(())
}
