//! Finding an event by its identity.
//!
//! On PostgreSQL that is a unique index, which also decides between nodes that accept the same
//! event. On SQLite each new entry of such an index would cost a page of its own in every commit.
//! There identities go through the listings' log, and are filed in `identities` in sorted runs.

use std::collections::HashSet;

use reknock_core::{Digest, Id};

use super::messages::select_heads;
use crate::driver::{Query, Value};
use crate::listing_log::{IdentityChange, UnfiledIdentities, add_unfiled, net_changes};
use crate::record::{Field, count, list, record};
use crate::{Changes, Message, Result, Tx};

const MOST_WITH_ONE_ID: usize = 10_000;

struct Filed {
    identity: Digest,
    message: Id,
}
record!(Filed in "identities" by "identity, message" { identity: Digest, message: Id; });

impl Tx {
    /// The changes in the log that `is_wanted` picks.
    async fn unfiled_identities(
        &mut self,
        is_wanted: impl Fn(Digest) -> bool,
    ) -> Result<Vec<IdentityChange>> {
        let mut changes = Vec::new();
        let mut page = self.listing_log_after(Id(i64::MIN)).await?;
        while let Some(last) = page.last() {
            let all = page.iter().flat_map(|row| &row.identities);
            changes.extend(all.filter(|change| is_wanted(Digest(change.identity))));
            page = self.listing_log_after(last.id).await?;
        }
        Ok(net_changes(changes))
    }

    /// The messages that have, or once had, these identities. Not for a read beside the writer.
    async fn messages_with(&mut self, identities: &[Digest]) -> Result<Vec<Id>> {
        let sql = "SELECT message FROM identities WHERE identity = ANY($1)";
        let mut messages = self.column(sql, vec![list(identities)]).await?;
        let unfiled = match self.identities.take_unfiled() {
            Some(unfiled) => unfiled,
            None => {
                let mut unfiled = UnfiledIdentities::new();
                add_unfiled(&mut unfiled, &self.unfiled_identities(|_| true).await?);
                unfiled
            }
        };
        messages.extend(identities.iter().filter_map(|it| unfiled.get(it)));
        self.identities.put_back(unfiled, &[]);
        Ok(messages)
    }

    /// The query that locks these events, unless there can be none.
    pub(super) async fn query_for_events(
        &mut self,
        identities: &[Digest],
    ) -> Result<Option<Query<'static>>> {
        if identities.is_empty() {
            return Ok(None);
        }
        if !self.identities.are_logged() {
            let tail = "WHERE identity = ANY($1) AND identity IS NOT NULL
                ORDER BY identity FOR UPDATE";
            return Ok(Some(Query::on_list(select_heads(tail), identities)));
        }
        let messages = self.messages_with(identities).await?;
        let sql = || select_heads("WHERE id = ANY($1)");
        Ok((!messages.is_empty()).then(|| Query::on_list(sql(), &messages)))
    }

    /// On SQLite only the writer may call it.
    pub async fn lock_events(&mut self, identities: &[Digest]) -> Result<Vec<Message>> {
        match self.query_for_events(identities).await? {
            Some(Query { sql, params }) => self.records(&sql, params).await,
            None => Ok(Vec::new()),
        }
    }

    /// Events whose identity is in a range, both ends included.
    pub async fn events_between(&mut self, low: Digest, high: Digest) -> Result<Vec<Message>> {
        let params = vec![low.value(), high.value(), count(MOST_WITH_ONE_ID)];
        let tail = "WHERE identity >= $1 AND identity <= $2 ORDER BY identity LIMIT $3";
        if !self.identities.are_logged() {
            return self.records(&select_heads(tail), params).await;
        }
        let filed: Vec<Filed> = self.select(tail, params).await?;
        let is_in_range = |identity| (low..=high).contains(&identity);
        let unfiled = self.unfiled_identities(is_in_range).await?;
        let mut ids = Vec::from_iter(filed.iter().map(|it| it.message));
        ids.extend(unfiled.iter().map(|it| it.message));
        let sql = select_heads("WHERE id = ANY($1)");
        let mut events: Vec<Message> = self.records_for_keys(&sql, &ids).await?;
        events.sort_by_key(|event| event.identity);
        events.truncate(MOST_WITH_ONE_ID);
        Ok(events)
    }

    /// Those of the messages that their identity does not lead to. No server may be using this
    /// process's store.
    pub(super) async fn unknown_by_identity(&mut self, messages: &[Message]) -> Result<Vec<Id>> {
        if !self.identities.are_logged() {
            return Ok(Vec::new());
        }
        let identities = Vec::from_iter(messages.iter().filter_map(|it| it.identity));
        let known: HashSet<Id> = HashSet::from_iter(self.messages_with(&identities).await?);
        let events = messages.iter().filter(|it| it.identity.is_some());
        Ok(events
            .map(|event| event.id)
            .filter(|id| !known.contains(id))
            .collect())
    }

    pub(super) async fn file_identities(&mut self, changes: &[IdentityChange]) -> Result<()> {
        // A file that was moved to PostgreSQL has brought its log along.
        if !self.identities.are_logged() {
            return Ok(());
        }
        let remove = "DELETE FROM identities WHERE identity = $1 AND message = $2";
        let add = "INSERT OR IGNORE INTO identities (identity, message) VALUES ($1, $2)";
        for (sql, is_removal) in [(remove, true), (add, false)] {
            let meant = changes.iter().filter(|it| it.is_removal == is_removal);
            let each =
                meant.map(|it| vec![Value::Blob(it.identity[..].into()), it.message.value()]);
            self.session.query(sql, &Vec::from_iter(each)).await?;
        }
        Ok(())
    }

    /// For messages that this transaction has removed.
    pub(super) async fn remove_identities(&mut self, removed: &[(Digest, Id)]) -> Result<()> {
        let mut changes = Changes::default();
        for &(identity, message) in removed {
            changes.to_list.identities.push(IdentityChange {
                identity: identity.0,
                message,
                is_removal: true,
            });
        }
        self.apply(changes).await
    }
}
