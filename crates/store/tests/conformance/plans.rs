//! Each hot query and each list reads the index meant for it, whatever the planner believes.

use reknock_core::delivery::{Delivery, Phase, State};
use reknock_core::health::Health;
use reknock_core::{Id, LaneId, Time, Word};
use reknock_store::{
    Access, CatalogKind, Changes, CronJob, Cutoffs, DeliveryFilter, Direction, Front, IdRange,
    LaneRecord, Message, MessageFilter, Store, WalkProgress,
};
use reknock_testkit::{StoreKind, connect, on_both_stores};

use crate::explain::{Plans, explaining, summary};
use crate::{
    Fixture, attempt, catalog_change, catalog_entry, cron_run, delivery, digest, failing, fan_out,
    lane, message,
};

on_both_stores!(queries_use_their_indexes);

/// As many subscribers as an installation may have.
const CATALOG_ROWS: i64 = 100_000;
const OTHER_ROWS: i64 = 3000;

const LANE: LaneId = LaneId(1);
const FEW: [Id; 2] = [Id(-1), Id(7)];
const NEWEST: Direction = Direction::NewestFirst;

struct Checker {
    store: Store,
    plans: Plans,
    kind: StoreKind,
    stage: &'static str,
    faults: Vec<String>,
}

impl Checker {
    /// An expectation that ends in `~` reads few rows, and may sort them. An index with a `?` is
    /// read only if the others have given something to look for.
    fn compare(&mut self, call: &str, expected: &str) {
        let plans = std::mem::take(&mut *self.plans.lock().unwrap());
        let mut found = summary(&plans);
        if expected.ends_with('~') {
            found.remove("sort");
        }
        let mut needed = Vec::new();
        for index in expected.trim_end_matches('~').split(' ') {
            match index.strip_suffix('?') {
                Some(optional) => drop(found.remove(optional)),
                None => needed.push(index),
            }
        }
        let found = Vec::from_iter(found).join(" ");
        if found != needed.join(" ") {
            let stage = self.stage;
            let fault = format!("{stage}: {call}: expected {expected}, found {found}\n{plans:#?}");
            self.faults.push(fault);
        }
    }
}

/// Runs an operation of `Tx`, or with `changes.` one of `Changes`, and rolls it back.
macro_rules! expect {
    ($checker:ident, $indexes:expr, changes.$($call:tt)+) => {
        let mut changes = Changes::default();
        changes.$($call)+;
        $checker.store.begin(Access::Write).await.unwrap().apply(changes).await.unwrap();
        $checker.compare(stringify!($($call)+), $indexes);
    };
    ($checker:ident, $indexes:expr, $($call:tt)+) => {
        $checker.store.begin(Access::Write).await.unwrap().$($call)+.await.unwrap();
        $checker.compare(stringify!($($call)+), $indexes);
    };
}

impl Checker {
    async fn check_writer(&mut self) {
        expect!(self, "live_ready", lock_ready(&[(LANE, 10)]));
        let front = Front {
            priority: 0,
            round: 0,
            due_at: Time(5),
        };
        expect!(self, "live_ready", lock_ready_from(&[(LANE, front, 10)]));
        expect!(self, "live_ready", ready_lanes(LaneId::BEFORE_ALL, 10));
        expect!(self, "live_ready", oldest_ready(&[LANE]));
        expect!(self, "live_timers", lock_oldest_due(Time(1)..=Time(5), 10));
        expect!(self, "live_timers", lock_newest_due(Time(5), 10));
        expect!(self, "joins_timers live_timers", next_wake_after(Time(5)));
        expect!(self, "live_delayed", first_delays("", 10));
        expect!(
            self,
            "live_delayed",
            lock_due_of(&["a".into()], Time(5), 10)
        );
        expect!(self, "live_ready", ready_tenants(&[LANE]));
        expect!(self, "live_out", pushes_out());
        expect!(self, "ledger_pkey live_pkey~", lock_deliveries(&FEW));
        expect!(self, "live_group", lock_successors(&[(digest(1), 1)]));
        expect!(self, "live_group", lock_waiting_members(&[digest(1)], 10));
        expect!(self, "order_groups_pkey~", lock_groups(&[digest(1)]));
        expect!(self, "dedup_pkey~", lock_dedup(&[digest(1)]));
        expect!(self, "claims_pkey~", lock_claims(&["a".into()]));
        expect!(self, "messages_pkey payloads_pkey", messages(&FEW));
        expect!(self, "walks_pkey", try_lock_walk(Id(1)));
        expect!(self, "fan_outs_walk", fan_outs(Id(1), Id(0), 10));
        expect!(self, "fan_outs_pkey", changes.remove_fan_outs(&FEW));
    }

