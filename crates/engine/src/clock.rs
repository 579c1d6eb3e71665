use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::SystemTime;

use reknock_core::{Span, Time};

/// The system's clock, plus an offset that tests move in place of waiting.
#[derive(Clone, Debug, Default)]
pub struct Clock {
    offset_ms: Arc<AtomicI64>,
}

impl Clock {
    pub fn now(&self) -> Time {
        Time(self.offset_ms.load(Ordering::Relaxed))
            + Span::from(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
    }

    /// Steps the clock, backwards if `by` is negative.
    pub fn step(&self, by: Span) {
        self.offset_ms.fetch_add(by.0, Ordering::Relaxed);
    }
}
