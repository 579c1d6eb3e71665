//! A transaction whose statements share round trips.

use std::time::Duration;

use bytes::BytesMut;
use deadpool_postgres::Object;
use futures_util::future::{BoxFuture, join, maybe_done, poll_immediate};
use tokio_postgres::types::{IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Statement};

use crate::driver::{Kind, Row, Session, Table, Value, Write};
use crate::{Error, Result};

/// Longer than `statement_timeout`: this catches a server that has stopped answering at all.
const ROUND_TRIP_TIMEOUT: Duration = Duration::from_secs(25);

pub struct PostgresSession {
    client: Option<Object>,
    /// Sent along with the first statement.
    begin: Option<String>,
    committed: bool,
}

impl ToSql for Value<'_> {
    fn to_sql(
        &self,
        ty: &Type,
        out: &mut BytesMut,
    ) -> std::result::Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        match self {
            Value::Null => Ok(IsNull::Yes),
            Value::Int(number) => number.to_sql_checked(ty, out),
            Value::Text(text) => text.to_sql_checked(ty, out),
            Value::Blob(bytes) => bytes.to_sql_checked(ty, out),
            Value::List(values) => values.to_sql_checked(ty, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

fn read_row(row: &tokio_postgres::Row) -> Result<Row> {
    let read = |(index, column): (usize, &tokio_postgres::Column)| {
        let value = match *column.type_() {
            Type::INT8 => row.try_get::<_, Option<i64>>(index)?.map(Value::Int),
            Type::BYTEA => row.try_get::<_, Option<Vec<u8>>>(index)?.map(|bytes| Value::Blob(bytes.into())),
            _ => row.try_get::<_, Option<String>>(index)?.map(|text| Value::Text(text.into())),
        };
        Ok(value.unwrap_or(Value::Null))
    };
    row.columns().iter().enumerate().map(read).collect()
}

/// Any number of rows in one statement, as one array for each column.
fn insert_sql(table: &Table, overwrite: bool) -> String {
    let array = |(index, (_, kind)): (usize, &(&str, Kind))| match kind {
        Kind::Int => format!("${}::bigint[]", index + 1),
        Kind::Text => format!("${}::text[]", index + 1),
        Kind::Blob => format!("${}::bytea[]", index + 1),
    };
    let arrays: Vec<String> = table.columns.iter().enumerate().map(array).collect();
    table.insert_sql(&format!("SELECT * FROM unnest({})", arrays.join(", ")), overwrite)
}

type Answer<T> = std::result::Result<T, tokio_postgres::Error>;

async fn simple(client: &Client, sql: Option<&str>) -> Answer<()> {
    match sql {
        Some(sql) => client.batch_execute(sql).await,
        None => Ok(()),
    }
}

async fn query(
    client: &Client,
    statement: &Statement,
    params: &[Value<'_>],
) -> Answer<Vec<tokio_postgres::Row>> {
    let params: Vec<&(dyn ToSql + Sync)> = params.iter().map(|value| value as _).collect();
    client.query(statement, &params).await
}

/// Starts every future, in order, in one poll. `join_all` gives way part of the way through a
/// long list, which would let a `COMMIT` overtake the rest.
async fn in_order<F: Future>(futures: Vec<F>) -> Vec<F::Output> {
    let mut futures: Vec<_> = futures.into_iter().map(|future| Box::pin(maybe_done(future))).collect();
    for future in &mut futures {
        poll_immediate(future.as_mut()).await;
    }
    let mut outputs = Vec::new();
    for mut future in futures {
        future.as_mut().await;
        outputs.extend(future.as_mut().take_output());
    }
    outputs
}

impl PostgresSession {
    pub fn new(client: Object, begin: String) -> PostgresSession {
        PostgresSession { client: Some(client), begin: Some(begin), committed: false }
    }

    /// Sends all the calls, and `COMMIT` if asked, before it waits for any answer.
    async fn pipeline(&mut self, calls: &[(&str, &[Value<'_>])], commit: bool) -> Result<Vec<Row>> {
        let client =
            self.client.as_ref().ok_or_else(|| Error::Unavailable("the connection was lost".into()))?;
        let begin = self.begin.take();
        let exchange = async {
            let mut statements = Vec::new();
            for (sql, _) in calls {
                statements.push(client.prepare_cached(sql).await?);
            }
            let mut queries = Vec::new();
            for (statement, (_, params)) in statements.iter().zip(calls) {
                queries.push(query(client, statement, params));
            }
            // A request leaves when its future is first polled, and these are polled in order.
            let begun = simple(client, begin.as_deref());
            let ((begun, answers), ended) =
                join(join(begun, in_order(queries)), simple(client, commit.then_some("COMMIT"))).await;
            begun?;
            let answers = answers.into_iter().collect::<std::result::Result<Vec<_>, _>>()?;
            ended?;
            answers.iter().flatten().map(read_row).collect::<Result<Vec<Row>>>()
        };
        let Ok(rows) = tokio::time::timeout(ROUND_TRIP_TIMEOUT, exchange).await else {
            drop(self.client.take().map(Object::take));
            return Err(Error::Unavailable("PostgreSQL did not answer in time".into()));
        };
        self.committed = commit && rows.is_ok();
        rows
    }
}

impl Session for PostgresSession {
    fn query<'a>(&'a mut self, sql: &'a str, each: &'a [Vec<Value<'a>>]) -> BoxFuture<'a, Result<Vec<Row>>> {
        Box::pin(async move {
            let calls: Vec<_> = each.iter().map(|params| (sql, params.as_slice())).collect();
            self.pipeline(&calls, false).await
        })
    }

    fn write<'a>(&'a mut self, writes: &'a [Write<'a>], commit: bool) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let statements: Vec<(String, Vec<Value<'_>>)> = writes.iter().map(statement).collect();
            let calls: Vec<_> =
                statements.iter().map(|(sql, params)| (sql.as_str(), params.as_slice())).collect();
            self.pipeline(&calls, commit).await.map(drop)
        })
    }
}

fn statement<'a>(write: &Write<'a>) -> (String, Vec<Value<'a>>) {
    match write {
        Write::Statement { sql, params } => ((*sql).to_owned(), params.clone()),
        Write::Rows { table, overwrite, values } => {
            let width = table.columns.len();
            let column = |index| Value::List(values.iter().skip(index).step_by(width).cloned().collect());
            (insert_sql(table, *overwrite), (0..width).map(column).collect())
        }
    }
}

impl Drop for PostgresSession {
    /// The connection goes back to the pool only once it is outside any transaction.
    fn drop(&mut self) {
        let Some(client) = self.client.take().filter(|_| !self.committed && self.begin.is_none()) else {
            return;
        };
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return drop(Object::take(client)) };
        runtime.spawn(async move {
            if !matches!(
                tokio::time::timeout(ROUND_TRIP_TIMEOUT, client.batch_execute("ROLLBACK")).await,
                Ok(Ok(()))
            ) {
                drop(Object::take(client));
            }
        });
    }
}