    async fn check_flows(&mut self) {
        let share = digest(1);
        let all = IdRange::ALL;
        expect!(self, "follow_ups_owner~", lock_waiting_follow_ups(&FEW));
        expect!(self, "follow_ups_owner", follow_ups_of(Id(1), 10));
        expect!(self, "follow_ups_made", follow_up_that_made(Id(1)));
        expect!(self, "follow_ups_failed", failed_follow_ups(all, 10));
        expect!(self, "joins_name", joins_named(&["a".into()]));
        expect!(self, "joins_pkey~", lock_joins(&FEW));
        expect!(self, "joins_timers", due_joins(Time(5), 10));
        expect!(self, "lanes_pkey~", lock_limited_queues(&[LANE]));
        expect!(self, "live_held", running_in(&[LANE]));
        expect!(self, "live_share", admitted_to(&[share]));
        expect!(self, "live_share", lock_next_for_room(&[(share, 10)]));
        expect!(self, "live_share", lock_last_ready(share, 10));
        expect!(self, "live_ready", first_rounds(&[(LANE, 0)]));
        expect!(self, "live_share", last_rounds(&[(share, 0)]));
    }

    async fn check_catalog(&mut self) {
        let kind = CatalogKind::Subscriber;
        let recent = CATALOG_ROWS - 1;
        let next = [catalog_change(CATALOG_ROWS + 1)];
        let healthy = Health::default();
        expect!(self, "end_of_catalog_log meta_pkey", catalog_version());
        expect!(self, "catalog_log_pkey", catalog_log(recent));
        expect!(self, "catalog_version", catalog_changed_since(recent));
        expect!(self, "catalog_pkey", catalog_page(kind, "", 10));
        expect!(
            self,
            "catalog_version",
            sealed_page(&reknock_store::SEALED_COLUMNS[0], recent)
        );
        expect!(self, "lane_health_pkey", troubled_among(&[LANE]));
        expect!(self, "lanes_name", lane_named(kind, "1"));
        expect!(self, "lanes_pkey", lanes(&[LANE]));
        expect!(self, "cron_jobs_queue", cron_jobs_with_queues(Some("rare")));
        expect!(self, "catalog_pkey", changes.remove_from_catalog(kind, "1"));
        expect!(self, "catalog_log_pkey", changes.log_catalog_changes(&next));
        expect!(self, "lane_health_pkey", changes.put_health(LANE, &healthy));
        expect!(
            self,
            "lane_health_pkey lanes_pkey",
            changes.end_lane(LANE, Time(5))
        );
    }

    async fn check_reads(&mut self) {
        expect!(self, "attempts_pkey ledger_pkey~", attempts(&FEW, 10));
        let of_identities = match self.kind {
            StoreKind::Sqlite => "identities_pkey listing_log_pkey? messages_pkey?~",
            StoreKind::Postgres => "messages_identity~",
        };
        expect!(self, of_identities, lock_events(&[digest(1)]));
        expect!(self, of_identities, events_between(digest(1), digest(2)));
        expect!(self, "messages_about", reports_about(&FEW));
        expect!(self, "cron_jobs_pkey", cron_jobs(Id::MAX, 10));
        expect!(self, "cron_jobs_queue", cron_jobs_with_queues(None));
        expect!(self, "cron_runs_job", cron_runs(Id(1), Id::MAX, 10));
        expect!(self, "history_pkey", history(&[LANE], Time(0)));
        expect!(self, "tallies_pkey", folded_tallies(Some(&[LANE])));
        expect!(self, "walks_pkey", walks(&FEW));
    }

