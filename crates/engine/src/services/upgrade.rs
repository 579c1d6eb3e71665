//! Moves the database to this release's format, once no node of the release before is left.

use std::time::Duration;

use reknock_store::FormatProgress;

use super::Service;
use crate::Result;
use crate::ops::Context;

pub struct Upgrade;

impl Service for Upgrade {
    const NAME: &'static str = "upgrade";

    async fn run_once(&mut self, context: &Context) -> Result<Duration> {
        Ok(match context.store.advance_format().await? {
            FormatProgress::Advancing => Duration::ZERO,
            FormatProgress::WaitingForNodes => Duration::from_secs(1),
            FormatProgress::Newest => Duration::from_secs(24 * 3600),
        })
    }
}
