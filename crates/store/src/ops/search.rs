//! Finding deliveries by the filters of `delivery/list`.

use std::collections::HashSet;

use reknock_core::attempt::Outcome;
use reknock_core::delivery::{Delivery, Reason, State};
use reknock_core::{Id, LaneId, Time, Word};

use super::conditions::Conditions;
use super::listings::{Candidates, listed_tenant};
use crate::listing_log::Listing;
use crate::record::OPERATOR_ONLY;
use crate::{Direction, IdRange, Result, Tx};

const COUNTED_AT_ONCE: usize = 20_000;

#[derive(Clone, Debug, Default)]
pub struct DeliveryFilter {
    /// Empty means every state.
    pub states: Vec<State>,
    pub ids: Option<Vec<Id>>,
    pub messages: Option<Vec<Id>>,
    pub caller_key: Option<String>,
    pub join: Option<Id>,
    pub label: Option<String>,
    pub subscriber: Option<LaneId>,
    pub queue: Option<LaneId>,
    pub origin: Option<LaneId>,
    pub tenant: Option<String>,
    pub ended_since: Option<Time>,
    pub ended_until: Option<Time>,
    pub reason: Option<Reason>,
    /// Of the last attempt that has ended.
    pub status: Option<u16>,
    pub one_off: Option<bool>,
    pub dismissed: Option<bool>,
    /// Leave out what a tenant's key may not see.
    pub for_tenant_key: bool,
}

impl DeliveryFilter {
    /// The states in which one can match.
    fn possible_states(&self) -> Vec<State> {
        let is_of_dead = self.reason.is_some() || self.dismissed == Some(true);
        let is_of_ended = self.ended_since.is_some() || self.ended_until.is_some();
        let mut states = self.states.clone();
        if states.is_empty() {
            states = State::ALL.to_vec();
        }
        states.retain(|state| !is_of_dead || *state == State::Dead);
        states.retain(|state| !is_of_ended || *state >= State::Succeeded);
        states
    }

    /// Where to look for those that have succeeded, unless an index does better.
    fn listing(&self) -> Option<Listing<'_>> {
        if self.caller_key.is_some() || self.join.is_some() {
            return None;
        }
        let tenant = self.tenant.as_deref().and_then(listed_tenant);
        (self.label.as_deref().map(Listing::SucceededWithLabel))
            .or(self.subscriber.map(Listing::SucceededAt))
            .or(self.queue.map(Listing::SucceededIn))
            .or(self.origin.map(Listing::SucceededAtOrigin))
            .or(tenant.map(Listing::SucceededFor))
    }

    fn in_state(&self, state: State, range: IdRange, most: usize) -> Conditions<'_> {
        let mut conditions = Conditions::new(range, most);
        conditions.equals("caller_key", &self.caller_key);
        conditions.equals("join_id", &self.join);
        let indexed = format!("phase = {}", state.code());
        match state {
            State::Pending => conditions.require(&is_in(state)),
            State::Running | State::Uncertain => conditions.prefer_index(&indexed, &is_in(state)),
            State::Succeeded => conditions.require(&indexed),
            _ => conditions.require(&format!("{indexed} AND phase + 0 > 5")),
        }
        self.add_others(&mut conditions, table_of(state));
        if state > State::Succeeded {
            conditions.prefer_index("+phase <> 5", "true");
        }
        conditions
    }

    fn among<'a>(&'a self, ids: &'a [Id], states: &[State], most: usize) -> Conditions<'a> {
        let mut conditions = Conditions::among(ids, most);
        conditions.equals("caller_key", &self.caller_key);
        conditions.equals("join_id", &self.join);
        let alternatives = Vec::from_iter(states.iter().map(|state| is_in(*state)));
        conditions.require(&format!("({})", alternatives.join(" OR ")));
        self.add_others(&mut conditions, table_of(states[0]));
        conditions
    }

    fn add_others<'a>(&'a self, conditions: &mut Conditions<'a>, table: &str) {
        conditions.equals("label", &self.label);
        conditions.equals("subscriber", &self.subscriber);
        conditions.equals("queue", &self.queue);
        conditions.equals("origin", &self.origin);
        conditions.tenant(&self.tenant);
        conditions.compare("finished_at >=", &self.ended_since);
        conditions.compare("finished_at <", &self.ended_until);
        conditions.compare("reason =", &self.reason);
        conditions.whether("subscriber IS NULL AND queue IS NULL", self.one_off);
        conditions.whether("dismissal IS NOT NULL", self.dismissed);
        if self.status.is_some() {
            let mut last_status = format!(
                "(SELECT status FROM attempts WHERE delivery = {table}.id
                    ORDER BY number DESC LIMIT 1)"
            );
            if table == "ledger" {
                last_status =
                    format!("CASE WHEN accepted_in IS NULL THEN {last_status} ELSE status END");
            }
            conditions.compare(&format!("{last_status} ="), &self.status);
        }
        if self.for_tenant_key {
            conditions.require(&format!("queue IS NULL AND marks & {OPERATOR_ONLY} = 0"));
        }
    }
}

/// With `+ 0`, a condition keeps the planner away from the indexes on `phase`.
fn is_in(state: State) -> String {
    match state {
        State::Pending => "phase + 0 <= 2".to_owned(),
        _ => format!("phase + 0 = {}", state.code()),
    }
}

fn table_of(state: State) -> &'static str {
    if state >= State::Succeeded {
        "ledger"
    } else {
        "live"
    }
}

