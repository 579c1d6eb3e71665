-- Reknock's tables for an application's own SQLite database. Safe to run again.
-- The clients claim events and write to the outbox on these. Times are seconds since 1970.

CREATE TABLE IF NOT EXISTS reknock_claimed_events (
    consumer TEXT NOT NULL,
    event_id TEXT NOT NULL,
    claimed_at INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER)),
    PRIMARY KEY (consumer, event_id)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS reknock_claimed_events_age ON reknock_claimed_events (claimed_at);

CREATE TABLE IF NOT EXISTS reknock_subject_versions (
    consumer TEXT NOT NULL,
    subject TEXT NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (consumer, subject)
) WITHOUT ROWID;

-- INSERT INTO reknock_outbox (operation, request) VALUES ('event.publish', '{"type": …}');
CREATE TABLE IF NOT EXISTS reknock_outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid TEXT NOT NULL DEFAULT (lower(hex(randomblob(16)))),
    operation TEXT NOT NULL CHECK (operation IN ('event.publish', 'queue.publish', 'webhook.send')),
    request TEXT NOT NULL,
    created_at INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER))
);
