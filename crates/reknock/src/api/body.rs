//! Reading a request's body within the limits on size, memory and time.

use std::time::Duration;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::{Body as _, Incoming};
use reknock_client::types::ErrorCode;
use reknock_engine::{Engine, Error, Reservation, Result, check_size};
use tokio::time::{Instant, timeout, timeout_at};

/// A body must arrive within this, plus the time that its size so far takes at `SLOWEST_RATE`.
const PATIENCE: Duration = Duration::from_secs(20);
const SLOWEST_RATE: f64 = 64.0 * 1024.0;
const DRAIN_FOR: Duration = Duration::from_secs(3);

pub struct Body(pub Incoming);

impl Body {
    /// The bytes, and their share of the server's memory. `hint` says what raises the limit.
    pub async fn read(
        &mut self,
        engine: &Engine,
        (most, hint): (usize, &str),
    ) -> Result<(Bytes, Reservation)> {
        let declared = self.0.size_hint().lower().try_into().unwrap_or(usize::MAX);
        check_size("the request body", declared, most, hint)?;
        // Memory is reserved as bytes arrive, so that declaring a large body and dripping it holds none.
        let (mut bytes, mut reserved, began) = (Vec::new(), engine.reserve(), Instant::now());
        loop {
            let deadline = began + PATIENCE + Duration::from_secs_f64(bytes.len() as f64 / SLOWEST_RATE);
            let frame = timeout_at(deadline, self.0.frame()).await;
            let Some(frame) = frame.map_err(|_| Error::invalid("the request body arrived too slowly"))?
            else {
                return Ok((bytes.into(), reserved));
            };
            let data = frame
                .map_err(|_| Error::invalid("the request body was cut off"))?
                .into_data()
                .unwrap_or_default();
            if bytes.len() + data.len() > most {
                return Err(Error::new(
                    ErrorCode::TooLarge,
                    format!("the request body is over the limit of {most} bytes{hint}"),
                ));
            }
            reserved.grow(data.len())?;
            bytes.extend_from_slice(&data);
            if self.0.is_end_stream() {
                return Ok((bytes.into(), reserved));
            }
        }
    }

    /// Throws away what was not read. Closing a socket with unread bytes resets it, and the caller
    /// would lose the reply that says why it was refused.
    pub fn discard(mut self) {
        if !self.0.is_end_stream() {
            tokio::spawn(timeout(DRAIN_FOR, async move { while let Some(Ok(_)) = self.0.frame().await {} }));
        }
    }
}
