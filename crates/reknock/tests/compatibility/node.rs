//! An engine that meets a stored installation as it was left, on any date and any machine: its
//! clock is set to the installation's time, and a proxy leads the stored URLs to this run's
//! receiver.

use std::net::SocketAddr;
use std::time::Duration;

use reknock_client::operations::{DeliveryList, QueueAck, QueueConsume};
use reknock_core::Time;
use reknock_core::destination::Guard;
use reknock_engine::{
    Call, Clock, Config, Engine, Handler, Inbound, Received, Result, parse_request,
};
use reknock_store::Store;
use reknock_testkit::{ADMIN_KEY, Database, Receiver, eventually};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};

pub const ENCRYPTION_KEY: &str = "the encryption key of the stored installations";

pub struct Node {
    pub engine: Engine,
    pub clock: Clock,
}

/// Returns the URL of a proxy whose every tunnel ends at `receiver`.
async fn proxy_to(receiver: SocketAddr) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            tokio::spawn(async move {
                let mut head = Vec::new();
                while !head.ends_with(b"\r\n\r\n") {
                    head.push(stream.read_u8().await?);
                }
                stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
                copy_bidirectional(&mut stream, &mut TcpStream::connect(receiver).await?).await
            });
        }
    });
    url
}

impl Node {
    pub async fn start(
        database: &Database,
        now: Time,
        receiver: &Receiver,
        outboxes: Vec<String>,
    ) -> Node {
        let clock = Clock::default();
        clock.step(now - clock.now());
        let config = Config {
            clock: clock.clone(),
            admin_key: Some(ADMIN_KEY.into()),
            encryption_key: Some(ENCRYPTION_KEY.into()),
            guard: Guard {
                allowances: vec!["127.0.0.1/32".parse().unwrap()],
            },
            proxy: Some(proxy_to(receiver.address).await),
            outboxes,
            ..Config::default()
        };
        let store = Store::open(&database.location, 4).await.unwrap();
        Node {
            engine: Engine::start(store, config).await.unwrap(),
            clock,
        }
    }

    pub async fn stop(self) {
        self.engine.stop(Duration::ZERO).await;
    }

    pub async fn as_admin(&self, id: &str) -> Call {
        Call::new(self.engine.authenticate(ADMIN_KEY).await.unwrap(), id)
    }

    pub async fn try_call<O>(&self, id: &str, request: Value) -> Result<Value>
    where
        O: Handler<Request: DeserializeOwned, Reply: Serialize>,
    {
        let request = parse_request(request.to_string().as_bytes()).unwrap();
        Ok(json!(
            self.engine
                .call::<O>(&self.as_admin(id).await, request)
                .await?
        ))
    }

    /// An operation that takes only the id in its path.
    pub async fn on<O: Handler<Request: DeserializeOwned, Reply: Serialize>>(
        &self,
        id: &str,
    ) -> Value {
        self.try_call::<O>(id, json!({})).await.unwrap()
    }

    pub async fn call<O: Handler<Request: DeserializeOwned, Reply: Serialize>>(
        &self,
        request: Value,
    ) -> Value {
        self.try_call::<O>("", request).await.unwrap()
    }

    /// Sends a signed body to the source `partner`, and says whether it was a repeat.
    pub async fn receive(&self, (body, signature): (&'static str, &str)) -> Result<bool> {
        let headers = [("x-signature".parse().unwrap(), signature.parse().unwrap())]
            .into_iter()
            .collect();
        let inbound = Inbound {
            method: &http::Method::POST,
            url: "",
            headers: &headers,
            body: body.into(),
        };
        let received = self.engine.receive("partner", inbound).await?;
        Ok(matches!(received, Received::Event(event) if event.duplicate))
    }

    pub async fn deliveries(&self, mut filter: Value) -> Vec<Value> {
        filter["limit"] = json!(1000);
        self.call::<DeliveryList>(filter).await["items"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// Waits until `count` of the deliveries that match pass `test`, and returns the newest.
    pub async fn wait_for(
        &self,
        count: usize,
        filter: Value,
        test: impl Fn(&Value) -> bool,
    ) -> Value {
        eventually(&format!("{count} of {filter}"), async || {
            let mut found = Vec::from_iter(
                self.deliveries(filter.clone())
                    .await
                    .into_iter()
                    .filter(&test),
            );
            (found.len() == count).then(|| found.remove(0))
        })
        .await
    }

    pub async fn wait_until_none_runs(&self) {
        eventually("the last answers to be recorded", async || {
            let running = self.deliveries(json!({"state": "running"})).await;
            running.is_empty().then_some(())
        })
        .await;
    }

    /// Leases a queue's next message for an hour.
    pub async fn take(&self, queue: &str) -> Value {
        let request = json!({"queue": queue, "wait_seconds": 40, "visibility_timeout": 3600});
        let message = self.call::<QueueConsume>(request).await["items"][0].take();
        assert!(message.is_object(), "nothing came from {queue}");
        message
    }

    pub async fn ack(&self, queue: &str, message: &Value) {
        let (id, receipt) = (&message["message_id"], &message["receipt"]);
        self.call::<QueueAck>(
            json!({"queue": queue, "message_id": id, "receipt": receipt, "result": "done"}),
        )
        .await;
    }
}
