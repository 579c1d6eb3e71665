//! What the catalog says of one lane: its limits, its retries, and where it pushes to.

use std::sync::Arc;

use reknock_core::delivery::Delivery;
use reknock_core::health::Health;
use reknock_core::retry::{Backoff, OnUnknown, RetryPolicy};
use reknock_core::scheduler::{Gate, Limits};
use reknock_core::{Digest, LaneId, Span, TenantId, Time};
use reknock_store::CatalogKind;

use super::endpoint::{DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT, Endpoint};
use super::objects::{Queue, Subscriber};
use super::{Catalog, Item};

const PUSH_LIFETIME: Span = Span::days(7);

#[derive(Clone)]
pub enum Lane {
    Queue(Arc<Item<Queue>>),
    /// A queue's HTTP tasks, each with its own URL.
    Tasks(Arc<Item<Queue>>),
    Subscriber(Arc<Item<Subscriber>>),
    /// The origin of one-off URLs, or a lane that has been deleted.
    Other,
}

impl Catalog {
    pub fn lane(&self, id: LaneId) -> &Lane {
        self.index.lanes.get(&id).unwrap_or(&Lane::Other)
    }

    pub fn limits(
        &self,
        id: LaneId,
        tenant: TenantId,
        health: Option<&Health>,
        now: Time,
    ) -> Limits {
        let lane = self.lane(id);
        let mut limits = lane.limits(health, now);
        limits.tenant_concurrency = self.tenant_concurrency(tenant);
        // Only a rate that the operator has given to the subscriber itself may be higher.
        if let Some(subscriber) = lane.subscriber()
            && let Some(settings) = self.tenant_settings(tenant)
            && let Some(most) = settings.subscriber_rate_per_second
            && subscriber.operator_limits().rate_per_second.is_none()
        {
            limits.rate_per_second = Some(limits.rate_per_second.map_or(most, |own| own.min(most)));
        }
        let is_its_secret = |(kind, name): &(CatalogKind, String)| {
            *kind == CatalogKind::TenantSecret && TenantId::of(name) == tenant
        };
        if matches!(lane, Lane::Other | Lane::Tasks(_)) && self.unreadable().any(is_its_secret) {
            limits.gate = Gate::Closed;
        }
        limits
    }

    /// The lanes in which a subscriber's deliveries wait: its own, and its queue's.
    pub fn lanes_of(&self, subscriber: &Item<Subscriber>) -> Vec<LaneId> {
        let mut lanes = vec![subscriber.lane];
        if let Some(queue) = subscriber.queue().and_then(|name| self.get::<Queue>(name)) {
            lanes.push(queue.lane);
        }
        lanes
    }
}

impl Lane {
    pub fn queue(&self) -> Option<&Arc<Item<Queue>>> {
        match self {
            Lane::Queue(queue) | Lane::Tasks(queue) => Some(queue),
            _ => None,
        }
    }

    pub fn subscriber(&self) -> Option<&Arc<Item<Subscriber>>> {
        match self {
            Lane::Subscriber(subscriber) => Some(subscriber),
            _ => None,
        }
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            Lane::Queue(queue) | Lane::Tasks(queue) => Some(&queue.name),
            Lane::Subscriber(subscriber) => Some(&subscriber.name),
            Lane::Other => None,
        }
    }

    pub fn endpoint(&self) -> Option<&Endpoint> {
        match self {
            Lane::Queue(queue) => queue.push.as_ref().map(|push| &push.endpoint),
            Lane::Subscriber(subscriber) => subscriber.endpoint(),
            Lane::Tasks(_) | Lane::Other => None,
        }
    }

    /// Stands for its URL in the record of an attempt.
    pub fn url_id(&self) -> Option<i64> {
        let url = self.endpoint()?.url.as_bytes();
        let queue = self.queue().map(|queue| queue.lane);
        let lane = queue.or(self.subscriber().map(|subscriber| subscriber.lane))?;
        Some(Digest::of(&[&lane.0.to_le_bytes(), url]).number())
    }

    /// Whether its settings are known to have stayed as they were at that time.
    pub fn is_unchanged_since(&self, time: Time) -> bool {
        let updated_at = match self {
            Lane::Queue(queue) | Lane::Tasks(queue) => queue.updated_at,
            Lane::Subscriber(subscriber) => subscriber.updated_at,
            Lane::Other => None,
        };
        updated_at.is_some_and(|updated_at| updated_at <= time)
    }

    pub fn is_pulled(&self) -> bool {
        matches!(self, Lane::Queue(queue) if queue.push.is_none())
    }

    pub fn is_paused(&self) -> bool {
        match self {
            Lane::Queue(queue) | Lane::Tasks(queue) => queue.paused,
            Lane::Subscriber(subscriber) => subscriber.paused,
            Lane::Other => false,
        }
    }

    /// Its own limits, without its tenant's.
    fn limits(&self, health: Option<&Health>, now: Time) -> Limits {
        let endpoint = self.endpoint();
        let gate = match (endpoint, health) {
            _ if self.is_paused() => Gate::Closed,
            (Some(endpoint), Some(health)) => health.gate(endpoint.breaker, now),
            _ => Gate::Open,
        };
        let max_concurrency = match self {
            Lane::Tasks(queue) => queue.limits.max_running,
            _ => endpoint.map(|endpoint| endpoint.max_concurrency),
        };
        Limits {
            max_concurrency: max_concurrency.unwrap_or(DEFAULT_CONCURRENCY),
            rate_per_second: endpoint.and_then(|endpoint| endpoint.rate_per_second),
            tenant_concurrency: None,
            gate,
        }
    }

    /// How long a delivery lives if its publisher did not say.
    pub fn lifetime(&self) -> Span {
        match self {
            Lane::Queue(queue) | Lane::Tasks(queue) => queue.retention,
            _ => PUSH_LIFETIME,
        }
    }

    pub fn timeout(&self, delivery: &Delivery) -> Span {
        let own = delivery.overrides.as_ref().and_then(|own| own.timeout);
        own.or(self.endpoint().map(|endpoint| endpoint.timeout))
            .unwrap_or(DEFAULT_TIMEOUT)
    }

    pub fn on_unknown(&self, delivery: &Delivery) -> OnUnknown {
        let own = delivery.overrides.as_ref().and_then(|own| own.on_unknown);
        own.or(self.endpoint().map(|endpoint| endpoint.on_unknown))
            .unwrap_or_default()
    }

    pub fn retry<'a>(&'a self, delivery: &'a Delivery) -> Option<&'a RetryPolicy> {
        let own = delivery
            .overrides
            .as_ref()
            .and_then(|own| own.retry.as_ref());
        own.or(self.endpoint().and_then(|endpoint| endpoint.retry.as_ref()))
    }

    pub fn backoff(&self, delivery: &Delivery) -> Backoff {
        match (self.retry(delivery), self) {
            (Some(retry), _) => retry.backoff(),
            (None, Lane::Queue(queue) | Lane::Tasks(queue)) => {
                let mut backoff =
                    Backoff::repeating(queue.retry_schedule.clone(), queue.max_retries);
                if queue.unlimited_retries {
                    backoff.max_attempts = u32::MAX;
                }
                backoff
            }
            (None, _) => RetryPolicy::default().backoff(),
        }
    }
}
