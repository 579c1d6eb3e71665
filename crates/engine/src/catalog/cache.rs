//! Keeping the snapshot in memory up to date, by reading only what has changed.

use std::collections::HashSet;
use std::sync::Arc;

use reknock_core::{Digest, Id, Word};
use reknock_store::{Access, BatchRows, CatalogEntry, CatalogKind, CatalogVersion, Tx};
use tokio::sync::{Mutex, Notify, watch};
use tokio::time::Instant;

use super::Watcher;
use super::key_trust::KeyTrust;
use super::objects::ApiKey;
use super::{Catalog, Transaction};
use crate::Result;
use crate::base::Base;

/// A whole catalog is read this many entries at a time.
const ENTRIES_PER_PAGE: usize = 2000;

pub struct Cache {
    pub base: Arc<Base>,
    current: watch::Sender<Arc<Catalog>>,
    replaced: Arc<Notify>,
    /// When the last look at the store's version began, and how it went.
    last_check: Mutex<Option<(Instant, Result<()>)>>,
    /// Held while the whole catalog is read, so that one copy is made at a time.
    loading: Mutex<()>,
    key_trust: KeyTrust,
}

/// What was at hand before a transaction read the catalog's version, and when.
struct Earlier {
    catalog: Arc<Catalog>,
    time: Instant,
}

impl Cache {
    pub fn new(base: Arc<Base>) -> Cache {
        Cache {
            base,
            current: watch::Sender::default(),
            replaced: Arc::default(),
            last_check: Mutex::default(),
            loading: Mutex::default(),
            key_trust: KeyTrust::default(),
        }
    }

    /// The snapshot at hand. With several nodes it may be a moment old.
    pub fn current(&self) -> Arc<Catalog> {
        self.current.borrow().clone()
    }

    /// Tells when the snapshot at hand is replaced.
    pub fn watch(&self) -> Watcher {
        Watcher {
            current: self.current.subscribe(),
            replaced: self.replaced.clone(),
        }
    }

    /// A snapshot with every change that any node has answered. Callers that arrive together
    /// share one look at the store.
    pub async fn fresh(&self) -> Result<Arc<Catalog>> {
        if self.base.store.is_shared() {
            let arrived = Instant::now();
            let mut last_check = self.last_check.lock().await;
            let outcome = match &*last_check {
                Some((began, outcome)) if *began >= arrived => outcome.clone(),
                _ => {
                    let began = Instant::now();
                    let outcome = self.read().await.map(drop);
                    *last_check = Some((began, outcome.clone()));
                    outcome
                }
            };
            outcome?;
        }
        Ok(self.current())
    }

    /// A snapshot that has this key as every answer so far has left it. A busy node needs no look at
    /// the store for that, since each of its transactions takes one.
    pub async fn for_key(&self, id: &str) -> Result<Arc<Catalog>> {
        let is_recent = self.key_trust.holds();
        let catalog = self.current();
        if is_recent && catalog.get::<ApiKey>(id).is_some() {
            return Ok(catalog);
        }
        self.fresh().await
    }

    pub(super) async fn outlast_trust_in_keys(&self) {
        if self.base.store.is_shared() {
            KeyTrust::outlast().await;
        }
    }

    /// A read transaction, and the catalog that goes with it.
    pub async fn read(&self) -> Result<(Tx, Arc<Catalog>)> {
        let mut tx = self.base.store.read().await?;
        let catalog = self.as_of(&mut tx).await?;
        Ok((tx, catalog))
    }

