//! What the tests share: real databases, real server processes, and receivers on loopback.

mod authority;
mod aws;
mod database;
pub mod fuzz;
mod postgres;
mod receiver;
mod relay;
mod server;

use std::time::Duration;

pub use authority::Authority;
pub use aws::AwsSigner;
pub use database::{Database, StoreKind};
pub use postgres::{Cluster, connect, lasting_port, postgres_binaries};
pub use receiver::{Answer, Receiver, Request, tls_acceptor};
pub use relay::Relay;
pub use server::{ADMIN_KEY, Api, Launch, Reply, Server};

/// How long a test waits for something that should happen, on however slow a machine.
pub const PATIENCE: Duration = Duration::from_secs(40);

/// Runs each `async fn name(store: StoreKind)` once on each store.
#[macro_export]
macro_rules! on_both_stores {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn sqlite() {
                super::$name($crate::StoreKind::Sqlite).await;
            }

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn postgres() {
                super::$name($crate::StoreKind::Postgres).await;
            }
        }
    )+};
}

/// Asks until `look` finds what it is after.
pub async fn eventually<T>(what: &str, look: impl AsyncFnMut() -> Option<T>) -> T {
    eventually_within(PATIENCE, what, look).await
}

async fn eventually_within<T>(
    patience: Duration,
    what: &str,
    mut look: impl AsyncFnMut() -> Option<T>,
) -> T {
    let began = std::time::Instant::now();
    loop {
        if let Some(found) = look().await {
            return found;
        }
        assert!(began.elapsed() < patience, "gave up waiting for {what}");
        tokio::time::sleep(
            (began.elapsed() / 10).clamp(Duration::from_millis(5), Duration::from_millis(100)),
        )
        .await;
    }
}

/// A loopback port that nothing listens on.
pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}
