//! Carries a change of the encryption key on.

use std::time::Duration;

use super::Service;
use crate::Result;
use crate::catalog::reseal;
use crate::ops::Context;

pub struct Resealer;

impl Service for Resealer {
    const NAME: &'static str = "change of key";

    async fn run_once(&mut self, context: &Context) -> Result<Duration> {
        let catalog = context.catalog.current();
        let began = tokio::time::Instant::now();
        if reseal::is_agreed(&catalog, &context.vault) {
            let mut edit = context.catalog.edit().await?;
            reseal::begin_if_agreed(&mut edit).await?;
            edit.commit().await?;
        } else if reseal::is_under_way(&catalog) {
            reseal::step(&context.catalog).await?;
        } else {
            return Ok(Duration::from_secs(1));
        }
        // It takes at most half of the writer's time.
        Ok(began.elapsed())
    }
}
