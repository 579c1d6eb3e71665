//! The ways in, and where what comes by each must arrive.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WayIn {
    PulledQueue,
    PushedQueue,
    Webhook,
    Event,
    Inbound,
    Outbox,
    Sqs,
    Svix,
    /// A message with `on_success`, whose consumer adds a `then`.
    Flow,
    Join,
}

impl WayIn {
    pub const ALL: &[WayIn] = &[
        WayIn::PulledQueue,
        WayIn::PushedQueue,
        WayIn::Webhook,
        WayIn::Event,
        WayIn::Inbound,
        WayIn::Outbox,
        WayIn::Sqs,
        WayIn::Svix,
        WayIn::Flow,
        WayIn::Join,
    ];
    pub const OF_FIRST_RELEASE: &[WayIn] = WayIn::ALL.split_at(6).0;

    /// Each is a queue's name, or a path of the push receiver.
    pub fn receivers(self) -> &'static [&'static str] {
        match self {
            WayIn::PulledQueue => &["pulled"],
            WayIn::PushedQueue => &["/pushed"],
            WayIn::Webhook => &["/webhook"],
            WayIn::Event | WayIn::Outbox => &["/billing", "/shipping", "routed"],
            WayIn::Inbound => &["/inbound"],
            WayIn::Sqs => &[SQS_QUEUE],
            WayIn::Svix => &["/svix"],
            WayIn::Flow => &[FIRST_STEP, "/on-success", "then"],
            WayIn::Join => &["left", "right", "/joined"],
        }
    }

    pub fn is_ordered(self) -> bool {
        !matches!(
            self,
            WayIn::Webhook | WayIn::Svix | WayIn::Flow | WayIn::Join
        )
    }
}

pub const SQS_QUEUE: &str = "sqs.fifo";
pub const FIRST_STEP: &str = "first-step";
/// Receivers of which the second may get an event only after the first has applied it.
pub const STEPS: [(&str, &str); 4] = [
    (FIRST_STEP, "/on-success"),
    (FIRST_STEP, "then"),
    ("left", "/joined"),
    ("right", "/joined"),
];
