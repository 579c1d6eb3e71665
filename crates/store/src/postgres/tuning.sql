
-- Rows pass through these tables quickly. Vacuum by a count of dead rows, not by a share of the
-- table, so that a large delayed backlog does not put it off, and do not throttle it.
ALTER TABLE live SET (
    autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000,
    autovacuum_vacuum_cost_delay = 0, vacuum_index_cleanup = on, vacuum_truncate = off
);
ALTER TABLE tally_log SET (
    autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000,
    autovacuum_vacuum_cost_delay = 0, vacuum_truncate = off
);

-- These are updated in place: leave room on each page for the new row.
ALTER TABLE heartbeats SET (fillfactor = 50);
ALTER TABLE tallies SET (fillfactor = 50);
ALTER TABLE history SET (fillfactor = 70);
ALTER TABLE lane_health SET (fillfactor = 50);
ALTER TABLE order_groups SET (fillfactor = 70, autovacuum_vacuum_scale_factor = 0.02);

-- Retention deletes from these in small steps. Vacuum early, so that new rows reuse the room. At
-- the default cost limit of 200, vacuum only just keeps up with a busy node.
ALTER TABLE messages SET (
    autovacuum_vacuum_scale_factor = 0.02, toast.autovacuum_vacuum_scale_factor = 0.02,
    autovacuum_vacuum_cost_limit = 1000, toast.autovacuum_vacuum_cost_limit = 1000
);
ALTER TABLE ledger SET (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_cost_limit = 1000);
ALTER TABLE attempts SET (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_cost_limit = 1000);
ALTER TABLE dedup SET (autovacuum_vacuum_scale_factor = 0.02);
ALTER TABLE claims SET (autovacuum_vacuum_scale_factor = 0.02);
