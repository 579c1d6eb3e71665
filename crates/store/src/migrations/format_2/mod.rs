//! Format 2: lanes have ids of their own, the catalog has a log, long jobs are stored, tenants
//! have counters and lanes of their own, there are flows and an audit log, and listings take the
//! place of most indexes.

mod deliveries;
mod lanes;
mod listings;
mod tally_log;
mod tenants;

use futures_util::future::BoxFuture;

use super::migration::{Migration, ROWS_PER_CHUNK, Rollout};
use super::step::{Chunk, Chunks};
use crate::driver::Value;
use crate::record::take;
use crate::{Result, Tx};

pub(super) fn migration() -> Migration {
    let catalog = Chunks::new("catalog", "version", ROWS_PER_CHUNK);
    let all_of = |table| Chunks::new(table, "id", ROWS_PER_CHUNK);
    let old_tallies = Chunks::new("tally_log_old", "id", 200);
    // Few at a time, since each job's settings hold its payload.
    let cron_jobs = Chunks::new("cron_jobs", "id", 32);

    Migration::new(Rollout::AllNodesStopped)
        .sql("shutting out the first release", SHUT_OUT_FIRST_RELEASE)
        .sql("adding tables", NEW_TABLES)
        .sql("adding columns", NEW_COLUMNS)
        .in_chunks(
            "finding the queues of cron jobs",
            cron_jobs,
            fill_cron_queues,
        )
        .in_chunks("finding lanes in catalog", catalog, lanes::add_present)
        .in_chunks("finding lanes in live", all_of("live"), survey_deliveries)
        .in_chunks(
            "finding lanes in ledger",
            all_of("ledger"),
            survey_deliveries,
        )
        .sql("finding lanes in tallies", NAMELESS_LANES)
        .sql("packing the log of counters", tally_log::NEW_SHAPE)
        .in_chunks(
            "packing the log of counters",
            old_tallies,
            tally_log::pack_rows,
        )
        .sql("packing the log of counters", "DROP TABLE tally_log_old")
        .postgres_sql("tuning the logs", TUNING)
        .sql("dropping the indexes of messages", DROP_MESSAGE_INDEXES)
        .sqlite_sql("filing identities", FILE_IDENTITIES)
        .rewrite(deliveries::LIVE)
        .rewrite(deliveries::LEDGER)
        .in_chunks(
            "listing messages",
            all_of("messages"),
            listings::of_messages,
        )
        .in_chunks("listing ledger", all_of("ledger"), listings::of_deliveries)
}

const SHUT_OUT_FIRST_RELEASE: &str = "
-- The catalog's last changes, deletions included. Its newest row is the catalog's version.
CREATE TABLE catalog_log (
    version INTEGER PRIMARY KEY,
    epoch INTEGER NOT NULL,
    kind INTEGER NOT NULL,
    name TEXT NOT NULL
) STRICT;
INSERT INTO catalog_log (version, epoch, kind, name)
    SELECT value, 0, -1, '' FROM meta WHERE name = 'catalog_version';

-- A node of the first release reads this row before it joins, accepts, claims or settles. One that
-- was only frozen fails without it when it wakes.
DELETE FROM meta WHERE name = 'catalog_version';
DELETE FROM heartbeats;
DELETE FROM catalog WHERE kind = 1;
";

const NEW_TABLES: &str = "
-- One life of a queue (kind 2) or subscriber (kind 3). The row outlasts a deletion.
-- `paid_at` is the state of a queue's rate.
CREATE TABLE lanes (
    id INTEGER PRIMARY KEY,
    kind INTEGER NOT NULL,
    name TEXT NOT NULL,
    born INTEGER NOT NULL,
    deleted_at INTEGER,
    paid_at INTEGER
) STRICT;
CREATE INDEX lanes_name ON lanes (name, kind, born);
CREATE INDEX lanes_deleted ON lanes ((id + 0)) WHERE deleted_at IS NOT NULL;

-- How far each job has come that is too large for one transaction.
CREATE TABLE walks (
    id INTEGER PRIMARY KEY,
    next INTEGER NOT NULL,
    done INTEGER NOT NULL,
    finished_at INTEGER
) STRICT;
CREATE INDEX walks_age ON walks (finished_at) WHERE finished_at IS NOT NULL;

