//! A job key is a row that names the delivery which was last given it. That one holds the key only
//! while it is pending, so nothing has to be done when it starts or ends.

use reknock_api::types::JobKeyMode;
use reknock_core::delivery::{Delivery, Phase};
use reknock_core::{Digest, Id, Span};
use reknock_store::DedupEntry;

use super::Accept;
use crate::writer::draft::{Draft, JobKey};
use crate::writer::failure::Outcome;
use crate::writer::rows::intake::Wanted;

impl Accept<'_, '_> {
    pub(super) fn job_key_of(&self, draft: &Draft) -> Option<Digest> {
        let (key, _) = draft.job.as_ref()?;
        key.stored(&self.transaction.catalog)
    }

    /// Locks the pending deliveries that hold these keys, which are locked already. A look without
    /// a lock spares a wait for the node that is settling one.
    pub(super) async fn lock_holders(&mut self, keys: &[Digest]) -> Outcome {
        let named = keys
            .iter()
            .filter_map(|key| self.intake.last_with_key(*key));
        let unread: Vec<Id> = named
            .filter(|id| self.deliveries.find(*id).is_none())
            .collect();
        let tx = &mut self.transaction.tx;
        let mut found = tx.deliveries(&unread).await?;
        found.retain(|delivery| delivery.phase.is_waiting());
        let ids = found.iter().map(|delivery| delivery.id);
        Ok(self.deliveries.lock(tx, ids).await?)
    }

    fn holder_of(&self, key: Digest) -> Option<Id> {
        let id = self.intake.last_with_key(key)?;
        let delivery = &self.deliveries.find(id)?.delivery;
        (delivery.job_key().is_some() && delivery.phase.is_waiting()).then_some(id)
    }

    /// The pending delivery that has the draft's key, and what is to become of it.
    pub(super) fn rival_of(&self, draft: &Draft) -> Option<(Id, JobKeyMode)> {
        let (_, mode) = draft.job.as_ref()?;
        Some((self.holder_of(self.job_key_of(draft)?)?, *mode))
    }

    /// Gives a new delivery the time of `old`. Returns a lifetime that counts from now at the
    /// earliest, since that time may be long past.
    pub(super) fn take_time_of(&self, old: Id, new: &mut Delivery, draft: &Draft) -> Span {
        let old = self.deliveries.get(old);
        new.scheduled_at = old.due_at;
        new.marks.keeps_time = old.marks.keeps_time;
        let usual = self.transaction.catalog.lane(new.lane).lifetime();
        let overdue = (self.transaction.now - old.due_at).max(Span::ZERO);
        Span(draft.expires_in.unwrap_or(usual).0 + overdue.0)
    }

    /// Gives the draft's key to its delivery, and supersedes the one that had it.
    pub(super) fn hand_over_job_key(&mut self, draft: &Draft, delivery: Id) {
        let Some(digest) = self.job_key_of(draft) else {
            return;
        };
        if let Some(old) = self.holder_of(digest) {
            let now = self.transaction.now;
            self.deliveries.change(old).end(Phase::Superseded, now);
        }
        self.intake.set_key(DedupEntry {
            digest,
            delivery,
            expires_at: self.deliveries.get(delivery).expires_at,
        });
    }

    /// Cancels the delivery that holds the key, if one does.
    pub(in crate::writer::stages) async fn withdraw(
        &mut self,
        key: &JobKey,
    ) -> Outcome<Option<Id>> {
        let keys = Vec::from_iter(key.stored(&self.transaction.catalog));
        let wanted = Wanted {
            keys,
            ..Wanted::default()
        };
        self.intake.lock(&mut self.transaction.tx, &wanted).await?;
        self.lock_holders(&wanted.keys).await?;
        let holder = wanted.keys.first().and_then(|key| self.holder_of(*key));
        if let Some(id) = holder {
            let now = self.transaction.now;
            self.deliveries.change(id).end(Phase::Cancelled, now);
        }
        Ok(holder)
    }
}
