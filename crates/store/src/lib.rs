//! Reknock's storage: one set of operations, on SQLite or PostgreSQL.
//!
//! Each operation in `ops/` is written once, in SQL that both databases take, and holds no policy.
//! What differs between them is behind the contract in [`driver`]. The tables are made, and changed
//! from one release to the next, by `migrations/`.

mod damage;
pub mod driver;
mod error;
mod id_range;
mod inspection;
mod listing_log;
mod location;
mod migrations;
mod ops;
pub mod outbox;
mod postgres;
mod record;
mod sqlite;
mod store;
mod transaction;
mod transfer;

pub use damage::Damage;
pub use driver::{Access, CleanupLag, Notice};
pub use error::{Error, Result};
pub use id_range::{Direction, IdRange};
pub use inspection::Purpose;
pub use location::is_postgres_url;
pub use migrations::FormatProgress;
pub use ops::alarms::Alarm;
pub use ops::audit::{AuditFilter, AuditRecord};
pub use ops::batch::BatchRows;
pub use ops::catalog::{CatalogChange, CatalogEntry, CatalogKind, CatalogVersion};
pub use ops::check::{Leftovers, Verification};
pub use ops::clock::SetAhead;
pub use ops::cron::{CronJob, CronRun};
pub use ops::dedup::DedupEntry;
pub use ops::deliveries::{Front, PushOut};
pub use ops::follow_ups::FollowUpRow;
pub use ops::former_urls::FormerUrl;
pub use ops::lanes::LaneRecord;
pub use ops::listings::{Filing, Unfiled};
pub use ops::messages::{Message, MessageFilter, Unlisted};
pub use ops::payloads::Payload;
pub use ops::rejections::Rejection;
pub use ops::retention::PROMPT;
pub use ops::sealed::{Resealing, SEALED_COLUMNS};
pub use ops::search::DeliveryFilter;
pub use ops::small_tables::Cutoffs;
pub use ops::tallies::{HistoryPoint, TallyEntry, TallyKey, Total};
pub use ops::walks::{FanOut, WalkProgress};
pub use sqlite::backup;
pub use store::Store;
pub use transaction::{Changes, Tx};
pub use transfer::{TransferProgress, transfer};