-- Subscribers that an accepted event has no deliveries for yet.
CREATE TABLE fan_outs (
    first_delivery INTEGER PRIMARY KEY,
    walk INTEGER NOT NULL,
    message INTEGER NOT NULL,
    position INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    scheduled_at INTEGER NOT NULL,
    keeps_time INTEGER NOT NULL,
    expires_in INTEGER,
    join_id INTEGER,
    subscribers BLOB NOT NULL
) STRICT;
CREATE INDEX fan_outs_walk ON fan_outs (walk, (first_delivery + 0));
CREATE INDEX fan_outs_message ON fan_outs (message);

-- What could not be read lately. It has at most 1000 rows.
CREATE TABLE damage (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    problem TEXT NOT NULL,
    found_at INTEGER NOT NULL,
    PRIMARY KEY (kind, name)
) STRICT;
CREATE INDEX damage_age ON damage (found_at);

-- For a source or an outbox: its failures since it last worked.
CREATE TABLE alarms (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    cause TEXT NOT NULL,
    failures INTEGER NOT NULL,
    earliest INTEGER NOT NULL,
    latest INTEGER NOT NULL,
    PRIMARY KEY (kind, name)
) STRICT;
CREATE INDEX alarms_age ON alarms (latest);

-- What the ending of a delivery or join makes, or has made. It leaves with its owner.
-- States: 0 waiting, 1 fired, 2 duplicate, 3 failed.
CREATE TABLE follow_ups (
    id INTEGER PRIMARY KEY,
    cause INTEGER NOT NULL,
    operation INTEGER NOT NULL,
    tenant TEXT NOT NULL,
    is_tenants INTEGER NOT NULL,
    owner INTEGER NOT NULL,
    parent INTEGER,
    state INTEGER NOT NULL,
    fired INTEGER,
    made INTEGER,
    target TEXT,
    error TEXT,
    plan BLOB
) STRICT;
CREATE INDEX follow_ups_owner ON follow_ups (owner, (id + 0));
CREATE INDEX follow_ups_made ON follow_ups (made) WHERE made IS NOT NULL;
CREATE INDEX follow_ups_failed ON follow_ups (fired) WHERE state = 3;
CREATE INDEX follow_ups_tenant ON follow_ups (tenant) WHERE target IS NOT NULL;

CREATE TABLE joins (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    state INTEGER NOT NULL,
    waiting INTEGER NOT NULL,
    succeeded INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    superseded INTEGER NOT NULL,
    closing BLOB,
    finished_at INTEGER,
    wake_at INTEGER,
    idle_since INTEGER
) STRICT;
CREATE UNIQUE INDEX joins_name ON joins (name);
CREATE INDEX joins_timers ON joins (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX joins_age ON joins (idle_since) WHERE idle_since IS NOT NULL;

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    operation TEXT NOT NULL,
    target TEXT,
    key_id TEXT,
    key_name TEXT NOT NULL,
    tenant TEXT,
    via TEXT NOT NULL,
    fields TEXT NOT NULL
) STRICT;
CREATE INDEX audit_target ON audit (target, (id + 0)) WHERE target IS NOT NULL;
CREATE INDEX audit_tenant ON audit (tenant, (id + 0)) WHERE tenant IS NOT NULL;
CREATE INDEX audit_operation ON audit (operation, (id + 0));
CREATE INDEX audit_key ON audit (key_name, (id + 0));
CREATE INDEX audit_via ON audit (via, (id + 0));

-- URLs that subscribers and queues no longer have, sealed. Attempts name them by `url_id`.
CREATE TABLE former_urls (
    id INTEGER PRIMARY KEY,
    tenant TEXT NOT NULL,
    replaced_at INTEGER NOT NULL,
    url BLOB NOT NULL
) STRICT;
CREATE INDEX former_urls_age ON former_urls (replaced_at);
CREATE INDEX former_urls_tenant ON former_urls (tenant);

-- Each transaction appends the ids that it has for listings, and on SQLite its identities.
CREATE TABLE listing_log (
    id INTEGER PRIMARY KEY,
    listed BLOB NOT NULL,
    identities BLOB NOT NULL
) STRICT;

-- The log, filed in runs of ids. Whoever changes them locks the row in `meta`.
CREATE TABLE listings (
    listing INTEGER NOT NULL,
    start INTEGER NOT NULL,
    used_at INTEGER NOT NULL,
    ids BLOB NOT NULL,
    PRIMARY KEY (listing, start)
) STRICT, WITHOUT ROWID;
CREATE INDEX listings_age ON listings (used_at);
INSERT INTO meta (name, value) VALUES ('listings', 0);
";

