//! Svix's API, under `/api/v1`. It only translates: an application is a tenant, an endpoint is a
//! subscriber, and a message is an event.

mod access;
mod applications;
mod attempts;
mod endpoint_secrets;
mod endpoints;
mod event_types;
mod exchange;
mod fault;
mod imported;
mod input;
mod messages;
mod minify;
mod openapi;
mod paging;
mod recovery;
mod rules;
mod statistics;

use std::sync::Arc;

use http::request::Parts;
use http::{Method, StatusCode};
use percent_encoding::percent_decode_str;
use reknock_api::operations;
use reknock_engine::{Principal, TraceHeaders};

use self::exchange::{Exchange, no_content};
use self::fault::{Fault, Result};
use self::input::{Mode, Query};
use self::recovery::Task;
use crate::web::body::{Body, SizeLimit};
use crate::web::reply::Response;
use crate::web::{App, bearer_token, header, to_end};

/// Begins a portal token, as it does at Svix.
const PORTAL_TOKEN: &str = "appsk_";

/// Svix's resources that have no counterpart here.
const MISSING: [&str; 12] = [
    "autoconfig",
    "background-task",
    "connector",
    "destination",
    "environment",
    "integration",
    "operational-webhook",
    "poller",
    "stats",
    "stream",
    "transformation",
    "transformation-template",
];

/// Answers a request under `/api/v1`, and leaves any other alone.
pub async fn respond(app: &App, head: &Parts, body: &mut Body) -> Option<Response> {
    let path = head.uri.path().strip_prefix("/api/v1/")?;
    let answered = answer(app, head, body, path.trim_end_matches('/')).await;
    Some(answered.unwrap_or_else(Fault::into_response))
}

async fn authenticate(app: &App, head: &Parts) -> Result<Arc<Principal>> {
    let token = bearer_token(&head.headers);
    let token = token
        .ok_or_else(|| Fault::unauthenticated("Send the header Authorization: Bearer KEY."))?;
    let principal = match (
        app.engine.authenticate(token).await,
        token.strip_prefix(PORTAL_TOKEN),
    ) {
        (Err(_), Some(token)) => match app.engine.open_token(token).await? {
            (visitor, _) if visitor.is_portal => visitor,
            _ => return Err(Fault::unauthenticated("This is no portal token.")),
        },
        (holder, _) => holder?,
    };
    app.admit(&principal)?;
    Ok(principal)
}

async fn answer(app: &App, head: &Parts, body: &mut Body, path: &str) -> Result<Response> {
    if path == "health" {
        return match app.engine.unready_because() {
            None => Ok(no_content()),
            Some(reason) => Err(reknock_engine::Error::unavailable(reason).into()),
        };
    }
    let principal = authenticate(app, head).await?;
    body.tenant = principal.tenant_id();
    let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
    let parts = Vec::from_iter(path.split('/').map(decode));
    let last = parts.last().map_or("", String::as_str);
    let size = match last {
        "msg" | "send-example" | "openapi" => operations::Body::Large,
        _ => operations::Body::Fields,
    };
    let is_one_commit = head.method == Method::GET || last == "msg";
    let (bytes, reserved) = body
        .read(&app.engine, SizeLimit::of(size, app.engine.config()))
        .await?;
    let key = header(&head.headers, "idempotency-key");
    let key = key.filter(|key| head.method == Method::POST && !key.is_empty());
    let exchange = Exchange {
        engine: app.engine.clone(),
        origin: app.origin(&head.headers),
        query: Query::new(head.uri.query().unwrap_or_default()),
        trace: TraceHeaders::of_request(&head.headers),
        idempotency_key: key.map(str::to_owned),
        path: path.to_owned(),
        body: bytes,
        principal,
    };
    let method = head.method.clone();
    let work = async move {
        let _reserved = reserved;
        let parts = Vec::from_iter(parts.iter().map(String::as_str));
        Box::pin(route(&exchange, method.as_str(), &parts)).await
    };
    if is_one_commit {
        work.await
    } else {
        to_end(work).await
    }
}

fn unknown(parts: &[&str]) -> Fault {
    match parts.iter().find(|part| MISSING.contains(part)) {
        Some(resource) => Fault::not_implemented(&format!("this use of `{resource}`")),
        None => Fault::new(
            StatusCode::NOT_FOUND,
            "not_found",
            "There is no such operation.",
        ),
    }
}