    async fn check_services(&mut self) {
        expect!(self, "cron_jobs_due", due_cron_jobs(Time(5), 10));
        expect!(self, "cron_jobs_due", next_cron_tick());
        expect!(self, "tally_log_pkey", tally_log_after(Id(0)));
        expect!(self, "tally_log_pkey", take_from_tally_log(&FEW));
        expect!(self, "lanes_deleted", deleted_lanes(Time(5), LANE, 10));
        expect!(
            self,
            "lanes_pkey tallies_pkey",
            changes.forget_lanes(&[LANE])
        );
        expect!(self, "ledger_pkey", prune_ledger(IdRange::ALL, Time(0), 10));
        expect!(self, "ledger_age", prune_late_endings(Time(0), 10));
        expect!(self, "listings_age", prune_listings(Time(0), Time(0), 10));
        expect!(
            self,
            "fan_outs_message ledger_message ledger_pkey live_message live_pkey messages_pkey~",
            prune_messages(&FEW, &FEW)
        );
        expect!(
            self,
            "messages_payload payloads_age",
            prune_payloads(Time(0), 10)
        );
        let indexes = "alarms_age audit_pkey claims_age cron_runs_failed damage_age dedup_age \
            former_urls_age history_age joins_age order_groups_age rejections_pkey walks_age";
        expect!(self, indexes, prune_small_tables(Cutoffs::default(), 10));
    }

    async fn check_delivery_lists(&mut self, state: State) {
        let table = if state >= State::Succeeded {
            "ledger"
        } else {
            "live"
        };
        let is_out = matches!(state, State::Running | State::Uncertain);
        let of_state = if state > State::Succeeded {
            "trouble"
        } else {
            "pkey"
        };
        let any = || DeliveryFilter {
            states: vec![state],
            ..DeliveryFilter::default()
        };
        let rare_lane = Some(LaneId(2));
        for (mut index, filter) in [
            (of_state, any()),
            (
                of_state,
                DeliveryFilter {
                    tenant: Some("default".into()),
                    ..any()
                },
            ),
            (
                "tenant",
                DeliveryFilter {
                    tenant: rare(),
                    for_tenant_key: true,
                    ..any()
                },
            ),
            (
                "queue",
                DeliveryFilter {
                    queue: rare_lane,
                    tenant: rare(),
                    ..any()
                },
            ),
            (
                "subscriber",
                DeliveryFilter {
                    subscriber: rare_lane,
                    tenant: rare(),
                    ..any()
                },
            ),
            (
                "label",
                DeliveryFilter {
                    label: rare(),
                    queue: rare_lane,
                    ..any()
                },
            ),
            (
                "key",
                DeliveryFilter {
                    caller_key: rare(),
                    queue: rare_lane,
                    ..any()
                },
            ),
            (
                "join",
                DeliveryFilter {
                    join: Some(Id(2)),
                    queue: rare_lane,
                    ..any()
                },
            ),
            (
                "message~",
                DeliveryFilter {
                    messages: Some(FEW.into()),
                    caller_key: rare(),
                    ..any()
                },
            ),
            (
                "pkey~",
                DeliveryFilter {
                    ids: Some(FEW.into()),
                    subscriber: rare_lane,
                    ..any()
                },
            ),
        ] {
            if is_out && !["key", "join"].contains(&index) && !index.ends_with('~') {
                index = "out";
            }
            let is_listed = ["tenant", "queue", "subscriber", "label"].contains(&index);
            let index = if index == "message~" {
                "ledger_message ledger_pkey live_message live_pkey~".to_owned()
            } else if state == State::Succeeded && is_listed {
                "listing_log_pkey listings_pkey".to_owned()
            } else {
                format!("{table}_{index}")
            };
            expect!(
                self,
                &index,
                find_delivery_ids(&filter, IdRange::ALL, NEWEST, 50)
            );
        }
    }

    async fn check_message_lists(&mut self) {
        let events = || MessageFilter {
            events_only: true,
            without_reports: true,
            ..MessageFilter::default()
        };
        for filter in [
            events(),
            MessageFilter {
                tenant: rare(),
                ..events()
            },
            MessageFilter {
                source: rare(),
                event_type: rare(),
                ..events()
            },
            MessageFilter {
                event_type: common(),
                ..events()
            },
        ] {
            for direction in [NEWEST, Direction::OldestFirst] {
                expect!(
                    self,
                    "listing_log_pkey listings_pkey messages_pkey?~",
                    find_messages(&filter, IdRange::ALL, direction, 50)
                );
            }
        }
    }

    async fn check_all(&mut self, stage: &'static str) {
        self.stage = stage;
        self.check_writer().await;
        self.check_flows().await;
        self.check_catalog().await;
        self.check_reads().await;
        self.check_services().await;
        for state in State::ALL {
            self.check_delivery_lists(*state).await;
        }
        self.check_message_lists().await;
    }
}

