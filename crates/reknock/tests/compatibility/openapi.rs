//! The OpenAPI document: a request that was right stays right, and a reply holds what it held.
//! New operations, optional fields and reply fields are no break. A new word in a reply is one,
//! because the Rust client reads words into enums.

use std::collections::{BTreeMap, BTreeSet};

use reknock_testkit::{Launch, StoreKind};
use serde_json::{Value, json};

use crate::{FIRST, PROGRAM, RELEASES, Release, assert_unbroken};

const BASELINE: &str = "openapi.json";
const LOWER_LIMITS: [&str; 4] = ["minimum", "exclusiveMinimum", "minLength", "minItems"];
const UPPER_LIMITS: [&str; 4] = ["maximum", "exclusiveMaximum", "maxLength", "maxItems"];

/// What may stand at one place in a request or a reply.
#[derive(Default)]
struct Place {
    parent: String,
    is_required: bool,
    /// Empty if any will do, as is `words`.
    types: BTreeSet<String>,
    words: BTreeSet<String>,
    limits: BTreeMap<&'static str, Value>,
}

/// A document's places, by names such as `post /v1/queue/publish request application/json.queue`.
struct Places<'a> {
    document: &'a Value,
    all: BTreeMap<String, Place>,
    /// The schemas that are being walked, since one may hold itself.
    entered: Vec<&'a Value>,
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn elements(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(elements) => elements,
        one => std::slice::from_ref(one),
    }
}

impl<'a> Places<'a> {
    fn of(document: &'a Value) -> BTreeMap<String, Place> {
        let mut places = Places {
            document,
            all: BTreeMap::new(),
            entered: Vec::new(),
        };
        for (path, methods) in members(&document["paths"]) {
            for (method, operation) in members(methods) {
                places.operation(&format!("{method} {path}"), operation);
            }
        }
        places.all
    }

    fn resolved(&self, value: &'a Value) -> &'a Value {
        value["$ref"]
            .as_str()
            .map_or(value, |target| self.document.pointer(&target[1..]).unwrap())
    }

    fn operation(&mut self, name: &str, operation: &'a Value) {
        self.all
            .entry(name.to_owned())
            .or_default()
            .words
            .insert(operation["operationId"].to_string());
        if operation["security"] == json!([]) {
            self.all
                .insert(format!("{name} without a key"), Place::default());
        }
        for parameter in elements(&operation["parameters"]) {
            let parameter = self.resolved(parameter);
            let step =
                format!(" request {} {}", parameter["in"], parameter["name"]).replace('"', "");
            self.schema(
                name,
                &step,
                parameter["required"] == true,
                &parameter["schema"],
            );
        }
        let body = &operation["requestBody"];
        for (media_type, content) in members(&body["content"]) {
            self.schema(
                name,
                &format!(" request {media_type}"),
                body["required"] == true,
                &content["schema"],
            );
        }
        for (status, response) in members(&operation["responses"]) {
            for (media_type, content) in members(&self.resolved(response)["content"]) {
                self.schema(
                    name,
                    &format!(" reply {status} {media_type}"),
                    false,
                    &content["schema"],
                );
            }
        }
    }

    fn schema(&mut self, parent: &str, step: &str, is_required: bool, schema: &'a Value) {
        let (name, schema) = (format!("{parent}{step}"), self.resolved(schema));
        let place = self.all.entry(name.clone()).or_default();
        (place.parent, place.is_required) = (parent.to_owned(), is_required);
        place
            .types
            .extend(elements(&schema["type"]).iter().map(Value::to_string));
        place.words.extend(
            ["enum", "const"]
                .iter()
                .flat_map(|key| elements(&schema[key]))
                .map(Value::to_string),
        );
        for key in LOWER_LIMITS
            .into_iter()
            .chain(UPPER_LIMITS)
            .chain(["pattern"])
        {
            place
                .limits
                .extend(schema.get(key).map(|limit| (key, limit.clone())));
        }
        if self
            .entered
            .iter()
            .any(|outer| std::ptr::eq(*outer, schema))
        {
            return;
        }
        self.entered.push(schema);
        for choice in ["anyOf", "oneOf", "allOf"]
            .iter()
            .flat_map(|key| elements(&schema[key]))
        {
            self.schema(parent, step, is_required, choice);
        }
        for (field, inner) in members(&schema["properties"]) {
            let is_required = elements(&schema["required"]).contains(&json!(field));
            self.schema(&name, &format!(".{field}"), is_required, inner);
        }
        for (key, step) in [("items", "[]"), ("additionalProperties", ".*")] {
            if schema[key].is_object() {
                self.schema(&name, step, false, &schema[key]);
            }
        }
        self.entered.pop();
    }
}

fn covers(wide: &BTreeSet<String>, narrow: &BTreeSet<String>) -> bool {
    let has =
        |it: &String| wide.contains(it) || (it == "\"integer\"" && wide.contains("\"number\""));
    wide.is_empty() || (!narrow.is_empty() && narrow.iter().all(has))
}

fn is_tighter(old: &Place, new: &Place) -> bool {
    new.limits
        .iter()
        .any(|(key, limit)| match old.limits.get(key) {
            None => true,
            Some(before) if LOWER_LIMITS.contains(key) => limit.as_f64() > before.as_f64(),
            Some(before) if UPPER_LIMITS.contains(key) => limit.as_f64() < before.as_f64(),
            Some(before) => limit != before,
        })
}

fn fault(is_request: bool, old: &Place, new: &Place) -> Option<&'static str> {
    let faults = if is_request {
        vec![
            (new.is_required && !old.is_required, "is now required"),
            (!covers(&new.types, &old.types), "takes fewer types"),
            (
                !covers(&new.words, &old.words) || is_tighter(old, new),
                "takes fewer values",
            ),
        ]
    } else {
        vec![
            (old.is_required && !new.is_required, "may now be absent"),
            (!covers(&old.types, &new.types), "may have another type"),
            (!old.words.is_subset(&new.words), "has lost a word"),
            (!covers(&old.words, &new.words), "has a new word"),
        ]
    };
    faults
        .into_iter()
        .find_map(|(holds, fault)| holds.then_some(fault))
}

