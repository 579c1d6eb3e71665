//! Tenants' quotas, counts and turns.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use reknock_api::operations::*;
use reknock_api::types::{ErrorCode, State};
use reknock_core::Span;
use reknock_engine::Config;
use reknock_store::Error;
use reknock_testkit::{Answer, Receiver, StoreKind, eventually, on_both_stores};
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::task::unconstrained;

use crate::faulty::Step;
use crate::rig::{Rig, as_tenant};

on_both_stores!(
    subscribers_are_counted_against_the_quota_unless_internal,
    a_tenant_s_rate_refuses_its_own_publishes_only,
    a_tenant_s_concurrency_holds_over_all_its_receivers_and_nodes,
    only_the_operator_can_give_a_subscriber_more_than_its_tenant_s_rate,
    tenants_are_listed_with_their_counts,
    an_internal_subscriber_and_its_deliveries_are_hidden,
    a_tenant_whose_receivers_all_hang_leaves_places_to_others,
    one_offs_to_a_shared_origin_do_not_wait_for_another_tenant_s,
    a_timer_is_not_buried_under_another_tenant_s,
    a_flood_is_refused_while_another_tenant_gets_in,
);

async fn set(rig: &Rig, tenant: &str, settings: Value) {
    rig.call::<TenantUpdate>(tenant, settings).await.unwrap();
}

fn event_of(tenant: &str) -> Value {
    json!({"type": "t", "payload": 1, "tenant": tenant})
}

async fn subscribers_are_counted_against_the_quota_unless_internal(store: StoreKind) {
    let rig = Rig::start(store).await;
    let receiver = Receiver::accepting().await;
    set(&rig, "acme", json!({"max_subscribers": 1})).await;
    let create = async |id: &str, internal: bool| {
        let request =
            json!({"id": id, "tenant": "acme", "url": receiver.url, "internal": internal});
        let made = rig.call::<SubscriberCreate>("", request).await;
        made.err().map(|error| error.code)
    };
    assert_eq!(create("first", false).await, None);
    assert_eq!(create("first", false).await, None, "a repeat");
    assert_eq!(create("second", false).await, Some(ErrorCode::Conflict));
    assert_eq!(create("audit", true).await, None);
    let shown = rig.call::<SubscriberUpdate>("audit", json!({"internal": false}));
    assert_eq!(shown.await.unwrap_err().code, ErrorCode::Conflict);

    rig.on_id::<SubscriberDelete>("first").await;
    assert_eq!(create("second", false).await, None);
    set(&rig, "acme", json!({"unset": ["max_subscribers"]})).await;
    assert_eq!(create("third", false).await, None);
    assert_eq!(rig.on_id::<TenantGet>("acme").await.subscribers, 2);
}

