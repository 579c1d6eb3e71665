//! Queues with limits, and their groups' shares of them. Each read is bounded by a limit, and
//! never by how much waits.

use reknock_core::delivery::Delivery;
use reknock_core::{Digest, LaneId};

use crate::driver::Value;
use crate::record::{Field, count, pairs, take};
use crate::{Changes, Result, Tx};

impl Tx {
    /// Whoever holds a queue's lock may count what is out, and give out more. Returns the state of
    /// each one's rate.
    pub async fn lock_limited_queues(&mut self, queues: &[LaneId]) -> Result<Vec<(LaneId, i64)>> {
        let sql = "SELECT id, coalesce(paid_at, 0) FROM lanes
            WHERE id = ANY($1) ORDER BY id FOR UPDATE";
        pairs(self.rows_for_keys(sql, queues).await?)
    }

    /// For each queue that is shared out: how many of its deliveries are running.
    pub async fn running_in(&mut self, queues: &[LaneId]) -> Result<Vec<i64>> {
        let sql = "SELECT count(*) FROM live
            WHERE queue + 0 = $1 AND coalesce(length(share), 0) > 0 AND +phase = 3";
        let each = Vec::from_iter(queues.iter().map(|queue| vec![queue.value()]));
        self.integer_for_each(sql, &each).await
    }

    /// For each share: how many of its deliveries are ready or running.
    pub async fn admitted_to(&mut self, shares: &[Digest]) -> Result<Vec<i64>> {
        let sql = "SELECT (SELECT count(*) FROM live WHERE share = $1 AND phase + 0 = 1)
            + (SELECT count(*) FROM live WHERE share = $1 AND phase + 0 = 3)";
        let each = Vec::from_iter(shares.iter().map(|share| vec![share.value()]));
        self.integer_for_each(sql, &each).await
    }

    /// The first of each share's deliveries that wait for room, as many as asked for.
    pub async fn lock_next_for_room(
        &mut self,
        wanted: &[(Digest, usize)],
    ) -> Result<Vec<Delivery>> {
        let tail = "WHERE share = $1 AND phase + 0 = 2
            ORDER BY priority DESC, round, due_at, id + 0 LIMIT $2 FOR UPDATE";
        let each: Vec<_> = wanted
            .iter()
            .map(|(share, most)| vec![share.value(), count(*most)])
            .collect();
        self.select_live(tail, &each).await
    }

    /// The ready deliveries of a share that would leave last.
    pub async fn lock_last_ready(&mut self, share: Digest, most: usize) -> Result<Vec<Delivery>> {
        let tail = "WHERE share = $1 AND phase + 0 = 1
            ORDER BY priority, round DESC, due_at DESC, id + 0 DESC LIMIT $2 FOR UPDATE";
        self.select_live(tail, &[vec![share.value(), count(most)]])
            .await
    }

    /// For each lane and priority: the round that is being given out, or 0.
    pub async fn first_rounds(&mut self, lines: &[(LaneId, i64)]) -> Result<Vec<i64>> {
        let sql = "SELECT coalesce((SELECT round FROM live
            WHERE lane = $1 AND phase = 1 AND priority = $2 ORDER BY round LIMIT 1), 0)";
        self.integer_for_each(sql, &values_of(lines)).await
    }

    /// For each share and priority: the last round in which it has a delivery ready, or 0.
    pub async fn last_rounds(&mut self, shares: &[(Digest, i64)]) -> Result<Vec<i64>> {
        let sql = "SELECT coalesce((SELECT round FROM live
            WHERE share = $1 AND phase + 0 = 1 AND priority = $2 ORDER BY round DESC LIMIT 1), 0)";
        self.integer_for_each(sql, &values_of(shares)).await
    }

    async fn integer_for_each(&mut self, sql: &str, each: &[Vec<Value<'_>>]) -> Result<Vec<i64>> {
        if each.is_empty() {
            return Ok(Vec::new());
        }
        let rows = self.session.query(sql, each).await?.into_iter();
        rows.map(|row| take(&mut row.into_iter())).collect()
    }
}

fn values_of<K: Field>(keys: &[(K, i64)]) -> Vec<Vec<Value<'_>>> {
    let values = keys.iter();
    Vec::from_iter(values.map(|(key, priority)| vec![key.value(), priority.value()]))
}

impl Changes<'_> {
    pub fn set_pace(&mut self, queue: LaneId, paid_at: i64) {
        let params = vec![Value::Int(queue.0), Value::Int(paid_at)];
        self.run("UPDATE lanes SET paid_at = $2 WHERE id = $1", params);
    }
}
