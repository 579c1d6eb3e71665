//! Real server processes that are killed, frozen, cut off, starved of disk and flooded.
//! This is the short form. `scripts/faults` runs the long one.

mod application;
mod audit;
mod bad_input;
mod crashes;
mod damage;
mod full_disk;
mod load;
mod overload;
mod rewrites;
mod strain;
mod syncs;

use reknock_testkit::{Launch, StoreKind};
use serde_json::Value;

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

/// Runs `reknock check`, and returns its report. Its exit status must agree with that.
fn check(launch: &Launch, flags: &[&str]) -> Value {
    let mut command = launch.command();
    let output = command.args(["check", "--json"]).args(flags).output();
    let output = output.unwrap();
    let report: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    let expected = if report["problem_count"] == 0 { 0 } else { 7 };
    assert_eq!(output.status.code(), Some(expected), "{report}");
    report
}

#[track_caller]
fn assert_sound(launch: &Launch) {
    let report = check(launch, &[]);
    assert_eq!(report["problem_count"], 0, "{report:#}");
}
