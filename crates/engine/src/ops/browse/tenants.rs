//! Tenants and subscribers, by their aliases.

use std::collections::HashMap;

use reknock_api::operations::{Access, Callers, Operation, Policy, TenantUpdate};
use reknock_api::types::{self, Attributes, Headers, Metadata};
use reknock_core::health::Health;
use reknock_core::{Id, Time};
use reknock_store::{Direction, IdRange, Message, MessageFilter};

use super::{PUBLISHERS_TOO, READERS, Scan};
use crate::catalog::objects::{Subscriber, Tenant};
use crate::catalog::{Catalog, Item};
use crate::ops::Context;
use crate::ops::auth::Principal;
use crate::visibility::Viewer;
use crate::{Error, Result, views};

pub struct TenantRecord {
    /// Its creation.
    pub id: Id,
    pub name: String,
    pub description: String,
    pub aliases: Vec<String>,
    pub metadata: Metadata,
    pub subscriber_rate_per_second: Option<f64>,
    pub updated_at: Time,
}

impl TenantRecord {
    fn of(tenant: &Item<Tenant>) -> TenantRecord {
        TenantRecord {
            id: tenant.id,
            name: tenant.name.clone(),
            description: tenant.description.clone(),
            aliases: tenant.aliases.clone(),
            metadata: tenant.metadata.clone(),
            subscriber_rate_per_second: tenant.subscriber_rate_per_second,
            updated_at: tenant.last_changed(tenant.updated_at),
        }
    }
}

pub struct SubscriberRecord {
    /// Its creation.
    pub id: Id,
    pub shown: types::Subscriber,
    /// With `svix_headers`: the values that `shown` masks, since Svix's API shows most of them.
    pub headers: Option<Headers>,
}

impl SubscriberRecord {
    fn of(catalog: &Catalog, item: &Item<Subscriber>, health: Option<&Health>, now: Time) -> Self {
        let endpoint = item.endpoint().filter(|_| item.svix_headers);
        SubscriberRecord {
            id: item.id,
            shown: views::subscriber(catalog, item, health, now),
            headers: endpoint.map(|endpoint| endpoint.headers.clone()),
        }
    }
}

fn seen_by<'a>(
    catalog: &'a Catalog,
    tenant: &'a str,
) -> impl Iterator<Item = &'a Item<Subscriber>> {
    let subscribers = catalog.subscribers_of(tenant).map(|it| &**it);
    subscribers.filter(move |it| Viewer::Tenant(tenant).sees_subscriber(it))
}

impl Context {
    /// `None` also if it is not the caller's own.
    pub async fn tenant_aliased(
        &self,
        caller: &Principal,
        alias: &str,
    ) -> Result<Option<TenantRecord>> {
        caller.permit("reading a tenant", PUBLISHERS_TOO)?;
        let catalog = self.catalog.fresh().await?;
        let is_own = |name: &str| caller.tenant.as_deref().is_none_or(|own| own == name);
        let found = catalog.tenant_aliased(alias).filter(|it| is_own(&it.name));
        Ok(found.map(|tenant| TenantRecord::of(tenant)))
    }

    /// The tenants that have an alias. `keep` is told whether each of one's subscribers is muted.
    pub async fn aliased_tenants(
        &self,
        caller: &Principal,
        scan: Scan,
        keep: impl Fn(&mut dyn Iterator<Item = bool>) -> bool,
    ) -> Result<Vec<TenantRecord>> {
        let operators = Access {
            callers: Callers::Operator,
            ..READERS
        };
        caller.permit("listing tenants", operators)?;
        let catalog = self.catalog.fresh().await?;
        let all = catalog.aliased_tenants(scan.range.from..scan.range.to.max(scan.range.from));
        let in_order: Box<dyn Iterator<Item = _>> = match scan.direction {
            Direction::OldestFirst => Box::new(all),
            Direction::NewestFirst => Box::new(all.rev()),
        };
        let kept = in_order.filter(|it| keep(&mut seen_by(&catalog, &it.name).map(|it| it.muted)));
        Ok(kept
            .take(scan.most)
            .map(|it| TenantRecord::of(it))
            .collect())
    }

    /// Whether giving this tenant its first alias takes over nothing of one that was deleted.
    pub async fn can_take_aliases(&self, caller: &Principal, tenant: &str) -> Result<bool> {
        caller.permit(TenantUpdate::ID, TenantUpdate::ACCESS)?;
        let (mut tx, catalog) = self.catalog.read().await?;
        if catalog.mentions_of(tenant) != Default::default() {
            return Ok(catalog
                .get::<Tenant>(tenant)
                .is_none_or(|it| it.aliases.is_empty()));
        }
        let filter = MessageFilter {
            tenant: Some(tenant.to_owned()),
            ..MessageFilter::default()
        };
        let newest = tx.find_messages(&filter, IdRange::ALL, Direction::NewestFirst, 1);
        Ok(newest.await?.is_empty())
    }

    /// By its id or its alias.
    pub async fn subscriber_of(
        &self,
        caller: &Principal,
        tenant: &str,
        name: &str,
    ) -> Result<SubscriberRecord> {
        let _turn = self.enter(caller, READERS, tenant).await?;
        let (mut tx, catalog) = self.catalog.read().await?;
        let candidates = [catalog.get(name), catalog.subscriber_aliased(tenant, name)];
        let mut candidates = candidates.into_iter().flatten();
        let found = candidates.find(|it| Viewer::Tenant(tenant).sees_subscriber(it));
        let subscriber = found.ok_or_else(|| Error::not_found("endpoint", name))?;
        let health = tx.health(subscriber.lane).await?;
        Ok(SubscriberRecord::of(
            &catalog,
            subscriber,
            Some(&health),
            self.now(),
        ))
    }

    pub async fn subscribers_of(
        &self,
        caller: &Principal,
        tenant: &str,
        scan: Scan,
    ) -> Result<Vec<SubscriberRecord>> {
        let _turn = self.enter(caller, READERS, tenant).await?;
        let (mut tx, catalog) = self.catalog.read().await?;
        let health: HashMap<_, _> = tx.troubled_lanes().await?.into_iter().collect();
        let range = scan.range.from..scan.range.to;
        let mut found =
            Vec::from_iter(seen_by(&catalog, tenant).filter(|it| range.contains(&it.id)));
        if scan.direction == Direction::NewestFirst {
            found.reverse();
        }
        let record = |it: &Item<Subscriber>| {
            SubscriberRecord::of(&catalog, it, health.get(&it.lane), self.now())
        };
        Ok(found.into_iter().take(scan.most).map(record).collect())
    }

    /// Whether such an event would go to any of the tenant's subscribers, filters on payloads aside.
    pub async fn has_audience(
        &self,
        caller: &Principal,
        tenant: &str,
        event_type: String,
        attributes: Attributes,
    ) -> Result<bool> {
        let _turn = self.enter(caller, PUBLISHERS_TOO, tenant).await?;
        let event = Message {
            tenant: tenant.to_owned(),
            event_type: Some(event_type),
            attributes,
            ..Message::default()
        };
        let catalog = self.catalog.fresh().await?;
        Ok(seen_by(&catalog, tenant).any(|subscriber| subscriber.wants(&event)))
    }
}
