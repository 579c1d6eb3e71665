//! Event types from the `webhooks` of an OpenAPI document.

use std::collections::BTreeSet;

use http::StatusCode;
use reknock_api::operations::{EventTypeCreate, Operation, Policy};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::event_types::{self, EventTypeIn};
use super::exchange::{Exchange, reply};
use super::fault::{Fault, Result};
use super::input::{Mode, parse_body};
use crate::web::reply::Response;

const MAX_TYPES: usize = 1000;
/// Of all the types' schemas together, each with the components that it uses.
const MAX_SCHEMA_BYTES: usize = 16 << 20;
const COMPONENTS: &str = "#/components/schemas/";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Import {
    spec: Option<Value>,
    spec_raw: Option<String>,
    dry_run: Option<bool>,
    replace_all: Option<bool>,
}

/// What a `$ref` within the document leads to, or else the value itself.
fn followed<'a>(spec: &'a Value, value: &'a Value) -> &'a Value {
    let pointer = value["$ref"].as_str().and_then(|it| it.strip_prefix('#'));
    pointer.and_then(|it| spec.pointer(it)).unwrap_or(value)
}

/// The components that a schema uses, however indirectly.
fn components_of(spec: &Value, schema: &Value) -> Map<String, Value> {
    let mut used = Map::new();
    let mut unread = vec![schema];
    while let Some(value) = unread.pop() {
        match value {
            Value::Array(items) => unread.extend(items),
            Value::Object(members) => unread.extend(members.values()),
            Value::String(text) => {
                let name = text
                    .strip_prefix(COMPONENTS)
                    .and_then(|it| it.split('/').next());
                if let Some(name) = name.filter(|name| !used.contains_key(*name))
                    && let Some(component) = spec["components"]["schemas"].get(name)
                {
                    used.insert(name.to_owned(), component.clone());
                    unread.push(component);
                }
            }
            _ => {}
        }
    }
    used
}

/// A schema that is whole in itself. Its references stay as they are written.
fn schema_of(spec: &Value, operation: &Value) -> Option<Value> {
    let content = &followed(spec, &operation["requestBody"])["content"]["application/json"];
    let mut schema = followed(spec, &content["schema"]).as_object()?.clone();
    let components = components_of(spec, &schema.clone().into());
    if !components.is_empty() {
        schema.insert("components".into(), json!({ "schemas": components }));
    }
    let named = content["examples"]
        .as_object()
        .into_iter()
        .flat_map(Map::values);
    let examples = named
        .map(|it| &followed(spec, it)["value"])
        .chain([&content["example"]]);
    let examples = Vec::from_iter(examples.filter(|it| !it.is_null()));
    if !examples.is_empty() {
        schema.insert("examples".into(), json!(examples));
    }
    Some(schema.into())
}

/// Each as the body that would create it.
fn types_in(spec: &Value) -> Result<Vec<Value>> {
    let webhooks = spec["webhooks"]
        .as_object()
        .or(spec["x-webhooks"].as_object());
    let webhooks =
        webhooks.ok_or_else(|| Fault::invalid("spec", "It has no `webhooks` or `x-webhooks`."))?;
    let too_large = || {
        Fault::invalid(
            "spec",
            "It has too many webhooks, or their schemas are too large.",
        )
    };
    if webhooks.len() > MAX_TYPES {
        return Err(too_large());
    }
    let mut types = Vec::new();
    let mut bytes = 0;
    for (name, item) in webhooks {
        let operation = &followed(spec, item)["post"];
        let schema = schema_of(spec, operation);
        bytes += schema.as_ref().map_or(0, |it| it.to_string().len());
        if bytes > MAX_SCHEMA_BYTES {
            return Err(too_large());
        }
        types.push(json!({
            "name": name,
            "description": operation["description"].as_str().or(operation["summary"].as_str()).unwrap_or_default(),
            "deprecated": operation["deprecated"] == true,
            "schemas": schema.map(|schema| json!({ "1": schema })),
            "groupName": operation["x-svix-group-name"],
            "featureFlags": operation["x-svix-feature-flags"],
        }));
    }
    Ok(types)
}

pub async fn import(exchange: &Exchange) -> Result<Response> {
    exchange
        .principal
        .permit(EventTypeCreate::ID, EventTypeCreate::ACCESS)?;
    let given: Import = exchange.parse().await?;
    let spec = match (given.spec, given.spec_raw) {
        (Some(spec), None) => spec,
        (None, Some(text)) => parse_body(text.as_bytes()).map_err(|_| {
            Fault::invalid("specRaw", "It must be JSON. Convert a YAML document first.")
        })?,
        _ => {
            return Err(Fault::bad_request(
                "generic_error",
                "Give either `spec` or `specRaw`.",
            ));
        }
    };
    let types = types_in(&spec)?;
    let mut requests = Vec::new();
    for body in &types {
        let mut given: EventTypeIn = parse_body(body.to_string().as_bytes())?;
        let name = given.name.take().unwrap_or_default();
        requests.push(given.into_request(&name, Mode::Replace)?);
    }
    if given.dry_run == Some(true) {
        let planned = json!({ "data": { "modified": [], "to_modify": types } });
        return Ok(reply(StatusCode::OK, &planned));
    }

    let names = BTreeSet::from_iter(requests.iter().map(|it| it.name.clone()));
    for request in requests {
        exchange.call::<EventTypeCreate>("", request).await?;
    }
    if given.replace_all == Some(true) {
        let mut others = BTreeSet::new();
        event_types::visit_all(exchange, false, |it| others.insert(it.name)).await?;
        for name in others.difference(&names) {
            event_types::archive(exchange, name.clone()).await?;
        }
    }
    Ok(reply(
        StatusCode::OK,
        &json!({ "data": { "modified": names } }),
    ))
}