fn rare() -> Option<String> {
    Some("rare".to_owned())
}

fn common() -> Option<String> {
    Some("common".to_owned())
}

/// Nearly every row has the same names, which makes a walk of the primary key look cheap.
async fn fill_work(fixture: &Fixture) {
    let rows = || 1..OTHER_ROWS;
    let deliveries = Vec::from_iter(rows().map(|id| Delivery {
        tenant: "common".into(),
        subscriber: Some(LANE),
        queue: Some(LANE),
        label: common(),
        caller_key: common(),
        order_group: Some(digest(1)),
        share: Some(digest(1)),
        join_id: Some(Id(1)),
        position: id,
        wake_at: Some(Time(id)),
        ..delivery(id, Phase::ALL[id as usize % Phase::ALL.len()])
    }));
    let messages = Vec::from_iter(rows().map(|id| Message {
        tenant: "common".into(),
        identity: Some(digest(id as u128)),
        source: common(),
        event_id: common(),
        event_type: common(),
        ..message(id)
    }));
    let jobs = Vec::from_iter(rows().map(|id| CronJob {
        id: Id(id),
        name: id.to_string(),
        next_run_at: Some(Time(id)),
        queue: common(),
        ..CronJob::default()
    }));
    let walks = Vec::from_iter(rows().map(|id| WalkProgress {
        id: Id(id),
        finished_at: Some(Time(id)),
        ..WalkProgress::default()
    }));
    let attempts = Vec::from_iter(rows().map(|id| attempt(id, 1)));
    let runs = Vec::from_iter(rows().map(|id| cron_run(id, 1)));
    let parts = Vec::from_iter(rows().map(|id| fan_out(id, 1, 1)));
    fixture.add(&deliveries).await;
    fixture
        .commit(|changes| {
            changes.add_messages(&messages);
            changes.put_deliveries(&[], &attempts);
            changes.put_cron_jobs(&jobs);
            changes.add_cron_runs(&runs);
            changes.put_walks(&walks);
            changes.add_fan_outs(&parts);
        })
        .await;
}

/// Every subscriber is in trouble, and every other lane has been deleted.
async fn fill_catalog(fixture: &Fixture) {
    let kind = CatalogKind::Subscriber;
    let mut entries = Vec::new();
    let mut log = Vec::new();
    let mut lanes = Vec::new();
    for number in 1..=CATALOG_ROWS {
        let name = number.to_string();
        entries.push(catalog_entry(kind, &name, number));
        log.push(catalog_change(number));
        lanes.push(LaneRecord {
            deleted_at: (number % 2 == 0).then_some(Time(0)),
            ..lane(number, kind, &name, number)
        });
    }
    fixture
        .commit(|changes| {
            changes.put_catalog(&entries);
            changes.log_catalog_changes(&log);
            changes.add_lanes(&lanes);
            changes.put_health(LANE, &failing());
        })
        .await;
    // In one statement: the store writes one lane's health at a time.
    let sql = "INSERT INTO lane_health (lane, health)
        SELECT id, (SELECT health FROM lane_health WHERE lane = 1) FROM lanes WHERE id > 1";
    fixture.execute(sql).await;
}

/// The store never has SQLite gather statistics, so only PostgreSQL's planner can know more.
async fn analyze(fixture: &Fixture, kind: StoreKind) {
    if kind == StoreKind::Postgres {
        let client = connect(&fixture.database.location).await;
        client.batch_execute("VACUUM ANALYZE").await.unwrap();
    }
}

/// A plan made for an empty table stays in use while the table fills.
async fn queries_use_their_indexes(kind: StoreKind) {
    let fixture = Fixture::new(kind).await;
    let plans = Plans::default();
    let mut checker = Checker {
        store: explaining(fixture.store.clone(), kind, plans.clone()),
        plans,
        kind,
        stage: "",
        faults: Vec::new(),
    };
    checker.check_all("new").await;
    analyze(&fixture, kind).await;
    checker.check_all("known to be empty").await;
    fill_work(&fixture).await;
    fixture.file().await;
    fill_catalog(&fixture).await;
    checker.check_all("filled").await;
    analyze(&fixture, kind).await;
    checker.check_all("known to be filled").await;
    assert!(checker.faults.is_empty(), "{}", checker.faults.join("\n"));
}
