//! Accepting connections, for the server and for the receivers of `listen` and `demo`.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use http::request::Parts;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::reply::Response;

/// Also ends an idle connection. Longer than a load balancer's usual 60 s, so that it closes first.
const HEADER_TIMEOUT: Duration = Duration::from_secs(75);
/// Bounds a request's head, and what each connection can make us hold.
const BUFFER_BYTES: usize = 64 << 10;

/// Serves until `stop` is cancelled, then until the requests in hand are answered.
/// A handler that returns `None` drops its connection without an answer.
pub async fn serve<H, F>(listener: TcpListener, max_connections: usize, stop: CancellationToken, handler: H)
where
    H: Fn(Parts, Incoming) -> F + Clone + Send + 'static,
    F: Future<Output = Option<Response>> + Send + 'static,
{
    let (places, connections) = (Arc::new(Semaphore::new(max_connections)), TaskTracker::new());
    let accept = async || (places.clone().acquire_owned().await, listener.accept().await);
    while let Some((place, accepted)) = stop.run_until_cancelled(accept()).await {
        let Ok((stream, _)) = accepted else {
            // Most likely there is no file descriptor to spare, which only time can cure.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        stream.set_nodelay(true).ok();
        let (handler, stop) = (handler.clone(), stop.child_token());
        let service = service_fn(move |request: http::Request<Incoming>| {
            let (head, body) = request.into_parts();
            let response = handler(head, body);
            async { response.await.ok_or("no answer") }
        });
        connections.spawn(async move {
            let mut builder = http1::Builder::new();
            builder.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT).max_buf_size(BUFFER_BYTES);
            let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
            if stop.run_until_cancelled(connection.as_mut()).await.is_none() {
                connection.as_mut().graceful_shutdown();
                connection.await.ok();
            }
            drop(place);
        });
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}
