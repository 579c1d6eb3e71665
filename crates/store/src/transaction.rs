//! A transaction, and the writes that it commits. The operations in `ops/` are built on these.

use std::sync::Arc;

use crate::damage::{Damage, DamageNotes, key_of, unreadable_column};
use crate::driver::{Access, Driver, Row, Session, Table, Value, Write};
use crate::listing_log::{Entry, Identities};
use crate::record::{self, Record, Salvaged};
use crate::{Error, Result};

/// A transaction. Dropping it rolls it back.
pub struct Tx {
    pub(crate) session: Box<dyn Session>,
    newest_format: i64,
    /// Where it came from, for looking into damage. A migration's has none.
    pub(crate) origin: Option<(Arc<dyn Driver>, Access)>,
    pub(crate) damage: Arc<DamageNotes>,
    pub(crate) collected_damage: Option<Vec<Damage>>,
    pub(crate) identities: Identities,
}

/// Writes that travel to the database together.
#[derive(Default)]
pub struct Changes<'a> {
    pub(crate) writes: Vec<Write<'a>>,
    pub(crate) to_list: Entry<'a>,
}

impl Tx {
    pub(crate) fn new(session: Box<dyn Session>, newest_format: i64) -> Tx {
        Tx {
            session,
            newest_format,
            origin: None,
            damage: Arc::default(),
            collected_damage: None,
            identities: Identities::default(),
        }
    }

    /// Fails if the database is in a format that this program does not know.
    pub(crate) fn check_format(&self, found: i64) -> Result<()> {
        let newest = self.newest_format;
        if found > newest {
            return Err(Error::NewerFormat(format!(
                "the database is in format {found}, newer than this program's format {newest}; \
                 run a newer reknock"
            )));
        }
        Ok(())
    }

    /// Applies changes now, so that later reads in this transaction see them.
    pub async fn apply(&mut self, changes: Changes<'_>) -> Result<()> {
        self.write(changes, false).await
    }

    /// Applies changes and commits. Success means that they are on disk.
    pub async fn commit(mut self, changes: Changes<'_>) -> Result<()> {
        self.write(changes, true).await
    }

    async fn write(&mut self, changes: Changes<'_>, commit: bool) -> Result<()> {
        let mut changes = changes;
        if !self.identities.are_logged() {
            changes.to_list.identities.clear();
        }
        let Some(row) = std::mem::take(&mut changes.to_list).into_row() else {
            if changes.writes.is_empty() && !commit {
                return Ok(());
            }
            return self.session.write(&changes.writes, commit).await;
        };
        changes.insert([&row]);
        // Taken first, so that after a failure, or a write that is given up, the log is read again.
        let unfiled = self.identities.take_unfiled();
        self.session.write(&changes.writes, commit).await?;
        if let Some(unfiled) = unfiled {
            self.identities.put_back(unfiled, &row.identities);
        }
        Ok(())
    }

    /// Names something that cannot be used: in the log now, and soon in the store.
    pub fn note_damage(&mut self, damage: Damage) {
        match &mut self.collected_damage {
            Some(collected) => collected.push(damage),
            None => self.damage.note(damage),
        }
    }

    /// From now on, the damage that this transaction meets goes to [`Tx::take_damage`] alone.
    pub fn collect_damage(&mut self) {
        self.collected_damage = Some(Vec::new());
    }

    pub fn take_damage(&mut self) -> Vec<Damage> {
        let collected = self.collected_damage.as_mut();
        collected.map(std::mem::take).unwrap_or_default()
    }

    /// Reads rows that have all of a record's columns. One damaged row never fails the others.
    pub(crate) fn decode<R: Record>(&mut self, rows: Vec<Row>) -> Vec<R> {
        let decode = |row| self.decode_row(row).record;
        rows.into_iter().map(decode).collect()
    }

    pub(crate) fn decode_row<R: Record>(&mut self, row: Row) -> Salvaged<R> {
        let salvaged = R::read(row);
        if let Some(column) = salvaged.damaged_column {
            let key = key_of(&salvaged.record);
            self.note_damage(Damage::of_row(
                R::TABLE.name,
                key,
                unreadable_column(column),
            ));
        }
        salvaged
    }

    pub(crate) async fn rows(&mut self, sql: &str, params: Vec<Value<'_>>) -> Result<Vec<Row>> {
        self.session.query(sql, &[params]).await
    }

