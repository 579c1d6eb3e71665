//! Passes on what other nodes announce.

use std::time::Duration;

use reknock_store::Notice;

use super::Service;
use crate::Result;
use crate::ops::Context;

pub struct Notices;

impl Service for Notices {
    const NAME: &'static str = "notices";

    async fn run_once(&mut self, context: &Context) -> Result<Duration> {
        match context.store.next_notice().await {
            Notice::Published(counts) => context.note_published_elsewhere(&counts),
            notice => context.inbox.hear(notice),
        }
        Ok(Duration::ZERO)
    }
}