async fn route(exchange: &Exchange, method: &str, parts: &[&str]) -> Result<Response> {
    match (method, parts) {
        ("GET", ["app"]) => applications::list(exchange).await,
        ("POST", ["app"]) => applications::create(exchange).await,
        ("PUT", ["app", name]) => applications::change(exchange, name, Mode::Replace).await,
        ("PATCH", ["app", name]) => applications::change(exchange, name, Mode::Merge).await,
        ("POST", ["app", name, "msg"]) => messages::create(exchange, name).await,
        (_, ["app", name, rest @ ..]) => route_in_application(exchange, method, name, rest).await,

        ("GET", ["event-type"]) => event_types::list(exchange).await,
        ("POST", ["event-type"]) => event_types::create(exchange).await,
        ("POST", ["event-type", "import", "openapi"]) => openapi::import(exchange).await,
        ("GET", ["event-type", name]) => event_types::get(exchange, name).await,
        ("PUT", ["event-type", name]) => event_types::change(exchange, name, Mode::Replace).await,
        ("PATCH", ["event-type", name]) => event_types::change(exchange, name, Mode::Merge).await,
        ("DELETE", ["event-type", name]) => event_types::delete(exchange, name).await,

        ("POST", ["auth", "app-portal-access" | "dashboard-access", name]) => {
            access::grant(exchange, name).await
        }
        ("POST", ["auth", "app", name, "expire-all"]) => access::expire(exchange, name).await,
        ("POST", ["auth", "logout"]) => access::log_out(exchange).await,
        ("GET", ["background-task", id]) => recovery::task(exchange, id),
        _ => Err(unknown(parts)),
    }
}

async fn route_in_application(
    exchange: &Exchange,
    method: &str,
    name: &str,
    parts: &[&str],
) -> Result<Response> {
    let app = &applications::require(exchange, name).await?;
    match (method, parts) {
        ("GET", []) => Ok(applications::get(app)),
        ("DELETE", []) => applications::delete(exchange, app).await,

        ("GET", ["endpoint"]) => endpoints::list(exchange, app).await,
        ("POST", ["endpoint"]) => endpoints::create(exchange, app).await,
        ("PUT", ["endpoint", name]) => endpoints::put(exchange, app, name).await,
        (_, ["endpoint", name, rest @ ..]) => {
            route_in_endpoint(exchange, method, app, name, rest).await
        }

        ("GET", ["msg"]) => messages::list(exchange, app).await,
        ("POST", ["msg", "precheck", "active"]) => messages::precheck(exchange, app).await,
        ("POST", ["msg", "bulk-expunge"]) => messages::expunge_named(exchange, app).await,
        ("POST", ["msg", "expunge-all-contents"]) => recovery::expunge_all(exchange, app).await,
        ("GET", ["msg", message]) => messages::get(exchange, app, message).await,
        ("DELETE", ["msg", message, "content"]) => messages::expunge(exchange, app, message).await,

        ("GET", ["attempt", "endpoint", endpoint]) => {
            attempts::list(exchange, app, Some(endpoint), None).await
        }
        ("GET", ["attempt", "msg", message] | ["msg", message, "attempt"]) => {
            let endpoint = exchange.query.text("endpoint_id");
            attempts::list(exchange, app, endpoint, Some(message)).await
        }
        ("GET", ["msg", message, "endpoint", endpoint, "attempt"]) => {
            attempts::list(exchange, app, Some(endpoint), Some(message)).await
        }
        ("GET", ["msg", message, "attempt", id]) => attempts::get(exchange, app, message, id).await,
        ("DELETE", ["msg", message, "attempt", id, "content"]) => {
            attempts::expunge(exchange, app, message, id).await
        }
        ("GET", ["msg", message, "endpoint"]) => {
            attempts::destinations(exchange, app, message).await
        }
        ("POST", ["msg", message, "endpoint", endpoint, "resend"]) => {
            recovery::resend(exchange, app, message, endpoint).await
        }
        _ => Err(unknown(parts)),
    }
}

async fn route_in_endpoint(
    exchange: &Exchange,
    method: &str,
    app: &applications::Application,
    name: &str,
    parts: &[&str],
) -> Result<Response> {
    let endpoint = &endpoints::require(exchange, app, name).await?;
    match (method, parts) {
        ("GET", []) => Ok(endpoints::get(endpoint)),
        ("PATCH", []) => endpoints::patch(exchange, endpoint).await,
        ("DELETE", []) => endpoints::delete(exchange, endpoint).await,
        ("GET", ["transformation"]) => Ok(endpoints::transformation()),

        ("GET", ["secret"]) => endpoint_secrets::get(exchange, endpoint).await,
        ("POST", ["secret", "rotate"]) => endpoint_secrets::rotate(exchange, endpoint).await,
        ("GET", ["headers"]) => Ok(endpoint_secrets::headers(endpoint)),
        ("PUT", ["headers"]) => {
            endpoint_secrets::set_headers(exchange, endpoint, Mode::Replace).await
        }
        ("PATCH", ["headers"]) => {
            endpoint_secrets::set_headers(exchange, endpoint, Mode::Merge).await
        }

        ("GET", ["msg"]) => attempts::attempted_messages(exchange, app, endpoint).await,
        ("GET", ["stats"]) => statistics::of_messages(exchange, app, endpoint).await,
        ("GET", ["attempt-stats"]) => statistics::of_attempts(exchange, app, endpoint).await,
        ("POST", ["send-example"]) => messages::send_example(exchange, app, endpoint).await,
        ("POST", ["recover"]) => recovery::replay(exchange, app, endpoint, Task::Recover).await,
        ("POST", ["replay-missing"]) => {
            recovery::replay(exchange, app, endpoint, Task::ReplayMissing).await
        }
        ("POST", ["bulk-replay"]) => {
            recovery::replay(exchange, app, endpoint, Task::BulkReplay).await
        }
        _ => Err(unknown(parts)),
    }
}
