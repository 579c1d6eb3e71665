//! For a moment after a look at the store, a node takes the keys that it knows without another.
//! Whoever revokes a key waits that long before answering.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use crate::mutex::locked;

const TRUSTED_FOR: Duration = Duration::from_millis(100);
/// Allows for a clock that runs faster than another node's.
const DOUBTED_AFTER: Duration = Duration::from_millis(110);

#[derive(Default)]
pub(super) struct KeyTrust {
    /// The snapshot has every change that was committed before this.
    complete_until: Mutex<Option<Instant>>,
}

impl KeyTrust {
    pub fn note_look(&self, began: Instant) {
        let mut complete_until = locked(&self.complete_until);
        *complete_until = Some(began).max(*complete_until);
    }

    pub fn holds(&self) -> bool {
        locked(&self.complete_until).is_some_and(|time| time.elapsed() < TRUSTED_FOR)
    }

    /// Waits until no node takes a key that has been revoked by now.
    pub async fn outlast() {
        tokio::time::sleep(DOUBTED_AFTER).await;
    }
}