fn breaks(old: &Value, new: &Value) -> Vec<String> {
    let (old, new) = (Places::of(old), Places::of(new));
    let is_request = |name: &str| name.contains(" request ");
    let changed = old.iter().filter_map(|(name, before)| {
        let fault = new.get(name).map_or(Some("is gone"), |after| {
            fault(is_request(name), before, after)
        })?;
        Some(format!("{name} {fault}"))
    });
    let demanded = new.iter().filter(|(name, place)| {
        is_request(name)
            && place.is_required
            && !old.contains_key(*name)
            && old.contains_key(&place.parent)
    });
    changed
        .chain(demanded.map(|(name, _)| format!("{name} is new and required")))
        .collect()
}

async fn served() -> Value {
    Launch::new(PROGRAM, StoreKind::Sqlite)
        .await
        .start()
        .await
        .try_get("/openapi.json")
        .await
        .json()
}

fn baseline(release: Release) -> Value {
    serde_json::from_str(&release.read(BASELINE)).unwrap()
}

/// One line for each path and schema keeps the file short and its changes readable.
pub async fn record(release: Release) {
    fn lines(value: &Value, depth: usize) -> String {
        if depth == 0 || !value.is_object() {
            return value.to_string();
        }
        let member = |(name, value): (&String, _)| {
            format!(
                "{}: {}",
                json!(name),
                lines(value, depth - usize::from(name != "components"))
            )
        };
        format!(
            "{{\n{}\n}}",
            Vec::from_iter(members(value).map(member)).join(",\n")
        )
    }
    release.write(BASELINE, &lines(&served().await, 2));
}

#[tokio::test]
async fn every_released_operation_is_kept() {
    let present = served().await;
    for release in RELEASES {
        assert_unbroken(&breaks(&baseline(release), &present));
    }
}

#[test]
fn a_narrower_request_or_a_looser_reply_is_a_break_and_an_addition_is_not() {
    const SEND: &str = "/paths/~1v1~1webhook~1send/post";
    let request = |rest: &str| format!("{SEND}/requestBody/content/application~1json/schema{rest}");
    let reply = |rest: &str| format!("/components/schemas/{rest}");
    let old = baseline(FIRST);
    let with_word = |word| {
        json!(
            [
                elements(&old["components"]["schemas"]["State"]["enum"]),
                &[word]
            ]
            .concat()
        )
    };
    let demanding = json!({"required": ["x"], "properties": {"x": {}}});
    for (place, key, value, expected) in [
        (
            "/paths".to_owned(),
            "/v1/webhook/send",
            json!({}),
            Some("post /v1/webhook/send is gone"),
        ),
        (
            SEND.to_owned(),
            "operationId",
            json!("webhook.post"),
            Some("post /v1/webhook/send has lost a word"),
        ),
        (
            "/paths/~1healthz/get".to_owned(),
            "security",
            json!([{"key": []}]),
            Some("without a key is gone"),
        ),
        (request(""), "properties", json!({}), Some(".url is gone")),
        (
            request(""),
            "required",
            json!(["url", "tenant"]),
            Some(".tenant is now required"),
        ),
        (
            request(""),
            "allOf",
            json!([demanding]),
            Some(".x is new and required"),
        ),
        (
            request("/properties/tenant"),
            "type",
            json!("string"),
            Some(".tenant takes fewer types"),
        ),
        (
            request("/properties/url"),
            "maxLength",
            json!(10),
            Some(".url takes fewer values"),
        ),
        (
            request("/properties/on_unknown"),
            "enum",
            json!(["retry"]),
            Some(".on_unknown takes fewer values"),
        ),
        (
            reply("WebhookSent"),
            "required",
            json!([]),
            Some(".delivery_id may now be absent"),
        ),
        (
            reply("WebhookSent/properties/duplicate"),
            "type",
            json!(["boolean", "null"]),
            Some("another type"),
        ),
        (
            reply("State"),
            "enum",
            json!(["pending"]),
            Some(".state has lost a word"),
        ),
        (
            reply("State"),
            "enum",
            with_word(json!("archived")),
            Some(".state has a new word"),
        ),
        (
            "/paths".to_owned(),
            "/v1/new",
            json!({"get": {"parameters": [{"required": true}]}}),
            None,
        ),
        (request("/properties"), "x", demanding.clone(), None),
        (request(""), "required", json!([]), None),
        (
            request("/properties/priority"),
            "type",
            json!(["number", "null"]),
            None,
        ),
        (reply("WebhookSent"), "allOf", json!([demanding]), None),
        (
            request("/properties/on_unknown"),
            "enum",
            json!(["retry", "hold", "ask", null]),
            None,
        ),
    ] {
        let mut new = old.clone();
        new.pointer_mut(&place).unwrap()[key] = value;
        let found = breaks(&old, &new);
        match expected {
            Some(end) => assert!(
                found.iter().any(|it| it.ends_with(end)),
                "{place}/{key}: {found:?}"
            ),
            None => assert_unbroken(&found),
        }
    }
}
