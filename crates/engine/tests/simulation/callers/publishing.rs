//! Every way in.

use http::{HeaderMap, Method};
use reknock_api::operations::*;
use reknock_api::types::{ErrorCode, EventPublished, JobKeyMode};
use reknock_engine::{Inbound, Received, Result};
use serde_json::{Value, json};

use super::{Caller, JOB_KEY, JOIN, SOURCE, SOURCE_TOKEN, payload_mark, with_payloads};
use crate::history::{Publish, Published, Withdrawal};
use crate::plan::{CUSTOMER, Door, Sequels, To, key, payload};
use crate::world::World;

/// Whether it was a duplicate, and each delivery's lane and id.
type Made = (bool, Vec<(String, String)>);

fn made_of(event: EventPublished) -> Made {
    let deliveries = event.deliveries.into_iter();
    let made = deliveries.map(|it| (it.subscriber_id, it.id)).collect();
    (event.duplicate, made)
}

impl World {
    /// Notes a publish of the message and of all that it carries. Returns its place in the history,
    /// and its request.
    fn begin_publish(&mut self, number: usize) -> (usize, Value) {
        let text = format!(
            "publish m{number}: {:?}",
            self.history.plan.messages[number]
        );
        let publish = Publish {
            message: number,
            sent: self.note(text),
            success: None,
            yielded_to: None,
        };
        self.history.publishes.push(publish);
        let index = self.history.publishes.len() - 1;

        let plan = &self.history.plan;
        let message = &plan.messages[number];
        let mut request = match message.to {
            // Only a call has a key, which would hide a follow-up or a row that came twice.
            To::Queue(queue) => json!({
                "queue": plan.lanes[queue].name,
                "label": key(number),
                "idempotency_key": (message.door == Door::Call).then(|| key(number)),
                "group": message.group,
                "job_key": message.job_key.map(|_| JOB_KEY),
                "job_key_mode": message.job_key,
            }),
            To::Tenant(tenant) => json!({
                "type": "t",
                "id": key(number),
                "tenant": tenant,
                "subject": message.group,
                "version": message.version,
            }),
            To::Source => return (index, Value::Null),
        };
        request["payload"] = payload_mark(number);
        request["priority"] = json!(message.priority);
        request["delay_seconds"] = json!(message.delay);
        request["expires_in_seconds"] = json!(message.expires_in);
        if message.is_in_join {
            request["join"] = json!(JOIN);
        }
        let sequels = message.sequels;
        self.add_sequels(&mut request, sequels);
        (index, request)
    }

    fn add_sequels(&mut self, request: &mut Value, sequels: Sequels) {
        self.add_follow_up(request, "on_success", sequels.on_success);
        self.add_follow_up(request, "on_failure", sequels.on_failure);
    }

    pub(super) fn add_follow_up(
        &mut self,
        request: &mut Value,
        list: &str,
        message: Option<usize>,
    ) {
        if let Some(message) = message {
            let (_, publish) = self.begin_publish(message);
            request[list] = json!([{"operation": "queue.publish", "request": publish}]);
        }
    }
}

impl Caller {
    pub async fn publish(self, number: usize) {
        let (index, request, to, is_in_join, mode) = {
            let Some(mut world) = self.world.if_up() else {
                return;
            };
            let (index, request) = world.begin_publish(number);
            let message = &world.history.plan.messages[number];
            if let (Door::Outbox, Some(outbox)) = (message.door, &world.outbox) {
                return outbox.add(&with_payloads(&request));
            }
            (
                index,
                request,
                message.to,
                message.is_in_join,
                message.job_key,
            )
        };
        let caller = match to {
            // The join may be over.
            _ if is_in_join => self.expecting(&[ErrorCode::Conflict]),
            To::Tenant(CUSTOMER) => self.as_customer(),
            _ => self.clone(),
        };
        let reply = match to {
            To::Queue(_) => {
                let queue = request["queue"].as_str().unwrap().to_owned();
                let reply = caller.call::<QueuePublish>("", request).await;
                reply.map(|it| (it.duplicate, vec![(queue, it.message_id)]))
            }
            To::Tenant(_) => caller.call::<EventPublish>("", request).await.map(made_of),
            To::Source => caller.send_as_provider(number).await,
        };
        let (Ok((duplicate, mut made)), Some(mut world)) = (reply, self.world.if_up()) else {
            return;
        };
        let at = world.note(format!(
            "published m{number}: duplicate {duplicate}, {made:?}"
        ));
        let while_stopping = world.nodes[self.world.node].is_stopping;
        let history = &mut world.history;
        if duplicate && mode == Some(JobKeyMode::Keep) {
            history.publishes[index].yielded_to = made.pop().map(|(_, id)| id);
            return;
        }
        let item = |(lane, id): (String, String)| (history.item(&lane, number, &id), id);
        let deliveries = made.into_iter().map(item).collect();
        history.publishes[index].success = Some(Published {
            at,
            while_stopping,
            duplicate,
            deliveries,
        });
    }

    async fn send_as_provider(&self, number: usize) -> Result<Made> {
        let mut headers = HeaderMap::new();
        {
            let message = &self.world.lock().history.plan.messages[number];
            headers.insert("content-type", "application/json".parse().unwrap());
            headers.insert("x-token", SOURCE_TOKEN.parse().unwrap());
            headers.insert("x-id", key(number).parse().unwrap());
            headers.insert("x-version", message.version.into());
            if let Some(subject) = message.group {
                headers.insert("x-subject", subject.parse().unwrap());
            }
        }
        let inbound = Inbound {
            method: &Method::POST,
            url: "https://reknock.example/in/provider",
            headers: &headers,
            body: payload(number).into(),
        };
        match self
            .heed("inbound", self.engine.receive(SOURCE, inbound))
            .await?
        {
            Received::Event(event) => Ok(made_of(event)),
            Received::Answer(_) => unreachable!("this source has no answer of its own"),
        }
    }

    pub async fn close_join(self) {
        let mut request = json!({"name": JOIN});
        {
            let Some(mut world) = self.world.if_up() else {
                return;
            };
            let Some(sequels) = world.history.plan.join else {
                return;
            };
            let sent = world.note("closing the join".into());
            world.history.join_first_closed.get_or_insert(sent);
            world.add_sequels(&mut request, sequels);
        }
        self.call::<JoinClose>("", request).await.ok();
    }

    pub async fn withdraw(self, lane: usize) {
        let (index, queue) = {
            let Some(mut world) = self.world.if_up() else {
                return;
            };
            let history = &mut world.history;
            history.withdrawals.push(Withdrawal { lane, answer: None });
            (history.withdrawals.len() - 1, history.plan.lanes[lane].name)
        };
        let request = json!({"queue": queue, "job_key": JOB_KEY});
        let reply = self.call::<DeliveryWithdraw>("", request).await;
        if let (Ok(reply), Some(mut world)) = (reply, self.world.if_up()) {
            world.note(format!("withdrawn from {queue}: {:?}", reply.delivery_id));
            world.history.withdrawals[index].answer = Some(reply.delivery_id);
        }
    }
}