impl Direction {
    pub(super) fn sort<T>(self, items: &mut [T], id_of: impl Fn(&T) -> Id) {
        items.sort_unstable_by_key(id_of);
        if self == Direction::NewestFirst {
            items.reverse();
        }
    }
}

/// The matches of a count, which are read a page at a time.
struct Counted<'a> {
    filter: DeliveryFilter,
    range: IdRange,
    left: usize,
    tx: &'a mut Tx,
}

impl<'a> Counted<'a> {
    fn new(
        tx: &'a mut Tx,
        filter: &DeliveryFilter,
        state: State,
        range: IdRange,
        most: usize,
    ) -> Counted<'a> {
        Counted {
            filter: DeliveryFilter {
                states: vec![state],
                ..filter.clone()
            },
            left: most,
            range,
            tx,
        }
    }

    async fn next(&mut self) -> Result<Option<Vec<Id>>> {
        let most = self.left.min(COUNTED_AT_ONCE);
        if most == 0 {
            return Ok(None);
        }
        let ids = self
            .tx
            .find_delivery_ids(&self.filter, self.range, Direction::NewestFirst, most)
            .await?;
        self.left -= most;
        match ids.get(most - 1) {
            Some(last) => self.range.to = *last,
            None => self.left = 0,
        }
        Ok(Some(ids))
    }
}

impl Tx {
    /// How many of the matches are in a state. It reads each, up to `most`.
    pub async fn count_deliveries(
        &mut self,
        filter: &DeliveryFilter,
        state: State,
        range: IdRange,
        most: usize,
    ) -> Result<u64> {
        let mut matches = Counted::new(self, filter, state, range, most);
        let mut count = 0;
        while let Some(ids) = matches.next().await? {
            count += ids.len() as u64;
        }
        Ok(count)
    }

    /// How many attempts those have had, by outcome. An outcome may come more than once.
    pub async fn count_attempts(
        &mut self,
        filter: &DeliveryFilter,
        state: State,
        range: IdRange,
        most: usize,
    ) -> Result<Vec<(Outcome, u64)>> {
        let mut matches = Counted::new(self, filter, state, range, most);
        let mut counts = Vec::new();
        while let Some(ids) = matches.next().await? {
            counts.extend(matches.tx.attempts_by_outcome(&ids).await?);
        }
        counts.retain(|(_, count)| *count > 0);
        Ok(counts)
    }

    /// Outside a snapshot, one that is found may have changed or gone by the time it is read.
    pub async fn find_deliveries(
        &mut self,
        filter: &DeliveryFilter,
        range: IdRange,
        direction: Direction,
        most: usize,
    ) -> Result<Vec<Delivery>> {
        let ids = self
            .find_delivery_ids(filter, range, direction, most)
            .await?;
        let mut found = self.deliveries(&ids).await?;
        direction.sort(&mut found, |delivery| delivery.id);
        Ok(found)
    }

    /// Up to `most`. Each state is one bounded scan, of an index or a listing; they are merged.
    pub async fn find_delivery_ids(
        &mut self,
        filter: &DeliveryFilter,
        range: IdRange,
        direction: Direction,
        most: usize,
    ) -> Result<Vec<Id>> {
        let states = filter.possible_states();
        let mut found = Vec::new();
        if let Some(ids) = self.named_by(filter).await? {
            let named = Candidates::among(ids, range, direction);
            found = self.matches_of(named, filter, &states, most).await?;
        } else {
            for state in states {
                if let (State::Succeeded, Some(listing)) = (state, filter.listing()) {
                    let listed = Candidates::listed_in(self, listing, range, direction).await?;
                    found.extend(self.matches_of(listed, filter, &[state], most).await?);
                } else {
                    let conditions = filter.in_state(state, range, most);
                    found.extend(
                        self.ids_where(table_of(state), conditions, direction)
                            .await?,
                    );
                }
            }
        }
        direction.sort(&mut found, |id| *id);
        // Outside a snapshot, one that changes its state between two scans is found by both.
        found.dedup();
        found.truncate(most);
        Ok(found)
    }

    /// The only deliveries that can match, if the filter names them or their messages.
    async fn named_by(&mut self, filter: &DeliveryFilter) -> Result<Option<Vec<Id>>> {
        let Some(messages) = &filter.messages else {
            return Ok(filter.ids.clone());
        };
        let mut ids = self.deliveries_of(messages).await?;
        if let Some(named) = &filter.ids {
            let named: HashSet<&Id> = named.iter().collect();
            ids.retain(|id| named.contains(id));
        }
        Ok(Some(ids))
    }

    /// At least the first `most` of the candidates that match, in no order.
    async fn matches_of(
        &mut self,
        mut candidates: Candidates,
        filter: &DeliveryFilter,
        states: &[State],
        most: usize,
    ) -> Result<Vec<Id>> {
        let (live, ended): (Vec<State>, Vec<State>) =
            states.iter().partition(|state| **state < State::Succeeded);
        let mut found = Vec::new();
        while found.len() < most
            && let Some(ids) = candidates.next(self, most - found.len()).await?
        {
            for states in [&live, &ended].into_iter().filter(|it| !it.is_empty()) {
                let conditions = filter.among(&ids, states, ids.len());
                let table = table_of(states[0]);
                found.extend(
                    self.ids_where(table, conditions, Direction::OldestFirst)
                        .await?,
                );
            }
        }
        Ok(found)
    }

    pub(super) async fn ids_where(
        &mut self,
        table: &str,
        conditions: Conditions<'_>,
        direction: Direction,
    ) -> Result<Vec<Id>> {
        let sql = format!("SELECT id FROM {table} {}", conditions.tail(direction));
        self.column(&sql, conditions.params).await
    }
}
