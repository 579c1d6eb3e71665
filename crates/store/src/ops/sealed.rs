//! Every column that holds sealed values, for a change of the encryption key.

use crate::driver::Value;
use crate::record::{Field, count, pairs, text};
use crate::{Changes, Result, Tx};

/// How many rows one page looks through. Most may have no sealed value.
const ROWS_PER_PAGE: usize = 500;

pub struct SealedColumn {
    /// Gives the key that lies `$2` rows after the one in `$1`.
    page_end: &'static str,
    /// Gives the keys and values from `$1` to `$2`.
    page: &'static str,
    /// Replaces a value, unless that has changed since it was read.
    swap: &'static str,
    values_per_page: usize,
    /// Whether it has settings, of which there is a bounded number.
    pub has_settings: bool,
}

#[rustfmt::skip]
macro_rules! sealed {
    ($table:literal, $key:literal, $value:literal $(, $also_set:literal)?) => {
        SealedColumn {
            page_end: concat!(
                "SELECT ", $key, " FROM ", $table, " WHERE ", $key, " >= $1",
                " ORDER BY ", $key, " LIMIT 1 OFFSET $2"
            ),
            page: concat!(
                "SELECT ", $key, ", ", $value, " FROM ", $table,
                " WHERE ", $key, " BETWEEN $1 AND $2 AND ", $value, " IS NOT NULL",
                " ORDER BY ", $key, " LIMIT $3"
            ),
            swap: concat!(
                "UPDATE ", $table, " SET ", $value, " = $3", $(", ", $also_set,)?
                " WHERE ", $key, " = $1 AND ", $value, " = $2"
            ),
            values_per_page: ROWS_PER_PAGE,
            has_settings: false,
        }
    };
}

/// The order is part of the stored format.
pub const SEALED_COLUMNS: [SealedColumn; 5] = [
    SealedColumn {
        has_settings: true,
        ..sealed!("catalog", "version", "settings")
    },
    SealedColumn {
        has_settings: true,
        // With its revision as it was, a tick that is under way would write the old value back.
        ..sealed!("cron_jobs", "id", "sealed", "revision = revision + 1")
    },
    sealed!("former_urls", "id", "url"),
    SealedColumn {
        // A plan holds payloads.
        values_per_page: 32,
        ..sealed!("follow_ups", "id", "plan")
    },
    sealed!("messages", "id", "route"),
];

pub struct SealedPage {
    pub values: Vec<(i64, Vec<u8>)>,
    /// Where the next page begins, unless this is the last. It may repeat this one's last key,
    /// which in the catalog several entries may have.
    pub next: Option<i64>,
}

/// How far the sealing with a new key has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resealing {
    /// An index into [`SEALED_COLUMNS`].
    pub column: usize,
    pub next: i64,
    pub done: u64,
}

const PROGRESS: [&str; 3] = ["reseal_column", "reseal_next", "reseal_done"];

impl Tx {
    pub async fn sealed_page(&mut self, column: &SealedColumn, from: i64) -> Result<SealedPage> {
        let params = vec![from.value(), count(ROWS_PER_PAGE)];
        let end: Option<i64> = self.column(column.page_end, params).await?.pop();
        let params = vec![
            from.value(),
            Value::Int(end.unwrap_or(i64::MAX)),
            count(column.values_per_page),
        ];
        let values: Vec<(i64, Vec<u8>)> = pairs(self.rows(column.page, params).await?)?;
        let next = match values.last() {
            Some((last, _)) if values.len() == column.values_per_page => Some(*last),
            _ => end,
        };
        Ok(SealedPage { values, next })
    }

    pub async fn resealing(&mut self) -> Result<Resealing> {
        self.read_resealing("SELECT value FROM meta WHERE name = $1")
            .await
    }

    pub async fn lock_resealing(&mut self) -> Result<Resealing> {
        self.read_resealing("SELECT value FROM meta WHERE name = $1 FOR UPDATE")
            .await
    }

    async fn read_resealing(&mut self, sql: &str) -> Result<Resealing> {
        let mut values = [0; 3];
        for (value, name) in values.iter_mut().zip(PROGRESS) {
            *value = self.column(sql, vec![text(name)]).await?.pop().unwrap_or(0);
        }
        let [column, next, done]: [i64; 3] = values;
        Ok(Resealing {
            column: column as usize,
            next,
            done: done.unsigned_abs(),
        })
    }
}

impl<'a> Changes<'a> {
    pub fn swap_sealed(&mut self, column: &SealedColumn, key: i64, old: Vec<u8>, new: Vec<u8>) {
        let params = vec![
            Value::Int(key),
            Value::Blob(old.into()),
            Value::Blob(new.into()),
        ];
        self.run(column.swap, params);
    }

    pub fn put_resealing(&mut self, progress: Resealing) {
        let sql = "INSERT INTO meta (name, value) VALUES ($1, $2)
            ON CONFLICT (name) DO UPDATE SET value = excluded.value";
        let values = [
            progress.column as i64,
            progress.next,
            progress.done.cast_signed(),
        ];
        for (name, value) in PROGRESS.into_iter().zip(values) {
            self.run(sql, vec![text(name), Value::Int(value)]);
        }
    }
}
