//! Deliveries: in the table `live` until they end, and in `ledger` afterwards.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use reknock_core::delivery::{Delivery, Dismissal, Marks, Overrides, Phase, Reason};
use reknock_core::{Digest, Id, LaneId, NodeId, Time};

use super::ledger::{LEDGER, LEDGER_COLUMNS};
use crate::damage::unreadable_column;
use crate::driver::{Query, Row, Value};
use crate::record::{Field, Record, Salvaged, count, list, pairs, record, take, text};
use crate::{Damage, Result, Tx};

/// The order in which a lane's ready deliveries leave, and that of the index `live_ready`.
const IN_TURN: &str = "ORDER BY priority DESC, round, due_at, id";

record!(Delivery in "live" by "id" {
    id: Id, message: Id, tenant: String, subscriber: Option<LaneId>, caller_key: Option<String>,
    label: Option<String>, subject: Option<String>, version: Option<i64>, size: u64, priority: i64,
    overrides: Option<Box<Overrides>>, scheduled_at: Time, join_id: Option<Id>,
    origin: Option<LaneId>;
    queue: Option<LaneId>, lane: LaneId, phase: Phase, reason: Option<Reason>, expires_at: Time,
    attempt_count: u32, finished_at: Option<Time>, marks: Marks, dismissal: Option<Box<Dismissal>>,
    due_at: Time, wake_at: Option<Time>, spent: u32, started_at: Option<Time>,
    holder: Option<NodeId>, order_group: Option<Digest>, era: i64, position: i64,
    share: Option<Digest>, round: i64
});

/// The oldest ready delivery is looked for in this many of a lane's highest priorities.
const PRIORITIES_SEARCHED: usize = 1000;

/// A request that the store says is on its way to a receiver.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PushOut {
    pub id: Id,
    pub attempt_count: u32,
    pub lane: LaneId,
    pub holder: NodeId,
    pub tenant: String,
}
record!(PushOut in "live" by "id" {
    id: Id, attempt_count: u32, lane: LaneId, holder: NodeId, tenant: String;
});

/// Where a lane's ready deliveries of one priority begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Front {
    pub priority: i64,
    pub round: i64,
    pub due_at: Time,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Live,
    Ledger,
}

fn missing(ids: &[Id], found: &[Delivery]) -> Vec<Id> {
    let found: HashSet<Id> = found.iter().map(|delivery| delivery.id).collect();
    ids.iter()
        .copied()
        .filter(|id| !found.contains(id))
        .collect()
}

impl Tx {
    /// Deliveries by id, from whichever table holds them.
    pub async fn deliveries(&mut self, ids: &[Id]) -> Result<Vec<Delivery>> {
        self.in_either_table("WHERE id = ANY($1) ORDER BY id", ids)
            .await
    }

    /// The same, locked. One that another node is moving between the tables is still found.
    pub async fn lock_deliveries(&mut self, ids: &[Id]) -> Result<Vec<Delivery>> {
        let tail = "WHERE id = ANY($1) ORDER BY id FOR UPDATE";
        let mut found = self.in_either_table(tail, ids).await?;
        if found.len() < ids.len() {
            let replayed = missing(ids, &found);
            found.extend(self.select_live(tail, &[vec![list(&replayed)]]).await?);
        }
        Ok(found)
    }

