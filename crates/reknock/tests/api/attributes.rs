//! Attributes, from a publish or a provider's headers to whoever gets the message.

use reknock_testkit::{Receiver, StoreKind, on_both_stores};
use serde_json::{Map, Value, json};

use crate::server;
use crate::support::*;

on_both_stores!(
    attributes_travel_with_a_message_to_its_dead_letter_until_it_is_erased,
    attributes_route_an_event_and_are_forwarded_as_text,
    a_provider_s_headers_are_kept_without_its_credentials,
);

async fn attributes_travel_with_a_message_to_its_dead_letter_until_it_is_erased(store: StoreKind) {
    let server = server(store).await;
    let attributes = json!({"région": "eu\u{0}\n", "Empty": ""});
    server
        .post(
            "queue/create",
            json!({"name": "jobs", "dead_letter_queue": "failed"}),
        )
        .await;
    let id = publish(&server, "jobs", json!({"attributes": attributes})).await;
    let message = next_message(&server, "jobs", 600.0).await;
    settle(&server, "nack", "jobs", &message, json!({"requeue": false}))
        .await
        .data();
    let copy = next_message(&server, "failed", 600.0).await;
    let listed = server.get("queue/dlq/list/jobs").await["items"][0].take();
    for shown in [message, copy.clone(), listed, delivery(&server, &id).await] {
        assert_eq!(shown["attributes"], attributes, "{shown}");
    }

    server.post("tenant/erase/default", "{}").await;
    for id in [&id, &copy["message_id"]] {
        assert_eq!(delivery(&server, id).await["attributes"], json!({}));
    }

    let many: Map<String, Value> = (0..65).map(|it| (it.to_string(), json!(""))).collect();
    for (attributes, words) in [
        (json!(many), "at most 64 names"),
        (json!({"a": "x".repeat(16 << 10)}), "16384 bytes"),
        (json!({"": "x"}), "a name in `attributes`"),
        (json!({"a": 1}), "`attributes.a`"),
    ] {
        for (path, request) in [
            ("queue/publish", json!({"queue": "jobs"})),
            ("event/publish", json!({"type": "t"})),
            ("webhook/send", json!({"url": "http://127.0.0.1:9/"})),
        ] {
            let request = with(request, json!({"payload": 1, "attributes": attributes}));
            server.try_post(path, request).await.refused(400, words);
        }
    }
}

async fn attributes_route_an_event_and_are_forwarded_as_text(store: StoreKind) {
    let (server, receiver) = (server(store).await, Receiver::accepting().await);
    let filter = json!({"region": ["eu", "uk"], "tier": "gold"});
    let settings =
        json!({"attribute_filter": filter, "forward_headers": ["*"], "headers": {"x-own": "ours"}});
    assert_eq!(
        subscribe(&server, "t", &receiver.url, settings).await["attribute_filter"],
        filter
    );
    for attributes in [
        json!({"region": "us", "tier": "gold"}),
        json!({"region": "eu"}),
        json!(null),
    ] {
        let event = json!({"type": "t", "payload": 1, "attributes": attributes});
        assert_eq!(
            server.post("event/publish", event).await["deliveries"],
            json!([])
        );
    }
    let attributes = json!({
        "region": "uk", "tier": "gold", "note": "a\r\nx-evil: 1", "not a name": "1", "x-own": "theirs",
        "Host": "elsewhere", "webhook-id": "forged", "content-length": "0", "content-type": "text/html",
    });
    announce(&server, "t", json!({"id": "e", "attributes": attributes})).await;
    let request = receiver.wait_for(1).await.remove(0);
    let names = ["region", "note", "x-evil", "x-own", "content-type", "host"];
    let host = receiver.address.to_string();
    let expected = [
        "uk",
        "a%0D%0Ax-evil: 1",
        "",
        "ours",
        "application/json",
        &host,
    ];
    assert_eq!(names.map(|name| request.header(name)), expected);
    assert!(request.header("webhook-id") != "forged" && request.body == "1");
    assert_eq!(server.get("event/get/e").await["attributes"], attributes);

    // A replay passes over a delivery that is still running.
    server
        .get_when("subscriber/stats/t", |stats| stats["succeeded"] == 1)
        .await;
    let replay = json!({"subscriber_id": "t", "dry_run": true});
    assert_eq!(server.post("event/replay", &replay).await["replayed"], 1);
    server
        .post(
            "subscriber/update/t",
            json!({"attribute_filter": {"region": ["eu", "us"]}}),
        )
        .await;
    assert_eq!(server.post("event/replay", &replay).await["replayed"], 2);
}

async fn a_provider_s_headers_are_kept_without_its_credentials(store: StoreKind) {
    let server = server(store).await;
    token_source(
        &server,
        "shop",
        json!({"queue": "in", "schema": {"required": ["id"]}}),
    )
    .await;
    let headers = [
        TOKEN,
        ("X-Topic", "orders"),
        ("Cookie", "a=b"),
        ("Authorization", "Basic YTpi"),
    ];
    call_in(&server, "shop", &headers, r#"{"id": 1}"#)
        .await
        .data();
    call_in(&server, "shop", &headers, "{}")
        .await
        .refused(400, "schema");
    let refused = server.get("source/rejections/shop").await["items"][0].take();
    server
        .post(&format!("source/admit/{}", text(&refused["id"])), "{}")
        .await;

    let kept = json!({"accept": "*/*", "x-topic": "orders"});
    assert_eq!(
        column(&consume(&server, "in").await, "attributes"),
        json!([kept, kept])
    );
}
