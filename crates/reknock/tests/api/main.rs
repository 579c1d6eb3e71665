//! The HTTP API of a real server process, on both stores.

mod answers;
mod bad_input;
mod connections;
mod conventions;
mod discovery;
mod events;
mod isolation;
mod leases;
mod ledger;
mod payloads;
mod queues;
mod requests;
mod starting;
mod subscribers;
mod support;

use reknock_testkit::{Launch, Server, StoreKind};

async fn launch(store: StoreKind) -> Launch {
    Launch::new(env!("CARGO_BIN_EXE_reknock"), store).await
}

async fn server(store: StoreKind) -> Server {
    launch(store).await.start().await
}
