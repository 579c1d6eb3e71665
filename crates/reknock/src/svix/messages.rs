//! Messages. Each is an event, whose attributes hold what an event has no field for.
//!
//! A message's id follows from its `eventId`, or else from its idempotency key. So the engine's own
//! check for repeated events serves both, and either name finds it.

use std::collections::{BTreeMap, HashMap};

use bytes::Bytes;
use http::StatusCode;
use reknock_api::operations::{
    EventErase, EventGet, EventPublish, Operation, Policy, SubscriberTest,
};
use reknock_api::types::{
    Attributes, EventScope, Headers, Json, PublishEventRequest, TestSubscriberRequest,
};
use reknock_core::attributes::CHANNELS;
use reknock_core::{Id, Time};
use reknock_engine::EventHead;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::applications::{self, Application, ApplicationIn};
use super::endpoints::Endpoint;
use super::exchange::{Exchange, no_content, reply};
use super::fault::{Fault, Result, if_found};
use super::input::{Moment, Query};
use super::minify::minified;
use super::paging::{self, Window};
use super::{event_types, rules};
use crate::web::reply::Response;

const PREFIX: &str = "msg";
const TAGS: &str = "tags";
const EVENT_ID: &str = "svix.event_id";
const DELIVER_AT: &str = "svix.deliver_at";
/// Beside an `eventId`: tells a repeat of the request from another use of that id.
const REQUEST: &str = "svix.request";
const MAX_EXPUNGED: usize = 250;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct MessageIn {
    event_type: String,
    #[serde(alias = "data")]
    payload: Json,
    event_id: Option<String>,
    channels: Option<Vec<String>>,
    tags: Option<Vec<String>>,
    deliver_at: Option<Moment>,
    transformations_params: Option<RawPayload>,
    application: Option<ApplicationIn>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawPayload {
    raw_payload: Option<String>,
    headers: Option<Headers>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MessageOut {
    id: String,
    event_type: String,
    event_id: Option<String>,
    channels: Option<Vec<String>>,
    tags: Option<Vec<String>>,
    deliver_at: Option<String>,
    timestamp: Time,
    payload: Json,
}

fn listed<'a>(attributes: &'a Attributes, name: &str) -> Option<impl Iterator<Item = &'a str>> {
    Some(attributes.get(name)?.split(',').map(str::trim))
}

impl MessageOut {
    fn new(id: String, event_type: String, attributes: &Attributes, timestamp: Time) -> MessageOut {
        let list = |name| Some(listed(attributes, name)?.map(str::to_owned).collect());
        let deliver_at = attributes
            .get(DELIVER_AT)
            .filter(|it| it.parse::<Time>().is_ok());
        MessageOut {
            event_id: attributes.get(EVENT_ID).cloned(),
            channels: list(CHANNELS),
            tags: list(TAGS),
            deliver_at: deliver_at.cloned(),
            payload: json!({}).into(),
            id,
            event_type,
            timestamp,
        }
    }

    /// Without its payload.
    pub fn of(event: &EventHead) -> MessageOut {
        let (id, event_type) = (event.event_id.clone(), event.event_type.clone());
        MessageOut::new(id, event_type, &event.attributes, event.id.created_at())
    }
}

/// The payloads of some messages, if they were asked for.
pub struct Payloads(Option<HashMap<Id, Bytes>>);

impl Payloads {
    pub async fn read(
        exchange: &Exchange,
        app: &Application,
        events: &[&EventHead],
    ) -> Result<Payloads> {
        if !exchange.query.with_content()? {
            return Ok(Payloads(None));
        }
        let found = exchange
            .engine
            .payloads_of(&exchange.principal, app.tenant(), events);
        Ok(Payloads(Some(found.await?)))
    }

    /// Svix's clients take only an object as a payload.
    pub fn show(&self, event: &EventHead) -> MessageOut {
        let mut shown = MessageOut::of(event);
        if let Some(payloads) = &self.0 {
            shown.payload = match payloads.get(&event.id) {
                None => json!({ "expired": true }).into(),
                Some(bytes) => match serde_json::from_slice::<Json>(bytes) {
                    Ok(json) if json.text().starts_with('{') => json,
                    _ => json!({ "rawPayload": String::from_utf8_lossy(bytes) }).into(),
                },
            };
        }
        shown
    }
}

/// What a list's query, or a bulk replay, asks of a message.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MessageFilter {
    event_types: Option<Vec<String>>,
    channel: Option<String>,
    tag: Option<String>,
}

