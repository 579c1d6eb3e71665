SELECT pg_catalog.set_config('search_path', '', false);
CREATE SCHEMA reknock_store;
CREATE TABLE reknock_store.alarms (
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    cause text NOT NULL COLLATE pg_catalog."C",
    failures bigint NOT NULL,
    earliest bigint NOT NULL,
    latest bigint NOT NULL
);
CREATE TABLE reknock_store.attempts (
    delivery bigint NOT NULL,
    number bigint NOT NULL,
    started_at bigint NOT NULL,
    finished_at bigint NOT NULL,
    outcome bigint NOT NULL,
    category bigint NOT NULL,
    status bigint,
    body bytea,
    error text COLLATE pg_catalog."C",
    note text COLLATE pg_catalog."C",
    manual bigint DEFAULT 0 NOT NULL,
    url_id bigint
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_cost_limit='1000');
CREATE TABLE reknock_store.audit (
    id bigint NOT NULL,
    operation text NOT NULL COLLATE pg_catalog."C",
    target text COLLATE pg_catalog."C",
    key_id text COLLATE pg_catalog."C",
    key_name text NOT NULL COLLATE pg_catalog."C",
    tenant text COLLATE pg_catalog."C",
    via text NOT NULL COLLATE pg_catalog."C",
    fields text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE reknock_store.catalog (
    kind bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    version bigint NOT NULL,
    settings bytea NOT NULL,
    lane bigint
);
CREATE TABLE reknock_store.catalog_log (
    version bigint NOT NULL,
    epoch bigint NOT NULL,
    kind bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE reknock_store.claims (
    name text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL COLLATE pg_catalog."C",
    lease_until bigint,
    lapsed bigint NOT NULL,
    completed_at bigint,
    acquisitions bigint NOT NULL,
    duplicates bigint NOT NULL,
    used_at bigint NOT NULL,
    result text COLLATE pg_catalog."C"
)
WITH (autovacuum_vacuum_scale_factor='0.02');
CREATE TABLE reknock_store.cron_jobs (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    paused bigint NOT NULL,
    next_run_at bigint,
    last_tick bigint,
    runs bigint NOT NULL,
    settings text NOT NULL COLLATE pg_catalog."C",
    sealed bytea,
    queue text COLLATE pg_catalog."C"
);
CREATE TABLE reknock_store.cron_runs (
    message bigint NOT NULL,
    job bigint NOT NULL,
    tick bigint NOT NULL,
    manual bigint NOT NULL,
    error text COLLATE pg_catalog."C"
);
CREATE TABLE reknock_store.damage (
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    problem text NOT NULL COLLATE pg_catalog."C",
    found_at bigint NOT NULL
);
CREATE TABLE reknock_store.dedup (
    digest bytea NOT NULL,
    delivery bigint NOT NULL,
    expires_at bigint NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.02');
CREATE TABLE reknock_store.fan_outs (
    first_delivery bigint NOT NULL,
    walk bigint NOT NULL,
    message bigint NOT NULL,
    "position" bigint NOT NULL,
    priority bigint NOT NULL,
    scheduled_at bigint NOT NULL,
    keeps_time bigint NOT NULL,
    expires_in bigint,
    join_id bigint,
    subscribers bytea NOT NULL
);
CREATE TABLE reknock_store.follow_ups (
    id bigint NOT NULL,
    cause bigint NOT NULL,
    operation bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    is_tenants bigint NOT NULL,
    owner bigint NOT NULL,
    parent bigint,
    state bigint NOT NULL,
    fired bigint,
    made bigint,
    target text COLLATE pg_catalog."C",
    error text COLLATE pg_catalog."C",
    plan bytea
);
CREATE TABLE reknock_store.former_urls (
    id bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    replaced_at bigint NOT NULL,
    url bytea NOT NULL
);
CREATE TABLE reknock_store.heartbeats (
    node bigint NOT NULL,
    beat bigint NOT NULL,
    newest_format bigint DEFAULT 1 NOT NULL
)
WITH (fillfactor='50');
CREATE TABLE reknock_store.history (
    lane bigint NOT NULL,
    at bigint NOT NULL,
    oldest_ready bigint NOT NULL,
    tally text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='70');
CREATE TABLE reknock_store.joins (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    state bigint NOT NULL,
    waiting bigint NOT NULL,
    succeeded bigint NOT NULL,
    failed bigint NOT NULL,
    superseded bigint NOT NULL,
    closing bytea,
    finished_at bigint,
    wake_at bigint,
    idle_since bigint
);
CREATE TABLE reknock_store.lane_health (
    lane bigint NOT NULL,
    health text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='50');
CREATE TABLE reknock_store.lanes (
    id bigint NOT NULL,
    kind bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    born bigint NOT NULL,
    deleted_at bigint,
    paid_at bigint
);
CREATE TABLE reknock_store.ledger (
    id bigint NOT NULL,
    message bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    subscriber bigint,
    caller_key text COLLATE pg_catalog."C",
    label text COLLATE pg_catalog."C",
    subject text COLLATE pg_catalog."C",
    version bigint,
    size bigint NOT NULL,
    priority bigint NOT NULL,
    overrides text COLLATE pg_catalog."C",
    scheduled_at bigint NOT NULL,
    join_id bigint,
    origin bigint,
    queue bigint,
    lane bigint NOT NULL,
    phase bigint NOT NULL,
    reason bigint,
    expires_at bigint NOT NULL,
    attempt_count bigint NOT NULL,
    finished_at bigint,
    marks bigint NOT NULL,
    dismissal text COLLATE pg_catalog."C",
    accepted_in bigint,
    status bigint,
    answer bytea,
    url_id bigint
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_cost_limit='1000');
CREATE TABLE reknock_store.listing_log (
    id bigint NOT NULL,
    listed bytea NOT NULL,
    identities bytea NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate=off, toast_tuple_target='8160');
ALTER TABLE ONLY reknock_store.listing_log ALTER COLUMN listed SET STORAGE EXTERNAL;
CREATE TABLE reknock_store.listings (
    listing bigint NOT NULL,
    start bigint NOT NULL,
    used_at bigint NOT NULL,
    ids bytea NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.02');
CREATE TABLE reknock_store.live (
    id bigint NOT NULL,
    message bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    subscriber bigint,
    caller_key text COLLATE pg_catalog."C",
    label text COLLATE pg_catalog."C",
    subject text COLLATE pg_catalog."C",
    version bigint,
    size bigint NOT NULL,
    priority bigint NOT NULL,
    overrides text COLLATE pg_catalog."C",
    scheduled_at bigint NOT NULL,
    join_id bigint,
    origin bigint,
    queue bigint,
    lane bigint NOT NULL,
    phase bigint NOT NULL,
    reason bigint,
    expires_at bigint NOT NULL,
    attempt_count bigint NOT NULL,
    finished_at bigint,
    marks bigint NOT NULL,
    dismissal text COLLATE pg_catalog."C",
    due_at bigint NOT NULL,
    wake_at bigint,
    spent bigint NOT NULL,
    started_at bigint,
    holder bigint,
    order_group bytea,
    era bigint NOT NULL,
    "position" bigint NOT NULL,
    share bytea,
    round bigint NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_index_cleanup='on', vacuum_truncate=off);
CREATE TABLE reknock_store.messages (
    id bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    identity bytea,
    source text COLLATE pg_catalog."C",
    event_id text COLLATE pg_catalog."C",
    event_type text COLLATE pg_catalog."C",
    subject text COLLATE pg_catalog."C",
    version bigint,
    routed_to text COLLATE pg_catalog."C",
    about bigint,
    content_type text COLLATE pg_catalog."C",
    size bigint NOT NULL,
    traceparent text COLLATE pg_catalog."C",
    duplicates bigint NOT NULL,
    fingerprint bytea,
    route bytea,
    payload_ref text COLLATE pg_catalog."C",
    erased bigint NOT NULL,
    body bytea,
    unlisted text COLLATE pg_catalog."C",
    tracestate text COLLATE pg_catalog."C",
    attributes text COLLATE pg_catalog."C"
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_cost_limit='1000', toast.autovacuum_vacuum_scale_factor='0.02', toast.autovacuum_vacuum_cost_limit='1000');
CREATE TABLE reknock_store.meta (
    name text NOT NULL COLLATE pg_catalog."C",
    value bigint NOT NULL
);
CREATE TABLE reknock_store.order_groups (
    id bytea NOT NULL,
    head bigint,
    next_position bigint NOT NULL,
    top_version bigint,
    last_arrival bigint,
    idle_since bigint,
    published_in bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='70', autovacuum_vacuum_scale_factor='0.02');
CREATE TABLE reknock_store.payloads (
    reference text NOT NULL COLLATE pg_catalog."C",
    size bigint NOT NULL,
    put_at bigint NOT NULL,
    content_type text NOT NULL COLLATE pg_catalog."C",
    body bytea
);
CREATE TABLE reknock_store.rejections (
    id bigint NOT NULL,
    log text NOT NULL COLLATE pg_catalog."C",
    size bigint NOT NULL,
    details text NOT NULL COLLATE pg_catalog."C",
    body bytea
);
CREATE TABLE reknock_store.tallies (
    lane bigint NOT NULL,
    label text NOT NULL COLLATE pg_catalog."C",
    tally text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='50');
CREATE TABLE reknock_store.tally_log (
    id bigint NOT NULL,
    changes bytea NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate=off, toast_tuple_target='8160');
ALTER TABLE ONLY reknock_store.tally_log ALTER COLUMN changes SET STORAGE EXTERNAL;
CREATE TABLE reknock_store.walks (
    id bigint NOT NULL,
    next bigint NOT NULL,
    done bigint NOT NULL,
    finished_at bigint
);
INSERT INTO reknock_store.alarms VALUES ('source', 'partner', 'the body does not meet the source''s `schema` at "": "id" is a required property', 2, 397178363808055298, 397178363814346754);
INSERT INTO reknock_store.attempts VALUES (397178233761563649, 1, 1893456540287, 1893456540294, 1, 1, 422, '\x', NULL, NULL, 0, 6674212078780181060);
INSERT INTO reknock_store.attempts VALUES (397178359152378882, 1, 1893456600080, 1893456600082, 1, 8, NULL, NULL, 'why', NULL, 0, NULL);
INSERT INTO reknock_store.attempts VALUES (397178363527037954, 1, 1893456602164, 1893456602168, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178363539620866, 1, 1893456602170, 1893456602174, 1, 1, 500, '\x', NULL, NULL, 0, 64363940870491186);
INSERT INTO reknock_store.attempts VALUES (397178363552203778, 1, 1893456602176, 1893456602180, 1, 1, 422, '\x', NULL, NULL, 0, 5653749566833265357);
INSERT INTO reknock_store.attempts VALUES (397178363566883842, 1, 1893456602183, 1893456602187, 1, 1, 410, '\x', NULL, NULL, 0, 4807773566819714113);
INSERT INTO reknock_store.attempts VALUES (397178363579466754, 1, 1893456602189, 1893456602194, 2, 6, NULL, NULL, 'connection closed before message completed', NULL, 0, 816810135794959398);
INSERT INTO reknock_store.attempts VALUES (397178363747238914, 1, 1893456602269, 1893456602275, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178363747240962, 1, 1893456602269, 1893456602275, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178363747243010, 1, 1893456602269, 1893456602275, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178363747245058, 1, 1893456602269, 1893456602275, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178363747247106, 1, 1893456602269, 1893456602275, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178363747249154, 1, 1893456602269, 1893456602275, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178363747251202, 1, 1893456602269, 1893456602275, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178363747253250, 1, 1893456602269, 1893456602275, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178363747255298, 1, 1893456602269, 1893456602275, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.audit VALUES (397178233577013249, 'settings.apply', NULL, NULL, 'admin', NULL, 'api', '["settings"]');
INSERT INTO reknock_store.audit VALUES (397178233621063681, 'tenant.create', 'globex', NULL, 'admin', 'globex', 'api', '["max_subscribers","max_concurrency","aliases","metadata"]');
INSERT INTO reknock_store.audit VALUES (397178233621064705, 'event_type.create', 'invoice.paid', NULL, 'admin', NULL, 'api', '["schema","enforce"]');
INSERT INTO reknock_store.audit VALUES (397178233621065729, 'queue.create', 'limited', NULL, 'admin', NULL, 'api', '["max_running","group_max_running","fair"]');
INSERT INTO reknock_store.audit VALUES (397178233621066753, 'source.create', 'calls', NULL, 'admin', 'default', 'api', '["preset","secrets"]');
INSERT INTO reknock_store.audit VALUES (397178233621067777, 'source.create', 'tokens', NULL, 'admin', 'default', 'api', '["verify","secrets"]');
INSERT INTO reknock_store.audit VALUES (397178233675579393, 'queue.delete', 'reused', NULL, 'admin', NULL, 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178233709133825, 'queue.create', 'reused', NULL, 'admin', NULL, 'api', '["name"]');
INSERT INTO reknock_store.audit VALUES (397178233742688257, 'queue.create', 'arriving', NULL, 'admin', NULL, 'api', '["name"]');
INSERT INTO reknock_store.audit VALUES (397178233748979713, 'subscriber.create', 'fitted', NULL, 'admin', 'globex', 'api', '["attribute_filter","id","tenant","url"]');
INSERT INTO reknock_store.audit VALUES (397178233822380033, 'delivery.dismiss_matching', 'tenant=globex', NULL, 'admin', 'globex', 'api', '["note","tenant"]');
INSERT INTO reknock_store.audit VALUES (397178233839157249, 'subscriber.pause', 'fitted', NULL, 'admin', 'globex', 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178233843351553, 'subscriber.update', 'fitted', NULL, 'admin', 'globex', 'api', '["forward_headers","method","oauth2","signature","transform","url"]');
INSERT INTO reknock_store.audit VALUES (397178233858031617, 'queue.create', 'tasks', NULL, 'admin', NULL, 'api', '["name"]');
INSERT INTO reknock_store.audit VALUES (397178233862225921, 'queue.pause', 'tasks', NULL, 'admin', NULL, 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178233872711681, 'cron.create', 'every', NULL, 'admin', NULL, 'api', '["headers","name","schedule","url"]');
INSERT INTO reknock_store.audit VALUES (397178233960792065, 'key.create', 'key_4553f4d2a0f58a12', NULL, 'admin', NULL, 'api', '["name","scopes"]');
INSERT INTO reknock_store.audit VALUES (397178233967083521, 'key.aws_credentials', NULL, 'key_4553f4d2a0f58a12', 'sqs', NULL, 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178359066394626, 'queue.create', 'jobs', NULL, 'admin', NULL, 'api', '["dead_letter_queue","name","retry_schedule"]');
INSERT INTO reknock_store.audit VALUES (397178359183835138, 'delivery.cancel', 'dlv_05830f9d03800402', NULL, 'admin', 'default', 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178363455733762, 'queue.create', 'ordered', NULL, 'admin', NULL, 'api', '["name","type"]');
INSERT INTO reknock_store.audit VALUES (397178363478802434, 'queue.push_subscribe', 'pushed', NULL, 'admin', NULL, 'api', '["url"]');
INSERT INTO reknock_store.audit VALUES (397178363485093890, 'queue.pause', 'pushed', NULL, 'admin', NULL, 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178363499773954, 'subscriber.create', 'healthy', NULL, 'admin', 'default', 'api', '["description","event_types","filter","id","rate_per_second","url"]');
INSERT INTO reknock_store.audit VALUES (397178363514454018, 'subscriber.create', 'failing', NULL, 'admin', 'default', 'api', '["event_types","id","retry","url"]');
INSERT INTO reknock_store.audit VALUES (397178363529134082, 'subscriber.create', 'exhausted', NULL, 'admin', 'default', 'api', '["event_types","id","retry","url"]');
INSERT INTO reknock_store.audit VALUES (397178363541716994, 'subscriber.create', 'rejecting', NULL, 'admin', 'default', 'api', '["event_types","headers","id","url"]');
INSERT INTO reknock_store.audit VALUES (397178363554299906, 'subscriber.create', 'disabled', NULL, 'admin', 'default', 'api', '["event_types","id","url"]');
INSERT INTO reknock_store.audit VALUES (397178363568979970, 'subscriber.create', 'uncertain', NULL, 'admin', 'default', 'api', '["event_types","id","on_unknown","url"]');
INSERT INTO reknock_store.audit VALUES (397178363583660034, 'subscriber.create', 'interrupted', NULL, 'admin', 'default', 'api', '["event_types","id","timeout_seconds","url"]');
INSERT INTO reknock_store.audit VALUES (397178363596242946, 'subscriber.create', 'paused', NULL, 'admin', 'default', 'api', '["event_types","id","ordering","secret","url"]');
INSERT INTO reknock_store.audit VALUES (397178363615117314, 'subscriber.pause', 'paused', NULL, 'admin', 'default', 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178363629797378, 'subscriber.rotate_secret', 'rejecting', NULL, 'admin', 'default', 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178363652866050, 'event.erase', 'erased', NULL, 'admin', 'default', 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178363795472386, 'source.create', 'partner', NULL, 'admin', NULL, 'api', '["event_id","header","name","provider","queue","schema","secrets"]');
INSERT INTO reknock_store.audit VALUES (397178363837415426, 'cron.create', 'hourly', NULL, 'admin', NULL, 'api', '["name","queue","schedule","timezone"]');
INSERT INTO reknock_store.audit VALUES (397178363843706882, 'cron.trigger', 'hourly', NULL, 'admin', NULL, 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178363870969858, 'cron.create', 'paused', NULL, 'admin', NULL, 'api', '["event_type","name","payload","schedule"]');
INSERT INTO reknock_store.audit VALUES (397178363877261314, 'cron.pause', 'paused', NULL, 'admin', NULL, 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178363881455618, 'cron.create', 'once', NULL, 'admin', NULL, 'api', '["name","retries","run_at","url"]');
INSERT INTO reknock_store.audit VALUES (397178363891941378, 'webhook.rotate_secret', 'acme', NULL, 'admin', 'acme', 'api', '["tenant"]');
INSERT INTO reknock_store.audit VALUES (397178363894038530, 'key.create', 'key_eceabeeb2f62e32f', NULL, 'admin', 'acme', 'api', '["name","scopes","tenant"]');
INSERT INTO reknock_store.audit VALUES (397178363898232834, 'key.create', 'key_b9d95160421a1cf2', NULL, 'admin', NULL, 'api', '["name","scopes"]');
INSERT INTO reknock_store.audit VALUES (397178363902428162, 'key.revoke', 'key_b9d95160421a1cf2', NULL, 'admin', NULL, 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178364233777154, 'webhook.secret', 'acme', NULL, 'admin', 'acme', 'api', '["tenant"]');
INSERT INTO reknock_store.audit VALUES (397178364237971458, 'subscriber.secret', 'failing', NULL, 'admin', 'default', 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178364240068610, 'subscriber.secret', 'rejecting', NULL, 'admin', 'default', 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178364242165762, 'subscriber.secret', 'paused', NULL, 'admin', 'default', 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178364296691714, 'queue.move.start', 'leaving', NULL, 'admin', NULL, 'api', '["rate_per_second","to"]');
INSERT INTO reknock_store.catalog VALUES (0, 'installation', 397178233568624640, 2, '\x01de53f394162fce062aa515d00f4785b958c7b8e008b2e9fb02569a36008312c022fb3a7547172ff3c148696ebcca236b0dab9a1d5ccf0470958f85cbdf673e11f11a68b1e0ad27185e82e2dd2471658745af2c21067d3d881ec8acd909215a8e5c57c2b5a2e1e72fb009768d304e9f499bff6018c163e7b5284428e26c26d562043f93fbab0fd23ae5fc56de8df7a1b89dff41d2e8fd6ed1ffe4c63868', NULL);
INSERT INTO reknock_store.catalog VALUES (2, 'limited', 397178233621057537, 8, '\x013234cfaad4dfb9c206a51bd283bda01c1c1c855bd5e50b62493a30c2edd819b8f0e73a3535d137fc25e16d22e8de109cd4a1897d1a7be96bbf4ab63b07bc9ebac51a2d5449bfe4830d98f1db2b548af443c086a886903f44f7a9c27019992e01a7f045c4ddf7744a3399d198d08cc49e2b03bfd36d925fff0e44f8f6b5e606fc774bf84373df786c9b11390512ae8019036c39944c90d3be19c5565fa6b8c8c489bcd5f45778290977b1be7889b3174b7e6d90a9d2a8df13eae858f93192fb5cbb308557e6b9e3775d459e898850089a0bae28dceb04f2a6cbf0769f1c89ec2bd763b92a60464b5be832e2d59ce32d81acd33a1bf67763e0caf6248e3148382f4830c6ef4e91cc593a16a7e3717750be9a676f325a3746fbfdea1e8933878e780d7eea1256f05c8ebbb34f4e43c40fcc4182fc0c3eef59214ca22c74ba20f0e5b5e5d6889b9023057fe4616533dd5b474235fa7b1a5bcd0b167b7af267933b74ee693157f77f5912d1796a0c380e32b717b305f12c641e7b23eac1a69616b83243c3331de4da6e0a59a6bf8cc419b8bf33ead4f2b970ca937dc5620e54c954669fb0ff1ca134433b9fdadbdb2a0bddf6c37d2e2c955fce559640b81589f3d10d8b3747646a8da0', 8);
INSERT INTO reknock_store.catalog VALUES (4, 'calls', 397178233621059585, 10, '\x0198c60cf29fea6b1436fd2791bd3405779c5681ffc83cf040e25294eba916decae157d3e54a998b1c2968e28b0fb2590ba7278e1c38ad0c23e9a39ac016315b5cd3ed6daf30e3743ac4b0b3bc1a71835bce5649b82bb4e895c1e783d86e0ee81f704efa36aaa5084536b542fbffbc26e258fa6896ed996ac703798c80d3a860cb345c051e8c57c84ee21d02be5ed5f48c39697afada0569fb870ae8ad4bd993e0dc379f97d55f6324d48aa61c98d2280572fad9ff8ef4c8045b19e6b7a75ac675b2026546e59e9163def74ebdefd9f6657876a91bd03496191588da67ffe45c17374d306f1895a332eb29817e2ca60763495b8170157d', NULL);
INSERT INTO reknock_store.catalog VALUES (4, 'tokens', 397178233621061633, 12, '\x01a5ec6d5e0f1ac39975f071ad3a93fb9b16b78381cbcfba426937658487f7a84301128e71817a1907c0100baf86749dc76489141a4b5efe44f15c4fe60c2080fffb31755a00d497793f7ad3fcb1c079db981c360e830dd9642a4dba599791cf6a88afc66dd9775c6dbd46478aebd6f781ca2b7b1e28b544e7d13a9e5e6912615f6916b3b9ded0a21ee15bf4b45f39e5d585ecba45bec835d8b33112679b8f21bb0fab1dc63b3e4102cfd61371ca5d3041b7d0205a1aa1c1aa66ecb00f28da4453b9643d7fdf5964ea421569de10633015ac8b293daf4a196d0b4f916f9c3639e5dc244ed8498709d5de3831ad9f0099fbc893ac37de01daef5c8f058b198f6947aa07', NULL);
INSERT INTO reknock_store.catalog VALUES (9, 'globex', 397178233621053441, 4, '\x01691c61016fb7e8120004d3f878e49dccf1bf0135df2e5b5c63349319028beaf3c9138a42088956866c1306aae4744b82df7c3f67c3d9c01a3b1625ddbc62baec4ece36654ed1dc12ddb5635010fee1775096885a8160395eb01bb4fadbbeb85e96149e25fe582b4ff9961701b3bf1295893e40d4d04397d316b34d2455924238e7c18dced8f30586e64fc328a129ed383ef820bc223aa73390e4992f465196821c7087a6370d6e33452037c721dff5c9108aa2d56af4a5ca73818c153bc65e54d2cb748e24cbf63846ea62358e41f8f50dd2913517e96f4a01884edaba5315c7be2a832cb7c4352f4531f3f9b0e073d452f44e3013623cdd74f3ff4d', NULL);
INSERT INTO reknock_store.catalog VALUES (10, 'invoice.paid', 397178233621055489, 6, '\x01c1d26baf687bf1c9897fe45d8bf6ab6cfb94b0324424816cf28918642bfec8afbaad905da0f03140d847ba3d3008482d409ca491ce3a202ea02795ca940df1c7928c1c0eb776271a6ac03fa595ac42eed5e3f741476101ee38881bcde3517036b7377448c76554c33c812347edcedc7a9dc65bc156377b67665aefd199f2e3d6ea859853f1c7e4822df2c6df453a7159519e3c3f2aa8e44867628dc756a2b88a870cf4bd5efab9d24eaf2f7a990e3e4ef468f194fb74d36f1bdf3151ad13c4ec4b616d7dc86f1a4f81ac25a36e8e858440c2989ad7f3', NULL);
INSERT INTO reknock_store.catalog VALUES (11, 'event_type invoice.paid', 397178233621056513, 7, '\x0107874606d0ac6a1a94fd8f87fc0bd88adaadaa64718a8cbdf28c55cb695f6d141a25f1aece3244f8daae0d6de0f7ea6b78abd990f340f7', NULL);
INSERT INTO reknock_store.catalog VALUES (11, 'queue limited', 397178233621058561, 9, '\x01317c930410ae3d20eb7b33f74d3caf4abf84ef4af60b76d8abe83a0dc4024539341c252bd7a907536395ea156cb1e8c2e6b64d90f61ecd', NULL);
INSERT INTO reknock_store.catalog VALUES (11, 'source calls', 397178233621060609, 11, '\x0186c6747056d2caa8de14c9f5fba787338575f025268a9de5647b7374a8b6ebbd97a9bddd3b8e814041dc984caf8a10e49a09898a0d5faa', NULL);
INSERT INTO reknock_store.catalog VALUES (11, 'source tokens', 397178233621062657, 13, '\x01126ef9e7ed0c71f4fa1f3f6f6b5885b1fc1f9e0e9d8eb6fcb598eb75e1efa73592e1d60505da0c44fab33aa6837016d5dd2c95ce459cec', NULL);
INSERT INTO reknock_store.catalog VALUES (11, 'tenant globex', 397178233621054465, 5, '\x01074339eb004a72c76d93d8466dab6fa45818056288b7d34295696802e8ad2f44d4efcf7857917d70b757572bf9924a87871a172506568d', NULL);
INSERT INTO reknock_store.catalog VALUES (2, 'reused', 397178233711230977, 18, '\x01b95a898197c7d76fea4982b82736a4161646f8b8f28bfdbff935c57174d02c8045f7203738578b4af707c14e635a1e3381b74eac95fbac3ee67e8cb7c0b991cf1ae1e98aefc92c40e34047a92399a4adca65b796f3fef78f14e318a25cf4f741ad423a5d3f5757ddfadcb39cc9b5d6b274ad5a6bdbea3d11dc676a52225679bf4cd7cc7d18ef14944588cb5a7a444b2839175d9811fce6264576d4d77a01a13536163c98d45b9a5033135cb36d24b001a8c0c45b3b9b89fb4f57897512659194f64adcb2cbe1e5f80ae59dc4352d943498e9604cbffab755e250240a31ec452cbe010ecb9afac34a6d8c5e0ce6c5110926fef9bc7688e20e76948d9d3fe75fad2f7530bb70bfe7f469133b685bdf13252cae06733bd006a56d139a7403a0c72489d250801852344b4ceace1b4d8795753a0ca95a393f722787b8afec174d26eecc37b391d53a46195360aa2458cd0783267e64ed23349ddc9ded039868ed9cc485812f033f1eaedae8a5a3ee80467b308936b72ef3b76e40f7b53dc57e6a5c715f732efd955360ff05b0cb541a836fdaa2daec535b998ac58d3439911687158d47840033c473c6e71a29fc174f0342b32dd39a972a36f71167e5a7015d6353b3e1c5e508fd0274ad4f1e9df823f0', 18);
INSERT INTO reknock_store.catalog VALUES (2, 'arriving', 397178233742689281, 20, '\x01f0d5740eab815e2156a00e0ee4d6b6adb675ee6625bc9453223c74b9b287613e6f85cae9d6ece0fb6fe0159df3d4ef120b8986fca680f644c0c5dd831bd2ed1e9c635ebf9836115b8c6a374ea5760b01773ead7f452fb200cc8650ee7f644359c79d67697e60b39edbec855fb2c0def868785d69b0e976f4b1416bec5ae0776c0f656297edfba1010f10adac1b50e62acd5c0b0d3dc709200b57f4a9c0ab15812441f6d74f8c3c45c9b0474107cff515b3fb8019c41059ce142b571c3d08017a17df74e034fd17f488a77d80cb80453692da8b65894e80c1b4dede998be89cecd378bda26c96803988922206d10fef9db42b2871922257fc0e66a5d290ff49129c4d6677d409cbb36be806912b7ee5d9c561b6b06df2268cf2945621ccb9e7d8156ad194503282d975ef9745f1747bf4dd79a2ada03f090544d521c02b2cb7d4cbd05876ffb9423c239bec7b85189dc7cd0817fe16fdfefc75d8fc6120d9357e0c7ae5e3606012f281d28419be423847f19193c1a181d3daa46593458f20631fced6624e637e866cd497c7ee292163f4264658654d0705f809f24df53327f82bacf8b78e11f09de6c4a7e0422de1152f3d89a06df91920399dbebdf3da0fd7924db007bd18b04c32229b634c5693', 20);
INSERT INTO reknock_store.catalog VALUES (3, 'fitted', 397178233751076865, 23, '\x0160fe7429a36a21d2cbc05edf88b347de52d8f5f2c667d5d809b7ab497c97b34af8d3cc1e93a00f345432686dfa756f9d666c2dab5bf36836437087e9bceb50e88239bafde3a6ee835fb92e315c7a3e8e515745cc56e2f28cbb61b8ff2d628a77d18bbd4f18e458d991d4650c7fabf69b49944325e0ea5f885926eaac6e21935629391aae9c5f9f8e893f6aceecbb14ba6c173406a4e931e63607d7fa802035e243e001c62b7a7d1da83004587cb84a468a684215bdd64c4379882b9459e569daf30233b51c79d076d565a4272f88f55f3bb2690563f15f9884efea6ceec16fc78e1d947220364b440abdc56a8b9f5707e459703c3938e798b882e1a971b6a9a6d15d234b1fc62765a770b0f00ee161972c82a4a1233c65533a1e1fffa8e0b4b759930791dd0a8262479fdc8a24dcd51170cd8e294127b2c4c1e8d71a66c8ea3722b745f598353fad132700fd115c589d04e09a8ba1fc27a27d96d86e53aab2467e54a26e31489dcfc2714e8cf83cfd736efb7f7156c1a9eb365fd19d36f96b3947abfb5e150295e5ce42e73ec8689b91a7d175b82edf6c28c598cb210c022bebf2c57b50cd5c50f8f657708c367a4a870930ac61e7387336126d90a69d2eb05481af05ea43f17da5c5da467809c7cb7bcae26f7d31aada13c7f874ec12a5b89960fe9ed01c7ad2396f5b826f993b3c1cf83c4469c7d245ce9ebd7e82b5fc0c4fca69ade6afaa3a0b17c4397cac20f6c458540fc558db70207da4cb696b4dbfe5126ef034aaa0e6893138352b46c7347d4635b47758b64611395b5517046304691081283cbf53c2a330eab95d5bb0bfb506fa2dcf76151232d09d873ec7c57fa4320e3ba1ca28aad92f0f0c2a7e84a1ce85f535943475903346e38dd5c474334b292ec2b99bb96a9386f04f7b84dd8e746651e3b3db221c18287331b6bc5be7a7b54e7630d3ee5614e6232ee2f6c996947fb8855879e397c0aad9aeb3b328f123fc26f92b96bb69eaf4a0c0dbbc6be0ef64137e4291ddcb78bdb7669183a5224444fd59d3279dc1b937cfc5b0251f6a132a4311033ea688ad595d5659fe71124912c6b677d165dfbe11c21d64ef53736a86aeae023494c7adf83f81be87ebe6b42af89e12', 21);
INSERT INTO reknock_store.catalog VALUES (2, 'tasks', 397178233858032641, 25, '\x01e38d8df352badfa8f21814d7eee4b0520a90f28add4e0179d6c29747ab0e5be7dc3cd032997f7408c3324535a6636c7f7af02c0a159f3ae62562c01bc6a678df13c45e4155bdc2727673cbb015bfbd4a5e0d01c116455037448bc3e027b08eff996ba0868e0f94d3c2e2fc16fe61fee3ca3cd9d13c165d42c8c060aa52034faee091ddcbf695add5ed75e2fdd339c439f61f0d1b46463172843c716e677344176a5396dce5c9ff6b11443415f8a5da1fe4a9a26d0012531ce0ab9db7a2c42719df7344dbd8ea0379a00c5f93660e7d29bb62753a90310a4a2a4b29ca5735f78750032a560847e8ceadb83e651685e22f58085927d351a6dc1f2d02bb13913528153b7071bde5cba683d6dc3b6f307dcd991aca3f262911639c22f9c8f1a165aee69e5c7212a8b3ec281b4532771f2c8079684fa9e02505ae59def24e3bffc6ac880e7f0b229171f3406ced16e22c3d8370e1962411f8a0931758e4cfe0167bfb12a35509a2e46f3950cb7bceef25bc04140214f3130276033f8915eaaa8dbf9c4f22dd36cfc8a8d2659c4b3a99902c6640900e7e6d94b3481328bb508b066fc4244d7537e3536ac1503518f558992a8300d9b352c5e90dd7d541b89e2240770a89399292e4f5faf2fb40f050a7', 24);
INSERT INTO reknock_store.catalog VALUES (2, 'steps', 397178233883197441, 26, '\x018d0ca789d8fff79673944ed6e7b5b6bed642993bf8ce148b10c4c15b58ef7c07451bf8a5a59cc286f2d02cad34acffdc1ebf1609ecd89bdcb380550c076f0bfac4896255249f26ecb85432a42b00cb59cde9aa47d941c32f0eeaa94e94a3b8b26b4a1e682d0cc09a8614b36a4b5259412420231974898c80f069d4bdd667cd2165b00060d54c4676f6fa01cd731503272e51dff4a100da2021777008d9e26c216232ae133403260b43530fe7fcc17009a791376845d17f1e7256b4c4f69ba6657ad7019d07194057fbcebdc914d4ae86fb8798180b9e825fdb77acdfaf70ca25ac313c89da36084ba6c35933a75ec04b40a1b56566c746e80aabed46779a4e92d2997bced4606b12859e328708554328bf3707620c2f8619a01468d9fd47976fd542ba68a5e74ac717cef9ff6480cf40bf6fd58b6f144f3df2a809531e3518f60e47996a24e6b44798d4a6345c3a7fcfebdbdb12a620b04611d9989df62d62fa116db2863798128084551327d379522b78d36f4671715ba65a972229c5e9dd78d3f782f5818e2d82872b22d7641108dc4ed792eb5498b0c21f14599727a319afae1ea475ed5a7530be828b94473fe804992b4e15538bd9cc', 26);
INSERT INTO reknock_store.catalog VALUES (2, 'members', 397178233912557569, 27, '\x01468440b8be090b85bbe70605321b8ed96ba7000291c397812be6aec92b6fe5444562fb431f7e06743461926e9bbcc4dc8a28f9b32989bde1cfbfb2e2d6a97862f6751c6286a1e000d1074de10a99a8e1b75936e035c6f57b5a5247e6ddc8bd4f047b986b6d3239e180e2de16ec9bdcb34b84673582d02b032aec3a4fd838bcd874b6bc6f5c0473bb9daff175bcbb0167e73c096e48f6cbd1e1a7cb8e6f6b77457d6bea50c274ccc242d759e57acd302f9970bc09c2a311a3edf91ac4e4ff0372adca5d7eb0af9431397b18cbb218e03aac94886560f78a7c87086e58d78036760680a2e6743a2fd2efcca5582e33b7131c5a927b7b4e6ffb1ad2a10a80d9e4641e43cd49cb4b2813d6b5cf4becd166dc39083242e74a3a7cade7ae3b13058ad89810be8dcf98019d97b7dfb1cb7923fb394d2d87ffe064d331f857171c9ce8953ad59740725ab0527a936c4711f5f2ea3b9090bd2502872b1dfc55f062c283635004832d06f2beead3d4c2b3e937e2dc285b2b75034f0fa9550692998e84470a3d1d1e2b4150505fa71146885bd8d51f3e513768e23938428a7cbc4df1696d21fdd3d8285eb115d3a27d9ecd26fbbcb5a4219455daec3fb0', 27);
INSERT INTO reknock_store.catalog VALUES (2, 'reminders', 397178233952403457, 28, '\x016f0b8641bb6cf4cb0d3e86995ca3c511a38a699d854744c207b6ea8f5d258d9164860fa888cc2c1dfcf93c250f7dc3c87c4415ce642a6f39eb697fbb36007f59a2b5c4175a5e695adc5a7fcc7b345ec757559055a264c8c10211cdfb8c9c77bf769a76807dc3edcab7b53f7c4e05d08c3b56ddc4675e986bcb762c577bd3ba4665da3ec46a7971a9b89b30cdbb6737351567041d047f91e1c26e10a78c26943e6dcd296fdcc4dcc9107bdd9685a20ba1a13dd8ec9515752505ffb56e2931ea07c5e5dab160d91b3dc7b959047272b41daae0a5a310db925d921a2c718dc68db88a7496694b625cef992147ba2c04fb317acfe3a088b5e6b6e1060525f66b5e094376189e5bb585ebedf36de9a0a1f90cab55d15fb56431e9bfbdf6eee9f91f5fde2a09b50a4154d208665bc659923bb92dc52948b4079a51b407954d3f889386cdd01c232173b3c6aff87944895af64746a92bc9e1480a366280136a369a8470b7f29a75ab000071231d481eb5d193bce0e5fdc34f7f040f657f786bc536047d62153dc67f691421f6ab47988335a8e9bca1791746869dbee5fda5ae2ab9ffcf54ae7426eccce7fcab166b5fba592daedfcb00488252453a', 28);
INSERT INTO reknock_store.catalog VALUES (2, 'leaving', 397178233721716737, 59, '\x01f580ec766fc6a293c894c83914ebaa9e35e8a60ced59664b87cd9cc6616feebcfc5d22a298ca059de3894547afe2da1b09af455921b2bdf212202a8ad71bb88107bfc10ca20af6b5cec28a587e7d699e45d47f3bc35ce70a07f42f31748297699fdc783feb593640f4180366f22e8c20b0f5766aceaed56522a92c12b6f66919c1926bba6e219f50cfd6c2ebe1ed984c8aec3661f56eadabd1c4d3cc7c7a8f44ce552bdf3f58480fd8c674e511061155a46a8c32efe3476cdf66425546471114cc5e00b2666dff8a1d8b452d9c716ef548ee64ad311521bfb14a10b3832714ce14db699474caef7a4d5034002884d3a5968621c812cc1a2a8d5535b55968395ceeb767cc0c1643a9a413a52e29469807b6212fd8a819d4c907b772621d58e2630fdce02ea5a67cc201196efd2b61cb02b78c56fd60dae8fa3af7e609ee7ea918708129b521eec22588077263389df0011821e2af3f4957a70f9aae6dced31a3ff8ff01fdf6f9288e484e6688dc6b6fd9c38bf5792a6991dae54920e72824180ed41d0d63bfb9eae7f329b1afd08ef0a12850bd1a1f235ad1b6744d2e346612c3c90eb5e1ce5f9f239b8ae5a10974a2ab4a9a175b3f1c5fd5934d3ee8b8f9d354cc1f1c7eec8cfeaafac770301d33422121df061127487921b9029ce6dc9a6cc01fa87bd79447fbec4cf2cac5a2c766213549f540a73d222f93af31c8924fd9a359a0ec879169ec80f75352be7321500b0a53ab15b38a34fbf9e04818318aab5e10fea538720a51788e35', 19);
INSERT INTO reknock_store.catalog VALUES (5, 'key_4553f4d2a0f58a12', 397178233962889217, 29, '\x018e672a5a246e26e9f3336bd45bba3f256fd9912feea6753b4e616a9f8335ab6c60678bdaa65a6bf19a18fe7cd72ac413bcc46ccf01d11faae70205ec0358af60ab0969bdf1ef899333c7dacd5ab38fcad528278d52d5cf8b9994201269f96410d548a424e4f3d53f7135325a2f40e9cef7782368b41818cca77caf469ad34d7c2019788d2a7d9b7c0aaea702b656888db11bc75e44ce5f6e9054d4cd657fc80d3f5286d0e0980ea48d501f47bed6e282c0e82942e3b9f20a52d0f0', NULL);
INSERT INTO reknock_store.catalog VALUES (1, '2', 397178359055908864, 32, '\x01665cac2186626bfbf9b970d1a09d718e11b115835f40e176d75200b74851e6424eea0dbe43d8de13e506941830dc819c9f9d26c8bc6266589361ed093b3ba82e529d8334e7d1d9e016f87ab9e44a16', NULL);
INSERT INTO reknock_store.catalog VALUES (2, 'buried', 397178359110434818, 33, '\x01cce7e5eab2ee89c0b25db1639e70d765c5bd3489ea03083c1f47408d694f257b082b445ae1368617db93555624ead495cc927b161216e72cde7558288654cae182214eed69162cb0135d0152ee6813b8f3e8e1a776c4ede7e83eb37b9bf67a82d8aea24969a5cd7e32ec193f75214e572edb053fae135cfded9293560f67b4649095931a0a3cfa9a2692cd5ec6b07d56d70b3ca92f3d667f0802fc4cf0dd88a0683c855a15307a63151e913cd76fd22d8c0bdfc0c7fd5f4a48971dc10cb83ad8123dd1b3fee5b00e23890cb967e1ffd24cd10bdc97c7f1dd0c7c26274b3ce02182ded5d019d909f2dd73776a39770bafb1a7018535def7d14cd03572d96c66fbd61fcf70d983925643ca6f6b734b595007577793b062de7fd2649cf3185613e8513560f71fc7727d80f6012ad75996235c1899aadad3e2d0c29ec81dd979a55e6ef5de14c45f62ec0642290fb995cd195f0884c06ab650b8686543f8263a6fdb6785dab43cee91dd3e7edcd0c12f976589032dab695676a63130e0b41838a46cbeca60927ec738992df18d2604745985808492f9620116fc0d80f50b938063ae5a2793bba1ed6ce66ef1835685f13eb166d2b8c9954a1279', 33);
INSERT INTO reknock_store.catalog VALUES (2, 'jobs', 397178359110435842, 34, '\x010c6a9b87a8aeb6bed27bc2406d50bb578b4a74e24c86845948c49eebfa6db8adc7d53968c04650aa435536780d8c8b31977374dfa33aa375cd7002d19d38b54d0d00a951cdce1505cadc7a5d7b6c3ea588510e980040f69e73f3a9942dbece9fd4f99ab43135d421c55b06fb34568647dac4ddbb72a73c5275138024c60f4acd0f9c12ce35b829d39deeaf4b88ddce7704f813645a3d887f2caaab5cb8b5b79db0eb2d64b84e200b0e4670e6a4862a0c9520ce71b42d3ce6f3da98ddb160f4872e2f4d3aec5ea52bcbbf9ef7481b46d7f9d9de2361b6f144b19ae438f45691e86d7fb46f1c59d1e3393b32f5b54158a423bf8a2e575cb60771680a762c2e2dddb4a815bb5a05c3f895612ebd91b232421bc3f7968b78a0262fa92efa35615c0e1c07e5ea0b1ef659f155b4ca9bf92540a129136be1be146a49752c281a413e3ee5b72f5f780f0c217183c2f79d4eab24ff2f33fa9d39636606e3c0d6b4a661a7d8412284063663dbfdaa8f433810100f06796ee67695a6795f6b71c0caca9108f087fd53b35e0df0120f4392e89b963f19afb8569e096ab3c931315afba0c7ce9afb932c73fd6df9f7f1e78550afe8df1aa218150efdf12fd448d69859c61b', 34);
INSERT INTO reknock_store.catalog VALUES (2, 'brief', 397178359200612354, 35, '\x013f761682c105dde088bf51621e8d35aa112ecfb5fdf941ac4b322a7e42fd7e6f44a5ba949e6e018ad84840106a315941692cfc412ab44c27f90c0b370b5fc09a251fec78c2e610ad8b5d0f97f5f55282889683c2ff5d0e95162c7304ecc39aa7f57f782fe8bb7e22e82d09506544e9bdb359db24fc2b86f3b0cb318ff99a132e4fe4cb9283802405e4be0a9fbd1c494183ce4205916aa77c0347a8d792f617e6f08f4b2d82d0134b7e25bcc0eb44f6ce569cff873674992e0d6e3004f91aa7f24170000e40dbc159d8aecbe6655862fed0343be5423634e1303a9d732e95851d2372395bea6977b26db94f9439af6182a65b974a7db2daf61d5fac32028f08f3000e919adbbc4dcfeffdd38edfa1f6c956dce58d107bcd4a31c2b227989a08b6b18d9b4df891dea0b6e334580d096f49a754a3a4822f50c63e4b198900b4a907b712fba17b053d04fe8cb119667e9db99efeb9075507cc81e63cf81b5cc9dddf33d2532a200f5b640a9805124e1251725e5b209cd2d754d873ab176a1403a8dd9e10c8a31c59aa6b281457792bcc5b7cea28525c8daf285abe999c6c3af2e18cfceee4fd4252d7871a0e65867a2b91eb5cecbe03e9587261', 35);
INSERT INTO reknock_store.catalog VALUES (2, 'ordered', 397178363455734786, 36, '\x012ff6cad93074592c63521f0fc13ab3892f33d7afa04d1f69fb7b4ecad79a5a31e23204ba4da4e9ddb28a33fdd8084e6bc437529c413bca8ccd220ecc9efe713a5bcdac409a16835098fe725d9011e9c2c4aa86829285c0a80484ad349f1a89463847c19572725e3e8a98b801770f40c22c2937c6cd6305955a5d1517347cc64eca9a0f42a9f32208f7f10e7410153d790e6e0497833ba8afa14781b1c74cd16defb2977a337661c71cc671dc3d15dd26c00022eb96a9a3cc6654a45e8ef4a2ceb4d83c7b0dc5c09828ab3e46584b57a39c6e60d1a59d759b785dbcddbfba5ca7f42bde6c4e63d14f938907f1470eca6d5470e7a611da6999e438736857beb00f072ec78bd81404cc503e409018a7979b1de7b161596f2df50e0c48b644a5240ad82691a691583b3fd0aa604b3b22adbaccfeedc5422f037495f2e51d83b925deb637a9b139f24375d9a59657460a5f24fa591c195368de6f190246b4eecd61ae2d1dbe0a6ecf6572b43f079d2ec816167a475fb14526b5c9a28aaf920caddf9f523930706d08f166c5cd8b14ddfea2a597b962fb6d254ff2de52270b15986c0f257d6d5fabe40f3f8e02ad2552a29a8332173bc3f341f5bef97052c197287567e62668248ad942a7aef9', 36);
INSERT INTO reknock_store.catalog VALUES (2, 'pushed', 397178363480899586, 39, '\x016ecce6c391a96dd9b3d79f9967528a9ed4b150755522cca27fca361ddad7a95345906796209cc3b8abd5e42a687e84a287ea89f9fa1b97f4c687900126f69cdec19830a5467be71cb40039c0f777f1f76c1c279f712c4358b5dc7d8a1736a7bc2be8c1596fab549599aa9e233f1885b31fcfe1b34f7db3a86acd72b525d510808dd2d60945147a5289b6ab4acfc6f895bb500b966c80e25fcc5e8a1cdac37d1581a79f2aacf9eb04e27ebc829b7cfbd570ff2a5e386b0daa6cf9c3dc1bd9ab873836f14650d4d940722ef7e563f00465aca3e7210c284960d27190b90f00c312fcc03103ce6f2a5eb07ae94e800c0c78726110aae51f85b7f7b87531d90a9174ff690f9bef80cd25152d567a43e9acac596eb38e2920418c8b93b6cf8d39fc17dc8f6960bd8d838bca47b25862e2139c65872576f9051be0f564809bc93763532081e0959a2a517397588407556d72819d4ee10992be7c5d96dcf91100f2ce9f38a6107ce53b97453cdf3517145881ad1d9a2a12e1bb101ce8b307c3d86b11b291e92ba29cbe9e04df3b6b315c77e1d70674172fe2a19047c0681fd79994c279643fb452a5ddb9af1d138ef58285a8228967b357bd7082552cfa5f5852a2495efe0ebcffba5fa2c85f3198adf01d85311f37b0f6420b81a94e6b31288f7eded686e168833dc64b303d4861c9ff86a614646d2962d2520eac2a416130eba086ef04c3a79de2f6a5d260ad56e77985583187ae2a6672c88322b9c6f3a2825fe106effce5feba87c2c043972b02207d4135c3dd6ba3ff017ea898ef805a8139cfdd80e052cfa76682a4d46352e891ad71f5e70fe01ed39f216c5c45094e01e6903edf7f7fe4544ab84aebc8b636041c94bcf98230c1c27f6e610200d24b70ce8b76d4fc0ef933d1db45178701787b20755ea447d30ce4852ad0c863d2478f00c2255b183f9c3a6585993bae66e4728c99a7f309f9e747c1c480de22094f11e43856281e6477a40f0eccd39f75a8217d43c3535bcf8aa8b7aeed4af21c27525a932d697cf9448e3d21f2', 37);
INSERT INTO reknock_store.catalog VALUES (3, 'healthy', 397178363501871106, 40, '\x01f631be318f89643c9c28482b152c748a42bdca637fbdbfc631acab53f83ffb7fa6b207d20ccf539c934b69a44832f3d04e8bdac92126ca918606fa7553844ab0b55dbc0f33515994769e10dfa390d3ab9de985a47c7afd7480235df8206e8896f4671bbc04e25f3930eae333a0e092829b5bd0b395d4bad4fa579374b16c4dfc721a1343a7d5b7cfadc4092947a4ec96d2a41d00408646c15d46647c632331489939987b8a3b9d2c21d0d97c7489042c01c9ce880907afb7b546bf8aed05de767b19ccbd65feb6a4b12661b686765340e38533187bde3a3aae7cf86752f72148986cf42f483c2215d8396abe0946e9bad8707e3b64d19cde57d5eb054d0dd552960c0b3c7a10c22e9d8ce5bc25c4c98ad53a55f2fe1ea778d6d520547499134b08fc39197721f2ef263c5a109ed375961af5189e5d2e5a8fca6984b628346c6957148f687514b31bc1e39858aba992ed0f591ebd9e5ae430bca3bf8f5b48b8697daaaa643369f088283c793bc7efe6eb79639decd76a2052e48a508d50612757bf5073220a8321c2c0072e21993686b2fc9151514cbdc755c2fd61fe49588e102af4963fcd14bbb31ffa0e6efe6b17d935d296db48d5528ec90d7584ac1d6e7a17c7b877f2f609e4be7890cbaf751c8dd6542b520d2e8c28efb4f2f2634cd1b15a7f7dbd242e209d11c0262425ad334aad0f03a8a47bb8880196820f83599197975f8d33384c90b5d4d3cc1ca600', 40);
INSERT INTO reknock_store.catalog VALUES (3, 'failing', 397178363516551170, 41, '\x010c7db7996d93c167132b73406ea3c6fcae671eea0d5afc2f3e1b476822df33abb5dad8b2d9b5b1aae76f7111374b3bc1587bbb8d89050ae04d99bcee5e70c395c44e15c2b6564214e85d3dff2cc5a5d4525c2439ba6a6157670025b30f0e59a444a0cfdcf09e14dc9ec92ac20dbb36eab99d5a34ec80b8dad94c53421140d8628a330742e195e5c273cab577ee969a2afae3984c2c797af55f1695c5e255d70cc54feec295ec6b835223170c3ebcc305f202d4211b8c1fcdda77659dd466ae4434c7b55376252f7d56dbc17642bd5ccec0ff4e5537154f587f342b83c9f6390474e5cc4bc2fed9be1632e3c34f6055d58d789f33048152b29ab934356e7bd711f00da99496541067ccf757fd97313580a5b83ff9bef4743ed9b63c10cc9694f5845f91e7b864084c09e5b73ee03800db2d1b7b6802a84dd21544c36792e6260981ec69b0497bfe02889e4aaa3f1639f224576bef784b06f6d1415b8b90c621bbd8e61e40225db3467a3ebf8d981a00004e74843fd076243573fce4565247e309b21cefc905c4c64a224e46f9e739e0e71a83872d7fc2ae5053efd5a9b071020130b230de4f2a1f6ba923f8568af26dae82467a95c5703d485fbdf8e92e6fe54920631233194feafb10822cfbe6dcd4b4dc08ed5d66e09846aab49749c7c30c510cfa49650790cec4828cab1c458ef85194c2bd386dfbf0596f7323fc9dd222d79bddbbcab6bdc142edeae49f493315510d6e3457ea85a1da5036fc50ccd9f9', 41);
INSERT INTO reknock_store.catalog VALUES (3, 'exhausted', 397178363529135106, 42, '\x017bce60fd3bb37f5c23bbb5f8b8859e7313efd8b438f29f30fd5c4242b00ae715ef6dbf5f6c8a995502e0cc2842dd20acee1989f6da1e0490b5f8da2a72fbe62a9ef4ccac54c7e9f8eb5d0593f6dded69efa38b35dce96b6d51369658ee3c28e734a612558ea9e9dc47b9dc4bcf54597ac57e7f4252a9a58dd0037d3da7d71015a5bcdf5cd16f656eebb0d2e0a4d97db680a8411c3ee1e80f05579f32bc8a46a9818e7a17453004eb801926aede49d43fe7869e9ba485875b07596e7f4e6bee712226c42013c90fcab3f1a8ca0f32c5b40e634e09cf8f94ae359ec5afe9fc61f4a0c359b73e27fd11622b78f1a592c3d9d4c1bd9dcdafedf2bc1d481a59dd0740a21a236cac8cb239414faafc0f00615f8a8df36f762054aedb4d0e279f62bae0647af39c98c29514f50d921b91d614f35e605b5a9f1be6efb48c29f43bcbea93f3caf0f7ccbf3456352f3da4184f10c7c52f130bb4d53190f619743657e23d3a90ef78b43077f0acbf6af287a574e5d60534548008afd4230e54dcfb13879b51b6be6f52e9f29eed3bdc79bf9cba2e0ab02f5eb1d30df8bfd8efa704cfbe07f35eb851df85f482007d2f7ccf101b1407babc2ef8cc8bc6f0f4186302d263da6172c4c4497575021019b87f35fb8e98dcf20b9f385d12fdecbc644fd9fcb3af40baa7db336e21e1d45ee8d2d26ed2a3abf5ee598595f4779ea3b76accd12be5f950cc1ce5e40fca7ef1832da4f286b152bccc7d5fb4d2e6a1cbac10', 42);
INSERT INTO reknock_store.catalog VALUES (3, 'disabled', 397178363556397058, 44, '\x0195753b2149daa9d2415aa6da64db05885ab9dd5e4a7048f030ec52a7dd1ce72a923abd009049d81616f884bda03aeb90980400027cfcbaa37fb7bc7bae3a08117dc587c6f445263e92c86e86988e5fe2cc8315d4eb49880a6d0fe3a5ffce0b848d2b73b296d7a374e0ac13b703f40b0d92c2c8c0dc02200ebdc4ad4a8a7419c9700c9b7e192f680f86f3a0b6d52cfe3047462ef4e78a03ce6fb1771fae6922ca471f63b60853fd064317c77ec512e124d074cff626c8afc136839156420c36f083c6c9498135f77659b6a2ea250c852688515c1eb1fc656a4c291b7cd9a9d31b72f63a3415bd64cd2036a84ec81ef68813b179923755cd06a00ac003bd9541640df2be3d8575d01dd7a2848cd53a4c0f945d5d5d4dd890e295ce0293a24bf2298276ec21819836aaffa09010dd61b611115831a34de97d5526bfd024457f889fc64b195196195e99ca87b202434f6b2e0ed0304c4bbffc2dafc9a5a6c824cf2ae073da3dae6a6d3976253947f097d3545f97aa3b2002d616464b005b7558f5140e967579d2bf308a74c8f90710283cf7c8a9da3e97e4b6bebd2f8cadfccdea0836c2ee3001a55c8452ba417436c6f8fa62b55b810471fd33a98e4cba913f79a497ac0da332dee665f767f0f9eb3f67e0822688086e7d14814ebd9d2cd3', 44);
INSERT INTO reknock_store.catalog VALUES (3, 'uncertain', 397178363571077122, 45, '\x019bcd1901a65442f8bfd6952e10e31ca94b0a587308bc89a0473008bc084a465bed748191c6fd046cc3cb212e6b3bc753ceaa38b816336048f7ac78e242f9ac92d4c72c26ab73231f3286e797bad1f5e923592f7d41008300c05829a00cb965d1a965430274841f3cb0897ffba4ba6e1a553c9876f31904648d339cc11eaf712687c5c913022ceea0b80ab3caef33b93d40eeb05046ecc7a168b4656e5487344f7a9bf78a1cdab09cf5f0d193e86e5df114a6b74417908d96162d5daea5571d9f3d11bde46420816da2685a6247fd5dabb98bace765e71f9cc2a576158e8b3e14cba89a8247331c6fe1a06aa650bbbc4c63cdde642e04bc668142dc4d43f9c29929d48dafd83e30796ed55d1d8b9040ec23b74f9c3ede092b836ab94e654714a343c509bf4906ce47bdb028c6daedd26b91b81b9b4fcf30b1e0638ff51b90700a8019a5c9159616f60fcd59cd41e9677ddd1f7a9ccc7b63659bee8a8add14e60610a4196098caf2bd3652d88ef651ce80616f4971fff6c9a83af6ca6a96a87ec73471b93f76b31b73359d12db4f5f33da2d3268d9f377309af2f9efbfb2f803d006648dff9f099df1f77a27693fa0c6ec8b615f660caa3e04924d61424052a05440f0ece063328a72d2de1642eb36a1d5029307a94ec4cffee3aadf87c886', 45);
INSERT INTO reknock_store.catalog VALUES (3, 'interrupted', 397178363583661058, 46, '\x01cd42ff700f770638d8a2a7bf13027a1e8d5d4c1e4faf7085a5463e350cafc0888aa1f987b5c2bf29378e59a01be656d0d25d001dc4162f8dac27da2c58026a11481785e2af781ef1b9181e1868e9fb737523d72a3a2d3124afb3e69fc87b455afb0e013bf3ae18017064c4161d5d4b0440b7fd4c2eec4b3728c7574ef900c8a249ad0cdc5e657508e277a9bc0bbee5d0f002fa7500a4b53cece01be5d4a0cda258cf4fe42516e3ce2e1e43cbb9a33f5b08e43dea2b1224d4c02ff1ad663d3f097d72265176cd3c97de3b2ea38867df574b217fb0da2aba6b3c7735fd6dd2daf5883de0f1eb8a57391bf35fea99773235f21f900321b38e842b8002905d46abae02922d3d59151a897919b1a22ce4b7ae4711a65788e0ae0a9399c36e5dfa2f697e17bf444173c4de731c946fd0944e94f45b4beb194375faf02662579cb236ccf7d0cd00319ae26fd042bcb37ea1ef30d2e2f764316fbd8e7fc98789c10e9ea04b2815f4faef7ef620708bd889dac0a750e553e5ba5e1e8ffb90355708ba64d9d2bbaacd3a64a55858eb3c3aded6f4f331186981499f50adb6657a879f89f68ddfea9d8bb5840b6bd1f4d4b271766e50927ae6ea9c2a021709371812aabaf318c93ba63c5c2efd6d254c21d01a281c5b18bbeb5fbdc149ac3e9bb2b582a28857beb4fbc57036961634266733db1e4fdd14', 46);
INSERT INTO reknock_store.catalog VALUES (3, 'rejecting', 397178363543814146, 49, '\x01c79dda181ec1c2eea1b4f0e927ce81b6001fdfc82916cd8dfbf35cbf5c08c8f5ae9ed8d7869eff08b734e0d8adfe35c3a11bc0aab350dbf1a70f3103927bfefe0054034c1bc34a9362a3f541d454f8f0cc63e2dc7d21f79a6dc49c16d96a2a2e33b4d0de58f97f6d453420240bed6c39d1389c53000e4bdae1fb27495b701b64f5c1b47fbd20f24c8518d797e35e7cab40ec8f1fd775f2c96386ecf787898afb2cb35e13d4460fd23b293d18ade78ff83b0c01201b2795c05ebc02ebed1fdd249b1f5a197bd0ee8d8dd03904dc8a2c91b78f5c69c11d80c56a71a3e9a67fe311c352a28c2164fb20f5f063648ffe391d5118e4251dd9eee48e4db2c091b4d6c7003b8cb0b3a1a60380444aa72672efede8d2b6324ec477ea883d1b5c1895464bb8fe71b2f8ad8ee3bb92ad1755c7a4a9ba3e9cb45da0d5c2d5228569cf75c2551ebb9ea6120bd8cb22bfb36dee976e4d23e29153b405b6d82a1f8ef56ef9d6e3c69ea51803fab86a7a2ecc8c83d7b2137160263664097fd186cb45b650dab4e787b951f0b0dd9c9d119e1ea3345a90dcb8e6c797470bea2967d5f29cc7646b06e7e1fc96cd30896f2e892fd8491869119f92cbd049b5eff053c4269d2d8af51487a4c759876a6c8dba0d09b46cf5b9bfd2d09229394b07db14310b15f19aa7affb63905aa8d430b0a3fee5ef5335a7db898a9e58914ba5fe1dc2829949895186298dce6fc4fc93b16bea763c39452e82e1dc5d7ec1084ad8b484dd378f29b799bc0d13a07c2fe6e16f860d5605fe65519e2ba2c9f8f75dff172664f0908ef7d27cc1c5a23e9d912bf6b9f2df9edf8a', 43);
INSERT INTO reknock_store.catalog VALUES (3, 'paused', 397178363598340098, 48, '\x010faddaafbad346aef30a97b5c0e80ed9d5bab68b70c166cee67fb24490b447fa23f65e7f14bacb16ca563d81c2d493549d56343e15ec5fff6f7b4675e9cfbf26ac6f995d0240a452edc248c1fe9a9cd6e5e33c35786e2b829416066afdd79246bf157e19048f970f57bd5288e57088775583b3083e6b71321b17bc38437c103d4c867d3624e0e2b17ef45b609b7064fc01f9a64253207b99a256bcbb359f0e09e3bf2eba65d4cdbd46ce19e3aefa23324778857ee8e7b8e79951547a1067ac6e0009fe28a61d48f7d953e316f008af13c84ec625edf30017131fd072488cbc03b7b5f764fdfada1b5bb9be145af05952bd6a99cc3ec841cee94dca9a87e2bbba9ffc270c1b6ffc8bfc22cea3e00c861a98514f847006e1ae52235e51a7538aeecc59bcb9a1b2315d8260db863604de9a41941814318673cee2ee4e967e8ec7f93dd71df97d99a0bdf47890ea4969076309c4b88d96b2eb334e0505067746df2d8324e0d64bc72884747337f5a1a361b08f6854f66924f21a9e6ff13adba507b9be3947ba91486318a424441569cfba969635e3a3d14be286773d3972112358cf9ca3400553c3b538bc828e3c8b1ab45f6d14dd9c1dae13767d8f8a45c2ab33cd7cf8e3f6cd813119f4e8d25dae286bc009f3f5085ef3c844c8', 47);
INSERT INTO reknock_store.catalog VALUES (5, 'key_b9d95160421a1cf2', 397178363900329986, 57, '\x01fe65733dc8f4530991ee0d0484ee4506bc82ce429a5909a30cec6cde3b95e6c6cd4b2aaf3e630289e75d7dcc187ffbfa7f264908c73ac8ee6b3eb3e3cbc34a0ab0c52bb348173fcef069ccc9aab5864e157ef9ad6b36317efa07df916386eda793ede38101cb0c542d46cd93711e5b173d74c65fa0558028e79c0dfb3924369d0738429f8e0b87906f6fb19b919be3d0180b5c003c1b49db60649ddd1b363054e9ba6d12717aac4f02239de8d658c9b5d451ad6c5d9ed3123633512911136b7e3728a887ee94e95d74d99da2f722977385dbfc', NULL);
INSERT INTO reknock_store.catalog VALUES (2, 'inbound', 397178363795474434, 51, '\x01e100585031f15a7a702814b9447fcb591adeebcfc22af157ebc2f53d7c869a945779034d71c1534f900ae6edf253e36969fe23056b8262aed90d93dc7b1845d9e0af4d1e086c282277c4af69c18815b615e230d40133bb2a9175e0fdd6a23696bbff70946d0fc0348a956396dbc404bbb107949b5fded2db6de6ca3c0d41678390a21f1b10416f63793530fcab84f94d6efd0e085c5bc77959ccf44cf45688f04f3aeaae9356e38586d815e931c8bf51dfff30197a32dcfd3e2901ac06af0270d4b170a3ac6e63a60412847f696b7c409f815438b627ac02a8fce7f83a7cb559b969910ac20637537e0b17b2980e5019d6c1789d90c2ee4115cffdb89ca56a1e2418d2da0a524a543d6292e2d14332ec734e76a77d5fb5125c9db8a8ad516d2a3f117609a80fd203c8a10b4c39d345947cb2894de51911363bd0a018cafe119b2dda4957d9ec4f2c0476f3e19a5f9c03f35a1221f47477fe599ef3f87de49110681d15c7a9ee9316fa7ea01d819c6dc10f41d7d09e438803e7a3300fa8615e8ea9ca664d50557e008764f8371f99d6907215203c0c7e4156806fa84c6dd7ed8af228233f9cac380867438b69cb894a0b74ace202e6db8033', 51);
INSERT INTO reknock_store.catalog VALUES (3, 'source_partner', 397178363795475458, 52, '\x017d48669f750ba9d92833b20a622c69c6735fa7be4eb5a2b1da4e8eb3b8c94f54263cfb216923955c3f1f98f97462baf4d457fb6e4f4eb1bfa38ee7f7f5e88ad3f5da35ebddad33acc998a642045241c86a098d7f0543ad06abc2f8480d16312014155704069c4cf55e6d7da858ddb9979a653956876fab991a52ba9f3bc9d9ff91e5864a274c9d3eee671efe904e18f3d1fe059dba6b62ff04fadb95058fc287b966aa8d0876df2fa1cf5bdd18861b363f165b81edc933056ee322e8699485b86d26c9ec9a8f3e2867e820a335e80198b3f7b5fcd15cd7b02468fb16397aad1c70d1601df11364f17c9582fe', 52);
INSERT INTO reknock_store.catalog VALUES (4, 'partner', 397178363795473410, 50, '\x0127dc72a9ef1c36b707d01c8684a1fa88e468759276279ea092033824c07b1c4b611f806e96259f7366654c3c1317b1fb3605232e530e83efded65d1e012d8d3081f420a106fa1e2ed7de30340a5bdadb7c13f4e2f4de1316e1f560a333360eac4ab1813faa019a5ae97906dbee4890ba8c887fac07fce22013966bf242859121089c272525aa2d49c2b32c46c637ddf9095fe7b4170a24407084d4df51b7168659f38f36eb463c8363eff6f431ec5597c7c463372350b7e858f5aedf5f0785ee697515342d4d0be0a0a842345f436211e18b27522a679fbd58d5d1d669a341f6f8ddacd77ab80cda39541cafdd8b800e563d5a3688cfa5a89ff8577840217fd7d2a85177', NULL);
INSERT INTO reknock_store.catalog VALUES (2, 'ticks', 397178363847901186, 53, '\x01f69cd81af06bd6af11a03be78ea7eb65a74ec7cf4df2def2e9173a26c3ad900779025673de2e5f14362ce2b31c2cb53b49cd004a6c9459c30b9c85b275bd57235fd4be5e41f30dc8154930c8bad19d0ff51de3c58673802d8575af7c0e02c64160d9106b92570bce9068e3623ffac4912c74513ff583196fdcc5814f23ff00039b776a50c83736c8b268a08dad9d972fa54c20be532b1e5e8589477219891eb28a51ef636e51ac9008a30eb15d74234048e2c5bad70e64f0f221304665e97212bea9db4d4a6487a90bc06a89b4d6d6e3561b77baf79f679183d9dcae5da1058b4f308308a8950d12f5dc70f5f37038f2d32f752195e0f64628dbcd06e62a96719b3f16d6693277b7d9a0d6522c4907429b0868f0ddbb46432cbb18c3b2e5627fb1a9220d5249fa5cf9ade72743b980941068509f7d231a8eb1cdaecd7d5fd7e5626c5a4e2079ca64bd6731183e92ec14387c2b57f4bedb407273ea663f774a15cb94ac936d1a988823a2a6887e2867c0e2535f506f68ded93cb63d58754bb51cbcfca60819e36cd7e5845a060a3a42604e3c81de85c2820ae490308199613bec58de20202ebb5baeea344378ee30422c687dca239c470596', 53);
INSERT INTO reknock_store.catalog VALUES (6, 'acme', 397178363891942402, 54, '\x019ce934d637c19eea8bc832a4e6d384fe30ea532f7eaad70c4f421266377ed5aa7cf804bf13139b1e4177b1c3da1982e7f28c0baf41ffba5d9ccd4c25f891d0f67c97fe718c1252a2c44a1bdbc24fd9ce896caedbd397bb42bd16bd3094a73cd0bbd617d6556baafcda75f3920ec1cc5bc1bcdb9dedd98c1158dfa95d77eef024117528e892e788d6368e1385ffea87b75ae8c868ca85effabef6fb740dd0762e36646a680384a1d8990d501b767c38a0b397c9f0d806c476b037', NULL);
INSERT INTO reknock_store.catalog VALUES (7, 'walk_05830f9e34600402', 397178364296693762, 58, '\x01972c7b3a0bd15240643b3c7da2034e28178a4318b9eebd61b64b83d9b51d176ebd2a1140119c39e2864ab23f7d6722e7b96795a5a690ac1b873bf952e641786b07ed1ef8f131b98593f1653006d3e2e7207a24a75bafb75a0d857e84d6243c850aa862da9d7489781eb823240e364ca868f204452801804686ba0d1a7b77cd5b1b172d3c651b926bde36e1e6e4a2c5122f77e6a158ed7d0f8043c2cc693caf21c56aa1c92bb3c2381c9163', NULL);
INSERT INTO reknock_store.catalog VALUES (5, 'key_eceabeeb2f62e32f', 397178363896135682, 55, '\x0116922437fd62ccb36a394c9aa66b6fc288a47536c74508aa29932e6f8f30878faef01236e8e2e1acc449022fcfdd59ec82b9a410521eadcc572a6ba8df059c1eb367dd5c00f7ed6d0c0fd8500e59e7bd314db6b389597545e0d3de105f2cbc2bf21fe65287eaece1db2ab410125625812c38dc0525b99b471794af3aa0d7eed84318c75cf71930a03d91b259181577b6b6ff25fd815ef5b7e70ec8753a147dee8701b572369ec513d4c34269bd4e7f10da37726dda41e2d4c27f76', NULL);
INSERT INTO reknock_store.catalog_log VALUES (0, 0, -1, '');
INSERT INTO reknock_store.catalog_log VALUES (1, -5721743687663225851, 0, 'installation');
INSERT INTO reknock_store.catalog_log VALUES (2, -5975645859060399787, 0, 'installation');
INSERT INTO reknock_store.catalog_log VALUES (3, -5633078345331838045, 1, '1');
INSERT INTO reknock_store.catalog_log VALUES (4, -2828824601472326351, 9, 'globex');
INSERT INTO reknock_store.catalog_log VALUES (5, -7649568181953973605, 11, 'tenant globex');
INSERT INTO reknock_store.catalog_log VALUES (6, -3258683466151321281, 10, 'invoice.paid');
INSERT INTO reknock_store.catalog_log VALUES (7, 5272862666098667078, 11, 'event_type invoice.paid');
INSERT INTO reknock_store.catalog_log VALUES (8, -8811989426513694681, 2, 'limited');
INSERT INTO reknock_store.catalog_log VALUES (9, 7079230989546000370, 11, 'queue limited');
INSERT INTO reknock_store.catalog_log VALUES (10, 8951136946151933223, 4, 'calls');
INSERT INTO reknock_store.catalog_log VALUES (11, -1397997764307792710, 11, 'source calls');
INSERT INTO reknock_store.catalog_log VALUES (12, 1751640080018848163, 4, 'tokens');
INSERT INTO reknock_store.catalog_log VALUES (13, 7272804303606242900, 11, 'source tokens');
INSERT INTO reknock_store.catalog_log VALUES (14, 151388251522236291, 2, 'reused');
INSERT INTO reknock_store.catalog_log VALUES (15, -6611647566105962247, 2, 'reused');
INSERT INTO reknock_store.catalog_log VALUES (16, 4527143317121519287, 7, 'walk_05830f7fcb000001');
INSERT INTO reknock_store.catalog_log VALUES (17, -2831645005346441708, 7, 'walk_05830f7fcb000001');
INSERT INTO reknock_store.catalog_log VALUES (18, -5633744354911590822, 2, 'reused');
INSERT INTO reknock_store.catalog_log VALUES (19, -2713086311089881693, 2, 'leaving');
INSERT INTO reknock_store.catalog_log VALUES (20, 7660733085153256201, 2, 'arriving');
INSERT INTO reknock_store.catalog_log VALUES (21, 406295571219502287, 3, 'fitted');
INSERT INTO reknock_store.catalog_log VALUES (22, -8733227923892647693, 3, 'fitted');
INSERT INTO reknock_store.catalog_log VALUES (23, -1194641854362568644, 3, 'fitted');
INSERT INTO reknock_store.catalog_log VALUES (24, 9215677810586635200, 2, 'tasks');
INSERT INTO reknock_store.catalog_log VALUES (25, 8121182552944875850, 2, 'tasks');
INSERT INTO reknock_store.catalog_log VALUES (26, -8366968204641347271, 2, 'steps');
INSERT INTO reknock_store.catalog_log VALUES (27, 8711681309420657673, 2, 'members');
INSERT INTO reknock_store.catalog_log VALUES (28, -3853604955647031405, 2, 'reminders');
INSERT INTO reknock_store.catalog_log VALUES (29, 347820149221725879, 5, 'key_4553f4d2a0f58a12');
INSERT INTO reknock_store.catalog_log VALUES (30, 3126221467311946622, 1, '1');
INSERT INTO reknock_store.catalog_log VALUES (31, -3655215465846139148, 1, '1');
INSERT INTO reknock_store.catalog_log VALUES (32, 7101358872767274744, 1, '2');
INSERT INTO reknock_store.catalog_log VALUES (33, 8652385130190918212, 2, 'buried');
INSERT INTO reknock_store.catalog_log VALUES (34, 5916676296567780888, 2, 'jobs');
INSERT INTO reknock_store.catalog_log VALUES (35, 6375379300903003965, 2, 'brief');
INSERT INTO reknock_store.catalog_log VALUES (36, -8782484150859209958, 2, 'ordered');
INSERT INTO reknock_store.catalog_log VALUES (37, 7904572424761344344, 2, 'pushed');
INSERT INTO reknock_store.catalog_log VALUES (38, 8316081034450299876, 2, 'pushed');
INSERT INTO reknock_store.catalog_log VALUES (39, -5397101041949089691, 2, 'pushed');
INSERT INTO reknock_store.catalog_log VALUES (40, -4379109921556940671, 3, 'healthy');
INSERT INTO reknock_store.catalog_log VALUES (41, 6739271739278259219, 3, 'failing');
INSERT INTO reknock_store.catalog_log VALUES (42, 6462746356846738539, 3, 'exhausted');
INSERT INTO reknock_store.catalog_log VALUES (43, -614250687602612910, 3, 'rejecting');
INSERT INTO reknock_store.catalog_log VALUES (44, -1420592832418062828, 3, 'disabled');
INSERT INTO reknock_store.catalog_log VALUES (45, 4257669378706782670, 3, 'uncertain');
INSERT INTO reknock_store.catalog_log VALUES (46, 456332609508840799, 3, 'interrupted');
INSERT INTO reknock_store.catalog_log VALUES (47, 4688503334663292818, 3, 'paused');
INSERT INTO reknock_store.catalog_log VALUES (48, 1889162102188826037, 3, 'paused');
INSERT INTO reknock_store.catalog_log VALUES (49, -1301091429281481658, 3, 'rejecting');
INSERT INTO reknock_store.catalog_log VALUES (50, -3708868731292312335, 4, 'partner');
INSERT INTO reknock_store.catalog_log VALUES (51, -5253018633874198985, 2, 'inbound');
INSERT INTO reknock_store.catalog_log VALUES (52, 2319496149716102368, 3, 'source_partner');
INSERT INTO reknock_store.catalog_log VALUES (53, -5887731470041596880, 2, 'ticks');
INSERT INTO reknock_store.catalog_log VALUES (54, 3525454010806347258, 6, 'acme');
INSERT INTO reknock_store.catalog_log VALUES (55, -2667367618961295150, 5, 'key_eceabeeb2f62e32f');
INSERT INTO reknock_store.catalog_log VALUES (56, -2494418490955638490, 5, 'key_b9d95160421a1cf2');
INSERT INTO reknock_store.catalog_log VALUES (57, -1667165855569947139, 5, 'key_b9d95160421a1cf2');
INSERT INTO reknock_store.catalog_log VALUES (58, 7244494186777909608, 7, 'walk_05830f9e34600402');
INSERT INTO reknock_store.catalog_log VALUES (59, -41099386140566872, 2, 'leaving');
INSERT INTO reknock_store.claims VALUES ('held', 'a-token-of-sixteen-characters', 1893460202308, 0, NULL, 1, 0, 1893460202308, NULL);
INSERT INTO reknock_store.claims VALUES ('abandoned', 'a-token-of-sixteen-characters', 1893460202309, 0, NULL, 1, 0, 1893460202309, NULL);
INSERT INTO reknock_store.claims VALUES ('completed', 'a-token-of-sixteen-characters', NULL, 0, 1893456602311, 1, 0, 1893456602311, '{"sent":true}');
INSERT INTO reknock_store.cron_jobs VALUES (397178233872712705, 'every', 1, 0, 1904256540340, NULL, 0, '{"schedule":"@every 3000h","run_at":null,"timezone":null,"url":"http://127.0.0.1:7338/2/cron","queue":null,"event_type":null,"payload":null,"tenant":null,"timeout":null,"retries":null,"max_runs":null}', '\x01c0e3402465ad3ff806d81973d06dba35e404584599c04e059c5aae4c3355a507edf9ae9ee6a6a730de46af4fb7ee9f370b0911acd71716309bb890725c7be49d96d77a', NULL);
INSERT INTO reknock_store.cron_jobs VALUES (397178363839512578, 'hourly', 1, 0, 1893459600000, NULL, 0, '{"schedule":"0 * * * *","run_at":null,"timezone":"Europe/Berlin","url":null,"queue":"ticks","event_type":null,"payload":null,"tenant":null,"timeout":null,"retries":null,"max_runs":null}', NULL, 'ticks');
INSERT INTO reknock_store.cron_jobs VALUES (397178363870970882, 'paused', 2, 1, NULL, NULL, 0, '{"schedule":"0 * * * *","run_at":null,"timezone":null,"url":null,"queue":null,"event_type":"healthy","payload":"{\"version\":1}","tenant":null,"timeout":null,"retries":null,"max_runs":null}', NULL, NULL);
INSERT INTO reknock_store.cron_jobs VALUES (397178363883552770, 'once', 1, 0, 1893460202333, NULL, 0, '{"schedule":null,"run_at":"2030-01-01T01:10:02.333Z","timezone":null,"url":"http://127.0.0.1:7338/cron","queue":null,"event_type":null,"payload":null,"tenant":null,"timeout":null,"retries":2,"max_runs":null}', NULL, NULL);
INSERT INTO reknock_store.cron_runs VALUES (397178363847902210, 397178363839512578, 1893456602316, 1, NULL);
INSERT INTO reknock_store.dedup VALUES ('\xe8420505d6d7009132e1a650bbe786a7', 397178233660901377, 1893542940239);
INSERT INTO reknock_store.dedup VALUES ('\x63786b5706efe4477d1dd4de61c5aad7', 397178233952405505, 1895166140378);
INSERT INTO reknock_store.dedup VALUES ('\x1e8c3132fe88fe4c4d916f0ccdfb2fca', 397178359133504514, 1893543000069);
INSERT INTO reknock_store.dedup VALUES ('\x980cb86404ddbad4faae842101e5d330', 397178363847903234, 1893543002317);
INSERT INTO reknock_store.dedup VALUES ('\x2b3866a1eda969f666fb1c7a6b8f6d35', 397178363887748098, 1893543002336);
INSERT INTO reknock_store.follow_ups VALUES (397178233881100289, 1, 0, 'default', 0, 397178233883199489, NULL, 0, NULL, NULL, 'undone', NULL, '\x01cd7c0622312aea0a60af36ba7748c6babb113532131db012a67383d1d5c5cdb25e2d30cea33ce5a3c3e97cab4c1ddaf3f4a281953f3b88de0dea8208423c7fa839a734b82c0f7f7a026f00a1f48b189f68846a32922e06591a32d19c42ce0aaaa686e50031802954c7d20cbf03e054e43bf554c70c7c4574445ef0b5c3eb2be04abe896ba5e87c524993600aaea3eb17');
INSERT INTO reknock_store.follow_ups VALUES (397178233879003137, 0, 0, 'default', 0, 397178233883199489, NULL, 1, 397178233904171009, 397178233904169985, 'steps', NULL, NULL);
INSERT INTO reknock_store.follow_ups VALUES (397178233879004161, 0, 2, 'default', 0, 397178233904169985, NULL, 0, NULL, NULL, 'http://127.0.0.1:7338', NULL, '\x011e83fdb7e9436898b4b5c85d0b1b6753cc870517129aee9aec00d651e0be847b3be475afff0411afe245fb1a80b91bd84806d06532ec7c6068d03d02e22d36dd839dafd532adc063b48bc45bb6f67124806caeabf6494200cf1beb2f8c99068e3867bf2b06da5819fac4a3c3c4b483c527b177982df1e94ca5a99d9f27e3e91506ff7394068d9463a85415be9c30d7a2160735d45ac2eba91721a41d3bac0fba1b7d77edfd006e464a8840bfb0f1fe0aa19e6cf44043b7ee4dc05c246a54573b6d0e816f6d2d04');
INSERT INTO reknock_store.follow_ups VALUES (397178233941917697, 0, 0, 'default', 0, 397178233912560641, NULL, 0, NULL, NULL, 'joined', NULL, '\x010c6dca699500a5e6e47851273279596d26a55c63d1b87822d7c53cd46d7600b5edfd49d1ea2e0014e1cb769ebb406f0dbd168f2724788fd22cd4336c3cee6861b30339d9423a832e6a9c9916fa1815e0dfe04973b84c2749f619dde59ca2823b785f6c4d069d29366b775fd64ab596257605d483d1d7159387d282a20705ed3a7f740f5f2f93bb4eee6b892b9814ffec');
INSERT INTO reknock_store.follow_ups VALUES (397178359160766466, 3, 0, 'default', 0, 397178359152378882, NULL, 1, 397178359160769538, 397178359160768514, 'buried', NULL, NULL);
INSERT INTO reknock_store.former_urls VALUES (6674212078780181060, 'globex', 1893456540327, '\x01709073ebd9706f3f128fdde7213c0da0d56a8995ad5c26889793f1b804ed2a85c222899167c5589caa8a8d3d7ace6b1a397bf057f2b1a9e3c10d459149215d');
INSERT INTO reknock_store.heartbeats VALUES (2, 4178077466, 2);
INSERT INTO reknock_store.history VALUES (-2, 1893456540000, 0, '{"0":1,"1":11,"2":1,"5":2,"6":1,"8":1,"9":1,"25":2,"28":1,"42":1,"60":2,"61":1,"80":17,"82":2,"83":1,"1000":1,"1001":3,"1999":3,"2010":1,"2012":1,"2999":22,"3002":1,"3003":1,"3007":1,"3999":12}');
INSERT INTO reknock_store.history VALUES (-2, 1893456600000, 59826, '{}');
INSERT INTO reknock_store.history VALUES (8, 1893456000000, 0, '{"1":2,"2":1,"80":3}');
INSERT INTO reknock_store.history VALUES (8, 1893456600000, 59826, '{}');
INSERT INTO reknock_store.history VALUES (14, 1893456000000, 0, '{"8":1,"28":1,"80":1,"1000":1}');
INSERT INTO reknock_store.history VALUES (19, 1893456000000, 0, '{"1":4,"80":4}');
INSERT INTO reknock_store.history VALUES (19, 1893456600000, 59785, '{}');
INSERT INTO reknock_store.history VALUES (21, 1893456000000, 0, '{"1":1,"6":1,"9":1,"42":1,"61":1,"80":2,"82":2,"83":1,"1001":1,"1999":1,"3007":1,"3999":7}');
INSERT INTO reknock_store.history VALUES (21, 1893456600000, 59722, '{}');
INSERT INTO reknock_store.history VALUES (24, 1893456000000, 0, '{"1":1,"80":1}');
INSERT INTO reknock_store.history VALUES (24, 1893456600000, 59715, '{}');
INSERT INTO reknock_store.history VALUES (26, 1893456000000, 0, '{"1":1,"5":1,"25":1,"60":1,"80":2,"1001":1,"1999":1,"2010":1,"2999":10,"3003":1,"3999":3}');
INSERT INTO reknock_store.history VALUES (26, 1893456600000, 59698, '{}');
INSERT INTO reknock_store.history VALUES (27, 1893456000000, 0, '{"1":2,"5":1,"25":1,"60":1,"80":3,"1001":1,"1999":1,"2012":1,"2999":12,"3002":1,"3999":2}');
INSERT INTO reknock_store.history VALUES (27, 1893456600000, 59689, '{}');
INSERT INTO reknock_store.history VALUES (28, 1893456000000, 0, '{"0":1,"80":1}');
INSERT INTO reknock_store.joins VALUES (397178233929336833, 'open', 0, 1, 0, 0, 0, NULL, NULL, 1894061340367, NULL);
INSERT INTO reknock_store.joins VALUES (397178233912560641, 'closed', 1, 1, 1, 0, 0, '\xd4049a29f7a1aa597aa67e2941c9c5ab', NULL, NULL, NULL);
INSERT INTO reknock_store.lane_health VALUES (42, '{"failures":1,"lone_culprit":397178363539620866,"failing_since":"2030-01-01T00:10:02.174Z","last_failed_at":"2030-01-01T00:10:02.174Z","next_probe_at":null,"probe_gap":0,"held_until":null,"disabled":false}');
INSERT INTO reknock_store.lane_health VALUES (43, '{"failures":0,"lone_culprit":null,"failing_since":"2030-01-01T00:10:02.180Z","last_failed_at":"2030-01-01T00:10:02.180Z","next_probe_at":null,"probe_gap":0,"held_until":null,"disabled":false}');
INSERT INTO reknock_store.lane_health VALUES (44, '{"failures":0,"lone_culprit":null,"failing_since":"2030-01-01T00:10:02.187Z","last_failed_at":"2030-01-01T00:10:02.187Z","next_probe_at":null,"probe_gap":0,"held_until":null,"disabled":true}');
INSERT INTO reknock_store.lane_health VALUES (45, '{"failures":1,"lone_culprit":397178363579466754,"failing_since":"2030-01-01T00:10:02.194Z","last_failed_at":"2030-01-01T00:10:02.194Z","next_probe_at":null,"probe_gap":0,"held_until":null,"disabled":false}');
INSERT INTO reknock_store.lane_health VALUES (41, '{"failures":10,"lone_culprit":null,"failing_since":"2030-01-01T00:10:02.168Z","last_failed_at":"2030-01-01T00:10:02.275Z","next_probe_at":"2030-01-01T00:10:07.275Z","probe_gap":5,"held_until":null,"disabled":false}');
INSERT INTO reknock_store.lanes VALUES (8, 2, 'limited', 8, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (14, 2, 'reused', 14, 1893456540248, NULL);
INSERT INTO reknock_store.lanes VALUES (18, 2, 'reused', 18, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (19, 2, 'leaving', 19, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (20, 2, 'arriving', 20, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (21, 3, 'fitted', 21, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (24, 2, 'tasks', 24, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (26, 2, 'steps', 26, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (27, 2, 'members', 27, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (28, 2, 'reminders', 28, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (33, 2, 'buried', 33, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (34, 2, 'jobs', 34, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (35, 2, 'brief', 35, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (36, 2, 'ordered', 36, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (37, 2, 'pushed', 37, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (40, 3, 'healthy', 40, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (41, 3, 'failing', 41, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (42, 3, 'exhausted', 42, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (43, 3, 'rejecting', 43, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (44, 3, 'disabled', 44, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (45, 3, 'uncertain', 45, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (46, 3, 'interrupted', 46, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (47, 3, 'paused', 47, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (51, 2, 'inbound', 51, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (52, 3, 'source_partner', 52, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (53, 2, 'ticks', 53, NULL, NULL);
INSERT INTO reknock_store.ledger VALUES (397178233660901377, 397178233660900353, 'default', NULL, 'k', NULL, NULL, NULL, 7, 0, NULL, 1893456540239, NULL, NULL, 14, 14, 8, NULL, 1894666140239, 0, 1893456540255, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.ledger VALUES (397178233761563649, 397178233761562625, 'globex', 21, NULL, NULL, NULL, NULL, 18, 0, NULL, 1893456540287, NULL, NULL, NULL, 21, 6, 2, 1894061340287, 1, 1893456540294, 0, '{"at":"2030-01-01T00:09:00.320Z","note":"they know"}', NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.ledger VALUES (397178233883199489, 397178233883198465, 'default', NULL, NULL, NULL, NULL, NULL, 6704, 0, NULL, 1893456540345, NULL, NULL, 26, 26, 5, NULL, 1894666140345, 1, 1893456540355, 256, NULL, 3, NULL, '\x22646f6e6522', NULL);
INSERT INTO reknock_store.ledger VALUES (397178233912559617, 397178233912558593, 'default', NULL, NULL, NULL, NULL, NULL, 8, 0, NULL, 1893456540359, 397178233912560641, NULL, 27, 27, 5, NULL, 1894666140359, 1, 1893456540371, 0, NULL, 2, NULL, '\x22646f6e6522', NULL);
INSERT INTO reknock_store.ledger VALUES (397178359133504514, 397178359133503490, 'default', NULL, 'job-1', 'first', NULL, NULL, 7, 0, NULL, 1893456600069, NULL, NULL, 34, 34, 5, NULL, 1894666200069, 1, 1893456600076, 0, NULL, 3, NULL, '\x22646f6e6522', NULL);
INSERT INTO reknock_store.ledger VALUES (397178359152378882, 397178359152377858, 'default', NULL, NULL, NULL, NULL, NULL, 6, 0, NULL, 1893456600078, NULL, NULL, 34, 34, 6, 2, 1894666200078, 1, 1893456600082, 256, NULL, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.ledger VALUES (397178359181739010, 397178359181737986, 'default', NULL, NULL, NULL, NULL, NULL, 11, 0, NULL, 1893456600092, NULL, NULL, 34, 34, 8, NULL, 1894666200092, 0, 1893456600095, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.ledger VALUES (397178359200614402, 397178359200613378, 'default', NULL, NULL, NULL, NULL, NULL, 9, 0, NULL, 1893456600101, NULL, NULL, 35, 35, 6, 1, 1893456601101, 0, 1893456602107, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.ledger VALUES (397178363510260738, 397178363510259714, 'default', 40, NULL, NULL, 'order_7', 1, 13, 0, NULL, 1893456602156, NULL, NULL, NULL, 40, 5, NULL, 1894061402156, 1, 1893456602162, 0, NULL, 6, 200, '\x7468616e6b732000ff', 390365783637373450);
INSERT INTO reknock_store.ledger VALUES (397178363539620866, 397178363539619842, 'default', 42, NULL, NULL, 'order_7', 1, 13, 0, NULL, 1893456602170, NULL, NULL, NULL, 42, 6, 0, 1894061402170, 1, 1893456602174, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.ledger VALUES (397178363552203778, 397178363552202754, 'default', 43, NULL, NULL, 'order_7', 1, 13, 0, NULL, 1893456602176, NULL, NULL, NULL, 43, 6, 2, 1894061402176, 1, 1893456602180, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.ledger VALUES (397178363566883842, 397178363566882818, 'default', 44, NULL, NULL, 'order_7', 1, 13, 0, NULL, 1893456602183, NULL, NULL, NULL, 44, 6, 2, 1894061402183, 1, 1893456602187, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.ledger VALUES (397178363625604098, 397178363625603074, 'default', 47, NULL, NULL, 'order_7', 1, 13, 0, NULL, 1893456602211, NULL, NULL, NULL, 47, 7, NULL, 1894061402211, 0, 1893456602216, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.listing_log VALUES (2686073797273878329, '\x02cccae8ffc0a8d9c4dd010a0182888085d0f3c3c105a8e7c0a0c8c38ace340a0182888085d0f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (2686073797273878330, '\x02d296e7bcc2bdeba7b2010a01828080ace0f3c3c105d2b9ecf6eab7fdf1270a01828080ace0f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (2686073797273878331, '\x01b4a2b0eeb6dcf8e885010a01828880ace0f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (2686073797273878332, '\x02d296e7bcc2bdeba7b2010a01828080b4e0f3c3c10582a6bbdae9e7b4b8730a01828080b4e0f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (2686073797273878333, '\x02d296e7bcc2bdeba7b2010a01828080bae0f3c3c105daf0e4fceb81ba8d540a01828080bae0f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (2686073797273878334, '\x02d296e7bcc2bdeba7b2010a01828080c0e0f3c3c1059eebc1f68891ab92c4010a01828080c0e0f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (2686073797273878335, '\x02d296e7bcc2bdeba7b2010a01828080c7e0f3c3c105f6b2a1f280c8b3f89e010a01828080c7e0f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (2686073797273878336, '\x02d296e7bcc2bdeba7b2010a01828080cde0f3c3c105faeaf8e0daf2f6c38c010a01828080cde0f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (2686073797273878337, '\x02d296e7bcc2bdeba7b2010a01828080d4e0f3c3c105baadf2de9887aced270a01828080d4e0f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (2686073797273878338, '\x02d296e7bcc2bdeba7b2010a01828080e3e0f3c3c105c28ad8dfd194ef9d470a01828080e3e0f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (2686073797273878339, '\x02d296e7bcc2bdeba7b2010a01828080e8e0f3c3c105c28ad8dfd194ef9d470a01828080e8e0f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (2686073797273878340, '\x02d296e7bcc2bdeba7b2010a01828080ede0f3c3c105c28ad8dfd194ef9d470a01828080ede0f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (2686073797273878341, '\x02d296e7bcc2bdeba7b2010a01828080efe0f3c3c105aef8a2d6aded95d39b010a01828080efe0f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (2686073797273878342, '\x02d296e7bcc2bdeba7b2010a018280809ae1f3c3c105f6b2a1f280c8b3f89e010a018280809ae1f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (2686073797273878343, '\x02d296e7bcc2bdeba7b2011a098280809de1f3c3c1058010801080108010801080108010801082a6bbdae9e7b4b8731a098280809de1f3c3c10580108010801080108010801080108010', '\x00');
INSERT INTO reknock_store.listing_log VALUES (2686073797273878344, '\x02d296e7bcc2bdeba7b2010a01828080b8e1f3c3c105ee9696d0b2f8acf781010a01828080b8e1f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (2686073797273878345, '\x01feacfefea0b883e7c6010a01828080e0e1f3c3c105', '\x00');
INSERT INTO reknock_store.listings VALUES (3554353842453215785, 397178233761562625, 1893456600055, '\x02818080fffcefc3c1058080802c');
INSERT INTO reknock_store.listings VALUES (5672783792247929942, 397178233912559617, 1893456600055, '\x01819080c7fdefc3c105');
INSERT INTO reknock_store.listings VALUES (6394067997413282440, 397178233883199489, 1893456600055, '\x01819080b9fdefc3c105');
INSERT INTO reknock_store.listings VALUES (6424339745849796009, 397178233761562625, 1893456600055, '\x02818080fffcefc3c1058080802c');
INSERT INTO reknock_store.listings VALUES (7371612123370266723, 397178233761562625, 1893456600055, '\x02818080fffcefc3c1058080802c');
INSERT INTO reknock_store.live VALUES (397178233635734529, 397178233635733505, 'default', NULL, NULL, NULL, 'a', NULL, 4, 0, NULL, 1893456540227, NULL, NULL, 8, 8, 1, NULL, 1894666140227, 0, NULL, 0, NULL, 1893456540227, 1894666140227, 0, NULL, NULL, NULL, 13, 397178233635734529, '\xf5108501f2f00d00ef1b595bd2cde81e', 1);
INSERT INTO reknock_store.live VALUES (397178233650414593, 397178233650413569, 'default', NULL, NULL, NULL, 'a', NULL, 4, 0, NULL, 1893456540234, NULL, NULL, 8, 8, 2, NULL, 1894666140234, 0, NULL, 128, NULL, 1893456540234, 1894666140234, 0, NULL, NULL, NULL, 13, 397178233650414593, '\xf5108501f2f00d00ef1b595bd2cde81e', 0);
INSERT INTO reknock_store.live VALUES (397178233654608897, 397178233654607873, 'default', NULL, NULL, NULL, 'b', NULL, 4, 0, NULL, 1893456540236, NULL, NULL, 8, 8, 1, NULL, 1894666140236, 0, NULL, 0, NULL, 1893456540236, 1894666140236, 0, NULL, NULL, NULL, 13, 397178233654608897, '\x17f0c903dbebfbae47b5a76fea438256', 2);
INSERT INTO reknock_store.live VALUES (397178233732203521, 397178233732202497, 'default', NULL, NULL, NULL, NULL, NULL, 7, 0, NULL, 1893456540273, NULL, NULL, 19, 19, 1, NULL, 1894666140273, 0, NULL, 0, NULL, 1893456540273, 1894666140273, 0, NULL, NULL, NULL, 19, 397178233732203521, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178233736397825, 397178233736396801, 'default', NULL, NULL, NULL, NULL, NULL, 7, 0, NULL, 1893456540275, NULL, NULL, 19, 19, 1, NULL, 1894666140275, 0, NULL, 0, NULL, 1893456540275, 1894666140275, 0, NULL, NULL, NULL, 19, 397178233736397825, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178233740592129, 397178233740591105, 'default', NULL, NULL, NULL, NULL, NULL, 7, 0, NULL, 1893456540277, NULL, NULL, 19, 19, 1, NULL, 1894666140277, 0, NULL, 0, NULL, 1893456540277, 1894666140277, 0, NULL, NULL, NULL, 19, 397178233740592129, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178233853838337, 397178233853837313, 'globex', 21, NULL, NULL, NULL, NULL, 18, 0, NULL, 1893456540331, NULL, NULL, NULL, 21, 1, NULL, 1894061340331, 0, NULL, 0, NULL, 1893456540331, 1894061340331, 0, NULL, NULL, NULL, 23, 397178233853838337, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178233868518401, 397178233868517377, 'default', NULL, NULL, NULL, NULL, NULL, 1, 0, NULL, 1893456540338, NULL, 4613449261345520549, 24, 8386110884539269144, 1, NULL, 1894666140338, 0, NULL, 0, NULL, 1893456540338, 1894666140338, 0, NULL, NULL, NULL, 25, 397178233868518401, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178233904169985, 397178233904168961, 'default', NULL, NULL, NULL, NULL, NULL, 2256, 0, NULL, 1893456540355, NULL, NULL, 26, 26, 1, NULL, 1894666140355, 0, NULL, 256, NULL, 1893456540355, 1894666140355, 0, NULL, NULL, NULL, 26, 397178233904169985, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178233923044353, 397178233923043329, 'default', NULL, NULL, NULL, NULL, NULL, 8, 0, NULL, 1893456540364, 397178233912560641, NULL, 27, 27, 1, NULL, 1894666140364, 0, NULL, 0, NULL, 1893456540364, 1894666140364, 0, NULL, NULL, NULL, 27, 397178233923044353, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178233929335809, 397178233929334785, 'default', NULL, NULL, NULL, NULL, NULL, 6, 0, NULL, 1893456540367, 397178233929336833, NULL, 27, 27, 1, NULL, 1894666140367, 0, NULL, 0, NULL, 1893456540367, 1894666140367, 0, NULL, NULL, NULL, 27, 397178233929335809, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178233952405505, 397178233952404481, 'default', NULL, NULL, NULL, NULL, NULL, 7, 0, '{"job_key":"trial-7"}', 1893956540378, NULL, NULL, 28, 28, 0, NULL, 1895166140378, 0, NULL, 0, NULL, 1893956540378, 1893956540378, 0, NULL, NULL, NULL, 28, 397178233952405505, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178359160768514, 397178359152377858, 'default', NULL, NULL, NULL, NULL, NULL, 6, 0, '{"dead_letter_of":{"first":397178359152378882,"queue":"jobs","attempts":0}}', 1893456600082, NULL, NULL, 33, 33, 1, NULL, 1894666200082, 0, NULL, 0, NULL, 1893456600082, 1894666200082, 0, NULL, NULL, NULL, 34, 397178359160768514, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178359169156098, 397178359169155074, 'default', NULL, NULL, NULL, NULL, NULL, 11, 0, NULL, 1893456600086, NULL, NULL, 34, 34, 3, NULL, 1894666200086, 1, NULL, 0, NULL, 1893456600086, 1893460200087, 0, 1893456600087, NULL, NULL, 34, 397178359169156098, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178359175447554, 397178359175446530, 'default', NULL, NULL, NULL, NULL, NULL, 7, 0, NULL, 1893456600089, NULL, NULL, 34, 34, 1, NULL, 1894666200089, 0, NULL, 0, NULL, 1893456600089, 1894666200089, 0, NULL, NULL, NULL, 34, 397178359175447554, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178359177544706, 397178359177543682, 'default', NULL, NULL, NULL, NULL, NULL, 8, 5, NULL, 1893456600090, NULL, NULL, 34, 34, 1, NULL, 1894666200090, 0, NULL, 0, NULL, 1893456600090, 1894666200090, 0, NULL, NULL, NULL, 34, 397178359177544706, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178359179641858, 397178359179640834, 'default', NULL, NULL, NULL, NULL, NULL, 9, 0, NULL, 1893463600091, NULL, NULL, 34, 34, 0, NULL, 1894673200091, 0, NULL, 0, NULL, 1893463600091, 1893463600091, 0, NULL, NULL, NULL, 34, 397178359179641858, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363472512002, 397178363472510978, 'default', NULL, NULL, NULL, 'g', NULL, 8, 0, NULL, 1893456602138, NULL, NULL, 36, 36, 2, NULL, 1894666202138, 0, NULL, 128, NULL, 1893456602138, 1894666202138, 0, NULL, NULL, '\x595a0ec1b1edaa64d69ecd1d56ed19ce', 36, 397178363472512002, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363476706306, 397178363476705282, 'default', NULL, NULL, NULL, 'g', NULL, 7, 0, NULL, 1893456602140, NULL, NULL, 36, 36, 2, NULL, 1894666202140, 0, NULL, 128, NULL, 1893456602140, 1894666202140, 0, NULL, NULL, '\x595a0ec1b1edaa64d69ecd1d56ed19ce', 36, 397178363476706306, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363493483522, 397178363493482498, 'default', NULL, NULL, NULL, NULL, NULL, 8, 0, NULL, 1893456602148, NULL, NULL, 37, 37, 1, NULL, 1894666202148, 0, NULL, 0, NULL, 1893456602148, 1894666202148, 0, NULL, NULL, NULL, 39, 397178363493483522, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363466220546, 397178363466219522, 'default', NULL, NULL, NULL, 'g', NULL, 6, 0, NULL, 1893456602135, NULL, NULL, 36, 36, 3, NULL, 1894666202135, 1, NULL, 0, NULL, 1893456602135, 1893460202149, 0, 1893456602149, NULL, '\x595a0ec1b1edaa64d69ecd1d56ed19ce', 36, 397178363466220546, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363527037954, 397178363527036930, 'default', 41, NULL, NULL, 'order_7', 1, 13, 0, NULL, 1893456602164, NULL, NULL, NULL, 41, 0, NULL, 1894061402164, 1, NULL, 0, NULL, 1893460503922, 1893460503922, 1, NULL, NULL, NULL, 41, 397178363527037954, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363579466754, 397178363579465730, 'default', 45, NULL, NULL, 'order_7', 1, 13, 0, NULL, 1893456602189, NULL, NULL, NULL, 45, 4, NULL, 1894061402189, 1, NULL, 0, NULL, 1893456602189, NULL, 0, NULL, NULL, NULL, 45, 397178363579466754, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363594146818, 397178363594145794, 'default', 46, NULL, NULL, 'order_7', 1, 13, 0, NULL, 1893456602196, NULL, NULL, NULL, 46, 3, NULL, 1894061402196, 1, NULL, 0, NULL, 1893456602196, NULL, 0, 1893456602196, 2, NULL, 46, 397178363594146818, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363636089858, 397178363636088834, 'default', 47, NULL, NULL, 'order_7', 3, 13, 0, NULL, 1893456602216, NULL, NULL, NULL, 47, 1, NULL, 1894061402216, 0, NULL, 0, NULL, 1893456602216, 1894061402216, 0, NULL, NULL, '\xba78badb37a3516381363c8d351e6d39', 49, 397178363636089858, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363646575618, 397178363646574594, 'default', 47, NULL, NULL, NULL, NULL, 13, 0, NULL, 1893456602221, NULL, NULL, NULL, 47, 1, NULL, 1894061402221, 0, NULL, 0, NULL, 1893456602221, 1894061402221, 0, NULL, NULL, NULL, 49, 397178363646575618, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363740947458, 397178363740946434, 'default', 44, NULL, NULL, 'order_7', 2, 13, 0, NULL, 1893456602266, NULL, NULL, NULL, 44, 1, NULL, 1894061402266, 0, NULL, 0, NULL, 1893456602266, 1894061402266, 0, NULL, NULL, NULL, 49, 397178363740947458, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363747238914, 397178363747237890, 'default', 41, NULL, NULL, 'order_7', 2, 13, 0, NULL, 1893456602269, NULL, NULL, NULL, 41, 0, NULL, 1894061402269, 1, NULL, 0, NULL, 1893460284523, 1893460284523, 1, NULL, NULL, NULL, 49, 397178363747238914, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363747240962, 397178363747239938, 'default', 41, NULL, NULL, 'order_7', 3, 13, 0, NULL, 1893456602269, NULL, NULL, NULL, 41, 0, NULL, 1894061402269, 1, NULL, 0, NULL, 1893460382109, 1893460382109, 1, NULL, NULL, NULL, 49, 397178363747240962, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363747243010, 397178363747241986, 'default', 41, NULL, NULL, 'order_7', 4, 13, 0, NULL, 1893456602269, NULL, NULL, NULL, 41, 0, NULL, 1894061402269, 1, NULL, 0, NULL, 1893460279938, 1893460279938, 1, NULL, NULL, NULL, 49, 397178363747243010, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363747245058, 397178363747244034, 'default', 41, NULL, NULL, 'order_7', 5, 13, 0, NULL, 1893456602269, NULL, NULL, NULL, 41, 0, NULL, 1894061402269, 1, NULL, 0, NULL, 1893460539549, 1893460539549, 1, NULL, NULL, NULL, 49, 397178363747245058, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363747247106, 397178363747246082, 'default', 41, NULL, NULL, 'order_7', 6, 13, 0, NULL, 1893456602269, NULL, NULL, NULL, 41, 0, NULL, 1894061402269, 1, NULL, 0, NULL, 1893460519322, 1893460519322, 1, NULL, NULL, NULL, 49, 397178363747247106, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363747249154, 397178363747248130, 'default', 41, NULL, NULL, 'order_7', 7, 13, 0, NULL, 1893456602269, NULL, NULL, NULL, 41, 0, NULL, 1894061402269, 1, NULL, 0, NULL, 1893460276161, 1893460276161, 1, NULL, NULL, NULL, 49, 397178363747249154, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363847903234, 397178363847902210, 'default', NULL, 'cron_05830f9e19200002:manual:f5d6ee8870d73b3aada7f012168d4820', NULL, NULL, NULL, 2, 0, NULL, 1893456602317, NULL, NULL, 53, 53, 1, NULL, 1894666202317, 0, NULL, 0, NULL, 1893456602317, 1894666202317, 0, NULL, NULL, NULL, 53, 397178363847903234, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178233721718785, 397178233721717761, 'default', NULL, NULL, NULL, NULL, NULL, 7, 0, NULL, 1893456540268, NULL, NULL, 20, 20, 1, NULL, 1894666202536, 0, NULL, 1024, NULL, 1893456602536, 1894666202536, 0, NULL, NULL, NULL, 59, 397178364307177474, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363747251202, 397178363747250178, 'default', 41, NULL, NULL, 'order_7', 8, 13, 0, NULL, 1893456602269, NULL, NULL, NULL, 41, 0, NULL, 1894061402269, 1, NULL, 0, NULL, 1893460520440, 1893460520440, 1, NULL, NULL, NULL, 49, 397178363747251202, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363747253250, 397178363747252226, 'default', 41, NULL, NULL, 'order_7', 9, 13, 0, NULL, 1893456602269, NULL, NULL, NULL, 41, 0, NULL, 1894061402269, 1, NULL, 0, NULL, 1893460457574, 1893460457574, 1, NULL, NULL, NULL, 49, 397178363747253250, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363747255298, 397178363747254274, 'default', 41, NULL, NULL, 'order_7', 10, 14, 0, NULL, 1893456602269, NULL, NULL, NULL, 41, 0, NULL, 1894061402269, 1, NULL, 0, NULL, 1893460348787, 1893460348787, 1, NULL, NULL, NULL, 49, 397178363747255298, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363803862018, 397178363803860994, 'default', 52, NULL, NULL, NULL, NULL, 88, 0, NULL, 1893456602296, NULL, NULL, 51, 51, 1, NULL, 1894666202296, 0, NULL, 8, NULL, 1893456602296, 1894666202296, 0, NULL, NULL, NULL, 52, 397178363803862018, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363887748098, 397178363887747074, 'acme', NULL, 'hook-1', NULL, NULL, NULL, 10, 0, '{"retry":{"max_attempts":3},"timeout":60,"on_unknown":"hold"}', 1893460202336, NULL, 4613449261345520549, NULL, 2549395048133718171, 0, NULL, 1894065002336, 0, NULL, 0, NULL, 1893460202336, 1893460202336, 0, NULL, NULL, NULL, 53, 397178363887748098, NULL, 0);
INSERT INTO reknock_store.messages VALUES (397178233635733505, 'default', NULL, NULL, NULL, NULL, 'a', NULL, NULL, NULL, NULL, 4, NULL, 0, NULL, NULL, NULL, 0, '\x22613122', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178233650413569, 'default', NULL, NULL, NULL, NULL, 'a', NULL, NULL, NULL, NULL, 4, NULL, 0, NULL, NULL, NULL, 0, '\x22613222', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178233654607873, 'default', NULL, NULL, NULL, NULL, 'b', NULL, NULL, NULL, NULL, 4, NULL, 0, NULL, NULL, NULL, 0, '\x22623122', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178233660900353, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x22666972737422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178233721717761, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x226d6f76656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178233732202497, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x226d6f76656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178233736396801, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x226d6f76656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178233740591105, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x226d6f76656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178233761562625, 'globex', '\x70bf8a270a73270f086aa5e7cac23782', NULL, 'evt_05830f7fcfe00001', 'invoice.paid', NULL, NULL, '["fitted"]', NULL, NULL, 8, NULL, 0, NULL, NULL, NULL, 0, '\x7b226964223a317d', NULL, NULL, '{"x-region":"eu"}');
INSERT INTO reknock_store.messages VALUES (397178233853837313, 'globex', '\xe99192f4f5463598c7bdbb632f81b904', NULL, 'evt_05830f7fd5600001', 'invoice.paid', NULL, NULL, '["fitted"]', NULL, NULL, 8, NULL, 0, NULL, NULL, NULL, 0, '\x7b226964223a327d', NULL, NULL, '{"x-region":"eu"}');
INSERT INTO reknock_store.messages VALUES (397178233868517377, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, NULL, 0, NULL, '\x014fd0b11db3f5e1ce4e4c7ece38a5b12127206b2807b7daf6bcb91f07c872da5ba14c9c7599315fa1414b888b58bb35c218f6dc9aefeaaca2a6fd3315b8136576a7cb', NULL, 0, '\x31', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178233883198465, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x22666972737422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178233904168961, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8, NULL, 0, NULL, NULL, NULL, 0, '\x227365636f6e6422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178233912558593, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8, NULL, 0, NULL, NULL, NULL, 0, '\x22636c6f73656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178233923043329, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8, NULL, 0, NULL, NULL, NULL, 0, '\x22636c6f73656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178233929334785, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 6, NULL, 0, NULL, NULL, NULL, 0, '\x226f70656e22', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178233952404481, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x226c6174657222', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178359133503490, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x2261636b656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178359152377858, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 6, NULL, 0, NULL, NULL, NULL, 0, '\x226465616422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178359169155074, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 11, NULL, 0, NULL, NULL, NULL, 0, '\x226162616e646f6e656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178359175446530, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x22726561647922', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178359177543682, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8, NULL, 0, NULL, NULL, NULL, 0, '\x22757267656e7422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178359179640834, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9, NULL, 0, NULL, NULL, NULL, 0, '\x2264656c6179656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178359181737986, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 11, NULL, 0, NULL, NULL, NULL, 0, '\x2263616e63656c6c656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178359200613378, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9, NULL, 0, NULL, NULL, NULL, 0, '\x226578706972656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363466219522, 'default', NULL, NULL, NULL, NULL, 'g', NULL, NULL, NULL, NULL, 6, NULL, 0, NULL, NULL, NULL, 0, '\x226865616422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363472510978, 'default', NULL, NULL, NULL, NULL, 'g', NULL, NULL, NULL, NULL, 8, NULL, 0, NULL, NULL, NULL, 0, '\x227365636f6e6422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363476705282, 'default', NULL, NULL, NULL, NULL, 'g', NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x22746869726422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363493482498, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8, NULL, 0, NULL, NULL, NULL, 0, '\x2270757368656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363510259714, 'default', '\xcbd116ee5efa80ab7ed2781d405d18a2', NULL, 'evt_16a8404e19d3adf0d1fe3d80f77e7826', 'healthy', 'order_7', 1, '["healthy"]', NULL, NULL, 13, NULL, 0, '\x5fed29575456da5b524c9a306e8673d4', NULL, NULL, 0, '\x7b2276657273696f6e223a317d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363527036930, 'default', '\x8b00ee830bf43058b24a9c6d72025117', NULL, 'evt_bc2d80897f0c8a40a60d63c496087bd6', 'failing', 'order_7', 1, '["failing"]', NULL, NULL, 13, NULL, 0, '\x3bdeb12d06d25654edb04ab45f36d6c5', NULL, NULL, 0, '\x7b2276657273696f6e223a317d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363539619842, 'default', '\x9a117e9008fcfefc45f52cf951218287', NULL, 'evt_fb63aa9f634b45ae25411f1681982a77', 'exhausted', 'order_7', 1, '["exhausted"]', NULL, NULL, 13, NULL, 0, '\xd2dd0c85089fc6919eebb954e07e2961', NULL, NULL, 0, '\x7b2276657273696f6e223a317d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363552202754, 'default', '\x6b1b1129487f31c58f705bf2c0e93bb1', NULL, 'evt_21ce93b822fc001715ef30fb8533216a', 'rejecting', 'order_7', 1, '["rejecting"]', NULL, NULL, 13, NULL, 0, '\x98cb60a657d35f430d830e2bbbbd6179', NULL, NULL, 0, '\x7b2276657273696f6e223a317d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363566882818, 'default', '\xf1babb986ec95e6e698c907c02d94f35', NULL, 'evt_92fd8843d1794608151b67610cb4260a', 'disabled', 'order_7', 1, '["disabled"]', NULL, NULL, 13, NULL, 0, '\x02a6d471c3b9ec512cdf257fcba00efd', NULL, NULL, 0, '\x7b2276657273696f6e223a317d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363579465730, 'default', '\x402873d419c3be5bf576364aef7c146a', NULL, 'evt_b4fd343722e1c4a9cb96a349f35aaa10', 'uncertain', 'order_7', 1, '["uncertain"]', NULL, NULL, 13, NULL, 0, '\xdc016b49accf820002fef46ce0d44b0d', NULL, NULL, 0, '\x7b2276657273696f6e223a317d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363594145794, 'default', '\xb03bf834af68ea265b10944cfeeb9254', NULL, 'evt_fbfb010b2469a0b1edcc94c020aa3ef3', 'interrupted', 'order_7', 1, '["interrupted"]', NULL, NULL, 13, NULL, 0, '\x94090ef0189826d92f1bdaea75bf4118', NULL, NULL, 0, '\x7b2276657273696f6e223a317d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363625603074, 'default', '\xde1f808ca3be0faedf0c06c068362f49', NULL, 'evt_5697d7ed493e6268ce622ee38ad15a03', 'paused', 'order_7', 1, '["paused"]', NULL, NULL, 13, NULL, 0, '\x6dad3de24c2116353dfceabff670d474', NULL, NULL, 0, '\x7b2276657273696f6e223a317d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363636088834, 'default', '\xbd72ddec8ece7506fe87dbb4116829f7', NULL, 'evt_a1d551b82cdf84131d5af59074d5818d', 'paused', 'order_7', 3, '["paused"]', NULL, NULL, 13, NULL, 0, '\x6e92082bc96a824f09bbb9e17fe97f01', NULL, NULL, 0, '\x7b2276657273696f6e223a337d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363646574594, 'default', '\xb9f4c686f0ef6cb3f29577b29d40c846', NULL, 'binary', 'paused', NULL, NULL, '["paused"]', NULL, 'application/x-odd', 13, NULL, 0, '\xac9c56cd707fe1db395e0c39fc9079c2', NULL, 'sha256_9197ee93b6b6d938a67d27d4509e580995d76018927cbb657641a31eb09e0d65', 0, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363650768898, 'default', '\xfb52086467cabd9c2c1cafb2380a8280', NULL, 'erased', 'unheard', NULL, NULL, '[]', NULL, NULL, 9, NULL, 0, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363740946434, 'default', '\x106604c1a76dcb7b31a34b097a52a33a', NULL, 'evt_ec55c74d3d65b1c9d06f9c64d850301a', 'disabled', 'order_7', 2, '["disabled"]', NULL, NULL, 13, NULL, 0, '\xf12b31853ee6fd449cee69040405a752', NULL, NULL, 0, '\x7b2276657273696f6e223a327d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363747244034, 'default', '\x0f5f88eeff9a8811b7a6d614c366fe76', NULL, 'evt_5ff04888275dd5db5d7016f888c5d575', 'failing', 'order_7', 5, '["failing"]', NULL, NULL, 13, NULL, 0, '\x26c2d3c76ee9e256eb7750cea3647842', NULL, NULL, 0, '\x7b2276657273696f6e223a357d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363747250178, 'default', '\x18e84c7322c624437ddc01a480b3d819', NULL, 'evt_2e208d5dd1d88a03edad980ef967e940', 'failing', 'order_7', 8, '["failing"]', NULL, NULL, 13, NULL, 0, '\x25408bb44425f8a3168d36a07a067873', NULL, NULL, 0, '\x7b2276657273696f6e223a387d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363747254274, 'default', '\x377ec43b2bcd52da126f6a8f5a8bd715', NULL, 'evt_d7f52aed92d61d3eb78cf8149c4d20b5', 'failing', 'order_7', 10, '["failing"]', NULL, NULL, 14, NULL, 0, '\x49ca729d68e4485243674edc579626d7', NULL, NULL, 0, '\x7b2276657273696f6e223a31307d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363747252226, 'default', '\x92a5f0a0318f89f9e6a1be6251d4b682', NULL, 'evt_988e40aebaf31db0485069d9e61f792b', 'failing', 'order_7', 9, '["failing"]', NULL, NULL, 13, NULL, 0, '\x34868a743027dd943bcf462a5bdbc6b2', NULL, NULL, 0, '\x7b2276657273696f6e223a397d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363747248130, 'default', '\xa7f522a36aea1f3424a23d9a2a019f13', NULL, 'evt_04159933a3639356e10a4426420aa3d5', 'failing', 'order_7', 7, '["failing"]', NULL, NULL, 13, NULL, 0, '\x64d0582785299ebf8ca71e31c0302a42', NULL, NULL, 0, '\x7b2276657273696f6e223a377d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363747239938, 'default', '\xb6b58dac7b838b08a7fd5053debe2937', NULL, 'evt_4bf990e9d83c38da472dbdaae3fd78c1', 'failing', 'order_7', 3, '["failing"]', NULL, NULL, 13, NULL, 0, '\x8b0783c6e9a2fe56577c9353f68d7626', NULL, NULL, 0, '\x7b2276657273696f6e223a337d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363747246082, 'default', '\xd150792b2100185123999b9f7ac99533', NULL, 'evt_71e80b6fc6709c40a70f6f55c075d4d6', 'failing', 'order_7', 6, '["failing"]', NULL, NULL, 13, NULL, 0, '\xb0115221aefe7e75c5675671cb4c3ad3', NULL, NULL, 0, '\x7b2276657273696f6e223a367d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363747237890, 'default', '\xe4dbfb10357d17d92afd70f7deba0187', NULL, 'evt_96d1db2e967bc0eee7549baa11d648a3', 'failing', 'order_7', 2, '["failing"]', NULL, NULL, 13, NULL, 0, '\xd36843d04325238916d52c1518957d15', NULL, NULL, 0, '\x7b2276657273696f6e223a327d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363747241986, 'default', '\xfbd2d20377a1b7969dc3705b790f5f40', NULL, 'evt_0fcd06b7998079acf3e17d9daf38c380', 'failing', 'order_7', 4, '["failing"]', NULL, NULL, 13, NULL, 0, '\x7d3ce1946ff591fe56085a8189d7c799', NULL, NULL, 0, '\x7b2276657273696f6e223a347d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363803860994, 'default', '\x6dbf756d8fc3b5b0676fef3d96f6980a', 'partner', 'in_1', NULL, NULL, NULL, '["source_partner"]', NULL, '', 13, NULL, 0, NULL, NULL, NULL, 0, '\x7b226964223a22696e5f31227d', NULL, NULL, '{"x-signature":"c536d34bd14631c17bd52df8ec8d7f4657729b7bdbfdb777092f6c31b3acfb8c"}');
INSERT INTO reknock_store.messages VALUES (397178363847902210, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, NULL, 0, NULL, NULL, NULL, 0, '\x7b7d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363887747074, 'acme', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 10, NULL, 0, NULL, '\x01651671f7f86df769c459bd228630434dc5b66dd6bb7d5104520ec28a972d4cdd907555c15aadb25f63570d37a6819149205ced51967e6b868c820201849145c08ec2e51ae95197bcceed10b9137b1cba213f6e4281db67139f7a28be34f0', NULL, 0, '\x22615c75303030306222', NULL, NULL, NULL);
INSERT INTO reknock_store.meta VALUES ('listings', 0);
INSERT INTO reknock_store.meta VALUES ('format', 2);
INSERT INTO reknock_store.meta VALUES ('last_node', 2);
INSERT INTO reknock_store.order_groups VALUES ('\x595a0ec1b1edaa64d69ecd1d56ed19ce', 397178363466220546, 397178363476706307, NULL, NULL, NULL, 0);
INSERT INTO reknock_store.order_groups VALUES ('\xba78badb37a3516381363c8d351e6d39', 397178363636089858, 397178363636089859, 3, 397178363636088834, NULL, 49);
INSERT INTO reknock_store.payloads VALUES ('sha256_9197ee93b6b6d938a67d27d4509e580995d76018927cbb657641a31eb09e0d65', 13, 1893456602219, 'application/x-odd', '\xfffe0020616e79206279746573');
INSERT INTO reknock_store.rejections VALUES (397178359064297474, 'outbox', 2, '{"reason":"invalid_request","source":"sqlite:/tmp/.tmpUd4myC/application.db","message":"missing field `type` at line 1 column 2","count":1,"operation":"event.publish","content_type":null,"event":null,"admitted_at":null}', '\x7b7d');
INSERT INTO reknock_store.rejections VALUES (397178363808055298, 'partner/strangers', 0, '{"reason":"bad_signature","source":"partner","message":"no signature matches the body and secret","count":1,"operation":null,"content_type":null,"event":null,"likely_cause":"`secrets` does not hold the secret that the provider uses for this URL, or something on the way changes the body","admitted_at":null}', NULL);
INSERT INTO reknock_store.rejections VALUES (397178363814346754, 'partner/bodies', 89, '{"reason":"invalid_shape","source":"partner","message":"the body does not meet the source''s `schema` at \"\": \"id\" is a required property","count":1,"operation":null,"content_type":"","event":{"event_id":"evt_f13ac17bfd89312bc3f180822deba5e0","event_type":null,"subject":null,"version":null},"attributes":{"x-signature":"4728cd6c7bafadc16d4bbe7b2278eb619ab903692993db1163a438ef721452f9"},"admitted_at":null}', '\x7b226b696e64223a226f6464227d');
INSERT INTO reknock_store.tallies VALUES (-3, 'default', '{"10":1,"11":10,"12":1,"15":2,"18":1}');
INSERT INTO reknock_store.tallies VALUES (-3, 'globex', '{"1":1,"6":1,"9":1}');
INSERT INTO reknock_store.tallies VALUES (-2, '', '{"0":1,"1":11,"2":1,"5":2,"6":1,"8":1,"9":1,"25":2,"28":1,"42":1,"60":2,"61":1,"80":17,"82":2,"83":1,"1000":1,"1001":3,"1999":3,"2010":1,"2012":1,"2999":22,"3002":1,"3003":1,"3007":1,"3999":12}');
INSERT INTO reknock_store.tallies VALUES (8, '', '{"1":2,"2":1,"80":3}');
INSERT INTO reknock_store.tallies VALUES (14, '', '{"8":1,"28":1,"80":1,"1000":1}');
INSERT INTO reknock_store.tallies VALUES (19, '', '{"1":4,"80":4}');
INSERT INTO reknock_store.tallies VALUES (21, '', '{"1":1,"6":1,"9":1,"42":1,"61":1,"80":2,"82":2,"83":1,"1001":1,"1999":1,"3007":1,"3999":7}');
INSERT INTO reknock_store.tallies VALUES (24, '', '{"1":1,"80":1}');
INSERT INTO reknock_store.tallies VALUES (26, '', '{"1":1,"5":1,"25":1,"60":1,"80":2,"1001":1,"1999":1,"2010":1,"2999":10,"3003":1,"3999":3}');
INSERT INTO reknock_store.tallies VALUES (27, '', '{"1":2,"5":1,"25":1,"60":1,"80":3,"1001":1,"1999":1,"2012":1,"2999":12,"3002":1,"3999":2}');
INSERT INTO reknock_store.tallies VALUES (28, '', '{"0":1,"80":1}');
INSERT INTO reknock_store.tally_log VALUES (397178359133505538, '\x04050764656661756c74010b020300020102500244000201025002440566697273740201025002');
INSERT INTO reknock_store.tally_log VALUES (397178359141892098, '\x04050764656661756c74020b010d020300020101030244000201010302440566697273740201010302');
INSERT INTO reknock_store.tally_log VALUES (397178359148183554, '\x04050764656661756c74020d010f0203000a0301050219023c02e90702cf0f02d70f02b7170ebb17029f1f0644000a0301050219023c02e90702cf0f02d70f02b7170ebb17029f1f06440566697273740a0301050219023c02e90702cf0f02d70f02b7170ebb17029f1f06');
INSERT INTO reknock_store.tally_log VALUES (397178359152379906, '\x03050764656661756c74010b020300020102500244000201025002');
INSERT INTO reknock_store.tally_log VALUES (397178359156572162, '\x03050764656661756c74020b010d020300020101030244000201010302');
INSERT INTO reknock_store.tally_log VALUES (397178359160770562, '\x04050764656661756c74030b020d01100203000a0102030106022a023d025002e90702cf0f02ba17029f1f0442000201025002440008030106022a023d02e90702cf0f02ba17029f1f04');
INSERT INTO reknock_store.tally_log VALUES (397178359169157122, '\x03050764656661756c74010b020300020102500244000201025002');
INSERT INTO reknock_store.tally_log VALUES (397178359171252226, '\x03050764656661756c74020b010d020300020101030244000201010302');
INSERT INTO reknock_store.tally_log VALUES (397178359175448578, '\x03050764656661756c74010b020300020102500244000201025002');
INSERT INTO reknock_store.tally_log VALUES (397178359177545730, '\x03050764656661756c74010b020300020102500244000201025002');
INSERT INTO reknock_store.tally_log VALUES (397178359179642882, '\x03050764656661756c74010a020300020002500244000200025002');
INSERT INTO reknock_store.tally_log VALUES (397178359181740034, '\x03050764656661756c74010b020300020102500244000201025002');
INSERT INTO reknock_store.tally_log VALUES (397178359188029442, '\x03050764656661756c74020b011202030004010108021c02e80702440004010108021c02e80702');
INSERT INTO reknock_store.tally_log VALUES (397178359200615426, '\x03050764656661756c74010b020300020102500246000201025002');
INSERT INTO reknock_store.tally_log VALUES (397178363407499266, '\x03050764656661756c74020b011002030004010106022902e80702460004010106022902e80702');
INSERT INTO reknock_store.tally_log VALUES (397178363466221570, '\x03050764656661756c74010b020300020102500248000201025002');
INSERT INTO reknock_store.tally_log VALUES (397178363472513026, '\x03050764656661756c74010c020300020202500248000202025002');
INSERT INTO reknock_store.tally_log VALUES (397178363476707330, '\x03050764656661756c74010c020300020202500248000202025002');
INSERT INTO reknock_store.tally_log VALUES (397178363493484546, '\x03050764656661756c74010b02030002010250024a000201025002');
INSERT INTO reknock_store.tally_log VALUES (397178363495579650, '\x03050764656661756c74020b010d020300020101030248000201010302');
INSERT INTO reknock_store.tally_log VALUES (397178363510261762, '\x03050764656661756c74010302030003030250025202500003030250025202');
INSERT INTO reknock_store.tally_log VALUES (397178363522842626, '\x03050764656661756c74020301050203000b0301050219023c025302e90702cf0f02d60f02b7170cbe17029f1f0c50000b0301050219023c025302e90702cf0f02d60f02b7170cbe17029f1f0c');
INSERT INTO reknock_store.tally_log VALUES (397178363527038978, '\x03050764656661756c74010302030003030250025202520003030250025202');
INSERT INTO reknock_store.tally_log VALUES (397178363535425538, '\x03050764656661756c740200020301030006000203013d025302bc17029f1f08520006000203013d025302bc17029f1f08');
INSERT INTO reknock_store.tally_log VALUES (397178363539621890, '\x03050764656661756c74010302030003030250025202540003030250025202');
INSERT INTO reknock_store.tally_log VALUES (397178363548008450, '\x03050764656661756c7402030106020300090301060228023d025302e90702cf0f02bc17029f1f085400090301060228023d025302e90702cf0f02bc17029f1f08');
INSERT INTO reknock_store.tally_log VALUES (397178363552204802, '\x03050764656661756c74010302030003030250025202560003030250025202');
INSERT INTO reknock_store.tally_log VALUES (397178363560591362, '\x03050764656661756c740203010602030009030106022a023d025302e90702cf0f02bc17029f1f08560009030106022a023d025302e90702cf0f02bc17029f1f08');
INSERT INTO reknock_store.tally_log VALUES (397178363566884866, '\x03050764656661756c74010302030003030250025202580003030250025202');
INSERT INTO reknock_store.tally_log VALUES (397178363575271426, '\x03050764656661756c740203010602030009030106022a023d025302e90702cf0f02bc17029f1f08580009030106022a023d025302e90702cf0f02bc17029f1f08');
INSERT INTO reknock_store.tally_log VALUES (397178363579467778, '\x03050764656661756c740103020300030302500252025a0003030250025202');
INSERT INTO reknock_store.tally_log VALUES (397178363589951490, '\x03050764656661756c740203010402030006030104023e025302bd17029f1f0a5a0006030104023e025302bd17029f1f0a');
INSERT INTO reknock_store.tally_log VALUES (397178363594147842, '\x03050764656661756c740103020300030302500252025c0003030250025202');
INSERT INTO reknock_store.tally_log VALUES (397178363625605122, '\x03050764656661756c740101020300030102500252025e0003010250025202');
INSERT INTO reknock_store.tally_log VALUES (397178363636090882, '\x03050764656661756c7401070203000507021b0250025202e807025e000507021b0250025202e80702');
INSERT INTO reknock_store.tally_log VALUES (397178363646576642, '\x03050764656661756c740101020300030102500252025e0003010250025202');
INSERT INTO reknock_store.tally_log VALUES (397178363650769922, '\x010300015202');
INSERT INTO reknock_store.tally_log VALUES (397178363740948482, '\x03050764656661756c74010102030003010250025202580003010250025202');
INSERT INTO reknock_store.tally_log VALUES (397178363747256322, '\x03050764656661756c74010312030003031250125212520003031250125212');
INSERT INTO reknock_store.tally_log VALUES (397178363759820802, '\x03050764656661756c740200120311030006001203113d125312be17129f1f6c520006001203113d125312be17129f1f6c');
INSERT INTO reknock_store.tally_log VALUES (397178363803863042, '\x04050764656661756c74010b02030003010250025202660003010250025202680003010250025202');
INSERT INTO reknock_store.tally_log VALUES (397178363824832514, '\x010300015402');
INSERT INTO reknock_store.tally_log VALUES (397178363829026818, '\x010300015402');
INSERT INTO reknock_store.tally_log VALUES (397178363831123970, '\x010300015402');
INSERT INTO reknock_store.tally_log VALUES (397178363835318274, '\x010300015602');
INSERT INTO reknock_store.tally_log VALUES (397178363847904258, '\x03050764656661756c74010b02030002010250026a000201025002');
INSERT INTO reknock_store.tally_log VALUES (397178363887749122, '\x03050461636d650100020300020002500201000200025002');
INSERT INTO reknock_store.tally_log VALUES (397178364307178498, '\x0226000101012800010102');
INSERT INTO reknock_store.walks VALUES (397178233679773697, 397178233660901378, 1, 1893456540260);
INSERT INTO reknock_store.walks VALUES (397178364296692738, 397178233721718786, 1, NULL);
ALTER TABLE ONLY reknock_store.alarms
    ADD CONSTRAINT alarms_pkey PRIMARY KEY (kind, name);
ALTER TABLE ONLY reknock_store.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (delivery, number);
ALTER TABLE ONLY reknock_store.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY reknock_store.catalog_log
    ADD CONSTRAINT catalog_log_pkey PRIMARY KEY (version);
ALTER TABLE ONLY reknock_store.catalog
    ADD CONSTRAINT catalog_pkey PRIMARY KEY (kind, name);
ALTER TABLE ONLY reknock_store.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (name);
ALTER TABLE ONLY reknock_store.cron_jobs
    ADD CONSTRAINT cron_jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY reknock_store.cron_runs
    ADD CONSTRAINT cron_runs_pkey PRIMARY KEY (message);
ALTER TABLE ONLY reknock_store.damage
    ADD CONSTRAINT damage_pkey PRIMARY KEY (kind, name);
ALTER TABLE ONLY reknock_store.dedup
    ADD CONSTRAINT dedup_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY reknock_store.fan_outs
    ADD CONSTRAINT fan_outs_pkey PRIMARY KEY (first_delivery);
ALTER TABLE ONLY reknock_store.follow_ups
    ADD CONSTRAINT follow_ups_pkey PRIMARY KEY (id);
ALTER TABLE ONLY reknock_store.former_urls
    ADD CONSTRAINT former_urls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY reknock_store.heartbeats
    ADD CONSTRAINT heartbeats_pkey PRIMARY KEY (node);
ALTER TABLE ONLY reknock_store.history
    ADD CONSTRAINT history_pkey PRIMARY KEY (lane, at);
ALTER TABLE ONLY reknock_store.joins
    ADD CONSTRAINT joins_pkey PRIMARY KEY (id);
ALTER TABLE ONLY reknock_store.lane_health
    ADD CONSTRAINT lane_health_pkey PRIMARY KEY (lane);
ALTER TABLE ONLY reknock_store.lanes
    ADD CONSTRAINT lanes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY reknock_store.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (id);
ALTER TABLE ONLY reknock_store.listing_log
    ADD CONSTRAINT listing_log_pkey PRIMARY KEY (id);
ALTER TABLE ONLY reknock_store.listings
    ADD CONSTRAINT listings_pkey PRIMARY KEY (listing, start);
ALTER TABLE ONLY reknock_store.live
    ADD CONSTRAINT live_pkey PRIMARY KEY (id);
ALTER TABLE ONLY reknock_store.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (id);
ALTER TABLE ONLY reknock_store.meta
    ADD CONSTRAINT meta_pkey PRIMARY KEY (name);
ALTER TABLE ONLY reknock_store.order_groups
    ADD CONSTRAINT order_groups_pkey PRIMARY KEY (id);
ALTER TABLE ONLY reknock_store.payloads
    ADD CONSTRAINT payloads_pkey PRIMARY KEY (reference);
ALTER TABLE ONLY reknock_store.rejections
    ADD CONSTRAINT rejections_pkey PRIMARY KEY (id);
ALTER TABLE ONLY reknock_store.tallies
    ADD CONSTRAINT tallies_pkey PRIMARY KEY (lane, label);
ALTER TABLE ONLY reknock_store.tally_log
    ADD CONSTRAINT tally_log_pkey PRIMARY KEY (id);
ALTER TABLE ONLY reknock_store.walks
    ADD CONSTRAINT walks_pkey PRIMARY KEY (id);
CREATE INDEX alarms_age ON reknock_store.alarms USING btree (latest);
CREATE INDEX audit_key ON reknock_store.audit USING btree (key_name, ((id + 0)));
CREATE INDEX audit_operation ON reknock_store.audit USING btree (operation, ((id + 0)));
CREATE INDEX audit_target ON reknock_store.audit USING btree (target, ((id + 0))) WHERE (target IS NOT NULL);
CREATE INDEX audit_tenant ON reknock_store.audit USING btree (tenant, ((id + 0))) WHERE (tenant IS NOT NULL);
CREATE INDEX audit_via ON reknock_store.audit USING btree (via, ((id + 0)));
CREATE INDEX catalog_version ON reknock_store.catalog USING btree (version);
CREATE INDEX claims_age ON reknock_store.claims USING btree (used_at);
CREATE INDEX cron_jobs_due ON reknock_store.cron_jobs USING btree (next_run_at) WHERE (next_run_at IS NOT NULL);
CREATE UNIQUE INDEX cron_jobs_name ON reknock_store.cron_jobs USING btree (name);
CREATE INDEX cron_jobs_queue ON reknock_store.cron_jobs USING btree (queue) WHERE (queue IS NOT NULL);
CREATE INDEX cron_runs_failed ON reknock_store.cron_runs USING btree (((message + 0))) WHERE (error IS NOT NULL);
CREATE INDEX cron_runs_job ON reknock_store.cron_runs USING btree (job, ((message + 0)));
CREATE INDEX damage_age ON reknock_store.damage USING btree (found_at);
CREATE INDEX dedup_age ON reknock_store.dedup USING btree (expires_at);
CREATE INDEX fan_outs_message ON reknock_store.fan_outs USING btree (message);
CREATE INDEX fan_outs_walk ON reknock_store.fan_outs USING btree (walk, ((first_delivery + 0)));
CREATE INDEX follow_ups_failed ON reknock_store.follow_ups USING btree (fired) WHERE (state = 3);
CREATE INDEX follow_ups_made ON reknock_store.follow_ups USING btree (made) WHERE (made IS NOT NULL);
CREATE INDEX follow_ups_owner ON reknock_store.follow_ups USING btree (owner, ((id + 0)));
CREATE INDEX follow_ups_tenant ON reknock_store.follow_ups USING btree (tenant) WHERE (target IS NOT NULL);
CREATE INDEX former_urls_age ON reknock_store.former_urls USING btree (replaced_at);
CREATE INDEX former_urls_tenant ON reknock_store.former_urls USING btree (tenant);
CREATE INDEX history_age ON reknock_store.history USING btree (at);
CREATE INDEX joins_age ON reknock_store.joins USING btree (idle_since) WHERE (idle_since IS NOT NULL);
CREATE UNIQUE INDEX joins_name ON reknock_store.joins USING btree (name);
CREATE INDEX joins_timers ON reknock_store.joins USING btree (wake_at) WHERE (wake_at IS NOT NULL);
CREATE INDEX lanes_deleted ON reknock_store.lanes USING btree (((id + 0))) WHERE (deleted_at IS NOT NULL);
CREATE INDEX lanes_name ON reknock_store.lanes USING btree (name, kind, born);
CREATE INDEX ledger_age ON reknock_store.ledger USING btree (finished_at) WHERE (((finished_at - (id / 2097152)) < '1704067200000'::bigint) OR ((finished_at - (id / 2097152)) > '1704067210000'::bigint));
CREATE INDEX ledger_join ON reknock_store.ledger USING btree (join_id, phase, ((id + 0))) WHERE (join_id IS NOT NULL);
CREATE INDEX ledger_key ON reknock_store.ledger USING btree (caller_key, phase, ((id + 0))) WHERE (caller_key IS NOT NULL);
CREATE INDEX ledger_label ON reknock_store.ledger USING btree (label, phase, ((id + 0))) WHERE ((label IS NOT NULL) AND ((phase + 0) > 5));
CREATE INDEX ledger_message ON reknock_store.ledger USING btree (message) WHERE (((id - message) < 1) OR ((id - message) > 16384));
CREATE INDEX ledger_origin ON reknock_store.ledger USING btree (origin, phase, ((id + 0))) WHERE ((origin IS NOT NULL) AND ((phase + 0) > 5));
CREATE INDEX ledger_queue ON reknock_store.ledger USING btree (queue, phase, ((id + 0))) WHERE ((queue IS NOT NULL) AND ((phase + 0) > 5));
CREATE INDEX ledger_subscriber ON reknock_store.ledger USING btree (subscriber, phase, ((id + 0))) WHERE ((subscriber IS NOT NULL) AND ((phase + 0) > 5));
CREATE INDEX ledger_tenant ON reknock_store.ledger USING btree (tenant, phase, ((id + 0))) WHERE ((tenant <> 'default'::text) AND ((phase + 0) > 5));
CREATE INDEX ledger_trouble ON reknock_store.ledger USING btree (phase, ((id + 0))) WHERE ((+ phase) <> 5);
CREATE INDEX listings_age ON reknock_store.listings USING btree (used_at);
CREATE INDEX live_delayed ON reknock_store.live USING btree (((tenant || ''::text)), ((wake_at + 0)), priority DESC) WHERE (phase = 0);
CREATE INDEX live_group ON reknock_store.live USING btree (order_group, era, "position") WHERE (order_group IS NOT NULL);
CREATE INDEX live_held ON reknock_store.live USING btree (((queue + 0))) WHERE ((COALESCE(length(share), 0) > 0) AND ((+ phase) = 3));
CREATE INDEX live_join ON reknock_store.live USING btree (join_id, ((id + 0))) WHERE (join_id IS NOT NULL);
CREATE INDEX live_key ON reknock_store.live USING btree (caller_key, ((id + 0))) WHERE (caller_key IS NOT NULL);
CREATE INDEX live_label ON reknock_store.live USING btree (label, ((id + 0))) WHERE ((label IS NOT NULL) AND ((phase + 0) <= 2));
CREATE INDEX live_message ON reknock_store.live USING btree (message) WHERE (((id - message) < 1) OR ((id - message) > 16384));
CREATE INDEX live_origin ON reknock_store.live USING btree (origin, ((id + 0))) WHERE ((origin IS NOT NULL) AND ((phase + 0) <= 2));
CREATE INDEX live_out ON reknock_store.live USING btree (phase, ((id + 0))) WHERE ((phase = 3) OR (phase = 4));
CREATE INDEX live_queue ON reknock_store.live USING btree (queue, ((id + 0))) WHERE ((queue IS NOT NULL) AND ((phase + 0) <= 2));
CREATE INDEX live_ready ON reknock_store.live USING btree (lane, priority DESC, round, due_at, id) WHERE (phase = 1);
CREATE INDEX live_share ON reknock_store.live USING btree (share, ((phase + 0)), priority DESC, round, due_at, ((id + 0))) WHERE (share IS NOT NULL);
CREATE INDEX live_subscriber ON reknock_store.live USING btree (subscriber, ((id + 0))) WHERE ((subscriber IS NOT NULL) AND ((phase + 0) <= 2));
CREATE INDEX live_tenant ON reknock_store.live USING btree (tenant, ((id + 0))) WHERE ((tenant <> 'default'::text) AND ((phase + 0) <= 2));
CREATE INDEX live_timers ON reknock_store.live USING btree (wake_at, priority DESC) WHERE (wake_at IS NOT NULL);
CREATE INDEX messages_about ON reknock_store.messages USING btree (about) WHERE (about IS NOT NULL);
CREATE UNIQUE INDEX messages_identity ON reknock_store.messages USING btree (identity) WHERE (identity IS NOT NULL);
CREATE INDEX messages_payload ON reknock_store.messages USING btree (payload_ref) WHERE (payload_ref IS NOT NULL);
CREATE INDEX order_groups_age ON reknock_store.order_groups USING btree (idle_since) WHERE (idle_since IS NOT NULL);
CREATE INDEX payloads_age ON reknock_store.payloads USING btree (put_at);
CREATE INDEX rejections_log ON reknock_store.rejections USING btree (log, id);
CREATE INDEX walks_age ON reknock_store.walks USING btree (finished_at) WHERE (finished_at IS NOT NULL);