    async fn in_either_table(&mut self, tail: &str, ids: &[Id]) -> Result<Vec<Delivery>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let mut found = self.select_live(tail, &[vec![list(ids)]]).await?;
        if found.len() < ids.len() {
            let ended = missing(ids, &found);
            found.extend(self.select_ledger(tail, vec![list(&ended)]).await?);
        }
        Ok(found)
    }

    pub(super) async fn select_ledger(
        &mut self,
        tail: &str,
        params: Vec<Value<'_>>,
    ) -> Result<Vec<Delivery>> {
        let sql = format!("SELECT {LEDGER_COLUMNS} FROM ledger {tail}");
        let rows = self.rows(&sql, params).await?;
        Ok(self.decode_ledger(rows))
    }

    pub(super) async fn select_live(
        &mut self,
        tail: &str,
        each: &[Vec<Value<'_>>],
    ) -> Result<Vec<Delivery>> {
        let rows = self.rows_of::<Delivery>(tail, each).await?;
        Ok(self.decode_live(rows))
    }

    pub(super) fn decode_live(&mut self, rows: Vec<Row>) -> Vec<Delivery> {
        let decode = |row| self.decode_delivery(row, Home::Live);
        rows.into_iter().map(decode).collect()
    }

    /// Reads rows of [`LEDGER_COLUMNS`].
    pub(super) fn decode_ledger(&mut self, rows: Vec<Row>) -> Vec<Delivery> {
        let blank = Delivery::default();
        let mut defaults = Vec::new();
        blank.write(&mut defaults);
        let absent_columns = &defaults[LEDGER.columns.len()..];
        let decode = |mut row: Row| {
            row.extend(absent_columns.iter().cloned().map(Value::into_owned));
            self.decode_delivery(row, Home::Ledger)
        };
        rows.into_iter().map(decode).collect()
    }

    /// A damaged delivery is marked so, and is given a phase that belongs in its table.
    fn decode_delivery(&mut self, row: Row, home: Home) -> Delivery {
        let Salvaged {
            record: mut delivery,
            mut damaged_column,
        } = Delivery::read(row);
        if delivery.phase.has_ended() != (home == Home::Ledger) {
            damaged_column = Some("phase");
            delivery.phase = match home {
                Home::Live => Phase::Delayed,
                Home::Ledger => Phase::Dead,
            };
        }
        if let Some(column) = damaged_column {
            delivery.marks.damaged = true;
            self.note_damage(Damage::of_delivery(delivery.id, unreadable_column(column)));
        }
        delivery
    }

    /// The first ready deliveries of each lane, as many as asked for, in the order they leave in.
    pub async fn lock_ready(&mut self, wanted: &[(LaneId, usize)]) -> Result<Vec<Delivery>> {
        let tail =
            &format!("WHERE lane = $1 AND phase = 1 {IN_TURN} LIMIT $2 FOR UPDATE SKIP LOCKED");
        let each: Vec<_> = wanted
            .iter()
            .map(|(lane, most)| vec![lane.value(), count(*most)])
            .collect();
        self.select_live(tail, &each).await
    }

    /// The same, passing over what lies before a lane's front in its priority. As many as asked for
    /// come from that priority, and as many from those above it and from those below.
    pub async fn lock_ready_from(
        &mut self,
        wanted: &[(LaneId, Front, usize)],
    ) -> Result<Vec<Delivery>> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let mut queries = Vec::new();
        for (lane, front, most) in wanted {
            let common = [lane.value(), Value::Int(front.priority), count(*most)];
            let place = [Value::Int(front.round), front.due_at.value()];
            for (condition, more) in [
                ("priority > $2", &[][..]),
                ("priority = $2 AND (round, due_at) >= ($4, $5)", &place),
                ("priority < $2", &[]),
            ] {
                let sql = format!(
                    "SELECT {} FROM live WHERE lane = $1 AND phase = 1 AND {condition}
                    {IN_TURN} LIMIT $3 FOR UPDATE SKIP LOCKED",
                    Delivery::COLUMNS
                );
                queries.push(Query {
                    sql: sql.into(),
                    params: [&common, more].concat(),
                });
            }
        }
        let rows = self.session.query_all(&queries).await?;
        Ok(self.decode_live(rows.into_iter().flatten().collect()))
    }

    /// The deliveries with the first timers in a range.
    pub async fn lock_oldest_due(
        &mut self,
        times: RangeInclusive<Time>,
        most: usize,
    ) -> Result<Vec<Delivery>> {
        let tail = "WHERE wake_at >= $1 AND wake_at <= $2
            ORDER BY wake_at, priority DESC LIMIT $3 FOR UPDATE SKIP LOCKED";
        let params = vec![times.start().value(), times.end().value(), count(most)];
        self.select_live(tail, &[params]).await
    }

    /// The deliveries whose timers came due last.
    pub async fn lock_newest_due(&mut self, now: Time, most: usize) -> Result<Vec<Delivery>> {
        let tail = "WHERE wake_at <= $1
            ORDER BY wake_at DESC, priority LIMIT $2 FOR UPDATE SKIP LOCKED";
        self.select_live(tail, &[vec![now.value(), count(most)]])
            .await
    }

    /// The tenants above `after` that have delayed deliveries, each with its earliest timer. It
    /// costs two index probes for each. SQLite would not probe with a bare column's value.
    pub async fn first_delays(&mut self, after: &str, most: usize) -> Result<Vec<(String, Time)>> {
        let sql = "WITH RECURSIVE found (tenant) AS (
                SELECT (SELECT tenant FROM live WHERE phase = 0 AND tenant || '' > $1
                    ORDER BY tenant || '' LIMIT 1)
                UNION ALL
                SELECT (SELECT tenant FROM live WHERE phase = 0 AND tenant || '' > found.tenant || ''
                    ORDER BY tenant || '' LIMIT 1)
                FROM found WHERE tenant IS NOT NULL)
            SELECT tenant, (SELECT wake_at FROM live
                WHERE phase = 0 AND tenant || '' = found.tenant || ''
                ORDER BY wake_at + 0 LIMIT 1)
            FROM found WHERE tenant IS NOT NULL LIMIT $2";
        let found = pairs(self.rows(sql, vec![text(after), count(most)]).await?)?;
        // Only a damaged row has no timer.
        let or_now = |(tenant, time): (_, Option<Time>)| (tenant, time.unwrap_or_default());
        Ok(found.into_iter().map(or_now).collect())
    }

    /// Each tenant's delayed deliveries that are longest overdue.
    pub async fn lock_due_of(
        &mut self,
        tenants: &[String],
        now: Time,
        most_each: usize,
    ) -> Result<Vec<Delivery>> {
        let tail = "WHERE phase = 0 AND tenant || '' = $1 AND wake_at + 0 <= $2
            ORDER BY wake_at + 0, priority DESC LIMIT $3 FOR UPDATE SKIP LOCKED";
        let each: Vec<_> = tenants
            .iter()
            .map(|tenant| vec![text(tenant), now.value(), count(most_each)])
            .collect();
        self.select_live(tail, &each).await
    }

    /// The first timer of a delivery or join that is later than `time`.
    pub async fn next_wake_after(&mut self, time: Time) -> Result<Option<Time>> {
        let sql = "SELECT (SELECT wake_at FROM live WHERE wake_at > $1 ORDER BY wake_at LIMIT 1)
            UNION ALL
            SELECT (SELECT wake_at FROM joins WHERE wake_at > $1 ORDER BY wake_at LIMIT 1)";
        let firsts: Vec<Option<Time>> = self.column(sql, vec![time.value()]).await?;
        Ok(firsts.into_iter().flatten().min())
    }

    /// The lanes above `after` that have ready work, lowest first, at one index probe for each.
    pub async fn ready_lanes(&mut self, after: LaneId, most: usize) -> Result<Vec<LaneId>> {
        let sql = "WITH RECURSIVE found (lane) AS (
                SELECT (SELECT lane FROM live WHERE phase = 1 AND lane > $1 ORDER BY lane LIMIT 1)
                UNION ALL
                SELECT (SELECT lane FROM live WHERE phase = 1 AND lane > found.lane
                    ORDER BY lane LIMIT 1)
                FROM found WHERE lane IS NOT NULL)
            SELECT lane FROM found WHERE lane IS NOT NULL LIMIT $2";
        self.column(sql, vec![after.value(), count(most)]).await
    }

    /// Those of the lanes that have ready work, each with the tenant of its next delivery.
    pub async fn ready_tenants(&mut self, lanes: &[LaneId]) -> Result<Vec<(LaneId, String)>> {
        if lanes.is_empty() {
            return Ok(Vec::new());
        }
        let sql = &format!(
            "SELECT lane, tenant FROM live WHERE lane = $1 AND phase = 1 {IN_TURN} LIMIT 1"
        );
        let each: Vec<_> = lanes.iter().map(|lane| vec![lane.value()]).collect();
        pairs(self.session.query(sql, &each).await?)
    }

    /// When the longest-waiting ready delivery of each lane came due: in a fair queue, of those in
    /// the present round.
    pub async fn oldest_ready(&mut self, lanes: &[LaneId]) -> Result<HashMap<LaneId, Time>> {
        let mut oldest = HashMap::new();
        if lanes.is_empty() {
            return Ok(oldest);
        }
        let sql = "WITH RECURSIVE levels (priority) AS (
                SELECT (SELECT priority FROM live WHERE lane = $1 AND phase = 1
                    ORDER BY priority DESC LIMIT 1)
                UNION ALL
                SELECT (SELECT priority FROM live
                    WHERE lane = $1 AND phase = 1 AND priority < levels.priority
                    ORDER BY priority DESC LIMIT 1)
                FROM levels WHERE priority IS NOT NULL)
            SELECT min((SELECT due_at FROM live
                WHERE lane = $1 AND phase = 1 AND priority = top.priority
                ORDER BY round, due_at LIMIT 1))
            FROM (SELECT priority FROM levels LIMIT $2) AS top";
        let each: Vec<_> = lanes
            .iter()
            .map(|lane| vec![lane.value(), count(PRIORITIES_SEARCHED)])
            .collect();
        for (lane, row) in lanes.iter().zip(self.session.query(sql, &each).await?) {
            if let Some(due_at) = take(&mut row.into_iter())? {
                oldest.insert(*lane, due_at);
            }
        }
        Ok(oldest)
    }

    pub async fn pushes_out(&mut self) -> Result<Vec<PushOut>> {
        let tail = "WHERE phase = 3 AND holder IS NOT NULL ORDER BY id + 0";
        self.select(tail, vec![]).await
    }
}
