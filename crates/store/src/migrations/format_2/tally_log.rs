//! The log of counters goes from JSON to packed bytes.

use std::collections::BTreeMap;

use futures_util::future::BoxFuture;

use crate::driver::Value;
use crate::migrations::step::Chunk;
use crate::record::{pack, pairs};
use crate::{Result, Tx};

pub(super) const NEW_SHAPE: &str = "
CREATE TABLE tally_log_old (id INTEGER PRIMARY KEY, changes TEXT NOT NULL) STRICT;
INSERT INTO tally_log_old SELECT id, changes FROM tally_log;
DROP TABLE tally_log;
CREATE TABLE tally_log (
    id INTEGER PRIMARY KEY,
    changes BLOB NOT NULL
) STRICT;
";

/// A row that cannot be read is carried over as one that cannot, for `check` to find.
pub(super) fn pack_rows<'a>(tx: &'a mut Tx, chunk: Chunk<'a>) -> BoxFuture<'a, Result<()>> {
    type Changes = Vec<((i64, String), BTreeMap<u16, i64>)>;

    Box::pin(async move {
        let sql = "SELECT id, changes FROM tally_log_old WHERE id BETWEEN $1 AND $2";
        let mut packed = Vec::new();
        for (id, json) in pairs::<i64, String>(tx.rows(sql, chunk.bounds()).await?)? {
            let changes = serde_json::from_str::<Changes>(&json);
            let bytes = changes.map(|changes| pack(&changes)).unwrap_or_default();
            packed.push(vec![Value::Int(id), Value::Blob(bytes.into())]);
        }
        let sql = "INSERT INTO tally_log (id, changes) VALUES ($1, $2)";
        tx.session.query(sql, &packed).await.map(drop)
    })
}
