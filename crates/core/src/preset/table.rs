//! Every provider, as a row of data. docs/reference/sources.md says how each row was proved.

use super::Preset;
use super::answer::{Case, Handshake, Purpose, TEXT};
use crate::Span;
use crate::request::Place::{Body, Header, MemberBeside};
use crate::signature::Algorithm::{EcdsaP256, Ed25519, Hmac};
use crate::signature::Encoding::Base64;
use crate::signature::HashKind::{Sha1, Sha256};
use crate::signature::TimeForm::{Milliseconds, Rfc3339};
use crate::signature::{KeyForm, STANDARD_SCHEMES, Scheme};

/// For a provider that states no tolerance, and whose retries may keep their first signature.
const A_DAY_OF_RETRIES: Span = Span::hours(25);

const STANDARD_WEBHOOKS: Preset = Preset {
    name: "standard_webhooks",
    schemes: &STANDARD_SCHEMES,
    ids: &[Header("webhook-id"), Header("svix-id")],
    handshake: Some(Handshake::ChallengeHeader),
    ..Preset::NONE
};

const HUB_SIGNATURE_256: Scheme = Scheme {
    format: "sha256={signature}",
    ..Scheme::in_header("x-hub-signature-256")
};

const TWILIO: Scheme = Scheme {
    algorithm: Hmac(Sha1),
    encoding: Base64,
    signed: "{url}{params}",
    ..Scheme::in_header("x-twilio-signature")
};

const MAILGUN: Scheme = Scheme {
    signed: "{timestamp}{id}",
    signature: Body("/signature/signature"),
    id: Some(Body("/signature/token")),
    timestamp: Some(Body("/signature/timestamp")),
    // Its retries last eight hours.
    tolerance: Span::hours(9),
    ..Scheme::in_header("")
};

const EMPTY: Case = Case {
    purpose: Purpose::Event,
    when: &[],
    challenge: None,
    status: 200,
    content_type: TEXT,
    body: "",
};

const fn json(body: &'static str) -> Case {
    Case {
        content_type: "application/json",
        body,
        ..EMPTY
    }
}

