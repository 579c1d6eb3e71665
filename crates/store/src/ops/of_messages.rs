//! The way from a message to its deliveries.
//!
//! A delivery's id follows its message's closely, unless it is one of many, or was made later. Only
//! those are in an index. The others are found among the next ids.

use reknock_core::Id;

use crate::record::{Field, list, take};
use crate::{IdRange, Result, Tx};

/// Sixteen ids of one node.
pub(super) const NEAR: i64 = 16_384;
/// The condition of the indexes `live_message` and `ledger_message`.
pub(super) const IS_FAR: &str = "id - message NOT BETWEEN 1 AND 16384";

/// Says that no delivery in the table is of the row `messages`.
pub(super) fn is_unused_by(table: &str) -> String {
    format!(
        "(SELECT 1 FROM {table} WHERE id > messages.id AND id <= messages.id + {NEAR}
            AND message + 0 = messages.id LIMIT 1) IS NULL
        AND (SELECT 1 FROM {table} WHERE message = messages.id AND {IS_FAR} LIMIT 1) IS NULL"
    )
}

impl Tx {
    /// In no order. Each statement reads both tables, so none is missed on its way between them.
    pub(super) async fn deliveries_of(&mut self, messages: &[Id]) -> Result<Vec<Id>> {
        if messages.is_empty() {
            return Ok(Vec::new());
        }
        let near = format!("id > $1 AND id <= $1 + {NEAR} AND message + 0 = $1");
        let sql = format!(
            "SELECT id FROM live WHERE {near} UNION ALL SELECT id FROM ledger WHERE {near}"
        );
        let each = Vec::from_iter(messages.iter().map(|message| vec![message.value()]));
        let mut rows = self.session.query(&sql, &each).await?;

        let far = format!("message = ANY($1) AND {IS_FAR}");
        let sql =
            format!("SELECT id FROM live WHERE {far} UNION ALL SELECT id FROM ledger WHERE {far}");
        rows.extend(self.rows(&sql, vec![list(messages)]).await?);
        let ids = rows.into_iter().map(|row| take(&mut row.into_iter()));
        ids.collect()
    }

    /// The messages that a delivery uses or is about to: all those in the range, and a few more.
    pub(super) async fn messages_in_use(&mut self, range: IdRange) -> Result<Vec<Id>> {
        let near = format!("id > $1 AND id < CAST($2 AS bigint) + {NEAR}");
        let far = format!("message >= $1 AND message < $2 AND {IS_FAR}");
        let sql = format!(
            "SELECT message FROM live WHERE {near}
            UNION ALL SELECT message FROM ledger WHERE {near}
            UNION ALL SELECT DISTINCT message FROM live WHERE {far}
            UNION ALL SELECT DISTINCT message FROM ledger WHERE {far}
            UNION ALL SELECT DISTINCT message FROM fan_outs WHERE message >= $1 AND message < $2"
        );
        self.column(&sql, vec![range.from.value(), range.to.value()])
            .await
    }
}