impl MessageFilter {
    pub fn of(query: &Query) -> MessageFilter {
        MessageFilter {
            event_types: Some(query.list("event_types")),
            channel: query.text("channel").map(str::to_owned),
            tag: query.text("tag").map(str::to_owned),
        }
    }

    pub fn matches(&self, event: &EventHead) -> bool {
        let has = |name, wanted: &Option<String>| {
            let mut found = listed(&event.attributes, name).into_iter().flatten();
            wanted
                .as_ref()
                .is_none_or(|wanted| found.any(|it| it == wanted))
        };
        let types = self.event_types.as_deref().unwrap_or_default();
        (types.is_empty() || types.contains(&event.event_type))
            && has(CHANNELS, &self.channel)
            && has(TAGS, &self.tag)
    }
}

fn attributes_of(channels: Option<Vec<String>>) -> Result<Attributes> {
    rules::channels(channels.as_ref())?;
    Ok(Attributes::from_iter(
        channels.map(|it| (CHANNELS.to_owned(), it.join(","))),
    ))
}

fn id_for_event_id(exchange: &Exchange, app: &Application, event_id: &str) -> String {
    exchange.id_from(PREFIX, &format!("{} {event_id}", app.id()))
}

impl MessageIn {
    /// Without its id and tenant.
    fn into_request(self) -> Result<PublishEventRequest> {
        rules::name("eventType", &self.event_type)?;
        rules::uid("eventId", self.event_id.as_ref(), PREFIX)?;
        if !self.payload.text().starts_with('{') {
            return Err(Fault::invalid("payload", "It must be a JSON object."));
        }
        let mut attributes = attributes_of(self.channels)?;
        let tags = self.tags.unwrap_or_default();
        rules::tags(&tags)?;
        let deliver_at = self.deliver_at.map(|moment| moment.0);
        for (name, value) in [
            (TAGS, Some(tags.join(",")).filter(|it| !it.is_empty())),
            (EVENT_ID, self.event_id),
            (DELIVER_AT, deliver_at.map(|time| time.to_string())),
        ] {
            attributes.extend(value.map(|value| (name.to_owned(), value)));
        }
        let mut request = PublishEventRequest {
            r#type: self.event_type,
            payload: Some(minified(self.payload)),
            attributes: Some(attributes),
            deliver_at,
            ..PublishEventRequest::default()
        };
        if let Some(RawPayload {
            raw_payload: Some(text),
            headers,
        }) = self.transformations_params
        {
            let mut headers = headers.into_iter().flatten();
            let given = headers.find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
            request.content_type = Some(given.map_or("application/json".into(), |(_, it)| it));
            request.payload = Some(serde_json::Value::from(text).into());
        }
        Ok(request)
    }
}

pub async fn create(exchange: &Exchange, app_name: &str) -> Result<Response> {
    let with_content = exchange.query.with_content()?;
    let mut given: MessageIn = exchange.parse().await?;
    let new_app = given.application.take();
    let mut request = given.into_request()?;
    let app = applications::require_or_make(exchange, app_name, new_app).await?;

    let mut attributes = request.attributes.take().unwrap_or_default();
    let mut id = exchange.new_id(PREFIX);
    if let Some(event_id) = attributes.get(EVENT_ID) {
        let of_request = std::mem::replace(&mut id, id_for_event_id(exchange, &app, event_id));
        attributes.insert(REQUEST.to_owned(), of_request);
    }
    let mut shown = MessageOut::new(
        id.clone(),
        request.r#type.clone(),
        &attributes,
        Time::default(),
    );
    let echo = request
        .payload
        .clone()
        .filter(|_| with_content && request.content_type.is_none());
    let own_request = attributes.get(REQUEST).cloned();
    request.id = Some(id.clone());
    request.tenant = Some(app.tenant().to_owned());
    request.attributes = Some(attributes);

    match exchange.call::<EventPublish>("", request).await {
        Ok(published) if !published.duplicate => shown.timestamp = published.created_at,
        Err(fault) if fault.status != StatusCode::CONFLICT => return Err(fault),
        _ => {
            let first = exchange
                .engine
                .event_head(&exchange.principal, app.tenant(), &id)
                .await?;
            let first = first.filter(|it| it.attributes.get(REQUEST) == own_request.as_ref());
            let in_use =
                || Fault::conflict("conflict", "A message with that eventId exists already.");
            shown = MessageOut::of(&first.ok_or_else(in_use)?);
        }
    }
    shown.payload = echo.unwrap_or(shown.payload);
    Ok(reply(StatusCode::ACCEPTED, &shown))
}

