use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::SystemTime;

use reknock_core::{Span, Time};
use tokio::time::Instant;

/// The system's clock, plus an offset that tests move in place of waiting.
#[derive(Clone, Debug, Default)]
pub struct Clock {
    offset_ms: Arc<AtomicI64>,
    /// If set, time is counted from here and the system's clock is not read.
    origin: Option<Instant>,
}

impl Clock {
    /// A clock that starts at `time` and follows the runtime's, so it stands still on a paused one.
    #[doc(hidden)]
    pub fn starting_at(time: Time) -> Clock {
        Clock {
            offset_ms: Arc::new(AtomicI64::new(time.0)),
            origin: Some(Instant::now()),
        }
    }

    pub fn now(&self) -> Time {
        let elapsed = match self.origin {
            Some(origin) => origin.elapsed(),
            None => SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(),
        };
        Time(self.offset_ms.load(Ordering::Relaxed)) + Span::from(elapsed)
    }

    /// Steps the clock, backwards if `by` is negative.
    pub fn step(&self, by: Span) {
        self.offset_ms.fetch_add(by.0, Ordering::Relaxed);
    }
}
