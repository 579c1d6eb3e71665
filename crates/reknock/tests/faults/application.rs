//! The receiving side: an application that claims each event in its own database, then acts on it.

use std::collections::HashMap;
use std::sync::Mutex;

use reknock_client::{EventKey, sqlite};
use reknock_store::outbox::SQLITE_SCRIPT;
use rusqlite::Connection;
use serde_json::Value;

/// What one receiver did with one publisher's events: their numbers, in the order of their effects.
pub type Effects = HashMap<(String, String), Vec<u32>>;

pub struct Application(Mutex<Connection>);

impl Application {
    pub fn new() -> Application {
        let database = Connection::open_in_memory().unwrap();
        let tables =
            "CREATE TABLE arrivals (key, attempt); CREATE TABLE effects (receiver, stream, number);
            CREATE INDEX by_event ON effects (stream, number, receiver);
            CREATE TABLE counts (stream PRIMARY KEY, effects);
            CREATE TRIGGER counting AFTER INSERT ON effects BEGIN
                INSERT INTO counts VALUES (new.stream, 1)
                    ON CONFLICT (stream) DO UPDATE SET effects = effects + 1;
            END;";
        database
            .execute_batch(&format!("{SQLITE_SCRIPT} {tables}"))
            .unwrap();
        Application(Mutex::new(database))
    }

    /// Only Reknock's key tells a repeat from a new event, so a key that changes shows as a second
    /// effect.
    pub fn take(&self, receiver: &str, key: &str, attempt: u32, payload: &Value) {
        let mut database = self.0.lock().unwrap();
        let transaction = database.transaction().unwrap();
        transaction
            .execute("INSERT INTO arrivals VALUES (?1, ?2)", (key, attempt))
            .unwrap();
        let effect = (
            receiver,
            payload["stream"].as_str().unwrap(),
            payload["number"].as_i64().unwrap(),
        );
        let act = |_| transaction.execute("INSERT INTO effects VALUES (?1, ?2, ?3)", effect);
        let event = EventKey {
            id: key,
            subject: None,
            version: None,
        };
        sqlite::apply_once(&transaction, receiver, event, act).unwrap();
        transaction.commit().unwrap();
    }

    pub fn effect_count(&self) -> u32 {
        let sql = "SELECT coalesce(max(rowid), 0) FROM effects";
        self.0
            .lock()
            .unwrap()
            .query_row(sql, [], |row| row.get(0))
            .unwrap()
    }

    pub fn effect_count_of(&self, stream: &str) -> u32 {
        let sql = "SELECT coalesce(sum(effects), 0) FROM counts WHERE stream = ?1";
        self.0
            .lock()
            .unwrap()
            .query_row(sql, [stream], |row| row.get(0))
            .unwrap()
    }

    /// How many events `second` applied that `first` had not applied before.
    pub fn early_count(&self, first: &str, second: &str) -> u32 {
        let sql = "SELECT count(*) FROM effects AS later WHERE receiver = ?2 AND NOT EXISTS (
            SELECT 1 FROM effects WHERE (stream, number) = (later.stream, later.number)
                AND receiver = ?1 AND rowid < later.rowid)";
        let database = self.0.lock().unwrap();
        database
            .query_row(sql, [first, second], |row| row.get(0))
            .unwrap()
    }

    pub fn effects(&self) -> Effects {
        self.grouped(
            "SELECT number, receiver, stream FROM effects ORDER BY rowid",
            |row| Ok((row.get(1)?, row.get(2)?)),
        )
    }

    /// The attempts that came under each key.
    pub fn arrivals(&self) -> HashMap<String, Vec<u32>> {
        self.grouped(
            "SELECT attempt, key FROM arrivals ORDER BY attempt",
            |row| row.get(1),
        )
    }

    fn grouped<K: Eq + std::hash::Hash>(
        &self,
        sql: &str,
        key: impl Fn(&rusqlite::Row<'_>) -> rusqlite::Result<K>,
    ) -> HashMap<K, Vec<u32>> {
        let (database, mut groups) = (self.0.lock().unwrap(), HashMap::<K, Vec<u32>>::new());
        let mut statement = database.prepare(sql).unwrap();
        let mut rows = statement.query([]).unwrap();
        while let Some(row) = rows.next().unwrap() {
            groups
                .entry(key(row).unwrap())
                .or_default()
                .push(row.get(0).unwrap());
        }
        groups
    }
}
