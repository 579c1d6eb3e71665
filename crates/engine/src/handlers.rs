//! Which function serves each operation.

use reknock_api::operations::*;

use crate::Result;
use crate::json::{Fields, as_json};
use crate::ops::call::Call;
use crate::ops::{
    Context, audit_log, claim, clock, cron, dead_letters, declared, delivery, delivery_actions,
    erase, event, event_type, follow_up, inbound, join, key, moves, overview, payload, portal,
    preset, publish, pull, push_subscription, queue, rejections, secret, source, stats, subscriber,
    subscriber_actions, tenant, transform,
};

pub trait Handler: Policy<Reply: Send> + 'static {
    #[doc(hidden)]
    fn run(
        context: &Context,
        call: &Call,
        request: Self::Request,
    ) -> impl Future<Output = Result<Self::Reply>> + Send;

    #[doc(hidden)]
    fn fields_of(request: &Self::Request) -> Fields;
}

/// Something that is done once for each operation, such as adding its route.
pub trait Visitor {
    fn json<O: Handler>(&mut self)
    where
        O::Request: serde::de::DeserializeOwned + Send,
        O::Reply: serde::Serialize;
}

fn fields_of(request: &impl serde::Serialize) -> Fields {
    as_json(request).parse().unwrap_or_default()
}

fn no_fields<T>(_: &T) -> Fields {
    Fields::new()
}

macro_rules! handlers {
    (raw { $($raw:tt)+ } json { $($operation:ident => $function:path;)+ }) => {
        handlers!(no_fields, $($raw)+);
        handlers!(fields_of, $($operation => $function;)+);

        /// Visits every operation but `payload.put` and `payload.get`, whose bodies are not JSON.
        pub fn visit_operations(visitor: &mut impl Visitor) {
            $(visitor.json::<$operation>();)+
        }
    };
    ($fields_of:expr, $($operation:ident => $function:path;)+) => {$(
        impl Handler for $operation {
            fn run(
                context: &Context,
                call: &Call,
                request: Self::Request,
            ) -> impl Future<Output = Result<Self::Reply>> + Send {
                $function(context, call, request)
            }

            fn fields_of(request: &Self::Request) -> Fields {
                $fields_of(request)
            }
        }
    )+};
}

handlers! {
    raw {
        PayloadPut => payload::put;
        PayloadGet => payload::get;
    }
    json {
        QueuePublish => publish::message;
        QueuePublishBatch => publish::messages;
        QueueConsume => pull::consume;
        QueueAck => pull::ack;
        QueueAckBatch => pull::ack_batch;
        QueueNack => pull::nack;
        QueueExtend => pull::extend;
        QueueCreate => queue::create;
        QueueList => queue::list;
        QueueGet => queue::get;
        QueueStats => stats::of_queue;
        QueuePause => queue::pause;
        QueueResume => queue::resume;
        QueuePurge => queue::purge;
        QueueDelete => queue::delete;
        QueueDlqList => dead_letters::list;
        QueueDlqRedrive => dead_letters::redrive;
        QueueMoveStart => moves::start;
        QueueMoveList => moves::list;
        QueueMoveCancel => moves::cancel;
        QueuePushSubscribe => push_subscription::subscribe;
        QueuePushUnsubscribe => push_subscription::unsubscribe;
        WebhookSend => publish::webhook;
        WebhookSecret => secret::of_tenant;
        WebhookRotateSecret => secret::rotate_for_tenant;
        EventPublish => publish::event;
        EventPublishBatch => publish::events;
        EventGet => event::get;
        EventList => event::list;
        EventReplay => event::replay;
        EventErase => erase::event;
        EventTypeCreate => event_type::create;
        EventTypeList => event_type::list;
        EventTypeGet => event_type::get;
        EventTypeDelete => event_type::delete;
        TenantUpdate => tenant::update;
        TenantGet => tenant::get;
        TenantList => tenant::list;
        TenantErase => erase::tenant;
        TenantDelete => tenant::delete;
        SubscriberCreate => subscriber::create;
        SubscriberList => subscriber::list;
        SubscriberGet => subscriber::get;
        SubscriberStats => stats::of_subscriber;
        SubscriberSecret => secret::of_subscriber;
        SubscriberUpdate => subscriber::update;
        SubscriberPause => subscriber_actions::pause;
        SubscriberResume => subscriber_actions::resume;
        SubscriberDelete => subscriber::delete;
        SubscriberTest => subscriber_actions::test;
        SubscriberRetryNow => subscriber_actions::retry_now;
        SubscriberRotateSecret => secret::rotate_for_subscriber;
        DeliveryGet => delivery::get;
        DeliveryList => delivery::list;
        DeliveryReplay => delivery_actions::replay;
        DeliveryReplayMatching => delivery_actions::replay_matching;
        DeliveryCancel => delivery_actions::cancel;
        DeliveryCancelMatching => delivery_actions::cancel_matching;
        DeliveryRestore => delivery_actions::restore;
        DeliveryDismiss => delivery_actions::dismiss;
        DeliveryDismissMatching => delivery_actions::dismiss_matching;
        DeliveryRetryNow => delivery_actions::retry_now;
        DeliveryEraseAnswer => delivery_actions::erase_answer;
        DeliveryResolve => delivery_actions::resolve;
        DeliveryWithdraw => publish::withdraw;
        JoinClose => join::close;
        JoinGet => join::get;
        JoinList => join::list;
        FollowUpFailures => follow_up::failures;
        FollowUpRetry => follow_up::retry;
        SourceCreate => source::create;
        SourceList => source::list;
        SourceGet => source::get;
        SourceUpdate => source::update;
        SourceDelete => source::delete;
        SourceTest => inbound::sample::test;
        SourceRejections => rejections::of_source;
        SourceAdmit => rejections::admit;
        PresetList => preset::list;
        TransformPreview => transform::preview;
        ClaimAcquire => claim::acquire;
        ClaimComplete => claim::complete;
        ClaimRelease => claim::release;
        ClaimExtend => claim::extend;
        ClaimGet => claim::get;
        OutboxRejections => rejections::of_outboxes;
        CronCreate => cron::create;
        CronList => cron::list;
        CronGet => cron::get;
        CronPause => cron::pause;
        CronResume => cron::resume;
        CronTrigger => cron::trigger;
        CronDelete => cron::delete;
        CronRunsList => cron::runs;
        CronPreview => cron::preview;
        KeyCreate => key::create;
        KeyList => key::list;
        KeyRevoke => key::revoke;
        KeyAwsCredentials => key::aws_credentials;
        PortalCreateLink => portal::link;
        PortalRevoke => portal::revoke;
        AuditList => audit_log::list;
        SettingsApply => declared::apply;
        SettingsExport => declared::export;
        ServerStatus => overview::status;
        ServerMendClock => clock::mend;
    }
}
