//! Templates for a request's body and headers.

use reknock_testkit::{Api, Receiver, Reply, StoreKind, on_both_stores};
use serde_json::{Value, json};

use crate::server;
use crate::support::*;

on_both_stores!(a_failed_template_is_a_recorded_attempt_and_holds_up_no_other_lane,);

const ENDLESS: &str =
    "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}";

async fn preview(api: &Api, transform: Value, payload: Value) -> Reply {
    let event = json!({"id": "e1", "type": "order.paid"});
    let request = json!({"transform": transform, "payload": payload, "attributes": {"x-a": "1"}, "event": event});
    api.try_post("transform/preview", request).await
}

#[tokio::test]
async fn a_payload_s_text_stays_text_in_each_type_of_body() {
    let server = server(StoreKind::Sqlite).await;
    let odd = "\"a\\\n<é>&=";
    let payload = json!({"text": odd, "list": [true, null, 1.5], "big": 9_007_199_254_740_993_u64});
    let template = r#"{% macro say(it) %}{{ it }}!{% endmacro %}{
        "in": "{{ say(payload.text) }} {{ event.type }} {{ event.tenant }} {{ attributes['x-a'] }}{{ payload.none }}",
        "quoted": {{ payload.text | tojson }}, "whole": {{ payload }},
        "parts": [{{ payload.list[0] }}, {{ event.subject }}, {{ payload.big }}]}"#;
    let made = preview(&server, json!({"body": template}), payload.clone())
        .await
        .data();
    let expected = json!({
        "in": format!("{odd}! order.paid default 1"),
        "quoted": odd,
        "whole": payload,
        "parts": [true, null, payload["big"]],
    });
    assert_eq!(
        serde_json::from_str::<Value>(text(&made["body"])).unwrap(),
        expected
    );
    assert_eq!(made["warning"], Value::Null);

    for (content_type, expected) in [
        (
            "application/x-www-form-urlencoded",
            "%22a%5C%0A%3C%C3%A9%3E%26%3D",
        ),
        ("text/xml; charset=utf-8", "&quot;a\\\n&lt;é&gt;&amp;="),
        ("text/plain", odd),
    ] {
        let headers = json!({"Content-Type": content_type, "X-Id": " {{ event.id }} ", "X-None": "{{ event.subject }}"});
        let transform = json!({"body": "{{ payload.text }}", "headers": headers});
        let made = preview(&server, transform, payload.clone()).await.data();
        let headers = json!({"Content-Type": content_type, "X-Id": "e1"});
        assert_eq!(
            made,
            json!({"body": expected, "headers": headers, "warning": null})
        );
    }
    let made = preview(&server, json!({"body": "{a: 1}"}), json!(1))
        .await
        .data();
    assert!(text(&made["warning"]).contains("not JSON"));
}

#[tokio::test]
async fn a_template_is_bounded_in_steps_memory_depth_and_output() {
    let server = server(StoreKind::Sqlite).await;
    let repeated = |step: &str| {
        format!(
            "{{% set it = 'ab' %}}{}{{{{ it }}}}",
            format!("{{% set it = {step} %}}").repeat(64)
        )
    };
    let (doubling, sharing) = (repeated("it ~ it"), repeated("[it, it]"));
    let circle = "{% set it = namespace() %}{% set it.own = it %}{{ it }}";
    let brackets = format!("{{{{ {}1{} }}}}", "[".repeat(20_000), "]".repeat(20_000));
    let chain = format!("{{{{ 1{} }}}}{{{{ a.b.c }}}}", "+1".repeat(30_000));
    for (body, words) in [
        (ENDLESS, "too many steps"),
        (&doubling, "too much memory"),
        (&sharing, "too much memory"),
        ("{{ 'ab' * 1000000000 }}", "`transform.body`"),
        (
            "{% macro it() %}{{ it() }}{% endmacro %}{{ it() }}",
            "recursion",
        ),
        ("{{ 'a' * 2000000 }}", "bytes more than the payload"),
        ("{% include '/etc/passwd' %}", "`transform.body`"),
        (circle, "`transform.body`"),
        (&brackets, "`transform.body`"),
        (&chain, "`transform.body`"),
    ] {
        preview(&server, json!({"body": body}), json!(1))
            .await
            .refused(400, words);
    }
    let large = json!(vec!["é"; 200_000]);
    let made = preview(
        &server,
        json!({"body": "{{ payload | tojson }}"}),
        large.clone(),
    )
    .await
    .data();
    assert_eq!(
        serde_json::from_str::<Value>(text(&made["body"])).unwrap(),
        large
    );
}

async fn a_failed_template_is_a_recorded_attempt_and_holds_up_no_other_lane(store: StoreKind) {
    let (server, receiver) = (server(store).await, Receiver::accepting().await);
    let with_template = |body| json!({"transform": {"body": body}, "retry": {"schedule": [3600]}, "breaker": false});
    subscribe(&server, "costly", &receiver.url, with_template(ENDLESS)).await;
    subscribe(
        &server,
        "faulty",
        &receiver.url,
        with_template("{{ payload.a.b }}"),
    )
    .await;
    subscribe(
        &server,
        "fine",
        &receiver.url,
        with_template("[{{ payload }}]"),
    )
    .await;
    let events = vec![json!({"type": "costly", "payload": 1}); 1000];
    server
        .post("event/publish_batch", json!({"events": events}))
        .await;
    announce(&server, "fine", json!({})).await;
    assert_eq!(receiver.wait_for(1).await[0].body, "[1]");
    let stats = server.get("subscriber/stats/costly").await;
    assert!(
        stats["ready"].as_i64() > Some(0),
        "it waited for the costly ones: {stats}"
    );
    server.post("subscriber/delete/costly", "{}").await;

    let id = announce(&server, "faulty", json!({})).await;
    let waiting = awaiting_retry(&server, &id, 1).await;
    assert_eq!(
        (&waiting["attempts"][0]["outcome"], &waiting["payload"]),
        (&json!("failed"), &json!(1))
    );
    let error = text(&waiting["attempts"][0]["error"]);
    assert!(
        error.starts_with("the transform failed: `transform.body`, line 1: undefined"),
        "{error}"
    );

    let mended = json!({"transform": {"body": "{{ event.type | tojson }}"}});
    let tried = server
        .post(
            "transform/preview",
            with(json!({"delivery_id": id}), mended.clone()),
        )
        .await;
    server.post("subscriber/update/faulty", mended).await;
    server.post("subscriber/retry_now/faulty", "{}").await;
    assert_eq!(receiver.wait_for(2).await[1].body, text(&tried["body"]));
    assert_eq!(tried["body"], r#""faulty""#);
}
