//! The console.

use std::sync::Arc;

use http::request::Parts;

use crate::api::App;
use crate::api::body::Body;
use crate::api::reply::Response;

/// Answers a request for one of the console's paths, and leaves any other alone.
pub async fn respond(_app: &Arc<App>, _head: &Parts, _body: &mut Body) -> Option<Response> {
    None
}