/// By its id or its `eventId`.
pub async fn require(exchange: &Exchange, app: &Application, name: &str) -> Result<EventHead> {
    for id in [name, &id_for_event_id(exchange, app, name)] {
        if let Some(event) = exchange
            .engine
            .event_head(&exchange.principal, app.tenant(), id)
            .await?
        {
            return Ok(event);
        }
    }
    Err(Fault::not_found("message"))
}

pub async fn get(exchange: &Exchange, app: &Application, name: &str) -> Result<Response> {
    exchange.principal.permit(EventGet::ID, EventGet::ACCESS)?;
    let event = require(exchange, app, name).await?;
    let payloads = Payloads::read(exchange, app, &[&event]).await?;
    Ok(reply(StatusCode::OK, &payloads.show(&event)))
}

pub async fn list(exchange: &Exchange, app: &Application) -> Result<Response> {
    let filter = &MessageFilter::of(&exchange.query);
    let with_content = exchange.query.with_content()?;
    let read = |scan| async move {
        let found = exchange
            .engine
            .event_heads(&exchange.principal, app.tenant(), scan)
            .await?;
        let is_listed = |event: &EventHead| !event.is_inbound && filter.matches(event);
        Ok(found
            .into_iter()
            .map(|it| paging::record(it.id, Some(it).filter(is_listed)))
            .collect())
    };
    let weigh = |event: &EventHead| if with_content { event.size } else { 0 };
    let page = Window::in_time(&exchange.query)?
        .collect(read, weigh)
        .await?;
    let payloads = Payloads::read(exchange, app, &Vec::from_iter(&page.data)).await?;
    Ok(page.reply_with(|event| payloads.show(&event)))
}

pub async fn precheck(exchange: &Exchange, app: &Application) -> Result<Response> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Precheck {
        event_type: String,
        channels: Option<Vec<String>>,
    }

    let given: Precheck = exchange.parse().await?;
    let attributes = attributes_of(given.channels)?;
    let engine = &exchange.engine;
    let active = engine.has_audience(
        &exchange.principal,
        app.tenant(),
        given.event_type,
        attributes,
    );
    Ok(reply(StatusCode::OK, &json!({ "active": active.await? })))
}

pub async fn send_example(
    exchange: &Exchange,
    app: &Application,
    endpoint: &Endpoint,
) -> Result<Response> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Example {
        event_type: String,
        example_index: Option<usize>,
        payload: Option<Json>,
    }

    let given: Example = exchange.parse().await?;
    rules::name("eventType", &given.event_type)?;
    let payload = match given.payload {
        Some(payload) => payload,
        None => {
            event_types::example(
                exchange,
                &given.event_type,
                given.example_index.unwrap_or(0),
            )
            .await?
        }
    };
    let request = TestSubscriberRequest {
        r#type: Some(given.event_type),
        payload: Some(minified(payload)),
    };
    let mut call = exchange.call_on(&endpoint.shown.id);
    call.idempotency_key = Some(exchange.identity());
    let sent = exchange
        .engine
        .call::<SubscriberTest>(&call, request)
        .await?;
    get(exchange, app, &sent.event_id).await
}

async fn erase(exchange: &Exchange, app: &Application, event: &EventHead) -> Result<()> {
    let scope = EventScope {
        tenant: Some(app.tenant().to_owned()),
        source: None,
    };
    exchange.call::<EventErase>(&event.event_id, scope).await?;
    Ok(())
}

pub async fn expunge(exchange: &Exchange, app: &Application, name: &str) -> Result<Response> {
    erase(exchange, app, &require(exchange, app, name).await?).await?;
    Ok(no_content())
}

pub async fn expunge_named(exchange: &Exchange, app: &Application) -> Result<Response> {
    #[derive(Deserialize)]
    struct Named {
        ids: Vec<String>,
    }

    exchange
        .principal
        .permit(EventErase::ID, EventErase::ACCESS)?;
    let Named { ids } = exchange.parse().await?;
    if ids.len() > MAX_EXPUNGED {
        return Err(Fault::invalid(
            "ids",
            &format!("Give at most {MAX_EXPUNGED}."),
        ));
    }
    let mut results = BTreeMap::new();
    for name in ids {
        let result = match if_found(require(exchange, app, &name).await)? {
            Some(event) if !event.is_erased => {
                erase(exchange, app, &event).await?;
                "expunged"
            }
            _ => "not-found",
        };
        results.entry(name).or_insert(result);
    }
    Ok(reply(StatusCode::OK, &json!({ "results": results })))
}