    /// Runs a statement that takes and returns nothing.
    pub(crate) async fn execute(&mut self, sql: &str) -> Result<()> {
        self.rows(sql, vec![]).await.map(drop)
    }

    /// The answer to a query that always gives one number.
    pub(crate) async fn integer(&mut self, sql: &str, params: Vec<Value<'_>>) -> Result<i64> {
        let found = self.column(sql, params).await?.pop();
        found.ok_or_else(|| Error::Refused(format!("no row answers {sql}")))
    }

    /// The first column of each row.
    pub(crate) async fn column<T: record::Field>(
        &mut self,
        sql: &str,
        params: Vec<Value<'_>>,
    ) -> Result<Vec<T>> {
        self.rows(sql, params)
            .await?
            .into_iter()
            .map(|row| record::take(&mut row.into_iter()))
            .collect()
    }

    /// Whole records of a table. `tail` follows `SELECT … FROM table`.
    pub(crate) async fn select<R: Record>(
        &mut self,
        tail: &str,
        params: Vec<Value<'_>>,
    ) -> Result<Vec<R>> {
        self.select_each(tail, &[params]).await
    }

    pub(crate) async fn select_each<R: Record>(
        &mut self,
        tail: &str,
        each: &[Vec<Value<'_>>],
    ) -> Result<Vec<R>> {
        let rows = self.rows_of::<R>(tail, each).await?;
        Ok(self.decode(rows))
    }

    pub(crate) async fn rows_of<R: Record>(
        &mut self,
        tail: &str,
        each: &[Vec<Value<'_>>],
    ) -> Result<Vec<Row>> {
        if each.is_empty() {
            return Ok(Vec::new());
        }
        let sql = ["SELECT ", R::COLUMNS, " FROM ", R::TABLE.name, " ", tail].concat();
        self.session.query(&sql, each).await
    }

    /// Records from a whole statement.
    pub(crate) async fn records<R: Record>(
        &mut self,
        sql: &str,
        params: Vec<Value<'_>>,
    ) -> Result<Vec<R>> {
        let rows = self.rows(sql, params).await?;
        Ok(self.decode(rows))
    }

    /// Records picked by a list in `$1`. An empty list costs nothing.
    pub(crate) async fn select_any<R: Record, K: record::Field>(
        &mut self,
        tail: &str,
        keys: &[K],
    ) -> Result<Vec<R>> {
        if keys.is_empty() {
            Ok(Vec::new())
        } else {
            self.select(tail, vec![record::list(keys)]).await
        }
    }
}

impl<'a> Changes<'a> {
    pub(crate) fn run(&mut self, sql: &'static str, params: Vec<Value<'a>>) {
        self.writes.push(Write::Statement { sql, params });
    }

    /// Runs a statement on a list in `$1`, unless the list is empty.
    pub(crate) fn run_any<K: record::Field>(&mut self, sql: &'static str, keys: &[K]) {
        if !keys.is_empty() {
            self.run(sql, vec![record::list(keys).into_owned()]);
        }
    }

    pub(crate) fn rows<R: Record + 'a>(
        &mut self,
        table: &'a Table,
        overwrite: bool,
        records: impl IntoIterator<Item = &'a R>,
    ) {
        let records = records.into_iter();
        let mut values = Vec::with_capacity(records.size_hint().0 * R::TABLE.columns.len());
        for record in records {
            // A table may have only the first of a record's columns.
            let row_end = values.len() + table.columns.len();
            record.write(&mut values);
            values.truncate(row_end);
        }
        self.values(table, overwrite, values);
    }

    /// Whole rows, one after another.
    pub(crate) fn values(&mut self, table: &'a Table, overwrite: bool, values: Vec<Value<'a>>) {
        if !values.is_empty() {
            self.writes.push(Write::Rows {
                table,
                overwrite,
                values,
            });
        }
    }

    /// Adds new rows. If another node added one first, the commit fails with [`Error::Raced`].
    pub(crate) fn insert<R: Record + 'a>(&mut self, records: impl IntoIterator<Item = &'a R>) {
        self.rows(R::TABLE, false, records);
    }

    pub(crate) fn upsert<R: Record + 'a>(&mut self, records: impl IntoIterator<Item = &'a R>) {
        self.rows(R::TABLE, true, records);
    }
}
