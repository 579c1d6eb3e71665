//! Background work. Each service is a step that says when to run it again, in a thin loop.

mod chores;
mod cron;
mod deleted_lanes;
mod filing;
mod key_change;
mod notices;
mod outbox;
mod retention;
mod statistics;
mod upgrade;
mod upkeep;
mod walks;

use std::sync::Arc;
use std::time::Duration;

use reknock_store::outbox::Outbox;
use tokio_util::task::TaskTracker;

use crate::ops::Context;
use crate::push::Sender;
use crate::{Result, threads};

const AFTER_FAILURE: Duration = Duration::from_secs(1);

trait Service: Send + 'static {
    const NAME: &'static str;

    /// Does a bounded piece of work, and returns how long to rest.
    fn run_once(&mut self, context: &Context) -> impl Future<Output = Result<Duration>> + Send;

    /// Ends a rest early.
    fn roused(&mut self, _: &Context) -> impl Future<Output = ()> + Send {
        std::future::pending()
    }

    /// Ends the service.
    fn stopped(context: &Context) -> impl Future<Output = ()> + Send {
        context.stopping.cancelled()
    }
}

/// Returns what tells when all have ended.
pub fn start(
    context: &Arc<Context>,
    sender: Arc<Sender>,
    outboxes: Vec<Outbox>,
) -> Result<TaskTracker> {
    let running = TaskTracker::new();
    spawn(context, &running, notices::Notices)?;
    spawn(context, &running, chores::Chores(sender))?;
    spawn(context, &running, upgrade::Upgrade)?;
    spawn(context, &running, cron::Ticker)?;
    spawn(context, &running, retention::Retention::default())?;
    spawn(context, &running, statistics::Statistics::default())?;
    spawn(context, &running, filing::Filer::default())?;
    spawn(context, &running, upkeep::Upkeep::default())?;
    spawn(context, &running, deleted_lanes::Sweeper::default())?;
    spawn(context, &running, walks::Walker::new(context))?;
    if context.vault.has_key() {
        spawn(context, &running, key_change::Resealer)?;
    }
    for outbox in outboxes {
        spawn(context, &running, outbox::Relay::new(outbox))?;
    }
    running.close();
    Ok(running)
}

/// Among the requests' tasks, each query to SQLite would move those to a further thread, and every
/// such thread comes to hold some megabytes.
fn spawn<S: Service>(context: &Arc<Context>, running: &TaskTracker, service: S) -> Result<()> {
    let context = context.clone();
    let is_running = running.token();
    threads::spawn(S::NAME, async move || {
        let broken_if_it_panics = context.broken.clone().drop_guard();
        tokio::select! {
            biased;
            () = S::stopped(&context) => {}
            () = run(&context, service) => {}
        }
        broken_if_it_panics.disarm();
        // The last one to let go of the store closes it.
        drop(context);
        drop(is_running);
    })
}

async fn run<S: Service>(context: &Context, mut service: S) {
    let mut was_failing = false;
    loop {
        let outcome = service.run_once(context).await;
        if let Err(error) = &outcome
            && !was_failing
        {
            tracing::warn!(
                service = S::NAME,
                %error,
                "background work failed; it will be tried again"
            );
        }
        was_failing = outcome.is_err();
        match outcome {
            Ok(Duration::ZERO) => tokio::task::yield_now().await,
            Ok(rest) => drop(tokio::time::timeout(rest, service.roused(context)).await),
            Err(_) => tokio::time::sleep(AFTER_FAILURE).await,
        }
    }
}
