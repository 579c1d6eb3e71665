//! Small things that gather in memory.

use std::sync::Arc;
use std::time::Duration;

use super::Service;
use crate::Result;
use crate::ops::Context;
use crate::push::Sender;

pub struct Chores(pub Arc<Sender>);

impl Service for Chores {
    const NAME: &'static str = "chores";

    async fn run_once(&mut self, context: &Context) -> Result<Duration> {
        self.0.close_idle();
        context.transformer.forget_idle_lanes();
        context.forget_lifted_rates();
        context.flush_refusals().await?;
        context.store.store_damage(context.now()).await?;
        Ok(Duration::from_secs(1))
    }
}
