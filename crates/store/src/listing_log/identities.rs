//! Events' identities on their way through the log, which only SQLite has them take.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use reknock_core::{Digest, Id};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct IdentityChange {
    pub identity: [u8; 16],
    pub message: Id,
    pub is_removal: bool,
}

impl IdentityChange {
    pub fn adding(identity: Digest, message: Id) -> IdentityChange {
        IdentityChange {
            identity: identity.0,
            message,
            is_removal: false,
        }
    }
}

/// In order, and without the additions of what has been removed since.
pub(crate) fn net_changes(mut changes: Vec<IdentityChange>) -> Vec<IdentityChange> {
    changes.sort_unstable();
    changes.dedup_by(|later, kept| {
        let is_same = (later.identity, later.message) == (kept.identity, kept.message);
        kept.is_removal |= is_same && later.is_removal;
        is_same
    });
    changes
}

/// The identities that the log adds, for the one writer.
pub(crate) type UnfiledIdentities = HashMap<Digest, Id>;

#[derive(Clone, Default)]
pub(crate) enum Identities {
    #[default]
    Indexed,
    /// Holds nothing until the log has been read.
    Logged(Arc<Mutex<Option<UnfiledIdentities>>>),
}

impl Identities {
    pub fn are_logged(&self) -> bool {
        matches!(self, Identities::Logged(_))
    }

    /// Leaves nothing, so that the log is read again unless these are put back.
    pub fn take_unfiled(&self) -> Option<UnfiledIdentities> {
        let Identities::Logged(unfiled) = self else {
            return None;
        };
        unfiled
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
    }

    pub fn forget_unfiled(&self) {
        drop(self.take_unfiled());
    }

    /// `changes` are what the log has gained meanwhile.
    pub fn put_back(&self, mut taken: UnfiledIdentities, changes: &[IdentityChange]) {
        add_unfiled(&mut taken, changes);
        if let Identities::Logged(unfiled) = self {
            *unfiled.lock().unwrap_or_else(PoisonError::into_inner) = Some(taken);
        }
    }
}

/// A removal needs no place here, since it is the message that is looked for in the end.
pub(crate) fn add_unfiled(unfiled: &mut UnfiledIdentities, changes: &[IdentityChange]) {
    for change in changes.iter().filter(|change| !change.is_removal) {
        unfiled.insert(Digest(change.identity), change.message);
    }
}