const NEW_COLUMNS: &str = "
-- NULL for what format 1 made: its lane is the hash of its name.
ALTER TABLE catalog ADD COLUMN lane INTEGER;
ALTER TABLE heartbeats ADD COLUMN newest_format INTEGER NOT NULL DEFAULT 1;
ALTER TABLE messages ADD COLUMN unlisted TEXT;
ALTER TABLE messages ADD COLUMN tracestate TEXT;
ALTER TABLE messages ADD COLUMN attributes TEXT;
ALTER TABLE attempts ADD COLUMN manual INTEGER NOT NULL DEFAULT 0;
ALTER TABLE attempts ADD COLUMN url_id INTEGER;
ALTER TABLE live ADD COLUMN origin INTEGER;
ALTER TABLE ledger ADD COLUMN origin INTEGER;
ALTER TABLE order_groups ADD COLUMN published_in INTEGER NOT NULL DEFAULT 0;

ALTER TABLE cron_jobs ADD COLUMN sealed BLOB;
ALTER TABLE cron_jobs ADD COLUMN queue TEXT;
CREATE INDEX cron_jobs_queue ON cron_jobs (queue) WHERE queue IS NOT NULL;

ALTER TABLE cron_runs ADD COLUMN error TEXT;
CREATE INDEX cron_runs_failed ON cron_runs ((message + 0)) WHERE error IS NOT NULL;
";

const TUNING: &str = "
-- As for `live`. Their rows do not compress, and are read soon.
ALTER TABLE tally_log SET (
    autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000,
    autovacuum_vacuum_cost_delay = 0, vacuum_truncate = off, toast_tuple_target = 8160
);
ALTER TABLE listing_log SET (
    autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000,
    autovacuum_vacuum_cost_delay = 0, vacuum_truncate = off, toast_tuple_target = 8160
);
ALTER TABLE tally_log ALTER changes SET STORAGE EXTERNAL;
ALTER TABLE listing_log ALTER listed SET STORAGE EXTERNAL;
ALTER TABLE listings SET (autovacuum_vacuum_scale_factor = 0.02);
";

const DROP_MESSAGE_INDEXES: &str = "
DROP INDEX messages_tenant;
DROP INDEX messages_source;
DROP INDEX messages_type;
DROP INDEX messages_events;
";

const FILE_IDENTITIES: &str = "
CREATE TABLE identities (
    identity BLOB NOT NULL,
    message INTEGER NOT NULL,
    PRIMARY KEY (identity, message)
) STRICT, WITHOUT ROWID;
INSERT INTO identities SELECT identity, id FROM messages WHERE identity IS NOT NULL ORDER BY identity;
DROP INDEX messages_identity;
";

/// Only the totals are left of these. As deleted queues, they are swept away in time.
const NAMELESS_LANES: &str = "
INSERT INTO lanes (id, kind, name, born, deleted_at)
    SELECT DISTINCT lane, 2, '', 0, 0 FROM tallies WHERE lane >= 0
    ON CONFLICT (id) DO NOTHING;
";

/// The JSON is read here, because PostgreSQL refuses any that holds `\u0000`, as a payload may.
fn fill_cron_queues<'a>(tx: &'a mut Tx, chunk: Chunk<'a>) -> BoxFuture<'a, Result<()>> {
    #[derive(serde::Deserialize)]
    struct Settings {
        queue: String,
    }

    Box::pin(async move {
        let sql = "SELECT id, settings FROM cron_jobs WHERE id BETWEEN $1 AND $2";
        let mut updates = Vec::new();
        for row in tx.rows(sql, chunk.bounds()).await? {
            let row = &mut row.into_iter();
            let id: i64 = take(row)?;
            let settings: String = take(row)?;
            // A job without a queue is left as it is, and so is a damaged one.
            if let Ok(Settings { queue }) = serde_json::from_str(&settings) {
                updates.push(vec![Value::Int(id), Value::Text(queue.into())]);
            }
        }
        let sql = "UPDATE cron_jobs SET queue = $2 WHERE id = $1";
        tx.session.query(sql, &updates).await.map(drop)
    })
}

fn survey_deliveries<'a>(tx: &'a mut Tx, chunk: Chunk<'a>) -> BoxFuture<'a, Result<()>> {
    Box::pin(async move {
        lanes::add_deleted(tx, chunk).await?;
        tenants::count_deliveries(tx, chunk).await?;
        tenants::split_origins(tx, chunk).await
    })
}
