//! Every operation and every field of its request, against the table in docs/reference/tenants.md.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::LocalBoxFuture;
use reknock_api::operations::*;
use reknock_api::types::{ErrorCode, MASK};
use reknock_engine::{Call, Error, Handler, Result, Visitor, visit_operations};
use reknock_testkit::{Receiver, StoreKind, on_both_stores};
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::rig::{Rig, as_tenant};

on_both_stores!(
    a_tenant_may_give_exactly_what_the_documented_table_says,
    a_tenant_may_tighten_the_operator_s_limits_and_no_more,
    secrets_do_not_follow_a_tenant_s_url_to_another_origin,
);

struct Rights {
    is_open_to_portal: bool,
    operator_fields: Vec<&'static str>,
}

fn quoted(cell: &str) -> Vec<&str> {
    cell.split('`').skip(1).step_by(2).collect()
}

fn documented() -> BTreeMap<&'static str, Rights> {
    let page = include_str!("../../../../docs/reference/tenants.md");
    let section = page.split_once("## Who may do what").unwrap().1;
    let mut table = BTreeMap::new();
    for row in section.lines().filter(|line| line.starts_with("| `")) {
        let cells: Vec<&str> = row.split('|').collect();
        for operation in quoted(cells[1]) {
            let rights = Rights {
                is_open_to_portal: cells[2].contains("portal"),
                operator_fields: quoted(cells[3]),
            };
            table.insert(operation, rights);
        }
    }
    table
}

type Attempt = for<'a> fn(&'a Rig, &'a Call, Value) -> LocalBoxFuture<'a, Result<()>>;

