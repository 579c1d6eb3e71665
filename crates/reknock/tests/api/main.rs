//! The HTTP API of a real server process, on both stores.

mod discovery;

use reknock_testkit::{Launch, Server, StoreKind};

async fn launch(store: StoreKind) -> Launch {
    Launch::new(env!("CARGO_BIN_EXE_reknock"), store).await
}

async fn server(store: StoreKind) -> Server {
    launch(store).await.start().await
}
