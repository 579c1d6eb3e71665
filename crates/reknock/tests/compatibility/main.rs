//! What was released stays usable: the API, the command line, the SQL script and stored data.
//!
//! `released/` has a baseline for each release, and none of them ever changes. To add one, list it
//! in `RELEASES` and run:
//!
//!     cargo test --workspace --test compatibility -- --ignored record

mod command_line;
mod format_2;
mod installation;
mod node;
mod openapi;
mod promises;
mod sql;
mod stored;

use std::path::{Path, PathBuf};

use reknock_testkit::StoreKind;

const PROGRAM: &str = env!("CARGO_BIN_EXE_reknock");

#[derive(Clone, Copy, Debug)]
struct Release {
    format: u32,
    /// Under `released/`.
    folder: &'static str,
}

const RELEASES: [Release; 2] = [
    Release {
        format: 1,
        folder: "",
    },
    Release {
        format: 2,
        folder: "format_2",
    },
];
const FIRST: Release = RELEASES[0];

impl Release {
    fn path(self, name: &str) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/compatibility/released")
            .join(self.folder)
            .join(name)
    }

    fn read(self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(self, name: &str, text: &str) {
        std::fs::write(self.path(name), text.trim_end().to_owned() + "\n").unwrap();
    }
}

fn store_name(store: StoreKind) -> &'static str {
    match store {
        StoreKind::Sqlite => "sqlite",
        StoreKind::Postgres => "postgres",
    }
}

fn output_of(command: &mut std::process::Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// What the program prints, with no variable of the caller's to show in it.
fn printed(args: &[&str]) -> String {
    output_of(std::process::Command::new(PROGRAM).env_clear().args(args))
}

#[track_caller]
fn assert_unbroken(breaks: &[String]) {
    assert!(
        breaks.is_empty(),
        "these changes break what was released:\n{}",
        breaks.join("\n")
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "records a new release"]
async fn record() {
    let [.., newest] = RELEASES;
    std::fs::create_dir(newest.path("")).expect("a baseline is recorded once");
    openapi::record(newest).await;
    command_line::record(newest);
    for store in [StoreKind::Sqlite, StoreKind::Postgres] {
        sql::record(newest, store);
        stored::record(newest, store).await;
    }
}