    /// A write transaction, during which no other can change the catalog.
    pub async fn begin(&self, access: Access) -> reknock_store::Result<Transaction<'_>> {
        let mut tx = self.base.store.begin(access).await?;
        let catalog = self.as_of(&mut tx).await?;
        Ok(Transaction::new(self, tx, catalog, access))
    }

    /// The same, for a batch that is about these deliveries and events, which it locks.
    pub async fn begin_batch(
        &self,
        access: Access,
        deliveries: &[Id],
        events: &[Digest],
    ) -> reknock_store::Result<(Transaction<'_>, BatchRows)> {
        let mut tx = self.base.store.begin(access).await?;
        let earlier = self.before_a_look();
        let (stored, rows) = tx.open_batch(deliveries, events).await?;
        let catalog = self.catch_up(earlier, stored, &mut tx).await?;
        Ok((Transaction::new(self, tx, catalog, access), rows))
    }

    /// A transaction that runs alone, and so may change the catalog.
    pub async fn edit(&self) -> Result<Transaction<'_>> {
        Ok(self.begin(Access::Exclusive).await?)
    }

    pub(super) fn install(&self, catalog: Arc<Catalog>) {
        let is_replaced = self.current.send_if_modified(|current| {
            let is_newer = catalog.version.number > current.version.number;
            if is_newer {
                self.follow_key_of(&catalog);
                *current = catalog;
            }
            is_newer
        });
        if is_replaced {
            self.replaced.notify_waiters();
        }
    }

    fn follow_key_of(&self, catalog: &Catalog) {
        if let Some(id) = catalog.key_ids().first() {
            self.base.vault.seal_with(id);
        }
    }

    /// The snapshot that `tx` sees. This must be its first statement.
    async fn as_of(&self, tx: &mut Tx) -> reknock_store::Result<Arc<Catalog>> {
        let earlier = self.before_a_look();
        let stored = tx.catalog_version().await?;
        self.catch_up(earlier, stored, tx).await
    }

    fn before_a_look(&self) -> Earlier {
        Earlier {
            catalog: self.current(),
            time: Instant::now(),
        }
    }

    /// Only what has been committed is installed, so `tx` cannot be older than `earlier`.
    async fn catch_up(
        &self,
        earlier: Earlier,
        stored: CatalogVersion,
        tx: &mut Tx,
    ) -> reknock_store::Result<Arc<Catalog>> {
        let mut catalog = self.current();
        if catalog.version.number > stored.number {
            catalog = earlier.catalog;
        }
        if catalog.version != stored {
            // Boxed, or every request would carry room for this.
            catalog = Box::pin(self.read_changes(catalog, stored, tx)).await?;
        }
        self.key_trust.note_look(earlier.time);
        Ok(catalog)
    }

    async fn read_changes(
        &self,
        known: Arc<Catalog>,
        stored: CatalogVersion,
        tx: &mut Tx,
    ) -> reknock_store::Result<Arc<Catalog>> {
        if let Some(catalog) = self.follow_log(&known, stored, tx).await? {
            self.install(catalog.clone());
            return Ok(catalog);
        }
        let _loading = self.loading.lock().await;
        if self.current().version == stored {
            return Ok(self.current());
        }
        if known.version != CatalogVersion::default() {
            tracing::warn!(
                "the database's settings do not follow from this node's, as after a restore; \
                 reading them all again"
            );
        }
        let catalog = self.load_all(stored, tx).await?;
        self.follow_key_of(&catalog);
        self.current.send_replace(catalog.clone());
        self.replaced.notify_waiters();
        Ok(catalog)
    }

    /// Brings `known` up to `stored`, or gives `None` if the log does not lead from one to the
    /// other.
    async fn follow_log(
        &self,
        known: &Catalog,
        stored: CatalogVersion,
        tx: &mut Tx,
    ) -> reknock_store::Result<Option<Arc<Catalog>>> {
        if known.version == CatalogVersion::default() {
            return Ok(None);
        }
        let log = tx.catalog_log(known.version.number).await?;
        let Some((first, changes)) = log.split_first() else {
            return Ok(None);
        };
        if (first.version, first.epoch) != (known.version.number, known.version.epoch) {
            return Ok(None);
        }
        let written = tx.catalog_changed_since(known.version.number).await?;
        let remaining: HashSet<_> = written
            .iter()
            .map(|it| (it.kind, it.name.as_str()))
            .collect();
        let mut catalog = known.clone();
        catalog.version = stored;
        for change in changes {
            if !remaining.contains(&(change.kind, change.name.as_str())) {
                catalog.unload(change.kind, &change.name);
            }
        }
        self.load(&mut catalog, &written)?;
        Ok(Some(Arc::new(catalog)))
    }

    async fn load_all(
        &self,
        version: CatalogVersion,
        tx: &mut Tx,
    ) -> reknock_store::Result<Arc<Catalog>> {
        let mut catalog = Catalog::empty_at(version);
        for kind in CatalogKind::ALL {
            let mut last_name = String::new();
            loop {
                let mut page = tx.catalog_page(*kind, &last_name, ENTRIES_PER_PAGE).await?;
                self.load(&mut catalog, &page)?;
                if page.len() < ENTRIES_PER_PAGE {
                    break;
                }
                last_name = page.swap_remove(ENTRIES_PER_PAGE - 1).name;
            }
        }
        Ok(Arc::new(catalog))
    }

    fn load(&self, catalog: &mut Catalog, entries: &[CatalogEntry]) -> reknock_store::Result<()> {
        let vault = &self.base.vault;
        let unusable = |error: crate::Error| reknock_store::Error::Setup(error.message);
        for entry in entries {
            catalog.load(entry, vault).map_err(unusable)?;
        }
        vault.check_has(catalog.key_ids()).map_err(unusable)
    }
}