/// Webhook events have the types 0 and 1. An interaction is told that its reply will follow.
const DISCORD_CASES: &[Case] = &[
    Case {
        purpose: Purpose::SignedTest,
        when: &[("/type", Some("0"))],
        status: 204,
        ..EMPTY
    },
    Case {
        purpose: Purpose::SignedTest,
        when: &[("/type", Some("1")), ("/event", None)],
        ..json(r#"{"type":1}"#)
    },
    Case {
        when: &[("/type", Some("1"))],
        status: 204,
        ..EMPTY
    },
    Case {
        when: &[("/type", Some("3"))],
        ..json(r#"{"type":6}"#)
    },
    Case {
        when: &[("/type", Some("4"))],
        ..json(r#"{"type":8,"data":{"choices":[]}}"#)
    },
    json(r#"{"type":5}"#),
];

pub static PRESETS: &[Preset] = &[
    STANDARD_WEBHOOKS,
    Preset {
        name: "svix",
        schemes: &[
            STANDARD_SCHEMES[1],
            STANDARD_SCHEMES[0],
            STANDARD_SCHEMES[3],
            STANDARD_SCHEMES[2],
        ],
        ids: &[Header("svix-id"), Header("webhook-id")],
        ..STANDARD_WEBHOOKS
    },
    // Every version of its library takes the secret as text, and only the newest as base64.
    Preset {
        name: "polar",
        schemes: &[Scheme {
            keys: &[KeyForm::LongText, KeyForm::Base64],
            ..STANDARD_SCHEMES[0]
        }],
        ..STANDARD_WEBHOOKS
    },
    Preset {
        name: "stripe",
        schemes: &[Scheme {
            signed: "{timestamp}.{body}",
            format: "t={timestamp},v1={signature}",
            ..Scheme::in_header("stripe-signature")
        }],
        ids: &[Body("/id")],
        ..Preset::NONE
    },
    Preset {
        name: "github",
        schemes: &[HUB_SIGNATURE_256],
        ids: &[Header("x-github-delivery")],
        types: &[&[Header("x-github-event")]],
        times: &[
            Body("/repository/pushed_at"),
            Body("/repository/created_at"),
        ],
        ..Preset::NONE
    },
    Preset {
        name: "shopify",
        schemes: &[
            Scheme {
                encoding: Base64,
                ..Scheme::in_header("x-shopify-hmac-sha256")
            },
            Scheme {
                encoding: Base64,
                ..Scheme::in_header("shopify-hmac-sha256")
            },
        ],
        ids: &[Header("x-shopify-webhook-id"), Header("shopify-webhook-id")],
        types: &[&[Header("x-shopify-topic")], &[Header("shopify-topic")]],
        ..Preset::NONE
    },
    Preset {
        name: "slack",
        schemes: &[Scheme {
            signed: "v0:{timestamp}:{body}",
            format: "v0={signature}",
            timestamp: Some(Header("x-slack-request-timestamp")),
            ..Scheme::in_header("x-slack-signature")
        }],
        ids: &[Body("/event_id")],
        types: &[
            &[Body("/event/type")],
            &[Body("/type")],
            &[Body("/command")],
        ],
        cases: &[
            Case {
                purpose: Purpose::SignedTest,
                when: &[("/type", Some("url_verification"))],
                challenge: Some(Body("/challenge")),
                body: "{challenge}",
                ..EMPTY
            },
            Case {
                purpose: Purpose::UnsignedTest,
                when: &[("/ssl_check", Some("1"))],
                ..EMPTY
            },
            EMPTY,
        ],
        ..Preset::NONE
    },
    Preset {
        name: "twilio",
        schemes: &[
            TWILIO,
            Scheme {
                algorithm: Hmac(Sha256),
                ..TWILIO
            },
        ],
        ids: &[Header("i-twilio-idempotency-token")],
        types: &[&[Body("/EventType")], &[Body("/type")]],
        cases: &[Case {
            content_type: "text/xml",
            body: "<Response></Response>",
            ..EMPTY
        }],
        ..Preset::NONE
    },
    Preset {
        name: "paddle",
        schemes: &[Scheme {
            signed: "{timestamp}:{body}",
            format: "ts={timestamp};h1={signature}",
            ..Scheme::in_header("paddle-signature")
        }],
        ids: &[Body("/event_id")],
        types: &[&[Body("/event_type")]],
        ..Preset::NONE
    },
    // A request is a batch, of events of any types.
    Preset {
        name: "sendgrid",
        schemes: &[Scheme {
            algorithm: EcdsaP256,
            keys: &[KeyForm::P256PublicKey],
            encoding: Base64,
            signed: "{timestamp}{body}",
            timestamp: Some(Header("x-twilio-email-event-webhook-timestamp")),
            tolerance: A_DAY_OF_RETRIES,
            ..Scheme::in_header("x-twilio-email-event-webhook-signature")
        }],
        types: &[],
        ..Preset::NONE
    },
    Preset {
        name: "mailgun",
        schemes: &[
            MAILGUN,
            Scheme {
                signature: Body("/signature/parent-signature"),
                ..MAILGUN
            },
            Scheme {
                signature: Body("/signature"),
                id: Some(Body("/token")),
                timestamp: Some(Body("/timestamp")),
                ..MAILGUN
            },
        ],
        ids: &[Body("/event-data/id")],
        types: &[&[Body("/event-data/event")], &[Body("/event")]],
        ..Preset::NONE
    },
    Preset {
        name: "discord",
        schemes: &[Scheme {
            algorithm: Ed25519,
            keys: &[KeyForm::HexPublicKey],
            signed: "{timestamp}{body}",
            timestamp: Some(Header("x-signature-timestamp")),
            tolerance: Span::minutes(15),
            ..Scheme::in_header("x-signature-ed25519")
        }],
        ids: &[Body("/id")],
        types: &[&[Body("/event/type")], &[Body("/type")]],
        cases: DISCORD_CASES,
        ..Preset::NONE
    },
    Preset {
        name: "meta",
        schemes: &[HUB_SIGNATURE_256],
        types: &[&[Body("/object")]],
        handshake: Some(Handshake::VerifyToken),
        ..Preset::NONE
    },
    Preset {
        name: "zoom",
        schemes: &[Scheme {
            signed: "v0:{timestamp}:{body}",
            format: "v0={signature}",
            timestamp: Some(Header("x-zm-request-timestamp")),
            tolerance: Span::hours(2),
            ..Scheme::in_header("x-zm-signature")
        }],
        types: &[&[Body("/event")]],
        cases: &[Case {
            purpose: Purpose::SignedTest,
            when: &[("/event", Some("endpoint.url_validation"))],
            challenge: Some(Body("/payload/plainToken")),
            ..json(r#"{"plainToken":{challenge_json},"encryptedToken":"{challenge_hmac}"}"#)
        }],
        ..Preset::NONE
    },
    Preset {
        name: "gitlab",
        schemes: &[Scheme::token_in("x-gitlab-token"), STANDARD_SCHEMES[0]],
        ids: &[Header("webhook-id"), Header("idempotency-key")],
        types: &[&[Header("x-gitlab-event")]],
        ..Preset::NONE
    },
    Preset {
        name: "bitbucket",
        schemes: &[Scheme {
            format: "sha256={signature}",
            ..Scheme::in_header("x-hub-signature")
        }],
        ids: &[Header("x-request-uuid"), Header("x-request-id")],
        types: &[&[Header("x-event-key")]],
        ..Preset::NONE
    },
    Preset {
        name: "linear",
        schemes: &[Scheme {
            timestamp: Some(Body("/webhookTimestamp")),
            time_form: Milliseconds,
            tolerance: Span::minutes(1),
            ..Scheme::in_header("linear-signature")
        }],
        ids: &[Header("linear-delivery")],
        types: &[&[Body("/type")], &[Header("linear-event")]],
        ..Preset::NONE
    },
    Preset {
        name: "hubspot",
        schemes: &[Scheme {
            encoding: Base64,
            signed: "{method}{url}{body}{timestamp}",
            timestamp: Some(Header("x-hubspot-request-timestamp")),
            time_form: Milliseconds,
            unescapes_url: true,
            ..Scheme::in_header("x-hubspot-signature-v3")
        }],
        types: &[&[Body("/0/subscriptionType")]],
        ..Preset::NONE
    },
    Preset {
        name: "square",
        schemes: &[Scheme {
            encoding: Base64,
            signed: "{url}{body}",
            ..Scheme::in_header("x-square-hmacsha256-signature")
        }],
        ids: &[Body("/event_id")],
        ..Preset::NONE
    },
    Preset {
        name: "typeform",
        schemes: &[Scheme {
            encoding: Base64,
            format: "sha256={signature}",
            ..Scheme::in_header("typeform-signature")
        }],
        ids: &[Body("/event_id")],
        types: &[&[Body("/event_type")]],
        ..Preset::NONE
    },
    Preset {
        name: "intercom",
        schemes: &[Scheme {
            algorithm: Hmac(Sha1),
            format: "sha1={signature}",
            ..Scheme::in_header("x-hub-signature")
        }],
        ids: &[Body("/id")],
        types: &[&[Body("/topic")]],
        handshake: Some(Handshake::Head),
        ..Preset::NONE
    },
    // Its Request-ID is new on every attempt.
    Preset {
        name: "sentry",
        schemes: &[Scheme::in_header("sentry-hook-signature")],
        types: &[
            &[Header("sentry-hook-resource"), Body("/action")],
            &[Header("sentry-hook-resource")],
        ],
        ..Preset::NONE
    },
    Preset {
        name: "calendly",
        schemes: &[Scheme {
            signed: "{timestamp}.{body}",
            format: "t={timestamp},v1={signature}",
            tolerance: Span::minutes(3),
            ..Scheme::in_header("calendly-webhook-signature")
        }],
        types: &[&[Body("/event")]],
        ..Preset::NONE
    },
    Preset {
        name: "lemonsqueezy",
        schemes: &[Scheme::in_header("x-signature")],
        types: &[&[Body("/meta/event_name")], &[Header("x-event-name")]],
        ..Preset::NONE
    },
    Preset {
        name: "telegram",
        schemes: &[Scheme::token_in("x-telegram-bot-api-secret-token")],
        ids: &[Body("/update_id")],
        types: &[&[MemberBeside("update_id")]],
        cases: &[EMPTY],
        ..Preset::NONE
    },
    Preset {
        name: "workos",
        schemes: &[Scheme {
            signed: "{timestamp}.{body}",
            format: "t={timestamp}, v1={signature}",
            time_form: Milliseconds,
            tolerance: Span::minutes(3),
            ..Scheme::in_header("workos-signature")
        }],
        ids: &[Body("/id")],
        types: &[&[Body("/event")]],
        ..Preset::NONE
    },
    Preset {
        name: "vercel",
        schemes: &[Scheme {
            algorithm: Hmac(Sha1),
            ..Scheme::in_header("x-vercel-signature")
        }],
        ids: &[Body("/id")],
        ..Preset::NONE
    },
    Preset {
        name: "zendesk",
        schemes: &[Scheme {
            encoding: Base64,
            signed: "{timestamp}{body}",
            timestamp: Some(Header("x-zendesk-webhook-signature-timestamp")),
            time_form: Rfc3339,
            tolerance: A_DAY_OF_RETRIES,
            ..Scheme::in_header("x-zendesk-webhook-signature")
        }],
        ids: &[Header("x-zendesk-webhook-invocation-id"), Body("/id")],
        ..Preset::NONE
    },
];
