//! The store's operations: reads on [`Tx`](crate::Tx), writes on [`Changes`](crate::Changes).
//!
//! Locks are taken in one order: the catalog, deliveries, keys, joins, groups, groups' members,
//! then queues with limits, each by key. A row that does not exist yet is not locked: whoever
//! inserts it second is told `Raced`.
//!
//! No statement has a join, nor an `IN` or `EXISTS` that could become one: planned while a table
//! was empty, a join goes on reading all of it once it is full.

pub mod alarms;
mod attempts;
pub mod audit;
pub mod batch;
pub mod catalog;
pub mod check;
mod claims;
pub mod clock;
mod conditions;
pub mod cron;
pub mod damage;
pub mod dedup;
pub mod deliveries;
pub mod follow_ups;
pub mod former_urls;
mod groups;
pub mod identities;
mod joins;
pub mod lanes;
mod ledger;
pub mod listings;
pub mod messages;
mod nodes;
mod of_messages;
pub mod payloads;
pub mod rejections;
pub mod retention;
pub mod sealed;
pub mod search;
mod shares;
pub mod small_tables;
pub mod tallies;
mod unreadable;
pub mod walks;

use crate::driver::Row;
use crate::record::{Field, Record, list};
use crate::{Result, Tx};

impl Tx {
    /// Runs a statement on a list in `$1`. An empty list costs nothing.
    async fn rows_for_keys<K: Field>(&mut self, sql: &str, keys: &[K]) -> Result<Vec<Row>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        self.rows(sql, vec![list(keys)]).await
    }

    async fn records_for_keys<R: Record, K: Field>(
        &mut self,
        sql: &str,
        keys: &[K],
    ) -> Result<Vec<R>> {
        let rows = self.rows_for_keys(sql, keys).await?;
        Ok(self.decode(rows))
    }
}
