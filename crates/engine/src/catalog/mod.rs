//! Settings that every node mirrors in memory, under one version number.
//!
//! Each write transaction reads that number under a lock that catalog changes take alone. So a
//! change that has been answered governs the next publish or claim on every node.

mod cache;
pub mod endpoint;
mod index;
mod key_trust;
pub mod keyring;
mod lane;
pub mod objects;
pub mod operator_limits;
mod placement;
mod references;
pub mod reseal;
mod routing;
mod snapshot;
mod source;
mod stand_ins;
mod tenants;
mod transaction;
pub mod walks;
mod watcher;

pub use cache::Cache;
pub use lane::Lane;
pub use placement::{Placement, Unplaced};
pub use routing::{Audience, payload_of};
pub use snapshot::{Bookmark, Catalog, INSTALLATION, Item, Object};
pub use transaction::Transaction;
pub use watcher::Watcher;
