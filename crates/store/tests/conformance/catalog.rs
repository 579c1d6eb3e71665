//! The catalog's entries, and the log of their changes.

use reknock_core::{Id, LaneId};
use reknock_store::{CatalogEntry, CatalogKind, CatalogVersion, Error, FollowUpRow};
use reknock_testkit::{StoreKind, on_both_stores};

use crate::{Fixture, catalog_change, catalog_entry};

on_both_stores!(
    the_catalog_reports_its_changes,
    the_log_keeps_the_last_100_000_changes,
    a_version_is_given_out_once,
    the_version_of_a_newer_format_is_refused,
    pages_hold_one_kind_in_byte_order,
    a_sealed_value_is_swapped_only_if_it_is_as_it_was_read,
    rows_with_nothing_sealed_do_not_fill_a_page,
);

fn names(entries: Vec<CatalogEntry>) -> Vec<String> {
    entries.into_iter().map(|entry| entry.name).collect()
}

async fn the_catalog_reports_its_changes(kind: StoreKind) {
    let fixture = Fixture::new(kind).await;
    let at_first = fixture.read().await.catalog_version().await.unwrap();
    assert_eq!(at_first, CatalogVersion::default());

    let log = [1, 2, 3].map(catalog_change);
    let kinds = [CatalogKind::Queue, CatalogKind::Source, CatalogKind::Key];
    let first = kinds.map(|kind| catalog_entry(kind, "a", 1));
    let rewritten = CatalogEntry {
        lane: Some(LaneId(-9)),
        settings: vec![0xff, 0],
        ..catalog_entry(CatalogKind::Queue, "a", 2)
    };
    fixture
        .commit(|changes| {
            changes.put_catalog(&first);
            changes.log_catalog_changes(&log[..1]);
        })
        .await;
    fixture
        .commit(|changes| {
            changes.put_catalog([&rewritten]);
            changes.remove_from_catalog(CatalogKind::Key, "a");
            changes.log_catalog_changes(&log[1..]);
        })
        .await;

    let mut tx = fixture.read().await;
    let version = tx.catalog_version().await.unwrap();
    assert_eq!((version.number, version.epoch), (3, log[2].epoch));
    assert_eq!(tx.catalog_log(2).await.unwrap(), log[1..]);
    assert_eq!(tx.catalog_log(4).await.unwrap(), []);
    assert_eq!(tx.catalog_changed_since(0).await.unwrap().len(), 2);
    assert_eq!(tx.catalog_changed_since(1).await.unwrap(), [rewritten]);
    assert_eq!(tx.catalog_changed_since(2).await.unwrap(), []);
}

async fn the_log_keeps_the_last_100_000_changes(kind: StoreKind) {
    let fixture = Fixture::new(kind).await;
    let early = [1, 2, 3].map(catalog_change);
    let late = [99_999, 100_000, 100_001, 100_002].map(catalog_change);
    let logged = async || {
        let log = fixture.read().await.catalog_log(0).await.unwrap();
        Vec::from_iter(log.iter().map(|change| change.version))
    };
    fixture
        .commit(|changes| {
            changes.log_catalog_changes(&early);
            changes.log_catalog_changes(&late[..1]);
        })
        .await;
    assert_eq!(logged().await, [0, 1, 2, 3, 99_999]);
    fixture
        .commit(|changes| changes.log_catalog_changes(&late[1..]))
        .await;
    assert_eq!(logged().await, [3, 99_999, 100_000, 100_001, 100_002]);
}

async fn a_version_is_given_out_once(kind: StoreKind) {
    let fixture = Fixture::new(kind).await;
    let log = [catalog_change(1)];
    fixture
        .commit(|changes| changes.log_catalog_changes(&log))
        .await;
    let again = fixture
        .try_commit(|changes| changes.log_catalog_changes(&log))
        .await;
    assert!(
        matches!(again, Err(Error::Raced | Error::Refused(_))),
        "{again:?}"
    );
}

async fn the_version_of_a_newer_format_is_refused(kind: StoreKind) {
    let fixture = Fixture::new(kind).await;
    let sql = "UPDATE meta SET value = value + 1 WHERE name = 'format'";
    fixture.execute(sql).await;
    let version = fixture.read().await.catalog_version().await;
    assert!(matches!(version, Err(Error::NewerFormat(_))), "{version:?}");
}

async fn pages_hold_one_kind_in_byte_order(kind: StoreKind) {
    let fixture = Fixture::new(kind).await;
    let queues = ["b", "é", "B", "a-b", "a"].map(|name| catalog_entry(CatalogKind::Queue, name, 1));
    let others = [CatalogKind::Node, CatalogKind::Key].map(|kind| catalog_entry(kind, "c", 1));
    fixture
        .commit(|changes| changes.put_catalog(queues.iter().chain(&others)))
        .await;

    let mut tx = fixture.read().await;
    let mut page =
        async |after| names(tx.catalog_page(CatalogKind::Queue, after, 3).await.unwrap());
    assert_eq!(page("").await, ["B", "a", "a-b"]);
    assert_eq!(page("a-b").await, ["b", "é"]);
    assert!(page("é").await.is_empty());
}

async fn a_sealed_value_is_swapped_only_if_it_is_as_it_was_read(kind: StoreKind) {
    let fixture = Fixture::new(kind).await;
    let entries = [1, 2, 3].map(|it| catalog_entry(CatalogKind::Source, &it.to_string(), it));
    fixture
        .commit(|changes| changes.put_catalog(&entries))
        .await;
    let column = &reknock_store::SEALED_COLUMNS[0];
    fixture
        .commit(|changes| {
            changes.swap_sealed(column, 2, vec![0], vec![1]);
            changes.swap_sealed(column, 3, vec![9], vec![1]);
        })
        .await;
    let page = fixture.read().await.sealed_page(column, 2).await.unwrap();
    assert_eq!(page.values, [(2, vec![1]), (3, vec![0])]);
    assert_eq!(page.next, None);
}

async fn rows_with_nothing_sealed_do_not_fill_a_page(kind: StoreKind) {
    let fixture = Fixture::new(kind).await;
    let with_plan = Vec::from_iter((1..=40).chain([532, 1200]));
    let rows = Vec::from_iter((1..=1200).map(|id| FollowUpRow {
        id: Id(id),
        plan: with_plan.contains(&id).then(|| vec![1]),
        ..FollowUpRow::default()
    }));
    fixture
        .commit(|changes| changes.put_follow_ups(rows.iter().collect(), Vec::new()))
        .await;
    let column = &reknock_store::SEALED_COLUMNS[3];
    let (mut found, mut pages, mut next) = (Vec::new(), 0, Some(0));
    while let Some(from) = next {
        let mut tx = fixture.read().await;
        let page = tx.sealed_page(column, from).await.unwrap();
        found.extend(page.values.iter().map(|(id, _)| *id));
        pages += 1;
        next = page.next;
    }
    found.dedup();
    assert_eq!((found, pages), (with_plan, 4));
}
