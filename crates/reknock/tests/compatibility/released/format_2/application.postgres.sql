-- Reknock's tables and functions for an application's own PostgreSQL (13 or later).
-- Safe to run again. It needs no extension and no superuser.

DO $$ BEGIN
    -- Checked first, because a role may own the schema without the right to create one.
    IF to_regnamespace('reknock') IS NULL THEN CREATE SCHEMA reknock; END IF;
END $$;

CREATE TABLE IF NOT EXISTS reknock.claimed_events (
    consumer text NOT NULL,
    event_id text NOT NULL,
    claimed_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (consumer, event_id)
);
CREATE INDEX IF NOT EXISTS claimed_events_age ON reknock.claimed_events (claimed_at);

CREATE TABLE IF NOT EXISTS reknock.subject_versions (
    consumer text NOT NULL,
    subject text NOT NULL,
    version bigint NOT NULL,
    PRIMARY KEY (consumer, subject)
);

CREATE TABLE IF NOT EXISTS reknock.outbox_rows (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    uuid uuid NOT NULL DEFAULT gen_random_uuid(),
    operation text NOT NULL CHECK (operation IN ('event.publish', 'queue.publish', 'webhook.send')),
    request text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);

-- 'claimed': apply the event in this transaction. 'duplicate' or 'stale': do not.
-- A second transaction on the same event or subject waits here until the first has ended.
CREATE OR REPLACE FUNCTION reknock.claim_event(
    consumer text, event_id text, subject text DEFAULT NULL, version bigint DEFAULT NULL
) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    IF consumer IS NULL OR event_id IS NULL THEN
        RAISE EXCEPTION 'reknock.claim_event needs a consumer and an event_id';
    END IF;
    INSERT INTO reknock.claimed_events (consumer, event_id)
    VALUES (claim_event.consumer, claim_event.event_id)
    ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN RETURN 'duplicate'; END IF;
    IF subject IS NULL OR version IS NULL THEN RETURN 'claimed'; END IF;

    INSERT INTO reknock.subject_versions AS seen (consumer, subject, version)
    VALUES (claim_event.consumer, claim_event.subject, claim_event.version)
    ON CONFLICT ON CONSTRAINT subject_versions_pkey
    DO UPDATE SET version = excluded.version WHERE seen.version <= excluded.version;
    RETURN CASE WHEN FOUND THEN 'claimed' ELSE 'stale' END;
END $$;

-- Has the request sent if, and only if, this transaction commits. Returns the row's UUID.
CREATE OR REPLACE FUNCTION reknock.outbox(operation text, request text) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE made uuid;
BEGIN
    IF operation IS NULL OR operation NOT IN ('event.publish', 'queue.publish', 'webhook.send') THEN
        RAISE EXCEPTION 'reknock.outbox takes event.publish, queue.publish or webhook.send, not %', operation;
    END IF;
    INSERT INTO reknock.outbox_rows (operation, request) VALUES (outbox.operation, outbox.request)
    RETURNING uuid INTO made;
    RETURN made;
END $$;

CREATE OR REPLACE FUNCTION reknock.outbox(operation text, request json) RETURNS uuid LANGUAGE sql
AS $$ SELECT reknock.outbox(operation, request::text) $$;

CREATE OR REPLACE FUNCTION reknock.outbox(operation text, request jsonb) RETURNS uuid LANGUAGE sql
AS $$ SELECT reknock.outbox(operation, request::text) $$;

-- Removes claims older than the interval, and returns how many. Subjects' versions stay, so an
-- old update is refused however late it comes.
CREATE OR REPLACE FUNCTION reknock.prune(older_than interval) RETURNS bigint LANGUAGE sql AS $$
    WITH removed AS (DELETE FROM reknock.claimed_events WHERE claimed_at < now() - older_than RETURNING 1)
    SELECT count(*) FROM removed
$$;
