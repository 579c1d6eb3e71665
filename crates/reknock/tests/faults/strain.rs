//! A server under a cap on memory, and plain sockets to it.

use std::time::{Duration, Instant};

use reknock_testkit::{ADMIN_KEY, Launch, PATIENCE, Server, eventually};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

pub const MIB: usize = 1 << 20;
/// The peak resident memory that docs/internals/faults.md states.
pub const BOUND: usize = 1024 * MIB;
pub const LARGEST: usize = 25 * MIB;

/// Past the cap an allocation fails and the server dies. It counts address space, which the
/// allocator takes in large steps, so it is wider than the bound.
pub async fn capped(launch: Launch) -> Server {
    let cap = format!("--data={}", 3 * BOUND);
    // Each worker thread can hold copies of one payload, so the bound is for a number of them.
    launch
        .under(&["prlimit", &cap])
        .env("TOKIO_WORKER_THREADS", "2")
        .start()
        .await
}

/// Expects the server to do its ordinary work, and never to have held more than `bound`.
pub async fn recovers(server: &Server, bound: usize, report: &str) {
    let status = || std::fs::read_to_string(format!("/proc/{}/status", server.pid())).unwrap();
    let message = json!({"queue": "afterwards", "payload": "x".repeat(200_000)});
    eventually("a publish to be accepted", async || {
        (server.try_post("queue/publish", &message).await.status == 200).then_some(())
    })
    .await;
    let consumed = server
        .post("queue/consume", json!({"queue": "afterwards"}))
        .await;
    assert_eq!(consumed["items"][0]["payload"], message["payload"]);
    assert_eq!(server.try_get("/readyz").await.status, 200);

    let kib = status()
        .split_once("VmHWM:")
        .unwrap()
        .1
        .split_whitespace()
        .next()
        .unwrap()
        .parse::<usize>();
    let (peak, store) = (
        kib.unwrap() << 10,
        server.launch.database.location.starts_with("postgres"),
    );
    println!(
        "{report}; peak {} MiB on {}",
        peak / MIB,
        if store { "PostgreSQL" } else { "SQLite" }
    );
    assert!(
        peak <= bound,
        "{} MiB is over the bound of {} MiB",
        peak / MIB,
        bound / MIB
    );
}

/// How long a small publish takes now.
pub async fn small_publish(server: &Server) -> Duration {
    let (began, publish) = (
        Instant::now(),
        server.post("queue/publish", json!({"queue": "small", "payload": 1})),
    );
    tokio::time::timeout(PATIENCE, publish)
        .await
        .expect("an ordinary caller was shut out");
    began.elapsed()
}

/// A connection on which `text` has been sent, as far as the server took it.
pub async fn socket(server: &Server, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.url.strip_prefix("http://").unwrap())
        .await
        .unwrap();
    stream.write_all(text.as_bytes()).await.ok();
    stream
}

pub fn head(method: &str, path: &str, length: usize) -> String {
    format!(
        "{method} /v1/{path} HTTP/1.1\r\nauthorization: Bearer {ADMIN_KEY}\r\n\
         content-length: {length}\r\n\r\n"
    )
}

/// Reads no more of the reply than its status.
pub async fn status_on(stream: &mut TcpStream) -> u16 {
    let mut start = [0; 12];
    tokio::time::timeout(PATIENCE, stream.read_exact(&mut start))
        .await
        .unwrap()
        .unwrap();
    std::str::from_utf8(&start[9..]).unwrap().parse().unwrap()
}
