//! Real server processes that are killed, frozen, cut off, starved of disk and flooded.
//! This is the short form. `scripts/faults` runs the long one.

mod application;
mod audit;
mod bad_input;
mod crashes;
mod full_disk;
mod load;
mod overload;
mod strain;
mod syncs;

use reknock_testkit::{Launch, StoreKind};

const PROGRAM: &str = env!("CARGO_BIN_EXE_reknock");

fn is_long() -> bool {
    std::env::var("REKNOCK_FAULTS").is_ok_and(|form| form == "long")
}

fn by_form<T>(short: T, long: T) -> T {
    if is_long() { long } else { short }
}

async fn launch(store: StoreKind) -> Launch {
    Launch::new(PROGRAM, store).await
}
