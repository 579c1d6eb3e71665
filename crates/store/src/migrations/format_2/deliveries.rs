//! The two tables of deliveries, in their new shape.

use crate::migrations::migration::Rewrite;

/// Deliveries that have not ended. `subscriber` and `queue` become lane ids. Any lease may have run
/// out before, so each is marked as if it had.
pub(super) const LIVE: Rewrite = Rewrite {
    table: "live",
    key: "id",
    shape: "(
    id INTEGER PRIMARY KEY,
    message INTEGER NOT NULL,
    tenant TEXT NOT NULL,
    subscriber INTEGER,
    caller_key TEXT,
    label TEXT,
    subject TEXT,
    version INTEGER,
    size INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    overrides TEXT,
    scheduled_at INTEGER NOT NULL,
    join_id INTEGER,
    origin INTEGER,
    queue INTEGER,
    lane INTEGER NOT NULL,
    phase INTEGER NOT NULL,
    reason INTEGER,
    expires_at INTEGER NOT NULL,
    attempt_count INTEGER NOT NULL,
    finished_at INTEGER,
    marks INTEGER NOT NULL,
    dismissal TEXT,
    due_at INTEGER NOT NULL,
    wake_at INTEGER,
    spent INTEGER NOT NULL,
    started_at INTEGER,
    holder INTEGER,
    order_group BLOB,
    era INTEGER NOT NULL,
    position INTEGER NOT NULL,
    share BLOB,
    round INTEGER NOT NULL
) STRICT",
    select: "
    id, message, tenant,
    (SELECT lanes.id FROM lanes WHERE name = source.subscriber AND kind = 3) AS subscriber,
    caller_key, label, subject, version, size, priority, overrides, scheduled_at,
    NULL AS join_id,
    CASE WHEN subscriber IS NULL AND queue IS NULL THEN coalesce(origin, lane) END AS origin,
    CASE WHEN queue IS NOT NULL THEN lane END AS queue,
    lane, phase, reason, expires_at, attempt_count, finished_at,
    CASE WHEN started_at IS NOT NULL AND holder IS NULL THEN marks | 2048 ELSE marks END AS marks,
    NULL AS dismissal,
    due_at, wake_at, spent,
    CASE WHEN phase <> 2 THEN started_at END AS started_at,
    holder, order_group,
    0 AS era,
    CASE WHEN order_group IS NOT NULL THEN position ELSE id END AS position,
    NULL AS share,
    0 AS round",
    indexes: "
CREATE INDEX live_ready ON live (lane, priority DESC, round, due_at, id) WHERE phase = 1;
CREATE INDEX live_timers ON live (wake_at, priority DESC) WHERE wake_at IS NOT NULL;
CREATE INDEX live_delayed ON live ((tenant || ''), (wake_at + 0), priority DESC) WHERE phase = 0;
CREATE INDEX live_out ON live (phase, (id + 0)) WHERE phase = 3 OR phase = 4;
CREATE INDEX live_group ON live (order_group, era, position) WHERE order_group IS NOT NULL;
CREATE INDEX live_message ON live (message) WHERE id - message NOT BETWEEN 1 AND 16384;
CREATE INDEX live_subscriber ON live (subscriber, (id + 0)) WHERE subscriber IS NOT NULL AND phase + 0 <= 2;
CREATE INDEX live_queue ON live (queue, (id + 0)) WHERE queue IS NOT NULL AND phase + 0 <= 2;
CREATE INDEX live_tenant ON live (tenant, (id + 0)) WHERE tenant <> 'default' AND phase + 0 <= 2;
CREATE INDEX live_key ON live (caller_key, (id + 0)) WHERE caller_key IS NOT NULL;
CREATE INDEX live_label ON live (label, (id + 0)) WHERE label IS NOT NULL AND phase + 0 <= 2;
CREATE INDEX live_join ON live (join_id, (id + 0)) WHERE join_id IS NOT NULL;
CREATE INDEX live_origin ON live (origin, (id + 0)) WHERE origin IS NOT NULL AND phase + 0 <= 2;
CREATE INDEX live_share ON live (share, (phase + 0), priority DESC, round, due_at, (id + 0)) WHERE share IS NOT NULL;
CREATE INDEX live_held ON live ((queue + 0)) WHERE coalesce(length(share), 0) > 0 AND +phase = 3;",
    tuning: "
