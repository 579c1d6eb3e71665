//! An open database, and how it is opened.

use std::sync::Arc;

use reknock_core::Time;

use crate::damage::DamageNotes;
use crate::driver::{Access, CleanupLag, Driver, Migrator, Notice};
use crate::inspection::{Purpose, Unhurried};
use crate::listing_log::Identities;
use crate::location::{is_postgres_url, sqlite_path};
use crate::migrations::{self, Dialect, FormatProgress, Migrations};
use crate::postgres::Postgres;
use crate::sqlite::Sqlite;
use crate::{Changes, Damage, Error, Result, Tx};

#[derive(Clone)]
pub struct Store {
    driver: Arc<dyn Driver>,
    migrations: Arc<Migrations>,
    damage: Arc<DamageNotes>,
    identities: Identities,
}

impl Store {
    fn new(driver: Arc<dyn Driver>, migrations: Migrations) -> Store {
        let identities = if driver.is_shared() {
            Identities::Indexed
        } else {
            Identities::Logged(Arc::default())
        };
        Store {
            identities,
            driver,
            migrations: Arc::new(migrations),
            damage: Arc::default(),
        }
    }

    /// Opens a store that exists, and makes or upgrades nothing. It has one connection, whose
    /// statements may take any time.
    pub async fn open_as_it_is(location: &str, purpose: Purpose) -> Result<Store> {
        let Opening {
            driver,
            migrator,
            migrations,
        } = Opening::connect_for(purpose, location, 1).await?;
        if !migrations.has_tables(&*driver).await? {
            return Err(Error::Setup(
                "no reknock server has used this database".into(),
            ));
        }
        if !migrations.is_at_newest(&*driver).await? {
            return Err(Error::Setup(
                "the database is in an older format; `reknock serve` upgrades it".into(),
            ));
        }
        Ok(Store::new(
            Arc::new(Unhurried { driver, migrator }),
            migrations,
        ))
    }

    /// Opens a SQLite file or a `postgres://` URL, and makes or upgrades its tables.
    /// `readers` is how many connections serve reads, beside the writer's own.
    pub async fn open(location: &str, readers: usize) -> Result<Store> {
        Opening::connect(location, readers).await?.finish().await
    }

    /// For tests: opens the store as a later release would, which knows one more format. `extra` is
    /// the rolling migration to that format, as a script of SQL for each step.
    #[doc(hidden)]
    pub async fn open_with(location: &str, readers: usize, extra: &[&str]) -> Result<Store> {
        let mut opening = Opening::connect(location, readers).await?;
        opening.migrations.add_rolling(extra);
        opening.finish().await
    }

    /// Puts a layer around the driver, such as one that injects faults.
    #[doc(hidden)]
    pub fn layered(self, layer: impl FnOnce(Arc<dyn Driver>) -> Arc<dyn Driver>) -> Store {
        Store {
            driver: layer(self.driver),
            ..self
        }
    }

    pub async fn begin(&self, access: Access) -> Result<Tx> {
        let session = self.driver.begin(access).await?;
        let mut tx = Tx::new(session, self.newest_format());
        tx.origin = Some((self.driver.clone(), access));
        tx.damage = self.damage.clone();
        tx.identities = self.identities.clone();
        Ok(tx)
    }

    /// As [`Tx::note_damage`], outside a transaction.
    pub fn note_damage(&self, damage: Damage) {
        self.damage.note(damage);
    }

    /// Stores the damage that this process has met since the last call.
    pub async fn store_damage(&self, now: Time) -> Result<()> {
        let mut found = self.damage.take_unstored();
        if found.is_empty() {
            return Ok(());
        }
        for damage in &mut found {
            damage.found_at = now;
        }
        let mut changes = Changes::default();
        changes.put_damage(&found);
        self.begin(Access::Write).await?.commit(changes).await
    }

    /// One consistent snapshot.
    pub async fn read(&self) -> Result<Tx> {
        self.begin(Access::Read).await
    }

    /// The newest format that this program knows. A node records it when it joins, which holds the
    /// database back from any later one.
    pub fn newest_format(&self) -> i64 {
        self.migrations.newest_format()
    }

    /// Takes one short step of a rolling upgrade, if every node knows the format that it leads to.
    /// Once the answer has been `Newest`, this asks the database nothing.
    pub async fn advance_format(&self) -> Result<FormatProgress> {
        self.migrations.advance(&*self.driver).await
    }

    /// Whether other nodes can use this store at the same time.
    pub fn is_shared(&self) -> bool {
        self.driver.is_shared()
    }

    /// Tells the other nodes, soon and at best effort.
    pub fn announce(&self, notice: Notice) {
        self.driver.announce(notice);
    }

    /// The next thing that another node announced.
    pub async fn next_notice(&self) -> Notice {
        self.driver.next_notice().await
    }

    pub async fn cleanup_lag(&self) -> Result<CleanupLag> {
        self.driver.cleanup_lag().await
    }

    pub async fn tidy(&self) -> Result<()> {
        self.driver.tidy().await
    }
}

/// A database that has been reached, and whose tables may be missing or of any format.
pub(crate) struct Opening {
    driver: Arc<dyn Driver>,
    migrator: Box<dyn Migrator>,
    migrations: Migrations,
}

impl Opening {
    pub(crate) async fn connect(location: &str, readers: usize) -> Result<Opening> {
        Opening::connect_for(Purpose::Serve, location, readers).await
    }

    async fn connect_for(purpose: Purpose, location: &str, readers: usize) -> Result<Opening> {
        if is_postgres_url(location) {
            let (driver, migrator) = Postgres::open(location, readers, purpose).await?;
            Ok(Opening {
                driver: Arc::new(driver),
                migrator: Box::new(migrator),
                migrations: Migrations::new(Dialect::Postgres),
            })
        } else {
            let (driver, migrator) = Sqlite::open(sqlite_path(location)?, readers, purpose)?;
            Ok(Opening {
                driver: Arc::new(driver),
                migrator: Box::new(migrator),
                migrations: Migrations::new(Dialect::Sqlite),
            })
        }
    }

    pub(crate) async fn has_tables(&self) -> Result<bool> {
        self.migrations.has_tables(&*self.driver).await
    }

    pub(crate) async fn upgrade(&self) -> Result<()> {
        migrations::run_at_start(&self.migrations, &*self.driver, &*self.migrator).await
    }

    /// A transaction with no limit on time.
    pub(crate) async fn begin(&self, access: Access) -> Result<Tx> {
        let session = self.migrator.begin(access).await?;
        Ok(Tx::new(session, self.migrations.newest_format()))
    }

    async fn finish(self) -> Result<Store> {
        self.upgrade().await?;
        self.driver.expect_tables();
        Ok(Store::new(self.driver, self.migrations))
    }
}
