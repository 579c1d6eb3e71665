//! Removing deliveries, messages and payloads that are past their time, in bounded steps.

use std::collections::HashSet;

use reknock_core::delivery::Delivery;
use reknock_core::{Digest, Id, Span, Time};

use super::ledger::LEDGER_COLUMNS;
use super::of_messages::is_unused_by;
use crate::driver::Value;
use crate::record::{Field, count, list, pairs};
use crate::{Error, IdRange, Result, Tx};

/// A delivery that ends within this time of being made is found by its id, which holds that time.
/// Only the others are in an index.
pub const PROMPT: Span = Span::seconds(10);
/// The condition of the index `ledger_age`.
const ENDED_LATE: &str = "finished_at - id / 2097152 NOT BETWEEN 1704067200000 AND 1704067210000";

impl Tx {
    /// Removes deliveries that ended before `before` and are among the first `most` of the range,
    /// and returns them. If it has not come to the range's end, it also says where to go on.
    pub async fn prune_ledger(
        &mut self,
        range: IdRange,
        before: Time,
        most: usize,
    ) -> Result<(Vec<Delivery>, Option<Id>)> {
        let sql = "SELECT id FROM ledger WHERE id >= $1 AND id < $2 ORDER BY id LIMIT 1 OFFSET $3";
        let params = vec![range.from.value(), range.to.value(), count(most)];
        let next: Option<Id> = self.column(sql, params).await?.pop();
        let end = next.unwrap_or(range.to);
        let picked = "id >= $1 AND id < $2 AND finished_at + 0 < $3";
        let params = vec![range.from.value(), end.value(), before.value()];
        Ok((self.remove_from_ledger(picked, params).await?, next))
    }

    /// Removes up to `most` that ended before `before` and took longer than [`PROMPT`], and returns
    /// them.
    pub async fn prune_late_endings(&mut self, before: Time, most: usize) -> Result<Vec<Delivery>> {
        let sql = format!(
            "SELECT id FROM ledger WHERE finished_at < $1 AND {ENDED_LATE}
            ORDER BY finished_at LIMIT $2 FOR UPDATE SKIP LOCKED"
        );
        let ids: Vec<Id> = self.column(&sql, vec![before.value(), count(most)]).await?;
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        self.remove_from_ledger("id = ANY($1)", vec![list(&ids)])
            .await
    }

    /// Their attempts and follow-ups go with them.
    async fn remove_from_ledger(
        &mut self,
        picked: &str,
        params: Vec<Value<'_>>,
    ) -> Result<Vec<Delivery>> {
        let sql =
            format!("DELETE FROM ledger WHERE {picked} RETURNING {LEDGER_COLUMNS}, accepted_in");
        let mut rows = self.rows(&sql, params).await?;
        let mut attempts_in_rows = Vec::new();
        for row in &mut rows {
            attempts_in_rows.push(u32::from(row.pop() != Some(Value::Null)));
        }
        let removed = self.decode_ledger(rows);
        let mut with_more_attempts = Vec::new();
        for (delivery, in_row) in removed.iter().zip(attempts_in_rows) {
            if delivery.attempt_count > in_row || delivery.marks.damaged {
                with_more_attempts.push(delivery.id);
            }
        }
        let sql = "DELETE FROM attempts WHERE delivery = ANY($1)";
        self.rows_for_keys(sql, &with_more_attempts).await?;
        let owners = removed.iter().filter(|it| it.marks.has_follow_ups);
        self.remove_follow_ups_of(&Vec::from_iter(owners.map(|it| it.id)))
            .await?;
        Ok(removed)
    }

    pub async fn message_ids(&mut self, range: IdRange, most: usize) -> Result<Vec<Id>> {
        let sql = "SELECT id FROM messages WHERE id >= $1 AND id < $2 ORDER BY id LIMIT $3";
        self.column(sql, vec![range.from.value(), range.to.value(), count(most)])
            .await
    }

