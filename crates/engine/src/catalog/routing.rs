//! From an event to its subscribers, and from a lane's id to its settings.

use std::collections::HashMap;
use std::sync::Arc;

use reknock_core::LaneId;
use reknock_core::matching::type_matches;
use reknock_store::Message;

use super::objects::{EVERY_TENANT, Queue, Subscriber};
use super::{Catalog, Item};

type Subscribers = Vec<Arc<Item<Subscriber>>>;

#[derive(Default)]
struct Audience {
    by_type: HashMap<String, Subscribers>,
    /// Those with no `event_types`, or with a `*` in one.
    by_pattern: Subscribers,
}

pub struct Index {
    /// By source, then tenant. Published events have the source "".
    audiences: HashMap<String, HashMap<String, Audience>>,
    pub queues: HashMap<LaneId, Arc<Item<Queue>>>,
    pub subscribers: HashMap<LaneId, Arc<Item<Subscriber>>>,
}

impl Index {
    pub fn new(catalog: &Catalog) -> Index {
        let mut audiences: HashMap<String, HashMap<String, Audience>> = HashMap::new();
        for subscriber in catalog.all::<Subscriber>() {
            let by_tenant = audiences.entry(subscriber.source.clone().unwrap_or_default()).or_default();
            let audience = by_tenant.entry(subscriber.tenant.clone()).or_default();
            let types = &subscriber.event_types;
            if types.is_empty() || types.iter().any(|pattern| pattern.contains('*')) {
                audience.by_pattern.push(subscriber.clone());
            } else {
                types.iter().for_each(|name| {
                    audience.by_type.entry(name.clone()).or_default().push(subscriber.clone())
                });
            }
        }
        Index {
            audiences,
            queues: catalog.all::<Queue>().map(|queue| (queue.lane, queue.clone())).collect(),
            subscribers: catalog
                .all::<Subscriber>()
                .map(|subscriber| (subscriber.lane, subscriber.clone()))
                .collect(),
        }
    }
}

impl Subscriber {
    fn wants_type(&self, event_type: &str) -> bool {
        self.event_types.is_empty()
            || self.event_types.iter().any(|pattern| type_matches(pattern, event_type))
    }

    /// Whether the event is for it, leaving its filter aside.
    pub fn wants(&self, event: &Message) -> bool {
        self.serves(&event.tenant)
            && self.source == event.source
            && self.wants_type(event.event_type.as_deref().unwrap_or(""))
    }
}

impl Catalog {
    /// The subscribers for such an event, oldest first, leaving their filters aside.
    pub fn audience(&self, source: Option<&str>, tenant: &str, event_type: &str) -> Subscribers {
        let Some(by_tenant) = self.index().audiences.get(source.unwrap_or("")) else { return Vec::new() };
        let mut found = Subscribers::new();
        for audience in [tenant, EVERY_TENANT].into_iter().filter_map(|tenant| by_tenant.get(tenant)) {
            found.extend(audience.by_type.get(event_type).into_iter().flatten().cloned());
            found.extend(
                audience.by_pattern.iter().filter(|subscriber| subscriber.wants_type(event_type)).cloned(),
            );
        }
        found.sort_unstable_by_key(|subscriber| subscriber.id);
        found.dedup_by_key(|subscriber| subscriber.lane);
        found
    }
}