ALTER TABLE live SET (
    autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000,
    autovacuum_vacuum_cost_delay = 0, vacuum_index_cleanup = on, vacuum_truncate = off
)",
};

/// Deliveries that have ended: the columns of `live`, without those that only waiting work needs,
/// and the attempt that was accepted. One that soon succeeded is usually in none of the indexes.
pub(super) const LEDGER: Rewrite = Rewrite {
    table: "ledger",
    key: "id",
    shape: "(
    id INTEGER PRIMARY KEY,
    message INTEGER NOT NULL,
    tenant TEXT NOT NULL,
    subscriber INTEGER,
    caller_key TEXT,
    label TEXT,
    subject TEXT,
    version INTEGER,
    size INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    overrides TEXT,
    scheduled_at INTEGER NOT NULL,
    join_id INTEGER,
    origin INTEGER,
    queue INTEGER,
    lane INTEGER NOT NULL,
    phase INTEGER NOT NULL,
    reason INTEGER,
    expires_at INTEGER NOT NULL,
    attempt_count INTEGER NOT NULL,
    finished_at INTEGER,
    marks INTEGER NOT NULL,
    dismissal TEXT,
    accepted_in INTEGER,
    status INTEGER,
    answer BLOB,
    url_id INTEGER
) STRICT",
    select: "
    id, message, tenant,
    (SELECT lanes.id FROM lanes WHERE name = source.subscriber AND kind = 3) AS subscriber,
    caller_key, label, subject, version, size, priority, overrides, scheduled_at,
    NULL AS join_id,
    CASE WHEN subscriber IS NULL AND queue IS NULL THEN coalesce(origin, lane) END AS origin,
    CASE WHEN queue IS NOT NULL THEN lane END AS queue,
    lane, phase, reason, expires_at, attempt_count, finished_at, marks,
    NULL AS dismissal,
    NULL AS accepted_in, NULL AS status, NULL AS answer, NULL AS url_id",
    indexes: "
CREATE INDEX ledger_age ON ledger (finished_at)
    WHERE finished_at - id / 2097152 NOT BETWEEN 1704067200000 AND 1704067210000;
CREATE INDEX ledger_trouble ON ledger (phase, (id + 0)) WHERE +phase <> 5;
CREATE INDEX ledger_message ON ledger (message) WHERE id - message NOT BETWEEN 1 AND 16384;
CREATE INDEX ledger_subscriber ON ledger (subscriber, phase, (id + 0)) WHERE subscriber IS NOT NULL AND phase + 0 > 5;
CREATE INDEX ledger_queue ON ledger (queue, phase, (id + 0)) WHERE queue IS NOT NULL AND phase + 0 > 5;
CREATE INDEX ledger_tenant ON ledger (tenant, phase, (id + 0)) WHERE tenant <> 'default' AND phase + 0 > 5;
CREATE INDEX ledger_key ON ledger (caller_key, phase, (id + 0)) WHERE caller_key IS NOT NULL;
CREATE INDEX ledger_label ON ledger (label, phase, (id + 0)) WHERE label IS NOT NULL AND phase + 0 > 5;
CREATE INDEX ledger_origin ON ledger (origin, phase, (id + 0)) WHERE origin IS NOT NULL AND phase + 0 > 5;
CREATE INDEX ledger_join ON ledger (join_id, phase, (id + 0)) WHERE join_id IS NOT NULL;",
    tuning: "
ALTER TABLE ledger
    SET (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_cost_limit = 1000)",
};
