//! Reknock's engine: core's decisions, carried out on a store.
//!
//! Each layer uses only those below it:
//!
//! - `check/`: verifies and repairs a store, with no engine running on it.
//! - `services/`: background work, such as cron, the outbox, retention and walks.
//! - `ops/`: checks a request, hands it to the writer, and makes the reply.
//! - `writer/`: commits whatever is waiting in one transaction, and starts what is due.
//! - `push/`: prepares a request, sends it, and says what became of it.
//! - `catalog/`: settings and routing.

mod address;
mod audit;
mod base;
mod budget;
mod catalog;
mod check;
mod clock;
mod config;
mod engine;
mod error;
mod handlers;
mod json;
mod leased;
mod mutex;
mod ops;
mod options;
mod push;
mod request;
mod rights;
mod schema;
mod services;
mod threads;
mod trace;
mod transform;
mod vault;
mod views;
mod visibility;
mod writer;

pub use budget::Reservation;
pub use check::{CheckReport, Finding, check_store, repair_store};
pub use clock::Clock;
pub use config::{Config, Transport, WalkSizes};
pub use engine::Engine;
pub use error::{Error, Result};
pub use handlers::{Handler, Visitor, visit_operations};
pub use ops::auth::{Grant, Principal};
pub use ops::browse::{
    DeliveryRecord, DeliveryScope, EventHead, Feeders, Freshness, Scan, SubscriberRecord,
    TenantRecord,
};
pub use ops::call::{Call, Expected};
pub use ops::history::HistoryBar;
pub use ops::inbound::{Inbound, Received};
pub use ops::overview::{LaneReport, Metrics, STALE_AFTER, Subject};
pub use reknock_store::{Direction, IdRange};
pub use request::{check_size, parse_request};
pub use trace::TraceHeaders;
