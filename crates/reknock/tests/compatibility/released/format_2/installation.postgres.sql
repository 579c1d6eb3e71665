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
INSERT INTO reknock_store.alarms VALUES ('source', 'partner', 'the body does not meet the source''s `schema` at "": "id" is a required property', 2, 397178364552544258, 397178364567224322);
INSERT INTO reknock_store.attempts VALUES (397178235344913409, 1, 1893456541042, 1893456541051, 1, 1, 422, '\x', NULL, NULL, 0, 6674212078780181060);
INSERT INTO reknock_store.attempts VALUES (397178359265625090, 1, 1893456600134, 1893456600136, 1, 8, NULL, NULL, 'why', NULL, 0, NULL);
INSERT INTO reknock_store.attempts VALUES (397178363826930690, 1, 1893456602307, 1893456602311, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178363854193666, 1, 1893456602320, 1893456602326, 1, 1, 500, '\x', NULL, NULL, 0, 64363940870491186);
INSERT INTO reknock_store.attempts VALUES (397178363887748098, 1, 1893456602336, 1893456602352, 1, 1, 422, '\x', NULL, NULL, 0, 5653749566833265357);
INSERT INTO reknock_store.attempts VALUES (397178363929691138, 1, 1893456602356, 1893456602364, 1, 1, 410, '\x', NULL, NULL, 0, 4807773566819714113);
INSERT INTO reknock_store.attempts VALUES (397178363965342722, 1, 1893456602373, 1893456602392, 2, 6, NULL, NULL, 'connection closed before message completed', NULL, 0, 816810135794959398);
INSERT INTO reknock_store.attempts VALUES (397178364336538626, 1, 1893456602550, 1893456602558, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178364336555010, 1, 1893456602550, 1893456602561, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178364336540674, 1, 1893456602550, 1893456602562, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178364336542722, 1, 1893456602550, 1893456602562, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178364336544770, 1, 1893456602550, 1893456602562, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178364336546818, 1, 1893456602550, 1893456602562, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178364336548866, 1, 1893456602550, 1893456602562, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178364336550914, 1, 1893456602550, 1893456602562, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.attempts VALUES (397178364336552962, 1, 1893456602550, 1893456602562, 1, 1, 500, '\x', NULL, NULL, 0, 3086284102497895258);
INSERT INTO reknock_store.audit VALUES (397178234980007937, 'settings.apply', NULL, NULL, 'admin', NULL, 'api', '["settings"]');
INSERT INTO reknock_store.audit VALUES (397178235005184001, 'tenant.create', 'globex', NULL, 'admin', 'globex', 'api', '["max_subscribers","max_concurrency","aliases","metadata"]');
INSERT INTO reknock_store.audit VALUES (397178235005185025, 'event_type.create', 'invoice.paid', NULL, 'admin', NULL, 'api', '["schema","enforce"]');
INSERT INTO reknock_store.audit VALUES (397178235005186049, 'queue.create', 'limited', NULL, 'admin', NULL, 'api', '["max_running","group_max_running","fair"]');
INSERT INTO reknock_store.audit VALUES (397178235005187073, 'source.create', 'calls', NULL, 'admin', 'default', 'api', '["preset","secrets"]');
INSERT INTO reknock_store.audit VALUES (397178235005188097, 'source.create', 'tokens', NULL, 'admin', 'default', 'api', '["verify","secrets"]');
INSERT INTO reknock_store.audit VALUES (397178235198111745, 'queue.delete', 'reused', NULL, 'admin', NULL, 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178235258929153, 'queue.create', 'reused', NULL, 'admin', NULL, 'api', '["name"]');
INSERT INTO reknock_store.audit VALUES (397178235321843713, 'queue.create', 'arriving', NULL, 'admin', NULL, 'api', '["name"]');
INSERT INTO reknock_store.audit VALUES (397178235332329473, 'subscriber.create', 'fitted', NULL, 'admin', 'globex', 'api', '["attribute_filter","id","tenant","url"]');
INSERT INTO reknock_store.audit VALUES (397178235422507009, 'delivery.dismiss_matching', 'tenant=globex', NULL, 'admin', 'globex', 'api', '["note","tenant"]');
INSERT INTO reknock_store.audit VALUES (397178235447672833, 'subscriber.pause', 'fitted', NULL, 'admin', 'globex', 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178235451867137, 'subscriber.update', 'fitted', NULL, 'admin', 'globex', 'api', '["forward_headers","method","oauth2","signature","transform","url"]');
INSERT INTO reknock_store.audit VALUES (397178235498004481, 'queue.create', 'tasks', NULL, 'admin', NULL, 'api', '["name"]');
INSERT INTO reknock_store.audit VALUES (397178235510587393, 'queue.pause', 'tasks', NULL, 'admin', NULL, 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178235531558913, 'cron.create', 'every', NULL, 'admin', NULL, 'api', '["headers","name","schedule","url"]');
INSERT INTO reknock_store.audit VALUES (397178235743371265, 'key.create', 'key_4a20e0fdad89be1c', NULL, 'admin', NULL, 'api', '["name","scopes"]');
INSERT INTO reknock_store.audit VALUES (397178235749663745, 'key.aws_credentials', NULL, 'key_4a20e0fdad89be1c', 'sqs', NULL, 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178359141892098, 'queue.create', 'jobs', NULL, 'admin', NULL, 'api', '["dead_letter_queue","name","retry_schedule"]');
INSERT INTO reknock_store.audit VALUES (397178359324344322, 'delivery.cancel', 'dlv_05830f9d0be00402', NULL, 'admin', 'default', 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178363678031874, 'queue.create', 'ordered', NULL, 'admin', NULL, 'api', '["name","type"]');
INSERT INTO reknock_store.audit VALUES (397178363722072066, 'queue.push_subscribe', 'pushed', NULL, 'admin', NULL, 'api', '["url"]');
INSERT INTO reknock_store.audit VALUES (397178363745140738, 'queue.pause', 'pushed', NULL, 'admin', NULL, 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178363774500866, 'subscriber.create', 'healthy', NULL, 'admin', 'default', 'api', '["description","event_types","filter","id","rate_per_second","url"]');
INSERT INTO reknock_store.audit VALUES (397178363808055298, 'subscriber.create', 'failing', NULL, 'admin', 'default', 'api', '["event_types","id","retry","url"]');
INSERT INTO reknock_store.audit VALUES (397178363829026818, 'subscriber.create', 'exhausted', NULL, 'admin', 'default', 'api', '["event_types","id","retry","url"]');
INSERT INTO reknock_store.audit VALUES (397178363858386946, 'subscriber.create', 'rejecting', NULL, 'admin', 'default', 'api', '["event_types","headers","id","url"]');
INSERT INTO reknock_store.audit VALUES (397178363896135682, 'subscriber.create', 'disabled', NULL, 'admin', 'default', 'api', '["event_types","id","url"]');
INSERT INTO reknock_store.audit VALUES (397178363933884418, 'subscriber.create', 'uncertain', NULL, 'admin', 'default', 'api', '["event_types","id","on_unknown","url"]');
INSERT INTO reknock_store.audit VALUES (397178363980021762, 'subscriber.create', 'interrupted', NULL, 'admin', 'default', 'api', '["event_types","id","timeout_seconds","url"]');
INSERT INTO reknock_store.audit VALUES (397178364021964802, 'subscriber.create', 'paused', NULL, 'admin', 'default', 'api', '["event_types","id","ordering","secret","url"]');
INSERT INTO reknock_store.audit VALUES (397178364038742018, 'subscriber.pause', 'paused', NULL, 'admin', 'default', 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178364089073666, 'subscriber.rotate_secret', 'rejecting', NULL, 'admin', 'default', 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178364128919554, 'event.erase', 'erased', NULL, 'admin', 'default', 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178364472852482, 'source.create', 'partner', NULL, 'admin', NULL, 'api', '["event_id","header","name","provider","queue","schema","secrets"]');
INSERT INTO reknock_store.audit VALUES (397178364632236034, 'cron.create', 'hourly', NULL, 'admin', NULL, 'api', '["name","queue","schedule","timezone"]');
INSERT INTO reknock_store.audit VALUES (397178364651110402, 'cron.trigger', 'hourly', NULL, 'admin', NULL, 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178364726607874, 'cron.create', 'paused', NULL, 'admin', NULL, 'api', '["event_type","name","payload","schedule"]');
INSERT INTO reknock_store.audit VALUES (397178364766453762, 'cron.pause', 'paused', NULL, 'admin', NULL, 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178364774842370, 'cron.create', 'once', NULL, 'admin', NULL, 'api', '["name","retries","run_at","url"]');
INSERT INTO reknock_store.audit VALUES (397178364793716738, 'webhook.rotate_secret', 'acme', NULL, 'admin', 'acme', 'api', '["tenant"]');
INSERT INTO reknock_store.audit VALUES (397178364797911042, 'key.create', 'key_8c3c04a846b01f78', NULL, 'admin', 'acme', 'api', '["name","scopes","tenant"]');
INSERT INTO reknock_store.audit VALUES (397178364812591106, 'key.create', 'key_a770c4d2b8c97d69', NULL, 'admin', NULL, 'api', '["name","scopes"]');
INSERT INTO reknock_store.audit VALUES (397178364823076866, 'key.revoke', 'key_a770c4d2b8c97d69', NULL, 'admin', NULL, 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178365349462018, 'webhook.secret', 'acme', NULL, 'admin', 'acme', 'api', '["tenant"]');
INSERT INTO reknock_store.audit VALUES (397178365355753474, 'subscriber.secret', 'failing', NULL, 'admin', 'default', 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178365366239234, 'subscriber.secret', 'rejecting', NULL, 'admin', 'default', 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178365372530690, 'subscriber.secret', 'paused', NULL, 'admin', 'default', 'api', '[]');
INSERT INTO reknock_store.audit VALUES (397178365473193986, 'queue.move.start', 'leaving', NULL, 'admin', NULL, 'api', '["rate_per_second","to"]');
INSERT INTO reknock_store.catalog VALUES (0, 'installation', 397178234969522176, 2, '\x016b5da3728b350cdd022b5ff87784e07b51369b9d8cc211460582683b3455927e9aaedfdaa51c5013d0133a6915897358700c47c5bbee5dd995052f3847a7d313a632c40ccfc179c4e3699a2d3d409884012bd472aa6d7a5750318a50cf1381e3e1c03e244d8385f4d83c47cfcfc59b7b1a83c618daca4060dc422f356a4a65c9526f6a29a3db93145c9f6c2a7023d22c7c4aa61f602db53fbe2f8c72e7', NULL);
INSERT INTO reknock_store.catalog VALUES (2, 'limited', 397178235005177857, 8, '\x011a4d2e3c5ec4f5d03bf915fdd34d5a6ee62035c24a71c378220c71b54c6f5189d94cd6927176038c1995d6e246837c3881ac5dc0836677604664923880f86b5c936d54cec6c17b9e8035554a2b3f1e6915415d9e1962541a03c9b356944b4a094b350e449e9d139ff99c9a799f12d9d91ef48995bde204a2dd30a9173da1ebdaa3af744f19edd040769c652663bb1d30ca5b7df3de95d906e943e3819a5092621dcc65b8f4104e63bff13f266bf7f900821e31649f0895f98d0b98e15a018b373eb7e6fa92a47ac26c9a1477d90127aeea4351c94dbc5154877fb312041db15b7caf7e37bca285dfd1ebd36d135be942628f41b8be4eab02477e52775a19096ef9c24153d3df9f3e186754134622026d5b7befa753731e0be52b1d615ed0563fcd4cf138eab549fc2280861db00a5c918dba979c6664ba42006720b5ec0b1273beaccdac8f65f7cbdbcb9a4de41bca90f043cebf8712ca12ed72ecce9a45b71e28179a213c5f72ccf17e05f02ff74d980dee5757eadb577f856be88201ffad71b27d3a539778b4acd981db65ce672e676c547f10de8361c9b578abadc2eb3c6271bc6067e1fb6e957a55ca38062cdac3843f59e5acfda48b4baeddd72db91ecaecf419e0d663ae', 8);
INSERT INTO reknock_store.catalog VALUES (4, 'calls', 397178235005179905, 10, '\x01533712ee52504d68a6ee0d306a219414fe4cd756b1c7150d2d8b9ce6e00417c40fc4cf70e38bacaac02423ccf4981cddf008cdfe1f3e9fdc95caa0bb5c0e3478a5c8ffc8934c01347e36ac432e9c59d449a55370f3ddd03eece8ff41a9bf453716ae90e8e266c11990be3eb2d43aa0b7c24010051a389ed5efedba885cfd97a93b563ae8f526a5b61d7d6b40888fb6f0576fed9704063c56634a9aee0646383b2c8dd82fbfc7232c577fc4fc9d08c4c0ab35ff6383b0ad750632832bf5bd5cfb5f4ef66b85a198956483cd1bfe0c96a0d81678790b02ec0f2dd212e88f60947211fce2e7689150ef4498b2b21acd03281f22ae0c6e44', NULL);
INSERT INTO reknock_store.catalog VALUES (4, 'tokens', 397178235005181953, 12, '\x010fce2f6cc60d61e799f4cf2008aa9ac1db40a2bdd08ae78f8ac61c8602b762d6e9ca422d5000efe33640d5d857b70930048089ef7fcc1c69b3a93194909c770d8a0891fd73dfeede2ce5d22632714f1d8bd9e3db53491e9e79ab2958c200be5c562cab0543ec56a3cc42eac910aa9c4f35b7943b3f812c17b3a4fdcf22117d1a6af300c85752c86b3e79fe02d85762957b46d6e4297c8ff1ba5e7eaeadcd7a5d48aeb3493204aad89314c83424af4a39da919623bd3de0dfd74d9b4d5e868fa7e273afd8582810a8480532ed38adc2881767dfa0802db19ac0c710954f855f9cc118f0c2c91995fc99fabd2300d016c28b33817062d8135f597b7683e66114063d5d', NULL);
INSERT INTO reknock_store.catalog VALUES (9, 'globex', 397178235005173761, 4, '\x01eb7eaca95782d1feaa46781bcc5e0854b9f7161780da94d31a49d8665c33f2257f42f5ad173d7dcaee450b40df96e26a165f19a43f2ebc0d01a9a7847b7276df14e7cc1c44f3d074b7c70fc8e352206a03f5297c63cbc47a171be8be5c51a6e0ec63488ae0a94886c94c2fa2f926d95a4f832e10c19368603b2428c1814689d4109997aae93ef668142f2abe6171965b035505a900594c4a824a64b2aa693a8285aa4a3e4561dc9c7cfce177e10ff2f11fe87c696c1a5a6724876534a85d761248670a0c04eeef39f0e39d961c38465f3c6348e9acc1cee8cd95a18a8d16bd1b0d846aaf99cc2179ec11dd0232df819e5216981f3d065753519193ff', NULL);
INSERT INTO reknock_store.catalog VALUES (10, 'invoice.paid', 397178235005175809, 6, '\x0183c1b271967a50c8d8d3679a8b75959367bdc407bef339de8725583ae7b9dc89208e66347395424bbd376080bad83f6c05419f466b1554fa8b491e922e56ad570a9eae6888534a98a7b7c2869eb8a9837ba01f3a5ce58909c5d793b7fed8fe8cf489ce3917766b43492ffed9c79578655453875deb5c7d033f1809a1b23f6a9a5fc23e1c68c244331f34d6a213bc0a4ba2db5015150b1e6499a27a24daa07ec36442d64b8b6d1479b718775ed7eb270d13ef396bf0ad6da54e32647e5ad83b50eff4e09e515b0223c884d8dec6570fcafba9915f1414', NULL);
INSERT INTO reknock_store.catalog VALUES (11, 'event_type invoice.paid', 397178235005176833, 7, '\x0176d7e4c2796349cbe8f328614cbd42224906ce032edbcbb084fd3c6b9d37830279f62bd96d59b99cbe41c4a41c9062647f5e6bb8ef8862', NULL);
INSERT INTO reknock_store.catalog VALUES (11, 'queue limited', 397178235005178881, 9, '\x01a2bcc4432cada6dec4cfd88729b1a8b13475b824f04daaa7779786b8bf6aefee033035d161d4fede5a837c14e071814e72f7c845c1fbba', NULL);
INSERT INTO reknock_store.catalog VALUES (11, 'source calls', 397178235005180929, 11, '\x01f4307a6093e7b4d5045f3b112e1178a8af8ddbf7cd5ff9deef1f836b05be627e0b78d548f933a351cb58a97ebe7ed90bda81c5e416fd99', NULL);
INSERT INTO reknock_store.catalog VALUES (11, 'source tokens', 397178235005182977, 13, '\x01ffb6f0a270447eb459ea7fec8cd2bc1ae62a5d905b8a3c547843acc58950ff6c39938afa1d889fb2939650b4589773c9ed904bbfb4c42d', NULL);
INSERT INTO reknock_store.catalog VALUES (11, 'tenant globex', 397178235005174785, 5, '\x0121600e8faaa10f3d459240d181a82f06a3c8fe4370320bc2f9406073838b7155244e64f11686c4fa05d3107eeffa73a6384a59985323ab', NULL);
INSERT INTO reknock_store.catalog VALUES (2, 'reused', 397178235261026305, 18, '\x017cece3bd338ab5aeadb37de174b17209b2f42490c3fb6e9a9f84be8f9763233d68f85dc2cb3160dc8f76cb60a9174df0bb545b4ae86fe713448ba6f4541f0a710333ed996c51b7c246307e4c2c12751fb64eb5021a7d0a01addfe25648c6aab0569e94ecd9e50b947208b1be9675388d773bc95159d7592672b7c98994680d8e2341f3bdfd3f3b95d56db026e24139980e948f10037422ce826c97ecdf7c20559855e6e988ccec8dd79c7ff94b3b85629d4d175f1fdbc58554ffc61fd262485d906f115f6dcbff4db85f765dcf6d299bae4aae04343e2e2c2e896d4014667e88c97fc2b53e6ed3633370ba19db63eba981c1a88b2746d9ba72a1359a334afdbdc248fdf6bbb3621620760aae63a36e55b7a25dd8df98f91f88606185312c6badd55fa572e97f4ad926ff94351d7b266e53673059ffe4e651de2fbc9eadc0373f127b2a44ad11bff74ba1d9e88bd7725ba302c3166a29e54cbb50dc62680638f7d5f4b9e761896953f724d8f2ab00728eb1e13ce6695f608ede6fe4c5efcf6f9742b373ed5ec84df6309f75a90262e81b4b28f14d7251ae84a94d0466a706c738a5b3aeb2376103df3d9850fae25ed94c32113bffcc21d75e3391e564b13d66bcc76125bee3388636702fb34c0e18', 18);
INSERT INTO reknock_store.catalog VALUES (2, 'arriving', 397178235321844737, 20, '\x01213ee0384c84307ac120e5a06b407acddd9794030510526609a4ca5a792c8da949b95df409c0f60865acefb617a3d7e51f8975231166f7756cac40ec1bbcafc70e9b054577ae2eeb53f4e1dcc17bf37e9002877125a13e263f84d7f59f422355231e9250d4c8fa909573924da41a2cf340be733d6b1c1cb978b24e4b93fc98212234044a1a4eef366ddb762a2c2adab12df0f992a191f6b6b105def84279343bf9c10a255b40bfc8e7d03a73273755568ac627ada1426b58e68ad06467f6aaf1ac103c093958717ca1cbad49f552314bc1c6f22ffb85e20011ecf8e93a6b684c63e910ae6b209185d75a144f7507f719f8586a27d5ac72cc16c0d64c7cc97bdedb74d8873958c8b99e0947c8024bbf01b95235fcb771cf9a8810fcff5be825358081fa3590791475d35d70c3cf90a6fd8a19a45b12c1ac9963aeb21f52dc6f94ea98800e6edaa1fc9289545fbe615cd11900167d073e157b688522872f46b56ccce9eaba162d04f3868277b21bd9157f8c01f8a408c8b1525f42af7f61d54379eb3b309dd30a3cab0d212eb9ca1ac7d351deaee461df98278686a3d261f0f2e2987d1da10b40b54dc6f3982e023ad94e2bf531cb02ff223929e85a5348f096e0d251e12e91e8aedc3c797cae0137', 20);
INSERT INTO reknock_store.catalog VALUES (3, 'fitted', 397178235334426625, 23, '\x0128906514b4f478e08a01fead10f5cfde31d2c2692ab1639d5a53e9cd1fb8438449cc8f2cf913824db4ae9030337199d746686744759d53c7058f82435ea61891c850e58d652bf19e73565a14f7818833e1d36bd6d5cdfca28e6f76bac521890844557183431b9a0bb781e3ec4953f990cd285fbe5afded9533e7f03d1d13afa715ed9245f4ded3674cce2d2af4c3062ad9e147e80493b6cdd21f199e5d578264b392a521884c73e6d1699dad1de74ffa4b4f66d4e13bcad3ca6355f2f2fa0934cc18342c5211bb3190d58da69a6423364fa663aabc4dc4331b5f5b48f111540b80d0ab0c9d6ac1c0564d79e7b947318354e32a85ce5a7c5a737a1f7d8c7c11765cfb95b0acee12153464adbb6cb7388f4aad77350b1ad1bf2ea4140e616c87a1c419df23bde0e2fb28abd6a385d365e17f9246269e711ff0ab113654eb4fc75c35d6c5b9bbf73d5dd6fdc176ae7ac75acb5ab91e28b685810dd0e226dea6544ac8b5ce9864a0d95c36fae1ce5d2366bd0f8ea700d505e180f5bd770ef10eef01f58e4157934ae8c5366c6fdb4e0f9cf2ab1897018f0f9753088ce1179d017687607710e3bba689ceb43bbc073fa0bfe6f54e49a0ab62ead3cc0af5ea401192b24446cba2ec9cd4125d31ab5eca58b5959cdb31183d8d360fd5a7dbc366f4f39545faadbcdcd824c22b00fad5b2620993e043eeac2ba6114f785f3235f84bea0388920a02ffeac2e34bb42c7a0c384ee488a87ee76ad31df3cbe725291a74da7ca99add28822d4726d2d2f5c7e9f27012e30d14cff6db272123c06a721b530474a5fa7195a55321f428ab0e367751ddcad87224a5aeaa98d4a67ba0384c621e8078c71280868e3e7860b711dbc277da99068bb810967d2cfb4eb1c14cffd19e900af28a4de46c1a0a8defd68aaaabf6f830cdd9c923c7715049107f83b3a9cc0fceb35f5d5bc967d4c95fc6551bfc18af50506276a89db3449e871c6e6cff6ddc3ca4331fa6abe640f079b3f8a53984f51680e226b014fb9d047f5602cb188c901cb0457eb2c1494ee9b5877bb9e48e5684dd9699d562d110d2c8205a70ac18eea7e90b9e04be81a2e2dba03b10bd3a9860118173cb04751a6b8bd24efdeae0ecba000c67', 21);
INSERT INTO reknock_store.catalog VALUES (2, 'tasks', 397178235498005505, 25, '\x010441f3a1e4d5c1cf77f965a8d172f7fba4ed5d0228e3fbc93a63edde479ddd889759f8576f29df789a19fff29c2523d1bc7341f8121fe3c35a38cee464f91cf99a90e795767cf157a9c55aec1d71a10dfa307827e57d2cade42342e309777f0089582b1aa84dc5facd1a93b2391919cf4ad85c5bcb450bf75bdb6505be2b73914b43a5ea11536a71b9a0968e43c6ba59b8ebd88d3303fd4b213eef51824390d2e256190bbf00625d52249aba8d4a0c52328986de792a7d848a866057416e393c24982a0c0e01699a19e4167c851127b3509a6ee505b054a402bb68b6989c7f4d43824aa4ae30f9742e4fb81579ac56412ff75b24bf0eb5a7b65da469239ecf2c1b7bf4d9e7b4e4759ba8ee893f36698b7384b48e9550ad44e27280a18eb8a30d4c81e9c92ea6d967df8721cc7ccdfeae1d74c2a01aef84ff79c3f7fafd3d3ec5f2a368d05001c4a31a9933f87184cea4e00aca6be20292761011217eb4a543f73e1002582290a37217bd581b740fcba80ce015d1ceafa7e0c384b4c21dc5f0a2f5f06ebb950361588455bb60ccc696a2334baef4ad21a731fa6fe373e0cb6a0ea2482d696a2bbf350d8d117d31f25caa7b690bee5b484b61e64ad4751c33a7094892a5c951788bfb79e36fd9bc', 24);
INSERT INTO reknock_store.catalog VALUES (2, 'steps', 397178235556724737, 26, '\x013f48704a9a4c8c0d0954a4455a418453634b5b0cb9863b5bdd157dcd8dbac6450853777bbca3d711d0a999eeaa4002b67af2f1e5d07866011cfc1a0a2e65cbcb042fc42382c422ccde1e8a4fc6e6580cbb4effcbcbeec5b1646da50adc5e5b0235e560bcdd2f08d1e3da2b85728c67782f68fb322303ea517b39086d868723ecfcb8b56efad606ac8fc2ee0aa1e88eac2004aaa043573cd56293d261870c7b12487275dee6074c49b77b83508eb0082648795833df435b6f8497abcc1a3518e67a7b9aa1c65e0b36201a5ea3494b95f3016a8014f1eb8dadc9af07a4b55087c1d2d598f89a57bf365991caf3572d28546cebea8ae3087266d9488ab8d8971b1adabde0545b923c0f26373447fe061020c9af9ee3cdded963273130588caabfbdc08d7bbedeee9e1602a4997c177c5ad68487557f9335a38319c223544020788cbfd9a206627edaad89bc96e80ef5c2a82cf87b9abd6696e4abfd2b12df0ec031d45e934b71f55d9bc61d984ad5af3358c3969cb4e0f15c558a4e1daaba1012e77aad97f36fcf70d984bf619db3f0ea18504f1b01212a91cd82abec1cdcc867dd65427542965f05f00f74708b671850463e687cf7058d2121', 26);
INSERT INTO reknock_store.catalog VALUES (2, 'members', 397178235625930753, 27, '\x01f442a9c5c0725a716be96b91efb78c7354f5a9078561c203a55eec9c783279d0cde0d33d2477ded51397662c47ffb558cdb75ff62e0d3087e6a1dcf3d02084fb8abe9ccc4da5e2d5e02fd9263f24dc7e6eb588cad415275276c2edb08b7098915b94327243d3bbb27b2f0a410072d66424a63f5b3f2293c720a7ca935861c5159fbd94cc690abbd5d394e3cc51056343fcb8c3c6bbeccd48f4ce07b7eb77bd8cf195eec6622ca1afac596e936e1de3c22c1f3df72105ae70e2a2b557aab4a171688d4d37d64cc152ce866b05335b47e17879bf71cda4392c84be212b5fbab008c9386617004323b4671f78825916f54c59c6457d389bf324672de8fa473b31a1713ad559e642aba13a9268d6e2d16fb4fa72d77f6dee0b8b1e5ba6fed839de70c874329f553707f2b510338222e7d34a37a5675d85e54f1f24181d82a26f5a30bc2d5717dc7da31ec0c0090475c59ed4dd9c43528404337ed68753e3318a0e4bdf25e37e3df1623873e38c924f0e1648f5513b3a52b4d2dcb85524e23245c09798794dd9c8b4b47c6a8099aa2ad9352903c88354644ae4af634a19945c4b332212ec4c2c6472e725f5258411b925c3ad747ff2877f1b401a', 27);
INSERT INTO reknock_store.catalog VALUES (2, 'reminders', 397178235718205441, 28, '\x013a5a45c632545d9b1832b1fed29fae066fb564640f98ace08b06fcc7dc8557d1e6bdd7aea24e77da2b8046e21c26f5739bee33f22632bb172e3f61dfab1269ef93f4fb9689e37b01653a588ae19494cc7a49c2c977d55e0ad4ab0a18297246ee2cc812e4d960ffb7c819cd97f5e605736fb570026ec9302dea89f0128419a606bfb5b82419ef74aefc53deafc6b8546dbc450330475c092d04dcec201008048da5b12a63f78704bb927d74a9acaf0b3d210e3cd5f48df9e10d5be226de352cfb4d3637f4f67d72160998adb7b8e255411e7c3f8badee6d7380186906d4dcd6b90d58a727a499a9aa7398010c4912c270e345a5ee87bcc254fe07146484df102a78c404c349e6b094a56354b626cbd6b4f90679232b85ac81b7e8b8f605366344d59ed4a7fd5a2a7cbfe1db6c1f5cc21105df658b89ff887f7c9de13b5e7d5fed0505daf2a7ea081ed883741408d6bf29c56b2deab436ffd12c17d03901a2bb70d02f7187b2cb998360a259cca00325abbf7ae4f6b905ecf4cd60002b081bd1e88cb0261202319d122f3058e7b636123fc7ba63468831fe2b1aecd0ee61abe82da0b18bca58951d73f849a05aa1050e8091933fb9788ff5f6', 28);
INSERT INTO reknock_store.catalog VALUES (2, 'leaving', 397178235279900673, 59, '\x011c6281ac2cf70e82cd3977d8ec6454dfcf8698097b34ebe99554f997e433d4c6e2b9218fd63b58db8dc4f9baba500dd92af9a51b650fc6e633a7518806e84bcc46b120c8c40cd0fa084ba9084b220033bd3cd667f1d035ba82eb1a175e43ba152942bf53dbf0ffda9840a731fce5e3c74a0fd15c5568e0a9a7e33c73537d869c4d06824d40c4d6834429ea163683f10f7cabe5dfdf45a5a8b7abd97149a96a3a317358bbaa6ce8631b866f0347d176695c81fd473b7cc97bf86a1c192b4bc4f7c6130d7ecbc01eaef3f26799ffcbdcfe03c00dd042a7e28381c4dbf3b2497ce1939bc97eb431bc5d4c570149fe69286396a86bbd8bba99048ed6f81c70add322bbdb7a29194da954d94392a061d10a5bd798fb20fc70c6089d838622bdf33faa5e5fdbd233073f29257439a1f8d047eeeae339b5e21b26e8801ed6ae024978b97788bd433c30f095b690039011995ca5cc22901d38274b1c474262acf96e2632c751df7c519ec34b34afce46659756051d1acea31d5fdba3151b19cf58a6f798254c2c19cd75b16e70a893fc6b778b018ca22c74412627af7b835153dce7f0fd8fd260c420d43d6433b357ce53ed301dd3e101b7d8d1e53a09d8628629689735448afbf0643ad76065709217f5b7b8036cbbbdc30f79f264927c359c20431215ff4a2922e8bb6eb7ac5d02f6863e5ec0adbe5c15a8190580da5b1892469dbb5f68bd6468e12305d899db314cc2a45046e559242412595ff36bce09fb4824ef259c2ffa43511236c1528f', 19);
INSERT INTO reknock_store.catalog VALUES (5, 'key_4a20e0fdad89be1c', 397178235743373313, 29, '\x0142c02979cd9d8603f73a16d8b829b909d40a95428d2bbcce2a4cd9f7533a624db301b7fe878427feea8e98c61b5306f116c51fd2348920e5a0a7c2280738edcb01cfb415e9c61c0338f9ebb84fefc7ae578b814a38e6507478736839f02217eca4ef814dc851d75affb8b48c1842bac03fa9a952150b56c84771c8048ca1438cf347237e62c27e76fd945a7b6a6cc4d950551496a1a7e09ba40d0f756d7d7a8462c249dda66877e6cfff0da0e0ad93b07e1dd8bbe809ae471b8e6f', NULL);
INSERT INTO reknock_store.catalog VALUES (1, '2', 397178359131406336, 32, '\x01fd1e7e38d62336c4cf0fdfdc70756478389e9f65035d1d46707943b131e961e7e8632a5cf2a7c65f6c7ba137a5b5a04bb68b4cf4fad3810c85c2ab5d807147ec2944c1252eaa123a7a2a8c0b2a56bb', NULL);
INSERT INTO reknock_store.catalog VALUES (2, 'buried', 397178359141893122, 33, '\x016369fe0da3c2e7910b10f2d1da4ec80753c8b37d421d871777856ff96fcd2ca66d94b2533b55610463b37408f5b02242aa78cc6fb9385194122a4de6bcee4eb333ad18b1e1e303fb0e4fb03faaee45a7c189daacedd07d0342563260758a99f07fc3d41b19c56543d5900d59081ef74d523d2937d470caf579cbe9c2646c9d75422d7044f90e26bb3974adf81b7e874aabb3c8ec6da65548710eb5f03be5d16c312f5f634481aa6f60f1b4f9e15b2ef541c275265fdd6d8cd2f27d953b90fd78504d1809cf003df65242e9d369b4cab72aaabf02e5f77649fc10a458d704c0f12507f9512b0fdeab8a4e61bb6edd56ca4b7185111f91926a751fab7fe9ffd51f19a03f0f1eadf4bbadbc0eba4ff0fe875ff568f500bedddfb2a305c59c81e3d6197267004b399cd0dbdf73156621c6ce577d66dafeb6e42e3de90dbb62cb685b06e7bdb76d9245c67c042822e28efe04b79a6835fbb6989bd952706cddc0302e26a01590c4187d0fb9c676aa85a41d8469ac1d658a009c39180d6ffa96840e77a61f6601b23048d8bbfa576be353f4bc06ecb5164ece1083d6912510bf715d5fa6e27d5ff3408b4a1f30f9c54b2d9c2417e16dfd99544913', 33);
INSERT INTO reknock_store.catalog VALUES (2, 'jobs', 397178359141894146, 34, '\x0132e873914cf8ee1e3841b843f7b1ac8840d281640101f9ff1c393775f20a9651ff46def0ce0153fa74be2ab0313981082312ab59e2658a13535fb1f537bbc2f06f1d15c019764770e6f8164f92af0f38c37e76bfcb4575f76d526dc4603284caec24fb41d74f0f17a68a344d025f70fbe1c14569c972b153a72e8a8a19a5e1effdbb19e4da5a21522252b197901b31531d955f4627c4505bd0b071129fb928a75846fa0c28f57a18e05899c9af8cd0647640dc9fec3a3e41e90956be532d7c6e34bb378c02eda90727efe9fb1310500b6a8c65699163fb3ed163b60276122463db54ae541eab1e738a2ef5b26fda27e4835deda04dea12e66f25f648d404e1c8ac24566e49d874baee70bb959c0790ac6c5d2850e08e8ffb7d5fbed1e83ac2e377cbc640df85571c0d7816489b29fedeff45eca808739bc3f952564d5e1fdd0699b4deab4cb8816330c7bcd7b0c7dbcaf9fb395cffe37675b7864d0a58ad3985f029b782e8bb74da62e3a3989d950f1abccdb14c96efecffde7558b8c88475b9a8800cb21574c713a318090d420d8e777a650f785a52e8be777e7b7f9cf3e815fb4381dc1059dd393add323b41d752ac348d6ef14941ff2a548ad276d2c24c', 34);
INSERT INTO reknock_store.catalog VALUES (2, 'brief', 397178359357898754, 35, '\x01cc173c6d93f8edc0a1385bdfbd734f3648385941f0598f1f390eec801c388a3772f24c502f0308ecbf2eaa36c0991f2e4199f7b0e179720a0429f82d315e645521347f6c7fc9304eba64b7a31bd2bb625d7d212cbec7fc1c02d43e35155197b45fffeceefd7de1b4e9208ca46f6744edfd957d0479ddb74cdd7c93fa8b05ec1717ed6fd32114d012c9055668443e487e0afb89901b5cab9812e36ec067b344a2834043ad58bedd020a85b9e346a73a770ffd93eb3ad6c4ab1e79c112739914965c41c275bf3dcb14315c8d24c52cc20924cd0a15f5d91181388677c851ecdf27a0402018f67f8c26f250f862e418f7baf16cb808b9fd38e795b939c5dd1916b3f1d9d467db3a7263c4e2fa1450b8aad4e9740740bbe11e71137b813cb53970163e9c024b9c34568f587d8dd8737d40abb049c3acf1dd0cdd451a6786daeb1e96be38f39afb3271be8a87f457cebc7eb3570d28cbb8c6d4a18bf0cfebe3577bfc198a1c9e75ef52a03271f277f9bb3cf1e8d342561c32bdc29c8beeee2ef9b261aa57d78cbe94906026155134b36b25ccec049e54a983762d9ae1b3c42b30aebf5f09e94493a923b2ce10d6bdc1800f1b90cc5cf50b5ddc74', 35);
INSERT INTO reknock_store.catalog VALUES (2, 'ordered', 397178363678032898, 36, '\x01145d4e00eb7d89d249cbc793b7e6bade6cbdfc908ab3ec6acd4e8f76f01c9eab3c65604401ddfa320f2ab0ba9bfc3511c3b629d7e14f116ba834235322aeb351d6450b89821e523ab59a04b8f1c5b4aa1b04aa86fb3b34cd5df8c06f9bf37b1375ce2aa4d59bc3a66853f4254ff0e3d0dfcd047591a84b04ede6b0f7afe66afe0efb9eb6dcdc1761056e5ef3be83ef7b37423486dc97f376c76ae919e53476660351a080cde241574f8acd686ceeb38ea53ae8970f214ea060a61cb5e06ca823974a5b6711bfd6c504c586fedfa1460ceacb35b9a61bebb565a8c2b803838b1c8965884ec563d63ad50864de0e08ee8ac76783134a4e02aef7c0dafab6bd27d74762b152fb464cda5b513fbfd61cb47625cff71767e794a73b6e12982b5e39a4b2d1b97c37c70a28c20789b3ce77e36ad426436b30b6ea8c806daa55b6af9bb02d0f4a1e8883300a9e20e23aae912ff44654f7704483fde261b79d85f6ff0f6ed47c504e249c5972926dd49a2142fbe0b5479c49db52f45e1be33a558f6ebd157e977a6b0640f90b4c2eebea357d18d27a5c838ccb1d3944a2658406109256e5c70f73445ed20c73d8d485347f797a7cee6d7d353707d9f957cd688181190308e7a3b49ea4faf9ccecb2', 36);
INSERT INTO reknock_store.catalog VALUES (2, 'pushed', 397178363724169218, 39, '\x0156d0ab838e9522e4907bf33de5812427c2ff74bedf2112ae92f699cfe2218b8c7bef509abace7c166d6721fc215c869c385ae98e8ecfb1484dbc1e11c48b712d88cf20c13faf73fb9c40874bf58e7a10fb17bc1c4809ef766b154c3a2698fb1ea6c1f762b30cf7b36712bfde65835c13dbc4ac77952a9d2ea7ef80abe78ef5ddecc91eddbab4bcfe2e3dfcab249d059fc5931e21a5e1e37796beddb2d6320c782a8379deda51a96c10d2584dbc859b6ac0bfc4130de1ee1aa05e74b0ab9149b6ae8196f3375fec5d448e6ca6df9cdd61f5eec94900ad4b9791b7752c8c9ad2aab056d4e567aac97be32054e8466ee24482b18df809d3fe36622a0ba54156effef8cca62fa882078cbde552a694e671d179523342c8e06adab35301d5283eadb5a6664b4f67230c407ad1f5b2d82833bdc8ab2b7957c756edcc2005c22cebe30ff54b40deab0f668cce15e0ddbfa2c960e715aa1eab294adfc6d7edf5d4f9d684de87fea3dbe2d32ac4fe55fa300d523844685848ca24302b8b20e9568f3f8b4c668013b33dbad9a77683e5c6640007f8c564c7a223ee88f667d53aab60260001cc20afefb35ec4bfbbe0a5e284686ebece5d5d1068785a4ba5d1a6a35e364295e1ac8b3e8e9bb2a66b29bb7e5609fecb277937c17dd1e66c17eaa81019d4c6ab72d619c6e5fa4375d3049a311f12c479040ed56d7105ef3cae695779545045957672d9395f8c143fbb2bcc787d2f3b976e2a6f5c1312d4fff9e58b7f6c300e01ba74d74fb76a3839390e168d26aad681d48d145ffd04ff447c1f38a0458d78dede28b7a79fa6843748fb6f098cc14e90ab0374032a03129709a067e5b60c990d19f2ceca1cb1d405b220852a73c9d9ca1bb93a98267843d54968d52e4445fa9b447d4ad94d00fbb2e9765279335e22be4b13b3d5c75d2d9c4e6e9b316592359220216b253a974d335e37797cb97e915fa82d361523ff23d566306abfaa654b26c304846467acf9b6b499c316aa23b4c04e3b27f7b542be94e893996e8bc957938883efafc210b32f', 37);
INSERT INTO reknock_store.catalog VALUES (3, 'healthy', 397178363774501890, 40, '\x01c0dfb8856a42be86dc30784462b3764e0c6d7ebcd8de6c15b803d10b9ec8a2b97300ee1dcae4090f815520f19cae110048e0b384bb4ef0e2cc2baa02fa7266f656d491ec8942401b5f5750a826ddfdac513fdc11feeb95740ad3300d5119bd66d471ad68eebc958160f9deb2af672f05fc2f90057656e56ec2c0769a74b07ceeab8cfb48018d00a9b3ef8fd6a58142d3b10f0a9cda7ab2b3141b7b0bd86fa2f5f68bc5b650e1f67f70fb221ad73026714e0649cd684c7463445d139074d96671e2d1da4ccb766ee5681ff00f3f09191cb967830518bf9ed546dd8fed6cd6576556c342cdc4b790d7ea6ed11f837b888deb72adf4ad7a6302c293943f90ee343cbd2b7746e8a8f42a43e308a4ee66483709250bdbd083de37003de5367203e2289f18e6a348894c9197cb1e0417ff0f108e4167ccaa39c9fc2be71c40101459a56bc312729e4cd1b95bbf3dc3dda2b9a64faa0d56677ec2e8aad48f0ccac2ce6c948ef71c37bab65280fb47bbe73ea4d20023e14a8d59884c9be5e7e5ba493cab807d27f08ef4561a05dad5cdea492e0e31118ae79bed6b73b25423618e2c8a98e422043e145f6b336a798be0b69cb40e6245100e5231887f1244cfa581e111a956c778a4634f97a877b3c21246a29f07903b17d0a217a2dcda3b133d5c205351ead223b0796fc235c738e7a11b4ff2cea7c75bc78190dc2c6da27de3f6f37a8bc97277213404aa85fcc044ca3752', 40);
INSERT INTO reknock_store.catalog VALUES (3, 'failing', 397178363810152450, 41, '\x010859c539cce77816e0d141587f292c1109f5264ff597910449c8b657579796f74d29b55d9a3d55804a9978b4bd14cd59d817e42ec567ce68b88864da90bd26e25abab7cbcb206666df88589f1cb2f4ffc9ce202c02c9d2bb15a0f315fea7fcac76f538182c7d91970ef0a131943ae91a51eae7fe4372ed449fddc95bdda2175fd1327b113c2757b3cbb313f529a71dc4c8d1efc45cfd90fa89242720b28fc67cbfa45de2a6528bcaefb5f00287e179d31af5b32052b1d26ea22c354473f15058b14aa2aa87b15062bc4fbd3df8179198c17f21c45fefd05537c0f4d0c27b5b5a7b878cdd6dc12d4bc11900fcb2c6455b58399cbb46887b22ae0acb03276d81e7fd78723c333f46833f9274288892f96e3948dbda2ee014c4842308adaf7e3e9077510b85afdc9009d63ca1517718871456cdb67070ef44d0db537459295ad08722729849023be897577d0301e20cbbe7e16ac61fa19bcc3531f3099ed98bb41ea1a1390e422de87a07e7cbd8d2a43056995502af4ba8a4e6390682564ea255b4bc246dd6c9a9c04aaf7f34804fbdbfb29ad0a4541652feb5ee4970475168065ab4a91461e943382f810481616d785258413984d50e5256d9a41575efadb9cfb90efcc7d88aba5c6444cbd522f55e292744487c114d10b9300e4794be52316d73f2f766f33b54d934b9d5099859beb677c9e762756fb186a553fb386e44e7e5c5b94852120472a01ef694541f555850d3f43b12f39ce2c68e9c5afd446809eb', 41);
INSERT INTO reknock_store.catalog VALUES (3, 'exhausted', 397178363831123970, 42, '\x01eec088baebddc045f873c26342857d06f436c779a43c14fa8d2f54c5e3883612d953d0b4444e5749e552912df48b9ce82330bf846a2182b03a573f6990e8424c138a873a53be086446046d4fa25e05b4c32a9ce0d7c20f51f5fdc15231c0c30ba8ac9c68fb4e1e897d1372730c6e18069b77702e1ba40dec28cd4e42fa4f37173f3226d03302e63fe23128a0ac83ed73968e9f75b368499103d433b42e085445b6e65236c647d1ae7864dfc1e70aab916816a9ce0359ab2e171461950a1d2032ef546167041bec39f1bb2b537310e0581756c7b885c5a7f4aa0f564c306232602dc9067853663d29891350b1cb47c49ec7ab434bf44123ffc4097d997a6e1a97157ffff0c27112acf8c5e0befca4eb38ad55318737e4294dd89adb05917c8a41a85e71a0579e7acccb303c336acc4eae922e0d5ba2bede26e0ddc3c572c2091acbb44296f7952486f0596f55fe25333507a9242c447d16f5b858061789a970fea828494cd5c178da680cc4439e353c221bacd884f3dde3bd471dc5d1523dba6715398a993e54e11b101d308ece15480ed0f6ce9811758547d493d4d0f376cd2221cf554cacbeadc828db47f40ac8b54831aee8a795c0bc89489aff84743b48b23058d84da74df820c9aad192b993e8c76f6275a4ef255e151554e111ecad427054ba8599d68356767ed37cdecb48bb26dfa864f9f0e15446f57b82517456ef3c7d2ed91d4b203787a3cfa8c0f17356e3be5d7ef2292bd387dcaa7b', 42);
INSERT INTO reknock_store.catalog VALUES (3, 'disabled', 397178363904524290, 44, '\x0170df7b60cd1b50044b07d337dafb6fcba9f643e985419e6dea1c49f799fb40f6ce64f169681f3b2daf3081d54f888876066f88c6ed21beee1fad93c01fd93320879d51715dbb598ed9023f63ee8a6f9eaf1bc344ba1627b26fd109ec59e471fdc821eb0f4a3719ffb57d299db2968ec4bae786b4a3fedc0c2046e158c6265e3b69812d93fd5509d8818e526ebd886e8fc391cd89fc825e8bf3434230259b9fd228a8b7c65f33bc6a721319dbad90b08bd318a097de69a18c7fcfbe6ce06a9bde8ea75241fe788fd8be30f0c279132d9cb8d28f560466f9a04f05048ebb5d547ab252d37624a33d663c44972dd0a2c9cfda41ab944b4eac1b3afe14131d73d7094998efcd5b944b7a36f23a5a0d5278d1103bf604a53b66c96252ff4b838e7f585f1756ca3af01b66c5ece4e89b4fde854c1881f2ce411935f0e1bd8f3fccfddbe80db64fcefa397771fd8dc5ad665273ee3cfbe5c4174739669b313d30eacabf590d2acc691aaf11e2ce44a25efdcc0115850eb0dcf2a4cdfc47356270f2dd732ae9f58dc1268c5fd7bd98117b482693c60a28e8d4a1f2c2da61a6681838ec2c70497fd6b3368432546b8b7637d93c9773570d44c79ea8b25e90133532b3865f88e63045e01a5bcc21acbe7d0d638973791ec3edeef1626634d17b8c71', 44);
INSERT INTO reknock_store.catalog VALUES (3, 'uncertain', 397178363933885442, 45, '\x0133d008690653a415eaa6b1c41b50cf823695f594c69e60a890fa5c86782a629d4e7dc8d91cf6f7eab17f90bd1e4122ddabe2d8085a996466ca08229728ceea8aec5f8f9d52969064cf8e051f33b3d17c3cc50cc0abe8f8d136517a1d856a8b4927a96f8db9e8693fff2a2241814261d85f5fb7112f87e1c76425df942aece82acc0dc08bcb4aa154f41135bbbebf09c4a14e2d7900905d582a35072d71b9f1f137fc57c6cb8a02a6e09c166868c334cf89970209a42fc9c413f65085c60c434319f5a5dc5d6f168fb34b7e8727620a128ae40ae3e8c51b4457c7004ab5b1109e19bd15a3a736d24581a9cf40100f0d6a900f3c576e84ec22437bd3c10c6cfabf0db39aa3b3b1f7138d2a34b1aa610330d5eef6b4a15ae95c3bf75cf147cdbbff9508154ec755b446153924154f04f41ddf247640c244e95c9985d37c966e9daa99ee8e264d1f4d67005eabc5571d5575cace96d8059721411422f85a940413929957fbe3a42c4ce3d8877c81ded51734234a124c559dc6050a2c2e4b484c930dff91801bfbebb909206e7bdc8e47b70322eaf96574900662b0a282dc3685afea40cd3d714bf99e12c38921112df0af47dcb0aba55d7d5baea25ac5c389d0d98fc1166ebb8d15bd29f391084d32949de9f75844c42b5dd4ee466f38e376e4', 45);
INSERT INTO reknock_store.catalog VALUES (3, 'interrupted', 397178363984216066, 46, '\x01f33fcacea4197be3a1a29bad1918405b67e54ffbcc3b23adddfe3c69945d6ca8a3073d4921be13d1f15bf1ab5a7e936c657c5e62892e2bcfec372d00d8673a3db77fccf78288dea67a83b71302548c5087df689b71fd7aafc35825d92f384a56abde60002187d230ff24614f5d56dfdcfde4353169a45752b4558f8447403c36a513384daec691989db72de057a310ac54ed5fdb48b6d56c1f75dc9ccf06d5b8ae3089cd9b69204f6364f1f9c5585533027647f89e4f83c4db190795a84bc29cf5192e79fdfccfa38d571401f4cc1b96d5706e3b3bd57e677b1d7e5f6ac56089d057bf4b30ed364b00a95ba47cfc892b095703cbdcc5391a0a20a9f92a407640ccbffa1684388fafa89fead6ad081b9917233ed1536aeaeb5d525d8c7b3ed4ac6fbdec133470f24320458fe27c8b148d409c6a49f4f1fb4cd8a0a79410fa26ca5dd54bfa7c2009b7db1d760f3fb2dd1727bcd30440b71b411d5e151233c171eec9053670fbed8f4dc4604991698dba236f1ba3f211718321b42e6a4fcc472a3e89b128312b860fabf253e73aba2ddc319d3ba36d75bd810c63ec0ef0d4db0f9ae12217b92751d3c24a10cbaaf698823faf3d9ffd4347e60c275bb1e0efcbb0152d7d26039b21f4e32e50e297cad75766a95140daffa7e5d70862d039525e7f0cec145090d6b857c1704549a03416c1e7cc', 46);
INSERT INTO reknock_store.catalog VALUES (3, 'rejecting', 397178363860484098, 49, '\x01f5920c6bdd4c893983d2d575eedd2375460098d10f96729f1e84334657ed1a1145e77392e94c0e9b5802561ce5bb3eae0c0c3d79dade256c258caf865369ed4f67d5c6cce42e8d8ea54da1a2c706e68a33472346d6a60be982d2f691b8f1f5e493b506bc3a3f323e25e2e84595fa272e1ce2da4f569a4ce2958b7f76dfe56bec1778273f28efb21f965ee78b81542f5f1629a05cd2d3bac7e7c1025aa2696154f7ecb16be3258241ea066c21210146ad3c1f47adbaf706eabdf1b8d56e7ea30ccd164a63d412c15334f3e253855a0e45f31bb9614b57f16a61153dbbb1a2dbff416f06ca559a347f046ba7fb46a4b133bb145c9af499e2b92997628fe408f5eb0e9be1f21ca99b5c922a21b0a297be2505bb1454150175a836da82a3ef11506969aa7d566b61cb78faa9448dc9b5cbe20311f49123c428199cfba6f551bf0f023e66792d83581771002c63e8a395bfe0d88efd5035d480e545595450150c9177c3e9da2e21fcd644e3a2716c1d5f2db6797b86093f6776087bdc0ee96178a4545e746c1771a2963b245d22e91b5ef070a124fd57161ac3847daf515c740550686a7c5cd18197bc31bc71db8777971c0e651cfe3145fc0942f644a6b94bcddf00af8d162f8cdddb074120be9a68e3cda9ec72fcefb9f7b8713847afeb62706180ca4d32d64e2c63f6c897f174a6f169ceb0ae9171ab9e22d568f246c2f64288f085cf9f10a626e83de7588ac796ce2ce04e6e700d2fe33546a8ecf709c86d237366c928f91f32f6280d6943d4f5fbbbd85321e9da55cbbdc175df9a061ffb8fcebfe77ee6c0738551d5312a82a76a10', 43);
INSERT INTO reknock_store.catalog VALUES (3, 'paused', 397178364024061954, 48, '\x01bc07e33a20fb1b4588c84bda46d4c7bf692e00493ef8d2ddf21990e2dc42e9487fcb11580d6c380beaf6c902b8c30c8e2feeca3376971e52ecab2171556ad8fcaebd3a9596eb199fe348c83b4b6690a24f0cd1d7358e9f2eefba8f9b48d949f9fa006e75c7047fe83ce1a093dd61d1999c241e706185d41ac95ac30c84b313f8cfa50b0b84be28b8f90f3d40b8eda88ef8f2c6269518bf0e50a2233f13ac7631adb00366694b042516fcedc263327d5f8ab49ccac9fe5063fb0d3a22c8bc8d14c55df70f32f420105dda41a01c2245deda1e6a9ce1e3bf6a65ec85f23e588b5ab29756515788ea936066d3d5f4eed8c4d6b1ba2f7f343f9c9f44067c95e38a9a1f2031e998566e4be4e516ffa472f7af308e8907c3f589e2f87b3da867515379bfbae69ab55e94da370b883fff1392f5cd3b687c440e7c84c88fd1384ba486fc48b0cc1f9caad2dcab1709246214ee06b485df038da690cc0f485df635bc77875e1efadc7239f9aeb27e0fbfac6aaba6614ff2fc1b84cab9be6c887f0c8045b39e050c011524a8cd15addc893b596880e5e3d533ee1968230ceb15d156c37b370b3376dcdf5c3fe1b2ac75c5121a423820a7f2bf7303e69db61202d9137791f3468c67c15c86ab0205bc80c5ebe63389c2d4d2145f0d960330', 47);
INSERT INTO reknock_store.catalog VALUES (5, 'key_a770c4d2b8c97d69', 397178364818882562, 57, '\x01fb3fac024e47b32bdc2325051b4e83dd6ccac7b668e2be16d310dd26a121ff26b44f93f2cb500bf9f9fdafdb870c6caedeb4c73d6e4086e343f5c779d0a45a5d8ead9e27152161a649271620b47eeb7cb8585139e7da264e6b0e09edf96da5a452fece950a7aea701b7b760e5f7c2f9e6fcd79ee830ffbb06c274c3520e1a68de7a177cca0d1e306b4fdf62f5bf7fa2ff73c84cb7fb8f6f25e0da5284932f6c3fba56a430279eda735c16bc5be2c3e80e0bcd65d740d80ae6402101ade91d664ddf9e9c248c7711741c37e9e7bb444a19560be', NULL);
INSERT INTO reknock_store.catalog VALUES (2, 'inbound', 397178364474950658, 51, '\x011ac1235189f4b699a1d75552395a1a389e68f743a7bdcca27f20ba0a01131f19bc04d3fc8b47ee58cb02000fa18cd09af47382a4a4f55a23a01badaa3b92937cc38b074a26cc37fb6674a2911c0cd9c8efb6488f85bf7eddc20e62ea5cd9841b03f77a27c8c1fb13608b7dd99621cba70ab73eb5957f7e90a1938a7a7649435c9f353e9429e3f778391f7d36fb15ac809cb982340df53a18941db2c9c72548c7a18b5c454c2a3c7cf04dfccb890a3998e616bb9ed367f84d5df53e1e8b8a5993cafe34114dd1cbb2a8403f8ce50366fafc790a88b58b7757b642bb31a686c789c1a6e93efabfa189999ed4d021925ed027429b98c1c19c2623caf85bcd55859228051ce7cf72a6cfde12fe9e7c785736e5de353575f081add0d06096c2804a31ada91db70538a605e6fb56ef7a72a9bed6eacfabfe77190b88e535e390dd75167a1d37c4b00157a51eca69edef50c6ec63d491ad5d87191c9fc58d9311a4edc8aa9c512e8a8b7eb8b0dac0cdab53b395543e0c29703759f5c3258747cecac863cfde66f695ed1b68e51854e38e0bbdfb79e775c127c25316bee97969b48681dc14130e7eaa1a9699dee7bc43c01425a5d5abcd996e4f135e', 51);
INSERT INTO reknock_store.catalog VALUES (3, 'source_partner', 397178364474951682, 52, '\x018386a937b051a3b31c99eee488db071b4fb347d0a1981fdba7c647ce9edbb9f86bd1f6b6ba997f22ec62b89d17380d9b0e8418de3b50eb3363484b417c179599cab22c6adce516f4026d20b1c717c9b67522a31f8bad529ae7bad43019bc8d21823813f7e47126298a9e5f8c0864f4fb91fc331d81f7fa3e9e88a31a96682df8d434c6b53f5208c4c420bfcbb8ac047e88641a6e5759c82fb1b45320b3ac32bfca597e5d9e6dcbac993122144f16d07589080547e2403bd03389f5f6ac9ff3d80b0717a466599716db689767775bb4fda8036b65b10a357c1743d1066737265b87e2fb75cd06a1be48bafa26', 52);
INSERT INTO reknock_store.catalog VALUES (4, 'partner', 397178364474949634, 50, '\x016ecc539c905d0206578835b7c60fb4008dfefd565e41a22956ff4b0400516e9594c9493e0e297d48c3c0b46fbe8d6c6d32d1331af9e841e364eb8eb34cb039b7763115803cce1b77f6e06e4b16d0b6a536316654c19f15233648f48c6be7b99434b24c5f18711714d2ebea9c9cabb4eca5d3014c1b63d096fc63daa36cb3ffc931782bc09fb367455cbac9bad62b7190a6aeca1f4e925eff38ef2bae7893dac40c0c23755ce3b269c5fd9f0bb741d69144b0b43c040d3aae84ab9b874ea30035ba6546ba1f04e2a29fab6d5296e5040aa8106e0aca0e9ac10536bcce092ca3df2bb721d5104b6255fee983f49cb9704e5ec362205f5004bd48c891eca093967d3e32f8c1', NULL);
INSERT INTO reknock_store.catalog VALUES (2, 'ticks', 397178364659499010, 53, '\x0103cf363bc62049a216d3a0dcd76a18c5ceec1965518577fcdd147ce35aa86ee989009dd734ea69d01a80497bae02ca0d59da1b7b4ca5c4a09b45f860862a19137f0788ce008d61cc762a2329f638dbb0188287aa295c17d8524e42946db38ca82f287c0b09b70363b29986afab9215664ac29577352b501c668b1e5f41fe057bfe4482537775ef696f38da17792751ae3426bc4ba4a5fddf237ae7d9ca4fe6ecc5f725ed3b546b07450107d93d07191aaf1a2985493bffe250ffb3433779802592070222963d5ffbe8b96d66137db3b47d642dfe2b02204a68139c183867593f23180567f1f64066f7dfa324c1de2439872750a63c07a64278932df7cd237ef40acdbdedb796f38efd98895e0158a565a7792d14d90d27006d43af544ec72e331b20decf8deb7c1f1ca1231fa4aa2bdee3f3ca60a8bfea01efc632d6f8f8d43e5df5cc40156ed90070042b562d7f76d00a0173c67ead3c48ff3e3da7a61013459e27c1fedce87faefb36697810094ac0604f13e0705d13ddfe3aee352de79b6603f65d22c4e3499c1fb7c4fc526a35f0fc5a41a399c274404c49696456919349dbdc7f46ed943303336decfced6cb9d9ac680891433e904a', 53);
INSERT INTO reknock_store.catalog VALUES (6, 'acme', 397178364793717762, 54, '\x0124eba969fb0326e5407475bc66e6b7d18faa081a8836a9ae532a9349ce388939d3143bf7aace5c7f2056326cd1feaf9e86aea56a1686adecf4656d0c4e1630d80fcb24ee01a3decee6ac21d72282b27344fdc4e9e767dc616df9c034ab36fc5ef69551ae8ef4a5459a4b7922ba4d8fd12c93a2ad43e5ec1f816c6ccc3d8fa21322ef0d8c6656e056518ecc79555f7158b268ac753dcb4c2a7cee34d3a019d64e8fdb6dbd293c838f35110aa603760ea94d122e2babe2919b25d7', NULL);
INSERT INTO reknock_store.catalog VALUES (7, 'walk_05830f9e7aa00002', 397178365475292162, 58, '\x016618ba4e8c044ebd48e8a9b8616eb8fcfcf03f3bac779f614bb8fdab6c17fc8a2513b6b8e139daff090ef5d951fbb04a9344cdab292ca8855c168f5303c72418e62b372cc5bb19bb95e48838d87a0c7d97a7e699599fe9b42a094f56ca574d5d795de3731bad1e22659be6dda19af53333e801b9aa09ab3759973c9bee5f6ab874c2da80132a83276df1f4601334d7b945f5d5c9ae65edf19f636e121bc0d96b89d7fa44b843cfd65d79ef', NULL);
INSERT INTO reknock_store.catalog VALUES (5, 'key_8c3c04a846b01f78', 397178364802105346, 55, '\x0177d66e58ce38644c1fc40272ce19619e71b4eb62d2e997cce906f2f271c93e3f8dca1018922c00964674cc015e3668b32b999878d52299085723c94526a99263f2409f6083176f5e0863a37b382667ba7fb4438867e680eda1847d5f1d2994d7cf25c57a2a5bdeef5e456314af6aa9d8906639e0c5386d6d5f5d2f7ba11d64b95c1b9c93390f6fcf758806b8394c7094a22498ba3d1efb86b7f6dd009e89e0ae9f0a54ad5807ed26f5378d8daa9c7de9ea684f0319fa498ccf864d', NULL);
INSERT INTO reknock_store.catalog_log VALUES (0, 0, -1, '');
INSERT INTO reknock_store.catalog_log VALUES (1, 343510386292476465, 0, 'installation');
INSERT INTO reknock_store.catalog_log VALUES (2, -5626770498141280043, 0, 'installation');
INSERT INTO reknock_store.catalog_log VALUES (3, -7053637113678824011, 1, '1');
INSERT INTO reknock_store.catalog_log VALUES (4, 7084247990154995153, 9, 'globex');
INSERT INTO reknock_store.catalog_log VALUES (5, 8708882639433543262, 11, 'tenant globex');
INSERT INTO reknock_store.catalog_log VALUES (6, -1635987554958429279, 10, 'invoice.paid');
INSERT INTO reknock_store.catalog_log VALUES (7, -8132881501494878772, 11, 'event_type invoice.paid');
INSERT INTO reknock_store.catalog_log VALUES (8, -9143388540692720109, 2, 'limited');
INSERT INTO reknock_store.catalog_log VALUES (9, -7020467339760285561, 11, 'queue limited');
INSERT INTO reknock_store.catalog_log VALUES (10, -1431342124796143280, 4, 'calls');
INSERT INTO reknock_store.catalog_log VALUES (11, 4861967558329656904, 11, 'source calls');
INSERT INTO reknock_store.catalog_log VALUES (12, -2671520898844875677, 4, 'tokens');
INSERT INTO reknock_store.catalog_log VALUES (13, -1997426995374414597, 11, 'source tokens');
INSERT INTO reknock_store.catalog_log VALUES (14, -5281756507369057145, 2, 'reused');
INSERT INTO reknock_store.catalog_log VALUES (15, -5619620790925852057, 2, 'reused');
INSERT INTO reknock_store.catalog_log VALUES (16, -8067487296235086103, 7, 'walk_05830f8025e00001');
INSERT INTO reknock_store.catalog_log VALUES (17, -2833870088800694273, 7, 'walk_05830f8025e00001');
INSERT INTO reknock_store.catalog_log VALUES (18, -5235048032581603799, 2, 'reused');
INSERT INTO reknock_store.catalog_log VALUES (19, 2477660882069337392, 2, 'leaving');
INSERT INTO reknock_store.catalog_log VALUES (20, -7291345274198181276, 2, 'arriving');
INSERT INTO reknock_store.catalog_log VALUES (21, 5909322373972909065, 3, 'fitted');
INSERT INTO reknock_store.catalog_log VALUES (22, -6751742671891783989, 3, 'fitted');
INSERT INTO reknock_store.catalog_log VALUES (23, 2080560479077121337, 3, 'fitted');
INSERT INTO reknock_store.catalog_log VALUES (24, -2923188827505539527, 2, 'tasks');
INSERT INTO reknock_store.catalog_log VALUES (25, 8240013116128113801, 2, 'tasks');
INSERT INTO reknock_store.catalog_log VALUES (26, -9001189839594820515, 2, 'steps');
INSERT INTO reknock_store.catalog_log VALUES (27, 2269164621129649558, 2, 'members');
INSERT INTO reknock_store.catalog_log VALUES (28, -2330902330794789774, 2, 'reminders');
INSERT INTO reknock_store.catalog_log VALUES (29, -8678059016581087751, 5, 'key_4a20e0fdad89be1c');
INSERT INTO reknock_store.catalog_log VALUES (30, -8206732312977848617, 1, '1');
INSERT INTO reknock_store.catalog_log VALUES (31, -7359402485131748117, 1, '1');
INSERT INTO reknock_store.catalog_log VALUES (32, -5881363624136141581, 1, '2');
INSERT INTO reknock_store.catalog_log VALUES (33, 5828956642596749730, 2, 'buried');
INSERT INTO reknock_store.catalog_log VALUES (34, -5884889059990860564, 2, 'jobs');
INSERT INTO reknock_store.catalog_log VALUES (35, 3244278499712733015, 2, 'brief');
INSERT INTO reknock_store.catalog_log VALUES (36, -6964211220760072173, 2, 'ordered');
INSERT INTO reknock_store.catalog_log VALUES (37, -2339438787637938158, 2, 'pushed');
INSERT INTO reknock_store.catalog_log VALUES (38, -9198902002787207456, 2, 'pushed');
INSERT INTO reknock_store.catalog_log VALUES (39, 1992121743922627680, 2, 'pushed');
INSERT INTO reknock_store.catalog_log VALUES (40, -5659415651853035262, 3, 'healthy');
INSERT INTO reknock_store.catalog_log VALUES (41, 6573274519568409850, 3, 'failing');
INSERT INTO reknock_store.catalog_log VALUES (42, -5493985481470033679, 3, 'exhausted');
INSERT INTO reknock_store.catalog_log VALUES (43, -5193227976063127347, 3, 'rejecting');
INSERT INTO reknock_store.catalog_log VALUES (44, 8732475813667474777, 3, 'disabled');
INSERT INTO reknock_store.catalog_log VALUES (45, 71546300463742967, 3, 'uncertain');
INSERT INTO reknock_store.catalog_log VALUES (46, 6193746150627806554, 3, 'interrupted');
INSERT INTO reknock_store.catalog_log VALUES (47, 5882371141393981024, 3, 'paused');
INSERT INTO reknock_store.catalog_log VALUES (48, -5516605043393734759, 3, 'paused');
INSERT INTO reknock_store.catalog_log VALUES (49, 4294773018245360949, 3, 'rejecting');
INSERT INTO reknock_store.catalog_log VALUES (50, -1914397058904682789, 4, 'partner');
INSERT INTO reknock_store.catalog_log VALUES (51, 1289050252604818233, 2, 'inbound');
INSERT INTO reknock_store.catalog_log VALUES (52, 2279338737649688242, 3, 'source_partner');
INSERT INTO reknock_store.catalog_log VALUES (53, -2988198849261998449, 2, 'ticks');
INSERT INTO reknock_store.catalog_log VALUES (54, 8005210630268890457, 6, 'acme');
INSERT INTO reknock_store.catalog_log VALUES (55, 9088060594101492630, 5, 'key_8c3c04a846b01f78');
INSERT INTO reknock_store.catalog_log VALUES (56, -6870606156065611315, 5, 'key_a770c4d2b8c97d69');
INSERT INTO reknock_store.catalog_log VALUES (57, 1712077102419860237, 5, 'key_a770c4d2b8c97d69');
INSERT INTO reknock_store.catalog_log VALUES (58, -6146296766726185227, 7, 'walk_05830f9e7aa00002');
INSERT INTO reknock_store.catalog_log VALUES (59, -2888282839296718305, 2, 'leaving');
INSERT INTO reknock_store.claims VALUES ('held', 'a-token-of-sixteen-characters', 1893460202677, 0, NULL, 1, 0, 1893460202677, NULL);
INSERT INTO reknock_store.claims VALUES ('abandoned', 'a-token-of-sixteen-characters', 1893460202678, 0, NULL, 1, 0, 1893460202678, NULL);
INSERT INTO reknock_store.claims VALUES ('completed', 'a-token-of-sixteen-characters', NULL, 0, 1893456602679, 1, 0, 1893456602679, '{"sent":true}');
INSERT INTO reknock_store.cron_jobs VALUES (397178235531559937, 'every', 1, 0, 1904256541131, NULL, 0, '{"schedule":"@every 3000h","run_at":null,"timezone":null,"url":"http://127.0.0.1:7338/2/cron","queue":null,"event_type":null,"payload":null,"tenant":null,"timeout":null,"retries":null,"max_runs":null}', '\x01e0f1df8420ea5d4ec58d6c7d341390192fbb92a536bae5982d67b513ad71d59e2989bf0e65217a8f7fd93d1a72c6b3f37704d8804113c7f373f367afc19c2d4b32b533', NULL);
INSERT INTO reknock_store.cron_jobs VALUES (397178364634333186, 'hourly', 1, 0, 1893459600000, NULL, 0, '{"schedule":"0 * * * *","run_at":null,"timezone":"Europe/Berlin","url":null,"queue":"ticks","event_type":null,"payload":null,"tenant":null,"timeout":null,"retries":null,"max_runs":null}', NULL, 'ticks');
INSERT INTO reknock_store.cron_jobs VALUES (397178364734996482, 'paused', 2, 1, NULL, NULL, 0, '{"schedule":"0 * * * *","run_at":null,"timezone":null,"url":null,"queue":null,"event_type":"healthy","payload":"{\"version\":1}","tenant":null,"timeout":null,"retries":null,"max_runs":null}', NULL, NULL);
INSERT INTO reknock_store.cron_jobs VALUES (397178364774843394, 'once', 1, 0, 1893460202759, NULL, 0, '{"schedule":null,"run_at":"2030-01-01T01:10:02.759Z","timezone":null,"url":"http://127.0.0.1:7338/cron","queue":null,"event_type":null,"payload":null,"tenant":null,"timeout":null,"retries":2,"max_runs":null}', NULL, NULL);
INSERT INTO reknock_store.cron_runs VALUES (397178364659500034, 397178364634333186, 1893456602702, 1, NULL);
INSERT INTO reknock_store.dedup VALUES ('\xe8420505d6d7009132e1a650bbe786a7', 397178235112130561, 1893542940931);
INSERT INTO reknock_store.dedup VALUES ('\x63786b5706efe4477d1dd4de61c5aad7', 397178235718207489, 1895166141220);
INSERT INTO reknock_store.dedup VALUES ('\x1e8c3132fe88fe4c4d916f0ccdfb2fca', 397178359196419074, 1893543000099);
INSERT INTO reknock_store.dedup VALUES ('\xa40f4a4e02633a4a5f8c475c29446e7c', 397178364659501058, 1893543002704);
INSERT INTO reknock_store.dedup VALUES ('\x2b3866a1eda969f666fb1c7a6b8f6d35', 397178364785329154, 1893543002764);
INSERT INTO reknock_store.follow_ups VALUES (397178235537852417, 1, 0, 'default', 0, 397178235556726785, NULL, 0, NULL, NULL, 'undone', NULL, '\x016a1d41f5e1913b654f605de57cda10c477afc40391505bd90b1bb0cb61f62d9a54aa015a8437619d5801b767b3e73ee47ef2cf6746f88a21292915a121266e7f9911b84233182552515cd12d306cef7924d5f80327bc466fdfffeb71428c58c7ecf9a72cb477dc0704ac8f8d6f538cdd6cf9e6d31e52e959b161ca9945cef9038c8d1a146bec98f4791fbaee11ff8b32');
INSERT INTO reknock_store.follow_ups VALUES (397178235537850369, 0, 0, 'default', 0, 397178235556726785, NULL, 1, 397178235598669825, 397178235598668801, 'steps', NULL, NULL);
INSERT INTO reknock_store.follow_ups VALUES (397178235537851393, 0, 2, 'default', 0, 397178235598668801, NULL, 0, NULL, NULL, 'http://127.0.0.1:7338', NULL, '\x01c5162adc4bea478c22f2211813cc9f0b12eeff3c3973c605f7e981a91165adcb425af40e6d076177f3fd3b935246aa9811e2a5fe567c882f537435d93c91e78ffa44956ad36e271b912c6f3a24ccc1dfddf10825adfada1ec251fcad1fb285ba7b649a6e4422d74cc7c3313af75d21519387216fcdea1a4c9927fef5e5ac6d49964ec1a54f79e0e885e282725a187874804c390f6df3e2dc1c905de464353270dd147326b8461dae43031b45b6e86c9231581a81dd3dc56e8b903f76eea85c7edb8196556fec38');
INSERT INTO reknock_store.follow_ups VALUES (397178235686748161, 0, 0, 'default', 0, 397178235625933825, NULL, 0, NULL, NULL, 'joined', NULL, '\x0116cd87cbf2e6d2e5e677b0e7769c2d7e8fe146d6bcb84926f352344036b17b3aab4dca86db3756b71a47e82ecc49b98c6c081c66d08e4878b6e6a040d14096577178e223d3c940b99cdcff7ca53759436059bba0a11a72c8d010cc98f033539e06372f4a59971edeac7d42577c120051d3af9daf94b16941e5bf8f17ee4aa498d3950a5c6e5dc8d8bb486263cd3a4a04');
INSERT INTO reknock_store.follow_ups VALUES (397178359274012674, 3, 0, 'default', 0, 397178359265625090, NULL, 1, 397178359274015746, 397178359274014722, 'buried', NULL, NULL);
INSERT INTO reknock_store.former_urls VALUES (6674212078780181060, 'globex', 1893456541094, '\x0198e2add5496c24012728f74c5ffae0b46ce0d14b1f4277ea8a7fa8ae5c24e2606ab2838d93bfe6816b4b1ebefd339050e71ef53f16c72db0ef5e84b666a116');
INSERT INTO reknock_store.heartbeats VALUES (2, 2109531961, 2);
INSERT INTO reknock_store.history VALUES (-2, 1893456540000, 0, '{"0":1,"1":11,"2":1,"5":2,"6":1,"8":1,"9":1,"25":2,"28":1,"42":1,"60":2,"61":1,"80":17,"82":2,"83":1,"1000":1,"1001":3,"1999":3,"2018":1,"2022":1,"2999":47,"3005":1,"3006":1,"3009":1,"3999":20}');
INSERT INTO reknock_store.history VALUES (8, 1893456000000, 0, '{"1":2,"2":1,"80":3}');
INSERT INTO reknock_store.history VALUES (8, 1893456600000, 59188, '{}');
INSERT INTO reknock_store.history VALUES (14, 1893456000000, 0, '{"8":1,"28":1,"80":1,"1000":1}');
INSERT INTO reknock_store.history VALUES (19, 1893456000000, 0, '{"1":4,"80":4}');
INSERT INTO reknock_store.history VALUES (19, 1893456600000, 59086, '{}');
INSERT INTO reknock_store.history VALUES (21, 1893456000000, 0, '{"1":1,"6":1,"9":1,"42":1,"61":1,"80":2,"82":2,"83":1,"1001":1,"1999":1,"3009":1,"3999":9}');
INSERT INTO reknock_store.history VALUES (21, 1893456600000, 58986, '{}');
INSERT INTO reknock_store.history VALUES (24, 1893456000000, 0, '{"1":1,"80":1}');
INSERT INTO reknock_store.history VALUES (24, 1893456600000, 58969, '{}');
INSERT INTO reknock_store.history VALUES (26, 1893456000000, 0, '{"1":1,"5":1,"25":1,"60":1,"80":2,"1001":1,"1999":1,"2018":1,"2999":20,"3006":1,"3999":6}');
INSERT INTO reknock_store.history VALUES (26, 1893456600000, 58934, '{}');
INSERT INTO reknock_store.history VALUES (27, 1893456000000, 0, '{"1":2,"5":1,"25":1,"60":1,"80":3,"1001":1,"1999":1,"2022":1,"2999":27,"3005":1,"3999":5}');
INSERT INTO reknock_store.history VALUES (27, 1893456600000, 58912, '{}');
INSERT INTO reknock_store.history VALUES (28, 1893456000000, 0, '{"0":1,"80":1}');
INSERT INTO reknock_store.history VALUES (-2, 1893456600000, 59188, '{"0":12,"1":9,"2":2,"3":3,"4":1,"5":2,"6":5,"7":1,"8":1,"25":2,"27":1,"28":1,"40":1,"41":1,"42":3,"60":2,"61":14,"62":1,"80":36,"82":22,"83":15,"84":3,"86":1,"1000":3,"1001":6,"1999":6,"2009":1,"2018":1,"2999":29,"3002":1,"3004":1,"3006":1,"3008":2,"3009":2,"3011":1,"3012":7,"3016":1,"3018":1,"3999":176}');
INSERT INTO reknock_store.history VALUES (-1, 1893456600000, 0, '{"0":1,"80":1}');
INSERT INTO reknock_store.history VALUES (33, 1893456600000, 0, '{"1":1,"80":1}');
INSERT INTO reknock_store.history VALUES (34, 1893456600000, 0, '{"0":1,"1":2,"3":1,"5":1,"6":1,"8":1,"25":1,"28":1,"42":1,"60":1,"61":1,"80":7,"1000":1,"1001":2,"1999":2,"2018":1,"2999":20,"3002":1,"3009":1,"3999":11}');
INSERT INTO reknock_store.history VALUES (35, 1893456600000, 0, '{"6":1,"41":1,"80":1,"1000":1}');
INSERT INTO reknock_store.history VALUES (36, 1893456600000, 0, '{"2":2,"3":1,"80":3}');
INSERT INTO reknock_store.history VALUES (37, 1893456600000, 0, '{"1":1,"80":1}');
INSERT INTO reknock_store.history VALUES (40, 1893456600000, 0, '{"5":1,"25":1,"60":1,"80":1,"82":1,"83":1,"1001":1,"1999":1,"2009":1,"2999":9,"3009":1,"3999":9}');
INSERT INTO reknock_store.history VALUES (41, 1893456600000, 0, '{"0":10,"61":10,"80":10,"82":10,"83":10,"3004":1,"3008":1,"3011":1,"3012":7,"3999":107}');
INSERT INTO reknock_store.history VALUES (42, 1893456600000, 0, '{"6":1,"40":1,"61":1,"80":1,"82":1,"83":1,"1001":1,"1999":1,"3006":1,"3999":6}');
INSERT INTO reknock_store.history VALUES (43, 1893456600000, 0, '{"6":1,"42":1,"61":1,"80":1,"82":1,"83":1,"1001":1,"1999":1,"3016":1,"3999":16}');
INSERT INTO reknock_store.history VALUES (44, 1893456600000, 0, '{"1":1,"6":1,"42":1,"61":1,"80":2,"82":2,"83":1,"1001":1,"1999":1,"3008":1,"3999":8}');
INSERT INTO reknock_store.history VALUES (45, 1893456600000, 0, '{"4":1,"62":1,"80":1,"82":1,"83":1,"3018":1,"3999":19}');
INSERT INTO reknock_store.history VALUES (46, 1893456600000, 0, '{"3":1,"80":1,"82":1}');
INSERT INTO reknock_store.history VALUES (47, 1893456600000, 0, '{"1":2,"7":1,"27":1,"80":3,"82":3,"1000":1}');
INSERT INTO reknock_store.history VALUES (51, 1893456600000, 0, '{"1":1,"80":1,"82":1}');
INSERT INTO reknock_store.history VALUES (52, 1893456600000, 0, '{"1":1,"80":1,"82":1}');
INSERT INTO reknock_store.history VALUES (53, 1893456600000, 0, '{"1":1,"80":1}');
INSERT INTO reknock_store.joins VALUES (397178235665778689, 'open', 0, 1, 0, 0, 0, NULL, NULL, 1894061341195, NULL);
INSERT INTO reknock_store.joins VALUES (397178235625933825, 'closed', 1, 1, 1, 0, 0, '\xd4049a29f7a1aa597aa67e2941c9c5ab', NULL, NULL, NULL);
INSERT INTO reknock_store.lane_health VALUES (42, '{"failures":1,"lone_culprit":397178363854193666,"failing_since":"2030-01-01T00:10:02.326Z","last_failed_at":"2030-01-01T00:10:02.326Z","next_probe_at":null,"probe_gap":0,"held_until":null,"disabled":false}');
INSERT INTO reknock_store.lane_health VALUES (43, '{"failures":0,"lone_culprit":null,"failing_since":"2030-01-01T00:10:02.352Z","last_failed_at":"2030-01-01T00:10:02.352Z","next_probe_at":null,"probe_gap":0,"held_until":null,"disabled":false}');
INSERT INTO reknock_store.lane_health VALUES (44, '{"failures":0,"lone_culprit":null,"failing_since":"2030-01-01T00:10:02.364Z","last_failed_at":"2030-01-01T00:10:02.364Z","next_probe_at":null,"probe_gap":0,"held_until":null,"disabled":true}');
INSERT INTO reknock_store.lane_health VALUES (45, '{"failures":1,"lone_culprit":397178363965342722,"failing_since":"2030-01-01T00:10:02.392Z","last_failed_at":"2030-01-01T00:10:02.392Z","next_probe_at":null,"probe_gap":0,"held_until":null,"disabled":false}');
INSERT INTO reknock_store.lane_health VALUES (41, '{"failures":10,"lone_culprit":null,"failing_since":"2030-01-01T00:10:02.311Z","last_failed_at":"2030-01-01T00:10:02.562Z","next_probe_at":"2030-01-01T00:10:07.562Z","probe_gap":5,"held_until":null,"disabled":false}');
INSERT INTO reknock_store.lanes VALUES (8, 2, 'limited', 8, NULL, NULL);
INSERT INTO reknock_store.lanes VALUES (14, 2, 'reused', 14, 1893456540975, NULL);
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
INSERT INTO reknock_store.ledger VALUES (397178235112130561, 397178235112129537, 'default', NULL, 'k', NULL, NULL, NULL, 7, 0, NULL, 1893456540931, NULL, NULL, 14, 14, 8, NULL, 1894666140931, 0, 1893456540987, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.ledger VALUES (397178235344913409, 397178235344912385, 'globex', 21, NULL, NULL, NULL, NULL, 18, 0, NULL, 1893456541042, NULL, NULL, NULL, 21, 6, 2, 1894061341042, 1, 1893456541051, 0, '{"at":"2030-01-01T00:09:01.085Z","note":"they know"}', NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.ledger VALUES (397178235556726785, 397178235556725761, 'default', NULL, NULL, NULL, NULL, NULL, 6704, 0, NULL, 1893456541143, NULL, NULL, 26, 26, 5, NULL, 1894666141143, 1, 1893456541163, 256, NULL, 6, NULL, '\x22646f6e6522', NULL);
INSERT INTO reknock_store.ledger VALUES (397178235625932801, 397178235625931777, 'default', NULL, NULL, NULL, NULL, NULL, 8, 0, NULL, 1893456541176, 397178235625933825, NULL, 27, 27, 5, NULL, 1894666141176, 1, 1893456541203, 0, NULL, 5, NULL, '\x22646f6e6522', NULL);
INSERT INTO reknock_store.ledger VALUES (397178359196419074, 397178359196418050, 'default', NULL, 'job-1', 'first', NULL, NULL, 7, 0, NULL, 1893456600099, NULL, NULL, 34, 34, 5, NULL, 1894666200099, 1, 1893456600119, 0, NULL, 9, NULL, '\x22646f6e6522', NULL);
INSERT INTO reknock_store.ledger VALUES (397178359265625090, 397178359265624066, 'default', NULL, NULL, NULL, NULL, NULL, 6, 0, NULL, 1893456600132, NULL, NULL, 34, 34, 6, 2, 1894666200132, 1, 1893456600136, 256, NULL, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.ledger VALUES (397178359322248194, 397178359322247170, 'default', NULL, NULL, NULL, NULL, NULL, 11, 0, NULL, 1893456600159, NULL, NULL, 34, 34, 8, NULL, 1894666200159, 0, 1893456600164, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.ledger VALUES (397178359357900802, 397178359357899778, 'default', NULL, NULL, NULL, NULL, NULL, 9, 0, NULL, 1893456600176, NULL, NULL, 35, 35, 6, 1, 1893456601176, 0, 1893456602191, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.ledger VALUES (397178363803862018, 397178363803860994, 'default', 40, NULL, NULL, 'order_7', 1, 13, 0, NULL, 1893456602296, NULL, NULL, NULL, 40, 5, NULL, 1894061402296, 1, 1893456602305, 0, NULL, 9, 200, '\x7468616e6b732000ff', 390365783637373450);
INSERT INTO reknock_store.ledger VALUES (397178363854193666, 397178363854192642, 'default', 42, NULL, NULL, 'order_7', 1, 13, 0, NULL, 1893456602320, NULL, NULL, NULL, 42, 6, 0, 1894061402320, 1, 1893456602326, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.ledger VALUES (397178363887748098, 397178363887747074, 'default', 43, NULL, NULL, 'order_7', 1, 13, 0, NULL, 1893456602336, NULL, NULL, NULL, 43, 6, 2, 1894061402336, 1, 1893456602352, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.ledger VALUES (397178363929691138, 397178363929690114, 'default', 44, NULL, NULL, 'order_7', 1, 13, 0, NULL, 1893456602356, NULL, NULL, NULL, 44, 6, 2, 1894061402356, 1, 1893456602364, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.ledger VALUES (397178364080686082, 397178364080685058, 'default', 47, NULL, NULL, 'order_7', 1, 13, 0, NULL, 1893456602428, NULL, NULL, NULL, 47, 7, NULL, 1894061402428, 0, 1893456602440, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.listing_log VALUES (1356220282231471872, '\x02cccae8ffc0a8d9c4dd010a01828880a3d0f3c3c105a8e7c0a0c8c38ace340a01828880a3d0f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (1356220282231471873, '\x02d296e7bcc2bdeba7b2010a01828080b8e1f3c3c105d2b9ecf6eab7fdf1270a01828080b8e1f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (1356220282231471874, '\x01b4a2b0eeb6dcf8e885010a01828880b8e1f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (1356220282231471875, '\x02d296e7bcc2bdeba7b2010a01828080c3e1f3c3c10582a6bbdae9e7b4b8730a01828080c3e1f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (1356220282231471876, '\x02d296e7bcc2bdeba7b2010a01828080d0e1f3c3c105daf0e4fceb81ba8d540a01828080d0e1f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (1356220282231471877, '\x02d296e7bcc2bdeba7b2010a01828080e0e1f3c3c1059eebc1f68891ab92c4010a01828080e0e1f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (1356220282231471878, '\x02d296e7bcc2bdeba7b2010a01828080f4e1f3c3c105f6b2a1f280c8b3f89e010a01828080f4e1f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (1356220282231471879, '\x02d296e7bcc2bdeba7b2010a0182808085e2f3c3c105faeaf8e0daf2f6c38c010a0182808085e2f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (1356220282231471880, '\x02d296e7bcc2bdeba7b2010a018280809ee2f3c3c105baadf2de9887aced270a018280809ee2f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (1356220282231471881, '\x02d296e7bcc2bdeba7b2010a01828080bce2f3c3c105c28ad8dfd194ef9d470a01828080bce2f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (1356220282231471882, '\x02d296e7bcc2bdeba7b2010a01828080c8e2f3c3c105c28ad8dfd194ef9d470a01828080c8e2f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (1356220282231471883, '\x02d296e7bcc2bdeba7b2010a01828080d0e2f3c3c105c28ad8dfd194ef9d470a01828080d0e2f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (1356220282231471884, '\x02d296e7bcc2bdeba7b2010a01828080d2e2f3c3c105aef8a2d6aded95d39b010a01828080d2e2f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (1356220282231471885, '\x02d296e7bcc2bdeba7b2010a01828080b2e3f3c3c105f6b2a1f280c8b3f89e010a01828080b2e3f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (1356220282231471886, '\x02d296e7bcc2bdeba7b2011a09828080b6e3f3c3c1058010801080108010801080108010801082a6bbdae9e7b4b8731a09828080b6e3f3c3c10580108010801080108010801080108010', '\x00');
INSERT INTO reknock_store.listing_log VALUES (1356220282231471887, '\x02d296e7bcc2bdeba7b2010a0182808091e4f3c3c105ee9696d0b2f8acf781010a0182808091e4f3c3c105', '\x00');
INSERT INTO reknock_store.listing_log VALUES (1356220282231471888, '\x01feacfefea0b883e7c6010a018280808ce5f3c3c105', '\x00');
INSERT INTO reknock_store.listings VALUES (3554353842453215785, 397178235344912385, 1893456600088, '\x02818080f282f0c3c10580808045');
INSERT INTO reknock_store.listings VALUES (5672783792247929942, 397178235625932801, 1893456600088, '\x01819080f883f0c3c105');
INSERT INTO reknock_store.listings VALUES (6394067997413282440, 397178235556726785, 1893456600088, '\x01819080d783f0c3c105');
INSERT INTO reknock_store.listings VALUES (6424339745849796009, 397178235344912385, 1893456600088, '\x02818080f282f0c3c10580808045');
INSERT INTO reknock_store.listings VALUES (7371612123370266723, 397178235344912385, 1893456600088, '\x02818080f282f0c3c10580808045');
INSERT INTO reknock_store.live VALUES (397178235065992193, 397178235065991169, 'default', NULL, NULL, NULL, 'a', NULL, 4, 0, NULL, 1893456540909, NULL, NULL, 8, 8, 1, NULL, 1894666140909, 0, NULL, 0, NULL, 1893456540909, 1894666140909, 0, NULL, NULL, NULL, 13, 397178235065992193, '\xf5108501f2f00d00ef1b595bd2cde81e', 1);
INSERT INTO reknock_store.live VALUES (397178235080672257, 397178235080671233, 'default', NULL, NULL, NULL, 'a', NULL, 4, 0, NULL, 1893456540916, NULL, NULL, 8, 8, 2, NULL, 1894666140916, 0, NULL, 128, NULL, 1893456540916, 1894666140916, 0, NULL, NULL, NULL, 13, 397178235080672257, '\xf5108501f2f00d00ef1b595bd2cde81e', 0);
INSERT INTO reknock_store.live VALUES (397178235103740929, 397178235103739905, 'default', NULL, NULL, NULL, 'b', NULL, 4, 0, NULL, 1893456540927, NULL, NULL, 8, 8, 1, NULL, 1894666140927, 0, NULL, 0, NULL, 1893456540927, 1894666140927, 0, NULL, NULL, NULL, 13, 397178235103740929, '\x17f0c903dbebfbae47b5a76fea438256', 2);
INSERT INTO reknock_store.live VALUES (397178235298776065, 397178235298775041, 'default', NULL, NULL, NULL, NULL, NULL, 7, 0, NULL, 1893456541020, NULL, NULL, 19, 19, 1, NULL, 1894666141020, 0, NULL, 0, NULL, 1893456541020, 1894666141020, 0, NULL, NULL, NULL, 19, 397178235298776065, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178235305067521, 397178235305066497, 'default', NULL, NULL, NULL, NULL, NULL, 7, 0, NULL, 1893456541023, NULL, NULL, 19, 19, 1, NULL, 1894666141023, 0, NULL, 0, NULL, 1893456541023, 1894666141023, 0, NULL, NULL, NULL, 19, 397178235305067521, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178235313456129, 397178235313455105, 'default', NULL, NULL, NULL, NULL, NULL, 7, 0, NULL, 1893456541027, NULL, NULL, 19, 19, 1, NULL, 1894666141027, 0, NULL, 0, NULL, 1893456541027, 1894666141027, 0, NULL, NULL, NULL, 19, 397178235313456129, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178235489616897, 397178235489615873, 'globex', 21, NULL, NULL, NULL, NULL, 18, 0, NULL, 1893456541111, NULL, NULL, NULL, 21, 1, NULL, 1894061341111, 0, NULL, 0, NULL, 1893456541111, 1894061341111, 0, NULL, NULL, NULL, 23, 397178235489616897, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178235525268481, 397178235525267457, 'default', NULL, NULL, NULL, NULL, NULL, 1, 0, NULL, 1893456541128, NULL, 4613449261345520549, 24, 8386110884539269144, 1, NULL, 1894666141128, 0, NULL, 0, NULL, 1893456541128, 1894666141128, 0, NULL, NULL, NULL, 25, 397178235525268481, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178235598668801, 397178235598667777, 'default', NULL, NULL, NULL, NULL, NULL, 2256, 0, NULL, 1893456541163, NULL, NULL, 26, 26, 1, NULL, 1894666141163, 0, NULL, 256, NULL, 1893456541163, 1894666141163, 0, NULL, NULL, NULL, 26, 397178235598668801, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178235644806145, 397178235644805121, 'default', NULL, NULL, NULL, NULL, NULL, 8, 0, NULL, 1893456541185, 397178235625933825, NULL, 27, 27, 1, NULL, 1894666141185, 0, NULL, 0, NULL, 1893456541185, 1894666141185, 0, NULL, NULL, NULL, 27, 397178235644806145, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178235665777665, 397178235665776641, 'default', NULL, NULL, NULL, NULL, NULL, 6, 0, NULL, 1893456541195, 397178235665778689, NULL, 27, 27, 1, NULL, 1894666141195, 0, NULL, 0, NULL, 1893456541195, 1894666141195, 0, NULL, NULL, NULL, 27, 397178235665777665, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178235718207489, 397178235718206465, 'default', NULL, NULL, NULL, NULL, NULL, 7, 0, '{"job_key":"trial-7"}', 1893956541220, NULL, NULL, 28, 28, 0, NULL, 1895166141220, 0, NULL, 0, NULL, 1893956541220, 1893956541220, 0, NULL, NULL, NULL, 28, 397178235718207489, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178359274014722, 397178359265624066, 'default', NULL, NULL, NULL, NULL, NULL, 6, 0, '{"dead_letter_of":{"first":397178359265625090,"queue":"jobs","attempts":0}}', 1893456600136, NULL, NULL, 33, 33, 1, NULL, 1894666200136, 0, NULL, 0, NULL, 1893456600136, 1894666200136, 0, NULL, NULL, NULL, 34, 397178359274014722, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178359280305154, 397178359280304130, 'default', NULL, NULL, NULL, NULL, NULL, 11, 0, NULL, 1893456600139, NULL, NULL, 34, 34, 3, NULL, 1894666200139, 1, NULL, 0, NULL, 1893456600139, 1893460200148, 0, 1893456600148, NULL, NULL, 34, 397178359280305154, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178359307568130, 397178359307567106, 'default', NULL, NULL, NULL, NULL, NULL, 7, 0, NULL, 1893456600152, NULL, NULL, 34, 34, 1, NULL, 1894666200152, 0, NULL, 0, NULL, 1893456600152, 1894666200152, 0, NULL, NULL, NULL, 34, 397178359307568130, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178359315956738, 397178359315955714, 'default', NULL, NULL, NULL, NULL, NULL, 8, 5, NULL, 1893456600156, NULL, NULL, 34, 34, 1, NULL, 1894666200156, 0, NULL, 0, NULL, 1893456600156, 1894666200156, 0, NULL, NULL, NULL, 34, 397178359315956738, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178359318053890, 397178359318052866, 'default', NULL, NULL, NULL, NULL, NULL, 9, 0, NULL, 1893463600157, NULL, NULL, 34, 34, 0, NULL, 1894673200157, 0, NULL, 0, NULL, 1893463600157, 1893463600157, 0, NULL, NULL, NULL, 34, 397178359318053890, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363699004418, 397178363699003394, 'default', NULL, NULL, NULL, 'g', NULL, 8, 0, NULL, 1893456602246, NULL, NULL, 36, 36, 2, NULL, 1894666202246, 0, NULL, 128, NULL, 1893456602246, 1894666202246, 0, NULL, NULL, '\x595a0ec1b1edaa64d69ecd1d56ed19ce', 36, 397178363699004418, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363719975938, 397178363719974914, 'default', NULL, NULL, NULL, 'g', NULL, 7, 0, NULL, 1893456602256, NULL, NULL, 36, 36, 2, NULL, 1894666202256, 0, NULL, 128, NULL, 1893456602256, 1894666202256, 0, NULL, NULL, '\x595a0ec1b1edaa64d69ecd1d56ed19ce', 36, 397178363719975938, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363764016130, 397178363764015106, 'default', NULL, NULL, NULL, NULL, NULL, 8, 0, NULL, 1893456602277, NULL, NULL, 37, 37, 1, NULL, 1894666202277, 0, NULL, 0, NULL, 1893456602277, 1894666202277, 0, NULL, NULL, NULL, 39, 397178363764016130, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363686421506, 397178363686420482, 'default', NULL, NULL, NULL, 'g', NULL, 6, 0, NULL, 1893456602240, NULL, NULL, 36, 36, 3, NULL, 1894666202240, 1, NULL, 0, NULL, 1893456602240, 1893460202280, 0, 1893456602280, NULL, '\x595a0ec1b1edaa64d69ecd1d56ed19ce', 36, 397178363686421506, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363826930690, 397178363826929666, 'default', 41, NULL, NULL, 'order_7', 1, 13, 0, NULL, 1893456602307, NULL, NULL, NULL, 41, 0, NULL, 1894061402307, 1, NULL, 0, NULL, 1893460256386, 1893460256386, 1, NULL, NULL, NULL, 41, 397178363826930690, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178363965342722, 397178363965341698, 'default', 45, NULL, NULL, 'order_7', 1, 13, 0, NULL, 1893456602373, NULL, NULL, NULL, 45, 4, NULL, 1894061402373, 1, NULL, 0, NULL, 1893456602373, NULL, 0, NULL, NULL, NULL, 45, 397178363965342722, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178364017771522, 397178364017770498, 'default', 46, NULL, NULL, 'order_7', 1, 13, 0, NULL, 1893456602398, NULL, NULL, NULL, 46, 3, NULL, 1894061402398, 1, NULL, 0, NULL, 1893456602398, NULL, 0, 1893456602398, 2, NULL, 46, 397178364017771522, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178364105851906, 397178364105850882, 'default', 47, NULL, NULL, 'order_7', 3, 13, 0, NULL, 1893456602440, NULL, NULL, NULL, 47, 1, NULL, 1894061402440, 0, NULL, 0, NULL, 1893456602440, 1894061402440, 0, NULL, NULL, '\x38f3ecd756dc8e166f968a60af5e96d9', 49, 397178364105851906, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178364122629122, 397178364122628098, 'default', 47, NULL, NULL, NULL, NULL, 13, 0, NULL, 1893456602448, NULL, NULL, NULL, 47, 1, NULL, 1894061402448, 0, NULL, 0, NULL, 1893456602448, 1894061402448, 0, NULL, NULL, NULL, 49, 397178364122629122, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178364328150018, 397178364328148994, 'default', 44, NULL, NULL, 'order_7', 2, 13, 0, NULL, 1893456602546, NULL, NULL, NULL, 44, 1, NULL, 1894061402546, 0, NULL, 0, NULL, 1893456602546, 1894061402546, 0, NULL, NULL, NULL, 49, 397178364328150018, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178364336538626, 397178364336537602, 'default', 41, NULL, NULL, 'order_7', 2, 13, 0, NULL, 1893456602550, NULL, NULL, NULL, 41, 0, NULL, 1894061402550, 1, NULL, 0, NULL, 1893460234708, 1893460234708, 1, NULL, NULL, NULL, 49, 397178364336538626, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178364336540674, 397178364336539650, 'default', 41, NULL, NULL, 'order_7', 3, 13, 0, NULL, 1893456602550, NULL, NULL, NULL, 41, 0, NULL, 1894061402550, 1, NULL, 0, NULL, 1893460406025, 1893460406025, 1, NULL, NULL, NULL, 49, 397178364336540674, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178364336542722, 397178364336541698, 'default', 41, NULL, NULL, 'order_7', 4, 13, 0, NULL, 1893456602550, NULL, NULL, NULL, 41, 0, NULL, 1894061402550, 1, NULL, 0, NULL, 1893460326938, 1893460326938, 1, NULL, NULL, NULL, 49, 397178364336542722, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178364336544770, 397178364336543746, 'default', 41, NULL, NULL, 'order_7', 5, 13, 0, NULL, 1893456602550, NULL, NULL, NULL, 41, 0, NULL, 1894061402550, 1, NULL, 0, NULL, 1893460385805, 1893460385805, 1, NULL, NULL, NULL, 49, 397178364336544770, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178364336546818, 397178364336545794, 'default', 41, NULL, NULL, 'order_7', 6, 13, 0, NULL, 1893456602550, NULL, NULL, NULL, 41, 0, NULL, 1894061402550, 1, NULL, 0, NULL, 1893460253884, 1893460253884, 1, NULL, NULL, NULL, 49, 397178364336546818, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178364336548866, 397178364336547842, 'default', 41, NULL, NULL, 'order_7', 7, 13, 0, NULL, 1893456602550, NULL, NULL, NULL, 41, 0, NULL, 1894061402550, 1, NULL, 0, NULL, 1893460333531, 1893460333531, 1, NULL, NULL, NULL, 49, 397178364336548866, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178364659501058, 397178364659500034, 'default', NULL, 'cron_05830f9e48800002:manual:fbf689759228ecc889942f92dd92f019', NULL, NULL, NULL, 2, 0, NULL, 1893456602704, NULL, NULL, 53, 53, 1, NULL, 1894666202704, 0, NULL, 0, NULL, 1893456602704, 1894666202704, 0, NULL, NULL, NULL, 53, 397178364659501058, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178235279902721, 397178235279901697, 'default', NULL, NULL, NULL, NULL, NULL, 7, 0, NULL, 1893456541011, NULL, NULL, 20, 20, 1, NULL, 1894666203116, 0, NULL, 1024, NULL, 1893456603116, 1894666203116, 0, NULL, NULL, NULL, 59, 397178365523525634, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178364336555010, 397178364336553986, 'default', 41, NULL, NULL, 'order_7', 10, 14, 0, NULL, 1893456602550, NULL, NULL, NULL, 41, 0, NULL, 1894061402550, 1, NULL, 0, NULL, 1893460229242, 1893460229242, 1, NULL, NULL, NULL, 49, 397178364336555010, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178364336550914, 397178364336549890, 'default', 41, NULL, NULL, 'order_7', 8, 13, 0, NULL, 1893456602550, NULL, NULL, NULL, 41, 0, NULL, 1894061402550, 1, NULL, 0, NULL, 1893460251221, 1893460251221, 1, NULL, NULL, NULL, 49, 397178364336550914, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178364336552962, 397178364336551938, 'default', 41, NULL, NULL, 'order_7', 9, 13, 0, NULL, 1893456602550, NULL, NULL, NULL, 41, 0, NULL, 1894061402550, 1, NULL, 0, NULL, 1893460534379, 1893460534379, 1, NULL, NULL, NULL, 49, 397178364336552962, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178364527379458, 397178364527378434, 'default', 52, NULL, NULL, NULL, NULL, 88, 0, NULL, 1893456602641, NULL, NULL, 51, 51, 1, NULL, 1894666202641, 0, NULL, 8, NULL, 1893456602641, 1894666202641, 0, NULL, NULL, NULL, 52, 397178364527379458, NULL, 0);
INSERT INTO reknock_store.live VALUES (397178364785329154, 397178364785328130, 'acme', NULL, 'hook-1', NULL, NULL, NULL, 10, 0, '{"retry":{"max_attempts":3},"timeout":60,"on_unknown":"hold"}', 1893460202764, NULL, 4613449261345520549, NULL, 2549395048133718171, 0, NULL, 1894065002764, 0, NULL, 0, NULL, 1893460202764, 1893460202764, 0, NULL, NULL, NULL, 53, 397178364785329154, NULL, 0);
INSERT INTO reknock_store.messages VALUES (397178235065991169, 'default', NULL, NULL, NULL, NULL, 'a', NULL, NULL, NULL, NULL, 4, NULL, 0, NULL, NULL, NULL, 0, '\x22613122', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178235080671233, 'default', NULL, NULL, NULL, NULL, 'a', NULL, NULL, NULL, NULL, 4, NULL, 0, NULL, NULL, NULL, 0, '\x22613222', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178235103739905, 'default', NULL, NULL, NULL, NULL, 'b', NULL, NULL, NULL, NULL, 4, NULL, 0, NULL, NULL, NULL, 0, '\x22623122', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178235112129537, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x22666972737422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178235279901697, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x226d6f76656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178235298775041, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x226d6f76656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178235305066497, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x226d6f76656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178235313455105, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x226d6f76656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178235344912385, 'globex', '\x7243f02594dbf2c753c2c4254dc582df', NULL, 'evt_05830f802e400001', 'invoice.paid', NULL, NULL, '["fitted"]', NULL, NULL, 8, NULL, 0, NULL, NULL, NULL, 0, '\x7b226964223a317d', NULL, NULL, '{"x-region":"eu"}');
INSERT INTO reknock_store.messages VALUES (397178235489615873, 'globex', '\x2d7c5f2d69bd1c8ee780ed0c5fac23a7', NULL, 'evt_05830f8036e00001', 'invoice.paid', NULL, NULL, '["fitted"]', NULL, NULL, 8, NULL, 0, NULL, NULL, NULL, 0, '\x7b226964223a327d', NULL, NULL, '{"x-region":"eu"}');
INSERT INTO reknock_store.messages VALUES (397178235525267457, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, NULL, 0, NULL, '\x015cef9fc49ba8228576b2030c47dfdda1497bce22a73f2e337ab5ad798d7b7116899e9fb23a514309e9621b727ea564b59a45549070178329eea125f93d6334273343', NULL, 0, '\x31', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178235556725761, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x22666972737422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178235598667777, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8, NULL, 0, NULL, NULL, NULL, 0, '\x227365636f6e6422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178235625931777, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8, NULL, 0, NULL, NULL, NULL, 0, '\x22636c6f73656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178235644805121, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8, NULL, 0, NULL, NULL, NULL, 0, '\x22636c6f73656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178235665776641, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 6, NULL, 0, NULL, NULL, NULL, 0, '\x226f70656e22', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178235718206465, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x226c6174657222', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178359196418050, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x2261636b656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178359265624066, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 6, NULL, 0, NULL, NULL, NULL, 0, '\x226465616422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178359280304130, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 11, NULL, 0, NULL, NULL, NULL, 0, '\x226162616e646f6e656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178359307567106, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x22726561647922', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178359315955714, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8, NULL, 0, NULL, NULL, NULL, 0, '\x22757267656e7422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178359318052866, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9, NULL, 0, NULL, NULL, NULL, 0, '\x2264656c6179656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178359322247170, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 11, NULL, 0, NULL, NULL, NULL, 0, '\x2263616e63656c6c656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178359357899778, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9, NULL, 0, NULL, NULL, NULL, 0, '\x226578706972656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363686420482, 'default', NULL, NULL, NULL, NULL, 'g', NULL, NULL, NULL, NULL, 6, NULL, 0, NULL, NULL, NULL, 0, '\x226865616422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363699003394, 'default', NULL, NULL, NULL, NULL, 'g', NULL, NULL, NULL, NULL, 8, NULL, 0, NULL, NULL, NULL, 0, '\x227365636f6e6422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363719974914, 'default', NULL, NULL, NULL, NULL, 'g', NULL, NULL, NULL, NULL, 7, NULL, 0, NULL, NULL, NULL, 0, '\x22746869726422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363764015106, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8, NULL, 0, NULL, NULL, NULL, 0, '\x2270757368656422', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363803860994, 'default', '\xcbd116ee5efa80ab7ed2781d405d18a2', NULL, 'evt_16a8404e19d3adf0d1fe3d80f77e7826', 'healthy', 'order_7', 1, '["healthy"]', NULL, NULL, 13, NULL, 0, '\x5fed29575456da5b524c9a306e8673d4', NULL, NULL, 0, '\x7b2276657273696f6e223a317d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363826929666, 'default', '\x8b00ee830bf43058b24a9c6d72025117', NULL, 'evt_bc2d80897f0c8a40a60d63c496087bd6', 'failing', 'order_7', 1, '["failing"]', NULL, NULL, 13, NULL, 0, '\x3bdeb12d06d25654edb04ab45f36d6c5', NULL, NULL, 0, '\x7b2276657273696f6e223a317d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363854192642, 'default', '\x9a117e9008fcfefc45f52cf951218287', NULL, 'evt_fb63aa9f634b45ae25411f1681982a77', 'exhausted', 'order_7', 1, '["exhausted"]', NULL, NULL, 13, NULL, 0, '\xd2dd0c85089fc6919eebb954e07e2961', NULL, NULL, 0, '\x7b2276657273696f6e223a317d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363887747074, 'default', '\x6b1b1129487f31c58f705bf2c0e93bb1', NULL, 'evt_21ce93b822fc001715ef30fb8533216a', 'rejecting', 'order_7', 1, '["rejecting"]', NULL, NULL, 13, NULL, 0, '\x98cb60a657d35f430d830e2bbbbd6179', NULL, NULL, 0, '\x7b2276657273696f6e223a317d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363929690114, 'default', '\xf1babb986ec95e6e698c907c02d94f35', NULL, 'evt_92fd8843d1794608151b67610cb4260a', 'disabled', 'order_7', 1, '["disabled"]', NULL, NULL, 13, NULL, 0, '\x02a6d471c3b9ec512cdf257fcba00efd', NULL, NULL, 0, '\x7b2276657273696f6e223a317d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178363965341698, 'default', '\x402873d419c3be5bf576364aef7c146a', NULL, 'evt_b4fd343722e1c4a9cb96a349f35aaa10', 'uncertain', 'order_7', 1, '["uncertain"]', NULL, NULL, 13, NULL, 0, '\xdc016b49accf820002fef46ce0d44b0d', NULL, NULL, 0, '\x7b2276657273696f6e223a317d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178364017770498, 'default', '\xb03bf834af68ea265b10944cfeeb9254', NULL, 'evt_fbfb010b2469a0b1edcc94c020aa3ef3', 'interrupted', 'order_7', 1, '["interrupted"]', NULL, NULL, 13, NULL, 0, '\x94090ef0189826d92f1bdaea75bf4118', NULL, NULL, 0, '\x7b2276657273696f6e223a317d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178364080685058, 'default', '\xde1f808ca3be0faedf0c06c068362f49', NULL, 'evt_5697d7ed493e6268ce622ee38ad15a03', 'paused', 'order_7', 1, '["paused"]', NULL, NULL, 13, NULL, 0, '\x6dad3de24c2116353dfceabff670d474', NULL, NULL, 0, '\x7b2276657273696f6e223a317d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178364105850882, 'default', '\xbd72ddec8ece7506fe87dbb4116829f7', NULL, 'evt_a1d551b82cdf84131d5af59074d5818d', 'paused', 'order_7', 3, '["paused"]', NULL, NULL, 13, NULL, 0, '\x6e92082bc96a824f09bbb9e17fe97f01', NULL, NULL, 0, '\x7b2276657273696f6e223a337d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178364122628098, 'default', '\xb9f4c686f0ef6cb3f29577b29d40c846', NULL, 'binary', 'paused', NULL, NULL, '["paused"]', NULL, 'application/x-odd', 13, NULL, 0, '\xac9c56cd707fe1db395e0c39fc9079c2', NULL, 'sha256_9197ee93b6b6d938a67d27d4509e580995d76018927cbb657641a31eb09e0d65', 0, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178364126822402, 'default', '\xfb52086467cabd9c2c1cafb2380a8280', NULL, 'erased', 'unheard', NULL, NULL, '[]', NULL, NULL, 9, NULL, 0, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178364328148994, 'default', '\x106604c1a76dcb7b31a34b097a52a33a', NULL, 'evt_ec55c74d3d65b1c9d06f9c64d850301a', 'disabled', 'order_7', 2, '["disabled"]', NULL, NULL, 13, NULL, 0, '\xf12b31853ee6fd449cee69040405a752', NULL, NULL, 0, '\x7b2276657273696f6e223a327d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178364336543746, 'default', '\x0f5f88eeff9a8811b7a6d614c366fe76', NULL, 'evt_5ff04888275dd5db5d7016f888c5d575', 'failing', 'order_7', 5, '["failing"]', NULL, NULL, 13, NULL, 0, '\x26c2d3c76ee9e256eb7750cea3647842', NULL, NULL, 0, '\x7b2276657273696f6e223a357d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178364336549890, 'default', '\x18e84c7322c624437ddc01a480b3d819', NULL, 'evt_2e208d5dd1d88a03edad980ef967e940', 'failing', 'order_7', 8, '["failing"]', NULL, NULL, 13, NULL, 0, '\x25408bb44425f8a3168d36a07a067873', NULL, NULL, 0, '\x7b2276657273696f6e223a387d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178364336553986, 'default', '\x377ec43b2bcd52da126f6a8f5a8bd715', NULL, 'evt_d7f52aed92d61d3eb78cf8149c4d20b5', 'failing', 'order_7', 10, '["failing"]', NULL, NULL, 14, NULL, 0, '\x49ca729d68e4485243674edc579626d7', NULL, NULL, 0, '\x7b2276657273696f6e223a31307d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178364336551938, 'default', '\x92a5f0a0318f89f9e6a1be6251d4b682', NULL, 'evt_988e40aebaf31db0485069d9e61f792b', 'failing', 'order_7', 9, '["failing"]', NULL, NULL, 13, NULL, 0, '\x34868a743027dd943bcf462a5bdbc6b2', NULL, NULL, 0, '\x7b2276657273696f6e223a397d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178364336547842, 'default', '\xa7f522a36aea1f3424a23d9a2a019f13', NULL, 'evt_04159933a3639356e10a4426420aa3d5', 'failing', 'order_7', 7, '["failing"]', NULL, NULL, 13, NULL, 0, '\x64d0582785299ebf8ca71e31c0302a42', NULL, NULL, 0, '\x7b2276657273696f6e223a377d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178364336539650, 'default', '\xb6b58dac7b838b08a7fd5053debe2937', NULL, 'evt_4bf990e9d83c38da472dbdaae3fd78c1', 'failing', 'order_7', 3, '["failing"]', NULL, NULL, 13, NULL, 0, '\x8b0783c6e9a2fe56577c9353f68d7626', NULL, NULL, 0, '\x7b2276657273696f6e223a337d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178364336545794, 'default', '\xd150792b2100185123999b9f7ac99533', NULL, 'evt_71e80b6fc6709c40a70f6f55c075d4d6', 'failing', 'order_7', 6, '["failing"]', NULL, NULL, 13, NULL, 0, '\xb0115221aefe7e75c5675671cb4c3ad3', NULL, NULL, 0, '\x7b2276657273696f6e223a367d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178364336537602, 'default', '\xe4dbfb10357d17d92afd70f7deba0187', NULL, 'evt_96d1db2e967bc0eee7549baa11d648a3', 'failing', 'order_7', 2, '["failing"]', NULL, NULL, 13, NULL, 0, '\xd36843d04325238916d52c1518957d15', NULL, NULL, 0, '\x7b2276657273696f6e223a327d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178364336541698, 'default', '\xfbd2d20377a1b7969dc3705b790f5f40', NULL, 'evt_0fcd06b7998079acf3e17d9daf38c380', 'failing', 'order_7', 4, '["failing"]', NULL, NULL, 13, NULL, 0, '\x7d3ce1946ff591fe56085a8189d7c799', NULL, NULL, 0, '\x7b2276657273696f6e223a347d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178364527378434, 'default', '\x6dbf756d8fc3b5b0676fef3d96f6980a', 'partner', 'in_1', NULL, NULL, NULL, '["source_partner"]', NULL, '', 13, NULL, 0, NULL, NULL, NULL, 0, '\x7b226964223a22696e5f31227d', NULL, NULL, '{"x-signature":"c536d34bd14631c17bd52df8ec8d7f4657729b7bdbfdb777092f6c31b3acfb8c"}');
INSERT INTO reknock_store.messages VALUES (397178364659500034, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, NULL, 0, NULL, NULL, NULL, 0, '\x7b7d', NULL, NULL, NULL);
INSERT INTO reknock_store.messages VALUES (397178364785328130, 'acme', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 10, NULL, 0, NULL, '\x01d1c24d87457b142ef9828f27ca450372a4ba690c34eca79c954754468c8594be51c456a298d1091fe095d3e00b649b1f2a825bb5a50a1e6e41c5cb59aecde04d541b9de6842ef36cbca5dae20712662d53b11d340642166791705c7b290e', NULL, 0, '\x22615c75303030306222', NULL, NULL, NULL);
INSERT INTO reknock_store.meta VALUES ('listings', 0);
INSERT INTO reknock_store.meta VALUES ('format', 2);
INSERT INTO reknock_store.meta VALUES ('last_node', 2);
INSERT INTO reknock_store.order_groups VALUES ('\x595a0ec1b1edaa64d69ecd1d56ed19ce', 397178363686421506, 397178363719975939, NULL, NULL, NULL, 0);
INSERT INTO reknock_store.order_groups VALUES ('\x38f3ecd756dc8e166f968a60af5e96d9', 397178364105851906, 397178364105851907, 3, 397178364105850882, NULL, 49);
INSERT INTO reknock_store.payloads VALUES ('sha256_9197ee93b6b6d938a67d27d4509e580995d76018927cbb657641a31eb09e0d65', 13, 1893456602445, 'application/x-odd', '\xfffe0020616e79206279746573');
INSERT INTO reknock_store.rejections VALUES (397178359148183554, 'outbox', 2, '{"reason":"invalid_request","source":"sqlite:/tmp/.tmpIZoNDT/application.db","message":"missing field `type` at line 1 column 2","count":1,"operation":"event.publish","content_type":null,"event":null,"admitted_at":null}', '\x7b7d');
INSERT INTO reknock_store.rejections VALUES (397178364552544258, 'partner/strangers', 0, '{"reason":"bad_signature","source":"partner","message":"no signature matches the body and secret","count":1,"operation":null,"content_type":null,"event":null,"likely_cause":"`secrets` does not hold the secret that the provider uses for this URL, or something on the way changes the body","admitted_at":null}', NULL);
INSERT INTO reknock_store.rejections VALUES (397178364567224322, 'partner/bodies', 89, '{"reason":"invalid_shape","source":"partner","message":"the body does not meet the source''s `schema` at \"\": \"id\" is a required property","count":1,"operation":null,"content_type":"","event":{"event_id":"evt_f13ac17bfd89312bc3f180822deba5e0","event_type":null,"subject":null,"version":null},"attributes":{"x-signature":"4728cd6c7bafadc16d4bbe7b2278eb619ab903692993db1163a438ef721452f9"},"admitted_at":null}', '\x7b226b696e64223a226f6464227d');
INSERT INTO reknock_store.tallies VALUES (-3, 'globex', '{"1":1,"6":1,"9":1}');
INSERT INTO reknock_store.tallies VALUES (8, '', '{"1":2,"2":1,"80":3}');
INSERT INTO reknock_store.tallies VALUES (14, '', '{"8":1,"28":1,"80":1,"1000":1}');
INSERT INTO reknock_store.tallies VALUES (19, '', '{"1":4,"80":4}');
INSERT INTO reknock_store.tallies VALUES (21, '', '{"1":1,"6":1,"9":1,"42":1,"61":1,"80":2,"82":2,"83":1,"1001":1,"1999":1,"3009":1,"3999":9}');
INSERT INTO reknock_store.tallies VALUES (24, '', '{"1":1,"80":1}');
INSERT INTO reknock_store.tallies VALUES (26, '', '{"1":1,"5":1,"25":1,"60":1,"80":2,"1001":1,"1999":1,"2018":1,"2999":20,"3006":1,"3999":6}');
INSERT INTO reknock_store.tallies VALUES (27, '', '{"1":2,"5":1,"25":1,"60":1,"80":3,"1001":1,"1999":1,"2022":1,"2999":27,"3005":1,"3999":5}');
INSERT INTO reknock_store.tallies VALUES (28, '', '{"0":1,"80":1}');
INSERT INTO reknock_store.tallies VALUES (-3, 'acme', '{"0":1}');
INSERT INTO reknock_store.tallies VALUES (-3, 'default', '{"0":10,"1":3,"3":1,"4":1,"5":1,"6":3,"7":1,"10":2,"11":16,"12":3,"13":2,"15":3,"16":2,"18":2}');
INSERT INTO reknock_store.tallies VALUES (-2, '', '{"0":13,"1":20,"2":3,"3":3,"4":1,"5":4,"6":6,"7":1,"8":2,"9":1,"25":4,"27":1,"28":2,"40":1,"41":1,"42":4,"60":4,"61":15,"62":1,"80":53,"82":24,"83":16,"84":3,"86":1,"1000":4,"1001":9,"1999":9,"2009":1,"2018":2,"2022":1,"2999":76,"3002":1,"3004":1,"3005":1,"3006":2,"3008":2,"3009":3,"3011":1,"3012":7,"3016":1,"3018":1,"3999":196}');
INSERT INTO reknock_store.tallies VALUES (-1, '', '{"0":1,"80":1}');
INSERT INTO reknock_store.tallies VALUES (33, '', '{"1":1,"80":1}');
INSERT INTO reknock_store.tallies VALUES (34, '', '{"0":1,"1":2,"3":1,"5":1,"6":1,"8":1,"25":1,"28":1,"42":1,"60":1,"61":1,"80":7,"1000":1,"1001":2,"1999":2,"2018":1,"2999":20,"3002":1,"3009":1,"3999":11}');
INSERT INTO reknock_store.tallies VALUES (34, 'first', '{"5":1,"25":1,"60":1,"80":1,"1001":1,"1999":1,"2018":1,"2999":20,"3009":1,"3999":9}');
INSERT INTO reknock_store.tallies VALUES (35, '', '{"6":1,"41":1,"80":1,"1000":1}');
INSERT INTO reknock_store.tallies VALUES (36, '', '{"2":2,"3":1,"80":3}');
INSERT INTO reknock_store.tallies VALUES (37, '', '{"1":1,"80":1}');
INSERT INTO reknock_store.tallies VALUES (40, '', '{"5":1,"25":1,"60":1,"80":1,"82":1,"83":1,"1001":1,"1999":1,"2009":1,"2999":9,"3009":1,"3999":9}');
INSERT INTO reknock_store.tallies VALUES (41, '', '{"0":10,"61":10,"80":10,"82":10,"83":10,"3004":1,"3008":1,"3011":1,"3012":7,"3999":107}');
INSERT INTO reknock_store.tallies VALUES (42, '', '{"6":1,"40":1,"61":1,"80":1,"82":1,"83":1,"1001":1,"1999":1,"3006":1,"3999":6}');
INSERT INTO reknock_store.tallies VALUES (43, '', '{"6":1,"42":1,"61":1,"80":1,"82":1,"83":1,"1001":1,"1999":1,"3016":1,"3999":16}');
INSERT INTO reknock_store.tallies VALUES (44, '', '{"1":1,"6":1,"42":1,"61":1,"80":2,"82":2,"83":1,"1001":1,"1999":1,"3008":1,"3999":8}');
INSERT INTO reknock_store.tallies VALUES (45, '', '{"4":1,"62":1,"80":1,"82":1,"83":1,"3018":1,"3999":19}');
INSERT INTO reknock_store.tallies VALUES (46, '', '{"3":1,"80":1,"82":1}');
INSERT INTO reknock_store.tallies VALUES (47, '', '{"1":2,"7":1,"27":1,"80":3,"82":3,"1000":1}');
INSERT INTO reknock_store.tallies VALUES (51, '', '{"1":1,"80":1,"82":1}');
INSERT INTO reknock_store.tallies VALUES (52, '', '{"1":1,"80":1,"82":1}');
INSERT INTO reknock_store.tallies VALUES (53, '', '{"1":1,"80":1}');
INSERT INTO reknock_store.tally_log VALUES (397178365523526658, '\x0226000101012800010102');
INSERT INTO reknock_store.walks VALUES (397178235204403201, 397178235112130562, 1, 1893456540996);
INSERT INTO reknock_store.walks VALUES (397178365475291138, 397178235279902722, 1, NULL);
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