    /// Removes those of the messages that no delivery uses, or is about to. Those `in_a_row` are in
    /// order, with no other message between them. One on a damaged page stays, since SQLite cannot
    /// remove what it cannot read.
    pub async fn prune_messages(&mut self, in_a_row: &[Id], scattered: &[Id]) -> Result<()> {
        let losses = self.damage.unreadable_messages();
        let readable =
            |ids: &[Id]| Vec::from_iter(ids.iter().copied().filter(|id| !losses.contains_key(id)));
        let in_a_row = readable(in_a_row);
        let scattered = readable(scattered);
        match self.remove_unused_messages(&in_a_row, &scattered).await {
            Err(Error::Damaged(cause)) => {
                self.find_unreadable(&[in_a_row, scattered].concat(), cause)
                    .await
            }
            other => other,
        }
    }

    /// The checks follow the lock in statements of their own, so they see a delivery made by whoever
    /// held that lock.
    async fn remove_unused_messages(&mut self, in_a_row: &[Id], scattered: &[Id]) -> Result<()> {
        let sql = "SELECT count(*) FROM
            (SELECT id FROM messages WHERE id = ANY($1) ORDER BY id FOR UPDATE) AS locked";
        self.rows_for_keys(sql, &[scattered, in_a_row].concat())
            .await?;

        let sql = format!(
            "DELETE FROM messages WHERE id = ANY($1) AND {} AND {}
            AND (SELECT 1 FROM fan_outs WHERE message = messages.id LIMIT 1) IS NULL
            RETURNING id, identity",
            is_unused_by("live"),
            is_unused_by("ledger")
        );
        let mut rows = self.rows_for_keys(&sql, scattered).await?;
        if let (Some(&from), Some(last)) = (in_a_row.first(), in_a_row.last()) {
            let to = Id(last.0 + 1);
            let in_use = self.messages_in_use(IdRange { from, to }).await?;
            let in_use: HashSet<Id> = HashSet::from_iter(in_use);
            let unused = Vec::from_iter(in_a_row.iter().copied().filter(|id| !in_use.contains(id)));
            let sql = "DELETE FROM messages WHERE id = ANY($1) RETURNING id, identity";
            rows.extend(self.rows_for_keys(sql, &unused).await?);
        }

        // An identity that cannot be read must not keep its message.
        let removed: Vec<(Id, Option<Vec<u8>>)> = pairs(rows)?;
        let mut ids = Vec::new();
        let mut identities = Vec::new();
        for (id, identity) in removed {
            ids.push(id);
            let identity = identity.and_then(|bytes| bytes.try_into().ok());
            identities.extend(identity.map(|identity| (Digest(identity), id)));
        }
        self.remove_identities(&identities).await?;
        self.remove_cron_runs(ids).await
    }

    /// Mostly none of the messages is a run's, which one look at their range can tell.
    async fn remove_cron_runs(&mut self, mut messages: Vec<Id>) -> Result<()> {
        let (Some(first), Some(last)) = (messages.iter().min(), messages.iter().max()) else {
            return Ok(());
        };
        let sql = "SELECT message FROM cron_runs WHERE message >= $1 AND message <= $2
            ORDER BY message LIMIT 1";
        let first_run: Option<Id> = self
            .column(sql, vec![first.value(), last.value()])
            .await?
            .pop();
        messages.retain(|message| first_run.is_some_and(|first| *message >= first));
        let sql = "DELETE FROM cron_runs WHERE message = ANY($1)";
        self.rows_for_keys(sql, &messages).await.map(drop)
    }

    /// Removes stored payloads that were last put before `before` and that no message uses.
    pub async fn prune_payloads(&mut self, before: Time, most: usize) -> Result<usize> {
        let sql = "SELECT reference FROM payloads WHERE put_at < $1
            AND (SELECT 1 FROM messages WHERE payload_ref = payloads.reference LIMIT 1) IS NULL
            ORDER BY put_at LIMIT $2 FOR UPDATE SKIP LOCKED";
        let references: Vec<String> = self.column(sql, vec![before.value(), count(most)]).await?;
        self.remove_unused_payloads(&references).await?;
        Ok(references.len())
    }
}
