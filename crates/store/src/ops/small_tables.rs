//! Retention of all that is not a delivery, a message or a payload.

use reknock_core::{Id, Time};

use crate::driver::Value;
use crate::record::{Field, count};
use crate::{Result, Tx};

/// What is older than these times leaves the small tables.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cutoffs {
    /// For idempotency keys, which have their own expiry.
    pub now: Time,
    /// For claims, joins, version marks, rejections, alarms and failed cron runs.
    pub records: Time,
    pub history: Time,
    pub finished_walks: Time,
    pub damage: Time,
    pub audit: Time,
    pub former_urls: Time,
}

impl Tx {
    /// Locks up to `most` rows with `find`, which selects their keys, and runs `delete` on them.
    /// Keys of one column go to it as one list, and wider keys one at a time.
    async fn prune(&mut self, find: &str, delete: &str, cutoff: i64, most: usize) -> Result<usize> {
        let keys = self.rows(find, vec![cutoff.value(), count(most)]).await?;
        let Some(first_key) = keys.first() else {
            return Ok(0);
        };
        if first_key.len() == 1 {
            self.rows(delete, vec![Value::List(keys.concat())]).await?;
        } else {
            self.session.query(delete, &keys).await?;
        }
        Ok(keys.len())
    }

    /// Returns the most that any one table lost.
    pub async fn prune_small_tables(&mut self, cutoffs: Cutoffs, most: usize) -> Result<usize> {
        let first_kept_id = Id::first_at(cutoffs.records).0;
        let tables = [
            (
                "SELECT digest FROM dedup WHERE expires_at < $1
                ORDER BY expires_at LIMIT $2 FOR UPDATE SKIP LOCKED",
                "DELETE FROM dedup WHERE digest = ANY($1)",
                cutoffs.now.0,
            ),
            (
                "SELECT name FROM claims WHERE used_at < $1
                ORDER BY used_at LIMIT $2 FOR UPDATE SKIP LOCKED",
                "DELETE FROM claims WHERE name = ANY($1)",
                cutoffs.records.0,
            ),
            (
                "SELECT id FROM order_groups WHERE idle_since < $1
                ORDER BY idle_since LIMIT $2 FOR UPDATE SKIP LOCKED",
                "DELETE FROM order_groups WHERE id = ANY($1)",
                cutoffs.records.0,
            ),
            (
                "SELECT id FROM rejections WHERE id < $1
                ORDER BY id LIMIT $2 FOR UPDATE SKIP LOCKED",
                "DELETE FROM rejections WHERE id = ANY($1)",
                first_kept_id,
            ),
            (
                "SELECT message FROM cron_runs WHERE error IS NOT NULL AND message + 0 < $1
                ORDER BY message + 0 LIMIT $2 FOR UPDATE SKIP LOCKED",
                "DELETE FROM cron_runs WHERE message = ANY($1)",
                first_kept_id,
            ),
            (
                "SELECT lane, at FROM history WHERE at < $1
                ORDER BY at LIMIT $2 FOR UPDATE SKIP LOCKED",
                "DELETE FROM history WHERE lane = $1 AND at = $2",
                cutoffs.history.0,
            ),
            (
                "SELECT id FROM walks WHERE finished_at < $1
                ORDER BY finished_at LIMIT $2 FOR UPDATE SKIP LOCKED",
                "DELETE FROM walks WHERE id = ANY($1)",
                cutoffs.finished_walks.0,
            ),
            (
                "SELECT kind, name FROM damage WHERE found_at < $1
                ORDER BY found_at LIMIT $2 FOR UPDATE SKIP LOCKED",
                "DELETE FROM damage WHERE kind = $1 AND name = $2",
                cutoffs.damage.0,
            ),
            (
                "SELECT kind, name FROM alarms WHERE latest < $1
                ORDER BY latest LIMIT $2 FOR UPDATE SKIP LOCKED",
                "DELETE FROM alarms WHERE kind = $1 AND name = $2",
                first_kept_id,
            ),
            (
                "SELECT id FROM audit WHERE id < $1 ORDER BY id LIMIT $2 FOR UPDATE SKIP LOCKED",
                "DELETE FROM audit WHERE id = ANY($1)",
                Id::first_at(cutoffs.audit).0,
            ),
            (
                "SELECT id FROM former_urls WHERE replaced_at < $1
                ORDER BY replaced_at LIMIT $2 FOR UPDATE SKIP LOCKED",
                "DELETE FROM former_urls WHERE id = ANY($1)",
                cutoffs.former_urls.0,
            ),
        ];
        let mut largest = self.prune_joins(cutoffs.records, most).await?;
        for (find, delete, cutoff) in tables {
            largest = largest.max(self.prune(find, delete, cutoff, most).await?);
        }
        Ok(largest)
    }
}
