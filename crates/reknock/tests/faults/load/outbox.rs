//! The publishing application's own database.

use reknock_store::outbox::{POSTGRES_SCRIPT, SQLITE_SCRIPT};
use reknock_testkit::{Database, PATIENCE, StoreKind, connect};

pub struct Outbox {
    database: Database,
    postgres: Option<tokio_postgres::Client>,
}

impl Outbox {
    pub async fn new(store: StoreKind) -> Outbox {
        let database = Database::new(store).await;
        if store == StoreKind::Sqlite {
            let script = format!("PRAGMA journal_mode = WAL; {SQLITE_SCRIPT}");
            rusqlite::Connection::open(&database.location)
                .unwrap()
                .execute_batch(&script)
                .unwrap();
            return Outbox {
                database,
                postgres: None,
            };
        }
        let client = connect(&database.location).await;
        client.batch_execute(POSTGRES_SCRIPT).await.unwrap();
        Outbox {
            database,
            postgres: Some(client),
        }
    }

    pub fn url(&self) -> String {
        format!(
            "{}{}",
            if self.postgres.is_some() {
                ""
            } else {
                "sqlite:"
            },
            self.database.location
        )
    }

    pub async fn publish(&self, event: String) {
        if let Some(client) = &self.postgres {
            client
                .execute(
                    "SELECT reknock.outbox('event.publish', $1::text)",
                    &[&event],
                )
                .await
                .unwrap();
            return;
        }
        let sql = "INSERT INTO reknock_outbox (operation, request) VALUES ('event.publish', ?1)";
        tokio::task::block_in_place(|| {
            let connection = rusqlite::Connection::open(&self.database.location).unwrap();
            connection.busy_timeout(PATIENCE).unwrap();
            connection.execute(sql, [event]).unwrap();
        });
    }
}