#[derive(Default)]
struct Operations(Vec<(&'static str, Value, Attempt)>);

impl Visitor for Operations {
    fn json<O: Handler<Request: DeserializeOwned>>(&mut self) {
        let settings = SchemaSettings::default().with(|it| it.inline_subschemas = true);
        let schema = settings
            .into_generator()
            .into_root_schema_for::<O::Request>();
        self.0
            .push((O::ID, schema.to_value(), |rig, call, request| {
                Box::pin(async move { rig.call_as::<O>(call, request).await.map(drop) })
            }));
    }
}

/// Some value of the right type. An object has only its required fields.
fn sample(schema: &Value) -> Value {
    for choice in ["anyOf", "oneOf"] {
        if let Some(first) = schema[choice].get(0) {
            return sample(first);
        }
    }
    if let Some(word) = schema["enum"].get(0).or(schema.get("const")) {
        return word.clone();
    }
    let kind = schema["type"].get(0).unwrap_or(&schema["type"]);
    match kind.as_str() {
        Some("string") if schema["format"] == "date-time" => json!("2030-01-01T00:00:00Z"),
        Some("string") => json!("other"),
        Some("boolean") => json!(true),
        Some("array") => json!([]),
        Some("object") => {
            let mut object = Map::new();
            for name in schema["required"].as_array().into_iter().flatten() {
                let name = name.as_str().unwrap();
                object.insert(name.to_owned(), sample(&schema["properties"][name]));
            }
            object.into()
        }
        _ => json!(1),
    }
}

/// For each field, a request that gives it. The fields of a batch's events count as its own.
fn one_request_for_each_field(schema: &Value) -> Vec<(String, Value)> {
    let mut requests = Vec::new();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let mut request = sample(schema);
        if name == "events" {
            for (inner, event) in one_request_for_each_field(&field["items"]) {
                requests.push((inner, json!({"events": [event]})));
            }
        } else {
            request[name] = sample(field);
            requests.push((name.clone(), request));
        }
    }
    requests
}

fn is_forbidden(outcome: Result<()>) -> bool {
    outcome.is_err_and(|error| error.code == ErrorCode::Forbidden)
}

async fn a_tenant_may_give_exactly_what_the_documented_table_says(store: StoreKind) {
    let rig = Rig::start(store).await;
    let mut table = documented();
    let mut operations = Operations::default();
    visit_operations(&mut operations);
    let key = as_tenant("acme", "acme");
    let mut portal = key.clone();
    Arc::make_mut(&mut portal.principal).is_portal = true;

    for (id, schema, attempt) in operations.0 {
        let rights = table.remove(id);
        let of_portal = rights.as_ref().filter(|it| it.is_open_to_portal);
        for (caller, rights) in [(&key, rights.as_ref()), (&portal, of_portal)] {
            let who = format!("{id}, portal {}", caller.principal.is_portal);
            let refused = is_forbidden(attempt(&rig, caller, sample(&schema)).await);
            assert_eq!(refused, rights.is_none(), "{who}");
            let Some(rights) = rights else { continue };
            let requests = one_request_for_each_field(&schema);
            for field in &rights.operator_fields {
                assert!(requests.iter().any(|(it, _)| it == field), "{who}: {field}");
            }
            for (field, request) in requests {
                let expected = field == "tenant" || rights.operator_fields.contains(&&*field);
                let refused = is_forbidden(attempt(&rig, caller, request).await);
                assert_eq!(refused, expected, "{who}: {field}");
            }
        }
    }
    assert!(table.is_empty(), "no such operation: {:?}", table.keys());
}

async fn update(rig: &Rig, request: Value) -> Result<()> {
    let call = as_tenant("acme", "hook");
    rig.call_as::<SubscriberUpdate>(&call, request).await?;
    Ok(())
}

async fn a_tenant_may_tighten_the_operator_s_limits_and_no_more(store: StoreKind) {
    let rig = Rig::start(store).await;
    let receiver = Receiver::accepting().await;
    let limits = json!({"tenant": "acme", "max_concurrency": 4, "rate_per_second": 10,
        "timeout_seconds": 5, "retry": {"schedule": [60]}, "breaker": true});
    rig.subscribe("hook", &receiver, limits).await;
    for looser in [
        json!({"max_concurrency": 5}),
        json!({"rate_per_second": 11}),
        json!({"timeout_seconds": 6}),
        json!({"retry": {"schedule": [1]}}),
        json!({"breaker": false}),
        json!({"unset": ["rate_per_second"]}),
        json!({"unset": ["max_concurrency"]}),
        json!({"unset": ["source"]}),
    ] {
        assert!(is_forbidden(update(&rig, looser.clone()).await), "{looser}");
    }
    for concurrency in [1, 4] {
        let within = json!({"max_concurrency": concurrency});
        update(&rig, within).await.unwrap();
    }

    let lifted = json!({"unset": ["rate_per_second"]});
    let shown = rig.call::<SubscriberUpdate>("hook", lifted).await.unwrap();
    let left = ["breaker", "max_concurrency", "retry", "timeout_seconds"];
    assert_eq!(shown.operator_limits, left);
    for own in [1, 500] {
        let own = json!({"rate_per_second": own});
        update(&rig, own).await.unwrap();
    }
}

async fn secrets_do_not_follow_a_tenant_s_url_to_another_origin(store: StoreKind) {
    let rig = Rig::start(store).await;
    let first = Receiver::accepting().await;
    let second = Receiver::accepting().await;
    let secret = json!({"tenant": "acme", "headers": {"authorization": "the operator's"}});
    rig.subscribe("hook", &first, secret).await;

    let same_origin = json!({"url": format!("{}/v2", first.url)});
    update(&rig, same_origin).await.unwrap();
    for moved in [
        json!({"url": second.url}),
        json!({"url": second.url, "headers": {"authorization": MASK}}),
    ] {
        let Err(Error { code, message }) = update(&rig, moved).await else {
            panic!("the header moved")
        };
        assert_eq!(code, ErrorCode::Forbidden, "{message}");
    }
    let own = json!({"url": second.url, "headers": {"authorization": "its own"}});
    update(&rig, own).await.unwrap();
    rig.publish(json!({"type": "t", "payload": 1, "tenant": "acme"}))
        .await;
    let sent = second.wait_for(1).await;
    assert_eq!(sent[0].header("authorization"), "its own");
}
