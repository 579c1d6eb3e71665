//! The functions and tables that `reknock sql` puts in an application's database.

use reknock_testkit::{Database, StoreKind, connect, on_both_stores};

use crate::promises::{Promises, breaks};
use crate::{FIRST, RELEASES, Release, assert_unbroken, printed, store_name};

const POSTGRES_PROMISES: &str = "
    WITH columns AS (SELECT * FROM information_schema.columns WHERE table_schema = 'reknock')
    SELECT format('%s(%s) returns %s',
            proname, pg_get_function_arguments(oid), pg_get_function_result(oid))
        FROM pg_proc WHERE pronamespace = 'reknock'::regnamespace
    UNION SELECT table_name::text FROM columns
    UNION SELECT format('%s.%s %s', table_name, column_name, data_type) FROM columns
    UNION SELECT format('%s requires %s', table_name, column_name)
        FROM columns WHERE is_nullable = 'NO' AND column_default IS NULL AND is_identity = 'NO'";

/// The clients name these tables' keys in `ON CONFLICT`, so keys are promises too.
const SQLITE_PROMISES: &str = "
    WITH columns AS (
        SELECT t.name AS owner, c.*
        FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.name LIKE 'reknock%'
    )
    SELECT owner FROM columns
    UNION SELECT format('%s.%s %s', owner, name, type) FROM columns
    UNION SELECT format('%s has the key %s', owner, group_concat(name ORDER BY pk))
        FROM columns WHERE pk GROUP BY owner
    UNION SELECT format('%s requires %s', owner, name)
        FROM columns WHERE \"notnull\" AND dflt_value IS NULL";

/// What a new database offers after these scripts.
async fn promises_after(store: StoreKind, scripts: &[&str]) -> Promises {
    if store == StoreKind::Sqlite {
        let db = rusqlite::Connection::open_in_memory().unwrap();
        db.execute_batch(&scripts.concat()).unwrap();
        let mut query = db.prepare(SQLITE_PROMISES).unwrap();
        return query
            .query_map([], |row| row.get(0))
            .unwrap()
            .map(Result::unwrap)
            .collect();
    }
    let database = Database::new(store).await;
    let db = connect(&database.location).await;
    db.batch_execute(&scripts.concat()).await.unwrap();
    db.query(POSTGRES_PROMISES, &[])
        .await
        .unwrap()
        .iter()
        .map(|row| row.get(0))
        .collect()
}

fn baseline(store: StoreKind) -> String {
    format!("application.{}.sql", store_name(store))
}

fn script(store: StoreKind) -> String {
    printed(&["sql", "--dialect", store_name(store)])
}

pub fn record(release: Release, store: StoreKind) {
    release.write(&baseline(store), &script(store));
}

async fn the_script_keeps_what_was_released_and_upgrades_it(store: StoreKind) {
    let new = script(store);
    let fresh = promises_after(store, &[&new]).await;
    for release in RELEASES {
        let old = release.read(&baseline(store));
        assert_unbroken(&breaks(&promises_after(store, &[&old]).await, &fresh));
        assert_eq!(
            promises_after(store, &[&old, &new]).await,
            fresh,
            "an upgraded database differs from a new one"
        );
    }
}

async fn a_changed_function_or_table_is_a_break_and_a_new_one_is_not(store: StoreKind) {
    let changes: &[_] = match store {
        StoreKind::Postgres => &[
            (
                "older_than",
                "age",
                Some("gone: prune(older_than interval) returns bigint"),
            ),
            (
                "bigint DEFAULT NULL",
                "integer DEFAULT NULL",
                Some("gone: claim_event("),
            ),
            (
                "request text NOT NULL,",
                "request text NOT NULL, x text NOT NULL,",
                Some("new: outbox_rows requires x"),
            ),
            (
                "request text NOT NULL,",
                "request text NOT NULL, x text,",
                None,
            ),
        ],
        StoreKind::Sqlite => &[
            (
                "reknock_outbox",
                "reknock_out",
                Some("gone: reknock_outbox"),
            ),
            (
                "KEY (consumer, subject)",
                "KEY (subject)",
                Some("gone: reknock_subject_versions has the key"),
            ),
            (
                "request TEXT NOT NULL,",
                "request TEXT NOT NULL, x TEXT NOT NULL,",
                Some("new: reknock_outbox requires x"),
            ),
            (
                "request TEXT NOT NULL,",
                "request TEXT NOT NULL, x TEXT,",
                None,
            ),
        ],
    };
    let script = FIRST.read(&baseline(store));
    let old = promises_after(store, &[&script]).await;
    for (from, to, expected) in changes {
        assert!(script.contains(from), "{from} is not in the script");
        let found = breaks(
            &old,
            &promises_after(store, &[&script.replace(from, to)]).await,
        );
        match expected {
            Some(start) => assert!(
                found.first().is_some_and(|it| it.starts_with(start)),
                "{to}: {found:?}"
            ),
            None => assert_unbroken(&found),
        }
    }
}

on_both_stores!(
    the_script_keeps_what_was_released_and_upgrades_it,
    a_changed_function_or_table_is_a_break_and_a_new_one_is_not,
);