async fn a_tenant_s_rate_refuses_its_own_publishes_only(store: StoreKind) {
    let rig = Rig::start(store).await;
    set(&rig, "acme", json!({"rate_per_second": 0.001})).await;
    let refusal = async |rig: &Rig, tenant| {
        let published = rig.call::<EventPublish>("", event_of(tenant)).await;
        published.err().map(|error| error.code)
    };
    assert_eq!(refusal(&rig, "acme").await, None);
    assert_eq!(refusal(&rig, "acme").await, Some(ErrorCode::RateLimited));
    assert_eq!(refusal(&rig, "other").await, None);
    let mixed = json!({"events": [event_of("other"), event_of("acme")]});
    let refused = rig.call::<EventPublishBatch>("", mixed).await.unwrap_err();
    assert!(refused.message.contains("rate_per_second"), "{refused}");
    assert_eq!(rig.rows("messages").await, 2);

    rig.step(Span::seconds(1000)).await;
    assert_eq!(refusal(&rig, "acme").await, None);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn what_one_node_accepts_counts_against_the_rate_on_another() {
    let rig = Rig::start(StoreKind::Postgres).await;
    set(&rig, "acme", json!({"rate_per_second": 0.001})).await;
    let peer = rig.peer().await;
    let events = json!({"events": vec![event_of("acme"); 1000]});
    rig.post::<EventPublishBatch>(events).await;
    eventually("the peer to hear of the batch", async || {
        // Enough to pay for whatever the peer itself has accepted.
        rig.clock.step(Span::seconds(1001));
        peer.call::<EventPublish>("", event_of("acme")).await.err()
    })
    .await;
}

async fn a_tenant_s_concurrency_holds_over_all_its_receivers_and_nodes(store: StoreKind) {
    let rig = Rig::start(store).await;
    let _peer = match store {
        StoreKind::Postgres => Some(rig.peer().await),
        StoreKind::Sqlite => None,
    };
    let gate = Arc::new(Semaphore::new(0));
    let gated = Answer::Gated(gate.clone(), Box::new(Answer::Status(200)));
    let receiver = Receiver::start(move |_| gated.clone()).await;
    set(&rig, "acme", json!({"max_concurrency": 3})).await;
    for number in 0..10 {
        let id = number.to_string();
        rig.subscribe(&id, &receiver, json!({"tenant": "acme"}))
            .await;
    }
    rig.publish(event_of("acme")).await;
    let one_off = json!({"url": receiver.url, "payload": 1, "tenant": "acme"});
    rig.post::<WebhookSend>(one_off).await;
    for arrived in 3..11 {
        receiver.wait_for(arrived).await;
        gate.add_permits(1);
    }
    receiver.wait_for(11).await;
    assert_eq!(receiver.most_open(), 3);
}

async fn only_the_operator_can_give_a_subscriber_more_than_its_tenant_s_rate(store: StoreKind) {
    let rig = Rig::start(store).await;
    set(&rig, "acme", json!({"subscriber_rate_per_second": 0.001})).await;
    let fast = json!({"rate_per_second": 1000});
    let by_tenant = Receiver::accepting().await;
    let by_operator = Receiver::accepting().await;
    for (id, receiver) in [("by_tenant", &by_tenant), ("by_operator", &by_operator)] {
        rig.subscribe(id, receiver, json!({"tenant": "acme"})).await;
    }
    let call = as_tenant("acme", "by_tenant");
    rig.call_as::<SubscriberUpdate>(&call, fast.clone())
        .await
        .unwrap();
    rig.call::<SubscriberUpdate>("by_operator", fast)
        .await
        .unwrap();

    for sent in 1..=5 {
        rig.publish(event_of("acme")).await;
        by_operator.wait_for(sent).await;
    }
    assert_eq!(by_tenant.wait_for(1).await.len(), 1);
    rig.step(Span::seconds(1001)).await;
    assert_eq!(by_tenant.wait_for(2).await.len(), 2);
}

async fn tenants_are_listed_with_their_counts(store: StoreKind) {
    let rig = Rig::start(store).await;
    let receiver = Receiver::accepting().await;
    set(&rig, "described", json!({"description": "Only this"})).await;
    rig.subscribe("hook", &receiver, json!({"tenant": "acme"}))
        .await;
    let sent = rig.publish(event_of("acme")).await;
    rig.reaches(&sent, State::Succeeded, 1).await;
    let later = json!({"url": receiver.url, "payload": 1, "tenant": "brief", "delay_seconds": 60});
    rig.post::<WebhookSend>(later).await;

    let mut listed = Vec::new();
    let mut query = json!({"limit": 1});
    loop {
        let page = rig.post::<TenantList>(query.clone()).await;
        let items = page.items.into_iter();
        listed.extend(items.map(|it| (it.id, it.subscribers, it.succeeded, it.delayed)));
        let Some(cursor) = page.next_cursor else {
            break;
        };
        query["cursor"] = cursor.into();
    }
    let expected = [
        ("acme", 1, 1, 0),
        ("brief", 0, 0, 1),
        ("described", 0, 0, 0),
    ];
    assert_eq!(json!(listed), json!(expected));
    let own = as_tenant("brief", "");
    let own = rig.call_as::<TenantList>(&own, json!({})).await.unwrap();
    assert_eq!(
        json!(Vec::from_iter(own.items.iter().map(|it| &it.id))),
        json!(["brief"])
    );
    rig.assert_sound().await;
}

async fn an_internal_subscriber_and_its_deliveries_are_hidden(store: StoreKind) {
    let rig = Rig::start(store).await;
    let receiver = Receiver::accepting().await;
    let internal = json!({"tenant": "acme", "internal": true});
    rig.subscribe("audit", &receiver, internal).await;
    let delivery = rig.publish(event_of("acme")).await;
    rig.reaches(&delivery, State::Succeeded, 1).await;
    for is_internal in [true, false, true] {
        let change = json!({"internal": is_internal});
        rig.call::<SubscriberUpdate>("audit", change).await.unwrap();
        let acme = |id| as_tenant("acme", id);
        let none = || json!({});
        let subscriber = rig.call_as::<SubscriberPause>(&acme("audit"), none()).await;
        let record = rig.call_as::<DeliveryGet>(&acme(&delivery), none()).await;
        let list = rig.call_as::<DeliveryList>(&acme(""), none()).await;
        let counts = rig.call_as::<TenantGet>(&acme("acme"), none()).await;
        let hidden = [
            subscriber.is_err(),
            record.is_err(),
            list.unwrap().items.is_empty(),
            counts.unwrap().succeeded == 0,
        ];
        assert_eq!(hidden, [is_internal; 4]);
        assert_eq!(rig.on_id::<TenantGet>("acme").await.succeeded, 1);
    }
    rig.assert_sound().await;
}

async fn a_tenant_whose_receivers_all_hang_leaves_places_to_others(store: StoreKind) {
    let few_places = Config {
        max_pushes: 16,
        ..Config::default()
    };
    let rig = Rig::start_with(store, few_places).await;
    let hanging = Receiver::start(|_| Answer::Hang).await;
    for number in 0..20 {
        let settings = json!({"tenant": "noisy", "timeout_seconds": 900});
        rig.subscribe(&number.to_string(), &hanging, settings).await;
    }
    rig.publish(event_of("noisy")).await;
    hanging.wait_for(12).await;

    let healthy = Receiver::accepting().await;
    rig.subscribe("quiet", &healthy, json!({"tenant": "quiet"}))
        .await;
    let delivery = rig.publish(event_of("quiet")).await;
    rig.reaches(&delivery, State::Succeeded, 1).await;
    assert_eq!(hanging.requests().len(), 12);
}

async fn one_offs_to_a_shared_origin_do_not_wait_for_another_tenant_s(store: StoreKind) {
    let rig = Rig::start(store).await;
    let receiver = Receiver::start(|request| match request.path.as_str() {
        "/noisy" => Answer::Hang,
        _ => Answer::Status(200),
    })
    .await;
    let send = async |tenant: &str| {
        let url = format!("{}/{tenant}", receiver.url);
        let request = json!({"url": url, "tenant": tenant, "payload": 1, "timeout_seconds": 900});
        rig.post::<WebhookSend>(request).await.delivery_id
    };
    join_all((0..40).map(|_| send("noisy"))).await;
    receiver.wait_for(32).await;
    rig.reaches(&send("quiet").await, State::Succeeded, 1).await;
}

async fn a_timer_is_not_buried_under_another_tenant_s(store: StoreKind) {
    let rig = Rig::start(store).await;
    let receiver = Receiver::accepting().await;
    let into_queue = json!({"tenant": "noisy", "queue": "noise"});
    rig.post::<SubscriberCreate>(into_queue).await;
    rig.subscribe("quiet", &receiver, json!({"tenant": "quiet"}))
        .await;
    let delayed = |tenant: &str, minutes: u32| json!({"type": "t", "payload": 1, "tenant": tenant, "delay_seconds": minutes * 60});
    // It is neither among the oldest timers nor among the newest.
    for minutes in [1, 1, 1, 3] {
        let events = json!({"events": vec![delayed("noisy", minutes); 1000]});
        rig.post::<EventPublishBatch>(events).await;
    }
    rig.publish(delayed("quiet", 2)).await;

    let stopped = rig.faults.gate.write().await;
    let rounds = AtomicU32::new(0);
    rig.faults.set(move |step| {
        let runs_timers =
            matches!(step, Step::Query(sql) if sql.contains("wake_at, priority DESC"));
        let is_third = runs_timers && rounds.fetch_add(1, Ordering::Relaxed) >= 2;
        is_third.then(|| Error::Unavailable("two rounds must be enough".into()))
    });
    rig.clock.step(Span::minutes(5));
    drop(stopped);
    receiver.wait_for(1).await;
}

async fn a_flood_is_refused_while_another_tenant_gets_in(store: StoreKind) {
    let rig = Rig::start(store).await;
    let batch_of = |tenant| json!({"events": vec![event_of(tenant); 1000]});
    let stopped = rig.faults.gate.write().await;
    let publish = |tenant| rig.call::<EventPublishBatch>("", batch_of(tenant));
    let mut flood = FuturesUnordered::from_iter((0..40).map(|_| unconstrained(publish("noisy"))));
    let refusal = flood.next().await.unwrap().unwrap_err();
    assert_eq!(refusal.code, ErrorCode::RateLimited);
    assert!(refusal.message.contains("this tenant"), "{refusal}");

    let mut quiet = pin!(unconstrained(publish("quiet")));
    assert!(quiet.as_mut().now_or_never().is_none(), "it must wait");
    drop(flood);
    drop(stopped);
    quiet.await.unwrap();
}
