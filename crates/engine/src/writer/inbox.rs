//! The way in to the writer, and what others may know of its state.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reknock_core::TenantId;
use reknock_store::Notice;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::command::{Command, Poll, Reply, Taken};
use crate::budget::{Budget, ROW_BYTES};
use crate::mutex::locked;
use crate::{Config, Error, Reservation, Result};

/// How long a caller waits for a commit before it is told 503.
const PATIENCE: Duration = Duration::from_secs(15);
/// A writer that has finished nothing for this long is stuck, most likely on the database.
const STALLED_AFTER: Duration = Duration::from_secs(7);

pub(super) enum Input {
    Command(Command),
    Poll(Poll),
    Notice(Notice),
    /// Whether dead rows are piling up in the database.
    Clutter(bool),
    /// Look again at the engine's state.
    Wake,
    /// Leave once nothing is out, or at this time.
    Stop(Instant),
}

pub struct Inbox {
    inputs: mpsc::UnboundedSender<Input>,
    /// For commands and long polls. Settles are bounded by the pushes that are out.
    room: Budget,
    closed: CancellationToken,
    store_works: AtomicBool,
    /// Since when the writer has had work in hand without finishing any.
    busy_since: Mutex<Option<Instant>>,
    requests_posted: AtomicU64,
    counted_commits: AtomicU64,
    pushes_out: AtomicU64,
}

impl Inbox {
    pub(super) fn new(config: &Config) -> (Arc<Inbox>, mpsc::UnboundedReceiver<Input>) {
        let (inputs, receiver) = mpsc::unbounded_channel();
        let inbox = Inbox {
            inputs,
            // The rest is for requests that have not been read yet, and so have no tenant.
            room: Budget::new(config.half_budget() / 4 * 3),
            closed: CancellationToken::new(),
            store_works: AtomicBool::new(true),
            busy_since: Mutex::new(None),
            requests_posted: AtomicU64::new(0),
            counted_commits: AtomicU64::new(0),
            pushes_out: AtomicU64::new(0),
        };
        (Arc::new(inbox), receiver)
    }

    pub(super) fn send(&self, input: Input) {
        self.inputs.send(input).ok();
    }

    /// Passes on what another node announced.
    pub fn hear(&self, notice: Notice) {
        self.send(Input::Notice(notice));
    }

    pub fn note_clutter(&self, is_present: bool) {
        self.send(Input::Clutter(is_present));
    }

    pub fn wake(&self) {
        self.send(Input::Wake);
    }

    /// Has the writer leave once no push is out, or at the deadline.
    pub fn stop_by(&self, deadline: Instant) {
        self.send(Input::Stop(deadline));
    }

    /// Resolves once the writer has ended.
    pub async fn closed(&self) {
        self.closed.cancelled().await;
    }

    pub(super) fn close_on_drop(&self) -> DropGuard {
        self.closed.clone().drop_guard()
    }

    /// A place in line for a tenant's publish, unless it has its share of them already.
    pub fn room_for(&self, tenant: TenantId, rows: usize, bytes: usize) -> Result<Reservation> {
        let room = self.room.reservation(Some(tenant));
        room.with(rows.max(1) * ROW_BYTES + bytes)
    }

    /// A place for anything else, which no flood of publishes can take away.
    fn small_room(&self) -> Result<Reservation> {
        self.room.reservation(None).with(ROW_BYTES)
    }

    /// `tenant` is whose turns it takes.
    pub async fn command<T>(
        &self,
        tenant: TenantId,
        command: impl FnOnce(Reply<T>) -> Command,
    ) -> Result<T> {
        self.command_in(self.small_room()?, tenant, command).await
    }

    pub async fn command_in<T>(
        &self,
        room: Reservation,
        tenant: TenantId,
        command: impl FnOnce(Reply<T>) -> Command,
    ) -> Result<T> {
        let answer = self.post(room, tenant, |reply| Input::Command(command(reply)))?;
        Inbox::wait_for(answer, Duration::ZERO).await
    }

    /// For a command whose answer nobody needs.
    pub(super) fn tell<T>(&self, command: impl FnOnce(Reply<T>) -> Command) -> Result<()> {
        let input = |reply| Input::Command(command(reply));
        self.post(self.small_room()?, TenantId::OPERATOR, input)?;
        Ok(())
    }

    /// `wait` is how long the consumer asked to wait.
    pub async fn poll(
        &self,
        wait: Duration,
        poll: impl FnOnce(Reply<Taken>) -> Poll,
    ) -> Result<Taken> {
        let input = |reply| Input::Poll(poll(reply));
        let answer = self.post(self.small_room()?, TenantId::OPERATOR, input)?;
        Inbox::wait_for(answer, wait).await
    }

    async fn wait_for<T>(answer: oneshot::Receiver<Result<T>>, wait: Duration) -> Result<T> {
        match tokio::time::timeout(PATIENCE + wait, answer).await {
            Ok(Ok(answer)) => answer,
            Ok(Err(_)) => Err(Error::unavailable(
                "the server is stopping; repeat the request with the same key",
            )),
            Err(_) => Err(Error::unavailable(
                "the database did not answer in time; repeat the request with the same key",
            )),
        }
    }

    /// Sends an input, and returns where its answer will come.
    fn post<T>(
        &self,
        room: Reservation,
        tenant: TenantId,
        input: impl FnOnce(Reply<T>) -> Input,
    ) -> Result<oneshot::Receiver<Result<T>>> {
        if self.is_stalled() {
            return Err(Error::unavailable(
                "the database is not answering; nothing was stored",
            ));
        }
        let (sender, receiver) = oneshot::channel();
        self.send(input(Reply::new(sender, tenant, room)));
        self.requests_posted.fetch_add(1, Ordering::Relaxed);
        Ok(receiver)
    }

    /// How many commands and polls there have been.
    pub fn requests_posted(&self) -> u64 {
        self.requests_posted.load(Ordering::Relaxed)
    }

    /// Why the writer cannot take work, if there is a reason.
    pub fn trouble(&self) -> Option<&'static str> {
        if self.is_stalled() {
            Some("the writer is making no progress; most likely the database is not answering")
        } else if !self.store_works.load(Ordering::Relaxed) {
            Some("the database is unavailable")
        } else {
            None
        }
    }

    fn is_stalled(&self) -> bool {
        locked(&self.busy_since).is_some_and(|since| since.elapsed() > STALLED_AFTER)
    }

    pub(super) fn note_work_begun(&self) {
        *locked(&self.busy_since) = Some(Instant::now());
    }

    pub(super) fn note_work_finished(&self) {
        *locked(&self.busy_since) = None;
    }

    /// Returns whether that is news.
    pub(super) fn note_store_works(&self, works: bool) -> bool {
        self.store_works.swap(works, Ordering::Relaxed) != works
    }

    pub fn note_unfolded_tally(&self) {
        self.counted_commits.fetch_add(1, Ordering::Relaxed);
    }

    /// How many transactions of this node changed a counter. While it stands still, there is
    /// nothing new to fold, file or tidy.
    pub fn counted_commits(&self) -> u64 {
        self.counted_commits.load(Ordering::Relaxed)
    }

    pub(super) fn note_pushes_out(&self, count: u64) {
        self.pushes_out.store(count, Ordering::Relaxed);
    }

    pub fn pushes_out(&self) -> u64 {
        self.pushes_out.load(Ordering::Relaxed)
    }
}
